// Puts piles to sleep. An engine waits until every body of a pile is still, but some piece of a large one
// always creeps or trembles, and the snow's impulses keep a body awake too.
#include "world/debris/debris.h"

#include "base/sets.h"

// A pile is calm if its mass has moved less than this many metres since the last check, times the checks in a
// row at which that mass was slower than `SLOW_SPEED`, up to so many. One piece may move a few times as far.
#define CALM_DISTANCE 0.003
#define MOST_SLOW_CHECKS 20
#define SLOW_SPEED 1.5
#define STRAY_RATIO 6

// In metres a second. Whatever touches a faster body of the game's, or a carrier, is left awake.
#define STILL_SPEED 0.02

typedef struct pile {
    double mass, mass_moved, mass_checks, furthest;
    bool is_disturbed;
    bool needs_help; // It has debris, or is near snow.
} pile;

// A piece that has only just come or woken has had no time to fall, so it does not count as calm.
static pile pile_of_piece(world_piece *piece)
{
    bool is_new = piece->calm.scale == 0;
    double moved = is_new ? 0 : distance_moved(piece, &piece->calm);
    piece->calm = piece->pose;
    piece->slow_checks = length(piece->velocity.linear) < SLOW_SPEED ? piece->slow_checks + 1 : 0;
    uint32_t checks = is_new ? 0 : min_u32(piece->slow_checks, MOST_SLOW_CHECKS);
    return (pile){piece->mass, piece->mass * moved, piece->mass * checks,
                  moved,       !piece->slow_checks, is_loose_debris(piece) || piece->deformer};
}

static bool is_calm(const pile *whole)
{
    double most = CALM_DISTANCE * whole->mass_checks / whole->mass;
    return whole->needs_help && !whole->is_disturbed && whole->mass_moved < most * whole->mass &&
           whole->furthest < STRAY_RATIO * most;
}

// Each chosen piece starts as a set of its own in `ids`. The pile of a set's root gets the sums of all.
static void join_piles(sunder_world *world)
{
    pile *piles = world->pieces.piles.items;
    for (uint32_t i = 0; i < world->contacts.count; i++) {
        const sunder_contact *contact = &world->contacts.all[i];
        const uint32_t sides[2] = {map_get(&world->lookup, contact->bodies[0]),
                                   map_get(&world->lookup, contact->bodies[1])};
        int other = sides[1] == NONE;
        if (sides[0] != NONE && sides[1] != NONE) {
            sets_join(world->ids.items, sides[0], sides[1]);
        } else if (sides[!other] != NONE && length(to_dvec3(contact->velocities[other])) > STILL_SPEED) {
            piles[sides[!other]].is_disturbed = true;
            world->chosen.items[sides[!other]]->slow_checks = 0;
        }
    }
    for (uint32_t i = 0; i < world->chosen.count; i++) {
        pile *root = &piles[sets_find(world->ids.items, i)], part = piles[i];
        if (root != &piles[i])
            *root = (pile){root->mass + part.mass,
                           root->mass_moved + part.mass_moved,
                           root->mass_checks + part.mass_checks,
                           maximum(root->furthest, part.furthest),
                           root->is_disturbed || part.is_disturbed,
                           root->needs_help || part.needs_help};
    }
}

sunder_result su_let_piles_sleep(sunder_world *world)
{
    world->chosen.count = 0;
    FOR_PIECES (piece, world, PIECE_AWAKE)
        TRY(piece->body && piece->mass > 0 && length(world->gravity) > 0
                ? PUSH(&world->memory, &world->chosen, piece)
                : SUNDER_OK);
    uint32_t count = world->chosen.count;
    if (!count)
        return SUNDER_OK;
    TRY(RESIZE(&world->memory, &world->ids, count));
    TRY(RESIZE(&world->memory, &world->pieces.piles, count));
    TRY(map_reset(&world->memory, &world->lookup, count));
    for (uint32_t i = 0; i < count; i++) {
        *map_at(&world->lookup, world->chosen.items[i]->body) = world->ids.items[i] = i;
        world->pieces.piles.items[i] = pile_of_piece(world->chosen.items[i]);
    }
    join_piles(world);
    for (uint32_t i = 0; i < count; i++) {
        world_piece *piece = world->chosen.items[i];
        if (!is_calm(&world->pieces.piles.items[sets_find(world->ids.items, i)]))
            continue;
        PHYSICS(world, set_state, piece->body,
                &(sunder_body_state){piece->pose.position, piece->pose.rotation, .awake = false});
        su_set_state(world, piece, PIECE_ASLEEP);
    }
    return SUNDER_OK;
}
