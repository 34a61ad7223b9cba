// Turns a baked file back into a breakable.
#include "breakable/breakable.h"

#include "gltf/accessor.h"

#include <float.h>
#include <math.h>

typedef struct reader {
    loader load;
    const json_t *extension;
    sunder_bond_graph_desc graph;
    sunder_chunk *chunks;
    sunder_material *materials;
    uint32_t *first_meshes; // Of each node, plus one; 0 if it has none.
    buffer sections, colliders;
} reader;

static sunder_result find_table(const reader *read, const char *name, size_t size, const uint8_t **records,
                                uint32_t *count)
{
    const json_t *table = json_object_get(read->extension, name);
    bytes view = view_at(read->load.model, size_of(table, "bufferView", SIZE_MAX));
    size_t stated = size_of(table, "count", 0);
    CHECK(read->load.context, stated <= view.size / size, "its table of %s is shorter than its count", name);
    *records = view.data ? view.data : (const uint8_t *)"";
    *count = (uint32_t)stated;
    return SUNDER_OK;
}

static float to_float(const json_t *value)
{
    return fabs(json_number_value(value)) <= FLT_MAX ? (float)json_number_value(value) : INFINITY;
}

static void read_interior(const json_t *given, sunder_material *material)
{
    const json_t *color = json_object_get(given, "interiorColor"),
                 *region = json_object_get(given, "interiorRegion");
    for (size_t i = 0; i < 4; i++) {
        material->interior_color[i] =
            color ? to_float(json_array_get(color, i)) : material->interior_color[i];
        material->interior_region[i] = to_float(json_array_get(region, i));
    }
    if (json_object_get(given, "interiorUvScale"))
        material->interior_uv_scale = to_float(json_object_get(given, "interiorUvScale"));
}

static sunder_result read_materials(reader *read)
{
    const json_t *list = json_object_get(read->extension, "materials");
    read->graph.material_count = (uint32_t)json_array_size(list);
    TRY(ALLOCATE(&read->load.scratch, read->materials, read->graph.material_count));
    read->graph.materials = read->materials;
    for (uint32_t i = 0; i < read->graph.material_count; i++) {
        const json_t *given = json_array_get(list, i);
        sunder_material *material = &read->materials[i];
        *material = sunder_material_default();
        material->name = text_of(given, "name");
        material->unbreakable = json_is_true(json_object_get(given, "unbreakable"));
        for (size_t k = 0; k < COUNT_OF(MATERIAL_NUMBERS); k++)
            *(float *)((char *)material + MATERIAL_NUMBERS[k].offset) =
                to_float(json_object_get(given, MATERIAL_NUMBERS[k].key));
        read_interior(given, material);
    }
    return SUNDER_OK;
}

