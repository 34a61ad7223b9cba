// A character in a world: a piece for each body of its physics asset, and a body for each
// cloth.
#ifndef SUNDER_WORLD_CHARACTERS_CHARACTERS_H
#define SUNDER_WORLD_CHARACTERS_CHARACTERS_H

#include "character/runtime/deeds.h"
#include "world/core/core.h"

#define MAX_LIMB_SHAPES 32

typedef struct loose_limb {
    const sunder_limb *source; // NULL while this is free.
    sunder_character_id character;
    sunder_profile profile, avoidance;
    bool avoiding;
    uint32_t steps_left;
    sunder_child children[MAX_LIMB_SHAPES];
    uint32_t child_count;
} loose_limb;

typedef struct hit_box {
    world_piece *piece;
    uint32_t bone, first_child, child_count;
    sunder_profile profile;
    bool gone;
} hit_box;

// How a ragdoll's bone follows a body.
typedef struct bone_attachment {
    uint32_t box;
    sunder_matrix within;
} bone_attachment;

typedef struct foot_deformer {
    uint32_t bone;
    sunder_deformer *tool;
} foot_deformer;

typedef struct world_character {
    arena memory;
    sunder_world *world;
    sunder_character_id id;
    uint32_t key;
    uint64_t tag;
    const sunder_part *part;
    sunder_character *live; // What takes the damage, or NULL.
    sunder_profile limb_profile, avoidance;
    sunder_physics_asset_desc asset; // Without bodies if the part has none.
    sunder_physics_asset *fitted;    // What that is of, which it keeps alive.
    sunder_character_view view;
    body_handle capsule; // The body that moves it, which its hit boxes pass through.
    dvec3 knockback;     // The velocity of the last blow while it was animated,
    double knocked_at;   // and the time of that.

    sunder_matrix *matrices; // As it was last posed, or as its ragdoll was last seen.
    hit_box *boxes;
    sunder_body_id *bodies;
    ARRAY(sunder_child) children;
    sunder_joint_id *joints;
    bone_attachment *attachments;
    ARRAY(foot_deformer) foot_deformers;

    sunder_body_id *cloths;
    uint32_t *cloth_edge_counts; // That each was made with.
    float *cloth_scratch;        // Two for each vertex, so that a cut need not allocate.
    sunder_matrix *palette;
    sunder_vec3 *cloth_targets, *cloth_positions;
    // These two are in the world's axes and size: the targets of the last step, and how far from them it
    // ended.
    sunder_vec3 *cloth_aims, *cloth_offsets;
} world_character;

typedef struct character_state {
    ARRAY(world_character *) all;
    uint32_t last_key;
    bool told_of_cloth;
    sunder_limb_pool *limb_pool;
    loose_limb *loose_limbs; // As many as the pool has room for.
    piece_array limbs;       // The oldest first.
    sunder_limb_view limb_view;
} character_state;

extern const piece_type su_limb_type;

static inline bool can_be_ragdoll(const sunder_world *world, const world_character *character)
{
    return character->asset.body_count && world->physics.create_joint && world->physics.destroy_joint;
}

// A bone's frame in the world, without scale.
static inline transform frame_in_world(const world_character *character, uint32_t bone)
{
    transform frame = rigid_part_of_matrix(&character->matrices[bone]);
    frame = transform_mul(&character->view.transform, &frame);
    frame.scale = 1;
    return frame;
}

// characters.c

world_character *su_character_with_key(const sunder_world *world, uint64_t key);

// Puts its bodies and its cloth where its pose has them.
void su_teleport_character(sunder_world *world, world_character *character);

void su_set_ragdoll(sunder_world *world, world_character *character, bool ragdoll);

// One goes before the engine's step, and the other after it.
void su_steer_characters(sunder_world *world);

void su_follow_characters(sunder_world *world);
void su_press_all_feet(sunder_world *world);

// cloths.c

