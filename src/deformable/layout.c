/* The particles, links and triangles of a new rope or cloth. */
#include "deformable/fabric.h"
#include "deformable/tolerances.h"

typedef struct Job {
    PsFabric *fabric;
    const PsDeformableDef *def;
    PsError *error;
} Job;

static PsVec3 rest_of(const Job *job, uint32_t particle)
{
    return job->fabric->particles.items[particle].rest;
}

static PsStatus add_particle(const Job *job, PsVec3 point)
{
    const PsLayout *layout = &job->def->layout;
    return ps_fabric_add_particle(job->fabric,
                                  ps_to_world(layout->pose, ps_scale(point, layout->scale)));
}

static PsStatus ensure_edge(const Job *job, uint32_t a, uint32_t b)
{
    if (ps_fabric_find_edge(job->fabric, a, b) != PS_NONE)
        return PS_OK;
    double length = ps_distance(rest_of(job, a), rest_of(job, b));
    return ps_fabric_link(job->fabric, job->def, (uint32_t[]){a, b}, length, false, job->error);
}

static PsStatus spread_along(const Job *job, const PsVec3 *points, size_t point_count, size_t count)
{
    double total = 0, passed = 0;
    for (size_t i = 1; i < point_count; i++)
        total += ps_distance(points[i - 1], points[i]);
    for (size_t i = 0, leg = 0; i + 1 < count; i++) {
        double along = total * (double)i / (double)(count - 1);
        double length = ps_distance(points[leg], points[leg + 1]);
        for (; leg + 2 < point_count && passed + length <= along; leg++) {
            passed += length;
            length = ps_distance(points[leg + 1], points[leg + 2]);
        }
        double share = length > 0 ? (along - passed) / length : 0;
        PS_TRY(add_particle(
            job, ps_add_scaled(points[leg], ps_subtract(points[leg + 1], points[leg]), share)));
    }
    return add_particle(job, points[point_count - 1]);
}

static PsStatus lay_rope(const Job *job, size_t count, PsVectorArray *positions)
{
    const PsLayout *layout = &job->def->layout;
    bool has_ends = ps_is_set(layout->ends[0].x) && ps_is_set(layout->ends[1].x);
    if (layout->point_count < 2 && !has_ends)
        return ps_deformable_fail(job->def, job->error,
                                  "it needs 'from' and 'to', or two or more 'points'");
    if (count < 2)
        return ps_deformable_fail(job->def, job->error, "it needs 'segments'");
    PS_TRY(layout->point_count >= 2 ? spread_along(job, layout->points, layout->point_count, count)
                                    : spread_along(job, layout->ends, 2, count));
    for (uint32_t i = 0; i + 1 < count; i++)
        PS_TRY(ensure_edge(job, i, i + 1));
    double along = 0;
    for (uint32_t i = 0; i < count; i++) {
        PS_TRY(ps_array_push(positions, rest_of(job, i)));
        along += i > 0 ? job->fabric->edges.items[i - 1].length : 0;
        job->fabric->particles.items[i].rest = ps_vec3(along, 0, 0);
    }
    return PS_OK;
}

static bool has_area(const Job *job, const uint32_t corners[3])
{
    PsVec3 first = ps_subtract(rest_of(job, corners[1]), rest_of(job, corners[0]));
    PsVec3 second = ps_subtract(rest_of(job, corners[2]), rest_of(job, corners[0]));
    return ps_length(ps_cross(first, second)) >
           PS_THINNEST_CLOTH_TRIANGLE * ps_max(ps_length_squared(first), ps_length_squared(second));
}

static PsStatus add_triangle(const Job *job, uint32_t a, uint32_t b, uint32_t c)
{
    PsTriangle triangle = {{a, b, c}};
    if (!has_area(job, triangle.corners))
        return ps_deformable_fail(job->def, job->error,
                                  "the triangle of particles %u, %u and %u has no area", a, b, c);
    for (int side = 0; side < 3; side++) {
        uint32_t from = triangle.corners[side], to = triangle.corners[(side + 1) % 3];
        PS_TRY(ensure_edge(job, from, to));
        uint32_t edge = ps_fabric_find_edge(job->fabric, from, to);
        if (ps_edge_triangles(job->fabric, edge)[1] != PS_NONE)
            return ps_deformable_fail(job->def, job->error,
                                      "its mesh is not a manifold: more than two triangles share "
                                      "the edge between particles %u and %u (counted from 0)",
                                      from, to);
    }
    PsStatus status = ps_fabric_add_triangle(job->fabric, triangle);
    if (status != PS_BAD_INPUT)
        return status;
    return ps_deformable_fail(job->def, job->error,
                              "its mesh is not a manifold: it has the triangle of particles %u, %u "
                              "and %u (counted from 0) twice",
                              a, b, c);
}

