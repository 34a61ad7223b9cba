// Copies the components of a cut out of the posed mesh: the root into a cut mesh, and any other into a limb.
#include "character/cut/components.h"

// Counts the items in the runs whose keys are in a range.
static uint32_t count_run_items(const keyed_run_array *runs, const groups *grouped, uint32_t first_key,
                                uint32_t end_key)
{
    uint32_t count = 0;
    for (uint32_t i = grouped->starts[first_key]; i < grouped->starts[end_key]; i++)
        count += runs->items[grouped->members[i]].end - runs->items[grouped->members[i]].first;
    return count;
}

limb_size su_measure_component(const posed_mesh *mesh, const component_set *components, uint32_t index)
{
    size_t vertices = count_run_items(&components->vertex_runs, &components->vertex_groups, index, index + 1);
    size_t triangles = count_run_items(&components->triangle_runs, &components->triangle_groups,
                                       index * mesh->sections.count, (index + 1) * mesh->sections.count);
    size_t shapes = first_component_hull(components, index + 1) - first_component_hull(components, index);
    return (limb_size){vertices, 3 * triangles, .shapes = shapes};
}

// Writes the indices that a component has in one section, and returns how many there are.
static uint32_t write_component_indices(const posed_mesh *mesh, const component_set *components,
                                        uint32_t index, uint32_t section, uint32_t *restrict indices)
{
    const uint32_t *local_indices = components->local_indices, *first = indices;
    FOR_RUNS (run, components->triangle_runs, &components->triangle_groups,
              index * mesh->sections.count + section)
        for (const posed_triangle *triangle = mesh->triangles.items + run->first,
                                  *end = mesh->triangles.items + run->end;
             triangle < end; triangle++)
            for (int k = 0; k < 3; k++)
                *indices++ = local_indices[triangle->corners[k]];
    return (uint32_t)(indices - first);
}

// Copies `count` items of `bytes` each. Does nothing if `target` is NULL.
static void copy_vertex_data(void *target, size_t to, const void *source, size_t from, size_t count,
                             size_t bytes)
{
    if (target)
        memcpy((char *)target + to * bytes, (const char *)source + from * bytes, count * bytes);
}

// Copies vertices with consecutive ids into a part, in bind space.
static void copy_bind_vertices(const posed_mesh *mesh, uint32_t id, uint32_t count, uint32_t to,
                               sunder_part *part)
{
    const sunder_part *source = mesh->part;
    if (id >= source->vertex_count) {
        for (uint32_t i = 0; i < count; i++)
            su_store_vertex(part, &mesh->layout, to + i, &mesh->added.items[id + i - source->vertex_count]);
        return;
    }
    copy_vertex_data(part->positions, to, source->positions, id, count, 3 * sizeof(float));
    copy_vertex_data(part->joint_indices, to, source->joint_indices, id, count,
                     part->influence_count * sizeof(uint16_t));
    copy_vertex_data(part->weights, to, source->weights, id, count, part->influence_count * sizeof(float));
    for (unsigned which = 0; mesh->layout.attributes >> which; which++)
        copy_vertex_data(part->attributes[which], to, source->attributes[which], id, count,
                         attribute_floats(which) * sizeof(float));
}

// Pins the cloth vertices that drove skin before the cut and no longer do, and removes their edges.
static sunder_result trim_cloth(arena *scratch, const sunder_cloth *before, sunder_cloth *cloth)
{
    enum {
        ONCE_DROVE = 1,
        STILL_DRIVES = 2
    };
    uint8_t *uses;
    sunder_cloth_edge *edges = (sunder_cloth_edge *)cloth->edges;
    TRY(ALLOCATE_ZERO(scratch, uses, cloth->vertex_count));
    for (uint32_t i = 0; i < 3 * before->binding_count; i++)
        uses[before->indices[3 * before->bindings[i / 3].triangle + i % 3]] = ONCE_DROVE;
    for (uint32_t i = 0; i < 3 * cloth->binding_count; i++)
        uses[cloth->indices[3 * cloth->bindings[i / 3].triangle + i % 3]] = STILL_DRIVES;
    cloth->edge_count = 0;
    for (uint32_t i = 0; i < before->edge_count; i++)
        if (uses[edges[i].vertices[0]] != ONCE_DROVE && uses[edges[i].vertices[1]] != ONCE_DROVE)
            edges[cloth->edge_count++] = edges[i];
    for (uint32_t i = 0; i < cloth->vertex_count; i++)
        if (uses[i] == ONCE_DROVE)
            ((sunder_cloth_vertex *)cloth->vertices)[i].max_distance = 0;
    return SUNDER_OK;
}

