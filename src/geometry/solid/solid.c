/* The stages that make a solid, and the measures that are taken at the end. */
#include "geometry/extent.h"
#include "geometry/shape_type.h"
#include "geometry/solid/decomposition.h"
#include "geometry/tolerances.h"

enum { THICKNESS_SAMPLES = 256 };

typedef struct Job {
    PsArena *arena, scratch;
    PsFineness fineness;
    PsClosedSurface closed;
    PsShells shells;
    PsPolygons boundary;
    PsCreaseArray junctions;
    PsPieceArray pieces;
} Job;

static double doubled_area(const PsVec3 corners[3])
{
    return ps_length(
        ps_cross(ps_subtract(corners[1], corners[0]), ps_subtract(corners[2], corners[0])));
}

static double thickness_under(const PsSolid *solid, const PsVec3 corners[3])
{
    PsVec3 inward = ps_negate(ps_convex_triangle(corners, 0).normal);
    double start = PS_SOLID_PROBE * solid->resolution;
    PsRayCast cast = {.ray = {ps_add_scaled(ps_mean_point(corners, 3), inward, start), inward,
                              2 * solid->hull.hull->radius}};
    ps_geometry_cast_ray(&solid->surface, &cast);
    return start + cast.ray.length;
}

static int compare_lengths(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Any sharp edge is thin somewhere, so this is the thickness that most of the area has at least. */
static double find_thickness(const PsSolid *solid)
{
    const PsMesh *mesh = solid->surface.mesh;
    double total = 0, sum = 0, samples[THICKNESS_SAMPLES];
    PsVec3 corners[3];
    for (uint32_t i = 0; i < mesh->surface.triangle_count; i++) {
        ps_mesh_corners(mesh, i, corners);
        total += doubled_area(corners);
    }
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->surface.triangle_count; i++) {
        ps_mesh_corners(mesh, i, corners);
        sum += doubled_area(corners) * THICKNESS_SAMPLES / total;
        for (double own = 0; count < THICKNESS_SAMPLES && (double)count + 0.5 < sum;
             samples[count++] = own)
            own = own > 0 ? own : thickness_under(solid, corners);
    }
    qsort(samples, count, sizeof *samples, compare_lengths);
    return samples[(size_t)(PS_THIN_SHARE * (double)count)];
}

/* The centroid, unless it is in a hollow or near the surface. */
static PsVec3 find_core(const Job *job, const PsSolid *solid)
{
    bool is_deep = true;
    for (int k = 0; k < 6; k++) {
        PsVec3 point = solid->volume.centroid;
        point.at[k / 2] += (k % 2 ? 0.5 : -0.5) * solid->inner_radius;
        is_deep = is_deep && ps_shells_enclose(&job->shells, point);
    }
    const PsHull *thickest = solid->pieces->hull;
    for (uint32_t i = 1; i < solid->piece_count; i++)
        if (solid->pieces[i].hull->inner_radius > thickest->inner_radius)
            thickest = solid->pieces[i].hull;
    return is_deep ? solid->volume.centroid : thickest->volume.centroid;
}

static PsStatus refuse_flat(PsError *error)
{
    return ps_fail(error, PS_BAD_INPUT,
                   "the surface encloses no volume; give it some thickness, or use a static mesh");
}

static PsStatus find_surface(Job *job, const PsSolidSource *source, PsSolid *solid, PsError *error)
{
    double gap = PS_SOLID_CRACK * job->fineness.resolution;
    PS_TRY(ps_close_surface(source, gap, &job->closed, error));
    if (job->closed.sheet_count == 0)
        return refuse_flat(error);
    PS_TRY(ps_shells_prepare(&job->scratch, &job->closed, job->fineness.resolution, &job->shells));
    PS_TRY(ps_shells_find_boundary(&job->shells, &job->boundary, &job->junctions));
    PsSurface surface = ps_polygons_surface(&job->boundary);
    if (surface.triangle_count == 0)
        return refuse_flat(error);
    solid->volume = ps_surface_volume(&surface);
    if (!(solid->volume.volume > 0))
        return refuse_flat(error);
    PS_TRY(ps_mesh_build(job->arena, &surface, &solid->surface, error));
    surface = solid->surface.mesh->surface;
    PsStatus status = ps_hull_build_within(job->arena, surface.vertices, surface.vertex_count,
                                           job->fineness.resolution, &solid->hull);
    PS_TRY(status == PS_BAD_INPUT ? refuse_flat(error) : status);
    return ps_hull_map_starts(job->arena, &solid->hull.hull);
}

