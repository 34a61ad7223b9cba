// Places a wound on the posed skin, and carves it if that is asked for or if it goes through a limb.
#include "character/cut/carving.h"

#include "geometry/columns.h"
#include "geometry/polygon.h"

// The core is a spindle along the bone, with these shares of the length and least width of the site's bulk.
#define CORE_LENGTH 2.0
#define CORE_WIDTH 0.5
// A wound has gone through if what it frees has this share of the mass of the site that it is on.
#define THROUGH_SHARE 0.1
// Of the figure's size. A float's rounding would show in anything smaller.
#define LEAST_RADIUS 1e-4

typedef struct skin_contact {
    uint32_t shred; // NONE for a miss.
    dvec3 point, inward;
} skin_contact;

static skin_contact cast_at_skin(const carving *work)
{
    const sunder_wound *wound = &work->wound;
    skin_contact found = {NONE, wound->point, normalize(wound->reach)};
    plane_axes axes = axes_from_normal(found.inward);
    double nearest = length(wound->reach), depth = 0;
    for (uint32_t i = 0; i < work->shreds.count; i++) {
        dvec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] =
                in_axes(&axes, sub(position_of_spot(work, work->shreds.items[i].corners[k]), wound->point));
        if (su_pierce_triangle(corners[0], corners[1], corners[2], &depth) && depth >= 0 &&
            depth <= nearest) {
            nearest = depth;
            found.shred = i;
        }
    }
    found.point = add_scaled(wound->point, found.inward, nearest);
    return found;
}

static skin_contact nearest_skin(const carving *work)
{
    skin_contact found = {NONE, work->wound.point, unit_axis(2)};
    double least = square(max_component(to_dvec3(work->wound.radii)));
    for (uint32_t i = 0; i < work->shreds.count; i++) {
        dvec3 corners[3];
        load_shred(work, &work->shreds.items[i], corners);
        if (box_distance_squared(box_of_points(corners, 3), (box){found.point, found.point}) >= least)
            continue;
        double apart = distance_squared(su_nearest_on_triangle(corners, found.point), found.point);
        dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
        if (apart < least && length_squared(normal) > 0) {
            least = apart;
            found = (skin_contact){i, found.point, normalize(negate(normal))};
        }
    }
    return found;
}

// From its joint into its bulk, in the bulk's space.
static dvec3 axis_of(const region *own)
{
    return normalize_or(own->body->centre, unit_axis(1));
}

// From the model's space to where a region's core is the unit ball.
static affine into_core(const region *own)
{
    double values[3];
    dvec3 principal[3];
    su_principal_axes(own->body->spread, values, principal);
    plane_axes axes = axes_from_normal(axis_of(own));
    double half = CORE_LENGTH *
                  sqrt(5 * maximum(dot(axes.normal, tensor_apply(own->body->spread, axes.normal)), 0)),
           width = CORE_WIDTH * sqrt(5 * maximum(values[2], 0));
    affine core = affine_mul(own->placed,
                             (affine){{scale(axes.normal, half), scale(axes.u, width), scale(axes.v, width)},
                                      own->body->centre}),
           into = affine_inverse(core);
    return matrix_determinant(core.linear) != 0 && affine_is_finite(into)
               ? into
               : (affine){affine_scaling(0).linear, splat(1)};
}

// Returns the map from its space to the model's, which is flat if the skin there has collapsed.
static affine make_scar(const carving *work, const skin_contact *at, scar *made)
{
    const uint32_t *corners = work->shreds.items[at->shred].corners;
    uint32_t vertex = corners[0];
    for (int k = 1; k < 3; k++)
        if (distance_squared(position_of_spot(work, corners[k]), at->point) <
            distance_squared(position_of_spot(work, vertex), at->point))
            vertex = corners[k];
    draft_vertex skin;
    su_load_vertex(work->source, &work->layout, work->spots.items[vertex].id, &skin);
    dvec3 along =
              normalize_or(project_on_plane(work->wound.along, at->inward), axes_from_normal(at->inward).u),
          radii = to_dvec3(work->wound.radii);
    along = normalize_or(project_on_plane(along, at->inward), axes_from_normal(at->inward).u);
    affine placed = {
        {scale(along, radii.x), scale(cross(at->inward, along), radii.y), scale(at->inward, radii.z)},
        at->point};
    // Morph targets and cloth may have moved the vertex too.
    affine skinning = su_blend_joints(work->palette, skin.joints, skin.weights, SUNDER_MAX_INFLUENCES);
    skinning.offset =
        sub(position_of_spot(work, vertex), matrix_apply(&skinning.linear, load3(skin.position)));
    *made =
        (scar){.shape = affine_mul(affine_inverse(skinning), placed),
               .to_core = affine_mul(into_core(&work->regions.items[work->spots.items[vertex].site]), placed),
               .site = work->spots.items[vertex].site,
               .sharpness = work->wound.kind == SUNDER_WOUND_SLASH ? 1.0f : 0.0f};
    memcpy(made->joints, skin.joints, sizeof made->joints);
    memcpy(made->weights, skin.weights, sizeof made->weights);
    return matrix_determinant(made->shape.linear) != 0 && affine_is_finite(made->shape) ? placed
                                                                                        : affine_scaling(0);
}

