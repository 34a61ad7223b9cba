// Makes a part of a caller's meshes: each becomes a small part, and those are joined as in any merge.
#include "merge/merge.h"

typedef struct influence {
    float joint, weight;
} influence;

// Returns how many have a weight, which then come first by that, and sum to 1. A joint that repeats counts
// once.
static uint32_t read_influences(const sunder_skinned_mesh *given, uint32_t vertex,
                                influence found[SUNDER_MAX_INFLUENCES])
{
    uint32_t count = 0;
    double total = 0;
    for (int set = 0; set < 2 && given->joint_indices[set].data && given->weights[set].data; set++) {
        float joints[4], weights[4];
        read_view(given->joint_indices[set], vertex, joints, 4);
        read_view(given->weights[set], vertex, weights, 4);
        for (int k = 0; k < 4; k++) {
            if (!(weights[k] > 0 && weights[k] < 1e30f))
                continue;
            uint32_t place = 0;
            while (place < count && found[place].joint != joints[k])
                place++;
            found[place] = (influence){joints[k], weights[k] + (place < count ? found[place].weight : 0)};
            count += place == count;
            total += weights[k];
            for (; place && found[place - 1].weight < found[place].weight; place--)
                SWAP(influence, found[place - 1], found[place]);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        found[i].weight = (float)(found[i].weight / total);
    found[0] = count ? found[0] : (influence){0, 1};
    return max_u32(count, 1);
}

static sunder_result import_influences(merger *work, uint32_t index, const sunder_skinned_mesh *given,
                                       sunder_part *piece)
{
    uint32_t width = piece->influence_count;
    for (uint32_t i = 0; i < given->joint_count; i++) {
        REQUIRE(work->context,
                given->joints[i].bone < work->made->skeleton->info.bone_count &&
                    affine_is_finite(affine_from_matrix(&given->joints[i].inverse_bind)),
                "mesh %u: joint %u has no bone, or a matrix that is not finite", index, i);
        TRY(PUSH(&piece->memory, &piece->joints, given->joints[i]));
        TRY(PUSH(&piece->memory, &piece->joints_used, false));
    }
    for (size_t vertex = 0; vertex < piece->vertex_count; vertex++) {
        influence found[SUNDER_MAX_INFLUENCES];
        uint32_t count = read_influences(given, (uint32_t)vertex, found);
        for (uint32_t k = 0; k < width; k++) {
            float joint = found[k < count ? k : 0].joint;
            REQUIRE(work->context, joint >= 0 && joint < (float)given->joint_count,
                    "mesh %u: vertex %u has joint %g, and there are %u", index, (unsigned)vertex,
                    (double)joint, given->joint_count);
            piece->joints_used.items[piece->joint_indices[width * vertex + k] = (uint16_t)joint] = true;
            piece->weights[width * vertex + k] = k < count ? found[k].weight : 0;
        }
    }
    return PUSH(&piece->memory, &piece->ranges,
                (sunder_range){given->name ? given->name : "", 0, piece->vertex_count,
                               affine_to_matrix(AFFINE_IDENTITY)});
}

// A mesh without normals is flat-shaded, so each of its corners becomes a vertex.
static sunder_result unweld(merger *work, sunder_view *view, uint32_t floats, const sunder_mesh *mesh)
{
    float *copy;
    view->stride = view->stride ? view->stride : floats * sizeof(float);
    if (!view->data || mesh->normals.data)
        return SUNDER_OK;
    TRY(ALLOCATE(&work->scratch, copy, (size_t)floats * mesh->index_count));
    for (uint32_t i = 0; i < mesh->index_count; i++)
        read_view(*view, read_index(mesh, i), copy + (size_t)floats * i, floats);
    *view = (sunder_view){copy, floats * sizeof(float)};
    return SUNDER_OK;
}

static sunder_result copy_view(merger *work, sunder_view view, uint32_t floats, const sunder_mesh *mesh,
                               const sunder_part *piece, float *target)
{
    TRY(unweld(work, &view, floats, mesh));
    for (uint32_t i = 0; view.data && i < piece->vertex_count; i++)
        read_view(view, i, target + (size_t)floats * i, floats);
    return SUNDER_OK;
}

static sunder_result copy_geometry(merger *work, sunder_mesh *mesh, sunder_part *piece)
{
    TRY(copy_view(work, mesh->positions, 3, mesh, piece, piece->positions));
    for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
        TRY(copy_view(work, *attribute_view(mesh, which), attribute_floats(which), mesh, piece,
                      piece->attributes[which]));
    TRY(RESIZE(&piece->memory, &piece->indices, mesh->index_count));
    for (uint32_t i = 0; i < mesh->index_count; i++)
        piece->indices.items[i] = mesh->normals.data ? read_index(mesh, i) : i;
    for (size_t i = 0; i < piece->vertex_count; i++) {
        const float *corners = piece->positions + i / 3 * 9;
        float *normal = piece->attributes[ATTRIBUTE_NORMAL] + 3 * i;
        dvec3 direction = mesh->normals.data
                              ? load3(normal)
                              : area_normal(load3(corners), load3(corners + 3), load3(corners + 6));
        store3(normal, normalize_or(direction, unit_axis(1)));
        piece->reach = maximum(piece->reach, max_component(absolute(load3(piece->positions + 3 * i))));
    }
    return PUSH(&piece->memory, &piece->sections,
                (sunder_section){mesh->render_material, 0, mesh->index_count,
                                 mesh->render_material_name ? mesh->render_material_name : ""});
}

static sunder_result copy_morph(merger *work, const sunder_mesh *mesh, sunder_morph_source given,
                                sunder_part *piece)
{
    sunder_view *const views[3] = {&given.positions, &given.normals, &given.tangents};
    ARRAY(sunder_morph_offset) offsets = {0};
    const char *name = given.name ? given.name : "";
    for (int k = 0; k < 3; k++)
        TRY(unweld(work, views[k], 3, mesh));
    for (uint32_t vertex = 0; vertex < piece->vertex_count; vertex++) {
        float values[3][3] = {{0}};
        double size = 0;
        for (int k = 0; k < 3; k++) {
            if (views[k]->data)
                read_view(*views[k], vertex, values[k], 3);
            size += length(load3(values[k]));
        }
        REQUIRE(work->context, isfinite(size + given.weight), "morph target \"%s\" is not finite", name);
        if (size > 0)
            TRY(PUSH(&piece->memory, &offsets,
                     (sunder_morph_offset){vertex, to_vec3(load3(values[0])), to_vec3(load3(values[1])),
                                           to_vec3(load3(values[2]))}));
    }
    return PUSH(&piece->memory, &piece->morphs,
                (sunder_morph){name, given.weight, offsets.items, offsets.count});
}

static sunder_result read_piece(merger *work, const sunder_skinned_mesh *meshes, uint32_t index,
                                sunder_part *piece)
{
    sunder_context *context = work->context;
    sunder_skinned_mesh given = meshes[index];
    sunder_mesh mesh;
    uint32_t attributes;
    REQUIRE(context, given.mesh && given.joints && (given.morphs || !given.morph_count),
            "mesh %u: mesh, joints or morphs is NULL", index);
    REQUIRE(context, given.joint_count >= 1 && given.joint_count <= MAX_JOINTS,
            "mesh %u: joint_count is %u; it must be from 1 to %d", index, given.joint_count, MAX_JOINTS);
    TRY(su_check_mesh(context, given.mesh, 0, &mesh, &attributes));
    REQUIRE(context, mesh.index_count, "mesh %u has no triangles", index);
    for (int set = 0; set < 2; set++) {
        TRY(unweld(work, &given.joint_indices[set], 4, &mesh));
        TRY(unweld(work, &given.weights[set], 4, &mesh));
    }
    piece->vertex_count = mesh.normals.data ? mesh.vertex_count : mesh.index_count;
    piece->influence_count = given.weights[1].data ? 8 : 4;
    TRY(su_allocate_vertices(piece, attributes));
    TRY(copy_geometry(work, &mesh, piece));
    for (uint32_t i = 0; i < given.morph_count; i++)
        TRY(copy_morph(work, &mesh, given.morphs[i], piece));
    return import_influences(work, index, &given, piece);
}

static sunder_result join_imported(merger *work, const sunder_skeleton *skeleton,
                                   const sunder_skinned_mesh *meshes, sunder_part *pieces)
{
    sunder_bone_link *links;
    TRY(sunder_skeleton_create(work->context, skeleton->info.bones, skeleton->info.bone_count,
                               &work->made->skeleton));
    TRY(ALLOCATE(&work->scratch, work->members, work->member_count));
    TRY(ALLOCATE(&work->scratch, links, skeleton->info.bone_count));
    TRY(sunder_skeleton_link(work->context, skeleton, skeleton, links));
    for (uint32_t i = 0; i < work->member_count; i++) {
        pieces[i].memory = arena_like(&work->scratch);
        work->members[i] = (merge_member){.part = &pieces[i], .bones = links};
        TRY(read_piece(work, meshes, i, &pieces[i]));
    }
    TRY(su_join_meshes(work));
    sunder_range *ranges = work->made->ranges.items;
    for (uint32_t i = work->made->ranges.count; i-- > 1;) {
        bool joins = *ranges[i].name && strcmp(ranges[i].name, ranges[i - 1].name) == 0 &&
                     meshes[i].joints == meshes[i - 1].joints;
        ranges[i - 1].vertex_count += joins ? ranges[i].vertex_count : 0;
        ranges[i].vertex_count = joins ? 0 : ranges[i].vertex_count;
    }
    DROP_WHERE(work->made->ranges, i, !ranges[i].vertex_count);
    return SUNDER_OK;
}

sunder_skinned_mesh sunder_skinned_mesh_default(void)
{
    return (sunder_skinned_mesh){0};
}

sunder_result sunder_part_create(sunder_context *context, const sunder_skeleton *skeleton,
                                 const sunder_skinned_mesh *meshes, uint32_t mesh_count, sunder_part **part)
{
    REQUIRE(context, context && skeleton && part && (meshes || !mesh_count),
            "sunder_part_create: an argument is NULL");
    merger work = {context, arena_like(&context->memory), .member_count = mesh_count};
    sunder_part *pieces;
    TRY(end_call(context, CREATE(context, work.made)));
    work.made->influence_count = 4;
    sunder_result result = ALLOCATE_ZERO(&work.scratch, pieces, mesh_count);
    if (result == SUNDER_OK)
        result = join_imported(&work, skeleton, meshes, pieces);
    for (uint32_t i = 0; pieces && i < mesh_count; i++)
        su_release(&pieces[i].memory);
    return su_deliver_part(context, release_after(&work.scratch, result), work.made, part);
}
