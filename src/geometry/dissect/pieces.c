// Sorts what each cell holds into connected pieces, and measures them.
#include "geometry/dissect/cutter.h"

#include "base/sets.h"

typedef struct cell_contents {
    solid_cutter *cut;
    groups uncut, fragments, caps[2]; // By cell.
    uint32_t *first_facets;           // Each cell has room for all its triangles, though some collapse.
    uint32_t *vertex_nodes;           // For each of the group's vertices, its set; NONE until it is used.
} cell_contents;

typedef struct cell_assembler {
    const cell_contents *by_cell;
    const solid_cutter *cut;
    batch *task;
    ARRAY(cell_piece) pieces;

    uint32_t index;    // Of the current cell.
    map cut_nodes;     // From a cut point to its set in this cell.
    index_array sets;  // Union-find over the connected points of this cell.
    index_array nodes; // The set of each uncut triangle, then each fragment, then each cap.
    index_array corners;
} cell_assembler;

static cap *cap_in_cell(const cell_assembler *cell, int side, uint32_t i)
{
    return &cell->cut->result->caps
                .items[cell->cut->first_cap + group_members(&cell->by_cell->caps[side], cell->index)[i]];
}

static const fragment *fragment_in_cell(const cell_assembler *cell, uint32_t i)
{
    return &cell->cut->fragments.items[group_members(&cell->by_cell->fragments, cell->index)[i]];
}

static uint32_t uncut_triangle_in_cell(const cell_assembler *cell, uint32_t i)
{
    return cell->cut->group->first_triangle + group_members(&cell->by_cell->uncut, cell->index)[i];
}

// Joins the points of one polygon into a set. A point that is new to the cell simply takes that set.
static sunder_result connect_points(cell_assembler *cell, const uint32_t *points, uint32_t count)
{
    const solid_cutter *cut = cell->cut;
    TRY(RESERVE(&cell->task->scratch, &cell->sets, 1u));
    TRY(map_reserve(&cell->task->scratch, &cell->cut_nodes, count));
    uint32_t *sets = cell->sets.items, new_set = cell->sets.count, root = new_set;
    sets[new_set] = new_set;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *node = points[i] < cut->solid->positions.count
                             ? &cell->by_cell->vertex_nodes[points[i] - cut->group->first_vertex]
                             : map_at(&cell->cut_nodes, points[i]);
        uint32_t other = sets[*node == NONE ? root : *node];
        if (other != root)
            root = i == 0 ? sets_find(sets, other) : sets_join(sets, root, other);
        else if (i == 0 && root == new_set)
            cell->sets.count++;
        *node = root;
    }
    return PUSH(&cell->task->scratch, &cell->nodes, root);
}

// Leaves in `nodes` the number of each polygon's piece within the cell.
static sunder_result label_cell_pieces(cell_assembler *cell, uint32_t *count)
{
    const solid_cutter *cut = cell->cut;
    cell->sets.count = cell->nodes.count = 0;
    TRY(map_reset(&cell->task->scratch, &cell->cut_nodes, 255));
    for (uint32_t i = 0; i < group_size(&cell->by_cell->uncut, cell->index); i++)
        TRY(connect_points(cell, cut->solid->triangles.items[uncut_triangle_in_cell(cell, i)].vertices, 3));
    for (uint32_t i = 0; i < group_size(&cell->by_cell->fragments, cell->index); i++)
        TRY(connect_points(cell, cut->fragment_points.items + fragment_in_cell(cell, i)->first,
                           fragment_in_cell(cell, i)->count));
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < group_size(&cell->by_cell->caps[side], cell->index); i++)
            TRY(connect_points(cell, cut->rims.items + cap_in_cell(cell, side, i)->first_rim,
                               cap_in_cell(cell, side, i)->rim_count));

    *count = sets_number(cell->sets.items, cell->sets.count);
    for (uint32_t i = 0; i < cell->nodes.count; i++)
        cell->nodes.items[i] = cell->sets.items[cell->nodes.items[i]];
    return SUNDER_OK;
}

