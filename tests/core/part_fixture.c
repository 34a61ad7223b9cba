// Builds, merges and skins small parts.
#include "part_fixture.h"

struct part_fixture part_test;

static void record_warning(void *user, const char *message)
{
    (void)user;
    part_test.warning_count++;
    snprintf(part_test.warning, sizeof part_test.warning, "%s", message);
}

int set_up_parts(void **state)
{
    part_test = (struct part_fixture){0};
    int status = set_up_structure(state);
    sunder_context_destroy(test.context);
    sunder_context_desc desc = sunder_context_desc_default();
    desc.log = record_warning;
    return status || sunder_context_create(&desc, &test.context) != SUNDER_OK;
}

int tear_down_parts(void **state)
{
    while (part_test.part_count)
        sunder_part_destroy(part_test.parts[--part_test.part_count]);
    part_pose_free(&part_test.current);
    return tear_down_structure(state);
}

sunder_part *keep_part(sunder_part *part)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    assert_true(part_test.part_count < COUNT_OF(part_test.parts));
    return part_test.parts[part_test.part_count++] = part;
}

sunder_part *garment_part(garment which)
{
    sunder_part *part = NULL;
    assert_ok(mannequin_part(test.context, which, 2, &part));
    return keep_part(part);
}

sunder_part *box_on_bone(const char *names, float length, uint32_t box_bone, uint32_t material)
{
    char text[128];
    sunder_bone bones[8];
    sunder_joint joints[8];
    uint32_t count = 0;
    snprintf(text, sizeof text, "%s", names);
    for (char *name = strtok(text, ","); name; name = strtok(NULL, ","), count++) {
        bones[count] =
            (sunder_bone){name, count - 1, {V(0, count ? length : 0, 0), QUAT_IDENTITY, V(1, 1, 1)}, false};
        joints[count] = (sunder_joint){
            count, affine_to_matrix((affine){AFFINE_IDENTITY.linear, D(0, -length * (double)count, 0)})};
    }
    shape_free(&test.model);
    shape_add_box(&test.model, V(-0.1, length * (float)box_bone, -0.1),
                  V(0.1, length * (float)(box_bone + 1), 0.1));
    sunder_mesh mesh = shape_mesh(&test.model);
    mesh.render_material = material;
    sunder_skeleton *skeleton = NULL;
    sunder_part *part = NULL;
    assert_ok(sunder_skeleton_create(test.context, bones, count, &skeleton));
    assert_ok(sunder_part_create(test.context, skeleton,
                                 &(sunder_skinned_mesh){&mesh, &joints[box_bone], .joint_count = 1}, 1,
                                 &part));
    sunder_skeleton_destroy(skeleton);
    return keep_part(part);
}

sunder_part *merge_parts(const sunder_merge_desc *desc, ...)
{
    sunder_merge_item items[16];
    sunder_part *result = NULL;
    uint32_t count = 0;
    va_list parts;
    va_start(parts, desc);
    for (const sunder_part *next; (next = va_arg(parts, const sunder_part *));)
        items[count++] = (sunder_merge_item){next, .removed = NULL};
    va_end(parts);
    assert_ok(sunder_merge(test.context, items, count, desc, &result));
    return keep_part(result);
}

void *save_part(const sunder_part *part, size_t *size)
{
    void *blob = xcalloc(*size = sunder_part_blob_size(part), 1);
    assert_ok(sunder_part_save(test.context, part, blob, *size));
    return blob;
}

sunder_vec3 *skin_positions(const sunder_part *part, const sunder_matrix *matrices,
                            const float *morph_weights)
{
    sunder_matrix *palette = xcalloc(INFO(part)->joint_count, sizeof *palette);
    sunder_vec3 *points = xcalloc(INFO(part)->mesh->vertex_count, sizeof *points);
    sunder_part_palette(part, matrices ? matrices : BONES(part)->rest_matrices, palette);
    sunder_part_skin(part, palette, morph_weights, points, NULL, NULL);
    free(palette);
    return points;
}
