// Merges parts that are read from files: turns mesh names and materials into the options of sunder_merge().
#include "load/selection.h"
#include "load/wardrobe.h"

typedef struct outfit_merge {
    sunder_context *context;
    pool scratch;
    const sunder_outfit_desc *outfit;
    sunder_merge_item *items; // One for each of the outfit's references.
} outfit_merge;

static sunder_result select_faces(outfit_merge *merge, const char *option, const char *name, selection *found)
{
    return prefix_error(merge->context, option,
                        sio_select_faces(merge->context, &merge->scratch, merge->items,
                                         merge->outfit->reference_count, name, found));
}

// Gives the items a cloth recipe for each mesh or material that the outfit names in `cloth_from`.
static sunder_result add_cloth_recipes(outfit_merge *merge)
{
    for (uint32_t i = 0; i < merge->outfit->reference_count; i++) {
        const sunder_part_info *info = sunder_part_get_info(merge->items[i].part);
        size_t most = (size_t)merge->outfit->cloth_from_count * (info->range_count + info->section_count);
        TRY(ALLOCATE(&merge->scratch, merge->items[i].cloth_recipes, most));
    }
    for (uint32_t i = 0; i < merge->outfit->cloth_from_count; i++) {
        selection found;
        TRY(select_faces(merge, "cloth", merge->outfit->cloth_from[i], &found));
        for (const face_group *group = found.groups; group < found.groups + found.count; group++) {
            sunder_merge_item *item = &merge->items[group->item];
            sunder_cloth_recipe *recipe =
                (sunder_cloth_recipe *)&item->cloth_recipes[item->cloth_recipe_count++];
            *recipe = sunder_cloth_recipe_default();
            recipe->section = group->section;
            recipe->first_vertex = group->first_vertex;
            recipe->vertex_count = group->vertex_count;
        }
    }
    return SUNDER_OK;
}

static uint32_t count_triangles(const sunder_part *part)
{
    return sunder_part_get_info(part)->mesh->index_count / 3;
}

// Sets the triangles of a selection to `layer` in their items' `layers`, or with 0 flags them as removed.
static sunder_result mark_faces(outfit_merge *merge, const selection *found, uint8_t layer)
{
    for (const face_group *group = found->groups; group < found->groups + found->count; group++) {
        sunder_merge_item *item = &merge->items[group->item];
        uint32_t count = count_triangles(item->part);
        TRY(!layer || item->layers ? SUNDER_OK : ALLOCATE(&merge->scratch, item->layers, count));
        TRY(layer || item->removed ? SUNDER_OK : ALLOCATE(&merge->scratch, item->removed, count));
        for (uint32_t i = 0; i < count; i++) {
            if (!sio_is_face_in_group(item->part, group, i))
                continue;
            if (layer)
                ((uint8_t *)item->layers)[i] = layer;
            else
                ((bool *)item->removed)[i] = true;
        }
    }
    return SUNDER_OK;
}

static sunder_result mark_masks_and_layers(outfit_merge *merge)
{
    const sunder_outfit_desc *outfit = merge->outfit;
    selection found;
    if (outfit->layer_count > UINT8_MAX)
        return FAIL(merge->context, SUNDER_INVALID_ARGUMENT, "there are over %d layers", UINT8_MAX);
    for (uint32_t i = 0; i < outfit->mask_count; i++) {
        TRY(select_faces(merge, "mask", outfit->masks[i], &found));
        TRY(mark_faces(merge, &found, 0));
    }
    for (uint32_t i = 0; i < outfit->layer_count; i++) {
        TRY(select_faces(merge, "layer", outfit->layers[i], &found));
        TRY(mark_faces(merge, &found, (uint8_t)(i + 1)));
    }
    return SUNDER_OK;
}

// Calls sunder_merge(), and names the file in its error.
static sunder_result merge_items(outfit_merge *merge, const sunder_merge_desc *desc, sunder_part **merged)
{
    uint32_t count = merge->outfit->reference_count;
    sunder_result result = sunder_merge(merge->context, merge->items, count, desc, merged);
    if (result != SUNDER_INVALID_ARGUMENT)
        return result;
    // A message about one item starts with "part N", counting from 1. Any other goes under the leader's name.
    const char *message = sunder_error_message(merge->context);
    unsigned long number = strncmp(message, "part ", 5) == 0 ? strtoul(message + 5, NULL, 10) : 0;
    return prefix_error(merge->context, merge->outfit->references[number && number <= count ? number - 1 : 0],
                        result);
}

