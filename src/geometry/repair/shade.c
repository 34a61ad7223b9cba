// Walks the fan of triangles around each vertex. It computes missing normals, lets equal corners share one
// record of attributes, and finds the direction into the solid.
#include "geometry/repair/repair_mesh.h"

// A nudge's length, as a fraction of the body's tolerance. It outweighs the rounding of floats.
#define NUDGE_FRACTION 0.125

// A fan with more distinct corners than this may keep equal ones apart.
#define MAX_COMPARED 16

typedef struct vertex_finisher {
    const repair_mesh *mesh;
    const material_group *group;
    const uint8_t *flags;
    double crease_cosine;
    groups corners;   // The group's half-edges, counted from its first, by their start vertex.
    uint8_t *visited; // For each of those half-edges.
} vertex_finisher;

typedef struct fan_corner {
    uint32_t half_edge;
    bool added;   // Repair added its triangle.
    double area;  // Twice the area of its triangle.
    dvec3 flat;   // Its triangle's unit normal.
    dvec3 smooth; // The mean normal of the triangles between the nearest creases.
} fan_corner;

typedef ARRAY(fan_corner) fan_array;

static sunder_result list_fan_corners(const vertex_finisher *pass, arena *scratch, uint32_t start,
                                      fan_array *fan)
{
    const sunder_solid *solid = pass->mesh->solid;
    uint32_t half_edge = start;
    fan->count = 0;
    do {
        const solid_triangle *triangle = &solid->triangles.items[half_edge / 3];
        dvec3 normal = triangle_normal(solid->positions.items, triangle);
        double area = length(normal);
        uint8_t flags = pass->flags[half_edge / 3 - pass->group->first_triangle];
        TRY(PUSH(scratch, fan,
                 (fan_corner){half_edge, flags & TRIANGLE_ADDED, area, scale(normal, area > 0 ? 1 / area : 0),
                              splat(0)}));
        pass->visited[half_edge - 3 * pass->group->first_triangle] = true;
        half_edge = solid->twins.items[previous_half_edge(half_edge)];
    } while (half_edge != start);
    return SUNDER_OK;
}

static bool has_crease_before(const vertex_finisher *pass, const fan_array *fan, uint32_t index)
{
    const fan_corner *a = &fan->items[index ? index - 1 : fan->count - 1], *b = &fan->items[index];
    return a->added != b->added || dot(a->flat, b->flat) < pass->crease_cosine;
}

static uint32_t wrap_fan_index(const fan_array *fan, uint32_t index)
{
    return index < fan->count ? index : index - fan->count;
}

// Averages the normals between creases. Returns the sum of those averages, which points out of the solid.
static dvec3 smooth_fan_normals(const vertex_finisher *pass, fan_array *fan)
{
    uint32_t start = 0;
    while (start < fan->count && !has_crease_before(pass, fan, start))
        start++;
    bool creased = start < fan->count;
    start = creased ? start : 0;
    uint32_t stop = start + fan->count;

    dvec3 outward = splat(0);
    for (uint32_t first = start, end; first < stop; first = end) {
        dvec3 sum = splat(0);
        end = first;
        do {
            const fan_corner *corner = &fan->items[wrap_fan_index(fan, end++)];
            sum = add_scaled(sum, corner->flat, corner->area);
        } while (end < stop && !(creased && has_crease_before(pass, fan, wrap_fan_index(fan, end))));
        sum = normalize(sum);
        outward = add(outward, sum);
        for (uint32_t i = first; i < end; i++)
            fan->items[wrap_fan_index(fan, i)].smooth = sum;
    }
    return outward;
}

// Fills in a corner's normal if it has none, and reverses one that its flipped triangle now contradicts.
static void finish_corner_normal(const vertex_finisher *pass, const fan_corner *corner, float *record)
{
    const vertex_layout *layout = &pass->mesh->solid->layout;
    dvec3 normal = load3(record);
    if (length_squared(normal) == 0) {
        store3(record, length_squared(corner->smooth) > 0 ? corner->smooth : unit_axis(1));
        // An added face has the tangent of a neighbour, which may lie along its own normal.
        if (corner->added && layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT))
            store3(record + layout->offsets[ATTRIBUTE_TANGENT], axes_from_normal(load3(record)).u);
    } else if (pass->flags[corner->half_edge / 3 - pass->group->first_triangle] & TRIANGLE_FLIPPED &&
               dot(normal, corner->flat) < 0) {
        store3(record, negate(normal));
        if (layout->attributes & ATTRIBUTE_BIT(ATTRIBUTE_TANGENT))
            record[layout->offsets[ATTRIBUTE_TANGENT] + 3] *= -1;
    }
}

