// The resource that gives a preset, and changes to it, to the surfaces of one name.
#include "nodes/material.h"

#define OR_PRESET " With 0, it is the preset's."
#define NUMBER(name, range, help)                                                         \
    {                                                                                     \
        FIELD(material_resource, name, "float = 0.0"), PROPERTY_BAKED, RANGE(range), help \
    }

static const gd_property PROPERTIES[] = {
    {FIELD(material_resource, surface, "String"), PROPERTY_BAKED, NO_HINT,
     "The name of a material, a surface or a mesh node. [code]*[/code] matches any text. If it is empty, "
     "this applies to all surfaces that no earlier one has taken."},
    {FIELD(material_resource, preset, "String = \"concrete\""), PROPERTY_BAKED, CHOICES(PRESET_NAMES),
     "The material that the other properties change."},
    {FIELD(material_resource, pattern, "int = 10"), PROPERTY_BAKED, CHOICES(PATTERN_NAMES),
     "How it breaks, unless the node has a pattern; a [enum SunderDestructible3D.Pattern]. By default, as "
     "the preset does."},
    {FIELD(material_resource, strength, "float = 1.0"), PROPERTY_BAKED, RANGE("0.01,10,0.01,or_greater,exp"),
     "Multiplies the three strengths."},
    {FIELD(material_resource, unbreakable, "bool = false"), PROPERTY_BAKED, NO_HINT,
     "Each connected piece stays one chunk."},
    NUMBER(chunk_size, "0,2,0.01,or_greater,suffix:m",
           "The width of a typical chunk. With 0, it takes a share of the node's chunk count."),
    {FIELD(material_resource, interior, "Material"), 0, NO_HINT,
     "The look of broken faces. Without it, they have the preset's textures, in a colour that suits the "
     "surface."},
    NUMBER(interior_uv_scale, "0,10,0.01,or_greater",
           "How often a texture repeats in a metre of a broken face." OR_PRESET),
    {.declaration = "Physical"},
    NUMBER(density, "0,10000,1,or_greater,suffix:kg/m³", "Mass for each cubic metre." OR_PRESET),
    NUMBER(tensile_strength, "0,100,0.01,or_greater,suffix:MPa", "The stress that pulls it apart." OR_PRESET),
    NUMBER(compressive_strength, "0,500,0.01,or_greater,suffix:MPa", "The stress that crushes it." OR_PRESET),
    NUMBER(shear_strength, "0,100,0.01,or_greater,suffix:MPa", "The stress that shears it." OR_PRESET),
    NUMBER(youngs_modulus, "0,200,0.01,or_greater,suffix:GPa", "Its stiffness." OR_PRESET),
    NUMBER(shear_modulus, "0,100,0.01,or_greater,suffix:GPa", "Its stiffness in shear." OR_PRESET),
    NUMBER(friction, "0,2,0.01", "The friction of its pieces." OR_PRESET),
    NUMBER(restitution, "0,1,0.01", "How much its pieces bounce." OR_PRESET),
    {0}};

static void override(float *value, double given)
{
    *value = given != 0 ? clamp_to_float(given) : *value;
}

sunder_result read_material(const char *preset, const material_resource *from, sunder_material *material)
{
    TRY(sunder_material_preset(main_context(), from ? gd_to_text(&from->preset) : preset, material));
    if (!from)
        return SUNDER_OK;
    override(&material->density, from->density);
    override(&material->tensile_strength, 1e6 * from->tensile_strength);
    override(&material->compressive_strength, 1e6 * from->compressive_strength);
    override(&material->shear_strength, 1e6 * from->shear_strength);
    override(&material->youngs_modulus, 1e9 * from->youngs_modulus);
    override(&material->shear_modulus, 1e9 * from->shear_modulus);
    override(&material->friction, from->friction);
    override(&material->restitution, from->restitution);
    override(&material->chunk_size, from->chunk_size);
    override(&material->interior_uv_scale, from->interior_uv_scale);
    material->tensile_strength *= clamp_to_float(from->strength);
    material->compressive_strength *= clamp_to_float(from->strength);
    material->shear_strength *= clamp_to_float(from->strength);
    material->unbreakable = from->unbreakable;
    if (from->pattern != SUNDER_PATTERN_MATERIAL)
        material->pattern = to_count(from->pattern);
    return SUNDER_OK;
}

static const char *suggest(void *data, const char *property)
{
    gd_object *user = gd_find(((const material_resource *)data)->user);
    if (!user || strcmp(property, "surface") != 0)
        return NULL;
    source_list sources = {0};
    const char *names = "";
    collect_sources(user, AFFINE_IDENTITY, &sources);
    for (const source *next = sources.items; next < sources.items + sources.count; next++)
        for (int64_t i = 0; i < 3 * Mesh_get_surface_count(next->mesh); i++)
            names = add_suggestion(names, gd_to_text(gd_item(surface_names(next, i / 3), i % 3)));
    FREE_LIST(sources);
    return names;
}

const gd_class MATERIAL_CLASS = {"SunderMaterial",
                                 "Resource",
                                 sizeof(material_resource),
                                 "What some surfaces of a [SunderDestructible3D] are made of.",
                                 "Add it to [member SunderDestructible3D.surface_materials], and pick its "
                                 "[member surface] and its [member preset].",
                                 PROPERTIES,
                                 .suggestions = suggest};
