// Damage first lists the bonds that it reaches and what each loses, and only then changes anything.
#include "base/simd.h"
#include "structure/stress.h"

// An impact that a ring of bonds withstands reaches the next with this share of its force, and is not
// followed once it takes less than this share of their health.
#define RING_SHARE 0.5
#define FAINTEST_HIT 0.01

// A structure cannot bend faster than this, so it feels a shorter blow as a weaker one that lasts this long.
#define RESPONSE_TIME 0.01

typedef struct attack {
    sunder_structure *target;
    sunder_damage given;
    uint32_t slot; // Of the only island that it harms, or NONE.
} attack;

sunder_damage sunder_damage_default(void)
{
    return (sunder_damage){
        .force = SUNDER_BREAK, .falloff = 1, .duration = RESPONSE_TIME, .bond = NONE, .chunk = NONE};
}

sunder_result su_check_damage(sunder_context *context, const sunder_damage *d, uint32_t chunk_count,
                              uint32_t bond_count)
{
    REQUIRE(context, d->kind <= SUNDER_DAMAGE_CHUNK, "damage: kind is %u, which is not a sunder_damage_kind",
            d->kind);
    REQUIRE(context, d->force >= 0 && isfinite(d->force),
            "damage: force is %g; it must be finite and not negative, such as SUNDER_BREAK", d->force);
    REQUIRE(context,
            is_in_range(d->point) && is_in_range(d->end) && is_in_range(d->normal) && is_in_range(d->impulse),
            "damage: point, end, normal or impulse is not finite");
    REQUIRE(context, is_positive(d->radius) || (d->radius == 0 && d->kind > SUNDER_DAMAGE_CAPSULE),
            "damage: radius is %g; it must be finite and above 0", d->radius);
    REQUIRE(context, d->falloff >= 0 && d->falloff <= 1, "damage: falloff is %g; it must be from 0 to 1",
            d->falloff);
    REQUIRE(context, is_positive(d->duration) && is_in_range(scale(d->impulse, 1 / d->duration)),
            "damage: duration is %g; it must be finite and above 0", d->duration);
    REQUIRE(context, d->kind != SUNDER_DAMAGE_PLANE || length(d->normal) > 0, "damage: normal is zero");
    REQUIRE(context, d->kind != SUNDER_DAMAGE_BOND || d->bond < bond_count,
            "damage: bond is %u, and there are %u", d->bond, bond_count);
    bool names_chunk =
        d->kind == SUNDER_DAMAGE_CHUNK || (d->kind == SUNDER_DAMAGE_IMPACT && d->chunk != NONE);
    REQUIRE(context, !names_chunk || d->chunk < chunk_count, "damage: chunk is %u, and there are %u",
            d->chunk, chunk_count);
    return SUNDER_OK;
}

static bool harms(const attack *blow, uint32_t chunk)
{
    uint32_t slot = blow->target->chunks[chunk].island;
    bool is_named = blow->given.kind >= SUNDER_DAMAGE_BOND ||
                    (blow->given.kind == SUNDER_DAMAGE_IMPACT && blow->given.chunk != NONE);
    return slot != NONE &&
           (blow->slot == NONE ? is_named || su_is_in_place(blow->target, slot) : slot == blow->slot);
}

static double capacity_of(const sunder_structure *self, uint32_t bond)
{
    return self->graph->bonds[bond].capacity * self->strength;
}

static sunder_result add_hit(const attack *blow, uint32_t bond, double force)
{
    sunder_structure *self = blow->target;
    if (!(force > 0) || !can_break(self, bond) || !harms(blow, self->graph->bonds[bond].a))
        return SUNDER_OK;
    return PUSH(&self->memory, &self->hits,
                (bond_hit){bond, (float)minimum(force / capacity_of(self, bond), 1)});
}

// From the shape's middle: its point, its line, or within its plane.
static double distance_from(const sunder_damage *shape, dvec3 point)
{
    dvec3 way = sub(point, shape->point);
    if (shape->kind == SUNDER_DAMAGE_PLANE)
        return shape->radius > 0 ? length(cross(way, shape->normal)) : 0;
    dvec3 line = shape->kind == SUNDER_DAMAGE_CAPSULE ? sub(shape->end, shape->point) : splat(0);
    double along = length_squared(line) > 0 ? clamp(dot(way, line) / length_squared(line), 0, 1) : 0;
    return length(add_scaled(way, line, -along));
}

