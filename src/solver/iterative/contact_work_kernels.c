/* The rarer parts of the work of packed contacts: bounces, and what drives them. */
#include "solver/iterative/contact_work.h"

static PsLaneMotion gather_velocities(const void *const velocities[PS_LANE_COUNT])
{
    PsQuad linear[PS_LANE_COUNT], angular[PS_LANE_COUNT];
    for (int lane = 0; lane < PS_LANE_COUNT; lane++) {
        const PsVelocity *velocity = velocities[lane];
        linear[lane] = ps_quad(velocity->linear);
        angular[lane] = ps_quad(velocity->angular);
    }
    return (PsLaneMotion){ps_lanes_from_quads(linear), ps_lanes_from_quads(angular)};
}

/* A bounce has changed the speeds that the last phase left, and has booked its own work. */
static void follow_bounces(const PsBatchRun *run)
{
    const PsBody *bodies = ((const PsSweep *)run->context)->problem->bodies->states.items;
    PsContactBatch *batch = run->data;
    const void *velocities[2][PS_LANE_COUNT];
    PsMask bounced = {0};
    for (int side = 0; side < 2; side++)
        for (int lane = 0; lane < PS_LANE_COUNT; lane++) {
            const PsBody *body = &bodies[ps_body_at(batch->bodies[side].read[lane])];
            bool is_dynamic = body->type == PS_DYNAMIC;
            velocities[side][lane] = is_dynamic ? &body->start : &body->velocity;
            bounced[lane] |= is_dynamic && body->displaced ? -1 : 0;
        }
    if (!ps_mask_any(bounced))
        return;
    PsContactEnds ends = {{gather_velocities(velocities[0]), gather_velocities(velocities[1])},
                          .turn = true};
    ps_restart_speeds(batch, &ends, bounced, true);
}

/* What the impulses do against the motion that is given from outside. */
static void add_driven_work(const PsBatchRun *run)
{
    static const PsVelocity still;
    const PsProblem *problem = ((const PsSweep *)run->context)->problem;
    PsContactBatch *batch = run->data;
    if (!batch->is_driven)
        return;
    PsContactEnds ends = {.turn = true};
    for (int side = 0; side < 2; side++) {
        const void *velocities[PS_LANE_COUNT];
        for (int lane = 0; lane < PS_LANE_COUNT; lane++) {
            uint32_t body = ps_body_at(batch->bodies[side].read[lane]);
            bool drives = problem->bodies->states.items[body].type == PS_KINEMATIC;
            velocities[lane] = drives ? &problem->book->driving.items[body] : &still;
        }
        ends.sides[side] = gather_velocities(velocities);
    }
    PsContactRows speeds = ps_contact_speeds(batch, batch->point_count, &ends);
    PsLanes work = -ps_lanes3_dot(ps_angular_impulse(batch), speeds.turning);
    for (int k = 0; k < batch->point_count; k++)
        work -= batch->points[k].impulse * speeds.points[k];
    const PsLanes *conveyor_speeds = ps_conveyor_speeds(batch);
    for (int t = 0; t < 2; t++)
        work += batch->sliding_impulses[t] * (conveyor_speeds[t] - speeds.sliding[t]);
    batch->supplied += work;
}

const PsContactWorkKernels PS_KERNEL(ps_contact_work) = {follow_bounces, add_driven_work};
