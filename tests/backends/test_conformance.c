// The conformance suite, on each backend's own engine and attached to a game's.
#include "level.h"

#include "conformance.h"
#include "shared/backends.h"

static sunder_physics *make_own(void *user)
{
    (void)user;
    sunder_physics *physics = NULL;
    assert_ok(create_physics(the.context, yard.backend, NULL, &physics));
    return physics;
}

static sunder_physics *make_attached(void *user)
{
    (void)user;
    assert_true(!level.played || level.played->destroy(level.played));
    level.played = new_game(level.limits);
    return level.played->physics;
}

static void step_attached(void *user, float seconds)
{
    (void)user;
    level.played->step(level.played, seconds);
}

TEST(a_backend_conforms_with_an_engine_of_its_own)
{
    assert_int_equal(sunder_check_backend(&(sunder_backend_trial){make_own, NULL, NULL}), 0);
}

TEST(a_backend_conforms_in_a_games_engine_and_leaves_it_as_it_was)
{
    assert_int_equal(sunder_check_backend(&(sunder_backend_trial){make_attached, step_attached, NULL}), 0);
}

RUN_IN_YARDS(LEVEL_CASE(a_backend_conforms_with_an_engine_of_its_own),
             LEVEL_CASE(a_backend_conforms_in_a_games_engine_and_leaves_it_as_it_was))
