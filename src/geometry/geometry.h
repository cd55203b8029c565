/* The form of a shape in its own frame. */
#ifndef PS_GEOMETRY_GEOMETRY_H
#define PS_GEOMETRY_GEOMETRY_H

#include "base/array.h"
#include "math/matrix.h"

typedef enum PsGeometryType {
    PS_SPHERE,
    PS_CAPSULE,
    PS_BOX,
    PS_CYLINDER,
    PS_CONVEX,
    PS_GEAR,
    PS_PLANE,
    PS_MESH,
    PS_HEIGHTFIELD,
    PS_GEOMETRY_TYPE_COUNT,
} PsGeometryType;

/* A small value. What it points to never changes, is shared between worlds, and belongs to
 * whoever built it, who keeps it for as long as any world uses it. */
typedef struct PsGeometry {
    PsGeometryType type;
    double radius; /* sphere, capsule, cylinder */
    double length; /* capsule, cylinder: of the straight part, along y */
    PsVec3 size;   /* box: full edge lengths */
    PsVec3 normal; /* plane: unit, out of the solid side */
    const struct PsHull *hull;
    const struct PsGear *gear;
    const struct PsMesh *mesh; /* mesh, heightfield */
} PsGeometry;

typedef struct PsBounds {
    PsVec3 low, high;
} PsBounds;

/* At a density of 1. Planes, meshes and heightfields have no volume. */
typedef struct PsVolume {
    double volume;
    PsVec3 centroid;
    PsMat3 inertia; /* about the centroid */
} PsVolume;

PsVolume ps_geometry_volume(const PsGeometry *geometry);

/* A plane's bounds are infinite. */
PsBounds ps_geometry_bounds(const PsGeometry *geometry, PsPose pose);

#endif
