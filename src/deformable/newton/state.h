/* Private to deformable/newton/.
 *
 * A step of length h has two phases, like that of the bodies. Each solves for velocities y in
 *     (2 / h) M (y - free) = F(y),
 * where `free` is what gravity and damping alone would give. In the position phase y is the mean
 * velocity, and F holds the laws at the end positions x + h y. In the velocity phase y is the final
 * velocity: the forces of the first phase act again, with what it takes to stop links from
 * stretching and contacts from closing. */
#ifndef PS_DEFORMABLE_NEWTON_STATE_H
#define PS_DEFORMABLE_NEWTON_STATE_H

#include "deformable/newton/newton.h"
#include "deformable/newton/node_system.h"

/* A particle's velocity, or a mover's linear or angular one. */
typedef struct PsNode {
    PsVec3 position, start; /* as the step begins; `start` is a velocity */
    PsVec3 free, mean;      /* `mean` is the position phase's answer */
    PsVec3 y, change;       /* the present guess, and Newton's step from it */
} PsNode;

/* A force on a weighted sum of nodes, linearised: force - resistance x (that sum's change). If the
 * last node is a mover's, the force acts on that mover at `arm`. */
typedef struct PsTerm {
    uint32_t nodes[PS_MOST_CONTACT_PARTICLES], count;
    uint32_t mover; /* PS_NONE if there is none */
    uint32_t slot;  /* the first of its couplings */
    bool is_idle;
    double weights[PS_MOST_CONTACT_PARTICLES];
    PsVec3 arm, force;
    PsMat3 resistance;
} PsTerm;

/* Friction between ropes or sheets acts where their surfaces meet, and not at their middles. When
 * they turn together, the surfaces keep their places while the middles pass each other. The
 * surfaces' relative velocity is the term's sum, plus each node's lever times its speed along the
 * normal. */
typedef struct PsTilt {
    PsVec3 levers[PS_MOST_CONTACT_PARTICLES];
    bool acts;
} PsTilt;

typedef struct PsNewtonLink {
    PsTerm term;
    double stiffness, damping;  /* N/m and N s/m */
    double rests[2], rest_rate; /* m at the two ends of the step, and m/s at the last */
    PsVec3 span;                /* as the step begins */
    double start_length, length;
    PsVec3 direction, aim;        /* the link's at the end, and that of its force */
    double lateness;              /* where in the step the aim is taken: 1/2 to 1 */
    double smoothing;             /* of a spring's stretch */
    double start_stretch;         /* a spring's, or that at which it buckles */
    double start_law, taut_slope; /* its tension if that stays, and per m/s more */
    double law, slope;            /* the tension at the present guess, and per m/s of stretching */
    double late_slope;            /* a spring's, in the velocity phase */
    double mass;                  /* of a particle */
    double tension, late_tension; /* in the two phases */
    double buckling_load;         /* N */
    double unfolding_load, tipping_load;              /* N along and across it, while it is slack */
    double start_tension;                             /* in the step before */
    double impulse;                                   /* over the substep so far */
    enum { PS_CLEAR, PS_SIDE_ON, PS_END_ON } footing; /* how it touches something in this step */
    bool is_rigid;
    bool is_slack, starts_slack; /* at the present guess, and as the step begins */
} PsNewtonLink;

/* A bend, or a hold: the force follows a vector that is linear in the positions. */
typedef struct PsNewtonSpring {
    PsTerm term;
    const PsSoftBody *item; /* of a bend */
    const PsBend *bend;
    PsHold *hold;
    PsVec3 start; /* the vector as the step begins, less what smoothing keeps of its rate */
    double stiffness, smoothing;
    bool is_rigid;
    PsVec3 force, torque; /* in the position phase; the torque comes from a pin's turning arm */
    PsMat3 early_resistance;
    PsVec3 late_force, saved_force;
    PsVec3 impulse;
} PsNewtonSpring;

/* What a contact carries from pass to pass, and goes back to if a step is made again. */
typedef struct PsGrip {
    double force;
    double pressing; /* the force that friction goes by */
    PsVec3 share;    /* of the greatest friction, against the slip */
    PsVec3 offset;   /* the creep that a sticking contact has, as the step begins */
    PsVec3 normal;
    bool is_active, sticks;
} PsGrip;

