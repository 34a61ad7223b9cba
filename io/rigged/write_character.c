// Exports character assets, and characters in their current state.
#include "rigged/rigged.h"

// A blob holds only its materials' names. They are written at their original indices, up to this limit.
#define MAX_NAMED_MATERIALS 4096

// Starts the document, with a material for every index that the asset's sections use.
static sunder_result begin_character_document(gltf_exporter *exporter,
                                              const sunder_character_asset_info *asset)
{
    const sunder_part_info *info = sunder_part_get_info(asset->part);
    exporter->tissues = *asset->settings;
    TRY(sio_begin_document(&exporter->writer));
    TRY(sio_copy_materials(exporter));
    uint32_t count = 0, index;
    for (uint32_t i = 0; i < info->section_count; i++)
        if (info->sections[i].render_material < MAX_NAMED_MATERIALS)
            count = max_u32(count, info->sections[i].render_material + 1);
    for (uint32_t material = exporter->source_material_count; material < count; material++) {
        sunder_mesh named = {.render_material = material, .render_material_name = ""};
        for (uint32_t i = 0; i < info->section_count; i++)
            if (info->sections[i].render_material == material)
                named.render_material_name = info->sections[i].render_material_name;
        TRY(sio_get_material_index(exporter, &named, &index));
    }
    return SUNDER_OK;
}

static sunder_result write_visible_body(gltf_exporter *exporter, const sunder_character *character,
                                        part_state state)
{
    const sunder_part_info *info = sunder_part_get_info(state.part);
    uint32_t *indices;
    sunder_section *sections;
    TRY(ALLOCATE(&exporter->writer.memory, indices, info->mesh->index_count));
    TRY(ALLOCATE(&exporter->writer.memory, sections, info->section_count));
    state.section_count = sunder_character_gather(character, indices, sections);
    state.indices = indices;
    state.sections = sections;
    return sio_write_part(exporter, &state);
}

sunder_result sio_write_character_asset(gltf_exporter *exporter, const sunder_character_asset *asset)
{
    const sunder_character_asset_info *info = sunder_character_asset_get_info(asset);
    sunder_character *character;
    TRY(begin_character_document(exporter, info));
    TRY(sunder_character_create(exporter->context, NULL, &character));
    sunder_result result = sunder_character_initialise(exporter->context, character, asset);
    if (result == SUNDER_OK)
        result = write_visible_body(exporter, character, (part_state){info->part, .is_complete = true});
    sunder_character_destroy(character);
    TRY(result);

    size_t size = sunder_character_asset_blob_size(asset);
    uint8_t *blob;
    uint32_t view;
    TRY(ALLOCATE(&exporter->writer.memory, blob, size));
    TRY(sunder_character_asset_save(exporter->context, asset, blob, size));
    TRY(sio_write_view(&exporter->writer, json_object(), blob, size, &view));
    return sio_use_extension(exporter, CHARACTER_EXTENSION,
                             json_pack("{sisi}", "version", RIGGED_VERSION, "bufferView", view));
}

sunder_result sunder_character_asset_export(sunder_context *context, const sunder_character_asset *asset,
                                            const sunder_export_desc *desc, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && asset);
    gltf_exporter exporter = {context, .desc = desc ? *desc : sunder_export_desc_default()};
    TRY(sunder_check_export_path(context, path));
    if (!sio_has_extension(path, ".sunder"))
        return sio_finish_gltf(context, &exporter.writer, sio_write_character_asset(&exporter, asset), path);
    size_t size = sunder_character_asset_blob_size(asset);
    uint8_t *data = malloc(size);
    return sio_write_blob(context, sunder_character_asset_save(context, asset, data, size), data, size, path);
}

sunder_result sio_write_limb_mesh(gltf_exporter *exporter, const sunder_limb *limb, uint32_t *index)
{
    sunder_limb *carved = NULL;
    TRY(limb->wound_count ? sunder_limb_copy_carved(exporter->context, limb, &carved) : SUNDER_OK);
    limb = carved ? carved : limb;
    sunder_result result =
        sio_write_rigid_mesh(exporter, limb->mesh, limb->sections, limb->section_count, index);
    sunder_limb_copy_destroy(carved);
    return result;
}

