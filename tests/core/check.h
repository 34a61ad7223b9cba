// What the core's tests share: a fixture, and judges that use nothing but the public results.
#ifndef SUNDER_TESTS_CHECK_H
#define SUNDER_TESTS_CHECK_H

#include "base/random.h"
#include "demos/models/shapes.h"

#include <sunder/sunder.h>

// SUNDER_TESTS_ALONE is set where there is nothing but the core: see tests/platforms.
#ifndef SUNDER_TESTS_ALONE
#include <setjmp.h>
#endif
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

// Fresh for each test.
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
} the;

int set_up(void **state);
int tear_down(void **state);

#define TEST(name) static void name(__attribute__((unused)) void **state)
// A test that would take minutes under an emulator, or with each allocation failing. SUNDER_SKIP_LONG skips
// it.
#define LONG_TEST(name)                                      \
    static void long_##name(void);                           \
    TEST(name)                                               \
    {                                                        \
        getenv("SUNDER_SKIP_LONG") ? skip() : long_##name(); \
    }                                                        \
    static void long_##name(void)
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define RUN(...)                                          \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

#define assert_near(actual, expected, tolerance)                                                            \
    do {                                                                                                    \
        double actual_ = (actual), expected_ = (expected);                                                  \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                                    \
            fail_msg("%s is %.12g, not %.12g within %g", #actual, actual_, expected_, (double)(tolerance)); \
    } while (0)

#define assert_close(actual, expected, share) assert_near(actual, expected, (share)*fabs((double)(expected)))

void assert_refused(sunder_result result, sunder_result expected, const char *words);

#define V(x, y, z) ((sunder_vec3){(float)(x), (float)(y), (float)(z)})

void add_box(double x0, double y0, double z0, double x1, double y1, double z1);
void add_site(double x, double y, double z);

// Sites at the centres of a grid's cells.
void add_grid_sites(box bounds, int nx, int ny, int nz);

// Each acts on a range of the model's triangles.
void flip_triangles(uint32_t first, uint32_t count);
void copy_triangles(uint32_t first, uint32_t count);
void remove_triangles(uint32_t first, uint32_t count);

typedef struct measures {
    double volume; // Of the triangles, so overlaps count twice.
    double outer_area, interior_area;
    double mass, once; // `once` is the sum of the chunks' own volumes.
    uint32_t flat_triangles, bonds[SUNDER_BOND_ANCHOR + 1];
    double bond_areas[SUNDER_BOND_ANCHOR + 1];
} measures;

// Fractures with the fixture's descs, and asserts what holds for any input: every chunk is closed, has
// volume and a collider, all is joined by bonds, and the outer area is kept.
measures fracture_meshes(const sunder_mesh *meshes, uint32_t count);
measures fracture_model(void);

// The same assertions on any breakable, but for the outer area.
measures measure_breakable(const sunder_breakable *breakable);
measures measure_one_chunk(const sunder_breakable *breakable, uint32_t chunk);

dvec3 section_point(const sunder_mesh *section, uint32_t corner);
const float *section_attribute(const sunder_mesh *section, sunder_view view, uint32_t corner);
double collider_volume(uint32_t index);

// No vertex of a collider, nor the middle of a chord between two, may be inside another chunk's.
void assert_colliders_apart(double tolerance);

// The caller frees it.
void *blob_of(const sunder_breakable *breakable, size_t *size);

#endif
