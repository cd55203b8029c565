/* What URDF and MJCF have in common: a tree of links, with joints, shapes and sites. A reader fills
 * a model, settles it, has it written as a scene's tree, and adds what only its own format has.
 *
 * The first failure is kept in `status`. Later calls do no harm, so a reader checks it only where
 * it needs a result. Private to scene/import/. */
#ifndef PS_SCENE_IMPORT_MODEL_MODEL_H
#define PS_SCENE_IMPORT_MODEL_MODEL_H

#include "base/names.h"
#include "bodies/body_def.h"
#include "formats/xml.h"
#include "scene/import/import.h"

enum { PS_WORLD_LINK = 0 };

typedef struct PsLinkParts {
    uint32_t first, count;
} PsLinkParts;

/* How a part of the model is known. */
typedef struct PsOrigin {
    const PsXml *element;
    const char *name;       /* in the file, or null */
    const char *scene_name; /* once settled; null if it is no item of the scene */
} PsOrigin;

typedef struct PsLink {
    PsOrigin origin;
    uint32_t parent; /* comes before it */
    PsPose local;
    PsLinkParts joints, shapes; /* its joints lead from the parent to it, in turn */
    PsMassProperties mass;
    PsQuat inertia_axes;
    double gravity_scale;
    double linear_damping, angular_damping; /* N s/m and N m s/rad, of a free link */
    bool is_free, is_kinematic;
    bool is_aligned;      /* its format would move its frame to that of its inertia */
    bool stays_apart;     /* it is a body even if it is fixed to its parent */
    PsIndexArray ignored; /* earlier bodies that its own passes through */

    /* Once settled. Links that are fixed together are one body: the first of them. */
    PsPose pose;
    uint32_t body, next_in_body;
    bool is_static, carries_mass;
} PsLink;

typedef enum PsLinkJointKind {
    PS_LINK_HINGE,
    PS_LINK_SLIDE,
    PS_LINK_BALL,
    PS_LINK_WELD
} PsLinkJointKind;

typedef struct PsLinkJoint {
    PsOrigin origin;
    PsLinkJointKind kind;
    uint32_t link;
    PsVec3 anchor, axis; /* in the link's frame */
    double reference;    /* its position as the file draws it */
    bool is_limited, is_driven;
    bool counts_gravcomp;   /* as the work of its actuators */
    double indirect_effort; /* the most that actuators other than its own can exert on it */
    double limits[2];
    double limit_stiffness, limit_damping; /* 0: its limits are rigid */
    double stiffness, rest, damping, friction, armature;
    double effort_limit, speed_limit; /* 0: none */
    const char *carrier;              /* the massless body that follows it, unless it is the last */
    PsNode *node;                     /* once written */
} PsLinkJoint;

typedef enum PsLinkShapeKind {
    PS_LINK_SPHERE,
    PS_LINK_CAPSULE,
    PS_LINK_CYLINDER,
    PS_LINK_BOX,
    PS_LINK_ELLIPSOID,
    PS_LINK_PLANE,
    PS_LINK_MESH,
    PS_LINK_HEIGHTS,
} PsLinkShapeKind;

typedef struct PsLinkMesh {
    const char *path; /* as the program can open it; null if the model lists the vertices */
    PsVec3 scale;
    const double *vertices; /* three numbers for each */
    size_t vertex_count;
} PsLinkMesh;

typedef struct PsLinkHeights {
    const double *values; /* m, row after row from -y on */
    size_t rows, columns;
} PsLinkHeights;

typedef struct PsLinkShape {
    PsOrigin origin;
    PsLinkShapeKind kind;
    uint32_t link;
    PsPose pose;
    PsVec3 half; /* extents; a round shape has its radius in x, and half its length along z */
    PsLinkMesh mesh;
    PsLinkHeights heights;
    uint32_t contype, conaffinity; /* both 0 if it is only drawn */
    bool is_paired;                /* it is yet to get the bits with which it meets one other */
    bool is_hidden;                /* unless its link has nothing else to show */
    const char *color, *material;  /* may be null */
    /* Its next copy, or 0. Those follow all links' shapes, and meet other things with other
     * materials. */
    uint32_t twin;
    bool is_twin;
} PsLinkShape;

typedef struct PsSite {
    PsOrigin origin;
    uint32_t link;
    PsPose pose;
    PsLinkShapeKind kind;
    PsVec3 half;
} PsSite;

typedef struct PsModel {
    PsImport *import;
    PsStatus status;
    PsError *error;
    PsArena scratch;
    PsXmlReader xml;
    PS_ARRAY(PsModelFile) texts;
    size_t text_bytes;
    PsModelNote **next_note;
    size_t note_counts[2]; /* of warnings and of refusals */

    PS_ARRAY(PsLink) links;
    PS_ARRAY(PsLinkJoint) joints;
    PS_ARRAY(PsLinkShape) shapes;
    PS_ARRAY(PsSite) sites;
    uint32_t base; /* the link that the parameter `base` fixes or frees, or 0 */
    bool static_parents_collide, all_parents_collide;
    const char *collision_group;    /* of every link, or null */
    PsNameTable scene_names, stems; /* the second has the next number to try for each */

    PsNode *root;
    size_t node_count;
    PsPlace place; /* of the nodes that are made next */
} PsModel;

static inline bool ps_model_ok(const PsModel *model)
{
    return model->status == PS_OK;
}

static inline PsPlace ps_place_of(const PsXml *element)
{
    return (PsPlace){element->file, element->line, element->column};
}

static inline bool ps_link_is_fixed(const PsLink *link)
{
    return link->joints.count == 0 && !link->is_free && !link->is_kinematic;
}

