// Carves a wound out of a posed mesh. The wound is the Voronoi cell of a seed at its centre, among that
// seed's mirror images in the wound's faces. The cuts between those outer cells are then merged away again.
#include "character/cut/carve_groups.h"
#include "character/cut/clipping.h"

enum {
    ELLIPSOID_FACES = 128,
    SLASH_FACES = 40
};
// With its faces this far out, a cell has the volume of the smooth shape that it stands for.
#define FACE_DISTANCE 0.992
// Keeps more than three faces from meeting in a point.
#define FACE_JITTER 0.004
// The golden angle as a fraction of a turn, which spreads a Fibonacci lattice over a sphere.
#define GOLDEN_TURN 0.3819660112501051
// Only the two faces of a sheet come nearer to each other than this.
#define CARVE_TOLERANCE 1e-9

// The least height of the cavity's rim over the core, in the core's radii.
#define MIN_RIM_HEIGHT 0.05

typedef struct wound_carver {
    mesh_clipper clip;
    mesh_sealer *sealer;
    const shader_wound *wound;
    bool *on_cavity;    // For each of the clipper's points.
    bool *is_carved;    // For each of the solid's triangles.
    map core_crossings; // The point at which each edge of the cavity crosses the core's surface.
} wound_carver;

// Writes the seeds in wound space, the centre first, and returns how many there are.
static uint32_t place_wound_seeds(const shader_wound *wound, dvec3 *seeds)
{
    bool is_slash = wound->sharpness > 0;
    uint32_t count = is_slash ? SLASH_FACES : ELLIPSOID_FACES;
    random_stream rng = {0};
    seeds[0] = splat(0);
    for (uint32_t i = 0; i < count; i++) {
        double turns = is_slash ? (double)i / count : i * GOLDEN_TURN, height = 1 - (2 * i + 1.0) / count;
        dvec2 around = su_unit_circle(2 * PI * (turns - floor(turns)));
        double width = sqrt(1 - square(height));
        dvec3 face_centre = is_slash ? (dvec3){around.x / 2, i % 2 - 0.5, around.y / 2}
                                     : (dvec3){width * around.x, height, width * around.y};
        seeds[i + 1] =
            scale(face_centre, 2 * (FACE_DISTANCE + random_between(&rng, -FACE_JITTER, FACE_JITTER)));
    }
    return count + 1;
}

// Marks the points of the wound's cell, and the triangles that have area or an edge's point in that cell.
static sunder_result find_carved_triangles(wound_carver *carver)
{
    const dissection *cells = &carver->clip.cells;
    arena *memory = carver->clip.mesh->memory;
    TRY(ALLOCATE_ZERO(memory, carver->on_cavity, next_point_id(cells)));
    TRY(ALLOCATE_ZERO(memory, carver->is_carved, carver->clip.triangles.count));
    for (const cell_piece *piece = cells->pieces.items; piece < END_OF(cells->pieces); piece++) {
        for (uint32_t i = 0; piece->site == 0 && i < piece->facet_count; i++) {
            const facet *face = &piece_facets(cells, piece)[i];
            for (int k = 0; k < 3; k++)
                carver->on_cavity[face->points[k]] = true;
            if (!facet_cap(cells, face))
                carver->is_carved[face->source] = true;
        }
    }
    for (const cut_point *created = cells->points.items; created < END_OF(cells->points); created++)
        if (created->half_edge != NONE && carver->on_cavity[created->merged])
            carver->is_carved[created->half_edge / 3] =
                carver->is_carved[cells->solid->twins.items[created->half_edge] / 3] = true;
    return SUNDER_OK;
}

