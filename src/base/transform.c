#include "base/transform.h"

sunder_dvec3 sunder_transform_point(const sunder_transform *pose, sunder_dvec3 point)
{
    return transform_point(pose, point);
}

void sunder_transform_matrix(const sunder_transform *pose, double result[16])
{
    matrix m = matrix_scale(rotation_matrix(pose->rotation), pose->scale);
    const dvec3 columns[4] = {m.x, m.y, m.z, pose->position};
    for (int i = 0; i < 4; i++) {
        memcpy(result + 4 * i, &columns[i], sizeof *columns);
        result[4 * i + 3] = i == 3;
    }
}

sunder_result su_check_transform(sunder_context *context, transform *pose)
{
    double quat_length = sqrt(length_squared(quat_xyz(pose->rotation)) + square(pose->rotation.w));
    REQUIRE(context, is_finite(pose->position) && max_component(absolute(pose->position)) <= 1e9,
            "the transform's position is not finite, or over 1e9");
    REQUIRE(context, fabs(quat_length - 1) < 0.01,
            "the transform's rotation is not a quaternion of length 1");
    REQUIRE(context, pose->scale >= 1e-6 && pose->scale <= 1e6,
            "the transform's scale is %g; it must be from 1e-6 to 1e6", pose->scale);
    pose->rotation = unit_quat(quat_xyz(pose->rotation), pose->rotation.w);
    return SUNDER_OK;
}
