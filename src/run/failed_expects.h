#ifndef PS_RUN_FAILED_EXPECTS_H
#define PS_RUN_FAILED_EXPECTS_H

#include "run/run.h"

/* Appends one line, with no newline, that names each metric which missed its `expect`. */
void ps_run_describe_failures(const PsRunResult *result, PsText *text);

#endif
