// x
#include "fracture/patterns.h"

#include "geometry/columns.h"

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

box su_bounds_in_axes(const sowing *sow, const plane_axes *axes, dvec3 origin)
{
    const dvec3 *positions = sow->work->solid->positions.items + sow->lot->first_vertex;
    box bounds = empty_box();
    for (uint32_t i = 0; i < sow->lot->vertex_count; i++)
        bounds = box_including(bounds, in_axes(axes, sub(positions[i], origin)));
    return bounds;
}
