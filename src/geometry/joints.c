// Parts a body that was modelled in one piece into its members.
//
// Where one member stands on another, a concave edge lies in the plane of the lower one's face, and a loop of
// edges in that plane runs around the upper one. Such loops are cut and capped. A table's top may have loops
// around it too, but those are concave on one side only. They come last, and by then the legs are off and
// they are no longer concave.
//
// The members of a frame meet at mitres: loops of edges whose plane halves a concave corner. Those are cut
// next.
#include "geometry/parts.h"

#include "base/map.h"
#include "base/sets.h"
#include "geometry/capper.h"

// A joint's faces meet at more than 40 degrees. A mitre's meet at more than 70, so a ring has none.
#define JOINT_COSINE 0.76
#define MITRE_CORNER_COSINE 0.34

// A point lies in a joint's plane if it is within this many times its body's tolerance, which allows for
// quantised vertices.
#define JOINT_TOLERANCES 200

// A mitre is within 30 degrees of halving its corner. It may be uneven by this fraction of its width.
#define MITRE_COSINE 0.86
#define MITRE_UNEVENNESS 0.05

// A loop whose area is less than a square of this many tolerances is only a line.
#define MIN_JOINT_WIDTH 4

enum {
    MAX_JOINT_EDGES = 64,
    MAX_MITRE_EDGES = 12,
    // Each joint is tested against all triangles of its body. A body with more stays whole.
    MAX_JOINED_TRIANGLES = 4096
};

#define NO_JOINT (NONE - 1)

typedef struct joint_cutter {
    solid_divider *divider;
    arena *scratch;
    const uint32_t *triangles; // Those that the body had at first.
    uint32_t triangle_count;
    double body_tolerance;
    loop_capper capper;
    map unpaired;
    key_value_array order;
    map traced; // Half-edges whose own trace would repeat an earlier one: to its index in `order`, or
                // NO_JOINT.

    // The joint that was traced last. Its half-edges belong to the member that stands above the plane.
    dvec3 normal, origin;
    double tolerance;
    uint32_t loop[MAX_JOINT_EDGES], count;
    dvec3 corners[MAX_JOINT_EDGES]; // Where each of those starts.
    dvec3 inward[MAX_JOINT_EDGES];  // Their unit normals in the plane.
    double area;
} joint_cutter;

static dvec3 joint_corner(const joint_cutter *joint, uint32_t half_edge)
{
    const sunder_solid *solid = joint->divider->solid;
    return solid->positions.items[half_edge_start(solid->triangles.items, half_edge)];
}

static double height_above_joint(const joint_cutter *joint, uint32_t half_edge)
{
    return dot(joint->normal, sub(joint_corner(joint, half_edge), joint->origin));
}

static bool lies_in_joint(const joint_cutter *joint, uint32_t triangle)
{
    for (uint32_t k = 0; k < 3; k++)
        if (fabs(height_above_joint(joint, 3 * triangle + k)) > joint->tolerance)
            return false;
    return true;
}

// Whether a triangle is part of the upper member's underside, where that overhangs the lower member.
static bool is_overhang(const joint_cutter *joint, uint32_t triangle)
{
    const sunder_solid *solid = joint->divider->solid;
    return lies_in_joint(joint, triangle) &&
           dot(joint->normal, triangle_normal(solid->positions.items, &solid->triangles.items[triangle])) < 0;
}

// Turns around the end of a half-edge, through the upper member's triangles, to the next edge in the plane.
// Returns NONE if a triangle crosses the plane instead.
static uint32_t next_joint_edge(const joint_cutter *joint, uint32_t half_edge)
{
    for (int turns = 0; turns < MAX_JOINT_EDGES; turns++) {
        half_edge = next_half_edge(half_edge);
        double height = height_above_joint(joint, next_half_edge(half_edge));
        uint32_t twin = joint->divider->solid->twins.items[half_edge];
        if (height < -joint->tolerance)
            return NONE;
        bool rises_again = is_overhang(joint, half_edge / 3) &&
                           height_above_joint(joint, previous_half_edge(twin)) > joint->tolerance;
        if (height <= joint->tolerance && !is_overhang(joint, twin / 3) && !rises_again)
            return half_edge;
        half_edge = twin;
    }
    return NONE;
}

// Whether a point in the plane is more than `margin` inside each edge of the traced loop.
static bool is_inside_joint(const joint_cutter *joint, dvec3 point, double margin)
{
    for (uint32_t i = 0; i < joint->count; i++)
        if (dot(joint->inward[i], sub(point, joint->corners[i])) <= margin)
            return false;
    return true;
}

