#include "shared/scene/stage.h"

static sunder_result clear_actors(stage *scene)
{
    for (uint32_t i = 0; i < scene->actors.count; i++) {
        actor *own = &scene->actors.items[i];
        // A placement goes with the first of its group.
        if (own->ball || sunder_world_get_instance(scene->world, own->instance))
            TRY(sunder_world_remove(scene->context, scene->world, own->ball ? own->ball : own->instance));
        own->ball = own->instance = 0;
        own->shown.scale = 0;
    }
    return SUNDER_OK;
}

sunder_result stage_rewind(stage *scene)
{
    TRY(clear_actors(scene));
    for (uint32_t i = 0; i < scene->roles.count; i++) {
        role *own = &scene->roles.items[i];
        TRY(own->id ? sunder_world_remove(scene->context, scene->world, own->id) : SUNDER_OK);
        TRY(own->character ? sunder_character_reset(scene->context, own->character, 0) : SUNDER_OK);
        own->id = 0;
        own->played = 0;
    }
    for (uint32_t i = 0; i < scene->cues.count; i++) {
        scene->cues.items[i].action.time += scene->clock;
        scene->cues.items[i].done = false;
    }
    // This buries the highest rim that a surface can hold.
    for (uint32_t i = 0; i < scene->surfaces.count; i++)
        TRY(sunder_snow_fall(scene->context, scene->snow,
                             8 * fmax(scene->surfaces.items[i].desc.depth, 0.25)));
    scene->clock = 0;
    scene->air.puffs.count = 0;
    return stage_place_all(scene);
}
