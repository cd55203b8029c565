#include "math/matrix.h"

enum { MOST_JACOBI_SWEEPS = 24 };

PsMat3 ps_mat3_inverse(const PsMat3 *m)
{
    double determinant = ps_mat3_determinant(m);
    if (determinant == 0)
        return (PsMat3){0};
    PsMat3 cofactors = ps_mat3(ps_cross(m->rows[1], m->rows[2]), ps_cross(m->rows[2], m->rows[0]),
                               ps_cross(m->rows[0], m->rows[1]));
    PsMat3 adjugate = ps_mat3_transpose(&cofactors);
    return ps_mat3_scale(&adjugate, 1 / determinant);
}

PsQuat ps_quat_from_axes(PsVec3 x, PsVec3 y, PsVec3 z)
{
    /* Each candidate is the quaternion times one of its components; the largest is the safest. */
    PsQuat candidates[4] = {
        ps_quat(1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y),
        ps_quat(x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z),
        ps_quat(x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x),
        ps_quat(y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z),
    };
    int best = 3;
    for (int k = 0; k < 3; k++)
        if (candidates[k].at[k] > candidates[best].at[best])
            best = k;
    return ps_quat_normalize(candidates[best]);
}

/* One Jacobi rotation about local axis k; false if the entry it would clear is already zero. */
static bool clear_entry(const PsMat3 *m, int k, PsQuat *axes)
{
    int i = (k + 1) % 3, j = (k + 2) % 3;
    PsMat3 local = ps_mat3_rotate_tensor(ps_quat_inverse(*axes), m);
    double entry = local.rows[i].at[j];
    double size = fabs(local.rows[0].x) + fabs(local.rows[1].y) + fabs(local.rows[2].z);
    if (!(fabs(entry) > 1e-15 * size))
        return false;
    PsVec3 axis = {0};
    axis.at[k] = 1;
    double angle = ps_atan(2 * entry / (local.rows[i].at[i] - local.rows[j].at[j])) / 2;
    *axes = ps_quat_normalize(ps_quat_multiply(*axes, ps_quat_from_axis_angle(axis, angle)));
    return true;
}

PsVec3 ps_mat3_principal(const PsMat3 *m, PsQuat *axes)
{
    *axes = ps_quat_identity();
    bool turned = true;
    for (int sweep = 0; turned && sweep < MOST_JACOBI_SWEEPS; sweep++) {
        turned = false;
        for (int k = 0; k < 3; k++)
            turned |= clear_entry(m, k, axes);
    }
    PsMat3 local = ps_mat3_rotate_tensor(ps_quat_inverse(*axes), m);
    return ps_vec3(local.rows[0].x, local.rows[1].y, local.rows[2].z);
}
