// Divides a limb into rigid segments with joints between them, and weights its vertices to those.
#include "character/runtime/limb.h"

#include "geometry/shapes.h"

// Two neighbours are one segment if one has less than this fraction of the other's mass, as a sliver has.
#define MIN_JOINTED_MASS_RATIO 0.025

// Solvers converge badly with a light body between heavy ones, so masses stay within this factor of the mean.
#define SEGMENT_MASS_SPREAD 3.0

// A joint is unstable if its body spins too easily, so each body is as if this much more lay at its corners.
#define SEGMENT_EXTRA_INERTIA 0.3

// The steps of Gilbert's algorithm, in which two segments must be found apart in order to collide.
#define SEPARATION_STEPS 16

#define NO_SEGMENT UINT8_MAX

typedef struct limb_divider {
    const limb_source *source;
    limb_builder *builder;
    uint8_t site_segments[MAX_SITES];
    moments sums[SUNDER_MAX_LIMB_BONES]; // About the limb's centre.
} limb_divider;

static uint32_t source_site_parent(const limb_source *source, uint32_t site)
{
    return source->asset ? source->asset->sites.items[site].parent : source->segments[site].parent;
}

// The segment of the nearest site at or above this one that the limb has, or else the first.
static uint32_t segment_holding(const limb_divider *divider, uint32_t site)
{
    while (site != NONE && divider->site_segments[site] == NO_SEGMENT)
        site = source_site_parent(divider->source, site);
    return site == NONE ? 0 : divider->site_segments[site];
}

// Gives a segment the constraint that holds a site's bone in the physics asset, if there is one.
static bool find_character_joint(const limb_source *source, uint32_t site, dvec3 centre,
                                 limb_segment *segment)
{
    const sunder_skeleton *skeleton = source->asset->part->skeleton;
    const sunder_physics_asset_desc *physics = sunder_physics_asset_get_desc(source->asset->part->physics);
    uint32_t bone = source->asset->sites.items[site].bone;
    for (uint32_t i = 0; i < physics->constraint_count; i++) {
        const sunder_bone_constraint *constraint = &physics->constraints[i];
        if (sunder_skeleton_find(skeleton, physics->bodies[constraint->bodies[1]].bone) != bone)
            continue;
        uint32_t upper = sunder_skeleton_find(skeleton, physics->bodies[constraint->bodies[0]].bone);
        transform parent = rigid_part_of_matrix(&source->matrices[upper]),
                  child = rigid_part_of_matrix(&source->matrices[bone]);
        segment->pivot = to_vec3(
            sub(add(child.position, rotate(child.rotation, to_dvec3(constraint->positions[1]))), centre));
        segment->rotations[1] = quat_mul(child.rotation, constraint->rotations[1]);
        segment->rotations[0] = su_fit_joint_frame(quat_mul(parent.rotation, constraint->rotations[0]),
                                                   segment->rotations[1], constraint);
        segment->lowest = constraint->lowest;
        segment->highest = constraint->highest;
        return true;
    }
    return false;
}

// Gives a segment the joint of a site in the source's pose. Returns false if the site has none.
static bool find_site_joint(const limb_source *source, uint32_t site, dvec3 centre, limb_segment *segment)
{
    if (source->asset)
        return find_character_joint(source, site, centre, segment);
    *segment = source->segments[site];
    segment->pivot = to_vec3(sub(load3(source->matrices[site].columns[3]), centre));
    for (int side = 0; side < 2; side++)
        segment->rotations[side] =
            quat_mul(rigid_part_of_matrix(&source->matrices[side ? site : segment->parent]).rotation,
                     segment->rotations[side]);
    return true;
}

// Makes a hull a segment of its own if it hangs on its parent by a joint, and otherwise part of that parent.
static void assign_hull_to_segment(limb_divider *divider, const posed_hull *source)
{
    limb_slot *slot = divider->builder->slot;
    uint32_t site = source->site, parent = source_site_parent(divider->source, site),
             index = segment_holding(divider, parent), count = slot->limb.bone_count;
    moments own = su_hull_moments(source, divider->builder->centre);
    double upper_mass = divider->sums[index].measure;
    limb_segment segment = {.rotations = {QUAT_IDENTITY, QUAT_IDENTITY}};
    if (!count ||
        (count < slot->rig.capacity.segments && parent != NONE &&
         divider->site_segments[parent] != NO_SEGMENT &&
         minimum(own.measure, upper_mass) > MIN_JOINTED_MASS_RATIO * maximum(own.measure, upper_mass) &&
         find_site_joint(divider->source, site, divider->builder->centre, &segment))) {
        segment.parent = count ? index : NONE;
        segment.shape_count = 0;
        slot->rig.segments[index = slot->limb.bone_count++] = segment;
        slot->rig.bones[index] = divider->source->asset ? divider->source->asset->sites.items[site].bone
                                                        : divider->source->bones[site];
    }
    divider->site_segments[site] = (uint8_t)index;
    divider->sums[index] = moments_add_scaled(divider->sums[index], own, 1);
    // The shapes up to this one are sorted by segment.
    sunder_bone_shape *shapes = (sunder_bone_shape *)slot->limb.shapes;
    uint32_t place = 0, end = 0;
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        end += slot->rig.segments[i].shape_count;
        place = i == index ? end : place;
    }
    for (; end > place; end--)
        SWAP(sunder_bone_shape, shapes[end], shapes[end - 1]);
    slot->rig.segments[index].shape_count++;
}

