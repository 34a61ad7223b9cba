// A structure for tests to work on.
#ifndef SUNDER_TESTS_STAND_H
#define SUNDER_TESTS_STAND_H

#include "check.h"
#include "cholmod_peer.h"
#include "forging.h"

#define G 9.81
#define CUBE_WEIGHT (2400 * G)
#define D(x, y, z) ((dvec3){x, y, z})

// Fresh for each test that STAND_CASE names.
extern struct stand {
    blocks model;
    sunder_bond_graph_desc graph_desc; // Its options; build() fills in the model.
    sunder_structure_desc desc;
    sunder_bond_graph *graph;
    sunder_structure *structure;
    const sunder_structure_info *info;
} my;

int set_up_stand(void **state);
int tear_down_stand(void **state);
#define STAND_CASE(name) cmocka_unit_test_setup_teardown(name, set_up_stand, tear_down_stand)

#define assert_ok(call)                                        \
    do {                                                       \
        if ((call) != SUNDER_OK)                               \
            fail_msg("%s", sunder_error_message(the.context)); \
    } while (0)

// Takes over the model, and makes the graph and a structure in place of the last.
void build(blocks model);

// A grid of 1 m cubes.
void build_grid(uint32_t nx, uint32_t ny, uint32_t nz, uint32_t anchors);

void update(void);
void hit_bond(uint32_t bond, double force);
void hit_sphere(dvec3 point, double radius, uint64_t tag);
sunder_damage impact_at(dvec3 point, dvec3 impulse);

// A seeded choice among all that can be done to a structure.
void do_something(random_stream *luck, sunder_structure *structure);

uint32_t bond_at(dvec3 centroid);
sunder_bond_state bond_state(uint32_t bond);
sunder_island island_with(uint32_t chunk);
uint32_t count_events(uint32_t kind);

// The caller frees it.
void *snapshot_of(const sunder_structure *structure, size_t *size);
void assert_same_state(const sunder_structure *a, const sunder_structure *b);

// Loads a snapshot with one bit of one byte changed, and the checksum made good. NULL if it is refused.
sunder_structure *load_forged(uint8_t *snapshot, size_t size, size_t place, random_stream *luck);

#endif
