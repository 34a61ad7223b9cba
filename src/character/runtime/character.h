// The inside of a character.
#ifndef SUNDER_CHARACTER_RUNTIME_CHARACTER_H
#define SUNDER_CHARACTER_RUNTIME_CHARACTER_H

#include "base/random.h"
#include "character/runtime/flesh.h"

// What a character asks of the world that it is in.
typedef struct host {
    // Brings the character's pose up to date.
    void (*pose)(void *self);
    // How a bone's origin moves.
    spatial_vector (*motion)(void *self, uint32_t bone);
    // Gives the targets of its cloth, and that cloth as it hangs; or leaves them NULL.
    void (*cloth)(void *self, const sunder_vec3 *cloth[2]);
    // Finds room for a limb, if need be by removing old ones.
    limb_slot *(*make_room)(void *self, size_t bytes);
    void (*take_limb)(void *self, sunder_context *context, const sunder_limb *limb);
    // Some bones or skin have gone or come back.
    void (*changed)(void *self, sunder_context *context);
    void (*leave)(void *self);
    // Makes room for so many bytes of deeds, and for taking so many limbs.
    sunder_result (*provide)(void *self, size_t log_bytes, uint32_t limb_count);
    // Logs a deed, which `layout` writes.
    void (*record)(void *self, layout_function *layout, void *deed);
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

// A piece that waits with its event.
typedef struct offcut {
    sunder_character_event event;
    uint64_t serial; // Of its limb.
} offcut;

// What blades and wounds have done to a character.
typedef struct harm {
    flesh *body; // NULL until it is cut.
    scar scars[SUNDER_MAX_WOUNDS];
    uint32_t scar_count;
    ARRAY(offcut) offcuts;
} harm;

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

    harm *harmed;           // NULL until the first.
    uint32_t shape_version; // Changes when skin goes or comes back.

    const host *world;
    void *performer;
    bool follows; // Only its world's log may change it.
};

static inline bool is_at_level(const sunder_character *self, condition when)
{
    return when.owner == ANY_LEVEL || self->sites[when.owner].level == when.level;
}

static inline flesh *flesh_of(const sunder_character *self)
{
    return self && self->harmed ? self->harmed->body : NULL;
}

static inline const bulk *bulk_of_site(const sunder_character *self, uint32_t index)
{
    return flesh_of(self) ? &flesh_of(self)->bulks[index] : &self->asset->sites.items[index].body;
}

// Whether a patch is part of the body as it stands, stumps included.
static inline bool is_on_body(const sunder_character *self, condition when)
{
    bool gone = self->sites[when.zone].gone;
    if (when.kind <= PATCH_PROP)
        return !gone & is_at_level(self, when);
    return when.kind == PATCH_STUMP && gone && !self->sites[zone_above(self->asset, when.zone)].gone &&
           is_at_level(self, when);
}

static inline affine bone_of_site(const sunder_character *self, uint32_t index)
{
    return affine_from_matrix(&self->matrices[self->asset->sites.items[index].bone]);
}

static inline bool site_can_be(const sunder_character_asset *shared, uint32_t index, const site_state *state)
{
    const bone_site *source = &shared->sites.items[index];
    return state->level < source->level_count && state->health >= 0 &&
           state->health <= (source->rule == NONE ? 0 : shared->settings.rules[source->rule].health);
}

// Fails unless it is initialised.
sunder_result su_check_character(sunder_context *context, const sunder_character *self);

// Fails too if it follows a log.
sunder_result su_check_changeable(sunder_context *context, const sunder_character *self);

void su_reset_character(sunder_context *context, sunder_character *character, uint64_t seed);

// Drops the events that wait, and tells the world what is gone.
void su_start_afresh(sunder_context *context, sunder_character *self);

// Takes over a body, or NULL for the asset's, in place of the last.
void su_set_flesh(sunder_character *self, flesh *body);
// Makes sure that it has `harmed`.
sunder_result su_expect_harm(sunder_character *self);
void su_add_scar(sunder_character *self, const scar *fresh);

// Finds a slot in its world or its pool, and warns if there is none. The limb comes off this site.
limb_slot *su_find_room(sunder_context *context, sunder_character *self, size_t bytes, uint32_t index);
// Gives a limb its bone's motion, and a kick.
void su_kick_limb(const sunder_character *self, const sunder_kick *kick, sunder_limb *limb);
// Marks a site and all below it as gone.
void su_lose_site(sunder_character *self, uint32_t index);
// Likewise, with an event. `limb` may be NULL.
void su_announce_sever(sunder_character *self, uint32_t index, const sunder_limb *limb);
// Severs a site of a character that has been cut.
sunder_result su_sever_flesh(sunder_context *context, sunder_character *self, uint32_t index,
                             const sunder_kick *kick);

// Each returns whether anything changed.
bool su_set_level(sunder_character *self, uint32_t index, uint32_t level);
bool su_degrade(sunder_character *self, uint32_t index);
bool su_sever(sunder_context *context, sunder_character *self, uint32_t index, const sunder_kick *kick);

#endif
