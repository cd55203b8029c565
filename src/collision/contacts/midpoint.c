/* The midpoint rule, for a contact whose arms and normal change as its bodies move.
 *
 * The two pieces of surface that touch (a corner, an edge or a face, perhaps rounded) are carried
 * along the bodies' free motion to the end of the stretch T for which the contact must serve. That
 * gives the Jacobians J0 and J1 of both ends, and the true change d of the gap and of the slip. The
 * solvers get J = (J0 + J1) / 2, and what it misses:
 *
 *   bend = (J1 - J0) v / T        drift = d / T - J v
 *
 * RATTLE needs both. Its velocity phase must see the true Jacobian, J v + bend (t - T / 2), and its
 * position phase the true path. Then each phase delivers half of a substep's change of velocity,
 * and so friction needs no more than its share of the cone. With J alone, a box on a turntable is
 * asked for a whole stretch's change in half a substep, and slips; and each new J takes energy. */
#include "collision/contacts/ovals.h"
#include "collision/contacts/speculative.h"
#include "collision/tolerances.h"
#include "math/twins.h"

typedef struct Side {
    const PsBody *body;
    double sign;     /* times the normal, the way out of its shape */
    double rounding; /* m */
    PsQuat turn;     /* of the body, over the stretch */
    PsVec3 end_spin;
    PsFlat flat; /* where it touches */
    PsVec3 end_edge;
    const PsCollider *oval; /* null for any other shape */

    /* A shape with an axis, whose spin about it moves no contact. */
    bool has_axis, has_rims;
    bool on_rim;         /* with its end at a slant */
    PsVec3 origin, axis; /* the first from the centre of mass */
    PsQuat swing;        /* the part of the turn that moves the axis */
} Side;

typedef struct Forecast {
    const PsPairQuery *query;
    Side sides[2];
    uint32_t nearest; /* the point that the normal belongs to */
    int host;         /* the side that the contact slides over */
    PsVec3 normal, end_normal;
    PsVec3 free_parting; /* see slide */

    /* Both sides at once. */
    PsTwin bulge; /* m along the normal, from a rounded core to its surface */
    PsTwin3 spin, end_spin;
    PsVec3 between, velocity; /* of the second's centre of mass, over the first's */
    double per_duration;      /* 1/s */
    bool is_curved, wobbles;  /* either side has rims or is oval, or may change its spin */
} Forecast;

/* Both sides of one point. An anchor is the nearest point that moves with the body: a corner, or
 * the core of a round shape. All are from the centres of mass, at the start and the end. */
typedef struct Arms {
    PsTwin3 anchors[2], ends[2];
} Arms;

static bool is_one_substep(const PsPairQuery *query)
{
    return query->duration < 1.5 * query->pass->substep;
}

/* A longer stretch turns too little for tumbling to matter, and its `drift` serves many substeps.
 */
static void set_turn(Side *side, const PsPairQuery *query, const PsCollider *collider)
{
    side->end_spin = side->body->velocity.angular;
    side->turn = side->swing = ps_quat_identity();
    if (side->body->type == PS_STATIC)
        return;
    if (is_one_substep(query))
        side->turn = ps_body_free_turn(side->body, query->duration, &side->end_spin);
    else if (ps_collider_type(collider)->symmetry != PS_SPHERICAL ||
             !ps_is_zero(collider->local.position))
        side->turn = ps_quat_from_rotation(ps_scale(side->end_spin, query->duration));
    side->swing = side->turn;
}

static void set_axis(Side *side, const PsCollider *collider, PsVec3 normal)
{
    side->origin = ps_subtract(collider->pose.position, side->body->pose.position);
    side->axis = ps_rotate(collider->pose.orientation, ps_vec3(0, 1, 0));
    PsVec3 end_axis = ps_rotate(side->turn, side->axis);
    PsVec3 halfway = ps_direction_or(ps_add(side->axis, end_axis), side->axis);
    PsVec3 across = ps_cross(side->axis, halfway);
    side->swing = ps_quat(across.x, across.y, across.z, ps_dot(side->axis, halfway));
    double cosine = fabs(ps_dot(side->axis, normal));
    side->flat = (PsFlat){cosine < PS_FLAT_SLOPE, side->axis};
    if (!side->has_rims || cosine < PS_FLAT_SLOPE)
        return;
    side->on_rim = cosine < PS_ON_FLAT_END;
    side->flat.dimension = cosine > 1 - PS_FLAT_SLOPE * PS_FLAT_SLOPE / 2 ? 2 : side->on_rim;
    side->flat.edge = ps_normalize(ps_cross(side->axis, normal));
}

