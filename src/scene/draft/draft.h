/* A scene while it is being read: what its sections gather for each other, beside the PsScene that
 * they fill. It is the context of the reader. Private to scene/. */
#ifndef PS_SCENE_DRAFT_DRAFT_H
#define PS_SCENE_DRAFT_DRAFT_H

#include "scene/assignment.h"
#include "scene/limits.h"
#include "scene/reader/control.h"
#include "scene/reader/paths.h"
#include "scene/reader/tables.h"
#include "scene/sections.h"

enum { PS_MOST_SECTIONS = 32 };

/* An unnamed item whose usual name another file had taken. */
typedef struct PsDisplacedName {
    const char *usual, *given;
    const struct PsDisplacedName *next;
} PsDisplacedName;

/* The scene's own file, or one use of an included file. */
typedef struct PsUnit {
    const struct PsUnit *parent;
    const PsSourceFile *file;
    const char *prefix; /* with those of its parents */
    PsPose pose;        /* in the world */
    bool is_moved;
    PsUp up; /* of an included file: its own, or else that of the file around it */
    size_t depth;
    PsExprScope parameters;
    PsNamedCurve *curves; /* of its `tables`, as is the next */
    bool *tables_begun;
    PsNameTable materials; /* under the names that the file uses */
    const PsDisplacedName *displaced;
    struct PsKeyframePart *keyframe; /* the chosen one, until its items are read */
    const PsNode *sections[PS_MOST_SECTIONS];
} PsUnit;

/* One PATH=VALUE. */
typedef struct PsOverride {
    const PsSection *section; /* null for a parameter */
    const char *path;         /* what follows the section */
    const char *first;        /* the first part of that */
    const PsNode *value;
    PsNode label;            /* only a place, for messages */
    size_t matched, skipped; /* things it named, and those among them whose type lacks the key */
} PsOverride;

/* A name that was used before any item had it. */
typedef struct PsOpenReference {
    const char *name;
    PsPlace place;
    unsigned kinds;
    bool is_pattern;
} PsOpenReference;

typedef struct PsDraftItems {
    const PsSection *section; /* that is being read */
    bool adding;              /* the items being read are the timeline's */
    const PsNode *name_node;  /* of the item being read, and its finished name */
    const char *name;
    size_t counts[PS_MOST_SECTIONS];
    const PsItemRange *earlier; /* while an action is read again: what it first added */
    PS_ARRAY(PsOpenReference) references;
    PsNameIndex index; /* used once all items are read */
    PsIndexArray matches;
    PsArena body_defs; /* of the first bodies, until they are shared */
    PsList last_shapes;
} PsDraftItems;

typedef struct PsDraftParameters {
    PS_ARRAY(PsSymbol) all; /* of all units, under their prefixed names */
    PsNameTable names;
    PsNameTable targets; /* the first part of each path that the timeline sets */
    bool any_target;     /* one of those is computed */
} PsDraftParameters;

typedef struct PsNamedMaterial {
    const char *name;
    PsMaterial material;
} PsNamedMaterial;

/* A shape that has a named material, so that the timeline can change that material. */
typedef struct PsMaterialUse {
    const char *body;
    uint32_t shape, material;
} PsMaterialUse;

typedef struct PsDraftMaterials {
    PS_ARRAY(PsNamedMaterial) all;
    PsNameTable names;
    uint32_t last_named; /* by a `material` key, or PS_NONE */
    PS_ARRAY(PsMaterialUse) uses;
} PsDraftMaterials;

/* A list that only grows at its head, so that a scene's extensions can share its tail. */
typedef struct PsDraftGroup {
    const char *name;
    uint32_t number;
    const struct PsDraftGroup *earlier;
} PsDraftGroup;

typedef struct PsDraftLayers {
    const char *names[PS_MOST_LAYERS];
    size_t count;
    const PsDraftGroup *groups;
} PsDraftLayers;

typedef struct PsDraft {
    PsScene *scene;
    bool is_extension; /* it borrows its parameters, its materials and its one unit */
    const PsSection *const *sections; /* in the order of reading, and ended by null */
    PS_ARRAY(PsUnit *) units;
    PS_ARRAY(PsOverride) overrides;
    PsNameTable input_paths;
    PsText renamed;

    PsDraftItems items;
    PsDraftParameters parameters;
    PsDraftMaterials materials;
    PsDraftLayers layers;
    bool lacks_network; /* a client was named without one, and that has been said */
} PsDraft;

/* draft.c */

/* Each makes `scene->draft`. */
PsStatus ps_draft_create(PsScene *scene, const PsSection *const *sections);
PsStatus ps_draft_extend(PsScene *scene, const PsDraft *base);

/* A reader that fills the draft's scene, or null. `options` says where messages go. */
PsReader *ps_draft_open_reader(PsDraft *draft, const PsLoadOptions *options, PsError *first_error);

/* Destroys the reader, and drops all of the draft that an extension will not need. */
void ps_draft_close_reader(PsReader *reader);

void ps_draft_destroy(PsDraft *draft);

/* Adds a file to the scene's inputs. */
PsStatus ps_draft_note_file(PsDraft *draft, const PsInputFile *file);

static inline PsDraft *ps_draft(const PsReader *reader)
{
    return ps_reader_context(reader);
}

