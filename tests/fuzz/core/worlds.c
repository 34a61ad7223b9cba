// Fuzzed calls on a small world.
#include "worlds.h"

#include "structures.h"

#include <sunder/bullet.h>

#include <stdlib.h>

sunder_world_desc small_world_desc(sunder_log_mode log)
{
    sunder_world_desc desc = sunder_world_desc_default();
    desc.max_limbs = 4;
    desc.limb_bytes = 1 << 16;
    desc.max_splits = 2;
    desc.log = log;
    return desc;
}

sunder_world_desc choose_world_desc(void)
{
    sunder_world_desc desc = small_world_desc(choose(2));
    VARY(desc.step_seconds, 0.1);
    VARY(desc.stress_budget, 50);
    VARY(desc.impact_speed, 4);
    VARY(desc.max_splits, 4);
    VARY(desc.retire_seconds, 0.05);
    VARY(desc.afterlife, 3);
    VARY(desc.fade_seconds, 0.05);
    VARY(desc.max_awake, 4);
    VARY(desc.max_pieces, 6);
    VARY(desc.max_fall, 1);
    VARY(desc.max_limbs, 4);
    return desc;
}

static void add_ground(world_fixture *fixture)
{
    sunder_shape_desc slab = {SUNDER_SHAPE_BOX, .half_extents = {20, 1, 20}};
    sunder_prop_desc desc = sunder_prop_desc_default();
    desc.shape = &slab;
    desc.motion = SUNDER_MOTION_STATIC;
    desc.transform.position.y = -1;
    succeeds(sunder_world_add_prop(fuzz_context, fixture->world, &desc, &fixture->prop));
}

static void add_structure(world_fixture *fixture, const sunder_breakable *breakable)
{
    sunder_asset_desc asset = sunder_asset_desc_default();
    sunder_instance_desc instance = sunder_instance_desc_default();
    asset.breakable = breakable;
    asset.impact_chunks = 3;
    succeeds(sunder_world_add_asset(fuzz_context, fixture->world, &asset, &fixture->asset));
    instance.asset = fixture->asset;
    succeeds(sunder_world_add_instance(fuzz_context, fixture->world, &instance, NULL));
}

static void add_character(world_fixture *fixture, const sunder_character_asset *character_asset)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    if (!succeeds(sunder_character_create(fuzz_context, &(sunder_character_desc){.asset = character_asset},
                                          &fixture->character)))
        return;
    desc.character = fixture->character;
    desc.transform.position.z = -0.75;
    succeeds(sunder_world_add_character(fuzz_context, fixture->world, &desc, &fixture->character_id));
}

world_fixture open_world(sunder_world_desc desc, const sunder_breakable *breakable,
                         const sunder_character_asset *character_asset)
{
    world_fixture fixture = {0};
    succeeds(sunder_bullet_create(fuzz_context, NULL, &fixture.physics));
    desc.physics = fixture.physics;
    if (!succeeds(sunder_world_create(fuzz_context, &desc, &fixture.world)))
        return fixture;
    add_ground(&fixture);
    if (breakable)
        add_structure(&fixture, breakable);
    if (character_asset)
        add_character(&fixture, character_asset);
    return fixture;
}

world_fixture open_snowy_world(sunder_world_desc desc, const sunder_breakable *breakable,
                               const sunder_character_asset *character_asset)
{
    snow_fixture snow = open_snow(false);
    desc.snow = snow.snow;
    world_fixture fixture = open_world(desc, breakable, character_asset);
    fixture.snow = snow;
    return fixture;
}

void close_world(world_fixture *fixture)
{
    sunder_world_destroy(fixture->world);
    close_snow(&fixture->snow);
    sunder_character_destroy(fixture->character);
    if (fixture->physics)
        fixture->physics->destroy(fixture->physics->self);
    *fixture = (world_fixture){0};
}

static sunder_instance_id choose_instance(const world_fixture *fixture)
{
    sunder_instance_id id = sunder_world_next_instance(fixture->world, 0);
    for (uint32_t count = varies() ? choose(4) : 0; count--;)
        id = sunder_world_next_instance(fixture->world, id);
    return id;
}

