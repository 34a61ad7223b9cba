// Moves one point of a cap as far as it safely can.
#include "fracture/jagged.h"

// A point goes at most this fraction of the way to a limit.
#define LIMIT_MARGIN 0.85

// Seen along the cap's axis, a triangle keeps at least this fraction of its area in each move.
#define MIN_PROJECTED_AREA 0.25

// A point stays if a triangle around it is narrower than this many tolerances. It would become a fin.
#define MIN_PROJECTED_WIDTH 100

// A triangle that stands on the surface keeps at least this fraction of its depth below it.
#define MIN_KEPT_DEPTH 0.125

// A move that is refused is tried again at this fraction of its length.
#define MOVE_ATTEMPTS 2
#define RETRIED_FRACTION 0.35

// Only in a pile do more bodies than this cross one face.
#define MAX_OTHER_CAPS 32

// An edge that passes this near to a triangle's side, in barycentric coordinates, only touches it.
#define TOUCHING_WEIGHT 1e-7

// A triangle of the solid is often cut into several facets, which lie near each other in their piece.
#define RECENT_OBSTACLES 8

static sunder_result add_cap_obstacle(cap_shaper *shaper, uint32_t source)
{
    const sunder_solid *solid = shaper->state->solid;
    for (uint32_t i = shaper->obstacles.count; i > 0 && i + RECENT_OBSTACLES > shaper->obstacles.count; i--)
        if (shaper->obstacles.items[i - 1].source == source)
            return SUNDER_OK;
    TRY(EXTEND(shaper->mesh.scratch, &shaper->obstacles, 1u));
    cap_obstacle *added = END_OF(shaper->obstacles) - 1;
    load_corners(solid->positions.items, solid->triangles.items[source].vertices, added->corners);
    added->normal = normalize(area_normal(added->corners[0], added->corners[1], added->corners[2]));
    added->bounds = box_of_points(added->corners, 3);
    added->source = source;
    return SUNDER_OK;
}

// The caps between two cells are consecutive.
static sunder_result list_other_bodies_caps(cap_shaper *shaper)
{
    const dissection *flat = &shaper->state->cut;
    const cap *face = shaper->face;
    uint32_t index = (uint32_t)(face - flat->caps.items);
    shaper->other_caps.count = 0;
    for (int step = -1; step <= 1; step += 2) {
        for (uint32_t i = index + (uint32_t)step;
             i < flat->caps.count && shaper->other_caps.count < MAX_OTHER_CAPS; i += (uint32_t)step) {
            const cap *other = &flat->caps.items[i];
            if (other->cells[0] != face->cells[0] || other->cells[1] != face->cells[1])
                break;
            if (other->body == face->body)
                continue;
            box bounds = empty_box();
            for (uint32_t k = 0; k < other->index_count; k++)
                bounds = box_including(bounds,
                                       point_position(flat, flat->cap_indices.items[other->first_index + k]));
            TRY(PUSH(shaper->mesh.scratch, &shaper->other_caps, bounds));
        }
    }
    return SUNDER_OK;
}

static bool is_facet_near_cap(const cap_shaper *shaper, const facet *triangle, double level, double reach)
{
    for (int k = 0; k < 3; k++)
        if (fabs(dot(shaper->face->normal, point_position(&shaper->state->cut, triangle->points[k])) -
                 level) <= reach)
            return true;
    return false;
}

// Lists the limits and obstacles that the piece on one side of the cap gives. Its caps follow its outer
// facets.
static sunder_result list_limits_of_side(cap_shaper *shaper, int side, double reach)
{
    const fracture_state *state = shaper->state;
    const cap *face = shaper->face;
    const cell_piece *piece = piece_at(state, face->pieces[side]);
    const facet *next = piece_facets(&state->cut, piece), *end = next + piece->facet_count;
    double level = dot(face->normal, half_edge_position(&shaper->mesh, 0));
    for (uint32_t last = NONE; next < end && !(next->source & CAP_SOURCE); next++) {
        if (next->source != last && is_facet_near_cap(shaper, next, level, reach)) {
            last = next->source;
            TRY(add_cap_obstacle(shaper, last));
        }
    }
    uint32_t opposite = piece_at(state, face->pieces[!side])->site;
    while (next < end) {
        const cap *other = facet_cap(&state->cut, next);
        uint32_t beyond = piece_at(state, other->pieces[other->pieces[0] == face->pieces[side]])->site;
        if (beyond != opposite)
            TRY(PUSH(shaper->mesh.scratch, &shaper->limits,
                     nearer_half_space(&state->plans[piece->group].sites, opposite, beyond)));
        next += other->index_count / 3;
    }
    return SUNDER_OK;
}

