// Samples an FBX's clips at each frame and key. glTF has no pivots, Euler angles, layers or weighted
// tangents, so the curves cannot be kept as they are.
#include "gltf/scene.h"
#include "import/fbx.h"

#define TICKS_PER_SECOND 46186158000.0
// Since FBX 2019.5, a header whose TCDefinition is not the old one selects longer ticks.
#define NEW_TICKS_PER_SECOND 141120000.0
#define OLD_TICK_DEFINITION 127

// A longer clip is sampled more thinly. This is 18 minutes at 60 frames a second.
#define MAX_SAMPLES 65536
// In seconds: the time that a jump in a stepped curve is given, and the least between two samples.
#define JUMP_TIME 1e-3
#define SAMPLE_SPACING 1e-4
#define LONGEST_TIME 1e9

static double get_tick_rate(const fbx_document *document)
{
    const fbx_record *header = sio_fbx_child(&document->root, "FBXHeaderExtension"),
                     *flags = sio_fbx_child(header, "OtherFlags");
    bool is_new =
        sio_fbx_number(sio_fbx_child(header, "FBXHeaderVersion"), 0, 0) >= 1004 &&
        sio_fbx_number(sio_fbx_child(flags, "TCDefinition"), 0, OLD_TICK_DEFINITION) != OLD_TICK_DEFINITION;
    return is_new ? NEW_TICKS_PER_SECOND : TICKS_PER_SECOND;
}

// Frames a second. A slow rate is multiplied until it follows a curve smoothly.
static double get_frame_rate(const fbx_document *document)
{
    // By the property TimeMode. 0 stands for the custom rate.
    static const double RATES[] = {30, 120, 100,  60,         50, 48, 30, 30,         30 / 1.001, 30 / 1.001,
                                   25, 24,  1000, 24 / 1.001, 0,  96, 72, 60 / 1.001, 120 / 1.001};
    double mode = sio_fbx_number_property(document->objects, "TimeMode", 0);
    size_t index = mode >= 0 && mode < 256 ? (size_t)mode : 0;
    double rate = RATES[index < COUNT_OF(RATES) ? index : 0];
    rate = rate > 0 ? rate : sio_fbx_number_property(document->objects, "CustomFrameRate", 0);
    return rate >= 1 && rate <= 240 ? rate * ceil(23 / rate) : RATES[0];
}

