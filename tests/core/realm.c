#include "realm.h"

#include "shared/backends.h"

static const char *const BONES[] = {"head", "forearm.l", "forearm.r", "upperarm.r", "shin.l"};

static struct {
    realm realms[6];
    uint32_t count;
    sunder_breakable *breakables[REALM_ASSET_COUNT];
    sunder_character_asset *figure;
} all;

static sunder_breakable *fracture_box(dvec3 min, dvec3 max, uint32_t chunks, const char *material)
{
    shape_free(&the.model);
    shape_add_box(&the.model, to_vec3(min), to_vec3(max));
    sunder_mesh mesh = shape_mesh(&the.model);
    sunder_material substance = sunder_material_default();
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    sunder_breakable *made = NULL;
    assert_ok(sunder_material_preset(the.context, material, &substance));
    desc.chunk_count = chunks;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    desc.materials = &substance;
    desc.material_count = 1;
    assert_ok(sunder_fracture(the.context, &mesh, 1, &desc, &made));
    return made;
}

int set_up_realms(void **state)
{
    int status = set_up_yard(state);
    memset(&all, 0, sizeof all);
    all.breakables[REALM_WALL] = fracture_box(D(-2, 0, -0.15), D(2, 3, 0.15), 40, "concrete");
    all.breakables[REALM_BLOCK] = fracture_box(D(-0.4, 0, -0.4), D(0.4, 1, 0.4), 8, "concrete");
    all.breakables[REALM_PANE] = fracture_box(D(-0.5, 0, -0.004), D(0.5, 1, 0.004), 1, "glass");
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    sunder_bone_rule rules[COUNT_OF(BONES)];
    for (size_t i = 0; i < COUNT_OF(BONES); i++)
        rules[i] = (sunder_bone_rule){
            .bone = BONES[i], .generated_levels = i < 2 ? 2 : 0, .health = 100, .severs = true};
    desc.leader = garment_part(GARMENT_BODY);
    desc.rules = rules;
    desc.rule_count = COUNT_OF(rules);
    desc.automatic = false;
    assert_ok(sunder_character_asset_create(the.context, &desc, &all.figure));
    return status;
}

void close_realm(realm *own)
{
    sunder_world_destroy(own->world);
    for (uint32_t i = 0; i < FIGURE_COUNT; i++)
        sunder_character_destroy(own->figures[i]);
    sunder_snow_destroy(own->snow);
    if (own->physics)
        own->physics->destroy(own->physics->self);
    *own = (realm){own->context, own->backend, own->desc, .snowy = own->snowy};
}

int tear_down_realms(void **state)
{
    while (all.count)
        close_realm(&all.realms[--all.count]);
    for (uint32_t i = 0; i < REALM_ASSET_COUNT; i++)
        sunder_breakable_destroy(all.breakables[i]);
    sunder_character_asset_destroy(all.figure);
    return tear_down_yard(state);
}

realm *new_realm(sunder_log_mode log)
{
    assert_true(all.count < COUNT_OF(all.realms));
    realm *own = &all.realms[all.count++];
    *own = (realm){the.context, yard.backend, .desc = sunder_world_desc_default()};
    own->desc.log = log;
    own->desc.limb_bytes = 2 << 20;
    return own;
}

const char *other_backend(void)
{
    return built_backend(1) && strcmp(yard.backend, built_backend(0)) == 0 ? built_backend(1)
                                                                           : built_backend(0);
}

static void let_snow(realm *own)
{
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.size_x = desc.size_z = 16;
    desc.texel = 0.05f;
    assert_ok(sunder_snow_create(own->context, &own->snow));
    assert_ok(sunder_snow_add_surface(own->context, own->snow, &desc, &own->surface));
}

static void add_figure(realm *own, uint32_t index)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    assert_ok(sunder_character_create(own->context, &(sunder_character_desc){.asset = all.figure},
                                      &own->figures[index]));
    desc.character = own->figures[index];
    desc.transform = translation(D(2.0 * index - 1, 0, -2));
    desc.key = 10 + index;
    assert_ok(sunder_world_add_character(own->context, own->world, &desc, &own->figure_ids[index]));
}

