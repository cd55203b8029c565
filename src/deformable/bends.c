/* Bends as weighted sums of positions, after Bergou and others' quadratic bending model. The sum is
 * 2 sin(angle / 2) long, vanishes for any even stretch, and has a constant gradient. */
#include "deformable/fabric.h"

/* rad: a fold in the rest shape below this is rounding in a flat mesh. */
static const double FLATTEST_FOLD = 1e-4;

/* A beam stores EI angle^2 / (2 length), over the half links on either side. */
static bool find_rope_bend(const PsFabric *fabric, uint32_t particle, PsBend *bend)
{
    const PsParticle *particles = fabric->particles.items;
    int count = 0;
    double length = 0;
    bend->bodies[0] = particles[particle].body;
    PS_EACH_EDGE_AT (index, fabric, particle) {
        const PsEdge *edge = &fabric->edges.items[index];
        if (edge->is_added || ++count > 2)
            continue;
        bend->bodies[count] = particles[ps_edge_other_end(edge, particle)].body;
        bend->weights[count] = 1 / edge->length;
        bend->weights[0] -= 1 / edge->length;
        length += edge->length / 2;
    }
    if (count == 2)
        bend->stiffness /= length;
    return count == 2;
}

/* A plate stores D curvature^2 / 2 per area. Rolled about this edge, it has curvature angle / h
 * over an area of h x edge, where h is the mean height of the two triangles. */
static bool find_cloth_bend(const PsFabric *fabric, uint32_t index, PsBend *bend)
{
    const PsEdge *edge = &fabric->edges.items[index];
    if (edge->triangles[1] == PS_NONE)
        return false;
    const PsParticle *first = &fabric->particles.items[edge->ends[0]];
    const PsParticle *second = &fabric->particles.items[edge->ends[1]];
    PsVec3 along = ps_subtract(second->rest, first->rest), fold = ps_vec3(0, 0, 0);
    double mean_height = 0;
    bend->bodies[0] = first->body;
    bend->bodies[1] = second->body;
    for (int side = 0; side < 2; side++) {
        const PsTriangle *triangle = &fabric->triangles.items[edge->triangles[side]];
        const PsParticle *apex = &fabric->particles.items[ps_triangle_apex(triangle, edge)];
        PsVec3 offset = ps_subtract(apex->rest, first->rest);
        double foot = ps_dot(offset, along) / ps_length_squared(along);
        PsVec3 rise = ps_add_scaled(offset, along, -foot);
        double height = ps_length(rise);
        bend->bodies[2 + side] = apex->body;
        bend->weights[2 + side] = 1 / height;
        bend->weights[0] -= (1 - foot) / height;
        bend->weights[1] -= foot / height;
        fold = ps_add_scaled(fold, rise, 1 / height);
        mean_height += height / 2;
    }
    bend->stiffness *= ps_length(along) / mean_height;
    bend->rest = ps_length(fold) > FLATTEST_FOLD ? ps_length(fold) : 0;
    return true;
}

PsStatus ps_fabric_list_bends(const PsFabric *fabric, const PsDeformableDef *def,
                              const PsLinkLaw *law, PsBendArray *bends)
{
    bool is_rope = def->type == PS_ROPE;
    size_t places = is_rope ? fabric->particles.count : fabric->edges.count;
    bends->count = 0;
    for (uint32_t i = 0; def->bend_stiffness > 0 && i < places; i++) {
        PsBend bend = {
            .stiffness = def->bend_stiffness, .most_stiffness = INFINITY, .law = law, .place = i};
        if (is_rope ? find_rope_bend(fabric, i, &bend) : find_cloth_bend(fabric, i, &bend))
            PS_TRY(ps_array_push(bends, bend));
    }
    return PS_OK;
}
