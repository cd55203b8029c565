/* Links in the implicit solver.
 *
 * A link's force acts along its span at some time within the step. Taken at the middle, its work is
 * exactly the change of the link's energy, so a swing never dies. But a light link under a heavy
 * load also has a sideways mode far faster than the step, which the midpoint rule would keep
 * flipping. Smoothing (see PS_SMOOTHING) calms that mode. In a blow the force is also taken later,
 * at the share s, where it does the work -(s - 1/2) T |change of span|^2 / l: never a gain.
 *
 * A rope cannot push. Where it is bent, its links fold by themselves. In a straight column, nothing
 * says which way, so a link that is pressed goes slack instead: it may be shorter than its length,
 * as if it had folded, and is rigid again once it has that length. A link that stretches pushes
 * with no more than its buckling load, bent or straight. */
#include "deformable/contacts/contacts.h"
#include "deformable/newton/state.h"

/* Of its length: the most that one pass changes a link. */
static const double GREATEST_CHANGE = 0.5;

/* Of the tension that the island is scaled by: an error that is not worth another pass. */
static const double FORCE_TOLERANCE = 1e-4;

/* Of its length: a link that is shorter by this much is slack. */
static const double LEAST_SLACK = 1e-5;

/* s: a slack link that nothing resists regains its length with this time constant. */
static const double UNFOLDING_TIME = 0.1;

/* A column has at least this many links on its foot, all within this many rad of the foot's line.
 */
enum { COLUMN_LINKS = 3 };
static const double COLUMN_ANGLE = 0.01;

/* Of the angle between a link and a contact's normal. Above this the link stands on its end. */
static const double END_ON_COSINE = 0.8;

/* In weights of a particle, for a slack link that has landed: the most that it unfolds with against
 * friction, and the push that tips it out of a column. */
static const double HEAP_PUSH = 30, TIPPING_PUSH = 1e-3;

#define RELATIVE(newton, link, field)                                                              \
    ps_subtract((newton)->nodes.items[(link)->term.nodes[1]].field,                                \
                (newton)->nodes.items[(link)->term.nodes[0]].field)

static void set_law(const PsNewton *newton, const PsSoftBody *item, size_t edge, PsNewtonLink *link)
{
    const PsDirectSettings *caps = &newton->island->settings->direct;
    const PsEdge *own = &item->fabric.edges.items[edge];
    for (int k = 0; k < 2; k++)
        link->rests[k] = ps_rest_length(item, edge, newton->shares[k]);
    double mean_rate = (item->scale.end - item->scale.start) / newton->island->step;
    link->rest_rate =
        item->fabric.kinds.items[edge].is_added
            ? 0
            : own->length * (newton->shares[1] == 1 ? item->scale.end_rate : mean_rate);
    link->stiffness = item->def.stretch_stiffness / link->rests[1];
    link->damping = item->def.stretch_damping / link->rests[1];
    if (isinf(link->stiffness) && item->is_direct) {
        link->stiffness = caps->max_joint_stiffness;
        link->damping = isfinite(caps->max_joint_damping) ? caps->max_joint_damping : 0;
    }
    link->is_rigid = link->stiffness >= newton->rigidity;
    if (link->is_rigid)
        return;
    double mobility =
        1 / item->particles.items[own->ends[0]].mass + 1 / item->particles.items[own->ends[1]].mass;
    link->smoothing = ps_spring_smoothing(link->stiffness, mobility, newton->step);
    double strength = link->damping * mobility * newton->step;
    link->late_slope = 2 * link->smoothing * link->stiffness * newton->step +
                       link->damping * strength / (1 + strength);
}

/* PS_NONE where the rope ends, or is pinned. */
static uint32_t link_beyond(const PsSoftBody *item, uint32_t edge, uint32_t particle)
{
    PS_EACH_EDGE_AT (other, &item->fabric, particle)
        if (other != edge && !item->fabric.kinds.items[other].is_added)
            return ps_is_pinned(item, particle) ? PS_NONE : other;
    return PS_NONE;
}

