// Keeps the books of an assembly whose chunks come and go, and finds the chunk at a point.
#include "world/world.h"

// With its share of its parent's.
#define BONDS_PER_CHILD 8

sunder_result su_reserve_chunks(sunder_context *context, assembly *own, uint32_t count)
{
    if (count && !own->structure->grown)
        TRY(sunder_structure_reserve(context, own->structure, count, BONDS_PER_CHILD * count));
    uint32_t before = own->piece_room,
             room = count ? own->structure->grown->chunk_room : own->structure->graph->info.chunk_count;
    if (room <= before)
        return SUNDER_OK;
    piece **pieces;
    // NOLINTBEGIN(bugprone-sizeof-expression): the items are pointers.
    TRY(ALLOCATE_ZERO(&own->memory, pieces, room));
    if (before)
        memcpy(pieces, own->pieces, before * sizeof *pieces);
    // NOLINTEND(bugprone-sizeof-expression)
    su_free(&own->memory, own->pieces);
    own->pieces = pieces;
    own->piece_room = room;
    return SUNDER_OK;
}

// All its faces show from the start, so glass that has been hit shows every crack.
sunder_result su_make_offspring(sunder_context *context, const sunder_breakable *pieces, member **made)
{
    asset *source;
    TRY(CREATE(context, source));
    if (ALLOCATE_ZERO(&source->memory, *made, 1) != SUNDER_OK)
        return release_after(&source->memory, SUNDER_OUT_OF_MEMORY);
    (*made)->source = source;
    source->breakable = pieces;
    TRY(sunder_drawable_create(context, pieces, NULL, 0, &source->drawable));
    TRY(su_dress_member(context, &source->memory, *made));
    for (uint32_t i = 0; i < pieces->bonds.count; i++)
        TRY(sunder_drawing_break(context, (*made)->drawing, i));
    return SUNDER_OK;
}

void su_destroy_offspring(const sunder_world *world, member *part)
{
    if (!part)
        return;
    sunder_drawing_destroy(part->drawing);
    su_destroy_asset(world, part->source);
}

void su_take_after(member *part, const member *parent, const sunder_split *made)
{
    part->source->profile = parent->source->profile;
    part->source->debris_profile = parent->source->debris_profile;
    part->source->impacts = parent->source->impacts;
    part->owner = parent->owner;
    part->placement = parent->placement;
    part->living_count = made->chunk_count;
    part->info.structure = parent->owner->structure;
    part->info.first_chunk = made->first_chunk;
    part->info.origin = parent->info.origin ? parent->info.origin : parent->id;
}

sunder_result su_uncover(sunder_context *context, const assembly *own, uint32_t bond)
{
    uint32_t source = bond < own->plan.graph->info.bond_count ? own->plan.source_bonds[bond] : NONE;
    return source == NONE ? SUNDER_OK
                          : sunder_drawing_break(
                                context, member_of(own, own->plan.graph->bonds[bond].a)->drawing, source);
}

void su_lose_chunk(sunder_world *world, assembly *own, uint32_t chunk)
{
    split_record *made = su_split_of(own->structure, chunk);
    member *part = member_of(own, chunk);
    own->pieces[chunk] = NULL;
    if (!made || --part->living_count)
        return;
    own->offspring.items[made - own->structure->grown->splits.items] = NULL;
    su_unregister(world, part->id);
    su_destroy_offspring(world, part);
    su_forget_pieces(made);
}

void su_lose_island(sunder_world *world, assembly *own, sunder_island_id id)
{
    su_log_removal(world, own, find_island(own->structure, id)->first);
    for (uint32_t chunk = find_island(own->structure, id)->first; chunk != NONE;
         chunk = own->structure->chunks[chunk].next)
        su_lose_chunk(world, own, chunk);
    sunder_structure_remove_island(NULL, own->structure, id);
}

double su_distance_to_chunk(const assembly *own, uint32_t chunk, dvec3 point, double limit)
{
    const member *part = member_of(own, chunk);
    chunk_shape shape = shape_of(own, chunk);
    dvec3 way = sub(point, own->structure->graph->chunks[chunk].centre);
    double to_sphere = length(way) - part->source->radii[shape.chunk] * shape.placement.scale,
           least = DBL_MAX;
    if (to_sphere >= limit)
        return to_sphere;
    way = scale(rotate(reversed(shape.placement.rotation), way), 1 / shape.placement.scale);
    FOR_HULLS (collider, &shape) {
        double outside = -DBL_MAX;
        for (uint32_t k = 0; k < collider->index_count; k += 3) {
            dvec3 normal = hull_normal(collider, k);
            outside = greater(outside, dot(way, normal) - hull_reach(collider, normal));
        }
        least = lesser(least, outside);
    }
    return greater(least * shape.placement.scale, to_sphere);
}

typedef struct chunk_search {
    dvec3 point;
    bool in_world;
    uint32_t nearest;
    double least;
} chunk_search;

static void search_member(chunk_search *search, const member *part)
{
    for (uint32_t i = 0; part && i < part->info.chunk_count; i++) {
        uint32_t chunk = part->info.first_chunk + i;
        const piece *own = part->owner->pieces[chunk];
        if (!own)
            continue;
        dvec3 point = search->in_world ? add(unplace(&own->pose, search->point), own->origin) : search->point;
        double distance = su_distance_to_chunk(part->owner, chunk, point, search->least);
        search->nearest = distance < search->least ? chunk : search->nearest;
        search->least = lesser(search->least, distance);
    }
}

uint32_t su_nearest_child(const member *part, dvec3 point)
{
    chunk_search search = {point, false, part->info.first_chunk, DBL_MAX};
    search_member(&search, part);
    return search.nearest;
}

uint32_t su_nearest_chunk(const assembly *own, const member *part, dvec3 point, bool in_world)
{
    chunk_search search = {point, in_world, NONE, DBL_MAX};
    for (uint32_t i = own->offspring.count; i-- > 0;)
        search_member(&search, own->offspring.items[i]);
    search_member(&search, part);
    return search.nearest;
}
