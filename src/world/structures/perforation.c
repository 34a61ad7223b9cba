// A striker that pushes a plug out of a structure. It first pays for the rim, and then shares its momentum
// with the plug (Recht and Ipson, Ballistic perforation dynamics, 1963).
#include "world/structures/structures.h"

// The plug leaves this many times as fast as the striker, and spreads by this share of that at its edge.
#define PLUG_SPEED_RATIO 1.15
#define PLUG_SPREAD 0.2

// A chunk that is only grazed is thrown as if this much more of it had been in the way.
#define GRAZED_SHARE 0.2

// The share of the energy that is lost in setting the plug moving which goes into cracking it.
#define CRACKING_SHARE 0.5

// In metres a second. A slower striker must push the pieces of its hole aside.
#define PASSING_SPEED 2

// A blow just short of breaking a rim takes this share of its health; less than the second leaves no mark.
#define MOST_RIM_WEAR 0.5
#define LEAST_RIM_WEAR 0.01

// A prism is at most this far from the normal, as a sine. It is lifted by this share of its height, and
// tilted up, so that it spares the floor that the striker moves over.
#define MOST_OBLIQUITY 0.85
#define FLOOR_CLEARANCE 0.05

// In metres. A character controller keeps about this far from what it touches, and needs that much more room.
#define CONTROLLER_SKIN 0.05

// A body is level if an edge of its outline is this near to the vertical.
#define LEVEL_COSINE 0.95

// A body that fills less of its bounds than this is taken to be rounded.
#define BOX_FILL 0.8

// A chunk is part of a sheet if its thickness is less than this share of its width.
#define SHEET_THINNESS 0.2

// A hinge is not looked for below this share of the speed that would make a hole.
#define LEAST_HINGE_SPEED 0.05

// The bounds of an island are loose, and a large one touches only with a corner.
static dvec2 island_outline(const contact_impact *hit, const plane_axes *axes)
{
    const world_piece *piece = hit->striker.piece;
    const island *body = find_island(piece->structure->live, piece->island);
    graph_chunk whole = {.mass = body->mass.measure, .second = central_moments(body->mass)};
    const graph_chunk *any = &piece->structure->live->graph->chunks[body->first];
    double halves[2];
    for (int i = 0; i < 2; i++) {
        dvec3 way = i ? axes->v : axes->u;
        halves[i] = minimum(chunk_half_width(&whole, rotate(quat_conjugate(piece->before.rotation), way)),
                            dot(box_extent(hit->pair->points), absolute(way)) / 2 + any->size);
    }
    return (dvec2){halves[0], halves[1]};
}

// The outline of the striker's bounds along the way that it moves, in the world's space.
static prism outline_of(const contact_impact *hit, dvec3 direction)
{
    const sunder_body_info *info = &hit->striker.info;
    dvec3 half = scale(box_extent(info->bounds), 0.5),
          along = absolute(rotate(quat_conjugate(info->before.rotation), direction));
    dvec3 side = rotate(info->before.rotation, unit_axis(largest_axis(negate(along))));
    prism swept = {.point = hit->pair->merged.point,
                   {normalize(project_on_plane(side, direction)), {0, 0, 0}, direction}};
    swept.axes.v = cross(direction, swept.axes.u);
    swept.is_round = info->volume > 0 && info->volume < BOX_FILL * 8 * half.x * half.y * half.z;
    if (hit->striker.piece && hit->striker.piece->structure) {
        swept.half = island_outline(hit, &swept.axes);
        return swept;
    }
    dvec3 u = mul(half, absolute(rotate(quat_conjugate(info->before.rotation), swept.axes.u)));
    dvec3 v = mul(half, absolute(rotate(quat_conjugate(info->before.rotation), swept.axes.v)));
    swept.half = swept.is_round ? (dvec2){length(u), length(v)} : (dvec2){dot(u, splat(1)), dot(v, splat(1))};
    dvec3 middle = add(info->before.position, rotate(info->before.rotation, box_centre(info->bounds)));
    swept.point = add_scaled(middle, direction,
                             dot(sub(swept.point, middle), hit->normal) / dot(direction, hit->normal));
    return swept;
}

