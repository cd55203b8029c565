/* The inertia and the free rotation of one body. */
#include "bodies/body.h"

/* Moments closer than this share of the middle one count as equal. */
static const double EQUAL_MOMENTS = 1e-12;

/* rad in one drift, which the rounding of a body at rest stays under. The gyroscopic turn is about
 * its square, and would take 1e9 substeps to matter. */
static const double NEGLIGIBLE_TURN = 1e-9;

static PsVec3 effective_moments(const PsBody *body)
{
    double floor = body->inertia_floor;
    return ps_greater(body->moments, ps_vec3(floor, floor, floor));
}

static bool is_isotropic(PsVec3 moments)
{
    return moments.z - moments.x <= EQUAL_MOMENTS * moments.y;
}

/* The tensor with these values along the principal axes, in world axes. */
PS_INLINE PsMat3 world_tensor(const PsBody *body, PsQuat orientation, PsVec3 values)
{
    PsMat3 axes = ps_mat3_from_quat(ps_quat_multiply(orientation, body->principal_axes));
    PsVec3 x = ps_multiply(axes.rows[0], values), y = ps_multiply(axes.rows[1], values);
    double xy = ps_dot(x, axes.rows[1]), xz = ps_dot(x, axes.rows[2]), yz = ps_dot(y, axes.rows[2]);
    double zz = ps_dot(ps_multiply(axes.rows[2], values), axes.rows[2]);
    return ps_mat3(ps_vec3(ps_dot(x, axes.rows[0]), xy, xz),
                   ps_vec3(xy, ps_dot(y, axes.rows[1]), yz), ps_vec3(xz, yz, zz));
}

/* The inverse of what is left of the inertia when the locked axes are struck out. */
static PsMat3 locked_inverse_inertia(const PsBody *body, PsQuat orientation)
{
    PsMat3 inertia = world_tensor(body, orientation, effective_moments(body));
    for (int k = 0; k < 3; k++)
        if (ps_body_locks_turning(body, k))
            for (int j = 0; j < 3; j++)
                inertia.rows[k].at[j] = inertia.rows[j].at[k] = j == k;
    PsMat3 inverse = ps_mat3_inverse(&inertia);
    for (int k = 0; k < 3; k++)
        if (ps_body_locks_turning(body, k))
            inverse.rows[k].at[k] = 0;
    return inverse;
}

static bool is_rod(PsVec3 moments)
{
    return moments.z - moments.y <= EQUAL_MOMENTS * moments.y;
}

static bool is_top(PsVec3 moments)
{
    return is_rod(moments) || moments.y - moments.x <= EQUAL_MOMENTS * moments.y;
}

/* Of a top: the principal axis whose moment differs, in the axes that `principal` leads to. */
PS_INLINE PsVec3 odd_axis(PsQuat principal, PsVec3 moments)
{
    PsMat3 axes = ps_mat3_from_quat(principal);
    return is_rod(moments) ? ps_mat3_column(&axes, 0) : ps_mat3_column(&axes, 2);
}

static double odd_moment(PsVec3 moments)
{
    return is_rod(moments) ? moments.x : moments.z;
}

/* The same in every direction, but for the odd axis. */
PS_INLINE PsMat3 top_inverse_inertia(const PsBody *body, PsQuat orientation, PsVec3 moments)
{
    PsVec3 axis = odd_axis(ps_quat_multiply(orientation, body->principal_axes), moments);
    double even = 1 / moments.y;
    PsVec3 more = ps_scale(axis, 1 / odd_moment(moments) - even);
    double xy = more.x * axis.y, xz = more.x * axis.z, yz = more.y * axis.z;
    return ps_mat3(ps_vec3(even + more.x * axis.x, xy, xz), ps_vec3(xy, even + more.y * axis.y, yz),
                   ps_vec3(xz, yz, even + more.z * axis.z));
}

PS_INLINE void refresh_inertia(PsBody *body, PsQuat orientation)
{
    PsVec3 moments = effective_moments(body);
    if (body->lock & PS_LOCK_ANGULAR) {
        body->inverse_inertia = locked_inverse_inertia(body, orientation);
    } else if (is_isotropic(moments)) {
        double inverse = 1 / moments.y;
        body->inverse_inertia = ps_mat3_diagonal(ps_vec3(inverse, inverse, inverse));
    } else if (is_top(moments)) {
        body->inverse_inertia = top_inverse_inertia(body, orientation, moments);
    } else {
        PsVec3 inverses = ps_vec3(1 / moments.x, 1 / moments.y, 1 / moments.z);
        body->inverse_inertia = world_tensor(body, orientation, inverses);
    }
}

void ps_body_refresh_inertia(PsBody *body)
{
    if (body->moments.x != 0)
        refresh_inertia(body, body->pose.orientation);
}

PS_INLINE void set_orientation(PsBody *body, PsQuat orientation)
{
    body->pose.orientation = orientation;
    if (body->moments.x != 0 && !is_isotropic(body->moments))
        refresh_inertia(body, orientation);
}

