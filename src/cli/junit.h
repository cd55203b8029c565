/* JUnit XML, which CI services show as a list of tests. */
#ifndef PS_CLI_JUNIT_H
#define PS_CLI_JUNIT_H

#include "base/text.h"

typedef enum PsVerdict { PS_VERDICT_PASSED, PS_VERDICT_FAILED, PS_VERDICT_ERROR } PsVerdict;

typedef struct PsJunitCase {
    const char *name;
    PsVerdict verdict;
    const char *headline, *details;
    double seconds;
} PsJunitCase;

void ps_junit_write(const char *suite, const PsJunitCase *cases, size_t count, PsText *text);

#endif
