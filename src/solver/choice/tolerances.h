/* When the sweeps cannot hold a body. All are ratios, so they hold for a scene of any size.
 * docs/solvers.md states them for users. Private to solver/choice/. */
#ifndef PS_SOLVER_CHOICE_TOLERANCES_H
#define PS_SOLVER_CHOICE_TOLERANCES_H

/* Sweeps in a solve for which the limits below are made. They grow in proportion. */
#define PS_RATED_SWEEPS 2.0

/* Shares of a body's thickness that it may give. A contact has a slop to take some of it. */
#define PS_LOOSE_GIVE 0.02
#define PS_JOINTED_GIVE 0.01
/* Share of its largest radius of gyration, for a body whose inertia makes it flat. */
#define PS_LEAST_THICKNESS 0.02

/* Times its own weight that a body may carry before its load rings for several frames.
 *
 * A crowd is costly to solve directly, and its friction damps that ringing. So under n loose bodies
 * this limit is 1 + n times as high, and those on the give are raised by the root of that. */
#define PS_CARRIED_WEIGHTS 8.0

/* Among so many loose bodies, that limit is on times their typical weight, if that is more. */
#define PS_LEAST_HEAP 32

/* By this much more a loose body may be seen to give, since a heap shares out its load unevenly.
 * It must also do so for this many substeps on end. */
#define PS_UNEVEN_LOAD 2.5
#define PS_LASTING_SUBSTEPS 32

/* A blow counts from a body that is PS_BLOW_MASS_RATIO times heavier. It must be faster than a fall
 * of so many substeps, and also cover this share of the light body's thickness in one. */
#define PS_BLOW_FALL_STEPS 2.0
#define PS_BLOW_TRAVEL 1e-4
/* Share of the striker's mass. A body behind the struck one passes the blow on if it is lighter. */
#define PS_PASSING_MASS_SHARE 0.5
/* More bodies around a blow, or on top of it, are a crowd, which is costly to solve directly. */
enum { PS_MOST_STRUCK_BODIES = 8, PS_MOST_BODIES_ON_A_BLOW = 2 };

/* A struck body stays for so many substeps after the frame in which the blow was last foreseen. */
#define PS_BLOW_SUBSTEPS 4

/* The cosine from the vertical, or from a blow, within which a contact's normal bears that load. */
#define PS_BEARING_COSINE 0.3

/* A body comes back once its load has been under this share of the limit for so many substeps. */
#define PS_RELEASE_SHARE 0.5
#define PS_RELEASE_SUBSTEPS 120

#endif
