// The assemblies in a world's snapshot.
#include "world/replay/snapshot.h"

#include "fracture/drawable.h"
#include "split/surgery.h"

// The fewest bytes that each takes.
enum {
    ASSEMBLY_BYTES = 200,
    MEMBER_BYTES = 62
};

static uint64_t id_of_asset(const sunder_world *world, const asset *own)
{
    FOR_IDS (id, world, ENTRY_ASSET)
        if (su_look_up(world, ENTRY_ASSET, id) == own)
            return id;
    return 0;
}

// Assets that differ only in their looks are told apart by their ids.
static asset *find_asset(const sunder_world *world, uint64_t fingerprint, uint64_t hint)
{
    asset *own = su_look_up(world, ENTRY_ASSET, hint);
    for (uint64_t id = 0; !own || own->fingerprint != fingerprint; own = su_look_up(world, ENTRY_ASSET, id))
        if (!(id = su_next_id(world, ENTRY_ASSET, id)))
            return NULL;
    return own;
}

// A member that is read gets its id only when it is put in place.
static void code_slot(codec *stream, world_image *image, member *part)
{
    uint32_t slot = slot_of(part->id);
    su_code_small(stream, &slot, image->instances.entries.count);
    if (!stream->source || stream->result != SUNDER_OK)
        return;
    listing *entry = &image->instances.entries.items[slot];
    if (su_expect(stream, entry->generation && !entry->object))
        entry->object = part;
}

static sunder_result code_member(codec *stream, world_image *image, assembly *own, uint32_t index)
{
    member like = stream->source ? (member){0} : own->members[index];
    uint64_t fingerprint = like.source ? like.source->fingerprint : 0,
             hint = like.source ? id_of_asset(image->world, like.source) : 0;
    CODE(stream, fingerprint);
    su_code_number(stream, &hint);
    su_code_pose(stream, &like.placement);
    CODE(stream, like.placement.scale);
    su_code_bool(stream, &like.anchored);
    if (stream->source) {
        TRY(stream->result);
        TRY(su_check_transform(image->context, &like.placement));
        REQUIRE(
            image->context, (like.source = find_asset(image->world, fingerprint, hint)),
            "the world lacks the asset of the snapshot's instance number %u; add the same breakable, with "
            "the same stress and impact settings",
            own->key);
        TRY(su_add_member(image->context, own, like));
        // Its structure is yet to come, with more than a byte for each chunk.
        su_expect(stream, own->members[index].info.first_chunk <= stream->end - stream->offset);
    }
    code_slot(stream, image, &own->members[index]);
    return stream->result;
}

static sunder_result read_structure(codec *stream, sunder_context *context, assembly *own, dvec3 planned)
{
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    TRY(stream->result);
    SWAP(dvec3, own->gravity, planned);
    TRY(su_find_blueprint(context, own, true));
    own->gravity = planned;
    TRY(sunder_structure_load(context, own->plan.graph, blob, size, &own->structure));
    const sunder_structure *structure = own->structure;
    TRY(su_reserve_chunks(context, own, structure->grown || own->splits));
    for (uint32_t i = 0; i < own->member_count; i++)
        own->members[i].info.structure = structure;
    for (uint32_t chunk = 0; chunk < structure->graph->info.chunk_count; chunk++) {
        su_expect(stream, !island_of(structure, chunk) || !was_split(own, chunk));
        if (chunk < own->plan.graph->info.chunk_count && !island_of(structure, chunk))
            TRY(su_draw_chunks(member_of(own, chunk)->drawing));
    }
    for (uint32_t bond = 0; bond < own->plan.graph->info.bond_count; bond++)
        TRY(joins(structure->health[bond]) ? SUNDER_OK : su_uncover(context, own, bond));
    TRY(su_draw_apart(own));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    TRY(ALLOCATE_ZERO(&own->memory, own->offspring.items, split_count(structure)));
    own->offspring.count = own->offspring.capacity = split_count(structure);
    return stream->result;
}

member *su_origin_of(const assembly *own, uint32_t chunk)
{
    for (const split_record *made; (made = su_split_of(own->structure, chunk));)
        chunk = made->info.chunk;
    return member_of(own, chunk);
}

