// SunderCharacter3D, which its files share.
#pragma once

#include "nodes/character_config.h"

// A node on a bone attachment, which follows the limb that its bone has gone with.
typedef struct carried_node {
    uint64_t node, attachment, limb;
    uint32_t bone;
    affine in_limb;
} carried_node;

typedef struct character_node {
    figure base;
    gd_value config;
    int64_t preview_level;
    bool auto_initialize, ragdoll, falls, is_requested;
    double bullet_damage, bullet_wound, ragdoll_speed;

    shared_asset *asset;
    sunder_character_asset *previewed;
    sunder_character *character;
    uint32_t shown_version;
    bool shows_part; // The scene's meshes would not look as it does.
    bool has_shader_wounds;
    bool draws_wounds; // Its materials do. Without shader wounds, that begins with its first hit.
    float *sent_morphs;
    LIST(carried_node) carried;
    // Until it is built again in other clothes: what it was, in its last pose, and the asset of that.
    sunder_character *undressed;
    shared_asset *undressed_asset;
} character_node;

// character_bake.c

// What a character is baked from.
typedef struct character_model {
    const character_config *config;
    outfit body;
    outfit extras; // One part for each mesh that a rule lists, in the order of the rules.
    gd_value *materials;
    uint64_t key;
} character_model;

// Free the model even if this fails.
sunder_result read_character_model(const character_node *self, character_model *model);
void free_character_model(character_model *model);

extern const baker CHARACTER_BAKER;

// character_world.c

extern const member_type CHARACTER_MEMBER;
void update_character_preview(character_node *self, int32_t what);
void release_character(member *node);
// Drops the damage that redress_character() has kept.
void forget_damage(character_node *self);

sunder_result wound_character(character_node *self, sunder_wound wound, bool *has_hit);

// character_attachments.c

// What is attached to a lost bone at or below `upper` follows a limb. With SUNDER_NONE, that is any lost
// bone.
void hand_over_attachments(character_node *self, const sunder_limb *limb, uint32_t upper);
void move_carried_nodes(character_node *self);
void return_carried_nodes(character_node *self);
const gd_value *save_carried_nodes(member *node);
void load_carried_nodes(character_node *self, const gd_value *saved);
