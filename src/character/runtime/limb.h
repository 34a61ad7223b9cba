// Limbs in their pool, and the steps that build every limb, whether it was severed or cut off.
#pragma once

#include "character/bake/asset.h"
#include "character/bake/stump.h"
#include "math/moments.h"

#include <sunder/carving.h>

// Slicing a limb allocates a word for each weld number, so a stored limb may not have more than this.
#define MAX_LIMB_WELDS (1u << 26)

#define LIMB_FRICTION 0.8f

// A limb keeps this many of its longest bones.
#define MAX_INTERIOR_BONES 16

typedef struct limb_interior {
    tissue_palette tissues;
    uint32_t bone_count;
    sunder_vec3 bones[MAX_INTERIOR_BONES][2]; // The ends of each, in the limb's space.
} limb_interior;

// A limb, and the range of its pool's block that holds its arrays.
typedef struct limb_slot {
    sunder_limb limb; // Its serial is 0 while the slot is free.
    sunder_mesh mesh;
    sunder_limb_pool *pool;
    struct limb_slot *next; // The next used slot by rising offset, or the next free slot.
    size_t offset, bytes;
    uint32_t *welds, weld_count; // A number below the count for each vertex. Equal numbers mean one position.
    uint8_t *coverings;          // For each vertex, as in bake/covering.h.
    limb_rig rig;
    limb_interior interior;
} limb_slot;

// A program may pass a copy of a limb's struct, which still points at the slot's mesh.
static inline limb_slot *slot_of_limb(const sunder_limb *limb)
{
    return (limb_slot *)((const char *)limb->mesh - offsetof(limb_slot, mesh));
}

struct sunder_limb_pool {
    arena memory;
    char *block;
    size_t bytes;
    limb_slot *used, *free;
    uint64_t last_serial;
};

// The cloth's vertices in model space: where skinning puts them, and where they hang. NULL without cloth.
typedef struct cloth_pose {
    const sunder_vec3 *targets, *positions;
} cloth_pose;

// A mass hull, and the matrix that takes it to model space.
typedef struct posed_hull {
    const mass_hull *hull;
    const sunder_matrix *bone;
    uint32_t site;
} posed_hull;

typedef struct limb_builder {
    limb_slot *slot;
    char *unused;         // The start of what is left of the slot's memory.
    dvec3 centre;         // The limb's centre of mass in model space, once it has been weighed.
    bool keeps_all_cloth; // It is a copy, whose cloth must have the same vertices.
    bool loosens_cloth;   // It comes off a character.
} limb_builder;

// Takes a slot with this much memory. Returns NULL if the pool has no room.
limb_slot *su_take_slot(sunder_limb_pool *pool, size_t bytes);

// Lays out an empty limb of this size in a slot, with the vertex attributes of `part`.
limb_builder su_begin_limb(limb_slot *slot, const sunder_part *part, limb_size size);
// Takes memory from the slot. su_limb_bytes() must have counted it.
void *su_allocate_in_limb(limb_builder *builder, size_t bytes);
// Adds a hull shape without points, and returns it. It has room for HULL_VERTICES.
sunder_bone_shape *su_add_limb_shape(limb_builder *builder);
// Gives the limb its mass, its transform and a shape for each hull. `origin` is any point near the limb in
// model space, which keeps the sums precise.
void su_weigh_limb(limb_builder *builder, const posed_hull *hulls, uint32_t count, dvec3 origin,
                   const transform *model);
// The bounds of a limb's shapes, in its own space.
box su_limb_shape_bounds(const sunder_limb *limb);
// Copies those of the model's wounds that reach the limb's shapes.
void su_add_limb_wounds(limb_builder *builder, const sunder_wound_shape *wounds, uint32_t count);
// Adds an empty section with the material of `source`, at the end of the limb's indices.
sunder_section *su_add_limb_section(limb_builder *builder, const sunder_section *source);
// Sets a limb moving as if it were fixed to a frame at `origin` with this velocity, and then kicks it.
// `kick_rotation` takes the kick's vectors to world space.
void su_launch_limb(sunder_limb *limb, spatial_vector velocity, dvec3 origin, const sunder_kick *kick,
                    quat kick_rotation);

// The moments of a hull's mass in model space, about `origin`.
moments su_hull_moments(const posed_hull *source, dvec3 origin);
// The mass and principal inertia of a body with these moments of mass, when it is scaled by `size`.
sunder_mass su_limb_mass_properties(moments sum, double size);

