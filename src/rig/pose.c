// Samples tracks and clips, and blends poses.
#include "base/transform.h"

#include <sunder/rig.h>

static quat load_unit_quat(const float *value)
{
    return unit_quat(load3(value), value[3]);
}

// Follows the glTF specification's appendix on interpolation.
void sunder_track_sample(const sunder_track *track, double time, float *value)
{
    uint32_t key = 0, next = track->key_count;
    while (next - key > 1)
        *(track->times[key + (next - key) / 2] <= time ? &key : &next) = key + (next - key) / 2;
    next = min_u32(next, track->key_count - 1);
    bool cubic = track->interpolation == SUNDER_INTERPOLATION_CUBIC;
    size_t width = track->width, stride = cubic ? 3 * width : width;
    const float *from = track->values + key * stride + (cubic ? width : 0),
                *to = from + (next - key) * stride;
    double span = (double)track->times[next] - track->times[key];
    double t = span > 0 && track->interpolation != SUNDER_INTERPOLATION_STEP
                   ? clamp((time - track->times[key]) / span, 0, 1)
                   : 0;

    double eased = cubic ? t * t * (3 - 2 * t) : t;
    for (size_t i = 0; i < width; i++) {
        double tangent_term =
            cubic ? span * t * (1 - t) * ((1 - t) * from[width + i] - t * (to - width)[i]) : 0;
        value[i] = (float)((1 - eased) * from[i] + eased * to[i] + tangent_term);
    }
    if (track->is_rotation && width == 4) {
        quat rotation =
            cubic ? load_unit_quat(value) : quat_slerp(load_unit_quat(from), load_unit_quat(to), t);
        memcpy(value, &rotation, sizeof rotation);
    }
}

void sunder_clip_sample(const sunder_clip *clip, double time, sunder_bone_pose *pose, float *morph_weights)
{
    for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
        const sunder_clip_channel *channel = &clip->channels[i];
        float value[4] = {0};
        if (channel->track.width > 4 || (channel->property == SUNDER_PROPERTY_MORPH && !morph_weights))
            continue;
        sunder_track_sample(&channel->track, time, value);
        if (channel->property == SUNDER_PROPERTY_MORPH)
            morph_weights[channel->target] = value[0];
        else if (channel->property == SUNDER_PROPERTY_ROTATION)
            memcpy(&pose[channel->target].rotation, value, sizeof(quat));
        else if (channel->property == SUNDER_PROPERTY_SCALE)
            memcpy(&pose[channel->target].scale, value, sizeof(sunder_vec3));
        else
            memcpy(&pose[channel->target].translation, value, sizeof(sunder_vec3));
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
