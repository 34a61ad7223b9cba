// Runs the registered tests, builds models, and checks the breakables that come from them.
#include "check.h"

#include "base/sets.h"
#include "math/affine.h"
#include "watertight.h"

struct fixture test;

static struct CMUnitTest registered[64];
static size_t registered_count;

void register_test(const char *name, CMUnitTestFunction run)
{
    assert_true(registered_count < COUNT_OF(registered));
    registered[registered_count++] = (struct CMUnitTest){.name = name, .test_func = run};
}

int run_all_tests(const char *group, CMFixtureFunction before, CMFixtureFunction after)
{
    assert_true(registered_count > 0);
    for (size_t i = 0; i < registered_count; i++) {
        registered[i].setup_func = before;
        registered[i].teardown_func = after;
    }
    return _cmocka_run_group_tests(group, registered, registered_count, NULL, NULL);
}

int set_up(void **state)
{
    (void)state;
    test =
        (struct fixture){.solid_desc = sunder_solid_desc_default(), .desc = sunder_fracture_desc_default()};
    test.desc.sites = test.sites;
    return (int)sunder_context_create(NULL, &test.context);
}

int tear_down(void **state)
{
    (void)state;
    sunder_breakable_destroy(test.breakable);
    sunder_solid_destroy(test.solid);
    sunder_context_destroy(test.context);
    shape_free(&test.model);
    shape_free(&test.other);
    return 0;
}

void assert_refused(sunder_result result, sunder_result expected, const char *words)
{
    if (result != expected)
        fail_msg("the result is %d and not %d, where \"%s\" was expected", result, expected, words);
    if (!strstr(sunder_error_message(test.context), words))
        fail_msg("\"%s\" does not mention \"%s\"", sunder_error_message(test.context), words);
}

void add_box(double x0, double y0, double z0, double x1, double y1, double z1)
{
    shape_add_box(&test.model, V(x0, y0, z0), V(x1, y1, z1));
}

void add_site(double x, double y, double z)
{
    assert_true(test.desc.site_count < COUNT_OF(test.sites));
    test.sites[test.desc.site_count++] = (dvec3){x, y, z};
}

void add_grid_sites(box bounds, int nx, int ny, int nz)
{
    for (int i = 0; i < nx * ny * nz; i++) {
        int x = i % nx, y = i / nx % ny, z = i / nx / ny;
        dvec3 site =
            add(bounds.min, mul(box_extent(bounds), (dvec3){(x + 0.5) / nx, (y + 0.5) / ny, (z + 0.5) / nz}));
        add_site(site.x, site.y, site.z);
    }
}

void flip_triangles(uint32_t first, uint32_t count)
{
    for (shape_vertex *v = test.model.vertices + (size_t)3 * first; count--; v += 3) {
        SWAP(shape_vertex, v[1], v[2]);
        for (int k = 0; k < 3; k++)
            v[k].normal = to_vec3(negate(to_dvec3(v[k].normal)));
    }
}

void copy_triangles(uint32_t first, uint32_t count)
{
    for (size_t i = (size_t)3 * first; count--; i += 3)
        shape_add_triangle(&test.model, test.model.vertices[i].position, test.model.vertices[i + 1].position,
                           test.model.vertices[i + 2].position);
}

void add_grooved_panel(const double *lines, uint32_t count, double height, double thickness)
{
    for (uint32_t i = 0; i + 1 < count; i++) {
        const double xs[4] = {lines[i], lines[i] + thickness / 5, lines[i + 1] - thickness / 5, lines[i + 1]};
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t first = test.model.count;
            add_box(xs[k], 0, 0, xs[k + 1], height, thickness);
            for (shape_vertex *v = test.model.vertices + first; v < test.model.vertices + test.model.count;
                 v++)
                if (v->position.z > 0 && (v->position.x == (float)xs[0] || v->position.x == (float)xs[3]))
                    v->position.z = (float)(0.75 * thickness);
            remove_triangles(first / 3 + 2, k < 2 || i + 2 < count ? 2 : 0);
            remove_triangles(first / 3, k > 0 || i > 0 ? 2 : 0);
        }
    }
}

