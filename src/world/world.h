// The inside of a world.
//
// An assembly is one structure, made of one instance or of several bonded ones. A piece is one of its islands
// as a rigid body, a prop, a hit box or a limb.
#ifndef SUNDER_WORLD_WORLD_H
#define SUNDER_WORLD_WORLD_H

#include "base/sort.h"
#include "base/transform.h"
#include "split/placing.h"
#include "structure/structure.h"
#include "world/ids.h"
#include "world/replay/log.h"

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

// How the chunks of an asset break further.
typedef struct fragility {
    uint32_t chunk_count, depth_left;
    float least_size, roughness;
} fragility;

typedef struct asset {
    arena memory;
    const sunder_breakable *breakable;
    sunder_drawable *drawable;
    sunder_shape_id *shapes; // For each collider.
    float *radii;            // For each chunk, about its centre.
    sunder_profile profile, debris_profile;
    bool stress;
    double safety_factor;
    fragility impacts;
    bool splits;                 // Whether a hit can split any of its chunks.
    ARRAY(blueprint) blueprints; // For instances that stand alone.
    uint32_t user_count;
    uint64_t fingerprint; // By which a snapshot finds it.
} asset;

typedef struct member {
    sunder_instance_id id;
    asset *source;
    struct assembly *owner;
    transform placement; // From the model's space to the structure's.
    bool anchored;
    bool stands_still;     // Its transforms stay right until its assembly is damaged.
    uint32_t living_count; // Of offspring: the chunks that it still has.
    sunder_drawing *drawing;
    sunder_transform *transforms;
    sunder_instance_info info;
} member;

typedef struct assembly {
    arena memory;
    uint32_t key; // Its place in the order of adding, from 1; 0 while it is being built or destroyed.
    double gap;
    member *members;
    uint32_t member_count;
    ARRAY(member *) offspring; // For each split: its children, in their own asset's arena; or NULL once gone.
    bool splits;               // As for an asset.
    blueprint plan;            // Its own if it has several members.
    sunder_structure *structure;
    struct piece **pieces; // For each chunk; NULL once it is gone.
    uint32_t piece_room;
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
    double radius;                     // Of the hole that it has punched, or 0.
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
    double radius, speed; // Of a blast; or the radius of the hole that it has punched.
} push;

// A blade's plane in a structure's space, which pushes apart what a piece falls into in the next step.
typedef struct parting {
    piece *own;
    uint64_t serial;
    dvec3 point, velocity;
} parting;

// A hit, for judging whether it splits a chunk. It lasts `shortest`, or `pace` for each metre of what it
// crushes.
typedef struct knock {
    dvec3 point; // In the structure's space.
    double impulse, shortest, pace;
    uint64_t tag;
} knock;

static inline double duration_of(const knock *hit, double crushed_size)
{
    return greater(hit->shortest, hit->pace * crushed_size);
}

typedef ARRAY(piece *) piece_array;
typedef ARRAY(assembly *) assembly_array;

// What one step leaves for later ones.
typedef ARRAY(truce) truce_array;
typedef ARRAY(burden) burden_array;
typedef ARRAY(push) push_array;
typedef ARRAY(parting) parting_array;
typedef ARRAY(box) box_list;

struct sunder_world {
    arena memory;
    sunder_world_info info;
    sunder_world_desc desc;
    sunder_physics physics;
    dvec3 gravity;
    ARRAY(sunder_profile) profiles;
    id_table tables[ENTRY_KIND_COUNT];
    assembly_array assemblies; // By key.
    uint32_t last_key, last_character_key;
    uint32_t era; // How often it has been restored.
    world_log log;

    double time, owed, share; // The last is how far through the last step the moment shown lies.
    sunder_context *context;  // Of the call in progress,
    sunder_result outcome;    // and the worst that has happened in it.

