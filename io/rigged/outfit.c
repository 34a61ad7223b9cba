// Merges parts from files into one figure, with its cloth and physics asset.
#include "rigged/rigged.h"

#include <math.h>

// Skin counts as covered within this share of the figure's height.
#define COVER_SHARE 0.06

typedef struct dresser {
    sunder_context *context;
    const sunder_wardrobe *wardrobe;
    const sunder_outfit_desc *outfit;
    sunder_part *const *parts;
    sunder_merge_desc desc;
    pool scratch;
} dresser;

static sunder_result make_cloth(dresser *work, const char *name)
{
    suggestion nearest = {.wrong = name};
    bool found = false;
    for (uint32_t i = 0; i < work->outfit->reference_count; i++) {
        const sunder_part_info *info = sunder_part_get_info(work->parts[i]);
        for (const sunder_range *range = info->ranges; range && range < info->ranges + info->range_count;
             range++) {
            sio_offer(&nearest, range->name);
            if (strcmp(name, range->name) != 0)
                continue;
            sunder_cloth_recipe recipe = sunder_cloth_recipe_default();
            recipe.first_vertex = range->first_vertex;
            recipe.vertex_count = range->vertex_count;
            TRY(within(work->context, name,
                       sunder_part_generate_cloth(work->context, work->parts[i], &recipe)));
            found = true;
        }
    }
    CHECK(work->context, found, "cloth: no mesh \"%.200s\" among those merged%s", name, sio_hint(&nearest));
    return SUNDER_OK;
}

static sunder_result merge_parts(dresser *work, sunder_part **merged)
{
    uint32_t count = work->outfit->reference_count;
    sunder_merge_item *items;
    TRY(ALLOCATE(&work->scratch, items, count));
    for (uint32_t i = 0; i < count; i++)
        items[i] = (sunder_merge_item){work->parts[i], NULL};
    sunder_result result = sunder_merge(work->context, items, count, &work->desc, merged);
    // The message counts the parts from 1.
    const char *message = sunder_error_message(work->context);
    unsigned long which =
        result != SUNDER_OK && strncmp(message, "part ", 5) == 0 ? strtoul(message + 5, NULL, 10) : 0;
    return which && which <= count ? within(work->context, work->outfit->references[which - 1], result)
                                   : result;
}

static sunder_result measure_height(dresser *work, const sunder_part *part, double *height)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    sunder_matrix *palette;
    sunder_vec3 *points;
    TRY(ALLOCATE(&work->scratch, palette, info->joint_count));
    TRY(ALLOCATE(&work->scratch, points, info->mesh->vertex_count));
    sunder_part_palette(part, sunder_skeleton_get_info(info->skeleton)->rest_matrices, palette);
    sunder_part_skin(part, palette, NULL, points, NULL, NULL);
    double low = INFINITY, high = -INFINITY;
    for (uint32_t i = 0; i < info->mesh->index_count; i++) {
        double y = points[((const uint32_t *)info->mesh->indices)[i]].y;
        low = fmin(low, y);
        high = fmax(high, y);
    }
    *height = high - low;
    return SUNDER_OK;
}

static sunder_result hide_covered(dresser *work, sunder_part **merged, uint32_t *hidden)
{
    const sunder_part_info *info = sunder_part_get_info(*merged);
    bool *removed, *clear;
    double height;
    TRY(ALLOCATE(&work->scratch, removed, info->mesh->index_count / 3));
    TRY(ALLOCATE(&work->scratch, clear, info->section_count));
    for (uint32_t i = 0; i < info->section_count; i++) {
        sunder_look look = sunder_look_default();
        sunder_model_get_look(work->wardrobe->looks, info->sections[i].render_material, &look);
        clear[i] = look.blended || look.alpha_cutoff > 0;
    }
    sunder_part *bare;
    TRY(measure_height(work, *merged, &height));
    TRY(sunder_part_find_covered(work->context, *merged, clear, fmax(COVER_SHARE * height, 1e-6), removed));
    TRY(sunder_merge(work->context, &(sunder_merge_item){*merged, removed}, 1, &work->desc, &bare));
    *hidden = (info->mesh->index_count - sunder_part_get_info(bare)->mesh->index_count) / 3;
    sunder_part_destroy(*merged);
    *merged = bare;
    return SUNDER_OK;
}

