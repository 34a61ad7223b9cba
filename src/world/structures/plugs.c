// A plug is the part of a structure that an impact would push out, and its rim is the bonds around it. The
// force and work that this takes do not depend on where the cracks between chunks happen to lie.
//
// A plate of thickness t and strength s fails under a point load of 2 pi s t^2 / 3, however large the fan of
// cracks is (Johansen, Yield-line theory, 1962). Each part of the rim bears that in proportion to the angle
// that it subtends at the load, which also gives the bending strength of a beam or of a cantilevered wall.
#include "world/structures/damage.h"

// Brittle materials are about this many times as strong in an impact as under a resting load.
#define DYNAMIC_INCREASE 2

// A rim goes on resisting while the plug moves through this fraction of its thickness.
#define RESISTED_TRAVEL 0.15

// Up to this fraction of a jagged rim's area faces forward or back by chance, and is discounted.
#define JAGGED_FRACTION 0.3

// Two sheets with air between are not one thick plate: that is at most this many times as thick as its bonds.
#define MAX_LAYERS 6

// A hinge further out counts only below this fraction of the force of the hole's rim. Hinges are tried at
// doubling distances, until one encloses this many chunks.
#define WEAKER_FRACTION 0.7
#define MAX_HINGED_CHUNKS 2000

// In metres.
#define MIN_HINGE_RADIUS (1.0 / 64)

// Loops over the unbroken bonds from the marked chunks to any others.
#define FOR_RIM(next, member, live, members, count, mark)                                    \
    for (const plug_chunk *(member) = (members); (member) < (members) + (count); (member)++) \
        FOR_NEIGHBOURS (next, (live)->graph, (member)->chunk)                                \
            if (has_health((live)->health[(next)->bond]) &&                                  \
                ((next)->chunk == SUNDER_GROUND || (live)->chunks[(next)->chunk].mark != (mark)))

uint32_t su_mark_plug(const sunder_world *world, sunder_structure *live, uint32_t count)
{
    uint32_t mark = su_new_visit_mark(live);
    for (uint32_t i = 0; i < count; i++)
        live->chunks[world->structures->plug_chunks.items[i].chunk].mark = mark;
    return mark;
}

// Whether a chunk's hulls reach into a prism. A round prism counts as square, to leave nothing in the way.
static bool meets_prism(const world_structure *structure, uint32_t chunk, const prism *swept)
{
    const dvec3 directions[] = {scale(swept->axes.normal, 1 / swept->depth),
                                scale(swept->axes.u, 1 / swept->half.x),
                                scale(swept->axes.v, 1 / swept->half.y)};
    dvec3 offset = sub(structure_chunk(structure, chunk)->centre, swept->point);
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        double middle = dot(offset, directions[i]);
        if (fabs(middle) > 1 &&
            su_chunk_support(structure, chunk, scale(directions[i], middle > 0 ? -1 : 1)) < fabs(middle) - 1)
            return false;
    }
    return true;
}

// The fraction of a chunk, as a box, that lies in the prism. `middle` gets the centre of that part.
static double swept_fraction(const graph_chunk *chunk, const prism *swept, dvec3 *middle)
{
    const dvec3 directions[] = {swept->axes.u, swept->axes.v, swept->axes.normal};
    const double limits[] = {swept->half.x, swept->half.y, swept->depth};
    double fraction = swept->is_round ? PI / 4 : 1;
    *middle = swept->point;
    for (int i = 0; i < 3; i++) {
        double at = dot(sub(chunk->centre, swept->point), directions[i]),
               half = chunk_half_width(chunk, directions[i]);
        double low = clamp(at - half, -limits[i], limits[i]), high = clamp(at + half, -limits[i], limits[i]);
        fraction *= (high - low) / (2 * half);
        *middle = add_scaled(*middle, directions[i], (low + high) / 2);
    }
    return maximum(fraction, 1e-6);
}

