// Presses that run out of memory. Each allocation fails in turn, in a snow of its own.
#include "field.h"
#include "measure.h"

typedef struct saved {
    void *bytes;
    size_t size;
} saved;

static saved save_snow(void)
{
    saved own = {.size = sunder_snow_snapshot_size(field.snow)};
    own.bytes = malloc(own.size);
    assert_int_equal(sunder_snow_save(the.context, field.snow, own.bytes, own.size), SUNDER_OK);
    return own;
}

static void assert_snow_is(saved expected)
{
    saved now = save_snow();
    assert_int_equal(now.size, expected.size);
    assert_memory_equal(now.bytes, expected.bytes, now.size);
    free(now.bytes);
}

// A jump is no sweep, but lets the last print go.
static sunder_result make_move(int move)
{
    if (move == 2)
        return sunder_snow_lift(the.context, field.snow, field.tool);
    return sunder_snow_press(the.context, field.snow, field.tool,
                             move ? AT(-0.6, 0.1, 0.7) : AT(0.8, 0.08, -0.5), move == 1, NULL);
}

// Returns whether the allocation was reached. Held texels are in no snapshot, and show in the slumps after.
static bool play(void (*lay)(void), size_t failing, saved *outcome)
{
    tally heap = {0};
    sunder_context *plain = the.context;
    the.context = tallied_context(&heap);
    lay();
    take_ball(0.12);
    press(AT(-0.7, 0.19, 0.6));
    assert_int_equal(sunder_snow_fall(the.context, field.snow, 0.002), SUNDER_OK);
    heap.failing_call = failing ? heap.calls + failing : 0;
    for (int move = 0; move < 3; move++) {
        saved before = save_snow();
        uint32_t tiles = sunder_surface_get_info(field.surface)->tile_count;
        sunder_result result = make_move(move);
        if (result != SUNDER_OK) {
            assert_refused(result, SUNDER_OUT_OF_MEMORY, "memory");
            assert_snow_is(before);
            assert_int_equal(sunder_surface_get_info(field.surface)->tile_count, tiles);
            assert_int_equal(make_move(move), SUNDER_OK);
        }
        free(before.bytes);
    }
    if (failing)
        assert_snow_is(*outcome);
    else
        *outcome = save_snow();
    bool reached = heap.calls >= heap.failing_call;
    sunder_deformer_destroy(field.tool);
    sunder_snow_destroy(field.snow);
    sunder_context_destroy(the.context);
    field.tool = NULL;
    field.snow = NULL;
    the.context = plain;
    assert_int_equal(heap.bytes, 0);
    return reached;
}

static void starve(void (*lay)(void))
{
    saved outcome;
    size_t failing = 1;
    play(lay, 0, &outcome);
    while (play(lay, failing, &outcome))
        failing++;
    assert_true(failing > 5);
    free(outcome.bytes);
}

static void lay_halves_of_sand(void)
{
    field.desc.texel = 0.025;
    field.desc.size_x = 2;
    field.desc.transform.position.x = -1;
    lay_surface("sand");
    field.desc.transform.position.x = 1;
    add_surface("sand");
}

static void lay_snow_of_few_tiles(void)
{
    field.desc.texel = 0.004;
    field.desc.max_bytes = 100000;
    lay_surface("snow");
}

static void lay_sand_on_a_slab(void)
{
    field.desc.texel = 0.05;
    lay_on_model("sand");
}

TEST(a_failed_press_across_two_terrains_changes_neither)
{
    starve(lay_halves_of_sand);
}

TEST(a_failed_press_gives_back_the_old_tiles_that_it_took)
{
    starve(lay_snow_of_few_tiles);
}

LONG_TEST(a_failed_press_on_a_mesh_changes_nothing)
{
    add_box(-1, -0.1, -1, 1, 0, 1);
    starve(lay_sand_on_a_slab);
}

RUN(FIELD_CASE(a_failed_press_across_two_terrains_changes_neither),
    FIELD_CASE(a_failed_press_gives_back_the_old_tiles_that_it_took),
    FIELD_CASE(a_failed_press_on_a_mesh_changes_nothing))
