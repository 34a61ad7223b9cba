// Traces the outline of each cell on a cut triangle.
//
// An outline runs along the triangle's border until an edge leaves the cell, and then along that bisector.
// If the border comes back through the same face, the outline goes straight there, as faces are convex.
// Otherwise it ends on the edge of the face that rises through the triangle, and turns onto the next face.
#include "geometry/dissect/cutting.h"

// Marks the id of a junction while it still counts from the start of its batch.
#define FRESH 0x80000000u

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

// A place on an outline: on the border, or about to follow the face towards the cell `beyond`.
typedef struct waypoint {
    uint32_t point, cell;
    uint32_t border; // Or NONE.
    uint32_t beyond;
} waypoint;

typedef struct tracer {
    const cutting *cut;
    batch *share;
    ARRAY(cut_point) points;
    ARRAY(fragment) fragments;
    index_array fragment_points;
    ARRAY(junction) junctions;
    ARRAY(cap_edge) surface_edges;
    short_edge_array short_edges;

    uint32_t triangle, body;
    dvec3 corners[3]; // On the lattice.
    ARRAY(border_point) border;
    ARRAY(waypoint) waiting;
    map known; // Border points by the cells before and after; junctions by edge; cells that are traced.
} tracer;

static uint64_t junction_key(uint32_t edge)
{
    return pair_key(NONE, edge);
}

static dvec3 position_of(const tracer *trace, uint32_t point)
{
    return point & FRESH ? trace->points.items[point & ~FRESH].position
                         : point_position(trace->cut->parts, point);
}

static sunder_result add_border_edge(tracer *trace, uint32_t half_edge)
{
    const cutting *cut = trace->cut;
    arena *scratch = &trace->share->scratch;
    uint32_t start = start_of(cut->solid->triangles.items, half_edge), cell = vertex_cell(cut, start);
    uint32_t last_cell = vertex_cell(cut, end_of(cut->solid->triangles.items, half_edge));
    TRY(PUSH(scratch, &trace->border, (border_point){start, cell}));
    if (cell == last_cell)
        return SUNDER_OK;

    uint32_t owner = min_u32(half_edge, cut->solid->twins.items[half_edge]);
    uint32_t point = cut->first_cuts[owner - 3 * cut->lot->first_triangle];
    bool forward = owner == half_edge;
    while (!forward && cut_point_of(cut->parts, point)->cells[1] != cell)
        point++;
    for (; cell != last_cell; point = forward ? point + 1 : point - 1) {
        uint32_t next = cut_point_of(cut->parts, point)->cells[forward];
        TRY(map_reserve(scratch, &trace->known, 1));
        *map_at(&trace->known, pair_key(cell, next)) = trace->border.count;
        TRY(PUSH(scratch, &trace->border, (border_point){point, next}));
        cell = next;
    }
    return SUNDER_OK;
}

static bool is_in_front(const tracer *trace, uint32_t corner)
{
    const voronoi *cells = &trace->cut->cells;
    return su_corner_in_front(cells->sites, cells->tetrahedra.items[corner].sites, &cells->corners[corner],
                              trace->corners);
}

// The edge of a face that runs from behind the triangle to its front. The predicates are exact, so there
// is one.
static uint32_t rising_edge(const tracer *trace, uint32_t cell, uint32_t face)
{
    const voronoi *cells = &trace->cut->cells;
    uint32_t corner = cells->faces.items[face].corner, beyond = cells->faces.items[face].site;
    for (bool in_front = is_in_front(trace, corner);;) {
        uint32_t edge = edge_after(cells, corner, cell, beyond);
        corner = reversed_edge(cells, edge) / 4;
        bool was_in_front = in_front;
        in_front = is_in_front(trace, corner);
        if (in_front && !was_in_front)
            return edge;
    }
}

