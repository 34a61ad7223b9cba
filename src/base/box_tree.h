// A bounding volume hierarchy over boxes, for finding those that meet another.
#pragma once

#include "base/numerics.h"

// Nodes are in depth-first order, so a search needs no stack.
typedef struct box_node {
    box bounds;
    uint32_t item;  // NONE above the leaves.
    uint32_t after; // The first node that is not below this one.
} box_node;

typedef struct box_tree {
    box_node *nodes;
    uint32_t count;
} box_tree;

typedef box box_function(const void *data, uint32_t item);

// Builds a tree over the items from 0 up to `count`.
sunder_result su_box_tree(arena *memory, uint32_t count, box_function *box_of_item, const void *data,
                          box_tree *tree);

// Adds items from `first` on under a root of their own, which every search then visits. `nodes` must have
// room for two more for each.
sunder_result su_extend_box_tree(arena *memory, uint32_t first, uint32_t count, box_function *box_of_item,
                                 const void *data, box_tree *tree);

// An iterator over the items whose boxes overlap `bounds`. `bounds` may shrink while the search runs.
typedef struct box_search {
    const box_tree *tree;
    box bounds;
    uint32_t node, item;
} box_search;

static inline box_search search_boxes(const box_tree *tree, box bounds)
{
    return (box_search){tree, bounds, 0, NONE};
}

// Finds the next `item`, if there is one.
static inline bool next_box(box_search *search)
{
    while (search->node < search->tree->count) {
        const box_node *node = &search->tree->nodes[search->node];
        bool meets = boxes_overlap(node->bounds, search->bounds);
        search->node = meets ? search->node + 1 : node->after;
        if (meets && node->item != NONE) {
            search->item = node->item;
            return true;
        }
    }
    return false;
}
