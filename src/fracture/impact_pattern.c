// The impact pattern: rings and spokes in a plate, and sites clustered at the impact in anything thicker. It
// runs during a frame, so it uses a plate's convex outline where the radial pattern samples the volume.
#include "fracture/patterns.h"

#include "geometry/polygon.h"

// The rings for each spoke of a full circle.
#define RINGS_PER_SPOKE 0.33

// A cell gets a site if the plate covers this fraction of its length.
#define MIN_COVERAGE 0.15

enum {
    MIN_SPOKES = 3,
    MAX_SPOKES = 1 << 16,
    IMPACT_TUNING_STEPS = 8
};

typedef struct polar_grid {
    plate_outline plate;
    double least_size;
    random_stream random;
} polar_grid;

// Rings widen outwards. They leave `least_size` between the first ring's sites, and between rings.
static double next_ring_radius(const polar_grid *grid, double resolution, uint32_t ring, double last)
{
    double fraction = (ring + 0.5) / (RINGS_PER_SPOKE * resolution);
    return maximum(grid->plate.reach * fraction * (0.15 + 0.85 * fraction),
                   ring ? last + grid->least_size : grid->least_size * maximum(resolution / (2 * PI), 0.6));
}

// Counts the sites of a grid with about `resolution` spokes, and lists them unless `sites` is NULL. The first
// ring has no jitter, so that its cracks meet at the origin.
static sunder_result make_polar_sites(const polar_grid *grid, double resolution, arena *memory,
                                      dvec3_array *sites, double *count)
{
    random_stream random = grid->random;
    uint32_t spokes = (uint32_t)(resolution + 0.5);
    double sector = 2 * PI / spokes, start = sector * random_unit(&random);
    *count = 0;
    for (uint32_t spoke = 0; spoke < spokes; spoke++) {
        dvec2 direction = su_unit_circle(start + sector * (spoke + random_between(&random, -0.25, 0.25)));
        dvec2 inside = su_clip_wedge_to_plate(&grid->plate, direction, 0.4 * sector);
        random_stream jitter = {random_bits(&random)};
        double inner = 0, radius = next_ring_radius(grid, resolution, 0, 0);
        for (uint32_t ring = 0; inner < inside.y && inside.x < inside.y; ring++) {
            double next = next_ring_radius(grid, resolution, ring + 1, radius), outer = (radius + next) / 2;
            double max_jitter = ring ? 0.08 * minimum(radius * sector, outer - inner) : 0;
            double coverage = minimum(outer, inside.y) - maximum(inner, inside.x);
            if (coverage >= MIN_COVERAGE * (outer - inner)) {
                ++*count;
                if (sites)
                    TRY(PUSH(memory, sites,
                             add_scaled(grid->plate.origin, from_plane_coords(&grid->plate.axes, direction),
                                        radius + random_between(&jitter, -max_jitter, max_jitter))));
            }
            inner = outer;
            radius = next;
        }
    }
    return SUNDER_OK;
}

// Tunes the number of spokes until the plate holds about the wanted number of sites.
static sunder_result place_plate_sites(site_placer *placer, polar_grid *grid)
{
    double wanted = placer->plan->target_count, resolution = sqrt(wanted / RINGS_PER_SPOKE), count;
    double best = MIN_SPOKES, min_error = DBL_MAX;
    // More spokes than this would push the first ring out of the plate.
    double max_resolution = grid->least_size > 0
                                ? clamp(2 * grid->plate.reach / grid->least_size, MIN_SPOKES, MAX_SPOKES)
                                : MAX_SPOKES;
    for (int step = 0; step < IMPACT_TUNING_STEPS && min_error > 0.05 * wanted; step++) {
        resolution = clamp(resolution, MIN_SPOKES, max_resolution);
        TRY(make_polar_sites(grid, resolution, NULL, NULL, &count));
        if (fabs(count - wanted) < min_error) {
            min_error = fabs(count - wanted);
            best = resolution;
        }
        resolution *= minimum(sqrt(wanted / maximum(count, 0.5)), 3);
    }
    return make_polar_sites(grid, best, placer->state->memory, &placer->sites, &count);
}

// The point of the group that is nearest to `point`; `point` itself if it lies inside.
static dvec3 nearest_point_in_group(const site_placer *placer, dvec3 point)
{
    dvec3 nearest = point;
    double min_distance = DBL_MAX;
    int winding = 0;
    for (uint32_t i = 0; i < placer->group->triangle_count; i++) {
        dvec3 corners[3];
        load_group_triangle(placer, i, corners);
        winding += triangle_winding_above(corners, point);
        if (box_distance_squared((box){point, point}, box_of_points(corners, 3)) >= min_distance)
            continue;
        dvec3 found = su_nearest_on_triangle(corners, point);
        if (distance_squared(found, point) < min_distance) {
            min_distance = distance_squared(found, point);
            nearest = found;
        }
    }
    return winding > 0 ? point : nearest;
}

// Pulls uniform points towards the impact by random fractions. A distant impact pulls less.
static sunder_result place_sites_near_impact(site_placer *placer, dvec3 impact)
{
    uint32_t wanted = placer->plan->target_count, count = candidate_site_count(placer);
    dvec3 *points, centre = nearest_point_in_group(placer, impact);
    double gap = length(sub(impact, centre)),
           min_fraction = 1 - 0.9 / (1 + gap / box_max_extent(placer->group->bounds));
    TRY(su_sample_inside(placer, count, &points));
    for (uint32_t i = 0; i < count && placer->sites.count < wanted; i++) {
        uint32_t other = i + (uint32_t)(random_bits(&placer->random) % (count - i));
        SWAP(dvec3, points[i], points[other]);
        double fraction = (i % wanted + random_unit(&placer->random)) / wanted;
        TRY(su_try_add_site(placer, lerp(centre, points[i], min_fraction + (1 - min_fraction) * fraction)));
    }
    return SUNDER_OK;
}

sunder_result su_place_impact_sites(site_placer *placer)
{
    const dvec3 *impact = placer->state->desc.impact;
    polar_grid grid = {.least_size = placer->state->desc.least_size, .random = placer->random};
    TRY(su_outline_plate(placer, impact, &grid.plate));
    if (is_plate(&grid.plate))
        TRY(place_plate_sites(placer, &grid));
    // If the impact is far away, all the spokes may miss the plate.
    if (placer->sites.count >= 2)
        return SUNDER_OK;
    placer->sites.count = 0;
    return place_sites_near_impact(placer, impact ? *impact : grid.plate.origin);
}
