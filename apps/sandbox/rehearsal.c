#include "sandbox/rehearsal.h"

#define STEP (1.0 / STEPS_PER_SECOND)

// After a deed it runs for this many steps, whatever seems to be at rest; and with a character, whose cloth
// the world does not count, for longer.
#define RESTLESS_STEPS 4
#define RESTLESS_CLOTH_STEPS 120

// The stage only borrows what is the product's, and rehearsal_destroy() takes that back.
static void set_prop(stage *scene, const product *prop)
{
    scene_add_breakable(scene, prop->breakable, sunder_asset_desc_default().safety_factor);
    scene->assets.items[0].plan = prop->plan;
    scene->assets.items[0].export_desc = *prop->plan->output;
}

static sunder_result set_stage(workshop *shop, stage *scene, const product *made)
{
    if (made->kind == MODE_SCENE)
        return scene_load(scene, text_of(made->document, "path"), shop->allow_outside);
    if (made->kind == MODE_CHARACTER) {
        APPEND(scene->roles, (scene_character){.materials = made->materials,
                                               .transform = sunder_transform_at(0, 0, 0),
                                               .despawn_time = INFINITY});
        return scene_character_set_asset(scene->roles.items, shop->context, made->asset);
    }
    set_prop(scene, made->stand_in ? made->stand_in : made);
    if (made->kind == MODE_SURFACE)
        scene_add_surface(scene, made->surface, true);
    return SUNDER_OK;
}

sunder_result rehearsal_create(workshop *shop, product *made, rehearsal **created)
{
    rehearsal *own = *created = zeroed(1, sizeof *own);
    *own = (rehearsal){product_keep(made), {.context = shop->context}, .clip = SUNDER_NONE};
    if (made->kind == MODE_PLAYBACK)
        return SUNDER_OK;
    workshop_report(shop, "building the world", 90);
    TRY(set_stage(shop, &own->scene, made));
    TRY(fail_in(shop->context, file_name_of(text_of(made->document, "path")),
                stage_start(&own->scene, shop->backend)));
    if (made->kind != MODE_SURFACE)
        return SUNDER_OK;
    sunder_shape_desc ball = sunder_shape_desc_default();
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    ball.radius = 1;
    desc.shape = &ball;
    desc.teleport_distance = box_radius(own->scene.bounds);
    return sunder_deformer_create(shop->context, &desc, &own->finger);
}

void rehearsal_destroy(rehearsal *own)
{
    if (!own)
        return;
    scene_character *entity = rehearsal_lead(own);
    if (entity) {
        entity->asset = NULL;
        entity->part = NULL;
    } else if (own->made->kind != MODE_SCENE && own->scene.assets.count) {
        own->scene.assets.items[0].breakable = NULL;
    }
    stage_free(&own->scene);
    sunder_deformer_destroy(own->finger);
    product_release(own->made);
    free(own->deeds.items);
    free(own);
}

// The notifies that it passes over do not fire.
static sunder_result seek(rehearsal *own, const deed *given)
{
    scene_character *entity = rehearsal_lead(own);
    own->clip = given->index;
    own->playhead = given->power;
    own->plays = given->choice && own->clip != SUNDER_NONE;
    if (!entity)
        return SUNDER_OK;
    const sunder_part_info *info = sunder_part_get_info(entity->part);
    entity->clip = own->clip < info->clip_count ? &info->clips[own->clip] : NULL;
    entity->notify_time = own->playhead;
    TRY(scene_character_update(&own->scene, entity, own->playhead));
    sunder_transform place = entity->transform;
    place.position = sub(place.position, own->scene.offset);
    return sunder_world_pose_character(own->scene.context, own->scene.world, entity->id, &place,
                                       entity->pose.matrices, true);
}

sunder_result rehearsal_do(rehearsal *own, deed given)
{
    given.step = own->last_deed = own->step;
    APPEND(own->deeds, given);
    return given.kind == DEED_SEEK ? seek(own, &given) : deed_apply(own, &given);
}

sunder_result rehearsal_step(rehearsal *own)
{
    scene_character *entity = rehearsal_lead(own);
    own->step++;
    own->playhead += own->plays ? STEP : 0;
    if (!own->scene.world)
        return SUNDER_OK;
    // Roles go by the stage's clock. A held one's notifies must not fire by a rounding.
    if (entity) {
        own->scene.clock = own->playhead - STEP;
        entity->notify_time = own->plays ? entity->notify_time : own->scene.clock + STEP;
    }
    TRY(stage_advance(&own->scene, STEP));
    return deeds_go_on(own);
}

sunder_result rehearsal_replay(workshop *shop, rehearsal *own, const deed_list *deeds, uint64_t step)
{
    for (uint32_t next = 0;;) {
        // A deed that failed changed nothing then either.
        for (; next < deeds->count && deeds->items[next].step <= own->step; next++)
            (void)rehearsal_do(own, deeds->items[next]);
        if (own->step >= step)
            return SUNDER_OK;
        workshop_report(shop, "undoing", (int)(100 * own->step / step));
        TRY(rehearsal_step(own));
    }
}

bool rehearsal_is_still(const rehearsal *own)
{
    const stage *scene = &own->scene;
    const scene_character *entity = rehearsal_lead(own);
    if (!scene->world)
        return !own->plays;
    bool has_cloth = entity && sunder_part_get_info(entity->part)->cloth_count;
    if (own->hand.body || own->step < own->last_deed + (has_cloth ? RESTLESS_CLOTH_STEPS : RESTLESS_STEPS) ||
        scene->settings.snowfall > 0)
        return false;
    for (uint32_t i = 0; i < scene->schedule.count; i++) {
        sunder_body_state ball;
        sunder_body_id body =
            scene->schedule.items[i].action.kind == SUNDER_ACTION_SHOOT
                ? sunder_world_get_prop(scene->world,
                                        scene->actors.items[scene->schedule.items[i].ball_object].ball, NULL)
                : 0;
        if (!scene->schedule.items[i].done ||
            (body && scene->physics->get_state(scene->physics->self, body, &ball) && ball.awake &&
             ball.position.y > scene->settings.ground))
            return false;
    }
    if (!entity)
        return scene_is_at_rest(scene);
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    const sunder_character_view *view = sunder_world_get_character(scene->world, entity->id);
    return !info->awake_count && !info->flying_count && (view->is_ragdoll ? view->is_asleep : !own->plays);
}
