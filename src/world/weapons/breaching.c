// What an explosion breaks. Its wave is over before a wall can bend, so each part of the wall gets its own
// speed: the impulse on its face over the mass behind it. It breaks above a critical speed.
#include "world/weapons/weapons.h"

// The chunks around one make a plate once they are this thin for their length, or this many.
#define PLATE_RATIO 0.35
#define MAX_PLATE_CHUNKS 64

// A plate that is this thin for its width has a face of its own. A beam faces the charge from any side.
#define FLAT_RATIO 0.6

// In metres: the distance between the cracks of a wall that only just fails.
#define CRACK_SPACING 1

// A wave that falls just short takes this fraction of a bond's health, from each side. Below an overload of
// MIN_OVERLOAD it does nothing.
#define MAX_BLAST_WEAR 0.25
#define MIN_OVERLOAD 0.5

// In kg/m^2. A lighter plate shields nothing once it has broken.
#define MIN_SHIELD_AREAL_DENSITY 50

// In metres. Loose pieces that are smaller shield nothing.
#define MIN_SHIELD_SIZE 1

// Ground that is this level shields nothing from a charge that is less than so many metres in it.
#define LEVEL_COSINE 0.7
#define SHALLOW_BURIAL 0.1

// In metres a second.
#define MAX_FRAGMENT_SPEED 60

// How far fragments fan out from the charge, as a tangent.
#define FRAGMENT_SPREAD 0.3

// The moments, about its centre, of a chunk and the rings of its material around it.
static moments plate_moments(const world_structure *structure, uint32_t chunk)
{
    sunder_structure *live = structure->live;
    const graph_chunk *chunks = live->graph->chunks;
    uint32_t listed[MAX_PLATE_CHUNKS] = {chunk}, count = 1,
             mark = live->chunks[chunk].mark = su_new_visit_mark(live);
    moments mass = chunk_moments(&chunks[chunk], chunks[chunk].centre);
    for (uint32_t i = 0, ring_end = 1; i < count; i++) {
        FOR_NEIGHBOURS (next, live->graph, listed[i]) {
            if (count == MAX_PLATE_CHUNKS || next->chunk == SUNDER_GROUND ||
                !connects(live->health[next->bond]) || live->chunks[next->chunk].mark == mark ||
                chunks[next->chunk].material != chunks[chunk].material)
                continue;
            live->chunks[listed[count++] = next->chunk].mark = mark;
            mass = moments_add_scaled(mass, chunk_moments(&chunks[next->chunk], chunks[chunk].centre), 1);
        }
        if (i + 1 < ring_end)
            continue;
        dvec3 edges = su_equivalent_box(mass, (dvec3[3]){0});
        if (edges.z < PLATE_RATIO * edges.x)
            break;
        ring_end = count;
    }
    return mass;
}

// Fits a plate to a chunk and its neighbours, with its front towards the charge.
static plate plate_around(const world_structure *structure, uint32_t chunk, dvec3 charge)
{
    moments mass = plate_moments(structure, chunk);
    dvec3 axes[3], edges = su_equivalent_box(mass, axes), centre = structure_chunk(structure, chunk)->centre;
    dvec3 middle = add(centre, centroid_of(mass)), direction = sub(middle, charge);
    dvec3 facing = edges.y < FLAT_RATIO * edges.x ? project_on_plane(direction, axes[0]) : direction;
    dvec3 normal = edges.z < FLAT_RATIO * edges.y ? scale(axes[2], dot(axes[2], direction) < 0 ? -1 : 1)
                                                  : normalize_or(facing, axes[2]);
    double thickness =
        minimum(edges.z, mass.measure / chunk_material(structure, chunk)->density / (edges.x * edges.y));
    return (plate){add_scaled(centre, normal, dot(sub(middle, centre), normal) - edges.z / 2), normal,
                   edges.z, thickness};
}

// The speed at which a plate has the energy to stretch to its strength, and then to open its cracks.
static double critical_speed(const world_structure *structure, uint32_t chunk, double thickness)
{
    const sunder_material *material = chunk_material(structure, chunk);
    double strength = su_chunk_strength(structure, chunk);
    double twice_elastic = square(strength) / material->youngs_modulus;
    return sqrt((twice_elastic + 2 * strength * CRACK_OPENING * thickness / CRACK_SPACING) /
                material->density);
}

// The overload of a plate by a wave that meets it at this cosine. It is limited by pressure too, which a
// large charge far off may lack.
static double overload_by_wave(const blasted_chunk *target, const blast_wave *wave, double cosine)
{
    double thickness = target->around.thickness;
    double speed = su_oblique_impulse(wave, cosine) /
                   (chunk_material(target->structure, target->chunk)->density * thickness);
    return minimum(speed / critical_speed(target->structure, target->chunk, thickness),
                   wave->reflected_pressure / (2 * su_chunk_strength(target->structure, target->chunk) *
                                               square(thickness / CRACK_SPACING)));
}

