// Each predicate has a floating-point filter, an exact fallback and a symbolic tie-break.
#include "geometry/predicates.h"

#include "geometry/exact.h"

// Bounds the rounding error of each polynomial here, relative to the product of the lengths that it
// multiplies. The worst, the sphere test, stays under 350 half-ulps.
#define ROUNDING 1e-13

// A construction that divides by less than this, relative to those lengths, would lose too many digits.
#define WELL_CONDITIONED 1e-6

// The sign of a perturbed polynomial whose plain value is zero: that of the first nonzero coefficient,
// in order of the sites whose weights they multiply.
static int perturbed_sign(const uint32_t *ids, const int *coefficient_signs, int count)
{
    uint32_t lowest = NONE;
    int sign = 0;
    for (int i = 0; i < count; i++) {
        if (coefficient_signs[i] != 0 && ids[i] < lowest) {
            lowest = ids[i];
            sign = coefficient_signs[i];
        }
    }
    return sign;
}

// The signed distance of `point` from the bisector, positive on a's side, times twice the length of ab.
static double bisector_side(dvec3 point, dvec3 a, dvec3 b)
{
    return dot(sub(a, b), add(sub(point, a), sub(point, b)));
}

static exact exact_dot(dvec3 a, dvec3 b)
{
    exact3 left = su_exact_vector(a), right = su_exact_vector(b);
    return su_exact_dot(&left, &right);
}

static exact exact_bisector_side(dvec3 point, dvec3 a, dvec3 b)
{
    return exact_dot(sub(a, b), add(sub(point, a), sub(point, b)));
}

// How much bisector_side() decreases when the point moves by `step`.
static double bisector_rate(dvec3 step, dvec3 a, dvec3 b)
{
    return 2 * dot(sub(b, a), step);
}

static exact exact_bisector_rate(dvec3 step, dvec3 a, dvec3 b)
{
    return exact_dot(sub(b, a), scale(step, 2));
}

static exact exact_determinant(exact a, exact b, exact c, exact d)
{
    return su_exact_sub(su_exact_mul(a, d), su_exact_mul(b, c));
}

// A tetrahedron as its three edges from the first corner.
typedef struct exact_tetrahedron {
    exact3 face_normals[3]; // Each is the cross product of the other two edges.
    exact squares[3];
    exact volume; // Six times the volume.
} exact_tetrahedron;

static exact_tetrahedron make_exact_tetrahedron(const dvec3 *sites, const uint32_t ids[4])
{
    exact3 edges[3];
    exact_tetrahedron t;
    for (int i = 0; i < 3; i++)
        edges[i] = su_exact_vector(sub(sites[ids[i + 1]], sites[ids[0]]));
    for (int i = 0; i < 3; i++) {
        t.face_normals[i] = su_exact_cross(&edges[(i + 1) % 3], &edges[(i + 2) % 3]);
        t.squares[i] = su_exact_dot(&edges[i], &edges[i]);
    }
    t.volume = su_exact_dot(&edges[0], &t.face_normals[0]);
    return t;
}

// The circumcentre's offset from the first corner along `direction`, times twice `t->volume`.
// `products` gets the product of `direction` with each face normal.
static exact exact_centre_along(const exact_tetrahedron *t, const exact3 *direction, exact products[3])
{
    exact sum = {0};
    for (int i = 0; i < 3; i++) {
        products[i] = su_exact_dot(direction, &t->face_normals[i]);
        sum = su_exact_add(sum, su_exact_mul(products[i], t->squares[i]));
    }
    return sum;
}

int su_orientation(dvec3 a, dvec3 b, dvec3 c, dvec3 d)
{
    dvec3 u = sub(b, a), v = sub(c, a), w = sub(d, a);
    double volume = dot(u, cross(v, w));
    if (square(volume) > square(ROUNDING) * length_squared(u) * length_squared(v) * length_squared(w))
        return volume > 0 ? 1 : -1;
    exact3 exact_u = su_exact_vector(u), exact_v = su_exact_vector(v), exact_w = su_exact_vector(w);
    exact3 normal = su_exact_cross(&exact_v, &exact_w);
    return su_exact_dot(&exact_u, &normal).sign;
}

