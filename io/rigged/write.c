// A part's nodes and skin, and the entry points.
#include "rigged/rigged.h"

static sunder_result write_part(part_writer *out)
{
    uint32_t skin, mesh, node;
    json_t *body = json_pack("{ss}", "name", "body");
    sunder_result result = out->nodes ? sio_write_bones(out) : SUNDER_OUT_OF_MEMORY;
    TRY(sio_add_node(out, SUNDER_NONE, body, &node));
    TRY(result);
    TRY(sio_add_to_scene(&out->bake->writer, node));
    TRY(sio_write_skin(out, &skin));
    TRY(sio_write_skinned_mesh(out, &mesh));
    if (mesh != SUNDER_NONE)
        TRY(STORED(json_object_update_new(
            body, json_pack("{sIsI}", "mesh", (json_int_t)mesh, "skin", (json_int_t)skin))));
    for (uint32_t i = 0; out->shot.whole && i < out->info->clip_count; i++)
        TRY(sio_write_clip(out, &out->info->clips[i], mesh == SUNDER_NONE ? SUNDER_NONE : node));
    TRY(out->shot.whole && out->info->physics ? sio_write_physics(out) : SUNDER_OK);
    TRY(out->shot.whole && out->info->cloth_count && mesh != SUNDER_NONE ? sio_write_cloth(out, body)
                                                                         : SUNDER_OK);
    for (size_t i = 0; i < json_array_size(out->nodes); i++)
        TRY(sio_write_item(&out->bake->writer, LIST_NODES, json_incref(json_array_get(out->nodes, i)), NULL));
    return SUNDER_OK;
}

sunder_result sio_write_part(baker *bake, const part_shot *shot)
{
    const sunder_part_info *info = sunder_part_get_info(shot->part);
    part_writer out = {bake,         *shot,
                       info,         sunder_skeleton_get_info(info->skeleton),
                       json_array(), .first_node = bake->writer.counts[LIST_NODES]};
    if (!shot->indices) {
        out.shot.indices = info->mesh->indices;
        out.shot.sections = info->sections;
        out.shot.section_count = info->section_count;
    }
    sunder_result result = write_part(&out);
    json_decref(out.nodes);
    return result;
}

sunder_result sio_write_part_document(baker *bake, const sunder_part *part)
{
    TRY(sio_begin_document(&bake->writer));
    TRY(sio_copy_looks(bake));
    return sio_write_part(bake, &(part_shot){.part = part, .whole = true});
}

sunder_result sunder_part_export(sunder_context *context, const sunder_part *part,
                                 const sunder_export_desc *desc, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && part);
    baker bake = {context, .desc = desc ? *desc : sunder_export_desc_default()};
    TRY(sunder_check_export_path(context, path));
    if (!sio_has_extension(path, ".sunder"))
        return sio_finish_bake(&bake, sio_write_part_document(&bake, part), path);
    size_t size = sunder_part_blob_size(part);
    uint8_t *data = malloc(size);
    return sio_write_blob(context, sunder_part_save(context, part, data, size), data, size, path);
}
