// Casts rays from open shells, to tell faces that were left out because nobody sees them from true openings.
#include "geometry/repair/close.h"

#include "base/random.h"
#include "geometry/polygon.h"
#include "math/moments.h"

enum {
    PROBE_RAYS = 32,
    CAP_RAYS = 32,
    // A ray gives up after this many boxes, which keeps the time linear in a pile of overlapping shells.
    MAX_VISITED_BOXES = 1024
};

// Two sheets are the sides of one solid if they are at most this fraction of their width apart. The opposite
// sides of a crate or a room are farther.
#define MAX_GAP_OF_WIDTH 0.5
// The sides of a pier may be their whole width apart, if that is at most this fraction of their length.
#define MAX_PIER_GAP_OF_LENGTH 0.2
// A batten's sides are at most this fraction of its length apart.
#define MAX_GAP_OF_LENGTH 0.35

// The least cosine between a ray and the normal of a surface that faces away from it, and that is parallel.
#define AWAY_COSINE 0.7
#define PARALLEL_COSINE 0.95

// A cap faces up if its normal's height is above this.
#define UPRIGHT_COSINE 0.7

// A lid may lie this fraction of a cap's width inside it.
#define LID_MARGIN 0.01
// A face lies on a cap if it is nearer than this fraction of that margin.
#define COINCIDENT_GAP 0.01

// A ray ignores what is nearer than this fraction of the model's size, such as the triangle that it leaves.
#define RAY_OFFSET 1e-6

// The nearest surfaces along a ray. A distance is DBL_MAX if there is none.
typedef struct probe_hit {
    double front_distance, back_distance; // To a face that the ray meets from the front, and from behind.
    triangle_reference front, back;
    double back_cosine;
} probe_hit;

static box referenced_triangle_bounds(const void *data, uint32_t item)
{
    triangle_reference reference = ((const ray_caster *)data)->triangles.items[item];
    dvec3 corners[3];
    load_repair_triangle(reference.mesh, reference.triangle, corners);
    return box_of_points(corners, 3);
}

static sunder_result prepare_ray_caster(ray_caster *caster)
{
    arena *memory = caster->meshes->memory;
    if (caster->triangles.items)
        return SUNDER_OK;
    TRY(RESERVE(memory, &caster->triangles, 1));
    for (const repair_mesh *mesh = caster->meshes; mesh < caster->meshes + caster->mesh_count; mesh++)
        for (uint32_t t = 0; t < mesh->triangles.count; t++)
            if (!(mesh->flags.items[t] & TRIANGLE_ADDED) &&
                triangle_opacity(mesh, t) == SUNDER_OPACITY_OPAQUE)
                TRY(PUSH(memory, &caster->triangles, (triangle_reference){mesh, t}));
    return su_box_tree(memory, caster->triangles.count, referenced_triangle_bounds, caster, &caster->tree);
}

static probe_hit cast_probe_ray(const ray_caster *caster, dvec3 origin, dvec3 direction, double reach)
{
    probe_hit hit = {DBL_MAX, DBL_MAX, {NULL, NONE}, {NULL, NONE}, 0};
    plane_axes axes = axes_from_normal(direction);
    double offset = RAY_OFFSET * box_max_extent(caster->meshes->solid->report.bounds);
    line_search line = search_line(&caster->tree, origin, direction, 0, reach);
    for (line.visits_left = MAX_VISITED_BOXES; next_box_on_line(&line);) {
        triangle_reference met = caster->triangles.items[line.item];
        dvec3 corners[3];
        load_repair_triangle(met.mesh, met.triangle, corners);
        double distance = 0;
        int facing = su_intersect_line(&axes, origin, corners, &distance);
        if (!facing || distance < offset || distance > line.to)
            continue;
        bool two_sided = met.mesh->flags.items[met.triangle] & TRIANGLE_TWO_SIDED;
        if ((facing < 0 || two_sided) && distance < hit.front_distance) {
            hit.front_distance = distance;
            hit.front = met;
        }
        if (facing > 0 || two_sided) {
            hit = (probe_hit){hit.front_distance, distance, hit.front, met,
                              dot(normalize(area_normal(corners[0], corners[1], corners[2])), direction)};
            line.to = distance;
        }
    }
    return hit;
}

