// Fuzzed meshes, materials and fracture options, and checks of the results.
#include "models.h"

#include "base/mesh.h"
#include "core/watertight.h"
#include "shared/shapes.h"

static sunder_vec3 choose_corner(void)
{
    return to_vec3(add(choose_point(1), unit_axis(1)));
}

static sunder_vec3 reuse_corner(const shape *model)
{
    return model->count && !varies() ? model->vertices[choose(min_u32(model->count, 256))].position
                                     : choose_corner();
}

static void add_shell(shape *model)
{
    uint32_t kind = choose(8);
    sunder_vec3 a = reuse_corner(model), b = reuse_corner(model);
    dvec3 half = add(choose_point(0.5), splat(0.5));
    if (kind < 3) {
        shape_add_box(model, to_vec3(sub(to_dvec3(a), half)), to_vec3(add(to_dvec3(b), half)));
    } else if (kind == 3) {
        shape_add_sphere(model, a, (float)half.x, 4 + choose(3));
    } else if (kind == 4) {
        shape_add_torus(model, a, (float)half.x, (float)half.y / 2, 6);
    } else {
        sunder_vec3 c = reuse_corner(model), d = reuse_corner(model);
        shape_add_triangle(model, a, b, c);
        if (kind > 5)
            shape_add_triangle(model, a, c, d);
        if (kind > 6)
            shape_add_quad(model, b, a, d, c);
    }
}

static void add_defect(shape *model)
{
    uint32_t kind = choose(6), triangle = choose(min_u32(model->count / 3, 256));
    shape_vertex *corners = &model->vertices[3 * triangle];
    sunder_vec3 old = corners->position;
    if (kind == 0) {
        SWAP(shape_vertex, corners[0], corners[1]);
    } else if (kind == 1 && model->count > 3) {
        model->count -= 3;
        memmove(corners, &model->vertices[model->count], 3 * sizeof *corners);
    } else if (kind == 2) {
        corners->position = to_vec3(add(to_dvec3(old), choose_point(1e-6)));
    } else if (kind == 3) {
        corners->normal = to_vec3(choose_point(1));
        corners->uv[0] = (float)choose_number(1);
    } else {
        sunder_vec3 moved = reuse_corner(model);
        for (uint32_t i = 0; i < model->count; i++)
            if (same_point(to_dvec3(model->vertices[i].position), to_dvec3(old)))
                model->vertices[i].position = moved;
    }
}

sunder_mesh choose_mesh(void)
{
    shape model = {.color = {1, 1, 1, varies()}};
    for (uint32_t count = 1 + choose(4); count--;)
        add_shell(&model);
    FUZZ_ASSERT(model.vertices);
    for (uint32_t count = choose(4); count--;)
        add_defect(&model);
    shape kept = model;
    kept.vertices =
        memcpy(SCRATCH(shape_vertex, model.count), model.vertices, model.count * sizeof(shape_vertex));
    shape_free(&model);

    sunder_mesh mesh = shape_mesh(&kept);
    if (varies())
        mesh.normals.data = NULL;
    if (varies())
        mesh.uvs[0].data = NULL;
    if (varies())
        mesh.tangents = (sunder_view){&kept.vertices->normal, sizeof(shape_vertex)};
    if (varies())
        sunder_transform_matrix((transform[]){choose_transform(1)}, mesh.transform);
    if (varies()) {
        uint32_t cell = choose(16);
        mesh.transform[cell] = choose_number(1);
    }
    VARY(mesh.render_material, 3);
    return mesh;
}

sunder_material choose_material(void)
{
    sunder_material material = sunder_material_default();
    MUST(sunder_material_preset(fuzz_context, sunder_material_preset_name(choose(7)), &material));
    if (!varies())
        return material;
    VARY(material.density, 5000);
    VARY(material.youngs_modulus, 1e10);
    VARY(material.shear_modulus, 1e10);
    VARY(material.tensile_strength, 1e6);
    VARY(material.compressive_strength, 1e7);
    VARY(material.shear_strength, 1e6);
    VARY(material.friction, 1);
    VARY(material.restitution, 1);
    VARY(material.chunk_size, 8);
    VARY(material.interior_uv_scale, 2);
    VARY(material.interior_region[2], 1);
    VARY(material.interior_region[3], 1);
    FLIP(material.unbreakable);
    return material;
}

static const sunder_stencil *choose_stencil(void)
{
    sunder_stencil *stencil = SCRATCH(sunder_stencil, 1);
    *stencil = sunder_stencil_default();
    if (choose(2)) {
        stencil->width = choose(6);
        stencil->height = choose(6);
        uint32_t *regions = SCRATCH(uint32_t, stencil->width * stencil->height);
        for (uint32_t i = 0; i < stencil->width * stencil->height; i++)
            regions[i] = choose(4) - 1;
        stencil->regions = regions;
        return stencil;
    }
    stencil->outline_count = 1 + choose(2);
    uint32_t *counts = SCRATCH(uint32_t, stencil->outline_count), total = 0;
    for (uint32_t i = 0; i < stencil->outline_count; i++)
        total += counts[i] = 2 + choose(4);
    float *corners = SCRATCH(float, 2 * total);
    for (uint32_t i = 0; i < 2 * total; i++)
        corners[i] = (float)(1 + choose_number(1));
    stencil->corners = corners;
    stencil->corner_counts = counts;
    return stencil;
}

static dvec3 *choose_points(uint32_t count)
{
    dvec3 *points = SCRATCH(dvec3, count);
    for (uint32_t i = 0; i < count; i++)
        points[i] = add(choose_point(1), unit_axis(1));
    return points;
}

static double graded_density(void *user, dvec3 point)
{
    return fabs(dot(*(const dvec3 *)user, point));
}

