// Finds the triangles that another mesh encloses or covers, so that a merge can leave them out.
#include "base/box_tree.h"
#include "geometry/polygon.h"
#include "merge/part.h"

// Rays also leave a triangle at this slope from its normal, so that what can be seen under a hem is kept.
#define RAY_SLOPE 0.7

// Skin may poke through its cover by this fraction of the distance, and still count as covered.
#define PENETRATION_FRACTION 0.1

// How many poses from the clips are tested, besides the rest pose.
#define TEST_POSE_COUNT 12

typedef struct triangle_set {
    dvec3 *corners; // Three for each triangle.
    uint32_t count;
    box_tree tree;
    uint32_t *ranges; // For a part: each triangle's range, or NONE if it covers nothing. Otherwise NULL.
    uint32_t ignored_range; // The range of the tested triangle, which does not cover itself.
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
    dvec3 projected[3];
    double depth = 0;
    for (int k = 0; k < 3; k++) {
        dvec2 flat = to_plane_coords(&axes, sub(corners[k], from));
        projected[k] = (dvec3){flat.x, flat.y, dot(sub(corners[k], from), axes.normal)};
    }
    int facing = su_intersect_z_axis(projected[0], projected[1], projected[2], &depth);
    return (from_behind ? facing > 0 : facing != 0) && depth >= 0 && depth <= length(sub(to, from));
}

static bool is_ray_blocked(const triangle_set *set, dvec3 from, dvec3 to)
{
    for (box_search near = search_boxes(&set->tree, box_including((box){from, from}, to)); next_box(&near);)
        if ((!set->ranges ||
             (set->ranges[near.item] != NONE && set->ranges[near.item] != set->ignored_range)) &&
            segment_hits_triangle(from, to, set->corners + 3 * (size_t)near.item, true))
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

typedef struct posed_cover_search {
    arena scratch;
    const sunder_part *part;
    double distance;
    uint32_t *vertex_ranges, *covering_ranges;
    bool *covered; // For each triangle: it is covered in every pose so far.
} posed_cover_search;

// Finds each triangle's range. Cloth neither covers nor is covered, and a see-through section does not cover.
static sunder_result classify_cover_triangles(posed_cover_search *search, const bool *see_through)
{
    const sunder_part *part = search->part;
    TRY(ALLOCATE_NONE(&search->scratch, search->vertex_ranges, part->vertex_count));
    TRY(ALLOCATE(&search->scratch, search->covering_ranges, part->indices.count / 3));
    TRY(ALLOCATE(&search->scratch, search->covered, part->indices.count / 3));
    for (uint32_t i = 0; i < part->ranges.count; i++)
        for (uint32_t k = 0; k < part->ranges.items[i].vertex_count; k++)
            search->vertex_ranges[part->ranges.items[i].first_vertex + k] = i;
    for (uint32_t i = 0; i < part->cloths.count; i++)
        for (uint32_t k = 0; k < part->cloths.items[i].binding_count; k++)
            search->vertex_ranges[part->cloths.items[i].bindings[k].vertex] = NONE;
    for (uint32_t i = 0; i < part->sections.count; i++) {
        const sunder_section *section = &part->sections.items[i];
        for (uint32_t k = section->first_index; k < section->first_index + section->index_count; k += 3) {
            uint32_t range = search->vertex_ranges[part->indices.items[k]];
            search->covered[k / 3] = range != NONE;
            search->covering_ranges[k / 3] = see_through && see_through[i] ? NONE : range;
        }
    }
    return SUNDER_OK;
}

// Clears `covered` for each triangle that is exposed at this time of a clip, or at rest if `clip` is NULL.
static sunder_result test_cover_in_pose(sunder_context *context, posed_cover_search *search, arena *memory,
                                        const sunder_clip *clip, double time)
{
    const sunder_part *part = search->part;
    const sunder_skeleton_info *skeleton = &part->skeleton->info;
    sunder_bone_pose *pose = su_copy(memory, skeleton->rest_pose, skeleton->bone_count, sizeof *pose);
    sunder_matrix *matrices = su_allocate(memory, skeleton->bone_count, sizeof *matrices);
    sunder_matrix *palette = su_allocate(memory, part->joints.count, sizeof *palette);
    sunder_vec3 *points = su_allocate(memory, part->vertex_count, sizeof *points);
    TRY(ALLOCATED(pose && matrices && palette && points));
    sunder_clip_sample(clip, time, pose, NULL);
    sunder_skeleton_pose(part->skeleton, pose, matrices);
    sunder_part_palette(part, matrices, palette);
    sunder_part_skin(part, palette, NULL, points, NULL, NULL);
    sunder_mesh posed = sunder_mesh_default();
    posed.positions.data = points;
    posed.vertex_count = part->vertex_count;
    posed.indices = part->indices.items;
    posed.index_count = part->indices.count;
    triangle_set triangles = {.ranges = search->covering_ranges};
    TRY(read_triangles(context, memory, &posed, &triangles));
    for (uint32_t i = 0; i < triangles.count; i++) {
        triangles.ignored_range = search->vertex_ranges[part->indices.items[3 * (size_t)i]];
        if (search->covered[i])
            search->covered[i] = is_covered(&triangles, triangles.corners + 3 * (size_t)i, search->distance);
    }
    return SUNDER_OK;
}

static sunder_result test_cover_in_poses(sunder_context *context, posed_cover_search *search,
                                         const bool *see_through, bool *removed)
{
    const sunder_part *part = search->part;
    TRY(classify_cover_triangles(search, see_through));
    for (uint32_t i = 0; i <= (part->clips.count ? TEST_POSE_COUNT : 0); i++) {
        const sunder_clip *clip =
            i ? &part->clips.items[(size_t)(i - 1) * part->clips.count / TEST_POSE_COUNT] : NULL;
        arena memory = arena_like(&search->scratch);
        double time = clip ? clip->duration * (i * 5 % 13) / 13 : 0;
        TRY(release_after(&memory, test_cover_in_pose(context, search, &memory, clip, time)));
    }
    for (uint32_t i = 0; i < part->indices.count / 3; i++)
        removed[i] = removed[i] || search->covered[i];
    return SUNDER_OK;
}

sunder_result sunder_part_find_covered(sunder_context *context, const sunder_part *part,
                                       const bool *see_through, double distance, bool *removed)
{
    REQUIRE_ARGUMENTS(context, context && part && removed);
    REQUIRE(context, is_positive(distance), "distance is %g; it must be finite and above 0", distance);
    posed_cover_search search = {arena_like(&context->memory), part, .distance = distance};
    sunder_result result = test_cover_in_poses(context, &search, see_through, removed);
    return end_call(context, release_after(&search.scratch, result));
}
