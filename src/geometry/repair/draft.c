// Bookkeeping that the steps of repair share.
#include "geometry/repair/draft.h"

#include "base/map.h"

sunder_result su_add_triangle(draft *work, solid_triangle triangle, uint8_t flags)
{
    for (int i = 0; i < 3 && work->twins.items; i++)
        TRY(PUSH(work->memory, &work->twins, NONE));
    TRY(PUSH(work->memory, &work->flags, flags));
    return PUSH(work->memory, &work->triangles, triangle);
}

sunder_result su_add_interior_triangle(draft *work, uint32_t a, uint32_t b, uint32_t c, uint32_t shell_index)
{
    return su_add_triangle(work, (solid_triangle){{a, b, c}, {NONE, NONE, NONE}, NONE, shell_index}, 0);
}

void su_flip_triangle(draft *work, uint32_t triangle)
{
    solid_triangle *t = &work->triangles.items[triangle];
    SWAP(uint32_t, t->vertices[1], t->vertices[2]);
    SWAP(uint32_t, t->corners[1], t->corners[2]);
    work->flags.items[triangle] ^= TRIANGLE_FLIPPED;
}

static void drop_triangles(draft *work)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < work->triangles.count; i++) {
        const uint32_t *v = work->triangles.items[i].vertices;
        if (work->flags.items[i] & TRIANGLE_REMOVED)
            continue;
        if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0]) {
            work->solid->report.empty_triangles++;
            continue;
        }
        if (kept != i) {
            work->triangles.items[kept] = work->triangles.items[i];
            work->flags.items[kept] = work->flags.items[i];
        }
        kept++;
    }
    work->triangles.count = work->flags.count = kept;
}

typedef struct linking {
    draft *work;
    uint32_t *higher_ends;
    groups by_lower_end;
} linking;

static sunder_result link_around_vertices(void *data, batch *share)
{
    const linking *link = data;
    uint32_t *rings = link->work->rings.items;
    map latest = {0};
    for (uint32_t vertex = share->begin; vertex < share->end; vertex++) {
        const uint32_t *half_edges = group_members(&link->by_lower_end, vertex);
        uint32_t count = group_size(&link->by_lower_end, vertex);
        TRY(map_reset(&share->scratch, &latest, count));
        for (uint32_t i = 0; i < count; i++) {
            uint32_t half_edge = half_edges[i], *last = map_at(&latest, link->higher_ends[half_edge]);
            uint32_t before = *last == NONE ? half_edge : *last;
            rings[half_edge] = half_edge;
            SWAP(uint32_t, rings[half_edge], rings[before]);
            *last = half_edge;
        }
    }
    return SUNDER_OK;
}

sunder_result su_link_edges(draft *work)
{
    drop_triangles(work);
    uint32_t count = 3 * work->triangles.count;
    linking link = {.work = work};
    TRY(RESIZE(work->memory, &work->rings, count));
    TRY(ALLOCATE(work->memory, link.higher_ends, count));
    uint32_t *rings = work->rings.items;
    for (uint32_t t = 0; t < work->triangles.count; t++) {
        const uint32_t *v = work->triangles.items[t].vertices;
        for (uint32_t k = 0; k < 3; k++) {
            rings[3 * t + k] = min_u32(v[k], v[(k + 1) % 3]);
            link.higher_ends[3 * t + k] = max_u32(v[k], v[(k + 1) % 3]);
        }
    }
    TRY(su_group(work->memory, rings, sizeof *rings, count, work->positions.count, &link.by_lower_end));
    TRY(su_parallel(work->context, work->positions.count, 4096, &link, link_around_vertices, NULL));
    su_free(work->memory, link.higher_ends);
    su_free_groups(work->memory, &link.by_lower_end);

    // A ring rises all the way round but for one step, which counts it once.
    work->boundary_edges = work->nonmanifold_edges = 0;
    for (uint32_t i = 0; i < count; i++) {
        work->boundary_edges += rings[i] == i;
        work->nonmanifold_edges += (rings[i] < i) & (rings[rings[i]] != i);
    }
    return SUNDER_OK;
}

double su_angle_around_edge(const draft *work, uint32_t half_edge)
{
    const solid_triangle *triangles = work->triangles.items;
    const dvec3 *positions = work->positions.items;
    uint32_t from = start_of(triangles, half_edge), to = end_of(triangles, half_edge);
    dvec3 low = positions[min_u32(from, to)], high = positions[max_u32(from, to)];
    plane_axes axes = axes_from_normal(normalize(sub(high, low)));
    dvec2 wing =
        to_plane_coords(&axes, sub(positions[start_of(triangles, previous_half_edge(half_edge))], low));
    double sum = fabs(wing.x) + fabs(wing.y), along = sum > 0 ? wing.x / sum : 1;
    return wing.y >= 0 ? 1 - along : 3 + along;
}

sunder_result su_measure_shells(draft *work)
{
    su_free_groups(work->memory, &work->shell_triangles);
    TRY(GROUP_BY(work->memory, &work->triangles, body, work->shells.count, &work->shell_triangles));
    for (uint32_t index = 0; index < work->shells.count; index++) {
        const uint32_t *members = group_members(&work->shell_triangles, index);
        shell measured = {.bounds = empty_box(), .body = index};
        dvec3 apex = splat(0);
        for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++) {
            dvec3 corners[3];
            load_corners(work->positions.items, work->triangles.items[members[i]].vertices, corners);
            apex = i ? apex : corners[0];
            measured.bounds = box_union(measured.bounds, box_of_points(corners, 3));
            measured.area += length(draft_normal(work, members[i])) / 2;
            measured.volume += cone_volume(work, members[i], apex);
            for (uint32_t k = 0; k < 3; k++)
                measured.open_edges += work->twins.items[3 * members[i] + k] == NONE;
        }
        work->shells.items[index] = measured;
    }
    return SUNDER_OK;
}
