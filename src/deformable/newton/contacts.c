/* Contacts in the implicit solver: an active set along the normals, and Coulomb friction.
 *
 * Friction is -mu N w, where w is the slip divided by its length, or by a tiny creep if that is
 * more. Newton's method on that law alone jumps to and fro across zero. Keeping w as an unknown of
 * its own, within the unit disc, makes it settle in a few passes. */
#include "deformable/contacts/contacts.h"
#include "deformable/newton/state.h"

/* Of the radius: how far a sticking contact yields before it slips. With less, the small errors of
 * links that roll onto a wheel would lock false tensions in between their contacts. */
static const double CREEP = 2e-2;

/* In the velocity phase it is this many times as stiff, so that it ends at rest. */
static const double STICKING = 1e3;

/* Of the thickness: an overlap that is not worth another pass, and a slide that is not. */
static const double OVERLAP_TOLERANCE = 1e-6, SLIDE_TOLERANCE = 0.03;

/* A contact is as stiff as it takes to sink this share of the radius under its last force, and at
 * least this many times as stiff as a particle's inertia. Stiffer ones turn the rounding between
 * two contacts at one place into huge opposite forces. */
static const double SINKING = 1e-4, LEAST_RIGIDITY = 1e4;

/* Of the island's largest force. */
static const double FORCE_TOLERANCE = 1e-3;

/* Of the radius: a guess that is no deeper than this is still on the right side of the obstacle. */
static const double TRUSTED_DEPTH = 0.5;

/* Friction goes by an earlier normal force, but by no more than this many times the present one. */
static const double MOST_LAG = 2;

enum { MOST_ADVANCES = 8 };

static double allowance_at(const PsNewton *newton, const PsSoftContact *contact, double share)
{
    double start = contact->memory.allowance;
    return start + share * (ps_allowance_left(newton->island, start) - start);
}

static double creep_of(const PsNewtonContact *own)
{
    return CREEP * own->item->def.radius;
}

static const PsNewtonMover *mover_of(const PsNewton *newton, const PsNewtonContact *own)
{
    return own->term.mover == PS_NONE ? NULL : &newton->movers.items[own->term.mover];
}

/* The middles lie `distance` apart along the normal, which turns as the links do. Parallel links
 * share that between them, and each of two that cross gives its own direction. */
static void tilt_links(PsTilt *tilt, const PsVec3 points[4], PsVec3 normal, double distance)
{
    PsVec3 spans[] = {ps_subtract(points[1], points[0]), ps_subtract(points[3], points[2])};
    double squares[] = {ps_length_squared(spans[0]), ps_length_squared(spans[1])};
    double product = ps_dot(spans[0], spans[1]), both = squares[0] * squares[1];
    tilt->acts = both > 0;
    for (int side = 0; tilt->acts && side < 2; side++) {
        double factor = distance * both / ((both + product * product) * squares[side]);
        tilt->levers[2 * side + 1] = ps_scale(ps_across(spans[side], normal), factor);
        tilt->levers[2 * side] = ps_negate(tilt->levers[2 * side + 1]);
    }
}

/* A particle does not turn, so the triangle that it meets gives the whole tilt. */
static void tilt_triangle(PsTilt *tilt, const PsVec3 points[4], int first, PsVec3 normal,
                          double distance)
{
    const PsVec3 *corners = &points[first];
    PsVec3 area =
        ps_cross(ps_subtract(corners[1], corners[0]), ps_subtract(corners[2], corners[0]));
    *tilt = (PsTilt){.acts = ps_length_squared(area) > 0};
    for (int k = 0; tilt->acts && k < 3; k++) {
        PsVec3 inward = ps_cross(area, ps_subtract(corners[(k + 2) % 3], corners[(k + 1) % 3]));
        tilt->levers[first + k] =
            ps_scale(ps_across(inward, normal), distance / ps_length_squared(area));
    }
}

/* Where the present guess has the contact's body at this time in the step. */
static PsPose pose_at(const PsNewton *newton, const PsNewtonMover *mover, double elapsed)
{
    if (elapsed == 0 || elapsed == newton->step)
        return elapsed == 0 ? mover->body.pose : mover->pose;
    const PsNode *nodes = &newton->nodes.items[mover->node];
    return ps_body_drifted_pose(&mover->body, &(PsVelocity){nodes[0].y, nodes[1].y}, elapsed);
}

