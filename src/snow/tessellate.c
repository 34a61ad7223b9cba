// Builds the displaced mesh by longest-edge bisection. Whether an edge is split depends on that edge alone,
// so the triangles on its two sides agree, and there are no cracks.
#include "snow/surface.h"

// The longest edge that is never split, in texels. It is just above a texel's diagonal.
#define MIN_SPLIT_LENGTH 1.45

// Triangles that cross the region's border are split down to this fraction of it, and then clamped inside.
#define BORDER_EDGE_FRACTION (1.0 / 64)

// Where snow thins out, edges are split down to this many texels, or until they miss its depth by this
// fraction.
#define THINNING_EDGE_LENGTH 4
#define MAX_COVERAGE_ERROR 0.02

#define MAX_SPLIT_DEPTH 96

typedef struct snow_vertex {
    sunder_vec3 position, normal;
    float color[4];
} snow_vertex;

typedef struct tessellation {
    sunder_mesh mesh;
    ARRAY(snow_vertex) vertices;
    index_array indices;
    dvec3_array base_points;  // Each vertex before displacement, for measuring edges. Unused for walls.
    dvec3_array base_normals; // On a mesh, the ground's normal at each of those.
    map midpoints;
} tessellation;

typedef struct mesh_corner {
    dvec2 at; // Texel coordinates on a terrain, or barycentric weights in a triangle.
    uint32_t vertex;
    bool is_border; // These two describe the edge that starts here.
    bool is_crease;
} mesh_corner;

typedef struct snow_mesher {
    sunder_context *context;
    const sunder_surface *surface;
    tessellation *output;
    sunder_surface_mesh_desc desc;
    arena scratch, *memory; // The output grows from the surface's `memory`.
    box_tree track_tree;
    dvec3 origin, eye;
    box region; // Of a terrain, in texels: its first and last vertices.
    const atlas_triangle *triangle;
} snow_mesher;

// Clamps a coordinate to the region, and moves a terrain's outermost texels out to its true border.
static double clamp_to_region(double at, double first, double last, int32_t start, int32_t end)
{
    at = clamp(at, first, last);
    return at == start ? at - 0.5 : at == end - 1 ? at + 0.5 : at;
}

static dvec2 clamped_texel(const snow_mesher *mesher, dvec2 at)
{
    rect bounds = mesher->surface->info.bounds;
    return (dvec2){
        clamp_to_region(at.x, mesher->region.min.x, mesher->region.max.x, bounds.x, rect_right(bounds)),
        clamp_to_region(at.y, mesher->region.min.z, mesher->region.max.z, bounds.y, rect_bottom(bounds))};
}

static surface_point sample_for_vertex(const snow_mesher *mesher, dvec2 at)
{
    return mesher->triangle ? su_sample_triangle(mesher->surface, mesher->triangle, at)
                            : su_sample_terrain(mesher->surface, clamped_texel(mesher, at));
}

static sunder_result add_snow_vertex(const snow_mesher *mesher, const surface_point *point, dvec3 base_point,
                                     dvec3 base_normal)
{
    tessellation *output = mesher->output;
    TRY(PUSH(mesher->memory, &output->base_points, base_point));
    TRY(mesher->triangle ? PUSH(mesher->memory, &output->base_normals, base_normal) : SUNDER_OK);
    float fill = (float)minimum(point->depth / (2 * mesher->surface->info.depth), 1);
    sunder_vec3 position = to_vec3(sub(point->top, mesher->origin));
    snow_vertex vertex = {position, to_vec3(point->normal), {(float)point->compaction, fill, 0, 1}};
    return PUSH(mesher->memory, &output->vertices, vertex);
}