static void set_side(Side *side, const PsPairQuery *query, int index, const PsManifold *manifold,
                     uint32_t nearest)
{
    const PsCollider *collider = query->colliders[index];
    const PsShapeType *type = ps_collider_type(collider);
    side->body = query->bodies[index];
    side->sign = index == 0 ? 1 : -1;
    side->rounding = ps_collider_rounding(collider);
    side->has_axis = type->symmetry == PS_SYMMETRIC_ABOUT_Y;
    side->has_rims = type->has_rims;
    side->on_rim = false;
    side->flat.dimension = 0;
    side->oval = ps_is_oval(type) ? collider : NULL;
    set_turn(side, query, collider);
    if (side->oval)
        return;
    if (side->has_axis) {
        set_axis(side, collider, manifold->normal);
        return;
    }
    if (type->symmetry == PS_SPHERICAL) {
        side->swing = ps_quat_identity();
        return;
    }
    /* The triangle's face is the host, whatever lies on it. */
    if (manifold->on_triangle) {
        side->flat.dimension = type->structure == PS_TRIANGLES ? 2 : 0;
        return;
    }
    PsPlacedShape shape = ps_collider_placed(collider);
    PsVec3 offset = ps_add(manifold->points[nearest].offsets[index],
                           ps_subtract(side->body->pose.position, shape.pose.position));
    side->flat = ps_flat_at(&shape, offset, ps_scale(manifold->normal, side->sign),
                            PS_FLAT_REACH * query->size);
}

static bool edges_cross(const Side sides[2])
{
    return sides[0].flat.dimension == 1 && sides[1].flat.dimension == 1 &&
           ps_length(ps_cross(sides[0].flat.edge, sides[1].flat.edge)) >= PS_LEAST_CROSSING_SINE;
}

/* Whether the surface falls away smoothly from the contact, about a centre of curvature. */
static bool is_round(const Side *side, PsVec3 normal)
{
    return side->rounding > 0 || side->oval ||
           (side->has_rims && fabs(ps_dot(side->axis, normal)) < PS_FLAT_SLOPE);
}

/* The flatter side is the host. Against a face, or along an edge, the points are the guest's
 * corners. Between a sharp corner and another, or an edge, the shortest line swings about and tells
 * nothing, so the host then counts as a face. */
static void choose_host(Forecast *forecast, const PsContact *contact)
{
    int larger = 1 - ps_query_smaller_side(forecast->query);
    const Side *sides = forecast->sides;
    forecast->host =
        sides[larger].flat.dimension >= sides[1 - larger].flat.dimension ? larger : 1 - larger;
    Side *host = &forecast->sides[forecast->host], *guest = &forecast->sides[1 - forecast->host];
    if (contact->point_count > 2)
        host->flat.dimension = 2; /* three points span a face, however slightly it slopes */
    if (edges_cross(sides))
        return;
    guest->flat.dimension = 0;
    if (host->flat.dimension == 2)
        host->has_rims = false; /* what stands on a cylinder's end goes round with it */
    else if (!is_round(host, forecast->normal) && !is_round(guest, forecast->normal))
        host->flat.dimension = 2;
}

static PsVec3 anchor_of(const Side *side, PsVec3 normal, PsVec3 arm)
{
    if (!side->has_rims)
        return ps_add_scaled(arm, normal, -side->sign * side->rounding);
    return ps_add_scaled(side->origin, side->axis,
                         ps_dot(side->axis, ps_subtract(arm, side->origin)));
}

static bool is_on_flat_end(const Side *side, PsVec3 normal)
{
    return side->has_rims && fabs(ps_dot(side->axis, normal)) >= PS_ON_FLAT_END;
}

