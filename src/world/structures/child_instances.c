// The instances that hold the children of split chunks.
#include "world/structures/structures.h"

// The bonds reserved for each child, its part of the parent's bonds included.
#define BONDS_PER_CHILD 8

sunder_result su_reserve_chunks(sunder_context *context, world_structure *structure, uint32_t count)
{
    if (count && !structure->live->grown)
        TRY(sunder_structure_reserve(context, structure->live, count, BONDS_PER_CHILD * count));
    uint32_t before = structure->piece_capacity, capacity = count ? structure->live->grown->reserved_chunks
                                                                  : structure->live->graph->info.chunk_count;
    if (capacity <= before)
        return SUNDER_OK;
    world_piece **pieces;
    // NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers.
    TRY(ALLOCATE_ZERO(&structure->memory, pieces, capacity));
    if (before)
        memcpy(pieces, structure->pieces, before * sizeof *pieces);
    // NOLINTEND(bugprone-sizeof-expression)
    su_free(&structure->memory, structure->pieces);
    structure->pieces = pieces;
    structure->piece_capacity = capacity;
    return SUNDER_OK;
}

sunder_result su_create_drawing(sunder_context *context, arena *memory, world_instance *instance)
{
    sunder_instance_info *info = &instance->info;
    info->breakable = instance->asset->breakable;
    info->drawable = instance->asset->drawable;
    info->chunk_count = info->breakable->chunks.count;
    TRY(sunder_drawing_create(context, info->drawable, &instance->drawing));
    TRY(ALLOCATE(memory, instance->transforms, info->chunk_count));
    info->drawing = instance->drawing;
    info->transforms = instance->transforms;
    return SUNDER_OK;
}

// All the children's faces show from the start, so glass that has been hit shows every crack.
sunder_result su_make_child_instance(sunder_context *context, const sunder_breakable *pieces,
                                     world_instance **instance)
{
    world_asset *asset;
    TRY(CREATE(context, asset));
    if (ALLOCATE_ZERO(&asset->memory, *instance, 1) != SUNDER_OK)
        return release_after(&asset->memory, SUNDER_OUT_OF_MEMORY);
    (*instance)->asset = asset;
    asset->breakable = pieces;
    TRY(sunder_drawable_create(context, pieces, NULL, 0, &asset->drawable));
    TRY(su_create_drawing(context, &asset->memory, *instance));
    for (uint32_t i = 0; i < pieces->bonds.count; i++)
        TRY(sunder_drawing_break(context, (*instance)->drawing, i));
    return SUNDER_OK;
}

void su_destroy_child_instance(const sunder_world *world, world_instance *instance)
{
    if (!instance)
        return;
    sunder_drawing_destroy(instance->drawing);
    su_destroy_asset(world, instance->asset);
}

void su_init_child_instance(world_instance *instance, const world_instance *parent, const sunder_split *split)
{
    instance->asset->profile = parent->asset->profile;
    instance->asset->debris_profile = parent->asset->debris_profile;
    instance->asset->splitting = parent->asset->splitting;
    instance->structure = parent->structure;
    instance->placement = parent->placement;
    instance->live_chunk_count = split->chunk_count;
    instance->info.structure = parent->structure->live;
    instance->info.first_chunk = split->first_chunk;
    instance->info.key = parent->structure->key;
    instance->info.origin = parent->info.origin ? parent->info.origin : parent->id;
}

sunder_result su_show_bond_faces(sunder_context *context, const world_structure *structure, uint32_t bond)
{
    const cached_graph *initial = structure->initial.cached;
    if (bond >= initial->graph->info.bond_count || initial->source_bonds[bond] == NONE)
        return SUNDER_OK;
    const world_instance *instance = chunk_instance(structure, initial->graph->bonds[bond].a);
    return sunder_drawing_break(context, instance->drawing, initial->source_bonds[bond]);
}

void su_remove_world_chunk(sunder_world *world, world_structure *structure, uint32_t chunk)
{
    split_record *split = su_split_of(structure->live, chunk);
    world_instance *instance = chunk_instance(structure, chunk);
    structure->pieces[chunk] = NULL;
    if (!split || --instance->live_chunk_count)
        return;
    structure->child_instances.items[split - structure->live->grown->splits.items] = NULL;
    su_unregister_id(world, instance->id);
    su_destroy_child_instance(world, instance);
    su_release_pieces(split);
}

void su_remove_world_island(sunder_world *world, world_structure *structure, sunder_island_id id)
{
    uint32_t first = find_island(structure->live, id)->first;
    if (structure->number)
        su_log_structure_record(world, structure, RECORD_REMOVAL, su_code_index, &first);
    for (uint32_t chunk = first; chunk != NONE; chunk = structure->live->chunks[chunk].next)
        su_remove_world_chunk(world, structure, chunk);
    sunder_structure_remove_island(NULL, structure->live, id);
}
