// What a press has done to the tiles so far, so that one that fails can be taken back.
#ifndef SUNDER_SNOW_JOURNAL_H
#define SUNDER_SNOW_JOURNAL_H

#include "snow/tiles.h"

// A tile as a press first took it.
typedef struct taken_tile {
    tile_store *store;
    tile *own;
    tile *older;
    box marked;
    float peak; // The store's.
    bool is_new;
} taken_tile;

typedef struct saved_span {
    tile *own;
    void *place;
    size_t size;
} saved_span;

struct journal {
    arena *memory;
    ARRAY(taken_tile) taken;
    ARRAY(saved_span) spans;
    ARRAY(uint8_t) bytes; // Of each span in turn.
};

// Each goes before the change that it is for, and does nothing if `own` is NULL.

// A tile is about to become the newest. With `is_new` it is in no list yet.
sunder_result su_journal_taking(journal *own, tile_store *store, tile *taken, bool is_new);

// These bytes of a tile are about to change.
sunder_result su_journal_span(journal *own, tile *changed, void *place, size_t size);

// Anything in it is, and perhaps its place on the surface.
sunder_result su_journal_tile(journal *own, tile *changed);

// One of these two ends a press, and leaves the journal empty.
void su_keep_changes(journal *own);

// Afterwards each store that was pressed needs su_index_tiles().
void su_take_back(journal *own);

#endif
