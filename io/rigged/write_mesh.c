// Writes a mesh with a primitive for each section, which has only the vertices that the section uses.
#include "rigged/rigged.h"

typedef struct vertex_subset {
    gltf_writer *writer;
    uint32_t *remap;    // Each mesh vertex's index in the primitive, or SUNDER_NONE.
    uint32_t *vertices; // Each primitive vertex's index in the mesh.
    uint32_t count;
} vertex_subset;

static sunder_result write_vertex_array(const vertex_subset *subset, const void *data, int type, size_t width,
                                        json_t *holder, const char *name)
{
    uint32_t index;
    TRY(sio_write_array(subset->writer, data, type, width, subset->count, GL_ARRAY_BUFFER,
                        strcmp(name, "POSITION") == 0, &index));
    return set_integer(holder, name, index);
}

// Gathers the subset's elements of `view` as the attribute `name`. An empty view gives zeros.
static sunder_result write_attribute(const vertex_subset *subset, sunder_view view, size_t width,
                                     json_t *attributes, const char *name)
{
    float *values;
    TRY(ALLOCATE(&subset->writer->memory, values, subset->count * width));
    for (size_t i = 0; view.data && i < subset->count; i++) {
        read_vector(view, subset->vertices[i], values + i * width, width);
        if (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0)
            sio_normalize_floats(values + i * width);
        if (strcmp(name, "TANGENT") == 0)
            values[4 * i + 3] = values[4 * i + 3] < 0 ? -1 : 1;
    }
    return write_vertex_array(subset, values, GL_FLOAT, width, attributes, name);
}

static sunder_result write_attributes(const vertex_subset *subset, const sunder_mesh *mesh, size_t uv_sets,
                                      json_t *attributes)
{
    TRY(write_attribute(subset, mesh->positions, 3, attributes, "POSITION"));
    TRY(write_attribute(subset, mesh->normals, 3, attributes, "NORMAL"));
    TRY(mesh->tangents.data ? write_attribute(subset, mesh->tangents, 4, attributes, "TANGENT") : SUNDER_OK);
    for (size_t set = 0; set < SUNDER_MAX_UV_SETS && (mesh->uvs[set].data || set < uv_sets); set++)
        TRY(write_attribute(subset, mesh->uvs[set], 2, attributes, LABEL("TEXCOORD_%zu", set)));
    for (int set = 0; set < SUNDER_MAX_COLOR_SETS && mesh->colors[set].data; set++)
        TRY(write_attribute(subset, mesh->colors[set], 4, attributes, LABEL("COLOR_%d", set)));
    return SUNDER_OK;
}

static sunder_result write_influences(const vertex_subset *subset, const sunder_part_info *info,
                                      json_t *attributes)
{
    for (size_t set = 0; set < info->influence_count / 4; set++) {
        uint16_t *joints;
        TRY(ALLOCATE(&subset->writer->memory, joints, 4 * (size_t)subset->count));
        for (size_t i = 0; i < 4 * (size_t)subset->count; i++) {
            size_t source = (size_t)subset->vertices[i / 4] * info->influence_count + 4 * set + i % 4;
            joints[i] = info->weights[source] > 0 ? info->joint_indices[source] : 0;
        }
        sunder_view weights = {info->weights + 4 * set, info->influence_count * sizeof(float)};
        TRY(write_vertex_array(subset, joints, GL_UNSIGNED_SHORT, 4, attributes, LABEL("JOINTS_%zu", set)));
        TRY(write_attribute(subset, weights, 4, attributes, LABEL("WEIGHTS_%zu", set)));
    }
    return SUNDER_OK;
}

static sunder_result write_morph_target(const vertex_subset *subset, const sunder_morph *morph,
                                        json_t *primitive)
{
    static const char *const NAMES[3] = {"POSITION", "NORMAL", "TANGENT"};
    json_t *target = json_object();
    TRY(sio_push(primitive, "targets", target, NULL));
    for (int k = 0; k < 3 && json_object_get(json_object_get(primitive, "attributes"), NAMES[k]); k++) {
        sunder_vec3 *values = NULL;
        for (const sunder_morph_offset *entry = morph->offsets;
             entry && entry < morph->offsets + morph->offset_count; entry++) {
            sunder_vec3 offset = k == 0 ? entry->position : k == 1 ? entry->normal : entry->tangent;
            if (subset->remap[entry->vertex] == SUNDER_NONE || same_point(to_dvec3(offset), splat(0)))
                continue;
            TRY(values ? SUNDER_OK : ALLOCATE(&subset->writer->memory, values, subset->count));
            values[subset->remap[entry->vertex]] = offset;
        }
        if (values) {
            TRY(write_vertex_array(subset, values, GL_FLOAT, 3, target, NAMES[k]));
            continue;
        }
        uint32_t zeros;
        TRY(sio_write_accessor(subset->writer, SUNDER_NONE, 0, GL_FLOAT, 3, subset->count,
                               &(sunder_view){&(sunder_vec3){0}, 0}, &zeros));
        TRY(set_integer(target, NAMES[k], zeros));
    }
    return SUNDER_OK;
}

