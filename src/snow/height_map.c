// The height map under a terrain, filtered bilinearly.
#include "snow/surface.h"

#define MAX_HEIGHT_MAP_SIDE 32769

sunder_result su_copy_height_map(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                                 height_map *ground)
{
    *ground = (height_map){NULL, desc->height_columns, desc->height_rows,
                           desc->height_spacing * desc->transform.scale};
    if (!desc->heights)
        return SUNDER_OK;
    REQUIRE(context,
            min_u32(ground->columns, ground->rows) >= 2 &&
                max_u32(ground->columns, ground->rows) <= MAX_HEIGHT_MAP_SIDE,
            "the height map is %u by %u; each must be from 2 to %d", ground->columns, ground->rows,
            MAX_HEIGHT_MAP_SIDE);
    REQUIRE(context, is_positive(ground->spacing) && ground->spacing >= 1e-6,
            "height_spacing is %g; it must be finite and at least 1e-6", desc->height_spacing);
    size_t count = (size_t)ground->columns * ground->rows;
    TRY(ALLOCATE(memory, ground->heights, count));
    for (size_t i = 0; i < count; i++) {
        double height = desc->heights[i] * desc->transform.scale;
        REQUIRE(context, fabs(height) <= 1e6, "height %u is not finite, or over 1e6", (unsigned)i);
        ground->heights[i] = (float)height;
    }
    return SUNDER_OK;
}

// A position along one axis of the map: a cell, and the fraction of the way across it.
typedef struct grid_coord {
    uint32_t index;
    double fraction;
} grid_coord;

static grid_coord to_grid_coord(const height_map *ground, double coordinate, uint32_t count)
{
    double at = clamp(coordinate / ground->spacing + (count - 1) / 2.0, 0, count - 1);
    uint32_t index = min_u32((uint32_t)at, count - 2);
    return (grid_coord){index, at - index};
}

static double height_at(const height_map *ground, grid_coord x, grid_coord z)
{
    const float *near = ground->heights + (size_t)z.index * ground->columns + x.index,
                *far = near + ground->columns;
    return (near[0] * (1 - x.fraction) + near[1] * x.fraction) * (1 - z.fraction) +
           (far[0] * (1 - x.fraction) + far[1] * x.fraction) * z.fraction;
}

double su_ground_height(const height_map *ground, dvec3 point)
{
    return ground->heights ? height_at(ground, to_grid_coord(ground, point.x, ground->columns),
                                       to_grid_coord(ground, point.z, ground->rows))
                           : 0;
}

dvec2 su_ground_range(const height_map *ground, box bounds)
{
    if (!ground->heights)
        return (dvec2){0, 0};
    grid_coord left = to_grid_coord(ground, bounds.min.x, ground->columns),
               right = to_grid_coord(ground, bounds.max.x, ground->columns);
    grid_coord back = to_grid_coord(ground, bounds.min.z, ground->rows),
               front = to_grid_coord(ground, bounds.max.z, ground->rows);
    dvec2 range = {DBL_MAX, -DBL_MAX};
    // The extremes are at the map's samples, or where its grid lines cross the box's sides.
    for (uint32_t row = back.index; row <= front.index + 1; row++) {
        for (uint32_t column = left.index; column <= right.index + 1; column++) {
            grid_coord x = column == left.index   ? left
                           : column > right.index ? right
                                                  : (grid_coord){column, 0};
            grid_coord z = row == back.index ? back : row > front.index ? front : (grid_coord){row, 0};
            double height = height_at(ground, x, z);
            range = (dvec2){minimum(range.x, height), maximum(range.y, height)};
        }
    }
    return range;
}

// Interpolates one row of the map at `columns`, in texels above `floor`.
static void interpolate_height_row(const sunder_surface *surface, uint32_t row, const grid_coord *columns,
                                   int32_t count, double floor, float *cells)
{
    const float *heights = surface->ground.heights + (size_t)row * surface->ground.columns;
    double texels = 1 / surface->info.texel;
    for (int32_t x = 0; x < count; x++) {
        const float *left = heights + columns[x].index;
        cells[x] = (float)((left[0] - floor + ((double)left[1] - left[0]) * columns[x].fraction) * texels);
    }
}

void su_fill_ground(const sunder_surface *surface, rect area, double floor, float *cells)
{
    const height_map *ground = &surface->ground;
    if (!ground->heights) {
        for (size_t i = 0; i < texels_in(area); i++)
            cells[i] = (float)(-floor / surface->info.texel);
        return;
    }
    for (int32_t left = 0; left < area.width; left += TILE_SIDE) {
        grid_coord columns[TILE_SIDE];
        float near[TILE_SIDE], far[TILE_SIDE];
        int32_t count = min_i32(TILE_SIDE, area.width - left);
        for (int32_t x = 0; x < count; x++)
            columns[x] = to_grid_coord(ground, terrain_point(surface, (dvec2){area.x + left + x, 0}).x,
                                       ground->columns);
        uint32_t cached_row = NONE;
        for (int32_t y = 0; y < area.height; y++) {
            grid_coord row =
                to_grid_coord(ground, terrain_point(surface, (dvec2){0, area.y + y}).z, ground->rows);
            if (y == 0 || row.index != cached_row) {
                interpolate_height_row(surface, cached_row = row.index, columns, count, floor, near);
                interpolate_height_row(surface, row.index + 1, columns, count, floor, far);
            }
            float fraction = (float)row.fraction, *line = cells + (size_t)y * (size_t)area.width + left;
            for (int32_t x = 0; x < count; x++)
                line[x] = near[x] + (far[x] - near[x]) * fraction;
        }
    }
}
