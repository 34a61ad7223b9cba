// Terrains, meshes, their tiles, and what is read from them.
#include "base/map.h"
#include "base/random.h"
#include "base/transform.h"
#include "measure.h"
#include "scalar.h"
#include "snow/surface.h"
#include "snow_fixture.h"

#define DEPTH 0.2

static const sunder_surface_info *info(void)
{
    return sunder_surface_get_info(snow_test.surface);
}

static void make_endless(void)
{
    snow_test.desc.size_x = snow_test.desc.size_z = 0;
}

// Adds a sphere with one UV chart, which has a seam down one side and is degenerate at each pole.
static void add_globe(double radius, int segments)
{
    for (int i = 0; i < segments * segments / 2; i++) {
        sunder_vec3 at[4];
        float uvs[4][2];
        for (int k = 0; k < 4; k++) {
            int column = i % segments + (k == 1 || k == 2), row = i / segments + k / 2;
            double around = 2 * PI * column / segments, down = 2 * PI * row / segments;
            at[k] = V(radius * sin(down) * cos(around), radius * cos(down), radius * sin(down) * sin(around));
            uvs[k][0] = (float)column / (float)segments;
            uvs[k][1] = 2 * (float)row / (float)segments;
        }
        for (int half = 0; half < 2; half++) {
            shape_add_triangle(&test.model, at[0], at[1 + half], at[2 + half]);
            for (int k = 0; k < 3; k++)
                memcpy(test.model.vertices[test.model.count - 3 + (uint32_t)k].uv, uvs[k ? k + half : 0],
                       sizeof *uvs);
        }
    }
}

// Where a ray from the origin enters a ball that is swept along a line.
static double distance_to_swept_ball(dvec3 from, dvec3 to, double radius, dvec3 direction)
{
    double nearest = INFINITY;
    for (int i = 0; i <= 400; i++) {
        dvec3 centre = lerp(from, to, i / 400.0);
        double along = dot(centre, direction), left = square(radius) - length_squared(centre) + square(along);
        nearest = left > 0 && along > 0 ? minimum(nearest, along - sqrt(left)) : nearest;
    }
    return nearest;
}

static const sunder_mesh *mesh_of(const sunder_surface_mesh_desc *desc)
{
    const sunder_mesh *mesh = NULL;
    assert_ok(sunder_surface_mesh(test.context, snow_test.surface, desc, &mesh));
    return mesh;
}

static dvec3 corner_at(const sunder_mesh *mesh, uint32_t corner)
{
    return add(load3(section_attribute(mesh, mesh->positions, corner)),
               (dvec3){mesh->transform[12], mesh->transform[13], mesh->transform[14]});
}

static uint64_t edge_key(const sunder_mesh *mesh, uint32_t from, uint32_t to)
{
    return mix_bits(hash_point(corner_at(mesh, from))) ^ hash_point(corner_at(mesh, to));
}

// Returns the total length of the boundary edges that lie within these distances of the origin along X and Z.
static double open_length(const sunder_mesh *mesh, double x, double z)
{
    arena scratch = arena_like(&test.context->memory);
    map edges = {0};
    double total = 0;
    assert_int_equal(map_reset(&scratch, &edges, mesh->index_count), SUNDER_OK);
    for (uint32_t i = 0; i < 2 * mesh->index_count; i++) {
        uint32_t from = i % mesh->index_count, to = from - from % 3 + (from + 1) % 3;
        dvec3 middle = lerp(corner_at(mesh, from), corner_at(mesh, to), 0.5);
        if (i < mesh->index_count)
            assert_int_equal(*map_at_or(&edges, edge_key(mesh, from, to), i), i);
        else if (map_get(&edges, edge_key(mesh, to, from)) == NONE && fabs(middle.x) < x &&
                 fabs(middle.z) < z)
            total += length(sub(corner_at(mesh, from), corner_at(mesh, to)));
    }
    su_release(&scratch);
    return total;
}

