// Places a wound on the posed skin, and carves it if that is asked for or if it goes through a limb.
#include "character/cut/job.h"

#include "geometry/polygon.h"

// A wound has gone through if what it frees has this fraction of the mass of the site that it is on.
#define THROUGH_MASS_FRACTION 0.1
// A ragged edge leaves specks of skin. What is smaller than this fraction of the wound's least radius is no
// limb.
#define MIN_PIECE_FRACTION 0.6
// As a fraction of the mesh's size. A float's rounding would show in a smaller wound.
#define MIN_WOUND_RADIUS 1e-4

// How far above a given centre coverings are sought, in the wound's depths.
#define PLACED_COVER_HEIGHT 3

typedef struct skin_contact {
    uint32_t triangle; // NONE for a miss.
    dvec3 point, inward;
    wound_layers layers;
} skin_contact;

// The direction in which a wound runs over the skin.
static dvec3 wound_heading(const sunder_wound *wound, dvec3 inward)
{
    dvec3 fallback = axes_from_normal(inward).u,
          along = normalize_or(project_on_plane(wound->along, inward), fallback);
    return normalize_or(project_on_plane(along, inward), fallback);
}

// Lists what lies along a contact's line, from a distance past its point on.
static void probe_posed_mesh(const posed_mesh *mesh, const sunder_wound *wound, const skin_contact *contact,
                             double least_depth, ray_bundle *bundle)
{
    dvec3 along = wound_heading(wound, contact->inward);
    *bundle = (ray_bundle){{along, cross(along, contact->inward), negate(contact->inward)},
                           contact->point,
                           {COVERING_HOLE_WIDTH * wound->radii.x, COVERING_HOLE_WIDTH * wound->radii.y},
                           .least_depth = least_depth};
    for (uint32_t i = 0; i < mesh->triangles.count; i++) {
        dvec3 corners[3];
        load_posed_corners(mesh, &mesh->triangles.items[i], corners);
        su_cross_triangle(bundle, corners, i,
                          mesh->vertices.items[mesh->triangles.items[i].corners[0]].covering);
    }
}

// The ray must reach some surface, and then goes on through coverings to the body.
static skin_contact cast_wound_ray(const posed_mesh *mesh, const sunder_wound *wound)
{
    skin_contact contact = {NONE, wound->point, .inward = normalize(wound->reach)};
    ray_bundle bundle;
    probe_posed_mesh(mesh, wound, &contact, 0, &bundle);
    if (!bundle.rays->count || bundle.rays->items->depth > length(wound->reach))
        return contact;
    const surface_crossing *surface =
        su_find_wounded_surface(&bundle, mesh->size, wound->radii.z, &contact.layers);
    contact.triangle = surface->face;
    contact.point = add_scaled(wound->point, contact.inward, surface->depth);
    return contact;
}

// Finds the layers at a wound whose centre is given. It is dry if it lies in a covering, short of the body.
static wound_layers layers_at_contact(const posed_mesh *mesh, const sunder_wound *wound,
                                      const skin_contact *contact)
{
    uint8_t nearest = mesh->vertices.items[mesh->triangles.items[contact->triangle].corners[0]].covering;
    wound_layers layers = {0, visible_covering(nearest), !is_body_surface(nearest)};
    ray_bundle bundle;
    probe_posed_mesh(mesh, wound, contact, -PLACED_COVER_HEIGHT * wound->radii.z, &bundle);
    if (!bundle.rays->count)
        return layers;
    const surface_crossing *surface = su_find_wounded_surface(&bundle, mesh->size, wound->radii.z, &layers);
    layers.is_dry = (layers.is_dry || surface->depth > wound->radii.z) && !is_body_surface(nearest);
    layers.covering = layers.is_dry || is_body_surface(nearest) ? visible_covering(nearest) : layers.covering;
    return layers;
}