static bool measure(const PsNewton *newton, PsNewtonContact *own, double elapsed)
{
    PsSoftContact *contact = own->contact;
    const PsNewtonMover *mover = mover_of(newton, own);
    PsPose pose = mover ? pose_at(newton, mover, elapsed) : ps_pose_identity();
    PsVec3 points[PS_MOST_CONTACT_PARTICLES] = {0};
    int count = ps_contact_particle_count(contact);
    for (int k = 0; k < count; k++) {
        const PsNode *node = &newton->nodes.items[own->term.nodes[k]];
        points[k] = ps_add_scaled(node->position, node->y, elapsed);
    }
    contact->normal = own->grip.normal;
    bool is_measured = ps_soft_contact_measure(contact, &own->item->contacts, points, &pose);
    own->grip.normal = contact->normal;
    for (int k = 0; k < count; k++)
        own->term.weights[k] = contact->weights[k];
    if (mover)
        own->term.arm = ps_subtract(ps_soft_contact_point(contact, points), pose.position);
    if (contact->counts[1] == 2)
        tilt_links(&own->tilt, points, contact->normal, contact->thickness);
    else if (contact->counts[1] > 0)
        tilt_triangle(&own->tilt, points, contact->counts[0] == 1, contact->normal,
                      contact->thickness);
    return is_measured;
}

/* Gives the gap at the end of the first guess, by the plane where that meets the obstacle. The
 * plane at the start would stand like a wall before what only slides past an edge. So the contact
 * is measured again each time that the path has gone a little way through its plane. */
static double follow_first_guess(const PsNewton *newton, PsNewtonContact *own)
{
    double allowance = allowance_at(newton, own->contact, newton->shares[1]);
    double depth = TRUSTED_DEPTH * own->item->def.radius, elapsed = 0;
    measure(newton, own, 0);
    for (int k = 0;; k++) {
        double gap = own->contact->gap + allowance;
        double rate = ps_dot(own->grip.normal, PS_TERM_SUM(newton, &own->term, y));
        double last = gap + (newton->step - elapsed) * rate;
        if (!(last < -depth) || gap < -depth / 2 || k == MOST_ADVANCES)
            return last;
        elapsed -= (gap + depth) / rate;
        if (!measure(newton, own, elapsed))
            return last;
    }
}

void ps_newton_contacts_begin(PsNewton *newton)
{
    for (size_t i = 0; i < newton->contacts.count; i++) {
        PsNewtonContact *own = &newton->contacts.items[i];
        PsGrip *grip = &own->grip;
        own->gap = follow_first_guess(newton, own);
        own->approach = -ps_dot(grip->normal, PS_TERM_SUM(newton, &own->term, start));
        double offset = ps_length(grip->offset);
        grip->share = ps_scale(grip->offset, 1 / ps_max(offset, creep_of(own)));
        grip->offset = ps_scale(grip->share, creep_of(own));
        grip->pressing = grip->force;
    }
}

static PsVec3 surface_velocity(const PsNewton *newton, const PsNewtonContact *own)
{
    const PsNewtonMover *mover = mover_of(newton, own);
    if (!mover || ps_is_zero(own->obstacle->surface_velocity))
        return ps_vec3(0, 0, 0);
    return ps_rotate(mover->pose.orientation, own->obstacle->surface_velocity);
}

/* The body's point goes by its true arc, so that a rope keeps its place on a turning wheel. */
static PsVec3 find_slip(const PsNewton *newton, const PsNewtonContact *own)
{
    const PsTerm *term = &own->term;
    const PsNewtonMover *mover = mover_of(newton, own);
    PsVec3 rate = ps_negate(surface_velocity(newton, own));
    if (!mover)
        rate = PS_CONTACT_SUM(newton, own, y);
    for (uint32_t k = 0; mover && k < term->count; k++)
        rate = ps_add_scaled(rate, newton->nodes.items[term->nodes[k]].y, term->weights[k]);
    PsVec3 slip = ps_add_scaled(own->grip.offset, rate, newton->step);
    if (mover && !ps_is_zero(newton->nodes.items[mover->node + 1].y)) {
        PsVec3 before = ps_rotate(mover->body.pose.orientation,
                                  ps_unrotate(mover->pose.orientation, term->arm));
        slip = ps_add(slip, ps_subtract(before, term->arm));
    }
    return ps_across(slip, own->grip.normal);
}

static double coefficient_of(const PsNewtonContact *own)
{
    return own->grip.sticks ? own->obstacle->static_friction : own->obstacle->friction;
}

