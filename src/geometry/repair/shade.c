// Walks the fan of triangles around each vertex. It makes the normals that are missing, lets equal corners
// share one record of attributes, and finds the way into the solid.
#include "geometry/repair/draft.h"

// A share of the body's tolerance: enough to outweigh the rounding of floats, and well within it.
#define NUDGE 0.125

// A fan with more distinct corners than this may keep equal ones apart.
enum {
    MAX_COMPARED = 16
};

typedef struct solid_shading {
    const draft *work;
    const solid_lot *lot;
    const uint8_t *flags;
    double crease_cosine;
    groups corners;   // The lot's half-edges, counted from its first, by the vertex that they start at.
    uint8_t *visited; // For each of those.
} solid_shading;

typedef struct fan_corner {
    uint32_t half_edge;
    bool added;
    double area;  // Twice its triangle's.
    dvec3 facing; // Its triangle's unit normal.
    dvec3 smooth; // The normal of its side of the nearest creases.
} fan_corner;

typedef ARRAY(fan_corner) fan_array;

static sunder_result walk_fan(const solid_shading *shade, arena *scratch, uint32_t start, fan_array *fan)
{
    const sunder_solid *solid = shade->work->solid;
    uint32_t half_edge = start;
    fan->count = 0;
    do {
        const solid_triangle *triangle = &solid->triangles.items[half_edge / 3];
        dvec3 normal = triangle_normal(solid->positions.items, triangle);
        double area = length(normal);
        TRY(PUSH(scratch, fan,
                 (fan_corner){half_edge, triangle->look == NONE, area, scale(normal, area > 0 ? 1 / area : 0),
                              splat(0)}));
        shade->visited[half_edge - 3 * shade->lot->first_triangle] = true;
        half_edge = solid->twins.items[previous_half_edge(half_edge)];
    } while (half_edge != start);
    return SUNDER_OK;
}

static bool creased_before(const solid_shading *shade, const fan_array *fan, uint32_t index)
{
    const fan_corner *a = &fan->items[index ? index - 1 : fan->count - 1], *b = &fan->items[index];
    return a->added != b->added || dot(a->facing, b->facing) < shade->crease_cosine;
}

static uint32_t wrapped(const fan_array *fan, uint32_t index)
{
    return index < fan->count ? index : index - fan->count;
}

// Smooths between creases. Returns the sum of the sides' normals, which points out of every one of them.
static dvec3 smooth_fan(const solid_shading *shade, fan_array *fan)
{
    uint32_t start = 0;
    while (start < fan->count && !creased_before(shade, fan, start))
        start++;
    uint32_t stop = start == fan->count ? fan->count : start + fan->count;
    bool creased = start < fan->count;

    dvec3 outward = splat(0);
    for (uint32_t first = creased ? start : 0, end; first < stop; first = end) {
        dvec3 sum = splat(0);
        end = first;
        do {
            const fan_corner *corner = &fan->items[wrapped(fan, end++)];
            sum = add_scaled(sum, corner->facing, corner->area);
        } while (end < stop && !(creased && creased_before(shade, fan, wrapped(fan, end))));
        sum = normalize(sum);
        outward = add(outward, sum);
        for (uint32_t i = first; i < end; i++)
            fan->items[wrapped(fan, i)].smooth = sum;
    }
    return outward;
}

static void finish_record(const solid_shading *shade, const fan_corner *corner, float *record)
{
    const vertex_layout *layout = &shade->work->solid->layout;
    dvec3 normal = load3(record);
    if (length_squared(normal) == 0) {
        store3(record, length_squared(corner->smooth) > 0 ? corner->smooth : unit_axis(1));
    } else if (shade->flags[corner->half_edge / 3 - shade->lot->first_triangle] & TRIANGLE_FLIPPED &&
               dot(normal, corner->facing) < 0) {
        store3(record, negate(normal));
        if (layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT))
            record[layout->offsets[ATTRIBUTE_TANGENT] + 3] *= -1;
    }
}

