// The inside of a world.
//
// An assembly is one structure, made of one instance or of several bonded ones. A piece is one of its islands
// as a rigid body, a prop, a hit box or a limb.
#ifndef SUNDER_WORLD_WORLD_H
#define SUNDER_WORLD_WORLD_H

#include "base/sort.h"
#include "base/transform.h"
#include "fracture/breakable.h"
#include "structure/structure.h"

#include <sunder/world.h>

// In metres a second. Engines keep to less than this.
#define FASTEST 2000.0

// Rubble is a piece of so few chunks that it tumbles as one.
#define MOST_RUBBLE_CHUNKS 4

// Pieces beyond both of these, the latter in metres, are too dear to sweep and too large to need it.
#define MOST_SWEPT_CHUNKS 32
#define MOST_SWEPT_SIZE 2

#define LOOSE_CHANNELS                                                                          \
    (SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER) | \
     SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH))

#define MAX_LIMB_SHAPES 32

// A bond graph for some placed instances.
typedef struct blueprint {
    sunder_bond_graph *graph;
    uint32_t *source_bonds; // For each bond, its index in its asset, or NONE if it joins two instances.
    double scale;
    dvec3 gravity;
    bool anchored;
} blueprint;

typedef struct asset {
    arena memory;
    const sunder_breakable *breakable;
    sunder_drawable *drawable;
    sunder_shape_id *shapes; // For each collider.
    float *radii;            // For each chunk, about its centre.
    sunder_profile profile, debris_profile;
    bool stress;
    double safety_factor;
    ARRAY(blueprint) blueprints; // For instances that stand alone.
    uint32_t user_count;
} asset;

typedef struct member {
    sunder_instance_id id;
    asset *source;
    struct assembly *owner;
    transform placement; // From the model's space to the structure's.
    bool anchored;
    bool stands_still; // Its transforms stay right until its assembly is damaged.
    sunder_drawing *drawing;
    sunder_transform *transforms;
    sunder_instance_info info;
} member;

typedef struct assembly {
    arena memory;
    member *members;
    uint32_t member_count;
    blueprint plan; // Its own if it has several members.
    sunder_structure *structure;
    struct piece **pieces; // For each chunk; NULL once it is gone.
    sunder_body_id carrier;
    transform berth;     // Of the structure's space, in the carrier's frame.
    dvec3 gravity;       // In the structure's space.
    uint32_t idle_steps; // NONE unless it is among the world's busy ones.
    bool damaged;
} assembly;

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

