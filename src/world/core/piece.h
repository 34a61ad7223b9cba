// A piece is a rigid body of a world's: a structure's island, a prop, a hit box or a limb.
#ifndef SUNDER_WORLD_CORE_PIECE_H
#define SUNDER_WORLD_CORE_PIECE_H

#include "base/transform.h"

#include <sunder/world.h>

// Rubble is a piece of so few chunks that it tumbles as one.
#define MOST_RUBBLE_CHUNKS 4

typedef enum piece_state {
    PIECE_FIXED,
    PIECE_AWAKE,
    PIECE_ASLEEP,
    PIECE_FLYING,
    PIECE_SCENERY,
    PIECE_FADING,
    PIECE_SPARE,
    PIECE_STATE_COUNT
} piece_state;

// What a prop is made of.
typedef struct prop_desc {
    arena memory;
    sunder_shape_desc shape;
    sunder_profile profile;
    uint32_t motion;
    double mass;
    float friction, restitution;
    sunder_shape_id made; // The engine's.
} prop_desc;

struct world_piece;

// Is given a convex shape, and where that lies in its piece's frame.
typedef sunder_result shape_visitor(void *user, const sunder_shape_desc *shape, const transform *placement);

// What differs between islands, props, hit boxes and limbs. Only debris needs those from the third on.
typedef struct piece_type {
    // Frees what belongs to a piece that is being removed. May be NULL.
    void (*release)(sunder_world *world, struct world_piece *piece);
    sunder_result (*visit_shapes)(const sunder_world *world, const struct world_piece *piece,
                                  shape_visitor *visit, void *user);
    bool (*is_debris)(const struct world_piece *piece);
    const sunder_profile *(*profile)(const struct world_piece *piece);
    // How far it reaches from its centre, along a unit direction in its own frame.
    double (*reach)(const struct world_piece *piece, dvec3 direction);
    // Gives it a body again, after it has retired.
    void (*create_body)(sunder_world *world, struct world_piece *piece);
    // Tells the engine a greater mass than it has, or with 0 its own again. May be NULL.
    void (*set_engine_mass)(sunder_world *world, struct world_piece *piece, double engine_mass);
} piece_type;

typedef struct world_piece {
    const piece_type *type;
    struct world_piece *previous, *next; // Among those in the same state.
    piece_state state;
    uint64_t serial;                        // Tells it from an earlier piece in the same memory.
    uint64_t parent;                        // The serial of the piece that it came off,
    const struct world_piece *parent_piece; // which may be another by now.
    double born, since;                     // When it came loose, and when it took its state.

    // An island has the first of these, a prop the second and a limb the third.
    struct world_structure *structure;
    prop_desc *prop;
    struct loose_limb *limb;
    double scale; // Of any but an island.
    sunder_island_id island;
    uint32_t chunk_count;
    uint32_t order; // While its island splits, its place among those that do, from 1.
    uint64_t tag;
    sunder_body_id body;
    uint64_t body_serial;          // Tells this body from others that have had its id; 0 without one.
    sunder_character_id character; // If it is a hit box,
    uint32_t bone;                 // and whose.

    dvec3 origin; // The point of the structure's space at which its frame lies.
    dvec3 centre; // These two are in its frame.
    box bounds;
    double mass, first_mass;
    bool broke_off;
    double engine_mass;      // Above 0 while the engine is told a greater mass than it has,
    double pressed_at;       // and when something last lay on it that called for that.
    double quiet_until;      // It tells of no landing before this time.
    double settles_at;       // After this time it bears no resting loads, if it has broken off.
    transform pose, before;  // Of its frame, after the last step and the one before.
    spatial_vector velocity; // Of its centre.

    bool supports; // It has not moved since it lay still at `rest`, so scenery may lie on it.
    transform rest;
    box place; // Its bounds in the world, unless it is awake or flying.

    sunder_deformer *deformer;         // NULL until it nears snow.
    struct snow_contact *snow_contact; // Lies in the deformer's memory.
    transform calm;                    // Its pose when it was last asked whether it lies still,
    uint32_t slow_checks;              // and how many times running it has been slow.
} world_piece;

typedef ARRAY(world_piece *) piece_array;

// Names a body across steps. The id of a piece's body goes to another once the piece has released it.
typedef struct body_handle {
    sunder_body_id id;
    const world_piece *piece; // NULL for a body of the game's.
    uint64_t body_serial;
} body_handle;

static inline body_handle handle_of_body(sunder_body_id id, const world_piece *piece)
{
    return (body_handle){id, piece, piece ? piece->body_serial : 0};
}

// 0 once its piece has released it.
static inline sunder_body_id body_of_handle(const body_handle *handle)
{
    return !handle->piece || handle->piece->body_serial == handle->body_serial ? handle->id : 0;
}

// From the structure's space to the world's, where this piece is.
static inline transform space_of(const world_piece *piece)
{
    transform back = translation(negate(piece->origin));
    return transform_mul(&piece->pose, &back);
}

static inline dvec3 centre_in_world(const world_piece *piece)
{
    return transform_point(&piece->pose, piece->centre);
}

static inline dvec3 velocity_of(const world_piece *piece, dvec3 point)
{
    return shift_motion(piece->velocity, sub(point, centre_in_world(piece))).linear;
}

static inline sunder_body_state body_state_of(const world_piece *piece)
{
    return (sunder_body_state){piece->pose.position, piece->pose.rotation, to_vec3(piece->velocity.linear),
                               to_vec3(piece->velocity.angular), piece->state == PIECE_AWAKE};
}

static inline double size_of(const world_piece *piece)
{
    return length(box_extent(piece->bounds));
}

// About the furthest that any point of it is from where it was.
static inline double distance_moved(const world_piece *piece, const transform *earlier)
{
    double turn = length(quat_xyz(quat_mul(quat_conjugate(earlier->rotation), piece->pose.rotation)));
    return length(sub(centre_in_world(piece), transform_point(earlier, piece->centre))) +
           turn * size_of(piece);
}

static inline bool is_breakable(const world_piece *piece)
{
    return piece && piece->structure && (piece->chunk_count > 1 || piece->state == PIECE_FIXED);
}

static inline bool is_dynamic(const world_piece *piece)
{
    return piece->state == PIECE_AWAKE || piece->state == PIECE_ASLEEP;
}

#endif
