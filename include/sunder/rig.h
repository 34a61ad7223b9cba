/// Animation as plain data.
#ifndef SUNDER_RIG_H
#define SUNDER_RIG_H

#include "types.h"

/// As in glTF.
typedef enum sunder_interpolation {
    SUNDER_INTERPOLATION_LINEAR = 0,
    SUNDER_INTERPOLATION_STEP = 1,
    SUNDER_INTERPOLATION_CUBIC = 2 ///< Each key is a tangent in, a value and a tangent out.
} sunder_interpolation;

/// One animated value. It owns nothing, and is fixed for good.
typedef struct sunder_track {
    const float *times; ///< In seconds, rising.
    const float *values;
    uint32_t key_count;     ///< At least 1.
    uint32_t width;         ///< The floats in one value.
    uint32_t interpolation; ///< A sunder_interpolation.
    bool is_rotation;       ///< Its values are quaternions.
} sunder_track;

/// Writes `width` floats. Before the first key and after the last, those hold.
SUNDER_API void sunder_track_sample(const sunder_track *track, double time, float *value);

#endif
