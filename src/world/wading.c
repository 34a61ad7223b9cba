// Bodies in snow. The engine knows nothing of it: after each step, a body presses its shape in, and is given
// the impulses that the snow will bear in the next.
#include "geometry/shapes.h"
#include "snow/deformer.h"
#include "snow/surface.h"
#include "world/performer.h"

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

// Impulses keep a body awake, so it is put to sleep if it has moved less than this in so many steps. A pile
// trembles, so the longer a body has been slow the further it may move, up to so many times that.
#define CALM_DISTANCE 0.01
#define CALM_STEPS 30
#define MOST_PATIENCE 6
#define SLOW_SPEED 0.5

typedef struct footing {
    sunder_deformer *tool;
    uint32_t chunk_count; // Of its piece, when the tool was made.

    // Where it last pressed, and whether the snow bears it there.
    bool is_seated, yields;
    transform seat;
    dvec3 supports[SUPPORTS]; // In its frame.
    sunder_snow_contact contact;
    double friction, texel;
    bool rides; // The surface has been moved.
} footing;

void su_forget_footing(sunder_world *world, piece *own)
{
    if (own->footing) {
        sunder_snow_lift(NULL, world->desc.snow, own->footing->tool);
        sunder_deformer_destroy(own->footing->tool);
    }
    su_free(&world->memory, own->footing);
    own->footing = NULL;
}

static sunder_result add_island(sunder_world *world, const piece *own, sunder_deformer *tool)
{
    FOR_CHUNKS (chunk, own) {
        const member *part = member_of(own->owner, chunk);
        const sunder_breakable *breakable = part->source->breakable;
        const sunder_chunk *source = &breakable->chunks.items[chunk - part->info.first_chunk];
        transform placed = part->placement;
        placed.position = sub(own->owner->structure->graph->chunks[chunk].centre, own->origin);
        for (uint32_t i = 0; i < source->collider_count; i++) {
            const sunder_collider *collider = &breakable->colliders.items[source->first_collider + i];
            sunder_shape_desc shape = {.kind = SUNDER_SHAPE_HULL,
                                       .points = collider->vertices,
                                       .point_count = collider->vertex_count};
            TRY(su_add_shape(world->context, &tool->memory, &tool->shape, &shape, &placed));
        }
    }
    return SUNDER_OK;
}

static sunder_result add_bone_shapes(sunder_world *world, const piece *own, sunder_deformer *tool)
{
    const performer *wearer = su_look_up(world, ENTRY_CHARACTER, own->character);
    sunder_bone_body body = {0};
    if (own->limb)
        body = (sunder_bone_body){.shapes = own->limb->source->shapes,
                                  .shape_count = own->limb->source->shape_count};
    for (uint32_t i = 0; wearer && i < wearer->asset.body_count; i++)
        body = wearer->boxes[i].own == own ? wearer->asset.bodies[i] : body;
    for (uint32_t i = 0; i < body.shape_count; i++) {
        sunder_shape_desc shape = desc_of_shape(&body.shapes[i]);
        transform placed = {scale(widen(body.shapes[i].position), own->scale), body.shapes[i].rotation,
                            own->scale};
        TRY(su_add_shape(world->context, &tool->memory, &tool->shape, &shape, &placed));
    }
    return SUNDER_OK;
}

sunder_result su_give_footing(sunder_world *world, piece *own)
{
    su_forget_footing(world, own);
    TRY(ALLOCATE_ZERO(&world->memory, own->footing, 1));
    sunder_deformer *tool = own->footing->tool = su_new_deformer(&world->memory);
    sunder_result result = !tool ? SUNDER_OUT_OF_MEMORY
                           : own->prop
                               ? su_add_shape(world->context, &tool->memory, &tool->shape, &own->prop->shape,
                                              &(transform){{0, 0, 0}, NO_TURN, own->scale})
                           : own->owner ? add_island(world, own, tool)
                                        : add_bone_shapes(world, own, tool);
    if (result != SUNDER_OK) {
        su_forget_footing(world, own);
        return result;
    }
    su_measure_mould(&tool->shape);
    tool->desc.teleport_distance = FASTEST * world->desc.step_seconds;
    own->footing->chunk_count = own->chunk_count;
    return SUNDER_OK;
}

static bool has_footing(sunder_world *world, piece *own)
{
    if (own->footing && own->footing->chunk_count == own->chunk_count)
        return true;
    return su_may_reach_snow(world->desc.snow, place_box(&own->pose, own->bounds)) &&
           press_went_well(world, su_give_footing(world, own));
}

