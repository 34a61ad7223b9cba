// Attaches the lower levels of chunks to a breakable that was read from glTF.
#include "breakable/breakable.h"

// Maps the render materials of one top-level chunk's sections from the blob's numbering to the glTF's.
typedef struct material_remap {
    sunder_context *context;
    const sunder_breakable *saved;
    const sunder_chunk *top;
    const sunder_mesh *gltf_sections;
} material_remap;

static void remap_section(const material_remap *remap, sunder_mesh *section)
{
    sunder_mesh saved = sunder_mesh_default();
    for (uint32_t i = 0; section->render_material != SUNDER_INTERIOR && i < remap->top->section_count; i++) {
        uint32_t index = remap->top->first_section + i;
        sunder_breakable_get_section(remap->saved, index, &saved);
        if (saved.render_material == section->render_material) {
            section->render_material = remap->gltf_sections[index].render_material;
            section->render_material_name = remap->gltf_sections[index].render_material_name;
            return;
        }
    }
    section->render_material = SUNDER_INTERIOR;
}

static sunder_result copy_remapped_level(material_remap remap, const sunder_breakable *level,
                                         sunder_breakable **copy);

// Creates a breakable from `desc`, with remapped copies of the children of `level`.
static sunder_result create_level(material_remap remap, const sunder_breakable *level,
                                  sunder_breakable_desc desc, sunder_breakable **created)
{
    uint32_t count = desc.graph->chunk_count;
    sunder_breakable **children = calloc(count, sizeof(void *));
    sunder_result result = ALLOCATED(children);
    for (uint32_t i = 0; result == SUNDER_OK && i < count; i++) {
        remap.top = level == remap.saved ? sunder_breakable_get_chunk(level, i) : remap.top;
        if (sunder_breakable_get_children(level, i))
            result = copy_remapped_level(remap, sunder_breakable_get_children(level, i), &children[i]);
    }
    desc.children = (const sunder_breakable *const *)children;
    if (result == SUNDER_OK)
        result = sunder_breakable_create(remap.context, &desc, created);
    for (uint32_t i = 0; children && i < count; i++)
        sunder_breakable_destroy(children[i]);
    free(children);
    return result;
}

static sunder_result copy_remapped_level(material_remap remap, const sunder_breakable *level,
                                         sunder_breakable **copy)
{
    const sunder_breakable_info *info = sunder_breakable_get_info(level);
    sunder_mesh *sections = calloc((size_t)info->section_count + 1, sizeof *sections);
    TRY(ALLOCATED(sections));
    for (uint32_t i = 0; i < info->section_count; i++) {
        sunder_breakable_get_section(level, i, &sections[i]);
        remap_section(&remap, &sections[i]);
    }
    sunder_bond_graph_desc graph = sunder_bond_graph_desc_default();
    sunder_breakable_describe(level, &graph);
    sunder_breakable_desc desc = sunder_breakable_desc_default();
    desc.graph = &graph;
    desc.sections = sections;
    desc.section_count = info->section_count;
    desc.colliders = sunder_breakable_get_collider(level, 0);
    desc.collider_count = info->collider_count;
    sunder_result result = create_level(remap, level, desc, copy);
    free(sections);
    return result;
}

sunder_result sio_create_with_children(sunder_context *context, sunder_breakable_desc desc, bytes blob,
                                       sunder_breakable **breakable)
{
    sunder_breakable *saved;
    TRY(prefix_error(context, "its hierarchy", sunder_breakable_load(context, blob.data, blob.size, &saved)));
    const sunder_breakable_info *info = sunder_breakable_get_info(saved);
    sunder_result result = SUNDER_INVALID_DATA;
    if (info->chunk_count == desc.graph->chunk_count && info->section_count == desc.section_count)
        result = create_level((material_remap){context, saved, NULL, desc.sections}, saved, desc, breakable);
    else
        sio_set_message(context, "its hierarchy is of other chunks; bake it again");
    sunder_breakable_destroy(saved);
    return result;
}
