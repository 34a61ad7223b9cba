// Rewrites a clip's keys for the merged skeleton.
#include "merge/retarget.h"

// A bone that takes over the motion of bones above it is sampled at this rate in hertz, but no more than so
// many times for each key of the clip's longest track.
#define BAKING_RATE 60
#define MAX_SAMPLES_PER_KEY 32

// Multiplies a rotation key, or its tangent, which need not have a length of 1.
static void multiply_key(float *key, quat by, bool from_left)
{
    dvec3 v = load3(key), axis = quat_xyz(by);
    store3(key, add_scaled(add_scaled(from_left ? cross(axis, v) : cross(v, axis), axis, key[3]), v, by.w));
    key[3] = (float)((double)by.w * key[3] - dot(axis, v));
}

static sunder_result transform_keys(arena *memory, const bone_retarget *bone, sunder_clip_channel *channel)
{
    sunder_track *track = &channel->track;
    float *key = su_copy(memory, track->values, track_float_count(track), sizeof *key);
    TRY(ALLOCATED(track->values = key));
    for (size_t i = 0; i < track_float_count(track) / track->width; i++, key += track->width) {
        bool is_tangent = track->interpolation == SUNDER_INTERPOLATION_CUBIC && i % 3 != 1;
        if (channel->property == SUNDER_PROPERTY_TRANSLATION) {
            store3(key, add(matrix_apply(&bone->linear, load3(key)), is_tangent ? splat(0) : bone->offset));
        } else if (channel->property == SUNDER_PROPERTY_SCALE) {
            store3(key, mul(load3(key), bone->scale_factors));
        } else {
            multiply_key(key, bone->before, true);
            multiply_key(key, bone->after, false);
        }
        if (!is_finite(load3(key)) || !isfinite(key[track->width - 1]))
            return SUNDER_INVALID_ARGUMENT;
    }
    return SUNDER_OK;
}

// Appends a channel of the input, unless the merged part lacks its target.
static sunder_result add_retargeted_channel(arena *memory, const retargeter *retarget,
                                            sunder_clip_channel channel, channel_array *channels)
{
    uint32_t source = channel.target;
    bool is_morph = channel.property == SUNDER_PROPERTY_MORPH;
    channel.target = is_morph ? retarget->input->morphs[source] : retarget->input->bones[source].bone;
    if (channel.target == NONE)
        return SUNDER_OK;
    TRY(is_morph || !retarget->bones ? SUNDER_OK
                                     : transform_keys(memory, &retarget->bones[source], &channel));
    return PUSH(memory, channels, channel);
}

// Whether a bone's channel ever differs from a pose.
static bool leaves_pose(const sunder_clip_channel *channel, const sunder_bone_pose *pose)
{
    const void *const fields[3] = {&pose->translation, &pose->rotation, &pose->scale};
    float rest[4];
    memcpy(rest, fields[channel->property], channel->track.width * sizeof *rest);
    for (uint32_t key = 0; key < channel->track.key_count; key++)
        for (uint32_t k = 0; k < channel->track.width; k++)
            if (fabsf(key_value_at(&channel->track, key)[k] - rest[k]) > 1e-5f * (1 + fabsf(rest[k])))
                return true;
    return false;
}

// Flags the bones whose parent the clip moves in a way that their merged parent does not follow, as when the
// leader lacks a root bone that carries the motion.
static sunder_result find_carried_bones(arena *memory, const retargeter *retarget, const sunder_clip *clip,
                                        bool *is_carried)
{
    const sunder_skeleton_info *skeleton = &retarget->pair.follower->info;
    bool *moves;
    TRY(ALLOCATE_ZERO(memory, moves, skeleton->bone_count));
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const sunder_clip_channel *channel = &clip->channels[i];
        if (channel->property != SUNDER_PROPERTY_MORPH && retarget->pair.matches[channel->target] == NONE)
            moves[channel->target] |= leaves_pose(channel, &retarget->reference[channel->target]);
    }
    for (uint32_t i = 0; i < skeleton->bone_count; i++) {
        uint32_t parent = skeleton->bones[i].parent;
        *(retarget->pair.matches[i] == NONE ? &moves[i] : &is_carried[i]) |= parent != NONE && moves[parent];
    }
    return SUNDER_OK;
}

// Gives each bone's transform in the space of its nearest shared ancestor.
static void pose_from_shared_ancestors(const skeleton_pair *pair, const sunder_bone_pose *pose,
                                       affine *result)
{
    for (uint32_t i = 0; i < pair->follower->info.bone_count; i++) {
        uint32_t parent = pair->follower->info.bones[i].parent;
        affine local = affine_from_pose(&pose[i]);
        result[i] = parent == pair->ancestors[i] ? local : affine_mul(result[parent], local);
    }
}

