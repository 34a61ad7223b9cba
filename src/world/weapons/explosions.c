// sunder_world_explode(): what an explosion throws. breaching.c has what it breaks.
#include "world/characters/commands.h"
#include "world/weapons/weapons.h"

#define MIN_CHARGE 1e-3
#define MAX_CHARGE 1e6

// In metres a second. A slower throw would only wake things.
#define MIN_THROW_SPEED 0.2
#define MAX_THROW_SPEED 100

// A character is wounded in this many hit boxes at most, and worst if it is thrown at this speed.
#define BLAST_WOUNDS 4
#define WORST_WOUND_SPEED 20.0

// Over a body that is wide for its distance the wave is mostly oblique. At least this fraction still acts.
#define MIN_FACING_FRACTION 0.3

// A rounded body has this fraction of the projected area of its bounds.
#define ROUNDED_FRACTION 0.75

// The velocity that the wave gives a body of this mass and projected area.
static dvec3 throw_velocity(const sunder_world *world, const explosion *blast, dvec3 centre, double area,
                            double mass)
{
    dvec3 direction = sub(centre, blast->centre);
    double mean_squared = length_squared(direction) + area / (2 * PI);
    double impulse = su_blast_wave(blast->charge, sqrt(mean_squared)).reflected_impulse * area *
                     maximum(length_squared(direction) / mean_squared, MIN_FACING_FRACTION);
    return scale(normalize_or(direction, normalize(negate(world->gravity))),
                 mass > 0 ? minimum(impulse / mass, MAX_THROW_SPEED) : 0);
}

static double piece_projected_area(const world_piece *piece, dvec3 direction)
{
    direction = inverse_rotate(piece->pose.rotation, direction);
    if (!piece->structure)
        return ROUNDED_FRACTION * su_box_projected_area(box_extent(piece->bounds), direction);
    return su_projected_area(piece_island(piece)->mass, direction);
}

static void throw_by_wave(sunder_world *world, const explosion *blast, world_piece *piece)
{
    dvec3 centre = centre_in_world(piece);
    if (piece->state == PIECE_FIXED || !(piece->mass > 0))
        return;
    dvec3 velocity = throw_velocity(world, blast, centre,
                                    piece_projected_area(piece, sub(centre, blast->centre)), piece->mass);
    if (!(length(velocity) >= MIN_THROW_SPEED) || su_is_shielded(world, blast, centre, piece->body, DBL_MAX))
        return;
    dvec3 spin = piece->chunk_count > 1 ? splat(0) : su_random_spin(piece, length(velocity));
    su_launch_piece(world, piece, (spatial_vector){velocity, spin});
}

static void throw_game_bodies(sunder_world *world, const explosion *blast, const box *reach)
{
    uint32_t count = 0;
    const sunder_body_id *found =
        world->physics.list_game_bodies ? PHYSICS(world, list_game_bodies, reach, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        body_properties body;
        if (!su_get_body_properties(world, found[i], NULL, 0, splat(0), &body))
            continue;
        const sunder_body_state *now = &body.info.state;
        dvec3 centre = add(now->position, rotate(now->rotation, to_dvec3(body.info.centre))),
              edges = box_extent(body.info.bounds);
        double area = su_box_projected_area(edges, inverse_rotate(now->rotation, sub(centre, blast->centre)));
        area *= body.info.volume < ROUNDED_FRACTION * edges.x * edges.y * edges.z ? ROUNDED_FRACTION : 1;
        dvec3 velocity = throw_velocity(world, blast, centre, area, body.mass);
        if (length(velocity) >= MIN_THROW_SPEED && !su_is_shielded(world, blast, centre, body.id, DBL_MAX))
            su_apply_impulse(world, body.id, NULL, scale(velocity, body.mass), centre);
    }
}

// Wounds the side that faces the blast, in hit boxes that are spread over the body.
static void wound_by_blast(const explosion *blast, const world_character *character, double speed)
{
    uint32_t count = character->asset.body_count, stride = (count + BLAST_WOUNDS - 1) / BLAST_WOUNDS;
    uint64_t seed = hash_point(add(blast->centre, character->world->origin));
    for (uint32_t i = (uint32_t)(seed % stride); i < count; i += stride) {
        const world_piece *piece = character->boxes[i].piece;
        if (character->boxes[i].gone)
            continue;
        dvec3 reach = sub(transform_point(&piece->pose, box_centre(piece->bounds)), blast->centre);
        su_wound_by_hit(character->live, piece->bone,
                        &(wounding_hit){blast->centre, reach, speed / WORST_WOUND_SPEED, 0});
    }
}