realm *open_bare(realm *own, bool odd)
{
    assert_ok(create_physics(own->context, own->backend, NULL, &own->physics));
    if (own->snowy)
        let_snow(own);
    own->desc.physics = own->physics;
    own->desc.snow = own->snow;
    assert_ok(sunder_world_create(own->context, &own->desc, &own->world));
    own->info = sunder_world_get_info(own->world);
    for (uint32_t i = 0; i < REALM_ASSET_COUNT; i++) {
        uint32_t which = odd ? REALM_ASSET_COUNT - 1 - i : i;
        sunder_asset_desc desc = sunder_asset_desc_default();
        desc.breakable = all.breakables[which];
        desc.impact_chunks = which == REALM_BLOCK ? 0 : 5;
        assert_ok(sunder_world_add_asset(own->context, own->world, &desc, &own->assets[which]));
    }
    for (uint32_t i = 0; i < FIGURE_COUNT; i++)
        add_figure(own, odd ? FIGURE_COUNT - 1 - i : i);
    return own;
}

static sunder_prop_id add_thing(realm *own, uint32_t motion, sunder_shape_desc form, dvec3 at, dvec3 velocity)
{
    sunder_prop_desc desc = sunder_prop_desc_default();
    sunder_prop_id id = 0;
    desc.shape = &form;
    desc.motion = motion;
    desc.transform.position = at;
    desc.velocity = velocity;
    desc.mass = 80;
    desc.tag = 42;
    assert_ok(sunder_world_add_prop(own->context, own->world, &desc, &id));
    return id;
}

