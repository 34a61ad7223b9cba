// sunder_merge(): generates missing cloth and physics, merges the parts, and removes covered triangles.
#include "merge/merge.h"
#include "merge/cover.h"

// The default cover distance, as a fraction of the merged part's height.
#define DEFAULT_COVER_FRACTION 0.06

// One call of sunder_merge(). It may take several passes, since clipped and covered triangles are found in a
// merged part.
typedef struct merge_call {
    sunder_context *context;
    arena scratch;
    sunder_merge_desc desc;
    sunder_merge_item *items; // An item that needs cloth or physics generated points to a copy of its part.
    uint32_t item_count;
    ARRAY(sunder_part *) temporaries; // Those copies, and the result of the first pass.
} merge_call;

sunder_merge_item sunder_merge_item_default(void)
{
    return (sunder_merge_item){0};
}

sunder_merge_desc sunder_merge_desc_default(void)
{
    return (sunder_merge_desc){.clips = true};
}

static sunder_result fill_merged_part(merge_state *merge, const sunder_merge_item *items,
                                      const sunder_merge_desc *desc)
{
    TRY(ALLOCATE(&merge->scratch, merge->inputs, merge->input_count));
    for (uint32_t i = 0; i < merge->input_count; i++)
        merge->inputs[i] =
            (merge_input){.part = items[i].part, .removed = items[i].removed, .name = items[i].name};
    TRY(su_merge_skeletons(merge));
    TRY(su_merge_meshes(merge));
    TRY(desc->clips ? su_merge_clips(merge) : SUNDER_OK);
    TRY(desc->cloth ? su_merge_cloths(merge) : SUNDER_OK);
    return desc->physics ? su_merge_physics(merge)
                         : sunder_part_set_physics(merge->context, merge->merged, items[0].part->physics);
}

// Merges the items as they are into a new part, which becomes the call's last temporary.
static sunder_result run_merge_pass(merge_call *call, const sunder_merge_item *items, uint32_t item_count,
                                    const sunder_merge_desc *desc, sunder_part **merged)
{
    merge_state merge = {call->context, arena_like(&call->scratch), .input_count = item_count};
    TRY(RESERVE(&call->scratch, &call->temporaries, 1u));
    TRY(CREATE(call->context, merge.merged));
    sunder_result result = release_after(&merge.scratch, fill_merged_part(&merge, items, desc));
    TRY(su_finish_part(call->context, result, merge.merged, merged));
    return PUSH(&call->scratch, &call->temporaries, *merged);
}

// Returns the name of the range whose vertices a recipe selects, or "", for an error message.
static const char *recipe_mesh_name(const sunder_part *part, const sunder_cloth_recipe *recipe)
{
    for (uint32_t i = 0; i < part->ranges.count; i++)
        if (part->ranges.items[i].first_vertex == recipe->first_vertex &&
            part->ranges.items[i].vertex_count == recipe->vertex_count)
            return part->ranges.items[i].name;
    return "";
}

// Replaces an item's part by a copy that has the recipes' cloths and, if asked, a generated physics asset.
static sunder_result generate_for_item(merge_call *call, uint32_t index, bool needs_physics)
{
    sunder_context *context = call->context;
    sunder_merge_item *item = &call->items[index];
    sunder_part *copy;
    TRY(RESERVE(&call->scratch, &call->temporaries, 1u));
    TRY(sunder_part_copy(context, item->part, &copy));
    TRY(PUSH(&call->scratch, &call->temporaries, copy));
    item->part = copy;
    for (uint32_t i = 0; i < item->cloth_recipe_count; i++) {
        sunder_result result = sunder_part_generate_cloth(context, copy, &item->cloth_recipes[i]);
        const char *name = recipe_mesh_name(copy, &item->cloth_recipes[i]);
        if (result != SUNDER_OK)
            return FAIL(context, result, "part %u, cloth recipe %u: %.200s%s%s", index + 1, i + 1, name,
                        *name ? ": " : "", sunder_error_message(context));
    }
    sunder_result result = needs_physics ? sunder_part_generate_physics(context, copy, 0) : SUNDER_OK;
    if (result != SUNDER_OK)
        return FAIL(context, result, "part %u: %s", index + 1, sunder_error_message(context));
    return SUNDER_OK;
}

static sunder_result find_default_cover_distance(merge_call *call, const sunder_part *part, double *distance)
{
    sunder_vec3 *positions;
    box bounds = empty_box();
    TRY(su_skin_rest_pose(call->context, &call->scratch, part, &positions, NULL));
    for (uint32_t i = 0; i < part->indices.count; i++)
        bounds = box_including(bounds, to_dvec3(positions[part->indices.items[i]]));
    *distance = maximum(DEFAULT_COVER_FRACTION * box_extent(bounds).y, 1e-6);
    return SUNDER_OK;
}

