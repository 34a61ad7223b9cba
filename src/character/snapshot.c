// A character's damage as a snapshot.
#include "character/character.h"

static const blob_format FORMAT = {"CHST", 1, "character snapshot"};

static void code_site(codec *stream, site_state *own)
{
    CODE(stream, own->health);
    CODE(stream, own->level);
    su_code_bool(stream, &own->gone);
}

static void layout(codec *stream, void *object)
{
    sunder_character *self = object;
    CODE(stream, *(uint64_t *)&self->asset->hash);
    CODE(stream, self->luck.state);
    for (uint32_t i = 0; i < self->asset->sites.count; i++)
        code_site(stream, &self->sites[i]);
}

size_t sunder_character_snapshot_size(const sunder_character *character)
{
    return character && character->asset ? su_blob_size(&FORMAT, layout, character) : 0;
}

sunder_result sunder_character_save(sunder_context *context, const sunder_character *character,
                                    void *snapshot, size_t capacity)
{
    TRY(su_check_character(context, character));
    return su_save_blob(context, &FORMAT, layout, character, snapshot, capacity);
}

// A site is gone only if it severs, or with the one above.
static bool is_valid(const sunder_character_asset *asset, codec stream)
{
    bool gone[MAX_SITES];
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        const site *source = &asset->sites.items[i];
        site_state own = {0};
        code_site(&stream, &own);
        gone[i] = own.gone;
        bool above = i && gone[source->parent];
        su_expect(&stream,
                  own.level < source->level_count && own.health >= 0 &&
                      own.health <= (source->rule == NONE ? 0 : asset->settings.rules[source->rule].health) &&
                      (own.gone == above || (own.gone && severs(asset, i))));
    }
    return stream.result == SUNDER_OK && stream.offset == stream.end;
}

sunder_result sunder_character_restore(sunder_context *context, sunder_character *character,
                                       const void *snapshot, size_t size)
{
    codec stream;
    uint64_t hash, luck;
    TRY(su_check_character(context, character));
    REQUIRE(context, snapshot, "the snapshot is NULL");
    TRY(su_begin_reading(context, &FORMAT, snapshot, size, NULL, &stream));
    CODE(&stream, hash);
    CODE(&stream, luck);
    if (hash != character->asset->hash || !is_valid(character->asset, stream))
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot is of another character asset");
    character->luck.state = luck;
    for (uint32_t i = 0; i < character->asset->sites.count; i++)
        code_site(&stream, &character->sites[i]);
    su_start_afresh(context, character);
    return SUNDER_OK;
}
