#include "character/runtime/deeds.h"

static void code_deed(codec *stream, void *object)
{
    deed *own = object;
    sunder_character *self = (sunder_character *)own->self;
    uint32_t kind = own->kind;
    su_code_small(stream, &kind, DEED_KIND_COUNT);
    if (kind == DEED_SITE || kind == DEED_SEVER)
        su_code_small(stream, &own->site, self->asset->sites.count);
    if (kind == DEED_SITE) {
        CODE(stream, self->sites[own->site].level);
        CODE(stream, self->sites[own->site].health);
    }
    if (kind == DEED_SEVER || kind == DEED_RESET)
        CODE(stream, self->luck.state);
    if (kind == DEED_SEVER)
        su_code_kick(stream, &own->kick);
    if (kind == DEED_SCAR)
        su_code_scar(stream, self->asset, own->wound);
    if (kind == DEED_CARVING)
        su_code_carving(stream, own->work);
    if (kind == DEED_RESTORE)
        NEST_BLOB(stream, sunder_character_snapshot_size, sunder_character_save, self);
}

size_t su_deed_bytes(const sunder_character *self, deed planned)
{
    codec stream = {0};
    planned.self = self;
    if (self->world)
        code_deed(&stream, &planned);
    return SMALL_DEED_BYTES + stream.offset;
}

sunder_result su_expect_deeds(sunder_context *context, const sunder_character *self, size_t bytes,
                              uint32_t limb_count)
{
    return self->world ? end_call(context, self->world->provide(self->performer, bytes, limb_count))
                       : SUNDER_OK;
}

void su_record_deed(const sunder_character *self, deed done)
{
    done.self = self;
    if (self->world)
        self->world->record(self->performer, code_deed, &done);
}

static sunder_result redo_site(sunder_character *self, codec *stream)
{
    uint32_t index = 0;
    site_state read = {0};
    su_code_small(stream, &index, self->asset->sites.count);
    CODE(stream, read.level);
    CODE(stream, read.health);
    if (su_expect(stream, site_can_be(self->asset, index, &read))) {
        su_set_level(self, index, read.level);
        self->sites[index].health = read.health;
    }
    return stream->result;
}

static sunder_result redo_sever(sunder_context *context, sunder_character *self, codec *stream)
{
    uint32_t index = 0;
    uint64_t luck;
    sunder_kick kick = {0};
    su_code_small(stream, &index, self->asset->sites.count);
    CODE(stream, luck);
    su_code_kick(stream, &kick);
    if (su_expect(stream, severs(self->asset, index) && su_check_kick(NULL, &kick) == SUNDER_OK)) {
        self->luck.state = luck;
        su_sever(context, self, index, &kick);
    }
    return stream->result;
}

static sunder_result redo_scar(sunder_character *self, codec *stream)
{
    scar read = {0};
    su_code_scar(stream, self->asset, &read);
    TRY(stream->result);
    TRY(su_expect_harm(self));
    su_add_scar(self, &read);
    return SUNDER_OK;
}

static sunder_result redo_restore(sunder_context *context, sunder_character *self, codec *stream)
{
    size_t size;
    const void *snapshot = su_next_blob(stream, &size);
    saved_character read = {0};
    TRY(stream->result);
    sunder_result result = su_read_character(context, self, snapshot, size, &read);
    if (result == SUNDER_OK)
        su_restore_character(context, self, &read);
    su_drop_flesh(read.harmed.body);
    return result;
}

sunder_result su_replay_command(sunder_context *context, sunder_character *self, codec *stream)
{
    uint32_t kind = 0;
    uint64_t seed;
    su_code_small(stream, &kind, DEED_KIND_COUNT);
    TRY(stream->result);
    switch (kind) {
    case DEED_SITE:
        return redo_site(self, stream);
    case DEED_SEVER:
        return redo_sever(context, self, stream);
    case DEED_SCAR:
        return redo_scar(self, stream);
    case DEED_CARVING:
        return su_redo_carving(context, self, stream);
    case DEED_RESTORE:
        return redo_restore(context, self, stream);
    default:
        CODE(stream, seed);
        if (stream->result == SUNDER_OK)
            su_reset_character(context, self, seed);
        return stream->result;
    }
}

static uint64_t hash_words(uint64_t hash, const void *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)words + i * sizeof word, sizeof word);
        hash = mix_bits(hash + word);
    }
    return hash;
}

uint64_t su_hash_character(const sunder_character *self)
{
    uint64_t hash = 0;
    for (const site_state *own = self->sites; own < self->sites + self->asset->sites.count; own++)
        hash = hash_words(mix_bits(hash + 2u * own->level + own->gone), &own->health, 1);
    for (uint32_t i = 0; self->harmed && i < self->harmed->scar_count; i++)
        hash = mix_bits(hash + hash_point(self->harmed->scars[i].shape.offset));
    const sunder_part *body = flesh_of(self) ? flesh_of(self)->part : NULL;
    return body ? hash_words(hash_words(hash, body->positions, 3 * (size_t)body->vertex_count),
                             body->indices.items, body->indices.count)
                : hash;
}
