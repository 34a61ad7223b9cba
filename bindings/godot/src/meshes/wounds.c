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

#define OVERLAY_SHADER ADDON_FOLDER "shaders/wound_overlay.gdshader"

static gd_object *new_shader_material(const char *path)
{
    gd_object *material = gd_new("ShaderMaterial");
    ShaderMaterial_set_shader(material, ResourceLoader_load(path, "", ResourceLoader_CACHE_MODE_REUSE));
    return material;
}

static gd_object *convert(gd_object *standard)
{
    gd_object *material = new_shader_material(ADDON_FOLDER "shaders/wounded.gdshader");
    for (size_t i = 0; standard && i < COUNT_OF(COPIED); i++)
        ShaderMaterial_set_shader_parameter(material, COPIED[i], Object_get(standard, COPIED[i]));
    if (gd_is(standard, "BaseMaterial3D") && BaseMaterial3D_get_transparency(standard))
        ShaderMaterial_set_shader_parameter(material, "alpha_cutoff",
                                            Object_get(standard, "alpha_scissor_threshold"));
    return material;
}

// The pass of a material that may draw wounds: its overlay, or else itself.
static gd_object *wound_pass(gd_object *material)
{
    gd_object *next = material ? Material_get_next_pass(material) : NULL,
              *shader = gd_is(next, "ShaderMaterial") ? ShaderMaterial_get_shader(next) : NULL;
    return shader && strcmp(Resource_get_path(shader), OVERLAY_SHADER) == 0 ? next : material;
}

static gd_object *with_overlay(gd_object *material)
{
    gd_object *copy = material ? Resource_duplicate(material, false) : gd_new("StandardMaterial3D"),
              *overlay = new_shader_material(OVERLAY_SHADER);
    Material_set_next_pass(overlay, Material_get_next_pass(copy));
    Material_set_next_pass(copy, overlay);
    return copy;
}

// Gives a pass the looks of muscle and bone, which are the last two of the materials.
static void set_tissue_parameters(gd_object *pass, const gd_value *materials)
{
    gd_object *muscle = gd_to_object(gd_item(materials, gd_count(materials) - 2)),
              *core = gd_to_object(gd_item(materials, gd_count(materials) - 1));
    if (gd_is(muscle, "BaseMaterial3D")) {
        ShaderMaterial_set_shader_parameter(pass, "sunder_interior_color",
                                            Object_get(muscle, "albedo_color"));
        ShaderMaterial_set_shader_parameter(pass, "sunder_interior_texture",
                                            Object_get(muscle, "albedo_texture"));
    }
    if (gd_is(core, "BaseMaterial3D"))
        ShaderMaterial_set_shader_parameter(pass, "sunder_core_color", Object_get(core, "albedo_color"));
}

gd_value *make_wound_materials(const gd_value *materials, const sunder_character_asset *asset,
                               bool as_overlay)
{
    gd_value *made = Array_duplicate(materials, false);
    for (uint32_t i = 0; i + 2 < gd_count(materials); i++) {
        uint32_t covering = sunder_character_asset_get_covering(asset, i);
        gd_object *material = gd_to_object(gd_item(materials, i));
        // An overlay could only paint flesh on hair.
        if (as_overlay && covering == SUNDER_COVERING_HAIR)
            continue;
        material = as_overlay                          ? with_overlay(material)
                   : gd_is(material, "ShaderMaterial") ? Resource_duplicate(material, false)
                                                       : convert(material);
        gd_keep(gd_item(made, i), gd_from_object(material));
        ShaderMaterial_set_shader_parameter(wound_pass(material), "sunder_covering", gd_int(covering));
        ShaderMaterial_set_shader_parameter(
            wound_pass(material), "sunder_is_machine",
            gd_bool(sunder_character_asset_get_info(asset)->settings->interior == SUNDER_INTERIOR_MACHINE));
        set_tissue_parameters(wound_pass(material), materials);
    }
    return made;
}

gd_value *copy_wound_materials(const gd_value *materials)
{
    gd_value *copies = Array_duplicate(materials, false);
    for (uint32_t i = 0; i + 2 < gd_count(materials); i++) {
        gd_object *material = gd_to_object(gd_item(materials, i)), *pass = wound_pass(material);
        if (!gd_is(pass, "ShaderMaterial"))
            continue;
        gd_object *copy = Resource_duplicate(material, false);
        if (pass != material)
            Material_set_next_pass(copy, Resource_duplicate(pass, false));
        gd_keep(gd_item(copies, i), gd_from_object(copy));
    }
    return copies;
}

void send_wounds(const gd_value *materials, const sunder_wound_shape *wounds, uint32_t count)
{
    size_t floats = sizeof *wounds / sizeof(float);
    const gd_value *packed = gd_packed(GD_TYPE(PACKED_FLOAT32_ARRAY), count * floats, wounds);
    for (uint32_t i = 0; i + 2 < gd_count(materials); i++) {
        gd_object *pass = wound_pass(gd_to_object(gd_item(materials, i)));
        if (gd_is(pass, "ShaderMaterial")) {
            ShaderMaterial_set_shader_parameter(pass, "sunder_wounds", packed);
            ShaderMaterial_set_shader_parameter(pass, "sunder_wound_count", gd_int(count));
        }
    }
}