/* The diagonals alternate, so that the cloth folds alike both ways. */
static PsStatus add_cell(const Job *job, uint32_t first, uint32_t row_length, bool is_even)
{
    uint32_t corners[] = {first, first + 1, first + 1 + row_length, first + row_length};
    int from = is_even ? 0 : 1;
    PS_TRY(add_triangle(job, corners[from], corners[from + 1], corners[from + 2]));
    return add_triangle(job, corners[from], corners[from + 2], corners[(from + 3) % 4]);
}

static PsStatus lay_grid(const Job *job)
{
    const PsLayout *layout = &job->def->layout;
    if (!ps_is_set(layout->u.x) || !ps_is_set(layout->v.x) || layout->resolution[0] == 0)
        return ps_deformable_fail(job->def, job->error,
                                  "it needs 'u', 'v' and 'resolution', or a 'file'");
    if (layout->resolution[0] < 2 || layout->resolution[1] < 2)
        return ps_deformable_fail(job->def, job->error,
                                  "its resolution must be at least 2 particles each way");
    uint32_t columns = (uint32_t)layout->resolution[0], rows = (uint32_t)layout->resolution[1];
    for (uint32_t i = 0; i < columns * rows; i++) {
        uint32_t column = i % columns, row = i / columns;
        PsVec3 point = ps_add_scaled(layout->corner, layout->u, column / (columns - 1.0));
        PS_TRY(add_particle(job, ps_add_scaled(point, layout->v, row / (rows - 1.0))));
    }
    job->fabric->cell[0] = ps_subtract(rest_of(job, 1), rest_of(job, 0));
    job->fabric->cell[1] = ps_subtract(rest_of(job, columns), rest_of(job, 0));
    for (uint32_t i = 0; i < columns * rows; i++)
        if (i % columns + 1 < columns)
            PS_TRY(ensure_edge(job, i, i + 1));
    for (uint32_t i = 0; i < columns * (rows - 1); i++)
        PS_TRY(ensure_edge(job, i, i + columns));
    for (uint32_t i = 0; i < columns * (rows - 1); i++)
        if (i % columns + 1 < columns)
            PS_TRY(add_cell(job, i, columns, (i % columns + i / columns) % 2 == 0));
    return PS_OK;
}

/* Goes round the particle from edge to edge through their triangles, and counts the edges met. */
static size_t count_fan(const PsFabric *fabric, uint32_t particle, uint32_t first_edge)
{
    size_t count = 0;
    uint32_t edge = first_edge, triangle = PS_NONE;
    do {
        const PsEdge *own = &fabric->edges.items[edge];
        const uint32_t *held = ps_edge_triangles(fabric, edge);
        count++;
        triangle = held[held[0] == triangle];
        if (triangle == PS_NONE)
            break;
        edge = ps_fabric_find_edge(fabric, particle,
                                   ps_triangle_apex(&fabric->triangles.items[triangle], own));
    } while (edge != first_edge);
    return count;
}

static PsStatus check_fan(const Job *job, uint32_t particle)
{
    const PsFabric *fabric = job->fabric;
    uint32_t start = fabric->adjacency.first_edges.items[particle];
    size_t count = 0;
    PS_EACH_EDGE_AT (edge, fabric, particle) {
        count++;
        if (ps_edge_triangles(fabric, edge)[1] == PS_NONE)
            start = edge;
    }
    if (count > 0 && count_fan(fabric, particle, start) == count)
        return PS_OK;
    return ps_deformable_fail(
        job->def, job->error, "its mesh is not a manifold: particle %u (counted from 0) %s",
        particle, count ? "joins triangles that share no edge" : "is in no triangle");
}

static bool is_same_side(PsVec3 a, PsVec3 b)
{
    return ps_min(ps_distance(a, b), ps_length(ps_add(a, b))) <
           PS_CLOTH_GRID_TOLERANCE * ps_length(a);
}

/* Gives the sides at its right angle, if it has one. */
static bool find_legs(const Job *job, const uint32_t corners[3], PsVec3 legs[2])
{
    for (int k = 0; k < 3; k++) {
        for (int side = 0; side < 2; side++)
            legs[side] =
                ps_subtract(rest_of(job, corners[(k + 1 + side) % 3]), rest_of(job, corners[k]));
        if (fabs(ps_dot(ps_normalize(legs[0]), ps_normalize(legs[1]))) < PS_CLOTH_GRID_TOLERANCE)
            return true;
    }
    return false;
}

