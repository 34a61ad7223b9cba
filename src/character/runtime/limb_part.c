// Shows a limb as a skinned part, and poses its wounds.
#include "character/bake/vertices.h"
#include "character/runtime/limb.h"

#include <stdio.h>

void su_limb_palette(const limb_slot *slot, const sunder_matrix *matrices, sunder_matrix *palette)
{
    for (uint32_t i = 0; i < max_u32(slot->limb.bone_count, 1); i++) {
        affine to_bone = {AFFINE_IDENTITY.linear,
                          slot->limb.bone_count ? negate(to_dvec3(slot->rig.segments[i].pivot)) : splat(0)};
        palette[i] = affine_to_matrix(matrices && slot->limb.bone_count
                                          ? affine_mul(affine_from_matrix(&matrices[i]), to_bone)
                                          : AFFINE_IDENTITY);
    }
}

static sunder_result copy_limb_skin(const limb_slot *slot, sunder_part *part)
{
    size_t count = LIMB_INFLUENCES * (size_t)part->vertex_count;
    if (slot->limb.bone_count) {
        memcpy(part->joint_indices, slot->rig.joints, count * sizeof *part->joint_indices);
        memcpy(part->weights, slot->rig.weights, count * sizeof *part->weights);
    }
    for (size_t i = 0; !slot->limb.bone_count && i < count; i++) {
        part->joint_indices[i] = 0;
        part->weights[i] = i % LIMB_INFLUENCES ? 0.0f : 1.0f;
    }
    for (uint32_t i = 0; i < max_u32(slot->limb.bone_count, 1); i++) {
        affine to_bone = {AFFINE_IDENTITY.linear,
                          slot->limb.bone_count ? negate(to_dvec3(slot->rig.segments[i].pivot)) : splat(0)};
        TRY(PUSH(&part->memory, &part->joints, (sunder_joint){i, affine_to_matrix(to_bone)}));
        TRY(PUSH(&part->memory, &part->joints_used, true));
    }
    return SUNDER_OK;
}

sunder_result su_copy_limb_mesh(const limb_slot *slot, sunder_part *part)
{
    sunder_mesh mesh = slot->mesh;
    uint32_t attributes = 0;
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        attributes |= attribute_view(&mesh, which)->data ? ATTRIBUTE_BIT(which) : 0;
    part->vertex_count = mesh.vertex_count;
    part->influence_count = LIMB_INFLUENCES;
    TRY(su_allocate_vertices(part, attributes));
    memcpy(part->positions, mesh.positions.data, mesh.vertex_count * sizeof(sunder_vec3));
    for (size_t i = 0; i < 3 * (size_t)mesh.vertex_count; i++)
        part->max_coordinate = maximum(part->max_coordinate, fabsf(part->positions[i]));
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        if (part->attributes[which])
            memcpy(part->attributes[which], attribute_view(&mesh, which)->data,
                   attribute_floats(which) * sizeof(float) * mesh.vertex_count);
    TRY(ALLOCATED(part->indices.items =
                      su_copy(&part->memory, mesh.indices, mesh.index_count, sizeof(uint32_t))));
    part->indices.count = part->indices.capacity = mesh.index_count;
    for (uint32_t i = 0; i < slot->limb.section_count; i++)
        TRY(su_append_part_section(part, slot->limb.sections[i]));
    TRY(copy_limb_skin(slot, part));
    sunder_cloth cloth = slot->rig.cloth;
    if (!cloth.binding_count)
        return SUNDER_OK;
    TRY(DUPLICATE(&part->memory, cloth.vertices, cloth.vertex_count));
    TRY(DUPLICATE(&part->memory, cloth.indices, cloth.index_count));
    TRY(DUPLICATE(&part->memory, cloth.edges, cloth.edge_count));
    TRY(DUPLICATE(&part->memory, cloth.bindings, cloth.binding_count));
    return PUSH(&part->memory, &part->cloths, cloth);
}

// A limb's skeleton and physics asset, while they are put together.
typedef struct limb_ragdoll {
    char names[SUNDER_MAX_LIMB_BONES][sizeof "bone_00"];
    sunder_bone bones[SUNDER_MAX_LIMB_BONES];
    sunder_bone_body bodies[SUNDER_MAX_LIMB_BONES];
    sunder_bone_constraint constraints[SUNDER_MAX_LIMB_BONES];
    sunder_body_pair pairs[SUNDER_MAX_LIMB_BONES * SUNDER_MAX_LIMB_BONES / 2];
    sunder_physics_asset_desc desc;
} limb_ragdoll;

