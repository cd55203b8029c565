/* One rope or cloth as its solvers see it: its state, and the laws that follow from its definition
 * and topology. */
#ifndef PS_DEFORMABLE_SOFT_BODY_H
#define PS_DEFORMABLE_SOFT_BODY_H

#include "constraints/constraint.h"
#include "deformable/bends.h"
#include "deformable/clusters.h"
#include "deformable/membrane.h"
#include "deformable/soft_contact.h"

typedef struct PsLinkLoad {
    float tension; /* N, mean over the last substep */
    float impulse; /* N s, over the frame so far */
} PsLinkLoad;

/* What air or water does to a particle in one substep, linearised so that the solvers can take it
 * implicitly. With d the change of velocity since the substep began, the force is
 *     force - drag d - across (across . d). */
typedef struct PsFluidLoad {
    PsVec3 force, across;
    double drag;
} PsFluidLoad;

/* A liquid round a skin that holds gas, for one substep. */
typedef struct PsSkinWater {
    PsVec3 up;
    double level, weight; /* m along `up`, and N/m^3 */
    double start_energy;  /* see PsImmersion */
} PsSkinWater;

/* The particle passes through the body, and so do the links and triangles at it. */
typedef struct PsPassage {
    uint32_t body, particle;
} PsPassage;

/* How many small steps a substep its links and contacts need. */
typedef struct PsStepCount {
    double count;
    double taken;       /* in the last substep; 0 in the implicit solver */
    double calm_time;   /* s for which that has been far more than enough */
    double calm_excess; /* the worst error in that time, over its tolerance */
} PsStepCount;

typedef struct PsSoftBody {
    PsDeformableDef def; /* of its layout, nothing that is pointed to */
    uint32_t index;
    PsFabric fabric;
    PS_ARRAY(PsParticleState) particles;
    PS_ARRAY(PsLinkLoad) links; /* by edge */
    PsSetpoint scale;           /* of the rest lengths, over the present substep */
    /* m by edge, or empty: the error that a rigid link was given, and is left to close slowly. */
    PS_ARRAY(float) gaps;
    double gap_kept;    /* the share of it that outlasts the present substep */
    double swept_until; /* s: till then the implicit solver, which failed on it, is not tried */
    bool is_settling;   /* the gaps hold stretch that it had from the sweeps */
    PsStepCount steps;
    bool links_yield; /* they were last swept, and stretch beyond what their tension accounts for */
    PS_ARRAY(PsContactMemory) memories;

    /* These follow from the above, by ps_soft_body_rebuild. */
    PsBendArray bends;
    PsMembraneArray membrane;
    PsClusters clusters;
    double longest_link; /* m at rest, before the scale */
    int winding;         /* 1 or -1 if it is closed and its normals point out or in; else 0 */
    double rest_volume;  /* m^3, signed by the triangles' winding; 0 if it holds no gas */

    struct PsItemSweep *sweep; /* the small steps make it, and the owner destroys it */
    bool is_sweep_stale;

    /* The owner sets these from the pins and stitches. */
    PsIndexArray pin_counts; /* by particle, as far as the last that has had a pin */
    PS_ARRAY(PsPassage) passages;
    PS_ARRAY(float) tie_distances; /* m by particle to the nearest tied one at rest; or empty */

    /* For one substep. */
    bool is_direct;
    double tried_steps;          /* `steps.count`, or more if that proved too few */
    double straining_steps;      /* the count that the links' stretch beyond their gaps is due to */
    PS_ARRAY(PsFluidLoad) fluid; /* by particle, or empty */
    PS_ARRAY(PsSkinWater) waters;
    PsSoftContacts contacts;
    uint32_t first_node, first_link; /* in the implicit solver of its island */
} PsSoftBody;

void ps_soft_body_free(PsSoftBody *item);

/* After any change of the definition, the masses or the topology. */
PsStatus ps_soft_body_rebuild(PsSoftBody *item);

