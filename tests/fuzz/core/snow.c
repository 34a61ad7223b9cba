// Fuzzed surfaces and deformers, and fuzzed calls on snow.
#include "snow.h"

#include "shared/shapes.h"

#define COARSE_TEXEL 0.125

snow_fixture open_snow(bool with_mesh)
{
    snow_fixture fixture = {0};
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.texel = COARSE_TEXEL;
    desc.size_x = desc.size_z = 4;
    MUST(sunder_snow_create(fuzz_context, &fixture.snow));
    MUST(sunder_snow_add_surface(fuzz_context, fixture.snow, &desc, &fixture.surfaces[0]));
    if (!with_mesh)
        return fixture;
    shape slab = {0};
    shape_add_box(&slab, (sunder_vec3){0, -0.25f, 0}, (sunder_vec3){0.5f, 0, 0.5f});
    sunder_mesh mesh = shape_mesh(&slab);
    desc.meshes = &mesh;
    desc.mesh_count = 1;
    MUST(sunder_snow_add_surface(fuzz_context, fixture.snow, &desc, &fixture.surfaces[1]));
    shape_free(&slab);
    return fixture;
}

void close_snow(snow_fixture *fixture)
{
    sunder_deformer_destroy(fixture->deformer);
    sunder_snow_destroy(fixture->snow);
    *fixture = (snow_fixture){0};
}

static void replace_deformer(snow_fixture *fixture, const sunder_deformer_desc *desc)
{
    if (fixture->deformer)
        succeeds(sunder_snow_lift(fuzz_context, fixture->snow, fixture->deformer));
    sunder_deformer_destroy(fixture->deformer);
    fixture->deformer = NULL;
    fixture->deformer_desc = *desc;
    succeeds(sunder_deformer_create(fuzz_context, desc, &fixture->deformer));
}

void drag_ball(snow_fixture *fixture)
{
    sunder_shape_desc ball = {SUNDER_SHAPE_SPHERE, .radius = 0.3f};
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.shape = &ball;
    replace_deformer(fixture, &desc);
    for (int i = 0; i < 2; i++)
        succeeds(sunder_snow_press(fuzz_context, fixture->snow, fixture->deformer,
                                   (transform[]){translation((dvec3){0.5 * i, 0.35, 0.25})}, false, NULL));
}

static float *choose_heights(uint32_t count)
{
    float *heights = SCRATCH(float, count);
    for (uint32_t i = 0; i < count; i++)
        heights[i] = (float)choose_number(0.25);
    return heights;
}

static sunder_mesh *choose_sunken_mesh(void)
{
    sunder_mesh *mesh = SCRATCH(sunder_mesh, 1);
    *mesh = choose_mesh();
    mesh->transform[13] -= 1;
    return mesh;
}

static sunder_substance choose_substance(void)
{
    static const char *const NAMES[] = {"snow", "sand", "mud", "none"};
    sunder_substance substance = sunder_substance_default();
    MUST(sunder_substance_preset(fuzz_context, CHOOSE_FROM(NAMES), &substance));
    VARY(substance.compaction, 1);
    VARY(substance.rim_width, 2);
    VARY(substance.bow_wave, 1);
    VARY(substance.repose, 2);
    VARY(substance.bearing, 1e5);
    VARY(substance.friction, 1);
    return substance;
}

static void replace_surface(snow_fixture *fixture, sunder_surface **surface)
{
    sunder_substance substance = choose_substance();
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.substance = &substance;
    desc.texel = 2 * COARSE_TEXEL + choose_number(COARSE_TEXEL);
    if (varies())
        desc.transform = choose_transform(0.5);
    VARY(desc.depth, 0.5);
    VARY(desc.max_slope, PI);
    VARY(desc.size_x, 8);
    VARY(desc.size_z, 8);
    desc.max_bytes = varies() ? (size_t)choose_index(8) << 13 : desc.max_bytes;
    if (varies()) {
        desc.meshes = choose_sunken_mesh();
        desc.mesh_count = 1;
    } else if (varies()) {
        desc.height_columns = choose(4);
        desc.height_rows = choose(4);
        desc.heights = choose_heights(desc.height_columns * desc.height_rows);
        desc.height_spacing = 1 + choose_number(1);
    }
    sunder_surface_destroy(*surface);
    *surface = NULL;
    succeeds(sunder_snow_add_surface(fuzz_context, fixture->snow, &desc, surface));
}

sunder_shape_desc choose_shape(void)
{
    sunder_shape_desc shape_desc = sunder_shape_desc_default();
    shape_desc.kind = choose_index(SUNDER_SHAPE_HULL + 1);
    shape_desc.radius = (float)(0.3 + choose_number(0.25));
    shape_desc.half_extents = to_vec3(add(splat(0.3), choose_point(0.25)));
    shape_desc.point_count = shape_desc.kind == SUNDER_SHAPE_HULL ? choose(8) : 0;
    shape_desc.points = (const sunder_vec3 *)choose_heights(3 * shape_desc.point_count);
    return shape_desc;
}

