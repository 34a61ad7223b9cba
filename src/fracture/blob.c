// Saves and loads a breakable as a blob. docs/formats.md gives the layout.
#include "fracture/breakable.h"

#include "base/material.h"
#include "base/packing.h"

// Version 2 adds the opacity of section formats, and version 3 the materials' patterns and kinds of interior,
// and the chunks' grain.
static const blob_format BREAKABLE_BLOB = {{'B', 'R', 'K', 'B'}, 3, "breakable"};

// The fewest bytes that each record takes, so that a false count is refused before it is allocated.
enum {
    MATERIAL_BYTES = 81,
    FORMAT_BYTES = 13,
    BLOB_CHUNK_BYTES = 104,
    BLOB_BOND_BYTES = 108,
    SECTION_BYTES = 12
};

static void code_material(codec *stream, sunder_material *material)
{
    float *const numbers[] = {
        &material->density,          &material->youngs_modulus,       &material->shear_modulus,
        &material->tensile_strength, &material->compressive_strength, &material->shear_strength,
        &material->friction,         &material->restitution,          &material->chunk_size,
        &material->interior_uv_scale};
    su_code_string(stream, &material->name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        CODE(stream, *numbers[i]);
    CODE_FLOATS(stream, material->interior_color);
    CODE_FLOATS(stream, material->interior_region);
    su_code_bool(stream, &material->unbreakable);
    if (stream->version >= 3) {
        CODE(stream, material->pattern);
        CODE(stream, material->interior_kind);
    }
}

static void code_chunk(codec *stream, sunder_chunk *chunk)
{
    CODE_DOUBLES(stream, chunk->centre);
    CODE_DOUBLES(stream, chunk->inertia);
    CODE(stream, chunk->mass);
    CODE(stream, chunk->volume);
    CODE(stream, chunk->material);
    CODE(stream, chunk->site);
    CODE(stream, chunk->section_count);
    CODE(stream, chunk->collider_count);
    if (stream->version >= 3)
        CODE_FLOATS(stream, chunk->grain);
    // Release 0.1 stored a negative inertia for some chunks. They get that of a cube.
    if (stream->source && stream->version == 1 &&
        (chunk->inertia.xx < 0 || chunk->inertia.yy < 0 || chunk->inertia.zz < 0) && chunk->volume > 0 &&
        isfinite(chunk->volume))
        chunk->inertia = isotropic_tensor(chunk->mass * square(su_cube_root(chunk->volume)) / 6);
}

static void code_bond(codec *stream, sunder_bond *bond)
{
    CODE(stream, bond->a);
    CODE(stream, bond->b);
    CODE(stream, bond->kind);
    CODE(stream, bond->area);
    CODE_DOUBLES(stream, bond->centroid);
    CODE_DOUBLES(stream, bond->second_moments);
    CODE_FLOATS(stream, bond->normal);
    CODE(stream, bond->outline_count);
    su_code(stream, bond->outline, sizeof(float),
            3 * (size_t)min_u32(bond->outline_count, SUNDER_MAX_OUTLINE_POINTS));
}

// Each attribute is packed by itself, since the corners of flat faces share positions and normals.
static void code_packed_vertices(codec *stream, sunder_breakable *breakable)
{
    vertex_layout layout = su_vertex_layout(breakable->layout.attributes);
    uint32_t floats = 3 + layout.floats, count = breakable->vertices.count / floats;
    su_code_count(stream, &breakable->vertices.items, &count, floats * sizeof(float), (floats + 3) / 4);
    if (!su_expect(stream, count <= INT32_MAX / floats) || !count)
        return;
    if (stream->source)
        breakable->vertices.count = breakable->vertices.capacity = count * floats;
    float *vertices = breakable->vertices.items;
    su_code_strided_rows(stream, vertices, sizeof(float), 3, count, floats * sizeof(float));
    for (unsigned i = 0; i < ATTRIBUTE_COUNT; i++)
        if (layout.attributes >> i & 1)
            su_code_strided_rows(stream, vertices + 3 + layout.offsets[i], sizeof(float), attribute_floats(i),
                                 count, floats * sizeof(float));
}

static void code_meshes(codec *stream, sunder_breakable *breakable)
{
    CODE_ARRAY(stream, breakable->formats, FORMAT_BYTES);
    for (uint32_t i = 0; i < breakable->formats.count; i++) {
        section_format *format = &breakable->formats.items[i];
        CODE(stream, format->render_material);
        CODE(stream, format->attributes);
        su_code_string(stream, &format->name);
        if (stream->version >= 2)
            CODE(stream, format->opacity);
        su_expect(stream, format->opacity <= SUNDER_OPACITY_INVISIBLE);
    }
    CODE_ARRAY(stream, breakable->sections, SECTION_BYTES);
    for (uint32_t i = 0; i < breakable->sections.count; i++) {
        CODE(stream, breakable->sections.items[i].format);
        CODE(stream, breakable->sections.items[i].vertex_count);
        CODE(stream, breakable->sections.items[i].index_count);
    }
    CODE(stream, breakable->layout.attributes);
    if (stream->packs_arrays) {
        code_packed_vertices(stream, breakable);
    } else {
        CODE_ARRAY(stream, breakable->vertices, sizeof(float));
        su_code(stream, breakable->vertices.items, sizeof(float), breakable->vertices.count);
    }
    CODE_ARRAY(stream, breakable->indices, stream->packs_arrays ? 1 : sizeof(uint32_t));
    su_code_sequence(stream, breakable->indices.items, breakable->indices.count);
}

static void code_colliders(codec *stream, sunder_breakable *breakable)
{
    CODE_ARRAY(stream, breakable->colliders, 2 * sizeof(uint32_t));
    for (uint32_t i = 0; i < breakable->colliders.count; i++) {
        CODE(stream, breakable->colliders.items[i].vertex_count);
        CODE(stream, breakable->colliders.items[i].index_count);
    }
    CODE_ARRAY(stream, breakable->collider_vertices, sizeof(sunder_vec3));
    su_code(stream, breakable->collider_vertices.items, sizeof(float),
            3 * (size_t)breakable->collider_vertices.count);
    CODE_ARRAY(stream, breakable->collider_indices, 1);
    su_code(stream, breakable->collider_indices.items, 1, breakable->collider_indices.count);
}

// Reads or writes one level of chunks, and then each chunk's children.
static void code_level(codec *stream, sunder_breakable *breakable, uint32_t level)
{
    stream->memory = &breakable->memory;
    CODE_ARRAY(stream, breakable->chunks, BLOB_CHUNK_BYTES);
    for (uint32_t i = 0; i < breakable->chunks.count; i++)
        code_chunk(stream, &breakable->chunks.items[i]);
    CODE_ARRAY(stream, breakable->bonds, BLOB_BOND_BYTES);
    for (uint32_t i = 0; i < breakable->bonds.count; i++)
        code_bond(stream, &breakable->bonds.items[i]);
    code_meshes(stream, breakable);
    code_colliders(stream, breakable);
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        sunder_breakable *children = breakable->children ? breakable->children[i] : NULL;
        bool present = children != NULL;
        su_code_bool(stream, &present);
        if (present && stream->source && su_expect(stream, level < SUNDER_MAX_DEPTH))
            stream->result = su_new_children(breakable, i, &children);
        if (children)
            code_level(stream, children, level + 1);
    }
}

