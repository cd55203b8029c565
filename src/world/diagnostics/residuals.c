/* What the sweeps left unsolved at the end of a frame. A residual alone says little, since a light
 * part may rattle harmlessly. Times the force of its row, it is the power of the error. */
#include "constraints/mobility.h"
#include "constraints/resident.h"
#include "world/diagnostics/parts.h"
#include "world/tolerances.h"

static void add_residual(const PsWorld *world, const uint32_t bodies[2], uint32_t own,
                         double impulse, double speed)
{
    PsIslandSurvey *survey = ps_survey_of(world, own);
    double power = fabs(impulse * speed) * 2 / world->stepper.problem.step;
    survey->is_swept = true;
    survey->residual_power += power;
    if (power > survey->worst_power) {
        survey->worst_power = power;
        survey->worst_speed = fabs(speed);
        survey->worst_bodies[0] = bodies[0];
        survey->worst_bodies[1] = bodies[1];
    }
}

double ps_row_residual(const PsWorld *world, const PsConstraint *constraint, const PsRow *row)
{
    if (!(row->impulse > PS_STICKING_FORCE_SHARE * row->lower &&
          row->impulse < PS_STICKING_FORCE_SHARE * row->upper))
        return 0;
    return ps_constraint_speed(constraint, row->coordinate, world->state.bodies.states.items) +
           row->compliance * row->impulse - row->target;
}

/* Sweeps hold a heavy body through such a one as if on a spring. */
static bool has_light_body(const PsWorld *world, const uint32_t *indices, int count, uint32_t own)
{
    const PsAccount *account = world->state.account;
    const PsBody *bodies = world->state.bodies.states.items;
    double heaviest = bodies[account->islands.items[account->island_of.items[own]].heaviest].mass;
    for (int k = 0; k < count; k++)
        if (bodies[indices[k]].type == PS_DYNAMIC &&
            PS_RINGING_MASS_RATIO * bodies[indices[k]].mass < heaviest)
            return true;
    return false;
}

static void survey_constraint(const PsWorld *world, PsConstraint *constraint)
{
    ps_constraint_catch_up(constraint, world->state.bodies.states.items);
    uint32_t own = ps_first_dynamic(world->state.bodies.states.items, constraint->bodies,
                                    constraint->body_count);
    uint32_t ends[2] = {constraint->bodies[0], constraint->bodies[constraint->body_count - 1]};
    PsIslandSurvey *survey = ps_survey_of(world, own);
    bool may_ring = has_light_body(world, constraint->bodies, constraint->body_count, own);
    for (const PsRow *row = constraint->rows; row < constraint->rows + constraint->row_count;
         row++) {
        double speed = ps_row_is_rigid(row) ? ps_row_residual(world, constraint, row) : 0;
        add_residual(world, ends, own, row->impulse, speed);
        bool is_linear = constraint->coordinates[row->coordinate].kind == PS_LINEAR;
        double *load = is_linear ? &survey->joint_load : &survey->joint_torque;
        *load = ps_max(*load, 2 * fabs(row->impulse) / world->stepper.problem.step);
        if (!(may_ring || survey->is_sprung) || speed == 0)
            continue;
        double mobility = ps_held_mobility((PsFreedom){constraint, row->coordinate}, NULL, 0,
                                           world->state.bodies.states.items, 0);
        double energy = mobility > 0 ? speed * speed / mobility : 0;
        survey->residual_energy += may_ring ? energy : 0;
        survey->sprung_energy += survey->is_sprung ? energy : 0;
    }
}

static void note_springs(const PsWorld *world, const PsConstraint *constraint)
{
    uint32_t own = ps_first_dynamic(world->state.bodies.states.items, constraint->bodies,
                                    constraint->body_count);
    for (int i = constraint->lock_count; i < constraint->row_count; i++) {
        const PsRow *row = &constraint->rows[i];
        if (!ps_row_is_rigid(row) && row->stiffness > 0 && row->impulse != 0)
            ps_survey_of(world, own)->is_sprung = true;
    }
}

static double reduced_mass(const PsBody *bodies, const PsContact *contact)
{
    double inverse = 0;
    for (int side = 0; side < 2; side++)
        if (bodies[contact->bodies[side]].type == PS_DYNAMIC)
            inverse += 1 / bodies[contact->bodies[side]].mass;
    return 1 / inverse;
}

/* The least share of its friction that a sliding face has left from twisting. */
static double sliding_share(const PsBody *bodies, const PsContact *contact, PsVec3 slip)
{
    double twist =
        ps_dot(contact->normal, ps_subtract(bodies[contact->bodies[1]].velocity.angular,
                                            bodies[contact->bodies[0]].velocity.angular));
    double width = 0, square = ps_length_squared(slip);
    for (uint32_t k = 1; k < contact->point_count; k++)
        width = ps_max(width, ps_length_squared(ps_subtract(contact->points[k].arms[0],
                                                            contact->points[0].arms[0])));
    return square > 0 ? sqrt(square / (square + width * twist * twist)) : 0;
}

static void survey_contact(const PsWorld *world, const PsContact *contact)
{
    const PsBody *bodies = world->state.bodies.states.items;
    double load = 0, loaded = 0, sinking = 0, missing = 0;
    PsVec3 slip = ps_vec3(0, 0, 0);
    for (uint32_t k = 0; k < contact->point_count; k++) {
        const PsContactPoint *point = &contact->points[k];
        if (!(point->normal_impulse > 0))
            continue;
        PsVec3 velocity =
            ps_subtract(ps_point_velocity(&bodies[contact->bodies[1]].velocity, point->arms[1]),
                        ps_point_velocity(&bodies[contact->bodies[0]].velocity, point->arms[0]));
        double parting = ps_dot(velocity, contact->normal);
        sinking += point->normal_impulse * ps_max(-parting, 0);
        missing += point->normal_impulse * fabs(parting);
        slip = ps_add(slip, ps_subtract(velocity, contact->surface_velocity));
        load += point->normal_impulse;
        loaded++;
    }
    if (loaded == 0)
        return;
    uint32_t own = ps_first_dynamic(bodies, contact->bodies, 2);
    PsIslandSurvey *survey = ps_survey_of(world, own);
    survey->load = ps_max(survey->load, 2 * load / world->stepper.problem.step);
    add_residual(world, contact->bodies, own, load, sinking / load);
    if (has_light_body(world, contact->bodies, 2, own))
        survey->residual_energy +=
            reduced_mass(bodies, contact) * missing * missing / (load * load);
    PsVec3 friction = ps_widened(contact->friction_impulse);
    double grip = ps_length(friction);
    double limit = PS_STICKING_FORCE_SHARE * contact->friction * load;
    if (grip > 0 && grip < limit * sliding_share(bodies, contact, ps_scale(slip, 1 / loaded)))
        add_residual(world, contact->bodies, own, grip, ps_dot(friction, slip) / (grip * loaded));
}

void ps_audit_survey_residuals(PsWorld *world)
{
    const PsWork *swept = &world->stepper.problem.iterative;
    for (size_t i = 0; i < world->stepper.problem.row_work.count; i++)
        note_springs(world, world->stepper.problem.row_work.items[i]);
    for (size_t i = 0; i < swept->constraints.count; i++)
        survey_constraint(world, swept->constraints.items[i]);
    for (size_t i = 0; i < swept->contacts.count; i++) {
        ps_contacts_look_ahead(&swept->contacts, i, offsetof(PsContact, points[2]));
        survey_contact(world, swept->contacts.items[i]);
    }
}
