// Samples a track as the glTF specification's appendix on interpolation has it.
#include "base/transform.h"

#include <sunder/rig.h>

static quat load_unit_quat(const float *value)
{
    return unit_quat(load3(value), value[3]);
}

void sunder_track_sample(const sunder_track *track, double time, float *value)
{
    uint32_t key = 0, next = track->key_count;
    while (next - key > 1)
        *(track->times[key + (next - key) / 2] <= time ? &key : &next) = key + (next - key) / 2;
    next = min_u32(next, track->key_count - 1);
    bool cubic = track->interpolation == SUNDER_INTERPOLATION_CUBIC;
    size_t width = track->width, stride = cubic ? 3 * width : width;
    const float *from = track->values + key * stride + (cubic ? width : 0),
                *to = from + (next - key) * stride;
    double span = (double)track->times[next] - track->times[key];
    double t = span > 0 && track->interpolation != SUNDER_INTERPOLATION_STEP
                   ? clamp((time - track->times[key]) / span, 0, 1)
                   : 0;

    double eased = cubic ? t * t * (3 - 2 * t) : t;
    for (size_t i = 0; i < width; i++) {
        double tangent_term =
            cubic ? span * t * (1 - t) * ((1 - t) * from[width + i] - t * (to - width)[i]) : 0;
        value[i] = (float)((1 - eased) * from[i] + eased * to[i] + tangent_term);
    }
    if (track->is_rotation && width == 4) {
        quat rotation =
            cubic ? load_unit_quat(value) : quat_slerp(load_unit_quat(from), load_unit_quat(to), t);
        memcpy(value, &rotation, sizeof rotation);
    }
}
