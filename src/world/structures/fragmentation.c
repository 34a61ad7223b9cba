// Harm where nothing is pushed through: a loose piece that bursts against something heavier, and the crater
// that a hard striker leaves in what stops it.
#include "world/structures/structures.h"

// The shares of a blow's energy that crack a loose piece, and that scatter its fragments.
#define FRAGMENTING_SHARE 0.4
#define SCATTERING_SHARE 0.05

// A blow bursts a piece only as far from the contact as it moves in this many seconds. What is larger or
// slower is stopped by crushing at its foot.
#define BURSTING_SECONDS 0.2

// Fragments spread at no more than this share of the speed of the blow, and bounce by this share of that.
#define FASTEST_SCATTER 0.25
#define SCATTER_BOUNCE 0.3

// In metres a second. A loose piece takes up this much of any blow without harm.
#define HARMLESS_SPEED 2

// A plate of thickness t and strength s cracks under about this many times s t^2.
#define CRACKING_FORCE 4

// A blow bends a loose piece for this long at most, in seconds, and otherwise until it has moved by this
// share of its size.
#define LONGEST_BENDING 0.05
#define BENDING_TRAVEL 0.25

// In cubic metres: a smaller crater would not show. Its chips fly back at this share of the striker's speed.
#define LEAST_CRATER 2e-5
#define CHIP_SPEED 0.1

double su_chunk_strength(const world_structure *structure, uint32_t chunk)
{
    const sunder_material *material = chunk_material(structure, chunk);
    return structure->live->strength * cracking_stress(material->tensile_strength, material->shear_strength);
}

// The energy beyond that which the two bodies store as springs until the force can crack the chunk.
static double excess_energy(const contact_impact *hit)
{
    double weakness = hit->striker.settings.damage_scale;
    double force = CRACKING_FORCE * su_chunk_strength(hit->structure, hit->chunk) *
                   square(su_chunk_thickness(hit->structure, hit->chunk)) / weakness;
    return weakness *
           (hit->reduced_mass * (square(hit->speed) - square(HARMLESS_SPEED)) -
            square(force) / hit->stiffness) /
           2;
}

// Lists chunks outward from the struck one, as many as `energy` can take off, and then their neighbours.
static sunder_result list_fragments(sunder_world *world, const contact_impact *hit, double energy,
                                    double energy_per_volume, uint32_t *count)
{
    sunder_structure *live = hit->structure->live;
    structure_state *state = world->structures;
    state->plug_chunks.count = 0;
    TRY(PUSH(&world->memory, &state->plug_chunks, (plug_chunk){hit->chunk, 0}));
    uint32_t listed = su_mark_plug(world, live, 1), taken = listed + 1;
    for (*count = 0; *count < state->plug_chunks.count; ++*count) {
        uint32_t chunk = state->plug_chunks.items[*count].chunk;
        energy -= energy_per_volume * chunk_volume(&live->graph->chunks[chunk]);
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            uint32_t *mark = next->chunk == SUNDER_GROUND ? &listed : &live->chunks[next->chunk].mark;
            if (!is_whole(live->health[next->bond]) || *mark == taken)
                continue;
            energy -= bond_energy(live, next->bond);
            TRY(*mark == listed ? SUNDER_OK
                                : PUSH(&world->memory, &state->plug_chunks, (plug_chunk){next->chunk, 0}));
            *mark = listed;
        }
        live->chunks[chunk].mark = taken;
        if (energy < 0 || length(sub(live->graph->chunks[chunk].centre,
                                     live->graph->chunks[hit->chunk].centre)) > hit->speed * BURSTING_SECONDS)
            break;
    }
    return SUNDER_OK;
}

// Outward from their own centre, so that it adds no momentum along the surface.
static sunder_result scatter_fragments(sunder_world *world, const contact_impact *hit, uint32_t count,
                                       double energy)
{
    const plug_chunk *members = world->structures->plug_chunks.items;
    const graph_chunk *chunks = hit->structure->live->graph->chunks;
    dvec3 axis = rotate(quat_conjugate(hit->space.rotation), hit->normal), origin = chunks[hit->chunk].centre;
    moments spread = {0};
    for (uint32_t i = 0; i < count; i++)
        spread = moments_add_scaled(
            spread,
            moments_translate((moments){.measure = 1},
                              project_on_plane(sub(chunks[members[i].chunk].centre, origin), axis)),
            chunks[members[i].chunk].mass);
    double radius = count > 1 ? sqrt(maximum(trace(central_moments(spread)), 0) / spread.measure) : 0;
    for (uint32_t i = 0; radius > 0 && i < count; i++) {
        const graph_chunk *chunk = &chunks[members[i].chunk];
        double speed = minimum(sqrt(2 * energy / spread.measure), FASTEST_SCATTER * hit->speed);
        dvec3 out =
            scale(sub(project_on_plane(sub(chunk->centre, origin), axis), centroid_of(spread)), 1 / radius);
        dvec3 impulse = scale(add_scaled(out, axis, SCATTER_BOUNCE), speed * chunk->mass);
        TRY(PUSH(&world->memory, &world->structures->throws,
                 (pending_throw){
                     .structure = hit->structure, members[i].chunk, rotate(hit->space.rotation, impulse)}));
    }
    return SUNDER_OK;
}

