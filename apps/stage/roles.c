// The characters on a stage.
#include "stage/stage.h"

void role_free(role *own)
{
    posture_free(&own->now);
    sunder_part_destroy(own->part);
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
        bounds = bounds_with(
            bounds, sunder_transform_point(&own->transform,
                                           vector_of(points[((const uint32_t *)info->mesh->indices)[i]])));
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
    sunder_character_desc desc = sunder_character_desc_default();
    posture_set(&own->now, own->part, own->clip,
                own->clip && own->clip->duration > 0 ? fmod(time, own->clip->duration) : 0);
    desc.part = own->part;
    desc.matrices = own->now.matrices;
    desc.transform = own->transform;
    desc.transform.position = plus(plus(own->transform.position, scene->offset, -1), own->velocity, time);
    return (own->id ? sunder_world_pose_character(scene->context, scene->world, own->id, &desc.transform,
                                                  desc.matrices, false)
                    : sunder_world_add_character(scene->context, scene->world, &desc, &own->id));
}
