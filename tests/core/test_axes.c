// Conversions between the coordinate systems of glTF, Unity, Unreal and Blender.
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

static dvec3 random_point(random_stream *rng)
{
    dvec3 point;
    point.x = random_unit(rng) - 0.5;
    point.y = random_unit(rng) - 0.5;
    point.z = random_unit(rng) - 0.5;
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

TEST(conversion_commutes_with_transforms_and_angular_velocity)
{
    random_stream rng = {1};
    for (uint32_t round = 0; round < 10 * AXES_COUNT * AXES_COUNT; round++) {
        uint32_t from = round % AXES_COUNT, to = round / AXES_COUNT % AXES_COUNT;
        dvec3 point = random_point(&rng), spin = random_point(&rng),
              converted = sunder_convert_point(from, to, point);
        transform original = {random_point(&rng), unit_quat(spin, 0.3), 1.5},
                  converted_transform = sunder_convert_transform(from, to, &original);
        assert_same_point(transform_point(&converted_transform, converted),
                          sunder_convert_point(from, to, transform_point(&original, point)));
        assert_same_point(cross(sunder_convert_spin(from, to, spin), converted),
                          sunder_convert_point(from, to, cross(spin, point)));

        affine sheared = {{spin, original.position, point}, random_point(&rng)};
        sunder_matrix bone = affine_to_matrix(sheared);
        bone = sunder_convert_matrix(from, to, &bone);
        affine converted_bone = affine_from_matrix(&bone);
        assert_same_point(affine_point(&converted_bone, converted),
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

TEST(opposite_rotations_are_not_the_same_pose)
{
    transform left = {.rotation = {0, 0.6f, 0, 0.8f}, .scale = 1},
              right = {.rotation = {0, 0.6f, 0, -0.8f}, .scale = 1};
    assert_true(same_pose(&left, &left));
    assert_false(same_pose(&left, &right));
}

RUN_TESTS(set_up, tear_down)
