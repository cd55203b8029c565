#include "constraints/correction.h"

PsCorrection ps_unset_correction(void)
{
    return (PsCorrection){
        PS_CORRECTION_INHERIT, {PS_UNSET, PS_UNSET}, {PS_UNSET, PS_UNSET}, {PS_UNSET, PS_UNSET}};
}

PsCorrection ps_default_correction(int block)
{
    /* Without a millimetre of slop, correcting every contact makes a pyramid walk. */
    if (block == PS_CONTACT_BLOCK)
        return (PsCorrection){PS_POST_STABILIZATION, {1e-3, 0}, {20, 20}, {0.2, 0.2}};
    return (PsCorrection){PS_POST_STABILIZATION, {1e-5, 1e-5}, {30, 30}, {0.2, 0.2}};
}

static double resolve_number(double own, double of_block, double built_in, PsSettingSource *source)
{
    *source = ps_is_set(own)        ? PS_FROM_JOINT
              : ps_is_set(of_block) ? PS_FROM_BLOCK
                                    : PS_FROM_DEFAULT;
    return ps_is_set(own) ? own : ps_is_set(of_block) ? of_block : built_in;
}

PsCorrection ps_resolve_correction(const PsCorrection *own, const PsCorrection *of_block,
                                   PsCorrectionMethod of_solver, int block,
                                   PsCorrectionSources *sources)
{
    PsCorrection unset = ps_unset_correction(), result = ps_default_correction(block);
    PsCorrectionSources found = {.method = PS_FROM_JOINT};
    if (!own)
        own = &unset;
    const PsCorrectionMethod methods[] = {own->method, of_block->method, of_solver, result.method};
    while (methods[found.method] == PS_CORRECTION_INHERIT)
        found.method++;
    result.method = methods[found.method];
    for (int k = PS_LINEAR; k <= PS_ANGULAR; k++) {
        result.slop[k] =
            resolve_number(own->slop[k], of_block->slop[k], result.slop[k], &found.slop[k]);
        result.rate[k] =
            resolve_number(own->rate[k], of_block->rate[k], result.rate[k], &found.rate[k]);
        result.largest[k] = resolve_number(own->largest[k], of_block->largest[k], result.largest[k],
                                           &found.largest[k]);
    }
    if (sources)
        *sources = found;
    return result;
}
