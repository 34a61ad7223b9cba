// Converts between a posed mesh and the cell clipper's solid and points.
#include "character/cut/clipping.h"

#include "geometry/polygon.h"

static uint32_t weld_of_corner(const mesh_clipper *clip, uint32_t corner)
{
    return weld_of(clip->mesh, vertex_of_corner(clip, corner));
}

// Pairs opposite half-edges on one edge. With `back_to_back_only` it pairs only the two faces of a sheet.
// Those go first, so that they need no cap and do not disturb another surface's.
static void pair_twins_on_edge(mesh_clipper *clip, uint32_t last_edge, bool back_to_back_only)
{
    uint32_t *twins = clip->solid.twins.items;
    for (uint32_t edge = last_edge; edge != NONE; edge = clip->same_edge[edge])
        for (uint32_t other = clip->same_edge[edge]; other != NONE && twins[edge] == NONE;
             other = clip->same_edge[other])
            if (twins[other] == NONE && weld_of_corner(clip, edge) != weld_of_corner(clip, other) &&
                (!back_to_back_only || weld_of_corner(clip, previous_half_edge(edge)) ==
                                           weld_of_corner(clip, previous_half_edge(other))))
                twins[twins[edge] = other] = edge;
}

sunder_result su_pair_clip_edges(mesh_clipper *clip, bool crossing_only)
{
    posed_mesh *mesh = clip->mesh;
    uint32_t count = 3 * clip->triangles.count;
    index_array last_edges = {0};
    TRY(ALLOCATE_NONE(mesh->memory, clip->same_edge, count));
    TRY(RESIZE(mesh->memory, &clip->solid.twins, count));
    TRY(RESERVE(mesh->memory, &last_edges, count));
    TRY(map_reset(mesh->memory, &clip->lookup, count));
    for (uint32_t i = 0; i < count; i++) {
        const posed_vertex *from = &mesh->vertices.items[vertex_of_corner(clip, i)],
                           *to = &mesh->vertices.items[vertex_of_corner(clip, next_half_edge(i))];
        clip->solid.twins.items[i] = NONE;
        if (crossing_only && from->side == to->side)
            continue;
        uint32_t edge =
            *map_at_or(&clip->lookup, pair_key(min_u32(from->weld, to->weld), max_u32(from->weld, to->weld)),
                       last_edges.count);
        clip->same_edge[i] = edge < last_edges.count ? last_edges.items[edge] : NONE;
        last_edges.count += edge == last_edges.count;
        last_edges.items[edge] = i;
    }
    for (uint32_t i = 0; i < last_edges.count; i++) {
        uint32_t second = clip->same_edge[last_edges.items[i]];
        if (second != NONE && clip->same_edge[second] != NONE)
            pair_twins_on_edge(clip, last_edges.items[i], true);
        pair_twins_on_edge(clip, last_edges.items[i], false);
    }
    su_free(mesh->memory, last_edges.items);
    return SUNDER_OK;
}

sunder_result su_load_clip_solid(mesh_clipper *clip, const uint32_t *bodies, const affine *to_model,
                                 double tolerance)
{
    posed_mesh *mesh = clip->mesh;
    sunder_solid *solid = &clip->solid;
    material_group group = {.triangle_count = clip->triangles.count, .bounds = empty_box()};
    affine to_solid = affine_inverse(clip->to_model = *to_model);
    TRY(map_reset(mesh->memory, &clip->lookup, 3 * (size_t)group.triangle_count));
    TRY(RESIZE(mesh->memory, &solid->triangles, group.triangle_count));
    TRY(RESERVE(mesh->memory, &clip->welds, 3 * group.triangle_count));
    for (uint32_t i = 0; i < 3 * group.triangle_count; i++) {
        uint32_t vertex = solid->triangles.items[i / 3].vertices[i % 3] =
            *map_at_or(&clip->lookup, weld_of_corner(clip, i), clip->welds.count);
        clip->welds.items[vertex] = weld_of_corner(clip, i);
        clip->welds.count += vertex == clip->welds.count;
        solid->triangles.items[i / 3].body = bodies[i / 3];
        group.body_count = max_u32(group.body_count, bodies[i / 3] + 1);
    }
    TRY(RESIZE(mesh->memory, &solid->positions, group.vertex_count = clip->welds.count));
    TRY(ALLOCATE_ZERO(mesh->memory, solid->nudges.items, group.vertex_count));
    TRY(RESIZE(mesh->memory, &solid->tolerances, group.body_count));
    for (uint32_t i = 0; i < group.vertex_count; i++)
        solid->positions.items[i] = affine_point(&to_solid, posed_position(mesh, clip->welds.items[i]));
    for (uint32_t i = 0; i < group.body_count; i++)
        solid->tolerances.items[i] = tolerance;
    group.bounds = box_of_points(solid->positions.items, group.vertex_count);
    return PUSH(mesh->memory, &solid->material_groups, group);
}