// The overload at the point of a plate's face that is `lateral` metres from the point nearest to the charge.
static double overload_at(const blasted_chunk *target, const explosion *blast, double standoff,
                          double lateral)
{
    double distance = sqrt(square(standoff) + square(lateral));
    blast_wave wave = su_blast_wave(blast->charge, distance);
    return overload_by_wave(target, &wave, standoff / distance);
}

// A quick test that spares most chunks of the buildings around. `strongest` is the wave where it first meets
// the chunk's piece. No plate is thinner than a chunk of it would be if that were spread over its bounding
// circle.
static bool may_be_breached(world_structure *structure, uint32_t chunk, const blast_wave *strongest)
{
    double area = PI * square(chunk_radius(chunk_instance(structure, chunk), chunk));
    blasted_chunk target = {structure, chunk,
                            .around.thickness = chunk_volume(structure_chunk(structure, chunk)) / area};
    return !(overload_by_wave(&target, strongest, 1) < MIN_OVERLOAD);
}

// Bisects for the radius, up to `step`, within which the overload is at least 1.
static double breach_radius(const blasted_chunk *target, const explosion *blast, double standoff, double step)
{
    double radius = 0;
    for (int i = 0; i < 10; i++) {
        step /= 2;
        radius += overload_at(target, blast, standoff, radius + step) >= 1 ? step : 0;
    }
    return radius;
}

// Adds a chunk to `blasted` if the explosion damages it. `blast` is in the structure's space.
static sunder_result list_if_breached(sunder_world *world, world_structure *structure, uint32_t chunk,
                                      const explosion *blast)
{
    const graph_chunk *loaded = structure_chunk(structure, chunk);
    double charge_radius = su_charge_radius(blast->charge);
    double least = maximum(su_distance_to_chunk(structure, chunk, blast->centre, 0), charge_radius);
    blasted_chunk target = {structure, chunk, .around.thickness = su_min_bond_width(structure->live, chunk)};
    if (overload_at(&target, blast, least, 0) < MIN_OVERLOAD)
        return SUNDER_OK;
    target.around = plate_around(structure, chunk, blast->centre);
    dvec3 direction = sub(target.around.front, blast->centre),
          lateral = project_on_plane(direction, target.around.normal);
    double standoff = maximum(dot(direction, target.around.normal), charge_radius);
    target.overload = overload_at(&target, blast, standoff, length(lateral));
    double area = su_projected_area(chunk_moments(loaded, loaded->centre), target.around.normal);
    double radius =
        breach_radius(&target, blast, standoff, target.overload < 1 ? length(lateral) : 2 * sqrt(area));
    hole_shape hole = su_through_hole(sub(target.around.front, lateral), target.around.normal, radius);
    double gap =
        radius > 0 ? su_distance_to_chunk(structure, chunk, sub(loaded->centre, lateral), radius) : DBL_MAX;
    if (gap < radius &&
        (su_is_much_larger_than_hole(structure, chunk, &hole) || (gap < radius / 4 && target.overload < 1))) {
        target.hole_radius = radius;
        target.around.front = hole.point;
        target.overload = overload_at(&target, blast, standoff, radius / 2);
    }
    double critical = critical_speed(structure, chunk, target.around.thickness);
    target.speed = minimum(critical * sqrt(maximum(square(target.overload) - 1, 0)), MAX_FRAGMENT_SPEED);
    return target.overload < MIN_OVERLOAD ? SUNDER_OK
                                          : PUSH(&world->memory, &world->weapons->blasted, target);
}

static bool shields_from_blast(const sunder_world *world, const sunder_ray_hit *hit)
{
    const world_piece *piece = hit->user;
    if (!is_island_piece(piece)) {
        sunder_body_info info;
        bool is_large = world->physics.describe_body && PHYSICS(world, describe_body, hit->body, &info) &&
                        !info.upright &&
                        dot(box_extent(info.bounds), splat(1)) - max_component(box_extent(info.bounds)) >
                            2 * MIN_SHIELD_SIZE;
        return (!piece || piece->prop) && (hit->motion == SUNDER_MOTION_STATIC || is_large);
    }
    uint32_t index = map_get(&world->lookup, pair_key(piece->structure->number, hit->child));
    const blasted_chunk *shield = index == NONE ? NULL : &world->weapons->blasted.items[index];
    if (shield && shield->overload >= 1 &&
        chunk_material(shield->structure, shield->chunk)->density * shield->around.thickness <
            MIN_SHIELD_AREAL_DENSITY)
        return false;
    return piece->state == PIECE_FIXED || box_max_extent(piece->bounds) >= MIN_SHIELD_SIZE;
}

