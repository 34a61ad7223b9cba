// Checks a breakable that the fracture did not make.
#include "fracture/breakable.h"

static bool floats_are_finite(const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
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
            !is_finite(bond->centroid) || !is_finite(to_dvec3(bond->normal)) ||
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
                min_u32(SUNDER_MAX_COLLIDER_VERTICES, b->collider_vertices.count - vertices) ||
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

const char *su_link_breakable(sunder_breakable *b)
{
    return !link_chunks(b)       ? "chunks"
           : !check_bonds(b)     ? "bonds"
           : !link_sections(b)   ? "meshes"
           : !check_colliders(b) ? "colliders"
                                 : NULL;
}
