// Divides a jagged chunk's hull among its children. Hulls of their own points would take in its bumps and
// miss its dents, so they would overlap its neighbours in some places, and leave its bonds and their faces in
// others.
#include "fracture/state.h"

// Each cell is clipped by all other sites, so with more than this the children keep their own hulls.
#define MAX_SHARING_SITES 256

// Points this far outside the hull, as a fraction of its size, lie on it.
#define ON_HULL 1e-5

// A piece is a sliver if it has less than this fraction of the volume of the largest in its chunk.
#define MAX_SLIVER_VOLUME 0.1

bool su_is_stray_sliver(const fracture_state *state, uint32_t index)
{
    if (!state->parent || !state->desc.sites ||
        !is_jagged_pattern(state->result->materials[state->parent->material].pattern))
        return false;
    const cell_piece *piece = piece_at(state, index), *host = largest_piece_of(state, state->chunk_of[index]);
    return piece->site != host->site && piece->volume.measure < MAX_SLIVER_VOLUME * host->volume.measure;
}

static void load_parent_triangle(const fracture_state *state, uint32_t first_index, dvec3 corners[3])
{
    const sunder_collider *hull = state->parent_hull;
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = add(state->parent->centre, to_dvec3(hull->vertices[hull->indices[first_index + k]]));
}

static dvec3 piece_centroid(const cell_piece *piece)
{
    return piece->volume.measure > 0 ? add(piece->origin, centroid_of(piece->volume)) : piece->origin;
}

// Lists the planes of a piece's cell, and those halfway to other chunks in that cell. Returns how many.
static uint32_t list_piece_limits(const fracture_state *state, uint32_t index, half_space *limits)
{
    const cell_piece *piece = piece_at(state, index);
    uint32_t count = 0;
    for (uint32_t i = 0; i < state->plans->sites.count; i++)
        if (i != piece->site)
            limits[count++] = nearer_half_space(&state->plans->sites, piece->site, i);
    for (uint32_t i = 0; i < state->cut.pieces.count && count < MAX_SHARING_SITES; i++) {
        if (piece_at(state, i)->site == piece->site && state->chunk_of[i] != state->chunk_of[index] &&
            state->chunk_of[i] != NONE && !su_is_stray_sliver(state, i)) {
            dvec3 own = piece_centroid(piece), other = piece_centroid(piece_at(state, i));
            limits[count++] = (half_space){sub(other, own), lerp(own, other, 0.5)};
        }
    }
    return count;
}

// Appends the corners of a piece's part of the hull's surface.
static sunder_result clip_parent_hull(const fracture_state *state, uint32_t piece, dvec3 centre,
                                      arena *memory, dvec3_array *points)
{
    half_space limits[MAX_SHARING_SITES];
    uint32_t count = list_piece_limits(state, piece, limits), last = 0;
    for (uint32_t first = 0; first < state->parent_hull->index_count; first += 3) {
        convex_polygon part = {.count = 3};
        load_parent_triangle(state, first, part.points);
        // The plane that removed the last triangle is the most likely to remove this one.
        for (uint32_t i = 0, start = last; i < count && part.count; i++) {
            last = (start + i) % count;
            su_clip_polygon(&part, limits[last].normal, limits[last].point);
        }
        for (uint32_t k = 0; k < part.count; k++)
            TRY(PUSH(memory, points, sub(part.points[k], centre)));
    }
    return SUNDER_OK;
}

sunder_result su_share_parent_hull(const fracture_state *state, const key_value *pieces, uint32_t count,
                                   dvec3 centre, arena *memory, dvec3_array *points)
{
    bool shares = state->parent_hull && state->solid->material_groups.count == 1 &&
                  state->plans->sites.count <= MAX_SHARING_SITES;
    if (!shares)
        return SUNDER_OK;
    uint32_t own = points->count;
    for (uint32_t i = 0; i < count; i++)
        TRY(clip_parent_hull(state, pieces[i].value, centre, memory, points));
    // A cell that misses the hull's surface lies wholly inside it, or in a bump.
    if (points->count < own + 3)
        return SUNDER_OK;
    double margin = ON_HULL * box_max_extent(state->solid->report.bounds);
    for (uint32_t first = 0; first < state->parent_hull->index_count; first += 3) {
        dvec3 corners[3];
        load_parent_triangle(state, first, corners);
        dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
        for (uint32_t i = 0; i < own; i++)
            if (dot(normal, sub(add(points->items[i], centre), corners[0])) > margin)
                points->items[i] = points->items[own];
    }
    return SUNDER_OK;
}
