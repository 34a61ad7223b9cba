// Splitting and slicing the chunks of a structure, without a world.
#include "structure_fixture.h"

#include "base/sets.h"
#include "math/spatial.h"
#include "measure.h"

#define MOST_BORROWED 512

// Breakables that structures borrow. They are destroyed when the test ends.
static struct {
    sunder_breakable *items[MOST_BORROWED];
    uint32_t count;
} borrowed;

static int tear_down_borrowed(void **state)
{
    while (borrowed.count)
        sunder_breakable_destroy(borrowed.items[--borrowed.count]);
    return tear_down_structure(state);
}

static sunder_breakable **next_borrowed(void)
{
    assert_true(borrowed.count < MOST_BORROWED);
    return &borrowed.items[borrowed.count++];
}

static const sunder_breakable *build_model(uint32_t anchors)
{
    sunder_mesh mesh = shape_mesh(&test.model);
    sunder_breakable **breakable = next_borrowed();
    test.desc.anchors = anchors;
    assert_ok(sunder_fracture(test.context, &mesh, 1, &test.desc, breakable));
    test.desc.anchors = test.desc.site_count = 0;
    shape_free(&test.model);
    build_structure(blocks_from_breakable(*breakable));
    return *breakable;
}

// Builds a wall of 1 m cubes, with a corner at the origin.
static const sunder_breakable *build_cubes(int nx, int ny, uint32_t anchors)
{
    add_box(0, 0, 0, nx, ny, 1);
    add_grid_sites((box){{0, 0, 0}, {nx, ny, 1}}, nx, ny, 1);
    return build_model(anchors);
}

static uint32_t chunk_at(const sunder_breakable *whole, dvec3 centre)
{
    uint32_t chunk = 0;
    while (distance_squared(sunder_breakable_get_chunk(whole, chunk)->centre, centre) > 1e-9)
        chunk++;
    return chunk;
}

static const sunder_breakable *eighths_of(const sunder_breakable *whole, uint32_t chunk)
{
    dvec3 centre = sunder_breakable_get_chunk(whole, chunk)->centre;
    sunder_breakable **breakable = next_borrowed();
    add_grid_sites(box_expand((box){centre, centre}, 0.5), 2, 2, 2);
    assert_ok(sunder_fracture_chunk(test.context, whole, chunk, &test.desc, breakable));
    test.desc.site_count = 0;
    return *breakable;
}

static void split_in_eight(const sunder_breakable *whole, uint32_t chunk)
{
    assert_ok(
        sunder_structure_split(test.context, structure_test.structure, chunk, eighths_of(whole, chunk), 5));
}

static bool slice(const sunder_breakable *whole, sunder_blade blade)
{
    bool changed = false;
    assert_ok(sunder_structure_slice(test.context, structure_test.structure, whole, 0, &blade, 9, &changed));
    return changed;
}

static sunder_impact_desc impact_on(uint32_t chunk, dvec3 point)
{
    sunder_impact_desc impact = sunder_impact_desc_default();
    impact.chunk = chunk;
    impact.point = point;
    return impact;
}

static uint32_t chunk_total(const sunder_structure *structure)
{
    uint32_t count = structure_test.model.chunk_count;
    for (uint32_t i = 0; sunder_structure_get_split(structure, i); i++)
        count += sunder_structure_get_split(structure, i)->chunk_count;
    return count;
}

// Returns the area of the unbroken bonds in the plane at `x`. `load` gets their force on the far side, and
// its moment about the origin.
static double measure_section(double x, spatial_vector *load)
{
    double area = 0;
    *load = (spatial_vector){0};
    sunder_bond_state bond = sunder_bond_state_default();
    for (uint32_t i = 0; sunder_structure_get_bond(structure_test.structure, i, &bond); i++) {
        if (bond.health > 0 && fabs(bond.centroid.x - x) < 1e-4) {
            area += bond.area;
            *load = spatial_add_scaled(
                *load, shift_force((spatial_vector){bond.force, bond.moment}, bond.centroid), 1);
        }
    }
    return area;
}