static sunder_result read_offspring(codec *stream, const world_image *image, assembly *own, uint32_t index)
{
    sunder_context *context = image->context;
    split_record *made = &own->structure->grown->splits.items[index];
    size_t size;
    const void *blob = su_next_blob(stream, &size);
    TRY(su_new_keepsake(context, &made->kept));
    TRY(sunder_breakable_load(context, blob, size, &made->kept->breakable));
    made->info.pieces = made->kept->breakable;
    if (!su_expect(stream, made->info.pieces->chunks.count == made->info.chunk_count))
        return stream->result;
    TRY(su_make_offspring(context, made->info.pieces, &own->offspring.items[index]));
    su_take_after(own->offspring.items[index], su_origin_of(own, made->info.chunk), &made->info);
    return su_make_shapes(context, image->world, own->offspring.items[index]->source);
}

// Only splits that have a chunk left are stored.
static sunder_result code_offspring(codec *stream, world_image *image, assembly *own, uint32_t index)
{
    const sunder_split *made = &own->structure->grown->splits.items[index].info;
    uint32_t living = 0;
    for (uint32_t i = 0; i < made->chunk_count; i++)
        living += island_of(own->structure, made->first_chunk + i) != NULL;
    if (!living)
        return SUNDER_OK;
    if (stream->source) {
        TRY(read_offspring(stream, image, own, index));
        own->offspring.items[index]->living_count = living;
    } else {
        NEST_BLOB(stream, sunder_breakable_blob_size, sunder_breakable_save, made->pieces);
    }
    member *part = own->offspring.items[index];
    su_code_small(stream, &part->source->impacts.depth_left, part->source->impacts.depth_left + 1ull);
    code_slot(stream, image, part);
    return stream->result;
}

static sunder_result code_island_body(codec *stream, world_image *image, assembly *own, sunder_island_id id)
{
    const island *body = find_island(own->structure, id);
    piece *holder = own->pieces[body->first];
    TRY(su_code_piece(stream, image, &holder));
    CODE_DOUBLES(stream, holder->origin);
    CODE_FINITE(stream, holder->first_mass);
    su_code_bool(stream, &holder->broke_off);
    su_expect(stream, is_in_range(holder->origin) && body->anchored == (holder->state == PIECE_FIXED));
    if (stream->source) {
        holder->owner = own;
        holder->island = id;
    }
    return stream->result;
}

static sunder_result code_assembly(codec *stream, world_image *image, assembly *own)
{
    dvec3 planned = own->plan.gravity;
    member *members = own->members;
    uint32_t count = own->member_count;
    body_reference carrier = {0};
    CODE(stream, own->gap);
    CODE_DOUBLES(stream, planned);
    CODE_DOUBLES(stream, own->gravity);
    su_code_body(stream, image, own->carrier, &carrier);
    transform berth = own->carrier ? own->berth : translation(splat(0));
    su_code_pose(stream, &berth);
    stream->memory = &own->memory;
    CODE_COUNT(stream, members, count, MEMBER_BYTES);
    stream->memory = &image->scratch;
    if (!su_expect(stream,
                   count && is_positive(own->gap) && is_in_range(planned) && is_in_range(own->gravity)))
        return stream->result;
    if (stream->source) {
        own->members = members;
        own->berth = berth;
        TRY(PUSH(&image->scratch, &image->carriers, carrier));
    }
    for (uint32_t i = 0; i < count; i++)
        TRY(code_member(stream, image, own, i));
    if (stream->source)
        TRY(read_structure(stream, image->context, own, planned));
    else
        NEST_BLOB(stream, sunder_structure_snapshot_size, sunder_structure_save, own->structure);
    for (uint32_t i = 0; i < own->offspring.count; i++)
        TRY(code_offspring(stream, image, own, i));
    for (sunder_island_id id = 0; (id = sunder_structure_next_island(own->structure, id));)
        TRY(code_island_body(stream, image, own, id));
    return SUNDER_OK;
}

sunder_result su_code_assemblies(codec *stream, world_image *image)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    CODE_ARRAY(stream, image->assemblies, ASSEMBLY_BYTES);
    for (uint32_t i = 0, last_key = 0; i < image->assemblies.count; i++) {
        if (stream->source) {
            TRY(CREATE(image->context, image->assemblies.items[i]));
            image->assemblies.items[i]->idle_steps = NONE;
        }
        assembly *own = image->assemblies.items[i];
        su_code_index(stream, &own->key);
        su_expect(stream, own->key > last_key && own->key <= image->last_key);
        last_key = own->key;
        TRY(code_assembly(stream, image, own));
    }
    for (uint32_t i = 0; i < image->instances.entries.count; i++)
        su_expect(stream,
                  image->instances.entries.items[i].object || !image->instances.entries.items[i].generation);
    return stream->result;
}
