#include "stride.h"

#include "shared/posing.h"

#define STRIDE_SAMPLES 31

static int compare_distances(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The median leaves out the moments at which the lowest foot swings, or a runner is in the air.
double measure_stride(const sunder_part *part, const sunder_clip *clip)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    posed_vertices posed = {0};
    sunder_vec3 planted = {0};
    double moves[STRIDE_SAMPLES] = {0};
    for (uint32_t sample = 0, lowest = 0; info->mesh->vertex_count && sample <= STRIDE_SAMPLES; sample++) {
        const sunder_vec3 *positions =
            posed_vertices_sample(&posed, part, clip, clip->duration * sample / STRIDE_SAMPLES);
        dvec3 move = sub(to_dvec3(positions[lowest]), to_dvec3(planted));
        if (sample && is_finite(move))
            moves[sample - 1] = hypot(move.x, move.z);
        for (uint32_t i = 0; i < info->mesh->vertex_count; i++)
            lowest = positions[i].y < positions[lowest].y ? i : lowest;
        planted = positions[lowest];
    }
    posed_vertices_free(&posed);
    qsort(moves, STRIDE_SAMPLES, sizeof *moves, compare_distances);
    return moves[STRIDE_SAMPLES / 2] * STRIDE_SAMPLES;
}
