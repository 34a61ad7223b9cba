// Applies damage to a structure. It lists the bonds that are hit before it changes any, so a failure changes
// nothing. A new sunder_damage_kind goes in su_check_damage() and list_hits().
#include "base/simd.h"
#include "structure/stress.h"

// A ring of bonds that holds passes this fraction of an impact's force to the next ring. The impact stops
// spreading once it takes less than MIN_RING_DAMAGE of a bond's health.
#define RING_FRACTION 0.5
#define MIN_RING_DAMAGE 0.01

// A structure cannot bend faster than this, so a shorter impact counts as a weaker one of this duration.
#define RESPONSE_TIME 0.01

typedef struct damage_query {
    sunder_structure *structure;
    sunder_damage damage;
    uint32_t slot; // The only island that it may damage, or NONE.
} damage_query;

sunder_damage sunder_damage_default(void)
{
    return (sunder_damage){
        .force = SUNDER_BREAK, .falloff = 1, .duration = RESPONSE_TIME, .bond = NONE, .chunk = NONE};
}

static bool names_chunk(const sunder_damage *damage)
{
    return damage->kind == SUNDER_DAMAGE_CHUNK ||
           (damage->kind == SUNDER_DAMAGE_IMPACT && damage->chunk != NONE);
}

sunder_result su_check_damage(sunder_context *context, const sunder_damage *damage, uint32_t chunk_count,
                              uint32_t bond_count)
{
    bool needs_radius = damage->kind == SUNDER_DAMAGE_RADIAL || damage->kind == SUNDER_DAMAGE_CAPSULE;
    REQUIRE(context, damage->kind <= SUNDER_DAMAGE_CHUNK,
            "damage: kind is %u, which is not a sunder_damage_kind", damage->kind);
    REQUIRE(context, damage->force >= 0 && isfinite(damage->force),
            "damage: force is %g; it must be finite and not negative, such as SUNDER_BREAK", damage->force);
    REQUIRE(context,
            is_in_range(damage->point) && is_in_range(damage->end) && is_in_range(damage->normal) &&
                is_in_range(damage->impulse),
            "damage: point, end, normal or impulse is not finite");
    REQUIRE(context, is_positive(damage->radius) || (damage->radius == 0 && !needs_radius),
            "damage: radius is %g; it must be finite and above 0", damage->radius);
    REQUIRE(context, damage->falloff >= 0 && damage->falloff <= 1,
            "damage: falloff is %g; it must be from 0 to 1", damage->falloff);
    REQUIRE(context,
            is_positive(damage->duration) && is_in_range(scale(damage->impulse, 1 / damage->duration)),
            "damage: duration is %g; it must be finite and above 0", damage->duration);
    REQUIRE(context, damage->kind != SUNDER_DAMAGE_PLANE || length(damage->normal) > 0,
            "damage: normal is zero");
    REQUIRE(context, damage->kind != SUNDER_DAMAGE_BOND || damage->bond < bond_count,
            "damage: bond is %u, and there are %u", damage->bond, bond_count);
    REQUIRE(context, !names_chunk(damage) || damage->chunk < chunk_count,
            "damage: chunk is %u, and there are %u", damage->chunk, chunk_count);
    return SUNDER_OK;
}

// Unless the damage names an island, a chunk or a bond, it spares the islands that have come off.
static bool may_damage_chunk(const damage_query *query, uint32_t chunk)
{
    uint32_t slot = query->structure->chunks[chunk].island;
    bool is_named = query->damage.kind == SUNDER_DAMAGE_BOND || names_chunk(&query->damage);
    return slot != NONE &&
           (query->slot == NONE ? is_named || su_is_in_place(query->structure, slot) : slot == query->slot);
}

// The force of a hit that breaks a bond of full health.
static double breaking_force(const sunder_structure *structure, uint32_t bond)
{
    return structure->graph->bonds[bond].capacity * structure->strength;
}

// Lists a force on a bond in `hits`, unless the bond is spared or cannot break.
static sunder_result add_hit(const damage_query *query, uint32_t bond, double force)
{
    sunder_structure *structure = query->structure;
    if (!(force > 0) || !can_break(structure, bond) ||
        !may_damage_chunk(query, structure->graph->bonds[bond].a))
        return SUNDER_OK;
    return PUSH(&structure->memory, &structure->hits,
                (bond_hit){bond, (float)minimum(force / breaking_force(structure, bond), 1)});
}

// The distance to a damage's point or line. For a plane, it is measured along the plane.
static double distance_to_damage_centre(const sunder_damage *shape, dvec3 point)
{
    dvec3 offset = sub(point, shape->point);
    if (shape->kind == SUNDER_DAMAGE_PLANE)
        return shape->radius > 0 ? length(cross(offset, shape->normal)) : 0;
    dvec3 line = shape->kind == SUNDER_DAMAGE_CAPSULE ? sub(shape->end, shape->point) : splat(0);
    return sqrt(segment_distance_squared(offset, splat(0), line));
}

