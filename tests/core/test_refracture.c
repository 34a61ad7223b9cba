// Blades, blows, and chunks that break again.
#include "cuts.h"
#include "fracture/breakable.h"

// A base with two arms, as three shells that overlap.
static void add_u(void)
{
    add_box(0, 0, 0, 3, 1, 1);
    add_box(0, 0.5, 0.25, 1, 3, 0.75);
    add_box(2, 0.5, 0.25, 3, 3, 0.75);
}

TEST(a_plane_leaves_a_chunk_on_each_side_and_a_bond_between)
{
    add_box(0, 0, 0, 2, 1, 1);
    aim((dvec3){0.5, 7, 7}, (dvec3){-3, 0, 0}, 0);
    measures sums = fracture_model();
    assert_int_equal(the.info->chunk_count, 2);
    assert_close(sums.bond_areas[SUNDER_BOND_CUT], 1, 1e-6);
    for (uint32_t i = 0; i < 2; i++)
        assert_close(chunk_at(i)->volume, chunk_at(i)->site ? 0.5 : 1.5, 1e-6);
}

TEST(shells_on_one_side_stay_one_chunk_but_arms_part)
{
    add_u();
    add_box(1.2, -0.5, 0, 1.8, -0.1, 1);
    the.desc.anchors = SUNDER_ANCHOR_BOTTOM | SUNDER_ANCHOR_LEFT;
    aim((dvec3){0, 2, 0}, unit_axis(1), 0);
    fracture_model();
    assert_int_equal(the.info->chunk_count, 3);
    assert_int_equal(chunk_at(0)->site + chunk_at(1)->site + chunk_at(2)->site, 2);
    aim((dvec3){1.5, 0, 0}, unit_axis(2), 0);
    the.blade.point.z = 0.5;
    the.model.count -= 36;
    fracture_model();
    assert_int_equal(the.info->chunk_count, 2);
}

TEST(a_short_blade_cuts_only_the_sections_that_it_covers)
{
    add_u();
    aim((dvec3){0.5, 2, 0.5}, unit_axis(1), 0.6);
    measures sums = fracture_model();
    assert_int_equal(the.info->chunk_count, 2);
    assert_close(sums.interior_area, 2 * 0.5, 1e-6);
    the.blade.sweep = (dvec3){2, 0, 0};
    fracture_model();
    assert_int_equal(the.info->chunk_count, 3);
    // An arm's corners are 0.56 from its middle.
    the.blade.radius = 0.5;
    assert_true(fracture_model().interior_area == 0);
    assert_int_equal(the.info->chunk_count, 1);
}

TEST(a_blade_that_misses_or_lies_on_a_face_leaves_one_chunk)
{
    add_u();
    for (int i = 0; i < 3; i++) {
        aim((dvec3){0, (double[]){-1, 0, 3}[i], 0}, unit_axis(1), 0);
        assert_true(fracture_model().interior_area == 0);
        assert_int_equal(the.info->chunk_count, 1);
        assert_int_equal(chunk_at(0)->site, i < 2);
    }
    sunder_breakable *untouched = NULL;
    assert_refused(sunder_fracture_chunk(the.context, the.breakable, 1, NULL, &untouched),
                   SUNDER_INVALID_ARGUMENT, "chunk is 1");
    the.blade.normal = splat(0);
    assert_refused(sunder_fracture_chunk(the.context, the.breakable, 0, &the.desc, &untouched),
                   SUNDER_INVALID_ARGUMENT, "normal is zero");
    assert_null(untouched);
}

// Breaks a chunk, and puts its pieces in the place of the fixture's breakable.
static void descend(uint32_t chunk)
{
    sunder_breakable *pieces = break_soundly(the.breakable, chunk);
    sunder_breakable_destroy(the.breakable);
    the.breakable = pieces;
}

static uint32_t heaviest_chunk(void)
{
    uint32_t best = 0;
    for (uint32_t i = 1; chunk_at(i); i++)
        best = chunk_at(i)->mass > chunk_at(best)->mass ? i : best;
    return best;
}

TEST(pieces_break_fifty_deep_and_stay_closed)
{
    add_u();
    add_box(1, 1, 0, 2, 2, 1);
    add_box(1.2, 1.2, 0.2, 1.8, 1.8, 0.8);
    flip_triangles(48, 12);
    shape_add_torus(&the.model, V(1.5, 1, 0.5), 1, 0.3f, 12);
    shape_add_quad(&the.model, V(0, 0, 0.5), V(3, 0, 0.5), V(3, 4, 0.6), V(0, 4, 0.6));
    for (uint64_t seed = 0; seed < 6; seed++) {
        random_stream random = {seed};
        aim(splat(-1), unit_axis(0), 0);
        fracture_model();
        the.desc.chunk_count = 3;
        for (int cut = 0; cut < 50; cut++) {
            // Half the runs halve what is left down to dust, and the others shave it.
            uint32_t chunk = heaviest_chunk();
            double off = seed % 2 ? 0.4 * cbrt(chunk_at(chunk)->volume) : 0;
            aim(add_scaled(chunk_at(chunk)->centre, random_direction(&random), off),
                random_direction(&random), 0);
            the.desc.blade = seed >= 4 && cut % 2 ? NULL : &the.blade;
            the.desc.pattern = cut % 4 == 1 ? SUNDER_PATTERN_IMPACT : SUNDER_PATTERN_UNIFORM;
            descend(chunk);
        }
        assert_true(chunk_at(heaviest_chunk())->volume < 1e-3);
    }
}

