// Harm that is much smaller than a chunk: a hole through it, or a crater in its face.
#include "world/structures/split_jobs.h"

// A chunk is much larger than a hole if it has this many times its area, or that of a crater's volume.
#define LARGE_RATIO 4

// Each split is drawn by itself, so past this many a structure's chunks are no longer chipped, but only worn.
#define MOST_CHIPPED_SPLITS 256

// In metres. A smaller hole would not show.
#define LEAST_HOLE_RADIUS 0.004

// One hit that cannot split a chunk takes at most this share of its bonds' health.
#define MOST_WEAR 0.25

// An impact of less than this many seconds is a projectile's. What it knocks out leaves at this many metres a
// second.
#define LONGEST_CHIPPING 1e-3
#define SLOWEST_CHIP 12

// The share of the chunk that a hole takes. A crater is a cone, which its cracks make about half as large
// again.
static double hole_share(const graph_chunk *chunk, const hole_shape *hole)
{
    double area = PI * hole->radii[0] * hole->radii[1];
    return hole->depth > 0 ? area * hole->depth / 2 / chunk_volume(chunk)
                           : area / su_shown_area(chunk_moments(chunk, chunk->centre), to_dvec3(hole->axis));
}

bool su_dwarfs_hole(const world_structure *structure, uint32_t chunk, const hole_shape *hole)
{
    return LARGE_RATIO * hole_share(&structure->live->graph->chunks[chunk], hole) < 1;
}

bool su_can_cut_hole(const sunder_world *world, const world_structure *structure, uint32_t chunk,
                     const hole_shape *hole)
{
    uint32_t living = 0;
    for (uint32_t i = 0; hole->is_chip && i < structure->child_instances.count; i++)
        living += structure->child_instances.items[i] != NULL;
    const world_piece *piece = structure->pieces[chunk];
    chunk_shape shape = shape_of(structure, chunk);
    return (hole->is_chip ? world->structures->chips_left : world->structures->splits_left) &&
           living < MOST_CHIPPED_SPLITS && hole->radii[0] >= (float)LEAST_HOLE_RADIUS &&
           chunk_of_shape(&shape)->section_count && !(structure->live->flags[chunk] & CHUNK_UNBREAKABLE) &&
           !(is_loose_debris(piece) && piece->chunk_count <= MOST_RUBBLE_CHUNKS);
}

hole_shape su_hole_through(dvec3 point, dvec3 axis, double radius)
{
    return (hole_shape){point,
                        to_vec3(axis),
                        to_vec3(axes_from_normal(axis).u),
                        {clamp_to_float(radius), clamp_to_float(radius)},
                        0,
                        false};
}

hole_shape su_crater(dvec3 point, dvec3 axis, double volume)
{
    hole_shape crater = su_hole_through(point, axis, su_cube_root(3 * volume / PI));
    crater.depth = crater.radii[0];
    crater.is_chip = true;
    return crater;
}

sunder_result su_wear_chunk(sunder_structure *live, uint32_t chunk, double share)
{
    FOR_NEIGHBOURS (next, live->graph, chunk)
        if (is_whole(live->health[next->bond]))
            TRY(PUSH(&live->memory, &live->hits, (bond_hit){next->bond, (float)minimum(share, 1)}));
    return SUNDER_OK;
}

sunder_result su_knock_out(sunder_world *world, world_structure *structure, uint32_t chunk,
                           const pending_throw *like)
{
    TRY(su_wear_chunk(structure->live, chunk, 1));
    dvec3 impulse = scale(like->impulse, structure->live->graph->chunks[chunk].mass);
    return PUSH(&world->memory, &world->structures->throws,
                (pending_throw){.structure = structure, chunk, impulse, like->striker});
}

sunder_result su_make_hole(sunder_world *world, const pending_throw *like, const hole_shape *hole,
                           uint64_t tag)
{
    world_structure *structure = like->structure;
    sunder_structure *live = structure->live;
    bool is_large = su_dwarfs_hole(structure, like->chunk, hole);
    if (is_large && su_can_cut_hole(world, structure, like->chunk, hole) &&
        su_split_around_hole(world, structure, like->chunk, hole, tag) != SUNDER_OK)
        WARN(world->context, "a hit only wears its chunk, for want of memory or of shapes");
    live->hits.count = 0;
    if (was_split(structure, like->chunk)) {
        const world_instance *children =
            structure->child_instances.items[structure->child_instances.count - 1];
        for (uint32_t i = 0; i < children->info.chunk_count; i++)
            if (children->source->breakable->chunks.items[i].site == 0)
                TRY(su_knock_out(world, structure, children->info.first_chunk + i, like));
    } else if (is_large) {
        TRY(su_wear_chunk(
            live, like->chunk,
            minimum(LARGE_RATIO * hole_share(&live->graph->chunks[like->chunk], hole), MOST_WEAR)));
    } else {
        TRY(su_knock_out(world, structure, like->chunk, like));
    }
    return su_commit_hits(world, structure, tag);
}

sunder_result su_chip(sunder_world *world, world_structure *structure, const sunder_damage *impact,
                      bool *is_made)
{
    const sunder_material *material = chunk_material(structure, impact->chunk);
    double impulse = length(impact->impulse), force = impulse / impact->duration / structure->live->strength;
    double radius = maximum(maximum(sqrt(force / (PI * material->compressive_strength)), impact->radius),
                            LEAST_HOLE_RADIUS);
    dvec3 axis = normalize_or(impact->impulse, unit_axis(1));
    hole_shape hole = su_hole_through(impact->point, axis, radius);
    hole.is_chip = true;
    *is_made = impact->duration < LONGEST_CHIPPING && su_dwarfs_hole(structure, impact->chunk, &hole);
    double depth = 2 * chunk_half_width(&structure->live->graph->chunks[impact->chunk], axis),
           volume = impulse / SLOWEST_CHIP / material->density;
    if (!*is_made || !(impulse > 0))
        return SUNDER_OK;
    if (force < 2 * PI * radius * depth * material->shear_strength || volume < PI * square(radius) * depth) {
        hole = su_crater(impact->point, axis,
                         minimum(volume, square(force / material->compressive_strength) / radius));
        axis = negate(axis);
    }
    dvec3 velocity = rotate(structure->pieces[impact->chunk]->pose.rotation, scale(axis, SLOWEST_CHIP));
    return su_make_hole(world, &(pending_throw){.structure = structure, impact->chunk, velocity}, &hole,
                        impact->tag);
}
