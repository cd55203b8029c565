#include "trajectory/write/writer.h"

#include "trajectory/write/describe.h"
#include "trajectory/write/destination.h"
#include "trajectory/write/frame.h"
#include "world/deformables/deformables.h"

/* A frame takes a third as much memory as a cloth itself, and a twentieth as much as bodies. So
 * with more particles than this, which fill two pieces, it is not held whole even for a pipe. */
enum { MOST_PARTICLES_HELD = 4096 };

struct PsTrajectoryWriter {
    PsDestination *destination;
    PsFrameSource source;
    PsText events; /* since the last written frame, as the items of a list */

    PsText line;      /* the last piece of the line being written */
    PsFrameMark mark; /* the last written frame; its sums are right only if `keeps_sums` */
    bool keeps_sums;
    uint32_t line_checksum;

    /* A checkpoint's own frame, if it was not due. The resumed run may end on it, and the solvers'
     * reports of that frame are not otherwise kept. */
    PsText held_line;
};

PsStatus ps_writer_open(const char *path, const PsScene *scene, PsTrajectoryWriter **writer,
                        PsError *error)
{
    *writer = calloc(1, sizeof **writer);
    if (!*writer)
        return PS_NO_MEMORY;
    (*writer)->source = ps_frame_source(scene);
    (*writer)->mark.every = (uint64_t)scene->output.every;
    PsStatus status = ps_destination_open(path, &(*writer)->destination, error);
    if (status != PS_OK) {
        ps_writer_close(*writer);
        *writer = NULL;
    }
    return status;
}

void ps_writer_close(PsTrajectoryWriter *writer)
{
    if (!writer)
        return;
    ps_destination_close(writer->destination);
    ps_frame_source_free(&writer->source);
    ps_text_free(&writer->events);
    ps_text_free(&writer->line);
    ps_text_free(&writer->held_line);
    free(writer);
}

static PsLine line_of(const PsText *text)
{
    return (PsLine){text->items, text->count};
}

static PsJsonOut stream_into(const PsTrajectoryWriter *writer, PsText *text)
{
    return (PsJsonOut){.text = text, .digits = writer->source.scene->output.digits};
}

static PsStatus end_line(PsJsonOut *out, const PsWorld *world, PsError *error)
{
    ps_text_append(out->text, "\n");
    ps_out_settle(out);
    PS_TRY(ps_text_status(out->text));
    if (out->culprit)
        return ps_fail(error, PS_DIVERGED,
                       "the simulation diverged in frame %llu: a value of '%s' is not finite; look "
                       "for extreme numbers in the scene, or try more solver.substeps",
                       (unsigned long long)ps_world_frame(world), out->culprit);
    return PS_OK;
}

void ps_writer_expect_checkpoints(PsTrajectoryWriter *writer)
{
    writer->keeps_sums = true;
}

static void sum_piece(PsTrajectoryWriter *writer, PsLine piece)
{
    if (writer->keeps_sums)
        writer->line_checksum = ps_line_checksum(writer->line_checksum, piece);
}

typedef struct Spilling {
    PsTrajectoryWriter *writer;
    PsStatus status;
    PsError *error;
} Spilling;

static bool write_piece(void *context, const char *bytes, size_t size)
{
    Spilling *spilling = context;
    sum_piece(spilling->writer, (PsLine){bytes, size});
    spilling->status =
        ps_destination_write_piece(spilling->writer->destination, bytes, size, spilling->error);
    return spilling->status == PS_OK;
}

typedef void Composer(PsJsonOut *out, PsTrajectoryWriter *writer, const PsWorld *world);

static bool discard_piece(void *context, const char *bytes, size_t size)
{
    (void)context, (void)bytes, (void)size;
    return true;
}

/* Fails as writing the line would, if it has a number that is not finite. */
static PsStatus try_line(PsTrajectoryWriter *writer, Composer *compose, const PsWorld *world,
                         PsError *error)
{
    PsJsonOut out = {.text = &writer->line, .spill = {discard_piece, NULL}, .is_trial = true};
    ps_text_clear(&writer->line);
    compose(&out, writer, world);
    return end_line(&out, world, error);
}

static bool is_too_large_to_hold(const PsWorld *world)
{
    size_t particles = 0;
    for (uint32_t i = 0; i < ps_world_deformable_count(world); i++)
        if (ps_world_deformable(world, i))
            particles += ps_world_deformable(world, i)->soft.particles.count;
    return particles > MOST_PARTICLES_HELD;
}

static PsStatus write_line(PsTrajectoryWriter *writer, Composer *compose, const PsWorld *world,
                           PsError *error)
{
    bool in_pieces = ps_destination_can_drop_pieces(writer->destination);
    if (!in_pieces && ps_destination_takes_pieces(writer->destination) &&
        is_too_large_to_hold(world)) {
        PS_TRY(try_line(writer, compose, world, error));
        in_pieces = true;
    }
    Spilling spilling = {writer, PS_OK, error};
    PsJsonOut out = stream_into(writer, &writer->line);
    if (in_pieces)
        out.spill = (PsSpill){write_piece, &spilling};
    ps_text_clear(&writer->line);
    writer->line_checksum = 0;
    compose(&out, writer, world);
    PsStatus status = spilling.status == PS_OK ? end_line(&out, world, error) : spilling.status;
    if (status != PS_OK) {
        ps_destination_drop_pieces(writer->destination);
        return status;
    }
    sum_piece(writer, line_of(&writer->line));
    writer->mark.file_sum = ps_sum_add_line(writer->mark.file_sum, writer->line_checksum);
    return ps_destination_write(writer->destination, line_of(&writer->line), error);
}

