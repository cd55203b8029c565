/* A pool of threads for loops whose items do not depend on each other. */
#ifndef PS_BASE_POOL_H
#define PS_BASE_POOL_H

#include <stddef.h>

#include "base/status.h"

enum { PS_MOST_THREADS = 256 };

typedef struct PsPool PsPool;

/* Does items [begin, end). `worker`, below ps_pool_size, may pick scratch memory, but must never
 * shape a result: which worker gets which items differs from run to run. */
typedef void (*PsRangeTask)(void *context, size_t begin, size_t end, int worker);

/* Threads start at the first loop that is worth sharing, so small scenes never pay for them. */
PsStatus ps_pool_create(int threads, PsPool **pool);
void ps_pool_destroy(PsPool *pool);

/* A null pool has one worker: the caller. */
int ps_pool_size(const PsPool *pool);

/* Runs `task` over [0, count) in pieces of at least `grain` items and waits for them all.
 * A task must not start another loop on the same pool. */
void ps_pool_for(PsPool *pool, size_t count, size_t grain, PsRangeTask task, void *context);

#endif
