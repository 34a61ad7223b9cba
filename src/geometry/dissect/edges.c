// Finds the cell of each vertex. Walks each edge whose ends are in different cells across the bisectors.
#include "geometry/dissect/cutter.h"

static sunder_result find_vertex_cells(void *data, batch *task)
{
    const solid_cutter *cut = data;
    uint32_t cell = 0;
    for (uint32_t i = task->begin; i < task->end; i++)
        cut->vertex_cells[i] = cell =
            su_find_nearest_site(&cut->cells, vertex_on_lattice(cut, cut->group->first_vertex + i), cell);
    return SUNDER_OK;
}

static sunder_result find_triangle_cells(void *data, batch *task)
{
    const solid_cutter *cut = data;
    index_array crossing = {0};
    for (uint32_t i = task->begin; i < task->end; i++) {
        const uint32_t *v = cut->solid->triangles.items[cut->group->first_triangle + i].vertices;
        uint32_t cell = vertex_cell(cut, v[0]);
        // Cells are convex, so one that holds the corners holds the triangle.
        bool whole = vertex_cell(cut, v[1]) == cell && vertex_cell(cut, v[2]) == cell;
        cut->triangle_cells[i] = whole ? cell : NONE;
        if (!whole)
            TRY(PUSH(&task->kept, &crossing, cut->group->first_triangle + i));
    }
    KEEP(task, 0, crossing);
    return SUNDER_OK;
}

static sunder_result join_cut_triangles(void *data, parallel_loop *loop)
{
    solid_cutter *cut = data;
    return GATHER(loop, 0, cut->memory, &cut->cut_triangles);
}

static uint32_t *first_cut_of(const solid_cutter *cut, uint32_t half_edge)
{
    return &cut->first_cuts[half_edge - 3 * cut->group->first_triangle];
}

static sunder_result add_edge_cut_points(void *data, batch *task)
{
    const solid_cutter *cut = data;
    const sunder_solid *solid = cut->solid;
    ARRAY(cut_point) points = {0};
    TRY(RESERVE(&task->kept, &points, 2 * (task->end - task->begin)));
    for (uint32_t i = 3 * task->begin; i < 3 * task->end; i++) {
        uint32_t half_edge = 3 * cut->cut_triangles.items[i / 3] + i % 3;
        uint32_t start = half_edge_start(solid->triangles.items, half_edge),
                 end = half_edge_end(solid->triangles.items, half_edge);
        uint32_t cell = vertex_cell(cut, start), last_cell = vertex_cell(cut, end);
        *first_cut_of(cut, half_edge) = points.count;
        if (cell == last_cell || solid->twins.items[half_edge] < half_edge)
            continue;

        dvec3 from = vertex_on_lattice(cut, start), to = vertex_on_lattice(cut, end);
        while (cell != last_cell) {
            uint32_t next = su_find_next_cell(&cut->cells, from, to, cell);
            double along = su_edge_crossing(from, to, cut->cells.sites[cell], cut->cells.sites[next]);
            dvec3 position = lerp(solid->positions.items[start], solid->positions.items[end], along);
            TRY(PUSH(&task->kept, &points,
                     (cut_point){position, {cell, next, NONE, NONE}, NONE, half_edge, along}));
            cell = next;
        }
    }
    KEEP(task, 0, points);
    return SUNDER_OK;
}

static sunder_result renumber_edge_cuts(void *data, batch *task)
{
    const solid_cutter *cut = data;
    for (uint32_t i = 3 * task->begin; i < 3 * task->end; i++)
        *first_cut_of(cut, 3 * cut->cut_triangles.items[i / 3] + i % 3) +=
            cut->solid->positions.count + task->outputs[0].offset;
    return SUNDER_OK;
}

static sunder_result join_edge_cuts(void *data, parallel_loop *loop)
{
    const solid_cutter *cut = data;
    // Every corner of the cells may become a point, and each has about two more on the surface.
    size_t expected = 2 * (size_t)cut->cells.tetrahedra.count;
    for (uint32_t i = 0; i < loop->batch_count; i++)
        expected += loop->batches[i].outputs[0].count;
    TRY(RESERVE(cut->result->memory, &cut->result->points, expected));
    TRY(GATHER(loop, 0, cut->result->memory, &cut->result->points));
    return su_run_again(loop, data, renumber_edge_cuts);
}

sunder_result su_cut_edges(solid_cutter *cut)
{
    TRY(ALLOCATE(cut->memory, cut->vertex_cells, cut->group->vertex_count));
    TRY(ALLOCATE(cut->memory, cut->triangle_cells, cut->group->triangle_count));
    TRY(ALLOCATE(cut->memory, cut->first_cuts, 3 * (size_t)cut->group->triangle_count));
    TRY(su_parallel(cut->context, cut->group->vertex_count, 2048, cut, find_vertex_cells, NULL));
    TRY(su_parallel(cut->context, cut->group->triangle_count, 16384, cut, find_triangle_cells,
                    join_cut_triangles));
    return su_parallel(cut->context, cut->cut_triangles.count, 1024, cut, add_edge_cut_points,
                       join_edge_cuts);
}
