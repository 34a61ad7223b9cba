// Sample worlds for the tests of logs and snapshots. Each has a wall that splits, two bonded blocks, a pane,
// a crate on a lift, and two characters.
#pragma once

#include "part_fixture.h"
#include "world_fixture.h"

enum {
    SAMPLE_WALL,
    SAMPLE_BLOCK,
    SAMPLE_PANE,
    SAMPLE_ASSET_COUNT,
    CHARACTER_COUNT = 2
};

// Set any of the first four fields, and then call open_populated() or open_unpopulated().
typedef struct sample_world {
    sunder_context *context;
    const char *backend;
    sunder_world_desc desc;
    bool has_snow;

    sunder_physics *physics;
    sunder_world *world;
    const sunder_world_info *info;
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_asset_id assets[SAMPLE_ASSET_COUNT];
    sunder_instance_id wall;
    sunder_prop_id lift;
    sunder_character *characters[CHARACTER_COUNT];
    sunder_character_id character_ids[CHARACTER_COUNT];
} sample_world;

typedef struct bytes {
    uint8_t *data;
    size_t size;
} bytes;

int set_up_samples(void **state);
// The same with plain cells in place of jagged ones, which take three times as long to split. A program uses
// one of the two for all its tests.
int set_up_plain_samples(void **state);
int tear_down_samples(void **state);

// Returns a sample on `world_test.backend`. It is not open yet, and it closes when the test ends.
sample_world *new_sample(sunder_log_mode log);

// Returns a backend other than `world_test.backend`, if two were built.
const char *other_backend(void);

// Creates the world with only the assets and the characters, as a late joiner has. `reversed` adds them in
// reverse order.
sample_world *open_unpopulated(sample_world *sample, bool reversed);

// Creates the world with everything in it.
sample_world *open_populated(sample_world *sample);
void close_sample(sample_world *sample);

void step_sample(sample_world *sample, int count);

// Makes one random call that damages a structure or a character.
void attack_at_random(sample_world *sample, random_stream *rng);

// Appends the world's pending log to `log`, whose data the caller frees.
void take_log(sample_world *sample, bytes *log);

// Returns a snapshot, whose data the caller frees.
bytes save_sample(const sample_world *sample);

// Compares two worlds by their hashes, and by each bond, chunk and character as the public API shows them.
void assert_same_damage(const sample_world *a, const sample_world *b);
