#include "troupe.h"

struct troupe troupe;

static void note_warning(void *user, const char *message)
{
    (void)user;
    troupe.warning_count++;
    snprintf(troupe.warning, sizeof troupe.warning, "%s", message);
}

int set_up_troupe(void **state)
{
    troupe = (struct troupe){0};
    int status = set_up(state);
    sunder_context_destroy(the.context);
    sunder_context_desc desc = sunder_context_desc_default();
    desc.log = note_warning;
    return status || sunder_context_create(&desc, &the.context) != SUNDER_OK;
}

int tear_down_troupe(void **state)
{
    while (troupe.part_count)
        sunder_part_destroy(troupe.parts[--troupe.part_count]);
    posture_free(&troupe.now);
    return tear_down(state);
}

sunder_part *kept(sunder_part *part)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    assert_true(troupe.part_count < COUNT_OF(troupe.parts));
    return troupe.parts[troupe.part_count++] = part;
}

sunder_part *garment_part(garment which)
{
    sunder_part *part = NULL;
    assert_ok(mannequin_part(the.context, which, 2, &part));
    return kept(part);
}

sunder_part *box_on(const char *names, float length, uint32_t carrier, uint32_t material)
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
    shape_free(&the.model);
    shape_add_box(&the.model, V(-0.1, length * (float)carrier, -0.1),
                  V(0.1, length * (float)(carrier + 1), 0.1));
    sunder_mesh mesh = shape_mesh(&the.model);
    mesh.render_material = material;
    sunder_skeleton *skeleton = NULL;
    sunder_part *part = NULL;
    assert_ok(sunder_skeleton_create(the.context, bones, count, &skeleton));
    assert_ok(sunder_part_create(
        the.context, skeleton, &(sunder_skinned_mesh){&mesh, &joints[carrier], .joint_count = 1}, 1, &part));
    sunder_skeleton_destroy(skeleton);
    return kept(part);
}

sunder_part *merged(const sunder_merge_desc *desc, ...)
{
    sunder_merge_item items[16];
    sunder_part *result = NULL;
    uint32_t count = 0;
    va_list parts;
    va_start(parts, desc);
    for (const sunder_part *next; (next = va_arg(parts, const sunder_part *));)
        items[count++] = (sunder_merge_item){next, NULL};
    va_end(parts);
    assert_ok(sunder_merge(the.context, items, count, desc, &result));
    return kept(result);
}

sunder_vec3 *skinned(const sunder_part *part, const sunder_matrix *matrices, const float *morph_weights)
{
    sunder_matrix *palette = zeroed(INFO(part)->joint_count, sizeof *palette);
    sunder_vec3 *points = zeroed(INFO(part)->mesh->vertex_count, sizeof *points);
    sunder_part_palette(part, matrices ? matrices : BONES(part)->rest_matrices, palette);
    sunder_part_skin(part, palette, morph_weights, points, NULL, NULL);
    free(palette);
    return points;
}
