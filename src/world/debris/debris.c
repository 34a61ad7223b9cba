// Debris is simulated, sleeps, and then retires: it gives up its body. It never hangs in the air. Debris that
// loses its body before it lands flies on without one, and scenery that loses its support gets one again.
#include "world/debris/debris.h"

// A flying piece lands on what is at least this level, and slides down anything steeper.
#define MIN_LANDING_COSINE 0.5

// A finger or a scrap of cloth may lie this many metres deep in the ground when it loses its body.
#define MAX_LIMB_DEPTH 0.1

// Light debris is looked for this many metres deep in the ground, once in so many steps.
#define MAX_BURIED_DEPTH 1
#define BURIAL_CHECK_STEPS 12

// At most this many solid pieces regain a body in a step. Each may evict one that is this many times lighter.
#define MAX_REVIVALS_PER_STEP 8
#define EVICTION_MASS_RATIO 2

// An engine that is out of contacts loses this fraction of its awake debris, doubled in each step that it
// stays so. No debris regains a body for this many seconds.
#define OVERLOAD_FRACTION 0.1
#define OVERLOAD_SECONDS 1

// The next piece of a list that is not a later segment of a jointed limb.
static world_piece *skip_segments(world_piece *piece)
{
    while (piece && piece->segment)
        piece = piece->next;
    return piece;
}

// Like FOR_PIECES for one state, but skips those segments, since the loop's body may remove them with their
// limb.
#define FOR_WHOLE_PIECES(each, world, state)                                 \
    for (world_piece * (each) = skip_segments((world)->pieces.heads[state]), \
                       *next_ = (each) ? skip_segments((each)->next) : NULL; \
         (each); (each) = next_, next_ = (each) ? skip_segments((each)->next) : NULL)

static double debris_mass(const world_piece *piece)
{
    return piece->mass + piece->jointed_mass;
}

// Whether a piece is too heavy to become scenery, through which things can pass.
static bool must_stay_solid(const sunder_world *world, const world_piece *piece)
{
    return debris_mass(piece) >= world->desc.solid_mass && world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY;
}

// The channels that a piece without a body cannot land on.
static uint32_t debris_ray_ignores(const world_piece *piece)
{
    const sunder_profile *profile = piece->type->profile(piece);
    return LOOSE_CHANNELS | profile->ignores |
           (profile->channel > SUNDER_CHANNEL_STRUCTURE ? SUNDER_CHANNEL_BIT(profile->channel) : 0);
}

// How far a piece reaches from its centre along a world direction.
static double piece_support(const world_piece *piece, dvec3 direction)
{
    return piece->type->reach(piece, inverse_rotate(piece->pose.rotation, direction));
}

void su_discard_debris(sunder_world *world, world_piece *piece)
{
    if (!piece->structure || !follows_log(world)) {
        su_remove_piece(world, piece);
    } else if (piece->state != PIECE_FADING) {
        su_release_body(world, piece);
        su_remove_deformer(world, piece);
        su_wake_region(world, transform_box(&piece->pose, piece->bounds));
        su_set_piece_state(world, piece, PIECE_FADING);
        piece->state_changed_at -= world->desc.fade_seconds + world->desc.step_seconds;
    }
}

// Takes a piece out of the simulation, as the world's `afterlife` says.
static void retire_debris(sunder_world *world, world_piece *piece)
{
    su_release_body(world, piece);
    su_remove_deformer(world, piece);
    if (world->desc.afterlife == SUNDER_AFTERLIFE_REMOVE)
        su_discard_debris(world, piece);
    else
        su_set_piece_state(world, piece,
                           world->desc.afterlife == SUNDER_AFTERLIFE_FADE ? PIECE_FADING : PIECE_SCENERY);
}

// Whether a piece lies on a moving body, such as a lift or a lorry, which would leave scenery behind.
static bool lies_on_a_vehicle(const sunder_world *world, const world_piece *piece)
{
    sunder_ray_hit below;
    dvec3 down = normalize(world->gravity);
    return world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY && length(down) > 0 &&
           PHYSICS(world, cast_ray, centre_in_world(piece), to_vec3(scale(down, 2 * piece_diagonal(piece))),
                   debris_ray_ignores(piece), &below) &&
           below.motion != SUNDER_MOTION_STATIC;
}

// A heavy body that lands on a chip can drive it deep into the ground, where Bullet leaves it. The way up
// from there is clear, unlike that from under a roof, although the way down is not.
static void lift_if_buried(sunder_world *world, world_piece *piece)
{
    dvec3 up = scale(normalize(world->gravity), -MAX_BURIED_DEPTH), centre = centre_in_world(piece);
    uint32_t ignores = debris_ray_ignores(piece) | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_STRUCTURE);
    sunder_ray_hit top, underside;
    if (length(up) == 0 || !PHYSICS(world, cast_ray, add(centre, up), to_vec3(negate(up)), ignores, &top) ||
        top.motion != SUNDER_MOTION_STATIC || top.fraction == 0 ||
        (PHYSICS(world, cast_ray, centre, to_vec3(up), ignores, &underside) && underside.fraction > 0))
        return;
    double rise = 1 - top.fraction + piece_support(piece, normalize(world->gravity)) / MAX_BURIED_DEPTH;
    piece->previous_pose.position = piece->pose.position = add_scaled(piece->pose.position, up, rise);
    piece->world_bounds = transform_box(&piece->pose, piece->bounds);
    piece->velocity.linear = splat(0);
    sunder_body_state state = piece_body_state(piece);
    PHYSICS(world, set_state, piece->body, &state);
}

