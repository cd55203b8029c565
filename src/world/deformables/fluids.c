/* Air and water on a rope or cloth: its own `aerodynamics`, and the drag and buoyancy forces that
 * name it. The latter two are shared by the particles' masses. */
#include <string.h>

#include "deformable/aerodynamics.h"
#include "deformable/water.h"
#include "world/deformables/parts.h"
#include "world/forces/force_set.h"

typedef struct Job {
    PsWorld *world;
    PsSoftBody *soft;
    double time;
    bool loads;
    double checksum;
    PsError *error;
} Job;

static void note(Job *job, double value)
{
    job->checksum = job->checksum / 3 + value;
}

static PsStatus make_room(const Job *job)
{
    PsSoftBody *soft = job->soft;
    return soft->fluid.count > 0 ? PS_OK : ps_array_reset(&soft->fluid, soft->particles.count);
}

static PsStatus load_air(Job *job)
{
    PsWorld *world = job->world;
    PsLiveScope scope = {job->time, world->stepper.problem.step, PS_NONE};
    PsVec3 wind;
    for (int k = 0; k < 3; k++) {
        PsLive part = job->soft->def.aerodynamics.wind.at[k];
        PS_TRY(ps_live_evaluate(&world->host.live, ps_live_is_set(part) ? part : ps_constant(0),
                                &scope, &wind.at[k], job->error));
        note(job, wind.at[k]);
        if (isfinite(wind.at[k]))
            continue;
        ps_deformable_fail(&job->soft->def, job->error, "at t = %.6g s its wind is not finite",
                           job->time);
        return ps_live_refuse(&world->host.live, part, job->error);
    }
    if (!job->loads)
        return PS_OK;
    PS_TRY(make_room(job));
    ps_aerodynamics_load(job->soft, wind, scope.step);
    double power = 0;
    for (size_t i = 0; i < job->soft->fluid.count; i++)
        power += ps_dot(job->soft->fluid.items[i].force, wind);
    ps_deformables_supply(world, power * scope.step);
    return PS_OK;
}

static void add_load(PsSoftBody *soft, size_t particle, PsVec3 force, double slope, PsVec3 *total)
{
    PsFluidLoad *load = &soft->fluid.items[particle];
    load->force = ps_add(load->force, force);
    load->drag += slope;
    *total = ps_add(*total, force);
}

/* `numbers` are linear, quadratic and the wind. */
static void load_drag(PsSoftBody *soft, const double numbers[5], PsVec3 *total)
{
    PsVec3 wind = ps_vec3(numbers[2], numbers[3], numbers[4]);
    for (size_t i = 0; i < soft->particles.count; i++) {
        const PsParticleState *state = &soft->particles.items[i];
        PsVec3 flow = ps_subtract(wind, state->velocity);
        double share = state->mass / soft->def.mass, more = numbers[1] * ps_length(flow);
        add_load(soft, i, ps_scale(flow, share * (numbers[0] + more)),
                 share * ps_max(numbers[0] + 2 * more, 0), total);
    }
}

static PsVec3 area_of(const PsVec3 corners[3])
{
    return ps_scale(
        ps_cross(ps_subtract(corners[1], corners[0]), ps_subtract(corners[2], corners[0])), 0.5);
}

/* m^3 of the rope or sheet itself, which is as thick as it collides. */
static double own_volume(const PsDeformable *item)
{
    const PsSoftBody *soft = &item->soft;
    double radius = soft->def.radius, area = 0;
    if (soft->def.type == PS_ROPE)
        return PS_PI * radius * radius * item->laid_length * soft->scale.end;
    for (size_t i = 0; i < soft->fabric.triangles.count; i++) {
        const PsTriangle *triangle = &soft->fabric.triangles.items[i];
        PsVec3 corners[3] = {0};
        for (int k = 0; ps_triangle_exists(triangle) && k < 3; k++)
            corners[k] = soft->fabric.particles.items[triangle->corners[k]].rest;
        area += ps_length(area_of(corners));
    }
    return 2 * radius * area;
}

/* The water that a skin of gas displaces drags it as it would a body. Its pressure is left to the
 * small steps: held for a whole substep, it would lag a light skin and pump its bobbing up. */
static PsStatus load_skin(const Job *job, const double numbers[3], PsVec3 *total)
{
    PsSoftBody *soft = job->soft;
    const PsWorldSettings *settings = &job->world->state.settings;
    PsVec3 up = ps_up_vector(settings->up);
    PsSkinWater water = {up, numbers[0], -numbers[1] * ps_dot(up, settings->gravity), 0};
    PsImmersion immersion = ps_water_immersion(soft, &water);
    water.start_energy = immersion.energy;
    double volume = ps_max(immersion.volume, 0);
    *total = ps_add_scaled(*total, up, water.weight * volume);
    load_drag(soft, (double[5]){numbers[2] * numbers[1] * volume}, total);
    return ps_array_push(&soft->waters, water);
}

