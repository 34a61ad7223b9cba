// Finds the body among the surfaces that a ray crosses.
#include "character/bake/layer_probe.h"

// As fractions of the character's size: the least thickness of a body, which a cape or a shield lacks, and
// how far under a thick covering, such as a helmet, flesh still counts as what that covers.
#define MIN_BODY_THICKNESS 0.02
#define MAX_COVERING_THICKNESS 0.06

void su_add_crossing(layer_probe *probe, surface_crossing crossing)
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

const surface_crossing *su_find_body_crossing(const layer_probe *probe, double size)
{
    const surface_crossing *holder = NULL, *before = NULL;
    for (const surface_crossing *at = probe->items; at < probe->items + probe->count; at++) {
        if (at->covering == SUNDER_COVERING_HAIR)
            continue;
        if (holder && at->depth - holder->depth > MAX_COVERING_THICKNESS * size)
            break;
        if (at->covering == SUNDER_COVERING_FLESH && (at->enters || !before || !before->enters))
            return at;
        if (!holder && before && before->enters && !at->enters &&
            at->depth - before->depth >= MIN_BODY_THICKNESS * size)
            holder = before;
        before = at;
    }
    return holder;
}
