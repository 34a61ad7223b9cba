// Each preset breaks in its own way, and its chunks still fill the model without overlap.
#include "check.h"

#include "math/transform.h"

static sunder_material material;

static void use_preset(const char *name, uint32_t chunk_count)
{
    assert_ok(sunder_material_preset(test.context, name, &material));
    test.desc.materials = &material;
    test.desc.material_count = 1;
    test.desc.chunk_count = chunk_count;
}

static const sunder_chunk *chunk_at(uint32_t index)
{
    return sunder_breakable_get_chunk(test.breakable, index);
}

typedef struct chunk_triangle {
    dvec3 corners[3]; // In the model's space.
    bool is_interior;
} chunk_triangle;

// Returns the triangles of a chunk in a buffer that the next call reuses.
static const chunk_triangle *list_triangles(const sunder_breakable *breakable, uint32_t index,
                                            uint32_t *count)
{
    static chunk_triangle triangles[8192];
    const sunder_chunk *chunk = sunder_breakable_get_chunk(breakable, index);
    sunder_mesh section;
    *count = 0;
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        sunder_breakable_get_section(breakable, chunk->first_section + i, &section);
        assert_true(*count + section.index_count / 3 <= COUNT_OF(triangles));
        for (uint32_t k = 0; k < section.index_count; k++) {
            triangles[*count].corners[k % 3] = add(section_point(&section, k), chunk->centre);
            triangles[*count].is_interior = section.render_material == SUNDER_INTERIOR;
            *count += k % 3 == 2;
        }
    }
    return triangles;
}

static dvec3 normal_of(const chunk_triangle *triangle)
{
    return area_normal(triangle->corners[0], triangle->corners[1], triangle->corners[2]);
}

static box bounds_of_chunk(const sunder_breakable *breakable, uint32_t index)
{
    uint32_t count;
    const chunk_triangle *triangles = list_triangles(breakable, index, &count);
    box bounds = empty_box();
    for (uint32_t i = 0; i < count; i++)
        bounds = box_union(bounds, box_of_points(triangles[i].corners, 3));
    return bounds;
}

// A triangle's part of the winding number at a point: its solid angle, by Van Oosterom and Strackee.
static double winding_of(const dvec3 corners[3], dvec3 point)
{
    dvec3 a = sub(corners[0], point), b = sub(corners[1], point), c = sub(corners[2], point);
    return atan2(dot(a, cross(b, c)), length(a) * length(b) * length(c) + dot(a, b) * length(c) +
                                          dot(b, c) * length(a) + dot(c, a) * length(b)) /
           (2 * PI);
}

static double winding_of_model(dvec3 point)
{
    double sum = 0;
    for (const shape_vertex *v = test.model.vertices; v < test.model.vertices + test.model.count; v += 3)
        sum += winding_of(
            (dvec3[]){to_dvec3(v[0].position), to_dvec3(v[1].position), to_dvec3(v[2].position)}, point);
    return sum;
}

// The chunks' surfaces add up to the model's, so they overlap only if one passes through itself or leaves the
// model. Just behind each cut face, both the chunk and the model must wind once.
static void assert_chunks_are_embedded(void)
{
    for (uint32_t chunk = 0, count; chunk < test.info->chunk_count; chunk++) {
        const chunk_triangle *triangles = list_triangles(test.breakable, chunk, &count);
        for (const chunk_triangle *t = triangles; t < triangles + count; t++) {
            if (!t->is_interior || length(normal_of(t)) < 1e-3 * box_max_extent(box_of_points(t->corners, 3)))
                continue;
            dvec3 point =
                add_scaled(point_in_triangle(t->corners, 0.3, 0.35), normalize(normal_of(t)), -2e-6);
            double own = 0;
            for (uint32_t i = 0; i < count; i++)
                own += winding_of(triangles[i].corners, point);
            assert_near(own, 1, 0.1);
            assert_near(winding_of_model(point), 1, 0.1);
        }
    }
}

// Adds one shell around the cells of a grid that `rows` marks, from the top row down. `xs` and `ys` are its
// lines.
static void add_welded_shape(const char *const *rows, const double *xs, const double *ys, int row_count,
                             double depth)
{
    for (int i = 0; i < row_count; i++) {
        for (int k = 0; rows[i][k]; k++) {
            if (rows[i][k] != '#')
                continue;
            uint32_t first = test.model.count / 3;
            add_box(xs[k], ys[row_count - 1 - i], 0, xs[k + 1], ys[row_count - i], depth);
            const bool hidden[4] = {k > 0 && rows[i][k - 1] == '#', rows[i][k + 1] == '#',
                                    i + 1 < row_count && rows[i + 1][k] == '#',
                                    i > 0 && rows[i - 1][k] == '#'};
            for (uint32_t side = 4; side-- > 0;)
                remove_triangles(first + 2 * side, hidden[side] ? 2 : 0);
        }
    }
}

