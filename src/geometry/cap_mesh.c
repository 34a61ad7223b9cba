// Loads a cap's triangles, splits their edges, and flips them.
#include "geometry/cap_mesh.h"

// Only a safeguard: on a valid cap the flips end by themselves.
#define FLIPS_PER_EDGE 192

static void pair_half_edges(cap_mesh *mesh, uint32_t half_edge, uint32_t twin)
{
    mesh->twins.items[half_edge] = twin;
    if (twin != NONE)
        mesh->twins.items[twin] = half_edge;
}

sunder_result su_load_cap(cap_mesh *mesh, const dissection *source, const cap *face)
{
    uint32_t first = mesh->corners.count;
    mesh->normal = face->normal;
    TRY(EXTEND(mesh->scratch, &mesh->corners, face->index_count));
    TRY(EXTEND(mesh->scratch, &mesh->twins, face->index_count));
    TRY(map_reset(mesh->scratch, &mesh->edges, 2 * (size_t)face->index_count));
    uint32_t *corners = mesh->corners.items;
    memcpy(corners + first, source->cap_indices.items + face->first_index,
           face->index_count * sizeof *corners);
    for (uint32_t i = first; i < mesh->corners.count; i++) {
        uint32_t *waiting = map_at(&mesh->edges, pair_key(corners[next_half_edge(i)], corners[i]));
        pair_half_edges(mesh, i, *waiting);
        if (*waiting == NONE)
            *map_at(&mesh->edges, pair_key(corners[i], corners[next_half_edge(i)])) = i;
        else
            *waiting = NONE;
    }
    return SUNDER_OK;
}

// Whether the angles that face an edge add up to more than half a turn, and the other diagonal lies inside.
static bool should_flip_edge(const cap_mesh *mesh, uint32_t half_edge, uint32_t twin)
{
    dvec3 a = half_edge_position(mesh, half_edge), b = half_edge_position(mesh, twin);
    dvec3 c = half_edge_position(mesh, previous_half_edge(half_edge)),
          d = half_edge_position(mesh, previous_half_edge(twin));
    double sine = dot(mesh->normal, area_normal(c, a, b)) * dot(sub(a, d), sub(b, d)) +
                  dot(mesh->normal, area_normal(d, b, a)) * dot(sub(a, c), sub(b, c));
    return sine < -1e-9 * square(distance_squared(a, b)) && dot(mesh->normal, area_normal(a, d, c)) > 0 &&
           dot(mesh->normal, area_normal(b, c, d)) > 0;
}

sunder_result su_flip_to_delaunay(cap_mesh *mesh, uint32_t first)
{
    uint32_t *corners = mesh->corners.items, *twins = mesh->twins.items;
    index_array *stack = &mesh->edges_to_check;
    TRY(RESIZE(mesh->scratch, stack, mesh->corners.count - first));
    stack->count = 0;
    for (uint32_t i = first; i < mesh->corners.count; i++)
        if (twins[i] < i)
            stack->items[stack->count++] = i;
    for (size_t budget = (size_t)FLIPS_PER_EDGE * stack->count; budget && stack->count;) {
        uint32_t edge = stack->items[--stack->count], twin = twins[edge];
        if (twin == NONE || !should_flip_edge(mesh, edge, twin))
            continue;
        budget--;
        uint32_t before = previous_half_edge(edge), beyond = previous_half_edge(twin);
        uint32_t outer_before = twins[before], outer_beyond = twins[beyond];
        corners[edge] = corners[beyond];
        corners[twin] = corners[before];
        pair_half_edges(mesh, edge, outer_beyond);
        pair_half_edges(mesh, twin, outer_before);
        pair_half_edges(mesh, before, beyond);
        const uint32_t around[4] = {edge, next_half_edge(edge), twin, next_half_edge(twin)};
        for (int i = 0; i < 4; i++)
            TRY(PUSH(mesh->scratch, stack, around[i]));
    }
    return SUNDER_OK;
}

// Ends a half-edge at `middle`, and adds a triangle whose first half-edge is the rest of it.
static sunder_result split_triangle(cap_mesh *mesh, uint32_t half_edge, uint32_t middle)
{
    uint32_t added = mesh->corners.count, next = next_half_edge(half_edge);
    TRY(EXTEND(mesh->scratch, &mesh->corners, 3u));
    TRY(EXTEND(mesh->scratch, &mesh->twins, 3u));
    uint32_t *corners = mesh->corners.items;
    corners[added] = middle;
    corners[added + 1] = corners[next];
    corners[added + 2] = corners[previous_half_edge(half_edge)];
    corners[next] = middle;
    pair_half_edges(mesh, added, NONE);
    pair_half_edges(mesh, added + 1, mesh->twins.items[next]);
    pair_half_edges(mesh, added + 2, next);
    return SUNDER_OK;
}

sunder_result su_split_cap_edge(cap_mesh *mesh, uint32_t half_edge, uint32_t middle)
{
    uint32_t twin = mesh->twins.items[half_edge], added = mesh->corners.count;
    TRY(split_triangle(mesh, half_edge, middle));
    if (twin == NONE)
        return SUNDER_OK;
    TRY(split_triangle(mesh, twin, middle));
    pair_half_edges(mesh, half_edge, added + 3);
    pair_half_edges(mesh, twin, added);
    return SUNDER_OK;
}
