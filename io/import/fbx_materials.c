// Describes an FBX material: Lambert or Phong, and over that whichever of Max's and Maya's physical ones it
// is.
#include "import/fbx.h"

#include <strings.h>

// A texture may be a network of nodes. This many are followed in search of an image.
#define MAX_TEXTURE_DEPTH 16

#define MAX_PHYSICAL "3dsMax|Parameters|" // The Physical and OpenPBR materials.
#define MAX_PBR "3dsMax|main|"            // The PBR and glTF materials.
#define MAYA "Maya|"                      // Standard Surface, Arnold's aiStandardSurface, and Stingray PBS.

// The properties that may give a channel. Later rows replace what earlier ones gave.
static const struct channel_source {
    material_channel channel;
    bool is_bump; // The map may be of heights.
    const char *prefix, *value, *weight, *map;
    const char *map_switch; // If this is 0, the map is not used.
} CHANNEL_SOURCES[] = {
    {CHANNEL_COLOR, .prefix = "", "Diffuse", .map = "Diffuse"},
    {CHANNEL_COLOR, .prefix = "", "DiffuseColor", "DiffuseFactor", .map = "DiffuseColor"},
    {CHANNEL_COLOR, .prefix = MAX_PHYSICAL, "base_color", "base_weight", .map = "base_color_map",
     "base_color_map_on"},
    {CHANNEL_COLOR, .prefix = MAX_PBR, "baseColor", .map = "base_color_map"},
    {CHANNEL_COLOR, .prefix = MAX_PBR, .map = "baseColorMap"},
    {CHANNEL_COLOR, .prefix = MAYA, .map = "DiffuseTexture"},
    {CHANNEL_COLOR, .prefix = MAYA, "baseColor", "base", .map = "baseColor"},
    {CHANNEL_COLOR, .prefix = MAYA, "base_color", .map = "TEX_color_map", "use_color_map"},

    {CHANNEL_EMISSION, .prefix = "", .map = "EmissiveFactor"},
    {CHANNEL_EMISSION, .prefix = "", "EmissiveColor", "EmissiveFactor", .map = "EmissiveColor"},
    {CHANNEL_EMISSION, .prefix = MAX_PHYSICAL, .weight = "emission", .map = "emission_map",
     "emission_map_on"},
    {CHANNEL_EMISSION, .prefix = MAX_PHYSICAL, "emit_color", "emission", .map = "emit_color_map",
     "emit_color_map_on"},
    {CHANNEL_EMISSION, .prefix = MAX_PHYSICAL, "emission_color", "emission_weight",
     .map = "emission_color_map", "emission_color_map_on"},
    {CHANNEL_EMISSION, .prefix = MAX_PBR, "emit_color", .map = "emit_color_map"},
    {CHANNEL_EMISSION, .prefix = MAX_PBR, "emissionColor", .map = "emissionMap"},
    {CHANNEL_EMISSION, .prefix = MAYA, "emissionColor", "emission", .map = "emissionColor"},
    {CHANNEL_EMISSION, .prefix = MAYA, "emissive", "emissive_intensity", .map = "TEX_emissive_map",
     "use_emissive_map"},

    {CHANNEL_NORMAL, .prefix = "", .weight = "BumpFactor", .map = "Bump", .is_bump = true},
    {CHANNEL_NORMAL, .prefix = "", .weight = "BumpFactor", .map = "NormalMap"},
    {CHANNEL_NORMAL, .prefix = MAX_PHYSICAL, .weight = "bump_map_amt", .map = "bump_map", "bump_map_on",
     .is_bump = true},
    {CHANNEL_NORMAL, .prefix = MAX_PBR, .weight = "bump_map_amt", .map = "norm_map"},
    {CHANNEL_NORMAL, .prefix = MAX_PBR, .weight = "normal", .map = "normalMap"},
    {CHANNEL_NORMAL, .prefix = MAYA, .map = "NormalTexture"},
    {CHANNEL_NORMAL, .prefix = MAYA, .map = "normalCamera", .is_bump = true},
    {CHANNEL_NORMAL, .prefix = MAYA, .map = "TEX_normal_map", "use_normal_map"},

    {CHANNEL_ROUGHNESS, .prefix = MAX_PHYSICAL, "roughness", .map = "roughness_map", "roughness_map_on"},
    {CHANNEL_ROUGHNESS, .prefix = MAX_PHYSICAL, "specular_roughness", .map = "specular_roughness_map",
     "specular_roughness_map_on"},
    {CHANNEL_ROUGHNESS, .prefix = MAX_PBR, "roughness", .map = "roughness_map"},
    {CHANNEL_ROUGHNESS, .prefix = MAX_PBR, "glossiness", .map = "glossiness_map"},
    {CHANNEL_ROUGHNESS, .prefix = MAX_PBR, .map = "roughnessMap"},
    {CHANNEL_ROUGHNESS, .prefix = MAYA, "specularRoughness", .map = "specularRoughness"},
    {CHANNEL_ROUGHNESS, .prefix = MAYA, "roughness", .map = "TEX_roughness_map", "use_roughness_map"},

    {CHANNEL_METALNESS, .prefix = MAX_PHYSICAL, "metalness", .map = "metalness_map", "metalness_map_on"},
    {CHANNEL_METALNESS, .prefix = MAX_PHYSICAL, "base_metalness", .map = "base_metalness_map",
     "base_metalness_map_on"},
    {CHANNEL_METALNESS, .prefix = MAX_PBR, "metalness", .map = "metalness_map"},
    {CHANNEL_METALNESS, .prefix = MAX_PBR, .map = "metalnessMap"},
    {CHANNEL_METALNESS, .prefix = MAYA, "metalness", .map = "metalness"},
    {CHANNEL_METALNESS, .prefix = MAYA, "metallic", .map = "TEX_metallic_map", "use_metallic_map"},

    {CHANNEL_OPACITY, .prefix = "", .map = "TransparencyFactor"},
    {CHANNEL_OPACITY, .prefix = "", .map = "TransparentColor"},
    {CHANNEL_OPACITY, .prefix = MAX_PHYSICAL, .map = "cutout_map", "cutout_map_on"},
    {CHANNEL_OPACITY, .prefix = MAX_PHYSICAL, .map = "geometry_opacity_map", "geometry_opacity_map_on"},
    {CHANNEL_OPACITY, .prefix = MAX_PBR, .map = "opacity_map"},
    {CHANNEL_OPACITY, .prefix = MAX_PBR, .map = "AlphaMap"},
    {CHANNEL_OPACITY, .prefix = MAYA, "opacity", .map = "opacity"},

    {CHANNEL_OCCLUSION, .prefix = MAX_PBR, .map = "ao_map"},
    {CHANNEL_OCCLUSION, .prefix = MAX_PBR, .map = "ambientOcclusionMap"},
    {CHANNEL_OCCLUSION, .prefix = MAYA, .map = "TEX_ao_map", "use_ao_map"}};