// A bench: a seat of 2 by 0.1 m on two legs of 0.1 by 0.9 m.
static void add_bench(void)
{
    add_welded_shape((const char *[]){"#####", " # # "}, (double[]){0, 0.2, 0.3, 1.7, 1.8, 2},
                     (double[]){0, 0.9, 1}, 2, 0.15);
}

static void add_sample_model(uint32_t kind)
{
    static const float GREY[4] = {0.5f, 0.5f, 0.5f, 1};
    static const profile_point VASE[] = {{0, 0, GREY, NULL},         {0.3f, 0, GREY, NULL},
                                         {0.5f, 0.5f, GREY, NULL},   {0.3f, 1, GREY, NULL},
                                         {0.27f, 1, GREY, NULL},     {0.47f, 0.5f, GREY, NULL},
                                         {0.28f, 0.03f, GREY, NULL}, {0, 0.03f, GREY, NULL}};
    test.model.count = 0;
    if (kind < 2)
        add_box(0, 0, 0, 2, 1.5, kind ? 1 : 0.03);
    else if (kind == 2)
        add_bench();
    else if (kind == 3)
        shape_add_torus(&test.model, V(0, 0, 0), 1, 0.4f, 12);
    else
        shape_add_lathe(&test.model, sunder_transform_at(0, 0, 0), VASE, COUNT_OF(VASE), 8, 0.15f);
}

LONG_TEST(the_chunks_of_every_preset_fill_the_model_without_overlap)
{
    const char *const names[] = {"stone", "wood", "brick", "glass"};
    uint32_t rounds = getenv("SUNDER_SOAK") ? 500 : 20;
    for (uint32_t round = 0; round < rounds; round++) {
        add_sample_model(round % 5);
        move_vertices(0, splat(0), round % 3 ? QUAT_IDENTITY : unit_quat((dvec3){0.3, 0.5, 0.1 * round}, 1));
        use_preset(names[round % 4], 8 + round % 23);
        test.desc.seed = round;
        chunk_totals sums = fracture_model();
        assert_close(sums.volume, test.report->volume, 1e-5);
        assert_close(sums.chunk_volume, test.report->volume, 1e-3);
        assert_chunks_are_embedded();
        assert_colliders_apart(1e-4);
    }
}

TEST(stone_shells_that_overlap_give_chunks_that_do_not)
{
    add_box(0, 0, 0, 2, 1, 0.3);
    add_box(1, 0.2, -0.1, 3, 1.2, 0.2);
    use_preset("stone", 16);
    fracture_model();
    random_stream random = {0};
    for (int i = 0; i < 300; i++) {
        dvec3 point = {1 + random_unit(&random), 0.2, 0};
        point.y += 0.8 * random_unit(&random);
        point.z += 0.2 * random_unit(&random);
        uint32_t holders = 0, count;
        for (uint32_t chunk = 0; chunk < test.info->chunk_count; chunk++) {
            const chunk_triangle *triangles = list_triangles(test.breakable, chunk, &count);
            double winding = 0;
            for (uint32_t k = 0; k < count; k++)
                winding += winding_of(triangles[k].corners, point);
            holders += winding > 0.5;
        }
        assert_int_equal(holders, 1);
    }
}

TEST(every_preset_makes_about_the_chunks_asked_for_within_four_times_the_triangles)
{
    add_box(0, 0, 0, 3, 2, 0.2);
    for (uint32_t i = 0; sunder_material_preset_name(i / 2); i++) {
        use_preset(sunder_material_preset_name(i / 2), i % 2 ? 20 : 90);
        test.desc.pattern = SUNDER_PATTERN_UNIFORM;
        fracture_model();
        uint32_t plain = test.info->index_count;
        test.desc.pattern = SUNDER_PATTERN_MATERIAL;
        fracture_model();
        assert_close(test.info->chunk_count, test.desc.chunk_count, 0.1);
        assert_true(test.info->index_count <= 4 * plain);
    }
}

// Whether the cut faces have the area of the bonds, as only flat ones do.
static bool has_flat_faces(chunk_totals sums)
{
    return fabs(sums.interior_area / (2 * sums.bond_areas[SUNDER_BOND_CUT]) - 1) < 1e-4;
}

