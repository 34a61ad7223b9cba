#include "base/transform.h"

sunder_dvec3 sunder_transform_point(const sunder_transform *given, sunder_dvec3 point)
{
    return transform_point(given, point);
}

void sunder_transform_matrix(const sunder_transform *given, double result[16])
{
    matrix m = matrix_scale(rotation_matrix(given->rotation), given->scale);
    const dvec3 columns[4] = {m.x, m.y, m.z, given->position};
    for (int i = 0; i < 4; i++) {
        memcpy(result + 4 * i, &columns[i], sizeof *columns);
        result[4 * i + 3] = i == 3;
    }
}

sunder_result su_check_transform(sunder_context *context, transform *given)
{
    double turn_length = sqrt(length_squared(quat_xyz(given->rotation)) + square(given->rotation.w));
    REQUIRE(context, is_finite(given->position) && max_component(absolute(given->position)) <= 1e9,
            "the transform's position is not finite, or over 1e9");
    REQUIRE(context, fabs(turn_length - 1) < 0.01,
            "the transform's rotation is not a quaternion of length 1");
    REQUIRE(context, given->scale >= 1e-6 && given->scale <= 1e6,
            "the transform's scale is %g; it must be from 1e-6 to 1e6", given->scale);
    given->rotation = unit_quat(quat_xyz(given->rotation), given->rotation.w);
    return SUNDER_OK;
}
