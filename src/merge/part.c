// Allocates a part's vertices, keeps its info up to date, and destroys it.
#include "merge/part.h"

sunder_result su_allocate_vertices(sunder_part *part, uint32_t attributes)
{
    size_t count = part->vertex_count;
    TRY(ALLOCATE(&part->memory, part->positions, 3 * count));
    TRY(ALLOCATE(&part->memory, part->joint_indices, part->influence_count * count));
    TRY(ALLOCATE(&part->memory, part->weights, part->influence_count * count));
    for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
        if (slot == ATTRIBUTE_NORMAL || attributes & ATTRIBUTE_BIT(slot))
            TRY(ALLOCATE(&part->memory, part->attributes[slot], attribute_floats(slot) * count));
    return SUNDER_OK;
}

void su_update_part_info(sunder_part *part)
{
    part->mesh = sunder_mesh_default();
    part->mesh.vertex_count = part->vertex_count;
    part->mesh.positions = (sunder_view){part->positions, 3 * sizeof(float)};
    for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
        *attribute_view(&part->mesh, slot) =
            (sunder_view){part->attributes[slot], attribute_floats(slot) * sizeof(float)};
    part->mesh.indices = part->indices.items;
    part->mesh.index_count = part->indices.count;
    part->info = (sunder_part_info){part->skeleton,        &part->mesh,
                                    part->joint_indices,   part->weights,
                                    part->influence_count, part->joints.items,
                                    part->sections.items,  part->morphs.items,
                                    part->clips.items,     part->cloths.items,
                                    part->ranges.items,    part->joints.count,
                                    part->sections.count,  part->morphs.count,
                                    part->clips.count,     part->cloths.count,
                                    part->ranges.count,    0,
                                    part->physics,         part->root_motions.items};
    for (uint32_t i = 0; i < part->cloths.count; i++)
        part->info.cloth_vertex_count += part->cloths.items[i].vertex_count;
}

sunder_result su_finish_part(sunder_context *context, sunder_result result, sunder_part *built,
                             sunder_part **part)
{
    if (result == SUNDER_OK)
        su_update_part_info(*part = built);
    else
        sunder_part_destroy(built);
    return end_call(context, result);
}

void sunder_part_destroy(sunder_part *part)
{
    if (!part)
        return;
    sunder_skeleton_destroy(part->skeleton);
    sunder_physics_asset_destroy(part->physics);
    su_release(&part->memory);
}

const sunder_part_info *sunder_part_get_info(const sunder_part *part)
{
    return part ? &part->info : NULL;
}
