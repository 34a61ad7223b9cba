// Links the nodes into one tree. The skeleton is trusted as far as it goes, but it is made for animators:
// deform bones hang on control bones, and feet on the root. There the skin decides.
#include "base/box_tree.h"
#include "base/sets.h"
#include "merge/segmentation/segmenter.h"

// A link from a root to this fraction of its tree's skin may be only that from a pedestal to a figure.
#define FIGURE_AREA_FRACTION 0.8

// As a fraction of the character's size: how far before its parent's joint a limb must begin to be moved.
#define EARLY_BRANCH_DISTANCE 0.005

// A branch with this fraction of all the skin is an arm or a leg, and no part of a face.
#define LIMB_AREA_FRACTION 0.02

// The cost of a joint's distance from the far end of a skin, beside that of its distance from the skin.
#define FAR_END_WEIGHT 0.3

typedef struct node_linker {
    segmenter *state;
    box_tree tree;
    uint32_t *sets; // The bones that are linked so far.
} node_linker;

static box skinned_joint_box(const void *data, uint32_t bone)
{
    const segmenter *state = data;
    bool is_deforming = state->bones[bone].vertex_count && !su_is_twist_name(state->skeleton[bone].name);
    return is_deforming ? (box){joint_position(state, bone), joint_position(state, bone)} : empty_box();
}

// The bone with skin at the same joint, or NONE. Of several, the one that is turned most alike, and then the
// largest.
static uint32_t find_deform_bone(const node_linker *linker, uint32_t bone)
{
    const bone_skin *bones = linker->state->bones;
    box joint = {bones[bone].frame.position, bones[bone].frame.position};
    uint32_t best = NONE;
    double best_score = -1;
    for (box_search near =
             search_boxes(&linker->tree, box_expand(joint, SAME_JOINT_DISTANCE * linker->state->body->size));
         next_box(&near);) {
        quat turn = quat_mul(quat_conjugate(bones[bone].frame.rotation), bones[near.item].frame.rotation);
        double score = fabs((double)turn.w) + 0.1 * bones[near.item].area / square(linker->state->body->size);
        best = score > best_score ? near.item : best;
        best_score = maximum(best_score, score);
    }
    return best;
}

// Whether a bone is below another at the same joint, with no other joint between them.
static bool is_stacked_below(const segmenter *state, uint32_t bone, uint32_t upper)
{
    double reach = 2 * SAME_JOINT_DISTANCE * state->body->size;
    while (bone != NONE && bone != upper &&
           length(sub(joint_position(state, bone), joint_position(state, upper))) <= reach)
        bone = state->skeleton[bone].parent;
    return bone == upper;
}

// Decides whether a bone without skin is a joint of the body, or a control bone for the deform bone at its
// joint.
static void classify_bare_bone(const node_linker *linker, uint32_t bone, bool leads_to_skin, bool *is_on_body)
{
    segmenter *state = linker->state;
    uint32_t parent = state->skeleton[bone].parent, deform = find_deform_bone(linker, bone);
    bool continues_body = parent != NONE && is_on_body[parent];
    bool is_joint =
        continues_body && leads_to_skin && (deform == NONE || is_stacked_below(state, deform, bone));
    bool is_stacked = is_joint && is_stacked_below(state, bone, find_node(state, parent));
    state->bones[bone].is_node = is_joint && !is_stacked;
    is_on_body[bone] = is_joint;
    if (!is_joint && deform != NONE) {
        state->body->skin_parents[bone] = deform;
        state->body->is_twist[bone] = true;
    }
}

