// Samples the base colour of a mesh's surface.
#pragma once

#include "base/mesh.h"
#include "math/vector.h"

#include <sunder/interior.h>

// `what` names one of them in a message.
sunder_result su_check_albedos(sunder_context *context, const char *what, const sunder_albedo *albedos,
                               uint32_t count);

// Reads the first `width` floats of an attribute at a triangle's vertices.
void su_load_corner_values(sunder_view view, uint32_t width, const uint32_t vertices[3], dvec3 values[3]);

// The weights of a triangle's second and third corners at a step of Roberts's R2 sequence.
dvec2 su_triangle_sample(uint32_t step);

// The four bytes of an albedo's texture at a point of a triangle. The albedo must have pixels.
const uint8_t *su_find_texel(const sunder_mesh *mesh, const sunder_albedo *albedo, const uint32_t vertices[3],
                             dvec2 weights);

// The product of the albedo's colour, its texture and the mesh's vertex colours, linear and from 0 to 1.
dvec3 su_sample_albedo(const sunder_mesh *mesh, const sunder_albedo *albedo, const uint32_t vertices[3],
                       dvec2 weights);
