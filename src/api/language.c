/* Actions and expressions that the caller gives as text. */
#include <string.h>

#include "api/api.h"
#include "base/number_text.h"
#include "scene/edits.h"
#include "simulation/changes/edits.h"
#include "simulation/timeline/actions.h"

PsStatus ps_known_texts_copy(PsKnownTexts *copy, const PsKnownTexts *texts)
{
    PS_TRY(ps_array_copy(&copy->actions, &texts->actions));
    PS_TRY(ps_names_copy(&copy->action_texts, &texts->action_texts));
    for (size_t i = 0; i < PS_COUNT_OF(texts->expression_texts); i++)
        PS_TRY(ps_names_copy(&copy->expression_texts[i], &texts->expression_texts[i]));
    return ps_array_copy(&copy->expressions, &texts->expressions);
}

void ps_known_texts_free(PsKnownTexts *texts)
{
    ps_array_free(&texts->actions);
    ps_names_free(&texts->action_texts);
    for (size_t i = 0; i < PS_COUNT_OF(texts->expression_texts); i++)
        ps_names_free(&texts->expression_texts[i]);
    ps_array_free(&texts->expressions);
}

static PsStatus remember(PhyssimWorld *world, PsNameTable *table, const char *text, size_t value)
{
    size_t size = strlen(text) + 1;
    char *copy = ps_simulation_allocate(world->simulation, size);
    return copy ? ps_names_put(table, memcpy(copy, text, size), (uint32_t)value) : PS_NO_MEMORY;
}

static uint32_t next_program(const PhyssimWorld *world)
{
    return (uint32_t)world->simulation->scene->programs.programs.count + 1;
}

static PsStatus find_action(PhyssimWorld *world, const char *text, PsKnownAction *action,
                            PsError *error)
{
    PsKnownTexts *texts = &world->texts;
    uint32_t known = ps_names_find(&texts->action_texts, text);
    if (known != PS_NONE) {
        *action = texts->actions.items[known];
        return PS_OK;
    }
    action->first_program = next_program(world);
    PS_TRY(ps_simulation_read_action(world->simulation, text, &action->entry, error));
    action->end_program = next_program(world);
    if (action->entry->action == PS_ACTION_ADD) {
        /* It is read anew each time, for unnamed items need new names. A `set` that was read
         * before may match the new items' types. */
        ps_names_free(&texts->action_texts);
        texts->actions.count = 0;
        return PS_OK;
    }
    PS_TRY(ps_array_push(&texts->actions, *action));
    return remember(world, &texts->action_texts, text, texts->actions.count - 1);
}

/* With `values`, those take the place of the action's expressions. */
static PsStatus apply(PhyssimWorld *world, const char *text, const double *values, size_t count,
                      PsError *error)
{
    PsKnownAction action;
    PS_TRY(find_action(world, text, &action, error));
    PsLiveWorld *live = world->simulation->live;
    if (values)
        ps_live_world_supply(
            live, (PsSuppliedValues){action.first_program, action.end_program, values, count});
    PsStatus status = ps_action_apply(world->simulation, action.entry, error);
    ps_live_world_supply(live, (PsSuppliedValues){0});
    ps_world_clear_events(world->engine);
    return status;
}

PhyssimStatus physsim_apply(PhyssimWorld *world, const char *action, PhyssimError *error)
{
    PS_API_TRY(ps_api_begin_change(world, error));
    PsError cause;
    return ps_api_finish(apply(world, action, NULL, 0, &cause), &cause, error);
}

static PsStatus refuse_nan(const char *name, const double *values, size_t count, PsError *error)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i]))
            return ps_fail(error, PS_BAD_INPUT, "the value for '%s' is not a number", name);
    return PS_OK;
}

/* Without `values`, each number is `dt`. */
static PsStatus spell_set(PsText *text, const char *path, const double *values, size_t count)
{
    ps_text_clear(text);
    ps_text_append(text, "set: {'");
    for (const char *at = path; *at; at++) /* YAML doubles a quote */
        ps_text_append_bytes(text, *at == '\'' ? "''" : at, *at == '\'' ? 2 : 1);
    ps_text_append(text, count > 1 ? "': [" : "': ");
    for (size_t i = 0; i < count; i++) {
        char number[PS_NUMBER_TEXT_SIZE] = "dt";
        if (values && isfinite(values[i]))
            ps_number_format(number, values[i], 0);
        ps_text_append(text, i > 0 ? ", " : "");
        ps_text_append(text, !values || isfinite(values[i]) ? number
                             : values[i] > 0                ? "inf"
                                                            : "-inf");
    }
    ps_text_append(text, count > 1 ? "]}" : "}");
    return ps_text_status(text);
}

