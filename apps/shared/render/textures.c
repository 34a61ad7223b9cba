#include "shared/render/textures.h"

#include <limits.h>
#include <stb_image.h>
#include <webp/decode.h>

#define MAX_SIDE 16384

static const sunder_texture REPEATING = {.wrap = {GL_REPEAT, GL_REPEAT}};

// Uploads RGBA pixels, which may be NULL, and adds them to the cache.
static GLuint upload_pixels(texture_cache *cache, const sunder_texture *source, bool is_color,
                            const uint8_t *pixels, int width, int height)
{
    APPEND(*cache, (uploaded_texture){*source, is_color, 0});
    if (!pixels)
        return 0;
    glGenTextures(1, &LAST(*cache).name);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, LAST(*cache).name);
    glTexImage2D(GL_TEXTURE_2D, 0, is_color ? GL_SRGB8_ALPHA8 : GL_RGBA8, width, height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, source->nearest ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, (GLint)source->wrap[0]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, (GLint)source->wrap[1]);
    return LAST(*cache).name;
}

static const uploaded_texture *find_texture(const texture_cache *cache, const sunder_texture *source,
                                            bool is_color)
{
    for (uint32_t i = 0; i < cache->count; i++) {
        const uploaded_texture *cached = &cache->items[i];
        if (cached->source.data == source->data && cached->is_color == is_color &&
            cached->source.nearest == source->nearest &&
            memcmp(cached->source.wrap, source->wrap, sizeof source->wrap) == 0)
            return cached;
    }
    return NULL;
}

GLuint get_texture(texture_cache *cache, const sunder_texture *source, bool is_color)
{
    if (!source->data)
        return 0;
    const uploaded_texture *cached = find_texture(cache, source, is_color);
    if (cached)
        return cached->name;
    int width = 0, height = 0, channels, size = source->bytes < INT_MAX ? (int)source->bytes : 0;
    bool webp = WebPGetInfo(source->data, source->bytes, &width, &height);
    uint8_t *pixels = NULL;
    if ((webp || stbi_info_from_memory(source->data, size, &width, &height, &channels)) &&
        width <= MAX_SIDE && height <= MAX_SIDE)
        pixels = webp ? WebPDecodeRGBA(source->data, source->bytes, &width, &height)
                      : stbi_load_from_memory(source->data, size, &width, &height, &channels, 4);
    GLuint name = upload_pixels(cache, source, is_color, pixels, width, height);
    (webp ? WebPFree : stbi_image_free)(pixels);
    return name;
}

GLuint load_texture(texture_cache *cache, const char *path, bool is_color)
{
    int width, height, channels;
    if (!path || !stbi_info(path, &width, &height, &channels) || width > MAX_SIDE || height > MAX_SIDE)
        return 0;
    uint8_t *pixels = stbi_load(path, &width, &height, &channels, 4);
    GLuint name = upload_pixels(cache, &REPEATING, is_color, pixels, width, height);
    stbi_image_free(pixels);
    return name;
}

GLuint get_generated_texture(texture_cache *cache, uint32_t kind, bool is_color)
{
    const int side = SUNDER_INTERIOR_TEXTURE_SIZE;
    sunder_texture source = REPEATING;
    source.data = sunder_interior_get_info(kind);
    sunder_context *context;
    if (!find_texture(cache, &source, is_color) && sunder_context_create(NULL, &context) == SUNDER_OK) {
        uint8_t *colors = xcalloc((size_t)side, 4 * (size_t)side),
                *normals = xcalloc((size_t)side, 4 * (size_t)side);
        if (sunder_interior_make_textures(context, kind, (uint32_t)side, colors, normals) == SUNDER_OK) {
            upload_pixels(cache, &source, true, colors, side, side);
            upload_pixels(cache, &source, false, normals, side, side);
        }
        free(colors);
        free(normals);
        sunder_context_destroy(context);
    }
    const uploaded_texture *cached = find_texture(cache, &source, is_color);
    return cached ? cached->name : 0;
}

void move_textures(texture_cache *from, texture_cache *to)
{
    for (uint32_t i = 0; i < from->count; i++) {
        if (from->items[i].source.data) {
            APPEND(*to, from->items[i]);
            from->items[i].name = 0;
        }
    }
}

void texture_cache_free(texture_cache *cache)
{
    for (uint32_t i = 0; i < cache->count; i++)
        glDeleteTextures(1, &cache->items[i].name);
    free(cache->items);
}
