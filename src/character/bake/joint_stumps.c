// Gives a stump to a joint between separate shells, such as a toy's head and trunk, where a sever cuts little
// or no skin. That stump is a short closed post on the shell, and its top is a cap like any other.
#include "character/bake/baker.h"
#include "geometry/polygon.h"

#define POST_SIDES 12
// In limb radii: how far along the bone the shell may be from the joint, and the widest post.
#define POST_REACH 1.5
#define WIDEST_POST 0.7
// A post that does not fit is tried again, narrower.
#define POST_NARROWING 0.85
#define POST_ATTEMPTS 14
// In the post's radii: how uneven the shell may be under it, how far it stands out of the shell's highest
// point, and how far it is sunk in.
#define MAX_POST_UNEVENNESS 0.9
#define POST_HEIGHT 0.25
#define POST_SINKING 0.05
// The blood on its wall.
#define POST_STAIN 0.2
// The radius of the floor of the cavity under a post, in the post's radii.
#define CAVITY_TAPER 0.6

// The surface of one side of a cut, as seen along the bone from the other side.
typedef struct joint_surface {
    const skin_mesh *mesh;
    plane_axes axes; // The normal leads out of the side.
    dvec3 origin;    // At first the joint.
    double reach;
    index_array faces;  // Those near the joint.
    double muscle_area; // Of the side's clean caps.
} joint_surface;

typedef struct joint_post {
    double radius, top, lowest;
    double heights[POST_SIDES]; // Of the shell, under each corner.
    uint32_t face;              // Under its centre.
} joint_post;

typedef struct post_builder {
    skin_mesh *mesh;
    uint32_t original; // The vertex whose skinning the post has.
    patch_condition when;
    dvec3 color;
} post_builder;

static sunder_result gather_joint_surface(asset_baker *baker, uint32_t cut, int side, joint_surface *surface)
{
    const skin_mesh *mesh = &baker->mesh;
    const cut_plane *plane = &baker->planes[cut];
    *surface = (joint_surface){mesh, axes_from_normal(scale(plane->axis, side ? 1 : -1)), plane->joint,
                               .reach = POST_REACH * plane->radius};
    box near = box_expand((box){plane->joint, plane->joint}, surface->reach);
    for (uint32_t i = 0; i < mesh->faces.count; i++) {
        const skin_face *face = &mesh->faces.items[i];
        bool is_cap = face->when.zone == cut && face->when.kind == (side ? PATCH_STUMP : PATCH_CAP) &&
                      face->when.model != CAP_TORN,
             is_shell = is_intact_skin(face) && face->covering != SUNDER_COVERING_HAIR &&
                        face->when.zone == (side ? parent_zone(baker->asset, cut) : cut);
        if (!is_cap && !is_shell)
            continue;
        dvec3 corners[3];
        load_face_corners(mesh, face, corners);
        if (is_cap && face->section == INTERIOR_SECTION)
            surface->muscle_area += length(face_area_vector(mesh, face));
        if (box_distance_squared(near, box_of_points(corners, 3)) == 0)
            TRY(PUSH(mesh->memory, &surface->faces, i));
    }
    return SUNDER_OK;
}

// Returns the outermost face over a point of the surface's plane, or NONE if that faces away or is missing.
static uint32_t find_outermost_face(const joint_surface *surface, dvec3 point, double *height)
{
    uint32_t found = NONE;
    *height = -surface->reach;
    for (uint32_t i = 0; i < surface->faces.count; i++) {
        dvec3 corners[3];
        double here;
        load_face_corners(surface->mesh, &surface->mesh->faces.items[surface->faces.items[i]], corners);
        int facing = su_intersect_line(&surface->axes, point, corners, &here);
        if (facing && here > *height && here < surface->reach) {
            *height = here;
            found = facing > 0 ? surface->faces.items[i] : NONE;
        }
    }
    return found;
}

static dvec3 post_spoke(const joint_surface *surface, uint32_t corner)
{
    return from_plane_coords(&surface->axes, su_unit_circle(2 * PI * (corner % POST_SIDES) / POST_SIDES));
}