TEST(no_material_a_pattern_or_sites_give_plain_cells)
{
    add_box(0, 0, 0, 3, 2, 0.2);
    assert_true(has_flat_faces(fracture_model()));
    assert_int_equal(test.info->chunk_count, 50);
    dvec3 plain = chunk_at(7)->centre;
    use_preset("concrete", 50);
    assert_false(has_flat_faces(fracture_model()));
    test.desc.pattern = SUNDER_PATTERN_UNIFORM;
    assert_true(has_flat_faces(fracture_model()));
    assert_true(same_point(chunk_at(7)->centre, plain));
    test.desc.pattern = SUNDER_PATTERN_MATERIAL;
    add_grid_sites((box){{0, 0, 0}, {3, 2, 0.2}}, 3, 2, 1);
    assert_true(has_flat_faces(fracture_model()));
    assert_int_equal(test.info->chunk_count, 6);

    material.pattern = SUNDER_PATTERN_MATERIAL;
    assert_refused(sunder_fracture_solid(test.context, test.solid, &test.desc, &(sunder_breakable *){NULL}),
                   SUNDER_INVALID_ARGUMENT, "pattern is 10");
}

// The length of the cracks in the plane z = 0, counted from both sides.
static double crack_length_on_back(const sunder_breakable *breakable)
{
    double total = 0;
    for (uint32_t chunk = 0, count; sunder_breakable_get_chunk(breakable, chunk); chunk++) {
        const chunk_triangle *t = list_triangles(breakable, chunk, &count);
        for (uint32_t i = 0; i < 3 * count; i++) {
            dvec3 from = t[i / 3].corners[i % 3], to = t[i / 3].corners[(i + 1) % 3];
            total += t[i / 3].is_interior && fabs(from.z) + fabs(to.z) < 1e-6 ? length(sub(to, from)) : 0;
        }
    }
    return total;
}

// The same for the straight cracks that the bonds' outlines have.
static double bond_length_on_back(const sunder_breakable *breakable)
{
    double total = 0;
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(breakable, i)); i++) {
        for (uint32_t k = 0; k < bond->outline_count; k++) {
            dvec3 from = to_dvec3(bond->outline[k]),
                  to = to_dvec3(bond->outline[(k + 1) % bond->outline_count]);
            total += fabs(from.z + bond->centroid.z) + fabs(to.z + bond->centroid.z) < 1e-6
                         ? 2 * length(sub(to, from))
                         : 0;
        }
    }
    return total;
}

TEST(stone_has_jagged_cracks_on_its_surface_chips_and_pieces_of_many_sizes)
{
    for (int round = 0; round < 3; round++) {
        double size = round == 1 ? 0.1 : 1, mean = 6 * 0.3 * size * size * size / 100;
        test.model.count = 0;
        add_box(0, 0, 0, 3 * size, 2 * size, 0.3 * size);
        use_preset("stone", 100);
        test.desc.roughness = round == 2 ? 0.3f : 0;
        fracture_model();
        assert_true(crack_length_on_back(test.breakable) > 1.05 * bond_length_on_back(test.breakable));
        uint32_t chips = 0, large = 0;
        for (uint32_t i = 0; i < test.info->chunk_count; i++) {
            chips += chunk_at(i)->volume < mean / 10 &&
                     box_extent(bounds_of_chunk(test.breakable, i)).z < 0.25 * size;
            large += chunk_at(i)->volume > 3 * mean;
        }
        assert_true(chips >= 10 && large >= 3);
    }
}

// Four planks that touch, on a rail behind them, all in one mesh.
static void add_fence(void)
{
    for (int i = 0; i < 4; i++)
        add_box(0.15 * i, 0, 0, 0.15 * (i + 1), 1.5, 0.02);
    add_box(-0.1, 0.5, -0.04, 0.7, 0.6, 0);
}

TEST(wood_parts_at_its_planks_and_each_has_its_own_grain_at_any_heading)
{
    for (uint32_t round = 0; round < 4; round++) {
        quat rotation = round < 2 ? QUAT_IDENTITY : unit_quat((dvec3){0.4, 0.2 * round, -0.3}, 1);
        test.model.count = 0;
        add_fence();
        move_vertices(0, splat(0), rotation);
        use_preset("wood", round % 2 ? 5 : 24);
        assert_true(fracture_model().bonds[SUNDER_BOND_CONTACT] >= 7);
        double volumes[5] = {0};
        for (uint32_t i = 0; i < test.info->chunk_count; i++) {
            dvec3 centre = inverse_rotate(rotation, chunk_at(i)->centre),
                  grain = inverse_rotate(rotation, to_dvec3(chunk_at(i)->grain));
            volumes[centre.z < 0 ? 4 : (int)(centre.x / 0.15)] += chunk_at(i)->volume;
            assert_near(fabs(centre.z < 0 ? grain.x : grain.y), 1, 1e-4);
        }
        for (int i = 0; i < 5; i++)
            assert_close(volumes[i], i < 4 ? 0.15 * 1.5 * 0.02 : 0.8 * 0.1 * 0.04, 1e-3);
    }
}