TEST(a_split_beam_has_the_forces_of_one_built_from_the_children)
{
    structure_test.desc.tolerance = 1e-8;
    const sunder_breakable *beam = build_cubes(3, 1, SUNDER_ANCHOR_LEFT);
    for (uint32_t chunk = 0; chunk < 3; chunk++) {
        split_in_eight(beam, chunk);
        assert_ok(sunder_structure_update(test.context, structure_test.structure, 2));
        const sunder_structure_event *event = sunder_structure_get_event(structure_test.structure, 0);
        assert_true(structure_test.info->event_count == 1 && event->kind == SUNDER_EVENT_CHUNK_SPLIT &&
                    event->tag == 5);
        assert_true(event->split == chunk && event->chunk_count == 8);
        assert_int_equal(sunder_structure_get_split(structure_test.structure, chunk)->first_chunk,
                         3 + 8 * chunk);
        assert_int_equal(sunder_structure_island_of(structure_test.structure, chunk), SUNDER_NO_ISLAND);
    }
    update_to_rest();
    assert_true(structure_test.info->broken_count == 0 && island_with(3).chunk_count == 24);
    assert_close(island_with(3).mass, 3 * 2400, 1e-6);
    assert_int_equal(sunder_bond_graph_get_info(structure_test.graph)->chunk_count, 3);

    sunder_bond_state found[100], bond = sunder_bond_state_default();
    uint32_t count = 0;
    for (uint32_t i = 0; sunder_structure_get_bond(structure_test.structure, i, &bond); i++)
        if (bond.health > 0)
            found[count++] = bond;
    build_structure(blocks_grid(6, 2, 2, 0.5, SUNDER_ANCHOR_LEFT));
    assert_int_equal(count, structure_test.model.bond_count);
    for (uint32_t i = 0; i < count; i++) {
        bond = bond_state(bond_at(scale(round_vector(scale(found[i].centroid, 4)), 0.25)));
        assert_close(found[i].area, 0.25, 1e-4);
        assert_near(length(found[i].force), length(bond.force), 1e-3 * CUBE_WEIGHT);
        assert_near(found[i].tension, bond.tension, 1e-2 * CUBE_WEIGHT);
        assert_near(found[i].shear, bond.shear, 1e-2 * CUBE_WEIGHT);
    }
}

TEST(impacts_keep_areas_and_the_anchors_balance_weight_and_load)
{
    structure_test.desc.tolerance = 1e-7;
    for (uint64_t seed = 0; seed < 6; seed++) {
        random_stream rng = {seed};
        const sunder_breakable *beam = build_cubes(3, 1, SUNDER_ANCHOR_LEFT);
        assert_ok(sunder_structure_set_load(test.context, structure_test.structure,
                                            chunk_at(beam, D(2.5, 0.5, 0.5)), D(0, -1e4, 0), D(3, 1, 0.5),
                                            0));
        for (uint32_t i = 0; i < 7; i++) {
            uint32_t chunk =
                i < 3 ? i : (uint32_t)(random_bits(&rng) % chunk_total(structure_test.structure));
            sunder_impact_desc impact = impact_on(chunk, D(random_between(&rng, 0, 3), 0.5, 1));
            impact.seed = random_bits(&rng);
            impact.roughness = seed % 3 == 2 && i < 3 ? 0.5f : 0;
            bool alive = sunder_structure_island_of(structure_test.structure, chunk), changed = false;
            assert_ok(
                sunder_structure_fracture(test.context, structure_test.structure, beam, &impact, &changed));
            assert_true(changed == alive);
            assert_ok(sunder_structure_update(test.context, structure_test.structure, 20));
        }
        update_to_rest();
        assert_true(structure_test.info->broken_count == 0 && structure_test.info->island_count == 1);
        spatial_vector held;
        assert_close(measure_section(1, &held), 1, 1e-5);
        assert_close(measure_section(2, &held), 1, 1e-5);
        assert_close(measure_section(0, &held), 1, 1e-5);
        assert_close(held.linear.y, 3 * CUBE_WEIGHT + 1e4, 1e-3);
        assert_close(held.angular.z, 4.5 * CUBE_WEIGHT + 3e4, 2e-3);
    }
}

