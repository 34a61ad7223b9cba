// Updates the structures that have work to do, and turns their events into pieces, bodies and world events.
#include "world/structures/prediction.h"

// A structure keeps its solver's memory for this long after it has come to rest.
#define STEPS_BEFORE_TRIMMING 300

// A structure at rest frees the bonds that splits have replaced once they are this many, and this fraction.
#define MIN_DEAD_BONDS 64
#define MIN_DEAD_FRACTION 0.1

// With a smaller stress budget, a solve would keep starting and stopping.
#define MIN_BUDGET 100u

// During a collapse the stress budget is multiplied by this, which stays within four times although a solve
// overshoots. A structure is collapsing once stress has broken a bond, or it has lost this fraction of mass.
#define COLLAPSE_BUDGET_RATIO 3.8
#define COLLAPSE_MASS_FRACTION 0.002

void su_mark_busy(sunder_world *world, world_structure *structure)
{
    if (structure->idle_steps == NONE)
        world->structures->busy.items[world->structures->busy.count++] = structure;
    structure->idle_steps = 0;
}

sunder_result su_commit_hits(sunder_world *world, world_structure *structure, uint64_t tag)
{
    if (!structure->live->hits.count)
        return SUNDER_OK;
    if (world->structures->is_trial)
        return su_assume_hits(world, structure->live);
    su_mark_busy(world, structure);
    return su_apply_hits(structure->live, tag);
}

void su_set_event_chunk(const world_structure *structure, uint32_t chunk, sunder_world_event *event)
{
    const world_instance *instance = chunk_instance(structure, chunk);
    event->instance = instance->id;
    event->chunk = chunk - instance->info.first_chunk;
    event->material = chunk_material(structure, chunk);
}

static void add_structure_event(sunder_world *world, const world_structure *structure,
                                const sunder_structure_event *event, uint32_t chunk)
{
    transform space = structure_transform(structure->pieces[chunk]);
    sunder_world_event world_event = {
        event->kind,         event->cause, event->tag,  transform_point(&space, event->position),
        .area = event->area, event->mass,  .bone = NONE};
    su_set_event_chunk(structure, chunk, &world_event);
    world_event.velocity = to_vec3(piece_velocity_at(structure->pieces[chunk], world_event.position));
    if (event->kind == SUNDER_EVENT_BOND_BROKEN)
        world_event.normal =
            to_vec3(rotate(space.rotation, to_dvec3(structure->live->graph->faces[event->bond].normal)));
    WORLD_PUSH(world, events, world_event);
}

void su_update_event_velocities(sunder_world *world, uint32_t first)
{
    for (uint32_t i = first; i < world->events.count; i++) {
        sunder_world_event *event = &world->events.items[i];
        const world_instance *instance = su_look_up_id(world, ENTRY_INSTANCE, event->instance);
        const world_piece *piece =
            instance ? instance->structure->pieces[instance->info.first_chunk + event->chunk] : NULL;
        if (piece && (event->kind == SUNDER_EVENT_ISLAND_FREED || event->kind == SUNDER_EVENT_ISLAND_SPLIT)) {
            event->velocity = to_vec3(piece->velocity.linear);
            event->normal = to_vec3(normalize(piece->velocity.linear));
        }
    }
}

// Adds the event of a split, about its first child that is still there, if any is.
static void add_split_event(sunder_world *world, const world_structure *structure,
                            const sunder_structure_event *event)
{
    const world_instance *instance = structure->child_instances.items[event->split];
    if (!instance)
        return;
    uint32_t chunk = instance->info.first_chunk;
    while (!structure->pieces[chunk])
        chunk++;
    add_structure_event(world, structure, event, chunk);
}