sunder_result su_link_nodes_by_skeleton(segmenter *state)
{
    node_linker linker = {.state = state};
    bool *leads_to_skin, *is_on_body;
    TRY(su_box_tree(state->memory, state->bone_count, skinned_joint_box, state, &linker.tree));
    TRY(sets_create(state->memory, &linker.sets, state->bone_count));
    TRY(ALLOCATE_ZERO(state->memory, leads_to_skin, state->bone_count));
    TRY(ALLOCATE_ZERO(state->memory, is_on_body, state->bone_count));
    for (uint32_t i = state->bone_count; i-- > 0;)
        if (state->skeleton[i].parent != NONE)
            leads_to_skin[state->skeleton[i].parent] |= leads_to_skin[i] || state->bones[i].vertex_count;
    for (uint32_t i = 0; i < state->bone_count; i++) {
        uint32_t parent = state->skeleton[i].parent;
        is_on_body[i] = state->bones[i].is_node || (parent != NONE && is_on_body[parent]);
        if (state->bones[i].is_node && !state->bones[i].vertex_count)
            classify_bare_bone(&linker, i, leads_to_skin[i], is_on_body);
    }
    for (uint32_t i = 0; i < state->bone_count; i++) {
        if (!state->bones[i].is_node)
            continue;
        // A deform bone may hang on its own control bone.
        uint32_t above = state->skeleton[i].parent;
        while (above != NONE && find_node(state, above) == i)
            above = state->skeleton[above].parent;
        uint32_t parent = find_node(state, above);
        bool links = parent != NONE && sets_find(linker.sets, parent) != sets_find(linker.sets, i);
        state->body->skin_parents[i] = links ? parent : NONE;
        sets_join(linker.sets, i, links ? parent : i);
    }
    return su_order_nodes(state);
}

static box node_skin_box(const void *data, uint32_t bone)
{
    const bone_skin *skin = &((const segmenter *)data)->bones[bone];
    return skin->is_node ? transform_box(&skin->frame, skin->bounds) : empty_box();
}

static double joint_to_skin(const segmenter *state, uint32_t node, uint32_t other)
{
    dvec3 point = inverse_transform_point(&state->bones[other].frame, joint_position(state, node));
    return sqrt(box_distance_squared((box){point, point}, state->bones[other].bounds));
}

static bool skins_meet(const segmenter *state, uint32_t a, uint32_t b)
{
    return map_get(&state->contacts, pair_key(min_u32(a, b), max_u32(a, b))) != NONE;
}

static bool is_attached_to_skin(const segmenter *state, uint32_t node, uint32_t parent)
{
    return skins_meet(state, node, parent) ||
           joint_to_skin(state, node, parent) <= MAX_JOINT_GAP * state->body->size;
}

static double attachment_cost(const segmenter *state, uint32_t node, uint32_t parent)
{
    dvec3 far_end = lerp(joint_position(state, parent), state->bones[parent].centre, 2);
    return joint_to_skin(state, node, parent) +
           FAR_END_WEIGHT * length(sub(joint_position(state, node), far_end)) +
           (skins_meet(state, node, parent) ? 0 : MAX_JOINT_GAP * state->body->size);
}

static box_search search_skins(const node_linker *linker, uint32_t node, double radius)
{
    dvec3 joint = joint_position(linker->state, node);
    return search_boxes(&linker->tree, box_expand((box){joint, joint}, radius));
}

// Whether a node's joint lies at the far end of another's skin, as an ankle does for a shin.
static bool continues_node(const segmenter *state, uint32_t node, uint32_t other)
{
    dvec3 half = sub(state->bones[other].centre, joint_position(state, other));
    return length(sub(joint_position(state, node), add(state->bones[other].centre, half))) < length(half);
}

static bool hangs_on_node(const segmenter *state, uint32_t node, uint32_t upper)
{
    while (node != NONE && node != upper)
        node = parent_node(state, node);
    return node == upper;
}

// Moves a node that is far from its parent's skin to the limb that it continues, if there is one.
static void mend_far_link(const node_linker *linker, uint32_t node)
{
    const segmenter *state = linker->state;
    uint32_t parent = parent_node(state, node), *link = &state->body->skin_parents[node];
    if (parent == NONE || is_attached_to_skin(state, node, parent))
        return;
    if (parent_node(state, parent) == NONE &&
        state->bones[node].subtree_area > FIGURE_AREA_FRACTION * state->bones[parent].subtree_area)
        *link = NONE;
    double least = DBL_MAX;
    for (box_search near = search_skins(linker, node, MAX_JOINT_GAP * state->body->size);
         *link != NONE && next_box(&near);) {
        double cost = attachment_cost(state, node, near.item);
        if (cost < least && continues_node(state, node, near.item) &&
            !hangs_on_node(state, near.item, node)) {
            least = cost;
            *link = near.item;
        }
    }
}

