#include "viewer/recording.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* What a browser holds and plots with ease. docs/viewer.md states these. */
enum { MOST_ROWS = 50000, MOST_ROW_BYTES = 300 << 20, MOST_CONTACT_EVENTS = 1000 };

PsRecording ps_recording_start(double pinned_frame)
{
    return (PsRecording){.stride = 1, .pinned_frame = pinned_frame};
}

static size_t row_bytes(const PsRecordedRow *row)
{
    return row->offsets.count * sizeof(float) + row->extras.count;
}

static void drop_row(PsRecording *recording, PsRecordedRow *row)
{
    recording->row_bytes -= row_bytes(row);
    ps_array_free(&row->offsets);
    ps_text_free(&row->extras);
}

static bool is_kept(const PsRecording *recording, const PsRecordedRow *row)
{
    return row->ordinal % recording->stride == 0 || row->frame == recording->pinned_frame;
}

bool ps_recording_thin(PsRecording *recording)
{
    if (recording->stride + 1 >= recording->frames_read)
        return false;
    recording->stride *= 2;
    size_t kept = 0;
    for (size_t i = 0; i < recording->rows.count; i++) {
        PsRecordedRow *row = &recording->rows.items[i];
        if (is_kept(recording, row) || i + 1 == recording->rows.count)
            recording->rows.items[kept++] = *row;
        else
            drop_row(recording, row);
    }
    recording->rows.count = kept;
    return true;
}

static PsStatus take_cell(void *context, uint32_t column, const PsValuePlace *place,
                          const PsJson *value)
{
    (void)place;
    PsRecording *recording = context;
    PsRecordedRow *row = &recording->rows.items[recording->rows.count - 1];
    double number = value->type == PS_JSON_BOOLEAN ? value->boolean : ps_json_number(value, NAN);
    if (column == recording->origins.count) {
        PS_TRY(ps_array_push(&recording->origins, isnan(number) ? 0 : number));
        PS_TRY(ps_array_push(&row->offsets, NAN));
    }
    double offset = number - recording->origins.items[column];
    row->offsets.items[column] = fabs(offset) <= FLT_MAX ? (float)offset : NAN;
    return PS_OK;
}

static void append_vector(PsText *text, const PsJson *value, int digits)
{
    double numbers[3];
    bool sound = ps_json_numbers(value, numbers, 3);
    for (int k = 0; k < 3; k++) {
        ps_text_number(text, sound ? numbers[k] : 0, digits);
        ps_text_append(text, ",");
    }
}

static void append_contacts(PsText *text, const PsJson *contacts)
{
    ps_text_append(text, ",\"contacts\":[");
    for (uint32_t i = 0; i < contacts->count; i++) {
        const PsJson *contact = &contacts->items[i];
        const char *solver = ps_json_string(ps_json_member(contact, "solver_type"), "");
        ps_text_append(text, i > 0 ? ",[" : "[");
        append_vector(text, ps_json_member(contact, "point"), 5);
        append_vector(text, ps_json_member(contact, "force"), 4);
        ps_text_append(text, strcmp(solver, "direct") == 0 ? "1]" : "0]");
    }
    ps_text_append(text, "]");
}

static void append_extras(PsText *text, const PsJson *frame)
{
    ps_text_append(text, "{\"islands\":");
    ps_json_write(text, ps_json_member(frame, "islands"), 0);
    ps_text_append(text, ",\"owners\":");
    ps_json_write(text, ps_json_member(frame, "owners"), 0);
    const PsJson *contacts = ps_json_member(frame, "contacts");
    if (contacts)
        append_contacts(text, contacts);
    ps_text_append(text, "}\n");
}

static void add_events(PsRecording *recording, const PsJson *events, double frame)
{
    for (uint32_t i = 0; events && i < events->count; i++) {
        const char *type = ps_json_string(ps_json_member(&events->items[i], "type"), NULL);
        recording->events_read += type != NULL;
        if (!type || (strncmp(type, "contact_", strlen("contact_")) == 0 &&
                      recording->contact_events++ >= MOST_CONTACT_EVENTS))
            continue;
        ps_text_format(&recording->events, ",[%.0f,", frame);
        ps_json_write(&recording->events, &events->items[i], 0);
        ps_text_append(&recording->events, "]");
    }
}

/* A cloth is drawn from its triangles alone. */
static void add_topologies(PsText *text, const PsJson *deformables, double frame)
{
    if (!deformables || deformables->type != PS_JSON_OBJECT)
        return;
    for (uint32_t i = 0; i < deformables->count; i++) {
        const PsJson *item = &deformables->items[i];
        const PsJson *triangles = ps_json_member(item, "triangles");
        const PsJson *parts =
            triangles && triangles->count > 0 ? triangles : ps_json_member(item, "links");
        if (!parts)
            continue;
        ps_text_format(text, ",{\"frame\":%.0f,\"name\":", frame);
        ps_text_json_string(text, item->key);
        ps_text_append(text, parts == triangles ? ",\"triangles\":" : ",\"links\":");
        ps_json_write(text, parts, 0);
        ps_text_append(text, "}");
    }
}

static PsStatus add_row(PsRecording *recording, const PsJson *frame, double number)
{
    PsRecordedRow start = {.ordinal = recording->frames_read++,
                           .frame = number,
                           .time = ps_json_number(ps_json_member(frame, "time"), 0)};
    PS_TRY(ps_array_push(&recording->rows, start));
    PsRecordedRow *row = &recording->rows.items[recording->rows.count - 1];
    PS_TRY(ps_array_resize(&row->offsets, recording->origins.count));
    for (size_t i = 0; i < row->offsets.count; i++)
        row->offsets.items[i] = NAN;
    PS_TRY(ps_columns_visit(&recording->columns, frame, take_cell, recording));
    append_extras(&row->extras, frame);
    recording->row_bytes += row_bytes(row);
    return ps_text_status(&row->extras);
}

/* The page gives every row every column, even one that appears late. */
static bool is_too_large(const PsRecording *recording)
{
    size_t rows = recording->rows.count;
    return rows > MOST_ROWS || recording->row_bytes > MOST_ROW_BYTES ||
           rows * recording->origins.count * sizeof(float) > MOST_ROW_BYTES;
}

PsStatus ps_recording_add(PsRecording *recording, const PsJson *frame)
{
    /* The newest row is held only in case it is the last. */
    size_t count = recording->rows.count;
    if (count > 0 && !is_kept(recording, &recording->rows.items[count - 1]))
        drop_row(recording, &recording->rows.items[--recording->rows.count]);
    double number = ps_json_number(ps_json_member(frame, "frame"), 0);
    PS_TRY(add_row(recording, frame, number));
    add_events(recording, ps_json_member(frame, "events"), number);
    add_topologies(&recording->topologies, ps_json_member(frame, "deformables"), number);
    while (is_too_large(recording) && ps_recording_thin(recording))
        continue;
    PS_TRY(ps_text_status(&recording->events));
    return ps_text_status(&recording->topologies);
}

void ps_recording_free(PsRecording *recording)
{
    for (size_t i = 0; i < recording->rows.count; i++)
        drop_row(recording, &recording->rows.items[i]);
    ps_array_free(&recording->rows);
    ps_array_free(&recording->origins);
    ps_columns_free(&recording->columns);
    ps_text_free(&recording->events);
    ps_text_free(&recording->topologies);
}
