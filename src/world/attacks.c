// Damage, blasts and rays, given in the world's space.
#include "world/world.h"

#include "base/random.h"

// At the edge of a blast, pieces get this share of its speed.
#define EDGE_SHARE 0.4

static bool is_within(const piece *own, const box *bounds)
{
    bool settled = own->state == PIECE_FIXED || own->state == PIECE_SCENERY;
    return (own->owner || own->limb || (own->character && own->body && own->mass > 0)) &&
           boxes_meet(settled ? own->place : place_box(&own->pose, own->bounds), *bounds);
}

// Lists in `chosen` the pieces that a box reaches, of one assembly or of all. Scenery is among them.
static sunder_result choose_pieces(sunder_world *world, const assembly *only, box bounds)
{
    static const piece_state STATES[] = {PIECE_FIXED, PIECE_AWAKE, PIECE_ASLEEP, PIECE_SCENERY};
    world->chosen.count = 0;
    for (size_t i = 0; i < COUNT_OF(STATES); i++)
        FOR_PIECES (own, world, STATES[i])
            if ((!only || own->owner == only) && is_within(own, &bounds))
                TRY(PUSH(&world->memory, &world->chosen, own));
    return SUNDER_OK;
}

static sunder_damage damage_within(const piece *own, sunder_damage damage)
{
    transform space = space_of(own);
    damage.point = unplace(&space, damage.point);
    damage.end = unplace(&space, damage.end);
    damage.normal = rotate(reversed(space.rotation), damage.normal);
    damage.impulse = rotate(reversed(space.rotation), damage.impulse);
    damage.island = own->island;
    return damage;
}

static sunder_result harm_assembly(sunder_world *world, const piece *own, sunder_damage damage)
{
    damage = damage_within(own, damage);
    TRY(sunder_structure_damage(world->context, own->owner->structure, &damage));
    su_mark_busy(world, own->owner);
    return SUNDER_OK;
}

static sunder_result aim_shape(sunder_world *world, const assembly *only, const sunder_damage *damage)
{
    box reach = box_including((box){damage->point, damage->point},
                              damage->kind == SUNDER_DAMAGE_CAPSULE ? damage->end : damage->point);
    bool endless = damage->kind == SUNDER_DAMAGE_PLANE;
    return choose_pieces(world, only,
                         box_grown(reach, endless && damage->radius == 0 ? LARGEST_INPUT : damage->radius));
}

static sunder_result brace_chosen(const sunder_world *world)
{
    for (uint32_t i = 0; i < world->chosen.count; i++)
        if (is_breakable(world->chosen.items[i]))
            TRY(su_reserve_damage(world->chosen.items[i]->owner->structure, 0, false));
    return SUNDER_OK;
}

static sunder_result harm_chosen(sunder_world *world, const sunder_damage *damage)
{
    for (uint32_t i = 0; i < world->chosen.count; i++)
        if (is_breakable(world->chosen.items[i]))
            TRY(harm_assembly(world, world->chosen.items[i], *damage));
    return SUNDER_OK;
}

// NONE if it was left out of the structure.
static uint32_t bond_in_structure(const member *part, uint32_t chunk, uint32_t source)
{
    const assembly *own = part->owner;
    const split_record *made = su_split_of(own->structure, chunk);
    if (made)
        return made->info.first_bond + source;
    FOR_NEIGHBOURS (next, own->plan.graph, chunk)
        if (own->plan.source_bonds[next->bond] == source)
            return next->bond;
    return NONE;
}

// Gives a damage the structure's indices. Returns the piece that it is for, or NULL if that is gone.
static const piece *aim_attack(const member *part, sunder_damage *damage)
{
    const assembly *own = part->owner;
    if (damage->kind == SUNDER_DAMAGE_BOND) {
        damage->chunk = part->source->breakable->bonds.items[damage->bond].a + part->info.first_chunk;
        damage->bond = bond_in_structure(part, damage->chunk, damage->bond);
        return damage->bond == NONE ? NULL : own->pieces[damage->chunk];
    }
    damage->chunk += damage->chunk == NONE ? 0 : part->info.first_chunk;
    if (damage->kind == SUNDER_DAMAGE_IMPACT && (damage->chunk == NONE || was_split(own, damage->chunk)))
        damage->chunk = su_nearest_chunk(own, damage->chunk == NONE ? part : NULL, damage->point, true);
    return damage->chunk == NONE ? NULL : own->pieces[damage->chunk];
}

static sunder_result harm_directly(sunder_world *world, const member *part, sunder_damage damage)
{
    const piece *own = aim_attack(part, &damage);
    if (!own)
        return SUNDER_OK;
    return damage.kind == SUNDER_DAMAGE_IMPACT
               ? su_land_impact(world, part->owner, damage_within(own, damage))
               : harm_assembly(world, own, damage);
}

