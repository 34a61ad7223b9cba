// Turns a baked file back into a breakable.
#include "breakable/breakable.h"
#include "gltf/accessor.h"

#include <float.h>
#include <math.h>

typedef struct breakable_reader {
    loader load;
    const json_t *extension;
    sunder_bond_graph_desc graph;
    sunder_chunk *chunks;
    sunder_material *materials;
    uint32_t *first_meshes; // The index of each node's first mesh, plus one; 0 if it has none.
    buffer sections, colliders;
} breakable_reader;

// Finds one of the extension's tables, whose records have `size` bytes. A missing table is empty.
static sunder_result find_table(const breakable_reader *reader, const char *name, size_t size,
                                const uint8_t **records, uint32_t *count)
{
    const json_t *table = json_object_get(reader->extension, name);
    bytes view = referenced_view(reader->load.model, table);
    size_t stated = get_size(table, "count", 0);
    CHECK(reader->load.context, stated <= view.size / size, "its table of %s is shorter than its count",
          name);
    *records = view.data ? view.data : (const uint8_t *)"";
    *count = (uint32_t)stated;
    return SUNDER_OK;
}

static float to_float(const json_t *value)
{
    return fabs(json_number_value(value)) <= FLT_MAX ? (float)json_number_value(value) : INFINITY;
}

static void read_interior_settings(const json_t *json, sunder_material *material)
{
    const json_t *color = json_object_get(json, "interiorColor"),
                 *region = json_object_get(json, "interiorRegion");
    for (size_t i = 0; i < 4; i++) {
        material->interior_color[i] =
            color ? to_float(json_array_get(color, i)) : material->interior_color[i];
        material->interior_region[i] = to_float(json_array_get(region, i));
    }
    material->interior_kind = (uint32_t)get_size(json, "interiorKind", SUNDER_TEXTURE_PLAIN);
    if (json_object_get(json, "interiorUvScale"))
        material->interior_uv_scale = to_float(json_object_get(json, "interiorUvScale"));
}

static sunder_result read_materials(breakable_reader *reader)
{
    const json_t *list = json_object_get(reader->extension, "materials");
    reader->graph.material_count = (uint32_t)json_array_size(list);
    TRY(ALLOCATE(&reader->load.scratch, reader->materials, reader->graph.material_count));
    reader->graph.materials = reader->materials;
    for (uint32_t i = 0; i < reader->graph.material_count; i++) {
        const json_t *json = json_array_get(list, i);
        sunder_material *material = &reader->materials[i];
        *material = sunder_material_default();
        material->name = get_string(json, "name");
        material->unbreakable = json_is_true(json_object_get(json, "unbreakable"));
        size_t pattern = get_size(json, "pattern", SUNDER_PATTERN_UNIFORM);
        material->pattern = pattern < UINT32_MAX ? (uint32_t)pattern : UINT32_MAX;
        for (size_t k = 0; k < COUNT_OF(MATERIAL_NUMBERS); k++)
            *(float *)((char *)material + MATERIAL_NUMBERS[k].offset) =
                to_float(json_object_get(json, MATERIAL_NUMBERS[k].key));
        read_interior_settings(json, material);
    }
    return SUNDER_OK;
}

static sunder_result read_grains(breakable_reader *reader)
{
    const uint8_t *records;
    uint32_t count;
    TRY(find_table(reader, "grains", sizeof(sunder_vec3), &records, &count));
    for (uint32_t i = 0; i < min_u32(count, reader->graph.chunk_count); i++)
        memcpy(&reader->chunks[i].grain, records + i * sizeof(sunder_vec3), sizeof(sunder_vec3));
    return SUNDER_OK;
}

static sunder_result read_bonds(breakable_reader *reader)
{
    const uint8_t *records, *points;
    uint32_t point_count;
    sunder_bond *bonds;
    TRY(find_table(reader, "bonds", sizeof(bond_record), &records, &reader->graph.bond_count));
    TRY(find_table(reader, "outlines", sizeof(sunder_vec3), &points, &point_count));
    TRY(ALLOCATE(&reader->load.scratch, bonds, reader->graph.bond_count));
    reader->graph.bonds = bonds;
    for (uint32_t i = 0; i < reader->graph.bond_count; i++) {
        bond_record record;
        memcpy(&record, records + i * sizeof record, sizeof record);
        CHECK(reader->load.context,
              record.outline_count <= SUNDER_MAX_OUTLINE_POINTS &&
                  (uint64_t)record.first_outline + record.outline_count <= point_count,
              "the outline of bond %u is out of range", i);
        bonds[i] = (sunder_bond){record.centroid,
                                 record.second_moments,
                                 record.area,
                                 record.normal,
                                 .outline_count = record.outline_count,
                                 .a = record.a,
                                 .b = record.b,
                                 .kind = record.kind};
        if (record.outline_count)
            memcpy(bonds[i].outline, points + record.first_outline * sizeof(sunder_vec3),
                   record.outline_count * sizeof(sunder_vec3));
    }
    return SUNDER_OK;
}

