#include "character/bake/lineage.h"

uint32_t su_attributes_of_part(const sunder_part *part)
{
    uint32_t attributes = 0;
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        attributes |= part->attributes[which] ? ATTRIBUTE_BIT(which) : 0;
    return attributes;
}

void su_load_vertex(const sunder_part *part, const vertex_layout *layout, size_t index, draft_vertex *vertex)
{
    size_t width = part->influence_count;
    *vertex = (draft_vertex){.parents = {NONE, NONE}};
    memcpy(vertex->position, part->positions + 3 * index, sizeof vertex->position);
    for (unsigned which = 0; layout->attributes >> which; which++)
        for (uint32_t k = 0; part->attributes[which] && k < attribute_floats(which); k++)
            vertex->attributes[layout->offsets[which] + k] =
                part->attributes[which][attribute_floats(which) * index + k];
    for (size_t k = 0; k < width; k += 4) {
        memcpy(vertex->joints + k, part->joint_indices + width * index + k, 4 * sizeof *vertex->joints);
        memcpy(vertex->weights + k, part->weights + width * index + k, 4 * sizeof *vertex->weights);
    }
}

void su_store_vertex(sunder_part *part, const vertex_layout *layout, size_t index, const draft_vertex *vertex)
{
    size_t width = part->influence_count;
    memcpy(part->positions + 3 * index, vertex->position, sizeof vertex->position);
    for (unsigned which = 0; layout->attributes >> which; which++)
        for (uint32_t k = 0; part->attributes[which] && k < attribute_floats(which); k++)
            part->attributes[which][attribute_floats(which) * index + k] =
                vertex->attributes[layout->offsets[which] + k];
    for (size_t k = 0; k < width; k += 4) {
        memcpy(part->joint_indices + width * index + k, vertex->joints + k, 4 * sizeof *vertex->joints);
        memcpy(part->weights + width * index + k, vertex->weights + k, 4 * sizeof *vertex->weights);
    }
}

static void mix_influences(const draft_vertex *ends[2], float share, uint32_t width, draft_vertex *made)
{
    uint16_t joints[2 * SUNDER_MAX_INFLUENCES] = {0};
    float weights[2 * SUNDER_MAX_INFLUENCES] = {0}, total = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2 * width; i++) {
        uint32_t place = 0;
        if (ends[i % 2]->weights[i / 2] == 0)
            continue;
        while (place < count && joints[place] != ends[i % 2]->joints[i / 2])
            place++;
        count += place == count;
        joints[place] = ends[i % 2]->joints[i / 2];
        weights[place] += ends[i % 2]->weights[i / 2] * (i % 2 ? share : 1 - share);
    }
    for (uint32_t k = 0; k < width; k++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < count; i++)
            best = weights[i] > weights[best] || (weights[i] == weights[best] && joints[i] < joints[best])
                       ? i
                       : best;
        made->joints[k] = weights[best] > 0 ? joints[best] : made->joints[0];
        total += made->weights[k] = weights[best];
        weights[best] = 0;
    }
    for (uint32_t k = 0; k < width; k++)
        made->weights[k] /= total;
}

void su_mix_vertices(const draft_vertex *ends[2], double share, const vertex_layout *layout, uint32_t width,
                     draft_vertex *made)
{
    made->rest = lerp(ends[0]->rest, ends[1]->rest, share);
    made->share = (float)share;
    store3(made->position, lerp(load3(ends[0]->position), load3(ends[1]->position), share));
    for (uint32_t i = 0; i < layout->floats; i++)
        made->attributes[i] =
            (float)(ends[0]->attributes[i] + share * (ends[1]->attributes[i] - ends[0]->attributes[i]));
    store3(made->attributes, normalize_or(load3(made->attributes), load3(ends[0]->attributes)));
    mix_influences(ends, made->share, width, made);
}

void su_dress_as_interior(draft_vertex *vertex, const vertex_layout *layout, dvec2 uv, dvec3 tangent)
{
    for (unsigned which = ATTRIBUTE_UV; layout->attributes >> which; which++) {
        float values[4] = {1, 1, 1, 1};
        if (!(layout->attributes & ATTRIBUTE_BIT(which)))
            continue;
        if (which < ATTRIBUTE_COLOR)
            store3(values, which == ATTRIBUTE_TANGENT ? normalize_or(tangent, unit_axis(0))
                                                      : (dvec3){0.5 + uv.x, 0.5 - uv.y, 0});
        for (uint32_t k = 0; k < attribute_floats(which); k++)
            vertex->attributes[layout->offsets[which] + k] = values[k];
    }
}

sunder_result su_add_lenders(arena *memory, const lineage *family)
{
    for (uint32_t i = 0; i < family->source->cloths.count; i++)
        for (uint32_t k = 0; k < family->source->cloths.items[i].vertex_count; k++)
            TRY(PUSH(memory, family->ids, family->source->cloths.items[i].vertices[k].skin_vertex));
    return SUNDER_OK;
}

static sunder_vec3 mix(sunder_vec3 a, sunder_vec3 b, float share)
{
    return to_vec3(lerp(to_dvec3(a), to_dvec3(b), share));
}

// Most vertices have no morph target that moves them, and are looked at only once.
typedef struct morpher {
    const lineage *family;
    const sunder_morph_offset **moved; // For each id. Those of the source are NULL between morph targets.
    sunder_morph_offset *mixed;        // For each fresh vertex.
    index_array fresh, kept;           // Those that any moves: among the fresh, and among the ids.
} morpher;

