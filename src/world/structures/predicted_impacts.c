// Makes a prediction: runs the server's perforation as a trial, notes what that throws, and undoes its
// damage.
#include "world/structures/prediction.h"

#include "fracture/drawable.h"

// In metres. A thinner chunk is a pane. Its edges are not shown, as they would stay as cracks if it came
// back.
#define MAX_PANE_THICKNESS 0.02

// In metres. A striker has entered a chunk once it has moved this far.
#define ENTRY_DISTANCE 0.2

// In metres: how far behind the struck chunk, and how far down, the ground is looked for.
#define GROUND_RAY_OFFSET 0.3
#define GROUND_RAY_LENGTH 10

// The server has no bonds where earlier predictions have made holes.
static sunder_result assume_earlier_holes(sunder_world *world, const world_structure *structure)
{
    sunder_structure *live = structure->live;
    FOR_PREDICTIONS (expected, structure)
        FOR_PREDICTED_CHUNKS (member, expected)
            FOR_NEIGHBOURS (next, live->graph, member->chunk)
                if (predicted_piece(structure, expected, member->chunk) && connects(live->health[next->bond]))
                    TRY(su_assume_health(world, live, next->bond, HEALTH_BROKEN));
    return SUNDER_OK;
}

static bool is_thin_chunk(const world_structure *structure, uint32_t chunk)
{
    return su_chunk_thickness(structure_chunk(structure, chunk)) < MAX_PANE_THICKNESS;
}

// Lists the chunks that hang together with `first`, unless they are anchored. It marks them as `loose`, or
// else with the next mark, and sets their `next_queued` to the index of the first.
static sunder_result list_loose_part(world_structure *structure, prediction *made, uint32_t first,
                                     uint32_t loose)
{
    sunder_structure *live = structure->live;
    uint32_t start = made->chunks.count, anchored = loose + 1;
    bool is_anchored = false;
    TRY(PUSH(&structure->memory, &made->chunks, (predicted_chunk){.chunk = first}));
    live->chunks[first].mark = loose;
    for (uint32_t i = start; i < made->chunks.count && !is_anchored; i++) {
        uint32_t chunk = made->chunks.items[i].chunk;
        is_anchored = live->flags[chunk] & CHUNK_PINNED;
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            if (!has_health(live->health[next->bond]))
                continue;
            if (next->chunk == SUNDER_GROUND || live->chunks[next->chunk].mark == anchored) {
                is_anchored = true;
            } else if (live->chunks[next->chunk].mark != loose) {
                live->chunks[next->chunk].mark = loose;
                TRY(PUSH(&structure->memory, &made->chunks, (predicted_chunk){.chunk = next->chunk}));
            }
        }
    }
    for (uint32_t i = start; i < made->chunks.count; i++) {
        live->chunks[made->chunks.items[i].chunk].mark = is_anchored ? anchored : loose;
        live->chunks[made->chunks.items[i].chunk].next_queued = start;
    }
    made->chunks.count = is_anchored ? start : made->chunks.count;
    return SUNDER_OK;
}

// Turns the impulse that is summed in the first of these chunks, about its centre, into the motion of all.
static void throw_loose_part(const contact_impact *impact, predicted_chunk *members, uint32_t count)
{
    const world_structure *structure = impact->structure;
    dvec3 reference = structure_chunk(structure, members->chunk)->centre;
    moments mass = {0};
    for (uint32_t i = 0; i < count; i++)
        mass = moments_add_scaled(mass,
                                  chunk_moments(structure_chunk(structure, members[i].chunk), reference), 1);
    spatial_vector velocity =
        su_velocity_from_impulse(mass, shift_force(members->velocity, negate(centroid_of(mass))));
    if (count == 1) {
        double diagonal =
            2 * sqrt(3) * chunk_radius(chunk_instance(structure, members->chunk), members->chunk);
        velocity.angular = inverse_rotate(impact->space.rotation,
                                          su_seeded_spin(members->chunk, diagonal, length(velocity.linear)));
    }
    for (uint32_t i = 0; i < count; i++) {
        members[i].pivot = add(reference, centroid_of(mass));
        members[i].velocity = velocity;
    }
}

