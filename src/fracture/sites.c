// Decides how many chunks each lot gets, and scatters their sites inside it.
#include "fracture/patterns.h"

#include "base/blade.h"
#include "geometry/columns.h"

#define SPLINTER_STRETCH 6.0

// A cluster's radius as a share of the lot's size, and the density far from any, as a share of the peak.
#define CLUSTER_RADIUS 0.12
#define CLUSTER_BACKGROUND 0.01
enum {
    // For each site.
    CLUSTER_CANDIDATES = 12,
    DENSITY_CANDIDATES = 32,
    MAX_CLUSTERS = 6
};

// A ladder or a ring fills little of its box, so the grid of columns is refined until enough meet it.
enum {
    LEAST_SPANS = 256,
    LEAST_QUICK_SPANS = 16,
    MAX_COLUMNS = 1 << 23
};

// A tilt of the main axes below this is noise, or not meant.
#define NOTICEABLE_TILT 0.1

typedef struct site_casting {
    const sowing *sow;
    columns *grid;
} site_casting;

static sunder_result pierce_triangles(void *data, batch *share)
{
    const site_casting *cast = data;
    columns part = {.memory = &share->kept, .grid = cast->grid->grid};
    for (uint32_t i = share->begin; i < share->end; i++) {
        dvec3 corners[3];
        load_lot_triangle(cast->sow, i, corners);
        TRY(su_columns_add(&part, corners, false));
    }
    KEEP(share, 0, part.hits);
    return SUNDER_OK;
}

static sunder_result join_hits(void *data, parallel_loop *loop)
{
    columns *grid = ((site_casting *)data)->grid;
    TRY(GATHER(loop, 0, grid->memory, &grid->hits));
    return su_columns_end(grid);
}

static sunder_result cast_columns(sowing *sow, uint32_t wanted, columns *grid)
{
    site_casting cast = {sow, grid};
    for (double count = 1.5 * wanted;;) {
        su_columns_across(grid, sow->lot->bounds, count, random_bits(&sow->random));
        TRY(su_parallel(sow->work->context, sow->lot->triangle_count, 8192, &cast, pierce_triangles,
                        join_hits));
        if (grid->spans.count >= wanted || count >= MAX_COLUMNS)
            return SUNDER_OK;
        count = minimum(count * 1.5 * wanted / maximum(grid->spans.count, 8), MAX_COLUMNS);
    }
}

sunder_result su_sample_inside(sowing *sow, uint32_t count, dvec3 **points)
{
    columns grid = {.memory = sow->scratch};
    TRY(cast_columns(
        sow, count + (sow->work->desc.pattern == SUNDER_PATTERN_IMPACT ? LEAST_QUICK_SPANS : LEAST_SPANS),
        &grid));
    TRY(ALLOCATE(sow->scratch, *points, count));
    const column_span *spans = grid.spans.items;
    double total = 0, passed = 0;
    for (uint32_t i = 0; i < grid.spans.count; i++)
        total += spans[i].length;

    // One point from each equal share of the spans, laid end to end.
    for (uint32_t i = 0, span = 0; i < count; i++) {
        double place = (i + random_unit(&sow->random)) * total / count;
        while (span + 1 < grid.spans.count && passed + spans[span].length < place)
            passed += spans[span++].length;
        if (total > 0) {
            (*points)[i] = add_scaled(spans[span].start, grid.grid.axes.normal, place - passed);
        } else {
            // Too fine for any column to find; its surface is as good as its inside.
            dvec3 corners[3];
            load_lot_triangle(sow, (uint32_t)(random_bits(&sow->random) % sow->lot->triangle_count), corners);
            (*points)[i] = point_in_triangle(corners, random_unit(&sow->random) / 2, 0.25);
        }
    }
    return SUNDER_OK;
}

static double if_tilted(double mixed, double first, double second)
{
    return fabs(mixed) > NOTICEABLE_TILT * sqrt(fabs(first * second)) ? mixed : 0;
}

void su_main_axes(const sowing *sow, bool upright, dvec3 *centre, dvec3 axes[3])
{
    moments volume = {0};
    dvec3 origin = box_centre(sow->lot->bounds);
    for (uint32_t i = 0; i < sow->lot->triangle_count; i++) {
        dvec3 corners[3];
        load_lot_triangle(sow, i, corners);
        add_tetrahedron(&volume, sub(corners[0], origin), sub(corners[1], origin), sub(corners[2], origin));
    }
    tensor t = central_moments(volume);
    t.xy = upright ? 0 : if_tilted(t.xy, t.xx, t.yy);
    t.yz = upright ? 0 : if_tilted(t.yz, t.yy, t.zz);
    t.xz = if_tilted(t.xz, t.xx, t.zz);
    double values[3];
    su_principal_axes(t, values, axes);
    *centre = add(origin, centroid_of(volume));
}

