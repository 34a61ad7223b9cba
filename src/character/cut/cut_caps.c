// Turns the points and faces of a cap into those of a posed mesh.
#include "character/cut/cut_caps.h"

sunder_result su_add_cut_rim_edge(const posed_mesh *mesh, stump_builder *builder, uint32_t from, uint32_t to,
                                  uint32_t section)
{
    bool is_bare =
        section >= mesh->sections.count || is_tissue_material(mesh->sections.items[section].render_material);
    return add_stump_edge(
        builder, posed_position(mesh, from),
        (stump_edge){from, to, section, mesh->vertices.items[from].covering, is_bare, false});
}

// `firsts` has the first vertex at each of the cap's points, or NONE.
static sunder_result add_cut_cap_vertex(posed_mesh *mesh, const stump_builder *builder,
                                        const stump_vertex *wanted, uint32_t *firsts, uint32_t *vertex)
{
    const stump_point *point = &builder->points.items[wanted->point];
    if (firsts[wanted->point] != NONE) {
        TRY(su_add_vertex_copy(mesh, firsts[wanted->point], vertex));
    } else {
        TRY(su_add_vertex_between(mesh, point->parents[0], point->parents[1], point->fraction, vertex));
        su_move_added_vertex(mesh, firsts[wanted->point] = *vertex, point->position);
    }
    unpacked_vertex buffer;
    bool is_tissue = wanted->source == NONE;
    su_shade_stump_vertex(builder, wanted,
                          is_tissue ? NULL : su_get_bind_vertex(mesh, wanted->source, &buffer), &mesh->layout,
                          mesh->palette, &mesh->added.items[mesh->added.count - 1]);
    mesh->vertices.items[*vertex].covering =
        is_tissue ? SUNDER_COVERING_FLESH : mesh->vertices.items[wanted->source].covering;
    mesh->normals.items[*vertex] =
        wanted->keeps_normal ? mesh->normals.items[wanted->source] : to_vec3(wanted->shading.normal);
    if (mesh->tangents.items) {
        store3(mesh->tangents.items + 4 * (size_t)*vertex, tissue_tangent(&wanted->shading));
        mesh->tangents.items[4 * (size_t)*vertex + 3] = 1;
    }
    return SUNDER_OK;
}

sunder_result su_add_cut_cap(posed_mesh *mesh, stump_builder *builder, stump_cut *cut, uint32_t site)
{
    cut->tissues = mesh->tissues;
    cut->bones = mesh->bones.items;
    cut->bone_count = mesh->bones.count;
    cut->size = mesh->size;
    TRY(su_build_stump(builder, cut));
    uint32_t *firsts, first_vertex = mesh->vertices.count, vertex;
    TRY(ALLOCATE_NONE(mesh->memory, firsts, builder->points.count));
    TRY(RESERVE(mesh->memory, &mesh->added, builder->vertices.count));
    for (uint32_t i = 0; i < builder->edges.count; i++)
        firsts[i] = builder->edges.items[i].from;
    for (const stump_vertex *wanted = builder->vertices.items; wanted < END_OF(builder->vertices); wanted++) {
        TRY(add_cut_cap_vertex(mesh, builder, wanted, firsts, &vertex));
        if (site != NONE)
            mesh->vertices.items[vertex].site = (uint16_t)site;
    }
    for (const stump_face *face = builder->faces.items; face < END_OF(builder->faces); face++) {
        const uint32_t corners[3] = {first_vertex + face->corners[0], first_vertex + face->corners[1],
                                     first_vertex + face->corners[2]};
        TRY(add_posed_triangle(mesh, corners,
                               face->layer == TISSUE_NONE
                                   ? builder->edges.items[face->edge].section
                                   : su_get_cut_section(mesh, tissue_material(face->layer))));
    }
    su_free(mesh->memory, firsts);
    return SUNDER_OK;
}