    piece *firsts[PIECE_STATE_COUNT];
    uint32_t counts[PIECE_STATE_COUNT];
    uint32_t prop_counts[PIECE_STATE_COUNT];
    uint64_t last_serial;
    ARRAY(sunder_body_id) parked;
    assembly_array busy, carried;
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
    ARRAY(sunder_collision) collisions;
    piece_array newborn;
    ARRAY(blow) blows;
    truce_array truces;
    burden_array burdens;
    push_array pushes;
    parting_array partings;
    uint32_t splits_left; // Until the end of the next step.
    box_list disturbed;   // Where scenery may have lost its support.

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

static inline bool follows_log(const sunder_world *world)
{
    return world->desc.log == SUNDER_LOG_FOLLOW;
}

// The chunk must not be gone.
static inline member *member_of(const assembly *owner, uint32_t chunk)
{
    if (chunk >= owner->plan.graph->info.chunk_count)
        return owner->offspring
            .items[su_split_of(owner->structure, chunk) - owner->structure->grown->splits.items];
    uint32_t low = 0;
    for (uint32_t high = owner->member_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(owner->members[middle].info.first_chunk <= chunk ? &low : &high) = middle;
    }
    return &owner->members[low];
}

static inline chunk_shape shape_of(const assembly *owner, uint32_t chunk)
{
    const member *part = member_of(owner, chunk);
    return (chunk_shape){part->source->breakable, chunk - part->info.first_chunk, part->placement};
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

sunder_result su_find_profile(sunder_context *context, const sunder_world *world, const char *name,
                              sunder_profile *profile);
void su_remove_entry(sunder_world *world, uint64_t id);
void su_refresh_world_info(sunder_world *world);

// Fails if only its log may break things in it.
sunder_result su_check_leads(sunder_context *context, const sunder_world *world);

// assets.c, instances.c, bonding.c

// These two make an asset's shapes and destroy them. The latter needs no world if there are none.
sunder_result su_make_shapes(sunder_context *context, const sunder_world *world, asset *own);
void su_drop_shapes(const sunder_world *world, asset *own);
void su_destroy_asset(const sunder_world *world, asset *own);

// Gives a member whose `source` is set its drawing, and its transforms from `memory`.
sunder_result su_dress_member(sunder_context *context, arena *memory, member *part);
sunder_result su_find_member(sunder_context *context, const sunder_world *world, sunder_instance_id id,
                             member **part);

// There must be room in `members`.
sunder_result su_add_member(sunder_context *context, assembly *own, member like);

// Gives an assembly its plan, for its gravity. One that is not `exact` may have been made for nearly that.
sunder_result su_find_blueprint(sunder_context *context, assembly *own, bool exact);

// The original mesh cannot show parts that move apart.
sunder_result su_draw_apart(assembly *own);
assembly *su_assembly_with_key(const assembly_array *all, uint64_t key);
void su_destroy_assembly(sunder_world *world, assembly *own);
sunder_result su_make_blueprint(sunder_context *context, const assembly *own, arena *memory, blueprint *plan);

// props.c

// Checks a desc whose shape and transform are sound, and gives a piece its recipe and its size.
sunder_result su_describe_prop(sunder_context *context, const sunder_world *world,
                               const sunder_prop_desc *desc, piece *own);
sunder_result su_embody_prop(sunder_context *context, sunder_world *world, piece *own);
void su_forget_recipe(const sunder_world *world, piece *own);

// pieces.c

// Takes in a piece that was made in the world's memory, in the state that it has.
void su_adopt_piece(sunder_world *world, piece *own);
void su_free_spare_pieces(sunder_world *world);
piece *su_new_piece(sunder_world *world, assembly *owner, piece_state state);
piece *su_new_limb_piece(sunder_world *world, loose_limb *limb);
void su_set_state(sunder_world *world, piece *own, piece_state state);

// Makes a piece, and its body, for an island whose structure's space lies at `space`. NULL if memory ran out.
piece *su_add_island(sunder_world *world, assembly *owner, sunder_island_id id, const transform *space,
                     piece_state state);

// Takes a piece's mass and bounds from its island, and keeps its rigid motion.
sunder_mass su_weigh_piece(piece *own);

// Adds one of a piece's chunks to the world's `children`.
bool su_list_hulls(sunder_world *world, const piece *own, uint32_t chunk);

// For a piece whose island has changed: takes the sorted chunks in `removed` out of its body, and adds
// `children`.
void su_edit_piece(sunder_world *world, piece *own, const uint32_t *removed, uint32_t count);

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
sunder_result su_update_assembly(sunder_world *world, assembly *own, uint32_t budget);
void su_update_structures(sunder_world *world);

// offspring.c

// Makes `pieces` as long as the structure has room for. One that has none yet gets it for `count` more
// chunks.
sunder_result su_reserve_chunks(sunder_context *context, assembly *own, uint32_t count);

// An instance for the children of a split, with an asset of its own. Destroy it even after a failure.
sunder_result su_make_offspring(sunder_context *context, const sunder_breakable *pieces, member **made);
void su_destroy_offspring(const sunder_world *world, member *part);

// Gives it its place in its parent's assembly, but no id. Any ancestor serves as the parent.
void su_take_after(member *part, const member *parent, const sunder_split *made);

// Shows the faces that a bond hid, if they are an original instance's.
sunder_result su_uncover(sunder_context *context, const assembly *own, uint32_t bond);

// These take what is no longer in any body off the books, and remove the offspring that this leaves empty.
void su_lose_island(sunder_world *world, assembly *own, sunder_island_id id);
void su_lose_chunk(sunder_world *world, assembly *own, uint32_t chunk);

// The chunk nearest to a point in the structure's space, or else in the world's, among those of `part`, which
// may be NULL, and all offspring. NONE if none is left.
uint32_t su_nearest_chunk(const assembly *own, const member *part, dvec3 point, bool in_world);

// The point is in the structure's space for these two. The distance is rough, negative inside, and past
// `limit` only a bound.
uint32_t su_nearest_child(const member *part, dvec3 point);
double su_distance_to_chunk(const assembly *own, uint32_t chunk, dvec3 point, double limit);

// punching.c

// The force (x) and the moment (y) that a chunk's bonds can still bear.
dvec2 su_hold_on(const sunder_structure *structure, uint32_t chunk);

typedef struct breach {
    double force;  // That the chunks in it bore.
    double radius; // To the furthest of their centres.
} breach;

// The first lists in `ids` the chunks within `radius` of an impact, and returns the force that their rim
// holds. The second knocks those out. The impact is in the structure's space.
double su_aim_punch(sunder_world *world, const assembly *own, const sunder_damage *impact, double radius);
breach su_punch(sunder_world *world, const assembly *own, sunder_damage impact);

// shattering.c, slicing.c

bool su_can_split(const assembly *own, uint32_t chunk);

// What a hit must crush its way through: the chunk's size or, where chunks split into shards, its thickness.
double su_crushed_size(const assembly *own, uint32_t chunk);

// Splits a chunk, and then the child at the point, for as long as the hit is hard enough. `chunk` follows.
sunder_result su_shatter(sunder_world *world, assembly *own, const knock *hit, uint32_t *chunk);

// Splits what a blast reaches of the world's `chosen` pieces.
sunder_result su_shatter_around(sunder_world *world, const sunder_damage *blast);

// Damages and pushes. The impact names its chunk, and is in the structure's space.
sunder_result su_land_impact(sunder_world *world, assembly *own, sunder_damage impact);
sunder_result su_begin_impact(sunder_context *context, sunder_world *world, assembly *own,
                              const sunder_damage *impact, sunder_job **job);
void su_part_slices(sunder_world *world);

// limbs.c

void su_embody_limb(sunder_world *world, piece *own);

// How far it reaches from its centre, in a direction in its own frame.
double su_limb_reach(const piece *own, dvec3 way);
void su_forget_limb(sunder_world *world, piece *own);
void su_watch_limbs(sunder_world *world);

// wading.c

sunder_result su_give_footing(sunder_world *world, piece *own);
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

// Lists in `chosen` the pieces that a box reaches, of one assembly or of all. Scenery is among them.
sunder_result su_choose_pieces(sunder_world *world, const assembly *only, box bounds);
void su_take_impacts(sunder_world *world, const sunder_contact *contacts, uint32_t count);
void su_follow_through(sunder_world *world);

// A push that has just knocked a shard out throws those around it too. Returns the share of it that is left.
double su_scatter_shards(sunder_world *world, const push *given, uint32_t chunk);
void su_weigh_burdens(sunder_world *world, const sunder_contact *contacts, uint32_t count);
void su_add_velocity(sunder_world *world, piece *own, six more);

// The same, for what only a log can tell a world that follows.
void su_kick(sunder_world *world, piece *own, six more);
void su_give_pushes(sunder_world *world);
void su_manage_debris(sunder_world *world);
void su_revive(sunder_world *world, piece *own);

static inline double closing_speed(const sunder_contact *contact)
{
    return dot(sub(widen(contact->velocities[0]), widen(contact->velocities[1])), widen(contact->normal));
}

static inline bool was_split(const assembly *own, uint32_t chunk)
{
    return own->structure->flags[chunk] & CHUNK_SPLIT;
}

// Whether contacts can do anything to it.
static inline bool feels_contacts(const piece *own)
{
    return is_breakable(own) ||
           (own && own->owner && own->owner->splits &&
            su_can_split(own->owner, find_island(own->owner->structure, own->island)->first));
}

// The piece on one side of a contact, if it has that chunk or had it until a split in this step.
static inline piece *touched_piece(const sunder_contact *contact, int side)
{
    piece *own = contact->users[side];
    uint32_t chunk = contact->children[side];
    return own && own->owner && chunk < own->owner->structure->graph->info.chunk_count &&
                   (own->owner->pieces[chunk] == own || was_split(own->owner, chunk))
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
