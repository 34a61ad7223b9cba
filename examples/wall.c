// Shoots a cannon ball through a wall. For Jolt, include sunder/jolt.h and call sunder_jolt_create().
#include <sunder/bullet.h>
#include <sunder/sunder.h>

#include "wall.h"

int main(void)
{
    sunder_context *context = NULL;
    sunder_physics *physics = NULL;
    sunder_world *world = NULL;
    check(NULL, sunder_context_create(NULL, &context));
    check(context, sunder_bullet_create(context, NULL, &physics));
    sunder_world_desc world_desc = sunder_world_desc_default();
    world_desc.physics = physics;
    check(context, sunder_world_create(context, &world_desc, &world));

    sunder_breakable *wall = fracture_wall(context, 200);
    sunder_asset_desc asset = sunder_asset_desc_default();
    asset.breakable = wall;
    sunder_instance_desc placed = sunder_instance_desc_default();
    sunder_instance_id id = 0;
    check(context, sunder_world_add_asset(context, world, &asset, &placed.asset));
    check(context, sunder_world_add_instance(context, world, &placed, &id));
    add_ground(context, world);
    shoot(context, world, 2, 1.7);

    uint32_t freed = 0;
    for (int frame = 0; frame < 300; frame++) {
        check(context, sunder_world_update(context, world, 1.0 / 60));
        const sunder_world_info *info = sunder_world_get_info(world);
        for (uint32_t i = 0; i < info->event_count; i++) // Sound and dust go here.
            freed += info->events[i].kind == SUNDER_EVENT_ISLAND_FREED;
    }

    // A renderer uploads the drawable once, and then these each frame.
    const sunder_instance_info *shown = sunder_world_get_instance(world, id);
    printf("%u pieces came loose; draw %u chunk transforms in %u calls\n", freed, shown->chunk_count,
           sunder_drawing_get_info(shown->drawing)->draw_count);

    sunder_world_destroy(world);
    physics->destroy(physics->self);
    sunder_breakable_destroy(wall);
    sunder_context_destroy(context);
    return freed == 0;
}
