// Finds the shape of the hole that a striker needs, from its bounds and its path.
#include "world/structures/damage.h"

// A prism is at most this far from the normal, as a sine. It is lifted by this fraction of its height, and
// tilted up, so that it spares the floor that the striker moves over.
#define MAX_OBLIQUITY 0.85
#define FLOOR_CLEARANCE 0.05

// A hole is wider than its striker by this fraction, so that the striker does not scrape along it.
#define HOLE_CLEARANCE 0.08

// In metres a second. So much vertical motion is the sway of a suspension or a gait, and not the striker's
// path.
#define SWAY_SPEED 0.5

// In metres. A character controller keeps about this far from what it touches, and needs that much more room.
#define CONTROLLER_SKIN 0.05

// A body is level if an edge of its outline is this near to the vertical.
#define LEVEL_COSINE 0.95

// The most rays that look for the ground under a striker.
#define GROUND_RAYS 8

// A body that fills less of its bounds than this is taken to be rounded.
#define BOX_FILL 0.8

// The half widths with which an island strikes. Its bounds are loose, and a large one touches only with a
// corner, so the spread of the contact points limits them.
static dvec2 island_outline(const contact_impact *impact, const plane_axes *axes)
{
    const world_piece *piece = impact->striker.piece;
    const island *striker = piece_island(piece);
    const graph_chunk *first_chunk = structure_chunk(piece->structure, striker->first);
    dvec3 spread = box_extent(impact->pair->points);
    double halves[2];
    for (int i = 0; i < 2; i++) {
        dvec3 direction = i ? axes->v : axes->u;
        double half = island_half_width(striker, inverse_rotate(piece->previous_pose.rotation, direction));
        halves[i] = minimum(half, dot(spread, absolute(direction)) / 2 + first_chunk->size);
    }
    return (dvec2){halves[0], halves[1]};
}

// The outline of the striker's bounds, seen along `direction`, in world space.
static prism striker_outline(const contact_impact *impact, dvec3 direction)
{
    const sunder_body_info *info = &impact->striker.info;
    dvec3 half = scale(box_extent(info->bounds), 0.5),
          along = absolute(inverse_rotate(info->before.rotation, direction));
    dvec3 side = rotate(info->before.rotation, unit_axis(largest_axis(negate(along))));
    prism swept = {.point = impact->pair->merged.point,
                   {normalize(project_on_plane(side, direction)), {0, 0, 0}, direction}};
    swept.axes.v = cross(direction, swept.axes.u);
    swept.is_round = info->volume > 0 && info->volume < BOX_FILL * 8 * half.x * half.y * half.z;
    if (is_island_piece(impact->striker.piece)) {
        swept.half = island_outline(impact, &swept.axes);
        return swept;
    }
    dvec3 u = mul(half, absolute(inverse_rotate(info->before.rotation, swept.axes.u)));
    dvec3 v = mul(half, absolute(inverse_rotate(info->before.rotation, swept.axes.v)));
    swept.half = swept.is_round ? (dvec2){length(u), length(v)} : (dvec2){dot(u, splat(1)), dot(v, splat(1))};
    dvec3 middle = add(info->before.position, rotate(info->before.rotation, box_centre(info->bounds)));
    swept.point = add_scaled(middle, direction,
                             dot(sub(swept.point, middle), impact->normal) / dot(direction, impact->normal));
    return swept;
}

// How far the ground was below a point `depth` under a body's centre, as the step began; 0 if it was further
// than `depth` again. The engine may since have pushed the body into the ray, which then starts lower.
static double ground_clearance(const sunder_world *world, const body_properties *body, dvec3 up, double depth)
{
    const sunder_body_state *before = &body->info.before;
    dvec3 middle = add(before->position, rotate(before->rotation, box_centre(body->info.bounds)));
    sunder_ray_hit ground;
    for (int i = 0; i < GROUND_RAYS; i++) {
        double skipped = depth * i / GROUND_RAYS;
        if (!PHYSICS(world, cast_ray, add_scaled(middle, up, -depth - skipped),
                     to_vec3(scale(up, skipped - depth)), LOOSE_CHANNELS, &ground))
            return 0;
        if (ground.body != body->id)
            return skipped + ground.fraction * (depth - skipped);
    }
    return 0;
}