bool su_is_shielded(const sunder_world *world, const explosion *blast, dvec3 point, sunder_body_id body,
                    double self_distance)
{
    dvec3 reach = sub(blast->centre, point);
    uint32_t count;
    const sunder_ray_hit *hits = su_cast_ray_all(world, point, reach, 0, &count);
    for (uint32_t i = 0; i < count; i++) {
        double along = hits[i].fraction * length(reach);
        const world_piece *piece = hits[i].user;
        double depth = (1 - hits[i].fraction) * -dot(reach, to_dvec3(hits[i].normal));
        // A charge may lie a little in the ground, and so may a body's middle.
        bool is_level = dot(to_dvec3(hits[i].normal), normalize(world->gravity)) < -LEVEL_COSINE;
        if (!is_island_piece(piece) && is_level && fabs(depth) < SHALLOW_BURIAL)
            continue;
        if (along > 0 && along < length(reach) - su_charge_radius(blast->charge) / 2 &&
            (hits[i].body != body || along > self_distance) && shields_from_blast(world, &hits[i]))
            return true;
    }
    return false;
}

static void update_shielding(const sunder_world *world, const explosion *blast, blasted_chunk *target)
{
    const world_piece *piece = target->structure->pieces[target->chunk];
    transform space = structure_transform(piece);
    dvec3 front = transform_point(&space, target->around.front);
    // The ray may run through the plate itself, as far as its face is uncertain.
    double cosine = dot(normalize(sub(front, blast->centre)), rotate(space.rotation, target->around.normal));
    target->is_shielded =
        su_is_shielded(world, blast, front, piece->body, target->around.depth / 2 / maximum(cosine, 1e-3));
}

sunder_result su_find_breaches(sunder_world *world, const explosion *blast)
{
    weapon_state *state = world->weapons;
    state->blasted.count = 0;
    for (uint32_t i = 0; i < world->selected.count; i++) {
        const world_piece *piece = world->selected.items[i];
        if (!su_can_be_damaged(piece))
            continue;
        transform space = structure_transform(piece);
        const explosion local = {.centre = inverse_transform_point(&space, blast->centre), blast->charge};
        uint32_t before = state->blasted.count;
        dvec3 centre = inverse_transform_point(&piece->pose, blast->centre);
        blast_wave strongest =
            su_blast_wave(blast->charge, sqrt(box_distance_squared(piece->bounds, (box){centre, centre})));
        FOR_CHUNKS (chunk, piece)
            if (may_be_breached(piece->structure, chunk, &strongest))
                TRY(list_if_breached(world, piece->structure, chunk, &local));
        if (state->blasted.count > before && !follows_log(world))
            TRY(su_reserve_damage(piece->structure->live, 0, false));
    }
    TRY(map_reset(&world->memory, &world->lookup, state->blasted.count));
    for (uint32_t i = 0; i < state->blasted.count; i++)
        *map_at(&world->lookup,
                pair_key(state->blasted.items[i].structure->number, state->blasted.items[i].chunk)) = i;
    for (uint32_t i = 0; !follows_log(world) && i < state->blasted.count; i++)
        update_shielding(world, blast, &state->blasted.items[i]);
    return RESERVE(&world->memory, &world->structures->throws, state->blasted.count);
}

// Holes, knocks out or wears a chunk. It leaves along the plate's normal, bent away from the charge.
static sunder_result breach_chunk(sunder_world *world, const explosion *blast, const blasted_chunk *target)
{
    world_structure *structure = target->structure;
    sunder_structure *live = structure->live;
    transform space = structure_transform(structure->pieces[target->chunk]);
    dvec3 outward = normalize(sub(transform_point(&space, target->around.front), blast->centre));
    dvec3 direction = add_scaled(rotate(space.rotation, target->around.normal), outward, FRAGMENT_SPREAD);
    pending_throw thrown = {structure, target->chunk, .impulse = scale(normalize(direction), target->speed)};
    hole_shape hole = su_through_hole(target->around.front, target->around.normal, target->hole_radius);
    if (target->hole_radius > 0)
        return su_make_hole(world, &thrown, &hole, blast->tag);
    if (target->overload >= 1 && world->structures->splits_left && su_can_split(structure, target->chunk))
        TRY(su_split_chunk(world, structure, target->chunk, target->around.front, blast->tag));
    live->hits.count = 0;
    if (was_split(structure, target->chunk)) {
        const sunder_split *split = &live->grown->splits.items[split_count(live) - 1].info;
        for (uint32_t i = 0; i < split->chunk_count; i++)
            TRY(su_knock_out_chunk(world, split->first_chunk + i, &thrown));
    } else if (target->overload >= 1) {
        TRY(su_knock_out_chunk(world, target->chunk, &thrown));
        TRY(su_wear_around_hole(live, target->chunk, target->around.front,
                                live->graph->chunks[target->chunk].size / 2));
    } else {
        TRY(su_wear_chunk(live, target->chunk, MAX_BLAST_WEAR * square(square(target->overload))));
    }
    return su_commit_hits(world, structure, blast->tag);
}

void su_apply_breaches(sunder_world *world, const explosion *blast)
{
    const weapon_state *state = world->weapons;
    for (const blasted_chunk *next = state->blasted.items; next < END_OF(state->blasted); next++)
        if (!next->is_shielded && breach_chunk(world, blast, next) != SUNDER_OK)
            WARN(world->context, "an explosion leaves a chunk whole, for lack of memory or of shapes");
}
