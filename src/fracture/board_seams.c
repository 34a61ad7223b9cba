// Finds the boards that a part shows. A seam is a line along the grain that is marked by a groove, a step, or
// a break in the UVs of a flat face.
#include "fracture/boards.h"

// Two faces are flat if the cosine between their normals is above this.
#define FLAT_EDGE_COSINE 0.95

// UVs break at an edge if they differ by this much.
#define UV_BREAK 0.01

// An edge runs along a direction if it leaves it by less than this slope.
#define ALIGNED_SLOPE 0.12

// Edges mark one seam if they are within this fraction of the part's shorter side, and at most this many
// metres apart. Together they must have this fraction of its length.
#define SEAM_WIDTH 0.04
#define MAX_SEAM_WIDTH 0.05
#define MIN_SEAM_LENGTH 0.4

// A seam passes this fraction of the part's length in front of a step, so that it shaves nothing off.
#define STEP_CLEARANCE 0.002

// A panel is thinner than this fraction of its width, and covers this much of its rectangle, as a frame does
// not. A block covers more, from two sides.
#define PANEL_THICKNESS 0.35
#define PANEL_COVER 0.5
#define BLOCK_COVER 0.75

// A barrel's section is at most this much wider one way than another, and it is at most this many radii long.
#define BARREL_OVALITY 1.15
#define BARREL_LENGTH 5

// Seams turn the grain if there are this many, and their boards are this many times as long as wide.
#define MIN_TURNING_SEAMS 3
#define MIN_BOARD_ASPECT 2

// An edge that is sharp, or at which the UVs break.
typedef struct feature_edge {
    dvec3 from, to;
    dvec3 normal; // The mean of its faces'.
    bool may_be_seam;
} feature_edge;

typedef struct seam_finder {
    site_placer *placer;
    dvec3 *normals; // For each triangle of the group.
    double *areas;
    ARRAY(feature_edge) edges;
} seam_finder;

// An edge that may mark a seam, as seen along the grain.
typedef struct seam_mark {
    double offset, length;
} seam_mark;

// The angle of a direction, from 0 to two pi. It is halved until the series of its tangent converges quickly.
static double polar_angle(dvec2 direction)
{
    dvec3 half = {direction.x, fabs(direction.y), 0};
    for (int i = 0; i < 4; i++)
        half = normalize_or(add(normalize_or(half, unit_axis(0)), unit_axis(0)), unit_axis(1));
    double t = half.y / half.x, angle = 16 * t * (1 - square(t) * (1.0 / 3 - square(t) / 5));
    return direction.y < 0 ? 2 * PI - angle : angle;
}

dvec3 su_to_board_coords(const board_layout *layout, dvec3 point)
{
    dvec3 at = to_axes_coords(&layout->axes, sub(point, layout->origin));
    if (layout->shape != BOARDS_BARREL)
        return at;
    return (dvec3){layout->radius * polar_angle((dvec2){at.x, at.y}), sqrt(square(at.x) + square(at.y)),
                   at.z};
}

dvec3 su_from_board_coords(const board_layout *layout, dvec3 coords)
{
    if (layout->shape == BOARDS_BARREL) {
        dvec2 outward = su_unit_circle(coords.x / layout->radius);
        coords = (dvec3){coords.y * outward.x, coords.y * outward.y, coords.z};
    }
    return add(layout->origin, from_axes_coords(&layout->axes, coords));
}

static bool breaks_uvs(const sunder_solid *solid, uint32_t half_edge)
{
    uint32_t across = next_half_edge(solid->twins.items[half_edge]);
    uint32_t first = solid->triangles.items[half_edge / 3].corners[half_edge % 3],
             second = solid->triangles.items[across / 3].corners[across % 3];
    if (first == NONE || second == NONE)
        return false;
    const float *uvs = solid->attributes.items + solid->layout.offsets[ATTRIBUTE_UV];
    const float *a = uvs + (size_t)first * solid->layout.floats,
                *b = uvs + (size_t)second * solid->layout.floats;
    return fabsf(a[0] - b[0]) + fabsf(a[1] - b[1]) > UV_BREAK;
}

