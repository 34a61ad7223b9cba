// Finds skeletons, and exchanges their poses with Sunder.
#include "meshes/rig.h"

#include "glue/classes.h"
#include "glue/context.h"

// The parts below an outfit are searched last, since they follow another skeleton if there is one.
static gd_object *skeleton_below(gd_object *node, bool enters_outfits)
{
    if (gd_is(node, "Skeleton3D"))
        return node;
    if (!enters_outfits && gd_is(node, "SunderOutfit3D"))
        return NULL;
    FOR_CHILDREN(child, node)
    {
        gd_object *found = skeleton_below(child, enters_outfits);
        if (found)
            return found;
    }
    return NULL;
}

gd_object *find_skeleton(gd_object *node)
{
    gd_object *top = node;
    for (gd_object *next = node; next && !gd_is(next, "Viewport"); next = Node_get_parent(next)) {
        gd_object *found = skeleton_below(top = next, false);
        if (found)
            return found;
        if (next != node && (next == Node_get_owner(node) || *Node_get_scene_file_path(next)))
            break;
    }
    return skeleton_below(top, true);
}

affine upright_root(gd_object *skeleton)
{
    affine placed = global_transform(skeleton);
    transform frame = upright_frame(placed);
    affine root = affine_mul(affine_inverse(affine_from_transform(&frame)), placed);
    root.offset = splat(0);
    return round_affine(root);
}

static void add_bones(rig *target, gd_object *skeleton, const gd_value *siblings, uint32_t parent,
                      sunder_bone *bones)
{
    const int32_t *indices = gd_data(siblings);
    for (uint32_t i = 0, count = gd_count(siblings); i < count; i++) {
        uint32_t bone = target->sunder_bones[indices[i]] = target->bone_count++;
        target->godot_bones[bone] = indices[i];
        bones[bone] =
            (sunder_bone){Skeleton3D_get_bone_name(skeleton, indices[i]), parent,
                          affine_to_pose(from_godot(Skeleton3D_get_bone_rest(skeleton, indices[i]))), false};
        add_bones(target, skeleton, Skeleton3D_get_bone_children(skeleton, indices[i]), bone, bones);
    }
}

sunder_result create_rig(gd_object *skeleton, affine root, rig *created)
{
    uint32_t count = (uint32_t)Skeleton3D_get_bone_count(skeleton);
    *created = (rig){gd_id(skeleton), root, NULL, 1, NEW(int64_t, count + 1), NEW(uint32_t, count)};
    sunder_bone *bones = SCRATCH(sunder_bone, count + 1);
    bones[0] = (sunder_bone){"", SUNDER_NONE, affine_to_pose(root), true};
    created->godot_bones[0] = -1;
    add_bones(created, skeleton, Skeleton3D_get_parentless_bones(skeleton), 0, bones);
    return sunder_skeleton_create(main_context(), bones, created->bone_count, &created->skeleton);
}

void free_rig(rig *old)
{
    sunder_skeleton_destroy(old->skeleton);
    free(old->godot_bones);
    free(old->sunder_bones);
    *old = (rig){0};
}

transform rig_transform(const rig *from)
{
    return evenly_scaled(affine_mul(global_transform(gd_find(from->node)), affine_inverse(from->root)));
}

void read_rig_pose(const rig *from, sunder_matrix *matrices)
{
    gd_object *skeleton = gd_find(from->node);
    matrices[0] = affine_to_matrix(from->root);
    for (uint32_t bone = 1; bone < from->bone_count; bone++)
        matrices[bone] = affine_to_matrix(affine_mul(
            from->root, from_godot(Skeleton3D_get_bone_global_pose(skeleton, from->godot_bones[bone]))));
}

void write_rig_pose(const rig *to, const transform *placed, const sunder_matrix *matrices)
{
    gd_object *skeleton = gd_find(to->node);
    const sunder_bone *bones = sunder_skeleton_get_info(to->skeleton)->bones;
    affine to_skeleton =
        affine_mul(affine_inverse(global_transform(skeleton)), affine_from_transform(placed));
    for (uint32_t bone = 1; bone < to->bone_count; bone++) {
        uint32_t parent = bones[bone].parent;
        affine to_parent = parent ? affine_inverse(affine_from_matrix(&matrices[parent])) : to_skeleton;
        Skeleton3D_set_bone_pose(skeleton, to->godot_bones[bone],
                                 to_godot(affine_mul(to_parent, affine_from_matrix(&matrices[bone]))));
    }
}
