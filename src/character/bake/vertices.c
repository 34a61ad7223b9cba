// Loads, stores and interpolates skinned vertices, and remaps morph targets and cloth.
#include "character/bake/vertices.h"

uint32_t su_part_attribute_mask(const sunder_part *part)
{
    uint32_t attributes = 0;
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        attributes |= part->attributes[which] ? ATTRIBUTE_BIT(which) : 0;
    return attributes;
}

void su_load_vertex(const sunder_part *part, const vertex_layout *layout, size_t index,
                    unpacked_vertex *vertex)
{
    size_t width = part->influence_count;
    *vertex = (unpacked_vertex){.parents = {NONE, NONE}};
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

void su_store_vertex(sunder_part *part, const vertex_layout *layout, size_t index,
                     const unpacked_vertex *vertex)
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

static void lerp_influences(const unpacked_vertex *ends[2], float fraction, uint32_t width,
                            unpacked_vertex *mixed)
{
    uint16_t joints[2 * SUNDER_MAX_INFLUENCES] = {0};
    float weights[2 * SUNDER_MAX_INFLUENCES] = {0}, total = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < 2 * width; i++) {
        uint32_t slot = 0;
        if (ends[i % 2]->weights[i / 2] == 0)
            continue;
        while (slot < count && joints[slot] != ends[i % 2]->joints[i / 2])
            slot++;
        count += slot == count;
        joints[slot] = ends[i % 2]->joints[i / 2];
        weights[slot] += ends[i % 2]->weights[i / 2] * (i % 2 ? fraction : 1 - fraction);
    }
    for (uint32_t k = 0; k < width; k++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < count; i++)
            if (weights[i] > weights[best] || (weights[i] == weights[best] && joints[i] < joints[best]))
                best = i;
        mixed->joints[k] = weights[best] > 0 ? joints[best] : mixed->joints[0];
        total += mixed->weights[k] = weights[best];
        weights[best] = 0;
    }
    for (uint32_t k = 0; k < width; k++)
        mixed->weights[k] /= total;
}

void su_lerp_vertices(const unpacked_vertex *ends[2], double fraction, const vertex_layout *layout,
                      uint32_t width, unpacked_vertex *mixed)
{
    mixed->rest = lerp(ends[0]->rest, ends[1]->rest, fraction);
    mixed->fraction = (float)fraction;
    store3(mixed->position, lerp(load3(ends[0]->position), load3(ends[1]->position), fraction));
    for (uint32_t i = 0; i < layout->floats; i++)
        mixed->attributes[i] =
            (float)(ends[0]->attributes[i] + fraction * (ends[1]->attributes[i] - ends[0]->attributes[i]));
    store3(mixed->attributes, normalize_or(load3(mixed->attributes), load3(ends[0]->attributes)));
    lerp_influences(ends, mixed->fraction, width, mixed);
}

// Cuts off each corner between two split edges, and fans the remainder from one of the new vertices.
uint32_t su_split_triangle(const uint32_t corners[3], const uint32_t middles[3], uint32_t parts[4][3])
{
    uint32_t remaining[6], count = 0, start = 0, written = 0;
    for (int k = 0; k < 3; k++) {
        uint32_t before = middles[(k + 2) % 3];
        if (before != NONE && middles[k] != NONE)
            memcpy(parts[written++], (uint32_t[]){before, corners[k], middles[k]}, sizeof *parts);
        else
            remaining[count++] = corners[k];
        if (middles[k] != NONE)
            remaining[start = count++] = middles[k];
    }
    for (uint32_t k = 2; k < count; k++)
        memcpy(parts[written++],
               (uint32_t[]){remaining[start], remaining[(start + k - 1) % count],
                            remaining[(start + k) % count]},
               sizeof *parts);
    return written;
}

