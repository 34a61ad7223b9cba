// Makes one bond graph of placed instances, with new bonds where their colliders touch.
#include "world/structures/structures.h"

#include "base/sets.h"
#include "geometry/polygon.h"

// A face bonds only if it looks at least this squarely at the other hull.
#define LEAST_FACING 0.5

// The gap is allowed only in front of faces that look back this squarely.
#define FRONTAL 0.95

// An instance that the gap leaves loose is tried at twice that, and so on up to this many times.
#define WIDEST_GAP_RATIO 8

typedef struct placed_hull {
    const sunder_collider *collider;
    transform placement;
    uint32_t chunk, instance;
    box bounds;
} placed_hull;

typedef struct graph_planner {
    const world_structure *structure;
    double gap;
    arena scratch;
    ARRAY(sunder_chunk) chunks;
    ARRAY(sunder_bond) bonds;
    ARRAY(sunder_material) materials;
    index_array sources;
    ARRAY(placed_hull) hulls;
    box_tree tree;
    uint32_t *joined; // Sets of instances, and after them the ground.
} graph_planner;

static dvec3 placed_hull_point(const placed_hull *hull, uint32_t corner)
{
    return transform_point(&hull->placement,
                           to_dvec3(hull->collider->vertices[hull->collider->indices[corner]]));
}

// Returns the triangle's unit normal.
static dvec3 placed_hull_face(const placed_hull *hull, uint32_t first_corner, dvec3 corners[3])
{
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = placed_hull_point(hull, first_corner + k);
    return normalize(area_normal(corners[0], corners[1], corners[2]));
}

static sunder_result add_chunks(graph_planner *plan, uint32_t index)
{
    const world_instance *instance = &plan->structure->instances[index];
    const sunder_breakable *breakable = instance->source->breakable;
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        sunder_chunk chunk = placed_chunk(&instance->placement, breakable->chunks.items[i]);
        chunk.material += plan->materials.count;
        for (uint32_t k = 0; plan->structure->instance_count > 1 && k < chunk.collider_count; k++) {
            placed_hull hull = {&breakable->colliders.items[chunk.first_collider + k],
                                {chunk.centre, instance->placement.rotation, instance->placement.scale},
                                plan->chunks.count,
                                index,
                                empty_box()};
            for (uint32_t corner = 0; corner < hull.collider->index_count; corner++)
                hull.bounds = box_including(hull.bounds, placed_hull_point(&hull, corner));
            TRY(PUSH(&plan->scratch, &plan->hulls, hull));
        }
        TRY(PUSH(&plan->scratch, &plan->chunks, chunk));
    }
    for (uint32_t i = 0; i < breakable->material_count; i++)
        TRY(PUSH(&plan->scratch, &plan->materials, breakable->materials[i]));
    return SUNDER_OK;
}

static bool is_in_another(const graph_planner *plan, uint32_t index, dvec3 point)
{
    for (box_search search = search_boxes(&plan->tree, (box){point, point}); next_box(&search);) {
        const placed_hull *hull = &plan->hulls.items[search.item];
        bool inside = hull->instance != index;
        for (uint32_t k = 0; inside && k < hull->collider->index_count; k += 3) {
            dvec3 corners[3], normal = placed_hull_face(hull, k, corners);
            inside = dot(sub(point, corners[0]), normal) <= 0;
        }
        if (inside)
            return true;
    }
    return false;
}

// The side of the model that an anchor faces, as a bit.
static uint32_t instance_side_of(const sunder_bond *anchor)
{
    unsigned axis = largest_axis(absolute(to_dvec3(anchor->normal)));
    return 1u << (2 * axis + (component(to_dvec3(anchor->normal), axis) > 0));
}

