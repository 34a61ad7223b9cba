// Gives a sheet a back and a rim. The sheet itself stays where it is, as the front.
#include "geometry/repair/draft.h"

#define THICKNESS_OF_MODEL 0.01
#define THICKNESS_OF_SHEET 0.1

// At a crease the back moves farther, to keep the thickness even, but at most by this factor.
#define MITRE_LIMIT 2.0

// Where a sheet curls tighter than its thickness, the back turns inside out. The thickness is halved, at
// most so many times, until the solid has a fair share of the volume that a flat sheet would.
enum {
    MAX_HALVINGS = 8
};
#define FAIR_VOLUME 0.5

typedef struct back_vertex {
    uint32_t front;
    dvec3 direction;
    double least_cosine;
} back_vertex;

typedef struct sheet {
    draft *work;
    const uint32_t *triangles;
    uint32_t count, first_back;
    uint32_t *back_of;
    ARRAY(back_vertex) backs;
} sheet;

static back_vertex *back_at(const sheet *front, uint32_t vertex)
{
    return &front->backs.items[front->back_of[vertex] - front->first_back];
}

static sunder_result aim_back_vertices(sheet *front)
{
    draft *work = front->work;
    for (uint32_t i = 0; i < front->count; i++) {
        const uint32_t *v = work->triangles.items[front->triangles[i]].vertices;
        dvec3 corners[3], normal = normalize(draft_normal(work, front->triangles[i]));
        load_corners(work->positions.items, v, corners);
        for (int k = 0; k < 3; k++) {
            if (front->back_of[v[k]] == NONE) {
                front->back_of[v[k]] = front->first_back + front->backs.count;
                TRY(PUSH(work->memory, &front->backs, (back_vertex){v[k], splat(0), 1}));
            }
            back_vertex *back = back_at(front, v[k]);
            back->direction = add_scaled(back->direction, normal, -corner_weight(corners, k));
        }
    }
    for (uint32_t i = 0; i < front->backs.count; i++)
        front->backs.items[i].direction = normalize(front->backs.items[i].direction);

    for (uint32_t i = 0; i < front->count; i++) {
        dvec3 inward = negate(normalize(draft_normal(work, front->triangles[i])));
        for (int k = 0; k < 3 && length_squared(inward) > 0; k++) {
            back_vertex *back = back_at(front, work->triangles.items[front->triangles[i]].vertices[k]);
            if (length_squared(back->direction) == 0)
                back->direction = inward;
            back->least_cosine = minimum(back->least_cosine, dot(back->direction, inward));
        }
    }
    return SUNDER_OK;
}

static sunder_result add_back_and_rim(const sheet *front, uint32_t shell_index, const index_array *rim)
{
    draft *work = front->work;
    const uint32_t *back_of = front->back_of;
    for (uint32_t i = 0; i < front->count; i++) {
        const uint32_t *v = work->triangles.items[front->triangles[i]].vertices;
        TRY(su_add_interior_triangle(work, back_of[v[0]], back_of[v[2]], back_of[v[1]], shell_index));
    }
    for (uint32_t i = 0; i < rim->count; i++) {
        uint32_t from = start_of(work->triangles.items, rim->items[i]);
        uint32_t to = end_of(work->triangles.items, rim->items[i]);
        TRY(su_add_interior_triangle(work, to, from, back_of[from], shell_index));
        TRY(su_add_interior_triangle(work, to, back_of[from], back_of[to], shell_index));
    }
    return SUNDER_OK;
}

// Returns the volume of the solid.
static double place_back(const sheet *front, uint32_t first_added, double thickness)
{
    draft *work = front->work;
    dvec3 *positions = work->positions.items,
          apex = positions[work->triangles.items[front->triangles[0]].vertices[0]];
    for (uint32_t i = 0; i < front->backs.count; i++) {
        const back_vertex *back = &front->backs.items[i];
        double depth = thickness / maximum(back->least_cosine, 1 / MITRE_LIMIT);
        positions[front->first_back + i] = add_scaled(positions[back->front], back->direction, depth);
    }
    double volume = 0;
    for (uint32_t i = 0; i < front->count; i++)
        volume += cone_volume(work, front->triangles[i], apex);
    for (uint32_t t = first_added; t < work->triangles.count; t++)
        volume += cone_volume(work, t, apex);
    return volume;
}

sunder_result su_thicken(draft *work, uint32_t shell_index, const index_array *rim, uint32_t *back_of)
{
    const shell *measured = &work->shells.items[shell_index];
    sheet front = {.work = work,
                   .triangles = group_members(&work->shell_triangles, shell_index),
                   .count = group_size(&work->shell_triangles, shell_index),
                   .first_back = work->positions.count};
    front.back_of = back_of;
    uint32_t first_added = work->triangles.count;
    TRY(RESERVE(work->memory, &front.backs, front.count));
    TRY(aim_back_vertices(&front));
    TRY(RESERVE(work->memory, &work->positions, front.backs.count));
    work->positions.count += front.backs.count;
    TRY(add_back_and_rim(&front, shell_index, rim));

    double thickness = work->desc->thickness > 0
                           ? work->desc->thickness
                           : minimum(THICKNESS_OF_MODEL * box_max_extent(work->solid->report.bounds),
                                     THICKNESS_OF_SHEET * box_max_extent(measured->bounds));
    for (int halvings = 0; halvings <= MAX_HALVINGS; halvings++, thickness /= 2)
        if (place_back(&front, first_added, thickness) >= FAIR_VOLUME * thickness * measured->area)
            break;
    su_free(work->memory, front.backs.items);
    return SUNDER_OK;
}