static void throw_prop(world_fixture *fixture)
{
    sunder_shape_desc shape_desc = choose_shape();
    sunder_prop_desc desc = sunder_prop_desc_default();
    desc.shape = &shape_desc;
    desc.transform = choose_transform(1);
    desc.transform.position = add(desc.transform.position, (dvec3){0, 1, 1.5});
    desc.velocity = add(choose_point(10), (dvec3){0, 0, -60});
    desc.mass = 101 + choose_number(100);
    VARY(desc.motion, 3);
    VARY(desc.friction, 1);
    VARY(desc.restitution, 1);
    succeeds(sunder_world_add_prop(fuzz_context, fixture->world, &desc, &fixture->prop));
}

static void damage_or_slice(world_fixture *fixture)
{
    sunder_instance_id instance = choose_instance(fixture);
    sunder_job *job = NULL;
    if (choose(2)) {
        sunder_damage damage = choose_damage();
        damage.kind = choose(2) ? damage.kind : SUNDER_DAMAGE_IMPACT;
        succeeds(varies() ? sunder_world_begin_impact(fuzz_context, fixture->world, instance, &damage, &job)
                          : sunder_world_damage(fuzz_context, fixture->world, instance, &damage));
    } else {
        sunder_blade blade = choose_blade();
        instance = varies() ? instance : 0;
        succeeds(varies() ? sunder_world_begin_slice(fuzz_context, fixture->world, instance, &blade, 1, &job)
                          : sunder_world_slice(fuzz_context, fixture->world, instance, &blade, 1, NULL));
    }
    if (job && varies())
        attack_world(fixture);
    if (job && varies())
        act_on_world(fixture);
    finish_job(job);
}

static void blast(world_fixture *fixture)
{
    dvec3 centre = add(choose_point(1), unit_axis(1));
    double radius = 1 + choose_number(1);
    succeeds(sunder_world_blast(fuzz_context, fixture->world, centre, radius, 10 + choose_number(10), 2));
}

static void shoot(world_fixture *fixture)
{
    sunder_shot shot = sunder_shot_default();
    shot.from = add(choose_point(1), (dvec3){0, 1, 3});
    shot.to = add(choose_point(1), (dvec3){0, 1, -3});
    shot.mass *= 1 + choose_number(1);
    shot.speed *= 1 + choose_number(1);
    shot.calibre *= 1 + choose_number(1);
    succeeds(sunder_world_bullet(fuzz_context, fixture->world, &shot));
}

static void explode(world_fixture *fixture)
{
    dvec3 centre = add(choose_point(1), unit_axis(1));
    succeeds(sunder_world_explode(fuzz_context, fixture->world, centre, 1 + choose_number(1), 3));
}

void attack_world(world_fixture *fixture)
{
    uint32_t kind = choose(11);
    if (kind < 3)
        damage_or_slice(fixture);
    else if (kind == 3)
        blast(fixture);
    else if (kind == 4)
        throw_prop(fixture);
    else if (kind == 5)
        succeeds(sunder_world_set_ragdoll(fuzz_context, fixture->world, fixture->character_id, !varies()));
    else if (kind == 9)
        shoot(fixture);
    else if (kind == 10)
        explode(fixture);
    else if (fixture->character_id)
        act_on_character(fixture->character);
}

static void add_instances(world_fixture *fixture)
{
    sunder_instance_desc descs[2];
    uint32_t count = 1 + choose(2);
    for (uint32_t i = 0; i < count; i++) {
        descs[i] = sunder_instance_desc_default();
        descs[i].asset = fixture->asset;
        descs[i].transform = varies() ? choose_transform(3) : translation((dvec3){2, 2.0 * i, 0});
        FLIP(descs[i].anchored);
        FLIP(descs[i].asleep);
        VARY(descs[i].strength, 0.1);
        descs[i].carrier = varies() ? sunder_world_get_prop(fixture->world, fixture->prop, NULL) : 0;
    }
    succeeds(count > 1 ? sunder_world_add_bonded(fuzz_context, fixture->world, descs, count,
                                                 0.1 + choose_number(0.1), NULL)
                       : sunder_world_add_instance(fuzz_context, fixture->world, descs, NULL));
}

