// Saves and loads a character asset. Each code_ function both writes and reads.
#include "character/bake/asset.h"

#include "base/packing.h"

static const blob_format CHARACTER_BLOB = {"CHAR", 2, "character asset"};

static void code_optional_string(codec *stream, const char **text)
{
    bool present = *text;
    su_code_bool(stream, &present);
    if (present)
        su_code_string(stream, text);
}

static void code_rule(codec *stream, sunder_bone_rule *rule)
{
    su_code_string(stream, &rule->bone);
    CODE(stream, rule->level_count);
    CODE(stream, rule->generated_levels);
    CODE(stream, rule->mode);
    su_code_bool(stream, &rule->severs);
    CODE(stream, rule->limb_count);
    CODE(stream, rule->limb_choice);
    CODE(stream, rule->health);
    if (stream->version >= 2)
        su_code_bool(stream, &rule->jointed);
    su_expect(stream, rule->limb_count <= MAX_LIMB_MODELS && is_positive(rule->health) &&
                          rule->mode <= SUNDER_LEVELS_AT_RANDOM && rule->limb_choice <= SUNDER_LIMB_BY_TAG);
}

void su_code_kick(codec *stream, sunder_kick *kick)
{
    CODE_FLOATS(stream, kick->linear);
    CODE_FLOATS(stream, kick->angular);
    CODE(stream, kick->space);
    su_code_bool(stream, &kick->is_impulse);
    code_optional_string(stream, &kick->tag);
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

void su_code_coverings(codec *stream, uint8_t *coverings, uint32_t count)
{
    su_code(stream, coverings, 1, count);
    for (uint32_t i = 0; stream->source && i < count; i++)
        su_expect(stream, coverings[i] < PAINTED_COVERING + COVERING_KINDS);
}

static void code_given_coverings(codec *stream, sunder_character_asset_desc *settings)
{
    CODE_COUNT(stream, settings->coverings, settings->covering_count, 6);
    for (uint32_t i = 0; i < settings->covering_count; i++) {
        sunder_covering *given = (sunder_covering *)&settings->coverings[i];
        su_code_small(stream, &given->kind, COVERING_KINDS);
        su_code_string(stream, &given->name);
    }
}

static void code_settings(codec *stream, sunder_character_asset_desc *settings)
{
    bool *const flags[] = {&settings->automatic, &settings->damage_levels, &settings->dismemberment,
                           &settings->hides_by_scale, &settings->initialises_later};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        su_code_bool(stream, flags[i]);
    if (stream->version >= 2)
        su_code_bool(stream, &settings->jointed);
    CODE(stream, settings->combine);
    CODE(stream, settings->seed);
    CODE_FLOATS(stream, settings->interior_color);
    CODE_FLOATS(stream, settings->core_color);
    su_code_string(stream, &settings->limb_profile);
    code_optional_string(stream, &settings->avoidance_profile);
    CODE(stream, settings->avoidance_seconds);
    CODE(stream, settings->avoidance_low_speed);
    CODE(stream, settings->avoidance_high_speed);
    CODE_COUNT(stream, settings->rules, settings->rule_count, 32);
    for (uint32_t i = 0; i < settings->rule_count; i++)
        code_rule(stream, (sunder_bone_rule *)&settings->rules[i]);
    CODE_COUNT(stream, settings->notifies, settings->notify_count, 48);
    for (uint32_t i = 0; i < settings->notify_count; i++)
        code_notify(stream, (sunder_notify *)&settings->notifies[i]);
    if (stream->version >= 2)
        code_given_coverings(stream, settings);
    if (stream->version >= 2) {
        su_code_small(stream, &settings->interior, SUNDER_INTERIOR_MACHINE + 1);
        code_optional_string(stream, &settings->interior_material);
    }
    su_expect(stream, settings->combine <= SUNDER_COMBINE_LEADER_POSE);
}

void su_code_mass_hull(codec *stream, mass_hull *body)
{
    hull *convex = &body->convex;
    CODE(stream, convex->vertex_count);
    CODE(stream, convex->index_count);
    if (!su_expect(stream, convex->vertex_count <= HULL_VERTICES &&
                               convex->index_count <= 3 * HULL_TRIANGLES && convex->index_count % 3 == 0))
        return;
    su_code(stream, convex->vertices, sizeof(float), 3 * (size_t)convex->vertex_count);
    su_code(stream, convex->indices, 1, convex->index_count);
    CODE_DOUBLES(stream, body->centre);
    CODE_DOUBLES(stream, body->unit_moments);
    CODE(stream, body->mass);
    CODE(stream, convex->volume);
    for (uint32_t i = 0; i < convex->index_count; i++)
        su_expect(stream, convex->indices[i] < convex->vertex_count);
    su_expect(stream, su_mass_hull_is_valid(body));
}

static bool is_valid_site(const sunder_character_asset *asset, uint32_t index)
{
    const bone_site *site = &asset->sites.items[index];
    if (site->bone >= asset->part->skeleton->info.bone_count || site->end <= index ||
        site->end > asset->sites.count || !site->level_count || site->level_count > SUNDER_MAX_LEVELS ||
        !is_in_range(site->stump) || !is_in_range(site->stump_direction) ||
        (index ? site->parent >= index : site->parent != NONE || site->zone))
        return false;
    if (index && (site->end > asset->sites.items[site->parent].end ||
                  (site->zone != index && site->zone != parent_zone(asset, index))))
        return false;
    if (site->rule == NONE)
        return site->level_count == 1 && !site_can_sever(asset, index);
    return site->rule < asset->settings.rule_count &&
           (uint64_t)site->first_model + asset->settings.rules[site->rule].limb_count <= asset->models.count;
}

// Codes an array of exactly `count` numbers, each below `limit`.
static void code_index_table(codec *stream, uint32_t **table, uint32_t count, uint32_t limit)
{
    uint32_t stored = count;
    CODE_COUNT(stream, *table, stored, stream->packs_arrays ? 1 : sizeof stored);
    su_code_sequence(stream, *table, stored);
    for (uint32_t i = 0; su_expect(stream, stored == count) && stream->source && i < count; i++)
        su_expect(stream, (*table)[i] < limit);
}

static void code_sites(codec *stream, sunder_character_asset *asset)
{
    CODE_ARRAY(stream, asset->models, 64);
    for (uint32_t i = 0; i < asset->models.count; i++) {
        su_code_string(stream, &asset->models.items[i].tag);
        CODE(stream, asset->models.items[i].level_count);
        su_code_mass_hull(stream, &asset->models.items[i].body);
    }
    CODE_ARRAY(stream, asset->sites, 128);
    for (uint32_t i = 0; su_expect(stream, asset->sites.count <= MAX_SITES) && i < asset->sites.count; i++) {
        bone_site *site = &asset->sites.items[i];
        uint32_t *const words[] = {&site->bone, &site->parent,      &site->end,        &site->zone,
                                   &site->rule, &site->level_count, &site->first_model};
        for (size_t k = 0; k < COUNT_OF(words); k++)
            CODE(stream, *words[k]);
        su_code_mass_hull(stream, &site->body);
        CODE_DOUBLES(stream, site->stump);
        CODE_DOUBLES(stream, site->stump_direction);
        su_expect(stream, is_valid_site(asset, i));
    }
    code_index_table(stream, &asset->bone_sites, asset->part->skeleton->info.bone_count, asset->sites.count);
}

static bool is_valid_patch(const sunder_character_asset *asset, const patch *run)
{
    const sunder_part *part = asset->part;
    bool valid =
        run->when.zone < asset->sites.count && run->when.kind < PATCH_KINDS &&
        (run->when.kind <= PATCH_PROP || site_can_sever(asset, run->when.zone)) &&
        run->when.level < SUNDER_MAX_LEVELS &&
        (run->when.owner == ANY_LEVEL ||
         (run->when.owner < asset->sites.count &&
          run->when.level + run->when.later_levels < asset->sites.items[run->when.owner].level_count)) &&
        run->section < part->sections.count && run->layer < max_u32(asset->layers.count, 1) &&
        run->index_count % 3 == 0 && (uint64_t)run->first_vertex + run->vertex_count <= part->vertex_count &&
        (uint64_t)run->first_index + run->index_count <= part->indices.count &&
        (run == asset->patches.items || (run[-1].section <= run->section &&
                                         run[-1].first_index + run[-1].index_count <= run->first_index)) &&
        (uint64_t)run->first_in_layer + run->index_count <=
            (asset->layers.count ? asset->layers.items[run->layer] : part)->indices.count;
    for (uint32_t i = 0; valid && i < run->index_count; i++)
        valid = part->indices.items[run->first_index + i] - run->first_vertex < run->vertex_count;
    return valid;
}

static void code_patches(codec *stream, sunder_character_asset *asset)
{
    CODE_ARRAY(stream, asset->patches, 32);
    for (uint32_t i = 0; i < asset->patches.count; i++) {
        patch *run = &asset->patches.items[i];
        uint32_t *const words[] = {&run->section,       &run->first_index,  &run->index_count,
                                   &run->first_vertex,  &run->vertex_count, &run->layer,
                                   &run->first_in_layer};
        CODE(stream, run->when.zone);
        CODE(stream, run->when.owner);
        CODE(stream, run->when.level);
        CODE(stream, run->when.kind);
        CODE(stream, run->when.model);
        if (stream->version >= 2) {
            CODE(stream, run->when.later_levels);
            su_code_coverings(stream, &run->covering, 1);
        }
        for (size_t k = 0; k < COUNT_OF(words); k++)
            CODE(stream, *words[k]);
        if (stream->source && stream->result == SUNDER_OK)
            su_expect(stream, is_valid_patch(asset, run));
    }
}

static void code_asset(sunder_context *context, codec *stream, arena *scratch, sunder_character_asset *asset)
{
    stream->packs_arrays = stream->version >= 2;
    code_settings(stream, &asset->settings);
    CODE_ARRAY(stream, asset->layers, 64); // NOLINT(bugprone-sizeof-expression): they are pointers.
    stream->memory = scratch;
    su_code_part(context, stream, &asset->part);
    for (uint32_t i = 0; i < asset->layers.count; i++)
        su_code_part(context, stream, &asset->layers.items[i]);
    stream->memory = &asset->memory;
    if (stream->result != SUNDER_OK || !su_expect(stream, asset->part->physics))
        return;
    for (uint32_t i = 0; i < asset->layers.count; i++)
        su_expect(stream, asset->layers.items[i]->skeleton->info.bone_count ==
                              asset->part->skeleton->info.bone_count);
    code_sites(stream, asset);
    code_patches(stream, asset);
    code_index_table(stream, &asset->welds, asset->part->vertex_count, asset->part->vertex_count);
}

static void write_character_asset(codec *stream, void *object)
{
    code_asset(NULL, stream, NULL, object);
}

size_t sunder_character_asset_blob_size(const sunder_character_asset *asset)
{
    return su_blob_size(&CHARACTER_BLOB, write_character_asset, asset);
}

sunder_result sunder_character_asset_save(sunder_context *context, const sunder_character_asset *asset,
                                          void *blob, size_t capacity)
{
    return su_save_blob(context, &CHARACTER_BLOB, write_character_asset, asset, blob, capacity);
}

sunder_result sunder_character_asset_load(sunder_context *context, const void *blob, size_t size,
                                          sunder_character_asset **asset)
{
    REQUIRE_ARGUMENTS(context, context && blob && asset);
    arena scratch = arena_like(&context->memory);
    codec stream;
    sunder_character_asset *loaded;
    TRY(su_begin_reading(context, &CHARACTER_BLOB, blob, size, NULL, &stream));
    TRY(end_call(context, CREATE(context, loaded)));
    stream.memory = &loaded->memory;
    code_asset(context, &stream, &scratch, loaded);
    sunder_result result =
        su_finish_character_asset(context, release_after(&scratch, stream.result), loaded, asset);
    if (result == SUNDER_OK || result == SUNDER_OUT_OF_MEMORY)
        return result;
    return FAIL(context, SUNDER_INVALID_DATA,
                "the blob's checksum is right, but it does not hold a valid character asset");
}

sunder_result sunder_character_asset_copy(sunder_context *context, const sunder_character_asset *asset,
                                          sunder_character_asset **copy)
{
    REQUIRE_ARGUMENTS(context, context && asset && copy);
    arena scratch = arena_like(&context->memory);
    size_t size = sunder_character_asset_blob_size(asset);
    uint8_t *blob;
    sunder_result result = end_call(context, ALLOCATE(&scratch, blob, size));
    if (result == SUNDER_OK)
        result = sunder_character_asset_save(context, asset, blob, size);
    if (result == SUNDER_OK)
        result = sunder_character_asset_load(context, blob, size, copy);
    return release_after(&scratch, result);
}
