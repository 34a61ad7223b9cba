// Finds the wound that a hit leaves. It skins only the patches near the hit's path, and allocates nothing.
#include "character/bake/tissue.h"
#include "character/runtime/character.h"

// A wound's radius as a fraction of the character's size: that of the lightest hit, and what the heaviest
// adds. It stays within these many radii of its limb's core, and so never goes through.
#define MIN_HIT_WOUND 0.011
#define HIT_WOUND_RANGE 0.02
#define MAX_HIT_WOUND_IN_CORES 2.5

// A hit this near to a wound's centre, in that wound's space, widens it by this factor.
#define SAME_WOUND_DISTANCE 0.7
#define WOUND_GROWTH 1.12

// A ray that is aimed at a limb starts this far outside the hit, as a fraction of the character's size.
#define AIM_MARGIN 0.05

// Vertices are skinned in blocks, and the latest blocks are kept.
#define SKIN_BLOCK 16
#define SKIN_BLOCKS 64

typedef struct skin_ray {
    const sunder_character *character;
    const sunder_part *part;
    ray_bundle bundle; // In model space. Its faces are first indices.
    uint32_t blocks[SKIN_BLOCKS];
    sunder_vec3 positions[SKIN_BLOCKS][SKIN_BLOCK];
} skin_ray;

static dvec3 skinned_position(skin_ray *ray, uint32_t vertex)
{
    uint32_t block = vertex / SKIN_BLOCK, slot = block % SKIN_BLOCKS, first = block * SKIN_BLOCK;
    if (ray->blocks[slot] != block + 1)
        su_skin_range(ray->part, ray->character->cuts->palette, ray->character->morph_weights, first,
                      min_u32(SKIN_BLOCK, ray->part->vertex_count - first), ray->positions[slot], NULL, NULL);
    ray->blocks[slot] = block + 1;
    return to_dvec3(ray->positions[slot][vertex % SKIN_BLOCK]);
}

static void load_skinned_corners(skin_ray *ray, uint32_t first_index, dvec3 corners[3])
{
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = skinned_position(ray, ray->part->indices.items[first_index + k]);
}

// `covering` is that of all these triangles, unless the character has been cut.
static void cross_triangles(skin_ray *ray, uint32_t first_index, uint32_t index_count, uint8_t covering)
{
    const cut_mesh *mesh = cut_mesh_of(ray->character);
    for (uint32_t i = first_index; i < first_index + index_count; i += 3) {
        dvec3 corners[3];
        load_skinned_corners(ray, i, corners);
        su_cross_triangle(&ray->bundle, corners, i,
                          mesh ? mesh->coverings[ray->part->indices.items[i]] : covering);
    }
}

// Crosses the skin of a site's zone, and of the zones beside it. Returns whether it met any.
static bool cast_at_skin(skin_ray *ray, uint32_t site, dvec3 origin, dvec3 direction)
{
    const sunder_character *character = ray->character;
    const sunder_character_asset *asset = character->asset;
    const uint32_t zone = asset->sites.items[site].zone, above = zone ? parent_zone(asset, zone) : 0;
    ray->bundle = (ray_bundle){axes_from_normal(normalize_or(negate(direction), unit_axis(2))), origin,
                               .radii = ray->bundle.radii};
    if (cut_mesh_of(character))
        cross_triangles(ray, 0, ray->part->indices.count, 0);
    for (const patch *run = asset->patches.items; !cut_mesh_of(character) && run < END_OF(asset->patches);
         run++) {
        uint32_t other = run->when.zone;
        if ((other == zone || other == above || (other && parent_zone(asset, other) == zone)) &&
            is_patch_attached(character, run->when))
            cross_triangles(ray, run->first_index, run->index_count, run->covering);
    }
    return ray->bundle.rays->count;
}

// A hit box is only near the skin. So a ray that misses, or a point, is aimed at the limb's axis instead.
static bool find_hit_skin(skin_ray *ray, uint32_t site, dvec3 point, dvec3 reach, double size)
{
    const mass_hull *body = site_hull(ray->character, site);
    affine to_model = site_to_model(ray->character, site);
    dvec3 centre = affine_point(&to_model, body->centre), joint_to_centre = sub(centre, to_model.offset);
    if (length_squared(reach) > 0) {
        if (cast_at_skin(ray, site, point, reach))
            return true;
        point = nearest_on_segment(centre, point, add(point, reach));
    }
    double along =
        dot(sub(point, centre), joint_to_centre) / maximum(length_squared(joint_to_centre), DBL_MIN);
    dvec3 inward =
        normalize_or(sub(add_scaled(centre, joint_to_centre, clamp(along, -0.8, 0.8)), point), unit_axis(2));
    return cast_at_skin(ray, site, add_scaled(point, inward, -AIM_MARGIN * size), inward);
}

static double posed_character_size(const sunder_character *character)
{
    box bounds = empty_box();
    for (uint32_t i = 0; i < character->asset->sites.count; i++) {
        const hull *convex = &character->asset->sites.items[i].body.convex;
        affine to_model = site_to_model(character, i);
        for (uint32_t k = 0; k < convex->vertex_count; k++)
            bounds = box_including(bounds, affine_point(&to_model, to_dvec3(convex->vertices[k])));
    }
    return box_max_extent(bounds);
}

