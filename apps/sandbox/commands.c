// Applies the user's commands to the preview's world. A new tool's effect goes in command_apply().
#include "sandbox/preview.h"

// A bullet takes this much of a bone's health.
#define SHOT_DAMAGE 34

// An explosion damages characters within this many metres times the cube root of its charge, and throws their
// limbs up at this speed.
#define BLAST_DAMAGE_RADIUS 1.5
#define LIMB_SPEED 4

// A body that hits a character faster than this takes DAMAGE_BY_SPEED health for each metre a second.
#define HARMLESS_SPEED 8
#define DAMAGE_BY_SPEED 4

// A dragged body closes its gap at this rate a second, and keeps this fraction of its spin each step.
#define PULL_RATE 14
#define KEPT_SPIN 0.8f
#define MAX_PULL_SPEED 40
#define GRAB_TRIES 4

// Damages the character along the shot, and wounds it too if the command has a radius.
static sunder_result shoot_character(scene_runner *scene, scene_character *target, const user_command *shot)
{
    sunder_action action = {.kind = SUNDER_ACTION_WOUND,
                            .point = add(shot->point, scene->offset),
                            .direction = shot->ray,
                            .radius = shot->radius,
                            .amount = SHOT_DAMAGE};
    TRY(shot->radius > 0 ? run_character_action(scene, target, &action) : SUNDER_OK);
    action.kind = SUNDER_ACTION_HIT;
    return run_character_action(scene, target, &action);
}

// Fires a bullet through the world. Only the first character in its path is damaged.
static sunder_result fire_bullet(scene_runner *scene, const user_command *command)
{
    sunder_shot shot = sunder_shot_default();
    TRY(sunder_shot_preset(scene->context, sunder_shot_preset_name(command->choice), &shot));
    shot.from = command->point;
    shot.to = add(command->point, command->ray);
    TRY(sunder_world_bullet(scene->context, scene->world, &shot));
    const sunder_shot_info *flight = sunder_world_get_shot_info(scene->world);
    for (uint32_t i = 0; i < flight->penetration_count; i++) {
        scene_character *target = scene_find_character(scene, flight->penetrations[i].character);
        if (target && target->character)
            return shoot_character(scene, target, command);
    }
    return SUNDER_OK;
}

// Damages the bone nearest to `point`. Does nothing if `target` is NULL or takes no damage.
static sunder_result hit_character(scene_runner *scene, const scene_character *target, dvec3 point,
                                   double radius, double amount, dvec3 kick)
{
    sunder_hit hit = sunder_hit_default();
    hit.point = point;
    hit.radius = radius;
    hit.amount = (float)amount;
    hit.kick.linear = to_vec3(kick);
    return target && target->character ? sunder_character_hit(scene->context, target->character, &hit, NULL)
                                       : SUNDER_OK;
}

// Damages each character in range at its nearest bone and makes it a ragdoll, and then explodes the charge.
static sunder_result set_off_explosion(scene_runner *scene, const user_command *command)
{
    double radius = BLAST_DAMAGE_RADIUS * cbrt(command->power);
    for (scene_character *target = scene->characters.items;
         target && target < scene->characters.items + scene->characters.count; target++) {
        const sunder_character_view *view = sunder_world_get_character(scene->world, target->id);
        bool is_reached = false;
        for (uint32_t i = 0; view && i < part_skeleton(target->part)->bone_count; i++)
            is_reached |= length(sub(joint_position(view, i), command->point)) < radius;
        if (!is_reached)
            continue;
        TRY(hit_character(scene, target, command->point, radius, 3 * SHOT_DAMAGE, (dvec3){0, LIMB_SPEED, 0}));
        TRY(sunder_world_set_ragdoll(scene->context, scene->world, target->id, true));
    }
    return sunder_world_explode(scene->context, scene->world, command->point, command->power, 0);
}

static sunder_result slice_world(scene_runner *scene, const user_command *command)
{
    sunder_blade blade = {command->point, command->normal, command->radius, command->ray, command->power};
    bool changed = false;
    TRY(sunder_world_slice(scene->context, scene->world, 0, &blade, 0, &changed));
    if (!changed)
        sunder_context_warn(scene->context, "The blade cut nothing. Draw it right across a chunk or a limb.");
    return SUNDER_OK;
}

// Grabs the dynamic body under the ray. A fixed chunk is first broken loose, and a character made a ragdoll;
// either has a body to grab one step later.
static sunder_result try_grab_body(scene_runner *scene, drag_state *drag)
{
    sunder_physics *physics = scene->physics;
    sunder_world_hit hit = sunder_world_hit_default();
    sunder_ray_hit body_hit;
    sunder_body_state state;
    drag->tries--;
    if (!sunder_world_cast_ray(scene->world, drag->eye, drag->ray, 0, &hit) ||
        !physics->cast_ray(physics->self, drag->eye, to_vec3(drag->ray), 0, &body_hit))
        return SUNDER_OK;
    if (body_hit.motion == SUNDER_MOTION_DYNAMIC && physics->get_state(physics->self, hit.body, &state)) {
        drag->tries = 0;
        drag->body = hit.body;
        drag->local_point = inverse_rotate(state.rotation, sub(hit.point, state.position));
        drag->distance = length(sub(hit.point, drag->eye));
        drag->world_point = hit.point;
        return SUNDER_OK;
    }
    if (hit.character)
        return sunder_world_set_ragdoll(scene->context, scene->world, hit.character, true);
    sunder_damage loosen = sunder_damage_default();
    loosen.kind = SUNDER_DAMAGE_CHUNK;
    loosen.chunk = hit.chunk;
    return hit.instance ? sunder_world_damage(scene->context, scene->world, hit.instance, &loosen)
                        : SUNDER_OK;
}

