/* MuJoCo's format, as its XML reference describes it. Private to scene/import/. */
#ifndef PS_SCENE_IMPORT_MJCF_MJCF_H
#define PS_SCENE_IMPORT_MJCF_MJCF_H

#include "scene/import/model/model.h"

void ps_read_mjcf(PsModel *model, PsXml *root);

/* The kinds of element that a <default> can hold, or that others name. */
typedef enum PsMjcfKind {
    PS_MJCF_MESH,
    PS_MJCF_MATERIAL,
    PS_MJCF_JOINT,
    PS_MJCF_GEOM,
    PS_MJCF_SITE,
    PS_MJCF_PAIR,
    PS_MJCF_EQUALITY,
    PS_MJCF_TENDON,
    PS_MJCF_ACTUATOR,
    PS_MJCF_BODY,
    PS_MJCF_CAMERA,
    PS_MJCF_HFIELD,
    PS_MJCF_KEY,
    PS_MJCF_CLASS,
    PS_MJCF_KIND_COUNT
} PsMjcfKind;

enum { PS_MOST_DEFAULTS = 63 };

typedef struct PsMjcfClass {
    const char *name;
    const struct PsMjcfLayer *last[PS_MJCF_BODY];
} PsMjcfClass;

/* An element after the defaults that apply to it, the most general first. */
typedef struct PsSpec {
    PsModel *model;
    const PsXml *element;
    const char *class_name;
    const PsXml *layers[PS_MOST_DEFAULTS + 1];
    size_t count;
} PsSpec;

/* What applies to the elements within a body or a frame. */
typedef struct PsMjcfScope {
    uint32_t link, class;
    PsPose frame;       /* in the link */
    const char *suffix; /* of names, from <replicate> */
} PsMjcfScope;

/* How a constraint gives way in MuJoCo. */
typedef struct PsMjcfGive {
    double solref[2], solimp[5];
    bool is_stated; /* one of the two is */
} PsMjcfGive;

/* The contact parameters of a geom. */
typedef struct PsMjcfSurface {
    const char *class_name;
    double friction[3]; /* sliding, spinning, rolling */
    PsMjcfGive give;
    int condim, priority;
} PsMjcfSurface;

typedef struct PsMjcfMesh {
    const PsXml *element;
    PsLinkMesh mesh; /* with neither path nor vertices if its file is missing */
    PsPose pose;
    const char *file;
    int inertia; /* the place of its rule among PS_MESH_INERTIAS */
    bool is_weighed;
    PsVolume volume;
} PsMjcfMesh;

#define PS_MESH_INERTIAS "legacy exact convex shell"

typedef struct PsMjcfTendon {
    const PsXml *element;
    const char *name;
    PsNode *node; /* null if it was refused */
    double length, range[2];
} PsMjcfTendon;

typedef struct PsMjcfActuator {
    const char *name;
    const char *target_kind, *target; /* null if it was refused */
    double gear;
    bool has_activation;
} PsMjcfActuator;

typedef struct PsSpringDamper {
    uint32_t joint;
    double time, ratio;
} PsSpringDamper;

typedef struct PsMjcfCompiler {
    double angle_unit; /* rad */
    const char *euler_sequence, *mesh_folder;
    bool autolimits, balances_inertia, strips_paths, discards_visuals, fits_bounds,
        has_exact_meshes, aligns_free_bodies;
    int inertia_from_geoms; /* false, true or auto */
    double inertia_groups[2];
    double least_mass, least_inertia, total_mass;
} PsMjcfCompiler;

/* The bits of `disabled`, in the order of their words. */
#define PS_MJCF_FLAGS                                                                              \
    "constraint equality frictionloss limit contact passive spring damper gravity clampctrl "      \
    "filterparent actuation sensor"
enum {
    PS_NO_CONSTRAINTS = 1 << 0,
    PS_NO_EQUALITIES = 1 << 1 | PS_NO_CONSTRAINTS,
    PS_NO_FRICTION_LOSS = 1 << 2 | PS_NO_CONSTRAINTS,
    PS_NO_LIMITS = 1 << 3 | PS_NO_CONSTRAINTS,
    PS_NO_CONTACTS = 1 << 4 | PS_NO_CONSTRAINTS,
    PS_NO_PASSIVE_FORCES = 1 << 5,
    PS_NO_SPRINGS = 1 << 6 | PS_NO_PASSIVE_FORCES,
    PS_NO_DAMPERS = 1 << 7 | PS_NO_PASSIVE_FORCES,
    PS_NO_GRAVITY = 1 << 8,
    PS_NO_CONTROL_RANGES = 1 << 9,
    PS_NO_PARENT_FILTER = 1 << 10,
    PS_NO_ACTUATION = 1 << 11,
    PS_NO_SENSORS = 1 << 12,
};

