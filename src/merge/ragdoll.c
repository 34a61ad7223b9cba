// Generates a ragdoll's physics asset: a hull for each body segment, and a constraint to its parent.
#include "base/box_tree.h"
#include "geometry/shapes.h"
#include "math/moments.h"
#include "merge/segmentation.h"

#define WATER_DENSITY 1000.0

// Solvers converge badly with a light body between heavy ones, so masses stay within this factor of the mean.
#define MASS_SPREAD 3.0

// Bodies that are within this fraction of their size of each other at rest do not collide.
#define NO_COLLISION_MARGIN 0.15

// The rest pose shows which way a knee or an elbow bends only if the sine of its angle is above this.
#define MIN_REST_BEND 0.2

// As fractions of the size: a limb's least distance from the midline, and a leg's most above the hips.
#define MIN_LIMB_OFFSET 0.02
#define LEG_MARGIN 0.05

// The limbs of a pair have at least this ratio of skin, and the line between their joints has at most this
// sine. Their distances from their parent differ by at most that fraction of the line, too.
#define PAIR_AREA_RATIO 0.5
#define PAIR_SLOPE 0.35

// The last joint of a limb is most often a wrist or an ankle, so its segments' length counts only this much.
#define LAST_JOINT_WEIGHT 0.55

// It counts this much for a bone that is named as a shin or a forearm.
#define NAMED_JOINT_WEIGHT 2

typedef struct ragdoll_builder {
    arena scratch;
    segmentation body;
    dvec3 forward;
    hull_builder builder;
    hull *hulls;
    sunder_bone_body *bodies;
    ARRAY(sunder_bone_constraint) constraints;
    ARRAY(sunder_body_pair) pairs;
} ragdoll_builder;

static sunder_result make_segment_body(ragdoll_builder *ragdoll, uint32_t index)
{
    const body_segment *segment = &ragdoll->body.segments.items[index];
    uint32_t count = group_size(&ragdoll->body.skins, index);
    hull *body_hull = &ragdoll->hulls[index];
    dvec3 *points;
    sunder_bone_shape *shape;
    TRY(ALLOCATE(&ragdoll->scratch, points, count));
    TRY(ALLOCATE(&ragdoll->scratch, shape, 1));
    for (uint32_t i = 0; i < count; i++)
        points[i] = inverse_transform_point(
            &segment->frame, to_dvec3(ragdoll->body.points[group_members(&ragdoll->body.skins, index)[i]]));
    TRY(su_build_hull_or_box(&ragdoll->builder, points, count, body_hull));
    *shape = (sunder_bone_shape){SUNDER_SHAPE_HULL, .points = body_hull->vertices,
                                 .point_count = body_hull->vertex_count, .rotation = QUAT_IDENTITY};
    ragdoll->bodies[index] = (sunder_bone_body){
        ragdoll->body.part->skeleton->info.bones[segment->bone].name, shape, 1, 0, 0.8f, 0, NULL};
    return SUNDER_OK;
}

// Divides `mass` among the bodies by their volume, within MASS_SPREAD. With 0, the density is that of water.
static void distribute_body_mass(ragdoll_builder *ragdoll, double mass)
{
    uint32_t count = ragdoll->body.segments.count;
    double volume = 0, total_weight = 0;
    for (uint32_t i = 0; i < count; i++)
        volume += ragdoll->hulls[i].volume;
    for (uint32_t i = 0; i < count; i++)
        total_weight += ragdoll->bodies[i].mass =
            (float)clamp(ragdoll->hulls[i].volume * count / volume, 1 / MASS_SPREAD, MASS_SPREAD);
    for (uint32_t i = 0; i < count; i++)
        ragdoll->bodies[i].mass =
            (float)(ragdoll->bodies[i].mass / total_weight * (mass > 0 ? mass : WATER_DENSITY * volume));
}

// Returns a segment's child if it has exactly one, or else NULL.
static const body_segment *only_child(const segmentation *body, const body_segment *segment)
{
    const body_segment *child = segment->child_count == 1 ? segment + 1 : NULL;
    while (child && body->segments.items + child->parent != segment)
        child++;
    return child;
}

// Returns the vector from a segment's joint to its far end.
static dvec3 segment_span(const segmentation *body, const body_segment *segment)
{
    const body_segment *child = only_child(body, segment);
    return child ? sub(child->frame.position, segment->frame.position)
                 : scale(sub(segment_centre(segment), segment->frame.position), 2);
}