static void linearize_friction(const PsNewton *newton, PsNewtonContact *own)
{
    PsGrip *grip = &own->grip;
    own->bound = coefficient_of(own) * grip->pressing;
    own->slip = find_slip(newton, own);
    double length = ps_length(own->slip), scale = 1 / ps_max(length, creep_of(own));
    PsVec3 share = ps_scale(own->slip, scale);
    own->share_slope = ps_along_and_across(grip->normal, 0, scale);
    if (length > creep_of(own)) {
        PsMat3 loss = ps_outer(ps_scale(ps_across(grip->share, grip->normal), -scale / 2), share);
        PsMat3 mirrored = ps_mat3_transpose(&loss);
        loss = ps_mat3_add(&loss, &mirrored);
        own->share_slope = ps_mat3_add(&own->share_slope, &loss);
    }
    PsMat3 resistance = ps_mat3_scale(&own->share_slope, own->bound * newton->step);
    own->term.force = ps_add_scaled(own->term.force, share, -own->bound);
    own->term.resistance = ps_mat3_add(&own->term.resistance, &resistance);
}

/* A link that rocks on a round obstacle lifts its contact point, which stiffens it by N r / l^2. */
static void stiffen_links(PsNewton *newton, const PsNewtonContact *own)
{
    for (int side = 0; side < 2; side++) {
        if (own->links[side] == PS_NONE)
            continue;
        PsNewtonLink *link = &newton->links.items[own->links[side]];
        double stiffness =
            own->grip.force * own->contact->thickness / (link->length * link->length);
        PsMat3 more = ps_along_and_across(own->grip.normal, newton->step * stiffness, 0);
        link->term.resistance = ps_mat3_add(&link->term.resistance, &more);
    }
}

/* A guess that has gone deep into the obstacle is measured against the last plane, which knows the
 * way out. */
static void linearize_early(PsNewton *newton, PsNewtonContact *own)
{
    PsGrip *grip = &own->grip;
    double allowance = allowance_at(newton, own->contact, newton->shares[1]);
    own->is_fresh = own->gap > -TRUSTED_DEPTH * own->item->def.radius;
    if (own->is_fresh && measure(newton, own, newton->step))
        own->gap = own->contact->gap + allowance;
    if (!newton->is_repeated && own->gap < -OVERLAP_TOLERANCE * own->contact->thickness)
        grip->is_active = true;
    own->term.is_idle = !grip->is_active;
    if (own->term.is_idle)
        return;
    double mass = own->item->particles.items[own->contact->particles[0]].mass;
    double stiffness = ps_max(LEAST_RIGIDITY * mass / (newton->step * newton->step),
                              grip->force / (SINKING * own->item->def.radius));
    stiffness = ps_min(stiffness, newton->rigidity);
    own->term.force = ps_scale(grip->normal, -stiffness * own->gap);
    own->term.resistance = ps_along_and_across(grip->normal, stiffness * newton->step, 0);
    own->can_stiffen = stiffness < newton->rigidity;
    linearize_friction(newton, own);
    stiffen_links(newton, own);
}

/* Rigid contacts that are redundant push and pull against each other with any force. Friction must
 * not go by that, so it keeps near to the force of the position phase. */
static double late_bound(const PsNewtonContact *own, double force)
{
    return coefficient_of(own) * ps_clamp(force, 0, MOST_LAG * own->grip.force);
}

/* Gives the friction at the present guess, and its resistance. A contact that slips is given the
 * viscosity that makes its friction at the mean speed, so that it stops and does not turn back. One
 * that gathers speed has none along its path, where it would exceed Coulomb's friction. */
static PsVec3 late_friction(const PsNewton *newton, const PsNewtonContact *own, PsVec3 rate,
                            PsMat3 *resistance)
{
    const PsGrip *grip = &own->grip;
    double viscosity = own->bound / own->speed;
    PsVec3 friction = ps_vec3(0, 0, 0);
    *resistance = (PsMat3){0};
    if (own->breaks_away)
        return own->friction;
    if (grip->sticks && own->bound > 0) {
        viscosity = ps_min(own->bound * newton->step * STICKING / creep_of(own),
                           newton->rigidity * newton->step);
        friction = own->friction;
    }
    *resistance = ps_along_and_across(grip->normal, 0, viscosity);
    if (!grip->sticks && own->speeds_up) {
        PsVec3 path = ps_normalize(ps_across(own->slip, grip->normal));
        PsMat3 along = ps_outer(ps_scale(path, -viscosity), path);
        *resistance = ps_mat3_add(resistance, &along);
        friction = ps_scale(path, -own->bound);
    }
    return ps_subtract(friction, ps_mat3_apply(resistance, rate));
}

