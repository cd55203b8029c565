/* Contacts in small steps. Friction holds a contact to an anchor, which outlasts the step and the
 * substep. Cloth that is pressed between two bodies then holds both, where friction against each
 * step's own slip would let them creep. */
#include "deformable/contacts/contacts.h"
#include "deformable/small_steps/state.h"

/* Of the radius: the error that a contact's plane may have before it is measured again. */
static const double PLANE_TOLERANCE = 2e-3;

/* Of the thickness: how far a link or triangle may move between two measurements. */
static const double TRAVEL_BETWEEN_MEASUREMENTS = 0.5;

/* Of the radius: the most allowance that errors of measurement may add up to. */
static const double MOST_FORGIVEN = 0.5;

static const PsQuad XYZ = {1, 1, 1, 0};

/* One of the two has a fourth float of 0. */
PS_INLINE float dot(PsQuad a, PsQuad b)
{
    PsQuad product = a * b;
    return product[0] + product[1] + product[2];
}

PS_INLINE PsQuad reading_of(const PsTouchPoint *touch, const PsTouchSource *source, bool is_plain)
{
    if (is_plain)
        return *touch->shifts[0] * XYZ;
    PsQuad sum = {0};
    for (int k = 0; k < touch->count; k++)
        sum += *touch->shifts[k] * touch->weights[k];
    if (touch->carrier)
        sum -= ps_quad(ps_point_velocity(&touch->carrier->shift, source->arm));
    return sum * XYZ;
}

static const PsObstacle *obstacle_of(const PsTouchSource *source)
{
    return &source->item->contacts.obstacles.items[source->contact->obstacle];
}

/* Takes up the contact as it was last measured, at these points and with the body at this place. */
static void adopt(PsTouchPoint *touch, PsTouchSource *source, const PsVec3 points[], PsVec3 center)
{
    const PsSoftContact *contact = source->contact;
    double mobility = 0;
    for (int k = 0; k < touch->count; k++) {
        touch->weights[k] = (float)contact->weights[k];
        mobility += contact->weights[k] * contact->weights[k] * (*touch->shifts[k])[3];
    }
    touch->mass = touch->sliding_mass = (float)(1 / mobility);
    touch->normal = ps_quad(contact->normal);
    if (touch->carrier) {
        const PsMover *mover = touch->carrier->mover;
        source->arm = ps_subtract(ps_soft_contact_point(contact, points), center);
        PsJacobian row = {contact->normal, ps_cross(source->arm, contact->normal)};
        PsVelocity response = ps_body_response(&mover->body, row.linear, row.angular);
        touch->mass =
            (float)(1 / (mobility + (mover->is_free ? ps_jacobian_dot(&row, &response) : 0)));
        touch->sliding_mass =
            (float)(1 / (mobility + ps_carrier_mobility(touch->carrier, source->arm)));
    }
    touch->measured = reading_of(touch, source, false);
    touch->clearance =
        (float)(contact->gap + contact->memory.allowance) - dot(touch->normal, touch->measured);
    touch->wait = touch->period;
}

PS_INLINE float depth_of(const PsTouchPoint *touch, PsQuad reading, float done)
{
    return touch->closing * done - touch->clearance - dot(touch->normal, reading);
}

/* A new measurement may find an overlap that the last plane did not know of. To close that in one
 * small step would throw the particles, so it becomes an allowance. Gives how much does. */
static float forgive(const PsSmallSteps *solver, PsTouchSource *source, double surprise)
{
    PsContactMemory *memory = &source->contact->memory;
    surprise -= solver->island->settings->max_depenetration_speed * solver->step;
    double room = MOST_FORGIVEN * source->item->def.radius - memory->allowance;
    float forgiven = (float)ps_max(ps_min(surprise, room), 0);
    memory->allowance += forgiven;
    return forgiven;
}

