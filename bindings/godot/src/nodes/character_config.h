// The resources that say how a character takes damage.
#pragma once

#include "nodes/figure.h"

typedef struct limb_model {
    gd_instance base;
    gd_value meshes, tag;
    uint64_t user; // The character whose names the inspector offers.
} limb_model;

typedef struct bone_rule {
    gd_instance base;
    gd_value bone, levels, limbs;
    int64_t generated_levels, mode, limb_choice;
    double health;
    bool severs, jointed;
    uint64_t user;
} bone_rule;

enum {
    WOUNDS_CARVED,
    WOUNDS_SHADED
};

typedef struct character_config {
    gd_instance base;
    gd_value leader, parts, cloth, masks, clipping_meshes, layer_order, bones, interior_material,
        interior_texture, core_material, limb_profile, avoidance_profile;
    gd_value flesh, hair, clothing, armour;
    int64_t combine, seed, interior, wounds;
    double mass, avoidance_seconds, avoidance_low_speed, avoidance_high_speed;
    bool jointed, damage_levels, dismemberment, automatic, hide_covered, avoidance;
    uint64_t user;
} character_config;

// Has the inspector offer a character's bones and meshes for a config and all that it holds.
void offer_names_of(character_config *config, gd_object *character);
