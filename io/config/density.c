// A picture that says where sites are thick: the brighter, the more. It is stretched over the model's bounds,
// as seen along their thinnest axis.
#include "config/config.h"

#include "images.h"

#include <math.h>

enum {
    MAX_SIDE = 4096
};

typedef struct density_map {
    picture image;
    double low[3], high[3];
    int thinnest;
} density_map;

static size_t pixel_along(const density_map *map, const double *point, int axis, bool backwards,
                          uint32_t count)
{
    double share = (point[axis] - map->low[axis]) / (map->high[axis] - map->low[axis]);
    return (size_t)fmin(fmax((backwards ? 1 - share : share) * count, 0), count - 1);
}

// It lies as a stencil does.
static double brightness_at(void *user, sunder_dvec3 where)
{
    const density_map *map = user;
    const double point[3] = {where.x, where.y, where.z};
    size_t x = pixel_along(map, point, map->thinnest == 0 ? 2 : 0, map->thinnest == 0, map->image.width);
    size_t y = pixel_along(map, point, map->thinnest == 1 ? 2 : 1, map->thinnest != 1, map->image.height);
    const uint8_t *pixel = map->image.pixels + 3 * (y * map->image.width + x);
    return pixel[0] + pixel[1] + pixel[2];
}

sunder_result sio_read_density_map(sunder_context *context, pool *memory, const char *path,
                                   const sunder_plan *plan, sunder_fracture_desc *desc)
{
    density_map *map;
    bytes file;
    TRY(ALLOCATE(memory, map, 1));
    map->thinnest = 2;
    TRY(sio_read_file(context, memory, path, &file));
    TRY(sio_decode_image(context, memory, file, MAX_SIDE, &map->image));
    sio_bound_meshes(plan->meshes, plan->mesh_count, map->low, map->high);
    for (int axis = 0; axis < 2; axis++)
        if (map->high[axis] - map->low[axis] < map->high[map->thinnest] - map->low[map->thinnest])
            map->thinnest = axis;
    desc->density = brightness_at;
    desc->density_user = map;
    return SUNDER_OK;
}
