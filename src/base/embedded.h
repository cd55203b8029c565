/* A file compiled into the program by tools/embed. A table of them ends with a null name. */
#ifndef PS_BASE_EMBEDDED_H
#define PS_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct PsEmbeddedFile {
    const char *name; /* without its folder */
    const char *text; /* terminated */
    size_t size;
} PsEmbeddedFile;

#endif
