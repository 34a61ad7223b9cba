// Pieces, and the pool of bodies that they draw on.
#include "world/world.h"

// Engines lose their footing on needles, so no principal inertia is less than this share of the greatest.
#define LEAST_INERTIA_SHARE 0.02

// Rubble is rough, and does not roll as its hulls would.
#define RUBBLE_DAMPING 0.4f

// A piece has left its place once some point of it has moved by this share of its size, or this many metres.
#define LEAVING_SHARE 0.05
#define LEAVING_DISTANCE 0.03

static void enlist(sunder_world *world, piece *own, piece_state state)
{
    own->state = state;
    own->since = world->time;
    own->previous = NULL;
    own->next = world->firsts[state];
    if (own->next)
        own->next->previous = own;
    world->firsts[state] = own;
    world->counts[state]++;
    world->prop_counts[state] += !own->owner && !own->limb;
}

static void delist(sunder_world *world, piece *own)
{
    *(own->previous ? &own->previous->next : &world->firsts[own->state]) = own->next;
    if (own->next)
        own->next->previous = own->previous;
    world->counts[own->state]--;
    world->prop_counts[own->state] -= !own->owner && !own->limb;
}

void su_set_state(sunder_world *world, piece *own, piece_state state)
{
    delist(world, own);
    enlist(world, own, state);
    if (state == PIECE_ASLEEP || state == PIECE_SCENERY) {
        own->supports = true;
        own->rest = own->pose;
        own->place = place_box(&own->pose, own->bounds);
        own->velocity = (six){0};
    }
}

piece *su_new_piece(sunder_world *world, assembly *owner, piece_state state)
{
    piece *made = world->firsts[PIECE_SPARE];
    if (made)
        delist(world, made);
    else if (!attempt(world, ALLOCATE(&world->memory, made, 1)))
        return NULL;
    *made = (piece){
        .serial = ++world->last_serial, .born = world->time, .owner = owner, .pose = translation(splat(0))};
    enlist(world, made, state);
    return made;
}

void su_adopt_piece(sunder_world *world, piece *own)
{
    double since = own->since;
    enlist(world, own, own->state);
    own->since = since;
    own->serial = ++world->last_serial;
}

void su_add_spare_piece(sunder_world *world, piece *own)
{
    *own = (piece){0};
    enlist(world, own, PIECE_SPARE);
}

void su_free_spare_pieces(sunder_world *world)
{
    FOR_PIECES (own, world, PIECE_SPARE) {
        delist(world, own);
        su_free(&world->memory, own);
    }
}

piece *su_new_limb_piece(sunder_world *world, loose_limb *limb)
{
    piece *made = su_new_piece(world, NULL, PIECE_AWAKE);
    if (made) {
        delist(world, made);
        made->limb = limb;
        enlist(world, made, PIECE_AWAKE);
    }
    return made;
}

sunder_mass su_weigh_piece(piece *own)
{
    const island *body = find_island(own->owner->structure, own->island);
    dvec3 centre = sub(island_centre(body), own->origin);
    own->velocity.linear = velocity_of(own, place(&own->pose, centre));
    own->centre = centre;
    own->mass = body->mass.measure;
    own->chunk_count = body->count;
    own->bounds = empty_box();
    FOR_CHUNKS (chunk, own) {
        const member *part = member_of(own->owner, chunk);
        dvec3 at = sub(own->owner->structure->graph->chunks[chunk].centre, own->origin);
        double radius = part->source->radii[chunk - part->info.first_chunk] * part->placement.scale;
        own->bounds = box_union(own->bounds, box_grown((box){at, at}, radius));
    }
    double values[3], turn[4];
    tensor inertia = inertia_of(central_moments(body->mass));
    sunder_tensor_principal(&inertia, values, turn);
    double least = LEAST_INERTIA_SHARE * greater(largest((dvec3){values[0], values[1], values[2]}),
                                                 1e-4 * own->mass * square(size_of(own)));
    return (sunder_mass){saturate(own->mass),
                         narrow(centre),
                         {saturate(greater(values[0], least)), saturate(greater(values[1], least)),
                          saturate(greater(values[2], least))},
                         unit_quat((dvec3){turn[0], turn[1], turn[2]}, turn[3])};
}

