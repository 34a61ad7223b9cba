// Merges the inputs' clips. Clips of one name become one if they are the same animation, as when each garment
// was exported with the body's clips. Otherwise the later one gets another name.
#include "base/random.h"
#include "merge/retarget.h"

// Two clips are the same animation if their durations differ by less than this fraction, and their rotations
// by less than 5 degrees at so many times. The cosine is that of half the angle.
#define DURATION_TOLERANCE 0.02
#define SAME_ROTATION_COSINE 0.999
#define COMPARED_TIMES 11

typedef struct growing_clip {
    const char *name;
    const merge_input *first_input; // The input that it comes from, and its clip there.
    const sunder_clip *source;
    channel_array channels;
    map channels_by_target; // Lists the first `listed_count` channels; see list_channels().
    uint32_t listed_count;
    uint32_t bone_end; // Later inputs may animate only the bones from this one on.
    uint32_t next;     // The next clip that had the same name in its input, or NONE.
} growing_clip;

typedef struct clip_merge {
    merge_state *merge;
    ARRAY(growing_clip) clips;
    map first_clips; // From the key of a name to the first clip that had it.
    map names;       // The hashes of all the names that are in use.
} clip_merge;

// Brings `channels_by_target` up to date. Most clips are never compared, and do without it.
static sunder_result list_channels(arena *memory, growing_clip *clip)
{
    TRY(map_reserve(memory, &clip->channels_by_target, clip->channels.count - clip->listed_count));
    for (; clip->listed_count < clip->channels.count; clip->listed_count++) {
        const sunder_clip_channel *channel = &clip->channels.items[clip->listed_count];
        *map_at(&clip->channels_by_target, pair_key(channel->property, channel->target)) = clip->listed_count;
    }
    return SUNDER_OK;
}

static const sunder_track *find_track(const growing_clip *clip, uint32_t property, uint32_t target)
{
    uint32_t index = map_get(&clip->channels_by_target, pair_key(property, target));
    return index == NONE ? NULL : &clip->channels.items[index].track;
}

// Whether an earlier input already controls the channel's target in this clip.
static bool is_target_taken(const growing_clip *clip, const sunder_clip_channel *channel)
{
    return channel->property == SUNDER_PROPERTY_MORPH
               ? find_track(clip, channel->property, channel->target) != NULL
               : channel->target < clip->bone_end;
}

static bool have_equal_keys(const sunder_track *a, const sunder_track *b)
{
    return a->key_count == b->key_count && track_float_count(a) == track_float_count(b) &&
           memcmp(a->times, b->times, a->key_count * sizeof(float)) == 0 &&
           memcmp(a->values, b->values, track_float_count(a) * sizeof(float)) == 0;
}

static bool is_constant_track(const sunder_track *track)
{
    for (uint32_t key = 1; key < track->key_count; key++)
        for (uint32_t k = 0; k < track->width; k++)
            if (fabsf(key_value_at(track, key)[k] - key_value_at(track, 0)[k]) > 1e-4f)
                return false;
    return true;
}

// Compares a track of rotations with another, or with `rest` if that is NULL.
static bool do_rotations_differ(const sunder_track *track, const sunder_track *other, quat rest,
                                double duration)
{
    for (int i = 0; i < COMPARED_TIMES && !(other && have_equal_keys(track, other)); i++) {
        float a[4], b[4] = {rest.x, rest.y, rest.z, rest.w};
        sunder_track_sample(track, duration * i / (COMPARED_TIMES - 1), a);
        if (other)
            sunder_track_sample(other, duration * i / (COMPARED_TIMES - 1), b);
        if (fabs(dot(load3(a), load3(b)) + (double)a[3] * b[3]) < SAME_ROTATION_COSINE)
            return true;
    }
    return false;
}

// Whether two inputs' clips have the very same channels on their bones.
static bool is_copy_of_clip(const growing_clip *known, const merge_input *input, const sunder_clip *clip)
{
    const sunder_clip *other = known->source;
    for (uint32_t i = 0, k = 0;; i++, k++) {
        while (i < clip->channel_count && clip->channels[i].property == SUNDER_PROPERTY_MORPH)
            i++;
        while (k < other->channel_count && other->channels[k].property == SUNDER_PROPERTY_MORPH)
            k++;
        if (i == clip->channel_count || k == other->channel_count)
            return i == clip->channel_count && k == other->channel_count;
        const sunder_clip_channel *a = &clip->channels[i], *b = &other->channels[k];
        if (a->property != b->property || !have_equal_keys(&a->track, &b->track) ||
            input->bones[a->target].bone != known->first_input->bones[b->target].bone)
            return false;
    }
}

// Whether joining `known` would lose an animation. A part without a mesh is there for its clips, so any
// difference counts. A garment's clip may be from other proportions, or hold the body still.
static bool is_other_animation(const merge_state *merge, const growing_clip *known, const merge_input *input,
                               const sunder_clip *clip, const channel_array *channels)
{
    if (is_copy_of_clip(known, input, clip))
        return false;
    bool has_other_duration =
        fabs(clip->duration - known->source->duration) > DURATION_TOLERANCE * clip->duration;
    for (const sunder_clip_channel *channel = channels->items; channel < END_OF(*channels); channel++) {
        if (!is_target_taken(known, channel))
            continue;
        if (!input->part->vertex_count)
            return true;
        if (is_constant_track(&channel->track))
            continue;
        if (has_other_duration ||
            (channel->property == SUNDER_PROPERTY_ROTATION &&
             do_rotations_differ(&channel->track, find_track(known, channel->property, channel->target),
                                 merge->merged->skeleton->info.rest_pose[channel->target].rotation,
                                 clip->duration)))
            return true;
    }
    return false;
}

