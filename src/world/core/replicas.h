// A replica is what worlds know of one thing that they share, by its key: a structure, a character or a prop.
// In a world that follows, it outlasts the thing, so that damage to what is not loaded arrives when that is.
#pragma once

#include "base/map.h"
#include "base/random.h"
#include "world/core/log.h"

// These numbers are stored.
typedef enum replica_kind {
    REPLICA_STRUCTURE,
    REPLICA_CHARACTER,
    REPLICA_PROP,
    REPLICA_KIND_COUNT
} replica_kind;

// How a piece lies and moves on the server. Its centre is in absolute coordinates; see `origin`.
typedef struct motion_state {
    uint32_t name;        // Of the piece within its replica; see piece_names.c.
    uint32_t chunk_count; // Tells an island from the one that it was part of.
    bool is_large;        // Its rotation and its spin take more bits.
    dvec3 centre;
    quat rotation;
    spatial_vector velocity;
    uint64_t stamp; // A later state has a higher one, or the same.
} motion_state;

typedef struct replica {
    replica_kind kind;
    uint64_t key;
    void *object;         // A world_structure, a world_character or a prop's piece. NULL while not loaded.
    uint64_t load_serial; // Changes whenever `object` does.
    uint64_t fingerprint; // Of the object: what another world's must match.

    // The records that make the object what it is from a whole one, each with a subject of 0.
    byte_array history;
    uint64_t epoch;       // Changes whenever the history begins again.
    uint32_t state_bytes; // The history's size when it was last written anew.
    bool needs_state;     // The history is to be written anew, as the object's present state.
    // A character's limbs are numbered in the order in which they come off. The history begins after the
    // first.
    uint32_t first_limb, last_limb;

    // In a world that writes a log.
    bool has_begun;       // A RECORD_BEGIN has been logged.
    uint64_t rest_serial; // The highest among its pieces.
    box bounds;           // Absolute, around all places that its pieces have had; empty until first needed.

    // In a world that follows.
    uint32_t applied; // The bytes of the history that the object has had.
    uint64_t logged_fingerprint;
    ARRAY(motion_state) rests; // Where its pieces last came to rest.
    map rest_indices;          // By name.
    bool is_changed;           // The object is not whole.
    bool needs_reset;   // It must be made whole, and lose the limbs of an earlier life, before its history is
                        // applied.
    bool is_behind;     // It has yet to be given its history or its rests.
    bool is_held;       // The rest of those is still on its way.
    bool is_incomplete; // Its history was dropped.
    bool is_refused;    // The log cannot be applied to this object, and a step has said why.
    uint64_t first_new_piece; // The serial from which on pieces come of its catching up.
} replica;

typedef struct replica_table {
    ARRAY(replica) all; // In no order. Adding or destroying one moves the others.
    map indices[REPLICA_KIND_COUNT];
    uint64_t last_serial;   // For `load_serial` and `epoch`.
    uint64_t revision;      // Changes whenever an object is loaded or unloaded.
    uint64_t last_stamp;    // The highest that a motion_state has had.
    uint32_t restart_count; // Rises whenever all histories begin again.
    uint32_t waiting_bytes; // Of the histories of loaded objects, not yet applied.
    size_t backlog_bytes;   // In a world that follows: of all replicas, with their histories and rests.
    size_t added_bytes;     // At least those of the meshes that records have added to loaded objects.
    uint32_t work_left;     // For records, in this step.
    bool any_is_behind, any_needs_state;
    bool warned_of_same_place;
    bool is_streamed;    // A server sends each history again when it is needed, so none is kept.
    bool keys_by_number; // The log is from before version 4, and names structures by the order of adding.
} replica_table;

// A key for a map that a peer fills. The peer does not know the world's address, so it cannot choose keys
// that collide.
static inline uint64_t salted_key(const sunder_world *world, uint64_t key)
{
    return mix_bits(key + (uintptr_t)world);
}

// NULL if there is none.
replica *su_find_replica(const sunder_world *world, replica_kind kind, uint64_t key);

// The loaded object with this key, or NULL.
void *su_find_by_key(const sunder_world *world, replica_kind kind, uint64_t key);

// Makes room, so that this many calls of su_ensure_replica() or su_load_replica() cannot fail.
sunder_result su_reserve_replicas(sunder_world *world, uint32_t count);

// Finds a replica, or adds one without an object.
replica *su_ensure_replica(sunder_world *world, replica_kind kind, uint64_t key);

// Gives a key its object, and takes that to be whole. The key must have none.
replica *su_load_replica(sunder_world *world, replica_kind kind, uint64_t key, void *object,
                         uint64_t fingerprint);

// Takes the object from its key. Does nothing unless that is the key's object.
void su_unload_replica(sunder_world *world, replica_kind kind, uint64_t key, const void *object);

// Frees a replica's history and rests, and begins a new epoch.
void su_clear_history(sunder_world *world, replica *subject);

// Destroys a replica that has no object, unless it knows something that one would need.
void su_destroy_replica_if_idle(sunder_world *world, replica *subject);

// Has the next step bring a replica's object up to date, if it is loaded.
void su_mark_behind(sunder_world *world, replica *subject);

// The `restarts` of a RECORD_BEGIN after which comes damage from long ago: in a log in the same step, and in
// a stream up to a RECORD_CAUGHT_UP.
#define RESTARTS_WITH_HISTORY 2

// What a RECORD_BEGIN holds.
typedef struct begin_record {
    uint32_t kind; // A replica_kind.
    uint64_t fingerprint;
    uint32_t restarts; // Above 0 if all that was logged of it before is void.
    uint32_t first_limb;
} begin_record;

void su_code_begin_record(codec *stream, void *object);

// Logs that a replica is whole again, or new.
void su_log_restart(sunder_world *world, replica *subject);

// Does that, and has followers catch up quietly on the records that are logged next.
void su_log_old_history(sunder_world *world, replica *subject);

// Like su_log_record(), for a record about a replica.
void su_log_replica_record(sunder_world *world, replica_kind kind, uint64_t key, record_kind record,
                           layout_function *layout, const void *object);
