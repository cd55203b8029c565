#include "trajectory/json_out.h"

#include <string.h>

#include "base/number_text.h"

/* Writes the comma and key, and gives where up to `size` more bytes go; null without memory. */
static char *begin_value(PsJsonOut *out, const char *key, size_t size)
{
    PsText *text = out->text;
    size_t key_length = key ? strlen(key) : 0;
    if (ps_array_reserve(text, text->count + key_length + size + sizeof ",\"\":") != PS_OK)
        text->failed = true;
    if (text->failed)
        return NULL;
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

static void end_value(PsJsonOut *out, char *at)
{
    *at = '\0';
    out->text->count = (size_t)(at - out->text->items);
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

void ps_out_name(PsJsonOut *out, const char *name)
{
    out->subject = name;
    ps_out_string(out, NULL, name);
    ps_text_append_bytes(out->text, ":", 1);
}

void ps_out_open_item(PsJsonOut *out, const char *name)
{
    ps_out_name(out, name);
    ps_out_open_object(out, NULL);
}

static char *put_number(PsJsonOut *out, char *at, double value, int digits)
{
    if (isfinite(value))
        return at + ps_number_format(at, value, digits);
    if (!out->culprit)
        out->culprit = out->subject ? out->subject : "a result";
    return stpcpy(at, "null");
}

void ps_out_number(PsJsonOut *out, const char *key, double value)
{
    char *at = begin_value(out, key, PS_NUMBER_TEXT_SIZE);
    if (at)
        end_value(out, put_number(out, at, value, out->digits));
}

void ps_out_exact(PsJsonOut *out, const char *key, double value)
{
    char *at = begin_value(out, key, PS_NUMBER_TEXT_SIZE);
    if (at)
        end_value(out, put_number(out, at, value, 0));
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

void ps_out_numbers(PsJsonOut *out, const char *key, const double *values, size_t count)
{
    char *at = begin_value(out, key, count * (PS_NUMBER_TEXT_SIZE + 1) + 2);
    if (!at)
        return;
    *at++ = '[';
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            *at++ = ',';
        at = put_number(out, at, values[i], out->digits);
    }
    *at++ = ']';
    end_value(out, at);
}

void ps_out_vector(PsJsonOut *out, const char *key, PsVec3 vector)
{
    ps_out_numbers(out, key, vector.at, 3);
}

void ps_out_pose(PsJsonOut *out, PsPose pose)
{
    ps_out_vector(out, "position", pose.position);
    ps_out_numbers(out, "orientation", pose.orientation.at, 4);
}