// Returns the segment below the knee or elbow of the limb that holds `segment`, or NULL. A limb is an
// unbranched chain, off the midline. Its hinge is between its two longest adjacent segments.
static const body_segment *find_limb_hinge(const segmentation *body, const body_segment *segment,
                                           dvec3 forward)
{
    const body_segment *segments = body->segments.items, *hinge = NULL;
    double longest = 0;
    while (segment->parent != NONE && segments[segment->parent].child_count == 1)
        segment = &segments[segment->parent];
    for (const body_segment *next; (next = only_child(body, segment)); segment = next) {
        double shorter = minimum(length(segment_span(body, segment)), length(segment_span(body, next))) *
                         (next->child_count == 1 ? 1 : LAST_JOINT_WEIGHT);
        shorter *=
            su_is_lower_limb_name(body->part->skeleton->info.bones[next->bone].name) ? NAMED_JOINT_WEIGHT : 1;
        hinge = shorter > longest ? next : hinge;
        longest = maximum(longest, shorter);
    }
    if (!hinge)
        return NULL;
    double offset = cross(sub(hinge->frame.position, segments->frame.position), forward).y;
    return fabs(offset) > MIN_LIMB_OFFSET * body->size ? hinge : NULL;
}

// How much two children of one segment look like a left and a right limb, from 0 to 1. It falls steeply with
// any difference, or a tail would pair with a leg.
static double pair_likeness(const body_segment *parent, const body_segment *a, const body_segment *b)
{
    dvec3 to_a = sub(a->frame.position, parent->frame.position),
          to_b = sub(b->frame.position, parent->frame.position);
    double areas = minimum(a->subtree_area, b->subtree_area) / maximum(a->subtree_area, b->subtree_area),
           skew = maximum(fabs(to_a.y - to_b.y), fabs(length(to_a) - length(to_b))),
           most_skew = PAIR_SLOPE * length(sub(to_a, to_b));
    bool may_be_pair = a->child_count == b->child_count && areas > PAIR_AREA_RATIO && skew < most_skew;
    return may_be_pair ? square(square(square(areas * (1 - skew / most_skew)))) : 0;
}

// The level axis that best joins the hips and the shoulders, which no pose of the limbs moves; or else X.
static dvec3 find_sideways_axis(const segmentation *body)
{
    const body_segment *segments = body->segments.items;
    tensor spread = tensor_add_outer((tensor){0}, unit_axis(0), 1e-12 * square(body->size));
    for (const body_segment *a = segments + 1; a < END_OF(body->segments); a++) {
        for (const body_segment *b = a + 1; segments[a->parent].child_count > 1 && b < END_OF(body->segments);
             b++) {
            dvec3 across = project_on_plane(sub(a->frame.position, b->frame.position), unit_axis(1));
            if (a->parent == b->parent)
                spread = tensor_add_outer(spread, normalize_or(across, splat(0)),
                                          a->subtree_area * pair_likeness(&segments[a->parent], a, b));
        }
    }
    double variances[3];
    dvec3 axes[3];
    su_principal_axes(spread, variances, axes);
    return axes[0];
}

dvec3 su_find_forward(const segmentation *body)
{
    const body_segment *segments = body->segments.items;
    dvec3 forward = normalize_or(cross(find_sideways_axis(body), unit_axis(1)), unit_axis(2));
    forward = (fabs(forward.z) > fabs(forward.x) ? forward.z : forward.x) < 0 ? negate(forward) : forward;
    double lowest = DBL_MAX, toes = 0;
    for (const body_segment *segment = segments; segment < END_OF(body->segments); segment++)
        lowest = minimum(lowest, segment_centre(segment).y);
    for (const body_segment *segment = segments; segment < END_OF(body->segments); segment++)
        toes += segment_centre(segment).y < lowest + LEG_MARGIN * body->size
                    ? dot(segment_span(body, segment), forward)
                    : 0;
    return toes < -MIN_LIMB_OFFSET * body->size ? negate(forward) : forward;
}

// Joins a segment to its parent: by a hinge at a knee or an elbow, and otherwise by a limited ball joint.
static sunder_result make_segment_constraint(ragdoll_builder *ragdoll, uint32_t index)
{
    const body_segment *segments = ragdoll->body.segments.items, *segment = &segments[index],
                       *parent = &segments[segment->parent],
                       *hinge = find_limb_hinge(&ragdoll->body, segment, ragdoll->forward);
    dvec3 pivot = segment->frame.position,
          along = normalize_or(segment_span(&ragdoll->body, segment), unit_axis(1)), twist_axis = along;
    bool is_upper_limb = hinge && hinge->parent == index;
    sunder_bone_constraint constraint = {.bodies = {segment->parent, index}};
    constraint.highest = is_upper_limb ? (sunder_vec3){0.5f, 1, 1} : (sunder_vec3){0.3f, 0.4f, 0.4f};
    constraint.lowest = to_vec3(negate(to_dvec3(constraint.highest)));
    if (hinge == segment) {
        // Knees bend backwards, and elbows forwards.
        bool knee = parent->frame.position.y <= segment_centre(segments).y + LEG_MARGIN * ragdoll->body.size;
        dvec3 bend = cross(normalize(segment_span(&ragdoll->body, parent)), along);
        twist_axis = length(bend) > MIN_REST_BEND
                         ? normalize(bend)
                         : normalize_or(cross(along, scale(ragdoll->forward, knee ? -1 : 1)), unit_axis(0));
        constraint.lowest = (sunder_vec3){(float)(-0.05 - length(bend)), -0.15f, -0.15f};
        constraint.highest = (sunder_vec3){(float)(2.2 - length(bend)), 0.15f, 0.15f};
    }
    plane_axes axes = axes_from_normal(twist_axis);
    transform frame = {pivot, quat_from_matrix((matrix){axes.normal, axes.u, axes.v}), 1};
    for (int side = 0; side < 2; side++) {
        transform relative = relative_transform(&segments[constraint.bodies[side]].frame, &frame);
        constraint.positions[side] = to_vec3(relative.position);
        constraint.rotations[side] = relative.rotation;
    }
    return PUSH(&ragdoll->scratch, &ragdoll->constraints, constraint);
}

