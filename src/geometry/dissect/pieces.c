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
    const cell_contents *contents;
    const solid_cutter *cut;
    batch *task;
    ARRAY(cell_piece) pieces;

    uint32_t cell;
    map cut_nodes;     // From a cut point to its set in this cell.
    index_array sets;  // Union-find over the connected points of this cell.
    index_array nodes; // The set of each uncut triangle, then each fragment, then each cap.
    index_array corners;
} cell_assembler;

static cap *cap_in_cell(const cell_assembler *assembler, int side, uint32_t i)
{
    return &assembler->cut->dissected->caps
                .items[assembler->cut->first_cap +
                       group_members(&assembler->contents->caps[side], assembler->cell)[i]];
}

static const fragment *fragment_in_cell(const cell_assembler *assembler, uint32_t i)
{
    return &assembler->cut->fragments
                .items[group_members(&assembler->contents->fragments, assembler->cell)[i]];
}

static uint32_t uncut_triangle_in_cell(const cell_assembler *assembler, uint32_t i)
{
    return assembler->cut->group->first_triangle +
           group_members(&assembler->contents->uncut, assembler->cell)[i];
}

// Joins the points of one polygon into a set. A point that is new to the cell simply takes that set.
static sunder_result connect_points(cell_assembler *assembler, const uint32_t *points, uint32_t count)
{
    const solid_cutter *cut = assembler->cut;
    TRY(RESERVE(&assembler->task->scratch, &assembler->sets, 1u));
    TRY(map_reserve(&assembler->task->scratch, &assembler->cut_nodes, count));
    uint32_t *sets = assembler->sets.items, new_set = assembler->sets.count, root = new_set;
    sets[new_set] = new_set;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *node = points[i] < cut->solid->positions.count
                             ? &assembler->contents->vertex_nodes[points[i] - cut->group->first_vertex]
                             : map_at(&assembler->cut_nodes, points[i]);
        uint32_t other = sets[*node == NONE ? root : *node];
        if (other != root)
            root = i == 0 ? sets_find(sets, other) : sets_join(sets, root, other);
        else if (i == 0 && root == new_set)
            assembler->sets.count++;
        *node = root;
    }
    return PUSH(&assembler->task->scratch, &assembler->nodes, root);
}

// Leaves in `nodes` the number of each polygon's piece within the cell.
static sunder_result label_cell_pieces(cell_assembler *assembler, uint32_t *count)
{
    const solid_cutter *cut = assembler->cut;
    assembler->sets.count = assembler->nodes.count = 0;
    TRY(map_reset(&assembler->task->scratch, &assembler->cut_nodes, 255));
    for (uint32_t i = 0; i < group_size(&assembler->contents->uncut, assembler->cell); i++)
        TRY(connect_points(assembler,
                           cut->solid->triangles.items[uncut_triangle_in_cell(assembler, i)].vertices, 3));
    for (uint32_t i = 0; i < group_size(&assembler->contents->fragments, assembler->cell); i++)
        TRY(connect_points(assembler, cut->fragment_points.items + fragment_in_cell(assembler, i)->first,
                           fragment_in_cell(assembler, i)->count));
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < group_size(&assembler->contents->caps[side], assembler->cell); i++)
            TRY(connect_points(assembler, cut->rims.items + cap_in_cell(assembler, side, i)->first_rim,
                               cap_in_cell(assembler, side, i)->rim_count));

    *count = sets_number(assembler->sets.items, assembler->sets.count);
    for (uint32_t i = 0; i < assembler->nodes.count; i++)
        assembler->nodes.items[i] = assembler->sets.items[assembler->nodes.items[i]];
    return SUNDER_OK;
}

