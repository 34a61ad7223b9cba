// Reads a density map: an image that has more sites where it is brighter. It is stretched over the model's
// bounds, and projected along their thinnest axis.
#include "config/config.h"
#include "util/images.h"

#define MAX_SIDE 4096

typedef struct density_map {
    rgb_image image;
    box bounds;
    unsigned thinnest; // The axis along which the image is projected.
} density_map;

static size_t project_to_pixel(const density_map *map, dvec3 point, unsigned axis, bool backwards,
                               uint32_t count)
{
    double fraction = component(sub(point, map->bounds.min), axis) / component(box_extent(map->bounds), axis);
    return (size_t)fmin(fmax((backwards ? 1 - fraction : fraction) * count, 0), count - 1);
}

// The density callback. The image is oriented as a stencil is.
static double sample_brightness(void *user, dvec3 point)
{
    const density_map *map = user;
    size_t x = project_to_pixel(map, point, map->thinnest == 0 ? 2 : 0, map->thinnest == 0, map->image.width);
    size_t y =
        project_to_pixel(map, point, map->thinnest == 1 ? 2 : 1, map->thinnest != 1, map->image.height);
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
    desc->density = sample_brightness;
    desc->density_user = map;
    return SUNDER_OK;
}
