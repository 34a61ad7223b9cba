// The whole tour of tests/promises, without memory and with its files cut off.
#include "measure.h"
#include "shared/backends.h"
#include "stand.h"

static tally heap;
static bool is_starved;
static size_t failure_count;

// Whether to make a call again, in which the allocation after the last one fails.
static bool tries_again(sunder_context *context, sunder_result result, const char *call)
{
    bool has_failed = heap.failing_call && heap.calls >= heap.failing_call;
    heap.failing_call = 0;
    if (result != SUNDER_OK &&
        (!has_failed || result != SUNDER_OUT_OF_MEMORY || !strstr(sunder_error_message(context), "memory")))
        fail_msg("%s: %s", call, sunder_error_message(context));
    failure_count += result != SUNDER_OK;
    return result != SUNDER_OK;
}

#define CALL(call)                                                                                           \
    for (size_t failing = 1;                                                                                 \
         heap.failing_call = is_starved ? heap.calls + failing : 0, tries_again(own->context, call, #call);) \
    failing++
#define STEP(call) tries_again(own->context, call, #call)
#include "../promises/tour.h"

static sunder_result default_physics(sunder_context *context, const sunder_physics_desc *desc,
                                     sunder_physics **physics)
{
    return create_physics(context, NULL, desc, physics);
}

static tour take_tour(bool starves)
{
    tour own = {.context = tallied_context(&heap), .create_physics = default_physics};
    is_starved = starves;
    make_all(&own);
    check_all(&own);
    close_all(&own);
    open_all(&own);
    check_all(&own);
    is_starved = false;
    return own;
}

static void end_tour(tour *own)
{
    close_all(own);
    forget_files(own);
    sunder_context_destroy(own->context);
}

TEST(calls_that_fail_at_each_allocation_in_turn_leave_no_trace)
{
    tour fed = take_tour(false), starved = take_tour(true);
    assert_true(failure_count > 1000);
    for (int i = 0; i < STORED_COUNT; i++) {
        assert_int_equal(fed.files[i].size, starved.files[i].size);
        // A world's ids are opaque, and a call that failed may have used one up.
        if (i != STORED_WORLD)
            assert_memory_equal(fed.files[i].data, starved.files[i].data, fed.files[i].size);
    }
    assert_true(sunder_world_hash(fed.world) == sunder_world_hash(starved.world));
    end_tour(&fed);
    end_tour(&starved);
    assert_int_equal(heap.bytes, 0);
}

static sunder_result load(tour *own, int which, const void *data, size_t size)
{
    switch (which) {
    case STORED_BREAKABLE:
        return sunder_breakable_load(own->context, data, size, &own->wall);
    case STORED_STRUCTURE:
        return sunder_structure_load(own->context, own->graph, data, size, &own->structure);
    case STORED_PART:
        return sunder_part_load(own->context, data, size, &own->part);
    case STORED_CHARACTER_ASSET:
        return sunder_character_asset_load(own->context, data, size, &own->asset);
    case STORED_CHARACTER:
        return sunder_character_restore(own->context, own->character, data, size);
    case STORED_SNOW:
        return sunder_snow_restore(own->context, own->snow, data, size);
    case STORED_WORLD:
        return sunder_world_restore(own->context, own->world, data, size);
    default:
        return sunder_world_follow_log(own->context, own->world, data, size);
    }
}

// With a size and a checksum that agree, what is cut off reaches the parser itself.
static void assert_each_cut_is_refused(tour *own, int which)
{
    stored whole = own->files[which];
    for (size_t size = 1; size < whole.size; size++) {
        uint8_t *cut = memcpy(malloc(size), whole.data, size);
        assert_int_equal(load(own, which, cut, size), SUNDER_INVALID_DATA);
        if (size >= 32) {
            mend_checksum(cut, size);
            assert_int_equal(load(own, which, cut, size), SUNDER_INVALID_DATA);
        }
        free(cut);
    }
}

static void assert_newer_is_refused_by_name(tour *own, int which)
{
    static const char *const NOUNS[STORED_COUNT] = {"breakable",       "structure snapshot", "part",
                                                    "character asset", "character snapshot", "snow snapshot",
                                                    "world snapshot",  "log packet"};
    uint8_t *version = (uint8_t *)own->files[which].data + 12;
    *version = 41;
    assert_int_equal(load(own, which, own->files[which].data, own->files[which].size), SUNDER_INVALID_DATA);
    const char *message = sunder_error_message(own->context);
    assert_true(strstr(message, NOUNS[which]) && strstr(message, "version 41"));
}

TEST(each_format_is_refused_at_each_length_and_from_a_newer_version)
{
    tour own = take_tour(false);
    for (int which = 0; which < STORED_COUNT; which++) {
        if (which == STORED_LOG) {
            check_all(&own);
            close_world(&own);
            make_world(&own, SUNDER_LOG_FOLLOW);
        }
        assert_each_cut_is_refused(&own, which);
        assert_newer_is_refused_by_name(&own, which);
    }
    end_tour(&own);
    assert_int_equal(heap.bytes, 0);
}

// Returns how many bytes what it loaded would save to.
static size_t size_if_loaded(tour *own, int which, const uint8_t *blob, size_t size)
{
    tour other = {.context = own->context, .graph = own->graph};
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

LONG_TEST(a_blob_with_any_word_forged_is_refused_or_whole)
{
    // As floats, these are 0, tiny, not a number and negative.
    static const uint32_t WORDS[] = {0, 5, 0x7ff00000, 0xc0000000};
    tour own = take_tour(false);
    for (int which = STORED_BREAKABLE; which <= STORED_CHARACTER_ASSET; which++) {
        size_t size = own.files[which].size, refused = 0;
        uint8_t *blob = malloc(size);
        for (size_t at = BLOB_BODY_AT; at + 12 <= size; at += 4)
            for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
                memcpy(blob, own.files[which].data, size);
                memcpy(blob + at, &WORDS[i], 4);
                mend_checksum(blob, size);
                size_t saved = size_if_loaded(&own, which, blob, size);
                assert_true(saved <= size);
                refused += !saved;
            }
        assert_true(refused > size / 16);
        free(blob);
    }
    end_tour(&own);
    assert_int_equal(heap.bytes, 0);
}

RUN(CASE(a_blob_with_any_word_forged_is_refused_or_whole),
    CASE(calls_that_fail_at_each_allocation_in_turn_leave_no_trace),
    CASE(each_format_is_refused_at_each_length_and_from_a_newer_version))