// A vehicle's wheels are not part of its body, and would catch on what it left standing. So the outline of a
// box that moves just above the ground reaches down to that.
static void add_wheel_room(const sunder_world *world, const contact_impact *hit, dvec3 up, prism *swept)
{
    dvec2 rise = to_plane_coords(&swept->axes, up);
    bool is_u = fabs(rise.x) > fabs(rise.y);
    double *half = is_u ? &swept->half.x : &swept->half.y;
    if (swept->is_round || (hit->striker.piece && hit->striker.piece->structure) ||
        fabs(is_u ? rise.x : rise.y) < LEVEL_COSINE)
        return;
    const sunder_body_info *info = &hit->striker.info;
    dvec3 middle = add(info->state.position, rotate(info->state.rotation, box_centre(info->bounds)));
    sunder_ray_hit ground;
    if (!PHYSICS(world, cast_ray, add_scaled(middle, up, -(1 + FLOOR_CLEARANCE) * *half),
                 to_vec3(scale(up, -*half)), LOOSE_CHANNELS, &ground) ||
        ground.body == hit->striker.id)
        return;
    double gap = ground.fraction * *half;
    *half += gap / 2;
    swept->point = add_scaled(swept->point, up, -gap / 2);
}

static prism prism_of(const sunder_world *world, const contact_impact *hit)
{
    dvec3 aside = project_on_plane(normalize(hit->velocity), hit->normal),
          up = negate(normalize(world->gravity));
    aside = scale(normalize(aside), minimum(length(aside), MOST_OBLIQUITY));
    dvec3 direction = add_scaled(aside, hit->normal, sqrt(1 - length_squared(aside)));
    prism swept = outline_of(hit, direction);
    double skin =
        hit->striker.is_person && hit->striker.info.motion != SUNDER_MOTION_DYNAMIC ? CONTROLLER_SKIN : 0;
    swept.half = (dvec2){maximum(swept.half.x + skin, 1e-6), maximum(swept.half.y + skin, 1e-6)};
    add_wheel_room(world, hit, up, &swept);
    dvec2 rise = to_plane_coords(&swept.axes, up);
    swept.point = add_scaled(
        swept.point, from_plane_coords(&swept.axes, (dvec2){rise.x * swept.half.x, rise.y * swept.half.y}),
        FLOOR_CLEARANCE);
    double width = 2 * sqrt(swept.half.x * swept.half.y);
    swept.depth = minimum(3 * width, maximum(width, 1));
    dvec3 axis = normalize(add_scaled(direction, project_on_plane(up, direction), FLOOR_CLEARANCE));
    quat back = quat_conjugate(hit->space.rotation);
    dvec3 u = rotate(back, normalize(project_on_plane(swept.axes.u, axis)));
    swept.axes = (plane_axes){u, cross(rotate(back, axis), u), rotate(back, axis)};
    swept.point = inverse_transform_point(&hit->space, swept.point);
    return swept;
}

// What a blow would do to its target, in the structure's space.
typedef struct perforation {
    prism swept;
    dvec3 axis;
    bool only_alike;
    plug local, hinged;
    double breaking_speed; // Of the local plug.
} perforation;

static sunder_result measure_local(sunder_world *world, const contact_impact *hit, perforation *work)
{
    TRY(su_find_plug(world, hit->structure, hit->chunk, &work->swept, work->only_alike, &work->local));
    double perimeter = (work->swept.is_round ? PI : 4) * (work->swept.half.x + work->swept.half.y);
    su_measure_plug(world, hit->structure->live, work->axis, perimeter, &work->local);
    work->breaking_speed = su_breaking_speed(hit, &work->local, false);
    return SUNDER_OK;
}

// Past the edge of a sheet the normal of a contact leans, but the sheet still bends about its own.
static dvec3 pushing_axis(const contact_impact *hit)
{
    const graph_chunk *chunk = &hit->structure->live->graph->chunks[hit->chunk];
    dvec3 axes[3], edges = su_box_edges(chunk_moments(chunk, chunk->centre), axes);
    dvec3 normal = rotate(quat_conjugate(hit->space.rotation), hit->normal);
    double cosine = dot(normal, axes[2]);
    return edges.z < SHEET_THINNESS * edges.y && square(cosine) > 0.5 ? scale(axes[2], cosine > 0 ? 1 : -1)
                                                                      : normal;
}

