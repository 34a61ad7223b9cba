// Exports a breakable, with a glTF node and a mesh for each chunk.
#include "breakable/breakable.h"

#include "export/interiors.h"
#include "gltf/accessor.h"

// The buffer views that hold the vertices and indices of all chunks.
typedef struct shared_views {
    uint32_t vertices, indices;
    uint32_t tints;       // Four bytes for each vertex of the sections that are tinted.
    size_t *tint_offsets; // For each section, its place in that view plus one, or 0.
} shared_views;

// Writes the vertex colours of the interiors whose chunks differ in colour.
static sunder_result write_tints(gltf_exporter *exporter, shared_views *views)
{
    buffer colors = {0};
    sunder_mesh section = sunder_mesh_default();
    sunder_result result =
        ALLOCATE(&exporter->writer.memory, views->tint_offsets, exporter->info->section_count);
    for (uint32_t i = 0; result == SUNDER_OK && i < exporter->info->chunk_count; i++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, i);
        uint8_t color[4];
        uint32_t count = sio_get_chunk_tint(exporter, i, color) ? chunk->section_count : 0;
        for (uint32_t k = chunk->first_section; k < chunk->first_section + count; k++) {
            sunder_breakable_get_section(exporter->breakable, k, &section);
            if (section.render_material != SUNDER_INTERIOR || section.opacity == SUNDER_OPACITY_INVISIBLE)
                continue;
            views->tint_offsets[k] = colors.size + 1;
            for (uint32_t vertex = 0; result == SUNDER_OK && vertex < section.vertex_count; vertex++)
                result = sio_append(&colors, color, sizeof color);
        }
    }
    if (!colors.data)
        return result;
    TRY(ALLOCATED(sio_adopt(&exporter->writer.memory, colors.data)));
    TRY(result);
    return sio_write_view(&exporter->writer, json_pack("{sisi}", "byteStride", 4, "target", GL_ARRAY_BUFFER),
                          colors.data, colors.size, &views->tints);
}

static sunder_result write_tint_attribute(gltf_exporter *exporter, uint32_t view, size_t offset,
                                          uint32_t count, json_t *primitive)
{
    uint32_t index;
    json_t *json = sio_describe_accessor(view, offset, GL_UNSIGNED_BYTE, 4, count, NULL);
    sunder_result result = set_member(json, "normalized", json_true());
    TRY(sio_write_item(&exporter->writer, LIST_ACCESSORS, json, &index));
    TRY(result);
    return set_integer(json_object_get(primitive, "attributes"), "COLOR_0", index);
}

// Adds the attribute `name` as an accessor into the breakable's vertices. An empty `source` gives zeros.
static sunder_result write_attribute(gltf_exporter *exporter, uint32_t view, const sunder_mesh *section,
                                     const sunder_view *source, size_t components, const char *name,
                                     json_t *attributes)
{
    uint32_t index;
    size_t offset =
        source->data ? (size_t)((const char *)source->data - (const char *)exporter->info->vertices) : 0;
    TRY(sio_write_accessor(&exporter->writer, source->data ? view : SUNDER_NONE, offset, GL_FLOAT, components,
                           section->vertex_count, source == &section->positions ? source : NULL, &index));
    return set_integer(attributes, name, index);
}

static sunder_result write_primitive(gltf_exporter *exporter, shared_views views, const sunder_mesh *section,
                                     uint32_t material, json_t *primitives)
{
    uint32_t indices;
    size_t offset = (size_t)((const char *)section->indices - (const char *)exporter->info->indices);
    TRY(sio_write_accessor(&exporter->writer, views.indices, offset, GL_UNSIGNED_INT, 1, section->index_count,
                           NULL, &indices));
    json_t *primitive = json_pack("{s{}sisi}", "attributes", "indices", indices, "material", material);
    TRY(JSON_RESULT(json_array_append_new(primitives, primitive)));
    TRY(sio_write_mappings(exporter->writer.root, primitive));

    json_t *attributes = json_object_get(primitive, "attributes");
    TRY(write_attribute(exporter, views.vertices, section, &section->positions, 3, "POSITION", attributes));
    TRY(write_attribute(exporter, views.vertices, section, &section->normals, 3, "NORMAL", attributes));
    if (section->tangents.data)
        TRY(write_attribute(exporter, views.vertices, section, &section->tangents, 4, "TANGENT", attributes));
    // glTF numbers sets without gaps, and wants every set that the material reads, if only as zeros.
    size_t needed =
        sio_count_uv_sets(json_array_get(json_object_get(exporter->writer.root, "materials"), material));
    for (size_t set = 0; set < SUNDER_MAX_UV_SETS && (section->uvs[set].data || set < needed); set++) {
        const char *name = LABEL("TEXCOORD_%zu", set);
        TRY(write_attribute(exporter, views.vertices, section, &section->uvs[set], 2, name, attributes));
    }
    for (int set = 0; set < SUNDER_MAX_COLOR_SETS && section->colors[set].data; set++) {
        const char *name = LABEL("COLOR_%d", set);
        TRY(write_attribute(exporter, views.vertices, section, &section->colors[set], 4, name, attributes));
    }
    return SUNDER_OK;
}

