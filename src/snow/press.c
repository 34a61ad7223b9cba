// Finds the surfaces that a deformer passes, and cuts its path over each into strokes.
#include "base/simd.h"
#include "snow/gait.h"
#include "snow/stitch.h"
#include "snow/stroke.h"

// In texels: the longest stroke if there is no rim to push, how far a stroke's chord may be from the arc of a
// rotating point, and the least motion that makes a stroke.
#define MAX_STROKE_LENGTH 32.0
#define MAX_ARC_ERROR 0.05
#define MIN_STROKE_MOTION (1.0 / 256)

// A stroke pushes a rim by at most this fraction of the rim's width, but may always be SHORT_STROKE texels
// long, or half that in sand. That is also the precision with which the end of a trace is found.
#define RIM_PUSH 0.25
#define SHORT_STROKE 4.0

// A figure's rims are those of its feet, whose size is about this fraction of its height.
#define FOOT_WIDTH 0.12

// A deformer that is more texels across is pressed into each surface by itself, and the surfaces are then
// stitched, since a mixed group is slow.
#define MAX_MIXED_TEXELS 512

// Stitching reaches at most this many of the finer surface's texels past the deformer.
#define MAX_STITCH_MARGIN 4096

// The cost limit of one press, in texel visits, and the costs of a stroke and of each triangle in it.
#define MAX_PRESS_COST 2e10
#define STROKE_COST 1000
#define TRIANGLE_COST 20

// One call's motion of a deformer, in world space.
typedef struct snow_press {
    sunder_context *context;
    sunder_snow *snow;
    const sunder_deformer *deformer;
    stroke_kind kind;
    transform from, to;
    bool sweeps;
    box bounds;        // Bounds the deformer's shape during the motion, in the deformer's space.
    double max_radius; // The shape's `max_radius` during the motion.
    double radius;     // Of a sphere about the deformer's origin that contains `bounds`.

    bool wants_contact;
    contact_sums sums; // In the world's axes, and in newtons.
    bool moved;
} snow_press;

// The same motion in the space of one surface.
typedef struct surface_path {
    snow_stroke stroke;
    transform from, to;
    double motion; // In texels, of the point that goes furthest.
    double stroke_count;
    contact_sums sums;
} surface_path;

static int32_t rim_width_in_texels(const snow_press *press, const sunder_surface *surface)
{
    dvec3 size = scale(box_extent(press->bounds), press->to.scale / surface->info.texel);
    double median_side = size.x + size.y + size.z - max_component(size) + max_component(negate(size));
    if (press->deformer->swings && !press->deformer->shape.pieces.count)
        median_side =
            FOOT_WIDTH * press->deformer->desc.figure_height * press->to.scale / surface->info.texel;
    double width =
        surface->substance.rim_width * sqrt(clamp(median_side, 0, 10 * surface->depth) * surface->depth);
    return surface->substance.compaction < 1 ? (int32_t)clamp(width + 0.5, 2, MAX_RIM) : 0;
}

static double max_stroke_length(const snow_stroke *stroke)
{
    if (stroke->deformer->desc.trace_length > 0)
        return SHORT_STROKE;
    double shortest = is_granular(stroke->surface) ? SHORT_STROKE / 2 : SHORT_STROKE;
    return stroke->rim ? maximum(RIM_PUSH * stroke->rim, shortest) : MAX_STROKE_LENGTH;
}

// Returns the pose at which the deformer starts, in a surface's space.
static transform start_on_surface(const snow_press *press, const sunder_surface *surface)
{
    bool has_moved = press->sweeps && surface->moved > press->deformer->pressed_at;
    return relative_transform(has_moved ? &surface->previous_pose : &surface->info.transform, &press->from);
}