// Whether the extension's "interiors" has this glTF material, or is missing.
static bool may_be_interior(const breakable_reader *reader, uint32_t render_material)
{
    size_t i;
    json_t *interiors = json_object_get(reader->extension, "interiors"), *index;
    json_array_foreach (interiors, i, index)
        if (to_size(index, SIZE_MAX) == render_material)
            return true;
    return !interiors;
}

// Marks a section as interior if it has an interior's glTF material. If that material is visible and not
// tinted, its colour becomes the interior colour of the physical `material`.
static void read_if_interior(breakable_reader *reader, sunder_mesh *section, uint32_t material)
{
    const json_t *render_material = item_at(reader->load.model, "materials", section->render_material);
    if (strcmp(get_string(render_material, "name"), "interior") != 0 ||
        !may_be_interior(reader, section->render_material) || material >= reader->graph.material_count)
        return;
    const json_t *color =
        json_object_get(json_object_get(render_material, "pbrMetallicRoughness"), "baseColorFactor");
    const char *mode = get_string(render_material, "alphaMode");
    bool is_hidden = json_array_size(color) == 4 && json_number_value(json_array_get(color, 3)) == 0 && *mode;
    section->render_material = SUNDER_INTERIOR;
    section->opacity = !is_hidden                  ? SUNDER_OPACITY_OPAQUE
                       : strcmp(mode, "MASK") == 0 ? SUNDER_OPACITY_INVISIBLE
                                                   : SUNDER_OPACITY_SEE_THROUGH;
    bool is_tinted = reader->materials[material].interior_kind != SUNDER_TEXTURE_PLAIN;
    for (size_t i = 0; !is_hidden && !is_tinted && i < 4 && i < json_array_size(color); i++)
        reader->materials[material].interior_color[i] =
            (float)fmin(fmax(json_number_value(json_array_get(color, i)), 0), 1);
}

static sunder_result read_sections(breakable_reader *reader, size_t node, sunder_chunk *chunk)
{
    const sunder_model *model = reader->load.model;
    CHECK(reader->load.context, node < model->info.node_count && reader->first_meshes[node],
          "a chunk's node is missing, is another chunk's or has no mesh");
    uint32_t first = reader->first_meshes[node] - 1;
    for (uint32_t i = first; i < model->info.mesh_count && mesh_node(model, i) == node; i++) {
        sunder_mesh section = model->info.meshes[i];
        read_if_interior(reader, &section, chunk->material);
        TRY(sio_append(&reader->sections, &section, sizeof section));
        chunk->section_count++;
    }
    reader->first_meshes[node] = 0;
    return SUNDER_OK;
}

// The mesh of a KHR or OMI collider node, or NULL.
static const json_t *find_hull_mesh(const sunder_model *model, const json_t *node)
{
    const json_t *khr =
        json_object_get(json_object_get(get_extension(node, BODY_EXTENSION), "collider"), "geometry");
    const json_t *omi = json_object_get(get_extension(node, "OMI_physics_body"), "collider");
    const json_t *shapes = json_object_get(get_extension(model->root, "OMI_physics_shape"), "shapes");
    const json_t *convex =
        json_object_get(json_array_get(shapes, get_size(omi, "shape", SIZE_MAX)), "convex");
    return khr ? get_geometry_mesh(model, khr) : referenced_item(model, "meshes", convex, "mesh");
}

static sunder_result read_collider(breakable_reader *reader, const json_t *mesh)
{
    const json_t *primitive = json_array_get(json_object_get(mesh, "primitives"), 0);
    accessor positions, index_accessor;
    TRY(sio_get_accessor(
        &reader->load, get_size(json_object_get(primitive, "attributes"), "POSITION", SIZE_MAX), &positions));
    TRY(sio_get_accessor(&reader->load, get_size(primitive, "indices", SIZE_MAX), &index_accessor));
    uint32_t wide_indices[6 * SUNDER_MAX_COLLIDER_VERTICES];
    CHECK(reader->load.context,
          positions.count <= SUNDER_MAX_COLLIDER_VERTICES && index_accessor.count <= COUNT_OF(wide_indices),
          "a collider has more than %d vertices", SUNDER_MAX_COLLIDER_VERTICES);
    sunder_vec3 *vertices;
    uint8_t *indices;
    TRY(ALLOCATE(&reader->load.scratch, vertices, positions.count));
    TRY(ALLOCATE(&reader->load.scratch, indices, index_accessor.count));
    sio_read_floats(&positions, 3, (float *)vertices);
    sio_read_indices(&index_accessor, wide_indices);
    for (size_t i = 0; i < index_accessor.count; i++)
        indices[i] = wide_indices[i] < UINT8_MAX ? (uint8_t)wide_indices[i] : UINT8_MAX;
    sunder_collider hull = {vertices, indices, (uint32_t)positions.count, (uint32_t)index_accessor.count};
    return sio_append(&reader->colliders, &hull, sizeof hull);
}