// Sets the corners, normals and area of the traced loop. Returns whether it is convex and repeats no corner.
static bool measure_joint(joint_cutter *joint)
{
    joint->area = 0;
    for (uint32_t i = 0; i < joint->count; i++) {
        dvec3 from = joint->corners[i] = joint_corner(joint, joint->loop[i]);
        dvec3 to = joint_corner(joint, next_half_edge(joint->loop[i]));
        joint->inward[i] = normalize(cross(joint->normal, sub(to, from)));
        joint->area += dot(joint->normal, area_normal(joint->origin, from, to)) / 2;
    }
    for (uint32_t i = 0; i < joint->count; i++) {
        if (!is_inside_joint(joint, joint->corners[i], -joint->tolerance))
            return false;
        for (uint32_t k = 0; k < i; k++)
            if (same_point(joint->corners[i], joint->corners[k]))
                return false;
    }
    return true;
}

// Traces the loop through a half-edge, in the plane that is set. Returns whether it is flat and convex.
static bool trace_loop_in_plane(joint_cutter *joint, uint32_t first, uint32_t most_edges)
{
    if (height_above_joint(joint, previous_half_edge(first)) <= joint->tolerance)
        return false;
    for (uint32_t edge = first; edge != first || !joint->count; edge = next_joint_edge(joint, edge)) {
        if (edge == NONE || joint->count == most_edges)
            return false;
        joint->loop[joint->count++] = edge;
    }
    return measure_joint(joint) && joint->area > square(MIN_JOINT_WIDTH * joint->tolerance);
}

// Sets the plane of a mitre: through a concave half-edge, and the edge at its end that points most nearly
// along `inward`. Returns false if none does.
static bool find_mitre_plane(joint_cutter *joint, uint32_t first, dvec3 inward)
{
    const uint32_t *twins = joint->divider->solid->twins.items;
    dvec3 end = joint_corner(joint, next_half_edge(first)), along = normalize(sub(end, joint->origin));
    if (distance_squared(end, joint->origin) > square(MAX_NAILED_LENGTH))
        return false;
    double best = MITRE_COSINE;
    uint32_t edge = next_half_edge(first);
    for (int turns = 0; turns < MAX_MITRE_EDGES && twins[edge] != first; turns++) {
        dvec3 side = project_on_plane(sub(joint_corner(joint, next_half_edge(edge)), end), along);
        if (dot(side, inward) > best * length(side)) {
            best = dot(side, inward) / length(side);
            joint->normal = normalize(cross(along, side));
            joint->tolerance = maximum(joint->body_tolerance, MITRE_UNEVENNESS * length(side));
        }
        edge = next_half_edge(twins[edge]);
    }
    return best > MITRE_COSINE;
}

// Traces the joint of one kind through a half-edge. Returns false unless the edge is concave and has one.
static bool trace_joint(joint_cutter *joint, uint32_t first, bool is_mitre)
{
    const sunder_solid *solid = joint->divider->solid;
    const solid_triangle *triangles = solid->triangles.items;
    uint32_t twin = solid->twins.items[first];
    joint->count = 0;
    if (is_mitre && first > twin)
        return false;
    dvec3 across = triangle_normal(solid->positions.items, &triangles[twin / 3]);
    joint->origin = joint_corner(joint, first);
    if (dot(across, sub(joint_corner(joint, previous_half_edge(first)), joint->origin)) <= 0)
        return false;
    dvec3 beside = normalize(triangle_normal(solid->positions.items, &triangles[first / 3]));
    joint->normal = normalize(across);
    joint->tolerance = joint->body_tolerance;
    if (dot(joint->normal, beside) > (is_mitre ? MITRE_CORNER_COSINE : JOINT_COSINE))
        return false;
    if (!is_mitre)
        return trace_loop_in_plane(joint, first, MAX_JOINT_EDGES);
    return find_mitre_plane(joint, first, negate(normalize(add(joint->normal, beside)))) &&
           trace_loop_in_plane(joint, first, MAX_MITRE_EDGES);
}

// Whether a triangle passes through the traced loop, as the bore of a pipe does, or lies in it.
static bool pierces_joint(const joint_cutter *joint, uint32_t triangle)
{
    dvec3 corners[3];
    double heights[3];
    for (uint32_t k = 0; k < 3; k++) {
        corners[k] = joint_corner(joint, 3 * triangle + k);
        heights[k] = dot(joint->normal, sub(corners[k], joint->origin));
    }
    for (uint32_t k = 0; k < 3; k++) {
        double low = heights[k], high = heights[(k + 1) % 3];
        if (low > joint->tolerance || high < -joint->tolerance)
            continue;
        double along = high > low ? clamp(low / (low - high), 0, 1) : 0;
        if (is_inside_joint(joint, lerp(corners[k], corners[(k + 1) % 3], along), 2 * joint->tolerance))
            return true;
    }
    return fabs(heights[0]) <= joint->tolerance && lies_in_joint(joint, triangle) &&
           is_inside_joint(joint, point_in_triangle(corners, 1.0 / 3, 1.0 / 3), joint->tolerance);
}

