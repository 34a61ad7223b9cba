#include "snows.h"

#include "demos/models/shapes.h"

#define COARSE_TEXEL 0.125

drift open_drift(bool coated)
{
    drift own = {0};
    sunder_surface_desc desc = sunder_surface_desc_default();
    desc.texel = COARSE_TEXEL;
    desc.size_x = desc.size_z = 4;
    MUST(sunder_snow_create(trial, &own.snow));
    MUST(sunder_snow_add_surface(trial, own.snow, &desc, &own.surfaces[0]));
    if (!coated)
        return own;
    shape slab = {0};
    shape_add_box(&slab, (sunder_vec3){0, -0.25f, 0}, (sunder_vec3){0.5f, 0, 0.5f});
    sunder_mesh mesh = shape_mesh(&slab);
    desc.meshes = &mesh;
    desc.mesh_count = 1;
    MUST(sunder_snow_add_surface(trial, own.snow, &desc, &own.surfaces[1]));
    shape_free(&slab);
    return own;
}

void close_drift(drift *own)
{
    sunder_deformer_destroy(own->deformer);
    sunder_snow_destroy(own->snow);
    *own = (drift){0};
}

static void take_deformer(drift *own, const sunder_deformer_desc *desc)
{
    if (own->deformer)
        succeeds(sunder_snow_lift(trial, own->snow, own->deformer));
    sunder_deformer_destroy(own->deformer);
    own->deformer = NULL;
    own->made_from = *desc;
    succeeds(sunder_deformer_create(trial, desc, &own->deformer));
}

void plough(drift *own)
{
    sunder_shape_desc ball = {SUNDER_SHAPE_SPHERE, .radius = 0.3f};
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    desc.shape = &ball;
    take_deformer(own, &desc);
    for (int i = 0; i < 2; i++)
        succeeds(sunder_snow_press(trial, own->snow, own->deformer,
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
    MUST(sunder_substance_preset(trial, CHOOSE_FROM(NAMES), &substance));
    VARY(substance.compaction, 1);
    VARY(substance.rim_width, 2);
    VARY(substance.bow_wave, 1);
    VARY(substance.repose, 2);
    VARY(substance.bearing, 1e5);
    VARY(substance.friction, 1);
    return substance;
}

static void replace_surface(drift *own, sunder_surface **surface)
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
    succeeds(sunder_snow_add_surface(trial, own->snow, &desc, surface));
}

sunder_shape_desc choose_shape(void)
{
    sunder_shape_desc form = sunder_shape_desc_default();
    form.kind = choose_index(SUNDER_SHAPE_HULL + 1);
    form.radius = (float)(0.3 + choose_number(0.25));
    form.half_extents = to_vec3(add(splat(0.3), choose_point(0.25)));
    form.point_count = form.kind == SUNDER_SHAPE_HULL ? choose(8) : 0;
    form.points = (const sunder_vec3 *)choose_heights(3 * form.point_count);
    return form;
}

static void choose_deformer(drift *own)
{
    sunder_deformer_desc desc = sunder_deformer_desc_default();
    sunder_shape_desc form;
    if (varies()) {
        desc.meshes = choose_sunken_mesh();
        desc.mesh_count = 1;
    } else if (varies()) {
        desc.depth_columns = choose(4);
        desc.depth_rows = choose(4);
        desc.depths = choose_heights(desc.depth_columns * desc.depth_rows);
        desc.depth_spacing = 0.25 + choose_number(0.25);
    } else {
        form = choose_shape();
        desc.shape = &form;
    }
    VARY(desc.strength, 1);
    VARY(desc.softness, 0.5);
    VARY(desc.trace_length, 1);
    VARY(desc.teleport_distance, 4);
    take_deformer(own, &desc);
}

static void reshape_deformer(drift *own)
{
    const sunder_deformer_desc *desc = &own->made_from;
    if (desc->meshes)
        succeeds(sunder_deformer_set_positions(
            trial, own->deformer, &(sunder_view){choose_heights(3 * desc->meshes->vertex_count), 0}));
    else
        succeeds(sunder_deformer_set_depths(trial, own->deformer,
                                            choose_heights(desc->depth_columns * desc->depth_rows)));
}

static void move_deformer(drift *own)
{
    sunder_snow_contact contact = sunder_snow_contact_default();
    transform at = choose_transform(1);
    at.position.y = 0.25 + at.position.y / 2;
    if (!own->deformer)
        choose_deformer(own);
    if (varies())
        succeeds(sunder_snow_probe(trial, own->snow, own->deformer, &at, &contact));
    else
        succeeds(sunder_snow_press(trial, own->snow, own->deformer, &at, varies(), &contact));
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
    touch(changes, count * sizeof *changes);
    size_t texels = (size_t)(uint32_t)rect.width * (uint32_t)rect.height;
    if (texels < 4096)
        succeeds(sunder_surface_read(trial, surface, rect, SCRATCH(float, texels),
                                     SCRATCH(int8_t, 4 * texels), 0));
    desc.max_triangles = 3000;
    if (succeeds(sunder_surface_mesh(trial, surface, &desc, &mesh)))
        read_mesh(mesh);
}

static void look_at_snow(drift *own, sunder_surface *surface)
{
    sunder_snow_sample sample = sunder_snow_sample_default();
    sunder_surface_mesh_desc desc = sunder_surface_mesh_desc_default();
    dvec3 point = choose_point(1);
    sunder_snow_get_sample(own->snow, point, 1 + choose_number(1), &sample);
    if (varies())
        desc.region = choose_rect();
    VARY(desc.eye, 4);
    VARY(desc.growth, 1);
    FLIP(desc.walls);
    if (surface)
        read_surface(surface, choose_rect(), desc);
}

static void reload_snow(drift *own)
{
    size_t size = sunder_snow_snapshot_size(own->snow);
    void *snapshot = scratch(size, 1);
    if (own->deformer)
        succeeds(sunder_snow_lift(trial, own->snow, own->deformer));
    MUST(sunder_snow_save(trial, own->snow, snapshot, size));
    INSIST(sunder_snow_restore(trial, own->snow, snapshot, size) != SUNDER_INVALID_DATA);
}

void act_on_snow(drift *own)
{
    uint32_t kind = choose(16);
    sunder_surface **surface = &CHOOSE_FROM(own->surfaces);
    if (kind < 7)
        move_deformer(own);
    else if (kind < 9)
        replace_surface(own, surface);
    else if (kind < 11)
        choose_deformer(own);
    else if (kind == 11)
        reshape_deformer(own);
    else if (kind == 12)
        succeeds(sunder_snow_fall(trial, own->snow, 0.1 + choose_number(0.1)));
    else if (kind == 13)
        succeeds(sunder_surface_move(trial, *surface, (transform[]){choose_transform(0.5)}));
    else if (kind == 14)
        look_at_snow(own, *surface);
    else
        reload_snow(own);
}

void read_snow(drift *own)
{
    for (uint32_t i = 0; i < LENGTH_OF(own->surfaces); i++)
        look_at_snow(own, own->surfaces[i]);
}