/* Where the piece of surface has its centre of curvature at the end of the stretch. */
static PsVec3 end_center(const Forecast *forecast, const Side *side, PsVec3 arm)
{
    if (side->oval)
        return ps_add_scaled(ps_oval_end_center(side->oval, side->body, side->turn, arm,
                                                ps_scale(forecast->normal, side->sign),
                                                ps_scale(forecast->end_normal, side->sign)),
                             side->body->velocity.linear, forecast->query->duration);
    PsVec3 anchor = anchor_of(side, forecast->normal, arm);
    PsVec3 center = ps_add_scaled(ps_rotate(side->turn, anchor), side->body->velocity.linear,
                                  forecast->query->duration);
    if (side->on_rim || is_on_flat_end(side, forecast->normal))
        center = ps_add(center, ps_rotate(side->swing, ps_subtract(arm, anchor)));
    return center;
}

/* Between a corner or an edge and another, the normal lies along the shortest line. */
static PsVec3 normal_between(const Forecast *forecast, const PsContact *contact)
{
    const Side *host = &forecast->sides[forecast->host];
    const Side *guest = &forecast->sides[1 - forecast->host];
    PsVec3 edge = ps_vec3(0, 0, 0), between = edge;
    if (host->flat.dimension == 1)
        edge = host->end_edge;
    if (guest->flat.dimension == 1) {
        PsVec3 across = ps_cross(edge, guest->end_edge);
        return ps_normalize(ps_dot(across, forecast->normal) < 0 ? ps_negate(across) : across);
    }
    const PsContactPoint *point = &contact->points[forecast->nearest];
    for (int s = 0; s < 2; s++) {
        const Side *side = &forecast->sides[s];
        PsVec3 center =
            ps_add(side->body->pose.position, end_center(forecast, side, point->arms[s]));
        between = ps_add_scaled(between, center, -side->sign);
    }
    return ps_normalize(ps_add_scaled(between, edge, -ps_dot(between, edge)));
}

/* If the normal would turn too far to follow, the host counts as a face. */
static void find_end_normal(Forecast *forecast, const PsContact *contact)
{
    Side *host = &forecast->sides[forecast->host];
    if (host->flat.dimension < 2) {
        for (Side *side = forecast->sides; side < forecast->sides + 2; side++)
            if (side->flat.dimension == 1)
                side->end_edge = ps_rotate(side->swing, side->flat.edge);
        forecast->end_normal = forecast->normal;
        int rounds = forecast->sides[0].oval || forecast->sides[1].oval ? PS_OVAL_ROUNDS : 1;
        while (rounds-- > 0)
            forecast->end_normal = normal_between(forecast, contact);
        if (ps_dot(forecast->end_normal, forecast->normal) > PS_FORECAST_NORMAL)
            return;
        host->flat.dimension = 2;
        forecast->sides[1 - forecast->host].flat.dimension = 0;
    }
    forecast->end_normal = ps_rotate(host->swing, forecast->normal);
}

/* A cylinder touches where its circle reaches farthest toward the other shape. That point runs
 * round the rim. The other points of a tilted end stay where they are. */
static PsVec3 end_radial(const Forecast *forecast, const Side *side, PsVec3 radial)
{
    PsVec3 now = ps_normalize(ps_cross(side->axis, forecast->normal));
    double aside = ps_dot(radial, now);
    if (is_on_flat_end(side, forecast->normal) ||
        aside * aside > PS_FARTHEST_ON_RIM * ps_length_squared(radial) ||
        side->sign * ps_dot(radial, forecast->normal) < 0)
        return ps_rotate(side->swing, radial);
    PsVec3 axis = ps_rotate(side->swing, side->axis);
    PsVec3 then = ps_direction_or(ps_cross(axis, forecast->end_normal), now);
    return ps_add_scaled(ps_scale(then, aside), ps_cross(axis, then),
                         ps_dot(radial, ps_cross(side->axis, now)));
}

PS_INLINE PsTwin3 turned(const Forecast *forecast, PsTwin3 arms)
{
    return ps_twin3_rotate(forecast->sides[0].turn, forecast->sides[1].turn, arms);
}

/* False where the normal passes so near a cylinder's axis that the farthest point jumps across its
 * end. */
static bool carry_round_rim(const Forecast *forecast, int s, Arms *arms)
{
    const Side *side = &forecast->sides[s];
    PsVec3 start = ps_twin3_get(arms->ends[0], s);
    PsVec3 anchor = anchor_of(side, forecast->normal, start);
    PsVec3 radial = ps_subtract(start, anchor), end = end_radial(forecast, side, radial);
    PsVec3 end_anchor = ps_rotate(side->turn, anchor);
    ps_twin3_set(&arms->anchors[0], s, anchor);
    ps_twin3_set(&arms->anchors[1], s, end_anchor);
    ps_twin3_set(&arms->ends[1], s, ps_add(end_anchor, end));
    return !(ps_dot(radial, end) < PS_FORECAST_NORMAL * ps_length_squared(radial));
}

