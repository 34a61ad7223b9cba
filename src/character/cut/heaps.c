// Finds what stays together after a cut. Art is many shells, held by nothing but their bones.
//
// A site that the cut did not touch is one lump. Any other has a lump for each connected part of its skin on
// each side. Lumps hold together by their skin, by overlapping on one site and side, and across the joints.
#include "character/cut/carving.h"

#include "base/box_tree.h"

// Boxes this near, as a share of the size, overlap.
#define NEAR 0.005

typedef struct lump {
    box bounds;
    uint32_t site, kin;
    uint32_t origin; // The same for the parts of what was one shell.
    uint8_t sides;
    bool is_cut;
} lump;

typedef struct sorter {
    carving *work;
    uint32_t *skins;   // Sets over the welds, by all triangles but the plain rows of untouched sites.
    uint32_t *lump_of; // For each vertex.
    ARRAY(lump) lumps; // The first are the sites'.
    uint32_t *sets;    // Over the lumps.
    groups by_kin;
    index_array links; // Pairs of vertices whose lumps are connected.
    map known;
} sorter;

static void touch_straddlers(carving *work)
{
    const skin_spot *spots = work->spots.items;
    for (const row *own = work->spot_rows.items; own < END_OF(work->spot_rows); own++) {
        uint32_t in_front = 0;
        for (uint32_t i = own->first; i < own->end; i++)
            in_front += spots[i].side;
        region *all = &work->regions.items[own->key];
        all->sides |= (uint8_t)((in_front < own->end - own->first) | (in_front > 0) << 1);
        all->touched |= work->blade.radius == 0 && all->sides == 3;
    }
}

static bool is_vertex_touched(const carving *work, uint32_t vertex)
{
    return work->regions.items[work->spots.items[vertex].site].touched;
}

static sunder_result link_vertices(sorter *tool, uint32_t a, uint32_t b)
{
    TRY(PUSH(tool->work->memory, &tool->links, a));
    return PUSH(tool->work->memory, &tool->links, b);
}

// Marks the vertices that it uses, too.
static sunder_result join_skin(sorter *tool, uint32_t first, uint32_t end)
{
    const carving *work = tool->work;
    const skin_spot *spots = work->spots.items;
    for (const shred *own = work->shreds.items + first; own < work->shreds.items + end; own++) {
        const uint32_t a = own->corners[0], b = own->corners[1], c = own->corners[2];
        if (own->section == NONE)
            continue;
        tool->lump_of[a] = tool->lump_of[b] = tool->lump_of[c] = 0;
        join_three(tool->skins, spots[a].weld, spots[b].weld, spots[c].weld);
        TRY(spots[a].site != spots[b].site ? link_vertices(tool, a, b) : SUNDER_OK);
        TRY(spots[a].site != spots[c].site ? link_vertices(tool, a, c) : SUNDER_OK);
    }
    return SUNDER_OK;
}

static sunder_result join_skins(sorter *tool)
{
    const carving *work = tool->work;
    uint32_t done = 0;
    for (const row *own = work->plain_rows.items; own < END_OF(work->plain_rows); own++) {
        if (work->regions.items[own->key].touched)
            continue;
        TRY(join_skin(tool, done, own->first));
        done = own->end;
    }
    for (uint32_t i = 0; i < work->seams.count; i++)
        TRY(link_vertices(tool, work->seams.items[i], weld_of(work, work->seams.items[i])));
    return join_skin(tool, done, work->shreds.count);
}

// The lump for a vertex of a touched site, which is added if it is new.
static sunder_result find_lump(sorter *tool, uint32_t vertex, uint32_t skin, uint32_t *index)
{
    carving *work = tool->work;
    const skin_spot *own = &work->spots.items[vertex];
    TRY(map_reserve(work->memory, &tool->known, 2));
    *index = *map_at_or(&tool->known, pair_key(skin, 2u * own->site + own->side), tool->lumps.count);
    if (*index < tool->lumps.count)
        return SUNDER_OK;
    TRY(link_vertices(tool, vertex, *map_at_or(&tool->known, pair_key(skin, NONE), vertex)));
    return PUSH(work->memory, &tool->lumps,
                (lump){empty_box(), own->site, work->regions.items[own->site].kin, skin,
                       (uint8_t)(1u << own->side), false});
}

// The vertices are on one site.
static sunder_result fill_lumps(sorter *tool, uint32_t first, uint32_t end)
{
    carving *work = tool->work;
    const skin_spot *spots = work->spots.items;
    uint32_t index = spots[first].site;
    for (uint32_t i = first; !is_vertex_touched(work, first) && i < end; i++)
        tool->lump_of[i] = index;
    uint64_t last = UINT64_MAX;
    for (uint32_t i = is_vertex_touched(work, first) ? first : end; i < end; i++) {
        if (tool->lump_of[i] == NONE)
            continue;
        uint32_t skin = sets_find(tool->skins, spots[i].weld);
        TRY(pair_key(skin, spots[i].side) == last ? SUNDER_OK : find_lump(tool, i, skin, &index));
        last = pair_key(skin, spots[i].side);
        lump *own = &tool->lumps.items[tool->lump_of[i] = index];
        own->bounds = box_including(own->bounds, position_of_spot(work, i));
        own->is_cut |= spots[i].id >= work->source->vertex_count;
    }
    return SUNDER_OK;
}

