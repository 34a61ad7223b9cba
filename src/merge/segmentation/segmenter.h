// The state that the steps of a segmentation share.
//
// A node is a bone that stands for a joint of the body. Every other bone moves with one node, and its skin
// counts as that node's. The steps turn nodes into such bones, and link the nodes that remain into one tree.
#pragma once

#include "base/map.h"
#include "merge/segmentation.h"

// As a fraction of the character's size. A joint that is further from a skin is not attached to it.
#define MAX_JOINT_GAP 0.08

// Also a fraction of that size. Bones that begin this near to each other are at one joint.
#define SAME_JOINT_DISTANCE 0.002

typedef struct bone_skin {
    transform frame;
    box bounds;   // Of its skin, in `frame`. Empty if it has none.
    dvec3 centre; // Of its skin's area, in model space; or its joint.
    double area, subtree_area;
    double seam; // The length of the border of its subtree's skin, once su_measure_seams() has run.
    uint32_t vertex_count, child_count;
    bool is_node;
} bone_skin;

typedef struct segmenter {
    arena *memory;
    segmentation *body;
    const sunder_bone *skeleton;
    bone_skin *bones;
    uint32_t bone_count;
    uint32_t *vertex_bones; // The heaviest bone of each vertex, or NONE if the vertex is ignored.
    uint32_t *bone_nodes;   // The node of each bone, as the skins were last measured.
    map contacts;           // The pairs of nodes that share a vertex or an edge.
    index_array order;      // The nodes, each after its parent.
} segmenter;

// Returns a bone if it is a node, or else the node that it moves with, or NONE.
static inline uint32_t find_node(const segmenter *state, uint32_t bone)
{
    while (bone != NONE && !state->bones[bone].is_node)
        bone = state->body->skin_parents[bone];
    return bone;
}

static inline uint32_t parent_node(const segmenter *state, uint32_t node)
{
    return find_node(state, state->body->skin_parents[node]);
}

static inline dvec3 joint_position(const segmenter *state, uint32_t bone)
{
    return state->bones[bone].frame.position;
}

// skins.c

// Makes a node of each named bone, measures their skins, and sets the character's size.
sunder_result su_measure_bone_skins(segmenter *state);
// Measures the skins again for the present nodes. `contacts` is filled only if it is asked for.
sunder_result su_measure_node_skins(segmenter *state, bool finds_contacts);
// Fills `order`, and each node's `child_count` and `subtree_area`.
sunder_result su_order_nodes(segmenter *state);

// Sets each node's `seam`.
sunder_result su_measure_seams(segmenter *state);

// links.c

// Keeps as nodes the bones with skin and the joints between them, and links them as the skeleton does.
sunder_result su_link_nodes_by_skeleton(segmenter *state);
// Mends the links that the skin contradicts, and joins all nodes into one tree.
sunder_result su_link_nodes_by_skin(segmenter *state);

// twist_bones.c

// Merges each twist bone into the limb that it lies along. Until the links are mended, it takes only those
// that are named as such, or hang on a joint without skin or with few children.
sunder_result su_merge_twist_bones(segmenter *state, bool are_links_mended);

// bone_names.c

// Whether a name says left or right.
bool su_is_sided_name(const char *name);
// A hash of a name that is the same for the left and the right bone of a pair.
uint64_t su_hash_sideless_name(const char *name);
