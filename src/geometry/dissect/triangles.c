// Traces the outline of each cell on a cut triangle.
//
// An outline runs along the triangle's border until an edge leaves the cell, and then along that bisector.
// If the border comes back through the same face, the outline goes straight there, as faces are convex.
// Otherwise it ends on the edge of the face that rises through the triangle, and turns onto the next face.
#include "geometry/dissect/cutter.h"

// Marks a junction's point id while that is still relative to its batch.
#define BATCH_LOCAL 0x80000000u

enum {
    POINTS,
    FRAGMENTS,
    FRAGMENT_POINTS,
    JUNCTIONS,
    SURFACE_EDGES,
    SHORT_EDGES
};

// A point on the border, with the cell that the border runs through after it.
typedef struct border_point {
    uint32_t point, cell;
} border_point;

// A position on an outline: on the triangle's border, or about to follow the face with the cell `beyond`.
typedef struct outline_cursor {
    uint32_t point, cell;
    uint32_t border; // Index of the border point, or NONE.
    uint32_t beyond;
} outline_cursor;

typedef struct outline_tracer {
    const solid_cutter *cut;
    batch *task;
    ARRAY(cut_point) points;
    ARRAY(fragment) fragments;
    index_array fragment_points;
    ARRAY(junction) junctions;
    ARRAY(cap_edge) surface_edges;
    short_edge_array short_edges;

    uint32_t triangle, body;
    dvec3 corners[3]; // On the lattice.
    ARRAY(border_point) border;
    ARRAY(outline_cursor) waiting;
    // Keyed by pairs: (cell before, cell after) gives a border point, (NONE, edge) gives a junction's point,
    // and (cell, cell) marks a cell as traced.
    map known;
} outline_tracer;

static dvec3 traced_point_position(const outline_tracer *trace, uint32_t point)
{
    return point & BATCH_LOCAL ? trace->points.items[point & ~BATCH_LOCAL].position
                               : point_position(trace->cut->result, point);
}

static sunder_result add_border_points(outline_tracer *trace, uint32_t half_edge)
{
    const solid_cutter *cut = trace->cut;
    arena *scratch = &trace->task->scratch;
    uint32_t start = half_edge_start(cut->solid->triangles.items, half_edge), cell = vertex_cell(cut, start);
    uint32_t last_cell = vertex_cell(cut, half_edge_end(cut->solid->triangles.items, half_edge));
    TRY(PUSH(scratch, &trace->border, (border_point){start, cell}));
    if (cell == last_cell)
        return SUNDER_OK;

    uint32_t lower_half_edge = min_u32(half_edge, cut->solid->twins.items[half_edge]);
    uint32_t point = cut->first_cuts[lower_half_edge - 3 * cut->group->first_triangle];
    bool forward = lower_half_edge == half_edge;
    while (!forward && find_cut_point(cut->result, point)->cells[1] != cell)
        point++;
    for (; cell != last_cell; point = forward ? point + 1 : point - 1) {
        uint32_t next = find_cut_point(cut->result, point)->cells[forward];
        TRY(map_reserve(scratch, &trace->known, 1));
        *map_at(&trace->known, pair_key(cell, next)) = trace->border.count;
        TRY(PUSH(scratch, &trace->border, (border_point){point, next}));
        cell = next;
    }
    return SUNDER_OK;
}

static bool corner_is_in_front(const outline_tracer *trace, uint32_t corner)
{
    const voronoi *cells = &trace->cut->cells;
    return su_corner_in_front(cells->sites, cells->tetrahedra.items[corner].sites, &cells->corners[corner],
                              trace->corners);
}

// Finds the edge of a cell face that runs from behind the triangle to its front. The predicates are exact, so
// there always is one.
static uint32_t find_rising_edge(const outline_tracer *trace, uint32_t cell, uint32_t face)
{
    const voronoi *cells = &trace->cut->cells;
    uint32_t corner = cells->faces.items[face].corner, beyond = cells->faces.items[face].site;
    for (bool in_front = corner_is_in_front(trace, corner);;) {
        uint32_t edge = edge_after(cells, corner, cell, beyond);
        corner = reversed_edge(cells, edge) / 4;
        bool was_in_front = in_front;
        in_front = corner_is_in_front(trace, corner);
        if (in_front && !was_in_front)
            return edge;
    }
}

