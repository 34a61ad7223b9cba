// Fills in render vertices: blended from the source on the surface, and projected flat on the interior.
#include "fracture/meshes.h"

#include "geometry/polygon.h"

static void weigh_corners(const job *work, const solid_triangle *triangle, uint32_t point, double weights[3])
{
    const cut_point *made = cut_point_of(&work->parts, point);
    if (made && made->half_edge != NONE) {
        const solid_triangle *triangles = work->solid->triangles.items;
        uint32_t from = start_of(triangles, made->half_edge), to = end_of(triangles, made->half_edge);
        int found = 0;
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = triangle->vertices[k];
            weights[k] = (vertex == from) * (1 - made->along) + (vertex == to) * made->along;
            found += vertex == from || vertex == to;
        }
        if (found == 2)
            return;
    }
    dvec3 corners[3];
    load_corners(work->solid->positions.items, triangle->vertices, corners);
    su_barycentric(corners, point_position(&work->parts, point), weights);
}

static void blend_records(const job *work, const solid_triangle *triangle, uint32_t point, float *record)
{
    const sunder_solid *solid = work->solid;
    uint32_t floats = solid->layout.floats;
    const float *a = solid->attributes.items + (size_t)triangle->corners[0] * floats;
    const float *b = solid->attributes.items + (size_t)triangle->corners[1] * floats;
    const float *c = solid->attributes.items + (size_t)triangle->corners[2] * floats;
    double weights[3];
    weigh_corners(work, triangle, point, weights);
    for (uint32_t i = 0; i < floats; i++)
        record[i] = (float)(weights[0] * a[i] + weights[1] * b[i] + weights[2] * c[i]);
    store3(record, normalize_or(load3(record), load3(a)));
}

static void finish_tangent(const float *normal, float *tangent)
{
    dvec3 direction = normalize(load3(tangent));
    store3(tangent, length_squared(direction) > 0 ? direction : axes_from_normal(load3(normal)).u);
    tangent[3] = tangent[3] < 0 ? -1 : 1;
}

static inline void write_recorded(const job *work, vertex_source source, dvec3 centre, float *vertex)
{
    const sunder_solid *solid = work->solid;
    const solid_triangle *triangle = &solid->triangles.items[source.source];
    uint32_t record = corner_record(triangle, source.point), floats = solid->layout.floats;
    store3(vertex, sub(point_position(&work->parts, source.point), centre));
    if (record == NONE)
        blend_records(work, triangle, source.point, vertex + 3);
    else
        memcpy(vertex + 3, solid->attributes.items + (size_t)record * floats, floats * sizeof *vertex);
}

void su_write_surface_vertices(const job *work, const section *range, const vertex_source *sources)
{
    const sunder_solid *solid = work->solid;
    uint32_t floats = solid->layout.floats;
    bool has_tangents = solid->looks.items[range->look].attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT);
    dvec3 centre = work->result->chunks.items[range->chunk].centre;
    float *vertex = work->result->vertices.items + (size_t)range->first_vertex * (3 + floats);
    for (uint32_t i = 0; i < range->vertex_count; i++, vertex += 3 + floats) {
        write_recorded(work, sources[i], centre, vertex);
        if (has_tangents)
            finish_tangent(vertex + 3, vertex + 3 + solid->layout.offsets[ATTRIBUTE_TANGENT]);
    }
}

static dvec3 interior_normal(const job *work, uint32_t chunk, uint32_t source)
{
    if (!(source & CAP_SOURCE))
        return normalize_or(
            triangle_normal(work->solid->positions.items, &work->solid->triangles.items[source]),
            unit_axis(1));
    const cap *face = &work->parts.caps.items[source & ~CAP_SOURCE];
    return scale(face->normal, 2 * (work->chunk_of[face->pieces[0]] == chunk) - 1);
}

// glTF's V runs down.
static dvec2 project(const plane_axes *axes, dvec3 offset, double uv_scale)
{
    return (dvec2){dot(offset, axes->u) * uv_scale, -dot(offset, axes->v) * uv_scale};
}

static void roughen_normals(const job *work, const section *range, const vertex_source *sources)
{
    uint32_t floats = vertex_floats(work->result);
    float *normal = work->result->vertices.items + (size_t)range->first_vertex * floats + 3;
    for (const vertex_source *at = sources; at < sources + range->vertex_count; at++, normal += floats) {
        if (!(at->source & CAP_SOURCE))
            continue;
        plane_axes axes = axes_from_normal(interior_normal(work, range->chunk, at->source));
        store3(normal, su_rough_normal(work, at->source & ~CAP_SOURCE, &axes, at->point));
    }
}

void su_write_interior_vertices(const job *work, const section *range, const vertex_source *sources,
                                double uv_scale)
{
    const sunder_chunk *chunk = &work->result->chunks.items[range->chunk];
    const float *region = work->result->materials[chunk->material].interior_region;
    uint32_t floats = vertex_floats(work->result), source = NONE;
    float *vertex = work->result->vertices.items + (size_t)range->first_vertex * floats;
    dvec3 middle = box_centre(chunk_bounds(work, range->chunk));
    plane_axes axes = {0};
    dvec2 start = {region[0] + region[2] / 2, region[1] + region[3] / 2};
    memset(vertex, 0, (size_t)range->vertex_count * floats * sizeof *vertex);

    for (uint32_t i = 0; i < range->vertex_count; i++, vertex += floats) {
        if (sources[i].source != source) {
            if (has_records(work, sources[i].source)) {
                write_recorded(work, sources[i], chunk->centre, vertex);
                continue;
            }
            source = sources[i].source;
            axes = axes_from_normal(interior_normal(work, range->chunk, source));
            // A repeating texture runs on from one chunk to the next; whole repeats are dropped.
            dvec2 place = project(&axes, sub(middle, work->solid->report.bounds.min), uv_scale);
            dvec3 repeats = round_vector((dvec3){place.x, place.y, 0});
            if (region[2] == 0)
                start = (dvec2){place.x - repeats.x, place.y - repeats.y};
        }
        dvec3 position = point_position(&work->parts, sources[i].point);
        dvec2 uv = project(&axes, sub(position, middle), uv_scale);
        store3(vertex, sub(position, chunk->centre));
        store3(vertex + 3, axes.normal);
        vertex[6] = (float)(start.x + uv.x);
        vertex[7] = (float)(start.y + uv.y);
    }
    if (work->desc.roughness > 0)
        roughen_normals(work, range, sources);
}
