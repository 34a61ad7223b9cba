#include "snow/journal.h"

// From its place on the surface to its last texel.
#define CONTENT_BYTES (sizeof(tile) - offsetof(tile, x))

sunder_result su_journal_taking(journal *own, tile_store *store, tile *taken, bool is_new)
{
    if (!own || taken->is_taken)
        return SUNDER_OK;
    TRY(PUSH(own->memory, &own->taken,
             (taken_tile){store, taken, taken->older, taken->marked, store->peak, is_new}));
    taken->is_taken = true;
    taken->saved_bytes = is_new ? CONTENT_BYTES : taken->saved_bytes;
    return SUNDER_OK;
}

sunder_result su_journal_span(journal *own, tile *changed, void *place, size_t size)
{
    if (!own || changed->saved_bytes >= CONTENT_BYTES)
        return SUNDER_OK;
    // Saving all of it in the end bounds the journal, however many strokes pass.
    if (changed->saved_bytes + size >= CONTENT_BYTES) {
        place = (uint8_t *)changed + offsetof(tile, x);
        size = CONTENT_BYTES;
    }
    TRY(RESERVE(own->memory, &own->bytes, size));
    TRY(PUSH(own->memory, &own->spans, (saved_span){changed, place, size}));
    memcpy(own->bytes.items + own->bytes.count, place, size);
    own->bytes.count += (uint32_t)size;
    changed->saved_bytes += (uint16_t)size;
    return SUNDER_OK;
}

sunder_result su_journal_tile(journal *own, tile *changed)
{
    return su_journal_span(own, changed, &changed->x, CONTENT_BYTES);
}

static void forget(tile *own)
{
    own->saved_bytes = 0;
    own->is_taken = false;
}

void su_keep_changes(journal *own)
{
    while (own->spans.count)
        forget(own->spans.items[--own->spans.count].own);
    while (own->taken.count)
        forget(own->taken.items[--own->taken.count].own);
    own->bytes.count = 0;
}

// What was older than a tile when it was first taken had not been taken itself, so in reverse each finds its
// neighbour in place.
void su_take_back(journal *own)
{
    while (own->spans.count) {
        const saved_span *last = &own->spans.items[--own->spans.count];
        own->bytes.count -= (uint32_t)last->size;
        memcpy(last->place, own->bytes.items + own->bytes.count, last->size);
        forget(last->own);
    }
    while (own->taken.count) {
        const taken_tile *last = &own->taken.items[--own->taken.count];
        last->store->peak = last->peak;
        last->own->marked = last->marked;
        forget(last->own);
        unlink_tile(last->store, last->own);
        if (last->is_new)
            su_free(last->store->memory, last->own);
        else
            link_tile(last->store, last->own, last->older);
    }
}
