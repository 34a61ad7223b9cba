// Divides a character into body segments, for ragdolls and for choosing where limbs sever.
#include "merge/segmentation/segmenter.h"

// Fractions of the character's size. A bone with a smaller skin or a shorter length is not a segment.
#define MIN_SEGMENT_SKIN 0.085
#define MIN_SEGMENT_LENGTH 0.05

// Also a fraction of that size. Three or more branches that are all shorter than this are fingers.
#define MAX_FINGER_LENGTH 0.24

// A bone within its parent's bounds, grown by this fraction, is not a segment: an eye or a jaw, in any head.
#define ENCLOSED_MARGIN 0.12

// Fractions of all the skin. A side branch with less is no limb, and one with more is no hair or clothing.
#define MIN_LIMB_AREA 0.006
#define MAX_DANGLING_AREA 0.3

// A side branch with less skin than this times the square of its seam is a bulge, such as a breast or a
// belly. A hemisphere has 0.16.
#define MAX_BULGE 0.15

// What is decided about a node, from the leaves to the root.
typedef struct node_role {
    box bounds;                         // Of its skin and that of its minor children.
    uint32_t kept_children, kept_below; // How many of its children, and of its descendants, are segments.
    uint32_t thin_children;             // Those that would be, if they had more skin.
    double next_joint;                  // The distance to the furthest child that is kept as a segment.
    double skin_reach;                  // The distance to the far end of those children's skin.
    double largest_child;               // The skin area of its largest branch.
    bool is_in_head;                    // It or an ancestor is named as the head.
    bool holds_head;                    // It is the head, or leads to it, which makes it a limb at any size.
    bool is_minor;                      // It is merged into its parent's segment.
    bool absorbs_children;              // All its descendants are merged into it.
    bool dangles;                       // It is hair or clothing, whose skin is no part of any segment.
} node_role;

// Whether a bone's descendants belong to its segment, as fingers do to a hand and toes to a foot.
static bool should_absorb_children(const node_role *role, uint32_t child_count, double size)
{
    bool has_palm_bones =
        child_count >= 3 && role->kept_children && role->next_joint < MIN_SEGMENT_LENGTH * size;
    if (role->kept_children + role->thin_children >= 3 || has_palm_bones)
        return role->skin_reach - role->next_joint < MAX_FINGER_LENGTH * size;
    return role->kept_children == 1 && role->kept_below == 1 &&
           role->next_joint < 2 * MIN_SEGMENT_LENGTH * size &&
           role->skin_reach - role->next_joint < box_max_extent(role->bounds);
}

// Whether a node is too small to be a limb, or does not stand out from its parent.
static bool is_small_node(const segmenter *state, const node_role *roles, uint32_t node)
{
    uint32_t upper = parent_node(state, node);
    const bone_skin *skin = &state->bones[node], *parent = &state->bones[upper];
    const node_role *role = &roles[node];
    if (role->kept_children || role->absorbs_children)
        return false;
    transform relative = relative_transform(&parent->frame, &skin->frame);
    box around_parent =
        box_expand(roles[upper].bounds, ENCLOSED_MARGIN * box_max_extent(roles[upper].bounds));
    bool is_bulge = skin->subtree_area < roles[upper].largest_child &&
                    skin->subtree_area < MAX_BULGE * square(skin->seam);
    return box_max_extent(role->bounds) < MIN_SEGMENT_SKIN * state->body->size || is_bulge ||
           box_contains(around_parent, transform_box(&relative, role->bounds));
}