// Gives each piece its body and its range of facets.
static void lay_out_pieces(const cell_assembler *cell, cell_piece *pieces, uint32_t count)
{
    const solid_triangle *triangles = cell->cut->solid->triangles.items;
    const uint32_t *node = cell->nodes.items;
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = (cell_piece){.group = cell->cut->group_index,
                                 .site = cell->cut->cells.source_indices[cell->index]};
    for (uint32_t i = 0; i < group_size(&cell->by_cell->uncut, cell->index); i++, node++) {
        pieces[*node].first_facet++;
        pieces[*node].body = triangles[uncut_triangle_in_cell(cell, i)].body;
    }
    for (uint32_t i = 0; i < group_size(&cell->by_cell->fragments, cell->index); i++, node++) {
        pieces[*node].first_facet += fragment_in_cell(cell, i)->count - 2;
        pieces[*node].body = triangles[fragment_in_cell(cell, i)->triangle].body;
    }
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < group_size(&cell->by_cell->caps[side], cell->index); i++, node++) {
            pieces[*node].first_facet += cap_in_cell(cell, side, i)->index_count / 3;
            pieces[*node].body = cap_in_cell(cell, side, i)->body;
        }
    }
    for (uint32_t i = 0, first = cell->by_cell->first_facets[cell->index]; i < count; i++) {
        uint32_t facet_count = pieces[i].first_facet;
        pieces[i].first_facet = first;
        first += facet_count;
    }
}

static void add_facet(const dissection *result, cell_piece *piece, uint32_t a, uint32_t b, uint32_t c,
                      uint32_t source)
{
    result->facets.items[piece->first_facet + piece->facet_count++] = (facet){{a, b, c}, source};
}

// A corner from which a fan over a convex polygon has no flat triangle, if there is one.
static uint32_t choose_fan_apex(const dissection *result, const uint32_t *corners, uint32_t count,
                                double tolerance)
{
    for (uint32_t i = 0; count > 3 && i < count; i++) {
        dvec3 before = point_position(result, corners[i ? i - 1 : count - 1]);
        dvec3 after = point_position(result, corners[i + 1 < count ? i + 1 : 0]);
        dvec3 normal = area_normal(before, point_position(result, corners[i]), after);
        if (length_squared(normal) < square(tolerance) * distance_squared(before, after))
            return i;
    }
    return 0;
}

static sunder_result add_fragment_facets(cell_assembler *cell, cell_piece *piece, const fragment *outline)
{
    const dissection *result = cell->cut->result;
    TRY(RESIZE(&cell->task->scratch, &cell->corners, 2 * outline->count));
    uint32_t *corners = cell->corners.items, count = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        corners[count] = merged_point(result, cell->cut->fragment_points.items[outline->first + i]);
        count += count == 0 || corners[count - 1] != corners[count];
    }
    count -= corners[0] == corners[count - 1];

    uint32_t apex = choose_fan_apex(result, corners, count, result->solid->tolerances.items[piece->body]);
    for (uint32_t i = 0; i < apex; i++)
        corners[count + i] = corners[i];
    corners += apex;
    for (uint32_t i = 2; i < count; i++)
        if (corners[0] != corners[i - 1] && corners[0] != corners[i])
            add_facet(result, piece, corners[0], corners[i - 1], corners[i], outline->triangle);
    return SUNDER_OK;
}

static sunder_result write_facets(cell_assembler *cell, uint32_t first_piece)
{
    const dissection *result = cell->cut->result;
    cell_piece *pieces = cell->pieces.items + first_piece;
    const uint32_t *node = cell->nodes.items;
    for (uint32_t i = 0; i < group_size(&cell->by_cell->uncut, cell->index); i++) {
        uint32_t triangle = uncut_triangle_in_cell(cell, i);
        const uint32_t *v = result->solid->triangles.items[triangle].vertices;
        add_facet(result, &pieces[*node++], v[0], v[1], v[2], triangle);
    }
    for (uint32_t i = 0; i < group_size(&cell->by_cell->fragments, cell->index); i++)
        TRY(add_fragment_facets(cell, &pieces[*node++], fragment_in_cell(cell, i)));
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < group_size(&cell->by_cell->caps[side], cell->index); i++, node++) {
            cap *face = cap_in_cell(cell, side, i);
            const uint32_t *v = result->cap_indices.items + face->first_index, *end = v + face->index_count;
            face->pieces[side] = first_piece + *node;
            for (; v < end; v += 3)
                add_facet(result, &pieces[*node], v[0], v[1 + side], v[2 - side],
                          CAP_SOURCE | (uint32_t)(face - result->caps.items));
        }
    }
    return SUNDER_OK;
}