static sunder_result read_damage(sunder_context *context, const sunder_world *world,
                                 sunder_instance_id instance, const sunder_damage *damage,
                                 sunder_damage *given, member **part)
{
    REQUIRE(context, context && world && damage, "the context, the world or the damage is NULL");
    TRY(su_check_leads(context, world));
    TRY(su_read_sized(context, "sunder_damage", given, sizeof *given, damage));
    TRY(su_find_member(context, world, instance, part));
    REQUIRE(context, *part || given->kind <= SUNDER_DAMAGE_PLANE || given->kind > SUNDER_DAMAGE_CHUNK,
            "damage: an impact, a bond or a chunk needs an instance");
    return su_check_damage(context, given, *part ? (*part)->info.chunk_count : 0,
                           *part ? (*part)->source->breakable->bonds.count : 0);
}

void sunder_world_hit_init(sunder_world_hit *hit, size_t size)
{
    su_clear_sized(hit, size);
}

sunder_result sunder_world_damage(sunder_context *context, sunder_world *world, sunder_instance_id instance,
                                  const sunder_damage *damage)
{
    member *part;
    sunder_damage given = sunder_damage_default();
    TRY(read_damage(context, world, instance, damage, &given, &part));
    begin_call(context, world);
    if (part && given.kind > SUNDER_DAMAGE_PLANE)
        return finish(context, harm_directly(world, part, given));
    TRY(finish(context, aim_shape(world, part ? part->owner : NULL, &given)));
    // One structure's damage is whole or nothing by itself.
    TRY(finish(context, world->chosen.count > 1 ? brace_chosen(world) : SUNDER_OK));
    return harm_chosen(world, &given);
}

sunder_result sunder_world_begin_impact(sunder_context *context, sunder_world *world,
                                        sunder_instance_id instance, const sunder_damage *impact,
                                        sunder_job **job)
{
    member *part;
    sunder_damage given = sunder_damage_default();
    TRY(read_damage(context, world, instance, impact, &given, &part));
    REQUIRE(context, part && given.kind == SUNDER_DAMAGE_IMPACT, "damage: kind must be SUNDER_DAMAGE_IMPACT");
    REQUIRE(context, job, "the place for the job is NULL");
    const piece *own = aim_attack(part, &given);
    given = own ? damage_within(own, given) : given;
    return su_begin_impact(context, world, own ? part->owner : NULL, &given, job);
}

// A chunk whose centre is inside comes free, even where its faces reach outside.
static sunder_result free_inside(sunder_world *world, const piece *own, sunder_damage damage)
{
    const sunder_bond_graph *graph = own->owner->structure->graph;
    transform space = space_of(own);
    dvec3 centre = unplace(&space, damage.point);
    damage.kind = SUNDER_DAMAGE_CHUNK;
    for (box_search search = search_boxes(&graph->tree, box_grown((box){centre, centre}, damage.radius));
         next_box(&search);) {
        const uint32_t ends[2] = {graph->bonds[search.item].a, graph->bonds[search.item].b};
        for (int i = 0;
             i < 2 && ends[i] != SUNDER_GROUND && is_whole(own->owner->structure->health[search.item]); i++) {
            damage.chunk = ends[i];
            if (own->owner->pieces[ends[i]] == own &&
                length(sub(graph->chunks[ends[i]].centre, centre)) <= damage.radius)
                TRY(harm_assembly(world, own, damage));
        }
    }
    return SUNDER_OK;
}

static sunder_result set_off(sunder_world *world, const sunder_damage *damage, double speed)
{
    TRY(RESERVE(&world->memory, &world->pushes, 1u));
    TRY(aim_shape(world, NULL, damage));
    TRY(brace_chosen(world));
    TRY(su_shatter_around(world, damage));
    TRY(harm_chosen(world, damage));
    for (uint32_t i = 0; i < world->chosen.count; i++)
        if (is_breakable(world->chosen.items[i]))
            TRY(free_inside(world, world->chosen.items[i], *damage));
    world->pushes.items[world->pushes.count++] =
        (push){.point = damage->point, .radius = damage->radius, .speed = speed};
    return SUNDER_OK;
}

sunder_result sunder_world_blast(sunder_context *context, sunder_world *world, sunder_dvec3 centre,
                                 double radius, double speed, uint64_t tag)
{
    REQUIRE(context, context && world, "sunder_world_blast: an argument is NULL");
    TRY(su_check_leads(context, world));
    REQUIRE(context, speed >= 0 && speed <= FASTEST, "the blast's speed is %g; it must be from 0 to %g",
            speed, FASTEST);
    sunder_damage damage = sunder_damage_default();
    damage.point = centre;
    damage.radius = radius;
    damage.falloff = 0;
    damage.tag = tag;
    TRY(su_check_damage(context, &damage, 0, 0));
    begin_call(context, world);
    return finish(context, set_off(world, &damage, speed));
}

