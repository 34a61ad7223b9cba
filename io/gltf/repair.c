// Repairs what exporters often get wrong and viewers accept, so that our output is valid: weights that are
// negative or do not sum to one, and vertex colours outside 0 to 1.
#include "gltf/accessor.h"

#include <math.h>

#define MAX_SETS 8

// How far the Khronos validator lets the sum of four weights differ from 1.
#define WEIGHT_ERROR 8e-7

typedef struct attribute_sets {
    float *values[MAX_SETS]; // Four for each vertex.
    size_t sets, count;
} attribute_sets;

// Reads PREFIX_0, PREFIX_1 and so on, if all are floats. Integer attributes are in range by construction.
static sunder_result read_sets(loader *load, pool *memory, const json_t *attributes, const char *prefix,
                               attribute_sets *result)
{
    for (*result = (attribute_sets){0}; result->sets < MAX_SETS; result->sets++) {
        accessor source;
        const char *name = LABEL("%s_%zu", prefix, result->sets);
        if (!json_object_get(attributes, name))
            break;
        TRY(sio_get_accessor(load, get_size(attributes, name, 0), &source));
        if (source.component_type != GL_FLOAT || (result->sets && source.count != result->count)) {
            result->count = 0;
            break;
        }
        result->count = source.count;
        TRY(ALLOCATE_BUDGETED(load, memory, result->values[result->sets], 4 * source.count));
        sio_read_floats(&source, 4, result->values[result->sets]);
    }
    return SUNDER_OK;
}

// Returns whether any weight changed.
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

// Returns whether any colour changed.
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

// Applies `repair` to the sets of one attribute, and replaces their accessors if it changed any value.
static sunder_result repair_sets(loader *load, pool *scratch, json_t *attributes, const char *prefix,
                                 bool (*repair)(const attribute_sets *))
{
    attribute_sets result;
    TRY(read_sets(load, scratch, attributes, prefix, &result));
    if (!repair(&result))
        return SUNDER_OK;
    for (size_t set = 0; set < result.sets; set++) {
        float *repaired;
        const char *name = LABEL("%s_%zu", prefix, set);
        TRY(ALLOCATE(&load->model->memory, repaired, 4 * result.count));
        memcpy(repaired, result.values[set], 4 * result.count * sizeof *repaired);
        TRY(sio_add_accessor(load->model, repaired, result.count, GL_FLOAT, 4, attributes, name));
    }
    return SUNDER_OK;
}

sunder_result sio_repair_attributes(loader *load, json_t *attributes)
{
    pool scratch = {0};
    sunder_result result = repair_sets(load, &scratch, attributes, "WEIGHTS", normalize_weights);
    if (result == SUNDER_OK)
        result = repair_sets(load, &scratch, attributes, "COLOR", clamp_colors);
    sio_free_pool(&scratch);
    return result;
}
