// Quickhull (Barber, Dobkin and Huhdanpaa, 1996), always taking the point that adds the most volume.
// Points are rounded to 20 bits an axis, so that every test is exact in 64-bit integers.
#include "geometry/hull.h"

#define GRID_STEPS (0x1p20 - 1)

// A point within this many grid steps of a face counts as lying in it.
#define ROUNDING_STEPS 2

// A new point may remove earlier vertices, so the limit on vertices alone would not bound the time.
#define MAX_INSERTIONS (2 * HULL_VERTICES)

typedef struct hull_face {
    int64_t x, y, z, offset; // The plane; the normal is as long as twice the area.
    int64_t margin, max_height;
    uint8_t corners[3];
    uint32_t outside, farthest; // The head of the list of points above it, and the highest of them.
} hull_face;

typedef struct quickhull {
    hull_point *points;
    uint32_t chosen[MAX_INSERTIONS], chosen_count;
    hull_face faces[HULL_TRIANGLES];
    uint32_t face_count;
} quickhull;

static int64_t abs_i64(int64_t value)
{
    return value < 0 ? -value : value;
}

static int64_t height_above_face(const hull_face *face, const hull_point *point)
{
    return face->x * point->x + face->y * point->y + face->z * point->z - face->offset;
}

static inline void set_hull_face_plane(hull_face *face, const hull_point *a, const hull_point *b,
                                       const hull_point *c)
{
    int64_t ux = b->x - a->x, uy = b->y - a->y, uz = b->z - a->z;
    int64_t vx = c->x - a->x, vy = c->y - a->y, vz = c->z - a->z;
    int64_t x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
    face->x = x;
    face->y = y;
    face->z = z;
    face->offset = x * a->x + y * a->y + z * a->z;
    face->margin = ROUNDING_STEPS * (abs_i64(x) + abs_i64(y) + abs_i64(z));
}

static void add_hull_face(quickhull *state, uint32_t a, uint32_t b, uint32_t c)
{
    const hull_point *points = state->points;
    hull_face *face = &state->faces[state->face_count++];
    set_hull_face_plane(face, &points[state->chosen[a]], &points[state->chosen[b]],
                        &points[state->chosen[c]]);
    face->corners[0] = (uint8_t)a;
    face->corners[1] = (uint8_t)b;
    face->corners[2] = (uint8_t)c;
    face->outside = NONE;
    face->farthest = 0;
    face->max_height = 0;
}

// Moves each point of a list to the first face from `first` on that it is above, or else drops it.
static void assign_outside_points(quickhull *state, uint32_t list, uint32_t first)
{
    for (uint32_t index = list, next; index != NONE; index = next) {
        hull_point *point = &state->points[index];
        next = point->next;
        for (hull_face *face = state->faces + first; face < state->faces + state->face_count; face++) {
            int64_t above = height_above_face(face, point);
            if (above <= face->margin)
                continue;
            point->next = face->outside;
            face->outside = index;
            face->farthest = above > face->max_height ? index : face->farthest;
            face->max_height = above > face->max_height ? above : face->max_height;
            break;
        }
    }
}

// How well a point extends the corners chosen so far towards a large tetrahedron.
static int64_t seed_point_score(const quickhull *state, const hull_face *base, const hull_point *point)
{
    if (state->chosen_count == 0)
        return 1 + 5 * (int64_t)point->x + 3 * (int64_t)point->y + 2 * (int64_t)point->z;
    const hull_point *a = &state->points[state->chosen[0]];
    if (state->chosen_count == 1)
        return abs_i64(point->x - a->x) + abs_i64(point->y - a->y) + abs_i64(point->z - a->z);
    if (state->chosen_count == 3)
        return abs_i64(height_above_face(base, point));
    hull_face side;
    set_hull_face_plane(&side, a, &state->points[state->chosen[1]], point);
    return side.margin;
}