// Blender writes its own material into Phong's properties.
static const struct channel_source BLENDER_SOURCES[] = {
    {CHANNEL_ROUGHNESS, .prefix = "", .map = "ShininessExponent"},
    {CHANNEL_METALNESS, .prefix = "", "ReflectionFactor", .map = "ReflectionFactor"}};

static const char *const TRANSMISSIONS[] = {MAX_PHYSICAL "transparency", MAX_PHYSICAL "transmission_weight",
                                            MAYA "transmission"};

static bool ends_with(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) && strcasecmp(strrchr(text, '\0') - strlen(ending), ending) == 0;
}

// The file that a texture names, or "". Max's OSL and Arnold bitmaps have it as a property.
static const char *get_texture_path(const fbx_object *texture)
{
    const char *path = sio_fbx_text(sio_fbx_child(texture->record, "RelativeFilename"), 0);
    path = *path ? path : sio_fbx_text(sio_fbx_child(texture->record, "FileName"), 0);
    for (const fbx_record *property = texture->properties ? texture->properties->children : NULL;
         property && !*path; property = property->next)
        if (ends_with(sio_fbx_text(property, 0), "|Filename"))
            path = sio_fbx_text(property, FBX_PROPERTY_VALUE);
    return path;
}

static bool is_texture(const fbx_object *object)
{
    return sio_fbx_is(object, "Texture", NULL) || sio_fbx_is(object, "LayeredTexture", NULL);
}

// The first texture that is connected to this property of `object`, or to any if `property` is NULL.
static const fbx_object *find_texture(const fbx_object *object, const char *property)
{
    for (const fbx_link *link = object->sources.first; link; link = link->next)
        if (is_texture(link->object) && (!property || strcasecmp(link->property, property) == 0))
            return link->object;
    return NULL;
}

// Follows layers, and nodes such as Max's Normal Bump and Color Correction, down to their first image.
static const fbx_object *find_image_texture(const fbx_object *texture)
{
    for (int depth = 0; texture && depth < MAX_TEXTURE_DEPTH; depth++) {
        if (*get_texture_path(texture))
            return texture;
        texture = find_texture(texture, NULL);
    }
    return NULL;
}

static uint32_t find_uv_set(const fbx_object *geometry, const char *name)
{
    uint32_t index = 0;
    for (const fbx_record *set = geometry ? geometry->record->children : NULL; set; set = set->next) {
        if (strcmp(set->name, "LayerElementUV") != 0)
            continue;
        if (strcmp(sio_fbx_text(sio_fbx_child(set, "Name"), 0), name) == 0)
            return index;
        index++;
    }
    return 0;
}

// Reads two numbers from a property that the texture sets itself, or else from the older record for them.
static dvec2 read_uv_pair(const fbx_object *texture, const char *property, const char *record,
                          double fallback)
{
    const fbx_record *older = sio_fbx_child(texture->record, record);
    dvec3 pair = sio_fbx_vector_property(
        &(fbx_object){.properties = texture->properties}, property,
        (dvec3){sio_fbx_number(older, 0, fallback), sio_fbx_number(older, 1, fallback), 0});
    return (dvec2){pair.x, pair.y};
}

