/* Streams compact JSON into a text, placing the commas itself. */
#ifndef PS_FORMATS_JSON_JSON_OUT_H
#define PS_FORMATS_JSON_JSON_OUT_H

#include "formats/json/number_queue.h"
#include "math/quaternion.h"

/* Bytes. A piece stays in the processor's cache until it has been written. */
enum { PS_PIECE_SIZE = 1 << 18 };

/* Takes the start of a text that has grown to a piece. False means that it failed, and then the
 * text has failed too. */
typedef struct PsSpill {
    bool (*take)(void *context, const char *bytes, size_t size);
    void *context;
} PsSpill;

/* The text may be appended to at any time, but read only after ps_out_settle. */
typedef struct PsJsonOut {
    PsText *text;
    int digits;          /* as for ps_number_format */
    PsSpill spill;       /* zeroed, the text keeps everything */
    bool is_trial;       /* it only looks for a culprit, and leaves every number a 0 */
    const char *subject; /* what is being written, to blame a number that is not finite on */
    const char *culprit; /* the subject of the first such number, or null */
    PsNumberQueue numbers;
} PsJsonOut;

void ps_out_settle(PsJsonOut *out);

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
void ps_out_vector(PsJsonOut *out, const char *key, PsVec3 vector);
void ps_out_orientation(PsJsonOut *out, PsQuat orientation);
void ps_out_pose(PsJsonOut *out, PsPose pose);
void ps_out_velocities(PsJsonOut *out, PsVec3 linear, PsVec3 angular);

/* Never rounded. */
void ps_out_exact(PsJsonOut *out, const char *key, double value);
void ps_out_count(PsJsonOut *out, const char *key, uint64_t count);

/* A null `value` is written as `null`. */
void ps_out_string(PsJsonOut *out, const char *key, const char *value);
void ps_out_string_pair(PsJsonOut *out, const char *key, const char *first, const char *second);

/* `json` is JSON already. */
void ps_out_raw(PsJsonOut *out, const char *key, const char *json);

#endif
