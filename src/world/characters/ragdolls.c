// Joins a character's hit boxes into a ragdoll, and poses its bones from them.
#include "merge/segmentation.h"
#include "world/characters/characters.h"

// A ragdoll starts with the velocity of an impact that came within this many seconds.
#define KNOCKBACK_SECONDS 0.1

// A figure topples at no more radians a second than this for each metre a second of its middle.
#define MAX_TOPPLING_RATE 4

// Creates a constraint's joint, or returns 0. An animation may stretch it or bend it past its limits, so its
// frame on the first body is moved to allow that pose, or the ragdoll would begin with a jerk.
static sunder_joint_id create_ragdoll_joint(sunder_world *world, const world_character *character,
                                            const sunder_bone_constraint *constraint)
{
    const world_piece *first = character->boxes[constraint->bodies[0]].piece,
                      *second = character->boxes[constraint->bodies[1]].piece;
    if (!first->body || !second->body)
        return 0;
    transform end = {scale(to_dvec3(constraint->positions[1]), second->scale), constraint->rotations[1], 1};
    transform in_world = transform_mul(&second->pose, &end),
              in_first = relative_transform(&first->pose, &in_world);
    sunder_joint_desc desc = {
        {first->body, second->body},
        {to_vec3(in_first.position), to_vec3(end.position)},
        {su_fit_joint_frame(constraint->rotations[0], in_first.rotation, constraint), end.rotation},
        constraint->lowest,
        constraint->highest,
        character->asset.iterations};
    sunder_joint_id joint = PHYSICS(world, create_joint, &desc);
    track_result(world, ALLOCATED(joint));
    return joint;
}

// Within a site the skeleton decides, since a physics asset may have bodies on bones that are no sites.
static uint32_t holder_by_sites(const sunder_character_asset *asset, uint32_t bone)
{
    const bone_site *site = &asset->sites.items[asset->bone_sites[bone]];
    uint32_t parent = asset->part->skeleton->info.bones[bone].parent;
    if (site->bone == bone)
        return site->parent == NONE ? NONE : asset->sites.items[site->parent].bone;
    return parent != NONE && asset->bone_sites[parent] == asset->bone_sites[bone] ? parent : site->bone;
}

sunder_result su_find_bone_holders(sunder_world *world, world_character *character)
{
    arena scratch = arena_like(&character->memory);
    segmentation body = {0};
    sunder_result result =
        character->live ? SUNDER_OK : su_segment_body(world->context, &scratch, character->part, &body);
    for (uint32_t i = 0; result == SUNDER_OK && i < character->part->skeleton->info.bone_count; i++)
        character->attachments[i].holder =
            character->live ? holder_by_sites(character->live->asset, i) : body.skin_parents[i];
    return release_after(&scratch, result);
}

// A bone without a hit box is attached to that of the nearest bone that holds it, or else to the first.
void su_attach_ragdoll_bones(world_character *character)
{
    const sunder_skeleton_info *skeleton = &character->part->skeleton->info;
    uint32_t first = NONE;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        character->attachments[i].box = NONE;
    for (uint32_t i = character->asset.body_count; i-- > 0;)
        if (!character->boxes[i].gone)
            first = character->attachments[character->boxes[i].bone].box = i;
    for (uint32_t i = 0; first != NONE && i < skeleton->bone_count; i++) {
        bone_attachment *attachment = &character->attachments[i];
        uint32_t holder = i;
        while (holder != NONE && character->attachments[holder].box == NONE)
            holder = character->attachments[holder].holder;
        attachment->box = holder == NONE ? first : character->attachments[holder].box;
        transform frame = rigid_part_of_matrix(&character->matrices[character->boxes[attachment->box].bone]);
        attachment->to_box = affine_to_matrix(affine_mul(affine_inverse(affine_from_transform(&frame)),
                                                         affine_from_matrix(&character->matrices[i])));
    }
}

void su_start_ragdoll(sunder_world *world, world_character *character)
{
    su_attach_ragdoll_bones(character);
    for (uint32_t i = 0;
         world->time - character->knockback_time <= KNOCKBACK_SECONDS && i < character->asset.body_count; i++)
        character->boxes[i].piece->velocity.linear =
            add(character->boxes[i].piece->velocity.linear, character->knockback);
    character->knockback = splat(0);
    su_create_hit_box_bodies(world, character);
    for (uint32_t i = 0; i < character->asset.constraint_count; i++)
        character->joints[i] = create_ragdoll_joint(world, character, &character->asset.constraints[i]);
}

void su_topple_ragdoll(sunder_world *world, const world_character *character)
{
    if (!character->view.is_ragdoll || !character->live || sunder_character_can_stand(character->live))
        return;
    const transform frame = {character->view.transform.position, character->view.transform.rotation, 1};
    box bounds = empty_box();
    dvec3 foot = {0, DBL_MAX, 0};
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        transform pose = relative_transform(&frame, &character->boxes[i].piece->pose);
        box own = transform_box(&pose, character->boxes[i].piece->bounds);
        if (character->bodies[i] && own.min.y < foot.y)
            foot = (dvec3){box_centre(own).x, own.min.y, box_centre(own).z};
        bounds = character->bodies[i] ? box_union(bounds, own) : bounds;
    }
    // It goes over its narrow side, the way that it leans, with the energy that lifts its middle over that
    // edge. One that is lower than it is narrow lies already.
    dvec3 size = box_extent(bounds), side = unit_axis(size.x < size.z ? 0 : 2);
    if (!(size.y > dot(size, side)))
        return;
    double lift = (sqrt(square(size.y) + square(dot(size, side))) - size.y) / 2,
           speed = sqrt(2 * length(world->gravity) * lift) *
                   (dot(sub(box_centre(bounds), foot), side) > 0 ? 1 : -1);
    spatial_vector motion = {
        splat(0), rotate(frame.rotation,
                         scale(cross(unit_axis(1), side), minimum(2 / size.y, MAX_TOPPLING_RATE) * speed))};
    for (uint32_t i = 0; i < character->asset.body_count; i++) {
        world_piece *piece = character->boxes[i].piece;
        su_add_velocity(world, piece,
                        shift_motion(motion, sub(centre_in_world(piece), transform_point(&frame, foot))));
    }
}

void su_destroy_ragdoll_joints(sunder_world *world, world_character *character, uint32_t index)
{
    for (uint32_t i = 0; i < character->asset.constraint_count; i++) {
        const uint32_t *ends = character->asset.constraints[i].bodies;
        if (character->joints[i] && (index == NONE || ends[0] == index || ends[1] == index)) {
            PHYSICS(world, destroy_joint, character->joints[i]);
            character->joints[i] = 0;
        }
    }
}

void su_read_ragdoll(const sunder_world *world, world_character *character, bool interpolated)
{
    for (uint32_t i = 0; i < character->part->skeleton->info.bone_count; i++) {
        if (character->attachments[i].box == NONE)
            continue;
        const world_piece *body = character->boxes[character->attachments[i].box].piece;
        transform frame = interpolated ? su_interpolated_pose(world, body) : body->pose;
        frame = relative_transform(&character->view.transform, &frame);
        frame.scale = 1;
        character->matrices[i] = affine_to_matrix(
            affine_mul(affine_from_transform(&frame), affine_from_matrix(&character->attachments[i].to_box)));
    }
}