/* The number of links from one end of this link to where the rope ends or is pinned, or -1 if one
 * of them is more than `angle` out of its line. */
static int links_in_line(const PsNewton *newton, const PsSoftBody *item, uint32_t edge, int side,
                         double angle)
{
    const PsNewtonLink *links = &newton->links.items[item->first_link], *own = &links[edge];
    uint32_t particle = item->fabric.edges.items[edge].ends[side];
    int count = 0;
    for (uint32_t other = link_beyond(item, edge, particle); other != PS_NONE;
         other = link_beyond(item, other, particle), count++) {
        double most = angle * own->start_length * links[other].start_length;
        if (ps_length_squared(ps_cross(own->span, links[other].span)) > most * most)
            return -1;
        particle = ps_edge_other_end(&item->fabric.edges.items[other], particle);
    }
    return count;
}

/* Whether that end of the link is on the ground, or on a link that has given way there. */
static bool stands_on(const PsNewton *newton, const PsSoftBody *item, uint32_t edge, int side)
{
    const PsNewtonLink *links = &newton->links.items[item->first_link];
    uint32_t below = link_beyond(item, edge, item->fabric.edges.items[edge].ends[side]);
    return links[edge].footing == PS_END_ON || (below != PS_NONE && links[below].starts_slack);
}

/* Whether nothing says which way the link would fold: the whole rope is straight, or the link is
 * the foot of a column that comes down on its end. */
static bool cannot_fold(const PsNewton *newton, const PsSoftBody *item, uint32_t edge)
{
    for (int side = 0; side < 2; side++)
        if (stands_on(newton, item, edge, side) &&
            links_in_line(newton, item, edge, !side, COLUMN_ANGLE) >= COLUMN_LINKS)
            return true;
    return links_in_line(newton, item, edge, 0, PS_STRAIGHT) >= 0 &&
           links_in_line(newton, item, edge, 1, PS_STRAIGHT) >= 0;
}

static void note_footing(PsNewtonLink *link, PsVec3 normal)
{
    if (fabs(ps_dot(link->span, normal)) >= END_ON_COSINE * link->start_length)
        link->footing = PS_END_ON;
    else if (link->footing == PS_CLEAR)
        link->footing = PS_SIDE_ON;
}

/* Adds what the contacts that now push say of the ropes' links at their particles. */
static void find_footings(const PsNewton *newton)
{
    for (size_t i = 0; i < newton->contacts.count; i++) {
        const PsNewtonContact *own = &newton->contacts.items[i];
        for (int k = 0; own->grip.is_active && k < ps_contact_particle_count(own->contact); k++) {
            const PsSoftBody *item = ps_contact_item(own->item, own->contact, k);
            if (item->def.type != PS_ROPE)
                continue;
            PS_EACH_EDGE_AT (edge, &item->fabric, own->contact->particles[k])
                note_footing(&newton->links.items[item->first_link + edge], own->grip.normal);
        }
    }
}

/* What a rigid rope's link lacks of its length is slack, and no gap to be closed by force. */
static void find_slack(const PsNewton *newton, const PsSoftBody *item, size_t edge,
                       PsNewtonLink *link)
{
    link->is_slack = link->starts_slack = false;
    if (!ps_link_can_be_slack(item, edge))
        return;
    for (int k = 0; k < 2; k++)
        link->rests[k] = ps_max(link->rests[k], ps_full_length(item, edge, newton->shares[k]));
    link->is_slack = link->starts_slack = link->start_length < (1 - LEAST_SLACK) * link->rests[0];
}

/* A spring that starts slack is taken at the end of the step, and any other at the middle. The rate
 * that smoothing keeps is no more than the stretch can have had: a greater one comes from a winch
 * that has jerked, and keeping it would make energy. */
