/* The tolerances of shapes. Each comment starts with the unit. */
#ifndef PS_GEOMETRY_TOLERANCES_H
#define PS_GEOMETRY_TOLERANCES_H

/* m. Products of several coordinates must not overflow, nor must a float that holds one. */
#define PS_LARGEST_COORDINATE 1e12

/* Sizes of the hull. Faces this near to one plane are merged. Mesh files hold six or seven digits,
 * and a face in pieces would carry a body on one piece only.  */
#define PS_HULL_COPLANAR 2e-6

/* Radii of the hull. Single precision cannot tell which of two vertices this level is farther. */
#define PS_HULL_FLOAT_ROUNDING 1e-6

/* Lengths of the triangle. A thinner one has no normal to speak of, and is left out of a mesh. */
#define PS_SLIVER_TRIANGLE 1e-10

/* rad. A disc that is tilted less keeps its points where they are. Its lowest point runs round the
 * rim faster than contacts are found, and following it late would feed a wobble. The depth that is
 * missed stays under 1e-4 of the radius. */
#define PS_LEVEL_DISC 1e-3

/* Squared sine. A ray this near to the edge of a triangle is on it, and hits both neighbours. */
#define PS_RAY_ON_EDGE 1e-30

/* A share of the distance along a ray. Rounding must not make it miss a box with no thickness. */
#define PS_RAY_BOX_ROUNDING 1e-12

/* ---- Solids. A size is the diagonal of the bounding box. ---- */

/* Sizes. The default `tolerance`, and the least that may be asked for. */
#define PS_SOLID_TOLERANCE 1e-3
#define PS_FINEST_SOLID_TOLERANCE 1e-7
/* Sizes, and tolerances: the resolution is the lesser. Mesh files hold six or seven digits, so
 * points this near to a plane lie in it. */
#define PS_SOLID_RESOLUTION 1e-6
#define PS_COARSEST_RESOLUTION 0.02
/* Shares of the greatest coordinate. What single precision may lose of the gap between two boxes.
 */
#define PS_BOX_FLOAT_ROUNDING 2e-6
/* Resolutions. The widest crack that is closed, and not refused as a hole. */
#define PS_SOLID_CRACK 20.0
/* Resolutions. A step that surely gets off a plane, and one that does so along a flat cell. */
#define PS_SOLID_PROBE 3.0
#define PS_CORNER_PROBE 30.0
/* Tolerances. How deep a facet may lie in its piece, along its normal. The rest is for the
 * directions in between, at a ridge or a cut. */
#define PS_SOUNDED_SHARE 0.8
/* Share of a solid's area. So much may be thinner than its inner radius says. */
#define PS_THIN_SHARE 0.1

/* Sizes, and a share of the hull's volume. A file with a hollow this deep and this large is clearly
 * concave. */
#define PS_CLEAR_HOLLOW_DEPTH 0.01
#define PS_CLEAR_HOLLOW_VOLUME 1e-4
/* Share of that depth. A narrower triangle has no normal to trust. */
#define PS_SOLID_SLIVER 0.01

#endif
