// Schedules a scene's timed actions and applies them. A new kind of action goes in run_action().
#include "shared/scene/runner.h"

// Metres a second at which a slice's halves part, unless the action says, and at which a hit throws a limb.
#define PARTING_SPEED 0.5
#define HIT_SPEED 2.5
#define SLASH_DEPTH 2 // In radii.
#define IRON_DENSITY 7800

void add_ball_object(scene_runner *scene, timed_action *timed)
{
    timed->ball_object = scene->objects.count;
    dvec3 from = sub(timed->action.point, scene->offset);
    APPEND(scene->objects, (scene_object){.asset = scene->ball_asset, .transform = {from, QUAT_IDENTITY, 0}});
}

void scene_add_action(scene_runner *scene, sunder_action action)
{
    APPEND(scene->schedule, (timed_action){.action = action});
    if (scene->world && action.kind == SUNDER_ACTION_SHOOT)
        add_ball_object(scene, &LAST(scene->schedule));
}

void scene_shoot_iron_ball(scene_runner *scene, dvec3 from, dvec3 velocity, double radius)
{
    scene_add_action(scene, (sunder_action){0, SUNDER_ACTION_SHOOT, add(from, scene->offset), velocity,
                                            radius, .mass = IRON_DENSITY * 4.19 * pow(radius, 3)});
}

static void warn_of_miss(const scene_runner *scene, const char *kind, const sunder_action *action)
{
    char text[96];
    snprintf(text, sizeof text, "the %s at %g s misses, and changes nothing", kind, action->time);
    sunder_context_warn(scene->context, text);
}

static sunder_result wound_character(scene_runner *scene, scene_character *entity,
                                     const sunder_action *action)
{
    sunder_wound wound = sunder_wound_default();
    float radius = (float)action->radius, half_sweep = (float)length(action->sweep) / 2;
    wound.kind = half_sweep > 0 ? SUNDER_WOUND_SLASH : SUNDER_WOUND_ELLIPSOID;
    wound.point = sub(action->point, scene->offset);
    wound.reach = action->direction;
    wound.along = action->sweep;
    wound.radii = (sunder_vec3){radius + half_sweep, radius, half_sweep > 0 ? SLASH_DEPTH * radius : radius};
    wound.carves = action->carves;
    bool changed = false;
    TRY(sunder_character_wound(scene->context, entity->character, &wound, &changed));
    if (!changed)
        warn_of_miss(scene, "wound", action);
    return SUNDER_OK;
}

// A limb that a hit severs flies on in the hit's direction.
sunder_result run_character_action(scene_runner *scene, scene_character *entity, const sunder_action *action)
{
    dvec3 push = action->kind == SUNDER_ACTION_HIT ? scale(normalize(action->direction), HIT_SPEED)
                                                   : action->direction;
    sunder_hit hit = sunder_hit_default();
    hit.point = sub(action->point, scene->offset);
    hit.reach = action->direction;
    hit.amount = (float)action->amount;
    hit.kick = (sunder_kick){to_vec3(push), .tag = action->tag};
    switch (action->kind) {
    case SUNDER_ACTION_RAGDOLL:
        return sunder_world_set_ragdoll(scene->context, scene->world, entity->id, true);
    case SUNDER_ACTION_SEVER:
        return sunder_character_sever(scene->context, entity->character, action->bone, &hit.kick, NULL);
    case SUNDER_ACTION_DEGRADE:
        return sunder_character_degrade(scene->context, entity->character, action->bone, NULL);
    case SUNDER_ACTION_SET_LEVEL:
        return sunder_character_set_level(scene->context, entity->character, action->bone, action->level);
    case SUNDER_ACTION_WOUND:
        return wound_character(scene, entity, action);
    default:
        return sunder_character_hit(scene->context, entity->character, &hit, NULL);
    }
}

static sunder_result slice_world(scene_runner *scene, const sunder_action *action, dvec3 point, uint64_t tag)
{
    sunder_blade blade = {point, action->direction, action->radius, action->sweep,
                          action->speed >= 0 ? action->speed : PARTING_SPEED};
    bool changed = false;
    TRY(sunder_world_slice(scene->context, scene->world, 0, &blade, tag, &changed));
    if (!changed)
        warn_of_miss(scene, "slice", action);
    return SUNDER_OK;
}

// Fires the action's bullet from `from`, and records the outcome in `due`.
static sunder_result fire_bullet(scene_runner *scene, timed_action *due, dvec3 from, uint64_t tag)
{
    sunder_shot shot = sunder_shot_default();
    TRY(sunder_shot_preset(scene->context, due->action.round, &shot));
    shot.from = from;
    shot.to = add(from, due->action.direction);
    shot.tag = tag;
    TRY(sunder_world_bullet(scene->context, scene->world, &shot));
    const sunder_shot_info *flight = sunder_world_get_shot_info(scene->world);
    due->exit_speed = flight->exit_speed;
    due->end = add(flight->end, scene->offset);
    due->penetration_count = flight->penetration_count;
    return SUNDER_OK;
}

// Applies one action. `tag` marks the world's events that it causes.
static sunder_result run_action(scene_runner *scene, timed_action *due, uint64_t tag)
{
    const sunder_action *action = &due->action;
    dvec3 point = sub(action->point, scene->offset);
    if (sunder_action_is_for_character(action))
        return run_character_action(scene, &scene->characters.items[action->character], action);
    if (action->kind == SUNDER_ACTION_BULLET)
        return fire_bullet(scene, due, point, tag);
    if (action->kind == SUNDER_ACTION_EXPLOSION)
        return sunder_world_explode(scene->context, scene->world, point, action->mass, tag);
    if (action->kind == SUNDER_ACTION_BLAST) {
        // By default the nearest pieces fly about five radii, and at most 12 m.
        double speed = action->speed >= 0
                           ? action->speed
                           : sqrt(5 * GRAVITY * fmin(fmin(action->radius, box_radius(scene->bounds)), 2.5));
        return sunder_world_blast(scene->context, scene->world, point, action->radius, speed, tag);
    }
    if (action->kind == SUNDER_ACTION_SLICE)
        return slice_world(scene, action, point, tag);
    if (action->kind == SUNDER_ACTION_CUT) {
        sunder_damage cut = sunder_damage_default();
        cut.kind = SUNDER_DAMAGE_PLANE;
        cut.point = point;
        cut.normal = action->direction;
        cut.radius = action->radius;
        cut.tag = tag;
        return sunder_world_damage(scene->context, scene->world, 0, &cut);
    }
    sunder_prop_desc ball = sunder_prop_desc_default();
    ball.shape = &(sunder_shape_desc){SUNDER_SHAPE_SPHERE, .radius = 1};
    ball.transform = (sunder_transform){point, {0, 0, 0, 1}, action->radius};
    ball.velocity = action->direction;
    ball.mass = action->mass;
    ball.tag = tag;
    return sunder_world_add_prop(scene->context, scene->world, &ball,
                                 &scene->objects.items[due->ball_object].ball);
}

sunder_result run_due_actions(scene_runner *scene)
{
    for (uint32_t i = 0; i < scene->schedule.count; i++) {
        timed_action *next = &scene->schedule.items[i];
        if (!next->done && next->action.time < scene_time(scene) + 0.5 / STEPS_PER_SECOND) {
            next->done = true;
            char when[64];
            snprintf(when, sizeof when, "the action at %g s", next->action.time);
            TRY(fail_in(scene->context, when, run_action(scene, next, i + 1)));
        }
    }
    return SUNDER_OK;
}
