// The structures of a world, each made of one instance or of several bonded ones, and what acts on them.
#ifndef SUNDER_WORLD_STRUCTURES_STRUCTURES_H
#define SUNDER_WORLD_STRUCTURES_STRUCTURES_H

#include "split/surgery.h"
#include "structure/structure.h"
#include "world/core/core.h"

// Pieces beyond both of these, the latter in metres, are too dear to sweep and too large to need it.
#define MOST_SWEPT_CHUNKS 32

#define MOST_SWEPT_SIZE 2

#define FOR_CHUNKS(chunk, piece)                                                                          \
    for (uint32_t chunk = find_island((piece)->structure->live, (piece)->island)->first; (chunk) != NONE; \
         (chunk) = (piece)->structure->live->chunks[chunk].next)

// A bond graph for some placed instances.
typedef struct cached_graph {
    sunder_bond_graph *graph;
    uint32_t *source_bonds; // For each bond, its index in its asset, or NONE if it joins two instances.
    double scale;
    dvec3 gravity;
    bool anchored;
    uint32_t user_count; // In its asset's list.
} cached_graph;

// How the chunks of an asset break further.
typedef struct split_settings {
    uint32_t chunk_count, depth_left;
    float least_size, roughness;
} split_settings;

typedef struct world_asset {
    arena memory;
    const sunder_breakable *breakable;
    sunder_drawable *drawable;
    sunder_shape_id *shapes; // For each collider.
    sunder_shape_id
        *covers;  // Likewise: one that reaches as far as its chunk's surface, or 0 if it does itself.
    float *radii; // For each chunk, about its centre.
    sunder_profile profile, debris_profile;
    bool stress;
    double safety_factor;
    split_settings impacts;
    bool splits;                // Whether a hit can split any of its chunks.
    ARRAY(cached_graph) graphs; // For instances that stand alone.
    uint32_t user_count;
    uint64_t fingerprint; // By which a snapshot finds it.
} world_asset;

typedef struct world_instance {
    sunder_instance_id id;
    world_asset *source;
    struct world_structure *structure;
    transform placement; // From the model's space to the structure's.
    bool anchored;
    bool stands_still;     // Its transforms stay right until its structure is damaged.
    uint32_t living_count; // Of child instances: the chunks that it still has.
    sunder_drawing *drawing;
    sunder_transform *transforms;
    sunder_instance_info info;
} world_instance;

typedef struct world_structure {
    arena memory;
    uint32_t key;    // Its place in the order of adding, from 1; 0 while it is being built or destroyed.
    bool widens_gap; // For instances that it leaves loose. Not so if it was saved in version 1.
    double gap;
    world_instance *instances;
    uint32_t instance_count;
    ARRAY(world_instance *)
    child_instances;   // For each split: its children, in their own asset's arena; or NULL once gone.
    bool splits;       // As for an asset.
    cached_graph plan; // Its own if it has several instances.
    sunder_structure *live;
    struct world_piece **pieces; // For each chunk; NULL once it is gone.
    uint32_t piece_room;
    body_handle carrier;
    transform carrier_offset; // Of the structure's space, in the carrier's frame.
    dvec3 gravity;            // In the structure's space, less its carrier's acceleration.
    dvec3 acceleration;       // Of its carrier in the world, smoothed,
    double last_acceleration; // and its size in the last step alone.
    dvec3 velocity;           // Of what is anchored, after the last step,
    bool has_velocity;        // if it has been through one.
    uint32_t idle_steps;      // NONE unless it is among the world's busy ones.
    bool damaged;
    bool is_collapsing; // These two count from when it was last at rest.
    double lost_mass;
} world_structure;

typedef ARRAY(world_structure *) structure_array;

// What one body puts on one chunk, in the structure's space.
typedef struct resting_load {
    world_structure *structure;
    uint32_t chunk;
    body_handle source;
    bool is_given; // By the game, with `tag` as its key, and no source.
    dvec3 force, point;
    uint64_t tag;
} resting_load;

// An impulse for whichever piece has a chunk once the next update has parted them.
typedef struct pending_throw {
    world_structure *structure;
    uint32_t chunk;
    dvec3 impulse;       // In the world's space.
    body_handle striker; // If it has an id, the piece lets that body pass.
} pending_throw;