sunder_result su_list_cap_limits(cap_shaper *shaper, double reach)
{
    shaper->limits.count = shaper->obstacles.count = 0;
    TRY(list_limits_of_side(shaper, 0, reach));
    TRY(list_limits_of_side(shaper, 1, reach));
    return list_other_bodies_caps(shaper);
}

// Lowers `most` to the fraction of `offset` that keeps a point clear of a limit.
static double clip_move(half_space limit, dvec3 point, dvec3 offset, double most)
{
    double rate = dot(limit.normal, offset), room = LIMIT_MARGIN * dot(limit.normal, sub(limit.point, point));
    return rate > 0 && room < most * rate ? maximum(room / rate, 0) : most;
}

static double find_room_to_move(const cap_shaper *shaper, dvec3 point, uint32_t source, dvec3 offset)
{
    const sunder_solid *solid = shaper->state->solid;
    double most = 1;
    for (const half_space *limit = shaper->limits.items; limit < END_OF(shaper->limits); limit++)
        most = clip_move(*limit, point, offset, most);
    if (source == NONE)
        return most;
    dvec3 corners[3];
    load_corners(solid->positions.items, solid->triangles.items[source].vertices, corners);
    dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
    for (int k = 0; k < 3; k++)
        most = clip_move((half_space){cross(sub(corners[(k + 1) % 3], corners[k]), normal), corners[k]},
                         point, offset, most);
    return most;
}

// Whether a segment, whose ends are at these heights over a triangle, passes through its inside.
static bool segment_pierces(dvec3 from, dvec3 to, dvec2 heights, const dvec3 corners[3], double tolerance)
{
    if (minimum(heights.x, heights.y) >= -tolerance || maximum(heights.x, heights.y) <= tolerance)
        return false;
    dvec3 point = lerp(from, to, heights.x / (heights.x - heights.y)),
          normal = area_normal(corners[0], corners[1], corners[2]);
    for (int k = 0; k < 3; k++)
        if (dot(normal, area_normal(point, corners[k], corners[(k + 1) % 3])) <=
            TOUCHING_WEIGHT * length_squared(normal))
            return false;
    return true;
}

// Whether a triangle of the cap, whose first corner has moved, passes through an obstacle. `heights` are
// those of its corners over the obstacle.
static bool crosses_obstacle(const cap_obstacle *obstacle, const dvec3 corners[3], dvec3 heights,
                             double tolerance)
{
    if (segment_pierces(corners[0], corners[1], (dvec2){heights.x, heights.y}, obstacle->corners,
                        tolerance) ||
        segment_pierces(corners[0], corners[2], (dvec2){heights.x, heights.z}, obstacle->corners, tolerance))
        return true;
    dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
    double over_cap[3];
    for (int k = 0; k < 3; k++)
        over_cap[k] = dot(normal, sub(obstacle->corners[k], corners[0]));
    for (int k = 0, last = 2; k < 3; last = k++)
        if (segment_pierces(obstacle->corners[last], obstacle->corners[k],
                            (dvec2){over_cap[last], over_cap[k]}, corners, tolerance))
            return true;
    return false;
}

static double height_over_obstacle(const cap_obstacle *obstacle, dvec3 point)
{
    return dot(obstacle->normal, sub(point, obstacle->corners[0]));
}

// Whether a move takes one of the triangles around the point out of the solid, through an obstacle.
static bool leaves_through_obstacle(const cap_shaper *shaper, const cap_obstacle *obstacle, dvec3 before,
                                    dvec3 after)
{
    const dvec3 *ring = shaper->ring.items;
    double tolerance = shaper->tolerance;
    dvec3 heights = {height_over_obstacle(obstacle, after), 0, height_over_obstacle(obstacle, ring[0])};
    for (uint32_t i = 1; i < shaper->ring.count; i++) {
        heights = (dvec3){heights.x, heights.z, height_over_obstacle(obstacle, ring[i])};
        // A triangle that stands on the surface must not fold out of it, or flat against it.
        if (maximum(fabs(heights.y), fabs(heights.z)) <= tolerance) {
            double height_before = height_over_obstacle(obstacle, before);
            if (height_before < -tolerance ? heights.x > MIN_KEPT_DEPTH * height_before
                                           : height_before <= tolerance)
                return true;
        } else if (minimum(max_component(heights), max_component(negate(heights))) > tolerance) {
            const dvec3 corners[3] = {after, ring[i - 1], ring[i]};
            if (boxes_overlap(box_expand(box_of_points(corners, 3), tolerance), obstacle->bounds) &&
                crosses_obstacle(obstacle, corners, heights, tolerance))
                return true;
        }
    }
    return false;
}

