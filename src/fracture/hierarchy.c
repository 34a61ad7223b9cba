// Chunks that are baked to break into smaller ones.
#include "fracture/job.h"

#include "base/random.h"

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
