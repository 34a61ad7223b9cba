// Gives each panel its place in the maps: by its mesh's UVs if no two places would share a texel, and
// otherwise in flat charts that are packed on shelves.
#include "snow/atlas.h"

#include "base/sort.h"

// The cosine of 40 degrees. No panel leans further from its chart's plane.
#define CHART_CONE 0.766

// Against the mean, given UVs get texels for a stretch of the first, and are of no use past the second.
#define SERVED_STRETCH 1.5
#define MOST_STRETCH 2.5

// Clashes are sought in a map of about this many cells each way.
#define CHECKED_SIDE 2048.0

// A spiral ramp takes a round for each turn. After these, what still clashes gets a chart for each panel.
#define MOST_ROUNDS 12

typedef struct chart {
    box bounds; // In texels.
    dvec2 shift;
} chart;

typedef struct layout {
    sunder_context *context;
    arena scratch;
    atlas *made;
    double texel, coarseness;
    uint8_t *layers; // For each panel. A chart keeps to one, and a clash moves a panel to the next.
    uint32_t *owners, *queue;
    ARRAY(chart) charts;
} layout;

static bool clash(const layout *work, const panel *face, const scan *walk, const panel *other)
{
    scan theirs = su_begin_scan(other, work->coarseness, 0, (rect){0});
    dvec3 weights = add_scaled(add_scaled(theirs.at, theirs.across, walk->x), theirs.down, walk->y);
    dvec3 here = su_blend_posts(work->made, face, walk->weights).position;
    dvec3 there = su_blend_posts(work->made, other, (dvec2){weights.y, weights.z}).position;
    return length(sub(here, there)) > 4 * GUTTER * work->coarseness * work->texel ||
           dot(normalize(panel_normal(work->made, face)), normalize(panel_normal(work->made, other))) < -0.9;
}

// Moves each panel that meets an earlier one from elsewhere to layer `round`.
static sunder_result find_clashes(layout *work, uint8_t round, bool *found)
{
    const atlas *made = work->made;
    rect grid = rect_grown((rect){0, 0, texel_at(made->bounds.width / work->coarseness),
                                  texel_at(made->bounds.height / work->coarseness)},
                           4);
    uint32_t *claims;
    TRY(ALLOCATE_NONE(&work->scratch, claims, texels_in(grid)));
    *found = false;
    for (uint32_t i = 0; i < made->panels.count && (round || !*found); i++) {
        const panel *face = &made->panels.items[i];
        bool clashes = false;
        for (scan walk = su_begin_scan(face, work->coarseness, face->has_gutter ? GUTTER : 0, grid);
             !clashes && su_scan_on(&walk);) {
            uint32_t *claim =
                &claims[(size_t)(walk.y - grid.y) * (size_t)grid.width + (size_t)(walk.x - grid.x)];
            clashes = *claim != NONE && clash(work, face, &walk, &made->panels.items[*claim]);
            *claim = *claim == NONE ? i : *claim;
        }
        work->layers[i] = clashes ? round : work->layers[i];
        *found |= clashes;
    }
    su_free(&work->scratch, claims);
    return SUNDER_OK;
}

static bool shares_corner(const panel *face, int corner, const panel *other)
{
    for (int i = 0; i < 3; i++)
        if (other->posts[i] == face->posts[corner])
            return other->texels[i].x == face->texels[corner].x &&
                   other->texels[i].y == face->texels[corner].y;
    return false;
}

static void find_gutters(atlas *made)
{
    for (panel *face = made->panels.items; face < END_OF(made->panels); face++) {
        face->has_gutter = false;
        for (int i = 0; i < 3; i++)
            face->has_gutter |= face->neighbours[i] == NONE ||
                                !shares_corner(face, i, &made->panels.items[face->neighbours[i]]) ||
                                !shares_corner(face, (i + 1) % 3, &made->panels.items[face->neighbours[i]]);
    }
}

