/* Metrics: live expressions reduced over the frames of a run, and what is expected of them. */
#ifndef PS_RUN_METRICS_H
#define PS_RUN_METRICS_H

#include "run/live.h"

typedef struct PsMetrics PsMetrics;

PsStatus ps_metrics_create(const PsScene *scene, PsLiveWorld *live, PsMetrics **metrics);

/* Takes null. */
void ps_metrics_destroy(PsMetrics *metrics);

/* Once for every frame, frame 0 included. */
PsStatus ps_metrics_sample(PsMetrics *metrics, PsError *error);

size_t ps_metrics_count(const PsMetrics *metrics);

typedef struct PsMetricResult {
    const char *name; /* the scene's */
    double value;     /* finite, or unset for null */
    bool has_expect, passed;
    char expectation[96]; /* in words: "at most 26" */
} PsMetricResult;

/* Over the frames so far. */
PsMetricResult ps_metrics_result(const PsMetrics *metrics, size_t index);

void ps_metrics_archive(PsMetrics *metrics, PsArchive *archive);

#endif