/* The same for a point that runs over an oval, whose anchor is its origin. */
static bool carry_over_oval(const Forecast *forecast, int s, Arms *arms)
{
    const Side *side = &forecast->sides[s];
    PsVec3 start = ps_twin3_get(arms->ends[0], s), origin = ps_oval_origin(side->oval, side->body);
    PsVec3 end = ps_oval_end_arm(side->oval, side->body, side->turn, start,
                                 ps_scale(forecast->normal, side->sign),
                                 ps_scale(forecast->end_normal, side->sign));
    ps_twin3_set(&arms->anchors[0], s, origin);
    ps_twin3_set(&arms->anchors[1], s, ps_rotate(side->turn, origin));
    ps_twin3_set(&arms->ends[1], s, end);
    return ps_dot(start, end) >= PS_FORECAST_NORMAL * ps_length(start) * ps_length(end);
}

/* False if a straight line is no guide to the point's path. */
PS_INLINE bool carry(const Forecast *forecast, const PsContactPoint *point, Arms *arms)
{
    PsTwin3 start = ps_twin3(point->arms[0], point->arms[1]);
    PsTwin3 anchors = ps_twin3_subtract(start, ps_twin3_along(forecast->normal, forecast->bulge));
    PsTwin3 end = turned(forecast, anchors);
    *arms =
        (Arms){{anchors, end},
               {start, ps_twin3_add(end, ps_twin3_along(forecast->end_normal, forecast->bulge))}};
    for (int s = 0; forecast->is_curved && s < 2; s++)
        if (forecast->sides[s].oval
                ? !carry_over_oval(forecast, s, arms)
                : forecast->sides[s].has_rims && !carry_round_rim(forecast, s, arms))
            return false;
    double duration = forecast->query->duration;
    PsTwin arcs = ps_twin3_squares(ps_twin3_cross(forecast->spin, arms->anchors[0]));
    PsTwin spare = PS_FORECAST_TURN * PS_FORECAST_TURN * ps_twin3_squares(start) -
                   arcs * (duration * duration);
    return spare[0] >= 0 && spare[1] >= 0;
}

/* How far free motion takes the second anchor ahead of the first, beyond their present velocities.
 */
static PsVec3 free_parting(const Forecast *forecast, const Arms *arms)
{
    PsTwin3 straight =
        ps_twin3_scale(ps_twin3_cross(forecast->spin, arms->anchors[0]), forecast->query->duration);
    return ps_twin3_between(
        ps_twin3_subtract(ps_twin3_subtract(arms->anchors[1], arms->anchors[0]), straight));
}

/* How the end points move along the flats until they face each other, if free motion takes the
 * second along `path` against the first. The nearest point's free parting is left out, since the
 * contact's own force prevents it between bodies that stick together. */
PS_INLINE PsTwin3 slide(const Forecast *forecast, PsVec3 path)
{
    const Side *host = &forecast->sides[forecast->host];
    const Side *guest = &forecast->sides[1 - forecast->host];
    if (host->flat.dimension == 0)
        return (PsTwin3){0};
    PsVec3 ahead = ps_subtract(path, forecast->free_parting), normal = forecast->end_normal;
    PsVec3 shift = ps_add_scaled(ahead, normal, -ps_dot(ahead, normal));
    PsTwin on_host = {1 - forecast->host, -forecast->host}, on_guest = {-on_host[1], -on_host[0]};
    if (host->flat.dimension == 2)
        return ps_twin3_along(shift, on_host);
    PsVec3 edge = host->end_edge;
    PsVec3 measure = guest->flat.dimension == 1 ? ps_cross(normal, guest->end_edge) : edge;
    PsVec3 along = ps_scale(edge, ps_dot(shift, measure) / ps_dot(edge, measure));
    PsTwin3 shifts = ps_twin3_along(along, on_host);
    if (guest->flat.dimension != 1)
        return shifts;
    return ps_twin3_add(shifts, ps_twin3_along(ps_subtract(shift, along), on_guest));
}

