#include "base/noise.h"

#include "base/random.h"

// Beyond this, a coordinate's cell would not fit an integer.
#define MAX_NOISE_COORDINATE 0x1p52

typedef struct lattice_span {
    uint64_t nodes[2];
    double weight; // Of the second node, eased so that the noise has no creases.
} lattice_span;

static int64_t lattice_cell(double coordinate)
{
    if (!(fabs(coordinate) < MAX_NOISE_COORDINATE))
        return 0;
    // Without SSE4, floor() is a call.
    int64_t truncated = (int64_t)coordinate;
    return truncated - ((double)truncated > coordinate);
}

static uint64_t wrap_lattice_node(int64_t node, uint32_t period)
{
    return (uint64_t)(period && (uint64_t)node >= period ? (node % period + period) % period : node);
}

static lattice_span find_lattice_span(double coordinate, uint32_t period)
{
    int64_t cell = lattice_cell(coordinate);
    double within = fabs(coordinate) < MAX_NOISE_COORDINATE ? coordinate - (double)cell : 0;
    return (lattice_span){{wrap_lattice_node(cell, period), wrap_lattice_node(cell + 1, period)},
                          within * within * (3 - 2 * within)};
}

static uint64_t hash_lattice_node(uint64_t seed, uint64_t x, uint64_t y, uint64_t z)
{
    return mix_bits(seed * 0xd1342543de82ef95u + x * 0x9e3779b97f4a7c15u + y * 0xc2b2ae3d27d4eb4fu +
                    z * 0x165667b19e3779f9u + 1);
}

static double noise_in_layer(uint64_t seed, const lattice_span *x, const lattice_span *y, uint64_t z)
{
    double rows[2];
    for (unsigned row = 0; row < 2; row++) {
        double left = (double)(uint32_t)(hash_lattice_node(seed, x->nodes[0], y->nodes[row], z) >> 33);
        double right = (double)(uint32_t)(hash_lattice_node(seed, x->nodes[1], y->nodes[row], z) >> 33);
        rows[row] = left + (right - left) * x->weight;
    }
    return (rows[0] + (rows[1] - rows[0]) * y->weight) * 0x1p-30 - 1;
}

double su_value_noise(uint64_t seed, dvec3 point, uint32_t period)
{
    lattice_span x = find_lattice_span(point.x, period), y = find_lattice_span(point.y, period),
                 z = find_lattice_span(point.z, period);
    double lower = noise_in_layer(seed, &x, &y, z.nodes[0]);
    return z.weight == 0 ? lower : lower + (noise_in_layer(seed, &x, &y, z.nodes[1]) - lower) * z.weight;
}

double su_fractal_noise(uint64_t seed, dvec3 point, uint32_t period, unsigned octaves)
{
    double sum = 0, total = 0, amplitude = 1;
    for (unsigned octave = 0; octave < octaves; octave++) {
        sum += amplitude * su_value_noise(mix_bits(seed) + octave, point, period << octave);
        total += amplitude;
        amplitude /= 2;
        point = scale(point, 2);
    }
    return octaves ? sum / total : 0;
}

cellular_noise su_cellular_noise(uint64_t seed, dvec2 point, uint32_t period)
{
    cellular_noise found = {INFINITY, INFINITY, 0};
    int64_t column = lattice_cell(point.x), row = lattice_cell(point.y);
    for (int64_t y = row - 1; y <= row + 1; y++)
        for (int64_t x = column - 1; x <= column + 1; x++) {
            uint64_t bits =
                hash_lattice_node(seed, wrap_lattice_node(x, period), wrap_lattice_node(y, period), 0);
            double across = (double)x - point.x + (double)(uint16_t)bits * 0x1p-16;
            double down = (double)y - point.y + (double)(uint16_t)(bits >> 16) * 0x1p-16;
            double squared = across * across + down * down;
            found.second = minimum(found.second, maximum(found.nearest, squared));
            if (squared < found.nearest) {
                found.nearest = squared;
                found.value = (double)(uint32_t)(bits >> 32) * 0x1p-32;
            }
        }
    return (cellular_noise){sqrt(found.nearest), sqrt(found.second), found.value};
}
