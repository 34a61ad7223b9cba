// Turns the world's events into signals. They are emitted only once the world is at rest between calls, since
// a script that one runs may call it, or free any node.
#include "world/simulation.h"

void queue_signal(member *sender, const char *name, size_t count, const gd_value *const *arguments)
{
    simulation *sim = sender->simulation;
    if (!Object_has_connections(sender->base.object, name))
        return;
    if (!gd_type_of(&sim->signals))
        gd_keep(&sim->signals, gd_empty(GD_TYPE(ARRAY)));
    gd_value *call = gd_array(count, arguments);
    Array_push_front(call, gd_name(name));
    Array_append(&sim->signals, gd_array(GD_LIST(gd_from_object(sender->base.object), call)));
}

void emit_signals(simulation *sim)
{
    gd_value *waiting = gd_nil();
    gd_keep(waiting, &sim->signals);
    gd_keep(&sim->signals, NULL);
    for (uint32_t i = 0; i < gd_count(waiting); i++) {
        gd_object *sender = gd_to_object(gd_item(gd_item(waiting, i), 0));
        if (sender)
            Object_callv(sender, "emit_signal", gd_item(gd_item(waiting, i), 1));
    }
}

static const char *const SIGNAL_NAMES[] = {
    [SUNDER_EVENT_BOND_BROKEN] = "bond_broken",     [SUNDER_EVENT_ISLAND_FREED] = "piece_freed",
    [SUNDER_EVENT_ISLAND_SPLIT] = "piece_split",    [SUNDER_EVENT_CHUNK_SPLIT] = "chunk_split",
    [SUNDER_EVENT_DEBRIS_LANDED] = "debris_landed", [SUNDER_EVENT_BULLET_HIT] = "bullet_hit",
    [SUNDER_EVENT_EXPLOSION] = "exploded",          [SUNDER_EVENT_BREAK_PREDICTED] = "break_predicted"};

// A member and the kinds of event, as bits, whose signals have something connected.
typedef struct listener {
    member *node;
    uint32_t kinds;
} listener;

static listener find_listener(member *node)
{
    listener found = {node, 0};
    for (uint32_t kind = 0; node && kind < COUNT_OF(SIGNAL_NAMES); kind++)
        if (Object_has_signal(node->base.object, SIGNAL_NAMES[kind]) &&
            Object_has_connections(node->base.object, SIGNAL_NAMES[kind]))
            found.kinds |= 1u << kind;
    return found;
}

static void queue_event(const listener *to, const sunder_world_event *event, const member *owner)
{
    if (event->kind >= COUNT_OF(SIGNAL_NAMES) || !(to->kinds >> event->kind & 1))
        return;
    gd_scope scope = gd_begin();
    gd_value *details = gd_empty(GD_TYPE(DICTIONARY));
    gd_keep(GD_AT(details, "node"), gd_from_object(owner ? owner->base.object : NULL));
    gd_keep(GD_AT(details, "position"), gd_vector(event->position));
    gd_keep(GD_AT(details, "normal"), gd_vector(to_dvec3(event->normal)));
    gd_keep(GD_AT(details, "velocity"), gd_vector(to_dvec3(event->velocity)));
    gd_keep(GD_AT(details, "mass"), gd_float(event->mass));
    gd_keep(GD_AT(details, "area"), gd_float(event->area));
    gd_keep(GD_AT(details, "material"), gd_string(event->material ? event->material->name : ""));
    gd_keep(GD_AT(details, "was_predicted"), gd_bool(event->was_predicted));
    queue_signal(to->node, SIGNAL_NAMES[event->kind], GD_LIST(details));
    gd_end(scope);
}

static member *event_owner(const simulation *sim, const sunder_world_event *event)
{
    member *owner = owner_of_id(sim, event->instance ? event->instance : event->character);
    const sunder_instance_info *info =
        owner || !event->instance ? NULL : sunder_world_get_instance(sim->world, event->instance);
    return info ? owner_of_id(sim, info->origin) : owner;
}

// A client hears of the server's bullets only through events.
static void report_bullet(member *owner, const sunder_world_event *event)
{
    sunder_penetration hit = {.entry = event->position,
                              .exit = add(event->position, to_dvec3(event->velocity)),
                              .entry_normal = event->normal,
                              .bone = event->bone};
    if (event->kind == SUNDER_EVENT_BULLET_HIT && event->bone != SUNDER_NONE && owner->type->take_bullet)
        owner->type->take_bullet(owner, &hit);
}

void queue_closures(simulation *sim)
{
    for (uint32_t i = 0; i < gd_count(&sim->sharing.closures); i++) {
        const gd_value *closure = gd_item(&sim->sharing.closures, i);
        FOR_MEMBERS(next, sim)
        if (next->type->hears_all)
            queue_signal(next, "stream_closed", GD_LIST(gd_item(closure, 0), gd_item(closure, 1)));
    }
    gd_keep(&sim->sharing.closures, NULL);
}

void queue_world_events(simulation *sim)
{
    const sunder_world_info *info = sunder_world_get_info(sim->world);
    LIST(listener) worlds = {0};
    FOR_MEMBERS(next, sim)
    if (info->event_count && next->type->hears_all)
        APPEND(worlds, find_listener(next));
    gd_value *heard = gd_nil(); // The kinds that each owner listens to, with the top bit set.
    for (const sunder_world_event *event = info->events; event < info->events + info->event_count; event++) {
        member *owner = event_owner(sim, event);
        listener own = {owner, owner ? (uint32_t)(uintptr_t)gd_map_get(heard, owner->id) : 0};
        if (owner && !own.kinds) {
            own.kinds = find_listener(owner).kinds | 1u << 31;
            gd_map_set(heard, owner->id, (void *)(uintptr_t)own.kinds); // NOLINT(performance-no-int-to-ptr)
        }
        if (owner && event->kind == SUNDER_EVENT_INSTANCE_RESTORED)
            owner->type->refresh(owner);
        if (owner && event->kind == SUNDER_EVENT_ISLAND_FREED)
            owner->freed_mass += event->mass;
        sim->may_have_split |= event->kind == SUNDER_EVENT_CHUNK_SPLIT;
        if (owner && is_client(sim))
            report_bullet(owner, event);
        queue_event(&own, event, owner);
        for (uint32_t i = 0; i < worlds.count; i++)
            queue_event(&worlds.items[i], event, owner);
    }
    FREE_LIST(worlds);
    // A character that answers a collision changes the world, and with it the list.
    uint32_t count = info->collision_count;
    sunder_collision *collisions =
        count ? memcpy(SCRATCH(sunder_collision, count), info->collisions, count * sizeof *collisions) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        member *owner = owner_of_id(sim, collisions[i].character);
        if (owner && owner->type->take_collision)
            owner->type->take_collision(owner, &collisions[i]);
    }
}
