/* A free joint's damping c resists the velocity of the body's origin with c v, and its spin with
 * c w. A body's own damping is implicit, but it acts at the centre of mass and in proportion to
 * each moment of inertia, so it is the same only for a body that is like a ball about its origin.
 */
#include "scene/import/mjcf/mjcf.h"

/* Of the largest moment of inertia. */
static const double UNEVENNESS = 1e-3;

/* Stokes' drag on a ball of the diameter d is 3 pi viscosity d v and pi viscosity d^3 w. The two
 * coefficients are equal where d^2 = 3. */
static void write_drag(PsModel *model, uint32_t body, double damping)
{
    const PsLink *link = &model->links.items[body];
    double diameter = sqrt(3);
    PsNode *map = ps_start_item(model, "forces", link->origin.element, NULL);
    if (body == model->base)
        ps_put_text(model, map, "if", "base != \"fixed\"");
    ps_put_text(model, map, "type", "fluid");
    ps_put_text(model, map, "body", link->origin.scene_name);
    ps_put_number(model, map, "density", 0);
    ps_put_number(model, map, "viscosity", damping / (3 * PS_PI * diameter));
    PsNode *box = ps_put_map(model, map, "box");
    ps_put_vector(model, box, "size", ps_vec3(diameter, diameter, diameter));
    ps_put_vector(model, box, "position", ps_vec3(0, 0, 0));
}

static void write_damping(PsMjcf *mjcf, uint32_t body)
{
    PsModel *model = mjcf->model;
    PsLink *link = &model->links.items[body];
    PsMassProperties mass = ps_summed_mass(model, body);
    PsQuat axes;
    PsVec3 moments = ps_mat3_principal(&mass.inertia, &axes);
    double least = ps_min(moments.x, ps_min(moments.y, moments.z));
    double most = ps_max(moments.x, ps_max(moments.y, moments.z));
    double damping = link->linear_damping, arm_squared = ps_length_squared(mass.center);
    if (most - least + mass.mass * arm_squared < UNEVENNESS * most)
        return;
    /* A force is explicit: this bounds the share of the speed that it takes in one step. */
    double share = mjcf->option.timestep * damping * (1 / mass.mass + (1 + arm_squared) / least);
    if (least > 0 && share < 1) {
        write_drag(model, body, damping);
        link->linear_damping = link->angular_damping = 0;
    } else {
        ps_model_warn(model, link->origin.element,
                      "the damping of its free joint is strong for the timestep, so it acts at the "
                      "centre of mass and on the mean moment of inertia");
    }
}

void ps_mjcf_write_free_damping(PsMjcf *mjcf)
{
    for (uint32_t i = 1; i < mjcf->model->links.count && ps_model_ok(mjcf->model); i++)
        if (mjcf->model->links.items[i].linear_damping > 0)
            write_damping(mjcf, i);
}
