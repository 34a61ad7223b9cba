// Fits the frame of a joint to a pose that may be past its limits.
#include "base/numerics.h"
#include "merge/part.h"

static double half_angle_sine(float angle)
{
    return su_unit_circle(angle / 2).y;
}

// The nearest rotation within a constraint's limits, as a twist about X and then a swing.
static quat clamp_to_joint_limits(quat rotation, const sunder_bone_constraint *constraint)
{
    double sign = rotation.w < 0 ? -1 : 1;
    quat twist = unit_quat((dvec3){sign * rotation.x, 0, 0}, sign * rotation.w),
         swing = quat_mul(rotation, quat_conjugate(twist));
    sign = swing.w < 0 ? -1 : 1;
    double x = clamp(twist.x, half_angle_sine(constraint->lowest.x), half_angle_sine(constraint->highest.x));
    dvec3 axis = {
        0,
        clamp(sign * swing.y, half_angle_sine(constraint->lowest.y), half_angle_sine(constraint->highest.y)),
        clamp(sign * swing.z, half_angle_sine(constraint->lowest.z), half_angle_sine(constraint->highest.z))};
    return quat_mul(unit_quat(axis, sqrt(maximum(0, 1 - length_squared(axis)))),
                    unit_quat((dvec3){x, 0, 0}, sqrt(maximum(0, 1 - x * x))));
}

quat su_fit_joint_frame(quat first, quat second, const sunder_bone_constraint *constraint)
{
    return quat_mul(
        second, quat_conjugate(clamp_to_joint_limits(quat_mul(quat_conjugate(first), second), constraint)));
}

uint32_t su_find_invalid_limit(sunder_vec3 lowest, sunder_vec3 highest)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        double low = component(to_dvec3(lowest), axis), high = component(to_dvec3(highest), axis);
        if (!(-max_joint_angle(axis) <= low && low <= high && high <= max_joint_angle(axis)))
            return axis;
    }
    return NONE;
}
