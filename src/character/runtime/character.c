// A character's life, pose, levels and events.
#include "character/runtime/deeds.h"

sunder_result su_check_character(sunder_context *context, const sunder_character *self)
{
    REQUIRE(context, self, "the character is NULL");
    REQUIRE(context, self->asset, "the character is not initialised; call sunder_character_initialise()");
    return SUNDER_OK;
}

sunder_result su_check_changeable(sunder_context *context, const sunder_character *self)
{
    TRY(su_check_character(context, self));
    REQUIRE(context, !self->follows,
            "the character's world follows a log; harm it in the world that writes that");
    return SUNDER_OK;
}

// NULL if it has been released since.
static const sunder_limb *waiting_limb(const sunder_limb *limb, uint64_t serial)
{
    return limb && limb->serial == serial ? limb : NULL;
}

static void drop_events(sunder_character *self)
{
    for (uint32_t i = 0; self->asset && i < self->asset->sites.count; i++) {
        if (!self->world)
            sunder_limb_release(waiting_limb(self->sites[i].limb, self->sites[i].serial));
        self->sites[i].limb = NULL;
        self->sites[i].news = 0;
    }
    for (uint32_t i = 0; self->harmed && !self->world && i < self->harmed->offcuts.count; i++)
        sunder_limb_release(
            waiting_limb(self->harmed->offcuts.items[i].event.limb, self->harmed->offcuts.items[i].serial));
    if (self->harmed)
        self->harmed->offcuts.count = 0;
}

sunder_result su_expect_harm(sunder_character *self)
{
    return self->harmed ? SUNDER_OK : ALLOCATE_ZERO(&self->memory, self->harmed, 1);
}

void su_set_flesh(sunder_character *self, flesh *body)
{
    su_drop_flesh(flesh_of(self));
    if (self->harmed)
        self->harmed->body = body;
    self->info.part = body ? body->part : self->asset->part;
    self->info.version++;
    self->shape_version++;
}

void su_start_afresh(sunder_context *context, sunder_character *self)
{
    drop_events(self);
    if (self->world)
        self->world->changed(self->performer, context);
}

void su_reset_character(sunder_context *context, sunder_character *character, uint64_t seed)
{
    character->luck.state = seed;
    for (uint32_t i = 0; i < character->asset->sites.count; i++) {
        uint32_t rule = character->asset->sites.items[i].rule;
        site_state *own = &character->sites[i];
        *own = (site_state){rule == NONE ? 0 : character->asset->settings.rules[rule].health,
                            .serial = own->serial, .limb = own->limb};
    }
    if (character->harmed)
        character->harmed->scar_count = 0;
    su_set_flesh(character, NULL);
    su_start_afresh(context, character);
}

sunder_character_event sunder_character_event_default(void)
{
    return (sunder_character_event){0};
}

sunder_character_desc sunder_character_desc_default(void)
{
    return (sunder_character_desc){0};
}

sunder_result sunder_character_reset(sunder_context *context, sunder_character *character, uint64_t seed)
{
    TRY(su_check_changeable(context, character));
    TRY(su_expect_deeds(context, character, SMALL_DEED_BYTES, 0));
    su_reset_character(context, character, seed);
    su_record_deed(character, (deed){.kind = DEED_RESET});
    return SUNDER_OK;
}

sunder_result sunder_character_initialise(sunder_context *context, sunder_character *character,
                                          const sunder_character_asset *asset)
{
    REQUIRE(context, character && !character->asset, "the character is NULL, or initialised already");
    REQUIRE(context, (asset = asset ? asset : character->desc.asset), "the character has no asset");
    const sunder_part *part = asset->part;
    size_t bones = part->skeleton->info.bone_count, pose_bytes = 2 * bones * sizeof(sunder_matrix);
    char *block = su_allocate_filled(
        &character->memory, 1,
        asset->sites.count * sizeof(site_state) + pose_bytes + part->morphs.count * sizeof(float), 0);
    TRY(end_call(context, ALLOCATED(block)));
    character->sites = (site_state *)block;
    character->matrices = memcpy(block + asset->sites.count * sizeof(site_state),
                                 part->skeleton->info.rest_matrices, pose_bytes / 2);
    character->earlier_matrices = character->matrices + bones;
    character->morph_weights = (float *)(character->earlier_matrices + bones);
    for (uint32_t i = 0; i < part->morphs.count; i++)
        character->morph_weights[i] = part->morphs.items[i].weight;
    character->info =
        (sunder_character_info){character->asset = asset, 0,   translation(splat(0)), character->matrices,
                                character->morph_weights, part};
    return sunder_character_reset(context, character, character->desc.seed);
}