piece *su_add_island(sunder_world *world, assembly *owner, sunder_island_id id, const transform *space,
                     piece_state state)
{
    piece *made = su_new_piece(world, owner, state);
    if (!made)
        return NULL;
    made->island = id;
    made->first_mass = find_island(owner->structure, id)->mass.measure;
    made->origin = island_centre(find_island(owner->structure, id));
    made->pose = made->before = (transform){place(space, made->origin), space->rotation, 1};
    FOR_CHUNKS (chunk, made)
        owner->pieces[chunk] = made;
    return made;
}

bool su_list_hulls(sunder_world *world, const piece *own, uint32_t chunk)
{
    const member *part = member_of(own->owner, chunk);
    const sunder_chunk *source = &part->source->breakable->chunks.items[chunk - part->info.first_chunk];
    sunder_vec3 at = narrow(sub(own->owner->structure->graph->chunks[chunk].centre, own->origin));
    for (uint32_t i = 0; i < source->collider_count; i++)
        if (!NOTE(world, children,
                  (sunder_child){part->source->shapes[source->first_collider + i], at,
                                 part->placement.rotation, (float)part->placement.scale, chunk}))
            return false;
    return true;
}

static bool list_children(sunder_world *world, const piece *own)
{
    world->children.count = 0;
    FOR_CHUNKS (chunk, own)
        if (!su_list_hulls(world, own, chunk))
            return false;
    return true;
}

void su_edit_piece(sunder_world *world, piece *own, const uint32_t *removed, uint32_t count)
{
    // What is anchored keeps its bounds, so that a hit costs nothing for the chunks that it spared.
    sunder_mass mass = own->state == PIECE_FIXED ? (sunder_mass){0} : su_weigh_piece(own);
    own->chunk_count = find_island(own->owner->structure, own->island)->count;
    if (own->body)
        PHYSICS(world, edit_body, own->body, removed, count, world->children.items, world->children.count,
                &mass);
}

sunder_body_id su_take_body(sunder_world *world, const sunder_body_desc *desc)
{
    if (world->parked.count && PHYSICS(world, reuse_body, world->parked.items[world->parked.count - 1], desc))
        return world->parked.items[--world->parked.count];
    return PHYSICS(world, create_body, desc);
}

// Its id is about to name another.
static void forget_body(sunder_world *world, sunder_body_id body)
{
    for (uint32_t i = 0; i < world->carried.count; i++)
        if (world->carried.items[i]->carrier == body)
            world->carried.items[i]->carrier = 0;
    for (uint32_t i = 0; i < world->truces.count; i++)
        if (world->truces.items[i].other == body)
            world->truces.items[i].until = 0;
    for (uint32_t i = 0; i < world->overlaps.count; i++)
        if (world->overlaps.items[i].other_body == body)
            PHYSICS(world, ignore_pair, world->overlaps.items[i].body, body, false);
    DROP_WHERE(world->overlaps, i,
               world->overlaps.items[i].body == body || world->overlaps.items[i].other_body == body);
    DROP_WHERE(world->blows, i, world->blows.items[i].striker == body);
}

void su_release_body(sunder_world *world, piece *own)
{
    if (!own->body)
        return;
    forget_body(world, own->body);
    PHYSICS(world, park_body, own->body);
    if (PUSH(&world->memory, &world->parked, own->body) != SUNDER_OK)
        PHYSICS(world, destroy_body, own->body);
    own->body = 0;
}

