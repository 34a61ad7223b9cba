// Lines a wound's cavity: the body's with skin, fat, muscle and bone, and a solid covering's with itself.
#include "character/cut/cavity.h"

#include "base/noise.h"

// How far below the rim fat reaches, as a fraction of the wound's width or depth, and at most of the core's
// radius. Where cloth stands for the body it reaches further, after a band of skin.
#define FAT_DEPTH 0.34
#define MAX_FAT_DEPTH 0.6
#define HOLDER_FAT_FACTOR 1.9

// The vertex colour of a covering's torn edge.
#define TORN_EDGE_SHADE 0.7

typedef struct cavity_rim_point {
    dvec3 position;    // In model space.
    uint32_t triangle; // One of the solid's that it is on.
} cavity_rim_point;

typedef struct cavity_liner {
    mesh_clipper *clip;
    const carve_layer *layer;
    const shader_wound *wound;
    const cell_piece *piece; // The one that is being lined.
    ARRAY(cavity_rim_point) rim;
    double fat_depth;     // In model space.
    map crossings;        // The point at which each edge crosses the muscle's border.
    ARRAY(dvec2) heights; // For each point, how far it is from fat (x) and from bone (y); NaN until known.
} cavity_liner;

static dvec3 cavity_point(const cavity_liner *liner, uint32_t point)
{
    return affine_point(&liner->clip->to_model, point_position(&liner->clip->cells, point));
}

// A cavity without a rim gives one that is far away, on the solid's first triangle.
static cavity_rim_point nearest_rim_point(const cavity_liner *liner, uint32_t point)
{
    dvec3 from = cavity_point(liner, point);
    cavity_rim_point nearest = {splat(FLT_MAX), 0};
    for (const cavity_rim_point *at = liner->rim.items; at < END_OF(liner->rim); at++)
        nearest =
            distance_squared(at->position, from) < distance_squared(nearest.position, from) ? *at : nearest;
    return nearest;
}

static double cavity_noise(const cavity_liner *liner, uint32_t point)
{
    return su_value_noise(0, scale(point_position(&liner->clip->cells, point), 2.5), 0);
}

// Each is below 0 in its tissue. The rim is all in the fat, so that no edge of the skin is split.
static dvec2 tissue_heights(cavity_liner *liner, uint32_t point)
{
    dvec2 *heights = &liner->heights.items[point];
    if (isnan(heights->x)) {
        double depth = length(sub(nearest_rim_point(liner, point).position, cavity_point(liner, point))),
               noise = cavity_noise(liner, point);
        heights->x = minimum(depth / liner->fat_depth / (1 + 0.5 * noise), 9) - 1;
        heights->y =
            3 * (length(affine_point(&liner->wound->to_core, point_position(&liner->clip->cells, point))) -
                 1) +
            0.4 * noise;
    }
    return *heights;
}

static double height_over_muscle(cavity_liner *liner, uint32_t point)
{
    dvec2 heights = tissue_heights(liner, point);
    return minimum(heights.x, heights.y);
}

static dvec3 color_of_cavity(cavity_liner *liner, uint32_t point, bool is_muscle)
{
    const tissue_palette *palette = &liner->clip->mesh->tissues;
    dvec2 heights = tissue_heights(liner, point);
    double mottle = 0.5 + 0.5 * su_value_noise(1, scale(point_position(&liner->clip->cells, point), 4), 0);
    if (is_muscle)
        return su_tissue_color(palette, TISSUE_MUSCLE, 0.4 * square(mottle));
    if (heights.y < heights.x && heights.x > -0.5)
        return su_tissue_color(palette, TISSUE_BONE, 0.25 * mottle + clamp(0.4 + heights.y, 0, 0.4));
    bool is_holder = liner->layer->shape.flare > 0;
    dvec3 skin = su_tissue_color(palette, TISSUE_SKIN, is_holder ? 0.1 + 0.4 * mottle : 0.5 + 0.5 * mottle);
    return lerp(skin, su_tissue_color(palette, TISSUE_FAT, 0.1 + 0.6 * mottle),
                clamp(is_holder ? 2 * heights.x + 1 : 1.5 * heights.x + 1.5, 0, 1));
}

