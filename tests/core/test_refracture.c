// Blades, impact patterns, and chunks that are fractured again.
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
    use_blade((dvec3){0.5, 7, 7}, (dvec3){-3, 0, 0}, 0);
    chunk_totals sums = fracture_model();
    assert_int_equal(test.info->chunk_count, 2);
    assert_close(sums.bond_areas[SUNDER_BOND_CUT], 1, 1e-6);
    for (uint32_t i = 0; i < 2; i++)
        assert_close(chunk_at(i)->volume, chunk_at(i)->site ? 0.5 : 1.5, 1e-6);
}

TEST(shells_on_one_side_stay_one_chunk_but_disconnected_arms_do_not)
{
    add_u();
    add_box(1.2, -0.5, 0, 1.8, -0.1, 1);
    test.desc.anchors = SUNDER_ANCHOR_BOTTOM | SUNDER_ANCHOR_LEFT;
    use_blade((dvec3){0, 2, 0}, unit_axis(1), 0);
    fracture_model();
    assert_int_equal(test.info->chunk_count, 3);
    assert_int_equal(chunk_at(0)->site + chunk_at(1)->site + chunk_at(2)->site, 2);
    use_blade((dvec3){1.5, 0, 0}, unit_axis(2), 0);
    test.blade.point.z = 0.5;
    test.model.count -= 36;
    fracture_model();
    assert_int_equal(test.info->chunk_count, 2);
}

TEST(a_short_blade_cuts_only_the_sections_that_it_covers)
{
    add_u();
    use_blade((dvec3){0.5, 2, 0.5}, unit_axis(1), 0.6);
    chunk_totals sums = fracture_model();
    assert_int_equal(test.info->chunk_count, 2);
    assert_close(sums.interior_area, 2 * 0.5, 1e-6);
    test.blade.sweep = (dvec3){2, 0, 0};
    fracture_model();
    assert_int_equal(test.info->chunk_count, 3);
    // An arm's corners are 0.56 from its middle.
    test.blade.radius = 0.5;
    assert_true(fracture_model().interior_area == 0);
    assert_int_equal(test.info->chunk_count, 1);
}

TEST(a_blade_that_misses_or_lies_on_a_face_leaves_one_chunk)
{
    add_u();
    for (int i = 0; i < 3; i++) {
        use_blade((dvec3){0, (double[]){-1, 0, 3}[i], 0}, unit_axis(1), 0);
        assert_true(fracture_model().interior_area == 0);
        assert_int_equal(test.info->chunk_count, 1);
        assert_int_equal(chunk_at(0)->site, i < 2);
    }
    sunder_breakable *untouched = NULL;
    assert_refused(sunder_fracture_chunk(test.context, test.breakable, 1, NULL, &untouched),
                   SUNDER_INVALID_ARGUMENT, "chunk is 1");
    test.blade.normal = splat(0);
    assert_refused(sunder_fracture_chunk(test.context, test.breakable, 0, &test.desc, &untouched),
                   SUNDER_INVALID_ARGUMENT, "normal is zero");
    assert_null(untouched);
}

// Breaks a chunk, and makes its pieces the fixture's breakable.
static void replace_with_pieces(uint32_t chunk)
{
    sunder_breakable *pieces = break_and_check(test.breakable, chunk);
    sunder_breakable_destroy(test.breakable);
    test.breakable = pieces;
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
    shape_add_torus(&test.model, V(1.5, 1, 0.5), 1, 0.3f, 12);
    shape_add_quad(&test.model, V(0, 0, 0.5), V(3, 0, 0.5), V(3, 4, 0.6), V(0, 4, 0.6));
    for (uint64_t seed = 0; seed < 6; seed++) {
        random_stream random = {seed};
        use_blade(splat(-1), unit_axis(0), 0);
        fracture_model();
        test.desc.chunk_count = 3;
        for (int cut = 0; cut < 50; cut++) {
            // Half the runs cut through the heaviest chunk's centre, and the others near its edge.
            uint32_t chunk = heaviest_chunk();
            double off = seed % 2 ? 0.4 * cbrt(chunk_at(chunk)->volume) : 0;
            use_blade(add_scaled(chunk_at(chunk)->centre, random_direction(&random), off),
                      random_direction(&random), 0);
            test.desc.blade = seed >= 4 && cut % 2 ? NULL : &test.blade;
            test.desc.pattern = cut % 4 == 1 ? SUNDER_PATTERN_IMPACT : SUNDER_PATTERN_UNIFORM;
            replace_with_pieces(chunk);
        }
        assert_true(chunk_at(heaviest_chunk())->volume < 1e-3);
    }
}

TEST(a_tiny_chunk_is_not_broken_further)
{
    add_box(0, 0, 0, 1e-8, 1e-8, 1e-8);
    test.desc.chunk_count = 20;
    fracture_model();
    for (int level = 0; level < 6; level++)
        replace_with_pieces(0);
    assert_int_equal(count_chunks(test.breakable), 1);
}

TEST(old_interior_faces_keep_their_uvs)
{
    add_box(0, 0, 0, 2, 1, 1);
    use_blade(splat(1), unit_axis(0), 0);
    fracture_model();
    sunder_mesh old = sunder_mesh_default(), now = old;
    sunder_breakable_get_section(test.breakable, 1, &old);
    use_blade(splat(0.3), unit_axis(1), 0);
    sunder_breakable *pieces = break_chunk(test.breakable, 0);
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
        sunder_breakable_get_section(test.breakable, chunk_at(i)->first_section, &outer);
        bool meets = false;
        for (uint32_t k = 0; k < outer.index_count; k++)
            meets |= length(sub(add(chunk_at(i)->centre, section_point(&outer, k)), point)) < 1e-5;
        count += meets;
    }
    return count;
}

