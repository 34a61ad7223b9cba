/// Breaks and slices the chunks of a live structure further, without a world.
///
/// A split replaces one chunk by children, which divide its bonds, anchors, pin and load among them. New
/// chunks and bonds get the next unused indices, and the shared bond graph is left as it is. The next update
/// has an event for each split. A call that fails changes nothing.
#ifndef SUNDER_SPLIT_H
#define SUNDER_SPLIT_H

#include "blade.h"
#include "breakable.h"
#include "job.h"
#include "structure.h"

/// The record of one chunk that was replaced by children.
typedef struct sunder_split {
    uint32_t chunk; ///< The parent, which is gone.
    /// The children, in the order of `pieces`.
    uint32_t first_chunk, chunk_count;
    /// The bonds of `pieces`, without any anchors, and then the parts of the parent's bonds.
    uint32_t first_bond, bond_count;
    uint64_t tag;
    /// The children's meshes and hulls, in the structure's space. NULL once the structure has been trimmed
    /// with all these chunks gone, and after a load of a snapshot before version 3.
    const sunder_breakable *pieces;
} sunder_split;

/// Returns one split, in the order in which they happened, or NULL past the last. The pointer is valid until
/// the structure next changes.
SUNDER_API const sunder_split *sunder_structure_get_split(const sunder_structure *structure, uint32_t index);

/// Copies the structure's bond graph now, with room for this many more chunks and bonds. Otherwise the first
/// split pays for that copy. It changes no result.
SUNDER_API sunder_result sunder_structure_reserve(sunder_context *context, sunder_structure *structure,
                                                  uint32_t chunk_count, uint32_t bond_count);

/// Frees the splits' bonds that are broken or gone, about 400 bytes each, and then does
/// sunder_structure_trim(). The splits' other bonds keep their order but get new indices, so a split may then
/// have fewer bonds than its `pieces`. Chunks and the graph's own bonds keep their indices. Fails unless the
/// structure is at rest. A world does this by itself.
SUNDER_API sunder_result sunder_structure_compact(sunder_context *context, sunder_structure *structure);

/// Replaces a chunk by the chunks of `pieces`, which take its material. `pieces` is borrowed, and must live
/// until those chunks are gone. `tag` comes back in the split's event. Fails if the chunk is gone, if a piece
/// has no collider (see sunder_breakable_add_colliders()), or if bonds do not connect all the pieces.
SUNDER_API sunder_result sunder_structure_split(sunder_context *context, sunder_structure *structure,
                                                uint32_t chunk, const sunder_breakable *pieces, uint64_t tag);

/// Gives a split these `pieces`, which are borrowed, in place of any that it has. A snapshot before version 3
/// needs this after sunder_structure_load(), since it lacks them. Fails if they are not that split's pieces.
SUNDER_API sunder_result sunder_structure_restore_pieces(sunder_context *context, sunder_structure *structure,
                                                         uint32_t split, const sunder_breakable *pieces);

/// Where and how finely an impact breaks one chunk. Lengths are in metres, in the structure's space.
typedef struct sunder_impact_desc {
    uint32_t chunk;
    sunder_dvec3 point;   ///< The pieces are fine here, and coarse further out.
    uint32_t chunk_count; ///< About how many to make: from 2 to 1,000, and 20 by default.
    float least_size;     ///< These two are as in sunder_fracture_desc.
    float roughness;
    uint64_t seed;
    uint64_t tag; ///< Comes back in the split and its event.
} sunder_impact_desc;

/// Returns an impact that makes 20 pieces with flat faces. Set its `chunk` and `point`.
SUNDER_API sunder_impact_desc sunder_impact_desc_default(void);

/// Splits a chunk into its baked children, or else into new pieces around a point, which the structure owns.
/// It breaks no bond: damage does that. A chunk that is gone, unbreakable or too small is left alone.
///
/// `breakable` is the one that the structure's graph was made from; the call fails with any other. `changed`,
/// which may be NULL, tells whether the chunk was split.
SUNDER_API sunder_result sunder_structure_fracture(sunder_context *context, sunder_structure *structure,
                                                   const sunder_breakable *breakable,
                                                   const sunder_impact_desc *desc, bool *changed);

/// Begins sunder_structure_fracture() as a job, whose steps may run on another thread; see sunder/job.h. The
/// structure changes only when the job is applied. `breakable` must outlive the job. Apply and destroy the
/// job on the structure's thread.
SUNDER_API sunder_result sunder_structure_begin_fracture(sunder_context *context, sunder_structure *structure,
                                                         const sunder_breakable *breakable,
                                                         const sunder_impact_desc *desc, sunder_job **job);

/// Splits the chunks of `island` that a blade crosses, and breaks the bonds that it passes through. With
/// SUNDER_NO_ISLAND it slices all islands but those that have come off, since those have moved. Applying the
/// blade's `parting_speed` is up to you. `breakable` and `changed` are as in sunder_structure_fracture().
SUNDER_API sunder_result sunder_structure_slice(sunder_context *context, sunder_structure *structure,
                                                const sunder_breakable *breakable, sunder_island_id island,
                                                const sunder_blade *blade, uint64_t tag, bool *changed);

/// Begins sunder_structure_slice() as a job, by the same rules as sunder_structure_begin_fracture(). If a
/// chunk or bond that it cuts has gone by the time that it is applied, it changes nothing.
SUNDER_API sunder_result sunder_structure_begin_slice(sunder_context *context, sunder_structure *structure,
                                                      const sunder_breakable *breakable,
                                                      sunder_island_id island, const sunder_blade *blade,
                                                      uint64_t tag, sunder_job **job);

#endif
