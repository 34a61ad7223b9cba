// Writes the SUNDER_breakable extension.
#include "breakable/breakable.h"

static json_t *describe_material(const gltf_exporter *exporter, uint32_t index)
{
    const sunder_material *material = sunder_breakable_get_material(exporter->breakable, index);
    uint32_t kind = sunder_export_desc_get_interior(&exporter->desc, index, material->interior_kind).kind;
    json_t *json =
        json_pack("{sosbsososf}", "name", sio_json_string(material->name), "unbreakable",
                  material->unbreakable, "interiorColor", sio_json_floats(material->interior_color, 4),
                  "interiorRegion", sio_json_floats(material->interior_region, 4), "interiorUvScale",
                  (double)material->interior_uv_scale);
    json_object_set_new(json, "pattern", json_integer(material->pattern));
    json_object_set_new(json, "interiorKind", json_integer(kind));
    for (size_t i = 0; i < COUNT_OF(MATERIAL_NUMBERS); i++)
        json_object_set_new(json, MATERIAL_NUMBERS[i].key,
                            json_real(*(const float *)((const char *)material + MATERIAL_NUMBERS[i].offset)));
    return json;
}

// Writes `count` records of `size` bytes as a buffer view, and lists it as `extension[name]`.
static sunder_result write_table(gltf_exporter *exporter, json_t *extension, const char *name,
                                 const void *records, size_t count, size_t size)
{
    uint32_t view;
    if (!count)
        return SUNDER_OK;
    TRY(sio_write_view(&exporter->writer, json_object(), records, count * size, &view));
    return set_member(extension, name,
                      json_pack("{sIsI}", "count", (json_int_t)count, "bufferView", (json_int_t)view));
}

static sunder_result write_bonds(gltf_exporter *exporter, json_t *extension)
{
    uint32_t count = exporter->info->bond_count, points = 0;
    bond_record *records;
    sunder_vec3 *outlines;
    TRY(ALLOCATE(&exporter->writer.memory, records, count));
    TRY(ALLOCATE(&exporter->writer.memory, outlines, (size_t)count * SUNDER_MAX_OUTLINE_POINTS));
    for (uint32_t i = 0; i < count; i++) {
        const sunder_bond *bond = sunder_breakable_get_bond(exporter->breakable, i);
        records[i] = (bond_record){bond->centroid, bond->second_moments, bond->area,   bond->a, bond->b,
                                   bond->kind,     bond->outline_count,  bond->normal, points};
        memcpy(outlines + points, bond->outline, bond->outline_count * sizeof *outlines);
        points += bond->outline_count;
    }
    TRY(write_table(exporter, extension, "bonds", records, count, sizeof *records));
    return write_table(exporter, extension, "outlines", outlines, points, sizeof *outlines);
}

// Writes each chunk's grain, if any has one.
static sunder_result write_grains(gltf_exporter *exporter, json_t *extension)
{
    uint32_t count = exporter->info->chunk_count;
    sunder_vec3 *grains;
    bool has_grain = false;
    TRY(ALLOCATE(&exporter->writer.memory, grains, count));
    for (uint32_t i = 0; i < count; i++) {
        grains[i] = sunder_breakable_get_chunk(exporter->breakable, i)->grain;
        has_grain |= length_squared(to_dvec3(grains[i])) > 0;
    }
    return write_table(exporter, extension, "grains", grains, has_grain ? count : 0, sizeof *grains);
}

// If any chunk has children, embeds the core's blob, as the levels below the top are in no glTF scene.
static sunder_result write_hierarchy(gltf_exporter *exporter, json_t *extension)
{
    uint32_t chunk = 0;
    while (chunk < exporter->info->chunk_count && !sunder_breakable_get_children(exporter->breakable, chunk))
        chunk++;
    if (chunk == exporter->info->chunk_count)
        return SUNDER_OK;
    size_t size = sunder_breakable_blob_size(exporter->breakable);
    uint8_t *blob;
    TRY(ALLOCATE(&exporter->writer.memory, blob, size));
    TRY(sunder_breakable_save(exporter->context, exporter->breakable, blob, size));
    return write_table(exporter, extension, "hierarchy", blob, size, 1);
}

// Lists the glTF materials of cut faces, since one of the source's may be called "interior" too.
static sunder_result list_interior_materials(const gltf_exporter *exporter, json_t *extension)
{
    TRY(set_member(extension, "interiors", json_array()));
    for (uint32_t material = 0; material < exporter->info->material_count; material++) {
        for (uint32_t opacity = 0; opacity <= SUNDER_OPACITY_INVISIBLE; opacity++) {
            json_t *index = json_object_get(exporter->added_materials, INTERIOR_KEY(material, opacity));
            TRY(index ? sio_push(extension, "interiors", json_incref(index), NULL) : SUNDER_OK);
        }
    }
    return SUNDER_OK;
}

sunder_result sio_write_bond_graph(gltf_exporter *exporter)
{
    // Version 1 allows neither meshes on child nodes, as OMI has, nor a collider that names its mesh, as KHR
    // has.
    json_t *extension =
        json_pack("{si}", "version", exporter->desc.colliders == SUNDER_COLLIDERS_NONE ? 1 : BAKED_VERSION);
    TRY(sio_use_extension(exporter, BAKED_EXTENSION, extension));
    TRY(list_interior_materials(exporter, extension));
    for (uint32_t i = 0; i < exporter->info->material_count; i++)
        TRY(sio_push(extension, "materials", describe_material(exporter, i), NULL));

    chunk_record *records;
    TRY(ALLOCATE(&exporter->writer.memory, records, exporter->info->chunk_count));
    for (uint32_t i = 0; i < exporter->info->chunk_count; i++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(exporter->breakable, i);
        records[i] = (chunk_record){
            chunk->centre, chunk->inertia, chunk->mass, chunk->volume, i, chunk->material, chunk->site, 0};
    }
    TRY(write_table(exporter, extension, "chunks", records, exporter->info->chunk_count, sizeof *records));
    TRY(write_grains(exporter, extension));
    TRY(write_bonds(exporter, extension));
    return write_hierarchy(exporter, extension);
}
