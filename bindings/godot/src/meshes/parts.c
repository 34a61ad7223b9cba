// Reads a skeleton's meshes, with their skins and blend shapes, as a part.
#include "meshes/rig.h"

#include "glue/classes.h"
#include "glue/context.h"

static gd_object *attachment_of(gd_object *node, gd_object *skeleton)
{
    for (; node && node != skeleton; node = Node_get_parent(node))
        if (gd_is(node, "BoneAttachment3D") && Node_get_parent(node) == skeleton)
            return node;
    return NULL;
}

static bool is_skinned_to(gd_object *node, gd_object *skeleton)
{
    const char *path = MeshInstance3D_get_skeleton_path(node);
    gd_object *mesh = MeshInstance3D_get_mesh(node);
    return *path && Node_get_node_or_null(node, path) == skeleton && gd_is(mesh, "ArrayMesh") &&
           Mesh_get_surface_count(mesh) && ArrayMesh_surface_get_format(mesh, 0) & Mesh_ARRAY_FORMAT_BONES;
}

static void collect_below(gd_object *node, bool with_hidden, part_source *found)
{
    FOR_CHILDREN(child, node)
    {
        if (!with_hidden && gd_is(child, "Node3D") && !Node3D_is_visible(child))
            continue;
        gd_object *mesh = gd_is(child, "MeshInstance3D") ? MeshInstance3D_get_mesh(child) : NULL;
        bool is_skinned = mesh && is_skinned_to(child, found->skeleton);
        gd_object *attachment = mesh && !is_skinned ? attachment_of(child, found->skeleton) : NULL;
        if (is_skinned || (attachment && BoneAttachment3D_get_bone_idx(attachment) >= 0 &&
                           Node_get_owner(child) == Node_get_owner(found->skeleton)))
            APPEND(found->meshes,
                   (source){child, mesh, attachment ? transform_within(child, attachment) : AFFINE_IDENTITY});

        collect_below(child, with_hidden, found);
    }
}

static part_source collect_around(gd_object *skeleton, bool with_hidden, id_list *omitted)
{
    part_source found = {.skeleton = skeleton};
    gd_object *parent = Node_get_parent(skeleton),
              *root = parent && !gd_is(parent, "Viewport") ? parent : skeleton;
    collect_below(root, with_hidden, &found);
    if (!with_hidden)
        remove_omitted(root, &found.meshes, omitted);
    return found;
}

part_source collect_skin(gd_object *skeleton, bool with_hidden)
{
    return collect_around(skeleton, with_hidden, NULL);
}

void list_omitted_skin(gd_object *skeleton, id_list *omitted)
{
    part_source found = collect_around(skeleton, false, omitted);
    FREE_LIST(found.meshes);
}

static bool is_named(const source *from, const gd_value *names)
{
    for (int64_t i = 0; names && i < 3 * Mesh_get_surface_count(from->mesh); i++)
        if (PackedStringArray_has(names, gd_to_text(gd_item(surface_names(from, i / 3), i % 3))))
            return true;
    return false;
}

void leave_attachments(part_source *from, const gd_value *kept_names)
{
    int64_t skinned = 0, attached = 0;
    for (const source *next = from->meshes.items; next < from->meshes.items + from->meshes.count; next++)
        for (int64_t i = 0; gd_is(next->mesh, "ArrayMesh") && i < Mesh_get_surface_count(next->mesh); i++)
            *(is_skinned_to(next->node, from->skeleton) ? &skinned : &attached) +=
                ArrayMesh_surface_get_array_len(next->mesh, i);
    if (2 * skinned > attached)
        REMOVE_WHERE(from->meshes, i,
                     !is_skinned_to(from->meshes.items[i].node, from->skeleton) &&
                         !is_named(&from->meshes.items[i], kept_names));
}

