// The inside of a snow and its surfaces. In a map, the centre of each texel is at whole numbers.
#ifndef SUNDER_SNOW_SURFACE_H
#define SUNDER_SNOW_SURFACE_H

#include "snow/atlas.h"
#include "snow/journal.h"
#include "snow/mould.h"

// The ground under a terrain; level without heights.
typedef struct relief {
    float *heights;
    uint32_t columns, rows;
    double spacing;
} relief;

struct sunder_surface {
    arena memory;
    sunder_snow *snow;
    sunder_surface_info info;
    sunder_substance substance;
    float depth; // In texels.
    float talus; // The tangent of the angle of repose; OPEN_SKY where nothing slumps.

    relief ground;
    atlas coat; // It has no panels on a terrain,
    bool is_terrain;
    box extent; // Of the ground, in its own space.
    box range;  // In the world: holds its snow, with room to move.

    transform before;        // Its last move.
    uint64_t moved, changed; // The snow's clock at that, and when it last moved or was snowed on.
    double fallen;           // In parts of its depth.
    tile_store tiles;
    struct tessellation *shown;
};

// A texel of an atlas, near a deformer.
typedef struct peg {
    int32_t x, y;
    float gap;         // In texels, from the panel that claims it. It is 0 unless it lies in a gutter.
    float area;        // In square texels, thinned by its cover.
    sunder_vec3 point; // In texels from the deformer.
    sunder_vec3 normal;
    float cover;
    bool done;
} peg;

typedef struct plot {
    sunder_surface *surface;
    int32_t x, y; // Where its texel (0, 0) lies.
    rect bounds;
} plot;

// See quilt.h.
typedef struct quilt {
    ARRAY(plot) plots;
    rect bounds;
    box extent;
    double peak;
    uint64_t changed;
    bool has_relief;
} quilt;

struct sunder_snow {
    arena memory;
    const snow_kernels *kernels;
    ARRAY(sunder_surface *) surfaces;
    box_tree tree; // Over their ranges. It has no nodes while it is out of date.
    uint64_t clock;

    // Scratch.
    journal undo;
    index_array near, members;
    quilt pressed;
    vec3_array points;
    float_array cells[2];
    ARRAY(peg) pegs;
    map peg_places;
};

// A place on the snow, in the surface's space.
typedef struct spot {
    dvec3 ground, top, normal;
    double depth, compaction;
} spot;

// How high its snow stands at most, in metres.
static inline double peak_of(const sunder_surface *own)
{
    return own->tiles.peak * own->tiles.step * own->info.texel;
}

static inline dvec3 terrain_point(const sunder_surface *own, dvec2 texel)
{
    return add_scaled(own->info.corner, (dvec3){texel.x + 0.5, 0, texel.y + 0.5}, own->info.texel);
}

static inline dvec2 terrain_texel(const sunder_surface *own, dvec3 point)
{
    dvec3 texels = scale(sub(point, own->info.corner), 1 / own->info.texel);
    return (dvec2){texels.x - 0.5, texels.z - 0.5};
}

// surfaces.c

// Lists in `near` the surfaces whose snow may reach into a box.
sunder_result su_find_surfaces(sunder_snow *snow, box bounds);

// If memory runs out, it may.
bool su_may_reach_snow(sunder_snow *snow, box bounds);
void su_count_tiles(sunder_surface *own);

// substances.c

sunder_result su_check_substance(sunder_context *context, const sunder_substance *substance);

// relief.c

sunder_result su_copy_relief(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                             relief *ground);
double su_ground_height(const relief *ground, dvec3 point);

// The lowest and highest ground under a box.
dvec2 su_ground_range(const relief *ground, box bounds);

// Writes the ground's height above `floor`, in texels, for each cell of a window.
void su_lay_ground(const sunder_surface *own, rect area, double floor, float *cells);

// sample.c

spot su_spot_on_terrain(const sunder_surface *own, dvec2 texel);
spot su_spot_on_panel(const sunder_surface *own, const panel *face, dvec2 weights);

// tessellate.c

void su_destroy_tessellation(struct tessellation *own);

#endif
