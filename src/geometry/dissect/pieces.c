// Sorts what each cell holds into connected pieces, and measures them.
#include "geometry/dissect/cutting.h"

#include "base/sets.h"

typedef struct piece_gathering {
    cutting *cut;
    groups whole, fragments, caps[2]; // By cell.
    uint32_t *first_facets;           // Each cell has room for all its triangles, though some may vanish.
    uint32_t *vertex_nodes;           // From the lot's first vertex; NONE until its cell comes to it.
} piece_gathering;

typedef struct cell_work {
    const piece_gathering *all;
    const cutting *cut;
    batch *share;
    ARRAY(cell_piece) pieces;

    uint32_t cell;
    map cut_nodes;
    index_array sets;  // Of nodes: the points as this cell has them.
    index_array nodes; // One for each whole triangle, then each fragment, then each cap.
    index_array corners;
} cell_work;

static cap *cap_in_cell(const cell_work *work, int side, uint32_t i)
{
    return &work->cut->parts->caps
                .items[work->cut->first_cap + group_members(&work->all->caps[side], work->cell)[i]];
}

static const fragment *fragment_in_cell(const cell_work *work, uint32_t i)
{
    return &work->cut->fragments.items[group_members(&work->all->fragments, work->cell)[i]];
}

static uint32_t whole_in_cell(const cell_work *work, uint32_t i)
{
    return work->cut->lot->first_triangle + group_members(&work->all->whole, work->cell)[i];
}

// Joins the points of one polygon into a set. A point that is new to the cell simply takes that set.
static sunder_result connect_points(cell_work *work, const uint32_t *points, uint32_t count)
{
    const cutting *cut = work->cut;
    TRY(RESERVE(&work->share->scratch, &work->sets, 1u));
    TRY(map_reserve(&work->share->scratch, &work->cut_nodes, count));
    uint32_t *sets = work->sets.items, fresh = work->sets.count, root = fresh;
    sets[fresh] = fresh;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *node = points[i] < cut->solid->positions.count
                             ? &work->all->vertex_nodes[points[i] - cut->lot->first_vertex]
                             : map_at(&work->cut_nodes, points[i]);
        uint32_t other = sets[*node == NONE ? root : *node];
        if (other != root)
            root = i == 0 ? sets_find(sets, other) : sets_join(sets, root, other);
        else if (i == 0 && root == fresh)
            work->sets.count++;
        *node = root;
    }
    return PUSH(&work->share->scratch, &work->nodes, root);
}

// Leaves in `nodes` the number of each polygon's piece within the cell.
static sunder_result find_pieces(cell_work *work, uint32_t *count)
{
    const cutting *cut = work->cut;
    work->sets.count = work->nodes.count = 0;
    TRY(map_reset(&work->share->scratch, &work->cut_nodes, 255));
    for (uint32_t i = 0; i < group_size(&work->all->whole, work->cell); i++)
        TRY(connect_points(work, cut->solid->triangles.items[whole_in_cell(work, i)].vertices, 3));
    for (uint32_t i = 0; i < group_size(&work->all->fragments, work->cell); i++)
        TRY(connect_points(work, cut->fragment_points.items + fragment_in_cell(work, i)->first,
                           fragment_in_cell(work, i)->count));
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < group_size(&work->all->caps[side], work->cell); i++)
            TRY(connect_points(work, cut->rims.items + cap_in_cell(work, side, i)->first_rim,
                               cap_in_cell(work, side, i)->rim_count));

    *count = sets_number(work->sets.items, work->sets.count);
    for (uint32_t i = 0; i < work->nodes.count; i++)
        work->nodes.items[i] = work->sets.items[work->nodes.items[i]];
    return SUNDER_OK;
}

