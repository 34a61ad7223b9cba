// Points are sorted along an oblique direction, so that each has few near it in the order.
#include "fracture/twins.h"

#include "base/map.h"
#include "base/sort.h"

// Both sides of a cut have the same points, to within this fraction of a chunk's width.
#define TWIN_TOLERANCE 1e-5

// No more than this many later points are tried for each.
#define TWIN_WINDOW 64

sunder_result su_find_twins(arena *scratch, const sunder_breakable *breakable, twin_point *points,
                            uint32_t count)
{
    const dvec3 line = {0.5, 1 / PI, 0.8};
    map bonds = {0};
    key_value *order;
    TRY(map_reset(scratch, &bonds, breakable->bonds.count));
    for (uint32_t i = 0; i < breakable->bonds.count; i++)
        *map_at(&bonds, pair_key(breakable->bonds.items[i].a, breakable->bonds.items[i].b)) = i;
    TRY(ALLOCATE(scratch, order, count));
    box bounds = {0};
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (key_value){double_sort_key(dot(points[i].position, line)), i};
        bounds = box_including(bounds, points[i].position);
    }
    TRY(su_sort(scratch, order, count));
    double tolerance = TWIN_TOLERANCE * box_max_extent(bounds) / su_cube_root(breakable->chunks.count);
    for (uint32_t i = 0; i < count; i++) {
        twin_point *first = &points[order[i].value];
        for (uint32_t k = i + 1; k < count && k < i + TWIN_WINDOW; k++) {
            twin_point *other = &points[order[k].value];
            if (!(dot(sub(other->position, first->position), line) <= tolerance))
                break;
            uint32_t bond = map_get(
                &bonds, pair_key(min_u32(first->chunk, other->chunk), max_u32(first->chunk, other->chunk)));
            if (bond != NONE && distance_squared(first->position, other->position) <= square(tolerance))
                first->bond = other->bond = bond;
        }
    }
    return SUNDER_OK;
}