// Gives each mesh or material that the outfit names in `clipping_meshes` a number of its own.
static sunder_result number_clipping_meshes(outfit_merge *merge)
{
    for (uint32_t i = 0, number = 0; i < merge->outfit->clipping_mesh_count; i++) {
        selection found;
        TRY(select_faces(merge, "clipping mesh", merge->outfit->clipping_meshes[i], &found));
        for (const face_group *group = found.groups; group < found.groups + found.count; group++) {
            sunder_merge_item *item = &merge->items[group->item];
            uint32_t count = count_triangles(item->part);
            TRY(item->clipping_meshes ? SUNDER_OK : ALLOCATE(&merge->scratch, item->clipping_meshes, count));
            number = min_u32(number + 1, UINT8_MAX);
            for (uint32_t k = 0; k < count; k++)
                if (sio_is_face_in_group(item->part, group, k))
                    ((uint8_t *)item->clipping_meshes)[k] = (uint8_t)number;
        }
    }
    return SUNDER_OK;
}

sunder_result sio_list_see_through_materials(pool *scratch, const sunder_model *library,
                                             const uint32_t **materials, uint32_t *count)
{
    uint32_t *listed;
    TRY(ALLOCATE(scratch, listed, library->info.material_count));
    *materials = listed;
    *count = 0;
    for (uint32_t i = 0; i < library->info.material_count; i++) {
        sunder_pbr_material material;
        sunder_model_get_pbr_material(library, i, &material);
        const json_t *glass = get_extension(item_at(library, "materials", i), "KHR_materials_transmission");
        if (material.blended || material.alpha_cutoff > 0 || get_float(glass, "transmissionFactor", 0) > 0)
            listed[(*count)++] = i;
    }
    return SUNDER_OK;
}

static sunder_result merge_outfit(outfit_merge *merge, const sunder_model *library, sunder_part *const *parts,
                                  sunder_part **merged)
{
    const sunder_outfit_desc *outfit = merge->outfit;
    TRY(ALLOCATE(&merge->scratch, merge->items, outfit->reference_count));
    for (uint32_t i = 0; i < outfit->reference_count; i++) {
        merge->items[i].part = parts[i];
        TRY(ALLOCATED(merge->items[i].name = sio_get_reference_stem(&merge->scratch, outfit->references[i])));
    }
    TRY(number_clipping_meshes(merge));
    TRY(mark_masks_and_layers(merge));
    TRY(add_cloth_recipes(merge));
    sunder_merge_desc desc = sunder_merge_desc_default();
    desc.generate_physics = outfit->physics;
    desc.cloth = outfit->cloth;
    desc.hide_covered = outfit->hide_covered;
    TRY(sio_list_see_through_materials(&merge->scratch, library, &desc.see_through_materials,
                                       &desc.see_through_material_count));
    return merge_items(merge, &desc, merged);
}

sunder_result sio_merge_outfit(sunder_context *context, const sunder_wardrobe *wardrobe,
                               const sunder_outfit_desc *desc, sunder_part *const *parts,
                               sunder_part **merged, uint32_t *hidden)
{
    outfit_merge merge = {context, .outfit = desc};
    sunder_result result = merge_outfit(&merge, wardrobe->material_library, parts, merged);
    sio_free_pool(&merge.scratch);
    TRY(result == SUNDER_OUT_OF_MEMORY ? FAIL(context, result, "out of memory") : result);
    uint32_t triangle_count = 0;
    for (uint32_t i = 0; i < desc->reference_count; i++)
        triangle_count += count_triangles(parts[i]);
    if (hidden)
        *hidden = triangle_count - count_triangles(*merged);
    return SUNDER_OK;
}

sunder_outfit_desc sunder_outfit_desc_default(void)
{
    return (sunder_outfit_desc){0};
}

static bool has_all_names(const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!names || !names[i])
            return false;
    return true;
}

sunder_result sunder_wardrobe_merge(sunder_context *context, sunder_wardrobe *wardrobe,
                                    const sunder_outfit_desc *outfit, sunder_part **part, uint32_t *hidden)
{
    sunder_outfit_desc desc = outfit ? *outfit : sunder_outfit_desc_default();
    bool is_valid = context && wardrobe && part && desc.reference_count && desc.references &&
                    has_all_names(desc.cloth_from, desc.cloth_from_count) &&
                    has_all_names(desc.masks, desc.mask_count) &&
                    has_all_names(desc.clipping_meshes, desc.clipping_mesh_count) &&
                    has_all_names(desc.layers, desc.layer_count);
    if (!is_valid)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "sunder_wardrobe_merge: an argument is NULL, or there are no references");
    sunder_part **parts = calloc(desc.reference_count, sizeof(sunder_part *));
    if (!parts)
        return FAIL(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    sunder_result result = SUNDER_OK;
    for (uint32_t i = 0; result == SUNDER_OK && i < desc.reference_count; i++)
        result = sunder_wardrobe_part(context, wardrobe, desc.references[i], true, &parts[i]);
    if (result == SUNDER_OK)
        result = sio_merge_outfit(context, wardrobe, &desc, parts, part, hidden);
    for (uint32_t i = 0; i < desc.reference_count; i++)
        sunder_part_destroy(parts[i]);
    free(parts);
    return result;
}
