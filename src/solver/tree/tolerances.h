/* The tolerances and thresholds of solver/tree/. A number with no unit is a pure ratio. An island's
 * size L is the radius of gyration of a typical link about its joint. */
#ifndef PS_SOLVER_TREE_TOLERANCES_H
#define PS_SOLVER_TREE_TOLERANCES_H

/* ---- The choice of form ---- */

/* Joints in a row. A longer chain has sideways modes that only the maximal form's added inertia
 * holds. */
enum { PS_DEEPEST_TREE = 24 };

/* With more loose bodies than this around a mechanism, the iterative solver's lanes are faster. */
enum { PS_MOST_LOOSE_BODIES = 16 };

/* ---- Dynamics ---- */

/* A massless link's pivot below this share of its island's m L^2, or m, is rounding. */
#define PS_LEAST_PIVOT 1e-11

/* The passes on the bias end when the energy that their error can make is within these shares of
 * the kinetic energy, and of the work that drives and losses do in the substep. */
#define PS_BIAS_KINETIC_SHARE 1e-10
#define PS_BIAS_WORK_SHARE 0.05
enum { PS_MOST_BIAS_PASSES = 16 };

/* (omega h / 2)^2 beyond which a spring that can part, such as a soft contact, is damped: its half
 * period is then under three substeps, and meeting it between two of them could gain energy. */
#define PS_FASTEST_PARTING_MODE 0.25

/* ---- Rows ---- */

/* Sweeps end at this share of the island's speed scale. That is what gravity adds in a substep,
 * plus the second share of its speed, plus L times the rate, in 1/s. */
#define PS_SWEEP_TOLERANCE 5e-4
#define PS_SCALE_SPEED_SHARE 0.02
#define PS_SCALE_RATE 1e-3

/* An answer that misses by more than this many speed scales makes the run suspect. */
#define PS_NOTABLE_MISS 0.5

/* The sweeps of one solve. A large island gets fewer, down to the least, by the rows visited. */
enum { PS_MOST_SWEEPS = 200, PS_FEWEST_SWEEPS = 20, PS_MOST_ROW_VISITS = 40000 };

/* A row with less than this share of the mobility of the island as one free body cannot move. */
#define PS_LEAST_MOBILITY 1e-10

/* A lock's pivot below this share of its own mobility means that it repeats other locks. */
#define PS_LOOP_RANK_TOLERANCE 1e-8

/* A subspace step follows this many sweeps, and is repeated at most so often. The share is of each
 * equation's own mobility, and bounds the ratio of masses that one step can solve. */
enum { PS_SWEEPS_PER_SUBSPACE_STEP = 8, PS_MOST_SUBSPACE_STEPS = 8 };
#define PS_SUBSPACE_PROXIMAL_SHARE 1e-7

/* Up to this many are solved together. Further locks are swept one by one. */
enum { PS_MOST_BLOCK_EQUATIONS = 96 };

/* Added to a contact's 3 x 3 mobility, as a share of its trace, before it is inverted. It changes
 * no answer, and lets a planar mechanism have contacts. */
#define PS_PROXIMAL_SHARE 1e-6

/* One point's sliding is solved until it is off its cone by this share, in at most so many steps.
 * The next sweep goes on from there. */
#define PS_SLIDING_TOLERANCE 1e-2
enum { PS_MOST_SLIDING_STEPS = 40 };

/* Slops. An island with a deeper overlap may be wedged: see contacts.c. Its contacts then have this
 * share of its mobility as one free body for a compliance. */
#define PS_SUNK_SLOPS 2
#define PS_WEDGED_SOFTNESS 1e-3

/* So may one whose sweeps end at this many times their tolerance. */
#define PS_WEDGED_MISS 10

/* ---- Corrections ---- */

/* An overlap is taken back to this share of the slop, which saves the next substeps a solve. */
#define PS_CORRECTED_SLOP_SHARE 0.5

/* Of L: the sweeps of a correction end at this. */
#define PS_CORRECTION_TOLERANCE 1e-6

/* Of L, or rad: loops are closed to this, and bodies that lie farther from their joints' poses have
 * been moved from outside. The second share, of the distance from the origin, is rounding. */
#define PS_CLOSED_GAP 1e-9
#define PS_FAR_ROUNDING 1e-13
enum { PS_MOST_CLOSING_PASSES = 4, PS_MOST_SETTLING_PASSES = 40 };

/* rad. One pass of settling turns no joint by more. */
#define PS_LONGEST_SETTLING_TURN 0.5

/* rad. Nor does taking back overlaps in one substep. A contact with a short lever asks for far
 * more, but its gradient holds for no longer. */
#define PS_LONGEST_PARTING_TURN 0.05

/* ---- Bounces ---- */

/* m at full scale, or rad: what is this near at the time of an impact takes part in it. */
#define PS_IMPACT_REACH 1e-4

/* m/s at full scale: nothing slower bounces, whatever the threshold. */
#define PS_SLOWEST_TREE_BOUNCE 1e-3

/* In one substep of one island. Later impacts are plastic. */
enum { PS_MOST_BOUNCES = 64 };

#endif
