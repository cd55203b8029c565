/* A world in and out of a checkpoint. Items come back in their old slots, because the slots fix the
 * order of every sum. */
#ifndef PS_WORLD_CHECKPOINT_WORLD_ARCHIVE_H
#define PS_WORLD_CHECKPOINT_WORLD_ARCHIVE_H

#include "base/shared.h"
#include "world/view.h"

/* Hulls, gears and meshes are not stored, only their place in a list that saver and loader make
 * alike. A zeroed list is empty. */
typedef struct PsGeometryCatalog {
    PS_ARRAY(const PsGeometry *) listed;
    PS_ARRAY(struct PsCatalogEntry) by_address;
} PsGeometryCatalog;

/* Lists those of the shapes that need it. They are borrowed. */
PsStatus ps_catalog_add_shapes(PsGeometryCatalog *catalog, const PsShapeDef *shapes, size_t count);
void ps_catalog_free(PsGeometryCatalog *catalog);

/* Call it between steps. Loading needs a new world, which after a failure can only be destroyed. */
void ps_world_archive(PsWorld *world, PsGeometryCatalog *catalog, PsArchive *archive);

/* Before copying. Hands the world's texts to `shared`, which must outlive it and its copy. */
PsStatus ps_world_prepare_copy(PsWorld *world, PsShared **shared);

void ps_pose_archive(PsPose *pose, const char *name, PsArchive *archive);

#endif
