/* Bends, pins and stitches in the implicit solver. */
#include "deformable/newton/state.h"

/* From the body's centre of mass to where a pin holds it. */
static PsVec3 arm_at(const PsNewtonSpring *spring, PsQuat orientation)
{
    return ps_rotate(orientation, spring->hold->arm);
}

static PsVec3 gap_at(const PsNewtonSpring *spring, double share)
{
    return ps_scale(spring->hold->gap, 1 + share * (spring->hold->gap_kept - 1));
}

static double hold_mobility(const PsHold *hold)
{
    double mobility = 0;
    for (int side = 0; side < 2; side++)
        if (hold->items[side])
            mobility += 1 / hold->items[side]->particles.items[hold->particles[side]].mass;
    return mobility;
}

static double bend_mobility(const PsNewtonSpring *spring)
{
    double mobility = 0;
    for (uint32_t k = 0; k < spring->bend->count; k++)
        mobility += spring->bend->weights[k] * spring->bend->weights[k] /
                    spring->item->particles.items[spring->bend->particles[k]].mass;
    return mobility;
}

/* m in a step, at the rate that smoothing keeps. For a stitch that is no more than its stretch can
 * have changed: a new one may join particles that fly apart, and keeping that would make energy. */
static PsVec3 kept_move(const PsNewton *newton, const PsNewtonSpring *spring)
{
    PsVec3 move = ps_scale(PS_TERM_SUM(newton, &spring->term, start), newton->step);
    if (!spring->hold)
        return move;
    double most = 2 * (ps_distance(spring->start, spring->hold->gap) +
                       ps_length(spring->force) / spring->stiffness);
    return ps_length(move) > most ? ps_scale(ps_normalize(move), most) : move;
}

void ps_newton_springs_begin(PsNewton *newton)
{
    const PsNode *nodes = newton->nodes.items;
    for (size_t i = 0; i < newton->springs.count; i++) {
        PsNewtonSpring *spring = &newton->springs.items[i];
        const PsTerm *term = &spring->term;
        spring->start = ps_vec3(0, 0, 0);
        for (uint32_t k = 1; k < term->count; k++)
            spring->start = ps_add_scaled(
                spring->start,
                ps_subtract(nodes[term->nodes[k]].position, nodes[term->nodes[0]].position),
                term->weights[k]);
        double stiffness =
            spring->hold
                ? spring->hold->stiffness
                : ps_bend_stiffness(spring->bend, ps_soft_scale(spring->item, newton->shares[1]));
        double most = newton->rigidity / (term->weights[0] * term->weights[0]);
        double mobility = spring->hold ? hold_mobility(spring->hold) : bend_mobility(spring);
        spring->stiffness = ps_min(stiffness, most);
        spring->is_rigid = stiffness >= most;
        spring->smoothing =
            spring->is_rigid ? 0 : ps_spring_smoothing(stiffness, mobility, newton->step);
        if (spring->smoothing > 0)
            spring->start =
                ps_add_scaled(spring->start, kept_move(newton, spring), -spring->smoothing);
    }
}

/* A pulled arm swings back like a pendulum, and on a light body faster than the step. So like a
 * link's aim it is taken at the middle of the step, or later. */