// Whether all of `other` lies more than `margin` in front of some face of `first`.
static bool has_separating_face(const hull *first, const hull *other, const transform *other_to_first,
                                double margin)
{
    for (uint32_t i = 0; i < first->index_count; i += 3) {
        dvec3 corners[3];
        load_hull_triangle(first, i, corners);
        dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
        uint32_t clear = 0;
        while (clear < other->vertex_count &&
               dot(sub(transform_point(other_to_first, to_dvec3(other->vertices[clear])), corners[0]),
                   normal) > margin)
            clear++;
        if (clear == other->vertex_count)
            return true;
    }
    return false;
}

static box segment_reach(const void *data, uint32_t index)
{
    const body_segment *segment = (const body_segment *)data + index;
    return box_expand(transform_box(&segment->frame, segment->bounds),
                      NO_COLLISION_MARGIN * box_max_extent(segment->bounds));
}

static sunder_result find_ignored_pairs(ragdoll_builder *ragdoll)
{
    const body_segment *segments = ragdoll->body.segments.items;
    box_tree tree;
    TRY(su_box_tree(&ragdoll->scratch, ragdoll->body.segments.count, segment_reach, segments, &tree));
    for (uint32_t b = 1; b < ragdoll->body.segments.count; b++) {
        for (box_search near = search_boxes(&tree, segment_reach(segments, b)); next_box(&near);) {
            uint32_t a = near.item;
            transform b_to_a = relative_transform(&segments[a].frame, &segments[b].frame),
                      a_to_b = relative_transform(&segments[b].frame, &segments[a].frame);
            double margin = NO_COLLISION_MARGIN *
                            minimum(box_max_extent(segments[a].bounds), box_max_extent(segments[b].bounds));
            if (a < b && segments[b].parent != a &&
                !has_separating_face(&ragdoll->hulls[a], &ragdoll->hulls[b], &b_to_a, margin) &&
                !has_separating_face(&ragdoll->hulls[b], &ragdoll->hulls[a], &a_to_b, margin))
                TRY(PUSH(&ragdoll->scratch, &ragdoll->pairs, (sunder_body_pair){{a, b}}));
        }
    }
    return SUNDER_OK;
}

static sunder_result generate_ragdoll(sunder_context *context, ragdoll_builder *ragdoll, sunder_part *part,
                                      double mass)
{
    TRY(su_segment_figure(context, &ragdoll->scratch, part, &ragdoll->body));
    uint32_t count = ragdoll->body.segments.count;
    ragdoll->forward = su_find_forward(&ragdoll->body);
    ragdoll->builder.memory = &ragdoll->scratch;
    TRY(ALLOCATE(&ragdoll->scratch, ragdoll->hulls, count));
    TRY(ALLOCATE(&ragdoll->scratch, ragdoll->bodies, count));
    for (uint32_t i = 0; i < count; i++) {
        TRY(make_segment_body(ragdoll, i));
        TRY(i ? make_segment_constraint(ragdoll, i) : SUNDER_OK);
    }
    distribute_body_mass(ragdoll, mass);
    TRY(find_ignored_pairs(ragdoll));
    sunder_physics_asset_desc defaults = sunder_physics_asset_desc_default();
    return su_create_part_physics(
        context, part,
        &(sunder_physics_asset_desc){ragdoll->bodies, ragdoll->constraints.items, ragdoll->pairs.items, count,
                                     ragdoll->constraints.count, ragdoll->pairs.count, defaults.iterations,
                                     defaults.spin_damping});
}

sunder_result sunder_part_generate_physics(sunder_context *context, sunder_part *part, double mass)
{
    REQUIRE_ARGUMENTS(context, context && part);
    REQUIRE(context, mass >= 0 && mass <= 1e12, "mass is %g; it must be from 0 to 1e12", mass);
    ragdoll_builder ragdoll = {.scratch = arena_like(&context->memory)};
    return end_call(context,
                    release_after(&ragdoll.scratch, generate_ragdoll(context, &ragdoll, part, mass)));
}