// A carried bone's keys, which give the same pose while the bones above it stay at rest.
typedef struct baked_bone {
    uint32_t bone;
    sunder_vec3 *translations, *scales;
    quat *rotations;
} baked_bone;

static sunder_result sample_carried_bones(arena *memory, const retargeter *retarget, const sunder_clip *clip,
                                          const sunder_track *frames, baked_bone *baked, uint32_t count)
{
    const sunder_skeleton_info *skeleton = &retarget->pair.follower->info;
    sunder_bone_pose *pose = su_copy(memory, retarget->reference, skeleton->bone_count, sizeof *pose);
    affine *at_rest, *posed;
    TRY(ALLOCATED(pose));
    TRY(ALLOCATE(memory, at_rest, skeleton->bone_count));
    TRY(ALLOCATE(memory, posed, skeleton->bone_count));
    pose_from_shared_ancestors(&retarget->pair, pose, at_rest);
    for (uint32_t frame = 0; frame < frames->key_count; frame++) {
        sunder_clip_sample(clip, frames->times[frame], pose, NULL);
        pose_from_shared_ancestors(&retarget->pair, pose, posed);
        for (baked_bone *next = baked; next < baked + count; next++) {
            affine to_parent = affine_inverse(at_rest[skeleton->bones[next->bone].parent]);
            sunder_bone_pose key = affine_to_pose(affine_mul(to_parent, posed[next->bone]));
            next->translations[frame] = key.translation;
            next->rotations[frame] = key.rotation;
            next->scales[frame] = key.scale;
        }
    }
    return SUNDER_OK;
}

static sunder_result list_baking_times(arena *memory, const sunder_clip *clip, sunder_track *frames)
{
    uint32_t most_keys = 0;
    float *times;
    for (uint32_t i = 0; i < clip->channel_count; i++)
        most_keys = max_u32(most_keys, clip->channels[i].track.key_count);
    frames->key_count =
        1 + (uint32_t)minimum(ceil(clip->duration * BAKING_RATE), (double)most_keys * MAX_SAMPLES_PER_KEY);
    TRY(ALLOCATE_ZERO(memory, times, frames->key_count));
    for (uint32_t i = 1; i < frames->key_count; i++)
        times[i] = clamp_to_float(clip->duration * i / (frames->key_count - 1));
    frames->times = times;
    return SUNDER_OK;
}

static sunder_result bake_carried_bones(arena *memory, const retargeter *retarget, const sunder_clip *clip,
                                        const bool *is_carried, channel_array *channels)
{
    ARRAY(baked_bone) baked = {0};
    sunder_track frames = {0};
    for (uint32_t i = 0; i < retarget->pair.follower->info.bone_count; i++) {
        baked_bone added = {.bone = i};
        if (!is_carried[i])
            continue;
        TRY(frames.times ? SUNDER_OK : list_baking_times(memory, clip, &frames));
        TRY(ALLOCATE(memory, added.translations, frames.key_count));
        TRY(ALLOCATE(memory, added.rotations, frames.key_count));
        TRY(ALLOCATE(memory, added.scales, frames.key_count));
        TRY(PUSH(memory, &baked, added));
    }
    TRY(baked.count ? sample_carried_bones(memory, retarget, clip, &frames, baked.items, baked.count)
                    : SUNDER_OK);
    for (const baked_bone *next = baked.items; next < END_OF(baked); next++) {
        const void *const values[3] = {next->translations, next->rotations, next->scales};
        for (uint32_t property = 0; property <= SUNDER_PROPERTY_SCALE; property++) {
            frames.values = values[property];
            frames.is_rotation = property == SUNDER_PROPERTY_ROTATION;
            frames.width = 3u + frames.is_rotation;
            TRY(add_retargeted_channel(memory, retarget, (sunder_clip_channel){next->bone, property, frames},
                                       channels));
        }
    }
    return SUNDER_OK;
}

sunder_result su_retarget_clip(arena *memory, const retargeter *retarget, const sunder_clip *clip,
                               channel_array *channels)
{
    bool *is_carried = NULL;
    if (retarget->bones) {
        TRY(ALLOCATE_ZERO(memory, is_carried, retarget->pair.follower->info.bone_count));
        TRY(find_carried_bones(memory, retarget, clip, is_carried));
        TRY(bake_carried_bones(memory, retarget, clip, is_carried, channels));
    }
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const sunder_clip_channel *channel = &clip->channels[i];
        if (!is_carried || channel->property == SUNDER_PROPERTY_MORPH || !is_carried[channel->target])
            TRY(add_retargeted_channel(memory, retarget, *channel, channels));
    }
    return SUNDER_OK;
}
