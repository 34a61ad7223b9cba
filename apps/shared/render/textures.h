// Uploads textures, each only once.
#pragma once

#include "shared/common.h"

#include <epoxy/gl.h>
#include <io_tool.h>

typedef struct uploaded_texture {
    sunder_texture source; // Its `data` is NULL if it was read from a path.
    bool is_color;
    GLuint name;
} uploaded_texture;

typedef LIST(uploaded_texture) texture_cache;

// These return 0 if there is no image, or it cannot be read. A colour texture is sRGB.
GLuint get_texture(texture_cache *cache, const sunder_texture *source, bool is_color);
GLuint load_texture(texture_cache *cache, const char *path, bool is_color);

// Returns the colour texture or the normal map of a sunder_texture_kind.
GLuint get_generated_texture(texture_cache *cache, uint32_t kind, bool is_color);

// Moves textures to another cache. Those that were read from paths stay, as their files may have changed.
void move_textures(texture_cache *from, texture_cache *to);
void texture_cache_free(texture_cache *cache);
