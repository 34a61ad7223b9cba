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

sunder_result su_build_facet_tree(const fracture_state *state, arena *memory, uint32_t piece, box_tree *tree)
{
    piece_reference source = {state, piece_at(state, piece)};
    return su_box_tree(memory, source.piece->facet_count, facet_bounds, &source, tree);
}

// Whether all of a triangle is more than `gap` to one side of the plane of `other`.
static bool is_clear_of_plane(const dvec3 corners[3], const dvec3 other[3], double gap)
{
    dvec3 normal = area_normal(other[0], other[1], other[2]);
    dvec3 heights = {dot(normal, sub(corners[0], other[0])), dot(normal, sub(corners[1], other[0])),
                     dot(normal, sub(corners[2], other[0]))};
    double clearance = -minimum(max_component(heights), max_component(negate(heights)));
    return clearance > 0 && square(clearance) > square(gap) * length_squared(normal);
}

static bool is_skipped_facet(const facet_contact_search *search, const facet *triangle)
{
    return search->only_joints ? !may_be_joint_facet(search->state, triangle)
                               : search->skips_caps && triangle->source & CAP_SOURCE;
}

bool su_next_facet_contact(facet_contact_search *search)
{
    const dissection *cut = &search->state->cut;
    double gap = contact_gap(search->state);
    for (;;) {
        while (next_box(&search->near)) {
            if (is_skipped_facet(search, &piece_facets(cut, search->target)[search->near.item]))
                continue;
            load_facet(search->state, search->target, search->near.item, search->other);
            if (is_clear_of_plane(search->corners, search->other, gap) ||
                is_clear_of_plane(search->other, search->corners, gap))
                continue;
            polygon_from_triangle(&search->overlap, search->corners);
            su_clip_polygon_to_triangle(&search->overlap, search->other, gap);
            if (search->overlap.count)
                return true;
        }
        while (search->next_facet < search->probe->facet_count &&
               is_skipped_facet(search, &piece_facets(cut, search->probe)[search->next_facet]))
            search->next_facet++;
        if (search->next_facet == search->probe->facet_count)
            return false;
        load_facet(search->state, search->probe, search->next_facet++, search->corners);
        search->near = search_boxes(search->near.tree, box_expand(box_of_points(search->corners, 3), gap));
    }
}
