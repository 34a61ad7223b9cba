#include "base/numerics.h"

// Zeroes one off-diagonal entry by a rotation, and applies that rotation to the axes too.
static void jacobi_rotate(double m[3][3], dvec3 axes[3], unsigned p, unsigned q)
{
    if (fabs(m[p][q]) <= DBL_EPSILON * (fabs(m[p][p]) + fabs(m[q][q])))
        return;
    double ratio = (m[q][q] - m[p][p]) / (2 * m[p][q]);
    double tangent = (ratio < 0 ? -1 : 1) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;

    unsigned r = 3 - p - q;
    double rp = m[r][p], rq = m[r][q];
    m[p][p] -= tangent * m[p][q];
    m[q][q] += tangent * m[p][q];
    m[p][q] = m[q][p] = 0;
    m[r][p] = m[p][r] = cosine * rp - sine * rq;
    m[r][q] = m[q][r] = sine * rp + cosine * rq;

    dvec3 axis = axes[p];
    axes[p] = add_scaled(scale(axis, cosine), axes[q], -sine);
    axes[q] = add_scaled(scale(axis, sine), axes[q], cosine);
}

// Jacobi's method converges quadratically; six sweeps reach rounding error.
void su_principal_axes(tensor t, double values[3], dvec3 axes[3])
{
    double m[3][3] = {{t.xx, t.xy, t.xz}, {t.xy, t.yy, t.yz}, {t.xz, t.yz, t.zz}};
    for (unsigned i = 0; i < 3; i++)
        axes[i] = unit_axis(i);
    for (unsigned step = 0; step < 6 * 3; step++)
        jacobi_rotate(m, axes, step % 3, (step + 1) % 3);

    for (unsigned i = 0; i < 3; i++)
        values[i] = m[i][i];
    for (unsigned pass = 0; pass < 3; pass++) {
        unsigned i = pass % 2;
        if (values[i] < values[i + 1]) {
            SWAP(double, values[i], values[i + 1]);
            SWAP(dvec3, axes[i], axes[i + 1]);
        }
    }
    axes[2] = cross(axes[0], axes[1]);
}

void sunder_tensor_principal(const sunder_tensor *t, double values[3], double rotation[4])
{
    dvec3 axes[3];
    su_principal_axes(*t, values, axes);
    dvec3 x = axes[0], y = axes[1], z = axes[2];

    // Each row is the quaternion times four times one of its components. The longest is the most exact.
    const double rows[4][4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                               {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                               {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                               {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    unsigned best = 3;
    for (unsigned i = 0; i < 3; i++)
        if (rows[i][i] > rows[best][best])
            best = i;
    for (unsigned i = 0; i < 4; i++)
        rotation[i] = rows[best][i] / (2 * sqrt(rows[best][best]));
}

dvec2 su_unit_circle(double angle)
{
    angle -= 2 * PI * floor(angle / (2 * PI) + 0.5);
    // Taylor's series in Horner's form; fourteen terms reach rounding error at pi.
    double cosine = 1, sine = 1;
    for (int term = 28; term > 0; term -= 2) {
        cosine = 1 - cosine * angle * angle / (term * (term - 1));
        sine = 1 - sine * angle * angle / (term * (term + 1));
    }
    return (dvec2){cosine, sine * angle};
}

double su_cube_root(double value)
{
    if (value <= 0)
        return 0;
    int exponent;
    (void)frexp(value, &exponent);
    double root = ldexp(1, exponent / 3);
    for (int step = 0; step < 8; step++)
        root = (2 * root + value / (root * root)) / 3;
    return root;
}

// Puts two zeros between each of the ten bits of a coordinate.
static uint32_t spread_bits(double coordinate)
{
    uint32_t bits = (uint32_t)clamp(coordinate, 0, 1023);
    bits = (bits | bits << 16) & 0x030000ffu;
    bits = (bits | bits << 8) & 0x0300f00fu;
    bits = (bits | bits << 4) & 0x030c30c3u;
    return (bits | bits << 2) & 0x09249249u;
}

uint32_t su_morton_code(dvec3 point, box bounds)
{
    dvec3 cell = scale(sub(point, bounds.min), 1024 / maximum(box_max_extent(bounds), 1e-300));
    return spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
}

#define LN_2 0.69314718055994530942

double su_exp(double value)
{
    value = clamp(value, -700, 700);
    double exponent = floor(value / LN_2 + 0.5), rest = value - exponent * LN_2, sum = 1;
    for (int i = 10; i > 0; i--)
        sum = 1 + sum * rest / i;
    return ldexp(sum, (int)exponent);
}

// By the series of the inverse hyperbolic tangent.
double su_ln(double value)
{
    int exponent;
    double fraction = frexp(value, &exponent), ratio = (fraction - 1) / (fraction + 1), sum = 0;
    for (int i = 19; i > 0; i -= 2)
        sum = 1.0 / i + sum * square(ratio);
    return 2 * ratio * sum + exponent * LN_2;
}
