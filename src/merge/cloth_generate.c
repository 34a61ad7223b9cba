// Generates a cloth from a part's triangles. Vertex clustering (Rossignac and Borrel, 1993) simplifies a
// dense mesh, and turns the two sides of a cape into one sheet.
#include "base/box_tree.h"
#include "base/random.h"
#include "geometry/polygon.h"
#include "merge/part.h"

// Without a colour mask, this fraction of the cloth's height is pinned.
#define PINNED_FRACTION 0.08

// The most simulation triangles that a render vertex follows.
#define BINDINGS_PER_VERTEX 3

// A triangle whose height is below this fraction of its length is dropped: it would amplify the motion of the
// vertices bound to it.
#define MIN_TRIANGLE_ASPECT 0.05

typedef struct cloth_builder {
    sunder_context *context;
    arena scratch;
    sunder_part *part;
    sunder_cloth_recipe recipe;
    growing_cloth cloth;
    sunder_vec3 *points; // The part's vertices in the rest pose.
    index_array corners; // The vertices of the selected triangles, three for each.
    box bounds;
    double spacing;
    uint32_t *clusters; // The cluster of each selected vertex, or NONE.
    index_array seeds;  // The vertex that stands for each cluster.
} cloth_builder;

sunder_cloth_recipe sunder_cloth_recipe_default(void)
{
    return (sunder_cloth_recipe){
        .section = NONE, .vertex_count = NONE, .resolution = 14, .density = 0.3f, .stiffness = 0.3f};
}

static sunder_result select_cloth_triangles(cloth_builder *builder)
{
    const sunder_cloth_recipe *recipe = &builder->recipe;
    const sunder_part *part = builder->part;
    bool *bound, is_cloth_already = false;
    TRY(ALLOCATE_ZERO(&builder->scratch, bound, part->vertex_count));
    for (uint32_t i = 0; i < part->cloths.count; i++)
        for (uint32_t k = 0; k < part->cloths.items[i].binding_count; k++)
            bound[part->cloths.items[i].bindings[k].vertex] = true;
    builder->bounds = empty_box();
    for (uint32_t i = 0; i < part->sections.count; i++) {
        const sunder_section *section = &part->sections.items[i];
        bool is_selected = recipe->section == i || recipe->section == NONE;
        for (uint32_t k = 0; is_selected && k < section->index_count; k++) {
            const uint32_t *corners = part->indices.items + section->first_index + k / 3 * 3;
            uint32_t lowest = min_u32(corners[0], min_u32(corners[1], corners[2]));
            uint32_t highest = max_u32(corners[0], max_u32(corners[1], corners[2]));
            if (lowest < recipe->first_vertex || highest - recipe->first_vertex >= recipe->vertex_count)
                continue;
            is_cloth_already |= bound[corners[k % 3]];
            if (!builder->corners.count)
                builder->cloth.settings.render_material = section->render_material;
            builder->bounds = box_including(builder->bounds, to_dvec3(builder->points[corners[k % 3]]));
            TRY(PUSH(&builder->scratch, &builder->corners, corners[k % 3]));
        }
    }
    REQUIRE(builder->context, builder->corners.count && is_positive(box_max_extent(builder->bounds)),
            "the recipe takes none of the part's triangles");
    REQUIRE(builder->context, !is_cloth_already, "some of it is cloth already");
    builder->spacing = box_max_extent(builder->bounds) / recipe->resolution;
    return SUNDER_OK;
}

// Returns the key of one of the 27 grid cells around a point. Number 13 is the point's cell.
static uint64_t cloth_cell_key(const cloth_builder *builder, dvec3 point, int neighbour)
{
    dvec3 step = {neighbour % 3 - 1, (int)(neighbour / 3) % 3 - 1, (int)(neighbour / 9) - 1};
    return hash_point(add(round_vector(scale(sub(point, builder->bounds.min), 2 / builder->spacing)), step));
}

// Each vertex joins the nearest seed within 0.87 spacings, or becomes a seed. Seeds are found in a grid whose
// cells are half a spacing wide, and so hold at most one.
static sunder_result cluster_vertices(cloth_builder *builder)
{
    map cells = {0};
    TRY(ALLOCATE_NONE(&builder->scratch, builder->clusters, builder->part->vertex_count));
    for (uint32_t i = 0; i < builder->corners.count; i++) {
        uint32_t vertex = builder->corners.items[i], *cluster = &builder->clusters[vertex];
        if (*cluster != NONE)
            continue;
        dvec3 point = to_dvec3(builder->points[vertex]);
        double nearest = 0.76 * square(builder->spacing);
        TRY(map_reserve(&builder->scratch, &cells, 1));
        for (int k = 0; k < 27; k++) {
            uint32_t found = map_get(&cells, cloth_cell_key(builder, point, k));
            if (found == NONE)
                continue;
            double squared = distance_squared(point, to_dvec3(builder->points[builder->seeds.items[found]]));
            *cluster = squared < nearest ? found : *cluster;
            nearest = minimum(nearest, squared);
        }
        if (*cluster == NONE) {
            *cluster = *map_at_or(&cells, cloth_cell_key(builder, point, 13), builder->seeds.count);
            TRY(PUSH(&builder->scratch, &builder->seeds, vertex));
        }
    }
    return SUNDER_OK;
}

