// Finds the faces of one mesh that another makes needless.
#include "base/box_tree.h"
#include "geometry/polygon.h"
#include "merge/part.h"

// A cover must also hide a face from this far off its normal, as a tangent, so that none is missed under a
// hem.
#define SLANT 0.7

// Skin may poke through its cover by this share of the distance, and still count as under it.
#define POKING_SHARE 0.1

// Besides the rest pose.
#define POSES_TRIED 12

typedef struct triangle_set {
    dvec3 *corners; // Three for each.
    uint32_t count;
    box_tree tree;
    uint32_t *ranges; // In a part: that of each triangle, or NONE if it covers nothing.
    uint32_t own_range;
} triangle_set;

typedef struct cover_search {
    arena scratch;
    triangle_set own, other;
    double distance; // 0 when looking for what is inside.
} cover_search;

static box cover_triangle_bounds(const void *data, uint32_t index)
{
    return box_of_points((const dvec3 *)data + 3 * (size_t)index, 3);
}

static sunder_result read_triangles(sunder_context *context, arena *memory, const sunder_mesh *given,
                                    triangle_set *set)
{
    sunder_mesh mesh;
    uint32_t attributes;
    TRY(su_check_mesh(context, given, 0, &mesh, &attributes));
    affine placement = affine_from_doubles(mesh.transform);
    set->count = mesh.index_count / 3;
    TRY(ALLOCATE(memory, set->corners, mesh.index_count));
    for (uint32_t i = 0; i < mesh.index_count; i++) {
        float position[3];
        read_view(mesh.positions,
                  read_index(&mesh, matrix_determinant(placement.linear) < 0 ? i + 2 - 2 * (i % 3) : i),
                  position, 3);
        set->corners[i] = affine_point(&placement, load3(position));
    }
    return su_box_tree(memory, set->count, cover_triangle_bounds, set->corners, &set->tree);
}

// With `from_behind`, only a triangle that faces along the segment counts.
static bool pierces(dvec3 from, dvec3 to, const dvec3 corners[3], bool from_behind)
{
    plane_axes axes = axes_from_normal(normalize(sub(to, from)));
    dvec3 seen[3];
    double depth = 0;
    for (int k = 0; k < 3; k++) {
        dvec2 flat = to_plane_coords(&axes, sub(corners[k], from));
        seen[k] = (dvec3){flat.x, flat.y, dot(sub(corners[k], from), axes.normal)};
    }
    int facing = su_pierce_triangle(seen[0], seen[1], seen[2], &depth);
    return (from_behind ? facing > 0 : facing != 0) && depth >= 0 && depth <= length(sub(to, from));
}

static bool is_blocked(const triangle_set *set, dvec3 from, dvec3 to)
{
    for (box_search near = search_boxes(&set->tree, box_including((box){from, from}, to)); next_box(&near);)
        if ((!set->ranges || (set->ranges[near.item] != NONE && set->ranges[near.item] != set->own_range)) &&
            pierces(from, to, set->corners + 3 * (size_t)near.item, true))
            return true;
    return false;
}

// One corner is inside, and neither surface's edges pass through the other.
static bool is_inside(const triangle_set *volume, const dvec3 corners[3])
{
    int winding = 0;
    for (box_search above =
             search_boxes(&volume->tree, (box){corners[0], {corners[0].x, corners[0].y, DBL_MAX}});
         next_box(&above);)
        winding += crossing_above(volume->corners + 3 * (size_t)above.item, corners[0]);
    for (box_search near = search_boxes(&volume->tree, box_of_points(corners, 3));
         winding && next_box(&near);) {
        const dvec3 *wall = volume->corners + 3 * (size_t)near.item;
        for (int k = 0; k < 3; k++)
            if (pierces(corners[k], corners[(k + 1) % 3], wall, false) ||
                pierces(wall[k], wall[(k + 1) % 3], corners, false))
                return false;
    }
    return winding != 0;
}

// Looks out from the corners and the middle, straight ahead and at four slants.
static bool is_covered(const triangle_set *cover, const dvec3 corners[3], double distance)
{
    static const dvec2 SLANTS[5] = {{0, 0}, {SLANT, 0}, {-SLANT, 0}, {0, SLANT}, {0, -SLANT}};
    dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
    if (length_squared(normal) == 0)
        return false;
    plane_axes axes = axes_from_normal(normal);
    for (int i = 0; i < 20; i++) {
        dvec3 spot = i % 4 < 3 ? corners[i % 4] : point_in_triangle(corners, 1.0 / 3, 1.0 / 3);
        dvec3 way = scale(add(normal, from_plane_coords(&axes, SLANTS[i / 4])), distance);
        if (!is_blocked(cover, add_scaled(spot, way, -POKING_SHARE), add(spot, way)))
            return false;
    }
    return true;
}

static sunder_result find(sunder_context *context, cover_search *work, const sunder_mesh *mesh,
                          const sunder_mesh *other, bool *removed)
{
    TRY(read_triangles(context, &work->scratch, mesh, &work->own));
    TRY(read_triangles(context, &work->scratch, other, &work->other));
    for (uint32_t i = 0; i < work->own.count; i++) {
        const dvec3 *corners = work->own.corners + 3 * (size_t)i;
        removed[i] = removed[i] || (work->distance > 0 ? is_covered(&work->other, corners, work->distance)
                                                       : is_inside(&work->other, corners));
    }
    return SUNDER_OK;
}

