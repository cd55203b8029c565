#include "trajectory/write/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/platform.h"
#include "files/compressor.h"
#include "files/file_lock.h"

struct PsDestination {
    const char *path;
    PsLineSink direct; /* open if the path is no regular file */
    PsText partial_path;
    int partial;      /* locked for as long as it is open; -1 if it is not */
    off_t kept_size;  /* of this run's whole lines in it */
    off_t begun_size; /* of the pieces that follow those */
    bool failed;
};

static PsStatus fail_partial(PsDestination *destination, PsError *error)
{
    destination->failed = true;
    return ps_fail(error, PS_IO_ERROR, "cannot write %s: %s", destination->partial_path.items,
                   strerror(errno));
}

static PsStatus open_partial(PsDestination *destination, PsError *error)
{
    PS_TRY(ps_output_check(destination->path, error));
    ps_text_format(&destination->partial_path, "%s" PS_PARTIAL_SUFFIX, destination->path);
    PS_TRY(ps_text_status(&destination->partial_path));
    const char *path = destination->partial_path.items;
    int descriptor = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor < 0)
        return fail_partial(destination, error);
    if (!ps_lock_descriptor(descriptor, path)) {
        close(descriptor);
        return ps_fail(error, PS_IO_ERROR, "another run is writing %s", destination->path);
    }
    destination->partial = descriptor;
    return PS_OK;
}

PsStatus ps_destination_open(const char *path, PsDestination **destination, PsError *error)
{
    *destination = calloc(1, sizeof **destination);
    if (!*destination)
        return PS_NO_MEMORY;
    **destination = (PsDestination){.path = path, .partial = -1};
    PsStatus status = ps_output_is_direct(path)
                          ? ps_line_sink_open(path, &(*destination)->direct, error)
                          : open_partial(*destination, error);
    if (status != PS_OK) {
        ps_destination_close(*destination);
        *destination = NULL;
    }
    return status;
}

static off_t size_of(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_size : 0;
}

static PsStatus cut_back(PsDestination *destination, PsError *error)
{
    if (size_of(destination->partial_path.items) == destination->kept_size ||
        ftruncate(destination->partial, destination->kept_size) == 0)
        return PS_OK;
    return fail_partial(destination, error);
}

bool ps_destination_takes_pieces(const PsDestination *destination)
{
    return !destination->direct.is_document;
}

bool ps_destination_can_drop_pieces(const PsDestination *destination)
{
    return !destination->direct.file;
}

void ps_destination_drop_pieces(PsDestination *destination)
{
    if (destination->begun_size > 0 && destination->direct.file)
        destination->failed = true;
    else if (destination->begun_size > 0)
        cut_back(destination, NULL);
    destination->begun_size = 0;
}

static PsStatus check_health(const PsDestination *destination, PsError *error)
{
    return destination->failed ? ps_fail(error, PS_IO_ERROR, "cannot write %s", destination->path)
                               : PS_OK;
}

PsStatus ps_destination_write_piece(PsDestination *destination, const char *bytes, size_t size,
                                    PsError *error)
{
    PS_TRY(check_health(destination, error));
    if (!destination->direct.file && destination->kept_size + destination->begun_size == 0)
        PS_TRY(cut_back(destination, error));
    destination->begun_size += (off_t)size;
    if (destination->direct.file)
        return ps_output_write(destination->direct.file, bytes, size, error);
    if (ps_write_all(destination->partial, bytes, size))
        return PS_OK;
    PsStatus status = fail_partial(destination, error);
    ps_destination_drop_pieces(destination);
    return status;
}

static PsStatus append_to_partial(PsDestination *destination, PsLine line, PsError *error)
{
    PS_TRY(ps_destination_write_piece(destination, line.text, line.size, error));
    destination->kept_size += destination->begun_size;
    destination->begun_size = 0;
    return PS_OK;
}

PsStatus ps_destination_write(PsDestination *destination, PsLine line, PsError *error)
{
    PS_TRY(check_health(destination, error));
    if (!destination->direct.file)
        return append_to_partial(destination, line, error);
    destination->begun_size = 0;
    PsStatus status = ps_line_sink_write(&destination->direct, line, error);
    if (status == PS_OK)
        status = ps_output_flush(destination->direct.file, error);
    destination->failed = status != PS_OK;
    return status;
}

PsStatus ps_destination_sync(PsDestination *destination, PsError *error)
{
    if (destination->partial >= 0 && ps_sync_file(destination->partial) != 0)
        return fail_partial(destination, error);
    return PS_OK;
}

typedef struct Takeover {
    PsDestination *destination;
    off_t size;
} Takeover;

static PsStatus take_over_line(void *context, PsLine line, bool *done, PsError *error)
{
    Takeover *takeover = context;
    PS_TRY(append_to_partial(takeover->destination, line, error));
    *done = takeover->destination->kept_size >= takeover->size;
    return PS_OK;
}

PsStatus ps_destination_continue(PsDestination *destination, PsFrameMark mark,
                                 PsEarlierFrames *earlier, PsError *error)
{
    const char *path = destination->path, *partial = destination->partial_path.items;
    *earlier = (PsEarlierFrames){0};
    if (destination->direct.file)
        return PS_OK;
    PS_TRY(ps_earlier_frames_find(partial, mark, earlier, error));
    PsEarlierFinding in_partial = earlier->finding;
    if (in_partial == PS_EARLIER_FOUND) {
        destination->kept_size = (off_t)earlier->size;
        return cut_back(destination, error);
    }
    PS_TRY(ps_earlier_frames_find(path, mark, earlier, error));
    if (earlier->finding == PS_EARLIER_FOUND)
        return ps_lines_read(path, take_over_line, &(Takeover){destination, (off_t)earlier->size},
                             error);
    PS_TRY(ps_earlier_frames_refuse(partial, mark, in_partial, error));
    return ps_earlier_frames_refuse(path, mark, earlier->finding, error);
}

static PsStatus copy_line(void *sink, PsLine line, bool *done, PsError *error)
{
    (void)done;
    return ps_line_sink_write(sink, line, error);
}

static PsStatus publish(PsDestination *destination, PsError *error)
{
    const char *path = destination->path, *partial = destination->partial_path.items;
    bool is_plain = ps_codec_of_path(path) == PS_CODEC_NONE && !ps_path_has_format(path, ".json");
    /* Renaming fails when the path is a link into another file system. */
    if (is_plain && ps_output_replace(path, partial, NULL) == PS_OK)
        return PS_OK;
    PsLineSink sink;
    PS_TRY(ps_line_sink_open(path, &sink, error));
    PS_TRY(ps_output_close(sink.file, ps_lines_read(partial, copy_line, &sink, error), error));
    unlink(partial);
    return PS_OK;
}

PsStatus ps_destination_finish(PsDestination *destination, bool complete, PsError *error)
{
    PsOutputFile *direct = destination->direct.file;
    destination->direct.file = NULL;
    if (direct)
        return ps_output_commit(direct, error);
    if (!complete)
        return PS_OK;
    PS_TRY(publish(destination, error));
    close(destination->partial);
    destination->partial = -1;
    return PS_OK;
}

bool ps_destination_has_partial(const PsDestination *destination)
{
    return destination->partial >= 0 && destination->kept_size > 0;
}

void ps_destination_close(PsDestination *destination)
{
    if (!destination)
        return;
    if (destination->partial >= 0) {
        if (size_of(destination->partial_path.items) == 0)
            unlink(destination->partial_path.items);
        close(destination->partial);
    }
    ps_output_abandon(destination->direct.file);
    ps_text_free(&destination->partial_path);
    free(destination);
}
