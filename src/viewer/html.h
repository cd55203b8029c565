/* Writes the page itself: the markup, scripts and styles of page/, and blocks of data. */
#ifndef PS_VIEWER_HTML_H
#define PS_VIEWER_HTML_H

#include "base/text.h"

/* Data goes in as base64, so that nothing in it can be read as markup. */
typedef struct PsPageBlock {
    const char *id;
    const PsText *content; /* a gzip stream */
} PsPageBlock;

PsStatus ps_html_write(const char *output, const PsPageBlock *blocks, size_t count, PsError *error);

#endif
