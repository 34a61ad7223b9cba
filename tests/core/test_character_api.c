// Copying a limb out of its pool.
#include "character_fixture.h"

TEST(a_copied_limb_outlives_its_pool)
{
    sunder_limb *copy = NULL, *second_copy = NULL;
    bake_character();
    sever("tip", NULL);
    const sunder_limb *limb = sever("upper", NULL);
    assert_ok(sunder_limb_copy(test.context, limb, &copy));
    sunder_limb_release(limb);
    assert_refused(sunder_limb_copy(test.context, limb, &second_copy), SUNDER_INVALID_ARGUMENT, "released");
    assert_ok(sunder_limb_copy(test.context, copy, &second_copy));
    sunder_limb_copy_destroy(copy);
    bake_character();
    sever("lower", NULL);
    // The two middle metres of the tube.
    assert_close(measure_limb(second_copy).volume, 2 * TUBE_AREA, 1e-4);
    assert_int_equal(second_copy->serial, 2);
    assert_string_equal(second_copy->sections[second_copy->section_count - 1].render_material_name, "core");
    assert_true(second_copy->shape_count && length(to_dvec3(second_copy->shapes->points[0])) < 2);
    sunder_limb_copy_destroy(second_copy);
    sunder_limb_copy_destroy(NULL);
}

RUN_IN_EACH_COMBINE_MODE()