// A pane gives way in a frame that holds. What is larger than the pane meets the frame in a later step.
static sunder_result measure_perforation(sunder_world *world, const contact_impact *hit, perforation *work)
{
    *work = (perforation){.swept = prism_of(world, hit), pushing_axis(hit)};
    TRY(measure_local(world, hit, work));
    if (work->local.is_mixed && work->breaking_speed >= hit->speed) {
        double mixed_speed = work->breaking_speed;
        work->only_alike = true;
        TRY(measure_local(world, hit, work));
        work->only_alike = work->breaking_speed < mixed_speed;
        TRY(work->only_alike ? SUNDER_OK : measure_local(world, hit, work));
    }
    // What is beyond the hole feels no more than its rim passes on.
    return hit->speed > LEAST_HINGE_SPEED * work->breaking_speed
               ? su_find_hinged_plug(world, hit, work->axis, &work->local,
                                     minimum(hit->speed, work->breaking_speed), &work->hinged)
               : SUNDER_OK;
}

// The speeds are against the target as it was.
typedef struct exit_motion {
    double rim_impulse, plug_impulse;
    double speed, lost_energy;
} exit_motion;

static exit_motion motion_after(const contact_impact *hit, const plug *pushed, bool is_hinged)
{
    double limit = su_breaking_speed(hit, pushed, is_hinged), mass = hit->striker_mass;
    if (!pushed->count || limit >= hit->speed)
        return (exit_motion){0};
    double left = sqrt(square(hit->speed) - square(limit)), ratio = is_hinged ? 1 : PLUG_SPEED_RATIO;
    double speed = hit->striker.info.motion == SUNDER_MOTION_DYNAMIC
                       ? left * mass / (mass + ratio * pushed->mass)
                       : hit->speed;
    return (exit_motion){hit->reduced_mass * (hit->speed - left), ratio * pushed->mass * speed, speed,
                         pushed->mass * left * speed / 2};
}

// A cone of cracks makes the hole wider than the striker, by up to its own radius.
static hole_shape hole_of(const perforation *work)
{
    const prism *swept = &work->swept;
    double widening = minimum(work->local.thickness / 2, minimum(swept->half.x, swept->half.y)),
           corner = swept->is_round ? 1 : sqrt(2);
    return (hole_shape){swept->point,
                        to_vec3(swept->axes.normal),
                        to_vec3(swept->axes.u),
                        {clamp_to_float(corner * swept->half.x + widening),
                         clamp_to_float(corner * swept->half.y + widening)},
                        0,
                        false};
}

static double throwing_weight(const world_structure *structure, const plug_chunk *member,
                              const hole_shape *hole)
{
    return member->swept_mass + GRAZED_SHARE * (su_dwarfs_hole(structure, member->chunk, hole)
                                                    ? member->swept_mass
                                                    : structure->live->graph->chunks[member->chunk].mass);
}

// Shares the plug's momentum among its chunks. Those that are much larger than the hole have it cut out of
// them, and leave the plug.
static sunder_result throw_plug(sunder_world *world, const contact_impact *hit, const perforation *work,
                                const exit_motion *motion)
{
    structure_state *state = world->structures;
    const hole_shape hole = hole_of(work);
    bool passes = motion->speed >= PASSING_SPEED && !(hit->striker.piece && hit->striker.piece->structure);
    pending_throw thrown = {hit->structure,
                            .striker = passes ? handle_of_body(hit->striker.id, hit->striker.piece)
                                              : (body_handle){0}};
    double total = 0,
           widening = (double)hole.radii[0] * hole.radii[1] / (work->swept.half.x * work->swept.half.y);
    uint32_t count = state->plug_chunks.count;
    for (uint32_t i = 0; i < count; i++)
        total += throwing_weight(hit->structure, &state->plug_chunks.items[i], &hole);
    state->plug_chunks.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const plug_chunk member = state->plug_chunks.items[i];
        const graph_chunk *chunk = &hit->structure->live->graph->chunks[member.chunk];
        bool is_large = su_dwarfs_hole(hit->structure, member.chunk, &hole);
        double mass = is_large ? widening * member.swept_mass : chunk->mass;
        double speed =
            minimum(motion->plug_impulse * throwing_weight(hit->structure, &member, &hole) / total / mass,
                    PLUG_SPEED_RATIO * motion->speed);
        dvec3 out =
            is_large ? splat(0) : project_on_plane(sub(chunk->centre, work->local.centre), work->axis);
        dvec3 way =
            add_scaled(work->axis, out,
                       PLUG_SPREAD / maximum(maximum(work->swept.half.x, work->swept.half.y), length(out)));
        thrown.chunk = member.chunk;
        thrown.impulse = rotate(hit->space.rotation, scale(way, is_large ? speed : speed * mass));
        if (is_large) {
            TRY(su_make_hole(world, &thrown, &hole, hit->tag));
        } else {
            TRY(PUSH(&world->memory, &state->throws, thrown));
            state->plug_chunks.items[state->plug_chunks.count++] = member;
        }
    }
    return SUNDER_OK;
}

