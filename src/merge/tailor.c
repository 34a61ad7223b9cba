// Makes cloth of a part's triangles. Near vertices are clustered (Rossignac and Borrel, 1993), which thins a
// dense mesh and makes one sheet of a cape's two sides.
#include "base/box_tree.h"
#include "base/random.h"
#include "geometry/polygon.h"
#include "merge/part.h"

// Without a mask, this share of its height is pinned.
#define PINNED_SHARE 0.08

// A render vertex follows this many triangles.
#define FOLLOWED 3

// A triangle lower than this share of its length would fling what follows it.
#define FLATTEST 0.05

typedef struct tailor {
    sunder_context *context;
    arena scratch;
    sunder_part *part;
    sunder_cloth_recipe recipe;
    sunder_cloth cloth;
    sunder_vec3 *points; // At rest.
    index_array corners; // Of the triangles taken.
    box bounds;
    double spacing;
    uint32_t *clusters; // For each vertex that is taken.
    index_array seeds;  // The vertex that stands for each cluster.
    ARRAY(sunder_cloth_vertex) vertices;
    index_array indices;
    ARRAY(sunder_cloth_edge) edges;
    ARRAY(sunder_cloth_binding) bindings;
} tailor;

sunder_cloth_recipe sunder_cloth_recipe_default(void)
{
    return (sunder_cloth_recipe){
        .section = NONE, .vertex_count = NONE, .resolution = 14, .density = 0.3f, .stiffness = 0.3f};
}

static sunder_result take_triangles(tailor *work)
{
    const sunder_cloth_recipe *recipe = &work->recipe;
    bool *bound, repeats = false;
    TRY(ALLOCATE_ZERO(&work->scratch, bound, work->part->vertex_count));
    for (uint32_t i = 0; i < work->part->cloths.count; i++)
        for (uint32_t k = 0; k < work->part->cloths.items[i].binding_count; k++)
            bound[work->part->cloths.items[i].bindings[k].vertex] = true;
    work->bounds = empty_box();
    for (uint32_t i = 0; i < work->part->sections.count; i++) {
        const sunder_section *section = &work->part->sections.items[i];
        for (uint32_t k = 0; (recipe->section == i || recipe->section == NONE) && k < section->index_count;
             k++) {
            const uint32_t *corners = work->part->indices.items + section->first_index + k / 3 * 3;
            if (min_u32(corners[0], min_u32(corners[1], corners[2])) < recipe->first_vertex ||
                max_u32(corners[0], max_u32(corners[1], corners[2])) - recipe->first_vertex >=
                    recipe->vertex_count)
                continue;
            repeats |= bound[corners[k % 3]];
            work->cloth.render_material =
                work->corners.count ? work->cloth.render_material : section->render_material;
            work->bounds = box_including(work->bounds, to_dvec3(work->points[corners[k % 3]]));
            TRY(PUSH(&work->scratch, &work->corners, corners[k % 3]));
        }
    }
    REQUIRE(work->context, work->corners.count && is_positive(box_max_extent(work->bounds)),
            "the recipe takes none of the part's triangles");
    REQUIRE(work->context, !repeats, "some of it is cloth already");
    work->spacing = box_max_extent(work->bounds) / recipe->resolution;
    return SUNDER_OK;
}

static uint64_t cloth_cell_of(const tailor *work, dvec3 point, int neighbour)
{
    dvec3 step = {neighbour % 3 - 1, (int)(neighbour / 3) % 3 - 1, (int)(neighbour / 9) - 1};
    return hash_point(add(round_vector(scale(sub(point, work->bounds.min), 2 / work->spacing)), step));
}

// A vertex joins the nearest seed within half the spacing or so, or becomes one. A cell of that size holds
// one at most.
static sunder_result cluster_vertices(tailor *work)
{
    map cells = {0};
    TRY(ALLOCATE_NONE(&work->scratch, work->clusters, work->part->vertex_count));
    for (uint32_t i = 0; i < work->corners.count; i++) {
        uint32_t vertex = work->corners.items[i], *cluster = &work->clusters[vertex];
        if (*cluster != NONE)
            continue;
        dvec3 point = to_dvec3(work->points[vertex]);
        double nearest = 0.76 * square(work->spacing);
        TRY(map_reserve(&work->scratch, &cells, 1));
        for (int k = 0; k < 27; k++) {
            uint32_t found = map_get(&cells, cloth_cell_of(work, point, k));
            double apart = found == NONE
                               ? DBL_MAX
                               : distance_squared(point, to_dvec3(work->points[work->seeds.items[found]]));
            *cluster = apart < nearest ? found : *cluster;
            nearest = minimum(nearest, apart);
        }
        if (*cluster == NONE) {
            *cluster = *map_at_or(&cells, cloth_cell_of(work, point, 13), work->seeds.count);
            TRY(PUSH(&work->scratch, &work->seeds, vertex));
        }
    }
    return SUNDER_OK;
}

