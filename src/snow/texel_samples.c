#include "snow/texel_samples.h"

#include "geometry/polygon.h"

typedef struct sample_gatherer {
    sunder_snow *snow;
    const sunder_surface *first, *surface;
    uint32_t member;
    transform to_first;
    dvec3 origin;
    box near; // In the space of `surface`.
} sample_gatherer;

double su_max_sample_height(const surface_group *group)
{
    double highest = 0, depth = group->members.items->surface->info.depth;
    FOR_SURFACES (member, group)
        highest = maximum(highest,
                          max_snow_height(member->surface) * maximum(depth / member->surface->info.depth, 1));
    return highest;
}

// `area` is in square metres. A surface with another depth than the first's counts as covered more or less.
static texel_sample make_texel_sample(const sample_gatherer *gatherer, int32_t x, int32_t y,
                                      atlas_vertex ground, double area)
{
    const sunder_surface *first = gatherer->first;
    dvec3 point = transform_point(&gatherer->to_first, ground.position);
    // On a mesh the clumps are projected obliquely, so that they cross UV seams and do not streak on a wall.
    dvec3 in_pattern = first->is_terrain ? point : add_scaled(point, (dvec3){0.6, 0, 0.8}, point.y);
    double coverage = ground.coverage * gatherer->surface->info.depth / first->info.depth;
    return (texel_sample){x,
                          y,
                          gatherer->member,
                          .area = (float)(coverage * area / square(first->info.texel)),
                          .point = to_vec3(scale(sub(point, gatherer->origin), 1 / first->info.texel)),
                          .normal = to_vec3(rotate(gatherer->to_first.rotation, to_dvec3(ground.normal))),
                          .coverage = (float)coverage,
                          .clump_height = su_clump_height(&first->clumps, terrain_texel(first, in_pattern))};
}

// Adds a sample for each of a triangle's texels that is near. A gutter texel goes to the nearest triangle.
static sunder_result gather_triangle_samples(const sample_gatherer *gatherer, const atlas_triangle *triangle)
{
    const snow_atlas *atlas = &gatherer->surface->atlas;
    sunder_snow *snow = gatherer->snow;
    dvec3 corners[3];
    convex_polygon clipped;
    atlas_triangle_corners(atlas, triangle, corners);
    polygon_from_triangle(&clipped, corners);
    su_clip_polygon_to_box(&clipped, gatherer->near);
    rect area = {0};
    for (uint32_t i = 0; i < clipped.count; i++) {
        double weights[3];
        su_nearest_barycentric(corners, clipped.points[i], weights);
        dvec2 at = atlas_triangle_texel(triangle, (dvec2){weights[1], weights[2]});
        area = rect_union(area, rect_expand((rect){floor_texel(at.x), floor_texel(at.y), 1, 1}, 3));
    }
    double twice_texel_area = fabs(orient2d(triangle->texels[0], triangle->texels[1], triangle->texels[2]));
    for (texel_scan scan = su_begin_scan(triangle, 1, triangle->has_gutter ? GUTTER : 0, area);
         su_next_texel(&scan);) {
        dvec3 point = point_in_triangle(corners, scan.weights.x, scan.weights.y);
        if (!box_contains(gatherer->near, (box){point, point}))
            continue;
        TRY(map_reserve(&snow->memory, &snow->sample_indices, 1));
        TRY(RESERVE(&snow->memory, &snow->samples, 1u));
        uint32_t index = *map_at_or(&snow->sample_indices, pair_key((uint32_t)scan.x, (uint32_t)scan.y),
                                    snow->samples.count);
        if (index < snow->samples.count && snow->samples.items[index].gap <= scan.gap)
            continue;
        atlas_vertex ground = su_interpolate_atlas(atlas, triangle, scan.nearest);
        ground.position = point;
        double size = scan.gap > 0 ? 0 : length(atlas_triangle_normal(atlas, triangle)) / twice_texel_area;
        snow->samples.count += index == snow->samples.count;
        snow->samples.items[index] = make_texel_sample(gatherer, scan.x, scan.y, ground, size);
        snow->samples.items[index].gap = (float)scan.gap;
    }
    return SUNDER_OK;
}

