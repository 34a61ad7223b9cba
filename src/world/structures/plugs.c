// A plug is the part of a structure that a blow would push out. What it takes to do that comes from the bonds
// around it, its rim, in a way that does not depend on where the cracks between chunks happen to lie.
//
// A plate of thickness t and strength s gives way to a point load of 2 pi s t^2 / 3 however large the fan of
// cracks is (Johansen, Yield-line theory, 1962). A part of the rim bears a share of that by the angle under
// which the load sees it, which also gives the bending strength of a beam or of a wall that is held on one
// side.
#include "world/structures/structures.h"

// Brittle materials are about this many times as strong in a blow as under a resting load.
#define DYNAMIC_INCREASE 2

// A rim goes on resisting while the plug moves through this share of its thickness.
#define RESISTED_TRAVEL 0.15

// The faces of a jagged rim look forward and back by chance, over up to this share of its area.
#define JAGGED_SHARE 0.3

// Two sheets with air between are not one thick plate: that is at most this many times as thick as its bonds.
#define MOST_LAYERS 6

// A hinge further out counts only if it is this much weaker than the rim of the hole. They are tried at
// doubling distances, until one holds this many chunks.
#define WEAKER_SHARE 0.7
#define MOST_HINGED_CHUNKS 2000

#define FOR_RIM(next, member, live, members, count, mark)                                    \
    for (const plug_chunk *(member) = (members); (member) < (members) + (count); (member)++) \
        FOR_NEIGHBOURS (next, (live)->graph, (member)->chunk)                                \
            if (is_whole((live)->health[(next)->bond]) &&                                    \
                ((next)->chunk == SUNDER_GROUND || (live)->chunks[(next)->chunk].mark != (mark)))

uint32_t su_mark_plug(const sunder_world *world, sunder_structure *live, uint32_t count)
{
    uint32_t mark = su_fresh_marks(live);
    for (uint32_t i = 0; i < count; i++)
        live->chunks[world->structures->plug_chunks.items[i].chunk].mark = mark;
    return mark;
}

// A round prism is taken for a square one, so that nothing is left in the way.
static bool meets_prism(const world_structure *structure, uint32_t chunk, const prism *swept)
{
    const dvec3 ways[] = {scale(swept->axes.normal, 1 / swept->depth),
                          scale(swept->axes.u, 1 / swept->half.x), scale(swept->axes.v, 1 / swept->half.y)};
    dvec3 offset = sub(structure->live->graph->chunks[chunk].centre, swept->point);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        double middle = dot(offset, ways[i]);
        if (fabs(middle) > 1 &&
            su_chunk_reach(structure, chunk, scale(ways[i], middle > 0 ? -1 : 1)) < fabs(middle) - 1)
            return false;
    }
    return true;
}

// Takes the chunk for a box, and gives the middle of the part that the prism holds.
static double swept_share(const graph_chunk *chunk, const prism *swept, dvec3 *middle)
{
    const dvec3 ways[] = {swept->axes.u, swept->axes.v, swept->axes.normal};
    const double limits[] = {swept->half.x, swept->half.y, swept->depth};
    double share = swept->is_round ? PI / 4 : 1;
    *middle = swept->point;
    for (int i = 0; i < 3; i++) {
        double at = dot(sub(chunk->centre, swept->point), ways[i]), half = chunk_half_width(chunk, ways[i]);
        double low = clamp(at - half, -limits[i], limits[i]), high = clamp(at + half, -limits[i], limits[i]);
        share *= (high - low) / (2 * half);
        *middle = add_scaled(*middle, ways[i], (low + high) / 2);
    }
    return maximum(share, 1e-6);
}

static const world_instance *origin_of_chunk(const sunder_world *world, const world_structure *structure,
                                             uint32_t chunk)
{
    const world_instance *instance = instance_of(structure, chunk);
    return instance->info.origin ? su_look_up(world, ENTRY_INSTANCE, instance->info.origin) : instance;
}

static bool are_alike(const sunder_world *world, const world_structure *structure, uint32_t a, uint32_t b)
{
    return chunk_material(structure, a) == chunk_material(structure, b) &&
           origin_of_chunk(world, structure, a) == origin_of_chunk(world, structure, b);
}

