// Finds the triangles that another mesh encloses or covers in one pose, so that a merge can leave them out.
#include "base/box_tree.h"
#include "geometry/polygon.h"
#include "merge/part.h"

// Rays also leave a triangle at this slope from its normal, so that what can be seen under a hem is kept.
#define RAY_SLOPE 0.7

// Skin may poke through its cover by this fraction of the distance, and still count as covered.
#define PENETRATION_FRACTION 0.1

typedef struct triangle_set {
    dvec3 *corners; // Three for each triangle.
    uint32_t count;
    box_tree tree;
} triangle_set;

static box cover_triangle_bounds(const void *data, uint32_t index)
{
    return box_of_points((const dvec3 *)data + 3 * (size_t)index, 3);
}

static sunder_result read_triangles(sunder_context *context, arena *memory, const sunder_mesh *source,
                                    triangle_set *set)
{
    sunder_mesh mesh;
    uint32_t attributes;
    TRY(su_check_mesh(context, source, 0, &mesh, &attributes));
    affine placement = affine_from_doubles(mesh.transform);
    set->count = mesh.index_count / 3;
    TRY(ALLOCATE(memory, set->corners, mesh.index_count));
    bool mirrors = matrix_determinant(placement.linear) < 0;
    for (uint32_t i = 0; i < mesh.index_count; i++) {
        float position[3];
        read_view(mesh.positions, read_index(&mesh, mirrors ? i + 2 - 2 * (i % 3) : i), position, 3);
        set->corners[i] = affine_point(&placement, load3(position));
    }
    return su_box_tree(memory, set->count, cover_triangle_bounds, set->corners, &set->tree);
}

// With `from_behind`, only a triangle that faces along the segment counts.
static bool segment_hits_triangle(dvec3 from, dvec3 to, const dvec3 corners[3], bool from_behind)
{
    plane_axes axes = axes_from_normal(normalize(sub(to, from)));
    double depth = 0;
    int facing = su_intersect_line(&axes, from, corners, &depth);
    return (from_behind ? facing > 0 : facing != 0) && depth >= 0 && depth <= length(sub(to, from));
}

static bool is_ray_blocked(const triangle_set *set, dvec3 from, dvec3 to)
{
    for (box_search near = search_boxes(&set->tree, box_including((box){from, from}, to)); next_box(&near);)
        if (segment_hits_triangle(from, to, set->corners + 3 * (size_t)near.item, true))
            return true;
    return false;
}

// Whether a triangle is inside a closed mesh: one corner is, and no edge of either crosses the other.
static bool is_inside(const triangle_set *volume, const dvec3 corners[3])
{
    int winding = 0;
    box ray = {corners[0], {corners[0].x, corners[0].y, DBL_MAX}}, bounds = box_of_points(corners, 3);
    for (box_search above = search_boxes(&volume->tree, ray); next_box(&above);)
        winding += triangle_winding_above(volume->corners + 3 * (size_t)above.item, corners[0]);
    for (box_search near = search_boxes(&volume->tree, bounds); winding && next_box(&near);) {
        const dvec3 *wall = volume->corners + 3 * (size_t)near.item;
        for (int k = 0; k < 3; k++)
            if (segment_hits_triangle(corners[k], corners[(k + 1) % 3], wall, false) ||
                segment_hits_triangle(wall[k], wall[(k + 1) % 3], corners, false))
                return false;
    }
    return winding != 0;
}

// Whether all rays from a triangle's corners and centre are blocked, along its normal and at four slopes.
static bool is_covered(const triangle_set *cover, const dvec3 corners[3], double distance)
{
    static const dvec2 RAY_SLOPES[5] = {
        {0, 0}, {RAY_SLOPE, 0}, {-RAY_SLOPE, 0}, {0, RAY_SLOPE}, {0, -RAY_SLOPE}};
    dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
    if (length_squared(normal) == 0)
        return false;
    plane_axes axes = axes_from_normal(normal);
    for (int i = 0; i < 20; i++) {
        dvec3 origin = i % 4 < 3 ? corners[i % 4] : point_in_triangle(corners, 1.0 / 3, 1.0 / 3);
        dvec3 ray = scale(add(normal, from_plane_coords(&axes, RAY_SLOPES[i / 4])), distance);
        if (!is_ray_blocked(cover, add_scaled(origin, ray, -PENETRATION_FRACTION), add(origin, ray)))
            return false;
    }
    return true;
}

// Flags the triangles of `mesh` that `other` covers within `distance`, or that it encloses if that is 0.
static sunder_result flag_hidden_triangles(sunder_context *context, arena *scratch, const sunder_mesh *mesh,
                                           const sunder_mesh *other, double distance, bool *removed)
{
    triangle_set tested = {0}, cover = {0};
    TRY(read_triangles(context, scratch, mesh, &tested));
    TRY(read_triangles(context, scratch, other, &cover));
    for (uint32_t i = 0; i < tested.count; i++) {
        const dvec3 *corners = tested.corners + 3 * (size_t)i;
        if (!removed[i])
            removed[i] = distance > 0 ? is_covered(&cover, corners, distance) : is_inside(&cover, corners);
    }
    return SUNDER_OK;
}

static sunder_result find_hidden_triangles(sunder_context *context, const sunder_mesh *mesh,
                                           const sunder_mesh *other, double distance, bool *removed)
{
    REQUIRE(context, context && mesh && other && removed, "a mesh or the flags are NULL");
    arena scratch = arena_like(&context->memory);
    sunder_result result = flag_hidden_triangles(context, &scratch, mesh, other, distance, removed);
    return end_call(context, release_after(&scratch, result));
}

sunder_result sunder_mesh_find_inside(sunder_context *context, const sunder_mesh *mesh,
                                      const sunder_mesh *volume, bool *removed)
{
    return find_hidden_triangles(context, mesh, volume, 0, removed);
}

sunder_result sunder_mesh_find_covered(sunder_context *context, const sunder_mesh *mesh,
                                       const sunder_mesh *cover, double distance, bool *removed)
{
    REQUIRE(context, distance > 0 && isfinite(distance), "distance is %g; it must be finite and above 0",
            distance);
    return find_hidden_triangles(context, mesh, cover, distance, removed);
}