static PsVec3 slowed_about_axes(const PsBody *body, PsVec3 moments, PsVec3 spin, double floor)
{
    PsQuat axes = ps_quat_multiply(body->pose.orientation, body->principal_axes);
    PsVec3 local = ps_unrotate(axes, spin);
    for (int k = 0; k < 3; k++)
        if (floor > moments.at[k])
            local.at[k] *= sqrt(moments.at[k] / floor);
    return ps_rotate(axes, local);
}

static PsVec3 slowed_spin(const PsBody *body, PsVec3 spin, double floor)
{
    PsVec3 moments = effective_moments(body);
    spin = is_isotropic(moments) ? ps_scale(spin, sqrt(moments.x / floor))
                                 : slowed_about_axes(body, moments, spin, floor);
    for (int k = 0; k < 3; k++)
        if (ps_body_locks_turning(body, k))
            spin.at[k] = 0;
    return spin;
}

bool ps_body_add_inertia(PsBody *body, double wanted, double decay, PsVec3 *spin)
{
    double floor = ps_max(decay * body->inertia_floor, wanted);
    if (floor <= body->moments.x || body->moments.x == 0)
        floor = 0;
    if (floor == body->inertia_floor)
        return false;
    if (floor > body->inertia_floor)
        *spin = slowed_spin(body, *spin, floor);
    body->inertia_floor = floor;
    ps_body_refresh_inertia(body);
    return true;
}

typedef struct Rotation {
    PsQuat orientation;
    PsVec3 spin;
} Rotation;

/* A tumble so far, in principal axes. */
typedef struct Tumble {
    PsQuat turn;
    PsVec3 precession; /* the momentum over the middle moment */
    PsVec3 shares;     /* I_2 / I_k - 1: an extra turn's rate over the precession about its axis */
} Tumble;

/* A turn about the principal axis k, on top of the precession about the momentum. */
PS_INLINE void turn_extra(Tumble *state, int k, double time)
{
    int i = (k + 1) % 3, j = (k + 2) % 3;
    PsQuat q = state->turn;
    PsVec3 p = state->precession;
    PsQuat more = ps_quat_from_rotation(ps_vec3(time * state->shares.at[k] * p.at[k], 0, 0));
    state->turn.at[i] = q.at[i] * more.w + q.at[j] * more.x;
    state->turn.at[j] = q.at[j] * more.w - q.at[i] * more.x;
    state->turn.at[k] = q.at[k] * more.w + q.w * more.x;
    state->turn.w = q.w * more.w - q.at[k] * more.x;
    double sine = 2 * more.x * more.w, versine = 2 * more.x * more.x;
    state->precession.at[i] += sine * p.at[j] - versine * p.at[i];
    state->precession.at[j] -= sine * p.at[i] + versine * p.at[j];
}

/* Composing the two extra turns is accurate only while neither can be long. */
static int count_pieces(double major_share, double turn_squared)
{
    double square = turn_squared * major_share * major_share;
    if (!(square > PS_LONGEST_EXTRA_TURN * PS_LONGEST_EXTRA_TURN))
        return 1;
    return (int)ps_min(ceil(sqrt(square) / PS_LONGEST_EXTRA_TURN), PS_MOST_TURN_PIECES);
}

PS_INLINE void turn_extras(Tumble *state, int major, double step)
{
    int pieces =
        count_pieces(state->shares.at[major], ps_length_squared(state->precession) * step * step);
    double time = pieces > 1 ? step / pieces : step;
    for (int piece = 0; piece < pieces; piece++) {
        turn_extra(state, 2 - major, time / 2);
        turn_extra(state, major, time);
        turn_extra(state, 2 - major, time / 2);
    }
}

/* The energy splits into L^2 / 2 I_2 and one term for each of the other two axes, and each part's
 * motion is a plain rotation. Composing them keeps the momentum exactly, is exact when two moments
 * are equal, and is second order without drift in energy otherwise, however thin the body. */
PS_INLINE Rotation tumble(const PsBody *body, PsVec3 moments, PsVec3 spin, double step)
{
    PsQuat axes = ps_quat_multiply(body->pose.orientation, body->principal_axes);
    PsVec3 local = ps_unrotate(axes, spin);
    PsVec3 gains = ps_vec3(moments.y / moments.x, 1, moments.y / moments.z);
    Tumble state = {.precession = ps_vec3(local.x * (moments.x / moments.y), local.y,
                                          local.z * (moments.z / moments.y)),
                    .shares = ps_vec3(gains.x - 1, 0, gains.z - 1)};
    state.turn = ps_quat_from_rotation(ps_scale(state.precession, step));
    if (state.shares.x > -state.shares.z)
        turn_extras(&state, 0, step);
    else
        turn_extras(&state, 2, step);
    PsVec3 sines = ps_rotate(axes, ps_quat_vector(state.turn));
    PsQuat turn = ps_quat(sines.x, sines.y, sines.z, state.turn.w);
    PsQuat orientation = ps_quat_renormalize(ps_quat_multiply(turn, body->pose.orientation));
    return (Rotation){orientation, ps_rotate(ps_quat_multiply(orientation, body->principal_axes),
                                             ps_multiply(gains, state.precession))};
}