TEST(the_joints_between_planks_are_weaker_than_the_wood)
{
    add_fence();
    use_preset("wood", 16);
    fracture_model();
    sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
    sunder_bond_graph *graph;
    sunder_structure *structure;
    sunder_breakable_describe(test.breakable, &desc);
    assert_ok(sunder_bond_graph_create(test.context, &desc, &graph));
    assert_ok(sunder_structure_create(test.context, graph, NULL, &structure));
    // This stress is below what wood bears even along its grain, and above what nails do.
    for (uint32_t i = 0; i < test.info->bond_count; i++) {
        const sunder_bond *bond = sunder_breakable_get_bond(test.breakable, i);
        sunder_damage pull = sunder_damage_default();
        pull.kind = SUNDER_DAMAGE_BOND;
        pull.bond = i;
        pull.force = 0.45e6 * bond->area;
        assert_ok(sunder_structure_damage(test.context, structure, &pull));
        sunder_bond_state now = sunder_bond_state_default();
        assert_true(sunder_structure_get_bond(structure, i, &now));
        assert_int_equal(now.health == 0, bond->kind == SUNDER_BOND_CONTACT);
    }
    sunder_structure_destroy(structure);
    sunder_bond_graph_destroy(graph);
}

// Held at both ends, a deck of span l and thickness t has a stress of rho g l^2 / (2 t) there.
TEST(a_deck_of_long_chunks_is_about_as_strong_as_beam_theory_says)
{
    add_box(0, 0, 0, 4, 0.065, 10);
    test.desc.anchors = SUNDER_ANCHOR_FRONT | SUNDER_ANCHOR_BACK;
    for (uint32_t count = 30; count < 200; count *= 2) {
        use_preset("wood", count);
        fracture_model();
        sunder_bond_graph_desc desc = sunder_bond_graph_desc_default();
        sunder_bond_graph *graph;
        sunder_breakable_describe(test.breakable, &desc);
        assert_ok(sunder_bond_graph_create(test.context, &desc, &graph));
        double ratio =
            sunder_bond_graph_get_info(graph)->highest_usage / (550 * 9.81 * 100 / (2 * 0.065) / 40e6);
        sunder_bond_graph_destroy(graph);
        assert_true(ratio > 0.5 && ratio < 2);
    }
}

TEST(wood_that_is_modelled_in_one_piece_parts_at_its_joints)
{
    // The seat's section is smaller than a leg's, and it still stays whole.
    add_welded_shape((const char *[]){"#####", " # # "}, (double[]){0, 0.2, 0.3, 1.7, 1.8, 2},
                     (double[]){0, 0.9, 0.92}, 2, 0.05);
    use_preset("wood", 3);
    assert_close(fracture_model().bond_areas[SUNDER_BOND_CONTACT], 2 * 0.1 * 0.05, 1e-3);

    test.model.count = 0;
    add_bench();
    use_preset("wood", 12);
    assert_close(fracture_model().bond_areas[SUNDER_BOND_CONTACT], 2 * 0.1 * 0.15, 1e-3);
    double legs = 0;
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        bool is_leg = chunk_at(i)->centre.y < 0.9;
        legs += is_leg ? chunk_at(i)->volume : 0;
        assert_near(fabsf(is_leg ? chunk_at(i)->grain.y : chunk_at(i)->grain.x), 1, 1e-4);
    }
    assert_close(legs, 2 * 0.1 * 0.9 * 0.15, 1e-3);
}

// Two beams lie across each other, in one shell.
TEST(members_that_cross_part_where_they_touch_and_leave_no_flat_rest)
{
    static const double LINES[4] = {0, 0.45, 0.55, 1};
    for (uint32_t i = 0; i < 6; i++) {
        uint32_t first = test.model.count / 3, k = i % 3, side = i < 3 ? 0 : 4;
        if (i < 3)
            add_box(LINES[k], 0, 0.45, LINES[k + 1], 0.1, 0.55);
        else
            add_box(0.45, 0.1, LINES[k], 0.55, 0.2, LINES[k + 1]);
        for (uint32_t face = 6; face-- > 0;)
            remove_triangles(first + 2 * face, (face == side && k > 0) || (face == side + 1 && k < 2) ||
                                                       (face == (i < 3 ? 3 : 2) && k == 1)
                                                   ? 2
                                                   : 0);
    }
    use_preset("wood", 2);
    chunk_totals sums = fracture_model();
    assert_close(sums.bond_areas[SUNDER_BOND_CONTACT], 0.01, 1e-4);
    assert_close(sums.interior_area, 2 * 0.01, 1e-4);
    assert_close(chunk_at(0)->volume, 0.01, 1e-4);
}

// The bounds of a chunk before the model was rotated.
static box unrotated_bounds(uint32_t chunk, quat rotation)
{
    uint32_t count;
    const chunk_triangle *triangles = list_triangles(test.breakable, chunk, &count);
    box bounds = empty_box();
    for (uint32_t i = 0; i < 3 * count; i++)
        bounds = box_including(bounds, inverse_rotate(rotation, triangles[i / 3].corners[i % 3]));
    return bounds;
}