realm *open_full(realm *own)
{
    static const sunder_vec3 DECK[] = {{-1, 0, -1}, {1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {0, -0.3f, 0}};
    open_bare(own, false);
    add_thing(own, SUNDER_MOTION_STATIC,
              (sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(50, 1, 50)}, D(0, -1, 0),
              splat(0));
    own->lift = add_thing(own, SUNDER_MOTION_KINEMATIC,
                          (sunder_shape_desc){.kind = SUNDER_SHAPE_HULL, .points = DECK, .point_count = 5},
                          D(-5, 1, 0), D(0, 0.2, 0));
    const uint32_t sources[] = {REALM_WALL, REALM_PANE, REALM_BLOCK, REALM_BLOCK, REALM_BLOCK};
    const dvec3 places[] = {{0, 0, 0}, {0, 0, 2}, {-5, 1, 0}, {3, 0, 0}, {3, 1, 0}};
    sunder_instance_desc descs[COUNT_OF(sources)];
    for (uint32_t i = 0; i < COUNT_OF(sources); i++) {
        descs[i] = sunder_instance_desc_default();
        descs[i].asset = own->assets[sources[i]];
        descs[i].transform.position = places[i];
    }
    descs[2].carrier = sunder_world_get_prop(own->world, own->lift, NULL);
    for (uint32_t i = 0; i < 3; i++)
        assert_ok(sunder_world_add_instance(own->context, own->world, &descs[i], i ? NULL : &own->wall));
    assert_ok(sunder_world_add_bonded(own->context, own->world, &descs[3], 2, 0.02, NULL));
    return own;
}

void step_realm(realm *own, int count)
{
    while (count-- > 0)
        assert_ok(sunder_world_step(own->context, own->world));
}

static dvec3 somewhere(random_stream *luck, dvec3 least, dvec3 most)
{
    double x = random_between(luck, least.x, most.x), y = random_between(luck, least.y, most.y);
    return D(x, y, random_between(luck, least.z, most.z));
}

static void assault_figure(realm *own, random_stream *luck)
{
    uint32_t index = (uint32_t)(random_bits(luck) % FIGURE_COUNT),
             choice = (uint32_t)(random_bits(luck) % 16);
    sunder_character *figure = own->figures[index];
    const char *bone = BONES[random_bits(luck) % COUNT_OF(BONES)];
    sunder_wound wound = sunder_wound_default();
    sunder_hit hit = sunder_hit_default();
    hit.point = wound.point = D(2.0 * index - 1, random_between(luck, 0.9, 1.7), -1);
    hit.reach = wound.reach = D(0, 0, -2);
    hit.amount = 30;
    wound.carves = choice & 1;
    if (choice < 3)
        assert_ok(sunder_character_degrade(own->context, figure, BONES[choice % 2], NULL));
    else if (choice < 6)
        assert_ok(sunder_character_sever(own->context, figure, bone,
                                         &(sunder_kick){.linear = V(1, 2, 0), .tag = "any"}, NULL));
    else if (choice < 9)
        assert_ok(sunder_character_hit(own->context, figure, &hit, NULL));
    else if (choice < 13)
        assert_ok(sunder_character_wound(own->context, figure, &wound, NULL));
    else if (choice < 15)
        assert_ok(sunder_world_set_ragdoll(own->context, own->world, own->figure_ids[index], choice & 1));
    else
        assert_ok(sunder_character_reset(own->context, figure, random_bits(luck)));
}

void assault(realm *own, random_stream *luck)
{
    uint64_t choice = random_bits(luck) % 12;
    dvec3 point = somewhere(luck, D(-2, 0.1, 0), D(3.3, 2.5, 0));
    sunder_blade blade = sunder_blade_default();
    sunder_damage damage = sunder_damage_default();
    blade.point = choice == 4 ? point : somewhere(luck, D(-1, 0.5, -2), D(1, 1.5, -2));
    blade.normal = somewhere(luck, D(-1, 0.5, -0.2), D(1, 1, 0.2));
    blade.radius = 1;
    blade.parting_speed = 1;
    damage.kind = SUNDER_DAMAGE_IMPACT;
    damage.point = point;
    damage.impulse = D(0, 0, -3000);
    sunder_shot shot = sunder_shot_default();
    assert_ok(sunder_shot_preset(own->context, "heavy", &shot));
    shot.from = D(0, 0.5, 4);
    shot.to = lerp(shot.from, point, 2);
    if (choice < 2)
        add_thing(own, SUNDER_MOTION_DYNAMIC,
                  (sunder_shape_desc){.kind = SUNDER_SHAPE_SPHERE, .radius = 0.15f}, add(point, D(0, 0, 4)),
                  D(0, 0, -60));
    else if (choice == 2)
        assert_ok(sunder_world_blast(own->context, own->world, point, 0.6, 5, 7));
    else if (choice == 3)
        assert_ok(sunder_world_damage(own->context, own->world, own->wall, &damage));
    else if (choice < 6)
        assert_ok(sunder_world_slice(own->context, own->world, 0, &blade, 8, NULL));
    else if (choice == 6)
        assert_ok(sunder_world_bullet(own->context, own->world, &shot));
    else if (choice == 7)
        assert_ok(sunder_world_explode(own->context, own->world, add(point, D(0, 0, 0.3)), 2, 9));
    else
        assault_figure(own, luck);
}

void take_log(realm *own, bytes *log)
{
    size_t size = sunder_world_log_size(own->world);
    uint8_t *longer = realloc(log->data, log->size + size + 1);
    assert_non_null(longer);
    log->data = longer;
    assert_ok(sunder_world_take_log(own->context, own->world, log->data + log->size, size));
    log->size += size;
}

bytes save_realm(const realm *own)
{
    bytes saved = {.size = sunder_world_snapshot_size(own->world)};
    saved.data = malloc(saved.size);
    assert_ok(sunder_world_save(own->context, own->world, saved.data, saved.size));
    return saved;
}

static void assert_same_structure(const sunder_structure *a, const sunder_structure *b)
{
    sunder_bond_state ours = sunder_bond_state_default(), theirs = ours;
    uint32_t bond = 0;
    for (; sunder_structure_get_bond(a, bond, &ours); bond++) {
        assert_true(sunder_structure_get_bond(b, bond, &theirs));
        assert_true(ours.a == theirs.a && ours.b == theirs.b && ours.area == theirs.area);
        assert_int_equal(!sunder_structure_island_of(a, ours.a), !sunder_structure_island_of(b, ours.a));
        if (sunder_structure_island_of(a, ours.a))
            assert_int_equal(ours.health > 0, theirs.health > 0);
    }
    assert_false(sunder_structure_get_bond(b, bond, &theirs));
    assert_int_equal(sunder_structure_get_info(a)->island_count, sunder_structure_get_info(b)->island_count);
}

static void assert_same_figure(const sunder_character *a, const sunder_character *b)
{
    size_t size = sunder_character_snapshot_size(a);
    assert_int_equal(size, sunder_character_snapshot_size(b));
    uint8_t *both = malloc(2 * size);
    assert_ok(sunder_character_save(the.context, a, both, size));
    assert_ok(sunder_character_save(the.context, b, both + size, size));
    assert_memory_equal(both, both + size, size);
    free(both);
}

void assert_same_damage(const realm *a, const realm *b)
{
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(a->world, id));) {
        const sunder_instance_info *ours = sunder_world_get_instance(a->world, id);
        if (!ours->origin)
            assert_same_structure(ours->structure, sunder_world_get_instance(b->world, id)->structure);
    }
    for (uint32_t i = 0; i < FIGURE_COUNT; i++)
        assert_same_figure(a->figures[i], b->figures[i]);
    assert_int_equal(sunder_world_hash(a->world), sunder_world_hash(b->world));
}
