/* Gathers an island's rows from its constraints and contacts, and hands the impulses back. */
#include <string.h>

#include "solver/direct/island.h"

/* A row whose J M^-1 J^T is below this share of its bodies' inverse mass is rounding noise. */
#define VOID_WEIGHT 1e-20

PsStatus ps_island_reserve(PsIsland *island)
{
    size_t rows = 0, jacobians = 0;
    for (size_t k = 0; k < island->constraints.count; k++) {
        const PsConstraint *constraint = island->constraints.items[k].constraint;
        size_t count = constraint->row_count + (constraint->is_link ? PS_SIDEWAYS_ROWS : 0);
        rows += count;
        jacobians += count * constraint->body_count;
    }
    for (size_t k = 0; k < island->contacts.count; k++) {
        const PsContact *contact = island->contacts.items[k].contact;
        size_t count = contact->point_count * (1 + PS_FRICTION_ROWS) + PS_ROLLING_ROWS;
        rows += count;
        jacobians += 2 * count;
    }
    /* Resizing may wipe what the responses were made from. */
    if (rows != island->rows.count || jacobians != island->jacobians.count ||
        island->bodies.count != island->masses.count)
        island->row_count = PS_NONE;
    PS_TRY(ps_array_resize(&island->blocks, island->constraints.count + island->contacts.count));
    PS_TRY(ps_array_resize(&island->rows, rows));
    PS_TRY(ps_array_resize(&island->weights, rows));
    PS_TRY(ps_array_resize(&island->impulses, 2 * rows));
    PS_TRY(ps_array_resize(&island->jacobians, jacobians));
    PS_TRY(ps_array_resize(&island->responses, jacobians));
    PS_TRY(ps_array_resize(&island->masses, island->bodies.count));
    return ps_array_resize(&island->velocities, island->bodies.count);
}

/* Stores a value, and notes whether the factors were made from another. */
static inline void store(PsIsland *island, void *place, const void *value, size_t size)
{
    if (!island->moved && memcmp(place, value, size) == 0)
        return;
    island->moved = true;
    memcpy(place, value, size);
}

PsRowBlock ps_island_open_block(const PsIslandTask *task, const uint32_t *bodies, int body_count)
{
    PsRowBlock block = {.first_row = task->island->row_count,
                        .first_jacobian = task->island->jacobian_count};
    for (int k = 0; k < body_count; k++)
        if (task->slots[bodies[k]] != PS_NONE)
            block.bodies[block.body_count++] = task->slots[bodies[k]];
    return block;
}

PsIslandRow *ps_island_add_row(const PsIslandTask *task, PsRowBlock *block, const uint32_t *bodies,
                               int body_count, const PsJacobian *jacobians)
{
    PsIsland *island = task->island;
    double carried = 0;
    for (int k = 0; k < body_count; k++) {
        if (task->slots[bodies[k]] != PS_NONE)
            store(island, &island->jacobians.items[island->jacobian_count++], &jacobians[k],
                  sizeof *jacobians);
        else if (task->phase != PS_PHASE_STABILIZE)
            carried += ps_jacobian_dot(&jacobians[k], &ps_task_body(task, bodies[k])->velocity);
    }
    block->row_count++;
    PsIslandRow *row = &island->rows.items[island->row_count++];
    *row = (PsIslandRow){.remainder = carried, .lower = -INFINITY, .upper = INFINITY};
    return row;
}

/* Two rows that give a taut link an inertia of its own against turning: see steadying.c. */
static void add_sideways_rows(const PsIslandTask *task, PsRowBlock *block,
                              const PsConstraintBlock *entry)
{
    const PsConstraint *link = entry->constraint;
    PsVec3 along = link->jacobians[1].linear, arms[2];
    PsVec3 directions[PS_SIDEWAYS_ROWS] = {ps_perpendicular(along)};
    directions[1] = ps_cross(along, directions[0]);
    const PsVelocity *unkicked[2];
    for (int k = 0; k < 2; k++) {
        const PsBody *body = ps_task_body(task, link->bodies[k]);
        uint32_t slot = task->slots[link->bodies[k]];
        arms[k] = ps_is_zero(link->arms[k]) ? link->arms[k]
                                            : ps_rotate(body->pose.orientation, link->arms[k]);
        unkicked[k] =
            slot == PS_NONE ? &body->velocity : &task->island->bodies.items[slot].unkicked;
    }
    for (int i = 0; i < PS_SIDEWAYS_ROWS; i++) {
        PsJacobian jacobians[2] = {{ps_negate(directions[i]), ps_cross(directions[i], arms[0])},
                                   {directions[i], ps_cross(arms[1], directions[i])}};
        PsIslandRow *row = ps_island_add_row(task, block, link->bodies, 2, jacobians);
        row->target = entry->spin_scale * (ps_jacobian_dot(&jacobians[0], unkicked[0]) +
                                           ps_jacobian_dot(&jacobians[1], unkicked[1]));
        row->compliance = 1 / link->steadying.sideways_mass;
    }
}

