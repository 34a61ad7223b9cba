// Impacts that do not perforate: a loose piece that fragments against something heavier, and the crater that
// a hard striker leaves in what stops it.
#include "world/structures/damage.h"

// The fractions of an impact's energy that crack a loose piece, and that scatter its fragments.
#define FRAGMENTING_FRACTION 0.4
#define SCATTERING_FRACTION 0.05

// A piece fragments only as far from the contact as it moves in this many seconds. A larger or slower piece
// is stopped by crushing at its foot.
#define BURSTING_SECONDS 0.2

// Fragments spread at up to this fraction of the impact's speed, and bounce by this fraction of that.
#define MAX_SCATTER 0.25
#define SCATTER_BOUNCE 0.3

// In m/s. A loose piece absorbs this much of any impact without damage.
#define ELASTIC_SPEED 2

// An impact bends a loose piece for this long at most, or until it has moved this fraction of its size.
#define MAX_BENDING_SECONDS 0.05
#define BENDING_TRAVEL 0.25

// The shock of a hole pulls nails as far beyond the hole as the striker moves in this many seconds.
#define SHOCK_SECONDS 0.06

// In cubic metres: a smaller crater would not show. Chips fly back at this fraction of the impact's speed.
#define MIN_CRATER 2e-5
#define CHIP_SPEED 0.1

double su_chunk_strength(const world_structure *structure, uint32_t chunk)
{
    const sunder_material *material = chunk_material(structure, chunk);
    return structure->live->strength * cracking_stress(material->tensile_strength, material->shear_strength);
}

// The energy beyond that which the two bodies store as springs until the force can crack the chunk.
static double excess_energy(const contact_impact *impact)
{
    double damage_scale = impact->striker.settings.damage_scale;
    double force = CRACKING_FORCE * su_chunk_strength(impact->structure, impact->chunk) *
                   square(su_chunk_thickness(structure_chunk(impact->structure, impact->chunk))) /
                   damage_scale;
    double twice_kinetic = impact->reduced_mass * (square(impact->speed) - square(ELASTIC_SPEED));
    return damage_scale * (twice_kinetic - square(force) / impact->stiffness) / 2;
}

// Fills `plug_chunks` outward from the struck chunk: the `count` that `energy` frees, then their neighbours.
static sunder_result list_fragments(sunder_world *world, const contact_impact *impact, double energy,
                                    double energy_per_volume, uint32_t *count)
{
    sunder_structure *live = impact->structure->live;
    structure_state *state = world->structures;
    state->plug_chunks.count = 0;
    TRY(PUSH(&world->memory, &state->plug_chunks, (plug_chunk){impact->chunk, 0}));
    uint32_t listed = su_mark_plug(world, live, 1), taken = listed + 1;
    for (*count = 0; *count < state->plug_chunks.count; ++*count) {
        uint32_t chunk = state->plug_chunks.items[*count].chunk;
        energy -= energy_per_volume * chunk_volume(&live->graph->chunks[chunk]);
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            uint32_t *mark = next->chunk == SUNDER_GROUND ? &listed : &live->chunks[next->chunk].mark;
            if (!has_health(live->health[next->bond]) || *mark == taken)
                continue;
            energy -= bond_energy(live, next->bond);
            TRY(*mark == listed ? SUNDER_OK
                                : PUSH(&world->memory, &state->plug_chunks, (plug_chunk){next->chunk, 0}));
            *mark = listed;
        }
        live->chunks[chunk].mark = taken;
        dvec3 offset = sub(live->graph->chunks[chunk].centre, live->graph->chunks[impact->chunk].centre);
        if (energy < 0 || length(offset) > impact->speed * BURSTING_SECONDS)
            break;
    }
    return SUNDER_OK;
}