static sunder_result gather_mesh_samples(const sample_gatherer *gatherer)
{
    const snow_atlas *atlas = &gatherer->surface->atlas;
    TRY(map_reset(&gatherer->snow->memory, &gatherer->snow->sample_indices, 0));
    for (box_search search = search_boxes(&atlas->tree, gatherer->near); next_box(&search);)
        TRY(gather_triangle_samples(gatherer, &atlas->triangles.items[search.item]));
    return SUNDER_OK;
}

static sunder_result gather_terrain_samples(const sample_gatherer *gatherer)
{
    const sunder_surface *terrain = gatherer->surface;
    rect area = rect_intersect(terrain_texels_under(terrain, gatherer->near), terrain->info.bounds);
    for (int32_t y = area.y; y < rect_bottom(area); y++) {
        for (int32_t x = area.x; x < rect_right(area); x++) {
            atlas_vertex ground = {terrain_point(terrain, (dvec2){x, y}), {0, 1, 0}, .coverage = 1};
            ground.position.y = su_ground_height(&terrain->ground, ground.position);
            if (box_contains(gatherer->near, (box){ground.position, ground.position}))
                TRY(PUSH(&gatherer->snow->memory, &gatherer->snow->samples,
                         make_texel_sample(gatherer, x, y, ground, square(terrain->info.texel))));
        }
    }
    return SUNDER_OK;
}

sunder_result su_gather_samples(const snow_stroke *stroke, dvec3 origin)
{
    const sunder_surface *first = stroke->surface;
    const surface_group *group = &first->snow->group;
    double peak = su_max_sample_height(group);
    first->snow->samples.count = 0;
    if (!group->is_mixed && !su_has_ground_in(first, box_expand(stroke->bounds, peak)))
        return SUNDER_OK;
    double margin = stroke->rim + 2 + HEADROOM * first->depth / minimum(first->talus, stroke->wall_slope);
    box near = box_expand(stroke->bounds, maximum(peak, first->info.depth / 2 + margin * first->info.texel));
    return su_gather_samples_in(group, near, origin);
}

sunder_result su_gather_samples_in(const surface_group *group, box near, dvec3 origin)
{
    const sunder_surface *first = group->members.items->surface;
    first->snow->samples.count = 0;
    for (uint32_t i = 0; i < group->members.count; i++) {
        const sunder_surface *surface = group->members.items[i].surface;
        transform from_first = transform_between_surfaces(first, surface);
        sample_gatherer gatherer = {first->snow,
                                    first,
                                    surface,
                                    i,
                                    transform_between_surfaces(surface, first),
                                    origin,
                                    transform_box(&from_first, near)};
        TRY(surface->is_terrain ? gather_terrain_samples(&gatherer) : gather_mesh_samples(&gatherer));
    }
    return SUNDER_OK;
}

dvec2 su_read_sample(const surface_group *group, const texel_sample *sample)
{
    const sunder_surface *surface = surface_of_sample(group, sample);
    dvec2 stored = su_read_texel(&surface->tiles, sample->x, sample->y);
    return (dvec2){stored.x * (group->members.items->surface->depth / surface->depth), stored.y};
}

sunder_result su_write_sample(const surface_group *group, const texel_sample *sample, dvec2 values,
                              dvec3 point, snow_tile **last)
{
    sunder_surface *first = group->members.items->surface, *surface = surface_of_sample(group, sample);
    if (*last != surface->tiles.newest || !tile_has(*last, sample->x, sample->y))
        TRY(su_touch_tile(&surface->tiles, &surface->snow->undo, sample->x, sample->y, last));
    su_write_texel(&surface->tiles, *last, sample->x, sample->y,
                   (dvec2){values.x * (surface->depth / first->depth), values.y});
    transform from_first = transform_between_surfaces(first, surface);
    dvec3 ground = transform_point(&from_first, point);
    if (!box_contains(tile_tracks(*last), (box){ground, ground}))
        su_set_tile_tracks(*last, box_including(tile_tracks(*last), ground));
    return SUNDER_OK;
}