// Only one that reaches the middle of the core can go through.
static bool reaches_axis(const scar *own)
{
    affine back = affine_inverse(own->to_core);
    dvec3 nearest = {clamp(own->to_core.offset.x, -1 / CORE_LENGTH, 1 / CORE_LENGTH), 0, 0};
    return wound_distance(own->sharpness, affine_point(&back, nearest)) < 1;
}

static sunder_result gouge_neighbours(carving *work, const affine *placed)
{
    for (uint32_t i = 0; i < work->wound_count; i++) {
        affine other = su_place_scar(work->source, &work->scars[i], work->matrices);
        double least = -max_component(
            (dvec3){-length(other.linear.x), -length(other.linear.y), -length(other.linear.z)});
        if (length(sub(other.offset, placed->offset)) >= longest_radius(&other) + longest_radius(placed) ||
            least < LEAST_RADIUS * work->size || matrix_determinant(other.linear) <= 0)
            continue;
        work->carved_scars |= 1u << i;
        TRY(su_gouge(work, &other, &work->scars[i]));
    }
    return SUNDER_OK;
}

static sunder_result part_limb(carving *work, const affine *placed, const scar *own)
{
    const region *limb = &work->regions.items[own->site];
    affine into = affine_inverse(*placed);
    work->blade = (sunder_blade){
        .point = placed->offset,
        .radius = longest_radius(placed),
        .normal = normalize_or(matrix_apply(&limb->placed.linear, axis_of(limb)), unit_axis(1))};
    for (uint32_t i = 0; i < work->spots.count; i++)
        work->spots.items[i].side = blade_signed_distance(&work->blade, position_of_spot(work, i)) > 0;
    for (region *other = work->regions.items; other < END_OF(work->regions); other++)
        other->unjoined = wound_distance(own->sharpness, affine_point(&into, other->placed.offset)) < 1;
    TRY(su_form_heaps(work));
    return su_measure_portions(work);
}

sunder_result su_wound_skin(carving *work)
{
    scar *own = &work->scars[SUNDER_MAX_WOUNDS];
    skin_contact at = length_squared(work->wound.reach) > 0 ? cast_at_skin(work) : nearest_skin(work);
    if (at.shred == NONE)
        return SUNDER_OK;
    double least = -max_component(negate(to_dvec3(work->wound.radii)));
    REQUIRE(work->context, least >= LEAST_RADIUS * work->size,
            "the wound's least radius is %g m; on this figure it must be at least %.2g m",
            least * work->model.scale, LEAST_RADIUS * work->size * work->model.scale);
    affine placed = make_scar(work, &at, own);
    bool lies_well = matrix_determinant(placed.linear) > 0;
    work->has_scar = lies_well && !work->wound.carves;
    if (!lies_well || !(work->wound.carves || reaches_axis(own)))
        return SUNDER_OK;
    TRY(su_gouge(work, &placed, own));
    TRY(work->has_scar ? gouge_neighbours(work, &placed) : SUNDER_OK);
    TRY(work->has_cut ? part_limb(work, &placed, own) : SUNDER_OK);
    double freed = 0;
    for (uint32_t i = 0; i < work->portions.count; i++)
        freed += work->portions.items[i].heap == work->root_heap ? 0 : work->portions.items[i].body.mass;
    work->has_scar &= !(freed > THROUGH_SHARE * work->regions.items[own->site].body->mass);
    if (work->has_scar) {
        work->has_cut = false;
        work->heap_count = 0;
    }
    return SUNDER_OK;
}

sunder_wound sunder_wound_default(void)
{
    return (sunder_wound){.radii = {0.04f, 0.04f, 0.04f}};
}
