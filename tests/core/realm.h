// Worlds that hold the same things, for tests of logs and snapshots: a wall that splits, two bonded blocks, a
// pane, a crate on a lift, and two figures.
#ifndef SUNDER_TESTS_REALM_H
#define SUNDER_TESTS_REALM_H

#include "troupe.h"
#include "yard.h"

enum {
    REALM_WALL,
    REALM_BLOCK,
    REALM_PANE,
    REALM_ASSET_COUNT,
    FIGURE_COUNT = 2
};

// Set any of the first four, and open it.
typedef struct realm {
    sunder_context *context;
    const char *backend;
    sunder_world_desc desc;
    bool snowy;

    sunder_physics *physics;
    sunder_world *world;
    const sunder_world_info *info;
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_asset_id assets[REALM_ASSET_COUNT];
    sunder_instance_id wall;
    sunder_prop_id lift;
    sunder_character *figures[FIGURE_COUNT];
    sunder_character_id figure_ids[FIGURE_COUNT];
} realm;

typedef struct bytes {
    uint8_t *data;
    size_t size;
} bytes;

int set_up_realms(void **state);
int tear_down_realms(void **state);
#define REALM_CASE(name) cmocka_unit_test_setup_teardown(name, set_up_realms, tear_down_realms)

// One that closes with the test, on the yard's backend.
realm *new_realm(sunder_log_mode log);

// Not the yard's, if two were built.
const char *other_backend(void);

// The first gives it only assets and figures, as a late joiner has, and in the reverse order if it is `odd`.
realm *open_bare(realm *own, bool odd);
realm *open_full(realm *own);
void close_realm(realm *own);

void step_realm(realm *own, int count);

// A seeded choice among all the ways to break something.
void assault(realm *own, random_stream *luck);

// The caller frees both. The first adds to what `log` has.
void take_log(realm *own, bytes *log);
bytes save_realm(const realm *own);

// By their hashes, and by each bond, chunk and figure as the public API shows them.
void assert_same_damage(const realm *a, const realm *b);

#endif