TEST(children_inherit_health_strengthening_and_pending_breaks)
{
    const sunder_breakable *beam = build_cubes(8, 1, SUNDER_ANCHOR_LEFT);
    uint32_t chunk = chunk_at(beam, D(1.5, 0.5, 0.5)), worn = bond_at(D(1, 0.5, 0.5));
    double strengthening = bond_state(worn).strengthening;
    assert_true(strengthening > 2);
    hit_bond(worn, 0.25 * 3e6 * strengthening);
    hit_bond(bond_at(D(2, 0.5, 0.5)), SUNDER_BREAK);
    split_in_eight(beam, chunk);
    update_to_rest();
    assert_true(count_events(SUNDER_EVENT_BOND_BROKEN) == 4 && structure_test.info->broken_count == 4);
    assert_int_equal(count_events(SUNDER_EVENT_ISLAND_FREED), 1);
    assert_close(island_with(8).mass, 2 * 2400, 1e-6);
    const sunder_split *split = sunder_structure_get_split(structure_test.structure, 0);
    assert_true(split->bond_count == 12 + 8 && bond_state(worn).health == 0);
    for (uint32_t i = 0; i < split->bond_count; i++) {
        sunder_bond_state bond = bond_state(split->first_bond + i);
        assert_near(bond.health, i < 12 ? 1 : bond.centroid.x < 1.5 ? 0.75 : 0, 1e-6);
        assert_true(bond.health == 0 || bond.strengthening == strengthening);
    }
    // New bonds are found by a search in space.
    hit_sphere(D(1.75, 0.75, 0.75), 0.26, 0);
    update_to_rest();
    assert_close(sunder_structure_get_event(structure_test.structure, 3)->mass, 300, 1e-5);
}

TEST(a_pin_holds_all_the_children_until_it_is_released)
{
    for (int released = 0; released < 2; released++) {
        const sunder_breakable *beam = build_cubes(2, 1, 0);
        assert_ok(sunder_structure_set_anchored(test.context, structure_test.structure, 0, true, 0));
        assert_ok(sunder_structure_set_anchored(test.context, structure_test.structure, 0, !released, 0));
        split_in_eight(beam, 0);
        hit_sphere(sunder_breakable_get_chunk(beam, 0)->centre, 0.4, 0);
        update_to_rest();
        for (uint32_t chunk = 1; chunk < 10; chunk++)
            assert_true(island_with(chunk).anchored == !released);
        assert_int_equal(structure_test.info->island_count, released ? 5 : 1);
    }
}

TEST(a_plane_cuts_a_wall_into_the_volumes_on_its_sides)
{
    add_box(0, 0, 0, 4, 3, 1);
    test.desc.chunk_count = 30;
    const sunder_breakable *wall = build_model(SUNDER_ANCHOR_BOTTOM);
    assert_false(slice(wall, blade_at(D(0, 3.1, 0), D(0, 1, 0), 0)));
    assert_false(slice(wall, blade_at(D(2, 1, 5), D(0, 1, 0), 3)));
    assert_true(structure_test.info->at_rest);
    // The plane runs from a height of 1 to one of 2.
    sunder_blade slope = blade_at(D(0, 1, 0), D(-1, 4, 0), 0);
    assert_true(slice(wall, slope));
    update_to_rest();
    const sunder_structure_event *freed =
        sunder_structure_get_event(structure_test.structure, structure_test.info->event_count - 1);
    assert_true(structure_test.info->island_count == 2 && freed->kind == SUNDER_EVENT_ISLAND_FREED &&
                freed->tag == 9);
    assert_close(freed->mass, 6 * 2400, 1e-5);
    assert_close(freed->position.x, 16.0 / 9, 1e-5);
    assert_false(slice(wall, slope));

    // Only the free top is cut again.
    sunder_blade upright = blade_at(D(2, 0, 0), D(1, 0, 0), 0);
    assert_ok(sunder_structure_slice(test.context, structure_test.structure, wall, freed->island, &upright, 0,
                                     NULL));
    update_to_rest();
    assert_int_equal(structure_test.info->island_count, 3);
    assert_near(fabs((double)sunder_structure_get_event(structure_test.structure,
                                                        structure_test.info->event_count - 1)
                             ->mass /
                         2400 -
                     3),
                0.5, 1e-4);
}

