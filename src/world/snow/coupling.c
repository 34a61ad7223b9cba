// Bodies in snow. The engine knows nothing of the snow. After each step a body presses its shape in, and is
// given the impulses with which the snow will resist in the next step.
#include "base/origin.h"
#include "snow/deformer.h"
#include "snow/surface.h"
#include "world/snow/snow.h"

// A print is approximated by this many contact points.
#define SUPPORTS 4
#define SOLVER_ITERATIONS 6

// A load that only the engine knows of can push a supported body below its print. It is raised by this
// fraction of that sag in each step. It presses a new print at this many metres of sag, or texels of slide.
#define SAG_RECOVERY 0.4
#define MAX_SAG 0.03
#define MAX_SLIDE 0.25

// A body that is clear of the snow, or sinking, presses again once it has moved this fraction of MAX_SLIDE.
#define MIN_MOVE 0.5

// The mean pressure while a body sinks in, or against its front, as a fraction of that at the bottom.
#define MEAN_PRESSURE 0.6

// A piece's last print.
typedef struct snow_contact {
    uint32_t chunk_count; // Of its piece, when the deformer was built.

    bool is_supported, yields; // It touches snow; and a support is at its limit, so it sinks.
    transform pressed_pose;
    dvec3 supports[SUPPORTS]; // In the piece's frame.
    sunder_snow_contact contact;
    double friction, texel;
    bool surface_moves; // The surface has been moved, as on a vehicle.
} snow_contact;

typedef struct deformer_builder {
    sunder_context *context;
    sunder_deformer *deformer;
} deformer_builder;

static sunder_result add_to_deformer(void *user, const sunder_shape_desc *shape, const transform *placement)
{
    const deformer_builder *builder = user;
    return su_add_deformer_piece(builder->context, &builder->deformer->memory, &builder->deformer->shape,
                                 shape, placement);
}

static sunder_result build_piece_deformer(sunder_world *world, world_piece *piece)
{
    sunder_deformer *deformer = piece->deformer = su_new_deformer(&world->memory);
    TRY(ALLOCATED(deformer));
    TRY(ALLOCATE_ZERO(&deformer->memory, piece->snow_contact, 1));
    TRY(piece->type->visit_shapes(world, piece, add_to_deformer,
                                  &(deformer_builder){world->context, deformer}));
    su_measure_deformer_shape(&deformer->shape);
    deformer->desc.teleport_distance = MAX_BODY_SPEED * world->desc.step_seconds;
    piece->snow_contact->chunk_count = piece->chunk_count;
    return SUNDER_OK;
}

sunder_result su_create_snow_contact(sunder_world *world, world_piece *piece)
{
    su_remove_deformer(world, piece);
    sunder_result result = build_piece_deformer(world, piece);
    if (result != SUNDER_OK)
        su_remove_deformer(world, piece);
    return result;
}

void su_shift_snow_contact(world_piece *piece, dvec3 offset)
{
    if (!piece->snow_contact)
        return;
    shift_pose(&piece->snow_contact->pressed_pose, offset);
    shift_point(&piece->snow_contact->contact.centre, offset);
}

// Returns whether a piece has an up-to-date deformer, and builds one if it is near snow.
static bool ensure_snow_contact(sunder_world *world, world_piece *piece)
{
    if (piece->snow_contact && piece->snow_contact->chunk_count == piece->chunk_count)
        return true;
    return su_may_reach_snow(world->desc.snow, transform_box(&piece->pose, piece->bounds)) &&
           track_press_result(world, su_create_snow_contact(world, piece));
}

// A light body may sink further in one step than its kinetic energy could dig. This moves it back.
static void rewind_overshoot(sunder_world *world, world_piece *piece, sunder_body_state *state)
{
    sunder_snow_contact snow_hit = sunder_snow_contact_default();
    if (piece->character ||
        !track_press_result(world, sunder_snow_probe(world->context, world->desc.snow, piece->deformer,
                                                     &piece->pose, &snow_hit)) ||
        snow_hit.volume <= 0 || snow_hit.area <= 0)
        return;
    double speed = -dot(to_dvec3(state->velocity), snow_hit.normal);
    double energy = piece->mass * (square(speed) / 2),
           digging_energy = MEAN_PRESSURE * snow_hit.resistance * snow_hit.volume / snow_hit.area;
    if (speed <= 0 || digging_energy <= energy)
        return;
    double back =
        minimum(snow_hit.overlap * (1 - sqrt(energy / digging_energy)), speed * world->desc.step_seconds);
    state->position = piece->pose.position = add_scaled(piece->pose.position, snow_hit.normal, back);
    state->velocity = to_vec3(add_scaled(to_dvec3(state->velocity), snow_hit.normal, speed));
}

