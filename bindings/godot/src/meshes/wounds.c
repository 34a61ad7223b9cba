// Gives each wounded mesh materials of its own, since its wounds are their uniforms.
#include "meshes/wounds.h"

// wounded.gdshader names its uniforms as StandardMaterial3D does its properties.
static const char *const COPIED[] = {"albedo_color",
                                     "albedo_texture",
                                     "normal_enabled",
                                     "normal_texture",
                                     "roughness",
                                     "metallic",
                                     "vertex_color_use_as_albedo"};

static gd_object *convert(gd_object *standard)
{
    gd_object *material = gd_new("ShaderMaterial");
    ShaderMaterial_set_shader(material, ResourceLoader_load(ADDON_FOLDER "shaders/wounded.gdshader", "",
                                                            ResourceLoader_CACHE_MODE_REUSE));
    for (size_t i = 0; standard && i < COUNT_OF(COPIED); i++)
        ShaderMaterial_set_shader_parameter(material, COPIED[i], Object_get(standard, COPIED[i]));
    return material;
}

gd_value *copy_wound_materials(const gd_value *materials, bool converts)
{
    gd_value *copies = Array_duplicate(materials, false);
    uint32_t count = gd_count(materials);
    for (uint32_t i = 0; i < count; i++) {
        gd_object *material = gd_to_object(gd_item(materials, i));
        if (gd_is(material, "ShaderMaterial"))
            material = Resource_duplicate(material, false);
        else if (converts)
            material = convert(material);
        gd_keep(gd_item(copies, i), gd_from_object(material));
        for (uint32_t layer = 0; converts && layer < 2; layer++) {
            gd_object *inside = gd_to_object(gd_item(materials, count - 2 + layer));
            if (gd_is(inside, "BaseMaterial3D"))
                ShaderMaterial_set_shader_parameter(material,
                                                    layer ? "sunder_core_color" : "sunder_interior_color",
                                                    Object_get(inside, "albedo_color"));
        }
    }
    return copies;
}

void send_wounds(const gd_value *materials, const sunder_wound_shape *wounds, uint32_t count)
{
    size_t floats = sizeof *wounds / sizeof(float);
    const gd_value *packed = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), count * floats, wounds);
    for (uint32_t i = 0; i < gd_count(materials); i++) {
        gd_object *material = gd_to_object(gd_item(materials, i));
        if (gd_is(material, "ShaderMaterial")) {
            ShaderMaterial_set_shader_parameter(material, "sunder_wounds", packed);
            ShaderMaterial_set_shader_parameter(material, "sunder_wound_count", gd_int(count));
        }
    }
}