// Expresses the motion in a surface's space, and chooses the number of strokes.
static surface_path plan_surface_path(const snow_press *press, sunder_surface *surface)
{
    const sunder_deformer *deformer = press->deformer;
    double texel = surface->info.texel, softened = surface->info.depth / (texel + deformer->desc.softness);
    surface_path path = {{press->kind, surface, deformer, .rim = rim_width_in_texels(press, surface)},
                         .stroke_count = 1};
    path.stroke.wall_slope =
        (float)clamp(softened, 0.01, maximum(SETTLED_SLOPE_FRACTION * surface->talus, MIN_WALL_SLOPE));
    path.from = path.to = relative_transform(&surface->info.transform, &press->to);
    if (!press->sweeps)
        return path;
    transform from = start_on_surface(press, surface);
    double distance = length(sub(path.to.position, from.position));
    if (distance > deformer->desc.teleport_distance) {
        path.motion = distance / texel;
        return path;
    }
    // An upper bound of the rotation angle, which stays close to the angle up to a half turn.
    double sine = length(quat_xyz(quat_mul(path.to.rotation, quat_conjugate(from.rotation)))),
           angle = sine * (2 + 1.15 * sine * sine);
    double scale = maximum(from.scale, path.to.scale), arm = press->max_radius * scale / texel;
    double reshaping = (deformer->points_changed ? deformer->max_point_motion * scale : 0) +
                       press->radius * fabs(path.to.scale - from.scale);
    path.from = from;
    path.motion = (distance + reshaping) / texel + angle * arm;

    path.stroke_count = 1 + floor(maximum(path.motion / max_stroke_length(&path.stroke),
                                          angle * sqrt(arm / (8 * MAX_ARC_ERROR))));
    return path;
}

static sunder_result check_path_cost(const snow_press *press, const surface_path *path)
{
    const sunder_surface *surface = path->stroke.surface;
    double size = box_max_extent(press->bounds) * maximum(path->from.scale, path->to.scale);
    double side = minimum(size, box_max_extent(press->snow->group.extent)) / surface->info.texel;
    int limit = surface->is_terrain ? SUNDER_MAX_PRINT_TEXELS : SUNDER_MAX_PRINT_TEXELS / 2;
    REQUIRE(
        press->context, side <= limit,
        "the deformer is %g m across, which is %.0f texels of %g m, and the limit is %d; use larger texels",
        size, side, surface->info.texel, limit);
    double stroke_cost = STROKE_COST + square(side + 2 * path->stroke.rim) +
                         TRIANGLE_COST * (double)press->deformer->shape.triangles.count / 3;
    REQUIRE(press->context, path->stroke_count * stroke_cost <= MAX_PRESS_COST,
            "the deformer moves %.0f texels of %g m at once, which is too far for its size; move it in "
            "steps, or jump",
            path->motion, surface->info.texel);
    return SUNDER_OK;
}

// Adds one surface's sums, which are in its axes and for a bearing strength of 1, to those of the press.
static void add_surface_contact(snow_press *press, const sunder_surface *surface, const contact_sums *local)
{
    contact_sums *sums = &press->sums;
    quat rotation = surface->info.transform.rotation;
    double pressure = maximum(surface->substance.bearing, 1e-9);
    if (local->area == 0 && local->volume == 0)
        return;
    sums->surface = local->surface;
    sums->volume += local->volume;
    sums->overlap = maximum(sums->overlap, local->overlap);
    sums->area += local->area;
    sums->sinkage += local->sinkage;
    sums->force += local->force * pressure;
    sums->arm = add_scaled(sums->arm, rotate(rotation, local->arm), pressure);
    sums->normal = add_scaled(sums->normal, rotate(rotation, local->normal), pressure);
    sums->spread = tensor_add_scaled(sums->spread, rotate_tensor(rotation, local->spread, 1), pressure);
}

static transform pose_along(const surface_path *path, double fraction)
{
    if (fraction == 1)
        return path->to;
    return (transform){lerp(path->from.position, path->to.position, fraction),
                       quat_slerp(path->from.rotation, path->to.rotation, fraction),
                       path->from.scale + (path->to.scale - path->from.scale) * fraction};
}