PS_INLINE PsTwin3 mean(PsTwin3 start, PsTwin3 end)
{
    return ps_twin3_scale(ps_twin3_add(start, end), 0.5);
}

/* What stands on a cylinder's end goes round with it. */
static void anchor_flat_ends(const Forecast *forecast, Arms *arms)
{
    for (int s = 0; s < 2; s++) {
        if (!is_on_flat_end(&forecast->sides[s], forecast->normal))
            continue;
        PsVec3 start = ps_twin3_get(arms->ends[0], s);
        ps_twin3_set(&arms->anchors[0], s, start);
        ps_twin3_set(&arms->anchors[1], s, ps_rotate(forecast->sides[s].turn, start));
    }
}

/* By how much the mean velocity of the surfaces at the contact exceeds J v: an anchor moves along
 * its chord, and the rest of the arm by the trapezoidal rule. */
PS_INLINE PsVec3 surface_drift(const Forecast *forecast, const Arms *arms, PsTwin3 middle)
{
    const PsTwin3 *anchors = arms->anchors;
    PsTwin3 anchor = mean(anchors[0], anchors[1]);
    PsTwin3 chord =
        ps_twin3_scale(ps_twin3_subtract(anchors[1], anchors[0]), forecast->per_duration);
    PsTwin3 drift = ps_twin3_subtract(chord, ps_twin3_cross(forecast->spin, anchor));
    if (forecast->wobbles) {
        PsTwin3 change = ps_twin3_scale(ps_twin3_subtract(forecast->end_spin, forecast->spin), 0.5);
        drift = ps_twin3_add(drift, ps_twin3_cross(change, ps_twin3_subtract(middle, anchor)));
    }
    return ps_twin3_between(drift);
}

/* Relative motion: the second body's over the first's. */
typedef struct PointForecast {
    PsVec3 arms[2];
    double drift, bend;
    PsVec3 sliding_drift, sliding_bend;
} PointForecast;

PS_INLINE PsVec3 relative_velocity(const Forecast *forecast, PsTwin3 spin, PsTwin3 arms)
{
    return ps_add(forecast->velocity, ps_twin3_between(ps_twin3_cross(spin, arms)));
}

/* False if the surfaces are not what the forecast took them for. */
PS_INLINE bool forecast_point(const Forecast *forecast, Arms *arms, PsVec3 normal,
                              PointForecast *result)
{
    double duration = forecast->query->duration, per_duration = forecast->per_duration;
    PsVec3 gap = ps_add(forecast->between, ps_twin3_between(arms->ends[0]));
    PsVec3 path = ps_add_scaled(ps_twin3_between(ps_twin3_subtract(arms->ends[1], arms->ends[0])),
                                forecast->velocity, duration);
    PsTwin3 end = ps_twin3_add(arms->ends[1], slide(forecast, path));
    PsTwin3 middle = mean(arms->ends[0], end);
    PsVec3 first = relative_velocity(forecast, forecast->end_spin, arms->ends[0]);
    PsVec3 last = relative_velocity(forecast, forecast->end_spin, end);
    double opened = ps_dot(forecast->end_normal, ps_add(gap, path)) - ps_dot(forecast->normal, gap);
    result->drift =
        opened * per_duration - ps_dot(normal, relative_velocity(forecast, forecast->spin, middle));
    result->bend =
        (ps_dot(forecast->end_normal, last) - ps_dot(forecast->normal, first)) * per_duration;
    result->sliding_bend = ps_scale(ps_subtract(last, first), per_duration);
    if (forecast->is_curved)
        anchor_flat_ends(forecast, arms);
    result->sliding_drift = surface_drift(forecast, arms, middle);
    result->arms[0] = ps_twin3_get(middle, 0);
    result->arms[1] = ps_twin3_get(middle, 1);
    return fabs(result->drift) * duration <= PS_FORECAST_DRIFT * forecast->query->motion;
}

static uint32_t nearest_point(const PsContact *contact)
{
    uint32_t nearest = 0;
    for (uint32_t k = 1; k < contact->point_count; k++)
        if (contact->points[k].separation < contact->points[nearest].separation)
            nearest = k;
    return nearest;
}

