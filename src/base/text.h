/* A growing piece of text or bytes. A zeroed one is empty. Running out of memory is remembered,
 * so a writer appends freely and asks ps_text_status once at the end. */
#ifndef PS_BASE_TEXT_H
#define PS_BASE_TEXT_H

#include "base/array.h"

typedef struct PsText {
    char *items; /* terminated once anything has been appended */
    size_t count, capacity;
    bool failed;
} PsText;

void ps_text_append_bytes(PsText *text, const void *bytes, size_t size);
void ps_text_append(PsText *text, const char *more);
void ps_text_format(PsText *text, const char *format, ...) PS_PRINTF(2);

/* `digits` is as for ps_number_format. */
void ps_text_number(PsText *text, double value, int digits);

/* Appends `more` as a JSON string, quotes included. */
void ps_text_json_string(PsText *text, const char *more);

/* The content as a C string; never null. */
const char *ps_text_string(const PsText *text);

PsStatus ps_text_status(const PsText *text);
void ps_text_clear(PsText *text);
void ps_text_free(PsText *text);

#endif