static sunder_result apply_path_strokes(snow_press *press, surface_path *path)
{
    snow_stroke *stroke = &path->stroke;
    sunder_surface *surface = stroke->surface;
    contact_sums *sums = &path->sums;
    bool reshapes = press->sweeps && press->deformer->points_changed;
    const surface_group *group = &press->snow->group;
    box snow_bounds =
        box_expand(group->extent, group->peak + surface->depth / stroke->wall_slope * surface->info.texel);
    stroke->sums = press->wants_contact ? sums : NULL;
    stroke->ends[1] = path->from;
    stroke->blends[1] = reshapes ? 0 : 1;
    for (uint32_t i = 1; i <= (uint32_t)path->stroke_count; i++) {
        stroke->ends[0] = stroke->ends[1];
        stroke->blends[0] = stroke->blends[1];
        stroke->ends[1] = pose_along(path, i / path->stroke_count);
        stroke->blends[1] = reshapes ? i / path->stroke_count : 1;
        stroke->bounds = box_union(transform_box(&stroke->ends[0], press->bounds),
                                   transform_box(&stroke->ends[1], press->bounds));
        *sums = (contact_sums){sums->surface, .volume = sums->volume, .overlap = sums->overlap};
        if (boxes_overlap(stroke->bounds, snow_bounds))
            TRY(surface->is_terrain && !group->is_mixed ? su_press_terrain(stroke) : su_press_mesh(stroke));
    }
    if (press->wants_contact)
        add_surface_contact(press, surface, sums);
    return SUNDER_OK;
}

// Bounds the press with its rim, in a surface's space.
static box reach_on_surface(const snow_press *press, const sunder_surface *surface)
{
    transform from = start_on_surface(press, surface),
              to = relative_transform(&surface->info.transform, &press->to);
    box swept = box_union(transform_box(&from, press->bounds), transform_box(&to, press->bounds));
    return box_expand(swept,
                      max_snow_height(surface) + rim_width_in_texels(press, surface) * surface->info.texel);
}

// A terrain that holds the whole press needs no other surface. `texels` are its own, or its group's.
static bool may_mix_surface(const snow_press *press, const sunder_surface *surface, rect texels)
{
    return box_max_extent(press->bounds) * press->to.scale <= MAX_MIXED_TEXELS * surface->info.texel &&
           !(surface->is_terrain &&
             rect_contains(texels, terrain_texels_under(surface, reach_on_surface(press, surface))));
}

// Whether two surfaces see the same path, which they do unless one has just moved past the other.
static bool see_same_path(const snow_press *press, const sunder_surface *a, const sunder_surface *b)
{
    dvec3 on_a = transform_point(&a->info.transform, start_on_surface(press, a).position);
    dvec3 on_b = transform_point(&b->info.transform, start_on_surface(press, b).position);
    return length(sub(on_a, on_b)) < MAX_ARC_ERROR * a->info.texel;
}

// Starts a group with the near surface `first`, and removes from the list the later ones that join it.
static sunder_result gather_surface_group(const snow_press *press, uint32_t first)
{
    sunder_snow *snow = press->snow;
    uint64_t still_since = press->sweeps ? press->deformer->pressed_at : snow->clock;
    sunder_surface *surface = snow->near.items[first];
    TRY(su_begin_surface_group(&snow->group, surface, snow->near.count));
    if (surface->moved <= still_since)
        DROP_WHERE(snow->near, i,
                   i > first && snow->near.items[i]->moved <= still_since &&
                       su_try_add_terrain(&snow->group, snow->near.items[i]));
    if (first + 1 == snow->near.count || !may_mix_surface(press, surface, snow->group.bounds))
        return SUNDER_OK;
    box near = transform_box(&surface->info.transform, reach_on_surface(press, surface));
    DROP_WHERE(snow->near, i,
               i > first && see_same_path(press, surface, snow->near.items[i]) &&
                   may_mix_surface(press, snow->near.items[i], snow->near.items[i]->info.bounds) &&
                   su_adjoins_group(&snow->group, snow->near.items[i], near) &&
                   su_try_mix_surface(&snow->group, snow->near.items[i]));
    return SUNDER_OK;
}

static sunder_result find_near_surfaces(const snow_press *press)
{
    box swept = box_including((box){press->to.position, press->to.position}, press->from.position);
    return su_find_surfaces(press->snow,
                            box_expand(swept, press->radius * maximum(press->from.scale, press->to.scale)));
}

// Returns how far past the deformer a press may change a surface, or stitching may: by its walls, its rim and
// what slumps.
static double print_margin(const snow_press *press, const sunder_surface *surface)
{
    return max_snow_height(surface) * (1 + 1 / minimum(surface->talus, MIN_WALL_SLOPE)) +
           (rim_width_in_texels(press, surface) + 5) * surface->info.texel;
}

