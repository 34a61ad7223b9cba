// A shift of the origin in a game that owns its engine, and moves its own bodies first.
#include "game_fixture.h"

TEST(a_crate_of_the_games_stays_on_a_pane_through_a_shift)
{
    const dvec3 offset = D(400.3, -20, 77.7);
    start_game();
    world_test.instance_desc.transform.position.y = 3;
    add_panel("glass", D(2, 0.02, 2), 20, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
    sunder_body_id crate = add_body(GAME_BOX, splat(0.2), D(0, 3.22, 0), splat(0), 5);
    run_steps(20);
    sunder_body_state moved = state_of(crate);
    moved.position = sub(moved.position, offset);
    PHYSICS(set_state, crate, &moved);
    assert_ok(sunder_world_shift_origin(test.context, world_test.world, offset));
    for (int step = 0; step < 30; step++) {
        run_steps(1);
        assert_int_equal(world_test.info->event_count, 0);
        assert_near(length(sub(state_of(crate).position, moved.position)), 0, 0.005);
    }
}

RUN_ON_EACH_BACKEND(set_up_game, tear_down_game)
