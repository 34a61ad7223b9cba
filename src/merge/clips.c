// The clips that a part owns.
#include "merge/merge.h"

#define MAX_KEYS 0x4000000u

typedef ARRAY(sunder_clip_channel) channel_array;

static sunder_result check_channel(sunder_context *context, const sunder_part *part,
                                   const sunder_clip_channel *channel)
{
    const sunder_track *track = &channel->track;
    bool morph = channel->property == SUNDER_PROPERTY_MORPH,
         turns = channel->property == SUNDER_PROPERTY_ROTATION;
    REQUIRE(context,
            channel->property <= SUNDER_PROPERTY_MORPH && track->interpolation <= SUNDER_INTERPOLATION_CUBIC,
            "its property or interpolation is unknown");
    REQUIRE(context, channel->target < (morph ? part->morphs.count : part->skeleton->info.bone_count),
            "the part has no %s %u", morph ? "morph target" : "bone", channel->target);
    REQUIRE(context, track->width == (morph ? 1u : 3u + turns) && track->is_rotation == turns,
            "its track's width or is_rotation does not suit its property");
    REQUIRE(context, track->times && track->values && track->key_count && track->key_count <= MAX_KEYS,
            "it has no keys, or too many");
    for (size_t i = 0; i < track_floats(track); i++)
        REQUIRE(context, isfinite(track->values[i]) && isfinite(track->times[i % track->key_count]),
                "a key is not finite");
    return SUNDER_OK;
}

// Takes a bone's keys into the space of another parent.
static void move_keys(const sunder_clip_channel *channel, const affine *moved, float *values)
{
    quat turn = rigid_part(*moved).rotation;
    for (size_t i = 0; i < track_floats(&channel->track) / channel->track.width;
         i++, values += channel->track.width) {
        bool tangent = channel->track.interpolation == SUNDER_INTERPOLATION_CUBIC && i % 3 != 1;
        dvec3 v = load3(values), axis = quat_xyz(turn);
        if (channel->property == SUNDER_PROPERTY_TRANSLATION) {
            store3(values, tangent ? matrix_apply(&moved->linear, v) : affine_point(moved, v));
        } else {
            store3(values, add_scaled(add_scaled(cross(axis, v), axis, values[3]), v, turn.w));
            values[3] = (float)((double)turn.w * values[3] - dot(axis, v));
        }
    }
}

// Channels mostly share their times with the one or two before.
static sunder_result add_channel(sunder_part *part, channel_array *channels, sunder_clip_channel channel,
                                 const affine *moved)
{
    sunder_track *track = &channel.track;
    const float *known = NULL;
    for (uint32_t i = channels->count; i-- > 0 && i + 8 > channels->count && !known;) {
        const sunder_track *other = &channels->items[i].track;
        known = other->key_count == track->key_count &&
                        memcmp(other->times, track->times, track->key_count * sizeof(float)) == 0
                    ? other->times
                    : NULL;
    }
    TRY(known ? (track->times = known, SUNDER_OK) : DUPLICATE(&part->memory, track->times, track->key_count));
    float *values = su_copy(&part->memory, track->values, track_floats(track), sizeof *values);
    TRY(ALLOCATED(track->values = values));
    if (moved && channel.property <= SUNDER_PROPERTY_ROTATION)
        move_keys(&channel, moved, values);
    return PUSH(&part->memory, channels, channel);
}

static sunder_result keep_clip(sunder_part *part, const char *name, double duration, channel_array channels)
{
    TRY(ALLOCATED(name = su_copy_string(&part->memory, name ? name : "")));
    return PUSH(&part->memory, &part->clips, (sunder_clip){name, duration, channels.items, channels.count});
}