LONG_TEST(a_trench_on_a_sphere_is_analytic_across_its_seam_and_pole_or_our_own_charts)
{
    const dvec3 paths[2][2] = {{{1.22, 0.2, -0.45}, {1.25, -0.1, 0.45}},
                               {{-0.4, 1.27, 0.02}, {0.4, 1.27, 0}}};
    snow_test.desc.depth = 0.1;
    add_globe(1, 128);
    use_ball(0.2);
    for (int run = 0; run < 4; run++) {
        for (uint32_t i = 0; run == 2 && i < test.model.count; i++)
            test.model.vertices[i].uv[0] = fabsf(2 * test.model.vertices[i].uv[0] - 1);
        const dvec3 *path = paths[run % 2];
        create_snow_on_model("none");
        assert_int_equal(info()->uvs != NULL, run >= 2);
        drag(path[0], path[1], run == 0 ? 240 : 1);
        const sunder_mesh *mesh = mesh_of(NULL);
        double worst = 0, lowest = 2;
        for (uint32_t i = 0; i < mesh->index_count; i += 5) {
            dvec3 at = corner_at(mesh, i);
            double expected = clamp(distance_to_swept_ball(path[0], path[1], 0.2, normalize(at)), 1, 1.1);
            worst = maximum(worst, fabs(length(at) - expected));
            lowest = minimum(lowest, length(at));
        }
        assert_near(worst, 0, 3e-3);
        assert_true(lowest < 1.075);
        assert_true(open_length(mesh, INFINITY, INFINITY) == 0);
        dvec3 direction = normalize(lerp(path[0], path[1], 0.5));
        assert_near(length(sample_at(scale(direction, 1.15)).point),
                    distance_to_swept_ball(path[0], path[1], 0.2, direction), 1e-3);
    }
}

LONG_TEST(sand_on_a_mesh_keeps_its_volume_and_its_rims_cross_a_seam)
{
    for (int half = 0; half < 2; half++) {
        float left = half ? 0 : -1.5f;
        shape_add_quad(&test.model, V(left, 0, 1), V(left + 1.5, 0, 1), V(left + 1.5, 0, -1), V(left, 0, -1));
    }
    for (uint32_t i = 0; i < test.model.count; i++) {
        shape_vertex *vertex = &test.model.vertices[i];
        vertex->uv[0] = (i < 6 ? 1.6f + vertex->position.x : 3.3f - vertex->position.x) / 3.4f;
        vertex->uv[1] = (vertex->position.z + 1.1f) / 2.2f;
    }
    snow_test.desc.texel = 0.02;
    create_snow_on_model("sand");
    assert_null(info()->uvs);
    use_ball(0.25);
    drag((dvec3){-0.6, 0.35, 0}, (dvec3){0.6, 0.35, 0}, 30);
    dvec2 volumes = {0, 0};
    for (int i = 0; i < 150 * 100; i++) {
        int row = i / 150;
        double rise = height_at(i % 150 * 0.02 - 1.49, row * 0.02 - 0.99) - DEPTH;
        *(rise < 0 ? &volumes.x : &volumes.y) += fabs(rise);
    }
    assert_close(volumes.y, volumes.x, 0.01);
    for (int i = -20; i <= 20; i++)
        assert_near(height_at(-0.002, i * 0.02), height_at(0.002, i * 0.02), 1e-3);
    assert_true(height_at(0, 0.28) > DEPTH + 0.02);
}

TEST(a_spiral_ramp_gets_charts_that_do_not_overlap)
{
    for (int i = 0; i < 96; i++) {
        sunder_vec3 at[4];
        for (int k = 0; k < 4; k++) {
            int step = i + k / 2;
            double angle = step * PI / 16, radius = k == 1 || k == 2 ? 3 : 2;
            at[k] = V(radius * cos(angle), step / 16.0, -radius * sin(angle));
        }
        shape_add_quad(&test.model, at[0], at[1], at[2], at[3]);
    }
    snow_test.desc.texel = 0.04;
    create_snow_on_model("none");
    use_ball(0.3);
    press(AT(-2.5, 3.35, 0));
    for (int turn = 0; turn < 3; turn++)
        assert_near(sample_at((dvec3){-2.5, 1.1 + 2 * turn, 0}).depth, turn == 1 ? 0.05 : DEPTH, 0.01);
}

