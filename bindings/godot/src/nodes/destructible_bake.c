// Fractures a destructible's meshes with its settings.
#include "nodes/destructible.h"

// The index in `surface_materials`, plus 1, of what a surface is made of; 0 for the node's own material.
static uint32_t material_index(const destructible *self, const source *from, int64_t surface)
{
    const gd_value *names = gd_count(&self->surface_materials) ? surface_names(from, surface) : NULL;
    for (uint32_t i = 0; i < gd_count(&self->surface_materials); i++) {
        const material_resource *rule =
            gd_instance_of(gd_to_object(gd_item(&self->surface_materials, i)), &MATERIAL_CLASS);
        const char *pattern = rule ? gd_to_text(&rule->surface) : NULL;
        for (uint32_t k = 0; pattern && k < gd_count(names); k++)
            if (!*pattern || strcmp(gd_to_text(gd_item(names, k)), pattern) == 0 ||
                String_match(gd_item(names, k), pattern))
                return i + 1;
    }
    return 0;
}

static affine model_from_node(const destructible *self, const transform *frame)
{
    affine local =
        affine_mul(affine_inverse(affine_from_transform(frame)), global_transform(self->base.base.object));
    local.offset = splat(0);
    return round_affine(local);
}

model read_model(const destructible *self)
{
    gd_object *node = self->base.base.object;
    model read = {upright_frame(global_transform(node)), .materials = gd_empty(GD_TYPE(ARRAY))};
    affine local = model_from_node(self, &read.frame);
    collect_sources(node, local, &read.sources);
    remove_omitted(node, &read.sources, NULL);
    read.key = hash_settings(hash_bytes(1, &local, sizeof local), node);
    for (source *next = read.sources.items; next < read.sources.items + read.sources.count; next++) {
        next->placement = round_affine(next->placement);
        read.key = hash_value(hash_bytes(read.key, &next->placement, sizeof next->placement),
                              gd_from_object(next->mesh));
        for (int64_t i = 0; i < Mesh_get_surface_count(next->mesh); i++) {
            uint32_t slots[2] = {material_slot(read.materials, surface_material(next, i)),
                                 material_index(self, next, i)};
            read.key = hash_opacity(hash_bytes(read.key, slots, sizeof slots), surface_material(next, i));
        }
    }
    return read;
}

typedef struct density_map {
    const uint8_t *pixels;
    uint32_t width, height;
    box bounds;
} density_map;

typedef struct fracture_input {
    gd_value kept; // The arrays that the rest points into.
    LIST(sunder_mesh) meshes;
    LIST(sunder_material) materials;
    LIST(sunder_dvec3) sites;
    LIST(sunder_box) anchor_boxes;
    sunder_solid_desc repair;
    sunder_fracture_desc desc;
    sunder_blade blade;
    sunder_stencil stencil;
    density_map density;
    dvec3 impact;
} fracture_input;

// The picture lies as a stencil does.
static double sample_density(void *user, dvec3 point)
{
    const density_map *map = user;
    dvec3 size = box_extent(map->bounds), at = sub(point, map->bounds.min);
    unsigned thinnest = largest_axis(negate(size));
    double u = thinnest == 0 ? 1 - at.z / size.z : at.x / size.x,
           v = thinnest == 1 ? at.z / size.z : 1 - at.y / size.y;
    return map->pixels[(size_t)clamp(v * map->height, 0, map->height - 1) * map->width +
                       (size_t)clamp(u * map->width, 0, map->width - 1)];
}

static const void *keep_data(fracture_input *input, const gd_value *packed)
{
    Array_append(&input->kept, packed);
    return gd_data(packed);
}

static sunder_result read_pictures(const destructible *self, fracture_input *input)
{
    gd_object *density = read_texture(gd_to_object(&self->density_map), Image_FORMAT_L8),
              *stencil = read_texture(gd_to_object(&self->stencil), Image_FORMAT_RGB8);
    if (density) {
        input->density.pixels = keep_data(input, Image_get_data(density));
        input->density.width = (uint32_t)Image_get_width(density);
        input->density.height = (uint32_t)Image_get_height(density);
        input->desc.density = sample_density;
        input->desc.density_user = &input->density;
    }
    if (!stencil)
        return SUNDER_OK;
    uint32_t width = (uint32_t)Image_get_width(stencil), height = (uint32_t)Image_get_height(stencil);
    uint32_t *regions =
        (uint32_t *)keep_data(input, gd_packed(GD_TYPE(PACKED_INT32_ARRAY), (size_t)width * height, NULL));
    input->stencil = (sunder_stencil){regions, width, .height = height};
    input->desc.stencil = &input->stencil;
    if (sunder_stencil_find_regions(main_context(), gd_data(Image_get_data(stencil)), width, height,
                                    regions) == SUNDER_OK)
        return SUNDER_OK;
    return sunder_context_fail(main_context(), SUNDER_INVALID_ARGUMENT,
                               gd_format("stencil: %s", sunder_error_message(main_context())));
}