sunder_result su_offer_site(sowing *sow, dvec3 site)
{
    double size = sow->work->desc.least_size;
    if (size == 0)
        return PUSH(sow->work->memory, &sow->sites, site);
    // Cubes twice that size leave only eight to look in.
    double side = maximum(2 * size, DBL_EPSILON * 1024 * box_max_extent(sow->lot->bounds));
    dvec3 place = scale(sub(site, sow->lot->bounds.min), 1 / side);
    TRY(map_reserve(sow->scratch, &sow->last_in_cube, 1));
    for (int corner = 0; corner < 8; corner++) {
        dvec3 step = {corner & 1 ? 0.5 : -0.5, corner & 2 ? 0.5 : -0.5, corner & 4 ? 0.5 : -0.5};
        for (uint32_t other = map_get(&sow->last_in_cube, hash_point(round_vector(add(place, step))));
             other != NONE; other = sow->earlier.items[other])
            if (distance_squared(site, sow->sites.items[other]) < square(size))
                return SUNDER_OK;
    }
    uint32_t *last = map_at(&sow->last_in_cube, hash_point(round_vector(place)));
    TRY(PUSH(sow->scratch, &sow->earlier, *last));
    *last = sow->sites.count;
    return PUSH(sow->work->memory, &sow->sites, site);
}

// Takes the first of some ranked points as the sites, in spatial order, so that near chunks have near ids.
static sunder_result keep_in_spatial_order(sowing *sow, dvec3 *points, key_value *ranked, uint32_t count)
{
    TRY(RESERVE(sow->work->memory, &sow->sites, sow->plan->wanted));
    for (uint32_t i = 0; i < count && sow->sites.count < sow->plan->wanted; i++)
        TRY(su_offer_site(sow, points[ranked[i].value]));
    for (uint32_t i = 0; i < sow->sites.count; i++) {
        points[i] = sow->sites.items[i];
        ranked[i] = (key_value){su_morton_code(points[i], sow->lot->bounds), i};
    }
    TRY(su_sort(sow->scratch, ranked, sow->sites.count));
    for (uint32_t i = 0; i < sow->sites.count; i++)
        sow->sites.items[i] = points[ranked[i].value];
    return SUNDER_OK;
}

static sunder_result density_at(const sowing *sow, dvec3 point, const dvec3 *centres, uint32_t clusters,
                                double *density)
{
    const sunder_fracture_desc *desc = &sow->work->desc;
    double radius = CLUSTER_RADIUS * box_max_extent(sow->lot->bounds),
           given = desc->density ? desc->density(desc->density_user, point) : 1;
    REQUIRE(sow->work->context, given >= 0 && isfinite(given),
            "the density is %g at (%g, %g, %g); it must be finite and not negative", given, point.x, point.y,
            point.z);
    *density = clusters ? CLUSTER_BACKGROUND : 1;
    for (uint32_t k = 0; k < clusters; k++)
        *density += 1 / (1 + square(square(distance_squared(point, centres[k]) / square(radius))));
    *density *= given;
    return SUNDER_OK;
}

// Draws from even candidates with a chance that follows the caller's density, and falls away from some spots.
static sunder_result sow_by_density(sowing *sow, uint32_t clusters)
{
    uint32_t count = (sow->work->desc.density ? DENSITY_CANDIDATES : CLUSTER_CANDIDATES) * sow->plan->wanted,
             kept = 0;
    dvec3 *points, centres[MAX_CLUSTERS];
    key_value *ranked;
    TRY(su_sample_inside(sow, count, &points));
    TRY(ALLOCATE(sow->scratch, ranked, count));
    for (uint32_t i = 0; i < clusters; i++)
        centres[i] = points[random_bits(&sow->random) % count];
    for (uint32_t i = 0; i < count; i++) {
        double density;
        TRY(density_at(sow, points[i], centres, clusters, &density));
        if (density > 0)
            ranked[kept++] = (key_value){double_sort_key(random_unit(&sow->random) / density), i};
    }
    TRY(su_sort(sow->scratch, ranked, kept));
    return keep_in_spatial_order(sow, points, ranked, kept);
}

static sunder_result sow_clustered(sowing *sow)
{
    return sow_by_density(sow, min_u32(2 + sow->plan->wanted / 200, MAX_CLUSTERS));
}

static sunder_result sow_uniform(sowing *sow)
{
    if (sow->work->desc.density)
        return sow_by_density(sow, 0);
    dvec3 *points;
    key_value *ranked;
    uint32_t count = sites_to_offer(sow);
    TRY(su_sample_inside(sow, count, &points));
    TRY(ALLOCATE(sow->scratch, ranked, count));
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (key_value){count > sow->plan->wanted ? random_bits(&sow->random) : 0, i};
    TRY(su_sort(sow->scratch, ranked, count));
    return keep_in_spatial_order(sow, points, ranked, count);
}