// Presses a print, and places four supports so that they have the print's second moments.
static void press_shape(sunder_world *world, world_piece *piece)
{
    snow_contact *contact = piece->snow_contact;
    sunder_snow_contact *snow_hit = &contact->contact;
    sunder_snow *snow = world->desc.snow;
    *snow_hit = sunder_snow_contact_default();
    sunder_result result =
        sunder_snow_press(world->context, snow, piece->deformer, &piece->pose, false, snow_hit);
    contact->is_supported = track_press_result(world, result) && snow_hit->area > 0;
    contact->pressed_pose = piece->pose;
    const sunder_surface *near = snow_hit->surface       ? snow_hit->surface
                                 : snow->near.count == 1 ? snow->near.items[0]
                                                         : NULL;
    contact->texel = near ? near->info.texel : 0;
    contact->surface_moves = near && near->moved;
    if (!contact->is_supported)
        return;
    plane_axes plane = axes_from_normal(normalize_or(snow_hit->normal, unit_axis(1)));
    matrix onto = matrix_transpose((matrix){plane.u, plane.v, splat(0)});
    double spreads[3];
    dvec3 axes[3];
    su_principal_axes(transform_tensor(&onto, snow_hit->spread, 1), spreads, axes);
    for (int i = 0; i < SUPPORTS; i++) {
        dvec3 point = snow_hit->centre;
        for (int k = 0; k < 2; k++)
            point = add_scaled(point, from_plane_coords(&plane, (dvec2){axes[k].x, axes[k].y}),
                               (i >> k & 1 ? 1 : -1) * sqrt(maximum(spreads[k], 0)));
        contact->supports[i] = inverse_transform_point(&piece->pose, point);
    }
    contact->friction = snow_hit->surface->substance.friction;
}

// Saves presses, since most of a pile only trembles. `texel` is 0 if no single surface is near.
static bool has_hardly_moved(const world_piece *piece)
{
    const snow_contact *contact = piece->snow_contact;
    return !contact->surface_moves &&
           distance_moved(piece, &contact->pressed_pose) < MIN_MOVE * MAX_SLIDE * contact->texel;
}

static bool needs_new_print(const world_piece *piece)
{
    const snow_contact *contact = piece->snow_contact;
    if (!contact->is_supported || (contact->yields && !has_hardly_moved(piece)) || contact->surface_moves)
        return true;
    for (int i = 0; i < SUPPORTS; i++) {
        dvec3 moved = sub(transform_point(&piece->pose, contact->supports[i]),
                          transform_point(&contact->pressed_pose, contact->supports[i]));
        double rise = dot(moved, contact->contact.normal), slack = MAX_SLIDE * contact->texel;
        if (rise > slack || rise < -MAX_SAG ||
            length(project_on_plane(moved, contact->contact.normal)) > slack)
            return true;
    }
    return false;
}

// A body with an isotropic inertia. Impulses on it are per unit mass.
typedef struct coupled_body {
    spatial_vector motion;
    double mass_over_inertia;
} coupled_body;

static void apply_unit_impulse(coupled_body *body, dvec3 impulse, dvec3 arm)
{
    body->motion = spatial_add_scaled(
        body->motion, (spatial_vector){impulse, scale(cross(arm, impulse), body->mass_over_inertia)}, 1);
}

// Rounding can leave a limit just below 0.
static dvec3 clamp_length(dvec3 v, double limit)
{
    return length(v) > limit ? scale(normalize(v), maximum(limit, 0)) : v;
}