static inline bool ps_shape_collides(const PsLinkShape *shape)
{
    return shape->contype || shape->conaffinity || shape->is_paired;
}

/* model.c */

void ps_model_start(PsModel *model, PsImport *import, PsError *error);
void ps_model_free(PsModel *model);

/* Keeps a failure, and tells whether all is well. */
bool ps_model_check(PsModel *model, PsStatus status);

/* Each starts its message with the element. What is refused is left out, for a lenient load. */
void ps_model_fail(PsModel *model, const PsXml *element, const char *format, ...) PS_PRINTF(3);
void ps_model_refuse(PsModel *model, const PsXml *element, const char *format, ...) PS_PRINTF(3);
void ps_model_warn(PsModel *model, const PsXml *element, const char *format, ...) PS_PRINTF(3);

/* Zeroed memory that lasts as long as the model; null on failure. */
void *ps_model_allocate(PsModel *model, size_t count, size_t size);

/* Text that lasts as long as the model; empty on failure. */
const char *ps_model_format(PsModel *model, const char *format, ...) PS_PRINTF(2);

/* Reads a file that an element names. */
bool ps_model_read(PsModel *model, const PsXml *element, const char *path, bool is_text,
                   PsModelFile *file);

/* Null on failure. Refuses xacro. */
PsXml *ps_model_parse(PsModel *model, const PsModelFile *file, size_t depth);

/* Gives its number, or 0 on failure. */
uint32_t ps_model_add_link(PsModel *model, PsOrigin origin, uint32_t parent, PsPose local);

/* attributes.c. An element may be null. What it lacks leaves the result as it was. */

/* Gives how many there are. */
size_t ps_attribute_numbers(PsModel *model, const PsXml *element, const char *name, double *numbers,
                            size_t least, size_t most);
double ps_attribute_number(PsModel *model, const PsXml *element, const char *name, double absent);

/* Any number of them, in the model's memory. */
size_t ps_attribute_list(PsModel *model, const PsXml *element, const char *name, double **numbers);

/* The place of its value among `words`, which are parted by spaces. */
int ps_attribute_choice(PsModel *model, const PsXml *element, const char *name, const char *words,
                        int absent);

/* Fails, and gives empty text, if it is absent. */
const char *ps_attribute_required(PsModel *model, const PsXml *element, const char *name);

/* The place of `word` among such words, or -1. */
int ps_word_place(const char *word, const char *words);

/* Red, green and blue from 0 to 1, as a CSS colour. */
const char *ps_css_color(PsModel *model, const double rgb[3]);

/* bodies.c */

/* `total` gains `part`, which is given in the frame `pose`. */
void ps_add_mass(PsMassProperties *total, const PsMassProperties *part, PsPose pose);

/* Finds every link's pose and body, and names the items. */
void ps_model_settle(PsModel *model);

/* `wanted`, or else that with `_kind` and then a number added. Null asks for `kind` and a number.
 */
const char *ps_model_unique_name(PsModel *model, const char *wanted, const char *kind);

/* The body of a link's parent. */
uint32_t ps_parent_body(const PsModel *model, uint32_t link);

/* The scene's name for the body that a link belongs to, and a pose in the link as one in that. */
const char *ps_body_name(const PsModel *model, uint32_t link);
PsPose ps_pose_in_body(const PsModel *model, uint32_t link, PsPose local);

/* Has the bodies of two links pass through each other. */
void ps_model_exclude(PsModel *model, uint32_t link, uint32_t other);
bool ps_model_excludes(const PsModel *model, uint32_t link, uint32_t other);

/* Of all the links of a body, in its frame. */
PsMassProperties ps_summed_mass(const PsModel *model, uint32_t body);

/* The same, made usable with a warning if no real body could have it. */
PsMassProperties ps_body_mass(PsModel *model, uint32_t body);

/* write.c */

/* Makes the root, with the name and the parameters. Gives the map of `world`. */
PsNode *ps_model_write_head(PsModel *model, const PsXml *root, const char *name);

/* Writes the sections `bodies`, `nodes` and `joints`. */
void ps_model_write_items(PsModel *model);

/* Writes the keys of a shape's form. Gives the turn that its pose then needs. */
PsQuat ps_put_form(PsModel *model, PsNode *map, PsLinkShapeKind kind, PsVec3 half);

/* Starts an item of a section, with its name if that is not null. */
PsNode *ps_start_item(PsModel *model, const char *section, const PsXml *element, const char *name);

/* tree.c. `key` is null for a list's item. After a failure `parent` may be null. */

PsNode *ps_put_map(PsModel *model, PsNode *parent, const char *key);
PsNode *ps_put_list(PsModel *model, PsNode *parent, const char *key);
void ps_put_text(PsModel *model, PsNode *parent, const char *key, const char *text);

/* Numbers are rounded to 12 digits, which drops the noise of turning them into other frames. */
void ps_put_number(PsModel *model, PsNode *parent, const char *key, double number);
void ps_put_unless(PsModel *model, PsNode *parent, const char *key, double number, double usual);
void ps_put_row(PsModel *model, PsNode *parent, const char *key, const double *numbers,
                size_t count);
void ps_put_vector(PsModel *model, PsNode *parent, const char *key, PsVec3 vector);
void ps_put_pair(PsModel *model, PsNode *parent, const char *key, const char *a, const char *b);

/* `position` and `orientation`, each unless it is the default. */
void ps_put_pose(PsModel *model, PsNode *parent, PsPose pose);

/* The map or list under `key`, which is made if it is not there. */
PsNode *ps_open_map(PsModel *model, PsNode *parent, const char *key);
PsNode *ps_open_list(PsModel *model, PsNode *parent, const char *key);

#endif
