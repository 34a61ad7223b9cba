// A character in a world: a piece for each body of its physics asset, and a body for each cloth.
#pragma once

#include "character/runtime/character.h"
#include "world/core/core.h"

#define MAX_LIMB_SHAPES SUNDER_MAX_LIMB_BONES

// What a piece that is a limb has, besides what all pieces have.
typedef struct world_limb {
    const sunder_limb *source; // NULL while this entry is free.
    sunder_character_id character;
    sunder_profile profile, avoidance;
    bool avoiding;       // It has its avoidance profile, so as to get clear of its character.
    uint32_t steps_left; // Until the avoidance ends.
    sunder_child children[MAX_LIMB_SHAPES];
    uint32_t child_count;
    bool relaxes;                   // It has only just come off its character.
    uint32_t character_key, number; // Name it to other worlds. The number is 0 if they do not share it.
    sunder_body_id cloth;           // 0 while it has none, or that lies still.
    dvec3 cloth_origin;             // To which the cloth's last targets were relative.
    transform moved_to;             // For its cloth: where it last came to, and when.
    double moved_at;
} world_limb;

// One body of a character's physics asset.
typedef struct hit_box {
    world_piece *piece;
    uint32_t bone, first_child, child_count;
    sunder_profile profile;
    bool gone; // Its bone has come off, so its piece has no body.
} hit_box;

// How a ragdoll's bone follows a hit box.
typedef struct bone_attachment {
    uint32_t holder; // The bone that it hangs on in the body, which need not be its parent; or NONE.
    uint32_t box;
    sunder_matrix to_box; // From the bone's space to the hit box's.
} bone_attachment;

typedef struct foot_deformer {
    uint32_t bone;
    sunder_deformer *deformer;
    dvec3 model_position; // Of its bone at the last press.
} foot_deformer;

typedef struct world_character {
    arena memory;
    sunder_world *world;
    sunder_character_id id;
    uint32_t key; // Names it in logs and snapshots.
    uint64_t tag;
    const sunder_part *part;
    sunder_character *live; // The character that takes damage, whose `owner` this is; or NULL.
    sunder_profile limb_profile, avoidance;
    sunder_physics_asset_desc asset;     // Has no bodies if the part has no physics asset.
    sunder_physics_asset *physics_asset; // A reference that keeps the arrays of `asset` alive.
    sunder_character_view view;
    body_handle capsule;   // The game's body that moves the character, which its hit boxes pass through.
    dvec3 knockback;       // The velocity of the last impact while it was animated.
    double knockback_time; // The world's time of that impact.

    sunder_matrix *matrices; // The last pose that was set, or that was read from its ragdoll.
    hit_box *boxes;
    sunder_body_id *bodies; // The body of each hit box, or 0.
    ARRAY(sunder_child) children;
    sunder_joint_id *joints;      // For each constraint; 0 unless it is a ragdoll.
    bone_attachment *attachments; // For each bone.
    ARRAY(foot_deformer) foot_deformers;

    sunder_body_id *cloths;      // NULL if the engine has no cloth.
    uint32_t *cloth_edge_counts; // The number of edges that each body was created with.
    float *cloth_scratch;        // Two floats for each vertex, so that a cut need not allocate.
    sunder_matrix *palette;
    sunder_vec3 *cloth_targets, *cloth_positions; // The view's, in model space.
    // With the world's axes and scale: the targets of the last step, and how far from them the cloth ended.
    sunder_vec3 *cloth_world_targets, *cloth_offsets;
} world_character;

// A world's characters and limbs.
typedef struct character_state {
    ARRAY(world_character *) all;
    uint32_t last_key;
    bool warned_of_no_cloth;
    sunder_limb_pool *limb_pool;
    world_limb *world_limbs; // One for each slot of the pool.
    piece_array limbs;       // The oldest first.
    sunder_limb_view limb_view;
} character_state;

extern const piece_type su_limb_type;

static inline limb_slot *limb_slot_of(const world_piece *piece)
{
    return slot_of_limb(piece->limb->source);
}

static inline bool has_cloth_physics(const sunder_world *world)
{
    return world->physics.create_cloth && world->physics.steer_cloth && world->physics.read_cloth;
}

static inline bool can_be_ragdoll(const sunder_world *world, const world_character *character)
{
    return character->asset.body_count && world->physics.create_joint && world->physics.destroy_joint;
}

// What holds a character in its world, or NULL. A build that binds no world defines SUNDER_NO_WORLD, so that
// the linker can drop the world's code.
static inline world_character *owner_of(const sunder_character *character)
{
#ifdef SUNDER_NO_WORLD
    return NULL;
#else
    return character->owner;
#endif
}