static sunder_result find_hidden(sunder_context *context, const sunder_mesh *mesh, const sunder_mesh *other,
                                 double distance, bool *removed)
{
    REQUIRE(context, context && mesh && other && removed, "a mesh or the flags are NULL");
    cover_search work = {arena_like(&context->memory), .distance = distance};
    return end_call(context, release_after(&work.scratch, find(context, &work, mesh, other, removed)));
}

sunder_result sunder_mesh_find_inside(sunder_context *context, const sunder_mesh *mesh,
                                      const sunder_mesh *volume, bool *removed)
{
    return find_hidden(context, mesh, volume, 0, removed);
}

sunder_result sunder_mesh_find_covered(sunder_context *context, const sunder_mesh *mesh,
                                       const sunder_mesh *cover, double distance, bool *removed)
{
    REQUIRE(context, distance > 0 && isfinite(distance), "distance is %g; it must be finite and above 0",
            distance);
    return find_hidden(context, mesh, cover, distance, removed);
}

typedef struct fitting_room {
    arena scratch;
    const sunder_part *part;
    sunder_bone_pose *pose;
    sunder_matrix *matrices, *palette;
    sunder_vec3 *points;
    uint32_t *vertex_ranges, *covering;
    bool *covered;
} fitting_room;

static sunder_result sort_cover_triangles(fitting_room *room, const bool *see_through)
{
    const sunder_part *part = room->part;
    TRY(ALLOCATE_NONE(&room->scratch, room->vertex_ranges, part->vertex_count));
    TRY(ALLOCATE(&room->scratch, room->covering, part->indices.count / 3));
    TRY(ALLOCATE(&room->scratch, room->covered, part->indices.count / 3));
    for (uint32_t i = 0; i < part->ranges.count; i++)
        for (uint32_t k = 0; k < part->ranges.items[i].vertex_count; k++)
            room->vertex_ranges[part->ranges.items[i].first_vertex + k] = i;
    for (uint32_t i = 0; i < part->cloths.count; i++)
        for (uint32_t k = 0; k < part->cloths.items[i].binding_count; k++)
            room->vertex_ranges[part->cloths.items[i].bindings[k].vertex] = NONE;
    for (uint32_t i = 0; i < part->sections.count; i++) {
        const sunder_section *section = &part->sections.items[i];
        for (uint32_t k = section->first_index; k < section->first_index + section->index_count; k += 3) {
            uint32_t range = room->vertex_ranges[part->indices.items[k]];
            room->covered[k / 3] = range != NONE;
            room->covering[k / 3] = see_through && see_through[i] ? NONE : range;
        }
    }
    return SUNDER_OK;
}

static sunder_result try_pose(sunder_context *context, fitting_room *room, arena *memory,
                              const sunder_clip *clip, double time, double distance)
{
    const sunder_part *part = room->part;
    memcpy(room->pose, part->skeleton->info.rest_pose, part->skeleton->info.bone_count * sizeof *room->pose);
    sunder_clip_sample(clip, time, room->pose, NULL);
    sunder_skeleton_pose(part->skeleton, room->pose, room->matrices);
    sunder_part_palette(part, room->matrices, room->palette);
    sunder_part_skin(part, room->palette, NULL, room->points, NULL, NULL);
    sunder_mesh posed = sunder_mesh_default();
    posed.positions.data = room->points;
    posed.vertex_count = part->vertex_count;
    posed.indices = part->indices.items;
    posed.index_count = part->indices.count;
    triangle_set all = {.ranges = room->covering};
    TRY(read_triangles(context, memory, &posed, &all));
    for (uint32_t i = 0; i < all.count; i++) {
        all.own_range = room->vertex_ranges[part->indices.items[3 * (size_t)i]];
        room->covered[i] = room->covered[i] && is_covered(&all, all.corners + 3 * (size_t)i, distance);
    }
    return SUNDER_OK;
}

static sunder_result try_poses(sunder_context *context, fitting_room *room, const bool *see_through,
                               double distance, bool *removed)
{
    const sunder_part *part = room->part;
    TRY(ALLOCATE(&room->scratch, room->pose, part->skeleton->info.bone_count));
    TRY(ALLOCATE(&room->scratch, room->matrices, part->skeleton->info.bone_count));
    TRY(ALLOCATE(&room->scratch, room->palette, part->joints.count));
    TRY(ALLOCATE(&room->scratch, room->points, part->vertex_count));
    TRY(sort_cover_triangles(room, see_through));
    for (uint32_t i = 0; i <= (part->clips.count ? POSES_TRIED : 0); i++) {
        const sunder_clip *clip =
            i ? &part->clips.items[(size_t)(i - 1) * part->clips.count / POSES_TRIED] : NULL;
        arena memory = arena_like(&room->scratch);
        TRY(release_after(&memory, try_pose(context, room, &memory, clip,
                                            clip ? clip->duration * (i * 5 % 13) / 13 : 0, distance)));
    }
    for (uint32_t i = 0; i < part->indices.count / 3; i++)
        removed[i] = removed[i] || room->covered[i];
    return SUNDER_OK;
}

sunder_result sunder_part_find_covered(sunder_context *context, const sunder_part *part,
                                       const bool *see_through, double distance, bool *removed)
{
    REQUIRE(context, context && part && removed, "sunder_part_find_covered: an argument is NULL");
    REQUIRE(context, is_positive(distance), "distance is %g; it must be finite and above 0", distance);
    fitting_room room = {.scratch = arena_like(&context->memory), .part = part};
    return end_call(context,
                    release_after(&room.scratch, try_poses(context, &room, see_through, distance, removed)));
}
