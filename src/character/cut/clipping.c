#include "character/cut/clipping.h"

#include "geometry/polygon.h"

static uint32_t weld_at(const clipping *clip, uint32_t corner)
{
    return weld_of(clip->work, vertex_of_corner(clip, corner));
}

// The two faces of a sheet pair with each other, so that they need no cap and disturb no other's.
static void pair_on_edge(clipping *clip, uint32_t latest, bool only_backs)
{
    uint32_t *twins = clip->solid.twins.items;
    for (uint32_t own = latest; own != NONE; own = clip->earlier[own])
        for (uint32_t other = clip->earlier[own]; other != NONE && twins[own] == NONE;
             other = clip->earlier[other])
            if (twins[other] == NONE && weld_at(clip, own) != weld_at(clip, other) &&
                (!only_backs ||
                 weld_at(clip, previous_half_edge(own)) == weld_at(clip, previous_half_edge(other))))
                twins[twins[own] = other] = own;
}

sunder_result su_pair_edges(clipping *clip, bool across)
{
    carving *work = clip->work;
    uint32_t count = 3 * clip->shreds.count;
    index_array latest = {0};
    TRY(ALLOCATE_NONE(work->memory, clip->earlier, count));
    TRY(RESIZE(work->memory, &clip->solid.twins, count));
    TRY(RESERVE(work->memory, &latest, count));
    TRY(map_reset(work->memory, &clip->known, count));
    for (uint32_t i = 0; i < count; i++) {
        const skin_spot *from = &work->spots.items[vertex_of_corner(clip, i)],
                        *to = &work->spots.items[vertex_of_corner(clip, next_half_edge(i))];
        clip->solid.twins.items[i] = NONE;
        if (across && from->side == to->side)
            continue;
        uint32_t edge =
            *map_at_or(&clip->known, pair_key(min_u32(from->weld, to->weld), max_u32(from->weld, to->weld)),
                       latest.count);
        clip->earlier[i] = edge < latest.count ? latest.items[edge] : NONE;
        latest.count += edge == latest.count;
        latest.items[edge] = i;
    }
    for (uint32_t i = 0; i < latest.count; i++) {
        uint32_t second = clip->earlier[latest.items[i]];
        if (second != NONE && clip->earlier[second] != NONE)
            pair_on_edge(clip, latest.items[i], true);
        pair_on_edge(clip, latest.items[i], false);
    }
    su_free(work->memory, latest.items);
    return SUNDER_OK;
}

sunder_result su_load_solid(clipping *clip, const uint32_t *bodies, const affine *placed, double tolerance)
{
    carving *work = clip->work;
    sunder_solid *solid = &clip->solid;
    solid_lot lot = {.triangle_count = clip->shreds.count, .bounds = empty_box()};
    affine into = affine_inverse(clip->placed = *placed);
    TRY(map_reset(work->memory, &clip->known, 3 * (size_t)lot.triangle_count));
    TRY(RESIZE(work->memory, &solid->triangles, lot.triangle_count));
    TRY(RESERVE(work->memory, &clip->welds, 3 * lot.triangle_count));
    for (uint32_t i = 0; i < 3 * lot.triangle_count; i++) {
        uint32_t vertex = solid->triangles.items[i / 3].vertices[i % 3] =
            *map_at_or(&clip->known, weld_at(clip, i), clip->welds.count);
        clip->welds.items[vertex] = weld_at(clip, i);
        clip->welds.count += vertex == clip->welds.count;
        solid->triangles.items[i / 3].body = bodies[i / 3];
        lot.body_count = max_u32(lot.body_count, bodies[i / 3] + 1);
    }
    TRY(RESIZE(work->memory, &solid->positions, lot.vertex_count = clip->welds.count));
    TRY(ALLOCATE_ZERO(work->memory, solid->nudges.items, lot.vertex_count));
    TRY(RESIZE(work->memory, &solid->tolerances, lot.body_count));
    for (uint32_t i = 0; i < lot.vertex_count; i++)
        solid->positions.items[i] = affine_point(&into, position_of_spot(work, clip->welds.items[i]));
    for (uint32_t i = 0; i < lot.body_count; i++)
        solid->tolerances.items[i] = tolerance;
    lot.bounds = box_of_points(solid->positions.items, lot.vertex_count);
    return PUSH(work->memory, &solid->lots, lot);
}

sunder_result su_clip_solid(clipping *clip, const dvec3 *sites, uint32_t count)
{
    carving *work = clip->work;
    clip->parts = (dissection){.memory = work->memory, .solid = &clip->solid};
    TRY(su_dissect(work->context, &clip->parts, 0, &(site_set){sites, count, splat(0), 1}));
    TRY(RESIZE(work->memory, &clip->stations, next_point_id(&clip->parts)));
    for (uint32_t i = 0; i < clip->stations.count; i++)
        clip->stations.items[i] = NEW_STATION;
    for (uint32_t i = 0; i < clip->welds.count; i++)
        clip->stations.items[i].homes[work->spots.items[clip->welds.items[i]].side] = clip->welds.items[i];
    return RESERVE(work->memory, &clip->versions, 3 * clip->parts.points.count);
}

// It is added if it is new. Valid until the next is.
static sunder_result find_version(clipping *clip, uint32_t point, uint64_t key, version **found)
{
    uint32_t *latest = &clip->stations.items[point].latest, index = *latest;
    while (index != NONE && clip->versions.items[index].key != key)
        index = clip->versions.items[index].earlier;
    if (index == NONE) {
        TRY(PUSH(clip->work->memory, &clip->versions, (version){key, {NONE, NONE}, *latest}));
        index = *latest = clip->versions.count - 1;
    }
    *found = &clip->versions.items[index];
    return SUNDER_OK;
}