// Records the point where a rising edge, between the three cells `around`, passes through the triangle.
static sunder_result add_junction(outline_tracer *trace, uint32_t rising, const uint32_t around[3],
                                  uint32_t point)
{
    const solid_cutter *cut = trace->cut;
    const dvec3 *sites = cut->cells.sites;
    dvec3 a = sites[around[0]], b = sites[around[1]], c = sites[around[2]], corners[3];
    dvec2 weights = su_triangle_crossing(trace->corners, a, b, c);
    load_corners(cut->solid->positions.items, cut->solid->triangles.items[trace->triangle].vertices, corners);
    cut_point added = {.cells = {around[0], around[1], around[2], NONE}, .merged = NONE, .half_edge = NONE};
    added.position = point_in_triangle(corners, weights.x, weights.y);
    TRY(PUSH(&trace->task->kept, &trace->points, added));

    // The three sites of an edge, in order, wind about the direction that it runs in.
    uint32_t edge = min_u32(rising, reversed_edge(&cut->cells, rising));
    dvec3 first = sites[edge_site(&cut->cells, edge, 1)];
    dvec3 direction =
        area_normal(first, sites[edge_site(&cut->cells, edge, 2)], sites[edge_site(&cut->cells, edge, 3)]);
    double along = dot(direction, sub(point_in_triangle(trace->corners, weights.x, weights.y), first));
    return PUSH(&trace->task->kept, &trace->junctions,
                (junction){edge, point, trace->body, edge == rising ? -1 : 1, along});
}

// Moves along a face to its junction. A new junction also starts the outlines of its other two cells.
static sunder_result reach_junction(outline_tracer *trace, uint32_t face, outline_cursor *at)
{
    const voronoi *cells = &trace->cut->cells;
    arena *scratch = &trace->task->scratch;
    uint32_t edge = find_rising_edge(trace, at->cell, face);
    uint32_t third = edge_site(cells, edge, 1) ^ edge_site(cells, edge, 2) ^ edge_site(cells, edge, 3) ^
                     at->cell ^ at->beyond;
    TRY(map_reserve(scratch, &trace->known, 1));
    uint32_t *point = map_at(&trace->known, pair_key(NONE, min_u32(edge, reversed_edge(cells, edge))));
    if (*point == NONE) {
        *point = BATCH_LOCAL | trace->points.count;
        TRY(add_junction(trace, edge, (uint32_t[]){at->cell, at->beyond, third}, *point));
        TRY(PUSH(scratch, &trace->waiting, (outline_cursor){*point, at->beyond, NONE, at->cell}));
        TRY(PUSH(scratch, &trace->waiting, (outline_cursor){*point, third, NONE, at->beyond}));
    }
    *at = (outline_cursor){*point, at->cell, NONE, third};
    return SUNDER_OK;
}

static sunder_result follow_cell_face(outline_tracer *trace, outline_cursor *at)
{
    uint32_t from = at->point, entry = map_get(&trace->known, pair_key(at->beyond, at->cell));
    bool lower = at->cell < at->beyond;
    uint32_t face = lower || entry == NONE ? find_face(&trace->cut->cells, at->cell, at->beyond) : NONE;
    if (entry == NONE)
        TRY(reach_junction(trace, face, at));
    else
        *at = (outline_cursor){trace->border.items[entry].point, at->cell, entry, NONE};
    return lower ? PUSH(&trace->task->kept, &trace->surface_edges,
                        (cap_edge){face, at->point, from, trace->body})
                 : SUNDER_OK;
}

static void follow_triangle_border(const outline_tracer *trace, outline_cursor *at)
{
    uint32_t index = at->border + 1 < trace->border.count ? at->border + 1 : 0;
    border_point next = trace->border.items[index];
    *at = (outline_cursor){next.point, at->cell, next.cell == at->cell ? index : NONE, next.cell};
}

static sunder_result trace_outline(outline_tracer *trace, outline_cursor at)
{
    arena *kept = &trace->task->kept;
    TRY(map_reserve(&trace->task->scratch, &trace->known, 1));
    if (!map_add(&trace->known, pair_key(at.cell, at.cell)))
        return SUNDER_OK;

    fragment outline = {at.cell, trace->triangle, trace->fragment_points.count, 0};
    uint32_t start = at.point;
    dvec3 position = traced_point_position(trace, start);
    do {
        uint32_t from = at.point;
        TRY(PUSH(kept, &trace->fragment_points, from));
        outline.count++;
        if (at.border == NONE)
            TRY(follow_cell_face(trace, &at));
        else
            follow_triangle_border(trace, &at);

        dvec3 before = position;
        position = traced_point_position(trace, at.point);
        if (is_below_tolerance(trace->cut, trace->body, before, position))
            TRY(PUSH(kept, &trace->short_edges, (short_edge){from, at.point}));
    } while (at.point != start);
    return PUSH(kept, &trace->fragments, outline);
}