// Sets the corner's vertex to the one for `key`, which is created if the key is new.
static sunder_result find_or_add_snow_vertex(const snow_mesher *mesher, uint64_t key, dvec3 base_point,
                                             mesh_corner *corner)
{
    tessellation *output = mesher->output;
    TRY(map_reserve(mesher->memory, &output->midpoints, 1));
    corner->vertex = *map_at_or(&output->midpoints, key, output->vertices.count);
    if (corner->vertex < output->vertices.count)
        return SUNDER_OK;
    surface_point point = sample_for_vertex(mesher, corner->at);
    dvec3 base_normal =
        mesher->triangle
            ? to_dvec3(su_interpolate_atlas(&mesher->surface->atlas, mesher->triangle, corner->at).normal)
            : unit_axis(1);
    return add_snow_vertex(mesher, &point, base_point, base_normal);
}

static bool straddles(double a, double b, double line)
{
    return (a - line) * (b - line) < 0;
}

// Whether an edge of a mesh is too long to follow the snow as it thins out on a slope, and ends.
static bool misses_thinning(const snow_mesher *mesher, uint32_t from, uint32_t to, double size)
{
    const snow_atlas *atlas = &mesher->surface->atlas;
    dvec3 a = mesher->output->base_normals.items[from], b = mesher->output->base_normals.items[to];
    double ends[2] = {slope_coverage(atlas, a), slope_coverage(atlas, b)},
           middle = slope_coverage(atlas, normalize(add(a, b)));
    bool has_edge = (ends[0] > 0) != (ends[1] > 0) || (ends[0] > 0) != (middle > 0);
    bool bends = fabs(middle - (ends[0] + ends[1]) / 2) > MAX_COVERAGE_ERROR;
    return (has_edge || bends) && size > THINNING_EDGE_LENGTH * mesher->surface->info.texel;
}

// Returns the edge's length if it must be split, and otherwise 0.
static double split_priority(const snow_mesher *mesher, const mesh_corner *from, const mesh_corner *to)
{
    const sunder_surface *surface = mesher->surface;
    dvec3 a = mesher->output->base_points.items[from->vertex],
          b = mesher->output->base_points.items[to->vertex];
    dvec3 middle = scale(add(a, b), 0.5), on_ground = middle;
    double size = length(sub(a, b));
    if (size <= MIN_SPLIT_LENGTH * surface->info.texel)
        return 0;
    if (!mesher->triangle &&
        size > BORDER_EDGE_FRACTION * box_max_extent(mesher->region) * surface->info.texel &&
        (straddles(from->at.x, to->at.x, mesher->region.max.x) ||
         straddles(from->at.y, to->at.y, mesher->region.max.z)))
        return size;
    on_ground.y += su_ground_height(&surface->ground, middle);
    if (size <= mesher->desc.growth * (length(sub(on_ground, mesher->eye)) - size))
        return 0;
    if (mesher->triangle && misses_thinning(mesher, from->vertex, to->vertex, size))
        return size;
    box near = box_expand((box){middle, middle}, 0.75 * size + surface->info.texel);
    dvec2 heights = size > surface->ground.spacing ? su_ground_range(&surface->ground, near) : (dvec2){0, 0};
    box_search search = search_boxes(&mesher->track_tree, near);
    return heights.y > heights.x || next_box(&search) ? size : 0;
}

static sunder_result add_snow_triangle(const snow_mesher *mesher, uint32_t a, uint32_t b, uint32_t c)
{
    index_array *indices = &mesher->output->indices;
    const snow_vertex *vertices = mesher->output->vertices.items;
    if (length_squared(area_normal(to_dvec3(vertices[a].position), to_dvec3(vertices[b].position),
                                   to_dvec3(vertices[c].position))) == 0)
        return SUNDER_OK;
    REQUIRE(mesher->context, indices->count / 3 < mesher->desc.max_triangles,
            "the mesh needs more than max_triangles, %u; use larger texels, more growth or a smaller region",
            mesher->desc.max_triangles);
    TRY(EXTEND(mesher->memory, indices, 3u));
    memcpy(indices->items + indices->count - 3, (uint32_t[]){a, b, c}, 3 * sizeof a);
    return SUNDER_OK;
}

