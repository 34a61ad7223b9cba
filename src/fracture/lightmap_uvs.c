// Gives interiors a second set of UVs, for a lightmap. Each chunk is a mesh of its own to a lightmapper, so
// its cut faces are packed side by side, at one scale, into the part of the unit square that its surface
// leaves free.
#include "fracture/meshes.h"

// The free part is found on a grid with this many cells a side.
#define LIGHTMAP_GRID 32

// The gap around each chart, as a fraction of the side of a square that has the area of all of a chunk's
// charts.
#define LIGHTMAP_GUTTER 0.02

// Each try at packing is this much smaller than the last.
#define LIGHTMAP_SHRINK 0.94

// Triangles that share vertices, and so lie side by side in the first set of UVs.
typedef struct lightmap_chart {
    box bounds; // In those UVs.
    dvec3 place;
} lightmap_chart;

static float *vertex_uv(const sunder_breakable *breakable, uint32_t vertex, unsigned set)
{
    return breakable->vertices.items + (size_t)vertex * vertex_floats(breakable) + 3 +
           breakable->layout.offsets[ATTRIBUTE_UV + set];
}

static dvec3 load_uv(const float *uv)
{
    return (dvec3){uv[0], uv[1], 0};
}

static uint32_t lightmap_cell(double coordinate)
{
    return (uint32_t)clamp(coordinate * LIGHTMAP_GRID, 0, LIGHTMAP_GRID - 1);
}

// Sets the bit of each cell that a triangle touches. A cell is clear if it is wholly outside one of the
// edges.
static void mark_lightmap_cells(const dvec3 corners[3], uint32_t rows[LIGHTMAP_GRID])
{
    box bounds = box_of_points(corners, 3);
    double sign = area_normal(corners[0], corners[1], corners[2]).z < 0 ? -1 : 1;
    for (uint32_t y = lightmap_cell(bounds.min.y); y <= lightmap_cell(bounds.max.y); y++) {
        for (uint32_t x = lightmap_cell(bounds.min.x); x <= lightmap_cell(bounds.max.x); x++) {
            dvec3 middle = {(x + 0.5) / LIGHTMAP_GRID, (y + 0.5) / LIGHTMAP_GRID, 0};
            bool touches = true;
            for (int k = 0; k < 3; k++) {
                dvec3 edge = sub(corners[(k + 1) % 3], corners[k]);
                touches &= sign * cross(edge, sub(middle, corners[k])).z >=
                           -(fabs(edge.x) + fabs(edge.y)) / (2 * LIGHTMAP_GRID);
            }
            rows[y] |= (uint32_t)touches << x;
        }
    }
}

// The largest rectangle of clear cells. If the surface leaves none, as when its UVs tile, it is the whole
// square.
static box find_free_rectangle(const uint32_t rows[LIGHTMAP_GRID])
{
    box best = {{0, 0, 0}, {LIGHTMAP_GRID, LIGHTMAP_GRID, 0}};
    uint32_t best_area = 0;
    for (uint32_t top = 0; top < LIGHTMAP_GRID; top++) {
        for (uint32_t bottom = top, taken = 0; bottom < LIGHTMAP_GRID && ~(taken |= rows[bottom]); bottom++) {
            for (uint32_t x = 0, run = 0; x < LIGHTMAP_GRID; x++) {
                run = taken >> x & 1 ? 0 : run + 1;
                if (run * (bottom + 1 - top) > best_area) {
                    best_area = run * (bottom + 1 - top);
                    best = (box){{x + 1 - run, top, 0}, {x + 1, bottom + 1, 0}};
                }
            }
        }
    }
    return (box){scale(best.min, 1.0 / LIGHTMAP_GRID), scale(best.max, 1.0 / LIGHTMAP_GRID)};
}

// Lays the charts out in rows, in the given order, and returns whether they fit into `room`.
static bool pack_shelves(lightmap_chart *charts, const key_value *order, uint32_t count, dvec3 room,
                         double gutter)
{
    dvec3 at = {gutter, gutter, 0};
    double next_row = gutter;
    for (uint32_t i = 0; i < count; i++) {
        lightmap_chart *chart = &charts[order[i].value];
        dvec3 size = add(box_extent(chart->bounds), splat(gutter));
        if (at.x + size.x > room.x)
            at = (dvec3){gutter, next_row, 0};
        chart->place = at;
        at.x += size.x;
        next_row = maximum(next_row, at.y + size.y);
        if (at.x > room.x || next_row > room.y)
            return false;
    }
    return true;
}