static void measure(const PsSmallSteps *solver, PsTouchPoint *touch, PsTouchSource *source)
{
    PsSoftContact *contact = source->contact;
    PsVec3 points[PS_MOST_CONTACT_PARTICLES] = {0};
    for (int k = 0; k < touch->count; k++)
        points[k] =
            ps_sweep_position(ps_contact_item(source->item, contact, k), contact->particles[k]);
    PsPose pose = ps_pose_identity();
    if (contact->counts[1] == 0)
        pose = ps_carrier_pose(
            &solver->carriers.items[solver->island->mover_of[obstacle_of(source)->body]]);
    PsQuad reading = reading_of(touch, source, false);
    touch->wait = touch->period;
    /* Deep in the obstacle, the last plane knows the way out. */
    if (touch->clearance + dot(touch->normal, reading) < -source->item->def.radius / 2 ||
        !ps_soft_contact_measure(contact, &source->item->contacts, points, &pose))
        return;
    float done = (float)solver->done, known = fmaxf(depth_of(touch, reading, done), 0);
    adopt(touch, source, points, pose.position);
    touch->clearance += forgive(solver, source, depth_of(touch, touch->measured, done) - known);
    touch->anchor += touch->measured - reading;
}

/* m: the radius of the sharpest curve that the contact may slide round. */
static double curve_radius(const PsTouchSource *source)
{
    const PsSoftContact *contact = source->contact;
    if (ps_contact_particle_count(contact) > 1)
        return contact->thickness;
    const PsConvex *part = &source->item->contacts.parts.items[contact->piece];
    return part->core == &ps_half_space_core ? 1e6 * contact->thickness
                                             : contact->thickness + part->rounding;
}

/* A link or triangle can turn its nearest point to the obstacle while the reading stands still. */
static uint16_t find_period(const PsSmallSteps *solver, const PsTouchPoint *touch,
                            const PsTouchSource *source)
{
    const PsSoftContact *contact = source->contact;
    if (touch->count == 1)
        return UINT16_MAX;
    const PsParticleState *first = &source->item->particles.items[contact->particles[0]];
    double travel = 0;
    for (int k = 0; k < touch->count; k++) {
        const PsParticleState *state =
            &ps_contact_item(source->item, contact, k)->particles.items[contact->particles[k]];
        PsVec3 other = touch->carrier
                           ? ps_point_velocity(&touch->carrier->mover->body.velocity, source->arm)
                       : contact->counts[1] > 0 ? first->velocity
                                                : ps_vec3(0, 0, 0);
        travel = ps_max(travel, solver->island->step * ps_distance(state->velocity, other) +
                                    state->reach - source->item->def.radius / 2);
    }
    double steps = TRAVEL_BETWEEN_MEASUREMENTS * contact->thickness * solver->count;
    return steps >= travel * UINT16_MAX ? UINT16_MAX : (uint16_t)ps_max(steps / travel, 1);
}

/* A link or triangle that bears on a round shape rocks on it, and the point that they touch at
 * rolls along. If that point lags by more than a step, it pumps the rocking up to a chatter, in
 * which friction lets go. */
static bool rocks(const PsTouchSource *source)
{
    const PsSoftContact *contact = source->contact;
    if (contact->counts[0] == 1 || contact->counts[1] > 0)
        return false;
    const PsRidge *ridge = &source->item->contacts.ridges.items[contact->piece];
    return ridge->rounding > 0 || ridge->is_whole;
}

