// Creates snow and deformers, presses them together, and reads the heights.
#include "snow_fixture.h"

struct snow_fixture snow_test;

int set_up_snow(void **state)
{
    snow_test = (struct snow_fixture){.desc = sunder_surface_desc_default(),
                                      .substance = sunder_substance_default(),
                                      .deformer_desc = sunder_deformer_desc_default()};
    snow_test.desc.size_x = snow_test.desc.size_z = 4;
    snow_test.desc.texel = 0.01;
    snow_test.desc.substance = &snow_test.substance;
    return set_up(state);
}

int tear_down_snow(void **state)
{
    sunder_deformer_destroy(snow_test.deformer);
    sunder_snow_destroy(snow_test.snow);
    return tear_down(state);
}

void add_surface(const char *preset)
{
    assert_ok(sunder_substance_preset(test.context, preset, &snow_test.substance));
    assert_ok(sunder_snow_add_surface(test.context, snow_test.snow, &snow_test.desc, &snow_test.surface));
}

void create_snow(const char *preset)
{
    sunder_snow_destroy(snow_test.snow);
    assert_ok(sunder_snow_create(test.context, &snow_test.snow));
    add_surface(preset);
}

void create_snow_on_model(const char *preset)
{
    static sunder_mesh mesh;
    mesh = shape_mesh(&test.model);
    snow_test.desc.meshes = &mesh;
    snow_test.desc.mesh_count = 1;
    create_snow(preset);
    snow_test.desc.mesh_count = 0;
}

void create_deformer(void)
{
    sunder_deformer_destroy(snow_test.deformer);
    snow_test.deformer = NULL;
    assert_ok(sunder_deformer_create(test.context, &snow_test.deformer_desc, &snow_test.deformer));
}

void use_shape(sunder_shape_desc desc)
{
    snow_test.deformer_desc.shape = &desc;
    create_deformer();
    snow_test.deformer_desc.shape = NULL;
}

void use_ball(double radius)
{
    use_shape((sunder_shape_desc){.kind = SUNDER_SHAPE_SPHERE, .radius = (float)radius});
}

void use_block(double x, double y, double z)
{
    use_shape((sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(x, y, z)});
}

void use_mesh(const shape *model)
{
    sunder_mesh mesh = shape_mesh(model);
    snow_test.deformer_desc.meshes = &mesh;
    snow_test.deformer_desc.mesh_count = 1;
    create_deformer();
    snow_test.deformer_desc.meshes = NULL;
}

void press(const sunder_transform *at)
{
    assert_ok(sunder_snow_press(test.context, snow_test.snow, snow_test.deformer, at, false, NULL));
}

void drag(dvec3 from, dvec3 to, int steps)
{
    assert_ok(sunder_snow_press(test.context, snow_test.snow, snow_test.deformer, AT(from.x, from.y, from.z),
                                true, NULL));
    for (int i = 1; i <= steps; i++)
        press(&(sunder_transform){lerp(from, to, (double)i / steps), {0, 0, 0, 1}, 1});
}

sunder_snow_sample sample_at(dvec3 point)
{
    sunder_snow_sample sample = sunder_snow_sample_default();
    assert_true(sunder_snow_get_sample(snow_test.snow, point, 100, &sample));
    return sample;
}

double height_at(double x, double z)
{
    return sample_at((dvec3){x, 0, z}).point.y;
}

float *read_heights(void)
{
    sunder_rect all = sunder_surface_get_info(snow_test.surface)->bounds;
    float *heights = malloc((size_t)all.width * (size_t)all.height * sizeof *heights);
    assert_ok(sunder_surface_read(test.context, snow_test.surface, all, heights, NULL, 0));
    return heights;
}

dvec2 displaced_volumes(void)
{
    const sunder_surface_info *info = sunder_surface_get_info(snow_test.surface);
    float *heights = read_heights();
    dvec2 sums = {0, 0};
    for (int i = 0; i < info->bounds.width * info->bounds.height; i++)
        *(heights[i] < info->depth ? &sums.x : &sums.y) +=
            fabs(heights[i] - info->depth) * square(info->texel);
    free(heights);
    return sums;
}
