/* A progress bar with the time left, on standard error if that is a terminal. */
#ifndef PS_CLI_PROGRESS_H
#define PS_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct PsProgress {
    const char *unit; /* "frames" */
    bool enabled, started, drawn;
    uint64_t first_done;
    double first_time, drawn_time;
} PsProgress;

PsProgress ps_progress_start(const char *unit, bool quiet);

/* Cheap enough for every frame: it draws a few times a second. The rate counts from the first
 * call, so work that an earlier run did does not flatter it. */
void ps_progress_show(PsProgress *progress, uint64_t done, uint64_t total);

/* Clears the line. */
void ps_progress_end(PsProgress *progress);

#endif
