// A snow and the life of its surfaces.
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
    REQUIRE(context, context && snow, "sunder_snow_create: an argument is NULL");
    sunder_snow *made;
    TRY(end_call(context, CREATE(context, made)));
    made->kernels = &su_snow_kernels;
    made->undo.memory = &made->memory;
    *snow = made;
    return SUNDER_OK;
}

static void free_surface(sunder_surface *own)
{
    su_destroy_tessellation(own->shown);
    su_release(&own->memory);
}

void sunder_snow_destroy(sunder_snow *snow)
{
    if (!snow)
        return;
    for (uint32_t i = 0; i < snow->surfaces.count; i++)
        free_surface(snow->surfaces.items[i]);
    su_release(&snow->memory);
}

void sunder_surface_destroy(sunder_surface *surface)
{
    if (!surface)
        return;
    sunder_snow *snow = surface->snow;
    DROP_WHERE(snow->surfaces, i, snow->surfaces.items[i] == surface);
    snow->tree.count = 0;
    free_surface(surface);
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

// Along one axis, the first texel, their number, and where texel 0 begins.
static sunder_result measure_side(sunder_context *context, const sunder_surface_desc *desc, double size,
                                  int32_t *first, int32_t *count, double *corner)
{
    double texels = floor(size * desc->transform.scale / desc->texel + 0.5);
    REQUIRE(context, size == 0 || (texels >= 2 && texels <= FURTHEST_TEXEL),
            "a size of %g m is %g texels; it must be 0, for no end, or from 2 to %d texels", size, texels,
            FURTHEST_TEXEL);
    *first = size == 0 ? -FURTHEST_TEXEL : 0;
    *count = size == 0 ? 2 * FURTHEST_TEXEL : (int32_t)texels;
    *corner = 0 - texels * desc->texel / 2;
    return SUNDER_OK;
}

static sunder_result lay_terrain(sunder_context *context, sunder_surface *own,
                                 const sunder_surface_desc *desc)
{
    rect *bounds = &own->info.bounds;
    TRY(measure_side(context, desc, desc->size_x, &bounds->x, &bounds->width, &own->info.corner.x));
    TRY(measure_side(context, desc, desc->size_z, &bounds->y, &bounds->height, &own->info.corner.z));
    TRY(su_copy_relief(context, &own->memory, desc, &own->ground));
    own->extent = (box){terrain_point(own, (dvec2){bounds->x - 0.5, bounds->y - 0.5}),
                        terrain_point(own, (dvec2){right_of(*bounds) - 0.5, bottom_of(*bounds) - 0.5})};
    dvec2 heights = su_ground_range(&own->ground, own->extent);
    own->extent.min.y = heights.x;
    own->extent.max.y = heights.y;
    return SUNDER_OK;
}

static box range_at(const sunder_surface *own, const transform *pose)
{
    return transform_box(pose, box_expand(own->extent, own->tiles.step * own->info.texel * UINT16_MAX));
}

static sunder_result build_surface(sunder_context *context, sunder_surface *own,
                                   const sunder_surface_desc *desc)
{
    own->substance = desc->substance ? *desc->substance : sunder_substance_default();
    TRY(su_check_substance(context, &own->substance));
    dvec2 repose = su_unit_circle(own->substance.repose);
    own->talus = repose.x > 1e-3 ? (float)(repose.y / repose.x) : OPEN_SKY;
    own->depth = (float)(desc->depth / desc->texel);
    own->before = (transform){desc->transform.position, desc->transform.rotation, 1};
    own->info = (sunder_surface_info){own->before, &own->substance, desc->depth, .texel = desc->texel};
    own->is_terrain = !desc->mesh_count;
    if (own->is_terrain) {
        TRY(lay_terrain(context, own, desc));
    } else {
        TRY(su_make_atlas(context, &own->memory, desc, &own->coat));
        own->extent = own->coat.tree.nodes->bounds;
        own->info.bounds = own->coat.bounds;
        own->info.uvs = own->coat.uvs;
    }
    TRY(su_begin_tiles(&own->tiles, &own->memory, desc->depth, desc->texel, desc->max_bytes));
    own->tiles.kernels = own->snow->kernels;
    own->range = range_at(own, &own->before);
    return PUSH(&own->snow->memory, &own->snow->surfaces, own);
}

sunder_result sunder_snow_add_surface(sunder_context *context, sunder_snow *snow,
                                      const sunder_surface_desc *given, sunder_surface **surface)
{
    REQUIRE(context, context && snow, "sunder_snow_add_surface: an argument is NULL");
    sunder_surface_desc desc = given ? *given : sunder_surface_desc_default();
    TRY(check_surface_desc(context, &desc));
    sunder_surface *made;
    TRY(end_call(context, CREATE(context, made)));
    made->snow = snow;
    sunder_result result = build_surface(context, made, &desc);
    if (result != SUNDER_OK) {
        free_surface(made);
        return end_call(context, result);
    }
    made->changed = ++snow->clock;
    snow->tree.count = 0;
    if (surface)
        *surface = made;
    return SUNDER_OK;
}

sunder_result sunder_surface_move(sunder_context *context, sunder_surface *surface,
                                  const sunder_transform *given)
{
    REQUIRE(context, surface && given, "sunder_surface_move: an argument is NULL");
    transform pose = {given->position, given->rotation, 1};
    TRY(su_check_transform(context, &pose));
    surface->before = surface->info.transform;
    surface->info.transform = pose;
    surface->moved = surface->changed = ++surface->snow->clock;
    box passed = box_union(range_at(surface, &surface->before), range_at(surface, &pose));
    if (!box_contains(surface->range, passed)) {
        surface->range = box_expand(passed, box_max_extent(passed));
        surface->snow->tree.count = 0;
    }
    return SUNDER_OK;
}

static box range_of(const void *data, uint32_t index)
{
    return ((const sunder_snow *)data)->surfaces.items[index]->range;
}

sunder_result su_find_surfaces(sunder_snow *snow, box bounds)
{
    if (!snow->tree.count) {
        su_free(&snow->memory, snow->tree.nodes);
        TRY(su_box_tree(&snow->memory, snow->surfaces.count, range_of, snow, &snow->tree));
    }
    snow->near.count = 0;
    for (box_search search = search_boxes(&snow->tree, bounds); next_box(&search);)
        TRY(PUSH(&snow->memory, &snow->near, search.item));
    return SUNDER_OK;
}

bool su_may_reach_snow(sunder_snow *snow, box bounds)
{
    return su_find_surfaces(snow, bounds) != SUNDER_OK || snow->near.count;
}

void su_count_tiles(sunder_surface *own)
{
    own->info.tile_count = own->tiles.all.count;
    own->info.bytes = own->tiles.all.count * sizeof(tile);
}

sunder_result sunder_snow_fall(sunder_context *context, sunder_snow *snow, double metres)
{
    REQUIRE(context, snow, "sunder_snow_fall: the snow is NULL");
    REQUIRE(context, metres >= 0 && isfinite(metres), "metres is %g; it must be finite and not negative",
            metres);
    for (uint32_t i = 0; i < snow->surfaces.count; i++) {
        sunder_surface *own = snow->surfaces.items[i];
        // More would bury the highest heap just the same.
        own->fallen += minimum(metres / own->info.depth * FALLS_IN_DEPTH, 4 * UINT16_MAX);
        uint64_t falls = whole_falls(own->fallen);
        if (falls == own->tiles.falls)
            continue;
        su_bury_tiles(&own->tiles, falls);
        su_count_tiles(own);
        own->changed = ++snow->clock;
    }
    return SUNDER_OK;
}

const sunder_surface_info *sunder_surface_get_info(const sunder_surface *surface)
{
    return surface ? &surface->info : NULL;
}