static bool in_sphere_exactly(const dvec3 *sites, const uint32_t ids[4], uint32_t other)
{
    exact_tetrahedron t = make_exact_tetrahedron(sites, ids);
    exact3 offset = su_exact_vector(sub(sites[other], sites[ids[0]]));
    exact weights[3]; // The barycentric coordinates of `other`, times the volume.
    exact depth = su_exact_sub(exact_centre_along(&t, &offset, weights),
                               su_exact_mul(su_exact_dot(&offset, &offset), t.volume));
    if (depth.sign != 0)
        return depth.sign > 0;

    exact others = su_exact_add(su_exact_add(weights[0], weights[1]), weights[2]);
    const uint32_t weighted[5] = {ids[0], ids[1], ids[2], ids[3], other};
    const int signs[5] = {su_exact_sub(others, t.volume).sign, -weights[0].sign, -weights[1].sign,
                          -weights[2].sign, 1};
    return perturbed_sign(weighted, signs, 5) > 0;
}

bool su_in_sphere(const dvec3 *sites, const uint32_t tetrahedron[4], uint32_t other)
{
    dvec3 a = sub(sites[tetrahedron[0]], sites[other]), b = sub(sites[tetrahedron[1]], sites[other]);
    dvec3 c = sub(sites[tetrahedron[2]], sites[other]), d = sub(sites[tetrahedron[3]], sites[other]);
    double aa = length_squared(a), bb = length_squared(b), cc = length_squared(c), dd = length_squared(d);
    double depth =
        dot(cross(c, d), sub(scale(b, aa), scale(a, bb))) + dot(cross(a, b), sub(scale(d, cc), scale(c, dd)));
    if (square(depth) > square(ROUNDING) * (aa * bb) * (cc * dd) * (aa + bb + cc + dd))
        return depth > 0;
    return in_sphere_exactly(sites, tetrahedron, other);
}

bool su_is_closer_exactly(const dvec3 *sites, dvec3 point, uint32_t other, uint32_t site)
{
    int sign = exact_bisector_side(point, sites[other], sites[site]).sign;
    return sign != 0 ? sign > 0 : other < site;
}

bool su_crosses_in_order(const dvec3 *sites, dvec3 from, dvec3 to, uint32_t site, uint32_t first,
                         uint32_t second)
{
    // Each bisector is crossed at side / rate, and both rates are positive.
    dvec3 a = sites[site], b = sites[first], c = sites[second], step = sub(to, from);
    double order = bisector_side(from, a, b) * bisector_rate(step, a, c) -
                   bisector_side(from, a, c) * bisector_rate(step, a, b);
    double ab = distance_squared(a, b), ac = distance_squared(a, c);
    if (square(order) >
        square(ROUNDING) * ab * ac * length_squared(step) * (distance_squared(from, a) + ab + ac))
        return order < 0;

    exact rate_b = exact_bisector_rate(step, a, b), rate_c = exact_bisector_rate(step, a, c);
    int sign =
        exact_determinant(exact_bisector_side(from, a, b), rate_b, exact_bisector_side(from, a, c), rate_c)
            .sign;
    if (sign != 0)
        return sign < 0;
    const uint32_t weighted[3] = {site, first, second};
    const int signs[3] = {su_exact_sub(rate_c, rate_b).sign, -1, 1};
    return perturbed_sign(weighted, signs, 3) < 0;
}

bool su_corner_in_front(const dvec3 *sites, const uint32_t tetrahedron[4], const cell_corner *corner,
                        const dvec3 triangle[3])
{
    dvec3 u = sub(triangle[1], triangle[0]), v = sub(triangle[2], triangle[0]);
    dvec3 offset = sub(corner->position, triangle[0]);
    double height = dot(cross(u, v), offset),
           error = corner->error + ROUNDING * max_component(absolute(offset));
    if (square(height) > length_squared(u) * length_squared(v) * square(error))
        return height > 0;

    exact_tetrahedron t = make_exact_tetrahedron(sites, tetrahedron);
    exact3 exact_u = su_exact_vector(u), exact_v = su_exact_vector(v);
    exact3 normal = su_exact_cross(&exact_u, &exact_v);
    exact3 twice_to_site = su_exact_vector(scale(sub(sites[tetrahedron[0]], triangle[0]), 2));
    exact products[3];
    int sign = su_exact_add(exact_centre_along(&t, &normal, products),
                            su_exact_mul(su_exact_dot(&normal, &twice_to_site), t.volume))
                   .sign;
    if (sign != 0)
        return sign > 0;
    const int signs[4] = {su_exact_add(su_exact_add(products[0], products[1]), products[2]).sign,
                          -products[0].sign, -products[1].sign, -products[2].sign};
    return perturbed_sign(tetrahedron, signs, 4) > 0;
}

