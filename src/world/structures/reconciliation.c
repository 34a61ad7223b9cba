// Settles predictions by the server's word: real pieces take over from predicted chunks, or those come back.
#include "world/structures/prediction.h"

// A real piece starts where the predicted one was some seconds ago, and makes that up over this many times as
// long. Any sooner than twice, and it would be seen to move backwards.
#define CATCH_UP_RATIO 4
#define MAX_CATCH_UP_SECONDS 1.5

// In metres. A striker that overlaps a chunk by less than this only touches it.
#define MAX_TOUCHING_DEPTH 0.05

sunder_result su_remove_predicted_hulls(sunder_world *world, world_structure *structure,
                                        const prediction *expected)
{
    uint32_t count = expected->chunks.count;
    if (!count)
        return SUNDER_OK;
    TRY(RESIZE(&world->memory, &world->order, count));
    TRY(RESIZE(&world->memory, &world->ids, count));
    for (uint32_t i = 0; i < count; i++)
        world->order.items[i] = (key_value){expected->chunks.items[i].chunk, expected->chunks.items[i].chunk};
    TRY(su_sort(&world->memory, world->order.items, count));
    for (uint32_t i = 0; i < count; i++)
        world->ids.items[i] = world->order.items[i].value;
    world_piece *piece = structure->pieces[world->ids.items[0]];
    box bounds = box_expand((box){expected->point, expected->point}, expected->reach);
    transform space = structure_transform(piece);
    world->children.count = 0;
    su_edit_island_body(world, piece, world->ids.items, count);
    su_wake_region(world, transform_box(&space, bounds));
    return SUNDER_OK;
}

// The children of a split chunk may lie where the striker is by now, so they stay out of the body in its
// place. Returns whether there are any.
static bool inherit_splits(sunder_world *world, world_structure *structure, prediction *expected)
{
    uint32_t before = expected->chunks.count;
    for (uint32_t i = 0; i < expected->chunks.count; i++) {
        predicted_chunk child = expected->chunks.items[i];
        if (!was_split(structure, child.chunk))
            continue;
        const split_record *split = END_OF(structure->live->grown->splits) - 1;
        while (split->info.chunk != child.chunk)
            split--;
        child.look = LOOK_IN_PLACE;
        for (uint32_t k = 0; k < split->info.chunk_count; k++) {
            child.chunk = split->info.first_chunk + k;
            track_result(world, PUSH(&structure->memory, &expected->chunks, child));
        }
    }
    return expected->chunks.count > before;
}

// Adds one chunk's flight to the error with which its new piece is drawn, by its part of the piece's mass.
static void show_piece_where_predicted(const sunder_world *world, world_piece *piece,
                                       const prediction *expected, predicted_chunk member)
{
    const graph_chunk *chunk = structure_chunk(piece->structure, member.chunk);
    shared_motion *shared = &piece->shared;
    double left = su_error_fraction(piece, world->time), part = minimum(chunk->mass / piece->mass, 1);
    quat error = left > 0 ? quat_nlerp(QUAT_IDENTITY, shared->error_rotation, left) : QUAT_IDENTITY;
    quat shown = quat_mul(error, piece->pose.rotation);
    member.returns_at = DBL_MAX;
    // What was not seen to fly appears as far along its own path as it would be by now.
    if (!member.was_seen_flying) {
        dvec3 velocity = sub(piece->velocity.linear, piece->structure->velocity);
        double lower = dot(sub(chunk->centre, member.pivot), normalize(piece->structure->gravity));
        member.velocity = (spatial_vector){.linear = inverse_rotate(shown, velocity)};
        member.max_drop = maximum(member.max_drop - lower, 0);
    }
    transform now = su_predicted_flight(piece->structure, expected, &member, world->time),
              before = su_predicted_flight(piece->structure, expected, &member,
                                           world->time - world->desc.step_seconds);
    dvec3 centre = transform_point(&now, chunk->centre);
    shared->error_offset =
        add_scaled(scale(shared->error_offset, left), rotate(shown, sub(centre, chunk->centre)), part);
    shared->error_rotation = quat_mul(quat_mul(shown, quat_nlerp(QUAT_IDENTITY, now.rotation, part)),
                                      quat_conjugate(piece->pose.rotation));
    piece->previous_pose.position =
        add_scaled(piece->previous_pose.position,
                   rotate(shown, sub(transform_point(&before, chunk->centre), centre)), part);
    double seconds = minimum(CATCH_UP_RATIO * (world->time - expected->made_at), MAX_CATCH_UP_SECONDS);
    shared->corrected_at = world->time;
    shared->smoothed_at = maximum(shared->smoothed_at, world->time + seconds);
}

// Drops the chunks that have left the struck piece. The server has then spoken, so the others return soon.
static void hand_over_chunks(const sunder_world *world, const world_structure *structure,
                             prediction *expected)
{
    uint32_t before = expected->chunks.count;
    FOR_PREDICTED_CHUNKS (member, expected) {
        world_piece *piece = structure->pieces[member->chunk];
        if (piece && piece->serial != expected->piece_serial && piece->state != PIECE_FIXED &&
            world->time < member->returns_at)
            show_piece_where_predicted(world, piece, expected, *member);
    }
    DROP_WHERE(expected->chunks, i, !predicted_piece(structure, expected, expected->chunks.items[i].chunk));
    if (expected->chunks.count < before)
        FOR_PREDICTED_CHUNKS (member, expected)
            member->returns_at = minimum(member->returns_at, world->time + RETURN_SECONDS);
}

