// The data of a world's assets, instances and structures, and its accessors.
#pragma once

#include "split/split_job.h"
#include "structure/structure.h"
#include "world/core/core.h"

// An island beyond both of these, the latter in metres, gets no continuous collision detection.
#define MAX_SWEPT_CHUNKS 32
#define MAX_SWEPT_SIZE 2

// A piece that has broken off bears its own weight and that of other debris for this many seconds. Later, a
// pile would only grind itself down bit by bit, and never rest.
#define SETTLING_SECONDS 4

#define FOR_CHUNKS(chunk, piece)                                       \
    for (uint32_t chunk = piece_island(piece)->first; (chunk) != NONE; \
         (chunk) = (piece)->structure->live->chunks[chunk].next)

// One of the instances that a bond graph is made of.
typedef struct placed_model {
    sunder_asset_id asset;
    const sunder_breakable *breakable; // Valid only as long as that asset is.
    transform placement;               // From the model's space to the structure's.
    bool anchored;
    uint32_t first_chunk;
} placed_model;

// A bond graph, which all structures of the same models in the same relative places share.
typedef struct cached_graph {
    arena memory;
    uint32_t reference_count; // From structures, jobs and the first model's asset.

    // What it is built from.
    placed_model *models;
    uint32_t model_count;
    double gap;
    bool widens_gap; // To bond loose instances. False if it was saved in version 1.
    dvec3 gravity;
    bool stress;
    double safety_factor;

    sunder_bond_graph *graph; // NULL until it is built.
    uint32_t *source_bonds;   // For each bond, its index in its asset, or NONE if it joins two instances.
    uint32_t loose_model;     // The first that no bonds hold, or NONE.
    uint64_t fingerprint;     // See su_structure_fingerprint().
    double chunk_size_sum;
} cached_graph;

// How hits split the chunks of an asset; see sunder_asset_desc.
typedef struct split_settings {
    uint32_t chunk_count, depth_left;
    float least_size, roughness;
} split_settings;

// What all instances of a breakable share.
typedef struct world_asset {
    arena memory;
    sunder_asset_id id; // 0 for that of a split's children.
    const sunder_breakable *breakable;
    sunder_drawable *drawable;
    sunder_shape_id *shapes;          // For each collider.
    sunder_shape_id *enlarged_shapes; // For each collider, or 0; see enlarged_hulls.c.
    float *radii;                     // Of each chunk's bounding sphere about its centre.
    sunder_profile profile, debris_profile;
    bool stress;
    double safety_factor;
    split_settings splitting;
    bool can_split;               // Whether a hit can split any of its chunks.
    ARRAY(cached_graph *) graphs; // Those whose first model it is, by when they were last released.
    uint32_t user_count;
    uint64_t fingerprint; // A hash by which a snapshot finds the asset.
    uint64_t shape_hash;  // The same, but without its settings.
} world_asset;

// One placed asset in a structure, or the children of one split chunk.
typedef struct world_instance {
    sunder_instance_id id;
    world_asset *asset;
    struct world_structure *structure;
    transform placement; // From the model's space to the structure's.
    bool anchored;
    bool transforms_are_cached; // They stay right until its structure is damaged.
    uint32_t live_chunk_count;  // Of a child instance: the chunks that are not gone or split.
    sunder_drawing *drawing;
    sunder_transform *transforms;
    sunder_instance_info info;
} world_instance;

// One sunder_structure in a world, of one instance or of several bonded ones. "The structure's space" is its
// first instance's frame, without scale.
typedef struct world_structure {
    arena memory;
    uint32_t number; // Its place in the order of adding, from 1; 0 while it is being built or destroyed.
    uint64_t key;    // Names it to other worlds.
    transform first_place; // Of its space when it was added, in absolute coordinates.
    world_instance *instances;
    uint32_t instance_count;
    bool starts_asleep;
    bool can_split;                          // Whether any of its assets can.
    ARRAY(world_instance *) child_instances; // By split; NULL once gone. Each is in its asset's arena.
    struct {
        const sunder_bond_graph *graph; // The graph before any split.
        cached_graph *cached;           // Owns it.
    } initial;
    sunder_structure *live;
    struct world_piece **pieces; // For each chunk; NULL once it is gone.
    uint32_t piece_capacity;
    body_handle carrier;
    transform carrier_offset; // Of the structure's space, in the carrier's frame.
    dvec3 gravity;            // In the structure's space, less its carrier's acceleration.
    dvec3 acceleration;       // Of its carrier, smoothed, in world space.
    double last_acceleration; // Its magnitude in the last step alone.
    dvec3 velocity;           // Of the anchored piece, after the last step.
    bool has_velocity;        // False until the first step.
    uint32_t idle_steps;      // Steps at rest, or NONE if it is not in the `busy` list.
    bool damaged;
    bool is_collapsing; // This and `lost_mass` count from when it was last at rest.
    double lost_mass;
    ARRAY(struct prediction) predictions; // In a world that follows; see prediction.h.
} world_structure;

typedef ARRAY(world_structure *) structure_array;

// The force that one body puts on one chunk, in the structure's space.
typedef struct resting_load {
    world_structure *structure;
    uint32_t chunk;
    body_handle source;
    bool is_from_game; // Set by sunder_world_set_load(). `tag` is its key.
    dvec3 force, point;
    uint64_t tag;
} resting_load;

// An impulse for the piece that has a chunk after the next update, when the chunk has come loose.
typedef struct pending_throw {
    world_structure *structure;
    uint32_t chunk;
    dvec3 impulse;       // In world space.
    body_handle striker; // If it has an id, the piece lets that body pass through.
} pending_throw;

