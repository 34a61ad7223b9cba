// Classifies each closed shell that faces inwards. It is a cavity if it lies in a solid, and otherwise a
// solid that is inside out.
#include "geometry/repair/repair_mesh.h"

#include "geometry/polygon.h"

#define CONTAINMENT_SAMPLES 16

// Only in a pile do more shells than this lie around one. The limit keeps the time linear.
#define MAX_ENCLOSING_SHELLS 16

typedef struct shell_nester {
    repair_mesh *mesh;
    box_tree shells;
    box_tree *triangles; // For each shell, once it is needed.
    bool *flipped;
    double *free_volume; // The volume that each shell has left for cavities.
} shell_nester;

static box shell_bounds(const void *data, uint32_t item)
{
    const shell *measured = &((const repair_mesh *)data)->shells.items[item];
    return measured->area > 0 ? measured->bounds : (box){splat(0), splat(0)};
}

typedef struct shell_reference {
    const repair_mesh *mesh;
    uint32_t shell;
} shell_reference;

static box triangle_bounds(const void *data, uint32_t item)
{
    const shell_reference *source = data;
    dvec3 corners[3];
    load_repair_triangle(source->mesh, group_members(&source->mesh->shell_triangles, source->shell)[item],
                         corners);
    return box_of_points(corners, 3);
}

static bool shell_contains_point(const shell_nester *nest, uint32_t outer, dvec3 point)
{
    int winding = 0;
    box ray = {point, {point.x, point.y, DBL_MAX}};
    for (box_search hit = search_boxes(&nest->triangles[outer], ray); next_box(&hit);) {
        dvec3 corners[3];
        load_repair_triangle(nest->mesh, group_members(&nest->mesh->shell_triangles, outer)[hit.item],
                             corners);
        winding += triangle_winding_above(corners, point);
    }
    return winding != 0;
}

static bool shell_contains_shell(const shell_nester *nest, uint32_t outer, uint32_t inner)
{
    const repair_mesh *mesh = nest->mesh;
    uint32_t count = group_size(&mesh->shell_triangles, inner), samples = min_u32(count, CONTAINMENT_SAMPLES);
    dvec3 centre = box_centre(mesh->shells.items[inner].bounds);
    for (uint32_t i = 0; i < samples; i++) {
        uint32_t t = group_members(&mesh->shell_triangles, inner)[(uint64_t)count * i / samples];
        // The sample moves slightly towards the centre, since a cavity may touch the surface.
        dvec3 point = lerp(mesh->positions.items[mesh->triangles.items[t].vertices[i % 3]], centre, 1e-5);
        if (!shell_contains_point(nest, outer, point))
            return false;
    }
    return true;
}

// Finds the smallest shell that contains this one, or NONE.
static sunder_result find_enclosing_shell(shell_nester *nest, uint32_t index, uint32_t *parent)
{
    repair_mesh *mesh = nest->mesh;
    const shell *shells = mesh->shells.items, *inner = &shells[index];
    *parent = NONE;
    // A box that holds the inner one overlaps this inverted box, and no other does.
    box_search near = search_boxes(&nest->shells, (box){inner->bounds.max, inner->bounds.min});
    for (int tried = 0; tried < MAX_ENCLOSING_SHELLS && next_box(&near);) {
        double volume = fabs(shells[near.item].volume);
        if (volume <= fabs(inner->volume) || (*parent != NONE && volume >= fabs(shells[*parent].volume)))
            continue;
        tried++;
        if (!nest->triangles[near.item].nodes)
            TRY(su_box_tree(mesh->memory, group_size(&mesh->shell_triangles, near.item), triangle_bounds,
                            &(shell_reference){mesh, near.item}, &nest->triangles[near.item]));
        if (shell_contains_shell(nest, near.item, index))
            *parent = near.item;
    }
    return SUNDER_OK;
}

static uint32_t half_edge_after_flip(uint32_t half_edge)
{
    return half_edge - half_edge % 3 + 2 - half_edge % 3;
}

static void flip_shell(repair_mesh *mesh, uint32_t index)
{
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, index); i++) {
        uint32_t t = group_members(&mesh->shell_triangles, index)[i],
                 *twins = &mesh->twins.items[3 * (size_t)t];
        su_flip_triangle(mesh, t);
        SWAP(uint32_t, twins[0], twins[2]);
        for (int k = 0; k < 3; k++)
            twins[k] = half_edge_after_flip(twins[k]);
    }
    mesh->shells.items[index].volume *= -1;
    mesh->solid->report.turned_shells++;
}

// Makes a shell a cavity of the one around it, or flips it if it is inside out.
static sunder_result classify_shell(shell_nester *nest, uint32_t index)
{
    double *free_volume = nest->free_volume;
    shell *shells = nest->mesh->shells.items, *inner = &shells[index];
    uint32_t parent;
    TRY(find_enclosing_shell(nest, index, &parent));
    free_volume[index] = fabs(inner->volume);
    // A shell inside an inside-out shell is taken to be inside out too.
    bool inwards = (inner->volume < 0) != (parent != NONE && nest->flipped[parent]);
    bool cavity = inwards && parent != NONE && shells[parent].body == parent &&
                  !is_flat_shell(shells[parent].bounds, shells[parent].area,
                                 maximum(0, free_volume[parent] - free_volume[index]));
    if (cavity) {
        inner->body = parent;
        free_volume[parent] -= free_volume[index];
        nest->mesh->solid->report.cavities++;
    }
    nest->flipped[index] = !nest->mesh->trusted && cavity != (inner->volume < 0);
    if (nest->flipped[index])
        flip_shell(nest->mesh, index);
    return SUNDER_OK;
}

sunder_result su_nest_shells(repair_mesh *mesh)
{
    key_value_array order = {0};
    bool any_inwards = false;
    for (uint32_t i = 0; i < mesh->shells.count; i++) {
        shell *closed = &mesh->shells.items[i];
        any_inwards = any_inwards || closed->volume < 0;
        if (closed->volume == 0 && !mesh->trusted)
            closed->body = NONE;
        else
            TRY(PUSH(mesh->memory, &order, (key_value){double_sort_key(-fabs(closed->volume)), i}));
    }
    if (!any_inwards)
        return SUNDER_OK;

    shell_nester nest = {.mesh = mesh};
    TRY(su_sort(mesh->memory, order.items, order.count));
    TRY(su_box_tree(mesh->memory, mesh->shells.count, shell_bounds, mesh, &nest.shells));
    TRY(ALLOCATE_ZERO(mesh->memory, nest.triangles, mesh->shells.count));
    TRY(ALLOCATE_ZERO(mesh->memory, nest.flipped, mesh->shells.count));
    TRY(ALLOCATE_ZERO(mesh->memory, nest.free_volume, mesh->shells.count));
    for (uint32_t i = 0; i < order.count; i++)
        TRY(classify_shell(&nest, order.items[i].value));
    for (uint32_t i = 0; i < mesh->shells.count; i++)
        su_free(mesh->memory, nest.triangles[i].nodes);
    return SUNDER_OK;
}