// Appends the time of each key, and one beside each jump.
static sunder_result list_key_times(loader *load, const fbx_curve *curve, buffer *times)
{
    TRY(sio_spend_budget(load, curve->key_count * sizeof(double)));
    for (size_t i = 0; i < curve->key_count; i++) {
        double time = curve->keys[i].time;
        TRY(sio_append(times, &time, sizeof time));
        for (int side = BEFORE; side <= AFTER; side++)
            if (sio_fbx_curve_jumps(curve, i, side))
                TRY(sio_append(times, &(double){time + (side == AFTER ? JUMP_TIME : -JUMP_TIME)},
                               sizeof time));
    }
    return SUNDER_OK;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static sunder_result keep_distinct_times(loader *load, const buffer *listed, double start, double stop,
                                         fbx_clip *clip)
{
    double *times = (double *)listed->data;
    size_t count = 0;
    qsort(times, listed->size / sizeof *times, sizeof *times, compare_times);
    for (size_t i = 0; i < listed->size / sizeof *times; i++)
        if (times[i] >= start && times[i] <= stop && (!count || times[i] > times[count - 1] + SAMPLE_SPACING))
            times[count++] = times[i];
    clip->time_count = count < MAX_SAMPLES ? count : MAX_SAMPLES;
    TRY(ALLOCATE_BUDGETED(load, &load->scratch, clip->times, clip->time_count));
    for (size_t i = 0; i < clip->time_count; i++)
        clip->times[i] = times[count > MAX_SAMPLES ? (uint64_t)i * (count - 1) / (MAX_SAMPLES - 1) : i];
    return SUNDER_OK;
}

// Sets a clip's times, unless it has no keys. It lasts as long as its stack says, or else as its keys do.
static sunder_result choose_times(const fbx_scene *scene, const fbx_object *stack, fbx_clip *clip,
                                  buffer *times)
{
    loader *load = scene->import->load;
    for (const fbx_track *track = clip->tracks; track; track = track->next_of_clip)
        for (int i = 0; i < 3; i++)
            TRY(track->curves[i] ? list_key_times(load, track->curves[i], times) : SUNDER_OK);
    if (!times->size)
        return SUNDER_OK;
    double start = sio_fbx_number_property(stack, "LocalStart", 0) / get_tick_rate(&scene->document),
           stop = sio_fbx_number_property(stack, "LocalStop", 0) / get_tick_rate(&scene->document);
    if (!(stop > start)) {
        start = INFINITY;
        stop = -INFINITY;
        for (size_t i = 0; i < times->size / sizeof(double); i++) {
            start = fmin(start, ((const double *)times->data)[i]);
            stop = fmax(stop, ((const double *)times->data)[i]);
        }
    }
    CHECK(load->context, stop - start < LONGEST_TIME, "clip \"%.100s\" has no end", clip->name);
    double rate = fmin(get_frame_rate(&scene->document), MAX_SAMPLES / 2.0 / (stop - start));
    TRY(sio_append(times, (double[]){start, stop}, 2 * sizeof(double)));
    for (size_t frame = 0; (double)frame < (stop - start) * rate; frame++)
        TRY(sio_append(times, &(double){(ceil(start * rate) + (double)frame) / rate}, sizeof(double)));
    return keep_distinct_times(load, times, start, stop, clip);
}

sunder_result sio_read_fbx_clips(fbx_scene *scene)
{
    loader *load = scene->import->load;
    const fbx_object *objects = scene->document.objects, *end = objects + scene->document.object_count;
    size_t count = 0;
    for (const fbx_object *stack = objects; stack < end; stack++)
        count += sio_fbx_is(stack, "AnimationStack", NULL);
    TRY(ALLOCATE(&load->scratch, scene->clips, count));
    for (const fbx_object *stack = objects; stack < end && scene->clip_count < count; stack++) {
        if (!sio_fbx_is(stack, "AnimationStack", NULL))
            continue;
        fbx_clip *clip = &scene->clips[scene->clip_count];
        buffer times = {0};
        TRY(sio_read_fbx_tracks(load, stack, get_tick_rate(&scene->document), clip));
        sunder_result result = choose_times(scene, stack, clip, &times);
        free(times.data);
        TRY(result);
        scene->clip_count += clip->time_count > 0;
    }
    return SUNDER_OK;
}

// The state of sampling one clip.
typedef struct clip_sampler {
    loader *load;
    const fbx_clip *clip;
    json_t *animation;
    pool memory;
    // For each node: its scales at each time if the clip changes them, and otherwise NULL.
    struct sampled_scales {
        fbx_scales *samples;
    } * scales;
} clip_sampler;

// Whether a sample is needed: the middle of a run of equal ones is not.
static bool is_key(const float *samples, size_t width, size_t i, size_t count)
{
    const float *own = samples + i * width;
    return i == 0 || i + 1 == count || memcmp(own - width, own, 2 * width * sizeof *own) != 0;
}

// `samples` has `width` floats for each of the clip's times.
static sunder_result add_channel(clip_sampler *sampler, uint32_t node, uint32_t property,
                                 const float *samples, size_t width)
{
    loader *load = sampler->load;
    const fbx_clip *clip = sampler->clip;
    size_t count = 0;
    for (size_t i = 0; i < clip->time_count * width; i++)
        CHECK(load->context, isfinite(samples[i]), "a key of clip \"%.100s\" is not finite", clip->name);
    for (size_t i = 0; i < clip->time_count; i++)
        count += is_key(samples, width, i, clip->time_count);
    float *times, *values;
    TRY(ALLOCATE(&load->model->memory, times, count));
    TRY(ALLOCATE(&load->model->memory, values, count * width));
    for (size_t i = 0, key = 0; i < clip->time_count; i++) {
        if (!is_key(samples, width, i, clip->time_count))
            continue;
        times[key] =
            key ? fmaxf((float)(clip->times[i] - clip->times[0]), nextafterf(times[key - 1], INFINITY)) : 0;
        memcpy(values + width * key++, samples + width * i, width * sizeof *values);
    }
    json_t *keys = json_object();
    size_t components = property == SUNDER_PROPERTY_MORPH ? 1 : width;
    TRY(sio_add_channel(sampler->animation, keys, node, property));
    TRY(sio_add_accessor(load->model, times, count, GL_FLOAT, 1, keys, "input"));
    return sio_add_accessor(load->model, values, count * width / components, GL_FLOAT, components, keys,
                            "output");
}

// Of a rotation's two quaternions, the one that is nearer to `previous`.
static quat nearest_quat(quat q, quat previous)
{
    return dot(quat_xyz(q), quat_xyz(previous)) + (double)q.w * previous.w < 0
               ? (quat){-q.x, -q.y, -q.z, -q.w}
               : q;
}

// A node moves if it has tracks, or if it must make up for its parent's changing scale.
static sunder_result add_transform_channels(clip_sampler *sampler, const fbx_scene *scene, size_t index)
{
    const fbx_node *node = &scene->nodes[index];
    const fbx_scales *parent_scales = sampler->scales[node->parent].samples;
    if (!node->model->tracks && (!parent_scales || node->settings.inheritance == INHERIT_NORMALLY))
        return SUNDER_OK;
    size_t count = sampler->clip->time_count;
    bool compensates = node->compensation_index != SUNDER_NONE, resizes = false;
    sunder_vec3 *translations, *sizes, *compensations;
    quat *rotations;
    fbx_scales *scales;
    TRY(ALLOCATE_BUDGETED(sampler->load, &sampler->memory, translations, 3 * count));
    TRY(ALLOCATE_BUDGETED(sampler->load, &sampler->memory, rotations, count));
    TRY(ALLOCATE(&sampler->memory, scales, count));
    sizes = translations + count;
    compensations = sizes + count;
    for (size_t i = 0; i < count; i++) {
        const fbx_scales *parent = parent_scales ? &parent_scales[i] : &scene->nodes[node->parent].scales;
        fbx_pose pose = sio_evaluate_fbx_pose(node->model, &node->settings, sampler->clip->times[i]);
        sunder_bone_pose compensation = {0}, local = sio_fbx_local_pose(&node->settings, &pose, parent,
                                                                        compensates ? &compensation : NULL);
        translations[i] = local.translation;
        rotations[i] = i ? nearest_quat(local.rotation, rotations[i - 1]) : local.rotation;
        sizes[i] = local.scale;
        compensations[i] = compensation.scale;
        scales[i] = sio_inherit_fbx_scales(node->settings.inheritance, pose.scale, parent);
        resizes |= !same_point(scales[i].total, node->scales.total) ||
                   !same_point(scales[i].inherited, node->scales.inherited);
    }
    sampler->scales[index].samples = resizes ? scales : NULL;
    if (compensates)
        TRY(add_channel(sampler, node->compensation_index, SUNDER_PROPERTY_SCALE, (float *)compensations, 3));
    TRY(add_channel(sampler, node->index, SUNDER_PROPERTY_TRANSLATION, (float *)translations, 3));
    TRY(add_channel(sampler, node->index, SUNDER_PROPERTY_ROTATION, (float *)rotations, 4));
    return add_channel(sampler, node->index, SUNDER_PROPERTY_SCALE, (float *)sizes, 3);
}

static sunder_result add_morph_channel(clip_sampler *sampler, const fbx_node *node)
{
    size_t width = node->shape_count, count = sampler->clip->time_count * width;
    bool is_animated = false;
    for (size_t i = 0; i < width; i++)
        is_animated |= node->shapes[i].channel->tracks != NULL;
    if (!is_animated)
        return SUNDER_OK;
    float *weights;
    TRY(ALLOCATE_BUDGETED(sampler->load, &sampler->memory, weights, count));
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)sio_evaluate_fbx_shape(&node->shapes[i % width], sampler->clip->times[i / width]);
    return add_channel(sampler, node->mesh_index, SUNDER_PROPERTY_MORPH, weights, width);
}

static sunder_result sample_clip(clip_sampler *sampler, const fbx_scene *scene)
{
    TRY(ALLOCATED(sampler->animation = sio_adopt_json(
                      &sampler->memory, json_pack("{so}", "name", sio_json_string(sampler->clip->name)))));
    TRY(ALLOCATE_BUDGETED(sampler->load, &sampler->memory, sampler->scales, scene->node_count));
    for (size_t i = 1; i < scene->node_count; i++) {
        TRY(add_transform_channels(sampler, scene, i));
        TRY(add_morph_channel(sampler, &scene->nodes[i]));
    }
    if (!json_object_get(sampler->animation, "channels"))
        return SUNDER_OK;
    return sio_push(sampler->load->model->root, "animations", json_incref(sampler->animation), NULL);
}

sunder_result sio_add_fbx_clip(fbx_scene *scene, const fbx_clip *clip)
{
    clip_sampler sampler = {.load = scene->import->load, .clip = clip};
    sio_bind_fbx_clip(clip);
    sunder_result result = sample_clip(&sampler, scene);
    sio_unbind_fbx_clip(clip);
    sio_free_pool(&sampler.memory);
    return result;
}
