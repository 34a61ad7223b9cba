// Saves, reads and hashes a character's damage.
#include "character/runtime/character.h"

static const blob_format CHARACTER_SNAPSHOT = {"CHST", 3, "character snapshot"};

static void code_site_state(codec *stream, site_state *state)
{
    CODE(stream, state->health);
    CODE(stream, state->level);
    su_code_bool(stream, &state->gone);
    state->is_torn &= !stream->source;
    if (stream->version >= 3)
        su_code_bool(stream, &state->is_torn);
}

static void code_cut_state(sunder_context *context, codec *stream, const sunder_character_asset *asset,
                           cut_state *cuts)
{
    wound_list *wounds = &cuts->wounds;
    bool has_mesh = cuts->mesh;
    CODE(stream, wounds->count);
    for (uint32_t i = 0; su_expect(stream, wounds->count <= SUNDER_MAX_WOUNDS) && i < wounds->count; i++)
        su_code_shader_wound(stream, asset, &wounds->items[i]);
    su_code_bool(stream, &has_mesh);
    if (has_mesh)
        su_code_cut_mesh(context, stream, asset, &cuts->mesh);
}

static void write_character_state(codec *stream, void *object)
{
    sunder_character *character = object;
    CODE(stream, *(uint64_t *)&character->asset->hash);
    CODE(stream, character->rng.state);
    code_cut_state(NULL, stream, character->asset, character->cuts ? character->cuts : &(cut_state){0});
    for (uint32_t i = 0; i < character->asset->sites.count; i++)
        code_site_state(stream, &character->sites[i]);
}

size_t sunder_character_snapshot_size(const sunder_character *character)
{
    return character && character->asset ? su_blob_size(&CHARACTER_SNAPSHOT, write_character_state, character)
                                         : 0;
}

sunder_result sunder_character_save(sunder_context *context, const sunder_character *character,
                                    void *snapshot, size_t capacity)
{
    TRY(su_check_character(context, character));
    return su_save_blob(context, &CHARACTER_SNAPSHOT, write_character_state, character, snapshot, capacity);
}

// Checks the sites that end a snapshot. On an uncut mesh, one is gone only if it severs or its parent is.
static bool are_saved_sites_valid(const sunder_character_asset *asset, codec stream, bool is_cut)
{
    bool gone[MAX_SITES];
    for (uint32_t i = 0; i < asset->sites.count; i++) {
        site_state state = {0};
        code_site_state(&stream, &state);
        gone[i] = state.gone;
        bool parent_gone = i && gone[asset->sites.items[i].parent],
             can_come_off = site_can_sever(asset, i) || (is_cut && i);
        su_expect(&stream, is_site_state_valid(asset, i, &state) &&
                               (state.gone == parent_gone || (state.gone && can_come_off)));
    }
    return stream.result == SUNDER_OK && stream.offset == stream.end;
}

static sunder_result read_character_state(sunder_context *context, sunder_character *character,
                                          saved_character *saved)
{
    codec *stream = &saved->sites;
    uint64_t hash;
    CODE(stream, hash);
    CODE(stream, saved->rng_state);
    if (hash == character->asset->hash)
        code_cut_state(context, stream, character->asset, &saved->cuts);
    if (stream->result == SUNDER_OUT_OF_MEMORY)
        return stream->result;
    if (hash != character->asset->hash || !are_saved_sites_valid(character->asset, *stream, saved->cuts.mesh))
        return FAIL(context, SUNDER_INVALID_DATA, "the snapshot is of another character asset");
    return saved->cuts.mesh || saved->cuts.wounds.count ? su_reserve_cut_state(character) : SUNDER_OK;
}

sunder_result su_read_character(sunder_context *context, sunder_character *character, const void *snapshot,
                                size_t size, saved_character *saved)
{
    arena scratch = arena_like(&character->memory);
    TRY(su_begin_reading(context, &CHARACTER_SNAPSHOT, snapshot, size, &scratch, &saved->sites));
    sunder_result result = release_after(&scratch, read_character_state(context, character, saved));
    saved->sites.memory = NULL;
    return result;
}

void su_apply_saved_character(sunder_character *character, saved_character *saved)
{
    su_drop_character_events(character);
    character->rng.state = saved->rng_state;
    for (uint32_t i = 0; i < character->asset->sites.count; i++)
        code_site_state(&saved->sites, &character->sites[i]);
    if (character->cuts)
        character->cuts->wounds = saved->cuts.wounds;
    su_set_cut_mesh(character, su_retain_cut_mesh(saved->cuts.mesh));
}

void su_release_saved_character(saved_character *saved)
{
    su_release_cut_mesh(saved->cuts.mesh);
}

bool su_is_character_damaged(const sunder_character *character)
{
    for (uint32_t i = 0; i < character->asset->sites.count; i++) {
        const site_state *state = &character->sites[i];
        if (state->level || state->gone || state->health != full_health(character->asset, i))
            return true;
    }
    return count_listed_wounds(character) || cut_mesh_of(character);
}

uint64_t su_hash_character(const sunder_character *character)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < character->asset->sites.count; i++) {
        const site_state *state = &character->sites[i];
        hash = hash_words(mix_bits(hash + 2u * state->level + state->gone), &state->health, 1);
    }
    for (uint32_t i = 0; i < count_listed_wounds(character); i++)
        hash = mix_bits(hash + hash_point(character->cuts->wounds.items[i].to_mesh.offset));
    if (!cut_mesh_of(character))
        return hash;
    const sunder_part *part = cut_mesh_of(character)->part;
    hash = hash_words(hash, part->positions, 3 * (size_t)part->vertex_count);
    return hash_words(hash, part->indices.items, part->indices.count);
}