static void pose_world_character(world_fixture *fixture)
{
    transform at = choose_transform(1);
    const sunder_matrix *matrices =
        fixture->character_id ? choose_pose(sunder_character_get_info(fixture->character)->part) : NULL;
    succeeds(sunder_world_pose_character(fuzz_context, fixture->world, fixture->character_id, &at, matrices,
                                         varies()));
}

static void remove_something(world_fixture *fixture)
{
    const uint64_t ids[] = {choose_instance(fixture), fixture->prop, fixture->character_id, fixture->asset};
    uint64_t id = CHOOSE_FROM(ids);
    succeeds(sunder_world_remove(fuzz_context, fixture->world, varies() ? id ^ 1ull << choose(64) : id));
}

static void query_world(world_fixture *fixture)
{
    sunder_world_hit hit = sunder_world_hit_default();
    dvec3 from = choose_point(2), to = choose_point(4);
    sunder_world_cast_ray(fixture->world, from, to, choose_index(64), &hit);
    succeeds(sunder_world_wake(fuzz_context, fixture->world, &(box){from, add(from, absolute(to))}));
    sunder_world_interpolate(fixture->world, 0.5 + choose_number(0.5));
}

static void reload_world(world_fixture *fixture)
{
    size_t size = sunder_world_snapshot_size(fixture->world);
    void *snapshot = scratch(size, 1);
    if (!succeeds(sunder_world_save(fuzz_context, fixture->world, snapshot, size)))
        return;
    if (varies())
        act_on_world(fixture);
    succeeds(sunder_world_restore(fuzz_context, fixture->world, snapshot, size));
}

void act_on_world(world_fixture *fixture)
{
    uint32_t kind = choose(16);
    if (kind < 6)
        attack_world(fixture);
    else if (kind < 10)
        run_world(fixture, 1 + choose(2));
    else if (kind == 10)
        succeeds(sunder_world_update(fuzz_context, fixture->world, 0.02 + choose_number(0.02)));
    else if (kind == 11)
        add_instances(fixture);
    else if (kind == 12)
        pose_world_character(fixture);
    else if (kind == 13)
        remove_something(fixture);
    else if (kind == 14)
        query_world(fixture);
    else
        reload_world(fixture);
}

static void read_instance(const sunder_instance_info *instance)
{
    const sunder_drawing_info *drawing = sunder_drawing_get_info(instance->drawing);
    uint32_t vertex_count = sunder_drawable_get_info(instance->drawable)->vertex_count;
    check_readable(instance->transforms, instance->chunk_count * sizeof *instance->transforms);
    for (uint32_t i = 0; i < drawing->draw_count; i++)
        for (uint32_t k = 0; k < drawing->draws[i].index_count; k++)
            FUZZ_ASSERT(drawing->indices[drawing->draws[i].first_index + k] < vertex_count);
    if (!instance->origin)
        read_structure(instance->structure);
}

void run_world(world_fixture *fixture, uint32_t steps)
{
    const sunder_world_info *info = sunder_world_get_info(fixture->world);
    const sunder_limb_view *view;
    while (steps--)
        succeeds(sunder_world_step(fuzz_context, fixture->world));
    check_readable(info->events, info->event_count * sizeof *info->events);
    check_readable(info->collisions, info->collision_count * sizeof *info->collisions);
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(fixture->world, id));)
        read_instance(sunder_world_get_instance(fixture->world, id));
    for (uint32_t i = 0; (view = sunder_world_get_limb(fixture->world, i)); i++)
        read_limb(view->limb);
    if (sunder_world_get_character(fixture->world, fixture->character_id))
        read_character(fixture->character);
    sunder_world_get_prop(fixture->world, fixture->prop, &(transform){0});
    sunder_world_hash(fixture->world);
}

void *save_first_instance(const world_fixture *fixture, size_t *size)
{
    sunder_instance_id id = sunder_world_next_instance(fixture->world, 0);
    *size = sunder_world_instance_snapshot_size(fixture->world, id);
    void *snapshot = *size ? malloc(*size) : NULL;
    if (snapshot)
        MUST(sunder_world_save_instance(fuzz_context, fixture->world, id, snapshot, *size));
    return snapshot;
}