// Release 0.1 stored a negative inertia for some chunks. They get that of a cube.
static sunder_tensor usable_inertia(sunder_tensor inertia, double mass, double volume)
{
    double of_cube = mass * cbrt(volume * volume) / 6;
    return inertia.xx < 0 || inertia.yy < 0 || inertia.zz < 0
               ? (sunder_tensor){of_cube, of_cube, of_cube, 0, 0, 0}
               : inertia;
}

static sunder_result read_chunks(breakable_reader *reader)
{
    const sunder_model *model = reader->load.model;
    const uint8_t *records;
    TRY(find_table(reader, "chunks", sizeof(chunk_record), &records, &reader->graph.chunk_count));
    TRY(ALLOCATE(&reader->load.scratch, reader->chunks, reader->graph.chunk_count));
    TRY(ALLOCATE(&reader->load.scratch, reader->first_meshes, model->info.node_count));
    reader->graph.chunks = reader->chunks;
    for (uint32_t i = model->info.mesh_count; model->info.node_count && i > 0; i--)
        reader->first_meshes[mesh_node(model, i - 1)] = i;
    for (uint32_t i = 0; i < reader->graph.chunk_count; i++) {
        chunk_record record;
        memcpy(&record, records + i * sizeof record, sizeof record);
        sunder_chunk *chunk = &reader->chunks[i];
        *chunk = (sunder_chunk){record.centre,
                                usable_inertia(record.inertia, record.mass, record.volume),
                                record.mass,
                                record.volume,
                                .material = record.material,
                                .site = record.site};
        const json_t *node = item_at(model, "nodes", record.node),
                     *children = json_object_get(node, "children");
        size_t mesh_holder =
            json_object_get(node, "mesh") ? record.node : to_size(json_array_get(children, 0), SIZE_MAX);
        TRY(read_sections(reader, mesh_holder, chunk));
        for (size_t k = 0; k < json_array_size(children); k++) {
            const json_t *mesh =
                find_hull_mesh(model, item_at(model, "nodes", to_size(json_array_get(children, k), 0)));
            chunk->collider_count += mesh != NULL;
            if (mesh)
                TRY(read_collider(reader, mesh));
        }
    }
    return SUNDER_OK;
}

static sunder_result read_breakable(breakable_reader *reader, sunder_breakable **breakable)
{
    sunder_context *context = reader->load.context;
    CHECK(context, reader->extension, "it is not baked; run `sunder fracture` on it first");
    CHECK(context, get_size(reader->extension, "version", 0) > 0, "its " BAKED_EXTENSION " has no version");
    TRY(read_materials(reader));
    TRY(read_chunks(reader));
    TRY(read_grains(reader));
    TRY(read_bonds(reader));
    sunder_breakable_desc desc = sunder_breakable_desc_default();
    desc.graph = &reader->graph;
    desc.sections = (const sunder_mesh *)reader->sections.data;
    desc.section_count = (uint32_t)(reader->sections.size / sizeof(sunder_mesh));
    desc.colliders = (const sunder_collider *)reader->colliders.data;
    desc.collider_count = (uint32_t)(reader->colliders.size / sizeof(sunder_collider));
    const uint8_t *blob;
    uint32_t size;
    TRY(find_table(reader, "hierarchy", 1, &blob, &size));
    sunder_result result = size ? sio_create_with_children(context, desc, (bytes){blob, size}, breakable)
                                : sunder_breakable_create(context, &desc, breakable);
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}

sunder_result sunder_model_breakable(sunder_context *context, const sunder_model *model,
                                     sunder_breakable **breakable)
{
    REQUIRE_ARGUMENTS(context, context && model && breakable);
    breakable_reader reader = {
        .load = {.context = context, .model = (sunder_model *)model, .path = model->path},
        .extension = get_extension(model->root, BAKED_EXTENSION),
        .graph = sunder_bond_graph_desc_default()};
    sunder_result result = model->breakable ? sunder_breakable_copy(context, model->breakable, breakable)
                                            : read_breakable(&reader, breakable);
    free(reader.sections.data);
    free(reader.colliders.data);
    sio_free_pool(&reader.load.scratch);
    return prefix_error(context, model->path, result);
}