TEST(a_short_blade_leaves_a_kerf_and_a_sweep_cuts_through)
{
    const sunder_breakable *wall = build_cubes(4, 2, SUNDER_ANCHOR_BOTTOM);
    sunder_blade blade = blade_at(D(0, 1.25, 0.5), D(0, 1, 0), 1.6);
    assert_true(slice(wall, blade));
    update_to_rest();
    // It covers the first cube, and part of the second.
    assert_true(structure_test.info->island_count == 1 && structure_test.info->broken_count == 1 &&
                chunk_total(structure_test.structure) == 10);
    blade.sweep = D(3, 0, 0);
    assert_true(slice(wall, blade));
    update_to_rest();
    assert_int_equal(structure_test.info->island_count, 2);
    assert_close(
        sunder_structure_get_event(structure_test.structure, structure_test.info->event_count - 1)->mass,
        3 * 2400, 1e-5);
}

// Begins a job for a random fracture or slice.
static sunder_result begin_random_split(random_stream *rng, sunder_context *context,
                                        sunder_structure *structure, const sunder_breakable *whole,
                                        sunder_job **job)
{
    dvec3 point = {random_between(rng, 0, 5), 0, 0.5}, normal = {random_between(rng, -1, 1), 0, 0.2};
    point.y = random_between(rng, 0, 3);
    normal.y = random_between(rng, -1, 1);
    sunder_impact_desc impact = impact_on((uint32_t)(random_bits(rng) % chunk_total(structure)), point);
    impact.chunk_count = 5;
    sunder_blade blade = blade_at(point, normal, 1.5);
    return random_bits(rng) % 3 ? sunder_structure_begin_fracture(context, structure, whole, &impact, job)
                                : sunder_structure_begin_slice(context, structure, whole, 0, &blade, 0, job);
}

static sunder_result split_at_random(random_stream *rng, sunder_context *context, sunder_structure *structure,
                                     const sunder_breakable *whole)
{
    sunder_job *job = NULL;
    sunder_result result = begin_random_split(rng, context, structure, whole, &job);
    result = result == SUNDER_OK ? sunder_job_apply(context, job, NULL) : result;
    sunder_job_destroy(job);
    return result;
}

// Two chunks share an island if and only if bonds lead from one to the other, or from both to what is fixed.
static void assert_islands_follow_bonds(const sunder_structure *structure)
{
    uint32_t count = chunk_total(structure), *sets = calloc(count, sizeof *sets), free_sets = 0;
    for (uint32_t i = 0; i < count; i++)
        sets[i] = i;
    sunder_bond_state bond = sunder_bond_state_default();
    for (uint32_t i = 0; sunder_structure_get_bond(structure, i, &bond); i++) {
        if (bond.health > 0 && bond.b != SUNDER_GROUND) {
            assert_true(sunder_structure_island_of(structure, bond.a) ==
                        sunder_structure_island_of(structure, bond.b));
            sets_join(sets, bond.a, bond.b);
        }
    }
    sunder_island body = sunder_island_default();
    for (uint32_t i = 0; i < count; i++)
        free_sets +=
            sets[i] == i &&
            sunder_structure_get_island(structure, sunder_structure_island_of(structure, i), &body) &&
            !body.anchored;
    for (sunder_island_id id = 0;
         sunder_structure_get_island(structure, id = sunder_structure_next_island(structure, id), &body);)
        free_sets -= !body.anchored;
    assert_int_equal(free_sets, 0);
    free(sets);
}

static sunder_structure *copy_with_pieces(const sunder_structure *structure)
{
    size_t size;
    void *snapshot = save_structure(structure, &size);
    sunder_structure *copy = NULL;
    assert_ok(sunder_structure_load(test.context, structure_test.graph, snapshot, size, &copy));
    free(snapshot);
    const sunder_split *split;
    for (uint32_t i = 0; (split = sunder_structure_get_split(structure, i)); i++) {
        size_t copied_size;
        void *blob = save_breakable(split->pieces, &size),
             *copied = save_breakable(sunder_structure_get_split(copy, i)->pieces, &copied_size);
        assert_int_equal(copied_size, size);
        assert_memory_equal(copied, blob, size);
        // Pieces that are given back replace the loaded ones.
        if (i % 2) {
            sunder_breakable **pieces = next_borrowed();
            assert_ok(sunder_breakable_load(test.context, blob, size, pieces));
            assert_ok(sunder_structure_restore_pieces(test.context, copy, i, *pieces));
        }
        free(blob);
        free(copied);
    }
    return copy;
}