static bool damage_reaches(const sunder_damage *shape, box bounds)
{
    if (shape->kind == SUNDER_DAMAGE_RADIAL)
        return box_distance_squared(bounds, (box){shape->point, shape->point}) <= square(shape->radius);
    // Twice what is needed, so that rounding never hides a bond.
    dvec3 centre = box_centre(bounds), extent = box_extent(bounds);
    return distance_from(shape, centre) <= shape->radius + length(extent) &&
           (shape->kind != SUNDER_DAMAGE_PLANE ||
            fabs(dot(sub(centre, shape->point), shape->normal)) <= dot(extent, absolute(shape->normal)));
}

bool su_plane_parts(const sunder_bond_graph *graph, dvec3 point, dvec3 normal, const graph_bond *bond)
{
    dvec3 far = bond->b == SUNDER_GROUND ? bond->centroid : graph->chunks[bond->b].centre;
    double own = dot(sub(graph->chunks[bond->a].centre, point), normal);
    double other = dot(sub(far, point), normal);
    return (own > 0) != (other > 0) || (bond->b == SUNDER_GROUND && other == 0 && own != 0);
}

static sunder_result hit_in_shape(const attack *blow)
{
    const sunder_bond_graph *graph = blow->target->graph;
    const sunder_damage *shape = &blow->given;
    for (uint32_t place = 0; place < graph->tree.count;) {
        const box_node *node = &graph->tree.nodes[place];
        prefetch(&graph->tree.nodes[node->after], sizeof *node);
        bool reached = damage_reaches(shape, node->bounds);
        place = reached ? place + 1 : node->after;
        if (!reached || node->item == NONE)
            continue;
        const graph_bond *bond = &graph->bonds[node->item];
        double inside = shape->radius - distance_from(shape, bond->centroid);
        double fading = shape->falloff * shape->radius;
        if (inside >= 0 &&
            (shape->kind != SUNDER_DAMAGE_PLANE || su_plane_parts(graph, shape->point, shape->normal, bond)))
            TRY(add_hit(blow, node->item, shape->force * (inside < fading ? inside / fading : 1)));
    }
    return SUNDER_OK;
}

// Looks in ever larger boxes. NONE if the island has no bond, and so nothing to lose.
static uint32_t nearest_chunk(const attack *blow)
{
    const sunder_bond_graph *graph = blow->target->graph;
    box spot = {blow->given.point, blow->given.point};
    uint32_t nearest = NONE;
    double least = DBL_MAX, reach = graph->chunks[0].size;
    box all = empty_box();
    for (uint32_t root = 0; root < graph->tree.count; root = graph->tree.nodes[root].after)
        all = box_union(all, graph->tree.nodes[root].bounds);
    for (bool done = !graph->tree.count; !done; reach *= 2) {
        for (box_search search = search_boxes(&graph->tree, box_expand(spot, reach)); next_box(&search);) {
            const uint32_t ends[2] = {graph->bonds[search.item].a, graph->bonds[search.item].b};
            for (int i = 0; i < 2 && ends[i] != SUNDER_GROUND; i++) {
                double distance = length(sub(graph->chunks[ends[i]].centre, spot.min));
                if (distance < least && harms(blow, ends[i])) {
                    least = distance;
                    nearest = ends[i];
                }
            }
        }
        done = least <= reach || box_contains(box_expand(spot, reach), all);
    }
    return nearest;
}

// Chunks at one number of bonds from an impact, as a queue through the chunks.
typedef struct ring {
    uint32_t first, last;
    double mass;
} ring;

// Lists the whole bonds of a ring that no inner one had, and returns the next ring in its place.
static sunder_result widen_ring(sunder_structure *self, ring *around, uint32_t mark)
{
    ring outer = {NONE, NONE, 0};
    for (uint32_t chunk = around->first; chunk != NONE; chunk = self->chunks[chunk].queued) {
        self->chunks[chunk].mark = mark + 1;
        FOR_NEIGHBOURS (next, self->graph, chunk) {
            uint32_t seen = next->chunk == SUNDER_GROUND ? mark : self->chunks[next->chunk].mark;
            if (!is_whole(self->health[next->bond]) || seen == mark + 1)
                continue;
            TRY(PUSH(&self->memory, &self->hits, (bond_hit){next->bond, 0}));
            if (seen == mark)
                continue;
            self->chunks[next->chunk].mark = mark;
            self->chunks[next->chunk].queued = NONE;
            *(outer.last == NONE ? &outer.first : &self->chunks[outer.last].queued) = next->chunk;
            outer.last = next->chunk;
            outer.mass += self->graph->chunks[next->chunk].mass;
        }
    }
    *around = outer;
    return SUNDER_OK;
}

