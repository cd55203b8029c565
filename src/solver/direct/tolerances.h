/* The tolerances and thresholds of the direct solver. A number with no unit is a pure ratio.
 * Limits on the number of passes stand beside their loops. Private to solver/direct/. */
#ifndef PS_SOLVER_DIRECT_TOLERANCES_H
#define PS_SOLVER_DIRECT_TOLERANCES_H

/* ---- The island's scales ---- */

/* An island's size is the mean radius of gyration of its bodies, or the mean arm of its joints if
 * that is more. Points that nothing gives a length have this one, in m. */
#define PS_SIZE_OF_POINTS 0.1

/* Its speed is the most of these three: its size times a rate in 1/s, a multiple of what the forces
 * add to its bodies' speeds in half a substep, and a share of those speeds. Under the Earth's
 * gravity, at the default substep, it is 0.1 m/s. */
#define PS_SPEED_PER_SIZE 0.25
#define PS_SPEED_PER_KICK 5
#define PS_SPEED_PER_MEAN_SPEED 0.03

/* ---- The check ---- */

/* A sound answer leaves no joint off by more than this share of the size. Contacts keep stirring
 * the joints, whose tolerance is then larger by this factor. */
#define PS_ALLOWED_JOINT_ERROR 1e-5
#define PS_JOINT_FACTOR_WITH_CONTACTS 20

/* Nor is a bounded row off by more than this share of the speed, or its impulse by more than this
 * share of its load. */
#define PS_ALLOWED_BOUNDED_RESIDUAL 0.05

/* Joints that are off by less than this share of the bounded rows' residual are off because of it.
 */
#define PS_STIRRED_SHARE 0.1

/* A contact that yields for one phase by this many times as much changes the motion. */
#define PS_NOTABLE_FACTOR 10

/* ---- When the passes have converged ---- */

/* A bounded row's residual: this share of the fastest body's speed, but between the next two shares
 * of the island's. An island with bridging rows has the fourth, or if it has a budget the last. */
#define PS_RELATIVE_SPEED_TOLERANCE 1e-5
#define PS_FINEST_TOLERANCE 1e-7
#define PS_LOOSEST_TOLERANCE 1e-4
#define PS_BRIDGING_TOLERANCE 1e-3
#define PS_BUDGETED_TOLERANCE 5e-3

/* A joint may end a substep off by what this acceleration, in sizes per s^2, does in that time. */
#define PS_JOINT_ACCELERATION_TOLERANCE 5e-2

/* In sizes. A loop of redundant joints binds unless it stays closed to about rounding. */
#define PS_REDUNDANT_JOINT_TOLERANCE 5e-12

/* A budget cannot close a loop that well. A loop that is off by e sizes binds unless its softness
 * is above about e^2, so locks under a budget have at least this. It would cost a motor its speed.
 */
#define PS_BUDGETED_SOFTNESS 1e-7

/* What stabilizing may leave of an overlap, in sizes. */
#define PS_STABILIZING_TOLERANCE 1e-6

/* Passes that gain nothing are given up if the bounded rows are within this many tolerances. */
#define PS_STAGNATION_FACTOR 8

/* Penalties are left alone while the best residual shrinks by this much between reviews. */
#define PS_GOOD_PROGRESS 0.2

/* Rows share one regularisation with all that weigh up to this factor more. */
#define PS_REGULARIZATION_CLASS 1e3

/* A change of spin that turns a body by this much in a substep, in rad, is a jolt. */
#define PS_JOLTING_TURN 0.5

/* ---- Contacts ---- */

/* In sizes. A point within this gap touches, and this much overlap is not worth a solve. */
#define PS_TOUCHING_GAP 1e-5

/* A contact point that carries an impulse stays active up to this gap, in sizes. Beyond it, the
 * impulse is a rounding residue, which must not make a distant point hold. */
#define PS_LOADED_GAP 1e-3

/* So is one below this share of another between the same bodies, however near the point is. A solve
 * leaves such residues on the facets ahead of a rolling part. */
#define PS_RESIDUE_SHARE 1e-3

/* Stabilizing takes this share of the slop out of a bridging contact too. */
#define PS_SINKING_ROOM 0.25

/* ---- The active set and the ADMM penalties ---- */

/* A row that holds is penalized by PS_HOLDING_SPEED / (load + own mass x PS_UNLOADED_SPEED), so
 * that a light box under a heavy one holds as stiffly as the heavy one would. Both are shares of
 * the island's speed. */
#define PS_HOLDING_SPEED 0.1
#define PS_UNLOADED_SPEED 0.5

/* Under a budget both are this much larger: loaded rows then find their bounds in fewer passes. */
#define PS_BUDGETED_SPEED_FACTOR 20

