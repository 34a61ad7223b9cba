// The displaced mesh. Triangles are halved across their longest edge that needs it. Whether one does depends
// on that edge alone, so the triangles on its two sides agree, and there are no cracks.
#include "snow/surface.h"

// In texels. This leaves the diagonal of one whole.
#define SHORTEST_EDGE 1.45

// A terrain's triangles are cut down to this share of the region where they cross its border, and then
// pressed back inside.
#define BORDER_SHARE (1.0 / 64)

#define DEEPEST_SPLIT 96

typedef struct shown_vertex {
    sunder_vec3 position, normal;
    float color[4];
} shown_vertex;

typedef struct tessellation {
    arena memory;
    sunder_mesh mesh;
    ARRAY(shown_vertex) vertices;
    index_array indices;
    dvec3_array places; // For each vertex but those of walls: where its edges are measured from.
    map middles;
} tessellation;

typedef struct corner {
    dvec2 at; // A texel of a terrain, or the weights in a panel.
    uint32_t vertex;
    bool is_border; // The edge that begins here.
    bool is_crease;
} corner;

typedef struct mesher {
    sunder_context *context;
    const sunder_surface *surface;
    tessellation *made;
    sunder_surface_mesh_desc desc;
    arena scratch;
    box_tree marks;
    dvec3 origin, eye;
    box region; // Of a terrain, in texels: its first and last vertices.
    const panel *face;
} mesher;

void su_destroy_tessellation(tessellation *own)
{
    if (own)
        su_release(&own->memory);
}

// The last texels of a terrain reach out to its very border.
static double within_region(double at, double first, double last, int32_t start, int32_t end)
{
    at = clamp(at, first, last);
    return at == start ? at - 0.5 : at == end - 1 ? at + 0.5 : at;
}

static dvec2 texel_shown(const mesher *work, dvec2 at)
{
    rect bounds = work->surface->info.bounds;
    return (dvec2){within_region(at.x, work->region.min.x, work->region.max.x, bounds.x, right_of(bounds)),
                   within_region(at.y, work->region.min.z, work->region.max.z, bounds.y, bottom_of(bounds))};
}

static spot spot_at(const mesher *work, dvec2 at)
{
    return work->face ? su_spot_on_panel(work->surface, work->face, at)
                      : su_spot_on_terrain(work->surface, texel_shown(work, at));
}

static sunder_result add_vertex(const mesher *work, const spot *found, dvec3 place)
{
    tessellation *made = work->made;
    TRY(PUSH(&made->memory, &made->places, place));
    return PUSH(&made->memory, &made->vertices,
                (shown_vertex){to_vec3(sub(found->top, work->origin)),
                               to_vec3(found->normal),
                               {(float)found->compaction,
                                (float)minimum(found->depth / (2 * work->surface->info.depth), 1), 0, 1}});
}

// Makes it if `key` is new.
static sunder_result find_vertex(const mesher *work, uint64_t key, dvec3 place, corner *own)
{
    tessellation *made = work->made;
    TRY(map_reserve(&made->memory, &made->middles, 1));
    own->vertex = *map_at_or(&made->middles, key, made->vertices.count);
    if (own->vertex < made->vertices.count)
        return SUNDER_OK;
    spot found = spot_at(work, own->at);
    return add_vertex(work, &found, place);
}

static bool straddles(double a, double b, double line)
{
    return (a - line) * (b - line) < 0;
}

// Its length if it is to be split, and otherwise 0.
static double need_to_split(const mesher *work, const corner *from, const corner *to)
{
    const sunder_surface *own = work->surface;
    dvec3 a = work->made->places.items[from->vertex], b = work->made->places.items[to->vertex];
    dvec3 middle = scale(add(a, b), 0.5), seen = middle;
    double size = length(sub(a, b));
    if (size <= SHORTEST_EDGE * own->info.texel)
        return 0;
    if (!work->face && size > BORDER_SHARE * box_max_extent(work->region) * own->info.texel &&
        (straddles(from->at.x, to->at.x, work->region.max.x) ||
         straddles(from->at.y, to->at.y, work->region.max.z)))
        return size;
    seen.y += su_ground_height(&own->ground, middle);
    if (size <= work->desc.growth * (length(sub(seen, work->eye)) - size))
        return 0;
    box near = box_expand((box){middle, middle}, 0.75 * size + own->info.texel);
    dvec2 heights = size > own->ground.spacing ? su_ground_range(&own->ground, near) : (dvec2){0, 0};
    box_search search = search_boxes(&work->marks, near);
    return heights.y > heights.x || next_box(&search) ? size : 0;
}

