/* The contacts of ropes and cloth with each other, and with themselves. */
#include "deformable/contacts/search.h"

/* Simplices that links or stitches hold nearer than their thickness keep this share of their
 * distance at rest instead. That lets a thick rope bend to about its own radius. */
static const double KEPT_SHARE = 0.85;

/* Of their distance at rest: such neighbours stray from each other by no more in a substep. */
static const double NEIGHBOURS_REACH = 0.1;

/* Two adjoining leaves whose normals lie within this chord of each other are too flat to touch. */
static const double FLAT_SPREAD = 0.9;

typedef struct Job {
    PsContactSearch *search;
    PsSoftBody *items[2];
    bool are_stitched;
    bool trusts_facing;
    uint64_t key;
} Job;

static bool shares_a_particle(const PsSoftContact *contact)
{
    for (int i = 0; i < contact->counts[0]; i++)
        for (int j = contact->counts[0]; j < PS_MOST_CONTACT_PARTICLES; j++)
            if (contact->particles[i] == contact->particles[j])
                return true;
    return false;
}

static bool is_on_border(const PsFabric *fabric, uint32_t particle)
{
    PS_EACH_EDGE_AT (index, fabric, particle) {
        const uint32_t *held = ps_edge_triangles(fabric, index);
        if (held[0] != PS_NONE && held[1] == PS_NONE)
            return true;
    }
    return false;
}

/* A seam holds two borders together between its stitches too. */
static bool joins_borders(const Job *job, const PsSoftContact *contact)
{
    bool found[2] = {false, false};
    for (int k = 0; k < PS_MOST_CONTACT_PARTICLES; k++) {
        int side = k >= contact->counts[0];
        found[side] = found[side] || is_on_border(&job->items[side]->fabric, contact->particles[k]);
    }
    return found[0] && found[1];
}

/* m between the two at rest: through the fabric itself, or by way of its pins and stitches. */
static double rest_distance(const Job *job, const PsSoftContact *contact)
{
    double to_ties[2] = {INFINITY, INFINITY}, weights[4];
    PsVec3 rests[PS_MOST_CONTACT_PARTICLES];
    for (int k = 0; k < PS_MOST_CONTACT_PARTICLES; k++) {
        int side = k >= contact->counts[0];
        const PsSoftBody *item = job->items[side];
        rests[k] = item->fabric.particles.items[contact->particles[k]].rest;
        if (item->tie_distances.count > 0)
            to_ties[side] = ps_min(
                to_ties[side], item->scale.end * item->tie_distances.items[contact->particles[k]]);
    }
    if (job->are_stitched && (ps_min(to_ties[0], to_ties[1]) == 0 || joins_borders(job, contact)))
        return 0;
    double distance = to_ties[0] + to_ties[1];
    bool is_interior;
    /* Cloths rest where they were made, so two that were made side by side are like one. */
    bool are_sewn = job->are_stitched && job->items[0]->def.type == PS_CLOTH &&
                    job->items[1]->def.type == PS_CLOTH;
    if (job->items[0] != job->items[1] && !are_sewn)
        return distance;
    return ps_min(distance, job->items[0]->scale.end *
                                ps_length(ps_simplices_nearest(rests, contact->counts, weights,
                                                               &is_interior)));
}

typedef struct Approach {
    double closing, travel, reach; /* m: along the normal, in any direction, and by straying */
} Approach;

static Approach find_approach(const Job *job, const PsSoftContact *contact, PsVec3 normal)
{
    Approach most = {0};
    double square = 0;
    for (int i = 0; i < contact->counts[0]; i++)
        for (int j = contact->counts[0]; j < PS_MOST_CONTACT_PARTICLES; j++) {
            const PsParticleState *own = &job->items[0]->particles.items[contact->particles[i]];
            const PsParticleState *other = &job->items[1]->particles.items[contact->particles[j]];
            PsVec3 motion =
                ps_scale(ps_subtract(other->velocity, own->velocity), job->search->duration);
            most.closing = ps_max(most.closing, ps_dot(motion, normal));
            most.reach = ps_max(most.reach, own->reach + other->reach);
            square = ps_max(square, ps_length_squared(motion));
        }
    most.travel = sqrt(square);
    return most;
}

/* Two links that are nearest at a particle, which a contact with the other's triangle holds. */
static bool is_covered(const Job *job, const PsSoftContact *contact)
{
    for (int side = 0; contact->counts[0] == 2 && side < 2; side++) {
        PsEdgeKind other = job->items[!side]->fabric.kinds.items[contact->edges[!side]];
        if (contact->weights[2 * side] * contact->weights[2 * side + 1] == 0 && other.has_triangle)
            return true;
    }
    return false;
}

