/* Says when a rope or cloth gets something other than what its keys ask for. */
#include "base/warning.h"
#include "world/deformables/parts.h"
#include "world/tolerances.h"

/* rad of a load's bounce in a substep. Beyond the first a jerk's peak is a tenth too low, and
 * at the second it is right to a few hundredths. */
static const double NOTABLE_JERK_ANGLE = 0.5, ADVISED_JERK_ANGLE = 0.25;

static PsWarning fault_of(const PsWorld *world, const PsDeformableDef *def, PsWarningCode code)
{
    return (PsWarning){code, world->state.time, .names = {def->name}};
}

static bool is_news(const PsWorld *world, const PsDeformableDef *def, PsWarningCode code)
{
    return ps_warning_is_news(&world->host.warnings, code, def->name);
}

static void warn_of_strain(const PsWorld *world, const PsIslandOutcome *outcome, bool is_implicit)
{
    const PsDeformableDef *def = &ps_deformable_at(world, outcome->most_strained)->soft.def;
    const char *type = ps_deformable_type_name(def->type);
    if (is_implicit && is_news(world, def, PS_WARN_CONTRADICTION))
        ps_warn_of(
            &world->host.warnings, fault_of(world, def, PS_WARN_CONTRADICTION),
            "links of %s '%s' are %.2g%% off their length, and its tensions mean nothing: its "
            "pins are too far apart, or something that cannot yield presses on it. Give it "
            "more length, or a stretch_stiffness",
            type, def->name, 100 * outcome->strain);
    if (!is_implicit && is_news(world, def, PS_WARN_OPEN_JOINT))
        ps_warn_of(
            &world->host.warnings, fault_of(world, def, PS_WARN_OPEN_JOINT),
            "links of %s '%s' are %.0f%% longer than their stretch_stiffness allows: its load "
            "is too heavy for its particles, or its pins are too far apart. Raise "
            "solver.substeps (try %d), or give it more mass",
            type, def->name, 100 * outcome->strain, 4 * world->state.settings.solver.substeps);
}

static void warn_of_softening(const PsWorld *world, const PsIslandOutcome *outcome)
{
    const PsDeformableDef *def = &ps_deformable_at(world, outcome->stiffest)->soft.def;
    if (is_news(world, def, PS_WARN_SOFTENED))
        ps_warn_of(
            &world->host.warnings, fault_of(world, def, PS_WARN_SOFTENED),
            "%s '%s' is too stiff for its mass, and gets as little as %.2g of its stiffness; "
            "give it fewer particles, or %.0f solver.substeps",
            ps_deformable_type_name(def->type), def->name, 1 - outcome->softening,
            ceil(world->state.settings.solver.substeps / sqrt(1 - outcome->softening)));
}

static void warn_of_damping(const PsWorld *world, const PsIslandOutcome *outcome)
{
    const PsDeformableDef *def = &ps_deformable_at(world, outcome->most_damped)->soft.def;
    if (is_news(world, def, PS_WARN_SOFTENED))
        ps_warn_of(&world->host.warnings, fault_of(world, def, PS_WARN_SOFTENED),
                   "%s '%s' is damped too strongly for its mass, and gets about %.2g of its "
                   "stretch_damping; give it less, fewer particles, or %.0f solver.substeps",
                   ps_deformable_type_name(def->type), def->name, 0.5 / outcome->damper_excess,
                   ceil(world->state.settings.solver.substeps * outcome->damper_excess));
}

static void warn_of_jerk(const PsWorld *world, const PsIslandOutcome *outcome)
{
    const PsDeformableDef *def = &ps_deformable_at(world, outcome->jerked)->soft.def;
    if (is_news(world, def, PS_WARN_SOFTENED))
        ps_warn_of(
            &world->host.warnings, fault_of(world, def, PS_WARN_SOFTENED),
            "rope '%s' stops its load faster than the substep can follow, so its peak "
            "tension and the rebound are too low; give it %.0f solver.substeps, or no "
            "stretch_stiffness if neither matters",
            def->name,
            ceil(world->state.settings.solver.substeps * outcome->jerk_angle / ADVISED_JERK_ANGLE));
}

void ps_warn_of_fallback(const PsWorld *world, const PsSoftIsland *island)
{
    const PsDeformableDef *def = &island->items.items[0]->def;
    if (!island->is_taken_over && is_news(world, def, PS_WARN_SOFTENED))
        ps_warn_of(&world->host.warnings, fault_of(world, def, PS_WARN_SOFTENED),
                   "the implicit solver found no answer for %s '%s', so for %g s it takes small "
                   "steps, in which links stretch by up to 5%% and tensions ring; see that "
                   "nothing crushes it or pulls it apart, or give it a stretch_stiffness",
                   ps_deformable_type_name(def->type), def->name, PS_FALLBACK_TIME);
}

void ps_warn_of_island(const PsWorld *world, const PsSoftIsland *island, bool is_implicit)
{
    const PsIslandOutcome *outcome = &island->outcome;
    const PsDeformableDef *def = &island->items.items[0]->def;
    if (outcome->is_unconverged && is_news(world, def, PS_WARN_UNCONVERGED))
        ps_warn_of(&world->host.warnings, fault_of(world, def, PS_WARN_UNCONVERGED),
                   "the solver found no answer for %s '%s', even in a 64th of a substep, and kept "
                   "its last guess; raise solver.substeps (try %d)",
                   ps_deformable_type_name(def->type), def->name,
                   4 * world->state.settings.solver.substeps);
    if (outcome->softening > 0)
        warn_of_softening(world, outcome);
    if (outcome->damper_excess > 1)
        warn_of_damping(world, outcome);
    if (outcome->jerk_angle > NOTABLE_JERK_ANGLE)
        warn_of_jerk(world, outcome);
    if (outcome->strain > (is_implicit ? PS_NOTABLE_IMPLICIT_STRAIN : PS_NOTABLE_SWEPT_STRAIN))
        warn_of_strain(world, outcome, is_implicit);
}
