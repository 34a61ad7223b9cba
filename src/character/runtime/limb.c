// Lays a limb out in its slot, weighs it, and sets it moving.
#include "character/runtime/limb.h"

// In metres a second, and in radians a second.
#define MAX_LIMB_SPEED 2000.0
// Engines are unstable with needles, so no principal inertia is less than this fraction of the greatest.
#define MIN_INERTIA_FRACTION 0.02

void *su_allocate_in_limb(limb_builder *builder, size_t bytes)
{
    return (builder->unused += align_limb_bytes(bytes)) - align_limb_bytes(bytes);
}

static sunder_view allocate_limb_view(limb_builder *builder, size_t vertices, size_t floats)
{
    return (sunder_view){su_allocate_in_limb(builder, vertices * floats * sizeof(float)),
                         floats * sizeof(float)};
}

limb_builder su_begin_limb(limb_slot *slot, const sunder_part *part, limb_size size)
{
    limb_builder builder = {slot, .unused = slot->pool->block + slot->offset};
    sunder_limb *limb = &slot->limb;
    limb->mesh = &slot->mesh;
    limb->model = NONE;
    limb->sections =
        su_allocate_in_limb(&builder, (part->sections.count + CUT_SECTIONS) * sizeof *limb->sections);
    limb->shapes = su_allocate_in_limb(&builder, size.shapes * sizeof *limb->shapes);
    limb->wounds = su_allocate_in_limb(&builder, size.wounds * sizeof *limb->wounds);
    slot->welds = su_allocate_in_limb(&builder, size.vertices * sizeof *slot->welds);
    slot->coverings = memset(su_allocate_in_limb(&builder, size.vertices), 0, size.vertices);
    slot->mesh = sunder_mesh_default();
    slot->mesh.indices = su_allocate_in_limb(&builder, size.indices * sizeof(uint32_t));
    slot->mesh.positions = allocate_limb_view(&builder, size.vertices, 3);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (part->attributes[which])
            *attribute_view(&slot->mesh, which) =
                allocate_limb_view(&builder, size.vertices, attribute_floats(which));
    su_size_limb_rig(&slot->rig, part, size);
    builder.unused += su_lay_out_limb_rig(&slot->rig, builder.unused);
    limb->bones = slot->rig.bones;
    return builder;
}

sunder_bone_shape *su_add_limb_shape(limb_builder *builder)
{
    sunder_limb *limb = &builder->slot->limb;
    sunder_bone_shape *shape = (sunder_bone_shape *)&limb->shapes[limb->shape_count++];
    *shape = (sunder_bone_shape){SUNDER_SHAPE_HULL, .rotation = QUAT_IDENTITY,
                                 .points = su_allocate_in_limb(builder, HULL_VERTICES * sizeof(sunder_vec3))};
    return shape;
}

sunder_mass su_limb_mass_properties(moments sum, double size)
{
    double cube = square(size) * size, mass = maximum(sum.measure * cube, 1e-9), values[3], axes[4];
    tensor inertia = tensor_add_scaled(isotropic_tensor(1e-9 * mass), inertia_of(central_moments(sum)),
                                       cube * square(size));
    sunder_tensor_principal(&inertia, values, axes);
    double least = MIN_INERTIA_FRACTION * max_component((dvec3){values[0], values[1], values[2]});
    sunder_mass result = {clamp_to_float(mass),
                          .axes = unit_quat((dvec3){axes[0], axes[1], axes[2]}, axes[3])};
    result.inertia =
        (sunder_vec3){clamp_to_float(maximum(values[0], least)), clamp_to_float(maximum(values[1], least)),
                      clamp_to_float(maximum(values[2], least))};
    return result;
}

moments su_hull_moments(const posed_hull *source, dvec3 origin)
{
    const mass_hull *body = source->hull;
    affine to_model = affine_from_matrix(source->bone);
    moments central = {body->mass, splat(0),
                       transform_tensor(&to_model.linear, body->unit_moments, body->mass)};
    return moments_translate(central, sub(affine_point(&to_model, body->centre), origin));
}