/* Friction resists a rigid motion along the surface. This fits one to the points that touch. */
static void fit_sliding(const PsPairQuery *query, const PointForecast points[], double reach,
                        PsContact *contact)
{
    const PointForecast *touching[PS_MOST_CONTACT_POINTS] = {points};
    int count = 0;
    for (uint32_t k = 0; k < contact->point_count; k++) {
        touching[count] = &points[k];
        count += contact->points[k].separation <= reach;
    }
    if (count == 1) {
        contact->curving.drift = ps_narrowed(touching[0]->sliding_drift);
        contact->curving.bend = ps_narrowed(touching[0]->sliding_bend);
        return;
    }
    PsVec3 center = ps_vec3(0, 0, 0), drift = center, bend = center;
    for (int k = 0; k < count; k++) {
        center = ps_add_scaled(center, touching[k]->arms[0], 1.0 / count);
        drift = ps_add_scaled(drift, touching[k]->sliding_drift, 1.0 / count);
        bend = ps_add_scaled(bend, touching[k]->sliding_bend, 1.0 / count);
    }
    double twist_drift = 0, twist_bend = 0, spread = PS_MIDPOINT_GAP * query->size;
    spread *= spread; /* keeps points that lie together from giving a wild twist */
    for (int k = 0; k < count; k++) {
        PsVec3 across = ps_cross(contact->normal, ps_subtract(touching[k]->arms[0], center));
        twist_drift += ps_dot(across, touching[k]->sliding_drift);
        twist_bend += ps_dot(across, touching[k]->sliding_bend);
        spread += ps_length_squared(across);
    }
    PsVec3 first = ps_cross(contact->normal, ps_subtract(points[0].arms[0], center));
    contact->curving.twist_drift = (float)(twist_drift / spread);
    contact->curving.twist_bend = (float)(twist_bend / spread);
    contact->curving.drift = ps_narrowed(ps_add_scaled(drift, first, contact->curving.twist_drift));
    contact->curving.bend = ps_narrowed(ps_add_scaled(bend, first, contact->curving.twist_bend));
}

static void take_forecast(const PsPairQuery *query, const PointForecast points[], double touching,
                          PsContact *contact)
{
    contact->is_curving = true;
    contact->curving.start = (float)query->pass->time;
    contact->curving.end = (float)(query->pass->time + query->duration);
    fit_sliding(query, points, touching, contact);
    for (uint32_t k = 0; k < contact->point_count; k++) {
        PsContactPoint *point = &contact->points[k];
        point->arms[0] = points[k].arms[0];
        point->arms[1] = points[k].arms[1];
        point->drift = (float)points[k].drift;
        point->bend = (float)points[k].bend;
        point->separation += point->drift * query->duration;
    }
}

/* Where several points hold a spinning body, they stop the wobble that free motion foretells. The
 * forecast is then out by that wobble times the turn, which feeds the next substep's wobble. */
static bool holds_a_gyroscope(const PsPairQuery *query, const PsContact *contact)
{
    if (contact->point_count == 1)
        return false;
    int touching = 0;
    for (uint32_t k = 0; k < contact->point_count; k++)
        touching += contact->points[k].separation < PS_MIDPOINT_GAP * query->size;
    for (int s = 0; s < 2 && touching > 1; s++)
        if (query->bodies[s]->type == PS_DYNAMIC &&
            ps_collider_type(query->colliders[s])->symmetry != PS_SPHERICAL &&
            ps_length_squared(ps_scale(query->bodies[s]->velocity.angular, query->pass->substep)) >
                PS_HELD_FORECAST_TURN * PS_HELD_FORECAST_TURN)
            return true;
    return false;
}

/* Whether the present motion may bring the point to touch. For one that stays apart, the first
 * order is enough. */
static bool may_touch(const PsPairQuery *query, PsVec3 normal, const PsManifoldPoint *point)
{
    double gap = point->separation - PS_MIDPOINT_GAP * query->size;
    if (gap < 0 || gap > query->motion)
        return gap < 0;
    return gap < ps_max(ps_query_closing(query, normal, point), 0) + ps_query_curving(query);
}

/* A pair that is not followed moves little, and most of its points that are apart stay apart. */
static bool is_about_to_push(const PsPairQuery *query, PsVec3 normal, const PsManifoldPoint *point)
{
    double gap = point->separation - PS_UNSWEPT_GAP * query->size;
    if (gap < 0 || point->separation > PS_MIDPOINT_GAP * query->size)
        return gap < 0;
    return gap < ps_query_closing(query, normal, point) + ps_query_curving(query) +
                     query->fall * query->gravity;
}

