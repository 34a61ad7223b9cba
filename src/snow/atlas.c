// Welds meshes into panels, with normals of their own: an artist's may be split or bent, and would tear the
// snow open.
#include "snow/atlas.h"

#include "base/map.h"
#include "base/mesh.h"
#include "base/sets.h"
#include "geometry/weld.h"
#include "math/affine.h"

// The cosine of 50 degrees. Faces that meet at more each keep their own normal.
#define CREASE 0.6428

// In texels.
#define WELD_GRID (1.0 / 256)

// Snow thins out over this share of the steepest slope that it lies on.
#define THINNING 0.3

// Until they are smoothed, panels name the welded points.
typedef struct atlas_fitting {
    sunder_context *context;
    arena scratch, *memory;
    const sunder_surface_desc *desc;
    atlas *made;
    welder welds;
    dvec3_array points;
    uint32_t source_count;
    bool has_uvs;
    uint32_t *twins; // For each corner, that at which its edge begins in the other direction, or NONE.
} atlas_fitting;

static sunder_result weld_panels(atlas_fitting *work, dvec3 point, uint32_t *index)
{
    REQUIRE(work->context, max_component(absolute(point)) / work->desc->texel < FURTHEST_TEXEL,
            "a vertex is %g m from the origin, which is too far for texels of %g m", length(point),
            work->desc->texel);
    return su_weld_point(&work->welds, point, index);
}

static sunder_result gather_panels(atlas_fitting *work, uint32_t index)
{
    sunder_mesh mesh;
    uint32_t attributes;
    TRY(su_check_mesh(work->context, work->desc->meshes, index, &mesh, &attributes));
    affine placed =
        affine_mul(affine_scaling(work->desc->transform.scale), affine_from_doubles(mesh.transform));
    bool mirrors = matrix_determinant(placed.linear) < 0;
    work->has_uvs &= mesh.uvs[0].data || !mesh.index_count;
    for (uint32_t first = 0; first < mesh.index_count; first += 3) {
        panel made = {.neighbours = {NONE, NONE, NONE}, .source = work->source_count++, .mirrored = mirrors};
        dvec3 corners[3];
        for (uint32_t i = 0; i < 3; i++) {
            float position[3], uv[2] = {0, 0};
            uint32_t vertex = read_index(&mesh, first + (mirrors ? 2 - i : i));
            read_view(mesh.positions, vertex, position, 3);
            if (mesh.uvs[0].data)
                read_view(mesh.uvs[0], vertex, uv, 2);
            made.texels[i] = (dvec2){uv[0], uv[1]};
            TRY(weld_panels(work, affine_point(&placed, load3(position)), &made.posts[i]));
            corners[i] = work->points.items[made.posts[i]];
        }
        if (length(area_normal(corners[0], corners[1], corners[2])) > 0)
            TRY(PUSH(work->memory, &work->made->panels, made));
    }
    return SUNDER_OK;
}

static uint32_t next_corner(uint32_t corner)
{
    return corner - corner % 3 + (corner + 1) % 3;
}

static uint32_t point_at(const atlas_fitting *work, uint32_t corner)
{
    return work->made->panels.items[corner / 3].posts[corner % 3];
}

// The face's normal, about as long as the corner is wide.
static dvec3 corner_normal(const atlas_fitting *work, uint32_t corner)
{
    const dvec3 *points = work->points.items, at = points[point_at(work, corner)];
    dvec3 out = normalize(sub(points[point_at(work, next_corner(corner))], at));
    dvec3 back = normalize(sub(points[point_at(work, next_corner(next_corner(corner)))], at));
    return scale(normalize(cross(out, back)), length(sub(out, back)));
}

static sunder_result pair_edges(atlas_fitting *work, uint32_t corner_count, uint32_t *fans)
{
    map edges = {0};
    TRY(map_reset(&work->scratch, &edges, corner_count));
    TRY(ALLOCATE_NONE(&work->scratch, work->twins, corner_count));
    for (uint32_t i = 0; i < corner_count; i++) {
        uint32_t from = point_at(work, i), to = point_at(work, next_corner(i));
        uint32_t twin = map_get(&edges, pair_key(to, from));
        if (twin == NONE || work->twins[twin] != NONE) {
            *map_at(&edges, pair_key(from, to)) = i;
            continue;
        }
        work->twins[work->twins[twin] = i] = twin;
        if (dot(normalize(corner_normal(work, i)), normalize(corner_normal(work, twin))) < CREASE)
            continue;
        work->made->panels.items[i / 3].neighbours[i % 3] = twin / 3;
        work->made->panels.items[twin / 3].neighbours[twin % 3] = i / 3;
        sets_join(fans, i, next_corner(twin));
        sets_join(fans, twin, next_corner(i));
    }
    return SUNDER_OK;
}