static bool damage_may_reach_box(const sunder_damage *shape, box bounds)
{
    if (shape->kind == SUNDER_DAMAGE_RADIAL)
        return box_distance_squared(bounds, (box){shape->point, shape->point}) <= square(shape->radius);
    // Twice what is needed, so that rounding never hides a bond.
    dvec3 centre = box_centre(bounds), extent = box_extent(bounds);
    return distance_to_damage_centre(shape, centre) <= shape->radius + length(extent) &&
           (shape->kind != SUNDER_DAMAGE_PLANE ||
            fabs(dot(sub(centre, shape->point), shape->normal)) <= dot(extent, absolute(shape->normal)));
}

bool su_plane_separates(const sunder_bond_graph *graph, dvec3 point, dvec3 normal, const graph_bond *bond)
{
    dvec3 point_b = bond->b == SUNDER_GROUND ? bond->centroid : graph->chunks[bond->b].centre;
    double height_a = dot(sub(graph->chunks[bond->a].centre, point), normal);
    double height_b = dot(sub(point_b, point), normal);
    return (height_a > 0) != (height_b > 0) || (bond->b == SUNDER_GROUND && height_b == 0 && height_a != 0);
}

// Lists the bonds inside a sphere or a capsule, or across a plane.
static sunder_result list_hits_in_shape(const damage_query *query)
{
    const sunder_bond_graph *graph = query->structure->graph;
    const sunder_damage *shape = &query->damage;
    for (uint32_t node_index = 0; node_index < graph->tree.count;) {
        const box_node *node = &graph->tree.nodes[node_index];
        prefetch(&graph->tree.nodes[node->after], sizeof *node);
        bool reached = damage_may_reach_box(shape, node->bounds);
        node_index = reached ? node_index + 1 : node->after;
        if (!reached || node->item == NONE)
            continue;
        const graph_bond *bond = &graph->bonds[node->item];
        double inside = shape->radius - distance_to_damage_centre(shape, bond->centroid);
        double fading = shape->falloff * shape->radius;
        if (inside >= 0 && (shape->kind != SUNDER_DAMAGE_PLANE ||
                            su_plane_separates(graph, shape->point, shape->normal, bond)))
            TRY(add_hit(query, node->item, shape->force * (inside < fading ? inside / fading : 1)));
    }
    return SUNDER_OK;
}

// The chunk whose centre is nearest to the damage, found in ever larger boxes. NONE if no chunk has a bond.
static uint32_t nearest_chunk(const damage_query *query)
{
    const sunder_bond_graph *graph = query->structure->graph;
    box point_box = {query->damage.point, query->damage.point};
    uint32_t nearest = NONE;
    double least = DBL_MAX, reach = graph->chunks[0].size;
    box all = empty_box();
    for (uint32_t root = 0; root < graph->tree.count; root = graph->tree.nodes[root].after)
        all = box_union(all, graph->tree.nodes[root].bounds);
    for (bool done = !graph->tree.count; !done; reach *= 2) {
        for (box_search search = search_boxes(&graph->tree, box_expand(point_box, reach));
             next_box(&search);) {
            const uint32_t ends[2] = {graph->bonds[search.item].a, graph->bonds[search.item].b};
            for (int i = 0; i < 2 && ends[i] != SUNDER_GROUND; i++) {
                double distance = length(sub(graph->chunks[ends[i]].centre, point_box.min));
                if (distance < least && may_damage_chunk(query, ends[i])) {
                    least = distance;
                    nearest = ends[i];
                }
            }
        }
        done = least <= reach || box_contains(box_expand(point_box, reach), all);
    }
    return nearest;
}

// The chunks at one graph distance from an impact, linked through `next_queued`.
typedef struct chunk_ring {
    uint32_t first, last;
    double mass;
} chunk_ring;

// Appends to `hits` the ring's unbroken bonds that no inner ring had, and replaces it by the next ring.
static sunder_result advance_ring(sunder_structure *structure, chunk_ring *ring, uint32_t mark)
{
    chunk_ring outer = {NONE, NONE, 0};
    for (uint32_t chunk = ring->first; chunk != NONE; chunk = structure->chunks[chunk].next_queued) {
        structure->chunks[chunk].mark = mark + 1;
        FOR_NEIGHBOURS (next, structure->graph, chunk) {
            uint32_t seen = next->chunk == SUNDER_GROUND ? mark : structure->chunks[next->chunk].mark;
            if (!has_health(structure->health[next->bond]) || seen == mark + 1)
                continue;
            TRY(PUSH(&structure->memory, &structure->hits, (bond_hit){next->bond, 0}));
            if (seen == mark)
                continue;
            structure->chunks[next->chunk].mark = mark;
            structure->chunks[next->chunk].next_queued = NONE;
            *(outer.last == NONE ? &outer.first : &structure->chunks[outer.last].next_queued) = next->chunk;
            outer.last = next->chunk;
            outer.mass += structure->graph->chunks[next->chunk].mass;
        }
    }
    *ring = outer;
    return SUNDER_OK;
}

