#include "geometry/files/mesh_file.h"

#include <string.h>
#include <strings.h>

#include "geometry/mesh.h"

PsStatus ps_mesh_file_add_face(const PsLines *lines, PsPolygons *polygons, uint32_t *corners,
                               size_t count)
{
    if (count < 3)
        return ps_lines_fail(lines, "a face needs at least 3 corners, but has %zu%s", count,
                             ps_lines_cut_off_hint(lines));
    if (count > PS_MOST_POLYGON_CORNERS)
        return ps_lines_fail(lines, "a face has %zu corners; the limit is %d", count,
                             PS_MOST_POLYGON_CORNERS);
    if (polygons->corners.count / 3 + count - 2 > PS_MOST_TRIANGLES)
        return ps_lines_fail(lines, "the mesh is over the limit of %d triangles",
                             PS_MOST_TRIANGLES);
    return ps_polygons_add(polygons, corners, count);
}

static PsStatus read_text(PsLines *lines, PsPolygons *polygons)
{
    PsLines ahead = *lines;
    PsSpan first = {0};
    while (ps_span_is_empty(first) && ps_lines_next(&ahead))
        first = ps_lines_word(&ahead);
    if (ps_span_is_empty(first))
        return ps_fail(lines->error, PS_BAD_INPUT, "%s is empty", lines->path);
    if (ps_span_is(first, "solid") || ps_span_is(first, "facet"))
        return ps_text_stl_read(lines, polygons);
    return ps_obj_read(lines, polygons);
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

PsStatus ps_mesh_file_read(const char *path, const char *bytes, size_t size, PsPolygons *polygons,
                           PsError *error)
{
    if (ps_is_assimp_file(path))
        return ps_assimp_read(path, bytes, size, polygons, error);
    if (has_extension(path, ".msh"))
        return ps_fail(error, PS_BAD_INPUT,
                       "%s is in the MSH format, which is not read; convert it to OBJ or STL",
                       path);
    /* A binary file may begin with "solid" too, so its size decides. */
    if (ps_is_whole_binary_stl(bytes, size))
        return ps_binary_stl_read(path, bytes, size, polygons, error);
    PsLines lines;
    PsStatus status = ps_lines_open(&lines, path, bytes, size, error);
    if (status == PS_OK)
        status = read_text(&lines, polygons);
    else if (status == PS_BAD_INPUT && has_extension(path, ".stl") && memchr(bytes, 0, size))
        status = ps_binary_stl_read(path, bytes, size, polygons, error);
    ps_lines_close(&lines);
    if (status == PS_OK && polygons->vertices.count == 0)
        return ps_fail(error, PS_BAD_INPUT, "%s has no vertices; is it an OBJ or STL file?", path);
    return status;
}
