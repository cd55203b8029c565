/* Rays against shapes, worked out in the shape's frame. */
#include "collision/narrow/parts.h"
#include "geometry/mesh.h"

/* The nearest hit so far; the ray's length shrinks to it. */
typedef struct Cast {
    PsRay ray;
    bool found;
    PsVec3 normal;
} Cast;

/* The stretch of a line that is inside a convex solid, and the normal where it enters. */
typedef struct Stretch {
    double enter, leave;
    PsVec3 normal;
} Stretch;

static const Stretch whole_line = {-INFINITY, INFINITY, {{0, 0, 0}}};

static void record(Cast *cast, Stretch stretch)
{
    if (stretch.enter >= 0 && stretch.enter <= stretch.leave && stretch.enter <= cast->ray.length) {
        cast->found = true;
        cast->ray.length = stretch.enter;
        cast->normal = stretch.normal;
    }
}

/* Keeps what has dot(normal, point) <= offset. */
static void cut_by_plane(Stretch *stretch, const PsRay *ray, PsVec3 normal, double offset)
{
    double height = ps_dot(normal, ray->origin) - offset, rate = ps_dot(normal, ray->direction);
    if (rate < 0 && -height / rate > stretch->enter) {
        stretch->enter = -height / rate;
        stretch->normal = normal;
    } else if (rate > 0) {
        stretch->leave = ps_min(stretch->leave, -height / rate);
    } else if (rate == 0 && height > 0) {
        stretch->leave = -INFINITY;
        stretch->enter = ps_max(stretch->enter, 0);
    }
}

static void cut_by_slab(Stretch *stretch, const PsRay *ray, int axis, double half)
{
    PsVec3 normal = {0};
    normal.at[axis] = 1;
    cut_by_plane(stretch, ray, normal, half);
    cut_by_plane(stretch, ray, ps_negate(normal), half);
}

/* Where start + t * rate is within `radius` of the origin. */
static Stretch within_radius(PsVec3 start, PsVec3 rate, double radius)
{
    double square = ps_length_squared(rate);
    double middle = square > 0 ? -ps_dot(start, rate) / square : 0;
    double room = radius * radius - ps_length_squared(ps_add_scaled(start, rate, middle));
    if (room < 0)
        return (Stretch){.leave = -INFINITY};
    if (square == 0)
        return whole_line;
    double half = sqrt(room / square);
    return (Stretch){middle - half, middle + half,
                     ps_normalize(ps_add_scaled(start, rate, middle - half))};
}

static Stretch through_cylinder(const PsRay *ray, double radius, double half_length)
{
    PsVec3 across = ps_vec3(1, 0, 1);
    Stretch stretch = within_radius(ps_multiply(ray->origin, across),
                                    ps_multiply(ray->direction, across), radius);
    cut_by_slab(&stretch, ray, 1, half_length);
    return stretch;
}

static Stretch through_capsule(const PsRay *ray, double radius, double half_length)
{
    Stretch first = {.enter = INFINITY, .leave = -INFINITY};
    for (int side = -1; side <= 1; side++) {
        PsVec3 start = ps_subtract(ray->origin, ps_vec3(0, side * half_length, 0));
        Stretch piece = side ? within_radius(start, ray->direction, radius)
                             : through_cylinder(ray, radius, half_length);
        if (piece.enter <= piece.leave && piece.enter < first.enter)
            first = piece;
    }
    return first;
}

static Stretch through_part(const PsConvex *part, const PsRay *ray)
{
    Stretch stretch = whole_line;
    switch (part->kind) {
    case PS_CONVEX_BOX:
        for (int axis = 0; axis < 3; axis++)
            cut_by_slab(&stretch, ray, axis, part->half.at[axis]);
        return stretch;
    case PS_CONVEX_CYLINDER:
        return through_cylinder(ray, part->half.x, part->half.y);
    case PS_CONVEX_HULL:
        for (size_t i = 0; i < part->hull->face_count; i++)
            cut_by_plane(&stretch, ray, part->hull->faces[i].normal, part->hull->faces[i].offset);
        return stretch;
    case PS_CONVEX_HALF_SPACE:
        cut_by_plane(&stretch, ray, part->normal, 0);
        return stretch;
    default:
        return through_capsule(ray, part->rounding, part->half.y);
    }
}