// The mean volume of the nearer half of the chunks, over that of the rest.
static double near_to_far_volume_ratio(dvec3 point)
{
    double volumes[2] = {0};
    for (uint32_t i = 0; chunk_at(i); i++) {
        uint32_t nearer = 0;
        for (uint32_t k = 0; chunk_at(k); k++)
            nearer +=
                distance_squared(chunk_at(k)->centre, point) < distance_squared(chunk_at(i)->centre, point);
        volumes[nearer >= test.info->chunk_count / 2] += chunk_at(i)->volume;
    }
    return volumes[0] / volumes[1];
}

TEST(a_pane_cracks_from_wherever_it_is_hit)
{
    const dvec3 hits[] = {{1, 0.7, 0.01}, {0.1, 0.8, 0.01}, {1.93, 1.44, 0.01}, {0.002, 0.002, 0.01}};
    add_box(0, 0, 0, 2, 1.5, 0.01);
    test.desc.pattern = SUNDER_PATTERN_IMPACT;
    test.desc.chunk_count = 20;
    for (test.desc.seed = 0; test.desc.seed < 16; test.desc.seed++) {
        test.desc.impact = &hits[test.desc.seed % 4];
        assert_close(fracture_model().volume, 0.03, 1e-5);
        assert_in_range(test.info->chunk_count, 14, 26);
        assert_true(chunks_meeting_at(*test.desc.impact) >= 3);
        assert_true(near_to_far_volume_ratio(*test.desc.impact) < 0.6);
        for (uint32_t i = 0; i < test.info->bond_count; i++)
            assert_near(sunder_breakable_get_bond(test.breakable, i)->normal.z, 0, 1e-6);
    }
}

TEST(a_block_breaks_finest_at_the_impact)
{
    add_box(0, 0, 0, 1, 1, 1);
    test.desc.pattern = SUNDER_PATTERN_IMPACT;
    test.desc.impact = &(dvec3){0.3, 0.6, 1};
    test.desc.chunk_count = 20;
    for (test.desc.seed = 0; test.desc.seed < 8; test.desc.seed++) {
        fracture_model();
        assert_in_range(test.info->chunk_count, 16, 20);
        assert_true(near_to_far_volume_ratio(*test.desc.impact) < 0.5);
    }
}

TEST(a_least_size_bounds_the_count)
{
    test.desc.chunk_count = 500;
    test.desc.least_size = 0.25f;
    for (int thin = 0; thin < 2; thin++) {
        test.model.count = 0;
        add_box(0, 0, 0, 1, 1, thin ? 0.01 : 1);
        for (test.desc.pattern = 0; test.desc.pattern <= SUNDER_PATTERN_SHARDS; test.desc.pattern++) {
            fracture_model();
            assert_in_range(test.info->chunk_count, 4, thin ? 25 : 80);
        }
    }
}

static uint32_t count_leaves(const sunder_breakable *level, uint32_t depth)
{
    uint32_t leaves = 0;
    for (uint32_t i = 0; i < count_chunks(level); i++) {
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
    test.desc.chunk_count = 4;
    test.desc.depth = 3;
    test.desc.children_per_chunk = 3;
    fracture_model();
    size_t size;
    void *blob = save_breakable(test.breakable, &size);
    sunder_breakable *loaded;
    assert_ok(sunder_breakable_load(test.context, blob, size, &loaded));
    assert_int_equal(count_leaves(loaded, 3), 4 * 3 * 3);
    assert_null(sunder_breakable_get_children(loaded, 4));
    sunder_breakable_destroy(loaded);
    free(blob);

    test.desc.depth = SUNDER_MAX_DEPTH;
    test.desc.children_per_chunk = 100;
    assert_refused(sunder_fracture_solid(test.context, test.solid, &test.desc, &loaded),
                   SUNDER_INVALID_ARGUMENT, "the limit is");
}

TEST(a_blob_that_nests_too_deep_is_refused)
{
    add_box(0, 0, 0, 1, 1, 1);
    test.desc.chunk_count = 1;
    fracture_model();
    sunder_breakable *level = test.breakable;
    for (int depth = 2; depth <= SUNDER_MAX_DEPTH + 1; depth++) {
        level->children = su_allocate(&level->memory, 1, sizeof(void *));
        level = level->children[0] = break_chunk(level, 0);
        size_t size;
        void *blob = save_breakable(test.breakable, &size);
        sunder_breakable *loaded = NULL;
        assert_int_equal(sunder_breakable_load(test.context, blob, size, &loaded),
                         depth <= SUNDER_MAX_DEPTH ? SUNDER_OK : SUNDER_INVALID_DATA);
        sunder_breakable_destroy(loaded);
        free(blob);
    }
}

LONG_TEST(breaking_a_chunk_without_memory_leaks_nothing)
{
    add_u();
    use_blade(splat(-1), unit_axis(0), 0);
    fracture_model();
    use_blade(splat(0.6), (dvec3){0.1, 0, 1}, 0);
    test.desc.depth = test.desc.children_per_chunk = 2;
    test.desc.max_colliders = 1;
    assert_no_leak_without_memory(0);
}

RUN_TESTS(set_up, tear_down)
