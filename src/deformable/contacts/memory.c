/* What contacts keep from one substep to the next. */
#include "collision/store/filter.h"
#include "deformable/contacts/search.h"
#include "geometry/extent.h"

/* A particle's first reach: shares of its radius and of its travel in the substep, and twice the
 * swerve that its last acceleration would give it. */
static const double REACH_IN_RADII = 0.5, REACH_IN_TRAVEL = 0.25;

/* Of the radius: an allowance below this is none. */
static const double LEAST_ALLOWANCE = 3e-4;

void ps_contact_search_free(PsContactSearch *search)
{
    ps_array_free(&search->passes);
    ps_array_free(&search->simplices[0]);
    ps_array_free(&search->simplices[1]);
}

void ps_soft_contacts_reset_reach(PsSoftBody *item, double duration)
{
    for (size_t i = 0; i < item->particles.count; i++) {
        PsParticleState *state = &item->particles.items[i];
        state->reach = (float)(REACH_IN_RADII * item->def.radius +
                               REACH_IN_TRAVEL * duration * ps_length(state->velocity) +
                               duration * duration * ps_length(ps_widened(state->acceleration)));
    }
}

/* The slot that holds the key, or the empty one where it would go. */
static uint32_t *find_slot(const PsSoftBody *item, uint64_t key)
{
    const PsIndexArray *slots = &item->contacts.memory_slots;
    size_t index = key & (slots->count - 1);
    while (slots->items[index] && item->memories.items[slots->items[index] - 1].key != key)
        index = (index + 1) & (slots->count - 1);
    return &slots->items[index];
}

static double longest_link(const PsSoftBody *item)
{
    double square = 0;
    if (isinf(item->def.stretch_stiffness) && item->membrane.count == 0 && item->gaps.count == 0)
        return item->longest_link * ps_max(item->scale.end, 1);
    for (size_t i = 0; i < item->fabric.edges.count; i++)
        if (ps_edge_exists(&item->fabric.edges.items[i]))
            square =
                ps_max(square, ps_length_squared(ps_link_span(item, &item->fabric.edges.items[i])));
    return sqrt(square);
}

PsStatus ps_soft_contacts_begin(PsSoftBody *item, double duration)
{
    PsSoftContacts *contacts = &item->contacts;
    contacts->list.count = contacts->obstacles.count = 0;
    contacts->parts.count = contacts->ridges.count = 0;
    contacts->longest_link = longest_link(item);
    size_t size = 4;
    while (size < 2 * item->memories.count)
        size *= 2;
    PS_TRY(ps_array_reset(&contacts->memory_slots, size));
    PS_TRY(ps_array_reset(&contacts->recalled, item->memories.count));
    for (uint32_t i = 0; i < item->memories.count; i++)
        *find_slot(item, item->memories.items[i].key) = i + 1;
    ps_clusters_refit(&item->clusters, item->particles.items, duration, item->def.radius);
    return PS_OK;
}

bool ps_recall_contact(PsSoftBody *item, PsSoftContact *contact, uint64_t key)
{
    uint32_t slot = *find_slot(item, key);
    contact->memory = slot ? item->memories.items[slot - 1] : (PsContactMemory){.key = key};
    if (contact->memory.force > 0 || contact->memory.allowance > 0) {
        contact->normal = ps_widened(contact->memory.normal);
        return true;
    }
    contact->memory.sticks = true;
    return false;
}

PsStatus ps_keep_contact(PsSoftBody *item, PsSoftContact *contact, bool is_new)
{
    PsContactMemory *memory = &contact->memory;
    const PsObstacle *obstacle = &item->contacts.obstacles.items[contact->obstacle];
    uint32_t slot = *find_slot(item, memory->key);
    if (slot)
        item->contacts.recalled.items[slot - 1] = true;
    double overlap = ps_max(-contact->gap, 0);
    /* No solver leaves more than the radius: something has been put there. */
    bool is_given = is_new || overlap > memory->allowance + item->def.radius;
    overlap = is_given ? overlap : ps_min(overlap, memory->allowance);
    memory->allowance = overlap > LEAST_ALLOWANCE * item->def.radius ? (float)overlap : 0;
    memory->is_soft = obstacle->item != NULL;
    memory->other = obstacle->item ? obstacle->item->index : obstacle->body;
    PS_TRY(ps_array_push(&item->contacts.list, *contact));
    return ps_is_swamped(item) ? PS_DIVERGED : PS_OK;
}