static void corners_at_rest(const cloth_builder *builder, uint32_t triangle, dvec3 corners[3])
{
    const uint32_t *indices = builder->cloth.indices.items + 3 * (size_t)triangle;
    for (int k = 0; k < 3; k++)
        corners[k] = to_dvec3(builder->points[builder->cloth.vertices.items[indices[k]].skin_vertex]);
}

// Collapses each selected triangle onto its clusters' seeds, and drops slivers and duplicates.
static sunder_result make_cloth_triangles(cloth_builder *builder)
{
    growing_cloth *cloth = &builder->cloth;
    map seen = {0};
    uint32_t *cloth_vertices;
    TRY(map_reset(&builder->scratch, &seen, builder->corners.count / 3));
    TRY(ALLOCATE_NONE(&builder->scratch, cloth_vertices, builder->seeds.count));
    for (uint32_t i = 0; i < builder->corners.count; i += 3) {
        uint32_t clusters[3];
        dvec3 at[3];
        uint64_t key = 0;
        for (uint32_t k = 0; k < 3; k++) {
            key += mix_bits((clusters[k] = builder->clusters[builder->corners.items[i + k]]) + 1u);
            at[k] = to_dvec3(builder->points[builder->seeds.items[clusters[k]]]);
        }
        double area = length(area_normal(at[0], at[1], at[2])) / 2;
        if (!(2 * area > MIN_TRIANGLE_ASPECT * square(box_max_extent(box_of_points(at, 3)))) ||
            !map_add(&seen, key))
            continue;
        for (int k = 0; k < 3; k++) {
            uint32_t *index = &cloth_vertices[clusters[k]], seed = builder->seeds.items[clusters[k]];
            if (*index == NONE) {
                *index = cloth->vertices.count;
                sunder_vec3 position = to_vec3(load3(builder->part->positions + 3 * (size_t)seed));
                TRY(PUSH(&builder->scratch, &cloth->vertices, (sunder_cloth_vertex){position, seed, 0, 0}));
            }
            cloth->vertices.items[*index].mass += (float)(builder->recipe.density * area / 3);
            TRY(PUSH(&builder->scratch, &cloth->indices, *index));
        }
    }
    REQUIRE(builder->context, cloth->indices.count,
            "the mesh is too narrow to be cloth at a resolution of %u", builder->recipe.resolution);
    return SUNDER_OK;
}

// Makes a stiff edge for each side of a triangle, and a soft bending edge across each pair of triangles.
static sunder_result make_cloth_edges(cloth_builder *builder)
{
    growing_cloth *cloth = &builder->cloth;
    map opposites = {0};
    TRY(map_reset(&builder->scratch, &opposites, 2 * (size_t)cloth->indices.count));
    double stiffness = builder->recipe.stiffness;
    for (uint32_t pass = 0; pass < (stiffness > 0 ? 2u : 1u); pass++) {
        for (uint32_t i = 0; i < cloth->indices.count; i++) {
            const uint32_t *corners = cloth->indices.items + i / 3 * 3, known = opposites.count;
            uint32_t a = corners[i % 3], b = corners[(i + 1) % 3], far = corners[(i + 2) % 3];
            uint32_t other = *map_at_or(&opposites, pair_key(min_u32(a, b), max_u32(a, b)), far);
            if (opposites.count > known) {
                TRY(PUSH(&builder->scratch, &cloth->edges, (sunder_cloth_edge){{a, b}, 0}));
            } else if (pass && other != far &&
                       map_add(&opposites, pair_key(min_u32(far, other), max_u32(far, other)))) {
                double compliance = 1e-3 * square(1 / stiffness - 1) / cloth->vertices.items[far].mass;
                TRY(PUSH(&builder->scratch, &cloth->edges,
                         (sunder_cloth_edge){{far, other}, (float)compliance}));
            }
        }
    }
    return SUNDER_OK;
}

