// Samples clips into poses, and blends poses.
#include "base/transform.h"

#include <sunder/rig.h>

void sunder_clip_sample(const sunder_clip *clip, double time, sunder_bone_pose *pose, float *morph_weights)
{
    for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
        const sunder_clip_channel *channel = &clip->channels[i];
        float value[4];
        if (channel->track.width > 4 || (channel->property == SUNDER_PROPERTY_MORPH && !morph_weights))
            continue;
        sunder_track_sample(&channel->track, time, value);
        if (channel->property == SUNDER_PROPERTY_MORPH)
            morph_weights[channel->target] = value[0];
        else if (channel->property == SUNDER_PROPERTY_ROTATION)
            memcpy(&pose[channel->target].rotation, value, sizeof(quat));
        else
            memcpy(channel->property == SUNDER_PROPERTY_SCALE ? &pose[channel->target].scale
                                                              : &pose[channel->target].translation,
                   value, sizeof(sunder_vec3));
    }
}

void sunder_pose_blend(const sunder_bone_pose *from, const sunder_bone_pose *to, uint32_t bone_count,
                       float fraction, sunder_bone_pose *result)
{
    for (uint32_t i = 0; i < bone_count; i++)
        result[i] = (sunder_bone_pose){
            to_vec3(lerp(to_dvec3(from[i].translation), to_dvec3(to[i].translation), fraction)),
            quat_slerp(from[i].rotation, to[i].rotation, fraction),
            to_vec3(lerp(to_dvec3(from[i].scale), to_dvec3(to[i].scale), fraction))};
}