static PsStatus build(Job *job, const PsSolidSource *source, PsSolid *solid, PsError *error)
{
    solid->resolution = job->fineness.resolution;
    PS_TRY(find_surface(job, source, solid, error));
    PsStatus status = ps_decompose(job->arena, &job->shells, solid->surface.mesh, &job->junctions,
                                   job->fineness, &job->pieces);
    if (status == PS_BAD_INPUT)
        return ps_fail(error, status,
                       "the solid is too intricate for a tolerance of %g m: the limit is %d convex "
                       "pieces. Give it a larger `tolerance`",
                       job->fineness.tolerance, PS_MOST_PIECES);
    PS_TRY(status);
    if (job->pieces.count == 0)
        return refuse_flat(error);
    PS_TRY(ps_arrange_pieces(job->arena, &job->pieces, solid));
    solid->inner_radius = ps_min(find_thickness(solid) / 2, solid->hull.hull->inner_radius);
    solid->core = find_core(job, solid);
    return PS_OK;
}

static PsStatus find_fineness(const PsSolidSource *source, PsFineness *fineness, PsError *error)
{
    const PsSurface *surface = &source->surface;
    PS_TRY(ps_check_vertices(surface->vertices, surface->vertex_count, error));
    PS_TRY(ps_check_triangles(surface, error));
    if (surface->triangle_count == 0)
        return ps_fail(error, PS_BAD_INPUT, "a solid needs faces, and there are only points");
    if (surface->triangle_count > PS_MOST_SOLID_TRIANGLES)
        return ps_fail(error, PS_BAD_INPUT, "the solid has %zu triangles; the limit is %d",
                       surface->triangle_count, PS_MOST_SOLID_TRIANGLES);
    PsVec3 first = surface->vertices[surface->triangles[0][0]];
    PsBounds bounds = {first, first};
    for (size_t i = 0; i < 3 * surface->triangle_count; i++) {
        PsVec3 corner = surface->vertices[surface->triangles[i / 3][i % 3]];
        bounds = ps_extent_join(bounds, (PsBounds){corner, corner});
    }
    double size = ps_distance(bounds.low, bounds.high);
    double farthest = ps_length(ps_greater(ps_absolute(bounds.low), ps_absolute(bounds.high)));
    if (size < 1 / PS_LARGEST_COORDINATE)
        return refuse_flat(error);
    double tolerance = source->tolerance > 0 ? source->tolerance : PS_SOLID_TOLERANCE * size;
    if (tolerance < PS_FINEST_SOLID_TOLERANCE * size)
        return ps_fail(
            error, PS_BAD_INPUT,
            "a tolerance of %g m is finer than a mesh can tell: for a solid that is %g m "
            "across, the least is %g m",
            tolerance, size, PS_FINEST_SOLID_TOLERANCE * size);
    double resolution = PS_SOLID_RESOLUTION * ps_max(size, farthest / 2);
    double coarsest = PS_COARSEST_RESOLUTION * ps_min(tolerance, PS_SOLID_TOLERANCE * size);
    *fineness = (PsFineness){tolerance, ps_min(resolution, coarsest)};
    return PS_OK;
}

PsStatus ps_solid_build(PsArena *arena, const PsSolidSource *source, PsGeometry *geometry,
                        PsError *error)
{
    Job job = {.arena = arena};
    PS_TRY(find_fineness(source, &job.fineness, error));
    PsSolid *solid = ps_arena_allocate(arena, 1, sizeof *solid);
    PsStatus status = solid ? build(&job, source, solid, error) : PS_NO_MEMORY;
    if (status == PS_OK)
        *geometry = (PsGeometry){.type = PS_SOLID, .solid = solid};
    ps_arena_free(&job.scratch);
    ps_closed_surface_free(&job.closed);
    ps_polygons_free(&job.boundary);
    ps_array_free(&job.junctions);
    ps_array_free(&job.pieces);
    return status;
}
