// Finds the surfaces that a deformer passes, and cuts its path over each into strokes.
#include "base/simd.h"
#include "snow/stroke.h"

// In texels: the longest stroke where there is no rim to push along, how far a stroke's chord may stray from
// a turning point's arc, and the least motion that is worth one.
#define LONGEST_STROKE 32.0
#define MOST_STRAY 0.05
#define LEAST_MOTION (1.0 / 256)

// A stroke pushes a rim along by at most this share of its width. It may always be so many texels long, which
// is also how nearly a trace's end is found.
#define RIM_PUSH 0.25
#define SHORT_STROKE 4.0

// A press may visit so many texels, and each stroke and each triangle in it count for so many.
#define MOST_WORK 2e10
#define STROKE_WORK 1000
#define TRIANGLE_WORK 20

typedef struct journey {
    sunder_context *context;
    sunder_snow *snow;
    const sunder_deformer *deformer;
    stroke_kind kind;
    transform from, to;
    bool sweeps;
    box bounds;    // Of its shape on the way, in its own space.
    double swing;  // As a mould's, on the way.
    double radius; // Of a ball about its origin that holds it.

    bool wants_contact;
    bearing sums; // In the world's axes, and in newtons.
    bool moved;
} journey;

typedef struct leg {
    stroke pass;
    transform from, to;
    double motion; // In texels, of the point that goes furthest.
    double stroke_count;
    bearing sums;
} leg;

static int32_t rim_of(const journey *trip, const sunder_surface *own)
{
    dvec3 size = scale(box_extent(trip->bounds), trip->to.scale / own->info.texel);
    double girth = size.x + size.y + size.z - max_component(size) + max_component(negate(size));
    double width = own->substance.rim_width * sqrt(clamp(girth, 0, 10 * own->depth) * own->depth);
    return own->substance.compaction < 1 ? (int32_t)clamp(width + 0.5, 2, MAX_RIM) : 0;
}

// Each stroke draws all of a mesh, so in firm snow, whose rims are low, a mesh goes a whole width.
static double longest_stroke(const stroke *pass)
{
    if (pass->deformer->desc.trace_length > 0)
        return SHORT_STROKE;
    double push = pass->deformer->shape.triangles.count && !is_loose(pass->surface) ? 1 : RIM_PUSH;
    return pass->rim ? maximum(push * pass->rim, SHORT_STROKE) : LONGEST_STROKE;
}

static leg plan_leg(const journey *trip, sunder_surface *own)
{
    const sunder_deformer *deformer = trip->deformer;
    double texel = own->info.texel, softened = own->info.depth / (texel + deformer->desc.softness);
    leg plan = {{trip->kind, own, deformer, .rim = rim_of(trip, own),
                 .skirt = (float)clamp(softened, 0.01, maximum(AT_REST * own->talus, LEAST_SKIRT))},
                .stroke_count = 1};
    plan.from = plan.to = relative_transform(&own->info.transform, &trip->to);
    if (!trip->sweeps)
        return plan;
    transform from =
        relative_transform(own->moved > deformer->pressed ? &own->before : &own->info.transform, &trip->from);
    double distance = length(sub(plan.to.position, from.position));
    if (distance > deformer->desc.teleport_distance) {
        plan.motion = distance / texel;
        return plan;
    }
    // At least the angle, and up to a half turn not much more.
    double sine = length(quat_xyz(quat_mul(plan.to.rotation, quat_conjugate(from.rotation)))),
           angle = sine * (2 + 1.15 * sine * sine);
    double scale = maximum(from.scale, plan.to.scale), arm = trip->swing * scale / texel;
    double reshaping =
        (deformer->reshaped ? deformer->travel * scale : 0) + trip->radius * fabs(plan.to.scale - from.scale);
    plan.from = from;
    plan.motion = (distance + reshaping) / texel + angle * arm;

    plan.stroke_count =
        1 + floor(maximum(plan.motion / longest_stroke(&plan.pass), angle * sqrt(arm / (8 * MOST_STRAY))));
    return plan;
}

static sunder_result check_leg(const journey *trip, const leg *plan)
{
    const sunder_surface *own = plan->pass.surface;
    double size = box_max_extent(trip->bounds) * maximum(plan->from.scale, plan->to.scale);
    double side = minimum(size, box_max_extent(trip->snow->pressed.extent)) / own->info.texel;
    int limit = own->is_terrain ? SUNDER_MAX_PRINT_TEXELS : SUNDER_MAX_PRINT_TEXELS / 2;
    REQUIRE(
        trip->context, side <= limit,
        "the deformer is %g m across, which is %.0f texels of %g m, and the limit is %d; use larger texels",
        size, side, own->info.texel, limit);
    double each = STROKE_WORK + square(side + 2 * plan->pass.rim) +
                  TRIANGLE_WORK * (double)trip->deformer->shape.triangles.count / 3;
    REQUIRE(trip->context, plan->stroke_count * each <= MOST_WORK,
            "the deformer moves %.0f texels of %g m at once, which is too far for its size; move it in "
            "steps, or jump",
            plan->motion, own->info.texel);
    return SUNDER_OK;
}

