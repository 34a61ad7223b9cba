// A band is the cheapest path through the grid of spans between two loops (Fuchs, Kedem and Uselton, 1977).
#include "geometry/bridge.h"

// The most spans between two loops. Longer loops are not bridged.
#define MAX_SPANS (1 << 24)

// The corners of matching loops' bounds are apart by at most these multiples of the gap and of their size.
#define MATCH_GAPS 2.0
#define MATCH_SIZES 0.2

static bool may_bridge(const loop_capper *capper, uint32_t first, uint32_t second)
{
    return (uint64_t)capper->loops.items[first].count * capper->loops.items[second].count <= MAX_SPANS &&
           dot(su_loop_area_normal(capper, first), su_loop_area_normal(capper, second)) < 0;
}

bool su_find_ring_edges(const loop_capper *capper, bridge_candidate *pair)
{
    double areas[2] = {0, 0};
    for (uint32_t i = 0; i < capper->loops.count; i++) {
        double area = length(su_loop_area_normal(capper, i));
        if (area > areas[0]) {
            *pair = (bridge_candidate){{i, areas[0] > 0 ? pair->loops[0] : i}};
            areas[1] = areas[0];
            areas[0] = area;
        } else if (area > areas[1]) {
            pair->loops[1] = i;
            areas[1] = area;
        }
    }
    return areas[1] > 0 && capper->loops.items[pair->loops[1]].corner_count &&
           may_bridge(capper, pair->loops[0], pair->loops[1]);
}

// The loop in a range whose bounds are most like those of `loop`, and how far their corners are apart.
static uint32_t find_most_similar_loop(const loop_capper *capper, uint32_t loop, uint32_t first, uint32_t end,
                                       double *difference)
{
    box bounds = capper->loops.items[loop].bounds;
    uint32_t best = first;
    *difference = DBL_MAX;
    for (uint32_t i = first; i < end; i++) {
        box other = capper->loops.items[i].bounds;
        double apart = (length(sub(bounds.min, other.min)) + length(sub(bounds.max, other.max))) / 2;
        best = apart < *difference ? i : best;
        *difference = minimum(*difference, apart);
    }
    return best;
}

uint32_t su_match_loops(loop_capper *capper, uint32_t first_other, double gap, bridge_candidate *pairs)
{
    if (capper->loops.count > MAX_BRIDGED_LOOPS)
        return 0;
    for (capper_loop *loop = capper->loops.items; loop < END_OF(capper->loops); loop++)
        loop->bounds = capper_loop_bounds(capper, loop);
    uint32_t count = 0;
    for (uint32_t i = 0; i < first_other; i++) {
        double difference;
        uint32_t other = find_most_similar_loop(capper, i, first_other, capper->loops.count, &difference);
        if (difference <= MATCH_GAPS * gap + MATCH_SIZES * box_max_extent(capper->loops.items[i].bounds) &&
            find_most_similar_loop(capper, other, 0, first_other, &difference) == i &&
            may_bridge(capper, i, other))
            pairs[count++] = (bridge_candidate){{i, other}};
    }
    return count;
}

// Two loops, walked from their nearest points: the first forwards, and the second backwards.
typedef struct band_walk {
    const capper_point *points;
    capper_loop loops[2];
    uint32_t starts[2];
} band_walk;

// The index of the point that a side of the band reaches after some steps.
static uint32_t band_point(const band_walk *walk, int side, uint32_t steps)
{
    const capper_loop *loop = &walk->loops[side];
    uint32_t index = walk->starts[side] + (side ? loop->count - steps : steps);
    return loop->first + (index < loop->count ? index : index - loop->count);
}

static double span_length(const band_walk *walk, uint32_t i, uint32_t k)
{
    return length(
        sub(walk->points[band_point(walk, 0, i)].position, walk->points[band_point(walk, 1, k)].position));
}

static void start_at_shortest_span(band_walk *walk)
{
    const capper_point *first = walk->points + walk->loops[0].first,
                       *second = walk->points + walk->loops[1].first;
    double shortest = DBL_MAX;
    for (uint32_t i = 0; i < walk->loops[0].count; i++) {
        for (uint32_t k = 0; k < walk->loops[1].count; k++) {
            double squared = distance_squared(first[i].position, second[k].position);
            if (squared < shortest) {
                shortest = squared;
                walk->starts[0] = i;
                walk->starts[1] = k;
            }
        }
    }
}

// Appends the band whose spans have the least total length.
static sunder_result add_band(loop_capper *capper, const bridge_candidate *pair)
{
    arena *memory = capper->polygon.memory;
    band_walk walk = {capper->points.items,
                      {capper->loops.items[pair->loops[0]], capper->loops.items[pair->loops[1]]},
                      {0, 0}};
    start_at_shortest_span(&walk);
    uint32_t rows = walk.loops[0].count + 1, columns = walk.loops[1].count + 1;
    double *costs;       // Of the paths to one row of spans.
    bool *follows_first; // For each span, whether the path to it last moved along the first loop.
    TRY(ALLOCATE_ZERO(memory, costs, columns));
    TRY(ALLOCATE_ZERO(memory, follows_first, (size_t)rows * columns));
    for (uint32_t i = 0; i < rows; i++) {
        for (uint32_t k = !i; k < columns; k++) {
            bool along_first = follows_first[i * columns + k] = i && (!k || costs[k] <= costs[k - 1]);
            costs[k] = costs[along_first ? k : k - 1] + span_length(&walk, i, k);
        }
    }
    for (uint32_t i = rows - 1, k = columns - 1; i || k;) {
        uint32_t corners[3] = {band_point(&walk, 0, i), band_point(&walk, 1, k)};
        corners[2] = follows_first[i * columns + k] ? band_point(&walk, 0, --i) : band_point(&walk, 1, --k);
        TRY(su_add_hole_triangle(capper, corners));
    }
    su_free(memory, follows_first);
    su_free(memory, costs);
    return SUNDER_OK;
}

sunder_result su_bridge_and_cap(loop_capper *capper, const bridge_candidate *pairs, uint32_t count)
{
    for (uint32_t i = 0; i < capper->loops.count; i++)
        capper->loops.items[i].capped = false;
    for (uint32_t i = 0; i < 2 * count; i++)
        capper->loops.items[pairs[i / 2].loops[i % 2]].capped = true;
    TRY(su_cap_holes(capper));
    for (uint32_t i = 0; i < count; i++)
        TRY(add_band(capper, &pairs[i]));
    return SUNDER_OK;
}
