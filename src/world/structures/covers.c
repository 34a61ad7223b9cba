// A baked collider has few vertices, and is cut back where it would overlap another, so it can miss a part of
// its chunk's surface, such as a pane in a frame. While chunks are one body their hulls may overlap, and so
// those that leave a gap get a larger one, a cover.
#include "world/structures/structures.h"

// A point is covered if it lies within this share of its chunk's size of a hull.
#define COVER_TOLERANCE 0.002

// A triangle that no one hull holds is sampled in so many steps along each edge.
#define SAMPLE_STEPS 8

typedef struct child_plane {
    dvec3 normal;
    double offset;
} child_plane;

typedef struct missed_corner {
    dvec3 point;
    uint32_t collider;
} missed_corner;

// Points are about the centre of the chunk at hand.
typedef struct seam_search {
    arena scratch;
    const sunder_breakable *breakable;
    ARRAY(child_plane) planes; // Each collider's, about its own chunk's centre,
    uint32_t *first_planes;    // from here to the next one's.
    groups neighbours;         // Of each chunk: the ends of its bonds.
    uint32_t chunk;
    ARRAY(missed_corner) missed;
    ARRAY(sunder_vec3) points;
} seam_search;

static sunder_result list_child_planes(seam_search *search)
{
    const sunder_breakable *breakable = search->breakable;
    uint32_t *ends;
    TRY(ALLOCATE(&search->scratch, search->first_planes, breakable->colliders.count + 1));
    for (uint32_t i = 0; i < breakable->colliders.count; i++) {
        const sunder_collider *collider = &breakable->colliders.items[i];
        search->first_planes[i] = search->planes.count;
        for (uint32_t k = 0; k < collider->index_count; k += 3) {
            dvec3 normal = hull_normal(collider, k);
            TRY(PUSH(&search->scratch, &search->planes, (child_plane){normal, hull_reach(collider, normal)}));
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

// Past `limit` it is only a bound.
static double distance_outside(const seam_search *search, uint32_t collider, dvec3 point, double limit)
{
    double outside = -DBL_MAX;
    for (uint32_t i = search->first_planes[collider];
         i < search->first_planes[collider + 1] && outside <= limit; i++)
        outside =
            maximum(outside, dot(point, search->planes.items[i].normal) - search->planes.items[i].offset);
    return outside;
}

// Whether one hull of a chunk holds all the points.
static bool holds_points(const seam_search *search, uint32_t chunk, const dvec3 *points, int count,
                         double tolerance)
{
    const sunder_chunk *holder = &search->breakable->chunks.items[chunk];
    dvec3 offset = sub(search->breakable->chunks.items[search->chunk].centre, holder->centre);
    for (uint32_t collider = holder->first_collider;
         collider < holder->first_collider + holder->collider_count; collider++) {
        int held = 0;
        while (held < count &&
               distance_outside(search, collider, add(points[held], offset), tolerance) <= tolerance)
            held++;
        if (held == count)
            return true;
    }
    return false;
}

static bool is_inside_child(const seam_search *search, dvec3 point, double tolerance)
{
    bool covered = holds_points(search, search->chunk, &point, 1, tolerance);
    for (uint32_t i = 0; !covered && i < group_size(&search->neighbours, search->chunk); i++) {
        uint32_t end = group_members(&search->neighbours, search->chunk)[i];
        const sunder_bond *bond = &search->breakable->bonds.items[end / 2];
        covered = holds_points(search, end % 2 ? bond->a : bond->b, &point, 1, tolerance);
    }
    return covered;
}

// A triangle that is missed goes to the chunk's nearest hull.
static sunder_result check_cover(void *user, const dvec3 corners[3])
{
    seam_search *search = user;
    const sunder_chunk *chunk = &search->breakable->chunks.items[search->chunk];
    double tolerance = COVER_TOLERANCE * su_cube_root(chunk->volume), least = DBL_MAX;
    if (holds_points(search, search->chunk, corners, 3, tolerance))
        return SUNDER_OK;
    bool covered = true;
    for (int i = 0; covered && i <= SAMPLE_STEPS; i++)
        for (int k = 0; covered && i + k <= SAMPLE_STEPS; k++)
            covered = is_inside_child(
                search, point_in_triangle(corners, (double)i / SAMPLE_STEPS, (double)k / SAMPLE_STEPS),
                tolerance);
    uint32_t nearest = 0;
    for (uint32_t collider = chunk->first_collider;
         !covered && collider < chunk->first_collider + chunk->collider_count; collider++) {
        double distance =
            distance_outside(search, collider, point_in_triangle(corners, 1.0 / 3, 1.0 / 3), DBL_MAX);
        nearest = distance < least ? collider : nearest;
        least = minimum(least, distance);
    }
    for (int i = 0; !covered && i < 3; i++)
        TRY(PUSH(&search->scratch, &search->missed, (missed_corner){corners[i], nearest}));
    return SUNDER_OK;
}

// The furthest of the points along each of a fixed fan of directions, and along each of the collider's own,
// stand for them all.
static sunder_result add_extreme(seam_search *search, uint32_t collider, dvec3 way)
{
    const missed_corner *furthest = NULL;
    double reach = hull_reach(&search->breakable->colliders.items[collider], way);
    for (const missed_corner *next = search->missed.items; next < END_OF(search->missed); next++) {
        if (next->collider == collider && dot(next->point, way) > reach) {
            reach = dot(next->point, way);
            furthest = next;
        }
    }
    for (uint32_t i = 0; furthest && i < search->points.count; i++)
        furthest = same_point(to_dvec3(search->points.items[i]),
                              to_dvec3(to_vec3(scale(furthest->point, LOOSE_SCALE))))
                       ? NULL
                       : furthest;
    return furthest ? PUSH(&search->scratch, &search->points, to_vec3(scale(furthest->point, LOOSE_SCALE)))
                    : SUNDER_OK;
}

static sunder_result make_cover(const sunder_world *world, seam_search *search, uint32_t index,
                                sunder_shape_id *shape)
{
    const sunder_collider *collider = &search->breakable->colliders.items[index];
    search->points.count = 0;
    for (uint32_t i = 0; i < collider->vertex_count; i++)
        TRY(PUSH(&search->scratch, &search->points,
                 to_vec3(scale(to_dvec3(collider->vertices[i]), LOOSE_SCALE))));
    for (uint32_t i = search->first_planes[index]; i < search->first_planes[index + 1]; i++)
        TRY(add_extreme(search, index, search->planes.items[i].normal));
    for (int i = 0; i < 125; i++) {
        const int x = i % 5 - 2, y = i / 5 % 5 - 2, z = i / 25 - 2;
        TRY(add_extreme(search, index, (dvec3){x, y, z}));
    }
    sunder_shape_desc desc = {SUNDER_SHAPE_HULL, .points = search->points.items,
                              .point_count = search->points.count};
    return search->points.count == collider->vertex_count
               ? SUNDER_OK
               : ALLOCATED(*shape = PHYSICS(world, create_shape, &desc));
}

static sunder_result make_covers(const sunder_world *world, world_asset *asset, seam_search *search)
{
    TRY(list_child_planes(search));
    for (search->chunk = 0; search->chunk < asset->breakable->chunks.count; search->chunk++) {
        const sunder_chunk *chunk = &asset->breakable->chunks.items[search->chunk];
        search->missed.count = 0;
        TRY(su_visit_chunk_triangles(asset->breakable, search->chunk, true, check_cover, search));
        for (uint32_t i = 0; i < search->missed.count; i++)
            asset->radii[search->chunk] =
                clamp_to_float(maximum(asset->radii[search->chunk], length(search->missed.items[i].point)));
        for (uint32_t i = 0; search->missed.count && i < chunk->collider_count; i++)
            TRY(make_cover(world, search, chunk->first_collider + i,
                           &asset->covers[chunk->first_collider + i]));
    }
    return SUNDER_OK;
}

sunder_result su_make_covers(const sunder_world *world, world_asset *asset)
{
    seam_search search = {.scratch = arena_like(&asset->memory), asset->breakable};
    return release_after(&search.scratch, make_covers(world, asset, &search));
}