static void begin_spring(const PsNewton *newton, PsNewtonLink *link)
{
    double step = newton->step, stretch = link->start_length - link->rests[0];
    double least = -link->buckling_load / link->stiffness;
    link->is_slack = link->starts_slack = stretch < least;
    link->start_stretch = ps_max(stretch, least);
    link->start_law = link->stiffness * link->start_stretch;
    link->taut_slope = link->stiffness * step + link->damping;
    if (link->starts_slack)
        return;
    double rate = ps_dot(link->span, RELATIVE(newton, link, start)) /
                  ps_max(link->start_length, 1e-9 * link->rests[0]);
    double most = 2 * (fabs(link->start_law) + fabs(link->tension));
    double rise = link->stiffness * (rate * step - (link->rests[1] - link->rests[0]));
    link->start_law -= link->smoothing * ps_clamp(rise, -most, most);
    link->taut_slope = link->stiffness * (0.5 + link->smoothing) * step + link->damping;
}

/* A spring's tension if it ends the step with this length, and does not buckle. */
static double taut_law(const PsNewton *newton, const PsNewtonLink *link, double length)
{
    return link->start_law +
           link->taut_slope * (length - link->rests[1] - link->start_stretch) / newton->step;
}

/* A link that has come down on its end is left short, and must find its length in the heap. */
static void unfold_heap(const PsNewton *newton, const PsSoftBody *item)
{
    for (uint32_t edge = 0; edge < item->links.count; edge++) {
        PsNewtonLink *link = &newton->links.items[item->first_link + edge];
        if (link->term.is_idle || !link->is_slack || link->footing == PS_CLEAR)
            continue;
        double weight = link->mass * ps_length(newton->island->gravity);
        if (!cannot_fold(newton, item, edge))
            link->unfolding_load += HEAP_PUSH * weight;
        else if (link->footing == PS_END_ON)
            link->tipping_load = TIPPING_PUSH * weight;
    }
}

void ps_newton_links_begin(PsNewton *newton)
{
    for (size_t i = 0; i < newton->island->items.count; i++) {
        const PsSoftBody *item = newton->island->items.items[i];
        double buckling_load = ps_buckling_load(item, newton->shares[1]);
        for (size_t edge = 0; edge < item->links.count; edge++) {
            PsNewtonLink *link = &newton->links.items[item->first_link + edge];
            if (link->term.is_idle)
                continue;
            set_law(newton, item, edge, link);
            link->span = ps_subtract(newton->nodes.items[link->term.nodes[1]].position,
                                     newton->nodes.items[link->term.nodes[0]].position);
            link->start_length = ps_length(link->span);
            link->lateness = 0.5;
            link->start_tension = link->tension;
            link->mass = item->particles.items[item->fabric.edges.items[edge].ends[0]].mass;
            link->buckling_load = ps_link_can_be_slack(item, edge) ? buckling_load : INFINITY;
            link->unfolding_load = link->buckling_load;
            link->tipping_load = 0;
            link->footing = PS_CLEAR;
            if (link->is_rigid)
                find_slack(newton, item, edge, link);
            else
                begin_spring(newton, link);
        }
    }
    if (newton->contacts.count == 0)
        return;
    find_footings(newton);
    for (size_t i = 0; i < newton->island->items.count; i++)
        unfold_heap(newton, newton->island->items.items[i]);
}

/* Smooth motion changes a link's tension little in a step, and turns it by a small angle. The
 * link's own shaking must not count: links that are aimed at different times kink the rope, which
 * would keep that shaking up for ever, at the cost of the swing. */
static double needed_lateness(const PsNewton *newton, const PsNewtonLink *link, PsVec3 rate)
{
    double step = newton->step, now = ps_max(link->tension, 0);
    double before = ps_max(link->start_tension, 0);
    double blow = now != before ? 2 * (now - before) / (now + before) : 0;
    double size = ps_length_squared(rate) + ps_length_squared(RELATIVE(newton, link, start));
    double turn = size * step * step / (link->length * link->length);
    double stiffness = 4 * now * step * step;
    double unresolved = stiffness / (stiffness + link->mass * link->length);
    return 0.5 + 0.5 * ps_min(1, (blow * blow + turn * turn) * unresolved);
}