// Whether a character is in a world that follows a log, so that only the log may change it.
static inline bool is_replayed(const sunder_character *character)
{
    return owner_of(character) && follows_log(owner_of(character)->world);
}

// The pose that a body on this bone has in the world: the bone's frame, without scale.
static inline transform bone_body_pose(const world_character *character, uint32_t bone)
{
    transform frame = bone_world_frame(&character->view.transform, &character->matrices[bone]);
    frame.scale = 1;
    return frame;
}

// characters.c

// NULL if there is none.
world_character *su_find_character_by_key(const sunder_world *world, uint64_t key);
// Puts the hit boxes and the cloth where the pose has them, with no motion on the way.
void su_teleport_character(sunder_world *world, world_character *character);
void su_set_ragdoll(sunder_world *world, world_character *character, bool ragdoll);
// Before the engine's step, sends all hit boxes and cloth towards their poses.
void su_steer_characters(sunder_world *world);

// cloths.c

// Creates a cloth at `positions`, which have the frame's scale and origin, and the world's axes. It also
// meets the channels in `meets`. `scratch` has two floats for each vertex. Returns 0 if the engine has no
// room.
sunder_body_id su_create_cloth_body(sunder_world *world, const sunder_cloth *cloth, const transform *frame,
                                    const sunder_vec3 *positions, float *scratch, uint32_t meets);
sunder_result su_create_cloths(sunder_world *world, world_character *character);
void su_destroy_cloths(sunder_world *world, world_character *character);
// Destroys, rebuilds or brings back each cloth's body, to match the character's present pins and edges.
void su_refit_cloths(sunder_world *world, world_character *character);
// Gives the engine the cloth's skinned targets. With `jump` it also puts the cloth there.
void su_steer_cloths(sunder_world *world, world_character *character, bool jump);
// After the engine's step, reads how far each cloth vertex of every character is from its target.
void su_read_all_cloths(sunder_world *world);
// Computes `cloth_targets` and `cloth_positions` for the character's matrices.
void su_update_cloth_view(world_character *character);

// collisions.c

// The mass of the hit boxes that are not gone.
double su_character_mass(const world_character *character);
// The centre of mass of those hit boxes, before the last step.
dvec3 su_character_centre(const world_character *character);
// Makes a body the one that moves a character, in place of any other. Its id may be 0.
void su_set_capsule(sunder_world *world, world_character *character, body_handle capsule);
// Whether a ray has hit the body that moves some character.
bool su_is_capsule(const sunder_world *world, const sunder_ray_hit *hit);
// Records a velocity that an animated character has been given, for the ragdoll that it may become.
void su_record_knockback(const sunder_world *world, world_character *character, dvec3 velocity);
// If this side of a contact is a hit box, corrects the other body's impulse and reports the collision.
void su_handle_hit_box_contact(sunder_world *world, const sunder_contact *contact, int side);

// damage.c

// Applies a snapshot that su_read_character() has read, and refits the character's bodies. Cannot fail.
void su_restore_character(sunder_context *context, sunder_character *character, saved_character *saved);
// Reads one command from a log, and carries it out. One that does not fit gives SUNDER_INVALID_DATA, and
// need not leave a message.
sunder_result su_replay_command(sunder_context *context, sunder_character *character, codec *stream);

// foot_deformers.c

sunder_result su_create_foot_deformers(sunder_world *world, world_character *character);
void su_destroy_foot_deformers(sunder_world *world, world_character *character);
// Lifts the feet out of the snow, so that their next press leaves no trench from the last.
void su_lift_foot_deformers(sunder_world *world, world_character *character);
// Presses every character's feet into the snow.
void su_press_all_feet(sunder_world *world);

// hit_boxes.c

sunder_result su_create_hit_boxes(sunder_world *world, world_character *character);
void su_destroy_hit_boxes(sunder_world *world, world_character *character);
// Replaces each hit box's body, keeping its pose and velocity: dynamic in a ragdoll, and otherwise kinematic.
void su_create_hit_box_bodies(sunder_world *world, world_character *character);

// Whether the pose scales a bone so that its hit box must be created again.
bool su_has_bone_scale_changed(const world_character *character);
// Replaces a hit box's shapes by those of `source`. If the engine cannot create one, the old ones stay.
sunder_result su_set_hit_box_shapes(sunder_world *world, world_character *character,
                                    const sunder_bone_body *source, hit_box *target);
