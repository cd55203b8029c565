#include "world/diagnostics/direct_warnings.h"

#include "base/warning.h"
#include "solver/tree/tree.h"
#include "world/diagnostics/parts.h"

static void name_island(PsText *text, const PsWorld *world, const PsDirectTrouble *trouble)
{
    const char *name = world->state.bodies.records.items[trouble->body].name;
    if (!name)
        ps_text_format(text, "a direct island of %zu particles", trouble->body_count);
    else if (trouble->body_count > 1)
        ps_text_format(text, "the direct island of '%s' (%zu bodies)", name, trouble->body_count);
    else
        ps_text_format(text, "the direct island of '%s'", name);
}

static void name_culprits(PsText *text, const PsWorld *world, const PsDirectTrouble *trouble)
{
    size_t named = 0;
    for (size_t k = 0; k < trouble->culprit_count && k < PS_MOST_CULPRITS; k++) {
        const char *name = ps_name_of_joint(world, trouble->culprits[k]);
        if (name)
            ps_text_format(text, "%s'%s'", named++ ? ", " : "", name);
    }
    size_t others = trouble->culprit_count - named;
    if (others > 0 && named > 0)
        ps_text_format(text, " and %zu more", others);
    else if (others > 0)
        ps_text_format(text, "%zu link%s", others, others > 1 ? "s" : "");
    if (trouble->involves_contacts)
        ps_text_append(text, trouble->culprit_count ? " and contacts" : "contacts");
}

static void describe(PsText *text, const PsWorld *world, const PsDirectTrouble *trouble)
{
    name_island(text, world, trouble);
    if (trouble->kind == PS_CONTRADICTORY) {
        ps_text_append(text, " holds constraints that contradict each other: ");
        name_culprits(text, world, trouble);
        ps_text_format(text,
                       "; they yield to a best fit, and miss by %.3g m in a substep. Check their "
                       "anchors, lengths and limits, "
                       "give motors a max_force, or set solver.direct.max_joint_stiffness",
                       trouble->size);
    } else if (trouble->kind == PS_TOO_FAST) {
        ps_text_format(text,
                       " whips a light body around faster than the substep can follow. "
                       "Added inertia keeps it stable, but holds %.3g J and changes its motion. "
                       "Raise solver.substeps",
                       trouble->size);
    } else if (trouble->kind == PS_MOVES_NO_MASS) {
        ps_text_append(text, " lets that massless link move without moving any mass, so its motion "
                             "is not defined, and it keeps its speed. Give it a mass, or its "
                             "joints an armature");
    } else if (trouble->kind == PS_UNCONVERGED) {
        ps_text_format(
            text,
            " kept an answer that misses its equations by %.3g m/s, so its loads are off. "
            "Raise solver.substeps",
            trouble->size);
    } else {
        ps_text_format(text,
                       " could not be solved rigidly, and yields by %.3g m while that lasts. "
                       "Raise solver.substeps, or set solver.direct.max_joint_stiffness or "
                       "solver.direct.contact_stiffness",
                       trouble->size);
    }
}

static PsWarning fault_of(const PsWorld *world, const PsDirectTrouble *trouble)
{
    static const PsWarningCode codes[] = {[PS_SOFTENED] = PS_WARN_SOFTENED,
                                          [PS_TOO_FAST] = PS_WARN_SOFTENED,
                                          [PS_UNCONVERGED] = PS_WARN_UNCONVERGED,
                                          [PS_MOVES_NO_MASS] = PS_WARN_UNCONVERGED,
                                          [PS_CONTRADICTORY] = PS_WARN_CONTRADICTION};
    PsWarning warning = {.code = codes[trouble->kind], .time = world->state.time};
    const PsBodyRecord *record = &world->state.bodies.records.items[trouble->body];
    warning.subject = record->name ? record->name : "particles";
    ps_warning_add_name(&warning, record->name);
    return warning;
}

PsStatus ps_warn_of_direct_troubles(PsWorld *world)
{
    size_t maximal = ps_direct_trouble_count(world->stepper.direct);
    for (size_t k = 0; k < maximal + ps_trees_trouble_count(world->stepper.trees); k++) {
        const PsDirectTrouble *trouble = k < maximal
                                             ? ps_direct_trouble(world->stepper.direct, k)
                                             : ps_trees_trouble(world->stepper.trees, k - maximal);
        PsWarning warning = fault_of(world, trouble);
        if (!ps_warning_is_news(&world->host.warnings, warning.code, warning.subject))
            continue;
        for (size_t i = 0; i < trouble->culprit_count && i < PS_MOST_CULPRITS; i++)
            ps_warning_add_name(&warning, ps_name_of_joint(world, trouble->culprits[i]));
        PsText text = {0};
        describe(&text, world, trouble);
        PsStatus status = ps_text_status(&text);
        if (status == PS_OK)
            ps_warn_of(&world->host.warnings, warning, "%s", ps_text_string(&text));
        ps_text_free(&text);
        PS_TRY(status);
    }
    return PS_OK;
}
