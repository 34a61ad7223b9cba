// Predicts each level from those before it and from the clump pattern, by a normalised least-mean-squares
// filter, and range-codes the error. Compaction is predicted from the level. docs/blobs.md gives the layout.
#include "snow/tile_coder.h"

#include <stdlib.h>

// Levels are rounded to no more than these fractions of the depth and, for the normals' sake, of a texel.
#define QUANTA_PER_DEPTH 128
#define QUANTA_PER_TEXEL 12

// In 255ths.
#define COMPACTION_QUANTUM 5

// How fast the filter adapts, and the energy of inputs below which it slows down.
#define FILTER_RATE 0.03f
#define FILTER_DAMPING 12

#define FIRST_ERROR_LIMIT 0.5f

// The first guess at a probability counts as much as this many bits.
#define PRIOR_BITS 10

// Clumps are fully grown on a rim that is this many quanta high.
#define GROWN_RIM 12

// After this many steps of snowfall, any tile is filled.
#define MAX_TILE_AGE (1u << 20)

// No bound of a track is further from the origin, in its units.
#define MAX_BOUND 0x1p50

// Rows have a margin of untouched texels on each side.
enum {
    ROW_MARGIN = 2,
    ROW_CELLS = TILE_SIDE + 2 * ROW_MARGIN
};

typedef struct coded_texel {
    float level, clump, error; // The level is in quanta above the untouched one.
    int32_t excess;            // Of its compaction over what its level predicts, in quanta.
} coded_texel;

typedef struct tile_coder {
    range_coder range;
    tile_model *model;
    clump_pattern clumps;
    int32_t rest, quantum;
    uint8_t full_compaction; // Where the snow is pressed down by its whole depth.
    coded_texel cells[3][ROW_CELLS];
    coded_texel *rows[3]; // The current row, and the two before it.
} tile_coder;

int32_t su_level_quantum(const tile_store *store)
{
    int32_t quantum = (int32_t)store->rest_level / QUANTA_PER_DEPTH;
    while (quantum > 1 && (float)quantum * store->step * QUANTA_PER_TEXEL > 1)
        quantum /= 2;
    return quantum;
}

static int32_t round_to_quanta(int32_t value, int32_t quantum)
{
    return (value + (value < 0 ? -quantum : quantum) / 2) / quantum;
}

static int32_t quantise_level(const tile_coder *coder, uint16_t steps)
{
    return min_i32(round_to_quanta(steps - coder->rest, coder->quantum),
                   (UINT16_MAX - coder->rest) / coder->quantum);
}

// Each class of errors reaches this much further than the one before.
static float next_error_limit(float limit)
{
    return limit * 1.45f + 0.6f;
}

static uint32_t classify_error(float error)
{
    uint32_t index = 0;
    for (float limit = FIRST_ERROR_LIMIT; index < ERROR_CLASSES - 1 && error > limit;
         limit = next_error_limit(limit))
        index++;
    return index;
}

// Expects magnitudes that fall off about exponentially, with this mean.
static void expect_magnitude(number_model *model, float mean)
{
    for (uint32_t length = 0; length < COUNT_OF(model->longer); length++) {
        float reach = (float)(1 << length) / (2 * mean), chance = 1 / (1 + reach + reach * reach / 2);
        model->longer[length] = (bit_model){(int16_t)(60000 * (chance - 0.5f)), PRIOR_BITS};
    }
    model->sign.count = 4 * PRIOR_BITS;
    for (size_t i = 0; i < COUNT_OF(model->second_bits); i++)
        model->second_bits[i] = (bit_model){-8000, 4 * PRIOR_BITS};
}

tile_model su_initial_tile_model(void)
{
    // The weights are about what the filter learns from the tracks of a car.
    tile_model model = {
        .weights = {{0.1f, -0.8f, 0, 0.05f, 0.05f, 0, 0, 0.2f, 0.3f}, {0, -0.2f, 0, 0.1f, 0, 0.05f, 0.1f}}};
    float limit = FIRST_ERROR_LIMIT;
    for (int i = 0; i < ERROR_CLASSES; i++, limit = next_error_limit(limit))
        for (int is_print = 0; is_print < 2; is_print++)
            expect_magnitude(&model.levels[is_print][i], limit / 4.5f);
    return model;
}