// What is long also snaps far from the blow, if the energy can crack its whole section.
static sunder_result bend_remainder(const contact_impact *hit, uint32_t chunk, double energy)
{
    sunder_structure *live = hit->structure->live;
    const world_piece *piece = hit->target.piece;
    double cross_section =
        piece->mass / chunk_material(hit->structure, chunk)->density / box_max_extent(piece->bounds);
    if (piece->chunk_count <= MOST_RUBBLE_CHUNKS ||
        energy < CRACK_OPENING * su_chunk_strength(hit->structure, chunk) * cross_section *
                     su_chunk_thickness(hit->structure, chunk))
        return SUNDER_OK;
    double seconds = maximum(minimum(BENDING_TRAVEL * size_of(piece) / hit->speed, LONGEST_BENDING),
                             PI / 2 * sqrt(hit->reduced_mass / hit->stiffness));
    dvec3 force = rotate(quat_conjugate(hit->space.rotation),
                         scale(hit->normal, hit->reduced_mass * hit->speed / seconds));
    return su_queue_impact(live, (chunk_load){force, live->graph->chunks[chunk].centre, chunk, false},
                           hit->tag);
}

// Frees the first `count` of the listed chunks, and wears the next with what is left of the energy.
static sunder_result free_fragments(sunder_world *world, const contact_impact *hit, uint32_t count,
                                    double energy)
{
    sunder_structure *live = hit->structure->live;
    live->hits.count = 0;
    for (uint32_t i = 0; i < count; i++)
        TRY(su_wear_chunk(live, world->structures->plug_chunks.items[i].chunk, 1));
    TRY(count ? SUNDER_OK : su_crack_plug(world, live, world->structures->plug_chunks.count, &energy));
    return su_commit_hits(world, hit->structure, hit->tag);
}

sunder_result su_fragment(sunder_world *world, contact_impact *hit)
{
    double energy = excess_energy(hit);
    uint32_t count;
    if (!(energy > 0))
        return SUNDER_OK;
    TRY(su_shatter_in_contact(world, hit));
    if (!is_breakable(hit->target.piece))
        return SUNDER_OK;
    TRY(list_fragments(world, hit, FRAGMENTING_SHARE * energy, 0, &count));
    TRY(free_fragments(world, hit, count, FRAGMENTING_SHARE * energy));
    TRY(scatter_fragments(world, hit, count, SCATTERING_SHARE * energy));
    if (count == world->structures->plug_chunks.count)
        return SUNDER_OK;
    su_mark_busy(world, hit->structure);
    return bend_remainder(hit, world->structures->plug_chunks.items[count].chunk, FRAGMENTING_SHARE * energy);
}

sunder_result su_crush(sunder_world *world, contact_impact *hit)
{
    const sunder_material *material = chunk_material(hit->structure, hit->chunk);
    dvec3 extent = box_extent(hit->striker.info.bounds);
    double own_stiffness = material->youngs_modulus * -max_component(negate(extent)),
           strength = hit->structure->live->strength * material->compressive_strength;
    double energy = excess_energy(hit) * hit->stiffness / (hit->stiffness + own_stiffness);
    uint32_t count;
    if (!(energy > LEAST_CRATER * strength))
        return SUNDER_OK;
    TRY(su_shatter_in_contact(world, hit));
    TRY(list_fragments(world, hit, energy, strength, &count));
    if (count) {
        TRY(free_fragments(world, hit, count, 0));
        return scatter_fragments(world, hit, count, SCATTERING_SHARE * energy);
    }
    hole_shape crater =
        su_crater(inverse_transform_point(&hit->space, hit->pair->merged.point),
                  rotate(quat_conjugate(hit->space.rotation), hit->normal), energy / strength);
    // Rubble rains on what stands, and would soon use up its splits.
    if (is_loose_debris(hit->striker.piece) && su_dwarfs_hole(hit->structure, hit->chunk, &crater))
        return SUNDER_OK;
    return su_make_hole(world,
                        &(pending_throw){.structure = hit->structure,
                                         hit->chunk,
                                         scale(hit->normal, -CHIP_SPEED * hit->speed)},
                        &crater, hit->tag);
}
