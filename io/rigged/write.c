// Exports a part: its bones, skinned mesh, clips, physics asset and cloth.
#include "rigged/rigged.h"

static sunder_result write_part(part_writer *out)
{
    uint32_t skin, mesh, node;
    TRY(ALLOCATED(out->nodes = sio_adopt_json(&out->exporter->writer.memory, json_array())));
    TRY(sio_write_bones(out));
    json_t *body = json_pack("{ss}", "name", "body");
    TRY(sio_add_node(out, SUNDER_NONE, body, &node));
    TRY(sio_add_to_scene(&out->exporter->writer, node));
    TRY(sio_write_skin(out, &skin));
    TRY(sio_write_skinned_mesh(out, &mesh));
    if (mesh != SUNDER_NONE)
        TRY(JSON_RESULT(json_object_update_new(body, json_pack("{sisi}", "mesh", mesh, "skin", skin))));
    for (uint32_t i = 0; out->state.is_complete && i < out->info->clip_count; i++)
        TRY(sio_write_clip(out, &out->info->clips[i], mesh == SUNDER_NONE ? SUNDER_NONE : node));
    if (out->state.is_complete && out->info->physics)
        TRY(sio_write_physics(out));
    if (out->state.is_complete && out->info->cloth_count && mesh != SUNDER_NONE)
        TRY(sio_write_cloth(out, body));
    for (size_t i = 0; i < json_array_size(out->nodes); i++)
        TRY(sio_write_item(&out->exporter->writer, LIST_NODES, json_incref(json_array_get(out->nodes, i)),
                           NULL));
    return SUNDER_OK;
}

sunder_result sio_write_part(gltf_exporter *exporter, const part_state *state)
{
    const sunder_part_info *info = sunder_part_get_info(state->part);
    part_writer out = {exporter, *state, info, sunder_skeleton_get_info(info->skeleton),
                       .first_node = exporter->writer.counts[LIST_NODES]};
    if (!state->indices) {
        out.state.indices = info->mesh->indices;
        out.state.sections = info->sections;
        out.state.section_count = info->section_count;
    }
    return write_part(&out);
}

sunder_result sio_write_part_document(gltf_exporter *exporter, const sunder_part *part)
{
    TRY(sio_begin_document(&exporter->writer));
    TRY(sio_copy_materials(exporter));
    return sio_write_part(exporter, &(part_state){.part = part, .is_complete = true});
}

sunder_result sunder_part_export(sunder_context *context, const sunder_part *part,
                                 const sunder_export_desc *desc, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && part);
    gltf_exporter exporter = {context, .desc = desc ? *desc : sunder_export_desc_default(),
                              .tissues = sunder_character_asset_desc_default()};
    TRY(sunder_check_export_path(context, path));
    if (!sio_has_extension(path, ".sunder"))
        return sio_finish_gltf(context, &exporter.writer, sio_write_part_document(&exporter, part), path);
    size_t size = sunder_part_blob_size(part);
    uint8_t *data = malloc(size);
    return sio_write_blob(context, sunder_part_save(context, part, data, size), data, size, path);
}
