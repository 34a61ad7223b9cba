// Merges parts that are read from files: turns mesh names and materials into the options of sunder_merge().
#include "load/wardrobe.h"

// Fails, suggesting the nearest name, if no part has a mesh called `name`.
static sunder_result require_mesh(sunder_context *context, sunder_part *const *parts, uint32_t part_count,
                                  const char *name)
{
    name_search search = {.wanted = name};
    for (uint32_t i = 0; i < part_count; i++) {
        const sunder_part_info *info = sunder_part_get_info(parts[i]);
        for (uint32_t k = 0; k < info->range_count; k++)
            if (sio_match_name(&search, info->ranges[k].name))
                return SUNDER_OK;
    }
    return FAIL(context, SUNDER_INVALID_ARGUMENT, "cloth: no mesh \"%.200s\" among those merged%s", name,
                sio_format_hint(&search));
}

// Gives the item a cloth recipe for each of its meshes that the outfit names in `cloth_from`.
static sunder_result add_cloth_recipes(pool *scratch, const sunder_outfit_desc *outfit,
                                       sunder_merge_item *item)
{
    const sunder_part_info *info = sunder_part_get_info(item->part);
    sunder_cloth_recipe *recipes, recipe = sunder_cloth_recipe_default();
    TRY(ALLOCATE(scratch, recipes, (size_t)outfit->cloth_from_count * info->range_count));
    item->cloth_recipes = recipes;
    for (uint32_t i = 0; i < outfit->cloth_from_count; i++) {
        for (uint32_t k = 0; k < info->range_count; k++) {
            recipe.first_vertex = info->ranges[k].first_vertex;
            recipe.vertex_count = info->ranges[k].vertex_count;
            if (strcmp(outfit->cloth_from[i], info->ranges[k].name) == 0)
                recipes[item->cloth_recipe_count++] = recipe;
        }
    }
    return SUNDER_OK;
}

// Lists the blended and alpha-tested materials in the desc.
static sunder_result list_see_through_materials(pool *scratch, const sunder_model *library,
                                                sunder_merge_desc *desc)
{
    uint32_t *materials, count = library->info.material_count;
    TRY(ALLOCATE(scratch, materials, count));
    desc->see_through_materials = materials;
    for (uint32_t i = 0; i < count; i++) {
        sunder_pbr_material material;
        sunder_model_get_pbr_material(library, i, &material);
        if (material.blended || material.alpha_cutoff > 0)
            materials[desc->see_through_material_count++] = i;
    }
    return SUNDER_OK;
}

static sunder_result merge_outfit(sunder_context *context, pool *scratch, const sunder_model *library,
                                  const sunder_outfit_desc *outfit, sunder_part *const *parts,
                                  sunder_part **merged)
{
    uint32_t count = outfit->reference_count;
    for (uint32_t i = 0; i < outfit->cloth_from_count; i++)
        TRY(require_mesh(context, parts, count, outfit->cloth_from[i]));
    sunder_merge_item *items;
    TRY(ALLOCATE(scratch, items, count));
    for (uint32_t i = 0; i < count; i++) {
        items[i] = (sunder_merge_item){.part = parts[i]};
        TRY(add_cloth_recipes(scratch, outfit, &items[i]));
    }
    sunder_merge_desc desc = sunder_merge_desc_default();
    desc.generate_physics = outfit->physics;
    desc.cloth = outfit->cloth;
    desc.hide_covered = outfit->hide_covered;
    TRY(list_see_through_materials(scratch, library, &desc));
    sunder_result result = sunder_merge(context, items, count, &desc, merged);
    if (result != SUNDER_INVALID_ARGUMENT)
        return result;
    // A message about one item starts with "part N", counting from 1. Any other goes under the leader's name.
    const char *message = sunder_error_message(context);
    unsigned long number = strncmp(message, "part ", 5) == 0 ? strtoul(message + 5, NULL, 10) : 0;
    return prefix_error(context, outfit->references[number && number <= count ? number - 1 : 0], result);
}

sunder_result sio_merge_outfit(sunder_context *context, const sunder_wardrobe *wardrobe,
                               const sunder_outfit_desc *desc, sunder_part *const *parts,
                               sunder_part **merged, uint32_t *hidden)
{
    pool scratch = {0};
    sunder_result result = merge_outfit(context, &scratch, wardrobe->material_library, desc, parts, merged);
    sio_free_pool(&scratch);
    TRY(result == SUNDER_OUT_OF_MEMORY ? FAIL(context, result, "out of memory") : result);
    uint32_t triangle_count = 0;
    for (uint32_t i = 0; i < desc->reference_count; i++)
        triangle_count += sunder_part_get_info(parts[i])->mesh->index_count / 3;
    if (hidden)
        *hidden = triangle_count - sunder_part_get_info(*merged)->mesh->index_count / 3;
    return SUNDER_OK;
}

sunder_outfit_desc sunder_outfit_desc_default(void)
{
    return (sunder_outfit_desc){0};
}

sunder_result sunder_wardrobe_merge(sunder_context *context, sunder_wardrobe *wardrobe,
                                    const sunder_outfit_desc *outfit, sunder_part **part, uint32_t *hidden)
{
    sunder_outfit_desc desc = outfit ? *outfit : sunder_outfit_desc_default();
    bool is_valid = context && wardrobe && part && desc.reference_count && desc.references;
    for (uint32_t i = 0; is_valid && i < desc.cloth_from_count; i++)
        is_valid = desc.cloth_from && desc.cloth_from[i];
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
