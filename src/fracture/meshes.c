// Turns each chunk's facets into sections: first the indices, which count the vertices, then the vertices.
#include "fracture/meshes.h"

enum {
    SECTIONS,
    VERTICES
};

typedef struct mesh_pass {
    fracture_state *state;
    uint32_t *first_indices; // For each chunk.
    double *uv_scales;       // For each material.
} mesh_pass;

typedef struct chunk_mesher {
    const fracture_state *state;
    batch *task;
    ARRAY(section) sections;
    ARRAY(vertex_source) vertices;
    key_value_array facets; // Of the current chunk, sorted by format.
    map vertex_map;
    uint32_t next_index;
} chunk_mesher;

static sunder_result count_indices(void *data, batch *task)
{
    const mesh_pass *pass = data;
    const fracture_state *state = pass->state;
    for (uint32_t chunk = task->begin; chunk < task->end; chunk++) {
        uint32_t count = 0, pieces = group_size(&state->chunk_pieces, chunk);
        for (uint32_t i = 0; i < pieces; i++) {
            const cell_piece *piece = piece_at(state, group_members(&state->chunk_pieces, chunk)[i]);
            count += piece->facet_count;
            for (uint32_t k = 0; pieces > 1 && k < piece->facet_count; k++)
                count -= is_inside_chunk(state, &piece_facets(&state->cut, piece)[k]);
        }
        pass->first_indices[chunk] = 3 * count;
    }
    return SUNDER_OK;
}

// Lists a chunk's visible facets, sorted by format.
static sunder_result list_facets(chunk_mesher *mesher, uint32_t chunk)
{
    const fracture_state *state = mesher->state;
    bool in_order = true;
    uint32_t pieces = group_size(&state->chunk_pieces, chunk), last_format = 0;
    mesher->facets.count = 0;
    for (uint32_t i = 0; i < pieces; i++) {
        const cell_piece *piece = piece_at(state, group_members(&state->chunk_pieces, chunk)[i]);
        TRY(RESERVE(&mesher->task->scratch, &mesher->facets, piece->facet_count));
        for (uint32_t index = piece->first_facet; index < piece->first_facet + piece->facet_count; index++) {
            const facet *triangle = &state->cut.facets.items[index];
            if (pieces > 1 && is_inside_chunk(state, triangle))
                continue;
            uint32_t source = triangle->source;
            uint32_t format = source & CAP_SOURCE ? state->solid->cut_formats.items[piece->body]
                                                  : state->solid->triangles.items[source].format;
            mesher->facets.items[mesher->facets.count++] = (key_value){format, index};
            in_order = in_order && format >= last_format;
            last_format = format;
        }
    }
    return in_order ? SUNDER_OK : su_sort(&mesher->task->scratch, mesher->facets.items, mesher->facets.count);
}

// Adds a whole cap that is a triangle fan, and returns its triangle count. Its points are in order and not
// shared, so they need no hashing.
static uint32_t add_cap_fan(chunk_mesher *mesher, section *range, const facet *first, const cap *face)
{
    const fracture_state *state = mesher->state;
    uint32_t count = face->index_count / 3, base = range->vertex_count;
    const uint32_t *points = state->cut.cap_indices.items + face->first_index;
    uint32_t reversed = first->points[1] != points[1],
             *indices = state->result->indices.items + mesher->next_index;
    vertex_source *vertices = mesher->vertices.items + mesher->vertices.count;
    vertices[0] = (vertex_source){points[0], first->source};
    vertices[1] = (vertex_source){points[1], first->source};
    for (uint32_t i = 0; i < count; i++) {
        vertices[i + 2] = (vertex_source){points[3 * i + 2], first->source};
        *indices++ = base;
        *indices++ = base + i + 1 + reversed;
        *indices++ = base + i + 2 - reversed;
    }
    mesher->next_index += 3 * count;
    mesher->vertices.count += count + 2;
    range->vertex_count += count + 2;
    return count;
}

// Adds one triangle, and reuses the section's vertices where it can.
static void add_facet_triangle(chunk_mesher *mesher, section *range, const facet *triangle)
{
    uint32_t *indices = mesher->state->result->indices.items + mesher->next_index,
             count = range->vertex_count;
    vertex_source *vertices = mesher->vertices.items + range->first_vertex;
    bool recorded = has_attributes(mesher->state, triangle->source);
    for (int k = 0; k < 3; k++) {
        vertex_source vertex = {triangle->points[k], triangle->source};
        uint32_t variant =
            recorded ? surface_variant(mesher->state, vertex) : UNSHARED_VARIANT | vertex.source;
        uint32_t index = indices[k] = *map_at_or(&mesher->vertex_map, pair_key(variant, vertex.point), count);
        vertices[count] = vertex;
        count += index == count;
    }
    mesher->next_index += 3;
    range->vertex_count = count;
    mesher->vertices.count = range->first_vertex + count;
}

