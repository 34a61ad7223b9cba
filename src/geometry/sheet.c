// A shell encloses something if the caps of its holes are small beside its own area.
#include "geometry/sheet.h"

// Limits on the caps' area, as a fraction of the shell's. Half a pipe has 0.64, and a folded sheet 0.71.
#define ENCLOSING 0.6
// A shell that faces inwards or both ways, or is worn, is meant to be looked into, unless its holes are
// small. A hood has 0.3, and a shirt 0.1.
#define ENCLOSING_INWARDS 0.26
#define ENCLOSING_TWO_SIDED 0.1

void su_measure_shell_triangle(shell_measure *measure, const dvec3 corners[3])
{
    if (measure->area == 0)
        *measure = (shell_measure){.bounds = empty_box(), .apex = corners[0]};
    dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
    measure->bounds = box_union(measure->bounds, box_of_points(corners, 3));
    measure->area += length(normal) / 2;
    measure->volume += dot(normal, sub(corners[0], measure->apex)) / 6;
}

closure_measure su_measure_closure(const shell_measure *measure, const loop_capper *holes)
{
    closure_measure closed = {.volume = measure->volume};
    for (uint32_t i = 0; i < holes->corners.count; i += 3) {
        dvec3 first = capper_corner(holes, i)->position;
        dvec3 normal =
            area_normal(first, capper_corner(holes, i + 1)->position, capper_corner(holes, i + 2)->position);
        closed.volume += dot(normal, sub(first, measure->apex)) / 6;
        closed.cap_area += length(normal) / 2;
    }
    return closed;
}

bool su_is_sheet(const shell_measure *measure, const loop_capper *holes, bool is_worn)
{
    closure_measure closed = su_measure_closure(measure, holes);
    double volume = closed.volume, cap_area = closed.cap_area;
    double limit = measure->two_sided_area > measure->area / 2 ? ENCLOSING_TWO_SIDED
                   : volume < 0 || is_worn                     ? ENCLOSING_INWARDS
                   : holes->all_flat                           ? ENCLOSING_FLAT_HOLES
                                                               : ENCLOSING;
    return !(cap_area < limit * measure->area) || is_flat_shell(measure->bounds, measure->area, volume);
}
