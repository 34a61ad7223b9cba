// Links each floating set of pieces to its nearest neighbour by a tie bond (SUNDER_BOND_TIE), until all
// pieces are connected or anchored. These links are a minimum spanning forest, found by Boruvka's method.
#include "fracture/state.h"

#include "geometry/polygon.h"

// A tie bond's face is a square. Its side is this fraction of the cube root of the smaller piece's volume.
#define NOMINAL_SIDE 0.3

// Distances are measured from at most this many corners of a piece.
#define MAX_PROBE_CORNERS 96

typedef struct piece_gap {
    double squared; // The squared distance between `ends`.
    uint32_t pieces[2];
    dvec3 ends[2];
} piece_gap;

typedef struct gap_search {
    fracture_state *state;
    arena *scratch;
    uint32_t *sets; // Sets of pieces; the one past the last is the ground.
    box_tree pieces;
    box_tree *facets;   // For each piece, once it is needed.
    piece_gap *nearest; // For each set.
    uint32_t *sizes;    // For each set, its number of pieces.
    map probed;
} gap_search;

// Lowers `best` to the shortest distance from the corners of one piece to the facets of another.
static sunder_result measure_gap(gap_search *search, uint32_t from, uint32_t to, piece_gap *best)
{
    const fracture_state *state = search->state;
    const cell_piece *probe = piece_at(state, from), *target = piece_at(state, to);
    if (!search->facets[to].nodes)
        TRY(su_build_facet_tree(state, search->scratch, to, false, &search->facets[to]));
    uint32_t corners = 3 * probe->facet_count, step = corners / MAX_PROBE_CORNERS + 1;
    TRY(map_reset(search->scratch, &search->probed, MAX_PROBE_CORNERS));
    for (uint32_t i = 0; i < corners; i += step) {
        uint32_t corner = piece_facets(&state->cut, probe)[i / 3].points[i % 3];
        dvec3 point = point_position(&state->cut, corner);
        box point_box = {point, point};
        if (!map_add(&search->probed, corner) ||
            box_distance_squared(point_box, target->bounds) >= best->squared)
            continue;
        for (box_search near = search_boxes(&search->facets[to], box_expand(point_box, sqrt(best->squared)));
             next_box(&near);) {
            dvec3 triangle[3];
            load_facet(state, target, near.item, triangle);
            if (box_distance_squared(point_box, box_of_points(triangle, 3)) >= best->squared)
                continue;
            dvec3 found = su_nearest_on_triangle(triangle, point);
            if (distance_squared(point, found) < best->squared) {
                *best = (piece_gap){distance_squared(point, found), {from, to}, {point, found}};
                near.bounds = box_expand(point_box, sqrt(best->squared));
            }
        }
    }
    return SUNDER_OK;
}

// Lowers `best` to the shortest gap from a piece to any piece of another set, within `reach`.
static sunder_result find_nearest_other_set(gap_search *search, uint32_t index, double reach, piece_gap *best)
{
    const cell_piece *piece = piece_at(search->state, index);
    uint32_t set = sets_find(search->sets, index);
    box bounds = box_expand(piece->bounds, minimum(reach, sqrt(best->squared)));
    for (box_search near = search_boxes(&search->pieces, bounds); next_box(&near);) {
        const cell_piece *other = piece_at(search->state, near.item);
        if (!other->facet_count || sets_find(search->sets, near.item) == set ||
            box_distance_squared(piece->bounds, other->bounds) >= best->squared)
            continue;
        TRY(measure_gap(search, index, near.item, best));
        TRY(measure_gap(search, near.item, index, best));
    }
    return SUNDER_OK;
}

static bool is_card_piece(const fracture_state *state, const cell_piece *piece)
{
    const sunder_solid *solid = state->solid;
    return format_at(&solid->formats, solid->cut_formats.items[piece->body]).opacity ==
           SUNDER_OPACITY_INVISIBLE;
}

