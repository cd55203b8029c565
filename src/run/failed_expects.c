#include "run/failed_expects.h"

#include <math.h>

void ps_run_describe_failures(const PsRunResult *result, PsText *text)
{
    const char *separator = "";
    for (size_t i = 0; result->outcome == PS_RUN_EXPECT_FAILED && i < result->metrics.count; i++) {
        const PsRunMetric *metric = &result->metrics.items[i];
        if (!metric->has_expect || metric->passed)
            continue;
        ps_text_format(text, "%s%s is ", separator, metric->name);
        if (isnan(metric->value))
            ps_text_append(text, "null");
        else
            ps_text_number(text, metric->value, 9);
        ps_text_format(text, ", but should be %s", metric->expected);
        separator = "; ";
    }
}