// Adds a quad from the tops of two surface points to `ends`.
static sunder_result add_snow_wall(const snow_mesher *mesher, surface_point sides[2], const dvec3 ends[2])
{
    uint32_t first = mesher->output->vertices.count;
    dvec3 normal = normalize(cross(sub(ends[0], sides[1].top), sub(ends[1], sides[0].top)));
    for (int i = 0; i < 4; i++) {
        sides[i % 2].top = i < 2 ? sides[i].top : ends[i - 2];
        sides[i % 2].normal = normalize_or(normal, unit_axis(1));
        TRY(add_snow_vertex(mesher, &sides[i % 2], splat(0), splat(0)));
    }
    TRY(add_snow_triangle(mesher, first + 1, first, first + 2));
    return add_snow_triangle(mesher, first + 1, first + 2, first + 3);
}

// Whether a terrain's edge runs along its true border, which is half a texel beyond the outermost texels.
static bool is_on_border(const snow_mesher *mesher, dvec2 a, dvec2 b)
{
    a = clamped_texel(mesher, a);
    b = clamped_texel(mesher, b);
    return (a.x == b.x && a.x != floor(a.x)) || (a.y == b.y && a.y != floor(a.y));
}

// Closes a border edge down to the ground. At a crease, another quad joins it to the snow on the other side.
static sunder_result add_walls(const snow_mesher *mesher, const mesh_corner *from, const mesh_corner *to)
{
    if (mesher->triangle ? !from->is_border : !is_on_border(mesher, from->at, to->at))
        return SUNDER_OK;
    surface_point sides[2] = {sample_for_vertex(mesher, from->at), sample_for_vertex(mesher, to->at)};
    if (from->is_crease) {
        dvec3 ends[2];
        for (int i = 0; i < 2; i++) {
            atlas_vertex vertex =
                su_interpolate_atlas(&mesher->surface->atlas, mesher->triangle, (i ? to : from)->at);
            ends[i] = add_scaled(sides[i].ground, to_dvec3(vertex.crease_normal), sides[i].depth);
        }
        TRY(add_snow_wall(mesher, sides, ends));
    }
    return add_snow_wall(mesher, sides, (dvec3[]){sides[0].ground, sides[1].ground});
}

static double corner_flatness(const snow_mesher *mesher, const mesh_corner *corner)
{
    return mesher->triangle
               ? slope_flatness(&mesher->surface->atlas, mesher->output->base_normals.items[corner->vertex])
               : 1;
}

// Finds where the snow ends on an edge, and gives that a vertex on the ground. No midpoint has the key of an
// edge that is not split.
static sunder_result find_snow_edge(const snow_mesher *mesher, const mesh_corner *a, const mesh_corner *b,
                                    mesh_corner *found)
{
    tessellation *output = mesher->output;
    double fraction = corner_flatness(mesher, a) / (corner_flatness(mesher, a) - corner_flatness(mesher, b));
    dvec3 ground = lerp(output->base_points.items[a->vertex], output->base_points.items[b->vertex], fraction);
    found->at = (dvec2){a->at.x + (b->at.x - a->at.x) * fraction, a->at.y + (b->at.y - a->at.y) * fraction};
    TRY(find_or_add_snow_vertex(
        mesher, pair_key(min_u32(a->vertex, b->vertex), max_u32(a->vertex, b->vertex)), ground, found));
    output->vertices.items[found->vertex].position =
        to_vec3(sub(output->base_points.items[found->vertex], mesher->origin));
    output->vertices.items[found->vertex].color[1] = 0;
    return SUNDER_OK;
}

