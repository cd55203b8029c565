/* Geometric-stiffness stabilization, as added inertia. A joint's force F turns with its bodies,
 * which gives a stiffness K of |F| x arm against turning, or tension / length across a link. With
 * h the substep, each mode is given an inertia of at least h^2 K.
 *
 * Light links under high tension have a sideways mode far faster than the step, which no method
 * that steps with present Jacobians can follow. Inertia of the order of step^2 x stiffness slows
 * that mode to what the step can carry, and changes slow motion only to second order.
 *
 * A body gets it as a floor under its moments. A link between points gets a mass that resists only
 * their relative sideways motion. Either holds its peak and decays, and when it grows the motion
 * that it carries slows, so that no energy appears. */
#include "solver/direct/island.h"
#include "solver/direct/tolerances.h"

double ps_island_body_energy(const PsBody *body, const PsVelocity *velocity)
{
    PsBody moving = *body;
    double floor = body->inertia_floor;
    moving.velocity = *velocity;
    moving.moments = ps_greater(body->moments, ps_vec3(floor, floor, floor));
    return ps_body_kinetic_energy(&moving);
}

/* The energy of a link's sideways mass, if the link turns faster than `least_spin`. A softened link
 * loses that energy in every phase, so it gives what it loses in a second. */
static double sideways_energy(const PsIslandTask *task, const PsConstraint *link, double least_spin)
{
    if (!link->is_link || link->memory.sideways_mass == 0)
        return 0;
    PsVec3 ends[2];
    for (int k = 0; k < 2; k++) {
        const PsBody *body = ps_task_body(task, link->bodies[k]);
        ends[k] = ps_is_zero(link->arms[k])
                      ? body->velocity.linear
                      : ps_point_velocity(&body->velocity,
                                          ps_rotate(body->pose.orientation, link->arms[k]));
    }
    double speed = ps_length(ps_cross(ps_subtract(ends[1], ends[0]), link->jacobians[1].linear));
    double energy = link->memory.sideways_mass * speed * speed / 2;
    if (link->memory.regularization > 0)
        return 2 * energy / task->problem->step;
    return speed > least_spin * link->coordinates[0].value ? energy : 0;
}

double ps_island_notable_added_energy(const PsIslandTask *task, double least_turn)
{
    const PsIsland *island = task->island;
    double fast = least_turn / task->problem->step, added = 0, whole = 0;
    for (size_t k = 0; k < island->bodies.count; k++) {
        const PsBody *body = ps_task_body(task, island->bodies.items[k].index);
        if (body->inertia_floor > 0 && ps_length_squared(body->velocity.angular) > fast * fast)
            added += ps_island_body_energy(body, &body->velocity) - ps_body_kinetic_energy(body);
    }
    for (size_t c = 0; island->has_links && c < island->constraints.count; c++) {
        ps_island_look_ahead(island, c, PS_PART_MEMORY | PS_PART_JACOBIANS | PS_PART_COORDINATES);
        added += sideways_energy(task, island->constraints.items[c].constraint, fast);
    }
    for (size_t k = 0; added > PS_NOTABLE_SHARE * whole && k < island->bodies.count; k++)
        whole += ps_body_kinetic_energy(ps_task_body(task, island->bodies.items[k].index));
    return added > PS_NOTABLE_SHARE * whole ? added : 0;
}

/* How far from the centre of mass a force turns the body, or from its thin axis if that is all
 * that lacks inertia: a pull along a rod does not twist it, so its spin is left alone. */
PS_INLINE double lever(const PsIslandTask *task, const PsIslandBody *member, PsVec3 arm)
{
    if (!member->is_thin)
        return ps_length(arm);
    PsVec3 axis = ps_rotate(ps_task_body(task, member->index)->principal_axes, ps_vec3(1, 0, 0));
    return ps_length(ps_cross(arm, axis));
}

/* Adds |force| x lever to the body, if its `is_thin` is as given. */
PS_INLINE void add_stiffness(const PsIslandTask *task, bool is_thin, uint32_t body, double force,
                             const PsVec3 *arm)
{
    uint32_t slot = task->slots[body];
    if (slot == PS_NONE || !task->problem->held_directly.items[body])
        return;
    PsIslandBody *member = &task->island->bodies.items[slot];
    if (member->is_thin == is_thin)
        member->stiffness += force * lever(task, member, *arm);
}

PS_INLINE void add_stiffnesses(const PsIslandTask *task, bool is_thin)
{
    const PsIsland *island = task->island;
    for (size_t c = 0; c < island->constraints.count; c++) {
        const PsConstraintBlock *entry = &island->constraints.items[c];
        const PsConstraint *held = entry->constraint;
        ps_island_look_ahead(island, c, PS_PART_MEMORY);
        add_stiffness(task, is_thin, held->bodies[0], entry->force, &held->arms[0]);
        if (held->body_count > 1)
            add_stiffness(task, is_thin, held->bodies[held->loaded_slot], entry->force,
                          &held->arms[1]);
    }
}

