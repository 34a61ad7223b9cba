// Plays the demo scene "siege" on each backend, and checks what happens in it.
#include "check.h"

#include "demos/siege.h"
#include "shared/backends.h"

enum {
    SOLDIERS = 32
};

#define BREACHED_BY 2.5
#define FALLEN_BY 6.5

static scene_runner scene;

static struct observations {
    uint32_t cracks_while_upright; // Bonds of the tower that stress broke.
    bool hit_by_rubble[SOLDIERS];
} seen;

static double height_of_last_chunk(uint32_t placement)
{
    const sunder_instance_info *info = scene_object_chunks(&scene, placement);
    uint32_t last = info->chunk_count - 1;
    return sunder_transform_point(&info->transforms[last],
                                  sunder_breakable_get_chunk(info->breakable, last)->centre)
        .y;
}

static bool is_cannonball(sunder_body_id body)
{
    bool found = false;
    for (uint32_t i = 0; i < scene.objects.count; i++)
        found |= body == sunder_world_get_prop(scene.world, scene.objects.items[i].ball, NULL);
    return found;
}

static void play_until(double time)
{
    const sunder_world_info *info = sunder_world_get_info(scene.world);
    while (scene.clock < time) {
        assert_int_equal(scene_advance(&scene, 1.0 / STEPS_PER_SECOND), SUNDER_OK);
        bool is_upright = height_of_last_chunk(SIEGE_TOWER) > 12;
        for (uint32_t i = 0; is_upright && i < info->event_count; i++)
            seen.cracks_while_upright +=
                info->events[i].kind == SUNDER_EVENT_BOND_BROKEN &&
                info->events[i].cause == SUNDER_CAUSE_STRESS &&
                info->events[i].instance == scene.objects.items[SIEGE_TOWER].instance;
        for (uint32_t i = 0; i < info->collision_count; i++)
            for (uint32_t k = 0; k < scene.characters.count; k++)
                seen.hit_by_rubble[k] |= info->collisions[i].character == scene.characters.items[k].id &&
                                         info->collisions[i].mass > 20 &&
                                         !is_cannonball(info->collisions[i].body);
    }
}

static bool wall_stands(void)
{
    sunder_world_hit hit = sunder_world_hit_default();
    return sunder_world_cast_ray(scene.world, (dvec3){-6.1, 3.7, 1}, (dvec3){0, 0, -2},
                                 SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS), &hit);
}

// Returns the least depth of the snow along 2 m of X, as a fraction of the untouched depth.
static double least_snow(double x, double z)
{
    sunder_snow_sample sample = sunder_snow_sample_default();
    double least = INFINITY;
    for (int i = -20; i <= 20; i++) {
        assert_true(sunder_snow_get_sample(scene.snow, (dvec3){x + 0.05 * i, 0, z}, 5, &sample));
        least = fmin(least, sample.depth);
    }
    assert_true(sunder_snow_get_sample(scene.snow, (dvec3){-20, 0, 20}, 5, &sample));
    return least / sample.depth;
}

// Returns how many soldiers are wounded ragdolls. Asserts that only those whom rubble hit are harmed.
static uint32_t count_casualties(void)
{
    uint32_t fallen = 0;
    for (uint32_t i = 0; i < scene.characters.count; i++) {
        const sunder_character_view *view =
            sunder_world_get_character(scene.world, scene.characters.items[i].id);
        sunder_wound_shape wounds[SUNDER_MAX_WOUNDS];
        bool is_wounded =
            sunder_character_get_wounds(scene.characters.items[i].character, view->matrices, wounds) > 0;
        assert_true(seen.hit_by_rubble[i] || !(view->is_ragdoll || is_wounded));
        fallen += view->is_ragdoll && is_wounded;
    }
    return fallen;
}

static void assert_tower_falls(void)
{
    assert_near(least_snow(15, 5), 1, 0.01);
    play_until(FALLEN_BY);
    assert_true(seen.cracks_while_upright > 10);
    assert_true(height_of_last_chunk(SIEGE_TOWER) < 5);
    assert_true(least_snow(15, 5) < 0.5);
    assert_in_range(count_casualties(), 3, SOLDIERS / 2);
    assert_non_null(sunder_world_get_limb(scene.world, 0));
}

TEST(cannon_breach_the_wall_and_the_tower_falls_on_soldiers_until_all_is_reset)
{
    for (uint32_t i = 0; get_backend_name(i); i++) {
        print_message("On %s:\n", get_backend_name(i));
        scene.context = test.context;
        seen = (struct observations){0};
        assert_int_equal(build_siege_with_soldiers(&scene, SOLDIERS), SUNDER_OK);
        assert_int_equal(scene_start(&scene, get_backend_name(i)), SUNDER_OK);
        double top = height_of_last_chunk(SIEGE_TOWER);
        dvec3 ahead = add_scaled(scene.characters.items->transform.position, (dvec3){0, 0, -1}, 1);
        assert_true(wall_stands());
        assert_near(least_snow(ahead.x, ahead.z), 1, 0.01);

        play_until(BREACHED_BY);
        assert_false(wall_stands());
        assert_true(least_snow(ahead.x, ahead.z) < 0.8);
        assert_int_equal(count_casualties(), 0);
        assert_tower_falls();

        assert_int_equal(scene_rewind(&scene), SUNDER_OK);
        play_until(0.2);
        assert_true(wall_stands());
        assert_near(height_of_last_chunk(SIEGE_TOWER), top, 1e-6);
        assert_near(least_snow(15, 5), 1, 0.01);
        assert_int_equal(count_casualties(), 0);
        scene_free(&scene);
    }
}

RUN_TESTS(set_up, tear_down)