sunder_result sunder_part_add_clip(sunder_context *context, sunder_part *part, const sunder_clip *clip)
{
    REQUIRE(context, context && part && clip && (clip->channels || !clip->channel_count),
            "sunder_part_add_clip: an argument is NULL");
    REQUIRE(context, clip->duration == 0 || is_positive(clip->duration),
            "the clip's duration is %g; it must be finite and not negative", clip->duration);
    for (uint32_t i = 0; i < clip->channel_count; i++)
        if (check_channel(context, part, &clip->channels[i]) != SUNDER_OK)
            return FAIL(context, SUNDER_INVALID_ARGUMENT, "channel %u: %s", i, sunder_error_message(context));
    channel_array channels = {0};
    for (uint32_t i = 0; i < clip->channel_count; i++)
        TRY(end_call(context, add_channel(part, &channels, clip->channels[i], NULL)));
    TRY(end_call(context, keep_clip(part, clip->name, clip->duration, channels)));
    su_describe_part(part);
    return SUNDER_OK;
}

// A name may come more than once in a part, as "" does. The nth of them goes with the nth in the other parts.
static const sunder_clip *counterpart(const sunder_part *part, const sunder_clip *clips, uint32_t index)
{
    uint32_t earlier = 0;
    for (uint32_t i = 0; i < index; i++)
        earlier += strcmp(clips[i].name, clips[index].name) == 0;
    for (uint32_t i = 0; i < part->clips.count; i++)
        if (strcmp(part->clips.items[i].name, clips[index].name) == 0 && !earlier--)
            return &part->clips.items[i];
    return NULL;
}

// What a part has brought to the merge: a later part's clip may move only what is newer than that.
static bool is_claimed(const merge_member *earlier, const sunder_clip_channel *channel, const map *taken)
{
    return earlier && (channel->property == SUNDER_PROPERTY_MORPH ? map_get(taken, channel->target) != NONE
                                                                  : channel->target < earlier->bone_end);
}

// Whether a bone's parent is another in the merge, or in other units; and if so, the map from the old one's
// space to the new.
static bool changes_parent(const merger *work, const merge_member *own, uint32_t bone, affine *moved)
{
    const sunder_skeleton_info *before = &own->part->skeleton->info, *after = &work->made->skeleton->info;
    uint32_t old = before->bones[bone].parent, now = after->bones[own->bones[bone].bone].parent;
    sunder_bone_link link = old == NONE ? (sunder_bone_link){NONE, 1} : own->bones[old];
    *moved = affine_scaling(link.scale);
    if (link.bone == now && (now != NONE || old == NONE))
        return link.scale != 1;
    affine from = link.bone != NONE ? affine_mul(affine_from_matrix(&after->rest_matrices[link.bone]), *moved)
                  : old == NONE     ? AFFINE_IDENTITY
                                    : affine_from_matrix(&before->rest_matrices[old]);
    *moved = affine_mul(
        now == NONE ? AFFINE_IDENTITY : affine_inverse(affine_from_matrix(&after->rest_matrices[now])), from);
    return true;
}

static sunder_result unite_clip(merger *work, const merge_member *first, uint32_t index, map *morphs_taken)
{
    const sunder_clip *leading = &first->part->clips.items[index];
    channel_array channels = {0};
    const merge_member *earlier = NULL;
    TRY(map_reset(&work->scratch, morphs_taken, work->made->morphs.count));
    for (const merge_member *own = first; own < work->members + work->member_count; own++) {
        const sunder_clip *clip = counterpart(own->part, first->part->clips.items, index);
        for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
            sunder_clip_channel channel = clip->channels[i];
            bool morph = channel.property == SUNDER_PROPERTY_MORPH;

            channel.target = morph ? own->morphs[channel.target] : own->bones[channel.target].bone;
            if (channel.target == NONE || is_claimed(earlier, &channel, morphs_taken))
                continue;
            if (morph)
                map_at_or(morphs_taken, channel.target, 0);
            affine moved;
            TRY(add_channel(work->made, &channels, channel,
                            !morph && changes_parent(work, own, clip->channels[i].target, &moved) ? &moved
                                                                                                  : NULL));
        }
        earlier = clip ? own : earlier;
    }
    return keep_clip(work->made, leading->name, leading->duration, channels);
}

sunder_result su_unite_clips(merger *work)
{
    map morphs_taken = {0};
    for (const merge_member *own = work->members; own < work->members + work->member_count; own++)
        for (uint32_t i = 0; i < own->part->clips.count; i++)
            if (!counterpart(work->made, own->part->clips.items, i))
                TRY(unite_clip(work, own, i, &morphs_taken));
    return SUNDER_OK;
}