sunder_result su_allocate_derived_vertices(arena *memory, const vertex_origins *origins, uint32_t attributes,
                                           sunder_part *part)
{
    const sunder_part *source = origins->source;
    for (const sunder_cloth *cloth = source->cloths.items; cloth < END_OF(source->cloths); cloth++)
        for (uint32_t i = 0; i < cloth->vertex_count; i++)
            TRY(PUSH(memory, origins->ids, cloth->vertices[i].skin_vertex));
    part->vertex_count = origins->ids->count;
    part->influence_count = source->influence_count;
    part->max_coordinate = source->max_coordinate;
    TRY(su_allocate_vertices(part, attributes));
    return PUSH(&part->memory, &part->ranges,
                (sunder_range){"body", 0, part->vertex_count, affine_to_matrix(AFFINE_IDENTITY)});
}

sunder_result su_append_part_section(sunder_part *part, sunder_section section)
{
    TRY(ALLOCATED(section.render_material_name =
                      su_copy_string(&part->memory, section.render_material_name)));
    return PUSH(&part->memory, &part->sections, section);
}

static sunder_vec3 lerp_vec3(sunder_vec3 a, sunder_vec3 b, float fraction)
{
    return to_vec3(lerp(to_dvec3(a), to_dvec3(b), fraction));
}

// Most vertices are moved by no morph target, so this lists the others once for all targets.
typedef struct morph_remapper {
    const vertex_origins *origins;
    const sunder_morph_offset **moved; // For each id. Those of the source are NULL between morph targets.
    sunder_morph_offset *mixed;        // For each added vertex.
    index_array added, kept;           // Those that any target moves: indices into `added`, and into `ids`.
} morph_remapper;

static sunder_result find_morphed_vertices(arena *scratch, morph_remapper *remap)
{
    const vertex_origins *origins = remap->origins;
    const sunder_part *source = origins->source;
    bool *moves;
    TRY(ALLOCATE_ZERO(scratch, moves, source->vertex_count + origins->added_count));
    for (const sunder_morph *morph = source->morphs.items; morph < END_OF(source->morphs); morph++)
        for (uint32_t i = 0; i < morph->offset_count; i++)
            moves[morph->offsets[i].vertex] = true;
    for (uint32_t i = 0; i < origins->added_count; i++)
        if ((moves[source->vertex_count + i] =
                 moves[origins->added[i].parents[0]] || moves[origins->added[i].parents[1]]))
            TRY(PUSH(scratch, &remap->added, i));
    for (uint32_t i = 0; i < origins->ids->count; i++)
        TRY(moves[origins->ids->items[i]] ? PUSH(scratch, &remap->kept, i) : SUNDER_OK);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): they are pointers.
    TRY(ALLOCATE_ZERO(scratch, remap->moved, source->vertex_count + origins->added_count));
    return ALLOCATE(scratch, remap->mixed, origins->added_count);
}

// Gives a part one morph target. An added vertex's offset is interpolated between those of its parents.
static sunder_result inherit_morph(const morph_remapper *remap, sunder_morph morph, sunder_part *part)
{
    static const sunder_morph_offset STILL = {0};
    const vertex_origins *origins = remap->origins;
    const sunder_morph_offset **moved = remap->moved;
    for (uint32_t i = 0; i < morph.offset_count; i++)
        moved[morph.offsets[i].vertex] = &morph.offsets[i];
    for (const uint32_t *at = remap->added.items; at < END_OF(remap->added); at++) {
        const unpacked_vertex *vertex = &origins->added[*at];
        const sunder_morph_offset *a = moved[vertex->parents[0]], *b = moved[vertex->parents[1]];
        moved[origins->source->vertex_count + *at] = a || b ? &remap->mixed[*at] : NULL;
        a = a ? a : &STILL;
        b = b ? b : &STILL;
        remap->mixed[*at] = (sunder_morph_offset){0, lerp_vec3(a->position, b->position, vertex->fraction),
                                                  lerp_vec3(a->normal, b->normal, vertex->fraction),
                                                  lerp_vec3(a->tangent, b->tangent, vertex->fraction)};
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < remap->kept.count; i++)
        count += moved[origins->ids->items[remap->kept.items[i]]] != NULL;
    ARRAY(sunder_morph_offset) offsets = {0};
    TRY(RESERVE(&part->memory, &offsets, count));
    for (const uint32_t *at = remap->kept.items; offsets.count < count; at++) {
        const sunder_morph_offset *offset = moved[origins->ids->items[*at]];
        if (offset)
            offsets.items[offsets.count++] =
                (sunder_morph_offset){*at, offset->position, offset->normal, offset->tangent};
    }
    for (uint32_t i = 0; i < morph.offset_count; i++)
        moved[morph.offsets[i].vertex] = NULL;
    TRY(ALLOCATED(morph.name = su_copy_string(&part->memory, morph.name)));
    return PUSH(&part->memory, &part->morphs,
                (sunder_morph){morph.name, morph.weight, offsets.items, offsets.count});
}