static float cover_of(const sunder_surface_desc *desc, dvec3 normal)
{
    if (desc->max_slope >= PI)
        return 1;
    double bare = su_unit_circle(desc->max_slope).x,
           full = su_unit_circle(desc->max_slope * (1 - THINNING)).x;
    double share =
        clamp((rotate(desc->transform.rotation, normal).y - bare) / maximum(full - bare, 1e-9), 0, 1);
    return (float)(share * (2 - share));
}

static sunder_result make_posts(atlas_fitting *work)
{
    atlas *made = work->made;
    uint32_t corner_count = 3 * made->panels.count, *fans;
    dvec3 *normals, *ridges;
    TRY(sets_create(&work->scratch, &fans, corner_count));
    TRY(pair_edges(work, corner_count, fans));
    TRY(RESIZE(work->memory, &made->posts, corner_count));
    made->posts.count = sets_number(fans, corner_count);
    TRY(ALLOCATE_ZERO(&work->scratch, normals, made->posts.count));
    TRY(ALLOCATE_ZERO(&work->scratch, ridges, work->points.count));
    for (uint32_t i = 0; i < corner_count; i++)
        normals[fans[i]] = add(normals[fans[i]], corner_normal(work, i));
    for (uint32_t i = 0; i < corner_count; i++) {
        dvec3 normal = normalize_or(normals[fans[i]], unit_axis(1)), *ridge = &ridges[point_at(work, i)];
        post *own = &made->posts.items[fans[i]];
        *own = (post){work->points.items[point_at(work, i)], to_vec3(normal),
                      .cover = cover_of(work->desc, normal)};
        *ridge = add_scaled(*ridge, corner_normal(work, i), own->cover);
    }
    for (uint32_t i = 0; i < corner_count; i++) {
        made->posts.items[fans[i]].ridge = to_vec3(normalize(ridges[point_at(work, i)]));
        made->panels.items[i / 3].posts[i % 3] = fans[i];
    }
    SHRINK(work->memory, &made->posts);
    return SUNDER_OK;
}

static sunder_result drop_bare_panels(atlas_fitting *work)
{
    atlas *made = work->made;
    uint32_t *places, kept = 0;
    TRY(ALLOCATE(&work->scratch, places, made->panels.count));
    for (uint32_t i = 0; i < made->panels.count; i++)
        places[i] = su_blend_posts(made, &made->panels.items[i], (dvec2){0.3, 0.3}).cover > 0 ? kept++ : NONE;
    for (uint32_t i = 0; i < 3 * made->panels.count; i++) {
        panel *own = &made->panels.items[i / 3];
        uint32_t *neighbour = &own->neighbours[i % 3];
        if (*neighbour != NONE)
            *neighbour = places[*neighbour];
        else if (work->twins[i] != NONE && places[work->twins[i] / 3] != NONE)
            own->creases |= (uint8_t)(1 << i % 3);
    }
    DROP_WHERE(made->panels, i, places[i] == NONE);
    return SUNDER_OK;
}

static box box_of_panel(const void *data, uint32_t index)
{
    const atlas *own = data;
    dvec3 corners[3];
    panel_corners(own, &own->panels.items[index], corners);
    return box_of_points(corners, 3);
}

static sunder_result fit_charts(atlas_fitting *work)
{
    atlas *made = work->made;
    for (uint32_t i = 0; i < work->desc->mesh_count; i++)
        TRY(gather_panels(work, i));
    REQUIRE(work->context, made->panels.count, "the meshes have no triangle with an area");
    TRY(make_posts(work));
    TRY(drop_bare_panels(work));
    REQUIRE(work->context, made->panels.count,
            "no face of the meshes is within max_slope, %g degrees, of level",
            work->desc->max_slope * 180 / PI);
    TRY(su_lay_out(work->context, work->memory, made, work->desc->texel, work->has_uvs, work->source_count));
    return su_box_tree(work->memory, made->panels.count, box_of_panel, made, &made->tree);
}

sunder_result su_make_atlas(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                            atlas *own)
{
    atlas_fitting work = {context, arena_like(memory), memory, desc, own, .has_uvs = true};
    work.welds = (welder){&work.scratch, &work.points, .grid_scale = 1 / (WELD_GRID * desc->texel)};
    return release_after(&work.scratch, fit_charts(&work));
}

post su_blend_posts(const atlas *own, const panel *face, dvec2 weights)
{
    const double shares[3] = {1 - weights.x - weights.y, weights.x, weights.y};
    dvec3 corners[3], normal = splat(0), ridge = splat(0);
    double cover = 0;
    for (int i = 0; i < 3; i++) {
        const post *corner = &own->posts.items[face->posts[i]];
        corners[i] = corner->position;
        normal = add_scaled(normal, to_dvec3(corner->normal), shares[i]);
        ridge = add_scaled(ridge, to_dvec3(corner->ridge), shares[i]);
        cover += corner->cover * shares[i];
    }
    return (post){point_in_triangle(corners, weights.x, weights.y),
                  to_vec3(normalize_or(normal, unit_axis(1))), to_vec3(ridge), (float)cover};
}
