// Finds the cell of each vertex, and walks each edge whose ends differ across the bisectors between.
#include "geometry/dissect/cutting.h"

static sunder_result place_vertices(void *data, batch *share)
{
    const cutting *cut = data;
    uint32_t cell = 0;
    for (uint32_t i = share->begin; i < share->end; i++)
        cut->vertex_cells[i] = cell =
            su_nearest_site(&cut->cells, lattice_vertex(cut, cut->lot->first_vertex + i), cell);
    return SUNDER_OK;
}

static sunder_result sort_triangles(void *data, batch *share)
{
    const cutting *cut = data;
    index_array crossing = {0};
    for (uint32_t i = share->begin; i < share->end; i++) {
        const uint32_t *v = cut->solid->triangles.items[cut->lot->first_triangle + i].vertices;
        uint32_t cell = vertex_cell(cut, v[0]);
        // Cells are convex, so one that holds the corners holds the triangle.
        bool whole = vertex_cell(cut, v[1]) == cell && vertex_cell(cut, v[2]) == cell;
        cut->triangle_cells[i] = whole ? cell : NONE;
        if (!whole)
            TRY(PUSH(&share->kept, &crossing, cut->lot->first_triangle + i));
    }
    KEEP(share, 0, crossing);
    return SUNDER_OK;
}

static sunder_result join_cut_triangles(void *data, parallel_loop *loop)
{
    cutting *cut = data;
    return GATHER(loop, 0, cut->memory, &cut->cut_triangles);
}

static uint32_t *first_cut_of(const cutting *cut, uint32_t half_edge)
{
    return &cut->first_cuts[half_edge - 3 * cut->lot->first_triangle];
}

static sunder_result walk_edges(void *data, batch *share)
{
    const cutting *cut = data;
    const sunder_solid *solid = cut->solid;
    ARRAY(cut_point) points = {0};
    TRY(RESERVE(&share->kept, &points, 2 * (share->end - share->begin)));
    for (uint32_t i = 3 * share->begin; i < 3 * share->end; i++) {
        uint32_t half_edge = 3 * cut->cut_triangles.items[i / 3] + i % 3;
        uint32_t start = start_of(solid->triangles.items, half_edge),
                 end = end_of(solid->triangles.items, half_edge);
        uint32_t cell = vertex_cell(cut, start), last_cell = vertex_cell(cut, end);
        *first_cut_of(cut, half_edge) = points.count;
        if (cell == last_cell || solid->twins.items[half_edge] < half_edge)
            continue;

        dvec3 from = lattice_vertex(cut, start), to = lattice_vertex(cut, end);
        while (cell != last_cell) {
            uint32_t next = su_next_cell(&cut->cells, from, to, cell);
            double along = su_edge_crossing(from, to, cut->cells.sites[cell], cut->cells.sites[next]);
            dvec3 position = lerp(solid->positions.items[start], solid->positions.items[end], along);
            TRY(PUSH(&share->kept, &points,
                     (cut_point){position, {cell, next, NONE, NONE}, NONE, half_edge, along}));
            cell = next;
        }
    }
    KEEP(share, 0, points);
    return SUNDER_OK;
}

static sunder_result number_cuts(void *data, batch *share)
{
    const cutting *cut = data;
    for (uint32_t i = 3 * share->begin; i < 3 * share->end; i++)
        *first_cut_of(cut, 3 * cut->cut_triangles.items[i / 3] + i % 3) +=
            cut->solid->positions.count + share->outputs[0].offset;
    return SUNDER_OK;
}

static sunder_result join_cuts(void *data, parallel_loop *loop)
{
    const cutting *cut = data;
    // Every corner of the cells may become a point, and each has about two more on the surface.
    size_t expected = 2 * (size_t)cut->cells.tetrahedra.count;
    for (uint32_t i = 0; i < loop->batch_count; i++)
        expected += loop->batches[i].outputs[0].count;
    TRY(RESERVE(cut->parts->memory, &cut->parts->points, expected));
    TRY(GATHER(loop, 0, cut->parts->memory, &cut->parts->points));
    return su_run_again(loop, data, number_cuts);
}

sunder_result su_cut_edges(cutting *cut)
{
    TRY(ALLOCATE(cut->memory, cut->vertex_cells, cut->lot->vertex_count));
    TRY(ALLOCATE(cut->memory, cut->triangle_cells, cut->lot->triangle_count));
    TRY(ALLOCATE(cut->memory, cut->first_cuts, 3 * (size_t)cut->lot->triangle_count));
    TRY(su_parallel(cut->context, cut->lot->vertex_count, 2048, cut, place_vertices, NULL));
    TRY(su_parallel(cut->context, cut->lot->triangle_count, 16384, cut, sort_triangles, join_cut_triangles));
    return su_parallel(cut->context, cut->cut_triangles.count, 1024, cut, walk_edges, join_cuts);
}
