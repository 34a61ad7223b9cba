// Glass. A pane's sites lie on a polar grid with uneven spokes. Its rings crack only here and there, and
// never near the frame, which leaves long daggers. A site between two spokes makes the crack there fork.
#include "fracture/patterns.h"

// The spokes for each square root of the number of chunks, the fraction of the chunks that are forks, and the
// most spokes for each chunk.
#define SPOKES_PER_ROOT 2.7
#define FORK_SHARE 0.15
#define MAX_SPOKE_SHARE 0.28

// The outermost ring is this fraction of the mean way to the frame.
#define RING_REACH 0.6

// Each spoke is crossed by the first ring, and by one at a fraction in this range of the way to the
// outermost. A hit then takes out the middle, and not the daggers beyond.
#define MIN_TIP_DISTANCE 0.25
#define MAX_TIP_DISTANCE 0.7

// The fraction of the spokes that no ring crosses beyond that. No ring crosses a spoke beyond MAX_RING_REACH
// of its way to the frame.
#define DAGGER_SHARE 0.3
#define MAX_RING_REACH 0.8

// From ring to ring, the radius grows by e to the power of this many mean angles between spokes, which makes
// forks sharp. It grows less if the rings would span more than MAX_RING_RANGE.
#define RING_GROWTH 1.6
#define MAX_RING_RANGE 25.0

// Rings are added until there are this many places for each ring crack that is wanted.
#define PLACES_PER_CRACK 1.3

#define MIN_PANE_COVERAGE 0.8

// The stretch of the shards of glass that is no pane, such as a bottle.
#define SHARD_STRETCH 2.5

enum {
    MIN_SHARD_SPOKES = 4,
    FEW_SPOKES = 11, // Fewer look like a pie, so these come before rings.
    PROBED_DIRECTIONS = 32,
    MAX_RINGS = 512
};

typedef struct shard_spoke {
    double angle, gap; // `gap` is the angle to the next.
    dvec2 direction;
    dvec2 inside;   // The distances at which it lies in the pane.
    double tip;     // About where its dagger begins, as a fraction of the way to the outermost ring.
    bool is_dagger; // No ring crosses it beyond that.
} shard_spoke;

typedef struct shard_grid {
    site_placer *placer;
    plate_outline plate;
    shard_spoke *spokes;
    uint32_t spoke_count, ring_count;
    double nearest;          // The distance to the pane, if the origin lies outside.
    double last_start;       // Where the last ring's cells begin.
    double ratio;            // Of a ring's radius to the next one's.
    double radii[MAX_RINGS]; // Of each ring's sites.
    index_array regions;
    uint32_t region_count;
} shard_grid;

// The distance at which a ring's cells begin.
static double shard_ring_start(const shard_grid *grid, uint32_t ring)
{
    return ring ? grid->radii[ring] * (1 + grid->ratio) / 2 : 0;
}

// Spaces `count` rings. Returns false, and leaves the rings as they were, if that would crowd them.
static bool try_spacing_rings(shard_grid *grid, uint32_t count)
{
    double range = grid->last_start / maximum(grid->nearest, grid->last_start / MAX_RING_RANGE);
    double ratio = su_exp(-minimum(RING_GROWTH * 2 * PI / maximum(grid->spoke_count, 12),
                                   su_ln(maximum(range, 1.1)) / maximum(count - 1.0, 1)));
    double last = 2 * grid->last_start / (1 + ratio), first = last * su_exp(su_ln(ratio) * (count - 1));
    if (count > MAX_RINGS || (count > 1 && first * minimum(1 / ratio - 1, 4 * PI / grid->spoke_count) <
                                               grid->placer->state->desc.least_size))
        return false;
    grid->ring_count = count;
    grid->ratio = ratio;
    for (uint32_t ring = count; ring-- > 0; last *= ratio)
        grid->radii[ring] = last;
    return true;
}

// Lists the rings that may cross a spoke, with keys that put the first ring and the dagger's tip before the
// rest.
static sunder_result list_crack_places(const shard_grid *grid, uint32_t index, key_value_array *places)
{
    const shard_spoke *spoke = &grid->spokes[index];
    double span = spoke->inside.y - spoke->inside.x,
           tip = grid->nearest + spoke->tip * (grid->last_start - grid->nearest);
    uint32_t tip_place = NONE;
    for (uint32_t ring = 1, first = places->count; ring < grid->ring_count && span > 0; ring++) {
        double start = shard_ring_start(grid, ring);
        if (start < spoke->inside.x + (spoke->inside.x > 0 ? span / 10 : 0) ||
            start > spoke->inside.x + MAX_RING_REACH * span || (tip_place != NONE && spoke->is_dagger))
            continue;
        tip_place = tip_place == NONE && grid->radii[ring] > tip ? places->count : tip_place;
        double rank = places->count == first ? 0 : places->count == tip_place ? 1 : 2;
        TRY(PUSH(grid->placer->scratch, places,
                 (key_value){double_sort_key(rank + random_unit(&grid->placer->random)),
                             index * grid->ring_count + ring}));
    }
    return SUNDER_OK;
}

