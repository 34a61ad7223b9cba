// Finds the edges where a chunk's surface meets its cut faces, and lists those over worn bonds as thin quads.
#include "fracture/breakable.h"

#include "base/map.h"
#include "base/noise.h"
#include "base/random.h"
#include "fracture/twins.h"
#include "structure/structure.h"

#include <sunder/cracks.h>

// Each side of the crack over a broken bond is about this fraction of a typical chunk's size wide.
#define CRACK_WIDTH 0.017

// A quad lies this fraction of that width above the surface.
#define CRACK_LIFT 0.12

// The width varies over this fraction of a typical chunk's size.
#define CRACK_WAVELENGTH 0.22

// Where a crack is thinnest, it opens only once the fourth root of the wear has passed this.
#define CRACK_DELAY 0.35

// An edge lies over a bond if it is within this fraction of its chunk's size of the bond's face.
#define BOND_REACH 0.25

// An edge of an outer triangle that an interior triangle of the same chunk shares.
typedef struct cut_border {
    sunder_vec3 ends[2], normal; // The triangle lies to the left.
    uint32_t chunk;
    uint32_t other; // The chunk beyond it, or NONE. That may be one of another split, or none at all.
} cut_border;

struct sunder_cracks {
    arena memory;
    sunder_cracks_info info;
    const sunder_breakable *breakable;
    double chunk_size;
    ARRAY(cut_border) borders;
    float *wear;         // For each border, as it was last listed.
    sunder_crack *shown; // With room for all borders.
    const sunder_structure *structure;
    uint32_t wear_version, first_chunk;
};

static dvec3 section_corner(const sunder_breakable *breakable, const section *range, uint32_t index)
{
    size_t vertex = range->first_vertex + breakable->indices.items[range->first_index + index];
    return load3(breakable->vertices.items + vertex * vertex_floats(breakable));
}

// Sections share no vertices, so an edge is known by its ends' positions.
static uint64_t border_key(dvec3 from, dvec3 to)
{
    return (hash_point(from) + 3 * hash_point(to)) >> 1;
}

// Adds the edges of an interior section to `edges`, or lists the edges of an outer one whose opposites are
// there.
static sunder_result match_section_edges(sunder_cracks *cracks, arena *scratch, const section *range,
                                         map *edges)
{
    const sunder_breakable *breakable = cracks->breakable;
    bool is_interior = is_interior_section(breakable, range);
    TRY(map_reserve(scratch, edges, is_interior ? range->index_count : 0));
    for (uint32_t i = 0; i < range->index_count; i++) {
        dvec3 from = section_corner(breakable, range, i),
              to = section_corner(breakable, range, next_half_edge(i));
        if (is_interior) {
            *map_at(edges, border_key(to, from)) = 0;
        } else if (map_get(edges, border_key(from, to)) != NONE) {
            dvec3 normal =
                normalize(area_normal(from, to, section_corner(breakable, range, previous_half_edge(i))));
            TRY(PUSH(&cracks->memory, &cracks->borders,
                     (cut_border){{to_vec3(from), to_vec3(to)}, to_vec3(normal), range->chunk, NONE}));
        }
    }
    return SUNDER_OK;
}

// A crack would show in the empty parts of a cut-out, so those get none.
static sunder_result find_borders(sunder_cracks *cracks, arena *scratch)
{
    const sunder_breakable *breakable = cracks->breakable;
    map edges = {0};
    for (const sunder_chunk *chunk = breakable->chunks.items; chunk < END_OF(breakable->chunks); chunk++) {
        TRY(map_reset(scratch, &edges, 64));
        for (uint32_t i = 0; i < 2 * chunk->section_count; i++) {
            bool is_first_pass = i < chunk->section_count;
            const section *range =
                &breakable->sections
                     .items[chunk->first_section + (is_first_pass ? i : i - chunk->section_count)];
            uint32_t opacity = format_at(&breakable->formats, range->format).opacity;
            if (is_interior_section(breakable, range) == is_first_pass && opacity != SUNDER_OPACITY_CUT_OUT &&
                opacity != SUNDER_OPACITY_INVISIBLE)
                TRY(match_section_edges(cracks, scratch, range, &edges));
        }
    }
    return SUNDER_OK;
}

