/* Which blocks of J M^-1 J^T are not zero, and which body fills each.
 *
 * All rows on one body are coupled, so a body with n constraints would make a dense n x n block.
 * Such a hub is cut into equal pieces that share its constraints and are welded in a line by six
 * more rows each. The welded pieces answer any impulse as the whole body does, so the solution is
 * the same, and the cost is linear in n. */

#include "solver/direct/system.h"

enum { WELD_ROWS = 6, MOST_ROWS_ON_WHOLE_BODY = 72, ROWS_PER_PIECE = 12 };

/* A body, or a part of a hub, with a run of incidences. */
typedef struct Piece {
    uint32_t body, piece_count, begin, end;
} Piece;

typedef struct Pattern {
    PsIndexArray sizes;   /* by block of the matrix */
    PsIndexArray origins; /* by block of the matrix, welds aside: the input block */
    PsIndexArray body_ends;
    PS_ARRAY(PsIncidence) by_body;
    PS_ARRAY(Piece) pieces;
    PS_ARRAY(int) starts, neighbours;
} Pattern;

static PsStatus keep_rows(PsSystem *system, const PsSystemInput *input, Pattern *pattern)
{
    system->kept.count = 0;
    PS_TRY(ps_array_reserve(&system->kept, input->row_count));
    PS_TRY(ps_array_reset(&pattern->body_ends, input->body_count + 1));
    for (uint32_t b = 0; b < input->block_count; b++) {
        const PsRowBlock *block = &input->blocks[b];
        size_t before = system->kept.count;
        for (uint32_t i = 0; i < block->row_count; i++)
            if (input->diagonal[block->first_row + i] < INFINITY)
                system->kept.items[system->kept.count++] = i;
        if (system->kept.count == before)
            continue;
        PS_TRY(ps_array_push(&pattern->sizes, (uint32_t)(system->kept.count - before)));
        PS_TRY(ps_array_push(&pattern->origins, b));
        for (uint32_t k = 0; k < block->body_count; k++)
            pattern->body_ends.items[block->bodies[k] + 1]++;
    }
    return PS_OK;
}

static PsStatus sort_by_body(const PsSystemInput *input, Pattern *pattern)
{
    uint32_t *ends = pattern->body_ends.items;
    for (size_t body = 0; body < input->body_count; body++)
        ends[body + 1] += ends[body];
    PS_TRY(ps_array_reset(&pattern->by_body, ends[input->body_count]));
    for (uint32_t b = 0, first_kept = 0; b < pattern->origins.count; b++) {
        const PsRowBlock *block = &input->blocks[pattern->origins.items[b]];
        uint32_t size = pattern->sizes.items[b];
        for (uint32_t k = 0; k < block->body_count; k++)
            pattern->by_body.items[ends[block->bodies[k]]++] =
                (PsIncidence){b, block->first_jacobian + k, block->body_count, first_kept, size, 0};
        first_kept += size;
    }
    return PS_OK;
}

/* Ends the open piece, and welds the next one to it. */
static PsStatus cut(PsSystem *system, Pattern *pattern, Piece *piece)
{
    PsIncidence weld = {.block = (uint32_t)pattern->sizes.count, .row_count = WELD_ROWS, .sign = 1};
    PS_TRY(ps_array_push(&pattern->sizes, WELD_ROWS));
    PS_TRY(ps_array_push(&system->incidences, weld));
    piece->end = (uint32_t)system->incidences.count;
    PS_TRY(ps_array_push(&pattern->pieces, *piece));
    piece->begin = piece->end;
    weld.sign = -1;
    return ps_array_push(&system->incidences, weld);
}

static PsStatus add_pieces(PsSystem *system, Pattern *pattern, uint32_t body)
{
    uint32_t begin = body ? pattern->body_ends.items[body - 1] : 0;
    uint32_t end = pattern->body_ends.items[body], row_count = 0, rows_on_piece = 0;
    for (uint32_t k = begin; k < end; k++)
        row_count += pattern->by_body.items[k].row_count;
    size_t first_piece = pattern->pieces.count;
    Piece piece = {.body = body, .begin = (uint32_t)system->incidences.count};
    for (uint32_t k = begin; k < end; k++) {
        if (row_count > MOST_ROWS_ON_WHOLE_BODY && rows_on_piece >= ROWS_PER_PIECE) {
            PS_TRY(cut(system, pattern, &piece));
            rows_on_piece = 0;
        }
        PS_TRY(ps_array_push(&system->incidences, pattern->by_body.items[k]));
        rows_on_piece += pattern->by_body.items[k].row_count;
    }
    piece.end = (uint32_t)system->incidences.count;
    PS_TRY(ps_array_push(&pattern->pieces, piece));
    for (size_t k = first_piece; k < pattern->pieces.count; k++)
        pattern->pieces.items[k].piece_count = (uint32_t)(pattern->pieces.count - first_piece);
    return PS_OK;
}

