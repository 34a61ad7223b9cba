// Builds an atlas: welds the meshes, and computes new normals. An artist's normals may be split or bent, and
// would tear the snow open.
#include "snow/atlas.h"

#include "base/map.h"
#include "base/mesh.h"
#include "base/sets.h"
#include "geometry/weld.h"
#include "math/affine.h"

// The cosine of 50 degrees. An edge whose faces meet at a larger angle is a crease.
#define CREASE_COSINE 0.6428

// The spacing of the grid that vertices are welded on, in texels.
#define WELD_GRID (1.0 / 256)

// Snow thins out over this last fraction of `max_slope`.
#define THINNING 0.3

// Until make_atlas_vertices() has run, the triangles' `vertices` are indices of welded `points`.
typedef struct atlas_builder {
    sunder_context *context;
    arena scratch, *memory;
    const sunder_surface_desc *desc;
    snow_atlas *atlas;
    welder welds;
    dvec3_array points;
    uint32_t source_count;
    bool has_uvs;
    uint32_t *twins; // For each corner, the corner where the opposite half-edge starts, or NONE.
} atlas_builder;

static sunder_result add_atlas_mesh(atlas_builder *builder, uint32_t index)
{
    sunder_mesh mesh;
    uint32_t attributes;
    TRY(su_check_mesh(builder->context, builder->desc->meshes, index, &mesh, &attributes));
    affine placement =
        affine_mul(affine_scaling(builder->desc->transform.scale), affine_from_doubles(mesh.transform));
    bool mirrors = matrix_determinant(placement.linear) < 0;
    builder->has_uvs &= mesh.uvs[0].data || !mesh.index_count;
    for (uint32_t first = 0; first < mesh.index_count; first += 3) {
        atlas_triangle triangle = {
            .neighbours = {NONE, NONE, NONE}, .source = builder->source_count++, .mirrored = mirrors};
        dvec3 corners[3];
        for (uint32_t i = 0; i < 3; i++) {
            float position[3], uv[2] = {0, 0};
            uint32_t vertex = read_index(&mesh, first + (mirrors ? 2 - i : i));
            read_view(mesh.positions, vertex, position, 3);
            if (mesh.uvs[0].data)
                read_view(mesh.uvs[0], vertex, uv, 2);
            triangle.texels[i] = (dvec2){uv[0], uv[1]};
            dvec3 point = affine_point(&placement, load3(position));
            REQUIRE(builder->context, max_component(absolute(point)) / builder->desc->texel < MAX_TEXEL_COORD,
                    "a vertex is %g m from the origin, which is too far for texels of %g m", length(point),
                    builder->desc->texel);
            TRY(su_weld_point(&builder->welds, point, &triangle.vertices[i]));
            corners[i] = builder->points.items[triangle.vertices[i]];
        }
        if (length(area_normal(corners[0], corners[1], corners[2])) > 0)
            TRY(PUSH(builder->memory, &builder->atlas->triangles, triangle));
    }
    return SUNDER_OK;
}

static uint32_t next_corner(uint32_t corner)
{
    return corner - corner % 3 + (corner + 1) % 3;
}

static uint32_t corner_point(const atlas_builder *builder, uint32_t corner)
{
    return builder->atlas->triangles.items[corner / 3].vertices[corner % 3];
}

// Returns the face's normal, with a length that approximates the corner's angle.
static dvec3 weighted_corner_normal(const atlas_builder *builder, uint32_t corner)
{
    const dvec3 *points = builder->points.items, at = points[corner_point(builder, corner)];
    dvec3 out = normalize(sub(points[corner_point(builder, next_corner(corner))], at));
    dvec3 back = normalize(sub(points[corner_point(builder, next_corner(next_corner(corner)))], at));
    return scale(normalize(cross(out, back)), length(sub(out, back)));
}

// Finds twins and neighbours. Joins in `fans` the corners around a point that no crease separates.
static sunder_result link_atlas_edges(atlas_builder *builder, uint32_t corner_count, uint32_t *fans)
{
    map edges = {0};
    TRY(map_reset(&builder->scratch, &edges, corner_count));
    TRY(ALLOCATE_NONE(&builder->scratch, builder->twins, corner_count));
    for (uint32_t i = 0; i < corner_count; i++) {
        uint32_t from = corner_point(builder, i), to = corner_point(builder, next_corner(i));
        uint32_t twin = map_get(&edges, pair_key(to, from));
        if (twin == NONE || builder->twins[twin] != NONE) {
            *map_at(&edges, pair_key(from, to)) = i;
            continue;
        }
        builder->twins[builder->twins[twin] = i] = twin;
        if (dot(normalize(weighted_corner_normal(builder, i)),
                normalize(weighted_corner_normal(builder, twin))) < CREASE_COSINE)
            continue;
        builder->atlas->triangles.items[i / 3].neighbours[i % 3] = twin / 3;
        builder->atlas->triangles.items[twin / 3].neighbours[twin % 3] = i / 3;
        sets_join(fans, i, next_corner(twin));
        sets_join(fans, twin, next_corner(i));
    }
    return SUNDER_OK;
}

static void set_max_slope(snow_atlas *atlas, const sunder_surface_desc *desc)
{
    atlas->flatness_offset = 1;
    if (desc->max_slope >= PI)
        return;
    double bare = su_unit_circle(desc->max_slope).x,
           full = su_unit_circle(desc->max_slope * (1 - THINNING)).x;
    double range = maximum(full - bare, 1e-9);
    atlas->up = scale(rotate(quat_conjugate(desc->transform.rotation), unit_axis(1)), 1 / range);
    atlas->flatness_offset = -bare / range;
}

