// Makes a body of one heap, and a limb of any other.
#include "character/cut/carving.h"

static uint32_t count_vertices(const carving *work, uint32_t heap)
{
    return count_in_rows(&work->vertex_rows, &work->heap_vertices, heap, heap + 1);
}

static uint32_t count_heap_indices(const carving *work, uint32_t heap)
{
    return 3 * count_in_rows(&work->shred_rows, &work->heap_shreds, heap * work->sections.count,
                             (heap + 1) * work->sections.count);
}

// Returns how many there are.
static uint32_t write_heap_indices(const carving *work, uint32_t heap, uint32_t section,
                                   uint32_t *restrict indices)
{
    const uint32_t *numbers = work->numbers, *first = indices;
    FOR_ROWS(rows, work->shred_rows, &work->heap_shreds, heap * work->sections.count + section)
    for (const shred *own = work->shreds.items + rows->first, *end = work->shreds.items + rows->end;
         own < end; own++)
        for (int k = 0; k < 3; k++)
            *indices++ = numbers[own->corners[k]];
    return (uint32_t)(indices - first);
}

static void copy_records(void *target, size_t to, const void *source, size_t from, size_t count, size_t bytes)
{
    if (target)
        memcpy((char *)target + to * bytes, (const char *)source + from * bytes, count * bytes);
}

static void copy_vertices(const carving *work, uint32_t id, uint32_t count, uint32_t to, sunder_part *made)
{
    const sunder_part *source = work->source;
    if (id >= source->vertex_count) {
        for (uint32_t i = 0; i < count; i++)
            su_store_vertex(made, &work->layout, to + i, &work->fresh.items[id + i - source->vertex_count]);
        return;
    }
    copy_records(made->positions, to, source->positions, id, count, 3 * sizeof(float));
    copy_records(made->joint_indices, to, source->joint_indices, id, count,
                 made->influence_count * sizeof(uint16_t));
    copy_records(made->weights, to, source->weights, id, count, made->influence_count * sizeof(float));
    for (unsigned which = 0; work->layout.attributes >> which; which++)
        copy_records(made->attributes[which], to, source->attributes[which], id, count,
                     attribute_floats(which) * sizeof(float));
}

