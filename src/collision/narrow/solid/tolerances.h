/* The tolerances of contacts with solids. Each comment starts with the unit. "Inner radii" are
 * those of the smaller shape of a pair. Private to collision/. */
#ifndef PS_COLLISION_NARROW_SOLID_TOLERANCES_H
#define PS_COLLISION_NARROW_SOLID_TOLERANCES_H

#include "collision/tolerances.h"
#include "geometry/tolerances.h"

/* rad. A piece that rises less than this from a contact's plane lies in it. */
#define PS_PIECE_LEVEL 1e-4
/* Cosine between a false contact's normal and a face. Below it the face is no slope ahead, but runs
 * on level with the one that the other shape slides on. */
#define PS_GENTLEST_VALLEY 1e-3
/* Collision tolerances. How far beyond its own travel a shape must know of a slope ahead. */
#define PS_SLOPE_TOLERANCE_SHARE 0.1
/* Inner radii. A shape that has sunk this far into one slope must still know of the next. */
#define PS_PIECE_SUNK_DEPTH 0.05
/* Inner radii. Contacts with one normal, whose gaps differ by less, may lie in one plane. */
#define PS_PIECE_SAME_PLANE 0.05
/* Inner radii. A shallower overlap at a seam needs no contact of its own. */
#define PS_PIECE_OVERLOOKED_DEPTH 1e-4
/* Inner radii. Parts this near touch, as they do where an assembly has placed them. */
#define PS_PIECE_SEATED 1e-3
/* Resolutions. A step that surely gets off a seam. */
#define PS_HAIRS_BREADTH 30.0
/* Share of the way to a face's corner. A step that gets off its border. */
#define PS_STEP_BESIDE 0.02
/* Sine. Where the surface rises less steeply, a seam's normal will do to end an overlap. */
#define PS_MILD_COVER 0.3
/* rad, and a factor. The least difference at which two of a pair's many contacts are both kept, and
 * its growth while too many are. */
#define PS_LIKE_WRENCH 0.05
#define PS_LIKE_WRENCH_GROWTH 1.25
/* Inner radii, and radii of the smaller shape. The greater is the widest margin for a solid. */
#define PS_SOLID_MARGIN 2.0
#define PS_THIN_SOLID_MARGIN 0.25

/* Margins. If the velocities leave more than this unforeseen, boxes are not worth sweeping. */
#define PS_WORTH_SWEEPING 0.7
/* rad. Up to here a tangent bounds the path of a point better than its circle does. */
#define PS_STRAIGHT_TURN 0.5

/* Inner radii. A contact with a smaller gap, which stops a longer travel, is a blow. Pieces that
 * would have passed each other may meet after it. */
#define PS_BLOW_GAP 0.02
#define PS_BLOW_TRAVEL 0.3

/* Cosine, of 8 degrees. Pieces that will meet with a normal this near to their present one keep
 * their whole patch. */
#define PS_FORESEEN_HIT 0.99

/* Inner radii. A point that a tilt takes no deeper than this below the others is not needed. */
#define PS_UNBRACED_DEPTH 0.01
/* Shares of a push that is not foreseen. The same, above the 0.29 that a square leaves of a disc.
 */
#define PS_UNBRACED_PUSH 0.35
/* Inner radii. One that it takes this much deeper shows a contact that runs along the shapes,
 * faster than four points can follow for a whole pass. */
#define PS_RUNNING_DEPTH 0.04

/* Margins. How deep the greatest turn may take a piece that lies in the shadow of a contact. A
 * round hull is foreseen no better, as only its nearest face counts. */
#define PS_UNFORESEEN_SHARE 0.25
/* Inner radii. The most that this comes to. */
#define PS_UNFORESEEN_DEPTH 0.15
/* Sine. A piece that falls away less steeply from a contact's plane may bear weight. */
#define PS_LEAST_FALL 0.01

/* Radii of two pieces together, from their origins. The error of a gap in single precision. */
#define PS_FLOAT_GAP_ERROR 4e-7
/* m. Where that error is less than this, or above 1, a float cannot hold a length's fourth power.
 */
#define PS_LEAST_FLOAT_GAP 1e-11
/* rad. A normal in single precision that is farther out has come from a sliver. */
#define PS_FLOAT_NORMAL_ERROR 2e-5

#endif
