// A small game that owns its physics engine, with a backend attached to that engine.
#pragma once

#include <sunder/sunder.h>

typedef enum game_shape {
    GAME_BOX,
    GAME_BALL,   // Its radius is `half.x`.
    GAME_PERSON, // An upright capsule of 0.6 by 1.8 m.
    GAME_VEHICLE // A box on four wheels, which hold it 0.3 m above the ground.
} game_shape;

typedef struct game_body {
    game_shape shape;
    sunder_vec3 half, position, velocity;
    float mass; // 0 makes it static, or kinematic if it has a velocity.
} game_body;

// The engine's capacity.
typedef struct game_limits {
    uint32_t bodies, contacts;
} game_limits;

typedef struct game game;
struct game {
    sunder_physics *physics; // Destroy it before the game.
    // Returns whether the backend left the engine as it found it.
    bool (*destroy)(game *self);
    void (*step)(game *self, float seconds);
    sunder_body_id (*add)(game *self, const game_body *body);
    // Adds a controller of a person's size, which keeps walking at `velocity`. A game has at most one.
    sunder_body_id (*add_controller)(game *self, sunder_vec3 centre, sunder_vec3 velocity);
};

#ifdef __cplusplus
extern "C" {
#endif

game *new_jolt_game(game_limits limits);
game *new_bullet_game(game_limits limits);

#ifdef __cplusplus
}
#endif