static sunder_result list_feature_edges(seam_finder *finder)
{
    const site_placer *placer = finder->placer;
    const sunder_solid *solid = placer->state->solid;
    uint32_t count = placer->group->triangle_count, first = placer->group->first_triangle;
    TRY(ALLOCATE(placer->scratch, finder->normals, count));
    TRY(ALLOCATE(placer->scratch, finder->areas, count));
    for (uint32_t i = 0; i < count; i++) {
        dvec3 normal = triangle_normal(solid->positions.items, &solid->triangles.items[first + i]);
        finder->areas[i] = length(normal) / 2;
        finder->normals[i] = normalize(normal);
    }
    for (uint32_t edge = 3 * first; edge < 3 * (first + count); edge++) {
        uint32_t twin = solid->twins.items[edge];
        if (twin < edge)
            continue;
        dvec3 left = finder->normals[edge / 3 - first], right = finder->normals[twin / 3 - first];
        bool is_flat = dot(left, right) > FLAT_EDGE_COSINE;
        if (is_flat && !breaks_uvs(solid, edge))
            continue;
        dvec3 from = solid->positions.items[half_edge_start(solid->triangles.items, edge)],
              to = solid->positions.items[half_edge_end(solid->triangles.items, edge)];
        bool is_concave = dot(cross(left, right), sub(to, from)) < 0;
        TRY(PUSH(placer->scratch, &finder->edges,
                 (feature_edge){from, to, lerp(left, right, 0.5), is_flat || is_concave}));
    }
    return SUNDER_OK;
}

// The direction of the longest edge that runs nearly along `grain`, or else `grain`.
static dvec3 snap_grain_to_edge(const seam_finder *finder, dvec3 grain)
{
    dvec3 best = splat(0);
    for (uint32_t i = 0; i < finder->edges.count; i++) {
        dvec3 edge = sub(finder->edges.items[i].to, finder->edges.items[i].from);
        if (length_squared(edge) > length_squared(best) &&
            length_squared(cross(edge, grain)) < square(2 * ALIGNED_SLOPE * dot(edge, grain)))
            best = edge;
    }
    return normalize_or(best, grain);
}

// Axes around the grain, of which `v` is the normal of the largest triangle that runs along it.
static plane_axes axes_around_grain(const seam_finder *finder, dvec3 grain)
{
    dvec3 v = axes_from_normal(grain).v;
    double largest = 0;
    for (uint32_t i = 0; i < finder->placer->group->triangle_count; i++) {
        if (finder->areas[i] > largest && fabs(dot(finder->normals[i], grain)) < ALIGNED_SLOPE) {
            largest = finder->areas[i];
            v = finder->normals[i];
        }
    }
    v = normalize(project_on_plane(v, grain));
    return (plane_axes){cross(v, grain), v, grain};
}

// The area that the part covers as seen along a direction. It counts each layer.
static double projected_part_area(const seam_finder *finder, dvec3 direction)
{
    double area = 0;
    for (uint32_t i = 0; i < finder->placer->group->triangle_count; i++)
        area += finder->areas[i] * fabs(dot(finder->normals[i], direction)) / 2;
    return area;
}

static bool has_barrel_shape(const site_placer *placer, const board_layout *layout, dvec3 extent)
{
    const dvec3 *positions = placer->state->solid->positions.items + placer->group->first_vertex;
    double limit = square(BARREL_OVALITY * minimum(extent.x, extent.y) / 2);
    for (uint32_t i = 0; i < placer->group->vertex_count; i++)
        if (length_squared(project_on_plane(sub(positions[i], layout->origin), layout->axes.normal)) > limit)
            return false;
    return extent.z < BARREL_LENGTH * layout->radius && extent.z > layout->radius;
}

// Sets all of a layout but its seams.
static void classify_part(const seam_finder *finder, dvec3 grain, board_layout *layout)
{
    const site_placer *placer = finder->placer;
    *layout = (board_layout){.axes = axes_around_grain(finder, grain)};
    box bounds = su_bounds_in_axes(placer, &layout->axes, placer->group->bounds.min);
    layout->origin = add(placer->group->bounds.min, from_axes_coords(&layout->axes, box_centre(bounds)));
    dvec3 extent = box_extent(bounds);
    if (extent.x < extent.y) {
        layout->axes = (plane_axes){layout->axes.v, negate(layout->axes.u), grain};
        extent = (dvec3){extent.y, extent.x, extent.z};
    }
    layout->radius = extent.x / 2;
    layout->bounds = (box){scale(extent, -0.5), scale(extent, 0.5)};
    if (!(extent.y > 0 && extent.z > 0))
        return;
    double cover = projected_part_area(finder, layout->axes.v) / (extent.x * extent.z);
    if (extent.y < PANEL_THICKNESS * extent.x) {
        layout->shape = cover > PANEL_COVER ? BOARDS_PANEL : BOARDS_NONE;
    } else if (has_barrel_shape(placer, layout, extent)) {
        layout->shape = BOARDS_BARREL;
        layout->bounds =
            (box){{0, 0, -extent.z / 2}, {2 * PI * layout->radius, layout->radius, extent.z / 2}};
    } else if (minimum(cover, projected_part_area(finder, layout->axes.u) / (extent.y * extent.z)) >
               BLOCK_COVER) {
        layout->shape = BOARDS_BLOCK;
    }
}