// Finds the widest post that the shell carries at the surface's origin. Returns false if there is none.
static bool fit_joint_post(const joint_surface *surface, double limb_radius, joint_post *post)
{
    post->radius = WIDEST_POST * limb_radius;
    for (int attempt = 0; attempt < POST_ATTEMPTS; attempt++, post->radius *= POST_NARROWING) {
        double low = 0, high = 0;
        bool fits = true;
        for (uint32_t i = 0; fits && i < POST_SIDES; i++) {
            dvec3 corner = add_scaled(surface->origin, post_spoke(surface, i), post->radius);
            fits = find_outermost_face(surface, corner, &post->heights[i]) != NONE;
            low = minimum(low, post->heights[i]);
            high = maximum(high, post->heights[i]);
            fits &= high - low < MAX_POST_UNEVENNESS * post->radius;
        }
        post->lowest = low;
        post->top = high + POST_HEIGHT * post->radius;
        if (fits)
            return true;
    }
    return false;
}

// Moves the surface's origin along the bone to the shell, and fits a post there: along the bone if it can,
// and else upright on the shell. Returns false if none fits, or the cut shows enough muscle.
static bool place_joint_post(joint_surface *surface, double limb_radius, joint_post *post)
{
    double height;
    post->face = find_outermost_face(surface, surface->origin, &height);
    const skin_face *face = post->face == NONE ? NULL : &surface->mesh->faces.items[post->face];
    if (!face || is_tissue_section(face->section))
        return false;
    surface->origin = add_scaled(surface->origin, surface->axes.normal, height);
    bool fits = fit_joint_post(surface, limb_radius, post);
    if (!fits)
        surface->axes =
            axes_from_normal(normalize_or(face_area_vector(surface->mesh, face), surface->axes.normal));
    return (fits || fit_joint_post(surface, limb_radius, post)) &&
           surface->muscle_area < PI * square(post->radius);
}

// Adds a face of the edge of the skin, with vertices of its own.
static sunder_result add_post_face(const post_builder *builder, dvec3 a, dvec3 b, dvec3 c)
{
    skin_mesh *mesh = builder->mesh;
    const dvec3 corners[3] = {a, b, c}, normal = normalize(area_normal(a, b, c));
    const tissue_shading shading = {.normal = normal,
                                    .color = builder->color,
                                    .chart = su_tissue_chart_axes(su_choose_tissue_chart(normal))};
    skin_face face = {.section = tissue_section(TISSUE_SKIN), .site = NONE, .when = builder->when};
    for (int k = 0; k < 3; k++) {
        TRY(su_copy_vertex(mesh, builder->original, &face.corners[k]));
        TRY(su_move_vertex(mesh, face.corners[k], corners[k], normal));
        su_shade_skin_vertex(mesh, face.corners[k], &shading);
    }
    return PUSH(mesh->memory, &mesh->faces, face);
}

// Adds the wall between two rings, and closes the first. The first face of each side has the second's edge.
static sunder_result add_post_cup(const post_builder *builder, const dvec3 *closed, const dvec3 *open)
{
    for (uint32_t i = 0; i < POST_SIDES; i++) {
        uint32_t next = (i + 1) % POST_SIDES;
        TRY(add_post_face(builder, open[next], open[i], closed[i]));
        TRY(add_post_face(builder, closed[i], closed[next], open[next]));
    }
    for (uint32_t i = 2; i < POST_SIDES; i++)
        TRY(add_post_face(builder, closed[0], closed[i], closed[i - 1]));
    return SUNDER_OK;
}

static dvec3 post_corner(const joint_surface *surface, uint32_t corner, double radius, double height)
{
    return add_scaled(add_scaled(surface->origin, post_spoke(surface, corner), radius), surface->axes.normal,
                      height);
}

// Adds the post without its top, whose edge becomes the stump's rim. Gives the volume with a flat top.
static sunder_result add_post_body(const post_builder *builder, const joint_surface *surface,
                                   const joint_post *post, stump_builder *stump, double *volume)
{
    const skin_mesh *mesh = builder->mesh;
    const uint32_t first = mesh->faces.count;
    dvec3 bottom[POST_SIDES], top[POST_SIDES];
    for (uint32_t i = 0; i < POST_SIDES; i++) {
        bottom[i] = post_corner(surface, i, post->radius, post->heights[i] - POST_SINKING * post->radius);
        top[i] = post_corner(surface, i, post->radius, post->top);
    }
    TRY(add_post_cup(builder, bottom, top));
    *volume = 0;
    for (const skin_face *face = mesh->faces.items + first; face < END_OF(mesh->faces); face++)
        *volume += dot(face_area_vector(mesh, face), sub(face_vertex(mesh, face, 0)->rest, top[0])) / 3;
    reset_stump_rim(stump);
    TRY(capper_begin_loop(&stump->rim));
    for (uint32_t i = 0; i < POST_SIDES; i++) {
        const skin_face *face = &mesh->faces.items[first + 2 * i];
        TRY(add_stump_edge(stump, top[i],
                           (stump_edge){face->corners[1], face->corners[0], face->section,
                                        .covering = SUNDER_COVERING_FLESH}));
    }
    return SUNDER_OK;
}