/* The share of a section that is under water, and its rise with `depth`, which is that of the
 * middle over the radius. A rope's section is a circle. */
typedef struct Wetting {
    double share, slope;
} Wetting;

static Wetting wetting(const PsSoftBody *soft, double depth)
{
    if (!(fabs(depth) < 1))
        return (Wetting){depth > 0, 0};
    if (soft->def.type != PS_ROPE)
        return (Wetting){(1 + depth) / 2, 0.5};
    double half_width = sqrt(1 - depth * depth);
    return (Wetting){0.5 + (ps_asin(depth) + depth * half_width) / PS_PI, 2 * half_width / PS_PI};
}

/* `numbers` are the level, the density and the drag. A particle goes under over its own thickness,
 * which makes a stiff spring; the slope takes that spring at the end of the substep. */
static void load_water(const Job *job, const double numbers[3], PsVec3 *total)
{
    PsSoftBody *soft = job->soft;
    PsVec3 gravity = job->world->state.settings.gravity;
    PsUp up = job->world->state.settings.up;
    double step = job->world->stepper.problem.step, radius = soft->def.radius, power = 0;
    double displaced =
        numbers[1] * own_volume(ps_deformable_at(job->world, soft->index)) / soft->def.mass;
    for (size_t i = 0; i < soft->particles.count; i++) {
        const PsParticleState *state = &soft->particles.items[i];
        double depth = numbers[0] -
                       (ps_height(up, state->position) + ps_height(up, state->velocity) * step / 2);
        Wetting wet = wetting(soft, depth / radius);
        double under = wet.share, whole = displaced * state->mass;
        double spring = whole * ps_length(gravity) * wet.slope / radius;
        add_load(soft, i,
                 ps_scale(ps_add_scaled(gravity, state->velocity, numbers[2]), -under * whole),
                 ps_max(under * whole * numbers[2] + spring * step, 0), total);
        power -= under * whole * ps_dot(gravity, state->velocity);
    }
    ps_deformables_supply(job->world, power * step);
}

static bool names_item(const PsForceDef *def, const char *name)
{
    bool names_it = def->body && strcmp(def->body, name) == 0;
    for (size_t i = 0; i < def->bodies.count; i++)
        names_it |= strcmp(def->bodies.items[i], name) == 0;
    return names_it;
}

static PsStatus load_force(Job *job, PsForce *force)
{
    const PsForceDef *def = &force->def;
    bool is_drag = def->type == PS_FORCE_DRAG;
    const PsLive of_drag[] = {def->linear, def->quadratic, def->wind.at[0], def->wind.at[1],
                              def->wind.at[2]};
    const PsLive of_water[] = {def->level, def->density, def->drag};
    double numbers[PS_COUNT_OF(of_drag)], step = job->world->stepper.problem.step;
    PsForceCall call = {job->world, force, {job->time, step, PS_NONE}, job->error};
    for (size_t k = 0; k < (is_drag ? PS_COUNT_OF(of_drag) : PS_COUNT_OF(of_water)); k++) {
        PS_TRY(ps_force_number(&call, is_drag ? of_drag[k] : of_water[k], &numbers[k]));
        note(job, numbers[k]);
    }
    if (!job->loads)
        return PS_OK;
    PS_TRY(make_room(job));
    PsVec3 total = ps_vec3(0, 0, 0);
    if (is_drag)
        load_drag(job->soft, numbers, &total);
    else
        load_water(job, numbers, &total);
    if (!is_drag && job->soft->rest_volume != 0)
        PS_TRY(load_skin(job, numbers, &total));
    if (is_drag)
        ps_deformables_supply(job->world,
                              step * ps_dot(total, ps_vec3(numbers[2], numbers[3], numbers[4])));
    force->sum.force = ps_add_scaled(force->sum.force, total, step);
    return ps_is_finite(total) ? PS_OK : ps_force_fail_not_finite(&call);
}

PsStatus ps_deformable_find_fluids(PsWorld *world, PsDeformable *item, double time, bool loads,
                                   double *checksum, PsError *error)
{
    Job job = {world, &item->soft, time, loads, 0, error};
    item->soft.fluid.count = item->soft.waters.count = 0;
    if (ps_aerodynamics_act(&item->soft.def.aerodynamics))
        PS_TRY(load_air(&job));
    for (size_t i = 0; i < world->state.forces->slots.count; i++) {
        PsForce *force = &world->state.forces->slots.items[i];
        if (force->alive && ps_force_is_fluid(&force->def) &&
            names_item(&force->def, item->soft.def.name))
            PS_TRY(load_force(&job, force));
    }
    *checksum = job.checksum;
    return PS_OK;
}