static sunder_result add_snow_triangle(const mesher *work, uint32_t a, uint32_t b, uint32_t c)
{
    index_array *indices = &work->made->indices;
    const shown_vertex *vertices = work->made->vertices.items;
    if (length_squared(area_normal(to_dvec3(vertices[a].position), to_dvec3(vertices[b].position),
                                   to_dvec3(vertices[c].position))) == 0)
        return SUNDER_OK;
    REQUIRE(work->context, indices->count / 3 < work->desc.max_triangles,
            "the mesh needs more than max_triangles, %u; use larger texels, more growth or a smaller region",
            work->desc.max_triangles);
    TRY(EXTEND(&work->made->memory, indices, 3u));
    memcpy(indices->items + indices->count - 3, (uint32_t[]){a, b, c}, 3 * sizeof a);
    return SUNDER_OK;
}

// Moves the tops of two spots down to `ends`, and joins the four.
static sunder_result add_snow_wall(const mesher *work, spot sides[2], const dvec3 ends[2])
{
    uint32_t first = work->made->vertices.count;
    dvec3 normal = normalize(cross(sub(ends[0], sides[1].top), sub(ends[1], sides[0].top)));
    for (int i = 0; i < 4; i++) {
        sides[i % 2].top = i < 2 ? sides[i].top : ends[i - 2];
        sides[i % 2].normal = normalize_or(normal, unit_axis(1));
        TRY(add_vertex(work, &sides[i % 2], splat(0)));
    }
    TRY(add_snow_triangle(work, first + 1, first, first + 2));
    return add_snow_triangle(work, first + 1, first + 2, first + 3);
}

static bool is_on_border(const mesher *work, dvec2 a, dvec2 b)
{
    a = texel_shown(work, a);
    b = texel_shown(work, b);
    return (a.x == b.x && a.x != floor(a.x)) || (a.y == b.y && a.y != floor(a.y));
}

// At a crease, the walls of both sides first meet over it.
static sunder_result add_walls(const mesher *work, const corner *from, const corner *to)
{
    if (work->face ? !from->is_border : !is_on_border(work, from->at, to->at))
        return SUNDER_OK;
    spot sides[2] = {spot_at(work, from->at), spot_at(work, to->at)};
    dvec3 ends[2];
    for (int i = 0; from->is_crease && i < 2; i++)
        ends[i] =
            add_scaled(sides[i].ground,
                       to_dvec3(su_blend_posts(&work->surface->coat, work->face, (i ? to : from)->at).ridge),
                       sides[i].depth);
    TRY(from->is_crease ? add_snow_wall(work, sides, ends) : SUNDER_OK);
    return add_snow_wall(work, sides, (dvec3[]){sides[0].ground, sides[1].ground});
}

static sunder_result refine_snow(const mesher *work, const corner corners[3], int depth)
{
    int split = -1;
    double longest = 0;
    if (!work->face &&
        (minimum(corners[0].at.x, minimum(corners[1].at.x, corners[2].at.x)) >= work->region.max.x ||
         minimum(corners[0].at.y, minimum(corners[1].at.y, corners[2].at.y)) >= work->region.max.z))
        return SUNDER_OK;
    for (int i = 0; i < 3 && depth < DEEPEST_SPLIT; i++) {
        double need = need_to_split(work, &corners[i], &corners[(i + 1) % 3]);
        split = need > longest ? i : split;
        longest = maximum(longest, need);
    }
    if (split < 0) {
        for (int i = 0; work->desc.walls && i < 3; i++)
            TRY(add_walls(work, &corners[i], &corners[(i + 1) % 3]));
        return add_snow_triangle(work, corners[0].vertex, corners[1].vertex, corners[2].vertex);
    }
    corner a = corners[split], b = corners[(split + 1) % 3], far = corners[(split + 2) % 3], middle = a;
    const dvec3 *places = work->made->places.items;
    middle.at = (dvec2){(a.at.x + b.at.x) / 2, (a.at.y + b.at.y) / 2};
    TRY(find_vertex(work, pair_key(min_u32(a.vertex, b.vertex), max_u32(a.vertex, b.vertex)),
                    scale(add(places[a.vertex], places[b.vertex]), 0.5), &middle));
    TRY(refine_snow(work, (corner[]){a, {middle.at, middle.vertex, false, false}, far}, depth + 1));
    return refine_snow(work, (corner[]){middle, b, {far.at, far.vertex, false, false}}, depth + 1);
}