TEST(a_panel_parts_at_uneven_grooves_that_run_along_it_or_across_it_at_any_heading)
{
    random_stream random = {0};
    for (uint32_t round = 0; round < 6; round++) {
        double lines[9] = {0}, height = round % 2 ? 0.9 : 2.4;
        for (uint32_t i = 1; i < COUNT_OF(lines); i++)
            lines[i] = lines[i - 1] + random_between(&random, 0.11, 0.26);
        quat rotation = round < 2 ? QUAT_IDENTITY : unit_quat((dvec3){0.4, 0.2 * round, -0.3}, 1);
        test.model.count = 0;
        add_grooved_panel(lines, COUNT_OF(lines), height, 0.04);
        move_vertices(0, splat(0), rotation);
        use_preset("wood", 20 + 6 * round);
        test.desc.seed = round;
        chunk_totals sums = fracture_model();
        assert_close(sums.volume, test.report->volume, 1e-5);
        assert_close(test.info->chunk_count, test.desc.chunk_count, 0.15);
        // Short boards are nailed, and long ones are tongued and grooved.
        assert_close(sums.bond_areas[SUNDER_BOND_CONTACT], height < 1 ? 7 * 0.03 * height : 0, 0.03);
        for (uint32_t i = 0; i < test.info->chunk_count; i++) {
            box bounds = unrotated_bounds(i, rotation);
            assert_near(fabs(inverse_rotate(rotation, to_dvec3(chunk_at(i)->grain)).y), 1, 1e-4);
            for (uint32_t k = 0; k < COUNT_OF(lines); k++)
                assert_true(bounds.max.x < lines[k] + 1e-3 || bounds.min.x > lines[k] - 1e-3);
        }
        if (round < 2)
            assert_chunks_are_embedded();
    }
}

TEST(a_plain_panel_parts_into_boards_of_a_real_width_that_break_at_different_places)
{
    add_box(0, 0, 0, 3, 0.03, 1.6);
    use_preset("wood", 30);
    assert_int_equal(fracture_model().bonds[SUNDER_BOND_CONTACT], 0);
    box ends = empty_box();
    uint32_t full_widths = 0;
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        box bounds = bounds_of_chunk(test.breakable, i);
        assert_true(box_extent(bounds).z < 0.2);
        full_widths += box_extent(bounds).z > 0.159;
        // No chunk reaches across the side of a full-width one.
        for (uint32_t k = 0; box_extent(bounds).z > 0.159 && k < test.info->chunk_count; k++) {
            box other = bounds_of_chunk(test.breakable, k);
            assert_true(other.max.z < bounds.min.z + 1e-3 || other.min.z > bounds.min.z - 1e-3 ||
                        bounds.min.z < 0.1);
        }
        ends = bounds.min.x < 1e-3 ? box_including(ends, bounds.max) : ends;
    }
    assert_true(box_extent(ends).x > 0.3 && full_widths >= 10);
}

TEST(a_flat_panel_parts_where_its_uvs_break)
{
    static const double LINES[5] = {0, 0.2, 0.5, 0.75, 1};
    add_welded_shape((const char *[]){"####"}, LINES, (double[]){0, 0.9}, 1, 0.03);
    for (shape_vertex *v = test.model.vertices; v < test.model.vertices + test.model.count; v += 3) {
        float left = fminf(v[0].position.x, fminf(v[1].position.x, v[2].position.x));
        for (int k = 0; k < 3; k++)
            memcpy(&v[k].uv, (float[]){v[k].position.x - left, v[k].position.y}, sizeof v->uv);
    }
    use_preset("wood", 5);
    assert_close(fracture_model().bond_areas[SUNDER_BOND_CONTACT], 3 * 0.9 * 0.03, 1e-3);
    for (uint32_t i = 0; i < test.info->chunk_count; i++)
        assert_true(box_extent(bounds_of_chunk(test.breakable, i)).x < 0.301);
}

TEST(cut_out_cards_that_cross_are_not_nailed_like_planks)
{
    add_box(-1, 0, 0, 1, 1, 0.01);
    add_box(0, 0.1, -1, 0.01, 0.9, 1);
    use_preset("wood", 4);
    sunder_mesh mesh = shape_mesh(&test.model);
    assert_true(fracture_meshes(&mesh, 1).bonds[SUNDER_BOND_CONTACT] > 0);
    mesh.opacity = SUNDER_OPACITY_CUT_OUT;
    assert_int_equal(fracture_meshes(&mesh, 1).bonds[SUNDER_BOND_CONTACT], 0);
}

