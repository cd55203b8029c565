/* The tolerances of collision detection. Private to collision/.
 *
 * Each comment starts with the unit. "Inner radii" are those of the smaller shape of a pair (see
 * ps_geometry_inner_radius), and "sizes" are how far a convex part reaches from its centre.
 * Lengths "at full scale" shrink with a small shape: see ps_scale_of_size. */
#ifndef PS_COLLISION_TOLERANCES_H
#define PS_COLLISION_TOLERANCES_H

/* ---- Broad phase ---- */

/* m. Stands in for the radius of a plane, so that a turn of zero moves it by zero. */
#define PS_PLANE_RADIUS 1e6
/* Inner radii, and passes of travel. A padded box adds both, so that it seldom has to search. */
#define PS_BOX_PADDING 0.2
#define PS_PADDED_PASSES 2.0
/* A factor on both. So few colliders cannot make many pairs, and a search costs more than those. */
#define PS_LAVISH_PADDING 4.0
enum { PS_FEW_COLLIDERS = 64 };

/* ---- GJK and EPA ---- */

/* Sizes of both parts together. How exact a distance or a depth is. */
#define PS_GJK_TOLERANCE 1e-11
/* The same. Below this distance rounding spoils the normal, and EPA takes over. */
#define PS_GJK_LEAST_DISTANCE 1e-8
/* Squared sine. A tetrahedron this flat has no inside that rounding would not swap. */
#define PS_GJK_FLAT_SIMPLEX 1e-24

/* Inner radii. A closed form for two features gives the depth of an overlap up to this. In a deeper
 * one, other features may offer a shorter way out. */
#define PS_SHALLOW_OVERLAP 0.05
/* Radii. Newton's method on two rims squares its error, so it stops after a step this short. */
#define PS_RIM_STEP 1e-7
/* By how much cos^2 + sin^2 may exceed 1 when the nearest point of an ellipse counts as found. */
#define PS_ON_ELLIPSE 1e-12
/* Cosine. The line between two axes is at right angles to both, but for rounding. */
#define PS_SQUARE_TO_AXES 1e-9

/* ---- SAT for two boxes ---- */

/* Inner radii. An axis must be this much better to replace the last one, or a face; and a corner
 * that overhangs an edge by less is not cut. Both keep the features of a stack of equal boxes. */
#define PS_SAT_AXIS_HYSTERESIS 2e-4
#define PS_SAT_UNCLIPPED_OVERHANG 2e-4
/* Inner radii. By how much clipping may overstate a gap, beyond doubling it, before GJK decides. */
#define PS_SAT_OVERSTATED_GAP 1e-3
/* Squared sine. The cross product of edges this parallel is rounding, and no axis. */
#define PS_SAT_PARALLEL_EDGES 1e-12

/* ---- Spheres and capsules ---- */

/* Squared sine. Capsules at a smaller angle lie along each other, on two points. */
#define PS_PARALLEL_CAPSULES 0.01
/* Core lengths against a capsule, radii against a box. A shorter line of contact is one point. */
#define PS_CAPSULE_LEAST_STRETCH 1e-3
/* Squared sine. Cores that cross at a smaller angle have no common perpendicular. */
#define PS_CAPSULE_LEAST_CROSSING 1e-20
/* Radii. A core this near to another, or to a box, gives no direction to part them in. */
#define PS_CORES_MEET 1e-9
#define PS_CORE_MEETS_BOX 1e-7

/* ---- Gears in mesh ---- */

/* A share. Modules that differ by less are equal: the pitch is out by far less than the backlash.
 */
#define PS_SAME_MODULE 1e-4
/* rad. The most between the two axes. */
#define PS_MESHING_TILT 0.01
/* Modules. By how much the flanks may overlap, or the axes be too close; and the least width that
 * the teeth must share. A tip clears a root by 0.25. */
#define PS_MESHING_SLACK 0.2

/* ---- Manifolds ---- */

/* Cosine. A polygon that faces the normal less than this shows only its edge. */
#define PS_FACE_EDGE_ON 0.2
/* Cosine, and sizes. A face's exact normal replaces that of GJK if it is this close to it, and
 * loses no more than this of the separation. */
#define PS_FACE_NORMAL_CANDIDATE 0.9999
#define PS_FACE_NORMAL_LOSS 1e-6
/* Sizes, or a capsule's radii. The nearest point adds nothing to those of the faces unless it is
 * this much deeper. */
#define PS_NOTABLY_DEEPER 1e-4
/* Edge lengths. A corner this near to an edge counts as inside, so that equal faces match. */
#define PS_CLIP_EDGE_WIDTH 1e-9
/* Squared sine. Where edges cross at a smaller angle, the place is rounding. */
#define PS_CLIP_LEAST_CROSSING 1e-14
/* Squared sine. Two lone edges at a smaller angle lie along each other, on two points. */
#define PS_PARALLEL_EDGES 1e-4
/* Closer points are one, as they would give the solver the same row twice. In sizes for two convex
 * parts, inner radii for the parts of a mesh or gear together, and patch widths for any. */
