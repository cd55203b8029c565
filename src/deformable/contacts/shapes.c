/* The contacts of a rope or cloth with one body's shapes. */
#include "deformable/contacts/ridges.h"
#include "deformable/contacts/search.h"
#include "geometry/extent.h"
#include "geometry/shape_type.h"

/* Of the item's radius: how far a round shape may stand into a link or a triangle. Below that the
 * particles' contacts do alone, which is smoother and far cheaper. */
static const double ROUNDNESS_TOLERANCE = 0.2;

typedef struct Job {
    PsContactSearch *search;
    PsSoftBody *item;
    const PsBody *body;
    const bool *passes; /* by particle; null if none does */

    const PsGeometry *geometry;
    PsPose frame;
    PsBounds bounds; /* of the shape's path */
    double travel;   /* m: the most that any of its points moves */
    uint64_t shape_key;

    const PsCluster *leaf;
    const PsConvex *part;
    uint64_t part_key;
    PsStatus status;
} Job;

static bool passes_through(const Job *job, const PsSoftContact *contact)
{
    for (int k = 0; job->passes && k < contact->counts[0]; k++)
        if (job->passes[contact->particles[k]])
            return true;
    return false;
}

/* The plane of the contact parts the two, so they stay apart if no particle reaches it. */
static bool may_close(const Job *job, const PsSoftContact *contact, double *travel)
{
    double duration = job->search->duration, spin = ps_length_squared(job->body->velocity.angular);
    bool closes = false;
    *travel = 0;
    for (int k = 0; k < contact->counts[0]; k++) {
        const PsParticleState *state = &job->item->particles.items[contact->particles[k]];
        PsVec3 arm = ps_subtract(state->position, job->body->pose.position);
        PsVec3 motion = ps_scale(
            ps_subtract(state->velocity, ps_point_velocity(&job->body->velocity, arm)), duration);
        double swerve = spin > 0 ? spin * duration * duration * ps_length(arm) : 0;
        closes |= contact->gap + ps_min(0, ps_dot(motion, contact->normal)) < state->reach + swerve;
        if (contact->counts[0] > 1)
            *travel = ps_max(*travel, ps_length(motion));
    }
    return closes;
}

static PsStatus touch_part(Job *job)
{
    PsSoftBody *item = job->item;
    PsSoftContacts *contacts = &item->contacts;
    size_t before = contacts->list.count;
    PS_TRY(ps_array_push(&contacts->parts, *job->part));
    for (uint32_t i = job->leaf->particles; i < job->leaf->fringe; i++) {
        uint32_t particle = item->clusters.members.items[i];
        const PsParticleState *state = &item->particles.items[particle];
        PsVec3 normal;
        double travel = job->search->duration * ps_length(state->velocity) + job->travel;
        if (ps_part_distance(job->part, ps_to_local(job->frame, state->position), &normal) >
            item->def.radius + state->reach + travel)
            continue;
        PsSoftContact contact = {.particles = {particle},
                                 .counts = {1, 0},
                                 .obstacle = (uint32_t)contacts->obstacles.count - 1,
                                 .piece = (uint32_t)contacts->parts.count - 1,
                                 .thickness = item->def.radius};
        bool is_new = !ps_recall_contact(item, &contact, ps_key_with(job->part_key, 0, particle));
        if (!ps_soft_contact_measure(&contact, contacts, &state->position, &job->body->pose))
            contact.gap = -contact.thickness; /* it is pushed back the way that it came */
        if (!ps_is_zero(contact.normal) && may_close(job, &contact, &travel) &&
            !passes_through(job, &contact))
            PS_TRY(ps_keep_contact(item, &contact, is_new));
    }
    contacts->parts.count -= contacts->list.count == before;
    return PS_OK;
}

/* A simplex that starts inside a part sees its ridges from the wrong side. One that only grazes it
 * is turned outward. False if it is deeper, and left to its particles' contacts. */
static bool face_outward(const Job *job, PsSoftContact *contact, const PsVec3 points[])
{
    if (job->part->core == &ps_triangle_core || contact->thickness > job->item->def.radius ||
        job->item->contacts.ridges.items[contact->piece].is_whole)
        return true;
    PsVec3 outward, point = ps_to_local(job->frame, ps_soft_contact_point(contact, points));
    if (ps_part_distance(job->part, point, &outward) > 0)
        return true;
    if (contact->gap > 0)
        return false;
    contact->normal = ps_negate(contact->normal);
    contact->gap = -contact->gap - 2 * contact->thickness;
    return true;
}