// A body that a structure has stopped. It only pushes while it keeps coming at this speed.
typedef struct stopped_body {
    sunder_body_id id;
    uint32_t structure_key;
    double speed, time;
} stopped_body;

// The space that a striker sweeps, in the structure's space.
typedef struct prism {
    dvec3 point;     // The middle of its mouth.
    plane_axes axes; // The normal leads into the structure.
    dvec2 half;      // Its half widths.
    double depth;
    bool is_round;
} prism;

typedef struct plug_chunk {
    uint32_t chunk;
    double swept_mass; // The part of it that lies in the prism.
} plug_chunk;

// The first `count` of the state's `plug_chunks`, and what it takes to push those out together.
typedef struct plug {
    uint32_t count;
    dvec3 centre;
    double mass;        // As the striker feels it.
    double force, work; // In newtons and joules.
    double thickness;
    dvec3 rim_centre;
    bool is_mixed; // Of several materials or instances.
} plug;

// One body of a contact as it meets a chunk of the other, the target.
typedef struct contact_impact {
    const contact_pair *pair;
    body_properties striker, target;
    world_structure *structure;
    uint32_t chunk;
    transform space;     // From the structure's space to the world's, before the step.
    dvec3 normal;        // Into the target, in the world's space.
    dvec3 velocity;      // Of the striker against the target, likewise.
    double speed;        // Along the normal.
    double striker_mass; // As the point of contact feels it; infinite if it is static.
    double reduced_mass, stiffness;
    uint64_t tag;
} contact_impact;

// A push that waits for the next step: on a chunk of a structure, or without one a blast.
typedef struct pending_push {
    world_structure *structure;
    uint32_t chunk;
    dvec3 point, impulse;
    double radius, speed; // Of a blast; or the radius of the hole that it has punched.
} pending_push;

// A blade's plane in a structure's space, which pushes apart what a piece falls into in the next step.
typedef struct blade_push {
    world_piece *piece;
    uint64_t serial;
    dvec3 point, velocity;
} blade_push;

typedef ARRAY(resting_load) resting_load_array;
typedef ARRAY(pending_push) push_array;
typedef ARRAY(pending_throw) throw_array;
typedef ARRAY(blade_push) blade_push_array;

typedef struct structure_state {
    structure_array all;  // By key.
    structure_array busy; // It has room for all.
    structure_array carried;
    uint32_t last_key, first_turn;
    uint32_t splits_left, chips_left; // Until the end of the next step.
    piece_array new_pieces;           // Of this step.
    ARRAY(plug_chunk) plug_chunks;    // Scratch.
    ARRAY(stopped_body) stopped_bodies;
    throw_array throws;
    double chunk_size_sum, chunk_count; // Over all instances that have been added.
    resting_load_array resting_loads;
    push_array pushes;
    blade_push_array blade_pushes;
} structure_state;

// A kick's velocities are stored in whole numbers of this, in metres or radians a second.
#define KICK_UNIT (1.0 / 64)

// What splits one chunk of a record.
typedef enum split_way {
    SPLIT_BY_IMPACT,
    SPLIT_BY_BLADE,
    SPLIT_BY_SAME_BLADE,
    SPLIT_BY_HOLE,
    SPLIT_WAY_COUNT
} split_way;

typedef struct kick_record {
    uint32_t chunk;
    spatial_vector velocity;
} kick_record;

extern const piece_type su_island_type;

// The chunk must not be gone.
static inline world_instance *instance_of(const world_structure *structure, uint32_t chunk)
{
    if (chunk >= structure->plan.graph->info.chunk_count)
        return structure->child_instances
            .items[su_split_of(structure->live, chunk) - structure->live->grown->splits.items];
    uint32_t low = 0;
    for (uint32_t high = structure->instance_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(structure->instances[middle].info.first_chunk <= chunk ? &low : &high) = middle;
    }
    return &structure->instances[low];
}

static inline chunk_shape shape_of(const world_structure *structure, uint32_t chunk)
{
    const world_instance *instance = instance_of(structure, chunk);
    return (chunk_shape){instance->source->breakable, chunk - instance->info.first_chunk,
                         instance->placement};
}