static sunder_result mesh_terrain(mesher *work)
{
    const sunder_surface *own = work->surface;
    rect bounds = own->info.bounds, region = work->desc.region;
    REQUIRE(work->context, !is_empty(region) || (bounds.x == 0 && bounds.y == 0),
            "the terrain has no end, so the mesh needs a region");
    region = is_empty(region) ? bounds : region;
    work->region = (box){{maximum(region.x, bounds.x), 0, maximum(region.y, bounds.y)},
                         {minimum((double)region.x + region.width, right_of(bounds) - 1), 0,
                          minimum((double)region.y + region.height, bottom_of(bounds) - 1)}};
    dvec3 first = work->region.min, centre = box_centre(work->region);
    double side = 1;
    while (side < box_max_extent(work->region))
        side *= 2;
    work->origin = terrain_point(own, (dvec2){centre.x, centre.z});
    corner square[4];
    for (uint32_t i = 0; i < 4; i++) {
        square[i] = (corner){.at = {first.x + (i & 1 ? side : 0), first.z + (i & 2 ? side : 0)}};
        TRY(find_vertex(work, pair_key(NONE, i), terrain_point(own, square[i].at), &square[i]));
    }
    TRY(refine_snow(work, (corner[]){square[0], square[2], square[3]}, 0));
    return refine_snow(work, (corner[]){square[0], square[3], square[1]}, 0);
}

static sunder_result mesh_coat(mesher *work)
{
    const atlas *coat = &work->surface->coat;
    work->origin = box_centre(work->surface->extent);
    for (work->face = coat->panels.items; work->face < END_OF(coat->panels); work->face++) {
        const panel *face = work->face;
        corner corners[3];
        for (int i = 0; i < 3; i++) {
            corners[i] = (corner){{i == 1, i == 2}, 0, face->neighbours[i] == NONE, face->creases >> i & 1};
            TRY(find_vertex(work, pair_key(NONE, face->posts[i]), coat->posts.items[face->posts[i]].position,
                            &corners[i]));
        }
        TRY(refine_snow(work, corners, 0));
    }
    return SUNDER_OK;
}

static box marks_of_tile(const void *data, uint32_t index)
{
    return ((const tile_store *)data)->all.items[index]->marked;
}

static sunder_result tessellate(mesher *work)
{
    const sunder_surface *own = work->surface;
    tessellation *made = work->made;
    made->vertices.count = made->indices.count = made->places.count = 0;
    work->eye = inverse_transform_point(&own->info.transform, work->desc.eye);
    TRY(map_reset(&made->memory, &made->middles, 0));
    TRY(su_box_tree(&work->scratch, own->tiles.all.count, marks_of_tile, &own->tiles, &work->marks));
    TRY(own->is_terrain ? mesh_terrain(work) : mesh_coat(work));
    TRY(RESERVE(&made->memory, &made->indices, 1u));
    const shown_vertex *first = made->vertices.items;
    made->mesh = sunder_mesh_default();
    made->mesh.vertex_count = made->vertices.count;
    made->mesh.positions = (sunder_view){&first->position, sizeof *first};
    made->mesh.normals = (sunder_view){&first->normal, sizeof *first};
    made->mesh.colors[0] = (sunder_view){first->color, sizeof *first};
    made->mesh.indices = made->indices.items;
    made->mesh.index_count = made->indices.count;
    memcpy(made->mesh.transform + 12, &work->origin, sizeof work->origin);
    return SUNDER_OK;
}

sunder_surface_mesh_desc sunder_surface_mesh_desc_default(void)
{
    return (sunder_surface_mesh_desc){.max_triangles = 1u << 24, .walls = true};
}

sunder_result sunder_surface_mesh(sunder_context *context, sunder_surface *surface,
                                  const sunder_surface_mesh_desc *desc, const sunder_mesh **mesh)
{
    REQUIRE(context, context && surface && mesh, "sunder_surface_mesh: an argument is NULL");
    mesher work = {context, surface, .desc = sunder_surface_mesh_desc_default(),
                   .scratch = arena_like(&context->memory)};
    if (desc)
        work.desc = *desc;
    REQUIRE(context, is_in_range(work.desc.eye) && work.desc.growth >= 0 && work.desc.growth <= 1,
            "the eye must be finite, and growth from 0 to 1");
    TRY(end_call(context, surface->shown ? SUNDER_OK : CREATE(context, surface->shown)));
    work.made = surface->shown;
    TRY(end_call(context, release_after(&work.scratch, tessellate(&work))));
    *mesh = &work.made->mesh;
    return SUNDER_OK;
}
