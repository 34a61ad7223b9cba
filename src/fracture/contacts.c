// Links pieces of different bodies that touch or overlap, and lie in different cells or material groups.
#include "fracture/state.h"

// Only in a pile of overlapping shells do many pieces of one size meet. There the pairs would be quadratic,
// so a piece looks at no more than this many others that have at least SIMILAR_VOLUME times its volume, and
// is linked to no more than this many that cross it.
#define SIMILAR_VOLUME 0.125
enum {
    MAX_SIMILAR_NEIGHBOURS = 256,
    MAX_SIMILAR_CROSSINGS = 16
};

// Surfaces whose normals are this close to opposite rest on each other.
#define FACING_COSINE (-0.98)

typedef struct contact {
    uint32_t probe, target; // The facets of the probe are looked up in the target's.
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

static bool has_joint_facet(const fracture_state *state, const cell_piece *piece)
{
    const facet *facets = piece_facets(&state->cut, piece);
    for (uint32_t i = 0; i < piece->facet_count && !(facets[i].source & CAP_SOURCE); i++)
        if (may_be_joint_facet(state, &facets[i]))
            return true;
    return false;
}

static bool may_touch(const contact_search *search, const cell_piece *probe, const cell_piece *target)
{
    if (probe->body == target->body || !probe->facet_count)
        return false;
    if (probe->group != target->group)
        return !are_members_of_one_body(search->state, probe->group, target->group) ||
               (has_joint_facet(search->state, probe) && has_joint_facet(search->state, target));
    return search->state->plans[probe->group].has_aligned_sites &&
           !same_region(search->state, probe, target) && has_face_on_bisector(search, probe, target) &&
           has_face_on_bisector(search, target, probe);
}

// Such pieces are many, and meet with their outer faces.
static bool are_planks_of_one_material(const fracture_state *state, const cell_piece *a, const cell_piece *b)
{
    return a->group != b->group && group_at(state, a->group)->material == group_at(state, b->group)->material;
}

// Records a contact if two pieces touch. Sets `crosses` if they do, but with no faces that rest on each
// other.
static sunder_result test_contact(contact_search *search, arena *memory, contact pair, const box_tree *facets,
                                  bool *crosses)
{
    const fracture_state *state = search->state;
    bool rests = false;
    pair.first_patch = search->patches.count;
    facet_contact_search met =
        search_facet_contacts(state, piece_at(state, pair.probe), piece_at(state, pair.target), facets);
    met.skips_caps = are_planks_of_one_material(state, met.probe, met.target);
    met.only_joints = are_members_of_one_body(state, met.probe->group, met.target->group);
    for (; su_next_facet_contact(&met); pair.patch_count++) {
        dvec3 a = area_normal(met.corners[0], met.corners[1], met.corners[2]),
              b = area_normal(met.other[0], met.other[1], met.other[2]);
        bool facing = dot(a, b) < FACING_COSINE * sqrt(length_squared(a) * length_squared(b));
        rests |= facing;
        TRY(PUSH(memory, &search->patches, (contact_patch){search->points.count, met.overlap.count, facing}));
        for (uint32_t k = 0; k < met.overlap.count; k++)
            TRY(PUSH(memory, &search->points, met.overlap.points[k]));
    }
    *crosses = pair.patch_count && !rests;
    return pair.patch_count ? PUSH(memory, &search->contacts, pair) : SUNDER_OK;
}

// Tests a piece against the nearby pieces that have fewer facets.
static sunder_result find_piece_contacts(contact_search *search, batch *task, uint32_t index)
{
    const cell_piece *target = piece_at(search->state, index);
    box_tree trees[2] = {0}; // Of all its facets, and of its outer ones.
    uint32_t neighbours = 0, crossings = 0;
    for (box_search near = search_boxes(&search->pieces, box_expand(target->bounds, search->gap));
         neighbours < MAX_SIMILAR_NEIGHBOURS && crossings < MAX_SIMILAR_CROSSINGS && next_box(&near);) {
        const cell_piece *probe = piece_at(search->state, near.item);
        bool is_similar = probe->volume.measure >= SIMILAR_VOLUME * target->volume.measure, crosses;
        neighbours += is_similar;
        if (pair_key(probe->facet_count, near.item) >= pair_key(target->facet_count, index) ||
            !may_touch(search, probe, target))
            continue;
        bool skips_caps = are_planks_of_one_material(search->state, probe, target);
        box_tree *facets = &trees[skips_caps];
        if (!facets->nodes)
            TRY(su_build_facet_tree(search->state, &task->scratch, index, skips_caps, facets));
        TRY(test_contact(search, &task->kept, (contact){.probe = near.item, .target = index}, facets,
                         &crosses));
        crossings += is_similar && crosses;
    }
    su_free(&task->scratch, trees[1].nodes);
    su_free(&task->scratch, trees[0].nodes);
    return SUNDER_OK;
}

static sunder_result find_contacts(void *data, batch *task)
{
    contact_search found = *(const contact_search *)data;
    for (uint32_t index = task->begin; index < task->end; index++)
        TRY(find_piece_contacts(&found, task, index));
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

static sunder_result link_found_contacts(void *data, parallel_loop *loop)
{
    fracture_state *state = ((contact_search *)data)->state;
    for (const batch *task = loop->batches; task < loop->batches + loop->batch_count; task++) {
        const contact *contacts = task->outputs[CONTACTS].items;
        const contact_patch *patches = task->outputs[PATCHES].items;
        for (uint32_t i = 0; i < task->outputs[CONTACTS].count; i++)
            TRY(link_contact(state, &contacts[i], patches + contacts[i].first_patch,
                             task->outputs[CONTACT_POINTS].items));
    }
    return SUNDER_OK;
}

sunder_result su_link_contacts(fracture_state *state)
{
    if (state->solid->tolerances.count == 1 ||
        (state->solid->material_groups.count == 1 && !state->plans->has_aligned_sites))
        return SUNDER_OK;
    uint32_t count = state->cut.pieces.count;
    contact_search search = {state, .gap = contact_gap(state)};
    TRY(su_build_piece_tree(state, state->memory, &search.pieces));
    TRY(su_parallel(state->context, count, fine_grain(count), &search, find_contacts, link_found_contacts));
    su_free(state->memory, search.pieces.nodes);
    return SUNDER_OK;
}
