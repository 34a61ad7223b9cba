#include "character/runtime/limb.h"

// In metres, and radians, a second.
#define FASTEST_KICK 2000.0
// Engines lose their footing on needles, so no principal inertia is less than this share of the greatest.
#define LEAST_INERTIA_SHARE 0.02
// A cut may add the interior and the core.
#define ADDED_SECTIONS 2

static size_t aligned_size(size_t bytes)
{
    return (bytes + 15) / 16 * 16;
}

size_t su_limb_bytes(const sunder_part *like, limb_size size)
{
    size_t bytes = aligned_size(size.vertices * sizeof(sunder_vec3)) +
                   aligned_size(size.vertices * sizeof(uint32_t)) +
                   aligned_size(size.indices * sizeof(uint32_t)) +
                   aligned_size(like->joints.count * sizeof(sunder_matrix)) +
                   aligned_size((like->sections.count + ADDED_SECTIONS) * sizeof(sunder_section)) +
                   ADDED_SECTIONS * aligned_size(sizeof "interior") +
                   aligned_size(size.shapes * sizeof(sunder_bone_shape)) +
                   size.shapes * aligned_size(HULL_VERTICES * sizeof(sunder_vec3)) +
                   size.wounds * sizeof(sunder_wound_shape);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        bytes += like->attributes[which]
                     ? aligned_size(size.vertices * attribute_floats(which) * sizeof(float))
                     : 0;
    for (uint32_t i = 0; i < like->sections.count; i++)
        bytes += aligned_size(strlen(like->sections.items[i].render_material_name) + 1);
    return bytes;
}

void *su_take_room(limb_maker *maker, size_t bytes)
{
    return (maker->room += aligned_size(bytes)) - aligned_size(bytes);
}

static sunder_view take_view(limb_maker *maker, size_t vertices, size_t floats)
{
    return (sunder_view){su_take_room(maker, vertices * floats * sizeof(float)), floats * sizeof(float)};
}

limb_maker su_begin_limb(limb_slot *slot, const sunder_part *like, limb_size size, dvec3 origin)
{
    limb_maker maker = {slot, slot->pool->block + slot->place, .centre = origin};
    sunder_limb *limb = &slot->limb;
    limb->mesh = &slot->mesh;
    limb->model = NONE;
    limb->sections = su_take_room(&maker, (like->sections.count + ADDED_SECTIONS) * sizeof *limb->sections);
    limb->shapes = su_take_room(&maker, size.shapes * sizeof *limb->shapes);
    limb->wounds = su_take_room(&maker, size.wounds * sizeof *limb->wounds);
    slot->welds = su_take_room(&maker, size.vertices * sizeof *slot->welds);
    slot->mesh = sunder_mesh_default();
    slot->mesh.indices = su_take_room(&maker, size.indices * sizeof(uint32_t));
    slot->mesh.positions = take_view(&maker, size.vertices, 3);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (like->attributes[which])
            *attribute_view(&slot->mesh, which) = take_view(&maker, size.vertices, attribute_floats(which));
    return maker;
}

void su_weigh_bulk(limb_maker *maker, const bulk *body, const affine *placed)
{
    moments own = {body->mass, splat(0), transform_tensor(&placed->linear, body->spread, body->mass)};
    maker->mass = moments_add_scaled(
        maker->mass, moments_translate(own, sub(affine_point(placed, body->centre), maker->centre)), 1);
}

void su_centre_limb(limb_maker *maker, const transform *model)
{
    sunder_limb *limb = &maker->slot->limb;
    maker->centre = add(maker->centre, centroid_of(maker->mass));
    limb->transform = (transform){transform_point(model, maker->centre), model->rotation, model->scale};
    double cube = square(model->scale) * model->scale, mass = maximum(maker->mass.measure * cube, 1e-9),
           values[3], axes[4];
    tensor inertia = tensor_add_scaled(isotropic_tensor(1e-9 * mass),
                                       inertia_of(central_moments(maker->mass)), cube * square(model->scale));
    sunder_tensor_principal(&inertia, values, axes);
    double least = LEAST_INERTIA_SHARE * max_component((dvec3){values[0], values[1], values[2]});
    limb->mass =
        (sunder_mass){clamp_to_float(mass),
                      {0, 0, 0},
                      {clamp_to_float(maximum(values[0], least)), clamp_to_float(maximum(values[1], least)),
                       clamp_to_float(maximum(values[2], least))},
                      unit_quat((dvec3){axes[0], axes[1], axes[2]}, axes[3])};
}

