// The structures in a world's snapshot.
#include "world/snapshots/snapshot.h"

#include "fracture/drawable.h"
#include "split/structure_snapshot.h"

// The fewest bytes that each takes.
enum {
    STRUCTURE_BYTES = 200,
    INSTANCE_BYTES = 62
};

// The asset with this fingerprint. Among assets that differ only in their looks, the id `hint` decides.
static world_asset *find_asset(const sunder_world *world, uint64_t fingerprint, uint64_t hint)
{
    world_asset *asset = su_look_up_id(world, ENTRY_ASSET, hint);
    for (uint64_t id = 0; !asset || asset->fingerprint != fingerprint;
         asset = su_look_up_id(world, ENTRY_ASSET, id))
        if (!(id = su_next_id(world, ENTRY_ASSET, id)))
            return NULL;
    return asset;
}

// When reading, gives an instance its slot in the id table. It gets its id when it is restored.
static void claim_instance_slot(codec *stream, saved_world *saved, uint32_t slot, world_instance *instance)
{
    if (!stream->source || stream->result != SUNDER_OK)
        return;
    id_slot *entry = &saved->instances.entries.items[slot];
    if (su_expect(stream, entry->generation && !entry->object))
        entry->object = instance;
}

// Codes an instance's model, and its slot, which `slots` gets when reading.
static sunder_result code_placed_model(codec *stream, saved_world *saved, const world_structure *structure,
                                       uint32_t index, index_array *slots)
{
    world_instance instance = stream->source ? (world_instance){0} : structure->instances[index];
    uint64_t fingerprint = instance.asset ? instance.asset->fingerprint : 0,
             hint = instance.asset ? instance.asset->id : 0;
    uint32_t slot = slot_of_id(instance.id);
    CODE(stream, fingerprint);
    su_code_number(stream, &hint);
    su_code_pose(stream, &instance.placement);
    CODE(stream, instance.placement.scale);
    su_code_bool(stream, &instance.anchored);
    su_code_small(stream, &slot, saved->instances.entries.count);
    if (!stream->source || stream->result != SUNDER_OK)
        return stream->result;
    TRY(su_check_transform(saved->context, &instance.placement));
    const world_asset *asset = find_asset(saved->world, fingerprint, hint);
    REQUIRE(saved->context, asset,
            "the world lacks the asset of the snapshot's instance number %u, with the key %llu; add the same "
            "breakable, with the same stress and impact settings",
            structure->number, (unsigned long long)structure->key);
    cached_graph *planned = structure->initial.cached;
    su_add_placed_model(planned, asset, instance.placement, instance.anchored);
    // Guards against a forged count: the structure follows, with more than a byte for each chunk.
    su_expect(stream, planned->models[index].first_chunk <= stream->end - stream->offset);
    TRY(PUSH(&saved->scratch, slots, slot));
    return stream->result;
}

sunder_result su_show_read_structure(codec *stream, sunder_context *context, world_structure *structure)
{
    const sunder_structure *live = structure->live;
    TRY(su_reserve_chunks(context, structure, live->grown != NULL));
    for (uint32_t i = 0; i < structure->instance_count; i++)
        structure->instances[i].info.structure = live;
    for (uint32_t chunk = 0; chunk < live->graph->info.chunk_count; chunk++) {
        su_expect(stream, !island_of(live, chunk) || !was_split(structure, chunk));
        if (chunk < structure->initial.graph->info.chunk_count && !island_of(live, chunk))
            TRY(su_draw_chunks(chunk_instance(structure, chunk)->drawing));
    }
    for (uint32_t bond = 0; bond < structure->initial.graph->info.bond_count; bond++)
        TRY(connects(live->health[bond]) ? SUNDER_OK : su_show_bond_faces(context, structure, bond));
    TRY(su_draw_separate_islands(structure));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    TRY(ALLOCATE_ZERO(&structure->memory, structure->child_instances.items, split_count(live)));
    structure->child_instances.count = structure->child_instances.capacity = split_count(live);
    return stream->result;
}

uint32_t su_count_live_children(const sunder_structure *live, const sunder_split *split)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < split->chunk_count; i++)
        count += island_of(live, split->first_chunk + i) != NULL;
    return count;
}

