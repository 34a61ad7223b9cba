// Moves what has been read of a snapshot or a RECORD_STATE into a world.
#pragma once

#include "world/replay/replay.h"
#include "world/snapshots/snapshot.h"

// restore.c

// Makes room for what the saved structures add to the world, besides what it holds now.
sunder_result su_reserve_restored_structures(sunder_world *world, const saved_world *saved);

// Adds a structure that has its number, its key, its carrier and its ids to the world's lists.
void su_insert_restored_structure(sunder_world *world, world_structure *structure);

// Adds a piece to the world, and gives it a body if its state has one. Returns false if the engine is full.
bool su_insert_restored_piece(sunder_world *world, world_piece *piece);

// Restores pushes, throws and resting loads. A world that follows a log gets their effects from the log.
void su_restore_pending_forces(sunder_world *world, const saved_world *saved);

// Frees what the world has not taken, and the old data that it has swapped in.
void su_free_saved_world(sunder_world *world, saved_world *saved);

// state_records.c

// The layout of a RECORD_STATE, from a structure_in_world.
typedef struct structure_in_world {
    sunder_world *world;
    world_structure *structure;
} structure_in_world;

void su_write_state_record(codec *stream, void *object);

// Reads one into the one structure of `saved`, which has its instances and nothing else.
sunder_result su_read_state_record(codec *stream, saved_world *saved);

// restore_instance.c

// Gives a loaded structure the state in a RECORD_STATE's body, or with NULL makes it whole where it was
// added. The replica then has another object. A failure changes nothing.
sunder_result su_replace_structure_state(sunder_world *world, replica *subject, codec *record);