// Gives each merged vertex its item, and the highest layer of its triangles. Vertices keep their order in a
// merge, whereas triangles do not.
static sunder_result list_vertex_layers(merge_call *call, uint32_t vertex_count, vertex_layer **result)
{
    vertex_layer *layers;
    TRY(ALLOCATE(&call->scratch, layers, vertex_count));
    *result = layers;
    for (uint32_t i = 0; i < call->item_count; i++) {
        const sunder_merge_item *item = &call->items[i];
        for (uint32_t k = 0; k < item->part->vertex_count; k++)
            layers[k] = (vertex_layer){i, 0};
        for (uint32_t k = 0; item->layers && k < item->part->indices.count; k++) {
            vertex_layer *vertex = &layers[item->part->indices.items[k]];
            vertex->layer = max_u32(vertex->layer, item->layers[k / 3]);
        }
        layers += item->part->vertex_count;
    }
    return SUNDER_OK;
}

// Replaces `*merged` by a part without the triangles that its other meshes cover.
static sunder_result remove_covered_triangles(merge_call *call, sunder_part **merged)
{
    const sunder_part *part = *merged;
    bool *removed, *see_through;
    vertex_layer *layers;
    double distance = call->desc.cover_distance;
    TRY(ALLOCATE_ZERO(&call->scratch, removed, part->indices.count / 3));
    TRY(ALLOCATE_ZERO(&call->scratch, see_through, part->sections.count));
    for (uint32_t i = 0; i < part->sections.count; i++)
        for (uint32_t k = 0; k < call->desc.see_through_material_count; k++)
            see_through[i] |= part->sections.items[i].render_material == call->desc.see_through_materials[k];
    TRY(distance > 0 ? SUNDER_OK : find_default_cover_distance(call, part, &distance));
    TRY(list_vertex_layers(call, part->vertex_count, &layers));
    TRY(su_find_covered(call->context, part, see_through, layers, distance, removed));
    return run_merge_pass(call, &(sunder_merge_item){part, .removed = removed}, 1, &call->desc, merged);
}

static sunder_result clip_items(merge_call *call)
{
    sunder_part *plain;
    bool has_any = false;
    for (uint32_t i = 0; i < call->item_count; i++)
        has_any |= call->items[i].clipping_meshes != NULL;
    if (!has_any)
        return SUNDER_OK;
    TRY(run_merge_pass(call, call->items, call->item_count, &(sunder_merge_desc){0}, &plain));
    return su_apply_clipping_meshes(call->context, &call->scratch, plain, call->items, call->item_count);
}

static sunder_result run_merge(merge_call *call, const sunder_merge_item *items, sunder_part **merged)
{
    sunder_merge_desc *desc = &call->desc;
    uint32_t asset_count = 0;
    TRY(ALLOCATED(call->items = su_copy(&call->scratch, items, call->item_count, sizeof *items)));
    for (uint32_t i = 0; i < call->item_count; i++) {
        REQUIRE(call->context, items[i].part, "part %u is NULL", i + 1);
        REQUIRE(call->context, items[i].cloth_recipes || !items[i].cloth_recipe_count,
                "part %u: cloth_recipes is NULL", i + 1);
        asset_count += items[i].part->physics != NULL;
        desc->cloth |= items[i].cloth_recipe_count > 0;
    }
    TRY(clip_items(call));
    desc->physics |= desc->generate_physics;
    for (uint32_t i = 0; i < call->item_count; i++) {
        bool needs_physics = desc->generate_physics && asset_count && !items[i].part->physics;
        if (needs_physics || items[i].cloth_recipe_count)
            TRY(generate_for_item(call, i, needs_physics));
    }
    sunder_part *part;
    TRY(run_merge_pass(call, call->items, call->item_count, desc, &part));
    // If no part has an asset, one is generated for the whole, so that its constraints cross the parts.
    if (desc->generate_physics && !asset_count)
        TRY(sunder_part_generate_physics(call->context, part, 0));
    if (desc->generate_physics && asset_count < call->item_count)
        TRY(sunder_part_join_physics(call->context, part));
    TRY(desc->hide_covered ? remove_covered_triangles(call, &part) : SUNDER_OK);
    // The last pass's part goes to the caller, so it is no longer a temporary.
    *merged = call->temporaries.items[--call->temporaries.count];
    return SUNDER_OK;
}

sunder_result sunder_merge(sunder_context *context, const sunder_merge_item *items, uint32_t item_count,
                           const sunder_merge_desc *desc, sunder_part **merged)
{
    REQUIRE(context, context && items && item_count && merged,
            "sunder_merge: an argument is NULL, or there are no parts");
    merge_call call = {context, arena_like(&context->memory), desc ? *desc : sunder_merge_desc_default(),
                       .item_count = item_count};
    REQUIRE(context, call.desc.cover_distance == 0 || is_positive(call.desc.cover_distance),
            "cover_distance is %g; it must be finite and not negative", call.desc.cover_distance);
    REQUIRE(context, call.desc.see_through_materials || !call.desc.see_through_material_count,
            "see_through_materials is NULL");
    sunder_result result = run_merge(&call, items, merged);
    for (uint32_t i = 0; i < call.temporaries.count; i++)
        sunder_part_destroy(call.temporaries.items[i]);
    return end_call(context, release_after(&call.scratch, result));
}