// The fraction of `offset` after which a triangle around the point would have too little area, seen along the
// cap's axis. That area is linear in the move.
static double limit_move_by_areas(const cap_shaper *shaper, dvec3 point, dvec3 offset)
{
    const dvec3 *ring = shaper->ring.items;
    dvec3 sideways = cross(shaper->axis, offset);
    double most = 1;
    for (uint32_t i = 1; i < shaper->ring.count; i++) {
        double area = dot(shaper->axis, area_normal(point, ring[i - 1], ring[i]));
        double room = (1 - MIN_PROJECTED_AREA) * area, rate = dot(sideways, sub(ring[i], ring[i - 1]));
        if (area <= 0 || square(area) <= square(MIN_PROJECTED_WIDTH * shaper->tolerance) *
                                             distance_squared(ring[i - 1], ring[i]))
            return 0;
        most = room < most * rate ? room / rate : most;
    }
    return most;
}

static bool overlaps_other_cap(const cap_shaper *shaper, dvec3 point)
{
    const dvec3 *ring = shaper->ring.items;
    for (uint32_t i = 1; shaper->other_caps.count && i < shaper->ring.count; i++) {
        box bounds = box_expand(box_of_points((dvec3[]){point, ring[i - 1], ring[i]}, 3), -shaper->tolerance);
        for (uint32_t k = 0; k < shaper->other_caps.count; k++)
            if (boxes_overlap(bounds, shaper->other_caps.items[k]))
                return true;
    }
    return false;
}

static bool stays_in_solid(const cap_shaper *shaper, dvec3 before, dvec3 after)
{
    if (!shaper->obstacles.count)
        return true;
    box bounds = box_expand(box_including(box_of_points(shaper->ring.items, shaper->ring.count), after),
                            shaper->tolerance);
    for (const cap_obstacle *next = shaper->obstacles.items; next < END_OF(shaper->obstacles); next++)
        if (boxes_overlap(bounds, next->bounds) && leaves_through_obstacle(shaper, next, before, after))
            return false;
    return true;
}

static sunder_result list_ring(cap_shaper *shaper, uint32_t half_edge)
{
    const cap_mesh *mesh = &shaper->mesh;
    uint32_t edge = half_edge;
    shaper->ring.count = 0;
    TRY(RESERVE(mesh->scratch, &shaper->ring, mesh->corners.count + 1));
    shaper->ring.items[shaper->ring.count++] = half_edge_position(mesh, next_half_edge(edge));
    do {
        edge = previous_half_edge(edge);
        shaper->ring.items[shaper->ring.count++] = half_edge_position(mesh, edge);
        edge = mesh->twins.items[edge];
    } while (edge != NONE && edge != half_edge);
    return SUNDER_OK;
}

sunder_result su_move_cap_point(cap_shaper *shaper, uint32_t half_edge, uint32_t source, dvec3 offset,
                                double fraction, double *moved)
{
    cut_point *point = find_cut_point(shaper->jagged, shaper->mesh.corners.items[half_edge]);
    TRY(list_ring(shaper, half_edge));
    *moved = 0;
    if (overlaps_other_cap(shaper, point->position))
        return SUNDER_OK;
    double step = minimum(fraction * find_room_to_move(shaper, point->position, source, offset),
                          limit_move_by_areas(shaper, point->position, offset));
    for (int attempt = 0; step > 0 && attempt < MOVE_ATTEMPTS; attempt++) {
        dvec3 after = add_scaled(point->position, offset, step);
        if (stays_in_solid(shaper, point->position, after)) {
            point->position = after;
            *moved = step;
            break;
        }
        step *= RETRIED_FRACTION;
    }
    return SUNDER_OK;
}
