// sunder_world_set_body(), which involves the stored settings, the engine and the characters' capsules.
#include "world/characters/characters.h"

sunder_result sunder_world_set_body(sunder_context *context, sunder_world *world, sunder_body_id body,
                                    const sunder_body_settings *settings)
{
    REQUIRE(context, context && world && body,
            "sunder_world_set_body: the context or the world is NULL, or the body is 0");
    const world_piece *piece = su_find_piece_by_body(world, body);
    stored_settings stored = {.body = handle_of_body(body, piece)};
    TRY(su_read_body_settings(context, settings, &stored));
    REQUIRE(context, !piece || piece->prop,
            "the body is a chunk's, a hit box's or a limb's; only props and the game's own have settings");
    REQUIRE(context, !settings || PHYSICS(world, get_state, body, &(sunder_body_state){0}),
            "the physics has no body with the id %#llx", (unsigned long long)body);
    world_character *character = su_look_up_id(world, ENTRY_CHARACTER, stored.settings.character);
    REQUIRE(context, character || !stored.settings.character, "the world has no character with the id %#llx",
            (unsigned long long)stored.settings.character);
    TRY(end_call(context, su_store_body_settings(world, &stored, !settings)));
    if (!piece && world->physics.set_channel)
        PHYSICS(world, set_channel, body, stored.settings.channel, stored.settings.ignores);
    for (uint32_t i = 0; (character || !settings) && i < world->characters->all.count; i++)
        if (body_of_handle(&world->characters->all.items[i]->capsule) == body)
            su_set_capsule(world, world->characters->all.items[i], (body_handle){0});
    if (character)
        su_set_capsule(world, character, stored.body);
    return SUNDER_OK;
}
