// Rasterises an atlas triangle into texels, and interpolates its vertices.
#include "snow/atlas.h"

#include "geometry/polygon.h"

// A tolerance in texels, so that a texel on an edge belongs to the triangles on both sides.
#define EDGE_TOLERANCE 1e-6

texel_scan su_begin_scan(const atlas_triangle *triangle, double coarseness, double gutter, rect within)
{
    texel_scan scan = {.gutter = gutter + EDGE_TOLERANCE};
    dvec2 at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = (dvec2){triangle->texels[i].x / coarseness, triangle->texels[i].y / coarseness};
        scan.corners[i] = (dvec3){at[i].x, at[i].y, 0};
    }
    double twice_area = orient2d(at[0], at[1], at[2]);
    if (fabs(twice_area) < 1e-12)
        return scan;
    box bounds = box_expand(box_of_points(scan.corners, 3), scan.gutter);
    scan.step_x = scale((dvec3){at[1].y - at[2].y, at[2].y - at[0].y, at[0].y - at[1].y}, 1 / twice_area);
    scan.step_y = scale((dvec3){at[2].x - at[1].x, at[0].x - at[2].x, at[1].x - at[0].x}, 1 / twice_area);
    scan.at_origin = add_scaled(add_scaled(unit_axis(0), scan.step_x, -at[0].x), scan.step_y, -at[0].y);
    dvec3 squares = add(mul(scan.step_x, scan.step_x), mul(scan.step_y, scan.step_y));
    scan.min_weights = scale((dvec3){sqrt(squares.x), sqrt(squares.y), sqrt(squares.z)}, -scan.gutter);
    scan.area = rect_intersect(
        within, rect_within((dvec2){bounds.min.x, bounds.min.y}, (dvec2){bounds.max.x, bounds.max.y}));
    scan.y = scan.area.y - 1;
    return scan;
}

static void begin_scan_row(texel_scan *scan)
{
    double first = scan->area.x, last = rect_right(scan->area) - 1;
    dvec3 short_by = sub(scan->min_weights, add_scaled(scan->at_origin, scan->step_y, scan->y));
    for (unsigned i = 0; i < 3; i++) {
        double rise = component(scan->step_x, i);
        first = rise > 0 ? maximum(first, component(short_by, i) / rise) : first;
        last = rise < 0 ? minimum(last, component(short_by, i) / rise) : last;
    }
    scan->x = -floor_texel(-first);
    scan->end = floor_texel(last) + 1;
}

// Computes the current texel's weights and gap. Returns false if the texel is beyond the gutter.
static bool measure_scan_texel(texel_scan *scan)
{
    dvec3 weights = add_scaled(add_scaled(scan->at_origin, scan->step_x, scan->x), scan->step_y, scan->y);
    scan->weights = scan->nearest = (dvec2){weights.y, weights.z};
    scan->gap = 0;
    if (max_component(negate(weights)) <= 0)
        return true;
    double nearest[3];
    dvec3 centre = {scan->x, scan->y, 0};
    su_nearest_barycentric(scan->corners, centre, nearest);
    scan->nearest = (dvec2){nearest[1], nearest[2]};
    double gap = length(sub(centre, point_in_triangle(scan->corners, nearest[1], nearest[2])));
    scan->gap = gap > EDGE_TOLERANCE ? gap : 0;
    return gap <= scan->gutter;
}

bool su_next_texel(texel_scan *scan)
{
    do {
        for (scan->x++; scan->x >= scan->end; begin_scan_row(scan))
            if (++scan->y >= rect_bottom(scan->area) || rect_empty(scan->area))
                return false;
    } while (!measure_scan_texel(scan));
    return true;
}

atlas_vertex su_interpolate_atlas(const snow_atlas *atlas, const atlas_triangle *triangle, dvec2 weights)
{
    const double barycentric[3] = {1 - weights.x - weights.y, weights.x, weights.y};
    dvec3 corners[3], normal = splat(0), crease_normal = splat(0);
    for (int i = 0; i < 3; i++) {
        const atlas_vertex *corner = &atlas->vertices.items[triangle->vertices[i]];
        corners[i] = corner->position;
        normal = add_scaled(normal, to_dvec3(corner->normal), barycentric[i]);
        crease_normal = add_scaled(crease_normal, to_dvec3(corner->crease_normal), barycentric[i]);
    }
    normal = normalize_or(normal, unit_axis(1));
    return (atlas_vertex){point_in_triangle(corners, weights.x, weights.y), to_vec3(normal),
                          to_vec3(crease_normal), slope_coverage(atlas, normal)};
}
