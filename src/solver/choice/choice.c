/* Judges each body that has `auto` work. choice.h gives the principle. */
#include "base/groups.h"
#include "solver/choice/parts.h"

void ps_choice_destroy(PsChoiceOfSolver *choice)
{
    if (!choice)
        return;
    ps_array_free(&choice->burdens);
    ps_array_free(&choice->supports);
    ps_array_free(&choice->neighbours);
    ps_array_free(&choice->order);
    ps_array_free(&choice->roots);
    ps_array_free(&choice->mechanisms);
    ps_array_free(&choice->heap_roots);
    ps_array_free(&choice->heaps);
    free(choice);
}

double ps_thickness_of(const PsBody *body)
{
    if (body->is_particle)
        return INFINITY;
    PsVec3 moments = body->moments;
    double least = PS_LEAST_THICKNESS * PS_LEAST_THICKNESS * moments.z;
    return sqrt(ps_max(6 * (moments.x + moments.y - moments.z), least) / body->mass);
}

static uint64_t frames_of(const PsProblem *problem, uint64_t substeps)
{
    uint64_t per_frame = (uint64_t)problem->settings->substeps;
    return (substeps + per_frame - 1) / per_frame;
}

/* Among loose bodies alone the strain must last, since the blows within a falling pile are over
 * before the direct solver could help. */
static bool is_caught(const PsProblem *problem, const PsBurden *burden, uint32_t index,
                      double most_give)
{
    uint64_t *until = &problem->bodies->records.items[index].strained_until;
    double give = ps_opposed_give(burden, &problem->bodies->states.items[index], problem->step);
    if (!(give > most_give * (burden->is_jointed ? 1 : PS_UNEVEN_LOAD))) {
        *until = 0;
        return false;
    }
    if (*until == 0)
        *until = problem->frame + frames_of(problem, PS_LASTING_SUBSTEPS);
    return burden->is_jointed || burden->touches_jointed || problem->frame >= *until;
}

static bool is_direct(const PsProblem *problem, uint32_t body)
{
    return problem->bodies->records.items[body].direct_until > problem->frame;
}

/* kg that each of its own may carry or drive, and m that it may give. */
typedef struct Limits {
    double weights, give;
} Limits;

static Limits limits_of(const PsProblem *problem, const PsBurden *burden, uint32_t index)
{
    double share = problem->settings->velocity_iterations / PS_RATED_SWEEPS *
                   (is_direct(problem, index) ? PS_RELEASE_SHARE : 1);
    double crowd = 1 + burden->loose_bodies;
    return (Limits){share * PS_CARRIED_WEIGHTS * crowd,
                    share * (burden->is_jointed ? PS_JOINTED_GIVE : PS_LOOSE_GIVE) * sqrt(crowd) *
                        ps_thickness_of(&problem->bodies->states.items[index])};
}

static void mark_auto_bodies(PsBurden *burdens, const PsWork *automatic)
{
    for (size_t i = 0; i < automatic->constraints.count; i++)
        for (int k = 0; k < automatic->constraints.items[i]->body_count; k++)
            burdens[automatic->constraints.items[i]->bodies[k]].is_auto = true;
    for (size_t i = 0; i < automatic->contacts.count; i++)
        for (int side = 0; side < 2; side++)
            burdens[automatic->contacts.items[i]->bodies[side]].is_auto = true;
}

/* Gives whether that is news. */
static bool hold_directly(const PsProblem *problem, uint32_t body, uint64_t substeps)
{
    uint64_t *own = &problem->bodies->records.items[body].direct_until;
    uint64_t until = problem->frame + 1 + frames_of(problem, substeps);
    bool is_new = *own <= problem->frame;
    *own = *own > until ? *own : until;
    return is_new;
}

/* A body that went direct before a heap closed round it would draw the heap in after it. So there
 * it stays only while it has a reason. */
static PsStatus judge_body(PsChoiceOfSolver *choice, const PsProblem *problem, uint32_t body,
                           double gravity, bool *any_new)
{
    const PsBurden *burden = &choice->burdens.items[body];
    Limits limits = limits_of(problem, burden, body);
    double mass = problem->bodies->states.items[body].mass, typical = 0;
    double load = ps_max(burden->carried_mass, burden->driven_mass);
    if (!burden->is_jointed && (load > limits.weights * mass || is_direct(problem, body))) {
        if (choice->heaps.count == 0)
            PS_TRY(ps_find_heaps(choice, problem));
        typical = ps_typical_mass(choice, body);
    }
    if (is_caught(problem, burden, body, limits.give) ||
        load / mass * gravity * problem->step * problem->step > limits.give ||
        load / ps_max(mass, typical) > limits.weights)
        *any_new |= hold_directly(problem, body, PS_RELEASE_SUBSTEPS);
    else if (burden->is_struck)
        *any_new |= hold_directly(problem, body, PS_BLOW_SUBSTEPS);
    else if (typical > 0 && is_direct(problem, body))
        problem->bodies->records.items[body].direct_until = problem->frame + 1;
    return PS_OK;
}