static inline bool was_split(const world_structure *structure, uint32_t chunk)
{
    return structure->live->flags[chunk] & CHUNK_SPLIT;
}

// A chunk that has broken off alone is this share of its size, so that it does not start out pressed against
// others.
#define LOOSE_SCALE 0.985

// A crack has done its work once it has opened by this share of the thickness that it runs through.
#define CRACK_OPENING 0.025

// The stress at which a crack runs through a material that is both bent and sheared.
static inline double cracking_stress(double tension, double shear)
{
    return sqrt(tension * minimum(tension, shear));
}

// The force that a bond can now bear in a blow.
static inline double bond_strength(const sunder_structure *live, uint32_t bond)
{
    const face *shape = &live->graph->faces[bond];
    return shape->area * cracking_stress(shape->strength.tension, shape->strength.shear) *
           shape->strengthening * live->strength * health_share(live->health[bond]);
}

// Across its narrower way, as if it were a rectangle.
static inline double bond_width(const sunder_structure *live, uint32_t bond)
{
    const face *shape = &live->graph->faces[bond];
    return sqrt(12 * minimum(shape->uu, shape->vv) / shape->area);
}

// The work that breaks a bond.
static inline double bond_energy(const sunder_structure *live, uint32_t bond)
{
    return bond_strength(live, bond) * CRACK_OPENING * bond_width(live, bond);
}

static inline double chunk_volume(const graph_chunk *chunk)
{
    return square(chunk->size) * chunk->size;
}

// Half its width along a unit direction, as if it were a box.
static inline double chunk_half_width(const graph_chunk *chunk, dvec3 direction)
{
    return sqrt(maximum(3 * dot(direction, tensor_apply(chunk->second, direction)) / chunk->mass, 1e-18));
}

// The chunk's, in the structure's own list, which lasts as long as that.
static inline const sunder_material *chunk_material(const world_structure *structure, uint32_t chunk)
{
    return material_of(structure->live->graph, chunk);
}

// The piece on one side of a contact, if it has that chunk or had it until a split in this step.
static inline world_piece *touched_piece(const sunder_contact *contact, int side)
{
    world_piece *piece = contact->users[side];
    uint32_t chunk = contact->children[side];
    return piece && piece->structure && chunk < piece->structure->live->graph->info.chunk_count &&
                   (piece->structure->pieces[chunk] == piece || was_split(piece->structure, chunk))
               ? piece
               : NULL;
}

// assets.c

// These two make an asset's shapes and destroy them. The latter needs no world if there are none.
sunder_result su_make_shapes(sunder_context *context, const sunder_world *world, world_asset *asset);

void su_drop_shapes(const sunder_world *world, world_asset *asset);
void su_destroy_asset(const sunder_world *world, world_asset *asset);

// bonding.c

sunder_result su_make_graph(sunder_context *context, const world_structure *structure, arena *memory,
                            cached_graph *plan);

// breaking.c

void su_mark_busy(sunder_world *world, world_structure *structure);

// Carries out the structure's list of hits on bonds, if it has any.
sunder_result su_commit_hits(sunder_world *world, world_structure *structure, uint64_t tag);

// Fills in an event's instance, chunk and material.
void su_name_chunk(const world_structure *structure, uint32_t chunk, sunder_world_event *event);

// Gives the events of new islands, from `first` on, the velocities that those have been thrown with.
void su_update_event_velocities(sunder_world *world, uint32_t first);

// Has a loose piece bear resting loads for a while.
void su_let_settle(const sunder_world *world, world_piece *piece);

sunder_result su_update_world_structure(sunder_world *world, world_structure *structure, uint32_t budget);

// Each structure has its share of what is left of the budget, and they take turns at going first.
void su_update_structures(sunder_world *world);

// Brings the info's count of busy structures up to date, and the rest of it too.
void su_refresh_structure_info(sunder_world *world);

// carriers.c

// Call it before the engine's step.
void su_steer_carried(sunder_world *world);

// Reads where the carriers went in the engine's step, and loads their structures by how they sped up.
void su_follow_carriers(sunder_world *world);

// child_instances.c

