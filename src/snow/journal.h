// An undo log of a press's changes to tiles, so that a press that fails can be rolled back.
#pragma once

#include "snow/tiles.h"

// The state of a tile, apart from its texels, when a press first touched it.
typedef struct touched_tile {
    tile_store *store;
    snow_tile *owner;
    snow_tile *older;
    float_box track_bounds;
    float peak; // The store's peak at that time.
    bool is_new;
} touched_tile;

// Bytes of a tile whose old contents are in the journal.
typedef struct saved_span {
    snow_tile *owner;
    void *address;
    size_t size;
} saved_span;

struct journal {
    arena *memory;
    bool is_repeat; // The deformer has not moved, and only presses the snow that has fallen under it.
    ARRAY(touched_tile) touched;
    ARRAY(saved_span) spans;
    ARRAY(uint8_t) bytes; // The old contents of each span in turn.
};

// Call each of the next three before the change that it records. They do nothing if `undo` is NULL.

// Records a tile's place in the LRU list before it moves to the front. With `is_new` it is in no list yet.
sunder_result su_journal_touch(journal *undo, tile_store *store, snow_tile *touched, bool is_new);

// Records some bytes of a tile.
sunder_result su_journal_span(journal *undo, snow_tile *changed, void *address, size_t size);

// Records all of a tile's contents, and its position on the surface.
sunder_result su_journal_tile(journal *undo, snow_tile *changed);

// Ends a press that succeeded, and empties the journal.
void su_commit_journal(journal *undo);

// Undoes a failed press, and empties the journal. Each pressed store then needs su_index_tiles().
void su_roll_back_journal(journal *undo);