// A ring's bonds share the force by area. Those that break use up what they could bear, and on a free island
// each ring keeps the part that accelerates it.
static sunder_result hit_in_rings(const attack *blow)
{
    sunder_structure *self = blow->target;
    const island *body = island_of(self, blow->given.chunk);
    ring around = {blow->given.chunk, blow->given.chunk, self->graph->chunks[blow->given.chunk].mass};
    double force = length(blow->given.impulse) / blow->given.duration, mass = body->mass.measure;
    uint32_t mark = su_fresh_marks(self);
    self->chunks[around.first].queued = NONE;
    for (double hardest = 1; around.first != NONE && force > 0 && hardest >= FAINTEST_HIT;) {
        if (!body->anchored)
            force *= mass > around.mass ? 1 - around.mass / mass : 0;
        mass -= around.mass;
        uint32_t first = self->hits.count;
        TRY(widen_ring(self, &around, mark));
        uint32_t end = self->hits.count;
        double area = 0, passed = 0;
        for (uint32_t i = first; i < end; i++)
            area += self->graph->bonds[self->hits.items[i].bond].area;
        self->hits.count = first;
        hardest = 0;
        for (uint32_t i = first; i < end; i++) {
            uint32_t bond = self->hits.items[i].bond;
            double own = force * self->graph->bonds[bond].area / area, whole = capacity_of(self, bond);
            double left = whole * health_share(self->health[bond]);
            passed += can_break(self, bond) && own >= left ? own - left : RING_SHARE * own;
            hardest = maximum(hardest, own / whole);
            TRY(add_hit(blow, bond, own));
        }
        force = passed;
    }
    return SUNDER_OK;
}

static sunder_result list_hits(attack *blow)
{
    sunder_damage *given = &blow->given;
    switch (given->kind) {
    case SUNDER_DAMAGE_BOND:
        return add_hit(blow, given->bond, given->force);
    case SUNDER_DAMAGE_CHUNK:
        FOR_NEIGHBOURS (next, blow->target->graph, given->chunk)
            TRY(add_hit(blow, next->bond, given->force));
        return SUNDER_OK;
    case SUNDER_DAMAGE_IMPACT:
        given->chunk = given->chunk == NONE ? nearest_chunk(blow) : given->chunk;
        given->chunk = given->chunk != NONE && harms(blow, given->chunk) ? given->chunk : NONE;
        return given->chunk == NONE ? SUNDER_OK : hit_in_rings(blow);
    default:
        given->normal = normalize(given->normal);
        return hit_in_shape(blow);
    }
}

static bool is_bonded(const sunder_structure *self, uint32_t chunk)
{
    FOR_NEIGHBOURS (next, self->graph, chunk)
        if (is_whole(self->health[next->bond]))
            return true;
    return false;
}

// The end of a bond that has just broken which is still held, or NONE.
static uint32_t rim_chunk(const sunder_structure *self, uint32_t index)
{
    const graph_bond *bond = &self->graph->bonds[index];
    if (self->health[index] != NO_HEALTH || bond->b == SUNDER_GROUND)
        return NONE;
    return is_bonded(self, bond->a) ? bond->a : is_bonded(self, bond->b) ? bond->b : NONE;
}

