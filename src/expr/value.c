#include "expr/value.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "expr/tree.h"

PsValue ps_value_vector(const double *components, size_t count)
{
    PsValue value = {.type = PS_VALUE_VECTOR, .count = (uint32_t)count};
    if (count > PS_SHORT_VECTOR)
        value.table = components;
    else if (count > 0)
        memcpy(value.at, components, count * sizeof *components);
    return value;
}

static void append_number(PsText *text, double number)
{
    /* The shortest form of 100000 is 1e+05, which is no good in a name. */
    if (number == floor(number) && fabs(number) < 1e15)
        ps_text_format(text, "%lld", (long long)number);
    else if (isinf(number))
        ps_text_append(text, number > 0 ? "inf" : "-inf");
    else
        ps_text_number(text, number, 0);
}

void ps_value_append(PsText *text, const PsValue *value)
{
    if (value->type == PS_VALUE_WORD) {
        ps_text_append(text, value->word);
    } else if (value->type == PS_VALUE_NUMBER) {
        append_number(text, value->number);
    } else {
        ps_text_append(text, "[");
        for (uint32_t i = 0; i < value->count; i++) {
            ps_text_append(text, i ? ", " : "");
            append_number(text, ps_value_components(value)[i]);
        }
        ps_text_append(text, "]");
    }
}

const char *ps_value_type_name(const PsValue *value)
{
    static const char *const names[] = {"a number", "a vector", "a word"};
    return names[value->type];
}

PsStatus ps_value_expect(const PsValue *value, size_t count, size_t offset, PsExprError *error)
{
    if (value->type == (count == 1 ? PS_VALUE_NUMBER : PS_VALUE_VECTOR) && value->count == count)
        return PS_OK;
    if (count == 1 && value->type == PS_VALUE_VECTOR)
        return ps_expr_fail(error, offset,
                            "expected one number, not a vector; take .x, .y, .z or length(...)");
    if (count == 1)
        return ps_expr_fail(error, offset, "expected a number, not the word '%s'", value->word);
    if (value->type == PS_VALUE_VECTOR)
        return ps_expr_fail(error, offset, "expected a vector of %zu numbers, not of %u", count,
                            value->count);
    return ps_expr_fail(error, offset, "expected a vector of %zu numbers, not %s", count,
                        ps_value_type_name(value));
}

int ps_component_index(const char *name)
{
    if (name[0] < 'w' || name[0] > 'z' || name[1])
        return -1;
    return name[0] == 'w' ? 3 : name[0] - 'x';
}

PsStatus ps_value_take_member(PsValue *value, const char *name, size_t offset, PsExprError *error)
{
    int index = ps_component_index(name);
    if (value->type != PS_VALUE_VECTOR)
        return ps_expr_fail(error, offset, "%s has no '.%s'", ps_value_type_name(value), name);
    if (index < 0 || (uint32_t)index >= value->count)
        return ps_expr_fail(error, offset, "a vector of %u numbers has no '.%s'", value->count,
                            name);
    *value = ps_value_number(ps_value_components(value)[index]);
    return PS_OK;
}

PsStatus ps_resolve_index(double index, size_t count, size_t *resolved, size_t offset,
                          PsExprError *error)
{
    if (index != floor(index))
        return ps_expr_fail(error, offset, "an index must be a whole number, not %g", index);
    double counted = index < 0 ? index + (double)count : index;
    if (counted < 0 || counted >= (double)count)
        return ps_expr_fail(error, offset, "index %g is out of range: there are %zu, from index 0",
                            index, count);
    *resolved = (size_t)counted;
    return PS_OK;
}

PsStatus ps_value_take_index(PsValue *value, double index, size_t offset, PsExprError *error)
{
    if (value->type != PS_VALUE_VECTOR)
        return ps_expr_fail(error, offset, "%s cannot be indexed", ps_value_type_name(value));
    size_t resolved = 0;
    PS_TRY(ps_resolve_index(index, value->count, &resolved, offset, error));
    *value = ps_value_number(ps_value_components(value)[resolved]);
    return PS_OK;
}

PsStatus ps_expr_fail(PsExprError *error, size_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->offset = offset;
    return PS_BAD_INPUT;
}

PsStatus ps_near_miss_suggest(const PsNearMiss *miss, PsExprError *error)
{
    size_t used = strlen(error->message);
    if (miss->best)
        (void)snprintf(error->message + used, sizeof error->message - used, "; did you mean '%s'?",
                       miss->best);
    return PS_BAD_INPUT;
}
