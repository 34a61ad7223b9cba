// Creates, moves, finds and destroys a snow's surfaces, and adds snowfall.
#include "snow/surface.h"

sunder_surface_desc sunder_surface_desc_default(void)
{
    return (sunder_surface_desc){.transform = sunder_transform_at(0, 0, 0),
                                 .depth = 0.2,
                                 .texel = 0.02,
                                 .max_bytes = 64 << 20,
                                 .max_slope = PI};
}

sunder_result sunder_snow_create(sunder_context *context, sunder_snow **snow)
{
    REQUIRE_ARGUMENTS(context, context && snow);
    sunder_snow *created;
    TRY(end_call(context, CREATE(context, created)));
    created->kernels = &su_snow_kernels;
    created->undo.memory = &created->memory;
    *snow = created;
    return SUNDER_OK;
}

void sunder_snow_destroy(sunder_snow *snow)
{
    if (!snow)
        return;
    for (uint32_t i = 0; i < snow->surfaces.count; i++)
        su_release(&snow->surfaces.items[i]->memory);
    su_release(&snow->memory);
}

void sunder_surface_destroy(sunder_surface *surface)
{
    if (!surface)
        return;
    sunder_snow *snow = surface->snow;
    DROP_WHERE(snow->surfaces, i, snow->surfaces.items[i] == surface);
    su_index_surfaces(snow);
    snow->tree.count = 0;
    su_release(&surface->memory);
}

static sunder_result check_surface_desc(sunder_context *context, sunder_surface_desc *desc)
{
    TRY(su_check_transform(context, &desc->transform));
    REQUIRE(context, desc->texel >= 1e-5 && desc->texel <= 1e3,
            "texel is %g m; it must be from 0.00001 to 1000", desc->texel);
    REQUIRE(context, desc->depth >= desc->texel / 1000 && desc->depth <= desc->texel * 1000,
            "depth is %g m; it must be from a thousandth of a texel to a thousand of them, which are %g m",
            desc->depth, desc->texel);
    REQUIRE(context, desc->max_slope > 0 && isfinite(desc->max_slope), "max_slope is %g; it must be above 0",
            desc->max_slope);
    REQUIRE(context, desc->meshes || !desc->mesh_count, "meshes is NULL, but mesh_count is %u",
            desc->mesh_count);
    REQUIRE(context, !desc->mesh_count || !desc->heights, "a surface has meshes or heights, not both");
    return SUNDER_OK;
}

// Converts a terrain's size along one axis into its first texel, its texel count, and where texel 0 starts.
static sunder_result measure_side(sunder_context *context, const sunder_surface_desc *desc, double size,
                                  int32_t *first, int32_t *count, double *corner)
{
    double texels = floor(size * desc->transform.scale / desc->texel + 0.5);
    REQUIRE(context, size == 0 || (texels >= 2 && texels <= MAX_TEXEL_COORD),
            "a size of %g m is %g texels; it must be 0, for no end, or from 2 to %d texels", size, texels,
            MAX_TEXEL_COORD);
    *first = size == 0 ? -MAX_TEXEL_COORD : 0;
    *count = size == 0 ? 2 * MAX_TEXEL_COORD : (int32_t)texels;
    *corner = 0 - texels * desc->texel / 2;
    return SUNDER_OK;
}

static sunder_result init_terrain(sunder_context *context, sunder_surface *surface,
                                  const sunder_surface_desc *desc)
{
    rect *bounds = &surface->info.bounds;
    TRY(measure_side(context, desc, desc->size_x, &bounds->x, &bounds->width, &surface->info.corner.x));
    TRY(measure_side(context, desc, desc->size_z, &bounds->y, &bounds->height, &surface->info.corner.z));
    TRY(su_copy_height_map(context, &surface->memory, desc, &surface->ground));
    surface->extent =
        (box){terrain_point(surface, (dvec2){bounds->x - 0.5, bounds->y - 0.5}),
              terrain_point(surface, (dvec2){rect_right(*bounds) - 0.5, rect_bottom(*bounds) - 0.5})};
    dvec2 heights = su_ground_range(&surface->ground, surface->extent);
    surface->extent.min.y = heights.x;
    surface->extent.max.y = heights.y;
    return SUNDER_OK;
}

// Returns world-space bounds that hold the highest snow that the surface can store, at this pose.
static box snow_bounds_at(const sunder_surface *surface, const transform *pose)
{
    return transform_box(pose,
                         box_expand(surface->extent, surface->tiles.step * surface->info.texel * UINT16_MAX));
}

