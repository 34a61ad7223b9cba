// Fetches a step's contacts, and merges them by pairs of bodies. An engine solves each contact as if nothing
// could break. Where something does, the world undoes that response and applies its own impulses.
#include "world/core/core.h"

#include "base/random.h"

static bool is_valid_contact(const sunder_contact *contact)
{
    return is_in_range(contact->point) && is_in_range(relative_velocity(contact)) &&
           is_positive(length(to_dvec3(contact->normal)));
}

// The fastest contacts count most: the normals of the others are often those of a seam or of a deep overlap.
static void merge_contact(contact_pair *pair, const sunder_contact *contact)
{
    sunder_contact *merged = &pair->merged;
    int flipped = contact->bodies[0] != merged->bodies[0];
    double weight = square(square(maximum(closing_speed(contact), 0))) + 1e-12,
           fraction = weight / (pair->weight + weight);
    bool is_fastest = closing_speed(contact) > closing_speed(merged);
    for (int side = 0; is_fastest && side < 2; side++) {
        merged->children[side] = contact->children[side ^ flipped];
        merged->velocities[side] = contact->velocities[side ^ flipped];
    }
    merged->point = lerp(merged->point, contact->point, fraction);
    merged->normal = to_vec3(normalize_or(
        lerp(to_dvec3(merged->normal), normal_into(contact, !flipped), fraction), to_dvec3(merged->normal)));
    pair->points = box_including(pair->points, contact->point);
    pair->weight += weight;
}

static sunder_result merge_contacts_by_pair(sunder_world *world)
{
    contact_set *set = &world->contacts;
    TRY(map_reset(&world->memory, &world->lookup, set->count));
    for (uint32_t i = 0; i < set->count; i++) {
        const sunder_contact *contact = &set->all[i];
        bool has_hit_box = is_animated_hit_box(contact->users[0]) || is_animated_hit_box(contact->users[1]);
        if (!(has_hit_box || closing_speed(contact) >= world->desc.impact_speed) ||
            !(contact->users[0] || contact->users[1]) || !is_valid_contact(contact))
            continue;
        uint32_t index = *map_at_or(
            &world->lookup, mix_bits(contact->bodies[0]) + mix_bits(contact->bodies[1]), set->pairs.count);
        if (index == set->pairs.count)
            TRY(PUSH(&world->memory, &set->pairs, (contact_pair){*contact, empty_box(), 0}));
        merge_contact(&set->pairs.items[index], contact);
    }
    return SUNDER_OK;
}

void su_take_contacts(sunder_world *world, bool all)
{
    contact_set *set = &world->contacts;
    set->count = set->pairs.count = set->corrected.count = 0;
    set->all = PHYSICS(world, take_contacts, all ? 0 : (float)world->desc.impact_speed, &set->count);
    if (set->count)
        track_result(world, merge_contacts_by_pair(world));
}

static corrected_body *find_correction(const sunder_world *world, sunder_body_id id)
{
    for (uint32_t i = world->contacts.corrected.count; i-- > 0;)
        if (world->contacts.corrected.items[i].id == id)
            return &world->contacts.corrected.items[i];
    return NULL;
}

double su_corrected_closing_speed(const sunder_world *world, const sunder_contact *contact)
{
    double speed = closing_speed(contact);
    for (int side = 0; side < 2; side++) {
        const corrected_body *correction = find_correction(world, contact->bodies[side]);
        speed -= correction ? dot(correction->delta_velocity, normal_into(contact, side)) : 0;
    }
    return speed;
}

// Restores a body's state from before the step, but keeps the distance that it covered along its velocity.
// Anything else that it hit is hit again in the next step.
static void undo_contacts(sunder_world *world, const body_properties *body)
{
    sunder_body_state state = body->info.before;
    dvec3 travel = scale(to_dvec3(state.velocity), world->desc.step_seconds),
          moved = sub(body->info.state.position, state.position);
    state.position = add_scaled(state.position, normalize(travel),
                                clamp(dot(moved, normalize(travel)), 0, length(travel)));
    state.awake = true;
    PHYSICS(world, set_state, body->id, &state);
    if (body->piece)
        body->piece->pose = state_pose(&state);
}

void su_replace_impulse(sunder_world *world, const body_properties *body, dvec3 impulse, dvec3 point)
{
    if (body->info.motion != SUNDER_MOTION_DYNAMIC || !(body->mass > 0))
        return;
    if (!find_correction(world, body->id)) {
        if (!WORLD_PUSH(world, contacts.corrected, (corrected_body){body->id, {0, 0, 0}}))
            return;
        undo_contacts(world, body);
    }
    corrected_body *correction = find_correction(world, body->id);
    correction->delta_velocity = add_scaled(correction->delta_velocity, impulse, 1 / body->mass);
    sunder_body_state state;
    if (PHYSICS(world, get_state, body->id, &state))
        su_apply_impulse(world, body->id, body->piece, impulse,
                         add(point, sub(state.position, body->info.before.position)));
}

void su_advance_body(sunder_world *world, const body_properties *body, double distance)
{
    sunder_body_state state;
    if (!find_correction(world, body->id) || !PHYSICS(world, get_state, body->id, &state) ||
        distance > length(to_dvec3(state.velocity)) * world->desc.step_seconds)
        return;
    state.position = add_scaled(state.position, normalize(to_dvec3(state.velocity)), distance);
    PHYSICS(world, set_state, body->id, &state);
    if (body->piece)
        body->piece->pose.position = state.position;
}
