// Makes one bond graph of placed instances, with new bonds where their colliders touch.
#include "world/structures/structures.h"

#include "base/random.h"
#include "base/sets.h"
#include "geometry/polygon.h"
#include "structure/graph_builder.h"

// A face bonds only if its normal is at least this near to the separating axis.
#define MIN_FACING_COSINE 0.5

// The gap is allowed only in front of the other hull's faces that oppose that axis this closely.
#define FRONTAL_COSINE 0.95

// A part that the gap leaves loose is tried at twice the gap, and so on up to this many times.
#define MAX_GAP_RATIO 8

// The work of a step, and about what each thing costs of it, in nanoseconds.
enum {
    BONDING_STEP_WORK = 1000000,
    HULL_CORNER_WORK = 30,
    MODEL_BOND_WORK = 300,
    HULL_SEARCH_WORK = 1000,
    FACE_PAIR_WORK = 60
};

typedef enum bonding_stage {
    BONDING_CHUNKS,
    BONDING_OWN_BONDS,
    BONDING_CONTACTS,
    BONDING_GRAPH,
    BONDING_SOLVE
} bonding_stage;

typedef struct placed_hull {
    const sunder_collider *collider;
    transform placement;
    uint32_t chunk, instance;
    box bounds;
} placed_hull;

struct instance_bonder {
    arena scratch;
    cached_graph *cached;
    bonding_stage stage;
    uint32_t cursor; // The stage's next model or hull.
    uint64_t work;   // Of this step.
    ARRAY(sunder_chunk) chunks;
    ARRAY(sunder_bond) bonds;
    ARRAY(sunder_material) materials;
    index_array sources;
    ARRAY(placed_hull) hulls;
    box_tree tree;
    uint32_t *joined; // Union-find over the chunks, and after them the ground.
    uint32_t gap_ratio;
    uint32_t *joined_before; // NULL until the gap is widened.
    graph_builder solving;
};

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

static sunder_result add_instance_chunks(instance_bonder *builder, uint32_t index)
{
    const placed_model *instance = &builder->cached->models[index];
    const sunder_breakable *breakable = instance->breakable;
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        sunder_chunk chunk = transform_chunk(&instance->placement, breakable->chunks.items[i]);
        chunk.material += builder->materials.count;
        for (uint32_t k = 0; builder->cached->model_count > 1 && k < chunk.collider_count; k++) {
            transform placement = {chunk.centre, instance->placement.rotation, instance->placement.scale};
            const sunder_collider *collider = &breakable->colliders.items[chunk.first_collider + k];
            placed_hull hull = {collider, placement, builder->chunks.count, index, empty_box()};
            for (uint32_t corner = 0; corner < hull.collider->index_count; corner++)
                hull.bounds = box_including(hull.bounds, placed_hull_point(&hull, corner));
            builder->work += (uint64_t)HULL_CORNER_WORK * collider->index_count;
            TRY(PUSH(&builder->scratch, &builder->hulls, hull));
        }
        TRY(PUSH(&builder->scratch, &builder->chunks, chunk));
    }
    for (uint32_t i = 0; i < breakable->material_count; i++)
        TRY(PUSH(&builder->scratch, &builder->materials, breakable->materials[i]));
    return SUNDER_OK;
}

