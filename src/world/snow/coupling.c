// Bodies in snow. The engine knows nothing of it: after each step, a body presses its shape in, and is given
// the impulses that the snow will bear in the next.
#include "snow/deformer.h"
#include "snow/surface.h"
#include "world/snow/snow.h"

#define SUPPORTS 4
#define ROUNDS 6

// What the snow holds, but the engine has pushed in by a load that it alone knows of, is raised by this share
// each step. It digs a new seat once it is this many metres deep, or has slid by this many texels.
#define RECOVERY 0.4
#define DEEPEST_SAG 0.03
#define FURTHEST_SLIDE 0.25

// What is clear of the snow, or yields, meets it again once it has moved by this share of that slide.
#define LEAST_MOVE 0.5

// Its mean pressure on the way down, or against its front, as a share of that at the bottom.
#define MEAN_PRESSURE 0.6

typedef struct snow_contact {
    uint32_t chunk_count; // Of its piece, when the tool was made.

    // Where it last pressed, and whether the snow bears it there.
    bool is_supported, yields;
    transform pressed_pose;
    dvec3 supports[SUPPORTS]; // In its frame.
    sunder_snow_contact contact;
    double friction, texel;
    bool attachments; // The surface has been moved.
} snow_contact;

typedef struct deformer_builder {
    sunder_context *context;
    sunder_deformer *tool;
} deformer_builder;

static sunder_result add_to_deformer(void *user, const sunder_shape_desc *shape, const transform *placement)
{
    const deformer_builder *builder = user;
    return su_add_shape(builder->context, &builder->tool->memory, &builder->tool->shape, shape, placement);
}

