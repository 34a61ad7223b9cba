// A character asset as a blob.
#include "character/bake/asset.h"

static const blob_format CHARACTER_BLOB = {"CHAR", 1, "character asset"};

static void code_optional(codec *stream, const char **text)
{
    bool present = *text;
    su_code_bool(stream, &present);
    if (present)
        su_code_string(stream, text);
}

static void code_rule(codec *stream, sunder_bone_rule *rule)
{
    if (stream->source)
        *rule = sunder_bone_rule_default();
    su_code_string(stream, &rule->bone);
    CODE(stream, rule->level_count);
    CODE(stream, rule->generated_levels);
    CODE(stream, rule->mode);
    su_code_bool(stream, &rule->severs);
    CODE(stream, rule->limb_count);
    CODE(stream, rule->limb_choice);
    CODE(stream, rule->health);
    su_expect(stream, rule->limb_count <= MAX_LIMB_MODELS && is_positive(rule->health) &&
                          rule->mode <= SUNDER_LEVELS_AT_RANDOM && rule->limb_choice <= SUNDER_LIMB_BY_TAG);
}

void su_code_kick(codec *stream, sunder_kick *kick)
{
    CODE_FLOATS(stream, kick->linear);
    CODE_FLOATS(stream, kick->angular);
    CODE(stream, kick->space);
    su_code_bool(stream, &kick->is_impulse);
    code_optional(stream, &kick->tag);
}

static void code_notify(codec *stream, sunder_notify *notify)
{
    su_code_string(stream, &notify->clip);
    CODE(stream, notify->time);
    CODE(stream, notify->kind);
    su_code_string(stream, &notify->bone);
    CODE(stream, notify->level);
    su_code_kick(stream, &notify->kick);
}

static void code_settings(codec *stream, sunder_character_asset_desc *own)
{
    bool *const flags[] = {&own->automatic, &own->damage_levels, &own->dismemberment, &own->hides_by_scale,
                           &own->initialises_later};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        su_code_bool(stream, flags[i]);
    CODE(stream, own->combine);
    CODE(stream, own->seed);
    CODE_FLOATS(stream, own->interior_color);
    CODE_FLOATS(stream, own->core_color);
    su_code_string(stream, &own->limb_profile);
    code_optional(stream, &own->avoidance_profile);
    CODE(stream, own->avoidance_seconds);
    CODE(stream, own->avoidance_low_speed);
    CODE(stream, own->avoidance_high_speed);
    CODE_COUNT(stream, own->rules, own->rule_count, 32);
    for (uint32_t i = 0; i < own->rule_count; i++)
        code_rule(stream, (sunder_bone_rule *)&own->rules[i]);
    CODE_COUNT(stream, own->notifies, own->notify_count, 48);
    for (uint32_t i = 0; i < own->notify_count; i++)
        code_notify(stream, (sunder_notify *)&own->notifies[i]);
    su_expect(stream, own->combine <= SUNDER_COMBINE_LEADER_POSE);
}

void su_code_bulk(codec *stream, bulk *own)
{
    hull *shell = &own->shell;
    CODE(stream, shell->vertex_count);
    CODE(stream, shell->index_count);
    if (!su_expect(stream, shell->vertex_count <= HULL_VERTICES && shell->index_count <= 3 * HULL_TRIANGLES &&
                               shell->index_count % 3 == 0))
        return;
    su_code(stream, shell->vertices, sizeof(float), 3 * (size_t)shell->vertex_count);
    su_code(stream, shell->indices, 1, shell->index_count);
    CODE_DOUBLES(stream, own->centre);
    CODE_DOUBLES(stream, own->spread);
    CODE(stream, own->mass);
    CODE(stream, shell->volume);
    for (uint32_t i = 0; i < shell->index_count; i++)
        su_expect(stream, shell->indices[i] < shell->vertex_count);
    su_expect(stream, su_bulk_is_sound(own));
}

static bool is_valid_site(const sunder_character_asset *self, uint32_t index)
{
    const bone_site *own = &self->sites.items[index];
    if (own->bone >= self->part->skeleton->info.bone_count || own->end <= index ||
        own->end > self->sites.count || !own->level_count || own->level_count > SUNDER_MAX_LEVELS ||
        !is_in_range(own->stump) || !is_in_range(own->stump_direction) ||
        (index ? own->parent >= index : own->parent != NONE || own->zone))
        return false;
    if (index && (own->end > self->sites.items[own->parent].end ||
                  (own->zone != index && own->zone != zone_above(self, index))))
        return false;
    if (own->rule == NONE)
        return own->level_count == 1 && !severs(self, index);
    return own->rule < self->settings.rule_count &&
           (uint64_t)own->first_model + self->settings.rules[own->rule].limb_count <= self->models.count;
}

static void code_sites(codec *stream, sunder_character_asset *self)
{
    CODE_ARRAY(stream, self->models, 64);
    for (uint32_t i = 0; i < self->models.count; i++) {
        su_code_string(stream, &self->models.items[i].tag);
        CODE(stream, self->models.items[i].level_count);
        su_code_bulk(stream, &self->models.items[i].body);
    }
    CODE_ARRAY(stream, self->sites, 128);
    for (uint32_t i = 0; su_expect(stream, self->sites.count <= MAX_SITES) && i < self->sites.count; i++) {
        bone_site *own = &self->sites.items[i];
        uint32_t *const words[] = {&own->bone, &own->parent,      &own->end,        &own->zone,
                                   &own->rule, &own->level_count, &own->first_model};
        for (size_t k = 0; k < COUNT_OF(words); k++)
            CODE(stream, *words[k]);
        su_code_bulk(stream, &own->body);
        CODE_DOUBLES(stream, own->stump);
        CODE_DOUBLES(stream, own->stump_direction);
        su_expect(stream, is_valid_site(self, i));
    }
    uint32_t bones = self->part->skeleton->info.bone_count;
    CODE_COUNT(stream, self->bone_sites, bones, sizeof bones);
    su_code(stream, self->bone_sites, sizeof bones, bones);
    for (uint32_t i = 0; su_expect(stream, bones == self->part->skeleton->info.bone_count) && i < bones; i++)
        su_expect(stream, self->bone_sites[i] < self->sites.count);
}

