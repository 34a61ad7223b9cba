#include "shared/scene/keepsakes.h"

#include "shared/common.h"

typedef struct limb_copy {
    sunder_limb limb;
    sunder_mesh mesh;
    LIST(void *) blocks;
} limb_copy;

sunder_result copy_part(sunder_context *context, const sunder_part *source, sunder_part **copy)
{
    size_t size = sunder_part_blob_size(source);
    void *blob = zeroed(size, 1);
    sunder_result result = sunder_part_save(context, source, blob, size);
    result = result == SUNDER_OK ? sunder_part_load(context, blob, size, copy) : result;
    free(blob);
    return result;
}

static void *keep(limb_copy *copy, const void *data, size_t bytes)
{
    void *block = data ? memcpy(zeroed(bytes, 1), data, bytes) : NULL;
    APPEND(copy->blocks, block);
    return block;
}

// A limb's views have their strides set, and lie apart.
static void keep_views(limb_copy *copy, sunder_view *views, size_t count)
{
    for (size_t i = 0; i < count; i++)
        views[i].data = keep(copy, views[i].data, views[i].stride * copy->mesh.vertex_count);
}

sunder_limb *copy_limb(const sunder_limb *source)
{
    limb_copy *copy = zeroed(1, sizeof *copy);
    sunder_mesh *mesh = &copy->mesh;
    *mesh = *source->mesh;
    keep_views(copy, &mesh->positions, 1);
    keep_views(copy, &mesh->normals, 1);
    keep_views(copy, &mesh->tangents, 1);
    keep_views(copy, mesh->uvs, COUNT_OF(mesh->uvs));
    keep_views(copy, mesh->colors, COUNT_OF(mesh->colors));
    mesh->indices = keep(copy, mesh->indices, (size_t)mesh->index_count * mesh->index_size);
    sunder_section *sections = keep(copy, source->sections, source->section_count * sizeof *sections);
    for (sunder_section *own = sections; own < sections + source->section_count; own++)
        own->render_material_name =
            keep(copy, own->render_material_name, strlen(own->render_material_name) + 1);
    copy->limb = (sunder_limb){source->serial, source->bone, source->model,
                               mesh,           sections,     .section_count = source->section_count};
    return &copy->limb;
}

void free_limb_copy(sunder_limb *copy)
{
    limb_copy *whole = (limb_copy *)copy;
    for (uint32_t i = 0; whole && i < whole->blocks.count; i++)
        free(whole->blocks.items[i]);
    free(whole ? whole->blocks.items : NULL);
    free(whole);
}