// Adds a segment's bone, its body and its constraint. `shapes` is a copy of the limb's.
static void add_ragdoll_segment(limb_ragdoll *ragdoll, const limb_slot *slot, const limb_segment *segments,
                                uint32_t index, sunder_bone_shape *shapes)
{
    const limb_segment *segment = &segments[index];
    double size = slot->limb.transform.scale;
    sunder_vec3 offset =
        index ? to_vec3(sub(to_dvec3(segment->pivot), to_dvec3(segments[segment->parent].pivot)))
              : segment->pivot;
    char *name = ragdoll->names[index];
    snprintf(name, sizeof ragdoll->names[index], "bone_%u", index % SUNDER_MAX_LIMB_BONES);
    ragdoll->bones[index] = (sunder_bone){name, segment->parent, {offset, QUAT_IDENTITY, {1, 1, 1}}, false};
    for (uint32_t i = 0; i < segment->shape_count; i++)
        shapes[segment->first_shape + i].position = to_vec3(negate(to_dvec3(segment->pivot)));
    ragdoll->bodies[ragdoll->desc.body_count++] =
        (sunder_bone_body){name,
                           shapes + segment->first_shape,
                           segment->shape_count,
                           clamp_to_float(segment->mass.mass / (square(size) * size)),
                           LIMB_FRICTION,
                           0,
                           "limb"};
    if (index)
        ragdoll->constraints[ragdoll->desc.constraint_count++] =
            (sunder_bone_constraint){{segment->parent, index},
                                     {offset, {0, 0, 0}},
                                     {segment->rotations[0], segment->rotations[1]},
                                     segment->lowest,
                                     segment->highest};
    for (uint32_t i = 0; i < index; i++)
        if (i != segment->parent && !su_do_segments_collide(slot, i, index))
            ragdoll->pairs[ragdoll->desc.ignored_pair_count++] = (sunder_body_pair){{i, index}};
}

static sunder_result fill_limb_part(sunder_context *context, const limb_slot *slot, sunder_part *part)
{
    const limb_segment whole = {NONE, 0, slot->limb.shape_count, .mass = slot->limb.mass};
    limb_ragdoll *ragdoll;
    const sunder_bone_shape *shapes = slot->limb.shapes;
    TRY(ALLOCATE_ZERO(&part->memory, ragdoll, 1));
    TRY(DUPLICATE(&part->memory, shapes, slot->limb.shape_count));
    ragdoll->desc = sunder_physics_asset_desc_default();
    ragdoll->desc.bodies = ragdoll->bodies;
    ragdoll->desc.constraints = ragdoll->constraints;
    ragdoll->desc.ignored_pairs = ragdoll->pairs;
    for (uint32_t i = 0; i < max_u32(slot->limb.bone_count, 1); i++)
        add_ragdoll_segment(ragdoll, slot, slot->limb.bone_count ? slot->rig.segments : &whole, i,
                            (sunder_bone_shape *)shapes);
    TRY(sunder_skeleton_create(context, ragdoll->bones, ragdoll->desc.body_count, &part->skeleton));
    TRY(su_copy_limb_mesh(slot, part));
    TRY(PUSH(&part->memory, &part->ranges,
             (sunder_range){"limb", 0, part->vertex_count, affine_to_matrix(AFFINE_IDENTITY)}));
    TRY(slot->limb.shape_count ? su_create_part_physics(context, part, &ragdoll->desc) : SUNDER_OK);
    su_free(&part->memory, ragdoll);
    return SUNDER_OK;
}

sunder_result sunder_limb_copy_part(sunder_context *context, const sunder_limb *limb, sunder_part **part)
{
    REQUIRE_ARGUMENTS(context, context && limb && part);
    REQUIRE(context, limb->serial, "the limb has been released");
    sunder_part *built;
    TRY(end_call(context, CREATE(context, built)));
    return su_finish_part(context, fill_limb_part(context, slot_of_limb(limb), built), built, part);
}

// The segment whose shapes' bounds are nearest to a point.
static uint32_t find_nearest_segment(const limb_slot *slot, dvec3 point)
{
    uint32_t nearest = 0;
    double least = DBL_MAX;
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        double distance = box_distance_squared(su_segment_bounds(slot, i), (box){point, point}) +
                          1e-3 * distance_squared(to_dvec3(slot->rig.segments[i].mass.centre), point);
        nearest = distance < least ? i : nearest;
        least = minimum(least, distance);
    }
    return nearest;
}

uint32_t sunder_limb_get_wounds(const sunder_limb *limb, const sunder_matrix *matrices,
                                sunder_wound_shape wounds[SUNDER_MAX_WOUNDS])
{
    if (!limb || !limb->serial || !wounds || !limb->wound_count)
        return 0;
    sunder_matrix palette[SUNDER_MAX_LIMB_BONES];
    su_limb_palette(slot_of_limb(limb), matrices, palette);
    memcpy(wounds, limb->wounds, limb->wound_count * sizeof *wounds);
    for (uint32_t i = 0; matrices && limb->bone_count && i < limb->wound_count; i++) {
        affine from_rest = load_affine_rows(limb->wounds[i].from_pose);
        uint32_t segment =
            find_nearest_segment(slot_of_limb(limb), invert_or_collapse(from_rest, splat(0)).offset);
        store_affine_rows(
            wounds[i].from_pose,
            affine_mul(from_rest, invert_or_collapse(affine_from_matrix(&palette[segment]), splat(0))));
    }
    return limb->wound_count;
}