// The mean size, weighted by area, so that many small chips do not make every crack thin.
static double typical_chunk_size(const sunder_breakable *breakable)
{
    double volume = 0, area = 0;
    for (const sunder_chunk *chunk = breakable->chunks.items; chunk < END_OF(breakable->chunks); chunk++) {
        volume += chunk->volume;
        area += square(su_cube_root(chunk->volume));
    }
    return is_positive(area) ? volume / area : 1;
}

static dvec3 border_middle(const sunder_cracks *cracks, const cut_border *edge)
{
    return add(cracks->breakable->chunks.items[edge->chunk].centre,
               lerp(to_dvec3(edge->ends[0]), to_dvec3(edge->ends[1]), 0.5));
}

static sunder_result build_cracks(sunder_cracks *cracks, arena *scratch)
{
    const sunder_breakable *breakable = cracks->breakable;
    TRY(find_borders(cracks, scratch));
    cracks->chunk_size = typical_chunk_size(breakable);
    uint32_t count = cracks->borders.count;
    twin_point *points;
    TRY(ALLOCATE(scratch, points, count));
    for (uint32_t i = 0; i < count; i++) {
        const cut_border *edge = &cracks->borders.items[i];
        points[i] = (twin_point){sub(border_middle(cracks, edge), breakable->chunks.items->centre),
                                 edge->chunk, NONE};
    }
    TRY(su_find_twins(scratch, breakable, points, count));
    for (uint32_t i = 0; i < count; i++) {
        const sunder_bond *bond = sunder_breakable_get_bond(breakable, points[i].bond);
        cracks->borders.items[i].other = bond ? bond->a + bond->b - points[i].chunk : NONE;
    }
    TRY(ALLOCATE_ZERO(&cracks->memory, cracks->wear, count));
    TRY(ALLOCATE(&cracks->memory, cracks->shown, count));
    cracks->info = (sunder_cracks_info){cracks->shown, .color = {0.012f, 0.011f, 0.01f}};
    return SUNDER_OK;
}

sunder_result sunder_cracks_create(sunder_context *context, const sunder_breakable *breakable,
                                   sunder_cracks **cracks)
{
    REQUIRE_ARGUMENTS(context, context && breakable && cracks);
    sunder_cracks *created;
    TRY(end_call(context, CREATE(context, created)));
    created->breakable = breakable;
    arena scratch = arena_like(&context->memory);
    sunder_result result = release_after(&scratch, build_cracks(created, &scratch));
    if (result == SUNDER_OK)
        *cracks = created;
    else
        sunder_cracks_destroy(created);
    return end_call(context, result);
}

void sunder_cracks_destroy(sunder_cracks *cracks)
{
    if (cracks)
        su_release(&cracks->memory);
}

// Of a chunk's bonds to chunks of other breakables, the one whose face is nearest to a point, or NULL.
static const neighbour *find_bond_under(const sunder_cracks *cracks, uint32_t chunk, dvec3 point)
{
    const sunder_structure *structure = cracks->structure;
    const sunder_bond_graph *graph = structure->graph;
    const neighbour *nearest = NULL;
    double least = BOND_REACH * graph->chunks[chunk].size;
    FOR_NEIGHBOURS (next, graph, chunk) {
        if (next->chunk == SUNDER_GROUND ||
            next->chunk - cracks->first_chunk < cracks->breakable->chunks.count ||
            structure->health[next->bond] == HEALTH_DIVIDED)
            continue;
        const bond_face *face = &graph->faces[next->bond];
        dvec3 offset = sub(point, graph->bonds[next->bond].centroid);
        // The face is taken as the rectangle that has its second moments.
        double beyond_u = fabs(dot(offset, to_dvec3(face->u))) - sqrt(3.0 * face->uu / face->area),
               beyond_v = fabs(dot(offset, to_dvec3(face->v))) - sqrt(3.0 * face->vv / face->area);
        double distance =
            fabs(dot(offset, to_dvec3(face->normal))) + maximum(maximum(beyond_u, beyond_v), 0) / 2;
        if (distance < least) {
            least = distance;
            nearest = next;
        }
    }
    return nearest;
}

