// The sites of rubble: a density that varies from place to place gives pieces of many sizes, and sites just
// outside the surface chip the edges of the cracks.
#include "fracture/patterns.h"

#include "base/noise.h"

// The density varies over this many typical chunks, and by up to e to this power each way.
#define DENSITY_WAVELENGTH 2.2
#define DENSITY_CONTRAST 2.6

// The fraction of the chunks that are chips.
#define CHIP_SHARE 0.28

// A chip's site is nearer to the crack than any other by a fraction in this range, which sets the chip's
// size.
#define MIN_CHIP 0.1
#define MAX_CHIP 0.26

// A mesh with this many triangles for each cell can afford more cells than chunks. Its cracks then wander
// from cell to cell, which they could not within its small triangles.
#define TRIANGLES_PER_CELL 120
#define MIN_CELLS_PER_CHUNK 1.5
#define MAX_CELLS_PER_CHUNK 2.4

enum {
    TRIES_PER_CHIP = 4,
    MAX_NEARBY_SITES = 64
};

typedef struct rubble_placer {
    site_placer *placer;
    double width; // Of a typical chunk that is no chip.
    uint64_t seed;
    dvec3 *centres; // The sites that were placed first, one for each chunk that is no chip.
    box_tree tree;  // Over those.
} rubble_placer;

static double rubble_density(const void *data, dvec3 point)
{
    const rubble_placer *rubble = data;
    dvec3 offset = sub(point, rubble->placer->group->bounds.min);
    return su_exp(DENSITY_CONTRAST *
                  su_value_noise(rubble->seed, scale(offset, 1 / (DENSITY_WAVELENGTH * rubble->width)), 0));
}

static box centre_bounds(const void *data, uint32_t item)
{
    const dvec3 *centres = data;
    return (box){centres[item], centres[item]};
}

static uint32_t find_nearest_centre(const rubble_placer *rubble, dvec3 point)
{
    uint32_t nearest = NONE;
    for (double reach = rubble->width; nearest == NONE; reach *= 4) {
        double least = square(reach);
        for (box_search near = search_boxes(&rubble->tree, box_expand((box){point, point}, reach));
             next_box(&near);) {
            if (distance_squared(point, rubble->centres[near.item]) <= least) {
                least = distance_squared(point, rubble->centres[near.item]);
                nearest = near.item;
            }
        }
    }
    return nearest;
}

// Moves a point along a direction to the border of the cell of `site`, and returns the site beyond, other
// than `ignored`. Returns NONE if that is far.
static uint32_t walk_to_crack(const rubble_placer *rubble, uint32_t site, uint32_t ignored, dvec3 direction,
                              dvec3 *point)
{
    dvec3 centre = rubble->centres[site];
    double distance = 1.5 * rubble->width;
    uint32_t beyond = NONE, seen = 0;
    box bounds = box_expand((box){*point, *point}, length(sub(*point, centre)) + distance);
    for (box_search near = search_boxes(&rubble->tree, bounds);
         seen++ < MAX_NEARBY_SITES && next_box(&near);) {
        dvec3 other = rubble->centres[near.item];
        double rate = 2 * dot(direction, sub(other, centre)),
               gap = distance_squared(*point, other) - distance_squared(*point, centre);
        if (near.item != ignored && rate > 0 && gap < distance * rate) {
            distance = gap / rate;
            beyond = near.item;
        }
    }
    *point = add_scaled(*point, direction, distance);
    return beyond;
}