// Adds the channels whose targets are not taken.
static sunder_result join_clip(merge_state *merge, growing_clip *clip, const merge_input *input,
                               const channel_array *channels)
{
    bool is_new = clip->first_input == input;
    for (const sunder_clip_channel *channel = channels->items; channel < END_OF(*channels); channel++)
        if (is_new || !is_target_taken(clip, channel))
            TRY(su_copy_channel(merge->merged, &clip->channels, *channel));
    clip->bone_end = input->bone_end;
    return SUNDER_OK;
}

// Names a clip that is kept apart after its input, if that has a name.
static sunder_result rename_clip(clip_merge *clips, const merge_input *input, const char **name)
{
    arena *memory = &clips->merge->scratch;
    const char *old = *name;
    if (input->name && *input->name)
        TRY(ALLOCATED(*name = input->part->clips.count > 1 && *old ? su_join_names(memory, input->name, old)
                                                                   : input->name));
    TRY(su_make_name_unique(memory, &clips->names, name));
    WARN(clips->merge->context,
         "part %u has another clip \"%.200s\" than an earlier part; it is now \"%.200s\"",
         (unsigned)(input - clips->merge->inputs) + 1, old, *name);
    return SUNDER_OK;
}

// `key` stands for the clip's name, and for how many earlier clips of its input have that name.
static sunder_result merge_clip(clip_merge *clips, const merge_input *input, const sunder_clip *clip,
                                uint64_t key, const channel_array *channels)
{
    merge_state *merge = clips->merge;
    TRY(RESERVE(&merge->scratch, &clips->clips, 1u));
    TRY(map_reserve(&merge->scratch, &clips->first_clips, 1));
    uint32_t *link = map_at(&clips->first_clips, key), first = *link;
    for (; *link != NONE; link = &clips->clips.items[*link].next) {
        growing_clip *known = &clips->clips.items[*link];
        TRY(list_channels(&merge->scratch, known));
        bool is_other = is_other_animation(merge, known, input, clip, channels);
        // A garment's own bones and morph targets move in the first clip of the name, in any case.
        if (!is_other || (*link == first && input->part->vertex_count))
            TRY(join_clip(merge, known, input, channels));
        if (!is_other)
            return SUNDER_OK;
    }
    const char *name = clip->name;
    TRY(first == NONE ? SUNDER_OK : rename_clip(clips, input, &name));
    *link = clips->clips.count++;
    clips->clips.items[*link] = (growing_clip){name, input, clip, .next = NONE};
    return join_clip(merge, &clips->clips.items[*link], input, channels);
}

// Names may repeat in a part, as "" does: the nth clip of a name matches the nth of that name.
static sunder_result merge_input_clips(clip_merge *clips, const merge_input *input)
{
    retargeter retarget;
    map name_counts = {0};
    TRY(su_create_retargeter(clips->merge, input, &retarget));
    TRY(map_reset(&clips->merge->scratch, &name_counts, input->part->clips.count));
    for (const sunder_clip *clip = input->part->clips.items; clip < END_OF(input->part->clips); clip++) {
        uint64_t hash = su_hash_name(clip->name),
                 key = mix_bits(hash + (*map_at_or(&name_counts, hash, 0))++);
        arena keys = arena_like(&clips->merge->scratch);
        channel_array channels = {0};
        sunder_result result = su_retarget_clip(&keys, &retarget, clip, &channels);
        if (result == SUNDER_INVALID_ARGUMENT)
            su_set_message(clips->merge->context,
                           "part %u: a key of clip \"%.200s\" is not finite on the leader",
                           (unsigned)(input - clips->merge->inputs) + 1, clip->name);
        TRY(release_after(&keys,
                          result == SUNDER_OK ? merge_clip(clips, input, clip, key, &channels) : result));
    }
    return SUNDER_OK;
}

// A morph target that was kept apart for its default weight still moves with the one whose name it had.
static sunder_result animate_renamed_morphs(merge_state *merge, growing_clip *clip)
{
    for (const renamed_morph *morph = merge->renamed_morphs.items; morph < END_OF(merge->renamed_morphs);
         morph++) {
        TRY(list_channels(&merge->scratch, clip));
        const sunder_track *track = find_track(clip, SUNDER_PROPERTY_MORPH, morph->original);
        if (track && !find_track(clip, SUNDER_PROPERTY_MORPH, morph->index))
            TRY(su_copy_channel(merge->merged, &clip->channels,
                                (sunder_clip_channel){morph->index, SUNDER_PROPERTY_MORPH, *track}));
    }
    return SUNDER_OK;
}

sunder_result su_merge_clips(merge_state *merge)
{
    clip_merge clips = {.merge = merge};
    const merge_input *end = merge->inputs + merge->input_count;
    for (const merge_input *input = merge->inputs; input < end; input++) {
        TRY(map_reserve(&merge->scratch, &clips.names, input->part->clips.count));
        for (uint32_t i = 0; i < input->part->clips.count; i++)
            map_add(&clips.names, su_hash_name(input->part->clips.items[i].name));
    }
    for (const merge_input *input = merge->inputs; input < end; input++)
        TRY(input->part->clips.count ? merge_input_clips(&clips, input) : SUNDER_OK);
    for (growing_clip *clip = clips.clips.items; clip < END_OF(clips.clips); clip++) {
        TRY(animate_renamed_morphs(merge, clip));
        TRY(su_append_clip(merge->merged, (sunder_clip){clip->name, clip->source->duration,
                                                        clip->channels.items, clip->channels.count}));
    }
    return SUNDER_OK;
}
