/* Named values in and out of a checkpoint. One function describes a structure for both directions:
 * each call stores its value when saving and overwrites it when loading. A name that an older file
 * lacks leaves the value as it was. The first failure is remembered and stops all later calls. */
#ifndef PS_BASE_ARCHIVE_H
#define PS_BASE_ARCHIVE_H

#include "base/array.h"

typedef struct PsArchive PsArchive;

bool ps_archive_is_loading(const PsArchive *archive);
PsStatus ps_archive_status(const PsArchive *archive);

/* Reports what a loader found wrong, or that it ran out of memory. */
void ps_archive_fail(PsArchive *archive, PsStatus status, const char *what);

/* Groups nest; the items of a list are groups of one name, in order. */
void ps_archive_begin(PsArchive *archive, const char *name);
void ps_archive_end(PsArchive *archive);

void ps_archive_doubles(PsArchive *archive, const char *name, double *values, size_t count);
void ps_archive_floats(PsArchive *archive, const char *name, float *values, size_t count);
void ps_archive_indices(PsArchive *archive, const char *name, uint32_t *values, size_t count);
void ps_archive_counter(PsArchive *archive, const char *name, uint64_t *value);
void ps_archive_flag(PsArchive *archive, const char *name, bool *value);
void ps_archive_bytes(PsArchive *archive, const char *name, void *bytes, size_t size);

/* Gives `count` when saving and the stored count when loading, which the file's size bounds. */
size_t ps_archive_count(PsArchive *archive, const char *name, size_t count);

#endif
