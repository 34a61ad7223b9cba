// Finds pieces of different bodies that touch or overlap. In one cell they become one chunk; in different
// cells or materials they get a link.
#include "fracture/state.h"

#include "geometry/polygon.h"

// Surfaces closer than this share of the model's size touch.
#define CONTACT_GAP 1e-4

// Surfaces whose normals are this close to opposite rest on each other.
#define FACING_COSINE (-0.98)

typedef struct contact {
    uint32_t probe, target; // The facets of the probe are looked up in the target's.
    bool joins;
    uint32_t first_patch, patch_count;
} contact;

// Where one facet meets another.
typedef struct contact_patch {
    uint32_t first_point, point_count;
    bool facing;
} contact_patch;

enum {
    CONTACTS,
    PATCHES,
    CONTACT_POINTS
};

typedef struct contact_search {
    job *work;
    double gap;
    box_tree pieces;
    ARRAY(contact) contacts;
    ARRAY(contact_patch) patches;
    dvec3_array points;
    map heap_nodes;
    index_array heaps;
} contact_search;

// Pieces of different cells can only meet with faces that lie in their bisector.
static bool has_face_on_bisector(const contact_search *search, const cell_piece *part,
                                 const cell_piece *other)
{
    const dvec3 *sites = search->work->plans[part->lot].sites.points;
    dvec3 normal = normalize(sub(sites[other->site], sites[part->site]));
    dvec3 middle = lerp(sites[other->site], sites[part->site], 0.5);
    const facet *facets = facets_of(&search->work->parts, part);
    for (uint32_t i = 0; i < part->facet_count && !(facets[i].source & CAP_SOURCE); i++) {
        int k = 0;
        while (k < 3 && dot(normal, sub(middle, point_position(&search->work->parts, facets[i].points[k]))) <=
                            search->gap)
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
    if (probe->lot != target->lot || same_block(search->work, probe, target))
        return true;
    return search->work->plans[probe->lot].regular && has_face_on_bisector(search, probe, target) &&
           has_face_on_bisector(search, target, probe);
}

// Adds the patches where the probe meets the target; for a contact that joins, only the first.
static sunder_result find_patches(contact_search *found, arena *memory, const contact *pair,
                                  const box_tree *facets)
{
    const job *work = found->work;
    const cell_piece *probe = piece_at(work, pair->probe), *target = piece_at(work, pair->target);
    for (uint32_t i = 0; i < probe->facet_count; i++) {
        dvec3 own[3], other[3];
        load_facet(work, probe, i, own);
        for (box_search near = search_boxes(facets, box_expand(box_of_points(own, 3), found->gap));
             next_box(&near);) {
            convex_polygon part;
            polygon_from_triangle(&part, own);
            load_facet(work, target, near.item, other);
            su_clip_polygon_to_triangle(&part, other, found->gap);
            if (!part.count)
                continue;
            double cosine = dot(normalize(area_normal(own[0], own[1], own[2])),
                                normalize(area_normal(other[0], other[1], other[2])));
            TRY(PUSH(memory, &found->patches,
                     (contact_patch){found->points.count, part.count, cosine < FACING_COSINE}));
            if (pair->joins)
                return SUNDER_OK;
            for (uint32_t k = 0; k < part.count; k++)
                TRY(PUSH(memory, &found->points, part.points[k]));
        }
    }
    return SUNDER_OK;
}

static bool lies_within(const job *work, const cell_piece *inner, const cell_piece *outer)
{
    if (!box_contains(outer->bounds, inner->bounds))
        return false;
    int winding = 0;
    for (uint32_t i = 0; i < outer->facet_count; i++) {
        dvec3 corners[3];
        load_facet(work, outer, i, corners);
        winding += crossing_above(corners, inner->origin);
    }
    return winding > 0;
}

// The set of pieces that this batch has already found to touch, so that a heap is not tested pair by pair.
static sunder_result heap_of(contact_search *found, arena *scratch, uint32_t piece_index, uint32_t *heap)
{
    TRY(map_reserve(scratch, &found->heap_nodes, 1));
    uint32_t node = *map_at_or(&found->heap_nodes, piece_index, found->heaps.count);
    if (node == found->heaps.count)
        TRY(PUSH(scratch, &found->heaps, node));
    *heap = sets_find(found->heaps.items, node);
    return SUNDER_OK;
}

static sunder_result test_pair(contact_search *found, batch *share, contact pair, box_tree *facets)
{
    const job *work = found->work;
    const cell_piece *probe = piece_at(work, pair.probe), *target = piece_at(work, pair.target);
    uint32_t heaps[2];
    TRY(heap_of(found, &share->scratch, pair.probe, &heaps[0]));
    TRY(heap_of(found, &share->scratch, pair.target, &heaps[1]));
    if (heaps[0] == heaps[1])
        return SUNDER_OK;
    if (!facets->nodes)
        TRY(su_facet_tree(work, &share->scratch, pair.target, facets));
    pair.joins = same_block(work, probe, target);
    pair.first_patch = found->patches.count;
    TRY(find_patches(found, &share->kept, &pair, facets));
    pair.patch_count = found->patches.count - pair.first_patch;
    if (!pair.patch_count &&
        !(pair.joins && (lies_within(work, probe, target) || lies_within(work, target, probe))))
        return SUNDER_OK;
    if (pair.joins)
        sets_join(found->heaps.items, heaps[0], heaps[1]);
    return PUSH(&share->kept, &found->contacts, pair);
}

static sunder_result search_targets(void *data, batch *share)
{
    const contact_search *search = data;
    contact_search found = {.work = search->work, .gap = search->gap};
    for (uint32_t index = share->begin; index < share->end; index++) {
        const cell_piece *target = piece_at(search->work, index);
        box_tree facets = {0};
        for (box_search near = search_boxes(&search->pieces, box_expand(target->bounds, search->gap));
             next_box(&near);) {
            const cell_piece *probe = piece_at(search->work, near.item);
            if (pair_key(probe->facet_count, near.item) < pair_key(target->facet_count, index) &&
                may_touch(search, probe, target))
                TRY(test_pair(&found, share, (contact){.probe = near.item, .target = index}, &facets));
        }
        su_free(&share->scratch, facets.nodes);
    }
    KEEP(share, CONTACTS, found.contacts);
    KEEP(share, PATCHES, found.patches);
    KEEP(share, CONTACT_POINTS, found.points);
    return SUNDER_OK;
}

// Pieces that run through each other have no common face. Theirs is the outline of where their surfaces
// cross, no larger than a section of the smaller piece.
static sunder_result link_overlap(job *work, arena *scratch, const contact *pair, dvec3 *points,
                                  uint32_t count)
{
    const cell_piece *probe = piece_at(work, pair->probe), *target = piece_at(work, pair->target);
    moments spread = {0};
    for (uint32_t i = 0; i < count; i++) {
        dvec3 point = sub(points[i], points[0]);
        add_triangle(&spread, point, point, point, 1);
    }
    double values[3], area = 0;
    dvec3 directions[3], centre = add(points[0], centroid_of(spread));
    su_principal_axes(central_moments(spread), values, directions);
    plane_axes axes = axes_from_normal(
        scale(directions[2], dot(directions[2], sub(centre_of(target), centre_of(probe))) < 0 ? -1 : 1));

    dvec2_array outline = {0};
    key_value_array order = {0};
    for (uint32_t i = 0; i < count; i++)
        TRY(PUSH(scratch, &outline, to_plane_coords(&axes, sub(points[i], centre))));
    TRY(su_convex_outline(scratch, &outline, &order, 0, SUNDER_MAX_OUTLINE_POINTS));
    for (uint32_t i = 2; i < outline.count; i++)
        area += orient2d(outline.items[0], outline.items[i - 1], outline.items[i]) / 2;
    double limit = square(su_cube_root(minimum(probe->volume.measure, target->volume.measure)));
    for (uint32_t i = 0; i < outline.count; i++)
        points[i] = add_scaled(centre, from_plane_coords(&axes, outline.items[i]),
                               area > limit ? sqrt(limit / area) : 1);

    link made = su_begin_link(work, SUNDER_BOND_CONTACT, pair->probe, pair->target, axes.normal);
    TRY(su_add_to_link(work, &made, points, outline.count));
    return su_end_link(work, &made);
}

static sunder_result link_contact(job *work, const contact *pair, const contact_patch *patches, dvec3 *points)
{
    link made = su_begin_link(work, SUNDER_BOND_CONTACT, pair->probe, pair->target, splat(0));
    uint32_t count = 0;
    for (uint32_t i = 0; i < pair->patch_count; count += patches[i++].point_count)
        if (patches[i].facing)
            TRY(su_add_to_link(work, &made, points + patches[i].first_point, patches[i].point_count));
    TRY(su_end_link(work, &made));
    if (made.holds || piece_at(work, pair->probe)->lot == piece_at(work, pair->target)->lot)
        return SUNDER_OK;
    arena scratch = arena_like(work->memory);
    return release_after(&scratch,
                         link_overlap(work, &scratch, pair, points + patches[0].first_point, count));
}

static sunder_result apply_contacts(void *data, parallel_loop *loop)
{
    job *work = ((contact_search *)data)->work;
    for (const batch *share = loop->batches; share < loop->batches + loop->batch_count; share++) {
        const contact *contacts = share->outputs[CONTACTS].items;
        const contact_patch *patches = share->outputs[PATCHES].items;
        for (uint32_t i = 0; i < share->outputs[CONTACTS].count; i++) {
            if (contacts[i].joins)
                sets_join(work->chunk_of, contacts[i].probe, contacts[i].target);
            else
                TRY(link_contact(work, &contacts[i], patches + contacts[i].first_patch,
                                 share->outputs[CONTACT_POINTS].items));
        }
    }
    return SUNDER_OK;
}

sunder_result su_link_contacts(job *work)
{
    if (work->solid->tolerances.count == 1)
        return SUNDER_OK;
    uint32_t count = work->parts.pieces.count;
    contact_search search = {.work = work, .gap = CONTACT_GAP * box_max_extent(work->solid->report.bounds)};
    TRY(su_piece_tree(work, work->memory, &search.pieces));
    TRY(su_parallel(work->context, count, fine_grain(count), &search, search_targets, apply_contacts));
    su_free(work->memory, search.pieces.nodes);
    return SUNDER_OK;
}
