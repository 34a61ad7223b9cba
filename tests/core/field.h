// A snow to test on. Everything here goes through the public API.
#ifndef SUNDER_TESTS_FIELD_H
#define SUNDER_TESTS_FIELD_H

#include "check.h"

#define AT(x, y, z) (&(sunder_transform){{x, y, z}, {0, 0, 0, 1}, 1})

extern struct field_fixture {
    sunder_snow *snow;
    sunder_surface_desc desc; // For the next surface: by default 4 m square and 0.2 m deep, at 1 cm.
    sunder_substance substance;
    sunder_surface *surface; // The last one.
    sunder_deformer_desc tool_desc;
    sunder_deformer *tool;
} field;

int set_up_field(void **state);
int tear_down_field(void **state);
#define FIELD_CASE(name) cmocka_unit_test_setup_teardown(name, set_up_field, tear_down_field)

void add_surface(const char *preset);

// Adds it to an empty snow.
void lay_surface(const char *preset);

// Lays snow on the fixture's model.
void lay_on_model(const char *preset);

// Each replaces the tool.
void take_tool(void);
void take_shape(sunder_shape_desc desc);
void take_ball(double radius);
void take_block(double x, double y, double z); // Half its size.
void take_mesh(const shape *model);

void press(const sunder_transform *at);

// Puts the tool at `from`, and moves it in equal steps.
void drag(dvec3 from, dvec3 to, int steps);

sunder_snow_sample sample_at(dvec3 point);
double height_at(double x, double z);

// The whole of the last surface's height map. The caller frees it.
float *read_heights(void);

// In cubic metres: what lies below the untouched level, and what above it.
dvec2 dug_and_heaped(void);

#endif