// A cloth loses the edges of the triangles that no longer move any skin. What is left without one is pinned.
static sunder_result trim_cloth(carving *work, const sunder_cloth *before, sunder_cloth *cloth)
{
    enum {
        ONCE_DROVE = 1,
        STILL_DRIVES = 2
    };
    uint8_t *uses;
    sunder_cloth_edge *edges = (sunder_cloth_edge *)cloth->edges;
    TRY(ALLOCATE_ZERO(work->memory, uses, cloth->vertex_count));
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

static sunder_result fill_carved_part(carving *work, index_array *ids, sunder_part *made)
{
    const lineage family = {work->source, work->fresh.items, work->fresh.count, ids};
    TRY(su_add_lenders(work->memory, &family));
    made->vertex_count = ids->count;
    made->influence_count = work->source->influence_count;
    made->reach = work->source->reach;
    TRY(su_allocate_vertices(made, su_attributes_of_part(work->source)));
    FOR_ROWS(own, work->vertex_rows, &work->heap_vertices, work->root_heap)
    copy_vertices(work, work->spots.items[own->first].id, own->end - own->first, work->numbers[own->first],
                  made);
    for (uint32_t i = ids->count - work->source->info.cloth_vertex_count; i < ids->count; i++)
        copy_vertices(work, ids->items[i], 1, i, made);
    TRY(RESERVE(&made->memory, &made->indices, count_heap_indices(work, work->root_heap)));
    for (uint32_t i = 0; i < work->sections.count; i++) {
        sunder_section own = work->sections.items[i];
        own.first_index = made->indices.count;
        made->indices.count += own.index_count =
            write_heap_indices(work, work->root_heap, i, made->indices.items + own.first_index);
        if (!own.index_count)
            continue;
        TRY(ALLOCATED(own.render_material_name = su_copy_string(&made->memory, own.render_material_name)));
        TRY(PUSH(&made->memory, &made->sections, own));
    }
    TRY(PUSH(&made->memory, &made->ranges,
             (sunder_range){"body", 0, made->vertex_count, affine_to_matrix(AFFINE_IDENTITY)}));
    TRY(su_inherit(work->context, work->memory, &family, made));
    for (uint32_t i = 0; i < made->cloths.count; i++)
        TRY(trim_cloth(work, &work->source->cloths.items[i], &made->cloths.items[i]));
    return SUNDER_OK;
}

sunder_result su_build_body(carving *work)
{
    uint32_t count = count_vertices(work, work->root_heap), *firsts;
    size_t room = (size_t)count + work->source->info.cloth_vertex_count;
    index_array ids = {0};
    TRY(su_new_flesh(work->context, &work->body));
    flesh *body = work->body;
    TRY(RESERVE(work->memory, &ids, room));
    TRY(ALLOCATE_NONE(work->memory, firsts, work->spots.count));
    TRY(ALLOCATE_ZERO(&body->memory, body->welds, room));
    TRY(ALLOCATE_ZERO(&body->memory, body->sites, room));
    TRY(ALLOCATE_ZERO(&body->memory, body->bulks, work->regions.count));
    uint32_t i = 0;
    FOR_ROWS(rows, work->vertex_rows, &work->heap_vertices, work->root_heap)
    {
        for (uint32_t vertex = rows->first, end = rows->end; vertex < end; vertex++, i++) {
            const skin_spot own = work->spots.items[vertex];
            ids.items[i] = own.id;
            body->welds[i] = firsts[own.weld] = min_u32(firsts[own.weld], i);
            body->sites[i] = own.site;
        }
    }
    ids.count = count;
    for (const portion *own = work->portions.items; own < END_OF(work->portions); own++)
        if (own->heap == work->root_heap)
            body->bulks[own->site] = own->body;
    TRY(fill_carved_part(work, &ids, body->part));
    return su_finish_flesh(work->context, work->asset, body);
}

// Portions begin with their heap.
static const portion *portions_of(const carving *work, uint32_t heap)
{
    return work->portions.items + FIRST_AT(work->portions.items, work->portions.count, heap);
}

static limb_size size_of_piece(const carving *work, uint32_t heap)
{
    return (limb_size){count_vertices(work, heap), count_heap_indices(work, heap),
                       (size_t)(portions_of(work, heap + 1) - portions_of(work, heap)), work->wound_count};
}

size_t su_piece_bytes(const carving *work, uint32_t heap)
{
    return count_heap_indices(work, heap) ? su_limb_bytes(work->source, size_of_piece(work, heap)) : 0;
}

static void copy_piece_vertices(const carving *work, const row *own, const limb_maker *maker)
{
    sunder_mesh *mesh = &maker->slot->mesh;
    const uint32_t to = mesh->vertex_count, count = own->end - own->first,
                   id = work->spots.items[own->first].id, first_fresh = work->source->vertex_count;
    const sunder_vec3 *restrict posed = work->positions.items + own->first, centre = to_vec3(maker->centre);
    sunder_vec3 *restrict positions = (sunder_vec3 *)mesh->positions.data + to;
    for (size_t i = 0; i < count; i++)
        positions[i] = (sunder_vec3){posed[i].x - centre.x, posed[i].y - centre.y, posed[i].z - centre.z};
    for (uint32_t i = 0; i < count; i++)
        maker->slot->welds[to + i] = weld_of(work, own->first + i);
    copy_records((void *)mesh->normals.data, to, work->normals.items, own->first, count, sizeof(sunder_vec3));
    copy_records((void *)mesh->tangents.data, to, work->tangents.items, own->first, count, 4 * sizeof(float));
    for (unsigned which = ATTRIBUTE_UV; work->layout.attributes >> which; which++) {
        void *target = which == ATTRIBUTE_TANGENT ? NULL : (void *)attribute_view(mesh, which)->data;
        size_t bytes = attribute_floats(which) * sizeof(float);
        if (id < first_fresh)
            copy_records(target, to, work->source->attributes[which], id, count, bytes);
        for (uint32_t i = 0; id >= first_fresh && i < count; i++)
            copy_records(target, to + i,
                         work->fresh.items[id + i - first_fresh].attributes + work->layout.offsets[which], 0,
                         1, bytes);
    }
    mesh->vertex_count += count;
}

void su_build_piece(const carving *work, uint32_t heap, limb_slot *slot)
{
    const portion *first = portions_of(work, heap), *end = portions_of(work, heap + 1);
    const region *regions = work->regions.items;
    limb_maker maker = su_begin_limb(slot, work->source, size_of_piece(work, heap),
                                     affine_point(&regions[first->site].placed, first->body.centre));
    for (const portion *own = first; own < end; own++)
        su_weigh_bulk(&maker, &own->body, &regions[own->site].placed);
    su_centre_limb(&maker, &work->model);
    for (const portion *own = first; own < end; own++)
        su_shape_bulk(&maker, &own->body, &regions[own->site].placed);
    su_pass_on_wounds(&maker, work->wounds, work->wound_count);
    FOR_ROWS(own, work->vertex_rows, &work->heap_vertices, heap)
    copy_piece_vertices(work, own, &maker);
    slot->weld_count = work->spots.count;
    for (uint32_t i = 0; i < work->sections.count; i++) {
        uint32_t count =
            write_heap_indices(work, heap, i, (uint32_t *)slot->mesh.indices + slot->mesh.index_count);
        if (count)
            su_add_limb_section(&maker, &work->sections.items[i])->index_count = count;
        slot->mesh.index_count += count;
    }
    slot->limb.is_piece = work->severed == NONE;
}
