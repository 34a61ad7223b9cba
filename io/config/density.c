// A picture that says where sites are thick: the brighter, the more. It is stretched over the model's bounds,
// as seen along their thinnest axis.
#include "config/config.h"

#include "util/images.h"

enum {
    MAX_SIDE = 4096
};

typedef struct density_map {
    picture image;
    box bounds;
    unsigned thinnest; // The axis along which the image is projected.
} density_map;

static size_t pixel_along(const density_map *map, dvec3 point, unsigned axis, bool backwards, uint32_t count)
{
    double share = component(sub(point, map->bounds.min), axis) / component(box_extent(map->bounds), axis);
    return (size_t)fmin(fmax((backwards ? 1 - share : share) * count, 0), count - 1);
}

// It lies as a stencil does.
static double brightness_at(void *user, dvec3 point)
{
    const density_map *map = user;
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
    map->bounds = sio_bound_meshes(plan->meshes, plan->mesh_count);
    for (unsigned axis = 0; axis < 2; axis++)
        if (component(box_extent(map->bounds), axis) < component(box_extent(map->bounds), map->thinnest))
            map->thinnest = axis;
    desc->density = brightness_at;
    desc->density_user = map;
    return SUNDER_OK;
}
