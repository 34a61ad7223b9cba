// A piece is one rigid body of a world: a structure's island, a prop, a hit box or a limb.
#pragma once

#include "base/transform.h"

#include <sunder/world.h>

// Rubble is an island of at most this many chunks.
#define MAX_RUBBLE_CHUNKS 4

typedef enum piece_state {
    PIECE_FIXED, // Anchored or static.
    PIECE_AWAKE,
    PIECE_ASLEEP,
    PIECE_FLYING,  // Debris in the air without a body, which the world moves.
    PIECE_SCENERY, // Debris at rest without a body.
    PIECE_FADING,  // Debris that is shrinking away.
    PIECE_SPARE,   // Unused, and kept for reuse.
    PIECE_STATE_COUNT
} piece_state;

// What a prop's body is created from, and what a snapshot stores of it.
typedef struct prop_desc {
    arena memory;
    sunder_shape_desc shape;
    sunder_profile profile;
    uint32_t motion;
    double mass;
    float friction, restitution;
    sunder_shape_id shape_id; // The engine's.
    uint64_t key;             // Names it to other worlds, or is 0.
} prop_desc;

// What a server has told its followers of a piece's motion, in the server's world and in theirs.
typedef struct shared_motion {
    bool is_resting; // It lies at `rest_pose`, for as long as it has `chunk_count` chunks.
    uint32_t chunk_count;
    transform rest_pose;

    // On the server.
    bool is_moving;       // It is among the world's movers.
    uint64_t rest_serial; // Rises with each rest in the world.
    double rested_at;

    // In a follower.
    uint64_t stamp;    // Of the last motion_state that it was given.
    double free_until; // It has been pushed in this world, and may leave its `rest_pose` until then.
    bool is_predicted; // A body of this world pushed it, so the server's word is out of date until then too.
    // A correction moves a piece at once. It is drawn off by this offset and rotation, which then die away.
    dvec3 error_offset;
    quat error_rotation;
    double corrected_at, smoothed_at;
} shared_motion;

struct world_piece;

// Called with each convex shape of a piece, and its placement in the piece's frame.
typedef sunder_result shape_visitor(void *user, const sunder_shape_desc *shape, const transform *placement);

// What differs between islands, props, hit boxes and limbs. Only debris needs those from `is_debris` on.
typedef struct piece_type {
    // Frees what belongs to a piece that is being removed. May be NULL.
    void (*release)(sunder_world *world, struct world_piece *piece);
    sunder_result (*visit_shapes)(const sunder_world *world, const struct world_piece *piece,
                                  shape_visitor *visit, void *user);
    bool (*is_debris)(const struct world_piece *piece);
    const sunder_profile *(*profile)(const struct world_piece *piece);
    // Its support distance from its centre, along a unit direction in its own frame.
    double (*reach)(const struct world_piece *piece, dvec3 direction);
    // Gives it a body again, after it has retired.
    void (*create_body)(sunder_world *world, struct world_piece *piece);
    // Gives its body a greater mass, or with 0 its true one; see debris/mass_ratio.c. May be NULL.
    void (*set_engine_mass)(sunder_world *world, struct world_piece *piece, double engine_mass);
    // Called before it gives up its body, to release the joints and the pieces that depend on that. May be
    // NULL.
    void (*release_dependents)(sunder_world *world, struct world_piece *piece);
} piece_type;

