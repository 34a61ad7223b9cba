// Linear blend skinning over plain arrays.
#pragma once

#include <sunder/rig.h>

enum {
    SKIN_POSITIONS,
    SKIN_NORMALS,
    SKIN_TANGENTS,
    SKIN_STREAMS
};

typedef struct skin_job {
    const sunder_matrix *palette;
    const uint16_t *joints; // `influence_count`, which is 4 or 8, for each vertex; and as many weights.
    const float *weights;
    uint32_t influence_count, vertex_count;
    const float *sources[SKIN_STREAMS];
    float *targets[SKIN_STREAMS]; // Each may equal its source. The normals and tangents may be NULL.
} skin_job;

static inline size_t stream_width(int stream)
{
    return stream == SKIN_TANGENTS ? 4 : 3;
}

void su_skin(const skin_job *job);
