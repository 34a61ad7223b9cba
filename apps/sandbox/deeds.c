// What the tools do to a world.
#include "sandbox/rehearsal.h"

// A bullet takes this much of a bone's health.
#define SHOT_DAMAGE 34

// An explosion hurts within this many metres, times the cube root of its charge, and throws limbs up this
// fast.
#define HURTING_DISTANCE 1.5
#define LIMB_SPEED 4

#define IRON_DENSITY 7800

// What runs into a character faster than this takes so much health for each metre a second.
#define HARMLESS_SPEED 8
#define DAMAGE_BY_SPEED 4

// What is held closes its gap at this rate each second, and keeps this share of its spin in each step.
#define PULL_RATE 14
#define KEPT_SPIN 0.8f
#define FASTEST_PULL 40
#define GRAB_TRIES 4

static scene_character *role_with(const stage *scene, sunder_character_id id)
{
    for (uint32_t i = 0; id && i < scene->roles.count; i++)
        if (scene->roles.items[i].id == id)
            return &scene->roles.items[i];
    return NULL;
}

static sunder_result shoot_character(stage *scene, scene_character *target, const deed *shot)
{
    sunder_action action = {.kind = SUNDER_ACTION_WOUND,
                            .point = add(shot->point, scene->offset),
                            .direction = shot->reach,
                            .radius = shot->radius,
                            .amount = SHOT_DAMAGE};
    TRY(shot->radius > 0 ? run_character_action(scene, target, &action) : SUNDER_OK);
    action.kind = SUNDER_ACTION_HIT;
    return run_character_action(scene, target, &action);
}

// Only the first character in its way is hurt.
static sunder_result shoot(stage *scene, const deed *given)
{
    sunder_shot shot = sunder_shot_default();
    TRY(sunder_shot_preset(scene->context, sunder_shot_preset_name(given->choice), &shot));
    shot.from = given->point;
    shot.to = add(given->point, given->reach);
    TRY(sunder_world_bullet(scene->context, scene->world, &shot));
    const sunder_shot_info *flight = sunder_world_get_shot_info(scene->world);
    for (uint32_t i = 0; i < flight->penetration_count; i++) {
        scene_character *target = role_with(scene, flight->penetrations[i].character);
        if (target && target->character)
            return shoot_character(scene, target, given);
    }
    return SUNDER_OK;
}

static sunder_result hurt(stage *scene, const scene_character *target, dvec3 point, double radius,
                          double amount, dvec3 kick)
{
    sunder_hit hit = sunder_hit_default();
    hit.point = point;
    hit.radius = radius;
    hit.amount = (float)amount;
    hit.kick.linear = to_vec3(kick);
    return target && target->character ? sunder_character_hit(scene->context, target->character, &hit, NULL)
                                       : SUNDER_OK;
}

// A character that it reaches is hurt where that is nearest, and falls.
static sunder_result explode(stage *scene, const deed *given)
{
    double reach = HURTING_DISTANCE * cbrt(given->power);
    for (scene_character *target = scene->roles.items;
         target && target < scene->roles.items + scene->roles.count; target++) {
        const sunder_character_view *view = sunder_world_get_character(scene->world, target->id);
        const sunder_skeleton_info *skeleton = part_skeleton(target->part);
        bool is_reached = false;
        for (uint32_t i = 0; view && i < skeleton->bone_count; i++) {
            dvec3 joint = transform_point(&view->transform,
                                          to_dvec3(sunder_matrix_pose(&view->matrices[i]).translation));
            is_reached |= length(sub(joint, given->point)) < reach;
        }
        if (!is_reached)
            continue;
        TRY(hurt(scene, target, given->point, reach, 3 * SHOT_DAMAGE, (dvec3){0, LIMB_SPEED, 0}));
        TRY(sunder_world_set_ragdoll(scene->context, scene->world, target->id, true));
    }
    return sunder_world_explode(scene->context, scene->world, given->point, given->power, 0);
}

static sunder_result cut(stage *scene, const deed *given)
{
    sunder_blade blade = {given->point, given->normal, given->radius, given->reach, given->power};
    bool changed = false;
    TRY(sunder_world_slice(scene->context, scene->world, 0, &blade, 0, &changed));
    if (!changed)
        sunder_context_warn(scene->context, "The blade cut nothing. Draw it right across a chunk or a limb.");
    return SUNDER_OK;
}