static sunder_result add_own_bonds(graph_planner *plan, uint32_t index)
{
    const world_instance *instance = &plan->structure->instances[index];
    const sunder_breakable *breakable = instance->source->breakable;
    uint32_t loose_sides = instance->anchored ? 0 : ~0u;
    for (uint32_t i = 0; i < breakable->bonds.count; i++) {
        sunder_bond bond =
            placed_bond(&instance->placement, instance->info.first_chunk, breakable->bonds.items[i]);
        if (bond.b == SUNDER_GROUND &&
            is_in_another(plan, index, add_scaled(bond.centroid, to_dvec3(bond.normal), 2 * plan->gap)))
            loose_sides |= instance_side_of(&breakable->bonds.items[i]);
    }
    for (uint32_t i = 0; i < breakable->bonds.count; i++) {
        const sunder_bond *bond = &breakable->bonds.items[i];
        if (bond->b == SUNDER_GROUND && loose_sides & instance_side_of(bond))
            continue;
        if (bond->b == SUNDER_GROUND)
            sets_join(plan->joined, index, plan->structure->instance_count);
        TRY(PUSH(&plan->scratch, &plan->bonds,
                 placed_bond(&instance->placement, instance->info.first_chunk, *bond)));
        TRY(PUSH(&plan->scratch, &plan->sources, i));
    }
    return SUNDER_OK;
}

// Of the two hulls' faces, the one that parts them best, as a direction from the first to the second.
static dvec3 parting_normal(const placed_hull *a, const placed_hull *b)
{
    dvec3 best = splat(0);
    double widest = -DBL_MAX;
    for (int turn = 0; turn < 2; turn++) {
        for (uint32_t k = 0; k < a->collider->index_count; k += 3) {
            dvec3 corners[3], normal = placed_hull_face(a, k, corners);
            double gap = length_squared(normal) > 0 ? DBL_MAX : -DBL_MAX;
            for (uint32_t i = 0; i < b->collider->vertex_count; i++)
                gap = minimum(gap, dot(sub(transform_point(&b->placement, to_dvec3(b->collider->vertices[i])),
                                           corners[0]),
                                       normal));
            best = gap > widest ? scale(normal, turn ? -1 : 1) : best;
            widest = maximum(widest, gap);
        }
        SWAP(const placed_hull *, a, b);
    }
    return best;
}

// The bond's face is what lies inside the second hull of the first one's front, once it has crossed the gap.
static sunder_result bond_hulls(graph_planner *plan, const placed_hull *a, const placed_hull *b, double gap)
{
    dvec3 normal = parting_normal(a, b), origin = a->placement.position;
    moments area = {0};
    for (uint32_t k = 0; k < a->collider->index_count; k += 3) {
        dvec3 corners[3];
        if (dot(placed_hull_face(a, k, corners), normal) < LEAST_FACING)
            continue;
        convex_polygon part;
        polygon_from_triangle(&part, corners);
        for (uint32_t i = 0; part.count && i < b->collider->index_count; i += 3) {
            dvec3 outward = placed_hull_face(b, i, corners);
            su_clip_polygon(&part, outward,
                            add_scaled(corners[0], outward, dot(outward, normal) < -FRONTAL ? gap : 0));
        }
        for (uint32_t i = 2; i < part.count; i++)
            add_triangle(&area, sub(part.points[0], origin), sub(part.points[i - 1], origin),
                         sub(part.points[i], origin),
                         dot(area_normal(part.points[0], part.points[i - 1], part.points[i]), normal) / 2);
    }
    if (area.measure <= square(plan->gap))
        return SUNDER_OK;
    sets_join(plan->joined, a->instance, b->instance);
    TRY(PUSH(&plan->scratch, &plan->sources, NONE));
    return PUSH(&plan->scratch, &plan->bonds,
                (sunder_bond){add(origin, centroid_of(area)), central_moments(area), area.measure,
                              to_vec3(normal), .a = a->chunk, .b = b->chunk, .kind = SUNDER_BOND_CONTACT});
}

static box placed_hull_bounds(const void *data, uint32_t index)
{
    return ((const placed_hull *)data)[index].bounds;
}