typedef struct piece {
    struct piece *previous, *next; // Among those in the same state.
    piece_state state;
    uint64_t serial;    // Tells it from an earlier piece in the same memory.
    double born, since; // When it came loose, and when it took its state.

    assembly *owner;       // NULL for a prop,
    sunder_shape_id shape; // which has a shape and a scale of its own.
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

// An impact that may yet turn out to have broken through.
typedef struct blow {
    piece *target;
    assembly *owner;
    uint64_t serial, step;
    uint32_t chunk;
    sunder_body_id striker;
    const piece *striking_piece; // NULL for a prop or a body of the game's.
    bool striker_moves;
    double masses[2];                  // Of the target and the striker.
    dvec3 point, normal, impulse;      // Into the target, and summed over its contacts.
    double speed, hardest, resistance; // The last is the impulse that its chunks could take.
} blow;

// Two bodies that pass through each other for a moment.
typedef struct truce {
    piece *own;
    uint64_t serial;
    sunder_body_id body, other;
    double until;
} truce;

// A limb that passes through something until they have parted.
typedef struct passage {
    const piece *own, *other;
    sunder_body_id body, other_body;
} passage;

// What one body puts on one chunk, in the structure's space.
typedef struct burden {
    assembly *owner;
    uint32_t chunk;
    sunder_body_id source;
    const piece *source_piece; // NULL if the game made that body.
    uint64_t source_serial;
    dvec3 force, point;
    dvec3 earlier; // Its force at the weighing before.
    uint64_t tag;
} burden;

// A push that waits for the next step: on a chunk of an assembly, or without one a blast.
typedef struct push {
    assembly *owner;
    uint32_t chunk;
    dvec3 point, impulse;
    double radius, speed;
} push;

typedef enum entry_kind {
    ENTRY_FREE,
    ENTRY_ASSET,
    ENTRY_INSTANCE,
    ENTRY_PROP,
    ENTRY_CHARACTER
} entry_kind;

typedef struct listing {
    void *object;
    entry_kind kind;
    uint32_t generation, next_free;
} listing;

typedef ARRAY(piece *) piece_array;

struct sunder_world {
    arena memory;
    sunder_world_info info;
    sunder_world_desc desc;
    sunder_physics physics;
    dvec3 gravity;
    ARRAY(sunder_profile) profiles;
    ARRAY(listing) entries;
    uint32_t free_entry;

    double time, owed, share; // The last is how far through the last step the moment shown lies.
    sunder_context *context;  // Of the call in progress,
    sunder_result outcome;    // and the worst that has happened in it.

    piece *firsts[PIECE_STATE_COUNT];
    uint32_t counts[PIECE_STATE_COUNT];
    uint32_t prop_counts[PIECE_STATE_COUNT];
    uint64_t last_serial;
    ARRAY(sunder_body_id) parked;
    ARRAY(assembly *) busy, carried;
    uint32_t first_turn;
    uint32_t steps_left; // In the update in progress.
    ARRAY(struct performer *) performers;
    bool told_of_cloth, told_of_snow;
    sunder_limb_pool *limb_pool;
    loose_limb *loose_limbs; // As many as the pool has room for.
    piece_array limbs;       // The oldest first.
    ARRAY(passage) overlaps;
    sunder_limb_view limb_view;

    ARRAY(sunder_world_event) events;
    piece_array newborn;
    ARRAY(blow) blows;
    ARRAY(truce) truces;
    ARRAY(burden) burdens;
    ARRAY(push) pushes;
    ARRAY(box) disturbed; // Where scenery may have lost its support.

    // Scratch.
    ARRAY(sunder_child) children;
    ARRAY(keyed) order;
    piece_array chosen;
    index_array ids;
};

#define PHYSICS(world, function, ...) (world)->physics.function((world)->physics.self, __VA_ARGS__)

// The piece may change its state in the loop's body.
#define FOR_PIECES(each, world, in_state)                                                           \
    for (piece * (each) = (world)->firsts[in_state], *next_ = (each) ? (each)->next : NULL; (each); \
         (each) = next_, next_ = (each) ? (each)->next : NULL)

// A step goes on when memory runs out, and reports it at the end. Returns whether all went well.
static inline bool attempt(sunder_world *world, sunder_result result)
{
    world->outcome = result == SUNDER_OK ? world->outcome : result;
    return result == SUNDER_OK;
}

#define NOTE(world, array, ...) attempt(world, PUSH(&(world)->memory, &(world)->array, __VA_ARGS__))

static inline void begin_call(sunder_context *context, sunder_world *world)
{
    world->context = context;
    world->outcome = SUNDER_OK;
}

static inline const member *member_of(const assembly *owner, uint32_t chunk)
{
    uint32_t low = 0;
    for (uint32_t high = owner->member_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(owner->members[middle].info.first_chunk <= chunk ? &low : &high) = middle;
    }
    return &owner->members[low];
}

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

// world.c

// Makes room for this many more ids, which su_register() can then hand out.
sunder_result su_reserve_ids(sunder_world *world, uint32_t count);
uint64_t su_register(sunder_world *world, entry_kind kind, void *object);
void su_unregister(sunder_world *world, uint64_t id);
void *su_look_up(const sunder_world *world, entry_kind kind, uint64_t id);
sunder_result su_find_profile(sunder_context *context, const sunder_world *world, const char *name,
                              sunder_profile *profile);
void su_refresh_world_info(sunder_world *world);

// assets.c, instances.c, bonding.c

void su_destroy_asset(sunder_world *world, asset *own);
void su_destroy_assembly(sunder_world *world, assembly *own);
sunder_result su_make_blueprint(sunder_context *context, const assembly *own, double gap, arena *memory,
                                blueprint *plan);

// pieces.c

piece *su_new_piece(sunder_world *world, assembly *owner, piece_state state);
piece *su_new_limb_piece(sunder_world *world, loose_limb *limb);
void su_set_state(sunder_world *world, piece *own, piece_state state);

// Makes a piece, and its body, for an island whose structure's space lies at `space`. NULL if memory ran out.
piece *su_add_island(sunder_world *world, assembly *owner, sunder_island_id id, const transform *space,
                     piece_state state);

// Takes a piece's mass and bounds from its island, and keeps its rigid motion.
sunder_mass su_weigh_piece(piece *own);

// Gives a piece of an island a body as it now stands. If the backend has none, it flies.
void su_embody(sunder_world *world, piece *own);
sunder_body_id su_take_body(sunder_world *world, const sunder_body_desc *desc);
void su_release_body(sunder_world *world, piece *own);
void su_remove_piece(sunder_world *world, piece *own);

// Wakes the bodies in a box, and marks it for the scenery there to come back.
void su_disturb(sunder_world *world, box bounds);

// Disturbs the place where a piece lay, once it has left.
void su_note_motion(sunder_world *world, piece *own);
void su_read_poses(sunder_world *world);
transform su_shown_pose(const sunder_world *world, const piece *own);

// breaking.c

void su_mark_busy(sunder_world *world, assembly *own);
void su_update_structures(sunder_world *world);

// limbs.c

void su_embody_limb(sunder_world *world, piece *own);

// How far it reaches from its centre, in a direction in its own frame.
double su_limb_reach(const piece *own, dvec3 way);
void su_forget_limb(sunder_world *world, piece *own);
void su_watch_limbs(sunder_world *world);

// wading.c

// `shape` is a prop's, and otherwise NULL.
sunder_result su_give_footing(sunder_world *world, piece *own, const sunder_shape_desc *shape);
void su_forget_footing(sunder_world *world, piece *own);
void su_wade(sunder_world *world);

// What is too large for a surface's texels passes through it. The log hears of the first.
static inline bool press_went_well(sunder_world *world, sunder_result result)
{
    if (result != SUNDER_INVALID_ARGUMENT)
        return attempt(world, result);
    if (!world->told_of_snow)
        sunder_context_warn(world->context, sunder_error_message(world->context));
    world->told_of_snow = true;
    return false;
}

// carriers.c

// One goes before the engine's step, and the other after it.
void su_steer_carried(sunder_world *world);
void su_follow_carriers(sunder_world *world);

// impacts.c, burdens.c, attacks.c, debris.c

void su_take_impacts(sunder_world *world, const sunder_contact *contacts, uint32_t count);
void su_follow_through(sunder_world *world);
void su_weigh_burdens(sunder_world *world, const sunder_contact *contacts, uint32_t count);
void su_add_velocity(sunder_world *world, piece *own, six more);
void su_give_pushes(sunder_world *world);
void su_manage_debris(sunder_world *world);
void su_revive(sunder_world *world, piece *own);

static inline double closing_speed(const sunder_contact *contact)
{
    return dot(sub(widen(contact->velocities[0]), widen(contact->velocities[1])), widen(contact->normal));
}

// The piece on one side of a contact, if it can take damage there.
static inline piece *breakable_side(const sunder_contact *contact, int side)
{
    piece *own = contact->users[side];
    uint32_t chunk = contact->children[side];
    return is_breakable(own) && chunk < own->owner->plan.graph->info.chunk_count &&
                   own->owner->pieces[chunk] == own
               ? own
               : NULL;
}

// What the other side of a contact is to be blamed on; the ground hands the blame back.
static inline uint64_t contact_tag(const sunder_contact *contact, int side)
{
    const piece *own = contact->users[side], *other = contact->users[!side];
    return other && other->tag ? other->tag : own->tag;
}

#endif
