// Chooses the material of each draw, uploads its textures, and binds it.
#include "shared/render/materials.h"

#include <limits.h>
#include <stb_image.h>
#include <webp/decode.h>

#define MAX_SIDE 16384

// Decodes and uploads an image. Returns 0 if neither libwebp nor stb reads it.
static GLuint upload_texture(const sunder_texture *source, bool is_color)
{
    int width = 0, height = 0, channels, size = source->bytes < INT_MAX ? (int)source->bytes : 0;
    bool webp = WebPGetInfo(source->data, source->bytes, &width, &height);
    if ((!webp && !stbi_info_from_memory(source->data, size, &width, &height, &channels)) ||
        width > MAX_SIDE || height > MAX_SIDE)
        return 0;
    uint8_t *pixels = webp ? WebPDecodeRGBA(source->data, source->bytes, &width, &height)
                           : stbi_load_from_memory(source->data, size, &width, &height, &channels, 4);
    if (!pixels)
        return 0;
    GLuint name;
    glGenTextures(1, &name);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, is_color ? GL_SRGB8_ALPHA8 : GL_RGBA8, width, height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, pixels);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, source->nearest ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, (GLint)source->wrap[0]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, (GLint)source->wrap[1]);
    (webp ? WebPFree : stbi_image_free)(pixels);
    return name;
}

// Returns the cached texture, and uploads it if it is new. Returns 0 if there is no image.
static GLuint get_texture(material_cache *cache, const sunder_texture *source, bool is_color)
{
    if (!source->data)
        return 0;
    for (uint32_t i = 0; i < cache->textures.count; i++) {
        const uploaded_texture *cached = &cache->textures.items[i];
        if (cached->source.data == source->data && cached->is_color == is_color &&
            cached->source.nearest == source->nearest &&
            memcmp(cached->source.wrap, source->wrap, sizeof source->wrap) == 0)
            return cached->name;
    }
    APPEND(cache->textures, (uploaded_texture){*source, is_color, upload_texture(source, is_color)});
    return LAST(cache->textures).name;
}

// Gets the look of a material's cut faces. A baked model has their textures, on each section's mesh.
static void get_interior_look(const material_cache *cache, uint32_t material, sunder_pbr_material *look)
{
    const sunder_model_info *baked = sunder_model_get_info(cache->model);
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t i = 0; baked && baked->chunk_count && i < baked->mesh_count &&
                         sunder_breakable_get_section(cache->breakable, i, &section);
         i++) {
        if (section.render_material == SUNDER_INTERIOR && section.material == material &&
            section.opacity != SUNDER_OPACITY_INVISIBLE) {
            sunder_model_get_pbr_material(cache->model, baked->meshes[i].render_material, look);
            // The file hides a see-through interior by its alpha.
            look->color[3] = sunder_breakable_get_material(cache->breakable, material)->interior_color[3];
            look->blended = look->color[3] < 1;
            return;
        }
    }
    memcpy(look->color, sunder_breakable_get_material(cache->breakable, material)->interior_color,
           sizeof look->color);
    if (cache->interiors)
        look->color_map = cache->interiors[material];
    look->blended = look->color[3] < 1;
    look->roughness = look->blended ? 0.15f : 0.95f;
}

// Gets the look of outer faces that have no render material: glass is clearer there than in its cracks.
static void get_default_look(const material_cache *cache, uint32_t material, sunder_pbr_material *look)
{
    if (sunder_breakable_get_material(cache->breakable, material)->interior_color[3] >= 1)
        return;
    get_interior_look(cache, material, look);
    look->color[3] /= 5;
}

const gpu_material *get_material(material_cache *cache, const sunder_draw *draw)
{
    for (uint32_t i = 0; i < cache->entries.count; i++)
        if (cache->entries.items[i].render_material == draw->render_material &&
            cache->entries.items[i].material == draw->material)
            return &cache->entries.items[i];
    gpu_material material = {draw->render_material, draw->material, .look = sunder_pbr_material_default()};
    const char *name = sunder_model_get_name(cache->model, SUNDER_MODEL_MATERIALS, draw->render_material);
    sunder_model_get_pbr_material(cache->model, draw->render_material, &material.look);
    bool is_core = draw->render_material == SUNDER_CORE;
    if (draw->render_material == SUNDER_INTERIOR && cache->breakable)
        get_interior_look(cache, draw->material, &material.look);
    else if (cache->breakable && !cache->model)
        get_default_look(cache, draw->material, &material.look);
    else if (draw->render_material >= SUNDER_CORE && cache->settings)
        memcpy(material.look.color, is_core ? cache->settings->core_color : cache->settings->interior_color,
               sizeof material.look.color);
    const sunder_texture *maps[MAP_COUNT] = {&material.look.color_map, &material.look.emissive_map,
                                             &material.look.metal_rough_map, &material.look.normal_map};
    for (int i = 0; i < MAP_COUNT; i++)
        material.maps[i] = get_texture(cache, maps[i], i < 2);
    bool interior = draw->render_material == SUNDER_INTERIOR || (name && strcmp(name, "interior") == 0);
    if (!material.maps[0] && !material.look.blended && (interior || (cache->breakable && !cache->model)))
        material.grain = interior ? 1 : 0.55f;
    // An exported surface is known by its material's name.
    material.snow[2] = name && strcmp(name, "sunder_snow") == 0 ? 1.0f : 0.0f;
    material.snow[0] = material.snow[2] > 0 || (name && strcmp(name, "sunder_soil") == 0) ? 1.0f : 0.0f;
    if (cache->substance) {
        memcpy(material.look.color, cache->substance->color, sizeof cache->substance->color);
        memcpy(material.snow, (float[]){1, 1, cache->substance->sparkle}, sizeof material.snow);
    }
    APPEND(cache->entries, material);
    return &LAST(cache->entries);
}

void bind_material(const gpu_material *material, GLuint program)
{
    const sunder_pbr_material *look = &material->look;
    GLint present[MAP_COUNT];
    for (GLenum i = 0; i < MAP_COUNT; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, material->maps[i]);
        present[i] = material->maps[i] != 0;
    }
    glUniform4iv(glGetUniformLocation(program, "has_map"), 1, present);
    glUniform4fv(glGetUniformLocation(program, "base_color"), 1, look->color);
    glUniform3fv(glGetUniformLocation(program, "emissive"), 1, look->emissive);
    glUniform4f(glGetUniformLocation(program, "material_params"), look->metallic, look->roughness,
                look->alpha_cutoff, material->grain);
    glUniform3fv(glGetUniformLocation(program, "snow"), 1, material->snow);
    glUniformMatrix3x2fv(glGetUniformLocation(program, "uv_transform"), 1, GL_FALSE, look->uv_transform);
}

void material_cache_free(material_cache *cache)
{
    for (uint32_t i = 0; i < cache->textures.count; i++)
        glDeleteTextures(1, &cache->textures.items[i].name);
    free(cache->textures.items);
    free(cache->entries.items);
}
