// Counts the bytes that a limb takes of its pool.
#include "character/bake/limb_size.h"

#include <sunder/carving.h>

size_t su_limb_bytes(const sunder_part *like, limb_size size)
{
    size_t bytes = align_limb_bytes(size.vertices * sizeof(sunder_vec3)) +
                   align_limb_bytes(size.vertices * sizeof(uint32_t)) +
                   align_limb_bytes(size.indices * sizeof(uint32_t)) +
                   align_limb_bytes(like->joints.count * sizeof(sunder_matrix)) +
                   align_limb_bytes((like->sections.count + CUT_SECTIONS) * sizeof(sunder_section)) +
                   CUT_SECTIONS * align_limb_bytes(sizeof "interior") +
                   align_limb_bytes(size.shapes * sizeof(sunder_bone_shape)) +
                   size.shapes * align_limb_bytes(HULL_VERTICES * sizeof(sunder_vec3)) +
                   size.wounds * sizeof(sunder_wound_shape);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (like->attributes[which])
            bytes += align_limb_bytes(size.vertices * attribute_floats(which) * sizeof(float));
    for (uint32_t i = 0; i < like->sections.count; i++)
        bytes += align_limb_bytes(strlen(like->sections.items[i].render_material_name) + 1);
    return bytes;
}
