// Validates a breakable that was loaded or imported.
#include "fracture/breakable.h"

static bool floats_are_finite(const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

// Each of these returns whether its records are valid. Those named `index_` also fill in their first indices.

static bool index_chunks(sunder_breakable *breakable)
{
    uint32_t sections = 0, colliders = 0;
    for (uint32_t i = 0; i < breakable->chunks.count; i++) {
        sunder_chunk *chunk = &breakable->chunks.items[i];
        if (chunk->material >= breakable->material_count ||
            chunk->section_count > breakable->sections.count - sections ||
            chunk->collider_count > breakable->colliders.count - colliders ||
            !(chunk->mass > 0 && chunk->volume > 0) || !isfinite(chunk->mass + chunk->volume) ||
            !is_finite(chunk->centre) || !tensor_is_finite(chunk->inertia) ||
            !is_finite(to_dvec3(chunk->grain)))
            return false;
        chunk->first_section = sections;
        chunk->first_collider = colliders;
        colliders += chunk->collider_count;
        for (uint32_t k = 0; k < chunk->section_count; k++)
            breakable->sections.items[sections++].chunk = i;
    }
    return breakable->chunks.count > 0 && sections == breakable->sections.count &&
           colliders == breakable->colliders.count;
}

static bool check_bonds(const sunder_breakable *breakable)
{
    for (uint32_t i = 0; i < breakable->bonds.count; i++) {
        const sunder_bond *bond = &breakable->bonds.items[i];
        if (bond->a >= breakable->chunks.count || bond->a >= bond->b || bond->kind > SUNDER_BOND_ANCHOR ||
            (bond->kind == SUNDER_BOND_ANCHOR ? bond->b != SUNDER_GROUND
                                              : bond->b >= breakable->chunks.count) ||
            bond->outline_count > SUNDER_MAX_OUTLINE_POINTS || !(bond->area > 0 && isfinite(bond->area)) ||
            !is_finite(bond->centroid) || !is_finite(to_dvec3(bond->normal)) ||
            !tensor_is_finite(bond->second_moments) ||
            !floats_are_finite((const float *)bond->outline, 3 * (size_t)bond->outline_count))
            return false;
    }
    return true;
}

static bool index_sections(sunder_breakable *breakable)
{
    if (breakable->layout.attributes >= ATTRIBUTE_BIT(ATTRIBUTE_COUNT))
        return false;
    breakable->layout = su_vertex_layout(breakable->layout.attributes);
    uint32_t vertices = 0, indices = 0, vertex_count = breakable->vertices.count / vertex_floats(breakable);
    for (uint32_t i = 0; i < breakable->sections.count; i++) {
        section *range = &breakable->sections.items[i];
        if (range->vertex_count > vertex_count - vertices ||
            range->index_count > breakable->indices.count - indices || !range->index_count ||
            range->index_count % 3 ||
            (range->format != NONE &&
             (range->format >= breakable->formats.count ||
              breakable->formats.items[range->format].attributes & ~breakable->layout.attributes)))
            return false;
        range->first_vertex = vertices;
        range->first_index = indices;
        vertices += range->vertex_count;
        for (uint32_t k = 0; k < range->index_count; k++)
            if (breakable->indices.items[indices++] >= range->vertex_count)
                return false;
    }
    return floats_are_finite(breakable->vertices.items, breakable->vertices.count);
}

static bool check_colliders(const sunder_breakable *breakable)
{
    uint32_t vertices = 0, indices = 0;
    for (uint32_t i = 0; i < breakable->colliders.count; i++) {
        const sunder_collider *collider = &breakable->colliders.items[i];
        if (collider->vertex_count >
                min_u32(SUNDER_MAX_COLLIDER_VERTICES, breakable->collider_vertices.count - vertices) ||
            collider->index_count > breakable->collider_indices.count - indices || !collider->index_count ||
            collider->index_count % 3)
            return false;
        vertices += collider->vertex_count;
        for (uint32_t k = 0; k < collider->index_count; k++)
            if (breakable->collider_indices.items[indices++] >= collider->vertex_count)
                return false;
    }
    return floats_are_finite((const float *)breakable->collider_vertices.items, 3 * (size_t)vertices);
}

const char *su_validate_breakable(sunder_breakable *breakable)
{
    return !index_chunks(breakable)      ? "chunks"
           : !check_bonds(breakable)     ? "bonds"
           : !index_sections(breakable)  ? "meshes"
           : !check_colliders(breakable) ? "colliders"
                                         : NULL;
}
