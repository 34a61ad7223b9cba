// Fills a scene from a scene file or a model.
#include "shared/scene/runner.h"

// Fractures the asset's model. With a NULL `config`, into 120 chunks that are anchored at the bottom.
static sunder_result fracture_asset(sunder_context *context, scene_asset *asset, const char *path,
                                    sunder_config *config)
{
    if (!config) {
        TRY(sunder_config_create(context, &asset->config));
        TRY(sunder_config_set(context, asset->config, "anchor", "bottom"));
        TRY(sunder_config_set(context, asset->config, "chunks", "120"));
    }
    TRY(sunder_config_apply(context, config ? config : asset->config, asset->model, &asset->plan));
    const sunder_plan *plan = asset->plan;
    sunder_fracture_desc desc = *plan->fracture;
    sunder_solid *solid = NULL;
    if (!desc.max_colliders)
        desc.max_colliders = sunder_fracture_desc_default().max_colliders;
    asset->export_desc = *plan->output;
    sunder_result result = sunder_solid_create(context, plan->meshes, plan->mesh_count, plan->solid, &solid);
    if (result == SUNDER_OK)
        result = sunder_fracture_solid(context, solid, &desc, &asset->breakable);
    sunder_solid_destroy(solid);
    return fail_in(context, path, result);
}

static scene_asset *append_asset(scene_runner *scene)
{
    APPEND(scene->assets,
           (scene_asset){.export_desc = sunder_export_desc_default(), .desc = sunder_asset_desc_default()});
    return &LAST(scene->assets);
}

// Adds a model file as an asset, and fractures it unless it is baked.
static sunder_result load_asset(scene_runner *scene, const char *path, sunder_config *config,
                                const sunder_load_desc *desc)
{
    scene_asset *asset = append_asset(scene);
    TRY(sunder_model_load(scene->context, path, desc, &asset->model));
    const sunder_model_info *info = sunder_model_get_info(asset->model);
    if (!info->chunk_count)
        return fracture_asset(scene->context, asset, path, config);
    // A blob has only the names of its materials.
    asset->export_desc.source = info->node_count ? asset->model : NULL;
    TRY(sunder_model_breakable(scene->context, asset->model, &asset->breakable));
    if (sunder_breakable_get_info(asset->breakable)->collider_count)
        return SUNDER_OK;
    // A blob that was baked without colliders gets each chunk's convex hull.
    sunder_breakable *bare = asset->breakable, *with_hulls;
    TRY(fail_in(scene->context, path, sunder_breakable_add_colliders(scene->context, bare, &with_hulls)));
    asset->breakable = with_hulls;
    sunder_breakable_destroy(bare);
    return SUNDER_OK;
}

static void place_last_asset(scene_runner *scene)
{
    APPEND(scene->placements, (sunder_placement){scene->assets.count - 1, sunder_transform_at(0, 0, 0), true,
                                                 scene->placements.count});
}

void scene_add_breakable(scene_runner *scene, sunder_breakable *breakable, double safety_factor)
{
    scene_asset *asset = append_asset(scene);
    asset->breakable = breakable;
    asset->desc.safety_factor = safety_factor;
    place_last_asset(scene);
}

