// Measures the arrays of a jointed limb, and lays them out.
#include "character/bake/limb_rig.h"

#include <sunder/character.h>

void su_size_limb_rig(limb_rig *rig, const sunder_part *like, limb_size size)
{
    *rig = (limb_rig){0};
    if (!size.is_jointed)
        return;
    rig->capacity =
        (struct limb_rig_capacity){size.shapes < SUNDER_MAX_LIMB_BONES ? size.shapes : SUNDER_MAX_LIMB_BONES,
                                   size.vertices, .bindings = size.bindings, .joints = like->joints.count};
    for (uint32_t i = 0; size.bindings && i < like->cloths.count; i++) {
        rig->capacity.cloth_vertices += like->cloths.items[i].vertex_count;
        rig->capacity.cloth_indices += like->cloths.items[i].index_count;
        rig->capacity.cloth_edges += like->cloths.items[i].edge_count;
    }
}

#define RIG_ARRAY(field, count)                          \
    {                                                    \
        (void *)&rig->field, sizeof *rig->field *(count) \
    }

size_t su_lay_out_limb_rig(limb_rig *rig, char *memory)
{
    const struct limb_rig_capacity *most = &rig->capacity;
    const struct {
        void *pointer;
        size_t bytes;
    } arrays[] = {RIG_ARRAY(segments, most->segments),
                  RIG_ARRAY(bones, most->segments),
                  RIG_ARRAY(states, most->segments),
                  RIG_ARRAY(matrices, most->segments),
                  RIG_ARRAY(joints, LIMB_INFLUENCES * most->vertices),
                  RIG_ARRAY(weights, LIMB_INFLUENCES * most->vertices),
                  RIG_ARRAY(cloth.vertices, most->cloth_vertices),
                  RIG_ARRAY(cloth.indices, most->cloth_indices),
                  RIG_ARRAY(cloth.edges, most->cloth_edges),
                  RIG_ARRAY(cloth.bindings, most->bindings),
                  RIG_ARRAY(targets, most->cloth_vertices),
                  RIG_ARRAY(positions, most->cloth_vertices),
                  RIG_ARRAY(offsets, most->cloth_vertices),
                  RIG_ARRAY(cloth_scratch, 3 * most->cloth_vertices),
                  RIG_ARRAY(scratch, most->joints + most->cloth_vertices + most->cloth_indices / 3)};
    size_t offset = 0;
    for (size_t i = 0; i < COUNT_OF(arrays); offset += align_limb_bytes(arrays[i++].bytes))
        if (memory)
            memcpy(arrays[i].pointer, &(char *){memory + offset}, sizeof memory);
    return offset;
}