typedef struct world_piece {
    const piece_type *type;
    struct world_piece *previous, *next; // Among those in the same state.
    piece_state state;
    uint64_t serial;        // Unique, so it tells the piece from an earlier one in the same memory.
    uint64_t parent_serial; // Of the piece that it broke off from.
    const struct world_piece *parent_piece; // That piece, if its serial still matches.
    double created_at, state_changed_at;    // World times, like all that end in `_at`.

    // An island has the first of these, a prop the second and a limb the third.
    struct world_structure *structure;
    prop_desc *prop;
    struct world_limb *limb;
    // Each segment of a jointed limb is a piece. All but the first have an index above 0, and point at the
    // first.
    struct world_piece *limb_root;
    uint32_t segment;
    double jointed_mass; // For the first, that of the others.
    double scale;        // Of any but an island.
    sunder_island_id island;
    uint32_t chunk_count;
    uint32_t split_order; // While its island splits, its index in `selected` plus 1.
    uint64_t tag;
    sunder_body_id body;
    uint64_t body_serial;          // Tells this body from others that have had its id; 0 without one.
    sunder_character_id character; // 0 unless it is a hit box.
    uint32_t bone;                 // Of a hit box or a limb.

    dvec3 origin; // The origin of its frame, in the structure's space.
    dvec3 centre; // Of mass. This and `bounds` are in its frame.
    box bounds;
    double mass, initial_mass;
    bool broke_off;
    double engine_mass;            // Above 0 while its body has this mass in place of `mass`.
    double pressed_at;             // When a much heavier body last lay on it.
    double next_landing_at;        // It adds no landing event before this.
    double settles_at;             // If it has broken off, it takes no resting loads after this.
    transform pose, previous_pose; // Of its frame, after the last step and the one before.
    spatial_vector velocity;       // Of its centre.

    bool may_support_scenery; // It has not moved since it lay still at `rest_pose`.
    transform rest_pose;
    box world_bounds; // Valid unless it is awake or flying.

    shared_motion shared;

    sunder_deformer *deformer;         // NULL until it nears snow.
    struct snow_contact *snow_contact; // Lies in the deformer's memory.
    transform sleep_check_pose;        // Its pose at the last sleep check; a scale of 0 for none.
    uint32_t slow_checks;              // The sleep checks in a row at which it was slow.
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

// The body's id, or 0 once its piece has released it.
static inline sunder_body_id body_of_handle(const body_handle *handle)
{
    return !handle->piece || handle->piece->body_serial == handle->body_serial ? handle->id : 0;
}

// From the structure's space to world space, for the chunks of this piece.
static inline transform structure_transform(const world_piece *piece)
{
    transform back = translation(negate(piece->origin));
    return transform_mul(&piece->pose, &back);
}

// A world point in the structure's space, for a piece that is at `pose`.
static inline dvec3 to_structure_space(const world_piece *piece, const transform *pose, dvec3 point)
{
    return add(inverse_transform_point(pose, point), piece->origin);
}

static inline dvec3 centre_in_world(const world_piece *piece)
{
    return transform_point(&piece->pose, piece->centre);
}

// The velocity of the point of a piece that is at this world position.
static inline dvec3 piece_velocity_at(const world_piece *piece, dvec3 point)
{
    return shift_motion(piece->velocity, sub(point, centre_in_world(piece))).linear;
}

static inline transform state_pose(const sunder_body_state *state)
{
    return (transform){state->position, state->rotation, 1};
}

static inline spatial_vector state_velocity(const sunder_body_state *state)
{
    return (spatial_vector){to_dvec3(state->velocity), to_dvec3(state->angular_velocity)};
}

static inline sunder_body_state piece_body_state(const world_piece *piece)
{
    return (sunder_body_state){piece->pose.position, piece->pose.rotation, to_vec3(piece->velocity.linear),
                               to_vec3(piece->velocity.angular), piece->state == PIECE_AWAKE};
}

static inline double piece_diagonal(const world_piece *piece)
{
    return length(box_extent(piece->bounds));
}

// About the furthest that any point of a piece has moved since it had the `earlier` pose.
static inline double distance_moved(const world_piece *piece, const transform *earlier)
{
    double half_angle_sine =
        length(quat_xyz(quat_mul(quat_conjugate(earlier->rotation), piece->pose.rotation)));
    return length(sub(centre_in_world(piece), transform_point(earlier, piece->centre))) +
           half_angle_sine * piece_diagonal(piece);
}

static inline bool is_island_piece(const world_piece *piece)
{
    return piece && piece->structure;
}

// Whether a piece, which may be NULL, has bonds that could break.
static inline bool is_breakable(const world_piece *piece)
{
    return is_island_piece(piece) && (piece->chunk_count > 1 || piece->state == PIECE_FIXED);
}

static inline bool is_dynamic(const world_piece *piece)
{
    return piece->state == PIECE_AWAKE || piece->state == PIECE_ASLEEP;
}
