// Lays out the atlas. The meshes' UVs are used if they do not overlap or stretch much. Otherwise the
// triangles are grouped into planar charts, which are packed on shelves.
#include "snow/atlas.h"

#include "base/sort.h"

// The cosine of 40 degrees: the largest angle between a triangle and its chart's plane.
#define CHART_CONE 0.766

// Limits on the meshes' UV stretch, relative to its mean. The atlas gets enough texels for a stretch up to
// the first, and UVs that stretch beyond the second are rejected.
#define RESOLVED_STRETCH 1.5
#define MAX_UV_STRETCH 2.5

// Overlaps are searched for on a grid of about this many cells each way.
#define OVERLAP_GRID_SIDE 2048.0

// A spiral ramp needs one round for each turn. Triangles that still overlap after these get a chart each.
#define MAX_CHART_ROUNDS 12

typedef struct chart {
    box bounds; // In texels.
    dvec2 shift;
} chart;

typedef struct chart_layout {
    sunder_context *context;
    arena *scratch;
    snow_atlas *atlas;
    double texel, coarseness;
    uint8_t *layers; // For each triangle. A chart has one layer, and an overlap moves a triangle to the next.
    uint32_t *triangle_charts, *queue;
    ARRAY(chart) charts;
} chart_layout;

// Whether two triangles that share the scan's texel are far apart there, or face opposite ways.
static bool is_uv_overlap(const chart_layout *layout, const atlas_triangle *triangle, const texel_scan *scan,
                          const atlas_triangle *other)
{
    texel_scan other_scan = su_begin_scan(other, layout->coarseness, 0, (rect){0});
    dvec3 weights =
        add_scaled(add_scaled(other_scan.at_origin, other_scan.step_x, scan->x), other_scan.step_y, scan->y);
    dvec3 here = su_interpolate_atlas(layout->atlas, triangle, scan->weights).position;
    dvec3 there = su_interpolate_atlas(layout->atlas, other, (dvec2){weights.y, weights.z}).position;
    return length(sub(here, there)) > 4 * GUTTER * layout->coarseness * layout->texel ||
           dot(normalize(atlas_triangle_normal(layout->atlas, triangle)),
               normalize(atlas_triangle_normal(layout->atlas, other))) < -0.9;
}

// Moves each triangle that overlaps an earlier one to layer `round`. Round 0 stops at the first overlap.
static sunder_result find_uv_overlaps(chart_layout *layout, uint8_t round, bool *found)
{
    const snow_atlas *atlas = layout->atlas;
    rect grid = rect_expand((rect){0, 0, floor_texel(atlas->bounds.width / layout->coarseness),
                                   floor_texel(atlas->bounds.height / layout->coarseness)},
                            4);
    uint32_t *owners;
    TRY(ALLOCATE_NONE(layout->scratch, owners, texels_in(grid)));
    *found = false;
    for (uint32_t i = 0; i < atlas->triangles.count && (round || !*found); i++) {
        const atlas_triangle *triangle = &atlas->triangles.items[i];
        bool overlaps = false;
        texel_scan scan =
            su_begin_scan(triangle, layout->coarseness, triangle->has_gutter ? GUTTER : 0, grid);
        while (!overlaps && su_next_texel(&scan)) {
            uint32_t *owner =
                &owners[(size_t)(scan.y - grid.y) * (size_t)grid.width + (size_t)(scan.x - grid.x)];
            overlaps =
                *owner != NONE && is_uv_overlap(layout, triangle, &scan, &atlas->triangles.items[*owner]);
            *owner = *owner == NONE ? i : *owner;
        }
        layout->layers[i] = overlaps ? round : layout->layers[i];
        *found |= overlaps;
    }
    su_free(layout->scratch, owners);
    return SUNDER_OK;
}

// Whether `other` has this corner's vertex, at the same place in the atlas.
static bool shares_corner(const atlas_triangle *triangle, int corner, const atlas_triangle *other)
{
    for (int i = 0; i < 3; i++)
        if (other->vertices[i] == triangle->vertices[corner])
            return other->texels[i].x == triangle->texels[corner].x &&
                   other->texels[i].y == triangle->texels[corner].y;
    return false;
}

static void find_gutters(snow_atlas *atlas)
{
    for (atlas_triangle *triangle = atlas->triangles.items; triangle < END_OF(atlas->triangles); triangle++) {
        triangle->has_gutter = false;
        for (int i = 0; i < 3; i++)
            triangle->has_gutter |=
                triangle->neighbours[i] == NONE ||
                !shares_corner(triangle, i, &atlas->triangles.items[triangle->neighbours[i]]) ||
                !shares_corner(triangle, (i + 1) % 3, &atlas->triangles.items[triangle->neighbours[i]]);
    }
}