TEST(a_barrel_parts_into_staves)
{
    static const float BROWN[4] = {0.5f, 0.3f, 0.1f, 1};
    const profile_point wall[] = {{0.37f, 0, BROWN, NULL},
                                  {0.4f, 0, BROWN, NULL},
                                  {0.4f, 1.3f, BROWN, NULL},
                                  {0.37f, 1.3f, BROWN, NULL},
                                  {0.37f, 0, BROWN, NULL}};
    shape_add_lathe(&test.model, sunder_transform_at(0, 0, 0), wall, COUNT_OF(wall), 24, 0);
    use_preset("wood", 40);
    fracture_model();
    assert_chunks_are_embedded();
    // A stave's sides lie in planes through the axis, and together they are as long as the barrel.
    double sides = 0;
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(test.breakable, i)); i++) {
        dvec3 tangent = normalize(cross(unit_axis(1), bond->centroid));
        sides += fabs(dot(tangent, to_dvec3(bond->normal))) > 0.9999 ? bond->area : 0;
    }
    assert_close(sides, round(2 * PI * 0.4 / 0.16) * 1.3 * 0.03, 0.02);
}

TEST(a_frame_in_one_piece_parts_at_its_mitres)
{
    static const float BROWN[4] = {0.5f, 0.3f, 0.1f, 1};
    const profile_point section[] = {{0.6f, 0, BROWN, NULL},
                                     {0.7f, 0, BROWN, NULL},
                                     {0.7f, 0.05f, BROWN, NULL},
                                     {0.6f, 0.05f, BROWN, NULL},
                                     {0.6f, 0, BROWN, NULL}};
    shape_add_lathe(&test.model, sunder_transform_at(0, 0, 0), section, COUNT_OF(section), 4, 0);
    use_preset("wood", 4);
    assert_close(fracture_model().bond_areas[SUNDER_BOND_CONTACT], 4 * 0.1 * 0.05, 1e-3);
    for (uint32_t i = 0; i < 4; i++) {
        assert_close(chunk_at(i)->volume, test.report->volume / 4, 1e-4);
        assert_near(dot(to_dvec3(chunk_at(i)->grain), chunk_at(i)->centre), 0, 1e-4);
    }
}

TEST(a_barrels_grain_runs_along_its_axis_and_wood_has_a_grain_in_any_pattern)
{
    static const float BROWN[4] = {0.5f, 0.3f, 0.1f, 1};
    const profile_point barrel[] = {{0, 0, BROWN, NULL},
                                    {0.5f, 0, BROWN, NULL},
                                    {0.55f, 0.35f, BROWN, NULL},
                                    {0.5f, 0.7f, BROWN, NULL},
                                    {0, 0.7f, BROWN, NULL}};
    shape_add_lathe(&test.model, sunder_transform_at(0, 0, 0), barrel, COUNT_OF(barrel), 12, 0);
    use_preset("wood", 6);
    for (int round = 0; round < 2; round++) {
        test.desc.pattern = round ? SUNDER_PATTERN_UNIFORM : SUNDER_PATTERN_MATERIAL;
        fracture_model();
        assert_near(fabsf(chunk_at(3)->grain.y), 1, 1e-4);
    }
}

TEST(a_beam_breaks_with_fibrous_ends_and_its_pieces_keep_their_grain)
{
    add_box(0, 0, 0, 3, 0.2, 0.1);
    use_preset("wood", 3);
    fracture_model();
    assert_true(crack_length_on_back(test.breakable) > 1.3 * bond_length_on_back(test.breakable));

    // This piece is shorter than it is wide.
    test.model.count = 0;
    add_box(0, 0, 0, 0.1, 0.5, 0.02);
    test.desc.grain = V(2, 0, 0);
    test.desc.chunk_count = 1;
    fracture_model();
    size_t size;
    void *blob = save_breakable(test.breakable, &size);
    sunder_breakable *loaded, *pieces;
    assert_ok(sunder_breakable_load(test.context, blob, size, &loaded));
    assert_ok(sunder_fracture_chunk(test.context, loaded, 0, NULL, &pieces));
    assert_false(has_flat_faces(measure_breakable(pieces)));
    assert_near(sunder_breakable_get_chunk(pieces, 5)->grain.x, 1, 1e-6);
    sunder_breakable_destroy(pieces);
    sunder_breakable_destroy(loaded);
    free(blob);
}