static void corners_at_rest(const tailor *work, uint32_t triangle, dvec3 corners[3])
{
    for (size_t k = 0; k < 3; k++)
        corners[k] = to_dvec3(
            work->points[work->vertices.items[work->indices.items[3 * (size_t)triangle + k]].skin_vertex]);
}

static sunder_result make_triangles(tailor *work)
{
    map seen = {0};
    uint32_t *places;
    TRY(map_reset(&work->scratch, &seen, work->corners.count / 3));
    TRY(ALLOCATE_NONE(&work->scratch, places, work->seeds.count));
    for (uint32_t i = 0; i < work->corners.count; i += 3) {
        uint32_t clusters[3];
        dvec3 at[3];
        uint64_t key = 0;
        for (uint32_t k = 0; k < 3; k++) {
            key += mix_bits((clusters[k] = work->clusters[work->corners.items[i + k]]) + 1u);
            at[k] = to_dvec3(work->points[work->seeds.items[clusters[k]]]);
        }
        double area = length(area_normal(at[0], at[1], at[2])) / 2;
        if (!(2 * area > FLATTEST * square(box_max_extent(box_of_points(at, 3)))) || !map_add(&seen, key))
            continue;
        for (int k = 0; k < 3; k++) {
            uint32_t *place = &places[clusters[k]], seed = work->seeds.items[clusters[k]];
            if (*place == NONE) {
                *place = work->vertices.count;
                TRY(PUSH(&work->scratch, &work->vertices,
                         (sunder_cloth_vertex){to_vec3(load3(work->part->positions + 3 * (size_t)seed)), seed,
                                               0, 0}));
            }
            work->vertices.items[*place].mass += (float)(work->recipe.density * area / 3);
            TRY(PUSH(&work->scratch, &work->indices, *place));
        }
    }
    REQUIRE(work->context, work->indices.count, "the mesh is too narrow to be cloth at a resolution of %u",
            work->recipe.resolution);
    return SUNDER_OK;
}

// Each side of a triangle keeps its length, and a softer edge across each fold resists it.
static sunder_result make_edges(tailor *work)
{
    map across = {0};
    TRY(map_reset(&work->scratch, &across, 2 * (size_t)work->indices.count));
    double stiffness = work->recipe.stiffness;
    for (uint32_t pass = 0; pass < (stiffness > 0 ? 2u : 1u); pass++) {
        for (uint32_t i = 0; i < work->indices.count; i++) {
            const uint32_t *corners = work->indices.items + i / 3 * 3;
            uint32_t a = corners[i % 3], b = corners[(i + 1) % 3], far = corners[(i + 2) % 3],
                     known = across.count;
            uint32_t other = *map_at_or(&across, pair_key(min_u32(a, b), max_u32(a, b)), far);
            if (across.count > known)
                TRY(PUSH(&work->scratch, &work->edges, (sunder_cloth_edge){{a, b}, 0}));
            else if (pass && other != far &&
                     map_add(&across, pair_key(min_u32(far, other), max_u32(far, other))))
                TRY(PUSH(&work->scratch, &work->edges,
                         (sunder_cloth_edge){
                             {far, other},
                             (float)(1e-3 * square(1 / stiffness - 1) / work->vertices.items[far].mass)}));
        }
    }
    return SUNDER_OK;
}

// A cluster is as free as its least free vertex.
static sunder_result set_limits(tailor *work)
{
    uint32_t set = work->recipe.color_set;
    const float *colors = set < SUNDER_MAX_COLOR_SETS ? work->part->attributes[ATTRIBUTE_COLOR + set] : NULL;
    double lowest = DBL_MAX, highest = -DBL_MAX, *freedoms;
    for (uint32_t i = 0; colors && i < work->corners.count; i++) {
        lowest = minimum(lowest, colors[4 * (size_t)work->corners.items[i]]);
        highest = maximum(highest, colors[4 * (size_t)work->corners.items[i]]);
    }
    bool masked = highest > lowest + 0.01 && lowest < 0.02;
    if (highest > lowest + 0.01 && !masked)
        WARN(work->context,
             "no vertex colour of the cloth is black enough to pin it, so it hangs from its top");
    TRY(ALLOCATE_ZERO(&work->scratch, freedoms, work->seeds.count));
    for (uint32_t i = 0; i < work->seeds.count; i++)
        freedoms[i] = 1;
    for (uint32_t i = 0; i < work->corners.count; i++) {
        uint32_t vertex = work->corners.items[i];
        double drop =
            (work->bounds.max.y - work->points[vertex].y) / maximum(box_extent(work->bounds).y, DBL_MIN);
        double freedom = masked ? colors[4 * (size_t)vertex] : drop < PINNED_SHARE ? 0 : drop;
        freedoms[work->clusters[vertex]] =
            minimum(freedoms[work->clusters[vertex]], freedom < 0.02 ? 0 : freedom);
    }
    double most = work->recipe.max_distance > 0 ? work->recipe.max_distance : box_max_extent(work->bounds);
    for (uint32_t i = 0; i < work->vertices.count; i++)
        work->vertices.items[i].max_distance =
            (float)(most * freedoms[work->clusters[work->vertices.items[i].skin_vertex]]);
    return SUNDER_OK;
}