// Writes a limb as a rigid node in the character's model space.
static sunder_result write_limb(gltf_exporter *exporter, const sunder_character_info *character,
                                const sunder_skeleton_info *skeleton, const sunder_limb *limb,
                                uint32_t *piece_count)
{
    if (!limb || !limb->serial || limb->bone >= skeleton->bone_count)
        return FAIL(exporter->context, SUNDER_INVALID_ARGUMENT,
                    "a limb is NULL, released or of another character");
    const sunder_transform *from = &character->transform, *to = &limb->transform;
    quat q = quat_conjugate(from->rotation), r = to->rotation;
    dvec3 offset = sub(to->position, from->position);
    double inverse_scale = 1 / from->scale;
    affine to_model = sio_trs_to_affine(
        &(node_trs){{{0}, {q.x, q.y, q.z, q.w}, {inverse_scale, inverse_scale, inverse_scale}}});
    affine placed = sio_trs_to_affine(&(node_trs){
        {{offset.x, offset.y, offset.z}, {r.x, r.y, r.z, r.w}, {to->scale, to->scale, to->scale}}});
    sunder_bone_pose pose = sio_affine_to_pose(affine_mul(to_model, placed));
    const char *name =
        limb->is_piece ? sio_format(&exporter->writer.memory, "piece_%u", (*piece_count)++)
                       : sio_format(&exporter->writer.memory, "limb_%s", skeleton->bones[limb->bone].name);
    uint32_t mesh, index;
    TRY(name ? sio_write_limb_mesh(exporter, limb, &mesh) : SUNDER_OUT_OF_MEMORY);
    json_t *node = sio_describe_node(name, &pose);
    bool failed = json_object_set_new(node, "mesh", json_integer(mesh));
    TRY(sio_write_item(&exporter->writer, LIST_NODES, node, &index));
    TRY(JSON_RESULT(failed));
    return sio_add_to_scene(&exporter->writer, index);
}

// Whether a character's own part would show a viewer something else than the character does.
static bool needs_plain_part(const sunder_character *character, uint32_t bone_count)
{
    const sunder_character_asset_info *asset =
        sunder_character_asset_get_info(sunder_character_get_info(character)->asset);
    bool has_lost_bone = false;
    for (uint32_t i = 0; i < bone_count; i++)
        has_lost_bone |= sunder_character_is_gone(character, i);
    return (has_lost_bone && !asset->settings->hides_by_scale) ||
           sunder_character_get_wounds(character, NULL, (sunder_wound_shape[SUNDER_MAX_WOUNDS]){0});
}

static sunder_result write_plain_body(gltf_exporter *exporter, const sunder_character *character,
                                      part_state state)
{
    sunder_part *part;
    TRY(sunder_character_copy_part(exporter->context, character, &part));
    const sunder_part_info *info = sunder_part_get_info(state.part = part);
    state.indices = info->mesh->indices;
    state.sections = info->sections;
    state.section_count = info->section_count;
    sunder_result result = sio_write_part(exporter, &state);
    sunder_part_destroy(part);
    return result;
}

static sunder_result write_character(gltf_exporter *exporter, const sunder_character *character,
                                     const sunder_limb *const *limbs, uint32_t limb_count)
{
    const sunder_character_info *info = sunder_character_get_info(character);
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(info->asset);
    const sunder_skeleton *skeleton = sunder_part_get_info(asset->part)->skeleton;
    size_t bones = sunder_skeleton_get_info(skeleton)->bone_count;
    sunder_matrix *matrices;
    sunder_bone_pose *pose;
    TRY(begin_character_document(exporter, asset));
    TRY(ALLOCATE(&exporter->writer.memory, matrices, bones));
    TRY(ALLOCATE(&exporter->writer.memory, pose, bones));
    sunder_character_collapse(character, memcpy(matrices, info->matrices, bones * sizeof *matrices));
    sunder_skeleton_unpose(skeleton, matrices, pose);
    part_state state = {info->part, pose, .morph_weights = info->morph_weights};
    TRY(needs_plain_part(character, (uint32_t)bones) ? write_plain_body(exporter, character, state)
                                                     : write_visible_body(exporter, character, state));
    for (uint32_t i = 0, pieces = 0; i < limb_count; i++)
        TRY(write_limb(exporter, info, sunder_skeleton_get_info(skeleton), limbs[i], &pieces));
    return SUNDER_OK;
}

sunder_result sunder_character_export(sunder_context *context, const sunder_character *character,
                                      const sunder_limb *const *limbs, uint32_t limb_count,
                                      const sunder_export_desc *desc, const char *path)
{
    if (!context || !character || !sunder_character_get_info(character)->asset || (limb_count && !limbs) ||
        !path)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "sunder_character_export: an argument is NULL, or the character is not initialised");
    gltf_exporter exporter = {context, .desc = desc ? *desc : sunder_export_desc_default()};
    return sio_finish_gltf(context, &exporter.writer,
                           write_character(&exporter, character, limbs, limb_count), path);
}