static bool is_within_reach(const world_structure *structure, const prediction *expected, uint32_t chunk)
{
    return length(sub(structure_chunk(structure, chunk)->centre, expected->point)) <
           expected->reach + chunk_radius(chunk_instance(structure, chunk), chunk);
}

// The latest prediction of this striker, or with 0 of any, that reaches a chunk; or NULL.
static const prediction *find_prediction(const world_structure *structure, sunder_body_id striker,
                                         uint32_t chunk)
{
    for (uint32_t i = structure->predictions.count; i-- > 0;) {
        const prediction *expected = &structure->predictions.items[i];
        if ((!striker || expected->striker == striker) && is_within_reach(structure, expected, chunk))
            return expected;
    }
    return NULL;
}

// The server's pieces start behind the striker or within it, and are faster.
static void let_striker_pass(sunder_world *world, world_piece *piece, const prediction *expected)
{
    FOR_CHUNKS (chunk, piece) {
        if (find_prediction(piece->structure, expected->striker, chunk) == expected) {
            su_ignore_pair_for(world, piece, expected->striker, PREDICTION_SECONDS);
            return;
        }
    }
}

// Whether the striker's bounds reach into a chunk, as seen along their own axes and along the hole's.
static bool is_striker_inside(const world_piece *piece, const prediction *expected,
                              const sunder_body_info *striker, uint32_t chunk)
{
    transform space = structure_transform(piece), pose = state_pose(&striker->state);
    transform local = relative_transform(&space, &pose);
    dvec3 half = scale(box_extent(striker->bounds), 0.5),
          offset = sub(transform_point(&local, box_centre(striker->bounds)),
                       structure_chunk(piece->structure, chunk)->centre);
    for (unsigned i = 0; i < 4; i++) {
        dvec3 axis = i < 3 ? rotate(local.rotation, unit_axis(i)) : expected->axis;
        axis = dot(axis, offset) < 0 ? negate(axis) : axis;
        double reach = dot(half, absolute(inverse_rotate(local.rotation, axis)));
        if (dot(axis, offset) >
            su_chunk_support(piece->structure, chunk, axis) + reach - minimum(MAX_TOUCHING_DEPTH, reach / 2))
            return false;
    }
    return true;
}

// No chunk returns while the striker is in any of them, since the rest would wall it in.
static bool is_hole_clear(const sunder_world *world, const world_piece *piece, const prediction *expected)
{
    body_properties striker;
    if (su_get_body_properties(world, expected->striker, NULL, 0, splat(0), &striker))
        FOR_PREDICTED_CHUNKS (member, expected)
            if (is_striker_inside(piece, expected, &striker.info, member->chunk))
                return false;
    return true;
}

static void return_due_chunks(sunder_world *world, const world_structure *structure, prediction *expected)
{
    world_piece *piece = NULL;
    FOR_PREDICTED_CHUNKS (member, expected)
        piece = world->time < member->returns_at ? piece : structure->pieces[member->chunk];
    if (!piece || !is_hole_clear(world, piece, expected))
        return;
    world->children.count = 0;
    FOR_PREDICTED_CHUNKS (member, expected)
        if (world->time >= member->returns_at && !su_add_chunk_hulls(world, piece, member->chunk))
            return;
    DROP_WHERE(expected->chunks, i, world->time >= expected->chunks.items[i].returns_at);
    su_edit_island_body(world, piece, NULL, 0);
}

// Frees a prediction that has nothing left to do, and returns whether it did.
static bool end_prediction(const sunder_world *world, world_structure *structure, prediction *expected)
{
    if (expected->chunks.count || world->time < expected->made_at + PREDICTION_SECONDS + RETURN_SECONDS)
        return false;
    FREE_ARRAY(&structure->memory, &expected->chunks);
    return true;
}

// Returns whether the structure, which may be NULL, still has predictions.
static bool reconcile_structure(sunder_world *world, world_structure *structure)
{
    if (!structure)
        return false;
    FOR_PREDICTIONS (expected, structure) {
        // A structure that has been restored may have fewer chunks than it had.
        DROP_WHERE(expected->chunks, i,
                   expected->chunks.items[i].chunk >= structure->live->graph->info.chunk_count);
        bool has_children = inherit_splits(world, structure, expected);
        hand_over_chunks(world, structure, expected);
        if (has_children)
            track_result(world, su_remove_predicted_hulls(world, structure, expected));
        return_due_chunks(world, structure, expected);
    }
    prediction *all = structure->predictions.items;
    DROP_WHERE(structure->predictions, i, end_prediction(world, structure, &all[i]));
    return structure->predictions.count;
}

static void mark_predicted_event(const sunder_world *world, sunder_world_event *event)
{
    const world_instance *instance = su_look_up_id(world, ENTRY_INSTANCE, event->instance);
    if (instance && event->kind <= SUNDER_EVENT_CHUNK_SPLIT)
        event->was_predicted =
            find_prediction(instance->structure, 0, instance->info.first_chunk + event->chunk) != NULL;
}

void su_reconcile_predictions(sunder_world *world, uint32_t first_event)
{
    structure_state *state = world->structures;
    if (!state->predicted_numbers.count)
        return;
    for (uint32_t i = first_event; i < world->events.count; i++)
        mark_predicted_event(world, &world->events.items[i]);
    FOR_PIECES (piece, world, PIECE_AWAKE, PIECE_ASLEEP)
        if (piece->structure && piece->broke_off && piece->created_at == world->time)
            FOR_PREDICTIONS (expected, piece->structure)
                if (!expected->is_slow)
                    let_striker_pass(world, piece, expected);
    DROP_WHERE(state->predicted_numbers, i,
               !reconcile_structure(
                   world, su_find_structure_by_number(&state->all, state->predicted_numbers.items[i])));
}
