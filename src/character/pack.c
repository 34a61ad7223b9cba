// Sorts a draft's faces into patches, and makes parts of them.
#include "base/sort.h"
#include "character/draft.h"

typedef struct packer {
    bakery *work;
    keyed *order;         // The faces, patch after patch.
    index_array vertices; // The draft's vertex for each of the part in hand.
    map places;
} packer;

static uint32_t section_of(const bakery *work, uint32_t own)
{
    for (uint32_t i = 0; own == NONE && i < work->source->sections.count; i++)
        own = work->source->sections.items[i].render_material == SUNDER_INTERIOR ? i : NONE;
    return own == NONE ? work->source->sections.count : own;
}

// The leader's mesh is the first layer, and then come the levels of each site that has any.
static uint32_t layer_of(const bakery *work, condition when)
{
    uint32_t layer = 1 + when.level;
    if (when.owner == ANY_LEVEL || work->made->settings.combine == SUNDER_COMBINE_MERGE)
        return 0;
    for (uint32_t i = 0; i < when.owner; i++)
        layer += work->made->sites.items[i].level_count > 1 || rule_of(work, i)->level_count
                     ? work->made->sites.items[i].level_count
                     : 0;
    return layer;
}

static sunder_result list_patches(packer *tool)
{
    bakery *work = tool->work;
    const face_array *faces = &work->mesh.faces;
    TRY(ALLOCATE(&work->scratch, tool->order, faces->count));
    for (uint32_t i = 0; i < faces->count; i++) {
        condition when = faces->items[i].when;
        uint32_t rest =
            (uint32_t)when.kind << 29 | (uint32_t)when.zone << 18 | (uint32_t)when.model << 8 | when.level;
        tool->order[i] = (keyed){(uint64_t)section_of(work, faces->items[i].section) << 44 |
                                     pair_key((uint16_t)(when.owner + 1), rest),
                                 i};
    }
    TRY(su_sort(&work->scratch, tool->order, faces->count));
    for (uint32_t first = 0, end; first < faces->count; first = end) {
        const face *own = &faces->items[tool->order[first].value];
        end = run_end(tool->order, faces->count, first);
        TRY(PUSH(&work->made->memory, &work->made->patches,
                 (patch){own->when, section_of(work, own->section), 3 * first, 3 * (end - first),
                         .layer = layer_of(work, own->when)}));
    }
    return SUNDER_OK;
}

static sunder_result add_patch(packer *tool, const patch *own, uint32_t *last_section, sunder_part *made)
{
    const bakery *work = tool->work;
    if (own->section != *last_section) {
        sunder_section next = own->section < work->source->sections.count
                                  ? work->source->sections.items[own->section]
                                  : (sunder_section){SUNDER_INTERIOR, 0, 0, "interior"};
        TRY(PUSH(&made->memory, &made->sections,
                 (sunder_section){next.render_material, made->indices.count, 0,
                                  su_copy_string(&made->memory, next.render_material_name)}));
        TRY(ALLOCATED(made->sections.items[made->sections.count - 1].render_material_name));
    }
    *last_section = own->section;
    made->sections.items[made->sections.count - 1].index_count += own->index_count;
    TRY(map_reset(work->mesh.memory, &tool->places, own->index_count));
    for (uint32_t i = own->first_index; i < own->first_index + own->index_count; i++) {
        uint32_t vertex = work->mesh.faces.items[tool->order[i / 3].value].corners[i % 3],
                 place = *map_at_or(&tool->places, vertex, tool->vertices.count);
        TRY(place == tool->vertices.count ? PUSH(work->mesh.memory, &tool->vertices, vertex) : SUNDER_OK);
        TRY(PUSH(&made->memory, &made->indices, place));
    }
    return SUNDER_OK;
}

static sunder_result copy_vertices(const packer *tool, sunder_part *made)
{
    const draft *mesh = &tool->work->mesh;
    const sunder_part *source = mesh->source;
    size_t width = made->influence_count = source->influence_count;
    made->vertex_count = tool->vertices.count;
    made->reach = source->reach;
    TRY(su_allocate_vertices(made, mesh->layout.attributes));
    for (size_t i = 0; i < made->vertex_count; i++) {
        const draft_vertex *own = &mesh->vertices.items[tool->vertices.items[i]];
        store3(made->positions + 3 * i, load3(own->position));
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
            if (made->attributes[which])
                memcpy(made->attributes[which] + attribute_floats(which) * i,
                       own->attributes + mesh->layout.offsets[which],
                       attribute_floats(which) * sizeof(float));
        memcpy(made->joint_indices + width * i, own->joints, width * sizeof *own->joints);
        memcpy(made->weights + width * i, own->weights, width * sizeof *own->weights);
    }
    for (uint32_t i = 0; i < source->joints.count; i++) {
        TRY(PUSH(&made->memory, &made->joints, source->joints.items[i]));
        TRY(PUSH(&made->memory, &made->joints_used, source->joints_used.items[i]));
    }
    return PUSH(&made->memory, &made->ranges,
                (sunder_range){"body", 0, made->vertex_count, narrow_affine(IDENTITY)});
}

static sunder_vec3 mix(sunder_vec3 a, sunder_vec3 b, float share)
{
    return narrow(lerp(widen(a), widen(b), share));
}