// A body that has struck a structure. While it keeps coming at this speed, it is pushing and not striking.
typedef struct recent_striker {
    sunder_body_id id;
    uint32_t structure_number;
    double speed, expires_at;
    dvec3 hole_point, hole_axis; // The axis is zero unless it broke through.
    body_handle holed;
} recent_striker;

// An impulse on a chunk that waits for the next step, in world space. Without a structure it is a blast.
typedef struct pending_push {
    world_structure *structure;
    uint32_t chunk;
    dvec3 point, impulse;
    double radius, speed; // Of a blast. For a chunk, `radius` is that of the hole that was punched.
} pending_push;

// A blade's plane in a structure's space. The parts that `piece` falls into are pushed away from it.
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
    structure_array all;  // Sorted by number.
    structure_array busy; // Those that are updated in each step. It has room for all.
    structure_array carried;
    uint32_t last_number, first_turn;     // The latter rotates which busy structure is updated first.
    uint32_t splits_left, chips_left;     // Of `max_splits`, until the end of the next step.
    piece_array new_pieces;               // Of this step.
    ARRAY(struct plug_chunk) plug_chunks; // Scratch.
    ARRAY(recent_striker) recent_strikers;
    throw_array throws;
    double chunk_size_sum, chunk_count; // Over all instances that have been added.
    resting_load_array resting_loads;
    push_array pushes;
    blade_push_array blade_pushes;

    index_array
        predicted_numbers; // Of the structures that have predictions, or had until they were replaced.
    bool is_trial;         // A follower is trying an impact out, so damage only fills the next two.
    ARRAY(struct saved_health) saved_healths;
    index_array assumed_holes; // The chunks that are much larger than the hole that they would get.
} structure_state;

// A kick is a logged change of velocity. It is stored in multiples of this, in m/s or rad/s.
#define KICK_UNIT (1.0 / 64)

// What split one chunk of a RECORD_SPLIT.
typedef enum split_method {
    SPLIT_BY_IMPACT,
    SPLIT_BY_BLADE,
    SPLIT_BY_SAME_BLADE,
    SPLIT_BY_HOLE,
    SPLIT_METHOD_COUNT
} split_method;

typedef struct kick_record {
    uint32_t chunk;
    spatial_vector velocity;
} kick_record;

extern const piece_type su_island_type;

// NULL once the island has split up entirely, or has been removed.
static inline const island *piece_island(const world_piece *piece)
{
    return find_island(piece->structure->live, piece->island);
}

static inline const graph_chunk *structure_chunk(const world_structure *structure, uint32_t chunk)
{
    return &structure->live->graph->chunks[chunk];
}

// The radius of a chunk's bounding sphere about its centre. `chunk` is an index in the structure.
static inline double chunk_radius(const world_instance *instance, uint32_t chunk)
{
    return instance->asset->radii[chunk - instance->info.first_chunk] * instance->placement.scale;
}

// The instance that a chunk belongs to. The chunk must not be gone.
static inline world_instance *chunk_instance(const world_structure *structure, uint32_t chunk)
{
    if (chunk >= structure->initial.graph->info.chunk_count)
        return structure->child_instances
            .items[su_split_of(structure->live, chunk) - structure->live->grown->splits.items];
    uint32_t low = 0;
    for (uint32_t high = structure->instance_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(structure->instances[middle].info.first_chunk <= chunk ? &low : &high) = middle;
    }
    return &structure->instances[low];
}

static inline chunk_shape structure_chunk_shape(const world_structure *structure, uint32_t chunk)
{
    const world_instance *instance = chunk_instance(structure, chunk);
    return (chunk_shape){instance->asset->breakable, chunk - instance->info.first_chunk, instance->placement};
}

static inline bool was_split(const world_structure *structure, uint32_t chunk)
{
    return structure->live->flags[chunk] & CHUNK_SPLIT;
}

// The hulls of a chunk that has broken off alone are scaled by this, so that it starts clear of others.
#define LOOSE_SCALE 0.985

// A crack is complete once it has opened by this fraction of the thickness that it runs through.
#define CRACK_OPENING 0.025

// The stress at which a crack runs through a material that is both bent and sheared.
static inline double cracking_stress(double tension, double shear)
{
    return sqrt(tension * minimum(tension, shear));
}

// The force that a bond can bear in an impact, at its present health.
static inline double bond_strength(const sunder_structure *live, uint32_t bond)
{
    const bond_face *shape = &live->graph->faces[bond];
    return shape->area * cracking_stress(shape->strength.tension, shape->strength.shear) *
           shape->strengthening * live->strength * health_fraction(live->health[bond]);
}

// The shorter side of a bond's face, as if that were a rectangle.
static inline double bond_width(const sunder_structure *live, uint32_t bond)
{
    const bond_face *shape = &live->graph->faces[bond];
    return sqrt(12 * minimum(shape->uu, shape->vv) / shape->area);
}

// The energy that it takes to break a bond.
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

// A chunk's material. The pointer lives as long as the structure.
static inline const sunder_material *chunk_material(const world_structure *structure, uint32_t chunk)
{
    return material_of(structure->live->graph, chunk);
}

// The piece on one side of a contact, if it has that chunk or had it until a split in this step.
static inline world_piece *touched_piece(const sunder_contact *contact, int side)
{
    world_piece *piece = contact->users[side];
    uint32_t chunk = contact->children[side];
    if (!is_island_piece(piece) || chunk >= piece->structure->live->graph->info.chunk_count)
        return NULL;
    return piece->structure->pieces[chunk] == piece || was_split(piece->structure, chunk) ? piece : NULL;
}
