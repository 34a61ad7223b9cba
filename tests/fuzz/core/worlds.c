#include "worlds.h"

#include "structures.h"

#include <sunder/bullet.h>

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

static void add_ground(scene *own)
{
    sunder_shape_desc slab = {SUNDER_SHAPE_BOX, .half_extents = {20, 1, 20}};
    sunder_prop_desc desc = sunder_prop_desc_default();
    desc.shape = &slab;
    desc.motion = SUNDER_MOTION_STATIC;
    desc.transform.position.y = -1;
    succeeds(sunder_world_add_prop(trial, own->world, &desc, &own->prop));
}

static void add_structure(scene *own, const sunder_breakable *breakable)
{
    sunder_asset_desc asset = sunder_asset_desc_default();
    sunder_instance_desc instance = sunder_instance_desc_default();
    asset.breakable = breakable;
    asset.impact_chunks = 3;
    succeeds(sunder_world_add_asset(trial, own->world, &asset, &own->asset));
    instance.asset = own->asset;
    succeeds(sunder_world_add_instance(trial, own->world, &instance, NULL));
}

static void add_figure(scene *own, const sunder_character_asset *figure)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    if (!succeeds(sunder_character_create(trial, &(sunder_character_desc){.asset = figure}, &own->character)))
        return;
    desc.character = own->character;
    desc.transform.position.z = -0.75;
    succeeds(sunder_world_add_character(trial, own->world, &desc, &own->performer));
}

scene open_scene(sunder_world_desc desc, const sunder_breakable *breakable,
                 const sunder_character_asset *figure)
{
    scene own = {0};
    succeeds(sunder_bullet_create(trial, NULL, &own.physics));
    desc.physics = own.physics;
    if (!succeeds(sunder_world_create(trial, &desc, &own.world)))
        return own;
    add_ground(&own);
    if (breakable)
        add_structure(&own, breakable);
    if (figure)
        add_figure(&own, figure);
    return own;
}

void close_scene(scene *own)
{
    sunder_world_destroy(own->world);
    sunder_character_destroy(own->character);
    if (own->physics)
        own->physics->destroy(own->physics->self);
    *own = (scene){0};
}

static sunder_instance_id choose_instance(const scene *own)
{
    sunder_instance_id id = sunder_world_next_instance(own->world, 0);
    for (uint32_t count = varies() ? choose(4) : 0; count--;)
        id = sunder_world_next_instance(own->world, id);
    return id;
}

static void throw_prop(scene *own)
{
    sunder_shape_desc form = choose_shape();
    sunder_prop_desc desc = sunder_prop_desc_default();
    desc.shape = &form;
    desc.transform = choose_transform(1);
    desc.transform.position = add(desc.transform.position, (dvec3){0, 1, 1.5});
    desc.velocity = add(choose_point(10), (dvec3){0, 0, -60});
    desc.mass = 101 + choose_number(100);
    VARY(desc.motion, 3);
    VARY(desc.friction, 1);
    VARY(desc.restitution, 1);
    succeeds(sunder_world_add_prop(trial, own->world, &desc, &own->prop));
}

static void strike(scene *own)
{
    sunder_instance_id instance = choose_instance(own);
    sunder_job *job = NULL;
    if (choose(2)) {
        sunder_damage damage = choose_damage();
        damage.kind = choose(2) ? damage.kind : SUNDER_DAMAGE_IMPACT;
        succeeds(varies() ? sunder_world_begin_impact(trial, own->world, instance, &damage, &job)
                          : sunder_world_damage(trial, own->world, instance, &damage));
    } else {
        sunder_blade blade = choose_blade();
        instance = varies() ? instance : 0;
        succeeds(varies() ? sunder_world_begin_slice(trial, own->world, instance, &blade, 1, &job)
                          : sunder_world_slice(trial, own->world, instance, &blade, 1, NULL));
    }
    if (job && varies())
        attack_scene(own);
    if (job && varies())
        act_on_scene(own);
    finish_job(job);
}

static void blast(scene *own)
{
    dvec3 centre = add(choose_point(1), unit_axis(1));
    double radius = 1 + choose_number(1);
    succeeds(sunder_world_blast(trial, own->world, centre, radius, 10 + choose_number(10), 2));
}

static void shoot(scene *own)
{
    sunder_shot shot = sunder_shot_default();
    shot.from = add(choose_point(1), (dvec3){0, 1, 3});
    shot.to = add(choose_point(1), (dvec3){0, 1, -3});
    shot.mass *= 1 + choose_number(1);
    shot.speed *= 1 + choose_number(1);
    shot.calibre *= 1 + choose_number(1);
    succeeds(sunder_world_bullet(trial, own->world, &shot));
}

static void explode(scene *own)
{
    dvec3 centre = add(choose_point(1), unit_axis(1));
    succeeds(sunder_world_explode(trial, own->world, centre, 1 + choose_number(1), 3));
}