static void read_surfaces(const destructible *self, const model *from, fracture_input *input)
{
    input->density.bounds = empty_box();
    for (const source *next = from->sources.items; next < from->sources.items + from->sources.count; next++) {
        for (int64_t i = 0; i < Mesh_get_surface_count(next->mesh); i++) {
            sunder_mesh mesh = {0};
            if (has_triangles(next, i))
                Array_append(&input->kept, read_surface(next, i, &mesh));
            mesh.render_material = material_slot(from->materials, surface_material(next, i));
            mesh.material = material_index(self, next, i);
            read_opacity(surface_material(next, i), &mesh);
            if (mesh.vertex_count && mesh.index_count)
                APPEND(input->meshes, mesh);
        }
        input->density.bounds = box_union(input->density.bounds, source_bounds(next));
    }
}

// Points and directions are given in the node's space.
static void read_pattern(const destructible *self, const affine *local, fracture_input *input)
{
    sunder_fracture_desc *desc = &input->desc;
    const sunder_vec3 *sites = gd_data(&self->sites);
    for (uint32_t i = 0, count = gd_count(&self->sites); i < count; i++)
        APPEND(input->sites, affine_point(local, to_dvec3(sites[i])));
    for (uint32_t i = 0; i < gd_count(&self->anchor_boxes); i++) {
        const gd_aabb *given = gd_payload(gd_convert(GD_TYPE(AABB), gd_item(&self->anchor_boxes, i)));
        APPEND(input->anchor_boxes, affine_box(local, box_from_godot(*given)));
    }
    matrix for_normals = normal_matrix(local->linear);
    input->impact = affine_point(local, to_dvec3(self->impact_point));
    input->blade = (sunder_blade){affine_point(local, to_dvec3(self->slice_point)),
                                  .normal = matrix_apply(&for_normals, to_dvec3(self->slice_normal))};
    desc->blade = length(to_dvec3(self->slice_normal)) > 0 ? &input->blade : NULL;
    desc->impact = length(to_dvec3(self->impact_point)) > 0 ? &input->impact : NULL;
    desc->grain = to_vec3(matrix_apply(&local->linear, to_dvec3(self->grain)));
    desc->sites = input->sites.items, desc->site_count = input->sites.count;
    desc->anchor_boxes = input->anchor_boxes.items, desc->anchor_box_count = input->anchor_boxes.count;
}

static sunder_result prepare_fracture(member *node, void *data)
{
    const destructible *self = (destructible *)node;
    fracture_input *input = data;
    gd_keep(&input->kept, gd_empty(GD_TYPE(ARRAY)));
    model from = read_model(self);
    affine local = model_from_node(self, &from.frame);
    input->repair = (sunder_solid_desc){clamp_to_float(self->sheet_thickness),
                                        clamp_to_float(self->crease_angle * PI / 180)};
    input->desc = (sunder_fracture_desc){.chunk_count = to_count(self->chunk_count),
                                         .seed = (uint64_t)self->seed,
                                         .pattern = to_count(self->pattern),
                                         .least_size = clamp_to_float(self->least_size),
                                         .sliver_fraction = clamp_to_float(self->sliver_fraction),
                                         .roughness = clamp_to_float(self->roughness),
                                         .depth = to_count(self->depth),
                                         .children_per_chunk = to_count(self->children_per_chunk),
                                         .anchors = to_count(self->anchors),
                                         .anchor_depth = clamp_to_float(self->anchor_depth),
                                         .max_colliders = max_u32(to_count(self->max_colliders), 1)};
    read_surfaces(self, &from, input);
    FREE_LIST(from.sources);
    if (!input->meshes.count)
        return sunder_context_fail(main_context(), SUNDER_INVALID_ARGUMENT,
                                   "there are no triangles to break. Add a visible MeshInstance3D with a "
                                   "mesh, a CSG shape or an imported model as a child");
    if (!(fabs(matrix_determinant(local.linear)) > 0))
        return sunder_context_fail(main_context(), SUNDER_INVALID_ARGUMENT,
                                   "the node is scaled to nothing. Give each axis a scale other than 0");
    read_pattern(self, &local, input);
    for (uint32_t i = 0; i <= gd_count(&self->surface_materials); i++) {
        gd_object *resource = i ? gd_to_object(gd_item(&self->surface_materials, i - 1)) : NULL;
        sunder_material material;
        TRY(read_material(gd_to_text(&self->material), gd_instance_of(resource, &MATERIAL_CLASS), &material));
        APPEND(input->materials, material);
    }
    input->desc.materials = input->materials.items, input->desc.material_count = input->materials.count;
    return read_pictures(self, input);
}

static sunder_result run_fracture(sunder_context *context, const void *data, blob *output)
{
    const fracture_input *input = data;
    sunder_solid *solid;
    sunder_breakable *breakable = NULL;
    TRY(sunder_solid_create(context, input->meshes.items, input->meshes.count, &input->repair, &solid));
    sunder_result result = sunder_fracture_solid(context, solid, &input->desc, &breakable);
    sunder_solid_destroy(solid);
    TRY(result);
    output->size = sunder_breakable_blob_size(breakable);
    result = sunder_breakable_save(context, breakable, output->bytes = NEW(char, output->size), output->size);
    sunder_breakable_destroy(breakable);
    return result;
}

static void free_fracture_input(void *data)
{
    fracture_input *input = data;
    gd_keep(&input->kept, NULL);
    FREE_LIST(input->meshes), FREE_LIST(input->materials), FREE_LIST(input->sites),
        FREE_LIST(input->anchor_boxes);
}

const baker FRACTURE_BAKER = {prepare_fracture, run_fracture, free_fracture_input, sizeof(fracture_input)};
