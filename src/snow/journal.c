// Records a press's changes to tiles, and commits them or rolls them back.
#include "snow/journal.h"

// The bytes of a tile from its position to its last texel.
#define CONTENT_BYTES (sizeof(snow_tile) - offsetof(snow_tile, x))

sunder_result su_journal_touch(journal *undo, tile_store *store, snow_tile *touched, bool is_new)
{
    if (!undo || touched->is_journaled)
        return SUNDER_OK;
    TRY(PUSH(undo->memory, &undo->touched,
             (touched_tile){store, touched, touched->older, touched->track_bounds, store->peak, is_new}));
    touched->is_journaled = true;
    touched->saved_bytes = is_new ? CONTENT_BYTES : touched->saved_bytes;
    return SUNDER_OK;
}

sunder_result su_journal_span(journal *undo, snow_tile *changed, void *address, size_t size)
{
    if (!undo || changed->saved_bytes >= CONTENT_BYTES)
        return SUNDER_OK;
    // Once the spans add up to a tile, the whole tile is saved, which bounds the journal's size.
    if (changed->saved_bytes + size >= CONTENT_BYTES) {
        address = (uint8_t *)changed + offsetof(snow_tile, x);
        size = CONTENT_BYTES;
    }
    TRY(RESERVE(undo->memory, &undo->bytes, size));
    TRY(PUSH(undo->memory, &undo->spans, (saved_span){changed, address, size}));
    memcpy(undo->bytes.items + undo->bytes.count, address, size);
    undo->bytes.count += (uint32_t)size;
    changed->saved_bytes += (uint16_t)size;
    return SUNDER_OK;
}

sunder_result su_journal_tile(journal *undo, snow_tile *changed)
{
    return su_journal_span(undo, changed, &changed->x, CONTENT_BYTES);
}

static void clear_journal_marks(snow_tile *journaled)
{
    journaled->saved_bytes = 0;
    journaled->is_journaled = false;
}

void su_commit_journal(journal *undo)
{
    while (undo->spans.count)
        clear_journal_marks(undo->spans.items[--undo->spans.count].owner);
    while (undo->touched.count)
        clear_journal_marks(undo->touched.items[--undo->touched.count].owner);
    undo->bytes.count = 0;
    undo->is_repeat = false;
}

// Tiles are relinked in reverse order of touching, so each finds its older neighbour where it was.
void su_roll_back_journal(journal *undo)
{
    while (undo->spans.count) {
        const saved_span *last = &undo->spans.items[--undo->spans.count];
        undo->bytes.count -= (uint32_t)last->size;
        memcpy(last->address, undo->bytes.items + undo->bytes.count, last->size);
        clear_journal_marks(last->owner);
    }
    while (undo->touched.count) {
        const touched_tile *last = &undo->touched.items[--undo->touched.count];
        last->store->peak = last->peak;
        last->owner->track_bounds = last->track_bounds;
        clear_journal_marks(last->owner);
        unlink_tile(last->store, last->owner);
        if (last->is_new)
            su_free(last->store->memory, last->owner);
        else
            link_tile(last->store, last->owner, last->older);
    }
}
