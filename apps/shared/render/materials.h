// Render materials and their textures, which are created when they are first drawn.
#pragma once

#include "shared/common.h"

#include <epoxy/gl.h>
#include <io_tool.h>

// Texture units. The first MAP_COUNT hold a material's maps.
enum {
    MAP_COUNT = 4,
    UNIT_BONES = MAP_COUNT,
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
    float grain;   // The strength of the noise that replaces a missing texture.
    float snow[3]; // As in shaders/mesh.frag.
} gpu_material;

typedef struct uploaded_texture {
    sunder_texture source;
    bool is_color;
    GLuint name;
} uploaded_texture;

// Zero it, and set those of the first five fields that apply.
typedef struct material_cache {
    const sunder_breakable *breakable;
    const sunder_model *model;
    const sunder_character_asset_desc *settings; // For a character's interior colours.
    const sunder_texture *interiors;             // Textures for cut faces, by material.
    const sunder_substance *substance;           // For snow. Overrides the others.
    LIST(gpu_material) entries;
    LIST(uploaded_texture) textures;
} material_cache;

// Returns the draw's material, and creates it if it is new. Valid until the next call.
const gpu_material *get_material(material_cache *cache, const sunder_draw *draw);
void bind_material(const gpu_material *material, GLuint program);
void material_cache_free(material_cache *cache);