void move_vertices(uint32_t first, dvec3 offset, quat rotation)
{
    for (shape_vertex *v = test.model.vertices + first; v < test.model.vertices + test.model.count; v++) {
        v->position = to_vec3(add(rotate(rotation, to_dvec3(v->position)), offset));
        v->normal = to_vec3(rotate(rotation, to_dvec3(v->normal)));
    }
}

void remove_triangles(uint32_t first, uint32_t count)
{
    shape_vertex *start = test.model.vertices + (size_t)3 * first;
    test.model.count -= 3 * count;
    memmove(start, start + (size_t)3 * count, (test.model.count - 3 * first) * sizeof *start);
}

const float *section_attribute(const sunder_mesh *section, sunder_view view, uint32_t corner)
{
    return (const float *)((const char *)view.data +
                           ((const uint32_t *)section->indices)[corner] * view.stride);
}

dvec3 section_point(const sunder_mesh *section, uint32_t corner)
{
    return load3(section_attribute(section, section->positions, corner));
}

// A real body's second moments of mass are positive definite: so are their leading minors.
static bool is_real_inertia(sunder_tensor inertia)
{
    matrix second = tensor_to_matrix(tensor_add_scaled(isotropic_tensor(trace(inertia) / 2), inertia, -1));
    double rounding = 1e-12 * trace(inertia);
    second = matrix_add(second, tensor_to_matrix(isotropic_tensor(rounding)));
    return second.x.x > 0 && second.x.x * second.y.y > second.x.y * second.y.x &&
           dot(second.x, cross(second.y, second.z)) > 0;
}

static void measure_chunk(const sunder_breakable *breakable, const sunder_chunk *chunk, chunk_totals *sums)
{
    sunder_mesh section = sunder_mesh_default();
    uint64_t balance = 0;
    double volume = 0;
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        assert_true(sunder_breakable_get_section(breakable, chunk->first_section + i, &section));
        for (uint32_t k = 0; k < section.index_count; k += 3) {
            dvec3 a = section_point(&section, k), b = section_point(&section, k + 1),
                  c = section_point(&section, k + 2);
            double area = length(area_normal(a, b, c)) / 2;
            balance += triangle_balance(a, b, c);
            volume += dot(a, cross(b, c)) / 6;
            *(section.render_material == SUNDER_INTERIOR ? &sums->interior_area : &sums->outer_area) += area;
            sums->flat_triangles += area < 1e-7 * maximum(distance_squared(a, b), distance_squared(a, c));
            assert_near(length(load3(section_attribute(&section, section.normals, k))), 1, 1e-5);
        }
    }
    assert_true(balance == 0);
    assert_true(volume > 0 && chunk->volume > 0 && chunk->mass > 0);
    assert_true(is_real_inertia(chunk->inertia));
    assert_in_range(chunk->collider_count, test.desc.max_colliders > 0, test.desc.max_colliders);
    sums->volume += volume;
    sums->chunk_volume += chunk->volume;
    sums->mass += chunk->mass;
}

static void measure_bonds(const sunder_breakable *breakable, chunk_totals *sums)
{
    uint32_t count = sunder_breakable_get_info(breakable)->chunk_count,
             *sets = malloc((count + 1) * sizeof *sets);
    for (uint32_t i = 0; i <= count; i++)
        sets[i] = i;
    const sunder_bond *bond;
    for (uint32_t i = 0; (bond = sunder_breakable_get_bond(breakable, i)); i++) {
        assert_true(bond->area > 0 && bond->a < bond->b && is_finite(bond->centroid));
        assert_near(length(to_dvec3(bond->normal)), 1, 1e-5);
        sums->bonds[bond->kind]++;
        sums->bond_areas[bond->kind] += bond->area;
        sets_join(sets, bond->a, min_u32(bond->b, count));
    }
    uint32_t joined = 0;
    for (uint32_t i = 0; i < count; i++)
        joined += sets_find(sets, i) == 0;
    free(sets);
    assert_int_equal(joined, count);
}