static sunder_result wear_rim(sunder_world *world, const contact_impact *hit, uint32_t count, double share)
{
    hit->structure->live->hits.count = 0;
    TRY(su_wear_rim(world, hit->structure->live, count, share));
    return su_commit_hits(world, hit->structure, hit->tag);
}

static sunder_result snap_off(sunder_world *world, const contact_impact *hit, const perforation *work,
                              double speed)
{
    sunder_structure *live = hit->structure->live;

    for (uint32_t i = 0; speed > 0 && i < work->hinged.count; i++) {
        uint32_t chunk = world->structures->plug_chunks.items[i].chunk;
        double share = su_hinged_share(&work->hinged, work->axis, live->graph->chunks[chunk].centre);
        TRY(PUSH(&world->memory, &world->structures->throws,
                 (pending_throw){.structure = hit->structure,
                                 chunk,
                                 scale(hit->normal, share * speed * live->graph->chunks[chunk].mass)}));
    }
    return wear_rim(world, hit, work->hinged.count, 1);
}

// Where the chunk is much larger than the hole and cannot be split, it holds after all.
static sunder_result punch_through(sunder_world *world, contact_impact *hit, const perforation *work,
                                   exit_motion *motion)
{
    sunder_structure *live = hit->structure->live;
    const hole_shape hole = hole_of(work);
    TRY(su_shatter_in_contact(world, hit));
    if (su_dwarfs_hole(hit->structure, hit->chunk, &hole) &&
        !su_can_cut_hole(world, hit->structure, hit->chunk, &hole)) {
        *motion = (exit_motion){0};
        return su_make_hole(world, &(pending_throw){.structure = hit->structure, hit->chunk}, &hole,
                            hit->tag);
    }
    TRY(su_find_plug(world, hit->structure, hit->chunk, &work->swept, work->only_alike, &(plug){0}));
    TRY(throw_plug(world, hit, work, motion));
    double energy = CRACKING_SHARE * motion->lost_energy * hit->striker.settings.damage_scale;
    live->hits.count = 0;
    TRY(su_wear_rim(world, live, world->structures->plug_chunks.count, 1));
    TRY(su_crack_plug(world, live, world->structures->plug_chunks.count, &energy));
    return su_commit_hits(world, hit->structure, hit->tag);
}

static void exchange_momentum(sunder_world *world, const contact_impact *hit, const exit_motion *motion)
{
    bool is_island = hit->striker.piece && hit->striker.piece->structure;
    su_replace_impulse(world, &hit->striker,
                       scale(hit->normal, -(motion->rim_impulse + motion->plug_impulse)),
                       is_island ? hit->pair->merged.point : hit->striker.centre);
    su_replace_impulse(world, &hit->target, scale(hit->normal, motion->rim_impulse), hit->pair->merged.point);
}

sunder_result su_perforate(sunder_world *world, contact_impact *hit, bool wears, double *exit_speed)
{
    perforation work;
    TRY(measure_perforation(world, hit, &work));
    exit_motion local = motion_after(hit, &work.local, false), hinged = motion_after(hit, &work.hinged, true);
    TRY(work.hinged.count ? snap_off(world, hit, &work, local.speed > 0 ? 0 : hinged.speed) : SUNDER_OK);
    double wear = MOST_RIM_WEAR * square(square(hit->speed / work.breaking_speed));
    if (local.speed > 0)
        TRY(punch_through(world, hit, &work, &local));
    else if (wears && wear >= LEAST_RIM_WEAR)
        TRY(wear_rim(world, hit, work.local.count, wear));
    const exit_motion *motion = local.speed > hinged.speed ? &local : &hinged;
    *exit_speed = motion->speed;
    if (motion->speed > 0)
        exchange_momentum(world, hit, motion);
    // What is fast and small would catch on the rough hulls of its hole's rim.
    if (local.speed > 0)
        su_advance_body(world, &hit->striker,
                        work.local.thickness * length(hit->velocity) / hit->speed +
                            box_max_extent(hit->striker.info.bounds));
    return SUNDER_OK;
}