// Reads, writes or measures a whole breakable. Only reading changes it.
static void code_breakable(codec *stream, void *object)
{
    sunder_breakable *breakable = object;
    CODE_COUNT(stream, breakable->materials, breakable->material_count, MATERIAL_BYTES);
    for (uint32_t i = 0; i < breakable->material_count; i++)
        code_material(stream, &breakable->materials[i]);
    code_level(stream, breakable, 1);
}

// Validates and finishes a loaded breakable and its children. Returns what is invalid, or NULL.
static const char *validate_levels(sunder_breakable *breakable)
{
    const char *fault = su_validate_breakable(breakable);
    for (uint32_t i = 0; !fault && breakable->children && i < breakable->chunks.count; i++)
        fault = breakable->children[i] ? validate_levels(breakable->children[i]) : NULL;
    if (!fault)
        su_finish_breakable(breakable);
    return fault;
}

size_t sunder_breakable_blob_size(const sunder_breakable *breakable)
{
    return su_blob_size(&BREAKABLE_BLOB, code_breakable, breakable);
}

sunder_result sunder_breakable_save(sunder_context *context, const sunder_breakable *breakable, void *blob,
                                    size_t capacity)
{
    return su_save_blob(context, &BREAKABLE_BLOB, code_breakable, breakable, blob, capacity);
}

static sunder_result read_blob(sunder_context *context, const void *blob, size_t size,
                               sunder_breakable *breakable)
{
    codec stream;
    TRY(su_begin_reading(context, &BREAKABLE_BLOB, blob, size, &breakable->memory, &stream));
    code_breakable(&stream, breakable);
    if (stream.result == SUNDER_OUT_OF_MEMORY)
        return stream.result;
    const char *fault =
        stream.result != SUNDER_OK || stream.offset != stream.end ? "counts" : validate_levels(breakable);
    if (fault)
        return FAIL(context, SUNDER_INVALID_DATA, "the blob is damaged: its %s are out of range", fault);
    for (uint32_t i = 0; i < breakable->material_count; i++)
        if (su_check_material(context, &breakable->materials[i]) != SUNDER_OK)
            return FAIL(context, SUNDER_INVALID_DATA, "the blob is damaged: %s", context->message);
    return SUNDER_OK;
}

sunder_result sunder_breakable_load(sunder_context *context, const void *blob, size_t size,
                                    sunder_breakable **breakable)
{
    REQUIRE_ARGUMENTS(context, context && blob && breakable);
    sunder_breakable *created;
    TRY(end_call(context, CREATE(context, created)));
    return su_return_breakable(context, read_blob(context, blob, size, created), created, breakable);
}

void su_code_packed_breakable(codec *stream, sunder_breakable *breakable)
{
    codec packed = *stream;
    packed.packs_arrays = true;
    packed.version = BREAKABLE_BLOB.version;
    su_code_small(&packed, &packed.version, BREAKABLE_BLOB.version + 1);
    packed.memory = &breakable->memory;
    code_breakable(&packed, breakable);
    if (packed.source && packed.result == SUNDER_OK)
        su_expect(&packed, !validate_levels(breakable));
    for (uint32_t i = 0; packed.source && packed.result == SUNDER_OK && i < breakable->material_count; i++)
        su_expect(&packed, su_check_material(NULL, &breakable->materials[i]) == SUNDER_OK);
    stream->offset = packed.offset;
    stream->result = packed.result;
}
