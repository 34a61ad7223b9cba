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

// An iterator over the items whose boxes a stretch of a line meets. `to` may shrink while the search runs.
typedef struct line_search {
    const box_tree *tree;
    dvec3 origin, reciprocal; // Of each component of the direction.
    double from, to;
    uint32_t node, item;
    uint32_t visits_left; // The search gives up when it has tested this many boxes.
} line_search;

static inline double finite_reciprocal(double value)
{
    return fabs(value) > 1e-30 ? 1 / value : 1e30;
}

static inline line_search search_line(const box_tree *tree, dvec3 origin, dvec3 direction, double from,
                                      double to)
{
    dvec3 reciprocal = {finite_reciprocal(direction.x), finite_reciprocal(direction.y),
                        finite_reciprocal(direction.z)};
    return (line_search){tree, origin, reciprocal, from, to, 0, NONE, NONE};
}

// The slab test.
static inline bool line_meets_box(const line_search *line, const box *bounds)
{
    dvec3 a = mul(sub(bounds->min, line->origin), line->reciprocal),
          b = mul(sub(bounds->max, line->origin), line->reciprocal);
    return maximum(maximum(minimum(a.x, b.x), minimum(a.y, b.y)), maximum(minimum(a.z, b.z), line->from)) <=
           minimum(minimum(maximum(a.x, b.x), maximum(a.y, b.y)), minimum(maximum(a.z, b.z), line->to));
}

// Finds the next `item`, if there is one.
static inline bool next_box_on_line(line_search *line)
{
    for (uint32_t index = line->node, left = line->visits_left; index < line->tree->count && left--;) {
        const box_node *node = &line->tree->nodes[index];
        bool meets = line_meets_box(line, &node->bounds);
        index = meets ? index + 1 : node->after;
        if (meets && node->item != NONE) {
            line->node = index;
            line->visits_left = left;
            line->item = node->item;
            return true;
        }
    }
    return false;
}