// The sides of a rectangle that has the same second moments as a shell: its length as x, and its width as y.
static dvec2 measure_shell_sides(const repair_mesh *mesh, uint32_t shell_index)
{
    const uint32_t *members = group_members(&mesh->shell_triangles, shell_index);
    dvec3 apex = mesh->shells.items[shell_index].apex, corners[3], axes[3];
    moments surface = {0};
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, shell_index); i++) {
        load_repair_triangle(mesh, members[i], corners);
        add_triangle(&surface, sub(corners[0], apex), sub(corners[1], apex), sub(corners[2], apex),
                     length(repair_triangle_normal(mesh, members[i])));
    }
    double values[3];
    su_principal_axes(central_moments(surface), values, axes);
    return (dvec2){sqrt(12 * fabs(values[0]) / surface.measure),
                   sqrt(12 * fabs(values[1]) / surface.measure)};
}

// Casts rays from the back of a shell, one from each equal part of its area. Returns how many.
static uint32_t cast_from_back(const ray_caster *caster, const repair_mesh *mesh, uint32_t shell_index,
                               double reach, probe_hit hits[PROBE_RAYS])
{
    const uint32_t *members = group_members(&mesh->shell_triangles, shell_index);
    double step = mesh->shells.items[shell_index].area / PROBE_RAYS, passed = 0;
    random_stream random = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < group_size(&mesh->shell_triangles, shell_index); i++) {
        dvec3 corners[3], normal = repair_triangle_normal(mesh, members[i]);
        load_repair_triangle(mesh, members[i], corners);
        passed += length(normal) / 2;
        while (count < PROBE_RAYS && (count + 0.5) * step < passed)
            hits[count++] = cast_probe_ray(caster, random_point_in_triangle(&random, corners),
                                           negate(normalize(normal)), reach);
    }
    return count;
}

// The open shell that a ray meets first, if that faces away within `gap`; or NONE.
static uint32_t shell_facing_away(const probe_hit *hit, double gap)
{
    if (!hit->back.mesh || hit->back_distance > gap || hit->front_distance <= hit->back_distance ||
        hit->back_cosine < AWAY_COSINE)
        return NONE;
    uint32_t index = hit->back.mesh->triangles.items[hit->back.triangle].body;
    return index != NONE && hit->back.mesh->shells.items[index].open_edges ? index : NONE;
}

// The distance within which one in `every` of the rays meets a face from behind.
static double find_clearance(const probe_hit *hits, uint32_t count, uint32_t every)
{
    double clearance = DBL_MAX;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t nearer = 0;
        for (uint32_t k = 0; k < count && hits[i].back_distance < clearance; k++)
            nearer += hits[k].back_distance <= hits[i].back_distance;
        clearance = every * nearer >= count ? hits[i].back_distance : clearance;
    }
    return clearance;
}

