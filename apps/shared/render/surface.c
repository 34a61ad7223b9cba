#include "shared/render/surface.h"

#include <limits.h>
#include <stb_image.h>
#include <webp/decode.h>

#define MAX_SIDE 16384

// 0 if the image is of a kind that neither library reads.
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

static GLuint texture_for(wardrobe *looks, const sunder_texture *source, bool is_color)
{
    if (!source->data)
        return 0;
    for (uint32_t i = 0; i < looks->textures.count; i++) {
        const uploaded_texture *known = &looks->textures.items[i];
        if (known->source.data == source->data && known->is_color == is_color &&
            known->source.nearest == source->nearest &&
            memcmp(known->source.wrap, source->wrap, sizeof source->wrap) == 0)
            return known->name;
    }
    APPEND(looks->textures, (uploaded_texture){*source, is_color, upload_texture(source, is_color)});
    return looks->textures.items[looks->textures.count - 1].name;
}

// A baked model has a mesh for each of the breakable's sections, and so knows its interiors' textures.
static void find_interior(const wardrobe *looks, uint32_t material, sunder_look *look)
{
    const sunder_model_info *baked = sunder_model_get_info(looks->model);
    sunder_mesh section = sunder_mesh_default();
    for (uint32_t i = 0; baked && baked->chunk_count && i < baked->mesh_count &&
                         sunder_breakable_get_section(looks->breakable, i, &section);
         i++) {
        if (section.render_material == SUNDER_INTERIOR && section.material == material) {
            sunder_model_get_look(looks->model, baked->meshes[i].render_material, look);
            return;
        }
    }
    memcpy(look->color, sunder_breakable_get_material(looks->breakable, material)->interior_color,
           sizeof look->color);
    if (looks->interiors)
        look->color_map = looks->interiors[material];
    look->blended = look->color[3] < 1;
    look->roughness = look->blended ? 0.15f : 0.95f;
}

// Glass without a look of its own is clearer than its cracks.
static void find_plain(const wardrobe *looks, uint32_t material, sunder_look *look)
{
    if (sunder_breakable_get_material(looks->breakable, material)->interior_color[3] >= 1)
        return;
    find_interior(looks, material, look);
    look->color[3] /= 5;
}

const surface *surface_for(wardrobe *looks, const sunder_draw *draw)
{
    for (uint32_t i = 0; i < looks->surfaces.count; i++)
        if (looks->surfaces.items[i].render_material == draw->render_material &&
            looks->surfaces.items[i].material == draw->material)
            return &looks->surfaces.items[i];
    surface made = {draw->render_material, draw->material, .look = sunder_look_default()};
    const char *name = sunder_model_get_name(looks->model, SUNDER_MODEL_MATERIALS, draw->render_material);
    sunder_model_get_look(looks->model, draw->render_material, &made.look);
    if (draw->render_material == SUNDER_INTERIOR && looks->breakable)
        find_interior(looks, draw->material, &made.look);
    else if (looks->breakable && !looks->model)
        find_plain(looks, draw->material, &made.look);
    else if (draw->render_material >= SUNDER_CORE && looks->settings)
        memcpy(made.look.color,
               draw->render_material == SUNDER_CORE ? looks->settings->core_color
                                                    : looks->settings->interior_color,
               sizeof made.look.color);
    const sunder_texture *maps[MAP_COUNT] = {&made.look.color_map, &made.look.emissive_map,
                                             &made.look.metal_rough_map, &made.look.normal_map};
    for (int i = 0; i < MAP_COUNT; i++)
        made.maps[i] = texture_for(looks, maps[i], i < 2);
    bool interior = draw->render_material == SUNDER_INTERIOR || (name && strcmp(name, "interior") == 0);
    made.grain = made.maps[0] || made.look.blended   ? 0
                 : interior                          ? 1
                 : looks->breakable && !looks->model ? 0.55f
                                                     : 0;
    // An exported surface is known by its material's name.
    made.snow[2] = name && strcmp(name, "sunder_snow") == 0 ? 1.0f : 0.0f;
    made.snow[0] = made.snow[2] > 0 || (name && strcmp(name, "sunder_soil") == 0) ? 1.0f : 0.0f;
    if (looks->substance) {
        memcpy(made.look.color, looks->substance->color, sizeof looks->substance->color);
        memcpy(made.snow, (float[]){1, 1, looks->substance->sparkle}, sizeof made.snow);
    }
    APPEND(looks->surfaces, made);
    return &looks->surfaces.items[looks->surfaces.count - 1];
}

void surface_use(const surface *own, GLuint program)
{
    const sunder_look *look = &own->look;
    GLint present[MAP_COUNT];
    for (GLenum i = 0; i < MAP_COUNT; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, own->maps[i]);
        present[i] = own->maps[i] != 0;
    }
    glUniform4iv(glGetUniformLocation(program, "has_map"), 1, present);
    glUniform4fv(glGetUniformLocation(program, "base_color"), 1, look->color);
    glUniform3fv(glGetUniformLocation(program, "emissive"), 1, look->emissive);
    glUniform4f(glGetUniformLocation(program, "finish"), look->metallic, look->roughness, look->alpha_cutoff,
                own->grain);
    glUniform3fv(glGetUniformLocation(program, "snow"), 1, own->snow);
    glUniformMatrix3x2fv(glGetUniformLocation(program, "uv_transform"), 1, GL_FALSE, look->uv_transform);
}

void wardrobe_free(wardrobe *looks)
{
    for (uint32_t i = 0; i < looks->textures.count; i++)
        glDeleteTextures(1, &looks->textures.items[i].name);
    free(looks->textures.items);
    free(looks->surfaces.items);
}
