// Links pieces across their cut faces, and holds the helpers that build the other kinds of link.
#include "fracture/state.h"

#include "base/blade.h"

// A face that is narrower than the tolerance along its whole length counts as a line.
static bool link_has_area(const fracture_state *state, const piece_link *link)
{
    const cell_piece *a = piece_at(state, link->pieces[0]),
                     *b = link->pieces[1] == NONE ? a : piece_at(state, link->pieces[1]);
    return link->area > minimum(piece_tolerance(state, a), piece_tolerance(state, b)) *
                            minimum(box_max_extent(a->bounds), box_max_extent(b->bounds)) &&
           link->index_count > 0;
}

static sunder_result link_cap_batch(void *data, batch *task)
{
    const fracture_state *state = data;
    for (uint32_t i = task->begin; i < task->end; i++) {
        const cap *face = &state->cut.caps.items[i];
        piece_link *link = &state->links.items[i];
        *link = (piece_link){face->normal,      face->area,        {face->pieces[0], face->pieces[1]},
                             face->first_index, face->index_count, .kind = SUNDER_BOND_CUT,
                             .fan = face->fan};
        link->has_area = link_has_area(state, link);
        const cell_piece *a = piece_at(state, face->pieces[0]), *b = piece_at(state, face->pieces[1]);
        const uint32_t *boards = state->plans[a->group].boards;
        if (boards && boards[a->site] != boards[b->site])
            link->kind = SUNDER_BOND_CONTACT;
    }
    return SUNDER_OK;
}

// A cavity that no face cuts is a piece of negative volume. This joins it to the largest piece around it. The
// pieces of a cell are consecutive.
static void join_cavity(fracture_state *state, uint32_t index)
{
    const cell_piece *pieces = state->cut.pieces.items, *cavity = &pieces[index];
    uint32_t first = index, best = index;
    while (first > 0 && pieces[first - 1].site == cavity->site && pieces[first - 1].group == cavity->group)
        first--;
    for (uint32_t i = first; i < state->cut.pieces.count && pieces[i].site == cavity->site; i++)
        if (pieces[i].body == cavity->body && pieces[i].volume.measure > pieces[best].volume.measure &&
            box_contains(pieces[i].bounds, cavity->bounds))
            best = i;
    sets_join(state->chunk_of, index, best);
}

sunder_result su_link_caps(fracture_state *state)
{
    uint32_t count = state->cut.caps.count;
    TRY(RESERVE(state->memory, &state->links, count + state->cut.pieces.count / 2));
    state->links.count = count;
    TRY(su_parallel(state->context, count, 8192, state, link_cap_batch, NULL));

    TRY(sets_create(state->memory, &state->chunk_of, state->cut.pieces.count));
    for (uint32_t i = 0; i < state->cut.pieces.count; i++)
        if (piece_at(state, i)->volume.measure < 0)
            join_cavity(state, i);
    bool has_regions = false;
    for (uint32_t i = 0; i < state->solid->material_groups.count; i++)
        has_regions |= state->plans[i].regions != NULL;
    for (uint32_t i = 0; has_regions && i < count; i++) {
        const uint32_t *ends = state->links.items[i].pieces;
        // Two parts of a region may meet in a corner.
        bool touches = state->links.items[i].has_area || !state->desc.stencil;
        if (touches && same_region(state, piece_at(state, ends[0]), piece_at(state, ends[1])))
            sets_join(state->chunk_of, ends[0], ends[1]);
    }
    return SUNDER_OK;
}

// Whether a link is between different cells, and wholly within the blade's reach.
static bool is_cut_by_blade(const fracture_state *state, const piece_link *link)
{
    if (piece_at(state, link->pieces[0])->site == piece_at(state, link->pieces[1])->site)
        return false;
    for (uint32_t i = 0; state->blade.radius > 0 && i < link->index_count; i++)
        if (!blade_covers(&state->blade, point_position(&state->cut, link_points(state, link)[i])))
            return false;
    return true;
}

// Joins linked pieces of one material group, except where the blade, if there is one, has cut.
void su_join_uncut_pieces(fracture_state *state)
{
    for (const piece_link *link = state->links.items; link < END_OF(state->links); link++)
        if (piece_at(state, link->pieces[0])->group == piece_at(state, link->pieces[1])->group &&
            !is_cut_by_blade(state, link))
            sets_join(state->chunk_of, link->pieces[0], link->pieces[1]);
}

piece_link su_begin_link(const fracture_state *state, sunder_bond_kind kind, uint32_t a, uint32_t b,
                         dvec3 normal)
{
    return (piece_link){.normal = normal,
                        .pieces = {a, b},
                        .first_index = state->cut.cap_indices.count,
                        .kind = (uint8_t)kind};
}

sunder_result su_add_to_link(fracture_state *state, piece_link *link, const dvec3 *polygon, uint32_t count)
{
    dissection *cut = &state->cut;
    uint32_t first = next_point_id(cut);
    if (count < 3)
        return SUNDER_OK;
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(cut->memory, &cut->points, (cut_point){.position = polygon[i]}));
    for (uint32_t i = 2; i < count; i++) {
        const uint32_t corners[3] = {first, first + i - 1, first + i};
        for (int k = 0; k < 3; k++)
            TRY(PUSH(cut->memory, &cut->cap_indices, corners[k]));
        link->area += link_triangle_area(link, area_normal(polygon[0], polygon[i - 1], polygon[i]));
        link->index_count += 3;
    }
    return SUNDER_OK;
}

