// The world's state, and what all its folders share: ids, profiles, pieces, bodies, contacts and the log.
#pragma once

#include "base/map.h"
#include "base/sort.h"
#include "world/core/ids.h"
#include "world/core/piece.h"
#include "world/core/replicas.h"

// In m/s. Engines limit their bodies to less than this.
#define MAX_BODY_SPEED 2000.0

// A follower that has pushed a resting piece waits this many seconds for the server to agree.
#define PREDICTION_SECONDS 1

// The channels of what is too loose to count as ground.
#define LOOSE_CHANNELS                                                                          \
    (SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER) | \
     SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH))

typedef ARRAY(box) box_list;

// Two bodies that pass through each other until a time, and then for as long as they overlap.
typedef struct timed_ignore_pair {
    world_piece *piece; // It has a body, since releasing that ends the pair.
    sunder_body_id other;
    double until;
} timed_ignore_pair;

// A limb and another piece that pass through each other until their bounds no longer overlap.
typedef struct overlap_ignore_pair {
    const world_piece *piece, *other;
    sunder_body_id body, other_body;
} overlap_ignore_pair;

typedef ARRAY(timed_ignore_pair) timed_ignore_array;

// All pieces, in a linked list for each state.
typedef struct piece_pool {
    world_piece *heads[PIECE_STATE_COUNT];
    uint32_t counts[PIECE_STATE_COUNT];
    uint32_t prop_counts[PIECE_STATE_COUNT]; // Of those, the props and hit boxes.
    uint64_t last_serial;
    box_list wake_regions;    // Where scenery may have lost its support.
    ARRAY(struct pile) piles; // Scratch for su_sleep_calm_piles().
} piece_pool;

typedef struct stored_settings {
    body_handle body;
    sunder_body_settings settings;
    sunder_material material; // What `settings.material` pointed to, if anything.
} stored_settings;

// The engine's bodies: those parked for reuse, the pairs that do not collide, and the game's settings.
typedef struct body_pool {
    ARRAY(sunder_body_id) parked;
    uint64_t last_serial;
    timed_ignore_array timed_ignores;
    ARRAY(overlap_ignore_pair) overlap_ignores;
    ARRAY(stored_settings) settings;           // Sorted by body id.
    bool lacks_bodies;                         // A piece that should be solid may have no body.
    double overloaded_until, evicted_fraction; // See handle_engine_overload().
} body_pool;

// The contacts between two bodies in one step that are impacts or touch a hit box, merged into one.
typedef struct contact_pair {
    sunder_contact merged; // The fastest contact, with the weighted mean of all points and normals.
    box points;
    double weight;
} contact_pair;

// A body whose contact response the world has replaced; see su_replace_impulse().
typedef struct corrected_body {
    sunder_body_id id;
    dvec3 delta_velocity; // From the world's impulses so far.
} corrected_body;

// The contacts of the step in progress, and what is derived from them.
typedef struct contact_set {
    const sunder_contact *all;
    uint32_t count;
    ARRAY(contact_pair) pairs;

    ARRAY(corrected_body) corrected;
    dvec3_array forces; // On each contact's second body; see su_compute_contact_forces().
    ARRAY(struct loaded_body) loaded_bodies;
    index_array next_supports;
} contact_set;

// What impacts and loads need to know of a body, which may be the game's.
typedef struct body_properties {
    sunder_body_id id;
    world_piece *piece; // NULL for one of the game's.
    sunder_body_info info;
    dvec3 centre;     // Of mass, in the world, before the step.
    double mass;      // 0 if it is static.
    double frequency; // Its natural frequency, sqrt(stiffness / mass), in rad/s.
    bool is_person;
    sunder_body_settings settings;
} body_properties;

struct sunder_world {
    arena memory;
    sunder_world_info info;
    sunder_world_desc desc;
    sunder_physics physics;
    dvec3 gravity;
    dvec3 origin; // Where its origin lies in absolute coordinates, which are those that worlds exchange.
    ARRAY(sunder_profile) profiles;
    id_table tables[ENTRY_KIND_COUNT];
    piece_pool pieces;
    body_pool bodies;
    world_log log;
    replica_table replicas;
    ARRAY(struct sunder_stream *) streams;
    contact_set contacts;
    ARRAY(sunder_world_event) events;
    ARRAY(sunder_collision) collisions;
    // How many events and collisions the last update published. Later calls append more, for the next update.
    uint32_t published_events, published_collisions;

    double time;
    double accumulator;   // The fraction of a step that updates have yet to simulate.
    double interpolation; // The moment that is drawn, from 0 to 1 within the last step.
    uint32_t steps_left;  // In the update in progress.
    uint32_t restore_count;
    sunder_context *context;   // Of the call in progress.
    sunder_result call_result; // Its last failure; see track_result().
    bool warned_of_snow, warned_of_bodies, warned_of_contacts;

    // Each of these is defined by the header of its folder.
    struct structure_state *structures;
    struct character_state *characters;
    struct weapon_state *weapons;
    struct motion_source *motion;
    struct snow_sharing *snow_sharing;

