/* libFuzzer target: any bytes as a scene. What follows a zero byte is an override. */
#include <string.h>

#include "scene/scene.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void ignore(void *context, const char *message)
{
    (void)context;
    (void)message;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    bool is_utf16 = size > 0 && bytes[0] >= 0xFE;
    size_t length = is_utf16 ? size : strnlen(text, size);
    char *override = length < size ? strndup(text + length + 1, size - length - 1) : NULL;
    PsLoadOptions options = {.overrides = (const char *const *)&override,
                             .override_count = override != NULL,
                             .warnings.warn = ignore,
                             .errors.warn = ignore};
    PsScene *scene;
    PsError error;
    PsStatus status = ps_scene_load_text("fuzz.yaml", text, length, &options, &scene, &error);
    if (status != PS_OK && !strstr(error.message, "error: "))
        abort(); /* refused without a word */
    ps_scene_destroy(scene);
    free(override);
    return 0;
}