// What is fixed is first broken loose, and a character let fall; either has a body to hold a step later.
static sunder_result reach_for_body(stage *scene, grip *hand)
{
    sunder_physics *physics = scene->physics;
    sunder_world_hit hit = sunder_world_hit_default();
    sunder_ray_hit met;
    sunder_body_state state;
    hand->tries--;
    if (!sunder_world_cast_ray(scene->world, hand->eye, hand->reach, 0, &hit) ||
        !physics->cast_ray(physics->self, hand->eye, to_vec3(hand->reach), 0, &met))
        return SUNDER_OK;
    if (met.motion == SUNDER_MOTION_DYNAMIC && physics->get_state(physics->self, hit.body, &state)) {

        *hand = (grip){hand->eye,
                       hand->reach,
                       0,
                       hit.body,
                       rotate(quat_conjugate(state.rotation), sub(hit.point, state.position)),
                       hit.point,
                       length(sub(hit.point, hand->eye))};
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

static void pull(const stage *scene, grip *hand)
{
    sunder_physics *physics = scene->physics;
    sunder_body_state state;
    if (!physics->get_state(physics->self, hand->body, &state)) {
        hand->body = 0;
        return;
    }
    hand->held = transform_point(&(sunder_transform){state.position, state.rotation, 1}, hand->within);
    dvec3 velocity =
        scale(sub(add_scaled(hand->eye, normalize(hand->reach), hand->distance), hand->held), PULL_RATE);
    state.velocity = to_vec3(scale(normalize(velocity), fmin(length(velocity), FASTEST_PULL)));
    state.angular_velocity = to_vec3(scale(to_dvec3(state.angular_velocity), KEPT_SPIN));
    state.awake = true;
    physics->set_state(physics->self, hand->body, &state);
}

static sunder_result grab(rehearsal *own, const deed *given)
{
    stage *scene = &own->scene;
    own->hand = (grip){given->point, given->reach, .tries = GRAB_TRIES};
    // Debris that has retired has no body until it is woken.
    sunder_box ray_bounds =
        box_including((sunder_box){given->point, given->point}, add(given->point, given->reach));
    TRY(sunder_world_wake(scene->context, scene->world, &ray_bounds));
    return reach_for_body(scene, &own->hand);
}

static sunder_result harm_bone(rehearsal *own, const deed *given)
{
    scene_character *entity = rehearsal_lead(own);
    sunder_action action = {.kind = given->kind == DEED_SEVER ? SUNDER_ACTION_SEVER : SUNDER_ACTION_SET_LEVEL,
                            .direction = given->reach,
                            .level = given->choice,
                            .bone = part_skeleton(entity->part)->bones[given->index].name};
    action.tag = product_limb_tag(own->made, action.bone, given->choice);
    return run_character_action(&own->scene, entity, &action);
}

sunder_result deed_apply(rehearsal *own, const deed *given)
{
    stage *scene = &own->scene;
    switch (given->kind) {
    case DEED_SHOT:
        return shoot(scene, given);
    case DEED_BALL:
        scene_add_action(scene, (sunder_action){0, SUNDER_ACTION_SHOOT, add(given->point, scene->offset),
                                                given->reach, given->radius,
                                                .mass = IRON_DENSITY * 4.19 * pow(given->radius, 3)});
        return SUNDER_OK;
    case DEED_BLAST:
        return explode(scene, given);
    case DEED_BLADE:
        return cut(scene, given);
    case DEED_GRAB:
        return grab(own, given);
    case DEED_PULL:
        own->hand.eye = given->point;
        own->hand.reach = given->reach;
        return SUNDER_OK;
    case DEED_DENT:
    case DEED_FURROW:
        return sunder_snow_press(scene->context, scene->snow, own->finger,
                                 &(sunder_transform){given->point, {0, 0, 0, 1}, given->radius},
                                 given->kind == DEED_DENT, NULL);
    case DEED_RELEASE:
        own->hand = (grip){0};
        return own->finger ? sunder_snow_lift(scene->context, scene->snow, own->finger) : SUNDER_OK;
    case DEED_RAGDOLL:
        return sunder_world_set_ragdoll(scene->context, scene->world, rehearsal_lead(own)->id, given->choice);
    default:
        return harm_bone(own, given);
    }
}

sunder_result deeds_go_on(rehearsal *own)
{
    stage *scene = &own->scene;
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (uint32_t i = 0; i < info->collision_count; i++) {
        const sunder_collision *blow = &info->collisions[i];
        if (blow->mass > 0 && blow->speed > HARMLESS_SPEED) {
            TRY(hurt(scene, role_with(scene, blow->character), blow->point, scene->chunk_size,
                     DAMAGE_BY_SPEED * blow->speed, scale(to_dvec3(blow->velocity), 0.2)));
            break;
        }
    }
    TRY(own->hand.tries > 0 ? reach_for_body(scene, &own->hand) : SUNDER_OK);
    if (own->hand.body)
        pull(scene, &own->hand);
    return SUNDER_OK;
}
