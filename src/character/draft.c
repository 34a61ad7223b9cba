#include "character/draft.h"

#include "base/random.h"

// Of the figure's size. Meshes that were quantised each by itself meet no better than this.
#define WELD_SHARE 4e-5

static sunder_result give_point(draft *mesh, draft_vertex *vertex)
{
    TRY(map_reserve(mesh->memory, &mesh->points, 1));
    vertex->point = *map_at_or(&mesh->points, hash_point(vertex->rest), mesh->points.count);
    return SUNDER_OK;
}

// Moves each vertex's `rest` to that of an earlier one that is near. The cells are so large that only those
// of a cube of eight can hold it.
static sunder_result weld(draft *mesh)
{
    double gap = WELD_SHARE * greater(mesh->size, DBL_MIN);
    map cells = {0};
    TRY(map_reset(mesh->memory, &cells, mesh->vertices.count));
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        draft_vertex *own = &mesh->vertices.items[i];
        uint32_t twin = NONE;
        for (int k = 0; k < 8 && twin == NONE; k++) {
            dvec3 corner = {(k & 1) - 0.5, (k >> 1 & 1) - 0.5, (k >> 2) - 0.5};
            twin = map_get(&cells, hash_point(nearest_integers(add_scaled(corner, own->rest, 0.5 / gap))));
            twin = twin != NONE && distance_squared(mesh->vertices.items[twin].rest, own->rest) <= square(gap)
                       ? twin
                       : NONE;
        }
        if (twin == NONE)
            map_at_or(&cells, hash_point(nearest_integers(scale(own->rest, 0.5 / gap))), i);
        else
            own->rest = mesh->vertices.items[twin].rest;
        TRY(give_point(mesh, own));
    }
    return SUNDER_OK;
}

sunder_result su_begin_draft(arena *memory, const sunder_part *source, double size, draft *mesh)
{
    uint32_t attributes = 0;
    sunder_vec3 *points;
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        attributes |= source->attributes[which] ? ATTRIBUTE_BIT(which) : 0;
    *mesh = (draft){memory, source, su_vertex_layout(attributes), .size = size};
    TRY(su_rest_positions(memory, source, &points, &mesh->palette));
    TRY(RESIZE(memory, &mesh->vertices, source->vertex_count));
    TRY(map_reset(memory, &mesh->points, source->vertex_count));
    for (size_t i = 0, width = source->influence_count; i < source->vertex_count; i++) {
        draft_vertex *own = &mesh->vertices.items[i];
        *own = (draft_vertex){.rest = widen(points[i]), .parents = {NONE, NONE}};
        store3(own->position, load3(source->positions + 3 * i));
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
            if (source->attributes[which])
                memcpy(own->attributes + mesh->layout.offsets[which],
                       source->attributes[which] + attribute_floats(which) * i,
                       attribute_floats(which) * sizeof(float));
        memcpy(own->joints, source->joint_indices + width * i, width * sizeof *own->joints);
        memcpy(own->weights, source->weights + width * i, width * sizeof *own->weights);
    }
    for (uint32_t i = 0; i < source->sections.count; i++) {
        const uint32_t *at = source->indices.items + source->sections.items[i].first_index;
        for (uint32_t k = 0; k < source->sections.items[i].index_count; k += 3)
            TRY(PUSH(memory, &mesh->faces, (face){{at[k], at[k + 1], at[k + 2]}, .section = i}));
    }
    return weld(mesh);
}

sunder_result su_copy_vertex(draft *mesh, uint32_t vertex, uint32_t *copy)
{
    draft_vertex made = mesh->vertices.items[vertex];
    made.parents[0] = made.parents[1] = vertex;
    made.share = 0;
    *copy = mesh->vertices.count;
    return PUSH(mesh->memory, &mesh->vertices, made);
}

affine su_rest_map(const draft *mesh, const draft_vertex *vertex)
{
    return su_blend_joints(mesh->palette, vertex->joints, vertex->weights, SUNDER_MAX_INFLUENCES);
}

dvec3 su_rest_normal(const draft *mesh, uint32_t vertex)
{
    affine skinning = su_rest_map(mesh, &mesh->vertices.items[vertex]);
    return normalize_or(apply(&skinning.linear, load3(mesh->vertices.items[vertex].attributes)),
                        unit_axis(1));
}