// Knocks an animated character back, and adds a collision at its nearest hit box. There must be room for it.
static void knock_back_character(sunder_world *world, const explosion *blast, world_character *character)
{
    const world_piece *nearest = NULL;
    dvec3 centre = su_character_centre(character);
    double area = 0;
    for (uint32_t i = 0; !character->view.is_ragdoll && i < character->asset.body_count; i++) {
        const world_piece *piece = character->boxes[i].piece;
        if (character->boxes[i].gone)
            continue;
        area += piece_projected_area(piece, sub(centre, blast->centre));
        if (!nearest || distance_squared(piece->pose.position, blast->centre) <
                            distance_squared(nearest->pose.position, blast->centre))
            nearest = piece;
    }
    if (!nearest)
        return;
    dvec3 velocity = throw_velocity(world, blast, centre, area, su_character_mass(character));
    if (length(velocity) < MIN_THROW_SPEED || su_is_shielded(world, blast, centre, 0, 0))
        return;
    su_record_knockback(world, character, velocity);
    sunder_collision collision = {character->id, nearest->bone, .tag = blast->tag, .knockback = velocity};
    collision.point = transform_point(&nearest->pose, box_centre(nearest->bounds));
    collision.normal = to_vec3(normalize(velocity));
    collision.velocity = to_vec3(velocity);
    collision.speed = (float)length(velocity);
    if (length(velocity) < world->desc.impact_speed)
        return;
    world->collisions.items[world->collisions.count++] = collision;
    wound_by_blast(blast, character, length(velocity));
}

void su_code_explosion(codec *stream, void *object)
{
    explosion *blast = object;
    CODE_DOUBLES(stream, blast->centre);
    CODE(stream, blast->charge);
    su_code_number(stream, &blast->tag);
    su_expect(stream,
              is_in_range(blast->centre) && blast->charge >= MIN_CHARGE && blast->charge <= MAX_CHARGE);
}

static sunder_result find_explosion_targets(sunder_world *world, const explosion *blast, box reach)
{
    TRY(su_select_pieces(world, NULL, reach));
    FOR_PIECES (piece, world, PIECE_AWAKE, PIECE_ASLEEP)
        TRY(piece->prop ? PUSH(&world->memory, &world->selected, piece) : SUNDER_OK);
    TRY(su_find_breaches(world, blast));
    TRY(RESERVE(&world->memory, &world->events, 1u));
    TRY(RESERVE(&world->memory, &world->collisions, world->characters->all.count));
    size_t wound_bytes = HIT_WOUND_BYTES * BLAST_WOUNDS * world->characters->all.count;
    return su_reserve_log_and_pieces(world, sizeof *blast + RECORD_HEAD_BYTES + wound_bytes, 0);
}

sunder_result su_detonate(sunder_world *world, explosion blast)
{
    box reach = box_expand((box){blast.centre, blast.centre}, su_blast_reach(blast.charge));
    TRY(find_explosion_targets(world, &blast, reach));
    su_log_record(world, RECORD_EXPLOSION, 0, su_code_explosion,
                  &(explosion){add(blast.centre, world->origin), blast.charge, blast.tag});
    world->events.items[world->events.count++] =
        damage_event(SUNDER_EVENT_EXPLOSION, blast.tag, blast.centre, blast.charge);
    for (uint32_t i = 0; i < world->selected.count; i++)
        throw_by_wave(world, &blast, world->selected.items[i]);
    throw_game_bodies(world, &blast, &reach);
    for (uint32_t i = 0; i < world->characters->all.count; i++)
        knock_back_character(world, &blast, world->characters->all.items[i]);
    if (!follows_log(world))
        su_apply_breaches(world, &blast);
    return SUNDER_OK;
}

sunder_result sunder_world_explode(sunder_context *context, sunder_world *world, sunder_dvec3 centre,
                                   double charge, uint64_t tag)
{
    REQUIRE_ARGUMENTS(context, context && world);
    TRY(su_check_not_following(context, world));
    REQUIRE(context, is_in_range(centre), "the explosion's centre is not finite");
    REQUIRE(context, charge >= MIN_CHARGE && charge <= MAX_CHARGE,
            "the charge is %g; it must be from %g to %g kg", charge, MIN_CHARGE, MAX_CHARGE);
    begin_call(context, world);
    sunder_result result = su_detonate(world, (explosion){centre, charge, tag});
    su_refresh_structure_info(world);
    return end_call(context, result);
}
