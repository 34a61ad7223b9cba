#include "snow/clumps.h"

#include "base/noise.h"
#include "base/transform.h"

// The spacing of large clumps, as a fraction of the snow's depth and within these numbers of texels.
#define CLUMP_SPACING 0.36
#define MIN_CLUMP_TEXELS 4.5
#define MAX_CLUMP_TEXELS 24

// The highest clump, as a fraction of that spacing, and how many times faster than the rim it begins to grow.
#define CLUMP_HEIGHT 0.7
#define CLUMP_GROWTH 24

// A dome on each feature point, of a size of its own, which ends at the crack to its neighbour.
static double clump_height(uint64_t seed, dvec2 texel, uint32_t cells)
{
    double frequency = (double)cells / CLUMP_SIDE;
    cellular_noise cell = su_cellular_noise(seed, (dvec2){texel.x * frequency, texel.y * frequency}, cells);
    double dome = sqrt(maximum(1 - square(cell.nearest / (0.35 + 0.4 * cell.value)), 0));
    return dome * minimum(0.3 + 4 * (cell.second - cell.nearest), 1) * (0.25 + 0.75 * cell.value);
}

static void fill_clump_map(clump_map *map)
{
    for (int y = 0; y < CLUMP_SIDE; y++) {
        for (int x = 0; x < CLUMP_SIDE; x++) {
            dvec2 texel = {x, y};
            double large = clump_height(1, texel, map->cells), small = clump_height(2, texel, 2 * map->cells);
            map->heights[y][x] = (uint8_t)(255 * maximum(0.85 * large + 0.15 * small, 0.45 * small));
        }
        memcpy(map->heights[y] + CLUMP_SIDE, map->heights[y], BLOCK_WIDTH);
    }
}

static sunder_result find_clump_map(arena *memory, clump_map_array *maps, uint32_t cells,
                                    const clump_map **found)
{
    uint32_t index = 0;
    while (index < maps->count && maps->items[index]->cells != cells)
        index++;
    if (index == maps->count) {
        clump_map *added;
        TRY(RESERVE(memory, maps, 1u));
        TRY(ALLOCATE(memory, added, 1));
        added->cells = cells;
        fill_clump_map(added);
        maps->items[maps->count++] = added;
    }
    *found = maps->items[index];
    return SUNDER_OK;
}

// The pattern starts at the world's origin, so that it continues from one terrain to the next.
sunder_result su_lay_out_clumps(arena *memory, clump_map_array *maps, const sunder_surface_info *surface,
                                clump_pattern *pattern)
{
    double width = CLUMP_SPACING * surface->depth / surface->texel,
           spacing = clamp(width, MIN_CLUMP_TEXELS, MAX_CLUMP_TEXELS);
    double height = CLUMP_HEIGHT * minimum(width, spacing);
    const clump_map *found;
    TRY(find_clump_map(memory, maps, (uint32_t)(CLUMP_SIDE / spacing), &found));
    dvec3 corner = add(rotate(quat_conjugate(surface->transform.rotation), surface->transform.position),
                       surface->corner);
    dvec3 texels = add_scaled(splat(0.25), corner, 1 / surface->texel);
    float clumping = surface->substance->clumping;
    *pattern =
        (clump_pattern){found->heights[0], (uint32_t)floor_texel(texels.x), (uint32_t)floor_texel(texels.z),
                        (float)(height * clumping / 255), clumping > 0 ? (float)(CLUMP_GROWTH / height) : 0};
    return SUNDER_OK;
}

float su_clump_height(const clump_pattern *pattern, dvec2 point)
{
    int32_t left = floor_texel(point.x), top = floor_texel(point.y);
    double height = 0;
    for (int32_t corner = 0; corner < 4; corner++) {
        int32_t x = left + corner % 2, y = top + corner / 2;
        height += *clump_heights_at(pattern, x, y) * maximum(1 - fabs(point.x - x), 0) *
                  maximum(1 - fabs(point.y - y), 0);
    }
    return pattern->unit * (float)height;
}