    // Scratch, shared by all the world's files. Any call may overwrite it.
    ARRAY(sunder_child) children;
    ARRAY(key_value) order;
    piece_array selected;
    index_array ids;
    map lookup;
};

extern const piece_type su_prop_type;

#define PHYSICS(world, function, ...) (world)->physics.function((world)->physics.self, __VA_ARGS__)

// Loops over the pieces in each of the given states. A piece may change its state in the loop's body.
#define FOR_PIECES(each, world, ...)                                                                       \
    for (const piece_state *state_ = (const piece_state[]){__VA_ARGS__, PIECE_STATE_COUNT};                \
         *state_ != PIECE_STATE_COUNT; state_++)                                                           \
        for (world_piece * (each) = (world)->pieces.heads[*state_], *next_ = (each) ? (each)->next : NULL; \
             (each); (each) = next_, next_ = (each) ? (each)->next : NULL)

// Keeps a failure as the result of the call in progress, so that a step can go on without memory and report
// that at its end. Returns whether `result` is SUNDER_OK.
static inline bool track_result(sunder_world *world, sunder_result result)
{
    world->call_result = result == SUNDER_OK ? world->call_result : result;
    return result == SUNDER_OK;
}

// Appends to one of the world's arrays. A failure goes to track_result(), and gives false.
#define WORLD_PUSH(world, array, ...) \
    track_result(world, PUSH(&(world)->memory, &(world)->array, __VA_ARGS__))

// Every public call that may use track_result() or warn begins with this.
static inline void begin_call(sunder_context *context, sunder_world *world)
{
    world->context = context;
    world->call_result = SUNDER_OK;
}

static inline bool follows_log(const sunder_world *world)
{
    return world->desc.log == SUNDER_LOG_FOLLOW;
}

// Whether it logs what happens, for sunder_world_take_log() or for streams.
static inline bool writes_log(const sunder_world *world)
{
    return world->desc.log == SUNDER_LOG_WRITE || world->desc.log == SUNDER_LOG_SERVE;
}

// Like track_result(), for a press into snow. A shape that is too large for a surface's texels passes through
// it, which is only a warning, given once.
static inline bool track_press_result(sunder_world *world, sunder_result result)
{
    if (result != SUNDER_INVALID_ARGUMENT)
        return track_result(world, result);
    if (!world->warned_of_snow)
        sunder_context_warn(world->context, sunder_error_message(world->context));
    world->warned_of_snow = true;
    return false;
}

// How fast the bodies of a contact approach each other along its normal.
static inline double closing_speed(const sunder_contact *contact)
{
    return dot(sub(to_dvec3(contact->velocities[0]), to_dvec3(contact->velocities[1])),
               to_dvec3(contact->normal));
}

// How fast the second body of a contact moves against the first.
static inline dvec3 relative_velocity(const sunder_contact *contact)
{
    return sub(to_dvec3(contact->velocities[1]), to_dvec3(contact->velocities[0]));
}

// A contact's normal, pointing into the body on `side`.
static inline dvec3 normal_into(const sunder_contact *contact, int side)
{
    return scale(to_dvec3(contact->normal), side ? 1 : -1);
}

static inline bool is_animated_hit_box(const world_piece *piece)
{
    return piece && piece->character && piece->mass == 0;
}

// Whether a piece, which may be NULL, is debris that is not anchored.
static inline bool is_loose_debris(const world_piece *piece)
{
    return piece && piece->type->is_debris && piece->state != PIECE_FIXED && piece->type->is_debris(piece);
}

// An event that is about no chunk or bone, until the caller says so.
static inline sunder_world_event damage_event(uint32_t kind, uint64_t tag, dvec3 position, double mass)
{
    return (sunder_world_event){kind,          SUNDER_CAUSE_DAMAGE,          tag,         position,
                                .chunk = NONE, .mass = clamp_to_float(mass), .bone = NONE};
}

// bodies.c

// Gives a piece a body, a parked one if possible. Returns false if the engine has no room.
bool su_acquire_body(sunder_world *world, world_piece *piece, const sunder_body_desc *desc);

// Parks a piece's body, if it has one, for reuse.
void su_release_body(sunder_world *world, world_piece *piece);

// NULL for a body of the game's. It searches all pieces.
world_piece *su_find_piece_by_body(const sunder_world *world, sunder_body_id body);

// Changes the velocity of a dynamic or flying piece, and wakes it.
void su_add_velocity(sunder_world *world, world_piece *piece, spatial_vector change);
bool su_bounds_overlap(const world_piece *a, const world_piece *b);

// Lets the overlap_ignore_pairs collide again that no longer overlap.
void su_end_overlap_ignores(sunder_world *world);

// Lets a piece pass through a body for this long, and then until they no longer overlap.
void su_ignore_pair_for(sunder_world *world, world_piece *piece, sunder_body_id other, double seconds);

// Lets the timed_ignore_pairs collide again that have expired and no longer overlap.
void su_end_timed_ignores(sunder_world *world);

