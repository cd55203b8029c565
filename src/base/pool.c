#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/platform.h"

/* A frame holds hundreds of loops of a few microseconds each, far less than a thread takes to wake.
 * So an idle worker spins for about a millisecond before it sleeps. */
enum { SPINS_PER_YIELD = 256, YIELDS_BEFORE_SLEEP = 128, PIECES_PER_THREAD = 8 };
enum { WORKER_STACK_SIZE = 2 << 20 };

typedef struct Worker {
    PsPool *pool;
    pthread_t thread;
    int number;
} Worker;

struct PsPool {
    /* The unclaimed pieces [front, back), as front << 32 | back. The caller takes from the front
     * and workers from the back, so each tends to find its data in its own cache. The caller never
     * waits for a worker that has claimed nothing. */
    alignas(PS_CACHE_LINE) _Atomic uint64_t unclaimed;
    PsRangeTask task;
    void *context;
    size_t count, pieces;
    alignas(PS_CACHE_LINE) atomic_size_t unfinished;
    alignas(PS_CACHE_LINE) atomic_int sleepers;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    int size, running;
    bool started;
    pid_t process; /* that the workers run in */
    Worker workers[PS_MOST_THREADS];
};

static bool has_pieces(uint64_t unclaimed)
{
    return unclaimed >> 32 < (uint32_t)unclaimed;
}

/* Claims and does one piece; false when none is left. */
static bool do_piece(PsPool *pool, int worker)
{
    uint64_t seen = atomic_load(&pool->unclaimed), left;
    do {
        if (!has_pieces(seen))
            return false;
        left = worker == 0 ? seen + (UINT64_C(1) << 32) : seen - 1;
    } while (!atomic_compare_exchange_weak(&pool->unclaimed, &seen, left));
    size_t piece = worker == 0 ? seen >> 32 : (uint32_t)left;
    pool->task(pool->context, pool->count * piece / pool->pieces,
               pool->count * (piece + 1) / pool->pieces, worker);
    atomic_fetch_sub(&pool->unfinished, 1);
    return true;
}

static void relax(unsigned spins)
{
    if (spins % SPINS_PER_YIELD == 0)
        sched_yield();
    else
        ps_spin_pause();
}

static void sleep_until_needed(PsPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    if (!atomic_load(&pool->stopping) && !has_pieces(atomic_load(&pool->unclaimed)))
        pthread_cond_wait(&pool->wake, &pool->lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void wake_all(PsPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

static void *work(void *argument)
{
    Worker *worker = argument;
    unsigned spins = 0;
    while (!atomic_load(&worker->pool->stopping)) {
        if (do_piece(worker->pool, worker->number)) {
            spins = 0;
        } else if (++spins < SPINS_PER_YIELD * YIELDS_BEFORE_SLEEP) {
            relax(spins);
        } else {
            sleep_until_needed(worker->pool);
            spins = 0;
        }
    }
    return NULL;
}

/* A thread that cannot be started is done without: results do not depend on how many there are. */
static void start_workers(PsPool *pool)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before); /* signals are for the caller's thread */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK_SIZE);
    while (pool->running < pool->size - 1) {
        Worker *worker = &pool->workers[pool->running];
        *worker = (Worker){.pool = pool, .number = pool->running + 1};
        if (pthread_create(&worker->thread, &attributes, work, worker) != 0)
            break;
        pool->running++;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pool->started = true;
    pool->process = getpid();
}

/* A forked child has none of the workers, and would wait for them for ever. */
static void forget_workers_of_parent(PsPool *pool)
{
    if (!pool->started || pool->process == getpid())
        return;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    atomic_store(&pool->sleepers, 0);
    pool->running = 0;
    pool->started = false;
}

PsStatus ps_pool_create(int threads, PsPool **pool)
{
    PsPool *made = *pool = aligned_alloc(alignof(PsPool), sizeof(PsPool));
    if (!made)
        return PS_NO_MEMORY;
    memset(made, 0, sizeof *made);
    made->size = threads > PS_MOST_THREADS ? PS_MOST_THREADS : threads < 1 ? 1 : threads;
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->wake, NULL);
    return PS_OK;
}

void ps_pool_destroy(PsPool *pool)
{
    if (!pool)
        return;
    forget_workers_of_parent(pool);
    atomic_store(&pool->stopping, true);
    wake_all(pool);
    for (int i = 0; i < pool->running; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

int ps_pool_size(const PsPool *pool)
{
    return pool ? pool->size : 1;
}

void ps_pool_for(PsPool *pool, size_t count, size_t grain, PsRangeTask task, void *context)
{
    if (ps_pool_size(pool) == 1 || count < 2 * grain || count < 2) {
        if (count > 0)
            task(context, 0, count, 0);
        return;
    }
    if (!pool->started)
        start_workers(pool);
    size_t pieces = grain ? count / grain : count, most = (size_t)pool->size * PIECES_PER_THREAD;
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->pieces = pieces < most ? pieces : most;
    atomic_store(&pool->unfinished, pool->pieces);
    atomic_store(&pool->unclaimed, pool->pieces);
    if (atomic_load(&pool->sleepers) > 0) {
        forget_workers_of_parent(pool);
        wake_all(pool);
    }
    while (do_piece(pool, 0))
        continue;
    for (unsigned spins = 1; atomic_load(&pool->unfinished) > 0; spins++)
        relax(spins);
}
