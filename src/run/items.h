/* What a simulation does with each kind of item. A new kind is one row in items.c. */
#ifndef PS_RUN_ITEMS_H
#define PS_RUN_ITEMS_H

#include "run/simulation.h"

/* A `def` is the struct of the kind's key table. What a kind cannot do is null. */
typedef struct PsItemActions {
    PsStatus (*add)(PsSimulation *simulation, const void *def, PsError *error);

    /* Brings a copy of the scene's definition up to date, and gives its variant. */
    int (*read)(const PsSimulation *simulation, uint32_t index, void *def);
    PsStatus (*change)(PsSimulation *simulation, uint32_t index, const void *def, PsError *error);

    PsStatus (*remove)(PsSimulation *simulation, uint32_t index);
} PsItemActions;

const PsItemActions *ps_item_actions(PsItemKind kind);

/* Evaluates what the definition leaves until now, and adds the item. */
PsStatus ps_item_add(PsSimulation *simulation, const PsSceneItem *item, PsError *error);

/* Fails, saying why, if nothing in the world has this name now. */
PsStatus ps_item_require(const PsSimulation *simulation, const char *name, PsItem *item,
                         PsError *error);

/* Visits the item of this name, which must be there; or, for a pattern, all that match and are
 * there, in the scene's order. A visit may remove items. */
typedef PsStatus PsItemVisit(PsSimulation *simulation, const PsSceneItem *origin, PsItem item,
                             const void *context, PsError *error);
PsStatus ps_items_visit(PsSimulation *simulation, const char *pattern, PsItemVisit *visit,
                        const void *context, PsError *error);

#endif