sunder_result su_probe_behind_shell(ray_caster *caster, const repair_mesh *mesh, uint32_t shell_index,
                                    double depth, shell_probe *probe)
{
    TRY(prepare_ray_caster(caster));
    dvec2 sides = measure_shell_sides(mesh, shell_index);
    double wall_gap = clamp(MAX_PIER_GAP_OF_LENGTH * sides.x, MAX_GAP_OF_WIDTH * sides.y, sides.y),
           batten_gap = MAX_GAP_OF_LENGTH * sides.x;
    probe_hit hits[PROBE_RAYS] = {{0}};
    uint32_t count =
        cast_from_back(caster, mesh, shell_index, maximum(depth, maximum(wall_gap, batten_gap)), hits);
    uint32_t partners[PROBE_RAYS], across_sides = 0;
    *probe = (shell_probe){.partner = NONE,
                           .least_gap = DBL_MAX,
                           .clearance = find_clearance(hits, count, 4),
                           .least_clearance = find_clearance(hits, count, PROBE_RAYS)};
    for (uint32_t i = 0; i < count; i++) {
        const probe_hit *hit = &hits[i];
        bool same_mesh = hit->back.mesh == mesh;
        across_sides += same_mesh && shell_facing_away(hit, batten_gap) == shell_index &&
                        hit->back_cosine > PARALLEL_COSINE;
        probe->covered_share += (minimum(hit->front_distance, hit->back_distance) <= depth) / (double)count;

        uint32_t behind = shell_facing_away(hit, wall_gap), votes = 0;
        partners[i] = same_mesh && behind != shell_index ? behind : NONE;
        if (behind != NONE) {
            probe->backed_share += 1.0 / count;
            probe->least_gap = minimum(probe->least_gap, hit->back_distance);
            probe->greatest_gap = maximum(probe->greatest_gap, hit->back_distance);
        }
        for (uint32_t k = 0; k <= i && partners[i] != NONE; k++)
            votes += partners[k] == partners[i];
        if (votes > probe->partner_share * count) {
            probe->partner = partners[i];
            probe->partner_share = (double)votes / count;
        }
    }
    probe->has_facing_sides = across_sides >= 2;
    return SUNDER_OK;
}

static double load_cap_triangle(const loop_capper *holes, uint32_t first, dvec3 corners[3])
{
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = capper_corner(holes, first + k)->position;
    return length(area_normal(corners[0], corners[1], corners[2])) / 2;
}

// Adds what rays find on both sides of one point of a cap, which stands for `area`.
static void probe_cap_point(const ray_caster *caster, const repair_mesh *mesh, uint32_t shell_index,
                            dvec3 point, dvec3 normal, double area, cap_probe *probe)
{
    // The rays start a little short of the cap, so that they meet a lid that lies in it.
    double margin = LID_MARGIN * sqrt(probe->area);
    probe_hit outwards = cast_probe_ray(caster, add_scaled(point, normal, -margin), normal, DBL_MAX);
    if (fabs(outwards.front_distance - margin) < COINCIDENT_GAP * margin && outwards.front.mesh &&
        outwards.front.mesh == mesh && mesh->triangles.items[outwards.front.triangle].body == shell_index)
        probe->coincident += area;
    if (minimum(outwards.front_distance, outwards.back_distance) < DBL_MAX)
        return;
    probe->exposed += area;
    probe_hit inwards = cast_probe_ray(caster, point, negate(normal), DBL_MAX);
    probe->backed += minimum(inwards.front_distance, inwards.back_distance) < DBL_MAX ? area : 0;
    probe->hiding += inwards.front.mesh && inwards.front_distance <= inwards.back_distance ? area : 0;
    probe->upward += normal.y > UPRIGHT_COSINE ? area : 0;
}

sunder_result su_probe_caps(ray_caster *caster, const repair_mesh *mesh, uint32_t shell_index,
                            const loop_capper *holes, uint32_t first, uint32_t count, cap_probe *probe)
{
    TRY(prepare_ray_caster(caster));
    dvec3 corners[3];
    *probe = (cap_probe){0};
    for (uint32_t i = first; i < first + count; i += 3)
        probe->area += load_cap_triangle(holes, i, corners);
    random_stream random = {0};
    double step = probe->area / CAP_RAYS, passed = 0;
    for (uint32_t i = first, cast = 0; i < first + count; i += 3)
        for (passed += load_cap_triangle(holes, i, corners); (cast + 0.5) * step < passed; cast++)
            probe_cap_point(caster, mesh, shell_index, random_point_in_triangle(&random, corners),
                            normalize(area_normal(corners[0], corners[1], corners[2])), step, probe);
    return SUNDER_OK;
}