// The normal of the ragged shape at a corner of a face, out of the body.
static dvec3 normal_of_cavity(const cavity_liner *liner, const uint32_t points[3], int corner,
                              dvec3 face_normal)
{
    const wound_shape *shape = &liner->layer->shape;
    dvec3 point = point_position(&liner->clip->cells, points[corner]);
    double slopes[3];
    for (unsigned k = 0; k < 3; k++)
        slopes[k] = ragged_wound_distance(shape, add_scaled(point, unit_axis(k), -0.08)) -
                    ragged_wound_distance(shape, add_scaled(point, unit_axis(k), 0.08));
    matrix normals = normal_matrix(shape->to_model.linear);
    dvec3 normal =
        normalize_or(matrix_apply(&normals, (dvec3){slopes[0], slopes[1], slopes[2]}), face_normal);
    // The two walls of a slash meet at an edge.
    normal = shape->sharpness > 0 ? normalize_or(add(normal, face_normal), face_normal) : normal;
    return normalize_or(add_scaled(normal, normalize(shape->to_model.linear.z), -WALL_NORMAL_LEAN), normal);
}

static dvec3 normal_of_facet(const cavity_liner *liner, const uint32_t points[3])
{
    return normalize_or(area_normal(cavity_point(liner, points[2]), cavity_point(liner, points[1]),
                                    cavity_point(liner, points[0])),
                        unit_axis(1));
}

static sunder_result add_tissue_facet(cavity_liner *liner, const uint32_t points[3], bool is_muscle)
{
    posed_mesh *mesh = liner->clip->mesh;
    dvec3 normal = normal_of_facet(liner, points);
    uint32_t corners[3], chart = su_choose_tissue_chart(normal);
    for (int k = 0; k < 3; k++) {
        tissue_shading shading = {normal_of_cavity(liner, points, k, normal),
                                  color_of_cavity(liner, points[k], is_muscle), su_tissue_chart_axes(chart)};
        TRY(su_get_cap_vertex(liner->clip, points[k], liner->piece, 0, 2 * chart + is_muscle, &shading,
                              &corners[2 - k]));
        mesh->vertices.items[corners[2 - k]].covering = SUNDER_COVERING_FLESH;
    }
    return add_posed_triangle(mesh, corners,
                              su_get_cut_section(mesh, is_muscle ? SUNDER_INTERIOR : SUNDER_CORE));
}

// Finds or adds the point at which an edge crosses the muscle's border.
static sunder_result split_at_muscle(cavity_liner *liner, uint32_t a, uint32_t b, uint32_t *point)
{
    dissection *cells = &liner->clip->cells;
    if (a > b)
        SWAP(uint32_t, a, b);
    TRY(map_reserve(cells->memory, &liner->crossings, 1));
    if ((*point = *map_at_or(&liner->crossings, pair_key(a, b), next_point_id(cells))) < next_point_id(cells))
        return SUNDER_OK;
    double from = height_over_muscle(liner, a), to = height_over_muscle(liner, b);
    dvec3 position =
        lerp(point_position(cells, a), point_position(cells, b), clamp(from / (from - to), 0.02, 0.98));
    TRY(PUSH(cells->memory, &cells->points, (cut_point){.position = position}));
    TRY(PUSH(cells->memory, &liner->heights, (dvec2){NAN, NAN}));
    return PUSH(cells->memory, &liner->clip->points, EMPTY_CLIP_POINT);
}

// Adds a facet, split where its material changes.
static sunder_result add_body_facet(cavity_liner *liner, const uint32_t points[3])
{
    bool in_muscle[3];
    for (int k = 0; k < 3; k++)
        in_muscle[k] = height_over_muscle(liner, points[k]) >= 0;
    if (in_muscle[0] == in_muscle[1] && in_muscle[0] == in_muscle[2])
        return add_tissue_facet(liner, points, in_muscle[0]);
    int odd = in_muscle[0] == in_muscle[1] ? 2 : in_muscle[0] == in_muscle[2];
    uint32_t tip = points[odd], next = points[(odd + 1) % 3], last = points[(odd + 2) % 3], to_next, to_last;
    TRY(split_at_muscle(liner, tip, next, &to_next));
    TRY(split_at_muscle(liner, last, tip, &to_last));
    TRY(add_tissue_facet(liner, (uint32_t[]){tip, to_next, to_last}, in_muscle[odd]));
    TRY(add_tissue_facet(liner, (uint32_t[]){to_next, next, last}, !in_muscle[odd]));
    return add_tissue_facet(liner, (uint32_t[]){to_next, last, to_last}, !in_muscle[odd]);
}

