#include "formats/json/json_out.h"

#include <string.h>

#include "base/number_text.h"
#include "base/utf8.h"
#include "math/inline.h"

void ps_out_settle(PsJsonOut *out)
{
    if (out->is_trial)
        out->numbers.count = 0;
    ps_number_queue_settle(&out->numbers, out->text, out->digits);
}

/* The last byte stays, as it tells whether a comma is due. */
static void spill(PsJsonOut *out)
{
    PsText *text = out->text;
    ps_out_settle(out);
    if (text->failed || !out->spill.take(out->spill.context, text->items, text->count - 1))
        text->failed = true;
    memmove(text->items, text->items + text->count - 1, 2);
    text->count = 1;
}

/* Writes the comma and key, and gives where up to `size` more bytes go; null without memory. */
PS_INLINE char *begin_value(PsJsonOut *out, const char *key, size_t size)
{
    PsText *text = out->text;
    size_t key_length = key ? strlen(key) : 0;
    if (text->count > PS_PIECE_SIZE && out->spill.take)
        spill(out);
    if (ps_array_reserve(text, text->count + key_length + size + sizeof ",\"\":") != PS_OK) {
        text->failed = true;
        return NULL;
    }
    char *at = text->items + text->count;
    if (text->count > 0 && at[-1] != '{' && at[-1] != '[' && at[-1] != ':')
        *at++ = ',';
    if (key) {
        *at++ = '"';
        at = mempcpy(at, key, key_length);
        *at++ = '"';
        *at++ = ':';
    }
    return at;
}

PS_INLINE void end_value(PsJsonOut *out, char *at)
{
    out->text->count = (size_t)(at - out->text->items);
    *at = '\0';
}

void ps_out_raw(PsJsonOut *out, const char *key, const char *json)
{
    size_t length = strlen(json);
    char *at = begin_value(out, key, length);
    if (at)
        end_value(out, mempcpy(at, json, length));
}

void ps_out_open_object(PsJsonOut *out, const char *key)
{
    ps_out_raw(out, key, "{");
}

void ps_out_close_object(PsJsonOut *out)
{
    ps_text_append_bytes(out->text, "}", 1);
}

void ps_out_open_list(PsJsonOut *out, const char *key)
{
    ps_out_raw(out, key, "[");
}

void ps_out_close_list(PsJsonOut *out)
{
    ps_text_append_bytes(out->text, "]", 1);
}

void ps_out_string(PsJsonOut *out, const char *key, const char *value)
{
    ps_out_raw(out, key, value ? "" : "null");
    if (value)
        ps_text_json_string(out->text, value);
}

void ps_out_string_pair(PsJsonOut *out, const char *key, const char *first, const char *second)
{
    ps_out_open_list(out, key);
    ps_out_string(out, NULL, first);
    ps_out_string(out, NULL, second);
    ps_out_close_list(out);
}

/* Writes the name and what follows it. Few names need escaping. */
PS_INLINE void put_name(PsJsonOut *out, const char *name, const char *ending)
{
    size_t length = ps_json_plain_length(name);
    out->subject = name;
    if (name[length]) {
        ps_out_string(out, NULL, name);
        ps_text_append(out->text, ending);
        return;
    }
    char *at = begin_value(out, NULL, length + 2 + strlen(ending));
    if (!at)
        return;
    *at++ = '"';
    at = mempcpy(at, name, length);
    *at++ = '"';
    end_value(out, mempcpy(at, ending, strlen(ending)));
}

void ps_out_name(PsJsonOut *out, const char *name)
{
    put_name(out, name, ":");
}

void ps_out_open_item(PsJsonOut *out, const char *name)
{
    put_name(out, name, ":{");
}

static void blame_subject(PsJsonOut *out)
{
    if (!out->culprit)
        out->culprit = out->subject ? out->subject : "a result";
}

PS_INLINE char *begin_numbers(PsJsonOut *out, const char *key, size_t count)
{
    if (out->numbers.count + count > PS_QUEUE_ROOM)
        ps_out_settle(out);
    return begin_value(out, key, count * sizeof "null" + 1);
}

PS_INLINE char *put_number(PsJsonOut *out, char *at, double value)
{
    if (__builtin_expect(isfinite(value), true))
        return ps_number_queue_put(&out->numbers, out->text, at, value);
    blame_subject(out);
    return stpcpy(at, "null");
}

void ps_out_number(PsJsonOut *out, const char *key, double value)
{
    char *at = begin_numbers(out, key, 1);
    if (at)
        end_value(out, put_number(out, at, value));
}

void ps_out_exact(PsJsonOut *out, const char *key, double value)
{
    char text[PS_NUMBER_TEXT_SIZE] = "null";
    if (isfinite(value))
        ps_number_format(text, value, 0);
    else
        blame_subject(out);
    ps_out_raw(out, key, text);
}

void ps_out_count(PsJsonOut *out, const char *key, uint64_t count)
{
    char digits[PS_NUMBER_TEXT_SIZE], *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + count % 10);
    while ((count /= 10) > 0);
    ps_out_raw(out, key, first);
}

PS_INLINE void put_numbers(PsJsonOut *out, const char *key, const double *values, size_t count)
{
    char *at = begin_numbers(out, key, count);
    if (!at)
        return;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        *at++ = i > 0 ? ',' : '[';
        at = put_number(out, at, values[i]);
    }
    *at++ = ']';
    end_value(out, at);
}

void ps_out_vector(PsJsonOut *out, const char *key, PsVec3 vector)
{
    put_numbers(out, key, vector.at, 3);
}

void ps_out_orientation(PsJsonOut *out, PsQuat orientation)
{
    put_numbers(out, "orientation", orientation.at, 4);
}

void ps_out_pose(PsJsonOut *out, PsPose pose)
{
    put_numbers(out, "position", pose.position.at, 3);
    ps_out_orientation(out, pose.orientation);
}

void ps_out_velocities(PsJsonOut *out, PsVec3 linear, PsVec3 angular)
{
    put_numbers(out, "velocity", linear.at, 3);
    put_numbers(out, "angular_velocity", angular.at, 3);
}
