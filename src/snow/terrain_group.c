// Groups terrains that lie side by side on one grid, so that rims and slumps cross their borders.
#include "snow/terrain_group.h"

// How far two grids may differ: in texels, and in the vector part of the quaternion between them.
#define GRID_OFFSET_TOLERANCE 1e-3
#define GRID_ROTATION_TOLERANCE 1e-7

sunder_result su_begin_terrain_group(terrain_group *group, sunder_surface *first, uint32_t max_members)
{
    group->members.count = 0;
    TRY(RESERVE(&first->snow->memory, &group->members, max_members));
    group->bounds = first->info.bounds;
    group->extent = first->extent;
    group->peak = max_snow_height(first);
    group->changed = first->changed;
    group->has_height_map = first->ground.heights != NULL;
    return PUSH(&first->snow->memory, &group->members, (group_member){first, 0, 0, first->info.bounds});
}

static bool have_same_snow(const sunder_surface *a, const sunder_surface *b)
{
    const sunder_substance *s = &a->substance, *t = &b->substance;
    return a->is_terrain && b->is_terrain && a->info.texel == b->info.texel && a->depth == b->depth &&
           s->compaction == t->compaction && s->rim_width == t->rim_width && s->bow_wave == t->bow_wave &&
           s->repose == t->repose && s->bearing == t->bearing;
}

bool su_try_add_terrain(terrain_group *group, sunder_surface *terrain)
{
    const sunder_surface *first = group->members.items->surface;
    if (!have_same_snow(first, terrain))
        return false;
    transform relative = relative_transform(&first->info.transform, &terrain->info.transform);
    dvec3 shift =
        scale(sub(add(relative.position, terrain->info.corner), first->info.corner), 1 / first->info.texel);
    dvec3 whole = {floor(shift.x + 0.5), 0, floor(shift.z + 0.5)};
    if (length(quat_xyz(relative.rotation)) > GRID_ROTATION_TOLERANCE ||
        length(sub(shift, whole)) > GRID_OFFSET_TOLERANCE || length(whole) > MAX_TEXEL_COORD / 2.0)
        return false;
    group_member member = {terrain, (int32_t)whole.x, (int32_t)whole.z, terrain->info.bounds};
    member.bounds.x += member.x;
    member.bounds.y += member.y;
    FOR_TERRAINS (other, group)
        if (!rect_empty(rect_intersect(other->bounds, member.bounds)))
            return false;
    group->members.items[group->members.count++] = member;
    group->bounds = rect_union(group->bounds, member.bounds);
    group->extent = box_union(group->extent, transform_box(&relative, terrain->extent));
    group->has_height_map |= terrain->ground.heights != NULL;
    group->peak = maximum(group->peak, max_snow_height(terrain));
    group->changed = terrain->changed > group->changed ? terrain->changed : group->changed;
    return true;
}

const group_member *su_find_group_member(const terrain_group *group, int32_t x, int32_t y)
{
    FOR_TERRAINS (member, group)
        if (rect_has(member->bounds, x, y))
            return member;
    return NULL;
}

dvec2 su_group_ground_range(const terrain_group *group, box bounds)
{
    const sunder_surface *first = group->members.items->surface;
    dvec2 all = su_ground_range(&first->ground, bounds);
    FOR_OTHER_TERRAINS (member, group) {
        dvec3 shift = sub(terrain_point(member->surface, (dvec2){0, 0}),
                          terrain_point(first, (dvec2){member->x, member->y}));
        dvec2 range =
            su_ground_range(&member->surface->ground, (box){add(bounds.min, shift), add(bounds.max, shift)});
        all = (dvec2){minimum(all.x, range.x), maximum(all.y, range.y)};
    }
    return all;
}

void su_fill_group_ground(const terrain_group *group, const snow_window *window, double floor)
{
    su_fill_ground(group->members.items->surface, window->area, floor, window->scratch);
    FOR_OTHER_TERRAINS (member, group) {
        rect part = rect_intersect(member->bounds, window->area);
        for (int32_t y = part.y; !rect_empty(part) && y < rect_bottom(part); y++)
            su_fill_ground(member->surface, (rect){part.x - member->x, y - member->y, part.width, 1}, floor,
                           window->scratch + cell_index(window, part.x, y));
    }
}

dvec2 su_read_member_texel(const group_member *member, int32_t x, int32_t y)
{
    return su_read_texel(&member->surface->tiles, x - member->x, y - member->y);
}

// The other members' blocks do not line up with the window's, so they are read texel by texel.
void su_unpack_group(const terrain_group *group, const snow_window *window)
{
    su_unpack_window(&group->members.items->surface->tiles, window);
    FOR_OTHER_TERRAINS (member, group) {
        rect part = rect_intersect(member->bounds, window->area);
        for (int32_t y = part.y; y < rect_bottom(part); y++) {
            for (int32_t x = part.x; x < rect_right(part); x++) {
                dvec2 stored = su_read_member_texel(member, x, y);
                window->levels[cell_index(window, x, y)] = (float)stored.x;
                window->compaction[cell_index(window, x, y)] = (float)stored.y;
            }
        }
    }
}

// Like su_pack_window(), for a window whose blocks do not line up with the tiles.
static sunder_result pack_texels(tile_store *tiles, journal *undo, const snow_window *window, rect part,
                                 box track_bounds)
{
    snow_tile *last = NULL;
    for (int32_t y = part.y; y < rect_bottom(part); y++) {
        for (int32_t x = part.x; x < rect_right(part); x++) {
            if (!tile_has(last, x, y)) {
                TRY(su_touch_tile(tiles, undo, x, y, &last));
                last->track_bounds = box_union(last->track_bounds, track_bounds);
            }
            size_t cell = cell_index(window, x, y);
            su_write_texel(tiles, last, x, y, (dvec2){window->levels[cell], window->compaction[cell]});
        }
    }
    return SUNDER_OK;
}

sunder_result su_pack_group(terrain_group *group, const snow_window *window, rect changed)
{
    FOR_TERRAINS (member, group) {
        sunder_surface *surface = member->surface;
        snow_window local = window_in_member(member, window);
        rect part = rect_intersect(changed, member->bounds);
        if (rect_empty(part))
            continue;
        part.x -= member->x;
        part.y -= member->y;
        box track_bounds = {terrain_point(surface, (dvec2){part.x, part.y}),
                            terrain_point(surface, (dvec2){rect_right(part), rect_bottom(part)})};
        TRY((member == group->members.items ? su_pack_window : pack_texels)(
            &surface->tiles, &surface->snow->undo, &local, part, track_bounds));
        group->peak = maximum(group->peak, max_snow_height(surface));
    }
    return SUNDER_OK;
}
