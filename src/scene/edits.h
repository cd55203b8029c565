/* Reading more into a scene that was loaded with `keeps_reader`, for the one world that it has. */
#ifndef PS_SCENE_EDITS_H
#define PS_SCENE_EDITS_H

#include "scene/timeline.h"

/* `text` is a timeline entry without its trigger. The entry lasts as long as the scene. */
PsStatus ps_scene_read_action(PsScene *scene, const char *text, const PsTimelineEntry **entry,
                              PsError *error);

/* Compiles a live expression that may use the scene's parameters. */
PsStatus ps_scene_compile(PsScene *scene, const char *text, PsLive *lives, size_t count,
                          PsError *error);

/* Makes known an item that was added to the world by other means. `name` and `def` must last. */
PsStatus ps_scene_declare(PsScene *scene, const char *name, PsItemKind kind, void *def);

/* Finds a parameter, which must have a slot. */
PsStatus ps_scene_variable(const PsScene *scene, const char *name, const PsSymbol **symbol,
                           PsError *error);

/* How much a scene holds, so that what a failed reading added can be dropped. */
typedef struct PsSceneMark {
    size_t items, programs, references, material_uses;
} PsSceneMark;

PsSceneMark ps_scene_mark(const PsScene *scene);
void ps_scene_roll_back(PsScene *scene, PsSceneMark mark);

#endif
