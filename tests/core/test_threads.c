// Everything that the headers allow threads to do concurrently. `./dev test threads` runs this under
// ThreadSanitizer.
#include "part_fixture.h"

#include "shared/pool.h"

enum {
    WORKERS = 4
};

// The workers' shared objects, and each worker's result.
static struct {
    sunder_character_asset *asset;
    sunder_snow *snow;
    sunder_surface *surface;
    sunder_job *jobs[WORKERS];
    double results[WORKERS];
} common;

typedef double worker_function(sunder_context *context, uint32_t worker);

// Only the main thread may fail a test.
#define OR_NAN(call)         \
    if ((call) != SUNDER_OK) \
    return NAN

static void run_worker(void *data, uint32_t worker)
{
    sunder_context *context = NULL;
    common.results[worker] =
        sunder_context_create(NULL, &context) ? NAN : (*(worker_function **)data)(context, worker);
    sunder_context_destroy(context);
}

// Runs `function` on all workers at once. Asserts that their results are equal, and returns that result.
static double run_concurrently(worker_function *function)
{
    thread_pool *pool = pool_create(WORKERS);
    pool_run(pool, run_worker, &function, WORKERS);
    pool_destroy(pool);
    for (int i = 0; i < WORKERS; i++)
        assert_near(common.results[i], common.results[0], 0);
    return common.results[0];
}

static void build_wall(void)
{
    add_box(0, 0, 0, 4, 3, 0.25);
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM;
    test.desc.chunk_count = 200;
    fracture_model();
    build_structure(blocks_from_breakable(test.breakable));
}

TEST(every_stage_of_a_fracture_runs_on_the_thread_pool)
{
    shape_add_torus(&test.model, V(0, 0, 0), 1, 0.4f, 120);
    shape_add_torus(&test.model, V(1, 0.3, 0), 1, 0.2f, 40);
    sunder_mesh mesh = shape_mesh(&test.model);
    sunder_context_desc desc = sunder_context_desc_default();
    sunder_context *context;
    desc.run_tasks = pool_run;
    desc.tasks_user = pool_create(WORKERS);
    test.desc.chunk_count = 300;
    test.desc.roughness = 0.3f;
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM;
    assert_ok(sunder_context_create(&desc, &context));
    assert_ok(sunder_fracture(context, &mesh, 1, &test.desc, &test.breakable));
    sunder_context_destroy(context);
    pool_destroy(desc.tasks_user);
    assert_true(measure_breakable(test.breakable).volume > 0);
}

TEST(jagged_faces_have_the_same_bits_on_the_thread_pool)
{
    add_box(0, 0, 0, 3, 2, 0.3);
    sunder_mesh mesh = shape_mesh(&test.model);
    sunder_context_desc desc = sunder_context_desc_default();
    sunder_context *contexts[2] = {test.context, NULL};
    desc.run_tasks = pool_run;
    desc.tasks_user = pool_create(WORKERS);
    assert_ok(sunder_context_create(&desc, &contexts[1]));
    test.desc.chunk_count = 150;
    for (test.desc.pattern = SUNDER_PATTERN_PLANKS; test.desc.pattern <= SUNDER_PATTERN_SHARDS;
         test.desc.pattern++) {
        void *blobs[2];
        size_t sizes[2];
        for (int i = 0; i < 2; i++) {
            sunder_breakable *wall;
            assert_ok(sunder_fracture(contexts[i], &mesh, 1, &test.desc, &wall));
            blobs[i] = save_breakable(wall, &sizes[i]);
            sunder_breakable_destroy(wall);
        }
        assert_true(sizes[0] == sizes[1] && memcmp(blobs[0], blobs[1], sizes[0]) == 0);
        free(blobs[0]);
        free(blobs[1]);
    }
    sunder_context_destroy(contexts[1]);
    pool_destroy(desc.tasks_user);
}

static double cut_the_top_off(sunder_context *context, uint32_t worker)
{
    (void)worker;
    sunder_breakable *other;
    sunder_structure *structure;
    sunder_blade blade = {.point.y = 2, .normal.y = 1};
    sunder_island island = sunder_island_default();
    OR_NAN(sunder_fracture_solid(context, test.solid, NULL, &other));
    OR_NAN(sunder_structure_create(context, structure_test.graph, NULL, &structure));
    OR_NAN(sunder_structure_slice(context, structure, test.breakable, SUNDER_NO_ISLAND, &blade, 0, NULL));
    OR_NAN(sunder_structure_update(context, structure, SUNDER_UNLIMITED));
    double freed = 0;
    for (sunder_island_id id = SUNDER_NO_ISLAND; (id = sunder_structure_next_island(structure, id));)
        freed += sunder_structure_get_island(structure, id, &island) && !island.anchored ? island.mass : 0;
    sunder_structure_destroy(structure);
    sunder_breakable_destroy(other);
    return freed;
}

