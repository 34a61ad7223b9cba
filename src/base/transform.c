#include "base/transform.h"

sunder_dvec3 sunder_transform_point(const sunder_transform *given, sunder_dvec3 point)
{
    return place(given, point);
}

void sunder_transform_matrix(const sunder_transform *given, double result[16])
{
    matrix m = matrix_scale(rotation_matrix(given->rotation), given->scale);
    const dvec3 columns[4] = {m.x, m.y, m.z, given->position};
    for (int i = 0; i < 4; i++) {
        memcpy(result + 4 * i, &columns[i], sizeof *columns);
        result[4 * i + 3] = i == 3;
    }
}
