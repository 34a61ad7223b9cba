// Damage that is much smaller than a chunk: a hole through it, or a crater in its face.
#include "world/structures/split_jobs.h"

// Cracks run out to this many radii of a hole. At its centre they would take the second fraction of a bond's
// health, which leaves its strength much as it was. Less than the third is ignored.
#define CRACK_REACH 5
#define CRACK_WEAR 0.15
#define MIN_CRACK_WEAR 0.008

// A chunk is much larger than a hole if it has this many times the hole's area, or a crater's volume.
#define LARGE_RATIO 4

// Each split is drawn by itself, so past this many a structure's chunks are no longer chipped, but only worn.
#define MAX_CHIPPED_SPLITS 256

// In metres. A smaller hole would not show.
#define MIN_HOLE_RADIUS 0.004

// One hit that cannot split a chunk takes at most this fraction of its bonds' health.
#define MAX_WEAR 0.25

// A shorter impact is a projectile's. What it knocks out leaves at CHIP_SPEED, in m/s.
#define MAX_CHIPPING_SECONDS 1e-3
#define CHIP_SPEED 12

// The fraction of a chunk that a hole takes. A crater is a cone, which its cracks enlarge by about half.
static double hole_fraction(const graph_chunk *chunk, const hole_shape *hole)
{
    double area = PI * hole->radii[0] * hole->radii[1];
    if (hole->depth > 0)
        return area * hole->depth / 2 / chunk_volume(chunk);
    return area / su_projected_area(chunk_moments(chunk, chunk->centre), to_dvec3(hole->axis));
}

bool su_is_much_larger_than_hole(const world_structure *structure, uint32_t chunk, const hole_shape *hole)
{
    return LARGE_RATIO * hole_fraction(structure_chunk(structure, chunk), hole) < 1;
}

bool su_can_cut_hole(const sunder_world *world, const world_structure *structure, uint32_t chunk,
                     const hole_shape *hole)
{
    uint32_t split_total = 0;
    for (uint32_t i = 0; hole->is_chip && i < structure->child_instances.count; i++)
        split_total += structure->child_instances.items[i] != NULL;
    const world_piece *piece = structure->pieces[chunk];
    chunk_shape shape = structure_chunk_shape(structure, chunk);
    return (hole->is_chip ? world->structures->chips_left : world->structures->splits_left) &&
           split_total < MAX_CHIPPED_SPLITS && hole->radii[0] >= (float)MIN_HOLE_RADIUS &&
           chunk_of_shape(&shape)->section_count && !(structure->live->flags[chunk] & CHUNK_UNBREAKABLE) &&
           !(is_loose_debris(piece) && piece->chunk_count <= MAX_RUBBLE_CHUNKS);
}

hole_shape su_through_hole(dvec3 point, dvec3 axis, double radius)
{
    float rounded = clamp_to_float(radius);
    return (hole_shape){point, to_vec3(axis), to_vec3(axes_from_normal(axis).u), .radii = {rounded, rounded}};
}

hole_shape su_crater_hole(dvec3 point, dvec3 axis, double volume)
{
    hole_shape crater = su_through_hole(point, axis, su_cube_root(3 * volume / PI));
    crater.depth = crater.radii[0];
    crater.is_chip = true;
    return crater;
}

sunder_result su_wear_chunk(sunder_structure *live, uint32_t chunk, double fraction)
{
    FOR_NEIGHBOURS (next, live->graph, chunk)
        if (has_health(live->health[next->bond]))
            TRY(PUSH(&live->memory, &live->hits, (bond_hit){next->bond, (float)minimum(fraction, 1)}));
    return SUNDER_OK;
}

