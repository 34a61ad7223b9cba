// Finds the fillings of holes that a slice runs through and that other skin hides, and keeps those.
#include "character/cut/seal.h"
#include "geometry/polygon.h"

// How many of a filling's triangles are tried.
#define FILLING_SAMPLES 8
// Skin in front of a filling hides it within this fraction of the hole's width.
#define HIDING_REACH 0.25

// Whether a ray from a seal's middle, along the normal of `axes`, first meets one of these triangles from
// behind, or meets any within `reach`.
static bool is_seal_hidden(const posed_mesh *mesh, const index_array *nearby, uint32_t seal, plane_axes axes,
                           double reach)
{
    dvec3 corners[3];
    load_posed_corners(mesh, &mesh->triangles.items[seal], corners);
    dvec3 origin = point_in_triangle(corners, 1.0 / 3, 1.0 / 3);
    double nearest = DBL_MAX, distance;
    bool is_from_behind = false;
    for (uint32_t i = 0; nearest >= reach && i < nearby->count; i++) {
        load_posed_corners(mesh, &mesh->triangles.items[nearby->items[i]], corners);
        int facing = su_intersect_line(&axes, origin, corners, &distance);
        if (facing && distance > 0 && distance < nearest) {
            nearest = distance;
            is_from_behind = facing > 0;
        }
    }
    return is_from_behind || nearest < reach;
}

// Lists the skin's triangles whose bounds meet a box. `outside` is scratch, with a byte for each vertex.
static sunder_result list_skin_in_box(const mesh_sealer *sealer, box bounds, uint8_t *outside,
                                      index_array *found)
{
    const posed_mesh *mesh = sealer->mesh;
    const sunder_vec3 low = to_vec3(bounds.min), high = to_vec3(bounds.max), *points = mesh->positions.items;
    for (uint32_t i = 0, count = mesh->vertices.count; i < count; i++)
        outside[i] = (uint8_t)((points[i].x < low.x) | (points[i].y < low.y) << 1 |
                               (points[i].z < low.z) << 2 | (points[i].x > high.x) << 3 |
                               (points[i].y > high.y) << 4 | (points[i].z > high.z) << 5);
    found->count = 0;
    for (uint32_t i = 0; i < sealer->first_seal; i++) {
        const posed_triangle *triangle = &mesh->triangles.items[i];
        if (!(outside[triangle->corners[0]] & outside[triangle->corners[1]] &
              outside[triangle->corners[2]]) &&
            triangle->section != NONE)
            TRY(PUSH(mesh->memory, found, i));
    }
    return SUNDER_OK;
}

static sunder_result is_filling_sliced_and_hidden(const mesh_sealer *sealer, hole_cap filling,
                                                  index_array *nearby, bool *is_hidden)
{
    const posed_mesh *mesh = sealer->mesh;
    uint32_t sides = 0, count = filling.end - filling.first, samples = min_u32(count, FILLING_SAMPLES);
    box bounds = empty_box();
    dvec3 outward = splat(0), corners[3];
    for (const posed_triangle *seal = mesh->triangles.items + filling.first;
         seal < mesh->triangles.items + filling.end; seal++) {
        for (int k = 0; k < 3; k++)
            sides |= 1u << mesh->vertices.items[seal->corners[k]].side;
        load_posed_corners(mesh, seal, corners);
        bounds = box_union(bounds, box_of_points(corners, 3));
        outward = add(outward, area_normal(corners[0], corners[1], corners[2]));
    }
    if (!(*is_hidden = sides == 3))
        return SUNDER_OK;
    uint8_t *outside;
    plane_axes axes = axes_from_normal(normalize_or(outward, unit_axis(1)));
    box swept = {add_scaled(bounds.min, axes.normal, mesh->size),
                 add_scaled(bounds.max, axes.normal, mesh->size)};
    TRY(ALLOCATE(mesh->memory, outside, mesh->vertices.count));
    TRY(list_skin_in_box(sealer, box_union(bounds, swept), outside, nearby));
    su_free(mesh->memory, outside);
    for (uint32_t i = 0; *is_hidden && i < samples; i++)
        *is_hidden = is_seal_hidden(mesh, nearby, filling.first + (uint32_t)((uint64_t)i * count / samples),
                                    axes, HIDING_REACH * box_max_extent(bounds));
    return SUNDER_OK;
}

static sunder_result turn_seal_into_muscle(posed_mesh *mesh, posed_triangle *seal)
{
    dvec3 corners[3];
    load_posed_corners(mesh, seal, corners);
    dvec3 normal = normalize_or(area_normal(corners[0], corners[1], corners[2]), unit_axis(1));
    const tissue_shading shading = {.normal = normal,
                                    .color = su_tissue_color(&mesh->tissues, TISSUE_MUSCLE, 0),
                                    .chart = su_tissue_chart_axes(su_choose_tissue_chart(normal))};
    for (int k = 0; k < 3; k++)
        TRY(su_add_tissue_vertex(mesh, seal->corners[k], &shading, &seal->corners[k]));
    seal->section = su_get_cut_section(mesh, SUNDER_INTERIOR);
    return SUNDER_OK;
}

sunder_result su_keep_hidden_fillings(const mesh_sealer *sealer)
{
    index_array nearby = {0};
    for (const hole_cap *filling = sealer->caps.items; filling < END_OF(sealer->caps); filling++) {
        bool is_hidden;
        TRY(is_filling_sliced_and_hidden(sealer, *filling, &nearby, &is_hidden));
        for (uint32_t i = filling->first; is_hidden && i < filling->end; i++)
            TRY(turn_seal_into_muscle(sealer->mesh, &sealer->mesh->triangles.items[i]));
    }
    return SUNDER_OK;
}
