#include "rig_fixture.h"

#define MAX_FIGURE_BONES 96
#define NAME_BYTES 32

typedef struct figure_builder {
    rig_style style;
    sunder_bone bones[MAX_FIGURE_BONES];
    char names[MAX_FIGURE_BONES][NAME_BYTES];
    dvec3 joints[MAX_FIGURE_BONES];
    uint32_t bone_count, box_count;
    uint32_t box_bones[MAX_FIGURE_BONES];
    sunder_vec3 corners[MAX_FIGURE_BONES][8];
} figure_builder;

// A joint, with the bones that its children hang on.
typedef struct figure_joint {
    uint32_t bone, last, control;
} figure_joint;

static uint32_t add_bone(figure_builder *figure, const char *name, const char *suffix, uint32_t parent,
                         dvec3 joint)
{
    uint32_t index = figure->bone_count++;
    snprintf(figure->names[index], NAME_BYTES, "%s%s", name, suffix);
    figure->joints[index] = joint;
    dvec3 offset = parent != NONE ? sub(joint, figure->joints[parent]) : splat(0);
    figure->bones[index] =
        (sunder_bone){figure->names[index], parent, .rest = {to_vec3(offset), QUAT_IDENTITY, V(1, 1, 1)}};
    return index;
}

static void add_skin(figure_builder *figure, uint32_t bone, dvec3 from, dvec3 to, double width)
{
    plane_axes axes = axes_from_normal(normalize(sub(to, from)));
    for (int i = 0; i < 8; i++) {
        dvec3 across =
            from_plane_coords(&axes, (dvec2){width * ((i & 1) - 0.5), width * ((i >> 1 & 1) - 0.5)});
        figure->corners[figure->box_count][i] =
            to_vec3(sub(add(i & 4 ? to : from, across), figure->joints[bone]));
    }
    figure->box_bones[figure->box_count++] = bone;
}

// In a rig with controls, only a joint that `continues` its parent hangs on a deform bone.
static figure_joint add_joint(figure_builder *figure, const char *name, figure_joint parent, dvec3 at,
                              bool continues)
{
    figure_joint joint = {.control = parent.control};
    if (figure->style == RIG_CONTROLS)
        joint.control = add_bone(figure, "control-", name, parent.control, at);
    uint32_t above = figure->style == RIG_CONTROLS && !continues ? parent.control : parent.last;
    joint.bone = joint.last = add_bone(figure, name, "", figure->style == RIG_FLAT ? 0 : above, at);
    return joint;
}

static void skin_limb_bone(figure_builder *figure, figure_joint *joint, uint32_t upper, dvec3 end,
                           double width)
{
    dvec3 start = figure->joints[joint->bone], middle = lerp(start, end, 0.5);
    const char *name = figure->names[joint->bone];
    uint32_t halves[2] = {joint->bone, joint->bone};
    if (figure->style == RIG_BARE_JOINTS)
        halves[0] = add_bone(figure, name, "_twist_0", joint->bone, lerp(start, end, 0.3));
    if (figure->style == RIG_BARE_JOINTS || figure->style == RIG_TWIST_SIBLINGS)
        halves[1] =
            add_bone(figure, name, "_twist", figure->style == RIG_BARE_JOINTS ? joint->bone : upper, middle);
    if (figure->style == RIG_TWIST_LEAVES)
        halves[1] = add_bone(figure, name, "_b", joint->bone, middle);
    if (figure->style == RIG_CONTROLS)
        halves[1] = joint->last = add_bone(figure, name, ".001", joint->bone, middle);
    add_skin(figure, halves[0], start, middle, width);
    add_skin(figure, halves[1], middle, end, width);
}