// Lays out the spokes, so that about `wanted` of them meet the pane. Writes how many do.
static sunder_result lay_out_spokes(shard_grid *grid, double wanted, uint32_t *active)
{
    random_stream *random = &grid->placer->random;
    double seen = 1, total = 0, least_size = grid->placer->state->desc.least_size;
    grid->nearest = grid->plate.reach;
    for (int i = 0; i < PROBED_DIRECTIONS; i++) {
        dvec2 inside = su_clip_wedge_to_plate(&grid->plate, su_unit_circle(2 * PI * i / PROBED_DIRECTIONS),
                                              PI / PROBED_DIRECTIONS);
        seen += inside.x < inside.y;
        grid->nearest = minimum(grid->nearest, inside.x);
    }
    double count = wanted * (PROBED_DIRECTIONS + 1) / seen;
    grid->spoke_count = (uint32_t)maximum(
        least_size > 0 ? minimum(count, grid->plate.reach / least_size) : count, MIN_SHARD_SPOKES);
    TRY(ALLOCATE(grid->placer->scratch, grid->spokes, grid->spoke_count));
    for (shard_spoke *spoke = grid->spokes; spoke < grid->spokes + grid->spoke_count; spoke++)
        total += spoke->gap = 0.3 + 2 * square(random_unit(random));
    double angle = 2 * PI * random_unit(random);
    *active = 0;
    for (shard_spoke *spoke = grid->spokes; spoke < grid->spokes + grid->spoke_count; spoke++) {
        spoke->gap *= 2 * PI / total;
        spoke->angle = angle;
        angle += spoke->gap;
        spoke->direction = su_unit_circle(spoke->angle);
        spoke->inside =
            su_clip_wedge_to_plate(&grid->plate, spoke->direction, minimum(2.0 / grid->spoke_count, 0.5));
        spoke->tip = random_between(random, MIN_TIP_DISTANCE, MAX_TIP_DISTANCE);
        spoke->is_dagger = random_unit(random) < DAGGER_SHARE;
        if (spoke->inside.x < spoke->inside.y)
            grid->last_start +=
                (spoke->inside.x + RING_REACH * (spoke->inside.y - spoke->inside.x) - grid->last_start) /
                ++*active;
    }
    return SUNDER_OK;
}

// Chooses the number of rings, and flags `wanted` places where a ring cracks, by spoke and then by ring.
static sunder_result choose_ring_cracks(shard_grid *grid, uint32_t wanted, bool **cracks)
{
    site_placer *placer = grid->placer;
    key_value_array places = {0};
    while ((!grid->ring_count || places.count < PLACES_PER_CRACK * wanted) &&
           try_spacing_rings(grid, grid->ring_count + 1 + grid->ring_count / 4)) {
        places.count = 0;
        for (uint32_t i = 0; i < grid->spoke_count; i++)
            TRY(list_crack_places(grid, i, &places));
    }
    TRY(su_sort(placer->scratch, places.items, places.count));
    TRY(ALLOCATE_ZERO(placer->scratch, *cracks, (size_t)grid->spoke_count * grid->ring_count));
    for (uint32_t i = 0; i < min_u32(wanted, places.count); i++)
        (*cracks)[places.items[i].value] = true;
    return SUNDER_OK;
}

// Adds a site to the region that was begun last.
static sunder_result add_shard_site(shard_grid *grid, dvec2 direction, double radius)
{
    arena *memory = grid->placer->state->memory;
    TRY(PUSH(memory, &grid->regions, grid->region_count));
    return PUSH(memory, &grid->placer->sites,
                add_scaled(grid->plate.origin, from_plane_coords(&grid->plate.axes, direction), radius));
}

static bool meets_pane(const shard_grid *grid, uint32_t index)
{
    const shard_spoke *spoke = &grid->spokes[index % grid->spoke_count];
    return spoke->inside.x < spoke->inside.y;
}

// Neighbours have their sites at the same radii, so the crack between them is straight and the shards convex.
static sunder_result add_spoke_sites(shard_grid *grid, uint32_t index, const bool *cracks)
{
    bool is_needed = meets_pane(grid, index + grid->spoke_count - 1) || meets_pane(grid, index) ||
                     meets_pane(grid, index + 1);
    for (uint32_t ring = 0; is_needed && ring < grid->ring_count; ring++) {
        grid->region_count += !ring || cracks[ring];
        TRY(add_shard_site(grid, grid->spokes[index].direction, grid->radii[ring]));
    }
    return SUNDER_OK;
}

