// Spawns and animates a scene's characters.
#include "shared/scene/runner.h"

void scene_character_free(scene_character *entity)
{
    part_pose_free(&entity->pose);
    sunder_character_destroy(entity->character);
    sunder_character_asset_destroy(entity->shares_asset ? NULL : entity->asset);
    sunder_part_destroy(entity->asset ? NULL : (sunder_part *)entity->part);
}

sunder_result scene_character_set_asset(scene_character *entity, sunder_context *context,
                                        sunder_character_asset *asset)
{
    entity->asset = asset;
    entity->part = sunder_character_asset_get_info(asset)->part;
    TRY(sunder_character_create(context, NULL, &entity->character));
    return sunder_character_initialise(context, entity->character, asset);
}

scene_character *scene_find_character(const scene_runner *scene, sunder_character_id id)
{
    for (uint32_t i = 0; id && i < scene->characters.count; i++)
        if (scene->characters.items[i].id == id)
            return &scene->characters.items[i];
    return NULL;
}

const scene_character *scene_limb_owner(const scene_runner *scene, const sunder_limb_view *limb)
{
    const scene_character *owner = scene_find_character(scene, limb->character);
    return owner ? owner : &LAST(scene->characters);
}

sunder_box box_including_character(sunder_box bounds, const scene_character *entity)
{
    const sunder_part_info *info = sunder_part_get_info(entity->part);
    sunder_matrix *palette = xcalloc(info->joint_count, sizeof *palette);
    sunder_vec3 *points = xcalloc(info->mesh->vertex_count, sizeof *points);
    const sunder_matrix *rest = part_skeleton(entity->part)->rest_matrices;
    sunder_part_palette(entity->part, entity->pose.matrices ? entity->pose.matrices : rest, palette);
    sunder_part_skin(entity->part, palette, NULL, points, NULL, NULL);
    const uint32_t *indices = info->mesh->indices;
    for (uint32_t i = 0; i < info->mesh->index_count; i++)
        bounds = box_including(bounds, transform_point(&entity->transform, to_dvec3(points[indices[i]])));
    free(palette);
    free(points);
    return bounds;
}

sunder_result scene_character_update(scene_runner *scene, scene_character *entity, double time)
{
    if ((entity->despawn_time > 0 && time >= entity->despawn_time) || time < entity->spawn_time) {
        sunder_character_id id = entity->id;
        entity->id = 0;
        return id ? sunder_world_remove(scene->context, scene->world, id) : SUNDER_OK;
    }
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    double duration = entity->clip ? entity->clip->duration : 0;
    part_pose_sample(&entity->pose, entity->part, entity->clip,
                     duration > 0 ? fmod(time + entity->clip_offset, duration) : 0);
    desc.part = entity->part;
    desc.character = entity->character;
    desc.matrices = entity->pose.matrices;
    desc.transform = entity->transform;
    desc.transform.position =
        add_scaled(sub(entity->transform.position, scene->offset), entity->velocity, time);
    // Each repeat of a clip with root motion starts where the last one ended.
    const sunder_part_info *info = sunder_part_get_info(entity->part);
    for (uint32_t i = 0; duration > 0 && i < info->clip_count; i++)
        if (entity->clip == &info->clips[i] && info->root_motions[i].bone != SUNDER_NONE)
            desc.transform.position =
                transform_point(&desc.transform, scale(to_dvec3(info->root_motions[i].translation),
                                                       floor((time + entity->clip_offset) / duration)));
    TRY(entity->id ? sunder_world_pose_character(scene->context, scene->world, entity->id, &desc.transform,
                                                 desc.matrices, false)
                   : sunder_world_add_character(scene->context, scene->world, &desc, &entity->id));
    bool was_down = entity->has_fallen;
    entity->has_fallen =
        entity->character && !entity->stays_up && !sunder_character_can_stand(entity->character);
    TRY(entity->has_fallen && !was_down
            ? sunder_world_set_ragdoll(scene->context, scene->world, entity->id, true)
            : SUNDER_OK);
    if (!entity->character || !entity->clip || !asset_settings(entity->asset)->notify_count ||
        sunder_world_get_character(scene->world, entity->id)->is_ragdoll)
        return SUNDER_OK;
    sunder_playback playback = {entity->clip->name, entity->notify_time, time, true, entity->clip->duration};
    entity->notify_time = time;
    TRY(sunder_character_set_pose(scene->context, entity->character, &desc.transform, NULL,
                                  entity->pose.morph_weights, 0));
    return sunder_character_play(scene->context, entity->character, &playback, NULL);
}
