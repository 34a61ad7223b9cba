// An impact on chunks that split knocks out all those within its radius, for as long as its force lasts.
// Otherwise a projectile would stick, since the shards are smaller than it and only the struck one would go.
#include "world/structures/damage.h"

// The shards that meet at a point are all within this fraction of their size of it.
#define MIN_REACH 0.05

// The struck shard keeps this fraction of the impulse. The rest scatters those within this many sizes of it.
#define KEPT_FRACTION 0.6
#define SCATTER_REACH 5

// The force that it takes to break all of a chunk's bonds.
static double chunk_capacity(const sunder_structure *live, uint32_t chunk)
{
    double capacity = 0;
    FOR_NEIGHBOURS (next, live->graph, chunk)
        capacity += live->graph->bonds[next->bond].capacity * live->strength *
                    health_fraction(live->health[next->bond]);
    return capacity;
}

// Lists in `ids` the chunks within an impact's radius.
static void list_punched_chunks(sunder_world *world, const world_structure *structure,
                                const sunder_damage *impact)
{
    sunder_structure *live = structure->live;
    uint32_t seen = su_new_visit_mark(live);
    double radius = maximum(impact->radius, MIN_REACH * live->graph->chunks[impact->chunk].size);
    live->chunks[impact->chunk].mark = seen;
    world->ids.count = 0;
    WORLD_PUSH(world, ids, impact->chunk);
    for (uint32_t i = 0; i < world->ids.count; i++) {
        FOR_NEIGHBOURS (next, live->graph, world->ids.items[i]) {
            if (!connects(live->health[next->bond]) || next->chunk == SUNDER_GROUND ||
                live->chunks[next->chunk].mark == seen)
                continue;
            live->chunks[next->chunk].mark = seen;
            if (su_distance_to_chunk(structure, next->chunk, impact->point, radius) < radius)
                WORLD_PUSH(world, ids, next->chunk);
        }
    }
}

double su_punch_chunks(sunder_world *world, const world_structure *structure, sunder_damage impact)
{
    double force = length(impact.impulse) / impact.duration, radius = 0;
    list_punched_chunks(world, structure, &impact);
    impact.kind = SUNDER_DAMAGE_CHUNK;
    impact.force = SUNDER_BREAK;
    for (uint32_t i = 0; i < world->ids.count; i++) {
        impact.chunk = world->ids.items[i];
        double capacity = chunk_capacity(structure->live, impact.chunk);
        if (capacity > force ||
            !track_result(world, sunder_structure_damage(world->context, structure->live, &impact)))
            continue;
        force -= capacity;
        radius = maximum(radius, length(sub(structure_chunk(structure, impact.chunk)->centre, impact.point)));
    }
    return radius;
}

// A new piece's part of the scattered impulse falls with the fourth power of its distance.
static double scatter_weight(const pending_push *push, const world_piece *piece, double size)
{
    double distance = length(sub(centre_in_world(piece), push->point)) / size;
    bool is_shard = piece->body && piece_diagonal(piece) < 2 * SCATTER_REACH * size;
    return is_shard && piece->structure == push->structure ? 1 / square(1 + square(distance / 2)) : 0;
}

double su_scatter_shards(sunder_world *world, const pending_push *push, uint32_t chunk)
{
    const world_piece *struck = push->structure->pieces[chunk];
    const piece_array *fresh = &world->structures->new_pieces;
    if (!push->structure->can_split || !struck->broke_off || struck->created_at != world->time)
        return 1;
    double momentum = length(push->impulse),
           fastest = minimum(KEPT_FRACTION * momentum / struck->mass, MAX_BODY_SPEED);
    double size = maximum(structure_chunk(push->structure, chunk)->size, push->radius), weighted_mass = 0;
    dvec3 direction = normalize(push->impulse);
    for (uint32_t i = 0; i < fresh->count; i++)
        weighted_mass += fresh->items[i]->mass * scatter_weight(push, fresh->items[i], size);
    for (uint32_t i = 0; i < fresh->count; i++) {
        world_piece *piece = fresh->items[i];
        double weight = scatter_weight(push, piece, size);
        if (weight == 0 || piece == struck)
            continue;
        double speed = minimum((1 - KEPT_FRACTION) * momentum * weight / weighted_mass, fastest);
        dvec3 aside = normalize(sub(centre_in_world(piece), push->point));
        dvec3 spin = scale(cross(direction, aside), speed / (2 * piece_diagonal(piece)));
        su_kick_piece(world, piece, (spatial_vector){scale(direction, speed), spin});
    }
    return KEPT_FRACTION;
}