// On a ball, the slope is the angle from the top, so the snow ends on a circle.
TEST(the_edge_of_a_cover_follows_the_slope_and_not_the_triangles)
{
    add_globe(1, 16);
    snow_test.desc.texel = 0.02;
    snow_test.desc.max_slope = 55 * PI / 180;
    snow_test.desc.transform.rotation = unit_quat((dvec3){0.3, 0, 0.2}, 1);
    create_snow_on_model("snow");
    const sunder_mesh *mesh = mesh_of(NULL);
    int edge_count = 0;
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        double angle =
            acos(normalize(rotate(snow_test.desc.transform.rotation, corner_at(mesh, i))).y) * 180 / PI;
        bool is_bare = section_attribute(mesh, mesh->colors[0], i)[1] == 0;
        assert_true(angle < 57 && (!is_bare || angle > 53));
        edge_count += is_bare;
    }
    assert_true(edge_count > 100);
}

LONG_TEST(snow_lies_only_on_what_faces_up_and_a_bridge_shields_the_ground)
{
    add_box(-1, 1, -0.5, 1, 1.1, 0.5);
    snow_test.desc.max_slope = PI / 3;
    create_snow_on_model("snow");
    sunder_surface *bridge = snow_test.surface;
    const sunder_mesh *mesh = mesh_of(NULL);
    for (uint32_t i = 0; i < mesh->index_count; i++)
        assert_true(corner_at(mesh, i).y > 1.099);
    add_surface("snow");
    use_ball(0.45);
    for (int i = 0; i < 10; i++)
        press(&(transform){{0, 0.53, 0.2 * i - 1}, unit_quat((dvec3){1, 1, 1}, i), 1});
    assert_int_equal(sunder_surface_get_info(bridge)->tile_count, 0);
    uint32_t tiles = info()->tile_count;
    drag((dvec3){-0.9, 1.6, 0}, (dvec3){0.9, 1.6, 0}, 3);
    assert_int_equal(info()->tile_count, tiles);
    assert_near(sample_at((dvec3){0.8, 1.2, 0}).point.y, 1.15, 2e-3);
    assert_near(height_at(0, 0), 0.08, 2e-3);
    assert_near(height_at(0.8, 0), DEPTH, 1e-6);
}

TEST(a_print_crosses_two_surfaces_and_rides_a_moving_one)
{
    shape_add_quad(&test.model, V(2, 0, 2), V(4, 0, 2), V(4, 0, -2), V(2, 0, -2));
    create_snow_on_model("none");
    sunder_surface *lorry = snow_test.surface;
    add_surface("none");
    use_ball(0.25);
    drag((dvec3){1.5, 0.35, 0}, (dvec3){2.5, 0.35, 0}, 1);
    for (int i = 150; i < 250; i++)
        assert_near(height_at(i * 0.01, 0), 0.1, 1e-3);
    for (int frame = 1; frame <= 20; frame++) {
        assert_ok(sunder_surface_move(test.context, lorry, AT(frame, 0, 0)));
        press(AT(frame + 2.5, 0.35, 0));
    }
    assert_near(height_at(22.9, 0), DEPTH, 1e-4);
    assert_ok(sunder_surface_move(test.context, lorry, AT(20, 0, 1)));
    press(AT(22.5, 0.35, 0));
    assert_near(height_at(22.2, 1), 0.1, 1e-3);
    assert_near(height_at(22.5, 0.5), 0.1, 1e-3);
    sunder_surface_destroy(lorry);
    assert_false(sunder_snow_get_sample(snow_test.snow, (dvec3){22.5, 0, 0}, 1, &(sunder_snow_sample){0}));
}

