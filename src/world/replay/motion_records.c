// The layout of the records that tell where pieces are; docs/blobs.md describes it.
#include "world/replay/motion.h"

// Centres are stored in multiples of this many metres, up to this many of them from the absolute origin.
#define POSITION_UNIT (1.0 / 512)
#define MAX_POSITION_UNITS 1e15

// In m/s, and in rad/s for a small and a large piece. No more than MAX_BODY_SPEED of either is stored.
#define VELOCITY_UNIT (1.0 / 16)
#define SMALL_SPIN_UNIT (1.0 / 16)
#define LARGE_SPIN_UNIT (1.0 / 256)

#define SMALL_ROTATION_BITS 10
#define LARGE_ROTATION_BITS 20

static int64_t quantise(double value, double unit, double most_units)
{
    return isfinite(value) ? (int64_t)floor(clamp(value / unit, -most_units, most_units) + 0.5) : 0;
}

// Codes a number as its difference from the last, and makes it the last.
static void code_difference(codec *stream, uint64_t *last, uint64_t value)
{
    uint64_t difference = zigzag((int64_t)(value - *last));
    su_code_number(stream, &difference);
    *last += (uint64_t)unzigzag(difference);
}

static void code_centre(codec *stream, motion_cursor *cursor, dvec3 *centre)
{
    dvec3 read = splat(0);
    for (unsigned axis = 0; axis < 3; axis++) {
        code_difference(stream, &cursor->position[axis],
                        (uint64_t)quantise(component(*centre, axis), POSITION_UNIT, MAX_POSITION_UNITS));
        read = add_scaled(read, unit_axis(axis), POSITION_UNIT * (double)(int64_t)cursor->position[axis]);
    }
    *centre = read;
}

// The "smallest three" form: which component is largest, and the others, which lie within 1 / sqrt(2) of 0.
static uint64_t pack_rotation(quat rotation, unsigned bits)
{
    const double parts[4] = {rotation.x, rotation.y, rotation.z, rotation.w}, half = (1u << (bits - 1)) - 1;
    unsigned largest = 0;
    for (unsigned i = 1; i < 4; i++)
        largest = fabs(parts[i]) > fabs(parts[largest]) ? i : largest;
    uint64_t packed = largest;
    for (unsigned i = 1; i < 4; i++) {
        double part = parts[(largest + i) % 4] * (parts[largest] < 0 ? -1 : 1);
        packed = packed << bits | (uint64_t)(quantise(part, sqrt(0.5) / half, half) + (int64_t)half);
    }
    return packed;
}

static quat unpack_rotation(uint64_t packed, unsigned bits)
{
    const double half = (1u << (bits - 1)) - 1;
    unsigned largest = packed >> 3 * bits & 3;
    double parts[4], sum = 0;
    for (unsigned i = 3; i > 0; i--, packed >>= bits) {
        parts[(largest + i) % 4] = ((double)(packed & ((1u << bits) - 1)) - half) * sqrt(0.5) / half;
        sum += square(parts[(largest + i) % 4]);
    }
    parts[largest] = sqrt(maximum(1 - sum, 0));
    return unit_quat((dvec3){parts[0], parts[1], parts[2]}, parts[3]);
}

static void code_packed_rotation(codec *stream, quat *rotation, bool is_large)
{
    unsigned bits = is_large ? LARGE_ROTATION_BITS : SMALL_ROTATION_BITS;
    uint64_t packed = pack_rotation(*rotation, bits);
    uint32_t halves[2] = {(uint32_t)packed, (uint32_t)(packed >> 32)};
    su_code(stream, halves, sizeof *halves, is_large ? 2 : 1);
    *rotation = unpack_rotation(pair_key(halves[1], halves[0]), bits);
}

void su_code_motion_state(codec *stream, motion_cursor *cursor, motion_state *state)
{
    uint64_t name = cursor->name;
    uint32_t size = 2 * state->chunk_count + state->is_large;
    code_difference(stream, &name, state->name);
    su_code_index(stream, &size);
    state->name = cursor->name = (uint32_t)name;
    state->chunk_count = size / 2;
    state->is_large = size % 2;
    code_centre(stream, cursor, &state->centre);
    code_packed_rotation(stream, &state->rotation, state->is_large);
    if (cursor->is_rest)
        return;
    double spin_unit = state->is_large ? LARGE_SPIN_UNIT : SMALL_SPIN_UNIT;
    su_code_quantised_vector(stream, &state->velocity.linear, VELOCITY_UNIT,
                             (uint32_t)(MAX_BODY_SPEED / VELOCITY_UNIT));
    su_code_quantised_vector(stream, &state->velocity.angular, spin_unit,
                             (uint32_t)(MAX_BODY_SPEED / spin_unit));
}

sunder_result su_add_piece_to_send(sunder_world *world, const replica *subject, world_piece *piece)
{
    motion_source *source = world->motion;
    uint64_t key = pair_key((uint32_t)(subject - world->replicas.all.items), su_piece_name(world, piece));
    TRY(PUSH(&world->memory, &source->pieces, piece));
    return PUSH(&world->memory, &source->order, (key_value){key, source->pieces.count - 1});
}

bool su_next_motion_run(motion_run *run)
{
    const key_value_array *order = &run->world->motion->order;
    run->first += run->count;
    if (run->first >= order->count)
        return false;
    uint64_t index = order->items[run->first].key >> 32;
    run->subject = &run->world->replicas.all.items[index];
    run->count = 1;
    while (run->count < run->most && run->first + run->count < order->count &&
           order->items[run->first + run->count].key >> 32 == index)
        run->count++;
    return true;
}

void su_write_motion_run(codec *stream, void *object)
{
    const motion_run *run = object;
    const motion_source *source = run->world->motion;
    motion_cursor cursor = {.is_rest = run->is_rest};
    su_code_index(stream, &(uint32_t){run->subject->kind});
    for (uint32_t i = run->first; i < run->first + run->count; i++) {
        const world_piece *piece = source->pieces.items[source->order.items[i].value];
        const transform *pose = run->is_rest ? &piece->shared.rest_pose : &piece->pose;
        motion_state state = {(uint32_t)source->order.items[i].key,
                              run->is_rest ? piece->shared.chunk_count : su_piece_chunk_count(piece),
                              piece_diagonal(piece) > MAX_SMALL_DIAGONAL,
                              add(transform_point(pose, piece->centre), run->world->origin),
                              pose->rotation,
                              .velocity = piece->velocity};
        su_code_motion_state(stream, &cursor, &state);
    }
}
