#include "check.h"

#include "math/affine.h"

#define assert_same_point(actual, expected) assert_near(length(sub(actual, expected)), 0, 1e-3)

enum {
    GLTF = SUNDER_AXES_GLTF,
    UNITY = SUNDER_AXES_UNITY,
    UNREAL = SUNDER_AXES_UNREAL,
    BLENDER = SUNDER_AXES_BLENDER,
    AXES_COUNT
};

static dvec3 any_point(random_stream *seed)
{
    dvec3 point;
    point.x = random_unit(seed) - 0.5;
    point.y = random_unit(seed) - 0.5;
    point.z = random_unit(seed) - 0.5;
    return point;
}

TEST(points_land_where_each_importer_puts_them)
{
    dvec3 point = {1, 2, 3};
    assert_true(same_point(sunder_convert_point(GLTF, UNITY, point), (dvec3){-1, 2, 3}));
    assert_true(same_point(sunder_convert_point(GLTF, UNREAL, point), (dvec3){100, 300, 200}));
    assert_true(same_point(sunder_convert_point(GLTF, BLENDER, point), (dvec3){1, -3, 2}));
    assert_true(same_point(sunder_convert_point(UNREAL, UNITY, (dvec3){100, 300, 200}), (dvec3){-1, 2, 3}));
    assert_true(same_point(sunder_convert_direction(GLTF, UNREAL, point), (dvec3){1, 3, 2}));
    assert_true(same_point(sunder_convert_point(GLTF, 99, point), point));
}

TEST(converting_commutes_with_placing_and_spinning)
{
    random_stream seed = {1};
    for (uint32_t round = 0; round < 10 * AXES_COUNT * AXES_COUNT; round++) {
        uint32_t from = round % AXES_COUNT, to = round / AXES_COUNT % AXES_COUNT;
        dvec3 point = any_point(&seed), spin = any_point(&seed),
              converted = sunder_convert_point(from, to, point);
        transform given = {any_point(&seed), unit_quat(spin, 0.3), 1.5},
                  made = sunder_convert_transform(from, to, &given);
        assert_same_point(transform_point(&made, converted),
                          sunder_convert_point(from, to, transform_point(&given, point)));
        assert_same_point(cross(sunder_convert_spin(from, to, spin), converted),
                          sunder_convert_point(from, to, cross(spin, point)));

        affine sheared = {{spin, given.position, point}, any_point(&seed)};
        sunder_matrix bone = affine_to_matrix(sheared);
        bone = sunder_convert_matrix(from, to, &bone);
        affine carried = affine_from_matrix(&bone);
        assert_same_point(affine_point(&carried, converted),
                          sunder_convert_point(from, to, affine_point(&sheared, point)));
    }
}

// Unreal's face normal is (c - a) x (b - a); the others take (b - a) x (c - a).
TEST(triangles_keep_facing_outward)
{
    for (uint32_t to = 0; to < AXES_COUNT; to++) {
        dvec3 b = sunder_convert_direction(GLTF, to, unit_axis(0)),
              c = sunder_convert_direction(GLTF, to, unit_axis(1));
        if (sunder_convert_swaps_corners(GLTF, to))
            SWAP(dvec3, b, c);
        assert_same_point(to == UNREAL ? cross(c, b) : cross(b, c),
                          sunder_convert_direction(GLTF, to, unit_axis(2)));
    }
    assert_true(sunder_convert_swaps_corners(UNITY, UNREAL));
    assert_false(sunder_convert_swaps_corners(UNITY, UNITY));
    assert_true(sunder_convert_flips_v(UNITY, GLTF) && sunder_convert_flips_v(GLTF, BLENDER));
    assert_false(sunder_convert_flips_v(GLTF, UNREAL) || sunder_convert_flips_v(UNITY, BLENDER));
}

RUN(CASE(points_land_where_each_importer_puts_them), CASE(converting_commutes_with_placing_and_spinning),
    CASE(triangles_keep_facing_outward))