// Returns the atlas size in texels that the meshes' UVs need, or 0 if they cannot be used.
static dvec2 size_for_uvs(const chart_layout *layout)
{
    const snow_atlas *atlas = layout->atlas;
    dvec3 squares = splat(0), max_stretch = splat(0);
    double total = 0;
    for (atlas_triangle *triangle = atlas->triangles.items; triangle < END_OF(atlas->triangles); triangle++) {
        const dvec2 *uv = triangle->texels;
        dvec3 corners[3];
        atlas_triangle_corners(atlas, triangle, corners);
        for (int i = 0; i < 3; i++)
            if (maximum(fabs(uv[i].x - 0.5), fabs(uv[i].y - 0.5)) > 0.5 + 1e-5)
                return (dvec2){0, 0};
        double area = length(atlas_triangle_normal(atlas, triangle)),
               twice_uv_area = orient2d(uv[0], uv[1], uv[2]);
        if (twice_uv_area == 0)
            return (dvec2){0, 0};
        dvec3 second = sub(corners[1], corners[0]), third = sub(corners[2], corners[0]);
        dvec3 stretch = {length(add_scaled(scale(second, uv[2].y - uv[0].y), third, uv[0].y - uv[1].y)),
                         length(add_scaled(scale(second, uv[0].x - uv[2].x), third, uv[1].x - uv[0].x)), 0};
        stretch = scale(stretch, 1 / (fabs(twice_uv_area) * layout->texel));
        squares = add_scaled(squares, mul(stretch, stretch), area);
        total += area;
        if (area > square(layout->texel))
            max_stretch = box_including((box){max_stretch, max_stretch}, stretch).max;
    }
    dvec2 mean = {sqrt(squares.x / total), sqrt(squares.y / total)};
    dvec2 size = {ceil(clamp(max_stretch.x, mean.x, RESOLVED_STRETCH * mean.x) - 1e-3),
                  ceil(clamp(max_stretch.y, mean.y, RESOLVED_STRETCH * mean.y) - 1e-3)};
    bool is_usable = max_stretch.x <= MAX_UV_STRETCH * mean.x && max_stretch.y <= MAX_UV_STRETCH * mean.y &&
                     maximum(size.x, size.y) <= SUNDER_MAX_ATLAS_TEXELS && size.y > 0;
    return is_usable ? size : (dvec2){0, 0};
}

static sunder_result try_mesh_uvs(chart_layout *layout, bool *needs_charts)
{
    snow_atlas *atlas = layout->atlas;
    dvec2 size = size_for_uvs(layout);
    if (size.x == 0)
        return SUNDER_OK;
    atlas->bounds = (rect){0, 0, (int32_t)size.x, (int32_t)size.y};
    layout->coarseness = maximum(sqrt(size.x * size.y) / OVERLAP_GRID_SIDE, 1);
    for (uint32_t i = 0; i < 3 * atlas->triangles.count; i++) {
        dvec2 *at = &atlas->triangles.items[i / 3].texels[i % 3];
        *at = (dvec2){at->x * size.x - 0.5, at->y * size.y - 0.5};
    }
    find_gutters(atlas);
    return find_uv_overlaps(layout, 0, needs_charts);
}

// Makes a chart by a flood fill from `seed`, over the triangles of its layer that face its way.
static sunder_result grow_chart(chart_layout *layout, uint32_t seed)
{
    snow_atlas *atlas = layout->atlas;
    plane_axes axes =
        axes_from_normal(normalize(atlas_triangle_normal(atlas, &atlas->triangles.items[seed])));
    box bounds = empty_box();
    uint32_t end = 0;
    layout->triangle_charts[layout->queue[end++] = seed] = layout->charts.count;
    for (uint32_t next = 0; next < end; next++) {
        atlas_triangle *triangle = &atlas->triangles.items[layout->queue[next]];
        for (int i = 0; i < 3; i++) {
            triangle->texels[i] = to_plane_coords(
                &axes, scale(atlas->vertices.items[triangle->vertices[i]].position, 1 / layout->texel));
            bounds = box_including(bounds, (dvec3){triangle->texels[i].x, triangle->texels[i].y, 0});
            uint32_t other = triangle->neighbours[i];
            if (other != NONE && layout->triangle_charts[other] == NONE &&
                layout->layers[other] == layout->layers[seed] && layout->layers[seed] < MAX_CHART_ROUNDS &&
                dot(normalize(atlas_triangle_normal(atlas, &atlas->triangles.items[other])), axes.normal) >=
                    CHART_CONE)
                layout->triangle_charts[layout->queue[end++] = other] = layout->charts.count;
        }
    }
    return PUSH(layout->scratch, &layout->charts, (chart){bounds, {0, 0}});
}

