// Debris simulates, sleeps, and then gives its body back. It is never left in the air: what must give up its
// body before it has landed flies on without one, and scenery that loses its support gets one again.
#include "world/debris/debris.h"

// A flying piece lands on what is at least this level, and slides down anything steeper.
#define LEAST_LEVELNESS 0.5

// Solid pieces that get a body again in one step, each at need that of one that is this many times lighter.
#define MOST_BODIES_FOUND 8
#define YIELDING_RATIO 2

// An engine that is short of contacts loses this share of its awake debris, and twice the share in each step
// that it stays so. It gets none back for so many seconds.
#define RELIEF_SHARE 0.1
#define RELIEF_SECONDS 1

static bool is_debris(const world_piece *piece)
{
    return piece->type->is_debris && piece->type->is_debris(piece);
}

// It would be missed if things could pass through it.
static bool must_stay_solid(const sunder_world *world, const world_piece *piece)
{
    return piece->mass >= world->desc.solid_mass && world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY;
}

static uint32_t unseen_channels(const world_piece *piece)
{
    const sunder_profile *profile = piece->type->profile(piece);
    return LOOSE_CHANNELS | profile->ignores |
           (profile->channel > SUNDER_CHANNEL_STRUCTURE ? SUNDER_CHANNEL_BIT(profile->channel) : 0);
}

// How far a piece reaches from its centre in a direction.
static double reach_of(const world_piece *piece, dvec3 direction)
{
    return piece->type->reach(piece, rotate(quat_conjugate(piece->pose.rotation), direction));
}

// A world that follows a log only hides an island, until the log says that it is gone.
static void discard(sunder_world *world, world_piece *piece)
{
    if (!piece->structure || !follows_log(world)) {
        su_remove_piece(world, piece);
    } else if (piece->state != PIECE_FADING) {
        su_release_body(world, piece);
        su_remove_deformer(world, piece);
        su_disturb(world, transform_box(&piece->pose, piece->bounds));
        su_set_state(world, piece, PIECE_FADING);
        piece->since -= world->desc.fade_seconds + world->desc.step_seconds;
    }
}

static void retire(sunder_world *world, world_piece *piece)
{
    su_release_body(world, piece);
    su_remove_deformer(world, piece);
    if (world->desc.afterlife == SUNDER_AFTERLIFE_REMOVE)
        discard(world, piece);
    else
        su_set_state(world, piece,
                     world->desc.afterlife == SUNDER_AFTERLIFE_FADE ? PIECE_FADING : PIECE_SCENERY);
}

// Scenery would be left behind by a lift or a lorry.
static bool lies_on_a_vehicle(const sunder_world *world, const world_piece *piece)
{
    sunder_ray_hit below;
    dvec3 down = normalize(world->gravity);
    return world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY && length(down) > 0 &&
           PHYSICS(world, cast_ray, centre_in_world(piece), to_vec3(scale(down, 2 * size_of(piece))),
                   unseen_channels(piece), &below) &&
           below.motion != SUNDER_MOTION_STATIC;
}

static void fly(sunder_world *world, world_piece *piece)
{
    double seconds = world->desc.step_seconds;
    piece->before = piece->pose;
    piece->velocity.linear = add_scaled(piece->velocity.linear, world->gravity, seconds);
    dvec3 centre = centre_in_world(piece), move = scale(piece->velocity.linear, seconds),
          way = normalize(move);
    // From its back, in case it has already sunk in to its centre.
    dvec3 start = add_scaled(centre, way, -reach_of(piece, negate(way)));
    dvec3 ray = sub(add_scaled(add(centre, move), way, reach_of(piece, way)), start);
    sunder_ray_hit found = {0};
    bool meets = length(ray) > 0 &&
                 PHYSICS(world, cast_ray, start, to_vec3(ray), unseen_channels(piece), &found) &&
                 dot(to_dvec3(found.normal), move) < 0;
    dvec3 normal = meets ? to_dvec3(found.normal) : splat(0);
    bool lands = -dot(normal, normalize(world->gravity)) >= LEAST_LEVELNESS;
    if (lands) {
        centre = add_scaled(add_scaled(start, ray, found.fraction), normal, reach_of(piece, negate(normal)));
    } else {
        piece->velocity.linear = project_on_plane(piece->velocity.linear, normal);
        centre = add_scaled(centre, piece->velocity.linear, seconds);
        piece->pose.rotation =
            quat_mul(unit_quat(scale(piece->velocity.angular, seconds / 2), 1), piece->pose.rotation);
    }
    piece->pose.position = sub(centre, rotate(piece->pose.rotation, piece->centre));
    su_note_motion(world, piece);
    if (lands && found.motion != SUNDER_MOTION_STATIC && world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY) {
        piece->velocity =
            (spatial_vector){to_dvec3(PHYSICS(world, velocity_at, found.body, centre)), {0, 0, 0}};
        su_revive(world, piece);
    } else if (lands) {
        retire(world, piece);
    }
}

static void evict(sunder_world *world, world_piece *piece)
{
    if (piece->state == PIECE_ASLEEP || world->desc.afterlife == SUNDER_AFTERLIFE_REMOVE) {
        retire(world, piece);
    } else {
        su_release_body(world, piece);
        su_set_state(world, piece, PIECE_FLYING);
    }
}