// Lists for each split the index of the instance that it descends from, without walking each chain of splits.
static sunder_result list_split_origins(arena *scratch, const world_structure *structure,
                                        index_array *origins)
{
    const split_array *splits = &structure->live->grown->splits;
    for (const split_record *split = splits->items; split < END_OF(*splits); split++) {
        const split_record *parent = su_split_of(structure->live, split->info.chunk);
        uint32_t origin =
            parent ? origins->items[parent - splits->items]
                   : (uint32_t)(chunk_instance(structure, split->info.chunk) - structure->instances);
        TRY(PUSH(scratch, origins, origin));
    }
    return SUNDER_OK;
}

sunder_result su_code_child_instance(codec *stream, saved_world *saved, world_structure *structure,
                                     uint32_t index, index_array *origins)
{
    const sunder_split *split = &structure->live->grown->splits.items[index].info;
    world_instance **child = &structure->child_instances.items[index];
    uint32_t depth_left = stream->source ? 0 : (*child)->asset->splitting.depth_left;
    su_code_index(stream, &depth_left);
    if (!stream->source ||
        !su_expect(stream, split->pieces && split->pieces->chunks.count == split->chunk_count))
        return stream->result;
    TRY(origins->count ? SUNDER_OK : list_split_origins(&saved->scratch, structure, origins));
    TRY(su_make_child_instance(saved->context, split->pieces, child));
    su_init_child_instance(*child, &structure->instances[origins->items[index]], split);
    (*child)->info.origin = origins->items[index] + 1;
    (*child)->live_chunk_count = su_count_live_children(structure->live, split);
    (*child)->asset->splitting.depth_left = min_u32(depth_left, (*child)->asset->splitting.depth_left);
    return su_make_asset_shapes(saved->context, saved->world, (*child)->asset);
}

// Before version 4, a split's pieces follow the structure as a blob.
static sunder_result read_nested_pieces(codec *stream, sunder_context *context, split_record *split)
{
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    su_release_pieces(split);
    TRY(su_new_shared_breakable(context, &split->shared_pieces));
    TRY(sunder_breakable_load(context, blob, size, &split->shared_pieces->breakable));
    split->info.pieces = split->shared_pieces->breakable;
    return SUNDER_OK;
}

// Only splits that have a chunk left have an instance.
static sunder_result code_child_instances(codec *stream, saved_world *saved, world_structure *structure)
{
    index_array origins = {0};
    for (uint32_t i = 0; i < structure->child_instances.count; i++) {
        split_record *split = &structure->live->grown->splits.items[i];
        if (!su_count_live_children(structure->live, &split->info))
            continue;
        TRY(stream->version < 4 ? read_nested_pieces(stream, saved->context, split) : SUNDER_OK);
        TRY(su_code_child_instance(stream, saved, structure, i, &origins));
        if (saved->is_single)
            continue;
        uint32_t slot = slot_of_id(structure->child_instances.items[i]->id);
        su_code_small(stream, &slot, saved->instances.entries.count);
        claim_instance_slot(stream, saved, slot, structure->child_instances.items[i]);
    }
    return stream->result;
}

static sunder_result code_island_piece(codec *stream, saved_world *saved, world_structure *structure,
                                       sunder_island_id id)
{
    const island *body = find_island(structure->live, id);
    world_piece *piece = structure->pieces[body->first];
    TRY(su_code_piece(stream, saved, &piece));
    CODE_DOUBLES(stream, piece->origin);
    CODE_FINITE(stream, piece->initial_mass);
    su_code_bool(stream, &piece->broke_off);
    su_expect(stream, is_in_range(piece->origin) && body->anchored == (piece->state == PIECE_FIXED));
    if (stream->source) {
        piece->structure = structure;
        piece->island = id;
    }
    return stream->result;
}

sunder_result su_code_structure_state(codec *stream, saved_world *saved, world_structure *structure)
{
    if (stream->source) {
        size_t size;
        const void *blob = su_next_blob(stream, &size);
        TRY(stream->result);
        TRY(su_load_structure(saved->context, structure->initial.graph, blob, size, saved->is_single,
                              &structure->live));
        TRY(su_show_read_structure(stream, saved->context, structure));
    } else {
        su_nest_structure(stream, structure->live);
    }
    TRY(code_child_instances(stream, saved, structure));
    for (sunder_island_id id = 0; (id = sunder_structure_next_island(structure->live, id));)
        TRY(code_island_piece(stream, saved, structure, id));
    return stream->version > 3 ? su_code_structure_history(stream, saved, structure) : SUNDER_OK;
}

