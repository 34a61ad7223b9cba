// sunder_world_damage(): takes a sunder_damage to the structure's space, and routes it by its kind.
//
// Where a new kind of damage goes:
// - A new shape or law for weakening bonds is a sunder_damage_kind, applied by sunder_structure_damage() in
//   src/structure/damage.c. Here, give it bounds in su_select_for_damage(), and transform any new field in
//   damage_to_structure_space(). Replays need nothing more, since update.c logs every bond that breaks.
// - A weapon that also throws things or hits characters gets a file in src/world/weapons; see weapons.h.
// - Damage from contacts is decided in impacts.c.
#include "world/structures/damage.h"

static bool is_target_in_box(const world_piece *piece, const box *bounds)
{
    bool settled = piece->state == PIECE_FIXED || piece->state == PIECE_SCENERY;
    return (piece->structure || piece->limb || (piece->character && piece->body && piece->mass > 0)) &&
           boxes_overlap(settled ? piece->world_bounds : transform_box(&piece->pose, piece->bounds), *bounds);
}

sunder_result su_select_pieces(sunder_world *world, const world_structure *only, box bounds)
{
    world->selected.count = 0;
    FOR_PIECES (piece, world, PIECE_FIXED, PIECE_AWAKE, PIECE_ASLEEP, PIECE_SCENERY)
        if ((!only || piece->structure == only) && is_target_in_box(piece, &bounds))
            TRY(PUSH(&world->memory, &world->selected, piece));
    return SUNDER_OK;
}

static sunder_damage damage_to_structure_space(const world_piece *piece, sunder_damage damage)
{
    transform space = structure_transform(piece);
    damage.point = inverse_transform_point(&space, damage.point);
    damage.end = inverse_transform_point(&space, damage.end);
    damage.normal = inverse_rotate(space.rotation, damage.normal);
    damage.impulse = inverse_rotate(space.rotation, damage.impulse);
    damage.island = piece->island;
    return damage;
}

sunder_result su_damage_piece(sunder_world *world, const world_piece *piece, sunder_damage damage)
{
    damage = damage_to_structure_space(piece, damage);
    TRY(sunder_structure_damage(world->context, piece->structure->live, &damage));
    su_mark_busy(world, piece->structure);
    return SUNDER_OK;
}

sunder_result su_select_for_damage(sunder_world *world, const world_structure *only,
                                   const sunder_damage *damage)
{
    dvec3 end = damage->kind == SUNDER_DAMAGE_CAPSULE ? damage->end : damage->point;
    double radius =
        damage->kind == SUNDER_DAMAGE_PLANE && damage->radius == 0 ? LARGEST_INPUT : damage->radius;
    return su_select_pieces(world, only,
                            box_expand(box_including((box){damage->point, damage->point}, end), radius));
}

sunder_result su_reserve_selected_damage(const sunder_world *world)
{
    for (uint32_t i = 0; i < world->selected.count; i++)
        if (is_breakable(world->selected.items[i]))
            TRY(su_reserve_damage(world->selected.items[i]->structure->live, 0, false));
    return SUNDER_OK;
}

sunder_result su_damage_selected(sunder_world *world, const sunder_damage *damage)
{
    for (uint32_t i = 0; i < world->selected.count; i++)
        if (is_breakable(world->selected.items[i]))
            TRY(su_damage_piece(world, world->selected.items[i], *damage));
    return SUNDER_OK;
}

// The structure's index for a bond of an instance's breakable. NONE if it was left out, or has been freed.
static uint32_t bond_in_structure(const world_instance *instance, uint32_t chunk, uint32_t source)
{
    const world_structure *structure = instance->structure;
    uint32_t other = instance->asset->breakable->bonds.items[source].b;
    if (instance->info.origin) {
        FOR_NEIGHBOURS (next, structure->live->graph, chunk)
            if (other != SUNDER_GROUND && next->chunk == other + instance->info.first_chunk)
                return next->bond;
        return NONE;
    }
    FOR_NEIGHBOURS (next, structure->initial.graph, chunk)
        if (structure->initial.cached->source_bonds[next->bond] == source)
            return next->bond;
    return NONE;
}

// Converts a damage's indices from the instance's to the structure's. Returns its piece, or NULL if gone.
static const world_piece *find_damaged_piece(const world_instance *instance, sunder_damage *damage)
{
    const world_structure *structure = instance->structure;
    if (damage->kind == SUNDER_DAMAGE_BOND) {
        damage->chunk = instance->asset->breakable->bonds.items[damage->bond].a + instance->info.first_chunk;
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

// Whether a damage names a chunk or a bond. Any other kind is a shape that reaches many.
static bool is_indexed_damage(const sunder_damage *damage)
{
    return damage->kind >= SUNDER_DAMAGE_IMPACT && damage->kind <= SUNDER_DAMAGE_CHUNK;
}

static sunder_result apply_indexed_damage(sunder_world *world, const world_instance *instance,
                                          sunder_damage damage)
{
    const world_piece *piece = find_damaged_piece(instance, &damage);
    if (!piece)
        return SUNDER_OK;
    if (damage.kind != SUNDER_DAMAGE_IMPACT)
        return su_damage_piece(world, piece, damage);
    bool has_chipped = false;
    sunder_damage impact = damage_to_structure_space(piece, damage);
    if (piece->state == PIECE_FIXED && !su_can_split(instance->structure, impact.chunk))
        TRY(su_chip_chunk(world, instance->structure, &impact, &has_chipped));
    return has_chipped ? SUNDER_OK : su_deliver_impact(world, instance->structure, impact, false);
}

static sunder_result check_world_damage(sunder_context *context, const sunder_world *world,
                                        sunder_instance_id id, const sunder_damage *damage,
                                        world_instance **instance)
{
    REQUIRE(context, context && world && damage, "the context, the world or the damage is NULL");
    TRY(su_check_not_following(context, world));
    TRY(su_find_instance(context, world, id, instance));
    REQUIRE(context, *instance || !is_indexed_damage(damage),
            "damage: an impact, a bond or a chunk needs an instance");
    return su_check_damage(context, damage, *instance ? (*instance)->info.chunk_count : 0,
                           *instance ? (*instance)->asset->breakable->bonds.count : 0);
}

sunder_result sunder_world_damage(sunder_context *context, sunder_world *world, sunder_instance_id id,
                                  const sunder_damage *damage)
{
    world_instance *instance;
    TRY(check_world_damage(context, world, id, damage, &instance));
    begin_call(context, world);
    if (is_indexed_damage(damage))
        return end_call(context, apply_indexed_damage(world, instance, *damage));
    TRY(end_call(context, su_select_for_damage(world, instance ? instance->structure : NULL, damage)));
    // Damage to a single piece already happens wholly or not at all.
    TRY(end_call(context, world->selected.count > 1 ? su_reserve_selected_damage(world) : SUNDER_OK));
    return su_damage_selected(world, damage);
}

sunder_result sunder_world_begin_impact(sunder_context *context, sunder_world *world, sunder_instance_id id,
                                        const sunder_damage *impact, sunder_job **job)
{
    world_instance *instance;
    TRY(check_world_damage(context, world, id, impact, &instance));
    REQUIRE(context, instance && impact->kind == SUNDER_DAMAGE_IMPACT,
            "damage: kind must be SUNDER_DAMAGE_IMPACT");
    REQUIRE(context, job, "the place for the job is NULL");
    sunder_damage local = *impact;
    const world_piece *piece = find_damaged_piece(instance, &local);
    local = piece ? damage_to_structure_space(piece, local) : local;
    return su_begin_impact(context, world, piece ? instance->structure : NULL, &local, job);
}
