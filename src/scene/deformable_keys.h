/* The structs that the keys of ropes and cloths fill. */
#ifndef PS_SCENE_DEFORMABLE_KEYS_H
#define PS_SCENE_DEFORMABLE_KEYS_H

#include "deformable/deformable_def.h"
#include "scene/keys.h"

/* A pointer to one of these is also a pointer to its PsDeformableDef. */
typedef struct PsSceneDeformable {
    PsDeformableDef def;
    const PsNode *file; /* already read into the definition */
} PsSceneDeformable;

/* For `tear` and `remove_link`, and with a length for `add_link`. */
typedef struct PsLinkAction {
    const char *of;
    PsLinkName link;
    PsLive length;
} PsLinkAction;

extern const PsKeyTable ps_old_link_table, ps_new_link_table;

#endif