sunder_result sunder_character_create(sunder_context *context, const sunder_character_desc *desc,
                                      sunder_character **character)
{
    REQUIRE(context, context && character, "sunder_character_create: an argument is NULL");
    sunder_character *made;
    sunder_character_desc options = desc ? *desc : sunder_character_desc_default();
    TRY(end_call(context, CREATE(context, made)));
    made->desc = options;
    sunder_result result = options.asset && !options.asset->settings.initialises_later
                               ? sunder_character_initialise(context, made, NULL)
                               : SUNDER_OK;
    if (result == SUNDER_OK)
        *character = made;
    else
        sunder_character_destroy(made);
    return result;
}

void sunder_character_destroy(sunder_character *character)
{
    if (!character)
        return;
    if (character->world)
        character->world->leave(character->performer);
    drop_events(character);
    su_drop_flesh(flesh_of(character));
    su_release(&character->memory);
}

const sunder_character_info *sunder_character_get_info(const sunder_character *character)
{
    return character ? &character->info : NULL;
}

sunder_result sunder_character_set_pose(sunder_context *context, sunder_character *character,
                                        const sunder_transform *given, const sunder_matrix *matrices,
                                        const float *morph_weights, double seconds)
{
    TRY(su_check_character(context, character));
    REQUIRE(context, given && (seconds == 0 || is_positive(seconds)),
            "the transform is NULL, or seconds is negative or not finite");
    const sunder_part *part = character->asset->part;
    transform placed = *given;
    TRY(su_check_pose(context, part, &placed, matrices));
    for (uint32_t i = 0; morph_weights && i < part->morphs.count; i++)
        REQUIRE(context, fabsf(morph_weights[i]) <= 1e6f, "the weight of morph target \"%s\" is not finite",
                part->morphs.items[i].name);
    if (morph_weights)
        memmove(character->morph_weights, morph_weights, part->morphs.count * sizeof *morph_weights);
    memmove(character->earlier_matrices, matrices ? matrices : character->matrices,
            part->skeleton->info.bone_count * sizeof *matrices);
    SWAP(sunder_matrix *, character->matrices, character->earlier_matrices);
    character->info.matrices = character->matrices;
    character->earlier = character->info.transform;
    character->info.transform = placed;
    character->seconds = seconds;
    return SUNDER_OK;
}

bool su_set_level(sunder_character *self, uint32_t index, uint32_t level)
{
    site_state *own = &self->sites[index];
    if (own->gone || own->level == level || flesh_of(self))
        return false;
    own->level = (uint8_t)level;
    own->news |= LEVEL_NEWS;
    self->info.version++;
    su_record_deed(self, (deed){DEED_SITE, .site = index});
    return true;
}

bool su_degrade(sunder_character *self, uint32_t index)
{
    const bone_site *own = &self->asset->sites.items[index];
    uint32_t level = self->sites[index].level, others = own->level_count - 1 - (level > 0);
    if (self->sites[index].gone || self->asset->settings.rules[own->rule].mode == SUNDER_LEVELS_IN_SEQUENCE)
        return su_set_level(self, index, min_u32(level + 1, own->level_count - 1));
    uint32_t picked = others ? 1 + (uint32_t)(random_bits(&self->luck) % others) : 0;
    return others && su_set_level(self, index, picked + (level && picked >= level));
}

sunder_result sunder_character_degrade(sunder_context *context, sunder_character *character, const char *bone,
                                       bool *changed)
{
    uint32_t index;
    TRY(su_check_changeable(context, character));
    TRY(su_find_levels(context, character->asset, bone, 0, &index));
    TRY(su_expect_deeds(context, character, SMALL_DEED_BYTES, 0));
    *(changed ? changed : &(bool){0}) = su_degrade(character, index);
    return SUNDER_OK;
}

