// Merges parts, with their cloth, hit boxes and hidden faces.
#include "meshes/rig.h"

#include "glue/context.h"

static const gd_value *names_of(const outfit *parts, int list)
{
    return parts->names[list] ? parts->names[list] : gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
}

void add_outfit_names(outfit *parts, int list, const gd_value *names)
{
    parts->names[list] = gd_call(names_of(parts, list), "duplicate", 0, NULL);
    PackedStringArray_append_array(parts->names[list], names);
}

void leave_unnamed_attachments(outfit *parts)
{
    const gd_value *all = gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
    for (int list = 0; list < NAME_LIST_COUNT; list++)
        PackedStringArray_append_array(all, names_of(parts, list));
    leave_attachments(parts->parts.items, all);
}

gd_object *instantiate_skeleton(outfit *parts, gd_object *scene)
{
    gd_object *root = scene && PackedScene_can_instantiate(scene) ? PackedScene_instantiate(scene, 0) : NULL;
    if (!root)
        return NULL;
    APPEND(parts->scenes, root);
    return find_skeleton(root);
}

affine outfit_root(const outfit *parts)
{
    return parts->parts.count ? upright_root(parts->parts.items[0].skeleton) : AFFINE_IDENTITY;
}

uint64_t hash_outfit(uint64_t hash, const outfit *parts, const gd_value *materials)
{
    for (uint32_t i = 0; i < parts->parts.count; i++)
        hash = hash_part(hash, &parts->parts.items[i], materials);
    // Empty lists leave the keys of stored bakes as they are.
    for (int list = NAMES_MASKS; list < NAME_LIST_COUNT; list++)
        if (gd_count(names_of(parts, list)))
            hash = hash_value(hash + (uint64_t)list, names_of(parts, list));
    return hash_value(hash, gd_array(GD_LIST(names_of(parts, NAMES_CLOTH), gd_float(parts->cloth_distance),
                                             gd_float(parts->cloth_stiffness), gd_float(parts->mass),
                                             gd_bool(parts->hides_covered))));
}

// A name's place in one of the outfit's lists, counting from 1; 0 if it is not there.
static uint8_t place_in_list(const outfit *parts, int list, const char *name)
{
    int64_t index = name && *name ? PackedStringArray_find(names_of(parts, list), name, 0) : -1;
    return (uint8_t)min_u32((uint32_t)(index + 1), UINT8_MAX);
}

// For each triangle, the place in a list of its material's name, or else of its mesh's. NULL for an empty
// list.
static uint8_t *number_triangles(const outfit *parts, int list, const sunder_part_info *info)
{
    const uint32_t *indices = info->mesh->indices;
    uint8_t *numbers = gd_count(names_of(parts, list)) ? NEW(uint8_t, info->mesh->index_count / 3) : NULL;
    for (uint32_t i = 0; numbers && i < info->section_count * info->range_count; i++) {
        const sunder_section *section = &info->sections[i / info->range_count];
        const sunder_range *range = &info->ranges[i % info->range_count];
        uint8_t place = place_in_list(parts, list, section->render_material_name);
        place = place ? place : place_in_list(parts, list, range->name);
        for (uint32_t k = section->first_index; place && k < section->first_index + section->index_count;
             k += 3)
            if (indices[k] - range->first_vertex < range->vertex_count)
                numbers[k / 3] = place;
    }
    return numbers;
}

static void mark_triangles(const outfit *parts, sunder_merge_item *item)
{
    const sunder_part_info *info = sunder_part_get_info(item->part);
    uint8_t *masks = number_triangles(parts, NAMES_MASKS, info);
    bool *removed = masks ? NEW(bool, info->mesh->index_count / 3) : NULL;
    for (uint32_t i = 0; masks && i < info->mesh->index_count / 3; i++)
        removed[i] = masks[i];
    free(masks);
    item->removed = removed;
    item->clipping_meshes = number_triangles(parts, NAMES_CLIPPING, info);
    item->layers = number_triangles(parts, NAMES_LAYERS, info);
}

// A recipe for each mesh and for each material that is named as cloth.
static void add_cloth_recipes(const outfit *parts, sunder_merge_item *item)
{
    const sunder_part_info *info = sunder_part_get_info(item->part);
    sunder_cloth_recipe *recipes = NEW(sunder_cloth_recipe, info->range_count + info->section_count),
                        recipe = sunder_cloth_recipe_default();
    recipe.max_distance = (float)parts->cloth_distance;
    recipe.stiffness = (float)parts->cloth_stiffness;
    for (uint32_t i = 0; i < info->range_count + info->section_count; i++) {
        bool is_range = i < info->range_count;
        if (!place_in_list(parts, NAMES_CLOTH,
                           is_range ? info->ranges[i].name
                                    : info->sections[i - info->range_count].render_material_name))
            continue;
        sunder_cloth_recipe *added = &recipes[item->cloth_recipe_count++];
        *added = recipe;
        added->section = is_range ? SUNDER_NONE : i - info->range_count;
        added->first_vertex = is_range ? info->ranges[i].first_vertex : recipe.first_vertex;
        added->vertex_count = is_range ? info->ranges[i].vertex_count : recipe.vertex_count;
    }
    item->cloth_recipes = recipes;
}

static void list_see_through(const gd_value *materials, merge_job *job)
{
    job->see_through = NEW(uint32_t, gd_count(materials));
    for (uint32_t i = 0; i < gd_count(materials); i++) {
        gd_object *material = gd_to_object(gd_item(materials, i));
        if (gd_is(material, "BaseMaterial3D") && BaseMaterial3D_get_transparency(material))
            job->see_through[job->desc.see_through_material_count++] = i;
    }
    job->desc.see_through_materials = job->see_through;
}

sunder_result prepare_merge(const outfit *parts, affine root, const gd_value *materials, merge_job *job)
{
    *job = (merge_job){.desc = sunder_merge_desc_default(), .mass = parts->mass};
    job->desc.hide_covered = parts->hides_covered;
    for (uint32_t i = 0; i < parts->parts.count; i++) {
        sunder_part *part;
        TRY(create_part(&parts->parts.items[i], root, materials, &part));
        APPEND(job->items, (sunder_merge_item){.part = part});
        add_cloth_recipes(parts, &job->items.items[i]);
        mark_triangles(parts, &job->items.items[i]);
    }
    list_see_through(materials, job);
    return SUNDER_OK;
}

sunder_result run_merge(sunder_context *context, const merge_job *job, sunder_part **merged)
{
    TRY(sunder_merge(context, job->items.items, job->items.count, &job->desc, merged));
    return sunder_part_get_info(*merged)->mesh->index_count > 3
               ? sunder_part_generate_physics(context, *merged, job->mass)
               : SUNDER_OK;
}

void free_merge(merge_job *job)
{
    for (uint32_t i = 0; i < job->items.count; i++) {
        sunder_part_destroy((sunder_part *)job->items.items[i].part);
        free((sunder_cloth_recipe *)job->items.items[i].cloth_recipes);
        free((bool *)job->items.items[i].removed);
        free((uint8_t *)job->items.items[i].clipping_meshes);
        free((uint8_t *)job->items.items[i].layers);
    }
    FREE_LIST(job->items);
    free(job->see_through);
}

void free_outfit(outfit *parts)
{
    for (uint32_t i = 0; i < parts->parts.count; i++)
        FREE_LIST(parts->parts.items[i].meshes);
    for (uint32_t i = 0; i < parts->scenes.count; i++)
        gd.object_destroy(parts->scenes.items[i]);
    FREE_LIST(parts->parts);
    FREE_LIST(parts->scenes);
}