// `dense` has room for each of the draft's vertices.
static sunder_result copy_morph(const packer *tool, sunder_morph morph, sunder_morph_offset *dense,
                                sunder_part *made)
{
    const draft *mesh = &tool->work->mesh;
    ARRAY(sunder_morph_offset) offsets = {0};
    memset(dense, 0, mesh->source->vertex_count * sizeof *dense);
    for (uint32_t i = 0; i < morph.offset_count; i++) {
        dense[morph.offsets[i].vertex] = morph.offsets[i];
        dense[morph.offsets[i].vertex].vertex = 1;
    }
    for (uint32_t i = mesh->source->vertex_count; i < mesh->vertices.count; i++) {
        const draft_vertex *own = &mesh->vertices.items[i];
        const sunder_morph_offset *a = &dense[own->parents[0]], *b = &dense[own->parents[1]];
        dense[i] = a->vertex || b->vertex
                       ? (sunder_morph_offset){1, mix(a->position, b->position, own->share),
                                               mix(a->normal, b->normal, own->share),
                                               mix(a->tangent, b->tangent, own->share)}
                       : *a;
    }
    for (uint32_t i = 0; i < tool->vertices.count; i++) {
        const sunder_morph_offset *own = &dense[tool->vertices.items[i]];
        TRY(own->vertex ? PUSH(&made->memory, &offsets,
                               (sunder_morph_offset){i, own->position, own->normal, own->tangent})
                        : SUNDER_OK);
    }
    TRY(ALLOCATED(morph.name = su_copy_string(&made->memory, morph.name)));
    return PUSH(&made->memory, &made->morphs,
                (sunder_morph){morph.name, morph.weight, offsets.items, offsets.count});
}

// A new vertex follows the cloth as its nearer parent does. The cloth's own vertices begin at `first_lender`.
static sunder_result copy_cloth(const packer *tool, sunder_cloth cloth, uint32_t first_lender,
                                sunder_part *made)
{
    const draft *mesh = &tool->work->mesh;
    ARRAY(sunder_cloth_binding) bindings = {0};
    sunder_cloth_vertex *vertices =
        su_copy(mesh->memory, cloth.vertices, cloth.vertex_count, sizeof *vertices);
    TRY(ALLOCATED(cloth.vertices = vertices));
    for (uint32_t i = 0; i < cloth.vertex_count; i++)
        vertices[i].skin_vertex = first_lender + i;
    for (uint32_t i = 0; i < tool->vertices.count - mesh->source->info.cloth_vertex_count; i++) {
        uint32_t source = tool->vertices.items[i];
        while (source >= mesh->source->vertex_count)
            source = mesh->vertices.items[source].parents[mesh->vertices.items[source].share > 0.5f];
        for (uint32_t k = FIRST_AT(cloth.bindings, cloth.binding_count, source);
             k < cloth.binding_count && cloth.bindings[k].vertex == source; k++)
            TRY(PUSH(mesh->memory, &bindings,
                     (sunder_cloth_binding){i, cloth.bindings[k].triangle, cloth.bindings[k].weight}));
    }
    cloth.bindings = bindings.items;
    cloth.binding_count = bindings.count;
    return sunder_part_add_cloth(tool->work->context, made, &cloth);
}

// With NONE for `layer`, it takes all patches.
static sunder_result fill_part(packer *tool, uint32_t layer, sunder_part *made)
{
    bakery *work = tool->work;
    const sunder_part *source = work->source;
    uint32_t section = NONE;
    tool->vertices.count = 0;
    TRY(RESERVE(&work->scratch, &tool->vertices, 1u));
    TRY(ALLOCATED(tool->vertices.items));
    TRY(sunder_skeleton_create(work->context, source->skeleton->info.bones, source->skeleton->info.bone_count,
                               &made->skeleton));
    for (patch *own = work->made->patches.items; own < work->made->patches.items + work->made->patches.count;
         own++) {
        if (layer != NONE && own->layer != layer)
            continue;
        uint32_t first = tool->vertices.count;
        own->first_in_layer = made->indices.count;
        TRY(add_patch(tool, own, &section, made));
        if (layer == NONE) {
            own->first_vertex = first;
            own->vertex_count = tool->vertices.count - first;
        }
    }
    uint32_t first_lender = tool->vertices.count;
    for (uint32_t i = 0; i < source->cloths.count; i++)
        for (uint32_t k = 0; k < source->cloths.items[i].vertex_count; k++)
            TRY(PUSH(&work->scratch, &tool->vertices, source->cloths.items[i].vertices[k].skin_vertex));
    TRY(copy_vertices(tool, made));
    sunder_morph_offset *dense;
    TRY(ALLOCATE(&work->scratch, dense, source->morphs.count ? work->mesh.vertices.count : 0));
    for (uint32_t i = 0; i < source->morphs.count; i++)
        TRY(copy_morph(tool, source->morphs.items[i], dense, made));
    su_free(&work->scratch, dense);
    for (uint32_t i = 0; i < source->cloths.count; first_lender += source->cloths.items[i++].vertex_count)
        TRY(copy_cloth(tool, source->cloths.items[i], first_lender, made));
    return SUNDER_OK;
}

static sunder_result make_part(packer *tool, uint32_t layer, sunder_part **part)
{
    sunder_part *made;
    TRY(CREATE(tool->work->context, made));
    return su_deliver_part(tool->work->context, fill_part(tool, layer, made), made, part);
}

sunder_result su_pack_patches(bakery *work)
{
    sunder_character_asset *made = work->made;
    packer tool = {.work = work};
    TRY(list_patches(&tool));
    TRY(make_part(&tool, NONE, &made->part));
    for (uint32_t i = 0; i < work->source->clips.count; i++)
        TRY(sunder_part_add_clip(work->context, made->part, &work->source->clips.items[i]));
    uint32_t layers = layer_of(work, (condition){.owner = (uint16_t)made->sites.count});
    TRY(RESERVE(&made->memory, &made->layers, layers));
    for (; made->layers.count < layers; made->layers.count++)
        TRY(make_part(&tool, made->layers.count, &made->layers.items[made->layers.count]));
    return sunder_part_set_physics(work->context, made->part, work->source->physics);
}
