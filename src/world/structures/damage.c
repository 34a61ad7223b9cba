// Damage that is given in the world's space.
#include "world/structures/structures.h"

static bool is_within(const world_piece *piece, const box *bounds)
{
    bool settled = piece->state == PIECE_FIXED || piece->state == PIECE_SCENERY;
    return (piece->structure || piece->limb || (piece->character && piece->body && piece->mass > 0)) &&
           boxes_overlap(settled ? piece->place : transform_box(&piece->pose, piece->bounds), *bounds);
}

// Lists in `chosen` the pieces that a box reaches, of one structure or of all. Scenery is among them.
sunder_result su_choose_pieces(sunder_world *world, const world_structure *only, box bounds)
{
    static const piece_state STATES[] = {PIECE_FIXED, PIECE_AWAKE, PIECE_ASLEEP, PIECE_SCENERY};
    world->chosen.count = 0;
    for (size_t i = 0; i < COUNT_OF(STATES); i++)
        FOR_PIECES (piece, world, STATES[i])
            if ((!only || piece->structure == only) && is_within(piece, &bounds))
                TRY(PUSH(&world->memory, &world->chosen, piece));
    return SUNDER_OK;
}

static sunder_damage damage_within(const world_piece *piece, sunder_damage damage)
{
    transform space = space_of(piece);
    damage.point = inverse_transform_point(&space, damage.point);
    damage.end = inverse_transform_point(&space, damage.end);
    damage.normal = rotate(quat_conjugate(space.rotation), damage.normal);
    damage.impulse = rotate(quat_conjugate(space.rotation), damage.impulse);
    damage.island = piece->island;
    return damage;
}

sunder_result su_damage_piece(sunder_world *world, const world_piece *piece, sunder_damage damage)
{
    damage = damage_within(piece, damage);
    TRY(sunder_structure_damage(world->context, piece->structure->live, &damage));
    su_mark_busy(world, piece->structure);
    return SUNDER_OK;
}

sunder_result su_aim_shape(sunder_world *world, const world_structure *only, const sunder_damage *damage)
{
    box reach = box_including((box){damage->point, damage->point},
                              damage->kind == SUNDER_DAMAGE_CAPSULE ? damage->end : damage->point);
    bool endless = damage->kind == SUNDER_DAMAGE_PLANE;
    return su_choose_pieces(
        world, only, box_expand(reach, endless && damage->radius == 0 ? LARGEST_INPUT : damage->radius));
}

sunder_result su_reserve_damage_of_chosen(const sunder_world *world)
{
    for (uint32_t i = 0; i < world->chosen.count; i++)
        if (is_breakable(world->chosen.items[i]))
            TRY(su_reserve_damage(world->chosen.items[i]->structure->live, 0, false));
    return SUNDER_OK;
}

sunder_result su_damage_chosen(sunder_world *world, const sunder_damage *damage)
{
    for (uint32_t i = 0; i < world->chosen.count; i++)
        if (is_breakable(world->chosen.items[i]))
            TRY(su_damage_piece(world, world->chosen.items[i], *damage));
    return SUNDER_OK;
}

// NONE if it was left out of the structure, or has been freed.
static uint32_t bond_in_structure(const world_instance *instance, uint32_t chunk, uint32_t source)
{
    const world_structure *structure = instance->structure;
    uint32_t other = instance->source->breakable->bonds.items[source].b;
    if (instance->info.origin) {
        FOR_NEIGHBOURS (next, structure->live->graph, chunk)
            if (other != SUNDER_GROUND && next->chunk == other + instance->info.first_chunk)
                return next->bond;
        return NONE;
    }
    FOR_NEIGHBOURS (next, structure->plan.graph, chunk)
        if (structure->plan.source_bonds[next->bond] == source)
            return next->bond;
    return NONE;
}

