// A primitive for each section, with only the vertices that it uses.
#include "rigged/rigged.h"

typedef struct selection {
    gltf_writer *writer;
    uint32_t *places;   // For each of the mesh's vertices, its index here, or SUNDER_NONE.
    uint32_t *vertices; // The reverse.
    uint32_t count;
} selection;

static sunder_result put_array(const selection *chosen, const void *data, int type, size_t width,
                               json_t *holder, const char *name)
{
    uint32_t index;
    TRY(sio_write_array(chosen->writer, data, type, width, chosen->count, GL_ARRAY_BUFFER,
                        strcmp(name, "POSITION") == 0, &index));
    return set_integer(holder, name, index);
}

// An empty view gives zeros.
static sunder_result put_attribute(const selection *chosen, sunder_view view, size_t width,
                                   json_t *attributes, const char *name)
{
    float *values;
    TRY(ALLOCATE(&chosen->writer->memory, values, chosen->count * width));
    for (size_t i = 0; view.data && i < chosen->count; i++) {
        read_vector(view, chosen->vertices[i], values + i * width, width);
        if (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0)
            sio_normalize_floats(values + i * width);
        if (strcmp(name, "TANGENT") == 0)
            values[4 * i + 3] = values[4 * i + 3] < 0 ? -1 : 1;
    }
    return put_array(chosen, values, GL_FLOAT, width, attributes, name);
}

static sunder_result put_attributes(const selection *chosen, const sunder_mesh *mesh, size_t uv_sets,
                                    json_t *attributes)
{
    char name[32];
    TRY(put_attribute(chosen, mesh->positions, 3, attributes, "POSITION"));
    TRY(put_attribute(chosen, mesh->normals, 3, attributes, "NORMAL"));
    TRY(mesh->tangents.data ? put_attribute(chosen, mesh->tangents, 4, attributes, "TANGENT") : SUNDER_OK);
    for (size_t set = 0; set < SUNDER_MAX_UV_SETS && (mesh->uvs[set].data || set < uv_sets); set++) {
        snprintf(name, sizeof name, "TEXCOORD_%zu", set);
        TRY(put_attribute(chosen, mesh->uvs[set], 2, attributes, name));
    }
    for (int set = 0; set < SUNDER_MAX_COLOR_SETS && mesh->colors[set].data; set++) {
        snprintf(name, sizeof name, "COLOR_%d", set);
        TRY(put_attribute(chosen, mesh->colors[set], 4, attributes, name));
    }
    return SUNDER_OK;
}

static sunder_result put_influences(const selection *chosen, const sunder_part_info *info, json_t *attributes)
{
    for (size_t set = 0; set < info->influence_count / 4; set++) {
        uint16_t *joints;
        TRY(ALLOCATE(&chosen->writer->memory, joints, 4 * (size_t)chosen->count));
        for (size_t i = 0; i < 4 * (size_t)chosen->count; i++) {
            size_t source = (size_t)chosen->vertices[i / 4] * info->influence_count + 4 * set + i % 4;
            joints[i] = info->weights[source] > 0 ? info->joint_indices[source] : 0;
        }
        TRY(put_array(chosen, joints, GL_UNSIGNED_SHORT, 4, attributes, set ? "JOINTS_1" : "JOINTS_0"));
        TRY(put_attribute(chosen,
                          (sunder_view){info->weights + 4 * set, info->influence_count * sizeof(float)}, 4,
                          attributes, set ? "WEIGHTS_1" : "WEIGHTS_0"));
    }
    return SUNDER_OK;
}

static sunder_result put_morph(const selection *chosen, const sunder_morph *morph, json_t *primitive)
{
    static const char *const NAMES[3] = {"POSITION", "NORMAL", "TANGENT"};
    json_t *target = json_object();
    TRY(sio_push(primitive, "targets", target, NULL));
    for (int k = 0; k < 3 && json_object_get(json_object_get(primitive, "attributes"), NAMES[k]); k++) {
        sunder_vec3 *values = NULL;
        for (const sunder_morph_offset *at = morph->offsets; at && at < morph->offsets + morph->offset_count;
             at++) {
            sunder_vec3 offset = k == 0 ? at->position : k == 1 ? at->normal : at->tangent;
            if (chosen->places[at->vertex] == SUNDER_NONE || same_point(to_dvec3(offset), splat(0)))
                continue;
            TRY(values ? SUNDER_OK : ALLOCATE(&chosen->writer->memory, values, chosen->count));
            values[chosen->places[at->vertex]] = offset;
        }
        if (values) {
            TRY(put_array(chosen, values, GL_FLOAT, 3, target, NAMES[k]));
            continue;
        }
        uint32_t zeros;
        TRY(sio_write_accessor(chosen->writer, SUNDER_NONE, 0, GL_FLOAT, 3, chosen->count,
                               &(sunder_view){&(sunder_vec3){0}, 0}, &zeros));
        TRY(set_integer(target, NAMES[k], zeros));
    }
    return SUNDER_OK;
}

