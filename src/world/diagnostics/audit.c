/* When the audits come, and which overlaps and open joints they hold against a run: those that are
 * gross or that last, unless they were there from the start and are closing. */
#include <string.h>

#include "world/diagnostics/parts.h"

PsStatus ps_audit_create(PsAudit **audit)
{
    *audit = calloc(1, sizeof **audit);
    return *audit ? PS_OK : PS_NO_MEMORY;
}

void ps_audit_destroy(PsAudit *audit)
{
    if (!audit)
        return;
    ps_array_free(&audit->bodies);
    ps_array_free(&audit->lapses);
    ps_array_free(&audit->worst_lapses);
    ps_array_free(&audit->islands);
    ps_array_free(&audit->swings);
    free(audit);
}

static PsStatus begin_search(PsWorld *world)
{
    PsAudit *audit = world->diagnostics.audit;
    audit->lapses.count = 0;
    PS_TRY(ps_array_reserve(&audit->bodies, world->state.bodies.states.count));
    while (audit->bodies.count < world->state.bodies.states.count)
        PS_TRY(ps_array_push(&audit->bodies, (PsBodyWatch){0}));
    return PS_OK;
}

static PsLapseRecord *record_of(const PsAudit *audit, const PsLapse *lapse)
{
    return &audit->bodies.items[lapse->body].lapses[lapse->kind];
}

PsStatus ps_audit_begin_frame(PsWorld *world)
{
    PsAudit *audit = world->diagnostics.audit;
    if (!world->state.account->book.is_jolted)
        return PS_OK;
    PS_TRY(begin_search(world));
    PS_TRY(ps_audit_find_overlaps(world, PS_LEAST_EXCUSED_ERROR));
    PS_TRY(ps_audit_find_open_joints(world, PS_LEAST_EXCUSED_ERROR, false));
    for (size_t i = 0; i < audit->lapses.count; i++) {
        PsLapseRecord *record = record_of(audit, &audit->lapses.items[i]);
        if (record->audits == 0 || record->excused != 0)
            *record = (PsLapseRecord){ps_max(record->ratio, audit->lapses.items[i].ratio), 0, 1};
    }
    return PS_OK;
}

static bool is_gross(const PsAudit *audit, const PsLapse *lapse)
{
    if (lapse->kind == PS_LAPSE_SUNK)
        return lapse->ratio >= PS_GROSS_OVERLAP;
    if (lapse->is_motor)
        return audit->bodies.items[lapse->body].slipping_audits > PS_LASTING_SIGHTINGS;
    return lapse->ratio >= PS_GROSS_OPENING;
}

static PsStatus warn_of(const PsWorld *world, const PsLapse *lapse)
{
    if (lapse->kind == PS_LAPSE_OPEN)
        return ps_warn_of_open_joint(world, lapse);
    ps_warn_of_overlap(world, lapse);
    return PS_OK;
}

static PsStatus judge(const PsWorld *world, const PsLapse *lapse, PsLapseRecord *record)
{
    double allowed = 1 + (lapse->is_corrected ? -PS_LEAST_CLOSING_SHARE : PS_UNCORRECTED_GROWTH);
    if (record->excused != 0 && lapse->ratio <= allowed * record->ratio) {
        record->ratio = ps_min(record->ratio, lapse->ratio);
        return PS_OK;
    }
    bool was_excused = record->excused != 0;
    *record = (PsLapseRecord){lapse->ratio, record->audits + 1, 0};
    PsAudit *audit = world->diagnostics.audit;
    audit->bodies.items[lapse->body].slipping_audits +=
        lapse->is_motor && lapse->ratio >= PS_GROSS_MOTOR_SLIP;
    if (record->audits < PS_LASTING_AUDITS && (was_excused || !is_gross(audit, lapse)))
        return PS_OK;
    return warn_of(world, lapse);
}