// Gives each piece its body and its range of facets.
static void lay_out_pieces(const cell_assembler *assembler, cell_piece *pieces, uint32_t count)
{
    const solid_triangle *triangles = assembler->cut->solid->triangles.items;
    const uint32_t *node = assembler->nodes.items;
    for (uint32_t i = 0; i < count; i++)
        pieces[i] = (cell_piece){.lot = assembler->cut->group_index,
                                 .site = assembler->cut->cells.source_indices[assembler->cell]};
    for (uint32_t i = 0; i < group_size(&assembler->contents->uncut, assembler->cell); i++, node++) {
        pieces[*node].first_facet++;
        pieces[*node].body = triangles[uncut_triangle_in_cell(assembler, i)].body;
    }
    for (uint32_t i = 0; i < group_size(&assembler->contents->fragments, assembler->cell); i++, node++) {
        pieces[*node].first_facet += fragment_in_cell(assembler, i)->count - 2;
        pieces[*node].body = triangles[fragment_in_cell(assembler, i)->triangle].body;
    }
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < group_size(&assembler->contents->caps[side], assembler->cell); i++, node++) {
            pieces[*node].first_facet += cap_in_cell(assembler, side, i)->index_count / 3;
            pieces[*node].body = cap_in_cell(assembler, side, i)->body;
        }
    }
    for (uint32_t i = 0, first = assembler->contents->first_facets[assembler->cell]; i < count; i++) {
        uint32_t facet_count = pieces[i].first_facet;
        pieces[i].first_facet = first;
        first += facet_count;
    }
}

static void add_facet(const dissection *dissected, cell_piece *piece, uint32_t a, uint32_t b, uint32_t c,
                      uint32_t source)
{
    dissected->facets.items[piece->first_facet + piece->facet_count++] = (facet){{a, b, c}, source};
}

// A corner from which a fan over a convex polygon has no flat triangle, if there is one.
static uint32_t choose_fan_apex(const dissection *dissected, const uint32_t *corners, uint32_t count,
                                double tolerance)
{
    for (uint32_t i = 0; count > 3 && i < count; i++) {
        dvec3 before = point_position(dissected, corners[i ? i - 1 : count - 1]);
        dvec3 after = point_position(dissected, corners[i + 1 < count ? i + 1 : 0]);
        dvec3 normal = area_normal(before, point_position(dissected, corners[i]), after);
        if (length_squared(normal) < square(tolerance) * distance_squared(before, after))
            return i;
    }
    return 0;
}

static sunder_result add_fragment_facets(cell_assembler *assembler, cell_piece *piece,
                                         const fragment *outline)
{
    const dissection *dissected = assembler->cut->dissected;
    TRY(RESIZE(&assembler->task->scratch, &assembler->corners, 2 * outline->count));
    uint32_t *corners = assembler->corners.items, count = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        corners[count] = merged_point(dissected, assembler->cut->fragment_points.items[outline->first + i]);
        count += count == 0 || corners[count - 1] != corners[count];
    }
    count -= corners[0] == corners[count - 1];

    uint32_t apex =
        choose_fan_apex(dissected, corners, count, dissected->solid->tolerances.items[piece->body]);
    for (uint32_t i = 0; i < apex; i++)
        corners[count + i] = corners[i];
    corners += apex;
    for (uint32_t i = 2; i < count; i++)
        if (corners[0] != corners[i - 1] && corners[0] != corners[i])
            add_facet(dissected, piece, corners[0], corners[i - 1], corners[i], outline->triangle);
    return SUNDER_OK;
}

static sunder_result write_facets(cell_assembler *assembler, uint32_t first_piece)
{
    const dissection *dissected = assembler->cut->dissected;
    cell_piece *pieces = assembler->pieces.items + first_piece;
    const uint32_t *node = assembler->nodes.items;
    for (uint32_t i = 0; i < group_size(&assembler->contents->uncut, assembler->cell); i++) {
        uint32_t triangle = uncut_triangle_in_cell(assembler, i);
        const uint32_t *v = dissected->solid->triangles.items[triangle].vertices;
        add_facet(dissected, &pieces[*node++], v[0], v[1], v[2], triangle);
    }
    for (uint32_t i = 0; i < group_size(&assembler->contents->fragments, assembler->cell); i++)
        TRY(add_fragment_facets(assembler, &pieces[*node++], fragment_in_cell(assembler, i)));
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < group_size(&assembler->contents->caps[side], assembler->cell); i++, node++) {
            cap *face = cap_in_cell(assembler, side, i);
            const uint32_t *v = dissected->cap_indices.items + face->first_index,
                           *end = v + face->index_count;
            face->pieces[side] = first_piece + *node;
            for (; v < end; v += 3)
                add_facet(dissected, &pieces[*node], v[0], v[1 + side], v[2 - side],
                          CAP_SOURCE | (uint32_t)(face - dissected->caps.items));
        }
    }
    return SUNDER_OK;
}