static bool same_record(const float *a, const float *b, uint32_t floats)
{
    for (uint32_t i = 0; i < floats; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

// Leaves each corner with the place of its record among the batch's floats.
static sunder_result write_records(const solid_shading *shade, arena *kept, const fan_array *fan,
                                   float_array *records)
{
    sunder_solid *solid = shade->work->solid;
    uint32_t floats = solid->layout.floats, first = records->count;
    TRY(RESERVE(kept, records, (size_t)fan->count * floats));
    for (const fan_corner *corner = fan->items; corner < END_OF(*fan); corner++) {
        if (corner->added)
            continue;
        uint32_t *id = &solid->triangles.items[corner->half_edge / 3].corners[corner->half_edge % 3];
        float *record = records->items + records->count;
        memcpy(record, shade->work->attributes.items + (size_t)*id * floats, floats * sizeof *record);
        finish_record(shade, corner, record);

        uint32_t place = records->count - min_u32(records->count - first, MAX_COMPARED * floats);
        while (place < records->count && !same_record(records->items + place, record, floats))
            place += floats;
        records->count += place == records->count ? floats : 0;
        *id = place;
    }
    return SUNDER_OK;
}

static sunder_result shade_vertices(void *data, batch *share)
{
    const solid_shading *shade = data;
    sunder_solid *solid = shade->work->solid;
    fan_array fan = {0};
    float_array records = {0};
    double area = 0;
    TRY(RESERVE(&share->kept, &records, (share->end - share->begin) * solid->layout.floats * 3 / 2));
    for (uint32_t vertex = share->begin; vertex < share->end; vertex++) {
        uint32_t id = shade->lot->first_vertex + vertex;
        const uint32_t *corners = group_members(&shade->corners, id);
        dvec3 outward = splat(0);
        for (uint32_t i = 0; i < group_size(&shade->corners, id); i++) {
            if (shade->visited[corners[i]])
                continue;
            TRY(walk_fan(shade, &share->scratch, 3 * shade->lot->first_triangle + corners[i], &fan));
            outward = add(outward, smooth_fan(shade, &fan));
            TRY(write_records(shade, &share->kept, &fan, &records));
            for (uint32_t k = 0; k < fan.count; k++)
                area += fan.items[k].added ? 0 : fan.items[k].area;
        }
        uint32_t body = solid->triangles.items[shade->lot->first_triangle + corners[0] / 3].body;
        double step = NUDGE * solid->tolerances.items[body] / maximum(max_component(absolute(outward)), 0.5);
        solid->nudges.items[id] = to_vec3(scale(outward, -step));
    }
    share->partial_sum = area / 6;
    KEEP(share, 0, records);
    return SUNDER_OK;
}

static sunder_result number_records(void *data, batch *share)
{
    const solid_shading *shade = data;
    sunder_solid *solid = shade->work->solid;
    solid_triangle *triangles = solid->triangles.items + shade->lot->first_triangle;
    const uint32_t *starts = shade->corners.starts + shade->lot->first_vertex;
    for (uint32_t i = starts[share->begin]; i < starts[share->end]; i++) {
        uint32_t corner = shade->corners.members[i], *id = &triangles[corner / 3].corners[corner % 3];
        if (*id != NONE)
            *id = (*id + share->outputs[0].offset) / solid->layout.floats;
    }
    return SUNDER_OK;
}

static sunder_result join_records(void *data, parallel_loop *loop)
{
    const solid_shading *shade = data;
    sunder_solid *solid = shade->work->solid;
    solid->report.outer_area += batch_sum(loop);
    TRY(GATHER(loop, 0, &solid->memory, &solid->attributes));
    return su_run_again(loop, data, number_records);
}

sunder_result su_shade_lot(draft *work, const solid_lot *lot, const uint8_t *flags)
{
    sunder_solid *solid = work->solid;
    solid_shading shade = {work, lot, flags, .crease_cosine = su_unit_circle(work->desc->crease_angle).x};
    uint32_t count = 3 * lot->triangle_count, *vertices;
    TRY(ALLOCATE(work->memory, vertices, count));
    for (uint32_t t = 0; t < lot->triangle_count; t++) {
        const solid_triangle *triangle = &solid->triangles.items[lot->first_triangle + t];
        memcpy(&vertices[3 * (size_t)t], triangle->vertices, sizeof triangle->vertices);
        solid->report.added_triangles += triangle->look == NONE;
    }
    TRY(su_group(work->memory, vertices, sizeof *vertices, count, solid->positions.count, &shade.corners));
    su_free(work->memory, vertices);

    TRY(ALLOCATE_ZERO(work->memory, shade.visited, count));
    TRY(EXTEND(&solid->memory, &solid->nudges, lot->vertex_count));
    return su_parallel(work->context, lot->vertex_count, 2048, &shade, shade_vertices, join_records);
}