static void choose_deformer(snow_fixture *fixture)
{
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    sunder_shape_desc shape_desc;
    if (varies()) {
        desc.meshes = choose_sunken_mesh();
        desc.mesh_count = 1;
    } else if (varies()) {
        desc.depth_columns = choose(4);
        desc.depth_rows = choose(4);
        desc.depths = choose_heights(desc.depth_columns * desc.depth_rows);
        desc.depth_spacing = 0.25 + choose_number(0.25);
    } else {
        shape_desc = choose_shape();
        desc.shape = &shape_desc;
    }
    VARY(desc.strength, 1);
    VARY(desc.softness, 0.5);
    VARY(desc.trace_length, 1);
    VARY(desc.teleport_distance, 4);
    replace_deformer(fixture, &desc);
}

static void reshape_deformer(snow_fixture *fixture)
{
    const sunder_deformer_desc *desc = &fixture->deformer_desc;
    if (desc->meshes)
        succeeds(
            sunder_deformer_set_positions(fuzz_context, fixture->deformer,
                                          &(sunder_view){choose_heights(3 * desc->meshes->vertex_count), 0}));
    else
        succeeds(sunder_deformer_set_depths(fuzz_context, fixture->deformer,
                                            choose_heights(desc->depth_columns * desc->depth_rows)));
}

static void move_deformer(snow_fixture *fixture)
{
    sunder_snow_contact contact = sunder_snow_contact_default();
    transform at = choose_transform(1);
    at.position.y = 0.25 + at.position.y / 2;
    if (!fixture->deformer)
        choose_deformer(fixture);
    if (varies())
        succeeds(sunder_snow_probe(fuzz_context, fixture->snow, fixture->deformer, &at, &contact));
    else
        succeeds(sunder_snow_press(fuzz_context, fixture->snow, fixture->deformer, &at, varies(), &contact));
}

static sunder_rect choose_rect(void)
{
    int32_t sides[4];
    for (int i = 0; i < 4; i++)
        sides[i] = (int32_t)choose_index(40);
    return (sunder_rect){sides[0], sides[1], sides[2], sides[3]};
}

static void read_surface(sunder_surface *surface, sunder_rect rect, sunder_surface_mesh_desc desc)
{
    const sunder_mesh *mesh = NULL;
    uint32_t count = 0;
    const sunder_rect *changes = sunder_surface_take_changes(surface, &count);
    check_readable(changes, count * sizeof *changes);
    size_t texels = (size_t)(uint32_t)rect.width * (uint32_t)rect.height;
    if (texels < 4096)
        succeeds(sunder_surface_read(fuzz_context, surface, rect, SCRATCH(float, texels),
                                     SCRATCH(int8_t, 4 * texels), 0));
    desc.max_triangles = 3000;
    if (succeeds(sunder_surface_mesh(fuzz_context, surface, &desc, &mesh)))
        read_mesh(mesh);
}

static void query_snow(snow_fixture *fixture, sunder_surface *surface)
{
    sunder_snow_sample sample = sunder_snow_sample_default();
    sunder_surface_mesh_desc desc = sunder_surface_mesh_desc_default();
    dvec3 point = choose_point(1);
    sunder_snow_get_sample(fixture->snow, point, 1 + choose_number(1), &sample);
    if (varies())
        desc.region = choose_rect();
    VARY(desc.eye, 4);
    VARY(desc.growth, 1);
    FLIP(desc.walls);
    if (surface)
        read_surface(surface, choose_rect(), desc);
}

static void reload_snow(snow_fixture *fixture)
{
    size_t size = sunder_snow_snapshot_size(fixture->snow);
    void *snapshot = scratch(size, 1);
    if (fixture->deformer)
        succeeds(sunder_snow_lift(fuzz_context, fixture->snow, fixture->deformer));
    MUST(sunder_snow_save(fuzz_context, fixture->snow, snapshot, size));
    FUZZ_ASSERT(sunder_snow_restore(fuzz_context, fixture->snow, snapshot, size) != SUNDER_INVALID_DATA);
}

void act_on_snow(snow_fixture *fixture)
{
    uint32_t kind = choose(16);
    sunder_surface **surface = &CHOOSE_FROM(fixture->surfaces);
    if (kind < 7)
        move_deformer(fixture);
    else if (kind < 9)
        replace_surface(fixture, surface);
    else if (kind < 11)
        choose_deformer(fixture);
    else if (kind == 11)
        reshape_deformer(fixture);
    else if (kind == 12)
        succeeds(sunder_snow_fall(fuzz_context, fixture->snow, 0.1 + choose_number(0.1)));
    else if (kind == 13)
        succeeds(sunder_surface_move(fuzz_context, *surface, (transform[]){choose_transform(0.5)}));
    else if (kind == 14)
        query_snow(fixture, *surface);
    else
        reload_snow(fixture);
}

void read_snow(snow_fixture *fixture)
{
    for (uint32_t i = 0; i < LENGTH_OF(fixture->surfaces); i++)
        query_snow(fixture, fixture->surfaces[i]);
}
