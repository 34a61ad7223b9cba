// The texels that a panel covers.
#include "snow/atlas.h"

#include "geometry/polygon.h"

// In texels. A texel on an edge goes to the panels on both sides.
#define OVERLAP 1e-6

scan su_begin_scan(const panel *face, double coarseness, double gutter, rect within)
{
    scan walk = {.gutter = gutter + OVERLAP};
    dvec2 at[3];
    for (int i = 0; i < 3; i++) {
        at[i] = (dvec2){face->texels[i].x / coarseness, face->texels[i].y / coarseness};
        walk.corners[i] = (dvec3){at[i].x, at[i].y, 0};
    }
    double twice = orient2d(at[0], at[1], at[2]);
    if (fabs(twice) < 1e-12)
        return walk;
    box bounds = box_expand(box_of_points(walk.corners, 3), walk.gutter);
    walk.across = scale((dvec3){at[1].y - at[2].y, at[2].y - at[0].y, at[0].y - at[1].y}, 1 / twice);
    walk.down = scale((dvec3){at[2].x - at[1].x, at[0].x - at[2].x, at[1].x - at[0].x}, 1 / twice);
    walk.at = add_scaled(add_scaled(unit_axis(0), walk.across, -at[0].x), walk.down, -at[0].y);
    dvec3 squares = add(mul(walk.across, walk.across), mul(walk.down, walk.down));
    walk.least = scale((dvec3){sqrt(squares.x), sqrt(squares.y), sqrt(squares.z)}, -walk.gutter);
    walk.area = rect_shared(
        within, rect_within((dvec2){bounds.min.x, bounds.min.y}, (dvec2){bounds.max.x, bounds.max.y}));
    walk.y = walk.area.y - 1;
    return walk;
}

static void begin_row(scan *walk)
{
    double first = walk->area.x, last = right_of(walk->area) - 1;
    dvec3 short_by = sub(walk->least, add_scaled(walk->at, walk->down, walk->y));
    for (unsigned i = 0; i < 3; i++) {
        double rise = component(walk->across, i);
        first = rise > 0 ? maximum(first, component(short_by, i) / rise) : first;
        last = rise < 0 ? minimum(last, component(short_by, i) / rise) : last;
    }
    walk->x = -texel_at(-first);
    walk->end = texel_at(last) + 1;
}

static bool measure_scan(scan *walk)
{
    dvec3 weights = add_scaled(add_scaled(walk->at, walk->across, walk->x), walk->down, walk->y);
    walk->weights = walk->nearest = (dvec2){weights.y, weights.z};
    walk->gap = 0;
    if (max_component(negate(weights)) <= 0)
        return true;
    double nearest[3];
    dvec3 centre = {walk->x, walk->y, 0};
    su_barycentric(walk->corners, centre, nearest);
    walk->nearest = (dvec2){nearest[1], nearest[2]};
    double gap = length(sub(centre, point_in_triangle(walk->corners, nearest[1], nearest[2])));
    walk->gap = gap > OVERLAP ? gap : 0;
    return gap <= walk->gutter;
}

bool su_scan_on(scan *walk)
{
    do {
        for (walk->x++; walk->x >= walk->end; begin_row(walk))
            if (++walk->y >= bottom_of(walk->area) || is_empty(walk->area))
                return false;
    } while (!measure_scan(walk));
    return true;
}
