// Updates the structures that have work to do, and makes the bodies follow what came of it.
#include "world/world.h"

#include "base/map.h"
#include "structure/stress.h"

// A structure keeps its solver's memory for this long after it has come to rest.
#define STEPS_BEFORE_TRIMMING 300

// Less than this would go on starting and stopping.
#define LEAST_BUDGET 100u

void su_mark_busy(sunder_world *world, assembly *own)
{
    if (own->idle_steps == NONE)
        world->busy.items[world->busy.count++] = own;
    own->idle_steps = 0;
}

static void announce(sunder_world *world, const assembly *own, const sunder_structure_event *event,
                     uint32_t chunk)
{
    const member *part = member_of(own, chunk);
    transform space = space_of(own->pieces[chunk]);
    NOTE(world, events,
         (sunder_world_event){event->kind, event->cause, event->tag, place(&space, event->position), part->id,
                              chunk - part->info.first_chunk, event->area, event->mass});
}

static void show_crack(sunder_world *world, const assembly *own, const sunder_structure_event *event)
{
    attempt(world, su_uncover(world->context, own, event->bond));
    announce(world, own, event, own->structure->graph->bonds[event->bond].a);
}

static void announce_offspring(sunder_world *world, const assembly *own, const sunder_structure_event *event)
{
    const member *part = own->offspring.items[event->split];
    uint32_t chunk = part ? part->info.first_chunk : NONE;
    while (part && !own->pieces[chunk])
        chunk++;
    if (part)
        announce(world, own, event, chunk);
}

// Gives a new island a piece that moves as its parent did, and notes which chunks the parent has lost.
static void split_off(sunder_world *world, assembly *own, const sunder_structure_event *event)
{
    const island *body = find_island(own->structure, event->island);
    piece *parent = own->pieces[body->first];
    announce(world, own, event, body->first);
    if (!parent->order && NOTE(world, chosen, parent))
        parent->order = world->chosen.count;
    for (uint32_t chunk = body->first; chunk != NONE; chunk = own->structure->chunks[chunk].next) {
        own->pieces[chunk] = NULL;
        if (parent->order)
            NOTE(world, order, (keyed){pair_key(parent->order, chunk), chunk});
    }
    transform space = space_of(parent);
    piece *made = su_add_island(world, own, event->island, &space, PIECE_AWAKE);
    if (!made)
        return;
    made->tag = event->tag;
    made->parent = parent->serial;
    made->broke_off = true;
    made->velocity = (six){velocity_of(parent, made->pose.position), parent->velocity.angular};
    made->before =
        (transform){place(&parent->before, sub(made->origin, parent->origin)), parent->before.rotation, 1};
    su_embody(world, made);
    NOTE(world, newborn, made);
    if (parent->state == PIECE_FIXED || parent->supports)
        su_disturb(world, made->place);
}

static void shrink(sunder_world *world, piece *own, const keyed *lost, uint32_t count)
{
    const island *body = find_island(own->owner->structure, own->island);
    if (!body) {
        su_remove_piece(world, own);
        return;
    }
    bool fixed = own->state == PIECE_FIXED;
    if (own->state == PIECE_FLYING || own->state == PIECE_FADING) {
        su_weigh_piece(own);
        return;
    }
    if (!fixed)
        su_set_state(world, own, PIECE_AWAKE);
    // A piece is made anew when it has become small enough for other settings.
    bool changes_class = body->count <= MOST_RUBBLE_CHUNKS ||
                         (body->count <= MOST_SWEPT_CHUNKS && own->chunk_count > MOST_SWEPT_CHUNKS);
    if (!own->body || (!fixed && changes_class) || RESIZE(&world->memory, &world->ids, count) != SUNDER_OK) {
        su_embody(world, own);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        world->ids.items[i] = lost[i].value;
    world->children.count = 0;
    su_edit_piece(world, own, world->ids.items, count);
}

static void follow_events(sunder_world *world, assembly *own)
{
    const sunder_structure *structure = own->structure;
    world->order.count = world->chosen.count = 0;
    own->damaged |= structure->events.count > 0;
    for (uint32_t i = 0; i < structure->events.count; i++) {
        const sunder_structure_event *event = &structure->events.items[i];
        if (event->kind == SUNDER_EVENT_BOND_BROKEN)
            show_crack(world, own, event);
        else if (event->kind == SUNDER_EVENT_CHUNK_SPLIT)
            announce_offspring(world, own, event);
        else
            split_off(world, own, event);
    }
    attempt(world, su_sort(&world->memory, world->order.items, world->order.count));
    for (uint32_t i = 0, first = 0; i < world->chosen.count; i++) {
        uint32_t end = first;
        while (end < world->order.count && world->order.items[end].key >> 32 == i + 1)
            end++;
        world->chosen.items[i]->order = 0;
        shrink(world, world->chosen.items[i], world->order.items + first, end - first);
        first = end;
    }
    // An island that found no memory for a piece is lost, now that no body has its shapes.
    for (uint32_t i = 0; world->outcome != SUNDER_OK && i < structure->events.count; i++) {
        const island *body = find_island(structure, structure->events.items[i].island);
        if (body && !own->pieces[body->first])
            su_lose_island(world, own, structure->events.items[i].island);
    }
}

sunder_result su_update_assembly(sunder_world *world, assembly *own, uint32_t budget)
{
    TRY(sunder_structure_update(world->context, own->structure, budget));
    su_log_breaks(world, own);
    follow_events(world, own);
    if (follows_log(world))
        su_forget_pending(own->structure);
    return SUNDER_OK;
}

// Each structure has its share of what is left of the budget, and they take turns at going first.
void su_update_structures(sunder_world *world)
{
    uint32_t waiting = 0, left = follows_log(world) ? 0 : world->desc.stress_budget,
             count = world->busy.count;
    world->newborn.count = 0;
    for (uint32_t i = 0; i < count; i++)
        waiting += !world->busy.items[i]->structure->info.at_rest;
    world->first_turn = count ? (world->first_turn + 1) % count : 0;
    for (uint32_t i = 0; i < count; i++) {
        assembly *own = world->busy.items[(world->first_turn + i) % count];
        own->idle_steps = own->structure->info.at_rest ? own->idle_steps + 1 : 0;
        if (own->idle_steps)
            continue;
        uint32_t budget =
            left == SUNDER_UNLIMITED
                ? left
                : lesser_index(left, greater_index(left / greater_index(waiting--, 1), LEAST_BUDGET));
        if (attempt(world, su_update_assembly(world, own, budget)) && left != SUNDER_UNLIMITED)
            left -= lesser_index(left, own->structure->info.work);
    }
    for (uint32_t i = count; i-- > 0;) {
        assembly *own = world->busy.items[i];
        if (own->idle_steps >= STEPS_BEFORE_TRIMMING) {
            sunder_structure_trim(own->structure);
            own->idle_steps = NONE;
            world->busy.items[i] = world->busy.items[--world->busy.count];
        }
    }
}
