#include "character/bake/draft.h"

// Of the figure's size. Meshes that were quantised each by itself meet no better than this.
#define WELD_SHARE 4e-5

static sunder_result give_point(skin_draft *mesh, draft_vertex *vertex)
{
    return su_weld_point(&mesh->weld, vertex->rest, &vertex->point);
}

// Moves each vertex's `rest` to that of an earlier vertex that is near, and gives the vertex its point.
static sunder_result weld_skin(skin_draft *mesh)
{
    uint32_t count = mesh->vertices.count, *targets;
    weld_candidate *candidates;
    box_tree tree;
    TRY(ALLOCATE(mesh->memory, candidates, count));
    TRY(ALLOCATE(mesh->memory, targets, count));
    for (uint32_t i = 0; i < count; i++)
        candidates[i] = (weld_candidate){mesh->vertices.items[i].rest, WELD_SHARE * mesh->size};
    TRY(su_build_weld_tree(mesh->memory, candidates, count, &tree));
    su_weld_near_points(&tree, candidates, count, targets);
    for (uint32_t i = 0; i < count; i++) {
        mesh->vertices.items[i].rest = candidates[targets[i]].position;
        TRY(give_point(mesh, &mesh->vertices.items[i]));
    }
    return SUNDER_OK;
}

sunder_result su_begin_draft(sunder_context *context, arena *memory, const sunder_part *source, double size,
                             skin_draft *mesh)
{
    sunder_vec3 *points;
    *mesh = (skin_draft){memory, source, su_vertex_layout(su_attributes_of_part(source)), .size = size,
                         .weld = {memory, &mesh->points}};
    TRY(su_rest_positions(context, memory, source, &points, &mesh->palette));
    TRY(RESIZE(memory, &mesh->vertices, source->vertex_count));
    TRY(map_reset(memory, &mesh->weld.indices, source->vertex_count));
    for (size_t i = 0; i < source->vertex_count; i++) {
        su_load_vertex(source, &mesh->layout, i, &mesh->vertices.items[i]);
        mesh->vertices.items[i].rest = to_dvec3(points[i]);
    }
    for (uint32_t i = 0; i < source->sections.count; i++) {
        const uint32_t *at = source->indices.items + source->sections.items[i].first_index;
        for (uint32_t k = 0; k < source->sections.items[i].index_count; k += 3)
            TRY(PUSH(memory, &mesh->faces, (skin_face){{at[k], at[k + 1], at[k + 2]}, .section = i}));
    }
    return weld_skin(mesh);
}

sunder_result su_copy_vertex(skin_draft *mesh, uint32_t vertex, uint32_t *copy)
{
    draft_vertex made = mesh->vertices.items[vertex];
    made.parents[0] = made.parents[1] = vertex;
    made.share = 0;
    *copy = mesh->vertices.count;
    return PUSH(mesh->memory, &mesh->vertices, made);
}

affine su_rest_map(const skin_draft *mesh, const draft_vertex *vertex)
{
    return su_blend_joints(mesh->palette, vertex->joints, vertex->weights, SUNDER_MAX_INFLUENCES);
}

dvec3 su_rest_normal(const skin_draft *mesh, uint32_t vertex)
{
    affine skinning = su_rest_map(mesh, &mesh->vertices.items[vertex]);
    return normalize_or(matrix_apply(&skinning.linear, load3(mesh->vertices.items[vertex].attributes)),
                        unit_axis(1));
}

sunder_result su_move_vertex(skin_draft *mesh, uint32_t vertex, dvec3 rest, dvec3 normal)
{
    draft_vertex *own = &mesh->vertices.items[vertex];
    matrix back = matrix_inverse(su_rest_map(mesh, own).linear);
    store3(own->position, add(load3(own->position), matrix_apply(&back, sub(rest, own->rest))));
    store3(own->attributes, normalize_or(matrix_apply(&back, normal), load3(own->attributes)));
    own->rest = rest;
    return give_point(mesh, own);
}

static sunder_result add_between(skin_draft *mesh, uint32_t from, uint32_t to, double share)
{
    const draft_vertex *ends[2] = {&mesh->vertices.items[from], &mesh->vertices.items[to]};
    draft_vertex made = {.parents = {from, to}};
    su_mix_vertices(ends, share, &mesh->layout, mesh->source->influence_count, &made);
    TRY(give_point(mesh, &made));
    return PUSH(mesh->memory, &mesh->vertices, made);
}

// `middle` is NONE if the edge stays whole.
static sunder_result split_skin_edge(skin_draft *mesh, uint32_t from, uint32_t to, edge_judge *judge,
                                     const void *data, uint32_t *middle)
{
    if (mesh->vertices.items[from].point > mesh->vertices.items[to].point)
        SWAP(uint32_t, from, to);
    double share = judge(data, from, to);
    *middle = NONE;
    if (share == 0)
        return SUNDER_OK;
    TRY(map_reserve(mesh->memory, &mesh->splits, 1));
    *middle = *map_at_or(&mesh->splits, pair_key(min_u32(from, to), max_u32(from, to)), mesh->vertices.count);
    return *middle == mesh->vertices.count ? add_between(mesh, from, to, share) : SUNDER_OK;
}

static sunder_result add_face(skin_draft *mesh, face_array *faces, skin_face like, uint32_t a, uint32_t b,
                              uint32_t c)
{
    memcpy(like.corners, (uint32_t[]){a, b, c}, sizeof like.corners);
    return PUSH(mesh->memory, faces, like);
}

// Cuts off each corner that lies between two split edges, and fans what is left from a middle.
static sunder_result split_face(skin_draft *mesh, face_array *faces, uint32_t index,
                                const uint32_t middles[3])
{
    const skin_face whole = faces->items[index];
    uint32_t rest[6], count = 0, start = 0;
    for (int k = 0; k < 3; k++) {
        uint32_t before = middles[(k + 2) % 3];
        if (before != NONE && middles[k] != NONE)
            TRY(add_face(mesh, faces, whole, before, whole.corners[k], middles[k]));
        else
            rest[count++] = whole.corners[k];
        if (middles[k] != NONE)
            rest[start = count++] = middles[k];
    }
    for (uint32_t k = 2; k < count; k++)
        TRY(add_face(mesh, faces, whole, rest[start], rest[(start + k - 1) % count],
                     rest[(start + k) % count]));
    faces->items[index] = faces->items[--faces->count];
    return SUNDER_OK;
}

sunder_result su_split_edges(skin_draft *mesh, face_array *faces, edge_judge *judge, const void *data)
{
    TRY(map_reset(mesh->memory, &mesh->splits, 0));
    for (uint32_t i = 0, count = faces->count; i < count; i++) {
        uint32_t middles[3];
        for (int k = 0; k < 3; k++)
            TRY(split_skin_edge(mesh, faces->items[i].corners[k], faces->items[i].corners[(k + 1) % 3], judge,
                                data, &middles[k]));
        TRY((middles[0] & middles[1] & middles[2]) == NONE ? SUNDER_OK : split_face(mesh, faces, i, middles));
    }
    return SUNDER_OK;
}
