// A breakable as a blob. docs/formats.md gives the layout.
#include "fracture/breakable.h"

#include "base/codec.h"
#include "base/material.h"

static const blob_format FORMAT = {{'B', 'R', 'K', 'B'}, 1, "breakable"};

// The fewest bytes that each record takes, so that a false count is refused before it is allocated.
enum {
    MATERIAL_BYTES = 81,
    LOOK_BYTES = 13,
    CHUNK_BYTES = 104,
    BOND_BYTES = 108,
    SECTION_BYTES = 12
};

#define CODE_DOUBLES(stream, field) \
    su_code(stream, &(field), sizeof(double), sizeof(field) / (sizeof(double)))
#define CODE_FLOATS(stream, field) su_code(stream, &(field), sizeof(float), sizeof(field) / (sizeof(float)))
#define CODE_ARRAY(stream, array, least_bytes) CODE_COUNT(stream, (array).items, (array).count, least_bytes)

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
            3 * (size_t)lesser_index(bond->outline_count, SUNDER_MAX_OUTLINE_POINTS));
}

static void code_meshes(codec *stream, sunder_breakable *b)
{
    CODE_ARRAY(stream, b->looks, LOOK_BYTES);
    for (uint32_t i = 0; i < b->looks.count; i++) {
        CODE(stream, b->looks.items[i].render_material);
        CODE(stream, b->looks.items[i].attributes);
        su_code_string(stream, &b->looks.items[i].name);
    }
    CODE_ARRAY(stream, b->sections, SECTION_BYTES);
    for (uint32_t i = 0; i < b->sections.count; i++) {
        CODE(stream, b->sections.items[i].look);
        CODE(stream, b->sections.items[i].vertex_count);
        CODE(stream, b->sections.items[i].index_count);
    }
    CODE(stream, b->layout.attributes);
    CODE_ARRAY(stream, b->vertices, sizeof(float));
    su_code(stream, b->vertices.items, sizeof(float), b->vertices.count);
    CODE_ARRAY(stream, b->indices, sizeof(uint32_t));
    su_code(stream, b->indices.items, sizeof(uint32_t), b->indices.count);
}

static void code_colliders(codec *stream, sunder_breakable *b)
{
    CODE_ARRAY(stream, b->colliders, 2 * sizeof(uint32_t));
    for (uint32_t i = 0; i < b->colliders.count; i++) {
        CODE(stream, b->colliders.items[i].vertex_count);
        CODE(stream, b->colliders.items[i].index_count);
    }
    CODE_ARRAY(stream, b->collider_vertices, sizeof(sunder_vec3));
    su_code(stream, b->collider_vertices.items, sizeof(float), 3 * (size_t)b->collider_vertices.count);
    CODE_ARRAY(stream, b->collider_indices, 1);
    su_code(stream, b->collider_indices.items, 1, b->collider_indices.count);
}

// Only a codec that reads changes the breakable.
static void code_breakable(codec *stream, sunder_breakable *b)
{
    CODE_COUNT(stream, b->materials, b->material_count, MATERIAL_BYTES);
    for (uint32_t i = 0; i < b->material_count; i++)
        code_material(stream, &b->materials[i]);
    CODE_ARRAY(stream, b->chunks, CHUNK_BYTES);
    for (uint32_t i = 0; i < b->chunks.count; i++)
        code_chunk(stream, &b->chunks.items[i]);
    CODE_ARRAY(stream, b->bonds, BOND_BYTES);
    for (uint32_t i = 0; i < b->bonds.count; i++)
        code_bond(stream, &b->bonds.items[i]);
    code_meshes(stream, b);
    code_colliders(stream, b);
}

static size_t write_blob(const sunder_breakable *breakable, void *blob)
{
    codec stream = su_begin_writing(&FORMAT, blob);
    code_breakable(&stream, (sunder_breakable *)breakable);
    return su_end_writing(&stream);
}

size_t sunder_breakable_blob_size(const sunder_breakable *breakable)
{
    return breakable ? write_blob(breakable, NULL) : 0;
}

sunder_result sunder_breakable_save(sunder_context *context, const sunder_breakable *breakable, void *blob,
                                    size_t capacity)
{
    REQUIRE(context, breakable && blob, "sunder_breakable_save: the breakable or the blob is NULL");
    size_t size = write_blob(breakable, NULL);
    REQUIRE(context, capacity >= size, "the blob needs %llu bytes, and capacity is %llu",
            (unsigned long long)size, (unsigned long long)capacity);
    write_blob(breakable, blob);
    return SUNDER_OK;
}