// Lists the chunks that the trial's throws, from `first_throw` on, would set moving.
static sunder_result list_thrown_chunks(sunder_world *world, const contact_impact *impact,
                                        uint32_t first_throw, prediction *made)
{
    const throw_array *throws = &world->structures->throws;
    world_structure *structure = impact->structure;
    const live_chunk *chunks = structure->live->chunks;
    uint32_t loose = su_new_visit_mark(structure->live);
    for (uint32_t i = first_throw; i < throws->count; i++) {
        uint32_t chunk = throws->items[i].chunk;
        TRY(chunks[chunk].mark - loose > 1 ? list_loose_part(structure, made, chunk, loose) : SUNDER_OK);
        if (chunks[chunk].mark != loose || !made->chunks.items)
            continue;
        predicted_chunk *first = &made->chunks.items[chunks[chunk].next_queued];
        spatial_vector impulse = {.linear = inverse_rotate(impact->space.rotation, throws->items[i].impulse)};
        dvec3 arm =
            sub(structure_chunk(structure, chunk)->centre, structure_chunk(structure, first->chunk)->centre);
        first->velocity = spatial_add_scaled(first->velocity, shift_force(impulse, arm), 1);
    }
    for (uint32_t first = 0, end = 0; first < made->chunks.count; first = end) {
        while (end < made->chunks.count && chunks[made->chunks.items[end].chunk].next_queued == first)
            end++;
        throw_loose_part(impact, made->chunks.items + first, end - first);
    }
    const index_array *holes = &world->structures->assumed_holes;
    for (const uint32_t *holed = holes->items; holed < END_OF(*holes); holed++)
        if (chunks[*holed].mark != loose)
            TRY(PUSH(&structure->memory, &made->chunks,
                     (predicted_chunk){*holed, LOOK_IN_PLACE, .pivot = impact->local_point}));
    return SUNDER_OK;
}

// How far the ground behind the target lies below the contact.
static double depth_of_ground(const sunder_world *world, const contact_impact *impact)
{
    const graph_chunk *chunk = structure_chunk(impact->structure, impact->chunk);
    dvec3 down = normalize(world->gravity);
    dvec3 offset =
        scale(impact->normal, 2 * chunk_half_width(chunk, impact->local_normal) + GROUND_RAY_OFFSET);
    sunder_ray_hit ground;
    bool is_found =
        length(down) > 0 && PHYSICS(world, cast_ray, add(impact->pair->merged.point, offset),
                                    to_vec3(scale(down, GROUND_RAY_LENGTH)), LOOSE_CHANNELS, &ground);
    return dot(offset, down) +
           GROUND_RAY_LENGTH * (is_found && ground.motion == SUNDER_MOTION_STATIC ? ground.fraction : 1);
}

// Decides how each chunk shows and when it returns. Returns the mass that leaves.
static double plan_flights(const sunder_world *world, const contact_impact *impact, double exit_speed,
                           prediction *made)
{
    const world_structure *structure = impact->structure;
    dvec3 down = normalize(structure->gravity);
    double depth = depth_of_ground(world, impact), mass = 0;
    FOR_PREDICTED_CHUNKS (member, made) {
        const graph_chunk *chunk = structure_chunk(structure, member->chunk);
        world_instance *instance = chunk_instance(structure, member->chunk);
        double above_ground = depth - dot(sub(member->pivot, made->point), down);
        if (member->chunk == impact->chunk && su_can_split(structure, member->chunk) &&
            is_thin_chunk(structure, member->chunk))
            member->look = LOOK_HIDDEN;
        member->was_seen_flying = member->look == LOOK_THROWN;
        member->max_drop = maximum(above_ground - chunk_half_width(chunk, down), 0);
        member->returns_at = world->time + PREDICTION_SECONDS + RETURN_SECONDS;
        instance->transforms_are_cached = false;
        // Others may stand on a chunk that stays, so it is solid again as soon as the striker is through.
        if (member->look == LOOK_IN_PLACE)
            member->returns_at = minimum(member->returns_at, world->time + world->desc.step_seconds +
                                                                 ENTRY_DISTANCE / exit_speed);
        else
            made->reach = maximum(made->reach, length(sub(chunk->centre, made->point)) +
                                                   chunk_radius(instance, member->chunk));
        mass += member->look == LOOK_IN_PLACE ? 0 : chunk->mass;
    }
    return mass;
}