typedef struct PsMjcfOption {
    const PsXml *element;
    double timestep, density, viscosity;
    PsVec3 gravity, wind, magnetic;
    bool has_only_pairs; /* as older files could say */
    unsigned disabled;
    uint32_t disabled_groups; /* of actuators */
} PsMjcfOption;

typedef struct PsMjcf {
    PsModel *model;
    const PsXml *root;
    PsMjcfCompiler compiler;
    PsMjcfOption option;
    PsNameTable names[PS_MJCF_KIND_COUNT]; /* each leads to a place in the list of its kind */
    PS_ARRAY(PsMjcfClass) classes;
    PS_ARRAY(PsMjcfMesh) meshes;
    PS_ARRAY(const PsXml *) hfields;
    PS_ARRAY(const char *) colors;    /* of the materials; null if one has none */
    PS_ARRAY(PsMjcfSurface) surfaces; /* beside the model's shapes */
    PS_ARRAY(PsSite) cameras;
    PS_ARRAY(PsMjcfTendon) tendons;
    PS_ARRAY(PsMjcfActuator) actuators;
    PS_ARRAY(PsSpringDamper) spring_dampers;
    PsNameTable gauged_sites; /* those of force and torque sensors */
    PsNameTable paired_geoms; /* those that a <pair> names */
    size_t visits;            /* of elements in the tree of bodies, with repeats */
    struct PsMjcfInertia *inertia;
} PsMjcf;

/* Each child of each of the root's sections of one tag. */
#define PS_EACH_IN_SECTIONS(child, mjcf, tag)                                                      \
    PS_EACH_CHILD (section, (mjcf)->root)                                                          \
        for (const PsXml *child = ps_xml_is(section, tag) ? section->children : NULL;              \
             child && ps_model_ok((mjcf)->model); child = child->next)

/* defaults.c */

void ps_mjcf_read_defaults(PsMjcf *mjcf);

/* The class that an attribute names, or else `outer`. */
uint32_t ps_mjcf_class(PsMjcf *mjcf, const PsXml *element, const char *attribute, uint32_t outer);

PsSpec ps_spec_of(PsMjcf *mjcf, const PsXml *element, PsMjcfKind kind, uint32_t outer_class);

/* For an element that has no defaults. */
PsSpec ps_plain_spec(PsMjcf *mjcf, const PsXml *element);

/* Refuses the attributes that are not among `known`, which are parted by spaces. */
void ps_spec_check(const PsSpec *spec, const char *known);

/* The last layer that has the attribute, or null. */
const PsXml *ps_spec_giver(const PsSpec *spec, const char *name);

/* Each layer replaces as many of the numbers as it gives. Gives how many the last one has. */
size_t ps_spec_numbers(const PsSpec *spec, const char *name, double *numbers, size_t least,
                       size_t most);
double ps_spec_number(const PsSpec *spec, const char *name, double absent);
int ps_spec_integer(const PsSpec *spec, const char *name, int absent);
const char *ps_spec_text(const PsSpec *spec, const char *name);
int ps_spec_choice(const PsSpec *spec, const char *name, const char *words, int absent);
bool ps_spec_flag(const PsSpec *spec, const char *name, bool absent);

/* Refuses an attribute that has a number other than 0, from its `first` number on. */
void ps_spec_need_zeros(const PsSpec *spec, const char *name, size_t first);

/* The first coefficient of a force law, or 0 if it is disabled. Higher powers are refused. */
double ps_spec_linear(const PsSpec *spec, const char *name, bool is_disabled);

/* Reads a range, and tells whether its flag, or `autolimits`, has it apply. */
bool ps_spec_range(const PsMjcf *mjcf, const PsSpec *spec, const char *flag, const char *name,
                   double range[2]);

/* From `pos` and any of the five ways to give an orientation. */
#define PS_POSE_ATTRIBUTES "pos quat axisangle euler xyaxes zaxis "
PsPose ps_spec_pose(const PsMjcf *mjcf, const PsSpec *spec);

PsQuat ps_mjcf_from_euler(const PsMjcfCompiler *compiler, const double angles[3]);

/* The shortest turn of z onto a direction. */
PsQuat ps_mjcf_aim(PsVec3 direction);

/* Lists a name, unless it is null. */
void ps_mjcf_declare(PsMjcf *mjcf, PsMjcfKind kind, const PsXml *element, const char *name,
                     size_t place);

/* The place of what an attribute names. Fails, and gives PS_NONE, if there is no such thing. It is
 * PS_LEFT_OUT for a geom that has no shape here. */
#define PS_LEFT_OUT (PS_NONE - 1)
uint32_t ps_mjcf_find(PsMjcf *mjcf, PsMjcfKind kind, const PsXml *element, const char *attribute);