static sunder_result pack_charts(chart_layout *layout)
{
    key_value *order;
    double area = 0, width = 0, used = 0, shelf = 0, height = 0;
    TRY(ALLOCATE(layout->scratch, order, layout->charts.count));
    for (uint32_t i = 0; i < layout->charts.count; i++)
        area += box_extent(layout->charts.items[i].bounds).x * box_extent(layout->charts.items[i].bounds).y;
    layout->coarseness = maximum(sqrt(area) / OVERLAP_GRID_SIDE, 1);
    area = 0;
    for (uint32_t i = 0; i < layout->charts.count; i++) {
        box *bounds = &layout->charts.items[i].bounds;
        dvec3 size = box_extent(*bounds = box_expand(*bounds, (GUTTER + 0.25) * layout->coarseness));
        area += ceil(size.x) * ceil(size.y);
        width = maximum(width, ceil(size.x));
        order[i] = (key_value){double_sort_key(-size.y), i};
    }
    width = maximum(width, ceil(sqrt(area)));
    TRY(su_sort(layout->scratch, order, layout->charts.count));
    for (uint32_t i = 0; i < layout->charts.count; i++) {
        chart *next = &layout->charts.items[order[i].value];
        dvec3 size = box_extent(next->bounds);
        if (used + ceil(size.x) > width) {
            shelf = height;
            used = 0;
        }
        next->shift = (dvec2){used - next->bounds.min.x - 0.5, shelf - next->bounds.min.y - 0.5};
        used += ceil(size.x);
        height = maximum(height, shelf + ceil(size.y));
    }
    su_free(layout->scratch, order);
    REQUIRE(layout->context, maximum(width, height) <= SUNDER_MAX_ATLAS_TEXELS,
            "the meshes need %.0f by %.0f texels of %g m, and the limit is %d each way; use larger texels",
            width, height, layout->texel, SUNDER_MAX_ATLAS_TEXELS);
    layout->atlas->bounds = (rect){0, 0, (int32_t)width, (int32_t)height};
    return SUNDER_OK;
}

static sunder_result make_charts(chart_layout *layout)
{
    snow_atlas *atlas = layout->atlas;
    layout->charts.count = 0;
    memset(layout->triangle_charts, 0xff, atlas->triangles.count * sizeof *layout->triangle_charts);
    for (uint32_t i = 0; i < atlas->triangles.count; i++)
        TRY(layout->triangle_charts[i] == NONE ? grow_chart(layout, i) : SUNDER_OK);
    TRY(pack_charts(layout));
    for (uint32_t i = 0; i < 3 * atlas->triangles.count; i++) {
        dvec2 *at = &atlas->triangles.items[i / 3].texels[i % 3],
              shift = layout->charts.items[layout->triangle_charts[i / 3]].shift;
        *at = (dvec2){at->x + shift.x, at->y + shift.y};
    }
    find_gutters(atlas);
    return SUNDER_OK;
}

sunder_result su_layout_charts(sunder_context *context, arena *memory, arena *scratch, snow_atlas *atlas,
                               double texel, bool has_uvs, uint32_t source_count)
{
    chart_layout layout = {context, scratch, atlas, .texel = texel};
    bool needs_charts = true;
    TRY(ALLOCATE_ZERO(scratch, layout.layers, atlas->triangles.count));
    TRY(has_uvs ? try_mesh_uvs(&layout, &needs_charts) : SUNDER_OK);
    if (!needs_charts)
        return SUNDER_OK;
    TRY(ALLOCATE(scratch, layout.triangle_charts, atlas->triangles.count));
    TRY(ALLOCATE(scratch, layout.queue, atlas->triangles.count));
    TRY(RESERVE(scratch, &layout.charts, 1u));
    for (uint8_t round = 1; needs_charts; round++) {
        TRY(make_charts(&layout));
        needs_charts = false;
        TRY(round <= MAX_CHART_ROUNDS ? find_uv_overlaps(&layout, round, &needs_charts) : SUNDER_OK);
    }
    TRY(ALLOCATE_ZERO(memory, atlas->uvs, 6 * (size_t)source_count));
    for (uint32_t i = 0; i < 3 * atlas->triangles.count; i++) {
        const atlas_triangle *triangle = &atlas->triangles.items[i / 3];
        float *uv =
            atlas->uvs + 2 * (3 * (size_t)triangle->source + (triangle->mirrored ? 2 - i % 3 : i % 3));
        uv[0] = (float)((triangle->texels[i % 3].x + 0.5) / atlas->bounds.width);
        uv[1] = (float)((triangle->texels[i % 3].y + 0.5) / atlas->bounds.height);
    }
    return SUNDER_OK;
}
