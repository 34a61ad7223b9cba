#include "base/material.h"

#include <float.h>

#define GPA 1e9f
#define MPA 1e6f

// In the order of their kinds of interior. Typical handbook values. Brick and stone are masonry, which fails
// at its mortar.
static const struct preset {
    const char *name;
    float density, youngs_gpa, shear_gpa, tension_mpa, compression_mpa, shear_mpa, friction, restitution;
    float color[4];
    sunder_pattern pattern;
} MATERIALS[] = {
    {"concrete", 2400, 30, 12.5f, 3, 30, 5, 0.7f, 0.1f, {0.42f, 0.41f, 0.39f, 1}, SUNDER_PATTERN_RUBBLE},
    {"brick", 1900, 6, 2.4f, 0.4f, 10, 0.8f, 0.7f, 0.1f, {0.45f, 0.16f, 0.09f, 1}, SUNDER_PATTERN_COURSES},
    {"stone", 2600, 20, 8, 1, 40, 2, 0.7f, 0.15f, {0.34f, 0.32f, 0.29f, 1}, SUNDER_PATTERN_RUBBLE},
    {"wood", 550, 10, 0.7f, 40, 35, 7, 0.5f, 0.25f, {0.66f, 0.45f, 0.22f, 1}, SUNDER_PATTERN_PLANKS},
    {"glass", 2500, 70, 29, 40, 1000, 35, 0.4f, 0.2f, {0.45f, 0.72f, 0.65f, 0.6f}, SUNDER_PATTERN_SHARDS},
    {"ice", 917, 9, 3.4f, 1, 5, 1, 0.05f, 0.1f, {0.72f, 0.86f, 0.95f, 0.85f}, SUNDER_PATTERN_RUBBLE},
    {"plaster", 1100, 4, 1.6f, 0.8f, 5, 1, 0.6f, 0.05f, {0.80f, 0.78f, 0.73f, 1}, SUNDER_PATTERN_RUBBLE},
};

static sunder_material material_from_preset(const struct preset *preset)
{
    sunder_material material = {.name = preset->name,
                                .density = preset->density,
                                .youngs_modulus = preset->youngs_gpa * GPA,
                                .shear_modulus = preset->shear_gpa * GPA,
                                .tensile_strength = preset->tension_mpa * MPA,
                                .compressive_strength = preset->compression_mpa * MPA,
                                .shear_strength = preset->shear_mpa * MPA,
                                .friction = preset->friction,
                                .restitution = preset->restitution,
                                .interior_uv_scale = 1,
                                .pattern = preset->pattern,
                                .interior_kind = (uint32_t)(preset - MATERIALS) + SUNDER_TEXTURE_CONCRETE};
    memcpy(material.interior_color, preset->color, sizeof preset->color);
    return material;
}

sunder_material sunder_material_default(void)
{
    sunder_material material = material_from_preset(&MATERIALS[0]);
    material.pattern = SUNDER_PATTERN_UNIFORM;
    return material;
}

const char *sunder_material_preset_name(uint32_t index)
{
    return index < COUNT_OF(MATERIALS) ? MATERIALS[index].name : NULL;
}

sunder_result sunder_material_preset(sunder_context *context, const char *name, sunder_material *material)
{
    REQUIRE(context, name && material, "sunder_material_preset: the name or the material is NULL");
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++) {
        if (strcmp(name, MATERIALS[i].name) == 0) {
            *material = material_from_preset(&MATERIALS[i]);
            return SUNDER_OK;
        }
    }
    return FAIL(context, SUNDER_INVALID_ARGUMENT,
                "no material \"%s\"; the presets are concrete, brick, stone, wood, glass, ice and plaster",
                name);
}

sunder_result su_check_material(sunder_context *context, const sunder_material *material)
{
    const struct {
        const char *name;
        const float *values;
        int count;
        bool positive, at_most_one;
    } fields[] = {
        {"density", &material->density, 1, true, false},
        {"youngs_modulus", &material->youngs_modulus, 1, true, false},
        {"shear_modulus", &material->shear_modulus, 1, true, false},
        {"tensile_strength", &material->tensile_strength, 1, true, false},
        {"compressive_strength", &material->compressive_strength, 1, true, false},
        {"shear_strength", &material->shear_strength, 1, true, false},
        {"friction", &material->friction, 1, false, false},
        {"restitution", &material->restitution, 1, false, true},
        {"chunk_size", &material->chunk_size, 1, false, false},
        {"interior_color", material->interior_color, 4, false, true},
        {"interior_uv_scale", &material->interior_uv_scale, 1, true, false},
        {"interior_region", material->interior_region, 4, false, true},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        for (int k = 0; k < fields[i].count; k++) {
            float value = fields[i].values[k];
            bool high_enough = fields[i].positive ? value > 0 : value >= 0;
            REQUIRE(context, high_enough && value <= (fields[i].at_most_one ? 1 : FLT_MAX),
                    "material \"%s\": %s is %g; it must be %s", material->name, fields[i].name, (double)value,
                    fields[i].at_most_one ? "from 0 to 1"
                    : fields[i].positive  ? "finite and above 0"
                                          : "finite and not negative");
        }
    }
    REQUIRE(context, material->pattern < SUNDER_PATTERN_MATERIAL,
            "material \"%s\": pattern is %u; it must be a sunder_pattern other than SUNDER_PATTERN_MATERIAL",
            material->name, material->pattern);
    REQUIRE(context, material->interior_kind <= SUNDER_TEXTURE_PLASTER,
            "material \"%s\": interior_kind is %u, which is not one of a prop's", material->name,
            material->interior_kind);
    return SUNDER_OK;
}

sunder_result su_copy_materials(sunder_context *context, arena *memory, const sunder_material *input,
                                uint32_t input_count, sunder_material **copies, uint32_t *count)
{
    REQUIRE(context, input || !input_count, "materials is NULL, but material_count is %u", input_count);
    *count = input_count ? input_count : 1;
    TRY(ALLOCATE(memory, *copies, *count));
    for (uint32_t i = 0; i < *count; i++) {
        sunder_material *copy = &(*copies)[i];
        *copy = input_count ? input[i] : sunder_material_default();
        TRY(ALLOCATED(copy->name = su_copy_string(memory, copy->name ? copy->name : "")));
        TRY(su_check_material(context, copy));
    }
    return SUNDER_OK;
}