static PsStatus find_neighbours(const PsSystem *system, Pattern *pattern)
{
    size_t count = pattern->sizes.count;
    PS_TRY(ps_array_reset(&pattern->starts, count + 2));
    /* Shifted by one, so that filling leaves each entry at the start of the next block. */
    int *cursors = &pattern->starts.items[1];
    const PsIncidence *incidences = system->incidences.items;
    for (size_t p = 0; p < pattern->pieces.count; p++) {
        Piece piece = pattern->pieces.items[p];
        for (uint32_t a = piece.begin; a < piece.end; a++)
            cursors[incidences[a].block + 1] += (int)(piece.end - piece.begin - 1);
    }
    for (size_t b = 0; b < count; b++)
        cursors[b + 1] += cursors[b];
    PS_TRY(ps_array_reset(&pattern->neighbours, cursors[count]));
    for (size_t p = 0; p < pattern->pieces.count; p++) {
        Piece piece = pattern->pieces.items[p];
        for (uint32_t a = piece.begin; a < piece.end; a++)
            for (uint32_t b = piece.begin; b < piece.end; b++)
                if (a != b)
                    pattern->neighbours.items[cursors[incidences[a].block]++] =
                        (int)incidences[b].block;
    }
    return PS_OK;
}

static PsStatus list_couplings(PsSystem *system, Piece piece)
{
    const uint32_t *first_rows = system->factor.first_rows.items;
    for (uint32_t a = piece.begin; a < piece.end; a++)
        for (uint32_t b = piece.begin; b < piece.end; b++) {
            uint32_t rows = system->incidences.items[a].block;
            uint32_t columns = system->incidences.items[b].block;
            if (first_rows[rows] < first_rows[columns])
                continue;
            PsBlockPlace place = ps_cholesky_place(&system->factor, rows, columns);
            PS_TRY(ps_array_push(&system->couplings,
                                 (PsCoupling){a, b, piece.body, piece.piece_count, place}));
        }
    return PS_OK;
}

static PsStatus list_sources(PsSystem *system, const PsSystemInput *input, const Pattern *pattern)
{
    PS_TRY(ps_array_resize(&system->vector, 2 * (size_t)system->factor.row_count));
    PS_TRY(ps_array_resize(&system->sources, system->factor.row_count));
    const uint32_t *kept = system->kept.items;
    for (size_t b = 0; b < pattern->sizes.count; b++) {
        uint32_t *sources = &system->sources.items[system->factor.first_rows.items[b]];
        for (uint32_t i = 0; i < pattern->sizes.items[b]; i++)
            sources[i] = b < pattern->origins.count
                             ? input->blocks[pattern->origins.items[b]].first_row + *kept++
                             : PS_NONE;
    }
    return PS_OK;
}

static PsStatus analyze(PsSystem *system, const PsSystemInput *input, Pattern *pattern)
{
    PS_TRY(keep_rows(system, input, pattern));
    PS_TRY(sort_by_body(input, pattern));
    system->incidences.count = system->couplings.count = 0;
    for (uint32_t body = 0; body < input->body_count; body++)
        PS_TRY(add_pieces(system, pattern, body));
    PS_TRY(find_neighbours(system, pattern));
    PsBlockGraph graph = {(uint32_t)pattern->sizes.count, pattern->sizes.items,
                          pattern->starts.items, pattern->neighbours.items};
    PS_TRY(ps_cholesky_analyze(&system->factor, &graph));
    for (size_t p = 0; p < pattern->pieces.count; p++)
        PS_TRY(list_couplings(system, pattern->pieces.items[p]));
    return list_sources(system, input, pattern);
}

PsStatus ps_system_analyze(PsSystem *system, const PsSystemInput *input)
{
    Pattern pattern = {0};
    PsStatus status = analyze(system, input, &pattern);
    ps_array_free(&pattern.sizes);
    ps_array_free(&pattern.origins);
    ps_array_free(&pattern.body_ends);
    ps_array_free(&pattern.by_body);
    ps_array_free(&pattern.pieces);
    ps_array_free(&pattern.starts);
    ps_array_free(&pattern.neighbours);
    return status;
}