static void add_limb(figure_builder *figure, figure_joint parent, const char *const names[3],
                     const dvec3 points[4], double width)
{
    uint32_t upper = NONE;
    for (int i = 0; i < 3; i++) {
        if (i == 2 && figure->style == RIG_TARGETS)
            parent.last = add_bone(figure, "ik-", names[i], 0, points[i]);
        parent = add_joint(figure, names[i], parent, points[i], i > 0);
        upper = i ? upper : parent.bone;
        if (i < 2)
            skin_limb_bone(figure, &parent, upper, points[i + 1], width);
        else
            add_skin(figure, parent.bone, points[2], points[3], width);
    }
}

static void add_body(figure_builder *figure)
{
    uint32_t root = add_bone(figure, "root", "", NONE, splat(0));
    figure_joint hips = add_joint(figure, "hips", (figure_joint){root, root, root}, D(0, 0.92, 0), true);
    figure_joint chest = add_joint(figure, "chest", hips, D(0, 1.15, 0), true);
    figure_joint head = add_joint(figure, "head", chest, D(0, 1.55, 0), true);
    add_skin(figure, hips.bone, D(0, 0.9, 0), D(0, 1.15, 0), 0.32);
    add_skin(figure, chest.bone, D(0, 1.15, 0), D(0, 1.55, 0), 0.32);
    add_skin(figure, head.bone, D(0, 1.55, 0), D(0, 1.55 + HEAD_LENGTH, 0), HEAD_WIDTH);
    add_skin(figure, chest.bone, D(0, 1.64, 0.09), D(0, 1.64, 0.09 + BEARD_LENGTH), BEARD_WIDTH);
    for (int i = 0; figure->style == RIG_CONTROLS && i < 3; i++) {
        dvec3 top = D(0.05 * (i - 1), 1.78, -0.1);
        add_skin(figure, add_bone(figure, "Bone.00", (const char *[]){"1", "2", "3"}[i], head.control, top),
                 top, add(top, D(0, -0.2, 0)), 0.001);
    }
    for (int right = 0; right < 2; right++) {
        double x = right ? -1 : 1, wrist = 0.46 + FOREARM_LENGTH;
        double hand = right && figure->style == RIG_SMALL_HAND ? HAND_LENGTH / 2 : HAND_LENGTH;
        add_limb(figure, figure->style == RIG_BIPED ? head : chest,
                 right ? (const char *[]){"arm.r", "forearm.r", "hand.r"}
                       : (const char *[]){"arm.l", "forearm.l", "hand.l"},
                 (dvec3[]){D(0.16 * x, 1.45, 0), D(0.46 * x, 1.45, 0), D(wrist * x, 1.45, 0),
                           D((wrist + hand) * x, 1.45, 0)},
                 ARM_WIDTH);
        add_limb(
            figure, figure->style == RIG_BIPED ? chest : hips,
            right ? (const char *[]){"thigh.r", "shin.r", "foot.r"}
                  : (const char *[]){"thigh.l", "shin.l", "foot.l"},
            (dvec3[]){D(0.1 * x, 0.9, 0), D(0.1 * x, 0.5, 0), D(0.1 * x, 0.08, 0), D(0.1 * x, 0.08, 0.24)},
            LEG_WIDTH);
    }
}

