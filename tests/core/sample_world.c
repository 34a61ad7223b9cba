// Builds, attacks and compares the sample worlds.
#include "sample_world.h"

#include "measure.h"
#include "shared/backends.h"

static const char *const BONES[] = {"head", "forearm.l", "forearm.r", "upperarm.r", "shin.l"};

static struct {
    sample_world samples[6];
    uint32_t count;
} shared;

// Baking takes longer than most tests, so all of a program's tests share these. They have a context of their
// own, whose allocations never fail.
static struct {
    bool has_plain_cells;
    tally heap;
    sunder_context *context;
    sunder_part *body;
    sunder_breakable *breakables[SAMPLE_ASSET_COUNT];
    sunder_character_asset *character_asset;
} baked;

static sunder_breakable *fracture_box(dvec3 min, dvec3 max, uint32_t chunks, const char *material)
{
    shape_free(&test.model);
    shape_add_box(&test.model, to_vec3(min), to_vec3(max));
    sunder_mesh mesh = shape_mesh(&test.model);
    sunder_material preset = sunder_material_default();
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    sunder_breakable *breakable = NULL;
    assert_ok(sunder_material_preset(test.context, material, &preset));
    if (baked.has_plain_cells && chunks > 1)
        preset.pattern = SUNDER_PATTERN_UNIFORM;
    desc.chunk_count = chunks;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    desc.materials = &preset;
    desc.material_count = 1;
    must(baked.context, sunder_fracture(baked.context, &mesh, 1, &desc, &breakable));
    return breakable;
}

static void bake_samples(void)
{
    baked.context = tallied_context(&baked.heap);
    baked.breakables[SAMPLE_WALL] = fracture_box(D(-2, 0, -0.15), D(2, 3, 0.15), 40, "concrete");
    baked.breakables[SAMPLE_BLOCK] = fracture_box(D(-0.4, 0, -0.4), D(0.4, 1, 0.4), 8, "concrete");
    baked.breakables[SAMPLE_PANE] = fracture_box(D(-0.5, 0, -0.004), D(0.5, 1, 0.004), 1, "glass");
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    sunder_bone_rule rules[COUNT_OF(BONES)];
    for (size_t i = 0; i < COUNT_OF(BONES); i++)
        rules[i] = (sunder_bone_rule){
            .bone = BONES[i], .generated_levels = i < 2 ? 2 : 0, .health = 100, .severs = true};
    must(baked.context, mannequin_part(baked.context, GARMENT_BODY, 2, &baked.body));
    desc.leader = baked.body;
    desc.rules = rules;
    desc.rule_count = COUNT_OF(rules);
    desc.automatic = false;
    must(baked.context, sunder_character_asset_create(baked.context, &desc, &baked.character_asset));
}

int set_up_samples(void **state)
{
    int status = set_up_world(state);
    memset(&shared, 0, sizeof shared);
    if (!baked.context)
        bake_samples();
    return status;
}

int set_up_plain_samples(void **state)
{
    baked.has_plain_cells = true;
    return set_up_samples(state);
}

void close_sample(sample_world *sample)
{
    sunder_world_destroy(sample->world);
    for (uint32_t i = 0; i < CHARACTER_COUNT; i++)
        sunder_character_destroy(sample->characters[i]);
    sunder_snow_destroy(sample->snow);
    if (sample->physics)
        sample->physics->destroy(sample->physics->self);
    *sample = (sample_world){sample->context, sample->backend, sample->desc, .has_snow = sample->has_snow};
}

int tear_down_samples(void **state)
{
    while (shared.count)
        close_sample(&shared.samples[--shared.count]);
    return tear_down_world(state);
}

sample_world *new_sample(sunder_log_mode log)
{
    assert_true(shared.count < COUNT_OF(shared.samples));
    sample_world *sample = &shared.samples[shared.count++];
    *sample = (sample_world){test.context, world_test.backend, .desc = sunder_world_desc_default()};
    sample->desc.log = log;
    sample->desc.limb_bytes = 2 << 20;
    return sample;
}

const char *other_backend(void)
{
    return get_backend_name(1) && strcmp(world_test.backend, get_backend_name(0)) == 0 ? get_backend_name(1)
                                                                                       : get_backend_name(0);
}

static void add_snow(sample_world *sample)
{
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.size_x = desc.size_z = 16;
    desc.texel = 0.05f;
    assert_ok(sunder_snow_create(sample->context, &sample->snow));
    assert_ok(sunder_snow_add_surface(sample->context, sample->snow, &desc, &sample->surface));
}

