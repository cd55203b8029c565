#include "cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

#define SECONDS_BETWEEN_DRAWINGS 0.2

enum { BAR_WIDTH = 24, USUAL_COLUMNS = 80 };

PsProgress ps_progress_start(const char *unit, bool quiet)
{
    return (PsProgress){.unit = unit, .enabled = !quiet && isatty(STDERR_FILENO)};
}

static void format_duration(char *text, size_t size, double seconds)
{
    if (seconds < 100)
        snprintf(text, size, "%.0f s", seconds);
    else if (seconds < 6000)
        snprintf(text, size, "%.0f min", seconds / 60);
    else
        snprintf(text, size, "%.1f h", seconds / 3600);
}

/* A line that wrapped could not be drawn over. */
static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

static void draw(const PsProgress *progress, uint64_t done, uint64_t total, double elapsed)
{
    double share = (double)done / (double)total;
    char bar[BAR_WIDTH + 1] = "", left[32], line[160];
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < (int)(share * BAR_WIDTH) ? '#' : '-';
    format_duration(left, sizeof left,
                    elapsed * (double)(total - done) / (double)(done - progress->first_done));
    snprintf(line, sizeof line, "[%s] %3d%%  %llu/%llu %s, %s left", bar, (int)(100 * share),
             (unsigned long long)done, (unsigned long long)total, progress->unit, left);
    fprintf(stderr, "\r%.*s\033[K", terminal_columns() - 1, line);
}

void ps_progress_show(PsProgress *progress, uint64_t done, uint64_t total)
{
    if (!progress->enabled)
        return;
    double now = ps_clock_seconds();
    if (!progress->started) {
        progress->started = true;
        progress->first_done = done;
        progress->first_time = progress->drawn_time = now;
    }
    if (now - progress->drawn_time < SECONDS_BETWEEN_DRAWINGS || done <= progress->first_done ||
        done > total)
        return;
    draw(progress, done, total, now - progress->first_time);
    progress->drawn = true;
    progress->drawn_time = now;
}

void ps_progress_end(PsProgress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
