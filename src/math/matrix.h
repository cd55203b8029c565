/* 3 x 3 matrices. */
#ifndef PS_MATH_MATRIX_H
#define PS_MATH_MATRIX_H

#include "math/quaternion.h"

typedef struct PsMat3 {
    PsVec3 rows[3];
} PsMat3;

static inline PsMat3 ps_mat3(PsVec3 first, PsVec3 second, PsVec3 third)
{
    return (PsMat3){{first, second, third}};
}
static inline PsMat3 ps_mat3_diagonal(PsVec3 values)
{
    return ps_mat3(ps_vec3(values.x, 0, 0), ps_vec3(0, values.y, 0), ps_vec3(0, 0, values.z));
}
static inline PsVec3 ps_mat3_column(const PsMat3 *m, int column)
{
    return ps_vec3(m->rows[0].at[column], m->rows[1].at[column], m->rows[2].at[column]);
}
static inline PsMat3 ps_mat3_transpose(const PsMat3 *m)
{
    return ps_mat3(ps_mat3_column(m, 0), ps_mat3_column(m, 1), ps_mat3_column(m, 2));
}

/* m v */
static inline PsVec3 ps_mat3_apply(const PsMat3 *m, PsVec3 v)
{
    return ps_vec3(ps_dot(m->rows[0], v), ps_dot(m->rows[1], v), ps_dot(m->rows[2], v));
}

/* m^T v */
static inline PsVec3 ps_mat3_apply_transposed(const PsMat3 *m, PsVec3 v)
{
    return ps_add_scaled(ps_add_scaled(ps_scale(m->rows[0], v.x), m->rows[1], v.y), m->rows[2],
                         v.z);
}
static inline PsMat3 ps_mat3_multiply(const PsMat3 *a, const PsMat3 *b)
{
    return ps_mat3(ps_mat3_apply_transposed(b, a->rows[0]), ps_mat3_apply_transposed(b, a->rows[1]),
                   ps_mat3_apply_transposed(b, a->rows[2]));
}
static inline PsMat3 ps_mat3_add(const PsMat3 *a, const PsMat3 *b)
{
    return ps_mat3(ps_add(a->rows[0], b->rows[0]), ps_add(a->rows[1], b->rows[1]),
                   ps_add(a->rows[2], b->rows[2]));
}
static inline PsMat3 ps_mat3_scale(const PsMat3 *m, double factor)
{
    return ps_mat3(ps_scale(m->rows[0], factor), ps_scale(m->rows[1], factor),
                   ps_scale(m->rows[2], factor));
}
static inline double ps_mat3_determinant(const PsMat3 *m)
{
    return ps_dot(m->rows[0], ps_cross(m->rows[1], m->rows[2]));
}

/* The columns are the local axes in world coordinates. */
static inline PsMat3 ps_mat3_from_quat(PsQuat q)
{
    double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    double xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return ps_mat3(ps_vec3(1 - 2 * (yy + zz), 2 * (xy - wz), 2 * (xz + wy)),
                   ps_vec3(2 * (xy + wz), 1 - 2 * (xx + zz), 2 * (yz - wx)),
                   ps_vec3(2 * (xz - wy), 2 * (yz + wx), 1 - 2 * (xx + yy)));
}

/* R m R^T: a tensor such as an inertia, taken from local axes to world axes. */
static inline PsMat3 ps_mat3_rotate_tensor(PsQuat orientation, const PsMat3 *m)
{
    PsMat3 rotation = ps_mat3_from_quat(orientation);
    PsMat3 left = ps_mat3_multiply(&rotation, m);
    return ps_mat3(ps_mat3_apply(&rotation, left.rows[0]), ps_mat3_apply(&rotation, left.rows[1]),
                   ps_mat3_apply(&rotation, left.rows[2]));
}

/* The zero matrix when `m` is singular. */
PsMat3 ps_mat3_inverse(const PsMat3 *m);

/* The orientation whose local x, y and z axes are the given right-handed unit vectors. */
PsQuat ps_quat_from_axes(PsVec3 x, PsVec3 y, PsVec3 z);

/* The eigenvalues of a symmetric matrix; `axes` turns local axis k onto eigenvector k. */
PsVec3 ps_mat3_principal(const PsMat3 *m, PsQuat *axes);

#endif