// A light body may go further in one step than it has the energy to dig. It is put back to where it had.
static void catch_landing(sunder_world *world, piece *own, sunder_body_state *state)
{
    sunder_snow_contact met = sunder_snow_contact_default();
    if (own->character ||
        !press_went_well(world, sunder_snow_probe(world->context, world->desc.snow, own->footing->tool,
                                                  &own->pose, &met)) ||
        met.volume <= 0 || met.area <= 0)
        return;
    double speed = -dot(widen(state->velocity), met.normal);
    double energy = own->mass * (square(speed) / 2),
           work = MEAN_PRESSURE * met.resistance * met.volume / met.area;
    if (speed <= 0 || work <= energy)
        return;
    double back = lesser(met.overlap * (1 - sqrt(energy / work)), speed * world->desc.step_seconds);
    state->position = own->pose.position = add_scaled(own->pose.position, met.normal, back);
    state->velocity = narrow(add_scaled(widen(state->velocity), met.normal, speed));
}

// Four points with the contact's own second moments stand for it.
static void take_seat(sunder_world *world, piece *own)
{
    footing *feet = own->footing;
    sunder_snow_contact *met = &feet->contact;
    *met = sunder_snow_contact_default();
    feet->is_seated = press_went_well(world, sunder_snow_press(world->context, world->desc.snow, feet->tool,
                                                               &own->pose, false, met)) &&
                      met->area > 0;
    feet->seat = own->pose;
    const sunder_snow *snow = world->desc.snow;
    const sunder_surface *near = met->surface            ? met->surface
                                 : snow->near.count == 1 ? snow->surfaces.items[snow->near.items[0]]
                                                         : NULL;
    feet->texel = near ? near->info.texel : 0;
    feet->rides = near && near->moved;
    if (!feet->is_seated)
        return;
    plane_axes plane = axes_of(normalize_or(met->normal, unit_axis(1)));
    matrix onto = transposed((matrix){plane.u, plane.v, splat(0)});
    double spreads[3];
    dvec3 axes[3];
    su_principal_axes(map_tensor(&onto, met->spread, 1), spreads, axes);
    for (int i = 0; i < SUPPORTS; i++) {
        dvec3 point = met->centre;
        for (int k = 0; k < 2; k++)
            point = add_scaled(point, unflatten(&plane, (dvec2){axes[k].x, axes[k].y}),
                               (i >> k & 1 ? 1 : -1) * sqrt(greater(spreads[k], 0)));
        feet->supports[i] = unplace(&own->pose, point);
    }
    feet->friction = met->surface->substance.friction;
}

// Most of a pile only trembles. Clear of the snow, and with no one surface near, its texel is 0.
static bool has_hardly_moved(const piece *own)
{
    const footing *feet = own->footing;
    return !feet->rides && distance_moved(own, &feet->seat) < LEAST_MOVE * FURTHEST_SLIDE * feet->texel;
}

static bool has_left_seat(const piece *own)
{
    const footing *feet = own->footing;
    bool left = !feet->is_seated || (feet->yields && !has_hardly_moved(own)) || feet->rides;
    for (int i = 0; !left && i < SUPPORTS; i++) {
        dvec3 moved = sub(place(&own->pose, feet->supports[i]), place(&feet->seat, feet->supports[i]));
        double rise = dot(moved, feet->contact.normal), slack = FURTHEST_SLIDE * feet->texel;
        left =
            rise > slack || rise < -DEEPEST_SAG || length(along_plane(moved, feet->contact.normal)) > slack;
    }
    return left;
}

// A body that turns alike about every axis. Impulses are divided by its mass.
typedef struct rider {
    six motion;
    double nimbleness; // Mass over inertia.
} rider;

static void kick(rider *body, dvec3 impulse, dvec3 arm)
{
    body->motion =
        six_add_scaled(body->motion, (six){impulse, scale(cross(arm, impulse), body->nimbleness)}, 1);
}

static dvec3 at_most(dvec3 v, double most)
{
    return length(v) > most ? scale(v, most / length(v)) : v;
}

