// Divides the caps of a dissection into small, well-shaped triangles, so that they can be bent.
#ifndef SUNDER_GEOMETRY_REFINE_H
#define SUNDER_GEOMETRY_REFINE_H

#include "geometry/dissect.h"

// `longest` has the edge length limit of each cap, or 0 to leave that cap alone. Caps that share an edge must
// not have different limits. Facets beside a cap are split to match, so every piece stays closed. No point
// moves.
//
// The pieces get new facets, and the old facet array is left as it was. Caps stop being fans, and their
// ranges of `cap_indices` keep the old triangles.
sunder_result su_refine_caps(dissection *result, const double *longest);

#endif
