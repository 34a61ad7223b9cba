// Looks in through the openings of the covers. Rays from the hidden triangles alone would often miss those.
#include "base/random.h"
#include "merge/cover.h"

// A probe passes this far from an edge, as a fraction of the distance.
#define PROBE_OFFSET 2e-3

// Numbers the triangles' corners by their mesh and their place, so that seams in the UVs do not count.
static sunder_result weld_cover_corners(cover_search *search, cover_topology *topology)
{
    const index_array *indices = &search->part->indices;
    map places = {0};
    TRY(ALLOCATE(&search->scratch, topology->welds, indices->count));
    TRY(map_reset(&search->scratch, &places, indices->count));
    for (uint32_t i = 0; i < indices->count; i++)
        topology->welds[i] = *map_at_or(
            &places, hash_point(to_dvec3(search->points[indices->items[i]])) + search->meshes[i / 3],
            places.count);
    topology->weld_count = places.count;
    return SUNDER_OK;
}

static uint32_t next_triangle_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

// Lists the seams and borders of the meshes that hide others. The rim of a hole in a thick plate is a seam.
static sunder_result list_cover_edges(cover_search *search, cover_topology *topology)
{
    const uint32_t *indices = search->part->indices.items, *welds = topology->welds;
    map edges = {0};
    bool *hides; // For each mesh: it blocks the view of a candidate.
    TRY(ALLOCATE_ZERO(&search->scratch, hides, search->mesh_layers.count));
    for (const cover_candidate *next = search->candidates.items; next < END_OF(search->candidates); next++)
        for (uint32_t i = 0; i < next->ray_count; i++)
            if (next->blockers[i] != NONE &&
                get_cover_order(search, next->triangle, next->blockers[i]) != NONE)
                hides[search->meshes[next->blockers[i]]] = true;
    TRY(map_reset(&search->scratch, &edges, search->part->indices.count));
    for (uint32_t i = 0; i < search->part->indices.count; i++)
        if (search->is_opaque[i / 3])
            *map_at(&edges, pair_key(welds[i], welds[next_triangle_corner(i)])) = i;
    for (uint32_t i = 0; i < search->part->indices.count; i++) {
        uint32_t end = next_triangle_corner(i), twin = map_get(&edges, pair_key(welds[end], welds[i]));
        if (!search->is_opaque[i / 3] || !hides[search->meshes[i / 3]] ||
            (twin != NONE && indices[twin] == indices[end] &&
             indices[next_triangle_corner(twin)] == indices[i]))
            continue;
        bool is_seam =
            twin != NONE && search->vertex_deformers[indices[twin]] == search->vertex_deformers[indices[end]];
        TRY(PUSH(&search->scratch, is_seam ? &topology->seams : &topology->borders, i));
    }
    return SUNDER_OK;
}

sunder_result su_find_cover_topology(cover_search *search, cover_topology *topology)
{
    TRY(weld_cover_corners(search, topology));
    return list_cover_edges(search, topology);
}

static void probe_cover_edge(cover_search *search, uint32_t edge)
{
    dvec3 corners[3];
    get_posed_corners(search, edge / 3, corners);
    dvec3 from = corners[edge % 3], to = corners[(edge + 1) % 3],
          normal = normalize(area_normal(corners[0], corners[1], corners[2])),
          point = add_scaled(lerp(from, to, 0.5), normalize(cross(sub(to, from), normal)),
                             PROBE_OFFSET * search->distance);
    for (cover_ray ray = su_cast_cover_ray(search, point, normal, -search->distance, 0);
         length_squared(normal) > 0 && su_next_cover_hit(&ray);) {
        uint32_t triangle = ray.hit.triangle, blocker;
        if (search->is_hidden[triangle] && ray.hit.facing > 0 &&
            get_cover_order(search, triangle, edge / 3) != NONE)
            search->is_hidden[triangle] = su_is_sight_blocked(
                search, triangle, add_scaled(point, normal, ray.hit.distance), normal, &blocker);
    }
}

void su_probe_cover_edges(cover_search *search, const index_array *edges, deformer_mask changes)
{
    for (uint32_t i = 0; i < edges->count; i++)
        if (triangle_deformers(search, edges->items[i] / 3) & changes)
            probe_cover_edge(search, edges->items[i]);
}