static void lift_buried_chips(sunder_world *world)
{
    uint64_t step = (uint64_t)(world->time / world->desc.step_seconds + 0.5);
    FOR_PIECES (piece, world, PIECE_AWAKE)
        if (is_island_piece(piece) && piece->body && piece->mass < world->desc.solid_mass &&
            (step + piece->serial) % BURIAL_CHECK_STEPS == 0)
            lift_if_buried(world, piece);
}

// Moves a piece without a body along its ballistic path, with one ray for collisions.
static void step_flying_debris(sunder_world *world, world_piece *piece)
{
    double seconds = world->desc.step_seconds;
    piece->previous_pose = piece->pose;
    piece->velocity.linear = add_scaled(piece->velocity.linear, world->gravity, seconds);
    dvec3 centre = centre_in_world(piece), move = scale(piece->velocity.linear, seconds),
          direction = normalize(move);
    // The ray starts at the piece's back, in case it has already sunk in to its centre.
    double back = piece_support(piece, negate(direction)) + (piece->limb ? MAX_LIMB_DEPTH : 0);
    dvec3 start = add_scaled(centre, direction, -back);
    dvec3 ray = sub(add_scaled(add(centre, move), direction, piece_support(piece, direction)), start);
    sunder_ray_hit found = {0};
    bool has_hit = length(ray) > 0 &&
                   PHYSICS(world, cast_ray, start, to_vec3(ray), debris_ray_ignores(piece), &found) &&
                   dot(to_dvec3(found.normal), move) < 0;
    dvec3 normal = has_hit ? to_dvec3(found.normal) : splat(0);
    bool lands = -dot(normal, normalize(world->gravity)) >= MIN_LANDING_COSINE;
    if (lands) {
        centre =
            add_scaled(add_scaled(start, ray, found.fraction), normal, piece_support(piece, negate(normal)));
    } else {
        piece->velocity.linear = project_on_plane(piece->velocity.linear, normal);
        centre = add_scaled(centre, piece->velocity.linear, seconds);
        piece->pose.rotation =
            quat_mul(unit_quat(scale(piece->velocity.angular, seconds / 2), 1), piece->pose.rotation);
    }
    piece->pose.position = sub(centre, rotate(piece->pose.rotation, piece->centre));
    su_wake_if_moved(world, piece);
    if (lands && found.motion != SUNDER_MOTION_STATIC && world->desc.afterlife == SUNDER_AFTERLIFE_SCENERY) {
        piece->velocity =
            (spatial_vector){.linear = to_dvec3(PHYSICS(world, velocity_at, found.body, centre))};
        su_revive_debris(world, piece);
    } else if (lands) {
        retire_debris(world, piece);
    }
}

// Takes a piece's body before its time. One that is still moving flies on.
static void evict_debris(sunder_world *world, world_piece *piece)
{
    if (piece->state == PIECE_ASLEEP || world->desc.afterlife == SUNDER_AFTERLIFE_REMOVE) {
        retire_debris(world, piece);
    } else {
        su_release_body(world, piece);
        su_set_piece_state(world, piece, PIECE_FLYING);
    }
}

// Evicts up to `count` pieces of a state, in order of size over age, and solid ones only if they are lighter
// than `heaviest_solid`. Of awake pieces it takes only rubble. Returns how many it fell short.
static uint32_t evict_lightest(sunder_world *world, piece_state state, uint32_t count, double heaviest_solid)
{
    world->selected.count = world->order.count = 0;
    FOR_PIECES (piece, world, state) {
        if (!is_loose_debris(piece) ||
            (must_stay_solid(world, piece) && debris_mass(piece) >= heaviest_solid) ||
            (state != PIECE_ASLEEP && piece->chunk_count > MAX_RUBBLE_CHUNKS))
            continue;
        double size_over_age = su_cube_root(debris_mass(piece)) / (1 + world->time - piece->created_at);
        if (WORLD_PUSH(world, selected, piece))
            WORLD_PUSH(world, order, (key_value){double_sort_key(size_over_age), world->selected.count - 1});
    }
    track_result(world, su_sort(&world->memory, world->order.items, world->order.count));
    for (uint32_t i = 0; count && i < world->order.count; i++) {
        world_piece *piece = world->selected.items[world->order.items[i].value];
        if (!lies_on_a_vehicle(world, piece)) {
            uint32_t before = world->pieces.counts[state];
            evict_debris(world, piece);
            count -= min_u32(count, before - world->pieces.counts[state]);
        }
    }
    return count;
}

