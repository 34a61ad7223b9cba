// Moves the parts of a model or a scene apart.
#include "shared/view/exploded_view.h"

dvec3 explode_offset(const scene_view *viewer, dvec3 centre)
{
    return scale(sub(centre, (dvec3){viewer->frame.origin.x, viewer->frame.ground, viewer->frame.origin.z}),
                 viewer->explode);
}

// Returns a vertex's position in the animator's pose, by its first four influences.
static dvec3 posed_position(const sunder_animated_mesh *animated, const double *matrices, uint32_t vertex)
{
    float joints[4] = {0}, weights[4] = {1};
    read_attribute(animated->joints[0], vertex, joints, 4);
    read_attribute(animated->weights[0], vertex, weights, 4);
    dvec3 sum = splat(0);
    double total = 0;
    for (int i = 0; i < 4; i++) {
        if (weights[i] <= 0)
            continue;
        const double *columns = matrices + 16 * (animated->first_matrix + (size_t)joints[i]);
        sum = add_scaled(sum, mesh_position(animated->mesh, columns, vertex), weights[i]);
        total += weights[i];
    }
    return total > 0 ? scale(sum, 1 / total) : sum;
}

void explode_animated_model(const scene_view *viewer, draw_instance *instance)
{
    const sunder_animator_info *info = sunder_animator_get_info(viewer->animator);
    const sunder_animated_mesh *first, *next;
    for (uint32_t end = 0; (first = sunder_animator_get_mesh(viewer->animator, end));) {
        sunder_box bounds = empty_box();
        for (; (next = sunder_animator_get_mesh(viewer->animator, end)) && next->node == first->node; end++)
            for (uint32_t i = 0; viewer->explode > 0 && i < next->mesh->vertex_count; i++)
                bounds = box_including(bounds, posed_position(next, info->matrices, i));
        dvec3 offset = viewer->explode > 0 ? explode_offset(viewer, box_centre(bounds)) : splat(0);
        for (uint32_t i = first->first_matrix; i < (next ? next->first_matrix : info->matrix_count); i++) {
            double columns[16];
            memcpy(columns, info->matrices + 16 * (size_t)i, sizeof columns);
            dvec3 at = add((dvec3){columns[12], columns[13], columns[14]}, offset);
            memcpy(&columns[12], &at, sizeof at);
            instance_set_bone(instance, i, columns);
        }
    }
}

sunder_character_view explode_character(const scene_view *viewer, const scene_character *entity,
                                        sunder_character_view view)
{
    const sunder_skeleton_info *skeleton =
        sunder_skeleton_get_info(sunder_part_get_info(entity->part)->skeleton);
    sunder_box bounds = empty_box();
    for (uint32_t i = 0; viewer->explode > 0 && i < skeleton->bone_count; i++)
        if (!skeleton->bones[i].is_helper && !sunder_character_is_gone(entity->character, i))
            bounds =
                box_including(bounds, transform_point(&view.transform, load3(view.matrices[i].columns[3])));
    if (bounds.min.x <= bounds.max.x)
        view.transform.position = add(view.transform.position, explode_offset(viewer, box_centre(bounds)));
    return view;
}

bool has_loose_parts(const sunder_model *model)
{
    bool has_body = false, has_limb = false;
    const char *name;
    for (uint32_t i = 0; (name = sunder_model_get_name(model, SUNDER_MODEL_NODES, i)); i++) {
        has_body |= strcmp(name, "body") == 0;
        has_limb |= strncmp(name, "limb_", 5) == 0 || strncmp(name, "piece_", 6) == 0;
    }
    name = sunder_model_get_name(model, SUNDER_MODEL_CLIPS, 0);
    return (has_body && has_limb) || (name && strcmp(name, "simulation") == 0);
}