// Writes a section. The subset becomes the section's vertices, and any others whose `remap` was set to 0.
static sunder_result write_primitive(gltf_exporter *exporter, vertex_subset *subset, const sunder_mesh *mesh,
                                     const uint32_t *mesh_indices, const sunder_section *section,
                                     json_t *holder, json_t **primitive)
{
    uint32_t *indices, accessor_index, material;
    TRY(ALLOCATE(&exporter->writer.memory, indices, section->index_count));
    subset->count = 0;
    for (uint32_t i = 0; i < section->index_count; i++)
        subset->remap[mesh_indices[section->first_index + i]] = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (subset->remap[i] != SUNDER_NONE)
            subset->vertices[subset->remap[i] = subset->count++] = i;
    for (uint32_t i = 0; i < section->index_count; i++)
        indices[i] = subset->remap[mesh_indices[section->first_index + i]];
    sunder_mesh named = {.render_material = section->render_material,
                         .render_material_name = section->render_material_name};
    TRY(sio_get_material_index(exporter, &named, &material));
    TRY(sio_write_array(&exporter->writer, indices, GL_UNSIGNED_INT, 1, section->index_count,
                        GL_ELEMENT_ARRAY_BUFFER, false, &accessor_index));
    *primitive = json_pack("{s{}sisi}", "attributes", "indices", accessor_index, "material", material);
    TRY(sio_push(holder, "primitives", *primitive, NULL));
    TRY(sio_write_mappings(exporter->writer.root, *primitive));
    size_t uv_sets =
        sio_count_uv_sets(json_array_get(json_object_get(exporter->writer.root, "materials"), material));
    return write_attributes(subset, mesh, uv_sets, json_object_get(*primitive, "attributes"));
}

static sunder_result clear_subset(vertex_subset *subset, uint32_t vertex_count)
{
    if (!subset->remap) {
        TRY(ALLOCATE(&subset->writer->memory, subset->remap, vertex_count));
        TRY(ALLOCATE(&subset->writer->memory, subset->vertices, vertex_count));
    }
    memset(subset->remap, 0xff, vertex_count * sizeof *subset->remap);
    return SUNDER_OK;
}

// Adds to the subset the vertices that cloth takes its weights from, but that no primitive has yet.
static void mark_cloth_vertices(const part_writer *out, vertex_subset *subset)
{
    for (uint32_t i = 0; i < out->info->cloth_count; i++)
        for (uint32_t k = 0; k < out->info->cloths[i].vertex_count; k++)
            if (out->file_vertices[out->info->cloths[i].vertices[k].skin_vertex] == SUNDER_NONE)
                subset->remap[out->info->cloths[i].vertices[k].skin_vertex] = 0;
}

// Appends `mesh` to the file, or sets `index` to SUNDER_NONE if it has no primitives.
static sunder_result finish_mesh(gltf_writer *writer, json_t *mesh, uint32_t *index)
{
    *index = SUNDER_NONE;
    return json_object_get(mesh, "primitives") ? sio_write_item(writer, LIST_MESHES, json_incref(mesh), index)
                                               : SUNDER_OK;
}

sunder_result sio_write_skinned_mesh(part_writer *out, uint32_t *index)
{
    const sunder_part_info *info = out->info;
    vertex_subset subset = {.writer = &out->exporter->writer};
    json_t *mesh = sio_adopt_json(&subset.writer->memory, json_pack("{ss}", "name", "body"));
    TRY(ALLOCATED(mesh));
    TRY(ALLOCATE(&subset.writer->memory, out->file_vertices, info->mesh->vertex_count));
    memset(out->file_vertices, 0xff, info->mesh->vertex_count * sizeof *out->file_vertices);
    for (uint32_t i = 0; i < out->state.section_count; i++) {
        json_t *primitive;
        if (!out->state.sections[i].index_count)
            continue;
        TRY(clear_subset(&subset, info->mesh->vertex_count));
        if (out->state.is_complete && i + 1 == out->state.section_count)
            mark_cloth_vertices(out, &subset);
        TRY(write_primitive(out->exporter, &subset, info->mesh, out->state.indices, &out->state.sections[i],
                            mesh, &primitive));
        TRY(write_influences(&subset, info, json_object_get(primitive, "attributes")));
        for (uint32_t k = 0; k < info->morph_count; k++)
            TRY(write_morph_target(&subset, &info->morphs[k], primitive));
        for (uint32_t k = 0; k < subset.count; k++)
            out->file_vertices[subset.vertices[k]] = out->vertex_count++;
    }
    json_t *extras = NULL;
    if (info->morph_count)
        TRY(set_member(mesh, "extras", extras = json_object()));
    for (uint32_t i = 0; i < info->morph_count; i++) {
        float weight = out->state.morph_weights ? out->state.morph_weights[i] : info->morphs[i].weight;
        TRY(sio_push(mesh, "weights", json_real(weight), NULL));
        TRY(sio_push(extras, "targetNames", sio_json_string(info->morphs[i].name), NULL));
    }
    return finish_mesh(subset.writer, mesh, index);
}

sunder_result sio_write_rigid_mesh(gltf_exporter *exporter, const sunder_mesh *source,
                                   const sunder_section *sections, uint32_t count, uint32_t *index)
{
    vertex_subset subset = {.writer = &exporter->writer};
    json_t *mesh = sio_adopt_json(&exporter->writer.memory, json_object()), *primitive;
    TRY(ALLOCATED(mesh));
    for (uint32_t i = 0; i < count; i++) {
        TRY(clear_subset(&subset, source->vertex_count));
        TRY(write_primitive(exporter, &subset, source, source->indices, &sections[i], mesh, &primitive));
    }
    return finish_mesh(&exporter->writer, mesh, index);
}