// Gives a body an impulse at a point, and wakes it. `piece` is NULL for a body of the game's.
void su_apply_impulse(sunder_world *world, sunder_body_id body, world_piece *piece, dvec3 impulse,
                      dvec3 point);

// body_properties.c

// Returns false if there is no such body. `piece` is NULL for a body of the game's. `mass`, which is 0 unless
// the body is dynamic, and `velocity` are used only if the backend has no describe_body().
bool su_get_body_properties(const sunder_world *world, sunder_body_id id, world_piece *piece, double mass,
                            dvec3 velocity, body_properties *body);

// Like su_get_body_properties(), for the body on one side of a contact.
bool su_get_contact_body_properties(const sunder_world *world, const sunder_contact *contact, int side,
                                    body_properties *body);

// body_settings.c

// A body's settings, or the defaults. Their material is valid until any settings change.
sunder_body_settings su_get_body_settings(const sunder_world *world, sunder_body_id id);

// Checks a caller's settings and copies them. NULL gives the defaults.
sunder_result su_read_body_settings(sunder_context *context, const sunder_body_settings *user_settings,
                                    stored_settings *stored);

// Replaces a body's settings, or with `forget` only drops them.
sunder_result su_store_body_settings(sunder_world *world, const stored_settings *stored, bool forget);

// The tag for damage to the piece on `side`: the other body's, or the piece's own if that is 0.
uint64_t su_contact_tag(const sunder_world *world, const sunder_contact *contact, int side);

// contacts.c

// Fetches the step's contacts from the engine and fills in `pairs`. With `all` it gets resting ones too.
void su_take_contacts(sunder_world *world, bool all);

// A contact's closing speed after the impulses that su_replace_impulse() has given in this step.
double su_corrected_closing_speed(const sunder_world *world, const sunder_contact *contact);

// Undoes the engine's contact response for a dynamic body, once in a step, and gives it this impulse instead.
// `point` is on the body as it was before the step.
void su_replace_impulse(sunder_world *world, const body_properties *body, dvec3 impulse, dvec3 point);

// Moves a body whose impulse has been replaced along its velocity, if one step would take it that far.
void su_advance_body(sunder_world *world, const body_properties *body, double distance);

// info.c

// Updates the public info's arrays and counts of pieces.
void su_refresh_world_info(sunder_world *world);

// pieces.c

// Moves a piece to the list of a state. One that comes to rest records its pose and bounds.
void su_set_piece_state(sunder_world *world, world_piece *piece, piece_state state);

// Creates a piece as a copy of `prototype`, with a new serial and the identity pose. NULL without memory.
world_piece *su_new_piece(sunder_world *world, world_piece prototype);

// Adds a piece that was allocated in the world's memory to the list of its state, with a new serial.
void su_insert_piece(sunder_world *world, world_piece *piece);

void su_free_spare_pieces(sunder_world *world);

// Wakes the bodies in a box, and queues it so that the scenery there gets bodies again.
void su_wake_region(sunder_world *world, box bounds);

// Lifts a piece's deformer out of the snow, and destroys it.
void su_remove_deformer(sunder_world *world, world_piece *piece);

// Removes a piece with its body and all that it owns, and wakes what lay on it.
void su_remove_piece(sunder_world *world, world_piece *piece);

// Wakes the region where a piece last rested, once it has moved from there.
void su_wake_if_moved(sunder_world *world, world_piece *piece);

// Copies the poses, velocities and sleep of the awake and sleeping pieces from the engine.
void su_read_poses(sunder_world *world);

// How much of a correction's error is left at a time, from 1 to 0.
double su_error_fraction(const world_piece *piece, double time);

// A piece's pose for drawing: interpolated within the last step, and scaled down while it fades.
transform su_interpolated_pose(const sunder_world *world, const world_piece *piece);

// Gives scenery or flying debris a body again, and wakes it.
void su_revive_debris(sunder_world *world, world_piece *piece);

// Reserves log bytes and spare pieces, so that a call cannot fail half way.
sunder_result su_reserve_log_and_pieces(sunder_world *world, size_t log_bytes, uint32_t limb_count);

// profiles.c

// Fills `profiles` with the desc's, and then the built-in ones.
sunder_result su_add_profiles(sunder_world *world);

sunder_result su_find_profile(sunder_context *context, const sunder_world *world, const char *name,
                              sunder_profile *profile);

// props.c

// Checks a desc, whose transform has been checked, and gives a piece its prop_desc, mass and bounds.
sunder_result su_init_prop(sunder_context *context, const sunder_world *world, const sunder_prop_desc *desc,
                           world_piece *piece);

sunder_result su_create_prop_body(sunder_context *context, sunder_world *world, world_piece *piece);
void su_load_prop_replica(sunder_world *world, world_piece *piece);
void su_free_prop_desc(sunder_world *world, world_piece *piece);
void su_remove_prop(sunder_world *world, sunder_prop_id id);

// contact_forces.c

// Computes the resting force of each of the step's contacts, which must include the resting ones.
sunder_result su_compute_contact_forces(sunder_world *world);