static void add_character(sample_world *sample, uint32_t index)
{
    sunder_world_character_desc desc = sunder_world_character_desc_default();
    assert_ok(sunder_character_create(sample->context,
                                      &(sunder_character_desc){.asset = baked.character_asset},
                                      &sample->characters[index]));
    desc.character = sample->characters[index];
    desc.transform = translation(D(2.0 * index - 1, 0, -2));
    desc.key = 10 + index;
    assert_ok(
        sunder_world_add_character(sample->context, sample->world, &desc, &sample->character_ids[index]));
}

sample_world *open_unpopulated(sample_world *sample, bool reversed)
{
    // Some tests open thousands of samples, and an engine's size is most of that time.
    sunder_physics_desc engine = sunder_physics_desc_default();
    engine.max_bodies = 2048;
    assert_ok(create_physics(sample->context, sample->backend, &engine, &sample->physics));
    if (sample->has_snow)
        add_snow(sample);
    sample->desc.physics = sample->physics;
    sample->desc.snow = sample->snow;
    assert_ok(sunder_world_create(sample->context, &sample->desc, &sample->world));
    sample->info = sunder_world_get_info(sample->world);
    for (uint32_t i = 0; i < SAMPLE_ASSET_COUNT; i++) {
        uint32_t which = reversed ? SAMPLE_ASSET_COUNT - 1 - i : i;
        sunder_asset_desc desc = sunder_asset_desc_default();
        desc.breakable = baked.breakables[which];
        desc.impact_chunks = which == SAMPLE_BLOCK ? 0 : 5;
        assert_ok(sunder_world_add_asset(sample->context, sample->world, &desc, &sample->assets[which]));
    }
    for (uint32_t i = 0; i < CHARACTER_COUNT; i++)
        add_character(sample, reversed ? CHARACTER_COUNT - 1 - i : i);
    return sample;
}

static sunder_prop_id add_sample_prop(sample_world *sample, uint32_t motion, sunder_shape_desc shape_desc,
                                      dvec3 at, dvec3 velocity)
{
    sunder_prop_desc desc = sunder_prop_desc_default();
    sunder_prop_id id = 0;
    desc.shape = &shape_desc;
    desc.motion = motion;
    desc.transform.position = at;
    desc.velocity = velocity;
    desc.mass = 80;
    desc.tag = 42;
    assert_ok(sunder_world_add_prop(sample->context, sample->world, &desc, &id));
    return id;
}

