// Sets the pieces moving that a blow has broken off.
#include "world/structures/structures.h"

#include "base/random.h"

// Chunks interlock, so a piece passes through what it came off until it has moved by its own size, if it does
// that within this many seconds. Any longer, and it would sink into a floor.
#define LONGEST_ESCAPE 0.1

// What has broken through passes the pieces of its hole for at least this many seconds.
#define PASSING_SECONDS 0.25

// A single chunk turns this many radians, or less, as it moves by its own size.
#define TUMBLE 0.5

void su_launch(sunder_world *world, world_piece *piece, spatial_vector more)
{
    if (piece->state == PIECE_SCENERY)
        su_revive(world, piece);
    su_add_velocity(world, piece, more);
    const world_piece *parent = piece->parent_piece;
    if (!piece->structure || piece->born != world->time || !parent || parent->serial != piece->parent)
        return;
    uint32_t chunk = find_island(piece->structure->live, piece->island)->first;
    double way = 2 * chunk_half_width(&piece->structure->live->graph->chunks[chunk],
                                      rotate(quat_conjugate(piece->pose.rotation), normalize(more.linear)));
    if (way < 3 * LONGEST_ESCAPE * length(more.linear))
        su_ignore_for(world, piece, parent->body, minimum(way / length(more.linear), LONGEST_ESCAPE));
}

void su_kick(sunder_world *world, world_piece *piece, spatial_vector more)
{
    su_log_kick(world, piece, more);
    su_launch(world, piece, more);
}

dvec3 su_tumble(const world_piece *piece, double speed)
{
    random_stream rng = {piece->structure ? find_island(piece->structure->live, piece->island)->first
                                          : piece->bone};
    dvec3 spin = splat(0);
    for (unsigned axis = 0; axis < 3; axis++)
        spin =
            add_scaled(spin, unit_axis(axis), random_between(&rng, -TUMBLE, TUMBLE) * speed / size_of(piece));
    return spin;
}

static void throw_piece_by(sunder_world *world, world_piece *piece, const key_value *throws, uint32_t count)
{
    const island *body = find_island(piece->structure->live, piece->island);
    body_handle striker = {0};
    spatial_vector sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        const pending_throw *next = &world->structures->throws.items[throws[i].value];
        dvec3 arm = sub(piece->structure->live->graph->chunks[next->chunk].centre, island_centre(body));
        sum = spatial_add_scaled(
            sum,
            shift_force(
                (spatial_vector){rotate(quat_conjugate(piece->pose.rotation), next->impulse), {0, 0, 0}},
                arm),
            1);
        striker = next->striker.id ? next->striker : striker;
    }
    matrix inverse = matrix_inverse(tensor_to_matrix(inertia_of(central_moments(body->mass))));
    double speed = length(sum.linear) / piece->mass, share = minimum(1, FASTEST / maximum(speed, 1));
    dvec3 spin = piece->chunk_count == 1 ? su_tumble(piece, speed)
                                         : rotate(piece->pose.rotation, matrix_apply(&inverse, sum.angular));
    su_kick(world, piece,
            (spatial_vector){rotate(piece->pose.rotation, scale(sum.linear, share / piece->mass)),
                             scale(spin, share)});
    su_ignore_for(world, piece, body_of_handle(&striker), PASSING_SECONDS);
}

void su_give_throws(sunder_world *world)
{
    throw_array *throws = &world->structures->throws;
    world->order.count = 0;
    for (uint32_t i = 0; i < throws->count; i++) {
        const world_piece *piece = throws->items[i].structure->pieces[throws->items[i].chunk];
        if (piece && piece->state != PIECE_FIXED && piece->state != PIECE_FADING)
            NOTE(world, order, (key_value){piece->serial, i});
    }
    if (attempt(world, su_sort(&world->memory, world->order.items, world->order.count))) {
        for (uint32_t first = 0, end; first < world->order.count; first = end) {
            const pending_throw *any = &throws->items[world->order.items[first].value];
            end = run_end(world->order.items, world->order.count, first);
            throw_piece_by(world, any->structure->pieces[any->chunk], world->order.items + first,
                           end - first);
        }
    }
    throws->count = 0;
}