// A vehicle's wheels are not part of its body, and would catch on what it left standing. So the outline of a
// box that moves just above the ground reaches down to that.
static void add_wheel_room(const sunder_world *world, const contact_impact *impact, dvec3 up, prism *swept)
{
    dvec2 rise = to_plane_coords(&swept->axes, up);
    bool is_u = fabs(rise.x) > fabs(rise.y);
    double *half = is_u ? &swept->half.x : &swept->half.y;
    if (swept->is_round || is_island_piece(impact->striker.piece) ||
        fabs(is_u ? rise.x : rise.y) < LEVEL_COSINE)
        return;
    double gap = ground_clearance(world, &impact->striker, up, (1 + FLOOR_CLEARANCE) * *half);
    *half += gap / 2;
    swept->point = add_scaled(swept->point, up, -gap / 2);
}

// An engine may find a fast striker only once it is through the chunk. This takes such a point back to the
// face.
static dvec3 back_to_struck_face(const contact_impact *impact, dvec3 local_point)
{
    const graph_chunk *chunk = structure_chunk(impact->structure, impact->chunk);
    double half = chunk_half_width(chunk, impact->local_normal);
    double depth = dot(sub(impact->local_point, chunk->centre), impact->local_normal) + half;
    return add_scaled(local_point, impact->local_normal, depth > 2 * half ? -depth : 0);
}

prism su_swept_prism(const sunder_world *world, const contact_impact *impact)
{
    dvec3 up = negate(normalize(world->gravity));
    dvec3 path = add_scaled(impact->velocity, up, -clamp(dot(impact->velocity, up), -SWAY_SPEED, SWAY_SPEED));
    dvec3 tangent = project_on_plane(normalize(path), impact->normal);
    tangent = scale(normalize(tangent), minimum(length(tangent), MAX_OBLIQUITY));
    dvec3 direction = add_scaled(tangent, impact->normal, sqrt(1 - length_squared(tangent)));
    prism swept = striker_outline(impact, direction);
    bool is_controller = impact->striker.is_person && impact->striker.info.motion != SUNDER_MOTION_DYNAMIC;
    double skin = is_controller ? CONTROLLER_SKIN : 0;
    swept.half = (dvec2){maximum(swept.half.x + skin, 1e-6), maximum(swept.half.y + skin, 1e-6)};
    add_wheel_room(world, impact, up, &swept);
    dvec2 rise = to_plane_coords(&swept.axes, up);
    dvec3 lift = from_plane_coords(&swept.axes, (dvec2){rise.x * swept.half.x, rise.y * swept.half.y});
    swept.point = add_scaled(swept.point, lift, FLOOR_CLEARANCE + HOLE_CLEARANCE);
    swept.half = (dvec2){(1 + HOLE_CLEARANCE) * swept.half.x, (1 + HOLE_CLEARANCE) * swept.half.y};
    double width = 2 * sqrt(swept.half.x * swept.half.y);
    swept.depth = minimum(3 * width, maximum(width, 1));
    dvec3 axis = normalize(add_scaled(direction, project_on_plane(up, direction), FLOOR_CLEARANCE));
    quat to_local = quat_conjugate(impact->space.rotation);
    dvec3 u = rotate(to_local, normalize(project_on_plane(swept.axes.u, axis)));
    swept.axes = (plane_axes){u, cross(rotate(to_local, axis), u), rotate(to_local, axis)};
    swept.point = back_to_struck_face(impact, inverse_transform_point(&impact->space, swept.point));
    return swept;
}
