// Groups the triangles around a wound into closed surfaces.
#include "character/cut/carve_groups.h"

#include "geometry/polygon.h"

// No corner of the wound's cell is further out than this.
#define CELL_RADIUS 1.05

static bool wound_reaches_triangle(const posed_mesh *mesh, const wound_shape *shape,
                                   const posed_triangle *triangle)
{
    dvec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = affine_point(&shape->to_wound, posed_position(mesh, triangle->corners[k]));
    double reach = CELL_RADIUS * MAX_WOUND_REACH * (1 + shape->flare);
    return boxes_overlap(box_of_points(corners, 3), (box){splat(-reach), splat(reach)}) &&
           length(su_nearest_on_triangle(corners, splat(0))) < reach;
}

bool su_wound_reaches_layer(const posed_mesh *mesh, const carve_layer *layer)
{
    for (const uint32_t *at = layer->triangles.items; at < END_OF(layer->triangles); at++)
        if (wound_reaches_triangle(mesh, &layer->shape, &mesh->triangles.items[*at]))
            return true;
    return false;
}

// Gives each site its group. `corners` lists the reached triangles' vertices. Reached sites share a group if
// they share a triangle or are parent and child. A site that is not reached is in its parent's group.
static sunder_result group_reached_sites(posed_mesh *mesh, const index_array *corners, uint32_t **site_groups,
                                         uint32_t *count)
{
    const site_region *regions = mesh->regions.items;
    uint32_t *sets;
    bool *reached;
    TRY(sets_create(mesh->memory, &sets, mesh->regions.count));
    TRY(ALLOCATE_ZERO(mesh->memory, reached, mesh->regions.count));
    TRY(ALLOCATE_NONE(mesh->memory, *site_groups, mesh->regions.count));
    for (uint32_t i = 0; i < corners->count; i++) {
        reached[site_of(mesh, corners->items[i])] = true;
        sets_join(sets, site_of(mesh, corners->items[i]), site_of(mesh, corners->items[i - i % 3]));
    }
    for (uint32_t i = 1; i < mesh->regions.count; i++)
        if (reached[i] && reached[regions[i].parent])
            sets_join(sets, i, regions[i].parent);
    for (uint32_t i = 0; i < mesh->regions.count; i++) {
        uint32_t *first = &(*site_groups)[sets_find(sets, i)];
        if (reached[i] && *first == NONE)
            *first = (*count)++;
        uint32_t inherited = i ? (*site_groups)[regions[i].parent] : 0;
        (*site_groups)[i] = reached[i] ? *first : inherited;
    }
    return SUNDER_OK;
}

// Adds dividers where a group's skin meets another's. Clears `is_clear` if the wound reaches a divider.
static sunder_result close_carve_group(mesh_sealer *sealer, const wound_shape *shape, index_array *triangles,
                                       bool *is_clear)
{
    posed_mesh *mesh = sealer->mesh;
    dvec3 normal;
    TRY(su_find_openings(sealer, triangles));
    for (uint32_t loop = 0; loop < sealer->border.ends.count; loop++) {
        TRY(su_triangulate_opening(sealer, loop, &normal));
        for (uint32_t i = 0; i < sealer->capper.polygon.indices.count; i += 3) {
            const uint32_t *corners = sealer->capper.polygon.indices.items + i;
            const posed_triangle divider = {{corners[2], corners[1], corners[0]}, 0};
            *is_clear &= !wound_reaches_triangle(mesh, shape, &divider);
            if (!has_welded_corners(mesh, &divider))
                TRY(PUSH(mesh->memory, triangles, mesh->triangles.count));
            TRY(PUSH(mesh->memory, &mesh->triangles, divider));
        }
    }
    return SUNDER_OK;
}

// Numbers the reached shells, and puts each of their triangles into its first corner's group.
static sunder_result list_group_triangles(posed_mesh *mesh, const index_array *corners,
                                          const uint32_t *site_groups, carve_groups *found)
{
    skin_shells shells;
    TRY(su_find_skin_shells(mesh, corners, &shells));
    TRY(ALLOCATE_ZERO(mesh->memory, found->is_open, shells.count));
    for (uint32_t i = 0; i < mesh->triangles.count; i++) {
        posed_triangle *triangle = &mesh->triangles.items[i];
        uint32_t first = triangle->corners[0], shell = shells.numbers[first];
        triangle->section = shell != NONE && has_welded_corners(mesh, triangle) ? NONE : triangle->section;
        if (shell == NONE || triangle->section == NONE)
            continue;
        TRY(PUSH(mesh->memory, &found->triangles[site_groups[site_of(mesh, first)]], i));
        found->is_open[shell] |= triangle->section == SEAL_SECTION;
        TRY(PUSH(mesh->memory, &mesh->shell_pairs, first));
        TRY(PUSH(mesh->memory, &mesh->shell_pairs, shells.roots[first]));
    }
    found->shells = shells.numbers;
    return SUNDER_OK;
}

sunder_result su_find_carve_groups(mesh_sealer *sealer, const carve_layer *layer, carve_groups *found)
{
    posed_mesh *mesh = sealer->mesh;
    index_array corners = {0};
    uint32_t *site_groups;
    *found = (carve_groups){0};
    for (const uint32_t *at = layer->triangles.items; at < END_OF(layer->triangles); at++)
        if (wound_reaches_triangle(mesh, &layer->shape, &mesh->triangles.items[*at]))
            for (int k = 0; k < 3; k++)
                TRY(PUSH(mesh->memory, &corners, mesh->triangles.items[*at].corners[k]));
    if (!corners.count)
        return SUNDER_OK;
    TRY(su_seal_shells(sealer, &corners));
    TRY(group_reached_sites(mesh, &corners, &site_groups, &found->count));
    TRY(ALLOCATE_ZERO(mesh->memory, found->triangles, found->count));
    TRY(list_group_triangles(mesh, &corners, site_groups, found));
    bool is_clear = true;
    found->dividers.first = mesh->triangles.count;
    for (uint32_t i = 0; found->count > 1 && i < found->count; i++)
        TRY(close_carve_group(sealer, &layer->shape, &found->triangles[i], &is_clear));
    found->dividers.end = mesh->triangles.count;
    if (is_clear)
        return SUNDER_OK;
    // A divider would be carved too, so all triangles go into one group instead.
    mesh->triangles.count = found->dividers.end = found->dividers.first;
    found->count = 1;
    found->triangles->count = 0;
    memset(site_groups, 0, mesh->regions.count * sizeof *site_groups);
    return list_group_triangles(mesh, &corners, site_groups, found);
}