// Chunks that have parted show their cut faces, and no crack.
static double border_wear(const sunder_cracks *cracks, const cut_border *edge)
{
    const sunder_structure *structure = cracks->structure;
    uint32_t chunk = cracks->first_chunk + edge->chunk, slot = structure->chunks[chunk].island;
    if (slot == NONE)
        return 0;
    neighbour beyond = {edge->other == NONE ? NONE : cracks->first_chunk + edge->other, NONE};
    if (beyond.chunk != NONE && !(structure->flags[beyond.chunk] & CHUNK_SPLIT)) {
        FOR_NEIGHBOURS (next, structure->graph, chunk)
            beyond.bond = next->chunk == beyond.chunk ? next->bond : beyond.bond;
    } else {
        // Bonds between different splits are found by their places. A split's pieces are in the structure's
        // space. An instance that is placed otherwise leaves such a crack to the pieces' side.
        bool was_split =
            beyond.chunk != NONE || cracks->first_chunk >= shared_graph(structure)->info.chunk_count;
        const neighbour *found = was_split && same_point(structure->graph->chunks[chunk].centre,
                                                         cracks->breakable->chunks.items[edge->chunk].centre)
                                     ? find_bond_under(cracks, chunk, border_middle(cracks, edge))
                                     : NULL;
        if (!found)
            return 0;
        beyond = *found;
    }
    // A broken bond of a split may have been freed.
    double health = beyond.bond == NONE ? 0 : health_fraction(structure->health[beyond.bond]);
    return structure->chunks[beyond.chunk].island == slot ? 1 - health : 0;
}

// The width depends on the place alone, so that it runs on from edge to edge and is the same on both sides.
static sunder_crack widen_border(const sunder_cracks *cracks, const cut_border *edge, double wear)
{
    sunder_crack crack = {.normal = edge->normal, .chunk = edge->chunk, .wear = (float)wear};
    dvec3 normal = to_dvec3(edge->normal), centre = cracks->breakable->chunks.items[edge->chunk].centre;
    dvec3 inwards = normalize(cross(normal, sub(to_dvec3(edge->ends[1]), to_dvec3(edge->ends[0]))));
    double full_width = CRACK_WIDTH * cracks->chunk_size;
    for (int k = 0; k < 2; k++) {
        dvec3 end = to_dvec3(edge->ends[k]), lifted = add_scaled(end, normal, CRACK_LIFT * full_width);
        double thinness =
            0.5 +
            0.5 * su_value_noise(0, scale(add(centre, end), 1 / (CRACK_WAVELENGTH * cracks->chunk_size)), 0);
        double opening = maximum(sqrt(sqrt(wear)) - CRACK_DELAY * thinness, 0) * (1.5 - thinness);
        crack.corners[k] = to_vec3(lifted);
        crack.corners[3 - k] = to_vec3(add_scaled(lifted, inwards, opening * full_width));
    }
    return crack;
}

sunder_result sunder_cracks_update(sunder_context *context, sunder_cracks *cracks,
                                   const sunder_structure *structure, uint32_t first_chunk)
{
    REQUIRE(context, cracks && structure, "the cracks or the structure is NULL");
    REQUIRE(context,
            (uint64_t)first_chunk + cracks->breakable->chunks.count <= structure->graph->info.chunk_count,
            "the breakable's %u chunks from first_chunk %u do not fit the structure's %u",
            cracks->breakable->chunks.count, first_chunk, structure->graph->info.chunk_count);
    if (structure == cracks->structure && structure->info.wear_version == cracks->wear_version &&
        first_chunk == cracks->first_chunk)
        return SUNDER_OK;
    cracks->structure = structure;
    cracks->wear_version = structure->info.wear_version;
    cracks->first_chunk = first_chunk;
    bool has_changed = false;
    for (uint32_t i = 0; i < cracks->borders.count; i++) {
        float wear = (float)border_wear(cracks, &cracks->borders.items[i]);
        has_changed |= wear != cracks->wear[i];
        cracks->wear[i] = wear;
    }
    if (!has_changed)
        return SUNDER_OK;
    cracks->info.version++;
    cracks->info.edge_count = 0;
    for (uint32_t i = 0; i < cracks->borders.count; i++)
        if (cracks->wear[i] > 0)
            cracks->shown[cracks->info.edge_count++] =
                widen_border(cracks, &cracks->borders.items[i], cracks->wear[i]);
    return SUNDER_OK;
}

const sunder_cracks_info *sunder_cracks_get_info(const sunder_cracks *cracks)
{
    return cracks ? &cracks->info : NULL;
}
