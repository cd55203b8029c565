/* Graph colouring. Items of one colour share no dynamic body, so they fill SIMD lanes and spread
 * over threads freely; the order of the colours, not the threads' timing, fixes the result.
 *
 * A few items would leave each colour's lanes nearly empty. They are compacted by list scheduling:
 * each joins the first batch that follows all those before it on its own bodies. Only that order
 * counts, so compacting changes no bit.
 *
 * Private to solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_SCHEDULE_H
#define PS_SOLVER_ITERATIVE_SCHEDULE_H

#include "base/hash.h"
#include "base/pool.h"
#include "constraints/constraint.h"

/* Items that find no free colour get one more, whose batches hold one item and run in turn. */
enum { PS_COLOR_COUNT = 63, PS_SHUFFLED_COLORS = 8 };

/* More items than this fill their colours well enough. */
enum { PS_MOST_COMPACTED_ITEMS = 256 };

/* The dynamic bodies of an item. */
typedef struct PsItemBodies {
    uint32_t count, bodies[PS_MOST_JOINT_BODIES];
} PsItemBodies;

typedef struct PsBatchPlan {
    uint32_t first, count; /* in `order` */
    uint32_t shape;        /* the largest among its items */
    size_t offset;         /* of its data in `storage` */
} PsBatchPlan;

typedef struct PsSchedule {
    PsIndexArray order; /* item numbers, batch by batch */
    PS_ARRAY(PsBatchPlan) batches;
    uint32_t color_ends[PS_COLOR_COUNT + 1];
    int color_count;
    PsScratch storage;
    PS_ARRAY(uint64_t) colors_used;     /* by body; afterwards, just not 0 if the body has items */
    bool is_compact;                    /* its batches have no colours, and run in turn */
    PS_ARRAY(PsItemBodies) item_bodies; /* if so */
    PsIndexArray keys, starts;
    uint32_t shape_count;
    uint32_t first_color; /* that the next item may have: 0 unless the caller sets it */
    /* Within a colour, runs of items stay together, so that a thread keeps to its own bodies. */
    uint32_t run_bits, run_count;
} PsSchedule;

/* For at most `item_count` items. An item's shape, below `shape_count`, says how much room and work
 * it needs. */
PsStatus ps_schedule_begin(PsSchedule *schedule, size_t item_count, size_t body_count,
                           uint32_t shape_count);

/* One free colour, as a bit; the last is always free. The choice among the first few is
 * pseudo-random: always taking the lowest gives a regular stack a regular sweep order, whose bias,
 * repeated by warm starting, drives a wave that never dies and walks the stack sideways. */
static inline uint64_t ps_pick_color(uint64_t taken, uint64_t seed, uint32_t first)
{
    taken = (taken | ((UINT64_C(1) << first) - 1)) & ~(UINT64_C(1) << PS_COLOR_COUNT);
    uint64_t open = ~taken & ((UINT64_C(1) << (first + PS_SHUFFLED_COLORS)) - 1);
    if (!open)
        return ~taken & (taken + 1);
    uint64_t from_start = open & UINT64_MAX << (first + ps_hash_mix(seed) % PS_SHUFFLED_COLORS);
    open = from_start ? from_start : open;
    return open & -open;
}

/* Items are numbered in the order added. `dynamic` is indexed by body. The `seed` must not depend
 * on the bodies' numbers, which other bodies change. */
static inline void ps_schedule_add(PsSchedule *schedule, const bool *dynamic,
                                   const uint32_t bodies[], int body_count, uint32_t shape,
                                   uint64_t seed)
{
    uint64_t *used = schedule->colors_used.items, taken = 0;
    for (int k = 0; k < body_count; k++)
        taken |= used[bodies[k]];
    uint64_t picked = ps_pick_color(taken, seed, schedule->first_color);
    for (int k = 0; k < body_count; k++)
        used[bodies[k]] |= dynamic[bodies[k]] ? picked : 0;
    schedule->is_compact &= body_count <= PS_MOST_JOINT_BODIES; /* not so a long tendon */
    if (schedule->is_compact) {
        PsItemBodies *own = &schedule->item_bodies.items[schedule->keys.count];
        own->count = 0;
        for (int k = 0; k < body_count; k++) {
            own->bodies[own->count] = bodies[k];
            own->count += dynamic[bodies[k]];
        }
    }
    uint32_t color = (uint32_t)__builtin_ctzll(picked);
    /* The order within the last colour matters, and runs would make it depend on other items. */
    uint32_t run =
        color < PS_COLOR_COUNT ? (uint32_t)(schedule->keys.count >> schedule->run_bits) : 0;
    schedule->keys.items[schedule->keys.count++] =
        (color * schedule->run_count + run) * schedule->shape_count + shape;
}

/* Forms the batches and makes room for them. With `mix_shapes`, smaller shapes may share a batch
 * with larger ones. `batch_size` gives a multiple of 32 bytes. */
PsStatus ps_schedule_finish(PsSchedule *schedule, bool mix_shapes,
                            size_t (*batch_size)(uint32_t shape));

typedef struct PsBatchRun {
    const PsSchedule *schedule;
    const PsBatchPlan *plan;
    void *data;
    const void *context;
    int worker;
} PsBatchRun;

typedef void PsBatchKernel(const PsBatchRun *run);

/* The batches from `begin` up to `end`, one after another. */
void ps_schedule_run(const PsSchedule *schedule, size_t begin, size_t end, PsBatchKernel *kernel,
                     const void *context, int worker);

/* For kernels that write to bodies: colour by colour. */
void ps_schedule_sweep(const PsSchedule *schedule, bool backward, PsPool *pool,
                       PsBatchKernel *kernel, const void *context);

/* For kernels that write only to their own batch and items: all at once. */
void ps_schedule_visit(const PsSchedule *schedule, PsPool *pool, PsBatchKernel *kernel,
                       const void *context);

void ps_schedule_free(PsSchedule *schedule);

#endif
