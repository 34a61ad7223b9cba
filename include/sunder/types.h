/// Result codes and the plain types that every module shares.
#ifndef SUNDER_TYPES_H
#define SUNDER_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(SUNDER_EXPORTS)
#define SUNDER_VISIBLE __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SUNDER_VISIBLE __attribute__((visibility("default")))
#else
#define SUNDER_VISIBLE
#endif

#ifdef __cplusplus
#define SUNDER_API extern "C" SUNDER_VISIBLE
#else
#define SUNDER_API SUNDER_VISIBLE
#endif

/// The headers' version, which only rises: 10000 * major + 100 * minor + patch.
#define SUNDER_VERSION 200

/// An index that refers to nothing.
#define SUNDER_NONE UINT32_MAX

/// A failed call leaves its cause in sunder_error_message(). It changes nothing, unless a physics engine
/// has already moved: see docs/c-api.md.
typedef enum sunder_result {
    SUNDER_OK = 0,
    SUNDER_INVALID_ARGUMENT = 1, ///< A pointer, option or mesh is wrong; the message names the field.
    SUNDER_OUT_OF_MEMORY = 2,
    SUNDER_INVALID_DATA = 3, ///< A file or blob is damaged, or of a kind that Sunder does not read.
    SUNDER_FILE_ERROR = 4    ///< The system refused to read or write a file.
} sunder_result;

/// A direction, or an offset from a nearby point.
typedef struct sunder_vec3 {
    float x, y, z;
} sunder_vec3;

/// A point in a model's space. Doubles keep it exact kilometres from the origin.
typedef struct sunder_dvec3 {
    double x, y, z;
} sunder_dvec3;

/// A rotation, of length 1.
typedef struct sunder_quat {
    float x, y, z, w;
} sunder_quat;

/// A placement: it scales uniformly, then rotates, and then translates.
typedef struct sunder_transform {
    sunder_dvec3 position;
    sunder_quat rotation;
    double scale;
} sunder_transform;

/// Returns a transform that only translates.
static inline sunder_transform sunder_transform_at(double x, double y, double z)
{
    sunder_transform transform = {{x, y, z}, {0, 0, 0, 1}, 1};
    return transform;
}

/// Scales, rotates and translates a point.
SUNDER_API sunder_dvec3 sunder_transform_point(const sunder_transform *transform, sunder_dvec3 point);

/// Writes a transform as a column-major 4x4 matrix.
SUNDER_API void sunder_transform_matrix(const sunder_transform *transform, double matrix[16]);

/// An axis-aligned box.
typedef struct sunder_box {
    sunder_dvec3 min, max;
} sunder_box;

/// A symmetric 3x3 matrix.
typedef struct sunder_tensor {
    double xx, yy, zz, xy, xz, yz;
} sunder_tensor;

/// Finds a tensor's principal values, from largest to smallest, and the rotation (a unit quaternion: x, y, z,
/// w) that carries the X, Y and Z axes to their directions. Physics engines take inertia in this form.
SUNDER_API void sunder_tensor_principal(const sunder_tensor *tensor, double values[3], double rotation[4]);

/// Returns the library's version as a static string, such as "0.2.0".
SUNDER_API const char *sunder_version(void);

#endif
