// Writes the SUNDER_breakable extension.
#include "breakable/breakable.h"

static json_t *describe_material(const sunder_material *material)
{
    const float *color = material->interior_color, *region = material->interior_region;
    json_t *json = json_pack("{sosbs[ffff]s[ffff]sf}", "name", sio_json_text(material->name), "unbreakable",
                             material->unbreakable, "interiorColor", (double)color[0], (double)color[1],
                             (double)color[2], (double)color[3], "interiorRegion", (double)region[0],
                             (double)region[1], (double)region[2], (double)region[3], "interiorUvScale",
                             (double)material->interior_uv_scale);
    for (size_t i = 0; i < COUNT_OF(MATERIAL_NUMBERS); i++)
        json_object_set_new(json, MATERIAL_NUMBERS[i].key,
                            json_real(*(const float *)((const char *)material + MATERIAL_NUMBERS[i].offset)));
    return json;
}

static sunder_result write_table(baker *bake, json_t *extension, const char *name, const void *records,
                                 size_t count, size_t size)
{
    uint32_t view;
    if (!count)
        return SUNDER_OK;
    TRY(sio_write_view(&bake->writer, json_object(), (bytes){records, count * size}, &view));
    return STORED(json_object_set_new(
        extension, name, json_pack("{sIsI}", "count", (json_int_t)count, "bufferView", (json_int_t)view)));
}

static sunder_result write_bonds(baker *bake, json_t *extension)
{
    uint32_t count = bake->info->bond_count, points = 0;
    bond_record *records;
    sunder_vec3 *outlines;
    TRY(ALLOCATE(&bake->writer.memory, records, count));
    TRY(ALLOCATE(&bake->writer.memory, outlines, (size_t)count * SUNDER_MAX_OUTLINE_POINTS));
    for (uint32_t i = 0; i < count; i++) {
        const sunder_bond *bond = sunder_breakable_get_bond(bake->breakable, i);
        records[i] = (bond_record){bond->centroid, bond->second_moments, bond->area,   bond->a, bond->b,
                                   bond->kind,     bond->outline_count,  bond->normal, points};
        memcpy(outlines + points, bond->outline, bond->outline_count * sizeof *outlines);
        points += bond->outline_count;
    }
    TRY(write_table(bake, extension, "bonds", records, count, sizeof *records));
    return write_table(bake, extension, "outlines", outlines, points, sizeof *outlines);
}

// The levels below the top are in no scene, so they stay in the core's own format.
static sunder_result write_hierarchy(baker *bake, json_t *extension)
{
    uint32_t chunk = 0;
    while (chunk < bake->info->chunk_count && !sunder_breakable_get_children(bake->breakable, chunk))
        chunk++;
    if (chunk == bake->info->chunk_count)
        return SUNDER_OK;
    size_t size = sunder_breakable_blob_size(bake->breakable);
    uint8_t *blob;
    TRY(ALLOCATE(&bake->writer.memory, blob, size));
    TRY(sunder_breakable_save(bake->context, bake->breakable, blob, size));
    return write_table(bake, extension, "hierarchy", blob, size, 1);
}

sunder_result sio_write_bond_graph(baker *bake)
{
    json_t *extension = json_pack("{si}", "version", BAKED_VERSION);
    TRY(sio_use_extension(bake, BAKED_EXTENSION, extension));
    for (uint32_t i = 0; i < bake->info->material_count; i++)
        TRY(sio_push(extension, "materials",
                     describe_material(sunder_breakable_get_material(bake->breakable, i)), NULL));

    chunk_record *records;
    TRY(ALLOCATE(&bake->writer.memory, records, bake->info->chunk_count));
    for (uint32_t i = 0; i < bake->info->chunk_count; i++) {
        const sunder_chunk *chunk = sunder_breakable_get_chunk(bake->breakable, i);
        records[i] = (chunk_record){
            chunk->centre, chunk->inertia, chunk->mass, chunk->volume, i, chunk->material, chunk->site, 0};
    }
    TRY(write_table(bake, extension, "chunks", records, bake->info->chunk_count, sizeof *records));
    TRY(write_bonds(bake, extension));
    return write_hierarchy(bake, extension);
}
