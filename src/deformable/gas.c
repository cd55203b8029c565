#include "deformable/gas.h"

/* Of the volume at the start. A skin that is pressed flatter feels no higher pressure. */
static const double LEAST_VOLUME = 1e-2;

/* Of the area to the power 3/2: a closed surface with less volume than this is flat. */
static const double FLATTEST = 1e-9;

/* Points that lie `stride` bytes apart. */
typedef struct Points {
    const void *first;
    size_t stride;
} Points;

static PsVec3 point_at(Points points, uint32_t index)
{
    return *(const PsVec3 *)((const char *)points.first + index * points.stride);
}

/* Twice the area, along the normal. */
static PsVec3 area_of(Points points, const uint32_t corners[3])
{
    PsVec3 origin = point_at(points, corners[0]);
    return ps_cross(ps_subtract(point_at(points, corners[1]), origin),
                    ps_subtract(point_at(points, corners[2]), origin));
}

static double signed_volume(const PsFabric *fabric, Points points)
{
    double sum = 0;
    for (size_t i = 0; i < fabric->triangles.count; i++) {
        const uint32_t *corners = fabric->triangles.items[i].corners;
        sum += ps_dot(ps_subtract(point_at(points, corners[0]), point_at(points, 0)),
                      area_of(points, corners));
    }
    return sum / 6;
}

static bool runs_forward(const PsTriangle *triangle, const PsEdge *edge)
{
    int start =
        triangle->corners[0] == edge->ends[0] ? 0 : 1 + (triangle->corners[1] != edge->ends[0]);
    return triangle->corners[(start + 1) % 3] == edge->ends[1];
}

double ps_enclosed_rest_volume(const PsFabric *fabric)
{
    const PsTriangle *triangles = fabric->triangles.items;
    Points rests = {&fabric->particles.items->rest, sizeof(PsParticle)};
    double area = 0;
    for (size_t i = 0; i < fabric->triangles.count; i++) {
        if (!ps_triangle_exists(&triangles[i]))
            return 0;
        area += ps_length(area_of(rests, triangles[i].corners)) / 2;
    }
    for (size_t i = 0; i < fabric->edges.count; i++) {
        const PsEdge *edge = &fabric->edges.items[i];
        const uint32_t *held = ps_edge_triangles(fabric, i);
        if (held[0] != PS_NONE &&
            (held[1] == PS_NONE ||
             runs_forward(&triangles[held[0]], edge) == runs_forward(&triangles[held[1]], edge)))
            return 0;
    }
    double volume = signed_volume(fabric, rests);
    return fabs(volume) > FLATTEST * area * sqrt(area) ? volume : 0;
}

static double volume_at(const PsSoftBody *item, Points points)
{
    return copysign(1, item->rest_volume) * signed_volume(&item->fabric, points);
}

static Points present_points(const PsSoftBody *item)
{
    return (Points){&item->particles.items->position, sizeof(PsParticleState)};
}

double ps_gas_volume(const PsSoftBody *item)
{
    return item->rest_volume == 0 ? 0 : volume_at(item, present_points(item));
}

static double compression(const PsSoftBody *item, double volume)
{
    return 1 / ps_max(volume / fabs(item->rest_volume), LEAST_VOLUME);
}

double ps_gas_pressure(const PsSoftBody *item, double volume)
{
    if (item->rest_volume == 0)
        return 0;
    return (PS_AIR_PRESSURE + item->def.pressure) * compression(item, volume) - PS_AIR_PRESSURE;
}

double ps_gas_energy(const PsSoftBody *item)
{
    if (item->rest_volume == 0)
        return 0;
    double volume = ps_gas_volume(item), start = fabs(item->rest_volume);
    return (PS_AIR_PRESSURE + item->def.pressure) * start * ps_log(compression(item, volume)) +
           PS_AIR_PRESSURE * (volume - start);
}

void ps_gas_push(const PsSoftBody *item, const PsVec3 *positions, PsVec3 *forces)
{
    if (item->rest_volume == 0)
        return;
    Points points = {positions, sizeof *positions};
    double pressure = ps_gas_pressure(item, volume_at(item, points));
    double factor = copysign(1, item->rest_volume) * pressure / 6;
    for (size_t i = 0; i < item->fabric.triangles.count; i++) {
        const uint32_t *corners = item->fabric.triangles.items[i].corners;
        PsVec3 force = ps_scale(area_of(points, corners), factor);
        for (int k = 0; k < 3; k++)
            forces[corners[k]] = ps_add(forces[corners[k]], force);
    }
}

/* The gas is a spring of p / V on the volume, whose gradient is a third of the area at each
 * particle. That area is taken as six times the triangle's at hand. */
double ps_gas_frequency_squared(const PsSoftBody *item)
{
    if (item->rest_volume == 0)
        return 0;
    double mobility = 0, factor = compression(item, ps_gas_volume(item));
    for (size_t i = 0; i < item->fabric.triangles.count; i++) {
        const uint32_t *corners = item->fabric.triangles.items[i].corners;
        double square = ps_length_squared(area_of(present_points(item), corners));
        for (int k = 0; k < 3; k++)
            mobility += square / 6 / item->particles.items[corners[k]].mass;
    }
    return (PS_AIR_PRESSURE + item->def.pressure) * factor * factor / fabs(item->rest_volume) *
           mobility;
}