static sunder_result dress(dresser *work, sunder_part **merged, uint32_t *hidden)
{
    sunder_context *context = work->context;
    const sunder_outfit_desc *outfit = work->outfit;
    bool any_physics = false, all_physics = true;
    for (uint32_t i = 0; i < outfit->reference_count; i++) {
        any_physics |= sunder_part_get_info(work->parts[i])->physics != NULL;
        all_physics &= sunder_part_get_info(work->parts[i])->physics != NULL;
    }
    for (uint32_t i = 0; i < outfit->cloth_from_count; i++)
        TRY(make_cloth(work, outfit->cloth_from[i]));
    // If no part has an asset, one is made for the whole, so that its bodies are joined across the parts.
    for (uint32_t i = 0; outfit->physics && any_physics && i < outfit->reference_count; i++)
        if (!sunder_part_get_info(work->parts[i])->physics)
            TRY(within(context, outfit->references[i],
                       sunder_part_generate_physics(context, work->parts[i], 0)));
    TRY(merge_parts(work, merged));
    if (outfit->physics && !any_physics)
        TRY(within(context, outfit->references[0], sunder_part_generate_physics(context, *merged, 0)));
    TRY(outfit->physics && !all_physics ? sunder_part_join_physics(context, *merged) : SUNDER_OK);
    return outfit->hide_covered ? hide_covered(work, merged, hidden) : SUNDER_OK;
}

sunder_result sio_dress(sunder_context *context, const sunder_wardrobe *wardrobe,
                        const sunder_outfit_desc *desc, sunder_part *const *parts, sunder_part **merged,
                        uint32_t *hidden)
{
    dresser work = {context, wardrobe, desc, parts, .desc = sunder_merge_desc_default()};
    work.desc.physics = desc->physics;
    work.desc.cloth = desc->cloth || desc->cloth_from_count;
    sunder_result result = dress(&work, merged, hidden);
    sio_release(&work.scratch);
    return result == SUNDER_OUT_OF_MEMORY ? FAIL(context, result, "out of memory") : result;
}

sunder_outfit_desc sunder_outfit_desc_default(void)
{
    return (sunder_outfit_desc){0};
}

sunder_result sunder_wardrobe_merge(sunder_context *context, sunder_wardrobe *wardrobe,
                                    const sunder_outfit_desc *given, sunder_part **part, uint32_t *hidden)
{
    sunder_outfit_desc desc = given ? *given : sunder_outfit_desc_default();
    bool is_whole = context && wardrobe && part && desc.reference_count && desc.references;
    for (uint32_t i = 0; is_whole && i < desc.cloth_from_count; i++)
        is_whole = desc.cloth_from && desc.cloth_from[i];
    if (!is_whole)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "sunder_wardrobe_merge: an argument is NULL, or there are no references");
    sunder_part **parts = calloc(desc.reference_count, sizeof(sunder_part *)), *merged = NULL;
    if (!parts)
        return FAIL(context, SUNDER_OUT_OF_MEMORY, "out of memory");
    uint32_t removed = 0;
    sunder_result result = SUNDER_OK;
    for (uint32_t i = 0; result == SUNDER_OK && i < desc.reference_count; i++)
        result = sunder_wardrobe_part(context, wardrobe, desc.references[i], true, &parts[i]);
    if (result == SUNDER_OK)
        result = sio_dress(context, wardrobe, &desc, parts, &merged, &removed);
    for (uint32_t i = 0; i < desc.reference_count; i++)
        sunder_part_destroy(parts[i]);
    free(parts);
    if (result != SUNDER_OK) {
        sunder_part_destroy(merged);
        return result;
    }
    *part = merged;
    if (hidden)
        *hidden = removed;
    return SUNDER_OK;
}
