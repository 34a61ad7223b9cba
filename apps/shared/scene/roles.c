// The characters on a stage.
#include "shared/scene/stage.h"

void role_free(role *own)
{
    posture_free(&own->now);
    sunder_character_destroy(own->character);
    sunder_character_asset_destroy(own->borrows ? NULL : own->asset);
    sunder_part_destroy(own->asset ? NULL : (sunder_part *)own->part);
}

sunder_result role_cast(role *own, sunder_context *context, sunder_character_asset *asset)
{
    own->asset = asset;
    own->part = sunder_character_asset_get_info(asset)->part;
    TRY(sunder_character_create(context, NULL, &own->character));
    return sunder_character_initialise(context, own->character, asset);
}

const role *role_of_limb(const stage *scene, const sunder_limb_view *limb)
{
    const role *own = scene->roles.items;
    while (own + 1 < scene->roles.items + scene->roles.count && own->id != limb->character)
        own++;
    return own;
}

sunder_box role_bounds(sunder_box bounds, const role *own)
{
    const sunder_part_info *info = sunder_part_get_info(own->part);
    sunder_matrix *palette = zeroed(info->joint_count, sizeof *palette);
    sunder_vec3 *points = zeroed(info->mesh->vertex_count, sizeof *points);
    sunder_part_palette(own->part,
                        own->now.matrices ? own->now.matrices
                                          : sunder_skeleton_get_info(info->skeleton)->rest_matrices,
                        palette);
    sunder_part_skin(own->part, palette, NULL, points, NULL, NULL);
    for (uint32_t i = 0; i < info->mesh->index_count; i++)
        bounds = box_including(
            bounds,
            transform_point(&own->transform, to_dvec3(points[((const uint32_t *)info->mesh->indices)[i]])));
    free(palette);
    free(points);
    return bounds;
}

sunder_result role_act(stage *scene, role *own, double time)
{
    if (time >= own->leaves || time < own->enters) {
        sunder_character_id id = own->id;
        own->id = 0;
        return id ? sunder_world_remove(scene->context, scene->world, id) : SUNDER_OK;
    }
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    posture_set(&own->now, own->part, own->clip,
                own->clip && own->clip->duration > 0 ? fmod(time + own->head_start, own->clip->duration) : 0);
    desc.part = own->part;
    desc.character = own->character;
    desc.matrices = own->now.matrices;
    desc.transform = own->transform;
    desc.transform.position = add_scaled(sub(own->transform.position, scene->offset), own->velocity, time);
    TRY(own->id ? sunder_world_pose_character(scene->context, scene->world, own->id, &desc.transform,
                                              desc.matrices, false)
                : sunder_world_add_character(scene->context, scene->world, &desc, &own->id));
    if (!own->character || !own->clip || !asset_settings(own->asset)->notify_count ||
        sunder_world_get_character(scene->world, own->id)->is_ragdoll)
        return SUNDER_OK;
    sunder_playback playback = {own->clip->name, own->played, time, true, own->clip->duration};
    own->played = time;
    TRY(sunder_character_set_pose(scene->context, own->character, &desc.transform, NULL,
                                  own->now.morph_weights, 0));
    return sunder_character_play(scene->context, own->character, &playback, NULL);
}