/* A flat mesh of equal rectangles, each cut in two, is a grid whatever its outline. */
static void recognise_grid(const Job *job)
{
    PsFabric *fabric = job->fabric;
    PsVec3 cell[2], legs[2];
    if (fabric->triangles.count == 0 || !find_legs(job, fabric->triangles.items->corners, cell))
        return;
    for (size_t i = 1; i < fabric->triangles.count; i++) {
        if (!find_legs(job, fabric->triangles.items[i].corners, legs))
            return;
        int first = !is_same_side(cell[0], legs[0]);
        if (!is_same_side(cell[0], legs[first]) || !is_same_side(cell[1], legs[!first]))
            return;
    }
    fabric->cell[0] = cell[0];
    fabric->cell[1] = cell[1];
}

static PsStatus lay_mesh(const Job *job)
{
    const PsSurface *mesh = &job->def->layout.mesh;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        PS_TRY(add_particle(job, mesh->vertices[i]));
    for (size_t i = 0; i < mesh->triangle_count; i++)
        PS_TRY(
            add_triangle(job, mesh->triangles[i][0], mesh->triangles[i][1], mesh->triangles[i][2]));
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        PS_TRY(check_fan(job, i));
    recognise_grid(job);
    return PS_OK;
}

/* The particles of a ring of latitude, which has `quarter` links in each quarter turn. */
typedef struct Ring {
    uint32_t first, quarter;
} Ring;

static uint32_t on_ring(Ring ring, uint32_t side, uint32_t step)
{
    return ring.first + (ring.quarter ? (side * ring.quarter + step) % (4 * ring.quarter) : 0);
}

/* The wide ring has one link more in each quarter than the narrow one. */
static PsStatus join_rings(const Job *job, Ring narrow, Ring wide, bool is_upper)
{
    for (uint32_t side = 0; side < 4; side++)
        for (uint32_t k = 0; k < 2 * wide.quarter - 1; k++) {
            uint32_t tip = on_ring(narrow, side, k / 2), foot = on_ring(wide, side, k / 2 + 1);
            uint32_t third = k % 2 ? on_ring(narrow, side, k / 2 + 1) : on_ring(wide, side, k / 2);
            PS_TRY((k % 2 == 0) == is_upper ? add_triangle(job, tip, foot, third)
                                            : add_triangle(job, tip, third, foot));
        }
    return PS_OK;
}

/* An octahedron's faces, divided and blown up to a unit sphere, from the top down. */
static PsStatus lay_sphere(const Job *job)
{
    uint32_t half = (uint32_t)job->def->layout.sphere;
    Ring above = {0};
    for (uint32_t i = 0; i <= 2 * half; i++) {
        Ring ring = {(uint32_t)job->fabric->particles.count, i <= half ? i : 2 * half - i};
        double down = PS_PI * i / (2 * half), radius = ring.quarter ? ps_sin(down) : 0;
        for (uint32_t k = 0; k == 0 || k < 4 * ring.quarter; k++) {
            double round = k ? PS_PI * k / (2 * ring.quarter) : 0;
            PS_TRY(add_particle(
                job, ps_vec3(radius * ps_cos(round), ps_cos(down), radius * ps_sin(round))));
        }
        if (i > 0)
            PS_TRY(i <= half ? join_rings(job, above, ring, true)
                             : join_rings(job, ring, above, false));
        above = ring;
    }
    return PS_OK;
}

PsStatus ps_fabric_lay_out(PsFabric *fabric, const PsDeformableDef *def, PsVectorArray *positions,
                           PsError *error)
{
    Job job = {fabric, def, error};
    size_t count = fabric->created_count = ps_particle_count(def);
    if (count > PS_MOST_PARTICLES)
        return ps_deformable_fail(def, error, "its %zu particles are over the limit of %d", count,
                                  PS_MOST_PARTICLES);
    if (def->type == PS_ROPE)
        return lay_rope(&job, count, positions);
    /* By Euler's formula, enough for any surface without handles. Arrays that grow by steps leave
     * what they outgrew in the heap. */
    PS_TRY(ps_fabric_reserve(fabric, count, 3 * count, 2 * count));
    if (def->layout.sphere > 0)
        return lay_sphere(&job);
    return def->layout.mesh.vertices ? lay_mesh(&job) : lay_grid(&job);
}
