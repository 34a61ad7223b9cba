// Presses that run out of memory. Each allocation fails in turn, in a new snow.
#include "measure.h"
#include "snow_fixture.h"

#include "snow/surface.h"

// Each tile's exact texels, the oldest tile first. A snapshot rounds them.
static uint64_t hash_snow(void)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < snow_test.snow->surfaces.count; i++) {
        for (const snow_tile *tile = snow_test.snow->surfaces.items[i]->tiles.oldest; tile;
             tile = tile->newer) {
            hash = hash_words(hash + i + tile->snowfall, (const int32_t[]){tile->x, tile->y}, 2);
            hash = hash_words(hash, &tile->track_bounds, sizeof tile->track_bounds / sizeof(uint32_t));
            hash = hash_words(hash, tile->runs, sizeof tile->runs / 4);
        }
    }
    return hash;
}

// Move 0 sweeps, move 1 teleports and move 2 lifts. The last two release the previous print.
static sunder_result make_move(int move)
{
    if (move == 2)
        return sunder_snow_lift(test.context, snow_test.snow, snow_test.deformer);
    return sunder_snow_press(test.context, snow_test.snow, snow_test.deformer,
                             move ? AT(-0.6, 0.1, 0.7) : AT(0.8, 0.08, -0.5), move == 1, NULL);
}

// Makes the three moves with allocation number `failing` failing, and returns whether that allocation was
// reached. The hash omits which texels a deformer holds, but an error there shows in the slumps that follow.
static bool run_moves(void (*create)(void), size_t failing, uint64_t *outcome)
{
    tally heap = {0};
    sunder_context *plain = test.context;
    test.context = tallied_context(&heap);
    create();
    use_ball(0.12);
    press(AT(-0.7, 0.19, 0.6));
    assert_ok(sunder_snow_fall(test.context, snow_test.snow, 0.002));
    heap.failing_call = failing ? heap.calls + failing : 0;
    for (int move = 0; move < 3; move++) {
        uint64_t before = hash_snow();
        uint32_t tiles = sunder_surface_get_info(snow_test.surface)->tile_count;
        sunder_result result = make_move(move);
        if (result != SUNDER_OK) {
            assert_refused(result, SUNDER_OUT_OF_MEMORY, "memory");
            assert_int_equal(hash_snow(), before);
            assert_int_equal(sunder_surface_get_info(snow_test.surface)->tile_count, tiles);
            assert_int_equal(make_move(move), SUNDER_OK);
        }
    }
    if (failing)
        assert_int_equal(hash_snow(), *outcome);
    else
        *outcome = hash_snow();
    bool reached = heap.calls >= heap.failing_call;
    sunder_deformer_destroy(snow_test.deformer);
    sunder_snow_destroy(snow_test.snow);
    sunder_context_destroy(test.context);
    snow_test.deformer = NULL;
    snow_test.snow = NULL;
    test.context = plain;
    assert_int_equal(heap.bytes, 0);
    return reached;
}

static void fail_each_allocation(void (*create)(void))
{
    uint64_t outcome = 0;
    size_t failing = 1;
    run_moves(create, 0, &outcome);
    while (run_moves(create, failing, &outcome))
        failing++;
    assert_true(failing > 5);
}

static void create_two_sand_terrains(void)
{
    snow_test.desc.texel = 0.025;
    snow_test.desc.size_x = 2;
    snow_test.desc.transform.position.x = -1;
    create_snow("sand");
    snow_test.desc.transform.position.x = 1;
    add_surface("sand");
}

static void create_snow_with_few_tiles(void)
{
    snow_test.desc.texel = 0.004;
    snow_test.desc.max_bytes = 100000;
    create_snow("snow");
}

static void create_sand_on_a_slab(void)
{
    snow_test.desc.texel = 0.05;
    create_snow_on_model("sand");
}

TEST(a_failed_press_across_two_terrains_changes_neither)
{
    fail_each_allocation(create_two_sand_terrains);
}

TEST(a_failed_press_gives_back_the_old_tiles_that_it_took)
{
    fail_each_allocation(create_snow_with_few_tiles);
}

LONG_TEST(a_failed_press_on_a_mesh_changes_nothing)
{
    add_box(-1, -0.1, -1, 1, 0, 1);
    fail_each_allocation(create_sand_on_a_slab);
}

RUN_TESTS(set_up_snow, tear_down_snow)
