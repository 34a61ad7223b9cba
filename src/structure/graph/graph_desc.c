// The defaults of a bond graph's desc, and the checks of a caller's chunks and bonds.
#include "structure/graph/graph.h"

#define DEFAULT_SAFETY_FACTOR 3

// The sizes of the records without trailing padding, which a caller's stride need not include.
#define CHUNK_BYTES (offsetof(sunder_chunk, collider_count) + sizeof(uint32_t))
#define BOND_BYTES (offsetof(sunder_bond, kind) + sizeof(uint32_t))

sunder_bond_graph_desc sunder_bond_graph_desc_default(void)
{
    return (sunder_bond_graph_desc){.chunk_stride = sizeof(sunder_chunk),
                                    .bond_stride = sizeof(sunder_bond),
                                    .gravity = {0, -9.81, 0},
                                    .safety_factor = DEFAULT_SAFETY_FACTOR,
                                    .stress = true};
}

sunder_chunk su_desc_chunk(const sunder_bond_graph_desc *desc, uint32_t index)
{
    sunder_chunk chunk = {0};
    memcpy(&chunk, (const char *)desc->chunks + (size_t)index * desc->chunk_stride, CHUNK_BYTES);
    return chunk;
}

sunder_bond su_desc_bond(const sunder_bond_graph_desc *desc, uint32_t index)
{
    sunder_bond bond = {0};
    memcpy(&bond, (const char *)desc->bonds + (size_t)index * desc->bond_stride, BOND_BYTES);
    return bond;
}

sunder_result su_check_safety_factor(sunder_context *context, double factor)
{
    REQUIRE(context, factor == 0 || (factor > 1 && factor <= 1e6),
            "safety_factor is %g; it must be above 1 and at most a million, or 0 for none", factor);
    return SUNDER_OK;
}

static sunder_result check_chunk(sunder_context *context, uint32_t material_count, uint32_t index,
                                 sunder_chunk chunk)
{
    REQUIRE(context, chunk.material < material_count, "chunk %u: material is %u, and there are %u", index,
            chunk.material, material_count);
    REQUIRE(context, is_positive(chunk.mass), "chunk %u: mass is %g; it must be finite and above 0", index,
            chunk.mass);
    REQUIRE(context, is_in_range(chunk.centre), "chunk %u: centre is not finite", index);
    REQUIRE(context, chunk.volume >= 0 && chunk.volume <= LARGEST_INPUT,
            "chunk %u: volume is %g; it must be finite and not negative", index, chunk.volume);
    REQUIRE(context,
            tensor_is_finite(chunk.inertia) && chunk.inertia.xx >= 0 && chunk.inertia.yy >= 0 &&
                chunk.inertia.zz >= 0,
            "chunk %u: inertia must be finite, and xx, yy and zz not negative", index);
    return SUNDER_OK;
}

static sunder_result check_bond(sunder_context *context, uint32_t count, uint32_t index,
                                const sunder_bond *bond)
{
    REQUIRE(context, bond->a < count && (bond->b < count || bond->b == SUNDER_GROUND),
            "bond %u joins %u and %u; there are %u chunks, and only b may be SUNDER_GROUND", index, bond->a,
            bond->b, count);
    REQUIRE(context, bond->a != bond->b, "bond %u joins chunk %u to itself", index, bond->a);
    REQUIRE(context, bond->area >= FLT_MIN && bond->area <= LARGEST_INPUT,
            "bond %u: area is %g; it must be finite and above 0", index, bond->area);
    REQUIRE(context, bond->outline_count <= SUNDER_MAX_OUTLINE_POINTS,
            "bond %u: outline_count is %u, above %d", index, bond->outline_count, SUNDER_MAX_OUTLINE_POINTS);
    bool finite = is_in_range(bond->centroid) && is_finite(to_dvec3(bond->normal)) &&
                  tensor_is_finite(bond->second_moments);
    for (uint32_t i = 0; i < bond->outline_count; i++)
        finite &= is_finite(to_dvec3(bond->outline[i]));
    REQUIRE(context, finite, "bond %u: its centroid, normal, second moments or outline is not finite", index);
    return SUNDER_OK;
}

sunder_result su_check_graph_desc(sunder_context *context, const sunder_bond_graph_desc *desc)
{
    REQUIRE(context, desc->chunks && desc->chunk_count, "the bond graph has no chunks");
    REQUIRE(context, desc->bonds || !desc->bond_count, "bonds is NULL, but bond_count is %u",
            desc->bond_count);
    REQUIRE(context, desc->chunk_count <= MAX_GRAPH_COUNT && desc->bond_count <= MAX_GRAPH_COUNT,
            "a bond graph has at most %u chunks and as many bonds", MAX_GRAPH_COUNT);
    REQUIRE(context, desc->chunk_stride >= CHUNK_BYTES && desc->bond_stride >= BOND_BYTES,
            "chunk_stride or bond_stride is shorter than its struct; start from "
            "sunder_bond_graph_desc_default()");
    REQUIRE(context, is_in_range(desc->gravity), "gravity is not finite");
    TRY(su_check_safety_factor(context, desc->safety_factor));

    for (uint32_t i = 0; i < desc->chunk_count; i++)
        TRY(check_chunk(context, max_u32(desc->material_count, 1), i, su_desc_chunk(desc, i)));
    for (uint32_t i = 0; i < desc->bond_count; i++) {
        sunder_bond bond = su_desc_bond(desc, i);
        TRY(check_bond(context, desc->chunk_count, i, &bond));
    }
    return SUNDER_OK;
}