static void choose_cut(sunder_fracture_desc *desc)
{
    uint32_t kind = choose(16);
    if (kind < 8) {
        desc->pattern =
            kind < 7 ? choose(SUNDER_PATTERN_MATERIAL + 1) : choose_index(SUNDER_PATTERN_MATERIAL + 1);
    } else if (kind < 12) {
        desc->site_count = 1 + choose(10);
        desc->sites = choose_points(desc->site_count);
    } else if (kind < 14) {
        sunder_blade *blade = SCRATCH(sunder_blade, 1);
        *blade = choose_blade();
        desc->blade = blade;
    } else if (kind == 14) {
        desc->stencil = choose_stencil();
    } else {
        desc->density = graded_density;
        desc->density_user = choose_points(1);
    }
}

sunder_fracture_desc choose_fracture(void)
{
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = 1 + choose_index(10);
    desc.seed = choose(256);
    desc.children_per_chunk = 2;
    choose_cut(&desc);
    if (varies())
        desc.impact = choose_points(1);
    VARY(desc.grain, 1);
    VARY(desc.least_size, 1);
    VARY(desc.sliver_fraction, 1);
    VARY(desc.roughness, 1);
    VARY(desc.depth, 3);
    VARY(desc.children_per_chunk, 4);
    VARY(desc.anchors, 64);
    VARY(desc.anchor_depth, 1);
    VARY(desc.max_colliders, 6);
    if (varies()) {
        desc.anchor_boxes = (const box *)choose_points(2);
        desc.anchor_box_count = 1;
    }
    return desc;
}

sunder_breakable *choose_breakable(void)
{
    sunder_mesh mesh = choose_mesh();
    sunder_material material = choose_material();
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    sunder_breakable *breakable = NULL;
    material.chunk_size = 0;
    desc.chunk_count = 1 + choose(4);
    desc.anchors = choose(64);
    VARY(desc.max_colliders, 3);
    desc.materials = &material;
    desc.material_count = 1;
    succeeds(sunder_fracture(fuzz_context, &mesh, 1, &desc, &breakable));
    return breakable;
}

sunder_breakable *make_wall(uint32_t chunk_count, uint32_t depth)
{
    shape model = {0};
    shape_add_box(&model, (sunder_vec3){-1, 0, -0.125f}, (sunder_vec3){1, 2, 0.125f});
    sunder_mesh mesh = shape_mesh(&model);
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    sunder_breakable *wall = NULL;
    desc.chunk_count = chunk_count;
    desc.anchors = SUNDER_ANCHOR_BOTTOM;
    desc.depth = depth;
    desc.children_per_chunk = 2;
    MUST(sunder_fracture(fuzz_context, &mesh, 1, &desc, &wall));
    shape_free(&model);
    return wall;
}

static void touch_view(sunder_view view, uint32_t floats, uint32_t count)
{
    size_t bytes = floats * sizeof(float);
    if (view.data && count)
        check_readable(view.data, (count - 1) * (view.stride ? view.stride : bytes) + bytes);
}

void read_mesh(const sunder_mesh *mesh)
{
    sunder_mesh copy = *mesh;
    touch_view(mesh->positions, 3, mesh->vertex_count);
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        touch_view(*attribute_view(&copy, which), attribute_floats(which), mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->index_count; i++)
        FUZZ_ASSERT(read_index(mesh, i) < mesh->vertex_count);
}

uint64_t sum_edge_balance(const sunder_mesh *mesh, uint32_t first_index, uint32_t index_count)
{
    sunder_view view = {mesh->positions.data,
                        mesh->positions.stride ? mesh->positions.stride : sizeof(sunder_vec3)};
    uint64_t balance = 0;
    for (uint32_t i = first_index; i < first_index + index_count; i += 3) {
        float corners[3][3];
        for (uint32_t k = 0; k < 3; k++)
            read_view(view, read_index(mesh, i + k), corners[k], 3);
        balance += triangle_balance(load3(corners[0]), load3(corners[1]), load3(corners[2]));
    }
    return balance;
}

static void read_chunk(const sunder_breakable *breakable, const sunder_chunk *chunk, bool closed)
{
    sunder_mesh section = sunder_mesh_default();
    uint64_t balance = 0;
    FUZZ_ASSERT(sunder_breakable_get_material(breakable, chunk->material));
    for (uint32_t i = 0; i < chunk->section_count; i++) {
        FUZZ_ASSERT(sunder_breakable_get_section(breakable, chunk->first_section + i, &section));
        read_mesh(&section);
        balance += closed ? sum_edge_balance(&section, 0, section.index_count) : 0;
    }
    FUZZ_ASSERT(balance == 0);
    for (uint32_t i = 0; i < chunk->collider_count; i++) {
        const sunder_collider *hull = sunder_breakable_get_collider(breakable, chunk->first_collider + i);
        check_readable(hull->vertices, hull->vertex_count * sizeof *hull->vertices);
        for (uint32_t k = 0; k < hull->index_count; k++)
            FUZZ_ASSERT(hull->indices[k] < hull->vertex_count);
    }
}

void read_breakable(const sunder_breakable *breakable, bool closed)
{
    const sunder_breakable_info *info = sunder_breakable_get_info(breakable);
    for (uint32_t i = 0; i < info->chunk_count; i++) {
        const sunder_breakable *children = sunder_breakable_get_children(breakable, i);
        read_chunk(breakable, sunder_breakable_get_chunk(breakable, i), closed);
        if (children)
            read_breakable(children, closed);
    }
    for (uint32_t i = 0; i < info->bond_count; i++) {
        const sunder_bond *bond = sunder_breakable_get_bond(breakable, i);
        FUZZ_ASSERT(bond->a < info->chunk_count && (bond->b < info->chunk_count || bond->b == SUNDER_GROUND));
    }
}
