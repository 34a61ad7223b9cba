// Gives the faces of a cap their vertices, with normals, colours and UVs.
#include "character/bake/stump/shaper.h"

// A face whose normal is within this cosine of the cut's has its UVs projected along the cut's normal.
#define MIN_FRONT_COSINE 0.75
// The cut edge of hair, cloth or armour is darkened by up to this much.
#define COVERING_SHADOW 0.6
// A cap of hair, cloth or armour spans so little of the texture that it has one colour.
#define COVERING_UVS_PER_METRE 0.02

static dvec3 stump_face_color(const stump_builder *builder, const stump_cut *cut, const stump_face *face,
                              double stain)
{
    static const float PAINTS[COPPER_PAINT][3] = {{0.9f, 0.03f, 0.02f}, {0.03f, 0.16f, 0.9f},
                                                  {1, 0.7f, 0.03f},     {0.03f, 0.5f, 0.08f},
                                                  {1, 0.25f, 0.02f},    {1, 0.5f, 0.25f}};
    stain = clamp(stain, 0, 1);
    if (face->paint)
        return scale(load3(PAINTS[face->paint - 1]), 1 - stain);
    if (face->layer != TISSUE_NONE)
        return su_tissue_color(&cut->tissues, face->layer, stain);
    // Torn skin is as bloody as bone would be.
    if (face->extends_skin && builder->edges.items[face->edge].covering == SUNDER_COVERING_FLESH &&
        !cut->tissues.is_machine)
        return su_tissue_color(&cut->tissues, TISSUE_BONE, stain);
    return splat(1 - COVERING_SHADOW * stain);
}

// The caller's vertex from which a face's corner takes its attributes, or NONE.
static uint32_t find_corner_source(const stump_builder *builder, const stump_face *face, uint32_t point)
{
    if (face->layer != TISSUE_NONE)
        return NONE;
    const stump_edge *edge = &builder->edges.items[face->edge];
    bool is_at_end = point < builder->edges.count && point != face->edge && face->extends_skin;
    return is_at_end ? edge->to : edge->from;
}

typedef struct stump_shader {
    stump_builder *builder;
    const stump_cut *cut;
    plane_axes front;
    map smooth_points;   // From a point and the faces that are smooth across it to an index in `normals`.
    map vertices;        // From such an index and a chart or a source to a vertex.
    dvec3_array normals; // Weighted by area.
    index_array vertex_normals;
} stump_shader;

static sunder_result shade_stump_face(stump_shader *shader, stump_face *face)
{
    stump_builder *builder = shader->builder;
    const stump_point *points = builder->points.items;
    dvec3 normal = area_normal(points[face->corners[0]].position, points[face->corners[1]].position,
                               points[face->corners[2]].position);
    bool is_front = fabs(dot(normal, shader->front.normal)) >= MIN_FRONT_COSINE * length(normal);
    uint32_t chart = is_front ? TISSUE_CHARTS : su_choose_tissue_chart(normal),
             group = (uint32_t)face->layer << 8 | (uint32_t)face->group << 1 | face->extends_skin;
    TRY(map_reserve(builder->memory, &shader->smooth_points, 3));
    TRY(map_reserve(builder->memory, &shader->vertices, 3));
    for (int k = 0; k < 3; k++) {
        uint32_t point = face->corners[k], source = find_corner_source(builder, face, point),
                 smooth = *map_at_or(&shader->smooth_points, pair_key(point, group), shader->normals.count);
        TRY(smooth == shader->normals.count ? PUSH(builder->memory, &shader->normals, splat(0)) : SUNDER_OK);
        shader->normals.items[smooth] = add(shader->normals.items[smooth], normal);
        face->corners[k] = *map_at_or(&shader->vertices, pair_key(smooth, source == NONE ? chart : source),
                                      builder->vertices.count);
        if (face->corners[k] < builder->vertices.count)
            continue;
        // Skin is clean where a flap of it begins.
        double stain = face->extends_skin && point < builder->edges.count ? 0 : points[point].stain;
        tissue_shading shading = {.color = stump_face_color(builder, shader->cut, face, stain),
                                  .chart = is_front ? shader->front : su_tissue_chart_axes(chart)};
        TRY(PUSH(builder->memory, &builder->vertices,
                 (stump_vertex){point, source, face->extends_skin, shading}));
        TRY(PUSH(builder->memory, &shader->vertex_normals, smooth));
    }
    return SUNDER_OK;
}

sunder_result su_make_stump_vertices(stump_builder *builder, const stump_cut *cut)
{
    stump_shader shader = {builder, cut,
                           .front = axes_from_normal(scale(cut->normal, cut->is_reversed ? -1 : 1))};
    builder->vertices.count = 0;
    TRY(map_reset(builder->memory, &shader.smooth_points, 2 * (size_t)builder->points.count));
    TRY(map_reset(builder->memory, &shader.vertices, 2 * (size_t)builder->points.count));
    for (stump_face *face = builder->faces.items; face < END_OF(builder->faces); face++) {
        if (cut->is_reversed)
            SWAP(uint32_t, face->corners[0], face->corners[2]);
        TRY(shade_stump_face(&shader, face));
    }
    for (uint32_t i = 0; i < shader.vertex_normals.count; i++)
        builder->vertices.items[i].shading.normal =
            normalize_or(shader.normals.items[shader.vertex_normals.items[i]], shader.front.normal);
    su_free(builder->memory, shader.smooth_points.entries);
    su_free(builder->memory, shader.vertices.entries);
    su_free(builder->memory, shader.normals.items);
    su_free(builder->memory, shader.vertex_normals.items);
    return SUNDER_OK;
}

// Moves the UVs of a copy of a vertex very slightly, by its offset from that vertex in its face's plane.
// Without that a face of such copies has no area in the texture, and a normal map shows on it as noise.
static void spread_uvs(unpacked_vertex *vertex, const vertex_layout *layout, dvec2 offset)
{
    float *uv = vertex->attributes + layout->offsets[ATTRIBUTE_UV];
    uv[0] += (float)(COVERING_UVS_PER_METRE * offset.x);
    uv[1] -= (float)(COVERING_UVS_PER_METRE * offset.y);
}

void su_shade_stump_vertex(const stump_builder *builder, const stump_vertex *wanted,
                           const unpacked_vertex *source, const vertex_layout *layout,
                           const sunder_matrix *palette, unpacked_vertex *vertex)
{
    matrix to_model = vertex_skinning_map(palette, vertex).linear, to_mesh = matrix_inverse(to_model);
    if (!source) {
        su_shade_tissue_vertex(vertex, layout, &to_mesh, builder->points.items[wanted->point].position,
                               &wanted->shading);
        return;
    }
    memcpy(vertex->attributes, source->attributes, sizeof vertex->attributes);
    dvec3 offset = matrix_apply(&to_model, sub(load3(vertex->position), load3(source->position)));
    spread_uvs(vertex, layout, to_plane_coords(&wanted->shading.chart, offset));
    if (!wanted->keeps_normal)
        store3(vertex->attributes,
               normalize_or(matrix_apply(&to_mesh, wanted->shading.normal), unit_axis(1)));
    float *color = vertex->attributes + layout->offsets[ATTRIBUTE_COLOR];
    if (layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_COLOR))
        store3(color, mul(load3(color), wanted->shading.color));
}
