// The fixture of the world tests: one world, on each physics backend in turn.
#pragma once

#include "structure_fixture.h"

#include "base/transform.h"

#define PHYSICS(function, ...) world_test.physics->function(world_test.physics->self, __VA_ARGS__)

// Change the descs before create_world() or add_wall().
extern struct world_fixture {
    const char *backend;
    sunder_world_desc desc;
    sunder_asset_desc asset_desc;
    sunder_instance_desc instance_desc;
    sunder_physics *physics;
    sunder_world *world;
    const sunder_world_info *info;
    sunder_breakable *breakables[4];
    uint32_t breakable_count;
    sunder_instance_id instance;       // The last instance added.
    const sunder_breakable *breakable; // Of the last asset added.
    uint32_t broken_bonds;
    double freed_mass;
    void (*step_engine)(void); // Set if the backend is attached to a game's engine.
} world_test;

int set_up_world(void **state);
int tear_down_world(void **state);

// Runs the program's tests once on each backend that was built.
int run_on_each_backend(CMFixtureFunction before, CMFixtureFunction after);
#define RUN_ON_EACH_BACKEND(before, after)         \
    int main(void)                                 \
    {                                              \
        return run_on_each_backend(before, after); \
    }

// Creates the physics and the world, with ground at y = 0.
void create_world(void);

// Fractures a box, and makes it the asset of `world_test.instance_desc`.
void add_asset(dvec3 min, dvec3 max, uint32_t chunks, uint32_t anchors, const char *material);
// The same for `test.model`.
void add_model_asset(uint32_t chunks, uint32_t anchors, const char *material);
void add_instance(void);

// Calls create_world(), and adds a wall of 4 by 3 by 0.3 m, centred on x = 0 and z = 0.
void add_wall(uint32_t chunks, const char *material);

// Adds a box, or a ball of radius `half.x` if `half.y` is 0.
sunder_prop_id add_prop(uint32_t motion, dvec3 half, dvec3 at, dvec3 velocity, double mass);
sunder_body_state prop_state(sunder_prop_id prop);

void run_steps(int count);

// Steps until nothing moves, for at most `limit` seconds. Returns the seconds that it took.
double run_to_rest(double limit);

void blast_at(dvec3 centre, double radius, double speed);
dvec3 chunk_position(uint32_t chunk);
box chunk_box(uint32_t index);

// Asserts that each chunk is above the ground, and touches it directly or through other chunks.
void assert_nothing_floats_or_sinks(void);