static void copy_covering_look(const vertex_layout *layout, const unpacked_vertex *source,
                               unpacked_vertex *vertex)
{
    for (unsigned which = ATTRIBUTE_UV; layout->attributes >> which; which++) {
        float *values = vertex->attributes + layout->offsets[which];
        if (which == ATTRIBUTE_TANGENT || !(layout->attributes & ATTRIBUTE_BIT(which)))
            continue;
        memcpy(values, source->attributes + layout->offsets[which], attribute_floats(which) * sizeof *values);
        if (which == ATTRIBUTE_COLOR)
            store3(values, scale(load3(values), TORN_EDGE_SHADE));
    }
}

// Adds a facet with the material and the UVs of the nearest triangle at the rim.
static sunder_result add_covering_facet(cavity_liner *liner, const uint32_t points[3])
{
    posed_mesh *mesh = liner->clip->mesh;
    uint32_t triangle = nearest_rim_point(liner, points[0]).triangle, corners[3];
    const posed_triangle like = *clipped_triangle(liner->clip, triangle);
    unpacked_vertex buffer;
    const unpacked_vertex source = *su_get_bind_vertex(mesh, like.corners[0], &buffer);
    dvec3 normal = normal_of_facet(liner, points);
    for (int k = 0; k < 3; k++) {
        uint32_t count = mesh->vertices.count;
        const tissue_shading shading = {normal, splat(1), axes_from_normal(normal)};
        TRY(su_get_cap_vertex(liner->clip, points[k], liner->piece, 0, 2 * TISSUE_CHARTS + triangle, &shading,
                              &corners[2 - k]));
        if (mesh->vertices.count > count)
            copy_covering_look(&mesh->layout, &source, &mesh->added.items[mesh->added.count - 1]);
    }
    return add_posed_triangle(mesh, corners, like.section);
}

// The rim's points are those that both the caps and the skin in the wound's cell have. All pieces share one
// rim, since their linings coincide where shells overlap, and must then look the same.
static sunder_result find_cavity_rim(cavity_liner *liner)
{
    const dissection *cells = &liner->clip->cells;
    uint32_t *triangles;
    TRY(ALLOCATE_NONE(cells->memory, triangles, next_point_id(cells)));
    for (uint32_t pass = 0; pass < 2 * cells->pieces.count; pass++) {
        const cell_piece *piece = &cells->pieces.items[pass / 2];
        for (uint32_t i = 0; !piece->site && i < 3 * piece->facet_count; i++) {
            const facet *face = &piece_facets(cells, piece)[i / 3];
            uint32_t point = face->points[i % 3];
            if (pass % 2 == 0 && !facet_cap(cells, face))
                triangles[point] = face->source;
            if (pass % 2 == 0 || !facet_cap(cells, face) || triangles[point] == NONE)
                continue;
            TRY(PUSH(cells->memory, &liner->rim,
                     (cavity_rim_point){cavity_point(liner, point), triangles[point]}));
            triangles[point] = NONE;
        }
    }
    return SUNDER_OK;
}

sunder_result su_line_cavity(mesh_clipper *clip, const carve_layer *layer, const shader_wound *wound,
                             const bool *is_open)
{
    cavity_liner liner = {clip, layer, .wound = wound};
    const dissection *cells = &clip->cells;
    dvec3 radii = ellipsoid_radii(&layer->shape.to_model);
    affine from_core = affine_mul(layer->shape.to_model, invert_or_collapse(wound->to_core, splat(0)));
    double core_radius = length(from_core.linear.y);
    liner.fat_depth = (layer->shape.flare > 0 ? HOLDER_FAT_FACTOR : 1) *
                      minimum(FAT_DEPTH * minimum(radii.y, radii.z),
                              core_radius > 0 ? MAX_FAT_DEPTH * core_radius : DBL_MAX);
    TRY(find_cavity_rim(&liner));
    TRY(RESIZE(cells->memory, &liner.heights, next_point_id(cells)));
    for (uint32_t i = 0; i < liner.heights.count; i++)
        liner.heights.items[i] = (dvec2){NAN, NAN};
    for (liner.piece = cells->pieces.items; liner.piece < END_OF(cells->pieces); liner.piece++) {
        if (liner.piece->site || (!layer->is_body && is_open[liner.piece->body]))
            continue;
        for (uint32_t i = 0; i < liner.piece->facet_count; i++) {
            const facet *face = &piece_facets(cells, liner.piece)[i];
            if (facet_cap(cells, face))
                TRY(layer->is_body ? add_body_facet(&liner, face->points)
                                   : add_covering_facet(&liner, face->points));
        }
    }
    return SUNDER_OK;
}