/* The action is read once, with a live expression for each number. That is `dt`, since a control
 * would go on following any other. A key that takes none gets the numbers themselves, and so does
 * the message about a wrong path. */
static PsStatus set_path(PhyssimWorld *world, const char *path, const double *values, size_t count,
                         PsText *text, PsError *error)
{
    if (count < 1 || count > PS_SHORT_VECTOR)
        return ps_fail(error, PS_BAD_INPUT, "a value has 1 to %d numbers", PS_SHORT_VECTOR);
    PS_TRY(refuse_nan(path, values, count, error));
    PS_TRY(spell_set(text, path, NULL, count));
    PsKnownAction action;
    PsStatus status = find_action(world, text->items, &action, error);
    if (status != PS_BAD_INPUT)
        return status == PS_OK ? apply(world, text->items, values, count, error) : status;
    PS_TRY(spell_set(text, path, values, count));
    return apply(world, text->items, NULL, 0, error);
}

PhyssimStatus physsim_set(PhyssimWorld *world, const char *path, const double *values, size_t count,
                          PhyssimError *error)
{
    PS_API_TRY(ps_api_begin_change(world, error));
    PsError cause;
    PsText text = {0};
    PsStatus status = set_path(world, path, values, count, &text, &cause);
    ps_text_free(&text);
    return ps_api_finish(status, &cause, error);
}

static PsStatus set_variable(PhyssimWorld *world, const char *name, const double *values,
                             size_t count, PsError *error)
{
    const PsSymbol *symbol;
    PS_TRY(ps_scene_variable(world->scene, name, &symbol, error));
    PsValue value = symbol->value;
    if (value.type == PS_VALUE_WORD)
        return ps_fail(error, PS_BAD_INPUT, "'%s' is a word; set it with physsim_apply", name);
    if (count != value.count)
        return ps_fail(error, PS_BAD_INPUT, "'%s' holds %u numbers, not %zu", name, value.count,
                       count);
    PS_TRY(refuse_nan(name, values, count, error));
    memcpy(value.at, values, count * sizeof *values);
    return ps_live_world_set_parameter(world->simulation->live, symbol->slot, value);
}

PhyssimStatus physsim_set_variable(PhyssimWorld *world, const char *name, const double *values,
                                   size_t count, PhyssimError *error)
{
    PS_API_TRY(ps_api_begin_change(world, error));
    PsError cause;
    return ps_api_finish(set_variable(world, name, values, count, &cause), &cause, error);
}

static PsStatus find_expression(PhyssimWorld *world, const char *text, size_t count,
                                const PsLive **lives, PsError *error)
{
    if (count < 1 || count > PS_SHORT_VECTOR)
        return ps_fail(error, PS_BAD_INPUT, "an expression gives 1 to %d numbers", PS_SHORT_VECTOR);
    PsNameTable *texts = &world->texts.expression_texts[count - 1];
    size_t first = ps_names_find(texts, text);
    if (first == PS_NONE) {
        first = world->texts.expressions.count;
        PS_TRY(ps_array_reserve(&world->texts.expressions, first + count));
        PS_TRY(ps_simulation_compile(world->simulation, text,
                                     &world->texts.expressions.items[first], count, error));
        world->texts.expressions.count += count;
        PS_TRY(remember(world, texts, text, first));
    }
    *lives = &world->texts.expressions.items[first];
    return PS_OK;
}

PhyssimStatus physsim_read(PhyssimWorld *world, const char *expression, double *values,
                           size_t count, PhyssimError *error)
{
    PsError cause;
    const PsLive *lives = NULL;
    PsStatus status = find_expression(world, expression, count, &lives, &cause);
    bool present = true;
    for (size_t i = 0; i < count && status == PS_OK && present; i++)
        status =
            ps_live_world_read(world->simulation->live, lives[i], &values[i], &present, &cause);
    if (status == PS_OK && !present)
        return ps_api_fail(error, PHYSSIM_REMOVED, "`%s` names an item that is not in the world",
                           expression);
    return ps_api_finish(status, &cause, error);
}
