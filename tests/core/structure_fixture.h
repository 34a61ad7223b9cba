// The fixture of the structure tests: a block model, its bond graph and one structure.
#pragma once

#include "check.h"
#include "checksum.h"
#include "cholmod_peer.h"

#define G 9.81                 // Gravity, in m/s^2.
#define CUBE_WEIGHT (2400 * G) // Of a cubic metre of concrete.
#define D(x, y, z) ((dvec3){x, y, z})

// Reset before each test.
extern struct structure_fixture {
    blocks model;
    sunder_bond_graph_desc graph_desc; // build_structure() fills in the model.
    sunder_structure_desc desc;
    sunder_bond_graph *graph;
    sunder_structure *structure;
    const sunder_structure_info *info;
} structure_test;

int set_up_structure(void **state);
int tear_down_structure(void **state);

// Takes ownership of the model, creates its graph and a structure, and destroys the previous ones.
void build_structure(blocks model);

// Like build_structure(), with a grid of 1 m cubes.
void build_grid(uint32_t nx, uint32_t ny, uint32_t nz, uint32_t anchors);

void update_to_rest(void);
void hit_bond(uint32_t bond, double force);
void hit_sphere(dvec3 point, double radius, uint64_t tag);
sunder_damage impact_at(dvec3 point, dvec3 impulse);

// Makes one random call that damages, anchors or loads the structure, or removes an island.
void apply_random_action(random_stream *rng, sunder_structure *structure);

uint32_t bond_at(dvec3 centroid);
sunder_bond_state bond_state(uint32_t bond);
sunder_island island_with(uint32_t chunk);
uint32_t count_events(uint32_t kind);

// Returns a snapshot, which the caller frees.
void *save_structure(const sunder_structure *structure, size_t *size);
void assert_same_state(const sunder_structure *a, const sunder_structure *b);

// Loads a snapshot with one bit of the byte at `offset` flipped, and a valid checksum. Returns NULL if the
// snapshot is refused.
sunder_structure *load_corrupted(uint8_t *snapshot, size_t size, size_t offset, random_stream *rng);