TEST(a_speck_stays_as_it_is)
{
    add_box(0, 0, 0, 1e-8, 1e-8, 1e-8);
    the.desc.chunk_count = 20;
    fracture_model();
    for (int level = 0; level < 6; level++)
        descend(0);
    assert_int_equal(chunks_in(the.breakable), 1);
}

TEST(old_interior_faces_keep_their_uvs)
{
    add_box(0, 0, 0, 2, 1, 1);
    aim(splat(1), unit_axis(0), 0);
    fracture_model();
    sunder_mesh old = sunder_mesh_default(), now = old;
    sunder_breakable_get_section(the.breakable, 1, &old);
    aim(splat(0.3), unit_axis(1), 0);
    sunder_breakable *pieces = break_chunk(the.breakable, 0);
    sunder_breakable_get_section(pieces, 1, &now);
    assert_true(old.render_material == SUNDER_INTERIOR && now.render_material == SUNDER_INTERIOR);

    dvec3 corners[3] = {section_point(&old, 0), section_point(&old, 1), section_point(&old, 2)};
    dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
    dvec3 shift = sub(sunder_breakable_get_chunk(pieces, 0)->centre, chunk_at(0)->centre);
    uint32_t checked = 0;
    for (uint32_t i = 0; i < now.index_count; i++) {
        if (fabsf(section_attribute(&now, now.normals, i)[0]) < 0.5f)
            continue;
        dvec3 point = add(section_point(&now, i), shift);
        for (int axis = 0; axis < 2; axis++, checked++) {
            double expected = 0;
            for (uint32_t k = 0; k < 3; k++)
                expected += dot(area_normal(point, corners[(k + 1) % 3], corners[(k + 2) % 3]), normal) /
                            length_squared(normal) * section_attribute(&old, old.uvs[0], k)[axis];
            assert_near(section_attribute(&now, now.uvs[0], i)[axis], expected, 1e-5);
        }
    }
    assert_true(checked >= 12);
    sunder_breakable_destroy(pieces);
}

static uint32_t chunks_meeting_at(dvec3 point)
{
    uint32_t count = 0;
    for (uint32_t i = 0; chunk_at(i); i++) {
        sunder_mesh outer = sunder_mesh_default();
        sunder_breakable_get_section(the.breakable, chunk_at(i)->first_section, &outer);
        bool meets = false;
        for (uint32_t k = 0; k < outer.index_count; k++)
            meets |= length(sub(add(chunk_at(i)->centre, section_point(&outer, k)), point)) < 1e-5;
        count += meets;
    }
    return count;
}

// The mean volume of the nearer half of the chunks, over that of the rest.
static double nearer_over_farther(dvec3 point)
{
    double volumes[2] = {0};
    for (uint32_t i = 0; chunk_at(i); i++) {
        uint32_t nearer = 0;
        for (uint32_t k = 0; chunk_at(k); k++)
            nearer +=
                distance_squared(chunk_at(k)->centre, point) < distance_squared(chunk_at(i)->centre, point);
        volumes[nearer >= the.info->chunk_count / 2] += chunk_at(i)->volume;
    }
    return volumes[0] / volumes[1];
}

TEST(a_pane_cracks_from_wherever_it_is_hit)
{
    const dvec3 hits[] = {{1, 0.7, 0.01}, {0.1, 0.8, 0.01}, {1.93, 1.44, 0.01}, {0.002, 0.002, 0.01}};
    add_box(0, 0, 0, 2, 1.5, 0.01);
    the.desc.pattern = SUNDER_PATTERN_IMPACT;
    the.desc.chunk_count = 20;
    for (the.desc.seed = 0; the.desc.seed < 16; the.desc.seed++) {
        the.desc.impact = &hits[the.desc.seed % 4];
        assert_close(fracture_model().volume, 0.03, 1e-5);
        assert_in_range(the.info->chunk_count, 14, 26);
        assert_true(chunks_meeting_at(*the.desc.impact) >= 3);
        assert_true(nearer_over_farther(*the.desc.impact) < 0.6);
        for (uint32_t i = 0; i < the.info->bond_count; i++)
            assert_near(sunder_breakable_get_bond(the.breakable, i)->normal.z, 0, 1e-6);
    }
}

