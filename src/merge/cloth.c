// The cloths that a part owns, and how they pass through a merge.
#include "base/sort.h"
#include "merge/merge.h"

typedef struct cloth_draft {
    sunder_cloth settings;
    ARRAY(sunder_cloth_vertex) vertices;
    index_array indices;
    ARRAY(sunder_cloth_edge) edges;
    ARRAY(sunder_cloth_binding) bindings;
} cloth_draft;

sunder_cloth sunder_cloth_default(void)
{
    return (sunder_cloth){.damping = 1, .thickness = 0.015f, .iterations = 4, .substeps = 2};
}

static sunder_result check_cloth(sunder_context *context, const sunder_part *part, const sunder_cloth *cloth)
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
        const sunder_cloth_vertex *own = &cloth->vertices[i];
        REQUIRE(context,
                is_in_range(to_dvec3(own->position)) && own->skin_vertex < part->vertex_count &&
                    own->max_distance >= 0 && own->mass >= 1e-15f && own->mass <= 1e15f,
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
        const sunder_cloth_binding *own = &cloth->bindings[i];
        REQUIRE(context,
                own->vertex < part->vertex_count && own->triangle < cloth->index_count / 3 &&
                    own->weight >= 0 && own->weight <= 1 && (!i || own[-1].vertex <= own->vertex),
                "cloth binding %u needs a vertex in rising order, a triangle, and a weight from 0 to 1", i);
    }
    return SUNDER_OK;
}

static void share_settings(sunder_context *context, const sunder_cloth *first, sunder_cloth *cloth)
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
    share_settings(context, part->cloths.count ? part->cloths.items : &cloth, &cloth);
    TRY(PUSH(&part->memory, &part->cloths, cloth));
    su_describe_part(part);
    return SUNDER_OK;
}

sunder_result sunder_part_add_cloth(sunder_context *context, sunder_part *part, const sunder_cloth *given)
{
    REQUIRE(context, context && part && given, "sunder_part_add_cloth: an argument is NULL");
    sunder_cloth cloth = given ? *given : sunder_cloth_default();
    TRY(check_cloth(context, part, &cloth));
    return end_call(context, copy_cloth(context, part, cloth));
}

enum {
    DROVE = 1,
    DRIVES = 2
};

// Numbers the triangles that stay, and marks the vertices that go with NONE. What never had a use stays.
static sunder_result find_survivors(arena *memory, const sunder_cloth *cloth, const bool *shown,
                                    uint32_t first, uint32_t **triangles, uint32_t **vertices)
{
    TRY(ALLOCATE_ZERO(memory, *triangles, cloth->index_count / 3));
    TRY(ALLOCATE_ZERO(memory, *vertices, cloth->vertex_count));
    for (uint32_t i = 0; i < cloth->binding_count; i++)
        (*triangles)[cloth->bindings[i].triangle] |= shown[cloth->bindings[i].vertex] ? DRIVES : DROVE;
    for (uint32_t i = 0; i < cloth->index_count; i++)
        (*vertices)[cloth->indices[i]] |= (*triangles)[i / 3] == DROVE ? DROVE : DRIVES;
    for (uint32_t i = 0; i < cloth->index_count / 3; i++)
        (*triangles)[i] = (*triangles)[i] == DROVE ? NONE : first++;
    for (uint32_t i = 0; i < cloth->vertex_count; i++)
        (*vertices)[i] = (*vertices)[i] == DROVE ? NONE : 0;
    return SUNDER_OK;
}

static sunder_result append_cloth(arena *memory, cloth_draft *draft, const merge_member *own,
                                  const sunder_cloth *cloth, const bool *shown)
{
    uint32_t *triangles, *vertices;
    TRY(find_survivors(memory, cloth, shown, draft->indices.count / 3, &triangles, &vertices));
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        sunder_cloth_vertex next = cloth->vertices[i];
        next.position = to_vec3(affine_point(&own->rebinding, to_dvec3(next.position)));
        next.skin_vertex += own->first_vertex;
        vertices[i] = vertices[i] == NONE ? NONE : draft->vertices.count;
        TRY(vertices[i] == NONE ? SUNDER_OK : PUSH(memory, &draft->vertices, next));
    }
    for (uint32_t i = 0; i < cloth->index_count; i++)
        TRY(triangles[i / 3] == NONE ? SUNDER_OK
                                     : PUSH(memory, &draft->indices, vertices[cloth->indices[i]]));
    for (const sunder_cloth_edge *edge = cloth->edges; edge < cloth->edges + cloth->edge_count; edge++)
        if (vertices[edge->vertices[0]] != NONE && vertices[edge->vertices[1]] != NONE)
            TRY(PUSH(memory, &draft->edges,
                     (sunder_cloth_edge){{vertices[edge->vertices[0]], vertices[edge->vertices[1]]},
                                         edge->compliance}));
    for (const sunder_cloth_binding *at = cloth->bindings; at < cloth->bindings + cloth->binding_count; at++)
        if (shown[at->vertex])
            TRY(PUSH(
                memory, &draft->bindings,
                (sunder_cloth_binding){at->vertex + own->first_vertex, triangles[at->triangle], at->weight}));
    return SUNDER_OK;
}

// One part's cloths may come in any order.
static sunder_result finish_cloth(merger *work, cloth_draft *draft)
{
    key_value *order;
    sunder_cloth_binding *sorted;
    TRY(ALLOCATE(&work->scratch, order, draft->bindings.count));
    TRY(ALLOCATE(&work->scratch, sorted, draft->bindings.count));
    for (uint32_t i = 0; i < draft->bindings.count; i++)
        order[i] = (key_value){draft->bindings.items[i].vertex, i};
    TRY(su_sort(&work->scratch, order, draft->bindings.count));
    for (uint32_t i = 0; i < draft->bindings.count; i++)
        sorted[i] = draft->bindings.items[order[i].value];
    const sunder_cloth *own = &draft->settings;
    return copy_cloth(work->context, work->made,
                      (sunder_cloth){own->render_material, draft->vertices.items, draft->indices.items,
                                     draft->edges.items, sorted, draft->vertices.count, draft->indices.count,
                                     draft->edges.count, draft->bindings.count, own->damping, own->thickness,
                                     own->iterations, own->substeps});
}

sunder_result su_unite_cloths(merger *work)
{
    ARRAY(cloth_draft) drafts = {0};
    bool *shown;
    TRY(ALLOCATE_ZERO(&work->scratch, shown, work->made->vertex_count));
    for (uint32_t i = 0; i < work->made->indices.count; i++)
        shown[work->made->indices.items[i]] = true;
    for (const merge_member *own = work->members; own < work->members + work->member_count; own++) {
        for (uint32_t i = 0; i < own->part->cloths.count; i++) {
            sunder_cloth cloth = own->part->cloths.items[i];
            uint32_t place = 0;
            while (place < drafts.count &&
                   drafts.items[place].settings.render_material != cloth.render_material)
                place++;
            share_settings(work->context, drafts.count ? &drafts.items->settings : &cloth, &cloth);
            TRY(place < drafts.count ? SUNDER_OK
                                     : PUSH(&work->scratch, &drafts, (cloth_draft){.settings = cloth}));
            TRY(append_cloth(&work->scratch, &drafts.items[place], own, &cloth, shown + own->first_vertex));
        }
    }
    for (uint32_t i = 0; i < drafts.count; i++)
        TRY(drafts.items[i].indices.count ? finish_cloth(work, &drafts.items[i]) : SUNDER_OK);
    return SUNDER_OK;
}
