#include "field.h"

struct field_fixture field;

int set_up_field(void **state)
{
    field = (struct field_fixture){.desc = sunder_surface_desc_default(),
                                   .substance = sunder_substance_default(),
                                   .tool_desc = sunder_deformer_desc_default()};
    field.desc.size_x = field.desc.size_z = 4;
    field.desc.texel = 0.01;
    field.desc.substance = &field.substance;
    return set_up(state);
}

int tear_down_field(void **state)
{
    sunder_deformer_destroy(field.tool);
    sunder_snow_destroy(field.snow);
    return tear_down(state);
}

void add_surface(const char *preset)
{
    assert_int_equal(sunder_substance_preset(the.context, preset, &field.substance), SUNDER_OK);
    if (sunder_snow_add_surface(the.context, field.snow, &field.desc, &field.surface) != SUNDER_OK)
        fail_msg("%s", sunder_error_message(the.context));
}

void lay_surface(const char *preset)
{
    sunder_snow_destroy(field.snow);
    assert_int_equal(sunder_snow_create(the.context, &field.snow), SUNDER_OK);
    add_surface(preset);
}

void lay_on_model(const char *preset)
{
    static sunder_mesh mesh;
    mesh = shape_mesh(&the.model);
    field.desc.meshes = &mesh;
    field.desc.mesh_count = 1;
    lay_surface(preset);
    field.desc.mesh_count = 0;
}

void take_tool(void)
{
    sunder_deformer_destroy(field.tool);
    field.tool = NULL;
    if (sunder_deformer_create(the.context, &field.tool_desc, &field.tool) != SUNDER_OK)
        fail_msg("%s", sunder_error_message(the.context));
}

void take_shape(sunder_shape_desc desc)
{
    field.tool_desc.shape = &desc;
    take_tool();
    field.tool_desc.shape = NULL;
}

void take_ball(double radius)
{
    take_shape((sunder_shape_desc){.kind = SUNDER_SHAPE_SPHERE, .radius = (float)radius});
}

void take_block(double x, double y, double z)
{
    take_shape((sunder_shape_desc){.kind = SUNDER_SHAPE_BOX, .half_extents = V(x, y, z)});
}

void take_mesh(const shape *model)
{
    sunder_mesh mesh = shape_mesh(model);
    field.tool_desc.meshes = &mesh;
    field.tool_desc.mesh_count = 1;
    take_tool();
    field.tool_desc.meshes = NULL;
}

void press(const sunder_transform *at)
{
    if (sunder_snow_press(the.context, field.snow, field.tool, at, false, NULL) != SUNDER_OK)
        fail_msg("%s", sunder_error_message(the.context));
}

void drag(dvec3 from, dvec3 to, int steps)
{
    assert_int_equal(
        sunder_snow_press(the.context, field.snow, field.tool, AT(from.x, from.y, from.z), true, NULL),
        SUNDER_OK);
    for (int i = 1; i <= steps; i++)
        press(&(sunder_transform){lerp(from, to, (double)i / steps), {0, 0, 0, 1}, 1});
}

sunder_snow_sample sample_at(dvec3 point)
{
    sunder_snow_sample sample = sunder_snow_sample_default();
    assert_true(sunder_snow_get_sample(field.snow, point, 100, &sample));
    return sample;
}

double height_at(double x, double z)
{
    return sample_at((dvec3){x, 0, z}).point.y;
}

float *read_heights(void)
{
    sunder_rect all = sunder_surface_get_info(field.surface)->bounds;
    float *heights = malloc((size_t)all.width * (size_t)all.height * sizeof *heights);
    assert_int_equal(sunder_surface_read(the.context, field.surface, all, heights, NULL, 0), SUNDER_OK);
    return heights;
}

dvec2 dug_and_heaped(void)
{
    const sunder_surface_info *info = sunder_surface_get_info(field.surface);
    float *heights = read_heights();
    dvec2 sums = {0, 0};
    for (int i = 0; i < info->bounds.width * info->bounds.height; i++)
        *(heights[i] < info->depth ? &sums.x : &sums.y) +=
            fabs(heights[i] - info->depth) * square(info->texel);
    free(heights);
    return sums;
}
