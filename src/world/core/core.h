// What all parts of a world share: ids, profiles, pieces and their bodies, and the log.
#ifndef SUNDER_WORLD_CORE_CORE_H
#define SUNDER_WORLD_CORE_CORE_H

#include "base/map.h"
#include "base/sort.h"
#include "world/core/ids.h"
#include "world/core/log.h"
#include "world/core/piece.h"

// In metres a second. Engines keep to less than this.
#define FASTEST 2000.0

#define LOOSE_CHANNELS                                                                          \
    (SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER) | \
     SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH))

typedef ARRAY(box) box_list;

// Two bodies that pass through each other until a time, and then for as long as they overlap.
typedef struct timed_ignore_pair {
    world_piece *piece;
    uint64_t serial;
    sunder_body_id body, other;
    double until;
} timed_ignore_pair;

// A limb that passes through something until they have parted.
typedef struct overlap_ignore_pair {
    const world_piece *piece, *other;
    sunder_body_id body, other_body;
} overlap_ignore_pair;

typedef ARRAY(timed_ignore_pair) timed_ignore_array;

// A list of pieces for each state.
typedef struct piece_pool {
    world_piece *firsts[PIECE_STATE_COUNT];
    uint32_t counts[PIECE_STATE_COUNT];
    uint32_t prop_counts[PIECE_STATE_COUNT];
    uint64_t last_serial;
    box_list disturbed;       // Where scenery may have lost its support.
    ARRAY(struct pile) piles; // Scratch.
} piece_pool;

typedef struct stored_settings {
    body_handle body;
    sunder_body_settings settings;
    sunder_material material; // What `settings.material` pointed to, if anything.
} stored_settings;

typedef struct body_pool {
    ARRAY(sunder_body_id) parked;
    uint64_t last_serial;
    timed_ignore_array timed_ignores;
    ARRAY(overlap_ignore_pair) overlap_ignores;
    ARRAY(stored_settings) settings; // By id.
    bool lacks_bodies;               // A piece that should be solid may have no body.
    double overloaded_until, relief_share;
} body_pool;

// All the contacts of two bodies in a step that are impacts, or are a hit box's.
typedef struct contact_pair {
    sunder_contact merged; // The fastest of them, with the mean of their points and normals.
    box points;
    double weight;
} contact_pair;

// A body whose contacts the world has solved in place of the engine.
typedef struct corrected_body {
    sunder_body_id id;
    dvec3 change; // Of its velocity, so far.
} corrected_body;

// What the last step's contacts were. It means nothing after the step.
typedef struct contact_set {
    const sunder_contact *all;
    uint32_t count;
    ARRAY(contact_pair) pairs;

    ARRAY(corrected_body) corrected;
    dvec3_array forces; // For each contact of a weighing: on its second body.
    ARRAY(struct weighed_body) weighed;
    index_array next_supports;
} contact_set;

// How a body strikes and weighs.
typedef struct body_properties {
    sunder_body_id id;
    world_piece *piece; // NULL for one of the game's.
    sunder_body_info info;
    dvec3 centre;     // Of mass, in the world, before the step.
    double mass;      // 0 if it is static.
    double frequency; // Of its mass on its stiffness, in radians a second.
    bool is_person;
    sunder_body_settings settings;
} body_properties;

struct sunder_world {
    arena memory;
    sunder_world_info info;
    sunder_world_desc desc;
    sunder_physics physics;
    dvec3 gravity;
    ARRAY(sunder_profile) profiles;
    id_table tables[ENTRY_KIND_COUNT];
    piece_pool pieces;
    body_pool bodies;
    world_log log;
    contact_set contacts;
    ARRAY(sunder_world_event) events;
    ARRAY(sunder_collision) collisions;
    // How many of those two the last update gave. Calls since then have added the rest, for the next.
    uint32_t told_events, told_collisions;

    double time, owed, share; // The last is how far through the last step the moment shown lies.
    uint32_t steps_left;      // In the update in progress.
    uint32_t restore_count;
    sunder_context *context; // Of the call in progress,
    sunder_result outcome;   // and the worst that has happened in it.
    bool told_of_snow, told_of_bodies, told_of_contacts;

    // Each of these is defined by the header of its folder.
    struct structure_state *structures;
    struct character_state *characters;
    struct weapon_state *weapons;

    // Scratch.
    ARRAY(sunder_child) children;
    ARRAY(key_value) order;
    piece_array chosen;
    index_array ids;
    map lookup;
};

extern const piece_type su_prop_type;

#define PHYSICS(world, function, ...) (world)->physics.function((world)->physics.self, __VA_ARGS__)

// The piece may change its state in the loop's body.
#define FOR_PIECES(each, world, in_state)                                                                \
    for (world_piece * (each) = (world)->pieces.firsts[in_state], *next_ = (each) ? (each)->next : NULL; \
         (each); (each) = next_, next_ = (each) ? (each)->next : NULL)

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

// Into the body on one side of a contact.
static inline dvec3 normal_into(const sunder_contact *contact, int side)
{
    return scale(to_dvec3(contact->normal), side ? 1 : -1);
}

static inline bool is_animated_hit_box(const world_piece *piece)
{
    return piece && piece->character && piece->mass == 0;
}

static inline bool is_loose_debris(const world_piece *piece)
{
    return piece && piece->type->is_debris && piece->state != PIECE_FIXED && piece->type->is_debris(piece);
}

