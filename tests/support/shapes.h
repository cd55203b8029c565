/* Shapes for tests, and slow answers about them that share no code with the narrow phase. */
#ifndef TESTS_SUPPORT_SHAPES_H
#define TESTS_SUPPORT_SHAPES_H

#include "base/arena.h"
#include "collision/narrow/narrow.h"

/* About a metre across. */
PsGeometry random_geometry(PsArena *arena, PsGeometryType type, uint64_t *seed);

PsGeometry box_geometry(double x, double y, double z);
PsGeometry box_as_hull(PsArena *arena, PsVec3 size);

/* A heightfield of unit cells on the plane y = 0, centred on the origin. */
PsGeometry flat_ground(PsArena *arena, size_t cells);

PsPlacedShape placed_at(const PsGeometry *geometry, double x, double y, double z);

/* The greatest dot(direction, point) over a bounded shape. */
double extent_along(const PsPlacedShape *shape, PsVec3 direction);

#endif
