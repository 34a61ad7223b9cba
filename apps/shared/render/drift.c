#include "shared/render/drift.h"

// An edge is no shorter than this many pixels, or in a draft twice that.
#define EDGE_PIXELS 4

// The mesh is made again once the eye has moved by this share of its distance.
#define STALE 0.1

void drift_free(drift *own)
{
    puppet_destroy(own->shown);
    figure_destroy(own->vertices);
    *own = (drift){0};
}

sunder_result drift_show(sunder_context *context, drift *own, sunder_surface *surface, frame *shot)
{
    const sunder_surface_info *info = sunder_surface_get_info(surface);
    dvec3 eye = shot->view.eye;
    uint32_t changes;
    sunder_surface_take_changes(surface, &changes);
    if (!own->shown || changes || own->is_draft != shot->is_draft ||
        length(sub(eye, own->eye)) > STALE * length(sub(eye, shot->view.target))) {
        const sunder_mesh *mesh;
        sunder_surface_mesh_desc desc = sunder_surface_mesh_desc_default();
        desc.eye = eye;
        desc.growth = fmin((shot->is_draft ? 2 : 1) * EDGE_PIXELS * 2 * LENS / shot->height, 1);
        TRY(sunder_surface_mesh(context, surface, &desc, &mesh));
        drift_free(own);
        own->vertices = figure_of_snow(mesh, info->substance);
        *own = (drift){own->vertices, puppet_create(own->vertices, 1, shot->origin), eye, shot->is_draft};
        puppet_show_sections(own->shown, mesh->indices, &(sunder_section){.index_count = mesh->index_count},
                             1);
    }
    puppet_set_chunks(own->shown, &info->transform);
    APPEND(shot->puppets, own->shown);
    return SUNDER_OK;
}
