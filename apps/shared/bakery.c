#include "shared/bakery.h"

// Unless it is given, a texel is this many metres, and no less than this share of the field or the model.
#define DEFAULT_TEXEL 0.01
#define FINEST_SHARE (1.0 / 1000)

const char *const STEP_NAMES[STEP_END] = {"reading", "repairing",         "cutting", "bonding",
                                          "meshing", "fitting colliders", "writing"};

sunder_box model_bounds(const sunder_model *model)
{
    const sunder_model_info *info = sunder_model_get_info(model);
    sunder_box bounds = empty_box();
    for (uint32_t i = 0; i < info->mesh_count; i++)
        bounds = bounds_with_mesh(bounds, &info->meshes[i], NULL);
    return bounds;
}

static void on_stage(void *user, uint32_t reached)
{
    const prop_bake *work = user;
    if (reached != SUNDER_STAGE_DONE)
        work->begin(work->user, (bake_step)(STEP_CUT + (int)reached));
}

sunder_result bake_prop(sunder_context *context, prop_bake *work)
{
    TRY(sunder_config_apply(context, work->config, work->model, &work->plan));
    const sunder_plan *plan = work->plan;
    sunder_fracture_desc desc = *plan->fracture;
    desc.progress = on_stage;
    desc.progress_user = work;
    work->begin(work->user, STEP_PREPARE);
    TRY(fail_in(context, work->path,
                sunder_solid_create(context, plan->meshes, plan->mesh_count, plan->solid, &work->solid)));
    return fail_in(context, work->path, sunder_fracture_solid(context, work->solid, &desc, &work->breakable));
}

sunder_result read_surface_recipe(sunder_context *context, const char *text, surface_recipe *recipe)
{
    *recipe = (surface_recipe){sunder_surface_desc_default(), sunder_substance_default()};
    recipe->desc.texel = 0;
    return sunder_surface_config_parse(context, text, &recipe->desc, &recipe->substance);
}

sunder_result describe_surface(sunder_context *context, const surface_recipe *recipe,
                               const sunder_model *model, sunder_surface_desc *desc)
{
    const sunder_model_info *info = sunder_model_get_info(model);
    if (info && !info->triangle_count)
        return sunder_context_fail(context, SUNDER_INVALID_DATA, "it has no triangles");
    double size = info ? 2 * box_radius(model_bounds(model)) : recipe->desc.size_x;
    *desc = recipe->desc;
    desc->meshes = info ? info->meshes : NULL;
    desc->mesh_count = info ? info->mesh_count : 0;
    desc->substance = &recipe->substance;
    desc->texel = desc->texel > 0 ? desc->texel : fmax(DEFAULT_TEXEL, FINEST_SHARE * size);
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
