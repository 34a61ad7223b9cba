// Finds what is under the mouse by its triangles, where colliders would be too coarse.
#include "sandbox/editor.h"

// The Moeller-Trumbore ray test. If the ray hits nearer than `distance`, it updates that and returns true.
static bool intersect_triangle(dvec3 eye, dvec3 ray, const dvec3 corners[3], double *distance)
{
    dvec3 first = sub(corners[1], corners[0]), second = sub(corners[2], corners[0]),
          from = sub(eye, corners[0]), p = cross(ray, second), q = cross(from, first);
    double determinant = dot(first, p);
    if (determinant == 0)
        return false;
    double u = dot(from, p) / determinant, v = dot(ray, q) / determinant, t = dot(second, q) / determinant;
    bool is_nearer = u >= 0 && v >= 0 && u + v <= 1 && t > 0 && t < *distance;
    *distance = is_nearer ? t : *distance;
    return is_nearer;
}

uint32_t pick_bone(const scene_preview *preview, dvec3 eye, dvec3 ray)
{
    const scene_character *entity = preview_character(preview);
    const sunder_character_view *view = sunder_world_get_character(preview->scene.world, entity->id);
    const sunder_part *part = sunder_character_get_info(entity->character)->part;
    const sunder_part_info *info = sunder_part_get_info(part);
    sunder_matrix *palette = xcalloc(info->joint_count, sizeof *palette);
    sunder_vec3 *points = xcalloc(info->mesh->vertex_count, sizeof *points);
    uint32_t *indices = xcalloc(info->mesh->index_count, sizeof *indices), bone = SUNDER_NONE;
    sunder_section *sections = xcalloc(info->section_count, sizeof *sections);
    sunder_part_palette(part, view->matrices, palette);
    sunder_character_skin(entity->character, palette, entity->pose.morph_weights, points, NULL, NULL);
    sunder_character_gather(entity->character, indices, sections);
    double distance = INFINITY;
    // Indices past the gathered ones are zeros, so their triangles have no area.
    for (const uint32_t *at = indices; at < indices + info->mesh->index_count; at += 3) {
        dvec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = transform_point(&view->transform, to_dvec3(points[at[k]]));
        if (!intersect_triangle(eye, ray, corners, &distance))
            continue;
        dvec3 point = add_scaled(eye, ray, distance);
        int nearest = 0;
        for (int k = 1; k < 3; k++)
            nearest = length(sub(corners[k], point)) < length(sub(corners[nearest], point)) ? k : nearest;
        bone = info->joints[info->joint_indices[at[nearest] * info->influence_count]].bone;
    }
    free(palette);
    free(points);
    free(indices);
    free(sections);
    return bone;
}

bool pick_model(const scene_preview *preview, dvec3 eye, dvec3 ray, dvec3 *point, dvec3 *normal)
{
    const sunder_plan *plan = preview->scene.assets.items[0].plan;
    double distance = INFINITY;
    for (const sunder_mesh *mesh = plan->meshes; mesh < plan->meshes + plan->mesh_count; mesh++) {
        for (uint32_t i = 0; i + 2 < (mesh->indices ? mesh->index_count : mesh->vertex_count); i += 3) {
            dvec3 corners[3];
            for (uint32_t k = 0; k < 3; k++) {
                uint32_t vertex = mesh->indices ? ((const uint32_t *)mesh->indices)[i + k] : i + k;
                corners[k] = sub(mesh_position(mesh, mesh->transform, vertex), preview->scene.offset);
            }
            if (intersect_triangle(eye, ray, corners, &distance))
                *normal = normalize(area_normal(corners[0], corners[1], corners[2]));
        }
    }
    if (isinf(distance))
        return false;
    *point = add_scaled(eye, ray, distance);
    *normal = scale(*normal, dot(*normal, ray) > 0 ? -1 : 1);
    return true;
}