// The texels that the UV square needs each way, or 0 if its UVs cannot serve.
static dvec2 size_for_uvs(const layout *work)
{
    const atlas *made = work->made;
    dvec3 squares = splat(0), most = splat(0);
    double total = 0;
    for (const panel *face = made->panels.items; face < END_OF(made->panels); face++) {
        const dvec2 *uv = face->texels;
        dvec3 corners[3];
        panel_corners(made, face, corners);
        for (int i = 0; i < 3; i++)
            if (maximum(fabs(uv[i].x - 0.5), fabs(uv[i].y - 0.5)) > 0.5 + 1e-5)
                return (dvec2){0, 0};
        double area = length(panel_normal(made, face)), twice = orient2d(uv[0], uv[1], uv[2]);
        if (twice == 0)
            return (dvec2){0, 0};
        dvec3 second = sub(corners[1], corners[0]), third = sub(corners[2], corners[0]);
        dvec3 stretch = {length(add_scaled(scale(second, uv[2].y - uv[0].y), third, uv[0].y - uv[1].y)),
                         length(add_scaled(scale(second, uv[0].x - uv[2].x), third, uv[1].x - uv[0].x)), 0};
        stretch = scale(stretch, 1 / (fabs(twice) * work->texel));
        squares = add_scaled(squares, mul(stretch, stretch), area);
        total += area;
        if (area > square(work->texel))
            most = box_including((box){most, most}, stretch).max;
    }
    dvec2 mean = {sqrt(squares.x / total), sqrt(squares.y / total)};
    dvec2 size = {ceil(clamp(most.x, mean.x, SERVED_STRETCH * mean.x) - 1e-3),
                  ceil(clamp(most.y, mean.y, SERVED_STRETCH * mean.y) - 1e-3)};
    bool serves = most.x <= MOST_STRETCH * mean.x && most.y <= MOST_STRETCH * mean.y &&
                  maximum(size.x, size.y) <= SUNDER_MAX_ATLAS_TEXELS && size.y > 0;
    return serves ? size : (dvec2){0, 0};
}

static sunder_result try_uvs(layout *work, bool *fails)
{
    atlas *made = work->made;
    dvec2 size = size_for_uvs(work);
    if (size.x == 0)
        return SUNDER_OK;
    made->bounds = (rect){0, 0, (int32_t)size.x, (int32_t)size.y};
    work->coarseness = maximum(sqrt(size.x * size.y) / CHECKED_SIDE, 1);
    for (uint32_t i = 0; i < 3 * made->panels.count; i++) {
        dvec2 *at = &made->panels.items[i / 3].texels[i % 3];
        *at = (dvec2){at->x * size.x - 0.5, at->y * size.y - 0.5};
    }
    find_gutters(made);
    return find_clashes(work, 0, fails);
}

static sunder_result grow_chart(layout *work, uint32_t seed)
{
    atlas *made = work->made;
    plane_axes axes = axes_from_normal(normalize(panel_normal(made, &made->panels.items[seed])));
    box bounds = empty_box();
    uint32_t end = 0;
    work->owners[work->queue[end++] = seed] = work->charts.count;
    for (uint32_t next = 0; next < end; next++) {
        panel *face = &made->panels.items[work->queue[next]];
        for (int i = 0; i < 3; i++) {
            face->texels[i] =
                to_plane_coords(&axes, scale(made->posts.items[face->posts[i]].position, 1 / work->texel));
            bounds = box_including(bounds, (dvec3){face->texels[i].x, face->texels[i].y, 0});
            uint32_t other = face->neighbours[i];
            if (other != NONE && work->owners[other] == NONE && work->layers[other] == work->layers[seed] &&
                work->layers[seed] < MOST_ROUNDS &&
                dot(normalize(panel_normal(made, &made->panels.items[other])), axes.normal) >= CHART_CONE)
                work->owners[work->queue[end++] = other] = work->charts.count;
        }
    }
    return PUSH(&work->scratch, &work->charts, (chart){bounds, {0, 0}});
}