sunder_result su_end_link(fracture_state *state, piece_link *link)
{
    link->has_area = link->kind == SUNDER_BOND_TIE ? link->area > 0 : link_has_area(state, link);
    if (link->has_area)
        return PUSH(state->memory, &state->links, *link);
    state->cut.cap_indices.count = link->first_index;
    return SUNDER_OK;
}

static box piece_bounds(const void *data, uint32_t item)
{
    const fracture_state *state = data;
    dvec3 corner = state->solid->report.bounds.min;
    return piece_at(state, item)->facet_count ? piece_at(state, item)->bounds : (box){corner, corner};
}

sunder_result su_build_piece_tree(const fracture_state *state, arena *memory, box_tree *tree)
{
    return su_box_tree(memory, state->cut.pieces.count, piece_bounds, state, tree);
}

typedef struct piece_reference {
    const fracture_state *state;
    const cell_piece *piece;
} piece_reference;

static box facet_bounds(const void *data, uint32_t item)
{
    const piece_reference *source = data;
    dvec3 corners[3];
    load_facet(source->state, source->piece, item, corners);
    return box_of_points(corners, 3);
}

sunder_result su_build_facet_tree(const fracture_state *state, arena *memory, uint32_t piece, bool skips_caps,
                                  box_tree *tree)
{
    piece_reference source = {state, piece_at(state, piece)};
    const facet *facets = piece_facets(&state->cut, source.piece);
    // A piece's caps follow its outer facets.
    uint32_t count = skips_caps ? 0 : source.piece->facet_count;
    while (count < source.piece->facet_count && !(facets[count].source & CAP_SOURCE))
        count++;
    return su_box_tree(memory, count, facet_bounds, &source, tree);
}

// Whether all points are more than `gap` to one side of a triangle's plane.
static bool is_clear_of_plane(const dvec3 *points, uint32_t count, const dvec3 triangle[3], double gap)
{
    dvec3 normal = area_normal(triangle[0], triangle[1], triangle[2]);
    double lowest = DBL_MAX, highest = -DBL_MAX;
    for (uint32_t i = 0; i < count; i++) {
        double height = dot(normal, sub(points[i], triangle[0]));
        lowest = minimum(lowest, height);
        highest = maximum(highest, height);
    }
    double clearance = maximum(lowest, -highest);
    return clearance > 0 && square(clearance) > square(gap) * length_squared(normal);
}

// Whether all of a polygon is outside one side of a triangle.
static bool is_beside_triangle(const convex_polygon *polygon, const dvec3 triangle[3])
{
    dvec3 normal = area_normal(triangle[0], triangle[1], triangle[2]);
    for (int i = 2, next = 0; next < 3; i = next++) {
        dvec3 outward = cross(sub(triangle[next], triangle[i]), normal);
        uint32_t outside = 0;
        while (outside < polygon->count && dot(outward, sub(polygon->points[outside], triangle[i])) > 0)
            outside++;
        if (outside == polygon->count)
            return true;
    }
    return false;
}

// Loads the probe's next `count` facets, which are a fan.
static void load_probe_fragment(facet_contact_search *search, const facet *fan, uint32_t count)
{
    dvec3 *points = search->fragment.points;
    uint32_t best = 1;
    double largest = 0;
    search->fragment.count = count + 2;
    for (uint32_t i = 0; i < count + 2; i++)
        points[i] = point_position(&search->state->cut, corner_of_facet_fan(fan, i));
    for (uint32_t i = 1; count > 1 && i <= count; i++) {
        double size = length_squared(area_normal(points[0], points[i], points[i + 1]));
        best = size > largest ? i : best;
        largest = maximum(largest, size);
    }
    memcpy(search->corners, (dvec3[]){points[0], points[best], points[best + 1]}, sizeof search->corners);
}

static bool meets_target_facet(facet_contact_search *search, const facet *target, double gap)
{
    const convex_polygon *fragment = &search->fragment;
    if (search->only_joints && !may_be_joint_facet(search->state, target))
        return false;
    dvec3 other[3];
    load_points(&search->state->cut, target->points, other);
    if (is_clear_of_plane(fragment->points, fragment->count, other, gap) ||
        is_beside_triangle(fragment, other) || is_clear_of_plane(other, 3, search->corners, gap))
        return false;
    memcpy(search->other, other, sizeof other);
    search->overlap.count = fragment->count;
    memcpy(search->overlap.points, fragment->points, fragment->count * sizeof *fragment->points);
    su_clip_polygon_to_triangle(&search->overlap, other, gap);
    return search->overlap.count > 0;
}

bool su_next_facet_contact(facet_contact_search *search)
{
    const fracture_state *state = search->state;
    const facet *probes = piece_facets(&state->cut, search->probe),
                *end = probes + search->probe->facet_count,
                *targets = piece_facets(&state->cut, search->target);
    double gap = contact_gap(state);
    for (;;) {
        while (next_box(&search->near))
            if (meets_target_facet(search, &targets[search->near.item], gap))
                return true;
        const facet *next = probes + search->next_facet;
        if (next == end || (search->skips_caps && next->source & CAP_SOURCE))
            return false;
        // Each of the five planes that clip a fragment may add a corner.
        uint32_t count = search->skips_caps ? min_u32(count_fan_facets(next, end), POLYGON_CAPACITY - 7) : 1;
        search->next_facet += count;
        if (search->only_joints && !may_be_joint_facet(state, next))
            continue;
        load_probe_fragment(search, next, count);
        search->near =
            search_boxes(search->near.tree,
                         box_expand(box_of_points(search->fragment.points, search->fragment.count), gap));
    }
}
