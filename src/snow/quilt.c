// Terrains that lie side by side on one grid are pressed as one, so that rims and slumps cross their borders.
#include "snow/quilt.h"

// In texels, and for rotations in the parts of a quaternion.
#define ON_GRID 1e-3
#define SAME_TURN 1e-7

sunder_result su_begin_quilt(quilt *own, sunder_surface *first)
{
    own->plots.count = 0;
    own->bounds = first->info.bounds;
    own->extent = first->extent;
    own->peak = peak_of(first);
    own->changed = first->changed;
    own->has_relief = first->ground.heights != NULL;
    return PUSH(&first->snow->memory, &own->plots, (plot){first, 0, 0, first->info.bounds});
}

static bool is_alike(const sunder_surface *a, const sunder_surface *b)
{
    const sunder_substance *s = &a->substance, *t = &b->substance;
    return a->is_terrain && b->is_terrain && a->info.texel == b->info.texel && a->depth == b->depth &&
           s->compaction == t->compaction && s->rim_width == t->rim_width && s->bow_wave == t->bow_wave &&
           s->repose == t->repose && s->bearing == t->bearing;
}

sunder_result su_offer_plot(quilt *own, sunder_surface *next, bool *taken)
{
    const sunder_surface *first = own->plots.items->surface;
    *taken = false;
    if (!is_alike(first, next))
        return SUNDER_OK;
    transform placed = relative_transform(&first->info.transform, &next->info.transform);
    dvec3 shift =
        scale(sub(add(placed.position, next->info.corner), first->info.corner), 1 / first->info.texel);
    dvec3 whole = {floor(shift.x + 0.5), 0, floor(shift.z + 0.5)};
    if (length(quat_xyz(placed.rotation)) > SAME_TURN || length(sub(shift, whole)) > ON_GRID ||
        length(whole) > FURTHEST_TEXEL / 2.0)
        return SUNDER_OK;
    plot made = {next, (int32_t)whole.x, (int32_t)whole.z, next->info.bounds};
    made.bounds.x += made.x;
    made.bounds.y += made.y;
    FOR_PLOTS (other, own)
        if (!is_empty(rect_shared(other->bounds, made.bounds)))
            return SUNDER_OK;
    TRY(PUSH(&first->snow->memory, &own->plots, made));
    own->bounds = rect_union(own->bounds, made.bounds);
    own->extent = box_union(own->extent, transform_box(&placed, next->extent));
    own->has_relief |= next->ground.heights != NULL;
    own->peak = maximum(own->peak, peak_of(next));
    own->changed = next->changed > own->changed ? next->changed : own->changed;
    *taken = true;
    return SUNDER_OK;
}

const plot *su_plot_at(const quilt *own, int32_t x, int32_t y)
{
    FOR_PLOTS (next, own)
        if (rect_has(next->bounds, x, y))
            return next;
    return NULL;
}

dvec2 su_quilt_ground_range(const quilt *own, box bounds)
{
    const sunder_surface *first = own->plots.items->surface;
    dvec2 all = su_ground_range(&first->ground, bounds);
    FOR_OTHER_PLOTS (next, own) {
        dvec3 shift =
            sub(terrain_point(next->surface, (dvec2){0, 0}), terrain_point(first, (dvec2){next->x, next->y}));
        dvec2 range =
            su_ground_range(&next->surface->ground, (box){add(bounds.min, shift), add(bounds.max, shift)});
        all = (dvec2){minimum(all.x, range.x), maximum(all.y, range.y)};
    }
    return all;
}

void su_lay_quilt_ground(const quilt *own, const window *view, double floor)
{
    su_lay_ground(own->plots.items->surface, view->area, floor, view->spare);
    FOR_OTHER_PLOTS (next, own) {
        rect part = rect_shared(next->bounds, view->area);
        for (int32_t y = part.y; !is_empty(part) && y < bottom_of(part); y++)
            su_lay_ground(next->surface, (rect){part.x - next->x, y - next->y, part.width, 1}, floor,
                          view->spare + cell_of(view, part.x, y));
    }
}

dvec2 su_read_plot(const plot *own, int32_t x, int32_t y)
{
    const tile_store *tiles = &own->surface->tiles;
    return su_read_texel(tiles, su_find_tile(tiles, x - own->x, y - own->y), x - own->x, y - own->y);
}

// The blocks of the other plots do not line up with the window's, so they go texel by texel.
void su_unpack_quilt(const quilt *own, const window *view)
{
    su_unpack_window(&own->plots.items->surface->tiles, view);
    FOR_OTHER_PLOTS (next, own) {
        rect part = rect_shared(next->bounds, view->area);
        for (int32_t y = part.y; y < bottom_of(part); y++) {
            for (int32_t x = part.x; x < right_of(part); x++) {
                dvec2 stored = su_read_plot(next, x, y);
                view->levels[cell_of(view, x, y)] = (float)stored.x;
                view->packing[cell_of(view, x, y)] = (float)stored.y;
            }
        }
    }
}

static sunder_result pack_texels(tile_store *tiles, journal *undo, const window *view, rect part, box marked)
{
    tile *last = NULL;
    for (int32_t y = part.y; y < bottom_of(part); y++) {
        for (int32_t x = part.x; x < right_of(part); x++) {
            if (!tile_has(last, x, y)) {
                TRY(ALLOCATED(last = su_touch_tile(tiles, undo, x, y)));
                last->marked = box_union(last->marked, marked);
            }
            size_t cell = cell_of(view, x, y);
            su_write_texel(tiles, last, x, y, (dvec2){view->levels[cell], view->packing[cell]});
        }
    }
    return SUNDER_OK;
}

sunder_result su_pack_quilt(quilt *own, const window *view, rect changed)
{
    FOR_PLOTS (next, own) {
        sunder_surface *surface = next->surface;
        window seen = seen_from(next, view);
        rect part = rect_shared(changed, next->bounds);
        if (is_empty(part))
            continue;
        part.x -= next->x;
        part.y -= next->y;
        box marked = {terrain_point(surface, (dvec2){part.x, part.y}),
                      terrain_point(surface, (dvec2){right_of(part), bottom_of(part)})};
        TRY((next == own->plots.items ? su_pack_window : pack_texels)(&surface->tiles, &surface->snow->undo,
                                                                      &seen, part, marked));
        own->peak = maximum(own->peak, peak_of(surface));
    }
    return SUNDER_OK;
}
