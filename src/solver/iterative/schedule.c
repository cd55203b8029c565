#include "solver/iterative/schedule.h"

#include "math/lanes.h"

/* Batches in a piece of a shared loop: a few microseconds of work. */
enum { BATCH_GRAIN = 8 };

enum { SHORTEST_RUN_BITS = 11, MOST_RUNS = 16 };

PsStatus ps_schedule_begin(PsSchedule *schedule, size_t item_count, size_t body_count,
                           uint32_t shape_count)
{
    schedule->shape_count = shape_count;
    schedule->color_count = 0;
    schedule->run_bits = SHORTEST_RUN_BITS;
    /* A run matters only where sorting by shape would scatter it. */
    while (item_count >> schedule->run_bits >= (shape_count > 1 ? MOST_RUNS : 1))
        schedule->run_bits++;
    schedule->run_count = (uint32_t)(item_count >> schedule->run_bits) + 1;
    schedule->keys.count = schedule->batches.count = 0;
    PS_TRY(ps_array_reserve(&schedule->keys, item_count));
    return item_count ? ps_array_reset(&schedule->colors_used, body_count) : PS_OK;
}

/* A counting sort by colour, run and shape. */
static PsStatus sort_items(PsSchedule *schedule)
{
    const PsIndexArray *keys = &schedule->keys;
    uint32_t largest = 0;
    for (size_t i = 0; i < keys->count; i++)
        largest = keys->items[i] > largest ? keys->items[i] : largest;
    PS_TRY(ps_array_reset(&schedule->starts, largest + 2));
    PS_TRY(ps_array_resize(&schedule->order, keys->count));
    uint32_t *starts = schedule->starts.items;
    for (size_t i = 0; i < keys->count; i++)
        starts[keys->items[i] + 1]++;
    for (uint32_t key = 1; key <= largest; key++)
        starts[key] += starts[key - 1];
    for (uint32_t i = 0; i < keys->count; i++)
        schedule->order.items[starts[keys->items[i]]++] = i;
    return PS_OK;
}

static PsBatchPlan next_batch(const PsSchedule *schedule, uint32_t first, bool mix_shapes,
                              uint32_t *color)
{
    const uint32_t *keys = schedule->keys.items, *order = schedule->order.items;
    uint32_t key = keys[order[first]], count = 1;
    uint32_t run = key / schedule->shape_count;
    *color = run / schedule->run_count;
    uint32_t last_key = mix_shapes ? (run + 1) * schedule->shape_count - 1 : key;
    uint32_t most = *color == PS_COLOR_COUNT ? 1 : PS_LANE_COUNT;
    while (count < most && first + count < schedule->order.count &&
           keys[order[first + count]] <= last_key)
        count++;
    return (PsBatchPlan){first, count, keys[order[first + count - 1]] % schedule->shape_count, 0};
}

PsStatus ps_schedule_finish(PsSchedule *schedule, bool mix_shapes,
                            size_t (*batch_size)(uint32_t shape))
{
    if (schedule->keys.count == 0)
        return PS_OK;
    PS_TRY(sort_items(schedule));
    size_t size = 0;
    uint32_t ended = 0, color;
    for (uint32_t first = 0; first < schedule->order.count;) {
        PsBatchPlan plan = next_batch(schedule, first, mix_shapes, &color);
        while (ended < color)
            schedule->color_ends[ended++] = (uint32_t)schedule->batches.count;
        plan.offset = size;
        PS_TRY(ps_array_push(&schedule->batches, plan));
        size += batch_size(plan.shape);
        first += plan.count;
    }
    schedule->color_ends[ended] = (uint32_t)schedule->batches.count;
    schedule->color_count = (int)ended + 1;
    return ps_scratch_reserve(&schedule->storage, size);
}

void ps_schedule_run(const PsSchedule *schedule, size_t begin, size_t end, PsBatchKernel *kernel,
                     const void *context, int worker)
{
    PsBatchRun run = {.schedule = schedule, .context = context, .worker = worker};
    for (size_t i = begin; i < end; i++) {
        run.plan = &schedule->batches.items[i];
        run.data = (char *)schedule->storage.memory + run.plan->offset;
        kernel(&run);
    }
}

typedef struct Loop {
    const PsSchedule *schedule;
    PsBatchKernel *kernel;
    const void *context;
    size_t first;
} Loop;

static void run_batches(void *context, size_t begin, size_t end, int worker)
{
    const Loop *loop = context;
    ps_schedule_run(loop->schedule, loop->first + begin, loop->first + end, loop->kernel,
                    loop->context, worker);
}

static void sweep_color(Loop *loop, int color, bool backward, PsPool *pool)
{
    loop->first = color > 0 ? loop->schedule->color_ends[color - 1] : 0;
    size_t count = loop->schedule->color_ends[color] - loop->first;
    if (color < PS_COLOR_COUNT) {
        ps_pool_for(pool, count, BATCH_GRAIN, run_batches, loop);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        size_t batch = backward ? count - 1 - i : i;
        run_batches(loop, batch, batch + 1, 0);
    }
}

void ps_schedule_sweep(const PsSchedule *schedule, bool backward, PsPool *pool,
                       PsBatchKernel *kernel, const void *context)
{
    Loop loop = {schedule, kernel, context, 0};
    for (int i = 0; i < schedule->color_count; i++)
        sweep_color(&loop, backward ? schedule->color_count - 1 - i : i, backward, pool);
}

void ps_schedule_visit(const PsSchedule *schedule, PsPool *pool, PsBatchKernel *kernel,
                       const void *context)
{
    Loop loop = {schedule, kernel, context, 0};
    ps_pool_for(pool, schedule->batches.count, BATCH_GRAIN, run_batches, &loop);
}

void ps_schedule_free(PsSchedule *schedule)
{
    ps_array_free(&schedule->order);
    ps_array_free(&schedule->batches);
    ps_array_free(&schedule->colors_used);
    ps_array_free(&schedule->keys);
    ps_array_free(&schedule->starts);
    ps_scratch_free(&schedule->storage);
}
