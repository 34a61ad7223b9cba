// Moves the parts of a model or a scene apart.
#include "shared/view/exploded_view.h"

dvec3 explode_offset(scene_view *viewer, sunder_box bounds)
{
    if (!(viewer->explode > 0 && bounds.min.x <= bounds.max.x))
        return splat(0);
    dvec3 offset = scale(sub(box_centre(bounds), viewer->explode_centre), viewer->explode);
    viewer->frame.ground = fmin(viewer->frame.ground, fmax(bounds.min.y, viewer->ground) + offset.y);
    return offset;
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

// Steps `index` past the meshes of one node and of its attachments, and returns their posed bounds, or none
// unless `is_needed`.
static sunder_box take_node(const sunder_animator *animator, uint32_t *index, bool is_needed)
{
    const double *matrices = sunder_animator_get_info(animator)->matrices;
    const sunder_animated_mesh *first = sunder_animator_get_mesh(animator, *index), *next;
    sunder_box bounds = empty_box();
    for (; (next = sunder_animator_get_mesh(animator, *index)) &&
           (next->node == first->node || next->is_attached);
         ++*index)
        for (uint32_t i = 0; is_needed && next->node == first->node && i < next->mesh->vertex_count; i++)
            bounds = box_including(bounds, posed_position(next, matrices, i));
    return bounds;
}

static sunder_box larger_box(sunder_box a, sunder_box b)
{
    return b.min.x <= b.max.x && box_radius(b) > box_radius(a) ? b : a;
}

dvec3 largest_node_centre(const sunder_animator *animator)
{
    sunder_box largest = {0};
    for (uint32_t index = 0; sunder_animator_get_mesh(animator, index);)
        largest = larger_box(largest, take_node(animator, &index, true));
    return box_centre(largest);
}

void explode_animated_model(scene_view *viewer, draw_instance *instance)
{
    const sunder_animator_info *info = sunder_animator_get_info(viewer->animator);
    const sunder_animated_mesh *first;
    viewer->frame.ground = viewer->ground;
    if (viewer->explode > 0)
        viewer->explode_centre = largest_node_centre(viewer->animator);
    for (uint32_t end = 0; (first = sunder_animator_get_mesh(viewer->animator, end));) {
        dvec3 offset = explode_offset(viewer, take_node(viewer->animator, &end, viewer->explode > 0));
        const sunder_animated_mesh *next = sunder_animator_get_mesh(viewer->animator, end);
        for (uint32_t i = first->first_matrix; i < (next ? next->first_matrix : info->matrix_count); i++) {
            double columns[16];
            memcpy(columns, info->matrices + 16 * (size_t)i, sizeof columns);
            dvec3 at = add((dvec3){columns[12], columns[13], columns[14]}, offset);
            memcpy(&columns[12], &at, sizeof at);
            instance_set_bone(instance, i, columns);
        }
    }
}

// Returns the bounds of the bones that a character still has.
static sunder_box bone_bounds(const scene_character *entity, const sunder_character_view *view)
{
    const sunder_skeleton_info *skeleton =
        sunder_skeleton_get_info(sunder_part_get_info(entity->part)->skeleton);
    sunder_box bounds = empty_box();
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        if (!skeleton->bones[i].is_helper && !sunder_character_is_gone(entity->character, i))
            bounds =
                box_including(bounds, transform_point(&view->transform, load3(view->matrices[i].columns[3])));
    return bounds;
}

dvec3 largest_character_centre(const scene_runner *scene)
{
    sunder_box largest = {box_centre(scene->bounds), box_centre(scene->bounds)};
    for (uint32_t i = 0; i < scene->characters.count; i++) {
        const scene_character *entity = &scene->characters.items[i];
        if (entity->id)
            largest = larger_box(largest,
                                 bone_bounds(entity, sunder_world_get_character(scene->world, entity->id)));
    }
    return box_centre(largest);
}

sunder_character_view explode_character(scene_view *viewer, const scene_character *entity,
                                        sunder_character_view view)
{
    if (viewer->explode > 0)
        view.transform.position =
            add(view.transform.position, explode_offset(viewer, bone_bounds(entity, &view)));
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
