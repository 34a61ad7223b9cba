// A baked collider has few vertices, and is cut back where it would overlap another, so it can miss a part of
// its chunk's surface, such as a pane in a frame. While chunks are one body their hulls may overlap. So a
// collider that leaves a gap gets an enlarged hull, which is used until its chunk breaks off alone.
#include "world/structures/structures.h"

// A point counts as inside a hull within this fraction of its chunk's size.
#define HULL_TOLERANCE 0.002

// A triangle that no single hull contains is sampled in this many steps along each edge.
#define SAMPLE_STEPS 8

typedef struct collider_plane {
    dvec3 normal;
    double offset;
} collider_plane;

typedef struct missed_corner {
    dvec3 point;
    uint32_t collider;
} missed_corner;

// Points are relative to the centre of `chunk`.
typedef struct hull_gap_search {
    arena scratch;
    const sunder_breakable *breakable;
    ARRAY(collider_plane) planes; // Of all colliders, each about its own chunk's centre.
    uint32_t *first_planes;       // Where each collider's planes begin.
    groups neighbours;            // Of each chunk: the ends of its bonds.
    uint32_t chunk, last_neighbour;
    ARRAY(missed_corner) missed;
    ARRAY(sunder_vec3) points;
} hull_gap_search;

static sunder_result list_collider_planes(hull_gap_search *search)
{
    const sunder_breakable *breakable = search->breakable;
    uint32_t *ends;
    TRY(ALLOCATE(&search->scratch, search->first_planes, breakable->colliders.count + 1));
    for (uint32_t i = 0; i < breakable->colliders.count; i++) {
        const sunder_collider *collider = &breakable->colliders.items[i];
        search->first_planes[i] = search->planes.count;
        for (uint32_t k = 0; k < collider->index_count; k += 3) {
            dvec3 normal = hull_normal(collider, k);
            TRY(PUSH(&search->scratch, &search->planes,
                     (collider_plane){normal, hull_support(collider, normal)}));
        }
    }
    search->first_planes[breakable->colliders.count] = search->planes.count;
    TRY(ALLOCATE(&search->scratch, ends, 2 * (size_t)breakable->bonds.count));
    for (uint32_t i = 0; i < 2 * breakable->bonds.count; i++) {
        const sunder_bond *bond = &breakable->bonds.items[i / 2];
        ends[i] = bond->b == SUNDER_GROUND ? NONE : i % 2 ? bond->b : bond->a;
    }
    return su_group(&search->scratch, ends, sizeof *ends, 2 * breakable->bonds.count, breakable->chunks.count,
                    &search->neighbours);
}

// How far a point is outside a collider's planes. Past `limit` it is only a bound.
static double distance_outside(const hull_gap_search *search, uint32_t collider, dvec3 point, double limit)
{
    double outside = -DBL_MAX;
    const collider_plane *planes = search->planes.items;
    for (uint32_t i = search->first_planes[collider];
         i < search->first_planes[collider + 1] && outside <= limit; i++)
        outside = maximum(outside, dot(point, planes[i].normal) - planes[i].offset);
    return outside;
}

// Whether one hull of a chunk contains all the points.
static bool chunk_contains_points(const hull_gap_search *search, uint32_t chunk, const dvec3 *points,
                                  int count, double tolerance)
{
    const sunder_chunk *other = &search->breakable->chunks.items[chunk];
    dvec3 offset = sub(search->breakable->chunks.items[search->chunk].centre, other->centre);
    for (uint32_t i = 0; i < other->collider_count; i++) {
        int inside = 0;
        while (inside < count && distance_outside(search, other->first_collider + i,
                                                  add(points[inside], offset), tolerance) <= tolerance)
            inside++;
        if (inside == count)
            return true;
    }
    return false;
}

// Whether a hull of the current chunk or of a neighbour contains the point. The neighbour that had the last
// point is tried first.
static bool is_inside_any_hull(hull_gap_search *search, dvec3 point, double tolerance)
{
    if (chunk_contains_points(search, search->chunk, &point, 1, tolerance))
        return true;
    uint32_t count = group_size(&search->neighbours, search->chunk);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = (search->last_neighbour + i) % count;
        uint32_t end = group_members(&search->neighbours, search->chunk)[next];
        const sunder_bond *bond = &search->breakable->bonds.items[end / 2];
        if (chunk_contains_points(search, end % 2 ? bond->a : bond->b, &point, 1, tolerance)) {
            search->last_neighbour = next;
            return true;
        }
    }
    return false;
}

