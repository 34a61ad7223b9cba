// The wave of a charge of TNT on the ground, after Kingery and Bulmash (ARBRL-TR-02555, 1984) as Swisdak
// gives them (Simplified Kingery Airblast Calculations, 1994). Distances, and impulses, scale with the cube
// root of the charge.
#include "world/weapons/weapons.h"

// In m/kg^(1/3): the first row's distance. Each row is the root of 2 further out than the one before.
#define NEAREST_SCALED 0.0625

// The radius of a ball of one kilogram of TNT, in metres.
#define CHARGE_RADIUS 0.053

// In Pa, and Pa s/kg^(1/3). The curve of the incident impulse begins at the fifth row.
static const blast_wave WAVES[] = {
    {801.8e6, 102172, 265.9}, {535.0e6, 49353, 265.9}, {355.7e6, 24909, 265.9}, {222.3e6, 13099, 265.9},
    {131.1e6, 7158, 265.9},   {73.91e6, 4052, 187.9},  {39.41e6, 2370, 166.2},  {19.18e6, 1429, 184.5},
    {8.150e6, 884.6, 236.3},  {3.002e6, 561.2, 187.3}, {1.059e6, 363.8, 134.5}, {387.4e3, 240.2, 97.3},
    {162.6e3, 161.2, 72.4},   {79.5e3, 109.6, 53.0},   {44.04e3, 75.25, 38.35}, {26.49e3, 52.06, 27.58},
    {16.64e3, 36.19, 19.74},  {10.59e3, 25.2, 14.08},  {6.636e3, 17.53, 9.98}};

double su_charge_radius(double charge)
{
    return CHARGE_RADIUS * su_cube_root(charge);
}

double su_blast_reach(double charge)
{
    return NEAREST_SCALED * (1 << (COUNT_OF(WAVES) - 1) / 2) * su_cube_root(charge);
}

static double geometric_lerp(double from, double to, double fraction)
{
    return from * su_exp(fraction * su_ln(to / from));
}

blast_wave su_blast_wave(double charge, double distance)
{
    double root = su_cube_root(charge),
           row = 2 * su_ln(maximum(distance / root / NEAREST_SCALED, 1)) / su_ln(2),
           fraction = row - floor(row);
    const size_t last_row = COUNT_OF(WAVES) - 1;
    if (!(row < (double)last_row))
        return (blast_wave){0};
    const blast_wave *near = &WAVES[(size_t)row], *far = near + 1;
    return (blast_wave){geometric_lerp(near->reflected_pressure, far->reflected_pressure, fraction),
                        root * geometric_lerp(near->reflected_impulse, far->reflected_impulse, fraction),
                        root * geometric_lerp(near->incident_impulse, far->incident_impulse, fraction)};
}

double su_oblique_impulse(const blast_wave *wave, double cosine)
{
    return wave->reflected_impulse * square(cosine) + wave->incident_impulse * square(1 - cosine);
}