static sunder_result trace_triangle(outline_tracer *trace, uint32_t triangle)
{
    const solid_triangle *source = &trace->cut->solid->triangles.items[triangle];
    trace->triangle = triangle;
    trace->body = source->body;
    trace->border.count = 0;
    TRY(map_reset(&trace->task->scratch, &trace->known, 0));
    for (uint32_t k = 0; k < 3; k++) {
        trace->corners[k] = vertex_on_lattice(trace->cut, source->vertices[k]);
        TRY(add_border_points(trace, 3 * triangle + k));
    }
    for (uint32_t i = 0; i < trace->border.count; i++)
        TRY(trace_outline(
            trace, (outline_cursor){trace->border.items[i].point, trace->border.items[i].cell, i, NONE}));
    while (trace->waiting.count)
        TRY(trace_outline(trace, trace->waiting.items[--trace->waiting.count]));
    return SUNDER_OK;
}

static sunder_result trace_triangles(void *data, batch *task)
{
    outline_tracer trace = {.cut = data, .task = task};
    uint32_t count = task->end - task->begin;
    TRY(RESERVE(&task->kept, &trace.fragments, 3 * count));
    TRY(RESERVE(&task->kept, &trace.fragment_points, 11 * count));
    TRY(RESERVE(&task->kept, &trace.surface_edges, 2 * count));
    for (uint32_t i = task->begin; i < task->end; i++)
        TRY(trace_triangle(&trace, trace.cut->cut_triangles.items[i]));
    KEEP(task, POINTS, trace.points);
    KEEP(task, FRAGMENTS, trace.fragments);
    KEEP(task, FRAGMENT_POINTS, trace.fragment_points);
    KEEP(task, JUNCTIONS, trace.junctions);
    KEEP(task, SURFACE_EDGES, trace.surface_edges);
    KEEP(task, SHORT_EDGES, trace.short_edges);
    return SUNDER_OK;
}

static void make_point_id_global(uint32_t *point, uint32_t first_id)
{
    *point += *point & BATCH_LOCAL ? first_id - BATCH_LOCAL : 0;
}

static sunder_result renumber_junctions(void *data, batch *task)
{
    const solid_cutter *cut = data;
    uint32_t first_id = cut->solid->positions.count + task->outputs[POINTS].offset;
    FOR_GATHERED (i, task, FRAGMENTS)
        cut->fragments.items[i].first += task->outputs[FRAGMENT_POINTS].offset;
    FOR_GATHERED (i, task, FRAGMENT_POINTS)
        make_point_id_global(&cut->fragment_points.items[i], first_id);
    FOR_GATHERED (i, task, JUNCTIONS)
        make_point_id_global(&cut->junctions.items[i].point, first_id);
    FOR_GATHERED (i, task, SURFACE_EDGES) {
        make_point_id_global(&cut->surface_edges.items[i].from, first_id);
        make_point_id_global(&cut->surface_edges.items[i].to, first_id);
    }
    FOR_GATHERED (i, task, SHORT_EDGES) {
        make_point_id_global(&cut->short_edges.items[i].from, first_id);
        make_point_id_global(&cut->short_edges.items[i].to, first_id);
    }
    return SUNDER_OK;
}

static sunder_result join_outlines(void *data, parallel_loop *loop)
{
    solid_cutter *cut = data;
    TRY(GATHER(loop, POINTS, cut->result->memory, &cut->result->points));
    TRY(GATHER(loop, FRAGMENTS, cut->memory, &cut->fragments));
    TRY(GATHER(loop, FRAGMENT_POINTS, cut->memory, &cut->fragment_points));
    TRY(GATHER(loop, JUNCTIONS, cut->memory, &cut->junctions));
    TRY(GATHER(loop, SURFACE_EDGES, cut->memory, &cut->surface_edges));
    TRY(GATHER(loop, SHORT_EDGES, cut->memory, &cut->short_edges));
    return su_run_again(loop, data, renumber_junctions);
}

sunder_result su_cut_triangles(solid_cutter *cut)
{
    // A few large triangles can hold as much work as thousands of small ones.
    uint32_t grain =
        (uint32_t)clamp(512.0 * cut->cut_triangles.count / (4.0 * cut->cells.site_count), 1, 512);
    TRY(su_parallel(cut->context, cut->cut_triangles.count, grain, cut, trace_triangles, join_outlines));
    su_free(cut->memory, cut->first_cuts);
    return SUNDER_OK;
}
