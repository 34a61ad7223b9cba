// Groups the vertices and triangles of a posed mesh by component, a run at a time.
#include "character/cut/components.h"

sunder_result su_group_vertex_runs(const posed_mesh *mesh, component_set *components)
{
    const posed_vertex *vertices = mesh->vertices.items;
    const uint32_t *of_vertex = components->of_vertex, count = mesh->vertices.count,
                   first_added = count - mesh->added.count;
    uint32_t *sizes;
    TRY(ALLOCATE_ZERO(mesh->memory, sizes, components->count));
    TRY(ALLOCATE(mesh->memory, components->local_indices, count));
    TRY(RESERVE(mesh->memory, &components->vertex_runs, mesh->added.count + 256));
    for (uint32_t first = 0, end; first < count; first = end) {
        const uint32_t index = of_vertex[first], shift = vertices[first].id - first,
                       last = first < first_added ? first_added : count;
        for (end = first + 1; end < last && !((of_vertex[end] ^ index) |
                                              (uint32_t)(vertices[end].site ^ vertices[first].site) |
                                              (vertices[end].id - end - shift));)
            end++;
        if (index == NONE)
            continue;
        for (uint32_t i = first, start = sizes[index] - first, *local_indices = components->local_indices;
             i < end; i++)
            local_indices[i] = start + i;
        sizes[index] += end - first;
        TRY(PUSH(mesh->memory, &components->vertex_runs, (keyed_run){index, first, end}));
    }
    return GROUP_BY(mesh->memory, &components->vertex_runs, key, components->count,
                    &components->vertex_groups);
}

static uint32_t triangle_run_key(const posed_mesh *mesh, const component_set *components, uint32_t index)
{
    const posed_triangle *triangle = &mesh->triangles.items[index];
    return triangle->section == NONE
               ? NONE
               : components->of_vertex[triangle->corners[0]] * mesh->sections.count + triangle->section;
}

static sunder_result add_triangle_runs(const posed_mesh *mesh, component_set *components, uint32_t first,
                                       uint32_t last)
{
    for (uint32_t end; first < last; first = end) {
        uint32_t key = triangle_run_key(mesh, components, first);
        for (end = first + 1; end < last && triangle_run_key(mesh, components, end) == key;)
            end++;
        if (key != NONE)
            TRY(PUSH(mesh->memory, &components->triangle_runs, (keyed_run){key, first, end}));
    }
    return SUNDER_OK;
}

sunder_result su_group_triangle_runs(const posed_mesh *mesh, component_set *components)
{
    uint32_t done = 0;
    TRY((uint64_t)components->count * mesh->sections.count < INT32_MAX ? SUNDER_OK : SUNDER_OUT_OF_MEMORY);
    TRY(RESERVE(mesh->memory, &components->triangle_runs, mesh->added.count + 256));
    for (const keyed_run *run = mesh->uniform_runs.items; run < END_OF(mesh->uniform_runs); run++) {
        if (mesh->regions.items[run->key].touched)
            continue;
        TRY(add_triangle_runs(mesh, components, done, run->first));
        TRY(PUSH(mesh->memory, &components->triangle_runs,
                 (keyed_run){triangle_run_key(mesh, components, run->first), run->first, done = run->end}));
    }
    TRY(add_triangle_runs(mesh, components, done, mesh->triangles.count));
    return GROUP_BY(mesh->memory, &components->triangle_runs, key, components->count * mesh->sections.count,
                    &components->triangle_groups);
}
