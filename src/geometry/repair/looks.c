// Gives the faces that repair adds the look of the surface that they continue, since they show on an unbroken
// model. Behind a surface that is not opaque they get an interior format that says to hide them.
#include "geometry/repair/close.h"

#include "geometry/polygon.h"

// A removed back belongs to a triangle if it is within this fraction of the model's size.
#define BACK_TOLERANCE 1e-4

// What becomes of the normal of a record that is made from others.
typedef enum normal_use {
    NORMAL_KEPT = 1,
    NORMAL_REVERSED = -1,
    NORMAL_CLEARED = 0 // It is computed with the other missing normals.
} normal_use;

// Appends a record of attributes that blends those at the corners of `source`.
static sunder_result add_blended_record(repair_mesh *mesh, const solid_triangle *source,
                                        const double weights[3], normal_use use, uint32_t *record)
{
    const vertex_layout *layout = &mesh->solid->layout;
    size_t floats = layout->floats;
    *record = mesh->attributes.count / layout->floats;
    TRY(EXTEND(mesh->memory, &mesh->attributes, floats));
    const float *records = mesh->attributes.items, *a = records + source->corners[0] * floats,
                *b = records + source->corners[1] * floats, *c = records + source->corners[2] * floats;
    float *target = mesh->attributes.items + *record * floats;
    for (size_t i = 0; i < floats; i++)
        target[i] = (float)(weights[0] * a[i] + weights[1] * b[i] + weights[2] * c[i]);
    store3(target, scale(normalize(load3(target)), use));
    if (use == NORMAL_REVERSED && layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT))
        target[layout->offsets[ATTRIBUTE_TANGENT] + 3] *= -1;
    return SUNDER_OK;
}

// Gives a triangle's corners the attributes that `source` has at three of its own corners.
static sunder_result copy_corner_looks(repair_mesh *mesh, uint32_t triangle, const solid_triangle *source,
                                       const uint32_t corners[3], normal_use use)
{
    solid_triangle *target = &mesh->triangles.items[triangle];
    target->format = source->format;
    for (int k = 0; k < 3; k++) {
        const double weights[3] = {corners[k] == 0, corners[k] == 1, corners[k] == 2};
        TRY(add_blended_record(mesh, source, weights, use, &target->corners[k]));
    }
    return SUNDER_OK;
}

// Gives a triangle's corners the attributes that `source` has nearest to three points.
static sunder_result sample_looks(repair_mesh *mesh, uint32_t triangle, const solid_triangle *source,
                                  const dvec3 points[3], normal_use use)
{
    solid_triangle *target = &mesh->triangles.items[triangle];
    dvec3 corners[3];
    load_corners(mesh->positions.items, source->vertices, corners);
    target->format = source->format;
    for (int k = 0; k < 3; k++) {
        double weights[3];
        su_nearest_barycentric(corners, points[k], weights);
        TRY(add_blended_record(mesh, source, weights, use, &target->corners[k]));
    }
    return SUNDER_OK;
}

sunder_result su_give_interior_look(repair_mesh *mesh, uint32_t triangle, sunder_opacity opacity)
{
    return su_intern_format(&mesh->solid->memory, &mesh->solid->formats, interior_format(opacity),
                            &mesh->triangles.items[triangle].format);
}

static box removed_back_bounds(const void *data, uint32_t item)
{
    const repair_mesh *mesh = data;
    dvec3 corners[3];
    load_corners(mesh->positions.items, mesh->removed_backs.items[item].vertices, corners);
    return box_of_points(corners, 3);
}

// Finds the removed back that lay on the middle of a triangle and faced as it does, or NULL. The two sides of
// a sheet need not have the same triangles.
static sunder_result find_removed_back(repair_mesh *mesh, const dvec3 corners[3], const solid_triangle **back)
{
    if (!mesh->back_tree.nodes)
        TRY(su_box_tree(mesh->memory, mesh->removed_backs.count, removed_back_bounds, mesh,
                        &mesh->back_tree));
    dvec3 middle = lerp(lerp(corners[0], corners[1], 0.5), corners[2], 1.0 / 3);
    dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
    double nearest = BACK_TOLERANCE * box_max_extent(mesh->solid->report.bounds);
    *back = NULL;
    for (box_search near = search_boxes(&mesh->back_tree, box_expand((box){middle, middle}, nearest));
         next_box(&near);) {
        const solid_triangle *other = &mesh->removed_backs.items[near.item];
        dvec3 points[3];
        load_corners(mesh->positions.items, other->vertices, points);
        double gap = length(sub(su_nearest_on_triangle(points, middle), middle));
        if (gap < nearest && dot(normal, triangle_normal(mesh->positions.items, other)) > 0) {
            nearest = gap;
            *back = other;
        }
    }
    return SUNDER_OK;
}

sunder_result su_restore_flipped_looks(repair_mesh *mesh)
{
    const unsigned both = TRIANGLE_FLIPPED | TRIANGLE_TWO_SIDED;
    for (uint32_t t = 0; mesh->removed_backs.count && t < mesh->triangles.count; t++) {
        if ((mesh->flags.items[t] & both) != both)
            continue;
        dvec3 corners[3];
        const solid_triangle *back;
        load_repair_triangle(mesh, t, corners);
        TRY(find_removed_back(mesh, corners, &back));
        TRY(back ? sample_looks(mesh, t, back, corners, NORMAL_KEPT) : SUNDER_OK);
    }
    return SUNDER_OK;
}

