/* The descriptor of a shape type: all that the rest of the program may ask about one. Each is
 * defined by its file in shapes/, and listed in shape_table.h. */
#ifndef PS_GEOMETRY_SHAPE_TYPE_H
#define PS_GEOMETRY_SHAPE_TYPE_H

#include "geometry/convex.h"
#include "geometry/submerged.h"
#include "geometry/tessellation.h"

/* Of two shapes, the one with the later structure is the host, in whose frame they are collided. */
typedef enum PsShapeStructure {
    PS_ONE_CONVEX_PART,
    PS_CONVEX_PARTS, /* a solid made of several */
    PS_HALF_SPACE,
    PS_TRIANGLES, /* a surface with no volume, in a PsMesh */
} PsShapeStructure;

/* The turns about its origin that leave a shape as it is. */
typedef enum PsShapeSymmetry { PS_NO_SYMMETRY, PS_SYMMETRIC_ABOUT_Y, PS_SPHERICAL } PsShapeSymmetry;

/* The scales of a node that give a shape of the same type. */
typedef enum PsShapeScaling {
    PS_SCALES_NEVER,
    PS_SCALES_EVENLY,
    PS_SCALES_EVENLY_ABOUT_Y,
    PS_SCALES_FREELY,
} PsShapeScaling;

typedef struct PsShapeType {
    PsShapeStructure structure;
    PsShapeSymmetry symmetry;
    PsShapeScaling scaling;
    bool is_rounded;      /* its core is thickened by `radius`, so contacts stay under the core */
    bool has_curved_core; /* contacts move over it as it rolls, so they cannot be reused */
    bool has_rims;        /* flat, round ends across y */
    bool has_flat_faces;  /* it can lie flush with another shape, and make a seam */
    bool has_pieces;      /* many small convex ones, so contacts cost more the wider the margin */
    bool is_solid_below;  /* a surface that pushes up whatever has got under it */

    /* See the functions ps_geometry_NAME. Only solids have a `volume`. */
    PsVolume (*volume)(const PsGeometry *geometry);
    PsBounds (*bounds)(const PsGeometry *geometry, PsPose pose);
    double (*radius)(const PsGeometry *geometry);
    double (*inner_radius)(const PsGeometry *geometry);

    /* A type that is built has a `surface`, which gives its submerged part and is exported. One
     * that its parameters describe has the other two instead; only a solid needs `submerged`, and
     * only for water within its radius. */
    PsSurface (*surface)(const PsGeometry *geometry);
    PsMoments (*submerged)(const PsGeometry *geometry, PsWater water);
    PsStatus (*tessellate)(const PsGeometry *geometry, const PsTriangleSink *sink);

    /* A shape without parts: sets the core and its measures in a part that is already placed. */
    void (*make_convex)(const PsGeometry *geometry, PsConvex *convex);

    /* A shape with parts. Only a solid one needs `part_count`. */
    void (*visit_parts)(const PsGeometry *geometry, const PsPartSearch *search);
    uint32_t (*part_count)(const PsGeometry *geometry);

    /* In the shape's frame. If null, the ray is cast at each part within its length. */
    void (*cast_ray)(const PsGeometry *geometry, PsRayCast *cast);
} PsShapeType;

#define PS_DESCRIPTOR_ROW(name, enumerator, number) extern const PsShapeType ps_##name##_shape;
PS_SHAPE_TYPES(PS_DESCRIPTOR_ROW)

extern const PsShapeType *const ps_shape_types[PS_GEOMETRY_TYPE_COUNT];

static inline const PsShapeType *ps_shape_type(const PsGeometry *geometry)
{
    return ps_shape_types[geometry->type];
}

/* Whether it has a volume, and so may be part of a dynamic body. */
static inline bool ps_geometry_is_solid(const PsGeometry *geometry)
{
    return ps_shape_type(geometry)->structure <= PS_CONVEX_PARTS;
}

/* Whether a pair with this shape can have more than one manifold. */
static inline bool ps_geometry_has_parts(const PsGeometry *geometry)
{
    return ps_shape_type(geometry)->visit_parts != NULL;
}

/* Whether it points to shared data, rather than being described by its parameters. */
static inline bool ps_geometry_is_built(const PsGeometry *geometry)
{
    return ps_shape_type(geometry)->surface != NULL;
}

/* In the shape's frame. */
void ps_geometry_cast_ray(const PsGeometry *geometry, PsRayCast *cast);

typedef enum PsParameterKind {
    PS_LENGTH_ALONG_X,
    PS_LENGTH_ALONG_Y,
    PS_THREE_LENGTHS, /* along x, y and z */
    PS_UNIT_VECTOR,
} PsParameterKind;

/* A row of PS_SHAPE_PARAMETERS. */
typedef struct PsShapeParameter {
    const char *name;
    size_t offset; /* in a PsGeometry */
    PsParameterKind kind;
    unsigned types;
} PsShapeParameter;

/* Steps through a type's parameters, from a null one. False after the last. */
bool ps_next_parameter(PsGeometryType type, const PsShapeParameter **parameter);

/* How many numbers it has. A single one is the x of the vectors below. */
static inline size_t ps_parameter_count(const PsShapeParameter *parameter)
{
    return parameter->kind >= PS_THREE_LENGTHS ? 3 : 1;
}

PsVec3 ps_get_parameter(const PsGeometry *geometry, const PsShapeParameter *parameter);
void ps_set_parameter(PsGeometry *geometry, const PsShapeParameter *parameter, PsVec3 value);

/* Scales it along its own axes. A scale that its type cannot take is refused. Those that
 * differ by a share of less than `rounding` count as the same. */
PsStatus ps_geometry_scale(PsGeometry *geometry, PsVec3 scale, double rounding, PsError *error);

#endif
