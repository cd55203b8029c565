/* What a trajectory's header calls itself. */
#ifndef PS_TRAJECTORY_FORMAT_H
#define PS_TRAJECTORY_FORMAT_H

#define PS_TRAJECTORY_FORMAT "physsim-trajectory"

/* The one that is written, and the newest that is read. */
enum { PS_TRAJECTORY_VERSION = 1 };

#endif
