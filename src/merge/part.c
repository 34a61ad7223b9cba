#include "merge/part.h"

sunder_result su_allocate_vertices(sunder_part *self, uint32_t attributes)
{
    size_t count = self->vertex_count;
    TRY(ALLOCATE(&self->memory, self->positions, 3 * count));
    TRY(ALLOCATE(&self->memory, self->joint_indices, self->influence_count * count));
    TRY(ALLOCATE(&self->memory, self->weights, self->influence_count * count));
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (which == ATTRIBUTE_NORMAL || attributes & ATTRIBUTE_BIT(which))
            TRY(ALLOCATE(&self->memory, self->attributes[which], attribute_floats(which) * count));
    return SUNDER_OK;
}

void su_describe_part(sunder_part *self)
{
    self->mesh = sunder_mesh_default();
    self->mesh.vertex_count = self->vertex_count;
    self->mesh.positions = (sunder_view){self->positions, 3 * sizeof(float)};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        *attribute_view(&self->mesh, which) =
            (sunder_view){self->attributes[which], attribute_floats(which) * sizeof(float)};
    self->mesh.indices = self->indices.items;
    self->mesh.index_count = self->indices.count;
    self->info = (sunder_part_info){self->skeleton,       &self->mesh,           self->joint_indices,
                                    self->weights,        self->influence_count, self->joints.items,
                                    self->sections.items, self->morphs.items,    self->clips.items,
                                    self->cloths.items,   self->ranges.items,    self->joints.count,
                                    self->sections.count, self->morphs.count,    self->clips.count,
                                    self->cloths.count,   self->ranges.count,    0,
                                    self->physics};
    for (uint32_t i = 0; i < self->cloths.count; i++)
        self->info.cloth_vertex_count += self->cloths.items[i].vertex_count;
}

sunder_result su_deliver_part(sunder_context *context, sunder_result result, sunder_part *made,
                              sunder_part **part)
{
    if (result == SUNDER_OK)
        su_describe_part(*part = made);
    else
        sunder_part_destroy(made);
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