// Bounds the deformer's path over a surface, in world space.
static box path_bounds_on(const snow_press *press, sunder_surface *surface)
{
    surface_path path = plan_surface_path(press, surface);
    return transform_box(&surface->info.transform, box_union(transform_box(&path.from, press->bounds),
                                                             transform_box(&path.to, press->bounds)));
}

// Stitches each two near surfaces that were pressed in different groups.
static sunder_result stitch_near_surfaces(const snow_press *press)
{
    sunder_snow *snow = press->snow;
    TRY(find_near_surfaces(press));
    for (uint32_t i = 0; i < snow->near.count; i++) {
        for (uint32_t k = i + 1; k < snow->near.count; k++) {
            sunder_surface *a = snow->near.items[i], *b = snow->near.items[k];
            if (a->group_number == b->group_number || !boxes_overlap(a->world_bounds, b->world_bounds))
                continue;
            double margin = minimum(maximum(print_margin(press, a), print_margin(press, b)),
                                    MAX_STITCH_MARGIN * minimum(a->info.texel, b->info.texel));
            TRY(su_stitch_surfaces(
                a, b, box_expand(box_union(path_bounds_on(press, a), path_bounds_on(press, b)), margin)));
        }
    }
    return SUNDER_OK;
}

// Applies the motion to each surface near it. With `check_only`, it only tests each path against the limits.
static sunder_result visit_near_surfaces(snow_press *press, bool check_only)
{
    sunder_snow *snow = press->snow;
    TRY(find_near_surfaces(press));
    // A single surface is checked when it is pressed.
    if (check_only && snow->near.count < 2)
        return SUNDER_OK;
    for (uint32_t i = 0; i < snow->near.count; i++) {
        TRY(gather_surface_group(press, i));
        FOR_SURFACES (next, &snow->group)
            next->surface->group_number = i;
        sunder_surface *surface = snow->group.members.items->surface;
        surface_path path = plan_surface_path(press, surface);
        TRY(check_path_cost(press, &path));
        snow->undo.is_repeat = press->sweeps && path.motion < MIN_STROKE_MOTION;
        bool is_at_rest = snow->undo.is_repeat && snow->group.changed <= press->deformer->pressed_at;
        if (check_only || (is_at_rest && !press->wants_contact) ||
            (press->kind >= STROKE_RELEASE && !is_granular(surface)))
            continue;
        press->moved |= !is_at_rest;
        path.stroke.kind = is_at_rest ? STROKE_PROBE : path.stroke.kind;
        TRY(apply_path_strokes(press, &path));
        FOR_SURFACES (next, &snow->group)
            su_update_tile_info(next->surface);
    }
    bool has_changed = press->moved && (snow->undo.touched.count || snow->undo.spans.count);
    return has_changed && snow->near.count > 1 ? stitch_near_surfaces(press) : SUNDER_OK;
}

static snow_press begin_press(sunder_context *context, sunder_snow *snow, const sunder_deformer *deformer,
                              stroke_kind kind, transform to, bool sweeps)
{
    snow_press press = {context, snow, deformer, kind, sweeps ? deformer->pose : to, to, .sweeps = sweeps};
    press.bounds = deformer->shape.bounds;
    press.max_radius = deformer->shape.max_radius;
    if (sweeps && deformer->points_changed) {
        press.bounds = box_union(press.bounds, deformer->previous_bounds);
        press.max_radius += deformer->max_point_motion;
    }
    dvec3 low = absolute(press.bounds.min);
    press.radius = length(box_including((box){low, low}, absolute(press.bounds.max)).max);
    return press;
}

// Checks the path over every near surface, and only then applies it to them.
static sunder_result run_press(snow_press *press, const sunder_snow_contact *contact)
{
    press->wants_contact = contact != NULL;
    TRY(press->snow->surfaces.count > 1 ? visit_near_surfaces(press, true) : SUNDER_OK);
    return visit_near_surfaces(press, false);
}

static void write_contact(const snow_press *press, sunder_snow_contact *contact)
{
    const contact_sums *sums = &press->sums;
    *contact =
        (sunder_snow_contact){.surface = sums->surface, .volume = sums->volume, .overlap = sums->overlap};
    if (sums->force > 0) {
        dvec3 arm = scale(sums->arm, 1 / sums->force);
        contact->area = sums->area;
        contact->sinkage = sums->sinkage / sums->area;
        contact->resistance = sums->force;
        contact->centre = add(press->to.position, arm);
        contact->normal = normalize(sums->normal);
        contact->spread =
            tensor_add_outer(tensor_add_scaled(isotropic_tensor(0), sums->spread, 1 / sums->force), arm, -1);
    }
}