// Lets the hit boxes pass through their character's capsule, if it has one, or collide with it again.
void su_ignore_capsule(sunder_world *world, const world_character *character, bool ignored);
// Gives each hit box the velocity that takes it to its bone. With `jump` it is put there instead.
void su_steer_hit_boxes(sunder_world *world, world_character *character, bool jump);
// Calls `visit` for each shape, scaled by `size`.
sunder_result su_visit_bone_shapes(const sunder_bone_shape *shapes, uint32_t count, double size,
                                   shape_visitor *visit, void *user);

// limb_bodies.c. A limb's root is the piece of a static limb, or of a jointed one's first segment.

// Gives a piece the mass and the shapes of its limb. Returns whether the engine created any shape.
bool su_create_limb_shapes(sunder_world *world, world_piece *piece);
void su_destroy_limb_shapes(sunder_world *world, world_limb *limb);
// Replaces a limb's body by one with its present profile. If the engine is full, the limb flies without one.
void su_create_limb_body(sunder_world *world, world_piece *piece);
// Sets the knees and elbows of a new limb bending, as slack ones do, and leaves its momentum as it is. A limb
// that only fell would stay straight.
void su_relax_limb(world_piece *root);
// How a limb moves as a whole, at its root's centre: as its heaviest segment does. A light root may be
// whipped about far faster.
spatial_vector su_limb_velocity(const world_piece *root);
// Records where the later segments lie, and removes their joints and pieces.
void su_release_limb_segments(sunder_world *world, world_piece *root);
// A segment's state, with its present pose and velocity if it has a body.
segment_state su_get_segment_state(const world_piece *root, uint32_t index);
// The bounds of a whole limb, in its root's frame.
box su_limb_bounds(const world_piece *root);
// As in piece_type. A root without a body reaches as far as its whole limb.
double su_limb_reach(const world_piece *piece, dvec3 direction);
sunder_result su_visit_limb_shapes(const sunder_world *world, const world_piece *piece, shape_visitor *visit,
                                   void *user);

// limb_poses.c

// Sets the `matrices`, `targets` and `positions` of a limb's rig, and returns the transform of their space.
// That is the limb's view at the moment shown, or else its root's frame after the last step.
transform su_pose_limb(const sunder_world *world, const world_piece *root, bool is_shown);
// Before the engine's step, gives each limb's cloth its body and its targets.
void su_steer_limb_cloths(sunder_world *world);
// After it, reads how far each vertex is from its target.
void su_read_limb_cloths(sunder_world *world);
void su_destroy_limb_cloth(sunder_world *world, world_limb *limb);

// limbs.c

// Creates the world's limb pool, unless it has one.
sunder_result su_ensure_limb_pool(sunder_world *world);
// Takes a slot of that pool, removing the oldest limbs until there is room. NULL if the pool is too small.
limb_slot *su_take_world_limb_slot(sunder_world *world, size_t bytes);
// Adds a piece with the source, character and profiles of `desc`, which avoids for this long. `origin` is a
// point of what it came off, above the ground.
void su_add_limb(sunder_world *world, const world_limb *desc, double avoidance_seconds, uint64_t tag,
                 dvec3 origin);
// Gives a limb its usual profile, and with that new bodies.
void su_end_limb_avoidance(sunder_world *world, world_piece *root);
// Counts down each limb's avoidance by one step, and ends those that are over or would lose the limb.
void su_update_limb_avoidance(sunder_world *world);

// ragdolls.c

// Attaches each bone to a hit box, in the present pose.
void su_attach_ragdoll_bones(world_character *character);

// Sets the `holder` of each attachment.
sunder_result su_find_bone_holders(sunder_world *world, world_character *character);
// Creates the dynamic bodies and the joints, with any recent knockback.
void su_start_ragdoll(sunder_world *world, world_character *character);
// Gives a new ragdoll that cannot stand just enough spin to fall over. On stubby legs it would stay balanced.
void su_topple_ragdoll(sunder_world *world, const world_character *character);
// Destroys the joints at one hit box, or all joints if `index` is NONE.
void su_destroy_ragdoll_joints(sunder_world *world, world_character *character, uint32_t index);
// Sets the matrices from the bodies: `interpolated` for the moment shown, or else for the last step's end.
void su_read_ragdoll(const sunder_world *world, world_character *character, bool interpolated);

// refit.c

// Removes the bodies of the bones that the character has lost, brings back those that it has again, and fits
// them all to what is left of its skin.
void su_refit_hit_boxes(sunder_world *world, world_character *character);

// removal.c

// Takes the limbs of the world's pool out of the character's pending events.
void su_forget_world_limbs(world_character *character);
void su_destroy_world_character(sunder_world *world, world_character *character);