static sunder_result read_bonds(reader *read)
{
    const uint8_t *records, *points;
    uint32_t point_count;
    sunder_bond *bonds;
    TRY(find_table(read, "bonds", sizeof(bond_record), &records, &read->graph.bond_count));
    TRY(find_table(read, "outlines", sizeof(sunder_vec3), &points, &point_count));
    TRY(ALLOCATE(&read->load.scratch, bonds, read->graph.bond_count));
    read->graph.bonds = bonds;
    for (uint32_t i = 0; i < read->graph.bond_count; i++) {
        bond_record record;
        memcpy(&record, records + i * sizeof record, sizeof record);
        CHECK(read->load.context,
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

// Each physical material has its own interior, written after the source's materials.
static bool is_interior(reader *read, const sunder_mesh *section, uint32_t material)
{
    const json_t *look = item_at(read->load.model, "materials", section->render_material);
    if (strcmp(text_of(look, "name"), "interior") != 0 || material >= read->graph.material_count)
        return false;
    const json_t *color = json_object_get(json_object_get(look, "pbrMetallicRoughness"), "baseColorFactor");
    for (size_t i = 0; i < 4 && i < json_array_size(color); i++)
        read->materials[material].interior_color[i] =
            (float)fmin(fmax(json_number_value(json_array_get(color, i)), 0), 1);
    return true;
}

static sunder_result read_sections(reader *read, uint32_t node, sunder_chunk *chunk)
{
    const sunder_model *model = read->load.model;
    const uint32_t *nodes = (const uint32_t *)model->mesh_nodes.data;
    CHECK(read->load.context, node < model->info.node_count && read->first_meshes[node],
          "a chunk's node is missing, is another chunk's or has no mesh");
    for (uint32_t i = read->first_meshes[node] - 1; i < model->info.mesh_count && nodes[i] == node; i++) {
        sunder_mesh section = model->info.meshes[i];
        if (is_interior(read, &section, chunk->material))
            section.render_material = SUNDER_INTERIOR;
        TRY(sio_append(&read->sections, &section, sizeof section));
        chunk->section_count++;
    }
    read->first_meshes[node] = 0;
    return SUNDER_OK;
}

// The mesh of a collider node in either form, or NULL.
static const json_t *hull_mesh(const sunder_model *model, const json_t *node)
{
    const json_t *khr =
        json_object_get(json_object_get(extension_of(node, BODY_EXTENSION), "collider"), "geometry");
    const json_t *omi = json_object_get(extension_of(node, "OMI_physics_body"), "collider");
    const json_t *shapes = json_object_get(extension_of(model->root, "OMI_physics_shape"), "shapes");
    const json_t *holder =
        khr ? referenced_item(model, "nodes", khr, "node")
            : json_object_get(json_array_get(shapes, size_of(omi, "shape", SIZE_MAX)), "convex");
    return referenced_item(model, "meshes", holder, "mesh");
}

static sunder_result read_collider(reader *read, const json_t *mesh)
{
    const json_t *primitive = json_array_get(json_object_get(mesh, "primitives"), 0);
    accessor positions, corners;
    TRY(sio_accessor(&read->load, size_of(json_object_get(primitive, "attributes"), "POSITION", SIZE_MAX),
                     &positions));
    TRY(sio_accessor(&read->load, size_of(primitive, "indices", SIZE_MAX), &corners));
    uint32_t wide[6 * SUNDER_MAX_COLLIDER_VERTICES];
    CHECK(read->load.context,
          positions.count <= SUNDER_MAX_COLLIDER_VERTICES && corners.count <= COUNT_OF(wide),
          "a collider has more than %d vertices", SUNDER_MAX_COLLIDER_VERTICES);
    sunder_vec3 *vertices;
    uint8_t *indices;
    TRY(ALLOCATE(&read->load.scratch, vertices, positions.count));
    TRY(ALLOCATE(&read->load.scratch, indices, corners.count));
    sio_read_floats(&positions, 3, (float *)vertices);
    sio_read_indices(&corners, wide);
    for (size_t i = 0; i < corners.count; i++)
        indices[i] = wide[i] < UINT8_MAX ? (uint8_t)wide[i] : UINT8_MAX;
    sunder_collider hull = {vertices, indices, (uint32_t)positions.count, (uint32_t)corners.count};
    return sio_append(&read->colliders, &hull, sizeof hull);
}

static sunder_result read_chunks(reader *read)
{
    const sunder_model *model = read->load.model;
    const uint8_t *records;
    TRY(find_table(read, "chunks", sizeof(chunk_record), &records, &read->graph.chunk_count));
    TRY(ALLOCATE(&read->load.scratch, read->chunks, read->graph.chunk_count));
    TRY(ALLOCATE(&read->load.scratch, read->first_meshes, model->info.node_count));
    read->graph.chunks = read->chunks;
    for (uint32_t i = model->info.mesh_count; model->info.node_count && i > 0; i--)
        read->first_meshes[mesh_node(model, i - 1)] = i;
    for (uint32_t i = 0; i < read->graph.chunk_count; i++) {
        chunk_record record;
        memcpy(&record, records + i * sizeof record, sizeof record);
        sunder_chunk *chunk = &read->chunks[i];
        *chunk = (sunder_chunk){
            record.centre,      record.inertia, record.mass, record.volume, .material = record.material,
            .site = record.site};
        TRY(read_sections(read, record.node, chunk));
        const json_t *children = json_object_get(item_at(model, "nodes", record.node), "children");
        for (size_t k = 0; k < json_array_size(children); k++) {
            const json_t *mesh =
                hull_mesh(model, item_at(model, "nodes", whole_number(json_array_get(children, k), 0)));
            chunk->collider_count += mesh != NULL;
            if (mesh)
                TRY(read_collider(read, mesh));
        }
    }
    return SUNDER_OK;
}

static sunder_result read_extension(reader *read, sunder_breakable **breakable)
{
    sunder_context *context = read->load.context;
    CHECK(context, read->extension, "it is not baked; run `sunder fracture` on it first");
    CHECK(context, size_of(read->extension, "version", 0) == BAKED_VERSION,
          "its " BAKED_EXTENSION " has no version");
    TRY(read_materials(read));
    TRY(read_chunks(read));
    TRY(read_bonds(read));
    sunder_breakable_desc desc = sunder_breakable_desc_default();
    desc.graph = &read->graph;
    desc.sections = (const sunder_mesh *)read->sections.data;
    desc.section_count = (uint32_t)(read->sections.size / sizeof(sunder_mesh));
    desc.colliders = (const sunder_collider *)read->colliders.data;
    desc.collider_count = (uint32_t)(read->colliders.size / sizeof(sunder_collider));
    const uint8_t *blob;
    uint32_t size;
    TRY(find_table(read, "hierarchy", 1, &blob, &size));
    sunder_result result = size ? sio_create_with_children(context, desc, (bytes){blob, size}, breakable)
                                : sunder_breakable_create(context, &desc, breakable);
    return result == SUNDER_INVALID_ARGUMENT ? SUNDER_INVALID_DATA : result;
}

sunder_result sunder_model_breakable(sunder_context *context, const sunder_model *model,
                                     sunder_breakable **breakable)
{
    REQUIRE_ARGUMENTS(context, context && model && breakable);
    reader read = {.load = {.context = context, .model = (sunder_model *)model, .path = model->path},
                   .extension = extension_of(model->root, BAKED_EXTENSION),
                   .graph = sunder_bond_graph_desc_default()};
    sunder_result result = model->breakable ? sunder_breakable_copy(context, model->breakable, breakable)
                                            : read_extension(&read, breakable);
    free(read.sections.data);
    free(read.colliders.data);
    sio_release(&read.load.scratch);
    return within(context, model->path, result);
}