// Throws the fragments outward from their common centre, so that they gain no net momentum sideways.
static sunder_result scatter_fragments(sunder_world *world, const contact_impact *impact, uint32_t count,
                                       double energy)
{
    const plug_chunk *members = world->structures->plug_chunks.items;
    const graph_chunk *chunks = impact->structure->live->graph->chunks;
    dvec3 axis = impact->local_normal, origin = chunks[impact->chunk].centre;
    moments spread = {0};
    for (uint32_t i = 0; i < count; i++) {
        const graph_chunk *chunk = &chunks[members[i].chunk];
        dvec3 offset = project_on_plane(sub(chunk->centre, origin), axis);
        spread = moments_add_scaled(spread, moments_translate((moments){.measure = 1}, offset), chunk->mass);
    }
    double radius = count > 1 ? sqrt(maximum(trace(central_moments(spread)), 0) / spread.measure) : 0;
    for (uint32_t i = 0; radius > 0 && i < count; i++) {
        const graph_chunk *chunk = &chunks[members[i].chunk];
        double speed = minimum(sqrt(2 * energy / spread.measure), MAX_SCATTER * impact->speed);
        dvec3 out =
            scale(sub(project_on_plane(sub(chunk->centre, origin), axis), centroid_of(spread)), 1 / radius);
        dvec3 impulse = scale(add_scaled(out, axis, SCATTER_BOUNCE), speed * chunk->mass);
        pending_throw thrown = {impact->structure, members[i].chunk,
                                .impulse = rotate(impact->space.rotation, impulse)};
        TRY(PUSH(&world->memory, &world->structures->throws, thrown));
    }
    return SUNDER_OK;
}

// Queues a bending load that can snap a long piece far from the impact, if the energy can crack its section.
static sunder_result bend_remainder(const contact_impact *impact, uint32_t chunk, double energy)
{
    sunder_structure *live = impact->structure->live;
    const world_piece *piece = impact->target.piece;
    double cross_section =
        piece->mass / chunk_material(impact->structure, chunk)->density / box_max_extent(piece->bounds);
    if (piece->chunk_count <= MAX_RUBBLE_CHUNKS ||
        energy < CRACK_OPENING * su_chunk_strength(impact->structure, chunk) * cross_section *
                     su_chunk_thickness(structure_chunk(impact->structure, chunk)))
        return SUNDER_OK;
    double seconds =
        maximum(minimum(BENDING_TRAVEL * piece_diagonal(piece) / impact->speed, MAX_BENDING_SECONDS),
                PI / 2 * sqrt(impact->reduced_mass / impact->stiffness));
    dvec3 force = inverse_rotate(impact->space.rotation,
                                 scale(impact->normal, impact->reduced_mass * impact->speed / seconds));
    return su_queue_impact(live, (chunk_load){force, live->graph->chunks[chunk].centre, chunk, false},
                           impact->tag);
}

// Frees the first `count` of the listed chunks, and wears the next with what is left of the energy.
static sunder_result free_fragments(sunder_world *world, const contact_impact *impact, uint32_t count,
                                    double energy)
{
    sunder_structure *live = impact->structure->live;
    live->hits.count = 0;
    for (uint32_t i = 0; i < count; i++)
        TRY(su_wear_chunk(live, world->structures->plug_chunks.items[i].chunk, 1));
    TRY(count ? SUNDER_OK : su_crack_plug(world, live, world->structures->plug_chunks.count, &energy));
    return su_commit_hits(world, impact->structure, impact->tag);
}

sunder_result su_fragment_target(sunder_world *world, contact_impact *impact)
{
    double energy = excess_energy(impact);
    uint32_t count;
    if (!(energy > 0))
        return SUNDER_OK;
    TRY(su_shatter_in_contact(world, impact));
    if (!is_breakable(impact->target.piece))
        return SUNDER_OK;
    TRY(list_fragments(world, impact, FRAGMENTING_FRACTION * energy, 0, &count));
    TRY(free_fragments(world, impact, count, FRAGMENTING_FRACTION * energy));
    TRY(scatter_fragments(world, impact, count, SCATTERING_FRACTION * energy));
    if (count == world->structures->plug_chunks.count)
        return SUNDER_OK;
    su_mark_busy(world, impact->structure);
    return bend_remainder(impact, world->structures->plug_chunks.items[count].chunk,
                          FRAGMENTING_FRACTION * energy);
}