static PsRowBlock gather_constraint(const PsIslandTask *task, PsConstraintBlock *entry)
{
    const PsConstraint *constraint = entry->constraint;
    PsRowBlock block = ps_island_open_block(task, constraint->bodies, constraint->body_count);
    for (uint8_t i = 0; i < constraint->row_count; i++) {
        const PsRow *source = &constraint->rows[i];
        if ((source->lower == 0 && source->upper == 0) || source->compliance == INFINITY)
            continue;
        PsIslandRow *row =
            ps_island_add_row(task, &block, constraint->bodies, constraint->body_count,
                              ps_constraint_jacobian(constraint, source->coordinate));
        row->target = source->target;
        row->compliance = source->compliance;
        row->lower = source->lower;
        row->upper = source->upper;
        row->warm_impulse = source->impulse;
        row->source = i;
        row->coordinate = (uint8_t)source->coordinate;
        row->kind = (uint8_t)constraint->coordinates[source->coordinate].kind;
        task->island->has_bounds |= source->lower > -INFINITY || source->upper < INFINITY;
    }
    entry->own_row_count = block.row_count;
    if (constraint->steadying.sideways_mass > 0 && task->phase != PS_PHASE_STABILIZE)
        add_sideways_rows(task, &block, entry);
    return block;
}

static double largest_inverse_mass(const PsInverseMass *mass)
{
    const PsVec3 *rows = mass->angular.rows;
    return ps_max(mass->linear.x + mass->linear.y + mass->linear.z,
                  rows[0].x + rows[1].y + rows[2].z);
}

static void find_responses(PsIsland *island, const PsRowBlock *block)
{
    double *weights = &island->weights.items[block->first_row], least = 0;
    memset(weights, 0, block->row_count * sizeof *weights);
    for (uint32_t k = 0; k < block->body_count; k++) {
        const PsInverseMass mass = island->masses.items[block->bodies[k]];
        least += VOID_WEIGHT * largest_inverse_mass(&mass);
        for (uint32_t i = 0; i < block->row_count; i++) {
            size_t at = block->first_jacobian + i * block->body_count + k;
            PsVelocity response = ps_mass_response(&mass, &island->jacobians.items[at]);
            weights[i] += ps_jacobian_dot(&island->jacobians.items[at], &response);
            island->responses.items[at] = response;
        }
    }
    for (uint32_t i = 0; i < block->row_count; i++)
        if (weights[i] < least)
            weights[i] = 0;
}

void ps_island_gather(const PsIslandTask *task)
{
    PsIsland *island = task->island;
    bool had_moved = island->moved;
    island->moved = island->row_count == PS_NONE;
    island->row_count = island->jacobian_count = 0;
    island->has_bounds = false;
    for (size_t k = 0; k < island->bodies.count; k++) {
        const PsBody *body = ps_task_body(task, island->bodies.items[k].index);
        PsInverseMass mass = {body->inverse_mass, body->inverse_inertia};
        store(island, &island->masses.items[k], &mass, sizeof mass);
    }
    size_t constraint_count = island->constraints.count;
    for (size_t k = 0; k < island->blocks.count; k++) {
        PsRowBlock block =
            k < constraint_count
                ? gather_constraint(task, &island->constraints.items[k])
                : ps_contact_block_gather(task, &island->contacts.items[k - constraint_count]);
        store(island, &island->blocks.items[k], &block, sizeof block);
    }
    if (island->moved)
        for (size_t k = 0; k < island->blocks.count; k++)
            find_responses(island, &island->blocks.items[k]);
    island->moved |= had_moved;
}

void ps_island_scatter(const PsIslandTask *task)
{
    const PsIsland *island = task->island;
    const PsRowBlock *block = island->blocks.items;
    for (size_t k = 0; k < island->constraints.count; k++, block++) {
        const PsConstraintBlock *entry = &island->constraints.items[k];
        PsRow *sources = entry->constraint->rows;
        for (int i = entry->constraint->lock_count; i < entry->constraint->row_count; i++)
            sources[i].impulse = 0;
        for (uint32_t i = block->first_row; i < block->first_row + entry->own_row_count; i++)
            sources[island->rows.items[i].source].impulse = island->impulses.items[i];
    }
    for (size_t k = 0; k < island->contacts.count; k++, block++)
        ps_contact_block_scatter(&island->contacts.items[k],
                                 &island->impulses.items[block->first_row]);
}

void ps_island_apply(PsIsland *island)
{
    PsVelocity *velocities = island->velocities.items;
    for (size_t k = 0; k < island->bodies.count; k++)
        velocities[k] = island->bodies.items[k].free;
    for (size_t b = 0; b < island->blocks.count; b++) {
        const PsRowBlock *block = &island->blocks.items[b];
        const double *impulses = &island->impulses.items[block->first_row];
        for (uint32_t k = 0; k < block->body_count; k++) {
            const PsVelocity *responses = &island->responses.items[block->first_jacobian + k];
            PsVelocity velocity = velocities[block->bodies[k]];
            for (uint32_t i = 0; i < block->row_count; i++)
                ps_velocity_add(&velocity, responses[i * block->body_count], impulses[i]);
            velocities[block->bodies[k]] = velocity;
        }
    }
}
