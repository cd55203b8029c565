/* One island in reduced coordinates.
 *
 * Spatial vectors are in world axes, about an origin that a whole tree shares, so that passing one
 * along a joint needs no transform. A motion is (velocity at the origin, spin), and a wrench is
 * (force, moment about the origin).
 *
 * Private to solver/tree/. */
#ifndef PS_SOLVER_TREE_ISLAND_H
#define PS_SOLVER_TREE_ISLAND_H

#include "constraints/articulation.h"
#include "constraints/load_friction.h"
#include "solver/tree/spatial.h"
#include "solver/tree/tolerances.h"
#include "solver/tree/tree.h"

/* The first link and the first freedom stand for all that never moves. */
enum { PS_GROUND = 0 };

typedef enum PsLinkKind {
    PS_LINK_CARRIER, /* a body that is not simulated */
    PS_LINK_FREE,
    PS_LINK_WELD,
    PS_LINK_HINGE,
    PS_LINK_SLIDER,
    PS_LINK_BALL,
    PS_LINK_POINT, /* a particle that is pinned to its parent */
} PsLinkKind;

/* Where a link is at one time, in world axes. */
typedef struct PsPlace {
    PsWide orientation;
    PsColumns axes;
    PsWide center;   /* of mass, from the tree's origin */
    PsWide to_joint; /* from the parent's centre to this link's anchor */
    PsWide from_joint;
    PsWide axis;
} PsPlace;

/* A body, with the joint to its parent, which comes before it. */
typedef struct PsLink {
    /* In the axes of the body that each is on. A hinge at the angle a turns the link, within its
     * parent, by cos(a / 2) rest + sin(a / 2) quarter. */
    alignas(PS_CACHE_LINE) PsWide parent_anchor;
    PsWide anchor, axis;
    PsWide rest, quarter;
    PsWide frame; /* of a ball with `has_own_axes`: those axes */
    PsColumns own_inertia, own_inverse;

    PsWide turn;   /* within the parent, or for a free link the world; a hinge has none */
    PsWide shift;  /* a free link's centre */
    PsWide origin; /* of its tree, in the world */

    PsPlace middle, end;
    PsColumns inertia; /* world axes, at `middle` */

    /* These are about the centre of mass. */
    PsSpatial start;    /* the velocity that the substep starts from */
    PsSpatial coasting; /* what that would gain if no freedom changed its speed */
    PsWide mean_spin;
    PsWide fall;           /* what gravity adds to its velocity in the substep */
    PsSpatial push, early; /* impulses from outside: over the substep, and before the drift */
    PsSpatial pending;     /* from ropes and cloth, in the present phase */
    PsSpatial needed;      /* the impulse that `coasting` needs beyond those and gravity */
    PsSpatial received;    /* from rows */
    PsSpatial passed;      /* about the origin: what it passes on to its children */
    PsSpatial written;     /* the velocity that the body was left with, and its pose */
    PsWide written_position, written_orientation;

    double position, sine, cosine; /* a hinge's or slider's, and of half a hinge's angle */
    double initial_position, mass;
    PsLinkKind kind;
    uint32_t body, parent;
    uint32_t first_freedom, freedom_count;
    uint32_t freedom; /* the last one that moves it */
    PsConstraint *joint;
    PsCoordinate *coordinate; /* a hinge's or slider's */
    bool has_own_axes;        /* a ball whose freedoms are its joint's three spins */
    bool is_flipped;          /* it is the joint's first body */
} PsLink;

/* A symmetric 6 x 6 inertia: the momenta of a velocity, and the angular momentum of a spin. */
typedef struct PsSpatialInertia {
    PsColumns mass, coupling, moment;
} PsSpatialInertia;

/* One degree of freedom, and its step in the articulated-body factorisation: see dynamics.c. */
typedef struct PsFreedomState {
    alignas(PS_CACHE_LINE) PsSpatial motion; /* S: of what it moves, at unit speed */
    PsSpatial gain;                          /* U / D */
    PsSpatial response;                      /* the change of the motion of what it moves */
    PsSpatial wrench;                        /* scratch, which each use leaves at zero */
    PsSpatialInertia articulated;
    double scale;         /* D^-1/2; 0 if it moves no mass */
    double speed, change; /* v and its change */
    double impulse;       /* applied along it */
    double armature;

    /* Of its springs and dampers, in sum, without those that are rows. */
    double stiffness, damping, force;
    double drive;       /* the part of `force` that motors and friction give */
    double theta, late; /* see laws.c */

    /* Its lower and upper limit, unless they are live. One sleeps, and has no term, while it
     * carries nothing and the position stays within `range`. Waking opens its side of that. */
    PsRow *limits[2];
    double range[2];
    double start_position;
    double reach; /* the position that the present solve leads to if it changes nothing */

    PsRow *rotor; /* the armature's row, whose setpoint is the speed that it lags by */
    uint32_t parent, link;
    uint32_t part;  /* of a ball or free link: 0 to 2 shift it, and 3 to 5 turn it */
    uint32_t depth; /* the freedoms that move it, itself included */
    bool is_linear;
} PsFreedomState;

/* A row of one of the island's constraints, other than the locks that the tree keeps. */
typedef struct PsTerm {
    PsRow *row;
    PsConstraint *constraint;
    PsCoordinate *coordinate;
    uint32_t freedom; /* PS_GROUND if its coordinate has to be measured */
    uint32_t solved;  /* its place among the solver's rows, or PS_NONE */
    bool in_matrix;
    double value, speed; /* of its coordinate, at the start */
    double force;        /* of a soft law, at that value and no speed */
    double stiffness, damping;
    double aim; /* the change of value that a correction is to make */
    double impulse, end_speed;
    double last_setpoint;
    PsLoadSearch search; /* for friction that follows the load */
    int rounds;
} PsTerm;