// Spreads an impact ring by ring. A ring's bonds divide the force by area, and those that break absorb what
// they could bear. On a free island, each ring also absorbs the force that accelerates it.
static sunder_result list_impact_hits(const damage_query *query)
{
    sunder_structure *structure = query->structure;
    const island *body = island_of(structure, query->damage.chunk);
    chunk_ring ring = {query->damage.chunk, query->damage.chunk,
                       structure->graph->chunks[query->damage.chunk].mass};
    double force = length(query->damage.impulse) / query->damage.duration, mass = body->mass.measure;
    uint32_t mark = su_new_visit_mark(structure);
    structure->chunks[ring.first].next_queued = NONE;
    for (double hardest = 1; ring.first != NONE && force > 0 && hardest >= MIN_RING_DAMAGE;) {
        if (!body->anchored)
            force *= mass > ring.mass ? 1 - ring.mass / mass : 0;
        mass -= ring.mass;
        uint32_t first = structure->hits.count;
        TRY(advance_ring(structure, &ring, mark));
        uint32_t end = structure->hits.count;
        double area = 0, passed = 0;
        for (uint32_t i = first; i < end; i++)
            area += structure->graph->bonds[structure->hits.items[i].bond].area;
        structure->hits.count = first;
        hardest = 0;
        for (uint32_t i = first; i < end; i++) {
            uint32_t bond = structure->hits.items[i].bond;
            double bond_load = force * structure->graph->bonds[bond].area / area,
                   capacity = breaking_force(structure, bond);
            double left = capacity * health_fraction(structure->health[bond]);
            passed += can_break(structure, bond) && bond_load >= left ? bond_load - left
                                                                      : RING_FRACTION * bond_load;
            hardest = maximum(hardest, bond_load / capacity);
            TRY(add_hit(query, bond, bond_load));
        }
        force = passed;
    }
    return SUNDER_OK;
}

static sunder_result list_hits(damage_query *query)
{
    sunder_damage *damage = &query->damage;
    switch (damage->kind) {
    case SUNDER_DAMAGE_BOND:
        return add_hit(query, damage->bond, damage->force);
    case SUNDER_DAMAGE_CHUNK:
        FOR_NEIGHBOURS (next, query->structure->graph, damage->chunk)
            TRY(add_hit(query, next->bond, damage->force));
        return SUNDER_OK;
    case SUNDER_DAMAGE_IMPACT:
        if (damage->chunk == NONE)
            damage->chunk = nearest_chunk(query);
        else if (!may_damage_chunk(query, damage->chunk))
            damage->chunk = NONE;
        return damage->chunk == NONE ? SUNDER_OK : list_impact_hits(query);
    default:
        damage->normal = normalize(damage->normal);
        return list_hits_in_shape(query);
    }
}

static bool has_live_bond(const sunder_structure *structure, uint32_t chunk)
{
    FOR_NEIGHBOURS (next, structure->graph, chunk)
        if (has_health(structure->health[next->bond]))
            return true;
    return false;
}

// For a bond that has just broken, the end that is still held by other bonds, or NONE.
static uint32_t rim_chunk(const sunder_structure *structure, uint32_t index)
{
    const graph_bond *bond = &structure->graph->bonds[index];
    if (structure->health[index] != NO_HEALTH || bond->b == SUNDER_GROUND)
        return NONE;
    return has_live_bond(structure, bond->a) ? bond->a : has_live_bond(structure, bond->b) ? bond->b : NONE;
}

