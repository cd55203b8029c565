/* Turns SIGINT, SIGTERM and SIGHUP into a request to stop. Another a second or more later
 * ends the program at once. Blocking calls return with EINTR. */
#ifndef PS_CLI_INTERRUPT_H
#define PS_CLI_INTERRUPT_H

#include <signal.h>

/* Gives the place where the signal's number appears; it holds 0 until then. */
const volatile sig_atomic_t *ps_catch_interrupts(void);

/* Treats SIGPIPE alike: the write fails, and the program can tidy up. */
void ps_catch_closed_pipe(void);

#endif
