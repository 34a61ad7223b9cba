// Finds pieces of different bodies that touch or overlap. Within one region they become one chunk. In
// different cells or material groups they get a link.
#include "fracture/state.h"

#include "geometry/polygon.h"

// Surfaces touch if they are closer than this fraction of the model's size.
#define CONTACT_GAP 1e-4

// Surfaces whose normals are this close to opposite rest on each other.
#define FACING_COSINE (-0.98)

typedef struct contact {
    uint32_t probe, target; // The facets of the probe are looked up in the target's.
    bool merges;            // They become one chunk, and need no link.
    uint32_t first_patch, patch_count;
} contact;

// Where one facet meets another.
typedef struct contact_patch {
    uint32_t first_point, point_count;
    bool facing; // The two facets face each other.
} contact_patch;

enum {
    CONTACTS,
    PATCHES,
    CONTACT_POINTS
};

typedef struct contact_search {
    fracture_state *state;
    double gap;
    box_tree pieces;
    ARRAY(contact) contacts;
    ARRAY(contact_patch) patches;
    dvec3_array points;
    map set_of_piece;
    index_array sets;
} contact_search;

// Pieces of different cells can touch only with outer faces that lie in the plane between the cells.
static bool has_face_on_bisector(const contact_search *search, const cell_piece *piece,
                                 const cell_piece *other)
{
    const dvec3 *sites = search->state->plans[piece->group].sites.points;
    dvec3 normal = normalize(sub(sites[other->site], sites[piece->site]));
    dvec3 middle = lerp(sites[other->site], sites[piece->site], 0.5);
    const dissection *cut = &search->state->cut;
    const facet *facets = piece_facets(cut, piece);
    for (uint32_t i = 0; i < piece->facet_count && !(facets[i].source & CAP_SOURCE); i++) {
        int k = 0;
        while (k < 3 && dot(normal, sub(middle, point_position(cut, facets[i].points[k]))) <= search->gap)
            k++;
        if (k == 3)
            return true;
    }
    return false;
}

static bool may_touch(const contact_search *search, const cell_piece *probe, const cell_piece *target)
{
    if (probe->body == target->body || !probe->facet_count)
        return false;
    if (probe->group != target->group || same_region(search->state, probe, target))
        return true;
    return search->state->plans[probe->group].has_aligned_sites &&
           has_face_on_bisector(search, probe, target) && has_face_on_bisector(search, target, probe);
}

// Adds the patches where the probe meets the target. If the two merge, one patch is enough.
static sunder_result find_patches(contact_search *search, arena *memory, const contact *pair,
                                  const box_tree *facets)
{
    const fracture_state *state = search->state;
    const cell_piece *probe = piece_at(state, pair->probe), *target = piece_at(state, pair->target);
    for (uint32_t i = 0; i < probe->facet_count; i++) {
        dvec3 corners[3], other[3];
        load_facet(state, probe, i, corners);
        for (box_search near = search_boxes(facets, box_expand(box_of_points(corners, 3), search->gap));
             next_box(&near);) {
            convex_polygon overlap;
            polygon_from_triangle(&overlap, corners);
            load_facet(state, target, near.item, other);
            su_clip_polygon_to_triangle(&overlap, other, search->gap);
            if (!overlap.count)
                continue;
            double cosine = dot(normalize(area_normal(corners[0], corners[1], corners[2])),
                                normalize(area_normal(other[0], other[1], other[2])));
            TRY(PUSH(memory, &search->patches,
                     (contact_patch){search->points.count, overlap.count, cosine < FACING_COSINE}));
            if (pair->merges)
                return SUNDER_OK;
            for (uint32_t k = 0; k < overlap.count; k++)
                TRY(PUSH(memory, &search->points, overlap.points[k]));
        }
    }
    return SUNDER_OK;
}

// Whether the origin of `inner` is inside `outer`, by its winding number.
static bool is_piece_inside(const fracture_state *state, const cell_piece *inner, const cell_piece *outer)
{
    if (!box_contains(outer->bounds, inner->bounds))
        return false;
    int winding = 0;
    for (uint32_t i = 0; i < outer->facet_count; i++) {
        dvec3 corners[3];
        load_facet(state, outer, i, corners);
        winding += triangle_winding_above(corners, inner->origin);
    }
    return winding > 0;
}

// A piece's union-find set among those that this batch found to touch. Pairs in one set need no test.
static sunder_result find_touching_set(contact_search *search, arena *scratch, uint32_t piece, uint32_t *set)
{
    TRY(map_reserve(scratch, &search->set_of_piece, 1));
    uint32_t node = *map_at_or(&search->set_of_piece, piece, search->sets.count);
    if (node == search->sets.count)
        TRY(PUSH(scratch, &search->sets, node));
    *set = sets_find(search->sets.items, node);
    return SUNDER_OK;
}

// Records a contact if two pieces touch. `facets` is the target's tree, built on first use.
static sunder_result test_contact(contact_search *search, batch *task, contact pair, box_tree *facets)
{
    const fracture_state *state = search->state;
    const cell_piece *probe = piece_at(state, pair.probe), *target = piece_at(state, pair.target);
    uint32_t sets[2];
    TRY(find_touching_set(search, &task->scratch, pair.probe, &sets[0]));
    TRY(find_touching_set(search, &task->scratch, pair.target, &sets[1]));
    if (sets[0] == sets[1])
        return SUNDER_OK;
    if (!facets->nodes)
        TRY(su_build_facet_tree(state, &task->scratch, pair.target, facets));
    pair.merges = same_region(state, probe, target);
    pair.first_patch = search->patches.count;
    TRY(find_patches(search, &task->kept, &pair, facets));
    pair.patch_count = search->patches.count - pair.first_patch;
    if (!pair.patch_count &&
        !(pair.merges && (is_piece_inside(state, probe, target) || is_piece_inside(state, target, probe))))
        return SUNDER_OK;
    if (pair.merges)
        sets_join(search->sets.items, sets[0], sets[1]);
    return PUSH(&task->kept, &search->contacts, pair);
}

