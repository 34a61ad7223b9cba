// The scenes "wardrobe" and "dummy".
#include "demos/demos.h"

#include "demos/models/mannequin.h"

sunder_result build_wardrobe(scene_runner *scene)
{
    static const struct {
        uint32_t garments;
        double despawn_time;
    } OUTFITS[] = {{WEARS(HAIR) | WEARS(SHIRT) | WEARS(TROUSERS) | WEARS(BOOTS), 1.1},
                   {WEARS(HAT) | WEARS(ROBE) | WEARS(TROUSERS), 2.2},
                   {WEARS(HELMET) | WEARS(ARMOUR) | WEARS(TROUSERS) | WEARS(BOOTS) | WEARS(CAPE), 0}};
    scene->settings.has_ground = true;
    for (size_t i = 0; i < COUNT_OF(OUTFITS); i++) {
        sunder_part *dressed;
        TRY(mannequin_dress(scene->context, OUTFITS[i].garments, &dressed));
        APPEND(scene->characters,
               (scene_character){.part = dressed,
                                 .clip = sunder_part_get_info(dressed)->clips,
                                 .transform = {{-3.5, 0, 0}, {0, sqrtf(0.5f), 0, sqrtf(0.5f)}, 1},
                                 .velocity = {MANNEQUIN_SPEED, 0, 0},
                                 .spawn_time = i ? OUTFITS[i - 1].despawn_time : 0,
                                 .despawn_time = OUTFITS[i].despawn_time});
    }
    scene_add_action(scene, (sunder_action){3.7, SUNDER_ACTION_RAGDOLL, .character = COUNT_OF(OUTFITS) - 1});
    return SUNDER_OK;
}

// Schedules a hit from the camera's side. `at` is relative to where the character will be at that time.
static void schedule_hit(scene_runner *scene, const scene_character *target, double time, dvec3 at,
                         double amount)
{
    dvec3 from = add_scaled(add(target->transform.position, at), target->velocity, time);
    from.z += 2;
    scene_add_action(scene, (sunder_action){time, SUNDER_ACTION_HIT, from, {0, 0, -4}, .amount = amount});
}

sunder_result add_mannequin(scene_runner *scene, sunder_character_asset_desc desc, double start_z)
{
    sunder_part *dressed;
    sunder_character_asset *asset;
    TRY(mannequin_dress(scene->context, WEARS(HAIR) | WEARS(SHIRT) | WEARS(TROUSERS) | WEARS(BOOTS),
                        &dressed));
    desc.leader = dressed;
    desc.jointed = true;
    sunder_result result = sunder_character_asset_create(scene->context, &desc, &asset);
    sunder_part_destroy(dressed);
    TRY(result);
    scene->settings.has_ground = true;
    APPEND(scene->characters, (scene_character){.transform = sunder_transform_at(0, 0, start_z),
                                                .velocity = {0, 0, MANNEQUIN_SPEED}});
    scene_character *entity = &LAST(scene->characters);
    TRY(scene_character_set_asset(entity, scene->context, asset));
    entity->clip = sunder_part_get_info(entity->part)->clips;
    return SUNDER_OK;
}

sunder_result build_dummy(scene_runner *scene)
{
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.notifies =
        &(sunder_notify){"walk", 1.05, "forearm.r", SUNDER_NOTIFY_SEVER,
                         .kick = {{-1.5f, 2.5f, 0.5f}, {4, 0, 6}, .space = SUNDER_SPACE_COMPONENT}};
    desc.notify_count = 1;
    TRY(add_mannequin(scene, desc, -4.2));
    static const double HITS[][4] = {{0.3, 0, 1.38, 80},    {0.5, 0.1, 0.72, 60}, {0.7, 0, 1.18, 80},
                                     {0.9, -0.1, 0.72, 55}, {1.2, 0, 1.7, 40},    {1.6, 0.22, 1.36, 55},
                                     {2.2, 0.22, 1.36, 55}, {2.75, 0, 1.7, 60},   {3.1, -0.1, 0.35, 100}};
    for (size_t i = 0; i < COUNT_OF(HITS); i++)
        schedule_hit(scene, scene->characters.items, HITS[i][0], (dvec3){HITS[i][1], HITS[i][2], 0},
                     HITS[i][3]);
    scene_add_action(scene, (sunder_action){.time = 3.15, .kind = SUNDER_ACTION_RAGDOLL});
    return SUNDER_OK;
}
