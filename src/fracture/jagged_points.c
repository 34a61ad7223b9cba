// Moves one point of a cap as far as it safely can.
#include "fracture/jagged.h"

// A point goes at most this fraction of the way to a limit.
#define LIMIT_MARGIN 0.85

// Seen along the cap's axis, a triangle keeps at least this fraction of its area in each move.
#define MIN_PROJECTED_AREA 0.25

// A move that is refused is tried again at half the length.
#define MOVE_ATTEMPTS 3

// Only in a pile do more bodies than this cross one face.
#define MAX_OTHER_CAPS 32

// An edge that passes this near to a triangle's side, in barycentric coordinates, only touches it.
#define TOUCHING_WEIGHT 1e-7

static sunder_result add_cap_obstacle(cap_shaper *shaper, uint32_t source)
{
    const sunder_solid *solid = shaper->state->solid;
    for (uint32_t i = shaper->obstacles.count; i > 0 && i + 8 > shaper->obstacles.count; i--)
        if (shaper->obstacles.items[i - 1].source == source)
            return SUNDER_OK;
    cap_obstacle added = {.source = source};
    load_corners(solid->positions.items, solid->triangles.items[source].vertices, added.corners);
    added.normal = normalize(area_normal(added.corners[0], added.corners[1], added.corners[2]));
    added.bounds = box_of_points(added.corners, 3);
    return PUSH(shaper->mesh.scratch, &shaper->obstacles, added);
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
            box bounds = empty_box();
            for (uint32_t k = 0; other->body != face->body && k < other->index_count; k++)
                bounds = box_including(bounds,
                                       point_position(flat, flat->cap_indices.items[other->first_index + k]));
            TRY(PUSH(shaper->mesh.scratch, &shaper->other_caps, bounds));
        }
    }
    return SUNDER_OK;
}

sunder_result su_list_cap_limits(cap_shaper *shaper, double reach)
{
    const fracture_state *state = shaper->state;
    const cap *face = shaper->face;
    double level = dot(face->normal, half_edge_position(&shaper->mesh, 0));
    shaper->limits.count = shaper->obstacles.count = 0;
    for (int side = 0; side < 2; side++) {
        const cell_piece *piece = piece_at(state, face->pieces[side]);
        const facet *facets = piece_facets(&state->cut, piece);
        for (uint32_t i = 0, last = NONE; i < piece->facet_count; i++) {
            const cap *other = facet_cap(&state->cut, &facets[i]);
            if (facets[i].source == last || other == face)
                continue;
            if (other) {
                uint32_t own = piece_at(state, face->pieces[!side])->site,
                         beyond =
                             piece_at(state, other->pieces[other->pieces[0] == face->pieces[side]])->site;
                TRY(beyond == own ? SUNDER_OK
                                  : PUSH(shaper->mesh.scratch, &shaper->limits,
                                         nearer_half_space(&state->plans[piece->group].sites, own, beyond)));
                last = facets[i].source;
                continue;
            }
            for (int k = 0; k < 3 && last != facets[i].source; k++) {
                if (fabs(dot(face->normal, point_position(&state->cut, facets[i].points[k])) - level) <=
                    reach) {
                    TRY(add_cap_obstacle(shaper, facets[i].source));
                    last = facets[i].source;
                }
            }
        }
    }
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

// Whether a triangle of the cap, whose first corner has moved, leaves the solid through an obstacle.
static bool crosses_obstacle(const cap_shaper *shaper, const cap_obstacle *obstacle, const dvec3 corners[3],
                             dvec3 before)
{
    double heights[3], tolerance = shaper->tolerance;
    for (int k = 0; k < 3; k++)
        heights[k] = dot(obstacle->normal, sub(corners[k], obstacle->corners[0]));
    // A triangle that stands on the surface must not fold out of it, or flat against it.
    if (fabs(heights[1]) <= tolerance && fabs(heights[2]) <= tolerance) {
        double height_before = dot(obstacle->normal, sub(before, obstacle->corners[0]));
        return height_before < -tolerance ? heights[0] > height_before / 8 : fabs(height_before) <= tolerance;
    }
    if (maximum(heights[0], maximum(heights[1], heights[2])) <= tolerance ||
        minimum(heights[0], minimum(heights[1], heights[2])) >= -tolerance)
        return false;
    dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
    for (int k = 0; k < 3; k++) {
        dvec3 from = obstacle->corners[k], to = obstacle->corners[(k + 1) % 3];
        if (segment_pierces(from, to,
                            (dvec2){dot(normal, sub(from, corners[0])), dot(normal, sub(to, corners[0]))},
                            corners, tolerance) ||
            (k && segment_pierces(corners[0], corners[k], (dvec2){heights[0], heights[k]}, obstacle->corners,
                                  tolerance)))
            return true;
    }
    return false;
}

static bool is_move_safe(const cap_shaper *shaper, dvec3 before, dvec3 after)
{
    const dvec3 *ring = shaper->ring.items, *end = END_OF(shaper->ring);
    for (const dvec3 *p = ring; p < end; p += 2) {
        double area = dot(shaper->axis, area_normal(before, p[0], p[1]));
        if (area <= square(shaper->tolerance) ||
            dot(shaper->axis, area_normal(after, p[0], p[1])) < MIN_PROJECTED_AREA * area)
            return false;
    }
    for (const box *other = shaper->other_caps.items; other < END_OF(shaper->other_caps); other++)
        for (const dvec3 *p = ring; p < end; p += 2)
            if (boxes_overlap(box_expand(box_of_points((dvec3[]){before, p[0], p[1]}, 3), -shaper->tolerance),
                              *other))
                return false;
    box bounds = box_expand(box_including(box_of_points(ring, shaper->ring.count), after), shaper->tolerance);
    for (const cap_obstacle *obstacle = shaper->obstacles.items; obstacle < END_OF(shaper->obstacles);
         obstacle++)
        for (const dvec3 *p = boxes_overlap(bounds, obstacle->bounds) ? ring : end; p < end; p += 2)
            if (crosses_obstacle(shaper, obstacle, (dvec3[]){after, p[0], p[1]}, before))
                return false;
    return true;
}

sunder_result su_move_cap_point(cap_shaper *shaper, uint32_t half_edge, uint32_t source, dvec3 offset,
                                double fraction, double *moved)
{
    const cap_mesh *mesh = &shaper->mesh;
    cut_point *point = find_cut_point(shaper->jagged, mesh->corners.items[half_edge]);
    shaper->ring.count = 0;
    for (uint32_t edge = half_edge; edge != NONE && (edge != half_edge || !shaper->ring.count);
         edge = mesh->twins.items[previous_half_edge(edge)]) {
        TRY(PUSH(mesh->scratch, &shaper->ring, half_edge_position(mesh, next_half_edge(edge))));
        TRY(PUSH(mesh->scratch, &shaper->ring, half_edge_position(mesh, previous_half_edge(edge))));
    }
    *moved = fraction * find_room_to_move(shaper, point->position, source, offset);
    for (int attempt = 0; attempt<MOVE_ATTEMPTS && * moved> 0; attempt++, *moved /= 2) {
        dvec3 after = add_scaled(point->position, offset, *moved);
        if (is_move_safe(shaper, point->position, after)) {
            point->position = after;
            return SUNDER_OK;
        }
    }
    *moved = 0;
    return SUNDER_OK;
}
