// Turns each chunk's facets into sections: first the indices, which tell how many vertices there are, and
// then the vertices.
#include "fracture/meshes.h"

enum {
    SECTIONS,
    VERTICES
};

typedef struct meshing {
    job *work;
    uint32_t *first_indices; // For each chunk.
    double *uv_scales;       // For each material.
} meshing;

typedef struct mesh_work {
    const job *work;
    batch *share;
    ARRAY(section) sections;
    ARRAY(vertex_source) vertices;
    key_value_array facets; // Of the chunk in hand, by look.
    map known;
    uint32_t next_index;
} mesh_work;

static sunder_result count_indices(void *data, batch *share)
{
    const meshing *all = data;
    const job *work = all->work;
    for (uint32_t chunk = share->begin; chunk < share->end; chunk++) {
        uint32_t count = 0, pieces = group_size(&work->chunk_pieces, chunk);
        for (uint32_t i = 0; i < pieces; i++) {
            const cell_piece *part = piece_at(work, group_members(&work->chunk_pieces, chunk)[i]);
            count += part->facet_count;
            for (uint32_t k = 0; pieces > 1 && k < part->facet_count; k++)
                count -= is_healed(work, &facets_of(&work->parts, part)[k]);
        }
        all->first_indices[chunk] = 3 * count;
    }
    return SUNDER_OK;
}

static sunder_result list_facets(mesh_work *mesh, uint32_t chunk)
{
    const job *work = mesh->work;
    bool in_order = true;
    uint32_t pieces = group_size(&work->chunk_pieces, chunk), last_look = 0;
    mesh->facets.count = 0;
    for (uint32_t i = 0; i < pieces; i++) {
        const cell_piece *part = piece_at(work, group_members(&work->chunk_pieces, chunk)[i]);
        TRY(RESERVE(&mesh->share->scratch, &mesh->facets, part->facet_count));
        for (uint32_t index = part->first_facet; index < part->first_facet + part->facet_count; index++) {
            const facet *triangle = &work->parts.facets.items[index];
            if (pieces > 1 && is_healed(work, triangle))
                continue;
            uint32_t style = look_of(work, triangle->source);
            mesh->facets.items[mesh->facets.count++] = (key_value){style, index};
            in_order = in_order && style >= last_look;
            last_look = style;
        }
    }
    return in_order ? SUNDER_OK : su_sort(&mesh->share->scratch, mesh->facets.items, mesh->facets.count);
}

// A fan's points are its own and come in order, so they need no looking up. Returns its triangles.
static uint32_t mesh_fan(mesh_work *mesh, section *made, const facet *first, const cap *face)
{
    const job *work = mesh->work;
    uint32_t count = face->index_count / 3, base = made->vertex_count;
    const uint32_t *points = work->parts.cap_indices.items + face->first_index;
    uint32_t reversed = first->points[1] != points[1],
             *indices = work->result->indices.items + mesh->next_index;
    vertex_source *vertices = mesh->vertices.items + mesh->vertices.count;
    vertices[0] = (vertex_source){points[0], first->source};
    vertices[1] = (vertex_source){points[1], first->source};
    for (uint32_t i = 0; i < count; i++) {
        vertices[i + 2] = (vertex_source){points[3 * i + 2], first->source};
        *indices++ = base;
        *indices++ = base + i + 1 + reversed;
        *indices++ = base + i + 2 - reversed;
    }
    mesh->next_index += 3 * count;
    mesh->vertices.count += count + 2;
    made->vertex_count += count + 2;
    return count;
}

static void mesh_facet(mesh_work *mesh, section *made, const facet *triangle)
{
    uint32_t *indices = mesh->work->result->indices.items + mesh->next_index, count = made->vertex_count;
    vertex_source *vertices = mesh->vertices.items + made->first_vertex;
    bool recorded = has_records(mesh->work, triangle->source);
    for (int k = 0; k < 3; k++) {
        vertex_source vertex = {triangle->points[k], triangle->source};
        uint32_t variant = recorded ? surface_variant(mesh->work, vertex) : OWN_VARIANT | vertex.source;
        uint32_t index = indices[k] = *map_at_or(&mesh->known, pair_key(variant, vertex.point), count);
        vertices[count] = vertex;
        count += index == count;
    }
    mesh->next_index += 3;
    made->vertex_count = count;
    mesh->vertices.count = made->first_vertex + count;
}