// Fills a part with the root component. `ids` lists the ids of that component's vertices.
static sunder_result fill_cut_part(sunder_context *context, const posed_mesh *mesh,
                                   const component_set *components, index_array *ids, sunder_part *part)
{
    const vertex_origins origins = {mesh->part, mesh->added.items, mesh->added.count, ids};
    TRY(su_allocate_derived_vertices(mesh->memory, &origins, su_part_attribute_mask(mesh->part), part));
    FOR_RUNS (run, components->vertex_runs, &components->vertex_groups, components->root)
        copy_bind_vertices(mesh, mesh->vertices.items[run->first].id, run->end - run->first,
                           components->local_indices[run->first], part);
    for (uint32_t i = ids->count - mesh->part->info.cloth_vertex_count; i < ids->count; i++)
        copy_bind_vertices(mesh, ids->items[i], 1, i, part);
    TRY(RESERVE(&part->memory, &part->indices,
                su_measure_component(mesh, components, components->root).indices));
    for (uint32_t i = 0; i < mesh->sections.count; i++) {
        sunder_section section = mesh->sections.items[i];
        section.first_index = part->indices.count;
        part->indices.count += section.index_count = write_component_indices(
            mesh, components, components->root, i, part->indices.items + section.first_index);
        TRY(section.index_count ? su_append_part_section(part, section) : SUNDER_OK);
    }
    TRY(su_copy_morphs_and_cloth(context, mesh->memory, &origins, part));
    for (uint32_t i = 0; i < part->cloths.count; i++)
        TRY(trim_cloth(mesh->memory, &mesh->part->cloths.items[i], &part->cloths.items[i]));
    return SUNDER_OK;
}

sunder_result su_build_cut_mesh(sunder_context *context, const posed_mesh *mesh,
                                const component_set *components, const sunder_character_asset *asset,
                                cut_mesh **result)
{
    size_t capacity = su_measure_component(mesh, components, components->root).vertices +
                      mesh->part->info.cloth_vertex_count;
    uint32_t *new_welds, count = 0;
    index_array ids = {0};
    TRY(su_create_cut_mesh(context, result));
    cut_mesh *built = *result;
    TRY(RESERVE(mesh->memory, &ids, capacity));
    TRY(ALLOCATE_NONE(mesh->memory, new_welds, mesh->vertices.count));
    TRY(ALLOCATE_ZERO(&built->memory, built->welds, capacity));
    TRY(ALLOCATE_ZERO(&built->memory, built->sites, capacity));
    TRY(ALLOCATE_ZERO(&built->memory, built->coverings, capacity));
    TRY(ALLOCATE_ZERO(&built->memory, built->hulls, mesh->regions.count));
    FOR_RUNS (run, components->vertex_runs, &components->vertex_groups, components->root) {
        for (uint32_t i = run->first, end = run->end; i < end; i++, count++) {
            const posed_vertex vertex = mesh->vertices.items[i];
            ids.items[count] = vertex.id;
            built->welds[count] = new_welds[vertex.weld] = min_u32(new_welds[vertex.weld], count);
            built->sites[count] = vertex.site;
            built->coverings[count] = vertex.covering;
        }
    }
    ids.count = count;
    for (const component_hull *entry = components->hulls.items; entry < END_OF(components->hulls); entry++)
        if (entry->component == components->root)
            built->hulls[entry->site] = entry->hull;
    TRY(fill_cut_part(context, mesh, components, &ids, built->part));
    return su_finish_cut_mesh(context, asset, built);
}

