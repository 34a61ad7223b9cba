// Moves the caller's meshes into the model's space and welds equal positions.
#include "geometry/repair/repair_mesh.h"

typedef struct source_transform {
    matrix linear, for_normals;
    dvec3 translation;
    bool mirrored;
} source_transform;

static source_transform load_mesh_transform(const double m[16])
{
    dvec3 x = {m[0], m[1], m[2]}, y = {m[4], m[5], m[6]}, z = {m[8], m[9], m[10]};
    bool mirrored = dot(x, cross(y, z)) < 0;
    double sign = mirrored ? -1 : 1;
    return (source_transform){{x, y, z},
                              {scale(cross(y, z), sign), scale(cross(z, x), sign), scale(cross(x, y), sign)},
                              {m[12], m[13], m[14]},
                              mirrored};
}

static sunder_result add_attribute_record(repair_mesh *mesh, sunder_mesh *source, uint32_t attributes,
                                          const source_transform *to_model, uint32_t vertex, uint32_t *record)
{
    const vertex_layout *layout = &mesh->solid->layout;
    // Vertices without attributes can all share a record.
    if (!attributes && *record != NONE)
        return SUNDER_OK;
    TRY(RESERVE(mesh->memory, &mesh->attributes, layout->floats));
    float *floats =
        memset(mesh->attributes.items + mesh->attributes.count, 0, layout->floats * sizeof(float));
    *record = mesh->attributes.count / layout->floats;
    mesh->attributes.count += layout->floats;

    for (unsigned which = 0; attributes >> which; which++)
        if (attributes & ATTRIBUTE_BIT(which))
            read_view(*attribute_view(source, which), vertex, floats + layout->offsets[which],
                      attribute_floats(which));
    store3(floats, normalize(matrix_apply(&to_model->for_normals, load3(floats))));
    if (attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT)) {
        float *tangent = floats + layout->offsets[ATTRIBUTE_TANGENT];
        store3(tangent, normalize(matrix_apply(&to_model->linear, load3(tangent))));
        tangent[3] = (tangent[3] < 0) != to_model->mirrored ? -1 : 1;
    }
    return SUNDER_OK;
}

static sunder_result gather_mesh(repair_mesh *mesh, welder *welded, sunder_mesh *source, uint32_t format)
{
    source_transform to_model = load_mesh_transform(source->transform);
    uint32_t attributes = mesh->solid->formats.items[format].attributes, record = NONE;
    struct {
        uint32_t vertex, record;
    } * loaded;
    TRY(ALLOCATE_NONE(mesh->memory, loaded, source->vertex_count));

    for (uint32_t first = 0; first < source->index_count; first += 3) {
        solid_triangle triangle = {.format = format};
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t vertex = read_index(source, first + (to_model.mirrored ? (3 - k) % 3 : k));
            if (loaded[vertex].vertex == NONE) {
                float local[3];
                read_view(source->positions, vertex, local, 3);
                dvec3 position = add(matrix_apply(&to_model.linear, load3(local)), to_model.translation);
                REQUIRE(mesh->context, is_finite(position), "a mesh's transform sends vertex %u to infinity",
                        vertex);
                TRY(su_weld_point(welded, position, &loaded[vertex].vertex));
                TRY(add_attribute_record(mesh, source, attributes, &to_model, vertex, &record));
                loaded[vertex].record = record;
            }
            triangle.vertices[k] = loaded[vertex].vertex;
            triangle.corners[k] = loaded[vertex].record;
        }
        mesh->solid->report.source_area += length(triangle_normal(mesh->positions.items, &triangle)) / 2;
        mesh->flags.items[mesh->triangles.count] = source->double_sided ? TRIANGLE_DRAWN_FROM_BEHIND : 0;
        mesh->triangles.items[mesh->triangles.count++] = triangle;
    }
    su_free(mesh->memory, loaded);
    return SUNDER_OK;
}

sunder_result su_gather_meshes(repair_mesh *mesh, sunder_mesh *meshes, const uint32_t *formats,
                               const key_value *chosen, uint32_t chosen_count)
{
    size_t triangles = 0;
    for (uint32_t i = 0; i < chosen_count; i++)
        triangles += meshes[chosen[i].value].index_count / 3;
    // A closed surface has half as many vertices as triangles.
    welder welded = {.memory = mesh->memory, .points = &mesh->positions};
    TRY(map_reset(mesh->memory, &welded.indices, triangles / 2 + 2));
    TRY(RESERVE(mesh->memory, &mesh->positions, triangles / 2 + triangles / 16));
    TRY(RESERVE(mesh->memory, &mesh->triangles, triangles + triangles / 16));
    TRY(RESIZE(mesh->memory, &mesh->flags, triangles));

    for (uint32_t i = 0; i < chosen_count; i++)
        TRY(gather_mesh(mesh, &welded, &meshes[chosen[i].value], formats[chosen[i].value]));
    su_free(mesh->memory, welded.indices.entries);
    mesh->bounds = box_of_points(mesh->positions.items, mesh->positions.count);
    return SUNDER_OK;
}