void attack_scene(scene *own)
{
    uint32_t kind = choose(11);
    if (kind < 3)
        strike(own);
    else if (kind == 3)
        blast(own);
    else if (kind == 4)
        throw_prop(own);
    else if (kind == 5)
        succeeds(sunder_world_set_ragdoll(trial, own->world, own->performer, !varies()));
    else if (kind == 9)
        shoot(own);
    else if (kind == 10)
        explode(own);
    else if (own->performer)
        act_on_character(own->character);
}

static void add_instances(scene *own)
{
    sunder_instance_desc descs[2];
    uint32_t count = 1 + choose(2);
    for (uint32_t i = 0; i < count; i++) {
        descs[i] = sunder_instance_desc_default();
        descs[i].asset = own->asset;
        descs[i].transform = varies() ? choose_transform(3) : translation((dvec3){2, 2.0 * i, 0});
        FLIP(descs[i].anchored);
        FLIP(descs[i].asleep);
        VARY(descs[i].strength, 0.1);
        descs[i].carrier = varies() ? sunder_world_get_prop(own->world, own->prop, NULL) : 0;
    }
    succeeds(count > 1
                 ? sunder_world_add_bonded(trial, own->world, descs, count, 0.1 + choose_number(0.1), NULL)
                 : sunder_world_add_instance(trial, own->world, descs, NULL));
}

static void pose_performer(scene *own)
{
    transform at = choose_transform(1);
    const sunder_matrix *matrices =
        own->performer ? choose_pose(sunder_character_get_info(own->character)->part) : NULL;
    succeeds(sunder_world_pose_character(trial, own->world, own->performer, &at, matrices, varies()));
}

static void remove_something(scene *own)
{
    const uint64_t ids[] = {choose_instance(own), own->prop, own->performer, own->asset};
    uint64_t id = CHOOSE_FROM(ids);
    succeeds(sunder_world_remove(trial, own->world, varies() ? id ^ 1ull << choose(64) : id));
}

static void query_scene(scene *own)
{
    sunder_world_hit hit = sunder_world_hit_default();
    dvec3 from = choose_point(2), to = choose_point(4);
    sunder_world_cast_ray(own->world, from, to, choose_index(64), &hit);
    succeeds(sunder_world_wake(trial, own->world, &(box){from, add(from, absolute(to))}));
    sunder_world_interpolate(own->world, 0.5 + choose_number(0.5));
}

static void reload_scene(scene *own)
{
    size_t size = sunder_world_snapshot_size(own->world);
    void *snapshot = scratch(size, 1);
    if (!succeeds(sunder_world_save(trial, own->world, snapshot, size)))
        return;
    if (varies())
        act_on_scene(own);
    succeeds(sunder_world_restore(trial, own->world, snapshot, size));
}

void act_on_scene(scene *own)
{
    uint32_t kind = choose(16);
    if (kind < 6)
        attack_scene(own);
    else if (kind < 10)
        run_scene(own, 1 + choose(2));
    else if (kind == 10)
        succeeds(sunder_world_update(trial, own->world, 0.02 + choose_number(0.02)));
    else if (kind == 11)
        add_instances(own);
    else if (kind == 12)
        pose_performer(own);
    else if (kind == 13)
        remove_something(own);
    else if (kind == 14)
        query_scene(own);
    else
        reload_scene(own);
}

static void read_instance(const sunder_instance_info *instance)
{
    const sunder_drawing_info *drawing = sunder_drawing_get_info(instance->drawing);
    uint32_t vertex_count = sunder_drawable_get_info(instance->drawable)->vertex_count;
    touch(instance->transforms, instance->chunk_count * sizeof *instance->transforms);
    for (uint32_t i = 0; i < drawing->draw_count; i++)
        for (uint32_t k = 0; k < drawing->draws[i].index_count; k++)
            INSIST(drawing->indices[drawing->draws[i].first_index + k] < vertex_count);
    if (!instance->origin)
        read_structure(instance->structure);
}

void run_scene(scene *own, uint32_t steps)
{
    const sunder_world_info *info = sunder_world_get_info(own->world);
    const sunder_limb_view *view;
    while (steps--)
        succeeds(sunder_world_step(trial, own->world));
    touch(info->events, info->event_count * sizeof *info->events);
    touch(info->collisions, info->collision_count * sizeof *info->collisions);
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(own->world, id));)
        read_instance(sunder_world_get_instance(own->world, id));
    for (uint32_t i = 0; (view = sunder_world_get_limb(own->world, i)); i++)
        read_limb(view->limb);
    if (sunder_world_get_character(own->world, own->performer))
        read_character(own->character);
    sunder_world_get_prop(own->world, own->prop, &(transform){0});
    sunder_world_hash(own->world);
}
