// Adds animation clips to a part, and merges the clips of several parts.
#include "merge/merge.h"

#define MAX_KEYS 0x4000000u

typedef ARRAY(sunder_clip_channel) channel_array;

static sunder_result check_channel(sunder_context *context, const sunder_part *part,
                                   const sunder_clip_channel *channel)
{
    const sunder_track *track = &channel->track;
    bool morph = channel->property == SUNDER_PROPERTY_MORPH,
         is_rotation = channel->property == SUNDER_PROPERTY_ROTATION;
    REQUIRE(context,
            channel->property <= SUNDER_PROPERTY_MORPH && track->interpolation <= SUNDER_INTERPOLATION_CUBIC,
            "its property or interpolation is unknown");
    REQUIRE(context, channel->target < (morph ? part->morphs.count : part->skeleton->info.bone_count),
            "the part has no %s %u", morph ? "morph target" : "bone", channel->target);
    REQUIRE(context, track->width == (morph ? 1u : 3u + is_rotation) && track->is_rotation == is_rotation,
            "its track's width or is_rotation does not suit its property");
    REQUIRE(context, track->times && track->values && track->key_count && track->key_count <= MAX_KEYS,
            "it has no keys, or too many");
    for (size_t i = 0; i < track_float_count(track); i++)
        REQUIRE(context, isfinite(track->values[i]) && isfinite(track->times[i % track->key_count]),
                "a key is not finite");
    return SUNDER_OK;
}

// Transforms a bone's translation or rotation keys into the space of a new parent.
static void transform_keys(const sunder_clip_channel *channel, const affine *to_new_parent, float *values)
{
    quat rotation = rigid_part(*to_new_parent).rotation;
    const sunder_track *track = &channel->track;
    for (size_t i = 0; i < track_float_count(track) / track->width; i++, values += track->width) {
        bool tangent = track->interpolation == SUNDER_INTERPOLATION_CUBIC && i % 3 != 1;
        dvec3 v = load3(values), axis = quat_xyz(rotation);
        if (channel->property == SUNDER_PROPERTY_TRANSLATION) {
            store3(values,
                   tangent ? matrix_apply(&to_new_parent->linear, v) : affine_point(to_new_parent, v));
        } else {
            store3(values, add_scaled(add_scaled(cross(axis, v), axis, values[3]), v, rotation.w));
            values[3] = (float)((double)rotation.w * values[3] - dot(axis, v));
        }
    }
}

// Appends a copy of a channel, transformed unless `to_new_parent` is NULL. Neighbouring channels often have
// the same key times, which are then stored once.
static sunder_result add_channel(sunder_part *part, channel_array *channels, sunder_clip_channel channel,
                                 const affine *to_new_parent)
{
    sunder_track *track = &channel.track;
    const float *shared_times = NULL;
    for (uint32_t i = channels->count; i-- > 0 && i + 8 > channels->count && !shared_times;) {
        const sunder_track *other = &channels->items[i].track;
        if (other->key_count == track->key_count &&
            memcmp(other->times, track->times, track->key_count * sizeof(float)) == 0)
            shared_times = other->times;
    }
    track->times =
        shared_times ? shared_times : su_copy(&part->memory, track->times, track->key_count, sizeof(float));
    float *values = su_copy(&part->memory, track->values, track_float_count(track), sizeof *values);
    TRY(ALLOCATED(track->times && values));
    track->values = values;
    if (to_new_parent && channel.property <= SUNDER_PROPERTY_ROTATION)
        transform_keys(&channel, to_new_parent, values);
    return PUSH(&part->memory, channels, channel);
}

static sunder_result append_clip(sunder_part *part, const char *name, double duration, channel_array channels)
{
    TRY(ALLOCATED(name = su_copy_string(&part->memory, name ? name : "")));
    return PUSH(&part->memory, &part->clips, (sunder_clip){name, duration, channels.items, channels.count});
}

sunder_result sunder_part_add_clip(sunder_context *context, sunder_part *part, const sunder_clip *clip)
{
    REQUIRE_ARGUMENTS(context, context && part && clip && (clip->channels || !clip->channel_count));
    REQUIRE(context, clip->duration == 0 || is_positive(clip->duration),
            "the clip's duration is %g; it must be finite and not negative", clip->duration);
    for (uint32_t i = 0; i < clip->channel_count; i++)
        if (check_channel(context, part, &clip->channels[i]) != SUNDER_OK)
            return FAIL(context, SUNDER_INVALID_ARGUMENT, "channel %u: %s", i, sunder_error_message(context));
    channel_array channels = {0};
    for (uint32_t i = 0; i < clip->channel_count; i++)
        TRY(end_call(context, add_channel(part, &channels, clip->channels[i], NULL)));
    TRY(end_call(context, append_clip(part, clip->name, clip->duration, channels)));
    su_update_part_info(part);
    return SUNDER_OK;
}