TEST(a_pole_that_leans_through_a_deck_marks_it_only_where_it_passes)
{
    shape_add_quad(&test.model, V(-2, 0, 2), V(2, 0, 2), V(2, 0, -2), V(-2, 0, -2));
    for (int run = 0; run < 4; run++) {
        (run % 2 ? create_snow_on_model : create_snow)("none");
        if (run < 2)
            use_shape((sunder_shape_desc){
                .kind = SUNDER_SHAPE_CAPSULE, .radius = 0.05f, .half_extents = {0, 1, 0}});
        else
            use_block(0.05, 1, 0.05);
        press(&(transform){{0, 0, 0}, {0, 0, (float)sin(PI / 8), (float)cos(PI / 8)}, 1});
        assert_near(height_at(0, 0), 0, 1e-3);
        assert_near(height_at(-0.15, 0), 0.15 - 0.05 * sqrt(2), 2e-3);
        for (int i = 1; i < 9; i++)
            assert_near(height_at(0.1 * i, 0), DEPTH, 1e-4);
    }
}

// One whole terrain is the reference. The second half has a level height map, and the ball starts in it.
LONG_TEST(two_adjacent_terrains_get_the_same_rims_and_slumps_as_one)
{
    static const float LEVEL[4];
    const sunder_surface_desc whole = snow_test.desc;
    use_ball(0.25);
    for (int run = 0; run < 4; run++) {
        const char *preset = run < 2 ? "sand" : "snow";
        dvec3 from = {0.7, 0.35, -0.2}, to = {-0.6, 0.35, 0.3};
        snow_test.desc = whole;
        create_snow(preset);
        drag(from, to, run % 2 ? 40 : 1);
        float *expected = read_heights();
        snow_test.desc.size_x = 2.03;
        snow_test.desc.transform.position.x = -0.985;
        create_snow(preset);
        snow_test.desc.size_x = 1.97;
        snow_test.desc.transform.position.x = 1.015;
        snow_test.desc.heights = LEVEL;
        snow_test.desc.height_columns = snow_test.desc.height_rows = 2;
        snow_test.desc.height_spacing = 4;
        add_surface(preset);
        drag(from, to, run % 2 ? 40 : 1);
        for (int row = 100; row < 300; row += 3)
            for (int column = 100; column < 300; column += 3)
                assert_near(height_at(column * 0.01 - 1.995, row * 0.01 - 1.995),
                            expected[row * 400 + column], 2e-3);
        assert_true(info()->tile_count > 0);
        free(expected);
    }
}

TEST(a_terrain_added_beside_another_gets_the_print_of_what_rests_on_it)
{
    use_ball(0.25);
    for (int side = -1; side <= 1; side += 2) {
        snow_test.desc.transform.position.x = -2 * side;
        create_snow("none");
        drag((dvec3){0, 0.35, 0}, (dvec3){0, 0.35, 0}, 1);
        snow_test.desc.transform.position.x = 2 * side;
        add_surface("none");
        press(AT(0, 0.35, 0));
        assert_near(height_at(0.1 * side, 0), 0.35 - sqrt(0.0625 - 0.01), 1e-3);
    }
}

LONG_TEST(snow_under_a_ledge_does_not_slump_into_a_track_on_it)
{
    shape_add_quad(&test.model, V(-1, 0, 1), V(1, 0, 1), V(1, 0, -1), V(-1, 0, -1));
    shape_add_quad(&test.model, V(-1, -0.25, 1), V(1, -0.25, 1), V(1, -0.25, 0), V(-1, -0.25, 0));
    create_snow_on_model("mud");
    use_block(0.1, 0.1, 0.3);
    drag((dvec3){-0.5, 0.12, 0}, (dvec3){0.5, 0.12, 0}, 30);
    for (int i = -10; i <= 10; i++)
        assert_near(sample_at((dvec3){0, 0.1, 0.01 * i}).point.y, 0.02, 5e-3);
}