sunder_result su_make_cloths(sunder_world *world, world_character *character);
void su_destroy_cloths(sunder_world *world, world_character *character);

// Likewise for a cloth that has lost all its pins, or has them again.
void su_match_cloths(sunder_world *world, world_character *character);

void su_steer_cloths(sunder_world *world, world_character *character, bool jump);
void su_follow_cloths(sunder_world *world, world_character *character);
void su_show_cloths(world_character *character);

// collisions.c

double su_character_mass(const world_character *character);

// Of its hit boxes' masses, before the last step.
dvec3 su_character_centre(const world_character *character);

// Makes a body the one that moves a character, in place of any other. Its id may be 0.
void su_set_capsule(sunder_world *world, world_character *character, body_handle capsule);

// Whether a ray has met the body that moves some character.
bool su_is_capsule(const sunder_world *world, const sunder_ray_hit *hit);

// Remembers a velocity that an animated character has been given, for the ragdoll that it may become.
void su_knock_back(const sunder_world *world, world_character *character, dvec3 velocity);

// Deals with a contact's side if that is a hit box, and lists the collision.
void su_take_collision(sunder_world *world, const sunder_contact *contact, int side);

// foot_deformers.c

sunder_result su_make_foot_deformers(sunder_world *world, world_character *character);
void su_destroy_foot_deformers(sunder_world *world, world_character *character);

// Their next press leaves no trench.
void su_lift_foot_deformers(sunder_world *world, world_character *character);

void su_press_foot_deformers(sunder_world *world, world_character *character);

// hit_boxes.c

// Has the hit boxes pass through their character's capsule, if it has one, or collide with it again.
void su_ignore_capsule(sunder_world *world, const world_character *character, bool ignored);

// Makes each body anew, as it stands and moves: dynamic in a ragdoll, and otherwise kinematic.
void su_create_hit_box_bodies(sunder_world *world, world_character *character);

sunder_result su_shape_hit_box(sunder_world *world, world_character *character,
                               const sunder_bone_body *source, hit_box *made);
sunder_result su_visit_bone_shapes(const sunder_bone_shape *shapes, uint32_t count, double size,
                                   shape_visitor *visit, void *user);
sunder_result su_make_hit_boxes(sunder_world *world, world_character *character);
void su_destroy_hit_boxes(sunder_world *world, world_character *character);
void su_steer_hit_boxes(sunder_world *world, world_character *character, bool jump);

// hosting.c

sunder_result su_prepare_to_host(sunder_world *world, world_character *character);
void su_begin_hosting(world_character *character);

// limbs.c

void su_create_limb_body(sunder_world *world, world_piece *piece);
limb_slot *su_make_room(sunder_world *world, size_t bytes);
sunder_result su_prepare_for_limbs(sunder_world *world);

// Gives a piece the mass and the shapes of its limb. Returns whether the engine made any.
bool su_shape_limb(sunder_world *world, world_piece *piece);

// Takes the source, character and profiles of `like`. It avoids for this long.
void su_add_limb(sunder_world *world, const loose_limb *like, double seconds, uint64_t tag);

void su_watch_limbs(sunder_world *world);

// ragdolls.c

// Has each bone ride a body, from the pose as it stands.
void su_attach_bones(world_character *character);

void su_start_ragdoll(sunder_world *world, world_character *character);
void su_destroy_joints(sunder_world *world, world_character *character);

// Writes the bones' matrices for the moment shown, or else for the end of the last step.
void su_read_ragdoll(const sunder_world *world, world_character *character, bool shown);

// refit.c

// Takes away the bodies of the bones that its character has lost, brings back those that it has again, and
// fits them to what is left of its skin.
void su_match_hit_boxes(sunder_world *world, world_character *character);

// removal.c

// Its character's events let go of the limbs in the world's pool.
void su_disown_limbs(world_character *character);

void su_destroy_world_character(sunder_world *world, world_character *character);

#endif
