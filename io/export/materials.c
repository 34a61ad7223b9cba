// Writes an export's render materials: copies of the source's, and one for each interior.
#include "export/interiors.h"

static bool is_extension_required(const sunder_model *source, const char *name)
{
    size_t i;
    json_t *required;
    json_array_foreach (get_list(source, "extensionsRequired"), i, required)
        if (strcmp(json_string_value(required), name) == 0)
            return true;
    return false;
}

// Lists every extension that occurs within a copied value.
static sunder_result declare_extensions(gltf_exporter *exporter, json_t *value)
{
    const char *key;
    json_t *child;
    size_t i;
    json_object_foreach (json_object_get(value, "extensions"), key, child) {
        size_t known = json_array_size(json_object_get(exporter->writer.root, "extensionsUsed"));
        TRY(sio_use_extension(exporter, key, NULL));
        if (json_array_size(json_object_get(exporter->writer.root, "extensionsUsed")) > known &&
            is_extension_required(exporter->desc.source, key))
            TRY(sio_push(exporter->writer.root, "extensionsRequired", json_string(key), NULL));
    }
    json_object_foreach (value, key, child)
        if (strcmp(key, "extras") != 0)
            TRY(declare_extensions(exporter, child));
    json_array_foreach (value, i, child)
        TRY(declare_extensions(exporter, child));
    return SUNDER_OK;
}

static void offset_index(json_t *object, const char *key, size_t offset)
{
    if (offset && json_object_get(object, key))
        set_integer(object, key, get_size(object, key, 0) + offset);
}

// Adds `offsets` to the texture, sampler and image indices, in that order, within a copied value.
static void offset_references(json_t *value, const size_t offsets[3])
{
    const char *key;
    json_t *child;
    offset_index(value, "sampler", offsets[1]);
    offset_index(value, "source", offsets[2]);
    json_object_foreach (value, key, child) {
        if (strstr(key, "Texture"))
            offset_index(child, "index", offsets[0]);
        if (strcmp(key, "extras") != 0)
            offset_references(child, offsets);
    }
}

void sio_reuse_interior_material(const gltf_exporter *exporter, uint32_t index, sunder_mesh *section)
{
    const sunder_model *source = exporter->desc.source;
    if (exporter->reuses_interiors && source && source->info.chunk_count && !source->breakable &&
        index < source->info.mesh_count)
        section->render_material = source->info.meshes[index].render_material;
}

// Adds the source's variants, and renumbers the mappings of its copied materials.
static sunder_result copy_variants(gltf_exporter *exporter)
{
    json_t *root = exporter->writer.root, *materials = json_object_get(root, "materials"), *mapping;
    uint32_t *indices;
    TRY(sio_merge_variants(root, exporter->desc.source, &exporter->writer.memory, &indices));
    for (size_t i = exporter->first_material, k; i < json_array_size(materials); i++) {
        TRY(sio_renumber_variants(json_array_get(materials, i), indices));
        json_array_foreach (json_object_get(json_array_get(materials, i), MAPPINGS_KEY), k, mapping)
            offset_index(mapping, "material", exporter->first_material);
    }
    return get_extension(root, VARIANTS_EXTENSION) ? sio_use_extension(exporter, VARIANTS_EXTENSION, NULL)
                                                   : SUNDER_OK;
}

sunder_result sio_copy_materials(gltf_exporter *exporter)
{
    static const char *const LISTS[] = {"materials", "textures", "samplers", "images"};
    const sunder_model *source = exporter->desc.source;
    json_t *root = exporter->writer.root, *item;
    size_t offsets[COUNT_OF(LISTS)], i;
    if (exporter->shares_materials)
        return SUNDER_OK;
    TRY(ALLOCATED(exporter->added_materials = sio_adopt_json(&exporter->writer.memory, json_object())));
    exporter->source_material_count = source ? source->info.material_count : 0;
    if (!source)
        return SUNDER_OK;
    for (size_t list = 0; list < COUNT_OF(LISTS); list++)
        offsets[list] = json_array_size(json_object_get(root, LISTS[list]));
    exporter->first_material = (uint32_t)offsets[0];
    for (size_t list = 0; list < COUNT_OF(LISTS); list++) {
        json_array_foreach (get_list(source, LISTS[list]), i, item) {
            TRY(sio_push(root, LISTS[list], item = json_deep_copy(item), NULL));
            sio_drop_extension(item, LOD_EXTENSION);
            TRY(declare_extensions(exporter, item));
            offset_references(item, offsets + 1);
        }
    }
    TRY(copy_variants(exporter));
    const char *copyright = get_string(get_list(source, "asset"), "copyright");
    if (*copyright)
        TRY(set_member(json_object_get(root, "asset"), "copyright", json_string(copyright)));

    for (i = offsets[3]; i < json_array_size(json_object_get(root, "images")); i++) {
        json_t *image = json_array_get(json_object_get(root, "images"), i);
        bytes file = referenced_view(source, image);
        uint32_t view;
        TRY(sio_write_view(&exporter->writer, json_object(), file.data, file.size, &view));
        TRY(set_integer(image, "bufferView", view));
    }
    return SUNDER_OK;
}