static bool build_first_tetrahedron(quickhull *state, uint32_t count)
{
    const hull_point *points = state->points;
    uint32_t *chosen = state->chosen;
    hull_face base = {0};
    for (state->chosen_count = 0; state->chosen_count < 4; state->chosen_count++) {
        if (state->chosen_count == 3)
            set_hull_face_plane(&base, &points[chosen[0]], &points[chosen[1]], &points[chosen[2]]);
        int64_t best = 0;
        for (uint32_t i = 0; i < count; i++) {
            int64_t score = seed_point_score(state, &base, &points[i]);
            if (score > best) {
                best = score;
                chosen[state->chosen_count] = i;
            }
        }
        if (best == 0)
            return false;
    }
    if (height_above_face(&base, &points[chosen[3]]) > 0)
        SWAP(uint32_t, chosen[0], chosen[1]);
    state->face_count = 0;
    add_hull_face(state, 0, 1, 2);
    add_hull_face(state, 1, 0, 3);
    add_hull_face(state, 2, 1, 3);
    add_hull_face(state, 0, 2, 3);
    assign_outside_points(state, 0, 0);
    return true;
}

// Replaces the faces that a point sees by a cone from it to their horizon.
static void insert_hull_point(quickhull *state, uint32_t point)
{
    uint32_t apex = state->chosen_count++, lists[HULL_TRIANGLES], seen = 0;
    uint8_t corners[HULL_TRIANGLES][3];
    uint64_t edges[MAX_INSERTIONS]; // For each vertex, a bit for each one that a removed edge ran to.
    memset(edges, 0, apex * sizeof *edges);
    state->chosen[apex] = point;

    for (uint32_t i = state->face_count; i-- > 0;) {
        hull_face *face = &state->faces[i];
        if (height_above_face(face, &state->points[point]) <= 0)
            continue;
        for (int k = 0; k < 3; k++)
            edges[face->corners[k]] |= (uint64_t)1 << face->corners[(k + 1) % 3];
        memcpy(corners[seen], face->corners, 3);
        lists[seen++] = face->outside;
        *face = state->faces[--state->face_count];
    }

    uint32_t first_new = state->face_count;
    for (uint32_t i = 0; i < seen; i++) {
        for (int k = 0; k < 3; k++) {
            uint32_t from = corners[i][k], to = corners[i][(k + 1) % 3];
            if (!(edges[to] >> from & 1))
                add_hull_face(state, from, to, apex);
        }
    }
    for (uint32_t i = 0; i < seen; i++)
        assign_outside_points(state, lists[i], first_new);
}

static void write_hull(const quickhull *state, const dvec3 *points, hull *result)
{
    uint8_t vertex_indices[MAX_INSERTIONS];
    memset(vertex_indices, 0xff, sizeof vertex_indices);
    dvec3 origin = points[state->chosen[0]];
    for (uint32_t i = 0; i < state->face_count; i++) {
        dvec3 corners[3];
        for (int k = 0; k < 3; k++) {
            uint8_t corner = state->faces[i].corners[k];
            dvec3 point = points[state->chosen[corner]];
            if (vertex_indices[corner] == 0xff) {
                vertex_indices[corner] = (uint8_t)result->vertex_count;
                result->vertices[result->vertex_count++] = to_vec3(point);
            }
            result->indices[result->index_count++] = vertex_indices[corner];
            corners[k] = sub(point, origin);
        }
        result->volume += dot(corners[0], cross(corners[1], corners[2])) / 6;
    }
}

sunder_result su_build_hull(hull_builder *builder, const dvec3 *points, uint32_t count, hull *result)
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

    quickhull state;
    state.points = builder->points.items;
    if (!build_first_tetrahedron(&state, count))
        return SUNDER_OK;
    while (state.face_count < HULL_TRIANGLES && state.chosen_count < MAX_INSERTIONS) {
        const hull_face *best = state.faces;
        int64_t highest = best->max_height;
        for (const hull_face *face = best + 1; face < state.faces + state.face_count; face++) {
            best = face->max_height > highest ? face : best;
            highest = face->max_height > highest ? face->max_height : highest;
        }
        if (best->outside == NONE)
            break;
        insert_hull_point(&state, best->farthest);
    }
    write_hull(&state, points, result);
    return SUNDER_OK;
}
