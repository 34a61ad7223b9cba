// Gives each piece the jagged caps, and new outer facets that follow their cracks.
#include "fracture/jagged.h"

#include "geometry/triangulate.h"

typedef struct piece_rebuilder {
    const fracture_state *state;
    const cap_changes *changes;
    dissection *jagged;
    triangulator polygon;
} piece_rebuilder;

static sunder_result add_outline_node(piece_rebuilder *rebuilder, const plane_axes *axes, dvec3 origin,
                                      uint32_t point)
{
    dvec2 at = to_plane_coords(axes, sub(point_position(rebuilder->jagged, point), origin));
    return PUSH(rebuilder->polygon.memory, &rebuilder->polygon.nodes, (polygon_node){at, .id = point});
}

// The crack along an edge, in either direction, or NULL.
static const surface_crack *find_crack(const cap_changes *changes, uint32_t from, uint32_t to)
{
    uint32_t found = map_get(&changes->crack_of_edge, pair_key(from, to));
    found = found == NONE ? map_get(&changes->crack_of_edge, pair_key(to, from)) : found;
    return found == NONE ? NULL : &changes->cracks.items[found];
}

// Whether a corner of a fan of outer facets has moved, or an edge has gained points.
static bool has_fragment_changed(const piece_rebuilder *rebuilder, const facet *fan, uint32_t count)
{
    uint32_t from = corner_of_facet_fan(fan, count + 1), vertices = rebuilder->state->solid->positions.count;
    for (uint32_t i = 0; i < count + 2; i++) {
        uint32_t to = corner_of_facet_fan(fan, i);
        const surface_crack *crack =
            min_u32(from, to) < vertices ? NULL : find_crack(rebuilder->changes, from, to);
        if (rebuilder->changes->slides[to] || (crack && crack->point_count))
            return true;
        from = to;
    }
    return false;
}

// Triangulates a fan of outer facets again, with the points that its cracks gained.
static sunder_result rebuild_fragment(piece_rebuilder *rebuilder, const facet *fan, uint32_t count)
{
    const sunder_solid *solid = rebuilder->state->solid;
    dissection *jagged = rebuilder->jagged;
    const solid_triangle *source = &solid->triangles.items[fan->source];
    plane_axes axes =
        axes_from_normal(normalize_or(triangle_normal(solid->positions.items, source), unit_axis(1)));
    dvec3 origin = point_position(jagged, fan->points[0]);
    polygon_begin(&rebuilder->polygon);
    for (uint32_t i = 0; i < count + 2; i++) {
        uint32_t from = corner_of_facet_fan(fan, i), to = corner_of_facet_fan(fan, (i + 1) % (count + 2));
        const surface_crack *crack = find_crack(rebuilder->changes, from, to);
        TRY(add_outline_node(rebuilder, &axes, origin, from));
        for (uint32_t k = 0; crack && k < crack->point_count; k++)
            TRY(add_outline_node(rebuilder, &axes, origin,
                                 crack->first_point +
                                     (crack->ends[0] == from ? k : crack->point_count - 1 - k)));
    }
    TRY(PUSH(rebuilder->polygon.memory, &rebuilder->polygon.loops,
             (polygon_loop){.count = rebuilder->polygon.nodes.count}));
    TRY(su_triangulate(&rebuilder->polygon, solid->tolerances.items[source->body]));
    for (const uint32_t *v = rebuilder->polygon.indices.items; v < END_OF(rebuilder->polygon.indices); v += 3)
        TRY(PUSH(jagged->memory, &jagged->facets, (facet){{v[0], v[1], v[2]}, fan->source}));
    return SUNDER_OK;
}

// Adds the caps that replace a flat one to the piece on one of its sides.
static sunder_result add_cap_facets(piece_rebuilder *rebuilder, uint32_t flat_index, uint32_t side)
{
    dissection *jagged = rebuilder->jagged;
    for (uint32_t i = rebuilder->changes->first_caps[flat_index];
         i < rebuilder->changes->first_caps[flat_index + 1]; i++) {
        const uint32_t *v = jagged->cap_indices.items + jagged->caps.items[i].first_index;
        for (const uint32_t *end = v + jagged->caps.items[i].index_count; v < end; v += 3)
            TRY(PUSH(jagged->memory, &jagged->facets,
                     (facet){{v[0], v[1 + side], v[2 - side]}, CAP_SOURCE | i}));
    }
    return SUNDER_OK;
}

static sunder_result rebuild_jagged_piece(piece_rebuilder *rebuilder, uint32_t index)
{
    const dissection *flat = &rebuilder->state->cut;
    dissection *jagged = rebuilder->jagged;
    cell_piece *piece = &jagged->pieces.items[index];
    const facet *old = piece_facets(flat, piece), *end = old + piece->facet_count;
    bool is_jagged = is_jagged_plan(&rebuilder->state->plans[piece->group]);
    piece->first_facet = jagged->facets.count;
    for (uint32_t count; old < end; old += count) {
        const cap *face = facet_cap(flat, old);
        count = face ? face->index_count / 3 : is_jagged ? count_fan_facets(old, end) : 1;
        if (face) {
            TRY(add_cap_facets(rebuilder, old->source & ~CAP_SOURCE, face->pieces[1] == index));
        } else if (is_jagged && has_fragment_changed(rebuilder, old, count)) {
            TRY(rebuild_fragment(rebuilder, old, count));
        } else {
            for (uint32_t i = 0; i < count; i++)
                TRY(PUSH(jagged->memory, &jagged->facets, old[i]));
        }
    }
    piece->facet_count = jagged->facets.count - piece->first_facet;
    if (is_jagged)
        su_measure_piece(jagged, piece);
    return SUNDER_OK;
}

// Whether every chunk still has a volume. Only a shell that passes through itself can lose it.
static bool keeps_all_chunks(const fracture_state *state, const dissection *jagged)
{
    for (uint32_t chunk = 0; chunk < state->result->chunks.count; chunk++) {
        double volume = 0;
        for (uint32_t i = 0; i < group_size(&state->chunk_pieces, chunk); i++)
            volume += jagged->pieces.items[group_members(&state->chunk_pieces, chunk)[i]].volume.measure;
        if (!(volume > 0))
            return false;
    }
    return true;
}

sunder_result su_rebuild_jagged_pieces(const fracture_state *state, arena *scratch,
                                       const cap_changes *changes, dissection *jagged)
{
    piece_rebuilder rebuilder = {state, changes, jagged, .polygon.memory = scratch};
    for (uint32_t i = 0; i < jagged->pieces.count; i++)
        TRY(rebuild_jagged_piece(&rebuilder, i));
    jagged->solid = keeps_all_chunks(state, jagged) ? jagged->solid : NULL;
    return SUNDER_OK;
}
