// Finds the faces of a merge's items by the name of their mesh or material.
#include "load/selection.h"

sunder_result sio_select_faces(sunder_context *context, pool *memory, const sunder_merge_item *items,
                               uint32_t item_count, const char *name, selection *found)
{
    name_search search = {.wanted = name};
    size_t most = 0;
    for (uint32_t i = 0; i < item_count; i++)
        most += (size_t)sunder_part_get_info(items[i].part)->range_count +
                sunder_part_get_info(items[i].part)->section_count;
    found->count = 0;
    TRY(ALLOCATE(memory, found->groups, most));
    for (int by_material = 0; by_material < 2 && !found->count; by_material++) {
        for (uint32_t i = 0; i < item_count; i++) {
            const sunder_part_info *info = sunder_part_get_info(items[i].part);
            for (uint32_t k = 0; !by_material && k < info->range_count; k++)
                if (sio_match_name(&search, info->ranges[k].name))
                    found->groups[found->count++] = (face_group){i, SUNDER_NONE, info->ranges[k].first_vertex,
                                                                 info->ranges[k].vertex_count};
            for (uint32_t k = 0; by_material && k < info->section_count; k++)
                if (sio_match_name(&search, info->sections[k].render_material_name))
                    found->groups[found->count++] = (face_group){i, k, 0, SUNDER_NONE};
        }
    }
    return found->count ? SUNDER_OK
                        : FAIL(context, SUNDER_INVALID_ARGUMENT,
                               "no mesh \"%.200s\" among those merged, nor such a material%s", name,
                               sio_format_hint(&search));
}

bool sio_is_face_in_group(const sunder_part *part, const face_group *group, uint32_t triangle)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    if (group->section != SUNDER_NONE)
        return 3 * triangle - info->sections[group->section].first_index <
               info->sections[group->section].index_count;
    return ((const uint32_t *)info->mesh->indices)[3 * (size_t)triangle] - group->first_vertex <
           group->vertex_count;
}