/* A row at its bound converges faster with a larger penalty, but recovers more slowly if it comes
 * off the bound. This is the most by which the two kinds of penalty differ. */
#define PS_MOST_CONTRAST 100

/* A penalty that is off by more than this factor is worth a new factorisation. */
#define PS_MOST_MISTUNING 5

/* An unloaded contact point that opens faster than this share of the island's speed is left out of
 * the system. */
#define PS_CLEARLY_OPEN 1e-2

/* With a budget of passes, a point that must be brought in costs more than one that is idle. */
#define PS_BUDGETED_CLEARLY_OPEN 2

/* A bridging point that was left out comes in when it is off by this share of what is allowed. */
#define PS_RELEASING_SHARE 0.5

/* A motor or brake that used this share of its force in the last phase may well need all of it. */
#define PS_NEAR_SATURATION 0.25

/* Friction slides if it is at this share of its limit. A warm impulse may have lost a little. */
#define PS_SLIDING_SHARE 0.98

/* ---- Anderson acceleration ---- */

/* Keeps nearly parallel differences from getting huge, opposite shares. */
#define PS_ANDERSON_REGULARIZATION 1e-10

/* A mix that multiplies the residual's square by more than this is taken back. */
#define PS_ANDERSON_MOST_GROWTH 4

/* A pivot of the normal equations below this is taken as 0, so that its inverse cannot overflow. */
#define PS_ANDERSON_LEAST_PIVOT 1e-200

/* ---- The linear system ---- */

/* Added to the diagonal of J M^-1 J^T, as a share of it, so that redundant rows have an answer. */
#define PS_LEAST_REGULARIZATION 1e-12

/* A weld's own diagonal, over its entry in J M^-1 J^T: too small to feel, but above rounding. */
#define PS_WELD_REGULARIZATION 1e-14

/* A pivot below this share of the entry that it began as means that other rows did its work. */
#define PS_REDUNDANT_PIVOT 1e-8

/* A redundant row's pivot is the regularisation over the square of that row's part in the stress
 * that cancels, so a small part hides it among the pivots of heavy loads, below this share. */
#define PS_RANK_TOLERANCE 1e-4

/* A row whose J M^-1 J^T is below this share of its bodies' inverse mass is rounding noise. */
#define PS_VOID_WEIGHT 1e-20

/* Only in a run that has diverged does J M^-1 J^T, in m/s per N s, get this large, and the step
 * will say so. */
#define PS_HUGE_WEIGHT 1e200

/* A column that the earlier ones explain to this share of its square adds nothing to the basis. */
#define PS_DEPENDENT_SQUARE 1e-18

/* Gram-Schmidt is repeated on a column that kept less than this share of its square, since
 * cancellation has then spoilt its orthogonality. */
#define PS_REORTHOGONALIZE_SQUARE 1e-4

/* ---- Added inertia ---- */

/* Added inertia is worth a warning when bodies that turn by more than this in a substep, in rad,
 * keep more than this share of their island's kinetic energy in it. */
#define PS_NOTABLE_TURN 0.1
#define PS_NOTABLE_SHARE 0.05

/* ---- Falling back ---- */

/* An island that fails is regularised in steps from the first of these to the last. */
#define PS_FIRST_REGULARIZATION 1e-8
#define PS_REGULARIZATION_GROWTH 30
#define PS_MOST_REGULARIZATION 0.1

/* Passes that start or end with a row off by this many times the island's speed are astray. */
#define PS_ASTRAY_SPEED 1000

/* Contacts that yield before the joints do start here. Less would not help the passes. */
#define PS_FIRST_YIELDING_SOFTNESS 1e-6

/* Regularisation fades as added inertia does, but above this level at this rate, in 1/s. */
#define PS_NOTICEABLE_REGULARIZATION 1e-6
#define PS_FAST_REGULARIZATION_DECAY 30

/* In stabilizing, regularisation only shortens the step toward the answer, so much more is used. */
#define PS_STABILIZING_FACTOR 1e3

/* In sizes. A softened joint that has stretched by more is closed by position correction, and not
 * by its spring, which would fling the bodies as it stiffened. */
#define PS_VISIBLE_STRETCH 0.01

/* A row that gave way by this share of the most that any did is named. */
#define PS_CULPRIT_SHARE 0.05

/* Stabilizing has met a contradiction when it leaves more error than this, in sizes, and more
 * than this share of what it began with. */
#define PS_LEAST_CONTRADICTION 1e-4
#define PS_STUCK_SHARE 0.4

/* A point's share of its contact's load counts in so many steps toward the centre of pressure. */
#define PS_PRESSURE_STEPS 3840

#endif
