// Builds the patches of a surface of snow.
#include "meshes/snow_display.h"

#include "glue/context.h"

// In texels. A patch that changes is divided until it is no wider.
#define PATCH_SIDE 63

// Neighbours divide their common edge differently, so they overlap by this many texels to leave no pinholes.
#define PATCH_OVERLAP 1

// A change moves the vertices and normals of this many texels around it.
#define CHANGE_MARGIN (2 + PATCH_OVERLAP)

static bool rects_touch(sunder_rect a, sunder_rect b)
{
    return a.x < b.x + b.width + CHANGE_MARGIN && b.x < a.x + a.width + CHANGE_MARGIN &&
           a.y < b.y + b.height + CHANGE_MARGIN && b.y < a.y + a.height + CHANGE_MARGIN;
}

// Moves a patch, and those that wait with it, into the newest batch.
static void join_last_batch(snow_display *display, struct patch *touched)
{
    uint64_t old = touched->batch;
    for (struct patch *next = display->patches.items; next < display->patches.items + display->patches.count;
         next++)
        if (next == touched || (old && next->batch == old))
            next->batch = display->last_batch;
}

static void mark_change(snow_display *display, sunder_rect change)
{
    display->last_batch++;
    for (uint32_t i = 0; i < display->patches.count; i++) {
        while (rects_touch(display->patches.items[i].texels, change)) {
            struct patch *touched = &display->patches.items[i];
            sunder_rect *kept = &touched->texels, other = *kept;
            join_last_batch(display, touched);
            if (!display->is_terrain || (kept->width <= PATCH_SIDE && kept->height <= PATCH_SIDE))
                break;
            bool is_wide = kept->width > kept->height;
            int32_t *side = is_wide ? &kept->width : &kept->height,
                    half = (*side / PATCH_SIDE + 1) / 2 * PATCH_SIDE;
            *(is_wide ? &other.x : &other.y) += half;
            *(is_wide ? &other.width : &other.height) -= half;
            *side = half;
            touched->is_urgent = true;
            APPEND(display->patches, (struct patch){other, 0, display->last_batch, true});
        }
    }
}

static void build_patch(const snow_display *display, struct patch *part)
{
    gd_scope scope = gd_begin();
    sunder_rect texels = part->texels;
    sunder_surface_mesh_desc desc = sunder_surface_mesh_desc_default();
    if (display->is_terrain)
        desc.region =
            (sunder_rect){texels.x, texels.y, texels.width + PATCH_OVERLAP, texels.height + PATCH_OVERLAP};
    gd_object *parent = gd_find(display->parent), *node = gd_find(part->node);
    const sunder_mesh *mesh;
    part->batch = 0;
    part->is_urgent = false;
    if (succeeded(parent, sunder_surface_mesh(main_context(), display->surface, &desc, &mesh)) &&
        mesh->index_count) {
        if (!node)
            part->node = gd_id(node = add_mesh_node(parent));
        vertex_ref *vertices = SCRATCH(vertex_ref, mesh->vertex_count);
        for (uint32_t i = 0; i < mesh->vertex_count; i++)
            vertices[i] = (vertex_ref){mesh, i};
        Node3D_set_transform(node, to_godot(display->placement));
        ArrayMesh_clear_surfaces(MeshInstance3D_get_mesh(node));
        add_surface(MeshInstance3D_get_mesh(node),
                    surface_arrays(vertices, mesh->vertex_count, mesh->indices, mesh->index_count),
                    gd_to_object(&display->material));
    }
    gd_end(scope);
}

static void build_batch(snow_display *display, uint64_t batch)
{
    for (struct patch *next = display->patches.items; next < display->patches.items + display->patches.count;
         next++)
        if (next->batch == batch)
            build_patch(display, next);
}

void update_snow_display(snow_display *display, int64_t budget)
{
    if (!display->patches.count)
        APPEND(display->patches, (struct patch){sunder_surface_get_info(display->surface)->bounds, 0,
                                                ++display->last_batch, true});
    uint32_t count;
    const sunder_rect *changes = sunder_surface_take_changes(display->surface, &count);
    for (uint32_t i = 0; i < count; i++)
        mark_change(display, changes[i]);
    for (uint32_t i = 0; i < display->patches.count; i++)
        if (display->patches.items[i].is_urgent)
            build_batch(display, display->patches.items[i].batch);
    // What one frame overspends, the next ones make up for.
    display->time_left = (int64_t)minimum((double)(display->time_left + budget), (double)budget);
    for (uint32_t i = 0; i < display->patches.count && display->time_left > 0; i++) {
        struct patch *next = &display->patches.items[display->next_patch++ % display->patches.count];
        if (!next->batch)
            continue;
        display->time_left += Time_get_ticks_usec();
        build_batch(display, next->batch);
        display->time_left -= Time_get_ticks_usec();
    }
}

void clear_snow_display(snow_display *display)
{
    for (uint32_t i = 0; i < display->patches.count; i++)
        free_mesh_node(&display->patches.items[i].node);
    FREE_LIST(display->patches);
    gd_keep(&display->material, NULL);
}
