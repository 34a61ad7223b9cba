// Makes a deep copy of a part.
#include "merge/part.h"

// Gives an ARRAY, which was copied as a struct, items of its own.
#define DUPLICATE_ITEMS(memory, array) \
    ((array).capacity = (array).count, DUPLICATE(memory, (array).items, (array).count))

// Replaces each of the mesh's arrays and names, which still belong to the source, by a copy.
static sunder_result duplicate_part_mesh(sunder_part *part)
{
    arena *memory = &part->memory;
    size_t count = part->vertex_count;
    TRY(DUPLICATE(memory, part->positions, 3 * count));
    TRY(DUPLICATE(memory, part->joint_indices, part->influence_count * count));
    TRY(DUPLICATE(memory, part->weights, part->influence_count * count));
    for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
        if (part->attributes[slot])
            TRY(DUPLICATE(memory, part->attributes[slot], attribute_floats(slot) * count));
    TRY(DUPLICATE_ITEMS(memory, part->indices));
    TRY(DUPLICATE_ITEMS(memory, part->sections));
    TRY(DUPLICATE_ITEMS(memory, part->joints));
    TRY(DUPLICATE_ITEMS(memory, part->joints_used));
    TRY(DUPLICATE_ITEMS(memory, part->ranges));
    TRY(DUPLICATE_ITEMS(memory, part->morphs));
    for (sunder_section *next = part->sections.items; next < END_OF(part->sections); next++)
        TRY(ALLOCATED(next->render_material_name = su_copy_string(memory, next->render_material_name)));
    for (sunder_range *range = part->ranges.items; range < END_OF(part->ranges); range++)
        TRY(ALLOCATED(range->name = su_copy_string(memory, range->name)));
    for (sunder_morph *morph = part->morphs.items; morph < END_OF(part->morphs); morph++) {
        TRY(ALLOCATED(morph->name = su_copy_string(memory, morph->name)));
        TRY(DUPLICATE(memory, morph->offsets, morph->offset_count));
    }
    return SUNDER_OK;
}

static sunder_result fill_part_copy(sunder_context *context, const sunder_part *source, sunder_part *part)
{
    arena memory = part->memory;
    *part = *source;
    part->memory = memory;
    part->skeleton = NULL;
    part->physics = su_retain_physics_asset(source->physics);
    memset(&part->clips, 0, sizeof part->clips);
    memset(&part->root_motions, 0, sizeof part->root_motions);
    memset(&part->cloths, 0, sizeof part->cloths);
    TRY(sunder_skeleton_create(context, source->skeleton->info.bones, source->skeleton->info.bone_count,
                               &part->skeleton));
    TRY(duplicate_part_mesh(part));
    for (uint32_t i = 0; i < source->clips.count; i++)
        TRY(sunder_part_add_clip(context, part, &source->clips.items[i]));
    for (uint32_t i = 0; i < source->cloths.count; i++)
        TRY(sunder_part_add_cloth(context, part, &source->cloths.items[i]));
    return SUNDER_OK;
}

sunder_result sunder_part_copy(sunder_context *context, const sunder_part *source, sunder_part **copy)
{
    REQUIRE_ARGUMENTS(context, context && source && copy);
    sunder_part *part;
    TRY(end_call(context, CREATE(context, part)));
    return su_finish_part(context, fill_part_copy(context, source, part), part, copy);
}