// Finds the nearest triangle within the wound's largest radius. The contact keeps the wound's point.
static skin_contact find_nearest_skin(const posed_mesh *mesh, const sunder_wound *wound)
{
    skin_contact contact = {NONE, wound->point, .inward = unit_axis(2)};
    double least = square(max_component(to_dvec3(wound->radii)));
    for (uint32_t i = 0; i < mesh->triangles.count; i++) {
        dvec3 corners[3];
        load_posed_corners(mesh, &mesh->triangles.items[i], corners);
        if (box_distance_squared(box_of_points(corners, 3), (box){wound->point, wound->point}) >= least)
            continue;
        double distance = distance_squared(su_nearest_on_triangle(corners, wound->point), wound->point);
        dvec3 normal = area_normal(corners[0], corners[1], corners[2]);
        if (distance < least && length_squared(normal) > 0) {
            least = distance;
            contact = (skin_contact){i, wound->point, .inward = normalize(negate(normal))};
        }
    }
    return contact;
}

// Binds a wound to the vertex nearest to its contact. Returns the map from wound space to model space, which
// is singular if the skin there has collapsed.
static affine bind_wound_to_skin(const posed_mesh *mesh, const sunder_wound *wound,
                                 const skin_contact *contact, shader_wound *bound)
{
    const uint32_t *corners = mesh->triangles.items[contact->triangle].corners;
    uint32_t vertex = corners[0];
    for (int k = 1; k < 3; k++)
        if (distance_squared(posed_position(mesh, corners[k]), contact->point) <
            distance_squared(posed_position(mesh, vertex), contact->point))
            vertex = corners[k];
    unpacked_vertex skin;
    su_load_vertex(mesh->part, &mesh->layout, mesh->vertices.items[vertex].id, &skin);
    dvec3 inward = contact->inward, along = wound_heading(wound, inward), radii = to_dvec3(wound->radii);
    affine to_model = {{scale(along, radii.x), scale(cross(inward, along), radii.y), scale(inward, radii.z)},
                       contact->point};
    *bound = (shader_wound){.site = site_of(mesh, vertex),
                            .sharpness = wound->kind == SUNDER_WOUND_SLASH ? 1.0f : 0.0f,
                            .layers = contact->layers};
    bool is_valid = su_bind_wound(mesh->palette, &skin, posed_position(mesh, vertex),
                                  mesh->regions.items[bound->site].uncut, &to_model, bound);
    return is_valid ? to_model : affine_scaling(0);
}

// Whether a wound reaches the axis of its limb's core. Only such a wound can go through the limb.
static bool reaches_core_axis(const shader_wound *wound)
{
    affine core_to_wound = affine_inverse(wound->to_core);
    dvec3 nearest = {clamp(wound->to_core.offset.x, -1 / CORE_LENGTH, 1 / CORE_LENGTH), 0, 0};
    return wound_distance(wound->sharpness, affine_point(&core_to_wound, nearest)) < 1;
}

bool su_can_carve_wound(const posed_mesh *mesh, const affine *to_model)
{
    return -max_component(negate(ellipsoid_radii(to_model))) >= MIN_WOUND_RADIUS * mesh->size &&
           matrix_determinant(to_model->linear) > 0;
}

sunder_result su_carve_shader_wounds(sunder_context *context, cut_job *job, const affine *near)
{
    posed_mesh *mesh = &job->mesh;
    cut_wounds *wounds = &job->wounds;
    for (uint32_t i = 0; i < wounds->existing.count; i++) {
        affine other = su_wound_to_model(mesh->part, &wounds->existing.items[i], job->pose.matrices);
        dvec3 radii = ellipsoid_radii(&other);
        bool is_far = near && length(sub(other.offset, near->offset)) >=
                                  max_component(radii) + max_component(ellipsoid_radii(near));
        if (is_far || !su_can_carve_wound(mesh, &other))
            continue;
        wounds->carved_mask |= 1u << i;
        TRY(su_carve_wound(context, mesh, &wounds->existing.items[i], &other));
    }
    return SUNDER_OK;
}