/* `tied` lists the particles that pins or stitches hold. It is used up as a queue. */
PsStatus ps_soft_body_measure_ties(PsSoftBody *item, PsIndexArray *tied);

/* Takes the present error of each rigid link for its gap. */
PsStatus ps_soft_body_accept_errors(PsSoftBody *item);

/* Adds this share of each link's stretch beyond its law to its gap, and lets the gaps settle. */
PsStatus ps_soft_body_keep_stretch(PsSoftBody *item, double share, double step);

/* The share of a settling gap that outlasts a substep. */
double ps_settling_share(double step);

/* The largest gap over its link's length, if it is settling. */
double ps_soft_body_kept_strain(const PsSoftBody *item);

/* J in its links, bends, membrane and gas. */
double ps_soft_body_stored_energy(const PsSoftBody *item);

/* J that a substep has put into the links. */
typedef struct PsLinkWork {
    double wound, corrected; /* by the winch, and by closing the gaps */
} PsLinkWork;

/* After a substep: adds the tensions to the frame's impulses, and shrinks the gaps. */
PsLinkWork ps_soft_body_end_substep(PsSoftBody *item, double step);

/* `share` runs from 0 to 1 over the substep. */
static inline double ps_soft_scale(const PsSoftBody *item, double share)
{
    return item->scale.start + share * (item->scale.end - item->scale.start);
}

/* m at rest, once its gap has closed. */
static inline double ps_full_length(const PsSoftBody *item, size_t edge, double share)
{
    double length = item->fabric.edges.items[edge].length;
    return item->fabric.kinds.items[edge].is_added ? length : length * ps_soft_scale(item, share);
}

/* An added link is a strut, and so is a rope of one link, which has nowhere to fold. */
static inline bool ps_link_can_be_slack(const PsSoftBody *item, size_t edge)
{
    return item->def.type == PS_ROPE && item->fabric.created_count > 2 &&
           !item->fabric.kinds.items[edge].is_added;
}

/* rad between two links that count as straight. A greater bend folds within a step. */
#define PS_STRAIGHT 1e-3

/* s: a limp link bears the push that would take this long to fold it. That is next to nothing, but
 * keeps rounding from slackening an idle rope. */
#define PS_FOLDING_TIME 3.0

/* N: the most that a link pushes with, if it can be slack. With a bend_stiffness it is Euler's load
 * for one link. A rope's links are about as long as its first. */
static inline double ps_buckling_load(const PsSoftBody *item, double share)
{
    double length = ps_full_length(item, 0, share);
    double mass = item->def.mass / item->fabric.created_count;
    return PS_PI * PS_PI * item->def.bend_stiffness / (length * length) +
           mass * length / (PS_FOLDING_TIME * PS_FOLDING_TIME);
}

static inline double ps_rest_length(const PsSoftBody *item, size_t edge, double share)
{
    double length = ps_full_length(item, edge, share);
    if (edge < item->gaps.count)
        length += item->gaps.items[edge] * (1 + share * (item->gap_kept - 1));
    return length;
}

/* Whether its tension comes from the triangles on it. */
static inline bool ps_is_membrane_edge(const PsSoftBody *item, size_t edge)
{
    return item->membrane.count > 0 && item->fabric.kinds.items[edge].has_triangle;
}

static inline bool ps_is_pinned(const PsSoftBody *item, uint32_t particle)
{
    return particle < item->pin_counts.count && item->pin_counts.items[particle] > 0;
}

static inline PsVec3 ps_link_span(const PsSoftBody *item, const PsEdge *edge)
{
    return ps_subtract(item->particles.items[edge->ends[1]].position,
                       item->particles.items[edge->ends[0]].position);
}

static inline PsVec3 ps_fluid_force(const PsFluidLoad *load, PsVec3 change)
{
    return ps_add_scaled(ps_add_scaled(load->force, change, -load->drag), load->across,
                         -ps_dot(load->across, change));
}

#endif