// Adds a tapering cavity in the shell under the post, so that the piece keeps its volume.
static sunder_result add_post_cavity(const post_builder *builder, const joint_surface *surface,
                                     const joint_post *post, double volume)
{
    double area = POST_SIDES * square(post->radius) * su_unit_circle(2 * PI / POST_SIDES).y / 2,
           depth = 3 * volume / (area * (1 + CAVITY_TAPER + square(CAVITY_TAPER))),
           ceiling = post->lowest - 2 * POST_SINKING * post->radius;
    dvec3 upper[POST_SIDES], lower[POST_SIDES];
    for (uint32_t i = 0; i < POST_SIDES; i++) {
        upper[i] = post_corner(surface, i, post->radius, ceiling);
        lower[i] = post_corner(surface, i, CAVITY_TAPER * post->radius, ceiling - depth);
    }
    TRY(add_post_cup(builder, upper, lower));
    for (uint32_t i = 2; i < POST_SIDES; i++)
        TRY(add_post_face(builder, lower[0], lower[i - 1], lower[i]));
    return SUNDER_OK;
}

static sunder_result add_joint_post(asset_baker *baker, uint32_t cut, int side, stump_builder *stump)
{
    joint_surface surface;
    joint_post post;
    TRY(gather_joint_surface(baker, cut, side, &surface));
    if (!place_joint_post(&surface, baker->planes[cut].radius, &post))
        return SUNDER_OK;
    patch_condition when = {(uint16_t)cut, ANY_LEVEL, .kind = side ? PATCH_STUMP : PATCH_CAP};
    const tissue_palette tissues = su_tissue_palette(&baker->asset->settings);
    const post_builder builder = {&baker->mesh, baker->mesh.faces.items[post.face].corners[0], when,
                                  su_tissue_color(&tissues, TISSUE_SKIN, POST_STAIN)};
    double volume;
    TRY(add_post_body(&builder, &surface, &post, stump, &volume));
    TRY(add_post_cavity(&builder, &surface, &post, volume));
    return su_add_baked_caps(baker, stump, &(stump_cut){surface.axes.normal, .depth = post.radius}, when);
}

// Whether a zone has skin, or a rigid part that is flesh.
static bool zone_has_body(const skin_mesh *mesh, uint32_t zone)
{
    for (const skin_face *face = mesh->faces.items; face < END_OF(mesh->faces); face++)
        if (face->when.zone == zone && is_intact_skin(face) &&
            (face->when.kind == PATCH_SKIN || face->covering == SUNDER_COVERING_FLESH))
            return true;
    return false;
}

// An artist's parts have the stumps that were modelled. What is held or worn, such as a sword, leaves none.
static bool joint_needs_stumps(const asset_baker *baker, uint32_t cut)
{
    const bone_site *site = &baker->asset->sites.items[cut];
    return site_can_sever(baker->asset, cut) && baker->segmented.is_major[site->bone] &&
           !site_rule(baker, cut)->level_count && !site_rule(baker, cut)->limb_count &&
           !site_rule(baker, site->parent)->level_count &&
           (zone_has_body(&baker->mesh, cut) || !zone_has_body(&baker->mesh, parent_zone(baker->asset, cut)));
}

sunder_result su_add_joint_stumps(asset_baker *baker)
{
    stump_builder builder = make_stump_builder(&baker->scratch);
    for (uint32_t cut = 1; cut < baker->asset->sites.count; cut++)
        for (int side = 0; side < 2 && joint_needs_stumps(baker, cut); side++)
            TRY(add_joint_post(baker, cut, side, &builder));
    return SUNDER_OK;
}
