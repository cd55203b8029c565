#ifndef PS_BASE_UTF8_H
#define PS_BASE_UTF8_H

#include <stddef.h>

/* The bytes of the character that starts the terminated `text`, or 0 if they are not UTF-8. */
static inline size_t ps_utf8_character_size(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    size_t size = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    unsigned code = bytes[0] & 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    unsigned least = size == 4 ? 0x10000 : size == 3 ? 0x800 : 0x80;
    return code < least || code > 0x10ffff || code >> 11 == 0xd800 >> 11 ? 0 : size;
}

/* How many of the first bytes stand for themselves in a JSON string. */
static inline size_t ps_json_plain_length(const char *text)
{
    size_t length = 0;
    while ((unsigned char)text[length] >= ' ' && text[length] != '"' && text[length] != '\\')
        length++;
    return length;
}

#endif