// Adds the part of a triangle that has snow, with its walls.
static sunder_result add_covered_part(const snow_mesher *mesher, const mesh_corner corners[3])
{
    mesh_corner kept[4];
    uint32_t count = 0;
    for (int i = 0; i < 3; i++) {
        const mesh_corner *from = &corners[i], *to = &corners[(i + 1) % 3];
        bool is_covered = corner_flatness(mesher, from) > 0;
        if (is_covered)
            kept[count++] = *from;
        if (is_covered == (corner_flatness(mesher, to) > 0))
            continue;
        kept[count] = is_covered ? (mesh_corner){0} : *from;
        TRY(find_snow_edge(mesher, from, to, &kept[count++]));
    }
    for (uint32_t i = 0; mesher->desc.walls && i < count; i++)
        TRY(add_walls(mesher, &kept[i], &kept[(i + 1) % count]));
    for (uint32_t i = 2; i < count; i++)
        TRY(add_snow_triangle(mesher, kept[0].vertex, kept[i - 1].vertex, kept[i].vertex));
    return SUNDER_OK;
}

// Bisects a triangle recursively until no edge needs splitting, and adds the resulting triangles and walls.
static sunder_result refine_snow(const snow_mesher *mesher, const mesh_corner corners[3], int depth)
{
    int split = -1;
    double longest = 0;
    if (!mesher->triangle &&
        (minimum(corners[0].at.x, minimum(corners[1].at.x, corners[2].at.x)) >= mesher->region.max.x ||
         minimum(corners[0].at.y, minimum(corners[1].at.y, corners[2].at.y)) >= mesher->region.max.z))
        return SUNDER_OK;
    for (int i = 0; i < 3 && depth < MAX_SPLIT_DEPTH; i++) {
        double need = split_priority(mesher, &corners[i], &corners[(i + 1) % 3]);
        split = need > longest ? i : split;
        longest = maximum(longest, need);
    }
    if (split < 0)
        return add_covered_part(mesher, corners);
    mesh_corner a = corners[split], b = corners[(split + 1) % 3], far = corners[(split + 2) % 3], middle = a;
    const dvec3 *base_points = mesher->output->base_points.items;
    middle.at = (dvec2){(a.at.x + b.at.x) / 2, (a.at.y + b.at.y) / 2};
    TRY(find_or_add_snow_vertex(mesher, pair_key(min_u32(a.vertex, b.vertex), max_u32(a.vertex, b.vertex)),
                                scale(add(base_points[a.vertex], base_points[b.vertex]), 0.5), &middle));
    TRY(refine_snow(mesher, (mesh_corner[]){a, {middle.at, middle.vertex, false, false}, far}, depth + 1));
    return refine_snow(mesher, (mesh_corner[]){middle, b, {far.at, far.vertex, false, false}}, depth + 1);
}

static sunder_result tessellate_terrain(snow_mesher *mesher)
{
    const sunder_surface *surface = mesher->surface;
    rect bounds = surface->info.bounds, region = mesher->desc.region;
    REQUIRE(mesher->context, !rect_empty(region) || (bounds.x == 0 && bounds.y == 0),
            "the terrain has no end, so the mesh needs a region");
    region = rect_empty(region) ? bounds : region;
    mesher->region = (box){{maximum(region.x, bounds.x), 0, maximum(region.y, bounds.y)},
                           {minimum((double)region.x + region.width, rect_right(bounds) - 1), 0,
                            minimum((double)region.y + region.height, rect_bottom(bounds) - 1)}};
    dvec3 first = mesher->region.min, centre = box_centre(mesher->region);
    double side = 1;
    while (side < box_max_extent(mesher->region))
        side *= 2;
    mesher->origin = terrain_point(surface, (dvec2){centre.x, centre.z});
    mesh_corner square[4];
    for (uint32_t i = 0; i < 4; i++) {
        square[i] = (mesh_corner){.at = {first.x + (i & 1 ? side : 0), first.z + (i & 2 ? side : 0)}};
        TRY(find_or_add_snow_vertex(mesher, pair_key(NONE, i), terrain_point(surface, square[i].at),
                                    &square[i]));
    }
    TRY(refine_snow(mesher, (mesh_corner[]){square[0], square[2], square[3]}, 0));
    return refine_snow(mesher, (mesh_corner[]){square[0], square[3], square[1]}, 0);
}