/* The same for a hinge or a slide. Null also if the joint is of another type, which is refused. */
PsLinkJoint *ps_mjcf_find_axis(PsMjcf *mjcf, const PsXml *element, const char *attribute);

/* An element's name with the scope's suffix, or null. */
const char *ps_mjcf_name(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope);

/* includes.c */

/* Puts the content of each included file in the place of its <include>. */
void ps_mjcf_expand_includes(PsModel *model, PsXml *root);

/* A file that an element names, which may be in `folder` under that of the model or of the
 * element's own file. Null if it is in neither. */
const char *ps_mjcf_find_file(PsModel *model, const PsXml *element, const char *folder,
                              const char *name);

/* assets.c */

void ps_mjcf_read_assets(PsMjcf *mjcf);

/* At a density of 1, within its `pose`. Null on failure. */
const PsVolume *ps_mjcf_mesh_volume(PsMjcf *mjcf, PsMjcfMesh *mesh);

/* Gives a shape the size and heights of an <hfield>, unless that is refused. */
bool ps_mjcf_read_hfield(PsModel *model, const PsXml *element, PsLinkShape *shape);

/* geoms.c */

/* Adds the shape, and its mass to `weight` unless that is null. */
void ps_mjcf_read_geom(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope,
                       PsLink *weight);
void ps_mjcf_read_site(PsMjcf *mjcf, const PsXml *element, const PsMjcfScope *scope);

/* bodies.c */

void ps_mjcf_read_bodies(PsMjcf *mjcf);

/* fixed_links.c. The first comes before the model is settled. */

void ps_mjcf_part_fixed_links(PsMjcf *mjcf);
void ps_mjcf_write_exclusions(PsMjcf *mjcf);
bool ps_mjcf_link_collides(const PsModel *model, uint32_t link);

/* free_damping.c: comes before the model's items are written. */

void ps_mjcf_write_free_damping(PsMjcf *mjcf);

/* joint_efforts.c. The last comes once the others have been told of every actuator. */

void ps_mjcf_note_site_drive(PsMjcf *mjcf, const PsSite *site);
void ps_mjcf_note_tendon_drive(PsMjcf *mjcf, const PsXml *tendon, double most_force);
void ps_mjcf_check_joint_efforts(PsMjcf *mjcf);

/* pairs.c */

void ps_mjcf_read_pairs(PsMjcf *mjcf);

/* softness.c */

typedef struct PsSoftness {
    double stiffness, damping;
} PsSoftness;

PsMjcfGive ps_mjcf_read_give(const PsSpec *spec, const char *solref, const char *solimp);

/* For a unit mass: the linear spring that sinks as deep under the acceleration `load`. */
PsSoftness ps_mjcf_softness(const PsMjcfGive *give, double timestep, double load);

/* Of a limit or an equality, for a unit mass. All 0 unless it is much softer than the default. */
PsSoftness ps_mjcf_marked_softness(const PsMjcf *mjcf, const PsSpec *spec, const char *solref,
                                   const char *solimp, bool is_angle);

/* Each warns if what is passed over would clearly change the motion. */
void ps_mjcf_check_rigid(const PsMjcf *mjcf, const PsSpec *spec, const char *solref,
                         const char *solimp, bool is_angle);
void ps_mjcf_check_margin(const PsSpec *spec, const double range[2]);

/* inertia.c: the inertia matrix M in the joints' coordinates, in the file's pose. */

/* A joint's own entry of M, and the inverse of its entry of the inverse. */
double ps_mjcf_locked_inertia(PsMjcf *mjcf, uint32_t joint);
double ps_mjcf_free_inertia(PsMjcf *mjcf, uint32_t joint);

/* 1/kg: the mean acceleration of a link's centre of mass under a unit force there. */
double ps_mjcf_inverse_mass(PsMjcf *mjcf, uint32_t link);

/* Each of these reads the sections of its name, and writes what they mean. The first comes before
 * the model's items are written. */
void ps_mjcf_write_contacts(PsMjcf *mjcf);
void ps_mjcf_write_tendons(PsMjcf *mjcf);
void ps_mjcf_write_equalities(PsMjcf *mjcf);
void ps_mjcf_write_actuators(PsMjcf *mjcf);
void ps_mjcf_write_sensors(PsMjcf *mjcf);
void ps_mjcf_write_keyframes(PsMjcf *mjcf);

/* tendons.c: adds `factor` times the joints or the path of a tendon to `map`, and to its
 * lengths in the file's pose and at the rest of the joints' springs. */
void ps_mjcf_put_course(PsMjcf *mjcf, PsNode *map, const PsXml *tendon, double factor,
                        double lengths[2]);

#endif