// Walks from a point of the surface, in its plane, to where three cracks meet, and puts a site outside it.
static sunder_result try_add_chip(rubble_placer *rubble, dvec3 point, dvec3 normal, map *junctions)
{
    uint32_t first = find_nearest_centre(rubble, point);
    dvec3 away = normalize(project_on_plane(sub(point, rubble->centres[first]), normal));
    uint32_t second = walk_to_crack(rubble, first, NONE, away, &point);
    if (second == NONE)
        return SUNDER_OK;
    dvec3 along = normalize(cross(normal, sub(rubble->centres[second], rubble->centres[first])));
    uint32_t third =
        walk_to_crack(rubble, first, second, dot(along, away) < 0 ? negate(along) : along, &point);
    box bounds = rubble->placer->group->bounds;
    if (third == NONE || !box_contains(box_expand(bounds, 1e-6 * rubble->width), (box){point, point}) ||
        !map_add(junctions, mix_bits(first + 1) + mix_bits(second + 1) + mix_bits(third + 1) +
                                largest_axis(normal) + 4 * largest_axis(negate(normal))))
        return SUNDER_OK;
    double size = random_between(&rubble->placer->random, MIN_CHIP, MAX_CHIP),
           radius = length(sub(point, rubble->centres[first]));
    if (size * radius < rubble->placer->state->desc.least_size)
        return SUNDER_OK;
    return PUSH(rubble->placer->state->memory, &rubble->placer->sites,
                add_scaled(point, normal, (1 - size) * radius));
}

// Tries points all over the surface, one in each equal part of its area, until there are `total` sites.
static sunder_result add_chips(rubble_placer *rubble, uint32_t total)
{
    site_placer *placer = rubble->placer;
    uint32_t wanted = total - placer->sites.count;
    map junctions = {0};
    TRY(map_reset(placer->scratch, &junctions, (size_t)TRIES_PER_CHIP * wanted + TRIES_PER_CHIP));
    for (int round = 0; round < TRIES_PER_CHIP && placer->sites.count < total; round++) {
        uint32_t tries = total - placer->sites.count, tried = 0;
        double step = placer->group->area / tries, passed = step * random_unit(&placer->random);
        for (uint32_t i = 0; i < placer->group->triangle_count && tried < tries; i++) {
            dvec3 corners[3];
            load_group_triangle(placer, i, corners);
            dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
            for (passed += length(normal) / 2; (tried + 1) * step <= passed && tried < tries; tried++)
                TRY(try_add_chip(rubble, random_point_in_triangle(&placer->random, corners),
                                 normalize(normal), &junctions));
        }
    }
    return SUNDER_OK;
}

sunder_result su_place_rubble_sites(site_placer *placer)
{
    if (placer->state->desc.impact)
        return su_place_impact_sites(placer);
    uint32_t total = placer->plan->target_count;
    double cells = minimum(
        minimum((double)placer->group->triangle_count / TRIANGLES_PER_CELL, MAX_CELLS_PER_CHUNK * total),
        SUNDER_MAX_SITES);
    placer->plan->joins_cells = cells > MIN_CELLS_PER_CHUNK * total && placer->state->desc.least_size == 0;
    placer->plan->target_count =
        placer->plan->joins_cells ? (uint32_t)cells : total - (uint32_t)(CHIP_SHARE * total);
    rubble_placer rubble = {placer, 1.15 * placer->plan->chunk_width, .seed = random_bits(&placer->random)};
    TRY(su_place_weighted_sites(placer, rubble_density, &rubble));
    placer->plan->target_count = total;
    if (placer->sites.count < 2 || placer->plan->joins_cells)
        return SUNDER_OK;
    TRY(ALLOCATED(rubble.centres =
                      su_copy(placer->scratch, placer->sites.items, placer->sites.count, sizeof(dvec3))));
    TRY(su_box_tree(placer->scratch, placer->sites.count, centre_bounds, rubble.centres, &rubble.tree));
    TRY(add_chips(&rubble, min_u32(total, placer->sites.count + (uint32_t)(CHIP_SHARE * total))));

    // Where the surface has too few places for chips, plain pieces make up the count.
    dvec3 *points;
    uint32_t missing =
        placer->state->desc.least_size > 0 || placer->state->desc.density ? 0 : total - placer->sites.count;
    TRY(missing ? su_sample_inside(placer, missing, &points) : SUNDER_OK);
    for (uint32_t i = 0; i < missing; i++)
        TRY(su_try_add_site(placer, points[i]));
    return SUNDER_OK;
}
