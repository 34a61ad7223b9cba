// Puts piles to sleep. An engine waits until every body of a pile is still, but some piece of a large one
// always creeps or trembles, and the snow's impulses keep a body awake too.
#include "world/debris/debris.h"

#include "base/sets.h"

// A pile is calm if, weighted by mass, it has moved less than CALM_DISTANCE metres since the last check for
// each check in a row at which it was slower than SLOW_SPEED. One piece may move a few times as far.
#define CALM_DISTANCE 0.003
#define MAX_SLOW_CHECKS 100
#define SLOW_SPEED 1.5
#define MAX_STRAY_RATIO 6

// An engine's errors can keep a piece rocking for ever. So past this many checks, each counts ten times.
#define PATIENT_CHECKS 20

// In metres a second. Whatever touches a faster body of the game's, or a carrier, is left awake.
#define STILL_SPEED 0.02

// Sums over awake pieces that touch each other.
typedef struct pile {
    double mass, mass_moved, mass_checks, furthest;
    bool is_disturbed;
    bool may_be_forced; // It has debris, or is near snow. Other piles are left to the engine.
} pile;

// A pile of one piece. A piece that is new or has just woken has had no time to fall, so it is not calm.
static pile pile_of_piece(world_piece *piece)
{
    bool is_new = piece->sleep_check_pose.scale == 0;
    double moved = is_new ? 0 : distance_moved(piece, &piece->sleep_check_pose);
    piece->sleep_check_pose = piece->pose;
    piece->slow_checks = length(piece->velocity.linear) < SLOW_SPEED ? piece->slow_checks + 1 : 0;
    uint32_t late_checks = max_u32(piece->slow_checks, PATIENT_CHECKS) - PATIENT_CHECKS;
    uint32_t checks = is_new ? 0 : min_u32(piece->slow_checks + 9 * late_checks, MAX_SLOW_CHECKS);
    return (pile){piece->mass, piece->mass * moved, piece->mass * checks,
                  moved,       !piece->slow_checks, is_loose_debris(piece) || piece->deformer};
}

static bool is_calm(const pile *sum)
{
    double limit = CALM_DISTANCE * sum->mass_checks / sum->mass;
    return sum->may_be_forced && !sum->is_disturbed && sum->mass_moved < limit * sum->mass &&
           sum->furthest < MAX_STRAY_RATIO * limit;
}

// Unites touching or jointed pieces by union-find in `ids`, and sums each set's piles into that of its root.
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
            world->selected.items[sides[!other]]->slow_checks = 0;
        }
    }
    for (uint32_t i = 0; i < world->selected.count; i++) {
        const world_piece *limb = world->selected.items[i]->limb_root;
        if (limb && map_get(&world->lookup, limb->body) != NONE)
            sets_join(world->ids.items, i, map_get(&world->lookup, limb->body));
    }
    for (uint32_t i = 0; i < world->selected.count; i++) {
        pile *root = &piles[sets_find(world->ids.items, i)], part = piles[i];
        if (root != &piles[i])
            *root = (pile){root->mass + part.mass,
                           root->mass_moved + part.mass_moved,
                           root->mass_checks + part.mass_checks,
                           maximum(root->furthest, part.furthest),
                           root->is_disturbed || part.is_disturbed,
                           root->may_be_forced || part.may_be_forced};
    }
}

sunder_result su_sleep_calm_piles(sunder_world *world)
{
    world->selected.count = 0;
    FOR_PIECES (piece, world, PIECE_AWAKE)
        if (piece->body && piece->mass > 0)
            TRY(PUSH(&world->memory, &world->selected, piece));
    uint32_t count = world->selected.count;
    if (!count || !(length(world->gravity) > 0))
        return SUNDER_OK;
    TRY(RESIZE(&world->memory, &world->ids, count));
    TRY(RESIZE(&world->memory, &world->pieces.piles, count));
    TRY(map_reset(&world->memory, &world->lookup, count));
    for (uint32_t i = 0; i < count; i++) {
        *map_at(&world->lookup, world->selected.items[i]->body) = world->ids.items[i] = i;
        world->pieces.piles.items[i] = pile_of_piece(world->selected.items[i]);
    }
    join_piles(world);
    for (uint32_t i = 0; i < count; i++) {
        world_piece *piece = world->selected.items[i];
        if (!is_calm(&world->pieces.piles.items[sets_find(world->ids.items, i)]))
            continue;
        PHYSICS(world, set_state, piece->body,
                &(sunder_body_state){piece->pose.position, piece->pose.rotation, .awake = false});
        su_set_piece_state(world, piece, PIECE_ASLEEP);
    }
    return SUNDER_OK;
}
