#include "stage/stage.h"

void recording_add_frame(recording *film, stage *scene)
{
    if (!film->takes)
        film->takes = zeroed(film->actor_count = scene->actors.count, sizeof *film->takes);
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
    sunder_actor *actors = zeroed(film->actor_count, sizeof *actors);
    for (uint32_t i = 0; i < film->actor_count; i++) {
        const actor *own = &scene->actors.items[i];
        const stage_asset *asset = &scene->assets.items[own->asset];
        actors[i] = (sunder_actor){sizeof *actors, asset->breakable, &asset->looks,
                                   own->instance ? "chunk" : "ball", film->takes[i].frames.items};
    }
    sunder_result result = sunder_recording_export(scene->context, actors, film->actor_count,
                                                   film->times.items, film->times.count, path);
    free(actors);
    return result;
}

void recording_free(recording *film)
{
    for (uint32_t i = 0; i < film->actor_count; i++)
        free(film->takes[i].frames.items);
    free(film->takes);
    free(film->times.items);
    *film = (recording){0};
}
