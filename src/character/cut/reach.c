// Finds the closed skin that a wound is cut from. A pose may push a hand into a hip of the same shell, and
// one wall would then join the two. So limbs that are not neighbours form clans, which are cut one by one.
#include "character/cut/reach.h"

#include "geometry/polygon.h"

// No corner of the wound's cell is further out than this.
#define CELL_RADIUS 1.1

static bool reaches(const carving *work, const affine *into, const shred *own)
{
    dvec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = affine_point(into, position_of_spot(work, own->corners[k]));
    return boxes_overlap(box_of_points(corners, 3), (box){splat(-CELL_RADIUS), splat(CELL_RADIUS)}) &&
           length(su_nearest_on_triangle(corners, splat(0))) < CELL_RADIUS;
}

// Gives each site its clan. One that is not reached is in its parent's.
static sunder_result form_clans(carving *work, const index_array *corners, uint32_t **clans, uint32_t *count)
{
    const region *regions = work->regions.items;
    uint32_t *sets;
    bool *reached;
    TRY(sets_create(work->memory, &sets, work->regions.count));
    TRY(ALLOCATE_ZERO(work->memory, reached, work->regions.count));
    TRY(ALLOCATE_NONE(work->memory, *clans, work->regions.count));
    for (uint32_t i = 0; i < corners->count; i++) {
        reached[work->spots.items[corners->items[i]].site] = true;
        sets_join(sets, work->spots.items[corners->items[i]].site,
                  work->spots.items[corners->items[i - i % 3]].site);
    }
    for (uint32_t i = 1; i < work->regions.count; i++)
        if (reached[i] && reached[regions[i].parent])
            sets_join(sets, i, regions[i].parent);
    for (uint32_t i = 0; i < work->regions.count; i++) {
        uint32_t *first = &(*clans)[sets_find(sets, i)];
        if (reached[i] && *first == NONE)
            *first = (*count)++;
        (*clans)[i] = reached[i] ? *first : i ? (*clans)[regions[i].parent] : 0;
    }
    return SUNDER_OK;
}

// Adds stoppers where a clan's skin meets another's. `clear` is made false if one reaches the wound.
static sunder_result close_clan(carving *work, const affine *into, index_array *members, bool *clear)
{
    TRY(su_find_openings(work, members));
    for (uint32_t loop = 0; loop < work->border.ends.count; loop++) {
        uint32_t first = work->shreds.count;
        TRY(su_stop_opening(work, loop, 0));
        for (uint32_t i = first; i < work->shreds.count; i++) {
            *clear &= !reaches(work, into, &work->shreds.items[i]);
            if (!is_pinched(work, &work->shreds.items[i]))
                TRY(PUSH(work->memory, members, i));
        }
    }
    return SUNDER_OK;
}

// Each shell that is reached is a body.
static sunder_result list_members(carving *work, const index_array *corners, const uint32_t *clans,
                                  wound_reach *found)
{
    uint32_t *shells, *numbers, count = 0;
    TRY(su_find_skin_shells(work, &shells));
    TRY(ALLOCATE_NONE(work->memory, numbers, work->spots.count));
    for (uint32_t i = 0; i < corners->count; i++)
        if (numbers[shells[corners->items[i]]] == NONE)
            numbers[shells[corners->items[i]]] = count++;
    for (uint32_t i = 0; i < work->shreds.count; i++) {
        shred *own = &work->shreds.items[i];
        uint32_t first = own->corners[0], body = numbers[shells[first]];
        own->section = body != NONE && is_pinched(work, own) ? NONE : own->section;
        if (body == NONE || own->section == NONE)
            continue;
        TRY(PUSH(work->memory, &found->clans[clans[work->spots.items[first].site]], i));
        TRY(PUSH(work->memory, &work->parted, first));
        TRY(PUSH(work->memory, &work->parted, shells[first]));
    }
    for (uint32_t i = 0; i < work->spots.count; i++)
        shells[i] = numbers[shells[i]];
    found->bodies = shells;
    return SUNDER_OK;
}

sunder_result su_find_reach(carving *work, const affine *placed, wound_reach *found)
{
    affine into = affine_inverse(*placed);
    index_array corners = {0};
    uint32_t *clans;
    *found = (wound_reach){0};
    for (const shred *own = work->shreds.items; own < END_OF(work->shreds); own++)
        for (int k = own->section != NONE && reaches(work, &into, own) ? 0 : 3; k < 3; k++)
            TRY(PUSH(work->memory, &corners, own->corners[k]));
    if (!corners.count)
        return SUNDER_OK;
    TRY(su_seal_shells(work, &corners));
    TRY(form_clans(work, &corners, &clans, &found->clan_count));
    TRY(ALLOCATE_ZERO(work->memory, found->clans, found->clan_count));
    TRY(list_members(work, &corners, clans, found));
    bool clear = true;
    found->first_stopper = work->shreds.count;
    for (uint32_t i = 0; found->clan_count > 1 && i < found->clan_count; i++)
        TRY(close_clan(work, &into, &found->clans[i], &clear));
    found->end_stopper = work->shreds.count;
    if (clear)
        return SUNDER_OK;
    work->shreds.count = found->end_stopper = found->first_stopper;
    found->clan_count = 1;
    found->clans->count = 0;
    memset(clans, 0, work->regions.count * sizeof *clans);
    return list_members(work, &corners, clans, found);
}