static bool attribute_records_equal(const float *a, const float *b, uint32_t floats)
{
    for (uint32_t i = 0; i < floats; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

// Appends the fan's distinct records, and sets each corner to its record's offset in the batch's floats.
static sunder_result write_fan_attributes(const vertex_finisher *pass, arena *kept, const fan_array *fan,
                                          float_array *records)
{
    sunder_solid *solid = pass->mesh->solid;
    uint32_t floats = solid->layout.floats, first = records->count;
    TRY(RESERVE(kept, records, (size_t)fan->count * floats));
    for (const fan_corner *corner = fan->items; corner < END_OF(*fan); corner++) {
        uint32_t *id = &solid->triangles.items[corner->half_edge / 3].corners[corner->half_edge % 3];
        if (*id == NONE)
            continue;
        float *record = records->items + records->count;
        memcpy(record, pass->mesh->attributes.items + (size_t)*id * floats, floats * sizeof *record);
        finish_corner_normal(pass, corner, record);

        uint32_t offset = records->count - min_u32(records->count - first, MAX_COMPARED * floats);
        while (offset < records->count && !attribute_records_equal(records->items + offset, record, floats))
            offset += floats;
        records->count += offset == records->count ? floats : 0;
        *id = offset;
    }
    return SUNDER_OK;
}

static sunder_result finish_vertex_batch(void *data, batch *task)
{
    const vertex_finisher *pass = data;
    sunder_solid *solid = pass->mesh->solid;
    fan_array fan = {0};
    float_array records = {0};
    double area = 0;
    TRY(RESERVE(&task->kept, &records, (task->end - task->begin) * solid->layout.floats * 3 / 2));
    for (uint32_t vertex = task->begin; vertex < task->end; vertex++) {
        uint32_t id = pass->group->first_vertex + vertex;
        const uint32_t *corners = group_members(&pass->corners, id);
        dvec3 outward = splat(0);
        for (uint32_t i = 0; i < group_size(&pass->corners, id); i++) {
            if (pass->visited[corners[i]])
                continue;
            TRY(list_fan_corners(pass, &task->scratch, 3 * pass->group->first_triangle + corners[i], &fan));
            outward = add(outward, smooth_fan_normals(pass, &fan));
            TRY(write_fan_attributes(pass, &task->kept, &fan, &records));
            for (uint32_t k = 0; k < fan.count; k++)
                area += fan.items[k].added ? 0 : fan.items[k].area;
        }
        uint32_t body = solid->triangles.items[pass->group->first_triangle + corners[0] / 3].body;
        double step =
            NUDGE_FRACTION * solid->tolerances.items[body] / maximum(max_component(absolute(outward)), 0.5);
        solid->nudges.items[id] = to_vec3(scale(outward, -step));
    }
    task->partial_sum = area / 6;
    KEEP(task, 0, records);
    return SUNDER_OK;
}

static sunder_result renumber_attribute_records(void *data, batch *task)
{
    const vertex_finisher *pass = data;
    sunder_solid *solid = pass->mesh->solid;
    solid_triangle *triangles = solid->triangles.items + pass->group->first_triangle;
    const uint32_t *starts = pass->corners.starts + pass->group->first_vertex;
    for (uint32_t i = starts[task->begin]; i < starts[task->end]; i++) {
        uint32_t corner = pass->corners.members[i], *id = &triangles[corner / 3].corners[corner % 3];
        if (*id != NONE)
            *id = (*id + task->outputs[0].offset) / solid->layout.floats;
    }
    return SUNDER_OK;
}

static sunder_result join_attribute_records(void *data, parallel_loop *loop)
{
    const vertex_finisher *pass = data;
    sunder_solid *solid = pass->mesh->solid;
    solid->report.outer_area += batch_sum(loop);
    TRY(GATHER(loop, 0, &solid->memory, &solid->attributes));
    return su_run_again(loop, data, renumber_attribute_records);
}

sunder_result su_finish_vertices(repair_mesh *mesh, const material_group *group, const uint8_t *flags)
{
    sunder_solid *solid = mesh->solid;
    vertex_finisher pass = {mesh, group, flags, .crease_cosine = su_unit_circle(mesh->desc->crease_angle).x};
    uint32_t count = 3 * group->triangle_count, *vertices;
    TRY(ALLOCATE(mesh->memory, vertices, count));
    for (uint32_t t = 0; t < group->triangle_count; t++) {
        const solid_triangle *triangle = &solid->triangles.items[group->first_triangle + t];
        memcpy(&vertices[3 * (size_t)t], triangle->vertices, sizeof triangle->vertices);
        solid->report.added_triangles += (flags[t] & TRIANGLE_ADDED) != 0;
        if (flags[t] & TRIANGLE_ADDED && triangle->corners[0] != NONE)
            solid->report.added_area += length(triangle_normal(solid->positions.items, triangle)) / 2;
    }
    TRY(su_group(mesh->memory, vertices, sizeof *vertices, count, solid->positions.count, &pass.corners));
    su_free(mesh->memory, vertices);

    TRY(ALLOCATE_ZERO(mesh->memory, pass.visited, count));
    TRY(EXTEND(&solid->memory, &solid->nudges, group->vertex_count));
    return su_parallel(mesh->context, group->vertex_count, 2048, &pass, finish_vertex_batch,
                       join_attribute_records);
}
