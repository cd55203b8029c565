#include <math.h>
#include <string.h>
#include <zlib.h>

#include "support/check.h"
#include "viewer/recording.h"

enum { FRAMES = 1000, PINNED = 333 };

static double position_at(int frame)
{
    return 100 + 1e-3 * (frame * frame * 7919LL % 10007);
}

/* Frames with one column of noise, {"position": X}, and then `frame`. */
static PsRecording record(void)
{
    PsRecording recording = ps_recording_start(PINNED);
    for (int i = 0; i < FRAMES; i++) {
        const PsJson members[] = {{PS_JSON_NUMBER, 0, "position", .number = position_at(i)},
                                  {PS_JSON_NUMBER, 0, "frame", .number = i}};
        PsJson frame = {PS_JSON_OBJECT, PS_COUNT_OF(members), NULL, .items = members};
        assert_int_equal(ps_recording_add(&recording, &frame), PS_OK);
    }
    return recording;
}

static void unzip(const PsText *packed, unsigned char *bytes, size_t size)
{
    z_stream stream = {.next_in = (Bytef *)packed->items,
                       .avail_in = packed->count,
                       .next_out = bytes,
                       .avail_out = size};
    assert_int_equal(inflateInit2(&stream, MAX_WBITS + 16), Z_OK);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    inflateEnd(&stream);
}

static int64_t read_signed(const unsigned char **cursor)
{
    int64_t folded = 0;
    for (int shift = 0, more = 1; more; shift += 7, ++*cursor) {
        folded |= (int64_t)(**cursor & 127) << shift;
        more = **cursor >= 128;
    }
    return folded % 2 ? -(folded + 1) / 2 : folded / 2;
}

static void a_tight_budget_rounds_and_thins(void **state)
{
    (void)state;
    PsRecording recording = record();
    PsPackedRun packed = {0};
    assert_int_equal(ps_recording_pack(&recording, NULL, NULL, 800, &packed), PS_OK);
    assert_true(packed.columns.count + packed.extras.count <= 800 && recording.stride > 1);

    unsigned char bytes[10 * FRAMES];
    char outline[10 * FRAMES] = "";
    unzip(&packed.columns, bytes, sizeof bytes);
    unzip(&packed.outline, (unsigned char *)outline, sizeof outline - 1);
    const char *scales = strstr(outline, "\"scales\":[100,");
    assert_non_null(scales);
    double step = strtod(strchr(scales, ',') + 1, NULL);
    assert_true(step > 0 && step < 10.007 / 65536);

    const unsigned char *cursor = bytes;
    int64_t code = 0, slope = 0;
    size_t row = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame % recording.stride != 0 && frame != PINNED && frame != FRAMES - 1)
            continue;
        assert_true(recording.rows.items[row++].frame == frame);
        slope += read_signed(&cursor);
        code += slope;
        assert_true(fabs(100 + code * step - position_at(frame)) <= 0.51 * step);
    }
    assert_int_equal(row, recording.rows.count);
    ps_packed_run_free(&packed);
    ps_recording_free(&recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tight_budget_rounds_and_thins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