static void load_touch(PsSmallSteps *solver, PsTouchPoint *touch, PsTouchSource *source)
{
    PsSoftContact *contact = source->contact;
    const PsObstacle *obstacle = obstacle_of(source);
    PsContactMemory *memory = &contact->memory;
    forgive(solver, source, -contact->gap - fmaxf(memory->depth, memory->allowance));
    /* As with links, more steps must not multiply the force of an overlap or a creep. */
    double unsprung =
        solver->carries_bodies ? ps_share_unsprung(solver, source->item->steps.taken) : 0;
    memory->allowance += (float)(unsprung * ps_max(-contact->gap - memory->allowance, 0));
    *touch =
        (PsTouchPoint){.count = (uint8_t)ps_contact_particle_count(contact),
                       .frictions = {(float)obstacle->friction, (float)obstacle->static_friction},
                       .sticks = memory->sticks,
                       .has_acted = memory->force > 0,
                       .rocks = rocks(source),
                       .is_conveyed = !ps_is_zero(obstacle->surface_velocity),
                       .anchor = ps_quad(ps_scale(ps_widened(memory->offset), unsprung - 1))};
    PsVec3 points[PS_MOST_CONTACT_PARTICLES] = {0}, velocity = ps_vec3(0, 0, 0), center = velocity;
    for (int k = 0; k < touch->count; k++) {
        const PsSoftBody *item = ps_contact_item(source->item, contact, k);
        const PsParticleState *state = &item->particles.items[contact->particles[k]];
        touch->shifts[k] = &item->sweep->shifts.items[contact->particles[k]];
        points[k] = state->position;
        velocity = ps_add_scaled(velocity, state->velocity, contact->weights[k]);
    }
    PsCarrier *carrier =
        obstacle->item ? NULL : &solver->carriers.items[solver->island->mover_of[obstacle->body]];
    if (carrier && (carrier->mover->body.type != PS_STATIC || touch->is_conveyed)) {
        const PsBody *body = &carrier->mover->body;
        touch->carrier = carrier;
        center = body->pose.position;
        source->surface_pace =
            ps_scale(ps_rotate(body->pose.orientation, obstacle->surface_velocity), solver->step);
    }
    adopt(touch, source, points, center);
    if (touch->carrier)
        velocity =
            ps_subtract(velocity, ps_point_velocity(&carrier->mover->body.velocity, source->arm));
    source->approach = (float)-ps_dot(velocity, contact->normal);
    touch->closing =
        (float)((memory->allowance - ps_allowance_left(solver->island, memory->allowance)) /
                solver->count);
    touch->stale_distance =
        (float)(2 * PLANE_TOLERANCE * source->item->def.radius * curve_radius(source));
    touch->wait = touch->period = find_period(solver, touch, source);
}

PsStatus ps_touches_load(PsSmallSteps *solver)
{
    size_t count = 0;
    for (size_t i = 0; i < solver->island->items.count; i++)
        count += solver->island->items.items[i]->contacts.list.count;
    PS_TRY(ps_array_reserve(&solver->touches, count));
    PS_TRY(ps_array_reserve(&solver->sources, count));
    solver->touches.count = solver->sources.count = 0;
    for (size_t i = 0; i < solver->island->items.count; i++) {
        PsSoftBody *item = solver->island->items.items[i];
        for (size_t k = 0; k < item->contacts.list.count; k++) {
            PsTouchSource *source = &solver->sources.items[solver->sources.count++];
            *source = (PsTouchSource){.item = item, .contact = &item->contacts.list.items[k]};
            load_touch(solver, &solver->touches.items[solver->touches.count++], source);
        }
    }
    return PS_OK;
}

PS_INLINE void apply(PsTouchPoint *touch, const PsTouchSource *source, PsQuad push, bool is_plain)
{
    touch->push += push;
    if (is_plain) {
        *touch->shifts[0] += push * (*touch->shifts[0])[3];
        return;
    }
    for (int k = 0; k < touch->count; k++)
        *touch->shifts[k] += push * (touch->weights[k] * (*touch->shifts[k])[3]);
    if (touch->carrier)
        ps_carrier_push(touch->carrier, source->arm, ps_quad_vector(-push));
}

/* A plain contact is that of one particle with something that stands still. */
PS_INLINE void project(const PsSmallSteps *solver, PsTouchPoint *touch, PsTouchSource *source,
                       float done, bool is_plain)
{
    if (!is_plain && touch->is_conveyed)
        touch->anchor += ps_quad(source->surface_pace);
    if (!is_plain && (--touch->wait == 0 || (touch->rocks && touch->has_acted)))
        measure(solver, touch, source);
    PsQuad reading = reading_of(touch, source, is_plain), moved = reading - touch->measured;
    float depth = depth_of(touch, reading, done);
    if (depth > 0 && dot(moved, moved) > touch->stale_distance) {
        measure(solver, touch, source);
        reading = reading_of(touch, source, is_plain);
        depth = depth_of(touch, reading, done);
    }
    touch->has_acted = depth > 0;
    if (!touch->has_acted) {
        touch->anchor = reading;
        return;
    }
    PsQuad slip = reading - touch->anchor;
    slip -= touch->normal * dot(touch->normal, slip);
    float pressing = depth * touch->mass, square = dot(slip, slip), grip = touch->sliding_mass;
    float most = touch->frictions[touch->sticks] * pressing;
    touch->sticks = square * grip * grip <= most * most;
    if (!touch->sticks)
        grip = touch->frictions[0] * pressing / sqrtf(square);
    apply(touch, source, touch->normal * pressing - slip * grip, is_plain);
    if (!touch->sticks)
        touch->anchor = reading_of(touch, source, is_plain);
}

