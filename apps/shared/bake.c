// Bakes props and snow surfaces from their configs.
#include "shared/bake.h"

// The default texel is this many metres, and at least this fraction of the field's or the model's size.
#define DEFAULT_TEXEL 0.01
#define MIN_TEXEL_FRACTION (1.0 / 1000)

const char *const STEP_NAMES[STEP_END] = {"reading", "repairing",         "cutting", "bonding",
                                          "meshing", "fitting colliders", "writing"};

sunder_box model_bounds(const sunder_model *model)
{
    const sunder_model_info *info = sunder_model_get_info(model);
    sunder_box bounds = empty_box();
    for (uint32_t i = 0; i < info->mesh_count; i++)
        bounds = box_including_mesh(bounds, &info->meshes[i], NULL);
    return bounds;
}

static void report_fracture_stage(void *user, uint32_t stage_index)
{
    const prop_bake *bake = user;
    if (stage_index != SUNDER_STAGE_DONE)
        bake->on_step(bake->user, (bake_step)(STEP_CUT + (int)stage_index));
}

sunder_result bake_prop(sunder_context *context, prop_bake *bake)
{
    TRY(sunder_config_apply(context, bake->config, bake->model, &bake->plan));
    const sunder_plan *plan = bake->plan;
    sunder_fracture_desc desc = *plan->fracture;
    desc.progress = report_fracture_stage;
    desc.progress_user = bake;
    bake->on_step(bake->user, STEP_PREPARE);
    TRY(fail_in(context, bake->path,
                sunder_solid_create(context, plan->meshes, plan->mesh_count, plan->solid, &bake->solid)));
    return fail_in(context, bake->path, sunder_fracture_solid(context, bake->solid, &desc, &bake->breakable));
}

sunder_result parse_surface_config(sunder_context *context, const char *text, surface_config *config)
{
    *config = (surface_config){sunder_surface_desc_default(), sunder_substance_default()};
    config->desc.texel = 0;
    return sunder_surface_config_parse(context, text, &config->desc, &config->substance);
}

sunder_result describe_surface(sunder_context *context, const surface_config *config,
                               const sunder_model *model, sunder_surface_desc *desc)
{
    const sunder_model_info *info = sunder_model_get_info(model);
    if (info && !info->triangle_count)
        return sunder_context_fail(context, SUNDER_INVALID_DATA, "it has no triangles");
    double size = info ? 2 * box_radius(model_bounds(model)) : config->desc.size_x;
    *desc = config->desc;
    desc->meshes = info ? info->meshes : NULL;
    desc->mesh_count = info ? info->mesh_count : 0;
    desc->substance = &config->substance;
    desc->texel = desc->texel > 0 ? desc->texel : fmax(DEFAULT_TEXEL, MIN_TEXEL_FRACTION * size);
    desc->max_bytes = SIZE_MAX;
    return SUNDER_OK;
}

sunder_result export_surface(sunder_context *context, sunder_surface *surface, bool is_on_model,
                             const char *path, double range[2])
{
    sunder_surface_mesh_desc desc = sunder_surface_mesh_desc_default();
    desc.walls = is_on_model;
    return has_extension(path, ".png") || has_extension(path, ".r32")
               ? sunder_surface_export_heights(context, surface, (sunder_rect){0}, path, range)
               : sunder_surface_export(context, surface, &desc, path);
}