static sunder_result tessellate_atlas(snow_mesher *mesher)
{
    const snow_atlas *atlas = &mesher->surface->atlas;
    mesher->origin = box_centre(mesher->surface->extent);
    for (mesher->triangle = atlas->triangles.items; mesher->triangle < END_OF(atlas->triangles);
         mesher->triangle++) {
        const atlas_triangle *triangle = mesher->triangle;
        mesh_corner corners[3];
        for (int i = 0; i < 3; i++) {
            corners[i] = (mesh_corner){
                {i == 1, i == 2}, 0, triangle->neighbours[i] == NONE, triangle->creases >> i & 1};
            TRY(find_or_add_snow_vertex(mesher, pair_key(NONE, triangle->vertices[i]),
                                        atlas->vertices.items[triangle->vertices[i]].position, &corners[i]));
        }
        TRY(refine_snow(mesher, corners, 0));
    }
    return SUNDER_OK;
}

static box tile_track_bounds(const void *data, uint32_t index)
{
    return tile_tracks(((const tile_store *)data)->all.items[index]);
}

static sunder_result tessellate(snow_mesher *mesher)
{
    const sunder_surface *surface = mesher->surface;
    tessellation *output = mesher->output;
    output->vertices.count = output->indices.count = output->base_points.count = output->base_normals.count =
        0;
    mesher->eye = inverse_transform_point(&surface->info.transform, mesher->desc.eye);
    TRY(map_reset(mesher->memory, &output->midpoints, 0));
    TRY(su_box_tree(&mesher->scratch, surface->tiles.all.count, tile_track_bounds, &surface->tiles,
                    &mesher->track_tree));
    TRY(surface->is_terrain ? tessellate_terrain(mesher) : tessellate_atlas(mesher));
    TRY(RESERVE(mesher->memory, &output->indices, 1u));
    const snow_vertex *first = output->vertices.items;
    output->mesh = sunder_mesh_default();
    output->mesh.vertex_count = output->vertices.count;
    output->mesh.positions = (sunder_view){&first->position, sizeof *first};
    output->mesh.normals = (sunder_view){&first->normal, sizeof *first};
    output->mesh.colors[0] = (sunder_view){first->color, sizeof *first};
    output->mesh.indices = output->indices.items;
    output->mesh.index_count = output->indices.count;
    memcpy(output->mesh.transform + 12, &mesher->origin, sizeof mesher->origin);
    return SUNDER_OK;
}

sunder_surface_mesh_desc sunder_surface_mesh_desc_default(void)
{
    return (sunder_surface_mesh_desc){.max_triangles = 1u << 24, .walls = true};
}

sunder_result sunder_surface_mesh(sunder_context *context, sunder_surface *surface,
                                  const sunder_surface_mesh_desc *desc, const sunder_mesh **mesh)
{
    REQUIRE_ARGUMENTS(context, context && surface && mesh);
    snow_mesher mesher = {context, surface, .desc = desc ? *desc : sunder_surface_mesh_desc_default(),
                          .scratch = arena_like(&context->memory), .memory = &surface->memory};
    REQUIRE(context, is_in_range(mesher.desc.eye) && mesher.desc.growth >= 0 && mesher.desc.growth <= 1,
            "the eye must be finite, and growth from 0 to 1");
    if (!surface->tessellation)
        TRY(end_call(context, ALLOCATE_ZERO(&surface->memory, surface->tessellation, 1)));
    mesher.output = surface->tessellation;
    TRY(end_call(context, release_after(&mesher.scratch, tessellate(&mesher))));
    *mesh = &mesher.output->mesh;
    return SUNDER_OK;
}