static int32_t code_texel_level(tile_coder *coder, int32_t x, int32_t level)
{
    coded_texel *at = coder->rows[0] + x;
    const coded_texel *up = coder->rows[1] + x, *far = coder->rows[2] + x;
    float base = (at[-1].level + up->level) / 2;
    float growth = (float)clamp(base + (up[1].level - base) / 3, 0, GROWN_RIM) / (4 * GROWN_RIM);
    const float inputs[LEVEL_INPUTS] = {up->level - at[-1].level,
                                        base - up[-1].level,
                                        up[1].level - up->level,
                                        at[-1].level - at[-2].level,
                                        up->level - far->level,
                                        up[1].level - far[1].level,
                                        up[-1].level - far[-1].level,
                                        growth * (at->clump - at[-1].clump),
                                        growth * (at->clump - up->clump),
                                        growth * (at->clump - up[-1].clump),
                                        growth * (at->clump - up[1].clump)};
    bool is_print = base < 0;
    // The weights are added to those of a plane through the three nearest texels.
    float *weights = coder->model->weights[is_print], predicted = base + inputs[1], energy = FILTER_DAMPING;
    for (int i = 0; i < LEVEL_INPUTS; i++) {
        predicted += weights[i] * inputs[i];
        energy += inputs[i] * inputs[i];
    }
    int32_t lowest = -coder->rest / coder->quantum, highest = (UINT16_MAX - coder->rest) / coder->quantum;
    int32_t guess = floor_texel(clamp(predicted, lowest, highest) + 0.5);
    float nearby = 1.5f * (at[-1].error + up->error) + up[1].error + (up[-1].error + far->error) / 2;
    float slope = fabsf(inputs[0]) + fabsf(inputs[1]) + fabsf(inputs[2]);
    float expected_error = 0.7f * nearby + 0.04f * slope + (is_print ? 0 : 0.08f * base);
    number_model *model = &coder->model->levels[is_print][classify_error(expected_error)];
    level = min_i32(max_i32(guess + code_signed(&coder->range, model, level - guess), lowest), highest);
    float correction = FILTER_RATE * ((float)level - predicted) / energy;
    for (int i = 0; i < LEVEL_INPUTS; i++)
        weights[i] += correction * inputs[i];
    at->level = (float)level;
    at->error = fabsf((float)(level - guess));
    return level;
}

static int32_t predict_compaction(const tile_coder *coder, int32_t level)
{
    return level < 0 ? round_to_quanta(-level * coder->quantum * coder->full_compaction, coder->rest) : 0;
}

static uint8_t code_compaction(tile_coder *coder, int32_t x, int32_t level, uint8_t compaction)
{
    int32_t predicted = predict_compaction(coder, level);
    int32_t left = coder->rows[0][x - 1].excess, up = coder->rows[1][x].excess;
    int32_t plane = left + up - coder->rows[1][x - 1].excess;
    int32_t guess = min_i32(max_i32(plane, min_i32(left, up)), max_i32(left, up));
    uint32_t kind = left == up ? left || coder->rows[1][x + 1].excess : abs(left - up) > 2 ? 3 : 2;
    int32_t excess = guess + code_signed(&coder->range, &coder->model->compactions[kind],
                                         round_to_quanta(compaction - predicted, COMPACTION_QUANTUM) - guess);
    coder->rows[0][x].excess = excess;
    return (uint8_t)min_i32(max_i32(predicted + excess * COMPACTION_QUANTUM, 0), UINT8_MAX);
}

static bool is_run_touched(const tile_coder *coder, const texel_run *run)
{
    bool is_touched = false;
    for (int i = 0; i < BLOCK_WIDTH; i++)
        is_touched |= 2 * abs(run->steps[i] - coder->rest) >= coder->quantum ||
                      2 * run->compactions[i] > COMPACTION_QUANTUM;
    return is_touched;
}

// Returns whether the run has any track. `was_touched` tells that of the run above it.
static bool code_texel_run(tile_coder *coder, int32_t left, int32_t y, bool was_touched, texel_run *run)
{
    bool reads = coder->range.stream->source != NULL;
    uint32_t kind = 4u * was_touched + 2u * (coder->rows[0][left - 1].level != 0) +
                    (coder->rows[1][left + BLOCK_WIDTH].level != 0);
    bool is_touched =
        code_bit(&coder->range, &coder->model->touched_runs[kind], !reads && is_run_touched(coder, run));
    const uint8_t *clumps = clump_heights_at(&coder->clumps, left, y);
    for (int32_t i = 0; i < BLOCK_WIDTH; i++) {
        coder->rows[0][left + i] = (coded_texel){.clump = clumps[i]};
        int32_t level =
            is_touched ? code_texel_level(coder, left + i, quantise_level(coder, run->steps[i])) : 0;
        uint8_t compaction = is_touched ? code_compaction(coder, left + i, level, run->compactions[i]) : 0;
        if (reads) {
            run->steps[i] = (uint16_t)(coder->rest + level * coder->quantum);
            run->compactions[i] = compaction;
        }
    }
    return is_touched;
}

