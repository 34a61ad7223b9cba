// A simulation is the Sunder world of one of Godot's physics spaces. It appears with the first of the addon's
// nodes in that space, its members, and ends with the last. There is none in the editor.
#pragma once

#include "glue/classes.h"
#include "glue/context.h"
#include "meshes/meshes.h"
#include "meshes/skin_display.h"
#include "network/sharing.h"
#include "physics/physics.h"

typedef struct member member;

// What a kind of node does in a simulation. Any function may be NULL.
typedef struct member_type {
    void (*configure)(member *self, sunder_world_desc *desc); // Before the world is created.
    void (*name)(member *self);    // Chooses its key, once it is pending and before any member is built.
    void (*regroup)(member *self); // Then, or when the server has bonded modules: has members built again.
    void (*build)(member *self);   // Adds it to the world, once it is pending.
    void (*remove)(member *self);  // Undoes that.
    void (*before_step)(member *self);  // The world's, as a physics frame begins.
    void (*end_frame)(member *self);    // After the game's scripts, and before the engine's step.
    void (*after_change)(member *self); // After a step, or a call that may have damaged it.
    void (*draw)(member *self);
    void (*adopt)(member *self, sunder_instance_id children); // Of a chunk of its that has split.
    void (*finish)(member *self);              // Completes a build that is going on in the background.
    void (*stream_out)(member *self);          // It is about to leave the tree.
    void (*refresh)(member *self);             // Its instance may have been restored in place.
    void (*shift)(member *self, dvec3 offset); // The origin has moved, and the node with it.
    // A snapshot has replaced all instances. `id` is the one that it had there, or 0.
    void (*restore)(member *self, sunder_instance_id id);
    // What it needs besides the snapshot, and its use after that has been restored. It may be null then.
    const gd_value *(*save)(member *self);
    void (*resume)(member *self, const gd_value *saved);
    void (*take_bullet)(member *self, const sunder_penetration *hit);
    void (*take_collision)(member *self, const sunder_collision *collision);
    const char *(*bone_name)(const member *self, uint32_t bone);
    bool hears_all; // It gets the signals of every event.
} member_type;

// The start of the struct of each node.
struct member {
    gd_instance base;
    const member_type *type;
    struct simulation *simulation; // NULL outside the tree.
    bool is_pending;
    bool is_automatic; // A SunderWorld3D that find() has made. It neither sets the world up nor keeps it.
    uint64_t id;       // Of its instance or character, or 0.
    uint64_t building; // The same for instances that are bonded.
    int64_t collision_layer, collision_mask;
    bool is_intangible; // Its bodies are in none of the game's layers.
    double freed_mass;
    gd_value stream_key;  // A property, like the next.
    int64_t keeps_damage; // See streamed.h.
    uint64_t key;         // From choose_key().
    // The nearest node in the key's path whose name Godot has made up, or 0. Peers do not share such a key.
    uint64_t unnamed_node;
    bool has_entered; // It has joined the simulation, and has not been built since.
    bool is_reset;    // It is to be whole when it is next built.
};

// The instance of a member that has left.
struct departure {
    sunder_instance_id id;
    uint64_t building, key;
};

struct limb_display {
    uint64_t serial, node;
    transform shown;
    struct limb_skin *skin; // NULL unless the limb is jointed.
};

// A jointed limb as a skinned part.
struct limb_skin {
    sunder_part *part;
    skin_display display;
    gd_value wound_materials;                          // Nil unless a shader draws its wounds.
    uint32_t bones[SUNDER_MAX_LIMB_BONES], bone_count; // As in sunder_limb.
    sunder_matrix palette[SUNDER_MAX_LIMB_BONES];
    uint64_t pose_hash;
};

typedef struct simulation {
    gd_rid space;
    uint64_t stepper; // The node that steps and draws it.
    uint64_t viewport, world_3d;
    uint64_t settings_node; // The last SunderWorld3D to join that is not automatic, or 0.
    backend *backend;
    sunder_world *world; // NULL until something needs it.
    sunder_snow *snow;
    sharing sharing;
    LIST(member *) members;
    gd_value owners;      // The member of each instance, children too, and of each character.
    gd_value signals;     // Waiting to be emitted.
    gd_value limb_styles; // By character.
    LIST(struct shared_asset *) assets;
    LIST(struct departure) departures;
    LIST(struct limb_display) limbs;
    bool has_pending, has_changed, may_have_split;
    bool is_adding_scenery; // Something anchored, or snow, is among the members that have entered.
    // Microseconds in the last physics frame, and in the last frame that was drawn.
    int64_t world_time, glue_time, draw_time;
    int64_t glue_since_step;
} simulation;

