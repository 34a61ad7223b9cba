// Chooses the material of each draw, uploads its textures, and binds it.
#include "shared/render/materials.h"

void set_generated_look(material_cache *cache, uint32_t kind, gpu_material *material)
{
    const sunder_interior_info *info = sunder_interior_get_info(kind);
    material->maps[MAP_COLOR] = get_generated_texture(&cache->textures, kind, true);
    material->maps[MAP_NORMAL] = get_generated_texture(&cache->textures, kind, false);
    material->look.metallic = info->metallic;
    material->look.roughness = info->roughness;
    material->look.uv_transform[0] = material->look.uv_transform[3] = info->repeats;
}

// Gets the look of a material's cut faces from a baked model, where it is on each section's mesh.
static bool get_baked_interior(const material_cache *cache, uint32_t material, sunder_pbr_material *look)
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
            return true;
        }
    }
    return false;
}

// Overrides a look as an export would. All of its maps are drawn through one transform of the UVs.
static void apply_user_look(material_cache *cache, const sunder_interior_look *user, gpu_material *material)
{
    const sunder_interior_material *given = &user->given;
    const char *paths[MAP_COUNT] = {user->color_texture, given->emissive_texture,
                                    given->metallic_roughness_texture, given->normal_texture};
    for (int i = 0; i < MAP_COUNT; i++)
        if (paths[i])
            material->maps[i] = load_texture(&cache->textures, paths[i], i < MAP_METAL_ROUGH);
    sunder_pbr_material *look = &material->look;
    look->metallic = given->metallic >= 0 ? given->metallic : look->metallic;
    look->roughness = given->roughness >= 0 ? given->roughness : look->roughness;
    look->normal_scale = given->normal_scale >= 0 ? given->normal_scale : look->normal_scale;
    if (given->emissive[0] >= 0)
        memcpy(look->emissive, given->emissive, sizeof look->emissive);
}

static void get_interior_look(material_cache *cache, gpu_material *material)
{
    const sunder_material *physical = sunder_breakable_get_material(cache->breakable, material->material);
    sunder_interior_look user =
        sunder_export_desc_get_interior(&cache->looks, material->material, physical->interior_kind);
    sunder_pbr_material *look = &material->look;
    if (!get_baked_interior(cache, material->material, look)) {
        memcpy(look->color, physical->interior_color, sizeof look->color);
        look->blended = look->color[3] < 1;
        look->roughness = look->blended ? 0.15f : 0.95f;
        if (user.given.render_material != SUNDER_NONE)
            sunder_model_get_pbr_material(cache->model, user.given.render_material, look);
        if (user.kind != SUNDER_TEXTURE_PLAIN)
            set_generated_look(cache, user.kind, material);
        apply_user_look(cache, &user, material);
    }
    material->is_tinted = user.kind != SUNDER_TEXTURE_PLAIN;
    if (material->is_tinted)
        store3(look->color, splat(1));
}

// Gets the look of outer faces that have no render material: glass is clearer there than in its cracks.
static void get_default_look(const material_cache *cache, uint32_t material, sunder_pbr_material *look)
{
    const float *color = sunder_breakable_get_material(cache->breakable, material)->interior_color;
    if (color[3] >= 1)
        return;
    memcpy(look->color, (float[]){color[0], color[1], color[2], color[3] / 5}, sizeof look->color);
    look->blended = true;
    look->roughness = 0.15f;
}

static void get_tissue_look(material_cache *cache, gpu_material *material)
{
    const sunder_character_asset_desc *settings = cache->settings;
    bool is_core = material->render_material == SUNDER_CORE;
    uint32_t named = sunder_model_find_material(cache->model, settings->interior_material);
    if (!is_core && named != SUNDER_NONE) {
        sunder_model_get_pbr_material(cache->model, named, &material->look);
        return;
    }
    memcpy(material->look.color, is_core ? settings->core_color : settings->interior_color,
           sizeof material->look.color);
    set_generated_look(cache, sunder_tissue_texture_kind(settings->interior, material->render_material),
                       material);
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
    if (draw->render_material == SUNDER_INTERIOR && cache->breakable)
        get_interior_look(cache, &material);
    else if (cache->breakable && !cache->model)
        get_default_look(cache, draw->material, &material.look);
    else if (draw->render_material >= SUNDER_CORE && cache->settings)
        get_tissue_look(cache, &material);
    const sunder_texture *maps[MAP_COUNT] = {&material.look.color_map, &material.look.emissive_map,
                                             &material.look.metal_rough_map, &material.look.normal_map};
    for (int i = 0; i < MAP_COUNT; i++)
        material.maps[i] =
            material.maps[i] ? material.maps[i] : get_texture(&cache->textures, maps[i], i < MAP_METAL_ROUGH);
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
    // An exported character's tissue is known by its names, and from a prop's interior by being wet.
    material.is_tissue =
        (draw->render_material >= SUNDER_CORE && cache->settings) ||
        ((interior || (name && strcmp(name, "core") == 0)) && material.look.roughness < 0.4f &&
         !material.look.blended && material.look.metallic == 0 && !cache->breakable);
    material.covering = sunder_character_asset_get_covering(cache->asset, draw->render_material);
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
    glUniform1f(glGetUniformLocation(program, "normal_scale"), look->normal_scale);
    glUniform1i(glGetUniformLocation(program, "is_interior_tinted"), material->is_tinted);
    glUniform1i(glGetUniformLocation(program, "is_tissue"), material->is_tissue);
    glUniform1i(glGetUniformLocation(program, "sunder_covering"), (GLint)material->covering);
    glUniform3fv(glGetUniformLocation(program, "snow"), 1, material->snow);
    glUniformMatrix3x2fv(glGetUniformLocation(program, "uv_transform"), 1, GL_FALSE, look->uv_transform);
}

void material_cache_free(material_cache *cache)
{
    texture_cache_free(&cache->textures);
    free(cache->entries.items);
}