static bool has_pushed(const PsContactMemory *memory)
{
    return !ps_is_zero(ps_widened(memory->impulse));
}

static PsContactMemory memory_of(const PsSoftBody *item, const PsSoftContact *contact)
{
    PsContactMemory memory = contact->memory;
    PsVec3 points[3] = {0};
    int nearest = 0;
    for (int k = 0; k < contact->counts[0]; k++) {
        points[k] = item->particles.items[contact->particles[k]].position;
        nearest = contact->weights[k] > contact->weights[nearest] ? k : nearest;
    }
    PsVec3 point =
        ps_add_scaled(ps_soft_contact_point(contact, points), contact->normal, -item->def.radius);
    memory.particle = contact->particles[nearest];
    memory.point = ps_narrowed(ps_subtract(point, points[nearest]));
    memory.normal = ps_narrowed(contact->normal);
    memory.depth = (float)-contact->gap;
    return memory;
}

/* A contact that has ended is kept for the rest of the frame, so that its impulse is reported. */
PsStatus ps_soft_contacts_remember(PsSoftBody *item)
{
    const PsSoftContacts *contacts = &item->contacts;
    size_t kept = 0;
    for (size_t i = 0; i < item->memories.count; i++) {
        PsContactMemory memory = item->memories.items[i];
        memory.force = memory.allowance = 0;
        if (!contacts->recalled.items[i] && has_pushed(&memory))
            item->memories.items[kept++] = memory;
    }
    item->memories.count = kept;
    for (size_t i = 0; i < contacts->list.count; i++) {
        const PsSoftContact *contact = &contacts->list.items[i];
        if (contact->memory.allowance > 0 || has_pushed(&contact->memory))
            PS_TRY(ps_array_push(&item->memories, memory_of(item, contact)));
    }
    return PS_OK;
}

void ps_soft_contacts_begin_frame(PsSoftBody *item)
{
    for (size_t i = 0; i < item->memories.count; i++)
        item->memories.items[i].impulse = (PsFloats3){0};
}

PsObstacle ps_obstacle_of(const PsMaterial *own, const PsMaterial *other)
{
    PsContact combined;
    PsMaterial rigid[2] = {*own, *other}; /* as all contacts of particles are */
    rigid[0].stiffness = rigid[1].stiffness = INFINITY;
    ps_combine_materials(&rigid[0], &rigid[1], &combined);
    return (PsObstacle){.friction = combined.friction,
                        .static_friction = combined.static_friction,
                        .restitution = combined.restitution};
}

PsStatus ps_list_simplices(PsContactSearch *search, int slot, const PsSoftBody *item,
                           const PsCluster *leaf, int size, const PsBounds *bounds)
{
    uint32_t begin = size == 1 ? leaf->particles : size == 2 ? leaf->edges : leaf->triangles;
    uint32_t end = size == 1 ? leaf->fringe : size == 2 ? leaf->triangles : leaf->end;
    search->simplices[slot].count = 0;
    PS_TRY(ps_array_reserve(&search->simplices[slot], end - begin));
    for (uint32_t i = begin; i < end; i++) {
        PsSimplex *simplex = &search->simplices[slot].items[search->simplices[slot].count];
        uint32_t index = simplex->index = item->clusters.members.items[i];
        const uint32_t *particles = size == 1   ? &index
                                    : size == 2 ? item->fabric.edges.items[index].ends
                                                : item->fabric.triangles.items[index].corners;
        for (int k = 0; k < size; k++) {
            PsBounds own = ps_particle_path_bounds(&item->particles.items[particles[k]],
                                                   search->duration, item->def.radius);
            simplex->bounds = k ? ps_extent_join(simplex->bounds, own) : own;
            simplex->particles[k] = particles[k];
        }
        search->simplices[slot].count += ps_boxes_meet(&simplex->bounds, bounds);
    }
    return PS_OK;
}