sunder_result su_find_plug(sunder_world *world, const world_structure *structure, uint32_t first,
                           const prism *swept, bool only_alike, plug *found)
{
    sunder_structure *live = structure->live;
    structure_state *state = world->structures;
    state->plug_chunks.count = 0;
    TRY(PUSH(&world->memory, &state->plug_chunks, (plug_chunk){first, 0}));
    uint32_t inside = su_mark_plug(world, live, 1), outside = inside + 1;
    *found = (plug){0};
    for (; found->count < state->plug_chunks.count; found->count++) {
        uint32_t chunk = state->plug_chunks.items[found->count].chunk;
        dvec3 middle;
        double mass =
            live->graph->chunks[chunk].mass * swept_share(&live->graph->chunks[chunk], swept, &middle);
        state->plug_chunks.items[found->count].swept_mass = mass;
        found->mass += mass;
        found->centre = lerp(found->centre, middle, mass / found->mass);
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            if (next->chunk == SUNDER_GROUND || !joins(live->health[next->bond]) ||
                live->chunks[next->chunk].mark - inside <= 1)
                continue;
            bool is_alike = are_alike(world, structure, first, next->chunk);
            bool joins_plug = (is_alike || !only_alike) && meets_prism(structure, next->chunk, swept);
            live->chunks[next->chunk].mark = joins_plug ? inside : outside;
            found->is_mixed |= joins_plug && !is_alike;
            TRY(joins_plug ? PUSH(&world->memory, &state->plug_chunks, (plug_chunk){next->chunk, 0})
                           : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

static dvec3 outward_normal(const sunder_bond_graph *graph, uint32_t bond, uint32_t chunk)
{
    return scale(to_dvec3(graph->faces[bond].normal), graph->bonds[bond].a == chunk ? 1 : -1);
}

// The sums over a rim. Its shape is weighted by strength.
typedef struct rim_sums {
    moments shape;
    double area, depth;
    double facing_area, crushing_force; // Net, of the faces that the push presses on.
    bool is_unbreakable;
} rim_sums;

static void add_to_rim(const sunder_structure *live, uint32_t bond, uint32_t chunk, dvec3 origin, dvec3 axis,
                       rim_sums *sums)
{
    const face *shape = &live->graph->faces[bond];
    double strength = bond_strength(live, bond);
    tensor second = tensor_add_outer(tensor_add_outer((tensor){0}, to_dvec3(shape->u), shape->uu),
                                     to_dvec3(shape->v), shape->vv);
    moments own = moments_translate((moments){shape->area, {0, 0, 0}, second},
                                    sub(live->graph->bonds[bond].centroid, origin));
    sums->shape = moments_add_scaled(sums->shape, own, strength / shape->area);
    sums->area += shape->area;
    sums->depth += strength * sqrt(12 * maximum(dot(axis, tensor_apply(second, axis)), 0) / shape->area);
    sums->facing_area += shape->area * dot(outward_normal(live->graph, bond, chunk), axis);
    sums->crushing_force += strength * shape->strength.compression /
                            cracking_stress(shape->strength.tension, shape->strength.shear);
    sums->is_unbreakable |= !can_break(live, bond);
}

// How far the rim spreads along the axis, about the plane that fits it best.
static double rim_thickness(const rim_sums *sums, const plane_axes *axes)
{
    matrix onto = matrix_transpose((matrix){axes->u, axes->v, axes->normal});
    tensor spread = transform_tensor(&onto, central_moments(sums->shape), 1 / sums->shape.measure);
    double xx = spread.xx + spread.zz, yy = spread.yy + spread.zz, determinant = xx * yy - square(spread.xy);
    double tilt = yy * square(spread.xz) - 2 * spread.xy * spread.xz * spread.yz + xx * square(spread.yz);
    double variance = spread.zz - (determinant > 0 ? tilt / determinant : 0);
    return clamp(sqrt(12 * maximum(variance, 0)), 0, MOST_LAYERS * sums->depth / sums->shape.measure) + 1e-9;
}

// The bond's strength for each metre of its length, times the angle under which it is seen.
static double strength_by_angle(const sunder_structure *live, uint32_t bond, uint32_t chunk,
                                const plug *pushed, dvec3 axis)
{
    dvec3 way = project_on_plane(sub(live->graph->bonds[bond].centroid, pushed->centre), axis);
    double per_metre = dot(outward_normal(live->graph, bond, chunk), way) /
                       (length_squared(way) + square(pushed->thickness / 100));
    double angle = per_metre * live->graph->faces[bond].area / pushed->thickness;
    // No straight edge is seen under more than half a turn.
    return bond_strength(live, bond) * per_metre / sqrt(1 + square(angle / PI));
}

void su_measure_plug(const sunder_world *world, sunder_structure *live, dvec3 axis, double perimeter,
                     plug *pushed)
{
    const plug_chunk *members = world->structures->plug_chunks.items;
    uint32_t mark = su_mark_plug(world, live, pushed->count);
    rim_sums sums = {0};
    FOR_RIM(next, member, live, members, pushed->count, mark)
    add_to_rim(live, next->bond, member->chunk, pushed->centre, axis, &sums);
    double strength = sums.shape.measure, net = 0, total = 0;
    pushed->force = pushed->work = LARGEST_INPUT;
    if (!(strength > 0) || sums.is_unbreakable)
        return;
    plane_axes axes = axes_from_normal(axis);
    pushed->thickness = rim_thickness(&sums, &axes);
    pushed->rim_centre = add(pushed->centre, centroid_of(sums.shape));
    FOR_RIM(next, member, live, members, pushed->count, mark)
    {
        double part = strength_by_angle(live, next->bond, member->chunk, pushed, axis);
        net += part;
        total += fabs(part);
    }
    double bending = DYNAMIC_INCREASE *
                     minimum(pushed->thickness / 3 * maximum(fabs(net), JAGGED_SHARE * total), strength);
    double backed = maximum(fabs(sums.facing_area) / sums.area - JAGGED_SHARE, 0) / (1 - JAGGED_SHARE);
    double backing = backed * (sums.facing_area > 0 ? sums.crushing_force : strength);
    double cracked = strength * minimum(1, perimeter * pushed->thickness / sums.area);
    pushed->force = bending + backing;
    pushed->work = (CRACK_OPENING * cracked + RESISTED_TRAVEL * bending) * pushed->thickness +
                   CRACK_OPENING * sqrt(sums.area) * backing;
}

double su_hinged_share(const plug *hinged, dvec3 axis, dvec3 chunk_centre)
{
    dvec3 arm = project_on_plane(sub(hinged->centre, hinged->rim_centre), axis);
    // With a rim on both sides, it folds in the middle.
    return length(arm) > hinged->thickness
               ? dot(sub(chunk_centre, hinged->rim_centre), arm) / length_squared(arm)
               : sqrt(1.0 / 3);
}

// Adds the chunks within a radius.
static sunder_result widen_plug(sunder_world *world, sunder_structure *live, dvec3 centre, double radius,
                                bool *is_whole_piece)
{
    structure_state *state = world->structures;
    uint32_t mark = su_mark_plug(world, live, state->plug_chunks.count);
    *is_whole_piece = true;
    for (uint32_t i = 0; i < state->plug_chunks.count; i++) {
        FOR_NEIGHBOURS (next, live->graph, state->plug_chunks.items[i].chunk) {
            if (next->chunk == SUNDER_GROUND || !joins(live->health[next->bond]) ||
                live->chunks[next->chunk].mark == mark)
                continue;
            if (distance_squared(live->graph->chunks[next->chunk].centre, centre) > square(radius)) {
                *is_whole_piece = false;
                continue;
            }
            live->chunks[next->chunk].mark = mark;
            TRY(PUSH(&world->memory, &state->plug_chunks, (plug_chunk){next->chunk, 0}));
        }
    }
    return SUNDER_OK;
}

double su_breaking_speed(const contact_impact *hit, const plug *pushed, bool is_hinged)
{
    double weakness = hit->striker.settings.damage_scale;
    double inertia = is_hinged ? 1 + pushed->mass / hit->reduced_mass : 1;
    return sqrt((square(pushed->force / weakness) / hit->stiffness + 2 * inertia * pushed->work / weakness) /
                hit->reduced_mass);
}

sunder_result su_find_hinged_plug(sunder_world *world, const contact_impact *hit, dvec3 axis,
                                  const plug *local, double speed, plug *found)
{
    sunder_structure *live = hit->structure->live;
    structure_state *state = world->structures;
    double radius = maximum(live->graph->chunks[hit->chunk].size, local->thickness);
    *found = (plug){.force = WEAKER_SHARE * local->force};
    for (bool is_whole_piece = false; !is_whole_piece && state->plug_chunks.count < MOST_HINGED_CHUNKS;) {
        uint32_t before = state->plug_chunks.count;
        TRY(widen_plug(world, live, local->centre, radius *= 2, &is_whole_piece));
        plug wider = {.count = state->plug_chunks.count, local->centre};
        if (wider.count == before)
            continue;
        su_measure_plug(world, live, axis, LARGEST_INPUT, &wider);
        for (uint32_t i = 0; i < wider.count; i++) {
            const graph_chunk *chunk = &live->graph->chunks[state->plug_chunks.items[i].chunk];
            wider.mass += chunk->mass * square(su_hinged_share(&wider, axis, chunk->centre));
        }
        if (wider.force < found->force && su_breaking_speed(hit, &wider, true) < speed)
            *found = wider;
    }
    return SUNDER_OK;
}

sunder_result su_wear_rim(const sunder_world *world, sunder_structure *live, uint32_t count, double share)
{
    uint32_t mark = su_mark_plug(world, live, count);
    FOR_RIM(next, member, live, world->structures->plug_chunks.items, count, mark)
    TRY(PUSH(&live->memory, &live->hits, (bond_hit){next->bond, (float)minimum(share, 1)}));
    return SUNDER_OK;
}

sunder_result su_crack_plug(const sunder_world *world, sunder_structure *live, uint32_t count, double *energy)
{
    uint32_t mark = su_mark_plug(world, live, count);
    for (uint32_t i = 0; i<count && * energy> 0; i++) {
        uint32_t chunk = world->structures->plug_chunks.items[i].chunk;
        live->chunks[chunk].mark = mark + 1;
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            if (next->chunk == SUNDER_GROUND || live->chunks[next->chunk].mark != mark ||
                !can_break(live, next->bond) || *energy <= 0)
                continue;
            double cost = bond_energy(live, next->bond);
            TRY(PUSH(&live->memory, &live->hits,
                     (bond_hit){next->bond,
                                cost <= *energy
                                    ? 1
                                    : (float)(*energy / cost * health_share(live->health[next->bond]))}));
            *energy -= minimum(cost, *energy);
        }
    }
    return SUNDER_OK;
}