// Merges the facets that the outer cells have of one triangle, and triangulates them again without the points
// that only divide those cells from each other.
static sunder_result rebuild_carved_triangle(wound_carver *carver, const key_value *facets, uint32_t count)
{
    mesh_clipper *clip = &carver->clip;
    loop_finder *border = &carver->sealer->border;
    loop_capper *capper = &carver->sealer->capper;
    uint32_t triangle = (uint32_t)facets->key, corners[3];
    const solid_triangle *source = &clip->solid.triangles.items[triangle];
    dvec3 normal = normalize_or(triangle_normal(clip->solid.positions.items, source), unit_axis(1));
    TRY(su_begin_border(border));
    for (uint32_t i = 0; i < 3 * count; i++) {
        const uint32_t *points = clip->cells.facets.items[facets[i / 3].value].points;
        TRY(su_add_border_edge(border, points[i % 3], points[(i + 1) % 3], points[i % 3]));
    }
    TRY(su_chain_border(border));
    capper_reset(capper);
    for (uint32_t loop = 0; loop < border->ends.count; loop++) {
        TRY(capper_begin_loop(capper));
        for (uint32_t i = loop_start(border, loop); i < border->ends.items[loop]; i++) {
            uint32_t point = border->labels.items[i];
            if (carver->on_cavity[point] || point == source->vertices[0] || point == source->vertices[1] ||
                point == source->vertices[2])
                TRY(capper_add_point(capper, point_position(&clip->cells, point), point));
        }
    }
    TRY(su_cap_in_plane(capper, normal, splat(0), CAP_TOLERANCE));
    for (uint32_t i = 0; i < capper->polygon.indices.count; i++) {
        TRY(su_get_surface_vertex(clip, capper->polygon.indices.items[i], triangle, 0, &corners[i % 3]));
        if (i % 3 == 2)
            TRY(add_posed_triangle(clip->mesh, corners, clipped_triangle(clip, triangle)->section));
    }
    return SUNDER_OK;
}

static sunder_result rebuild_carved_surface(wound_carver *carver)
{
    const dissection *cells = &carver->clip.cells;
    posed_mesh *mesh = carver->clip.mesh;
    key_value_array outside = {0};
    for (const cell_piece *piece = cells->pieces.items; piece < END_OF(cells->pieces); piece++)
        for (uint32_t i = piece->first_facet; piece->site && i < piece->first_facet + piece->facet_count; i++)
            if (!facet_cap(cells, &cells->facets.items[i]) &&
                carver->is_carved[cells->facets.items[i].source])
                TRY(PUSH(mesh->memory, &outside, (key_value){cells->facets.items[i].source, i}));
    TRY(su_sort(mesh->memory, outside.items, outside.count));
    for (uint32_t first = 0, end; first < outside.count; first = end) {
        end = run_end(outside.items, outside.count, first);
        TRY(rebuild_carved_triangle(carver, outside.items + first, end - first));
    }
    for (uint32_t i = 0; i < carver->clip.triangles.count; i++)
        if (carver->is_carved[i])
            su_remove_cut_triangle(mesh, carver->clip.triangles.items[i]);
    return SUNDER_OK;
}

// Adds a facet of the wound's cell, reversed. An ellipsoid is shaded smoothly, and a slash face by face.
static sunder_result add_cavity_facet(wound_carver *carver, const facet *face, const cell_piece *piece,
                                      bool is_core)
{
    mesh_clipper *clip = &carver->clip;
    matrix normals = normal_matrix(clip->to_model.linear);
    dvec3 face_normal = facet_cap(&clip->cells, face)->normal;
    double side = dot(face_normal, point_position(&clip->cells, face->points[0])) > 0 ? -1 : 1;
    uint32_t corners[3], chart = su_choose_tissue_chart(matrix_apply(&normals, scale(face_normal, side)));
    bool is_slash = carver->wound->sharpness > 0;
    for (int k = 0; k < 3; k++) {
        dvec3 point = point_position(&clip->cells, face->points[k]),
              inward = is_slash ? scale(face_normal, dot(face_normal, point) > 0 ? -1 : 1) : negate(point);
        tissue_shading shading = {normalize_or(matrix_apply(&normals, inward), unit_axis(1)), splat(1),
                                  su_tissue_chart_axes(chart)};
        uint32_t shading_group = 2 * (is_slash ? face->source & ~CAP_SOURCE : chart) + is_core;
        TRY(su_get_cap_vertex(clip, face->points[k], piece, 0, shading_group, &shading, &corners[2 - k]));
    }
    return add_posed_triangle(clip->mesh, corners,
                              su_get_cut_section(clip->mesh, is_core ? SUNDER_CORE : SUNDER_INTERIOR));
}

// A point's height in core radii, negative inside. The rim counts as outside, so that no skin edge is split.
static double height_over_core(const wound_carver *carver, uint32_t point)
{
    const cut_point *created = find_cut_point(&carver->clip.cells, point);
    double height =
        length(affine_point(&carver->wound->to_core, point_position(&carver->clip.cells, point))) - 1;
    return created && created->cells[3] != NONE ? height : maximum(height, MIN_RIM_HEIGHT);
}

