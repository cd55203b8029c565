#include "collision/narrow/solid/shadow.h"

#include "collision/narrow/solid/tolerances.h"

static int boxes_in_shadow(const void *context, int side, const PsBoxes *boxes,
                           const PsBoxes *other)
{
    const PsShadows *shadows = context;
    PsQuad3 between = ps_quad3_subtract(other->center, boxes->center);
    int hidden = 0;
    for (const PsShadow *shadow = shadows->list; shadow < shadows->list + shadows->count;
         shadow++) {
        PsQuad3 outward = ps_quad3_spread(ps_quad(shadow->outward[side]));
        PsQuad drop = ps_quad3_dot(outward, between) - ps_boxes_reach(boxes, outward) -
                      ps_boxes_reach(other, outward) - (float)ps_max(shadow->contact.distance, 0);
        if (!(ps_quad_exceeds(drop, ps_quad_of(shadow->least_drop)) & ~hidden))
            continue;
        PsQuad3 point = ps_quad3_spread(ps_quad(shadow->points[side]));
        PsQuad lever =
            ps_quad_min(ps_quad3_length(ps_quad3_subtract(boxes->center, point)) + boxes->radius,
                        ps_quad3_length(ps_quad3_subtract(other->center, point)) + other->radius);
        hidden |= ps_quad_exceeds(
            drop, ps_quad_max((float)shadow->turn * lever - (float)shadow->allowance,
                              ps_quad_of(shadow->least_drop)));
    }
    return hidden;
}

void ps_shadows_start(PsShadows *shadows, const PsGeometry *const shapes[2], PsPose guest_pose,
                      double breadth, double size)
{
    shadows->guest_pose = guest_pose;
    shadows->solids[0] = shapes[0]->solid;
    shadows->solids[1] = shapes[1]->solid;
    shadows->breadth = breadth;
    shadows->size = size;
    shadows->filter = (PsBoxFilter){boxes_in_shadow, shadows, 0};
    shadows->count = 0;
}

void ps_shadows_add(PsShadows *shadows, const PsNearest *contact, double turn)
{
    for (int i = 0; i < shadows->count; i++)
        if (ps_dot(shadows->list[i].contact.normal, contact->normal) > PS_SHARED_NORMAL)
            return;
    if (shadows->count == PS_MOST_SHADOWS)
        return;
    PsShadow *shadow = &shadows->list[shadows->count++];
    shadows->filter.revision++;
    shadow->contact = *contact;
    shadow->outward[0] = contact->normal;
    shadow->outward[1] = ps_unrotate(shadows->guest_pose.orientation, ps_negate(contact->normal));
    shadow->points[0] = contact->position;
    shadow->points[1] = ps_to_local(
        shadows->guest_pose, ps_add_scaled(contact->position, contact->normal, contact->distance));
    shadow->turn = turn;
    shadow->allowance =
        ps_min(PS_UNFORESEEN_SHARE * turn * shadows->breadth, PS_UNFORESEEN_DEPTH * shadows->size);
    double resolution = shadows->solids[shadows->solids[0] == NULL]->resolution;
    shadow->least_drop =
        (float)(PS_UNFORESEEN_SHARE * shadow->allowance + PS_SOLID_PROBE * resolution);
    for (int i = 0; i < PS_REMEMBERED_STANCES; i++)
        shadow->stances[0][i].part = shadow->stances[1][i].part = PS_NONE;
}

/* A piece has something to spare only if all that is level with its summit lies in one cut, so that
 * it falls away from a seam. A level piece would widen the contact. */
static double spare_of(const PsShadows *shadows, const PsShadow *shadow, int side, PsStance *stance)
{
    if (!isnan(stance->spare))
        return stance->spare;
    const PsPiece *piece = &shadows->solids[side]->pieces[stance->part];
    const PsHull *hull = piece->hull;
    PsVec3 point = shadow->points[side], peak = hull->surface.vertices[stance->top];
    double spare = -shadow->turn * ps_distance(point, peak);
    uint32_t cuts = piece->vertex_cuts[stance->top];
    for (uint32_t i = hull->first_edge[stance->top]; i < hull->first_edge[stance->top + 1] && cuts;
         i++) {
        PsVec3 corner = hull->surface.vertices[hull->edges[i].to], step = ps_subtract(peak, corner);
        double fall = ps_dot(shadow->outward[side], step);
        if (fall * fall < PS_LEAST_FALL * PS_LEAST_FALL * ps_length_squared(step))
            cuts &= piece->vertex_cuts[hull->edges[i].to];
        spare = ps_min(spare, fall - shadow->turn * ps_distance(point, corner));
    }
    return stance->spare = cuts ? stance->drop + spare : -INFINITY;
}

static void take_stance(const PsShadows *shadows, const PsShadow *shadow, int side,
                        const PsConvex *part, PsStance *stance)
{
    if (shadows->solids[side]) {
        uint32_t top = ps_hull_support(part->hull, shadow->outward[side]);
        PsVec3 way = ps_subtract(shadow->points[side], part->hull->surface.vertices[top]);
        *stance = (PsStance){part->index, top, ps_dot(shadow->outward[side], way), NAN};
        return;
    }
    const PsNearest *contact = &shadow->contact;
    PsVec3 point = ps_add_scaled(contact->position, contact->normal, side * contact->distance);
    PsVec3 outward = side ? ps_negate(contact->normal) : contact->normal;
    double drop = ps_dot(outward, ps_subtract(point, ps_convex_support(part, outward)));
    *stance = (PsStance){part->index, 0, drop - part->rounding, -INFINITY};
}

static inline PsStance *stance_of(const PsShadows *shadows, PsShadow *shadow, int side,
                                  const PsConvex *part)
{
    PsStance *stance = &shadow->stances[side][part->index % PS_REMEMBERED_STANCES];
    if (stance->part != part->index)
        take_stance(shadows, shadow, side, part, stance);
    return stance;
}

bool ps_parts_in_shadow(PsShadows *shadows, const PsConvex *host, const PsConvex *guest)
{
    const PsSolid *solid = shadows->solids[0] ? shadows->solids[0] : shadows->solids[1];
    for (PsShadow *shadow = shadows->list; shadow < shadows->list + shadows->count; shadow++) {
        PsStance *first = stance_of(shadows, shadow, 0, host);
        PsStance *second = stance_of(shadows, shadow, 1, guest);
        if (first->drop + second->drop >= -solid->resolution &&
            (spare_of(shadows, shadow, 0, first) + second->drop >= -shadow->allowance ||
             spare_of(shadows, shadow, 1, second) + first->drop >= -shadow->allowance))
            return true;
    }
    return false;
}
