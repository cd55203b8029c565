/* Numbers to and from text: exact, and the same in every locale. */
#ifndef PS_BASE_NUMBER_TEXT_H
#define PS_BASE_NUMBER_TEXT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    PS_NUMBER_TEXT_SIZE = 32,
    PS_EXACT_DIGITS = 17, /* enough for any double; asking for as many is asking for 0 */
};

/* Writes terminated text and gives its length. With `digits` 0 it is the shortest text that reads
 * back exactly; otherwise it has at most that many significant digits. Negative zero is "0". */
size_t ps_number_format(char text[PS_NUMBER_TEXT_SIZE], double value, int digits);

/* Reads a number from the start of `text`; gives the bytes used, or 0 if there is none in range. */
size_t ps_number_parse(const char *text, size_t length, double *value);

#ifdef __cplusplus
}
#endif

#endif
