/* The `collision` key. */
#include <string.h>

#include "scene/draft/draft.h"

static PsStatus find_layer(PsReader *reader, const PsNode *node, const char *name, size_t *layer)
{
    PsDraft *draft = ps_draft(reader);
    for (*layer = 0; *layer < draft->layers.count; ++*layer)
        if (strcmp(draft->layers.names[*layer], name) == 0)
            return PS_OK;
    if (draft->layers.count == PS_MOST_LAYERS)
        return ps_reader_fail(reader, node, "the scene is over the limit of %d collision layers",
                              PS_MOST_LAYERS);
    draft->layers.names[draft->layers.count++] = name;
    return PS_OK;
}

static PsStatus read_layers(PsReader *reader, const PsKey *key, const PsNode *node, void *field)
{
    PsTexts names;
    PS_TRY(ps_texts_type.read(reader, key, node, &names));
    uint64_t bits = 0;
    for (size_t i = 0, layer; i < names.count; i++) {
        PS_TRY(find_layer(reader, node, names.items[i], &layer));
        bits |= UINT64_C(1) << layer;
    }
    *(uint64_t *)field = bits;
    return PS_OK;
}

static const PsKeyType layers_type = {"list of words", PS_SCHEMA_TEXTS, sizeof(uint64_t),
                                      .read = read_layers};

static PsStatus find_group(PsReader *reader, const char *name, uint32_t *number)
{
    const PsDraftGroup **last = &ps_draft(reader)->layers.groups;
    for (const PsDraftGroup *group = *last; group; group = group->earlier)
        if (strcmp(group->name, name) == 0) {
            *number = group->number;
            return PS_OK;
        }
    PsDraftGroup *group = ps_reader_allocate(reader, 1, sizeof *group);
    if (!group)
        return PS_NO_MEMORY;
    *number = *last ? (*last)->number + 1 : 1;
    *group = (PsDraftGroup){name, *number, *last};
    *last = group;
    return PS_OK;
}

/* A group takes the prefix of its include, so that two copies of one file meet each other. */
static PsStatus read_group(PsReader *reader, const PsKey *key, const PsNode *node, void *field)
{
    const char *name;
    PS_TRY(ps_text_type.read(reader, key, node, &name));
    *(uint32_t *)field = 0;
    if (strcmp(name, "none") == 0)
        return PS_OK;
    name = ps_reader_join(reader, ps_reader_unit(reader)->prefix, name);
    return name ? find_group(reader, name, field) : PS_NO_MEMORY;
}

static const PsKeyType group_type = {"word", PS_SCHEMA_TEXT, sizeof(uint32_t), .read = read_group};

_Static_assert(offsetof(PsFilter, ignore_count) - offsetof(PsFilter, ignore) ==
                   offsetof(PsTexts, count),
               "`ignore` and its count are filled as one PsTexts");

static const PsKey filter_keys[] = {
    {"layers", &layers_type, offsetof(PsFilter, layers), "the layers that it is in",
     .fallback = "`[default]`"},
    {"with", &layers_type, offsetof(PsFilter, with),
     "a pair collides when each lists one of the other's layers", .fallback = "all"},
    {"group", &group_type, offsetof(PsFilter, group), "those of one group pass through each other",
     .fallback = "`none`"},
    {PS_KEY("ignore", PsFilter, ignore, patterns), "what it passes through", .fallback = "none",
     .kinds = PS_BIT(PS_ITEM_BODY) | PS_BIT(PS_ITEM_DEFORMABLE)},
};

static void start_filter(void *target, int variant)
{
    (void)variant;
    *(PsFilter *)target = ps_default_filter();
}

const PsKeyTable ps_filter_table = {"collision", PS_KEYS(filter_keys), sizeof(PsFilter),
                                    .start = start_filter};

static PsStatus read_filter(PsReader *reader, const PsKey *key, const PsNode *node, void *field)
{
    if (node->kind == PS_NODE_MAP)
        return ps_read_table(reader, &ps_filter_table, node, field);
    PsFilter *filter = field;
    *filter = ps_default_filter();
    return ps_flag_type.read(reader, key, node, &filter->enabled);
}

const PsKeyType ps_filter_type = {"true, false or map",
                                  PS_SCHEMA_EITHER(PS_SCHEMA_FLAG, PS_SCHEMA_TABLE),
                                  sizeof(PsFilter), .read = read_filter};