static void compose_header(PsJsonOut *out, PsTrajectoryWriter *writer, const PsWorld *world)
{
    ps_out_scene(out, writer->source.scene, world);
}

PsStatus ps_writer_header(PsTrajectoryWriter *writer, const PsWorld *world, PsError *error)
{
    PsStatus status = write_line(writer, compose_header, world, error);
    if (writer->mark.run_sum == 0) /* or else the run's first file has the header that counts */
        writer->mark.run_sum = writer->mark.file_sum;
    ps_text_free(&writer->line);
    return status;
}

PsStatus ps_writer_continue(PsTrajectoryWriter *writer, const PsWarningSink *warnings,
                            bool *continued, PsError *error)
{
    PsFrameMark *mark = &writer->mark;
    PsEarlierFrames earlier;
    PS_TRY(ps_destination_continue(writer->destination, *mark, &earlier, error));
    *continued = earlier.finding == PS_EARLIER_FOUND;
    if (*continued && mark->file_sum == 0)
        ps_warn(warnings, PS_WARN_INCOMPLETE,
                "the checkpoint is from an earlier physsim, and has no checksum of the frames "
                "before frame %llu; they are well formed, but a changed number would go unseen",
                (unsigned long long)mark->frame);
    mark->file_sum = *continued ? earlier.sum : 0;
    return PS_OK;
}

PsStatus ps_writer_note_events(PsTrajectoryWriter *writer, const PsWorld *world)
{
    if (ps_world_event_count(world) == 0)
        return PS_OK;
    PsJsonOut out = stream_into(writer, &writer->events);
    ps_frame_events(&out, world);
    ps_out_settle(&out);
    return ps_text_status(&writer->events);
}

static void compose_frame(PsJsonOut *out, PsTrajectoryWriter *writer, const PsWorld *world)
{
    writer->source.world = world;
    ps_out_open_object(out, NULL);
    ps_frame_fields(out, &writer->source);
    if (writer->events.count > 0) {
        ps_out_open_list(out, "events");
        ps_text_append_bytes(out->text, writer->events.items, writer->events.count);
        ps_out_close_list(out);
    }
    ps_out_close_object(out);
}

static PsStatus write_frame(PsTrajectoryWriter *writer, const PsWorld *world, PsError *error)
{
    PS_TRY(write_line(writer, compose_frame, world, error));
    ps_text_clear(&writer->events);
    writer->mark.frame = ps_world_frame(world);
    writer->mark.checksum = writer->line_checksum;
    writer->mark.run_sum = ps_sum_add_line(writer->mark.run_sum, writer->line_checksum);
    return PS_OK;
}

PsStatus ps_writer_frame(PsTrajectoryWriter *writer, const PsWorld *world, PsError *error)
{
    uint64_t every = (uint64_t)writer->source.scene->output.every;
    ps_text_clear(&writer->held_line);
    if (ps_world_frame(world) > 0 && (every == 0 || ps_world_frame(world) % every != 0))
        return PS_OK;
    return write_frame(writer, world, error);
}

static PsStatus hold_frame(PsTrajectoryWriter *writer, const PsWorld *world, PsError *error)
{
    if (writer->mark.frame == ps_world_frame(world) || writer->held_line.count > 0)
        return PS_OK;
    PsJsonOut out = stream_into(writer, &writer->held_line);
    compose_frame(&out, writer, world);
    return end_line(&out, world, error);
}

PsStatus ps_writer_last_frame(PsTrajectoryWriter *writer, const PsWorld *world, PsError *error)
{
    if (writer->held_line.count > 0)
        return ps_destination_write(writer->destination, line_of(&writer->held_line), error);
    return writer->mark.frame == ps_world_frame(world) ? PS_OK : write_frame(writer, world, error);
}

PsStatus ps_writer_end(PsTrajectoryWriter *writer, const char *end, bool complete, PsError *error)
{
    ps_text_clear(&writer->line);
    ps_text_format(&writer->line, "{\"end\":%s}\n", end);
    PS_TRY(ps_text_status(&writer->line));
    PS_TRY(ps_destination_write(writer->destination, line_of(&writer->line), error));
    return ps_destination_finish(writer->destination, complete, error);
}

PsStatus ps_writer_prepare_checkpoint(PsTrajectoryWriter *writer, const PsWorld *world,
                                      PsError *error)
{
    PS_TRY(hold_frame(writer, world, error));
    return ps_destination_sync(writer->destination, error);
}

void ps_writer_archive(PsTrajectoryWriter *writer, PsArchive *archive)
{
    ps_archive_counter(archive, "written_frame", &writer->mark.frame);
    ps_archive_indices(archive, "written_checksum", &writer->mark.checksum, 1);
    ps_archive_counter(archive, "file_sum", &writer->mark.file_sum);
    ps_archive_counter(archive, "run_sum", &writer->mark.run_sum);
    ps_archive_long_text(archive, "events", &writer->events);
    ps_archive_long_text(archive, "held_line", &writer->held_line);
    PsLine held = line_of(&writer->held_line);
    ps_archive_require(archive, held.size == 0 || held.text[held.size - 1] == '\n', "held_line");
}

bool ps_writer_has_partial(const PsTrajectoryWriter *writer)
{
    return ps_destination_has_partial(writer->destination);
}

void ps_writer_show_network(PsTrajectoryWriter *writer, const PsNetworkView *view)
{
    writer->source.network = view;
}
