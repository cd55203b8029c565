// The C library has no shortest exact form, and follows the locale.
#include "base/number_text.h"

#include <charconv>

size_t ps_number_format(char text[PS_NUMBER_TEXT_SIZE], double value, int digits)
{
    char *limit = text + PS_NUMBER_TEXT_SIZE - 1, *end = text;
    if (value == 0)
        *end++ = '0';
    else if (digits > 0 && digits < PS_EXACT_DIGITS)
        end = std::to_chars(text, limit, value, std::chars_format::general, digits).ptr;
    else
        end = std::to_chars(text, limit, value).ptr;
    *end = '\0';
    return static_cast<size_t>(end - text);
}

size_t ps_number_parse(const char *text, size_t length, double *value)
{
    std::from_chars_result result = std::from_chars(text, text + length, *value);
    return result.ec == std::errc() ? static_cast<size_t>(result.ptr - text) : 0;
}
