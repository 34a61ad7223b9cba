// Adds animation clips to a part.
#include "merge/part.h"

#define MAX_KEYS 0x4000000u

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

// Neighbouring channels often have the same key times, which are then stored once.
sunder_result su_copy_channel(sunder_part *part, channel_array *channels, sunder_clip_channel channel)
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
    TRY(ALLOCATED(track->times));
    TRY(DUPLICATE(&part->memory, track->values, track_float_count(track)));
    return PUSH(&part->memory, channels, channel);
}

sunder_result su_append_clip(sunder_part *part, sunder_clip clip)
{
    sunder_root_motion motion;
    TRY(su_find_root_motion(part, &clip, &motion));
    TRY(ALLOCATED(clip.name = su_copy_string(&part->memory, clip.name ? clip.name : "")));
    TRY(RESERVE(&part->memory, &part->root_motions, 1u));
    part->info.root_motions = part->root_motions.items;
    TRY(PUSH(&part->memory, &part->clips, clip));
    part->root_motions.items[part->root_motions.count++] = motion;
    return SUNDER_OK;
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
        TRY(end_call(context, su_copy_channel(part, &channels, clip->channels[i])));
    TRY(end_call(context, su_append_clip(part, (sunder_clip){clip->name, clip->duration, channels.items,
                                                             channels.count})));
    su_update_part_info(part);
    return SUNDER_OK;
}
