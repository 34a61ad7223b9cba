// Finds the chunk at a point, and tells which chunks can be split.
#include "world/structures/structures.h"

double su_distance_to_chunk(const world_structure *structure, uint32_t chunk, dvec3 point, double limit)
{
    const world_instance *instance = instance_of(structure, chunk);
    chunk_shape shape = shape_of(structure, chunk);
    dvec3 way = sub(point, structure->live->graph->chunks[chunk].centre);
    double to_sphere = length(way) - instance->source->radii[shape.chunk] * shape.placement.scale,
           least = DBL_MAX;
    if (to_sphere >= limit)
        return to_sphere;
    way = scale(rotate(quat_conjugate(shape.placement.rotation), way), 1 / shape.placement.scale);
    FOR_HULLS (collider, &shape) {
        double outside = -DBL_MAX;
        for (uint32_t k = 0; k < collider->index_count; k += 3) {
            dvec3 normal = hull_normal(collider, k);
            outside = maximum(outside, dot(way, normal) - hull_reach(collider, normal));
        }
        least = minimum(least, outside);
    }
    return maximum(least * shape.placement.scale, to_sphere);
}

typedef struct chunk_search {
    dvec3 point;
    bool in_world;
    uint32_t nearest;
    double least;
} chunk_search;

static void search_instance(chunk_search *search, const world_instance *instance)
{
    for (uint32_t i = 0; instance && i < instance->info.chunk_count; i++) {
        uint32_t chunk = instance->info.first_chunk + i;
        const world_piece *piece = instance->structure->pieces[chunk];
        if (!piece)
            continue;
        dvec3 point = search->in_world
                          ? add(inverse_transform_point(&piece->pose, search->point), piece->origin)
                          : search->point;
        double distance = su_distance_to_chunk(instance->structure, chunk, point, search->least);
        search->nearest = distance < search->least ? chunk : search->nearest;
        search->least = minimum(search->least, distance);
    }
}

uint32_t su_nearest_child(const world_instance *instance, dvec3 point)
{
    chunk_search search = {point, false, instance->info.first_chunk, DBL_MAX};
    search_instance(&search, instance);
    return search.nearest;
}

uint32_t su_nearest_chunk(const world_structure *structure, const world_instance *instance, dvec3 point,
                          bool in_world)
{
    chunk_search search = {point, in_world, NONE, DBL_MAX};
    for (uint32_t i = structure->child_instances.count; i-- > 0;)
        search_instance(&search, structure->child_instances.items[i]);
    search_instance(&search, instance);
    return search.nearest;
}

// A chunk is split only if it is this many times as wide as the least size.
#define LEAST_WIDTHS 3

// How many children it would have, or 0.
uint32_t su_child_count(const world_structure *structure, uint32_t chunk)
{
    if (!structure->splits || structure->live->flags[chunk] & (CHUNK_UNBREAKABLE | CHUNK_FINAL))
        return 0;
    const world_instance *instance = instance_of(structure, chunk);
    const world_asset *source = instance->source;
    uint32_t index = chunk - instance->info.first_chunk;
    const sunder_breakable *baked = sunder_breakable_get_children(source->breakable, index);
    if (baked)
        return baked->chunks.count;
    bool large =
        2 * source->radii[index] * instance->placement.scale >= LEAST_WIDTHS * source->impacts.least_size;
    return large && source->impacts.depth_left ? source->impacts.chunk_count : 0;
}

bool su_can_split(const world_structure *structure, uint32_t chunk)
{
    return su_child_count(structure, chunk) > 0;
}

bool su_feels_contacts(const world_piece *piece)
{
    return is_breakable(piece) ||
           (piece && piece->structure && piece->structure->splits &&
            su_can_split(piece->structure, find_island(piece->structure->live, piece->island)->first));
}

double su_chunk_reach(const world_structure *structure, uint32_t chunk, dvec3 direction)
{
    chunk_shape shape = shape_of(structure, chunk);
    dvec3 within = scale(rotate(quat_conjugate(shape.placement.rotation), direction), shape.placement.scale);
    double reach = 0;
    FOR_HULLS (collider, &shape)
        reach = maximum(reach, hull_reach(collider, within));
    return reach;
}

double su_least_bond_width(const sunder_structure *live, uint32_t chunk)
{
    double width = live->graph->chunks[chunk].size;
    FOR_NEIGHBOURS (next, live->graph, chunk)
        width = minimum(width, bond_width(live, next->bond));
    return width;
}

dvec3 su_box_edges(moments mass, dvec3 axes[3])
{
    double values[3];
    su_principal_axes(central_moments(mass), values, axes);
    for (int i = 0; i < 3; i++)
        values[i] = sqrt(maximum(12 * values[i] / mass.measure, 1e-18));
    return (dvec3){values[0], values[1], values[2]};
}

double su_box_shadow(dvec3 edges, dvec3 direction)
{
    return dot((dvec3){edges.y * edges.z, edges.x * edges.z, edges.x * edges.y},
               absolute(normalize_or(direction, unit_axis(1))));
}

double su_shown_area(moments mass, dvec3 direction)
{
    dvec3 axes[3], edges = su_box_edges(mass, axes);
    return su_box_shadow(edges,
                         (dvec3){dot(direction, axes[0]), dot(direction, axes[1]), dot(direction, axes[2])});
}