// Takes the vertices whose places are marked with 0, and those of the section.
static sunder_result put_primitive(baker *bake, selection *chosen, const sunder_mesh *mesh,
                                   const uint32_t *all, const sunder_section *section, json_t *holder,
                                   json_t **made)
{
    uint32_t *indices, accessor_index, material;
    TRY(ALLOCATE(&bake->writer.memory, indices, section->index_count));
    chosen->count = 0;
    for (uint32_t i = 0; i < section->index_count; i++)
        chosen->places[all[section->first_index + i]] = 0;
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (chosen->places[i] != SUNDER_NONE)
            chosen->vertices[chosen->places[i] = chosen->count++] = i;
    for (uint32_t i = 0; i < section->index_count; i++)
        indices[i] = chosen->places[all[section->first_index + i]];
    TRY(sio_material_for(bake,
                         &(sunder_mesh){.render_material = section->render_material,
                                        .render_material_name = section->render_material_name},
                         &material));
    TRY(sio_write_array(&bake->writer, indices, GL_UNSIGNED_INT, 1, section->index_count,
                        GL_ELEMENT_ARRAY_BUFFER, false, &accessor_index));
    TRY(sio_push(holder, "primitives",
                 *made = json_pack("{s{}sIsI}", "attributes", "indices", (json_int_t)accessor_index,
                                   "material", (json_int_t)material),
                 NULL));
    return put_attributes(
        chosen, mesh,
        sio_uv_sets_needed(json_array_get(json_object_get(bake->writer.root, "materials"), material)),
        json_object_get(*made, "attributes"));
}

static sunder_result begin_selection(selection *chosen, uint32_t vertex_count)
{
    if (!chosen->places) {
        TRY(ALLOCATE(&chosen->writer->memory, chosen->places, vertex_count));
        TRY(ALLOCATE(&chosen->writer->memory, chosen->vertices, vertex_count));
    }
    memset(chosen->places, 0xff, vertex_count * sizeof *chosen->places);
    return SUNDER_OK;
}

// Cloth may take its weights from a vertex that no triangle uses.
static void mark_cloth_vertices(const part_writer *out, selection *chosen)
{
    for (uint32_t i = 0; i < out->info->cloth_count; i++)
        for (uint32_t k = 0; k < out->info->cloths[i].vertex_count; k++)
            if (out->file_vertices[out->info->cloths[i].vertices[k].skin_vertex] == SUNDER_NONE)
                chosen->places[out->info->cloths[i].vertices[k].skin_vertex] = 0;
}

static sunder_result fill_skinned_mesh(part_writer *out, json_t *mesh)
{
    const sunder_part_info *info = out->info;
    selection chosen = {.writer = &out->bake->writer};
    TRY(ALLOCATE(&chosen.writer->memory, out->file_vertices, info->mesh->vertex_count));
    memset(out->file_vertices, 0xff, info->mesh->vertex_count * sizeof *out->file_vertices);
    for (uint32_t i = 0; i < out->shot.section_count; i++) {
        json_t *primitive;
        if (!out->shot.sections[i].index_count)
            continue;
        TRY(begin_selection(&chosen, info->mesh->vertex_count));
        if (out->shot.whole && i + 1 == out->shot.section_count)
            mark_cloth_vertices(out, &chosen);
        TRY(put_primitive(out->bake, &chosen, info->mesh, out->shot.indices, &out->shot.sections[i], mesh,
                          &primitive));
        TRY(put_influences(&chosen, info, json_object_get(primitive, "attributes")));
        for (uint32_t k = 0; k < info->morph_count; k++)
            TRY(put_morph(&chosen, &info->morphs[k], primitive));
        for (uint32_t k = 0; k < chosen.count; k++)
            out->file_vertices[chosen.vertices[k]] = out->vertex_count++;
    }
    TRY(info->morph_count ? STORED(json_object_set_new(mesh, "extras", json_object())) : SUNDER_OK);
    for (uint32_t i = 0; i < info->morph_count; i++) {
        TRY(sio_push(mesh, "weights",
                     json_real(out->shot.morph_weights ? out->shot.morph_weights[i] : info->morphs[i].weight),
                     NULL));
        TRY(sio_push(json_object_get(mesh, "extras"), "targetNames", sio_json_text(info->morphs[i].name),
                     NULL));
    }
    return SUNDER_OK;
}

// Takes the mesh over. One without primitives is not written.
static sunder_result finish_mesh(gltf_writer *writer, json_t *mesh, sunder_result result, uint32_t *index)
{
    *index = SUNDER_NONE;
    if (result == SUNDER_OK && json_object_get(mesh, "primitives"))
        return sio_write_item(writer, LIST_MESHES, mesh, index);
    json_decref(mesh);
    return result;
}

sunder_result sio_write_skinned_mesh(part_writer *out, uint32_t *index)
{
    json_t *mesh = json_pack("{ss}", "name", "body");
    return finish_mesh(&out->bake->writer, mesh, mesh ? fill_skinned_mesh(out, mesh) : SUNDER_OUT_OF_MEMORY,
                       index);
}

static sunder_result fill_rigid_mesh(baker *bake, const sunder_mesh *source, const sunder_section *sections,
                                     uint32_t count, json_t *mesh)
{
    selection chosen = {.writer = &bake->writer};
    for (uint32_t i = 0; i < count; i++) {
        json_t *primitive;
        TRY(begin_selection(&chosen, source->vertex_count));
        TRY(put_primitive(bake, &chosen, source, source->indices, &sections[i], mesh, &primitive));
    }
    return SUNDER_OK;
}

sunder_result sio_write_rigid_mesh(baker *bake, const sunder_mesh *source, const sunder_section *sections,
                                   uint32_t count, uint32_t *index)
{
    json_t *mesh = json_object();
    return finish_mesh(&bake->writer, mesh,
                       mesh ? fill_rigid_mesh(bake, source, sections, count, mesh) : SUNDER_OUT_OF_MEMORY,
                       index);
}