TEST(the_hulls_of_a_jagged_chunks_pieces_divide_its_own_hull)
{
    add_box(0, 0, 0, 3, 2, 0.3);
    use_preset("concrete", 12);
    fracture_model();
    sunder_breakable *wall = test.breakable;
    test.desc.pattern = SUNDER_PATTERN_UNIFORM;
    test.desc.chunk_count = 3;
    for (uint32_t chunk = 0; chunk < 6; chunk++) {
        double whole = collider_volume(chunk), parts = 0;
        assert_ok(sunder_fracture_chunk(test.context, wall, chunk, &test.desc, &test.breakable));
        for (uint32_t i = 0; chunk_at(i); i++)
            parts += collider_volume(i);
        sunder_breakable_destroy(test.breakable);
        test.breakable = wall;
        assert_true(parts > 0.95 * whole && parts < 1.001 * whole);
    }
}

TEST(no_other_hull_reaches_into_a_hole_through_the_fibres_of_a_break)
{
    add_box(0, 0, 0, 2, 1, 0.04);
    use_preset("wood", 40);
    fracture_model();
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(test.breakable, i)); i++) {
        if (fabsf(bond->normal.x) < 0.1f)
            continue;
        dvec3 sites[7] = {bond->centroid};
        for (int k = 1; k < 7; k++)
            sites[k] = add_scaled(*sites, (dvec3){cos(k * PI / 3), sin(k * PI / 3), 0}, 0.015);
        sunder_fracture_desc desc = sunder_fracture_desc_default();
        desc.sites = sites;
        desc.site_count = COUNT_OF(sites);
        sunder_breakable *pieces;
        assert_ok(sunder_fracture_chunk(test.context, test.breakable, bond->a, &desc, &pieces));
        // The hole is a hexagon around a circle of 7.5 mm.
        const sunder_chunk *piece;
        for (uint32_t k = 0; (piece = sunder_breakable_get_chunk(pieces, k)); k++) {
            for (uint32_t h = 0; piece->site && h < piece->collider_count; h++) {
                const sunder_collider *hull =
                    sunder_breakable_get_collider(pieces, piece->first_collider + h);
                for (uint32_t v = 0; v < hull->vertex_count; v++) {
                    dvec3 offset = sub(add(piece->centre, to_dvec3(hull->vertices[v])), *sites);
                    assert_true(hypot(offset.x, offset.y) > 0.007);
                }
            }
        }
        sunder_breakable_destroy(pieces);
    }
}

// The share of the cut faces' area that is neither upright nor on a bed joint of standard bricks.
static double share_off_the_joints(const sunder_breakable *breakable)
{
    double total = 0, off = 0;
    for (uint32_t chunk = 0, count; sunder_breakable_get_chunk(breakable, chunk); chunk++) {
        const chunk_triangle *t = list_triangles(breakable, chunk, &count);
        for (uint32_t i = 0; i < count; i++) {
            double area = t[i].is_interior ? length(normal_of(&t[i])) : 0,
                   slope = fabs(normalize(normal_of(&t[i])).y);
            double course = t[i].corners[0].y / 0.075;
            total += area;
            off += slope < 0.01 || (slope > 0.999 && fabs(course - round(course)) < 0.05) ? 0 : area;
        }
    }
    return off / total;
}

TEST(brick_cracks_along_its_courses_in_a_wall_and_in_a_round_tower_and_again_when_it_splits)
{
    static const float RED[4] = {0.5f, 0.2f, 0.1f, 1};
    const profile_point tower[] = {{0.8f, 0, RED, NULL},
                                   {1, 0, RED, NULL},
                                   {1, 1.5f, RED, NULL},
                                   {0.8f, 1.5f, RED, NULL},
                                   {0.8f, 0, RED, NULL}};
    for (int round = 0; round < 2; round++) {
        test.model.count = 0;
        if (round)
            shape_add_lathe(&test.model, sunder_transform_at(0, 0, 0), tower, COUNT_OF(tower), 16, 0);
        else
            add_box(0, 0, 0, 4, 2.4, 0.225);
        use_preset("brick", 40);
        fracture_model();
        assert_close(test.info->chunk_count, 40, 0.1);
        assert_true(share_off_the_joints(test.breakable) < 0.01);
        sunder_breakable *pieces;
        test.desc.chunk_count = 8;
        assert_ok(sunder_fracture_chunk(test.context, test.breakable, 10, &test.desc, &pieces));
        assert_true(sunder_breakable_get_info(pieces)->chunk_count > 1 &&
                    share_off_the_joints(pieces) < 0.02);
        sunder_breakable_destroy(pieces);
    }
}

