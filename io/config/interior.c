#include "config/interior.h"

sunder_result sio_merge_interior(json_t *merged, json_t *settings)
{
    const char *key;
    json_t *value;
    json_object_foreach (settings, key, value)
        if (strncmp(key, "interior_", strlen("interior_")) == 0)
            TRY(JSON_RESULT(json_object_set(merged, key, value)));
    return SUNDER_OK;
}

static sunder_result find_render_material(sunder_context *context, const sunder_model *model,
                                          const char *name, uint32_t *index)
{
    name_search search = {.wanted = name};
    const char *known;
    for (*index = 0; (known = sunder_model_get_name(model, SUNDER_MODEL_MATERIALS, *index)); ++*index)
        if (sio_match_name(&search, known))
            return SUNDER_OK;
    return FAIL(context, SUNDER_INVALID_DATA, "%s: interior_material: no material \"%s\"%s", model->path,
                name, sio_format_hint(&search));
}

sunder_result sio_take_interior(sunder_context *context, const sunder_model *model, json_t *settings,
                                sunder_material *material, const char **color_texture,
                                sunder_interior_material *look)
{
    const char *name = get_name(settings, "interior_material", NULL);
    *color_texture = get_name(settings, "interior_texture", NULL);
    *look = sunder_interior_material_default();
    TRY(name ? find_render_material(context, model, name, &look->render_material) : SUNDER_OK);
    look->normal_texture = get_name(settings, "interior_normal_texture", NULL);
    look->metallic_roughness_texture = get_name(settings, "interior_metallic_roughness_texture", NULL);
    look->occlusion_texture = get_name(settings, "interior_occlusion_texture", NULL);
    look->emissive_texture = get_name(settings, "interior_emissive_texture", NULL);
    get_floats(settings, "interior_metallic", &look->metallic);
    get_floats(settings, "interior_roughness", &look->roughness);
    get_floats(settings, "interior_normal_scale", &look->normal_scale);
    get_floats(settings, "interior_occlusion_strength", &look->occlusion_strength);
    get_floats(settings, "interior_emissive", look->emissive);
    get_floats(settings, "interior_region", material->interior_region);
    get_floats(settings, "interior_uv_scale", &material->interior_uv_scale);

    // Another kind brings the colour of its preset.
    sunder_material preset;
    const char *kind = get_name(settings, "interior_kind", NULL);
    if (kind)
        material->interior_kind = get_choice(settings, "interior_kind");
    if (kind && material->interior_kind != SUNDER_TEXTURE_PLAIN &&
        sunder_material_preset(NULL, kind, &preset) == SUNDER_OK)
        memcpy(material->interior_color, preset.interior_color, sizeof preset.interior_color);
    // A preset's colour must not tint the user's texture.
    if (name || *color_texture)
        material->interior_kind = SUNDER_TEXTURE_PLAIN;
    if (name || *color_texture || json_object_get(settings, "interior_color"))
        memcpy(material->interior_color, (float[]){1, 1, 1, 1}, sizeof material->interior_color);
    get_floats(settings, "interior_color", material->interior_color);
    static const char *const HELD[] = {"interior_color", "interior_kind", "interior_region",
                                       "interior_uv_scale"};
    for (size_t i = 0; i < COUNT_OF(HELD); i++)
        json_object_del(settings, HELD[i]);
    return SUNDER_OK;
}