// Adds a character of the scene file. It is baked only if it has a config or an action may damage it.
static sunder_result load_character(scene_runner *scene, uint32_t index, const sunder_load_desc *desc)
{
    const sunder_scene_character *entry = sunder_scene_get_character(scene->file, index);
    TRY(scene->wardrobe ? SUNDER_OK : sunder_wardrobe_create(scene->context, desc, &scene->wardrobe));
    APPEND(scene->characters, (scene_character){.materials = sunder_wardrobe_get_looks(scene->wardrobe),
                                                .transform = entry->transform,
                                                .velocity = entry->velocity,
                                                .stays_up = !entry->falls});
    scene_character *entity = &scene->characters.items[index];
    LIST(const char *) bones = {0};
    for (uint32_t i = 0; i < scene->schedule.count; i++) {
        const sunder_action *action = &scene->schedule.items[i].action;
        if (action->kind == SUNDER_ACTION_SLICE ||
            (sunder_action_is_for_character(action) && action->kind != SUNDER_ACTION_RAGDOLL &&
             action->character == index))
            APPEND(bones, action->bone);
    }
    sunder_rig_desc rig = {entry->config, bones.items, .bone_count = bones.count, .jointed = true};
    sunder_character_asset *asset = NULL;
    sunder_part *part = NULL;
    sunder_result result =
        entry->config || bones.count ||
                sunder_wardrobe_is_baked(scene->context, scene->wardrobe, entry->reference)
            ? sunder_wardrobe_character(scene->context, scene->wardrobe, entry->reference, &rig, &asset,
                                        &entity->materials)
            : sunder_wardrobe_part(scene->context, scene->wardrobe, entry->reference, true, &part);
    free(bones.items);
    entity->part = part;
    TRY(result);
    if (asset)
        TRY(scene_character_set_asset(entity, scene->context, asset));
    else if (!sunder_part_get_info(part)->physics)
        TRY(sunder_part_generate_physics(scene->context, part, 0));
    return entry->clip ? find_clip(scene->context, entity->part, entry->clip, &entity->clip) : SUNDER_OK;
}

// Adds a surface of the scene file, and loads the model that it lies on, if any.
static sunder_result load_surface(scene_runner *scene, const sunder_scene_surface *entry,
                                  const sunder_load_desc *desc)
{
    scene_add_surface(scene, *entry->desc, entry->is_placed || entry->path);
    scene_surface *surface = &LAST(scene->surfaces);
    if (!entry->path)
        return SUNDER_OK;
    TRY(sunder_model_load(scene->context, entry->path, desc, &surface->model));
    surface->desc.meshes = sunder_model_get_info(surface->model)->meshes;
    surface->desc.mesh_count = sunder_model_get_info(surface->model)->mesh_count;
    return surface->desc.mesh_count ? SUNDER_OK
                                    : reject_file(scene->context, entry->path, "it has no triangles");
}

sunder_result scene_load(scene_runner *scene, const char *path, const sunder_load_desc *desc)
{
    if (!has_extension(path, ".json")) {
        TRY(load_asset(scene, path, NULL, desc));
        place_last_asset(scene);
        return SUNDER_OK;
    }
    const sunder_scene_model *model;
    const sunder_placement *placement;
    const sunder_action *action;
    TRY(sunder_scene_load(scene->context, path, &scene->file));
    scene->settings = *sunder_scene_get_info(scene->file);
    for (uint32_t i = 0; (model = sunder_scene_get_model(scene->file, i)); i++) {
        TRY(fail_in(scene->context, path, load_asset(scene, model->path, model->config, desc)));
        scene_asset *asset = &scene->assets.items[i];
        asset->desc.safety_factor = model->safety_factor;
        asset->desc.impact_chunks = model->impact_chunks;
        asset->desc.impact_depth = model->impact_depth;
        asset->desc.impact_size = model->impact_size;
        asset->desc.impact_roughness = model->impact_roughness;
    }
    for (uint32_t i = 0; (placement = sunder_scene_get_placement(scene->file, i)); i++)
        APPEND(scene->placements, *placement);
    for (uint32_t i = 0; (action = sunder_scene_get_action(scene->file, i)); i++)
        scene_add_action(scene, *action);
    const sunder_scene_surface *surface;
    for (uint32_t i = 0; (surface = sunder_scene_get_surface(scene->file, i)); i++)
        TRY(fail_in(scene->context, path, load_surface(scene, surface, desc)));
    const sunder_scene_character *character;
    for (uint32_t i = 0; (character = sunder_scene_get_character(scene->file, i)); i++)
        TRY(fail_in(scene->context, path,
                    fail_in(scene->context, character->name, load_character(scene, i, desc))));
    return SUNDER_OK;
}
