// Moves the caller's meshes into the model's space and welds equal positions.
#include "geometry/repair/draft.h"

typedef struct placement {
    matrix linear, for_normals;
    dvec3 translation;
    bool mirrored;
} placement;

static placement mesh_placement_of(const double m[16])
{
    dvec3 x = {m[0], m[1], m[2]}, y = {m[4], m[5], m[6]}, z = {m[8], m[9], m[10]};
    bool mirrored = dot(x, cross(y, z)) < 0;
    double sign = mirrored ? -1 : 1;
    return (placement){{x, y, z},
                       {scale(cross(y, z), sign), scale(cross(z, x), sign), scale(cross(x, y), sign)},
                       {m[12], m[13], m[14]},
                       mirrored};
}

static sunder_result add_record(draft *work, sunder_mesh *mesh, uint32_t attributes, const placement *place,
                                uint32_t source, uint32_t *record)
{
    const vertex_layout *layout = &work->solid->layout;
    // Vertices without attributes can all share a record.
    if (!attributes && *record != NONE)
        return SUNDER_OK;
    TRY(RESERVE(work->memory, &work->attributes, layout->floats));
    float *floats =
        memset(work->attributes.items + work->attributes.count, 0, layout->floats * sizeof(float));
    *record = work->attributes.count / layout->floats;
    work->attributes.count += layout->floats;

    for (unsigned which = 0; attributes >> which; which++)
        if (attributes & ATTRIBUTE_BIT(which))
            read_view(*attribute_view(mesh, which), source, floats + layout->offsets[which],
                      attribute_floats(which));
    store3(floats, normalize(matrix_apply(&place->for_normals, load3(floats))));
    if (attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT)) {
        float *tangent = floats + layout->offsets[ATTRIBUTE_TANGENT];
        store3(tangent, normalize(matrix_apply(&place->linear, load3(tangent))));
        tangent[3] = (tangent[3] < 0) != place->mirrored ? -1 : 1;
    }
    return SUNDER_OK;
}

static sunder_result gather_mesh(draft *work, welder *welded, sunder_mesh *mesh, uint32_t look_index)
{
    placement place = mesh_placement_of(mesh->transform);
    uint32_t attributes = work->solid->looks.items[look_index].attributes, record = NONE;
    struct {
        uint32_t vertex, record;
    } * placed;
    TRY(ALLOCATE_NONE(work->memory, placed, mesh->vertex_count));

    for (uint32_t first = 0; first < mesh->index_count; first += 3) {
        solid_triangle triangle = {.look = look_index};
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t source = read_index(mesh, first + (place.mirrored ? (3 - k) % 3 : k));
            if (placed[source].vertex == NONE) {
                float local[3];
                read_view(mesh->positions, source, local, 3);
                dvec3 position = add(matrix_apply(&place.linear, load3(local)), place.translation);
                REQUIRE(work->context, is_finite(position), "a mesh's transform sends vertex %u to infinity",
                        source);
                TRY(su_weld_point(welded, position, &placed[source].vertex));
                TRY(add_record(work, mesh, attributes, &place, source, &record));
                placed[source].record = record;
            }
            triangle.vertices[k] = placed[source].vertex;
            triangle.corners[k] = placed[source].record;
        }
        work->solid->report.source_area += length(triangle_normal(work->positions.items, &triangle)) / 2;
        work->triangles.items[work->triangles.count++] = triangle;
    }
    su_free(work->memory, placed);
    return SUNDER_OK;
}

sunder_result su_gather_meshes(draft *work, sunder_mesh *meshes, const uint32_t *looks,
                               const uint32_t *chosen, uint32_t chosen_count)
{
    size_t triangles = 0;
    for (uint32_t i = 0; i < chosen_count; i++)
        triangles += meshes[chosen[i]].index_count / 3;
    // A closed surface has half as many vertices as triangles.
    welder welded = {.memory = work->memory, .points = &work->positions};
    TRY(map_reset(work->memory, &welded.indices, triangles / 2 + 2));
    TRY(RESERVE(work->memory, &work->positions, triangles / 2 + triangles / 16));
    TRY(RESERVE(work->memory, &work->triangles, triangles + triangles / 16));

    for (uint32_t i = 0; i < chosen_count; i++)
        TRY(gather_mesh(work, &welded, &meshes[chosen[i]], looks[chosen[i]]));
    su_free(work->memory, welded.indices.entries);
    work->bounds = box_of_points(work->positions.items, work->positions.count);

    TRY(RESIZE(work->memory, &work->flags, triangles));
    memset(work->flags.items, 0, triangles);
    return SUNDER_OK;
}
