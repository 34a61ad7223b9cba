// Runs the tour of the API in tests/promises with failing allocations, and loads its files truncated and
// corrupted.
#include "measure.h"
#include "shared/backends.h"
#include "structure_fixture.h"

static tally heap;
static bool allocations_fail;
static size_t failure_count;

// Returns whether the call ran out of memory. CALL() then repeats it, and fails the next allocation.
static bool should_retry(sunder_context *context, sunder_result result, const char *call)
{
    bool has_failed = heap.failing_call && heap.calls >= heap.failing_call;
    heap.failing_call = 0;
    if (result != SUNDER_OK &&
        (!has_failed || result != SUNDER_OUT_OF_MEMORY || !strstr(sunder_error_message(context), "memory")))
        fail_msg("%s: %s", call, sunder_error_message(context));
    failure_count += result != SUNDER_OK;
    return result != SUNDER_OK;
}

#define CALL(call)                                                                            \
    for (size_t failing = 1; heap.failing_call = allocations_fail ? heap.calls + failing : 0, \
                should_retry(own->context, call, #call);)                                     \
    failing++
#define STEP(call) should_retry(own->context, call, #call)
#include "../promises/tour.h"

static sunder_result default_physics(sunder_context *context, const sunder_physics_desc *desc,
                                     sunder_physics **physics)
{
    return create_physics(context, NULL, desc, physics);
}

static tour take_tour(bool with_failures)
{
    tour objects = {.context = tallied_context(&heap), .create_physics = default_physics};
    allocations_fail = with_failures;
    make_all(&objects);
    check_all(&objects);
    close_all(&objects);
    open_all(&objects);
    check_all(&objects);
    allocations_fail = false;
    return objects;
}

static void end_tour(tour *objects)
{
    close_all(objects);
    forget_files(objects);
    sunder_context_destroy(objects->context);
}

TEST(calls_that_fail_at_each_allocation_in_turn_leave_no_trace)
{
    tour expected = take_tour(false), actual = take_tour(true);
    assert_true(failure_count > 1000);
    for (int i = 0; i < STORED_COUNT; i++) {
        assert_int_equal(expected.files[i].size, actual.files[i].size);
        // A world's ids are opaque, and a call that failed may have used one up.
        if (i != STORED_WORLD)
            assert_memory_equal(expected.files[i].data, actual.files[i].data, expected.files[i].size);
    }
    assert_true(sunder_world_hash(expected.world) == sunder_world_hash(actual.world));
    end_tour(&expected);
    end_tour(&actual);
    assert_int_equal(heap.bytes, 0);
}

static sunder_result load(tour *objects, int which, const void *data, size_t size)
{
    switch (which) {
    case STORED_BREAKABLE:
        return sunder_breakable_load(objects->context, data, size, &objects->wall);
    case STORED_STRUCTURE:
        return sunder_structure_load(objects->context, objects->graph, data, size, &objects->structure);
    case STORED_PART:
        return sunder_part_load(objects->context, data, size, &objects->part);
    case STORED_CHARACTER_ASSET:
        return sunder_character_asset_load(objects->context, data, size, &objects->asset);
    case STORED_CHARACTER:
        return sunder_character_restore(objects->context, objects->character, data, size);
    case STORED_SNOW:
        return sunder_snow_restore(objects->context, objects->snow, data, size);
    case STORED_WORLD:
        return sunder_world_restore(objects->context, objects->world, data, size);
    default:
        return sunder_world_follow_log(objects->context, objects->world, data, size);
    }
}

// Once its size and checksum are fixed, a truncated blob reaches the parser itself.
static void assert_each_truncation_is_refused(tour *objects, int which)
{
    stored whole = objects->files[which];
    for (size_t size = 1; size < whole.size; size++) {
        uint8_t *cut = memcpy(malloc(size), whole.data, size);
        assert_int_equal(load(objects, which, cut, size), SUNDER_INVALID_DATA);
        if (size >= 32) {
            fix_checksum(cut, size);
            assert_int_equal(load(objects, which, cut, size), SUNDER_INVALID_DATA);
        }
        free(cut);
    }
}

static void assert_newer_is_refused_by_name(tour *objects, int which)
{
    static const char *const NOUNS[STORED_COUNT] = {"breakable",       "structure snapshot", "part",
                                                    "character asset", "character snapshot", "snow snapshot",
                                                    "world snapshot",  "log packet"};
    uint8_t *version = (uint8_t *)objects->files[which].data + 12;
    *version = 41;
    assert_int_equal(load(objects, which, objects->files[which].data, objects->files[which].size),
                     SUNDER_INVALID_DATA);
    const char *message = sunder_error_message(objects->context);
    assert_true(strstr(message, NOUNS[which]) && strstr(message, "version 41"));
}

TEST(each_format_is_refused_at_each_length_and_from_a_newer_version)
{
    tour objects = take_tour(false);
    for (int which = 0; which < STORED_COUNT; which++) {
        if (which == STORED_LOG) {
            check_all(&objects);
            close_world(&objects);
            make_world(&objects, SUNDER_LOG_FOLLOW);
        }
        assert_each_truncation_is_refused(&objects, which);
        assert_newer_is_refused_by_name(&objects, which);
    }
    end_tour(&objects);
    assert_int_equal(heap.bytes, 0);
}

// Loads a blob, and returns the size that the result would save to, or 0 if the blob is refused.
static size_t size_if_loaded(tour *objects, int which, const uint8_t *blob, size_t size)
{
    tour other = {.context = objects->context, .graph = objects->graph};
    sunder_result result = load(&other, which, blob, size);
    assert_true(result == SUNDER_OK || result == SUNDER_INVALID_DATA);
    size = result != SUNDER_OK ? 0
           : other.wall        ? sunder_breakable_blob_size(other.wall)
           : other.structure   ? sunder_structure_snapshot_size(other.structure)
           : other.part        ? sunder_part_blob_size(other.part)
                               : sunder_character_asset_blob_size(other.asset);
    sunder_breakable_destroy(other.wall);
    sunder_structure_destroy(other.structure);
    sunder_part_destroy(other.part);
    sunder_character_asset_destroy(other.asset);
    return size;
}

LONG_TEST(a_blob_with_any_word_corrupted_is_refused_or_valid)
{
    // As floats, these are 0, tiny, not a number and negative.
    static const uint32_t WORDS[] = {0, 5, 0x7ff00000, 0xc0000000};
    tour objects = take_tour(false);
    for (int which = STORED_BREAKABLE; which <= STORED_CHARACTER_ASSET; which++) {
        size_t size = objects.files[which].size, refused = 0;
        uint8_t *blob = malloc(size);
        for (size_t at = BLOB_BODY_AT; at + 12 <= size; at += 4)
            for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
                memcpy(blob, objects.files[which].data, size);
                memcpy(blob + at, &WORDS[i], 4);
                fix_checksum(blob, size);
                size_t saved = size_if_loaded(&objects, which, blob, size);
                assert_true(saved <= size);
                refused += !saved;
            }
        assert_true(refused > size / 16);
        free(blob);
    }
    end_tour(&objects);
    assert_int_equal(heap.bytes, 0);
}

RUN_TESTS(set_up, tear_down)