// Puts a new vertex at its point, and welds it to those that are there.
static void settle_clipping(clipping *clip, uint32_t point, uint8_t side, uint32_t vertex)
{
    carving *work = clip->work;
    uint32_t *home = &clip->stations.items[point].homes[side];
    work->positions.items[vertex] =
        *home == NONE ? to_vec3(affine_point(&clip->placed, point_position(&clip->parts, point)))
                      : work->positions.items[*home];
    *home = min_u32(*home, vertex);
    work->spots.items[vertex].weld = *home;
    work->spots.items[vertex].side = side;
}

// The vertex of a triangle's corner that is this point, or NONE.
static uint32_t corner_at(const clipping *clip, uint32_t triangle, uint32_t point)
{
    const uint32_t *own = clip->solid.triangles.items[triangle].vertices;
    uint32_t k = (uint32_t)((own[1] == point) + 2 * (own[2] == point));
    return clip->work->shreds.items[clip->shreds.items[triangle]].corners[k] |
           (0 - (uint32_t)(own[k] != point));
}

static sunder_result mix_within(clipping *clip, uint32_t point, uint32_t triangle, uint32_t *vertex)
{
    dvec3 corners[3];
    double weights[3] = {1, 0, 0};
    load_corners(clip->solid.positions.items, clip->solid.triangles.items[triangle].vertices, corners);
    su_barycentric(corners, point_position(&clip->parts, point), weights);
    double base = weights[0] + weights[1];
    TRY(su_mix_spots(clip->work, vertex_of_corner(clip, 3 * triangle),
                     vertex_of_corner(clip, 3 * triangle + 1), base > 0 ? weights[1] / base : 0, vertex));
    return su_mix_spots(clip->work, *vertex, vertex_of_corner(clip, 3 * triangle + 2), weights[2], vertex);
}

// Triangles share the vertex on an edge unless that is a seam.
sunder_result su_surface_vertex(clipping *clip, uint32_t point, uint32_t triangle, uint8_t side,
                                uint32_t *vertex)
{
    uint32_t corner = *vertex = corner_at(clip, triangle, point), from = corner, to = corner;
    if (corner != NONE && clip->work->spots.items[corner].side == side)
        return SUNDER_OK;
    const cut_point *made = cut_point_of(&clip->parts, point);
    if (made && made->half_edge != NONE) {
        from = corner_at(clip, triangle, start_of(clip->solid.triangles.items, made->half_edge));
        to = corner_at(clip, triangle, end_of(clip->solid.triangles.items, made->half_edge));
    }
    bool on_edge = made && from != NONE && to != NONE;
    version *known;
    TRY(find_version(clip, point, on_edge || corner != NONE ? pair_key(from, to) : pair_key(NONE, triangle),
                     &known));
    uint32_t *own = &known->vertices[side], like = corner != NONE ? corner : known->vertices[!side];
    if (*own == NONE) {
        TRY(like != NONE ? su_copy_spot(clip->work, like, own)
            : on_edge    ? su_mix_spots(clip->work, from, to, made->along, own)
                         : mix_within(clip, point, triangle, own));
        settle_clipping(clip, point, side, *own);
    }
    *vertex = *own;
    return SUNDER_OK;
}

// A point inside the skin moves as the nearest skin of its own piece does, since a wound may also reach other
// limbs. A piece that has none takes any of its body's.
static uint32_t nearest_corner(const clipping *clip, uint32_t point, const cell_piece *part)
{
    const dissection *parts = &clip->parts;
    const dvec3 at = point_position(parts, point);
    uint32_t nearest = NONE;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < 3 * part->facet_count; i++) {
        const facet *own = &facets_of(parts, part)[i / 3];
        const uint32_t *homes = clip->stations.items[own->points[i % 3]].homes;
        double apart = distance_squared(point_position(parts, own->points[i % 3]), at);
        if (!cap_of(parts, own) && apart < least && min_u32(homes[0], homes[1]) != NONE) {
            nearest = min_u32(homes[0], homes[1]);
            least = apart;
        }
    }
    for (uint32_t i = nearest == NONE ? 3 * clip->shreds.count : 0; i-- > 0;) {
        const solid_triangle *own = &clip->solid.triangles.items[i / 3];
        double apart = distance_squared(clip->solid.positions.items[own->vertices[i % 3]], at);
        if (own->body == part->body && apart < least) {
            nearest = vertex_of_corner(clip, i);
            least = apart;
        }
    }
    return nearest;
}

sunder_result su_wall_vertex(clipping *clip, uint32_t point, const cell_piece *part, uint8_t side,
                             uint32_t variant, const plane_axes *facing, uint32_t *vertex)
{
    version *found;
    TRY(find_version(clip, point, pair_key(variant, NONE), &found));
    uint32_t *known = &found->vertices[side], home = clip->stations.items[point].homes[side];
    if (home == NONE) {
        TRY(su_move_spot(clip->work, nearest_corner(clip, point, part),
                         affine_point(&clip->placed, point_position(&clip->parts, point)), &home));
        settle_clipping(clip, point, side, home);
    }
    TRY(*known == NONE ? su_interior_spot(clip->work, home, facing, known) : SUNDER_OK);
    *vertex = *known;
    return SUNDER_OK;
}
