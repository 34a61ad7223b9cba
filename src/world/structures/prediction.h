// A follower lets its own bodies through what they would break on the server, until the server's word comes.
// A prediction changes only the anchored piece's hulls and the instances' transforms, never the live
// structure.
#pragma once

#include "world/structures/damage.h"

// A chunk that the server has left standing shrinks away for this many seconds before it is back in its
// place.
#define RETURN_SECONDS 0.25

typedef enum predicted_look {
    LOOK_THROWN,
    LOOK_HIDDEN,  // The server will shatter it, into shards that are not known here.
    LOOK_IN_PLACE // The server will leave most of it standing.
} predicted_look;

// A chunk that is out of its piece's body. Chunks that hang together have the same motion.
typedef struct predicted_chunk {
    uint32_t chunk;
    predicted_look look;
    dvec3 pivot;
    spatial_vector velocity; // Of the pivot, as it is thrown.
    double max_drop;         // To the ground, in metres.
    double returns_at;
    bool was_seen_flying; // It, or the chunk that it is a child of.
} predicted_chunk;

// What one impact is expected to do. Its places and velocities are in the structure's space.
typedef struct prediction {
    sunder_body_id striker;
    uint64_t piece_serial; // Of the piece that was struck.
    double made_at;
    dvec3 point, axis;
    bool is_slow;                  // The striker pushes the pieces aside, and does not pass through them.
    double reach;                  // The damage lies within this distance of `point`.
    ARRAY(predicted_chunk) chunks; // In the structure's memory. Empty unless the piece is anchored.
} prediction;

// A bond's true health, while an impact is tried out.
typedef struct saved_health {
    uint32_t bond, health;
} saved_health;

#define FOR_PREDICTIONS(each, structure)                                                                  \
    for (prediction * (each) = (structure)->predictions.items; (each) < END_OF((structure)->predictions); \
         (each)++)

#define FOR_PREDICTED_CHUNKS(each, expected) \
    for (predicted_chunk * (each) = (expected)->chunks.items; (each) < END_OF((expected)->chunks); (each)++)

// The piece that a prediction struck, if that still has the chunk; otherwise NULL.
static inline world_piece *predicted_piece(const world_structure *structure, const prediction *expected,
                                           uint32_t chunk)
{
    world_piece *piece = chunk < structure->live->graph->info.chunk_count ? structure->pieces[chunk] : NULL;
    return piece && piece->serial == expected->piece_serial ? piece : NULL;
}

// predicted_chunks.c

// Whether a prediction keeps a chunk out of its piece's body.
bool su_is_predicted_chunk(const world_structure *structure, uint32_t chunk);

// At least as many as there are such chunks.
uint32_t su_predicted_chunk_count(const world_structure *structure);

// How a predicted chunk has moved by a time, in the structure's space.
transform su_predicted_flight(const world_structure *structure, const prediction *expected,
                              const predicted_chunk *member, double time);

// Changes an instance's transforms for its predicted chunks. Returns whether it has any.
bool su_show_predicted_chunks(const sunder_world *world, world_instance *instance);

// Sets a bond's health, and lists the true one in the state's `saved_healths`.
sunder_result su_assume_health(sunder_world *world, sunder_structure *live, uint32_t bond, uint32_t health);

// Does that for the damage in the live structure's `hits`.
sunder_result su_assume_hits(sunder_world *world, sunder_structure *live);

// predicted_impacts.c

// Like su_perforate_target(), for a follower: the bodies exchange the same momentum, but nothing is damaged.
sunder_result su_predict_perforation(sunder_world *world, contact_impact *impact, double *exit_speed);

// reconciliation.c

// Takes a prediction's chunks out of their piece's body.
sunder_result su_remove_predicted_hulls(sunder_world *world, world_structure *structure,
                                        const prediction *expected);

// Hands predicted chunks over to the pieces that the server's records have made in this step, marks the
// events of those from `first_event` on, and puts back the chunks that the server has left standing.
void su_reconcile_predictions(sunder_world *world, uint32_t first_event);
