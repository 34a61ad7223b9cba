// The server decides where solid pieces lie. It sends the states of those that move now and then, and the
// place where each comes to rest once. Followers simulate in between, and hold a resting piece in its place.
//
// The method is state synchronisation with visual smoothing (Fiedler, "Networked Physics", 2015).
#pragma once

#include "world/replay/replay.h"

// A state takes about this many bytes if it moves, and if it rests, with its part of its record's head.
#define MOTION_STATE_BYTES 23
#define REST_STATE_BYTES 14

// Up to this diagonal in metres, the shorter form of a rotation puts no point more than 4 mm off.
#define MAX_SMALL_DIAGONAL 3

// The states of moving pieces are sent this many times a second at most.
#define MOTION_RATE 15.0

// A solid piece that is on the move.
typedef struct mover {
    world_piece *piece;
    uint64_t serial;
    replica_kind kind;
    uint64_t key;
    double started_at;
    transform still_pose; // It has stayed close to this since `still_since`.
    double still_since;
} mover;

// What a world that writes a log keeps of its pieces' motion.
typedef struct motion_source {
    ARRAY(mover) movers;
    index_array rested; // The replicas with a piece that came to rest in this step.
    uint64_t last_rest_serial;
    uint64_t log_round; // How often the log has had moving states, and when it last did.
    double logged_at;
    piece_array pieces;     // Scratch: the pieces to send.
    key_value_array order;  // Scratch: for each, its replica's index and its name, and its index there.
    key_value_array ranked; // Scratch: movers by priority.
} motion_source;

// The pieces of one replica that go into one record: `count` items of the source's `order`, from `first` on.
typedef struct motion_run {
    const sunder_world *world;
    bool is_rest;
    uint32_t most; // In one record.
    replica *subject;
    uint32_t first, count;
} motion_run;

// piece_names.c

// Whether a piece is heavy enough for worlds to share its motion, or else is of a ragdoll or a prop.
bool su_is_solid_piece(const sunder_world *world, const world_piece *piece);

// The replica that a solid piece belongs to, or NULL.
replica *su_replica_of_piece(const sunder_world *world, const world_piece *piece);

// A piece's name within its replica.
uint32_t su_piece_name(const sunder_world *world, const world_piece *piece);

// The loose piece of a loaded replica that has this name, or NULL.
world_piece *su_find_named_piece(const sunder_world *world, const replica *subject, uint32_t name);

// The chunks that an island has now. Any other piece has 1.
uint32_t su_piece_chunk_count(const world_piece *piece);

// Lists all the pieces of a loaded replica, in place of what the array held.
sunder_result su_list_replica_pieces(sunder_world *world, const replica *subject, piece_array *pieces);

// The distance from a point, in absolute coordinates, to where a loaded replica's pieces are or have been.
double su_distance_to_replica(sunder_world *world, replica *subject, dvec3 point);

// Has those places include a piece's.
void su_extend_replica_bounds(sunder_world *world, replica *subject, const world_piece *piece);

// motion_records.c

// What the states of one record are coded against.
typedef struct motion_cursor {
    bool is_rest;
    uint32_t name;
    uint64_t position[3];
} motion_cursor;

// Writes or reads a state, but for its stamp.
void su_code_motion_state(codec *stream, motion_cursor *cursor, motion_state *state);

// Adds a piece to those to send. The source's `pieces` and `order` must have been emptied first.
sunder_result su_add_piece_to_send(sunder_world *world, const replica *subject, world_piece *piece);

// Moves on to the next run of the source's `order`, which must be sorted. Returns false after the last.
bool su_next_motion_run(motion_run *run);

// The layout of a RECORD_RESTS or a RECORD_MOTION, from a motion_run.
void su_write_motion_run(codec *stream, void *object);

// motion_source.c

// At the end of a step: finds the pieces that have begun to move or have come to rest, and logs their motion.
void su_track_motion(sunder_world *world);

// How far a mover is from whoever is to hear of it, or a negative number if it is not to be sent.
typedef double mover_distance(void *user, const mover *moving);

// Makes the `count` movers that most need it the pieces to send, in sorted order. Each `round` favours
// others.
sunder_result su_choose_movers(sunder_world *world, uint64_t round, uint32_t count, mover_distance *distance,
                               void *user);

// corrections.c

// Gives a loaded replica's piece the server's state, unless it has a later one or is another island by now.
void su_apply_motion_state(sunder_world *world, const replica *subject, const motion_state *state,
                           bool is_rest, bool is_smooth);

// Lets the resting pieces go for a while that this world's own bodies have run into.
void su_free_pushed_pieces(sunder_world *world);

// At the end of a step: puts the resting pieces back that the engine has moved.
void su_hold_resting_pieces(sunder_world *world);

// Has a piece that a snapshot says is resting stay where it is, if the world follows a log.
void su_hold_restored_piece(const sunder_world *world, world_piece *piece);