static PsStatus judge_lapses(PsWorld *world)
{
    PsAudit *audit = world->diagnostics.audit;
    PS_TRY(ps_audit_find_overlaps(world, 1));
    PS_TRY(ps_audit_find_open_joints(world, 1, true));
    for (size_t i = 0; i < audit->bodies.count; i++)
        audit->bodies.items[i].slipping_audits *= PS_SIGHTING_MEMORY;
    /* Each is an index from 1, or 0 for none. */
    PS_TRY(ps_array_reset(&audit->worst_lapses, audit->bodies.count * PS_LAPSE_KINDS));
    for (uint32_t i = 0; i < audit->lapses.count; i++) {
        const PsLapse *lapse = &audit->lapses.items[i];
        uint32_t *worst = &audit->worst_lapses.items[lapse->body * PS_LAPSE_KINDS + lapse->kind];
        if (*worst == 0 || lapse->ratio > audit->lapses.items[*worst - 1].ratio)
            *worst = i + 1;
    }
    for (size_t i = 0; i < audit->worst_lapses.count; i++) {
        PsLapseRecord *record = &audit->bodies.items[i / PS_LAPSE_KINDS].lapses[i % PS_LAPSE_KINDS];
        uint32_t worst = audit->worst_lapses.items[i];
        if (worst == 0)
            *record = (PsLapseRecord){0};
        else
            PS_TRY(judge(world, &audit->lapses.items[worst - 1], record));
    }
    return PS_OK;
}

static PsStatus look_for_passage(PsWorld *world)
{
    PsAudit *audit = world->diagnostics.audit;
    PS_TRY(ps_audit_find_overlaps(world, PS_GROSS_OVERLAP));
    for (size_t i = 0; i < audit->lapses.count; i++)
        if (record_of(audit, &audit->lapses.items[i])->excused == 0)
            ps_warn_of_overlap(world, &audit->lapses.items[i]);
    return PS_OK;
}

/* Whether its island's weight, sinking that far, has done more work than all that was booked, over
 * `times`. */
static bool is_of_weight(const PsWorld *world, const PsLapse *lapse, double times)
{
    const PsAccount *account = world->state.account;
    const PsIslandAccount *island = &account->islands.items[account->island_of.items[lapse->body]];
    double depth = lapse->kind == PS_LAPSE_SUNK ? lapse->pair.depth
                   : lapse->is_linear           ? lapse->size
                                                : 0;
    return island->flow < times * island->mass * ps_length(world->state.settings.gravity) * depth;
}

/* A stack that sweeps let sink so far is soft enough to sway or to topple. One of small parts does
 * so before any error has lasted, and by then a small pendulum has swung with its joints open. */
static PsStatus look_for_sag(PsWorld *world)
{
    PsAudit *audit = world->diagnostics.audit;
    PS_TRY(ps_audit_find_overlaps(world, PS_NOTABLE_SAG));
    PS_TRY(ps_audit_find_open_joints(world, PS_NOTABLE_JOINT_SAG, false));
    PS_TRY(ps_account_find_islands(world));
    for (size_t i = 0; i < audit->lapses.count; i++) {
        const PsLapse *lapse = &audit->lapses.items[i];
        if (record_of(audit, lapse)->excused == 0 && is_of_weight(world, lapse, 1))
            PS_TRY(warn_of(world, lapse));
    }
    audit->lapses.count = 0;
    return ps_account_share_out(world);
}

/* Whether nothing but contacts holds or drives the pair. */
static bool is_loose(const PsWorld *world, const PsSunkPair *pair)
{
    for (int side = 0; side < 2; side++) {
        PsBodyType type = world->state.bodies.states.items[pair->bodies[side]].type;
        if (type == PS_KINEMATIC ||
            (type == PS_DYNAMIC &&
             world->state.bodies.records.items[pair->bodies[side]].joint_count > 0))
            return false;
    }
    return true;
}

/* Such a stack may also stand at first, and then lean ever more on a corner that sinks. That lasts
 * for a few frames only, and then it has fallen. */
