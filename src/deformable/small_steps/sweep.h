/* Private to deformable/small_steps/: one item's particles and links in single precision.
 *
 * Positions are displacements since the substep began, and each link has its span from then, so
 * nothing depends on the distance from the origin. Velocities are paces: metres a small step. */
#ifndef PS_DEFORMABLE_SMALL_STEPS_SWEEP_H
#define PS_DEFORMABLE_SMALL_STEPS_SWEEP_H

#include "deformable/soft_body.h"
#include "math/lanes.h"

/* Links of one colour share no particle. Two more stand for none being free, and for no link. */
enum { PS_LINK_COLOR_COUNT = 64, PS_UNCOLORED_LINK = PS_LINK_COLOR_COUNT, PS_UNBATCHED_LINK };

/* Links that share no particle. Spare lanes join the particle beyond the last to itself. */
typedef struct PsLinkBatch {
    PsLanePlaces ends[2];
    PsLanes3 span;
    PsLanes rest; /* m at the end of the substep */
    PsLanes pull; /* kg m: the sum of its corrections times the masses moved */
} PsLinkBatch;

/* m over the substep. It fills a cache line, so that an array of them is aligned. */
typedef struct PsRestChanges {
    alignas(PS_CACHE_LINE) PsLanes lanes;
} PsRestChanges;

/* kg m: the most that each link pushes with, times the square of the step. */
typedef struct PsMostPushes {
    alignas(PS_CACHE_LINE) PsLanes lanes;
} PsMostPushes;

typedef struct PsItemSweep {
    /* By particle, in one block that `shifts` owns. The fourth float of a shift is the inverse
     * mass. A pace leaves out gravity, which is the same for all, so that free flight loses no
     * digits. */
    PS_ARRAY(PsQuad) shifts, flights, paces;
    PS_ARRAY(PsLinkBatch) batches;
    PS_ARRAY(PsMostPushes) most_pushes; /* by batch; empty for a cloth */
    /* By edge. The links of a colour fill its lanes in their order, so no lane names its link. */
    PS_ARRAY(uint8_t) colors;
    struct PsLaneCursors {
        uint32_t of_color[PS_LINK_COLOR_COUNT + 1];
    } first_lanes;
    PS_ARRAY(PsRestChanges) rest_changes; /* by batch; empty if there are none */
    bool has_rests;                       /* the batches' rest lengths are up to date */
    double scale;                         /* of the item, when its rates were found */

    bool has_springs;             /* its links are explicit springs, and are not swept */
    bool has_forces;              /* it has bends, a membrane or gas */
    double link_rate;             /* 1/s: the small steps a second that such springs would take */
    double force_rate;            /* and those that its bends and membrane take */
    double damper_rate;           /* and its dampers */
    double substep;               /* s */
    PsVectorArray points, forces; /* by particle */
    PsDoubleArray tensions, stretches; /* by edge; the tensions are summed over the steps */
    PS_ARRAY(PsVec3) directions;
    PsVec3 fall; /* gravity's part of every pace */
    double loss; /* the share of a pace that damping takes in a step */
} PsItemSweep;

typedef struct PsSweepStep {
    float remaining;  /* the share of the substep that is left after this step */
    float compliance; /* 1/kg for a link of unit length: 1 / (stretch_stiffness x step^2) */
} PsSweepStep;

/* For a link of unit length. */
typedef struct PsSpringStep {
    float remaining, share;   /* of the substep: what is left before this step, and this step's */
    float stiffness, damping; /* kg: times the square of the step, and times the step */
} PsSpringStep;

typedef struct PsStrains {
    double worst, sum_of_squares;
} PsStrains;

typedef struct PsSweepKernels {
    /* Takes the last step's corrections into the paces. The flights then gather kicks, from zero.
     */
    void (*take_up)(PsItemSweep *sweep);
    /* Damps the paces by `loss`, and flies a step. Without kicks it takes the corrections up first.
     */
    void (*fly)(PsItemSweep *sweep, float loss, PsQuad fall, bool has_kicks);
    void (*pull_springs)(PsItemSweep *sweep, PsSpringStep step);
    void (*project_links)(PsItemSweep *sweep, PsSweepStep step);
    void (*restore_swing)(PsItemSweep *sweep, float done, float count);
    /* Beyond the links' law, after `count` steps. */
    PsStrains (*excess_strains)(const PsItemSweep *sweep, PsSweepStep step, float count);
} PsSweepKernels;

extern const PsSweepKernels ps_sweep_kernels_baseline, ps_sweep_kernels_avx2;

/* sweep.c */

/* Makes the item's sweep if it has none. */
PsStatus ps_sweep_prepare(PsSoftBody *item, double substep);

/* Starts the substep, for small steps of this length. `touches` if it has a contact. */
PsStatus ps_sweep_load(PsSoftBody *item, PsVec3 gravity, double step, bool touches);

/* Gives the item the result of `count` steps. */
void ps_sweep_store(PsSoftBody *item, PsVec3 gravity, double step, double count);

/* forces.c */

/* Explicit forces are taken this share of a step ahead. That damps a mode in proportion to its
 * frequency, so it calms those that the step barely follows and spares the rest. They are then
 * stable up to 1.63 radians a step. */
#define PS_FORCE_LEAD 0.25

/* Of the fastest mode of the explicit forces. */
#define PS_RADIANS_A_STEP 1.5

/* Sets the three rates. */
PsStatus ps_sweep_find_rates(PsSoftBody *item);

/* The small steps a second that the fluid's push takes. */
double ps_sweep_fluid_rate(const PsSoftBody *item);

/* Gives the particles a step's kicks from bends, membrane, gas and fluid. `share` is of the
 * substep, and `softness` scales the forces that are too stiff for the step. */
void ps_sweep_apply_forces(PsSoftBody *item, double step, double share, double softness);

static inline PsVec3 ps_sweep_position(const PsSoftBody *item, size_t particle)
{
    return ps_add(item->particles.items[particle].position,
                  ps_quad_vector(item->sweep->shifts.items[particle]));
}

#endif
