#include "constraints/actuator.h"

#include <string.h>

#include "constraints/joints/layout.h"
#include "constraints/resident.h"
#include "math/elementary.h"

PsActuatorDef ps_default_actuator_def(void)
{
    return (PsActuatorDef){.enabled = true,
                           .control_range = {-INFINITY, INFINITY},
                           .force_range = {-INFINITY, INFINITY},
                           .gear = 1,
                           .gain = PS_UNSET,
                           .activation_range = {-INFINITY, INFINITY}};
}

static bool is_range(const double range[2])
{
    return range[0] <= range[1] && range[0] < INFINITY && range[1] > -INFINITY;
}

const char *ps_actuator_fault(const PsActuatorDef *def)
{
    if (!!def->joint + !!def->tendon + !!def->scales != 1)
        return "it needs either a `joint` or a `tendon`, or a force that it `scales`";
    if (def->scales && (def->axis || def->stiffness != 0 || def->damping != 0 ||
                        def->position_gain != 0 || def->speed_gain != 0))
        return "one that scales a force has no axis, and no position or speed to act on";
    if (def->tendon && def->axis)
        return "a tendon has no `axis`";
    if (!is_range(def->control_range) || !is_range(def->force_range) ||
        !is_range(def->activation_range))
        return "a range of it is reversed or empty: the low end comes first";
    if (!isfinite(def->control.value + def->gear + def->stiffness + def->damping + def->bias +
                  def->position_gain + def->speed_gain + def->time_constant + def->activation) ||
        isinf(def->gain) || def->time_constant < 0)
        return "its numbers must be finite, and its time_constant not negative";
    if (def->time_constant > 0 && def->integrates)
        return "it takes `time_constant` or `integrates`, not both";
    return NULL;
}

const char *ps_find_driven_axis(const PsJointDef *def, const char *axis, uint32_t *coordinate)
{
    PsJoint joint = {.def = *def};
    PsJointLayout layout;
    PsJointGeometry geometry;
    ps_joint_lay_out(&joint, &layout, &geometry);
    int found = 0;
    for (int k = 0; k < layout.coordinate_count; k++) {
        const PsCoordinateLayout *own = &layout.coordinates[k];
        if (own->reported && own->use == PS_USE_FREE &&
            (!axis || (own->name && strcmp(own->name, axis) == 0))) {
            *coordinate = (uint32_t)k;
            found++;
        }
    }
    if (found == 0)
        return axis ? "its joint has no free axis of that name" : "its joint has no free axis";
    return found > 1 ? "its joint has several free axes; name one as `axis`" : NULL;
}

/* The force at rest at position 0. */
static double bare_force(const PsActuatorDef *def, double input)
{
    double gain = ps_is_set(def->gain) ? def->gain : def->stiffness > 0 ? def->stiffness : 1;
    return def->gear * (gain * input + def->bias);
}

/* Spares measuring a hinge of a tree, whose speed is all of the two bodies' relative spin. */
static bool is_surely_slow(const PsConstraint *constraint, const PsCoordinate *axis,
                           const PsBody *bodies)
{
    return constraint->is_lazy && axis->kind == PS_ANGULAR &&
           ps_distance(bodies[constraint->bodies[0]].velocity.angular,
                       bodies[constraint->bodies[1]].velocity.angular) < 0.85 * axis->speed_limit;
}

/* Over the last tenth before its axis's speed limit, the force that could add speed falls to 0. */
static void bound_by_axis(const PsActuator *actuator, const PsBody *bodies)
{
    PsRow *row = actuator->row;
    const PsCoordinate *axis = &actuator->constraint->coordinates[row->coordinate];
    double low = -axis->effort_limit, high = axis->effort_limit;
    if (isfinite(axis->speed_limit) && !is_surely_slow(actuator->constraint, axis, bodies)) {
        ps_constraint_catch_up(actuator->constraint, bodies);
        double speed = ps_constraint_speed(actuator->constraint, row->coordinate, bodies);
        double share = ps_min(10 * (1 - fabs(speed) / axis->speed_limit), 1);
        double *forward = speed > 0 ? &high : &low;
        *forward = share > 0 ? *forward * share : 0;
    }
    row->min_force = ps_clamp(row->min_force, low, high);
    row->max_force = ps_clamp(row->max_force, low, high);
}