sunder_result su_move_vertex(draft *mesh, uint32_t vertex, dvec3 rest, dvec3 normal)
{
    draft_vertex *own = &mesh->vertices.items[vertex];
    matrix back = inverted(su_rest_map(mesh, own).linear);
    store3(own->position, add(load3(own->position), apply(&back, sub(rest, own->rest))));
    store3(own->attributes, normalize_or(apply(&back, normal), load3(own->attributes)));
    own->rest = rest;
    return give_point(mesh, own);
}

// Keeps as many of the heaviest as the source has for each vertex.
static void mix_influences(const draft_vertex *ends[2], float share, uint32_t width, draft_vertex *made)
{
    uint16_t joints[2 * SUNDER_MAX_INFLUENCES] = {0};
    float weights[2 * SUNDER_MAX_INFLUENCES] = {0}, total = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2 * width; i++) {
        uint32_t place = 0;
        while (place < count && joints[place] != ends[i % 2]->joints[i / 2])
            place++;
        count += place == count;
        joints[place] = ends[i % 2]->joints[i / 2];
        weights[place] += ends[i % 2]->weights[i / 2] * (i % 2 ? share : 1 - share);
    }
    for (uint32_t k = 0; k < width; k++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < count; i++)
            best = weights[i] > weights[best] || (weights[i] == weights[best] && joints[i] < joints[best])
                       ? i
                       : best;
        made->joints[k] = weights[best] > 0 ? joints[best] : made->joints[0];
        total += made->weights[k] = weights[best];
        weights[best] = 0;
    }
    for (uint32_t k = 0; k < width; k++)
        made->weights[k] /= total;
}

static sunder_result add_between(draft *mesh, uint32_t from, uint32_t to, double share)
{
    const draft_vertex *ends[2] = {&mesh->vertices.items[from], &mesh->vertices.items[to]};
    draft_vertex made = {
        .rest = lerp(ends[0]->rest, ends[1]->rest, share), .parents = {from, to}, .share = (float)share};
    store3(made.position, lerp(load3(ends[0]->position), load3(ends[1]->position), share));
    for (uint32_t i = 0; i < mesh->layout.floats; i++)
        made.attributes[i] =
            (float)(ends[0]->attributes[i] + share * (ends[1]->attributes[i] - ends[0]->attributes[i]));
    store3(made.attributes, normalize_or(load3(made.attributes), load3(ends[0]->attributes)));
    mix_influences(ends, made.share, mesh->source->influence_count, &made);
    TRY(give_point(mesh, &made));
    return PUSH(mesh->memory, &mesh->vertices, made);
}

// `middle` is NONE if the edge stays whole.
static sunder_result split_edge(draft *mesh, uint32_t from, uint32_t to, edge_judge *judge, const void *data,
                                uint32_t *middle)
{
    if (mesh->vertices.items[from].point > mesh->vertices.items[to].point)
        SWAP(uint32_t, from, to);
    double share = judge(data, from, to);
    *middle = NONE;
    if (share == 0)
        return SUNDER_OK;
    TRY(map_reserve(mesh->memory, &mesh->splits, 1));
    *middle = *map_at_or(&mesh->splits, pair_key(lesser_index(from, to), greater_index(from, to)),
                         mesh->vertices.count);
    return *middle == mesh->vertices.count ? add_between(mesh, from, to, share) : SUNDER_OK;
}

static sunder_result add_face(draft *mesh, face_array *faces, face like, uint32_t a, uint32_t b, uint32_t c)
{
    memcpy(like.corners, (uint32_t[]){a, b, c}, sizeof like.corners);
    return PUSH(mesh->memory, faces, like);
}

// Cuts off each corner that lies between two split edges, and fans what is left from a middle.
static sunder_result split_face(draft *mesh, face_array *faces, uint32_t index, const uint32_t middles[3])
{
    const face whole = faces->items[index];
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

sunder_result su_split_edges(draft *mesh, face_array *faces, edge_judge *judge, const void *data)
{
    TRY(map_reset(mesh->memory, &mesh->splits, 0));
    for (uint32_t i = 0, count = faces->count; i < count; i++) {
        uint32_t middles[3];
        for (int k = 0; k < 3; k++)
            TRY(split_edge(mesh, faces->items[i].corners[k], faces->items[i].corners[(k + 1) % 3], judge,
                           data, &middles[k]));
        TRY((middles[0] & middles[1] & middles[2]) == NONE ? SUNDER_OK : split_face(mesh, faces, i, middles));
    }
    return SUNDER_OK;
}
