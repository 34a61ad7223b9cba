// SunderMaterial: what some of a destructible's surfaces are made of.
#pragma once

#include "nodes/nodes.h"

#define PRESET_NAMES "concrete,brick,stone,wood,glass,ice,plaster"
#define PATTERN_NAMES "Uniform,Clustered,Radial,Splinter,Bricks,Impact,Planks,Rubble,Courses,Shards,Material"

typedef struct material_resource {
    gd_instance base;
    gd_value surface, preset, interior;
    double density, strength, tensile_strength, compressive_strength, shear_strength, youngs_modulus,
        shear_modulus;
    double friction, restitution, chunk_size, interior_uv_scale;
    int64_t pattern;
    bool unbreakable;
    uint64_t user; // The node whose surfaces the inspector offers.
} material_resource;

// `from` is NULL for a preset as it is.
sunder_result read_material(const char *preset, const material_resource *from, sunder_material *material);
