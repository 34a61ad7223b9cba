// Looks and their textures, made when they are first drawn.
#ifndef SUNDER_APPS_SHARED_RENDER_SURFACE_H
#define SUNDER_APPS_SHARED_RENDER_SURFACE_H

#include "shared/common.h"

#include <epoxy/gl.h>
#include <io_tool.h>

// The first four are a look's maps.
enum {
    MAP_COUNT = 4,
    UNIT_BONES = MAP_COUNT,
    UNIT_SHADOW,
    UNIT_DEPTH,
    UNIT_OCCLUSION,
    UNIT_NOISE,
    UNIT_COUNT
};

typedef struct surface {
    uint32_t render_material, material;
    sunder_look look;
    GLuint maps[MAP_COUNT];
    float grain;   // How much noise stands in for a texture.
    float snow[3]; // As in shaders/mesh.frag.
} surface;

typedef struct uploaded_texture {
    sunder_texture source;
    bool is_color;
    GLuint name;
} uploaded_texture;

// Zero it, and set the first two, either of which may be NULL.
typedef struct wardrobe {
    const sunder_breakable *breakable;
    const sunder_model *model;
    const sunder_character_asset_desc *settings; // Without a breakable.
    const sunder_texture *interiors;             // By material, or NULL.
    const sunder_substance *substance;           // In place of them all.
    LIST(surface) surfaces;
    LIST(uploaded_texture) textures;
} wardrobe;

// Valid until the next call.
const surface *surface_for(wardrobe *looks, const sunder_draw *draw);
void surface_use(const surface *own, GLuint program);
void wardrobe_free(wardrobe *looks);

#endif
