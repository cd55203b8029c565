/* What pins and stitches let a rope or cloth pass through, where a contact would only fight them.
 */
#include "world/deformables/parts.h"
#include "world/tolerances.h"

/* Whether a ball at this point is deeper than `depth` in one of the body's solid shapes. */
static bool is_sunk(const PsWorld *world, uint32_t body, PsVec3 point, double radius, double depth)
{
    const PsBodyDef *def = world->state.bodies.records.items[body].def;
    PsGeometry sphere = {.type = PS_SPHERE, .radius = radius};
    PsPlacedShape ball = {&sphere, {point, ps_quat_identity()}};
    for (size_t i = 0; i < def->shape_count; i++) {
        const PsShapeDef *shape = &def->shapes[i];
        PsPlacedShape placed = {
            &shape->geometry,
            ps_pose_compose(ps_bodies_frame(&world->state.bodies, body), shape->pose)};
        PsSeparation separation;
        if (ps_shape_meets_others(shape) && !shape->sensor &&
            ps_separation(&placed, &ball, -depth, &separation))
            return true;
    }
    return false;
}

PsStatus ps_pin_find_passing(PsWorld *world, PsTie *pin)
{
    PsSoftBody *soft = &ps_deformable_at(world, pin->between[1])->soft;
    uint32_t body = pin->particles.items[0];
    if (world->state.bodies.records.items[body].def->shape_count == 0)
        return PS_OK;
    PS_TRY(ps_fabric_need_adjacency(&soft->fabric));
    PS_TRY(ps_array_reset(&world->state.deformables->marks, soft->particles.count));
    bool *seen = world->state.deformables->marks.items;
    seen[pin->particles.items[1]] = true;
    PS_TRY(ps_array_push(&pin->passing, pin->particles.items[1]));
    for (size_t i = 0; i < pin->passing.count; i++) {
        uint32_t particle = pin->passing.items[i];
        PS_EACH_EDGE_AT (edge, &soft->fabric, particle) {
            uint32_t next = ps_edge_other_end(&soft->fabric.edges.items[edge], particle);
            if (!seen[next] && is_sunk(world, body, soft->particles.items[next].position,
                                       soft->def.radius, soft->def.radius / 2))
                PS_TRY(ps_array_push(&pin->passing, next));
            seen[next] = true;
        }
    }
    return PS_OK;
}

PsStatus ps_pins_pass_copy(PsWorld *world, const PsDeformable *item, uint32_t original,
                           uint32_t copy)
{
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        PsTie *tie = ps_tie_at(world, i);
        for (size_t k = tie->between[1] == item->soft.index ? tie->passing.count : 0; k-- > 0;)
            if (tie->passing.items[k] == original)
                PS_TRY(ps_array_push(&tie->passing, copy));
    }
    return PS_OK;
}

/* A particle that is held still inside a static shape passes through that too. */
static PsStatus add_passages(const PsWorld *world, PsSoftBody *soft, const PsTie *pin)
{
    const PsBodies *bodies = &world->state.bodies;
    uint32_t holder = pin->particles.items[0], particle = pin->particles.items[1];
    for (size_t i = 0; i < pin->passing.count; i++)
        PS_TRY(ps_array_push(&soft->passages, (PsPassage){holder, pin->passing.items[i]}));
    if (bodies->states.items[holder].type != PS_STATIC)
        return PS_OK;
    PsVec3 point = ps_to_world(ps_bodies_frame(bodies, holder), pin->anchor);
    for (uint32_t body = 0; body < bodies->states.count; body++)
        if (body != holder && bodies->states.items[body].alive &&
            bodies->states.items[body].type == PS_STATIC &&
            is_sunk(world, body, point, soft->def.radius, PS_PINNED_OVERLAP * soft->def.radius))
            PS_TRY(ps_array_push(&soft->passages, (PsPassage){body, particle}));
    return PS_OK;
}

static PsStatus list_ties(PsWorld *world, PsDeformable *item, PsIndexArray *tied)
{
    for (uint32_t i = 0; i < world->state.deformables->ties.count; i++) {
        const PsTie *tie = ps_tie_at(world, i);
        for (size_t side = 0; tie->kind != PS_ITEM_NONE && side < 2; side++) {
            if (tie->between[side] != item->soft.index)
                continue;
            for (size_t k = side; k < tie->particles.count; k += 2)
                PS_TRY(ps_array_push(tied, tie->particles.items[k]));
            PS_TRY(tie->kind == PS_ITEM_PIN ? add_passages(world, &item->soft, tie)
                                            : ps_array_push(&item->mates, tie->between[!side]));
        }
    }
    return ps_soft_body_measure_ties(&item->soft, tied);
}

PsStatus ps_deformable_follow_ties(PsWorld *world, PsDeformable *item)
{
    PsIndexArray tied = {0};
    item->soft.passages.count = item->mates.count = 0;
    PsStatus status = list_ties(world, item, &tied);
    ps_array_free(&tied);
    return status;
}