// Sets the dragged body's velocity so that the grabbed point moves towards the pointer's ray.
static void pull_dragged_body(const scene_runner *scene, drag_state *drag)
{
    sunder_physics *physics = scene->physics;
    sunder_body_state state;
    if (!physics->get_state(physics->self, drag->body, &state)) {
        drag->body = 0;
        return;
    }
    drag->world_point =
        transform_point(&(sunder_transform){state.position, state.rotation, 1}, drag->local_point);
    dvec3 velocity =
        scale(sub(add_scaled(drag->eye, normalize(drag->ray), drag->distance), drag->world_point), PULL_RATE);
    state.velocity = to_vec3(scale(normalize(velocity), fmin(length(velocity), MAX_PULL_SPEED)));
    state.angular_velocity = to_vec3(scale(to_dvec3(state.angular_velocity), KEPT_SPIN));
    state.awake = true;
    physics->set_state(physics->self, drag->body, &state);
}

static sunder_result begin_drag(scene_preview *preview, const user_command *command)
{
    scene_runner *scene = &preview->scene;
    preview->drag = (drag_state){command->point, command->ray, .tries = GRAB_TRIES};
    // Debris that has retired has no body until it is woken.
    sunder_box ray_bounds =
        box_including((sunder_box){command->point, command->point}, add(command->point, command->ray));
    TRY(sunder_world_wake(scene->context, scene->world, &ray_bounds));
    return try_grab_body(scene, &preview->drag);
}

// Applies a COMMAND_SEVER or COMMAND_SET_LEVEL.
static sunder_result damage_bone(scene_preview *preview, const user_command *command)
{
    scene_character *entity = preview_character(preview);
    sunder_action action = {.kind = command->kind == COMMAND_SEVER ? SUNDER_ACTION_SEVER
                                                                   : SUNDER_ACTION_SET_LEVEL,
                            .direction = command->ray,
                            .level = command->choice,
                            .bone = part_skeleton(entity->part)->bones[command->index].name};
    action.tag = bake_limb_tag(preview->bake, action.bone, command->choice);
    return run_character_action(&preview->scene, entity, &action);
}

sunder_result command_apply(scene_preview *preview, const user_command *command)
{
    scene_runner *scene = &preview->scene;
    switch (command->kind) {
    case COMMAND_SHOT:
        return fire_bullet(scene, command);
    case COMMAND_BALL:
        scene_shoot_iron_ball(scene, command->point, command->ray, command->radius);
        return SUNDER_OK;
    case COMMAND_BLAST:
        return set_off_explosion(scene, command);
    case COMMAND_BLADE:
        return slice_world(scene, command);
    case COMMAND_GRAB:
        return begin_drag(preview, command);
    case COMMAND_PULL:
        preview->drag.eye = command->point;
        preview->drag.ray = command->ray;
        return SUNDER_OK;
    case COMMAND_DENT:
    case COMMAND_MOVE_DENT:
        return sunder_snow_press(scene->context, scene->snow, preview->snow_brush,
                                 &(sunder_transform){command->point, {0, 0, 0, 1}, command->radius},
                                 command->kind == COMMAND_DENT, NULL);
    case COMMAND_RELEASE:
        preview->drag = (drag_state){0};
        return preview->snow_brush ? sunder_snow_lift(scene->context, scene->snow, preview->snow_brush)
                                   : SUNDER_OK;
    case COMMAND_RAGDOLL:
        return sunder_world_set_ragdoll(scene->context, scene->world, preview_character(preview)->id,
                                        command->choice);
    default:
        return damage_bone(preview, command);
    }
}

sunder_result commands_update(scene_preview *preview)
{
    scene_runner *scene = &preview->scene;
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; i < info->collision_count; i++) {
        const sunder_collision *collision = &info->collisions[i];
        if (collision->mass > 0 && collision->speed > HARMLESS_SPEED) {
            TRY(hit_character(scene, scene_find_character(scene, collision->character), collision->point,
                              scene->chunk_size, DAMAGE_BY_SPEED * collision->speed,
                              scale(to_dvec3(collision->velocity), 0.2)));
            break;
        }
    }
    TRY(preview->drag.tries > 0 ? try_grab_body(scene, &preview->drag) : SUNDER_OK);
    if (preview->drag.body)
        pull_dragged_body(scene, &preview->drag);
    return SUNDER_OK;
}
