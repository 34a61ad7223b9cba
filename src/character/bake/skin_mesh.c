// Loads, welds and splits the skinned mesh that a bake edits.
#include "base/random.h"
#include "character/bake/baker.h"

// As a fraction of the character's size. Meshes that were quantised separately meet no better than this.
#define WELD_FRACTION 4e-5

// Moves each vertex's `rest` to that of an earlier vertex that is near, and gives the vertex its point.
static sunder_result weld_skin(skin_mesh *mesh)
{
    uint32_t count = mesh->vertices.count, *targets;
    weld_candidate *candidates;
    box_tree tree;
    TRY(ALLOCATE(mesh->memory, candidates, count));
    TRY(ALLOCATE(mesh->memory, targets, count));
    for (uint32_t i = 0; i < count; i++)
        candidates[i] = (weld_candidate){mesh->vertices.items[i].rest, WELD_FRACTION * mesh->size};
    TRY(su_build_weld_tree(mesh->memory, candidates, count, &tree));
    su_weld_near_points(&tree, candidates, count, targets);
    for (uint32_t i = 0; i < count; i++) {
        mesh->vertices.items[i].rest = candidates[targets[i]].position;
        TRY(su_weld_point(&mesh->weld, mesh->vertices.items[i].rest, &mesh->vertices.items[i].point));
    }
    return SUNDER_OK;
}

// Hashes what a vertex has besides its own attributes: its source mesh, its morph offsets and its cloth.
static sunder_result hash_vertex_extras(const skin_mesh *mesh, uint64_t **hashes)
{
    const sunder_part *source = mesh->source;
    TRY(ALLOCATE_ZERO(mesh->memory, *hashes, source->vertex_count));
    for (uint32_t i = 0; i < source->ranges.count; i++)
        for (uint32_t k = 0; k < source->ranges.items[i].vertex_count; k++)
            (*hashes)[source->ranges.items[i].first_vertex + k] = i;
    for (uint32_t i = 0; i < source->morphs.count; i++) {
        const sunder_morph *morph = &source->morphs.items[i];
        for (const sunder_morph_offset *offset = morph->offsets;
             offset < morph->offsets + morph->offset_count; offset++)
            (*hashes)[offset->vertex] =
                hash_words(mix_bits((*hashes)[offset->vertex]) + i, &offset->position, 9);
    }
    for (const sunder_cloth *cloth = source->cloths.items; cloth < END_OF(source->cloths); cloth++)
        for (uint32_t i = 0; i < cloth->binding_count; i++)
            (*hashes)[cloth->bindings[i].vertex] = mix_bits(pair_key(1, cloth->bindings[i].vertex));
    return SUNDER_OK;
}

// Makes the faces share the vertices that are alike. Many files have a vertex for each corner.
static sunder_result share_equal_vertices(skin_mesh *mesh)
{
    const sunder_part *source = mesh->source;
    uint64_t *hashes;
    map firsts = {0};
    TRY(hash_vertex_extras(mesh, &hashes));
    TRY(map_reset(mesh->memory, &firsts, source->vertex_count));
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        const unpacked_vertex *vertex = &mesh->vertices.items[i];
        hashes[i] = hash_words(hashes[i], vertex->position, 3);
        hashes[i] = hash_words(hashes[i], vertex->attributes, mesh->layout.floats);
        for (uint32_t k = 0; k < source->influence_count; k++)
            hashes[i] = hash_words(mix_bits(hashes[i]) + vertex->joints[k], &vertex->weights[k], 1);
    }
    for (skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        for (int k = 0; k < 3; k++)
            face->corners[k] = *map_at_or(&firsts, hashes[face->corners[k]], face->corners[k]);
    su_free(mesh->memory, firsts.entries);
    su_free(mesh->memory, hashes);
    return SUNDER_OK;
}

sunder_result su_load_skin_mesh(sunder_context *context, arena *memory, const sunder_part *source,
                                double size, skin_mesh *mesh)
{
    sunder_vec3 *points;
    uint32_t attributes = su_part_attribute_mask(source) | BASIC_ATTRIBUTES | ATTRIBUTE_BIT(ATTRIBUTE_COLOR);
    *mesh = (skin_mesh){memory, source, su_vertex_layout(attributes), .size = size,
                        .weld = {.memory = memory, .points = &mesh->points}};
    TRY(su_skin_rest_pose(context, memory, source, &points, &mesh->palette));
    TRY(RESIZE(memory, &mesh->vertices, source->vertex_count));
    TRY(map_reset(memory, &mesh->weld.indices, source->vertex_count));
    for (size_t i = 0; i < source->vertex_count; i++) {
        su_load_vertex(source, &mesh->layout, i, &mesh->vertices.items[i]);
        mesh->vertices.items[i].rest = to_dvec3(points[i]);
        for (int k = 0; !source->attributes[ATTRIBUTE_COLOR] && k < 4; k++)
            mesh->vertices.items[i].attributes[mesh->layout.offsets[ATTRIBUTE_COLOR] + k] = 1;
    }
    for (uint32_t i = 0; i < source->sections.count; i++) {
        const uint32_t *at = source->indices.items + source->sections.items[i].first_index;
        for (uint32_t k = 0; k < source->sections.items[i].index_count; k += 3)
            TRY(PUSH(memory, &mesh->faces, (skin_face){{at[k], at[k + 1], at[k + 2]}, .section = i}));
    }
    TRY(share_equal_vertices(mesh));
    return weld_skin(mesh);
}

