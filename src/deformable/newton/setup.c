/* From an island to nodes and terms. */
#include "deformable/contacts/contacts.h"
#include "deformable/newton/state.h"

/* Of a link's length: a pass that changes no link by more than this is the last. It leaves an error
 * of half the square of that. */
static const double ITERATIVE_TOLERANCE = 1e-3, DIRECT_TOLERANCE = 1e-4;

static PsStatus add_particles(PsNewton *newton, PsSoftBody *item)
{
    item->first_node = (uint32_t)newton->nodes.count;
    PS_TRY(ps_array_reserve(&newton->nodes, newton->nodes.count + item->particles.count));
    for (size_t i = 0; i < item->particles.count; i++) {
        const PsParticleState *state = &item->particles.items[i];
        PsNode *node = &newton->nodes.items[newton->nodes.count++];
        node->position = state->position;
        node->start = state->velocity;
        node->y = node->change = ps_vec3(0, 0, 0);
        newton->total_mass += state->mass;
        newton->least_mass = ps_min(newton->least_mass, state->mass);
    }
    newton->least_radius = ps_min(newton->least_radius, item->def.radius);
    newton->tolerance =
        ps_min(newton->tolerance, item->is_direct ? DIRECT_TOLERANCE : ITERATIVE_TOLERANCE);
    return PS_OK;
}

static PsStatus add_movers(PsNewton *newton, bool are_free)
{
    for (size_t i = 0; i < newton->movers.count; i++) {
        PsMover *mover = &newton->island->movers.items[i];
        if (mover->is_free != are_free)
            continue;
        mover->early = mover->late = (PsVelocity){0};
        newton->movers.items[i].body = mover->body;
        newton->movers.items[i].node = (uint32_t)newton->nodes.count;
        PS_TRY(ps_array_push(&newton->nodes, (PsNode){.position = mover->body.pose.position,
                                                      .start = mover->body.velocity.linear}));
        PS_TRY(ps_array_push(&newton->nodes, (PsNode){.start = mover->body.velocity.angular}));
        newton->total_mass += are_free ? mover->body.mass : 0;
    }
    return PS_OK;
}

static void add_node(PsTerm *term, uint32_t node, double weight)
{
    term->nodes[term->count] = node;
    term->weights[term->count++] = weight;
}

static void add_body(const PsNewton *newton, PsTerm *term, uint32_t body)
{
    term->mover = newton->island->mover_of[body];
    add_node(term, newton->movers.items[term->mover].node, -1);
}

static PsStatus add_links(PsNewton *newton, PsSoftBody *item)
{
    PS_TRY(ps_fabric_need_adjacency(&item->fabric));
    item->first_link = (uint32_t)newton->links.count;
    PS_TRY(ps_array_reserve(&newton->links, newton->links.count + item->links.count));
    for (size_t i = 0; i < item->links.count; i++) {
        const PsEdge *edge = &item->fabric.edges.items[i];
        PsNewtonLink *link = &newton->links.items[newton->links.count++];
        link->term.count = 0;
        link->term.mover = PS_NONE;
        link->term.is_idle = !ps_edge_exists(edge);
        link->tension = link->late_tension = link->term.is_idle ? 0 : item->links.items[i].tension;
        link->impulse = 0;
        for (int side = 0; !link->term.is_idle && side < 2; side++)
            add_node(&link->term, item->first_node + edge->ends[side], side ? 1 : -1);
    }
    return PS_OK;
}

static PsStatus add_bends(PsNewton *newton, const PsSoftBody *item)
{
    for (size_t i = 0; i < item->bends.count; i++) {
        const PsBend *bend = &item->bends.items[i];
        PsNewtonSpring spring = {.term.mover = PS_NONE, .item = item, .bend = bend};
        for (uint32_t k = 0; k < bend->count; k++)
            add_node(&spring.term, item->first_node + bend->particles[k], bend->weights[k]);
        PS_TRY(ps_array_push(&newton->springs, spring));
    }
    return PS_OK;
}

static PsStatus add_hold(PsNewton *newton, PsHold *hold)
{
    PsNewtonSpring spring = {.term.mover = PS_NONE, .hold = hold, .force = hold->force};
    add_node(&spring.term, hold->items[1]->first_node + hold->particles[1], 1);
    if (hold->items[0])
        add_node(&spring.term, hold->items[0]->first_node + hold->particles[0], -1);
    else
        add_body(newton, &spring.term, hold->particles[0]);
    return ps_array_push(&newton->springs, spring);
}