static box triangle_box(const void *data, uint32_t triangle)
{
    dvec3 corners[3];
    corners_at_rest(data, triangle, corners);
    return box_of_points(corners, 3);
}

static sunder_result bind_vertex(tailor *work, const box_tree *tree, uint32_t vertex)
{
    dvec3 point = to_dvec3(work->points[vertex]), corners[3];
    uint32_t nearest[FOLLOWED] = {0};
    double weights[FOLLOWED] = {0}, total = 0;
    for (int doublings = 0; weights[0] == 0 && doublings < 12; doublings++) {
        for (box_search near =
                 search_boxes(tree, box_expand((box){point, point}, work->spacing * (1 << doublings)));
             next_box(&near);) {
            corners_at_rest(work, near.item, corners);
            uint32_t triangle = near.item;
            double weight = 1 / square(distance_squared(point, su_nearest_on_triangle(corners, point)) /
                                           square(work->spacing) +
                                       0.01);
            for (int k = 0; k < FOLLOWED; k++) {
                if (weight > weights[k]) {
                    SWAP(double, weight, weights[k]);
                    SWAP(uint32_t, triangle, nearest[k]);
                }
            }
        }
    }
    for (int k = 0; k < FOLLOWED; k++)
        total += weights[k] = weights[k] < 0.05 * weights[0] ? 0 : weights[k];
    for (int k = 0; k < FOLLOWED && weights[k] > 0; k++)
        TRY(PUSH(&work->scratch, &work->bindings,
                 (sunder_cloth_binding){vertex, nearest[k], (float)(weights[k] / total)}));
    return SUNDER_OK;
}

static sunder_result make_cloth(tailor *work, const sunder_cloth_recipe *given)
{
    sunder_cloth_recipe *recipe = &work->recipe;
    if (given)
        *recipe = *given;
    if (recipe->settings)
        work->cloth = *recipe->settings;
    REQUIRE(work->context, recipe->resolution >= 2 && recipe->resolution <= 1000,
            "resolution is %u; it must be from 2 to 1000", recipe->resolution);
    REQUIRE(work->context,
            is_positive(recipe->density) && recipe->max_distance >= 0 && recipe->stiffness >= 0 &&
                recipe->stiffness <= 1,
            "density must be above 0, max_distance not negative, and stiffness from 0 to 1");
    box_tree tree;
    TRY(su_rest_positions(work->context, &work->scratch, work->part, &work->points, NULL));
    TRY(take_triangles(work));
    TRY(cluster_vertices(work));
    TRY(make_triangles(work));
    TRY(make_edges(work));
    TRY(set_limits(work));
    TRY(su_box_tree(&work->scratch, work->indices.count / 3, triangle_box, work, &tree));
    for (uint32_t vertex = 0; vertex < work->part->vertex_count; vertex++)
        TRY(work->clusters[vertex] == NONE ? SUNDER_OK : bind_vertex(work, &tree, vertex));
    const sunder_cloth *own = &work->cloth;
    return sunder_part_add_cloth(
        work->context, work->part,
        &(sunder_cloth){own->render_material, work->vertices.items, work->indices.items, work->edges.items,
                        work->bindings.items, work->vertices.count, work->indices.count, work->edges.count,
                        work->bindings.count, own->damping, own->thickness, own->iterations, own->substeps});
}

sunder_result sunder_part_generate_cloth(sunder_context *context, sunder_part *part,
                                         const sunder_cloth_recipe *recipe)
{
    REQUIRE(context, context && part, "sunder_part_generate_cloth: an argument is NULL");
    tailor work = {context, arena_like(&context->memory), part, sunder_cloth_recipe_default(),
                   .cloth = sunder_cloth_default()};
    return end_call(context, release_after(&work.scratch, make_cloth(&work, recipe)));
}
