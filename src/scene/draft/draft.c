#include "scene/draft/draft.h"

#include <string.h>

#include "base/hash.h"

static const PsKeyHint hints[] = {
    {"config", "only a joint has a 'config'; the settings of every contact stand directly in "
               "solver.blocks.contact"},
    {0}};

PsStatus ps_draft_create(PsScene *scene, const PsSection *const *sections)
{
    if (!(scene->draft = malloc(sizeof *scene->draft)))
        return PS_NO_MEMORY;
    *scene->draft = (PsDraft){
        .scene = scene, .sections = sections, .layers = {.names = {"default"}, .count = 1}};
    return ps_names_put(&scene->draft->input_paths, scene->path, 0);
}

PsStatus ps_draft_extend(PsScene *scene, const PsDraft *base)
{
    PS_TRY(ps_draft_create(scene, base->sections));
    PsDraft *draft = scene->draft;
    draft->is_extension = true;
    draft->parameters = base->parameters;
    draft->materials.all = base->materials.all;
    draft->materials.names = base->materials.names;
    draft->layers = base->layers;
    draft->lacks_network = base->lacks_network;
    memcpy(draft->items.counts, base->items.counts, sizeof draft->items.counts);
    for (size_t i = 0; i < base->materials.uses.count; i++)
        PS_TRY(ps_array_push(&draft->materials.uses, base->materials.uses.items[i]));
    for (size_t i = 0; i < base->overrides.count; i++)
        PS_TRY(ps_array_push(&draft->overrides, base->overrides.items[i]));
    return ps_array_push(&draft->units, base->units.items[0]);
}

/* Lists a file among the scene's inputs, once. */
PsStatus ps_draft_note_file(PsDraft *draft, const PsInputFile *file)
{
    if (ps_names_find(&draft->input_paths, file->path) != PS_NONE)
        return PS_OK;
    PS_TRY(ps_names_put(&draft->input_paths, file->path, 0));
    draft->scene->fingerprint = ps_hash_mix(draft->scene->fingerprint) ^ file->hash;
    return ps_array_push(&draft->scene->inputs, file->path);
}

static PsStatus note_file(void *context, const PsInputFile *file)
{
    return ps_draft_note_file(context, file);
}

/* A path with a pattern passes over the items whose type lacks its key. */
static bool passes_over(void *context, uint32_t number)
{
    PsOverride *override = &((PsDraft *)context)->overrides.items[number - 1];
    override->skipped++;
    return strchr(override->first, '*') != NULL;
}

PsReader *ps_draft_open_reader(PsDraft *draft, const PsLoadOptions *options, PsError *first_error)
{
    PsScene *scene = draft->scene;
    return ps_reader_create(&(PsReaderSetup){.path = scene->path,
                                             .source = scene->source,
                                             .shares_trees = draft->is_extension,
                                             .arena = &scene->arena,
                                             .programs = &scene->programs,
                                             .warnings = options->warnings,
                                             .errors = options->errors,
                                             .first_error = first_error,
                                             .path_is_wrong = options->path_is_wrong,
                                             .query = options->query,
                                             .hints = hints,
                                             .context = draft,
                                             .note_file = note_file,
                                             .passes_over = passes_over});
}

void ps_draft_close_reader(PsReader *reader)
{
    PsDraft *draft = ps_draft(reader);
    while (draft->units.count > 1)
        ps_names_free(&draft->units.items[--draft->units.count]->materials);
    ps_array_free(&draft->items.references);
    ps_name_index_free(&draft->items.index);
    ps_array_free(&draft->items.matches);
    ps_arena_free(&draft->items.body_defs);
    ps_names_free(&draft->parameters.targets);
    ps_text_free(&draft->renamed);
    ps_reader_destroy(reader);
}

void ps_draft_destroy(PsDraft *draft)
{
    if (!draft)
        return;
    if (!draft->is_extension) {
        if (draft->units.count > 0)
            ps_names_free(&draft->units.items[0]->materials);
        ps_array_free(&draft->parameters.all);
        ps_names_free(&draft->parameters.names);
        ps_array_free(&draft->materials.all);
        ps_names_free(&draft->materials.names);
    }
    ps_array_free(&draft->materials.uses);
    ps_array_free(&draft->units);
    ps_array_free(&draft->overrides);
    ps_names_free(&draft->input_paths);
    free(draft);
}

const PsSymbol *ps_scene_next_parameter(const PsScene *scene, size_t *cursor)
{
    const PsDraftParameters *parameters = &scene->draft->parameters;
    while (*cursor < parameters->all.count) {
        size_t index = (*cursor)++;
        if (ps_names_find(&parameters->names, parameters->all.items[index].name) == index)
            return &parameters->all.items[index];
    }
    return NULL;
}

const PsMaterial *ps_scene_next_material(const PsScene *scene, size_t *cursor, const char **name)
{
    const PsDraftMaterials *materials = &scene->draft->materials;
    while (*cursor < materials->all.count) {
        size_t index = (*cursor)++;
        *name = materials->all.items[index].name;
        if (ps_names_find(&materials->names, *name) == index)
            return &materials->all.items[index].material;
    }
    return NULL;
}