void su_shape_bulk(limb_maker *maker, const bulk *body, const affine *placed)
{
    sunder_limb *limb = &maker->slot->limb;
    sunder_vec3 *points = su_take_room(maker, HULL_VERTICES * sizeof *points);
    for (uint32_t k = 0; k < body->shell.vertex_count; k++)
        points[k] = to_vec3(sub(affine_point(placed, to_dvec3(body->shell.vertices[k])), maker->centre));
    ((sunder_bone_shape *)limb->shapes)[limb->shape_count++] =
        (sunder_bone_shape){SUNDER_SHAPE_HULL, .points = points, .point_count = body->shell.vertex_count,
                            .rotation = QUAT_IDENTITY};
}

void su_pass_on_wounds(limb_maker *maker, const sunder_wound_shape *wounds, uint32_t count)
{
    sunder_limb *limb = &maker->slot->limb;
    box bounds = empty_box();
    for (uint32_t i = 0; count && i < limb->shape_count; i++)
        for (uint32_t k = 0; k < limb->shapes[i].point_count; k++)
            bounds = box_including(bounds, to_dvec3(limb->shapes[i].points[k]));
    for (uint32_t i = 0; i < count; i++) {
        affine into = affine_mul(affine_of_rows(wounds[i].from_pose),
                                 (affine){AFFINE_IDENTITY.linear, maker->centre}),
               out = affine_inverse(into);
        if (box_distance_squared(bounds, (box){out.offset, out.offset}) > square(longest_radius(&out)))
            continue;
        sunder_wound_shape *own = (sunder_wound_shape *)&limb->wounds[limb->wound_count++];
        *own = wounds[i];
        store_rows(own->from_pose, into);
        store_rows(own->from_rest, into);
    }
}

sunder_section *su_add_limb_section(limb_maker *maker, const sunder_section *like)
{
    sunder_limb *limb = &maker->slot->limb;
    size_t letters = strlen(like->render_material_name) + 1;
    sunder_section *own = (sunder_section *)&limb->sections[limb->section_count++];
    *own = (sunder_section){like->render_material, limb->mesh->index_count, 0,
                            memcpy(su_take_room(maker, letters), like->render_material_name, letters)};
    return own;
}

static sunder_vec3 limited(dvec3 velocity)
{
    return to_vec3(is_in_range(velocity)
                       ? scale(velocity, FASTEST_KICK / maximum(length(velocity), FASTEST_KICK))
                       : splat(0));
}

void su_launch_limb(sunder_limb *limb, spatial_vector motion, dvec3 origin, const sunder_kick *kick,
                    quat space)
{
    spatial_vector more = {rotate(space, to_dvec3(kick->linear)), rotate(space, to_dvec3(kick->angular))};
    if (kick->is_impulse) {
        quat principal = quat_mul(limb->transform.rotation, limb->mass.axes);
        dvec3 give = {1 / (double)limb->mass.inertia.x, 1 / (double)limb->mass.inertia.y,
                      1 / (double)limb->mass.inertia.z};
        more =
            (spatial_vector){scale(more.linear, 1 / (double)limb->mass.mass),
                             rotate(principal, mul(give, rotate(quat_conjugate(principal), more.angular)))};
    }
    motion = spatial_add_scaled(shift_motion(motion, sub(limb->transform.position, origin)), more, 1);
    limb->velocity = limited(motion.linear);
    limb->angular_velocity = limited(motion.angular);
}