/* Parts are turned about the shape's origin, but never shifted. */
static void cast_at_part(void *context, const PsConvex *part)
{
    Cast *cast = context;
    PsRay local = {ps_mat3_apply_transposed(&part->rotation, cast->ray.origin),
                   ps_mat3_apply_transposed(&part->rotation, cast->ray.direction),
                   cast->ray.length};
    Stretch stretch = through_part(part, &local);
    stretch.normal = ps_mat3_apply(&part->rotation, stretch.normal);
    record(cast, stretch);
}

/* Two triangles compute the same volume for the edge that they share, so no ray slips between. */
static void cast_at_triangle(Cast *cast, const PsVec3 corners[3])
{
    const PsRay *ray = &cast->ray;
    bool left = false, right = false;
    for (int k = 0; k < 3; k++) {
        PsVec3 from = ps_subtract(corners[k], ray->origin),
               to = ps_subtract(corners[(k + 1) % 3], ray->origin);
        double volume = ps_dot(ray->direction, ps_cross(from, to));
        double rounding = 1e-30 * ps_length_squared(from) * ps_length_squared(to);
        left |= volume > 0 && volume * volume > rounding;
        right |= volume < 0 && volume * volume > rounding;
    }
    if (left == right)
        return;
    PsVec3 normal = ps_convex_triangle(corners, 0).normal;
    double rate = ps_dot(normal, ray->direction);
    double distance = ps_dot(normal, ps_subtract(corners[0], ray->origin)) / rate;
    if (rate != 0)
        record(cast, (Stretch){distance, distance, rate < 0 ? normal : ps_negate(normal)});
}

static bool crosses_node(const PsRay *ray, PsVec3 inverse, const PsMeshNode *node)
{
    double enter = 0, leave = ray->length;
    for (int k = 0; k < 3; k++) {
        double low = node->low[k] - ray->origin.at[k], high = node->high[k] - ray->origin.at[k];
        if (isinf(inverse.at[k])) {
            if (low > 0 || high < 0)
                return false;
            continue;
        }
        enter = ps_max(enter, ps_min(low * inverse.at[k], high * inverse.at[k]));
        leave = ps_min(leave, ps_max(low * inverse.at[k], high * inverse.at[k]));
    }
    return enter <= leave * (1 + 1e-12);
}

static void cast_at_mesh(Cast *cast, const PsMesh *mesh)
{
    PsVec3 direction = cast->ray.direction,
           inverse = ps_vec3(1 / direction.x, 1 / direction.y, 1 / direction.z);
    uint32_t stack[PS_DEEPEST_MESH_NODE + 2];
    int count = 0;
    stack[count++] = 0;
    while (count > 0) {
        const PsMeshNode *node = &mesh->nodes[stack[--count]];
        if (!crosses_node(&cast->ray, inverse, node))
            continue;
        if (node->count == 0) {
            stack[count++] = node->first;
            stack[count++] = node->first + 1;
        }
        for (uint32_t i = 0; i < node->count; i++) {
            PsVec3 corners[3];
            ps_mesh_corners(mesh, node->first + i, corners);
            cast_at_triangle(cast, corners);
        }
    }
}

bool ps_cast_ray(const PsPlacedShape *shape, const PsRay *ray, PsRayHit *hit)
{
    Cast cast = {.ray = {ps_to_local(shape->pose, ray->origin),
                         ps_unrotate(shape->pose.orientation, ray->direction), ray->length}};
    if (shape->geometry->type >= PS_MESH) {
        cast_at_mesh(&cast, shape->geometry->mesh);
    } else {
        PsPartSearch search = {
            {cast.ray.origin, cast.ray.origin}, &cast.ray.length, cast_at_part, &cast};
        ps_visit_parts(shape->geometry, &search);
    }
    if (cast.found)
        *hit = (PsRayHit){cast.ray.length, ps_rotate(shape->pose.orientation, cast.normal)};
    return cast.found;
}