static void add_bearing(journey *trip, const sunder_surface *own, const bearing *local)
{
    bearing *sums = &trip->sums;
    quat turn = own->info.transform.rotation;
    double pressure = maximum(own->substance.bearing, 1e-9);
    if (local->area == 0 && local->volume == 0)
        return;
    sums->surface = local->surface;
    sums->volume += local->volume;
    sums->overlap = maximum(sums->overlap, local->overlap);
    sums->area += local->area;
    sums->sinkage += local->sinkage;
    sums->force += local->force * pressure;
    sums->arm = add_scaled(sums->arm, rotate(turn, local->arm), pressure);
    sums->normal = add_scaled(sums->normal, rotate(turn, local->normal), pressure);
    sums->spread = tensor_add_scaled(sums->spread, rotate_tensor(turn, local->spread, 1), pressure);
}

static transform pose_along(const leg *plan, double share)
{
    if (share == 1)
        return plan->to;
    return (transform){lerp(plan->from.position, plan->to.position, share),
                       quat_slerp(plan->from.rotation, plan->to.rotation, share),
                       plan->from.scale + (plan->to.scale - plan->from.scale) * share};
}

static sunder_result walk_leg(journey *trip, leg *plan)
{
    stroke *pass = &plan->pass;
    sunder_surface *own = pass->surface;
    bearing *sums = &plan->sums;
    bool reshapes = trip->sweeps && trip->deformer->reshaped;
    const quilt *all = &trip->snow->pressed;
    box snowy = box_expand(all->extent, all->peak + own->depth / pass->skirt * own->info.texel);
    pass->sums = trip->wants_contact ? sums : NULL;
    pass->ends[1] = plan->from;
    pass->shares[1] = reshapes ? 0 : 1;
    for (uint32_t i = 1; i <= (uint32_t)plan->stroke_count; i++) {
        pass->ends[0] = pass->ends[1];
        pass->shares[0] = pass->shares[1];
        pass->ends[1] = pose_along(plan, i / plan->stroke_count);
        pass->shares[1] = reshapes ? i / plan->stroke_count : 1;
        pass->reach = box_union(transform_box(&pass->ends[0], trip->bounds),
                                transform_box(&pass->ends[1], trip->bounds));
        *sums = (bearing){sums->surface, .volume = sums->volume, .overlap = sums->overlap};
        if (boxes_overlap(pass->reach, snowy))
            TRY(own->is_terrain ? su_press_terrain(pass) : su_press_coat(pass));
    }
    if (trip->wants_contact)
        add_bearing(trip, own, sums);
    return SUNDER_OK;
}

// Begins with one of the near surfaces, and takes out those after it that join it. What has just moved is
// swept as it sees the deformer, and so stays alone.
static sunder_result gather_quilt(const journey *trip, uint32_t first)
{
    sunder_snow *snow = trip->snow;
    uint64_t still = trip->sweeps ? trip->deformer->pressed : snow->clock;
    sunder_surface *own = snow->surfaces.items[snow->near.items[first]];
    TRY(su_begin_quilt(&snow->pressed, own));
    uint32_t kept = first + 1;
    for (uint32_t i = kept; i < snow->near.count; i++) {
        sunder_surface *next = snow->surfaces.items[snow->near.items[i]];
        bool taken = false;
        TRY(own->moved <= still && next->moved <= still ? su_offer_plot(&snow->pressed, next, &taken)
                                                        : SUNDER_OK);
        snow->near.items[kept] = snow->near.items[i];
        kept += !taken;
    }
    snow->near.count = kept;
    return SUNDER_OK;
}

// With `checks`, it only sees that each leg is within the limits.
static sunder_result travel(journey *trip, bool checks)
{
    sunder_snow *snow = trip->snow;
    box path = box_including((box){trip->to.position, trip->to.position}, trip->from.position);
    TRY(su_find_surfaces(snow, box_expand(path, trip->radius * maximum(trip->from.scale, trip->to.scale))));
    // A surface that is alone is checked as it is pressed.
    if (checks && snow->near.count < 2)
        return SUNDER_OK;
    for (uint32_t i = 0; i < snow->near.count; i++) {
        TRY(gather_quilt(trip, i));
        leg plan = plan_leg(trip, snow->surfaces.items[snow->near.items[i]]);
        sunder_surface *own = plan.pass.surface;
        TRY(check_leg(trip, &plan));
        bool rests =
            trip->sweeps && plan.motion < LEAST_MOTION && snow->pressed.changed <= trip->deformer->pressed;
        if (checks || (rests && !trip->wants_contact) || (trip->kind >= STROKE_LET_GO && !is_loose(own)))
            continue;
        trip->moved |= !rests;
        plan.pass.kind = rests ? STROKE_PROBE : plan.pass.kind;
        TRY(walk_leg(trip, &plan));
        FOR_PLOTS (next, &snow->pressed)
            su_count_tiles(next->surface);
    }
    return SUNDER_OK;
}

