// Carves a wound out of a posed mesh. The wound is the Voronoi cell of a seed at its centre, among that
// seed's mirror images in the wound's faces. The cuts between those outer cells are then merged away again.
// That cell is convex, so the mesh is carved in a space in which the ragged wound is smooth.
#include "character/cut/carve_groups.h"
#include "character/cut/cavity.h"
#include "geometry/polygon.h"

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

// Beyond this distance in wound space, the two spaces grow alike, and at twice it they are the same.
#define FRAY_DISTANCE 2.5
// How far vertices are scattered in that space.
#define FOLD_GAP 0.004

typedef struct wound_carver {
    mesh_clipper clip;
    mesh_sealer *sealer;
    const wound_shape *shape;
    bool *on_cavity; // For each of the clipper's points.
    bool *is_carved; // For each of the solid's triangles.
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
        dvec3 middle = is_slash ? (dvec3){around.x / 2, i % 2 - 0.5, around.y / 2}
                                : (dvec3){width * around.x, height, width * around.y};
        seeds[i + 1] = scale(middle, 2 * (FACE_DISTANCE + random_between(&rng, -FACE_JITTER, FACE_JITTER)));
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
    return SUNDER_OK;
}

// Moves the cut points of a facet on the skin, so that they keep their places in its triangle.
static void fray_facet_points(wound_carver *carver, const facet *face, const dvec3 *frayed, bool *is_done)
{
    const sunder_solid *solid = &carver->clip.solid;
    for (int k = 0; k < 3; k++) {
        uint32_t index = face->points[k] - solid->positions.count;
        if (face->points[k] < solid->positions.count || is_done[index])
            continue;
        dvec3 corners[3], *position = &carver->clip.cells.points.items[index].position;
        double weights[3] = {1, 0, 0};
        load_corners(solid->positions.items, solid->triangles.items[face->source].vertices, corners);
        su_nearest_barycentric(corners, *position, weights);
        load_corners(frayed, solid->triangles.items[face->source].vertices, corners);
        *position = point_in_triangle(corners, weights[1], weights[2]);
        is_done[index] = true;
    }
}

// Takes the clipper's points from the smooth space back to wound space, where the solid has the positions
// `frayed`.
static sunder_result fray_cut_points(wound_carver *carver, dvec3 *frayed)
{
    dissection *cells = &carver->clip.cells;
    sunder_solid *solid = &carver->clip.solid;
    bool *is_done;
    TRY(ALLOCATE_ZERO(cells->memory, is_done, cells->points.count));
    for (const cell_piece *piece = cells->pieces.items; piece < END_OF(cells->pieces); piece++)
        for (uint32_t i = 0; i < piece->facet_count; i++)
            if (!facet_cap(cells, &piece_facets(cells, piece)[i]))
                fray_facet_points(carver, &piece_facets(cells, piece)[i], frayed, is_done);
    for (uint32_t i = 0; i < cells->points.count; i++)
        if (!is_done[i])
            cells->points.items[i].position =
                fray_wound_point(carver->shape, cells->points.items[i].position);
    solid->positions.items = frayed;
    return SUNDER_OK;
}

static sunder_result clip_by_wound(sunder_context *context, wound_carver *carver, const shader_wound *wound)
{
    sunder_solid *solid = &carver->clip.solid;
    dvec3 seeds[ELLIPSOID_FACES + 1], *frayed = solid->positions.items;
    TRY(DUPLICATE(carver->clip.mesh->memory, frayed, solid->positions.count));
    for (dvec3 *at = solid->positions.items; at < END_OF(solid->positions); at++) {
        if (!(length_squared(*at) < square(2 * FRAY_DISTANCE)))
            continue;
        // Moving each vertex in or out a little makes teeth in the rim, as fine as the mesh there.
        random_stream rng = {hash_point(*at)};
        double tooth = 1 + carver->shape->teeth * random_between(&rng, -1, 1);
        // That may fold triangles over each other. In one plane, the clipper would merge their cut points.
        dvec3 lift = {random_unit(&rng), 0, 0};
        lift.y = random_unit(&rng);
        lift.z = random_unit(&rng);
        *at = lerp(
            *at,
            add_scaled(scale(smooth_wound_point(carver->shape, *at), tooth), sub(lift, splat(0.5)), FOLD_GAP),
            minimum(2 - length(*at) / FRAY_DISTANCE, 1));
    }
    box *bounds = &solid->material_groups.items->bounds;
    *bounds =
        box_union(box_of_points(solid->positions.items, solid->positions.count), (box){splat(-2), splat(2)});
    TRY(su_clip_into_cells(context, &carver->clip, seeds, place_wound_seeds(wound, seeds)));
    return fray_cut_points(carver, frayed);
}

static sunder_result carve_group(sunder_context *context, mesh_sealer *sealer, index_array triangles,
                                 const carve_groups *found, const carve_layer *layer,
                                 const shader_wound *wound)
{
    wound_carver carver = {
        .clip = {.mesh = sealer->mesh, .triangles = triangles}, sealer, .shape = &layer->shape};
    mesh_clipper *clip = &carver.clip;
    uint32_t *bodies;
    TRY(ALLOCATE(clip->mesh->memory, bodies, triangles.count));
    TRY(su_pair_clip_edges(clip, false));
    for (uint32_t i = 0; i < 3 * triangles.count; i++) {
        REQUIRE(context, clip->solid.twins.items[i] != NONE, "the skin around the wound cannot be closed");
        bodies[i / 3] = found->shells[vertex_of_corner(clip, i)];
    }
    TRY(su_load_clip_solid(clip, bodies, &layer->shape.to_model, CARVE_TOLERANCE));
    TRY(clip_by_wound(context, &carver, wound));
    TRY(find_carved_triangles(&carver));
    TRY(rebuild_carved_surface(&carver));
    TRY(su_line_cavity(clip, layer, wound, found->is_open));
    for (uint32_t i = 0; i < triangles.count; i++)
        if (carver.is_carved[i])
            su_remove_cut_triangle(clip->mesh, triangles.items[i]);
    return SUNDER_OK;
}

static sunder_result carve_layer_groups(sunder_context *context, posed_mesh *mesh, carve_layer *layer,
                                        const shader_wound *wound)
{
    mesh_sealer sealer = make_mesh_sealer(mesh);
    carve_groups found;
    if (!su_wound_reaches_layer(mesh, layer))
        return SUNDER_OK;
    TRY(su_refine_wound_rim(mesh, layer));
    TRY(layer->is_body ? su_stain_wound_rim(mesh, layer) : SUNDER_OK);
    TRY(su_find_carve_groups(&sealer, layer, &found));
    for (uint32_t i = 0; i < found.count; i++)
        if (found.triangles[i].count)
            TRY(carve_group(context, &sealer, found.triangles[i], &found, layer, wound));
    for (uint32_t i = found.dividers.first; i < found.dividers.end; i++)
        mesh->triangles.items[i].section = NONE;
    su_remove_seals(&sealer);
    return SUNDER_OK;
}

sunder_result su_carve_wound(sunder_context *context, posed_mesh *mesh, const shader_wound *wound,
                             const affine *to_model)
{
    carve_layer layers[CARVE_LAYERS];
    TRY(su_find_carve_layers(mesh, wound, to_model, layers));
    for (uint32_t i = 0; i < CARVE_LAYERS; i++)
        TRY(carve_layer_groups(context, mesh, &layers[i], wound));
    return SUNDER_OK;
}
