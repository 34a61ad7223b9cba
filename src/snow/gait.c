#include "snow/gait.h"

// A point that is this many times as fast as its figure has begun to swing, and is at its full height. A
// ratio does not depend on the frame rate, and leaves alone a figure that slides or is dragged.
#define FIRST_SWING_RATIO 1.05
#define FULL_SWING_RATIO 1.5

// A swinging foot is lifted by this fraction of the snow's depth, and at most by this of the figure's height.
#define SWING_CLEARANCE 0.65
#define MAX_SWING_LIFT 0.22

// No limb moves by this fraction of its figure's height, and this many metres, in one frame.
#define POSE_JUMP_FRACTION 0.25
#define MIN_POSE_JUMP 0.3

// A game may press more often than it animates. A foot is put down after this many presses in one pose.
#define PRESSES_UNTIL_LANDING 10

static float measure_swing(dvec3 motion, dvec3 figure_motion)
{
    figure_motion.y = 0;
    double ratio = dot(motion, figure_motion) / maximum(length_squared(figure_motion), DBL_MIN);
    return (float)clamp((ratio - FIRST_SWING_RATIO) / (FULL_SWING_RATIO - FIRST_SWING_RATIO), 0, 1);
}

bool su_is_pose_jump(const sunder_deformer *deformer, double scale, double distance)
{
    return deformer->swings && distance > POSE_JUMP_FRACTION * deformer->desc.figure_height &&
           distance * scale > MIN_POSE_JUMP;
}

void su_swing_foot(sunder_deformer *foot, dvec3 foot_motion, dvec3 figure_motion)
{
    float swing = measure_swing(foot_motion, figure_motion);
    for (uint32_t i = 0; foot->swings && i < foot->shape.points.count; i++)
        foot->swings[i] = swing;
    foot->presses_in_pose = 0;
}

static dvec3 figure_point_motion(const sunder_deformer *deformer, const transform *to, uint32_t point)
{
    return sub(transform_point(to, to_dvec3(deformer->shape.points.items[point])),
               transform_point(&deformer->pose, to_dvec3(deformer->previous_points[point])));
}

void su_update_swings(sunder_deformer *deformer, const transform *to, bool sweeps)
{
    uint32_t count = deformer->shape.points.count;
    if (!deformer->swings)
        return;
    if (sweeps && deformer->points_changed && deformer->max_point_motion > 0) {
        dvec3 travel = splat(0);
        for (uint32_t i = 0; i < count; i++)
            travel = add_scaled(travel, figure_point_motion(deformer, to, i), 1.0 / count);
        for (uint32_t i = 0; i < count; i++)
            deformer->swings[i] = measure_swing(figure_point_motion(deformer, to, i), travel);
        deformer->presses_in_pose = 0;
    } else if (deformer->presses_in_pose < PRESSES_UNTIL_LANDING &&
               ++deformer->presses_in_pose == PRESSES_UNTIL_LANDING) {
        memset(deformer->swings, 0, count * sizeof *deformer->swings);
        deformer->pressed_at = 0;
    }
}

void su_lift_swinging_points(const sunder_deformer *deformer, double depth, double scale, sunder_vec3 *points)
{
    uint32_t count = deformer->shape.points.count;
    float height =
        (float)(scale * minimum(SWING_CLEARANCE * depth, MAX_SWING_LIFT * deformer->desc.figure_height));
    for (uint32_t i = 0; deformer->swings && i < count; i++) {
        points[i].y += height * deformer->swings[i];
        points[count + i].y += height * deformer->swings[i];
    }
}