TEST(a_slope_keeps_a_trench_and_its_normals)
{
    snow_test.desc.heights = (float[]){-0.6f, 0.6f, -0.6f, 0.6f};
    snow_test.desc.height_columns = snow_test.desc.height_rows = 2;
    snow_test.desc.height_spacing = 4;
    create_snow("none");
    use_ball(0.25);
    drag((dvec3){-1, 0.05, 0.005}, (dvec3){1, 0.65, 0.005}, 3);
    assert_near(height_at(0.005, 0.005), 0.35 + 0.0015 - 0.25 * sqrt(1.09), 1e-4);
    assert_near(sample_at((dvec3){0, 0, 1}).normal.x, -0.3 / sqrt(1.09), 1e-4);
    float height;
    int8_t normal[4];
    assert_ok(sunder_surface_read(test.context, snow_test.surface, (sunder_rect){300, 20, 1, 1}, &height,
                                  normal, 0));
    assert_near(height, 0.3 * 1.005 + DEPTH, 1e-5);
    assert_memory_equal(normal, ((int8_t[]){-36, 122, 0, 0}), 4);
}

TEST(a_track_10_km_out_is_as_precise_as_one_at_the_origin)
{
    const double FAR = 8000 * 1.28; // Clumps repeat after 128 texels.
    make_endless();
    create_snow("snow");
    use_block(0.13, 0.1, 0.05);
    for (int far = -1; far <= 1; far++)
        drag((dvec3){far * FAR, 0.2, far * FAR}, (dvec3){far * FAR + 0.7, 0.16, far * FAR - 0.31}, 7);
    for (int i = 0; i < 2000; i++) {
        double x = 0.0005 * i - 0.15, z = 0.013 * (i % 40) - 0.4, far = i % 2 ? FAR : -FAR;
        assert_near(height_at(far + x, far + z), height_at(x, z), 1e-4);
    }
    assert_in_range(info()->tile_count, 6, 18);
    assert_true((double)info()->bytes < 3.15 * 64 * 64 * info()->tile_count);
}

TEST(the_memory_limit_drops_the_oldest_tracks_first)
{
    make_endless();
    snow_test.desc.max_bytes = 1 << 19;
    create_snow("none");
    use_ball(0.1);
    for (int i = 0; i < 600; i++) {
        drag((dvec3){0.32, 0.2 - i * 1e-4, 0.32}, splat(0), 0);
        drag((dvec3){0.96 + 0.64 * i, 0.2, 0.32}, splat(0), 0);
        assert_true(info()->bytes <= 1 << 19);
    }
    assert_true(height_at(0.32, 0.32) < 0.05);
    for (uint32_t i = 0; i < 600; i++)
        assert_near(height_at(0.96 + 0.64 * i, 0.32), i > 600 - info()->tile_count ? 0.1 : DEPTH, 1e-3);
}

TEST(snowfall_refills_tracks_whether_or_not_they_are_read)
{
    use_block(0.2, 0.1, 0.2);
    create_snow("snow");
    drag((dvec3){0, 0.15, 0}, (dvec3){0, 1, 0}, 1);
    double rim = height_at(0.27, 0);
    for (int i = 0; i < 400; i++)
        assert_ok(sunder_snow_fall(test.context, snow_test.snow, 0.025 / 400));
    assert_int_equal(snow_test.surface->tiles.oldest->snowfall, 0);
    for (int pressed = 0; pressed < 2; pressed++) {
        assert_near(height_at(0, 0), 0.075, 1e-4);
        assert_near(height_at(0.27, 0), maximum(rim - 0.0125, DEPTH), 1e-4);
        use_ball(0.03);
        press(AT(0.1, 0.09, 0.1));
    }
    assert_ok(sunder_snow_fall(test.context, snow_test.snow, 1));
    assert_int_equal(info()->tile_count, 0);
}