// Only the server breaks things in a client's world.
static inline bool is_client(const simulation *sim)
{
    return sim->sharing.mode == SUNDER_LOG_FOLLOW;
}

// An instance that may be bonded to any other.
#define UNKNOWN_BUILDING UINT64_MAX

// Loops over the members, which must not come or go meanwhile.
#define FOR_MEMBERS(item, sim)                                                           \
    for (uint32_t item##_index = 0; item##_index < (sim)->members.count; item##_index++) \
        for (member * (item) = (sim)->members.items[item##_index]; (item); (item) = NULL)

// simulation.c

// Joins and leaves the simulation as the node enters and leaves its world.
void notify_member(member *self, const member_type *type, int32_t what);

// Joins the simulation of a node that is in the tree.
void join_simulation(member *self, gd_object *node);

// The simulation of a node's space, or NULL.
simulation *find_simulation(gd_object *node);

// Removes a member from the world, and has it built again when it is next needed.
void rebuild_member(member *self);

// Gives a member the id of its instance or character, or 0.
void set_member_id(member *self, uint64_t id);
member *owner_of_id(const simulation *sim, uint64_t id);

// Brings the simulation up to date for a call, and returns its world; or prints an error and returns NULL.
sunder_world *begin_call(member *self);
// Like begin_call(), but also waits for the buildings that are being bonded.
sunder_world *begin_full_call(member *self);
// Like begin_full_call(), for a call that only a server may make. On a client it returns NULL, with no error.
sunder_world *begin_server_call(member *self);
// Ends a call that may have changed the world. It emits signals, after which `sim` and any node may be gone.
void end_call(simulation *sim);
// Prints the error of a call that failed, ends the call, and returns whether it succeeded.
bool finish_call(member *self, sunder_result result);

// Creates the world if need be, and builds what is pending. Returns false if there is no world.
bool prepare_simulation(simulation *sim);

// Moves the origin of a world whose nodes the game has just moved.
sunder_result shift_simulation(simulation *sim, dvec3 offset);

// stepper.c

extern const gd_class STEPPER_CLASS;
uint64_t create_stepper(simulation *sim, gd_object *viewport);
void free_stepper(uint64_t id);
// Tells the backend of the bodies that are in the tree already.
void track_game_bodies(const simulation *sim);

// events.c

// The signal is emitted when the call or the step ends, if anything is connected to it.
void queue_signal(member *sender, const char *name, size_t count, const gd_value *const *arguments);
void queue_world_events(simulation *sim);
void queue_closures(simulation *sim);
void emit_signals(simulation *sim);

// assets.c

// What several nodes have baked alike.
typedef struct shared_asset {
    uint64_t key;
    void *object;
    void (*destroy)(void *object);
    sunder_asset_id id; // In the world, for a breakable.
    uint32_t user_count;
} shared_asset;

// Each counts a user. The first returns NULL if there is no such asset.
shared_asset *find_asset(simulation *sim, uint64_t key);
shared_asset *add_asset(simulation *sim, shared_asset asset);

// Removes the instances of the members that have left, and frees assets that have long had no users.
void remove_departed(simulation *sim);
void free_assets(simulation *sim);

// limbs.c

void draw_limbs(simulation *sim);
void free_limbs(simulation *sim);
// Tells how a character's limbs are to look, and forgets that of those that have gone and left none.
void set_limb_style(simulation *sim, sunder_character_id character, const gd_value *materials,
                    bool has_shader_wounds);
// Where a limb was last drawn, or NULL.
struct limb_display *find_limb(const simulation *sim, uint64_t serial);

// saves.c

// Empty on failure.
const gd_value *save_simulation(member *caller);
sunder_result restore_simulation(member *caller, const gd_value *bytes);
