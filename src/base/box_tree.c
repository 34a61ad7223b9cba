// Items are sorted along a Z-order curve and split at its highest differing bit (Lauterbach et al., 2009).
#include "base/box_tree.h"

#include "base/sort.h"

static uint32_t find_morton_split(const key_value *items, uint32_t count)
{
    uint64_t differing = items[0].key ^ items[count - 1].key;
    if (!differing)
        return count / 2;
    uint32_t low = 0, high = count - 1;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        // The middle shares the highest differing bit with the end that it is closer to.
        if ((items[middle].key ^ items[0].key) < (items[middle].key ^ items[count - 1].key))
            low = middle;
        else
            high = middle;
    }
    return high;
}

// Appends the nodes over some sorted items, and returns their bounds.
static box add_subtree(box_tree *tree, const box *boxes, uint32_t first, const key_value *items,
                       uint32_t count)
{
    box_node *node = &tree->nodes[tree->count++];
    if (count == 1) {
        node->item = first + items[0].value;
        node->bounds = boxes[items[0].value];
    } else {
        uint32_t split = find_morton_split(items, count);
        box left = add_subtree(tree, boxes, first, items, split);
        node->bounds = box_union(left, add_subtree(tree, boxes, first, items + split, count - split));
        node->item = NONE;
    }
    node->after = tree->count;
    return node->bounds;
}

sunder_result su_box_tree(arena *memory, uint32_t count, box_function *box_of_item, const void *data,
                          box_tree *tree)
{
    *tree = (box_tree){0};
    TRY(count ? ALLOCATE(memory, tree->nodes, 2 * (size_t)count - 1) : SUNDER_OK);
    return su_extend_box_tree(memory, 0, count, box_of_item, data, tree);
}

sunder_result su_extend_box_tree(arena *memory, uint32_t first, uint32_t count, box_function *box_of_item,
                                 const void *data, box_tree *tree)
{
    box *boxes, bounds = empty_box();
    key_value *order;
    if (!count)
        return SUNDER_OK;
    TRY(ALLOCATE(memory, boxes, count));
    TRY(ALLOCATE(memory, order, count));
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = box_of_item(data, first + i);
        bounds = box_union(bounds, boxes[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        order[i] = (key_value){su_morton_code(box_centre(boxes[i]), bounds), i};
    TRY(su_sort(memory, order, count));
    add_subtree(tree, boxes, first, order, count);
    su_free(memory, order);
    su_free(memory, boxes);
    return SUNDER_OK;
}
