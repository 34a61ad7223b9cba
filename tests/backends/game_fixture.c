// Starts and ends a game with a world attached, and adds things to it.
#include "game_fixture.h"

struct game_fixture game_test;

static const game_limits DEFAULT_LIMITS = {4096, 16384};

int set_up_game(void **state)
{
    const char *seed = getenv("SUNDER_SEED");
    game_test = (struct game_fixture){.limits = DEFAULT_LIMITS, .rng = {seed ? strtoull(seed, NULL, 10) : 1}};
    return set_up_world(state);
}

int tear_down_game(void **state)
{
    sunder_world_destroy(world_test.world);
    world_test.world = NULL;
    sunder_snow_destroy(game_test.snow);
    game_test.snow = NULL;
    int failure = tear_down_world(state);
    game *running = game_test.running;
    game_test.running = NULL;
    return failure || (running && !running->destroy(running));
}

game *new_game(game_limits limits)
{

#ifdef SUNDER_HAS_JOLT
    if (strcmp(world_test.backend, "jolt") == 0)
        return new_jolt_game(limits);
#endif
#ifdef SUNDER_HAS_BULLET
    if (strcmp(world_test.backend, "bullet") == 0)
        return new_bullet_game(limits);
#endif
    return NULL;
}

static void step_game(void)
{
    game_test.running->step(game_test.running, 1.0f / 60);
}

void end_game(void)
{
    assert_int_equal(tear_down_game(NULL), 0);
    set_up_world(NULL);
}

void start_game(void)
{
    if (game_test.running)
        end_game();
    game_test.running = new_game(game_test.limits);
    world_test.desc.physics = world_test.physics = game_test.running->physics;
    world_test.step_engine = step_game;
    assert_ok(sunder_world_create(test.context, &world_test.desc, &world_test.world));
    world_test.info = sunder_world_get_info(world_test.world);
    add_body(GAME_BOX, D(60, 1, 60), D(0, -1, 0), splat(0), 0);
}

void add_panel(const char *material, dvec3 size, uint32_t chunks, uint32_t anchors)
{
    test.desc.seed = random_bits(&game_test.rng);
    add_asset(D(-size.x / 2, 0, -size.z / 2), D(size.x / 2, size.y, size.z / 2), chunks, anchors, material);
    add_instance();
}

sunder_body_id add_body(game_shape kind, dvec3 half, dvec3 at, dvec3 velocity, double mass)
{
    return game_test.running->add(
        game_test.running, &(game_body){kind, to_vec3(half), to_vec3(at), to_vec3(velocity), (float)mass});
}

sunder_body_id add_car(double z, double speed, double mass)
{
    return add_body(GAME_VEHICLE, D(0.9, 0.55, 2.1), D(0, 0.85, z + 2.6), D(0, 0, -speed), mass);
}

sunder_body_state state_of(sunder_body_id body)
{
    sunder_body_state state = {0};
    assert_true(PHYSICS(get_state, body, &state));
    return state;
}

sunder_character_id add_character(dvec3 at)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    sunder_character_id id = 0;
    desc.part = garment_part(GARMENT_BODY);
    desc.transform.position = at;
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
    return id;
}