static PsStatus touch_pair(const Job *job, const PsSimplex *pair[2], int first_size)
{
    PsSoftBody *item = job->items[0];
    PsSoftContact contact;
    PsVec3 points[PS_MOST_CONTACT_PARTICLES];
    contact.counts[0] = (uint8_t)first_size;
    contact.counts[1] = (uint8_t)(PS_MOST_CONTACT_PARTICLES - first_size);
    for (int k = 0; k < PS_MOST_CONTACT_PARTICLES; k++) {
        int side = k >= first_size;
        contact.particles[k] = pair[side]->particles[k - side * first_size];
        points[k] = job->items[side]->particles.items[contact.particles[k]].position;
    }
    if (item == job->items[1] && shares_a_particle(&contact))
        return PS_OK;
    bool is_interior;
    PsVec3 offset = ps_simplices_nearest(points, contact.counts, contact.weights, &is_interior);
    double distance = ps_length(offset), thickness = item->def.radius + job->items[1]->def.radius;
    Approach approach = find_approach(job, &contact, ps_normalize(offset));
    contact.edges[0] = pair[0]->index;
    contact.edges[1] = pair[1]->index;
    if (distance - approach.closing > thickness + approach.reach ||
        (approach.travel < thickness && is_covered(job, &contact)))
        return PS_OK;
    double apart = rest_distance(job, &contact);
    contact.thickness = ps_min(thickness, KEPT_SHARE * apart);
    if (contact.thickness < 1e-3 * thickness ||
        distance - approach.closing >
            contact.thickness + ps_min(approach.reach, NEIGHBOURS_REACH * apart))
        return PS_OK;
    contact.obstacle = (uint32_t)item->contacts.obstacles.count - 1;
    contact.piece = PS_NONE;
    contact.normal = ps_vec3(0, 0, 0);
    uint64_t key = ps_key_with(job->key + (uint64_t)first_size, pair[0]->index, pair[1]->index);
    bool is_new = !ps_recall_contact(item, &contact, key);
    if (!ps_soft_contact_measure(&contact, &item->contacts, points, NULL))
        return PS_OK;
    return ps_keep_contact(item, &contact, is_new);
}

static PsStatus touch_simplices(const Job *job, const PsCluster *leaves[2], int first_size)
{
    PsContactSearch *search = job->search;
    bool is_one_list = leaves[0] == leaves[1] && first_size == 2;
    PS_TRY(ps_list_simplices(search, 0, job->items[0], leaves[0], first_size, &leaves[1]->bounds));
    if (search->simplices[0].count == 0)
        return PS_OK;
    PS_TRY(ps_list_simplices(search, 1, job->items[1], leaves[1],
                             PS_MOST_CONTACT_PARTICLES - first_size, &leaves[0]->bounds));
    for (size_t i = 0; i < search->simplices[0].count; i++)
        for (size_t j = is_one_list ? i + 1 : 0; j < search->simplices[1].count; j++) {
            const PsSimplex *pair[] = {&search->simplices[0].items[i],
                                       &search->simplices[1].items[j]};
            if (ps_boxes_meet(&pair[0]->bounds, &pair[1]->bounds))
                PS_TRY(touch_pair(job, pair, first_size));
        }
    return PS_OK;
}

static bool are_flat_neighbours(const PsClusters *clusters, uint32_t first, uint32_t second)
{
    const PsClusterFacing *a = &clusters->facings.items[first],
                          *b = &clusters->facings.items[second];
    return ps_boxes_meet(&a->rest_bounds, &b->rest_bounds) &&
           ps_distance(a->normal, b->normal) + a->spread + b->spread < FLAT_SPREAD;
}

static PsStatus touch_leaves(const Job *job, const PsCluster *leaves[2])
{
    for (int size = 1; size <= (leaves[0] == leaves[1] ? 2 : 3); size++)
        PS_TRY(touch_simplices(job, leaves, size));
    return PS_OK;
}

static PsStatus visit_nodes(const Job *job, uint32_t first, uint32_t second)
{
    const PsCluster *nodes[] = {&job->items[0]->clusters.nodes.items[first],
                                &job->items[1]->clusters.nodes.items[second]};
    if (!ps_boxes_meet(&nodes[0]->bounds, &nodes[1]->bounds))
        return PS_OK;
    if (!nodes[0]->second_child && !nodes[1]->second_child)
        return job->trusts_facing && are_flat_neighbours(&job->items[0]->clusters, first, second)
                   ? PS_OK
                   : touch_leaves(job, nodes);
    if (nodes[0] == nodes[1]) {
        PS_TRY(visit_nodes(job, first + 1, first + 1));
        PS_TRY(visit_nodes(job, first + 1, nodes[0]->second_child));
        return visit_nodes(job, nodes[0]->second_child, nodes[0]->second_child);
    }
    /* A node's first child has as many descendants as lie between it and the second. */
    if (nodes[0]->second_child &&
        (!nodes[1]->second_child ||
         nodes[0]->second_child - first >= nodes[1]->second_child - second)) {
        PS_TRY(visit_nodes(job, first + 1, second));
        return visit_nodes(job, nodes[0]->second_child, second);
    }
    PS_TRY(visit_nodes(job, first, second + 1));
    return visit_nodes(job, first, nodes[1]->second_child);
}

PsStatus ps_find_mutual_contacts(PsContactSearch *search, PsSoftBody *first, PsSoftBody *second,
                                 bool are_stitched)
{
    PsSoftContacts *contacts = &first->contacts;
    Job job = {
        search, {first, second}, are_stitched, .key = ps_key_with(0, PS_NONE, second->index)};
    /* The two sides of a tear adjoin at rest, yet may lie flat on each other. */
    job.trusts_facing = first == second && first->def.type == PS_CLOTH &&
                        first->particles.count == first->fabric.created_count;
    if (job.trusts_facing)
        PS_TRY(
            ps_clusters_measure_facing(&first->clusters, &first->fabric, first->particles.items));
    for (int side = 0; are_stitched && side < 2; side++)
        PS_TRY(ps_fabric_need_adjacency(&job.items[side]->fabric));
    PsObstacle obstacle = ps_obstacle_of(&first->def.material, &second->def.material);
    obstacle.item = second;
    size_t before = contacts->list.count;
    PS_TRY(ps_array_push(&contacts->obstacles, obstacle));
    PS_TRY(visit_nodes(&job, 0, 0));
    contacts->obstacles.count -= contacts->list.count == before;
    return PS_OK;
}
