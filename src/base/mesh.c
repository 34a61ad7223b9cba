#include "base/mesh.h"

#include <math.h>

sunder_mesh sunder_mesh_default(void)
{
    return (sunder_mesh){.index_size = 4, .transform = {[0] = 1, [5] = 1, [10] = 1, [15] = 1}};
}

vertex_layout su_vertex_layout(uint32_t attributes)
{
    vertex_layout layout = {.attributes = attributes | BASIC_ATTRIBUTES};
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++) {
        layout.offsets[which] = (uint8_t)layout.floats;
        if (layout.attributes & ATTRIBUTE_BIT(which))
            layout.floats += attribute_floats(which);
    }
    return layout;
}

static const char *attribute_name(unsigned which)
{
    return which == ATTRIBUTE_NORMAL    ? "normal"
           : which < ATTRIBUTE_TANGENT  ? "UV"
           : which == ATTRIBUTE_TANGENT ? "tangent"
                                        : "colour";
}

static sunder_result check_view(sunder_context *context, uint32_t mesh, const char *name, sunder_view *view,
                                uint32_t floats, uint32_t vertex_count)
{
    if (!view->stride)
        view->stride = floats * sizeof(float);
    REQUIRE(context, view->stride >= floats * sizeof(float),
            "mesh %u: the %s stride is %u bytes, too few for %u floats", mesh, name, (unsigned)view->stride,
            floats);
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        float values[4];
        read_view(*view, vertex, values, floats);
        for (uint32_t i = 0; i < floats; i++)
            REQUIRE(context, isfinite(values[i]), "mesh %u: the %s of vertex %u is not finite", mesh, name,
                    vertex);
    }
    return SUNDER_OK;
}

static sunder_result check_indices(sunder_context *context, uint32_t index, sunder_mesh *mesh)
{
    if (!mesh->indices)
        mesh->index_count = mesh->vertex_count;
    REQUIRE(context, mesh->index_size == 2 || mesh->index_size == 4,
            "mesh %u: index_size is %u; it must be 2 or 4. Start from sunder_mesh_default()", index,
            mesh->index_size);
    REQUIRE(context, mesh->index_count % 3 == 0, "mesh %u: %s is %u, not a multiple of 3", index,
            mesh->indices ? "index_count" : "without indices, vertex_count", mesh->index_count);
    for (uint32_t i = 0; i < mesh->index_count; i++)
        REQUIRE(context, read_index(mesh, i) < mesh->vertex_count,
                "mesh %u: index %u is %u, but there are only %u vertices", index, i, read_index(mesh, i),
                mesh->vertex_count);
    return SUNDER_OK;
}

sunder_result su_check_mesh(sunder_context *context, const sunder_mesh *meshes, uint32_t index,
                            sunder_mesh *mesh, uint32_t *attributes)
{
    *mesh = meshes[index];
    REQUIRE(context, mesh->positions.data || !mesh->vertex_count, "mesh %u: positions.data is NULL", index);
    for (unsigned i = 0; i < 16; i++)
        REQUIRE(context, isfinite(mesh->transform[i]), "mesh %u: transform[%u] is not finite", index, i);
    REQUIRE(context, mesh->transform[3] == 0 && mesh->transform[7] == 0 && mesh->transform[11] == 0,
            "mesh %u: the transform is not affine; it is column-major, with the translation in [12] to [14]",
            index);
    REQUIRE(context, mesh->opacity <= SUNDER_OPACITY_INVISIBLE,
            "mesh %u: opacity is %u, which is not a sunder_opacity", index, mesh->opacity);
    TRY(check_indices(context, index, mesh));
    TRY(check_view(context, index, "position", &mesh->positions, 3, mesh->vertex_count));

    *attributes = 0;
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++) {
        sunder_view *view = attribute_view(mesh, which);
        if (!view->data)
            continue;
        *attributes |= ATTRIBUTE_BIT(which);
        TRY(check_view(context, index, attribute_name(which), view, attribute_floats(which),
                       mesh->vertex_count));
    }
    return SUNDER_OK;
}