static bool floats_are_finite(const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

static bool tensor_is_finite(tensor t)
{
    return is_finite((dvec3){t.xx, t.yy, t.zz}) && is_finite((dvec3){t.xy, t.xz, t.yz});
}

// Each of these works out where its records' ranges begin, and returns whether all is in range.

static bool link_chunks(sunder_breakable *b)
{
    uint32_t sections = 0, colliders = 0;
    for (uint32_t i = 0; i < b->chunks.count; i++) {
        sunder_chunk *chunk = &b->chunks.items[i];
        if (chunk->material >= b->material_count || chunk->section_count > b->sections.count - sections ||
            chunk->collider_count > b->colliders.count - colliders ||
            !(chunk->mass > 0 && chunk->volume > 0) || !isfinite(chunk->mass + chunk->volume) ||
            !is_finite(chunk->centre) || !tensor_is_finite(chunk->inertia))
            return false;
        chunk->first_section = sections;
        chunk->first_collider = colliders;
        colliders += chunk->collider_count;
        for (uint32_t k = 0; k < chunk->section_count; k++)
            b->sections.items[sections++].chunk = i;
    }
    return b->chunks.count > 0 && sections == b->sections.count && colliders == b->colliders.count;
}

static bool check_bonds(const sunder_breakable *b)
{
    for (uint32_t i = 0; i < b->bonds.count; i++) {
        const sunder_bond *bond = &b->bonds.items[i];
        if (bond->a >= b->chunks.count || bond->a >= bond->b || bond->kind > SUNDER_BOND_ANCHOR ||
            (bond->kind == SUNDER_BOND_ANCHOR ? bond->b != SUNDER_GROUND : bond->b >= b->chunks.count) ||
            bond->outline_count > SUNDER_MAX_OUTLINE_POINTS || !(bond->area > 0 && isfinite(bond->area)) ||
            !is_finite(bond->centroid) || !is_finite(widen(bond->normal)) ||
            !tensor_is_finite(bond->second_moments) ||
            !floats_are_finite((const float *)bond->outline, 3 * (size_t)bond->outline_count))
            return false;
    }
    return true;
}

static bool link_sections(sunder_breakable *b)
{
    if (b->layout.attributes >= ATTRIBUTE_BIT(ATTRIBUTE_COUNT))
        return false;
    b->layout = su_vertex_layout(b->layout.attributes);
    uint32_t vertices = 0, indices = 0, vertex_count = b->vertices.count / vertex_floats(b);
    for (uint32_t i = 0; i < b->sections.count; i++) {
        section *range = &b->sections.items[i];
        if (range->vertex_count > vertex_count - vertices ||
            range->index_count > b->indices.count - indices || !range->index_count ||
            range->index_count % 3 ||
            (range->look != NONE && (range->look >= b->looks.count ||
                                     b->looks.items[range->look].attributes & ~b->layout.attributes)))
            return false;
        range->first_vertex = vertices;
        range->first_index = indices;
        vertices += range->vertex_count;
        for (uint32_t k = 0; k < range->index_count; k++)
            if (b->indices.items[indices++] >= range->vertex_count)
                return false;
    }
    return floats_are_finite(b->vertices.items, b->vertices.count);
}

static bool check_colliders(const sunder_breakable *b)
{
    uint32_t vertices = 0, indices = 0;
    for (uint32_t i = 0; i < b->colliders.count; i++) {
        const sunder_collider *collider = &b->colliders.items[i];
        if (collider->vertex_count >
                lesser_index(SUNDER_MAX_COLLIDER_VERTICES, b->collider_vertices.count - vertices) ||
            collider->index_count > b->collider_indices.count - indices || !collider->index_count ||
            collider->index_count % 3)
            return false;
        vertices += collider->vertex_count;
        for (uint32_t k = 0; k < collider->index_count; k++)
            if (b->collider_indices.items[indices++] >= collider->vertex_count)
                return false;
    }
    return floats_are_finite((const float *)b->collider_vertices.items, 3 * (size_t)vertices);
}

static sunder_result read_blob(sunder_context *context, const void *blob, size_t size, sunder_breakable *b)
{
    codec stream;
    TRY(su_begin_reading(context, &FORMAT, blob, size, &b->memory, &stream));
    code_breakable(&stream, b);
    if (stream.result == SUNDER_OUT_OF_MEMORY)
        return stream.result;
    const char *fault = stream.result != SUNDER_OK || stream.offset != stream.end ? "counts"
                        : !link_chunks(b)                                         ? "chunks"
                        : !check_bonds(b)                                         ? "bonds"
                        : !link_sections(b)                                       ? "meshes"
                        : !check_colliders(b)                                     ? "colliders"
                                                                                  : NULL;
    if (fault)
        return FAIL(context, SUNDER_INVALID_DATA, "the blob is damaged: its %s are out of range", fault);
    for (uint32_t i = 0; i < b->material_count; i++) {
        b->materials[i].size = sizeof(sunder_material);
        if (su_check_material(context, &b->materials[i]) != SUNDER_OK)
            return FAIL(context, SUNDER_INVALID_DATA, "the blob is damaged: %s",
                        sunder_error_message(context));
    }
    return SUNDER_OK;
}

sunder_result sunder_breakable_load(sunder_context *context, const void *blob, size_t size,
                                    sunder_breakable **breakable)
{
    REQUIRE(context, context && blob && breakable, "sunder_breakable_load: an argument is NULL");
    sunder_breakable *made;
    TRY(su_new_breakable(context, &made));
    return su_deliver_breakable(context, read_blob(context, blob, size, made), made, breakable);
}
