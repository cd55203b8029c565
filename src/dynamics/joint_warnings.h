/* Tells the user of iterative joints that never close. */
#ifndef PS_DYNAMICS_JOINT_WARNINGS_H
#define PS_DYNAMICS_JOINT_WARNINGS_H

#include "dynamics/world.h"

/* At the end of a frame. Warns at most once in a run. */
PsStatus ps_warn_of_open_joints(PsWorld *world);

#endif