// Codes what a structure's graph is built from. Reading finds that graph, and creates the instances.
static sunder_result code_structure_models(codec *stream, saved_world *saved, world_structure *structure,
                                           const cached_graph *settings)
{
    uint32_t count = structure->instance_count;
    index_array slots = {0};
    CODE(stream, count);
    if (!su_expect(stream, count && count <= (stream->end - stream->offset) / INSTANCE_BYTES))
        return stream->result;
    cached_graph **planned = &structure->initial.cached;
    TRY(stream->source ? su_new_cached_graph(saved->context, count, planned) : SUNDER_OK);
    for (uint32_t i = 0; i < count; i++)
        TRY(code_placed_model(stream, saved, structure, i, &slots));
    if (!stream->source)
        return SUNDER_OK;
    (*planned)->gap = settings->gap;
    (*planned)->widens_gap = settings->widens_gap;
    (*planned)->gravity = settings->gravity;
    TRY(su_find_graph(saved->context, saved->world, true, planned));
    TRY(su_create_instances(saved->context, saved->world, structure));
    for (uint32_t i = 0; i < slots.count; i++)
        claim_instance_slot(stream, saved, slots.items[i], &structure->instances[i]);
    return stream->result;
}

// Before version 4 it is not stored, and the structure's anchored piece tells it, or else its first.
static void code_first_place(codec *stream, const saved_world *saved, world_structure *structure,
                             uint32_t first_piece)
{
    transform place = structure->first_place;
    shift_pose(&place, saved->world->origin);
    if (stream->version > 3) {
        su_code_world_pose(stream, saved, &place);
        su_code_bool(stream, &structure->starts_asleep);
    } else {
        place = translation(splat(0));
        for (uint32_t i = first_piece; i < saved->pieces.count; i++)
            if (i == first_piece || saved->pieces.items[i]->state == PIECE_FIXED)
                place = structure_transform(saved->pieces.items[i]);
    }
    if (stream->source)
        structure->first_place = (transform){add(place.position, saved->world->origin), place.rotation, 1};
}

static sunder_result code_world_structure(codec *stream, saved_world *saved, world_structure *structure)
{
    cached_graph settings = stream->source ? (cached_graph){0} : *structure->initial.cached;
    body_reference carrier = {0};
    uint32_t first_piece = saved->pieces.count;
    CODE(stream, settings.gap);
    if (stream->version > 1)
        su_code_bool(stream, &settings.widens_gap);
    CODE_DOUBLES(stream, settings.gravity);
    CODE_DOUBLES(stream, structure->gravity);
    su_code_body_reference(stream, saved, body_of_handle(&structure->carrier), &carrier);
    transform carrier_offset =
        body_of_handle(&structure->carrier) ? structure->carrier_offset : translation(splat(0));
    su_code_pose(stream, &carrier_offset);
    if (!su_expect(stream, is_positive(settings.gap) && is_in_range(settings.gravity) &&
                               is_in_range(structure->gravity)))
        return stream->result;
    if (stream->source) {
        structure->carrier_offset = carrier_offset;
        TRY(PUSH(&saved->scratch, &saved->carriers, carrier));
    }
    TRY(code_structure_models(stream, saved, structure, &settings));
    TRY(su_code_structure_state(stream, saved, structure));
    code_first_place(stream, saved, structure, first_piece);
    return stream->result;
}

sunder_result su_code_structures(codec *stream, saved_world *saved)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    CODE_ARRAY(stream, saved->structures, STRUCTURE_BYTES);
    for (uint32_t i = 0, last_number = 0; i < saved->structures.count; i++) {
        TRY(stream->source ? CREATE(saved->context, saved->structures.items[i]) : SUNDER_OK);
        world_structure *structure = saved->structures.items[i];
        su_code_index(stream, &structure->number);
        su_expect(stream, structure->number > last_number && structure->number <= saved->last_number);
        last_number = structure->number;
        if (stream->version > 3)
            TRY(su_code_key(stream, saved, REPLICA_STRUCTURE, &structure->key));
        else
            structure->key = structure->number;
        su_expect(stream, structure->key);
        TRY(code_world_structure(stream, saved, structure));
    }
    for (uint32_t i = 0; i < saved->instances.entries.count; i++)
        su_expect(stream,
                  saved->instances.entries.items[i].object || !saved->instances.entries.items[i].generation);
    return stream->result;
}
