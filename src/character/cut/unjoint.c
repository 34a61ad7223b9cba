// Severs a bone of a body that has been cut, where the asset's caps may no longer fit: its skin is parted
// from the rest, and both openings are closed.
#include "character/cut/carving.h"

enum {
    BODY,
    LIMB
};

static uint32_t heap_of_spot(const carving *work, uint32_t vertex)
{
    return is_below(work->asset, work->spots.items[vertex].site, work->severed) ? LIMB : BODY;
}

// A bit for each heap that has a triangle at a weld. A triangle goes with its first corner.
static sunder_result find_users(carving *work, uint8_t **users)
{
    TRY(ALLOCATE_ZERO(work->memory, *users, work->spots.count));
    for (const shred *own = work->shreds.items; own < END_OF(work->shreds); own++)
        for (int k = 0; own->section != NONE && k < 3; k++)
            (*users)[weld_of(work, own->corners[k])] |= (uint8_t)(1u << heap_of_spot(work, own->corners[0]));
    return SUNDER_OK;
}

static bool is_on_seam(const carving *work, const uint8_t *users, uint32_t vertex)
{
    return users[weld_of(work, vertex)] == (1u << BODY | 1u << LIMB);
}

// Keeps the fillings of those holes that the seam runs into.
static sunder_result seal_seam(carving *work, const uint8_t *users)
{
    index_array seam = {0}, all = {0};
    for (uint32_t i = 0; i < work->shreds.count; i++)
        TRY(PUSH(work->memory, &all, i));
    TRY(su_find_openings(work, &all));
    for (uint32_t i = 0; i < work->border.labels.count; i++)
        if (is_on_seam(work, users, work->border.labels.items[i]))
            TRY(PUSH(work->memory, &seam, work->border.labels.items[i]));
    TRY(seam.count ? su_seal_shells(work, &seam) : SUNDER_OK);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < work->fillings.count; i++) {
        filling own = work->fillings.items[kept] = work->fillings.items[i];
        bool needed = false;
        for (uint32_t corner = 3 * own.first; corner < 3 * own.end; corner++)
            needed |= is_on_seam(work, users, work->shreds.items[corner / 3].corners[corner % 3]);
        kept += !needed;
    }
    work->fillings.count = kept;
    su_drop_unused_fillings(work);
    return SUNDER_OK;
}

static sunder_result cap_opening(carving *work, uint32_t loop, uint32_t *made)
{
    dvec3 normal;
    uint32_t corners[3];
    const uint16_t sites[2] = {(uint16_t)work->asset->sites.items[work->severed].parent,
                               (uint16_t)work->severed};
    TRY(su_span_opening(work, loop, &normal));
    const index_array *indices = &work->polygon.indices;
    for (uint32_t heap = BODY; heap <= LIMB; heap++) {
        plane_axes facing = axes_from_normal(heap == LIMB ? negate(normal) : normal);
        for (uint32_t i = 0; i < indices->count; i++)
            made[indices->items[i]] = NONE;
        for (uint32_t i = 0; i < indices->count; i++) {
            uint32_t *vertex = &made[indices->items[i]];
            TRY(*vertex == NONE ? su_interior_spot(work, indices->items[i], &facing, vertex) : SUNDER_OK);
            work->spots.items[*vertex].site = sites[heap];
            corners[heap == LIMB ? 2 - i % 3 : i % 3] = *vertex;
            TRY(i % 3 == 2 ? add_shred(work, corners[0], corners[1], corners[2],
                                       su_section_for(work, SUNDER_INTERIOR))
                           : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

static sunder_result cap_seam(carving *work, const uint8_t *users)
{
    index_array limb = {0};
    uint32_t *made;
    for (uint32_t i = 0; i < work->shreds.count; i++)
        if (work->shreds.items[i].section != NONE &&
            heap_of_spot(work, work->shreds.items[i].corners[0]) == LIMB)
            TRY(PUSH(work->memory, &limb, i));
    TRY(su_find_openings(work, &limb));
    TRY(ALLOCATE(work->memory, made, work->spots.count));
    for (uint32_t loop = 0; loop < work->border.ends.count; loop++) {
        bool on_seam = false;
        for (uint32_t i = loop_start(&work->border, loop); i < work->border.ends.items[loop]; i++)
            on_seam |= is_on_seam(work, users, work->border.labels.items[i]);
        TRY(on_seam ? cap_opening(work, loop, made) : SUNDER_OK);
    }
    return SUNDER_OK;
}

// An earlier cut's cap may span both heaps.
static sunder_result own_corners(carving *work)
{
    for (uint32_t i = 0; i < 3 * work->shreds.count; i++) {
        shred *own = &work->shreds.items[i / 3];
        if (own->section == NONE ||
            heap_of_spot(work, own->corners[i % 3]) == heap_of_spot(work, own->corners[0]))
            continue;
        TRY(su_copy_spot(work, own->corners[i % 3], &own->corners[i % 3]));
        work->spots.items[own->corners[i % 3]].site = work->spots.items[own->corners[0]].site;
    }
    return SUNDER_OK;
}

sunder_result su_unjoint(carving *work)
{
    uint8_t *users;
    TRY(find_users(work, &users));
    TRY(seal_seam(work, users));
    TRY(find_users(work, &users));
    TRY(cap_seam(work, users));
    TRY(own_corners(work));
    TRY(ALLOCATE_NONE(work->memory, work->heaps, work->spots.count));
    work->heap_count = 1;
    for (const shred *own = work->shreds.items; own < END_OF(work->shreds); own++) {
        for (int k = 0; own->section != NONE && k < 3; k++) {
            work->heaps[own->corners[k]] = heap_of_spot(work, own->corners[0]);
            work->heap_count = max_u32(work->heap_count, work->heaps[own->corners[k]] + 1);
        }
    }
    work->root_heap = BODY;
    work->has_cut = true;
    return SUNDER_OK;
}
