// Decides what to solve and when, and breaks what a solve finds overloaded.
#ifndef SUNDER_STRUCTURE_STRESS_H
#define SUNDER_STRUCTURE_STRESS_H

#include "structure/structure.h"

#define DEFAULT_TOLERANCE 1e-3

// An impact that cracks an island without parting it acts again, so that the crack runs.
#define IMPACT_ROUNDS 8

typedef enum stress_stage {
    STAGE_IDLE,
    STAGE_SOLVING,
    STAGE_MEASURING,
    STAGE_BREAKING
} stress_stage;

// A chunk whose part of the structure must be solved again.
typedef struct change {
    uint32_t chunk;
    float weight; // Of several changes, the heaviest is blamed for what follows: in newtons, or DECISIVE.
    uint64_t tag;
} change;

#define DECISIVE FLT_MAX

typedef struct impact {
    chunk_load load;
    uint32_t update; // Those of one update act together.
    uint32_t round;  // How often it has been solved already.
    uint64_t tag;
} impact;

typedef struct overload {
    float usage;
    uint32_t bond;
} overload;

typedef struct stress_chunk {
    uint32_t changed; // The last solve to begin before its latest change; 0 if none waits.
    uint32_t load;    // Its place in `loads`, or NONE.
} stress_chunk;

typedef ARRAY(chunk_load) load_array;
typedef ARRAY(impact) impact_array;

// One solve and what follows from it, with its own copy of all that may change meanwhile.
typedef struct stress_job {
    uint32_t stage;
    sunder_island_id island;
    bool anchored;
    bool begun;  // Whether the solver has it.
    bool parted; // Whether it has cut anything loose.
    uint64_t tag;
    dvec3 gravity;
    index_array seeds;
    load_array loads;
    impact_array impacts;      // None in a solve of the resting state.
    uint32_t cursor;           // While measuring: bonds, and then chunks.
    ARRAY(overload) overloads; // A heap, with the worst on top.
    double threshold;
} stress_job;

typedef struct stress {
    double tolerance;
    dvec3 gravity;
    stress_chunk *chunks;
    load_array loads; // Resting loads and pins.
    ARRAY(change) changes;
    uint32_t next_change;
    impact_array impacts;
    uint32_t solve_number, update_number;
    bool impacts_turn;
    stress_job job;

    // These are made when first needed.
    bond_force *forces;
    solver *solver;
} stress;

// loads.c

sunder_result su_create_stress(sunder_structure *self);

// Each of these does nothing without stress.
sunder_result su_reserve_changes(sunder_structure *self, size_t count);
void su_note_change(sunder_structure *self, change what);
sunder_result su_note_all_changed(sunder_structure *self);
void su_unpin(sunder_structure *self, uint32_t chunk);
void su_forget_load(sunder_structure *self, uint32_t chunk);

// Gives a split chunk's pin to all its children, and its load and impacts each to the nearest. There must be
// room for a load on each child.
void su_bequeath_loads(sunder_structure *self, const sunder_split *made);

// stress.c

// NULL if it bears nothing.
const bond_force *su_resting_force(const sunder_structure *self, uint32_t bond);

// The share of what a bond can now bear.
double su_bond_usage(const sunder_structure *self, uint32_t bond, const bond_force *force);

// Sets the solver going on the job.
sunder_result su_begin_job(sunder_structure *self);

// Puts a solve that is under way back in the queues, which must have room for a change and its impacts.
void su_abandon_solve(sunder_structure *self);

// Drops the solves that wait, and spares the bonds that were to be parted: for a structure that is told what
// breaks.
void su_forget_pending(sunder_structure *self);

// Returns the work spent, in the solver's units.
uint64_t su_run_stress(sunder_context *context, sunder_structure *self, uint64_t budget);

static inline bool is_tolerance(double tolerance)
{
    return tolerance >= 1e-10 && tolerance <= 0.1;
}

static inline bool is_measuring_rest(const stress *state)
{
    return state && state->job.stage == STAGE_MEASURING && !state->job.impacts.count;
}

static inline bool stress_is_at_rest(const stress *state)
{
    return !state || (state->job.stage == STAGE_IDLE && state->next_change == state->changes.count &&
                      !state->impacts.count);
}

static inline void su_refresh_info(sunder_structure *self)
{
    self->info.events = self->events.items;
    self->info.event_count = self->events.count;
    self->info.at_rest = !self->orders.count && !unannounced_splits(self) && stress_is_at_rest(self->stress);
}

#endif