// Sets how far each cloth vertex may move. A cluster takes the smallest value among its vertices.
static sunder_result set_max_distances(cloth_builder *builder)
{
    uint32_t set = builder->recipe.color_set;
    const float *colors =
        set < SUNDER_MAX_COLOR_SETS ? builder->part->attributes[ATTRIBUTE_COLOR + set] : NULL;
    double lowest = DBL_MAX, highest = -DBL_MAX, *freedoms;
    for (uint32_t i = 0; colors && i < builder->corners.count; i++) {
        lowest = minimum(lowest, colors[4 * (size_t)builder->corners.items[i]]);
        highest = maximum(highest, colors[4 * (size_t)builder->corners.items[i]]);
    }
    bool masked = highest > lowest + 0.01 && lowest < 0.02;
    if (highest > lowest + 0.01 && !masked)
        WARN(builder->context,
             "no vertex colour of the cloth is black enough to pin it, so it hangs from its top");
    TRY(ALLOCATE_ZERO(&builder->scratch, freedoms, builder->seeds.count));
    for (uint32_t i = 0; i < builder->seeds.count; i++)
        freedoms[i] = 1;
    for (uint32_t i = 0; i < builder->corners.count; i++) {
        uint32_t vertex = builder->corners.items[i];
        double drop = (builder->bounds.max.y - builder->points[vertex].y) /
                      maximum(box_extent(builder->bounds).y, DBL_MIN);
        double freedom = masked ? colors[4 * (size_t)vertex] : drop < PINNED_FRACTION ? 0 : drop;
        freedoms[builder->clusters[vertex]] =
            minimum(freedoms[builder->clusters[vertex]], freedom < 0.02 ? 0 : freedom);
    }
    double limit =
        builder->recipe.max_distance > 0 ? builder->recipe.max_distance : box_max_extent(builder->bounds);
    sunder_cloth_vertex *vertices = builder->cloth.vertices.items;
    for (uint32_t i = 0; i < builder->cloth.vertices.count; i++)
        vertices[i].max_distance = (float)(limit * freedoms[builder->clusters[vertices[i].skin_vertex]]);
    return SUNDER_OK;
}

static box cloth_triangle_bounds(const void *data, uint32_t triangle)
{
    dvec3 corners[3];
    corners_at_rest(data, triangle, corners);
    return box_of_points(corners, 3);
}

// Binds a render vertex to the nearest simulation triangles, weighted by inverse distance.
static sunder_result bind_render_vertex(cloth_builder *builder, const box_tree *tree, uint32_t vertex)
{
    dvec3 point = to_dvec3(builder->points[vertex]), corners[3];
    uint32_t nearest[BINDINGS_PER_VERTEX] = {0};
    double weights[BINDINGS_PER_VERTEX] = {0}, total = 0;
    for (int doublings = 0; weights[0] == 0 && doublings < 12; doublings++) {
        box reach = box_expand((box){point, point}, builder->spacing * (1 << doublings));
        for (box_search near = search_boxes(tree, reach); next_box(&near);) {
            corners_at_rest(builder, near.item, corners);
            uint32_t triangle = near.item;
            double squared = distance_squared(point, su_nearest_on_triangle(corners, point));
            double weight = 1 / square(squared / square(builder->spacing) + 0.01);
            for (int k = 0; k < BINDINGS_PER_VERTEX; k++) {
                if (weight > weights[k]) {
                    SWAP(double, weight, weights[k]);
                    SWAP(uint32_t, triangle, nearest[k]);
                }
            }
        }
    }
    for (int k = 0; k < BINDINGS_PER_VERTEX; k++)
        total += weights[k] = weights[k] < 0.05 * weights[0] ? 0 : weights[k];
    for (int k = 0; k < BINDINGS_PER_VERTEX && weights[k] > 0; k++)
        TRY(PUSH(&builder->scratch, &builder->cloth.bindings,
                 (sunder_cloth_binding){vertex, nearest[k], (float)(weights[k] / total)}));
    return SUNDER_OK;
}

static sunder_result make_cloth(cloth_builder *builder)
{
    const sunder_cloth_recipe *recipe = &builder->recipe;
    builder->cloth.settings = recipe->settings ? *recipe->settings : sunder_cloth_default();
    REQUIRE(builder->context, recipe->resolution >= 2 && recipe->resolution <= 1000,
            "resolution is %u; it must be from 2 to 1000", recipe->resolution);
    REQUIRE(builder->context,
            is_positive(recipe->density) && recipe->max_distance >= 0 && recipe->stiffness >= 0 &&
                recipe->stiffness <= 1,
            "density must be above 0, max_distance not negative, and stiffness from 0 to 1");
    box_tree tree;
    TRY(su_skin_rest_pose(builder->context, &builder->scratch, builder->part, &builder->points, NULL));
    TRY(select_cloth_triangles(builder));
    TRY(cluster_vertices(builder));
    TRY(make_cloth_triangles(builder));
    TRY(make_cloth_edges(builder));
    TRY(set_max_distances(builder));
    TRY(su_box_tree(&builder->scratch, builder->cloth.indices.count / 3, cloth_triangle_bounds, builder,
                    &tree));
    for (uint32_t vertex = 0; vertex < builder->part->vertex_count; vertex++)
        TRY(builder->clusters[vertex] == NONE ? SUNDER_OK : bind_render_vertex(builder, &tree, vertex));
    sunder_cloth cloth = su_view_cloth(&builder->cloth);
    return sunder_part_add_cloth(builder->context, builder->part, &cloth);
}

sunder_result sunder_part_generate_cloth(sunder_context *context, sunder_part *part,
                                         const sunder_cloth_recipe *recipe)
{
    REQUIRE_ARGUMENTS(context, context && part);
    cloth_builder builder = {context, arena_like(&context->memory), part,
                             .recipe = recipe ? *recipe : sunder_cloth_recipe_default()};
    return end_call(context, release_after(&builder.scratch, make_cloth(&builder)));
}
