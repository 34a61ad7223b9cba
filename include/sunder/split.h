/// Breaks and slices the chunks of a live structure further, without a world.
///
/// A split replaces one chunk by children, which share out its bonds, anchors, pin and load. New chunks and
/// bonds are numbered on from the last, so no index ever changes its meaning, and the bond graph is left as
/// it is. The next update announces each split. A call that fails changes nothing.
#ifndef SUNDER_SPLIT_H
#define SUNDER_SPLIT_H

#include "blade.h"
#include "breakable.h"
#include "job.h"
#include "structure.h"

typedef struct sunder_split {
    uint32_t chunk; ///< The one that is gone.
    /// The children, in the order of `pieces`.
    uint32_t first_chunk, chunk_count;
    /// The bonds of `pieces`, without any anchors, and then parts of the parent's.
    uint32_t first_bond, bond_count;
    uint64_t tag;
    /// What to draw and collide, in the structure's space. NULL after a load, and once the structure has been
    /// trimmed with all these chunks gone.
    const sunder_breakable *pieces;
} sunder_split;

/// Each split in turn, and then NULL. Valid until the structure next changes.
SUNDER_API const sunder_split *sunder_structure_get_split(const sunder_structure *structure, uint32_t index);

/// The first split copies the structure's bond graph. This does so now, with room for as many more chunks and
/// bonds, so that no hit has to. It changes no result.
SUNDER_API sunder_result sunder_structure_reserve(sunder_context *context, sunder_structure *structure,
                                                  uint32_t chunk_count, uint32_t bond_count);

/// Frees the splits' bonds that are broken or gone, about 400 bytes each, and trims. The other bonds of
/// splits keep their order but not their indices, so a split then has only some of those of its `pieces`.
/// Chunks, and the graph's own bonds, keep theirs. Fails unless the structure is at rest. A world does this
/// by itself.
SUNDER_API sunder_result sunder_structure_compact(sunder_context *context, sunder_structure *structure);

/// Replaces a chunk by `pieces`, which need colliders, must all be joined by bonds, and must outlive their
/// chunks. They take its material. Fails if the chunk is gone.
SUNDER_API sunder_result sunder_structure_split(sunder_context *context, sunder_structure *structure,
                                                uint32_t chunk, const sunder_breakable *pieces, uint64_t tag);

/// A snapshot holds the splits but not their meshes. Save the `pieces` of each as a blob, and lend them back
/// with this after a load. Fails if they are not those of that split.
SUNDER_API sunder_result sunder_structure_restore_pieces(sunder_context *context, sunder_structure *structure,
                                                         uint32_t split, const sunder_breakable *pieces);

// The calls below make the pieces too, which the structure then owns. `breakable` is what its graph was made
// of. `changed` may be NULL. Destroy their jobs on the structure's thread.

typedef struct sunder_impact_desc {
    uint32_t chunk;
    sunder_dvec3 point;   ///< The pieces are fine here, and coarse further out.
    uint32_t chunk_count; ///< About how many to make: from 2 to 1,000, and 20 by default.
    float least_size;     ///< These two are as in sunder_fracture_desc.
    float roughness;
    uint64_t seed;
    uint64_t tag;
} sunder_impact_desc;

SUNDER_API sunder_impact_desc sunder_impact_desc_default(void);

/// Splits a chunk into its baked children, or else around a point. It breaks no bond: damage does that. A
/// chunk that is gone, unbreakable or too small is not changed.
SUNDER_API sunder_result sunder_structure_fracture(sunder_context *context, sunder_structure *structure,
                                                   const sunder_breakable *breakable,
                                                   const sunder_impact_desc *desc, bool *changed);

SUNDER_API sunder_result sunder_structure_begin_fracture(sunder_context *context, sunder_structure *structure,
                                                         const sunder_breakable *breakable,
                                                         const sunder_impact_desc *desc, sunder_job **job);

/// Splits the chunks that a blade crosses, and breaks the bonds that it parts. With SUNDER_NO_ISLAND it
/// spares the islands that have come off, since they have moved. The blade's `parting_speed` is yours to
/// apply.
SUNDER_API sunder_result sunder_structure_slice(sunder_context *context, sunder_structure *structure,
                                                const sunder_breakable *breakable, sunder_island_id island,
                                                const sunder_blade *blade, uint64_t tag, bool *changed);

SUNDER_API sunder_result sunder_structure_begin_slice(sunder_context *context, sunder_structure *structure,
                                                      const sunder_breakable *breakable,
                                                      sunder_island_id island, const sunder_blade *blade,
                                                      uint64_t tag, sunder_job **job);

#endif
