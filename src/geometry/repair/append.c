// Moves a repaired draft into the solid, in spatial order, so that cutting walks short ways.
#include "geometry/repair/draft.h"

// A cut edge shorter than this share of its body's size is merged away: a few steps of a float.
#define TOLERANCE 0x1p-20

typedef struct appending {
    draft *work;
    solid_lot lot;
    key_value_array order;  // The draft's triangles, in their new order.
    uint32_t *new_triangle; // For each triangle of the draft.
    uint32_t *new_vertex;   // For each vertex of the draft.
    uint32_t *new_body;     // For each shell.
    uint8_t *flags;         // In the new order.
} appending;

static sunder_result number_bodies(appending *append)
{
    draft *work = append->work;
    sunder_solid *solid = work->solid;
    TRY(ALLOCATE_NONE(work->memory, append->new_body, work->shells.count));
    for (uint32_t i = 0; i < work->shells.count; i++) {
        const shell *closed = &work->shells.items[i];
        if (closed->body == NONE)
            continue;
        if (append->new_body[closed->body] == NONE) {
            append->new_body[closed->body] = solid->tolerances.count;
            append->lot.body_count++;
            TRY(PUSH(&solid->memory, &solid->tolerances,
                     TOLERANCE * box_max_extent(work->shells.items[closed->body].bounds)));
        }
        append->new_body[i] = append->new_body[closed->body];
        append->lot.bounds = box_union(append->lot.bounds, closed->bounds);
        append->lot.volume += closed->volume;
        append->lot.area += closed->area;
        solid->report.shells++;
    }
    return SUNDER_OK;
}

static sunder_result order_triangles(appending *append)
{
    draft *work = append->work;
    sunder_solid *solid = work->solid;
    uint32_t *codes;
    TRY(ALLOCATE(work->memory, codes, work->positions.count));
    for (uint32_t i = 0; i < work->positions.count; i++)
        codes[i] = su_morton_code(work->positions.items[i], append->lot.bounds) >> 14;
    TRY(RESERVE(work->memory, &append->order, work->triangles.count));
    for (uint32_t t = 0; t < work->triangles.count; t++) {
        const solid_triangle *triangle = &work->triangles.items[t];
        if (triangle->body != NONE && append->new_body[triangle->body] != NONE)
            append->order.items[append->order.count++] = (key_value){codes[triangle->vertices[0]], t};
    }
    TRY(su_sort(work->memory, append->order.items, append->order.count));

    append->new_vertex = memset(codes, 0xff, work->positions.count * sizeof *codes);
    TRY(ALLOCATE(work->memory, append->new_triangle, work->triangles.count));
    TRY(RESERVE(&solid->memory, &solid->positions, work->positions.count));
    for (uint32_t i = 0; i < append->order.count; i++) {
        uint32_t t = append->order.items[i].value;
        append->new_triangle[t] = append->lot.first_triangle + i;
        for (int k = 0; k < 3; k++) {
            uint32_t vertex = work->triangles.items[t].vertices[k];
            if (append->new_vertex[vertex] == NONE) {
                append->new_vertex[vertex] = solid->positions.count;
                solid->positions.items[solid->positions.count++] = work->positions.items[vertex];
            }
        }
    }
    append->lot.triangle_count = append->order.count;
    append->lot.vertex_count = solid->positions.count - append->lot.first_vertex;
    return SUNDER_OK;
}

static sunder_result move_triangles(void *data, batch *share)
{
    const appending *append = data;
    const draft *work = append->work;
    for (uint32_t i = share->begin; i < share->end; i++) {
        uint32_t from = append->order.items[i].value, to = append->lot.first_triangle + i;
        solid_triangle triangle = work->triangles.items[from];
        triangle.body = append->new_body[triangle.body];
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t twin = work->twins.items[3 * from + k];
            triangle.vertices[k] = append->new_vertex[triangle.vertices[k]];
            work->solid->twins.items[3 * to + k] = 3 * append->new_triangle[twin / 3] + twin % 3;
        }
        work->solid->triangles.items[to] = triangle;
        append->flags[i] = work->flags.items[from];
    }
    return SUNDER_OK;
}

sunder_result su_append_lot(draft *work)
{
    sunder_solid *solid = work->solid;
    appending append = {.work = work,
                        .lot = {.material = work->material,
                                .first_triangle = solid->triangles.count,
                                .first_vertex = solid->positions.count,
                                .bounds = empty_box()}};
    TRY(number_bodies(&append));
    if (!append.lot.body_count)
        return SUNDER_OK;
    TRY(order_triangles(&append));

    uint32_t count = append.lot.triangle_count;
    TRY(ALLOCATE(work->memory, append.flags, count));
    TRY(EXTEND(&solid->memory, &solid->triangles, count));
    TRY(EXTEND(&solid->memory, &solid->twins, 3 * count));
    TRY(su_parallel(work->context, count, 8192, &append, move_triangles, NULL));
    su_free(work->memory, append.order.items);
    su_free(work->memory, work->triangles.items);
    su_free(work->memory, work->twins.items);

    solid->report.volume += append.lot.volume;
    TRY(PUSH(&solid->memory, &solid->lots, append.lot));
    return su_shade_lot(work, &append.lot, append.flags);
}
