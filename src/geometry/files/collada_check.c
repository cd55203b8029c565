/* assimp 5.2 trusts a COLLADA file's lists. A word among the indices makes it loop until the memory
 * is full, and a wrong count crashes it, so those are refused first. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "geometry/files/mesh_file.h"

typedef struct Span {
    const char *begin, *end;
} Span;

static const char *find(Span span, const char *text)
{
    const char *found = memmem(span.begin, (size_t)(span.end - span.begin), text, strlen(text));
    return found ? found : span.end;
}

static bool opens(Span tag, const char *name)
{
    size_t length = strlen(name);
    return (size_t)(tag.end - tag.begin) > length && memcmp(tag.begin + 1, name, length) == 0 &&
           (tag.begin[length + 1] == '>' || isspace((unsigned char)tag.begin[length + 1]));
}

/* The tag's `>` ends the number at the latest. */
static long stated_count(Span tag)
{
    const char *count = find(tag, "count=");
    return tag.end - count > 7 ? strtol(count + 7, NULL, 10) : 0;
}

static bool has_only(Span text, const char *allowed)
{
    for (const char *at = text.begin; at < text.end; at++)
        if (!*at || !strchr(allowed, *at))
            return false;
    return true;
}

static long count_of(Span span, const char *text)
{
    long count = 0;
    for (; (span.begin = find(span, text)) < span.end; span.begin++)
        count++;
    return count;
}

/* What is wrong with the element whose tag starts `rest`, or null. */
static const char *fault_of(Span rest)
{
    Span tag = {rest.begin, find(rest, ">")};
    if (tag.end == rest.end || tag.end[-1] == '/')
        return NULL;
    Span text = {tag.end + 1, find((Span){tag.end, rest.end}, "<")};
    if (opens(tag, "p") && !has_only(text, "0123456789 \t\r\n+-"))
        return "<p> holds more than whole numbers";
    if (opens(tag, "float_array") && stated_count(tag) <= 0 && !has_only(text, " \t\r\n"))
        return "<float_array> does not give the count of its numbers";
    if (opens(tag, "polygons") &&
        stated_count(tag) != count_of((Span){tag.end, find(rest, "</polygons")}, "<p>"))
        return "the count of <polygons> is not that of its <p>";
    return NULL;
}

PsStatus ps_collada_check(const char *path, const char *bytes, size_t size, PsError *error)
{
    for (Span rest = {bytes, bytes + size}; (rest.begin = find(rest, "<")) < rest.end;
         rest.begin++) {
        const char *fault = fault_of(rest);
        if (fault)
            return ps_fail(error, PS_BAD_INPUT, "%s:%ld: %s", path,
                           1 + count_of((Span){bytes, rest.begin}, "\n"), fault);
    }
    return PS_OK;
}
