// The fixture of the snow tests: a snow, its last surface and one deformer. It uses only the public API.
#pragma once

#include "check.h"

#define AT(x, y, z) (&(sunder_transform){{x, y, z}, {0, 0, 0, 1}, 1})

extern struct snow_fixture {
    sunder_snow *snow;
    sunder_surface_desc desc; // For the next surface: by default 4 m square and 0.2 m deep, at 1 cm.
    sunder_substance substance;
    sunder_surface *surface; // The last one added.
    sunder_deformer_desc deformer_desc;
    sunder_deformer *deformer;
} snow_test;

int set_up_snow(void **state);
int tear_down_snow(void **state);

void add_surface(const char *preset);

// Replaces the snow with a new one, and adds a surface to it.
void create_snow(const char *preset);

// Like create_snow(), with `test.model` as the ground.
void create_snow_on_model(const char *preset);

// Each of these replaces the deformer. The first uses `snow_test.deformer_desc` as it is.
void create_deformer(void);
void use_shape(sunder_shape_desc desc);
void use_ball(double radius);
void use_block(double x, double y, double z); // Takes half extents.
void use_mesh(const shape *model);

void press(const sunder_transform *at);

// Teleports the deformer to `from`, and moves it to `to` in equal steps.
void drag(dvec3 from, dvec3 to, int steps);

sunder_snow_sample sample_at(dvec3 point);
double height_at(double x, double z);

// Returns the last surface's whole height map, which the caller frees.
float *read_heights(void);

// Returns cubic metres: in x the volume dug below the untouched level, and in y the volume heaped above it.
dvec2 displaced_volumes(void);
