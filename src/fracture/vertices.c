// Writes render vertices. Outer ones interpolate the source's attributes, and interior ones get planar UVs.
#include "fracture/meshes.h"

#include "geometry/polygon.h"

// A face is end grain if the sine of the angle between its normal and the grain is below this.
#define END_GRAIN_SINE 0.05

// The barycentric weights of a point in a source triangle. A point on an edge uses that edge alone.
static void compute_corner_weights(const fracture_state *state, const solid_triangle *triangle,
                                   uint32_t point, double weights[3])
{
    const cut_point *crossing = find_cut_point(&state->cut, point);
    if (crossing && crossing->half_edge != NONE) {
        const solid_triangle *triangles = state->solid->triangles.items;
        uint32_t from = half_edge_start(triangles, crossing->half_edge),
                 to = half_edge_end(triangles, crossing->half_edge);
        int found = 0;
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = triangle->vertices[k];
            weights[k] = (vertex == from) * (1 - crossing->along) + (vertex == to) * crossing->along;
            found += vertex == from || vertex == to;
        }
        if (found == 2)
            return;
    }
    dvec3 corners[3];
    load_corners(state->solid->positions.items, triangle->vertices, corners);
    su_nearest_barycentric(corners, point_position(&state->cut, point), weights);
}

static void interpolate_attributes(const fracture_state *state, const solid_triangle *triangle,
                                   uint32_t point, float *record)
{
    const sunder_solid *solid = state->solid;
    uint32_t floats = solid->layout.floats;
    const float *a = solid->attributes.items + (size_t)triangle->corners[0] * floats;
    const float *b = solid->attributes.items + (size_t)triangle->corners[1] * floats;
    const float *c = solid->attributes.items + (size_t)triangle->corners[2] * floats;
    double weights[3];
    compute_corner_weights(state, triangle, point, weights);
    for (uint32_t i = 0; i < floats; i++)
        record[i] = (float)(weights[0] * a[i] + weights[1] * b[i] + weights[2] * c[i]);
    store3(record, normalize_or(load3(record), load3(a)));
}

static void normalise_tangent(const float *normal, float *tangent)
{
    dvec3 direction = normalize(load3(tangent));
    store3(tangent, length_squared(direction) > 0 ? direction : axes_from_normal(load3(normal)).u);
    tangent[3] = tangent[3] < 0 ? -1 : 1;
}

// Writes a vertex's position, relative to `centre`, and the attributes of its source triangle.
static inline void write_source_vertex(const fracture_state *state, vertex_source source, dvec3 centre,
                                       float *vertex)
{
    const sunder_solid *solid = state->solid;
    const solid_triangle *triangle = &solid->triangles.items[source.source];
    uint32_t record = corner_attributes(triangle, source.point), floats = solid->layout.floats;
    store3(vertex, sub(point_position(&state->cut, source.point), centre));
    if (record == NONE)
        interpolate_attributes(state, triangle, source.point, vertex + 3);
    else
        memcpy(vertex + 3, solid->attributes.items + (size_t)record * floats, floats * sizeof *vertex);
}

void su_write_outer_vertices(const fracture_state *state, const section *range, const vertex_source *sources)
{
    const sunder_solid *solid = state->solid;
    uint32_t floats = solid->layout.floats;
    bool has_tangents = solid->formats.items[range->format].attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT);
    dvec3 centre = state->result->chunks.items[range->chunk].centre;
    float *vertex = state->result->vertices.items + (size_t)range->first_vertex * (3 + floats);
    for (uint32_t i = 0; i < range->vertex_count; i++, vertex += 3 + floats) {
        write_source_vertex(state, sources[i], centre, vertex);
        if (has_tangents)
            normalise_tangent(vertex + 3, vertex + 3 + solid->layout.offsets[ATTRIBUTE_TANGENT]);
    }
}

static dvec3 interior_normal(const fracture_state *state, uint32_t chunk, uint32_t source)
{
    const sunder_solid *solid = state->solid;
    if (!(source & CAP_SOURCE))
        return normalize_or(triangle_normal(solid->positions.items, &solid->triangles.items[source]),
                            unit_axis(1));
    const cap *face = &state->cut.caps.items[source & ~CAP_SOURCE];
    return scale(face->normal, 2 * (state->chunk_of[face->pieces[0]] == chunk) - 1);
}

// The axes of a face's UVs. U runs along any grain, as the fibres of a texture do, unless the face is end
// grain.
static plane_axes interior_axes(dvec3 normal, dvec3 grain)
{
    dvec3 along = project_on_plane(grain, normal);
    if (length_squared(along) < square(END_GRAIN_SINE))
        return axes_from_normal(normal);
    along = normalize(along);
    return (plane_axes){.u = along, .v = cross(normal, along), .normal = normal};
}

// Projects an offset onto a plane as UVs. V is negated because it runs down in glTF.
static dvec2 planar_uv(const plane_axes *axes, dvec3 offset, double uv_scale)
{
    return (dvec2){dot(offset, axes->u) * uv_scale, -dot(offset, axes->v) * uv_scale};
}

void su_write_interior_vertices(const fracture_state *state, const section *range,
                                const vertex_source *sources, double uv_scale)
{
    const sunder_chunk *chunk = &state->result->chunks.items[range->chunk];
    const float *region = state->result->materials[chunk->material].interior_region;
    uint32_t floats = vertex_floats(state->result), source = NONE;
    float *vertex = state->result->vertices.items + (size_t)range->first_vertex * floats;
    dvec3 middle = box_centre(chunk_bounds(state, range->chunk));
    const vertex_layout *layout = &state->result->layout;
    uint32_t tangent_at =
        layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT) ? 3u + layout->offsets[ATTRIBUTE_TANGENT] : 0;
    plane_axes axes = {0};
    dvec2 start = {region[0] + region[2] / 2, region[1] + region[3] / 2};
    memset(vertex, 0, (size_t)range->vertex_count * floats * sizeof *vertex);

    for (uint32_t i = 0; i < range->vertex_count; i++, vertex += floats) {
        if (sources[i].source != source) {
            if (has_attributes(state, sources[i].source)) {
                write_source_vertex(state, sources[i], chunk->centre, vertex);
                if (tangent_at)
                    normalise_tangent(vertex + 3, vertex + tangent_at);
                continue;
            }
            source = sources[i].source;
            axes = interior_axes(interior_normal(state, range->chunk, source), to_dvec3(chunk->grain));
            // A repeating texture runs on from one chunk to the next; whole repeats are dropped.
            dvec2 centre_uv = planar_uv(&axes, sub(middle, state->solid->report.bounds.min), uv_scale);
            dvec3 repeats = round_vector((dvec3){centre_uv.x, centre_uv.y, 0});
            if (region[2] == 0)
                start = (dvec2){centre_uv.x - repeats.x, centre_uv.y - repeats.y};
        }
        dvec3 position = point_position(&state->cut, sources[i].point);
        dvec2 uv = planar_uv(&axes, sub(position, middle), uv_scale);
        store3(vertex, sub(position, chunk->centre));
        bool is_rough = state->desc.roughness > 0 && source & CAP_SOURCE;
        store3(vertex + 3, is_rough ? su_rough_normal(state, source & ~CAP_SOURCE, &axes, sources[i].point)
                                    : axes.normal);
        vertex[6] = (float)(start.x + uv.x);
        vertex[7] = (float)(start.y + uv.y);
        if (tangent_at) {
            store3(vertex + tangent_at, project_on_plane(axes.u, load3(vertex + 3)));
            normalise_tangent(vertex + 3, vertex + tangent_at);
        }
    }
}