sunder_result su_clip_into_cells(sunder_context *context, mesh_clipper *clip, const dvec3 *seeds,
                                 uint32_t count)
{
    posed_mesh *mesh = clip->mesh;
    clip->cells = (dissection){.memory = mesh->memory, .solid = &clip->solid};
    TRY(su_dissect(context, &clip->cells, 0, &(site_set){seeds, count, splat(0), 1}));
    TRY(RESIZE(mesh->memory, &clip->points, next_point_id(&clip->cells)));
    for (uint32_t i = 0; i < clip->points.count; i++)
        clip->points.items[i] = EMPTY_CLIP_POINT;
    for (uint32_t i = 0; i < clip->welds.count; i++)
        clip->points.items[i].welds[mesh->vertices.items[clip->welds.items[i]].side] = clip->welds.items[i];
    return RESERVE(mesh->memory, &clip->variants, 3 * clip->cells.points.count);
}

// Finds or adds a point's variant. The pointer is valid until the next variant is added.
static sunder_result get_point_variant(mesh_clipper *clip, uint32_t point, uint64_t key,
                                       point_variant **found)
{
    uint32_t *head = &clip->points.items[point].last_variant, index = *head;
    while (index != NONE && clip->variants.items[index].key != key)
        index = clip->variants.items[index].next;
    if (index == NONE) {
        TRY(PUSH(clip->mesh->memory, &clip->variants, (point_variant){key, {NONE, NONE}, *head}));
        index = *head = clip->variants.count - 1;
    }
    *found = &clip->variants.items[index];
    return SUNDER_OK;
}

// Moves a new vertex to a point of the clipper's, and welds it to the vertices there on its side.
static void weld_to_clip_point(mesh_clipper *clip, uint32_t point, uint8_t side, uint32_t vertex)
{
    posed_mesh *mesh = clip->mesh;
    uint32_t *weld = &clip->points.items[point].welds[side];
    mesh->positions.items[vertex] =
        *weld == NONE ? to_vec3(affine_point(&clip->to_model, point_position(&clip->cells, point)))
                      : mesh->positions.items[*weld];
    *weld = min_u32(*weld, vertex);
    mesh->vertices.items[vertex].weld = *weld;
    mesh->vertices.items[vertex].side = side;
}

// The mesh's vertex at the triangle's corner that is this point, or NONE if the point is no corner.
static uint32_t vertex_at_clip_point(const mesh_clipper *clip, uint32_t triangle, uint32_t point)
{
    const uint32_t *corners = clip->solid.triangles.items[triangle].vertices;
    uint32_t k = (uint32_t)((corners[1] == point) + 2 * (corners[2] == point));
    return clipped_triangle(clip, triangle)->corners[k] | (0 - (uint32_t)(corners[k] != point));
}

static sunder_result add_vertex_in_triangle(mesh_clipper *clip, uint32_t point, uint32_t triangle,
                                            uint32_t *vertex)
{
    dvec3 corners[3];
    double weights[3] = {1, 0, 0};
    load_corners(clip->solid.positions.items, clip->solid.triangles.items[triangle].vertices, corners);
    su_nearest_barycentric(corners, point_position(&clip->cells, point), weights);
    double base = weights[0] + weights[1];
    const uint32_t *ends = clipped_triangle(clip, triangle)->corners;
    TRY(su_add_vertex_between(clip->mesh, ends[0], ends[1], base > 0 ? weights[1] / base : 0, vertex));
    return su_add_vertex_between(clip->mesh, *vertex, ends[2], weights[2], vertex);
}

