/* Paths, setpoints, controls and forces are read about once in a substep. One that shakes about as
 * fast, as a vibrating feeder does, is then aliased: it may act as a constant, or not at all. Those
 * that depend on the time alone can be read again between the substeps, which shows it. */
#include "world/diagnostics/parts.h"
#include "world/forces/force_set.h"

/* Shares of a substep. No whole number of periods fits into both the first and the substep. */
static const double GOLDEN_SHARE = 0.382, NUDGE = 1.0 / 1024;

typedef struct Input {
    const PsWorld *world;
    const char *kind, *name;
    double step; /* s between its readings */
} Input;

/* So many steps after the start of the window, which ends now. NaN if it has no value then. */
static double value_at(const Input *input, PsLive live, double steps)
{
    PsLiveScope scope = {input->world->state.time + (steps - PS_INPUT_WINDOW) * input->step,
                         input->step, PS_NONE};
    PsError unheard;
    double value;
    return ps_live_evaluate(&input->world->host.live, live, &scope, &value, &unheard) == PS_OK
               ? value
               : NAN;
}

/* Whether its curvature can account for that miss. Jumps, corners and noise are no shaking. */
static bool curves_by(const Input *input, PsLive live, double steps, double miss)
{
    double bend = fabs(value_at(input, live, steps - NUDGE) - 2 * value_at(input, live, steps) +
                       value_at(input, live, steps + NUDGE));
    return bend > NUDGE * NUDGE * miss && bend < miss / 10;
}

/* Whether it leaves the chords of half the steps, by a notable share of how far it leaves the one
 * chord of them all. */
static bool shakes(const Input *input, PsLive live)
{
    enum { COUNT = PS_INPUT_WINDOW };
    if (!live.program || ps_live_reads_state(&input->world->host.live, live.program))
        return false;
    double ends[COUNT + 1], misses[COUNT], reach = 0;
    for (int k = 0; k <= COUNT; k++)
        ends[k] = value_at(input, live, k);
    for (int k = 0; k < COUNT; k++) {
        double steps = k + GOLDEN_SHARE, value = value_at(input, live, steps);
        misses[k] = fabs(value - ends[k] - GOLDEN_SHARE * (ends[k + 1] - ends[k]));
        reach = ps_max(reach, fabs(value - ends[0] - steps / COUNT * (ends[COUNT] - ends[0])));
    }
    double notable = PS_NOTABLE_INPUT_MISS * reach + PS_INPUT_ROUNDING * (1 + fabs(ends[0]));
    int count = 0;
    for (int k = 0; k < COUNT; k++)
        count += misses[k] > notable && curves_by(input, live, k + GOLDEN_SHARE, misses[k]);
    return 2 * count >= COUNT;
}

static void judge(const Input *input, const PsLive lives[], int count)
{
    for (int k = 0; k < count; k++)
        if (shakes(input, lives[k]))
            ps_warn_of(
                &input->world->host.warnings,
                (PsWarning){PS_WARN_UNCONVERGED, input->world->state.time, .names = {input->name}},
                "the %s of '%s' shakes too fast for the substep to follow; raise "
                "solver.substeps until a period has 20",
                input->kind, input->name);
}

static void judge_forces(const PsWorld *world, double step)
{
    const PsForces *forces = world->state.forces;
    for (size_t i = 0; i < forces->slots.count; i++) {
        const PsForce *force = &forces->slots.items[i];
        if (!force->alive)
            continue;
        Input input = {world, "load", force->def.name, step / ps_max(force->evaluations, 1)};
        judge(&input, force->def.force.at, 3);
        judge(&input, force->def.torque.at, 3);
    }
}

void ps_audit_inputs(const PsWorld *world)
{
    double step = world->stepper.problem.step;
    const PsBodies *bodies = &world->state.bodies;
    for (size_t i = 0; i < bodies->kinematic.count; i++) {
        const PsBodyRecord *record = &bodies->records.items[bodies->kinematic.items[i]];
        if (record->is_off_path)
            continue;
        Input input = {world, "path", record->name, step};
        judge(&input, record->def->path.position.at, 3);
        judge(&input, &record->def->path.angle, 1);
    }
    for (size_t i = 0; i < world->stepper.live_joints.count; i++) {
        const PsJoint *joint = &world->state.joints.items[world->stepper.live_joints.items[i]];
        for (int k = 0; joint->alive && k < joint->constraint->row_count; k++)
            judge(&(Input){world, "drive", joint->def.name, step},
                  &(PsLive){.program = joint->constraint->rows[k].program}, 1);
    }
    for (size_t i = 0; i < world->state.actuators.count; i++) {
        const PsActuator *actuator = &world->state.actuators.items[i];
        if (actuator->alive)
            judge(&(Input){world, "control", actuator->def.name, step}, &actuator->def.control, 1);
    }
    judge_forces(world, step);
}
