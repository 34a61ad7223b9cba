// Turns a jointed limb and its cloth into one skinned part, and poses that.
#include "shared/scene/limb_track.h"

#include "shared/posing.h"

// A vertex's influences: its first four are the limb's bones, and the next the corners of a triangle of the
// cloth.
typedef struct track_influences {
    float joints[2][4], weights[2][4];
} track_influences;

// Moves some of a vertex's weight to the corners of a triangle, by the point of it that is nearest to the
// vertex.
static void follow_cloth_triangle(const sunder_cloth *cloth, const sunder_cloth_binding *binding, float share,
                                  dvec3 point, uint32_t first_bone, track_influences *influences)
{
    const uint32_t *corners = cloth->indices + 3 * (size_t)binding->triangle;
    dvec3 arms[3];
    double areas[3], total = 0;
    for (int k = 0; k < 3; k++)
        arms[k] = sub(to_dvec3(cloth->vertices[corners[k]].position), point);
    dvec3 normal = cross(sub(arms[1], arms[0]), sub(arms[2], arms[0]));
    for (int k = 0; k < 3; k++)
        total += areas[k] = maximum(dot(cross(arms[(k + 1) % 3], arms[(k + 2) % 3]), normal), 1e-30);
    for (int k = 0; k < 4; k++) {
        influences->weights[0][k] *= 1 - share;
        influences->joints[1][k] = k < 3 ? (float)(first_bone + corners[k]) : 0;
        influences->weights[1][k] = k < 3 ? (float)(share * areas[k] / total) : 0;
    }
}

static track_influences *list_track_influences(const sunder_part_info *info)
{
    track_influences *all = xcalloc(info->mesh->vertex_count, sizeof *all);
    const sunder_cloth *cloth = info->cloths;
    for (size_t i = 0; i < 4 * (size_t)info->mesh->vertex_count; i++) {
        all[i / 4].joints[0][i % 4] = info->joint_indices[i];
        all[i / 4].weights[0][i % 4] = info->weights[i];
    }
    // A vertex follows the heaviest of its triangles, with the weight of them all.
    for (const sunder_cloth_binding *next = cloth->bindings, *end = next + cloth->binding_count;
         next < end;) {
        const sunder_cloth_binding *heaviest = next;
        float share = 0;
        for (; next < end && next->vertex == heaviest->vertex; share += next++->weight)
            heaviest = next->weight > heaviest->weight ? next : heaviest;
        follow_cloth_triangle(cloth, heaviest, fminf(share, 1),
                              to_dvec3(((const sunder_vec3 *)info->mesh->positions.data)[heaviest->vertex]),
                              info->joint_count, &all[heaviest->vertex]);
    }
    return all;
}

// Each new bone hangs on the bone that skins its vertex of the cloth, and turns with that.
static sunder_result add_cloth_bones(sunder_context *context, const sunder_part *source, sunder_part **part)
{
    const sunder_part_info *info = sunder_part_get_info(source);
    uint32_t count = info->joint_count + info->cloth_vertex_count;
    sunder_bone *bones = memcpy(xcalloc(count, sizeof *bones), part_skeleton(source)->bones,
                                info->joint_count * sizeof *bones);
    sunder_joint *joints =
        memcpy(xcalloc(count, sizeof *joints), info->joints, info->joint_count * sizeof *joints);
    for (uint32_t i = info->joint_count; i < count; i++) {
        const sunder_cloth_vertex *vertex = &info->cloths->vertices[i - info->joint_count];
        uint32_t parent = info->joint_indices[4 * (size_t)vertex->skin_vertex];
        dvec3 position = to_dvec3(vertex->position);
        bones[i] = (sunder_bone){
            "cloth",
            parent,
            {to_vec3(add(position, load3(joints[parent].inverse_bind.columns[3]))), QUAT_IDENTITY, {1, 1, 1}},
            false};
        joints[i] = (sunder_joint){i, affine_to_matrix((affine){AFFINE_IDENTITY.linear, negate(position)})};
    }
    track_influences *all = list_track_influences(info);
    sunder_skinned_mesh mesh = {info->mesh,
                                joints,
                                count,
                                {{all->joints[0], sizeof *all}, {all->joints[1], sizeof *all}},
                                .weights = {{all->weights[0], sizeof *all}, {all->weights[1], sizeof *all}}};
    sunder_skeleton *skeleton = NULL;
    sunder_result result = sunder_skeleton_create(context, bones, count, &skeleton);
    result = result == SUNDER_OK ? sunder_part_create(context, skeleton, &mesh, 1, part) : result;
    sunder_skeleton_destroy(skeleton);
    free(all);
    free(joints);
    free(bones);
    return result;
}

sunder_result limb_track_begin(sunder_context *context, const sunder_limb *source, sunder_limb **limb,
                               sunder_part **part)
{
    TRY(sunder_limb_copy_carved(context, source, limb));
    TRY(sunder_limb_copy_part(context, *limb, part));
    if (!sunder_part_get_info(*part)->cloth_count)
        return SUNDER_OK;
    sunder_part *plain = *part;
    *part = NULL;
    sunder_result result = add_cloth_bones(context, plain, part);
    sunder_part_destroy(plain);
    return result;
}

void limb_track_pose(const sunder_part *part, const sunder_limb_view *view, sunder_bone_pose *poses)
{
    const sunder_skeleton_info *skeleton = part_skeleton(part);
    uint32_t own = view->limb->bone_count;
    sunder_matrix *matrices =
        memcpy(xcalloc(skeleton->bone_count, sizeof *matrices), view->matrices, own * sizeof *matrices);
    for (uint32_t i = own; i < skeleton->bone_count; i++) {
        matrices[i] = matrices[skeleton->bones[i].parent];
        store3(matrices[i].columns[3], to_dvec3(view->cloth_positions[i - own]));
    }
    sunder_skeleton_unpose(sunder_part_get_info(part)->skeleton, matrices, poses);
    free(matrices);
}