// limb_joints.c

// What a jointed limb comes off, in the pose of the cut: a character, or a limb whose segments are its sites.
typedef struct limb_source {
    const sunder_character_asset *asset; // NULL for a limb, which has the next two.
    const limb_segment *segments;
    const uint32_t *bones;
    const sunder_matrix *matrices;
} limb_source;

// Divides a limb that has been weighed with these hulls into segments. Does nothing unless its size is
// jointed.
void su_joint_limb(limb_builder *builder, const limb_source *source, const posed_hull *hulls, uint32_t count);
// Weights a vertex of a jointed limb to the segments that have these joints of the source.
void su_weight_limb_vertex(const limb_builder *builder, size_t vertex, const uint16_t *joints,
                           const float *weights, uint32_t width);
box su_segment_bounds(const limb_slot *slot, uint32_t index);
// The point of a segment's shapes that is furthest in a direction.
dvec3 su_segment_support(const limb_slot *slot, uint32_t index, dvec3 direction);
// Two segments collide unless they are joined, or overlapped when the limb came off.
bool su_do_segments_collide(const limb_slot *slot, uint32_t earlier, uint32_t later);

// limb_cloth.c

// Binds the limb's vertices from `to` on to cloth as `count` of the source's from `first` on are, and returns
// the number of bindings. Without a builder it only counts them.
uint32_t su_bind_limb_vertices(limb_builder *builder, const sunder_part *source, uint32_t first,
                               uint32_t count, uint32_t to);
// Copies the cloth that the limb's vertices are bound to, as it hangs. Where `pose` does not say, `palette`
// skins it, relative to `palette_origin`. A limb with neither cloth nor a joint becomes static.
void su_finish_limb_rig(const limb_builder *builder, const sunder_part *source, const sunder_matrix *palette,
                        dvec3 palette_origin, cloth_pose pose);

// limb_part.c

// The skinning matrix of each bone, or one for a static limb. NULL `matrices` are the rest pose.
void su_limb_palette(const limb_slot *slot, const sunder_matrix *matrices, sunder_matrix *palette);
// Gives an empty part a limb's vertices, triangles, joints and cloth.
sunder_result su_copy_limb_mesh(const limb_slot *slot, sunder_part *part);

// limb_interior.c

// Adds those of the model's bones that reach `bounds`, in the space of a limb that has been weighed.
void su_add_limb_bones(limb_builder *builder, const bone_segment *bones, uint32_t count, box bounds);
// One of those bones, under the palette of su_limb_palette().
bone_segment su_pose_limb_bone(const limb_slot *slot, const sunder_matrix *palette, uint32_t index);
void su_code_limb_interior(codec *stream, limb_interior *interior);

// limb_codec.c

// Writes all of a limb but its transform and its velocity.
void su_write_limb(codec *stream, const sunder_limb *limb);
// Reads a limb into a pool. Leaves a message only if the pool is too small.
sunder_result su_read_limb(sunder_context *context, codec *stream, sunder_limb_pool *pool,
                           sunder_limb **limb);

static inline void store_affine_rows(float rows[3][4], affine mapping)
{
    const dvec3 columns[4] = {mapping.linear.x, mapping.linear.y, mapping.linear.z, mapping.offset};
    for (unsigned i = 0; i < 12; i++)
        rows[i / 4][i % 4] = clamp_to_float(component(columns[i % 4], i / 4));
}

static inline affine load_affine_rows(const float rows[3][4])
{
    return (affine){matrix_transpose((matrix){load3(rows[0]), load3(rows[1]), load3(rows[2])}),
                    {rows[0][3], rows[1][3], rows[2][3]}};
}

// The inverse of a map or, if it has none, the map that takes every point to `fallback`.
static inline affine invert_or_collapse(affine mapping, dvec3 fallback)
{
    affine inverse = affine_inverse(mapping);
    bool exists = matrix_determinant(mapping.linear) != 0 && affine_is_finite(inverse);
    return exists ? inverse : (affine){affine_scaling(0).linear, fallback};
}

// The radii of the ellipsoid that a map with perpendicular columns makes of the unit ball.
static inline dvec3 ellipsoid_radii(const affine *mapping)
{
    return (dvec3){length(mapping->linear.x), length(mapping->linear.y), length(mapping->linear.z)};
}