// Two triangles share the vertex on their edge, unless that edge is an attribute seam.
sunder_result su_get_surface_vertex(mesh_clipper *clip, uint32_t point, uint32_t triangle, uint8_t side,
                                    uint32_t *vertex)
{
    uint32_t corner = *vertex = vertex_at_clip_point(clip, triangle, point), from = corner, to = corner;
    if (corner != NONE && clip->mesh->vertices.items[corner].side == side)
        return SUNDER_OK;
    const cut_point *created = find_cut_point(&clip->cells, point);
    if (created && created->half_edge != NONE) {
        from = vertex_at_clip_point(clip, triangle,
                                    half_edge_start(clip->solid.triangles.items, created->half_edge));
        to = vertex_at_clip_point(clip, triangle,
                                  half_edge_end(clip->solid.triangles.items, created->half_edge));
    }
    bool on_edge = created && from != NONE && to != NONE;
    point_variant *variant;
    TRY(get_point_variant(
        clip, point, on_edge || corner != NONE ? pair_key(from, to) : pair_key(NONE, triangle), &variant));
    uint32_t *entry = &variant->vertices[side], original = corner != NONE ? corner : variant->vertices[!side];
    if (*entry == NONE) {
        TRY(original != NONE ? su_add_vertex_copy(clip->mesh, original, entry)
            : on_edge        ? su_add_vertex_between(clip->mesh, from, to, created->along, entry)
                             : add_vertex_in_triangle(clip, point, triangle, entry));
        weld_to_clip_point(clip, point, side, *entry);
    }
    *vertex = *entry;
    return SUNDER_OK;
}

// Finds the vertex whose skinning a point inside the body takes. It is the nearest on the point's own piece,
// since a wound may also reach other limbs. If the piece has no skin, it is the nearest on the piece's body.
static uint32_t find_nearest_surface_vertex(const mesh_clipper *clip, uint32_t point, const cell_piece *piece)
{
    const dissection *cells = &clip->cells;
    const dvec3 position = point_position(cells, point);
    uint32_t nearest = NONE;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < 3 * piece->facet_count; i++) {
        const facet *face = &piece_facets(cells, piece)[i / 3];
        const uint32_t *welds = clip->points.items[face->points[i % 3]].welds;
        double distance = distance_squared(point_position(cells, face->points[i % 3]), position);
        if (!facet_cap(cells, face) && distance < least && min_u32(welds[0], welds[1]) != NONE) {
            nearest = min_u32(welds[0], welds[1]);
            least = distance;
        }
    }
    for (uint32_t i = nearest == NONE ? 3 * clip->triangles.count : 0; i-- > 0;) {
        const solid_triangle *triangle = &clip->solid.triangles.items[i / 3];
        double distance = distance_squared(clip->solid.positions.items[triangle->vertices[i % 3]], position);
        if (triangle->body == piece->body && distance < least) {
            nearest = vertex_of_corner(clip, i);
            least = distance;
        }
    }
    return nearest;
}

sunder_result su_get_clip_weld(mesh_clipper *clip, uint32_t point, const cell_piece *piece, uint8_t side,
                               uint32_t *weld)
{
    if ((*weld = clip->points.items[point].welds[side]) != NONE)
        return SUNDER_OK;
    TRY(su_add_vertex_at(clip->mesh, find_nearest_surface_vertex(clip, point, piece),
                         affine_point(&clip->to_model, point_position(&clip->cells, point)), weld));
    weld_to_clip_point(clip, point, side, *weld);
    return SUNDER_OK;
}

sunder_result su_get_cap_vertex(mesh_clipper *clip, uint32_t point, const cell_piece *piece, uint8_t side,
                                uint32_t shading_group, const tissue_shading *shading, uint32_t *vertex)
{
    point_variant *variant;
    TRY(get_point_variant(clip, point, pair_key(shading_group, NONE), &variant));
    uint32_t *entry = &variant->vertices[side], weld;
    TRY(su_get_clip_weld(clip, point, piece, side, &weld));
    TRY(*entry == NONE ? su_add_tissue_vertex(clip->mesh, weld, shading, entry) : SUNDER_OK);
    *vertex = *entry;
    return SUNDER_OK;
}