static source_map read_map(const fbx_object *texture, const fbx_object *geometry)
{
    const char *uv_set = sio_fbx_text(sio_fbx_property(texture, "UVSet"), FBX_PROPERTY_VALUE);
    return (source_map){.path = get_texture_path(texture),
                        .scale = read_uv_pair(texture, "Scaling", "ModelUVScaling", 1),
                        .offset = read_uv_pair(texture, "Translation", "ModelUVTranslation", 0),
                        .rotation = sio_fbx_vector_property(texture, "Rotation", splat(0)).z * PI / 180,
                        .clamps = {sio_fbx_number_property(texture, "WrapModeU", 0) == 1,
                                   sio_fbx_number_property(texture, "WrapModeV", 0) == 1},
                        .uv_set = find_uv_set(geometry, uv_set)};
}

// A map takes the place of the value. Only glow and the depth of normals keep their weight: Maya's default of
// 0.8 for a diffuse colour makes up for its lighting, and game engines leave it out.
static void read_channel(const fbx_object *material, const fbx_object *geometry,
                         const struct channel_source *source, source_material *result)
{
    source_channel *channel = &result->channels[source->channel];
    double weight = source->weight
                        ? sio_fbx_number_property(material, LABEL("%s%s", source->prefix, source->weight), 1)
                        : 1;
    if (source->value && sio_fbx_property(material, LABEL("%s%s", source->prefix, source->value)))
        channel->value =
            scale(sio_fbx_vector_property(material, LABEL("%s%s", source->prefix, source->value), splat(0)),
                  weight);
    const fbx_object *texture =
        find_image_texture(find_texture(material, LABEL("%s%s", source->prefix, source->map)));
    if (!texture ||
        (source->map_switch &&
         sio_fbx_number_property(material, LABEL("%s%s", source->prefix, source->map_switch), 1) == 0))
        return;
    // Max leaves Phong's weights at 0 when a map drives them.
    bool is_weighted = (source->channel == CHANNEL_EMISSION || source->channel == CHANNEL_NORMAL) &&
                       (weight != 0 || *source->prefix);
    channel->map = read_map(texture, geometry);
    channel->map.may_be_heights = source->is_bump;
    channel->map_factor = splat(is_weighted ? weight : 1);
}

static void read_phong_surface(const fbx_object *material, bool is_from_blender, source_material *result)
{
    double shininess = sio_fbx_number_property(material, "ShininessExponent",
                                               sio_fbx_number_property(material, "Shininess", 0));
    if (strcasecmp(sio_fbx_text(sio_fbx_child(material->record, "ShadingModel"), 0), "lambert") == 0)
        shininess = 0;
    result->channels[CHANNEL_ROUGHNESS].value =
        splat(is_from_blender ? blender_roughness(shininess / 100) : phong_roughness(shininess));
    dvec3 transparency = scale(sio_fbx_vector_property(material, "TransparentColor", splat(0)),
                               sio_fbx_number_property(material, "TransparencyFactor", 1));
    double opacity = sio_fbx_number_property(material, "Opacity", 1 - dot(transparency, splat(1.0 / 3)));
    for (size_t i = 0; i < COUNT_OF(TRANSMISSIONS); i++) {
        // A physical material's opacity, as Phong has it, only stands in for its transmission.
        opacity = sio_fbx_property(material, TRANSMISSIONS[i]) ? 1 : opacity;
        result->transmission = sio_fbx_number_property(material, TRANSMISSIONS[i], result->transmission);
    }
    result->channels[CHANNEL_OPACITY].value = splat(opacity);
}

// Stingray PBS tiles all of a material's maps together.
static void apply_stingray_tiling(const fbx_object *material, source_material *result)
{
    dvec3 size = sio_fbx_vector_property(material, MAYA "uv_scale", splat(1)),
          offset = sio_fbx_vector_property(material, MAYA "uv_offset", splat(0));
    for (int i = 0; i < CHANNEL_COUNT && sio_fbx_property(material, MAYA "uv_scale"); i++) {
        result->channels[i].map.scale = (dvec2){size.x, size.y};
        result->channels[i].map.offset = (dvec2){offset.x, offset.y};
    }
}

source_material sio_read_fbx_material(const fbx_document *document, const fbx_object *material,
                                      const fbx_object *geometry)
{
    source_material result = sio_plain_material(material ? material->name : AI_DEFAULT_MATERIAL_NAME);
    if (!material)
        return result;
    result.has_default_color = false;
    read_phong_surface(material, document->is_from_blender, &result);
    for (size_t i = 0; i < COUNT_OF(CHANNEL_SOURCES); i++)
        read_channel(material, geometry, &CHANNEL_SOURCES[i], &result);
    for (size_t i = 0; document->is_from_blender && i < COUNT_OF(BLENDER_SOURCES); i++)
        read_channel(material, geometry, &BLENDER_SOURCES[i], &result);
    result.has_glossiness = sio_fbx_number_property(material, MAX_PHYSICAL "roughness_inv", 0) == 1 ||
                            sio_fbx_number_property(material, MAX_PBR "useGlossiness", 0) == 1;
    apply_stingray_tiling(material, &result);
    return result;
}