// Gives a new island a piece that moves as its parent did. Lists the parent in `selected`, and the chunks
// that it has lost in `order`.
static void add_freed_piece(sunder_world *world, world_structure *structure,
                            const sunder_structure_event *event)
{
    const island *freed = find_island(structure->live, event->island);
    world_piece *parent = structure->pieces[freed->first];
    add_structure_event(world, structure, event, freed->first);
    if (!parent->split_order && WORLD_PUSH(world, selected, parent))
        parent->split_order = world->selected.count;
    for (uint32_t chunk = freed->first; chunk != NONE; chunk = structure->live->chunks[chunk].next) {
        structure->pieces[chunk] = NULL;
        if (parent->split_order)
            WORLD_PUSH(world, order, (key_value){pair_key(parent->split_order, chunk), chunk});
    }
    transform space = structure_transform(parent);
    world_piece *piece = su_add_island(world, structure, event->island, &space, PIECE_AWAKE);
    if (!piece)
        return;
    piece->tag = event->tag;
    piece->parent_serial = parent->serial;
    piece->parent_piece = parent;
    piece->broke_off = true;
    if (parent->state == PIECE_FIXED || event->cause == SUNDER_CAUSE_DAMAGE)
        parent->settles_at = world->time + SETTLING_SECONDS;
    piece->settles_at = parent->settles_at;
    structure->is_collapsing |=
        parent->state == PIECE_FIXED &&
        (structure->lost_mass += event->mass) > COLLAPSE_MASS_FRACTION * parent->initial_mass;
    piece->velocity =
        (spatial_vector){piece_velocity_at(parent, piece->pose.position), parent->velocity.angular};
    dvec3 previous_origin = transform_point(&parent->previous_pose, sub(piece->origin, parent->origin));
    piece->previous_pose = (transform){previous_origin, parent->previous_pose.rotation, 1};
    su_create_island_body(world, piece);
    WORLD_PUSH(world, structures->new_pieces, piece);
    if (parent->state == PIECE_FIXED || parent->may_support_scenery)
        su_wake_region(world, piece->world_bounds);
}