static sunder_result find_movers(arena *scratch, morpher *tool)
{
    const lineage *family = tool->family;
    const sunder_part *source = family->source;
    bool *moves;
    TRY(ALLOCATE_ZERO(scratch, moves, source->vertex_count + family->fresh_count));
    for (const sunder_morph *morph = source->morphs.items; morph < END_OF(source->morphs); morph++)
        for (uint32_t i = 0; i < morph->offset_count; i++)
            moves[morph->offsets[i].vertex] = true;
    for (uint32_t i = 0; i < family->fresh_count; i++)
        if ((moves[source->vertex_count + i] =
                 moves[family->fresh[i].parents[0]] || moves[family->fresh[i].parents[1]]))
            TRY(PUSH(scratch, &tool->fresh, i));
    for (uint32_t i = 0; i < family->ids->count; i++)
        TRY(moves[family->ids->items[i]] ? PUSH(scratch, &tool->kept, i) : SUNDER_OK);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): they are pointers.
    TRY(ALLOCATE_ZERO(scratch, tool->moved, source->vertex_count + family->fresh_count));
    return ALLOCATE(scratch, tool->mixed, family->fresh_count);
}

static sunder_result inherit_morph(const morpher *tool, sunder_morph morph, sunder_part *made)
{
    static const sunder_morph_offset STILL = {0};
    const lineage *family = tool->family;
    const sunder_morph_offset **moved = tool->moved;
    ARRAY(sunder_morph_offset) offsets = {0};
    for (uint32_t i = 0; i < morph.offset_count; i++)
        moved[morph.offsets[i].vertex] = &morph.offsets[i];
    for (const uint32_t *at = tool->fresh.items; at < END_OF(tool->fresh); at++) {
        const draft_vertex *own = &family->fresh[*at];
        const sunder_morph_offset *a = moved[own->parents[0]], *b = moved[own->parents[1]];
        moved[family->source->vertex_count + *at] = a || b ? &tool->mixed[*at] : NULL;
        a = a ? a : &STILL;
        b = b ? b : &STILL;
        tool->mixed[*at] = (sunder_morph_offset){0, mix(a->position, b->position, own->share),
                                                 mix(a->normal, b->normal, own->share),
                                                 mix(a->tangent, b->tangent, own->share)};
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < tool->kept.count; i++)
        count += moved[family->ids->items[tool->kept.items[i]]] != NULL;
    TRY(RESERVE(&made->memory, &offsets, count));
    for (const uint32_t *at = tool->kept.items; offsets.count < count; at++) {
        const sunder_morph_offset *own = moved[family->ids->items[*at]];
        if (own)
            offsets.items[offsets.count++] =
                (sunder_morph_offset){*at, own->position, own->normal, own->tangent};
    }
    for (uint32_t i = 0; i < morph.offset_count; i++)
        moved[morph.offsets[i].vertex] = NULL;
    TRY(ALLOCATED(morph.name = su_copy_string(&made->memory, morph.name)));
    return PUSH(&made->memory, &made->morphs,
                (sunder_morph){morph.name, morph.weight, offsets.items, offsets.count});
}

// A fresh vertex follows the cloth as its nearer parent does. The cloth's own vertices begin at
// `first_lender`.
static sunder_result inherit_cloth(sunder_context *context, arena *scratch, const lineage *family,
                                   sunder_cloth cloth, uint32_t first_lender, sunder_part *made)
{
    uint32_t first_fresh = family->source->vertex_count;
    ARRAY(sunder_cloth_binding) bindings = {0};
    sunder_cloth_vertex *vertices = su_copy(scratch, cloth.vertices, cloth.vertex_count, sizeof *vertices);
    TRY(ALLOCATED(cloth.vertices = vertices));
    for (uint32_t i = 0; i < cloth.vertex_count; i++)
        vertices[i].skin_vertex = first_lender + i;
    for (uint32_t i = 0;
         cloth.binding_count && i < family->ids->count - family->source->info.cloth_vertex_count; i++) {
        uint32_t id = family->ids->items[i];
        while (id >= first_fresh)
            id = family->fresh[id - first_fresh].parents[family->fresh[id - first_fresh].share > 0.5f];
        if (id < cloth.bindings->vertex || id > cloth.bindings[cloth.binding_count - 1].vertex)
            continue;
        for (uint32_t k = FIRST_AT(cloth.bindings, cloth.binding_count, id);
             k < cloth.binding_count && cloth.bindings[k].vertex == id; k++)
            TRY(PUSH(scratch, &bindings,
                     (sunder_cloth_binding){i, cloth.bindings[k].triangle, cloth.bindings[k].weight}));
    }
    cloth.bindings = bindings.items;
    cloth.binding_count = bindings.count;
    return sunder_part_add_cloth(context, made, &cloth);
}

sunder_result su_inherit(sunder_context *context, arena *scratch, const lineage *family, sunder_part *made)
{
    const sunder_part *source = family->source;
    morpher tool = {.family = family};
    TRY(source->morphs.count ? find_movers(scratch, &tool) : SUNDER_OK);
    for (uint32_t i = 0; i < source->morphs.count; i++)
        TRY(inherit_morph(&tool, source->morphs.items[i], made));
    su_free(scratch, tool.moved);
    su_free(scratch, tool.mixed);
    uint32_t first_lender = family->ids->count - source->info.cloth_vertex_count;
    for (uint32_t i = 0; i < source->cloths.count; first_lender += source->cloths.items[i++].vertex_count)
        TRY(inherit_cloth(context, scratch, family, source->cloths.items[i], first_lender, made));
    return SUNDER_OK;
}