// With `before`, only between instances that were in different sets there.
static sunder_result bond_instances(graph_planner *plan, double gap, uint32_t *before)
{
    for (const placed_hull *hull = plan->hulls.items; hull < END_OF(plan->hulls); hull++) {
        for (box_search search = search_boxes(&plan->tree, box_expand(hull->bounds, gap));
             next_box(&search);) {
            const placed_hull *other = &plan->hulls.items[search.item];
            if (other->instance > hull->instance &&
                !(before && sets_find(before, hull->instance) == sets_find(before, other->instance)))
                TRY(bond_hulls(plan, hull, other, gap));
        }
    }
    return SUNDER_OK;
}

// The first that is joined neither to the ground nor, if nothing is anchored, to the first instance; or NONE.
static uint32_t first_loose_instance(const graph_planner *plan)
{
    uint32_t count = plan->structure->instance_count, holder = 0;
    for (uint32_t i = 0; i < count; i++)
        holder = sets_find(plan->joined, i) == sets_find(plan->joined, count) ? count : holder;
    for (uint32_t i = 0; i < count; i++)
        if (sets_find(plan->joined, i) != sets_find(plan->joined, holder))
            return i;
    return NONE;
}

static sunder_result list_records(sunder_context *context, graph_planner *plan)
{
    uint32_t count = plan->structure->instance_count, loose;
    TRY(sets_create(&plan->scratch, &plan->joined, count + 1));
    for (uint32_t i = 0; i < count; i++)
        TRY(add_chunks(plan, i));
    TRY(su_box_tree(&plan->scratch, plan->hulls.count, placed_hull_bounds, plan->hulls.items, &plan->tree));
    for (uint32_t i = 0; i < count; i++)
        TRY(add_own_bonds(plan, i));
    TRY(bond_instances(plan, plan->gap, NULL));
    for (int ratio = 2; (loose = first_loose_instance(plan)) != NONE && plan->structure->widens_gap &&
                        ratio <= WIDEST_GAP_RATIO;
         ratio *= 2) {
        uint32_t *before = su_copy(&plan->scratch, plan->joined, count + 1, sizeof *before);
        TRY(ALLOCATED(before));
        TRY(bond_instances(plan, ratio * plan->gap, before));
    }
    if (loose != NONE && !plan->structure->key)
        WARN(context,
             "instance %u of the %u to be bonded is over %g m from any that holds it, so it is loose; move "
             "it, or give a wider gap",
             loose, count, WIDEST_GAP_RATIO * plan->gap);
    return SUNDER_OK;
}

static sunder_result make_graph(sunder_context *context, graph_planner *plan, dvec3 gravity, arena *memory,
                                cached_graph *result)
{
    const world_instance *first = plan->structure->instances;
    TRY(list_records(context, plan));
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    desc.chunks = plan->chunks.items;
    desc.chunk_count = plan->chunks.count;
    desc.bonds = plan->bonds.items;
    desc.bond_count = plan->bonds.count;
    desc.materials = plan->materials.items;
    desc.material_count = plan->materials.count;
    desc.gravity = gravity;
    desc.safety_factor = first->source->safety_factor;
    desc.stress = first->source->stress;
    *result =
        (cached_graph){.scale = first->placement.scale, .anchored = first->anchored, .gravity = gravity};
    TRY(ALLOCATE(memory, result->source_bonds, desc.bond_count));
    for (uint32_t i = 0; i < desc.bond_count; i++)
        result->source_bonds[i] = plan->sources.items[i];
    return sunder_bond_graph_create(context, &desc, &result->graph);
}

sunder_result su_make_graph(sunder_context *context, const world_structure *structure, arena *memory,
                            cached_graph *plan)
{
    graph_planner work = {structure, structure->gap, .scratch = arena_like(memory)};
    return release_after(&work.scratch, make_graph(context, &work, structure->gravity, memory, plan));
}
