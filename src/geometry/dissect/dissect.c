// Runs the steps of a cut.
#include "geometry/dissect/cutter.h"

static uint32_t find_merge_root(const dissection *result, uint32_t point)
{
    for (uint32_t next; (next = merged_point(result, point)) != point; point = next)
        find_cut_point(result, point)->merged = merged_point(result, next);
    return point;
}

// Ties between sites leave several points at one position. This collapses the edges between them, so every
// surface stays closed. The lowest id is kept, so the solid's surface does not move.
static void merge_short_edges(solid_cutter *cut)
{
    dissection *result = cut->result;
    for (uint32_t point = cut->first_point; point < next_point_id(result); point++)
        find_cut_point(result, point)->merged = point;
    for (uint32_t i = 0; i < cut->short_edges.count; i++) {
        uint32_t a = find_merge_root(result, cut->short_edges.items[i].from);
        uint32_t b = find_merge_root(result, cut->short_edges.items[i].to);
        cut_point *later = find_cut_point(result, max_u32(a, b));
        if (later)
            later->merged = min_u32(a, b);
    }
    for (uint32_t i = 0; i < cut->short_edges.count; i++) {
        const uint32_t ends[2] = {cut->short_edges.items[i].from, cut->short_edges.items[i].to};
        for (int k = 0; k < 2; k++)
            if (find_cut_point(result, ends[k]))
                find_cut_point(result, ends[k])->merged = find_merge_root(result, ends[k]);
    }
}

static sunder_result cut_material_group(solid_cutter *cut, const site_set *sites)
{
    TRY(su_build_voronoi(cut->context, cut->memory, sites, cut->group->bounds, &cut->cells));
    TRY(su_cut_edges(cut));
    TRY(su_cut_triangles(cut));
    TRY(su_find_inside_spans(cut));
    merge_short_edges(cut);
    TRY(su_cap_faces(cut));
    return su_gather_pieces(cut);
}

sunder_result su_dissect(sunder_context *context, dissection *result, uint32_t group, const site_set *sites)
{
    arena scratch = arena_like(result->memory);
    solid_cutter cut = {.context = context,
                        .memory = &scratch,
                        .result = result,
                        .solid = result->solid,
                        .group = &result->solid->material_groups.items[group],
                        .group_index = group,
                        .first_point = next_point_id(result),
                        .first_cap = result->caps.count};
    return release_after(&scratch, cut_material_group(&cut, sites));
}