sample_world *open_populated(sample_world *sample)
{
    static const sunder_vec3 DECK[] = {{-1, 0, -1}, {1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {0, -0.3f, 0}};
    open_unpopulated(sample, false);
    add_sample_prop(sample, SUNDER_MOTION_STATIC,
                    (sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(50, 1, 50)}, D(0, -1, 0),
                    splat(0));
    sample->lift =
        add_sample_prop(sample, SUNDER_MOTION_KINEMATIC,
                        (sunder_shape_desc){.kind = SUNDER_SHAPE_HULL, .points = DECK, .point_count = 5},
                        D(-5, 1, 0), D(0, 0.2, 0));
    const uint32_t sources[] = {SAMPLE_WALL, SAMPLE_PANE, SAMPLE_BLOCK, SAMPLE_BLOCK, SAMPLE_BLOCK};
    const dvec3 positions[] = {{0, 0, 0}, {0, 0, 2}, {-5, 1, 0}, {3, 0, 0}, {3, 1, 0}};
    sunder_instance_desc descs[COUNT_OF(sources)];
    for (uint32_t i = 0; i < COUNT_OF(sources); i++) {
        descs[i] = sunder_instance_desc_default();
        descs[i].asset = sample->assets[sources[i]];
        descs[i].transform.position = positions[i];
    }
    descs[2].carrier = sunder_world_get_prop(sample->world, sample->lift, NULL);
    for (uint32_t i = 0; i < 3; i++)
        assert_ok(
            sunder_world_add_instance(sample->context, sample->world, &descs[i], i ? NULL : &sample->wall));
    assert_ok(sunder_world_add_bonded(sample->context, sample->world, &descs[3], 2, 0.02, NULL));
    return sample;
}

void step_sample(sample_world *sample, int count)
{
    while (count-- > 0)
        assert_ok(sunder_world_step(sample->context, sample->world));
}

static dvec3 random_point(random_stream *rng, dvec3 least, dvec3 most)
{
    double x = random_between(rng, least.x, most.x), y = random_between(rng, least.y, most.y);
    return D(x, y, random_between(rng, least.z, most.z));
}

static void attack_character(sample_world *sample, random_stream *rng)
{
    uint32_t index = (uint32_t)(random_bits(rng) % CHARACTER_COUNT),
             choice = (uint32_t)(random_bits(rng) % 16);
    sunder_character *character = sample->characters[index];
    const char *bone = BONES[random_bits(rng) % COUNT_OF(BONES)];
    sunder_wound wound = sunder_wound_default();
    sunder_hit hit = sunder_hit_default();
    hit.point = wound.point = D(2.0 * index - 1, random_between(rng, 0.9, 1.7), -1);
    hit.reach = wound.reach = D(0, 0, -2);
    hit.amount = 30;
    wound.carves = choice & 1;
    if (choice < 3)
        assert_ok(sunder_character_degrade(sample->context, character, BONES[choice % 2], NULL));
    else if (choice < 6)
        assert_ok(sunder_character_sever(sample->context, character, bone,
                                         &(sunder_kick){.linear = V(1, 2, 0), .tag = "any"}, NULL));
    else if (choice < 9)
        assert_ok(sunder_character_hit(sample->context, character, &hit, NULL));
    else if (choice < 13)
        assert_ok(sunder_character_wound(sample->context, character, &wound, NULL));
    else if (choice < 15)
        assert_ok(sunder_world_set_ragdoll(sample->context, sample->world, sample->character_ids[index],
                                           choice & 1));
    else
        assert_ok(sunder_character_reset(sample->context, character, random_bits(rng)));
}

void attack_at_random(sample_world *sample, random_stream *rng)
{
    uint64_t choice = random_bits(rng) % 12;
    dvec3 point = random_point(rng, D(-2, 0.1, 0), D(3.3, 2.5, 0));
    sunder_blade blade = sunder_blade_default();
    sunder_damage damage = sunder_damage_default();
    blade.point = choice == 4 ? point : random_point(rng, D(-1, 0.5, -2), D(1, 1.5, -2));
    blade.normal = random_point(rng, D(-1, 0.5, -0.2), D(1, 1, 0.2));
    blade.radius = 1;
    blade.parting_speed = 1;
    damage.kind = SUNDER_DAMAGE_IMPACT;
    damage.point = point;
    damage.impulse = D(0, 0, -3000);
    sunder_shot shot = sunder_shot_default();
    assert_ok(sunder_shot_preset(sample->context, "heavy", &shot));
    shot.from = D(0, 0.5, 4);
    shot.to = lerp(shot.from, point, 2);
    if (choice < 2)
        add_sample_prop(sample, SUNDER_MOTION_DYNAMIC,
                        (sunder_shape_desc){.kind = SUNDER_SHAPE_SPHERE, .radius = 0.15f},
                        add(point, D(0, 0, 4)), D(0, 0, -60));
    else if (choice == 2)
        assert_ok(sunder_world_blast(sample->context, sample->world, point, 0.6, 5, 7));
    else if (choice == 3)
        assert_ok(sunder_world_damage(sample->context, sample->world, sample->wall, &damage));
    else if (choice < 6)
        assert_ok(sunder_world_slice(sample->context, sample->world, 0, &blade, 8, NULL));
    else if (choice == 6)
        assert_ok(sunder_world_bullet(sample->context, sample->world, &shot));
    else if (choice == 7)
        assert_ok(sunder_world_explode(sample->context, sample->world, add(point, D(0, 0, 0.3)), 2, 9));
    else
        attack_character(sample, rng);
}

void take_log(sample_world *sample, bytes *log)
{
    size_t size = sunder_world_log_size(sample->world);
    uint8_t *longer = realloc(log->data, log->size + size + 1);
    assert_non_null(longer);
    log->data = longer;
    assert_ok(sunder_world_take_log(sample->context, sample->world, log->data + log->size, size));
    log->size += size;
}

bytes save_sample(const sample_world *sample)
{
    bytes saved = {.size = sunder_world_snapshot_size(sample->world)};
    saved.data = malloc(saved.size);
    assert_ok(sunder_world_save(sample->context, sample->world, saved.data, saved.size));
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

static void assert_same_character(const sunder_character *a, const sunder_character *b)
{
    size_t size = sunder_character_snapshot_size(a);
    assert_int_equal(size, sunder_character_snapshot_size(b));
    uint8_t *both = malloc(2 * size);
    assert_ok(sunder_character_save(test.context, a, both, size));
    assert_ok(sunder_character_save(test.context, b, both + size, size));
    assert_memory_equal(both, both + size, size);
    free(both);
}

void assert_same_damage(const sample_world *a, const sample_world *b)
{
    for (sunder_instance_id id = 0; (id = sunder_world_next_instance(a->world, id));) {
        const sunder_instance_info *ours = sunder_world_get_instance(a->world, id);
        if (!ours->origin)
            assert_same_structure(ours->structure, sunder_world_get_instance(b->world, id)->structure);
    }
    for (uint32_t i = 0; i < CHARACTER_COUNT; i++)
        assert_same_character(a->characters[i], b->characters[i]);
    assert_int_equal(sunder_world_hash(a->world), sunder_world_hash(b->world));
}
