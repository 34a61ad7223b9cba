// Ties each floating group of pieces to its nearest neighbour, until all is one or stands on the ground.
// The ties are a minimum spanning forest, found by Boruvka's method.
#include "fracture/state.h"

#include "geometry/polygon.h"

// A tie is a square with this share of the side of a cube as large as the smaller piece.
#define NOMINAL_SIDE 0.3

// Distances are measured from at most this many corners of a piece.
#define PROBES 96

typedef struct gap {
    double squared;
    uint32_t pieces[2];
    dvec3 ends[2];
} gap;

typedef struct tying {
    job *work;
    arena *scratch;
    uint32_t *groups; // Sets of pieces; the one past the last is the ground.
    box_tree pieces;
    box_tree *facets; // For each piece, once it is needed.
    gap *nearest;     // For each group.
    uint32_t *sizes;
    map probed;
} tying;

// Narrows `best` to the shortest way from the corners of one piece to the facets of another.
static sunder_result measure_gap(tying *tie, uint32_t from, uint32_t to, gap *best)
{
    const job *work = tie->work;
    const cell_piece *probe = piece_at(work, from), *target = piece_at(work, to);
    if (!tie->facets[to].nodes)
        TRY(su_facet_tree(work, tie->scratch, to, &tie->facets[to]));
    uint32_t corners = 3 * probe->facet_count, step = corners / PROBES + 1;
    TRY(map_reset(tie->scratch, &tie->probed, PROBES));
    for (uint32_t i = 0; i < corners; i += step) {
        uint32_t corner = facets_of(&work->parts, probe)[i / 3].points[i % 3];
        dvec3 point = point_position(&work->parts, corner);
        box at = {point, point};
        if (!map_add(&tie->probed, corner) || box_distance_squared(at, target->bounds) >= best->squared)
            continue;
        for (box_search near = search_boxes(&tie->facets[to], box_expand(at, sqrt(best->squared)));
             next_box(&near);) {
            dvec3 triangle[3];
            load_facet(work, target, near.item, triangle);
            if (box_distance_squared(at, box_of_points(triangle, 3)) >= best->squared)
                continue;
            dvec3 found = su_nearest_on_triangle(triangle, point);
            if (distance_squared(point, found) < best->squared) {
                *best = (gap){distance_squared(point, found), {from, to}, {point, found}};
                near.bounds = box_expand(at, sqrt(best->squared));
            }
        }
    }
    return SUNDER_OK;
}

static sunder_result search_around(tying *tie, uint32_t index, double reach, gap *best)
{
    const cell_piece *part = piece_at(tie->work, index);
    uint32_t group = sets_find(tie->groups, index);
    for (box_search near =
             search_boxes(&tie->pieces, box_expand(part->bounds, minimum(reach, sqrt(best->squared))));
         next_box(&near);) {
        const cell_piece *other = piece_at(tie->work, near.item);
        if (!other->facet_count || sets_find(tie->groups, near.item) == group ||
            box_distance_squared(part->bounds, other->bounds) >= best->squared)
            continue;
        TRY(measure_gap(tie, index, near.item, best));
        TRY(measure_gap(tie, near.item, index, best));
    }
    return SUNDER_OK;
}

static sunder_result add_tie(job *work, const gap *across)
{
    const cell_piece *a = piece_at(work, across->pieces[0]), *b = piece_at(work, across->pieces[1]);
    double size = su_cube_root(minimum(fabs(a->volume.measure), fabs(b->volume.measure)));
    double half = maximum(NOMINAL_SIDE * size / 2, tolerance_of(work, a));
    dvec3 way = across->squared > square(tolerance_of(work, a))
                    ? sub(across->ends[1], across->ends[0])
                    : sub(box_centre(b->bounds), box_centre(a->bounds));
    plane_axes axes = axes_from_normal(normalize_or(way, unit_axis(1)));
    dvec3 corners[4], middle = lerp(across->ends[0], across->ends[1], 0.5);
    for (int i = 0; i < 4; i++)
        corners[i] =
            add(middle,
                from_plane_coords(&axes, (dvec2){i == 1 || i == 2 ? half : -half, i >= 2 ? half : -half}));

    link made = su_begin_link(work, SUNDER_BOND_TIE, across->pieces[0], across->pieces[1], axes.normal);
    made.distant = across->squared > square(size);
    TRY(su_add_to_link(work, &made, corners, 4));
    return su_end_link(work, &made);
}

// The group that need not search: the ground's, or without anchors the largest. NONE if there is no other.
static uint32_t resting_group(tying *tie)
{
    uint32_t count = tie->work->parts.pieces.count, group_count = 0, largest_group = 0;
    memset(tie->sizes, 0, ((size_t)count + 1) * sizeof *tie->sizes);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t group = sets_find(tie->groups, i);
        if (piece_at(tie->work, i)->facet_count)
            group_count += tie->sizes[group]++ == 0;
        largest_group = tie->sizes[group] > tie->sizes[largest_group] ? group : largest_group;
    }
    uint32_t ground = sets_find(tie->groups, count);
    return group_count <= 1 ? NONE : tie->sizes[ground] ? ground : largest_group;
}

// Looks for each group's nearest neighbour within `reach`. Returns whether any was found.
static sunder_result tie_round(tying *tie, uint32_t resting, double reach, bool *tied)
{
    uint32_t count = tie->work->parts.pieces.count;
    for (uint32_t i = 0; i < count; i++)
        tie->nearest[i] = (gap){.squared = square(reach), .pieces = {NONE, NONE}};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t group = sets_find(tie->groups, i);
        if (group != resting && piece_at(tie->work, i)->facet_count)
            TRY(search_around(tie, i, reach, &tie->nearest[group]));
    }
    *tied = false;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *ends = tie->nearest[i].pieces;
        if (ends[0] == NONE || sets_find(tie->groups, ends[0]) == sets_find(tie->groups, ends[1]))
            continue;
        sets_join(tie->groups, ends[0], ends[1]);
        TRY(add_tie(tie->work, &tie->nearest[i]));
        *tied = true;
    }
    return SUNDER_OK;
}

static sunder_result tie_groups(tying *tie)
{
    job *work = tie->work;
    uint32_t count = work->parts.pieces.count;
    TRY(sets_create(tie->scratch, &tie->groups, (size_t)count + 1));
    TRY(ALLOCATE(tie->scratch, tie->sizes, (size_t)count + 1));
    memcpy(tie->groups, work->chunk_of, count * sizeof *tie->groups);
    for (const link *face = work->links.items; face < END_OF(work->links); face++)
        if (face->holds)
            sets_join(tie->groups, face->pieces[0], min_u32(face->pieces[1], count));
    if (resting_group(tie) == NONE)
        return SUNDER_OK;

    TRY(su_piece_tree(work, tie->scratch, &tie->pieces));
    TRY(ALLOCATE_ZERO(tie->scratch, tie->facets, count));
    TRY(ALLOCATE(tie->scratch, tie->nearest, count));
    // Most gaps are small, so the search starts short and lengthens whenever it finds nothing.
    double reach = box_max_extent(work->solid->report.bounds) / 256;
    for (uint32_t resting; (resting = resting_group(tie)) != NONE;) {
        bool tied;
        TRY(tie_round(tie, resting, reach, &tied));
        reach *= tied ? 1 : 2;
    }
    return SUNDER_OK;
}

sunder_result su_link_floating(job *work)
{
    arena scratch = arena_like(work->memory);
    tying tie = {.work = work, .scratch = &scratch};
    return release_after(&scratch, tie_groups(&tie));
}
