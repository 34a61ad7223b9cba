// Quickhull (Barber, Dobkin and Huhdanpaa, 1996), always taking the point that adds the most volume.
// Points are rounded to 20 bits an axis, so that every test is exact in 64-bit integers.
#include "geometry/hull.h"

#define GRID_STEPS (0x1p20 - 1)

// A point this few steps outside a face is the rounding of one that lies in it.
enum {
    ROUNDING_STEPS = 2
};

// A point may swallow earlier vertices, so the limit on vertices alone would not bound the work.
enum {
    MAX_INSERTIONS = 2 * HULL_VERTICES
};

typedef struct hull_face {
    int64_t x, y, z, offset; // The plane; the normal is as long as twice the area.
    int64_t margin, greatest;
    uint8_t corners[3];
    uint32_t outside, farthest; // A list of the points that it was the first to see.
} hull_face;

typedef struct hull_growth {
    hull_point *points;
    uint32_t chosen[MAX_INSERTIONS], chosen_count;
    hull_face faces[HULL_TRIANGLES];
    uint32_t face_count;
} hull_growth;

static int64_t magnitude(int64_t value)
{
    return value < 0 ? -value : value;
}

static int64_t height(const hull_face *face, const hull_point *point)
{
    return face->x * point->x + face->y * point->y + face->z * point->z - face->offset;
}

static inline void set_plane(hull_face *face, const hull_point *a, const hull_point *b, const hull_point *c)
{
    int64_t ux = b->x - a->x, uy = b->y - a->y, uz = b->z - a->z;
    int64_t vx = c->x - a->x, vy = c->y - a->y, vz = c->z - a->z;
    int64_t x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
    face->x = x;
    face->y = y;
    face->z = z;
    face->offset = x * a->x + y * a->y + z * a->z;
    face->margin = ROUNDING_STEPS * (magnitude(x) + magnitude(y) + magnitude(z));
}

static void add_hull_face(hull_growth *grown, uint32_t a, uint32_t b, uint32_t c)
{
    const hull_point *points = grown->points;
    hull_face *face = &grown->faces[grown->face_count++];
    set_plane(face, &points[grown->chosen[a]], &points[grown->chosen[b]], &points[grown->chosen[c]]);
    face->corners[0] = (uint8_t)a;
    face->corners[1] = (uint8_t)b;
    face->corners[2] = (uint8_t)c;
    face->outside = NONE;
    face->farthest = 0;
    face->greatest = 0;
}

// Hands a list of points to the faces from `first` on, and drops those that none of them sees.
static void share_out(hull_growth *grown, uint32_t list, uint32_t first)
{
    for (uint32_t index = list, next; index != NONE; index = next) {
        hull_point *point = &grown->points[index];
        next = point->next;
        for (hull_face *face = grown->faces + first; face < grown->faces + grown->face_count; face++) {
            int64_t above = height(face, point);
            if (above <= face->margin)
                continue;
            point->next = face->outside;
            face->outside = index;
            face->farthest = above > face->greatest ? index : face->farthest;
            face->greatest = above > face->greatest ? above : face->greatest;
            break;
        }
    }
}

// How well a point extends the corners chosen so far towards a large tetrahedron.
static int64_t spread(const hull_growth *grown, const hull_face *base, const hull_point *point)
{
    if (grown->chosen_count == 0)
        return 1 + 5 * (int64_t)point->x + 3 * (int64_t)point->y + 2 * (int64_t)point->z;
    const hull_point *a = &grown->points[grown->chosen[0]];
    if (grown->chosen_count == 1)
        return magnitude(point->x - a->x) + magnitude(point->y - a->y) + magnitude(point->z - a->z);
    if (grown->chosen_count == 3)
        return magnitude(height(base, point));
    hull_face side;
    set_plane(&side, a, &grown->points[grown->chosen[1]], point);
    return side.margin;
}

static bool start_tetrahedron(hull_growth *grown, uint32_t count)
{
    const hull_point *points = grown->points;
    uint32_t *chosen = grown->chosen;
    hull_face base = {0};
    for (grown->chosen_count = 0; grown->chosen_count < 4; grown->chosen_count++) {
        if (grown->chosen_count == 3)
            set_plane(&base, &points[chosen[0]], &points[chosen[1]], &points[chosen[2]]);
        int64_t best = 0;
        for (uint32_t i = 0; i < count; i++) {
            int64_t score = spread(grown, &base, &points[i]);
            if (score > best) {
                best = score;
                chosen[grown->chosen_count] = i;
            }
        }
        if (best == 0)
            return false;
    }
    if (height(&base, &points[chosen[3]]) > 0)
        SWAP(uint32_t, chosen[0], chosen[1]);
    grown->face_count = 0;
    add_hull_face(grown, 0, 1, 2);
    add_hull_face(grown, 1, 0, 3);
    add_hull_face(grown, 2, 1, 3);
    add_hull_face(grown, 0, 2, 3);
    share_out(grown, 0, 0);
    return true;
}