sunder_result su_wear_around_hole(sunder_structure *live, uint32_t chunk, dvec3 centre, double radius)
{
    const sunder_bond_graph *graph = live->graph;
    double reach = CRACK_REACH * radius;
    for (box_search near = search_boxes(&graph->tree, box_expand((box){centre, centre}, reach));
         next_box(&near);) {
        const graph_bond *bond = &graph->bonds[near.item];
        dvec3 outward = sub(bond->centroid, centre);
        // The hoop stress pulls hardest on the faces that point at the hole.
        double alignment = 1 - square(dot(normalize(outward), to_dvec3(graph->faces[near.item].normal)));
        double wear = CRACK_WEAR * square(alignment) * square(maximum(1 - length(outward) / reach, 0));
        if (wear >= MIN_CRACK_WEAR && bond->b != SUNDER_GROUND && can_break(live, near.item) &&
            live->chunks[bond->a].island == live->chunks[chunk].island)
            TRY(PUSH(&live->memory, &live->hits,
                     (bond_hit){near.item, (float)(wear * health_fraction(live->health[near.item]))}));
    }
    return SUNDER_OK;
}

sunder_result su_knock_out_chunk(sunder_world *world, uint32_t chunk, const pending_throw *launch)
{
    TRY(su_wear_chunk(launch->structure->live, chunk, 1));
    dvec3 impulse = scale(launch->impulse, structure_chunk(launch->structure, chunk)->mass);
    return PUSH(&world->memory, &world->structures->throws,
                (pending_throw){launch->structure, chunk, impulse, launch->striker});
}

sunder_result su_make_hole(sunder_world *world, const pending_throw *launch, const hole_shape *hole,
                           uint64_t tag)
{
    world_structure *structure = launch->structure;
    sunder_structure *live = structure->live;
    bool is_large = su_is_much_larger_than_hole(structure, launch->chunk, hole);
    if (is_large && su_can_cut_hole(world, structure, launch->chunk, hole) &&
        su_split_around_hole(world, structure, launch->chunk, hole, tag) != SUNDER_OK)
        WARN(world->context, "a hit only wears its chunk, for lack of memory or of shapes");
    live->hits.count = 0;
    if (was_split(structure, launch->chunk)) {
        const world_instance *children = END_OF(structure->child_instances)[-1];
        for (uint32_t i = 0; i < children->info.chunk_count; i++)
            if (children->asset->breakable->chunks.items[i].site == 0)
                TRY(su_knock_out_chunk(world, children->info.first_chunk + i, launch));
        TRY(su_wear_around_hole(live, children->info.first_chunk, hole->point, hole->radii[0]));
    } else if (is_large) {
        double wear = LARGE_RATIO * hole_fraction(&live->graph->chunks[launch->chunk], hole);
        TRY(su_wear_chunk(live, launch->chunk, minimum(wear, MAX_WEAR)));
    } else {
        TRY(su_knock_out_chunk(world, launch->chunk, launch));
        TRY(su_wear_around_hole(live, launch->chunk, hole->point, hole->radii[0]));
    }
    return su_commit_hits(world, structure, tag);
}

sunder_result su_chip_chunk(sunder_world *world, world_structure *structure, const sunder_damage *impact,
                            bool *has_chipped)
{
    const sunder_material *material = chunk_material(structure, impact->chunk);
    double impulse = length(impact->impulse), force = impulse / impact->duration / structure->live->strength;
    double radius = maximum(maximum(sqrt(force / (PI * material->compressive_strength)), impact->radius),
                            MIN_HOLE_RADIUS);
    dvec3 axis = normalize_or(impact->impulse, unit_axis(1));
    hole_shape hole = su_through_hole(impact->point, axis, radius);
    hole.is_chip = true;
    *has_chipped = impact->duration < MAX_CHIPPING_SECONDS &&
                   su_is_much_larger_than_hole(structure, impact->chunk, &hole);
    double depth = 2 * chunk_half_width(structure_chunk(structure, impact->chunk), axis),
           volume = impulse / CHIP_SPEED / material->density;
    if (!*has_chipped || !(impulse > 0))
        return SUNDER_OK;
    if (force < 2 * PI * radius * depth * material->shear_strength || volume < PI * square(radius) * depth) {
        hole = su_crater_hole(impact->point, axis,
                              minimum(volume, square(force / material->compressive_strength) / radius));
        axis = negate(axis);
    }
    dvec3 velocity = rotate(structure->pieces[impact->chunk]->pose.rotation, scale(axis, CHIP_SPEED));
    return su_make_hole(world, &(pending_throw){.structure = structure, impact->chunk, velocity}, &hole,
                        impact->tag);
}