static bool is_inside_other_instance(const instance_bonder *builder, uint32_t index, dvec3 point)
{
    for (box_search search = search_boxes(&builder->tree, (box){point, point}); next_box(&search);) {
        const placed_hull *hull = &builder->hulls.items[search.item];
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
static uint32_t anchor_side_bit(const sunder_bond *anchor)
{
    unsigned axis = largest_axis(absolute(to_dvec3(anchor->normal)));
    return 1u << (2 * axis + (component(to_dvec3(anchor->normal), axis) > 0));
}

// Adds an instance's baked bonds, without the anchors on any side where it stands on another instance.
static sunder_result add_instance_bonds(instance_bonder *builder, uint32_t index)
{
    const placed_model *instance = &builder->cached->models[index];
    const sunder_breakable *breakable = instance->breakable;
    builder->work += (uint64_t)MODEL_BOND_WORK * breakable->bonds.count;
    uint32_t loose_sides = instance->anchored ? 0 : ~0u;
    for (uint32_t i = 0; i < breakable->bonds.count; i++) {
        sunder_bond bond =
            transform_bond(&instance->placement, instance->first_chunk, breakable->bonds.items[i]);
        dvec3 beyond = add_scaled(bond.centroid, to_dvec3(bond.normal), 2 * builder->cached->gap);
        if (bond.b == SUNDER_GROUND && is_inside_other_instance(builder, index, beyond))
            loose_sides |= anchor_side_bit(&breakable->bonds.items[i]);
    }
    for (uint32_t i = 0; i < breakable->bonds.count; i++) {
        const sunder_bond *bond = &breakable->bonds.items[i];
        if (bond->b == SUNDER_GROUND && loose_sides & anchor_side_bit(bond))
            continue;
        uint32_t first = instance->first_chunk;
        sets_join(builder->joined, first + bond->a,
                  bond->b == SUNDER_GROUND ? builder->chunks.count : first + bond->b);
        TRY(PUSH(&builder->scratch, &builder->bonds,
                 transform_bond(&instance->placement, instance->first_chunk, *bond)));
        TRY(PUSH(&builder->scratch, &builder->sources, i));
    }
    return SUNDER_OK;
}

// The face normal of either hull that separates them best, pointing from the first to the second.
static dvec3 separating_axis(const placed_hull *a, const placed_hull *b)
{
    dvec3 best = splat(0);
    double widest = -DBL_MAX;
    for (int swapped = 0; swapped < 2; swapped++) {
        for (uint32_t k = 0; k < a->collider->index_count; k += 3) {
            dvec3 corners[3], normal = placed_hull_face(a, k, corners);
            double gap = length_squared(normal) > 0 ? DBL_MAX : -DBL_MAX;
            for (uint32_t i = 0; i < b->collider->vertex_count; i++) {
                dvec3 vertex = transform_point(&b->placement, to_dvec3(b->collider->vertices[i]));
                gap = minimum(gap, dot(sub(vertex, corners[0]), normal));
            }
            best = gap > widest ? scale(normal, swapped ? -1 : 1) : best;
            widest = maximum(widest, gap);
        }
        SWAP(const placed_hull *, a, b);
    }
    return best;
}

// Adds a bond whose face is the part of `a`'s front that lies inside `b`, extended by the gap.
static sunder_result bond_hulls(instance_bonder *builder, const placed_hull *a, const placed_hull *b,
                                double gap)
{
    dvec3 normal = separating_axis(a, b), origin = a->placement.position;
    moments area = {0};
    builder->work +=
        (uint64_t)FACE_PAIR_WORK * (a->collider->index_count / 3) * (b->collider->index_count / 3);
    for (uint32_t k = 0; k < a->collider->index_count; k += 3) {
        dvec3 corners[3];
        if (dot(placed_hull_face(a, k, corners), normal) < MIN_FACING_COSINE)
            continue;
        convex_polygon overlap;
        polygon_from_triangle(&overlap, corners);
        for (uint32_t i = 0; overlap.count && i < b->collider->index_count; i += 3) {
            dvec3 outward = placed_hull_face(b, i, corners);
            double margin = dot(outward, normal) < -FRONTAL_COSINE ? gap : 0;
            su_clip_polygon(&overlap, outward, add_scaled(corners[0], outward, margin));
        }
        const dvec3 *fan = overlap.points;
        for (uint32_t i = 2; i < overlap.count; i++)
            add_triangle(&area, sub(fan[0], origin), sub(fan[i - 1], origin), sub(fan[i], origin),
                         dot(area_normal(fan[0], fan[i - 1], fan[i]), normal) / 2);
    }
    if (area.measure <= square(builder->cached->gap))
        return SUNDER_OK;
    sets_join(builder->joined, a->chunk, b->chunk);
    TRY(PUSH(&builder->scratch, &builder->sources, NONE));
    return PUSH(&builder->scratch, &builder->bonds,
                (sunder_bond){add(origin, centroid_of(area)), central_moments(area), area.measure,
                              to_vec3(normal), .a = a->chunk, .b = b->chunk, .kind = SUNDER_BOND_CONTACT});
}

static box placed_hull_bounds(const void *data, uint32_t index)
{
    return ((const placed_hull *)data)[index].bounds;
}

// Bonds a hull to those of later instances; or once the gap is widened, to any that it was not joined to.
static sunder_result bond_to_near_hulls(instance_bonder *builder, const placed_hull *hull)
{
    double gap = builder->gap_ratio * builder->cached->gap;
    uint32_t *before = builder->joined_before;
    builder->work += HULL_SEARCH_WORK;
    for (box_search search = search_boxes(&builder->tree, box_expand(hull->bounds, gap));
         next_box(&search);) {
        const placed_hull *other = &builder->hulls.items[search.item];
        if (before ? other->chunk > hull->chunk &&
                         sets_find(before, hull->chunk) != sets_find(before, other->chunk)
                   : other->instance > hull->instance)
            TRY(bond_hulls(builder, hull, other, gap));
    }
    return SUNDER_OK;
}

// The first instance with a chunk that is not joined to the ground, or to chunk 0 if nothing is anchored; or
// NONE.
static uint32_t first_loose_instance(const instance_bonder *builder)
{
    uint32_t count = builder->chunks.count, root = 0;
    for (uint32_t i = 0; i < count; i++)
        root = sets_find(builder->joined, i) == sets_find(builder->joined, count) ? count : root;
    for (const placed_hull *hull = builder->hulls.items; hull < END_OF(builder->hulls); hull++)
        if (sets_find(builder->joined, hull->chunk) != sets_find(builder->joined, root))
            return hull->instance;
    return NONE;
}

static void enter_bonding_stage(instance_bonder *builder, bonding_stage stage)
{
    builder->stage = stage;
    builder->cursor = 0;
    builder->work = BONDING_STEP_WORK;
}

static sunder_result index_hulls(instance_bonder *builder)
{
    enter_bonding_stage(builder, BONDING_OWN_BONDS);
    TRY(sets_create(&builder->scratch, &builder->joined, builder->chunks.count + 1));
    return su_box_tree(&builder->scratch, builder->hulls.count, placed_hull_bounds, builder->hulls.items,
                       &builder->tree);
}

// Ends a pass over all hulls, and begins another with a wider gap if an instance is still loose.
static sunder_result end_contact_pass(instance_bonder *builder)
{
    cached_graph *cached = builder->cached;
    cached->loose_model = first_loose_instance(builder);
    builder->gap_ratio *= 2;
    bool is_done = cached->loose_model == NONE || !cached->widens_gap || builder->gap_ratio > MAX_GAP_RATIO;
    enter_bonding_stage(builder, is_done ? BONDING_GRAPH : BONDING_CONTACTS);
    builder->joined_before = builder->joined;
    return is_done ? SUNDER_OK
                   : DUPLICATE(&builder->scratch, builder->joined_before, builder->chunks.count + 1);
}

static sunder_result begin_bonded_graph(sunder_context *context, instance_bonder *builder)
{
    cached_graph *cached = builder->cached;
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    desc.chunks = builder->chunks.items;
    desc.chunk_count = builder->chunks.count;
    desc.bonds = builder->bonds.items;
    desc.bond_count = builder->bonds.count;
    desc.materials = builder->materials.items;
    desc.material_count = builder->materials.count;
    desc.gravity = cached->gravity;
    desc.safety_factor = cached->safety_factor;
    desc.stress = cached->stress;
    enter_bonding_stage(builder, BONDING_SOLVE);
    cached->source_bonds = builder->sources.items;
    TRY(DUPLICATE(&cached->memory, cached->source_bonds, desc.bond_count));
    return su_begin_graph(context, &desc, &builder->solving);
}

// The fingerprint is of the chunks that each bond joins. Settings that leave those alone, such as stress, may
// differ among worlds.
static void finish_cached_graph(instance_bonder *builder)
{
    cached_graph *cached = builder->cached;
    const sunder_bond_graph *graph = cached->graph = builder->solving.graph;
    builder->solving.graph = NULL;
    uint64_t hash = mix_bits(graph->info.chunk_count);
    for (uint32_t i = 0; i < graph->info.bond_count; i++)
        hash = mix_bits(hash + pair_key(graph->bonds[i].a, graph->bonds[i].b));
    cached->fingerprint = hash | 1;
    for (uint32_t i = 0; i < graph->info.chunk_count; i++)
        cached->chunk_size_sum += graph->chunks[i].size;
}

// Does one model or hull of a stage before the solve, or ends that stage.
static sunder_result bond_next(sunder_context *context, instance_bonder *builder)
{
    uint32_t index = builder->cursor++, count = builder->cached->model_count;
    switch (builder->stage) {
    case BONDING_CHUNKS:
        return index < count ? add_instance_chunks(builder, index) : index_hulls(builder);
    case BONDING_OWN_BONDS:
        if (index < count)
            return add_instance_bonds(builder, index);
        enter_bonding_stage(builder, BONDING_CONTACTS);
        return SUNDER_OK;
    case BONDING_CONTACTS:
        return index < builder->hulls.count ? bond_to_near_hulls(builder, &builder->hulls.items[index])
                                            : end_contact_pass(builder);
    default:
        return begin_bonded_graph(context, builder);
    }
}

sunder_result su_begin_bonding(sunder_context *context, cached_graph *planned, instance_bonder **bonder)
{
    TRY(CREATE(context, *bonder));
    (*bonder)->cached = planned;
    (*bonder)->gap_ratio = 1;
    return SUNDER_OK;
}

sunder_result su_step_bonding(sunder_context *context, instance_bonder *bonder, bool *done)
{
    *done = false;
    if (bonder->stage != BONDING_SOLVE) {
        for (bonder->work = 0; bonder->work < BONDING_STEP_WORK;)
            TRY(bond_next(context, bonder));
        return SUNDER_OK;
    }
    TRY(su_advance_graph(context, &bonder->solving, BONDING_STEP_WORK, done));
    if (*done)
        finish_cached_graph(bonder);
    return SUNDER_OK;
}

void su_end_bonding(instance_bonder *bonder)
{
    if (!bonder)
        return;
    su_end_graph(&bonder->solving);
    sunder_bond_graph_destroy(bonder->solving.graph);
    su_release(&bonder->scratch);
}

void su_warn_of_loose_model(sunder_context *context, const cached_graph *cached)
{
    if (cached->loose_model != NONE)
        WARN(context,
             "instance %u of the %u to be bonded is over %g m from any that holds it, so it is loose; move "
             "it, or give a wider gap",
             cached->loose_model, cached->model_count, MAX_GAP_RATIO * cached->gap);
}
