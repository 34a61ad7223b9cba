// Chains the edges on each face of the cells into loops, body by body, and fills them with triangles.
#include "geometry/dissect/cutter.h"

#include "geometry/capper.h"

enum {
    CAPS,
    INDICES,
    RIMS
};

typedef struct face_capper {
    const solid_cutter *cut;
    batch *task;
    ARRAY(cap) caps;
    index_array indices, rims;

    ARRAY(cap_edge) edges; // Of the current face.
    key_value_array by_body;
    map leaving; // From a point to the edge that starts there.
    index_array loop_points, loop_ends, corners;
    loop_capper loops;
} face_capper;

// Lists the outline edges on a cell's face: those on the solid's surface, and the spans inside the solid.
static sunder_result list_cap_edges(face_capper *capper, uint32_t cell, uint32_t face)
{
    const solid_cutter *cut = capper->cut;
    arena *scratch = &capper->task->scratch;
    uint32_t count = group_size(&cut->edges_by_face, face);
    TRY(RESIZE(scratch, &capper->edges, count));
    for (uint32_t i = 0; i < count; i++)
        capper->edges.items[i] = cut->surface_edges.items[group_members(&cut->edges_by_face, face)[i]];

    // A face that the surface does not cross is outside if its first edge is.
    cell_face cell_side = cut->cells.faces.items[face];
    uint32_t corner = cell_side.corner;
    do {
        uint32_t edge = edge_after(&cut->cells, corner, cell, cell_side.site),
                 reverse = reversed_edge(&cut->cells, edge);
        uint32_t lower = min_u32(edge, reverse),
                 spans = cut->span_starts[lower + 1] - cut->span_starts[lower];
        const edge_span *inside = cut->spans.items + cut->span_starts[lower];
        TRY(RESERVE(scratch, &capper->edges, spans));
        for (; spans--; inside++)
            capper->edges.items[capper->edges.count++] =
                (cap_edge){face, inside->ends[edge != lower], inside->ends[edge == lower], inside->body};
        corner = reverse / 4;
    } while (corner != cell_side.corner && capper->edges.count);
    return SUNDER_OK;
}

// Chains edges into `loop_points` and `loop_ends`. Every point has one edge leaving it, so they form loops.
static sunder_result chain_cap_edges(face_capper *capper, cap_edge *edges, uint32_t count)
{
    arena *scratch = &capper->task->scratch;
    TRY(map_reset(scratch, &capper->leaving, count));
    TRY(RESIZE(scratch, &capper->loop_points, count));
    for (uint32_t i = 0; i < count; i++)
        *map_at(&capper->leaving, edges[i].from) = i;

    capper->loop_ends.count = 0;
    for (uint32_t i = 0, chained = 0; chained < count; i++) {
        if (edges[i].face == NONE)
            continue;
        for (cap_edge *edge = &edges[i]; edge->face != NONE;
             edge = &edges[map_get(&capper->leaving, edge->to)]) {
            capper->loop_points.items[chained++] = edge->from;
            edge->face = NONE;
        }
        TRY(PUSH(scratch, &capper->loop_ends, chained));
    }
    return SUNDER_OK;
}