// Writes a mesh of a chunk's sections, and sets `mesh_index` to SUNDER_NONE if none is selected. With
// `only_revealed` those are the see-through interiors, made visible.
static sunder_result write_chunk_mesh(gltf_exporter *exporter, shared_views views, uint32_t index,
                                      bool only_revealed, uint32_t *mesh_index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, index);
    sunder_mesh section = sunder_mesh_default();
    json_t *mesh = json_pack("{sos[]}", "name", json_sprintf(only_revealed ? "cuts_%u" : "chunk_%u", index),
                             "primitives");
    json_t *primitives = json_object_get(mesh, "primitives");
    sunder_result result = ALLOCATED(mesh);
    for (uint32_t i = 0, material; result == SUNDER_OK && i < chunk->section_count; i++) {
        sunder_breakable_get_section(exporter->breakable, chunk->first_section + i, &section);
        if (only_revealed &&
            (section.render_material != SUNDER_INTERIOR || section.opacity != SUNDER_OPACITY_SEE_THROUGH))
            continue;
        sio_reuse_interior_material(exporter, chunk->first_section + i, &section);
        result = sio_get_material_index(exporter, &section, &material);
        if (result == SUNDER_OK && only_revealed)
            result = sio_reveal_interior_material(exporter, &section, &material);
        if (result == SUNDER_OK)
            result = write_primitive(exporter, views, &section, material, primitives);
        size_t tint = views.tint_offsets[chunk->first_section + i];
        if (result == SUNDER_OK && tint)
            result = write_tint_attribute(exporter, views.tints, tint - 1, section.vertex_count,
                                          json_array_get(primitives, json_array_size(primitives) - 1));
    }
    *mesh_index = SUNDER_NONE;
    if (only_revealed && !json_array_size(primitives))
        json_decref(mesh);
    else
        TRY(sio_write_item(&exporter->writer, LIST_MESHES, mesh, mesh_index));
    return result;
}

static sunder_result write_chunk_node(gltf_exporter *exporter, uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, index);
    TRY(sio_add_to_scene(&exporter->writer, index));
    json_t *node = json_pack("{sosis[fff]}", "name", json_sprintf("chunk_%u", index), "mesh", index,
                             "translation", chunk->centre.x, chunk->centre.y, chunk->centre.z);
    sunder_result result = sio_add_chunk_physics(exporter, index, node);
    TRY(sio_write_item(&exporter->writer, LIST_NODES, node, NULL));
    return result;
}

sunder_result sio_write_chunk_meshes(gltf_exporter *exporter, uint32_t *cut_meshes)
{
    const sunder_breakable_info *info = exporter->info;
    gltf_writer *writer = &exporter->writer;
    TRY(sio_copy_materials(exporter));
    TRY(exporter->shares_materials ? SUNDER_OK : sio_tint_interiors(exporter));

    shared_views views = {0};
    TRY(write_tints(exporter, &views));
    TRY(sio_write_view(writer,
                       json_pack("{sisi}", "byteStride", (int)info->vertex_stride, "target", GL_ARRAY_BUFFER),
                       info->vertices, (size_t)info->vertex_count * info->vertex_stride, &views.vertices));
    TRY(sio_write_view(writer, json_pack("{si}", "target", GL_ELEMENT_ARRAY_BUFFER), info->indices,
                       info->index_count * sizeof *info->indices, &views.indices));
    for (uint32_t i = 0, mesh; i < info->chunk_count; i++)
        TRY(write_chunk_mesh(exporter, views, i, false, &mesh));
    for (uint32_t i = 0; cut_meshes && i < info->chunk_count; i++)
        TRY(write_chunk_mesh(exporter, views, i, true, &cut_meshes[i]));
    return SUNDER_OK;
}

static sunder_result write_breakable(gltf_exporter *exporter)
{
    TRY(sio_begin_document(&exporter->writer));
    TRY(sio_write_chunk_meshes(exporter, NULL));
    for (uint32_t i = 0; i < exporter->info->chunk_count; i++)
        TRY(write_chunk_node(exporter, i));
    TRY(sio_write_colliders(exporter));
    return sio_write_bond_graph(exporter);
}

sunder_result sunder_breakable_export(sunder_context *context, const sunder_breakable *breakable,
                                      const sunder_export_desc *desc, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && breakable);
    gltf_exporter exporter = {context, breakable, sunder_breakable_get_info(breakable),
                              .desc = desc ? *desc : sunder_export_desc_default()};
    TRY(sunder_check_export_path(context, path));
    if (exporter.desc.colliders > SUNDER_COLLIDERS_NONE)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "colliders is %u, which is not a sunder_collider_format", exporter.desc.colliders);
    if (sio_has_extension(path, ".sunder")) {
        size_t size = sunder_breakable_blob_size(breakable);
        uint8_t *data = malloc(size);
        return sio_write_blob(context, sunder_breakable_save(context, breakable, data, size), data, size,
                              path);
    }

    if (!exporter.info->collider_count)
        exporter.desc.colliders = SUNDER_COLLIDERS_NONE;
    return sio_finish_gltf(context, &exporter.writer, write_breakable(&exporter), path);
}