// A chunk's bonds leave open the sides through which it can get out of a wall. This is the one that they
// cover least, and its sign is that of the wider opening.
static dvec3 way_out(const piece *own)
{
    const sunder_bond_graph *graph = own->owner->structure->graph;
    uint32_t chunk = find_island(own->owner->structure, own->island)->first;
    tensor covered = {0};
    dvec3 sum = splat(0), axes[3];
    double values[3];
    FOR_NEIGHBOURS (next, graph, chunk) {
        const graph_bond *bond = &graph->bonds[next->bond];
        dvec3 outward =
            normalize(sub(next->chunk == SUNDER_GROUND ? bond->centroid : graph->chunks[next->chunk].centre,
                          graph->chunks[chunk].centre));
        covered = tensor_add_outer(covered, outward, bond->area);
        sum = add_scaled(sum, outward, bond->area);
    }
    su_principal_axes(covered, values, axes);
    double openness = values[1] > 0 ? 1 - values[2] / values[1] : 0;
    return rotate(own->pose.rotation, scale(axes[2], dot(axes[2], sum) > 0 ? -openness : openness));
}

// Straight outward would jam the pieces of a wall against its rim, if the blast is in the wall's own plane.
static void throw_piece(sunder_world *world, const push *blast, piece *own)
{
    dvec3 outward = sub(centre_in_world(own), blast->point);
    double distance = length(outward),
           speed = blast->speed * (1 - (1 - EDGE_SHARE) * distance / blast->radius);
    if (distance > blast->radius || own->state == PIECE_FIXED ||
        (own->chunk_count > 1 && size_of(own) > 4 * blast->radius))
        return;
    outward = normalize_or(outward, normalize(negate(world->gravity)));
    dvec3 exit = own->owner && own->born == world->time ? way_out(own) : splat(0);
    double along = dot(outward, normalize(exit));
    outward = normalize(add_scaled(outward, exit, (along < -0.3 ? -2 : 2) * (1 - fabs(along))));
    random_stream luck = {own->owner ? find_island(own->owner->structure, own->island)->first : own->bone};
    dvec3 spin = splat(0);
    for (unsigned axis = 0; axis < 3; axis++)
        spin = add_scaled(spin, unit_axis(axis), random_between(&luck, -0.5, 0.5) * speed / size_of(own));
    if (own->state == PIECE_SCENERY)
        su_revive(world, own);
    su_add_velocity(world, own, (six){scale(outward, speed), spin});
}

void su_give_pushes(sunder_world *world)
{
    for (uint32_t i = 0; i < world->pushes.count; i++) {
        const push *given = &world->pushes.items[i];
        uint32_t chunk = given->owner && was_split(given->owner, given->chunk)
                             ? su_nearest_chunk(given->owner, NULL, given->point, true)
                             : given->chunk;
        piece *own = given->owner && chunk != NONE ? given->owner->pieces[chunk] : NULL;
        if (own && own->state == PIECE_SCENERY)
            su_revive(world, own);
        if (own && is_dynamic(own)) {
            double share = lesser(su_scatter_shards(world, given, chunk),
                                  FASTEST * own->mass / greater(length(given->impulse), DBL_MIN));
            PHYSICS(world, apply_impulse, own->body, narrow(scale(given->impulse, share)), given->point);
            su_log_kick(world, own, (six){scale(given->impulse, share / own->mass), {0, 0, 0}});
        }
        if (!given->owner)
            su_log_blast(world, given);
        if (given->owner ||
            !attempt(world,
                     choose_pieces(world, NULL, box_grown((box){given->point, given->point}, given->radius))))
            continue;
        for (uint32_t k = 0; k < world->chosen.count; k++)
            throw_piece(world, given, world->chosen.items[k]);
    }
    world->pushes.count = 0;
}

sunder_result sunder_world_wake(sunder_context *context, sunder_world *world, const sunder_box *bounds)
{
    REQUIRE(context, context && world && bounds, "sunder_world_wake: an argument is NULL");
    REQUIRE(context, is_in_range(bounds->min) && is_in_range(bounds->max), "the box is not finite");
    su_disturb(world, *bounds);
    return SUNDER_OK;
}

bool sunder_world_cast_ray(const sunder_world *world, sunder_dvec3 origin, sunder_dvec3 reach,
                           uint32_t ignores, sunder_world_hit *result)
{
    sunder_ray_hit found;
    if (!world || !result || !is_in_range(origin) || !is_positive(length(reach)) ||
        !PHYSICS(world, cast_ray, origin, narrow(reach), ignores | SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_CLOTH),
                 &found))
        return false;
    sunder_world_hit whole = {.point = add_scaled(origin, reach, found.fraction),
                              .normal = found.normal,
                              .body = found.body,
                              .chunk = NONE,
                              .bone = NONE};
    const piece *own = found.user;
    if (own && own->character) {
        whole.character = own->character;
        whole.bone = own->bone;
    }
    if (own && own->owner) {
        const member *part = member_of(own->owner, found.child);
        whole.instance = part->id;
        whole.chunk = found.child - part->info.first_chunk;
    }
    su_write_sized(result, result->size, &whole, sizeof whole);
    return true;
}
