// Mends what exporters often get wrong and viewers forgive, so that what we write is valid: weights that
// are negative or do not sum to one, and vertex colours outside 0 to 1.
#include "gltf/accessor.h"

#include <math.h>

enum {
    MAX_SETS = 8
};

// The validator's limit for four weights.
#define WEIGHT_ERROR 8e-7

typedef struct attribute_sets {
    float *values[MAX_SETS]; // Four for each vertex.
    size_t sets, count;
} attribute_sets;

// Reads the sets of one attribute, if they are all floats. Integers are right by construction, or close.
static sunder_result read_sets(loader *load, pool *memory, const json_t *attributes, const char *prefix,
                               attribute_sets *found)
{
    for (*found = (attribute_sets){0}; found->sets < MAX_SETS; found->sets++) {
        char name[32];
        accessor source;
        snprintf(name, sizeof name, "%s_%zu", prefix, found->sets);
        if (!json_object_get(attributes, name))
            break;
        TRY(sio_accessor(load, size_of(attributes, name, 0), &source));
        if (source.component_type != GL_FLOAT || (found->sets && source.count != found->count)) {
            found->count = 0;
            break;
        }
        found->count = source.count;
        TRY(UNFOLD(load, memory, found->values[found->sets], 4 * source.count));
        sio_read_floats(&source, 4, found->values[found->sets]);
    }
    return SUNDER_OK;
}

static bool normalize_weights(const attribute_sets *weights)
{
    bool changed = false;
    for (size_t vertex = 0; vertex < weights->count; vertex++) {
        double sum = 0;
        for (size_t i = 0; i < 4 * weights->sets; i++) {
            float *weight = &weights->values[i / 4][4 * vertex + i % 4];
            changed = changed || *weight < 0;
            sum += *weight = *weight < 0 ? 0 : *weight;
        }
        if (fabs(sum - 1) <= WEIGHT_ERROR / 4)
            continue;
        changed = true;
        for (size_t i = 0; i < 4 * weights->sets; i++) {
            float *weight = &weights->values[i / 4][4 * vertex + i % 4];
            *weight = sum > 0 ? (float)(*weight / sum) : (float)(i == 0);
        }
    }
    return changed;
}

static bool clamp_colors(const attribute_sets *colors)
{
    bool changed = false;
    for (size_t set = 0; set < colors->sets; set++) {
        for (float *value = colors->values[set]; value < colors->values[set] + 4 * colors->count; value++) {
            changed = changed || *value < 0 || *value > 1;
            *value = fminf(fmaxf(*value, 0), 1);
        }
    }
    return changed;
}

static sunder_result mend_sets(loader *load, pool *scratch, json_t *attributes, const char *prefix,
                               bool (*mend)(const attribute_sets *))
{
    attribute_sets found;
    TRY(read_sets(load, scratch, attributes, prefix, &found));
    if (!mend(&found))
        return SUNDER_OK;
    for (size_t set = 0; set < found.sets; set++) {
        char name[32];
        float *kept;
        snprintf(name, sizeof name, "%s_%zu", prefix, set);
        TRY(ALLOCATE(&load->model->memory, kept, 4 * found.count));
        memcpy(kept, found.values[set], 4 * found.count * sizeof *kept);
        TRY(sio_add_accessor(load->model, kept, found.count, GL_FLOAT, 4, attributes, name));
    }
    return SUNDER_OK;
}

sunder_result sio_mend_attributes(loader *load, json_t *attributes)
{
    pool scratch = {0};
    sunder_result result = mend_sets(load, &scratch, attributes, "WEIGHTS", normalize_weights);
    if (result == SUNDER_OK)
        result = mend_sets(load, &scratch, attributes, "COLOR", clamp_colors);
    sio_release(&scratch);
    return result;
}
