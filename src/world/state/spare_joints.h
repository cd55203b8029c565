/* Joints are most of a robot's memory. A program that copies and destroys worlds in a loop would
 * have the allocator give that memory to the system and fault it in again, which takes longer than
 * the copy. So a world and its copies keep the joints of the last of them that was destroyed. */
#ifndef PS_WORLD_STATE_SPARE_JOINTS_H
#define PS_WORLD_STATE_SPARE_JOINTS_H

#include "world/state/state.h"

/* Before a world is copied. */
PsStatus ps_spare_joints_open(PsWorld *world);

/* Gives a copy that has no joints those of its original, which must have caught up. */
PsStatus ps_spare_joints_copy(PsWorld *copy, const PsWorld *original);

/* Frees the world's joints and their constraints, or keeps them for the next copy. */
void ps_spare_joints_retire(PsWorld *world);

#endif