static void linearize_arm(PsNewton *newton, PsNewtonSpring *spring)
{
    PsNewtonMover *mover = &newton->movers.items[spring->term.mover];
    PsVec3 arm = spring->term.arm = arm_at(spring, mover->pose.orientation);
    if (mover->node >= newton->unknown_count || ps_is_zero(arm) || mover->body.is_particle)
        return;
    double step = newton->step, stiffness = ps_length(spring->force) * ps_length(arm);
    double lateness = 0.5;
    PsVec3 direction = ps_normalize(arm), torque = spring->torque;
    if (newton->is_late) {
        const PsNode *spin = &newton->nodes.items[mover->node + 1];
        torque = ps_add_scaled(torque, ps_across(ps_subtract(spin->y, spin->mean), direction),
                               -lateness * step * stiffness);
    } else {
        double mode = stiffness * step * step / mover->body.moments.y;
        lateness += 0.5 * mode * mode / (1 + mode * mode);
        PsVec3 back = ps_subtract(arm_at(spring, mover->body.pose.orientation), arm);
        torque = spring->torque = ps_cross(spring->force, ps_scale(back, 1 - lateness));
    }
    PsMat3 resistance = ps_along_and_across(direction, 0, lateness * step * stiffness);
    mover->torque = ps_add(mover->torque, torque);
    mover->turn_resistance = ps_mat3_add(&mover->turn_resistance, &resistance);
}

static void linearize_early(PsNewton *newton, PsNewtonSpring *spring)
{
    PsTerm *term = &spring->term;
    double ahead = (spring->is_rigid ? 1 : 0.5 + spring->smoothing) * newton->step;
    double slope = spring->stiffness * ahead, across = 1;
    PsVec3 vector = spring->start;
    for (uint32_t k = 0; k < term->count; k++)
        vector =
            ps_add_scaled(vector, newton->nodes.items[term->nodes[k]].y, ahead * term->weights[k]);
    if (term->mover != PS_NONE)
        vector = ps_subtract(vector, term->arm);
    if (spring->hold) {
        term->force =
            ps_scale(ps_subtract(vector, gap_at(spring, newton->shares[1])), -spring->stiffness);
    } else {
        term->force = ps_scale(ps_bend_strain(spring->bend, vector), -spring->stiffness);
        across = spring->bend->rest > 0 ? ps_max(0, 1 - spring->bend->rest / ps_length(vector)) : 1;
    }
    term->resistance = ps_along_and_across(across == 1 ? ps_vec3(0, 0, 0) : ps_normalize(vector),
                                           slope, across * slope);
}

/* What is too stiff for the step keeps its mean rate; what is rigid has none. */
static void linearize_late(const PsNewton *newton, PsNewtonSpring *spring)
{
    PsTerm *term = &spring->term;
    double share = spring->is_rigid ? 1 : 2 * spring->smoothing / (0.5 + spring->smoothing);
    PsVec3 rate = PS_TERM_SUM(newton, term, y);
    if (!spring->is_rigid || !spring->hold)
        rate = ps_subtract(rate, PS_TERM_SUM(newton, term, mean));
    term->resistance = ps_mat3_scale(&spring->early_resistance, share);
    term->force = ps_subtract(spring->force, ps_mat3_apply(&term->resistance, rate));
}

void ps_newton_springs_linearize(PsNewton *newton)
{
    for (size_t i = 0; i < newton->springs.count; i++) {
        PsNewtonSpring *spring = &newton->springs.items[i];
        if (spring->term.mover != PS_NONE)
            linearize_arm(newton, spring);
        if (newton->is_late) {
            linearize_late(newton, spring);
            continue;
        }
        linearize_early(newton, spring);
        spring->early_resistance = spring->term.resistance;
    }
}

void ps_newton_springs_update(PsNewton *newton, double taken)
{
    for (size_t i = 0; i < newton->springs.count; i++) {
        PsNewtonSpring *spring = &newton->springs.items[i];
        const PsTerm *term = &spring->term;
        spring->late_force = ps_term_settle(newton, term, PS_TERM_SUM(newton, term, change));
        if (newton->is_late)
            continue;
        spring->force =
            ps_add_scaled(spring->force, ps_subtract(spring->late_force, spring->force), taken);
        if (term->mover != PS_NONE && !ps_is_zero(term->arm)) {
            PsVec3 spin = newton->nodes.items[term->nodes[1] + 1].change;
            ps_note_misfit(&newton->misfit.shape,
                           newton->step * ps_length(spin) / newton->tolerance);
        }
    }
}