bool su_is_cloth_vertex(const vertex_origins *origins, uint32_t id)
{
    for (uint32_t i = 0; i < origins->source->cloths.count; i++) {
        const sunder_cloth *cloth = &origins->source->cloths.items[i];
        uint32_t vertex = nearest_source_vertex(origins, id),
                 first = LOWER_BOUND(cloth->bindings, cloth->binding_count, vertex);
        if (first < cloth->binding_count && cloth->bindings[first].vertex == vertex)
            return true;
    }
    return false;
}

// Gives a part one cloth. An added vertex follows the cloth as its nearer parent does. The vertices that skin
// the cloth begin at `first_skin_vertex`.
static sunder_result inherit_cloth(sunder_context *context, arena *scratch, const vertex_origins *origins,
                                   sunder_cloth cloth, uint32_t first_skin_vertex, sunder_part *part)
{
    ARRAY(sunder_cloth_binding) bindings = {0};
    sunder_cloth_vertex *vertices = su_copy(scratch, cloth.vertices, cloth.vertex_count, sizeof *vertices);
    TRY(ALLOCATED(cloth.vertices = vertices));
    for (uint32_t i = 0; i < cloth.vertex_count; i++)
        vertices[i].skin_vertex = first_skin_vertex + i;
    for (uint32_t i = 0;
         cloth.binding_count && i < origins->ids->count - origins->source->info.cloth_vertex_count; i++) {
        uint32_t id = nearest_source_vertex(origins, origins->ids->items[i]);
        if (id < cloth.bindings->vertex || id > cloth.bindings[cloth.binding_count - 1].vertex)
            continue;
        for (uint32_t k = LOWER_BOUND(cloth.bindings, cloth.binding_count, id);
             k < cloth.binding_count && cloth.bindings[k].vertex == id; k++)
            TRY(PUSH(scratch, &bindings,
                     (sunder_cloth_binding){i, cloth.bindings[k].triangle, cloth.bindings[k].weight}));
    }
    cloth.bindings = bindings.items;
    cloth.binding_count = bindings.count;
    return sunder_part_add_cloth(context, part, &cloth);
}

sunder_result su_copy_morphs_and_cloth(sunder_context *context, arena *scratch, const vertex_origins *origins,
                                       sunder_part *part)
{
    const sunder_part *source = origins->source;
    morph_remapper remap = {.origins = origins};
    TRY(source->morphs.count ? find_morphed_vertices(scratch, &remap) : SUNDER_OK);
    for (uint32_t i = 0; i < source->morphs.count; i++)
        TRY(inherit_morph(&remap, source->morphs.items[i], part));
    su_free(scratch, remap.moved);
    su_free(scratch, remap.mixed);
    uint32_t first_skin_vertex = origins->ids->count - source->info.cloth_vertex_count;
    for (uint32_t i = 0; i < source->cloths.count;
         first_skin_vertex += source->cloths.items[i++].vertex_count)
        TRY(inherit_cloth(context, scratch, origins, source->cloths.items[i], first_skin_vertex, part));
    return SUNDER_OK;
}
