/* libFuzzer target: any bytes as a case file, as the text of a --vary, and as a journal's line. */
#include <string.h>

#include "run/sweep_cases.h"
#include "run/sweep_record.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *recognize(const void *context, const char *heading)
{
    (void)context;
    return heading[0] == 's' ? heading : NULL;
}

static void try_variation(const char *variation, uint64_t samples)
{
    PsCaseRequest request = {&variation, 1, NULL, samples, 0};
    PsSweepCases cases;
    PsError error;
    PsText row = {0};
    if (ps_sweep_cases_create(&request, &(PsExprScope){0}, (PsPathRecognizer){recognize, NULL},
                              &cases, &error) == PS_OK)
        ps_axis_cell(&cases.axes.items[0], cases.count / 2, &row);
    ps_text_free(&row);
    ps_sweep_cases_free(&cases);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    PsCaseFile file;
    PsError error;
    if (ps_case_file_parse("cases.csv", (const char *)bytes, size,
                           (PsPathRecognizer){recognize, NULL}, &file, &error) == PS_OK &&
        file.values.count != file.row_count * file.paths.count)
        abort();
    ps_case_file_free(&file);

    char *text = strndup((const char *)bytes, size);
    if (text) {
        try_variation(text, size % 2 * 3);
        ps_sweep_record_parse(text, &(PsSweepRecord){0});
    }
    free(text);
    return 0;
}
