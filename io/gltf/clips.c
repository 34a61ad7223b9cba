// Reads a glTF animation as tracks, and adds channels to one.
#include "gltf/scene.h"

// Converts an accessor to floats in `converted[index]`. Samplers share accessors, so each is converted once.
static sunder_result read_keys(loader *load, pool *memory, float **converted, size_t index, size_t width,
                               accessor *source)
{
    TRY(sio_get_accessor(load, index, source));
    CHECK(load->context, source->count && source->components == width,
          "a sampler's keys are missing or of the wrong type");
    if (converted[index])
        return SUNDER_OK;
    TRY(ALLOCATE_BUDGETED(load, memory, converted[index], source->count * width));
    sio_read_floats(source, width, converted[index]);
    for (size_t i = 0; i < source->count * width; i++)
        CHECK(load->context, isfinite(converted[index][i]), "a sampler's keys are not finite");
    return SUNDER_OK;
}

sunder_result sio_read_clip(loader *load, const json_t *clip, pool *memory, float **converted,
                            buffer *channels, double *duration)
{
    size_t i;
    json_t *source;
    json_array_foreach (json_object_get(clip, "channels"), i, source) {
        const json_t *target = json_object_get(source, "target");
        const json_t *sampler =
            json_array_get(json_object_get(clip, "samplers"), get_size(source, "sampler", SIZE_MAX));
        size_t node = get_size(target, "node", SIZE_MAX), input = get_size(sampler, "input", SIZE_MAX),
               output = get_size(sampler, "output", SIZE_MAX);
        uint32_t property = 0, interpolation = SUNDER_INTERPOLATION_CUBIC;
        while (property <= SUNDER_PROPERTY_MORPH &&
               strcmp(get_string(target, "path"), property_path(property)) != 0)
            property++;
        while (interpolation &&
               strcmp(get_string(sampler, "interpolation"), interpolation_name(interpolation)) != 0)
            interpolation--;
        if (property > SUNDER_PROPERTY_MORPH || node >= load->model->info.node_count)
            continue;
        accessor times, values;
        bool is_rotation = property == SUNDER_PROPERTY_ROTATION, is_morph = property == SUNDER_PROPERTY_MORPH;
        TRY(read_keys(load, memory, converted, input, 1, &times));
        TRY(read_keys(load, memory, converted, output, is_morph ? 1 : 3u + is_rotation, &values));
        size_t per_key = values.count / times.count / (interpolation == SUNDER_INTERPOLATION_CUBIC ? 3 : 1);
        CHECK(load->context, per_key, "a sampler has fewer values than times");
        sunder_track track = {converted[input],      converted[output],
                              (uint32_t)times.count, is_morph ? (uint32_t)per_key : 3u + is_rotation,
                              interpolation,         is_rotation};
        *duration = fmax(*duration, converted[input][times.count - 1]);
        TRY(sio_append(channels, &(node_channel){track, (uint32_t)node, property}, sizeof(node_channel)));
    }
    return SUNDER_OK;
}

sunder_result sio_add_channel(json_t *animation, json_t *sampler, uint32_t node, uint32_t property)
{
    uint32_t index;
    TRY(sio_push(animation, "samplers", sampler, &index));
    json_t *target = json_pack("{siss}", "node", node, "path", property_path(property));
    return sio_push(animation, "channels", json_pack("{siso}", "sampler", index, "target", target), NULL);
}