// Gives each piece its body and its range of facets.
static void lay_out_pieces(const cell_work *work, cell_piece *pieces, uint32_t count)
{
    const solid_triangle *triangles = work->cut->solid->triangles.items;
    const uint32_t *node = work->nodes.items;
    for (uint32_t i = 0; i < count; i++)
        pieces[i] =
            (cell_piece){.lot = work->cut->lot_index, .site = work->cut->cells.given_indices[work->cell]};
    for (uint32_t i = 0; i < group_size(&work->all->whole, work->cell); i++, node++) {
        pieces[*node].first_facet++;
        pieces[*node].body = triangles[whole_in_cell(work, i)].body;
    }
    for (uint32_t i = 0; i < group_size(&work->all->fragments, work->cell); i++, node++) {
        pieces[*node].first_facet += fragment_in_cell(work, i)->count - 2;
        pieces[*node].body = triangles[fragment_in_cell(work, i)->triangle].body;
    }
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < group_size(&work->all->caps[side], work->cell); i++, node++) {
            pieces[*node].first_facet += cap_in_cell(work, side, i)->index_count / 3;
            pieces[*node].body = cap_in_cell(work, side, i)->body;
        }
    }
    for (uint32_t i = 0, first = work->all->first_facets[work->cell]; i < count; i++) {
        uint32_t room = pieces[i].first_facet;
        pieces[i].first_facet = first;
        first += room;
    }
}

static void add_facet(const dissection *parts, cell_piece *part, uint32_t a, uint32_t b, uint32_t c,
                      uint32_t source)
{
    parts->facets.items[part->first_facet + part->facet_count++] = (facet){{a, b, c}, source};
}

// A corner from which a fan over a convex polygon has no flat triangle, if there is one.
static uint32_t fan_apex(const dissection *parts, const uint32_t *corners, uint32_t count, double tolerance)
{
    for (uint32_t i = 0; count > 3 && i < count; i++) {
        dvec3 before = point_position(parts, corners[i ? i - 1 : count - 1]);
        dvec3 after = point_position(parts, corners[i + 1 < count ? i + 1 : 0]);
        dvec3 normal = area_normal(before, point_position(parts, corners[i]), after);
        if (length_squared(normal) < square(tolerance) * distance_squared(before, after))
            return i;
    }
    return 0;
}

static sunder_result add_fragment(cell_work *work, cell_piece *part, const fragment *outline)
{
    const dissection *parts = work->cut->parts;
    TRY(RESIZE(&work->share->scratch, &work->corners, 2 * outline->count));
    uint32_t *corners = work->corners.items, count = 0;
    for (uint32_t i = 0; i < outline->count; i++) {
        corners[count] = merged_point(parts, work->cut->fragment_points.items[outline->first + i]);
        count += count == 0 || corners[count - 1] != corners[count];
    }
    count -= corners[0] == corners[count - 1];

    uint32_t apex = fan_apex(parts, corners, count, parts->solid->tolerances.items[part->body]);
    for (uint32_t i = 0; i < apex; i++)
        corners[count + i] = corners[i];
    corners += apex;
    for (uint32_t i = 2; i < count; i++)
        if (corners[0] != corners[i - 1] && corners[0] != corners[i])
            add_facet(parts, part, corners[0], corners[i - 1], corners[i], outline->triangle);
    return SUNDER_OK;
}

static sunder_result write_facets(cell_work *work, uint32_t first_piece)
{
    const dissection *parts = work->cut->parts;
    cell_piece *pieces = work->pieces.items + first_piece;
    const uint32_t *node = work->nodes.items;
    for (uint32_t i = 0; i < group_size(&work->all->whole, work->cell); i++) {
        uint32_t triangle = whole_in_cell(work, i);
        const uint32_t *v = parts->solid->triangles.items[triangle].vertices;
        add_facet(parts, &pieces[*node++], v[0], v[1], v[2], triangle);
    }
    for (uint32_t i = 0; i < group_size(&work->all->fragments, work->cell); i++)
        TRY(add_fragment(work, &pieces[*node++], fragment_in_cell(work, i)));
    for (int side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < group_size(&work->all->caps[side], work->cell); i++, node++) {
            cap *face = cap_in_cell(work, side, i);
            const uint32_t *v = parts->cap_indices.items + face->first_index, *end = v + face->index_count;
            face->pieces[side] = first_piece + *node;
            for (; v < end; v += 3)
                add_facet(parts, &pieces[*node], v[0], v[1 + side], v[2 - side],
                          CAP_SOURCE | (uint32_t)(face - parts->caps.items));
        }
    }
    return SUNDER_OK;
}

