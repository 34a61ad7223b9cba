// A physics backend on PhysicsServer3D, attached to a space that Godot steps.
//
// Changes to bodies are kept, and sent to the server together. So bracket every call of the world with
// backend_read_step() and backend_flush(), and call backend_prepare_step() last in each physics frame.
#pragma once

#include "glue/godot.h"

// Hit boxes are on this layer too, and a figure's cloth collides with it alone.
#define HIT_BOX_LAYER ((uint32_t)1 << 31)

// The node that Godot's rays, areas and contacts report for a body, and its collision filter.
typedef struct body_owner {
    uint64_t node;
    uint32_t layer, mask;
} body_owner;

typedef body_owner owner_finder(void *user, void *body_user, uint32_t child);

typedef struct backend backend;

// Without `find_owner`, bodies have no node and are on the first layer. The table's destroy() frees all.
backend *backend_create(gd_rid space, owner_finder *find_owner, void *user);
sunder_physics *backend_table(backend *self);

// Reads the bodies' states and contacts, if Godot has stepped since backend_prepare_step().
void backend_read_step(backend *self);
void backend_flush(backend *self);
void backend_prepare_step(backend *self);

// Asks `find_owner` again for every body.
void backend_refresh_owners(backend *self);

// Follows a node of the game's if it is a body that moves, and returns its id; otherwise 0.
sunder_body_id backend_track_node(backend *self, gd_object *node);

// The node of a body, or NULL.
gd_object *backend_body_node(backend *self, sunder_body_id id);

// A shape of Godot's as Sunder's. Any but a sphere, a box or a capsule becomes a hull of temporary points,
// and one without volume has no points.
sunder_shape_desc describe_shape(gd_rid rid);

// A cylinder along Y, as a hull of temporary points.
sunder_shape_desc cylinder_hull(float radius, float half_height);
