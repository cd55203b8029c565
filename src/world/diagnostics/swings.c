/* Mechanisms that swing freely, too fast for the substep h. They keep their energy, but fall out of
 * step with the true motion. At the angular frequency w the phase drifts by
 *
 *     w ((w h)^2 / 24 + hidden energy / (2 x kinetic energy))
 *
 * in a second: the first term is Verlet's, and the second that of added inertia. w is the ratio of
 * the bodies' mean acceleration to their mean speed. A drive or a contact sets the phase anew. */
#include "world/diagnostics/parts.h"

typedef struct PsSwingingIsland {
    PsSwing sum;
    double speeds, accelerations; /* as in the sum, but of this audit alone */
    double size;                  /* m, of its largest part */
    bool is_jointed;
    bool starts_anew; /* it is touched, driven or still */
} PsSwingingIsland;

/* Half of (raised moment - true moment) x spin^2 about each principal axis. */
double ps_hidden_energy(const PsBody *body)
{
    PsQuat axes = ps_quat_multiply(body->pose.orientation, body->principal_axes);
    PsVec3 spin = ps_unrotate(axes, body->velocity.angular);
    double energy = 0;
    for (int k = 0; k < 3; k++)
        energy +=
            ps_max(body->inertia_floor - body->moments.at[k], 0) * spin.at[k] * spin.at[k] / 2;
    return energy;
}

static PsSwingingIsland *island_of(const PsWorld *world, uint32_t body)
{
    return &world->diagnostics.audit->swings.items[world->state.account->island_of.items[body]];
}

static bool is_jointed(const PsWorld *world, uint32_t body)
{
    return world->state.bodies.records.items[body].joint_count > 0 &&
           ps_body_is_simulated(&world->state.bodies.states.items[body]);
}

static void add_body(const PsWorld *world, uint32_t index)
{
    const PsBody *body = &world->state.bodies.states.items[index];
    double speed = body->mass * ps_length_squared(body->velocity.linear);
    double acceleration =
        body->mass * ps_length_squared(world->state.bodies.records.items[index].acceleration);
    PsSwing *own = &world->diagnostics.audit->bodies.items[index].swing;
    own->speeds = PS_SWING_MEMORY * own->speeds + speed;
    own->accelerations = PS_SWING_MEMORY * own->accelerations + acceleration;
    own->hidden_energy = PS_SWING_MEMORY * own->hidden_energy +
                         (body->inertia_floor > 0 ? ps_hidden_energy(body) : 0);
    PsSwingingIsland *island = island_of(world, index);
    island->is_jointed = true;
    island->speeds += speed;
    island->accelerations += acceleration;
    if (body->mass > 0)
        island->size = ps_max(island->size, 2 * sqrt(body->moments.z / body->mass));
    island->sum.speeds += own->speeds;
    island->sum.accelerations += own->accelerations;
    island->sum.hidden_energy += own->hidden_energy;
    island->sum.drift = ps_max(island->sum.drift, own->drift);
}

static void note_touches(const PsWorld *world)
{
    const PsContactList *contacts = ps_collision_contacts(world->state.collision);
    for (size_t i = 0; i < contacts->count; i++) {
        const PsContact *contact = contacts->items[i];
        for (int side = 0; side < 2; side++) {
            PsSwingingIsland *island = island_of(world, contact->bodies[side]);
            if (island->is_jointed && !island->starts_anew)
                island->starts_anew = ps_contact_has_acted(contact);
        }
    }
}

static bool is_driven(const PsIslandAccount *account)
{
    return account->flow - account->dissipated > PS_DRIVING_SHARE * account->peak;
}

static void judge(const PsWorld *world, size_t index, double interval)
{
    const PsIslandAccount *account = &world->state.account->islands.items[index];
    PsSwingingIsland *island = &world->diagnostics.audit->swings.items[index];
    PsSwing *sum = &island->sum;
    double step = world->stepper.problem.step, rate = sqrt(sum->accelerations / sum->speeds);
    double amplitude =
        sqrt((island->speeds + island->accelerations / (rate * rate)) / account->mass) / rate;
    double width = 2 * ps_max(amplitude, sqrt(2 * account->peak / account->mass) / rate);
    double notable = PS_NOTABLE_SWING_ERROR * ps_max(width, island->size);
    island->starts_anew = !(amplitude > notable);
    double of_step = rate * step * rate * step / 24, of_inertia = sum->hidden_energy / sum->speeds;
    sum->drift += interval * rate * (of_step + of_inertia);
    if (island->starts_anew || !(sum->drift * amplitude > notable))
        return;
    const char *name = ps_audit_name(world, account->heaviest);
    PsWarningCode code = of_inertia > of_step ? PS_WARN_SOFTENED : PS_WARN_UNCONVERGED;
    ps_warn_of(&world->host.warnings, (PsWarning){code, world->state.time, .names = {name}},
               "'%s' swings at about %.3g rad/s, too fast for the substep%s, and is out of step by "
               "about %.2g rad; raise solver.substeps",
               name, rate, of_inertia > of_step ? " without added inertia" : "", sum->drift);
}

PsStatus ps_audit_swings(PsWorld *world, double interval)
{
    PsAudit *audit = world->diagnostics.audit;
    const PsAccount *account = world->state.account;
    const PsIndexArray *moving = &world->state.bodies.moving;
    if (world->state.joints.count == 0)
        return PS_OK;
    PS_TRY(ps_array_reset(&audit->swings, account->islands.count));
    for (size_t i = 0; i < moving->count; i++)
        if (is_jointed(world, moving->items[i]))
            add_body(world, moving->items[i]);
    note_touches(world);
    for (size_t i = 0; i < audit->swings.count; i++) {
        PsSwingingIsland *island = &audit->swings.items[i];
        island->starts_anew |= is_driven(&account->islands.items[i]);
        /* One audit alone sees only one point of the swing. */
        if (!island->starts_anew && island->sum.speeds > island->speeds &&
            island->sum.accelerations > 0)
            judge(world, i, interval);
    }
    for (size_t i = 0; i < moving->count; i++) {
        const PsSwingingIsland *island = island_of(world, moving->items[i]);
        PsSwing *own = &audit->bodies.items[moving->items[i]].swing;
        own->drift = island->sum.drift;
        if (island->starts_anew)
            *own = (PsSwing){0};
    }
    return PS_OK;
}