static sunder_result make_lumps(sorter *tool)
{
    carving *work = tool->work;
    for (uint32_t i = 0; i < work->regions.count; i++) {
        const region *own = &work->regions.items[i];
        TRY(PUSH(work->memory, &tool->lumps,
                 (lump){own->bounds, i, own->touched || !own->vertex_count ? NONE : own->kin, NONE,
                        own->sides, false}));
    }
    for (uint32_t i = 0; i < work->spot_rows.count; i++)
        TRY(fill_lumps(tool, work->spot_rows.items[i].first, work->spot_rows.items[i].end));
    for (uint32_t i = work->spots.count - work->fresh.count; i < work->spots.count; i++)
        TRY(fill_lumps(tool, i, i + 1));
    TRY(sets_create(work->memory, &tool->sets, tool->lumps.count));
    for (const uint32_t *ends = tool->links.items; ends < END_OF(tool->links); ends += 2)
        if (tool->lump_of[ends[0]] != NONE && tool->lump_of[ends[1]] != NONE)
            sets_join(tool->sets, tool->lump_of[ends[0]], tool->lump_of[ends[1]]);
    for (uint32_t i = 0; i < work->parted.count; i += 2)
        sets_join(tool->skins, weld_of(work, work->parted.items[i]),
                  weld_of(work, work->parted.items[i + 1]));
    for (uint32_t i = work->regions.count; i < tool->lumps.count; i++)
        tool->lumps.items[i].origin = sets_find(tool->skins, tool->lumps.items[i].origin);
    return GROUP_BY(work->memory, &tool->lumps, kin, work->regions.count, &tool->by_kin);
}

static box bounds_of_lump(const void *data, uint32_t index)
{
    const sorter *tool = data;
    return tool->lumps.items[tool->work->regions.count + index].bounds;
}

// Parts of one shell that are no longer connected have come apart, however near they are.
static sunder_result join_overlaps(sorter *tool)
{
    uint32_t first = tool->work->regions.count;
    box_tree tree;
    TRY(su_box_tree(tool->work->memory, tool->lumps.count - first, bounds_of_lump, tool, &tree));
    for (uint32_t i = first; i < tool->lumps.count; i++) {
        const lump *own = &tool->lumps.items[i];
        for (box_search near = search_boxes(&tree, box_expand(own->bounds, NEAR * tool->work->size));
             next_box(&near);) {
            const lump *other = &tool->lumps.items[first + near.item];
            if (other->kin == own->kin && other->sides == own->sides && other->origin != own->origin)
                sets_join(tool->sets, i, first + near.item);
        }
    }
    return SUNDER_OK;
}

// Among some lumps, the nearest to a box that has skin on one of these sides; or NONE.
static uint32_t nearest_lump(const sorter *tool, const uint32_t *lumps, uint32_t count, box to,
                             unsigned sides)
{
    uint32_t nearest = NONE;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const lump *own = &tool->lumps.items[lumps[i]];
        // Of several that hold it, the largest.
        double apart = box_distance_squared(own->bounds, to);
        apart = apart > 0 ? apart : -box_max_extent(own->bounds);
        nearest = own->sides & sides && apart < least ? lumps[i] : nearest;
        least = own->sides & sides ? minimum(least, apart) : least;
    }
    return nearest;
}

// What floats uncut on a touched site goes with the nearest that is cut there, or else with the like of it.
static sunder_result join_floaters(sorter *tool)
{
    arena *memory = tool->work->memory;
    bool *held;
    index_array cut = {0};
    TRY(ALLOCATE_ZERO(memory, held, tool->lumps.count));
    for (uint32_t i = 0; i < tool->lumps.count; i++)
        held[sets_find(tool->sets, i)] |= tool->lumps.items[i].is_cut;
    for (uint32_t kin = 0; kin < tool->work->regions.count; kin++) {
        const uint32_t *members = group_members(&tool->by_kin, kin), count = group_size(&tool->by_kin, kin);
        uint32_t firsts[4] = {NONE, NONE, NONE, NONE};
        cut.count = 0;
        for (uint32_t i = 0; i < count; i++)
            TRY(tool->lumps.items[members[i]].is_cut ? PUSH(memory, &cut, members[i]) : SUNDER_OK);
        for (uint32_t i = 0; count > 1 && i < count; i++) {
            const lump *own = &tool->lumps.items[members[i]];
            if (held[sets_find(tool->sets, members[i])])
                continue;
            uint32_t holder = nearest_lump(tool, cut.items, cut.count, own->bounds, own->sides);
            firsts[own->sides] = min_u32(firsts[own->sides], members[i]);
            held[sets_join(tool->sets, members[i], holder == NONE ? firsts[own->sides] : holder)] =
                holder != NONE;
        }
    }
    return SUNDER_OK;
}