static sunder_result sow_splinters(sowing *sow)
{
    dvec3 centre, axes[3];
    su_main_axes(sow, false, &centre, axes);
    sow->plan->sites.grain = normalize_or(to_dvec3(sow->work->desc.grain), axes[0]);
    sow->plan->sites.stretch = SPLINTER_STRETCH;
    return sow_uniform(sow);
}

// A blade that misses leaves no sites.
static sunder_result sow_sides(sowing *sow)
{
    TRY(RESERVE(sow->work->memory, &sow->sites, 2u));
    sow->sites.count = su_blade_sites(&sow->work->blade, sow->lot->bounds, sow->sites.items) ? 2 : 0;
    sow->plan->wanted = 0;
    sow->plan->regular = true;
    return SUNDER_OK;
}

static sunder_result sow_pattern(sowing *sow)
{
    static sunder_result (*const PATTERNS[])(sowing *) = {sow_uniform,   sow_clustered, su_sow_radial,
                                                          sow_splinters, su_sow_bricks, su_sow_impact};
    const sunder_fracture_desc *desc = &sow->work->desc;
    if (sow->plan->wanted > 1)
        TRY((desc->blade ? sow_sides : desc->stencil ? su_sow_stencil : PATTERNS[desc->pattern])(sow));
    if (!sow->sites.count)
        TRY(PUSH(sow->work->memory, &sow->sites, box_centre(sow->lot->bounds)));
    sow->plan->sites.points = sow->sites.items;
    sow->plan->sites.count = sow->sites.count;
    return SUNDER_OK;
}

// Twice volume over area is a sheet's thickness, but only a third of a cube's side; this blends the two.
static double count_of_size(const solid_lot *lot, double size)
{
    double slab = 2 * lot->volume / lot->area, thickness = slab * (1 + 2 * square(3 * slab / size));
    return lot->volume / (square(size) * minimum(size, thickness));
}

static bool shares_the_count(const job *work, const solid_lot *lot)
{
    const sunder_material *material = &work->result->materials[lot->material];
    return !material->unbreakable && (material->chunk_size == 0 || work->parent);
}

// Lots share the count half by volume and half by area, or a house would leave none for its windows.
static sunder_result count_chunks(job *work)
{
    const solid_lot *lots = work->solid->lots.items;
    double volume = 0, area = 0;
    for (uint32_t i = 0; i < work->solid->lots.count; i++) {
        volume += shares_the_count(work, &lots[i]) ? lots[i].volume : 0;
        area += shares_the_count(work, &lots[i]) ? lots[i].area : 0;
    }
    for (uint32_t i = 0; i < work->solid->lots.count; i++) {
        const sunder_material *material = &work->result->materials[lots[i].material];
        double count = 1;
        bool drawn = work->desc.blade || work->desc.stencil;
        if (drawn)
            count = material->unbreakable ? 1 : 2;
        else if (shares_the_count(work, &lots[i]))
            count = work->desc.chunk_count * (lots[i].volume / volume + lots[i].area / area) / 2;
        else if (!material->unbreakable)
            count = count_of_size(&lots[i], material->chunk_size);
        if (work->desc.least_size > 0 && !drawn)
            count = minimum(count, count_of_size(&lots[i], work->desc.least_size));
        bool given = work->desc.site_count && !drawn && shares_the_count(work, &lots[i]);
        REQUIRE(work->context, given || count < SUNDER_MAX_SITES + 0.5,
                "material \"%s\": a chunk_size of %g m would make %.3g chunks, and the limit is %u",
                material->name, (double)material->chunk_size, count, SUNDER_MAX_SITES);
        work->plans[i] = (lot_plan){.sites = {work->desc.sites, work->desc.site_count, splat(0), 1},
                                    .regular = given,
                                    .wanted = given ? 0 : (uint32_t)maximum(count + 0.5, 1)};
    }
    return SUNDER_OK;
}

sunder_result su_plan_lots(job *work)
{
    TRY(ALLOCATE(work->memory, work->plans, work->solid->lots.count));
    TRY(count_chunks(work));
    for (uint32_t i = 0; i < work->solid->lots.count; i++) {
        arena scratch = arena_like(work->memory);
        sowing sow = {work, &scratch, &work->solid->lots.items[i], &work->plans[i],
                      .random = {mix_bits(work->desc.seed) + i}};
        if (sow.plan->wanted)
            TRY(release_after(&scratch, sow_pattern(&sow)));
    }
    return SUNDER_OK;
}
