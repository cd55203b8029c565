/* A closed surface, as convex pieces. geometry/solid/ builds it. */
#include "geometry/shape_type.h"
#include "geometry/solid/piece_search.h"
#include "geometry/tolerances.h"

bool ps_piece_holds(const PsSolid *solid, const PsPiece *piece, PsVec3 point, double margin)
{
    double rounding = PS_SOLID_PROBE * solid->resolution;
    for (const PsHalfSpace *cut = piece->cuts; cut < piece->cuts + piece->cut_count; cut++)
        if (ps_height_over(cut, point) > rounding)
            return false;
    margin += rounding;
    const PsOrientedBox *box = &piece->box;
    PsVec3 beyond = ps_subtract(
        ps_absolute(ps_mat3_apply(&box->axes, ps_subtract(point, box->center))), box->half);
    if (beyond.x > margin || beyond.y > margin || beyond.z > margin)
        return false;
    const PsHull *hull = piece->hull;
    for (const PsHullFace *face = hull->faces; face < hull->faces + hull->face_count; face++)
        if (ps_dot(face->normal, point) - face->offset > margin)
            return false;
    return true;
}

typedef struct Visit {
    const PsSolid *solid;
    const PsPartSearch *search;
} Visit;

static void visit_piece(void *context, uint32_t piece, uint32_t unused)
{
    (void)unused;
    const Visit *visit = context;
    PsConvex part = ps_solid_part(visit->solid, piece);
    visit->search->visit(visit->search->context, &part);
}

/* The bounds may be those of a plane, which have no middle. They are first cut down to a box around
 * the solid, which keeps their distance from any piece. */
static void solid_visit_parts(const PsGeometry *geometry, const PsPartSearch *search)
{
    Visit visit = {geometry->solid, search};
    PsBounds own = visit.solid->surface.mesh->bounds, given = search->bounds;
    PsVec3 low = ps_lesser(ps_greater(given.low, own.low), given.high);
    PsVec3 high = ps_greater(ps_lesser(given.high, own.high), low);
    PsMat3 upright = ps_mat3_diagonal(ps_vec3(1, 1, 1));
    PsPieceNode box = ps_lone_node((PsOrientedBox){ps_scale(ps_add(low, high), 0.5),
                                                   ps_scale(ps_subtract(high, low), 0.5), upright});
    ps_search_pieces(&(PsPieceSearch){.trees = {visit.solid->nodes, &box},
                                      .rotation = upright,
                                      .reach = search->reach,
                                      .visit = visit_piece,
                                      .context = &visit});
}

typedef struct Start {
    const PsSolid *solid;
    PsVec3 point;
    bool is_inside;
} Start;

static void test_start(void *context, const PsConvex *part)
{
    Start *start = context;
    start->is_inside |=
        ps_piece_holds(start->solid, &start->solid->pieces[part->index], start->point, 0);
}

/* A ray that starts inside misses it, as it does any other shape with a volume. */
static void solid_cast_ray(const PsGeometry *geometry, PsRayCast *cast)
{
    PsRayCast own = {.ray = cast->ray};
    ps_geometry_cast_ray(&geometry->solid->surface, &own);
    if (!own.found)
        return;
    PsVec3 halfway = ps_add_scaled(own.ray.origin, own.ray.direction, own.ray.length / 2);
    Start start = {geometry->solid, halfway, false};
    double reach = 0;
    solid_visit_parts(geometry, &(PsPartSearch){{halfway, halfway}, &reach, test_start, &start});
    if (!start.is_inside)
        *cast = own;
}

static PsVolume solid_volume(const PsGeometry *geometry)
{
    return geometry->solid->volume;
}

static PsBounds solid_bounds(const PsGeometry *geometry, PsPose pose)
{
    return ps_geometry_bounds(&geometry->solid->hull, pose);
}

static double solid_radius(const PsGeometry *geometry)
{
    return geometry->solid->surface.mesh->radius;
}

static double solid_inner_radius(const PsGeometry *geometry)
{
    return geometry->solid->inner_radius;
}

static PsSurface solid_surface(const PsGeometry *geometry)
{
    return geometry->solid->surface.mesh->surface;
}

static uint32_t solid_part_count(const PsGeometry *geometry)
{
    return geometry->solid->piece_count;
}

const PsShapeType ps_solid_shape = {
    .structure = PS_CONVEX_PARTS,
    .has_flat_faces = true,
    .has_pieces = true,
    .volume = solid_volume,
    .bounds = solid_bounds,
    .radius = solid_radius,
    .inner_radius = solid_inner_radius,
    .surface = solid_surface,
    .visit_parts = solid_visit_parts,
    .part_count = solid_part_count,
    .cast_ray = solid_cast_ray,
};
