/* A motor that has stalled against a load should drop its force as soon as the load gives way. But
 * a sweep takes off only the momentum of the light part between them, so the force goes on for many
 * substeps: a gripper keeps hold of a part that it has lost. Meanwhile the motor runs past its
 * speed, or a contact parts under load, whichever the sweeps did not solve last. */
#include "world/diagnostics/parts.h"
#include "world/tolerances.h"

/* J: each point's impulse times the speed at which it parts. */
static double parting_work(const PsContact *contact, const PsBody *bodies)
{
    double work = 0;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        const PsContactPoint *point = &contact->points[k];
        PsVec3 velocity =
            ps_subtract(ps_point_velocity(&bodies[contact->bodies[1]].velocity, point->arms[1]),
                        ps_point_velocity(&bodies[contact->bodies[0]].velocity, point->arms[0]));
        double curving =
            ps_curving_speed(&contact->curving, point->drift, point->bend, contact->curving.end, 0);
        work += point->normal_impulse * (ps_dot(velocity, contact->normal) + curving);
    }
    return work;
}

static double parting_work_on(const PsWorld *world, uint32_t body)
{
    const PsContactList *contacts = &world->stepper.problem.iterative.contacts;
    double work = 0;
    for (size_t i = 0; i < contacts->count; i++)
        if (contacts->items[i]->bodies[0] == body || contacts->items[i]->bodies[1] == body)
            work += parting_work(contacts->items[i], world->state.bodies.states.items);
    return work;
}

/* m/s or rad/s by which the load has run away from the motor. */
static double overrun_of(const PsWorld *world, const PsConstraint *constraint, const PsRow *row,
                         uint32_t body)
{
    return (row->impulse * ps_row_residual(world, constraint, row) + parting_work_on(world, body)) /
           fabs(row->impulse);
}

static void judge(const PsWorld *world, const PsConstraint *constraint, const PsRow *row,
                  uint32_t body, PsWinding *winding)
{
    bool turns = constraint->coordinates[row->coordinate].kind == PS_ANGULAR;
    double least = PS_LEAST_OVERRUN_SPEED * (turns ? 1 : ps_part_size(world, constraint));
    double overrun = overrun_of(world, constraint, row, body);
    double ratio =
        overrun * winding->share / (PS_NOTABLE_OVERRUN * ps_max(fabs(row->target), least));
    winding->overruns = ratio > 1 ? winding->overruns + 1 : 0;
    bool lasts =
        winding->overruns > 1 &&
        winding->overruns * world->state.settings.solver.substeps >= PS_LASTING_OVERRUN_SUBSTEPS;
    if (!lasts && !(ratio > PS_GROSS_OVERRUN))
        return;
    const char *name = ps_name_of_joint(world, constraint);
    if (name)
        ps_warn_of(
            &world->host.warnings,
            (PsWarning){PS_WARN_OPEN_JOINT, world->state.time, .names = {name}},
            "the motor of joint '%s' still pushes with %.0f%% of its max_force, although its "
            "load runs away at %.3g %s: the iterative solver lets go too late; %s",
            name, 100 * winding->share, overrun, turns ? "rad/s" : "m/s", ps_solver_advice(world));
}

static void watch_motor(const PsWorld *world, const PsConstraint *constraint, const PsRow *row)
{
    uint32_t body = ps_last_dynamic(world->state.bodies.states.items, constraint->bodies,
                                    constraint->body_count);
    PsWinding *winding = &world->diagnostics.audit->bodies.items[body].winding;
    double frame = (double)world->state.frame, share = fabs(row->impulse) / row->upper;
    if (share >= PS_STICKING_FORCE_SHARE) {
        *winding = (PsWinding){frame, share, 0};
    } else if (winding->frame + 1 == frame && share < winding->share && share > PS_UNWOUND_SHARE) {
        *winding = (PsWinding){frame, share, winding->overruns};
        judge(world, constraint, row, body, winding);
    }
}

void ps_audit_overruns(PsWorld *world)
{
    const PsConstraintList *swept = &world->stepper.problem.row_work;
    for (size_t i = 0; i < swept->count; i++) {
        const PsConstraint *constraint = swept->items[i];
        for (int k = constraint->lock_count; k < constraint->row_count; k++) {
            const PsRow *row = &constraint->rows[k];
            if (row->role == PS_ROW_SPEED_MOTOR && row->upper > 0 && isfinite(row->upper))
                watch_motor(world, constraint, row);
        }
    }
}