/* Gives the time for which a change of the rate acts on the aim. */
static double aim_link(const PsNewton *newton, PsNewtonLink *link, PsVec3 rate)
{
    double ahead = link->lateness * newton->step;
    double smoothing = 2 * PS_SMOOTHING * (newton->step - ahead);
    double per_length =
        1 / (link->start_length + link->lateness * (link->length - link->start_length));
    PsVec3 axis = ps_scale(ps_add_scaled(link->span, rate, ahead), per_length);
    PsVec3 jolt = ps_subtract(rate, RELATIVE(newton, link, start));
    link->aim = ps_add_scaled(axis, ps_across(jolt, axis), smoothing * per_length);
    return ahead + smoothing;
}

/* It unfolds by a damper that never pulls. Held wholly folded, it would push with its unfolding
 * load. */
static void set_slack_law(const PsNewton *newton, PsNewtonLink *link)
{
    double lag = (link->length - link->start_length) / newton->step -
                 (link->rests[0] - link->start_length) / UNFOLDING_TIME;
    link->slope = lag < 0 ? link->unfolding_load * UNFOLDING_TIME / link->rests[1] : 0;
    link->law = link->slope * lag;
}

static void set_early_law(const PsNewton *newton, PsNewtonLink *link)
{
    if (!link->is_rigid) {
        link->slope = link->is_slack ? 0 : link->taut_slope;
        link->law = link->is_slack ? -link->buckling_load : taut_law(newton, link, link->length);
    } else if (link->is_slack) {
        set_slack_law(newton, link);
    } else {
        link->slope = newton->rigidity * newton->step;
        link->law = newton->rigidity * (link->length - link->rests[1]);
    }
}

/* A unit vector across the span. A rope in the x-y plane stays in that. */
static PsVec3 sideways(PsVec3 span)
{
    bool is_along_z = span.x == 0 && span.y == 0;
    return is_along_z ? ps_vec3(1, 0, 0) : ps_normalize(ps_vec3(span.y, -span.x, 0));
}

static void linearize_early(const PsNewton *newton, PsNewtonLink *link)
{
    double step = newton->step;
    PsVec3 rate = RELATIVE(newton, link, y), span = ps_add_scaled(link->span, rate, step);
    link->length = ps_max(ps_length(span), 1e-9 * link->rests[1]);
    link->direction = ps_scale(span, 1 / link->length);
    if (link->lateness < 1)
        link->lateness = ps_max(link->lateness, needed_lateness(newton, link, rate));
    double lead = aim_link(newton, link, rate);
    set_early_law(newton, link);
    link->term.force = ps_add_scaled(ps_scale(link->direction, link->tension - link->law),
                                     link->aim, -link->tension);
    if (link->tipping_load > 0 && link->length < link->start_length)
        link->term.force =
            ps_add_scaled(link->term.force, sideways(link->span), link->tipping_load);
    link->term.resistance = ps_along_and_across(link->direction, link->slope,
                                                lead * ps_max(link->tension, 0) / link->length);
}

/* Sideways, the tension stiffens the link against leaving its mean rate: the second half of its
 * smoothing, and twice that where it is aimed at the end. */
static void linearize_late(const PsNewton *newton, PsNewtonLink *link)
{
    PsVec3 rate = RELATIVE(newton, link, y), mean = RELATIVE(newton, link, mean);
    double wanted = link->is_rigid
                        ? link->rest_rate
                        : (link->length - link->rests[0] - link->start_stretch) / newton->step;
    double across =
        4 * PS_SMOOTHING * link->lateness * newton->step * ps_max(link->tension, 0) / link->length;
    link->slope = link->is_slack   ? 0
                  : link->is_rigid ? newton->rigidity * newton->step
                                   : link->late_slope;
    link->law = link->tension + link->slope * (ps_dot(link->direction, rate) - wanted);
    PsVec3 force = ps_add_scaled(ps_scale(link->direction, link->tension - link->law), link->aim,
                                 -link->tension);
    link->term.force =
        ps_add_scaled(force, ps_across(ps_subtract(rate, mean), link->direction), -across);
    link->term.resistance = ps_along_and_across(link->direction, link->slope, across);
}