sunder_result sunder_character_set_level(sunder_context *context, sunder_character *character,
                                         const char *bone, uint32_t level)
{
    uint32_t index;
    TRY(su_check_changeable(context, character));
    TRY(su_find_levels(context, character->asset, bone, level, &index));
    TRY(su_expect_deeds(context, character, SMALL_DEED_BYTES, 0));
    su_set_level(character, index, level);
    return SUNDER_OK;
}

sunder_result sunder_character_get_level(sunder_context *context, const sunder_character *character,
                                         const char *bone, uint32_t *level)
{
    uint32_t index;
    TRY(su_check_character(context, character));
    REQUIRE(context, level, "sunder_character_get_level: level is NULL");
    TRY(su_find_levels(context, character->asset, bone, 0, &index));
    *level = character->sites[index].level;
    return SUNDER_OK;
}

// The site that is on this very bone, or NONE.
static uint32_t site_on(const sunder_character *self, uint32_t bone)
{
    const sunder_character_asset *asset = self ? self->asset : NULL;
    return asset && bone < asset->part->skeleton->info.bone_count &&
                   asset->sites.items[asset->bone_sites[bone]].bone == bone
               ? asset->bone_sites[bone]
               : NONE;
}

bool sunder_character_is_gone(const sunder_character *character, uint32_t bone)
{
    return character && character->asset && bone < character->asset->part->skeleton->info.bone_count &&
           character->sites[character->asset->bone_sites[bone]].gone;
}

float sunder_character_get_health(const sunder_character *character, uint32_t bone)
{
    uint32_t index = site_on(character, bone);
    return index == NONE ? 0 : character->sites[index].health;
}

bool sunder_character_get_stump(const sunder_character *character, uint32_t bone, sunder_dvec3 *position,
                                sunder_vec3 *direction)
{
    uint32_t index = site_on(character, bone);
    if (index == NONE || !severs(character->asset, index) || !position || !direction)
        return false;
    if (character->world)
        character->world->pose(character->performer);
    const bone_site *own = &character->asset->sites.items[index];
    affine parent =
        affine_mul(affine_from_transform(&character->info.transform), bone_of_site(character, own->parent));
    *position = affine_point(&parent, own->stump);
    *direction = to_vec3(normalize(matrix_apply(&parent.linear, own->stump_direction)));
    return true;
}

static sunder_character_event take_event(sunder_character *self, uint32_t index)
{
    const bone_site *source = &self->asset->sites.items[index];
    site_state *own = &self->sites[index];
    affine bone = bone_of_site(self, index);
    sunder_character_event event = {
        SUNDER_CHARACTER_LEVEL_CHANGED, source->bone, own->level,
        .position = transform_point(&self->info.transform, affine_point(&bone, source->body.centre))};
    if (own->news & LEVEL_NEWS) {
        own->news ^= LEVEL_NEWS;
        return event;
    }
    event.kind = SUNDER_CHARACTER_SEVERED;
    event.limb = waiting_limb(own->limb, own->serial);
    sunder_character_get_stump(self, source->bone, &event.position, &event.direction);
    own->news = 0;
    own->limb = NULL;
    return event;
}

uint32_t sunder_character_take_events(sunder_character *character, sunder_character_event *events,
                                      uint32_t capacity)
{
    uint32_t count = 0;
    if (!character || !events)
        return 0;
    for (uint32_t i = 0; character->asset && i < character->asset->sites.count; i++) {
        while (character->sites[i].news && count < capacity)
            events[count++] = take_event(character, i);
    }
    harm *own = character->harmed;
    uint32_t taken = own ? min_u32(own->offcuts.count, capacity - count) : 0;
    for (uint32_t i = 0; i < taken; i++) {
        sunder_character_event *event = &own->offcuts.items[i].event;
        event->limb = waiting_limb(event->limb, own->offcuts.items[i].serial);
        events[count++] = *event;
    }
    if (taken)
        DROP_WHERE(own->offcuts, i, i < taken);
    return count;
}