// Makes `pieces` as long as the structure has room for. One that has none yet gets it for `count` more
// chunks.
sunder_result su_reserve_chunks(sunder_context *context, world_structure *structure, uint32_t count);

// Gives an instance whose `source` is set its drawing, and its transforms from `memory`.
sunder_result su_create_drawing(sunder_context *context, arena *memory, world_instance *instance);

// An instance for the children of a split, with an asset of its own. Destroy it even after a failure.
sunder_result su_make_child_instance(sunder_context *context, const sunder_breakable *pieces,
                                     world_instance **made);

void su_destroy_child_instance(const sunder_world *world, world_instance *instance);

// Gives it its place in its parent's structure, but no id. Any ancestor serves as the parent.
void su_inherit_from(world_instance *instance, const world_instance *parent, const sunder_split *made);

// Shows the faces that a bond hid, if they are an original instance's.
sunder_result su_show_bond_faces(sunder_context *context, const world_structure *structure, uint32_t bond);

void su_lose_chunk(sunder_world *world, world_structure *structure, uint32_t chunk);

// These take what is no longer in any body off the books, and remove the child instances that this leaves
// empty.
void su_lose_island(sunder_world *world, world_structure *structure, sunder_island_id id);

// chunk_search.c

double su_distance_to_chunk(const world_structure *structure, uint32_t chunk, dvec3 point, double limit);

// The point is in the structure's space for these two. The distance is rough, negative inside, and past
// `limit` only a bound.
uint32_t su_nearest_child(const world_instance *instance, dvec3 point);

// The chunk nearest to a point in the structure's space, or else in the world's, among those of `part`, which
// may be NULL, and all child instances. NONE if none is left.
uint32_t su_nearest_chunk(const world_structure *structure, const world_instance *instance, dvec3 point,
                          bool in_world);

uint32_t su_child_count(const world_structure *structure, uint32_t chunk);
bool su_can_split(const world_structure *structure, uint32_t chunk);

// Whether contacts can do anything to it.
bool su_feels_contacts(const world_piece *piece);

// How far a chunk reaches from its centre along a direction in the structure's space, in lengths of that.
double su_chunk_reach(const world_structure *structure, uint32_t chunk, dvec3 direction);

// A quick figure that is seldom above the thickness of what the chunk is a part of.
double su_least_bond_width(const sunder_structure *live, uint32_t chunk);

// The edges of the box that has these moments, the longest first, and their directions.
dvec3 su_box_edges(moments mass, dvec3 axes[3]);

// The area that a box with these edges shows along a direction in its own axes.
double su_box_shadow(dvec3 edges, dvec3 direction);

// Likewise for the box that has these moments.
double su_shown_area(moments mass, dvec3 direction);

// covers.c

// Fills in an asset's `covers`, which must be zeros.
sunder_result su_make_covers(const sunder_world *world, world_asset *asset);

// damage.c

sunder_result su_choose_pieces(sunder_world *world, const world_structure *only, box bounds);
sunder_result su_damage_piece(sunder_world *world, const world_piece *piece, sunder_damage damage);
sunder_result su_aim_shape(sunder_world *world, const world_structure *only, const sunder_damage *damage);
sunder_result su_reserve_damage_of_chosen(const sunder_world *world);
sunder_result su_damage_chosen(sunder_world *world, const sunder_damage *damage);

// fragmentation.c

// The strength of a chunk's material against cracking, in pascals.
double su_chunk_strength(const world_structure *structure, uint32_t chunk);

// Breaks up a loose target, from the point of contact outward, as far as the blow's energy pays.
sunder_result su_fragment(sunder_world *world, contact_impact *hit);

// Crushes as much of the target as the energy pays for that the striker does not take up itself.
sunder_result su_crush(sunder_world *world, contact_impact *hit);

// holes.c

bool su_dwarfs_hole(const world_structure *structure, uint32_t chunk, const hole_shape *hole);

// Rubble is left whole, since each hole makes its body dearer.
bool su_can_cut_hole(const sunder_world *world, const world_structure *structure, uint32_t chunk,
                     const hole_shape *hole);

// A round hole right through.
hole_shape su_hole_through(dvec3 point, dvec3 axis, double radius);

