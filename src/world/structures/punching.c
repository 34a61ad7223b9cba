// Shards are finer than what hits them, which would stick in a hole that it had opened only where it touched.
// So a hit on chunks that split knocks out all those in its way, for as long as its force lasts.
#include "world/structures/structures.h"

// The shards that meet at a point are all within this share of their size of it.
#define LEAST_REACH 0.05

// The shard that was struck keeps this share of the impulse. The rest scatters those within so many of its
// sizes.
#define KEPT_SHARE 0.6
#define SCATTER_REACH 5

static double hold_of_bond(const sunder_structure *live, uint32_t bond)
{
    return live->graph->bonds[bond].capacity * live->strength * health_share(live->health[bond]);
}

static double hold_of_chunk(const sunder_structure *live, uint32_t chunk)
{
    double hold = 0;
    FOR_NEIGHBOURS (next, live->graph, chunk)
        hold += hold_of_bond(live, next->bond);
    return hold;
}

// Lists in `ids` the chunks within an impact's radius.
static void list_punched(sunder_world *world, const world_structure *structure, const sunder_damage *impact)
{
    sunder_structure *live = structure->live;
    uint32_t seen = su_fresh_marks(live);
    double radius = maximum(impact->radius, LEAST_REACH * live->graph->chunks[impact->chunk].size);
    live->chunks[impact->chunk].mark = seen;
    world->ids.count = 0;
    NOTE(world, ids, impact->chunk);
    for (uint32_t i = 0; i < world->ids.count; i++) {
        FOR_NEIGHBOURS (next, live->graph, world->ids.items[i]) {
            if (!joins(live->health[next->bond]) || next->chunk == SUNDER_GROUND ||
                live->chunks[next->chunk].mark == seen)
                continue;
            live->chunks[next->chunk].mark = seen;
            if (su_distance_to_chunk(structure, next->chunk, impact->point, radius) < radius)
                NOTE(world, ids, next->chunk);
        }
    }
}

double su_punch(sunder_world *world, const world_structure *structure, sunder_damage impact)
{
    double force = length(impact.impulse) / impact.duration, radius = 0;
    list_punched(world, structure, &impact);
    impact.kind = SUNDER_DAMAGE_CHUNK;
    impact.force = SUNDER_BREAK;
    for (uint32_t i = 0; i < world->ids.count; i++) {
        impact.chunk = world->ids.items[i];
        double hold = hold_of_chunk(structure->live, impact.chunk);
        if (hold > force ||
            !attempt(world, sunder_structure_damage(world->context, structure->live, &impact)))
            continue;
        force -= hold;
        radius =
            maximum(radius, length(sub(structure->live->graph->chunks[impact.chunk].centre, impact.point)));
    }
    return radius;
}

// A new piece's share of the scatter falls with the fourth power of its distance.
static double scatter_weight(const pending_push *given, const world_piece *piece, double size)
{
    double distance = length(sub(centre_in_world(piece), given->point)) / size;
    return piece->structure == given->structure && piece->body && size_of(piece) < 2 * SCATTER_REACH * size
               ? 1 / square(1 + square(distance / 2))
               : 0;
}

double su_scatter_shards(sunder_world *world, const pending_push *given, uint32_t chunk)
{
    const world_piece *struck = given->structure->pieces[chunk];
    const piece_array *fresh = &world->structures->new_pieces;
    if (!given->structure->splits || !struck->broke_off || struck->born != world->time)
        return 1;
    double momentum = length(given->impulse),
           fastest = minimum(KEPT_SHARE * momentum / struck->mass, FASTEST);
    double size = maximum(given->structure->live->graph->chunks[chunk].size, given->radius),
           weighted_mass = 0;
    dvec3 way = normalize(given->impulse);
    for (uint32_t i = 0; i < fresh->count; i++)
        weighted_mass += fresh->items[i]->mass * scatter_weight(given, fresh->items[i], size);
    for (uint32_t i = 0; i < fresh->count; i++) {
        world_piece *piece = fresh->items[i];
        double weight = scatter_weight(given, piece, size);
        if (weight == 0 || piece == struck)
            continue;
        double speed = minimum((1 - KEPT_SHARE) * momentum * weight / weighted_mass, fastest);
        dvec3 aside = normalize(sub(centre_in_world(piece), given->point));
        su_kick(world, piece,
                (spatial_vector){scale(way, speed), scale(cross(way, aside), speed / (2 * size_of(piece)))});
    }
    return KEPT_SHARE;
}