// Decides a node's role, and adds it to its parent's. `is_limb` overrules its size.
static void decide_node_role(const segmenter *state, node_role *roles, uint32_t node, bool is_limb)
{
    double size = state->body->size;
    node_role *role = &roles[node], *parent = &roles[parent_node(state, node)];
    transform relative =
        relative_transform(&state->bones[parent_node(state, node)].frame, &state->bones[node].frame);
    role->absorbs_children =
        !role->holds_head && should_absorb_children(role, state->bones[node].child_count, size);
    role->holds_head |= role->is_in_head && !parent->is_in_head;
    parent->holds_head |= role->holds_head;
    is_limb |= role->holds_head;
    bool is_small = role->dangles || (!is_limb && is_small_node(state, roles, node));
    double area = state->bones[node].subtree_area;
    bool is_thin =
        !is_small && !is_limb &&
        area < minimum(parent->largest_child, MIN_LIMB_AREA * state->bones[*state->order.items].subtree_area);
    parent->thin_children += is_thin;
    is_small |= is_thin;
    if ((role->absorbs_children |= is_small))
        role->kept_children = role->kept_below = 0;
    role->is_minor = is_small || (role->kept_children == 1 && role->next_joint < MIN_SEGMENT_LENGTH * size);
    state->body->is_major[node] = !is_small;
    parent->kept_children += role->is_minor ? role->kept_children : 1;
    parent->kept_below += role->kept_below + !role->is_minor;
    if (!is_small) {
        parent->next_joint =
            maximum(parent->next_joint, length(relative.position) + (role->is_minor ? role->next_joint : 0));
        double radius = maximum(max_component(role->bounds.max), max_component(negate(role->bounds.min)));
        parent->skin_reach =
            maximum(parent->skin_reach, length(relative.position) + maximum(role->skin_reach, radius));
    }
    if (role->is_minor && !role->dangles)
        parent->bounds = box_union(parent->bounds, transform_box(&relative, role->bounds));
}

// `limb_names` has the sideless names of the nodes that are limbs whatever their size.
static void decide_node_roles(const segmenter *state, const map *limb_names, node_role *roles)
{
    const index_array *order = &state->order;
    roles[*order->items] = (node_role){.bounds = state->bones[*order->items].bounds};
    for (const uint32_t *node = order->items + 1; node < END_OF(*order); node++) {
        const bone_skin *skin = &state->bones[*node];
        node_role *parent = &roles[parent_node(state, *node)];
        roles[*node] = (node_role){.bounds = skin->bounds};
        roles[*node].dangles =
            parent->dangles ||
            (skin->subtree_area < MAX_DANGLING_AREA * state->bones[*order->items].subtree_area &&
             su_is_dangling_name(state->skeleton[*node].name));
        roles[*node].is_in_head =
            parent->is_in_head || (!roles[*node].dangles && su_is_head_name(state->skeleton[*node].name));
        parent->largest_child = maximum(parent->largest_child, skin->subtree_area);
    }
    for (const uint32_t *node = END_OF(*order); --node > order->items;)
        decide_node_role(state, roles, *node,
                         map_get(limb_names, su_hash_sideless_name(state->skeleton[*node].name)) != NONE);
    for (const uint32_t *node = order->items + 1; node < END_OF(*order); node++) {
        if (roles[parent_node(state, *node)].absorbs_children) {
            roles[*node].is_minor = roles[*node].absorbs_children = true;
            state->body->is_major[*node] = false;
        }
    }
}

// Decides twice, so that what is a limb on one side of the body is one on the other.
static sunder_result find_limbs(const segmenter *state, node_role *roles)
{
    map limb_names = {0};
    TRY(map_reset(state->memory, &limb_names, state->order.count));
    decide_node_roles(state, &limb_names, roles);
    for (const uint32_t *node = state->order.items; node < END_OF(state->order); node++)
        if (state->body->is_major[*node])
            map_at_or(&limb_names, su_hash_sideless_name(state->skeleton[*node].name), 1);
    decide_node_roles(state, &limb_names, roles);
    return SUNDER_OK;
}

