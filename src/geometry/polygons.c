#include "geometry/polygons.h"

#include <string.h>

#include "base/hash.h"

static uint32_t *slot_of(const PsPolygons *polygons, PsVec3 vertex)
{
    uint64_t bits[3], hash = 0;
    memcpy(bits, vertex.at, sizeof bits);
    for (int k = 0; k < 3; k++)
        hash = ps_hash_mix(hash ^ bits[k]);
    for (;; hash++) {
        uint32_t *slot = &polygons->table.items[hash & (polygons->table.count - 1)];
        if (*slot == 0 || ps_is_zero(ps_subtract(polygons->vertices.items[*slot - 1], vertex)))
            return slot;
    }
}

PsStatus ps_polygons_join(PsPolygons *polygons, PsVec3 vertex, uint32_t *index)
{
    size_t count = polygons->vertices.count;
    if (2 * count >= polygons->table.count) {
        PS_TRY(ps_array_reset(&polygons->table, count ? 8 * count : 64));
        for (size_t i = 0; i < count; i++)
            *slot_of(polygons, polygons->vertices.items[i]) = (uint32_t)i + 1;
    }
    /* Adding zero turns -0 into 0, whose bits differ. */
    vertex = ps_add(vertex, ps_vec3(0, 0, 0));
    uint32_t *slot = slot_of(polygons, vertex);
    if (*slot == 0) {
        PS_TRY(ps_array_push(&polygons->vertices, vertex));
        *slot = (uint32_t)count + 1;
    }
    *index = *slot - 1;
    return PS_OK;
}

PsStatus ps_polygons_add_triangle(PsPolygons *polygons, uint32_t a, uint32_t b, uint32_t c)
{
    PsIndexArray *corners = &polygons->corners;
    PS_TRY(ps_array_reserve(corners, corners->count + 3));
    corners->items[corners->count++] = a;
    corners->items[corners->count++] = b;
    corners->items[corners->count++] = c;
    return PS_OK;
}

static double turn(PsVec3 normal, PsVec3 a, PsVec3 b, PsVec3 c)
{
    return ps_dot(normal, ps_cross(ps_subtract(b, a), ps_subtract(c, a)));
}

/* An ear is a convex corner whose triangle holds no other corner. */
static bool is_ear(const PsVec3 *vertices, const uint32_t *corners, size_t count, size_t tip,
                   PsVec3 normal)
{
    PsVec3 ear[3] = {vertices[corners[(tip + count - 1) % count]], vertices[corners[tip]],
                     vertices[corners[(tip + 1) % count]]};
    if (!(turn(normal, ear[0], ear[1], ear[2]) > 0))
        return false;
    for (size_t i = 0; i < count; i++) {
        PsVec3 point = vertices[corners[i]];
        bool inside = true;
        for (int k = 0; k < 3 && inside; k++)
            inside = turn(normal, ear[k], ear[(k + 1) % 3], point) >= 0 &&
                     !ps_is_zero(ps_subtract(point, ear[k]));
        if (inside)
            return false;
    }
    return true;
}

PsStatus ps_polygons_add(PsPolygons *polygons, uint32_t *corners, size_t count)
{
    const PsVec3 *vertices = polygons->vertices.items;
    PsVec3 normal = {0}, start = vertices[corners[0]];
    for (size_t i = 2; count > 3 && i < count; i++)
        normal = ps_add(normal, ps_cross(ps_subtract(vertices[corners[i - 1]], start),
                                         ps_subtract(vertices[corners[i]], start)));
    for (size_t tip = 1, misses = 0; count > 3 && misses < count; tip %= count) {
        if (!is_ear(vertices, corners, count, tip, normal)) {
            tip++;
            misses++;
            continue;
        }
        PS_TRY(ps_polygons_add_triangle(polygons, corners[(tip + count - 1) % count], corners[tip],
                                        corners[(tip + 1) % count]));
        memmove(&corners[tip], &corners[tip + 1], (--count - tip) * sizeof *corners);
        tip += count - 1; /* only the two corners beside it can have become ears */
        misses = 0;
    }
    /* What is left is a triangle, or has no area, or crosses itself. */
    for (size_t i = 2; i < count; i++)
        PS_TRY(ps_polygons_add_triangle(polygons, corners[0], corners[i - 1], corners[i]));
    return PS_OK;
}

void ps_polygons_scale(PsPolygons *polygons, PsVec3 scale)
{
    for (size_t i = 0; i < polygons->vertices.count; i++)
        polygons->vertices.items[i] = ps_multiply(polygons->vertices.items[i], scale);
    uint32_t *corners = polygons->corners.items;
    for (size_t i = 0; scale.x * scale.y * scale.z < 0 && i < polygons->corners.count; i += 3) {
        uint32_t second = corners[i + 1];
        corners[i + 1] = corners[i + 2];
        corners[i + 2] = second;
    }
}

PsSurface ps_polygons_surface(const PsPolygons *polygons)
{
    return (PsSurface){polygons->vertices.items, (const uint32_t(*)[3])polygons->corners.items,
                       polygons->vertices.count, polygons->corners.count / 3};
}

void ps_polygons_free(PsPolygons *polygons)
{
    ps_array_free(&polygons->vertices);
    ps_array_free(&polygons->corners);
    ps_array_free(&polygons->table);
}