// Finds or adds the point at which an edge crosses the core's surface.
static sunder_result split_at_core(wound_carver *carver, uint32_t a, uint32_t b, uint32_t *point)
{
    dissection *cells = &carver->clip.cells;
    if (a > b)
        SWAP(uint32_t, a, b);
    TRY(map_reserve(cells->memory, &carver->core_crossings, 1));
    if ((*point = *map_at_or(&carver->core_crossings, pair_key(a, b), next_point_id(cells))) <
        next_point_id(cells))
        return SUNDER_OK;
    double from = height_over_core(carver, a), to = height_over_core(carver, b);
    dvec3 position =
        lerp(point_position(cells, a), point_position(cells, b), clamp(from / (from - to), 0.02, 0.98));
    TRY(PUSH(cells->memory, &cells->points, (cut_point){.position = position}));
    return PUSH(cells->memory, &carver->clip.points, EMPTY_CLIP_POINT);
}

// Adds a facet of the wound's cell, split where its material changes from the interior to the core.
static sunder_result add_layered_cavity_facet(wound_carver *carver, const facet *face,
                                              const cell_piece *piece)
{
    bool in_core[3];
    for (int k = 0; k < 3; k++)
        in_core[k] = height_over_core(carver, face->points[k]) < 0;
    if (in_core[0] == in_core[1] && in_core[0] == in_core[2])
        return add_cavity_facet(carver, face, piece, in_core[0]);
    int odd = in_core[0] == in_core[1] ? 2 : in_core[0] == in_core[2];
    uint32_t tip = face->points[odd], next = face->points[(odd + 1) % 3], last = face->points[(odd + 2) % 3],
             to_next, to_last;
    TRY(split_at_core(carver, tip, next, &to_next));
    TRY(split_at_core(carver, last, tip, &to_last));
    TRY(add_cavity_facet(carver, &(facet){{tip, to_next, to_last}, face->source}, piece, in_core[odd]));
    TRY(add_cavity_facet(carver, &(facet){{to_next, next, last}, face->source}, piece, !in_core[odd]));
    return add_cavity_facet(carver, &(facet){{to_next, last, to_last}, face->source}, piece, !in_core[odd]);
}

static sunder_result carve_group(sunder_context *context, mesh_sealer *sealer, index_array triangles,
                                 const uint32_t *shells, const affine *to_model, const shader_wound *wound)
{
    wound_carver carver = {.clip = {.mesh = sealer->mesh, .triangles = triangles}, sealer, .wound = wound};
    mesh_clipper *clip = &carver.clip;
    const dissection *cells = &clip->cells;
    dvec3 seeds[ELLIPSOID_FACES + 1];
    uint32_t *bodies;
    TRY(ALLOCATE(clip->mesh->memory, bodies, triangles.count));
    TRY(su_pair_clip_edges(clip, false));
    for (uint32_t i = 0; i < 3 * triangles.count; i++) {
        REQUIRE(context, clip->solid.twins.items[i] != NONE, "the skin around the wound cannot be closed");
        bodies[i / 3] = shells[vertex_of_corner(clip, i)];
    }
    TRY(su_load_clip_solid(clip, bodies, to_model, CARVE_TOLERANCE));
    box *bounds = &clip->solid.material_groups.items->bounds;
    *bounds = box_union(*bounds, (box){splat(-2), splat(2)});
    TRY(su_clip_into_cells(context, clip, seeds, place_wound_seeds(wound, seeds)));
    TRY(find_carved_triangles(&carver));
    TRY(rebuild_carved_surface(&carver));
    for (const cell_piece *piece = cells->pieces.items; piece < END_OF(cells->pieces); piece++) {
        for (uint32_t i = 0; piece->site == 0 && i < piece->facet_count; i++) {
            const facet *face = &piece_facets(cells, piece)[i];
            TRY(facet_cap(cells, face) ? add_layered_cavity_facet(&carver, face, piece) : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

sunder_result su_carve_wound(sunder_context *context, posed_mesh *mesh, const shader_wound *wound,
                             const affine *to_model)
{
    mesh_sealer sealer = make_mesh_sealer(mesh);
    carve_groups found;
    TRY(su_find_carve_groups(&sealer, to_model, &found));
    for (uint32_t i = 0; i < found.count; i++)
        if (found.triangles[i].count)
            TRY(carve_group(context, &sealer, found.triangles[i], found.shells, to_model, wound));
    for (uint32_t i = found.dividers.first; i < found.dividers.end; i++)
        mesh->triangles.items[i].section = NONE;
    su_remove_seals(&sealer);
    return SUNDER_OK;
}
