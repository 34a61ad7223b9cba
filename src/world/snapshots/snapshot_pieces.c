// What the parts of a snapshot share: pieces, and references to them and to bodies.
#include "world/snapshots/snapshot.h"

// No engine keeps a body this fast, in metres or radians a second.
#define MAX_SAVED_SPEED 1e9

// In seconds. A later time could not be counted in steps.
#define MAX_SAVED_TIME 1e12

void su_code_time(codec *stream, double *time)
{
    CODE(stream, *time);
    su_expect(stream, *time >= 0 && *time <= MAX_SAVED_TIME);
}

void su_code_point(codec *stream, dvec3 *point)
{
    CODE_DOUBLES(stream, *point);
    su_expect(stream, is_in_range(*point));
}

dvec3 su_origin_offset(const codec *stream, const saved_world *saved)
{
    return stream->source ? sub(saved->world->origin, saved->origin)
                          : sub(saved->origin, saved->world->origin);
}

void su_code_world_pose(codec *stream, const saved_world *saved, transform *pose)
{
    transform stored = *pose;
    shift_pose(&stored, su_origin_offset(stream, saved));
    su_code_pose(stream, stream->source ? pose : &stored);
    if (stream->source)
        shift_pose(pose, su_origin_offset(stream, saved));
}

sunder_result su_code_key(codec *stream, saved_world *saved, replica_kind kind, uint64_t *key)
{
    su_code_number(stream, key);
    if (stream->source && *key) {
        TRY(map_reserve(&saved->scratch, &saved->keys[kind], 1));
        su_expect(stream, map_add(&saved->keys[kind], salted_key(saved->world, *key)));
    }
    return stream->result;
}

// Saving asks the engine for an awake body's motion, since the piece lacks any push since the last step.
void su_code_motion(codec *stream, const saved_world *saved, world_piece *piece)
{
    transform pose = piece->pose;
    spatial_vector velocity = piece->velocity;
    sunder_body_state state;
    uint32_t state_code = piece->state, is_resting = piece->shared.is_resting;
    if (!stream->source && piece->body && is_dynamic(piece) &&
        PHYSICS(saved->world, get_state, piece->body, &state) && state.awake) {
        pose = state_pose(&state);
        velocity = state_velocity(&state);
        state_code = PIECE_AWAKE;
    }
    su_code_small(stream, &state_code, PIECE_SPARE);
    if (stream->version > 3)
        su_code_small(stream, &is_resting, 2);
    su_code_world_pose(stream, saved, &pose);
    CODE_FINITE(stream, velocity);
    su_code_point(stream, &piece->centre);
    su_expect(stream, spatial_dot(velocity, velocity) <= square(MAX_SAVED_SPEED));
    if (stream->source) {
        piece->state = (piece_state)state_code;
        piece->pose = piece->previous_pose = pose;
        piece->velocity = velocity;
        piece->shared.is_resting = is_resting;
    }
}

sunder_result su_add_saved_piece(saved_world *saved, world_piece **piece)
{
    TRY(RESERVE(&saved->scratch, &saved->pieces, 1u));
    TRY(ALLOCATE_ZERO(&saved->world->memory, *piece, 1));
    saved->pieces.items[saved->pieces.count++] = *piece;
    return SUNDER_OK;
}

sunder_result su_code_piece(codec *stream, saved_world *saved, world_piece **piece)
{
    TRY(stream->result);
    if (stream->source) {
        TRY(map_reserve(&saved->scratch, &saved->by_serial, 1));
        TRY(su_add_saved_piece(saved, piece));
    }
    world_piece *coded = *piece;
    su_code_number(stream, &coded->serial);
    su_code_number(stream, &coded->tag);
    CODE_FINITE(stream, coded->created_at);
    CODE_FINITE(stream, coded->state_changed_at);
    su_code_motion(stream, saved, coded);
    su_code_bool(stream, &coded->may_support_scenery);
    if (coded->may_support_scenery)
        su_code_world_pose(stream, saved, &coded->rest_pose);
    if (stream->source)
        *map_at(&saved->by_serial, coded->serial) = saved->pieces.count - 1;
    return stream->result;
}

void su_code_piece_reference(codec *stream, const saved_world *saved, world_piece **piece, uint64_t serial)
{
    serial = !stream->source && *piece && (*piece)->serial == serial ? serial : 0;
    su_code_number(stream, &serial);
    uint32_t position = serial && saved->pieces.count ? map_get(&saved->by_serial, serial) : NONE;
    if (stream->source)
        *piece = position == NONE ? NULL : saved->pieces.items[position];
}

static bool is_game_body(const sunder_world *world, sunder_body_id body)
{
    for (uint32_t i = 0; i < world->bodies.parked.count; i++)
        if (world->bodies.parked.items[i] == body)
            return false;
    return body && !su_find_piece_by_body(world, body) &&
           PHYSICS(world, get_state, body, &(sunder_body_state){0});
}

void su_code_body_reference(codec *stream, const saved_world *saved, sunder_body_id body,
                            body_reference *read)
{
    world_piece *piece = stream->source ? NULL : su_find_piece_by_body(saved->world, body);
    uint64_t game_body = piece ? 0 : body;
    su_code_piece_reference(stream, saved, &piece, piece ? piece->serial : 0);
    su_code_number(stream, &game_body);
    if (stream->source)
        *read = (body_reference){piece, is_game_body(saved->world, game_body) ? game_body : 0};
}
