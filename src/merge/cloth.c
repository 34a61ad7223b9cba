// Adds cloths to a part, and merges the cloths of several parts by render material.
#include "base/sort.h"
#include "merge/merge.h"

sunder_cloth sunder_cloth_default(void)
{
    return (sunder_cloth){.damping = 1, .thickness = 0.015f, .iterations = 4, .substeps = 2};
}

sunder_cloth su_view_cloth(const growing_cloth *cloth)
{
    const sunder_cloth *settings = &cloth->settings;
    return (sunder_cloth){settings->render_material, cloth->vertices.items, cloth->indices.items,
                          cloth->edges.items,        cloth->bindings.items, cloth->vertices.count,
                          cloth->indices.count,      cloth->edges.count,    cloth->bindings.count,
                          settings->damping,         settings->thickness,   settings->iterations,
                          settings->substeps};
}

sunder_result su_check_cloth(sunder_context *context, uint32_t vertex_count, const sunder_cloth *cloth)
{
    REQUIRE(context,
            cloth->vertices && cloth->indices && (cloth->edges || !cloth->edge_count) &&
                (cloth->bindings || !cloth->binding_count),
            "one of the cloth's arrays is NULL");
    REQUIRE(context, cloth->index_count && cloth->index_count % 3 == 0,
            "the cloth's index_count is %u; it must be a multiple of 3, and not 0", cloth->index_count);
    REQUIRE(context,
            cloth->iterations >= 1 && cloth->iterations <= 64 && cloth->substeps >= 1 &&
                cloth->substeps <= 16,
            "the cloth's iterations must be from 1 to 64, and its substeps from 1 to 16");
    REQUIRE(context,
            cloth->damping >= 0 && cloth->damping <= 50 && cloth->thickness >= 0 && cloth->thickness <= 1e3f,
            "the cloth's damping must be from 0 to 50, and its thickness from 0 to 1000");
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        const sunder_cloth_vertex *vertex = &cloth->vertices[i];
        REQUIRE(context,
                is_in_range(to_dvec3(vertex->position)) && vertex->skin_vertex < vertex_count &&
                    vertex->max_distance >= 0 && vertex->mass >= 1e-15f && vertex->mass <= 1e15f,
                "cloth vertex %u needs a finite position, one of the part's vertices, a mass, and a "
                "max_distance of 0 or more",
                i);
    }
    for (uint32_t i = 0; i < cloth->index_count; i++)
        REQUIRE(context,
                cloth->indices[i] < cloth->vertex_count &&
                    cloth->indices[i] != cloth->indices[i % 3 ? i - 1 : i + 2],
                "cloth triangle %u does not have three of the vertices", i / 3);
    for (uint32_t i = 0; i < cloth->edge_count; i++) {
        const uint32_t *ends = cloth->edges[i].vertices;
        REQUIRE(context,
                ends[0] != ends[1] && max_u32(ends[0], ends[1]) < cloth->vertex_count &&
                    cloth->edges[i].compliance >= 0 && cloth->edges[i].compliance <= 1e15f,
                "cloth edge %u needs two of the vertices, and a finite compliance of 0 or more", i);
    }
    for (uint32_t i = 0; i < cloth->binding_count; i++) {
        const sunder_cloth_binding *binding = &cloth->bindings[i];
        REQUIRE(context,
                binding->vertex < vertex_count && binding->triangle < cloth->index_count / 3 &&
                    binding->weight >= 0 && binding->weight <= 1 &&
                    (!i || binding[-1].vertex <= binding->vertex),
                "cloth binding %u needs a vertex in rising order, a triangle, and a weight from 0 to 1", i);
    }
    return SUNDER_OK;
}

// Gives a cloth the first cloth's iterations and substeps, with a warning if they differ.
static void match_solver_settings(sunder_context *context, const sunder_cloth *first, sunder_cloth *cloth)
{
    if (cloth->iterations != first->iterations || cloth->substeps != first->substeps)
        WARN(context, "a cloth has %u iterations and %u substeps; it gets the first one's %u and %u",
             cloth->iterations, cloth->substeps, first->iterations, first->substeps);
    cloth->iterations = first->iterations;
    cloth->substeps = first->substeps;
}

static sunder_result copy_cloth(sunder_context *context, sunder_part *part, sunder_cloth cloth)
{
    TRY(DUPLICATE(&part->memory, cloth.vertices, cloth.vertex_count));
    TRY(DUPLICATE(&part->memory, cloth.indices, cloth.index_count));
    TRY(DUPLICATE(&part->memory, cloth.edges, cloth.edge_count));
    TRY(DUPLICATE(&part->memory, cloth.bindings, cloth.binding_count));
    match_solver_settings(context, part->cloths.count ? part->cloths.items : &cloth, &cloth);
    TRY(PUSH(&part->memory, &part->cloths, cloth));
    su_update_part_info(part);
    return SUNDER_OK;
}

sunder_result sunder_part_add_cloth(sunder_context *context, sunder_part *part, const sunder_cloth *cloth)
{
    REQUIRE_ARGUMENTS(context, context && part && cloth);
    TRY(su_check_cloth(context, part->vertex_count, cloth));
    return end_call(context, copy_cloth(context, part, *cloth));
}

enum {
    BOUND_TO_REMOVED = 1,
    BOUND_TO_VISIBLE = 2
};