static sunder_result add_junction(tracer *trace, uint32_t rising, const uint32_t around[3], uint32_t point)
{
    const cutting *cut = trace->cut;
    const dvec3 *sites = cut->cells.sites;
    dvec3 a = sites[around[0]], b = sites[around[1]], c = sites[around[2]], corners[3];
    dvec2 weights = su_triangle_crossing(trace->corners, a, b, c);
    load_corners(cut->solid->positions.items, cut->solid->triangles.items[trace->triangle].vertices, corners);
    TRY(PUSH(&trace->share->kept, &trace->points,
             (cut_point){point_in_triangle(corners, weights.x, weights.y),
                         {around[0], around[1], around[2], NONE},
                         NONE,
                         NONE,
                         0}));

    // The three sites of an edge, in order, wind about the direction that it runs in.
    uint32_t edge = min_u32(rising, reversed_edge(&cut->cells, rising));
    dvec3 first = sites[edge_site(&cut->cells, edge, 1)];
    dvec3 direction =
        area_normal(first, sites[edge_site(&cut->cells, edge, 2)], sites[edge_site(&cut->cells, edge, 3)]);
    double along = dot(direction, sub(point_in_triangle(trace->corners, weights.x, weights.y), first));
    return PUSH(&trace->share->kept, &trace->junctions,
                (junction){edge, point, trace->body, edge == rising ? -1 : 1, along});
}

// Moves along a face to its junction. A new junction also starts the outlines of its other two cells.
static sunder_result reach_junction(tracer *trace, uint32_t face, waypoint *at)
{
    const voronoi *cells = &trace->cut->cells;
    arena *scratch = &trace->share->scratch;
    uint32_t edge = rising_edge(trace, at->cell, face);
    uint32_t third = edge_site(cells, edge, 1) ^ edge_site(cells, edge, 2) ^ edge_site(cells, edge, 3) ^
                     at->cell ^ at->beyond;
    TRY(map_reserve(scratch, &trace->known, 1));
    uint32_t *point = map_at(&trace->known, junction_key(min_u32(edge, reversed_edge(cells, edge))));
    if (*point == NONE) {
        *point = FRESH | trace->points.count;
        TRY(add_junction(trace, edge, (uint32_t[]){at->cell, at->beyond, third}, *point));
        TRY(PUSH(scratch, &trace->waiting, (waypoint){*point, at->beyond, NONE, at->cell}));
        TRY(PUSH(scratch, &trace->waiting, (waypoint){*point, third, NONE, at->beyond}));
    }
    *at = (waypoint){*point, at->cell, NONE, third};
    return SUNDER_OK;
}

static sunder_result follow_face(tracer *trace, waypoint *at)
{
    uint32_t from = at->point, entry = map_get(&trace->known, pair_key(at->beyond, at->cell));
    bool lower = at->cell < at->beyond;
    uint32_t face = lower || entry == NONE ? find_face(&trace->cut->cells, at->cell, at->beyond) : NONE;
    if (entry == NONE)
        TRY(reach_junction(trace, face, at));
    else
        *at = (waypoint){trace->border.items[entry].point, at->cell, entry, NONE};
    return lower ? PUSH(&trace->share->kept, &trace->surface_edges,
                        (cap_edge){face, at->point, from, trace->body})
                 : SUNDER_OK;
}

static void follow_border(const tracer *trace, waypoint *at)
{
    uint32_t index = at->border + 1 < trace->border.count ? at->border + 1 : 0;
    border_point next = trace->border.items[index];
    *at = (waypoint){next.point, at->cell, next.cell == at->cell ? index : NONE, next.cell};
}

static sunder_result trace_outline(tracer *trace, waypoint at)
{
    arena *kept = &trace->share->kept;
    TRY(map_reserve(&trace->share->scratch, &trace->known, 1));
    if (!map_add(&trace->known, pair_key(at.cell, at.cell)))
        return SUNDER_OK;

    fragment outline = {at.cell, trace->triangle, trace->fragment_points.count, 0};
    uint32_t start = at.point;
    dvec3 position = position_of(trace, start);
    do {
        uint32_t from = at.point;
        TRY(PUSH(kept, &trace->fragment_points, from));
        outline.count++;
        if (at.border == NONE)
            TRY(follow_face(trace, &at));
        else
            follow_border(trace, &at);

        dvec3 before = position;
        position = position_of(trace, at.point);
        if (is_short(trace->cut, trace->body, before, position))
            TRY(PUSH(kept, &trace->short_edges, (short_edge){from, at.point}));
    } while (at.point != start);
    return PUSH(kept, &trace->fragments, outline);
}

