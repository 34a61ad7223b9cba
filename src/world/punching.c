// Shards are finer than what hits them, which would stick in a hole that it had opened only where it touched.
// So a hit on chunks that split knocks out all those in its way, for as long as its force lasts.
#include "world/world.h"

// The shards that meet at a point are all within this share of their size of it.
#define LEAST_REACH 0.05

static double hold_of_bond(const sunder_structure *structure, uint32_t bond)
{
    return structure->graph->bonds[bond].capacity * structure->strength *
           health_share(structure->health[bond]);
}

dvec2 su_hold_on(const sunder_structure *structure, uint32_t chunk)
{
    dvec2 hold = {0, 0};
    FOR_NEIGHBOURS (next, structure->graph, chunk) {
        double force = hold_of_bond(structure, next->bond);
        hold = (dvec2){hold.x + force,
                       hold.y + force * sqrt((double)structure->graph->bonds[next->bond].area) / 6};
    }
    return hold;
}

double su_aim_punch(sunder_world *world, const assembly *own, const sunder_damage *impact, double radius)
{
    sunder_structure *structure = own->structure;
    uint32_t inside = su_fresh_marks(structure), outside = inside + 1;
    double rim = 0;
    radius = greater(radius, LEAST_REACH * structure->graph->chunks[impact->chunk].size);
    structure->chunks[impact->chunk].mark = inside;
    world->ids.count = 0;
    NOTE(world, ids, impact->chunk);
    for (uint32_t i = 0; i < world->ids.count; i++) {
        uint32_t from = world->ids.items[i];
        FOR_NEIGHBOURS (next, structure->graph, from) {
            if (!joins(structure->health[next->bond]))
                continue;
            uint32_t *mark = next->chunk == SUNDER_GROUND ? &outside : &structure->chunks[next->chunk].mark;
            if (*mark != inside && *mark != outside)
                *mark = su_distance_to_chunk(own, next->chunk, impact->point, radius) < radius &&
                                NOTE(world, ids, next->chunk)
                            ? inside
                            : outside;
            rim += *mark == outside ? hold_of_bond(structure, next->bond) : 0;
        }
    }
    return rim;
}

breach su_punch(sunder_world *world, const assembly *own, sunder_damage impact)
{
    double force = length(impact.impulse) / impact.duration;
    breach made = {0, 0};
    impact.kind = SUNDER_DAMAGE_CHUNK;
    impact.force = SUNDER_BREAK;
    for (uint32_t i = 0; i < world->ids.count; i++) {
        impact.chunk = world->ids.items[i];
        double hold = su_hold_on(own->structure, impact.chunk).x;
        if (made.force + hold > force ||
            !attempt(world, sunder_structure_damage(world->context, own->structure, &impact)))
            continue;
        made.force += hold;
        made.radius = greater(made.radius,
                              length(sub(own->structure->graph->chunks[impact.chunk].centre, impact.point)));
    }
    return made;
}
