// The inside of a character, and of a limb pool.
#ifndef SUNDER_CHARACTER_CHARACTER_H
#define SUNDER_CHARACTER_CHARACTER_H

#include "base/random.h"
#include "character/asset.h"

#include <sunder/character.h>

// A limb, and where in its pool's memory it lies.
typedef struct limb_slot {
    sunder_limb limb; // Its serial is 0 while the slot is free.
    sunder_mesh mesh;
    sunder_limb_pool *pool;
    struct limb_slot *next; // By rising place, or among the free.
    size_t place, bytes;
} limb_slot;

struct sunder_limb_pool {
    arena memory;
    char *block;
    size_t bytes;
    limb_slot *used, *free;
    uint64_t last_serial;
};

// NULL if there is no room.
limb_slot *su_take_slot(sunder_limb_pool *pool, size_t bytes);

// What a character asks of the world that it is in.
typedef struct host {
    // Brings the character's pose up to date.
    void (*pose)(void *self);
    // How a bone's origin moves.
    six (*motion)(void *self, uint32_t bone);
    // Finds room for a limb, if need be by removing old ones; and gives the cloth as it hangs, or leaves it
    // NULL.
    limb_slot *(*make_room)(void *self, size_t bytes, const sunder_vec3 *cloth[2]);
    // Some bones have gone or come back. `limb` may be NULL.
    void (*changed)(void *self, sunder_context *context, const sunder_limb *limb);
    void (*leave)(void *self);
} host;

enum {
    LEVEL_NEWS = 1,
    SEVER_NEWS = 2
};

typedef struct site_state {
    float health;
    uint8_t level, news;
    bool gone;
    // Of the limb that waits with its event, whose slot may have been used again since.
    uint64_t serial;
    const sunder_limb *limb;
} site_state;

struct sunder_character {
    arena memory;
    sunder_character_info info;
    sunder_character_desc desc;
    const sunder_character_asset *asset; // Once it is initialised.
    random_stream luck;
    site_state *sites;

    sunder_matrix *matrices, *earlier_matrices;
    float *morph_weights;
    transform earlier;
    double seconds; // Between those and the present ones.

    const host *world;
    void *performer;
};

static inline bool is_at_level(const sunder_character *self, condition when)
{
    return when.owner == ANY_LEVEL || self->sites[when.owner].level == when.level;
}

static inline affine bone_of_site(const sunder_character *self, uint32_t index)
{
    return widen_affine(&self->matrices[self->asset->sites.items[index].bone]);
}

// Fails unless it is initialised.
sunder_result su_check_character(sunder_context *context, const sunder_character *self);

// Drops the events that wait, and tells the world what is gone.
void su_start_afresh(sunder_context *context, sunder_character *self);

// Each returns whether anything changed.
bool su_set_level(sunder_character *self, uint32_t index, uint32_t level);
bool su_degrade(sunder_character *self, uint32_t index);
bool su_sever(sunder_context *context, sunder_character *self, uint32_t index, const sunder_kick *kick);

#endif
