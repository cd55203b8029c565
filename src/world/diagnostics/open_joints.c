/* Joints that are far from their laws. Sweeps cannot tell a contradiction from a load that is too
 * heavy for them. The direct solver can, and tells of its own joints. */
#include "constraints/resident.h"
#include "world/diagnostics/parts.h"

enum { MOST_NAMED = 6 };

double ps_part_size(const PsWorld *world, const PsConstraint *constraint)
{
    double least = INFINITY;
    for (int k = 0; k < constraint->body_count; k++) {
        const PsBody *body = &world->state.bodies.states.items[constraint->bodies[k]];
        if (body->mass == 0)
            continue;
        double size = 2 * sqrt(body->moments.z / body->mass);
        size = ps_max(size, k < 2 ? ps_length(constraint->arms[k]) : 0);
        least = size > 0 ? ps_min(least, size) : least;
    }
    return isfinite(least) ? least : 0;
}

/* m. That, or the joint's own length if it is more. Point masses on a slider have neither, and
 * count as a metre. */
static double reach_of(const PsWorld *world, const PsConstraint *constraint)
{
    double reach = ps_part_size(world, constraint);
    for (int k = 0; k < constraint->coordinate_count; k++)
        if (constraint->coordinates[k].kind == PS_LINEAR && constraint->coordinate_count == 1)
            reach = ps_max(reach, fabs(constraint->coordinates[k].value));
    return reach > 0 ? reach : 1;
}

static void keep_worse(PsLapse *lapse, double size, double notable, const char *unit, bool is_motor)
{
    if (!(size > lapse->ratio * notable))
        return;
    lapse->ratio = size / notable;
    lapse->size = size;
    lapse->unit = unit;
    lapse->is_motor = is_motor;
}

static void measure_motors(const PsWorld *world, const PsConstraint *constraint, PsLapse *lapse)
{
    for (int i = constraint->lock_count; i < constraint->row_count; i++) {
        const PsRow *row = &constraint->rows[i];
        if (row->role < PS_ROW_SPEED_MOTOR || !ps_row_is_rigid(row))
            continue;
        bool turns = constraint->coordinates[row->coordinate].kind == PS_ANGULAR;
        double speed = ps_max(fabs(row->target), turns ? 1 : reach_of(world, constraint));
        keep_worse(lapse, fabs(ps_row_residual(world, constraint, row)),
                   PS_NOTABLE_MOTOR_SLIP * speed, turns ? "rad/s" : "m/s", true);
        const PsCoordinate *axis = &constraint->coordinates[row->coordinate];
        double size = turns ? 1 : ps_part_size(world, constraint);
        keep_worse(lapse, fabs(axis->lost_travel),
                   PS_NOTABLE_MOTOR_LAG * (size > 0 ? size : reach_of(world, constraint)) +
                       PS_NOTABLE_LAG_SHARE * fabs(axis->value),
                   turns ? "rad" : "m", true);
    }
}

static PsLapse measure(const PsWorld *world, const PsJoint *joint)
{
    ps_constraint_catch_up(joint->constraint, world->state.bodies.states.items);
    const PsConstraint *constraint = joint->constraint;
    const PsCorrection *correction = &constraint->correction;
    PsLapse lapse = {PS_LAPSE_OPEN, .joint = joint};
    for (PsMotionKind kind = PS_LINEAR; kind <= PS_ANGULAR; kind++) {
        double before = lapse.ratio,
               error = ps_constraint_error(constraint, kind) - correction->slop[kind];
        if (error > 0 && kind == PS_LINEAR)
            keep_worse(&lapse, error, PS_NOTABLE_OPENING * reach_of(world, constraint), "m", false);
        else
            keep_worse(&lapse, error, PS_NOTABLE_ANGLE, "rad", false);
        if (lapse.ratio > before) {
            lapse.is_corrected = ps_is_corrected(world, correction, kind);
            lapse.is_linear = kind == PS_LINEAR;
        }
    }
    return lapse;
}

PsStatus ps_audit_find_open_joints(PsWorld *world, double least_ratio, bool with_motors)
{
    for (size_t i = 0; i < world->state.joints.count; i++) {
        const PsJoint *joint = &world->state.joints.items[i];
        if (!joint->alive)
            continue;
        /* The last, as a chain's joints then each have a body of their own. */
        const PsBody *bodies = world->state.bodies.states.items;
        uint32_t body =
            ps_last_dynamic(bodies, joint->constraint->bodies, joint->constraint->body_count);
        if (!ps_body_is_simulated(&bodies[body]))
            continue;
        PsLapse lapse = measure(world, joint);
        lapse.body = body;
        if (with_motors && joint->constraint->solver == PS_SOLVER_ITERATIVE &&
            !joint->constraint->is_reduced)
            measure_motors(world, joint->constraint, &lapse);
        if (lapse.ratio >= least_ratio)
            PS_TRY(ps_array_push(&world->diagnostics.audit->lapses, lapse));
    }
    return PS_OK;
}

static bool share_a_moving_body(const PsWorld *world, const PsJoint *a, const PsJoint *b)
{
    for (int side = 0; side < 2; side++)
        if (world->state.bodies.states.items[a->bodies[side]].type == PS_DYNAMIC &&
            (a->bodies[side] == b->bodies[0] || a->bodies[side] == b->bodies[1]))
            return true;
    return false;
}

PsStatus ps_warn_of_open_joint(const PsWorld *world, const PsLapse *lapse)
{
    const PsJoint *open = lapse->joint;
    const PsWarningSink *sink = &world->host.warnings;
    if (open->constraint->solver == PS_SOLVER_DIRECT ||
        !ps_warning_is_news(sink, PS_WARN_OPEN_JOINT, open->def.name))
        return PS_OK;
    PsWarning warning = {PS_WARN_OPEN_JOINT, world->state.time, .names = {open->def.name}};
    PsText others = {0};
    size_t named = 0;
    bool is_shown = !sink->log || sink->log->counts[PS_WARN_OPEN_JOINT] < PS_SHOWN_WARNINGS;
    for (size_t i = 0; is_shown && i < world->state.joints.count && named < MOST_NAMED; i++) {
        const PsJoint *other = &world->state.joints.items[i];
        if (other == open || !other->alive || !share_a_moving_body(world, open, other))
            continue;
        ps_text_format(&others, "%s'%s'", named++ ? ", " : "", other->def.name);
        ps_warning_add_name(&warning, other->def.name);
    }
    if (named == 0)
        ps_text_append(&others, "a contact or a lock");
    PsStatus status = ps_text_status(&others);
    if (status == PS_OK)
        ps_warn_of(sink, warning,
                   "joint '%s' %s by %.3g %s: it may contradict %s, or carry more than the "
                   "iterative solver can. Check anchors, lengths and limits, or %s",
                   open->def.name, lapse->is_motor ? "lags behind its motor" : "stays open",
                   lapse->size, lapse->unit, ps_text_string(&others), ps_solver_advice(world));
    ps_text_free(&others);
    return status;
}