static sunder_result link_across_gap(fracture_state *state, const piece_gap *gap)
{
    const cell_piece *a = piece_at(state, gap->pieces[0]), *b = piece_at(state, gap->pieces[1]);
    double size = su_cube_root(minimum(fabs(a->volume.measure), fabs(b->volume.measure)));
    double half = maximum(NOMINAL_SIDE * size / 2, piece_tolerance(state, a));
    dvec3 direction = gap->squared > square(piece_tolerance(state, a))
                          ? sub(gap->ends[1], gap->ends[0])
                          : sub(box_centre(b->bounds), box_centre(a->bounds));
    plane_axes axes = axes_from_normal(normalize_or(direction, unit_axis(1)));
    dvec3 corners[4], middle = lerp(gap->ends[0], gap->ends[1], 0.5);
    const dvec2 offsets[4] = {{-half, -half}, {half, -half}, {half, half}, {-half, half}};
    for (int i = 0; i < 4; i++)
        corners[i] = add(middle, from_plane_coords(&axes, offsets[i]));

    piece_link link = su_begin_link(state, SUNDER_BOND_TIE, gap->pieces[0], gap->pieces[1], axes.normal);
    // A card has next to no volume, so its width is the measure of a gap.
    bool joins_card = is_card_piece(state, a) || is_card_piece(state, b);
    link.spans_wide_gap =
        gap->squared >
        square(joins_card ? minimum(box_max_extent(a->bounds), box_max_extent(b->bounds)) : size);
    TRY(su_add_to_link(state, &link, corners, 4));
    return su_end_link(state, &link);
}

// The set that need not search: the ground's, or without anchors the largest. NONE if only one set is left.
static uint32_t find_root_set(gap_search *search)
{
    uint32_t count = search->state->cut.pieces.count, set_count = 0, largest_set = 0;
    memset(search->sizes, 0, ((size_t)count + 1) * sizeof *search->sizes);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t set = sets_find(search->sets, i);
        if (piece_at(search->state, i)->facet_count)
            set_count += search->sizes[set]++ == 0;
        largest_set = search->sizes[set] > search->sizes[largest_set] ? set : largest_set;
    }
    uint32_t ground = sets_find(search->sets, count);
    return set_count <= 1 ? NONE : search->sizes[ground] ? ground : largest_set;
}

// One round of Boruvka's method: links each set to its nearest within `reach`. Sets `linked` if any was.
static sunder_result link_nearest_sets(gap_search *search, uint32_t root_set, double reach, bool *linked)
{
    uint32_t count = search->state->cut.pieces.count;
    for (uint32_t i = 0; i < count; i++)
        search->nearest[i] = (piece_gap){.squared = square(reach), .pieces = {NONE, NONE}};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t set = sets_find(search->sets, i);
        if (set != root_set && piece_at(search->state, i)->facet_count)
            TRY(find_nearest_other_set(search, i, reach, &search->nearest[set]));
    }
    *linked = false;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *ends = search->nearest[i].pieces;
        if (ends[0] == NONE || sets_find(search->sets, ends[0]) == sets_find(search->sets, ends[1]))
            continue;
        sets_join(search->sets, ends[0], ends[1]);
        TRY(link_across_gap(search->state, &search->nearest[i]));
        *linked = true;
    }
    return SUNDER_OK;
}

static sunder_result link_all_sets(gap_search *search)
{
    fracture_state *state = search->state;
    uint32_t count = state->cut.pieces.count;
    TRY(sets_create(search->scratch, &search->sets, (size_t)count + 1));
    TRY(ALLOCATE(search->scratch, search->sizes, (size_t)count + 1));
    memcpy(search->sets, state->chunk_of, count * sizeof *search->sets);
    for (const piece_link *link = state->links.items; link < END_OF(state->links); link++)
        if (link->has_area)
            sets_join(search->sets, link->pieces[0], min_u32(link->pieces[1], count));
    if (find_root_set(search) == NONE)
        return SUNDER_OK;

    TRY(su_build_piece_tree(state, search->scratch, &search->pieces));
    TRY(ALLOCATE_ZERO(search->scratch, search->facets, count));
    TRY(ALLOCATE(search->scratch, search->nearest, count));
    // Most gaps are small, so the search starts short and lengthens whenever it finds nothing.
    double reach = box_max_extent(state->solid->report.bounds) / 256;
    for (uint32_t root_set; (root_set = find_root_set(search)) != NONE;) {
        bool linked;
        TRY(link_nearest_sets(search, root_set, reach, &linked));
        reach *= linked ? 1 : 2;
    }
    return SUNDER_OK;
}

sunder_result su_link_floating(fracture_state *state)
{
    arena scratch = arena_like(state->memory);
    gap_search search = {.state = state, .scratch = &scratch};
    return release_after(&scratch, link_all_sets(&search));
}
