// Carries material variants from a file's primitives to those that are written.
#include "gltf/variants.h"

// Roughly the memory that a byte of JSON text takes once it is parsed.
#define PARSED_BYTES 16

static json_t *get_variants(const json_t *root)
{
    return json_object_get(get_extension(root, VARIANTS_EXTENSION), "variants");
}

// Appends a checked copy of a mapping to `mappings`.
static sunder_result read_mapping(loader *load, const json_t *mapping, size_t own_material, json_t *mappings)
{
    size_t material = get_size(mapping, "material", SIZE_MAX), i;
    json_t *variants = json_object_get(mapping, "variants"), *variant;
    CHECK(load->context, json_is_object(item_at(load->model, "materials", material)),
          "a material variant refers to a material that does not exist");
    json_array_foreach (variants, i, variant)
        CHECK(load->context, to_size(variant, SIZE_MAX) < json_array_size(get_variants(load->model->root)),
              "a primitive refers to a material variant that does not exist");
    if (!json_array_size(variants))
        return SUNDER_OK;
    json_t *copy = json_pack("{so}", "variants", json_deep_copy(variants));
    TRY(JSON_RESULT(json_array_append_new(mappings, copy)));
    return material == own_material ? SUNDER_OK : set_integer(copy, "material", material);
}

// Appends a copy of a material without its mappings, or a plain material if `original` is NULL.
static sunder_result add_material_copy(loader *load, const json_t *original, uint32_t *index)
{
    TRY(sio_spend_budget(load, PARSED_BYTES * (original ? json_dumpb(original, NULL, 0, JSON_COMPACT) : 0)));
    json_t *copy = original ? json_deep_copy(original) : sio_describe_default_material("default");
    json_object_del(copy, MAPPINGS_KEY);
    return sio_push(load->model->root, "materials", copy, index);
}

// `users` has a material's index for each material and mappings that primitives have had so far, and for each
// material alone.
static sunder_result gather_primitive(loader *load, json_t *primitive, json_t *users)
{
    size_t material = get_size(primitive, "material", SIZE_MAX), i;
    json_t *mappings = sio_adopt_json(&load->scratch, json_array()), *mapping;
    const json_t *original = item_at(load->model, "materials", material);
    TRY(ALLOCATED(mappings));
    json_array_foreach (json_object_get(get_extension(primitive, VARIANTS_EXTENSION), "mappings"), i, mapping)
        TRY(read_mapping(load, mapping, material, mappings));
    if (!json_is_object(original) && (json_object_get(primitive, "material") || !json_array_size(mappings)))
        return SUNDER_OK;

    const char *text = sio_adopt(&load->scratch, json_dumps(mappings, JSON_COMPACT)),
               *key = text ? sio_format(&load->scratch, "%zu%s", material, text) : NULL;
    TRY(ALLOCATED(key));
    if (!json_object_get(users, key)) {
        uint32_t index = (uint32_t)material;
        if (!original || json_object_get(users, LABEL("%zu", material)))
            TRY(add_material_copy(load, original, &index));
        TRY(set_integer(users, LABEL("%zu", material), material));
        TRY(set_integer(users, key, index));
        if (json_array_size(mappings))
            TRY(set_member(item_at(load->model, "materials", index), MAPPINGS_KEY, json_incref(mappings)));
    }
    return set_integer(primitive, "material", get_size(users, key, 0));
}

sunder_result sio_gather_variants(loader *load)
{
    size_t i, k;
    json_t *item, *primitive, *users = sio_adopt_json(&load->scratch, json_object());
    TRY(ALLOCATED(users));
    json_array_foreach (get_list(load->model, "materials"), i, item)
        json_object_del(item, MAPPINGS_KEY);
    if (!json_array_size(get_variants(load->model->root)))
        return SUNDER_OK;
    json_array_foreach (get_list(load->model, "meshes"), i, item)
        json_array_foreach (json_object_get(item, "primitives"), k, primitive)
            TRY(gather_primitive(load, primitive, users));
    return SUNDER_OK;
}

sunder_result sio_merge_variants(json_t *root, const sunder_model *source, pool *memory, uint32_t **indices)
{
    size_t i;
    json_t *variant, *known = sio_adopt_json(memory, json_object());
    TRY(ALLOCATED(known));
    TRY(ALLOCATE(memory, *indices, json_array_size(get_variants(source->root))));
    json_array_foreach (get_variants(root), i, variant)
        TRY(set_integer(known, get_string(variant, "name"), i));
    json_array_foreach (get_variants(source->root), i, variant) {
        const char *name = get_string(variant, "name");
        (*indices)[i] = (uint32_t)get_size(known, name, SUNDER_NONE);
        // Two variants of one file stay apart, even if they share a name.
        json_object_del(known, name);
        if ((*indices)[i] != SUNDER_NONE)
            continue;
        if (!get_variants(root))
            TRY(set_extension(root, VARIANTS_EXTENSION, json_object()));
        TRY(sio_push(get_extension(root, VARIANTS_EXTENSION), "variants", json_deep_copy(variant),
                     &(*indices)[i]));
    }
    return SUNDER_OK;
}

sunder_result sio_renumber_variants(json_t *material, const uint32_t *indices)
{
    size_t i, k;
    json_t *mapping, *variant;
    json_array_foreach (json_object_get(material, MAPPINGS_KEY), i, mapping) {
        json_t *variants = json_object_get(mapping, "variants");
        json_array_foreach (variants, k, variant)
            TRY(JSON_RESULT(json_array_set_new(variants, k, json_integer(indices[to_size(variant, 0)]))));
    }
    return SUNDER_OK;
}

sunder_result sio_write_mappings(const json_t *root, json_t *primitive)
{
    size_t material = get_size(primitive, "material", SIZE_MAX), i;
    json_t *mappings =
               json_object_get(json_array_get(json_object_get(root, "materials"), material), MAPPINGS_KEY),
           *mapping;
    if (!mappings)
        return SUNDER_OK;
    mappings = json_deep_copy(mappings);
    TRY(set_extension(primitive, VARIANTS_EXTENSION, json_pack("{so}", "mappings", mappings)));
    json_array_foreach (mappings, i, mapping)
        TRY(set_integer(mapping, "material", get_size(mapping, "material", material)));
    return SUNDER_OK;
}