static void linearize_late(PsNewton *newton, PsNewtonContact *own)
{
    PsGrip *grip = &own->grip;
    if (own->term.is_idle)
        return;
    const PsNewtonMover *mover = mover_of(newton, own);
    PsVec3 rate = ps_subtract(PS_CONTACT_SUM(newton, own, y), surface_velocity(newton, own));
    double rigid = newton->rigidity * newton->step, closing = ps_dot(grip->normal, rate);
    if (mover)
        closing += ps_dot(grip->normal, surface_velocity(newton, own));
    if (own->approach > newton->island->settings->restitution_threshold)
        closing -= own->obstacle->restitution * own->approach;
    own->bound = late_bound(own, own->late_force);
    PsMat3 sideways, along = ps_outer(ps_scale(grip->normal, rigid), grip->normal);
    own->term.force = ps_add_scaled(late_friction(newton, own, rate, &sideways), grip->normal,
                                    grip->force - rigid * closing);
    own->term.resistance = ps_mat3_add(&along, &sideways);
}

void ps_newton_contacts_linearize(PsNewton *newton)
{
    for (size_t i = 0; i < newton->contacts.count; i++)
        (newton->is_late ? linearize_late : linearize_early)(newton, &newton->contacts.items[i]);
}

static PsVec3 within_unit_disc(PsVec3 vector)
{
    double length = ps_length(vector);
    return length > 1 ? ps_scale(vector, 1 / length) : vector;
}

/* Gives by how many N the friction was off. */
static double update_friction(const PsNewton *newton, PsNewtonContact *own, PsVec3 change,
                              double taken)
{
    PsGrip *grip = &own->grip;
    PsVec3 move = ps_scale(ps_across(change, grip->normal), taken * newton->step);
    PsVec3 share = ps_add_scaled(ps_mat3_apply(&own->share_slope, move), own->slip,
                                 1 / ps_max(ps_length(own->slip), creep_of(own)));
    own->slip = ps_add(own->slip, move);
    grip->share = within_unit_disc(share);
    PsVec3 due = ps_scale(own->slip, coefficient_of(own) * grip->force /
                                         ps_max(ps_length(own->slip), creep_of(own)));
    return ps_distance(due, ps_scale(share, own->bound));
}

static void update_early(PsNewton *newton, PsNewtonContact *own, PsVec3 change, double taken)
{
    PsGrip *grip = &own->grip;
    PsMisfit *misfit = &newton->misfit;
    double thickness = own->contact->thickness, tolerance = FORCE_TOLERANCE * newton->force_scale;
    own->gap += taken * newton->step * ps_dot(grip->normal, change);
    own->late_force = 0;
    own->total = ps_vec3(0, 0, 0);
    if (own->term.is_idle) {
        ps_note_misfit(&misfit->shape, -own->gap / (thickness * newton->tolerance));
        grip->is_active = own->gap < -OVERLAP_TOLERANCE * thickness;
        return;
    }
    own->total = ps_term_settle(newton, &own->term, change);
    double force = ps_dot(own->total, grip->normal);
    own->friction = ps_across(own->total, grip->normal);
    grip->is_active = force > 0;
    grip->force = own->late_force =
        grip->is_active ? grip->force + taken * (force - grip->force) : 0;
    grip->pressing += newton->friction_gain * (grip->force - grip->pressing);
    grip->pressing = ps_min(grip->pressing, MOST_LAG * grip->force);
    double slide = newton->step * ps_length(change) / (SLIDE_TOLERANCE * thickness);
    ps_note_misfit(&misfit->shape, own->is_fresh ? slide : PS_UNSETTLED);
    if (own->can_stiffen)
        ps_note_misfit(&misfit->shape, -own->gap / (10 * SINKING * own->item->def.radius));
    if (tolerance > 0) {
        ps_note_misfit(&misfit->force, -force / tolerance);
        ps_note_misfit(&misfit->force, update_friction(newton, own, change, taken) / tolerance);
    }
    newton->force_scale = ps_max(newton->force_scale, grip->force);
}

