// The inside of a world.
#ifndef SUNDER_WORLD_WORLD_H
#define SUNDER_WORLD_WORLD_H

#include "base/sort.h"
#include "world/forces.h"
#include "world/ids.h"
#include "world/replay/log.h"

// In metres a second. Engines keep to less than this.
#define FASTEST 2000.0

#define LOOSE_CHANNELS                                                                          \
    (SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_DEBRIS) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CHARACTER) | \
     SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH))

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
    assembly_array busy; // It has room for all.
    assembly_array carried;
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

// world.c

sunder_result su_find_profile(sunder_context *context, const sunder_world *world, const char *name,
                              sunder_profile *profile);
void su_remove_entry(sunder_world *world, uint64_t id);
void su_refresh_world_info(sunder_world *world);

// Fails if only its log may break things in it.
sunder_result su_check_leads(sunder_context *context, const sunder_world *world);

// provisions.c

// These make room for what a call is about to do, so that it cannot fail half way. The second is for a blow
// on an assembly, after a split that adds so many bonds and chunks.
sunder_result su_provide(sunder_world *world, size_t log_bytes, uint32_t limb_count);
sunder_result su_brace(sunder_world *world, assembly *own, size_t more_bonds, size_t more_chunks);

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
void su_add_spare_piece(sunder_world *world, piece *own);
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

// Splits what a blast reaches of the world's `chosen` pieces. It fails only if it has split none.
sunder_result su_shatter_around(sunder_world *world, const sunder_damage *blast);

// Splits, damages and pushes. The impact names its chunk, and is in the structure's space.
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