static void code_tile_texels(codec *stream, tile_model *model, const sunder_surface *surface, snow_tile *tile)
{
    tile_coder coder = {.model = model,
                        .clumps = surface->clumps,
                        .rest = (int32_t)surface->tiles.rest_level,
                        .quantum = su_level_quantum(&surface->tiles),
                        .full_compaction = (uint8_t)(surface->substance.compaction * UINT8_MAX + 0.5f)};
    // The reader's surface may have been added elsewhere, so that its pattern starts elsewhere.
    coder.clumps.x = (coder.clumps.x + (uint32_t)tile->x) % CLUMP_SIDE;
    coder.clumps.y = (coder.clumps.y + (uint32_t)tile->y) % CLUMP_SIDE;
    su_code_small(stream, &coder.clumps.x, CLUMP_SIDE);
    su_code_small(stream, &coder.clumps.y, CLUMP_SIDE);
    CODE(stream, coder.full_compaction);
    coder.range = begin_range(stream);
    bool touched[TILE_SIDE / BLOCK_WIDTH] = {0};
    for (int32_t y = 0; y < TILE_SIDE && stream->result == SUNDER_OK; y++) {
        // The first row stands for those before it.
        for (int32_t i = 0; i < 3; i++)
            coder.rows[i] = coder.cells[(i > y && y ? 0 : y + 3 - i) % 3] + ROW_MARGIN;
        coder.rows[0][-1] = coder.rows[0][-2] = coder.rows[1][-1] = coder.rows[1][0];
        for (int32_t i = 0; i < TILE_SIDE / BLOCK_WIDTH; i++)
            touched[i] =
                code_texel_run(&coder, i * BLOCK_WIDTH, y, touched[i], &tile->runs[i * TILE_SIDE + y]);
        coder.rows[0][TILE_SIDE] = coder.rows[0][TILE_SIDE - 1];
    }
    end_range(&coder.range);
}

// Codes a whole number of at most `most` in magnitude, and returns it.
static double code_whole(codec *stream, double value, double most)
{
    uint64_t bits = stream->source ? 0 : zigzag((int64_t)clamp(value, -most, most));
    su_code_number(stream, &bits);
    return su_expect(stream, (double)bits <= 2 * most) ? (double)unzigzag(bits) : 0;
}

// The bounds are rounded outward to a power of two, which is exact.
static box code_track_bounds(codec *stream, box bounds, double texel)
{
    double unit = 1024;
    while (unit > texel / 2)
        unit /= 2;
    box read = {splat(0), splat(0)};
    for (unsigned axis = 0; axis < 3; axis++) {
        double low = code_whole(stream, floor(component(bounds.min, axis) / unit), MAX_BOUND);
        double high = -floor(clamp(-component(bounds.max, axis) / unit, -MAX_BOUND, MAX_BOUND));
        high = low + code_whole(stream, high - low, 2 * MAX_BOUND);
        read.min = add_scaled(read.min, unit_axis(axis), low * unit);
        read.max = add_scaled(read.max, unit_axis(axis), high * unit);
    }
    return read.min.x > read.max.x ? empty_box() : read;
}

void su_code_tile(codec *stream, tile_model *model, const sunder_surface *surface, uint64_t snowfall,
                  snow_tile *tile)
{
    if (stream->source)
        memset(tile, 0, sizeof *tile);
    const double most = (double)MAX_TEXEL_COORD / TILE_SIDE + 2;
    int32_t x = (int32_t)code_whole(stream, (double)tile->x / TILE_SIDE, most) * TILE_SIDE;
    int32_t y = (int32_t)code_whole(stream, (double)tile->y / TILE_SIDE, most) * TILE_SIDE;
    uint32_t age = (uint32_t)minimum((double)(snowfall - tile->snowfall), MAX_TILE_AGE);
    su_code_small(stream, &age, MAX_TILE_AGE + 1);
    box bounds = code_track_bounds(stream, tile_tracks(tile), surface->info.texel);
    if (stream->source && su_expect(stream, may_have_tile(surface, x, y))) {
        tile->x = x;
        tile->y = y;
        tile->snowfall = snowfall - age;
        su_set_tile_tracks(tile, bounds);
    }
    code_tile_texels(stream, model, surface, tile);
}
