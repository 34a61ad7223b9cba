// Makes a walk in deep snow leave steps. Clips are made for firm ground, so their feet swing through the
// snow. A point of a figure that moves ahead of the rest is therefore lifted, as a person lifts a foot.
#pragma once

#include "snow/deformer.h"

// Whether a figure at this scale has jumped to another pose, if a point of it has moved so far in its own
// space.
bool su_is_pose_jump(const sunder_deformer *deformer, double scale, double distance);

// Sets the swing of a foot that is a deformer of its own, from its motion and its figure's since the last
// pose.
void su_swing_foot(sunder_deformer *foot, dvec3 foot_motion, dvec3 figure_motion);

// Call it before each press of a deformer at `to`. It finds the swings of a figure's meshes.
void su_update_swings(sunder_deformer *deformer, const transform *to, bool sweeps);

// Raises the swinging points of both ends of a sweep, which follow each other in `points`. `depth` is the
// snow's in the deformer's space, and `scale` leads from there to the points.
void su_lift_swinging_points(const sunder_deformer *deformer, double depth, double scale,
                             sunder_vec3 *points);
