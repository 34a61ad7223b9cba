// A character's damage as a snapshot.
#include "character/runtime/deeds.h"

static const blob_format CHARACTER_SNAPSHOT = {"CHST", 1, "character snapshot"};

static void code_site(codec *stream, site_state *own)
{
    CODE(stream, own->health);
    CODE(stream, own->level);
    su_code_bool(stream, &own->gone);
}

void su_code_scar(codec *stream, const sunder_character_asset *asset, scar *own)
{
    CODE_DOUBLES(stream, own->shape);
    CODE_DOUBLES(stream, own->to_core);
    su_code(stream, own->joints, sizeof *own->joints, SUNDER_MAX_INFLUENCES);
    CODE_FLOATS(stream, own->weights);
    CODE(stream, own->site);
    CODE(stream, own->sharpness);
    su_expect(stream, affine_is_finite(own->shape) && affine_is_finite(own->to_core) &&
                          own->site < asset->sites.count && own->sharpness >= 0 && own->sharpness <= 1);
    for (int i = 0; i < SUNDER_MAX_INFLUENCES; i++)
        su_expect(stream,
                  own->joints[i] < asset->part->joints.count && own->weights[i] >= 0 && own->weights[i] <= 1);
}

static void code_harm(sunder_context *context, codec *stream, const sunder_character_asset *asset, harm *own)
{
    bool cut = own->body;
    CODE(stream, own->scar_count);
    for (uint32_t i = 0; su_expect(stream, own->scar_count <= SUNDER_MAX_WOUNDS) && i < own->scar_count; i++)
        su_code_scar(stream, asset, &own->scars[i]);
    su_code_bool(stream, &cut);
    if (cut)
        su_code_flesh(context, stream, asset, &own->body);
}

static void character_layout(codec *stream, void *object)
{
    sunder_character *self = object;
    CODE(stream, *(uint64_t *)&self->asset->hash);
    CODE(stream, self->luck.state);
    code_harm(NULL, stream, self->asset, self->harmed ? self->harmed : &(harm){0});
    for (uint32_t i = 0; i < self->asset->sites.count; i++)
        code_site(stream, &self->sites[i]);
}

size_t sunder_character_snapshot_size(const sunder_character *character)
{
    return character && character->asset ? su_blob_size(&CHARACTER_SNAPSHOT, character_layout, character) : 0;
}

sunder_result sunder_character_save(sunder_context *context, const sunder_character *character,
                                    void *snapshot, size_t capacity)
{
    TRY(su_check_character(context, character));
    return su_save_blob(context, &CHARACTER_SNAPSHOT, character_layout, character, snapshot, capacity);
}

// Unless it was cut, a site is gone only if it severs, or with the one above.
static bool is_valid(const sunder_character_asset *asset, codec stream, bool cut)
{
    bool gone[MAX_SITES];
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        site_state own = {0};
        code_site(&stream, &own);
        gone[i] = own.gone;
        bool above = i && gone[asset->sites.items[i].parent];
        su_expect(&stream, site_can_be(asset, i, &own) &&
                               (own.gone == above || (own.gone && (severs(asset, i) || (cut && i)))));
    }
    return stream.result == SUNDER_OK && stream.offset == stream.end;
}

static sunder_result read_all(sunder_context *context, sunder_character *self, saved_character *read)
{
    codec *stream = &read->sites;
    uint64_t hash;
    CODE(stream, hash);
    CODE(stream, read->luck);
    if (hash == self->asset->hash)
        code_harm(context, stream, self->asset, &read->harmed);
    if (stream->result == SUNDER_OUT_OF_MEMORY)
        return stream->result;
    if (hash != self->asset->hash || !is_valid(self->asset, *stream, read->harmed.body))
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot is of another character asset");
    return read->harmed.body || read->harmed.scar_count ? su_expect_harm(self) : SUNDER_OK;
}

sunder_result su_read_character(sunder_context *context, sunder_character *self, const void *snapshot,
                                size_t size, saved_character *read)
{
    arena scratch = arena_like(&self->memory);
    TRY(su_begin_reading(context, &CHARACTER_SNAPSHOT, snapshot, size, &scratch, &read->sites));
    sunder_result result = release_after(&scratch, read_all(context, self, read));
    read->sites.memory = NULL;
    return result;
}

void su_restore_character(sunder_context *context, sunder_character *self, saved_character *read)
{
    self->luck.state = read->luck;
    for (uint32_t i = 0; i < self->asset->sites.count; i++)
        code_site(&read->sites, &self->sites[i]);
    if (self->harmed) {
        memcpy(self->harmed->scars, read->harmed.scars, sizeof read->harmed.scars);
        self->harmed->scar_count = read->harmed.scar_count;
    }
    su_set_flesh(self, su_share_flesh(read->harmed.body));
    su_start_afresh(context, self);
}

sunder_result sunder_character_restore(sunder_context *context, sunder_character *character,
                                       const void *snapshot, size_t size)
{
    saved_character read = {0};
    TRY(su_check_changeable(context, character));
    REQUIRE(context, context && snapshot, "the context or the snapshot is NULL");
    sunder_result result = su_read_character(context, character, snapshot, size, &read);
    if (result == SUNDER_OK)
        result = su_expect_deeds(context, character, 2 * SMALL_DEED_BYTES + size, 0);
    if (result == SUNDER_OK) {
        su_restore_character(context, character, &read);
        su_record_deed(character, (deed){.kind = DEED_RESTORE});
    }
    su_drop_flesh(read.harmed.body);
    return end_call(context, result);
}
