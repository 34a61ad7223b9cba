// Questions about chunks: which is nearest to a point, whether it can split, and its rough dimensions.
#include "world/structures/structures.h"

double su_distance_to_chunk(const world_structure *structure, uint32_t chunk, dvec3 point, double limit)
{
    const world_instance *instance = chunk_instance(structure, chunk);
    chunk_shape shape = structure_chunk_shape(structure, chunk);
    dvec3 offset = sub(point, structure_chunk(structure, chunk)->centre);
    double to_sphere = length(offset) - chunk_radius(instance, chunk), least = DBL_MAX;
    if (to_sphere >= limit)
        return to_sphere;
    offset = scale(inverse_rotate(shape.placement.rotation, offset), 1 / shape.placement.scale);
    FOR_HULLS (collider, &shape) {
        double outside = -DBL_MAX;
        for (uint32_t k = 0; k < collider->index_count; k += 3) {
            dvec3 normal = hull_normal(collider, k);
            outside = maximum(outside, dot(offset, normal) - hull_support(collider, normal));
        }
        least = minimum(least, outside);
    }
    return maximum(least * shape.placement.scale, to_sphere);
}

typedef struct nearest_chunk_search {
    dvec3 point;
    bool in_world;
    uint32_t nearest;
    double least;
} nearest_chunk_search;

static void find_nearer_chunk(nearest_chunk_search *search, const world_instance *instance)
{
    for (uint32_t i = 0; instance && i < instance->info.chunk_count; i++) {
        uint32_t chunk = instance->info.first_chunk + i;
        const world_piece *piece = instance->structure->pieces[chunk];
        if (!piece)
            continue;
        dvec3 point =
            search->in_world ? to_structure_space(piece, &piece->pose, search->point) : search->point;
        double distance = su_distance_to_chunk(instance->structure, chunk, point, search->least);
        search->nearest = distance < search->least ? chunk : search->nearest;
        search->least = minimum(search->least, distance);
    }
}

uint32_t su_chunk_after_split(const world_structure *structure, uint32_t chunk, dvec3 point)
{
    if (!was_split(structure, chunk))
        return chunk;
    const world_instance *children = END_OF(structure->child_instances)[-1];
    nearest_chunk_search search = {point, false, children->info.first_chunk, DBL_MAX};
    find_nearer_chunk(&search, children);
    return search.nearest;
}

world_instance *su_origin_instance(const world_structure *structure, uint32_t chunk)
{
    for (const split_record *split; (split = su_split_of(structure->live, chunk));)
        chunk = split->info.chunk;
    return chunk_instance(structure, chunk);
}

uint32_t su_nearest_chunk(const world_structure *structure, const world_instance *instance, dvec3 point,
                          bool in_world)
{
    nearest_chunk_search search = {point, in_world, NONE, DBL_MAX};
    for (uint32_t i = structure->child_instances.count; i-- > 0;)
        find_nearer_chunk(&search, structure->child_instances.items[i]);
    find_nearer_chunk(&search, instance);
    return search.nearest;
}

// A chunk is split only if it is this many times as wide as the least size.
#define MIN_WIDTHS 3

uint32_t su_child_count(const world_structure *structure, uint32_t chunk)
{
    if (!structure->can_split || structure->live->flags[chunk] & (CHUNK_UNBREAKABLE | CHUNK_FINAL))
        return 0;
    const world_instance *instance = chunk_instance(structure, chunk);
    const world_asset *asset = instance->asset;
    uint32_t index = chunk - instance->info.first_chunk;
    const sunder_breakable *baked = sunder_breakable_get_children(asset->breakable, index);
    if (baked)
        return baked->chunks.count;
    bool large = 2 * chunk_radius(instance, chunk) >= MIN_WIDTHS * asset->splitting.least_size;
    return large && asset->splitting.depth_left ? asset->splitting.chunk_count : 0;
}

bool su_can_split(const world_structure *structure, uint32_t chunk)
{
    return su_child_count(structure, chunk) > 0;
}

bool su_can_be_damaged(const world_piece *piece)
{
    return is_breakable(piece) || (is_island_piece(piece) && piece->structure->can_split &&
                                   su_can_split(piece->structure, piece_island(piece)->first));
}

double su_chunk_support(const world_structure *structure, uint32_t chunk, dvec3 direction)
{
    chunk_shape shape = structure_chunk_shape(structure, chunk);
    dvec3 local_direction = scale(inverse_rotate(shape.placement.rotation, direction), shape.placement.scale);
    double reach = 0;
    FOR_HULLS (collider, &shape)
        reach = maximum(reach, hull_support(collider, local_direction));
    return reach;
}

double su_min_bond_width(const sunder_structure *live, uint32_t chunk)
{
    double width = live->graph->chunks[chunk].size;
    FOR_NEIGHBOURS (next, live->graph, chunk)
        width = minimum(width, bond_width(live, next->bond));
    return width;
}

dvec3 su_equivalent_box(moments mass, dvec3 axes[3])
{
    double values[3];
    su_principal_axes(central_moments(mass), values, axes);
    for (int i = 0; i < 3; i++)
        values[i] = sqrt(maximum(12 * values[i] / mass.measure, 1e-18));
    return (dvec3){values[0], values[1], values[2]};
}

double su_box_projected_area(dvec3 edges, dvec3 direction)
{
    return dot((dvec3){edges.y * edges.z, edges.x * edges.z, edges.x * edges.y},
               absolute(normalize_or(direction, unit_axis(1))));
}

double su_projected_area(moments mass, dvec3 direction)
{
    dvec3 axes[3], edges = su_equivalent_box(mass, axes);
    return su_box_projected_area(
        edges, (dvec3){dot(direction, axes[0]), dot(direction, axes[1]), dot(direction, axes[2])});
}
