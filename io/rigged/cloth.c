// Writes and reads the SUNDER_cloth extension of a mesh node. Its arrays are stored in buffer views, with the
// layout of the core's structs.
#include "rigged/rigged.h"

#include <math.h>

_Static_assert(sizeof(sunder_cloth_vertex) == 24 && sizeof(sunder_cloth_edge) == 12 &&
                   sizeof(sunder_cloth_binding) == 12,
               "records have no padding");

static int compare_bindings(const void *first, const void *second)
{
    const sunder_cloth_binding *a = first, *b = second;
    return a->vertex != b->vertex ? (a->vertex > b->vertex) - (a->vertex < b->vertex)
                                  : (a->weight < b->weight) - (a->weight > b->weight);
}

static sunder_result write_records(gltf_writer *writer, json_t *cloth, const char *key, const void *records,
                                   size_t size)
{
    uint32_t view;
    if (!size)
        return SUNDER_OK;
    TRY(sio_write_view(writer, json_object(), records, size, &view));
    return set_integer(cloth, key, view);
}

static sunder_result write_cloth(part_writer *out, const sunder_cloth *cloth, json_t *extension)
{
    gltf_writer *writer = &out->exporter->writer;
    sunder_cloth_vertex *vertices;
    sunder_cloth_binding *bindings;
    uint32_t count = 0, material;
    TRY(ALLOCATE(&writer->memory, vertices, cloth->vertex_count));
    TRY(ALLOCATE(&writer->memory, bindings, cloth->binding_count));
    for (uint32_t i = 0; i < cloth->vertex_count; i++) {
        vertices[i] = cloth->vertices[i];
        vertices[i].skin_vertex = out->file_vertices[vertices[i].skin_vertex];
    }
    for (uint32_t i = 0; i < cloth->binding_count; i++) {
        bindings[count] = cloth->bindings[i];
        bindings[count].vertex = out->file_vertices[cloth->bindings[i].vertex];
        count += bindings[count].vertex != SUNDER_NONE;
    }
    qsort(bindings, count, sizeof *bindings, compare_bindings);
    sunder_mesh unnamed = {.render_material = cloth->render_material, .render_material_name = ""};
    TRY(sio_get_material_index(out->exporter, &unnamed, &material));
    json_t *item = json_pack("{sIsfsfsIsI}", "material", (json_int_t)material, "damping",
                             (double)cloth->damping, "thickness", (double)cloth->thickness, "iterations",
                             (json_int_t)cloth->iterations, "substeps", (json_int_t)cloth->substeps);
    TRY(sio_push(extension, "cloths", item, NULL));
    TRY(write_records(writer, item, "vertices", vertices, cloth->vertex_count * sizeof *vertices));
    TRY(write_records(writer, item, "indices", cloth->indices, cloth->index_count * sizeof *cloth->indices));
    TRY(write_records(writer, item, "edges", cloth->edges, cloth->edge_count * sizeof *cloth->edges));
    return write_records(writer, item, "bindings", bindings, count * sizeof *bindings);
}

sunder_result sio_write_cloth(part_writer *out, json_t *node)
{
    json_t *extension = json_pack("{si}", "version", RIGGED_VERSION);
    TRY(set_extension(node, CLOTH_EXTENSION, extension));
    for (uint32_t i = 0; i < out->info->cloth_count; i++)
        TRY(write_cloth(out, &out->info->cloths[i], extension));
    return sio_use_extension(out->exporter, CLOTH_EXTENSION, NULL);
}

// Returns a copy of an array, since a buffer view need not be aligned. Returns NULL if memory ran out.
static void *read_records(loader *load, const json_t *cloth, const char *key, size_t size, uint32_t *count)
{
    bytes view = get_view(load->model, get_size(cloth, key, SIZE_MAX));
    void *records = sio_allocate(&load->scratch, *count = (uint32_t)(view.size / size), size);
    return records && *count ? memcpy(records, view.data, *count * size) : records;
}

static uint32_t to_part_vertex(const sunder_range *range, uint32_t mesh_vertex)
{
    return mesh_vertex < range->vertex_count ? range->first_vertex + mesh_vertex : SUNDER_NONE;
}

sunder_result sio_read_cloth(loader *load, sunder_wardrobe *wardrobe, rigged_model *source,
                             const json_t *node, const sunder_range *range, sunder_part *part)
{
    const json_t *extension = get_extension(node, CLOTH_EXTENSION);
    const float(*m)[4] = range->placement.columns;
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(extension, "cloths"), i, item) {
        sunder_cloth cloth = sunder_cloth_default();
        sunder_cloth_vertex *vertices =
            read_records(load, item, "vertices", sizeof *vertices, &cloth.vertex_count);
        sunder_cloth_binding *bindings =
            read_records(load, item, "bindings", sizeof *bindings, &cloth.binding_count);
        cloth.indices = read_records(load, item, "indices", sizeof *cloth.indices, &cloth.index_count);
        cloth.edges = read_records(load, item, "edges", sizeof *cloth.edges, &cloth.edge_count);
        TRY(ALLOCATED((cloth.vertices = vertices) && (cloth.bindings = bindings) && cloth.indices &&
                      cloth.edges));
        uint64_t total =
            (uint64_t)cloth.vertex_count + cloth.binding_count + cloth.index_count + cloth.edge_count;
        TRY(sio_spend_budget(load, total * sizeof *vertices));
        for (uint32_t k = 0; k < cloth.vertex_count; k++) {
            sunder_vec3 p = vertices[k].position;
            float moved[3];
            for (int row = 0; row < 3; row++)
                moved[row] = m[0][row] * p.x + m[1][row] * p.y + m[2][row] * p.z + m[3][row];
            vertices[k].position = (sunder_vec3){moved[0], moved[1], moved[2]};
            vertices[k].skin_vertex = to_part_vertex(range, vertices[k].skin_vertex);
        }
        for (uint32_t k = 0; k < cloth.binding_count; k++)
            bindings[k].vertex = to_part_vertex(range, bindings[k].vertex);
        cloth.damping = get_float(item, "damping", cloth.damping);
        cloth.thickness = get_float(item, "thickness", cloth.thickness);
        cloth.iterations = (uint32_t)get_size(item, "iterations", cloth.iterations);
        cloth.substeps = (uint32_t)get_size(item, "substeps", cloth.substeps);
        uint32_t material = (uint32_t)get_size(item, "material", SUNDER_NONE);
        material = min_u32(material, load->model->info.material_count);
        TRY(sio_intern_material(wardrobe, source, material, &cloth.render_material));
        TRY(prefix_error(load->context, CLOTH_EXTENSION, sunder_part_add_cloth(load->context, part, &cloth)));
    }
    return SUNDER_OK;
}