// The mark that an edge leaves on the x or y axis of the board coordinates. Its length is 0 if it leaves
// none.
static seam_mark mark_of_edge(const board_layout *layout, const feature_edge *edge, unsigned axis)
{
    dvec3 along = sub(edge->to, edge->from), middle = lerp(edge->from, edge->to, 0.5);
    dvec3 across = axis ? layout->axes.v : layout->axes.u, extent = box_extent(layout->bounds);
    double run = fabs(dot(along, layout->axes.normal));
    if (layout->shape == BOARDS_BARREL)
        across = normalize(cross(layout->axes.normal, sub(middle, layout->origin)));
    if (!edge->may_be_seam || fabs(dot(along, across)) >= ALIGNED_SLOPE * run)
        return (seam_mark){0, 0};
    dvec3 at = su_to_board_coords(layout, middle);
    // A seam on a side of a block is at right angles to that side.
    if (layout->shape == BOARDS_BLOCK && (extent.x / 2 - fabs(at.x) < extent.y / 2 - fabs(at.y)) != axis)
        return (seam_mark){0, 0};
    return (seam_mark){(axis ? at.y : at.x) + STEP_CLEARANCE * extent.z * dot(edge->normal, across), run};
}

static sunder_result find_seams(const seam_finder *finder, board_layout *layout, unsigned axis)
{
    arena *scratch = finder->placer->scratch;
    ARRAY(seam_mark) marks = {0};
    key_value_array order = {0};
    for (uint32_t i = 0; i < finder->edges.count; i++) {
        seam_mark mark = mark_of_edge(layout, &finder->edges.items[i], axis);
        if (mark.length > 0) {
            TRY(PUSH(scratch, &order, (key_value){double_sort_key(mark.offset), marks.count}));
            TRY(PUSH(scratch, &marks, mark));
        }
    }
    TRY(su_sort(scratch, order.items, order.count));
    dvec3 extent = box_extent(layout->bounds);
    double width = minimum(SEAM_WIDTH * minimum(extent.x, extent.z), MAX_SEAM_WIDTH);
    for (uint32_t i = 0; i < marks.count;) {
        double start = marks.items[order.items[i].value].offset, total = 0, moment = 0;
        for (; i < marks.count && marks.items[order.items[i].value].offset - start <= width; i++) {
            const seam_mark *mark = &marks.items[order.items[i].value];
            total += mark->length;
            moment += mark->length * mark->offset;
        }
        bool is_at_side =
            layout->shape != BOARDS_BARREL && fabs(moment / total) > (axis ? extent.y : extent.x) / 2 - width;
        if (total > MIN_SEAM_LENGTH * extent.z && !is_at_side)
            TRY(PUSH(scratch, &layout->seams[axis], moment / total));
    }
    return SUNDER_OK;
}

// Turns a barrel's axes so that its arcs start at its first seam.
static void start_at_first_seam(board_layout *layout)
{
    offset_array *seams = &layout->seams[0];
    double first = seams->items[0];
    dvec3 u = from_plane_coords(&layout->axes, su_unit_circle(first / layout->radius));
    layout->axes = (plane_axes){u, cross(layout->axes.normal, u), layout->axes.normal};
    seams->count--;
    for (uint32_t i = 0; i < seams->count; i++)
        seams->items[i] = seams->items[i + 1] - first;
}

static sunder_result lay_out_along(const seam_finder *finder, dvec3 grain, board_layout *layout)
{
    classify_part(finder, grain, layout);
    if (layout->shape != BOARDS_NONE)
        TRY(find_seams(finder, layout, 0));
    if (layout->shape == BOARDS_BLOCK)
        TRY(find_seams(finder, layout, 1));
    if (layout->shape == BOARDS_BARREL && layout->seams[0].count)
        start_at_first_seam(layout);
    return SUNDER_OK;
}

sunder_result su_find_board_layout(site_placer *placer, board_layout *layout)
{
    seam_finder finder = {.placer = placer};
    bool is_grain_given = length_squared(to_dvec3(placer->state->desc.grain)) > 0;
    TRY(list_feature_edges(&finder));
    classify_part(&finder, placer->plan->grain, layout);
    if (is_grain_given || layout->shape == BOARDS_BARREL)
        return lay_out_along(&finder, placer->plan->grain, layout);
    TRY(lay_out_along(&finder, snap_grain_to_edge(&finder, placer->plan->grain), layout));
    // The boards of a fence run across its length.
    const dvec3 sides[2] = {layout->axes.u, layout->axes.v};
    for (int i = 0, count = layout->shape == BOARDS_BLOCK ? 2 : 1; i < count; i++) {
        board_layout turned;
        TRY(lay_out_along(&finder, sides[i], &turned));
        dvec3 extent = box_extent(turned.bounds);
        if (count_seams(&turned) >= max_u32(MIN_TURNING_SEAMS, count_seams(layout) + 1) &&
            extent.z > MIN_BOARD_ASPECT * extent.x / (turned.seams[0].count + 1))
            *layout = turned;
    }
    return SUNDER_OK;
}