static PsStatus add_contact(PsNewton *newton, PsSoftBody *item, PsSoftContact *contact)
{
    PsContactMemory *memory = &contact->memory;
    if (item->steps.taken > 0) /* the overlap that small steps left is not to be closed at once */
        memory->allowance = (float)ps_max(memory->allowance, -contact->gap);
    PsNewtonContact made = {.term.mover = PS_NONE,
                            .item = item,
                            .contact = contact,
                            .obstacle = &item->contacts.obstacles.items[contact->obstacle],
                            .grip = {.force = memory->force,
                                     .offset = ps_widened(memory->offset),
                                     .normal = contact->normal,
                                     .is_active = memory->force > 0,
                                     .sticks = memory->sticks}};
    for (int k = 0; k < ps_contact_particle_count(contact); k++)
        add_node(&made.term, ps_contact_item(item, contact, k)->first_node + contact->particles[k],
                 contact->weights[k]);
    if (!made.obstacle->item)
        add_body(newton, &made.term, made.obstacle->body);
    for (int side = 0; side < 2; side++)
        made.links[side] =
            contact->counts[side] != 2
                ? PS_NONE
                : (side ? made.obstacle->item : item)->first_link + contact->edges[side];
    return ps_array_push(&newton->contacts, made);
}

PsStatus ps_newton_set_up(PsNewton *newton)
{
    const PsSoftIsland *island = newton->island;
    newton->nodes.count = newton->links.count = newton->springs.count = newton->contacts.count = 0;
    newton->total_mass = 0;
    newton->least_mass = newton->least_radius = newton->tolerance = INFINITY;
    for (size_t i = 0; i < island->items.count; i++) {
        PS_TRY(add_particles(newton, island->items.items[i]));
        PS_TRY(add_links(newton, island->items.items[i]));
    }
    newton->particle_count = (uint32_t)newton->nodes.count;
    PS_TRY(ps_array_resize(&newton->movers, island->movers.count));
    PS_TRY(add_movers(newton, true));
    newton->unknown_count = (uint32_t)newton->nodes.count;
    PS_TRY(add_movers(newton, false));
    for (size_t i = 0; i < island->items.count; i++) {
        PsSoftBody *item = island->items.items[i];
        PS_TRY(add_bends(newton, item));
        for (size_t k = 0; k < item->contacts.list.count; k++)
            PS_TRY(add_contact(newton, item, &item->contacts.list.items[k]));
    }
    for (size_t i = 0; i < island->holds.count; i++)
        PS_TRY(add_hold(newton, island->holds.items[i]));
    PS_TRY(ps_array_resize(&newton->saved_rows, island->rows.count));
    PS_TRY(ps_array_resize(&newton->saved_tensions, newton->links.count));
    return ps_newton_lay_out(newton);
}

/* In the order in which pass.c adds them. */
static PsStatus couple_term(PsNewton *newton, PsTerm *term)
{
    term->slot = ps_node_system_next_slot(&newton->system);
    if (term->count == 0)
        return PS_OK;
    uint32_t last = term->nodes[term->count - 1];
    bool is_held = last >= newton->unknown_count;
    for (uint32_t i = 1; i < term->count - is_held; i++)
        for (uint32_t j = 0; j < i; j++)
            PS_TRY(ps_node_system_couple(&newton->system, term->nodes[i], term->nodes[j]));
    for (uint32_t j = 0; term->mover != PS_NONE && !is_held && j < term->count; j++)
        PS_TRY(ps_node_system_couple(&newton->system, last + 1, term->nodes[j]));
    return PS_OK;
}

PsStatus ps_newton_lay_out(PsNewton *newton)
{
    ps_node_system_begin(&newton->system, newton->unknown_count);
    for (size_t i = 0; i < newton->links.count; i++)
        PS_TRY(couple_term(newton, &newton->links.items[i].term));
    for (size_t i = 0; i < newton->springs.count; i++)
        PS_TRY(couple_term(newton, &newton->springs.items[i].term));
    for (size_t i = 0; i < newton->contacts.count; i++)
        PS_TRY(couple_term(newton, &newton->contacts.items[i].term));
    PS_TRY(ps_newton_rows_lay_out(newton));
    return ps_node_system_finish(&newton->system);
}