// Forks the crack after a spoke, with a site that is as far from the fork's tip as its neighbours in the last
// ring.
static sunder_result add_fork_site(shard_grid *grid, const shard_spoke *spoke)
{
    dvec2 half = su_unit_circle(spoke->gap / 2);
    double radius = grid->radii[grid->ring_count - 1],
           start = grid->ring_count > 1 ? grid->last_start / half.x : radius / 3;
    double tip =
        start + maximum(radius - start, start / 10) * random_between(&grid->placer->random, 0.02, 0.4);
    grid->region_count++;
    return add_shard_site(grid, su_unit_circle(spoke->angle + spoke->gap / 2),
                          tip + sqrt(square(radius * half.x - tip) + square(radius * half.y)));
}

// Lists the spokes after which the crack may fork, those with the most room before the frame first.
static sunder_result rank_forks(const shard_grid *grid, key_value_array *forks)
{
    for (uint32_t i = 0; i < grid->spoke_count; i++) {
        const shard_spoke *spoke = &grid->spokes[i];
        dvec2 inside = su_clip_wedge_to_plate(&grid->plate, su_unit_circle(spoke->angle + spoke->gap / 2), 0);
        double room = inside.y - 1.25 * grid->last_start;
        if (inside.x < inside.y && spoke->gap < PI / 4 && room > 2 * grid->placer->state->desc.least_size)
            TRY(PUSH(grid->placer->scratch, forks,
                     (key_value){double_sort_key(-room / sqrt(spoke->gap)), i}));
    }
    return su_sort(grid->placer->scratch, forks->items, forks->count);
}

static sunder_result place_pane_sites(shard_grid *grid)
{
    uint32_t wanted = grid->placer->plan->target_count, active;
    key_value_array forks = {0};
    bool *cracks;
    TRY(lay_out_spokes(grid,
                       minimum(SPOKES_PER_ROOT * sqrt(wanted),
                               maximum(MAX_SPOKE_SHARE * wanted, minimum(FEW_SPOKES, 0.45 * wanted))),
                       &active));
    if (active < 2)
        return SUNDER_OK;
    TRY(rank_forks(grid, &forks));
    wanted -= min_u32(active, wanted);
    forks.count =
        min_u32(min_u32(forks.count, active / 2), (uint32_t)minimum(FORK_SHARE * (wanted + active), wanted));
    TRY(choose_ring_cracks(grid, wanted - forks.count, &cracks));
    for (uint32_t i = 0; i < grid->spoke_count; i++)
        TRY(add_spoke_sites(grid, i, cracks + (size_t)i * grid->ring_count));
    for (uint32_t i = 0; i < forks.count; i++)
        TRY(add_fork_site(grid, &grid->spokes[forks.items[i].value]));
    grid->placer->plan->has_convex_regions = true;
    grid->placer->plan->regions = grid->regions.items;
    return SUNDER_OK;
}

// Whether a plate covers most of its outline, as a frame or a ring does not.
static bool is_pane(const site_placer *placer, const plate_outline *plate)
{
    double covered = 0, outlined = 0;
    for (uint32_t i = 0; i < placer->group->triangle_count; i++) {
        dvec3 corners[3];
        load_group_triangle(placer, i, corners);
        covered += maximum(dot(area_normal(corners[0], corners[1], corners[2]), plate->axes.normal), 0);
    }
    for (uint32_t i = 2; i < plate->outline.count; i++)
        outlined += orient2d(plate->outline.items[0], plate->outline.items[i - 1], plate->outline.items[i]);
    return is_plate(plate) && covered > MIN_PANE_COVERAGE * outlined;
}

sunder_result su_place_shard_sites(site_placer *placer)
{
    const dvec3 *impact = placer->state->desc.impact;
    dvec3 centre, extent = box_extent(placer->group->bounds),
                  longest = su_group_principal_axes(placer, false, &centre).u;
    for (unsigned axis = 0; axis < 3; axis++)
        centre = add_scaled(centre, unit_axis(axis),
                            component(extent, axis) * random_between(&placer->random, -0.12, 0.12));
    // Of several panes, one that is far from the impact has a centre of its own.
    bool is_hit = impact && box_distance_squared((box){*impact, *impact}, placer->group->bounds) <=
                                square(max_component(extent) / 2);
    shard_grid grid = {.placer = placer};
    TRY(su_outline_plate(placer, is_hit ? impact : &centre, &grid.plate));
    TRY(is_pane(placer, &grid.plate) ? place_pane_sites(&grid) : SUNDER_OK);
    if (placer->sites.count)
        return SUNDER_OK;
    placer->plan->sites.grain = longest;
    placer->plan->sites.stretch = SHARD_STRETCH;
    return is_hit ? su_place_impact_sites(placer) : su_place_weighted_sites(placer, NULL, NULL);
}