part_source collect_named(gd_object *skeleton, const char *name)
{
    part_source found = {.skeleton = skeleton};
    gd_object *top = Node_get_owner(skeleton) ? Node_get_owner(skeleton) : Node_get_parent(skeleton);
    gd_object *node = *name ? Node_find_child(top ? top : skeleton, name, true, false) : NULL;
    if (!gd_is(node, "MeshInstance3D") || !MeshInstance3D_get_mesh(node))
        return found;
    gd_object *attachment = attachment_of(node, skeleton);
    affine placed =
        attachment ? transform_within(node, attachment)
                   : affine_mul(affine_inverse(transform_within(skeleton, top)), transform_within(node, top));
    APPEND(found.meshes, (source){node, MeshInstance3D_get_mesh(node), placed});
    return found;
}

// A mesh's joints, with Godot's bone indices. One without a bone has SUNDER_NONE, and stays with the
// skeleton.
static sunder_joint *read_joints(const source *from, gd_object *skeleton, uint32_t *count)
{
    bool is_skinned = is_skinned_to(from->node, skeleton);
    gd_object *skin = is_skinned ? MeshInstance3D_get_skin(from->node) : NULL;
    if (is_skinned && !skin)
        skin = Skeleton3D_create_skin_from_rest_transforms(skeleton);
    *count = skin ? (uint32_t)Skin_get_bind_count(skin) : 1;
    sunder_joint *joints = SCRATCH(sunder_joint, *count);
    gd_object *attachment = attachment_of(from->node, skeleton);
    if (!skin)
        *joints =
            (sunder_joint){attachment ? (uint32_t)BoneAttachment3D_get_bone_idx(attachment) : SUNDER_NONE,
                           affine_to_matrix(from->placement)};
    for (uint32_t i = 0; skin && i < *count; i++) {
        const char *name = Skin_get_bind_name(skin, i);
        joints[i] = (sunder_joint){
            (uint32_t)(*name ? Skeleton3D_find_bone(skeleton, name) : Skin_get_bind_bone(skin, i)),
            affine_to_matrix(from_godot(Skin_get_bind_pose(skin, i)))};
    }
    return joints;
}

uint64_t hash_part(uint64_t hash, const part_source *from, const gd_value *materials)
{
    gd_scope scope = gd_begin();
    for (int64_t bone = 0; bone < Skeleton3D_get_bone_count(from->skeleton); bone++) {
        gd_transform rest = Skeleton3D_get_bone_rest(from->skeleton, bone);
        hash =
            hash_text(hash_bytes(hash, &rest, sizeof rest), Skeleton3D_get_bone_name(from->skeleton, bone));
        hash =
            hash_bytes(hash, &(int64_t){Skeleton3D_get_bone_parent(from->skeleton, bone)}, sizeof(int64_t));
    }
    for (const source *next = from->meshes.items; next < from->meshes.items + from->meshes.count; next++) {
        uint32_t count;
        const sunder_joint *joints = read_joints(next, from->skeleton, &count);
        hash = hash_value(hash_bytes(hash, joints, count * sizeof *joints), gd_from_object(next->mesh));
        for (int64_t i = 0; i < Mesh_get_surface_count(next->mesh); i++) {
            uint32_t slot = material_slot(materials, surface_material(next, i));
            hash = hash_value(hash_bytes(hash, &slot, sizeof slot), surface_names(next, i));
            hash = hash_opacity(hash, surface_material(next, i));
        }
    }
    gd_end(scope);
    return hash;
}