/* With two equal moments there is one extra turn, and it needs no change of axes. */
PS_INLINE Rotation spin_top(const PsBody *body, PsVec3 local_axis, double moment_ratio, PsVec3 spin,
                            double step)
{
    PsVec3 axis = ps_rotate(body->pose.orientation, local_axis);
    double extra = (1 - moment_ratio) * ps_dot(spin, axis);
    PsVec3 precession = ps_add_scaled(spin, axis, -extra);
    PsQuat spun = ps_quat_multiply(body->pose.orientation,
                                   ps_quat_from_rotation(ps_scale(local_axis, extra * step)));
    PsQuat orientation = ps_quat_turn(spun, ps_scale(precession, step));
    return (Rotation){orientation,
                      ps_add_scaled(precession, ps_rotate(orientation, local_axis), extra)};
}

/* With locked axes only the free components of the momentum last: the midpoint rule on those. */
static Rotation turn_locked(const PsBody *body, PsVec3 moments, PsVec3 spin, double step)
{
    PsQuat start = body->pose.orientation;
    PsMat3 inertia = world_tensor(body, start, moments);
    PsVec3 momentum = ps_mat3_apply(&inertia, spin);
    PsMat3 inverse = locked_inverse_inertia(body, ps_quat_turn(start, ps_scale(spin, step / 2)));
    PsQuat end = ps_quat_turn(start, ps_scale(ps_mat3_apply(&inverse, momentum), step));
    inverse = locked_inverse_inertia(body, end);
    return (Rotation){end, ps_mat3_apply(&inverse, momentum)};
}

/* Inlined, so that a trial pose does not pay for the spin. */
PS_INLINE Rotation rotate_freely(const PsBody *body, PsVec3 spin, double step)
{
    if (ps_is_zero(spin))
        return (Rotation){body->pose.orientation, spin};
    PsVec3 moments = effective_moments(body);
    if (is_isotropic(moments) ||
        ps_length_squared(spin) * step * step < NEGLIGIBLE_TURN * NEGLIGIBLE_TURN)
        return (Rotation){ps_quat_turn(body->pose.orientation, ps_scale(spin, step)), spin};
    if (body->lock & PS_LOCK_ANGULAR)
        return turn_locked(body, moments, spin, step);
    if (!is_top(moments))
        return tumble(body, moments, spin, step);
    return spin_top(body, odd_axis(body->principal_axes, moments), odd_moment(moments) / moments.y,
                    spin, step);
}

PsPose ps_body_drifted_pose(const PsBody *body, const PsVelocity *velocity, double step)
{
    return (PsPose){ps_add_scaled(body->pose.position, velocity->linear, step),
                    rotate_freely(body, velocity->angular, step).orientation};
}

PsQuat ps_body_free_turn(const PsBody *body, double step, PsVec3 *end_spin)
{
    Rotation rotation = rotate_freely(body, body->velocity.angular, step);
    *end_spin = rotation.spin;
    return ps_quat_multiply(rotation.orientation, ps_quat_inverse(body->pose.orientation));
}

void ps_body_spin_freely(PsBody *body, double step)
{
    if (ps_is_zero(body->velocity.angular))
        return;
    body->turn = ps_add_scaled(body->turn, body->velocity.angular, step);
    Rotation rotation = rotate_freely(body, body->velocity.angular, step);
    body->velocity.angular = rotation.spin;
    set_orientation(body, rotation.orientation);
}

PS_INLINE void displace(PsBody *body, PsVec3 displacement, PsVec3 rotation, bool turns_spin)
{
    ps_body_shift(body, displacement);
    if (ps_is_zero(rotation))
        return;
    body->turn = ps_add(body->turn, rotation);
    PsQuat turn = ps_quat_from_rotation(rotation);
    if (turns_spin)
        body->velocity.angular = ps_rotate(turn, body->velocity.angular);
    set_orientation(body, ps_quat_renormalize(ps_quat_multiply(turn, body->pose.orientation)));
}

void ps_body_displace(PsBody *body, PsVec3 displacement, PsVec3 rotation)
{
    displace(body, displacement, rotation, false);
}

void ps_body_correct(PsBody *body, PsVec3 displacement, PsVec3 rotation)
{
    displace(body, displacement, rotation,
             !is_isotropic(body->moments) && !(body->lock & PS_LOCK_ANGULAR));
}

double ps_body_kinetic_energy(const PsBody *body)
{
    PsQuat axes = ps_quat_multiply(body->pose.orientation, body->principal_axes);
    PsVec3 spin = ps_unrotate(axes, body->velocity.angular);
    return (body->mass * ps_length_squared(body->velocity.linear) +
            ps_dot(spin, ps_multiply(body->moments, spin))) /
           2;
}