// If a triangle is not inside the hulls, lists its corners for the chunk's nearest collider.
static sunder_result collect_missed_triangle(void *user, const dvec3 corners[3])
{
    hull_gap_search *search = user;
    const sunder_chunk *chunk = &search->breakable->chunks.items[search->chunk];
    double tolerance = HULL_TOLERANCE * su_cube_root(chunk->volume), least = DBL_MAX;
    if (chunk_contains_points(search, search->chunk, corners, 3, tolerance))
        return SUNDER_OK;
    bool covered = true;
    for (int i = 0; covered && i <= SAMPLE_STEPS; i++)
        for (int k = 0; covered && i + k <= SAMPLE_STEPS; k++)
            covered = is_inside_any_hull(
                search, point_in_triangle(corners, (double)i / SAMPLE_STEPS, (double)k / SAMPLE_STEPS),
                tolerance);
    if (covered)
        return SUNDER_OK;
    dvec3 middle = point_in_triangle(corners, 1.0 / 3, 1.0 / 3);
    uint32_t nearest = 0;
    for (uint32_t i = chunk->first_collider; i < chunk->first_collider + chunk->collider_count; i++) {
        double distance = distance_outside(search, i, middle, DBL_MAX);
        nearest = distance < least ? i : nearest;
        least = minimum(least, distance);
    }
    for (int i = 0; i < 3; i++)
        TRY(PUSH(&search->scratch, &search->missed, (missed_corner){corners[i], nearest}));
    return SUNDER_OK;
}

// Adds the missed corner that is furthest along a direction, if it lies beyond the collider.
static sunder_result add_support_point(hull_gap_search *search, uint32_t collider, dvec3 direction)
{
    const missed_corner *furthest = NULL;
    double reach = hull_support(&search->breakable->colliders.items[collider], direction);
    for (const missed_corner *next = search->missed.items; next < END_OF(search->missed); next++) {
        if (next->collider == collider && dot(next->point, direction) > reach) {
            reach = dot(next->point, direction);
            furthest = next;
        }
    }
    if (!furthest)
        return SUNDER_OK;
    sunder_vec3 point = to_vec3(scale(furthest->point, LOOSE_SCALE));
    for (uint32_t i = 0; i < search->points.count; i++)
        if (same_point(to_dvec3(search->points.items[i]), to_dvec3(point)))
            return SUNDER_OK;
    return PUSH(&search->scratch, &search->points, point);
}

// Extends a collider by the missed corners that are extreme along its normals or a fixed fan of directions.
static sunder_result make_enlarged_hull(const sunder_world *world, hull_gap_search *search, uint32_t index,
                                        sunder_shape_id *shape)
{
    const sunder_collider *collider = &search->breakable->colliders.items[index];
    search->points.count = 0;
    for (uint32_t i = 0; i < collider->vertex_count; i++)
        TRY(PUSH(&search->scratch, &search->points,
                 to_vec3(scale(to_dvec3(collider->vertices[i]), LOOSE_SCALE))));
    for (uint32_t i = search->first_planes[index]; i < search->first_planes[index + 1]; i++)
        TRY(add_support_point(search, index, search->planes.items[i].normal));
    for (int i = 0; i < 125; i++) {
        const int x = i % 5 - 2, y = i / 5 % 5 - 2, z = i / 25 - 2;
        TRY(add_support_point(search, index, (dvec3){x, y, z}));
    }
    uint32_t count = search->points.count;
    sunder_shape_desc desc = {SUNDER_SHAPE_HULL, .points = search->points.items, .point_count = count};
    return count == collider->vertex_count ? SUNDER_OK
                                           : ALLOCATED(*shape = PHYSICS(world, create_shape, &desc));
}

static sunder_result make_enlarged_hulls(const sunder_world *world, world_asset *asset,
                                         hull_gap_search *search)
{
    TRY(list_collider_planes(search));
    for (search->chunk = 0; search->chunk < asset->breakable->chunks.count; search->chunk++) {
        const sunder_chunk *chunk = &asset->breakable->chunks.items[search->chunk];
        search->missed.count = 0;
        TRY(su_visit_chunk_triangles(asset->breakable, search->chunk, true, collect_missed_triangle, search));
        for (uint32_t i = 0; i < search->missed.count; i++)
            asset->radii[search->chunk] =
                clamp_to_float(maximum(asset->radii[search->chunk], length(search->missed.items[i].point)));
        for (uint32_t i = 0; search->missed.count && i < chunk->collider_count; i++)
            TRY(make_enlarged_hull(world, search, chunk->first_collider + i,
                                   &asset->enlarged_shapes[chunk->first_collider + i]));
    }
    return SUNDER_OK;
}

sunder_result su_make_enlarged_hulls(const sunder_world *world, world_asset *asset)
{
    hull_gap_search search = {.scratch = arena_like(&asset->memory), asset->breakable};
    return release_after(&search.scratch, make_enlarged_hulls(world, asset, &search));
}
