// Runs the conformance suite both ways, and lets a game's own ball break a wall in the game's own engine.
#ifndef SUNDER_TESTS_ATTACHED_HPP
#define SUNDER_TESTS_ATTACHED_HPP

#include "conformance.h"
extern "C" {
#include "scenes/shapes.h"
}

#include <cstdio>
#include <memory>
#include <sunder/sunder.h>

using create_function = sunder_result(sunder_context *, const sunder_physics_desc *, sunder_physics **);

inline sunder_breakable *make_wall(sunder_context *context)
{
    shape model = {};
    shape_add_box(&model, {-2, 0, -0.1f}, {2, 3, 0.1f});
    sunder_mesh mesh = shape_mesh(&model);
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 100;
    desc.anchors = SUNDER_ANCHOR_BOTTOM | SUNDER_ANCHOR_TOP;
    sunder_breakable *wall = nullptr;
    sunder_fracture(context, &mesh, 1, &desc, &wall);
    shape_free(&model);
    return wall;
}

template <class Game> bool the_games_ball_breaks_a_wall()
{
    Game game;
    sunder_context *context = nullptr;
    sunder_context_create(nullptr, &context);
    sunder_breakable *wall = make_wall(context);
    sunder_physics *physics = game.attach();
    sunder_world_desc desc = sunder_world_desc_default();
    sunder_asset_desc asset = sunder_asset_desc_default();
    sunder_instance_desc instance = sunder_instance_desc_default();
    sunder_world *world = nullptr;
    desc.physics = physics;
    asset.breakable = wall;
    bool sound = !sunder_world_create(context, &desc, &world) &&
                 !sunder_world_add_asset(context, world, &asset, &instance.asset) &&
                 !sunder_world_add_instance(context, world, &instance, nullptr);
    sunder_body_id ball = game.throw_ball(0.3f, 2000, {0, 1.7f, -2}, 15);
    for (int i = 0; sound && i < 30; i++) {
        game.step(1.0f / 60);
        sound = sunder_world_step(context, world) == SUNDER_OK;
    }
    sunder_body_state state = {};
    sound = sound && physics->get_state(physics->self, ball, &state) && state.position.z > 0.5 &&
            sunder_world_get_info(world)->awake_count > 0;
    std::printf("the game's ball ends at z = %g\n", state.position.z);
    sunder_world_destroy(world);
    physics->destroy(physics->self);
    sunder_breakable_destroy(wall);
    sunder_context_destroy(context);
    return sound && game.is_as_it_was();
}

template <class Game> int check_own_and_attached(create_function *create)
{
    sunder_backend_trial own = {[](void *user) {
                                    sunder_physics *physics = nullptr;
                                    (*static_cast<create_function **>(user))(nullptr, nullptr, &physics);
                                    return physics;
                                },
                                nullptr, &create};
    int failures = sunder_check_backend(&own);
    std::unique_ptr<Game> game;
    sunder_backend_trial attached = {
        [](void *user) {
            return (*static_cast<std::unique_ptr<Game> *>(user) = std::make_unique<Game>())->attach();
        },
        [](void *user, float seconds) { (*static_cast<std::unique_ptr<Game> *>(user))->step(seconds); },
        &game};
    failures += sunder_check_backend(&attached);
    return failures > 0 || !the_games_ball_breaks_a_wall<Game>();
}

#endif