void su_embody(sunder_world *world, piece *own)
{
    uint32_t first = find_island(own->owner->structure, own->island)->first;
    const member *part = member_of(own->owner, first);
    const sunder_breakable *breakable = part->source->breakable;
    const sunder_material *material =
        &breakable->materials[breakable->chunks.items[first - part->info.first_chunk].material];
    bool fixed = own->state == PIECE_FIXED;
    const sunder_profile *profile = fixed ? &part->source->profile : &part->source->debris_profile;
    sunder_body_desc desc = sunder_body_desc_default();
    desc.motion = !fixed                ? SUNDER_MOTION_DYNAMIC
                  : own->owner->carrier ? SUNDER_MOTION_KINEMATIC
                                        : SUNDER_MOTION_STATIC;
    desc.mass = su_weigh_piece(own);
    desc.state = body_state_of(own);
    desc.friction = material->friction;
    desc.restitution = material->restitution;
    desc.spin_damping = own->chunk_count <= MOST_RUBBLE_CHUNKS ? RUBBLE_DAMPING : 0;
    desc.channel = profile->channel;
    desc.ignores = profile->ignores;
    desc.fast = !fixed && (own->chunk_count <= MOST_SWEPT_CHUNKS || size_of(own) < MOST_SWEPT_SIZE);
    desc.reports_contacts = feels_contacts(own);
    desc.user = own;
    su_release_body(world, own);
    if (list_children(world, own)) {
        desc.children = world->children.items;
        desc.child_count = world->children.count;
        own->body = su_take_body(world, &desc);
    }
    if (own->body && fixed && own->owner->carrier)
        PHYSICS(world, ignore_pair, own->body, own->owner->carrier, true);
    own->place = place_box(&own->pose, own->bounds);
    if (!own->body && !fixed)
        su_set_state(world, own, PIECE_FLYING);
}

void su_disturb(sunder_world *world, box bounds)
{
    bounds = box_grown(bounds, LEAVING_DISTANCE);
    PHYSICS(world, wake_in, &bounds);
    // It has room for one from the start, which can stand for any number.
    box_list *all = &world->disturbed;
    if (world->counts[PIECE_SCENERY] && PUSH(&world->memory, all, bounds) != SUNDER_OK)
        all->items[all->count - 1] = box_union(all->items[all->count - 1], bounds);
}

void su_remove_piece(sunder_world *world, piece *own)
{
    su_release_body(world, own);
    su_forget_footing(world, own);
    if (own->limb)
        su_forget_limb(world, own);
    su_forget_recipe(world, own);
    if (own->owner && find_island(own->owner->structure, own->island))
        su_lose_island(world, own->owner, own->island);
    if (own->state != PIECE_FLYING)
        su_disturb(world, place_box(&own->pose, own->bounds));
    own->serial = 0;
    su_set_state(world, own, PIECE_SPARE);
}

void su_note_motion(sunder_world *world, piece *own)
{
    if (!own->supports ||
        distance_moved(own, &own->rest) < lesser(LEAVING_DISTANCE, LEAVING_SHARE * size_of(own)))
        return;
    own->supports = false;
    su_disturb(world, own->place);
}

static void read_pose(sunder_world *world, piece *own)
{
    sunder_body_state state;
    own->before = own->pose;
    if (!own->body || !PHYSICS(world, get_state, own->body, &state) ||
        (!state.awake && own->state == PIECE_ASLEEP))
        return;
    if (is_in_range(state.position) &&
        is_in_range(
            add(quat_axis(state.rotation), add(widen(state.velocity), widen(state.angular_velocity))))) {
        own->pose = (transform){state.position, state.rotation, 1};
        own->velocity = (six){widen(state.velocity), widen(state.angular_velocity)};
    }
    su_note_motion(world, own);
    if (state.awake != (own->state == PIECE_AWAKE))
        su_set_state(world, own, state.awake ? PIECE_AWAKE : PIECE_ASLEEP);
}

void su_read_poses(sunder_world *world)
{
    // Those that change lists go to the front of the other, so this reads each once.
    piece *asleep = world->firsts[PIECE_ASLEEP];
    FOR_PIECES (own, world, PIECE_AWAKE)
        read_pose(world, own);
    for (piece *next; asleep; asleep = next) {
        next = asleep->next;
        read_pose(world, asleep);
    }
}

transform su_shown_pose(const sunder_world *world, const piece *own)
{
    bool still = same_pose(&own->before, &own->pose);
    if (own->state == PIECE_SCENERY || (own->state != PIECE_FADING && (still || world->share == 1)))
        return own->pose;
    transform shown = own->pose;
    dvec3 centre = centre_in_world(own);
    if (own->state == PIECE_FADING) {
        double age = world->time - (1 - world->share) * world->desc.step_seconds - own->since;
        shown.scale = clamp(1 - age / world->desc.fade_seconds, 0, 1);
    } else {
        shown.rotation = blend_turns(own->before.rotation, own->pose.rotation, world->share);
        centre = lerp(place(&own->before, own->centre), centre, world->share);
    }
    shown.position = add_scaled(centre, rotate(shown.rotation, own->centre), -shown.scale);
    return shown;
}