static sunder_result pack_charts(layout *work)
{
    key_value *order;
    double area = 0, width = 0, used = 0, shelf = 0, height = 0;
    TRY(ALLOCATE(&work->scratch, order, work->charts.count));
    for (uint32_t i = 0; i < work->charts.count; i++)
        area += box_extent(work->charts.items[i].bounds).x * box_extent(work->charts.items[i].bounds).y;
    work->coarseness = maximum(sqrt(area) / CHECKED_SIDE, 1);
    area = 0;
    for (uint32_t i = 0; i < work->charts.count; i++) {
        box *bounds = &work->charts.items[i].bounds;
        dvec3 size = box_extent(*bounds = box_expand(*bounds, (GUTTER + 0.25) * work->coarseness));
        area += ceil(size.x) * ceil(size.y);
        width = maximum(width, ceil(size.x));
        order[i] = (key_value){double_sort_key(-size.y), i};
    }
    width = maximum(width, ceil(sqrt(area)));
    TRY(su_sort(&work->scratch, order, work->charts.count));
    for (uint32_t i = 0; i < work->charts.count; i++) {
        chart *own = &work->charts.items[order[i].value];
        dvec3 size = box_extent(own->bounds);
        if (used + ceil(size.x) > width) {
            shelf = height;
            used = 0;
        }
        own->shift = (dvec2){used - own->bounds.min.x - 0.5, shelf - own->bounds.min.y - 0.5};
        used += ceil(size.x);
        height = maximum(height, shelf + ceil(size.y));
    }
    su_free(&work->scratch, order);
    REQUIRE(work->context, maximum(width, height) <= SUNDER_MAX_ATLAS_TEXELS,
            "the meshes need %.0f by %.0f texels of %g m, and the limit is %d each way; use larger texels",
            width, height, work->texel, SUNDER_MAX_ATLAS_TEXELS);
    work->made->bounds = (rect){0, 0, (int32_t)width, (int32_t)height};
    return SUNDER_OK;
}

static sunder_result make_charts(layout *work)
{
    atlas *made = work->made;
    work->charts.count = 0;
    memset(work->owners, 0xff, made->panels.count * sizeof *work->owners);
    for (uint32_t i = 0; i < made->panels.count; i++)
        TRY(work->owners[i] == NONE ? grow_chart(work, i) : SUNDER_OK);
    TRY(pack_charts(work));
    for (uint32_t i = 0; i < 3 * made->panels.count; i++) {
        dvec2 *at = &made->panels.items[i / 3].texels[i % 3],
              shift = work->charts.items[work->owners[i / 3]].shift;
        *at = (dvec2){at->x + shift.x, at->y + shift.y};
    }
    find_gutters(made);
    return SUNDER_OK;
}

static sunder_result lay_out(layout *work, arena *memory, bool has_uvs, uint32_t source_count)
{
    atlas *made = work->made;
    bool fails = true;
    TRY(ALLOCATE_ZERO(&work->scratch, work->layers, made->panels.count));
    TRY(has_uvs ? try_uvs(work, &fails) : SUNDER_OK);
    if (!fails)
        return SUNDER_OK;
    TRY(ALLOCATE(&work->scratch, work->owners, made->panels.count));
    TRY(ALLOCATE(&work->scratch, work->queue, made->panels.count));
    for (uint8_t round = 1; fails; round++) {
        TRY(make_charts(work));
        fails = false;
        TRY(round <= MOST_ROUNDS ? find_clashes(work, round, &fails) : SUNDER_OK);
    }
    TRY(ALLOCATE_ZERO(memory, made->uvs, 6 * (size_t)source_count));
    for (uint32_t i = 0; i < 3 * made->panels.count; i++) {
        const panel *face = &made->panels.items[i / 3];
        float *uv = made->uvs + 2 * (3 * (size_t)face->source + (face->mirrored ? 2 - i % 3 : i % 3));
        uv[0] = (float)((face->texels[i % 3].x + 0.5) / made->bounds.width);
        uv[1] = (float)((face->texels[i % 3].y + 0.5) / made->bounds.height);
    }
    return SUNDER_OK;
}

sunder_result su_lay_out(sunder_context *context, arena *memory, atlas *own, double texel, bool has_uvs,
                         uint32_t source_count)
{
    layout work = {context, arena_like(memory), own, .texel = texel};
    return release_after(&work.scratch, lay_out(&work, memory, has_uvs, source_count));
}
