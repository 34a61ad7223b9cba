// A stencil, laid on the face of one lot.
#ifndef SUNDER_FRACTURE_STENCIL_H
#define SUNDER_FRACTURE_STENCIL_H

#include "fracture/patterns.h"

// A straight stretch of the border between two regions.
typedef struct seam {
    dvec2 from, to;
} seam;

// Points are in metres from the lower left corner of the lot.
typedef struct laid_stencil {
    const sunder_stencil *given;
    arena *memory;
    dvec2 size;
    ARRAY(seam) seams;

    uint32_t *regions; // Of a picture, with its lines filled in.
    double slack;      // How many pixels a seam may be from the border that it stands for.
} laid_stencil;

// Lists the seams of a picture.
sunder_result su_trace_picture(laid_stencil *laid);

// The region of a picture that lies beside a point of a seam, in the direction of the unit vector `away`.
uint32_t su_region_beside(const laid_stencil *laid, dvec2 point, dvec2 away);

#endif