// Tests each piece of the batch against the nearby pieces that have fewer facets.
static sunder_result find_contacts(void *data, batch *task)
{
    const contact_search *search = data;
    contact_search found = {.state = search->state, .gap = search->gap};
    for (uint32_t index = task->begin; index < task->end; index++) {
        const cell_piece *target = piece_at(search->state, index);
        box_tree facets = {0};
        for (box_search near = search_boxes(&search->pieces, box_expand(target->bounds, search->gap));
             next_box(&near);) {
            const cell_piece *probe = piece_at(search->state, near.item);
            if (pair_key(probe->facet_count, near.item) < pair_key(target->facet_count, index) &&
                may_touch(search, probe, target))
                TRY(test_contact(&found, task, (contact){.probe = near.item, .target = index}, &facets));
        }
        su_free(&task->scratch, facets.nodes);
    }
    KEEP(task, CONTACTS, found.contacts);
    KEEP(task, PATCHES, found.patches);
    KEEP(task, CONTACT_POINTS, found.points);
    return SUNDER_OK;
}

// Links pieces that intersect and so have no common face. The link is the convex outline of the points where
// their surfaces cross, no larger than a cross-section of the smaller piece.
static sunder_result link_overlap(fracture_state *state, arena *scratch, const contact *pair, dvec3 *points,
                                  uint32_t count)
{
    const cell_piece *probe = piece_at(state, pair->probe), *target = piece_at(state, pair->target);
    moments spread = {0};
    for (uint32_t i = 0; i < count; i++) {
        dvec3 point = sub(points[i], points[0]);
        add_triangle(&spread, point, point, point, 1);
    }
    double values[3], area = 0;
    dvec3 directions[3], centre = add(points[0], centroid_of(spread));
    su_principal_axes(central_moments(spread), values, directions);
    dvec3 from = add(probe->origin, centroid_of(probe->volume));
    dvec3 to = add(target->origin, centroid_of(target->volume));
    plane_axes axes = axes_from_normal(scale(directions[2], dot(directions[2], sub(to, from)) < 0 ? -1 : 1));

    dvec2_array outline = {0};
    key_value_array order = {0};
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(scratch, &outline, to_plane_coords(&axes, sub(points[i], centre))));
    TRY(su_convex_hull_2d(scratch, &outline, &order, 0, SUNDER_MAX_OUTLINE_POINTS));
    for (uint32_t i = 2; i < outline.count; i++)
        area += orient2d(outline.items[0], outline.items[i - 1], outline.items[i]) / 2;
    double limit = square(su_cube_root(minimum(probe->volume.measure, target->volume.measure)));
    for (uint32_t i = 0; i < outline.count; i++)
        points[i] = add_scaled(centre, from_plane_coords(&axes, outline.items[i]),
                               area > limit ? sqrt(limit / area) : 1);

    piece_link link = su_begin_link(state, SUNDER_BOND_CONTACT, pair->probe, pair->target, axes.normal);
    TRY(su_add_to_link(state, &link, points, outline.count));
    return su_end_link(state, &link);
}

// Links two pieces over the patches that face each other, or else as an overlap.
static sunder_result link_contact(fracture_state *state, const contact *pair, const contact_patch *patches,
                                  dvec3 *points)
{
    piece_link link = su_begin_link(state, SUNDER_BOND_CONTACT, pair->probe, pair->target, splat(0));
    uint32_t count = 0;
    for (uint32_t i = 0; i < pair->patch_count; count += patches[i++].point_count)
        if (patches[i].facing)
            TRY(su_add_to_link(state, &link, points + patches[i].first_point, patches[i].point_count));
    TRY(su_end_link(state, &link));
    if (link.has_area || piece_at(state, pair->probe)->group == piece_at(state, pair->target)->group)
        return SUNDER_OK;
    arena scratch = arena_like(state->memory);
    return release_after(&scratch,
                         link_overlap(state, &scratch, pair, points + patches[0].first_point, count));
}

static sunder_result join_or_link_contacts(void *data, parallel_loop *loop)
{
    fracture_state *state = ((contact_search *)data)->state;
    for (const batch *task = loop->batches; task < loop->batches + loop->batch_count; task++) {
        const contact *contacts = task->outputs[CONTACTS].items;
        const contact_patch *patches = task->outputs[PATCHES].items;
        for (uint32_t i = 0; i < task->outputs[CONTACTS].count; i++) {
            if (contacts[i].merges)
                sets_join(state->chunk_of, contacts[i].probe, contacts[i].target);
            else
                TRY(link_contact(state, &contacts[i], patches + contacts[i].first_patch,
                                 task->outputs[CONTACT_POINTS].items));
        }
    }
    return SUNDER_OK;
}

sunder_result su_link_contacts(fracture_state *state)
{
    if (state->solid->tolerances.count == 1)
        return SUNDER_OK;
    uint32_t count = state->cut.pieces.count;
    contact_search search = {state, .gap = CONTACT_GAP * box_max_extent(state->solid->report.bounds)};
    TRY(su_build_piece_tree(state, state->memory, &search.pieces));
    TRY(su_parallel(state->context, count, fine_grain(count), &search, find_contacts, join_or_link_contacts));
    su_free(state->memory, search.pieces.nodes);
    return SUNDER_OK;
}