#define PS_CONVEX_POINT_SPACING 1e-4
#define PS_PARTS_POINT_SPACING 0.01
#define PS_LEAST_POINT_SPACING 1e-6
/* Patch widths. Any point this near to the deepest may be kept in its place. */
#define PS_EQUALLY_DEEP 1e-5
/* Patch widths. When four points are chosen, one with this gap counts half. */
#define PS_HALVING_GAP 0.002
/* Factor. A later point must beat an earlier one by this, so that rounding does not swap equals. */
#define PS_CLEARLY_BETTER 1.001
/* Cosine, of about half a degree. Parts whose normals are this close share one manifold. */
#define PS_SHARED_NORMAL 0.99996

/* ---- Triangles of a mesh ---- */

/* rad. An edge that slopes less than this against a plane lies in it. */
#define PS_TRIANGLE_LEVEL 1e-4
/* Cosines between a contact's normal and the triangle's. Above the first it is the face's own
 * contact; above the second all clipped points count, not only the guest's corners; and above the
 * third the triangle is a slope ahead rather than a wall. */
#define PS_TRIANGLE_SAME_NORMAL (1 - PS_TRIANGLE_LEVEL * PS_TRIANGLE_LEVEL / 2)
#define PS_TRIANGLE_NEARLY_FLAT 0.9995
#define PS_TRIANGLE_FACING 0.5
/* Sizes of the guest. An overlap up to this is resting contact, not a way in from the side. */
#define PS_TRIANGLE_RESTING_DEPTH 0.01
/* The same. A guest that has sunk this far into one slope is as far under the plane of the next,
 * and must still know of it: lifting it out afterwards would add energy. */
#define PS_TRIANGLE_SUNK_DEPTH 0.05
/* A factor on the shortest way out, and the sine of a slope along that way. A way out through the
 * face that is this much longer counts only where the surface runs on more steeply. */
#define PS_TRIANGLE_FAR_DEEPER 4
#define PS_TRIANGLE_RUNS_ON 0.5

/* ---- Speculative contacts ---- */

/* Inner radii. Closer than this, the present normal is the right one, and no sweep is needed. */
#define PS_UNSWEPT_GAP 1e-3
/* Inner radii. Sideways travel before an impact that calls for a sweep; less if the normal will
 * direct a bounce. */
#define PS_OBLIQUE_TRAVEL 0.1
#define PS_OBLIQUE_BOUNCE_TRAVEL 1e-3
/* Inner radii. If less sideways travel could still keep the shapes this far apart, one trial at the
 * time of the impact decides. */
#define PS_NEAR_MISS 1e-3
/* Stretches. How far ahead a sweep looks: forces may bring an impact forward. */
#define PS_SWEPT_AHEAD 1.5
/* A share of that travel. How far short of the impact the sweep may stop. */
#define PS_OBLIQUE_SWEEP_TOLERANCE 0.01
/* Inner radii, and rad. Two boxes that are this well aligned cannot stand on a narrower overlap. */
#define PS_FLUSH_CORNER_OVERLAP 4e-3
/* Inner radii. How far to look beyond the margin, to learn for how long a pair can be skipped. */
#define PS_CLEARANCE_LOOK_AHEAD 0.1
/* Gradient. Below this, the way downhill is only noise. */
#define PS_GENTLEST_SLOPE 0.01
/* Inner radii per substep. Two sweeps can leave half of a blow's travel as overlap, so a faster
 * impact is taken at its true time even if it does not bounce. */
#define PS_VIOLENT_MOTION 2
/* Inner radii per stretch. A hull that moves less cannot sink far with a corner that is left out.
 */
#define PS_TILTING_MOTION 0.2
/* Inner radii, and its own radii. A hull of a greater radius is thin, and a shape broad beside it.
 */
#define PS_THIN_HULL 4
#define PS_BROAD_HOST 2
/* Inner radii. A corner that such a blow takes no deeper below the others needs no contact. */
#define PS_OVERLOOKED_CORNER 0.02
/* Inner radii. A shape that a mesh cuts so deep may be pushed out on its far side. */
#define PS_IMPALED_DEPTH 0.5

/* ---- Contacts that follow the motion ---- */

/* rad, and inner radii. A pair that turns or shifts against itself by more before the next full
 * pass is collided for each substep. */
#define PS_FOLLOWED_TURN 0.15
#define PS_FOLLOWED_SHIFT 0.5
/* rad. The same for a spin about an axis of symmetry. It moves no surface, but hides the wobble of
 * the axis from a forecast of several substeps. */
