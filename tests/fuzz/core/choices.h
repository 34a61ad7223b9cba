// Reads a fuzzer's input as a series of choices. Most values are typical of a game, and some are extreme.
// Past the input's end, each choice takes its simplest value.
#pragma once

#include "harness.h"

void begin_choices(const uint8_t *data, size_t size);
// Takes the choices from seeded noise with no extreme values, and not from an input.
void begin_seeded_choices(uint64_t seed);
bool choices_left(void);

// Writes `count` seeds of noise, of increasing length, for a target that reads choices.
void write_noise_seeds(uint32_t count, size_t longest);

// From 0 up to but not including `count`, which is at most 256.
uint32_t choose(uint32_t count);
// NOLINTNEXTLINE(bugprone-sizeof-expression): some are arrays of pointers.
#define LENGTH_OF(array) COUNT_OF(array)
#define CHOOSE_FROM(array) ((array)[choose(LENGTH_OF(array))])

// Returns one of the values at which arithmetic overflows, underflows or loses precision.
double extreme_number(uint32_t which);

// Usually one of a few steps from `-usual` to `usual`, so that ties are common.
double choose_number(double usual);
dvec3 choose_point(double usual);
quat choose_rotation(void);
transform choose_transform(double usual);
sunder_blade choose_blade(void);

// Steps a job, applies it up to twice, and destroys it. `job` may be NULL.
void finish_job(sunder_job *job);

// Usually below `usual`, and otherwise far too large.
uint32_t choose_index(uint32_t usual);

// varies() is true one time in four, and seldom_varies() one in sixteen. VARY() and FLIP() change a field one
// time in four; a new number is usually from 0 to `usual`.
bool varies(void);
bool seldom_varies(void);
#define VARY(field, usual)               \
    _Generic((field), float              \
             : vary_float, double        \
             : vary_double, uint32_t     \
             : vary_index, sunder_vec3   \
             : vary_vector, sunder_dvec3 \
             : vary_point)(&(field), usual)
#define FLIP(field) ((field) = (field) != varies())

void vary_float(float *field, double usual);
void vary_double(double *field, double usual);
void vary_index(uint32_t *field, uint32_t usual);
void vary_vector(sunder_vec3 *field, double usual);
void vary_point(dvec3 *field, double usual);