// bodies.c

// Gives a piece that has none a body. Returns false if the engine has no room.
bool su_take_body(sunder_world *world, world_piece *piece, const sunder_body_desc *desc);

void su_release_body(sunder_world *world, world_piece *piece);

// NULL for a body of the game's. It searches all pieces.
world_piece *su_piece_with_body(const sunder_world *world, sunder_body_id body);

void su_add_velocity(sunder_world *world, world_piece *piece, spatial_vector more);
bool su_bounds_overlap(const world_piece *a, const world_piece *b);

// Lets pairs collide again that have parted.
void su_end_overlap_ignores(sunder_world *world);

// Lets a piece pass through a body for this long, and then until they have parted.
void su_ignore_for(sunder_world *world, world_piece *piece, sunder_body_id other, double seconds);

// Lets pairs collide again whose time is up.
void su_end_timed_ignores(sunder_world *world);

// Gives a body of any kind an impulse at a point, and wakes it.
void su_apply_impulse(sunder_world *world, sunder_body_id body, world_piece *piece, dvec3 impulse,
                      dvec3 point);

// body_properties.c

// Returns false if there is no such body. `piece` is NULL for one of the game's. The mass, which is 0 unless
// it is dynamic, and the velocity serve only where the backend cannot describe it.
bool su_get_properties(const sunder_world *world, sunder_body_id id, world_piece *piece, double mass,
                       dvec3 velocity, body_properties *body);

// The same for the body on one side of a contact.
bool su_get_side_properties(const sunder_world *world, const sunder_contact *contact, int side,
                            body_properties *body);

// body_settings.c

// A body's settings, or the defaults. Their material is valid until any settings change.
sunder_body_settings su_settings_of(const sunder_world *world, sunder_body_id id);

// Checks a caller's settings, and copies them.
sunder_result su_read_body_settings(sunder_context *context, const sunder_body_settings *given,
                                    stored_settings *stored);

// Keeps a body's settings in place of any that it had, or with `forget` only drops those.
sunder_result su_store_body_settings(sunder_world *world, const stored_settings *stored, bool forget);

// What the other side of a contact is to be blamed on; the ground hands the blame back.
uint64_t su_contact_tag(const sunder_world *world, const sunder_contact *contact, int side);

// contacts.c

// With `all`, it takes the resting contacts too.
void su_take_contacts(sunder_world *world, bool all);

// The speed at which a pair closes, after what the world has done to its bodies in this step.
double su_closing_speed_now(const sunder_world *world, const sunder_contact *contact);

// Gives a dynamic body an impulse at a point that it had before the step, in place of what the engine gave
// it.
void su_replace_impulse(sunder_world *world, const body_properties *body, dvec3 impulse, dvec3 point);

// Moves a body whose impulse has been replaced on along its way, if a step takes it that far.
void su_advance_body(sunder_world *world, const body_properties *body, double distance);

// info.c

void su_refresh_world_info(sunder_world *world);

// Forgets the events and collisions of the last update, and keeps those of the calls since.
void su_drop_told_events(sunder_world *world);

// pieces.c

void su_set_state(sunder_world *world, world_piece *piece, piece_state state);

// Takes the type, state, structure and limb of `like`. NULL if memory ran out.
world_piece *su_new_piece(sunder_world *world, world_piece like);

// Takes in a piece that was made in the world's memory, in the state that it has.
void su_adopt_piece(sunder_world *world, world_piece *piece);

void su_add_spare_piece(sunder_world *world, world_piece *piece);
void su_free_spare_pieces(sunder_world *world);

// Wakes the bodies in a box, and marks it for the scenery there to come back.
void su_disturb(sunder_world *world, box bounds);

// Lifts a piece's deformer out of the snow, and destroys it.
void su_remove_deformer(sunder_world *world, world_piece *piece);

void su_remove_piece(sunder_world *world, world_piece *piece);

// Disturbs the place where a piece lay, once it has left.
void su_note_motion(sunder_world *world, world_piece *piece);

void su_read_poses(sunder_world *world);
transform su_shown_pose(const sunder_world *world, const world_piece *piece);

// Gives debris that has retired a body again.
void su_revive(sunder_world *world, world_piece *piece);

// Makes room for what a call is about to do, so that it cannot fail half way.
sunder_result su_reserve_log_and_pieces(sunder_world *world, size_t log_bytes, uint32_t limb_count);

// profiles.c

// Lists the desc's profiles, and after them those that are built in.
sunder_result su_add_profiles(sunder_world *world);

sunder_result su_find_profile(sunder_context *context, const sunder_world *world, const char *name,
                              sunder_profile *profile);

// props.c

// Checks a desc whose shape and transform are sound, and gives a piece its recipe and its size.
sunder_result su_describe_prop(sunder_context *context, const sunder_world *world,
                               const sunder_prop_desc *desc, world_piece *piece);

sunder_result su_create_prop_body(sunder_context *context, sunder_world *world, world_piece *piece);
void su_free_prop_desc(sunder_world *world, world_piece *piece);
void su_remove_prop(sunder_world *world, sunder_prop_id id);

// weights.c

// Works out the `forces` of the step's contacts, which must be all of them.
sunder_result su_weigh_contacts(sunder_world *world);

#endif
