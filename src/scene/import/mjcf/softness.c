/* At rest, MuJoCo's contact at the depth r pushes with d / (1 - d) k r / w, and resists
 * speed with d / (1 - d) b / w. Here d is the impedance at r, k and b follow from solref, and w is
 * the sum of the two bodies' inverse masses. That sum is what two materials in series give. */
#include "scene/import/mjcf/mjcf.h"

static double impedance(const double solimp[5], double depth)
{
    double x = solimp[2] > 0 ? ps_min(depth / solimp[2], 1) : 1;
    double middle = ps_clamp(solimp[3], 1e-4, 1 - 1e-4), power = ps_clamp(solimp[4], 1, 20);
    double y = x <= middle ? middle * ps_pow(x / middle, power)
                           : 1 - (1 - middle) * ps_pow((1 - x) / (1 - middle), power);
    return ps_clamp(solimp[0] + y * (solimp[1] - solimp[0]), 1e-4, 1 - 1e-4);
}

/* For a unit mass. */
static PsSoftness softness_at(const PsMjcfGive *give, double timestep, double depth)
{
    double d = impedance(give->solimp, depth), most = impedance(give->solimp, INFINITY);
    const double *solref = give->solref;
    double time = ps_max(solref[0], 2 * timestep), ratio = ps_max(solref[1], 1e-6);
    double k = solref[0] > 0 ? 1 / (time * time * ratio * ratio) : -solref[0];
    double b = solref[0] > 0 ? 2 / time : -solref[1];
    return (PsSoftness){d / (1 - d) * d * k / (most * most), d / (1 - d) * b / most};
}

PsSoftness ps_mjcf_softness(const PsMjcfGive *give, double timestep, double load)
{
    double shallow = 1e-12, deep = 1e3;
    for (int i = 0; i < 40; i++) {
        double depth = sqrt(shallow * deep);
        *(softness_at(give, timestep, depth).stiffness * depth < load ? &shallow : &deep) = depth;
    }
    PsSoftness softness = softness_at(give, timestep, deep);
    /* In a blow MuJoCo's k and b are both weaker by 1 - d, so that its damping ratio is the stated
     * one. The damping at rest would take all the bounce out of a contact that has some. */
    const double *solref = give->solref;
    double ratio = solref[0] > 0 ? solref[1] : -solref[1] / (2 * sqrt(-solref[0]));
    if (ratio < 1)
        softness.damping = 2 * ps_max(ratio, 0) * sqrt(softness.stiffness);
    return softness;
}

PsMjcfGive ps_mjcf_read_give(const PsSpec *spec, const char *solref, const char *solimp)
{
    PsMjcfGive give = {.solref = {0.02, 1}, .solimp = {0.9, 0.95, 0.001, 0.5, 2}};
    give.is_stated = ps_spec_numbers(spec, solref, give.solref, 1, 2) > 0;
    give.is_stated |= ps_spec_numbers(spec, solimp, give.solimp, 1, 5) > 0;
    return give;
}

/* Under an acceleration of 9.81 m/s^2 or rad/s^2, MuJoCo's default gives way by 0.0004. What gives
 * more than this (m or rad) is meant to be soft. */
static const double USUAL_LOAD = 9.81, LEAST_SAG = 0.005, LEAST_TURN = 0.02;

PsSoftness ps_mjcf_marked_softness(const PsMjcf *mjcf, const PsSpec *spec, const char *solref,
                                   const char *solimp, bool is_angle)
{
    PsMjcfGive give = ps_mjcf_read_give(spec, solref, solimp);
    if (!give.is_stated)
        return (PsSoftness){0};
    PsSoftness softness = ps_mjcf_softness(&give, mjcf->option.timestep, USUAL_LOAD);
    bool is_marked = softness.stiffness * (is_angle ? LEAST_TURN : LEAST_SAG) < USUAL_LOAD;
    return is_marked ? softness : (PsSoftness){0};
}

void ps_mjcf_check_rigid(const PsMjcf *mjcf, const PsSpec *spec, const char *solref,
                         const char *solimp, bool is_angle)
{
    if (ps_mjcf_marked_softness(mjcf, spec, solref, solimp, is_angle).stiffness > 0)
        ps_model_warn(spec->model, spec->element,
                      "its %s and %s make it soft in MuJoCo, but it is rigid here", solref, solimp);
}

/* Of the range. */
static const double LEAST_MARGIN = 0.02;

void ps_mjcf_check_margin(const PsSpec *spec, const double range[2])
{
    double margin = ps_spec_number(spec, "margin", 0);
    if (margin > LEAST_MARGIN * (range[1] - range[0]))
        ps_model_warn(spec->model, spec->element,
                      "its margin is passed over; MuJoCo would stop it %g short of its limits",
                      margin);
}
