// Meshes a snow surface for the camera, and draws it.
#include "shared/render/snow_renderer.h"

// An edge is no shorter than this many pixels, or in a draft twice that.
#define EDGE_PIXELS 4

// The mesh is rebuilt once the eye has moved by this fraction of its distance to the target.
#define REMESH_DISTANCE 0.1

void snow_renderer_free(snow_renderer *snow)
{
    instance_destroy(snow->instance);
    gpu_mesh_destroy(snow->mesh);
    *snow = (snow_renderer){0};
}

sunder_result snow_renderer_submit(sunder_context *context, snow_renderer *snow, sunder_surface *surface,
                                   render_frame *frame)
{
    const sunder_surface_info *info = sunder_surface_get_info(surface);
    dvec3 eye = frame->camera.eye;
    uint32_t changes;
    sunder_surface_take_changes(surface, &changes);
    if (!snow->instance || changes || snow->is_draft != frame->is_draft ||
        length(sub(eye, snow->eye)) > REMESH_DISTANCE * length(sub(eye, frame->camera.target))) {
        const sunder_mesh *mesh;
        sunder_surface_mesh_desc desc = sunder_surface_mesh_desc_default();
        desc.eye = eye;
        desc.growth = fmin((frame->is_draft ? 2 : 1) * EDGE_PIXELS * 2 * TAN_HALF_FOV / frame->height, 1);
        TRY(sunder_surface_mesh(context, surface, &desc, &mesh));
        snow_renderer_free(snow);
        gpu_mesh *gpu = gpu_mesh_from_snow(mesh, info->substance);
        *snow = (snow_renderer){gpu, instance_create(gpu, 1, frame->origin), eye, frame->is_draft};
        instance_set_sections(snow->instance, mesh->indices,
                              &(sunder_section){.index_count = mesh->index_count}, 1);
    }
    instance_set_transforms(snow->instance, &info->transform);
    APPEND(frame->instances, snow->instance);
    return SUNDER_OK;
}
