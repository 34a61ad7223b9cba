// A performer is a character in a world: a piece for each body of its physics asset, and a body for each
// cloth.
#ifndef SUNDER_WORLD_PERFORMER_H
#define SUNDER_WORLD_PERFORMER_H

#include "character/character.h"
#include "world/world.h"

typedef struct hit_box {
    piece *own;
    uint32_t bone, first_child, child_count;
    sunder_profile profile;
    bool gone;
} hit_box;

// How a ragdoll's bone follows a body.
typedef struct bone_ride {
    uint32_t box;
    sunder_matrix within;
} bone_ride;

typedef struct sole {
    uint32_t bone;
    sunder_deformer *tool;
} sole;

typedef struct performer {
    arena memory;
    sunder_world *world;
    sunder_character_id id;
    uint32_t key;
    uint64_t tag;
    const sunder_part *part;
    sunder_character *character; // Or NULL.
    sunder_profile limb_profile, avoidance;
    sunder_physics_asset_desc asset; // Without bodies if the part has none.
    sunder_physics_asset *fitted;    // What that is of, which it keeps alive.
    sunder_character_view view;

    sunder_matrix *matrices; // As it was last posed, or as its ragdoll was last seen.
    hit_box *boxes;
    sunder_body_id *bodies;
    ARRAY(sunder_child) children;
    sunder_joint_id *joints;
    bone_ride *rides;
    ARRAY(sole) soles;

    sunder_body_id *cloths;
    uint32_t *cloth_edge_counts; // That each was made with.
    float *cloth_scratch;        // Two for each vertex, so that a cut need not allocate.
    sunder_matrix *palette;
    sunder_vec3 *cloth_targets, *cloth_positions;
    // These two are in the world's axes and size: the targets of the last step, and how far from them it
    // ended.
    sunder_vec3 *cloth_aims, *cloth_offsets;
} performer;

// performers.c

void su_destroy_performer(sunder_world *world, performer *own);
performer *su_performer_with_key(const sunder_world *world, uint64_t key);

static inline bool can_go_limp(const sunder_world *world, const performer *own)
{
    return own->asset.body_count && world->physics.create_joint && world->physics.destroy_joint;
}

void su_set_ragdoll(sunder_world *world, performer *own, bool ragdoll);

// Puts its bodies and its cloth where its pose has them.
void su_jump(sunder_world *world, performer *own);

// One goes before the engine's step, and the other after it.
void su_steer_performers(sunder_world *world);
void su_follow_performers(sunder_world *world);

// hit_boxes.c

sunder_result su_make_hit_boxes(sunder_world *world, performer *own);
void su_destroy_hit_boxes(sunder_world *world, performer *own);
void su_steer_hit_boxes(sunder_world *world, performer *own, bool jump);

// Makes each body anew, as it stands and moves: dynamic in a ragdoll, and otherwise kinematic.
void su_embody_hit_boxes(sunder_world *world, performer *own);

// Takes away the bodies of the bones that its character has lost, brings back those that it has again, and
// fits them to what is left of its skin.
void su_match_hit_boxes(sunder_world *world, performer *own);

// ragdolls.c

// Has each bone ride a body, from the pose as it stands.
void su_seat_bones(performer *own);
void su_go_limp(sunder_world *world, performer *own);
void su_destroy_joints(sunder_world *world, performer *own);

// Writes the bones' matrices for the moment shown, or else for the end of the last step.
void su_read_ragdoll(const sunder_world *world, performer *own, bool shown);

// cloths.c

sunder_result su_make_cloths(sunder_world *world, performer *own);
void su_destroy_cloths(sunder_world *world, performer *own);
void su_steer_cloths(sunder_world *world, performer *own, bool jump);
void su_follow_cloths(sunder_world *world, performer *own);
void su_show_cloths(performer *own);

// Likewise for a cloth that has lost all its pins, or has them again.
void su_match_cloths(sunder_world *world, performer *own);

// soles.c

sunder_result su_make_soles(sunder_world *world, performer *own);
void su_destroy_soles(sunder_world *world, performer *own);
void su_press_soles(sunder_world *world, performer *own);

// Their next press leaves no trench.
void su_lift_soles(sunder_world *world, performer *own);

// hosting.c, limbs.c

sunder_result su_prepare_to_host(sunder_world *world, performer *own);
void su_begin_hosting(performer *own);
void su_end_hosting(performer *own);

// Its character's events let go of the limbs in the world's pool.
void su_disown_limbs(performer *own);
sunder_result su_prepare_for_limbs(sunder_world *world);
limb_slot *su_make_room(sunder_world *world, size_t bytes);

// Gives a piece the mass and the shapes of its limb. Returns whether the engine made any.
bool su_shape_limb(sunder_world *world, piece *own);
// Takes the source, character and profiles of `like`. It avoids for this long.
void su_add_limb(sunder_world *world, const loose_limb *like, double seconds, uint64_t tag);

// A bone's frame in the world, without scale.
static inline transform frame_in_world(const performer *own, uint32_t bone)
{
    transform frame = frame_of_bone(&own->matrices[bone]);
    frame = compose(&own->view.transform, &frame);
    frame.scale = 1;
    return frame;
}

#endif