LONG_TEST(a_texture_updated_from_the_changed_rects_stays_equal_to_the_maps)
{
    random_stream rng = {11};
    add_globe(0.8, 24);
    snow_test.desc.texel = 0.03;
    snow_test.desc.max_bytes = 50000;
    use_ball(0.2);
    for (int run = 0; run < 2; run++) {
        (run ? create_snow_on_model : create_snow)("mud");
        sunder_rect all = info()->bounds;
        size_t count = (size_t)all.width * (size_t)all.height;
        int8_t *texture = malloc(4 * count), *fresh = malloc(4 * count);
        float *heights = read_heights();
        assert_ok(sunder_surface_read(test.context, snow_test.surface, all, NULL, texture, 0));
        for (int frame = 0; frame < 40; frame++) {
            dvec3 at = {random_between(&rng, -2.1, 2.1), random_between(&rng, 0.2, 0.45),
                        random_between(&rng, -2.1, 2.1)};
            press(&(transform){run ? scale(normalize(at), 1.1) : at, QUAT_IDENTITY, 1});
            assert_ok(sunder_snow_fall(test.context, snow_test.snow, frame % 7 ? 0 : 0.02));
            uint32_t changes = 0;
            const sunder_rect *next =
                frame % 3 ? NULL : sunder_surface_take_changes(snow_test.surface, &changes);
            for (; changes--; next++) {
                size_t first = (size_t)next->y * (size_t)all.width + (size_t)next->x;
                assert_ok(sunder_surface_read(test.context, snow_test.surface, *next, heights + first,
                                              texture + 4 * first, (size_t)all.width));
            }
        }
        float *now = read_heights();
        assert_ok(sunder_surface_read(test.context, snow_test.surface, all, NULL, fresh, 0));
        assert_memory_equal(heights, now, count * sizeof *now);
        assert_memory_equal(texture, fresh, 4 * count);
        uint32_t idle = 1;
        sunder_surface_take_changes(snow_test.surface, &idle);
        assert_int_equal(idle, 0);
        free(texture);
        free(fresh);
        free(heights);
        free(now);
    }
}

LONG_TEST(levels_of_detail_meet_without_cracks)
{
    snow_test.desc.size_x = 7.31;
    create_snow("snow");
    use_ball(0.25);
    drag((dvec3){-3.8, 0.35, -1}, (dvec3){3.8, 0.35, 1}, 1);
    sunder_surface_mesh_desc desc = sunder_surface_mesh_desc_default();
    desc.walls = false;
    desc.eye = (dvec3){-3, 1, 0};
    uint32_t counts[2];
    for (int coarse = 0; coarse < 2; coarse++) {
        desc.growth = 0.02 * coarse;
        const sunder_mesh *mesh = mesh_of(&desc);
        double area = 0;
        for (uint32_t i = 0; i < mesh->index_count; i += 3)
            area += area_normal(corner_at(mesh, i), corner_at(mesh, i + 1), corner_at(mesh, i + 2)).y / 2;
        assert_close(area, 7.31 * 4, 1e-5);
        assert_true(open_length(mesh, 7.31 / 2 - 1e-4, 2 - 1e-4) == 0);
        counts[coarse] = mesh->index_count;
    }
    assert_true(counts[1] < counts[0] / 4);
    desc.max_triangles = 100;
    assert_refused(sunder_surface_mesh(test.context, snow_test.surface, &desc, &(const sunder_mesh *){NULL}),
                   SUNDER_INVALID_ARGUMENT, "max_triangles");
}

TEST(the_scalar_kernels_give_the_same_bits)
{
    float *heights[2];
    for (int scalar = 0; scalar < 2; scalar++) {
        snow_test.desc.texel = 0.02;
        create_snow("mud");
        snow_test.snow->kernels = snow_test.surface->tiles.kernels =
            scalar ? &scalar_snow_kernels : &su_snow_kernels;
        for (int deformer = 0; deformer < 2; deformer++) {
            deformer ? use_ball(0.2) : use_block(0.2, 0.1, 0.1);
            for (int i = 0; i < 9; i++)
                press(
                    &(transform){{0.2 * i - 1, 0.24, 0.1 * deformer * i}, unit_quat((dvec3){1, 2, 0}, i), 1});
            assert_ok(sunder_snow_fall(test.context, snow_test.snow, 0.01));
        }
        heights[scalar] = read_heights();
    }
    assert_memory_equal(heights[0], heights[1], sizeof(float[200 * 200]));
    free(heights[0]);
    free(heights[1]);
}

