#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/number_text.h"
#include "base/utf8.h"

/* Where `size` more bytes and a terminator can go, or null. */
static char *make_room(PsText *text, size_t size)
{
    if (ps_array_reserve(text, text->count + size + 1) != PS_OK)
        text->failed = true;
    return text->failed ? NULL : text->items + text->count;
}

void ps_text_append_bytes(PsText *text, const void *bytes, size_t size)
{
    char *end = make_room(text, size);
    if (!end)
        return;
    if (size > 0)
        memcpy(end, bytes, size);
    end[size] = '\0';
    text->count += size;
}

void ps_text_append(PsText *text, const char *more)
{
    ps_text_append_bytes(text, more, strlen(more));
}

void ps_text_format(PsText *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = size < 0 ? NULL : make_room(text, (size_t)size);
    if (!end) {
        text->failed = true;
        return;
    }
    va_start(arguments, format);
    vsnprintf(end, (size_t)size + 1, format, arguments);
    va_end(arguments);
    text->count += (size_t)size;
}

void ps_text_number(PsText *text, double value, int digits)
{
    char *end = make_room(text, PS_NUMBER_TEXT_SIZE);
    if (end)
        text->count += ps_number_format(end, value, digits);
}

void ps_text_json_string(PsText *text, const char *more)
{
    ps_text_append(text, "\"");
    while (*more) {
        size_t plain = ps_json_plain_length(more);
        ps_text_append_bytes(text, more, plain);
        more += plain;
        if (*more == '"' || *more == '\\')
            ps_text_format(text, "\\%c", *more++);
        else if (*more)
            ps_text_format(text, "\\u%04x", (unsigned)*more++);
    }
    ps_text_append(text, "\"");
}

const char *ps_text_string(const PsText *text)
{
    return text->count ? text->items : "";
}

PsStatus ps_text_status(const PsText *text)
{
    return text->failed ? PS_NO_MEMORY : PS_OK;
}

void ps_text_clear(PsText *text)
{
    text->count = 0;
    text->failed = false;
}

void ps_text_free(PsText *text)
{
    free(text->items);
    *text = (PsText){0};
}