// A crater of this volume in a face, as a cone that is twice as wide as it is deep.
hole_shape su_crater(dvec3 point, dvec3 axis, double volume);

// Lists a chunk's bonds among the structure's hits, to lose this share of their health.
sunder_result su_wear_chunk(sunder_structure *live, uint32_t chunk, double share);

// Lists a chunk's bonds among the hits, to break, and throws it as su_make_hole() does.
sunder_result su_knock_out(sunder_world *world, world_structure *structure, uint32_t chunk,
                           const pending_throw *like);

// Takes a hole out of a chunk: the whole chunk if that is hardly larger, or else the part that a split leaves
// in the hole. If it cannot be split, it is worn by the hole's share. What comes loose is thrown as `like`
// is, whose impulse is that for each kilogram.
sunder_result su_make_hole(sunder_world *world, const pending_throw *like, const hole_shape *hole,
                           uint64_t tag);

// Makes a hole or a crater for an impact that is over before it can load a whole chunk, if it crushes only a
// small part of that. `is_made` tells whether it did. The impact names its chunk, and is in the structure's
// space.
sunder_result su_chip(sunder_world *world, world_structure *structure, const sunder_damage *impact,
                      bool *is_made);

// impacts.c

// Does the harm of a pair's contacts, if they are an impact on a structure.
void su_take_impact(sunder_world *world, const contact_pair *pair);

// Adds an event for each loose piece of a pair that has not just had one.
void su_announce_landings(sunder_world *world, const sunder_contact *contact);

// instances.c

sunder_result su_find_instance(sunder_context *context, const sunder_world *world, sunder_instance_id id,
                               world_instance **instance);

// There must be room in `instances`.
sunder_result su_add_instance(sunder_context *context, world_structure *structure, world_instance like);

// Gives a structure its plan, for its gravity. Instances that stand alone share a graph if they have the same
// size and tilt; one that is not `exact` may have been made for nearly that.
sunder_result su_find_graph(sunder_context *context, world_structure *structure, bool exact);

// The original mesh cannot show parts that move apart.
sunder_result su_draw_apart(world_structure *structure);

world_structure *su_structure_with_key(const structure_array *all, uint64_t key);

// Counts a new structure's chunks into the tolerance that the engine is told.
void su_suggest_tolerance(const sunder_world *world, const world_structure *structure);

void su_destroy_world_structure(sunder_world *world, world_structure *structure);

// islands.c

// Takes a piece's mass and bounds from its island, and keeps its rigid motion.
sunder_mass su_update_mass(world_piece *piece);

// Adds one of a piece's chunks to the world's `children`.
bool su_list_hulls(sunder_world *world, const world_piece *piece, uint32_t chunk);

// For a piece whose island has changed: takes the sorted chunks in `removed` out of its body, and adds
// `children`.
void su_edit_piece(sunder_world *world, world_piece *piece, const uint32_t *removed, uint32_t count);

// Gives a piece of an island a body as it now stands. If the backend has none, it flies.
void su_create_island_body(sunder_world *world, world_piece *piece);

// Makes a piece, and its body, for an island whose structure's space lies at `space`. NULL if memory ran out.
world_piece *su_add_island(sunder_world *world, world_structure *structure, sunder_island_id id,
                           const transform *space, piece_state state);

// perforation.c

// Has the striker push a hole through the target or snap a part off, and gives the speed that it keeps. If
// the target holds, that is 0, and it is worn if `wears` is set.
sunder_result su_perforate(sunder_world *world, contact_impact *hit, bool wears, double *exit_speed);

// plugs.c

// Gives the first `count` of the plug's chunks a fresh mark, and returns it. The next mark is free too.
uint32_t su_mark_plug(const sunder_world *world, sunder_structure *live, uint32_t count);

// Lists the chunks in a prism that bonds join to `first`, and gives their count, centre and mass. With
// `only_alike` it keeps to that chunk's material and instance.
sunder_result su_find_plug(sunder_world *world, const world_structure *structure, uint32_t first,
                           const prism *swept, bool only_alike, plug *found);

// Works out the force, the work, the thickness and the rim's centre of a plug that is pushed along `axis`.
// Its cracks need be no longer than `perimeter`, however coarse its chunks are.
void su_measure_plug(const sunder_world *world, sunder_structure *live, dvec3 axis, double perimeter,
                     plug *pushed);