static void enforce_debris_limits(sunder_world *world)
{
    uint32_t awake = world->pieces.counts[PIECE_AWAKE] - world->pieces.prop_counts[PIECE_AWAKE];
    uint32_t asleep = world->pieces.counts[PIECE_ASLEEP] - world->pieces.prop_counts[PIECE_ASLEEP];
    uint32_t too_awake = awake - min_u32(awake, world->desc.max_awake), kept = awake - too_awake + asleep;
    if (kept > world->desc.max_pieces)
        too_awake += evict_lightest(world, PIECE_ASLEEP, kept - world->desc.max_pieces, 0);
    if (too_awake)
        evict_lightest(world, PIECE_AWAKE, too_awake, 0);
}

// The solid piece that most needs a body, or NULL.
static world_piece *heaviest_without_body(const sunder_world *world)
{
    world_piece *heaviest = NULL;
    FOR_PIECES (piece, world, PIECE_FLYING, PIECE_SCENERY)
        if (debris_mass(piece) >= world->desc.solid_mass &&
            (!heaviest || debris_mass(piece) > debris_mass(heaviest)))
            heaviest = piece;
    return heaviest;
}

// When the engine has no bodies left, solid pieces get those of much lighter ones.
static void restore_solid_bodies(sunder_world *world)
{
    for (int i = 0; i < MAX_REVIVALS_PER_STEP; i++) {
        world_piece *piece = heaviest_without_body(world);
        world->bodies.lacks_bodies = piece != NULL;
        if (!piece)
            return;
        piece_state before = piece->state;
        su_revive_debris(world, piece);
        double heaviest = debris_mass(piece) / EVICTION_MASS_RATIO;
        if (!piece->body && (!evict_lightest(world, PIECE_ASLEEP, 1, heaviest) ||
                             !evict_lightest(world, PIECE_AWAKE, 1, heaviest)))
            su_revive_debris(world, piece);
        if (!piece->body) {
            su_set_piece_state(world, piece, before);
            return;
        }
    }
}

// Evicts debris to save contacts. A body whose contacts the engine drops would sink through the ground.
static void handle_engine_overload(sunder_world *world)
{
    if (!world->warned_of_contacts)
        WARN(world->context, "the engine is running out of room for contacts, so the lightest debris stops "
                             "colliding until it has room again; give it more");
    world->warned_of_contacts = true;
    body_pool *pool = &world->bodies;
    pool->lacks_bodies = true;
    pool->evicted_fraction = clamp(2 * pool->evicted_fraction, OVERLOAD_FRACTION, 1);
    uint32_t count = 1 + (uint32_t)(pool->evicted_fraction * world->pieces.counts[PIECE_AWAKE]);
    evict_lightest(world, PIECE_AWAKE, count, DBL_MAX);
    pool->overloaded_until = world->time + OVERLOAD_SECONDS;
}

void su_revive_woken_scenery(sunder_world *world)
{
    box_list *regions = &world->pieces.wake_regions;
    if (!regions->count)
        return;
    box all = empty_box();
    for (uint32_t i = 0; i < regions->count; i++)
        all = box_union(all, regions->items[i]);
    FOR_PIECES (piece, world, PIECE_SCENERY)
        for (uint32_t i = 0; i < regions->count && boxes_overlap(piece->world_bounds, all); i++)
            if (piece->state == PIECE_SCENERY && boxes_overlap(piece->world_bounds, regions->items[i]))
                su_revive_debris(world, piece);
    regions->count = 0;
}

void su_manage_debris(sunder_world *world)
{
    const sunder_world_desc *desc = &world->desc;
    dvec3 down = normalize(world->gravity);
    FOR_PIECES (piece, world, PIECE_FLYING)
        step_flying_debris(world, piece);
    for (int flies = 0; flies < 2; flies++)
        FOR_WHOLE_PIECES (piece, world, flies ? PIECE_FLYING : PIECE_AWAKE)
            if ((piece->structure || piece->limb) &&
                dot(add(piece->pose.position, world->origin), down) > desc->max_fall)
                su_discard_debris(world, piece);
    lift_buried_chips(world);
    FOR_WHOLE_PIECES (piece, world, PIECE_ASLEEP) {
        if (!is_loose_debris(piece) || world->time - piece->state_changed_at < desc->retire_seconds)
            continue;
        if (must_stay_solid(world, piece))
            su_remove_deformer(world, piece);
        else if (lies_on_a_vehicle(world, piece))
            piece->state_changed_at = world->time;
        else
            retire_debris(world, piece);
    }
    FOR_PIECES (piece, world, PIECE_FADING)
        if (world->time - piece->state_changed_at >= desc->fade_seconds)
            su_discard_debris(world, piece);
    su_revive_woken_scenery(world);
    enforce_debris_limits(world);
    if (world->physics.is_overloaded && world->physics.is_overloaded(world->physics.self)) {
        handle_engine_overload(world);
        return;
    }
    world->bodies.evicted_fraction = 0;
    if (world->bodies.lacks_bodies && world->time >= world->bodies.overloaded_until)
        restore_solid_bodies(world);
}