// Evicts up to `count` pieces of a state, by their size over their age, and solid ones only if they are
// lighter than `heaviest_solid`. Only rubble can do without a body while it moves. Returns how many it could
// not.
static uint32_t evict_some(sunder_world *world, piece_state state, uint32_t count, double heaviest_solid)
{
    world->chosen.count = world->order.count = 0;
    FOR_PIECES (piece, world, state)
        if (is_debris(piece) && (!must_stay_solid(world, piece) || piece->mass < heaviest_solid) &&
            (state == PIECE_ASLEEP || piece->chunk_count <= MOST_RUBBLE_CHUNKS) && NOTE(world, chosen, piece))
            NOTE(world, order,
                 (key_value){double_sort_key(su_cube_root(piece->mass) / (1 + world->time - piece->born)),
                             world->chosen.count - 1});
    attempt(world, su_sort(&world->memory, world->order.items, world->order.count));
    for (uint32_t i = 0; count && i < world->order.count; i++) {
        world_piece *piece = world->chosen.items[world->order.items[i].value];
        if (!lies_on_a_vehicle(world, piece)) {
            evict(world, piece);
            count--;
        }
    }
    return count;
}

static uint32_t excess(uint32_t count, uint32_t limit)
{
    return count > limit ? count - limit : 0;
}

static void keep_budgets(sunder_world *world)
{
    uint32_t awake = world->pieces.counts[PIECE_AWAKE] - world->pieces.prop_counts[PIECE_AWAKE];
    uint32_t asleep = world->pieces.counts[PIECE_ASLEEP] - world->pieces.prop_counts[PIECE_ASLEEP];
    uint32_t too_awake = excess(awake, world->desc.max_awake),
             too_many = excess(awake - too_awake + asleep, world->desc.max_pieces);
    if (too_many)
        too_awake += evict_some(world, PIECE_ASLEEP, too_many, 0);
    if (too_awake)
        evict_some(world, PIECE_AWAKE, too_awake, 0);
}

// The solid piece that most needs a body, or NULL.
static world_piece *heaviest_without_body(const sunder_world *world)
{
    world_piece *heaviest = NULL;
    for (piece_state state = PIECE_FLYING; state <= PIECE_SCENERY; state++)
        FOR_PIECES (piece, world, state)
            if (piece->mass >= world->desc.solid_mass && (!heaviest || piece->mass > heaviest->mass))
                heaviest = piece;
    return heaviest;
}

// When the engine has no bodies left, solid pieces get those of much lighter ones.
static void find_bodies(sunder_world *world)
{
    for (int i = 0; i < MOST_BODIES_FOUND; i++) {
        world_piece *piece = heaviest_without_body(world);
        world->bodies.lacks_bodies = piece != NULL;
        if (!piece)
            return;
        piece_state before = piece->state;
        su_revive(world, piece);
        double heaviest = piece->mass / YIELDING_RATIO;
        if (!piece->body &&
            (!evict_some(world, PIECE_ASLEEP, 1, heaviest) || !evict_some(world, PIECE_AWAKE, 1, heaviest)))
            su_revive(world, piece);
        if (!piece->body) {
            su_set_state(world, piece, before);
            return;
        }
    }
}

// A body whose contacts the engine drops would sink through the ground. One that flies without a body lands.
static void relieve_engine(sunder_world *world)
{
    if (!world->told_of_contacts)
        WARN(world->context, "the engine is running out of room for contacts, so the lightest debris stops "
                             "colliding until it has room again; give it more");
    world->told_of_contacts = true;
    world->bodies.lacks_bodies = true;
    world->bodies.relief_share = clamp(2 * world->bodies.relief_share, RELIEF_SHARE, 1);
    evict_some(world, PIECE_AWAKE,
               1 + (uint32_t)(world->bodies.relief_share * world->pieces.counts[PIECE_AWAKE]), DBL_MAX);
    world->bodies.overloaded_until = world->time + RELIEF_SECONDS;
}

static void revive_disturbed(sunder_world *world)
{
    box all = empty_box();
    for (uint32_t i = 0; i < world->pieces.disturbed.count; i++)
        all = box_union(all, world->pieces.disturbed.items[i]);
    FOR_PIECES (piece, world, PIECE_SCENERY) {
        for (uint32_t i = 0; piece->state == PIECE_SCENERY && i < world->pieces.disturbed.count &&
                             boxes_overlap(piece->place, all);
             i++)
            if (boxes_overlap(piece->place, world->pieces.disturbed.items[i]))
                su_revive(world, piece);
    }
    world->pieces.disturbed.count = 0;
}

void su_manage_debris(sunder_world *world)
{
    const sunder_world_desc *desc = &world->desc;
    dvec3 down = normalize(world->gravity);
    FOR_PIECES (piece, world, PIECE_FLYING)
        fly(world, piece);
    for (piece_state state = PIECE_AWAKE; state <= PIECE_FLYING; state += PIECE_FLYING - PIECE_AWAKE)
        FOR_PIECES (piece, world, state)
            if ((piece->structure || piece->limb) && dot(piece->pose.position, down) > desc->max_fall)
                discard(world, piece);
    FOR_PIECES (piece, world, PIECE_ASLEEP) {
        if (!is_debris(piece) || world->time - piece->since < desc->retire_seconds)
            continue;
        if (must_stay_solid(world, piece))
            su_remove_deformer(world, piece);
        else if (lies_on_a_vehicle(world, piece))
            piece->since = world->time;
        else
            retire(world, piece);
    }
    FOR_PIECES (piece, world, PIECE_FADING)
        if (world->time - piece->since >= desc->fade_seconds)
            discard(world, piece);
    if (world->pieces.disturbed.count)
        revive_disturbed(world);
    keep_budgets(world);
    if (world->physics.is_overloaded && world->physics.is_overloaded(world->physics.self)) {
        relieve_engine(world);
        return;
    }
    world->bodies.relief_share = 0;
    if (world->bodies.lacks_bodies && world->time >= world->bodies.overloaded_until)
        find_bodies(world);
}