/* A simplex that lies exactly on a ridge is measured as if it were this share of its thickness
 * farther from the part's middle. */
static const double NUDGE = 1e-3;

static bool measure_first(const Job *job, PsSoftContact *contact, PsVec3 points[])
{
    const PsSoftContacts *contacts = &job->item->contacts;
    if (ps_soft_contact_measure(contact, contacts, points, &job->body->pose))
        return true;
    PsVec3 outward = contact->normal;
    if (ps_is_zero(outward) && job->part->core == &ps_triangle_core)
        outward = ps_rotate(job->frame.orientation, job->part->normal);
    else if (ps_is_zero(outward))
        outward = ps_rotate(job->frame.orientation,
                            ps_normalize(ps_subtract(contacts->ridges.items[contact->piece].ends[0],
                                                     ps_convex_center(job->part))));
    for (int k = 0; k < contact->counts[0]; k++)
        points[k] = ps_add_scaled(points[k], outward, NUDGE * contact->thickness);
    return ps_soft_contact_measure(contact, contacts, points, &job->body->pose);
}

static PsStatus touch_simplex(Job *job, const PsSimplex *simplex, int size, uint64_t key)
{
    PsSoftBody *item = job->item;
    PsSoftContacts *contacts = &item->contacts;
    uint32_t piece = (uint32_t)contacts->ridges.count - 1;
    PsSoftContact contact = {.counts = {(uint8_t)size, 0},
                             .obstacle = (uint32_t)contacts->obstacles.count - 1,
                             .piece = piece,
                             .edges = {simplex->index},
                             .thickness =
                                 item->def.radius + contacts->ridges.items[piece].rounding};
    PsVec3 points[3];
    for (int k = 0; k < size; k++) {
        contact.particles[k] = simplex->particles[k];
        points[k] = item->particles.items[simplex->particles[k]].position;
    }
    bool is_new =
        !ps_recall_contact(item, &contact, ps_key_with(key, (uint32_t)size, simplex->index));
    double travel;
    if (!measure_first(job, &contact, points) || !may_close(job, &contact, &travel))
        return PS_OK;
    bool is_at_a_particle = false;
    for (int k = 0; k < size; k++)
        is_at_a_particle |= contact.weights[k] == 1;
    if ((is_at_a_particle && travel < item->def.radius && is_new) ||
        passes_through(job, &contact) || (is_new && !face_outward(job, &contact, points)))
        return PS_OK;
    return ps_keep_contact(item, &contact, is_new);
}

/* A link of length l sags l^2 / 8 r into a round shape, and a triangle up to a third more. */
static bool is_smooth(const Job *job, const PsRidge *ridge)
{
    double radius = job->item->def.radius, longest = job->item->contacts.longest_link;
    return ridge->rounding > 0 &&
           longest * longest < 6 * (ridge->rounding + radius) * ROUNDNESS_TOLERANCE * radius;
}

static PsStatus touch_ridge(void *context, const PsRidge *ridge, uint32_t number, unsigned users)
{
    Job *job = context;
    PsSoftContacts *contacts = &job->item->contacts;
    if (is_smooth(job, ridge))
        return PS_OK;
    PsVec3 ends[] = {ps_to_world(job->frame, ridge->ends[0]),
                     ps_to_world(job->frame, ridge->ends[1])};
    PsBounds bounds = ps_extent_widen(ps_extent_of_points(ends, 2), ridge->rounding + job->travel);
    size_t before = contacts->list.count;
    PS_TRY(ps_array_push(&contacts->ridges, *ridge));
    if (ridge->is_whole) {
        bounds = job->bounds;
        contacts->ridges.items[contacts->ridges.count - 1].part = (uint32_t)contacts->parts.count;
        PS_TRY(ps_array_push(&contacts->parts, *job->part));
    }
    for (int size = 2; size <= 3; size++) {
        if (!(users & (size == 2 ? PS_FOR_LINKS : PS_FOR_TRIANGLES)))
            continue;
        PS_TRY(ps_list_simplices(job->search, 0, job->item, job->leaf, size, &bounds));
        for (size_t i = 0; i < job->search->simplices[0].count; i++) {
            const PsSimplex *simplex = &job->search->simplices[0].items[i];
            bool is_covered = size == 2 && users & PS_FOR_TRIANGLES &&
                              job->item->fabric.kinds.items[simplex->index].has_triangle;
            if (!is_covered)
                PS_TRY(touch_simplex(job, simplex, size, ps_key_with(job->part_key, 1, number)));
        }
    }
    contacts->ridges.count -= contacts->list.count == before;
    return PS_OK;
}

