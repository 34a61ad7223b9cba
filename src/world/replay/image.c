// What the parts of a snapshot share: pieces, and references to them and to bodies.
#include "world/replay/snapshot.h"

// No engine keeps a body this fast, in metres or radians a second.
#define WILDEST_MOTION 1e9

void su_code_point(codec *stream, dvec3 *point)
{
    CODE_DOUBLES(stream, *point);
    su_expect(stream, is_in_range(*point));
}

// A push since the last step has reached only the engine.
void su_code_motion(codec *stream, const sunder_world *world, world_piece *piece)
{
    transform pose = piece->pose;
    spatial_vector velocity = piece->velocity;
    sunder_body_state state;
    uint32_t stage = piece->state;
    if (!stream->source && piece->body && is_dynamic(piece) &&
        PHYSICS(world, get_state, piece->body, &state) && state.awake) {
        pose = (transform){state.position, state.rotation, 1};
        velocity = (spatial_vector){to_dvec3(state.velocity), to_dvec3(state.angular_velocity)};
        stage = PIECE_AWAKE;
    }
    su_code_small(stream, &stage, PIECE_SPARE);
    su_code_pose(stream, &pose);
    CODE_FINITE(stream, velocity);
    su_code_point(stream, &piece->centre);
    su_expect(stream, spatial_dot(velocity, velocity) <= square(WILDEST_MOTION));
    if (stream->source) {
        piece->state = (piece_state)stage;
        piece->pose = piece->before = pose;
        piece->velocity = velocity;
    }
}

static sunder_result add_piece(world_image *image, world_piece **piece)
{
    TRY(RESERVE(&image->scratch, &image->pieces, 1u));
    TRY(map_reserve(&image->scratch, &image->by_serial, 1));
    TRY(ALLOCATE_ZERO(&image->world->memory, *piece, 1));
    image->pieces.items[image->pieces.count++] = *piece;
    return SUNDER_OK;
}

sunder_result su_code_piece(codec *stream, world_image *image, world_piece **piece)
{
    TRY(stream->result);
    TRY(stream->source ? add_piece(image, piece) : SUNDER_OK);
    world_piece *coded = *piece;
    su_code_number(stream, &coded->serial);
    su_code_number(stream, &coded->tag);
    CODE_FINITE(stream, coded->born);
    CODE_FINITE(stream, coded->since);
    su_code_motion(stream, image->world, coded);
    su_code_bool(stream, &coded->supports);
    if (coded->supports)
        su_code_pose(stream, &coded->rest);
    if (stream->source)
        *map_at(&image->by_serial, coded->serial) = image->pieces.count - 1;
    return stream->result;
}

// Reads as NULL if the piece is gone, or is a hit box.
void su_code_reference(codec *stream, const world_image *image, world_piece **piece, uint64_t serial)
{
    serial = !stream->source && *piece && (*piece)->serial == serial ? serial : 0;
    su_code_number(stream, &serial);
    uint32_t place_in_list = serial && image->pieces.count ? map_get(&image->by_serial, serial) : NONE;
    if (stream->source)
        *piece = place_in_list == NONE ? NULL : image->pieces.items[place_in_list];
}

static bool is_foreign(const sunder_world *world, sunder_body_id body)
{
    for (uint32_t i = 0; i < world->bodies.parked.count; i++)
        if (world->bodies.parked.items[i] == body)
            return false;
    return body && !su_piece_with_body(world, body) &&
           PHYSICS(world, get_state, body, &(sunder_body_state){0});
}

void su_code_body(codec *stream, const world_image *image, sunder_body_id body, body_reference *read)
{
    world_piece *piece = stream->source ? NULL : su_piece_with_body(image->world, body);
    uint64_t foreign = piece ? 0 : body;
    su_code_reference(stream, image, &piece, piece ? piece->serial : 0);
    su_code_number(stream, &foreign);
    if (stream->source)
        *read = (body_reference){piece, is_foreign(image->world, foreign) ? foreign : 0};
}
