// A piece is a rigid body of a world's: an assembly's island, a prop, a hit box or a limb.
#ifndef SUNDER_WORLD_PIECE_H
#define SUNDER_WORLD_PIECE_H

#include "world/assembly.h"

// Rubble is a piece of so few chunks that it tumbles as one.
#define MOST_RUBBLE_CHUNKS 4

// Pieces beyond both of these, the latter in metres, are too dear to sweep and too large to need it.
#define MOST_SWEPT_CHUNKS 32
#define MOST_SWEPT_SIZE 2

#define MAX_LIMB_SHAPES 32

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

typedef struct loose_limb {
    const sunder_limb *source; // NULL while this is free.
    sunder_character_id character;
    sunder_profile profile, avoidance;
    bool avoiding;
    uint32_t steps_left;
    sunder_child children[MAX_LIMB_SHAPES];
    uint32_t child_count;
} loose_limb;

// What a prop is made of.
typedef struct recipe {
    arena memory;
    sunder_shape_desc shape;
    sunder_profile profile;
    uint32_t motion;
    double mass;
    float friction, restitution;
    sunder_shape_id made; // The engine's.
} recipe;

typedef struct piece {
    struct piece *previous, *next; // Among those in the same state.
    piece_state state;
    uint64_t serial;    // Tells it from an earlier piece in the same memory.
    uint64_t parent;    // The serial of the piece that it came off.
    double born, since; // When it came loose, and when it took its state.

    assembly *owner; // NULL for a prop,
    recipe *prop;    // which has this and a scale of its own.
    double scale;
    loose_limb *limb; // Or NULL. A limb has no owner either.
    sunder_island_id island;
    uint32_t chunk_count;
    uint32_t order; // While its island splits, its place among those that do, from 1.
    uint64_t tag;
    sunder_body_id body;
    sunder_character_id character; // If it is a hit box,
    uint32_t bone;                 // and whose.

    dvec3 origin; // The point of the structure's space at which its frame lies.
    dvec3 centre; // These two are in its frame.
    box bounds;
    double mass, first_mass;
    bool broke_off;
    transform pose, before; // Of its frame, after the last step and the one before.
    six velocity;           // Of its centre.

    bool supports; // It has not moved since it lay still at `rest`, so scenery may lie on it.
    transform rest;
    box place; // Its bounds in the world, unless it is awake or flying.

    struct footing *footing; // NULL until it nears snow.
    transform calm;          // Its pose when it was last asked whether it lies still there,
    uint32_t slow_checks;    // and how many times running it has been slow.
} piece;

typedef ARRAY(piece *) piece_array;

// From the structure's space to the world's, where this piece is.
static inline transform space_of(const piece *own)
{
    transform back = translation(negate(own->origin));
    return compose(&own->pose, &back);
}

static inline dvec3 centre_in_world(const piece *own)
{
    return place(&own->pose, own->centre);
}

static inline dvec3 velocity_of(const piece *own, dvec3 point)
{
    return motion_at(own->velocity, sub(point, centre_in_world(own))).linear;
}

static inline sunder_body_state body_state_of(const piece *own)
{
    return (sunder_body_state){own->pose.position, own->pose.rotation, narrow(own->velocity.linear),
                               narrow(own->velocity.angular), own->state == PIECE_AWAKE};
}

static inline double size_of(const piece *own)
{
    return length(box_extent(own->bounds));
}

// About the furthest that any point of it is from where it was.
static inline double distance_moved(const piece *own, const transform *earlier)
{
    double turn = length(quat_axis(turned(reversed(earlier->rotation), own->pose.rotation)));
    return length(sub(centre_in_world(own), place(earlier, own->centre))) + turn * size_of(own);
}

static inline bool is_breakable(const piece *own)
{
    return own && own->owner && (own->chunk_count > 1 || own->state == PIECE_FIXED);
}

static inline bool is_dynamic(const piece *own)
{
    return own->state == PIECE_AWAKE || own->state == PIECE_ASLEEP;
}

#define FOR_CHUNKS(chunk, own)                                                                         \
    for (uint32_t chunk = find_island((own)->owner->structure, (own)->island)->first; (chunk) != NONE; \
         (chunk) = (own)->owner->structure->chunks[chunk].next)

#endif