/* The leaf's bounds in the shape's frame, with room for the shape's own motion. */
static PsBounds local_bounds(const Job *job)
{
    PsMat3 back = ps_mat3_from_quat(ps_quat_inverse(job->frame.orientation));
    PsBounds bounds = {ps_subtract(job->leaf->bounds.low, job->frame.position),
                       ps_subtract(job->leaf->bounds.high, job->frame.position)};
    return ps_extent_widen(ps_extent_move(bounds, &back, ps_vec3(0, 0, 0)), job->travel);
}

static void visit_part(void *context, const PsConvex *part)
{
    Job *job = context;
    PsRidgeSearch ridges = {local_bounds(job), ROUNDNESS_TOLERANCE * job->item->def.radius,
                            touch_ridge, job};
    PsVec3 normal, low = job->leaf->bounds.low, high = job->leaf->bounds.high;
    PsVec3 center = ps_to_local(job->frame, ps_scale(ps_add(low, high), 0.5));
    double distance = ps_part_distance(part, center, &normal);
    PsVec3 half = ps_scale(ps_subtract(high, low), 0.5);
    normal = ps_rotate(job->frame.orientation, normal);
    if (job->status != PS_OK || distance > ps_dot(ps_absolute(normal), half) + job->travel)
        return;
    job->part = part;
    job->part_key = ps_key_with(job->shape_key, 0, part->index);
    job->status = touch_part(job);
    if (job->status == PS_OK)
        job->status = ps_visit_ridges(part, &ridges);
}

static void visit_node(Job *job, uint32_t index)
{
    const PsCluster *node = &job->item->clusters.nodes.items[index];
    if (!ps_boxes_meet(&node->bounds, &job->bounds))
        return;
    if (node->second_child) {
        visit_node(job, index + 1);
        visit_node(job, node->second_child);
        return;
    }
    job->leaf = node;
    double reach = 0;
    ps_visit_parts(job->geometry, &(PsPartSearch){local_bounds(job), &reach, visit_part, job});
}

static PsStatus mark_passages(Job *job, uint32_t body)
{
    const PsSoftBody *item = job->item;
    for (size_t i = 0; i < item->passages.count; i++) {
        if (item->passages.items[i].body != body)
            continue;
        if (!job->passes)
            PS_TRY(ps_array_reset(&job->search->passes, item->particles.count));
        job->passes = job->search->passes.items;
        job->search->passes.items[item->passages.items[i].particle] = true;
    }
    return PS_OK;
}

/* m: the most that a point of the shape moves, of those that the item could meet. */
static double shape_travel(const Job *job, PsPose pose)
{
    const PsBounds *own = &job->item->clusters.nodes.items->bounds;
    PsVec3 center = job->body->pose.position;
    double farthest = ps_length(ps_greater(ps_absolute(ps_subtract(own->low, center)),
                                           ps_absolute(ps_subtract(own->high, center))));
    double arm = ps_min(farthest, ps_length(pose.position) + ps_geometry_radius(job->geometry));
    return job->search->duration *
           (ps_length(job->body->velocity.linear) + ps_length(job->body->velocity.angular) * arm);
}

PsStatus ps_find_shape_contacts(PsContactSearch *search, PsSoftBody *item, uint32_t body_index,
                                const PsBody *body, const PsBodyRecord *record)
{
    Job job = {.search = search, .item = item, .body = body};
    PsSoftContacts *contacts = &item->contacts;
    PS_TRY(mark_passages(&job, body_index));
    for (uint32_t i = 0; i < record->def->shape_count && job.status == PS_OK; i++) {
        const PsShapeDef *shape = &record->def->shapes[i];
        if (shape->sensor || !ps_shape_meets_others(shape))
            continue;
        PsObstacle obstacle = ps_obstacle_of(&item->def.material, &shape->material);
        obstacle.body = body_index;
        obstacle.pose = shape->pose;
        obstacle.pose.position = ps_subtract(shape->pose.position, record->center);
        obstacle.surface_velocity = record->def->surface_velocity;
        job.geometry = &shape->geometry;
        job.frame = ps_pose_compose(body->pose, obstacle.pose);
        job.travel = shape_travel(&job, obstacle.pose);
        job.bounds = ps_extent_widen(ps_geometry_bounds(job.geometry, job.frame), job.travel);
        job.shape_key = ps_key_with(0, body_index, i);
        size_t before = contacts->list.count;
        PS_TRY(ps_array_push(&contacts->obstacles, obstacle));
        visit_node(&job, 0);
        contacts->obstacles.count -= contacts->list.count == before;
    }
    return job.status;
}
