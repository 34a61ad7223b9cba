// The wounds that a world's weapons leave on characters, there and in a world that follows its log.
#include "sample_world.h"

static uint32_t count_wounds(const sample_world *sample, sunder_wound_shape shapes[SUNDER_MAX_WOUNDS])
{
    return sunder_character_get_wounds(sample->characters[0], NULL, shapes);
}

TEST(bullets_and_blasts_wound_alike_in_a_follower_and_after_a_snapshot)
{
    sunder_wound_shape shapes[3][SUNDER_MAX_WOUNDS];
    sample_world *leader = open_populated(new_sample(SUNDER_LOG_WRITE)),
                 *follower = open_populated(new_sample(SUNDER_LOG_FOLLOW)),
                 *joiner = open_unpopulated(new_sample(SUNDER_LOG_NONE), false);
    sunder_shot shot = sunder_shot_default();
    shot.from = D(-1, 1.3, -1);
    shot.to = D(-1, 1.3, -3);
    shot.leaves_no_wound = true;
    assert_ok(sunder_world_bullet(leader->context, leader->world, &shot));
    assert_int_equal(count_wounds(leader, shapes[0]), 0);

    // The second bullet widens the wounds of the first.
    shot.leaves_no_wound = false;
    for (int i = 0; i < 2; i++) {
        assert_ok(sunder_world_bullet(leader->context, leader->world, &shot));
        const sunder_penetration *passage = sunder_world_get_shot_info(leader->world)->penetrations;
        assert_int_equal(count_wounds(leader, shapes[0]), 1 + (passage->exit_speed > 0));
    }
    uint32_t by_bullets = count_wounds(leader, shapes[0]);
    assert_ok(sunder_world_explode(leader->context, leader->world, D(-1, 1, -3), 2, 0));
    uint32_t count = count_wounds(leader, shapes[0]);
    assert_true(count > by_bullets);

    bytes log = {0};
    step_sample(leader, 1);
    take_log(leader, &log);
    bytes snapshot = save_sample(leader);
    assert_ok(sunder_world_follow_log(follower->context, follower->world, log.data, log.size));
    step_sample(follower, 2);
    assert_ok(sunder_world_restore(joiner->context, joiner->world, snapshot.data, snapshot.size));
    assert_true(count_wounds(follower, shapes[1]) == count && count_wounds(joiner, shapes[2]) == count);
    for (uint32_t i = 0; i < 2 * count; i++) {
        assert_memory_equal(shapes[1 + i % 2][i / 2].from_rest, shapes[0][i / 2].from_rest,
                            sizeof shapes[0]->from_rest);
        assert_memory_equal(shapes[1 + i % 2][i / 2].unused, shapes[0][i / 2].unused,
                            sizeof shapes[0]->unused);
    }
    free(log.data);
    free(snapshot.data);
}

RUN_ON_EACH_BACKEND(set_up_samples, tear_down_samples)
