// Creates the preview of a bake, steps it, and replays its commands.
#include "sandbox/preview.h"

#define STEP (1.0 / STEPS_PER_SECOND)

// After a command the preview runs at least this many steps, even if all seems at rest. It runs longer with
// cloth, whose motion the world does not report.
#define SETTLE_STEPS 4
#define CLOTH_SETTLE_STEPS 120

// Adds the bake's breakable. The scene only borrows it, so preview_destroy() detaches it before scene_free().
static void add_prop(scene_runner *scene, const bake_result *prop)
{
    scene_add_breakable(scene, prop->breakable, sunder_asset_desc_default().safety_factor);
    scene->assets.items[0].plan = prop->plan;
    scene->assets.items[0].export_desc = *prop->plan->output;
}

static sunder_result fill_scene(worker_state *worker, scene_runner *scene, const bake_result *bake)
{
    if (bake->kind == MODE_SCENE)
        return scene_load(scene, json_text_at(bake->document, "path"), &worker->load_desc);
    if (bake->kind == MODE_CHARACTER) {
        APPEND(scene->characters, (scene_character){.materials = bake->materials,
                                                    .transform = sunder_transform_at(0, 0, 0),
                                                    .shares_asset = true});
        return scene_character_set_asset(scene->characters.items, worker->context, bake->asset);
    }
    add_prop(scene, bake->collision_bake ? bake->collision_bake : bake);
    if (bake->kind == MODE_SURFACE)
        scene_add_surface(scene, bake->surface, true);
    return SUNDER_OK;
}

sunder_result preview_create(worker_state *worker, bake_result *bake, scene_preview **created)
{
    scene_preview *preview = *created = xcalloc(1, sizeof *preview);
    *preview = (scene_preview){bake_retain(bake), {.context = worker->context}, .clip = SUNDER_NONE};
    if (bake->kind == MODE_PLAYBACK)
        return SUNDER_OK;
    report_progress(worker, "building the world", 90);
    TRY(fill_scene(worker, &preview->scene, bake));
    TRY(fail_in(worker->context, base_name(json_text_at(bake->document, "path")),
                scene_start(&preview->scene, worker->backend)));
    if (bake->kind != MODE_SURFACE)
        return SUNDER_OK;
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.shape = &(sunder_shape_desc){SUNDER_SHAPE_SPHERE, .radius = 1};
    desc.teleport_distance = box_radius(preview->scene.bounds);
    return sunder_deformer_create(worker->context, &desc, &preview->snow_brush);
}

void preview_destroy(scene_preview *preview)
{
    if (!preview)
        return;
    bool borrows_breakable = preview->bake->kind == MODE_PROP || preview->bake->kind == MODE_SURFACE;
    if (borrows_breakable && preview->scene.assets.count)
        preview->scene.assets.items[0].breakable = NULL;
    scene_free(&preview->scene);
    sunder_deformer_destroy(preview->snow_brush);
    bake_release(preview->bake);
    free(preview->commands.items);
    free(preview);
}

// Jumps to a time in a clip. Notifies that it skips do not fire.
static sunder_result seek_clip(scene_preview *preview, const user_command *command)
{
    scene_character *entity = preview_character(preview);
    preview->clip = command->index;
    preview->playhead = command->power;
    preview->plays = command->choice && preview->clip != SUNDER_NONE;
    if (!entity)
        return SUNDER_OK;
    const sunder_part_info *info = sunder_part_get_info(entity->part);
    entity->clip = preview->clip < info->clip_count ? &info->clips[preview->clip] : NULL;
    entity->notify_time = preview->playhead;
    TRY(scene_character_update(&preview->scene, entity, preview->playhead));
    sunder_transform pose = entity->transform;
    pose.position = sub(pose.position, preview->scene.offset);
    return sunder_world_pose_character(preview->scene.context, preview->scene.world, entity->id, &pose,
                                       entity->pose.matrices, true);
}

sunder_result preview_run_command(scene_preview *preview, user_command command)
{
    command.step = preview->last_command_step = preview->step;
    APPEND(preview->commands, command);
    return command.kind == COMMAND_SEEK ? seek_clip(preview, &command) : command_apply(preview, &command);
}

sunder_result preview_step(scene_preview *preview)
{
    scene_character *entity = preview_character(preview);
    preview->step++;
    preview->playhead += preview->plays ? STEP : 0;
    if (!preview->scene.world)
        return SUNDER_OK;
    // Characters are posed by the scene's clock. While the clip is held, rounding must not fire a notify.
    if (entity) {
        preview->scene.clock = preview->playhead - STEP;
        entity->notify_time = preview->plays ? entity->notify_time : preview->scene.clock + STEP;
    }
    TRY(scene_advance(&preview->scene, STEP));
    return commands_update(preview);
}

sunder_result preview_replay(worker_state *worker, scene_preview *preview, const command_list *commands,
                             uint64_t step)
{
    for (uint32_t next = 0;;) {
        // A command that fails now also failed, and changed nothing, the first time.
        for (; next < commands->count && commands->items[next].step <= preview->step; next++)
            (void)preview_run_command(preview, commands->items[next]);
        if (preview->step >= step)
            return SUNDER_OK;
        report_progress(worker, "undoing", (int)(100 * preview->step / step));
        TRY(preview_step(preview));
    }
}

bool preview_is_at_rest(const scene_preview *preview)
{
    const scene_runner *scene = &preview->scene;
    const scene_character *entity = preview_character(preview);
    if (!scene->world)
        return !preview->plays;
    bool has_cloth = entity && sunder_part_get_info(entity->part)->cloth_count;
    if (preview->drag.body ||
        preview->step < preview->last_command_step + (has_cloth ? CLOTH_SETTLE_STEPS : SETTLE_STEPS) ||
        scene->settings.snowfall > 0)
        return false;
    for (uint32_t i = 0; i < scene->schedule.count; i++) {
        const timed_action *timed = &scene->schedule.items[i];
        sunder_prop_id prop =
            timed->action.kind == SUNDER_ACTION_SHOOT ? scene->objects.items[timed->ball_object].ball : 0;
        sunder_body_id body = prop ? sunder_world_get_prop(scene->world, prop, NULL) : 0;
        sunder_body_state ball;
        if (!timed->done || (body && scene->physics->get_state(scene->physics->self, body, &ball) &&
                             ball.awake && ball.position.y > scene->settings.ground))
            return false;
    }
    if (!entity)
        return scene_is_at_rest(scene);
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    const sunder_character_view *view = sunder_world_get_character(scene->world, entity->id);
    return !info->awake_count && !info->flying_count &&
           (view->is_ragdoll ? view->is_asleep : !preview->plays);
}
