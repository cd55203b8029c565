#include "trajectory/write/describe.h"
#include "trajectory/write/frame.h"

enum {
    BODIES_PER_CHUNK = 256, /* about 0.1 ms of work: enough to be worth handing to a thread */
    CHUNKS_PER_THREAD = 8,  /* in one round, whose text is held at once */
    LOOK_AHEAD = 8,         /* bodies */
};

typedef struct ChunkJob {
    PsFrameSource *source;
    const PsJsonOut *whole;
    size_t first_body;
} ChunkJob;

static bool matches_any(PsTexts patterns, const char *name)
{
    for (size_t i = 0; i < patterns.count; i++)
        if (ps_name_matches(patterns.items[i], name))
            return true;
    return false;
}

static PsStatus list_bodies(PsFrameSource *source)
{
    const PsWorld *world = source->world;
    if (source->listed_version == ps_world_items_version(world) + 1)
        return PS_OK;
    source->listed_bodies.count = 0;
    for (uint32_t body = PS_WORLD_BODY + 1; body < ps_world_body_count(world); body++) {
        const char *name = ps_world_body_record(world, body)->name;
        if (ps_world_body(world, body)->alive && name &&
            matches_any(source->scene->output.bodies, name))
            PS_TRY(ps_array_push(&source->listed_bodies, body));
    }
    source->listed_version = ps_world_items_version(world) + 1;
    return PS_OK;
}

static inline void prefetch_body(const PsWorld *world, uint32_t index)
{
    ps_prefetch(ps_world_body(world, index), PS_BODY_POSE);
}

static void write_bodies(PsJsonOut *out, const PsFrameSource *source, size_t begin, size_t end)
{
    const PsWorld *world = source->world;
    for (size_t i = begin; i < end && i < source->listed_bodies.count; i++) {
        uint32_t index = source->listed_bodies.items[i];
        const PsBody *body = ps_world_body(world, index);
        if (i + LOOK_AHEAD < source->listed_bodies.count)
            prefetch_body(world, source->listed_bodies.items[i + LOOK_AHEAD]);
        if (body->type == PS_STATIC)
            continue;
        ps_out_open_item(out, ps_world_body_record(world, index)->name);
        ps_out_pose(out, ps_world_body_frame(world, index));
        ps_out_velocities(out, body->velocity.linear, body->velocity.angular);
        if (body->asleep)
            ps_out_raw(out, "asleep", "true");
        ps_out_close_object(out);
    }
}

static void write_chunks(void *context, size_t begin, size_t end, int worker)
{
    (void)worker;
    const ChunkJob *job = context;
    for (size_t i = begin; i < end; i++) {
        /* A copy, since neighbouring chunks share cache lines. */
        PsText text = job->source->chunks.items[i].text;
        PsJsonOut out = {
            .text = &text, .digits = job->whole->digits, .is_trial = job->whole->is_trial};
        ps_text_clear(&text);
        size_t first = job->first_body + i * BODIES_PER_CHUNK;
        write_bodies(&out, job->source, first, first + BODIES_PER_CHUNK);
        ps_out_settle(&out);
        job->source->chunks.items[i] = (PsBodyChunk){text, out.culprit};
    }
}

static PsStatus write_round(PsJsonOut *out, PsFrameSource *source, size_t first_body, size_t count)
{
    size_t chunk_count = (count + BODIES_PER_CHUNK - 1) / BODIES_PER_CHUNK;
    if (chunk_count > source->chunks.count)
        PS_TRY(ps_array_resize(&source->chunks, chunk_count));
    ps_pool_for(ps_world_pool(source->world), chunk_count, 1, write_chunks,
                &(ChunkJob){source, out, first_body});
    for (size_t i = 0; i < chunk_count; i++) {
        const PsBodyChunk *chunk = &source->chunks.items[i];
        PS_TRY(ps_text_status(&chunk->text));
        if (chunk->text.count > 0)
            ps_out_raw(out, NULL, chunk->text.items);
        if (!out->culprit)
            out->culprit = chunk->culprit;
    }
    return PS_OK;
}

static PsStatus write_listed(PsJsonOut *out, PsFrameSource *source)
{
    PS_TRY(list_bodies(source));
    size_t count = source->listed_bodies.count;
    size_t threads = (size_t)ps_pool_size(ps_world_pool(source->world));
    if (count <= BODIES_PER_CHUNK || threads == 1) {
        write_bodies(out, source, 0, count);
        return PS_OK;
    }
    size_t round = threads * CHUNKS_PER_THREAD * BODIES_PER_CHUNK;
    for (size_t first = 0; first < count; first += round)
        PS_TRY(write_round(out, source, first, count - first < round ? count - first : round));
    return PS_OK;
}

void ps_frame_bodies(PsJsonOut *out, PsFrameSource *source)
{
    ps_out_open_object(out, "bodies");
    if (write_listed(out, source) != PS_OK)
        out->text->failed = true;
    ps_out_close_object(out);
}

/* The body to blame when the energy overflows although every speed is still a number. */
static const char *most_energetic(const PsWorld *world)
{
    uint32_t worst = PS_WORLD_BODY;
    double most = 0;
    for (uint32_t index = 0; index < ps_world_body_count(world) && isfinite(most); index++) {
        const PsBody *body = ps_world_body(world, index);
        if (!ps_body_is_simulated(body))
            continue;
        double energy = ps_body_kinetic_energy(body) + body->mass * ps_length(body->pose.position);
        if (!(energy <= most)) {
            most = energy;
            worst = index;
        }
    }
    return ps_body_label(world, worst);
}

void ps_frame_energy(PsJsonOut *out, PsFrameSource *source)
{
    PsEnergy energy = ps_world_energy(source->world);
    double total = energy.kinetic + energy.potential;
    if (!isfinite(total))
        out->subject = most_energetic(source->world);
    ps_out_open_object(out, "energy");
    ps_out_number(out, "kinetic", energy.kinetic);
    ps_out_number(out, "potential", energy.potential);
    ps_out_number(out, "total", total);
    if (source->scene->output.include & PS_OUTPUT_WORK) {
        PsEnergyAccount account = ps_world_energy_account(source->world, energy);
        ps_out_number(out, "supplied", account.supplied);
        ps_out_number(out, "dissipated", account.dissipated);
        ps_out_number(out, "numerical", account.numerical);
    }
    ps_out_close_object(out);
}