static bool is_worth_forecasting(const PsPairQuery *query, const PsManifold *manifold)
{
    bool moves = query->motion > PS_MIDPOINT_LEAST_MOTION * query->size ||
                 (query->is_followed && ps_has_oval(query->colliders[0], query->colliders[1]));
    if (manifold->is_ahead || manifold->in_mesh || !moves)
        return false;
    for (const PsManifoldPoint *point = manifold->points;
         point < manifold->points + manifold->point_count; point++)
        if (query->is_followed ? may_touch(query, manifold->normal, point)
                               : is_about_to_push(query, manifold->normal, point))
            return true;
    return false;
}

static void join_sides(Forecast *forecast)
{
    const Side *sides = forecast->sides;
    const PsBody *a = sides[0].body, *b = sides[1].body;
    forecast->bulge = (PsTwin){sides[0].rounding, -sides[1].rounding};
    forecast->spin = ps_twin3(a->velocity.angular, b->velocity.angular);
    forecast->end_spin = ps_twin3(sides[0].end_spin, sides[1].end_spin);
    forecast->between = ps_subtract(b->pose.position, a->pose.position);
    forecast->velocity = ps_subtract(b->velocity.linear, a->velocity.linear);
    forecast->per_duration = 1 / forecast->query->duration;
    forecast->is_curved = sides[0].has_rims || sides[1].has_rims || sides[0].oval || sides[1].oval;
    forecast->wobbles = is_one_substep(forecast->query);
}

/* Those with a gap beyond `touching` stay as they are, unless they may close it. The nearest comes
 * first, since the others need its free parting. */
static bool forecast_points(Forecast *forecast, const PsManifold *manifold,
                            const PsContact *contact, PsVec3 normal, double touching,
                            PointForecast points[])
{
    for (uint32_t done = 0; done < contact->point_count; done++) {
        uint32_t k = done == 0 ? forecast->nearest : done - (done <= forecast->nearest);
        const PsContactPoint *point = &contact->points[k];
        if (point->separation > touching &&
            !may_touch(forecast->query, forecast->normal, &manifold->points[k])) {
            points[k] = (PointForecast){.arms = {point->arms[0], point->arms[1]}};
            continue;
        }
        Arms arms;
        if (!carry(forecast, point, &arms))
            return false;
        if (done == 0)
            forecast->free_parting = free_parting(forecast, &arms);
        if (!forecast_point(forecast, &arms, normal, &points[k]))
            return false;
    }
    return true;
}

bool ps_move_to_midpoint(const PsPairQuery *query, const PsManifold *manifold, PsContact *contact,
                         PsLead *lead)
{
    if (!is_worth_forecasting(query, manifold) || holds_a_gyroscope(query, contact))
        return false;
    Forecast forecast;
    forecast.query = query;
    forecast.normal = contact->normal;
    forecast.nearest = nearest_point(contact);
    for (int s = 0; s < 2; s++)
        set_side(&forecast.sides[s], query, s, manifold, forecast.nearest);
    choose_host(&forecast, contact);
    find_end_normal(&forecast, contact);
    if (!(ps_dot(forecast.normal, forecast.end_normal) > PS_FORECAST_NORMAL))
        return false;
    join_sides(&forecast);
    PsVec3 normal = ps_normalize(ps_add(forecast.normal, forecast.end_normal));
    PointForecast points[PS_MOST_CONTACT_POINTS];
    double touching =
        ps_max(contact->points[forecast.nearest].separation, 0) + PS_MIDPOINT_GAP * query->size;
    if (!forecast_points(&forecast, manifold, contact, normal, touching, points))
        return false;
    int fixed = query->proxies[0]->flags & PS_PROXY_DYNAMIC ? 1 : 0;
    lead->point = (uint8_t)forecast.nearest;
    lead->normal = ps_narrowed(ps_subtract(normal, contact->normal));
    lead->arm = ps_narrowed(
        ps_subtract(points[lead->point].arms[fixed], contact->points[lead->point].arms[fixed]));
    contact->normal = normal;
    take_forecast(query, points, touching, contact);
    return true;
}