/* One point of a contact. */
typedef struct PsTouchPoint {
    alignas(PS_CACHE_LINE) PsWide normal;
    PsWide arms[2];   /* from each centre of mass */
    PsWide levers[2]; /* from each origin */
    PsWide slip;      /* the relative velocity at the start, less a conveyor's */
    PsWide held_slip; /* what that would end as if no body changed its velocity */
    PsWide coasting;  /* or if no freedom changed its speed */
    PsContact *contact;
    PsContactPoint *point;
    uint32_t links[2];
    uint32_t solved;
    bool awaits_bounce;
    double separation, speed; /* along the normal, at the start */
    double stiffness;         /* infinite if it is rigid */
    double target;            /* the least final speed along the normal */
    double bound;             /* it needs no row while that speed's change stays above this */
} PsTouchPoint;

typedef enum PsTreeRowKind {
    PS_TREE_IDLE,    /* nothing that it acts on can move */
    PS_TREE_BOUNDED, /* one equation */
    PS_TREE_LOCK,    /* the same, unbounded, and solved with the other locks */
    PS_TREE_CONE,    /* a normal and two tangents */
    PS_TREE_TORQUE,  /* about those three */
} PsTreeRowKind;

/* y = D^-1/2 L^-T J^T at four freedoms in a row, for up to three equations. */
typedef struct PsRowEntry {
    alignas(PS_CACHE_LINE) double y[3][4];
    size_t first; /* a multiple of four */
} PsRowEntry;

/* speed + y . z + compliance x impulse = target, unless the impulse is at a bound. */
typedef struct PsTreeRow {
    alignas(PS_CACHE_LINE) double speed[4];
    double target[4], compliance[4];
    double impulse[4], last[4], direction[4];
    double diagonal[4];          /* of the mobility, with the compliance once it is open */
    PsColumns mobility, inverse; /* of three equations */
    PsColumns axes;              /* a contact's normal and tangents */
    PsTreeRowKind kind;
    uint32_t touch; /* PS_NONE unless it is a contact's */
    PsRowEntry *entries, *end;
    double lower, upper;
    double friction, spinning; /* times the normal impulse: the radius of the disc, and the twist */
    double weight;             /* turns its speeds into m/s */
    double reciprocal, tangent_step;
    double proximal; /* what `reciprocal` and `inverse` add to the mobility of three equations */
} PsTreeRow;

typedef struct PsEquation {
    uint32_t row, part;
} PsEquation;

typedef struct PsForest {
    /* Built from its bodies and constraints. */
    PsIndexArray bodies;
    PsConstraintList constraints, measured;
    PS_ARRAY(PsLink) links; /* after `link_count` come the kinematic bodies that it touches */
    size_t link_count;
    PS_ARRAY(PsFreedomState) freedoms;
    PS_ARRAY(PsTerm) terms; /* on freedoms, then measured, then the limits that are awake */
    size_t first_measured, first_limit;
    size_t most_terms; /* with every limit awake */
    uint32_t depth, tree_count;
    uint32_t lead; /* its heaviest body */
    double mass, size;
    bool is_new, has_loops;

    /* For one collision pass. */
    PsContactList contacts;
    PS_ARRAY(PsTouchPoint) touches;
    bool is_carried; /* a kinematic body holds or touches it */

    /* For one solve. The arrays of doubles are by freedom, and padded to a multiple of four. */
    PS_ARRAY(PsTreeRow) rows;
    PS_ARRAY(PsRowEntry) entries;
    PsDoubleArray unconstrained, scaled, last_scaled, direction, before;
    PsDoubleArray block_factors;
    PS_ARRAY(PsEquation) locks;
    bool locks_are_factored;
    double tolerance; /* of the sweeps, m/s */

    /* For one substep. */
    const PsProblem *problem;
    const PsSurroundings *surroundings;
    PsBody *states;          /* of all the world's bodies */
    const uint32_t *link_of; /* by body */
    double step;
    double kinetic_energy, fastest_spin, speed_scale; /* rough */
    double bounce_time;                               /* s: of the last impact */
    bool may_bounce, awaits_bounce, has_drifted, is_pushed;
    bool is_wedged; /* or may be: see contacts.c */
    double supplied, dissipated;
    uint32_t idle_link; /* the body of a massless link that moved no mass, or PS_NONE */
    PsStiffMeeting stiff_meeting;
    PsDirectStats stats;
} PsForest;

/* build.c */

/* Working memory, by body. */
typedef struct PsTreeScratch {
    PsIndexArray link_of, first_edge, next_edge, urgent, waiting;
    PS_ARRAY(bool) in_tree; /* by constraint of the island */
} PsTreeScratch;

/* From `bodies` and `constraints`. */
PsStatus ps_forest_build(PsForest *island, PsTreeScratch *scratch);

/* From `contacts`. After this no solve needs memory. */
PsStatus ps_forest_list_touches(PsForest *island);

void ps_forest_free(PsForest *island);

/* step.c */

typedef struct PsForestKernels {
    void (*advance)(PsForest *island); /* the position phase */
    void (*finish)(PsForest *island);  /* the velocity phase */
    void (*find_idle_link)(PsForest *island);
} PsForestKernels;

extern const PsForestKernels ps_forest_kernels_baseline, ps_forest_kernels_avx2;

#endif
