// Height and normal maps, made from the tiles as they are read.
#include "snow/surface.h"

// A rectangle is read in parts of at most this size, which fit the stack.
enum {
    PART_WIDTH = 56,
    PART_HEIGHT = 38,
    PART_CELLS = (PART_WIDTH + 2 * BLOCK_WIDTH) * (PART_HEIGHT + 2)
};

const sunder_rect *sunder_surface_take_changes(sunder_surface *surface, uint32_t *count)
{
    uint32_t found = 0;
    const rect *changes = surface ? su_take_changes(&surface->tiles, surface->info.bounds, &found) : NULL;
    if (count)
        *count = found;
    return changes;
}

// Past a terrain's border the snow goes on as it is there.
static void extend_border(const window *view, rect bounds)
{
    for (int32_t y = view->area.y; !rect_holds(bounds, view->area) && y < bottom_of(view->area); y++)
        for (int32_t x = view->area.x; x < right_of(view->area); x++)
            view->levels[cell_of(view, x, y)] =
                view->levels[cell_of(view, least_of(most_of(x, bounds.x), right_of(bounds) - 1),
                                     least_of(most_of(y, bounds.y), bottom_of(bounds) - 1))];
}

// Its part is at least a block wide.
static void read_part(const sunder_surface *own, shading job)
{
    _Alignas(32) float levels[PART_CELLS], packing[PART_CELLS], ground[PART_CELLS];
    rect around = rect_grown(job.part, 1);
    int32_t left = aligned(around.x, BLOCK_WIDTH);
    window view = {
        {left, around.y, aligned(right_of(around) - left + BLOCK_WIDTH - 1, BLOCK_WIDTH), around.height},
        .levels = levels,
        .packing = packing};
    su_prefetch_window(&own->tiles, &view);
    su_unpack_window(&own->tiles, &view);
    if (own->is_terrain)
        extend_border(&view, own->info.bounds);
    if (own->ground.heights) {
        job.offset =
            (float)su_ground_height(&own->ground, terrain_point(own, (dvec2){job.part.x, job.part.y}));
        su_lay_ground(own, view.area, job.offset, ground);
        for (size_t i = 0; i < texels_in(view.area); i++)
            levels[i] += ground[i];
    }
    job.view = &view;
    own->snow->kernels->shade(&job);
}

static void read_narrow_part(const sunder_surface *own, shading job)
{
    float heights[BLOCK_WIDTH * PART_HEIGHT];
    int8_t normals[4 * BLOCK_WIDTH * PART_HEIGHT];
    size_t width = (size_t)job.part.width;
    read_part(own, (shading){NULL,
                             {job.part.x, job.part.y, BLOCK_WIDTH, job.part.height},
                             job.texel,
                             0,
                             heights,
                             normals,
                             BLOCK_WIDTH});
    for (size_t row = 0; row < (size_t)job.part.height; row++) {
        if (job.heights)
            memcpy(job.heights + row * job.stride, heights + row * BLOCK_WIDTH, width * sizeof *heights);
        if (job.normals)
            memcpy(job.normals + 4 * row * job.stride, normals + 4 * row * BLOCK_WIDTH, 4 * width);
    }
}

sunder_result sunder_surface_read(sunder_context *context, const sunder_surface *surface, sunder_rect wanted,
                                  float *heights, int8_t *normals, size_t stride)
{
    REQUIRE(context, surface, "sunder_surface_read: the surface is NULL");
    rect bounds = surface->info.bounds;
    REQUIRE(context,
            is_empty(wanted) ||
                (rect_has(bounds, wanted.x, wanted.y) && wanted.width <= right_of(bounds) - wanted.x &&
                 wanted.height <= bottom_of(bounds) - wanted.y),
            "%d by %d texels from (%d, %d) are not all within the surface's %d by %d", wanted.width,
            wanted.height, wanted.x, wanted.y, bounds.width, bounds.height);
    if (is_empty(wanted))
        return SUNDER_OK;
    stride = stride ? stride : (size_t)wanted.width;
    REQUIRE(context, stride >= (size_t)wanted.width, "the stride is less than the width, %d", wanted.width);
    for (int32_t y = 0; y < wanted.height; y += PART_HEIGHT) {
        for (int32_t x = 0; x < wanted.width; x += PART_WIDTH) {
            size_t first = (size_t)y * stride + (size_t)x;
            rect part = rect_shared((rect){wanted.x + x, wanted.y + y, PART_WIDTH, PART_HEIGHT}, wanted);
            (part.width < BLOCK_WIDTH ? read_narrow_part : read_part)(
                surface,
                (shading){NULL, part, (float)surface->info.texel, 0, heights ? heights + first : NULL,
                          normals ? normals + 4 * first : NULL, stride});
        }
    }
    return SUNDER_OK;
}
