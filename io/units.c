// The size of a model, and what it says about the unit that the model was made in.
#include "model.h"

#include <math.h>

// In metres. Few props are larger, and nearly every STL is in millimetres.
#define USUAL_SIZE 50
#define USUAL_STL_SIZE 10

void sio_bound_meshes(const sunder_mesh *meshes, uint32_t count, double low[3], double high[3])
{
    for (int axis = 0; axis < 3; axis++)
        high[axis] = -(low[axis] = INFINITY);
    for (const sunder_mesh *mesh = meshes; count-- > 0; mesh++) {
        size_t stride = mesh->positions.stride ? mesh->positions.stride : 3 * sizeof(float);
        for (uint32_t i = 0; i < mesh->vertex_count; i++) {
            float local[3];
            memcpy(local, (const char *)mesh->positions.data + i * stride, sizeof local);
            for (int axis = 0; axis < 3; axis++) {
                const double *row = mesh->transform + axis;
                double value = row[0] * local[0] + row[4] * local[1] + row[8] * local[2] + row[12];
                low[axis] = value < low[axis] ? value : low[axis];
                high[axis] = value > high[axis] ? value : high[axis];
            }
        }
    }
}

void sunder_model_hint_at_units(sunder_context *context, const sunder_model *model, const sunder_mesh *meshes,
                                uint32_t mesh_count)
{
    double low[3], high[3];
    sio_bound_meshes(meshes, mesh_count, low, high);
    double size = fmax(high[0] - low[0], fmax(high[1] - low[1], high[2] - low[2]));
    if (!model->info.chunk_count &&
        size > (sio_has_extension(model->path, ".stl") ? USUAL_STL_SIZE : USUAL_SIZE))
        sio_warn(
            context,
            "%s: it is %.0f m across; if it is in millimetres, fracture it with --scale 0.001, and if in "
            "centimetres with 0.01. A scale of 1 says that it is right",
            model->path, size);
}
