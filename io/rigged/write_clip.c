// Writes a clip as a glTF animation.
#include "rigged/rigged.h"

// All morph targets share one sampler. If their keys differ, they are resampled at this rate in hertz.
#define RESAMPLING_RATE 60
#define MAX_RESAMPLED_KEYS 100000

// A part shares key times only among neighbouring channels, so only so many are searched for equal ones.
#define RECENT_INPUTS 8

// Whether two tracks have the same times and interpolation.
static bool have_same_keys(const sunder_track *a, const sunder_track *b)
{
    return a->interpolation == b->interpolation && a->key_count == b->key_count &&
           memcmp(a->times, b->times, a->key_count * sizeof *a->times) == 0;
}

static sunder_result make_uniform_times(part_writer *out, const sunder_clip *clip, sunder_track *joined)
{
    float *times;
    joined->key_count = (uint32_t)fmin(ceil(clip->duration * RESAMPLING_RATE), MAX_RESAMPLED_KEYS) + 1;
    joined->interpolation = SUNDER_INTERPOLATION_LINEAR;
    TRY(ALLOCATE(&out->exporter->writer.memory, times, joined->key_count));
    for (uint32_t i = 1; i < joined->key_count; i++)
        times[i] = (float)(clip->duration * i / (joined->key_count - 1));
    joined->times = times;
    return SUNDER_OK;
}

// Interleaves a clip's morph channels in one track, which has no keys if the clip moves no morph target.
static sunder_result join_morph_tracks(part_writer *out, const sunder_clip *clip, sunder_track *joined)
{
    bool same_keys = true;
    for (uint32_t k = 0; k < clip->channel_count; k++) {
        if (clip->channels[k].property != SUNDER_PROPERTY_MORPH)
            continue;
        if (!joined->key_count)
            *joined = clip->channels[k].track;
        same_keys &= have_same_keys(joined, &clip->channels[k].track);
    }
    float *values;
    size_t width = joined->width = out->info->morph_count;
    TRY(same_keys ? SUNDER_OK : make_uniform_times(out, clip, joined));
    TRY(ALLOCATE(&out->exporter->writer.memory, values, count_key_values(joined) * width));
    for (size_t i = 0; i < count_key_values(joined) * width; i++)
        values[i] = joined->interpolation != SUNDER_INTERPOLATION_CUBIC || i / width % 3 == 1
                        ? out->info->morphs[i % width].weight
                        : 0;
    for (uint32_t k = 0; k < clip->channel_count; k++) {
        const sunder_clip_channel *channel = &clip->channels[k];
        for (size_t i = 0; channel->property == SUNDER_PROPERTY_MORPH && i < count_key_values(joined); i++) {
            if (same_keys)
                values[i * width + channel->target] = channel->track.values[i];
            else
                sunder_track_sample(&channel->track, joined->times[i], &values[i * width + channel->target]);
        }
    }
    joined->values = values;
    return SUNDER_OK;
}

typedef struct clip_writer {
    gltf_writer *writer;
    json_t *animation;
    float *keys;
    size_t used;
    uint32_t view;
    struct time_accessor {
        const float *times;
        uint32_t accessor;
    } * inputs;
    uint32_t input_count;
} clip_writer;

// Appends keys to the clip's buffer view, and adds an accessor for them.
static sunder_result write_keys(clip_writer *out, const float *keys, size_t width, size_t count,
                                bool are_times, uint32_t *index)
{
    size_t offset = out->used * sizeof *keys;
    memcpy(out->keys + out->used, keys, width * count * sizeof *keys);
    out->used += width * count;
    return sio_write_accessor(out->writer, out->view, offset, GL_FLOAT, width, count,
                              are_times ? &(sunder_view){keys, sizeof *keys} : NULL, index);
}

static sunder_result write_channel(clip_writer *out, const sunder_track *track, uint32_t node,
                                   uint32_t property)
{
    struct time_accessor *input = out->inputs + out->input_count - min_u32(out->input_count, RECENT_INPUTS);
    uint32_t output;
    while (input < out->inputs + out->input_count && input->times != track->times)
        input++;
    if (input == out->inputs + out->input_count) {
        out->inputs[out->input_count++].times = track->times;
        TRY(write_keys(out, track->times, 1, track->key_count, true, &input->accessor));
    }
    size_t width = property == SUNDER_PROPERTY_MORPH ? 1 : track->width;
    TRY(write_keys(out, track->values, width, count_key_values(track) * track->width / width, false,
                   &output));
    json_t *sampler = json_pack("{sisiss}", "input", input->accessor, "output", output, "interpolation",
                                interpolation_name(track->interpolation));
    return sio_add_channel(out->animation, sampler, node, property);
}

sunder_result sio_write_clip(part_writer *part, const sunder_clip *clip, uint32_t skin_node)
{
    clip_writer out = {&part->exporter->writer, .view = part->exporter->writer.counts[LIST_VIEWS]};
    sunder_track morphs = {0};
    TRY(skin_node == SUNDER_NONE ? SUNDER_OK : join_morph_tracks(part, clip, &morphs));
    size_t floats = count_key_values(&morphs) * (morphs.width + 1);
    for (uint32_t i = 0; i < clip->channel_count; i++)
        if (clip->channels[i].property != SUNDER_PROPERTY_MORPH)
            floats += count_key_values(&clip->channels[i].track) * 5;
    // glTF has no empty animations.
    if (!floats)
        return SUNDER_OK;
    TRY(ALLOCATE(&out.writer->memory, out.keys, floats));
    TRY(ALLOCATE(&out.writer->memory, out.inputs, (size_t)clip->channel_count + 1));
    out.animation = json_pack("{so*}", "name", *clip->name ? sio_json_string(clip->name) : NULL);
    TRY(sio_push(out.writer->root, "animations", out.animation, NULL));
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const sunder_clip_channel *channel = &clip->channels[i];
        if (channel->property != SUNDER_PROPERTY_MORPH)
            TRY(write_channel(&out, &channel->track, part->first_node + channel->target, channel->property));
    }
    TRY(morphs.key_count ? write_channel(&out, &morphs, skin_node, SUNDER_PROPERTY_MORPH) : SUNDER_OK);
    sio_check_floats(out.writer, out.keys, out.used);
    return sio_write_view(out.writer, json_object(), out.keys, out.used * sizeof *out.keys, NULL);
}