// Biped hangs the clavicles on the neck and the thighs on the spine. Moves a pair of limbs that begins before
// its parent does to the node above.
static void mend_early_branch(const segmenter *state, uint32_t node, double area)
{
    uint32_t parent = parent_node(state, node), upper = parent == NONE ? NONE : parent_node(state, parent);
    const bone_skin *skin = &state->bones[node];
    if (upper == NONE || !skin->child_count || skin->subtree_area < LIMB_AREA_FRACTION * area ||
        !su_is_sided_name(state->skeleton[node].name) || su_is_sided_name(state->skeleton[parent].name) ||
        su_is_dangling_name(state->skeleton[node].name))
        return;
    dvec3 start = joint_position(state, parent),
          onwards = normalize(sub(start, joint_position(state, upper)));
    if (dot(sub(start, joint_position(state, node)), onwards) > EARLY_BRANCH_DISTANCE * state->body->size &&
        (skins_meet(state, node, upper) ||
         joint_to_skin(state, node, upper) < joint_to_skin(state, node, parent)))
        state->body->skin_parents[node] = upper;
}

// The root of the body is that of a large tree, near the middle of all the skin.
static uint32_t choose_root_node(const segmenter *state)
{
    const index_array *order = &state->order;
    dvec3 centre = splat(0);
    double area = DBL_MIN, best = -1;
    uint32_t root = NONE;
    for (const uint32_t *node = order->items; node < END_OF(*order); node++) {
        area += state->bones[*node].area;
        centre = lerp(centre, state->bones[*node].centre, state->bones[*node].area / area);
    }
    for (const uint32_t *node = order->items; node < END_OF(*order); node++) {
        double score = state->bones[*node].subtree_area / (length(sub(joint_position(state, *node), centre)) +
                                                           MAX_JOINT_GAP * state->body->size);
        if (parent_node(state, *node) == NONE && (root == NONE || score > best)) {
            root = *node;
            best = score;
        }
    }
    return root;
}

// One round of Boruvka's algorithm: each of the roots finds its best parent in another tree within a radius,
// and the cheapest are linked first. Those that are linked leave the list.
static sunder_result link_roots_within(const node_linker *linker, key_value_array *roots, uint32_t *best,
                                       double radius)
{
    const segmenter *state = linker->state;
    for (key_value *root = roots->items; root < END_OF(*roots); root++) {
        double least = DBL_MAX;
        best[root->value] = root->value;
        for (box_search near = search_skins(linker, root->value, radius); next_box(&near);) {
            double cost = attachment_cost(state, root->value, near.item);
            if (cost < least && sets_find(linker->sets, near.item) != sets_find(linker->sets, root->value)) {
                least = cost;
                best[root->value] = near.item;
            }
        }
        root->key = double_sort_key(least);
    }
    TRY(su_sort(state->memory, roots->items, roots->count));
    for (const key_value *root = roots->items; root < END_OF(*roots); root++) {
        if (sets_find(linker->sets, best[root->value]) != sets_find(linker->sets, root->value))
            state->body->skin_parents[root->value] = best[root->value];
        sets_join(linker->sets, root->value, best[root->value]);
    }
    DROP_WHERE(*roots, i, parent_node(state, roots->items[i].value) != NONE);
    return SUNDER_OK;
}

sunder_result su_link_nodes_by_skin(segmenter *state)
{
    node_linker linker = {.state = state};
    key_value_array roots = {0};
    uint32_t *best;
    TRY(su_box_tree(state->memory, state->bone_count, node_skin_box, state, &linker.tree));
    TRY(sets_create(state->memory, &linker.sets, state->bone_count));
    TRY(ALLOCATE(state->memory, best, state->bone_count));
    TRY(su_order_nodes(state));
    for (uint32_t i = 0; i < state->order.count; i++)
        mend_far_link(&linker, state->order.items[i]);
    TRY(su_order_nodes(state));
    uint32_t root = choose_root_node(state);
    for (const uint32_t *node = state->order.items; node < END_OF(state->order); node++) {
        if (parent_node(state, *node) != NONE)
            sets_join(linker.sets, *node, parent_node(state, *node));
        else if (*node != root)
            TRY(PUSH(state->memory, &roots, (key_value){0, *node}));
    }
    for (double radius = 2 * MAX_JOINT_GAP * state->body->size; roots.count; radius *= 2)
        TRY(link_roots_within(&linker, &roots, best, radius));
    TRY(su_order_nodes(state));
    for (uint32_t i = 0; i < state->order.count; i++)
        mend_early_branch(state, state->order.items[i], state->bones[root].subtree_area);
    return su_order_nodes(state);
}