// Takes the chunks that have broken off out of a piece's body, or removes the piece if none is left.
static void remove_lost_chunks(sunder_world *world, world_piece *piece, const key_value *lost, uint32_t count)
{
    const island *remainder = piece_island(piece);
    if (!remainder) {
        su_remove_piece(world, piece);
        return;
    }
    bool fixed = piece->state == PIECE_FIXED;
    if (piece->state == PIECE_FLYING || piece->state == PIECE_FADING) {
        su_update_island_mass(piece);
        return;
    }
    piece->slow_checks = 0;
    if (!fixed)
        su_set_piece_state(world, piece, PIECE_AWAKE);
    // A piece gets a new body once it is small enough for other settings.
    bool changes_class = remainder->count <= MAX_RUBBLE_CHUNKS ||
                         (remainder->count <= MAX_SWEPT_CHUNKS && piece->chunk_count > MAX_SWEPT_CHUNKS);
    if (!piece->body || (!fixed && changes_class) ||
        RESIZE(&world->memory, &world->ids, count) != SUNDER_OK) {
        su_create_island_body(world, piece);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        world->ids.items[i] = lost[i].value;
    world->children.count = 0;
    su_edit_island_body(world, piece, world->ids.items, count);
}

static void process_structure_events(sunder_world *world, world_structure *structure)
{
    const sunder_structure *live = structure->live;
    world->order.count = world->selected.count = 0;
    structure->damaged |= live->events.count > 0;
    for (uint32_t i = 0; i < live->events.count; i++) {
        const sunder_structure_event *event = &live->events.items[i];
        structure->is_collapsing |= event->cause == SUNDER_CAUSE_STRESS;
        if (event->kind == SUNDER_EVENT_BOND_BROKEN) {
            track_result(world, su_show_bond_faces(world->context, structure, event->bond));
            add_structure_event(world, structure, event, live->graph->bonds[event->bond].a);
        } else if (event->kind == SUNDER_EVENT_CHUNK_SPLIT) {
            add_split_event(world, structure, event);
        } else {
            add_freed_piece(world, structure, event);
        }
    }
    track_result(world, su_sort(&world->memory, world->order.items, world->order.count));
    for (uint32_t i = 0, first = 0; i < world->selected.count; i++) {
        uint32_t end = first;
        while (end < world->order.count && world->order.items[end].key >> 32 == i + 1)
            end++;
        world->selected.items[i]->split_order = 0;
        remove_lost_chunks(world, world->selected.items[i], world->order.items + first, end - first);
        first = end;
    }
    // An island that got no piece for lack of memory is removed, now that no body has its shapes.
    for (uint32_t i = 0; world->call_result != SUNDER_OK && i < live->events.count; i++) {
        const island *lost = find_island(live, live->events.items[i].island);
        if (lost && !structure->pieces[lost->first])
            su_remove_world_island(world, structure, live->events.items[i].island);
    }
}

sunder_result su_update_world_structure(sunder_world *world, world_structure *structure, uint32_t budget)
{
    TRY(sunder_structure_update(world->context, structure->live, budget));
    su_log_breaks(world, structure);
    process_structure_events(world, structure);
    if (follows_log(world))
        su_cancel_pending_breaks(structure->live);
    return SUNDER_OK;
}

// Returns the step's stress budget, and counts in `waiting` the structures that need a part of it.
static uint32_t step_budget(const sunder_world *world, uint32_t *waiting)
{
    const structure_array *busy = &world->structures->busy;
    uint32_t budget = follows_log(world) ? 0 : world->desc.stress_budget;
    bool is_collapsing = false;
    for (uint32_t i = 0; i < busy->count; i++) {
        world_structure *structure = busy->items[i];
        *waiting += !structure->live->info.at_rest;
        if (structure->live->info.at_rest) {
            structure->is_collapsing = false;
            structure->lost_mass = 0;
        }
        is_collapsing |= structure->is_collapsing;
    }
    return is_collapsing ? (uint32_t)minimum(COLLAPSE_BUDGET_RATIO * budget, SUNDER_UNLIMITED) : budget;
}

// Frees the bonds that splits have replaced, if they are many. Without memory for that, they stay for now.
static void free_dead_bonds(sunder_world *world, world_structure *structure)
{
    uint32_t count = follows_log(world) ? 0 : su_dead_bond_count(structure->live);
    if (count >= maximum(MIN_DEAD_BONDS, MIN_DEAD_FRACTION * structure->live->graph->info.bond_count) &&
        sunder_structure_compact(NULL, structure->live) == SUNDER_OK)
        su_log_structure_record(world, structure, RECORD_COMPACTION, NULL, NULL);
}

void su_update_structures(sunder_world *world)
{
    structure_state *state = world->structures;
    uint32_t waiting = 0, left = step_budget(world, &waiting), count = state->busy.count;
    state->new_pieces.count = 0;
    world->info.stress_work = 0;
    state->first_turn = count ? (state->first_turn + 1) % count : 0;
    for (uint32_t i = 0; i < count; i++) {
        world_structure *structure = state->busy.items[(state->first_turn + i) % count];
        structure->idle_steps = structure->live->info.at_rest ? structure->idle_steps + 1 : 0;
        if (structure->idle_steps == 1)
            free_dead_bonds(world, structure);
        if (structure->idle_steps)
            continue;
        uint32_t fair_budget = left / max_u32(waiting--, 1);
        uint32_t budget = left == SUNDER_UNLIMITED ? left : min_u32(left, max_u32(fair_budget, MIN_BUDGET));
        if (!track_result(world, su_update_world_structure(world, structure, budget)))
            continue;
        world->info.stress_work += structure->live->info.work;
        left -= left == SUNDER_UNLIMITED ? 0 : min_u32(left, structure->live->info.work);
    }
    for (uint32_t i = count; i-- > 0;) {
        world_structure *structure = state->busy.items[i];
        if (structure->idle_steps >= STEPS_BEFORE_TRIMMING) {
            sunder_structure_trim(structure->live);
            structure->idle_steps = NONE;
            state->busy.items[i] = state->busy.items[--state->busy.count];
        }
    }
}

void su_refresh_structure_info(sunder_world *world)
{
    const structure_array *busy = &world->structures->busy;
    su_refresh_world_info(world);
    world->info.busy_count = 0;
    for (uint32_t i = 0; i < busy->count; i++)
        world->info.busy_count += !busy->items[i]->live->info.at_rest;
}