static bool is_tissue_at_index(const sunder_part *part, uint32_t index)
{
    for (const sunder_section *section = part->sections.items; section < END_OF(part->sections); section++)
        if (index - section->first_index < section->index_count)
            return is_tissue_material(section->render_material);
    return false;
}

static posed_hull posed_site_hull(const sunder_character *character, uint32_t site)
{
    return (posed_hull){site_hull(character, site),
                        &character->matrices[character->asset->sites.items[site].bone], site};
}

// Binds a wound with this radius to the nearest corner of the triangle that it is on.
static bool bind_hit_wound(skin_ray *ray, const surface_crossing *surface, uint32_t site, double radius,
                           shader_wound *wound)
{
    const sunder_character *character = ray->character;
    dvec3 corners[3], forward = negate(ray->bundle.axes.normal),
                      centre = add_scaled(ray->bundle.origin, forward, surface->depth);
    uint32_t nearest = 0;
    load_skinned_corners(ray, surface->face, corners);
    for (uint32_t k = 1; k < 3; k++)
        nearest =
            distance_squared(corners[k], centre) < distance_squared(corners[nearest], centre) ? k : nearest;
    dvec3 inward = normalize_or(area_normal(corners[0], corners[1], corners[2]), forward);
    inward = scale(inward, surface->enters ? -1 : 1);
    // The holes in loose coverings lie along the ray.
    plane_axes axes = axes_from_normal(wound->layers.cover_height > 0.5f ? forward : inward);
    const affine to_model = {{scale(axes.u, radius), scale(axes.v, radius), scale(axes.normal, radius)},
                             centre};
    unpacked_vertex vertex;
    const vertex_layout layout = su_vertex_layout(su_part_attribute_mask(ray->part));
    su_load_vertex(ray->part, &layout, ray->part->indices.items[surface->face + nearest], &vertex);
    wound->site = site;
    return su_bind_wound(character->cuts->palette, &vertex, corners[nearest],
                         posed_site_hull(character, site), &to_model, wound);
}

// Widens a listed wound that a new one lies in, in its place. Returns its index, or NONE if there is none.
static uint32_t widen_listed_wound(const sunder_character *character, dvec3 centre, double radius,
                                   double limit, shader_wound *wound)
{
    const wound_list *listed = &character->cuts->wounds;
    for (uint32_t i = 0; i < listed->count; i++) {
        affine to_model = su_wound_to_model(character->asset->part, &listed->items[i], character->matrices),
               to_wound = invert_or_collapse(to_model, splat(2));
        if (!(wound_distance(listed->items[i].sharpness, affine_point(&to_wound, centre)) <
              SAME_WOUND_DISTANCE))
            continue;
        double before = max_component(ellipsoid_radii(&to_model));
        affine growth =
            affine_scaling(maximum(minimum(maximum(WOUND_GROWTH * before, radius), limit) / before, 1));
        *wound = listed->items[i];
        wound->to_mesh = affine_mul(wound->to_mesh, growth);
        wound->to_core = affine_mul(wound->to_core, growth);
        return i;
    }
    return NONE;
}

// The largest radius of a wound on a site whose hit gives it none.
static double largest_hit_wound(const sunder_character *character, uint32_t site, double size)
{
    affine from_core = invert_or_collapse(su_model_to_core(posed_site_hull(character, site)), splat(0));
    return clamp(MAX_HIT_WOUND_IN_CORES * length(from_core.linear.y), MIN_HIT_WOUND * size / 2,
                 (MIN_HIT_WOUND + HIT_WOUND_RANGE) * size);
}

bool su_find_hit_wound(sunder_character *character, uint32_t site, const wounding_hit *hit,
                       shader_wound *wound, uint32_t *replaced)
{
    const transform *model = &character->info.transform;
    double size = posed_character_size(character),
           limit = hit->radius > 0 ? hit->radius / model->scale : largest_hit_wound(character, site, size),
           radius = hit->radius > 0
                        ? limit
                        : minimum(limit, size * (MIN_HIT_WOUND +
                                                 HIT_WOUND_RANGE * sqrt(clamp(hit->severity, 0, 1))));
    skin_ray ray = {character, character->info.part,
                    .bundle.radii = {COVERING_HOLE_WIDTH * radius, COVERING_HOLE_WIDTH * radius}};
    sunder_part_palette(ray.part, character->matrices, character->cuts->palette);
    if (!is_positive(size) ||
        !find_hit_skin(&ray, site, inverse_transform_point(model, hit->point),
                       scale(inverse_rotate(model->rotation, hit->reach), 1 / model->scale), size))
        return false;
    *wound = (shader_wound){0};
    const surface_crossing *surface = su_find_wounded_surface(&ray.bundle, size, radius, &wound->layers);
    if (is_tissue_at_index(ray.part, surface->face))
        return false;
    dvec3 centre = add_scaled(ray.bundle.origin, ray.bundle.axes.normal, -surface->depth);
    *replaced = widen_listed_wound(character, centre, radius, limit, wound);
    return *replaced != NONE || bind_hit_wound(&ray, surface, site, radius, wound);
}
