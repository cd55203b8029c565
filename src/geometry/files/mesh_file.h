/* Mesh and height files. `path` is only for messages, which name the file, the line and the cause.
 */
#ifndef PS_GEOMETRY_FILES_MESH_FILE_H
#define PS_GEOMETRY_FILES_MESH_FILE_H

#include "geometry/lines.h"
#include "geometry/polygons.h"

/* Reads OBJ, text STL or binary STL, told apart by content, or COLLADA or glTF, known by their
 * names, into empty polygons. An OBJ file's
 * vertices keep their order, and it may have no faces; an STL file's equal vertices are joined.
 * Free the polygons whatever this gives. */
PsStatus ps_mesh_file_read(const char *path, const char *bytes, size_t size, PsPolygons *polygons,
                           PsError *error);

/* Reads rows of heights parted by commas, semicolons, tabs or spaces into an empty array. */
PsStatus ps_height_file_read(const char *path, const char *bytes, size_t size,
                             PsDoubleArray *heights, size_t *columns, PsError *error);

/* The formats one by one. */
PsStatus ps_obj_read(PsLines *lines, PsPolygons *polygons);
PsStatus ps_text_stl_read(PsLines *lines, PsPolygons *polygons);
PsStatus ps_binary_stl_read(const char *path, const char *bytes, size_t size, PsPolygons *polygons,
                            PsError *error);
PsStatus ps_assimp_read(const char *path, const char *bytes, size_t size, PsPolygons *polygons,
                        PsError *error);
PsStatus ps_collada_check(const char *path, const char *bytes, size_t size, PsError *error);
bool ps_is_assimp_file(const char *path);
bool ps_is_whole_binary_stl(const char *bytes, size_t size);

/* Cutting a polygon into triangles takes time that grows faster than its corners. */
enum { PS_MOST_POLYGON_CORNERS = 4096 };

/* Adds a face from a file, within the limits on corners and triangles. */
PsStatus ps_mesh_file_add_face(const PsLines *lines, PsPolygons *polygons, uint32_t *corners,
                               size_t count);

#endif
