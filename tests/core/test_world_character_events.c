// The events of a character that a world poses.
#include "part_fixture.h"
#include "world_fixture.h"

TEST(a_change_of_level_is_reported_where_the_world_has_the_character)
{
    sunder_character_asset_desc asset_desc = sunder_character_asset_desc_default();
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    sunder_character_asset *asset = NULL;
    sunder_character_event event;
    sunder_character_id id;
    create_world();
    asset_desc.leader = garment_part(GARMENT_BODY);
    assert_ok(sunder_character_asset_create(test.context, &asset_desc, &asset));
    assert_ok(
        sunder_character_create(test.context, &(sunder_character_desc){.asset = asset}, &desc.character));
    desc.transform = translation(D(30, 0, 0));
    assert_ok(sunder_world_add_character(test.context, world_test.world, &desc, &id));
    assert_ok(sunder_character_degrade(test.context, desc.character, "head", NULL));
    assert_int_equal(sunder_character_take_events(desc.character, &event, 1), 1);
    assert_at(event.position, D(30, 1.68, 0), 0.1);
    sunder_character_destroy(desc.character);
    sunder_character_asset_destroy(asset);
}

RUN_ON_EACH_BACKEND(set_up_world, tear_down_world)
