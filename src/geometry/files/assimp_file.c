/* COLLADA and glTF, through assimp. It is opened when a file needs it, as loading it takes far
 * longer than a short run. */
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <dlfcn.h>
#include <string.h>
#include <strings.h>

#include "geometry/files/mesh_file.h"
#include "geometry/mesh.h"

#define ASSIMP_FUNCTIONS(F)                                                                        \
    F(aiCreatePropertyStore)                                                                       \
    F(aiReleasePropertyStore)                                                                      \
    F(aiSetImportPropertyInteger)                                                                  \
    F(aiImportFileFromMemoryWithProperties)                                                        \
    F(aiImportFileExWithProperties) F(aiGetMaterialColor) F(aiReleaseImport) F(aiGetErrorString)

typedef struct Assimp {
#define POINTER(name) __typeof__(name) *name;
    ASSIMP_FUNCTIONS(POINTER)
} Assimp;

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : "";
}

bool ps_is_assimp_file(const char *path)
{
    const char *extension = extension_of(path);
    return strcasecmp(extension, "dae") == 0 || strcasecmp(extension, "gltf") == 0 ||
           strcasecmp(extension, "glb") == 0;
}

/* Gives the area of its triangles through `area`. */
static PsStatus add_mesh(const struct aiMesh *mesh, PsPolygons *polygons, double *area)
{
    *area = 0;
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        if (mesh->mFaces[i].mNumIndices != 3)
            continue;
        uint32_t corners[3];
        PsVec3 points[3];
        for (int k = 0; k < 3; k++) {
            const struct aiVector3D *vertex = &mesh->mVertices[mesh->mFaces[i].mIndices[k]];
            points[k] = ps_vec3(vertex->x, vertex->y, vertex->z);
            PS_TRY(ps_polygons_join(polygons, points[k], &corners[k]));
        }
        PS_TRY(ps_polygons_add_triangle(polygons, corners[0], corners[1], corners[2]));
        *area += ps_length(
            ps_cross(ps_subtract(points[1], points[0]), ps_subtract(points[2], points[0])));
    }
    return PS_OK;
}

/* Placing the vertices has left one mesh for each material. */
static PsStatus add_scene(const Assimp *assimp, const struct aiScene *scene, const char *path,
                          PsPolygons *polygons, PsError *error)
{
    double largest = 0;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[i];
        if (polygons->corners.count / 3 + mesh->mNumFaces > PS_MOST_TRIANGLES)
            return ps_fail(error, PS_BAD_INPUT, "%s is over the limit of %d triangles", path,
                           PS_MOST_TRIANGLES);
        double area;
        struct aiColor4D color;
        PS_TRY(add_mesh(mesh, polygons, &area));
        if (area > largest && mesh->mMaterialIndex < scene->mNumMaterials &&
            assimp->aiGetMaterialColor(scene->mMaterials[mesh->mMaterialIndex],
                                       AI_MATKEY_COLOR_DIFFUSE, &color) == aiReturn_SUCCESS) {
            largest = area;
            polygons->color = ps_vec3(color.r, color.g, color.b);
            polygons->has_color = true;
        }
    }
    return polygons->corners.count ? PS_OK
                                   : ps_fail(error, PS_BAD_INPUT, "%s has no triangles", path);
}

PsStatus ps_assimp_read(const char *path, const char *bytes, size_t size, PsPolygons *polygons,
                        PsError *error)
{
    bool is_collada = strcasecmp(extension_of(path), "dae") == 0;
    if (is_collada && size > 0)
        PS_TRY(ps_collada_check(path, bytes, size, error));
    Assimp assimp;
    void *library = dlopen("libassimp.so.5", RTLD_NOW);
    bool found = library != NULL;
#define FIND(name) found = found && (assimp.name = (__typeof__(name) *)dlsym(library, #name));
    ASSIMP_FUNCTIONS(FIND)
    if (!found)
        return ps_fail(error, PS_BAD_INPUT, "%s needs the package libassimp5: %s", path, dlerror());
    struct aiPropertyStore *properties = assimp.aiCreatePropertyStore();
    /* As in ROS, a file's unit applies, but not its axis for up. */
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    unsigned steps = aiProcess_Triangulate | aiProcess_PreTransformVertices;
    /* Validation refuses cameras or lights of one name, which Blender's COLLADA files often have.
     * That format's reader numbers the vertices itself, so its indices need no check. */
    if (!is_collada)
        steps |= aiProcess_ValidateDataStructure;
    /* A .gltf may keep its numbers in a file beside it. */
    const struct aiScene *scene =
        strcasecmp(extension_of(path), "gltf") == 0
            ? assimp.aiImportFileExWithProperties(path, steps, NULL, properties)
            : assimp.aiImportFileFromMemoryWithProperties(bytes, (unsigned)size, steps,
                                                          extension_of(path), properties);
    assimp.aiReleasePropertyStore(properties);
    if (!scene)
        return ps_fail(error, PS_BAD_INPUT, "%s cannot be read: %.300s", path,
                       size ? assimp.aiGetErrorString() : "it is empty");
    PsStatus status = add_scene(&assimp, scene, path, polygons, error);
    assimp.aiReleaseImport(scene);
    return status;
}
