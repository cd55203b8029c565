#include "deformable/water.h"

/* Means over a triangle, in which what is dry counts as 0: of the depth times each corner's
 * barycentric weight, and of the depth's square. */
typedef struct Depths {
    PsVec3 shares;
    double square;
} Depths;

static Depths all_wet(PsVec3 depths)
{
    double sum = depths.x + depths.y + depths.z;
    return (Depths){ps_scale(ps_add(depths, ps_vec3(sum, sum, sum)), 1.0 / 12),
                    (ps_length_squared(depths) + sum * sum) / 12};
}

/* The wet part is a smaller triangle at the one corner whose depth is positive. */
static Depths tip_wet(PsVec3 depths)
{
    int tip = depths.x > 0 ? 0 : 1 + !(depths.y > 0), next = (tip + 1) % 3, last = (tip + 2) % 3;
    double depth = depths.at[tip];
    double reach[] = {depth / (depth - depths.at[next]), depth / (depth - depths.at[last])};
    double part = reach[0] * reach[1] * depth / 12;
    Depths means = {.square = 2 * part * depth};
    means.shares.at[tip] = part * (4 - reach[0] - reach[1]);
    means.shares.at[next] = part * reach[0];
    means.shares.at[last] = part * reach[1];
    return means;
}

static Depths mean_depths(const PsSkinWater *water, const PsVec3 corners[3])
{
    PsVec3 depths;
    int wet = 0, dry = 0;
    for (int k = 0; k < 3; k++) {
        depths.at[k] = water->level - ps_dot(water->up, corners[k]);
        wet += depths.at[k] > 0;
        dry += depths.at[k] < 0;
    }
    if (wet == 0)
        return (Depths){0};
    if (dry == 0)
        return all_wet(depths);
    if (wet == 1)
        return tip_wet(depths);
    Depths whole = all_wet(depths), above = tip_wet(ps_negate(depths));
    return (Depths){ps_add(whole.shares, above.shares), whole.square - above.square};
}

static PsVec3 inward_area(const PsSoftBody *item, const PsVec3 corners[3])
{
    return ps_scale(
        ps_cross(ps_subtract(corners[1], corners[0]), ps_subtract(corners[2], corners[0])),
        -copysign(0.5, item->rest_volume));
}

/* Both are integrals over the volume, which Gauss's theorem takes to the skin. */
PsImmersion ps_water_immersion(const PsSoftBody *item, const PsSkinWater *water)
{
    PsImmersion sum = {0};
    for (size_t i = 0; i < item->fabric.triangles.count; i++) {
        PsVec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = item->particles.items[item->fabric.triangles.items[i].corners[k]].position;
        Depths means = mean_depths(water, corners);
        double plan = ps_dot(water->up, inward_area(item, corners));
        sum.volume += plan * (means.shares.x + means.shares.y + means.shares.z);
        sum.energy += plan * water->weight * means.square / 2;
    }
    return sum;
}

void ps_water_push(const PsSoftBody *item, const PsVec3 *positions, PsVec3 *forces)
{
    for (size_t w = 0; w < item->waters.count; w++) {
        const PsSkinWater *water = &item->waters.items[w];
        for (size_t i = 0; i < item->fabric.triangles.count; i++) {
            const uint32_t *own = item->fabric.triangles.items[i].corners;
            const PsVec3 corners[] = {positions[own[0]], positions[own[1]], positions[own[2]]};
            PsVec3 heads = mean_depths(water, corners).shares, area = inward_area(item, corners);
            for (int k = 0; k < 3; k++)
                forces[own[k]] = ps_add_scaled(forces[own[k]], area, water->weight * heads.at[k]);
        }
    }
}

double ps_water_work(const PsSoftBody *item)
{
    double work = 0;
    for (size_t i = 0; i < item->waters.count; i++)
        work += item->waters.items[i].start_energy -
                ps_water_immersion(item, &item->waters.items[i]).energy;
    return work;
}