static uint32_t nearest_on_site(const sorter *tool, uint32_t index, dvec3 point, unsigned sides)
{
    return nearest_lump(tool, group_members(&tool->by_kin, index), group_size(&tool->by_kin, index),
                        (box){point, point}, sides);
}

// Joins the lumps of a site and its parent that are nearest to their joint on these sides.
static void join_at_joint(sorter *tool, uint32_t index, uint32_t parent, unsigned sides)
{
    const carving *work = tool->work;
    const region *own = &work->regions.items[index];
    bool endless = work->blade.radius == 0;
    uint32_t lower = nearest_on_site(tool, index, own->placed.offset, sides);
    lower = lower == NONE && !endless ? nearest_on_site(tool, index, own->placed.offset, 3) : lower;
    if (lower == NONE)
        return;
    const lump *child = &tool->lumps.items[lower];
    bool spared = !endless && !own->touched && !work->regions.items[parent].touched;
    uint32_t upper = nearest_on_site(tool, parent, own->placed.offset,
                                     spared                 ? 3
                                     : child->sides & sides ? sides
                                                            : child->sides);
    upper = upper == NONE && child->sides == 3 ? nearest_on_site(tool, parent, own->placed.offset, 3) : upper;
    if (upper == NONE)
        return;
    const lump *holder = &tool->lumps.items[upper];
    if (!child->is_cut || !holder->is_cut ||
        (!own->unjoined && boxes_overlap(box_expand(child->bounds, NEAR * work->size), holder->bounds)))
        sets_join(tool->sets, lower, upper);
}

static void join_sites(sorter *tool)
{
    const region *regions = tool->work->regions.items;
    for (uint32_t i = 1, first_orphan = regions->vertex_count ? 0 : NONE; i < tool->work->regions.count;
         i++) {
        uint32_t parent = regions[i].parent;
        if (regions[i].kin != i || !regions[i].vertex_count)
            continue;
        while (parent != NONE && !regions[parent].vertex_count)
            parent = regions[parent].parent;
        first_orphan = parent == NONE ? min_u32(first_orphan, i) : first_orphan;
        parent = parent == NONE ? first_orphan : parent;
        unsigned side = blade_signed_distance(&tool->work->blade, regions[i].placed.offset) > 0 ? 2 : 1;
        join_at_joint(tool, i, parent, side);
        if (tool->work->blade.radius == 0)
            join_at_joint(tool, i, parent, 3 - side);
    }
}

// That of the largest lump on the first site, and if it can be on the side of that site's bone.
static uint32_t find_root(const sorter *tool)
{
    unsigned side =
        blade_signed_distance(&tool->work->blade, tool->work->regions.items->placed.offset) > 0 ? 2 : 1;
    uint32_t root = NONE;
    for (uint32_t kin = 0; root == NONE && kin < tool->work->regions.count; kin++) {
        double best = -DBL_MAX;
        for (uint32_t i = 0; i < group_size(&tool->by_kin, kin); i++) {
            const lump *own = &tool->lumps.items[group_members(&tool->by_kin, kin)[i]];
            double score = length(box_extent(own->bounds)) - (own->sides & side ? 0 : 4 * tool->work->size);
            root = score > best ? group_members(&tool->by_kin, kin)[i] : root;
            best = maximum(best, score);
        }
    }
    return root;
}

sunder_result su_form_heaps(carving *work)
{
    sorter tool = {.work = work};
    touch_straddlers(work);
    TRY(sets_create(work->memory, &tool.skins, work->spots.count));
    TRY(ALLOCATE_NONE(work->memory, tool.lump_of, work->spots.count));
    TRY(RESERVE(work->memory, &tool.links, 4 * work->seams.count + 64));
    TRY(join_skins(&tool));
    TRY(make_lumps(&tool));
    TRY(join_overlaps(&tool));
    TRY(join_floaters(&tool));
    join_sites(&tool);
    uint32_t root = find_root(&tool), *numbers;
    TRY(ALLOCATE_NONE(work->memory, numbers, tool.lumps.count));
    for (uint32_t i = 0; i < tool.lumps.count; i++) {
        uint32_t *number = &numbers[sets_find(tool.sets, i)];
        if (tool.lumps.items[i].kin != NONE && *number == NONE)
            *number = work->heap_count++;
        numbers[i] = *number;
    }
    work->root_heap = root == NONE ? work->heap_count++ : numbers[root];
    work->heaps = tool.lump_of;
    for (uint32_t i = 0; i < work->spots.count; i++)
        work->heaps[i] = work->heaps[i] == NONE ? NONE : numbers[work->heaps[i]];
    return SUNDER_OK;
}