// Solves support, friction, ploughing and rolling resistance by sequential impulses (Catto, 2005), each
// clamped to what the snow can bear.
static void solve_snow_contact(const world_piece *piece, coupled_body *body, double seconds)
{
    snow_contact *contact = piece->snow_contact;
    const sunder_snow_contact *snow_hit = &contact->contact;
    dvec3 normal = snow_hit->normal, centre = centre_in_world(piece), friction_impulse = splat(0),
          drag = splat(0), twist = splat(0), rolling = splat(0);
    dvec3 middle =
        sub(transform_point(&piece->pose, lerp(contact->supports[0], contact->supports[3], 0.5)), centre);
    double max_impulse = snow_hit->resistance * seconds / piece->mass, pushes[SUPPORTS] = {0}, total = 0;
    double ploughing = MEAN_PRESSURE * max_impulse * snow_hit->sinkage / sqrt(snow_hit->area);
    dvec3 levers[SUPPORTS];
    double target_speeds[SUPPORTS], effective_masses[SUPPORTS];
    for (int i = 0; i < SUPPORTS; i++) {
        dvec3 point = transform_point(&piece->pose, contact->supports[i]);
        double sag = dot(sub(transform_point(&contact->pressed_pose, contact->supports[i]), point), normal);
        levers[i] = cross(sub(point, centre), normal);
        target_speeds[i] = (sag > 0 ? SAG_RECOVERY : 1) * sag / seconds;
        effective_masses[i] = 1 / (1 + length_squared(levers[i]) * body->mass_over_inertia);
    }
    for (int iteration = 0; iteration < SOLVER_ITERATIONS; iteration++) {
        for (int i = 0; i < SUPPORTS; i++) {
            double speed_error =
                target_speeds[i] - spatial_dot(body->motion, (spatial_vector){normal, levers[i]});
            double lift = clamp(pushes[i] + speed_error * effective_masses[i], 0, max_impulse / SUPPORTS);
            body->motion = spatial_add_scaled(
                body->motion, (spatial_vector){normal, scale(levers[i], body->mass_over_inertia)},
                lift - pushes[i]);
            total += lift - pushes[i];
            pushes[i] = lift;
        }
        dvec3 slip = project_on_plane(shift_motion(body->motion, middle).linear, normal);
        dvec3 next = clamp_length(
            add_scaled(friction_impulse, slip, -1 / (1 + length_squared(middle) * body->mass_over_inertia)),
            contact->friction * total);
        apply_unit_impulse(body, sub(next, friction_impulse), middle);
        friction_impulse = next;
        next = clamp_length(sub(drag, project_on_plane(body->motion.linear, normal)), ploughing);
        apply_unit_impulse(body, sub(next, drag), splat(0));
        drag = next;
        next = clamp_length(add_scaled(twist, normal, -dot(body->motion.angular, normal)),
                            contact->friction * total * sqrt(maximum(trace(snow_hit->spread), 0)) *
                                body->mass_over_inertia);
        body->motion.angular = add(body->motion.angular, sub(next, twist));
        twist = next;
        next = clamp_length(sub(rolling, body->motion.angular),
                            ploughing * snow_hit->sinkage * body->mass_over_inertia);
        body->motion.angular = add(body->motion.angular, sub(next, rolling));
        rolling = next;
    }
    contact->yields = false;
    for (int i = 0; i < SUPPORTS; i++)
        contact->yields |= pushes[i] >= max_impulse / SUPPORTS;
}

// The velocity of the body under a moving surface.
static dvec3 ground_velocity(const sunder_world *world, const world_piece *piece)
{
    const sunder_snow_contact *snow_hit = &piece->snow_contact->contact;
    sunder_ray_hit below;
    double reach = 2 * snow_hit->surface->info.depth;
    return PHYSICS(world, cast_ray, snow_hit->centre, to_vec3(scale(snow_hit->normal, -reach)),
                   LOOSE_CHANNELS | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_PROP), &below)
               ? to_dvec3(PHYSICS(world, velocity_at, below.body, snow_hit->centre))
               : splat(0);
}

static void apply_snow_resistance(sunder_world *world, world_piece *piece)
{
    snow_contact *contact = piece->snow_contact;
    sunder_body_state state;
    if ((!contact->is_supported && has_hardly_moved(piece)) ||
        !PHYSICS(world, get_state, piece->body, &state))
        return;
    if (!contact->is_supported)
        rewind_overshoot(world, piece, &state);
    if (needs_new_print(piece))
        press_shape(world, piece);
    if (!contact->is_supported)
        return;
    double seconds = world->desc.step_seconds;
    dvec3 velocity_bias = sub(scale(world->gravity, seconds),
                              contact->surface_moves ? ground_velocity(world, piece) : splat(0));
    coupled_body body = {{add(to_dvec3(state.velocity), velocity_bias), to_dvec3(state.angular_velocity)},
                         18 / square(piece_diagonal(piece))};
    solve_snow_contact(piece, &body, seconds);
    state.velocity = to_vec3(sub(body.motion.linear, velocity_bias));
    state.angular_velocity = to_vec3(body.motion.angular);
    PHYSICS(world, set_state, piece->body, &state);
}

void su_couple_snow(sunder_world *world)
{
    FOR_PIECES (piece, world, PIECE_AWAKE, PIECE_FLYING) {
        bool is_animated = piece->character && (piece->mass == 0 || !piece->body);
        if (is_animated)
            su_remove_deformer(world, piece);
        if (is_animated || !ensure_snow_contact(world, piece))
            continue;
        if (piece->body && piece->mass > 0)
            apply_snow_resistance(world, piece);
        else
            track_press_result(world, sunder_snow_press(world->context, world->desc.snow, piece->deformer,
                                                        &piece->pose, false, NULL));
    }
}
