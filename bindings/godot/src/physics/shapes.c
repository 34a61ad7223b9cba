// Converts shapes between Sunder and Godot.
#include "physics/backend.h"

// A hull is taken to fill this fraction of its bounds.
#define HULL_FILL 0.8

#define CYLINDER_SIDES 16

box measure_shape(const sunder_shape_desc *desc, double *volume)
{
    double radius = desc->radius, straight = desc->kind == SUNDER_SHAPE_CAPSULE ? desc->half_extents.y : 0;
    dvec3 half = desc->kind == SUNDER_SHAPE_BOX ? to_dvec3(desc->half_extents)
                                                : (dvec3){radius, radius + straight, radius};
    box bounds = {negate(half), half};
    for (uint32_t i = 0; desc->kind == SUNDER_SHAPE_HULL && i < desc->point_count; i++)
        bounds = box_including(i ? bounds : empty_box(), to_dvec3(desc->points[i]));
    dvec3 size = box_extent(bounds);
    *volume = desc->kind == SUNDER_SHAPE_BOX    ? size.x * size.y * size.z
              : desc->kind == SUNDER_SHAPE_HULL ? HULL_FILL * size.x * size.y * size.z
                                                : PI * square(radius) * (4 * radius / 3 + 2 * straight);
    return bounds;
}

static sunder_shape_id add_shape(backend *self, gd_rid rid, const gd_value *data, box bounds)
{
    // A margin would round the hulls' edges, and open the seams between chunks.
    PhysicsServer3D_shape_set_margin(rid, 0);
    PhysicsServer3D_shape_set_data(rid, data);
    shape *added = NEW(shape, 1);
    *added = (shape){rid, bounds, self->shapes.count};
    APPEND(self->shapes, added);
    return (uintptr_t)added;
}

// In metres. Godot's Jolt merges what lies within 1 mm, and then refuses many a sliver. So a hull that is
// narrower than the first, or narrower than the second and thinner than the third, becomes a box that is at
// least that thick.
#define MIN_HULL_WIDTH 0.01
#define MIN_THIN_HULL_WIDTH 0.04
#define MIN_HULL_THICKNESS 0.003

// The longest offset of a point from the first, without its part along `along`.
static dvec3 longest_offset(const sunder_shape_desc *desc, dvec3 along)
{
    dvec3 longest = splat(0);
    for (uint32_t i = 0; i < desc->point_count; i++) {
        dvec3 offset = project_on_plane(sub(to_dvec3(desc->points[i]), to_dvec3(desc->points[0])), along);
        longest = length_squared(offset) > length_squared(longest) ? offset : longest;
    }
    return longest;
}

static gd_value *hull_points(const sunder_shape_desc *desc)
{
    plane_axes axes = {.u = normalize_or(longest_offset(desc, splat(0)), unit_axis(0))};
    axes.normal = normalize_or(cross(axes.u, longest_offset(desc, axes.u)), axes_from_normal(axes.u).u);
    axes.v = cross(axes.normal, axes.u);
    const matrix from_axes = {axes.u, axes.v, axes.normal}, to_axes = matrix_transpose(from_axes);
    box bounds = empty_box();
    for (uint32_t i = 0; i < desc->point_count; i++)
        bounds = box_including(bounds, matrix_apply(&to_axes, to_dvec3(desc->points[i])));
    dvec3 size = box_extent(bounds);
    if (size.y >= (size.z < MIN_HULL_THICKNESS ? MIN_THIN_HULL_WIDTH : MIN_HULL_WIDTH))
        return gd_packed(GD_TYPE(PACKED_VECTOR3_ARRAY), desc->point_count, desc->points);
    dvec3 half = scale((dvec3){maximum(size.x, MIN_HULL_THICKNESS), maximum(size.y, MIN_HULL_THICKNESS),
                               maximum(size.z, MIN_HULL_THICKNESS)},
                       0.5);
    sunder_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = to_vec3(matrix_apply(
            &from_axes,
            add(box_centre(bounds), mul(half, (dvec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1}))));
    return gd_packed(GD_TYPE(PACKED_VECTOR3_ARRAY), COUNT_OF(corners), corners);
}