// Gives each vertex its side of a blade that runs through the wound and across its limb, and marks the joints
// inside the wound as cut. Returns that blade.
static sunder_blade assign_wound_sides(posed_mesh *mesh, const shader_wound *wound, const affine *to_model)
{
    const site_region *limb = &mesh->regions.items[wound->site];
    affine to_wound = affine_inverse(*to_model), bone = affine_from_matrix(limb->uncut.bone);
    sunder_blade blade = {.point = to_model->offset, .radius = max_component(ellipsoid_radii(to_model))};
    blade.normal = normalize_or(matrix_apply(&bone.linear, hull_bone_axis(limb->uncut.hull)), unit_axis(1));
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        mesh->vertices.items[i].side = blade_signed_distance(&blade, posed_position(mesh, i)) > 0;
    for (site_region *region = mesh->regions.items; region < END_OF(mesh->regions); region++)
        region->joint_is_cut =
            wound_distance(wound->sharpness, affine_point(&to_wound, region_joint(region))) < 1;
    return blade;
}

// The mass of all components but the root.
static double freed_component_mass(const component_set *components)
{
    double mass = 0;
    for (const component_hull *entry = components->hulls.items; entry < END_OF(components->hulls); entry++)
        mass += entry->component == components->root ? 0 : entry->hull.mass;
    return mass;
}

sunder_result su_wound_mesh(sunder_context *context, cut_job *job)
{
    posed_mesh *mesh = &job->mesh;
    cut_wounds *wounds = &job->wounds;
    const sunder_wound *wound = &job->request.wound;
    bool is_ray = length_squared(wound->reach) > 0 && !job->request.is_placed;
    skin_contact contact = is_ray ? cast_wound_ray(mesh, wound) : find_nearest_skin(mesh, wound);
    contact.inward = job->request.is_placed ? normalize(wound->reach) : contact.inward;
    if (contact.triangle == NONE)
        return SUNDER_OK;
    double least = -max_component(negate(to_dvec3(wound->radii)));
    REQUIRE(context, least >= MIN_WOUND_RADIUS * mesh->size,
            "the wound's least radius is %g m; on this character it must be at least %.2g m",
            least * job->pose.model.scale, MIN_WOUND_RADIUS * mesh->size * job->pose.model.scale);
    contact.layers = is_ray ? contact.layers : layers_at_contact(mesh, wound, &contact);
    affine to_model = bind_wound_to_skin(mesh, wound, &contact, &wounds->added);
    bool is_bound = matrix_determinant(to_model.linear) > 0;
    wounds->adds_only = is_bound && !wound->carves;
    if (!is_bound || !(wound->carves || reaches_core_axis(&wounds->added)))
        return SUNDER_OK;
    TRY(su_carve_wound(context, mesh, &wounds->added, &to_model));
    TRY(wound->carves ? SUNDER_OK : su_carve_shader_wounds(context, job, &to_model));
    if (mesh->is_cut) {
        job->request.blade = assign_wound_sides(mesh, &wounds->added, &to_model);
        TRY(su_find_cut_components(mesh, &job->request.blade, &job->components));
        TRY(su_drop_small_components(mesh, MIN_PIECE_FRACTION * least, &job->components));
        TRY(su_measure_component_hulls(mesh, &job->components));
    }
    // A shader wound was carved only on trial. The result is discarded unless the wound went through.
    double site_mass = mesh->regions.items[wounds->added.site].uncut.hull->mass;
    wounds->adds_only &= !(freed_component_mass(&job->components) > THROUGH_MASS_FRACTION * site_mass);
    if (wounds->adds_only) {
        mesh->is_cut = false;
        job->components.count = 0;
    }
    return SUNDER_OK;
}

sunder_result su_check_wound(sunder_context *context, const sunder_wound *wound)
{
    REQUIRE(context, wound->kind <= SUNDER_WOUND_SLASH,
            "the wound's kind is %u, which is not a sunder_wound_kind", wound->kind);
    REQUIRE(context, is_in_range(wound->point) && is_in_range(wound->reach) && is_in_range(wound->along),
            "the wound's point, reach or along is not finite");
    dvec3 radii = to_dvec3(wound->radii);
    REQUIRE(context, is_finite(radii) && max_component(negate(radii)) < 0 && max_component(radii) <= 1e6,
            "the wound's radii must be above 0, and at most 1e6");
    return SUNDER_OK;
}

sunder_wound sunder_wound_default(void)
{
    return (sunder_wound){.radii = {0.04f, 0.04f, 0.04f}};
}