/* An implicit row cannot have a negative stiffness or damping, so those act explicitly. */
static void state_law(const PsActuator *actuator, const PsBody *bodies, double step)
{
    const PsActuatorDef *def = &actuator->def;
    PsRow *row = actuator->row;
    double input = actuator->input, square = def->enabled ? def->gear * def->gear : 0;
    double stiffness = square * (def->stiffness - def->position_gain * input);
    double damping = square * (def->damping - def->speed_gain * input);
    double force = bare_force(def, input);
    if (stiffness < 0 || damping < 0) {
        ps_constraint_catch_up(actuator->constraint, bodies);
        double value = actuator->constraint->coordinates[row->coordinate].value;
        double speed = ps_constraint_speed(actuator->constraint, row->coordinate, bodies);
        force -= ps_min(stiffness, 0) * (value + speed * step / 2) + ps_min(damping, 0) * speed;
    }
    row->min_force = def->enabled ? def->force_range[0] : 0;
    row->max_force = def->enabled ? def->force_range[1] : 0;
    bound_by_axis(actuator, bodies);
    /* Between equal bounds the force is a plain one too. */
    bool is_plain = !(stiffness > 0 || damping > 0) || row->min_force == row->max_force;
    row->stiffness = is_plain ? 0 : ps_max(stiffness, 0);
    row->damping = is_plain ? 0 : ps_max(damping, 0);
    ps_row_drive(row, is_plain ? ps_clamp(force, row->min_force, row->max_force) : force);
}

void ps_actuator_connect(PsActuator *actuator, PsConstraint *constraint, const PsBody *bodies)
{
    actuator->constraint = constraint;
    actuator->row = NULL;
    for (uint32_t i = 0, rank = 0; constraint && i < constraint->row_count && !actuator->row; i++) {
        PsRow *row = &constraint->rows[i];
        if (row->role == PS_ROW_DRIVE && row->coordinate == actuator->coordinate &&
            rank++ == actuator->rank)
            actuator->row = row;
    }
    if (!actuator->row)
        return;
    PsRow before = *actuator->row;
    state_law(actuator, bodies, 0);
    actuator->row->has_changed = before.has_changed;
    actuator->row->setpoint = before.setpoint;
}

/* Exactly, for a control that holds over the step. Gives the activation's mean. */
static double advance_activation(PsActuatorDef *def, double control, double step)
{
    const double *range = def->activation_range;
    double start = ps_clamp(def->activation, range[0], range[1]);
    if (def->integrates || step == 0) {
        def->activation = ps_clamp(start + control * step, range[0], range[1]);
        return (start + def->activation) / 2;
    }
    double end = control + (start - control) * ps_exp(-step / def->time_constant);
    def->activation = ps_clamp(end, range[0], range[1]);
    double mean = control - (end - start) * def->time_constant / step;
    return ps_clamp(mean, ps_min(start, def->activation), ps_max(start, def->activation));
}

void ps_actuator_drive(PsActuator *actuator, double control, const PsBody *bodies, double step)
{
    actuator->input = actuator->control = ps_actuator_clamp_control(&actuator->def, control);
    if (ps_actuator_has_activation(&actuator->def))
        actuator->input = advance_activation(&actuator->def, actuator->control, step);
    if (actuator->row)
        state_law(actuator, bodies, step);
    else if (actuator->def.scales)
        actuator->impulse += ps_actuator_factor(actuator) * step;
}

double ps_actuator_factor(const PsActuator *actuator)
{
    const PsActuatorDef *def = &actuator->def;
    return def->enabled ? ps_clamp(bare_force(def, actuator->input), def->force_range[0],
                                   def->force_range[1])
                        : 0;
}

bool ps_actuator_is_motor(const PsActuator *actuator)
{
    const PsActuatorDef *def = &actuator->def;
    return actuator->row && def->stiffness == 0 && def->damping == 0 && def->position_gain == 0 &&
           def->speed_gain == 0 && !ps_actuator_has_activation(def);
}

void ps_actuator_revise(PsActuator *actuator, double control)
{
    PsRow *row = actuator->row;
    actuator->input = actuator->control = ps_actuator_clamp_control(&actuator->def, control);
    row->setpoint.end =
        ps_clamp(bare_force(&actuator->def, actuator->input), row->min_force, row->max_force);
}
