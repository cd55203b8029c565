/* The actions of the timeline. Each goes through the world's own functions. */
#ifndef PS_RUN_ACTIONS_H
#define PS_RUN_ACTIONS_H

#include "run/simulation.h"

typedef PsStatus PsAction(PsSimulation *simulation, const PsTimelineEntry *entry, PsError *error);

/* Does whichever action the entry has. */
PsAction ps_action_apply;

PsAction ps_action_set;

#endif