typedef struct PsNewtonContact {
    PsTerm term;
    PsSoftBody *item;
    PsSoftContact *contact;
    const PsObstacle *obstacle;
    uint32_t links[2]; /* of each side that is one; else PS_NONE */
    PsGrip grip, saved;
    PsTilt tilt;
    double gap;      /* at the present guess, to first order, and with the allowance */
    double approach; /* m/s as the step begins */
    bool can_stiffen;
    bool is_fresh; /* measured at the present guess */
    double bound;  /* N of friction */
    PsVec3 slip, friction;
    bool speeds_up, breaks_away; /* its slip, in the position phase and in the velocity phase */
    double speed;                /* m/s of slip over the step, and never 0 */
    PsMat3 share_slope;
    double late_force;
    PsVec3 total; /* the whole force in the last pass */
    PsVec3 impulse;
} PsNewtonContact;

typedef struct PsNewtonMover {
    PsBody body;   /* as the step begins */
    uint32_t node; /* its linear velocity; the angular one follows */
    PsPose pose;   /* at the present guess */
    PsMat3 masses[2];
    PsVec3 torque; /* beside the terms': see PsNewtonSpring */
    PsMat3 turn_resistance;
    PsVelocity load; /* the items' force and torque in the last pass */
} PsNewtonMover;

typedef struct PsNewtonRow {
    uint32_t slot;
    int side; /* -1 or 1 at a bound, else 0 */
    double mobility, resistance;
    double held, force; /* `held` is the force at the bound */
    double pressing;    /* the force that friction goes by */
    double early;       /* its impulse, weighted like a mover's */
} PsNewtonRow;

/* How far a pass was from its answer. Each is 1 at the tolerance. */
typedef struct PsMisfit {
    double shape; /* of links and contacts: a step is not taken with this above 1 */
    double force; /* of friction and bounded rows, which later steps go on to mend */
} PsMisfit;

/* Smoothing resists a change of rate, and not the rate. With k the stiffness, h the step and b this
 * number, it is the force -b k h (y - start) in the position phase, and -2 b k h (y - mean) in the
 * velocity phase. Their work is that of a small added mass, less a square that is of fourth order
 * in the step. So slow motion keeps its energy, and the fastest loses four fifths in each step. */
#define PS_SMOOTHING 0.125

/* A misfit that no step may end with. */
#define PS_UNSETTLED 100

struct PsNewton {
    PsSoftIsland *island;
    PS_ARRAY(PsNode) nodes; /* particles, then free movers, then the rest */
    uint32_t particle_count, unknown_count;
    PS_ARRAY(PsNewtonLink) links; /* of each item in turn, by edge */
    PS_ARRAY(PsNewtonSpring) springs;
    PS_ARRAY(PsNewtonContact) contacts;
    PS_ARRAY(PsNewtonMover) movers;
    PS_ARRAY(PsNewtonRow) rows, saved_rows;
    PS_ARRAY(double) saved_tensions;
    PsNodeSystem system;

    double total_mass, least_mass, least_radius;
    double tolerance; /* of a link's length, for the last change of a pass */
    double shares[2]; /* of the substep, at the two ends of the step */
    double step;
    double rigidity;      /* N/m: the stiffness that stands for rigid */
    double force_scale;   /* N: the largest tension or contact force, or more */
    double least_force;   /* N: the weight of the lightest particle */
    double friction_gain; /* the share of a contact's new force that its friction takes up */
    bool is_repeated;     /* the last pass only released contacts */
    bool may_slacken;     /* in later passes links only tighten, so that they settle */
    int failures;         /* steps of this substep that found no answer */
    bool is_late;         /* in the velocity phase */
    PsMisfit misfit;
};

static inline PsMat3 ps_outer(PsVec3 a, PsVec3 b)
{
    return ps_mat3(ps_scale(b, a.x), ps_scale(b, a.y), ps_scale(b, a.z));
}

/* Scales by `along` in the unit direction, and by `across` at right angles to it. */
static inline PsMat3 ps_along_and_across(PsVec3 direction, double along, double across)
{
    PsMat3 m = ps_outer(ps_scale(direction, along - across), direction);
    for (int k = 0; k < 3; k++)
        m.rows[k].at[k] += across;
    return m;
}

static inline PsVec3 ps_across(PsVec3 vector, PsVec3 direction)
{
    return ps_add_scaled(vector, direction, -ps_dot(vector, direction));
}

