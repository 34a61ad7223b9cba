// The structures in a world's snapshot.
#include "world/replay/snapshot.h"

#include "fracture/drawable.h"

// The fewest bytes that each takes.
enum {
    STRUCTURE_BYTES = 200,
    INSTANCE_BYTES = 62
};

static uint64_t id_of_asset(const sunder_world *world, const world_asset *asset)
{
    FOR_IDS (id, world, ENTRY_ASSET)
        if (su_look_up_id(world, ENTRY_ASSET, id) == asset)
            return id;
    return 0;
}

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

// Codes an instance's slot in the id table. An instance that is read gets its id when it is restored.
static void code_instance_slot(codec *stream, saved_world *saved, world_instance *instance)
{
    uint32_t slot = slot_of_id(instance->id);
    su_code_small(stream, &slot, saved->instances.entries.count);
    if (!stream->source || stream->result != SUNDER_OK)
        return;
    id_slot *entry = &saved->instances.entries.items[slot];
    if (su_expect(stream, entry->generation && !entry->object))
        entry->object = instance;
}

static sunder_result code_instance(codec *stream, saved_world *saved, world_structure *structure,
                                   uint32_t index)
{
    world_instance prototype = stream->source ? (world_instance){0} : structure->instances[index];
    uint64_t fingerprint = prototype.asset ? prototype.asset->fingerprint : 0,
             hint = prototype.asset ? id_of_asset(saved->world, prototype.asset) : 0;
    CODE(stream, fingerprint);
    su_code_number(stream, &hint);
    su_code_pose(stream, &prototype.placement);
    CODE(stream, prototype.placement.scale);
    su_code_bool(stream, &prototype.anchored);
    if (stream->source) {
        TRY(stream->result);
        TRY(su_check_transform(saved->context, &prototype.placement));
        REQUIRE(
            saved->context, (prototype.asset = find_asset(saved->world, fingerprint, hint)),
            "the world lacks the asset of the snapshot's instance number %u, with the key %llu; add the same "
            "breakable, with "
            "the same stress and impact settings",
            structure->number, (unsigned long long)structure->key);
        TRY(su_add_instance(saved->context, structure, prototype));
        // Guards against a forged count: the structure follows, with more than a byte for each chunk.
        su_expect(stream, structure->instances[index].info.first_chunk <= stream->end - stream->offset);
    }
    code_instance_slot(stream, saved, &structure->instances[index]);
    return stream->result;
}

// Reads the live structure, for a graph built with `graph_gravity`, and shows its broken faces.
static sunder_result read_structure(codec *stream, sunder_context *context, world_structure *structure,
                                    dvec3 graph_gravity)
{
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    TRY(stream->result);
    SWAP(dvec3, structure->gravity, graph_gravity);
    TRY(su_find_graph(context, structure, true));
    structure->gravity = graph_gravity;
    TRY(sunder_structure_load(context, structure->initial.graph, blob, size, &structure->live));
    const sunder_structure *live = structure->live;
    TRY(su_reserve_chunks(context, structure, live->grown || structure->can_split));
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

static sunder_result read_child_instance(codec *stream, const saved_world *saved, world_structure *structure,
                                         uint32_t index)
{
    sunder_context *context = saved->context;
    split_record *split = &structure->live->grown->splits.items[index];
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    TRY(su_new_shared_breakable(context, &split->shared_pieces));
    TRY(sunder_breakable_load(context, blob, size, &split->shared_pieces->breakable));
    split->info.pieces = split->shared_pieces->breakable;
    if (!su_expect(stream, split->info.pieces->chunks.count == split->info.chunk_count))
        return stream->result;
    world_instance **child = &structure->child_instances.items[index];
    TRY(su_make_child_instance(context, split->info.pieces, child));
    su_init_child_instance(*child, su_origin_instance(structure, split->info.chunk), &split->info);
    return su_make_asset_shapes(context, saved->world, (*child)->asset);
}

// Only splits that have a chunk left are stored.
static sunder_result code_child_instance(codec *stream, saved_world *saved, world_structure *structure,
                                         uint32_t index)
{
    const sunder_split *split = &structure->live->grown->splits.items[index].info;
    uint32_t live_count = 0;
    for (uint32_t i = 0; i < split->chunk_count; i++)
        live_count += island_of(structure->live, split->first_chunk + i) != NULL;
    if (!live_count)
        return SUNDER_OK;
    if (stream->source) {
        TRY(read_child_instance(stream, saved, structure, index));
        structure->child_instances.items[index]->live_chunk_count = live_count;
    } else {
        NEST_BLOB(stream, sunder_breakable_blob_size, sunder_breakable_save, split->pieces);
    }
    world_instance *instance = structure->child_instances.items[index];
    su_code_small(stream, &instance->asset->splitting.depth_left,
                  instance->asset->splitting.depth_left + 1ull);
    code_instance_slot(stream, saved, instance);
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

static sunder_result code_world_structure(codec *stream, saved_world *saved, world_structure *structure)
{
    dvec3 graph_gravity = structure->initial.gravity;
    world_instance *instances = structure->instances;
    uint32_t count = structure->instance_count;
    body_reference carrier = {0};
    CODE(stream, structure->gap);
    if (stream->version > 1)
        su_code_bool(stream, &structure->widens_gap);
    CODE_DOUBLES(stream, graph_gravity);
    CODE_DOUBLES(stream, structure->gravity);
    su_code_body_reference(stream, saved, body_of_handle(&structure->carrier), &carrier);
    transform carrier_offset =
        body_of_handle(&structure->carrier) ? structure->carrier_offset : translation(splat(0));
    su_code_pose(stream, &carrier_offset);
    stream->memory = &structure->memory;
    CODE_COUNT(stream, instances, count, INSTANCE_BYTES);
    stream->memory = &saved->scratch;
    if (!su_expect(stream, count && is_positive(structure->gap) && is_in_range(graph_gravity) &&
                               is_in_range(structure->gravity)))
        return stream->result;
    if (stream->source) {
        structure->instances = instances;
        structure->carrier_offset = carrier_offset;
        TRY(PUSH(&saved->scratch, &saved->carriers, carrier));
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(code_instance(stream, saved, structure, i));
    if (stream->source)
        TRY(read_structure(stream, saved->context, structure, graph_gravity));
    else
        NEST_BLOB(stream, sunder_structure_snapshot_size, sunder_structure_save, structure->live);
    for (uint32_t i = 0; i < structure->child_instances.count; i++)
        TRY(code_child_instance(stream, saved, structure, i));
    for (sunder_island_id id = 0; (id = sunder_structure_next_island(structure->live, id));)
        TRY(code_island_piece(stream, saved, structure, id));
    return SUNDER_OK;
}

sunder_result su_code_structures(codec *stream, saved_world *saved)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    CODE_ARRAY(stream, saved->structures, STRUCTURE_BYTES);
    for (uint32_t i = 0, last_number = 0; i < saved->structures.count; i++) {
        if (stream->source) {
            TRY(CREATE(saved->context, saved->structures.items[i]));
            saved->structures.items[i]->idle_steps = NONE;
        }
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
