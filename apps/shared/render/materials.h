// Render materials and their textures, which are created when they are first drawn.
#pragma once

#include "shared/render/textures.h"

// Texture units. The first MAP_COUNT hold a material's maps.
enum {
    MAP_COLOR,
    MAP_EMISSIVE,
    MAP_METAL_ROUGH,
    MAP_NORMAL,
    MAP_COUNT,
    UNIT_INTERIOR = MAP_COUNT, // The colours of the muscle in wounds.
    UNIT_BONES,
    UNIT_SHADOW,
    UNIT_DEPTH,
    UNIT_OCCLUSION,
    UNIT_NOISE,
    UNIT_COUNT
};

typedef struct gpu_material {
    uint32_t render_material, material;
    sunder_pbr_material look;
    GLuint maps[MAP_COUNT];
    float grain;       // The strength of the noise that replaces a missing texture.
    float snow[3];     // As in shaders/mesh.frag.
    bool is_tissue;    // Light spreads inside it.
    uint32_t covering; // A sunder_covering_kind.
    bool is_tinted;    // Each bone's interior colour multiplies it.
} gpu_material;

// Zero it, and set those of the first six fields that apply.
typedef struct material_cache {
    const sunder_breakable *breakable;
    const sunder_model *model;
    const sunder_character_asset *asset;         // For a character's coverings.
    const sunder_character_asset_desc *settings; // For a character's interior colours.
    sunder_export_desc looks;                    // What the user says of a breakable's cut faces.
    const sunder_substance *substance;           // For snow. Overrides the others.
    LIST(gpu_material) entries;
    texture_cache textures;
} material_cache;

// Returns the draw's material, and creates it if it is new. Valid until the next call.
const gpu_material *get_material(material_cache *cache, const sunder_draw *draw);
// Gives a material the textures and factors of a sunder_texture_kind.
void set_generated_look(material_cache *cache, uint32_t kind, gpu_material *material);
void bind_material(const gpu_material *material, GLuint program);
void material_cache_free(material_cache *cache);
