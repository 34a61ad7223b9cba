// Computes height and normal maps from the tiles, each time that they are read.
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

// Clamps to the edge: each cell beyond a terrain's border gets the nearest level inside it.
static void extend_border(const snow_window *window, rect bounds)
{
    for (int32_t y = window->area.y; !rect_contains(bounds, window->area) && y < rect_bottom(window->area);
         y++)
        for (int32_t x = window->area.x; x < rect_right(window->area); x++)
            window->levels[cell_index(window, x, y)] =
                window->levels[cell_index(window, min_i32(max_i32(x, bounds.x), rect_right(bounds) - 1),
                                          min_i32(max_i32(y, bounds.y), rect_bottom(bounds) - 1))];
}

// Writes the maps for `job.part`, which is at least one block wide.
static void read_map_part(const sunder_surface *surface, map_job job)
{
    _Alignas(32) float levels[PART_CELLS], compaction[PART_CELLS], ground[PART_CELLS];
    rect around = rect_expand(job.part, 1);
    int32_t left = align_down(around.x, BLOCK_WIDTH);
    snow_window window = {{left, around.y, align_up(rect_right(around) - left, BLOCK_WIDTH), around.height},
                          .levels = levels,
                          .compaction = compaction};
    su_prefetch_window(&surface->tiles, &window);
    su_unpack_window(&surface->tiles, &window);
    if (surface->is_terrain)
        extend_border(&window, surface->info.bounds);
    if (surface->ground.heights) {
        job.offset = (float)su_ground_height(&surface->ground,
                                             terrain_point(surface, (dvec2){job.part.x, job.part.y}));
        su_fill_ground(surface, window.area, job.offset, ground);
        for (size_t i = 0; i < texels_in(window.area); i++)
            levels[i] += ground[i];
    }
    job.window = &window;
    surface->snow->kernels->write_maps(&job);
}

// Like read_map_part(), for a part that is narrower than a block.
static void read_narrow_map_part(const sunder_surface *surface, map_job job)
{
    float heights[BLOCK_WIDTH * PART_HEIGHT];
    int8_t normals[4 * BLOCK_WIDTH * PART_HEIGHT];
    size_t width = (size_t)job.part.width;
    rect block = {job.part.x, job.part.y, BLOCK_WIDTH, job.part.height};
    read_map_part(surface, (map_job){NULL, block, job.texel, 0, heights, normals, BLOCK_WIDTH});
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
    if (rect_empty(wanted))
        return SUNDER_OK;
    REQUIRE(context,
            rect_has(bounds, wanted.x, wanted.y) && wanted.width <= rect_right(bounds) - wanted.x &&
                wanted.height <= rect_bottom(bounds) - wanted.y,
            "%d by %d texels from (%d, %d) are not all within the surface's %d by %d", wanted.width,
            wanted.height, wanted.x, wanted.y, bounds.width, bounds.height);
    stride = stride ? stride : (size_t)wanted.width;
    REQUIRE(context, stride >= (size_t)wanted.width, "the stride is less than the width, %d", wanted.width);
    for (int32_t y = 0; y < wanted.height; y += PART_HEIGHT) {
        for (int32_t x = 0; x < wanted.width; x += PART_WIDTH) {
            size_t first = (size_t)y * stride + (size_t)x;
            rect part = rect_intersect((rect){wanted.x + x, wanted.y + y, PART_WIDTH, PART_HEIGHT}, wanted);
            (part.width < BLOCK_WIDTH ? read_narrow_map_part : read_map_part)(
                surface,
                (map_job){NULL, part, (float)surface->info.texel, 0, heights ? heights + first : NULL,
                          normals ? normals + 4 * first : NULL, stride});
        }
    }
    return SUNDER_OK;
}
