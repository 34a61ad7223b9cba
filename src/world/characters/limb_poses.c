// Poses a jointed limb from its bodies, and simulates its cloth.
#include "world/characters/characters.h"

// Once a limb has kept within this fraction of its size for so many seconds, its cloth stays as it lies until
// the limb moves on. Cloth that never comes to rest would keep its limb awake.
#define CLOTH_SETTLING_FRACTION 0.1
#define CLOTH_SETTLING_SECONDS 1.5

static void skin_limb_cloth(const limb_slot *slot)
{
    const limb_rig *rig = &slot->rig;
    sunder_matrix palette[SUNDER_MAX_LIMB_BONES];
    su_limb_palette(slot, rig->matrices, palette);
    for (uint32_t i = 0; i < rig->cloth.vertex_count; i++) {
        size_t first = LIMB_INFLUENCES * (size_t)rig->cloth.vertices[i].skin_vertex;
        affine skinning =
            su_blend_joints(palette, rig->joints + first, rig->weights + first, LIMB_INFLUENCES);
        dvec3 target = affine_point(&skinning, to_dvec3(rig->cloth.vertices[i].position));
        rig->targets[i] = to_vec3(target);
        rig->positions[i] = to_vec3(add(target, to_dvec3(rig->offsets[i])));
    }
}

transform su_pose_limb(const sunder_world *world, const world_piece *root, bool is_shown)
{
    const limb_slot *slot = limb_slot_of(root);
    const limb_rig *rig = &slot->rig;
    transform frame = is_shown ? su_interpolated_pose(world, root) : root->pose, poses[SUNDER_MAX_LIMB_BONES];
    dvec3 shift = splat(0);
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        const world_piece *piece = i ? rig->states[i].body : NULL;
        poses[i] = rig->states[i].pose;
        if (piece) {
            transform pose = is_shown ? su_interpolated_pose(world, piece) : piece->pose;
            poses[i] = relative_transform(&frame, &pose);
        }
        poses[i].position = scale(poses[i].position, 1 / root->scale);
        dvec3 centre = to_dvec3(rig->segments[i].mass.centre);
        shift = add_scaled(shift, sub(transform_point(&poses[i], centre), centre),
                           is_shown ? rig->segments[i].mass.mass / slot->limb.mass.mass : 0);
    }
    for (uint32_t i = 0; i < slot->limb.bone_count; i++) {
        poses[i].position = sub(transform_point(&poses[i], to_dvec3(rig->segments[i].pivot)), shift);
        rig->matrices[i] = affine_to_matrix(affine_from_transform(&poses[i]));
    }
    if (rig->cloth.vertex_count)
        skin_limb_cloth(slot);
    frame.scale *= root->scale;
    frame.position = slot->limb.bone_count ? transform_point(&frame, shift) : frame.position;
    return frame;
}

// Gives points in the limb's space the world's axes and scale.
static void turn_cloth_to_world(const world_piece *root, sunder_vec3 *points, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        points[i] = to_vec3(scale(rotate(root->pose.rotation, to_dvec3(points[i])), root->scale));
}

// Creates the cloth's body at rest, which gives its edges their lengths, and puts it where it last lay.
static void create_limb_cloth(sunder_world *world, const world_piece *root)
{
    const limb_rig *rig = &limb_slot_of(root)->rig;
    for (uint32_t i = 0; i < rig->cloth.vertex_count; i++)
        rig->positions[i] = rig->cloth.vertices[i].position;
    turn_cloth_to_world(root, rig->positions, rig->cloth.vertex_count);
    root->limb->cloth =
        su_create_cloth_body(world, &rig->cloth, &(transform){root->pose.position, .scale = root->scale},
                             rig->positions, rig->cloth_scratch, SUNDER_CHANNEL_BIT(SUNDER_CHANNEL_LIMB));
    su_pose_limb(world, root, false);
    turn_cloth_to_world(root, rig->positions, rig->cloth.vertex_count);
    if (root->limb->cloth)
        PHYSICS(world, steer_cloth, root->limb->cloth, root->pose.position, rig->positions, true);
}

void su_destroy_limb_cloth(sunder_world *world, world_limb *limb)
{
    if (limb->cloth)
        PHYSICS(world, destroy_body, limb->cloth);
    limb->cloth = 0;
}

static bool has_limb_settled(const sunder_world *world, const world_piece *root)
{
    world_limb *limb = root->limb;
    if (limb->moved_to.scale == 0 ||
        distance_moved(root, &limb->moved_to) > CLOTH_SETTLING_FRACTION * piece_diagonal(root)) {
        // A limb that is restored asleep has settled already.
        limb->moved_at = root->state == PIECE_ASLEEP ? -DBL_MAX : world->time;
        limb->moved_to = root->pose;
    }
    return world->time - limb->moved_at > CLOTH_SETTLING_SECONDS;
}

void su_steer_limb_cloths(sunder_world *world)
{
    for (uint32_t i = 0; has_cloth_physics(world) && i < world->characters->limbs.count; i++) {
        const world_piece *root = world->characters->limbs.items[i];
        const limb_rig *rig = &limb_slot_of(root)->rig;
        if (!rig->cloth.vertex_count || !root->body || has_limb_settled(world, root)) {
            su_destroy_limb_cloth(world, root->limb);
            continue;
        }
        if (!root->limb->cloth)
            create_limb_cloth(world, root);
        if (!root->limb->cloth)
            continue;
        su_pose_limb(world, root, false);
        // The scratch keeps the targets until the cloth is read.
        sunder_vec3 *targets =
            memcpy(rig->cloth_scratch, rig->targets, rig->cloth.vertex_count * sizeof *targets);
        turn_cloth_to_world(root, targets, rig->cloth.vertex_count);
        PHYSICS(world, steer_cloth, root->limb->cloth, root->limb->cloth_origin = root->pose.position,
                targets, false);
    }
}

void su_read_limb_cloths(sunder_world *world)
{
    for (uint32_t i = 0; i < world->characters->limbs.count; i++) {
        const world_piece *root = world->characters->limbs.items[i];
        const limb_rig *rig = &limb_slot_of(root)->rig;
        if (!root->limb->cloth)
            continue;
        PHYSICS(world, read_cloth, root->limb->cloth, root->limb->cloth_origin, rig->offsets);
        for (size_t k = 0; k < rig->cloth.vertex_count; k++) {
            dvec3 offset = sub(to_dvec3(rig->offsets[k]), load3(rig->cloth_scratch + 3 * k));
            rig->offsets[k] = to_vec3(
                is_in_range(offset) ? scale(inverse_rotate(root->pose.rotation, offset), 1 / root->scale)
                                    : splat(0));
        }
    }
}

const sunder_limb_view *sunder_world_get_limb(sunder_world *world, uint32_t index)
{
    if (!world || index >= world->characters->limbs.count)
        return NULL;
    const world_piece *piece = world->characters->limbs.items[index];
    const limb_rig *rig = &limb_slot_of(piece)->rig;
    world->characters->limb_view = (sunder_limb_view){piece->limb->source,
                                                      su_pose_limb(world, piece, true),
                                                      piece->limb->character,
                                                      piece->body,
                                                      piece->limb->avoiding,
                                                      piece->limb->source->bone_count ? rig->matrices : NULL,
                                                      rig->cloth.vertex_count ? rig->targets : NULL,
                                                      rig->cloth.vertex_count ? rig->positions : NULL};
    return &world->characters->limb_view;
}
