// Chunks that are baked to break into smaller ones.
#include "fracture/job.h"

#include "base/random.h"

const sunder_breakable *sunder_breakable_get_children(const sunder_breakable *breakable, uint32_t chunk)
{
    return breakable && breakable->children && chunk < breakable->chunks.count ? breakable->children[chunk]
                                                                               : NULL;
}

sunder_result su_new_children(sunder_breakable *parent, uint32_t chunk, sunder_breakable **made)
{
    if (!parent->children)
        TRY(ALLOCATED(parent->children =
                          su_allocate_filled(&parent->memory, parent->chunks.count, sizeof(void *), 0)));
    TRY(ALLOCATED(*made = parent->children[chunk] = su_create(&parent->memory, sizeof **made)));
    (*made)->materials = parent->materials;
    (*made)->material_count = parent->material_count;
    return SUNDER_OK;
}

#define COPY_ARRAY(to, from, field)                                         \
    ((to)->field = (from)->field, (to)->field.capacity = (to)->field.count, \
     DUPLICATE(&(to)->memory, (to)->field.items, (to)->field.count))

static sunder_result copy_level(const sunder_breakable *from, sunder_breakable *to)
{
    to->layout = from->layout;
    TRY(su_copy_looks(&from->looks, to));
    TRY(COPY_ARRAY(to, from, chunks));
    TRY(COPY_ARRAY(to, from, bonds));
    TRY(COPY_ARRAY(to, from, sections));
    TRY(COPY_ARRAY(to, from, vertices));
    TRY(COPY_ARRAY(to, from, indices));
    TRY(COPY_ARRAY(to, from, colliders));
    TRY(COPY_ARRAY(to, from, collider_vertices));
    TRY(COPY_ARRAY(to, from, collider_indices));
    su_seal_breakable(to);
    return SUNDER_OK;
}

sunder_result su_copy_children(sunder_context *context, const sunder_breakable *const *given, uint32_t level,
                               sunder_breakable *made)
{
    for (uint32_t i = 0; given && i < made->chunks.count; i++) {
        if (!given[i])
            continue;
        REQUIRE(context, level <= SUNDER_MAX_DEPTH, "children nest more than %d levels deep",
                SUNDER_MAX_DEPTH);
        REQUIRE(context, given[i]->material_count == made->material_count,
                "children[%u] has %u materials, but its parent has %u", i, given[i]->material_count,
                made->material_count);
        sunder_breakable *copy;
        TRY(su_new_children(made, i, &copy));
        TRY(copy_level(given[i], copy));
        TRY(su_copy_children(context, (const sunder_breakable *const *)given[i]->children, level + 1, copy));
    }
    return SUNDER_OK;
}

// Of the patterns, only the grain of splinters means anything inside one chunk.
static sunder_fracture_desc desc_of_children(const job *work)
{
    const sunder_fracture_desc *own = &work->desc;
    sunder_fracture_desc desc = sunder_fracture_desc_default();
    desc.chunk_count = desc.children_per_chunk = own->children_per_chunk;
    desc.depth = own->depth - 1;
    desc.pattern = own->pattern == SUNDER_PATTERN_SPLINTER ? own->pattern : SUNDER_PATTERN_UNIFORM;
    desc.grain = own->grain;
    desc.least_size = own->least_size;
    desc.roughness = own->roughness;
    desc.max_colliders = own->max_colliders;
    return desc;
}

sunder_result su_make_children(job *work)
{
    sunder_breakable *result = work->result;
    if (work->desc.depth == 1)
        return SUNDER_OK;
    double leaves = result->chunks.count;
    for (uint32_t level = 1; level < work->desc.depth; level++)
        leaves *= work->desc.children_per_chunk;
    REQUIRE(work->context, leaves <= SUNDER_MAX_SITES,
            "a depth of %u with %u children a chunk would make %.3g chunks, and the limit is %u",
            work->desc.depth, work->desc.children_per_chunk, leaves, SUNDER_MAX_SITES);

    su_seal_breakable(result);
    TRY(ALLOCATED(result->children =
                      su_allocate_filled(&result->memory, result->chunks.count, sizeof(void *), 0)));
    sunder_fracture_desc desc = desc_of_children(work);
    for (uint32_t i = 0; i < result->chunks.count; i++) {
        desc.seed = mix_bits(work->desc.seed + 1) + i;
        TRY(sunder_fracture_chunk(work->context, result, i, &desc, &result->children[i]));
        if (result->children[i]->chunks.count == 1) {
            sunder_breakable_destroy(result->children[i]);
            result->children[i] = NULL;
        }
    }
    return SUNDER_OK;
}
