// Chains the edges on each face of the cells into loops, body by body, and fills them with triangles.
#include "geometry/dissect/cutting.h"

#include "geometry/capper.h"

enum {
    CAPS,
    INDICES,
    RIMS
};

typedef struct face_capper {
    const cutting *cut;
    const groups *surface_edges;
    batch *share;
    ARRAY(cap) caps;
    index_array indices, rims;

    ARRAY(cap_edge) edges; // Of the face in hand.
    key_value_array by_body;
    map leaving;
    index_array loop_points, loop_ends, corners;
    loop_capper loops;
} face_capper;

typedef struct capping {
    cutting *cut;
    groups surface_edges;
} capping;

static sunder_result list_edges(face_capper *work, uint32_t cell, uint32_t face)
{
    const cutting *cut = work->cut;
    arena *scratch = &work->share->scratch;
    uint32_t count = group_size(work->surface_edges, face);
    TRY(RESIZE(scratch, &work->edges, count));
    for (uint32_t i = 0; i < count; i++)
        work->edges.items[i] = cut->surface_edges.items[group_members(work->surface_edges, face)[i]];

    // A face that the surface does not cross is outside if its first edge is.
    cell_face whole = cut->cells.faces.items[face];
    uint32_t corner = whole.corner;
    do {
        uint32_t edge = edge_after(&cut->cells, corner, cell, whole.site),
                 reverse = reversed_edge(&cut->cells, edge);
        uint32_t lower = min_u32(edge, reverse),
                 spans = cut->span_starts[lower + 1] - cut->span_starts[lower];
        const edge_span *inside = cut->spans.items + cut->span_starts[lower];
        TRY(RESERVE(scratch, &work->edges, spans));
        for (cap_edge *made = work->edges.items + work->edges.count; spans--;
             made++, inside++, work->edges.count++) {
            made->face = face;
            made->from = inside->ends[edge != lower];
            made->to = inside->ends[edge == lower];
            made->body = inside->body;
        }
        corner = reverse / 4;
    } while (corner != whole.corner && work->edges.count);
    return SUNDER_OK;
}

// Every point has one edge leaving it, so the edges fall into loops.
static sunder_result chain_loops(face_capper *work, cap_edge *edges, uint32_t count)
{
    arena *scratch = &work->share->scratch;
    TRY(map_reset(scratch, &work->leaving, count));
    TRY(RESIZE(scratch, &work->loop_points, count));
    for (uint32_t i = 0; i < count; i++)
        *map_at(&work->leaving, edges[i].from) = i;

    work->loop_ends.count = 0;
    for (uint32_t i = 0, chained = 0; chained < count; i++) {
        if (edges[i].face == NONE)
            continue;
        for (cap_edge *edge = &edges[i]; edge->face != NONE;
             edge = &edges[map_get(&work->leaving, edge->to)]) {
            work->loop_points.items[chained++] = edge->from;
            edge->face = NONE;
        }
        TRY(PUSH(scratch, &work->loop_ends, chained));
    }
    return SUNDER_OK;
}

// Replaces a loop's points by those that stand for them, without the steps that then go nowhere or
// straight back. Returns the range that is left.
static void merge_loop(const dissection *parts, const uint32_t *points, uint32_t count, uint32_t *kept,
                       uint32_t *first, uint32_t *end)
{
    uint32_t size = 0, start = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = merged_point(parts, points[i]);
        if (size >= 2 && kept[size - 2] == point)
            size--;
        else if (size == 0 || kept[size - 1] != point)
            kept[size++] = point;
    }
    while (size - start >= 3) {
        if (kept[size - 1] == kept[start] || kept[size - 2] == kept[start])
            size--;
        else if (kept[size - 1] == kept[start + 1])
            start++;
        else
            break;
    }
    *first = start;
    *end = size - start >= 3 ? size : start;
}

static sunder_result triangulate_loops(face_capper *work, dvec3 normal, uint32_t body)
{
    const dissection *parts = work->cut->parts;
    dvec3 origin = point_position(parts, work->loop_points.items[0]);
    TRY(RESIZE(&work->share->scratch, &work->corners, work->loop_points.count));
    capper_reset(&work->loops);
    for (uint32_t loop = 0, start = 0, first, end; loop < work->loop_ends.count;
         start = work->loop_ends.items[loop++]) {
        merge_loop(parts, work->loop_points.items + start, work->loop_ends.items[loop] - start,
                   work->corners.items, &first, &end);
        TRY(capper_begin_loop(&work->loops));
        for (uint32_t i = first; i < end; i++) {
            uint32_t point = work->corners.items[i];
            TRY(capper_add_point(&work->loops, point_position(parts, point), point));
        }
    }
    return su_cap_in_plane(&work->loops, normal, origin, work->cut->solid->tolerances.items[body]);
}

static sunder_result append_indices(arena *memory, index_array *target, const uint32_t *source,
                                    uint32_t count)
{
    TRY(RESERVE(memory, target, count));
    memcpy(target->items + target->count, source, count * sizeof *source);
    target->count += count;
    return SUNDER_OK;
}