// Releases the texels that a deformer holds at its last pose. Only running out of memory is a failure: a
// deformer that is too large for a surface has no print there.
static sunder_result release_print(sunder_snow *snow, const sunder_deformer *deformer, stroke_kind kind)
{
    snow_press press = begin_press(NULL, snow, deformer, kind, deformer->pose, false);
    sunder_result result = visit_near_surfaces(&press, false);
    return result == SUNDER_OUT_OF_MEMORY ? result : SUNDER_OK;
}

static sunder_result commit_or_roll_back(sunder_context *context, sunder_snow *snow, sunder_result result)
{
    if (result != SUNDER_OK && (snow->undo.touched.count || snow->undo.spans.count)) {
        su_roll_back_journal(&snow->undo);
        for (uint32_t i = 0; i < snow->surfaces.count; i++) {
            su_index_tiles(&snow->surfaces.items[i]->tiles);
            su_update_tile_info(snow->surfaces.items[i]);
        }
    }
    su_commit_journal(&snow->undo);
    return end_call(context, result);
}

sunder_snow_contact sunder_snow_contact_default(void)
{
    return (sunder_snow_contact){0};
}

sunder_result sunder_snow_lift(sunder_context *context, sunder_snow *snow, sunder_deformer *deformer)
{
    REQUIRE_ARGUMENTS(context, snow && deformer);
    su_rebase_deformer(snow, deformer);
    if (deformer->is_placed)
        TRY(commit_or_roll_back(context, snow, release_print(snow, deformer, STROKE_LIFT)));
    deformer->is_placed = false;
    return SUNDER_OK;
}

sunder_result sunder_snow_press(sunder_context *context, sunder_snow *snow, sunder_deformer *deformer,
                                const sunder_transform *pose, bool jump, sunder_snow_contact *contact)
{
    REQUIRE_ARGUMENTS(context, snow && deformer && pose);
    prefetch(deformer, sizeof *deformer);
    prefetch(deformer->shape.points.items, min_u32(deformer->shape.points.count, 32) * sizeof(sunder_vec3));
    transform to = *pose;
    TRY(su_check_transform(context, &to));
    su_rebase_deformer(snow, deformer);
    double squared_move = distance_squared(to.position, deformer->pose.position);
    jump |= squared_move > square(deformer->desc.teleport_distance);
    jump |= deformer->points_changed && su_is_pose_jump(deformer, to.scale, deformer->max_point_motion);
    su_update_swings(deformer, &to, deformer->is_placed && !jump);
    snow_press press = begin_press(context, snow, deformer, STROKE_PRESS, to, deformer->is_placed && !jump);
    sunder_result result = run_press(&press, contact);
    if (result == SUNDER_OK && deformer->is_placed && jump) {
        bool is_clear = squared_move > square(2 * press.radius * to.scale);
        result = release_print(snow, deformer, is_clear ? STROKE_LIFT : STROKE_RELEASE);
    }
    TRY(commit_or_roll_back(context, snow, result));
    if (contact)
        write_contact(&press, contact);
    // A motion that was too small for a stroke keeps the old pose, so that such motions add up.
    if (press.moved || !press.sweeps || !snow->near.count) {
        deformer->pose = to;
        deformer->pressed_at = snow->clock;
        deformer->is_placed = true;
        deformer->points_changed = false;
    }
    return SUNDER_OK;
}

sunder_result sunder_snow_probe(sunder_context *context, sunder_snow *snow, const sunder_deformer *deformer,
                                const sunder_transform *pose, sunder_snow_contact *contact)
{
    REQUIRE_ARGUMENTS(context, snow && deformer && pose && contact);
    transform at = *pose;
    TRY(su_check_transform(context, &at));
    snow_press press = begin_press(context, snow, deformer, STROKE_PROBE, at, false);
    TRY(end_call(context, run_press(&press, contact)));
    write_contact(&press, contact);
    return SUNDER_OK;
}