/* The scene so far: the sections before this one are complete. */
static inline PsScene *ps_reader_scene(const PsReader *reader)
{
    return ps_draft(reader)->scene;
}

/* units.c */

/* The unit that is being read. */
static inline PsUnit *ps_reader_unit(const PsReader *reader)
{
    return ps_reader_file_owner(reader);
}

/* What defaults take for up in the file that is being read. */
static inline PsUp ps_reader_up(const PsReader *reader)
{
    const PsUnit *unit = ps_reader_unit(reader);
    return unit && unit->parent ? unit->up : ps_reader_scene(reader)->world.settings.up;
}

PsFileScope ps_unit_scope(PsUnit *unit);

size_t ps_section_index(const PsReader *reader, const PsSection *section);

/* What the unit's file has under that section's key, or null. */
const PsNode *ps_unit_section(const PsReader *reader, const PsUnit *unit, const PsSection *section);

/* Adds a unit for a parsed file, and finds its sections. */
PsStatus ps_open_unit(PsReader *reader, const PsSourceFile *file, PsUnit **unit);

/* models.c. Each is about the present unit. */

/* Reports what its file has that was not imported, and lists the files that it was made from. */
PsStatus ps_report_model(PsReader *reader);

/* Finds the keyframe that its parameter names; gives an item's map that keyframe's keys; and
 * reports the names in it that no item had. */
PsStatus ps_choose_keyframe(PsReader *reader);
PsStatus ps_apply_keyframe(PsReader *reader, const PsSection *section, const PsNode **map);
PsStatus ps_finish_keyframe(PsReader *reader);

/* section_paths.c */

/* The section that a path starts with, moving `path` past it; null for a parameter, `params.` or
 * not. Reports a part that is neither at `node`. */
PsStatus ps_take_path_section(PsReader *reader, const PsNode *node, const char **path,
                              const PsSection **section);

/* Reports that a path's name matches no item, material or (with a null section) parameter. */
PsStatus ps_refuse_path_name(PsReader *reader, const PsNode *node, const PsSection *section,
                             const char *name);

/* overrides.c */

PsStatus ps_parse_overrides(PsReader *reader, const char *const *texts, size_t count);

/* Applies the overrides of whole sections, and of those that hold no names, to the scene's file. */
PsStatus ps_override_sections(PsReader *reader);

/* Applies those for one item, material or (with a null section) parameter. */
PsStatus ps_override_named(PsReader *reader, const PsSection *section, const char *name,
                           const PsNode **node);
PsStatus ps_check_overrides_used(PsReader *reader);

/* parameters.c */

#define PS_SCHEMA_PARAMETERS PS_SCHEMA_NAMED("{\"$ref\":\"#/$defs/parameter\"}")

PsStatus ps_read_parameter_value(PsReader *reader, const PsEntry *entry, PsValue *value);

/* Reads the present unit's parameters and tables. Those in `given` replace the file's values. */
PsStatus ps_read_parameters(PsReader *reader, const PsSymbol *given, size_t given_count);

/* curves.c */

/* Puts the names of the present unit's tables in scope. */
PsStatus ps_declare_tables(PsReader *reader);

/* Reads those that `value` calls; or, if it is null, all that are left. */
PsStatus ps_read_tables_for(PsReader *reader, const PsNode *value);

/* items.c, references.c */

const char *ps_kind_name(PsItemKind kind);

/* Puts the kind's namespace, if it has one, before a name or pattern that is not null. */
PsStatus ps_qualify(PsReader *reader, PsItemKind kind, const char **name);

/* Whether `word.NAME` in an expression is a qualified name; `context` is the reader. */
bool ps_is_namespace(void *context, const char *word);

/* Lists a named part of an item, such as a pin, among the scene's items. `def` must last. */
PsStatus ps_reader_declare(PsReader *reader, const PsNode *node, const char *name, PsItemKind kind,
                           void *def);

/* The item of this name among those read so far, or null. The pointer holds until the next item. */
const PsSceneItem *ps_reader_item(PsReader *reader, const char *name);

/* Once all items are read: the numbers of those that match. They hold until the next call. */
PsStatus ps_reader_match(PsReader *reader, const char *pattern, const PsIndexArray **matches);

/* Orders the items from `first` on so that each gear follows the joints that it ties. */
PsStatus ps_put_gears_last(PsReader *reader, size_t first);

/* The scene's name for what the present unit calls `name`; `context` is the reader. The result
 * holds until the next call. */
const char *ps_rename(void *context, const char *name);
PsStatus ps_check_references(PsReader *reader);

/* families.c */

/* In a rehearsal: notes the names that the item may have, if they are built from a variable. */
PsStatus ps_note_family(PsReader *reader, const PsNode *map, const PsSceneItem *item);

/* The same for the items that an `if` or a `repeat` may bring with other values. */
PsStatus ps_note_hidden_families(PsReader *reader, const PsSection *section, const PsNode *list);

/* sharing.c */

/* A copy that lasts as long as the scene, and may serve other items too. */
PsStatus ps_keep_shapes(PsReader *reader, const PsShapeDef *shapes, size_t count, PsList *kept);

/* At the end of a load: moves the first bodies' definitions out of `body_defs`. */
PsStatus ps_share_body_defs(PsScene *scene);

#endif