chunk_totals measure_one_chunk(const sunder_breakable *breakable, uint32_t chunk)
{
    chunk_totals sums = {0};
    measure_chunk(breakable, sunder_breakable_get_chunk(breakable, chunk), &sums);
    return sums;
}

chunk_totals measure_breakable(const sunder_breakable *breakable)
{
    chunk_totals sums = {0};
    for (uint32_t i = 0; i < sunder_breakable_get_info(breakable)->chunk_count; i++)
        measure_chunk(breakable, sunder_breakable_get_chunk(breakable, i), &sums);
    measure_bonds(breakable, &sums);
    return sums;
}

chunk_totals fracture_meshes(const sunder_mesh *meshes, uint32_t count)
{
    sunder_breakable_destroy(test.breakable);
    sunder_solid_destroy(test.solid);
    test.breakable = NULL;
    test.solid = NULL;
    assert_ok(sunder_solid_create(test.context, meshes, count, &test.solid_desc, &test.solid));
    assert_ok(sunder_fracture_solid(test.context, test.solid, &test.desc, &test.breakable));
    test.report = sunder_solid_get_info(test.solid);
    test.info = sunder_breakable_get_info(test.breakable);

    chunk_totals sums = measure_breakable(test.breakable);
    assert_close(sums.outer_area, test.report->outer_area + test.report->added_area, 1e-5);
    return sums;
}

chunk_totals fracture_model(void)
{
    sunder_mesh mesh = shape_mesh(&test.model);
    return fracture_meshes(&mesh, 1);
}

static dvec3 hull_corner(const sunder_collider *hull, uint32_t corner)
{
    return to_dvec3(hull->vertices[hull->indices[corner]]);
}

double collider_volume(uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(test.breakable, index);
    double volume = 0;
    for (uint32_t i = 0; i < chunk->collider_count; i++) {
        const sunder_collider *hull =
            sunder_breakable_get_collider(test.breakable, chunk->first_collider + i);
        assert_in_range(hull->vertex_count, 4, SUNDER_MAX_COLLIDER_VERTICES);
        for (uint32_t k = 0; k < hull->index_count; k += 3)
            volume +=
                dot(hull_corner(hull, k), cross(hull_corner(hull, k + 1), hull_corner(hull, k + 2))) / 6;
    }
    return volume;
}

static bool hull_contains(const sunder_collider *hull, dvec3 point, double tolerance)
{
    for (uint32_t k = 0; k < hull->index_count; k += 3) {
        dvec3 normal =
            normalize(area_normal(hull_corner(hull, k), hull_corner(hull, k + 1), hull_corner(hull, k + 2)));
        if (dot(normal, sub(point, hull_corner(hull, k))) > -tolerance)
            return false;
    }
    return true;
}

static void assert_outside_others(uint32_t owner, dvec3 point, double tolerance)
{
    for (uint32_t index = 0; index < test.info->chunk_count; index++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(test.breakable, index);
        for (uint32_t i = 0; index != owner && i < chunk->collider_count; i++)
            assert_false(
                hull_contains(sunder_breakable_get_collider(test.breakable, chunk->first_collider + i),
                              sub(point, chunk->centre), tolerance));
    }
}

void assert_colliders_apart(double tolerance)
{
    for (uint32_t index = 0; index < test.info->chunk_count; index++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(test.breakable, index);
        for (uint32_t i = 0; i < chunk->collider_count; i++) {
            const sunder_collider *hull =
                sunder_breakable_get_collider(test.breakable, chunk->first_collider + i);
            for (uint32_t k = 0; k < hull->vertex_count; k++) {
                dvec3 vertex = to_dvec3(hull->vertices[k]),
                      far = to_dvec3(hull->vertices[(k + 3) % hull->vertex_count]);
                assert_outside_others(index, add(chunk->centre, vertex), tolerance);
                assert_outside_others(index, add(chunk->centre, lerp(vertex, far, 0.5)), tolerance);
            }
        }
    }
}

void *save_breakable(const sunder_breakable *breakable, size_t *size)
{
    *size = sunder_breakable_blob_size(breakable);
    void *blob = malloc(*size);
    assert_ok(sunder_breakable_save(test.context, breakable, blob, *size));
    return blob;
}