static sunder_result make_atlas_vertices(atlas_builder *builder)
{
    snow_atlas *atlas = builder->atlas;
    uint32_t corner_count = 3 * atlas->triangles.count, *fans;
    dvec3 *normals, *crease_normals;
    TRY(sets_create(&builder->scratch, &fans, corner_count));
    TRY(link_atlas_edges(builder, corner_count, fans));
    TRY(RESIZE(builder->memory, &atlas->vertices, corner_count));
    atlas->vertices.count = sets_number(fans, corner_count);
    TRY(ALLOCATE_ZERO(&builder->scratch, normals, atlas->vertices.count));
    TRY(ALLOCATE_ZERO(&builder->scratch, crease_normals, builder->points.count));
    for (uint32_t i = 0; i < corner_count; i++)
        normals[fans[i]] = add(normals[fans[i]], weighted_corner_normal(builder, i));
    for (uint32_t i = 0; i < corner_count; i++) {
        dvec3 normal = normalize_or(normals[fans[i]], unit_axis(1)),
              *crease_normal = &crease_normals[corner_point(builder, i)];
        atlas_vertex *vertex = &atlas->vertices.items[fans[i]];
        *vertex = (atlas_vertex){builder->points.items[corner_point(builder, i)], to_vec3(normal),
                                 .coverage = slope_coverage(atlas, normal)};
        *crease_normal = add_scaled(*crease_normal, weighted_corner_normal(builder, i), vertex->coverage);
    }
    for (uint32_t i = 0; i < corner_count; i++) {
        atlas->vertices.items[fans[i]].crease_normal =
            to_vec3(normalize(crease_normals[corner_point(builder, i)]));
        atlas->triangles.items[i / 3].vertices[i % 3] = fans[i];
    }
    SHRINK(builder->memory, &atlas->vertices);
    return SUNDER_OK;
}

// Tries the corners, the middles of the edges and the centre.
static bool is_triangle_covered(const snow_atlas *atlas, const atlas_triangle *triangle)
{
    static const dvec2 WEIGHTS[] = {
        {0, 0}, {1, 0}, {0, 1}, {0.5, 0}, {0, 0.5}, {0.5, 0.5}, {1.0 / 3, 1.0 / 3}};
    for (size_t i = 0; i < COUNT_OF(WEIGHTS); i++)
        if (su_interpolate_atlas(atlas, triangle, WEIGHTS[i]).coverage > 0)
            return true;
    return false;
}

// Removes the triangles that are too steep for snow, and flags the creases between the others.
static sunder_result drop_uncovered_triangles(atlas_builder *builder)
{
    snow_atlas *atlas = builder->atlas;
    uint32_t *new_indices, kept = 0;
    TRY(ALLOCATE(&builder->scratch, new_indices, atlas->triangles.count));
    for (uint32_t i = 0; i < atlas->triangles.count; i++)
        new_indices[i] = is_triangle_covered(atlas, &atlas->triangles.items[i]) ? kept++ : NONE;
    for (uint32_t i = 0; i < 3 * atlas->triangles.count; i++) {
        atlas_triangle *triangle = &atlas->triangles.items[i / 3];
        uint32_t *neighbour = &triangle->neighbours[i % 3];
        if (*neighbour != NONE)
            *neighbour = new_indices[*neighbour];
        else if (builder->twins[i] != NONE && new_indices[builder->twins[i] / 3] != NONE)
            triangle->creases |= (uint8_t)(1 << i % 3);
    }
    DROP_WHERE(atlas->triangles, i, new_indices[i] == NONE);
    return SUNDER_OK;
}

static box atlas_triangle_bounds(const void *data, uint32_t index)
{
    const snow_atlas *atlas = data;
    dvec3 corners[3];
    atlas_triangle_corners(atlas, &atlas->triangles.items[index], corners);
    return box_of_points(corners, 3);
}

static sunder_result build_atlas(atlas_builder *builder)
{
    snow_atlas *atlas = builder->atlas;
    for (uint32_t i = 0; i < builder->desc->mesh_count; i++)
        TRY(add_atlas_mesh(builder, i));
    REQUIRE(builder->context, atlas->triangles.count, "the meshes have no triangle with an area");
    set_max_slope(atlas, builder->desc);
    TRY(make_atlas_vertices(builder));
    TRY(drop_uncovered_triangles(builder));
    REQUIRE(builder->context, atlas->triangles.count,
            "no face of the meshes is within max_slope, %g degrees, of level",
            builder->desc->max_slope * 180 / PI);
    TRY(su_layout_charts(builder->context, builder->memory, &builder->scratch, atlas, builder->desc->texel,
                         builder->has_uvs, builder->source_count));
    return su_box_tree(builder->memory, atlas->triangles.count, atlas_triangle_bounds, atlas, &atlas->tree);
}

sunder_result su_make_atlas(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                            snow_atlas *atlas)
{
    atlas_builder builder = {context, arena_like(memory), memory, desc, atlas, .has_uvs = true};
    builder.welds = (welder){&builder.scratch, &builder.points, .grid_scale = 1 / (WELD_GRID * desc->texel)};
    return release_after(&builder.scratch, build_atlas(&builder));
}
