// Sets the pieces moving that an impact or a weapon has broken off.
#include "world/structures/damage.h"

#include "base/random.h"

// A single chunk turns this many radians, or less, as it moves by its own size.
#define MAX_SPIN 0.5

void su_launch_piece(sunder_world *world, world_piece *piece, spatial_vector change)
{
    if (piece->state == PIECE_SCENERY)
        su_revive_debris(world, piece);
    su_add_velocity(world, piece, change);
    const world_piece *parent = piece->parent_piece;
    if (!piece->structure || piece->created_at != world->time || !parent ||
        parent->serial != piece->parent_serial)
        return;
    double width = 2 * island_half_width(piece_island(piece),
                                         inverse_rotate(piece->pose.rotation, normalize(change.linear)));
    if (width < 3 * MAX_ESCAPE_SECONDS * length(change.linear))
        su_ignore_pair_for(world, piece, parent->body,
                           minimum(width / length(change.linear), MAX_ESCAPE_SECONDS));
}

void su_kick_piece(sunder_world *world, world_piece *piece, spatial_vector change)
{
    su_log_kick(world, piece, change);
    su_launch_piece(world, piece, change);
}

spatial_vector su_velocity_from_impulse(moments mass, spatial_vector impulse)
{
    matrix inverse = matrix_inverse(tensor_to_matrix(inertia_of(central_moments(mass))));
    double factor = minimum(1, MAX_BODY_SPEED / maximum(length(impulse.linear) / mass.measure, 1));
    return (spatial_vector){scale(impulse.linear, factor / mass.measure),
                            scale(matrix_apply(&inverse, impulse.angular), factor)};
}

dvec3 su_seeded_spin(uint32_t seed, double diagonal, double speed)
{
    random_stream rng = {seed};
    dvec3 spin = splat(0);
    for (unsigned axis = 0; axis < 3; axis++)
        spin =
            add_scaled(spin, unit_axis(axis), random_between(&rng, -MAX_SPIN, MAX_SPIN) * speed / diagonal);
    return spin;
}

dvec3 su_random_spin(const world_piece *piece, double speed)
{
    return su_seeded_spin(piece->structure ? piece_island(piece)->first : piece->bone, piece_diagonal(piece),
                          speed);
}

static void apply_throws_to_piece(sunder_world *world, world_piece *piece, const key_value *throws,
                                  uint32_t count)
{
    const island *thrown = piece_island(piece);
    body_handle striker = {0};
    spatial_vector sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        const pending_throw *next = &world->structures->throws.items[throws[i].value];
        dvec3 arm = sub(structure_chunk(piece->structure, next->chunk)->centre, island_centre(thrown));
        spatial_vector impulse = {.linear = inverse_rotate(piece->pose.rotation, next->impulse)};
        sum = spatial_add_scaled(sum, shift_force(impulse, arm), 1);
        striker = next->striker.id ? next->striker : striker;
    }
    spatial_vector local = su_velocity_from_impulse(thrown->mass, sum);
    double speed = minimum(length(sum.linear) / piece->mass, MAX_BODY_SPEED);
    dvec3 spin =
        piece->chunk_count == 1 ? su_random_spin(piece, speed) : rotate(piece->pose.rotation, local.angular);
    su_kick_piece(world, piece, (spatial_vector){rotate(piece->pose.rotation, local.linear), spin});
    su_ignore_pair_for(world, piece, body_of_handle(&striker), PASSING_SECONDS);
}

void su_apply_throws(sunder_world *world)
{
    throw_array *throws = &world->structures->throws;
    world->order.count = 0;
    for (uint32_t i = 0; i < throws->count; i++) {
        const world_piece *piece = throws->items[i].structure->pieces[throws->items[i].chunk];
        if (piece && piece->state != PIECE_FIXED && piece->state != PIECE_FADING)
            WORLD_PUSH(world, order, (key_value){piece->serial, i});
    }
    key_value *order = world->order.items;
    bool is_sorted = track_result(world, su_sort(&world->memory, order, world->order.count));
    for (uint32_t first = 0, end; is_sorted && first < world->order.count; first = end) {
        const pending_throw *any = &throws->items[order[first].value];
        end = run_end(order, world->order.count, first);
        apply_throws_to_piece(world, any->structure->pieces[any->chunk], order + first, end - first);
    }
    throws->count = 0;
}