sunder_result su_give_back_look(repair_mesh *mesh, uint32_t back, uint32_t front)
{
    uint8_t flags = mesh->flags.items[front];
    const solid_triangle *removed = NULL;
    dvec3 corners[3];
    load_repair_triangle(mesh, front, corners);
    SWAP(dvec3, corners[1], corners[2]);
    TRY(flags & TRIANGLE_TWO_SIDED ? find_removed_back(mesh, corners, &removed) : SUNDER_OK);
    if (removed)
        return sample_looks(mesh, back, removed, corners, NORMAL_KEPT);
    // If the front already shows from behind, or is closed around the back, a second layer would make it less
    // see-through.
    bool is_closed = !mesh->shells.items[mesh->triangles.items[front].body].open_edges;
    if (triangle_opacity(mesh, front) != SUNDER_OPACITY_OPAQUE &&
        (flags & TRIANGLE_DRAWN_FROM_BEHIND || is_closed) && !(flags & TRIANGLE_TWO_SIDED))
        return su_give_interior_look(mesh, back, SUNDER_OPACITY_INVISIBLE);
    mesh->flags.items[back] |= flags & TRIANGLE_FLIPPED;
    return copy_corner_looks(mesh, back, &mesh->triangles.items[front], (uint32_t[]){0, 2, 1},
                             NORMAL_REVERSED);
}

sunder_result su_give_rim_look(repair_mesh *mesh, uint32_t first, uint32_t half_edge)
{
    uint32_t from = half_edge % 3, to = next_half_edge(half_edge) % 3;
    const uint32_t corners[2][3] = {{to, from, from}, {to, from, to}};
    for (uint32_t i = 0; i < 2; i++)
        TRY(triangle_opacity(mesh, half_edge / 3) == SUNDER_OPACITY_OPAQUE
                ? copy_corner_looks(mesh, first + i, &mesh->triangles.items[half_edge / 3], corners[i],
                                    NORMAL_CLEARED)
                : su_give_interior_look(mesh, first + i, SUNDER_OPACITY_INVISIBLE));
    return SUNDER_OK;
}

// Connected triangles that close a hole.
typedef struct cap_patch {
    box bounds;
    uint32_t neighbour; // The largest source triangle on the hole's edge, or NONE.
    double neighbour_area;
} cap_patch;

// Gives a cap's triangle the look of the patch's neighbour. The patch is mapped into that triangle's
// incircle, so it shows no other part of an atlas, and is shrunk only if it does not fit.
static sunder_result give_cap_look(repair_mesh *mesh, uint32_t triangle, const cap_patch *patch)
{
    if (triangle_opacity(mesh, patch->neighbour) != SUNDER_OPACITY_OPAQUE)
        return su_give_interior_look(mesh, triangle, SUNDER_OPACITY_SEE_THROUGH);
    dvec3 corners[3], points[3], incentre = splat(0);
    double perimeter = 0;
    load_repair_triangle(mesh, patch->neighbour, corners);
    for (int k = 0; k < 3; k++) {
        double side = length(sub(corners[(k + 1) % 3], corners[(k + 2) % 3]));
        incentre = add_scaled(incentre, sub(corners[k], corners[0]), side);
        perimeter += side;
    }
    incentre = add_scaled(corners[0], incentre, 1 / perimeter);
    double diameter = 4 * patch->neighbour_area / perimeter;
    double factor = diameter / maximum(length(box_extent(patch->bounds)), diameter);
    plane_axes from = axes_from_normal(normalize_or(repair_triangle_normal(mesh, triangle), unit_axis(1)));
    plane_axes to = axes_from_normal(normalize(repair_triangle_normal(mesh, patch->neighbour)));
    load_repair_triangle(mesh, triangle, points);
    for (int k = 0; k < 3; k++) {
        dvec2 offset = to_plane_coords(&from, sub(points[k], box_centre(patch->bounds)));
        points[k] = add_scaled(incentre, from_plane_coords(&to, offset), factor);
    }
    return sample_looks(mesh, triangle, &mesh->triangles.items[patch->neighbour], points, NORMAL_CLEARED);
}

sunder_result su_give_cap_looks(repair_mesh *mesh, uint32_t first)
{
    uint32_t count = mesh->triangles.count - first, *patch_of;
    const uint32_t *twins = mesh->twins.items + 3 * (size_t)first;
    cap_patch *patches;
    TRY(sets_create(mesh->memory, &patch_of, count));
    for (uint32_t i = 0; i < 3 * count; i++)
        if (twins[i] / 3 - first < count)
            sets_join(patch_of, i / 3, twins[i] / 3 - first);
    uint32_t patch_count = sets_number(patch_of, count);
    TRY(ALLOCATE(mesh->memory, patches, patch_count));
    for (uint32_t i = 0; i < patch_count; i++)
        patches[i] = (cap_patch){empty_box(), NONE, 0};
    for (uint32_t i = 0; i < 3 * count; i++) {
        cap_patch *patch = &patches[patch_of[i / 3]];
        patch->bounds =
            box_including(patch->bounds, mesh->positions.items[start_vertex(mesh, 3 * first + i)]);
        if (twins[i] == NONE || mesh->flags.items[twins[i] / 3] & TRIANGLE_ADDED)
            continue;
        double area = length(repair_triangle_normal(mesh, twins[i] / 3)) / 2;
        if (area > patch->neighbour_area)
            *patch = (cap_patch){patch->bounds, twins[i] / 3, area};
    }
    for (uint32_t i = 0; i < count; i++)
        if (patches[patch_of[i]].neighbour != NONE)
            TRY(give_cap_look(mesh, first + i, &patches[patch_of[i]]));
    su_free(mesh->memory, patches);
    su_free(mesh->memory, patch_of);
    return SUNDER_OK;
}
