// Divides a character into body segments, for ragdolls and for choosing where limbs sever.
#include "merge/segmentation.h"

// Fractions of the character's size. A bone with a smaller skin or a shorter length is not a segment. A bone
// that starts further than the gap from its parent's skin is not attached to that parent.
#define MIN_SEGMENT_SKIN 0.085
#define MIN_SEGMENT_LENGTH 0.05
#define MAX_PARENT_GAP 0.08

// Also a fraction of that size. Three or more branches that are all shorter than this are fingers.
#define MAX_FINGER_LENGTH 0.24

// A bone within its parent's bounds, grown by this fraction, is not a segment: an eye or a jaw, in any head.
#define ENCLOSED_MARGIN 0.12

// The skeleton's height may raise the character's size to at most this many times the size of the skin.
#define MAX_SKELETON_TO_SKIN 8

typedef struct bone_skin {
    transform frame;
    box bounds; // Of its skin, in `frame`. Empty if the bone has none.
    uint32_t vertex_count;
    uint32_t root, subtree_count; // Its tree's root, and on a root the number of that tree's bones with skin.
    uint32_t kept_children, kept_below; // How many of its children, and of its descendants, are segments.
    double next_joint;                  // The distance to the furthest child that is kept as a segment.
    double skin_reach;                  // The distance to the far end of those children's skin.
    bool attached, is_minor;            // A minor bone is merged into its parent's segment.
    bool absorbs_children;              // All its descendants are merged into it.
} bone_skin;

typedef struct segmenter {
    arena *memory;
    segmentation *body;
    bone_skin *bones;
    uint32_t bone_count;
    uint32_t *vertex_bones; // Each vertex's bone, and later its segment. NONE if it is ignored.
    map shared_counts;      // For each pair of bones, how many vertices are weighted to both.
} segmenter;

// Returns the bone or its nearest ancestor that can be found by name. A helper's skin counts for that one.
static uint32_t nearest_named_bone(const sunder_skeleton *skeleton, uint32_t bone)
{
    while (bone != NONE && map_get(&skeleton->bones_by_name, skeleton->name_hashes[bone]) != bone)
        bone = skeleton->info.bones[bone].parent;
    return bone;
}

// Assigns each vertex to its heaviest bone, and measures each bone's skin and the whole character.
static sunder_result measure_bone_skins(segmenter *state)
{
    const sunder_part *part = state->body->part;
    TRY(ALLOCATE_NONE(state->memory, state->vertex_bones, part->vertex_count));
    for (uint32_t i = 0; i < part->indices.count; i++)
        state->vertex_bones[part->indices.items[i]] =
            nearest_named_bone(part->skeleton, main_bone(part, part->indices.items[i]));
    for (uint32_t i = 0; i < part->cloths.count; i++)
        for (uint32_t k = 0; k < part->cloths.items[i].binding_count; k++)
            state->vertex_bones[part->cloths.items[i].bindings[k].vertex] = NONE;
    box all = empty_box();
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        uint32_t bone = state->vertex_bones[vertex];
        if (bone == NONE)
            continue;
        bone_skin *skin = &state->bones[bone];
        skin->bounds = box_including(
            skin->bounds, inverse_transform_point(&skin->frame, to_dvec3(state->body->points[vertex])));
        skin->vertex_count++;
        all = box_including(all, to_dvec3(state->body->points[vertex]));
        for (size_t i = (size_t)vertex * part->influence_count + 1;
             i % part->influence_count && part->weights[i] > 0.05f; i++) {
            uint32_t other = part->joints.items[part->joint_indices[i]].bone;
            TRY(map_reserve(state->memory, &state->shared_counts, 1));
            ++*map_at_or(&state->shared_counts, pair_key(min_u32(bone, other), max_u32(bone, other)), 0);
        }
    }
    // A part may be a small piece of the character that its joints outline.
    box joints = empty_box();
    for (uint32_t i = 0; i < part->joints.count; i++)
        joints = box_including(joints, state->bones[part->joints.items[i].bone].frame.position);
    state->body->size = maximum(box_max_extent(all),
                                minimum(box_extent(joints).y, MAX_SKELETON_TO_SKIN * box_max_extent(all)));
    return SUNDER_OK;
}

// Returns the distance from one bone's origin to the bounds of another's skin.
static double distance_to_skin(const bone_skin *from, const bone_skin *to)
{
    dvec3 point = inverse_transform_point(&to->frame, from->frame.position);
    return sqrt(box_distance_squared((box){point, point}, to->bounds));
}

