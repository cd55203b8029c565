#include "cli/interrupt.h"

#include <time.h>
#include <unistd.h>

#include "cli/command.h"

/* `timeout` and job schedulers may deliver one request twice in quick succession. */
enum { PATIENCE_MILLISECONDS = 1000 };

static volatile sig_atomic_t caught;

static void note_signal(int number)
{
    static volatile long long first_milliseconds;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long milliseconds = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    if (!caught) {
        first_milliseconds = milliseconds;
        caught = number;
    } else if (number != SIGPIPE && milliseconds - first_milliseconds >= PATIENCE_MILLISECONDS) {
        _exit(PS_EXIT_SIGNAL + number);
    }
}

static void catch_signal(int number)
{
    struct sigaction action = {.sa_handler = note_signal};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

const volatile sig_atomic_t *ps_catch_interrupts(void)
{
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) /* nohup */
        catch_signal(SIGHUP);
    return &caught;
}

void ps_catch_closed_pipe(void)
{
    catch_signal(SIGPIPE);
}