// Has the drawings show the thrown chunks as solids.
static sunder_result show_thrown_faces(sunder_context *context, const world_structure *structure,
                                       const prediction *made)
{
    FOR_PREDICTED_CHUNKS (member, made) {
        if (member->look == LOOK_IN_PLACE)
            continue;
        TRY(su_draw_chunks(chunk_instance(structure, member->chunk)->drawing));
        if (!is_thin_chunk(structure, member->chunk))
            FOR_NEIGHBOURS (next, structure->live->graph, member->chunk)
                TRY(has_health(structure->live->health[next->bond])
                        ? SUNDER_OK
                        : su_show_bond_faces(context, structure, next->bond));
    }
    return SUNDER_OK;
}

// A loose target keeps its body whole, and lets the striker pass.
static void pass_through_loose_target(sunder_world *world, const contact_impact *impact, double exit_speed)
{
    const sunder_body_info *striker = &impact->striker.info;
    double path =
        dot(box_extent(striker->bounds), absolute(inverse_rotate(striker->before.rotation, impact->normal))) +
        2 * chunk_half_width(structure_chunk(impact->structure, impact->chunk), impact->local_normal);
    su_ignore_pair_for(world, impact->target.piece, impact->striker.id,
                       minimum(path / exit_speed + world->desc.step_seconds, PREDICTION_SECONDS));
}

static sunder_result add_prediction(sunder_world *world, const contact_impact *impact, uint32_t first_throw,
                                    double exit_speed)
{
    world_structure *structure = impact->structure;
    TRY(RESERVE(&structure->memory, &structure->predictions, 1u));
    if (!structure->predictions.count)
        TRY(PUSH(&world->memory, &world->structures->predicted_numbers, structure->number));
    prediction *made = &structure->predictions.items[structure->predictions.count++];
    *made = (prediction){impact->striker.id,
                         impact->target.piece->serial,
                         world->time,
                         impact->local_point,
                         impact->local_normal,
                         exit_speed < PASSING_SPEED,
                         .reach = box_max_extent(impact->striker.info.bounds) / 2};
    sunder_result result = SUNDER_OK;
    if (impact->target.piece->state == PIECE_FIXED)
        result = list_thrown_chunks(world, impact, first_throw, made);
    else
        pass_through_loose_target(world, impact, exit_speed);
    result = result == SUNDER_OK ? su_remove_predicted_hulls(world, structure, made) : result;
    made->chunks.count = result == SUNDER_OK ? made->chunks.count : 0;
    TRY(result);
    sunder_world_event event =
        damage_event(SUNDER_EVENT_BREAK_PREDICTED, impact->tag, impact->pair->merged.point,
                     plan_flights(world, impact, exit_speed, made));
    su_set_event_chunk(structure, impact->chunk, &event);
    event.normal = to_vec3(impact->normal);
    event.velocity = to_vec3(scale(impact->normal, exit_speed));
    WORLD_PUSH(world, events, event);
    return show_thrown_faces(world->context, structure, made);
}

static sunder_result try_perforation(sunder_world *world, contact_impact *impact, uint32_t first_throw,
                                     double *exit_speed)
{
    TRY(assume_earlier_holes(world, impact->structure));
    TRY(su_perforate_target(world, impact, false, exit_speed));
    return *exit_speed > 0 ? add_prediction(world, impact, first_throw, *exit_speed) : SUNDER_OK;
}

sunder_result su_predict_perforation(sunder_world *world, contact_impact *impact, double *exit_speed)
{
    structure_state *state = world->structures;
    uint32_t first_throw = state->throws.count;
    if (su_is_predicted_chunk(impact->structure, impact->chunk))
        return SUNDER_OK;
    state->is_trial = true;
    sunder_result result = try_perforation(world, impact, first_throw, exit_speed);
    while (state->saved_healths.count) {
        saved_health saved = state->saved_healths.items[--state->saved_healths.count];
        impact->structure->live->health[saved.bond] = saved.health;
    }
    state->is_trial = false;
    state->assumed_holes.count = 0;
    state->throws.count = first_throw;
    return result;
}
