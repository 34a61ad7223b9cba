#include "stage/stage.h"

// Off the stage, it has no size.
static void film_role(struct take *reel, const stage *scene, const role *own)
{
    const sunder_skeleton *skeleton = sunder_part_get_info(own->part)->skeleton;
    const sunder_skeleton_info *info = sunder_skeleton_get_info(skeleton);
    const sunder_character_view *view = sunder_world_character(scene->world, own->id);
    sunder_transform placed = view ? view->transform : (sunder_transform){.rotation.w = 1};
    placed.position = plus(placed.position, scene->offset, 1);
    APPEND(reel->frames, placed);
    for (uint32_t i = 0; i < info->bone_count; i++)
        APPEND(reel->poses, info->rest_pose[i]);
    if (view)
        sunder_skeleton_unpose(skeleton, view->matrices,
                               reel->poses.items + reel->poses.count - info->bone_count);
}

void recording_add_frame(recording *film, stage *scene)
{
    if (!film->takes)
        *film = (recording){.takes = zeroed(scene->actors.count + scene->roles.count, sizeof *film->takes),
                            scene->actors.count,
                            scene->roles.count};
    for (uint32_t i = 0; i < film->role_count; i++)
        film_role(&film->takes[film->actor_count + i], scene, &scene->roles.items[i]);
    APPEND(film->times, (float)stage_time(scene));
    for (uint32_t i = 0; i < film->actor_count; i++) {
        const sunder_instance_info *info = stage_actor(scene, i);
        for (uint32_t chunk = 0; chunk < info->chunk_count; chunk++) {
            sunder_transform placed = info->transforms[chunk];
            placed.position = plus(placed.position, scene->offset, 1);
            APPEND(film->takes[i].frames, placed);
        }
    }
}

sunder_result recording_save(const recording *film, const stage *scene, const char *path)
{
    sunder_actor *actors = zeroed(film->actor_count + film->role_count, sizeof *actors);
    sunder_export_desc *looks = zeroed(film->role_count, sizeof *looks);
    for (uint32_t i = 0; i < film->actor_count; i++) {
        const actor *own = &scene->actors.items[i];
        const stage_asset *asset = &scene->assets.items[own->asset];
        actors[i] = (sunder_actor){sizeof *actors,
                                   asset->breakable,
                                   &asset->looks,
                                   own->instance ? "chunk" : "ball",
                                   film->takes[i].frames.items,
                                   NULL,
                                   NULL};
    }
    for (uint32_t i = 0; i < film->role_count; i++) {
        const role *own = &scene->roles.items[i];
        const struct take *reel = &film->takes[film->actor_count + i];
        looks[i] = (sunder_export_desc){.size = sizeof *looks, .source = own->looks};
        actors[film->actor_count + i] = (sunder_actor){
            sizeof *actors, NULL, &looks[i], "character", reel->frames.items, own->part, reel->poses.items};
    }
    sunder_result result =
        sunder_recording_export(scene->context, actors, film->actor_count + film->role_count,
                                film->times.items, film->times.count, path);
    free(actors);
    free(looks);
    return result;
}

void recording_free(recording *film)
{
    for (uint32_t i = 0; i < film->actor_count + film->role_count; i++) {
        free(film->takes[i].frames.items);
        free(film->takes[i].poses.items);
    }
    free(film->takes);
    free(film->times.items);
    *film = (recording){0};
}