static sunder_result build_cell_pieces(void *data, batch *task)
{
    const cell_contents *by_cell = data;
    cell_assembler cell = {.by_cell = by_cell, .cut = by_cell->cut, .task = task};
    for (cell.index = task->begin; cell.index < task->end; cell.index++) {
        uint32_t first = cell.pieces.count, count;
        TRY(label_cell_pieces(&cell, &count));
        TRY(EXTEND(&task->kept, &cell.pieces, count));
        lay_out_pieces(&cell, cell.pieces.items + first, count);
        TRY(write_facets(&cell, first));
        for (uint32_t i = first; i < cell.pieces.count; i++)
            su_measure_piece(by_cell->cut->result, &cell.pieces.items[i]);
    }
    KEEP(task, 0, cell.pieces);
    return SUNDER_OK;
}

static sunder_result renumber_cap_pieces(void *data, batch *task)
{
    const cell_contents *by_cell = data;
    cap *caps = by_cell->cut->result->caps.items + by_cell->cut->first_cap;
    for (int side = 0; side < 2; side++) {
        const groups *grouped = &by_cell->caps[side];
        for (uint32_t i = grouped->starts[task->begin]; i < grouped->starts[task->end]; i++)
            caps[grouped->members[i]].pieces[side] += task->outputs[0].offset;
    }
    return SUNDER_OK;
}

static sunder_result join_pieces(void *data, parallel_loop *loop)
{
    dissection *result = ((cell_contents *)data)->cut->result;
    TRY(GATHER(loop, 0, result->memory, &result->pieces));
    return su_run_again(loop, data, renumber_cap_pieces);
}

// Builds one of the four groupings by cell, so that they can run in parallel.
static sunder_result group_by_cell(void *data, batch *task)
{
    cell_contents *by_cell = data;
    const solid_cutter *cut = by_cell->cut;
    uint32_t cells = cut->cells.site_count, i = task->index;
    if (i == 0)
        return su_group(&task->kept, cut->triangle_cells, sizeof(uint32_t), cut->group->triangle_count, cells,
                        &by_cell->uncut);
    if (i == 1)
        return GROUP_BY(&task->kept, &cut->fragments, cell, cells, &by_cell->fragments);
    uint32_t count = cut->result->caps.count - cut->first_cap;
    const uint32_t *keys = count ? &cut->result->caps.items[cut->first_cap].cells[i - 2] : NULL;
    return su_group(&task->kept, keys, sizeof(cap), count, cells, &by_cell->caps[i - 2]);
}

static sunder_result count_facets(void *data, batch *task)
{
    const cell_contents *by_cell = data;
    cell_assembler cell = {.by_cell = by_cell, .cut = by_cell->cut};
    for (cell.index = task->begin; cell.index < task->end; cell.index++) {
        uint32_t count = group_size(&by_cell->uncut, cell.index);
        for (uint32_t i = 0; i < group_size(&by_cell->fragments, cell.index); i++)
            count += fragment_in_cell(&cell, i)->count - 2;
        for (int side = 0; side < 2; side++)
            for (uint32_t i = 0; i < group_size(&by_cell->caps[side], cell.index); i++)
                count += cap_in_cell(&cell, side, i)->index_count / 3;
        by_cell->first_facets[cell.index] = count;
    }
    return SUNDER_OK;
}

static sunder_result allocate_and_build_pieces(void *data, parallel_loop *loop)
{
    cell_contents *by_cell = data;
    solid_cutter *cut = by_cell->cut;
    uint32_t cells = cut->cells.site_count;
    TRY(ALLOCATE(&loop->memory, by_cell->first_facets, cells));
    TRY(ALLOCATE_NONE(&loop->memory, by_cell->vertex_nodes, cut->group->vertex_count));
    TRY(su_parallel(cut->context, cells, 512, by_cell, count_facets, NULL));
    size_t total = su_counts_to_starts(by_cell->first_facets, cells, cut->result->facets.count);
    TRY(EXTEND(cut->result->memory, &cut->result->facets, total));
    return su_parallel(cut->context, cells, fine_grain(cells), by_cell, build_cell_pieces, join_pieces);
}

sunder_result su_gather_pieces(solid_cutter *cut)
{
    cell_contents by_cell = {.cut = cut};
    return su_parallel(cut->context, 4, 1, &by_cell, group_by_cell, allocate_and_build_pieces);
}
