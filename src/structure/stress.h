// The stress state of a structure: which islands need solving, their loads, and the solve under way.
#pragma once

#include "structure/structure.h"

#define DEFAULT_TOLERANCE 1e-3

// An impact that breaks bonds but frees nothing is solved again, up to this often, so that the crack spreads.
#define IMPACT_ROUNDS 8

typedef enum stress_stage {
    STAGE_IDLE,
    STAGE_SOLVING,
    STAGE_MEASURING,
    STAGE_BREAKING
} stress_stage;

// A chunk near which something changed, so that its island must be solved again.
typedef struct dirty_chunk {
    uint32_t chunk;
    float weight; // In newtons, or MAX_BLAME. The heaviest change gives its tag to what then breaks.
    uint64_t tag;
} dirty_chunk;

#define MAX_BLAME FLT_MAX

typedef struct queued_impact {
    chunk_load load;
    uint32_t update; // The update it came in. Impacts of one update are solved together.
    uint32_t round;  // How often it has been solved already.
    uint64_t tag;
} queued_impact;

typedef struct overload {
    float usage;
    uint32_t bond;
} overload;

typedef struct stress_chunk {
    uint32_t dirty_since; // The last solve begun before its latest change; 0 if it is not dirty.
    uint32_t load;        // Its index in `loads`, or NONE.
} stress_chunk;

typedef ARRAY(chunk_load) load_array;
typedef ARRAY(queued_impact) impact_array;

// One solve and the breaks that follow from it. It has its own copy of all that may change meanwhile.
typedef struct stress_job {
    uint32_t stage;
    sunder_island_id island;
    bool anchored;
    bool begun;        // Whether the solver has started on it.
    bool freed_island; // Whether its breaks have made a new island.
    uint64_t tag;
    dvec3 gravity;
    index_array seeds;
    load_array loads;
    impact_array impacts;      // None in a solve of the resting state.
    uint32_t cursor;           // While measuring: the next of the solution's bonds, then chunks.
    ARRAY(overload) overloads; // A heap, with the worst on top.
    double threshold;          // The usage from which a bond breaks outright.
} stress_job;

typedef struct stress_state {
    double tolerance;
    dvec3 gravity;
    stress_chunk *chunks;
    load_array loads; // Resting loads and pins.
    ARRAY(dirty_chunk) dirty;
    uint32_t next_dirty;
    impact_array impacts;
    uint32_t solve_number, update_number;
    bool impacts_turn; // Solves of impacts and of dirty chunks take turns.
    stress_job job;

    // These are made when first needed.
    bond_force *forces;
    stress_solver *solver;
} stress_state;

// loads.c

// These five do nothing in a structure without stress. su_mark_dirty() needs room from su_reserve_dirty().
sunder_result su_reserve_dirty(sunder_structure *structure, size_t count);
void su_mark_dirty(sunder_structure *structure, dirty_chunk entry);
sunder_result su_mark_all_dirty(sunder_structure *structure);
void su_unpin(sunder_structure *structure, uint32_t chunk);
void su_remove_load(sunder_structure *structure, uint32_t chunk);

// Gives a split chunk's pin to all its children, and its load and impacts each to the nearest child. `loads`
// must have room for one on each child.
void su_pass_loads_to_children(sunder_structure *structure, const sunder_split *split);

// stress.c

// The force in a bond under gravity and resting loads, or NULL if it bears none.
const bond_force *su_resting_force(const sunder_structure *structure, uint32_t bond);

// The stress of a force in a bond, as a fraction of the bond's current strength.
double su_bond_usage(const sunder_structure *structure, uint32_t bond, const bond_force *force);

// Starts the solver on the current job.
sunder_result su_begin_stress_job(sunder_structure *structure);

// Cancels the solve under way and queues it again. There must be room for one dirty chunk and its impacts.
void su_abandon_solve(sunder_structure *structure);

// Solves and breaks bonds until `budget` is spent or all is at rest. Returns the work, in the solver's units.
uint64_t su_run_stress(sunder_context *context, sunder_structure *structure, uint64_t budget);

static inline bool is_valid_tolerance(double tolerance)
{
    return tolerance >= 1e-10 && tolerance <= 0.1;
}

static inline bool stress_is_at_rest(const stress_state *state)
{
    return !state || (state->job.stage == STAGE_IDLE && state->next_dirty == state->dirty.count &&
                      !state->impacts.count);
}

// Updates the events and `at_rest` in the structure's public info.
static inline void refresh_structure_info(sunder_structure *structure)
{
    structure->info.events = structure->events.items;
    structure->info.event_count = structure->events.count;
    structure->info.at_rest =
        !structure->breaks.count && !unreported_splits(structure) && stress_is_at_rest(structure->stress);
}
