// A whole world, or one of its structures, as a blob; docs/formats.md gives the layout.
//
// Restoring has two halves. The first reads the blob into a saved_world, and may fail without touching the
// world. The second moves that into the world. Each su_code_ function both writes and reads, by its stream.
#pragma once

#include "base/origin.h"
#include "snow/snapshot.h"
#include "world/core/record_kinds.h"
#include "world/weapons/weapons.h"

// A body of the world's, by its piece, or else one of the game's.
typedef struct body_reference {
    world_piece *piece;
    sunder_body_id game_body;
} body_reference;

typedef struct saved_world_character {
    world_character *character;
    transform placed;
    sunder_matrix *matrices;
    world_piece *ragdoll_boxes; // Only their motion; NULL unless it is a ragdoll.
    saved_character damage;
    uint32_t last_limb; // As in its replica.
} saved_world_character;

typedef struct saved_history {
    uint64_t key;       // Of its structure.
    byte_array records; // They lie in the snapshot.
} saved_history;

// A world as a snapshot has it. Saving fills only the fields down to `structures`, with the world's own.
typedef struct saved_world {
    sunder_world *world;
    double time, accumulator;
    uint64_t step_count;
    uint32_t last_number, last_character_key;
    log_mark mark;
    id_table instances, props; // Those that are read lie in the world's memory.
    push_array pushes;
    blade_push_array blade_pushes;
    throw_array throws;
    resting_load_array resting_loads;
    timed_ignore_array timed_ignores;
    box_list wake_regions;
    structure_array structures;

    dvec3 origin;   // To which its stored positions are relative. Only a whole world's may be other than 0.
    bool is_single; // It is of one structure, and has no ids. Saving also fills this.
    sunder_context *context;
    arena scratch;
    piece_array pieces; // In the world's memory: props, and then islands by structure, and then limbs.
    map by_serial;      // Their indices in that array.
    map keys[REPLICA_KIND_COUNT];   // Those that have been read.
    ARRAY(body_reference) carriers; // For each structure.
    piece_array strikers;           // For each timed_ignore_pair: the piece of its other body, or NULL.
    ARRAY(saved_history) histories; // Of the structures that have one that fits this world.
    sunder_limb_pool *limb_pool;
    uint32_t segment_count; // Of its jointed limbs, which need pieces as they get their bodies.
    ARRAY(saved_world_character) characters;
    staged_snow snow;
} saved_world;

// These functions leave a message for any failure except their stream's.

// snapshot.c

// Reads a whole snapshot into `saved`, which has its world, context and scratch, and is otherwise zero.
sunder_result su_read_saved_world(saved_world *saved, const void *snapshot, size_t size);

// snapshot_forces.c

// Codes the pushes, throws and resting loads of the saved structures.
void su_code_pending_forces(codec *stream, saved_world *saved);

// snapshot_histories.c

sunder_result su_code_structure_history(codec *stream, saved_world *saved, const world_structure *structure);

// snapshot_instance.c

// Reads an instance's snapshot into the one structure of `saved`, which has its instances and nothing else.
sunder_result su_read_saved_instance(saved_world *saved, const void *snapshot, size_t size);

// snapshot_pieces.c

// Codes a world's clock.
void su_code_time(codec *stream, double *time);
void su_code_point(codec *stream, dvec3 *point);
// What a position must be less by as it passes from the world to the stream, or back.
dvec3 su_origin_offset(const codec *stream, const saved_world *saved);
// Codes a pose in world space.
void su_code_world_pose(codec *stream, const saved_world *saved, transform *pose);
// Codes a key, or 0 for none. Reading fails if it has been read before.
sunder_result su_code_key(codec *stream, saved_world *saved, replica_kind kind, uint64_t *key);
// Codes a pointer to a piece by its serial. It reads as NULL if the piece is gone, or is a hit box.
void su_code_piece_reference(codec *stream, const saved_world *saved, world_piece **piece, uint64_t serial);

// Allocates a zeroed piece, and adds it to `pieces`.
sunder_result su_add_saved_piece(saved_world *saved, world_piece **piece);

// Codes what all kinds of piece have. When reading, it first allocates the piece and adds it to `pieces`.
sunder_result su_code_piece(codec *stream, saved_world *saved, world_piece **piece);
// Codes a piece's state, pose, velocity and centre.
void su_code_motion(codec *stream, const saved_world *saved, world_piece *piece);
// Writes `body` as its piece or as the game's id; or reads that into `read`.
void su_code_body_reference(codec *stream, const saved_world *saved, sunder_body_id body,
                            body_reference *read);

// snapshot_structures.c

sunder_result su_code_structures(codec *stream, saved_world *saved);

// Codes a structure's `live` one, its child instances, its pieces and its history. One that is read has its
// instances.
sunder_result su_code_structure_state(codec *stream, saved_world *saved, world_structure *structure);

// Once a structure's `live` one has been read: shows its broken faces, and makes room for its children.
sunder_result su_show_read_structure(codec *stream, sunder_context *context, world_structure *structure);

// The chunks of a split that are still there.
uint32_t su_count_live_children(const sunder_structure *live, const sunder_split *split);

// Codes the child instance of a split that has its pieces and such chunks. Until it is restored, the `origin`
// of one that is read is that instance's index plus 1. `origins` is scratch for that, and begins empty.
sunder_result su_code_child_instance(codec *stream, saved_world *saved, world_structure *structure,
                                     uint32_t index, index_array *origins);

// snapshot_characters.c

sunder_result su_code_characters(codec *stream, saved_world *saved);
sunder_result su_code_limbs(codec *stream, saved_world *saved);
