/* Gathers an island's rows from its constraints and contacts, and hands the impulses back. */
#include "solver/direct/row_writer.h"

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
        jacobians += 2 * (count + PS_CONDENSED_ROWS);
    }
    /* Resizing may wipe what the responses were made from. */
    size_t blocks = island->constraints.count + island->contacts.count;
    if (blocks != island->blocks.count || rows != island->rows.count ||
        jacobians != island->jacobians.count || island->bodies.count != island->masses.count)
        island->row_count = PS_NONE;
    PS_TRY(ps_array_resize(&island->blocks, blocks));
    PS_TRY(ps_array_resize(&island->rows, rows));
    PS_TRY(ps_array_resize(&island->weights, rows));
    PS_TRY(ps_array_resize(&island->impulses, 2 * rows));
    PS_TRY(ps_array_resize(&island->jacobians, jacobians));
    PS_TRY(ps_array_resize(&island->responses, jacobians));
    PS_TRY(ps_array_resize(&island->masses, island->bodies.count));
    return ps_array_resize(&island->velocities, island->bodies.count);
}

/* Two rows that give a taut link an inertia of its own against turning: see steadying.c. */
PS_SPECIALIZED void add_sideways_rows(const PsIslandTask *task, PsRowWriter *writer,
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
        PsIslandRow *row = ps_write_row(writer, jacobians);
        row->target = entry->spin_scale * (ps_jacobian_dot(&jacobians[0], unkicked[0]) +
                                           ps_jacobian_dot(&jacobians[1], unkicked[1]));
        row->compliance = 1 / link->steadying.sideways_mass;
    }
}

static void gather_constraint(const PsIslandTask *task, PsConstraintBlock *entry, PsRowBlock *block)
{
    const PsConstraint *constraint = entry->constraint;
    PsRowWriter writer;
    ps_open_block(&writer, task, block, constraint->bodies, constraint->body_count);
    for (uint8_t i = 0; i < constraint->row_count; i++) {
        const PsRow *source = &constraint->rows[i];
        if ((source->lower == 0 && source->upper == 0) || source->compliance == INFINITY)
            continue;
        PsIslandRow *row =
            ps_write_row(&writer, ps_constraint_jacobian(constraint, source->coordinate));
        row->target = source->target;
        row->compliance = source->compliance;
        row->lower = source->lower;
        row->upper = source->upper;
        row->warm_impulse = source->impulse;
        row->source = i;
        row->has_gap = ps_row_has_gap(source);
        row->coordinate = (uint8_t)source->coordinate;
        row->kind = (uint8_t)constraint->coordinates[source->coordinate].kind;
        task->island->has_bounds |= source->lower > -INFINITY || source->upper < INFINITY;
    }
    entry->own_row_count = writer.row_count;
    if (constraint->is_link && constraint->steadying.sideways_mass > 0 &&
        task->phase != PS_PHASE_STABILIZE)
        add_sideways_rows(task, &writer, entry);
    ps_close_block(&writer);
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
        PsInverseMass *mass = &island->masses.items[k];
        island->moved |= ps_store_numbers(3, mass->linear.at, body->inverse_mass.at);
        island->moved |= ps_store_numbers(9, &mass->angular, &body->inverse_inertia);
    }
    PsRowBlock *block = island->blocks.items;
    for (size_t k = 0; k < island->constraints.count; k++)
        gather_constraint(task, &island->constraints.items[k], block++);
    for (size_t k = 0; k < island->contacts.count; k++)
        ps_contact_block_gather(task, &island->contacts.items[k], block++);
    if (island->moved)
        ps_island_find_responses(island);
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
