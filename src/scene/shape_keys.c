/* The keys of a shape. */
#include "scene/reader.h"

static const PsChoice type_choices[] = {
    {"sphere", PS_SPHERE}, {"box", PS_BOX}, {"capsule", PS_CAPSULE}, {"plane", PS_PLANE}, {0}};

static const PsKey shape_keys[] = {
    {PS_KEY("type", PsShapeDef, geometry.type, choice), "the kind of shape",
     .flags = PS_KEY_SELECTS | PS_KEY_REQUIRED, .choices = type_choices},
    {PS_KEY("radius", PsShapeDef, geometry.radius, number), "its radius", .unit = "m",
     .range = PS_POSITIVE, .flags = PS_KEY_REQUIRED,
     .variants = PS_BIT(PS_SPHERE) | PS_BIT(PS_CAPSULE)},
    {PS_KEY("length", PsShapeDef, geometry.length, number), "of the straight part, along y",
     .unit = "m", .range = PS_NOT_NEGATIVE, .flags = PS_KEY_REQUIRED,
     .variants = PS_BIT(PS_CAPSULE)},
    {PS_KEY("size", PsShapeDef, geometry.size, vector), "full edge lengths", .unit = "m",
     .range = PS_POSITIVE, .flags = PS_KEY_REQUIRED, .variants = PS_BIT(PS_BOX)},
    {PS_KEY("normal", PsShapeDef, geometry.normal, direction), "out of the solid side",
     .variants = PS_BIT(PS_PLANE)},
    {PS_KEY("position", PsShapeDef, pose.position, vector), "in the body's frame", .unit = "m"},
    {PS_KEY("orientation", PsShapeDef, pose.orientation, orientation), "in the body's frame"},
    {PS_KEY("material", PsShapeDef, material, material), "its material", .fallback = "the body's",
     .table = &ps_material_table},
    {PS_SOLVER_KEY(PsShapeDef, solver), .help = "else the body's"},
    {PS_KEY("sensor", PsShapeDef, sensor, flag), "reports overlaps and pushes nothing"},
};

static void start_shape(void *target, int variant)
{
    (void)variant;
    *(PsShapeDef *)target = ps_default_shape_def();
}

const PsKeyTable ps_shape_table = {"shape", PS_KEYS(shape_keys), sizeof(PsShapeDef),
                                   .start = start_shape};
