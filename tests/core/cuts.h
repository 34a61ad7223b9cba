// Helpers for the tests that read chunks, slice them or fracture them again.
#pragma once

#include "check.h"
#include "measure.h"

static inline void use_blade(dvec3 point, dvec3 normal, double radius)
{
    test.blade = blade_at(point, normal, radius);
    test.desc.blade = &test.blade;
}

static inline const sunder_chunk *chunk_at(uint32_t index)
{
    return sunder_breakable_get_chunk(test.breakable, index);
}

static inline uint32_t count_chunks(const sunder_breakable *breakable)
{
    return sunder_breakable_get_info(breakable)->chunk_count;
}

static inline sunder_breakable *break_chunk(const sunder_breakable *breakable, uint32_t chunk)
{
    sunder_breakable *pieces = NULL;
    assert_ok(sunder_fracture_chunk(test.context, breakable, chunk, &test.desc, &pieces));
    return pieces;
}

static inline dvec3 random_direction(random_stream *random)
{
    return (dvec3){random_between(random, -1, 1), random_between(random, -1, 1),
                   random_between(random, -1, 1)};
}

// Also asserts that the chunk has a section, and at most one interior of each opacity.
static inline uint32_t count_outer_sections(const sunder_breakable *breakable, uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(breakable, index);
    uint32_t outer = 0, interiors[SUNDER_OPACITY_INVISIBLE + 1] = {0};
    assert_true(chunk->section_count > 0);
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        sunder_mesh section;
        assert_true(sunder_breakable_get_section(breakable, chunk->first_section + i, &section));
        if (section.render_material == SUNDER_INTERIOR)
            assert_int_equal(++interiors[section.opacity], 1);
        else
            outer++;
    }
    return outer;
}

// Like break_chunk(), and asserts that the pieces are closed and keep the chunk's volume, mass, outer surface
// and sections.
static inline sunder_breakable *break_and_check(const sunder_breakable *breakable, uint32_t chunk)
{
    sunder_breakable *pieces = break_chunk(breakable, chunk);
    chunk_totals sums = measure_breakable(pieces), before = measure_one_chunk(breakable, chunk);
    double area = before.outer_area + before.interior_area;
    // A vertex's rounding error is proportional to the chunk's size, which is estimated from its area.
    assert_near(sums.volume, before.volume, 1e-7 * pow(area, 1.5));
    assert_close(sums.mass, before.mass, 1e-12);
    assert_near(sums.outer_area, before.outer_area, 1e-5 * area);
    for (uint32_t i = 0; i < count_chunks(pieces); i++)
        assert_in_range(count_outer_sections(pieces, i), 0, count_outer_sections(breakable, chunk));
    return pieces;
}

// Fails each allocation in turn while a chunk of the fixture breaks.
static inline void assert_no_leak_without_memory(uint32_t chunk)
{
    tally heap = {0};
    sunder_context *context = tallied_context(&heap);
    size_t idle = heap.bytes;
    sunder_breakable *pieces = NULL;
    for (size_t failing = 1; !pieces; failing++) {
        heap.failing_call = heap.calls + failing;
        sunder_result result = sunder_fracture_chunk(context, test.breakable, chunk, &test.desc, &pieces);
        assert_int_equal(result, heap.calls >= heap.failing_call ? SUNDER_OUT_OF_MEMORY : SUNDER_OK);
        assert_true(pieces || heap.bytes == idle);
    }
    sunder_breakable_destroy(pieces);
    assert_int_equal(heap.bytes, idle);
    sunder_context_destroy(context);
}
