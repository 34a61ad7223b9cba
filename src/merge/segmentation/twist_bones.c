// Finds the bones that spread a limb's twist or keep its volume. They lie along the limb wherever they hang
// in the skeleton, and are no joints.
#include "base/box_tree.h"
#include "merge/segmentation/segmenter.h"

// As fractions of a limb's length: how far from its axis a twist bone's joint may be, and the middle of its
// skin.
#define MAX_TWIST_OFFSET 0.1
#define MAX_TWIST_SKIN_OFFSET 0.3

// A bone with more children may be the root of a flat rig, whose whole spine lies along the way to its head.
#define MAX_LIMB_CHILDREN 4

// The axis of a limb, from a node's joint to that of one of its children, or to the far end of a leaf's skin.
typedef struct limb_axis {
    uint32_t node, child;
    dvec3 from, to;
} limb_axis;

typedef struct twist_finder {
    segmenter *state;
    bool *is_named; // For each bone: its name says that it is a twist bone.
    ARRAY(limb_axis) axes;
    box_tree tree;
} twist_finder;

static double distance_from_axis(dvec3 point, dvec3 from, dvec3 to)
{
    dvec3 axis = sub(to, from);
    double along = dot(sub(point, from), axis) / maximum(length_squared(axis), DBL_MIN);
    return length(sub(point, lerp(from, to, clamp(along, 0, 1))));
}

bool su_lies_along_limb(dvec3 point, dvec3 from, dvec3 to)
{
    double reach = MAX_TWIST_OFFSET * length(sub(to, from));
    return distance_from_axis(point, from, to) < reach && length(sub(point, to)) > reach;
}

// Rigify divides "forearm.L" in two, and calls the second half "forearm.L.001". In a spine, ".002" follows.
static bool is_second_half(const segmenter *state, uint32_t upper, uint32_t node, uint32_t child)
{
    const char *stem = state->skeleton[upper].name, *name = state->skeleton[node].name;
    size_t size = strlen(stem);
    return strncmp(name, stem, size) == 0 && strcmp(name + size, ".001") == 0 &&
           strncmp(state->skeleton[child].name, stem, size) != 0 && state->bones[node].child_count == 1 &&
           su_lies_along_limb(joint_position(state, node), joint_position(state, upper),
                              joint_position(state, child));
}

static void find_named_twist_bones(const twist_finder *finder)
{
    const segmenter *state = finder->state;
    for (const uint32_t *node = state->order.items; node < END_OF(state->order); node++) {
        uint32_t parent = parent_node(state, *node),
                 upper = parent == NONE ? NONE : parent_node(state, parent);
        finder->is_named[*node] = su_is_twist_name(state->skeleton[*node].name);
        if (upper != NONE && is_second_half(state, upper, parent, *node))
            finder->is_named[parent] = true;
    }
}

static sunder_result list_limb_axes(twist_finder *finder)
{
    const segmenter *state = finder->state;
    for (const uint32_t *node = state->order.items; node < END_OF(state->order); node++) {
        uint32_t parent = parent_node(state, *node);
        while (parent != NONE && finder->is_named[parent])
            parent = parent_node(state, parent);
        if (finder->is_named[*node])
            continue;
        dvec3 joint = joint_position(state, *node);
        if (parent != NONE)
            TRY(PUSH(state->memory, &finder->axes,
                     (limb_axis){parent, *node, joint_position(state, parent), joint}));
        TRY(PUSH(state->memory, &finder->axes,
                 (limb_axis){*node, NONE, joint, lerp(joint, state->bones[*node].centre, 2)}));
    }
    return SUNDER_OK;
}

static box limb_axis_box(const void *data, uint32_t index)
{
    const limb_axis *axis = &((const twist_finder *)data)->axes.items[index];
    return box_including((box){axis->from, axis->from}, axis->to);
}

// Whether a leaf's joint and skin both lie along the axis between two other joints.
static bool is_leaf_along_axis(const segmenter *state, uint32_t leaf, const limb_axis *axis)
{
    dvec3 span = sub(axis->to, axis->from), centre = state->bones[leaf].centre;
    return axis->child != NONE && axis->child != leaf && state->bones[axis->child].is_node &&
           su_lies_along_limb(joint_position(state, leaf), axis->from, axis->to) &&
           distance_from_axis(centre, axis->from, axis->to) < MAX_TWIST_SKIN_OFFSET * length(span);
}

// The node of the limb that a leaf lies along, or NONE.
static uint32_t find_twisted_limb(const twist_finder *finder, uint32_t leaf)
{
    const segmenter *state = finder->state;
    dvec3 joint = joint_position(state, leaf), centre = state->bones[leaf].centre;
    uint32_t limb = NONE;
    double least = DBL_MAX;
    for (box_search near =
             search_boxes(&finder->tree, box_expand((box){joint, joint}, MAX_JOINT_GAP * state->body->size));
         next_box(&near);) {
        const limb_axis *axis = &finder->axes.items[near.item];
        double cost = distance_from_axis(joint, axis->from, axis->to) +
                      distance_from_axis(centre, axis->from, axis->to);
        bool is_past_end = axis->child != NONE && dot(sub(centre, axis->to), sub(axis->to, axis->from)) >= 0;
        if (cost < least && !is_past_end && find_node(state, axis->node) != leaf &&
            (finder->is_named[leaf] || is_leaf_along_axis(state, leaf, axis))) {
            least = cost;
            limb = axis->node;
        }
    }
    return limb;
}

sunder_result su_merge_twist_bones(segmenter *state, bool are_links_mended)
{
    twist_finder finder = {.state = state};
    TRY(ALLOCATE_ZERO(state->memory, finder.is_named, state->bone_count));
    find_named_twist_bones(&finder);
    TRY(list_limb_axes(&finder));
    TRY(su_box_tree(state->memory, finder.axes.count, limb_axis_box, &finder, &finder.tree));
    for (uint32_t i = state->order.count; i-- > 0;) {
        uint32_t node = state->order.items[i], parent = parent_node(state, node);
        bone_skin *skin = &state->bones[node];
        bool may_twist = finder.is_named[node] || are_links_mended ||
                         (parent != NONE && (!state->bones[parent].vertex_count ||
                                             state->bones[parent].child_count <= MAX_LIMB_CHILDREN));
        uint32_t limb = may_twist && !skin->child_count ? find_twisted_limb(&finder, node) : NONE;
        limb = limb == NONE && finder.is_named[node] ? parent : limb;
        if (limb == NONE)
            continue;
        if (parent != NONE)
            state->bones[parent].child_count += skin->child_count - 1;
        skin->is_node = false;
        state->body->skin_parents[node] = limb;
        state->body->is_twist[node] = true;
    }
    return SUNDER_OK;
}
