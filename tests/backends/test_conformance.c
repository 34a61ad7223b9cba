// The conformance suite, on each backend's own engine and attached to a game's.
#include "game_fixture.h"

#include "conformance.h"
#include "shared/backends.h"

static sunder_physics *create_standalone(void *user)
{
    (void)user;
    sunder_physics *physics = NULL;
    assert_ok(create_physics(test.context, world_test.backend, NULL, &physics));
    return physics;
}

static sunder_physics *create_attached(void *user)
{
    (void)user;
    assert_true(!game_test.running || game_test.running->destroy(game_test.running));
    game_test.running = new_game(game_test.limits);
    return game_test.running->physics;
}

static void step_attached(void *user, float seconds)
{
    (void)user;
    game_test.running->step(game_test.running, seconds);
}

TEST(a_backend_conforms_with_an_engine_of_its_own)
{
    assert_int_equal(sunder_check_backend(&(sunder_backend_trial){create_standalone, NULL, NULL}), 0);
}

TEST(a_backend_conforms_in_a_games_engine_and_leaves_it_as_it_was)
{
    assert_int_equal(sunder_check_backend(&(sunder_backend_trial){create_attached, step_attached, NULL}), 0);
}

RUN_ON_EACH_BACKEND(set_up_game, tear_down_game)