static sunder_result trace_triangle(tracer *trace, uint32_t triangle)
{
    const solid_triangle *source = &trace->cut->solid->triangles.items[triangle];
    trace->triangle = triangle;
    trace->body = source->body;
    trace->border.count = 0;
    TRY(map_reset(&trace->share->scratch, &trace->known, 0));
    for (uint32_t k = 0; k < 3; k++) {
        trace->corners[k] = lattice_vertex(trace->cut, source->vertices[k]);
        TRY(add_border_edge(trace, 3 * triangle + k));
    }
    for (uint32_t i = 0; i < trace->border.count; i++)
        TRY(trace_outline(trace,
                          (waypoint){trace->border.items[i].point, trace->border.items[i].cell, i, NONE}));
    while (trace->waiting.count)
        TRY(trace_outline(trace, trace->waiting.items[--trace->waiting.count]));
    return SUNDER_OK;
}

static sunder_result trace_triangles(void *data, batch *share)
{
    tracer trace = {.cut = data, .share = share};
    uint32_t count = share->end - share->begin;
    TRY(RESERVE(&share->kept, &trace.fragments, 3 * count));
    TRY(RESERVE(&share->kept, &trace.fragment_points, 11 * count));
    TRY(RESERVE(&share->kept, &trace.surface_edges, 2 * count));
    for (uint32_t i = share->begin; i < share->end; i++)
        TRY(trace_triangle(&trace, trace.cut->cut_triangles.items[i]));
    KEEP(share, POINTS, trace.points);
    KEEP(share, FRAGMENTS, trace.fragments);
    KEEP(share, FRAGMENT_POINTS, trace.fragment_points);
    KEEP(share, JUNCTIONS, trace.junctions);
    KEEP(share, SURFACE_EDGES, trace.surface_edges);
    KEEP(share, SHORT_EDGES, trace.short_edges);
    return SUNDER_OK;
}

static void settle(uint32_t *point, uint32_t first_id)
{
    *point += *point & FRESH ? first_id - FRESH : 0;
}

static sunder_result number_junctions(void *data, batch *share)
{
    const cutting *cut = data;
    uint32_t first_id = cut->solid->positions.count + share->outputs[POINTS].offset;
    FOR_GATHERED (i, share, FRAGMENTS)
        cut->fragments.items[i].first += share->outputs[FRAGMENT_POINTS].offset;
    FOR_GATHERED (i, share, FRAGMENT_POINTS)
        settle(&cut->fragment_points.items[i], first_id);
    FOR_GATHERED (i, share, JUNCTIONS)
        settle(&cut->junctions.items[i].point, first_id);
    FOR_GATHERED (i, share, SURFACE_EDGES) {
        settle(&cut->surface_edges.items[i].from, first_id);
        settle(&cut->surface_edges.items[i].to, first_id);
    }
    FOR_GATHERED (i, share, SHORT_EDGES) {
        settle(&cut->short_edges.items[i].from, first_id);
        settle(&cut->short_edges.items[i].to, first_id);
    }
    return SUNDER_OK;
}

static sunder_result join_outlines(void *data, parallel_loop *loop)
{
    cutting *cut = data;
    TRY(GATHER(loop, POINTS, cut->parts->memory, &cut->parts->points));
    TRY(GATHER(loop, FRAGMENTS, cut->memory, &cut->fragments));
    TRY(GATHER(loop, FRAGMENT_POINTS, cut->memory, &cut->fragment_points));
    TRY(GATHER(loop, JUNCTIONS, cut->memory, &cut->junctions));
    TRY(GATHER(loop, SURFACE_EDGES, cut->memory, &cut->surface_edges));
    TRY(GATHER(loop, SHORT_EDGES, cut->memory, &cut->short_edges));
    return su_run_again(loop, data, number_junctions);
}

sunder_result su_cut_triangles(cutting *cut)
{
    // A few large triangles can hold as much work as thousands of small ones.
    uint32_t grain =
        (uint32_t)clamp(512.0 * cut->cut_triangles.count / (4.0 * cut->cells.site_count), 1, 512);
    TRY(su_parallel(cut->context, cut->cut_triangles.count, grain, cut, trace_triangles, join_outlines));
    su_free(cut->memory, cut->first_cuts);
    return SUNDER_OK;
}
