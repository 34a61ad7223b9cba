// Turns what a VRM avatar states in its own extensions into plain glTF, so that it looks the same to any
// reader: its heading, its toon materials, and the habits of the exporters of version 0.
#include "gltf/read.h"

#include <math.h>

#define MTOON_EXTENSION "VRMC_materials_mtoon"

// The root that turns an avatar of version 0 around. A file that has it is not turned again.
#define HEADING_NODE "vrm_heading"

// Version 0 faces -Z, whereas glTF and version 1 face +Z.
static sunder_result turn_to_face_forward(sunder_model *model)
{
    for (size_t i = 0; i < list_size(model, "nodes"); i++)
        if (strcmp(get_string(item_at(model, "nodes", i), "name"), HEADING_NODE) == 0)
            return SUNDER_OK;
    return sio_add_scene_root(model, item_at(model, "scenes", get_size(model->root, "scene", 0)),
                              json_pack("{sss[iiii]}", "name", HEADING_NODE, "rotation", 0, 1, 0, 0));
}

// The member `key` of `holder`, which is added as an empty object if it is anything else. NULL on failure.
static json_t *get_or_add_object(json_t *holder, const char *key)
{
    if (!json_is_object(json_object_get(holder, key)))
        json_object_set_new(holder, key, json_object());
    return json_object_get(holder, key);
}

static double srgb_to_linear(const json_t *value)
{
    double encoded = fmin(fmax(json_number_value(value), 0), 1);
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

// The glTF alpha mode of a material of version 0, or NULL if its properties do not tell.
static const char *find_alpha_mode(const json_t *properties)
{
    const char *shader = get_string(properties, "shader");
    const json_t *blend = json_object_get(json_object_get(properties, "floatProperties"), "_BlendMode");
    if (strstr(shader, "Cutout") || json_number_value(blend) == 1)
        return "MASK";
    if (strstr(shader, "Transparent") || json_number_value(blend) > 1)
        return "BLEND";
    return blend ? "OPAQUE" : NULL;
}

// In version 0 the Unity properties are the material, and an exporter may leave the glTF one incomplete.
static sunder_result apply_unity_properties(const sunder_model *model, const json_t *properties,
                                            json_t *material)
{
    const json_t *numbers = json_object_get(properties, "floatProperties"),
                 *color = json_object_get(json_object_get(properties, "vectorProperties"), "_Color"),
                 *cutoff = json_object_get(numbers, "_Cutoff"),
                 *culling = json_object_get(numbers, "_CullMode");
    json_t *pbr = json_object_get(material, "pbrMetallicRoughness");
    size_t texture = get_size(json_object_get(properties, "textureProperties"), "_MainTex", SIZE_MAX);
    const char *alpha_mode = find_alpha_mode(properties);
    if (texture < list_size(model, "textures") && !json_object_get(pbr, "baseColorTexture"))
        TRY(set_member(pbr, "baseColorTexture", json_pack("{sI}", "index", (json_int_t)texture)));
    if (json_array_size(color) == 4)
        TRY(set_member(pbr, "baseColorFactor",
                       json_pack("[ffff]", srgb_to_linear(json_array_get(color, 0)),
                                 srgb_to_linear(json_array_get(color, 1)),
                                 srgb_to_linear(json_array_get(color, 2)),
                                 fmin(fmax(json_number_value(json_array_get(color, 3)), 0), 1))));
    if (alpha_mode)
        TRY(set_member(material, "alphaMode", json_string(alpha_mode)));
    if (cutoff && strcmp(get_string(material, "alphaMode"), "MASK") == 0)
        TRY(set_member(material, "alphaCutoff", json_real(fmax(json_number_value(cutoff), 0))));
    return culling ? set_member(material, "doubleSided", json_boolean(json_number_value(culling) == 0))
                   : SUNDER_OK;
}

// The Unity properties of a material of version 0, if it has one of VRM's toon and unlit shaders, or NULL.
static const json_t *get_toon_properties(const sunder_model *model, size_t material)
{
    const json_t *properties =
        json_array_get(json_object_get(get_extension(model->root, "VRM"), "materialProperties"), material);
    return strncmp(get_string(properties, "shader"), "VRM/", 4) == 0 ? properties : NULL;
}

static bool is_toon(const sunder_model *model, size_t index)
{
    const json_t *material = item_at(model, "materials", index);
    return json_is_object(material) &&
           (get_extension(material, MTOON_EXTENSION) || get_toon_properties(model, index));
}

// A toon material has no metal, which is glTF's default.
static sunder_result convert_toon_material(const sunder_model *model, size_t index)
{
    json_t *material = item_at(model, "materials", index);
    TRY(set_member(get_or_add_object(material, "pbrMetallicRoughness"), "metallicFactor", json_real(0)));
    return apply_unity_properties(model, get_toon_properties(model, index), material);
}

// Early exporters give -1 for an attribute that is absent.
static void remove_absent_attributes(json_t *attributes)
{
    const char *name;
    json_t *index;
    void *next;
    json_object_foreach_safe (attributes, next, name, index)
        if (!json_is_number(index) || json_number_value(index) < 0)
            json_object_del(attributes, name);
}

static sunder_result convert_primitive(const sunder_model *model, json_t *mesh, json_t *primitive)
{
    size_t i;
    json_t *target, *attributes = json_object_get(primitive, "attributes"),
                    *names = json_object_get(json_object_get(primitive, "extras"), "targetNames");
    remove_absent_attributes(attributes);
    json_array_foreach (json_object_get(primitive, "targets"), i, target)
        remove_absent_attributes(target);
    // MToon ignores vertex colours, and any other reader would multiply by them.
    if (is_toon(model, get_size(primitive, "material", SIZE_MAX)) && !json_object_get(attributes, "COLOR_1"))
        json_object_del(attributes, "COLOR_0");
    // Version 0 names the morph targets on each primitive, where others name them on the mesh.
    if (!names || json_object_get(json_object_get(mesh, "extras"), "targetNames"))
        return SUNDER_OK;
    return set_member(get_or_add_object(mesh, "extras"), "targetNames", json_incref(names));
}

sunder_result sio_convert_vrm(sunder_model *model)
{
    bool is_version_1 = get_extension(model->root, "VRMC_vrm");
    if (!is_version_1 && !get_extension(model->root, "VRM"))
        return SUNDER_OK;
    size_t i, k;
    json_t *mesh, *primitive;
    for (i = 0; i < list_size(model, "materials"); i++)
        TRY(is_toon(model, i) ? convert_toon_material(model, i) : SUNDER_OK);
    json_array_foreach (get_list(model, "meshes"), i, mesh)
        json_array_foreach (json_object_get(mesh, "primitives"), k, primitive)
            TRY(convert_primitive(model, mesh, primitive));
    return is_version_1 ? SUNDER_OK : turn_to_face_forward(model);
}
