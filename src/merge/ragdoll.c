// Makes a physics asset of a figure's segments.
#include "geometry/shapes.h"
#include "merge/anatomy.h"

#define WATER 1000.0

// Solvers lose their grip on a light body between heavy ones, so no mass is further than this factor from the
// mean.
#define MASS_SPREAD 3.0

// Bodies that come within this share of their size at rest do not collide.
#define NEARNESS 0.15

// A knee or an elbow that is bent by less than this sine at rest does not tell which way it goes.
#define TELLING_BEND 0.2

// As shares of the figure's size: how far from the middle a limb is at least, and how far above the hips a
// leg may begin.
#define OFF_MIDDLE 0.02
#define LEG_MARGIN 0.05

typedef struct maker {
    arena scratch;
    anatomy body;
    dvec3 forward;
    hull_builder builder;
    hull *hulls;
    sunder_bone_body *bodies;
    ARRAY(sunder_bone_constraint) constraints;
    ARRAY(sunder_body_pair) pairs;
} maker;

static sunder_result make_body(maker *work, uint32_t index)
{
    const segment *own = &work->body.segments.items[index];
    uint32_t count = group_size(&work->body.skins, index);
    hull *shell = &work->hulls[index];
    dvec3 *points;
    sunder_bone_shape *shape;
    TRY(ALLOCATE(&work->scratch, points, count));
    TRY(ALLOCATE(&work->scratch, shape, 1));
    for (uint32_t i = 0; i < count; i++)
        points[i] = inverse_transform_point(
            &own->frame, to_dvec3(work->body.points[group_members(&work->body.skins, index)[i]]));
    TRY(su_solid_hull(&work->builder, points, count, shell));
    *shape = (sunder_bone_shape){SUNDER_SHAPE_HULL, .points = shell->vertices,
                                 .point_count = shell->vertex_count, .rotation = QUAT_IDENTITY};
    work->bodies[index] =
        (sunder_bone_body){work->body.part->skeleton->info.bones[own->bone].name, shape, 1, 0, 0.8f, 0, NULL};
    return SUNDER_OK;
}

static void share_body_mass(maker *work, double mass)
{
    uint32_t count = work->body.segments.count;
    double volume = 0, shares = 0;
    for (uint32_t i = 0; i < count; i++)
        volume += work->hulls[i].volume;
    for (uint32_t i = 0; i < count; i++)
        shares += work->bodies[i].mass =
            (float)clamp(work->hulls[i].volume * count / volume, 1 / MASS_SPREAD, MASS_SPREAD);
    for (uint32_t i = 0; i < count; i++)
        work->bodies[i].mass = (float)(work->bodies[i].mass / shares * (mass > 0 ? mass : WATER * volume));
}

static const segment *only_child(const anatomy *body, const segment *own)
{
    const segment *child = own + 1;
    while (own->child_count == 1 && body->segments.items + child->parent != own)
        child++;
    return own->child_count == 1 ? child : NULL;
}

// From its joint to its far end.
static dvec3 span_of(const anatomy *body, const segment *own)
{
    const segment *child = only_child(body, own);
    return child ? sub(child->frame.position, own->frame.position)
                 : scale(sub(segment_centre(own), own->frame.position), 2);
}

// A limb is a chain off the middle that ends free. Its two longest segments in a row meet at the knee or
// elbow. Returns the lower one, or NULL.
static const segment *hinge_of_limb(const anatomy *body, const segment *own, dvec3 forward)
{
    const segment *all = body->segments.items, *hinge = NULL;
    double longest = 0;
    while (own->parent != NONE && all[own->parent].child_count == 1)
        own = &all[own->parent];
    for (const segment *next; (next = only_child(body, own)); own = next) {
        double shorter =
            minimum(length(span_of(body, own)), length(span_of(body, next)) * (next->child_count ? 1 : 0.01));
        hinge = shorter > longest ? next : hinge;
        longest = maximum(longest, shorter);
    }
    return hinge && !own->child_count &&
                   fabs(cross(sub(hinge->frame.position, all->frame.position), forward).y) >
                       OFF_MIDDLE * body->size
               ? hinge
               : NULL;
}

// Along X or Z, whichever the figure is the more symmetric about; and the way that its feet point.
static dvec3 find_forward(const anatomy *body)
{
    const segment *all = body->segments.items, *end = END_OF(body->segments), *lowest = all;
    double mismatches[2] = {0, 0};
    for (const segment *own = all; own < end; own++) {
        lowest = segment_centre(own).y < segment_centre(lowest).y ? own : lowest;
        for (unsigned k = 0; k < 2; k++) {
            dvec3 side = unit_axis(2 * k),
                  mirrored = add_scaled(own->frame.position, side,
                                        -2 * dot(sub(own->frame.position, all->frame.position), side));
            double nearest = DBL_MAX;
            for (const segment *other = all; other < end; other++)
                nearest = minimum(nearest, distance_squared(mirrored, other->frame.position));
            mismatches[k] += nearest;
        }
    }
    dvec3 forward = unit_axis(mismatches[1] < mismatches[0] / 2 ? 0 : 2);
    return dot(span_of(body, lowest), forward) < -OFF_MIDDLE * body->size ? negate(forward) : forward;
}