void ps_newton_links_linearize(PsNewton *newton)
{
    for (size_t i = 0; i < newton->links.count; i++) {
        PsNewtonLink *link = &newton->links.items[i];
        if (link->term.is_idle)
            continue;
        if (newton->is_late)
            linearize_late(newton, link);
        else
            linearize_early(newton, link);
    }
}

double ps_newton_links_unfolding_work(const PsNewton *newton)
{
    double work = 0;
    for (size_t i = 0; i < newton->links.count; i++) {
        const PsNewtonLink *link = &newton->links.items[i];
        if (!link->term.is_idle && link->is_slack && link->is_rigid)
            work += ps_max(link->tension * (link->start_length - link->length), 0);
    }
    return work;
}

double ps_newton_links_limit(const PsNewton *newton)
{
    double most = 0;
    for (size_t i = 0; i < newton->links.count; i++) {
        const PsNewtonLink *link = &newton->links.items[i];
        if (link->term.is_idle)
            continue;
        double length = ps_max(link->length, link->rests[1]);
        most = ps_max(most, ps_length_squared(RELATIVE(newton, link, change)) / (length * length));
    }
    return ps_min(1, GREATEST_CHANGE / (newton->step * sqrt(most)));
}

static bool slacken_spring(const PsNewton *newton, PsNewtonLink *link, double length)
{
    bool buckles = taut_law(newton, link, length) < -link->buckling_load;
    if (buckles == link->is_slack || (buckles && !newton->may_slacken))
        return false;
    link->is_slack = buckles;
    if (buckles)
        link->tension = 0;
    return true;
}

static bool slacken(PsNewton *newton, const PsSoftBody *item, size_t edge)
{
    PsNewtonLink *link = &newton->links.items[item->first_link + edge];
    if (link->term.is_idle || !ps_link_can_be_slack(item, edge))
        return false;
    double along = ps_dot(link->direction, RELATIVE(newton, link, change));
    if (!link->is_rigid)
        return slacken_spring(newton, link, link->length + newton->step * along);
    if (link->is_slack) {
        link->is_slack = link->length + newton->step * along <= link->rests[1];
        return !link->is_slack;
    }
    double push = -(link->law + link->slope * along);
    link->is_slack = push > 0 && newton->may_slacken &&
                     (link->starts_slack ||
                      (push > link->buckling_load && cannot_fold(newton, item, (uint32_t)edge)));
    if (link->is_slack)
        link->tension = 0;
    return link->is_slack;
}

bool ps_newton_links_slacken(PsNewton *newton)
{
    bool any = false;
    find_footings(newton);
    for (size_t i = 0; i < newton->island->items.count; i++) {
        const PsSoftBody *item = newton->island->items.items[i];
        for (size_t edge = 0; item->def.type == PS_ROPE && edge < item->links.count; edge++)
            any |= slacken(newton, item, edge);
    }
    return any;
}

void ps_newton_links_update(PsNewton *newton, double taken)
{
    double turns = 0, error = 0, step = newton->step;
    for (size_t i = 0; i < newton->links.count; i++) {
        PsNewtonLink *link = &newton->links.items[i];
        if (link->term.is_idle)
            continue;
        PsVec3 change = RELATIVE(newton, link, change);
        double along = ps_dot(link->direction, change);
        link->late_tension = link->law + link->slope * along;
        if (newton->is_late)
            continue;
        double rise = link->late_tension - link->tension;
        double length = link->is_slack ? link->rests[1] : link->length;
        double turn = ps_length_squared(change) * step * step / (length * length);
        ps_note_misfit(&turns, turn);
        error =
            ps_max(error, rise * rise *
                              (turn + ps_length_squared(ps_subtract(link->aim, link->direction))));
        link->tension += taken * rise;
        newton->force_scale = ps_max(newton->force_scale, fabs(link->tension));
    }
    ps_note_misfit(&newton->misfit.shape, sqrt(turns) / newton->tolerance);
    if (error > 0)
        ps_note_misfit(&newton->misfit.force,
                       sqrt(error) / (FORCE_TOLERANCE * newton->force_scale));
}
