// Cloth as Godot's soft bodies. Those have pins but no limit on a vertex's distance from its target, so a
// vertex that strays is put back after each step.
#include "physics/backend.h"

typedef struct cloth {
    gd_rid rid, mesh;
    sunder_cloth_desc desc; // Only its counts and settings.
    gd_value indices;
    double mass;
    float *max_distances;
    dvec3 *targets;
} cloth;

// Makes the soft body, at rest at its targets.
static void spawn(backend *self, cloth *sheet)
{
    gd_value *arrays = gd_empty(GD_TYPE(ARRAY)),
             *positions = gd_packed(GD_TYPE(PACKED_VECTOR3_ARRAY), sheet->desc.vertex_count, NULL);
    sunder_vec3 *points = gd_data(positions);
    for (uint32_t i = 0; i < sheet->desc.vertex_count; i++)
        points[i] = to_vec3(sheet->targets[i]);
    Array_resize(arrays, Mesh_ARRAY_MAX);
    gd_keep(gd_item(arrays, Mesh_ARRAY_VERTEX), positions);
    gd_keep(gd_item(arrays, Mesh_ARRAY_INDEX), &sheet->indices);
    sheet->mesh = RenderingServer_mesh_create();
    RenderingServer_mesh_add_surface_from_arrays(sheet->mesh, RenderingServer_PRIMITIVE_TRIANGLES, arrays,
                                                 gd_empty(GD_TYPE(ARRAY)), gd_empty(GD_TYPE(DICTIONARY)), 0);
    gd_rid rid = sheet->rid = PhysicsServer3D_soft_body_create();
    gd_map_set(&self->cloths_by_rid, rid, sheet);
    PhysicsServer3D_soft_body_set_collision_layer(rid, 0);
    // The cloth of a limb must lie on the ground. That of a figure would be caught in the body that moves it.
    bool is_on_limb = !(sheet->desc.ignores & SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB));
    PhysicsServer3D_soft_body_set_collision_mask(rid, is_on_limb ? UINT32_MAX : HIT_BOX_LAYER);
    PhysicsServer3D_soft_body_set_simulation_precision(rid, 2 * (int64_t)sheet->desc.iterations *
                                                                sheet->desc.substeps);
    PhysicsServer3D_soft_body_set_linear_stiffness(rid, 1);
    PhysicsServer3D_soft_body_set_damping_coefficient(
        rid, self->is_jolt ? sheet->desc.damping : minimum(sheet->desc.damping * self->step_seconds, 1));
    PhysicsServer3D_soft_body_set_total_mass(rid, sheet->mass);
    PhysicsServer3D_soft_body_set_mesh(rid, sheet->mesh);
    PhysicsServer3D_soft_body_set_space(rid, self->space);
    for (uint32_t i = 0; i < sheet->desc.vertex_count; i++)
        if (sheet->max_distances[i] == 0)
            PhysicsServer3D_soft_body_pin_point(rid, i, true);
}

static void despawn(backend *self, const cloth *sheet)
{
    gd_map_set(&self->cloths_by_rid, sheet->rid, NULL);
    PhysicsServer3D_free_rid(sheet->rid);
    RenderingServer_free_rid(sheet->mesh);
}

sunder_body_id create_cloth(void *data, const sunder_cloth_desc *desc)
{
    gd_scope scope = gd_begin();
    body *item = add_slot(data, BODY_CLOTH);
    cloth *sheet = item->cloth = NEW(cloth, 1);
    *sheet = (cloth){.desc = *desc,
                     .max_distances = NEW(float, desc->vertex_count),
                     .targets = NEW(dvec3, desc->vertex_count)};
    gd_keep(&sheet->indices, gd_packed(GD_TYPE(PACKED_INT32_ARRAY), desc->index_count, desc->indices));
    for (uint32_t i = 0; i < desc->vertex_count; i++) {
        sheet->targets[i] = add(desc->origin, to_dvec3(desc->positions[i]));
        // Godot drops a vertex that no triangle uses. It is marked by a negative distance.
        sheet->max_distances[i] = -1;
        sheet->mass += desc->masses[i];
    }
    for (uint32_t i = 0; i < desc->index_count; i++)
        sheet->max_distances[desc->indices[i]] = desc->max_distances[desc->indices[i]];
    spawn(data, sheet);
    gd_end(scope);
    return item->id;
}

void free_cloth(backend *self, body *item)
{
    despawn(self, item->cloth);
    gd_keep(&item->cloth->indices, NULL);
    free(item->cloth->max_distances);
    free(item->cloth->targets);
    free(item->cloth);
}

// Where a vertex is, or the nearest point to that within its distance of its target.
static dvec3 limited_position(const cloth *sheet, uint32_t vertex, bool *has_strayed)
{
    dvec3 target = sheet->targets[vertex];
    double limit = sheet->max_distances[vertex];
    *has_strayed = limit >= 0;
    if (!(limit > 0))
        return target;
    dvec3 offset =
        sub(to_dvec3(PhysicsServer3D_soft_body_get_point_global_position(sheet->rid, vertex)), target);
    *has_strayed = !(length(offset) <= limit);
    return !*has_strayed       ? add(target, offset)
           : is_finite(offset) ? add_scaled(target, normalize(offset), limit)
                               : target;
}

void steer_cloth(void *data, sunder_body_id id, dvec3 origin, const sunder_vec3 *targets, bool jump)
{
    cloth *sheet = find_body(data, id)->cloth;
    gd_scope scope = gd_begin();
    for (uint32_t i = 0; i < sheet->desc.vertex_count; i++)
        sheet->targets[i] = add(origin, to_dvec3(targets[i]));
    if (jump) {
        despawn(data, sheet);
        spawn(data, sheet);
    }
    for (uint32_t i = 0; i < sheet->desc.vertex_count && !jump; i++) {
        bool has_strayed;
        dvec3 position = limited_position(sheet, i, &has_strayed);
        if (has_strayed)
            PhysicsServer3D_soft_body_move_point(sheet->rid, i, to_vec3(position));
    }
    gd_end(scope);
}

// Godot's soft bodies have no thickness. So each free vertex is read that much further from the nearest hit
// boxes.
void read_cloth(void *data, sunder_body_id id, dvec3 origin, sunder_vec3 *positions)
{
    backend *self = data;
    const cloth *sheet = find_body(self, id)->cloth;
    box bounds = box_of_points(sheet->targets, sheet->desc.vertex_count);
    LIST(dvec3) centres = {0};
    FOR_TABLE_BODIES(item, self)
    if (item->channel == SUNDER_CHANNEL_CHARACTER &&
        boxes_overlap(box_expand(bounds, box_max_extent(bounds) / 4), world_bounds(item)))
        APPEND(centres, box_centre(world_bounds(item)));
    for (uint32_t i = 0; i < sheet->desc.vertex_count; i++) {
        dvec3 position = limited_position(sheet, i, &(bool){0}), away = splat(0);
        for (uint32_t k = 0; k < centres.count && sheet->max_distances[i] > 0; k++)
            away = add_scaled(away, sub(position, centres.items[k]),
                              1 / (1e-9 + square(distance_squared(position, centres.items[k]))));
        positions[i] = to_vec3(sub(add_scaled(position, normalize(away), sheet->desc.thickness), origin));
    }
    FREE_LIST(centres);
}
