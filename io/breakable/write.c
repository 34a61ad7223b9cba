// The chunks' nodes and meshes, and the entry point.
#include "breakable/breakable.h"

#include "gltf/accessor.h"

typedef struct shared_views {
    uint32_t vertices, indices;
} shared_views;

static sunder_result write_attribute(baker *bake, uint32_t view, const sunder_mesh *section,
                                     const sunder_view *source, size_t components, const char *name,
                                     json_t *attributes)
{
    uint32_t index;
    size_t offset =
        source->data ? (size_t)((const char *)source->data - (const char *)bake->info->vertices) : 0;
    TRY(sio_write_accessor(&bake->writer, source->data ? view : SUNDER_NONE, offset, GL_FLOAT, components,
                           section->vertex_count, source == &section->positions ? source : NULL, &index));
    return set_integer(attributes, name, index);
}

static sunder_result write_primitive(baker *bake, shared_views views, const sunder_mesh *section,
                                     json_t *primitives)
{
    uint32_t indices, material;
    size_t offset = (size_t)((const char *)section->indices - (const char *)bake->info->indices);
    TRY(sio_material_for(bake, section, &material));
    TRY(sio_write_accessor(&bake->writer, views.indices, offset, GL_UNSIGNED_INT, 1, section->index_count,
                           NULL, &indices));
    json_t *primitive = json_pack("{s{}sIsI}", "attributes", "indices", (json_int_t)indices, "material",
                                  (json_int_t)material);
    TRY(STORED(json_array_append_new(primitives, primitive)));

    json_t *attributes = json_object_get(primitive, "attributes");
    char name[32];
    TRY(write_attribute(bake, views.vertices, section, &section->positions, 3, "POSITION", attributes));
    TRY(write_attribute(bake, views.vertices, section, &section->normals, 3, "NORMAL", attributes));
    if (section->tangents.data)
        TRY(write_attribute(bake, views.vertices, section, &section->tangents, 4, "TANGENT", attributes));
    // glTF numbers sets without gaps, and wants every set that the material reads, if only as zeros.
    size_t needed =
        sio_uv_sets_needed(json_array_get(json_object_get(bake->writer.root, "materials"), material));
    for (size_t set = 0; set < SUNDER_MAX_UV_SETS && (section->uvs[set].data || set < needed); set++) {
        snprintf(name, sizeof name, "TEXCOORD_%zu", set);
        TRY(write_attribute(bake, views.vertices, section, &section->uvs[set], 2, name, attributes));
    }
    for (int set = 0; set < SUNDER_MAX_COLOR_SETS && section->colors[set].data; set++) {
        snprintf(name, sizeof name, "COLOR_%d", set);
        TRY(write_attribute(bake, views.vertices, section, &section->colors[set], 4, name, attributes));
    }
    return SUNDER_OK;
}

static sunder_result write_mesh(baker *bake, shared_views views, uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(bake->breakable, index);
    sunder_mesh section = sunder_mesh_default();
    char name[32];
    snprintf(name, sizeof name, "chunk_%u", index);
    json_t *mesh = json_pack("{sss[]}", "name", name, "primitives");
    sunder_result result = ALLOCATED(mesh);
    for (uint32_t i = 0; result == SUNDER_OK && i < chunk->section_count; i++) {
        sunder_breakable_get_section(bake->breakable, chunk->first_section + i, &section);
        sio_keep_interior(bake, chunk->first_section + i, &section);
        result = write_primitive(bake, views, &section, json_object_get(mesh, "primitives"));
    }
    TRY(sio_write_item(&bake->writer, LIST_MESHES, mesh, NULL));
    return result;
}

static sunder_result write_node(baker *bake, uint32_t index)
{
    const sunder_chunk *chunk = sunder_breakable_get_chunk(bake->breakable, index);
    json_t *extensions = NULL, *children = NULL;
    TRY(sio_chunk_physics(bake, index, &extensions, &children));
    TRY(sio_add_to_scene(&bake->writer, index));
    return sio_write_item(&bake->writer, LIST_NODES,
                          json_pack("{sosIs[fff]so*so*}", "name", json_sprintf("chunk_%u", index), "mesh",
                                    (json_int_t)index, "translation", chunk->centre.x, chunk->centre.y,
                                    chunk->centre.z, "children", children, "extensions", extensions),
                          NULL);
}

sunder_result sio_write_meshes(baker *bake)
{
    const sunder_breakable_info *info = bake->info;
    gltf_writer *writer = &bake->writer;
    TRY(sio_copy_looks(bake));

    shared_views views;
    TRY(sio_write_view(
        writer, json_pack("{sisi}", "byteStride", (int)info->vertex_stride, "target", GL_ARRAY_BUFFER),
        (bytes){info->vertices, (size_t)info->vertex_count * info->vertex_stride}, &views.vertices));
    TRY(sio_write_view(writer, json_pack("{si}", "target", GL_ELEMENT_ARRAY_BUFFER),
                       (bytes){(const uint8_t *)info->indices, info->index_count * sizeof *info->indices},
                       &views.indices));
    for (uint32_t i = 0; i < info->chunk_count; i++)
        TRY(write_mesh(bake, views, i));
    return SUNDER_OK;
}

static sunder_result write_breakable(baker *bake)
{
    TRY(sio_begin_document(&bake->writer));
    TRY(sio_write_meshes(bake));
    for (uint32_t i = 0; i < bake->info->chunk_count; i++)
        TRY(write_node(bake, i));
    TRY(sio_write_colliders(bake));
    return sio_write_bond_graph(bake);
}

sunder_result sunder_breakable_export(sunder_context *context, const sunder_breakable *breakable,
                                      const sunder_export_desc *desc, const char *path)
{
    REQUIRE_ARGUMENTS(context, context && breakable);
    baker bake = {.context = context, .breakable = breakable, .info = sunder_breakable_get_info(breakable)};
    TRY(sunder_check_export_path(context, path));
    bake.desc = desc ? *desc : sunder_export_desc_default();
    if (bake.desc.colliders > SUNDER_COLLIDERS_NONE)
        return FAIL(context, SUNDER_INVALID_ARGUMENT,
                    "colliders is %u, which is not a sunder_collider_format", bake.desc.colliders);
    if (sio_has_extension(path, ".sunder")) {
        size_t size = sunder_breakable_blob_size(breakable);
        uint8_t *data = malloc(size);
        return sio_write_blob(context, sunder_breakable_save(context, breakable, data, size), data, size,
                              path);
    }

    if (!bake.info->collider_count)
        bake.desc.colliders = SUNDER_COLLIDERS_NONE;
    return sio_finish_bake(&bake, write_breakable(&bake), path);
}
