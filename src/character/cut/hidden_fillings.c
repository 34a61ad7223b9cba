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

// Lists the skin's triangles that may lie in or over a box, which is in these axes.
static sunder_result list_skin_over_box(const mesh_sealer *sealer, const plane_axes *axes, box bounds,
                                        index_array *found)
{
    const posed_mesh *mesh = sealer->mesh;
    uint8_t *outside;
    TRY(ALLOCATE(mesh->memory, outside, mesh->vertices.count));
    for (uint32_t i = 0, count = mesh->vertices.count; i < count; i++) {
        dvec3 at = to_axes_coords(axes, posed_position(mesh, i));
        outside[i] =
            (uint8_t)((at.x < bounds.min.x) | (at.y < bounds.min.y) << 1 | (at.z < bounds.min.z) << 2 |
                      (at.x > bounds.max.x) << 3 | (at.y > bounds.max.y) << 4);
    }
    found->count = 0;
    for (uint32_t i = 0; i < sealer->first_seal; i++) {
        const posed_triangle *triangle = &mesh->triangles.items[i];
        if (!(outside[triangle->corners[0]] & outside[triangle->corners[1]] &
              outside[triangle->corners[2]]) &&
            triangle->section != NONE)
            TRY(PUSH(mesh->memory, found, i));
    }
    su_free(mesh->memory, outside);
    return SUNDER_OK;
}

static sunder_result is_filling_sliced_and_hidden(const mesh_sealer *sealer, hole_cap filling,
                                                  index_array *nearby, bool *is_hidden)
{
    const posed_mesh *mesh = sealer->mesh;
    const posed_triangle *seals = mesh->triangles.items + filling.first;
    uint32_t sides = 0, count = filling.end - filling.first, samples = min_u32(count, FILLING_SAMPLES);
    dvec3 outward = splat(0), corners[3];
    for (uint32_t i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++)
            sides |= 1u << mesh->vertices.items[seals[i].corners[k]].side;
        load_posed_corners(mesh, &seals[i], corners);
        outward = add(outward, area_normal(corners[0], corners[1], corners[2]));
    }
    *is_hidden = sides == 3;
    if (!*is_hidden)
        return SUNDER_OK;
    const plane_axes axes = axes_from_normal(normalize_or(outward, unit_axis(1)));
    box bounds = empty_box();
    for (uint32_t i = 0; i < 3 * count; i++)
        bounds =
            box_including(bounds, to_axes_coords(&axes, posed_position(mesh, seals[i / 3].corners[i % 3])));
    TRY(list_skin_over_box(sealer, &axes, bounds, nearby));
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
