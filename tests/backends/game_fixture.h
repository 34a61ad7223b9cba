// The fixture of the game tests: the world fixture, attached to a game's own engine with default settings.
#pragma once

#include "../core/part_fixture.h"
#include "../core/world_fixture.h"
#include "game.h"

#include "base/random.h"

#define KMH (1 / 3.6)
#define ALL_SIDES (SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT | SUNDER_ANCHOR_BOTTOM | SUNDER_ANCHOR_TOP)

extern struct game_fixture {
    game *running;
    game_limits limits;
    sunder_snow *snow; // Or NULL.
    random_stream rng; // It continues from one game of a test to the next.
} game_test;

int set_up_game(void **state);
int tear_down_game(void **state);

game *new_game(game_limits limits);

// Destroys the world and the game, and resets the descs of `world_test` to their defaults.
void end_game(void);

// Creates a game and a world with ground at y = 0. Ends the previous game, if any.
void start_game(void);

// Adds a breakable, axis-aligned box that stands on the origin.
void add_panel(const char *material, dvec3 size, uint32_t chunks, uint32_t anchors);

sunder_body_id add_body(game_shape kind, dvec3 half, dvec3 at, dvec3 velocity, double mass);

// Adds a car, 1.8 m wide and 4.2 m long, that drives along -Z with its nose 0.5 m before `z`.
sunder_body_id add_car(double z, double speed, double mass);

sunder_body_state state_of(sunder_body_id body);

// Adds an animated character in its rest pose.
sunder_character_id add_character(dvec3 at);

static inline double random_in(double low, double high)
{
    return random_between(&game_test.rng, low, high);
}

// Returns a random chunk count, with a log-uniform distribution.
static inline uint32_t random_chunk_count(double low, double high)
{
    return (uint32_t)lround(low * pow(high / low, random_in(0, 1)));
}
