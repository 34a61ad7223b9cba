// SunderDestructible3D, which its files share.
#pragma once

#include "meshes/crack_display.h"
#include "nodes/bakes.h"
#include "nodes/material.h"

typedef struct destructible {
    member base;
    // Its properties.
    gd_value material, interior_material, surface_materials, sites, stencil, density_map, anchor_boxes,
        debris_profile;
    int64_t chunk_count, seed, pattern, depth, children_per_chunk, max_colliders, anchors;
    int64_t impact_chunks, impact_depth, preview_gizmo;
    sunder_vec3 impact_point, grain, slice_point, slice_normal;
    double roughness, least_size, sliver_fraction, sheet_thickness, crease_angle, anchor_depth;
    double strength, safety_factor, join_gap, impact_size, preview_explode;
    bool stress, join_neighbors, starts_asleep, show_cracks;
    bake_state bake;

    shared_asset *asset;
    uint64_t building_key;         // From the keys of its modules.
    dvec3 building_place;          // Where the first node of its building was built.
    struct planned_building *plan; // While its building is being bonded.
    uint32_t revision;             // Of its instance, as it is drawn.
    bool came_with_scenery;
    affine built_at,
        in_model;        // The node's transform in the world, as it last knew it, and in the model's space.
    affine placed_at;    // The node's transform when it was built. `built_at` follows a loose object.
    transform last_pose; // Of the model, when the node last moved with it.
    sunder_body_id carrier;
    box bounds;               // In the world, as it was placed.
    gd_value outer_materials; // By slot.
    id_list children, hidden, disabled_bodies;
    chunk_display display;
    crack_display cracks;
    uint32_t drawn_children;
    bool is_displayed; // Its chunks are drawn in place of its meshes.

    struct preview *preview; // In the editor.
} destructible;

// destructible_bake.c

// A node's meshes in the model's space, which is the node's upright frame.
typedef struct model {
    transform frame;
    source_list sources;
    gd_value *materials; // By render material.
    uint64_t key;
} model;

// Free its `sources`.
model read_model(const destructible *self);

extern const baker FRACTURE_BAKER;

// destructible_display.c

// Readies the display, without drawing anything yet.
void set_up_display(destructible *self, const model *from);

// Draws the chunks in place of the meshes, or the meshes again.
void show_chunks(destructible *self, uint64_t instance);
void show_meshes(destructible *self);

// destructible_world.c

// Does all but add the instance. Without an asset afterwards, it has failed.
void prepare_instance(destructible *self);
void take_instance(destructible *self, sunder_instance_id id, uint64_t building);

// For its member_type.
void remove_instance(member *node);
void follow_instance(member *node);
void draw_destructible(member *node);
void adopt_instance(member *node, sunder_instance_id id);
void restore_instance(member *node, sunder_instance_id id);
void refresh_instance(member *node);
void shift_instance(member *node, dvec3 offset);

bool is_anchored(const destructible *self);

bool is_intact(const destructible *self);
// Makes it whole again, with all that it is joined to.
void rebuild_building(destructible *self);

// destructible_building.c

extern const member_type DESTRUCTIBLE_MEMBER;

// destructible_streaming.c

void stream_building_out(member *node);
// Gives a building that has just been added the damage that it left with.
void stream_building_in(destructible *const *parts, uint32_t count);

// destructible_faces.c

// Changes with the set of its chunks that are anchored. It is 0 while its own meshes draw it.
uint64_t standing_key(const destructible *self);
// Those chunks' outer sections that begin within a box, as temporary meshes in the box's space.
sunder_mesh *read_standing_meshes(const destructible *self, affine from_world, box bounds, uint32_t *count);

// destructible_preview.c

void update_preview(destructible *self, int32_t what);
void draw_preview(destructible *self);
void free_preview(destructible *self);
const gd_value *describe_bonds(void *data, const gd_value *const *arguments);
const sunder_breakable *previewed_breakable(const destructible *self);
