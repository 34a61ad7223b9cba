// sunder_part_find_covered(): orders the meshes, finds what is covered at rest, and tests that in other
// poses.
#include "merge/cover.h"

#include "base/sets.h"

// Skin that stays may end this high above its cover, as a fraction of the distance.
#define MAX_LEDGE_HEIGHT 0.04

// The most rings of triangles by which a thorough test moves the rim.
#define MAX_RIM_RINGS 32

// A triangle with more rows of samples is too large to keep as a margin.
#define MAX_MARGIN_DIVISIONS 3

// Joins the corners of each candidate that stand high above their cover, and flags them as raised.
static void join_raised_corners(const cover_search *search, const uint32_t *welds, uint32_t *patches,
                                bool *is_raised)
{
    for (const cover_candidate *next = search->candidates.items; next < END_OF(search->candidates); next++) {
        dvec3 corners[3];
        get_posed_corners(search, next->triangle, corners);
        dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
        for (uint32_t k = 0, previous = NONE; k < 3; k++) {
            size_t corner = 3 * (size_t)next->triangle + k;
            double height = su_measure_poke(search, next->triangle, corners[k], normal);
            is_raised[corner] = height > MAX_LEDGE_HEIGHT * search->distance && height <= search->distance;
            if (is_raised[corner])
                previous = sets_join(patches, welds[corner], previous == NONE ? welds[corner] : previous);
        }
    }
}

// Skin that pokes through goes only if the whole patch does. Otherwise it is an ear, or an arm that is
// thicker than its sleeve, and what stayed would end in mid-air.
static sunder_result keep_protrusions(cover_search *search, const cover_topology *topology)
{
    const uint32_t corner_count = search->part->indices.count, *welds = topology->welds,
                   weld_count = topology->weld_count;
    uint32_t *patches;
    bool *is_raised, *stays;
    TRY(sets_create(&search->scratch, &patches, weld_count));
    TRY(ALLOCATE_ZERO(&search->scratch, is_raised, corner_count));
    TRY(ALLOCATE_ZERO(&search->scratch, stays, weld_count));
    join_raised_corners(search, welds, patches, is_raised);
    for (uint32_t i = 0; i < corner_count; i++)
        stays[sets_find(patches, welds[i])] |= !search->is_hidden[i / 3];
    for (uint32_t i = 0; i < corner_count; i++)
        search->is_hidden[i / 3] &= !(is_raised[i] && stays[sets_find(patches, welds[i])]);
    return SUNDER_OK;
}

// Flags the welds of the triangles that stay.
static void flag_rim(const cover_search *search, const cover_topology *topology, bool *is_on_rim)
{
    for (uint32_t i = 0; i < search->part->indices.count; i++)
        is_on_rim[topology->welds[i]] |= !search->is_hidden[i / 3];
}

static bool touches_rim(const cover_topology *topology, const bool *is_on_rim, uint32_t triangle)
{
    const uint32_t *welds = topology->welds + 3 * (size_t)triangle;
    return is_on_rim[welds[0]] || is_on_rim[welds[1]] || is_on_rim[welds[2]];
}

// A narrow gap shows a triangle from few directions, and the triangles nearest to the gap from the most. So
// the rim of what is hidden gets a thorough test, and again as it recedes.
static sunder_result test_rim_thoroughly(cover_search *search, const cover_topology *topology)
{
    bool *is_on_rim, *is_tested, any = true;
    TRY(ALLOCATE_ZERO(&search->scratch, is_on_rim, topology->weld_count));
    TRY(ALLOCATE_ZERO(&search->scratch, is_tested, search->triangle_count));
    for (int ring = 0; any && ring < MAX_RIM_RINGS; ring++) {
        flag_rim(search, topology, is_on_rim);
        any = false;
        for (cover_candidate *next = search->candidates.items; next < END_OF(search->candidates); next++) {
            next->needs_test = search->is_hidden[next->triangle] && !is_tested[next->triangle] &&
                               touches_rim(topology, is_on_rim, next->triangle);
            is_tested[next->triangle] |= next->needs_test;
            any |= next->needs_test;
        }
        TRY(su_drop_exposed_candidates(search, &(test_pose){.is_thorough = true}));
    }
    return SUNDER_OK;
}