// The sill and the lintel are at whole courses, or just beside them.
TEST(no_bed_joint_shaves_a_wafer_off_a_sill_or_a_lintel)
{
    for (uint32_t round = 0; round < 6; round++) {
        double offset = 0.002 * (round % 3) - 0.002;
        test.model.count = 0;
        add_welded_shape((const char *[]){"###", "# #", "###"}, (double[]){0, 1, 2, 3},
                         (double[]){0, 0.9 + offset, 1.8 - offset, 2.7}, 3, 0.225);
        use_preset("brick", 20 + 15 * round);
        test.desc.seed = round;
        fracture_model();
        for (uint32_t chunk = 0, count; chunk < test.info->chunk_count; chunk++) {
            const chunk_triangle *triangles = list_triangles(test.breakable, chunk, &count);
            for (const chunk_triangle *t = triangles; t < triangles + count; t++) {
                dvec3 normal = normalize(normal_of(t)), point = point_in_triangle(t->corners, 0.3, 0.35);
                if (t->is_interior && fabs(normal.y) > 0.999 && length(normal_of(t)) > 1e-4)
                    assert_near(winding_of_model(add_scaled(point, normal, -0.005)), 1, 0.1);
            }
        }
    }
}

TEST(brick_makes_the_chunks_asked_for_in_a_floor_a_toy_and_a_block)
{
    static const dvec3 SIZES[] = {{4, 0.02, 4}, {0.3, 0.2, 0.03}, {3, 3, 3}, {40, 10, 0.3}};
    for (const dvec3 *size = SIZES; size < SIZES + COUNT_OF(SIZES); size++) {
        test.model.count = 0;
        add_box(0, 0, 0, size->x, size->y, size->z);
        use_preset("brick", 40);
        fracture_model();
        assert_close(test.info->chunk_count, 40, 0.1);
    }
}

TEST(a_wall_that_is_modelled_brick_by_brick_keeps_its_bricks_whole)
{
    for (int i = 0; i < 48; i++) {
        int course = i / 6;
        double x = 0.4 * (i % 6) + 0.2 * (course % 2);
        add_box(x, 0.2 * course, 0, x + 0.4, 0.2 * (course + 1), 0.2);
    }
    use_preset("brick", 12);
    assert_int_equal(fracture_model().bonds[SUNDER_BOND_CUT], 0);
    assert_in_range(test.info->chunk_count, 8, 18);
}

TEST(each_pane_of_glass_is_fine_at_its_impact_and_has_long_daggers_in_its_frame)
{
    add_box(0, 0, 0, 1, 1, 0.005);
    add_box(3, 0, 0, 4, 1, 0.005);
    use_preset("glass", 120);
    fracture_model();
    uint32_t daggers[2] = {0, 0}, near_impact = 0;
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        box bounds = bounds_of_chunk(test.breakable, i);
        int pane = bounds.min.x > 2;
        bool is_in_frame = minimum(bounds.min.x - 3 * pane, bounds.min.y) < 1e-6 ||
                           maximum(bounds.max.x - 3 * pane, bounds.max.y) > 1 - 1e-6;
        daggers[pane] += is_in_frame &&
                         length_squared(box_extent(bounds)) > 3.5 * chunk_at(i)->volume / 0.005 &&
                         box_max_extent(bounds) > 0.2;
    }
    assert_true(daggers[0] >= 5 && daggers[1] >= 5);

    // This circle is 3% of a pane.
    test.desc.impact = &(dvec3){0.3, 0.7, 0};
    fracture_model();
    for (uint32_t i = 0; i < test.info->chunk_count; i++)
        near_impact += length(sub(chunk_at(i)->centre, *test.desc.impact)) < 0.1;
    assert_true(near_impact >= 30);
}

TEST(an_unbreakable_frame_has_a_hull_for_each_bar_and_none_over_its_pane)
{
    add_welded_shape((const char *[]){"###", "# #", "###"}, (double[]){0, 0.1, 1.1, 1.2},
                     (double[]){0, 0.1, 1.5, 1.6}, 3, 0.08);
    use_preset("wood", 1);
    material.unbreakable = true;
    fracture_model();
    assert_close(collider_volume(0), (1.2 * 1.6 - 1.4) * 0.08, 0.01);
}

TEST(each_material_of_a_model_breaks_in_its_own_way)
{
    add_box(0, 0, 0, 3, 1.5, 0.225);
    shape_add_box(&test.other, V(0, 1.5, 0), V(3, 1.7, 0.225));
    sunder_mesh meshes[2] = {shape_mesh(&test.model), shape_mesh(&test.other)};
    sunder_material materials[2];
    assert_ok(sunder_material_preset(test.context, "brick", &materials[0]));
    assert_ok(sunder_material_preset(test.context, "wood", &materials[1]));
    meshes[1].material = 1;
    test.desc.materials = materials;
    test.desc.material_count = 2;
    fracture_meshes(meshes, 2);
    for (uint32_t i = 0; i < test.info->chunk_count; i++) {
        double course = bounds_of_chunk(test.breakable, i).max.y / 0.075;
        assert_near(fabsf(chunk_at(i)->grain.x), chunk_at(i)->material, 1e-6);
        assert_true(chunk_at(i)->material || fabs(course - round(course)) < 0.05);
    }
}

RUN_TESTS(set_up, tear_down)