// Adds a non-metallic material, which is blended if `color` is transparent.
static sunder_result add_material(gltf_exporter *exporter, const char *name, const float color[4],
                                  double roughness, uint32_t *index)
{
    json_t *material = json_pack("{sss{sosfsf}ss*}", "name", name, "pbrMetallicRoughness", "baseColorFactor",
                                 sio_json_floats(color, 4), "metallicFactor", 0.0, "roughnessFactor",
                                 roughness, "alphaMode", color[3] < 1 ? "BLEND" : NULL);
    return sio_push(exporter->writer.root, "materials", material, index);
}

// Sets the alpha of a material that has a colour factor, and its mode unless that is NULL.
static sunder_result set_material_alpha(json_t *material, double alpha, const char *mode)
{
    json_t *color = json_object_get(json_object_get(material, "pbrMetallicRoughness"), "baseColorFactor");
    TRY(JSON_RESULT(json_array_set_new(color, 3, json_real(alpha))));
    json_object_del(material, "alphaMode");
    return mode ? set_member(material, "alphaMode", json_string(mode)) : SUNDER_OK;
}

// An interior that would show through the unbroken model gets no alpha. Its mode tells its opacity.
static sunder_result add_section_interior(gltf_exporter *exporter, const sunder_mesh *section,
                                          uint32_t *index)
{
    const sunder_material *material = sunder_breakable_get_material(exporter->breakable, section->material);
    if (section->opacity == SUNDER_OPACITY_INVISIBLE)
        TRY(add_material(exporter, "interior", (float[]){0, 0, 0, 0}, 1, index));
    else
        TRY(sio_add_interior_material(exporter, section->material, material->interior_color,
                                      material->interior_kind, index));
    if (section->opacity == SUNDER_OPACITY_OPAQUE)
        return SUNDER_OK;
    return set_material_alpha(json_array_get(json_object_get(exporter->writer.root, "materials"), *index), 0,
                              section->opacity == SUNDER_OPACITY_INVISIBLE ? "MASK" : "BLEND");
}

sunder_result sio_reveal_interior_material(gltf_exporter *exporter, const sunder_mesh *section,
                                           uint32_t *index)
{
    const char *id = LABEL("revealed %u", *index);
    json_t *root = exporter->writer.root,
           *material = json_array_get(json_object_get(root, "materials"), *index);
    *index = (uint32_t)get_size(exporter->added_materials, id, SUNDER_NONE);
    if (*index != SUNDER_NONE)
        return SUNDER_OK;
    float alpha = sunder_breakable_get_material(exporter->breakable, section->material)->interior_color[3];
    TRY(sio_push(root, "materials", material = json_deep_copy(material), index));
    TRY(set_material_alpha(material, alpha, alpha < 1 ? "BLEND" : NULL));
    return set_integer(exporter->added_materials, id, *index);
}

sunder_result sio_get_material_index(gltf_exporter *exporter, const sunder_mesh *section, uint32_t *index)
{
    bool interior = section->render_material == SUNDER_INTERIOR;
    *index = section->render_material;
    if (*index < exporter->source_material_count) {
        *index += exporter->first_material;
        return SUNDER_OK;
    }

    if (!exporter->breakable && (interior || *index == SUNDER_CORE))
        return sio_get_tissue_material(exporter, *index, index);
    const char *id = interior ? INTERIOR_KEY(section->material, section->opacity) : LABEL("outer %u", *index);
    *index = (uint32_t)get_size(exporter->added_materials, id, SUNDER_NONE);
    if (*index != SUNDER_NONE)
        return SUNDER_OK;
    const char *name = section->render_material_name;
    const sunder_material *material = sunder_breakable_get_material(exporter->breakable, section->material);
    if (interior)
        TRY(add_section_interior(exporter, section, index));
    // A transparent material without a render material uses its interior colour outside too.
    else if (material && material->interior_color[3] < 1)
        TRY(add_material(exporter, "clear", material->interior_color, 0.15, index));
    else
        TRY(sio_push(exporter->writer.root, "materials",
                     sio_describe_default_material(*name ? name : "default"), index));
    return set_integer(exporter->added_materials, id, *index);
}

size_t sio_count_uv_sets(json_t *material)
{
    const char *key;
    json_t *value;
    size_t needed = 0;
    json_object_foreach (material, key, value) {
        size_t set = get_size(get_extension(value, "KHR_texture_transform"), "texCoord",
                              get_size(value, "texCoord", 0));
        bool is_slot = strstr(key, "Texture") && json_object_get(value, "index");
        size_t count = is_slot ? set + 1 : sio_count_uv_sets(value);
        if (count > needed && strcmp(key, "extras") != 0)
            needed = count;
    }
    return needed;
}
