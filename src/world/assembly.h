// An assembly is one structure in a world, made of one instance or of several bonded ones.
#ifndef SUNDER_WORLD_ASSEMBLY_H
#define SUNDER_WORLD_ASSEMBLY_H

#include "base/transform.h"
#include "split/placing.h"
#include "structure/structure.h"

#include <sunder/world.h>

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

typedef ARRAY(assembly *) assembly_array;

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

static inline bool was_split(const assembly *own, uint32_t chunk)
{
    return own->structure->flags[chunk] & CHUNK_SPLIT;
}

#endif
