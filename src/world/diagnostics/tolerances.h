/* When a run is suspect. Every threshold is a ratio, so that it holds for a scene of any size.
 * docs/trust.md states them for users. Private to world/. */
#ifndef PS_WORLD_DIAGNOSTICS_TOLERANCES_H
#define PS_WORLD_DIAGNOSTICS_TOLERANCES_H

/* Mean substeps between two audits, which are rounded up to whole frames. */
#define PS_AUDIT_SUBSTEPS 32
/* Audits in a row. An error that is seen so often is no passing effect of a blow. */
#define PS_LASTING_AUDITS 3
/* An error that comes and goes is counted in sightings. Each fades to this share by the next audit,
 * and their sum counts above the second figure: that takes two within seven audits. */
#define PS_SIGHTING_MEMORY 0.9
#define PS_LASTING_SIGHTINGS 1.5
/* Before the first audit, the sag under the sudden weight is looked at after 1, 2, 4.. frames, for
 * this many substeps. It counts from this many notable errors, of a contact and of a joint. */
#define PS_SETTLING_SUBSTEPS 16
#define PS_NOTABLE_SAG 1.15
#define PS_NOTABLE_JOINT_SAG 2
/* A stack of small parts is watched in every frame for so many substeps, and for this share of a
 * notable overlap. While it sways, it may have booked this many times the work that its weight does
 * by sinking. */
#define PS_LEANING_SUBSTEPS 512
#define PS_NOTABLE_LEAN 0.5
#define PS_SWAYING_WORK 4

/* ---- Overlaps and open joints ---- */

/* Share of the thinner shape's thickness, beyond the slop. */
#define PS_NOTABLE_OVERLAP 0.04
/* Share of the joint's reach, and rad; both beyond the slop. */
#define PS_NOTABLE_OPENING 0.02
#define PS_NOTABLE_ANGLE 0.03
/* Share of a motor's speed, or of its reach in a second if that is more. */
#define PS_NOTABLE_MOTOR_SLIP 0.03
/* What those slips may add up to: rad or a share of the reach, and a share of the whole travel. */
#define PS_NOTABLE_MOTOR_LAG 0.06
#define PS_NOTABLE_LAG_SHARE 0.005
/* The load of a motor that leaves its bound may run away at this share of its speed, over the share
 * of its force that it still gives, for this many substeps. The least speed is in rad/s, or sizes
 * of its part in a second. Below the last share of its force it has let go. */
#define PS_NOTABLE_OVERRUN 0.05
#define PS_LASTING_OVERRUN_SUBSTEPS 8
#define PS_LEAST_OVERRUN_SPEED 0.1
#define PS_UNWOUND_SHARE 0.05
/* Notable errors. One that is this large need not last. */
#define PS_GROSS_OVERLAP 6
#define PS_GROSS_OPENING 25
#define PS_GROSS_OVERRUN 10
/* The same for a motor, which must be seen twice: a jump of its speed is missed for a moment. */
#define PS_GROSS_MOTOR_SLIP 4.5
/* Notable errors. A starting error beyond this may make energy as it closes. */
#define PS_LEAST_EXCUSED_ERROR 0.1
/* Share of a starting error. If it closes by less between two audits, it is there to stay. */
#define PS_LEAST_CLOSING_SHARE 1e-3

/* The same. One that nothing corrects may grow by this much. */
#define PS_UNCORRECTED_GROWTH 0.1

/* ---- Energy ---- */

/* Share of the energy that has moved through an island. */
#define PS_NOTABLE_ENERGY_SHARE 0.1
/* Share of what an island has dissipated. Sweeps finish an impact late, and what they then take
 * counts as error although the impact would have taken it too. */
#define PS_HURRIED_LOSS_SHARE 1.0
/* Share of an island's radius of gyration. Yielding so far to its largest load is no matter. */
#define PS_NEGLIGIBLE_YIELD 0.05
/* m and 1/s: the least radius, and the share of it per second that is no motion. */
#define PS_LEAST_ISLAND_RADIUS 1e-5
#define PS_NEGLIGIBLE_RATE 1e-2
/* Share of the energy that moves through an island between two audits, that its residuals' power
 * takes or gives in that time. */
#define PS_NOTABLE_RESIDUAL_SHARE 0.04
/* s and 1/s. Its weight may sink at the speed of so long a fall, but by no more than this share of
 * its radius in a second. */
#define PS_NOTABLE_FALL_TIME 0.002
#define PS_NOTABLE_SINKING_RATE 0.1

/* s. The same again beyond that, for an island that should be at rest, in a single audit. */
#define PS_RINGING_FALL_TIME 0.001

/* Share of the residuals' work between two audits. With less booked, nothing has struck it. */
#define PS_CALM_FLOW_SHARE 0.25

/* A blow is looked at if the body is this many times heavier than another, feels so many times its
 * weight, and changes its velocity by this share in one frame. */
#define PS_HEAVY_STRIKER 2.5
#define PS_BLOW_WEIGHTS 3.0
#define PS_BLOW_SPEED_SHARE 0.25

/* Loads ring notably if they swing by this share of the island's weight or largest load. Only rows
 * count that hold a body which is this many times lighter than its heaviest. The estimate is about
 * a third of the true swing. */
#define PS_NOTABLE_RINGING 0.08
#define PS_RINGING_MASS_RATIO 30
/* The same for the joints of a sprung mechanism, whatever their masses. */
#define PS_NOTABLE_SPRUNG_RINGING 0.035

/* Share of a joint's slips that blows may have cost them, and of what its island has dissipated.
 * It must be found in this many audits, since a long slip looks short when it has just begun. */
#define PS_NOTABLE_SLIP_LOSS 0.1
#define PS_LEAST_SLIP_LOSS 0.05
#define PS_SHORT_SLIP_AUDITS 2

/* ---- Free swings ---- */

/* Share of a swing's width, or of its island's size if that is more, by which it is out of step. */
#define PS_NOTABLE_SWING_ERROR 0.05
/* Share of the earlier audits' sums that is kept, so that they span a swing. */
#define PS_SWING_MEMORY 0.7
/* Share of its energy. An island that has been supplied with more is driven. */
#define PS_DRIVING_SHARE 0.01

/* ---- Gyroscopes ---- */

/* rad per substep. A top that turns by twice this is out by a tenth of its length in a second. */
#define PS_FAST_ROTOR_TURN 0.2
/* The least L^2 / I, as a share of the island's weight times its radius. */
#define PS_STEERING_SHARE 0.5
/* The sine of the angle by which its axis has turned. */
#define PS_NOTABLE_PRECESSION 0.02
/* The same turn for a top without joints, if its largest moment is so many times its least, and it
 * touches within this sine of its axis. What rolls touches far from that. */
#define PS_FAST_TOP_TURN 0.4
#define PS_UNEVEN_MOMENTS 1.05
#define PS_TIP_SINE 0.3

/* ---- Inputs that shake ---- */

/* Substeps that an audit looks back on, and the share of an input's swing that they may miss. That
 * is reached at about five substeps in a period. In a shorter window any inflection comes near it.
 */
#define PS_INPUT_WINDOW 16
#define PS_NOTABLE_INPUT_MISS 0.07
/* They are looked at in one audit of so many. */
#define PS_INPUT_AUDITS 8
/* Share of its value, or of one unit. */
#define PS_INPUT_ROUNDING 1e-10

#endif