static uint32_t count_shared_vertices(const segmenter *state, uint32_t a, uint32_t b)
{
    return map_get(&state->shared_counts, pair_key(min_u32(a, b), max_u32(a, b))) + 1;
}

// Gives each bone its nearest ancestor with skin as a parent, if their skins meet. This leaves a forest.
static void link_bones_by_skeleton(segmenter *state)
{
    const sunder_bone *bones = state->body->part->skeleton->info.bones;
    uint32_t *parents = state->body->skin_parents;
    for (uint32_t i = 0; i < state->bone_count; i++) {
        bone_skin *skin = &state->bones[i];
        uint32_t parent = bones[i].parent;
        parents[i] = parent == NONE || state->bones[parent].vertex_count ? parent : parents[parent];
        if (skin->vertex_count && parents[i] != NONE && !count_shared_vertices(state, i, parents[i]) &&
            distance_to_skin(skin, &state->bones[parents[i]]) > MAX_PARENT_GAP * state->body->size)
            parents[i] = NONE;
        skin->root = parents[i] == NONE ? i : state->bones[parents[i]].root;
        state->bones[skin->root].subtree_count += skin->vertex_count > 0;
    }
}

// The cost of attaching a tree's root to `parent`. Shared vertices count for more than nearness.
static double attachment_cost(const segmenter *state, uint32_t root, uint32_t parent)
{
    const bone_skin *skin = &state->bones[root], *other = &state->bones[parent];
    uint32_t shared = count_shared_vertices(state, root, parent);
    dvec3 centre = transform_point(&other->frame, box_centre(other->bounds));
    double apart = distance_to_skin(skin, other) + 0.1 * length(sub(skin->frame.position, centre));
    return apart / (1 + shared) + (shared ? 0 : MAX_PARENT_GAP * state->body->size);
}

// Starts with the tree that has the most bones, and attaches the others one by one, the cheapest first.
// `order` gets the bones that have skin, each after its parent.
static sunder_result join_bone_trees(segmenter *state, index_array *order)
{
    uint32_t next = 0, *best;
    double *costs;
    TRY(ALLOCATE_NONE(state->memory, best, state->bone_count));
    TRY(ALLOCATE(state->memory, costs, state->bone_count));
    for (uint32_t i = 0; i < state->bone_count; i++)
        next = state->bones[i].subtree_count > state->bones[next].subtree_count ? i : next;
    while (next != NONE && state->bones[next].subtree_count) {
        uint32_t first = order->count, tree = next;
        state->bones[tree].attached = true;
        state->body->skin_parents[tree] = best[tree];
        state->body->is_reparented[tree] = best[tree] != NONE;
        for (uint32_t i = tree; i < state->bone_count; i++)
            if (state->bones[i].root == tree && state->bones[i].vertex_count)
                TRY(PUSH(state->memory, order, i));
        next = NONE;
        for (uint32_t i = 0; i < state->bone_count; i++) {
            if (!state->bones[i].subtree_count || state->bones[i].attached)
                continue;
            for (uint32_t k = first; k < order->count; k++) {
                double cost = attachment_cost(state, i, order->items[k]);
                if (best[i] == NONE || cost < costs[i]) {
                    best[i] = order->items[k];
                    costs[i] = cost;
                }
            }
            next = next == NONE || costs[i] < costs[next] ? i : next;
        }
    }
    return SUNDER_OK;
}

// Whether a bone's descendants belong to its segment, as fingers do to a hand and toes to a foot.
static bool should_absorb_children(const bone_skin *skin, double size)
{
    if (skin->kept_children >= 3)
        return skin->skin_reach - skin->next_joint < MAX_FINGER_LENGTH * size;
    return skin->kept_children == 1 && skin->kept_below == 1 &&
           skin->next_joint < 2 * MIN_SEGMENT_LENGTH * size &&
           skin->skin_reach - skin->next_joint < box_max_extent(skin->bounds);
}