// Whether two chunks have the same material, and descend from the same instance.
static bool is_same_part(const world_structure *structure, uint32_t a, uint32_t b)
{
    return chunk_material(structure, a) == chunk_material(structure, b) &&
           su_origin_instance(structure, a) == su_origin_instance(structure, b);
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
        const graph_chunk *member = &live->graph->chunks[chunk];
        double mass = member->mass * swept_fraction(member, swept, &middle);
        state->plug_chunks.items[found->count].swept_mass = mass;
        found->mass += mass;
        found->centre = lerp(found->centre, middle, mass / found->mass);
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            if (next->chunk == SUNDER_GROUND || !connects(live->health[next->bond]) ||
                live->chunks[next->chunk].mark - inside <= 1)
                continue;
            bool is_alike = is_same_part(structure, first, next->chunk);
            // An unbreakable frame lies all around the prism, and stays.
            bool is_frame = live->flags[next->chunk] & ~live->flags[first] & CHUNK_UNBREAKABLE;
            bool joins_plug =
                (is_alike || !only_alike) && !is_frame && meets_prism(structure, next->chunk, swept);
            live->chunks[next->chunk].mark = joins_plug ? inside : outside;
            found->is_mixed |= joins_plug && !is_alike;
            if (joins_plug)
                TRY(PUSH(&world->memory, &state->plug_chunks, (plug_chunk){next->chunk, 0}));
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
    // Of its nailed joints. A plank behind one is not crushed: it snaps, or the plank in front does.
    double nailed_area, nailed_crushing_force, snapping_force, plank_thickness;
    double nailed_force, plank_strength; // To pull all those joints, and the stress that cracks a plank.
    bool is_unbreakable;
} rim_sums;

static void add_joint_to_rim(const sunder_structure *live, uint32_t bond, uint32_t chunk, rim_sums *sums)
{
    const sunder_bond_graph *graph = live->graph;
    uint32_t other = graph->bonds[bond].a + graph->bonds[bond].b - chunk;
    double thickness = su_chunk_thickness(&graph->chunks[chunk]);
    double thinner = minimum(thickness, su_chunk_thickness(&graph->chunks[other]));
    const sunder_material *wood = material_of(graph, chunk);
    double strength = live->strength * cracking_stress(wood->tensile_strength, wood->shear_strength);
    sums->nailed_area += graph->faces[bond].area;
    sums->nailed_force += bond_strength(live, bond);
    sums->plank_strength = maximum(sums->plank_strength, strength);
    sums->snapping_force = maximum(sums->snapping_force, CRACKING_FORCE * strength * square(thinner));
    sums->plank_thickness = maximum(sums->plank_thickness, thickness);
}

static void add_to_rim(const sunder_structure *live, uint32_t bond, uint32_t chunk, dvec3 origin, dvec3 axis,
                       rim_sums *sums)
{
    const bond_face *shape = &live->graph->faces[bond];
    double strength = bond_strength(live, bond);
    tensor second = tensor_add_outer(tensor_add_outer((tensor){0}, to_dvec3(shape->u), shape->uu),
                                     to_dvec3(shape->v), shape->vv);
    moments face_moments = moments_translate((moments){shape->area, {0, 0, 0}, second},
                                             sub(live->graph->bonds[bond].centroid, origin));
    sums->shape = moments_add_scaled(sums->shape, face_moments, strength / shape->area);
    sums->area += shape->area;
    sums->depth += strength * sqrt(12 * maximum(dot(axis, tensor_apply(second, axis)), 0) / shape->area);
    sums->facing_area += shape->area * dot(outward_normal(live->graph, bond, chunk), axis);
    bool is_nailed = is_nailed_bond(live->graph, bond);
    *(is_nailed ? &sums->nailed_crushing_force : &sums->crushing_force) +=
        strength * shape->strength.compression /
        cracking_stress(shape->strength.tension, shape->strength.shear);
    if (is_nailed)
        add_joint_to_rim(live, bond, chunk, sums);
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
    return clamp(sqrt(12 * maximum(variance, 0)), 0, MAX_LAYERS * sums->depth / sums->shape.measure) + 1e-9;
}