// Replaces a loop's points by the points that they were merged into, and drops the steps that then have no
// length or go straight back. Returns the range of `kept` that is left.
static void collapse_loop(const dissection *result, const uint32_t *points, uint32_t count, uint32_t *kept,
                          uint32_t *first, uint32_t *end)
{
    uint32_t size = 0, start = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = merged_point(result, points[i]);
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

static sunder_result triangulate_cap_loops(face_capper *capper, dvec3 normal, uint32_t body)
{
    const dissection *result = capper->cut->result;
    dvec3 origin = point_position(result, capper->loop_points.items[0]);
    TRY(RESIZE(&capper->task->scratch, &capper->corners, capper->loop_points.count));
    capper_reset(&capper->loops);
    for (uint32_t loop = 0, start = 0, first, end; loop < capper->loop_ends.count;
         start = capper->loop_ends.items[loop++]) {
        collapse_loop(result, capper->loop_points.items + start, capper->loop_ends.items[loop] - start,
                      capper->corners.items, &first, &end);
        TRY(capper_begin_loop(&capper->loops));
        for (uint32_t i = first; i < end; i++) {
            uint32_t point = capper->corners.items[i];
            TRY(capper_add_point(&capper->loops, point_position(result, point), point));
        }
    }
    return su_cap_in_plane(&capper->loops, normal, origin, capper->cut->solid->tolerances.items[body]);
}

static sunder_result append_indices(arena *memory, index_array *target, const uint32_t *source,
                                    uint32_t count)
{
    TRY(EXTEND(memory, target, count));
    memcpy(target->items + target->count - count, source, count * sizeof *source);
    return SUNDER_OK;
}

// Adds a cap for an outer loop and its holes.
static sunder_result add_cap(face_capper *capper, const cap *prototype, uint32_t body, uint32_t outer)
{
    TRY(PUSH(&capper->task->kept, &capper->caps, *prototype));
    cap *added = &capper->caps.items[capper->caps.count - 1];
    added->body = body;
    arena *kept = &capper->task->kept;
    const triangulator *polygon = &capper->loops.polygon;
    const polygon_loop *loops = polygon->loops.items;
    bool has_holes = loops[outer].hole_count > 0;
    added->first_index = capper->indices.count;
    added->index_count = loops[outer].index_count;
    added->fan = loops[outer].fan && loops[outer].area > 0;
    added->first_rim = capper->rims.count;
    if (added->index_count)
        TRY(append_indices(kept, &capper->indices, polygon->indices.items + loops[outer].first_index,
                           added->index_count));
    for (uint32_t i = has_holes ? 0 : outer; i < (has_holes ? capper->loop_ends.count : outer + 1); i++) {
        if (loops[i].outer != outer)
            continue;
        uint32_t start = i ? capper->loop_ends.items[i - 1] : 0;
        TRY(append_indices(kept, &capper->rims, capper->loop_points.items + start,
                           capper->loop_ends.items[i] - start));
        added->area += loops[i].area;
    }
    added->rim_count = capper->rims.count - added->first_rim;
    return SUNDER_OK;
}

// Adds the caps of one body on a face, from their outline edges. `prototype` has the normal and the cells.
static sunder_result cap_body_on_face(face_capper *capper, const cap *prototype, cap_edge *edges,
                                      uint32_t count)
{
    TRY(chain_cap_edges(capper, edges, count));
    TRY(triangulate_cap_loops(capper, prototype->normal, edges->body));
    for (uint32_t loop = 0; loop < capper->loop_ends.count; loop++)
        if (capper->loops.polygon.loops.items[loop].outer == loop)
            TRY(add_cap(capper, prototype, edges->body, loop));
    return SUNDER_OK;
}

static sunder_result cap_face(face_capper *capper, uint32_t cell, uint32_t face)
{
    arena *scratch = &capper->task->scratch;
    TRY(list_cap_edges(capper, cell, face));
    uint32_t count = capper->edges.count, beyond = capper->cut->cells.faces.items[face].site;
    if (!count)
        return SUNDER_OK;
    cap prototype = {.normal = face_normal(&capper->cut->cells, cell, beyond), .cells = {cell, beyond}};
    if (capper->cut->group->body_count == 1)
        return cap_body_on_face(capper, &prototype, capper->edges.items, count);

    TRY(RESIZE(scratch, &capper->by_body, count));
    TRY(RESERVE(scratch, &capper->edges, count));
    key_value *order = capper->by_body.items;
    cap_edge *sorted = capper->edges.items + count;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (key_value){capper->edges.items[i].body, i};
    TRY(su_sort(scratch, order, count));
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = capper->edges.items[order[i].value];
    for (uint32_t first = 0, end; first < count; first = end) {
        end = run_end(order, count, first);
        TRY(cap_body_on_face(capper, &prototype, sorted + first, end - first));
    }
    return SUNDER_OK;
}

static sunder_result cap_cells(void *data, batch *task)
{
    const solid_cutter *cut = data;
    const voronoi *cells = &cut->cells;
    face_capper capper = {cut, task, .loops.polygon = {.memory = &task->scratch}};
    uint32_t first_face = cells->face_starts[task->begin], end_face = cells->face_starts[task->end];
    uint32_t faces = (end_face - first_face) * 2 / 3;
    uint32_t edges = 5 * faces + cut->edges_by_face.starts[end_face] - cut->edges_by_face.starts[first_face];
    TRY(RESERVE(&task->kept, &capper.caps, faces));
    TRY(RESERVE(&task->kept, &capper.rims, edges));
    TRY(RESERVE(&task->kept, &capper.indices, 3 * (edges - 2 * faces)));
    for (uint32_t cell = task->begin; cell < task->end; cell++)
        for (uint32_t face = cells->face_starts[cell]; face < cells->face_starts[cell + 1]; face++)
            if (cells->faces.items[face].site > cell)
                TRY(cap_face(&capper, cell, face));
    KEEP(task, CAPS, capper.caps);
    KEEP(task, INDICES, capper.indices);
    KEEP(task, RIMS, capper.rims);
    return SUNDER_OK;
}

static sunder_result renumber_caps(void *data, batch *task)
{
    const dissection *result = data;
    FOR_GATHERED (i, task, CAPS) {
        result->caps.items[i].first_index += task->outputs[INDICES].offset;
        result->caps.items[i].first_rim += task->outputs[RIMS].offset;
    }
    return SUNDER_OK;
}

static sunder_result join_caps(void *data, parallel_loop *loop)
{
    solid_cutter *cut = data;
    su_free(cut->memory, cut->surface_edges.items);
    su_free(cut->memory, cut->spans.items);
    su_free(cut->memory, cut->span_starts);
    su_free(cut->memory, cut->cells.tetrahedra.items);
    TRY(GATHER(loop, CAPS, cut->result->memory, &cut->result->caps));
    TRY(GATHER(loop, INDICES, cut->result->memory, &cut->result->cap_indices));
    TRY(GATHER(loop, RIMS, cut->memory, &cut->rims));
    return su_run_again(loop, cut->result, renumber_caps);
}

sunder_result su_cap_faces(solid_cutter *cut)
{
    uint32_t cells = cut->cells.site_count;
    TRY(GROUP_BY(cut->memory, &cut->surface_edges, face, cut->cells.faces.count, &cut->edges_by_face));
    TRY(su_parallel(cut->context, cells, fine_grain(cells), cut, cap_cells, join_caps));
    su_free_groups(cut->memory, &cut->edges_by_face);
    return SUNDER_OK;
}