// By sequential impulses (Catto, 2005), each within what the snow bears.
static void resist(const piece *own, rider *body, double seconds)
{
    footing *feet = own->footing;
    const sunder_snow_contact *met = &feet->contact;
    dvec3 normal = met->normal, centre = centre_in_world(own), grip = splat(0), drag = splat(0),
          twist = splat(0), tumble = splat(0);
    dvec3 middle = sub(place(&own->pose, lerp(feet->supports[0], feet->supports[3], 0.5)), centre);
    double most = met->resistance * seconds / own->mass, pushes[SUPPORTS] = {0}, total = 0;
    double ploughing = MEAN_PRESSURE * most * met->sinkage / sqrt(met->area);
    dvec3 levers[SUPPORTS];
    double rises[SUPPORTS], shares[SUPPORTS];
    for (int i = 0; i < SUPPORTS; i++) {
        dvec3 point = place(&own->pose, feet->supports[i]);
        double sag = dot(sub(place(&feet->seat, feet->supports[i]), point), normal);
        levers[i] = cross(sub(point, centre), normal);
        rises[i] = (sag > 0 ? RECOVERY : 1) * sag / seconds;
        shares[i] = 1 / (1 + length_squared(levers[i]) * body->nimbleness);
    }
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < SUPPORTS; i++) {
            double lacking = rises[i] - six_dot(body->motion, (six){normal, levers[i]});
            double lift = clamp(pushes[i] + lacking * shares[i], 0, most / SUPPORTS);
            body->motion = six_add_scaled(body->motion, (six){normal, scale(levers[i], body->nimbleness)},
                                          lift - pushes[i]);
            total += lift - pushes[i];
            pushes[i] = lift;
        }
        dvec3 slip = along_plane(motion_at(body->motion, middle).linear, normal);
        dvec3 next = at_most(add_scaled(grip, slip, -1 / (1 + length_squared(middle) * body->nimbleness)),
                             feet->friction * total);
        kick(body, sub(next, grip), middle);
        grip = next;
        next = at_most(sub(drag, along_plane(body->motion.linear, normal)), ploughing);
        kick(body, sub(next, drag), splat(0));
        drag = next;
        next = at_most(add_scaled(twist, normal, -dot(body->motion.angular, normal)),
                       feet->friction * total * sqrt(greater(trace(met->spread), 0)) * body->nimbleness);
        body->motion.angular = add(body->motion.angular, sub(next, twist));
        twist = next;
        next = at_most(sub(tumble, body->motion.angular), ploughing * met->sinkage * body->nimbleness);
        body->motion.angular = add(body->motion.angular, sub(next, tumble));
        tumble = next;
    }
    feet->yields = false;
    for (int i = 0; i < SUPPORTS; i++)
        feet->yields |= pushes[i] >= most / SUPPORTS;
}

// That of the body under a moving surface.
static dvec3 ground_velocity(const sunder_world *world, const piece *own)
{
    const sunder_snow_contact *met = &own->footing->contact;
    sunder_ray_hit below;
    double reach = 2 * met->surface->info.depth;
    return PHYSICS(world, cast_ray, met->centre, narrow(scale(met->normal, -reach)),
                   LOOSE_CHANNELS | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_PROP), &below)
               ? widen(PHYSICS(world, velocity_at, below.body, met->centre))
               : splat(0);
}

static void wade(sunder_world *world, piece *own)
{
    footing *feet = own->footing;
    sunder_body_state state;
    if ((!feet->is_seated && has_hardly_moved(own)) || !PHYSICS(world, get_state, own->body, &state))
        return;
    if (!feet->is_seated)
        catch_landing(world, own, &state);
    if (has_left_seat(own))
        take_seat(world, own);
    if (!feet->is_seated)
        return;
    double seconds = world->desc.step_seconds;
    dvec3 unseen = sub(scale(world->gravity, seconds), feet->rides ? ground_velocity(world, own) : splat(0));
    rider body = {{add(widen(state.velocity), unseen), widen(state.angular_velocity)},
                  18 / square(size_of(own))};
    resist(own, &body, seconds);
    state.velocity = narrow(sub(body.motion.linear, unseen));
    state.angular_velocity = narrow(body.motion.angular);
    PHYSICS(world, set_state, own->body, &state);
}

// All at once, or those that touch would wake each other.
static void let_sleep(sunder_world *world)
{
    FOR_PIECES (own, world, PIECE_AWAKE) {
        double moved = distance_moved(own, &own->calm);
        own->calm = own->pose;
        sunder_body_state state;
        bool is_slow = own->body && own->mass > 0 && PHYSICS(world, get_state, own->body, &state) &&
                       length(widen(state.velocity)) < SLOW_SPEED;
        own->slow_checks = is_slow ? own->slow_checks + 1 : 0;
        if (moved < CALM_DISTANCE * lesser(own->slow_checks / 2.0, MOST_PATIENCE))
            PHYSICS(world, set_state, own->body,
                    &(sunder_body_state){own->pose.position, own->pose.rotation, .awake = false});
    }
}

void su_wade(sunder_world *world)
{
    bool any_seated = false;
    for (piece_state state = PIECE_AWAKE; state <= PIECE_FLYING; state += PIECE_FLYING - PIECE_AWAKE) {
        FOR_PIECES (own, world, state) {
            bool is_animated = own->character && (own->mass == 0 || !own->body);
            if (is_animated)
                su_forget_footing(world, own);
            if (is_animated || !has_footing(world, own))
                continue;
            if (own->body && own->mass > 0)
                wade(world, own);
            else
                press_went_well(world, sunder_snow_press(world->context, world->desc.snow, own->footing->tool,
                                                         &own->pose, false, NULL));
            any_seated |= own->footing->is_seated;
        }
    }
    if (any_seated && world->info.step_count % CALM_STEPS == 0)
        let_sleep(world);
    for (uint32_t i = 0; i < world->performers.count; i++)
        su_press_soles(world, world->performers.items[i]);
}