static sunder_result gather_cells(void *data, batch *share)
{
    const piece_gathering *all = data;
    cell_work work = {.all = all, .cut = all->cut, .share = share};
    for (work.cell = share->begin; work.cell < share->end; work.cell++) {
        uint32_t first = work.pieces.count, count;
        TRY(find_pieces(&work, &count));
        TRY(EXTEND(&share->kept, &work.pieces, count));
        lay_out_pieces(&work, work.pieces.items + first, count);
        TRY(write_facets(&work, first));
        for (uint32_t i = first; i < work.pieces.count; i++)
            su_measure_piece(all->cut->parts, &work.pieces.items[i]);
    }
    KEEP(share, 0, work.pieces);
    return SUNDER_OK;
}

static sunder_result number_pieces(void *data, batch *share)
{
    const piece_gathering *all = data;
    cap *caps = all->cut->parts->caps.items + all->cut->first_cap;
    for (int side = 0; side < 2; side++)
        for (uint32_t i = all->caps[side].starts[share->begin]; i < all->caps[side].starts[share->end]; i++)
            caps[all->caps[side].members[i]].pieces[side] += share->outputs[0].offset;
    return SUNDER_OK;
}

static sunder_result join_pieces(void *data, parallel_loop *loop)
{
    dissection *parts = ((piece_gathering *)data)->cut->parts;
    TRY(GATHER(loop, 0, parts->memory, &parts->pieces));
    return su_run_again(loop, data, number_pieces);
}

// Group `i` of four, so that they can be built side by side.
static sunder_result group_by_cell(void *data, batch *share)
{
    piece_gathering *all = data;
    const cutting *cut = all->cut;
    uint32_t cells = cut->cells.site_count, i = share->index;
    if (i == 0)
        return su_group(&share->kept, cut->triangle_cells, sizeof(uint32_t), cut->lot->triangle_count, cells,
                        &all->whole);
    if (i == 1)
        return GROUP_BY(&share->kept, &cut->fragments, cell, cells, &all->fragments);
    uint32_t count = cut->parts->caps.count - cut->first_cap;
    const uint32_t *keys = count ? &cut->parts->caps.items[cut->first_cap].cells[i - 2] : NULL;
    return su_group(&share->kept, keys, sizeof(cap), count, cells, &all->caps[i - 2]);
}

static sunder_result count_facets(void *data, batch *share)
{
    const piece_gathering *all = data;
    cell_work work = {.all = all, .cut = all->cut};
    for (work.cell = share->begin; work.cell < share->end; work.cell++) {
        uint32_t count = group_size(&all->whole, work.cell);
        for (uint32_t i = 0; i < group_size(&all->fragments, work.cell); i++)
            count += fragment_in_cell(&work, i)->count - 2;
        for (int side = 0; side < 2; side++)
            for (uint32_t i = 0; i < group_size(&all->caps[side], work.cell); i++)
                count += cap_in_cell(&work, side, i)->index_count / 3;
        all->first_facets[work.cell] = count;
    }
    return SUNDER_OK;
}

static sunder_result gather_grouped(void *data, parallel_loop *loop)
{
    piece_gathering *all = data;
    cutting *cut = all->cut;
    uint32_t cells = cut->cells.site_count;
    TRY(ALLOCATE(&loop->memory, all->first_facets, cells));
    TRY(ALLOCATE_NONE(&loop->memory, all->vertex_nodes, cut->lot->vertex_count));
    TRY(su_parallel(cut->context, cells, 512, all, count_facets, NULL));
    size_t total = su_counts_to_starts(all->first_facets, cells, cut->parts->facets.count);
    TRY(EXTEND(cut->parts->memory, &cut->parts->facets, total));
    return su_parallel(cut->context, cells, fine_grain(cells), all, gather_cells, join_pieces);
}

sunder_result su_gather_pieces(cutting *cut)
{
    piece_gathering all = {.cut = cut};
    return su_parallel(cut->context, 4, 1, &all, group_by_cell, gather_grouped);
}