TEST(a_loaded_structure_goes_on_splitting_exactly_as_the_saved_one)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        structure_test.desc.stress = seed > 0;
        structure_test.graph_desc.stress = seed != 1;
        const sunder_breakable *wall = build_cubes(5, 3, SUNDER_ANCHOR_BOTTOM);
        random_stream rng = {seed};
        sunder_structure *copy = copy_with_pieces(structure_test.structure);
        for (int step = 1; step <= 60; step++) {
            random_stream same = rng;
            for (int i = 0; i < 2; i++) {
                if (step % 3 == 1)
                    apply_random_action(i ? &same : &rng, i ? copy : structure_test.structure);
                else if (step % 3 == 0)
                    assert_ok(split_at_random(i ? &same : &rng, test.context,
                                              i ? copy : structure_test.structure, wall));
            }
            if (step % 3 == 2)
                assert_ok(sunder_structure_reserve(test.context, copy, (uint32_t)step, 9 * (uint32_t)step));
            if (step % 13 == 0) {
                sunder_structure_destroy(copy);
                copy = copy_with_pieces(structure_test.structure);
            }
            uint32_t budget = (uint32_t)(random_bits(&rng) % 40);
            assert_ok(sunder_structure_update(test.context, structure_test.structure, budget));
            assert_ok(sunder_structure_update(test.context, copy, budget));
            assert_int_equal(sunder_structure_get_info(copy)->event_count, structure_test.info->event_count);
            assert_int_equal(sunder_structure_get_info(copy)->broken_count,
                             structure_test.info->broken_count);
            assert_same_state(structure_test.structure, copy);
            assert_islands_follow_bonds(copy);
        }
        assert_non_null(sunder_structure_get_split(copy, 8));
        sunder_structure_destroy(copy);
        update_to_rest();
    }
}

TEST(a_corrupted_snapshot_of_splits_is_refused_or_harmless)
{
    const sunder_breakable *beam = build_cubes(3, 1, SUNDER_ANCHOR_LEFT | SUNDER_ANCHOR_RIGHT);
    assert_true(slice(beam, blade_at(D(1.5, 0.4, 0.5), D(0, 1, 0), 0.8)));
    size_t size, refused = 0;
    uint8_t *snapshot = save_structure(structure_test.structure, &size);
    random_stream rng = {1};
    for (size_t offset = 24; offset < size - 8; offset++) {
        sunder_structure *copy = load_corrupted(snapshot, size, offset, &rng);
        refused += !copy;
        for (int i = 0; copy && i < 3; i++) {
            if (i == 1 && sunder_structure_island_of(copy, 3))
                assert_ok(sunder_structure_split(test.context, copy, 3, beam, 0));
            assert_ok(sunder_structure_update(test.context, copy, SUNDER_UNLIMITED));
            apply_random_action(&rng, copy);
        }
        sunder_structure_destroy(copy);
    }
    assert_true(refused > 50);
    free(snapshot);
}

TEST(a_job_gives_the_same_bits_unless_its_chunk_has_gone)
{
    const sunder_breakable *wall = build_cubes(4, 2, SUNDER_ANCHOR_BOTTOM);
    sunder_structure *direct = copy_with_pieces(structure_test.structure);
    sunder_blade blade = blade_at(D(0, 1.2, 0), D(-0.1, 1, 0), 0);
    sunder_impact_desc impact = impact_on(chunk_at(wall, D(0.5, 1.5, 0.5)), D(0.5, 1.5, 1));
    sunder_job *cut = NULL, *late = NULL;
    sunder_context *worker = NULL;
    assert_ok(sunder_context_create(NULL, &worker));
    assert_ok(sunder_structure_begin_slice(test.context, structure_test.structure, wall, 0, &blade, 1, &cut));
    assert_ok(sunder_structure_begin_fracture(test.context, structure_test.structure, wall, &impact, &late));
    int steps = 0;
    for (bool done = false; !done; steps++) {
        assert_ok(sunder_job_step(worker, cut, &done));
        assert_same_state(structure_test.structure, direct);
    }
    sunder_context_destroy(worker);
    bool changed = false;
    assert_ok(sunder_job_apply(test.context, cut, &changed));
    assert_true(changed && steps == 4);
    assert_ok(sunder_job_apply(test.context, late, &changed));
    assert_false(changed);
    assert_ok(sunder_structure_slice(test.context, direct, wall, 0, &blade, 1, NULL));
    assert_same_state(structure_test.structure, direct);
    sunder_job_destroy(cut);
    sunder_job_destroy(late);

    // A job keeps the pieces that it reads alive, even if their structure is destroyed.
    impact.chunk = 8;
    assert_ok(sunder_structure_begin_fracture(test.context, direct, wall, &impact, &late));
    sunder_structure_destroy(direct);
    assert_ok(sunder_job_run(test.context, late));
    sunder_job_destroy(late);
}