static sunder_result make_segments(segmenter *state, const node_role *roles)
{
    segmentation *body = state->body;
    uint32_t *node_segments, *vertex_segments = state->vertex_bones;
    TRY(ALLOCATE(state->memory, node_segments, state->bone_count));
    for (uint32_t i = 0; i < state->order.count; i++) {
        uint32_t node = state->order.items[i], parent = i ? node_segments[parent_node(state, node)] : NONE;
        node_segments[node] = roles[node].is_minor ? parent : body->segments.count;
        if (roles[node].is_minor)
            continue;
        TRY(PUSH(state->memory, &body->segments,
                 (body_segment){node, parent, 0, state->bones[node].frame, empty_box(),
                                state->bones[node].subtree_area}));
        if (i)
            body->segments.items[parent].child_count++;
    }
    for (uint32_t vertex = 0; vertex < body->part->vertex_count; vertex++) {
        uint32_t node =
            state->vertex_bones[vertex] == NONE ? NONE : state->bone_nodes[state->vertex_bones[vertex]];
        vertex_segments[vertex] = node == NONE || roles[node].dangles ? NONE : node_segments[node];
        if (vertex_segments[vertex] == NONE)
            continue;
        body_segment *segment = &body->segments.items[vertex_segments[vertex]];
        segment->bounds = box_including(
            segment->bounds, inverse_transform_point(&segment->frame, to_dvec3(body->points[vertex])));
    }
    return su_group(state->memory, vertex_segments, sizeof(uint32_t), body->part->vertex_count,
                    body->segments.count, &body->skins);
}

// Leaves one tree of nodes that all have skin, or no nodes.
static sunder_result find_body_tree(segmenter *state)
{
    TRY(su_link_nodes_by_skeleton(state));
    TRY(su_merge_twist_bones(state, false));
    TRY(su_measure_node_skins(state, false));
    for (uint32_t i = 0; i < state->bone_count; i++)
        state->bones[i].is_node &= state->bones[i].vertex_count > 0;
    TRY(su_measure_node_skins(state, true));
    TRY(su_link_nodes_by_skin(state));
    TRY(su_merge_twist_bones(state, true));
    TRY(su_measure_node_skins(state, false));
    TRY(su_order_nodes(state));
    return su_measure_seams(state);
}

// Hangs every bone on the root node, if it is on nothing else.
static void hang_all_on_root(const segmenter *state)
{
    uint32_t root = *state->order.items, *parents = state->body->skin_parents;
    parents[root] = NONE;
    for (uint32_t i = 0; i < state->bone_count; i++)
        parents[i] = parents[i] == NONE && i != root ? root : parents[i];
}

sunder_result su_segment_body(sunder_context *context, arena *memory, const sunder_part *part,
                              segmentation *body)
{
    segmenter state = {memory, body, part->skeleton->info.bones,
                       .bone_count = part->skeleton->info.bone_count};
    node_role *roles;
    *body = (segmentation){.part = part, .repeated_bone = NONE};
    TRY(su_skin_rest_pose(context, memory, part, &body->points, NULL));
    TRY(ALLOCATE(memory, body->skin_parents, state.bone_count));
    TRY(ALLOCATE_ZERO(memory, body->is_major, state.bone_count));
    TRY(ALLOCATE_ZERO(memory, body->is_twist, state.bone_count));
    TRY(ALLOCATE(memory, roles, state.bone_count));
    TRY(su_measure_bone_skins(&state));
    TRY(is_positive(body->size) ? find_body_tree(&state) : SUNDER_OK);
    if (!state.order.count)
        return SUNDER_OK;
    hang_all_on_root(&state);
    TRY(find_limbs(&state, roles));
    return make_segments(&state, roles);
}

sunder_result su_segment_figure(sunder_context *context, arena *memory, const sunder_part *part,
                                segmentation *body)
{
    TRY(su_segment_body(context, memory, part, body));
    REQUIRE(context, body->repeated_bone == NONE,
            "it has two figures, which both have a bone \"%.200s\"; pick one by the name of its armature or "
            "its meshes",
            part->skeleton->info.bones[body->repeated_bone].name);
    REQUIRE(context, body->segments.count && is_positive(body->size),
            "it has no skin on a named bone, other than cloth");
    return SUNDER_OK;
}
