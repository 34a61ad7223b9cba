// Measures a piece as the sum of the cones from one of its points to its facets, two facets at a time.
#include "geometry/dissect/cutter.h"

#include "base/simd.h"

// Sums weighted by six times each cone's volume.
typedef struct cone_sums {
    lanes volume, x, y, z, xx, yy, zz, xy, xz, yz;
} cone_sums;

#define PRODUCTS(i, j) \
    lanes_mul_add(a.i, a.j, lanes_mul_add(b.i, b.j, lanes_mul_add(c.i, c.j, lanes_mul(total.i, total.j))))

static inline void add_cones(cone_sums *sums, lanes3 a, lanes3 b, lanes3 c)
{
    lanes weight = lanes3_dot(a, lanes3_cross(b, c));
    lanes3 total = lanes3_add(lanes3_add(a, b), c);
    sums->volume = lanes_add(sums->volume, weight);
    sums->x = lanes_mul_add(weight, total.x, sums->x);
    sums->y = lanes_mul_add(weight, total.y, sums->y);
    sums->z = lanes_mul_add(weight, total.z, sums->z);
    sums->xx = lanes_mul_add(weight, PRODUCTS(x, x), sums->xx);
    sums->yy = lanes_mul_add(weight, PRODUCTS(y, y), sums->yy);
    sums->zz = lanes_mul_add(weight, PRODUCTS(z, z), sums->zz);
    sums->xy = lanes_mul_add(weight, PRODUCTS(x, y), sums->xy);
    sums->xz = lanes_mul_add(weight, PRODUCTS(x, z), sums->xz);
    sums->yz = lanes_mul_add(weight, PRODUCTS(y, z), sums->yz);
}

void su_measure_piece(const dissection *result, cell_piece *piece)
{
    if (!piece->facet_count)
        return;
    const facet *facets = piece_facets(result, piece);
    uint32_t apex = facets[0].points[0];
    const facet degenerate = {{apex, apex, apex}, NONE};
    dvec3 origin = point_position(result, apex);
    lanes3 origins = lanes3_of(origin, origin);
    box bounds = {origin, origin};
    cone_sums sums = {0};
    for (uint32_t i = 0; i < piece->facet_count; i += 2) {
        const facet *other = i + 1 < piece->facet_count ? &facets[i + 1] : &degenerate;
        lanes3 corners[3];
        for (int k = 0; k < 3; k++) {
            dvec3 first = point_position(result, facets[i].points[k]),
                  second = point_position(result, other->points[k]);
            bounds = box_union(bounds, box_including((box){first, first}, second));
            corners[k] = lanes3_sub(lanes3_of(first, second), origins);
        }
        add_cones(&sums, corners[0], corners[1], corners[2]);
    }
    tensor second = {lanes_sum(sums.xx), lanes_sum(sums.yy), lanes_sum(sums.zz),
                     lanes_sum(sums.xy), lanes_sum(sums.xz), lanes_sum(sums.yz)};
    piece->origin = origin;
    piece->bounds = bounds;
    piece->volume =
        (moments){lanes_sum(sums.volume) / 6, scale(lanes3_sum((lanes3){sums.x, sums.y, sums.z}), 1.0 / 24),
                  tensor_add_scaled((tensor){0}, second, 1.0 / 120)};
}