static sunder_result build_piece_deformer(sunder_world *world, world_piece *piece)
{
    sunder_deformer *tool = piece->deformer = su_new_deformer(&world->memory);
    TRY(ALLOCATED(tool));
    TRY(ALLOCATE_ZERO(&tool->memory, piece->snow_contact, 1));
    TRY(piece->type->visit_shapes(world, piece, add_to_deformer, &(deformer_builder){world->context, tool}));
    su_measure_mould(&tool->shape);
    tool->desc.teleport_distance = FASTEST * world->desc.step_seconds;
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

static bool has_snow_contact(sunder_world *world, world_piece *piece)
{
    if (piece->snow_contact && piece->snow_contact->chunk_count == piece->chunk_count)
        return true;
    return su_may_reach_snow(world->desc.snow, transform_box(&piece->pose, piece->bounds)) &&
           press_went_well(world, su_create_snow_contact(world, piece));
}

// A light body may go further in one step than it has the energy to dig. It is put back to where it had.
static void catch_landing(sunder_world *world, world_piece *piece, sunder_body_state *state)
{
    sunder_snow_contact met = sunder_snow_contact_default();
    if (piece->character ||
        !press_went_well(world, sunder_snow_probe(world->context, world->desc.snow, piece->deformer,
                                                  &piece->pose, &met)) ||
        met.volume <= 0 || met.area <= 0)
        return;
    double speed = -dot(to_dvec3(state->velocity), met.normal);
    double energy = piece->mass * (square(speed) / 2),
           work = MEAN_PRESSURE * met.resistance * met.volume / met.area;
    if (speed <= 0 || work <= energy)
        return;
    double back = minimum(met.overlap * (1 - sqrt(energy / work)), speed * world->desc.step_seconds);
    state->position = piece->pose.position = add_scaled(piece->pose.position, met.normal, back);
    state->velocity = to_vec3(add_scaled(to_dvec3(state->velocity), met.normal, speed));
}

// Four points with the contact's own second moments stand for it.
static void press_shape(sunder_world *world, world_piece *piece)
{
    snow_contact *contact = piece->snow_contact;
    sunder_snow_contact *met = &contact->contact;
    *met = sunder_snow_contact_default();
    contact->is_supported =
        press_went_well(world, sunder_snow_press(world->context, world->desc.snow, piece->deformer,
                                                 &piece->pose, false, met)) &&
        met->area > 0;
    contact->pressed_pose = piece->pose;
    const sunder_snow *snow = world->desc.snow;
    const sunder_surface *near = met->surface            ? met->surface
                                 : snow->near.count == 1 ? snow->surfaces.items[snow->near.items[0]]
                                                         : NULL;
    contact->texel = near ? near->info.texel : 0;
    contact->attachments = near && near->moved;
    if (!contact->is_supported)
        return;
    plane_axes plane = axes_from_normal(normalize_or(met->normal, unit_axis(1)));
    matrix onto = matrix_transpose((matrix){plane.u, plane.v, splat(0)});
    double spreads[3];
    dvec3 axes[3];
    su_principal_axes(transform_tensor(&onto, met->spread, 1), spreads, axes);
    for (int i = 0; i < SUPPORTS; i++) {
        dvec3 point = met->centre;
        for (int k = 0; k < 2; k++)
            point = add_scaled(point, from_plane_coords(&plane, (dvec2){axes[k].x, axes[k].y}),
                               (i >> k & 1 ? 1 : -1) * sqrt(maximum(spreads[k], 0)));
        contact->supports[i] = inverse_transform_point(&piece->pose, point);
    }
    contact->friction = met->surface->substance.friction;
}

// Most of a pile only trembles. Clear of the snow, and with no one surface near, its texel is 0.
static bool has_hardly_moved(const world_piece *piece)
{
    const snow_contact *contact = piece->snow_contact;
    return !contact->attachments &&
           distance_moved(piece, &contact->pressed_pose) < LEAST_MOVE * FURTHEST_SLIDE * contact->texel;
}

static bool has_left_print(const world_piece *piece)
{
    const snow_contact *contact = piece->snow_contact;
    bool left =
        !contact->is_supported || (contact->yields && !has_hardly_moved(piece)) || contact->attachments;
    for (int i = 0; !left && i < SUPPORTS; i++) {
        dvec3 moved = sub(transform_point(&piece->pose, contact->supports[i]),
                          transform_point(&contact->pressed_pose, contact->supports[i]));
        double rise = dot(moved, contact->contact.normal), slack = FURTHEST_SLIDE * contact->texel;
        left = rise > slack || rise < -DEEPEST_SAG ||
               length(project_on_plane(moved, contact->contact.normal)) > slack;
    }
    return left;
}

// A body that turns alike about every axis. Impulses are divided by its mass.
typedef struct coupled_body {
    spatial_vector motion;
    double mass_over_inertia; // Mass over inertia.
} coupled_body;

static void kick(coupled_body *body, dvec3 impulse, dvec3 arm)
{
    body->motion = spatial_add_scaled(
        body->motion, (spatial_vector){impulse, scale(cross(arm, impulse), body->mass_over_inertia)}, 1);
}

// Rounding can leave a limit just below 0.
static dvec3 at_most(dvec3 v, double most)
{
    return length(v) > most ? scale(normalize(v), maximum(most, 0)) : v;
}

// By sequential impulses (Catto, 2005), each within what the snow bears.
static void resist(const world_piece *piece, coupled_body *body, double seconds)
{
    snow_contact *contact = piece->snow_contact;
    const sunder_snow_contact *met = &contact->contact;
    dvec3 normal = met->normal, centre = centre_in_world(piece), grip = splat(0), drag = splat(0),
          twist = splat(0), tumble = splat(0);
    dvec3 middle =
        sub(transform_point(&piece->pose, lerp(contact->supports[0], contact->supports[3], 0.5)), centre);
    double most = met->resistance * seconds / piece->mass, pushes[SUPPORTS] = {0}, total = 0;
    double ploughing = MEAN_PRESSURE * most * met->sinkage / sqrt(met->area);
    dvec3 levers[SUPPORTS];
    double rises[SUPPORTS], shares[SUPPORTS];
    for (int i = 0; i < SUPPORTS; i++) {
        dvec3 point = transform_point(&piece->pose, contact->supports[i]);
        double sag = dot(sub(transform_point(&contact->pressed_pose, contact->supports[i]), point), normal);
        levers[i] = cross(sub(point, centre), normal);
        rises[i] = (sag > 0 ? RECOVERY : 1) * sag / seconds;
        shares[i] = 1 / (1 + length_squared(levers[i]) * body->mass_over_inertia);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < SUPPORTS; i++) {
            double lacking = rises[i] - spatial_dot(body->motion, (spatial_vector){normal, levers[i]});
            double lift = clamp(pushes[i] + lacking * shares[i], 0, most / SUPPORTS);
            body->motion = spatial_add_scaled(
                body->motion, (spatial_vector){normal, scale(levers[i], body->mass_over_inertia)},
                lift - pushes[i]);
            total += lift - pushes[i];
            pushes[i] = lift;
        }
        dvec3 slip = project_on_plane(shift_motion(body->motion, middle).linear, normal);
        dvec3 next =
            at_most(add_scaled(grip, slip, -1 / (1 + length_squared(middle) * body->mass_over_inertia)),
                    contact->friction * total);
        kick(body, sub(next, grip), middle);
        grip = next;
        next = at_most(sub(drag, project_on_plane(body->motion.linear, normal)), ploughing);
        kick(body, sub(next, drag), splat(0));
        drag = next;
        next = at_most(add_scaled(twist, normal, -dot(body->motion.angular, normal)),
                       contact->friction * total * sqrt(maximum(trace(met->spread), 0)) *
                           body->mass_over_inertia);
        body->motion.angular = add(body->motion.angular, sub(next, twist));
        twist = next;
        next = at_most(sub(tumble, body->motion.angular), ploughing * met->sinkage * body->mass_over_inertia);
        body->motion.angular = add(body->motion.angular, sub(next, tumble));
        tumble = next;
    }
    contact->yields = false;
    for (int i = 0; i < SUPPORTS; i++)
        contact->yields |= pushes[i] >= most / SUPPORTS;
}