// Queues a solve of the impact. If it knocked its chunk out, the force acts on the rim of the hole, up to
// what the broken bonds could bear.
static void queue_impact_solve(const damage_query *query)
{
    sunder_structure *structure = query->structure;
    const sunder_damage *damage = &query->damage;
    impact_array *queue = &structure->stress->impacts;
    dvec3 force = scale(damage->impulse, 1 / maximum(damage->duration, RESPONSE_TIME));
    queued_impact entry = {
        {force, damage->point, damage->chunk, false}, structure->stress->update_number, 0, damage->tag};
    if (has_live_bond(structure, damage->chunk)) {
        queue->items[queue->count++] = entry;
        return;
    }
    double rim_capacity = 0;
    for (const bond_hit *next = structure->hits.items; next < END_OF(structure->hits); next++)
        rim_capacity += rim_chunk(structure, next->bond) == NONE ? 0 : breaking_force(structure, next->bond);
    for (const bond_hit *next = structure->hits.items; next < END_OF(structure->hits); next++) {
        double fraction = breaking_force(structure, next->bond) / maximum(rim_capacity, length(force));
        entry.load = (chunk_load){scale(force, fraction), structure->graph->bonds[next->bond].centroid,
                                  rim_chunk(structure, next->bond), false};
        if (entry.load.chunk != NONE)
            queue->items[queue->count++] = entry;
    }
}

sunder_result su_apply_hits(sunder_structure *structure, uint64_t tag)
{
    TRY(RESERVE(&structure->memory, &structure->breaks, structure->hits.count));
    TRY(su_reserve_dirty(structure, structure->hits.count));
    const stress_state *state = structure->stress;
    bool is_measuring_rest = state && state->job.stage == STAGE_MEASURING && !state->job.impacts.count;
    for (uint32_t i = 0; i < structure->hits.count; i++) {
        uint32_t bond = structure->hits.items[i].bond;
        if (!can_break(structure, bond))
            continue;
        structure->info.wear_version++;
        if (reduce_health(&structure->health[bond], structure->hits.items[i].fraction)) {
            queue_break(structure, bond, (break_reason){tag, SUNDER_CAUSE_DAMAGE});
            continue;
        }
        // A solve under way may already have measured this bond, against a force that is not yet stored.
        const bond_force *force = su_resting_force(structure, bond);
        if (is_measuring_rest || (force && su_bond_usage(structure, bond, force) > 1))
            su_mark_dirty(structure, (dirty_chunk){structure->graph->bonds[bond].a, MAX_BLAME, tag});
    }
    refresh_structure_info(structure);
    return SUNDER_OK;
}

sunder_result su_queue_impact(sunder_structure *structure, chunk_load load, uint64_t tag)
{
    stress_state *state = structure->stress;
    if (!state || !has_live_bond(structure, load.chunk))
        return SUNDER_OK;
    TRY(PUSH(&structure->memory, &state->impacts, (queued_impact){load, state->update_number, 0, tag}));
    refresh_structure_info(structure);
    return SUNDER_OK;
}

static sunder_result apply_structure_damage(damage_query *query)
{
    sunder_structure *structure = query->structure;
    const sunder_damage *damage = &query->damage;
    structure->hits.count = 0;
    TRY(list_hits(query));
    bool bends = structure->stress && damage->kind == SUNDER_DAMAGE_IMPACT && !damage->local &&
                 damage->chunk != NONE && length(damage->impulse) > 0;
    if (bends)
        TRY(RESERVE(&structure->memory, &structure->stress->impacts, structure->hits.count + 1));
    TRY(su_apply_hits(structure, damage->tag));
    if (bends)
        queue_impact_solve(query);
    refresh_structure_info(structure);
    return SUNDER_OK;
}

// Reserves extra, since growing again would copy, and so page in, memory that is mostly never used.
#define RESERVE_WITH_SLACK(memory, array, extra)               \
    ((array)->capacity - (array)->count >= (extra) ? SUNDER_OK \
                                                   : RESERVE(memory, array, (extra) + (extra) / 4 + 64))

sunder_result su_reserve_damage(sunder_structure *structure, size_t more_bonds, bool is_impact)
{
    size_t bonds = structure->graph->info.bond_count + more_bonds + 1;
    structure->hits.count = 0;
    TRY(RESERVE_WITH_SLACK(&structure->memory, &structure->hits, bonds));
    TRY(RESERVE_WITH_SLACK(&structure->memory, &structure->breaks, bonds));
    if (!structure->stress)
        return SUNDER_OK;
    // A bond may be weakened first, and then broken.
    TRY(RESERVE_WITH_SLACK(&structure->memory, &structure->stress->dirty, 2 * bonds));
    return is_impact ? RESERVE_WITH_SLACK(&structure->memory, &structure->stress->impacts, bonds) : SUNDER_OK;
}

sunder_result sunder_structure_damage(sunder_context *context, sunder_structure *structure,
                                      const sunder_damage *damage)
{
    REQUIRE_ARGUMENTS(context, structure && damage);
    const sunder_bond_graph_info *info = &structure->graph->info;
    TRY(su_check_damage(context, damage, info->chunk_count, info->bond_count));
    if (damage->island)
        TRY(su_check_island(context, structure, damage->island));
    damage_query query = {structure, *damage, damage->island ? (uint32_t)damage->island : NONE};
    return end_call(context, apply_structure_damage(&query));
}
