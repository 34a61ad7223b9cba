#include "geometry/dissect/cutting.h"

static uint32_t find_merged(const dissection *parts, uint32_t point)
{
    for (uint32_t next; (next = merged_point(parts, point)) != point; point = next)
        cut_point_of(parts, point)->merged = merged_point(parts, next);
    return point;
}

// Ties between sites leave points that have different names and one place. Merging the ends of an edge
// keeps every surface closed. The lowest id stays, so the solid's surface does not move.
static void merge_short_edges(cutting *cut)
{
    dissection *parts = cut->parts;
    for (uint32_t point = cut->first_point; point < next_point_id(parts); point++)
        cut_point_of(parts, point)->merged = point;
    for (uint32_t i = 0; i < cut->short_edges.count; i++) {
        uint32_t a = find_merged(parts, cut->short_edges.items[i].from);
        uint32_t b = find_merged(parts, cut->short_edges.items[i].to);
        cut_point *later = cut_point_of(parts, max_u32(a, b));
        if (later)
            later->merged = min_u32(a, b);
    }
    for (uint32_t i = 0; i < cut->short_edges.count; i++) {
        const uint32_t ends[2] = {cut->short_edges.items[i].from, cut->short_edges.items[i].to};
        for (int k = 0; k < 2; k++)
            if (cut_point_of(parts, ends[k]))
                cut_point_of(parts, ends[k])->merged = find_merged(parts, ends[k]);
    }
}

static sunder_result cut_lot(cutting *cut, const site_set *sites)
{
    TRY(su_voronoi(cut->context, cut->memory, sites, cut->lot->bounds, &cut->cells));
    TRY(su_cut_edges(cut));
    TRY(su_cut_triangles(cut));
    TRY(su_find_spans(cut));
    merge_short_edges(cut);
    TRY(su_cap_faces(cut));
    return su_gather_pieces(cut);
}

sunder_result su_dissect(sunder_context *context, dissection *parts, uint32_t lot, const site_set *sites)
{
    arena scratch = arena_like(parts->memory);
    cutting cut = {.context = context,
                   .memory = &scratch,
                   .parts = parts,
                   .solid = parts->solid,
                   .lot = &parts->solid->lots.items[lot],
                   .lot_index = lot,
                   .first_point = next_point_id(parts),
                   .first_cap = parts->caps.count};
    return release_after(&scratch, cut_lot(&cut, sites));
}