static dvec3 exact_centre_offset(const dvec3 *sites, const uint32_t tetrahedron[4])
{
    exact_tetrahedron t = make_exact_tetrahedron(sites, tetrahedron);
    double offset[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        exact3 direction = su_exact_vector(unit_axis(axis));
        exact products[3];
        offset[axis] = su_exact_to_double(exact_centre_along(&t, &direction, products)) /
                       (2 * su_exact_to_double(t.volume));
    }
    return (dvec3){offset[0], offset[1], offset[2]};
}

cell_corner su_compute_cell_corner(const dvec3 *sites, const uint32_t tetrahedron[4])
{
    dvec3 origin = sites[tetrahedron[0]];
    dvec3 u = sub(sites[tetrahedron[1]], origin), v = sub(sites[tetrahedron[2]], origin);
    dvec3 w = sub(sites[tetrahedron[3]], origin);
    double uu = length_squared(u), vv = length_squared(v), ww = length_squared(w);
    double volume = dot(u, cross(v, w)), condition = volume / sqrt(uu * vv * ww);

    dvec3 offset;
    if (condition > WELL_CONDITIONED) {
        offset = add_scaled(add_scaled(scale(cross(v, w), uu), cross(w, u), vv), cross(u, v), ww);
        offset = scale(offset, 0.5 / volume);
    } else {
        offset = exact_centre_offset(sites, tetrahedron);
        condition = 1;
    }
    // No edge is longer than the sphere is wide, so the radius bounds every term.
    double error =
        ROUNDING * (2 * max_component(absolute(offset)) / condition + max_component(absolute(origin)));
    return (cell_corner){add(origin, offset), error};
}

double su_edge_crossing(dvec3 from, dvec3 to, dvec3 a, dvec3 b)
{
    dvec3 step = sub(to, from);
    double start = bisector_side(from, a, b), rate = bisector_rate(step, a, b);
    if (square(rate) < square(WELL_CONDITIONED) * distance_squared(a, b) * length_squared(step)) {
        start = su_exact_to_double(exact_bisector_side(from, a, b));
        rate = su_exact_to_double(exact_bisector_rate(step, a, b));
    }
    return clamp(start / rate, 0, 1);
}

dvec2 su_triangle_crossing(const dvec3 triangle[3], dvec3 a, dvec3 b, dvec3 c)
{
    dvec3 u = sub(triangle[1], triangle[0]), v = sub(triangle[2], triangle[0]);
    double bu = bisector_rate(u, a, b), bv = bisector_rate(v, a, b), cu = bisector_rate(u, a, c),
           cv = bisector_rate(v, a, c);
    double side_b = bisector_side(triangle[0], a, b), side_c = bisector_side(triangle[0], a, c);
    double determinant = bu * cv - bv * cu, second = side_b * cv - bv * side_c,
           third = bu * side_c - side_b * cu;

    double lengths = distance_squared(a, b) * distance_squared(a, c) * length_squared(u) * length_squared(v);
    if (square(determinant) < square(WELL_CONDITIONED) * lengths) {
        exact rows[2][3] = {{exact_bisector_rate(u, a, b), exact_bisector_rate(v, a, b),
                             exact_bisector_side(triangle[0], a, b)},
                            {exact_bisector_rate(u, a, c), exact_bisector_rate(v, a, c),
                             exact_bisector_side(triangle[0], a, c)}};
        determinant = su_exact_to_double(exact_determinant(rows[0][0], rows[0][1], rows[1][0], rows[1][1]));
        second = su_exact_to_double(exact_determinant(rows[0][2], rows[0][1], rows[1][2], rows[1][1]));
        third = su_exact_to_double(exact_determinant(rows[0][0], rows[0][2], rows[1][0], rows[1][2]));
    }
    return (dvec2){clamp(second / determinant, 0, 1), clamp(third / determinant, 0, 1)};
}
