/* Shapes that are sunk in each other. */
#include "solver/iterative/iterative.h"
#include "world/diagnostics/parts.h"

static PsStatus note_pair(void *context, const PsSunkPair *pair)
{
    const PsWorld *world = context;
    const PsSolverSettings *settings = &world->state.settings.solver;
    bool is_soft = pair->is_soft || (pair->solver == PS_SOLVER_DIRECT &&
                                     isfinite(settings->direct.contact_stiffness));
    if (is_soft && pair->depth < pair->thickness)
        return PS_OK; /* a soft contact is meant to give */
    const PsCorrection *correction = &world->stepper.problem.contact_correction;
    PsLapse lapse = {PS_LAPSE_SUNK, pair->excess / (PS_NOTABLE_OVERLAP * pair->thickness),
                     .pair = *pair};
    lapse.is_corrected =
        ps_is_corrected(world, correction, PS_LINEAR) && settings->max_depenetration_speed > 0;
    /* The lighter is the one that gives. */
    const PsBody *bodies = world->state.bodies.states.items;
    const PsBody *first = &bodies[pair->bodies[0]], *second = &bodies[pair->bodies[1]];
    lapse.body = pair->bodies[first->type != PS_DYNAMIC ||
                              (second->type == PS_DYNAMIC && second->mass < first->mass)];
    return ps_array_push(&world->diagnostics.audit->lapses, lapse);
}

PsStatus ps_audit_find_overlaps(PsWorld *world, double least_ratio)
{
    double stated =
        world->state.settings.solver.blocks[PS_CONTACT_BLOCK].correction.slop[PS_LINEAR];
    PsSunkSearch search = {least_ratio * PS_NOTABLE_OVERLAP,
                           world->stepper.problem.contact_correction.slop[PS_LINEAR],
                           !ps_is_set(stated), note_pair, world};
    return ps_collision_visit_sunk_pairs(world->state.collision, &world->state.bodies, &search);
}

/* m, of the thinner body; infinite if either is not watched. */
static double thickness_of_pair(const PsWorld *world, uint32_t first, uint32_t second)
{
    if (!world->state.bodies.records.items[first].name ||
        !world->state.bodies.records.items[second].name)
        return INFINITY;
    double margins[2] = {ps_collision_ccd_margin(world->state.collision, first),
                         ps_collision_ccd_margin(world->state.collision, second)};
    double least = ps_min(margins[0], margins[1]);
    return 4 * (least > 0 ? least : ps_max(margins[0], margins[1]));
}

static bool may_be_gross(const void *context, uint32_t first, uint32_t second, double depth)
{
    return depth >
           PS_GROSS_OVERLAP * PS_NOTABLE_OVERLAP * thickness_of_pair(context, first, second);
}

static bool may_sag(const void *context, uint32_t first, uint32_t second, double depth)
{
    return depth > PS_NOTABLE_LEAN * PS_NOTABLE_OVERLAP * thickness_of_pair(context, first, second);
}

bool ps_audit_fears_lean(const PsWorld *world)
{
    return ps_iterative_has_deep_contact(world->stepper.iterative, may_sag, world);
}

static bool any_may_be_gross(const PsWorld *world, const PsContactList *contacts)
{
    for (size_t i = 0; i < contacts->count; i++) {
        const PsContact *contact = contacts->items[i];
        double depth = 0;
        for (uint32_t k = 0; k < contact->point_count; k++)
            depth = ps_max(depth, -ps_contact_separation(contact, &contact->points[k],
                                                         world->state.bodies.states.items));
        if (depth > 0 && may_be_gross(world, contact->bodies[0], contact->bodies[1], depth))
            return true;
    }
    return false;
}

bool ps_audit_fears_passage(const PsWorld *world)
{
    return ps_collision_has_met_pieces(world->state.collision) ||
           ps_iterative_has_deep_contact(world->stepper.iterative, may_be_gross, world) ||
           any_may_be_gross(world, &world->stepper.problem.direct.contacts) ||
           any_may_be_gross(world, &world->stepper.problem.bridging.contacts);
}

void ps_warn_of_overlap(const PsWorld *world, const PsLapse *lapse)
{
    const PsSunkPair *pair = &lapse->pair;
    const char *own = ps_audit_name(world, lapse->body);
    const char *other = ps_audit_name(world, pair->bodies[pair->bodies[0] == lapse->body]);
    if (!ps_warning_is_news(&world->host.warnings, PS_WARN_OVERLAP, own))
        return;
    ps_warn_of(&world->host.warnings,
               (PsWarning){PS_WARN_OVERLAP, world->state.time, .names = {own, other}},
               "'%s' and '%s' are sunk in each other by %.3g m, %.0f%% of the thinner one; unless "
               "something forces them together, %s",
               own, other, pair->depth, 100 * pair->depth / pair->thickness,
               pair->solver == PS_SOLVER_ITERATIVE
                   ? ps_solver_advice(world)
                   : "raise solver.substeps, and solver.direct.contact_stiffness if it is set");
}