TEST(a_block_bursts_finest_at_the_blow)
{
    add_box(0, 0, 0, 1, 1, 1);
    the.desc.pattern = SUNDER_PATTERN_IMPACT;
    the.desc.impact = &(dvec3){0.3, 0.6, 1};
    the.desc.chunk_count = 20;
    for (the.desc.seed = 0; the.desc.seed < 8; the.desc.seed++) {
        fracture_model();
        assert_in_range(the.info->chunk_count, 16, 20);
        assert_true(nearer_over_farther(*the.desc.impact) < 0.5);
    }
}

TEST(a_least_size_bounds_the_count)
{
    the.desc.chunk_count = 500;
    the.desc.least_size = 0.25f;
    for (int thin = 0; thin < 2; thin++) {
        the.model.count = 0;
        add_box(0, 0, 0, 1, 1, thin ? 0.01 : 1);
        for (the.desc.pattern = 0; the.desc.pattern <= SUNDER_PATTERN_IMPACT; the.desc.pattern++) {
            fracture_model();
            assert_in_range(the.info->chunk_count, 4, thin ? 25 : 80);
        }
    }
}

static uint32_t count_leaves(const sunder_breakable *level, uint32_t depth)
{
    uint32_t leaves = 0;
    for (uint32_t i = 0; i < chunks_in(level); i++) {
        const sunder_breakable *children = sunder_breakable_get_children(level, i);
        assert_int_equal(children != NULL, depth > 1);
        leaves += children ? count_leaves(children, depth - 1) : 1;
        if (children)
            assert_close(measure_breakable(children).volume, sunder_breakable_get_chunk(level, i)->volume,
                         1e-5);
    }
    return leaves;
}

TEST(children_fill_their_parents_and_survive_a_blob)
{
    add_box(0, 0, 0, 1, 1, 1);
    the.desc.chunk_count = 4;
    the.desc.depth = 3;
    the.desc.children_per_chunk = 3;
    fracture_model();
    size_t size;
    void *blob = blob_of(the.breakable, &size);
    sunder_breakable *loaded;
    assert_int_equal(sunder_breakable_load(the.context, blob, size, &loaded), SUNDER_OK);
    assert_int_equal(count_leaves(loaded, 3), 4 * 3 * 3);
    assert_null(sunder_breakable_get_children(loaded, 4));
    sunder_breakable_destroy(loaded);
    free(blob);

    the.desc.depth = SUNDER_MAX_DEPTH;
    the.desc.children_per_chunk = 100;
    assert_refused(sunder_fracture_solid(the.context, the.solid, &the.desc, &loaded), SUNDER_INVALID_ARGUMENT,
                   "the limit is");
}

TEST(a_blob_that_nests_too_deep_is_refused)
{
    add_box(0, 0, 0, 1, 1, 1);
    the.desc.chunk_count = 1;
    fracture_model();
    sunder_breakable *level = the.breakable;
    for (int depth = 2; depth <= SUNDER_MAX_DEPTH + 1; depth++) {
        level->children = su_allocate(&level->memory, 1, sizeof(void *));
        level = level->children[0] = break_chunk(level, 0);
        size_t size;
        void *blob = blob_of(the.breakable, &size);
        sunder_breakable *loaded = NULL;
        assert_int_equal(sunder_breakable_load(the.context, blob, size, &loaded),
                         depth <= SUNDER_MAX_DEPTH ? SUNDER_OK : SUNDER_INVALID_DATA);
        sunder_breakable_destroy(loaded);
        free(blob);
    }
}

LONG_TEST(breaking_a_chunk_without_memory_leaks_nothing)
{
    add_u();
    aim(splat(-1), unit_axis(0), 0);
    fracture_model();
    aim(splat(0.6), (dvec3){0.1, 0, 1}, 0);
    the.desc.depth = the.desc.children_per_chunk = 2;
    the.desc.max_colliders = 1;
    assert_no_leak_without_memory(0);
}

RUN(CASE(a_plane_leaves_a_chunk_on_each_side_and_a_bond_between),
    CASE(shells_on_one_side_stay_one_chunk_but_arms_part),
    CASE(a_short_blade_cuts_only_the_sections_that_it_covers),
    CASE(a_blade_that_misses_or_lies_on_a_face_leaves_one_chunk),
    CASE(pieces_break_fifty_deep_and_stay_closed), CASE(a_speck_stays_as_it_is),
    CASE(old_interior_faces_keep_their_uvs), CASE(a_pane_cracks_from_wherever_it_is_hit),
    CASE(a_block_bursts_finest_at_the_blow), CASE(a_least_size_bounds_the_count),
    CASE(children_fill_their_parents_and_survive_a_blob), CASE(a_blob_that_nests_too_deep_is_refused),
    CASE(breaking_a_chunk_without_memory_leaks_nothing))