static sunder_result add_section(chunk_mesher *mesher, uint32_t chunk, const key_value *facets,
                                 uint32_t count)
{
    const fracture_state *state = mesher->state;
    uint32_t format = (uint32_t)facets[0].key;
    section range = {chunk, format, mesher->vertices.count, 0, mesher->next_index, 3 * count};
    TRY(map_reset(&mesher->task->scratch, &mesher->vertex_map, 3 * (size_t)count));
    TRY(RESERVE(&mesher->task->kept, &mesher->vertices, 3 * count));
    for (uint32_t i = 0; i < count;) {
        const facet *triangle = &state->cut.facets.items[facets[i].value];
        const cap *face = facet_cap(&state->cut, triangle);
        if (face && face->fan) {
            i += add_cap_fan(mesher, &range, triangle, face);
        } else {
            add_facet_triangle(mesher, &range, triangle);
            i++;
        }
    }
    state->result->chunks.items[chunk].section_count++;
    return PUSH(&mesher->task->kept, &mesher->sections, range);
}

// Writes the indices of a batch of chunks, and keeps their sections and the sources of their vertices.
static sunder_result write_indices(void *data, batch *task)
{
    const mesh_pass *pass = data;
    chunk_mesher mesher = {pass->state, task, .next_index = pass->first_indices[task->begin]};
    TRY(RESERVE(&task->kept, &mesher.vertices,
                (pass->first_indices[task->end] - mesher.next_index) / 2 + 1024));
    for (uint32_t chunk = task->begin; chunk < task->end; chunk++) {
        TRY(list_facets(&mesher, chunk));
        for (uint32_t first = 0, end; first < mesher.facets.count; first = end) {
            end = run_end(mesher.facets.items, mesher.facets.count, first);
            TRY(add_section(&mesher, chunk, mesher.facets.items + first, end - first));
        }
    }
    KEEP(task, SECTIONS, mesher.sections);
    KEEP(task, VERTICES, mesher.vertices);
    return SUNDER_OK;
}

static sunder_result write_vertices(void *data, batch *task)
{
    const mesh_pass *pass = data;
    sunder_breakable *result = pass->state->result;
    FOR_GATHERED (i, task, SECTIONS) {
        section *range = &result->sections.items[i];
        const vertex_source *sources =
            (const vertex_source *)task->outputs[VERTICES].items + range->first_vertex;
        sunder_chunk *chunk = &result->chunks.items[range->chunk];
        if (i == task->outputs[SECTIONS].offset || range[-1].chunk != range->chunk)
            chunk->first_section = i;
        range->first_vertex += task->outputs[VERTICES].offset;
        if (is_interior_section(result, range))
            su_write_interior_vertices(pass->state, range, sources, pass->uv_scales[chunk->material]);
        else
            su_write_outer_vertices(pass->state, range, sources);
    }
    return SUNDER_OK;
}

// Gathers the batches' sections, allocates the vertices, and has the batches write them.
static sunder_result gather_sections(void *data, parallel_loop *loop)
{
    sunder_breakable *result = ((mesh_pass *)data)->state->result;
    size_t vertices = 0;
    for (batch *task = loop->batches; task < loop->batches + loop->batch_count; task++) {
        task->outputs[VERTICES].offset = (uint32_t)vertices;
        vertices += task->outputs[VERTICES].count;
    }
    TRY(GATHER(loop, SECTIONS, &result->memory, &result->sections));
    TRY(RESIZE(&result->memory, &result->vertices, vertices * vertex_floats(result)));
    return su_run_again(loop, data, write_vertices);
}

// Chooses each material's interior UV scale. In an atlas region, every chunk must fit from any side.
static sunder_result choose_uv_scales(mesh_pass *pass)
{
    const sunder_breakable *result = pass->state->result;
    TRY(ALLOCATE(pass->state->memory, pass->uv_scales, result->material_count));
    for (uint32_t i = 0; i < result->material_count; i++)
        pass->uv_scales[i] = result->materials[i].interior_uv_scale;
    for (uint32_t i = 0; i < result->chunks.count; i++) {
        const sunder_chunk *chunk = &result->chunks.items[i];
        const float *region = result->materials[chunk->material].interior_region;
        if (region[2] > 0) {
            double fitting = minimum(region[2], region[3]) / length(box_extent(chunk_bounds(pass->state, i)));
            pass->uv_scales[chunk->material] = minimum(pass->uv_scales[chunk->material], fitting);
        }
    }
    return SUNDER_OK;
}

sunder_result su_make_meshes(fracture_state *state)
{
    sunder_breakable *result = state->result;
    mesh_pass pass = {.state = state};
    uint32_t count = result->chunks.count;
    result->layout = state->solid->layout;
    for (uint32_t i = 0; i < state->solid->formats.count; i++)
        TRY(append_format(&result->memory, &result->formats, state->solid->formats.items[i]));
    TRY(choose_uv_scales(&pass));
    TRY(ALLOCATE_ZERO(state->memory, pass.first_indices, (size_t)count + 1));
    TRY(su_parallel(state->context, count, 1024, &pass, count_indices, NULL));
    size_t indices = su_counts_to_starts(pass.first_indices, count + 1, 0);
    TRY(RESIZE(&result->memory, &result->indices, indices));
    TRY(su_parallel(state->context, count, fine_grain(count), &pass, write_indices, gather_sections));
    su_free(state->memory, state->cut.cap_indices.items);
    return su_add_lightmap_uvs(result);
}
