#include "level.h"

struct level level;

static const game_limits ROOMY = {4096, 16384};

int set_up_level(void **state)
{
    const char *seed = getenv("SUNDER_SEED");
    level = (struct level){.limits = ROOMY, .rng = {seed ? strtoull(seed, NULL, 10) : 1}};
    return set_up_yard(state);
}

int tear_down_level(void **state)
{
    sunder_world_destroy(yard.world);
    yard.world = NULL;
    sunder_snow_destroy(level.snow);
    level.snow = NULL;
    int failure = tear_down_yard(state);
    game *played = level.played;
    level.played = NULL;
    return failure || (played && !played->destroy(played));
}

game *new_game(game_limits limits)
{

#ifdef SUNDER_HAS_JOLT
    if (strcmp(yard.backend, "jolt") == 0)
        return new_jolt_game(limits);
#endif
#ifdef SUNDER_HAS_BULLET
    if (strcmp(yard.backend, "bullet") == 0)
        return new_bullet_game(limits);
#endif
    return NULL;
}

static void step_game(void)
{
    level.played->step(level.played, 1.0f / 60);
}

void close_level(void)
{
    assert_int_equal(tear_down_level(NULL), 0);
    set_up_yard(NULL);
}

void open_level(void)
{
    if (level.played)
        close_level();
    level.played = new_game(level.limits);
    yard.desc.physics = yard.physics = level.played->physics;
    yard.step_engine = step_game;
    assert_ok(sunder_world_create(the.context, &yard.desc, &yard.world));
    yard.info = sunder_world_get_info(yard.world);
    add_body(GAME_BOX, D(60, 1, 60), D(0, -1, 0), splat(0), 0);
}

void add_panel(const char *material, dvec3 size, uint32_t chunks, uint32_t anchors)
{
    the.desc.seed = random_bits(&level.rng);
    add_asset(D(-size.x / 2, 0, -size.z / 2), D(size.x / 2, size.y, size.z / 2), chunks, anchors, material);
    add_instance();
}

sunder_body_id add_body(game_shape kind, dvec3 half, dvec3 at, dvec3 velocity, double mass)
{
    return level.played->add(level.played,
                             &(game_body){kind, to_vec3(half), to_vec3(at), to_vec3(velocity), (float)mass});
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

sunder_character_id add_figure(dvec3 at)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    sunder_character_id id = 0;
    desc.part = garment_part(GARMENT_BODY);
    desc.transform.position = at;
    assert_ok(sunder_world_add_character(the.context, yard.world, &desc, &id));
    return id;
}