// How fast a chunk of a plug moves that turns about its rim, as a share of the speed at its centre.
double su_hinged_share(const plug *hinged, dvec3 axis, dvec3 chunk_centre);

// The least speed at which a blow pushes a plug out. One that must set a hinged plug moving first loses
// energy in that.
double su_breaking_speed(const contact_impact *hit, const plug *pushed, bool is_hinged);

// Looks for a larger part around the `local` plug that a blow of `speed` snaps off, such as a post or a
// balcony. Its count is 0 if there is none.
sunder_result su_find_hinged_plug(sunder_world *world, const contact_impact *hit, dvec3 axis,
                                  const plug *local, double speed, plug *found);

// Lists the bonds around the first `count` of the plug's chunks among the structure's hits, to lose this
// share of their health.
sunder_result su_wear_rim(const sunder_world *world, sunder_structure *live, uint32_t count, double share);

// Likewise for the bonds between those chunks, chunk by chunk, for as long as `energy` pays. Returns in that
// what is left.
sunder_result su_crack_plug(const sunder_world *world, sunder_structure *live, uint32_t count,
                            double *energy);

// punching.c

// Knocks out the chunks within the radius of an impact in the structure's space. Returns how far the furthest
// of their centres is.
double su_punch(sunder_world *world, const world_structure *structure, sunder_damage impact);

// A push that has just knocked a shard out throws those around it too. Returns the share of it that is left.
double su_scatter_shards(sunder_world *world, const pending_push *given, uint32_t chunk);

// records.c

// What the structure's last update broke.
void su_log_breaks(sunder_world *world, const world_structure *structure);

void su_code_hole(codec *stream, hole_shape *hole);
void su_log_splits(sunder_world *world, const world_structure *structure, const surgery *work);
size_t su_split_record_bytes(const surgery *work);
void su_log_removal(sunder_world *world, const world_structure *structure, uint32_t chunk);
void su_code_kick_record(codec *stream, void *object);
void su_log_kick(sunder_world *world, const world_piece *piece, spatial_vector velocity);
void su_code_blast(codec *stream, void *object);
void su_log_blast(sunder_world *world, const pending_push *blast);

// resting_loads.c

// The step's contacts must be all of them.
sunder_result su_update_resting_loads(sunder_world *world);

// shattering.c

// As if it were a box.
double su_chunk_thickness(const world_structure *structure, uint32_t chunk);

// Splits a chunk as its asset says, finely at a point in the structure's space.
sunder_result su_split_chunk(sunder_world *world, world_structure *structure, uint32_t chunk, dvec3 point,
                             uint64_t tag);

// Splits the struck chunk, if its asset says so and the blow is hard enough. The impact's chunk follows.
sunder_result su_shatter_in_contact(sunder_world *world, contact_impact *hit);

// Splits a chunk so that the children of site 0 fill a hole. It stays whole if the hole misses it, or holds
// it all.
sunder_result su_split_around_hole(sunder_world *world, world_structure *structure, uint32_t chunk,
                                   const hole_shape *hole, uint64_t tag);

// Splits what a blast reaches of the world's `chosen` pieces. It fails only if it has split none.
sunder_result su_shatter_around(sunder_world *world, const sunder_damage *blast);

// Splits, damages and pushes. The impact names its chunk, and is in the structure's space.
sunder_result su_land_impact(sunder_world *world, world_structure *structure, sunder_damage impact);

sunder_result su_begin_impact(sunder_context *context, sunder_world *world, world_structure *structure,
                              const sunder_damage *impact, sunder_job **job);

// throws.c

// Adds to a piece's velocity, and lets one that has just come loose out of its hole.
void su_launch(sunder_world *world, world_piece *piece, spatial_vector more);

// Like su_launch(), but also logs the change for the worlds that follow.
void su_kick(sunder_world *world, world_piece *piece, spatial_vector more);

// A seeded spin for a piece that is thrown at this speed.
dvec3 su_tumble(const world_piece *piece, double speed);

// Call it once the structures have been updated.
void su_give_throws(sunder_world *world);

#endif