// Finds the clip of `part` that matches `clips[index]`, or NULL. Names may repeat in a part, as "" does: the
// nth clip of a name matches the nth of that name.
static const sunder_clip *find_matching_clip(const sunder_part *part, const sunder_clip *clips,
                                             uint32_t index)
{
    uint32_t earlier = 0;
    for (uint32_t i = 0; i < index; i++)
        earlier += strcmp(clips[i].name, clips[index].name) == 0;
    for (uint32_t i = 0; i < part->clips.count; i++)
        if (strcmp(part->clips.items[i].name, clips[index].name) == 0 && !earlier--)
            return &part->clips.items[i];
    return NULL;
}

// Whether an earlier part's clip already controls the channel's target. A later part may animate only the
// bones that were added after `earlier`, and morph targets that have no channel yet.
static bool is_target_taken(const merge_input *earlier, const sunder_clip_channel *channel, const map *taken)
{
    return earlier && (channel->property == SUNDER_PROPERTY_MORPH ? map_get(taken, channel->target) != NONE
                                                                  : channel->target < earlier->bone_end);
}

// Whether the merge gives a bone a different parent or different units. `to_new_parent` gets the map from the
// old parent's space to the new parent's.
static bool changes_parent(const merge_state *merge, const merge_input *input, uint32_t bone,
                           affine *to_new_parent)
{
    const sunder_skeleton_info *before = &input->part->skeleton->info,
                               *after = &merge->merged->skeleton->info;
    uint32_t old_parent = before->bones[bone].parent,
             new_parent = after->bones[input->bones[bone].bone].parent;
    sunder_bone_link link = old_parent == NONE ? (sunder_bone_link){NONE, 1} : input->bones[old_parent];
    *to_new_parent = affine_scaling(link.scale);
    if (link.bone == new_parent && (new_parent != NONE || old_parent == NONE))
        return link.scale != 1;
    affine to_model =
        old_parent == NONE ? AFFINE_IDENTITY : affine_from_matrix(&before->rest_matrices[old_parent]);
    if (link.bone != NONE)
        to_model = affine_mul(affine_from_matrix(&after->rest_matrices[link.bone]), *to_new_parent);
    affine from_model = new_parent == NONE
                            ? AFFINE_IDENTITY
                            : affine_inverse(affine_from_matrix(&after->rest_matrices[new_parent]));
    *to_new_parent = affine_mul(from_model, to_model);
    return true;
}

// Builds one merged clip from clip `index` of `first` and the matching clips of the later inputs.
static sunder_result merge_clip(merge_state *merge, const merge_input *first, uint32_t index,
                                map *morphs_taken)
{
    const sunder_clip *leading = &first->part->clips.items[index];
    channel_array channels = {0};
    const merge_input *earlier = NULL;
    TRY(map_reset(&merge->scratch, morphs_taken, merge->merged->morphs.count));
    for (const merge_input *input = first; input < merge->inputs + merge->input_count; input++) {
        const sunder_clip *clip = find_matching_clip(input->part, first->part->clips.items, index);
        for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
            sunder_clip_channel channel = clip->channels[i];
            bool morph = channel.property == SUNDER_PROPERTY_MORPH;
            channel.target = morph ? input->morphs[channel.target] : input->bones[channel.target].bone;
            if (channel.target == NONE || is_target_taken(earlier, &channel, morphs_taken))
                continue;
            if (morph)
                map_at_or(morphs_taken, channel.target, 0);
            affine to_new_parent;
            bool moves = !morph && changes_parent(merge, input, clip->channels[i].target, &to_new_parent);
            TRY(add_channel(merge->merged, &channels, channel, moves ? &to_new_parent : NULL));
        }
        earlier = clip ? input : earlier;
    }
    return append_clip(merge->merged, leading->name, leading->duration, channels);
}

sunder_result su_merge_clips(merge_state *merge)
{
    map morphs_taken = {0};
    for (const merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++)
        for (uint32_t i = 0; i < input->part->clips.count; i++)
            if (!find_matching_clip(merge->merged, input->part->clips.items, i))
                TRY(merge_clip(merge, input, i, &morphs_taken));
    return SUNDER_OK;
}