static bool is_joint_pierced(const joint_cutter *joint)
{
    for (uint32_t i = 0; i < joint->triangle_count; i++)
        if (pierces_joint(joint, joint->triangles[i]))
            return true;
    return false;
}

// Pairs a half-edge with its opposite, if that was given earlier.
static void pair_joint_edge(joint_cutter *joint, uint32_t half_edge)
{
    const sunder_solid *solid = joint->divider->solid;
    uint32_t from = half_edge_start(solid->triangles.items, half_edge),
             to = half_edge_end(solid->triangles.items, half_edge);
    uint32_t twin = map_get(&joint->unpaired, pair_key(to, from));
    *map_at(&joint->unpaired, pair_key(from, to)) = half_edge;
    if (twin != NONE) {
        solid->twins.items[half_edge] = twin;
        solid->twins.items[twin] = half_edge;
    }
}

// Closes one side of the joint with the capper's triangles. `rim` has that side's half-edges.
static sunder_result cap_joint_side(joint_cutter *joint, const uint32_t *rim, uint32_t is_upper)
{
    sunder_solid *solid = joint->divider->solid;
    const index_array *indices = &joint->capper.polygon.indices;
    uint32_t body = solid->triangles.items[rim[0] / 3].body, first = solid->twins.count;
    for (const uint32_t *v = indices->items; v < END_OF(*indices); v += 3)
        TRY(PUSH(joint->divider->memory, &solid->triangles,
                 (solid_triangle){{v[0], v[1 + is_upper], v[2 - is_upper]},
                                  {NONE, NONE, NONE},
                                  solid->cut_formats.items[body],
                                  body}));
    TRY(EXTEND(joint->divider->memory, &solid->twins, indices->count));
    TRY(map_reset(joint->scratch, &joint->unpaired, joint->count + indices->count));
    for (uint32_t i = 0; i < joint->count + indices->count; i++)
        pair_joint_edge(joint, i < joint->count ? rim[i] : first + i - joint->count);
    return SUNDER_OK;
}

static sunder_result cut_traced_joint(joint_cutter *joint)
{
    const sunder_solid *solid = joint->divider->solid;
    uint32_t lower[MAX_JOINT_EDGES] = {0};
    capper_reset(&joint->capper);
    TRY(capper_begin_loop(&joint->capper));
    for (uint32_t i = 0; i < joint->count; i++) {
        lower[i] = solid->twins.items[joint->loop[i]];
        TRY(capper_add_point(&joint->capper, joint->corners[i],
                             half_edge_start(solid->triangles.items, joint->loop[i])));
    }
    TRY(su_cap_in_plane(&joint->capper, joint->normal, joint->origin, joint->tolerance));
    TRY(cap_joint_side(joint, joint->loop, 1));
    return cap_joint_side(joint, lower, 0);
}

// Sorts the joints that are concave on opposite sides before the others, and then the small before the large.
static uint64_t joint_sort_key(const joint_cutter *joint)
{
    const sunder_solid *solid = joint->divider->solid;
    dvec3 sum = splat(0);
    double total = 0;
    for (uint32_t i = 0; i < joint->count; i++) {
        uint32_t edge = joint->loop[i];
        dvec3 side = sub(joint->corners[(i + 1) % joint->count], joint->corners[i]);
        bool is_concave =
            lies_in_joint(joint, edge / 3) || lies_in_joint(joint, solid->twins.items[edge] / 3);
        sum = add_scaled(sum, side, is_concave);
        total += is_concave * length(side);
    }
    return (uint64_t)(length(sum) > total / 2) << 63 | double_sort_key(joint->area) >> 1;
}

// Records the result of the last trace for its half-edges that stand on a face in its plane.
static sunder_result remember_trace(joint_cutter *joint, uint32_t result)
{
    TRY(map_reserve(joint->scratch, &joint->traced, joint->count));
    for (uint32_t i = 0; i < joint->count; i++)
        if (lies_in_joint(joint, joint->divider->solid->twins.items[joint->loop[i]] / 3))
            *map_at(&joint->traced, joint->loop[i]) = result;
    return SUNDER_OK;
}