sunder_result su_pull_nails(sunder_world *world, const contact_impact *impact, double *energy)
{
    sunder_structure *live = impact->structure->live;
    structure_state *state = world->structures;
    double reach = box_max_extent(impact->striker.info.bounds) / 2 + SHOCK_SECONDS * impact->speed;
    double available = *energy * impact->striker.settings.damage_scale, spent = 0;
    uint32_t count = 0;
    state->plug_chunks.count = live->hits.count = 0;
    TRY(PUSH(&world->memory, &state->plug_chunks, (plug_chunk){impact->chunk, 0}));
    uint32_t listed = su_mark_plug(world, live, 1), taken = listed + 1;
    for (; count < state->plug_chunks.count && spent < available; count++) {
        uint32_t chunk = state->plug_chunks.items[count].chunk;
        live->chunks[chunk].mark = taken;
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            // The hole's own rim has just broken, and the shock has passed it.
            if (next->chunk == SUNDER_GROUND || live->chunks[next->chunk].mark == taken ||
                impact->structure->pieces[next->chunk] != impact->target.piece ||
                material_of(live->graph, next->chunk)->pattern != SUNDER_PATTERN_PLANKS ||
                distance_squared(live->graph->bonds[next->bond].centroid, impact->local_point) >
                    square(reach))
                continue;
            if (live->chunks[next->chunk].mark != listed)
                TRY(PUSH(&world->memory, &state->plug_chunks, (plug_chunk){next->chunk, 0}));
            live->chunks[next->chunk].mark = listed;
            double cost =
                maximum(bond_energy(live, next->bond), NAIL_TRAVEL * bond_strength(live, next->bond));
            if (is_nailed_bond(live->graph, next->bond) && can_break(live, next->bond) &&
                spent + cost <= available) {
                spent += cost;
                TRY(PUSH(&live->memory, &live->hits, (bond_hit){next->bond, 1}));
            }
        }
    }
    double scattering = live->hits.count ? SCATTERING_FRACTION / FRAGMENTING_FRACTION * *energy : 0;
    *energy = spent / impact->striker.settings.damage_scale + scattering;
    TRY(scatter_fragments(world, impact, live->hits.count ? count : 0, scattering));
    return su_commit_hits(world, impact->structure, impact->tag);
}

sunder_result su_crush_target(sunder_world *world, contact_impact *impact)
{
    const sunder_material *material = chunk_material(impact->structure, impact->chunk);
    dvec3 extent = box_extent(impact->striker.info.bounds);
    double target_stiffness = material->youngs_modulus * -max_component(negate(extent)),
           strength = impact->structure->live->strength * material->compressive_strength;
    double energy = excess_energy(impact) * impact->stiffness / (impact->stiffness + target_stiffness);
    uint32_t count;
    if (!(energy > MIN_CRATER * strength))
        return SUNDER_OK;
    TRY(su_shatter_in_contact(world, impact));
    TRY(list_fragments(world, impact, energy, strength, &count));
    if (count) {
        TRY(free_fragments(world, impact, count, 0));
        return scatter_fragments(world, impact, count, SCATTERING_FRACTION * energy);
    }
    hole_shape crater = su_crater_hole(impact->local_point, impact->local_normal, energy / strength);
    // Falling rubble would soon use up the structure's splits.
    if (is_loose_debris(impact->striker.piece) &&
        su_is_much_larger_than_hole(impact->structure, impact->chunk, &crater))
        return SUNDER_OK;
    pending_throw chips = {impact->structure, impact->chunk,
                           .impulse = scale(impact->normal, -CHIP_SPEED * impact->speed)};
    return su_make_hole(world, &chips, &crater, impact->tag);
}
