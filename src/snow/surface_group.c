// Groups surfaces that lie side by side, so that rims and slumps cross their borders.
#include "snow/surface_group.h"

#include "snow/borders.h"

// How far two grids may differ: in texels, and in the vector part of the quaternion between them.
#define GRID_OFFSET_TOLERANCE 1e-3
#define GRID_ROTATION_TOLERANCE 1e-7

// The most that the depths, and the texels, of a mixed group may differ by.
#define MAX_MIXED_RATIO 5

sunder_result su_begin_surface_group(surface_group *group, sunder_surface *first, uint32_t max_members)
{
    group->members.count = 0;
    TRY(RESERVE(&first->snow->memory, &group->members, max_members));
    group->bounds = first->info.bounds;
    group->extent = first->extent;
    group->peak = max_snow_height(first);
    group->changed = first->changed;
    group->has_height_map = first->ground.heights != NULL;
    group->is_mixed = false;
    return PUSH(&first->snow->memory, &group->members, (group_member){first, 0, 0, first->info.bounds});
}

static bool have_same_substance(const sunder_surface *a, const sunder_surface *b)
{
    const sunder_substance *s = &a->substance, *t = &b->substance;
    return s->compaction == t->compaction && s->rim_width == t->rim_width && s->bow_wave == t->bow_wave &&
           s->repose == t->repose && s->bearing == t->bearing && s->clumping == t->clumping;
}

static void include_member_snow(surface_group *group, const sunder_surface *surface)
{
    transform relative = transform_between_surfaces(surface, group->members.items->surface);
    group->extent = box_union(group->extent, transform_box(&relative, surface->extent));
    group->peak = maximum(group->peak, max_snow_height(surface));
    group->changed = surface->changed > group->changed ? surface->changed : group->changed;
}

bool su_try_add_terrain(surface_group *group, sunder_surface *terrain)
{
    const sunder_surface *first = group->members.items->surface;
    if (!first->is_terrain || !terrain->is_terrain || first->info.texel != terrain->info.texel ||
        first->depth != terrain->depth || !have_same_substance(first, terrain))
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
    FOR_SURFACES (other, group)
        if (!rect_empty(rect_intersect(other->bounds, member.bounds)))
            return false;
    group->members.items[group->members.count++] = member;
    group->bounds = rect_union(group->bounds, member.bounds);
    group->has_height_map |= terrain->ground.heights != NULL;
    include_member_snow(group, terrain);
    return true;
}

// Tries the point of a border's segment that is nearest to the middle of `near`. Both are in the space of
// `surface`.
static bool is_segment_on_ground(const sunder_surface *surface, dvec3 from, dvec3 to, box near,
                                 const sunder_surface *other)
{
    dvec3 point = nearest_on_segment(box_centre(near), from, to);
    point.y += su_ground_height(&surface->ground, point);
    transform to_other = transform_between_surfaces(surface, other);
    dvec3 on_other = transform_point(&to_other, point);
    return box_contains(near, (box){point, point}) &&
           su_has_ground_in(other,
                            box_expand((box){on_other, on_other}, other->info.texel + other->info.depth / 2));
}

static bool is_border_on_ground(const sunder_surface *surface, box world_near, const sunder_surface *other)
{
    box near = box_on_surface(surface, world_near);
    for (border_scan edge = begin_border_scan(surface, near); su_next_border_edge(&edge);)
        if (is_segment_on_ground(surface, edge.from, edge.to, near, other))
            return true;
    return false;
}

bool su_adjoins_group(const surface_group *group, const sunder_surface *surface, box near)
{
    FOR_SURFACES (member, group)
        if (is_border_on_ground(member->surface, near, surface) ||
            is_border_on_ground(surface, near, member->surface))
            return true;
    return false;
}

static bool are_within_ratio(double a, double b)
{
    return maximum(a, b) <= MAX_MIXED_RATIO * minimum(a, b);
}

bool su_try_mix_surface(surface_group *group, sunder_surface *surface)
{
    FOR_SURFACES (member, group)
        if (!have_same_substance(member->surface, surface) ||
            !are_within_ratio(member->surface->info.texel, surface->info.texel) ||
            !are_within_ratio(member->surface->info.depth, surface->info.depth))
            return false;
    group_member *members = group->members.items, *added = &members[group->members.count++];
    *added = (group_member){.surface = surface};
    if (surface->info.texel > members->surface->info.texel)
        SWAP(group_member, *members, *added);
    group->is_mixed = true;
    group->extent = empty_box();
    FOR_SURFACES (member, group)
        include_member_snow(group, member->surface);
    return true;
}

const group_member *su_find_group_member(const surface_group *group, int32_t x, int32_t y)
{
    FOR_SURFACES (member, group)
        if (rect_has(member->bounds, x, y))
            return member;
    return NULL;
}

dvec2 su_group_ground_range(const surface_group *group, box bounds)
{
    const sunder_surface *first = group->members.items->surface;
    dvec2 all = su_ground_range(&first->ground, bounds);
    FOR_OTHER_SURFACES (member, group) {
        dvec3 shift = sub(terrain_point(member->surface, (dvec2){0, 0}),
                          terrain_point(first, (dvec2){member->x, member->y}));
        dvec2 range =
            su_ground_range(&member->surface->ground, (box){add(bounds.min, shift), add(bounds.max, shift)});
        all = (dvec2){minimum(all.x, range.x), maximum(all.y, range.y)};
    }
    return all;
}

void su_fill_group_ground(const surface_group *group, const snow_window *window, double floor)
{
    su_fill_ground(group->members.items->surface, window->area, floor, window->scratch);
    FOR_OTHER_SURFACES (member, group) {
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
void su_unpack_group(const surface_group *group, const snow_window *window)
{
    su_unpack_window(&group->members.items->surface->tiles, window);
    FOR_OTHER_SURFACES (member, group) {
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
                su_set_tile_tracks(last, box_union(tile_tracks(last), track_bounds));
            }
            size_t cell = cell_index(window, x, y);
            su_write_texel(tiles, last, x, y, (dvec2){window->levels[cell], window->compaction[cell]});
        }
    }
    return SUNDER_OK;
}

sunder_result su_pack_group(surface_group *group, const snow_window *window, rect changed)
{
    FOR_SURFACES (member, group) {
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