// A bond's strength per metre of its length, times the angle that it subtends at the plug's centre.
static double strength_by_angle(const sunder_structure *live, uint32_t bond, uint32_t chunk,
                                const plug *pushed, dvec3 axis)
{
    dvec3 offset = project_on_plane(sub(live->graph->bonds[bond].centroid, pushed->centre), axis);
    double per_metre = dot(outward_normal(live->graph, bond, chunk), offset) /
                       (length_squared(offset) + square(pushed->thickness / 100));
    double angle = per_metre * live->graph->faces[bond].area / pushed->thickness;
    // No straight edge subtends more than half a turn.
    return bond_strength(live, bond) * per_metre / sqrt(1 + square(angle / PI));
}

void su_measure_plug(const sunder_world *world, sunder_structure *live, dvec3 axis, double perimeter,
                     plug *pushed)
{
    const plug_chunk *members = world->structures->plug_chunks.items;
    uint32_t mark = su_mark_plug(world, live, pushed->count);
    rim_sums sums = {0};
    FOR_RIM (next, member, live, members, pushed->count, mark)
        add_to_rim(live, next->bond, member->chunk, pushed->centre, axis, &sums);
    double strength = sums.shape.measure, net = 0, total = 0;
    pushed->force = pushed->work = LARGEST_INPUT;
    if (!(strength > 0) || sums.is_unbreakable)
        return;
    plane_axes axes = axes_from_normal(axis);
    pushed->thickness = rim_thickness(&sums, &axes);
    // Planks slide over each other, so their layers are not one thick plate.
    if (sums.nailed_area > sums.area / 2)
        pushed->thickness = minimum(pushed->thickness, sums.plank_thickness);
    pushed->rim_centre = add(pushed->centre, centroid_of(sums.shape));
    FOR_RIM (next, member, live, members, pushed->count, mark) {
        double part = strength_by_angle(live, next->bond, member->chunk, pushed, axis);
        net += part;
        total += fabs(part);
    }
    double bending = DYNAMIC_INCREASE *
                     minimum(pushed->thickness / 3 * maximum(fabs(net), JAGGED_FRACTION * total), strength);
    double backed = maximum(fabs(sums.facing_area) / sums.area - JAGGED_FRACTION, 0) / (1 - JAGGED_FRACTION);
    double crushing = sums.crushing_force + minimum(sums.nailed_crushing_force, sums.snapping_force);
    double backing = backed * (sums.facing_area > 0 ? crushing : strength);
    double cracked = strength * minimum(1, perimeter * pushed->thickness / sums.area);
    pushed->force = bending + backing;
    pushed->work = (CRACK_OPENING * cracked + RESISTED_TRAVEL * bending) * pushed->thickness +
                   CRACK_OPENING * sqrt(sums.area) * backing;
    pushed->work = maximum(pushed->work, NAIL_TRAVEL * cracked * sums.nailed_area / sums.area);
    // Whole planks come off only if all their nails pull out, however far from the striker those are.
    // Otherwise the hole must be broken through the wood.
    double through_wood = CRACK_OPENING * sums.plank_strength * perimeter * square(pushed->thickness);
    pushed->work = maximum(pushed->work, minimum(NAIL_TRAVEL * sums.nailed_force, through_wood));
}

double su_hinged_speed_ratio(const plug *hinged, dvec3 axis, dvec3 chunk_centre)
{
    dvec3 arm = project_on_plane(sub(hinged->centre, hinged->rim_centre), axis);
    // With a rim on both sides, it folds in the middle.
    bool folds = !(length(arm) > hinged->thickness);
    return folds ? sqrt(1.0 / 3) : dot(sub(chunk_centre, hinged->rim_centre), arm) / length_squared(arm);
}