void ps_touches_project(PsSmallSteps *solver)
{
    float done = (float)solver->done;
    PsTouchPoint *touches = solver->touches.items;
    PsTouchSource *sources = solver->sources.items;
    for (size_t i = 0, count = solver->touches.count; i < count; i++) {
        if (touches[i].count == 1 && !touches[i].carrier)
            project(solver, &touches[i], &sources[i], done, true);
        else
            project(solver, &touches[i], &sources[i], done, false);
    }
}

/* m a step along the normal, with the last step's corrections. */
static float parting_pace(const PsTouchPoint *touch, const PsTouchSource *source)
{
    PsQuad sum = {0};
    for (int k = 0; k < touch->count; k++) {
        const PsItemSweep *sweep = ps_contact_item(source->item, source->contact, k)->sweep;
        uint32_t particle = source->contact->particles[k];
        sum += (sweep->paces.items[particle] + ps_quad(sweep->fall) +
                (sweep->shifts.items[particle] - sweep->flights.items[particle])) *
               touch->weights[k];
    }
    if (touch->carrier) {
        PsVelocity pace = touch->carrier->pace;
        ps_velocity_add(&pace, touch->carrier->shift, 1);
        ps_velocity_add(&pace, touch->carrier->flight, -1);
        sum -= ps_quad(ps_point_velocity(&pace, source->arm));
    }
    return dot(touch->normal, sum);
}

void ps_touches_bounce(PsSmallSteps *solver)
{
    for (size_t i = 0; i < solver->touches.count; i++) {
        PsTouchPoint *touch = &solver->touches.items[i];
        const PsTouchSource *source = &solver->sources.items[i];
        double restitution = obstacle_of(source)->restitution;
        if (restitution == 0 || ps_quad_is_zero(touch->push) ||
            source->approach <= solver->island->settings->restitution_threshold)
            continue;
        float lack =
            (float)(restitution * source->approach * solver->step) - parting_pace(touch, source);
        if (lack > 0)
            apply(touch, source, touch->normal * (lack * touch->mass), false);
    }
}

double ps_touches_excess(const PsSmallSteps *solver)
{
    double worst = 0;
    for (size_t i = 0; i < solver->touches.count; i++) {
        const PsTouchPoint *touch = &solver->touches.items[i];
        const PsTouchSource *source = &solver->sources.items[i];
        if (touch->has_acted)
            worst = ps_max(worst,
                           depth_of(touch, reading_of(touch, source, false), (float)solver->count) /
                               source->item->def.radius);
    }
    return worst;
}

void ps_touches_store(const PsSmallSteps *solver)
{
    PsIslandOutcome *outcome = &solver->island->outcome;
    for (size_t i = 0; i < solver->touches.count; i++) {
        const PsTouchPoint *touch = &solver->touches.items[i];
        const PsTouchSource *source = &solver->sources.items[i];
        PsContactMemory *memory = &source->contact->memory;
        PsQuad reading = reading_of(touch, source, false);
        PsVec3 impulse = ps_scale(ps_quad_vector(touch->push), 1 / solver->step);
        source->contact->gap = touch->clearance + dot(touch->normal, reading) - memory->allowance;
        memory->allowance = (float)ps_allowance_left(solver->island, memory->allowance);
        memory->force =
            (float)ps_max(0, ps_dot(impulse, source->contact->normal) / solver->island->step);
        memory->sticks = touch->sticks;
        memory->offset = ps_narrowed(ps_quad_vector(reading - touch->anchor));
        memory->impulse = ps_narrowed(ps_add(ps_widened(memory->impulse), impulse));
        outcome->supplied += ps_dot(impulse, source->surface_pace) / solver->step;
        outcome->corrected += memory->force * touch->closing * (float)solver->count;
    }
}