TEST(threads_share_a_solid_a_breakable_and_a_graph)
{
    build_wall();
    assert_close(run_concurrently(cut_the_top_off), 4 * 0.25 * 2400, 1e-3);
}

static double run_job(sunder_context *context, uint32_t worker)
{
    if (worker)
        return sunder_job_run(context, common.jobs[worker]);
    sunder_damage damage = sunder_damage_default();
    damage.radius = 1;
    OR_NAN(sunder_structure_damage(context, structure_test.structure, &damage));
    return sunder_structure_update(context, structure_test.structure, SUNDER_UNLIMITED);
}

TEST(jobs_run_on_workers_while_their_target_goes_on)
{
    build_wall();
    for (uint32_t i = 1; i < WORKERS; i++) {
        sunder_blade blade = {.point.x = i, .normal.x = 1};
        assert_ok(sunder_structure_begin_slice(test.context, structure_test.structure, test.breakable,
                                               SUNDER_NO_ISLAND, &blade, 0, &common.jobs[i]));
    }
    assert_near(run_concurrently(run_job), SUNDER_OK, 0);
    bool changed = false;
    assert_ok(sunder_job_apply(test.context, common.jobs[WORKERS - 1], &changed));
    assert_true(changed);
    for (uint32_t i = 1; i < WORKERS; i++)
        sunder_job_destroy(common.jobs[i]);
}

static double merge_and_cut_character(sunder_context *context, uint32_t worker)
{
    (void)worker;
    sunder_merge_item items[2] = {{part_test.parts[0], .removed = NULL},
                                  {part_test.parts[1], .removed = NULL}};
    sunder_character_desc desc = {.asset = common.asset};
    sunder_blade blade = {.point.y = 1.2, .normal.y = 1};
    sunder_part *dressed;
    sunder_character *character;
    OR_NAN(sunder_merge(context, items, 2, NULL, &dressed));
    OR_NAN(sunder_limb_pool_create(context, 8, 1 << 20, &desc.pool));
    OR_NAN(sunder_character_create(context, &desc, &character));
    OR_NAN(sunder_character_sever(context, character, "shin.l", NULL, NULL));
    OR_NAN(sunder_character_slice(context, character, &blade, NULL));
    bool is_headless = sunder_character_is_gone(character, BONE(dressed, "head"));
    sunder_character_destroy(character);
    sunder_limb_pool_destroy(desc.pool);
    sunder_part_destroy(dressed);
    return is_headless;
}

TEST(threads_share_parts_and_a_character_asset)
{
    sunder_character_asset_desc desc = sunder_character_asset_desc_default();
    desc.leader = garment_part(GARMENT_BODY);
    garment_part(GARMENT_SHIRT);
    assert_ok(sunder_character_asset_create(test.context, &desc, &common.asset));
    assert_near(run_concurrently(merge_and_cut_character), true, 0);
    sunder_character_asset_destroy(common.asset);
}

static double read_track(sunder_context *context, uint32_t worker)
{
    (void)worker;
    float heights[50 * 50];
    sunder_snow_sample sample = sunder_snow_sample_default();
    OR_NAN(sunder_surface_read(context, common.surface, sunder_surface_get_info(common.surface)->bounds,
                               heights, NULL, 0));
    return sunder_snow_get_sample(common.snow, D(0, 0, 0), 1, &sample) ? sample.point.y + heights[25 * 51]
                                                                       : NAN;
}

TEST(threads_read_snow_that_a_fall_has_left_out_of_date)
{
    sunder_surface_desc desc = sunder_surface_desc_default();
    sunder_shape_desc block = {SUNDER_SHAPE_BOX, .half_extents = {0.2f, 0.2f, 0.2f}};
    sunder_deformer_desc deformer_desc = sunder_deformer_desc_default();
    sunder_transform at = sunder_transform_at(0, 0.25, 0);
    sunder_deformer *deformer;
    desc.size_x = desc.size_z = 1;
    deformer_desc.shape = &block;
    assert_ok(sunder_snow_create(test.context, &common.snow));
    assert_ok(sunder_snow_add_surface(test.context, common.snow, &desc, &common.surface));
    assert_ok(sunder_deformer_create(test.context, &deformer_desc, &deformer));
    assert_ok(sunder_snow_press(test.context, common.snow, deformer, &at, false, NULL));
    assert_ok(sunder_snow_fall(test.context, common.snow, 0.05));
    assert_near(run_concurrently(read_track), 2 * 0.1, 0.005);
    sunder_deformer_destroy(deformer);
    sunder_snow_destroy(common.snow);
}

RUN_TESTS(set_up_parts, tear_down_parts)