static void weigh_limb_segments(const limb_divider *divider)
{
    limb_slot *slot = divider->builder->slot;
    uint32_t count = slot->limb.bone_count;
    double size = slot->limb.transform.scale, mean = DBL_MIN, shares[SUNDER_MAX_LIMB_BONES], total = 0;
    for (uint32_t i = 0; i < count; i++)
        mean += divider->sums[i].measure / count;
    for (uint32_t i = 0; i < count; i++)
        total += shares[i] =
            clamp(divider->sums[i].measure / mean, 1 / SEGMENT_MASS_SPREAD, SEGMENT_MASS_SPREAD);
    for (uint32_t i = 0, first = 0; i < count; first += slot->rig.segments[i++].shape_count) {
        limb_segment *segment = &slot->rig.segments[i];
        segment->first_shape = first;
        sunder_mass *mass = &segment->mass;
        *mass = su_limb_mass_properties(divider->sums[i], size);
        double wanted = slot->limb.mass.mass * shares[i] / total,
               extra = SEGMENT_EXTRA_INERTIA * wanted * square(size / 2) *
                       length_squared(box_extent(su_segment_bounds(slot, i)));
        dvec3 inertia = add_scaled(splat(extra), to_dvec3(mass->inertia), wanted / mass->mass);
        mass->inertia =
            (sunder_vec3){clamp_to_float(inertia.x), clamp_to_float(inertia.y), clamp_to_float(inertia.z)};
        mass->mass = (float)wanted;
        mass->centre = to_vec3(centroid_of(divider->sums[i]));
    }
}

void su_joint_limb(limb_builder *builder, const limb_source *source, const posed_hull *hulls, uint32_t count)
{
    limb_rig *rig = &builder->slot->rig;
    limb_divider divider = {.source = source, .builder = builder};
    builder->loosens_cloth = source->asset != NULL;
    memset(divider.site_segments, NO_SEGMENT, sizeof divider.site_segments);
    for (uint32_t i = 0; rig->capacity.segments && i < count; i++)
        assign_hull_to_segment(&divider, &hulls[i]);
    weigh_limb_segments(&divider);
    for (uint32_t i = 0; i < rig->capacity.joints; i++)
        rig->scratch[i] = segment_holding(
            &divider,
            source->asset ? source->asset->bone_sites[source->asset->part->joints.items[i].bone] : i);
}

void su_weight_limb_vertex(const limb_builder *builder, size_t vertex, const uint16_t *joints,
                           const float *weights, uint32_t width)
{
    const limb_rig *rig = &builder->slot->rig;
    uint16_t segments[SUNDER_MAX_INFLUENCES] = {0};
    float sums[SUNDER_MAX_INFLUENCES] = {0}, total = 0;
    for (uint32_t i = 0, count = 0; i < width && weights[i] > 0; i++) {
        uint32_t slot = 0;
        segments[count] = (uint16_t)rig->scratch[joints[i]];
        while (segments[slot] != segments[count])
            slot++;
        count += slot == count;
        sums[slot] += weights[i];
        for (; slot && sums[slot] > sums[slot - 1]; slot--) {
            SWAP(float, sums[slot], sums[slot - 1]);
            SWAP(uint16_t, segments[slot], segments[slot - 1]);
        }
    }
    for (size_t i = 0; i < LIMB_INFLUENCES; i++)
        total += sums[i];
    for (size_t i = 0; i < LIMB_INFLUENCES; i++) {
        rig->joints[LIMB_INFLUENCES * vertex + i] = sums[i] > 0 ? segments[i] : 0;
        rig->weights[LIMB_INFLUENCES * vertex + i] = total > 0 ? sums[i] / total : (float)!i;
    }
}

box su_segment_bounds(const limb_slot *slot, uint32_t index)
{
    const limb_segment *segment = &slot->rig.segments[index];
    return su_body_bounds(&(sunder_bone_body){.shapes = slot->limb.shapes + segment->first_shape,
                                              .shape_count = segment->shape_count});
}

dvec3 su_segment_support(const limb_slot *slot, uint32_t index, dvec3 direction)
{
    const limb_segment *segment = &slot->rig.segments[index];
    dvec3 best = to_dvec3(segment->mass.centre);
    for (uint32_t i = segment->first_shape; i < segment->first_shape + segment->shape_count; i++)
        for (uint32_t k = 0; k < slot->limb.shapes[i].point_count; k++)
            if (dot(sub(to_dvec3(slot->limb.shapes[i].points[k]), best), direction) > 0)
                best = to_dvec3(slot->limb.shapes[i].points[k]);
    return best;
}

// Gilbert, 1966: walks towards the origin within the difference of two convex sets, until a plane parts them.
bool su_do_segments_collide(const limb_slot *slot, uint32_t earlier, uint32_t later)
{
    const limb_segment *segments = slot->rig.segments;
    dvec3 nearest = sub(to_dvec3(segments[earlier].mass.centre), to_dvec3(segments[later].mass.centre));
    for (int i = 0; segments[later].parent != earlier && i < SEPARATION_STEPS; i++) {
        dvec3 next =
            sub(su_segment_support(slot, earlier, negate(nearest)), su_segment_support(slot, later, nearest));
        if (dot(next, nearest) > 0)
            return true;
        nearest = nearest_on_segment(splat(0), nearest, next);
    }
    return false;
}
