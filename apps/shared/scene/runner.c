// Advances a running scene, answers queries about it, and frees it.
#include "shared/scene/runner.h"

void scene_free(scene_runner *scene)
{
    sunder_world_destroy(scene->world);
    if (scene->physics)
        scene->physics->destroy(scene->physics->self);
    sunder_snow_destroy(scene->snow);
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        sunder_model_destroy(scene->surfaces.items[i].model);
    free(scene->surfaces.items);
    if (scene->script.destroy)
        scene->script.destroy(scene->script.state);
    sunder_drawing_destroy(scene->ball_drawing);
    sunder_drawable_destroy(scene->ball_drawable);
    for (uint32_t i = 0; i < scene->assets.count; i++) {
        sunder_breakable_destroy(scene->assets.items[i].breakable);
        sunder_config_destroy(scene->assets.items[i].config);
        sunder_model_destroy(scene->assets.items[i].model);
    }
    free(scene->weather.particles.items);
    for (uint32_t i = scene->characters.count; i-- > 0;)
        scene_character_free(&scene->characters.items[i]);
    free(scene->characters.items);
    sunder_wardrobe_destroy(scene->wardrobe);
    sunder_scene_destroy(scene->file);
    free(scene->assets.items);
    free(scene->placements.items);
    free(scene->schedule.items);
    free(scene->objects.items);
    *scene = (scene_runner){.context = scene->context};
}

sunder_result scene_advance(scene_runner *scene, double seconds)
{
    // The world drops the rest of a slow frame, so the characters and the script must too.
    seconds = fmin(seconds, (double)sunder_world_desc_default().max_steps / STEPS_PER_SECOND);
    scene->timer = (stopwatch){.counts_cpu = scene->timer.counts_cpu};
    stopwatch_enter(&scene->timer, SUNDER_PHASE_CONTACTS);
    TRY(run_due_actions(scene));
    TRY(scene->snow ? sunder_snow_fall(scene->context, scene->snow, scene->settings.snowfall * seconds)
                    : SUNDER_OK);
    stopwatch_enter(&scene->timer, SUNDER_PHASE_CHARACTERS);
    TRY(scene->script.update ? scene->script.update(scene, scene->script.state, seconds) : SUNDER_OK);
    for (uint32_t i = 0; i < scene->characters.count; i++)
        TRY(scene_character_update(scene, &scene->characters.items[i], scene->clock + seconds));
    stopwatch_enter(&scene->timer, SUNDER_PHASE_NONE);
    scene->clock += seconds;
    TRY(seconds == 1.0 / STEPS_PER_SECOND ? sunder_world_step(scene->context, scene->world)
                                          : sunder_world_update(scene->context, scene->world, seconds));
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; i < info->event_count; i++) {
        scene->broken_count += info->events[i].kind == SUNDER_EVENT_BOND_BROKEN;
        scene->freed_mass += info->events[i].kind == SUNDER_EVENT_ISLAND_FREED ? info->events[i].mass : 0;
        scene->split_count += info->events[i].kind == SUNDER_EVENT_CHUNK_SPLIT;
    }
    return SUNDER_OK;
}

bool scene_is_at_rest(const scene_runner *scene)
{
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; i < scene->characters.count; i++) {
        const scene_character *entity = &scene->characters.items[i];
        const sunder_character_view *view = sunder_world_get_character(scene->world, entity->id);
        if (view && !view->is_asleep && (view->is_ragdoll || entity->clip || length(entity->velocity) > 0))
            return false;
    }
    return !info->awake_count && !info->flying_count && !info->busy_count;
}

const sunder_instance_info *scene_object_chunks(scene_runner *scene, uint32_t index)
{
    scene_object *object = &scene->objects.items[index];
    if (object->instance)
        return sunder_world_get_instance(scene->world, object->instance);
    sunder_world_get_prop(scene->world, object->ball, &object->transform);
    object->info =
        (sunder_instance_info){scene->ball_drawable, scene->ball_drawing, &object->transform,
                               .chunk_count = 1, .breakable = scene->assets.items[object->asset].breakable};
    return &object->info;
}

const sunder_instance_info *scene_next_children(scene_runner *scene, sunder_instance_id *id, uint32_t *asset)
{
    while ((*id = sunder_world_next_instance(scene->world, *id))) {
        const sunder_instance_info *info = sunder_world_get_instance(scene->world, *id);
        for (uint32_t i = 0; info->origin && i < scene->placements.count; i++) {
            *asset = scene->objects.items[i].asset;
            if (scene->objects.items[i].instance == info->origin)
                return info;
        }
    }
    return NULL;
}
