// Rigid bodies joined by springs spread over their faces (Kawai, 1978). Plane faces stay plane, so stress
// varies linearly across one and is highest at a corner.
#include "structure/graph/face.h"

// A spring is never shorter than these fractions of the distance to its face and of the face's width.
// Otherwise a chunk's centre in the face's own plane would make it rigid.
#define MIN_DISTANCE_FRACTION 0.25
#define MIN_WIDTH_FRACTION 0.01

// The strengths of a joint between planks, as fractions of the wood's.
#define JOINT_TENSION 0.02
#define JOINT_SHEAR 0.05

// A lapped face has this much of the shear strength, times the cosine between its normal and the line through
// its chunks. With that, decks and beams of any number of chunks bear roughly what beam theory says.
#define LAP_SHEAR 0.5
#define MIN_LAP_SHEAR 0.07
// A strip bears twice its width over its length of the torque that a rigid face of its shape would, and no
// less.
#define STRIP_TORSION 2

// Rotates the axes within their plane until the mixed second moment is zero.
static plane_axes principal_axes(plane_axes axes, tensor second)
{
    double uu = dot(axes.u, tensor_apply(second, axes.u)), vv = dot(axes.v, tensor_apply(second, axes.v));
    double uv = dot(axes.u, tensor_apply(second, axes.v)), half = (uu - vv) / 2;
    double radius = sqrt(half * half + uv * uv);
    dvec2 longest = half >= 0 ? (dvec2){half + radius, uv} : (dvec2){uv, radius - half};
    dvec3 u = normalize_or(from_plane_coords(&axes, longest), axes.u);
    return (plane_axes){u, cross(axes.normal, u), axes.normal};
}

// A face's second moments along `u` and `v`. A bond that has none counts as a square.
static dvec2 principal_moments(const plane_axes *axes, const sunder_bond *bond)
{
    dvec2 second = {dot(axes->u, tensor_apply(bond->second_moments, axes->u)),
                    dot(axes->v, tensor_apply(bond->second_moments, axes->v))};
    if (!(second.x > 0))
        return (dvec2){square(bond->area) / 12, square(bond->area) / 12};
    // No flat face has a lower product of moments than an ellipse. A folded one can, seen from the front.
    double disc = square(bond->area) / (4 * PI);
    second.x = maximum(second.x, disc);
    return (dvec2){second.x, maximum(second.y, square(disc) / second.x)};
}

// Takes the bond's outline, or without one the rectangle that has its second moments.
static void set_face_corners(const sunder_bond *bond, const plane_axes *axes, dvec2 second, bond_face *shape)
{
    dvec2 half = {sqrt(3 * second.x / bond->area), sqrt(3 * second.y / bond->area)};
    bool has_outline = bond->outline_count >= 3;
    shape->corner_count = has_outline ? bond->outline_count : 4;
    for (uint32_t i = 0; i < shape->corner_count; i++) {
        dvec2 corner = has_outline ? to_plane_coords(axes, to_dvec3(bond->outline[i]))
                                   : (dvec2){i % 3 ? half.x : -half.x, i & 2 ? half.y : -half.y};
        shape->corners[i][0] = clamp_to_float(corner.x);
        shape->corners[i][1] = clamp_to_float(corner.y);
    }
}

// The weaker material fails first. An unbreakable one never does.
static stresses weaker_strength(const sunder_material *a, const sunder_material *b)
{
    if (!b || (b->unbreakable && !a->unbreakable))
        b = a;
    else if (a->unbreakable && !b->unbreakable)
        a = b;
    return (stresses){(float)minimum(a->tensile_strength, b->tensile_strength),
                      (float)minimum(a->compressive_strength, b->compressive_strength),
                      (float)minimum(a->shear_strength, b->shear_strength)};
}

static bool are_both_planks(const sunder_material *a, const sunder_material *b)
{
    return b && a->pattern == SUNDER_PATTERN_PLANKS && b->pattern == SUNDER_PATTERN_PLANKS;
}

// Planks that only rest on each other are nailed or glued, which is far weaker than the wood. Within a plank,
// long chunks lap over each other with faces that run nearly along the grain, where wood splits. At full
// strength those faces would bear many times what the plank's section does.
static stresses bond_material_strength(const sunder_bond *bond, dvec3 normal, dvec2 second, bond_side a,
                                       bond_side b)
{
    stresses strength = weaker_strength(a.material, b.material);
    if (!are_both_planks(a.material, b.material) || bond->kind == SUNDER_BOND_TIE)
        return strength;
    bool is_joint = bond->kind == SUNDER_BOND_CONTACT;
    double squareness = fabs(dot(normal, normalize_or(sub(b.centre, a.centre), normal)));
    double aspect =
        sqrt(maximum(minimum(second.x, second.y), FLT_MIN) / maximum(maximum(second.x, second.y), FLT_MIN));
    double lap =
        clamp(maximum(squareness * (LAP_SHEAR + (1 - LAP_SHEAR) * squareness), STRIP_TORSION * aspect),
              MIN_LAP_SHEAR, 1);
    strength.tension = (float)maximum(strength.tension * (is_joint ? JOINT_TENSION : 1), FLT_MIN);
    strength.shear = (float)maximum(strength.shear * (is_joint ? JOINT_SHEAR : lap), FLT_MIN);
    return strength;
}