// Replaces the faces that a point sees by a cone from it to their horizon.
static void insert_hull_point(hull_growth *grown, uint32_t point)
{
    uint32_t apex = grown->chosen_count++, lists[HULL_TRIANGLES], seen = 0;
    uint8_t corners[HULL_TRIANGLES][3];
    uint64_t edges[MAX_INSERTIONS]; // For each vertex, a bit for each one that a removed edge ran to.
    memset(edges, 0, apex * sizeof *edges);
    grown->chosen[apex] = point;

    for (uint32_t i = grown->face_count; i-- > 0;) {
        hull_face *face = &grown->faces[i];
        if (height(face, &grown->points[point]) <= 0)
            continue;
        for (int k = 0; k < 3; k++)
            edges[face->corners[k]] |= (uint64_t)1 << face->corners[(k + 1) % 3];
        memcpy(corners[seen], face->corners, 3);
        lists[seen++] = face->outside;
        *face = grown->faces[--grown->face_count];
    }

    uint32_t first_new = grown->face_count;
    for (uint32_t i = 0; i < seen; i++) {
        for (int k = 0; k < 3; k++) {
            uint32_t from = corners[i][k], to = corners[i][(k + 1) % 3];
            if (!(edges[to] >> from & 1))
                add_hull_face(grown, from, to, apex);
        }
    }
    for (uint32_t i = 0; i < seen; i++)
        share_out(grown, lists[i], first_new);
}

static void write_hull(const hull_growth *grown, const dvec3 *points, hull *result)
{
    uint8_t places[MAX_INSERTIONS];
    memset(places, 0xff, sizeof places);
    dvec3 origin = points[grown->chosen[0]];
    for (uint32_t i = 0; i < grown->face_count; i++) {
        dvec3 corners[3];
        for (int k = 0; k < 3; k++) {
            uint8_t corner = grown->faces[i].corners[k];
            dvec3 point = points[grown->chosen[corner]];
            if (places[corner] == 0xff) {
                places[corner] = (uint8_t)result->vertex_count;
                result->vertices[result->vertex_count++] = to_vec3(point);
            }
            result->indices[result->index_count++] = places[corner];
            corners[k] = sub(point, origin);
        }
        result->volume += dot(corners[0], cross(corners[1], corners[2])) / 6;
    }
}

sunder_result su_hull(hull_builder *builder, const dvec3 *points, uint32_t count, hull *result)
{
    result->vertex_count = result->index_count = 0;
    result->volume = 0;
    box bounds = box_of_points(points, count);
    dvec3 extent = box_extent(bounds);
    if (count < 4 || extent.x * extent.y * extent.z <= 0)
        return SUNDER_OK;

    TRY(RESIZE(builder->memory, &builder->points, count));
    dvec3 steps = {GRID_STEPS / extent.x, GRID_STEPS / extent.y, GRID_STEPS / extent.z};
    for (uint32_t i = 0; i < count; i++) {
        dvec3 at = add(mul(sub(points[i], bounds.min), steps), splat(0.5));
        // Only what is not finite, or too near to flat to be scaled, is off the grid.
        if (!(length_squared(at) <= square(2 * GRID_STEPS)))
            return SUNDER_OK;
        builder->points.items[i] =
            (hull_point){(int32_t)at.x, (int32_t)at.y, (int32_t)at.z, i + 1 < count ? i + 1 : NONE};
    }

    hull_growth grown;
    grown.points = builder->points.items;
    if (!start_tetrahedron(&grown, count))
        return SUNDER_OK;
    while (grown.face_count < HULL_TRIANGLES && grown.chosen_count < MAX_INSERTIONS) {
        const hull_face *best = grown.faces;
        for (const hull_face *face = best + 1; face < grown.faces + grown.face_count; face++)
            best = face->greatest > best->greatest ? face : best;
        if (best->outside == NONE)
            break;
        insert_hull_point(&grown, best->farthest);
    }
    write_hull(&grown, points, result);
    return SUNDER_OK;
}
