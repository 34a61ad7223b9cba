// Copies a solid, and sorts its bodies into new material groups.
#include "geometry/parts.h"

#include "base/sort.h"

#define COPY_ARRAY(memory, array) \
    ((array).capacity = (array).count, DUPLICATE(memory, (array).items, (array).count))

sunder_result su_copy_solid_to_divide(solid_divider *divider, const sunder_solid *source)
{
    TRY(ALLOCATED(divider->solid = su_copy(divider->memory, source, 1, sizeof *source)));
    sunder_solid *copy = divider->solid;
    TRY(COPY_ARRAY(divider->memory, copy->triangles));
    TRY(COPY_ARRAY(divider->memory, copy->twins));
    TRY(COPY_ARRAY(divider->memory, copy->tolerances));
    for (uint32_t body = 0; body < copy->tolerances.count; body++)
        TRY(PUSH(divider->memory, &divider->source_bodies, body));
    return COPY_ARRAY(divider->memory, copy->cut_formats);
}

// Relative to the solid's middle, to keep the rounding small.
static double cone_volume_in_solid(const sunder_solid *solid, const solid_triangle *triangle)
{
    dvec3 corner = sub(solid->positions.items[triangle->vertices[0]], box_centre(solid->report.bounds));
    return dot(triangle_normal(solid->positions.items, triangle), corner) / 6;
}

void su_measure_bodies(const sunder_solid *solid, double *volumes)
{
    memset(volumes, 0, solid->tolerances.count * sizeof *volumes);
    for (const solid_triangle *t = solid->triangles.items; t < END_OF(solid->triangles); t++)
        volumes[t->body] += cone_volume_in_solid(solid, t);
}

// Fills in the triangles and twins in the order of `parts`. Their vertices are NONE.
static sunder_result reorder_triangles(solid_divider *divider, const sunder_solid *old, const groups *parts)
{
    sunder_solid *solid = divider->solid;
    uint32_t count = old->triangles.count, *new_index;
    TRY(ALLOCATE(divider->memory, new_index, count));
    TRY(ALLOCATE(divider->memory, solid->triangles.items, count));
    TRY(ALLOCATE(divider->memory, solid->twins.items, 3 * (size_t)count));
    for (uint32_t i = 0; i < count; i++)
        new_index[parts->members[i]] = i;
    for (uint32_t i = 0; i < count; i++) {
        solid->triangles.items[i] = old->triangles.items[parts->members[i]];
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t twin = old->twins.items[3 * parts->members[i] + k];
            solid->twins.items[3 * i + k] = 3 * new_index[twin / 3] + twin % 3;
            solid->triangles.items[i].vertices[k] = NONE;
        }
    }
    su_free(divider->memory, new_index);
    return SUNDER_OK;
}

// Gives the fan of triangles around the start of a half-edge a copy of the old solid's `vertex`.
static sunder_result add_fan_vertex(solid_divider *divider, const sunder_solid *old, uint32_t half_edge,
                                    uint32_t vertex)
{
    sunder_solid *solid = divider->solid;
    for (; half_edge_start(solid->triangles.items, half_edge) == NONE;
         half_edge = next_half_edge(solid->twins.items[half_edge]))
        solid->triangles.items[half_edge / 3].vertices[half_edge % 3] = solid->positions.count;
    TRY(PUSH(divider->memory, &solid->nudges, old->nudges.items[vertex]));
    return PUSH(divider->memory, &solid->positions, old->positions.items[vertex]);
}

static sunder_result add_part_group(solid_divider *divider, const sunder_solid *old, const groups *parts,
                                    uint32_t part)
{
    sunder_solid *solid = divider->solid;
    material_group group = {.first_triangle = parts->starts[part],
                            .triangle_count = group_size(parts, part),
                            .first_vertex = solid->positions.count};
    for (uint32_t i = parts->starts[part]; i < parts->starts[part + 1]; i++) {
        const solid_triangle *source = &old->triangles.items[parts->members[i]];
        for (uint32_t k = 0; k < 3; k++)
            if (solid->triangles.items[i].vertices[k] == NONE)
                TRY(add_fan_vertex(divider, old, 3 * i + k, source->vertices[k]));
        group.volume += cone_volume_in_solid(old, source);
        group.area += length(triangle_normal(old->positions.items, source)) / 2;
    }
    group.vertex_count = solid->positions.count - group.first_vertex;
    group.bounds = box_of_points(solid->positions.items + group.first_vertex, group.vertex_count);
    return PUSH(divider->memory, &solid->material_groups, group);
}

sunder_result su_regroup_solid(solid_divider *divider, const uint32_t *part_of, uint32_t part_count)
{
    sunder_solid *solid = divider->solid, old = *solid;
    uint32_t *keys;
    groups parts;
    TRY(ALLOCATE(divider->memory, keys, old.triangles.count));
    for (uint32_t i = 0; i < old.triangles.count; i++)
        keys[i] = part_of[old.triangles.items[i].body];
    TRY(su_group(divider->memory, keys, sizeof *keys, old.triangles.count, part_count, &parts));
    TRY(reorder_triangles(divider, &old, &parts));
    memset(&solid->positions, 0, sizeof solid->positions);
    memset(&solid->nudges, 0, sizeof solid->nudges);
    memset(&solid->material_groups, 0, sizeof solid->material_groups);
    for (uint32_t part = 0; part < part_count; part++)
        TRY(add_part_group(divider, &old, &parts, part));
    for (uint32_t body = 0; body < solid->tolerances.count; body++)
        solid->material_groups.items[part_of[body]].body_count++;
    su_free(divider->memory, keys);
    su_free_groups(divider->memory, &parts);
    su_free(divider->memory, old.triangles.items);
    su_free(divider->memory, old.twins.items);
    return SUNDER_OK;
}