static sunder_result assemble_cells(void *data, batch *task)
{
    const cell_contents *contents = data;
    cell_assembler assembler = {.contents = contents, .cut = contents->cut, .task = task};
    for (assembler.cell = task->begin; assembler.cell < task->end; assembler.cell++) {
        uint32_t first = assembler.pieces.count, count;
        TRY(label_cell_pieces(&assembler, &count));
        TRY(EXTEND(&task->kept, &assembler.pieces, count));
        lay_out_pieces(&assembler, assembler.pieces.items + first, count);
        TRY(write_facets(&assembler, first));
        for (uint32_t i = first; i < assembler.pieces.count; i++)
            su_measure_piece(contents->cut->dissected, &assembler.pieces.items[i]);
    }
    KEEP(task, 0, assembler.pieces);
    return SUNDER_OK;
}

static sunder_result renumber_cap_pieces(void *data, batch *task)
{
    const cell_contents *contents = data;
    cap *caps = contents->cut->dissected->caps.items + contents->cut->first_cap;
    for (int side = 0; side < 2; side++)
        for (uint32_t i = contents->caps[side].starts[task->begin];
             i < contents->caps[side].starts[task->end]; i++)
            caps[contents->caps[side].members[i]].pieces[side] += task->outputs[0].offset;
    return SUNDER_OK;
}

static sunder_result join_pieces(void *data, parallel_loop *loop)
{
    dissection *dissected = ((cell_contents *)data)->cut->dissected;
    TRY(GATHER(loop, 0, dissected->memory, &dissected->pieces));
    return su_run_again(loop, data, renumber_cap_pieces);
}

// Builds one of the four groupings by cell, so that they can run in parallel.
static sunder_result group_by_cell(void *data, batch *task)
{
    cell_contents *contents = data;
    const solid_cutter *cut = contents->cut;
    uint32_t cells = cut->cells.site_count, i = task->index;
    if (i == 0)
        return su_group(&task->kept, cut->triangle_cells, sizeof(uint32_t), cut->group->triangle_count, cells,
                        &contents->uncut);
    if (i == 1)
        return GROUP_BY(&task->kept, &cut->fragments, cell, cells, &contents->fragments);
    uint32_t count = cut->dissected->caps.count - cut->first_cap;
    const uint32_t *keys = count ? &cut->dissected->caps.items[cut->first_cap].cells[i - 2] : NULL;
    return su_group(&task->kept, keys, sizeof(cap), count, cells, &contents->caps[i - 2]);
}

static sunder_result count_facets(void *data, batch *task)
{
    const cell_contents *contents = data;
    cell_assembler assembler = {.contents = contents, .cut = contents->cut};
    for (assembler.cell = task->begin; assembler.cell < task->end; assembler.cell++) {
        uint32_t count = group_size(&contents->uncut, assembler.cell);
        for (uint32_t i = 0; i < group_size(&contents->fragments, assembler.cell); i++)
            count += fragment_in_cell(&assembler, i)->count - 2;
        for (int side = 0; side < 2; side++)
            for (uint32_t i = 0; i < group_size(&contents->caps[side], assembler.cell); i++)
                count += cap_in_cell(&assembler, side, i)->index_count / 3;
        contents->first_facets[assembler.cell] = count;
    }
    return SUNDER_OK;
}

static sunder_result assemble_grouped_cells(void *data, parallel_loop *loop)
{
    cell_contents *contents = data;
    solid_cutter *cut = contents->cut;
    uint32_t cells = cut->cells.site_count;
    TRY(ALLOCATE(&loop->memory, contents->first_facets, cells));
    TRY(ALLOCATE_NONE(&loop->memory, contents->vertex_nodes, cut->group->vertex_count));
    TRY(su_parallel(cut->context, cells, 512, contents, count_facets, NULL));
    size_t total = su_counts_to_starts(contents->first_facets, cells, cut->dissected->facets.count);
    TRY(EXTEND(cut->dissected->memory, &cut->dissected->facets, total));
    return su_parallel(cut->context, cells, fine_grain(cells), contents, assemble_cells, join_pieces);
}

sunder_result su_gather_pieces(solid_cutter *cut)
{
    cell_contents contents = {.cut = cut};
    return su_parallel(cut->context, 4, 1, &contents, group_by_cell, assemble_grouped_cells);
}
