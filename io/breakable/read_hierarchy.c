// Gives a breakable that was read from glTF the levels below its top.
#include "breakable/breakable.h"

// One top chunk's sections, as they were saved and as they were read.
typedef struct renaming {
    sunder_context *context;
    const sunder_breakable *saved;
    const sunder_chunk *top;
    const sunder_mesh *read;
} renaming;

static void rename_section(const renaming *names, sunder_mesh *section)
{
    sunder_mesh saved = sunder_mesh_default();
    for (uint32_t i = 0; section->render_material != SUNDER_INTERIOR && i < names->top->section_count; i++) {
        sunder_breakable_get_section(names->saved, names->top->first_section + i, &saved);
        if (saved.render_material == section->render_material) {
            section->render_material = names->read[names->top->first_section + i].render_material;
            section->render_material_name = names->read[names->top->first_section + i].render_material_name;
            return;
        }
    }
    section->render_material = SUNDER_INTERIOR;
}

static sunder_result rename_level(renaming names, const sunder_breakable *level, sunder_breakable **copy);

// Creates `desc` with renamed copies of the children of `level`.
static sunder_result create_level(renaming names, const sunder_breakable *level, sunder_breakable_desc desc,
                                  sunder_breakable **made)
{
    uint32_t count = desc.graph->chunk_count;
    sunder_breakable **children = calloc(count, sizeof(void *));
    sunder_result result = ALLOCATED(children);
    for (uint32_t i = 0; result == SUNDER_OK && i < count; i++) {
        names.top = level == names.saved ? sunder_breakable_get_chunk(level, i) : names.top;
        if (sunder_breakable_get_children(level, i))
            result = rename_level(names, sunder_breakable_get_children(level, i), &children[i]);
    }
    desc.children = (const sunder_breakable *const *)children;
    if (result == SUNDER_OK)
        result = sunder_breakable_create(names.context, &desc, made);
    for (uint32_t i = 0; children && i < count; i++)
        sunder_breakable_destroy(children[i]);
    free(children);
    return result;
}

static sunder_result rename_level(renaming names, const sunder_breakable *level, sunder_breakable **copy)
{
    const sunder_breakable_info *info = sunder_breakable_get_info(level);
    sunder_mesh *sections = calloc((size_t)info->section_count + 1, sizeof *sections);
    TRY(ALLOCATED(sections));
    for (uint32_t i = 0; i < info->section_count; i++) {
        sections[i] = sunder_mesh_default();
        sunder_breakable_get_section(level, i, &sections[i]);
        rename_section(&names, &sections[i]);
    }
    sunder_bond_graph_desc graph = sunder_bond_graph_desc_default();
    sunder_breakable_describe(level, &graph);
    sunder_breakable_desc desc = sunder_breakable_desc_default();
    desc.graph = &graph;
    desc.sections = sections;
    desc.section_count = info->section_count;
    desc.colliders = sunder_breakable_get_collider(level, 0);
    desc.collider_count = info->collider_count;
    sunder_result result = create_level(names, level, desc, copy);
    free(sections);
    return result;
}

sunder_result sio_create_with_children(sunder_context *context, sunder_breakable_desc desc, bytes blob,
                                       sunder_breakable **breakable)
{
    sunder_breakable *saved;
    TRY(within(context, "its hierarchy", sunder_breakable_load(context, blob.data, blob.size, &saved)));
    const sunder_breakable_info *info = sunder_breakable_get_info(saved);
    sunder_result result = SUNDER_INVALID_DATA;
    if (info->chunk_count == desc.graph->chunk_count && info->section_count == desc.section_count)
        result = create_level((renaming){context, saved, NULL, desc.sections}, saved, desc, breakable);
    else
        sio_set_message(context, "its hierarchy is of other chunks; bake it again");
    sunder_breakable_destroy(saved);
    return result;
}