/* A contact that is still within its creep is stopped in the velocity phase. If that takes more
 * than Coulomb's friction over the whole step, it gets only as much, and begins to slip. */
static bool breaks_away(PsNewtonContact *own, double bound, double tolerance)
{
    PsVec3 both = ps_add(own->friction, ps_across(own->total, own->grip.normal));
    double most = bound + coefficient_of(own) * own->grip.force;
    if (own->breaks_away || !(ps_length(both) > most + tolerance))
        return false;
    own->friction = ps_subtract(ps_scale(ps_normalize(both), most), own->friction);
    return own->breaks_away = true;
}

/* It may take back what it gave in the position phase, and no more. */
static void update_late(PsNewton *newton, PsNewtonContact *own, PsVec3 change)
{
    own->total = own->term.is_idle ? ps_vec3(0, 0, 0) : ps_term_settle(newton, &own->term, change);
    if (own->term.is_idle)
        return;
    double force = ps_dot(own->total, own->grip.normal), bound = late_bound(own, force);
    double tolerance = FORCE_TOLERANCE * newton->force_scale;
    if (force < -own->grip.force - tolerance) {
        own->term.is_idle = true;
        newton->misfit.force = 2;
    } else if (own->grip.sticks ? breaks_away(own, bound, tolerance)
                                : fabs(bound - own->bound) > bound / 10 + tolerance) {
        newton->misfit.force = 2;
    }
    own->late_force = force;
}

bool ps_newton_contacts_release(PsNewton *newton)
{
    bool any = false;
    for (int round = 0; round < 2 && (round == 0 || any); round++) {
        for (size_t i = 0; i < newton->contacts.count; i++) {
            PsNewtonContact *own = &newton->contacts.items[i];
            if (own->term.is_idle)
                continue;
            PsVec3 resisted =
                ps_mat3_apply(&own->term.resistance, PS_CONTACT_SUM(newton, own, change));
            double force = ps_dot(own->grip.normal, ps_subtract(own->term.force, resisted));
            any |= force < -newton->force_scale;
            if (round == 1 && force < 0)
                own->grip = (PsGrip){.offset = own->grip.offset,
                                     .normal = own->grip.normal,
                                     .sticks = own->grip.sticks};
        }
    }
    return any;
}

void ps_newton_contacts_update(PsNewton *newton, double taken)
{
    for (size_t i = 0; i < newton->contacts.count; i++) {
        PsNewtonContact *own = &newton->contacts.items[i];
        PsVec3 change = PS_CONTACT_SUM(newton, own, change);
        if (newton->is_late)
            update_late(newton, own, change);
        else
            update_early(newton, own, change, taken);
    }
}

void ps_newton_contacts_turn(PsNewton *newton)
{
    for (size_t i = 0; i < newton->contacts.count; i++) {
        PsNewtonContact *own = &newton->contacts.items[i];
        PsGrip *grip = &own->grip;
        own->term.is_idle = !(grip->force > 0);
        double slide = ps_distance(own->slip, grip->offset);
        own->speed = ps_max(slide, creep_of(own) / STICKING) / newton->step;
        own->breaks_away = false;
        own->speeds_up =
            !own->term.is_idle && ps_dot(own->slip, PS_CONTACT_SUM(newton, own, mean)) >
                                      ps_dot(own->slip, PS_CONTACT_SUM(newton, own, start));
        grip->sticks = own->term.is_idle || ps_length(own->slip) <= creep_of(own);
        grip->offset = own->term.is_idle ? ps_vec3(0, 0, 0) : ps_scale(grip->share, creep_of(own));
        if (!own->term.is_idle && mover_of(newton, own))
            newton->island->outcome.supplied +=
                newton->step * ps_dot(own->total, surface_velocity(newton, own));
    }
}

/* A force along the normal at the end of the step does work on what slides round an obstacle. Links
 * that are aimed at the end too take exactly that work back. */
void ps_newton_contacts_aim_links(PsNewton *newton)
{
    for (size_t i = 0; i < newton->contacts.count; i++) {
        const PsNewtonContact *own = &newton->contacts.items[i];
        const PsSoftContact *contact = own->contact;
        for (int k = 0; own->grip.is_active && k < ps_contact_particle_count(contact); k++) {
            const PsSoftBody *item = ps_contact_item(own->item, contact, k);
            PS_EACH_EDGE_AT (edge, &item->fabric, contact->particles[k])
                newton->links.items[item->first_link + edge].lateness = 1;
        }
    }
}