// That of the body under a moving surface.
static dvec3 ground_velocity(const sunder_world *world, const world_piece *piece)
{
    const sunder_snow_contact *met = &piece->snow_contact->contact;
    sunder_ray_hit below;
    double reach = 2 * met->surface->info.depth;
    return PHYSICS(world, cast_ray, met->centre, to_vec3(scale(met->normal, -reach)),
                   LOOSE_CHANNELS | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_PROP), &below)
               ? to_dvec3(PHYSICS(world, velocity_at, below.body, met->centre))
               : splat(0);
}

static void couple_piece(sunder_world *world, world_piece *piece)
{
    snow_contact *contact = piece->snow_contact;
    sunder_body_state state;
    if ((!contact->is_supported && has_hardly_moved(piece)) ||
        !PHYSICS(world, get_state, piece->body, &state))
        return;
    if (!contact->is_supported)
        catch_landing(world, piece, &state);
    if (has_left_print(piece))
        press_shape(world, piece);
    if (!contact->is_supported)
        return;
    double seconds = world->desc.step_seconds;
    dvec3 unseen =
        sub(scale(world->gravity, seconds), contact->attachments ? ground_velocity(world, piece) : splat(0));
    coupled_body body = {{add(to_dvec3(state.velocity), unseen), to_dvec3(state.angular_velocity)},
                         18 / square(size_of(piece))};
    resist(piece, &body, seconds);
    state.velocity = to_vec3(sub(body.motion.linear, unseen));
    state.angular_velocity = to_vec3(body.motion.angular);
    PHYSICS(world, set_state, piece->body, &state);
}

void su_couple_snow(sunder_world *world)
{
    for (piece_state state = PIECE_AWAKE; state <= PIECE_FLYING; state += PIECE_FLYING - PIECE_AWAKE) {
        FOR_PIECES (piece, world, state) {
            bool is_animated = piece->character && (piece->mass == 0 || !piece->body);
            if (is_animated)
                su_remove_deformer(world, piece);
            if (is_animated || !has_snow_contact(world, piece))
                continue;
            if (piece->body && piece->mass > 0)
                couple_piece(world, piece);
            else
                press_went_well(world, sunder_snow_press(world->context, world->desc.snow, piece->deformer,
                                                         &piece->pose, false, NULL));
        }
    }
}
