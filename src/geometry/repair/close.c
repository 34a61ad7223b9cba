// Closes every open shell: one that encloses something has its holes filled, and a sheet is thickened.
#include "geometry/repair/draft.h"

#include "base/map.h"

// Limits on the area of a shell's filling, as a share of its own. Half a pipe has 0.64 or more, and a
// folded sheet 0.71.
#define ENCLOSING 0.6
// A brick in relief, with a flat open back.
#define RELIEF 0.97
// A shell that faces inwards, or both ways, is meant to be seen from inside, unless its holes are small.
#define ENCLOSING_INWARDS 0.26
#define ENCLOSING_TWO_SIDED 0.1

// Twins the added half-edges with each other and with the rim. They always pair up, as they close it.
static sunder_result twin_added(draft *work, const index_array *rim, uint32_t first_added, map *waiting)
{
    const solid_triangle *triangles = work->triangles.items;
    uint32_t *twins = work->twins.items, total = rim->count + work->twins.count - 3 * first_added;
    TRY(map_reset(work->memory, waiting, 2 * (size_t)total));
    for (uint32_t i = 0; i < total; i++) {
        uint32_t half_edge = i < rim->count ? rim->items[i] : 3 * first_added + i - rim->count;
        uint32_t from = start_of(triangles, half_edge), to = end_of(triangles, half_edge);
        // Half-edges that wait for a twin form a list through `twins`.
        uint32_t *opposite = map_at(waiting, pair_key(to, from)), other = *opposite;
        if (other != NONE) {
            *opposite = twins[other];
            set_twins(work, half_edge, other);
        } else {
            uint32_t *alike = map_at(waiting, pair_key(from, to));
            twins[half_edge] = *alike;
            *alike = half_edge;
        }
    }
    return SUNDER_OK;
}

static bool filling_suits(const draft *work, uint32_t index, uint32_t first_added, bool flat)
{
    const shell *open = &work->shells.items[index];
    const uint32_t *members = group_members(&work->shell_triangles, index);
    dvec3 apex = work->positions.items[work->triangles.items[members[0]].vertices[0]];
    double volume = open->volume, filling = 0, two_sided = 0;
    for (uint32_t t = first_added; t < work->triangles.count; t++) {
        volume += cone_volume(work, t, apex);
        filling += length(draft_normal(work, t)) / 2;
    }
    for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++)
        if (work->flags.items[members[i]] & TRIANGLE_TWO_SIDED)
            two_sided += length(draft_normal(work, members[i])) / 2;

    double limit = two_sided > open->area / 2 ? ENCLOSING_TWO_SIDED
                   : volume < 0               ? ENCLOSING_INWARDS
                   : flat                     ? RELIEF
                                              : ENCLOSING;
    return filling < limit * open->area && !encloses_nothing(open, volume);
}

static sunder_result list_rim(draft *work, uint32_t index, index_array *rim)
{
    const uint32_t *members = group_members(&work->shell_triangles, index);
    rim->count = 0;
    for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++)
        for (uint32_t half_edge = 3 * members[i]; half_edge < 3 * members[i] + 3; half_edge++)
            if (work->twins.items[half_edge] == NONE)
                TRY(PUSH(work->memory, rim, half_edge));
    return SUNDER_OK;
}

static sunder_result close_shell(draft *work, uint32_t index, const index_array *rim, uint32_t *back_of)
{
    uint32_t first_added = work->triangles.count, holes;
    bool flat;
    TRY(su_fill_holes(work, index, rim, &holes, &flat));
    if (filling_suits(work, index, first_added, flat)) {
        work->solid->report.closed_holes += holes;
        return SUNDER_OK;
    }
    work->triangles.count = work->flags.count = first_added;
    work->twins.count = 3 * first_added;
    work->solid->report.thickened_sheets++;
    return su_thicken(work, index, rim, back_of);
}

static void drop_shell(draft *work, uint32_t index)
{
    for (uint32_t i = 0; i < group_size(&work->shell_triangles, index); i++)
        work->triangles.items[group_members(&work->shell_triangles, index)[i]].body = NONE;
    work->solid->report.empty_triangles += group_size(&work->shell_triangles, index);
}

sunder_result su_close_shells(draft *work)
{
    index_array rim = {0};
    map waiting = {0};
    uint32_t *back_of = NULL;
    for (uint32_t index = 0; index < work->shells.count; index++) {
        const shell *open = &work->shells.items[index];
        if (!open->open_edges && !encloses_nothing(open, open->volume))
            continue;
        if (!back_of)
            TRY(ALLOCATE_NONE(work->memory, back_of, work->positions.count));
        if (open->area <= FLAT_SHELL * square(box_size(open->bounds))) {
            drop_shell(work, index);
            continue;
        }
        uint32_t first_added = work->triangles.count;
        TRY(list_rim(work, index, &rim));
        TRY(close_shell(work, index, &rim, back_of));
        TRY(twin_added(work, &rim, first_added, &waiting));
    }
    su_free(work->memory, waiting.entries);
    return back_of ? su_measure_shells(work) : SUNDER_OK;
}
