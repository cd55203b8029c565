/* Streams compact JSON into a text, placing the commas itself. */
#ifndef PS_TRAJECTORY_JSON_OUT_H
#define PS_TRAJECTORY_JSON_OUT_H

#include "base/text.h"
#include "math/quaternion.h"

typedef struct PsJsonOut {
    PsText *text;
    int digits;          /* as for ps_number_format */
    const char *subject; /* what is being written, to blame a number that is not finite on */
    const char *culprit; /* the subject of the first such number, or null */
} PsJsonOut;

/* A `key` needs no escaping. It is null for an item of a list, and after ps_out_name. */

void ps_out_open_object(PsJsonOut *out, const char *key);
void ps_out_close_object(PsJsonOut *out);
void ps_out_open_list(PsJsonOut *out, const char *key);
void ps_out_close_list(PsJsonOut *out);

/* A key of the user's choosing, which becomes the subject. */
void ps_out_name(PsJsonOut *out, const char *name);

/* Opens the object under such a key. */
void ps_out_open_item(PsJsonOut *out, const char *name);

void ps_out_number(PsJsonOut *out, const char *key, double value);
void ps_out_numbers(PsJsonOut *out, const char *key, const double *values, size_t count);
void ps_out_vector(PsJsonOut *out, const char *key, PsVec3 vector);
void ps_out_pose(PsJsonOut *out, PsPose pose);

/* Never rounded. */
void ps_out_exact(PsJsonOut *out, const char *key, double value);
void ps_out_count(PsJsonOut *out, const char *key, uint64_t count);

/* A null `value` is written as `null`. */
void ps_out_string(PsJsonOut *out, const char *key, const char *value);
void ps_out_string_pair(PsJsonOut *out, const char *key, const char *first, const char *second);

/* `json` is JSON already. */
void ps_out_raw(PsJsonOut *out, const char *key, const char *json);

#endif
