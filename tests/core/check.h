// The base fixture of the core's tests, and checks of a breakable that use only the public API.
#pragma once

#include "math/transform.h"

#include "base/random.h"
#include "shared/shapes.h"

#include <sunder/sunder.h>

// SUNDER_TESTS_ALONE is set where only the core is built: see tests/platforms.
#ifndef SUNDER_TESTS_ALONE
#include <setjmp.h>
#endif
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

// Reset before each test.
extern struct fixture {
    sunder_context *context;
    shape model, other;
    sunder_solid_desc solid_desc;
    sunder_fracture_desc desc;
    sunder_blade blade;
    dvec3 sites[2048];
    sunder_solid *solid;
    const sunder_solid_info *report;
    sunder_breakable *breakable;
    const sunder_breakable_info *info;
} test;

int set_up(void **state);
int tear_down(void **state);

// Adds a test to those that run_all_tests() runs. TEST() calls it before main().
void register_test(const char *name, CMUnitTestFunction run);

// Runs each test of the program between the two functions, and returns how many failed.
int run_all_tests(const char *group, CMFixtureFunction before, CMFixtureFunction after);
#define RUN_TESTS(before, after)                      \
    int main(void)                                    \
    {                                                 \
        return run_all_tests("tests", before, after); \
    }

#define TEST(name)                                                 \
    static void name(void **state);                                \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        register_test(#name, name);                                \
    }                                                              \
    static void name(__attribute__((unused)) void **state)

// SUNDER_SKIP_LONG skips this test, which takes minutes under an emulator or with failing allocations.
#define LONG_TEST(name)                                      \
    static void long_##name(void);                           \
    TEST(name)                                               \
    {                                                        \
        getenv("SUNDER_SKIP_LONG") ? skip() : long_##name(); \
    }                                                        \
    static void long_##name(void)

#define assert_ok(call)                                         \
    do {                                                        \
        if ((call) != SUNDER_OK)                                \
            fail_msg("%s", sunder_error_message(test.context)); \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                            \
    do {                                                                                                    \
        double actual_ = (actual), expected_ = (expected);                                                  \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                                    \
            fail_msg("%s is %.12g, not %.12g within %g", #actual, actual_, expected_, (double)(tolerance)); \
    } while (0)

// Like assert_near(), with a relative tolerance.
#define assert_close(actual, expected, fraction) \
    assert_near(actual, expected, (fraction)*fabs((double)(expected)))

// Asserts that a call returned `expected`, and that the context's error message contains `words`.
void assert_refused(sunder_result result, sunder_result expected, const char *words);

#define V(x, y, z) ((sunder_vec3){(float)(x), (float)(y), (float)(z)})

static inline sunder_blade blade_at(dvec3 point, dvec3 normal, double radius)
{
    return (sunder_blade){point, normal, .radius = radius};
}

// These two add to `test.model` and `test.sites`.
void add_box(double x0, double y0, double z0, double x1, double y1, double z1);
void add_site(double x, double y, double z);

// Adds a site at the centre of each cell of a grid.
void add_grid_sites(box bounds, int nx, int ny, int nz);

// These three edit `count` triangles of `test.model`, from triangle `first`.
void flip_triangles(uint32_t first, uint32_t count);
void copy_triangles(uint32_t first, uint32_t count);
void remove_triangles(uint32_t first, uint32_t count);

// Adds one shell: a panel on the plane z = 0, with an upright V groove in its front at each inner line. A
// groove is a quarter of the thickness deep.
void add_grooved_panel(const double *lines, uint32_t count, double height, double thickness);

// Rotates the vertices of `test.model` from `first` on, and then moves them.
void move_vertices(uint32_t first, dvec3 offset, quat rotation);

typedef struct chunk_totals {
    double volume; // Enclosed by the triangles, so overlaps count twice.
    double outer_area, interior_area;
    double mass, chunk_volume; // `chunk_volume` is the sum of what the chunks report.
    uint32_t flat_triangles, bonds[SUNDER_BOND_ANCHOR + 1];
    double bond_areas[SUNDER_BOND_ANCHOR + 1];
} chunk_totals;

// Fractures into `test.breakable` with the fixture's descs. Asserts what holds for any input: every chunk is
// closed and has volume, a real inertia and a collider, bonds connect all chunks, and the outer area is kept.
chunk_totals fracture_meshes(const sunder_mesh *meshes, uint32_t count);
chunk_totals fracture_model(void);

// These make the same assertions on any breakable or chunk, except the one on the outer area.
chunk_totals measure_breakable(const sunder_breakable *breakable);
chunk_totals measure_one_chunk(const sunder_breakable *breakable, uint32_t chunk);

// These two read the vertex that index number `corner` refers to.
dvec3 section_point(const sunder_mesh *section, uint32_t corner);
const float *section_attribute(const sunder_mesh *section, sunder_view view, uint32_t corner);

// Returns the total volume of the colliders of chunk `index` of `test.breakable`.
double collider_volume(uint32_t index);

// Asserts that no collider's vertex, nor the middle of a chord between two vertices, is inside another
// chunk's collider.
void assert_colliders_apart(double tolerance);

// Returns the breakable's blob, which the caller frees.
void *save_breakable(const sunder_breakable *breakable, size_t *size);