static void read_influences(const gd_value *arrays, sunder_skinned_mesh *skinned)
{
    const gd_value *bones = gd_item(arrays, Mesh_ARRAY_BONES);
    const float *weights = gd_data(gd_item(arrays, Mesh_ARRAY_WEIGHTS));
    uint32_t count = gd_count(bones), width = count / skinned->mesh->vertex_count;
    const int32_t *integers = gd_data(bones);
    float *indices = SCRATCH(float, count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = (float)integers[i];
    for (size_t set = 0; weights && set < min_u32(width / 4, 2); set++) {
        skinned->joint_indices[set] = (sunder_view){indices + 4 * set, width * sizeof(float)};
        skinned->weights[set] = (sunder_view){weights + 4 * set, width * sizeof(float)};
    }
}

// A blend shape's attribute as offsets. In Godot's normalised mode it holds the attribute itself.
static sunder_view morph_offsets(const gd_value *packed, const void *base, uint32_t count)
{
    const sunder_vec3 *given = gd_data(packed), *from = base;
    sunder_vec3 *offsets = given ? SCRATCH(sunder_vec3, count) : NULL;
    for (uint32_t i = 0; given && i < count; i++)
        offsets[i] = from ? to_vec3(sub(to_dvec3(given[i]), to_dvec3(from[i]))) : given[i];
    return (sunder_view){offsets, 0};
}

static void read_morphs(const source *from, int64_t surface, sunder_skinned_mesh *skinned)
{
    const gd_value *shapes = Mesh_surface_get_blend_shape_arrays(from->mesh, surface);
    const sunder_mesh *mesh = skinned->mesh;
    sunder_morph_source *morphs = SCRATCH(sunder_morph_source, gd_count(shapes));
    for (uint32_t i = 0; gd_is(from->mesh, "ArrayMesh") && i < gd_count(shapes);
         i++, skinned->morph_count++) {
        bool is_absolute = ArrayMesh_get_blend_shape_mode(from->mesh) == Mesh_BLEND_SHAPE_MODE_NORMALIZED;
        morphs[i].name = ArrayMesh_get_blend_shape_name(from->mesh, i);
        morphs[i].positions = morph_offsets(gd_item(gd_item(shapes, i), Mesh_ARRAY_VERTEX),
                                            is_absolute ? mesh->positions.data : NULL, mesh->vertex_count);
        morphs[i].normals = morph_offsets(gd_item(gd_item(shapes, i), Mesh_ARRAY_NORMAL),
                                          is_absolute ? mesh->normals.data : NULL, mesh->vertex_count);
    }
    skinned->morphs = morphs;
}

typedef LIST(sunder_skinned_mesh) skinned_mesh_list;

static void add_skinned_meshes(const source *from, const rig *bones, const gd_value *materials,
                               skinned_mesh_list *meshes)
{
    uint32_t joint_count;
    sunder_joint *joints = read_joints(from, gd_find(bones->node), &joint_count);
    for (uint32_t i = 0; i < joint_count; i++)
        joints[i].bone = joints[i].bone < bones->bone_count - 1 ? bones->sunder_bones[joints[i].bone] : 0;
    for (int64_t surface = 0; surface < Mesh_get_surface_count(from->mesh); surface++) {
        sunder_mesh *mesh = SCRATCH(sunder_mesh, 1);
        const gd_value *arrays = has_triangles(from, surface) ? read_surface(from, surface, mesh) : NULL;
        if (!mesh->index_count || !mesh->vertex_count)
            continue;
        gd_object *material = surface_material(from, surface);
        mesh->render_material = material_slot(materials, material);
        mesh->render_material_name = material ? Resource_get_name(material) : NULL;
        sunder_skinned_mesh skinned = {mesh, joints, joint_count, .name = Node_get_name(from->node)};
        if (is_skinned_to(from->node, gd_find(bones->node)))
            read_influences(arrays, &skinned);
        read_morphs(from, surface, &skinned);
        APPEND(*meshes, skinned);
    }
}

sunder_result create_part(const part_source *from, affine root, const gd_value *materials, sunder_part **part)
{
    gd_scope scope = gd_begin();
    skinned_mesh_list meshes = {0};
    rig bones;
    sunder_result result = create_rig(from->skeleton, root, &bones);
    for (uint32_t i = 0; result == SUNDER_OK && i < from->meshes.count; i++)
        add_skinned_meshes(&from->meshes.items[i], &bones, materials, &meshes);
    if (result == SUNDER_OK)
        result = sunder_part_create(main_context(), bones.skeleton, meshes.items, meshes.count, part);
    FREE_LIST(meshes);
    free_rig(&bones);
    gd_end(scope);
    return result;
}