// Fills `order` with each half-edge from which a joint can be traced.
static sunder_result list_joints(joint_cutter *joint, bool are_mitres)
{
    joint->order.count = 0;
    TRY(map_reset(joint->scratch, &joint->traced, MAX_JOINT_EDGES));
    for (uint32_t i = 0; i < 3 * joint->triangle_count; i++) {
        uint32_t half_edge = 3 * joint->triangles[i / 3] + i % 3, known = map_get(&joint->traced, half_edge);
        if (known == NO_JOINT)
            continue;
        bool has_joint = known != NONE || trace_joint(joint, half_edge, are_mitres);
        if (known == NONE && joint->count)
            TRY(remember_trace(joint, has_joint ? joint->order.count : NO_JOINT));
        if (!has_joint)
            continue;
        uint64_t key = known == NONE ? joint_sort_key(joint) : joint->order.items[known].key;
        TRY(PUSH(joint->scratch, &joint->order, (key_value){key, half_edge}));
    }
    return su_sort(joint->scratch, joint->order.items, joint->order.count);
}

// A cut changes the loops that meet it, so each is traced again.
static sunder_result cut_joints_of_body(joint_cutter *joint, bool are_mitres)
{
    TRY(list_joints(joint, are_mitres));
    for (uint32_t i = 0; i < joint->order.count; i++) {
        uint32_t half_edge = joint->order.items[i].value;
        if (map_get(&joint->traced, half_edge) != NO_JOINT && trace_joint(joint, half_edge, are_mitres))
            TRY(is_joint_pierced(joint) ? remember_trace(joint, NO_JOINT) : cut_traced_joint(joint));
    }
    return SUNDER_OK;
}

// Makes a body of each shell that has a triangle from `first_added` on. One of them keeps the old number.
static sunder_result number_members(solid_divider *divider, arena *scratch, uint32_t first_added)
{
    sunder_solid *solid = divider->solid;
    uint32_t count = solid->triangles.count, *shells, *bodies;
    bool *is_taken;
    TRY(sets_create(scratch, &shells, count));
    for (uint32_t i = 0; i < 3 * count; i++)
        sets_join(shells, i / 3, solid->twins.items[i] / 3);
    uint32_t shell_count = sets_number(shells, count);
    TRY(ALLOCATE_NONE(scratch, bodies, shell_count));
    TRY(ALLOCATE_ZERO(scratch, is_taken, solid->tolerances.count));
    for (uint32_t i = first_added; i < count; i++) {
        uint32_t old = solid->triangles.items[i].body;
        if (bodies[shells[i]] != NONE)
            continue;
        bodies[shells[i]] = is_taken[old] ? solid->tolerances.count : old;
        if (is_taken[old]) {
            TRY(PUSH(divider->memory, &solid->tolerances, solid->tolerances.items[old]));
            TRY(PUSH(divider->memory, &divider->source_bodies, old));
            TRY(PUSH(divider->memory, &solid->cut_formats, solid->cut_formats.items[old]));
        }
        is_taken[old] = true;
    }
    for (uint32_t i = 0; i < count; i++)
        if (bodies[shells[i]] != NONE)
            solid->triangles.items[i].body = bodies[shells[i]];
    return SUNDER_OK;
}

// Whether a body has more than one shell. Which member holds its cavities would not be known.
static bool has_cavities(uint32_t *shells, const uint32_t *triangles, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (sets_find(shells, triangles[i]) != sets_find(shells, triangles[0]))
            return true;
    return false;
}

static sunder_result cut_joints_of_group(joint_cutter *joint, const material_group *group)
{
    const sunder_solid *solid = joint->divider->solid;
    uint32_t first_added = solid->triangles.count, body_count = solid->tolerances.count, *shells;
    groups bodies;
    TRY(su_group(joint->scratch, &solid->triangles.items[group->first_triangle].body, sizeof(solid_triangle),
                 group->triangle_count, body_count, &bodies));
    for (uint32_t i = 0; i < group->triangle_count; i++)
        bodies.members[i] += group->first_triangle;
    TRY(sets_create(joint->scratch, &shells, first_added));
    for (uint32_t i = 0; solid->report.cavities && i < 3 * first_added; i++)
        sets_join(shells, i / 3, solid->twins.items[i] / 3);
    for (uint32_t body = 0; body < body_count; body++) {
        joint->triangles = group_members(&bodies, body);
        joint->triangle_count = group_size(&bodies, body);
        joint->body_tolerance = JOINT_TOLERANCES * solid->tolerances.items[body];
        if (joint->triangle_count > MAX_JOINED_TRIANGLES ||
            (solid->report.cavities && has_cavities(shells, joint->triangles, joint->triangle_count)))
            continue;
        TRY(cut_joints_of_body(joint, false));
        TRY(cut_joints_of_body(joint, true));
    }
    return solid->triangles.count > first_added ? number_members(joint->divider, joint->scratch, first_added)
                                                : SUNDER_OK;
}

sunder_result su_part_at_joints(solid_divider *divider, const material_group *group)
{
    arena scratch = arena_like(divider->memory);
    joint_cutter joint = {divider, &scratch, .capper.polygon.memory = &scratch};
    return release_after(&scratch, cut_joints_of_group(&joint, group));
}
