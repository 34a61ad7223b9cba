// sunder_world_blast(), which frees and throws all within a radius, and the pushes that wait for a step.
#include "world/weapons/weapons.h"

// At the edge of a blast, pieces get this fraction of its speed.
#define EDGE_FRACTION 0.4

// A chunk whose centre is inside comes free, even where its faces reach outside.
static sunder_result free_chunks_in_blast(sunder_world *world, const world_piece *piece, sunder_damage damage)
{
    const sunder_structure *live = piece->structure->live;
    const sunder_bond_graph *graph = live->graph;
    transform space = structure_transform(piece);
    dvec3 centre = inverse_transform_point(&space, damage.point);
    damage.kind = SUNDER_DAMAGE_CHUNK;
    for (box_search search = search_boxes(&graph->tree, box_expand((box){centre, centre}, damage.radius));
         next_box(&search);) {
        const uint32_t ends[2] = {graph->bonds[search.item].a, graph->bonds[search.item].b};
        for (int i = 0; i < 2 && ends[i] != SUNDER_GROUND && has_health(live->health[search.item]); i++) {
            damage.chunk = ends[i];
            if (piece->structure->pieces[ends[i]] == piece &&
                length(sub(graph->chunks[ends[i]].centre, centre)) <= damage.radius)
                TRY(su_damage_piece(world, piece, damage));
        }
    }
    return SUNDER_OK;
}

static sunder_result apply_blast(sunder_world *world, const sunder_damage *damage, double speed)
{
    TRY(RESERVE(&world->memory, &world->structures->pushes, 1u));
    TRY(su_select_for_damage(world, NULL, damage));
    TRY(su_reserve_selected_damage(world));
    TRY(su_shatter_around(world, damage));
    TRY(su_damage_selected(world, damage));
    for (uint32_t i = 0; i < world->selected.count; i++)
        if (is_breakable(world->selected.items[i]))
            TRY(free_chunks_in_blast(world, world->selected.items[i], *damage));
    world->structures->pushes.items[world->structures->pushes.count++] =
        (pending_push){.point = damage->point, .radius = damage->radius, .speed = speed};
    return SUNDER_OK;
}

sunder_result sunder_world_blast(sunder_context *context, sunder_world *world, sunder_dvec3 centre,
                                 double radius, double speed, uint64_t tag)
{
    REQUIRE_ARGUMENTS(context, context && world);
    TRY(su_check_not_following(context, world));
    REQUIRE(context, speed >= 0 && speed <= MAX_BODY_SPEED,
            "the blast's speed is %g; it must be from 0 to %g", speed, MAX_BODY_SPEED);
    sunder_damage damage = sunder_damage_default();
    damage.point = centre;
    damage.radius = radius;
    damage.falloff = 0;
    damage.tag = tag;
    TRY(su_check_damage(context, &damage, 0, 0));
    begin_call(context, world);
    return end_call(context, apply_blast(world, &damage, speed));
}

// The direction in which a chunk can leave its wall: the axis along which it has the least bond area, towards
// the more open side. Its length, up to 1, says how clear that choice is.
static dvec3 escape_direction(const world_piece *piece)
{
    const sunder_bond_graph *graph = piece->structure->live->graph;
    uint32_t chunk = piece_island(piece)->first;
    tensor covered = {0};
    dvec3 sum = splat(0), axes[3];
    double values[3];
    FOR_NEIGHBOURS (next, graph, chunk) {
        const graph_bond *bond = &graph->bonds[next->bond];
        dvec3 beyond = next->chunk == SUNDER_GROUND ? bond->centroid : graph->chunks[next->chunk].centre;
        dvec3 outward = normalize(sub(beyond, graph->chunks[chunk].centre));
        covered = tensor_add_outer(covered, outward, bond->area);
        sum = add_scaled(sum, outward, bond->area);
    }
    su_principal_axes(covered, values, axes);
    double openness = values[1] > 0 ? 1 - values[2] / values[1] : 0;
    return rotate(piece->pose.rotation, scale(axes[2], dot(axes[2], sum) > 0 ? -openness : openness));
}

// Straight outward would jam the pieces of a wall against its rim, if the blast is in the wall's own plane.
static void throw_by_blast(sunder_world *world, const pending_push *blast, world_piece *piece)
{
    dvec3 outward = sub(centre_in_world(piece), blast->point);
    double distance = length(outward),
           speed = blast->speed * (1 - (1 - EDGE_FRACTION) * distance / blast->radius);
    if (distance > blast->radius || piece->state == PIECE_FIXED ||
        (piece->chunk_count > 1 && piece_diagonal(piece) > 4 * blast->radius))
        return;
    outward = normalize_or(outward, normalize(negate(world->gravity)));
    dvec3 exit = piece->structure && piece->created_at == world->time ? escape_direction(piece) : splat(0);
    double along = dot(outward, normalize(exit));
    outward = normalize(add_scaled(outward, exit, (along < -0.3 ? -2 : 2) * (1 - fabs(along))));
    if (piece->state == PIECE_SCENERY)
        su_revive_debris(world, piece);
    su_add_velocity(world, piece, (spatial_vector){scale(outward, speed), su_random_spin(piece, speed)});
}

static void push_chunk(sunder_world *world, const pending_push *push)
{
    const world_structure *structure = push->structure;
    uint32_t chunk = was_split(structure, push->chunk) ? su_nearest_chunk(structure, NULL, push->point, true)
                                                       : push->chunk;
    world_piece *piece = chunk == NONE ? NULL : structure->pieces[chunk];
    if (piece && piece->state == PIECE_SCENERY)
        su_revive_debris(world, piece);
    if (!piece || !is_dynamic(piece))
        return;
    double fraction = minimum(su_scatter_shards(world, push, chunk),
                              MAX_BODY_SPEED * piece->mass / maximum(length(push->impulse), DBL_MIN));
    su_apply_impulse(world, piece->body, piece, scale(push->impulse, fraction), push->point);
    su_log_kick(world, piece, (spatial_vector){.linear = scale(push->impulse, fraction / piece->mass)});
}

void su_apply_pushes(sunder_world *world)
{
    push_array *pushes = &world->structures->pushes;
    for (const pending_push *push = pushes->items; push < END_OF(*pushes); push++) {
        if (push->structure) {
            push_chunk(world, push);
            continue;
        }
        pending_push logged = *push;
        logged.point = add(push->point, world->origin);
        su_log_record(world, RECORD_BLAST, 0, su_code_blast, &logged);
        box reach = box_expand((box){push->point, push->point}, push->radius);
        if (track_result(world, su_select_pieces(world, NULL, reach)))
            for (uint32_t i = 0; i < world->selected.count; i++)
                throw_by_blast(world, push, world->selected.items[i]);
    }
    pushes->count = 0;
}
