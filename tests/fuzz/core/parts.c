// Fuzzed skinned parts and poses.
#include "parts.h"

#include "base/mesh.h"
#include "math/affine.h"

#define BONE_LENGTH 0.7f

const char *const BONE_NAMES[BONE_COUNT] = {"root", "upper", "lower"};

// Weights follow the height of each vertex, and blend over `blend` bones' lengths.
static sunder_part *skin_mesh(const sunder_mesh *mesh, const sunder_morph_source *morph, double blend)
{
    sunder_bone bones[BONE_COUNT];
    sunder_joint joints[BONE_COUNT];
    for (uint32_t i = 0; i < BONE_COUNT; i++) {
        bones[i] = (sunder_bone){
            BONE_NAMES[i], i - 1, {{0, i ? BONE_LENGTH : 0, 0}, QUAT_IDENTITY, {1, 1, 1}}, false};
        joints[i] = (sunder_joint){
            i, affine_to_matrix((affine){AFFINE_IDENTITY.linear, {0, -BONE_LENGTH * (double)i, 0}})};
    }
    float *indices = SCRATCH(float, 4 * mesh->vertex_count),
          *weights = SCRATCH(float, 4 * mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        float position[3];
        read_view(mesh->positions, i, position, 3);
        for (uint32_t k = 0; k < BONE_COUNT; k++) {
            double along = clamp(position[1] / BONE_LENGTH, 0.01, BONE_COUNT - 0.01);
            indices[4 * i + k] = (float)k;
            weights[4 * i + k] = (float)maximum(0, 0.501 + blend - fabs(along - k - 0.5));
        }
    }
    sunder_skinned_mesh skin = {mesh,           joints, BONE_COUNT,    {{indices, 0}},
                                {{weights, 0}}, morph,  morph != NULL, NULL};
    sunder_skeleton *skeleton = NULL;
    sunder_part *part = NULL;
    if (succeeds(sunder_skeleton_create(fuzz_context, bones, BONE_COUNT, &skeleton)))
        succeeds(sunder_part_create(fuzz_context, skeleton, &skin, 1, &part));
    sunder_skeleton_destroy(skeleton);
    return part;
}

static void add_extras(sunder_part *part)
{
    static const float TIMES[] = {0, 1}, ROTATIONS[] = {0, 0, 0, 1, 0, 0, 0.6f, 0.8f};
    const sunder_clip_channel channels[] = {
        {2, SUNDER_PROPERTY_ROTATION, {TIMES, ROTATIONS, 2, 4, SUNDER_INTERPOLATION_LINEAR, true}},
        {0, SUNDER_PROPERTY_MORPH, {TIMES, ROTATIONS + 2, 2, 1, SUNDER_INTERPOLATION_CUBIC, false}}};
    sunder_cloth_recipe recipe = sunder_cloth_recipe_default();
    recipe.first_vertex = 6;
    MUST(sunder_part_add_clip(fuzz_context, part, &(sunder_clip){"bow", 1, channels, COUNT_OF(channels)}));
    MUST(sunder_part_generate_physics(fuzz_context, part, 0));
    MUST(sunder_part_generate_cloth(fuzz_context, part, &recipe));
}

sunder_part *make_prism(bool extras)
{
    sunder_vec3 points[12];
    uint32_t indices[60] = {0, 1, 2, 9, 11, 10};
    for (uint32_t i = 0; i < COUNT_OF(points); i++) {
        uint32_t ring = i / 3, next = 3 * ring + (i + 1) % 3;
        points[i] = to_vec3((dvec3){i % 3 == 1 ? 0.5 : -0.25, ring / 1.5, 0.4 * (i % 3) - 0.4});
        if (ring < 3)
            memcpy(&indices[6 + 6 * i], (uint32_t[]){i, i + 3, next + 3, i, next + 3, next},
                   6 * sizeof *indices);
    }
    sunder_mesh mesh = sunder_mesh_default();
    mesh.positions = (sunder_view){points, sizeof *points};
    mesh.vertex_count = COUNT_OF(points);
    mesh.indices = indices;
    mesh.index_count = COUNT_OF(indices);
    const sunder_vec3 offsets[COUNT_OF(points)] = {[4] = {0.1f, 0, 0}};
    sunder_part *part = skin_mesh(
        &mesh, extras ? &(sunder_morph_source){"swell", 0.5f, .positions = {offsets, 0}} : NULL, 0.1);
    FUZZ_ASSERT(part);
    if (extras)
        add_extras(part);
    return part;
}