static bool is_valid_patch(const sunder_character_asset *self, const patch *own)
{
    const sunder_part *part = self->part;
    bool valid =
        own->when.zone < self->sites.count && own->when.kind < PATCH_KINDS &&
        (own->when.kind <= PATCH_PROP || severs(self, own->when.zone)) &&
        own->when.level < SUNDER_MAX_LEVELS &&
        (own->when.owner == ANY_LEVEL ||
         (own->when.owner < self->sites.count &&
          own->when.level < self->sites.items[own->when.owner].level_count)) &&
        own->section < part->sections.count && own->layer < max_u32(self->layers.count, 1) &&
        own->index_count % 3 == 0 && (uint64_t)own->first_vertex + own->vertex_count <= part->vertex_count &&
        (uint64_t)own->first_index + own->index_count <= part->indices.count &&
        (own == self->patches.items || (own[-1].section <= own->section &&
                                        own[-1].first_index + own[-1].index_count <= own->first_index)) &&
        (uint64_t)own->first_in_layer + own->index_count <=
            (self->layers.count ? self->layers.items[own->layer] : part)->indices.count;
    for (uint32_t i = 0; valid && i < own->index_count; i++)
        valid = part->indices.items[own->first_index + i] - own->first_vertex < own->vertex_count;
    return valid;
}

static void code_patches(codec *stream, sunder_character_asset *self)
{
    CODE_ARRAY(stream, self->patches, 32);
    for (uint32_t i = 0; i < self->patches.count; i++) {
        patch *own = &self->patches.items[i];
        uint32_t *const words[] = {&own->section,       &own->first_index,  &own->index_count,
                                   &own->first_vertex,  &own->vertex_count, &own->layer,
                                   &own->first_in_layer};
        CODE(stream, own->when.zone);
        CODE(stream, own->when.owner);
        CODE(stream, own->when.level);
        CODE(stream, own->when.kind);
        CODE(stream, own->when.model);
        for (size_t k = 0; k < COUNT_OF(words); k++)
            CODE(stream, *words[k]);
        if (stream->source && stream->result == SUNDER_OK)
            su_expect(stream, is_valid_patch(self, own));
    }
}

static void code_asset(sunder_context *context, codec *stream, arena *scratch, sunder_character_asset *self)
{
    code_settings(stream, &self->settings);
    CODE_ARRAY(stream, self->layers, 64); // NOLINT(bugprone-sizeof-expression): they are pointers.
    stream->memory = scratch;
    su_code_part(context, stream, &self->part);
    for (uint32_t i = 0; i < self->layers.count; i++)
        su_code_part(context, stream, &self->layers.items[i]);
    stream->memory = &self->memory;
    if (stream->result != SUNDER_OK || !su_expect(stream, self->part->physics))
        return;
    for (uint32_t i = 0; i < self->layers.count; i++)
        su_expect(stream,
                  self->layers.items[i]->skeleton->info.bone_count == self->part->skeleton->info.bone_count);
    code_sites(stream, self);
    code_patches(stream, self);
    uint32_t count = self->part->vertex_count;
    CODE_COUNT(stream, self->welds, count, sizeof count);
    su_code(stream, self->welds, sizeof count, count);
    for (uint32_t i = 0; su_expect(stream, count == self->part->vertex_count) && stream->source && i < count;
         i++)
        su_expect(stream, self->welds[i] < count);
}

static void asset_layout(codec *stream, void *object)
{
    code_asset(NULL, stream, NULL, object);
}

size_t sunder_character_asset_blob_size(const sunder_character_asset *asset)
{
    return su_blob_size(&CHARACTER_BLOB, asset_layout, asset);
}

sunder_result sunder_character_asset_save(sunder_context *context, const sunder_character_asset *asset,
                                          void *blob, size_t capacity)
{
    return su_save_blob(context, &CHARACTER_BLOB, asset_layout, asset, blob, capacity);
}

sunder_result sunder_character_asset_load(sunder_context *context, const void *blob, size_t size,
                                          sunder_character_asset **asset)
{
    REQUIRE(context, context && blob && asset, "sunder_character_asset_load: an argument is NULL");
    arena scratch = arena_like(&context->memory);
    codec stream;
    sunder_character_asset *made;
    TRY(su_begin_reading(context, &CHARACTER_BLOB, blob, size, NULL, &stream));
    TRY(end_call(context, CREATE(context, made)));
    stream.memory = &made->memory;
    code_asset(context, &stream, &scratch, made);
    sunder_result result =
        su_deliver_character_asset(context, release_after(&scratch, stream.result), made, asset);
    if (result == SUNDER_OK || result == SUNDER_OUT_OF_MEMORY)
        return result;
    return FAIL(context, SUNDER_INVALID_DATA,
                "the blob's checksum is right, but it does not hold a valid character asset");
}