static sunder_result make_constraint(maker *work, uint32_t index)
{
    const segment *all = work->body.segments.items, *own = &all[index], *parent = &all[own->parent],
                  *hinge = hinge_of_limb(&work->body, own, work->forward);
    dvec3 pivot = own->frame.position, along = normalize_or(span_of(&work->body, own), unit_axis(1)),
          twist_axis = along;
    sunder_bone_constraint link = {{own->parent, index},
                                   .highest = hinge && hinge->parent == index
                                                  ? (sunder_vec3){0.5f, 1, 1}
                                                  : (sunder_vec3){0.3f, 0.4f, 0.4f}};
    link.lowest = to_vec3(negate(to_dvec3(link.highest)));
    if (hinge == own) {
        // Knees bend backwards, and elbows forwards.
        bool knee = parent->frame.position.y <= segment_centre(all).y + LEG_MARGIN * work->body.size;
        dvec3 bend = cross(normalize(span_of(&work->body, parent)), along);
        twist_axis = length(bend) > TELLING_BEND
                         ? normalize(bend)
                         : normalize_or(cross(along, scale(work->forward, knee ? -1 : 1)), unit_axis(0));
        link.lowest = (sunder_vec3){(float)(-0.05 - length(bend)), -0.15f, -0.15f};
        link.highest = (sunder_vec3){(float)(2.2 - length(bend)), 0.15f, 0.15f};
    }
    plane_axes axes = axes_from_normal(twist_axis);
    transform frame = {pivot, quat_from_matrix((matrix){axes.normal, axes.u, axes.v}), 1};
    for (int side = 0; side < 2; side++) {
        transform seen = relative_transform(&all[link.bodies[side]].frame, &frame);
        link.positions[side] = to_vec3(seen.position);
        link.rotations[side] = seen.rotation;
    }
    return PUSH(&work->scratch, &work->constraints, link);
}

// Whether a face of one hull has all of the other clear in front of it.
static bool is_parted(const hull *own, const hull *other, const transform *placed, double margin)
{
    for (uint32_t i = 0; i < own->index_count; i += 3) {
        dvec3 corners[3];
        hull_triangle(own, i, corners);
        dvec3 normal = normalize(area_normal(corners[0], corners[1], corners[2]));
        uint32_t clear = 0;
        while (clear < other->vertex_count &&
               dot(sub(transform_point(placed, to_dvec3(other->vertices[clear])), corners[0]), normal) >
                   margin)
            clear++;
        if (clear == other->vertex_count)
            return true;
    }
    return false;
}

static sunder_result find_ignored_pairs(maker *work)
{
    const segment *all = work->body.segments.items;
    for (uint32_t b = 1; b < work->body.segments.count; b++) {
        for (uint32_t a = 0; a < b; a++) {
            transform there = relative_transform(&all[a].frame, &all[b].frame),
                      back = relative_transform(&all[b].frame, &all[a].frame);
            double margin = NEARNESS * minimum(box_max_extent(all[a].bounds), box_max_extent(all[b].bounds));
            if (all[b].parent != a && !is_parted(&work->hulls[a], &work->hulls[b], &there, margin) &&
                !is_parted(&work->hulls[b], &work->hulls[a], &back, margin))
                TRY(PUSH(&work->scratch, &work->pairs, (sunder_body_pair){{a, b}}));
        }
    }
    return SUNDER_OK;
}

static sunder_result generate(sunder_context *context, maker *work, sunder_part *part, double mass)
{
    TRY(su_study_anatomy(context, &work->scratch, part, &work->body));
    uint32_t count = work->body.segments.count;
    REQUIRE(context, count && is_positive(work->body.size),
            "the part has no skin on a named bone, other than cloth, to make bodies of");
    work->forward = find_forward(&work->body);
    work->builder.memory = &work->scratch;
    TRY(ALLOCATE(&work->scratch, work->hulls, count));
    TRY(ALLOCATE(&work->scratch, work->bodies, count));
    for (uint32_t i = 0; i < count; i++) {
        TRY(make_body(work, i));
        TRY(i ? make_constraint(work, i) : SUNDER_OK);
    }
    share_body_mass(work, mass);
    TRY(find_ignored_pairs(work));
    sunder_physics_asset_desc desc = sunder_physics_asset_desc_default();
    return su_give_physics(context, part,
                           &(sunder_physics_asset_desc){work->bodies, work->constraints.items,
                                                        work->pairs.items, count, work->constraints.count,
                                                        work->pairs.count, desc.iterations,
                                                        desc.spin_damping});
}

sunder_result sunder_part_generate_physics(sunder_context *context, sunder_part *part, double mass)
{
    REQUIRE(context, context && part, "sunder_part_generate_physics: an argument is NULL");
    REQUIRE(context, mass >= 0 && mass <= 1e12, "mass is %g; it must be from 0 to 1e12", mass);
    maker work = {.scratch = arena_like(&context->memory)};
    return end_call(context, release_after(&work.scratch, generate(context, &work, part, mass)));
}