static sunder_result add_section(mesh_work *mesh, uint32_t chunk, const key_value *facets, uint32_t count)
{
    const job *work = mesh->work;
    section made = {chunk, (uint32_t)facets[0].key, mesh->vertices.count, 0, mesh->next_index, 3 * count};
    TRY(map_reset(&mesh->share->scratch, &mesh->known, 3 * (size_t)count));
    TRY(RESERVE(&mesh->share->kept, &mesh->vertices, 3 * count));
    for (uint32_t i = 0; i < count;) {
        const facet *triangle = &work->parts.facets.items[facets[i].value];
        const cap *face = cap_of(&work->parts, triangle);
        if (face && face->fan) {
            i += mesh_fan(mesh, &made, triangle, face);
        } else {
            mesh_facet(mesh, &made, triangle);
            i++;
        }
    }
    work->result->chunks.items[chunk].section_count++;
    return PUSH(&mesh->share->kept, &mesh->sections, made);
}

static sunder_result write_indices(void *data, batch *share)
{
    const meshing *all = data;
    mesh_work mesh = {.work = all->work, .share = share, .next_index = all->first_indices[share->begin]};
    TRY(RESERVE(&share->kept, &mesh.vertices, (all->first_indices[share->end] - mesh.next_index) / 2 + 1024));
    for (uint32_t chunk = share->begin; chunk < share->end; chunk++) {
        TRY(list_facets(&mesh, chunk));
        for (uint32_t first = 0, end; first < mesh.facets.count; first = end) {
            end = run_end(mesh.facets.items, mesh.facets.count, first);
            TRY(add_section(&mesh, chunk, mesh.facets.items + first, end - first));
        }
    }
    KEEP(share, SECTIONS, mesh.sections);
    KEEP(share, VERTICES, mesh.vertices);
    return SUNDER_OK;
}

static sunder_result write_vertices(void *data, batch *share)
{
    const meshing *all = data;
    sunder_breakable *result = all->work->result;
    FOR_GATHERED (i, share, SECTIONS) {
        section *range = &result->sections.items[i];
        const vertex_source *sources =
            (const vertex_source *)share->outputs[VERTICES].items + range->first_vertex;
        sunder_chunk *chunk = &result->chunks.items[range->chunk];
        if (i == share->outputs[SECTIONS].offset || range[-1].chunk != range->chunk)
            chunk->first_section = i;
        range->first_vertex += share->outputs[VERTICES].offset;
        if (range->look == NONE)
            su_write_interior_vertices(all->work, range, sources, all->uv_scales[chunk->material]);
        else
            su_write_surface_vertices(all->work, range, sources);
    }
    return SUNDER_OK;
}

static sunder_result join_sections(void *data, parallel_loop *loop)
{
    sunder_breakable *result = ((meshing *)data)->work->result;
    size_t vertices = 0;
    for (batch *share = loop->batches; share < loop->batches + loop->batch_count; share++) {
        share->outputs[VERTICES].offset = (uint32_t)vertices;
        vertices += share->outputs[VERTICES].count;
    }
    TRY(GATHER(loop, SECTIONS, &result->memory, &result->sections));
    TRY(RESIZE(&result->memory, &result->vertices, vertices * vertex_floats(result)));
    return su_run_again(loop, data, write_vertices);
}

// In an atlas region, the density is the highest at which every chunk fits, seen from any side.
static sunder_result choose_uv_scales(meshing *all)
{
    const sunder_breakable *result = all->work->result;
    TRY(ALLOCATE(all->work->memory, all->uv_scales, result->material_count));
    for (uint32_t i = 0; i < result->material_count; i++)
        all->uv_scales[i] = result->materials[i].interior_uv_scale;
    for (uint32_t i = 0; i < result->chunks.count; i++) {
        const sunder_chunk *chunk = &result->chunks.items[i];
        const float *region = result->materials[chunk->material].interior_region;
        if (region[2] > 0) {
            double fitting = minimum(region[2], region[3]) / length(box_extent(chunk_bounds(all->work, i)));
            all->uv_scales[chunk->material] = minimum(all->uv_scales[chunk->material], fitting);
        }
    }
    return SUNDER_OK;
}

sunder_result su_make_meshes(job *work)
{
    sunder_breakable *result = work->result;
    meshing all = {.work = work};
    uint32_t count = result->chunks.count;
    result->layout = work->solid->layout;
    TRY(su_copy_looks(&work->solid->looks, result));
    TRY(choose_uv_scales(&all));
    TRY(ALLOCATE_ZERO(work->memory, all.first_indices, (size_t)count + 1));
    TRY(su_parallel(work->context, count, 1024, &all, count_indices, NULL));
    size_t indices = su_counts_to_starts(all.first_indices, count + 1, 0);
    TRY(RESIZE(&result->memory, &result->indices, indices));
    TRY(su_parallel(work->context, count, fine_grain(count), &all, write_indices, join_sections));
    su_free(work->memory, work->parts.cap_indices.items);
    return SUNDER_OK;
}
