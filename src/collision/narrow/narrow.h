/* Questions about two shapes at two poses. Nothing here keeps state, so any thread may ask, and
 * all work is done relative to one of the shapes, so distance from the origin costs no accuracy.
 * Either shape may come first. Two shapes without volume (plane, mesh, heightfield) never meet. */
#ifndef PS_COLLISION_NARROW_NARROW_H
#define PS_COLLISION_NARROW_NARROW_H

#include "geometry/shape_type.h"

enum { PS_MOST_MANIFOLD_POINTS = 4 };

typedef struct PsPlacedShape {
    const PsGeometry *geometry;
    PsPose pose;
} PsPlacedShape;

typedef struct PsManifoldPoint {
    PsVec3 offsets[2]; /* from each shape's own origin to the point on its surface, world axes */
    double separation; /* m along the normal; negative when they overlap */
    uint32_t feature;  /* the same for as long as the same corners and edges make the point */
} PsManifoldPoint;

/* A patch of contact. It includes the points that are still apart, up to the margin. */
typedef struct PsManifold {
    PsVec3 normal; /* world axes, from the first shape to the second */
    uint32_t point_count;
    uint32_t part;    /* tells a pair's manifolds apart: its lowest triangle or tooth; else 0 */
    bool on_triangle; /* on the plane of a mesh's triangle, and not on an edge */
    bool in_mesh;     /* between two gears: it holds as it is while they turn */
    bool is_ahead;    /* for the caller: it was found at poses that are still to come */
    PsManifoldPoint points[PS_MOST_MANIFOLD_POINTS];
} PsManifold;

typedef PS_ARRAY(PsManifold) PsManifoldArray;

/* m. That of its deepest point. */
static inline double ps_manifold_separation(const PsManifold *manifold)
{
    double least = INFINITY;
    for (uint32_t k = 0; k < manifold->point_count; k++)
        least = ps_min(least, manifold->points[k].separation);
    return least;
}

/* The axis that parted or best served a pair last time. Zero it for a new pair. It can sway the
 * choice between two nearly equal normals, so it belongs in a checkpoint. */
typedef struct PsNarrowCache {
    uint16_t axis;
} PsNarrowCache;

/* For two shapes without parts. False, with no points, when they are more than `margin` apart. */
bool ps_collide_convex(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                       PsNarrowCache *cache, PsManifold *manifold);

/* Lets the caller settle a pair by the gap along one direction, before its points are sought. */
typedef struct PsSieve {
    double least_gap; /* m: nothing nearer is asked about */
    /* Whether such a gap cannot close. The normal leads from the first shape to the second. */
    bool (*stays_open)(const void *context, PsVec3 normal, double gap);
    const void *context;
    double gap; /* m: set to what they are apart at least, if one direction has settled it */
} PsSieve;

/* As ps_collide_convex, but also false when the sieve has settled it. */
bool ps_collide_sifted(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                       PsSieve *sieve, PsNarrowCache *cache, PsManifold *manifold);

/* For any two shapes: appends their manifolds, no two with the same `part`. Parts that meet with
 * the same normal share a manifold. Only growing `manifolds` allocates, or can fail. */
PsStatus ps_collide(const PsPlacedShape *a, const PsPlacedShape *b, double margin,
                    PsNarrowCache *cache, PsManifoldArray *manifolds);

typedef struct PsSeparation {
    double distance;   /* m; when negative, the depth of the overlap (of the deepest part) */
    PsVec3 normal;     /* world axes, from the first shape to the second */
    PsVec3 offsets[2]; /* from each shape's own origin to its nearest point, world axes */
} PsSeparation;

/* The signed distance. False when it is above `limit`, which may be infinite; a small limit makes
 * a mesh or a gear cheap. */
bool ps_separation(const PsPlacedShape *a, const PsPlacedShape *b, double limit,
                   PsSeparation *separation);

/* The piece of a shape's core that lies farthest along a direction. */
typedef struct PsFlat {
    int dimension; /* 0 for a corner, 1 for an edge, 2 for a face */
    PsVec3 edge;   /* along an edge: a unit vector, world axes */
} PsFlat;

/* At a contact point, given as a world offset from the shape's origin. `outward` is the contact's
 * normal out of the shape, and the parts within `reach` (m) of the point count. */
PsFlat ps_flat_at(const PsPlacedShape *shape, PsVec3 offset, PsVec3 outward, double reach);

/* The steepest slope along `up` from that point to the parts within reach: zero or less if the
 * point is at their top. */
double ps_rise_at(const PsPlacedShape *shape, PsVec3 offset, PsVec3 up, double reach);

/* A shape that moves steadily as a fraction goes from 0 to 1. */
typedef struct PsSweptShape {
    PsPlacedShape start;
    PsVec3 pivot;  /* the point it turns about (its body's centre of mass) at the start, world */
    PsVec3 travel; /* of the pivot */
    PsVec3 turn;   /* rotation vector, world axes */
} PsSweptShape;

PsPlacedShape ps_swept_shape_at(const PsSweptShape *shape, double fraction);

typedef struct PsSweepHit {
    double fraction;
    PsSeparation separation; /* at that fraction */
} PsSweepHit;

/* Finds when the distance first falls to `gap` (m, at least 0), never later and at most
 * `tolerance` (m, above 0) short of it. False when it never does. Parts that start within the gap
 * are a hit at fraction 0 if they are closing, and are passed over if not. */
bool ps_sweep(const PsSweptShape *a, const PsSweptShape *b, double gap, double tolerance,
              PsSweepHit *hit);

typedef struct PsRayHit {
    double distance;
    PsVec3 normal; /* world axes, out of the surface */
} PsRayHit;

/* The first surface that the ray enters. A ray that starts inside a convex solid misses it. */
bool ps_cast_ray(const PsPlacedShape *shape, const PsRay *ray, PsRayHit *hit);

#endif