sunder_result su_copy_vertex(skin_mesh *mesh, uint32_t vertex, uint32_t *copy)
{
    unpacked_vertex added = mesh->vertices.items[vertex];
    added.parents[0] = added.parents[1] = vertex;
    added.fraction = 0;
    *copy = mesh->vertices.count;
    return PUSH(mesh->memory, &mesh->vertices, added);
}

sunder_result su_move_vertex(skin_mesh *mesh, uint32_t vertex, dvec3 rest, dvec3 normal)
{
    unpacked_vertex *moved = &mesh->vertices.items[vertex];
    matrix to_mesh = matrix_inverse(vertex_skinning_map(mesh->palette, moved).linear);
    store3(moved->position, add(load3(moved->position), matrix_apply(&to_mesh, sub(rest, moved->rest))));
    store3(moved->attributes, normalize_or(matrix_apply(&to_mesh, normal), load3(moved->attributes)));
    moved->rest = rest;
    return su_weld_point(&mesh->weld, rest, &moved->point);
}

void su_shade_skin_vertex(skin_mesh *mesh, uint32_t vertex, const tissue_shading *shading)
{
    unpacked_vertex *shaded = &mesh->vertices.items[vertex];
    matrix to_mesh = matrix_inverse(vertex_skinning_map(mesh->palette, shaded).linear);
    su_shade_tissue_vertex(shaded, &mesh->layout, &to_mesh, shaded->rest, shading);
}

sunder_result su_add_skin_vertex_between(skin_mesh *mesh, uint32_t from, uint32_t to, double fraction,
                                         uint32_t *vertex)
{
    const unpacked_vertex *ends[2] = {&mesh->vertices.items[from], &mesh->vertices.items[to]};
    unpacked_vertex added = {.parents = {from, to}};
    su_lerp_vertices(ends, fraction, &mesh->layout, mesh->source->influence_count, &added);
    TRY(su_weld_point(&mesh->weld, added.rest, &added.point));
    *vertex = mesh->vertices.count;
    return PUSH(mesh->memory, &mesh->vertices, added);
}

// Finds or adds the vertex that splits an edge. `middle` is NONE if the edge stays whole.
static sunder_result split_skin_edge(skin_mesh *mesh, uint32_t from, uint32_t to,
                                     edge_split_function *choose_split, const void *data, uint32_t *middle)
{
    if (mesh->vertices.items[from].point > mesh->vertices.items[to].point)
        SWAP(uint32_t, from, to);
    double fraction = choose_split(data, from, to);
    *middle = NONE;
    if (fraction == 0)
        return SUNDER_OK;
    TRY(map_reserve(mesh->memory, &mesh->splits, 1));
    *middle = *map_at_or(&mesh->splits, pair_key(min_u32(from, to), max_u32(from, to)), mesh->vertices.count);
    return *middle < mesh->vertices.count ? SUNDER_OK
                                          : su_add_skin_vertex_between(mesh, from, to, fraction, middle);
}

static sunder_result split_face(skin_mesh *mesh, face_array *faces, uint32_t index, const uint32_t middles[3])
{
    skin_face part = faces->items[index];
    uint32_t parts[4][3], count = su_split_triangle(part.corners, middles, parts);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(part.corners, parts[i], sizeof part.corners);
        TRY(PUSH(mesh->memory, faces, part));
    }
    faces->items[index] = faces->items[--faces->count];
    return SUNDER_OK;
}

sunder_result su_split_edges(skin_mesh *mesh, face_array *faces, edge_split_function *choose_split,
                             const void *data)
{
    TRY(map_reset(mesh->memory, &mesh->splits, 0));
    for (uint32_t i = 0, count = faces->count; i < count; i++) {
        uint32_t middles[3];
        for (int k = 0; k < 3; k++)
            TRY(split_skin_edge(mesh, faces->items[i].corners[k], faces->items[i].corners[(k + 1) % 3],
                                choose_split, data, &middles[k]));
        TRY((middles[0] & middles[1] & middles[2]) == NONE ? SUNDER_OK : split_face(mesh, faces, i, middles));
    }
    return SUNDER_OK;
}