bool su_is_nailed_joint(const bond_face *shape, const sunder_material *a, const sunder_material *b)
{
    return are_both_planks(a, b) &&
           shape->strength.tension < 2 * JOINT_TENSION * weaker_strength(a, b).tension;
}

// How far one pascal stretches (x) and shears (y) one side of a bond.
static dvec2 side_compliance(const sunder_bond *bond, dvec3 normal, bond_side side)
{
    if (!side.material)
        return (dvec2){0, 0};
    dvec3 offset = sub(bond->centroid, side.centre);
    double depth = maximum(fabs(dot(offset, normal)), maximum(MIN_DISTANCE_FRACTION * length(offset),
                                                              MIN_WIDTH_FRACTION * sqrt(bond->area)));
    return (dvec2){depth / side.material->youngs_modulus, depth / side.material->shear_modulus};
}

static float_tensor tensor_from_principal_values(const plane_axes *axes, dvec3 values)
{
    tensor sum = tensor_add_outer(tensor_add_outer((tensor){0}, axes->u, values.x), axes->v, values.y);
    return to_float_tensor(tensor_add_outer(sum, axes->normal, values.z));
}

void su_make_face(const sunder_bond *bond, bond_side a, bond_side b, bond_face *shape, stiffness *spring)
{
    dvec3 a_to_b = normalize_or(sub(b.material ? b.centre : bond->centroid, a.centre), negate(unit_axis(1)));
    plane_axes axes =
        principal_axes(axes_from_normal(normalize_or(to_dvec3(bond->normal), a_to_b)), bond->second_moments);
    dvec2 second = principal_moments(&axes, bond);
    *shape = (bond_face){.u = to_vec3(axes.u),
                         .v = to_vec3(axes.v),
                         .normal = to_vec3(axes.normal),
                         .area = clamp_to_float(bond->area),
                         .uu = clamp_to_float(maximum(second.x, FLT_MIN)),
                         .vv = clamp_to_float(maximum(second.y, FLT_MIN)),
                         .strength = bond_material_strength(bond, axes.normal, second, a, b),
                         .strengthening = 1};
    set_face_corners(bond, &axes, second, shape);

    dvec2 near = side_compliance(bond, axes.normal, a), far = side_compliance(bond, axes.normal, b);
    double stretch = 1 / (near.x + far.x), shear = 1 / (near.y + far.y);
    spring->linear = tensor_from_principal_values(&axes, scale((dvec3){shear, shear, stretch}, bond->area));
    spring->angular = tensor_from_principal_values(
        &axes, (dvec3){stretch * second.y, stretch * second.x, shear * (second.x + second.y)});
}

void su_describe_face(const bond_face *shape, sunder_bond *bond)
{
    plane_axes axes = {to_dvec3(shape->u), to_dvec3(shape->v), to_dvec3(shape->normal)};
    bond->area = shape->area;
    bond->normal = shape->normal;
    bond->second_moments =
        tensor_add_outer(tensor_add_outer((tensor){0}, axes.u, shape->uu), axes.v, shape->vv);
    bond->outline_count = shape->corner_count;
    for (uint32_t i = 0; i < shape->corner_count; i++)
        bond->outline[i] =
            to_vec3(from_plane_coords(&axes, (dvec2){shape->corners[i][0], shape->corners[i][1]}));
}

stresses su_face_stresses(const bond_face *shape, const bond_force *load)
{
    dvec3 u = to_dvec3(shape->u), v = to_dvec3(shape->v), normal = to_dvec3(shape->normal);
    dvec3 traction = scale(to_dvec3(load->force), 1.0 / shape->area), moment = to_dvec3(load->moment);
    double pull = dot(traction, normal), twist = dot(moment, normal) / ((double)shape->uu + shape->vv);
    dvec2 bend = {-dot(moment, v) / shape->uu, dot(moment, u) / shape->vv};
    dvec2 slide = {dot(traction, u), dot(traction, v)};

    double highest = 0, lowest = 0, shear_squared = 0;
    for (uint32_t i = 0; i < shape->corner_count; i++) {
        dvec2 corner = {shape->corners[i][0], shape->corners[i][1]};
        double normal_stress = pull + bend.x * corner.x + bend.y * corner.y;
        highest = maximum(highest, normal_stress);
        lowest = minimum(lowest, normal_stress);
        shear_squared =
            maximum(shear_squared, square(slide.x - twist * corner.y) + square(slide.y + twist * corner.x));
    }
    return (stresses){clamp_to_float(highest), clamp_to_float(0 - lowest),
                      clamp_to_float(sqrt(shear_squared))};
}