TEST(wrong_input_is_named_and_changes_nothing)
{
    create_snow("snow");
    use_ball(0.25);
    press(AT(0, 0.3, 0));
    float *before = read_heights();
    sunder_surface_desc descs[4] = {snow_test.desc, snow_test.desc, snow_test.desc, snow_test.desc};
    descs[0].texel = 0;
    descs[1].depth = NAN;
    descs[2].size_x = 1e12;
    descs[3].heights = before;
    const char *const words[] = {"texel is 0", "depth is", "a size of 1e+12", "height map"};
    for (int i = 0; i < 4; i++)
        assert_refused(sunder_snow_add_surface(test.context, snow_test.snow, &descs[i], NULL),
                       SUNDER_INVALID_ARGUMENT, words[i]);
    assert_refused(
        sunder_snow_press(test.context, snow_test.snow, snow_test.deformer, AT(1, NAN, 0), false, NULL),
        SUNDER_INVALID_ARGUMENT, "not finite");
    assert_refused(sunder_snow_fall(test.context, snow_test.snow, -1), SUNDER_INVALID_ARGUMENT, "negative");
    assert_refused(
        sunder_surface_read(test.context, snow_test.surface, (sunder_rect){399, 0, 2, 2}, before, NULL, 0),
        SUNDER_INVALID_ARGUMENT, "not all within");
    sunder_surface *first = snow_test.surface;
    make_endless();
    add_surface("snow");
    assert_refused(sunder_snow_press(test.context, snow_test.snow, snow_test.deformer,
                                     &(transform){{0, 0, 0}, QUAT_IDENTITY, 50}, false, NULL),
                   SUNDER_INVALID_ARGUMENT, "the limit is 2048");
    snow_test.surface = first;
    float *after = read_heights();
    assert_memory_equal(before, after, sizeof(float[400 * 400]));
    free(before);
    free(after);
}

static sunder_result use_snow(sunder_context *context, sunder_snow **snow, sunder_deformer **deformer,
                              const tally *counts)
{
    sunder_surface *mesh_surface;
    const sunder_mesh *mesh;
    TRY(sunder_snow_create(context, snow));
    TRY(sunder_snow_add_surface(context, *snow, NULL, NULL));
    TRY(sunder_snow_add_surface(context, *snow, &snow_test.desc, &mesh_surface));
    TRY(sunder_deformer_create(context, &snow_test.deformer_desc, deformer));
    size_t calls = 0;
    for (int i = 0; i < 8; i++) {
        calls = counts->calls;
        TRY(sunder_snow_press(context, *snow, *deformer, AT(0.05 * (i % 2), 0.1 - 0.001 * i, 0), false,
                              NULL));
    }
    assert_int_equal(counts->calls, calls);
    return sunder_surface_mesh(context, mesh_surface, NULL, &mesh);
}

LONG_TEST(running_out_of_memory_leaks_nothing_and_a_steady_frame_allocates_nothing)
{
    add_box(-0.1, -0.1, -0.1, 0.1, 0.05, 0.1);
    sunder_mesh mesh = shape_mesh(&test.model);
    snow_test.desc.meshes = snow_test.deformer_desc.meshes = &mesh;
    snow_test.desc.mesh_count = snow_test.deformer_desc.mesh_count = 1;
    snow_test.desc.texel = 0.04;
    for (size_t failing = 1, calls = 1; failing <= calls + 1; failing++) {
        tally counts = {0};
        sunder_context *context = tallied_context(&counts);
        sunder_snow *snow = NULL;
        sunder_deformer *deformer = NULL;
        counts.failing_call = counts.calls + failing;
        sunder_result result = use_snow(context, &snow, &deformer, &counts);
        assert_true(result == SUNDER_OK || result == SUNDER_OUT_OF_MEMORY);
        calls = counts.calls - (counts.failing_call - failing);
        sunder_deformer_destroy(deformer);
        sunder_snow_destroy(snow);
        sunder_context_destroy(context);
        assert_int_equal(counts.bytes, 0);
    }
}

RUN_TESTS(set_up_snow, tear_down_snow)