sunder_shape_id create_shape(void *data, const sunder_shape_desc *desc)
{
    gd_scope scope = gd_begin();
    box bounds = measure_shape(desc, &(double){0});
    sunder_shape_id id;
    if (desc->kind == SUNDER_SHAPE_SPHERE) {
        id = add_shape(data, PhysicsServer3D_sphere_shape_create(), gd_float(desc->radius), bounds);
    } else if (desc->kind == SUNDER_SHAPE_BOX) {
        id = add_shape(data, PhysicsServer3D_box_shape_create(), gd_vector(bounds.max), bounds);
    } else if (desc->kind == SUNDER_SHAPE_CAPSULE) {
        gd_value *sizes = gd_empty(GD_TYPE(DICTIONARY));
        gd_keep(GD_AT(sizes, "radius"), gd_float(desc->radius));
        gd_keep(GD_AT(sizes, "height"), gd_float(2 * bounds.max.y));
        id = add_shape(data, PhysicsServer3D_capsule_shape_create(), sizes, bounds);
    } else {
        id = add_shape(data, PhysicsServer3D_convex_polygon_shape_create(), hull_points(desc), bounds);
    }
    gd_end(scope);
    return id;
}

// Godot's height map is centred and has a spacing of 1, so this is made of triangles.
sunder_shape_id create_height_field(void *data, const float *heights, uint32_t side, float spacing)
{
    static const uint32_t CORNERS[6][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 1}};
    gd_scope scope = gd_begin();
    size_t cells = (size_t)(side - 1) * (side - 1);
    gd_value *faces = gd_packed(GD_TYPE(PACKED_VECTOR3_ARRAY), 6 * cells, NULL);
    sunder_vec3 *points = gd_data(faces);
    box bounds = empty_box();
    for (size_t i = 0; i < 6 * cells; i++) {
        size_t x = i / 6 % (side - 1) + CORNERS[i % 6][0], z = i / 6 / (side - 1) + CORNERS[i % 6][1];
        points[i] = (sunder_vec3){(float)x * spacing, heights[z * side + x], (float)z * spacing};
        bounds = box_including(bounds, to_dvec3(points[i]));
    }
    gd_value *mesh = gd_empty(GD_TYPE(DICTIONARY));
    gd_keep(GD_AT(mesh, "faces"), faces);
    gd_keep(GD_AT(mesh, "backface_collision"), gd_bool(false));
    sunder_shape_id id = add_shape(data, PhysicsServer3D_concave_polygon_shape_create(), mesh, bounds);
    gd_end(scope);
    return id;
}

void destroy_shape(void *data, sunder_shape_id id)
{
    backend *self = data;
    shape *gone = shape_of(id), *last = self->shapes.items[--self->shapes.count];
    self->shapes.items[gone->index] = last;
    last->index = gone->index;
    PhysicsServer3D_free_rid(gone->rid);
    free(gone);
}

sunder_shape_desc describe_shape(gd_rid rid)
{
    int64_t type = PhysicsServer3D_shape_get_type(rid);
    const gd_value *data = PhysicsServer3D_shape_get_data(rid);
    sunder_shape_desc desc = {.kind = SUNDER_SHAPE_HULL};
    if (type == PhysicsServer3D_SHAPE_SPHERE)
        return (sunder_shape_desc){SUNDER_SHAPE_SPHERE, .radius = (float)gd_to_float(data)};
    if (type == PhysicsServer3D_SHAPE_BOX)
        return (sunder_shape_desc){SUNDER_SHAPE_BOX, .half_extents = to_vec3(gd_to_vector(data))};
    if (type == PhysicsServer3D_SHAPE_CAPSULE || type == PhysicsServer3D_SHAPE_CYLINDER) {
        float radius = (float)gd_to_float(GD_AT(data, "radius")),
              half = (float)gd_to_float(GD_AT(data, "height")) / 2;
        if (type == PhysicsServer3D_SHAPE_CAPSULE)
            return (sunder_shape_desc){SUNDER_SHAPE_CAPSULE, radius,
                                       .half_extents.y = fmaxf(half - radius, 0)};
        return cylinder_hull(radius, half);
    }
    if (type == PhysicsServer3D_SHAPE_CONCAVE_POLYGON)
        data = GD_AT(data, "faces");
    if (gd_type_of(data) == GD_TYPE(PACKED_VECTOR3_ARRAY)) {
        desc.points = gd_data(data);
        desc.point_count = gd_count(data);
    }
    return desc;
}

sunder_shape_desc cylinder_hull(float radius, float half_height)
{
    sunder_vec3 *points = SCRATCH(sunder_vec3, 2 * CYLINDER_SIDES);
    for (uint32_t i = 0; i < 2 * CYLINDER_SIDES; i++) {
        float angle = (float)(2 * PI / CYLINDER_SIDES * i);
        points[i] = (sunder_vec3){radius * cosf(angle), i < CYLINDER_SIDES ? half_height : -half_height,
                                  radius * sinf(angle)};
    }
    return (sunder_shape_desc){SUNDER_SHAPE_HULL, .points = points, .point_count = 2 * CYLINDER_SIDES};
}
