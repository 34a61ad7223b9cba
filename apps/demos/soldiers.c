// The besiegers. Nothing here is timed: all their harm comes from the world's collisions.
#include "demos/siege.h"

#include "demos/models/capsules.h"
#include "demos/models/layout.h"
#include "demos/models/mannequin.h"

// What is slower or lighter than this, as is any part of a comrade who falls, only jostles.
#define HARMFUL_SPEED 1.5
#define HARMFUL_MASS 25
#define BODY_MASS 75

// A bone loses a point of health for so many joules, and a soldier falls to so much momentum.
#define JOULES_A_POINT 9
#define FELLING_MOMENTUM 70

// One stone touches several hit boxes for several steps, and that is one blow.
#define BLOW_SECONDS 0.2
#define MOST_BLOWS 4

#define FASTEST_THROW 7

// Those within so many metres of one who is struck halt.
#define ALARM_REACH 9

static const float CRIMSON[3] = {0.26f, 0.008f, 0.01f}, AZURE[3] = {0.012f, 0.035f, 0.12f},
                   OCHRE[3] = {0.3f, 0.13f, 0.015f};

#define UNIFORM (WEARS(TROUSERS) | WEARS(BOOTS) | WEARS(CAPE))

static const outfit OUTFITS[] = {
    {UNIFORM | WEARS(ARMOUR) | WEARS(HELMET) | WEARS(SHIELD) | WEARS(PIKE), 0, CRIMSON},
    {UNIFORM | WEARS(SHIRT) | WEARS(TABARD) | WEARS(KETTLE_HAT) | WEARS(PIKE), 0, CRIMSON},
    {UNIFORM | WEARS(ARMOUR) | WEARS(KETTLE_HAT) | WEARS(SHIELD), 0, AZURE},
    {UNIFORM | WEARS(ARMOUR) | WEARS(TABARD) | WEARS(HELMET) | WEARS(PIKE), 0, CRIMSON},
    {UNIFORM | WEARS(SHIRT) | WEARS(HAIR) | WEARS(SHIELD), 0, OCHRE}};

static sunder_result make_asset(sunder_context *context, const outfit *worn, sunder_character_asset **asset)
{
    sunder_part *dressed;
    TRY(mannequin_wear(context, worn, &dressed));
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.leader = dressed;
    sunder_result result = fit_capsules(context, dressed);
    result = result == SUNDER_OK ? sunder_character_asset_create(context, &desc, asset) : result;
    sunder_part_destroy(dressed);
    return result;
}

sunder_result enlist(stage *scene, army *troops, dvec3 start, dvec3 goal)
{
    uint32_t index = troops->count;
    bool borrows = index >= COUNT_OF(OUTFITS);
    sunder_character_asset *asset = NULL;
    if (borrows)
        asset = scene->roles.items[(uint32_t)(1024 * luck(index, 7)) % COUNT_OF(OUTFITS)].asset;
    else
        TRY(make_asset(scene->context, &OUTFITS[index], &asset));
    dvec3 way = sub(goal, start);
    APPEND(*troops, (soldier){start, .arrival = length(way) / MANNEQUIN_PACE});
    APPEND(scene->roles, (scene_character){.transform = facing(start, atan2(way.x, way.z)),
                                           .despawn_time = INFINITY,
                                           .clip_offset = MANNEQUIN_STRIDE_SECONDS * luck(index, 8),
                                           .shares_asset = borrows});
    return scene_character_set_asset(&scene->roles.items[index], scene->context, asset);
}

// It finishes its step first.
static void halt_at(const scene_character *own, soldier *state, double time)
{
    const double step = MANNEQUIN_STRIDE_SECONDS / 2;
    state->halt = fmin(state->halt, step * ceil((time + own->clip_offset) / step) - own->clip_offset);
}

static void raise_alarm(const stage *scene, army *troops, dvec3 point)
{
    for (uint32_t i = 0; i < troops->count; i++)
        if (length(sub(scene->roles.items[i].transform.position, point)) < ALARM_REACH)
            halt_at(&scene->roles.items[i], &troops->items[i], scene->clock);
}

static void march(scene_character *own, const soldier *state, double time)
{
    sunder_transform turn = {.rotation = own->transform.rotation, .scale = 1};
    own->transform.position = add_scaled(state->start, transform_point(&turn, (dvec3){0, 0, 1}),
                                         MANNEQUIN_PACE * fmin(time, state->halt));
    own->clip = time < state->halt ? sunder_part_get_info(own->part)->clips : NULL;
}

static sunder_result take_blow(stage *scene, const scene_character *own, const sunder_collision *blow,
                               double speed)
{
    double mass = blow->mass * BODY_MASS / (blow->mass + BODY_MASS);
    dvec3 inward = to_dvec3(blow->normal),
          push = scale(inward, fmin(mass * speed / BODY_MASS, FASTEST_THROW));
    push.y = fmax(push.y, 0);
    sunder_wound wound = sunder_wound_default();
    wound.point = add_scaled(blow->point, inward, -0.1);
    wound.reach = scale(inward, 0.4);
    TRY(sunder_character_wound(scene->context, own->character, &wound, NULL));

    sunder_hit hit = sunder_hit_default();
    hit.point = blow->point;
    hit.radius = 0.3;
    hit.amount = (float)(mass * speed * speed / 2 / JOULES_A_POINT);
    hit.kick = (sunder_kick){to_vec3(add(push, (dvec3){0, 3, 0})), .angular = {5, 2, -4}};
    TRY(sunder_character_hit(scene->context, own->character, &hit, NULL));
    bool is_down = sunder_world_get_character(scene->world, own->id)->is_ragdoll;
    bool falls = mass * speed > FELLING_MOMENTUM || sunder_character_is_gone(own->character, blow->bone);
    return falls && !is_down ? sunder_world_set_ragdoll(scene->context, scene->world, own->id, true)
                             : SUNDER_OK;
}

sunder_result command_army(stage *scene, army *troops)
{
    for (uint32_t i = 0; i < troops->count; i++) {
        soldier *state = &troops->items[i];
        if (scene->clock == 0) {
            *state = (soldier){state->start, state->arrival, .halt = INFINITY};
            halt_at(&scene->roles.items[i], state, state->arrival);
        }
        march(&scene->roles.items[i], state, scene->clock);
    }
    const sunder_world_info *info = sunder_world_get_info(scene->world);
    for (const sunder_collision *blow = info->collisions;
         blow && blow < info->collisions + info->collision_count; blow++) {
        // Walking into a stone does no harm.
        double speed = fmin(blow->speed, dot(to_dvec3(blow->velocity), to_dvec3(blow->normal)));
        for (uint32_t i = 0; blow->mass > HARMFUL_MASS && speed > HARMFUL_SPEED && i < troops->count; i++) {
            soldier *state = &troops->items[i];
            if (scene->roles.items[i].id != blow->character || state->blows == MOST_BLOWS ||
                (state->blows && scene->clock < state->last_blow + BLOW_SECONDS))
                continue;
            state->blows++;
            state->last_blow = scene->clock;
            raise_alarm(scene, troops, blow->point);
            TRY(take_blow(scene, &scene->roles.items[i], blow, speed));
        }
    }
    return SUNDER_OK;
}
