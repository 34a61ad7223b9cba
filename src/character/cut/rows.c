// Sorts the vertices and triangles by heap, a row at a time.
#include "character/cut/carving.h"

sunder_result su_sort_vertices(carving *work)
{
    const skin_spot *spots = work->spots.items;
    const uint32_t *heaps = work->heaps, count = work->spots.count, first_fresh = count - work->fresh.count;
    uint32_t *sizes;
    TRY(ALLOCATE_ZERO(work->memory, sizes, work->heap_count));
    TRY(ALLOCATE(work->memory, work->numbers, count));
    TRY(RESERVE(work->memory, &work->vertex_rows, work->fresh.count + 256));
    for (uint32_t first = 0, end; first < count; first = end) {
        const uint32_t heap = heaps[first], shift = spots[first].id - first,
                       last = first < first_fresh ? first_fresh : count;
        for (end = first + 1;
             end < last && !((heaps[end] ^ heap) | (uint32_t)(spots[end].site ^ spots[first].site) |
                             (spots[end].id - end - shift));)
            end++;
        if (heap == NONE)
            continue;
        for (uint32_t i = first, start = sizes[heap] - first, *numbers = work->numbers; i < end; i++)
            numbers[i] = start + i;
        sizes[heap] += end - first;
        TRY(PUSH(work->memory, &work->vertex_rows, (row){heap, first, end}));
    }
    return GROUP_BY(work->memory, &work->vertex_rows, key, work->heap_count, &work->heap_vertices);
}

static uint32_t key_of(const carving *work, uint32_t index)
{
    const shred *own = &work->shreds.items[index];
    return own->section == NONE ? NONE : work->heaps[own->corners[0]] * work->sections.count + own->section;
}

static sunder_result add_rows(carving *work, uint32_t first, uint32_t last)
{
    for (uint32_t end; first < last; first = end) {
        uint32_t key = key_of(work, first);
        for (end = first + 1; end < last && key_of(work, end) == key;)
            end++;
        TRY(key == NONE ? SUNDER_OK : PUSH(work->memory, &work->shred_rows, (row){key, first, end}));
    }
    return SUNDER_OK;
}

sunder_result su_sort_shreds(carving *work)
{
    uint32_t done = 0;
    TRY((uint64_t)work->heap_count * work->sections.count < INT32_MAX ? SUNDER_OK : SUNDER_OUT_OF_MEMORY);
    TRY(RESERVE(work->memory, &work->shred_rows, work->fresh.count + 256));
    for (const row *own = work->plain_rows.items; own < END_OF(work->plain_rows); own++) {
        if (work->regions.items[own->key].touched)
            continue;
        TRY(add_rows(work, done, own->first));
        TRY(PUSH(work->memory, &work->shred_rows,
                 (row){key_of(work, own->first), own->first, done = own->end}));
    }
    TRY(add_rows(work, done, work->shreds.count));
    return GROUP_BY(work->memory, &work->shred_rows, key, work->heap_count * work->sections.count,
                    &work->heap_shreds);
}