// If the chunk is knocked out, the rim of the hole still felt all that its bonds could bear.
static void queue_impact(const attack *blow)
{
    sunder_structure *self = blow->target;
    const sunder_damage *given = &blow->given;
    impact_array *queue = &self->stress->impacts;
    dvec3 force = scale(given->impulse, 1 / maximum(given->duration, RESPONSE_TIME));
    impact whole = {{force, given->point, given->chunk, false}, self->stress->update_number, 0, given->tag};
    if (is_bonded(self, given->chunk)) {
        queue->items[queue->count++] = whole;
        return;
    }
    double borne = 0;
    for (const bond_hit *next = self->hits.items; next < END_OF(self->hits); next++)
        borne += rim_chunk(self, next->bond) == NONE ? 0 : capacity_of(self, next->bond);
    for (const bond_hit *next = self->hits.items; next < END_OF(self->hits); next++) {
        double share = capacity_of(self, next->bond) / maximum(borne, length(force));
        whole.load = (chunk_load){scale(force, share), self->graph->bonds[next->bond].centroid,
                                  rim_chunk(self, next->bond), false};
        if (whole.load.chunk != NONE)
            queue->items[queue->count++] = whole;
    }
}

sunder_result su_apply_hits(sunder_structure *self, uint64_t tag)
{
    TRY(RESERVE(&self->memory, &self->orders, self->hits.count));
    TRY(su_reserve_changes(self, self->hits.count));
    for (uint32_t i = 0; i < self->hits.count; i++) {
        uint32_t bond = self->hits.items[i].bond;
        if (!can_break(self, bond))
            continue;
        if (wear_out(&self->health[bond], self->hits.items[i].share)) {
            order_break(self, bond, (reason){tag, SUNDER_CAUSE_DAMAGE});
            continue;
        }
        // A solve under way may already have measured this bond, against a force that is not yet stored.
        const bond_force *force = su_resting_force(self, bond);
        if (is_measuring_rest(self->stress) || (force && su_bond_usage(self, bond, force) > 1))
            su_note_change(self, (change){self->graph->bonds[bond].a, DECISIVE, tag});
    }
    su_refresh_info(self);
    return SUNDER_OK;
}

sunder_result su_queue_impact(sunder_structure *self, chunk_load load, uint64_t tag)
{
    if (!self->stress || !is_bonded(self, load.chunk))
        return SUNDER_OK;
    TRY(PUSH(&self->memory, &self->stress->impacts, (impact){load, self->stress->update_number, 0, tag}));
    su_refresh_info(self);
    return SUNDER_OK;
}

static sunder_result strike_chunk(attack *blow)
{
    sunder_structure *self = blow->target;
    const sunder_damage *given = &blow->given;
    self->hits.count = 0;
    TRY(list_hits(blow));
    bool bends = self->stress && given->kind == SUNDER_DAMAGE_IMPACT && !given->local &&
                 given->chunk != NONE && length(given->impulse) > 0;
    if (bends)
        TRY(RESERVE(&self->memory, &self->stress->impacts, self->hits.count + 1));
    TRY(su_apply_hits(self, given->tag));
    if (bends)
        queue_impact(blow);
    su_refresh_info(self);
    return SUNDER_OK;
}

// With some to spare, since growing again would copy, and so touch, what is mostly never used.
#define RESERVE_AMPLY(memory, array, extra)                    \
    ((array)->capacity - (array)->count >= (extra) ? SUNDER_OK \
                                                   : RESERVE(memory, array, (extra) + (extra) / 4 + 64))

sunder_result su_reserve_damage(sunder_structure *self, size_t more_bonds, bool is_impact)
{
    size_t bonds = self->graph->info.bond_count + more_bonds + 1;
    self->hits.count = 0;
    TRY(RESERVE_AMPLY(&self->memory, &self->hits, bonds));
    TRY(RESERVE_AMPLY(&self->memory, &self->orders, bonds));
    if (!self->stress)
        return SUNDER_OK;
    // A bond may be weakened first, and then broken.
    TRY(RESERVE_AMPLY(&self->memory, &self->stress->changes, 2 * bonds));
    return is_impact ? RESERVE_AMPLY(&self->memory, &self->stress->impacts, bonds) : SUNDER_OK;
}

sunder_result sunder_structure_damage(sunder_context *context, sunder_structure *structure,
                                      const sunder_damage *damage)
{
    REQUIRE(context, structure && damage, "sunder_structure_damage: an argument is NULL");
    attack blow = {structure, *damage, NONE};
    TRY(su_check_damage(context, &blow.given, structure->graph->info.chunk_count,
                        structure->graph->info.bond_count));
    if (blow.given.island)
        TRY(su_check_island(context, structure, blow.given.island));
    blow.slot = blow.given.island ? (uint32_t)blow.given.island : NONE;
    return end_call(context, strike_chunk(&blow));
}
