/* Checkpoint files: an archive, tied to its scene and compressed. */
#ifndef PS_RUN_CHECKPOINT_H
#define PS_RUN_CHECKPOINT_H

#include "scene/scene.h"

/* What a checkpoint holds. `describe` both saves and loads it. */
typedef struct PsCheckpointContent {
    const PsScene *scene;
    void (*describe)(void *context, PsArchive *archive);
    void *context;
} PsCheckpointContent;

PsStatus ps_checkpoint_save(const char *path, const PsCheckpointContent *content, PsError *error);

/* After a failure, what was being loaded into can only be destroyed. */
PsStatus ps_checkpoint_load(const char *path, const PsCheckpointContent *content, PsError *error);

/* The same two, on the uncompressed bytes. */
PsStatus ps_checkpoint_pack(const PsCheckpointContent *content, PsText *bytes, PsError *error);
PsStatus ps_checkpoint_unpack(const void *bytes, size_t size, const PsCheckpointContent *content,
                              PsError *error);

#endif