// Places the charts, tallest first, and sets `size` to the scale from their UVs to the lightmap's.
static sunder_result fit_lightmap_charts(arena *scratch, lightmap_chart *charts, uint32_t count, dvec3 room,
                                         double *size)
{
    key_value *order;
    double area = 0, longest = 0;
    TRY(ALLOCATE(scratch, order, count));
    for (uint32_t i = 0; i < count; i++) {
        dvec3 extent = box_extent(charts[i].bounds);
        order[i] = (key_value){double_sort_key(-extent.y), i};
        area += extent.x * extent.y;
        longest = maximum(longest, max_component(extent));
    }
    TRY(su_sort(scratch, order, count));
    double side = maximum(sqrt(area), longest);
    *size = is_positive(side) ? sqrt(room.x * room.y) / side : 0;
    while (*size > 0 && !pack_shelves(charts, order, count, scale(room, 1 / *size), LIGHTMAP_GUTTER * side))
        *size *= LIGHTMAP_SHRINK;
    return SUNDER_OK;
}

// Joins the vertices of each interior triangle, and marks the cells of each outer one. `first` is the chunk's
// first vertex.
static void visit_lightmap_triangles(const sunder_breakable *breakable, const section *range, uint32_t first,
                                     uint32_t *sets, uint32_t rows[LIGHTMAP_GRID])
{
    const uint32_t *indices = breakable->indices.items + range->first_index;
    bool is_interior = is_interior_section(breakable, range);
    bool has_uvs = format_at(&breakable->formats, range->format).attributes & ATTRIBUTE_BIT(ATTRIBUTE_UV + 1);
    dvec3 corners[3];
    for (uint32_t i = 0, base = range->first_vertex - first; i < range->index_count; i++) {
        corners[i % 3] = load_uv(vertex_uv(breakable, range->first_vertex + indices[i], 1));
        if (is_interior)
            sets_join(sets, base + indices[i - i % 3], base + indices[i]);
        else if (has_uvs && i % 3 == 2)
            mark_lightmap_cells(corners, rows);
    }
}

static sunder_result unwrap_chunk(arena *scratch, sunder_breakable *breakable, const sunder_chunk *chunk)
{
    const section *begin = breakable->sections.items + chunk->first_section,
                  *end = begin + chunk->section_count;
    uint32_t first = begin->first_vertex, count = end[-1].first_vertex + end[-1].vertex_count - first;
    uint32_t *sets, *chart_of, chart_count = 0, rows[LIGHTMAP_GRID] = {0};
    lightmap_chart *charts;
    TRY(sets_create(scratch, &sets, count));
    TRY(ALLOCATE_NONE(scratch, chart_of, count));
    TRY(ALLOCATE(scratch, charts, count));
    for (const section *range = begin; range < end; range++) {
        visit_lightmap_triangles(breakable, range, first, sets, rows);
        for (uint32_t i = 0; is_interior_section(breakable, range) && i < range->vertex_count; i++) {
            uint32_t vertex = range->first_vertex + i - first, root = sets_find(sets, vertex);
            if (root == vertex)
                charts[chart_of[root] = chart_count++] = (lightmap_chart){.bounds = empty_box()};
            box *bounds = &charts[chart_of[vertex] = chart_of[root]].bounds;
            *bounds = box_including(*bounds, load_uv(vertex_uv(breakable, first + vertex, 0)));
        }
    }
    box room = find_free_rectangle(rows);
    double size;
    TRY(fit_lightmap_charts(scratch, charts, chart_count, box_extent(room), &size));
    for (uint32_t i = 0; i < count; i++) {
        if (chart_of[i] == NONE)
            continue;
        const lightmap_chart *chart = &charts[chart_of[i]];
        dvec3 within = sub(load_uv(vertex_uv(breakable, first + i, 0)), chart->bounds.min);
        dvec3 uv = size > 0 ? add_scaled(room.min, add(chart->place, within), size) : room.min;
        memcpy(vertex_uv(breakable, first + i, 1), (float[]){(float)uv.x, (float)uv.y}, 2 * sizeof(float));
    }
    return SUNDER_OK;
}

sunder_result su_add_lightmap_uvs(sunder_breakable *breakable)
{
    if (!(breakable->layout.attributes & ATTRIBUTE_BIT(ATTRIBUTE_UV + 1)))
        return SUNDER_OK;
    for (const sunder_chunk *chunk = breakable->chunks.items; chunk < END_OF(breakable->chunks); chunk++) {
        arena scratch = arena_like(&breakable->memory);
        TRY(chunk->section_count ? release_after(&scratch, unwrap_chunk(&scratch, breakable, chunk))
                                 : SUNDER_OK);
    }
    return SUNDER_OK;
}
