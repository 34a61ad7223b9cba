// Baked characters, and characters as they stand.
#include "rigged/rigged.h"

// A blob has only the names of its materials, which go back to their numbers.
#define MOST_NAMED_MATERIALS 4096

static sunder_result begin(baker *bake, const sunder_character_asset_info *asset)
{
    const sunder_part_info *info = sunder_part_get_info(asset->part);
    memcpy(bake->interior_color, asset->settings->interior_color, sizeof bake->interior_color);
    memcpy(bake->core_color, asset->settings->core_color, sizeof bake->core_color);
    TRY(sio_begin_document(&bake->writer));
    TRY(sio_copy_looks(bake));
    uint32_t count = 0, index;
    for (uint32_t i = 0; i < info->section_count; i++)
        count = info->sections[i].render_material < MOST_NAMED_MATERIALS &&
                        info->sections[i].render_material >= count
                    ? info->sections[i].render_material + 1
                    : count;
    for (uint32_t material = bake->source_material_count; material < count; material++) {
        sunder_mesh named = {.render_material = material, .render_material_name = ""};
        for (uint32_t i = 0; i < info->section_count; i++)
            named.render_material_name = info->sections[i].render_material == material
                                             ? info->sections[i].render_material_name
                                             : named.render_material_name;
        TRY(sio_material_for(bake, &named, &index));
    }
    return SUNDER_OK;
}

static sunder_result write_body(baker *bake, const sunder_character *character, part_shot shot)
{
    const sunder_part_info *info = sunder_part_get_info(shot.part);
    uint32_t *indices;
    sunder_section *sections;
    TRY(ALLOCATE(&bake->writer.memory, indices, info->mesh->index_count));
    TRY(ALLOCATE(&bake->writer.memory, sections, info->section_count));
    shot.section_count = sunder_character_gather(character, indices, sections);
    shot.indices = indices;
    shot.sections = sections;
    return sio_write_part(bake, &shot);
}

static sunder_result write_asset(baker *bake, const sunder_character_asset *asset, sunder_character **whole)
{
    size_t size = sunder_character_asset_blob_size(asset);
    uint8_t *blob;
    uint32_t view;
    TRY(begin(bake, sunder_character_asset_get_info(asset)));
    TRY(sunder_character_create(bake->context, NULL, whole));
    TRY(sunder_character_initialise(bake->context, *whole, asset));
    TRY(write_body(bake, *whole,
                   (part_shot){.part = sunder_character_asset_get_info(asset)->part, .whole = true}));
    TRY(ALLOCATE(&bake->writer.memory, blob, size));
    TRY(sunder_character_asset_save(bake->context, asset, blob, size));
    TRY(sio_write_view(&bake->writer, json_object(), (bytes){blob, size}, &view));
    return sio_use_extension(bake, CHARACTER_EXTENSION,
                             json_pack("{sisI}", "version", RIGGED_VERSION, "bufferView", (json_int_t)view));
}

sunder_result sio_write_character_asset(baker *bake, const sunder_character_asset *asset)
{
    sunder_character *whole = NULL;
    sunder_result result = write_asset(bake, asset, &whole);
    sunder_character_destroy(whole);
    return result;
}

sunder_result sunder_character_asset_export(sunder_context *context, const sunder_character_asset *asset,
                                            const sunder_export_desc *desc, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && asset);
    baker bake = {context, .desc = desc ? *desc : sunder_export_desc_default()};
    TRY(sunder_check_export_path(context, path));
    if (!sio_has_extension(path, ".sunder"))
        return sio_finish_bake(&bake, sio_write_character_asset(&bake, asset), path);
    size_t size = sunder_character_asset_blob_size(asset);
    uint8_t *data = malloc(size);
    return sio_write_blob(context, sunder_character_asset_save(context, asset, data, size), data, size, path);
}

static sunder_result write_limb(baker *bake, const sunder_character_info *character,
                                const sunder_skeleton_info *skeleton, const sunder_limb *limb,
                                uint32_t *piece_count)
{
    if (!limb || !limb->serial || limb->bone >= skeleton->bone_count)
        return FAIL(bake->context, SUNDER_INVALID_ARGUMENT,
                    "a limb is NULL, released or of another character");
    const sunder_transform *from = &character->transform, *to = &limb->transform;
    quat q = quat_conjugate(from->rotation), r = to->rotation;
    dvec3 offset = sub(to->position, from->position);
    double shrink = 1 / from->scale;
    affine to_model = sio_from_parts(&(node_parts){{{0}, {q.x, q.y, q.z, q.w}, {shrink, shrink, shrink}}});
    affine placed = sio_from_parts(&(node_parts){
        {{offset.x, offset.y, offset.z}, {r.x, r.y, r.z, r.w}, {to->scale, to->scale, to->scale}}});
    sunder_bone_pose pose = sio_affine_to_pose(affine_mul(to_model, placed));
    const char *name = limb->is_piece
                           ? sio_format(&bake->writer.memory, "piece_%u", (*piece_count)++)
                           : sio_format(&bake->writer.memory, "limb_%s", skeleton->bones[limb->bone].name);
    uint32_t mesh, index;
    TRY(name ? sio_write_limb_mesh(bake, limb, &mesh) : SUNDER_OUT_OF_MEMORY);
    json_t *node = sio_posed_node(name, &pose);
    bool failed = json_object_set_new(node, "mesh", json_integer(mesh));
    TRY(sio_write_item(&bake->writer, LIST_NODES, node, &index));
    TRY(STORED(failed));
    return sio_add_to_scene(&bake->writer, index);
}

static sunder_result write_character(baker *bake, const sunder_character *character,
                                     const sunder_limb *const *limbs, uint32_t limb_count)
{
    const sunder_character_info *info = sunder_character_get_info(character);
    const sunder_character_asset_info *asset = sunder_character_asset_get_info(info->asset);
    const sunder_skeleton *skeleton = sunder_part_get_info(asset->part)->skeleton;
    size_t bones = sunder_skeleton_get_info(skeleton)->bone_count;
    sunder_matrix *matrices;
    sunder_bone_pose *pose;
    TRY(begin(bake, asset));
    TRY(ALLOCATE(&bake->writer.memory, matrices, bones));
    TRY(ALLOCATE(&bake->writer.memory, pose, bones));
    sunder_character_collapse(character, memcpy(matrices, info->matrices, bones * sizeof *matrices));
    sunder_skeleton_unpose(skeleton, matrices, pose);
    TRY(write_body(bake, character, (part_shot){info->part, pose, .morph_weights = info->morph_weights}));
    for (uint32_t i = 0, pieces = 0; i < limb_count; i++)
        TRY(write_limb(bake, info, sunder_skeleton_get_info(skeleton), limbs[i], &pieces));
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
    baker bake = {context, .desc = desc ? *desc : sunder_export_desc_default()};
    return sio_finish_bake(&bake, write_character(&bake, character, limbs, limb_count), path);
}
