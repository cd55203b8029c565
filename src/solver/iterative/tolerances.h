/* The tolerances and thresholds of the iterative solver. It has no convergence test: the
 * settings fix the number of sweeps. A number with no unit is a pure ratio. Private to
 * solver/iterative/. */
#ifndef PS_SOLVER_ITERATIVE_TOLERANCES_H
#define PS_SOLVER_ITERATIVE_TOLERANCES_H

/* ---- Joints ---- */

/* A row with less than this share of its mobility left only repeats the locks before it. */
#define PS_REDUNDANT_SHARE 1e-9F

/* A correction asks for this share of its error, so that rounding to float never takes it past
 * its cap. */
#define PS_CORRECTION_SHARE (1 - 1e-6)

/* Beyond this turn in one substep, in rad, the present gradients say too little about the end pose
 * for a Newton step, which would feed the error. */
#define PS_LONGEST_FOLLOWED_TURN 1.5F

/* Below this sine, a resident joint's swing has no direction. */
#define PS_LEAST_SWING_SINE 1e-15F

/* How far a spring gives way to a correction: enough that a gap in a sprung loop still closes. */
#define PS_WINDING_SHARE 0.03F

/* ---- Contacts ---- */

/* Sweeps over the contacts alone with which a run begins. */
enum { PS_STARTING_SWEEPS = 64 };

/* Steady contacts keep a body's inertia as packed until it has turned this far, in rad. */
#define PS_FAR_TURN 0.15F

/* A point this much farther off than the nearest, in m at full scale, has no say in where friction
 * acts. */
#define PS_FRICTION_REACH 0.002F

/* Two points count as one if holding the second leaves the first less than this share of its
 * mobility, as where a lock keeps their body level. */
#define PS_SINGULAR_PAIR 1e-5F

/* The 2 x 2 friction block, scaled by its larger eigenvalue, is singular below this determinant.
 * It then gets one mass for both directions. */
#define PS_SINGULAR_FRICTION_BLOCK 1e-4F

/* Share of its limit. Friction below this sticks, whatever single precision has made of it. */
#define PS_STICKING_SHARE 0.999F

/* m, at full scale. No shallower contact can be a quarter of the way through its thinner shape. */
#define PS_FAR_SUNK_DEPTH ((float)PS_FULL_SCALE_RADIUS / 2)
/* The same for a shape below full scale, in which the audit also looks for a sag: 2% of the way. */
#define PS_SAGGING_DEPTH ((float)PS_FULL_SCALE_RADIUS * 0.04F)

#endif