static sunder_result build_surface(sunder_context *context, sunder_surface *surface,
                                   const sunder_surface_desc *desc)
{
    surface->substance = desc->substance ? *desc->substance : sunder_substance_default();
    TRY(su_check_substance(context, &surface->substance));
    dvec2 repose = su_unit_circle(surface->substance.repose);
    surface->talus = repose.x > 1e-3 ? (float)(repose.y / repose.x) : SNOW_INFINITY;
    surface->depth = (float)(desc->depth / desc->texel);
    surface->previous_pose = (transform){desc->transform.position, desc->transform.rotation, 1};
    surface->info =
        (sunder_surface_info){surface->previous_pose, &surface->substance, desc->depth, .texel = desc->texel};
    surface->is_terrain = !desc->mesh_count;
    if (surface->is_terrain) {
        TRY(init_terrain(context, surface, desc));
    } else {
        TRY(su_make_atlas(context, &surface->memory, desc, &surface->atlas));
        surface->extent = surface->atlas.tree.nodes->bounds;
        surface->info.bounds = surface->atlas.bounds;
        surface->info.uvs = surface->atlas.uvs;
    }
    TRY(su_lay_out_clumps(&surface->snow->memory, &surface->snow->clump_maps, &surface->info,
                          &surface->clumps));
    TRY(su_init_tiles(&surface->tiles, &surface->memory, desc->depth, desc->texel, desc->max_bytes));
    surface->tiles.kernels = surface->snow->kernels;
    surface->world_bounds = snow_bounds_at(surface, &surface->previous_pose);
    TRY(su_choose_surface_key(context, surface, desc->key));
    return PUSH(&surface->snow->memory, &surface->snow->surfaces, surface);
}

sunder_result sunder_snow_add_surface(sunder_context *context, sunder_snow *snow,
                                      const sunder_surface_desc *source, sunder_surface **surface)
{
    REQUIRE_ARGUMENTS(context, context && snow);
    sunder_surface_desc desc = source ? *source : sunder_surface_desc_default();
    TRY(check_surface_desc(context, &desc));
    sunder_surface *added;
    TRY(end_call(context, CREATE(context, added)));
    added->snow = snow;
    sunder_result result = build_surface(context, added, &desc);
    if (result != SUNDER_OK)
        return end_call(context, release_after(&added->memory, result));
    added->changed = added->added = ++snow->clock;
    su_index_surfaces(snow);
    snow->tree.count = 0;
    if (surface)
        *surface = added;
    return SUNDER_OK;
}

sunder_result sunder_surface_move(sunder_context *context, sunder_surface *surface,
                                  const sunder_transform *placement)
{
    REQUIRE_ARGUMENTS(context, surface && placement);
    transform pose = {placement->position, placement->rotation, 1};
    TRY(su_check_transform(context, &pose));
    surface->previous_pose = surface->info.transform;
    surface->info.transform = pose;
    surface->moved = surface->changed = ++surface->snow->clock;
    box swept = box_union(snow_bounds_at(surface, &surface->previous_pose), snow_bounds_at(surface, &pose));
    if (!box_contains(surface->world_bounds, swept)) {
        surface->world_bounds = box_expand(swept, box_max_extent(swept));
        surface->snow->tree.count = 0;
    }
    return SUNDER_OK;
}

static box surface_world_bounds(const void *data, uint32_t index)
{
    return ((const sunder_snow *)data)->surfaces.items[index]->world_bounds;
}

sunder_result su_find_surfaces(sunder_snow *snow, box bounds)
{
    if (!snow->tree.count) {
        su_free(&snow->memory, snow->tree.nodes);
        TRY(su_box_tree(&snow->memory, snow->surfaces.count, surface_world_bounds, snow, &snow->tree));
    }
    snow->near.count = 0;
    for (box_search search = search_boxes(&snow->tree, bounds); next_box(&search);)
        TRY(PUSH(&snow->memory, &snow->near, snow->surfaces.items[search.item]));
    return SUNDER_OK;
}

bool su_has_ground_in(const sunder_surface *surface, box bounds)
{
    box_search search = search_boxes(&surface->atlas.tree, bounds);
    if (!surface->is_terrain)
        return next_box(&search);
    dvec2 heights = su_ground_range(&surface->ground, bounds);
    return boxes_overlap(surface->extent, bounds) && heights.x <= bounds.max.y && heights.y >= bounds.min.y;
}

bool su_may_reach_snow(sunder_snow *snow, box bounds)
{
    return su_find_surfaces(snow, bounds) != SUNDER_OK || snow->near.count;
}

void su_update_tile_info(sunder_surface *surface)
{
    surface->info.tile_count = surface->tiles.all.count;
    surface->info.bytes = surface->tiles.all.count * sizeof(snow_tile);
}

sunder_result sunder_snow_fall(sunder_context *context, sunder_snow *snow, double metres)
{
    REQUIRE(context, snow, "sunder_snow_fall: the snow is NULL");
    REQUIRE(context, metres >= 0 && isfinite(metres), "metres is %g; it must be finite and not negative",
            metres);
    snow->fallen += minimum(metres, 1e6);
    for (uint32_t i = 0; i < snow->surfaces.count; i++) {
        sunder_surface *surface = snow->surfaces.items[i];
        // This much fills any track and levels any pile, so more would change nothing.
        surface->snowfall += minimum(metres / surface->info.depth * SNOWFALL_STEPS, 4 * UINT16_MAX);
        uint64_t snowfall = whole_snowfall_steps(surface->snowfall);
        if (snowfall == surface->tiles.snowfall)
            continue;
        su_apply_snowfall(&surface->tiles, snowfall);
        su_update_tile_info(surface);
        surface->changed = ++snow->clock;
    }
    return SUNDER_OK;
}

const sunder_surface_info *sunder_surface_get_info(const sunder_surface *surface)
{
    return surface ? &surface->info : NULL;
}