static journey begin_journey(sunder_context *context, sunder_snow *snow, const sunder_deformer *deformer,
                             stroke_kind kind, transform to, bool sweeps)
{
    journey trip = {context,
                    snow,
                    deformer,
                    kind,
                    sweeps ? deformer->pose : to,
                    to,
                    sweeps,
                    deformer->shape.bounds,
                    .swing = deformer->shape.swing};
    if (sweeps && deformer->reshaped) {
        trip.bounds = box_union(trip.bounds, deformer->earlier_bounds);
        trip.swing += deformer->travel;
    }
    dvec3 low = absolute(trip.bounds.min);
    trip.radius = length(box_including((box){low, low}, absolute(trip.bounds.max)).max);
    return trip;
}

static sunder_result make_journey(journey *trip, const sunder_snow_contact *contact)
{
    trip->wants_contact = contact != NULL;
    TRY(trip->snow->surfaces.count > 1 ? travel(trip, true) : SUNDER_OK);
    return travel(trip, false);
}

static void tell_contact(const journey *trip, sunder_snow_contact *contact)
{
    const bearing *sums = &trip->sums;
    sunder_snow_contact found = {.surface = sums->surface, .volume = sums->volume, .overlap = sums->overlap};
    if (sums->force > 0) {
        dvec3 arm = scale(sums->arm, 1 / sums->force);
        found.area = sums->area;
        found.sinkage = sums->sinkage / sums->area;
        found.resistance = sums->force;
        found.centre = add(trip->to.position, arm);
        found.normal = normalize(sums->normal);
        found.spread =
            tensor_add_outer(tensor_add_scaled(isotropic_tensor(0), sums->spread, 1 / sums->force), arm, -1);
    }
    *contact = found;
}

// On a surface that it is too large for, it has no print to leave.
static sunder_result leave_print(sunder_snow *snow, const sunder_deformer *deformer, stroke_kind kind)
{
    journey trip = begin_journey(NULL, snow, deformer, kind, deformer->pose, false);
    sunder_result result = travel(&trip, false);
    return result == SUNDER_OUT_OF_MEMORY ? result : SUNDER_OK;
}

static sunder_result keep_if_whole(sunder_context *context, sunder_snow *snow, sunder_result result)
{
    if (result != SUNDER_OK && (snow->undo.taken.count || snow->undo.spans.count)) {
        su_take_back(&snow->undo);
        for (uint32_t i = 0; i < snow->surfaces.count; i++) {
            su_index_tiles(&snow->surfaces.items[i]->tiles);
            su_count_tiles(snow->surfaces.items[i]);
        }
    }
    su_keep_changes(&snow->undo);
    return end_call(context, result);
}

sunder_snow_contact sunder_snow_contact_default(void)
{
    return (sunder_snow_contact){0};
}

sunder_result sunder_snow_lift(sunder_context *context, sunder_snow *snow, sunder_deformer *deformer)
{
    REQUIRE(context, snow && deformer, "sunder_snow_lift: an argument is NULL");
    if (deformer->is_placed)
        TRY(keep_if_whole(context, snow, leave_print(snow, deformer, STROKE_LEAVE)));
    deformer->is_placed = false;
    return SUNDER_OK;
}

sunder_result sunder_snow_press(sunder_context *context, sunder_snow *snow, sunder_deformer *deformer,
                                const sunder_transform *given, bool jump, sunder_snow_contact *contact)
{
    REQUIRE(context, snow && deformer && given, "sunder_snow_press: an argument is NULL");
    prefetch(deformer, sizeof *deformer);
    prefetch(deformer->shape.points.items, min_u32(deformer->shape.points.count, 32) * sizeof(sunder_vec3));
    transform to = *given;
    TRY(su_check_transform(context, &to));
    jump |= distance_squared(to.position, deformer->pose.position) > square(deformer->desc.teleport_distance);
    journey trip = begin_journey(context, snow, deformer, STROKE_PRESS, to, deformer->is_placed && !jump);
    sunder_result result = make_journey(&trip, contact);
    if (result == SUNDER_OK && deformer->is_placed && jump) {
        bool is_clear =
            distance_squared(to.position, deformer->pose.position) > square(2 * trip.radius * to.scale);
        result = leave_print(snow, deformer, is_clear ? STROKE_LEAVE : STROKE_LET_GO);
    }
    TRY(keep_if_whole(context, snow, result));
    if (contact)
        tell_contact(&trip, contact);
    // Motion too small for a stroke adds up.
    if (trip.moved || !trip.sweeps || !snow->near.count) {
        deformer->pose = to;
        deformer->pressed = snow->clock;
        deformer->is_placed = true;
        deformer->reshaped = false;
    }
    return SUNDER_OK;
}

sunder_result sunder_snow_probe(sunder_context *context, sunder_snow *snow, const sunder_deformer *deformer,
                                const sunder_transform *given, sunder_snow_contact *contact)
{
    REQUIRE(context, snow && deformer && given && contact, "sunder_snow_probe: an argument is NULL");
    transform at = *given;
    TRY(su_check_transform(context, &at));
    journey trip = begin_journey(context, snow, deformer, STROKE_PROBE, at, false);
    TRY(end_call(context, make_journey(&trip, contact)));
    tell_contact(&trip, contact);
    return SUNDER_OK;
}
