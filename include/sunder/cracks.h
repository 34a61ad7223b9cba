/// Cracks show damage before pieces fall: the edges of a surface that lie over worn or broken bonds.
#ifndef SUNDER_CRACKS_H
#define SUNDER_CRACKS_H

#include "breakable.h"
#include "structure.h"

/// The cracks of one instance of a breakable, or of the pieces of one split.
typedef struct sunder_cracks sunder_cracks;

/// Finds the edges along which a breakable's cuts meet its surface. The breakable must outlive the result.
/// No crack shows while a structure's `wear_version` is 0, so this call can wait until it is not.
SUNDER_API sunder_result sunder_cracks_create(sunder_context *context, const sunder_breakable *breakable,
                                              sunder_cracks **cracks);

/// Frees the cracks. Accepts NULL.
SUNDER_API void sunder_cracks_destroy(sunder_cracks *cracks);

/// Lists the edges whose bonds are worn, or broken between chunks of one island. The breakable's chunks begin
/// at `first_chunk` in the structure, as a sunder_instance_info or a sunder_split tells. Does not allocate,
/// and costs nothing while the structure's `wear_version` stays the same. Fails if the structure has too few
/// chunks.
SUNDER_API sunder_result sunder_cracks_update(sunder_context *context, sunder_cracks *cracks,
                                              const sunder_structure *structure, uint32_t first_chunk);

/// One chunk's side of one edge of a crack, as a thin quad to draw in a dark colour.
typedef struct sunder_crack {
    /// Counter-clockwise, relative to the chunk's centre, and just above its surface. The first two are the
    /// edge. The others lie further from it as the wear grows.
    sunder_vec3 corners[4];
    sunder_vec3 normal; ///< Of the surface.
    uint32_t chunk;     ///< In the breakable.
    float wear;         ///< The health that the bond has lost: above 0, and 1 if it is broken.
} sunder_crack;

/// The cracks that show.
typedef struct sunder_cracks_info {
    const sunder_crack *edges; ///< In the order of their chunks.
    uint32_t edge_count;
    uint32_t version; ///< Draw them anew when this changes.
    float color[3];   ///< The linear colour in which Sunder's own renderers draw them.
} sunder_cracks_info;

/// Returns the info, which lives as long as the cracks and is kept up to date.
SUNDER_API const sunder_cracks_info *sunder_cracks_get_info(const sunder_cracks *cracks);

#endif