void su_weigh_limb(limb_builder *builder, const posed_hull *hulls, uint32_t count, dvec3 origin,
                   const transform *model)
{
    sunder_limb *limb = &builder->slot->limb;
    moments sum = {0};
    for (uint32_t i = 0; i < count; i++)
        sum = moments_add_scaled(sum, su_hull_moments(&hulls[i], origin), 1);
    builder->centre = add(origin, centroid_of(sum));
    limb->transform = (transform){transform_point(model, builder->centre), model->rotation, model->scale};
    limb->mass = su_limb_mass_properties(sum, model->scale);
    for (uint32_t i = 0; i < count; i++) {
        const hull *convex = &hulls[i].hull->convex;
        affine to_model = affine_from_matrix(hulls[i].bone);
        sunder_bone_shape *shape = su_add_limb_shape(builder);
        shape->point_count = convex->vertex_count;
        for (uint32_t k = 0; k < convex->vertex_count; k++)
            ((sunder_vec3 *)shape->points)[k] =
                to_vec3(sub(affine_point(&to_model, to_dvec3(convex->vertices[k])), builder->centre));
    }
}

box su_limb_shape_bounds(const sunder_limb *limb)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < limb->shape_count; i++)
        for (uint32_t k = 0; k < limb->shapes[i].point_count; k++)
            bounds = box_including(bounds, to_dvec3(limb->shapes[i].points[k]));
    return bounds;
}

void su_add_limb_wounds(limb_builder *builder, const sunder_wound_shape *wounds, uint32_t count)
{
    sunder_limb *limb = &builder->slot->limb;
    box bounds = count ? su_limb_shape_bounds(limb) : empty_box();
    for (uint32_t i = 0; i < count; i++) {
        affine to_wound = affine_mul(load_affine_rows(wounds[i].from_pose),
                                     (affine){AFFINE_IDENTITY.linear, builder->centre}),
               to_limb = affine_inverse(to_wound);
        double radius = max_component(ellipsoid_radii(&to_limb));
        if (box_distance_squared(bounds, (box){to_limb.offset, to_limb.offset}) > square(radius))
            continue;
        sunder_wound_shape *copy = (sunder_wound_shape *)&limb->wounds[limb->wound_count++];
        *copy = wounds[i];
        store_affine_rows(copy->from_pose, to_wound);
        store_affine_rows(copy->from_rest, to_wound);
    }
}

sunder_section *su_add_limb_section(limb_builder *builder, const sunder_section *source)
{
    sunder_limb *limb = &builder->slot->limb;
    size_t name_bytes = strlen(source->render_material_name) + 1;
    const char *name =
        memcpy(su_allocate_in_limb(builder, name_bytes), source->render_material_name, name_bytes);
    sunder_section *section = (sunder_section *)&limb->sections[limb->section_count++];
    *section = (sunder_section){source->render_material, limb->mesh->index_count, 0, name};
    return section;
}

static sunder_vec3 clamp_limb_speed(dvec3 velocity)
{
    double factor = MAX_LIMB_SPEED / maximum(length(velocity), MAX_LIMB_SPEED);
    return to_vec3(is_in_range(velocity) ? scale(velocity, factor) : splat(0));
}

void su_launch_limb(sunder_limb *limb, spatial_vector velocity, dvec3 origin, const sunder_kick *kick,
                    quat kick_rotation)
{
    spatial_vector change = {rotate(kick_rotation, to_dvec3(kick->linear)),
                             rotate(kick_rotation, to_dvec3(kick->angular))};
    if (kick->is_impulse) {
        quat principal = quat_mul(limb->transform.rotation, limb->mass.axes);
        dvec3 inverse_inertia = {1 / (double)limb->mass.inertia.x, 1 / (double)limb->mass.inertia.y,
                                 1 / (double)limb->mass.inertia.z};
        change.linear = scale(change.linear, 1 / (double)limb->mass.mass);
        change.angular = rotate(principal, mul(inverse_inertia, inverse_rotate(principal, change.angular)));
    }
    velocity = spatial_add_scaled(shift_motion(velocity, sub(limb->transform.position, origin)), change, 1);
    limb->velocity = clamp_limb_speed(velocity.linear);
    limb->angular_velocity = clamp_limb_speed(velocity.angular);
}