// Appends a run of posed vertices to a limb, relative to the limb's centre.
static void add_run_to_limb(const posed_mesh *mesh, const keyed_run *run, const limb_builder *builder)
{
    sunder_mesh *target = &builder->slot->mesh;
    const uint32_t to = target->vertex_count, count = run->end - run->first,
                   id = mesh->vertices.items[run->first].id, first_added = mesh->part->vertex_count;
    const sunder_vec3 *restrict posed = mesh->positions.items + run->first, centre = to_vec3(builder->centre);
    sunder_vec3 *restrict positions = (sunder_vec3 *)target->positions.data + to;
    for (size_t i = 0; i < count; i++)
        positions[i] = (sunder_vec3){posed[i].x - centre.x, posed[i].y - centre.y, posed[i].z - centre.z};
    for (uint32_t i = 0; i < count; i++) {
        builder->slot->welds[to + i] = weld_of(mesh, run->first + i);
        builder->slot->coverings[to + i] = mesh->vertices.items[run->first + i].covering;
    }
    copy_vertex_data((void *)target->normals.data, to, mesh->normals.items, run->first, count,
                     sizeof(sunder_vec3));
    copy_vertex_data((void *)target->tangents.data, to, mesh->tangents.items, run->first, count,
                     4 * sizeof(float));
    for (unsigned which = ATTRIBUTE_UV; mesh->layout.attributes >> which; which++) {
        void *values = which == ATTRIBUTE_TANGENT ? NULL : (void *)attribute_view(target, which)->data;
        size_t bytes = attribute_floats(which) * sizeof(float);
        if (id < first_added)
            copy_vertex_data(values, to, mesh->part->attributes[which], id, count, bytes);
        for (uint32_t i = 0; id >= first_added && i < count; i++)
            copy_vertex_data(values, to + i,
                             mesh->added.items[id + i - first_added].attributes + mesh->layout.offsets[which],
                             0, 1, bytes);
    }
    for (size_t i = 0, width = mesh->part->influence_count; builder->slot->limb.bone_count && i < count;
         i++) {
        const unpacked_vertex *added = id >= first_added ? &mesh->added.items[id + i - first_added] : NULL;
        su_weight_limb_vertex(
            builder, to + i, added ? added->joints : mesh->part->joint_indices + width * (id + i),
            added ? added->weights : mesh->part->weights + width * (id + i), mesh->part->influence_count);
    }
    target->vertex_count += count;
}

uint32_t su_bind_component(const posed_mesh *mesh, const component_set *components, uint32_t index,
                           limb_builder *builder)
{
    const vertex_origins origins = posed_origins(mesh);
    uint32_t count = 0;
    FOR_RUNS (run, components->vertex_runs, &components->vertex_groups, index)
        for (uint32_t i = run->first; mesh->part->cloths.count && i < run->end; i++)
            count += su_bind_limb_vertices(builder, mesh->part,
                                           nearest_source_vertex(&origins, mesh->vertices.items[i].id), 1,
                                           components->local_indices[i]);
    return count;
}

void su_add_component_to_limb(const posed_mesh *mesh, const component_set *components, uint32_t index,
                              limb_builder *builder)
{
    sunder_mesh *target = &builder->slot->mesh;
    FOR_RUNS (run, components->vertex_runs, &components->vertex_groups, index)
        add_run_to_limb(mesh, run, builder);
    if (builder->slot->limb.bone_count)
        su_bind_component(mesh, components, index, builder);
    builder->slot->weld_count = mesh->vertices.count;
    for (uint32_t i = 0; i < mesh->sections.count; i++) {
        uint32_t count = write_component_indices(mesh, components, index, i,
                                                 (uint32_t *)target->indices + target->index_count);
        if (count)
            su_add_limb_section(builder, &mesh->sections.items[i])->index_count = count;
        target->index_count += count;
    }
}