static void add_quadruped(figure_builder *figure)
{
    static const char *const LEGS[4][3] = {{"hind.l", "knee.hind.l", "paw.hind.l"},
                                           {"hind.r", "knee.hind.r", "paw.hind.r"},
                                           {"fore.l", "knee.fore.l", "paw.fore.l"},
                                           {"fore.r", "knee.fore.r", "paw.fore.r"}};
    uint32_t root = add_bone(figure, "root", "", NONE, splat(0));
    figure_joint hips = add_joint(figure, "hips", (figure_joint){root, root, root}, D(0, 1, -0.4), true);
    figure_joint chest = add_joint(figure, "chest", hips, D(0, 1, 0), true);
    add_skin(figure, hips.bone, D(0, 1, -0.7), D(0, 1, 0), 0.3);
    add_skin(figure, chest.bone, D(0, 1, 0), D(0, 1, 0.7), 0.3);
    add_limb(figure, hips, (const char *[]){"tail1", "tail2", "tail3"},
             (dvec3[]){D(0, 1, -0.7), D(0, 1, -1.1), D(0, 1, -1.5), D(0, 1, -1.85)}, LEG_WIDTH);
    add_limb(figure, chest, (const char *[]){"neck1", "neck2", "head"},
             (dvec3[]){D(0, 1, 0.7), D(0, 1.2, 1.1), D(0, 1.4, 1.5), D(0, 1.4, 1.6)}, LEG_WIDTH);
    for (int i = 0; i < 4; i++) {
        double x = i % 2 ? -0.1 : 0.1, z = i < 2 ? -0.4 : 0.4;
        add_limb(figure, i < 2 ? hips : chest, LEGS[i],
                 (dvec3[]){D(x, 0.95, z), D(x, 0.5, z), D(x, 0.08, z), D(x, 0.08, z + 0.32)}, LEG_WIDTH);
    }
}

// Adds a copy of the first figure, whose hat bone alone has a name of its own.
static void add_second_figure(figure_builder *figure, dvec3 offset)
{
    uint32_t root = figure->bone_count;
    add_body(figure);
    figure->bones[root].rest.translation = to_vec3(offset);
    figure->bones[root].parent = 0;
    add_skin(figure, add_bone(figure, "Bone.001", "", root + 3, D(0, 1.8, 0)), D(0, 1.8, 0),
             D(0, 1.8 + HAT_HEIGHT, 0), HEAD_WIDTH);
}

static sunder_part *finish_figure(figure_builder *figure, transform placement)
{
    static const uint32_t INDICES[36] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                         2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    sunder_mesh *meshes = calloc(MAX_FIGURE_BONES, sizeof *meshes);
    sunder_skinned_mesh *skinned = calloc(MAX_FIGURE_BONES, sizeof *skinned);
    sunder_joint joints[MAX_FIGURE_BONES];
    figure->bones[0].rest =
        (sunder_bone_pose){to_vec3(placement.position), placement.rotation, to_vec3(splat(placement.scale))};
    for (uint32_t i = 0; i < figure->box_count; i++) {
        meshes[i] = sunder_mesh_default();
        meshes[i].render_material = strncmp(figure->names[figure->box_bones[i]], "Bone", 4) == 0;
        meshes[i].render_material_name = meshes[i].render_material ? "M_Hair_01" : "Skin";
        meshes[i].vertex_count = 8;
        meshes[i].positions.data = figure->corners[i];
        meshes[i].indices = INDICES;
        meshes[i].index_count = COUNT_OF(INDICES);
        joints[i] = (sunder_joint){figure->box_bones[i], affine_to_matrix(AFFINE_IDENTITY)};
        skinned[i] = (sunder_skinned_mesh){&meshes[i], &joints[i], .joint_count = 1};
    }
    sunder_skeleton *skeleton;
    sunder_part *part;
    assert_ok(sunder_skeleton_create(test.context, figure->bones, figure->bone_count, &skeleton));
    assert_ok(sunder_part_create(test.context, skeleton, skinned, figure->box_count, &part));
    sunder_skeleton_destroy(skeleton);
    free(meshes);
    free(skinned);
    return part;
}

sunder_part *create_figure(rig_style style, transform placement)
{
    figure_builder figure = {.style = style};
    add_body(&figure);
    return finish_figure(&figure, placement);
}

sunder_part *create_two_figures(dvec3 offset)
{
    figure_builder figure = {.style = RIG_PLAIN};
    add_body(&figure);
    add_second_figure(&figure, offset);
    return finish_figure(&figure, translation(splat(0)));
}

sunder_part *create_quadruped(transform placement)
{
    figure_builder figure = {.style = RIG_PLAIN};
    add_quadruped(&figure);
    return finish_figure(&figure, placement);
}
