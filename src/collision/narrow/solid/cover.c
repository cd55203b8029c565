#include "collision/narrow/solid/cover.h"

#include "collision/narrow/solid/tolerances.h"

/* Whether a step along the surface changes the height by more than rounding and a slight tilt. */
static bool is_a_climb(double height, PsVec3 step, double resolution)
{
    height -= resolution;
    return height > 0 &&
           height * height > PS_PIECE_LEVEL * PS_PIECE_LEVEL * ps_length_squared(step);
}

PsSummit ps_summit_of(const PsSolid *solid, const PsConvex *part, PsVec3 outward)
{
    const PsHull *hull = part->hull;
    outward = ps_convex_local_direction(part, outward);
    uint32_t top = ps_hull_support(hull, outward);
    PsVec3 peak = hull->surface.vertices[top], sum = {0};
    int count = 1;
    for (uint32_t i = hull->first_edge[top]; i < hull->first_edge[top + 1]; i++) {
        PsVec3 step = ps_subtract(hull->surface.vertices[hull->edges[i].to], peak);
        if (is_a_climb(-ps_dot(step, outward), step, solid->resolution))
            continue;
        sum = ps_add(sum, step);
        count++;
    }
    return (PsSummit){solid,   &solid->pieces[part->index],
                      outward, ps_add_scaled(peak, sum, 1.0 / count),
                      top,     count > 2};
}

/* Whether the point is on a cut of the neighbour's, and the summit lies in that cut. A face or an
 * edge that only ends there is true surface. */
static bool lies_along(const PsSummit *summit, const PsPiece *neighbour, PsVec3 point)
{
    double rounding = PS_SOLID_PROBE * summit->solid->resolution;
    for (uint32_t i = 0; i < neighbour->cut_count; i++) {
        double height = ps_height_over(&neighbour->cuts[i], point);
        if (height > rounding ||
            (height >= -rounding && ps_height_over(&neighbour->cuts[i], summit->inner) > rounding))
            return false;
    }
    return true;
}

static bool is_held(const PsSummit *summit, PsNeighbour neighbour, PsVec3 point)
{
    const PsSolid *solid = summit->solid;
    const PsPiece *piece = summit->piece;
    return (neighbour.sealed_cut != PS_NONE &&
            ps_height_over(&piece->cuts[neighbour.sealed_cut], point) >=
                -PS_SOLID_PROBE * solid->resolution) ||
           ps_piece_holds(solid, &solid->pieces[neighbour.piece], point, piece->excess);
}

PsCover ps_cover_at(const PsSummit *summit, PsVec3 point)
{
    const PsSolid *solid = summit->solid;
    const PsPiece *piece = summit->piece;
    for (uint32_t i = 0; i < piece->neighbour_count; i++) {
        const PsPiece *neighbour = &solid->pieces[piece->neighbours[i].piece];
        if (!lies_along(summit, neighbour, point) || !is_held(summit, piece->neighbours[i], point))
            continue;
        uint32_t top = ps_hull_support(neighbour->hull, summit->outward);
        PsVec3 step = ps_subtract(neighbour->hull->surface.vertices[top], point);
        double height = ps_dot(step, summit->outward);
        if (is_a_climb(height, step, 2 * solid->resolution))
            return (PsCover){piece->neighbours[i].piece, height / ps_length(step)};
    }
    return (PsCover){PS_NONE, 0};
}

bool ps_step_off_seam(const PsGeometry *const shapes[2], PsConvex parts[2],
                      const PsNearest *nearest)
{
    for (int side = 0; side < 2; side++) {
        if (!shapes[side]->solid)
            continue;
        PsSummit summit = ps_summit_of(shapes[side]->solid, &parts[side],
                                       side ? ps_negate(nearest->normal) : nearest->normal);
        PsVec3 point = ps_add_scaled(nearest->position, nearest->normal, side * nearest->distance);
        uint32_t piece = ps_cover_at(&summit, ps_in_solid_frame(&parts[side], point)).piece;
        if (piece == PS_NONE)
            continue;
        parts[side].index = piece;
        parts[side].hull = summit.solid->pieces[piece].hull;
        return true;
    }
    return false;
}