/* Sets `any_new` if some body has newly gone to the direct solver. */
static PsStatus judge_bodies(PsChoiceOfSolver *choice, const PsProblem *problem, double gravity,
                             bool *any_new)
{
    choice->heaps.count = 0;
    for (size_t i = 0; i < problem->bodies->moving.count; i++) {
        uint32_t body = problem->bodies->moving.items[i];
        if (choice->burdens.items[body].is_auto &&
            ps_body_is_simulated(&problem->bodies->states.items[body]))
            PS_TRY(judge_body(choice, problem, body, gravity, any_new));
    }
    return PS_OK;
}

static PsStatus find_mechanisms(PsChoiceOfSolver *choice, const PsProblem *problem)
{
    const PsConstraintList *joints = &problem->automatic.constraints;
    PS_TRY(ps_groups_reset(&choice->mechanisms, choice->burdens.count));
    for (size_t i = 0; i < joints->count; i++) {
        uint32_t first = PS_NONE;
        for (int k = 0; k < joints->items[i]->body_count; k++) {
            uint32_t body = joints->items[i]->bodies[k];
            if (!ps_body_is_simulated(&problem->bodies->states.items[body]))
                continue;
            first = first == PS_NONE ? body : first;
            ps_groups_join(&choice->mechanisms, first, body);
        }
    }
    return PS_OK;
}

/* Joints are cheap to solve directly, and one that was left to the sweeps would be the weak link.
 * The first round takes each mechanism's latest frame to its root, and the second hands it out. */
static void unite_mechanisms(PsChoiceOfSolver *choice, const PsProblem *problem, bool *any_new)
{
    PsBodyRecord *records = problem->bodies->records.items;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < problem->bodies->moving.count; i++) {
            uint32_t body = problem->bodies->moving.items[i];
            uint64_t *own = &records[body].direct_until;
            uint64_t *root = &records[ps_group_of(&choice->mechanisms, body)].direct_until;
            *any_new |= (*own > problem->frame) != (*root > problem->frame);
            *own = *root = *own > *root ? *own : *root;
        }
    }
}

static bool any_joint_changes_hands(const PsProblem *problem)
{
    for (size_t i = 0; i < problem->automatic.constraints.count; i++) {
        const PsConstraint *joint = problem->automatic.constraints.items[i];
        if (joint->solver != ps_chosen_solver(problem, joint->bodies, joint->body_count))
            return true;
    }
    return false;
}

PsStatus ps_choice_revise(PsChoiceOfSolver **choice, PsProblem *problem,
                          const PsConstraintList *candidates, const PsContactList *contacts,
                          PsVec3 gravity)
{
    const PsWork *automatic = &problem->automatic;
    if (automatic->constraints.count + automatic->contacts.count == 0)
        return PS_OK;
    if (!*choice)
        *choice = calloc(1, sizeof **choice);
    if (!*choice)
        return PS_NO_MEMORY;
    PS_TRY(ps_array_reset(&(*choice)->burdens, problem->bodies->states.count));
    mark_auto_bodies((*choice)->burdens.items, automatic);
    ps_sum_opposed_loads(*choice, problem);
    PS_TRY(ps_trace_load_paths(*choice, problem, gravity));
    PS_TRY(ps_foresee_blows(*choice, problem, ps_length(gravity)));
    bool has_joints = problem->constraints.count > 0;
    if (has_joints) {
        PS_TRY(find_mechanisms(*choice, problem));
        ps_weigh_loops(*choice, problem);
    }
    bool any_new = false;
    PS_TRY(judge_bodies(*choice, problem, ps_length(gravity), &any_new));
    if (has_joints)
        unite_mechanisms(*choice, problem, &any_new);

    bool joints_change = any_joint_changes_hands(problem);
    if (!any_new && !joints_change)
        return PS_OK;
    for (size_t i = 0; i < automatic->contacts.count; i++)
        automatic->contacts.items[i]->solver = PS_SOLVER_AUTO;
    return ps_problem_sort(problem, candidates, joints_change, contacts);
}