// Extends `plug_chunks` by the connected chunks within a radius, and says if that leaves none outside.
static sunder_result widen_plug(sunder_world *world, sunder_structure *live, dvec3 centre, double radius,
                                bool *is_whole_piece)
{
    structure_state *state = world->structures;
    uint32_t mark = su_mark_plug(world, live, state->plug_chunks.count);
    *is_whole_piece = true;
    for (uint32_t i = 0; i < state->plug_chunks.count; i++) {
        FOR_NEIGHBOURS (next, live->graph, state->plug_chunks.items[i].chunk) {
            if (next->chunk == SUNDER_GROUND || !connects(live->health[next->bond]) ||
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

double su_breaking_speed(const contact_impact *impact, const plug *pushed, bool is_hinged)
{
    double damage_scale = impact->striker.settings.damage_scale;
    double inertia = is_hinged ? 1 + pushed->mass / impact->reduced_mass : 1;
    double twice_elastic = square(pushed->force / damage_scale) / impact->stiffness;
    return sqrt((twice_elastic + 2 * inertia * pushed->work / damage_scale) / impact->reduced_mass);
}

sunder_result su_find_hinged_plug(sunder_world *world, const contact_impact *impact, dvec3 axis,
                                  const plug *local, double speed, plug *found)
{
    sunder_structure *live = impact->structure->live;
    structure_state *state = world->structures;
    // The same distances are tried whichever chunk the engine happens to name.
    double radius = MIN_HINGE_RADIUS;
    *found = (plug){.force = WEAKER_FRACTION * local->force};
    for (bool is_whole_piece = false; !is_whole_piece && state->plug_chunks.count < MAX_HINGED_CHUNKS;) {
        uint32_t before = state->plug_chunks.count;
        TRY(widen_plug(world, live, local->centre, radius *= 2, &is_whole_piece));
        plug wider = {.count = state->plug_chunks.count, local->centre};
        if (wider.count == before)
            continue;
        su_measure_plug(world, live, axis, LARGEST_INPUT, &wider);
        for (uint32_t i = 0; i < wider.count; i++) {
            const graph_chunk *chunk = &live->graph->chunks[state->plug_chunks.items[i].chunk];
            wider.mass += chunk->mass * square(su_hinged_speed_ratio(&wider, axis, chunk->centre));
        }
        if (wider.force < found->force && su_breaking_speed(impact, &wider, true) < speed)
            *found = wider;
    }
    return SUNDER_OK;
}

sunder_result su_wear_rim(const sunder_world *world, sunder_structure *live, uint32_t count, double fraction)
{
    uint32_t mark = su_mark_plug(world, live, count);
    FOR_RIM (next, member, live, world->structures->plug_chunks.items, count, mark)
        TRY(PUSH(&live->memory, &live->hits, (bond_hit){next->bond, (float)minimum(fraction, 1)}));
    return SUNDER_OK;
}

sunder_result su_crack_plug(const sunder_world *world, sunder_structure *live, uint32_t count, double *energy)
{
    uint32_t mark = su_mark_plug(world, live, count);
    for (uint32_t i = 0; *energy > 0 && i < count; i++) {
        uint32_t chunk = world->structures->plug_chunks.items[i].chunk;
        live->chunks[chunk].mark = mark + 1;
        FOR_NEIGHBOURS (next, live->graph, chunk) {
            if (next->chunk == SUNDER_GROUND || live->chunks[next->chunk].mark != mark ||
                !can_break(live, next->bond) || *energy <= 0)
                continue;
            double cost = bond_energy(live, next->bond);
            double wear = cost <= *energy ? 1 : *energy / cost * health_fraction(live->health[next->bond]);
            TRY(PUSH(&live->memory, &live->hits, (bond_hit){next->bond, (float)wear}));
            *energy -= minimum(cost, *energy);
        }
    }
    return SUNDER_OK;
}