// From the leaves to the root, merges each minor bone's skin and children into its parent.
static void absorb_minor_bones(segmenter *state, const index_array *order)
{
    double size = state->body->size;
    for (uint32_t i = order->count; i-- > 1;) {
        uint32_t bone = order->items[i];
        bone_skin *skin = &state->bones[bone], *parent = &state->bones[state->body->skin_parents[bone]];
        transform relative = relative_transform(&parent->frame, &skin->frame);
        box bounds_in_parent = transform_box(&relative, skin->bounds);
        if ((skin->absorbs_children = should_absorb_children(skin, size)))
            skin->kept_children = skin->kept_below = 0;
        box around_parent = box_expand(parent->bounds, ENCLOSED_MARGIN * box_max_extent(parent->bounds));
        bool is_small = !skin->kept_children && !skin->absorbs_children &&
                        (box_max_extent(skin->bounds) < MIN_SEGMENT_SKIN * size ||
                         box_contains(around_parent, bounds_in_parent));
        skin->is_minor =
            is_small || (skin->kept_children == 1 && skin->next_joint < MIN_SEGMENT_LENGTH * size);
        state->body->is_major[bone] = !is_small;
        parent->kept_children += skin->is_minor ? skin->kept_children : 1;
        parent->kept_below += skin->kept_below + !skin->is_minor;
        if (!is_small) {
            parent->next_joint = maximum(parent->next_joint,
                                         length(relative.position) + (skin->is_minor ? skin->next_joint : 0));
            double radius = maximum(max_component(skin->bounds.max), max_component(negate(skin->bounds.min)));
            parent->skin_reach =
                maximum(parent->skin_reach, length(relative.position) + maximum(skin->skin_reach, radius));
        }
        if (skin->is_minor)
            parent->bounds = box_union(parent->bounds, bounds_in_parent);
    }
    for (uint32_t i = 1; i < order->count; i++) {
        bone_skin *skin = &state->bones[order->items[i]];
        if (state->bones[state->body->skin_parents[order->items[i]]].absorbs_children) {
            skin->is_minor = skin->absorbs_children = true;
            state->body->is_major[order->items[i]] = false;
        }
    }
}

static sunder_result make_segments(segmenter *state, const index_array *order)
{
    segmentation *body = state->body;
    uint32_t *bone_segments;
    TRY(ALLOCATE(state->memory, bone_segments, state->bone_count));
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t bone = order->items[i], parent = i ? bone_segments[body->skin_parents[bone]] : NONE;
        bone_segments[bone] = state->bones[bone].is_minor ? parent : body->segments.count;
        if (state->bones[bone].is_minor)
            continue;
        TRY(PUSH(state->memory, &body->segments,
                 (body_segment){bone, parent, 0, state->bones[bone].frame, empty_box()}));
        if (i)
            body->segments.items[parent].child_count++;
    }
    for (uint32_t vertex = 0; vertex < body->part->vertex_count; vertex++) {
        if (state->vertex_bones[vertex] == NONE)
            continue;
        body_segment *segment =
            &body->segments.items[state->vertex_bones[vertex] = bone_segments[state->vertex_bones[vertex]]];
        segment->bounds = box_including(
            segment->bounds, inverse_transform_point(&segment->frame, to_dvec3(body->points[vertex])));
    }
    return su_group(state->memory, state->vertex_bones, sizeof(uint32_t), body->part->vertex_count,
                    body->segments.count, &body->skins);
}

sunder_result su_segment_body(sunder_context *context, arena *memory, const sunder_part *part,
                              segmentation *body)
{
    const sunder_skeleton_info *skeleton = &part->skeleton->info;
    segmenter state = {memory, body, .bone_count = skeleton->bone_count};
    index_array order = {0};
    *body = (segmentation){.part = part};
    TRY(su_skin_rest_pose(context, memory, part, &body->points, NULL));
    TRY(ALLOCATE(memory, body->skin_parents, state.bone_count));
    TRY(ALLOCATE_ZERO(memory, body->is_major, state.bone_count));
    TRY(ALLOCATE_ZERO(memory, body->is_reparented, state.bone_count));
    TRY(ALLOCATE(memory, state.bones, state.bone_count));
    TRY(map_reset(memory, &state.shared_counts, 0));
    for (uint32_t i = 0; i < state.bone_count; i++)
        state.bones[i] =
            (bone_skin){rigid_part_of_matrix(&skeleton->rest_matrices[i]), .bounds = empty_box()};
    TRY(measure_bone_skins(&state));
    link_bones_by_skeleton(&state);
    TRY(join_bone_trees(&state, &order));
    absorb_minor_bones(&state, &order);
    return make_segments(&state, &order);
}