// Adds a cap for an outer loop and its holes.
static sunder_result add_cap(face_capper *work, const cap *blank, uint32_t body, uint32_t outer)
{
    TRY(PUSH(&work->share->kept, &work->caps, *blank));
    cap *made = &work->caps.items[work->caps.count - 1];
    made->body = body;
    arena *kept = &work->share->kept;
    const polygon_loop *loops = work->loops.polygon.loops.items;
    bool has_holes = loops[outer].hole_count > 0;
    made->first_index = work->indices.count;
    made->index_count = loops[outer].index_count;
    made->fan = loops[outer].fan && loops[outer].area > 0;
    made->first_rim = work->rims.count;
    if (made->index_count)
        TRY(append_indices(kept, &work->indices, work->loops.polygon.indices.items + loops[outer].first_index,
                           made->index_count));
    for (uint32_t i = has_holes ? 0 : outer; i < (has_holes ? work->loop_ends.count : outer + 1); i++) {
        if (loops[i].outer != outer)
            continue;
        uint32_t start = i ? work->loop_ends.items[i - 1] : 0;
        TRY(append_indices(kept, &work->rims, work->loop_points.items + start,
                           work->loop_ends.items[i] - start));
        made->area += loops[i].area;
    }
    made->rim_count = work->rims.count - made->first_rim;
    return SUNDER_OK;
}

static sunder_result cap_body(face_capper *work, const cap *blank, cap_edge *edges, uint32_t count)
{
    TRY(chain_loops(work, edges, count));
    TRY(triangulate_loops(work, blank->normal, edges->body));
    for (uint32_t loop = 0; loop < work->loop_ends.count; loop++)
        if (work->loops.polygon.loops.items[loop].outer == loop)
            TRY(add_cap(work, blank, edges->body, loop));
    return SUNDER_OK;
}

static sunder_result cap_face(face_capper *work, uint32_t cell, uint32_t face)
{
    arena *scratch = &work->share->scratch;
    TRY(list_edges(work, cell, face));
    uint32_t count = work->edges.count, beyond = work->cut->cells.faces.items[face].site;
    if (!count)
        return SUNDER_OK;
    cap blank = {.normal = face_normal(&work->cut->cells, cell, beyond), .cells = {cell, beyond}};
    if (work->cut->lot->body_count == 1)
        return cap_body(work, &blank, work->edges.items, count);

    TRY(RESIZE(scratch, &work->by_body, count));
    TRY(RESERVE(scratch, &work->edges, count));
    key_value *order = work->by_body.items;
    cap_edge *sorted = work->edges.items + count;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (key_value){work->edges.items[i].body, i};
    TRY(su_sort(scratch, order, count));
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = work->edges.items[order[i].value];
    for (uint32_t first = 0, end; first < count; first = end) {
        end = run_end(order, count, first);
        TRY(cap_body(work, &blank, sorted + first, end - first));
    }
    return SUNDER_OK;
}

static sunder_result cap_cells(void *data, batch *share)
{
    const capping *all = data;
    const voronoi *cells = &all->cut->cells;
    face_capper work = {all->cut, &all->surface_edges, share, .loops.polygon = {.memory = &share->scratch}};
    uint32_t first_face = cells->face_starts[share->begin], end_face = cells->face_starts[share->end];
    uint32_t faces = (end_face - first_face) * 2 / 3;
    uint32_t edges = 5 * faces + all->surface_edges.starts[end_face] - all->surface_edges.starts[first_face];
    TRY(RESERVE(&share->kept, &work.caps, faces));
    TRY(RESERVE(&share->kept, &work.rims, edges));
    TRY(RESERVE(&share->kept, &work.indices, 3 * (edges - 2 * faces)));
    for (uint32_t cell = share->begin; cell < share->end; cell++)
        for (uint32_t face = cells->face_starts[cell]; face < cells->face_starts[cell + 1]; face++)
            if (cells->faces.items[face].site > cell)
                TRY(cap_face(&work, cell, face));
    KEEP(share, CAPS, work.caps);
    KEEP(share, INDICES, work.indices);
    KEEP(share, RIMS, work.rims);
    return SUNDER_OK;
}

static sunder_result number_caps(void *data, batch *share)
{
    const dissection *parts = data;
    FOR_GATHERED (i, share, CAPS) {
        parts->caps.items[i].first_index += share->outputs[INDICES].offset;
        parts->caps.items[i].first_rim += share->outputs[RIMS].offset;
    }
    return SUNDER_OK;
}

static sunder_result join_caps(void *data, parallel_loop *loop)
{
    cutting *cut = ((capping *)data)->cut;
    su_free(cut->memory, cut->surface_edges.items);
    su_free(cut->memory, cut->spans.items);
    su_free(cut->memory, cut->span_starts);
    su_free(cut->memory, cut->cells.tetrahedra.items);
    TRY(GATHER(loop, CAPS, cut->parts->memory, &cut->parts->caps));
    TRY(GATHER(loop, INDICES, cut->parts->memory, &cut->parts->cap_indices));
    TRY(GATHER(loop, RIMS, cut->memory, &cut->rims));
    return su_run_again(loop, cut->parts, number_caps);
}

sunder_result su_cap_faces(cutting *cut)
{
    capping all = {.cut = cut};
    TRY(GROUP_BY(cut->memory, &cut->surface_edges, face, cut->cells.faces.count, &all.surface_edges));
    TRY(su_parallel(cut->context, cut->cells.site_count, fine_grain(cut->cells.site_count), &all, cap_cells,
                    join_caps));
    su_free_groups(cut->memory, &all.surface_edges);
    return SUNDER_OK;
}