// Numbers the simulation triangles to keep from `first` on, and sets dropped triangles and vertices to NONE.
// A triangle is dropped if it has bindings and all are to removed render vertices. A vertex is dropped if it
// has triangles and all are dropped.
static sunder_result find_kept_cloth_elements(arena *memory, const sunder_cloth *cloth,
                                              const bool *is_visible, uint32_t first, uint32_t **triangles,
                                              uint32_t **vertices)
{
    TRY(ALLOCATE_ZERO(memory, *triangles, cloth->index_count / 3));
    TRY(ALLOCATE_ZERO(memory, *vertices, cloth->vertex_count));
    for (uint32_t i = 0; i < cloth->binding_count; i++)
        (*triangles)[cloth->bindings[i].triangle] |=
            is_visible[cloth->bindings[i].vertex] ? BOUND_TO_VISIBLE : BOUND_TO_REMOVED;
    for (uint32_t i = 0; i < cloth->index_count; i++)
        (*vertices)[cloth->indices[i]] |=
            (*triangles)[i / 3] == BOUND_TO_REMOVED ? BOUND_TO_REMOVED : BOUND_TO_VISIBLE;
    for (uint32_t i = 0; i < cloth->index_count / 3; i++)
        (*triangles)[i] = (*triangles)[i] == BOUND_TO_REMOVED ? NONE : first++;
    for (uint32_t i = 0; i < cloth->vertex_count; i++)
        (*vertices)[i] = (*vertices)[i] == BOUND_TO_REMOVED ? NONE : 0;
    return SUNDER_OK;
}

// Appends an input's cloth to a merged one, without what only moves removed render vertices.
static sunder_result append_cloth(arena *memory, growing_cloth *target, const merge_input *input,
                                  const sunder_cloth *cloth, const bool *is_visible)
{
    uint32_t *triangles, *vertices;
    TRY(find_kept_cloth_elements(memory, cloth, is_visible, target->indices.count / 3, &triangles,
                                 &vertices));
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        sunder_cloth_vertex vertex = cloth->vertices[i];
        vertex.position = to_vec3(affine_point(&input->rebinding, to_dvec3(vertex.position)));
        vertex.skin_vertex += input->first_vertex;
        vertices[i] = vertices[i] == NONE ? NONE : target->vertices.count;
        TRY(vertices[i] == NONE ? SUNDER_OK : PUSH(memory, &target->vertices, vertex));
    }
    for (uint32_t i = 0; i < cloth->index_count; i++)
        if (triangles[i / 3] != NONE)
            TRY(PUSH(memory, &target->indices, vertices[cloth->indices[i]]));
    for (const sunder_cloth_edge *edge = cloth->edges; edge < cloth->edges + cloth->edge_count; edge++) {
        uint32_t a = vertices[edge->vertices[0]], b = vertices[edge->vertices[1]];
        if (a != NONE && b != NONE)
            TRY(PUSH(memory, &target->edges, (sunder_cloth_edge){{a, b}, edge->compliance}));
    }
    for (const sunder_cloth_binding *binding = cloth->bindings;
         binding < cloth->bindings + cloth->binding_count; binding++)
        if (is_visible[binding->vertex])
            TRY(PUSH(memory, &target->bindings,
                     (sunder_cloth_binding){binding->vertex + input->first_vertex,
                                            triangles[binding->triangle], binding->weight}));
    return SUNDER_OK;
}

// Adds a merged cloth to the merged part. Its bindings need sorting, as a part's cloths come in any order.
static sunder_result finish_cloth(merge_state *merge, growing_cloth *target)
{
    key_value *order;
    sunder_cloth_binding *sorted;
    TRY(ALLOCATE(&merge->scratch, order, target->bindings.count));
    TRY(ALLOCATE(&merge->scratch, sorted, target->bindings.count));
    for (uint32_t i = 0; i < target->bindings.count; i++)
        order[i] = (key_value){target->bindings.items[i].vertex, i};
    TRY(su_sort(&merge->scratch, order, target->bindings.count));
    for (uint32_t i = 0; i < target->bindings.count; i++)
        sorted[i] = target->bindings.items[order[i].value];
    target->bindings.items = sorted;
    return copy_cloth(merge->context, merge->merged, su_view_cloth(target));
}

sunder_result su_merge_cloths(merge_state *merge)
{
    ARRAY(growing_cloth) cloths = {0};
    bool *is_visible;
    TRY(ALLOCATE_ZERO(&merge->scratch, is_visible, merge->merged->vertex_count));
    for (uint32_t i = 0; i < merge->merged->indices.count; i++)
        is_visible[merge->merged->indices.items[i]] = true;
    for (const merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++) {
        for (uint32_t i = 0; i < input->part->cloths.count; i++) {
            sunder_cloth cloth = input->part->cloths.items[i];
            uint32_t index = 0;
            while (index < cloths.count &&
                   cloths.items[index].settings.render_material != cloth.render_material)
                index++;
            match_solver_settings(merge->context, cloths.count ? &cloths.items->settings : &cloth, &cloth);
            if (index == cloths.count)
                TRY(PUSH(&merge->scratch, &cloths, (growing_cloth){.settings = cloth}));
            TRY(append_cloth(&merge->scratch, &cloths.items[index], input, &cloth,
                             is_visible + input->first_vertex));
        }
    }
    for (uint32_t i = 0; i < cloths.count; i++)
        TRY(cloths.items[i].indices.count ? finish_cloth(merge, &cloths.items[i]) : SUNDER_OK);
    return SUNDER_OK;
}