/* The term's weighted sum of one field of the nodes, which is given by its offset. */
static inline PsVec3 ps_term_sum(const PsNewton *newton, const PsTerm *term, size_t field)
{
    const char *first = (const char *)newton->nodes.items + field;
    PsVec3 sum = ps_vec3(0, 0, 0);
    for (uint32_t k = 0; k < term->count; k++)
        sum = ps_add_scaled(sum, *(const PsVec3 *)(first + term->nodes[k] * sizeof(PsNode)),
                            term->weights[k]);
    if (term->mover == PS_NONE)
        return sum;
    const PsVec3 *spin =
        (const PsVec3 *)(first + (term->nodes[term->count - 1] + 1) * sizeof(PsNode));
    return ps_add(sum, ps_cross(term->arm, *spin));
}

#define PS_TERM_SUM(newton, term, field) ps_term_sum(newton, term, offsetof(PsNode, field))

/* The same for a contact, with its tilt. */
static inline PsVec3 ps_contact_sum(const PsNewton *newton, const PsNewtonContact *own,
                                    size_t field)
{
    const char *first = (const char *)newton->nodes.items + field;
    PsVec3 sum = ps_term_sum(newton, &own->term, field);
    for (uint32_t k = 0; own->tilt.acts && k < own->term.count; k++) {
        const PsVec3 *value = (const PsVec3 *)(first + own->term.nodes[k] * sizeof(PsNode));
        sum = ps_add_scaled(sum, own->tilt.levers[k], ps_dot(own->grip.normal, *value));
    }
    return sum;
}

#define PS_CONTACT_SUM(newton, own, field) ps_contact_sum(newton, own, offsetof(PsNode, field))

static inline PsVec3 ps_end_position(const PsNewton *newton, uint32_t node)
{
    return ps_add_scaled(newton->nodes.items[node].position, newton->nodes.items[node].y,
                         newton->step);
}

static inline void ps_note_misfit(double *misfit, double size)
{
    *misfit = size <= *misfit ? *misfit : size; /* so that NaN stays */
}

/* setup.c */

PsStatus ps_newton_set_up(PsNewton *newton);

/* Lays the matrix out for the terms and the island's present rows. */
PsStatus ps_newton_lay_out(PsNewton *newton);

/* pass.c */

/* Linearises at the present guess, solves, and moves the guess. Sets the misfit. With
 * `may_repeat` it may only release contacts instead. */
PsStatus ps_newton_pass(PsNewton *newton, bool may_repeat);

/* After the solve: gives the term's force, and adds it to its mover's load. */
PsVec3 ps_term_settle(PsNewton *newton, const PsTerm *term, PsVec3 change);

/* links.c, springs.c, contacts.c and rows.c each begin a step, linearise in either phase, and take
 * up the share `taken` of Newton's step. */

void ps_newton_links_begin(PsNewton *newton);
void ps_newton_links_linearize(PsNewton *newton);
void ps_newton_links_update(PsNewton *newton, double taken);

/* After a solve: lets links that push go slack, and tightens slack ones that have grown too long.
 * True if any changed, which makes that solve false. */
bool ps_newton_links_slacken(PsNewton *newton);

/* J that slack links have given in the position phase, as they push toward their length. */
double ps_newton_links_unfolding_work(const PsNewton *newton);

/* The share of Newton's step that turns no link too far. */
double ps_newton_links_limit(const PsNewton *newton);

void ps_newton_springs_begin(PsNewton *newton);
void ps_newton_springs_linearize(PsNewton *newton);
void ps_newton_springs_update(PsNewton *newton, double taken);

void ps_newton_contacts_begin(PsNewton *newton);
void ps_newton_contacts_linearize(PsNewton *newton);
void ps_newton_contacts_update(PsNewton *newton, double taken);

/* After a solve: if some contact pulls harder than any force was, the other forces are as false,
 * and must not stiffen the next pass. It then releases all that pull, and gives true. */
bool ps_newton_contacts_release(PsNewton *newton);

void ps_newton_contacts_aim_links(PsNewton *newton);

/* Between the phases of a step that is taken. */
void ps_newton_contacts_turn(PsNewton *newton);

PsStatus ps_newton_rows_lay_out(PsNewton *newton);
void ps_newton_rows_assemble(PsNewton *newton);
void ps_newton_rows_update(PsNewton *newton);

/* A spring on this mobility rings too fast for the step beyond some stiffness, and is then
 * smoothed.
 */
static inline double ps_spring_smoothing(double stiffness, double mobility, double step)
{
    const double fastest_kept = 16; /* (omega h / 2)^2 */
    double mode = stiffness * mobility * step * step / 4;
    return mode > fastest_kept ? PS_SMOOTHING * (1 - fastest_kept / mode) : 0;
}

#endif
