// Removes the clipping meshes of a merge's items, and the faces that they enclose at rest.
#include "merge/merge.h"

// Flags the triangles of the clipping mesh with this number, and what it encloses of the items that it clips.
// `meshes` and `removed` have an element for each item.
static sunder_result apply_clipping_mesh(sunder_context *context, arena *scratch,
                                         const sunder_merge_item *items, uint32_t index, uint8_t number,
                                         const sunder_mesh *meshes, bool **removed)
{
    const index_array *source = &items[index].part->indices;
    index_array indices = {0};
    for (uint32_t i = 0; i < source->count; i++) {
        if (items[index].clipping_meshes[i / 3] == number) {
            TRY(PUSH(scratch, &indices, source->items[i]));
            removed[index][i / 3] = true;
        }
    }
    sunder_mesh volume = meshes[index];
    volume.indices = indices.items;
    volume.index_count = indices.count;
    for (uint32_t i = 0; indices.count && i < max_u32(index, 1); i++)
        TRY(meshes[i].index_count ? sunder_mesh_find_inside(context, &meshes[i], &volume, removed[i])
                                  : SUNDER_OK);
    return SUNDER_OK;
}

sunder_result su_apply_clipping_meshes(sunder_context *context, arena *scratch, const sunder_part *merged,
                                       sunder_merge_item *items, uint32_t count)
{
    sunder_mesh *meshes;
    sunder_vec3 *positions;
    bool **removed;
    TRY(ALLOCATE(scratch, meshes, count));
    TRY(ALLOCATE(scratch, removed, count));
    TRY(su_skin_rest_pose(context, scratch, merged, &positions, NULL));
    for (uint32_t i = 0; i < count; i++) {
        meshes[i] = *sunder_part_get_info(items[i].part)->mesh;
        meshes[i].positions.data = positions;
        positions += meshes[i].vertex_count;
        TRY(ALLOCATE_ZERO(scratch, removed[i], meshes[i].index_count / 3));
        if (items[i].removed)
            memcpy(removed[i], items[i].removed, meshes[i].index_count / 3 * sizeof(bool));
        items[i].removed = removed[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t last = 0;
        for (uint32_t k = 0; items[i].clipping_meshes && k < meshes[i].index_count / 3; k++)
            last = max_u32(last, items[i].clipping_meshes[k]);
        for (uint32_t number = 1; number <= last; number++)
            TRY(apply_clipping_mesh(context, scratch, items, i, (uint8_t)number, meshes, removed));
    }
    return SUNDER_OK;
}