static void find_stiffnesses(const PsIslandTask *task)
{
    PsIslandBody *members = task->island->bodies.items, *end = members + task->island->bodies.count;
    for (PsIslandBody *member = members; member < end; member++) {
        member->stiffness = 0;
        member->is_thin = false;
    }
    add_stiffnesses(task, false);
    bool any_thin = false;
    for (PsIslandBody *member = members; member < end; member++) {
        PsVec3 moments = ps_task_body(task, member->index)->moments;
        double wanted = task->problem->step * task->problem->step * member->stiffness;
        member->is_thin = wanted > moments.x && wanted <= moments.y;
        if (member->is_thin)
            member->stiffness = 0;
        any_thin |= member->is_thin;
    }
    if (any_thin)
        add_stiffnesses(task, true);
}

void ps_island_note_forces(const PsIslandTask *task, bool again)
{
    const PsIsland *island = task->island;
    for (size_t c = 0; c < island->constraints.count; c++) {
        PsConstraintBlock *entry = &island->constraints.items[c];
        PsSolverMemory *memory = &entry->constraint->memory;
        ps_island_look_ahead(island, c, PS_PART_MEMORY | PS_PART_JACOBIANS);
        uint32_t first = island->blocks.items[c].first_row;
        PsVec3 impulse = ps_vec3(0, 0, 0);
        for (uint32_t i = first; i < first + entry->own_row_count; i++) {
            uint32_t coordinate = island->rows.items[i].coordinate;
            PsVec3 direction = ps_constraint_jacobian(entry->constraint, coordinate)->linear;
            impulse = ps_add_scaled(impulse, direction, island->impulses.items[i]);
        }
        if (!again)
            memory->last_force = memory->force;
        memory->force = ps_length(impulse) * 2 / task->problem->step;
        /* One spike, at an impact or a singular pose, is no reason to add inertia. */
        entry->force = ps_min(memory->force, memory->last_force);
    }
    find_stiffnesses(task);
}

void ps_island_assume_peak_forces(const PsIslandTask *task, double factor)
{
    const PsIsland *island = task->island;
    for (size_t c = 0; c < island->constraints.count; c++) {
        PsConstraintBlock *entry = &island->constraints.items[c];
        const PsSolverMemory *memory = &entry->constraint->memory;
        entry->force = factor * ps_max(memory->force, memory->last_force);
    }
    find_stiffnesses(task);
}

/* step^2 x tension / length, and the part of that which the link's ends supply themselves. */
typedef struct LinkMasses {
    double needed, own;
} LinkMasses;

static LinkMasses link_masses(const PsIslandTask *task, const PsConstraintBlock *entry)
{
    const PsConstraint *link = entry->constraint;
    double length = link->coordinates[0].value, step = task->problem->step, inverse_mass = 0;
    for (int k = 0; k < 2; k++)
        if (task->slots[link->bodies[k]] != PS_NONE)
            inverse_mass += 1 / ps_task_body(task, link->bodies[k])->mass;
    return (LinkMasses){
        length > PS_TOUCHING_GAP * task->island->size ? step * step * entry->force / length : 0,
        0.5 / inverse_mass};
}

bool ps_island_is_taut(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    double square_step = task->problem->step * task->problem->step;
    for (size_t k = 0; k < island->bodies.count; k++) {
        const PsIslandBody *member = &island->bodies.items[k];
        if (square_step * member->stiffness > ps_task_body(task, member->index)->moments.x)
            return true;
    }
    for (size_t c = 0; island->has_links && c < island->constraints.count; c++) {
        if (!island->constraints.items[c].constraint->is_link)
            continue;
        LinkMasses masses = link_masses(task, &island->constraints.items[c]);
        if (masses.needed > masses.own)
            return true;
    }
    return false;
}

static void add_sideways_mass(const PsIslandTask *task, PsConstraintBlock *entry, double decay)
{
    PsSolverMemory *memory = &entry->constraint->memory;
    LinkMasses masses = link_masses(task, entry);
    double before = masses.own + memory->sideways_mass;
    double after = ps_max(masses.own, ps_max(decay * before, masses.needed));
    if (!(entry->constraint->coordinates[0].value > PS_TOUCHING_GAP * task->island->size))
        after = masses.own;
    if (after > before)
        entry->spin_scale *= sqrt(memory->sideways_mass / (after - masses.own));
    memory->sideways_mass = after - masses.own;
}

void ps_island_add_inertia(const PsIslandTask *task, double decay)
{
    PsIsland *island = task->island;
    double square_step = task->problem->step * task->problem->step;
    for (size_t k = 0; k < island->bodies.count; k++) {
        PsIslandBody *member = &island->bodies.items[k];
        ps_body_add_inertia(ps_task_body(task, member->index), square_step * member->stiffness,
                            decay, &member->free.angular);
    }
    for (size_t c = 0; island->has_links && c < island->constraints.count; c++)
        if (island->constraints.items[c].constraint->is_link)
            add_sideways_mass(task, &island->constraints.items[c], decay);
}
