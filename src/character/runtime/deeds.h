// A deed is one change to a character, as its world logs it and a world that follows does it again.
#ifndef SUNDER_CHARACTER_RUNTIME_DEEDS_H
#define SUNDER_CHARACTER_RUNTIME_DEEDS_H

#include "character/runtime/character.h"

typedef enum deed_kind {
    DEED_SITE, // Its level or health.
    DEED_SEVER,
    DEED_SCAR,
    DEED_CARVING,
    DEED_RESET,
    DEED_RESTORE,
    DEED_KIND_COUNT
} deed_kind;

typedef struct deed {
    deed_kind kind;
    uint32_t site;
    sunder_kick kick;
    scar *wound;
    struct carving *work;
    const sunder_character *self;
} deed;

// The most that a deed takes of a log, with the head of its record. A small one is any but a sever, a scar, a
// carving or a restore.
size_t su_deed_bytes(const sunder_character *self, deed planned);
#define SMALL_DEED_BYTES ((size_t)32)

// Has its world, if it is in one, make room for what a call is about to do.
sunder_result su_expect_deeds(sunder_context *context, const sunder_character *self, size_t bytes,
                              uint32_t limb_count);

// Tells its world, if it is in one: just before a sever, a scar or a carving, and just after the others.
void su_record_deed(const sunder_character *self, deed done);

// Reads one, and does it. Fails with SUNDER_INVALID_DATA, and no message, if it does not fit.
sunder_result su_replay_command(sunder_context *context, sunder_character *self, codec *stream);

// carving/redo.c
void su_code_carving(codec *stream, struct carving *work);
sunder_result su_redo_carving(sunder_context *context, sunder_character *self, codec *stream);

// snapshot.c

void su_code_scar(codec *stream, const sunder_character_asset *asset, scar *own);

// A snapshot that has been checked, and still points into its bytes.
typedef struct saved_character {
    harm harmed;
    uint64_t luck;
    codec sites;
} saved_character;

// Zero `read` first, and drop its body in the end. Adopting cannot fail.
sunder_result su_read_character(sunder_context *context, sunder_character *self, const void *snapshot,
                                size_t size, saved_character *read);
void su_restore_character(sunder_context *context, sunder_character *self, saved_character *read);

static inline void su_release_saved_character(saved_character *saved)
{
    su_drop_flesh(saved->harmed.body);
}

// Of its levels, health, cuts and wounds.
uint64_t su_hash_character(const sunder_character *self);

#endif
