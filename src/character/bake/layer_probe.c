// Finds the body among the surfaces that a ray crosses.
#include "character/bake/layer_probe.h"

#include "geometry/polygon.h"
#include "geometry/ray_grid.h"

// As fractions of the character's size: the least thickness of a body, which a cape or a shield lacks, and
// how far under a thick covering, such as a helmet, flesh still counts as what that covers.
#define MIN_BODY_THICKNESS 0.02
#define MAX_COVERING_THICKNESS 0.06

static void add_crossing(layer_probe *probe, surface_crossing crossing)
{
    uint32_t at = 0;
    while (crossing.covering == SUNDER_COVERING_HAIR && at < probe->count &&
           probe->items[at].covering != SUNDER_COVERING_HAIR)
        at++;
    if (crossing.covering != SUNDER_COVERING_HAIR || at == probe->count)
        at = probe->count < MAX_CROSSINGS ? probe->count++ : MAX_CROSSINGS;
    else if (crossing.depth >= probe->items[at].depth)
        return;
    for (; at && probe->items[at - 1].depth > crossing.depth; at--)
        if (at < MAX_CROSSINGS)
            probe->items[at] = probe->items[at - 1];
    if (at < MAX_CROSSINGS)
        probe->items[at] = crossing;
}

void su_cross_triangle(ray_bundle *bundle, const dvec3 corners[3], uint32_t face, uint8_t covering)
{
    const dvec3 reach = {bundle->radii.x, bundle->radii.y, DBL_MAX},
                offsets[BUNDLE_RAYS] = {
                    {0, 0, 0}, {reach.x, 0, 0}, {-reach.x, 0, 0}, {0, reach.y, 0}, {0, -reach.y, 0}};
    dvec3 local[3];
    for (int k = 0; k < 3; k++)
        local[k] = to_axes_coords(&bundle->axes, sub(corners[k], bundle->origin));
    if (!boxes_overlap(box_of_points(local, 3), (box){negate(reach), reach}))
        return;
    for (int i = 0; i < BUNDLE_RAYS; i++) {
        double height;
        int facing = su_intersect_z_axis(sub(local[0], offsets[i]), sub(local[1], offsets[i]),
                                         sub(local[2], offsets[i]), &height);
        if (facing && -height >= bundle->least_depth)
            add_crossing(&bundle->rays[i], (surface_crossing){-height, face, covering, facing > 0});
    }
}

const surface_crossing *su_find_body_crossing(const layer_probe *probe, double size)
{
    const surface_crossing *holder = NULL, *entered[MAX_CROSSINGS];
    uint32_t count = 0; // Of the shells that the ray is in.
    for (const surface_crossing *at = probe->items; at < probe->items + probe->count; at++) {
        if (at->covering == SUNDER_COVERING_HAIR)
            continue;
        if (is_body_surface(at->covering) && (at->enters || !count) &&
            !(holder && at->depth - holder->depth > MAX_COVERING_THICKNESS * size))
            return at;
        const surface_crossing *entry = at->enters || !count ? NULL : entered[--count];
        if (at->enters)
            entered[count++] = at;
        // Of clothes the innermost stands for the body. Armour with no flesh in it is a machine's casing.
        if (entry && at->depth - entry->depth >= MIN_BODY_THICKNESS * size &&
            (!holder || (entry < holder && entry->covering == SUNDER_COVERING_ARMOUR)))
            holder = entry;
    }
    return holder;
}

const surface_crossing *su_find_wounded_surface(const ray_bundle *bundle, double size, double depth,
                                                wound_layers *layers)
{
    const surface_crossing *outer = bundle->rays->items, *body = su_find_body_crossing(bundle->rays, size),
                           *surface = body ? body : outer;
    // If skin lies under only a part of the hole in a close covering, the covering stands for it.
    bool is_covered = surface > outer && is_body_surface(surface->covering) &&
                      surface[-1].covering != SUNDER_COVERING_HAIR &&
                      surface->depth - surface[-1].depth < depth;
    for (int i = 1; is_covered && i < BUNDLE_RAYS; i++) {
        const surface_crossing *beside = su_find_body_crossing(&bundle->rays[i], size);
        surface = beside && !is_body_surface(beside->covering) ? body - 1 : surface;
    }
    *layers = (wound_layers){(float)minimum((surface->depth - outer->depth) / depth, MAX_COVER_HEIGHT),
                             visible_covering(surface->covering), !body};
    return surface;
}
