/* Where a trajectory's lines go. For a regular file each goes straight to FILE.partial, so that a
 * kill at any moment loses no finished frame; FILE itself changes only when the run is complete. */
#ifndef PS_TRAJECTORY_WRITE_DESTINATION_H
#define PS_TRAJECTORY_WRITE_DESTINATION_H

#include "trajectory/write/earlier_frames.h"

#define PS_PARTIAL_SUFFIX ".partial"

typedef struct PsDestination PsDestination;

/* Changes no file that exists. `path` is borrowed. */
PsStatus ps_destination_open(const char *path, PsDestination **destination, PsError *error);

/* Takes over the lines of FILE.partial or FILE up to the marked one. If the finding is
 * PS_EARLIER_NONE there is nothing to take over, and the header must be written. Refuses a file
 * that is damaged or that another run wrote. */
PsStatus ps_destination_continue(PsDestination *destination, PsFrameMark mark,
                                 PsEarlierFrames *earlier, PsError *error);

/* Whether a line may come in pieces, and whether those can be taken back if it turns out to be
 * unsound. A pipe cannot do that, and fails for good. */
bool ps_destination_takes_pieces(const PsDestination *destination);
bool ps_destination_can_drop_pieces(const PsDestination *destination);

/* The next piece of a line. ps_destination_write gives its last, or else it must be dropped. */
PsStatus ps_destination_write_piece(PsDestination *destination, const char *bytes, size_t size,
                                    PsError *error);
void ps_destination_drop_pieces(PsDestination *destination);

/* Every later call fails too, once one has. */
PsStatus ps_destination_write(PsDestination *destination, PsLine line, PsError *error);

/* Waits until the lines so far are on the disk. */
PsStatus ps_destination_sync(PsDestination *destination, PsError *error);

/* After the end line. Only a complete trajectory takes the place of FILE. */
PsStatus ps_destination_finish(PsDestination *destination, bool complete, PsError *error);

bool ps_destination_has_partial(const PsDestination *destination);

/* Takes null. */
void ps_destination_close(PsDestination *destination);

#endif