LONG_TEST(a_split_that_runs_out_of_memory_changes_nothing)
{
    const sunder_breakable *beam = build_cubes(3, 1, SUNDER_ANCHOR_LEFT);
    sunder_blade blade = blade_at(D(1, 0.5, 0.5), D(0, 1, 0), 1.2);
    sunder_structure *intact = copy_with_pieces(structure_test.structure);
    assert_true(slice(beam, blade));
    for (size_t failing = 1, calls = 1; failing <= calls; failing++) {
        tally counts = {0};
        sunder_context *context = tallied_context(&counts);
        sunder_structure *structure = NULL;
        assert_ok(sunder_structure_create(context, structure_test.graph, NULL, &structure));
        counts = (tally){counts.bytes, 0, failing};
        if (sunder_structure_slice(context, structure, beam, 0, &blade, 9, NULL) != SUNDER_OK) {
            assert_same_state(structure, intact);
            assert_ok(sunder_structure_slice(context, structure, beam, 0, &blade, 9, NULL));
        }
        calls = counts.calls;
        assert_same_state(structure, structure_test.structure);
        sunder_structure_destroy(structure);
        sunder_context_destroy(context);
        assert_int_equal(counts.bytes, 0);
    }
    sunder_structure_destroy(intact);
}

TEST(a_bad_split_is_refused_with_its_cause)
{
    const sunder_breakable *other = build_cubes(3, 1, 0), *beam = build_cubes(2, 1, SUNDER_ANCHOR_LEFT);
    const sunder_result bad = SUNDER_INVALID_ARGUMENT;
    sunder_blade blade = blade_at(D(0, 0.25, 0), D(0, 0, 0), 0);
    sunder_impact_desc impact = impact_on(0, D(0, 0, 0));
    assert_refused(sunder_structure_slice(test.context, structure_test.structure, beam, 0, &blade, 0, NULL),
                   bad, "normal is zero");
    assert_refused(sunder_structure_fracture(test.context, structure_test.structure, other, &impact, NULL),
                   bad, "not made of");
    impact.chunk_count = 1;
    assert_refused(sunder_structure_fracture(test.context, structure_test.structure, beam, &impact, NULL),
                   bad, "from 2 to");
    assert_refused(sunder_structure_split(test.context, structure_test.structure, 2, other, 0), bad,
                   "chunk is 2");
    test.desc.max_colliders = 0;
    assert_refused(sunder_structure_split(test.context, structure_test.structure, 0, eighths_of(beam, 0), 0),
                   bad, "no collider");
    assert_true(structure_test.info->at_rest);

    test.desc.max_colliders = 1;
    split_in_eight(beam, 0);
    assert_refused(sunder_structure_split(test.context, structure_test.structure, 0, other, 0), bad,
                   "has been split");
    size_t size;
    void *snapshot = save_structure(structure_test.structure, &size);
    sunder_structure *copy = NULL;
    assert_ok(sunder_structure_load(test.context, structure_test.graph, snapshot, size, &copy));
    blade.normal.y = 1;
    assert_ok(sunder_structure_slice(test.context, copy, beam, 0, &blade, 0, NULL));
    assert_refused(sunder_structure_restore_pieces(test.context, copy, 0, eighths_of(beam, 1)), bad,
                   "not the pieces");
    sunder_structure_destroy(copy);
    free(snapshot);
}

RUN_TESTS(set_up_structure, tear_down_borrowed)