#define PS_FOLLOWED_ROLL 1.0
/* Inner radii. A point this near counts as touching in a forecast. */
#define PS_MIDPOINT_GAP 0.02
/* Inner radii. Less motion than this is not worth losing the reuse of the manifold. */
#define PS_MIDPOINT_LEAST_MOTION 8e-3
/* rad, and a cosine. If an arm or the normal turns further, its two ends say little of its path. */
#define PS_FORECAST_TURN 1.0
#define PS_FORECAST_NORMAL 0.7
/* Sine. Where two edges cross runs along them at their sliding speed over this, so a forecast takes
 * edges at a smaller angle as parallel. */
#define PS_LEAST_CROSSING_SINE 0.1
/* A share of the pair's motion. The drift is of second order, so a larger one shows that the
 * surfaces are not what the forecast took them for. */
#define PS_FORECAST_DRIFT 0.5
/* rad per substep. The same for a body that touches at several points. The error grows from 1. */
#define PS_HELD_FORECAST_TURN 0.5
/* rad. An edge or a face that slopes less against a contact's plane lies in it. */
#define PS_FLAT_SLOPE 1e-3
/* Inner radii. The parts of a shape this near to a contact point make up its surface there. */
#define PS_FLAT_REACH 0.01
/* Squared sine. A point of a rim within this angle of the farthest one counts as that. */
#define PS_FARTHEST_ON_RIM 0.01
/* Cosine between the normal and a cylinder's axis. Above it the contact is on a flat end. */
#define PS_ON_FLAT_END 0.999

/* ---- Loads that change facets ---- */

/* rad, between two normals and between two arms. Across a sharper crease the blow changes the
 * velocities too much for a forecast. */
#define PS_GENTLE_CREASE 0.4
/* Inner radii. A point with a wider gap has no load to give. */
#define PS_GIVING_GAP 0.01
/* Inner radii per rad^2. Of points whose gaps differ by less, the nearer one gives the load. */
#define PS_NEARER_GIVER 1e-3
/* Inner radii. A pair that moves less is settling, and its velocities foretell nothing. */
#define PS_HANDOVER_LEAST_MOTION 5e-4

/* ---- Persistent manifolds ---- */

/* Inner radii. A manifold is reused until the shapes have shifted by this. Once it is old the limit
 * falls, so that bodies at rest end with exact normals. */
#define PS_REUSED_SHIFT 0.01
#define PS_OLD_REUSED_SHIFT 1e-5
/* Cosine. A patch whose normal is this close to an old one's continues it, with its impulses. */
#define PS_CONTINUED_NORMAL 0.9
/* m. The gap of a contact that has ended: no motion within a frame closes it. */
#define PS_BYGONE_SEPARATION 1e9

/* ---- Seams between shapes ---- */

/* m, and inner radii of the sliding shape. The highest step that counts as flush is the lesser. */
#define PS_SEAM_STEP 1e-4
#define PS_SEAM_STEP_SHARE 0.02
/* Such steps. A contact that is deeper than its cover by more is a true one. */
#define PS_SEAM_SUNK_STEPS 10
/* rad. How far a contact's normal may lean from the face that it lies on. */
#define PS_SEAM_LEAN 2e-3
/* Cosine between the false and the true normal. Up to this the false contact is dropped. A closer
 * one may be bearing weight, so it stays, with the true normal. */
#define PS_SEAM_BEARING_NORMAL 0.9995
/* Cosine. Normals this close differ by rounding alone, so neither is false. */
#define PS_SEAM_SAME_NORMAL (1 - 1e-13)

/* ---- Continuous collision ---- */

/* Inner radii. The sphere that stands for a shape when obstacles are sought: it is clear of all
 * that the shape only slides on. The inner one serves when that sphere is already in something. */
#define PS_PROBE_RADIUS 0.5
#define PS_INNER_PROBE_RADIUS 0.05
/* Inner radii. How far short of an obstacle the probe may stop. */
#define PS_OBSTACLE_SWEEP_TOLERANCE 1e-3
/* Inner radii. A centre of mass that ends this near to a wall has reached it. */
#define PS_WALL_REACHED_GAP 0.05
/* rad. The second-order error of a smaller turn is left out of a body's deviation. */
#define PS_NEGLIGIBLE_TURN 0.3

/* ---- Events and warnings ---- */

/* m at full scale. Solids this close are reported as touching, though they may not press on each
 * other. */
#define PS_TOUCH_EVENT_GAP 1e-4
/* The same. A body that passes this near to a sensor may count as having crossed it. */
#define PS_SENSOR_SWEEP_TOLERANCE 1e-6
/* Continuous-collision margins. A solid this far from its predicted place may have sunk unseen. */
#define PS_OFF_COURSE 0.25
/* Inner radii. Bodies that start deeper than this in each other draw a warning. */
#define PS_DEEP_OVERLAP 0.2

/* A body lands on another that turns, and moves along the normal, by under this share of their
 * motion. Few in a churning heap do. */
#define PS_RESTING_SHARE 0.002

#endif