// No number of rays finds the farthest point that a gap shows. So a ring of triangles stays around all that
// can be seen, but for those that would poke through, and those that reach far beyond any such point.
static sunder_result keep_margin(cover_search *search, const cover_topology *topology)
{
    bool *is_on_rim;
    TRY(ALLOCATE_ZERO(&search->scratch, is_on_rim, topology->weld_count));
    flag_rim(search, topology, is_on_rim);
    for (const cover_candidate *next = search->candidates.items; next < END_OF(search->candidates); next++)
        search->is_hidden[next->triangle] &= next->pokes || next->divisions > MAX_MARGIN_DIVISIONS ||
                                             !touches_rim(topology, is_on_rim, next->triangle);
    return SUNDER_OK;
}

static sunder_result test_cover_at_rest(cover_search *search, cover_topology *topology)
{
    TRY(su_drop_exposed_candidates(search, &(test_pose){0}));
    TRY(su_find_cover_topology(search, topology));
    su_probe_cover_edges(search, &topology->seams, ~(deformer_mask)0);
    su_probe_cover_edges(search, &topology->borders, ~(deformer_mask)0);
    su_choose_landmarks(search);
    TRY(test_rim_thoroughly(search, topology));
    return keep_protrusions(search, topology);
}

static sunder_result test_cover_in_pose(cover_search *search, const cover_topology *topology,
                                        const test_pose *pose)
{
    deformer_mask wanted = 0;
    for (uint32_t i = 0; i < search->candidates.count; i++)
        wanted |= search->candidates.items[i].deformers;
    if (!(wanted & pose->changes))
        return SUNDER_OK;
    su_apply_test_pose(search, pose);
    if (!su_flag_moved_candidates(search, pose))
        return SUNDER_OK;
    TRY(su_update_cover_tree(search));
    su_probe_cover_edges(search, &topology->borders, pose->changes);
    // The two sides of a seam may have different offsets in one morph target.
    su_probe_cover_edges(search, &topology->seams, pose->morph ? pose->changes : 0);
    return su_drop_exposed_candidates(search, pose);
}

static sunder_result search_for_cover(cover_search *search, const bool *see_through,
                                      const vertex_layer *layers, bool *removed)
{
    cover_topology topology = {0};
    test_pose_array poses = {0};
    TRY(su_prepare_cover_poses(search));
    TRY(su_order_meshes(search, see_through, layers));
    TRY(su_find_cover_candidates(search));
    if (!search->candidates.count)
        return SUNDER_OK;
    TRY(test_cover_at_rest(search, &topology));
    TRY(su_list_test_poses(search, &poses));
    for (uint32_t i = 0; i < poses.count; i++)
        TRY(test_cover_in_pose(search, &topology, &poses.items[i]));
    TRY(keep_margin(search, &topology));
    for (uint32_t i = 0; i < search->triangle_count; i++)
        removed[i] = removed[i] || search->is_hidden[i];
    return SUNDER_OK;
}

sunder_result su_find_covered(sunder_context *context, const sunder_part *part, const bool *see_through,
                              const vertex_layer *layers, double distance, bool *removed)
{
    cover_search search = {context, arena_like(&context->memory), part, distance,
                           .triangle_count = part->indices.count / 3};
    return release_after(&search.scratch, search_for_cover(&search, see_through, layers, removed));
}

sunder_result sunder_part_find_covered(sunder_context *context, const sunder_part *part,
                                       const bool *see_through, double distance, bool *removed)
{
    REQUIRE_ARGUMENTS(context, context && part && removed);
    REQUIRE(context, is_positive(distance), "distance is %g; it must be finite and above 0", distance);
    return end_call(context, su_find_covered(context, part, see_through, NULL, distance, removed));
}
