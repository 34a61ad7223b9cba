// The height map under a terrain, filtered bilinearly.
#include "snow/surface.h"

#define MOST_HEIGHTS 32769

sunder_result su_copy_relief(sunder_context *context, arena *memory, const sunder_surface_desc *desc,
                             relief *ground)
{
    *ground =
        (relief){NULL, desc->height_columns, desc->height_rows, desc->height_spacing * desc->transform.scale};
    if (!desc->heights)
        return SUNDER_OK;
    REQUIRE(
        context,
        min_u32(ground->columns, ground->rows) >= 2 && max_u32(ground->columns, ground->rows) <= MOST_HEIGHTS,
        "the height map is %u by %u; each must be from 2 to %d", ground->columns, ground->rows, MOST_HEIGHTS);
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

// Where a coordinate falls among `count` heights.
typedef struct relief_station {
    uint32_t index;
    double share;
} relief_station;

static relief_station station_at(const relief *ground, double coordinate, uint32_t count)
{
    double at = clamp(coordinate / ground->spacing + (count - 1) / 2.0, 0, count - 1);
    uint32_t index = min_u32((uint32_t)at, count - 2);
    return (relief_station){index, at - index};
}

static double height_at(const relief *ground, relief_station x, relief_station z)
{
    const float *near = ground->heights + (size_t)z.index * ground->columns + x.index,
                *far = near + ground->columns;
    return (near[0] * (1 - x.share) + near[1] * x.share) * (1 - z.share) +
           (far[0] * (1 - x.share) + far[1] * x.share) * z.share;
}

double su_ground_height(const relief *ground, dvec3 point)
{
    return ground->heights ? height_at(ground, station_at(ground, point.x, ground->columns),
                                       station_at(ground, point.z, ground->rows))
                           : 0;
}

dvec2 su_ground_range(const relief *ground, box bounds)
{
    if (!ground->heights)
        return (dvec2){0, 0};
    relief_station left = station_at(ground, bounds.min.x, ground->columns),
                   right = station_at(ground, bounds.max.x, ground->columns);
    relief_station back = station_at(ground, bounds.min.z, ground->rows),
                   front = station_at(ground, bounds.max.z, ground->rows);
    dvec2 range = {DBL_MAX, -DBL_MAX};
    // The extremes are on the map's own points, or where its lines cross the box's.
    for (uint32_t row = back.index; row <= front.index + 1; row++) {
        for (uint32_t column = left.index; column <= right.index + 1; column++) {
            double height = height_at(ground,
                                      column == left.index   ? left
                                      : column > right.index ? right
                                                             : (relief_station){column, 0},
                                      row == back.index   ? back
                                      : row > front.index ? front
                                                          : (relief_station){row, 0});
            range = (dvec2){minimum(range.x, height), maximum(range.y, height)};
        }
    }
    return range;
}

// One row of the map at these stations, in texels above `floor`.
static void trace_row(const sunder_surface *own, uint32_t row, const relief_station *columns, int32_t count,
                      double floor, float *cells)
{
    const float *heights = own->ground.heights + (size_t)row * own->ground.columns;
    double texels = 1 / own->info.texel;
    for (int32_t x = 0; x < count; x++) {
        const float *left = heights + columns[x].index;
        cells[x] = (float)((left[0] - floor + ((double)left[1] - left[0]) * columns[x].share) * texels);
    }
}

void su_lay_ground(const sunder_surface *own, rect area, double floor, float *cells)
{
    const relief *ground = &own->ground;
    if (!ground->heights) {
        for (size_t i = 0; i < texels_in(area); i++)
            cells[i] = (float)(-floor / own->info.texel);
        return;
    }
    for (int32_t left = 0; left < area.width; left += TILE_SIDE) {
        relief_station columns[TILE_SIDE];
        float near[TILE_SIDE], far[TILE_SIDE];
        int32_t count = least_of(TILE_SIDE, area.width - left);
        for (int32_t x = 0; x < count; x++)
            columns[x] =
                station_at(ground, terrain_point(own, (dvec2){area.x + left + x, 0}).x, ground->columns);
        uint32_t traced = NONE;
        for (int32_t y = 0; y < area.height; y++) {
            relief_station row =
                station_at(ground, terrain_point(own, (dvec2){0, area.y + y}).z, ground->rows);
            if (y == 0 || row.index != traced) {
                trace_row(own, traced = row.index, columns, count, floor, near);
                trace_row(own, row.index + 1, columns, count, floor, far);
            }
            float share = (float)row.share, *line = cells + (size_t)y * (size_t)area.width + left;
            for (int32_t x = 0; x < count; x++)
                line[x] = near[x] + (far[x] - near[x]) * share;
        }
    }
}
