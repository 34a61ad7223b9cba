// Limbs in their pool, and how one is put together.
#ifndef SUNDER_CHARACTER_RUNTIME_LIMB_H
#define SUNDER_CHARACTER_RUNTIME_LIMB_H

#include "character/bake/asset.h"
#include "math/moments.h"

#include <sunder/carving.h>

// A limb, and where in its pool's memory it lies.
typedef struct limb_slot {
    sunder_limb limb; // Its serial is 0 while the slot is free.
    sunder_mesh mesh;
    sunder_limb_pool *pool;
    struct limb_slot *next; // By rising place, or among the free.
    size_t place, bytes;
    uint32_t *welds, weld_count; // As an asset has them.
} limb_slot;

struct sunder_limb_pool {
    arena memory;
    char *block;
    size_t bytes;
    limb_slot *used, *free;
    uint64_t last_serial;
};

// NULL if there is no room.
limb_slot *su_take_slot(sunder_limb_pool *pool, size_t bytes);

typedef struct limb_maker {
    limb_slot *slot;
    char *room;   // What is left of the slot's memory.
    dvec3 centre; // In the model's space.
    moments mass; // About that.
} limb_maker;

// Lays out a slot for a limb of these sizes, which has the attributes of `like`, and is empty so far. It lies
// near `origin`.
limb_maker su_begin_limb(limb_slot *slot, const sunder_part *like, limb_size size, dvec3 origin);
void *su_take_room(limb_maker *maker, size_t bytes);
// The steps, in order. Each bulk is first weighed and then shaped, with the map that leads to the model's
// space.
void su_weigh_bulk(limb_maker *maker, const bulk *body, const affine *placed);
void su_centre_limb(limb_maker *maker, const transform *model);
void su_shape_bulk(limb_maker *maker, const bulk *body, const affine *placed);
// Keeps those of a model's wounds that reach its shapes.
void su_pass_on_wounds(limb_maker *maker, const sunder_wound_shape *wounds, uint32_t count);
// Begins a section like this one at the end of its indices.
sunder_section *su_add_limb_section(limb_maker *maker, const sunder_section *like);
// Gives it the motion that a frame at `origin` has, and a kick whose space is turned by `space`.
void su_launch_limb(sunder_limb *limb, spatial_vector motion, dvec3 origin, const sunder_kick *kick,
                    quat space);

// limb_codec.c

// Cutting a limb allocates a word for each. No figure has so many vertices.
#define MOST_WELDS (1u << 26)

void su_write_limb(codec *stream, const sunder_limb *limb);
// Leaves a message only if the pool is too small.
sunder_result su_read_limb(sunder_context *context, codec *stream, sunder_limb_pool *pool,
                           sunder_limb **limb);

static inline affine affine_of_rows(const float rows[3][4])
{
    return (affine){matrix_transpose((matrix){load3(rows[0]), load3(rows[1]), load3(rows[2])}),
                    {rows[0][3], rows[1][3], rows[2][3]}};
}

static inline void store_rows(float rows[3][4], affine whole)
{
    const dvec3 columns[4] = {whole.linear.x, whole.linear.y, whole.linear.z, whole.offset};
    for (unsigned i = 0; i < 12; i++)
        rows[i / 4][i % 4] = clamp_to_float(component(columns[i % 4], i / 4));
}

// The longest of the axes of what a map makes of the unit ball, if those are at right angles.
static inline double longest_radius(const affine *placed)
{
    return max_component(
        (dvec3){length(placed->linear.x), length(placed->linear.y), length(placed->linear.z)});
}

#endif