static PsStatus look_for_lean(PsWorld *world)
{
    uint64_t substeps = (uint64_t)world->state.settings.solver.substeps;
    if (world->state.frame > PS_LEANING_SUBSTEPS / substeps || !ps_audit_fears_lean(world))
        return PS_OK;
    PS_TRY(ps_audit_find_overlaps(world, PS_NOTABLE_LEAN));
    PsAudit *audit = world->diagnostics.audit;
    if (audit->lapses.count > 0)
        PS_TRY(ps_account_find_islands(world));
    for (size_t i = 0; i < audit->lapses.count; i++) {
        const PsLapse *lapse = &audit->lapses.items[i];
        if (record_of(audit, lapse)->excused == 0 && is_loose(world, &lapse->pair) &&
            is_of_weight(world, lapse, PS_SWAYING_WORK))
            ps_warn_of_overlap(world, lapse);
    }
    audit->lapses.count = 0;
    return PS_OK;
}

static bool is_settling(const PsWorld *world)
{
    uint64_t frame = world->state.frame, substeps = (uint64_t)world->state.settings.solver.substeps;
    return (frame & (frame - 1)) == 0 && frame <= PS_SETTLING_SUBSTEPS / substeps;
}

static uint64_t frames_between_audits(const PsWorld *world)
{
    uint64_t substeps = (uint64_t)world->state.settings.solver.substeps;
    return (PS_AUDIT_SUBSTEPS + substeps - 1) / substeps;
}

/* At uneven intervals, lest a load that rings be seen always at the same point of its swing. */
static bool is_audit_due(const PsWorld *world)
{
    uint64_t frames = frames_between_audits(world), number = world->state.frame / frames;
    uint64_t delay = number * (number - 1) / 2 % ((frames + 1) / 2);
    return number > 0 && world->state.frame % frames == delay;
}

/* A setpoint that jumps leaves a starting error too. */
static void excuse_jumps(PsWorld *world)
{
    PsIndexArray *jumped = &world->state.account->jumped;
    for (; jumped->count > 0; jumped->count--)
        world->diagnostics.audit->bodies.items[jumped->items[jumped->count - 1]]
            .lapses[PS_LAPSE_OPEN] = (PsLapseRecord){INFINITY, 0, 1};
}

PsStatus ps_audit_end_frame(PsWorld *world)
{
    PS_TRY(begin_search(world));
    excuse_jumps(world);
    PS_TRY(is_settling(world) ? look_for_sag(world) : look_for_lean(world));
    PS_TRY(ps_audit_blows(world));
    ps_audit_overruns(world);
    uint64_t frames = frames_between_audits(world);
    if (!is_audit_due(world))
        return ps_audit_fears_passage(world) ? look_for_passage(world) : PS_OK;
    PS_TRY(ps_audit_islands(world, (double)frames * world->state.settings.timestep));
    if (world->state.frame / frames % PS_INPUT_AUDITS == 1)
        ps_audit_inputs(world);
    return judge_lapses(world);
}

PsStatus ps_world_close_audit(PsWorld *world)
{
    PS_TRY(begin_search(world));
    return ps_audit_islands(world, 0);
}

/* The bytes from `begin` to `end` of each body's watch, as one array. */
static void archive_watches(PsAudit *audit, PsArchive *archive, const char *name, size_t begin,
                            size_t end)
{
    size_t size = end - begin, count = audit->bodies.count;
    char *parts = malloc(count * size);
    if (!parts) {
        ps_archive_fail(archive, PS_NO_MEMORY, NULL);
        return;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(parts + i * size, (char *)&audit->bodies.items[i] + begin, size);
    ps_archive_doubles(archive, name, (double *)parts, count * size / sizeof(double));
    for (size_t i = 0; ps_archive_is_loading(archive) && i < count; i++)
        memcpy((char *)&audit->bodies.items[i] + begin, parts + i * size, size);
    free(parts);
}

/* A stored array keeps its length, so new fields of the watch need a name of their own. */
void ps_audit_archive(PsWorld *world, PsArchive *archive)
{
    PsAudit *audit = world->diagnostics.audit;
    size_t slow = offsetof(PsBodyWatch, short_slip_audits);
    ps_archive_fail(archive, begin_search(world), NULL);
    archive_watches(audit, archive, "watch", 0, slow);
    archive_watches(audit, archive, "slow_watch", slow, sizeof(PsBodyWatch));
}