// Gives a damage the structure's indices. Returns the piece that it is for, or NULL if that is gone.
static const world_piece *find_damaged_piece(const world_instance *instance, sunder_damage *damage)
{
    const world_structure *structure = instance->structure;
    if (damage->kind == SUNDER_DAMAGE_BOND) {
        damage->chunk = instance->source->breakable->bonds.items[damage->bond].a + instance->info.first_chunk;
        damage->bond = bond_in_structure(instance, damage->chunk, damage->bond);
        return damage->bond == NONE ? NULL : structure->pieces[damage->chunk];
    }
    damage->chunk += damage->chunk == NONE ? 0 : instance->info.first_chunk;
    if (damage->kind == SUNDER_DAMAGE_IMPACT &&
        (damage->chunk == NONE || was_split(structure, damage->chunk)))
        damage->chunk =
            su_nearest_chunk(structure, damage->chunk == NONE ? instance : NULL, damage->point, true);
    return damage->chunk == NONE ? NULL : structure->pieces[damage->chunk];
}

static sunder_result damage_named(sunder_world *world, const world_instance *instance, sunder_damage damage)
{
    const world_piece *piece = find_damaged_piece(instance, &damage);
    if (!piece)
        return SUNDER_OK;
    if (damage.kind != SUNDER_DAMAGE_IMPACT)
        return su_damage_piece(world, piece, damage);
    bool has_chipped = false;
    sunder_damage impact = damage_within(piece, damage);
    if (piece->state == PIECE_FIXED && !su_can_split(instance->structure, impact.chunk))
        TRY(su_chip(world, instance->structure, &impact, &has_chipped));
    return has_chipped ? SUNDER_OK : su_land_impact(world, instance->structure, impact);
}

static sunder_result read_damage(sunder_context *context, const sunder_world *world, sunder_instance_id id,
                                 const sunder_damage *damage, sunder_damage *given, world_instance **instance)
{
    REQUIRE(context, context && world && damage, "the context, the world or the damage is NULL");
    TRY(su_check_not_following(context, world));
    *given = *damage;
    TRY(su_find_instance(context, world, id, instance));
    REQUIRE(context, *instance || given->kind <= SUNDER_DAMAGE_PLANE || given->kind > SUNDER_DAMAGE_CHUNK,
            "damage: an impact, a bond or a chunk needs an instance");
    return su_check_damage(context, given, *instance ? (*instance)->info.chunk_count : 0,
                           *instance ? (*instance)->source->breakable->bonds.count : 0);
}

sunder_result sunder_world_damage(sunder_context *context, sunder_world *world, sunder_instance_id id,
                                  const sunder_damage *damage)
{
    world_instance *instance;
    sunder_damage given = sunder_damage_default();
    TRY(read_damage(context, world, id, damage, &given, &instance));
    begin_call(context, world);
    if (instance && given.kind > SUNDER_DAMAGE_PLANE)
        return end_call(context, damage_named(world, instance, given));
    TRY(end_call(context, su_aim_shape(world, instance ? instance->structure : NULL, &given)));
    // One structure's damage is whole or nothing by itself.
    TRY(end_call(context, world->chosen.count > 1 ? su_reserve_damage_of_chosen(world) : SUNDER_OK));
    return su_damage_chosen(world, &given);
}

sunder_result sunder_world_begin_impact(sunder_context *context, sunder_world *world, sunder_instance_id id,
                                        const sunder_damage *impact, sunder_job **job)
{
    world_instance *instance;
    sunder_damage given = sunder_damage_default();
    TRY(read_damage(context, world, id, impact, &given, &instance));
    REQUIRE(context, instance && given.kind == SUNDER_DAMAGE_IMPACT,
            "damage: kind must be SUNDER_DAMAGE_IMPACT");
    REQUIRE(context, job, "the place for the job is NULL");
    const world_piece *piece = find_damaged_piece(instance, &given);
    given = piece ? damage_within(piece, given) : given;
    return su_begin_impact(context, world, piece ? instance->structure : NULL, &given, job);
}