static void choose_cloth(sunder_part *part)
{
    sunder_cloth_recipe recipe = sunder_cloth_recipe_default();
    VARY(recipe.first_vertex, 40);
    VARY(recipe.vertex_count, 40);
    VARY(recipe.color_set, 2);
    VARY(recipe.max_distance, 1);
    VARY(recipe.resolution, 8);
    VARY(recipe.density, 1);
    VARY(recipe.stiffness, 1);
    succeeds(sunder_part_generate_cloth(fuzz_context, part, &recipe));
}

sunder_part *choose_part(void)
{
    sunder_mesh mesh = choose_mesh();
    sunder_morph_source morph = {"swell", 0, .positions = mesh.normals};
    double blend = 0;
    VARY(morph.weight, 1);
    VARY(blend, 2);
    sunder_part *part = skin_mesh(&mesh, varies() ? &morph : NULL, blend);
    if (part && varies())
        succeeds(sunder_part_generate_physics(fuzz_context, part, 50 + choose_number(50)));
    if (part && varies() && varies())
        choose_cloth(part);
    return part;
}

static const sunder_skeleton_info *skeleton_of(const sunder_part *part)
{
    return sunder_skeleton_get_info(sunder_part_get_info(part)->skeleton);
}

uint32_t bone_count_of(const sunder_part *part)
{
    return skeleton_of(part)->bone_count;
}

const char *choose_bone(const sunder_part *part)
{
    uint32_t bone = choose_index(bone_count_of(part));
    return bone < bone_count_of(part) ? skeleton_of(part)->bones[bone].name : bone == NONE ? NULL : "tail";
}

sunder_matrix *choose_pose(const sunder_part *part)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    uint32_t count = bone_count_of(part);
    sunder_bone_pose *pose =
        memcpy(SCRATCH(sunder_bone_pose, count), skeleton_of(part)->rest_pose, count * sizeof *pose);
    sunder_matrix *matrices = SCRATCH(sunder_matrix, count);
    for (uint32_t i = 0; i < info->clip_count; i++)
        sunder_clip_sample(&info->clips[i], 0.5 + choose_number(1), pose, SCRATCH(float, info->morph_count));
    for (uint32_t i = 0; i < count; i++) {
        pose[i].rotation = choose_rotation();
        if (varies()) {
            VARY(pose[i].translation, 1);
            VARY(pose[i].scale, 2);
        }
    }
    sunder_skeleton_pose(info->skeleton, pose, matrices);
    return matrices;
}

sunder_matrix *palette_of(const sunder_part *part, const sunder_matrix *matrices)
{
    sunder_matrix *palette = SCRATCH(sunder_matrix, sunder_part_get_info(part)->joint_count);
    sunder_part_palette(part, matrices, palette);
    return palette;
}

void read_part(const sunder_part *part)
{
    const sunder_part_info *info = sunder_part_get_info(part);
    uint32_t count = info->mesh->vertex_count;
    const sunder_matrix *palette = palette_of(part, choose_pose(part));
    sunder_vec3 *positions = SCRATCH(sunder_vec3, count), *normals = SCRATCH(sunder_vec3, count),
                *targets = SCRATCH(sunder_vec3, info->cloth_vertex_count);
    read_mesh(info->mesh);
    sunder_part_skin(part, palette, NULL, positions, normals,
                     info->mesh->tangents.data ? SCRATCH(float, 4 * count) : NULL);
    sunder_part_skin_cloth(part, palette, targets);
    sunder_part_drape(part, targets, SCRATCH(sunder_vec3, info->cloth_vertex_count), positions, normals);
}
