// sunder_part_create(): converts each of the caller's meshes into a small part, and merges those.
#include "merge/merge.h"

typedef struct influence {
    float joint, weight;
} influence;

// Reads a vertex's influences, heaviest first and with weights that sum to 1, and returns their count. The
// weights of a repeated joint are added together.
static uint32_t read_influences(const sunder_skinned_mesh *source, uint32_t vertex,
                                influence influences[SUNDER_MAX_INFLUENCES])
{
    uint32_t count = 0;
    double total = 0;
    for (int set = 0; set < 2 && source->joint_indices[set].data && source->weights[set].data; set++) {
        float joints[4], weights[4];
        read_view(source->joint_indices[set], vertex, joints, 4);
        read_view(source->weights[set], vertex, weights, 4);
        for (int k = 0; k < 4; k++) {
            if (!(weights[k] > 0 && weights[k] < 1e30f))
                continue;
            uint32_t slot = 0;
            while (slot < count && influences[slot].joint != joints[k])
                slot++;
            influences[slot] =
                (influence){joints[k], weights[k] + (slot < count ? influences[slot].weight : 0)};
            count += slot == count;
            total += weights[k];
            for (; slot && influences[slot - 1].weight < influences[slot].weight; slot--)
                SWAP(influence, influences[slot - 1], influences[slot]);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        influences[i].weight = (float)(influences[i].weight / total);
    influences[0] = count ? influences[0] : (influence){0, 1};
    return max_u32(count, 1);
}

// Copies a mesh's joints and weights, and adds the one range that covers its vertices.
static sunder_result import_influences(merge_state *merge, uint32_t index, const sunder_skinned_mesh *source,
                                       sunder_part *part)
{
    uint32_t width = part->influence_count;
    for (uint32_t i = 0; i < source->joint_count; i++) {
        REQUIRE(merge->context,
                source->joints[i].bone < merge->merged->skeleton->info.bone_count &&
                    affine_is_finite(affine_from_matrix(&source->joints[i].inverse_bind)),
                "mesh %u: joint %u has no bone, or a matrix that is not finite", index, i);
        TRY(PUSH(&part->memory, &part->joints, source->joints[i]));
        TRY(PUSH(&part->memory, &part->joints_used, false));
    }
    for (size_t vertex = 0; vertex < part->vertex_count; vertex++) {
        influence influences[SUNDER_MAX_INFLUENCES];
        uint32_t count = read_influences(source, (uint32_t)vertex, influences);
        for (uint32_t k = 0; k < width; k++) {
            float joint = influences[k < count ? k : 0].joint;
            REQUIRE(merge->context, joint >= 0 && joint < (float)source->joint_count,
                    "mesh %u: vertex %u has joint %g, and there are %u", index, (unsigned)vertex,
                    (double)joint, source->joint_count);
            part->joints_used.items[part->joint_indices[width * vertex + k] = (uint16_t)joint] = true;
            part->weights[width * vertex + k] = k < count ? influences[k].weight : 0;
        }
    }
    return PUSH(&part->memory, &part->ranges,
                (sunder_range){source->name ? source->name : "", 0, part->vertex_count,
                               affine_to_matrix(AFFINE_IDENTITY)});
}

// A mesh without normals is flat-shaded, so each triangle corner becomes a vertex. For such a mesh, this
// replaces the view by one with an element for each index.
static sunder_result unweld_view(merge_state *merge, sunder_view *view, uint32_t floats,
                                 const sunder_mesh *mesh)
{
    float *copy;
    view->stride = view->stride ? view->stride : floats * sizeof(float);
    if (!view->data || mesh->normals.data)
        return SUNDER_OK;
    TRY(ALLOCATE(&merge->scratch, copy, (size_t)floats * mesh->index_count));
    for (uint32_t i = 0; i < mesh->index_count; i++)
        read_view(*view, read_index(mesh, i), copy + (size_t)floats * i, floats);
    *view = (sunder_view){copy, floats * sizeof(float)};
    return SUNDER_OK;
}

static sunder_result copy_view(merge_state *merge, sunder_view view, uint32_t floats, const sunder_mesh *mesh,
                               const sunder_part *part, float *target)
{
    TRY(unweld_view(merge, &view, floats, mesh));
    for (uint32_t i = 0; view.data && i < part->vertex_count; i++)
        read_view(view, i, target + (size_t)floats * i, floats);
    return SUNDER_OK;
}

static sunder_result copy_geometry(merge_state *merge, sunder_mesh *mesh, sunder_part *part)
{
    TRY(copy_view(merge, mesh->positions, 3, mesh, part, part->positions));
    for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
        TRY(copy_view(merge, *attribute_view(mesh, slot), attribute_floats(slot), mesh, part,
                      part->attributes[slot]));
    TRY(RESIZE(&part->memory, &part->indices, mesh->index_count));
    for (uint32_t i = 0; i < mesh->index_count; i++)
        part->indices.items[i] = mesh->normals.data ? read_index(mesh, i) : i;
    for (size_t i = 0; i < part->vertex_count; i++) {
        const float *corners = part->positions + i / 3 * 9;
        float *normal = part->attributes[ATTRIBUTE_NORMAL] + 3 * i;
        dvec3 direction = mesh->normals.data
                              ? load3(normal)
                              : area_normal(load3(corners), load3(corners + 3), load3(corners + 6));
        store3(normal, normalize_or(direction, unit_axis(1)));
        part->max_coordinate =
            maximum(part->max_coordinate, max_component(absolute(load3(part->positions + 3 * i))));
    }
    return PUSH(&part->memory, &part->sections,
                (sunder_section){mesh->render_material, 0, mesh->index_count,
                                 mesh->render_material_name ? mesh->render_material_name : ""});
}

static sunder_result copy_morph(merge_state *merge, const sunder_mesh *mesh, sunder_morph_source source,
                                sunder_part *part)
{
    sunder_view *const views[3] = {&source.positions, &source.normals, &source.tangents};
    ARRAY(sunder_morph_offset) offsets = {0};
    const char *name = source.name ? source.name : "";
    for (int k = 0; k < 3; k++)
        TRY(unweld_view(merge, views[k], 3, mesh));
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        sunder_vec3 deltas[3] = {0};
        double size = 0;
        for (int k = 0; k < 3; k++) {
            if (views[k]->data)
                read_view(*views[k], vertex, (float *)&deltas[k], 3);
            size += length(to_dvec3(deltas[k]));
        }
        REQUIRE(merge->context, isfinite(size + source.weight), "morph target \"%s\" is not finite", name);
        if (size > 0)
            TRY(PUSH(&part->memory, &offsets,
                     (sunder_morph_offset){vertex, deltas[0], deltas[1], deltas[2]}));
    }
    return PUSH(&part->memory, &part->morphs,
                (sunder_morph){name, source.weight, offsets.items, offsets.count});
}

static sunder_result import_mesh(merge_state *merge, const sunder_skinned_mesh *meshes, uint32_t index,
                                 sunder_part *part)
{
    sunder_context *context = merge->context;
    sunder_skinned_mesh source = meshes[index];
    sunder_mesh mesh;
    uint32_t attributes;
    REQUIRE(context, source.mesh && source.joints && (source.morphs || !source.morph_count),
            "mesh %u: mesh, joints or morphs is NULL", index);
    REQUIRE(context, source.joint_count >= 1 && source.joint_count <= MAX_JOINTS,
            "mesh %u: joint_count is %u; it must be from 1 to %d", index, source.joint_count, MAX_JOINTS);
    TRY(su_check_mesh(context, source.mesh, 0, &mesh, &attributes));
    REQUIRE(context, mesh.index_count, "mesh %u has no triangles", index);
    for (int set = 0; set < 2; set++) {
        TRY(unweld_view(merge, &source.joint_indices[set], 4, &mesh));
        TRY(unweld_view(merge, &source.weights[set], 4, &mesh));
    }
    part->vertex_count = mesh.normals.data ? mesh.vertex_count : mesh.index_count;
    part->influence_count = source.weights[1].data ? 8 : 4;
    TRY(su_allocate_vertices(part, attributes));
    TRY(copy_geometry(merge, &mesh, part));
    for (uint32_t i = 0; i < source.morph_count; i++)
        TRY(copy_morph(merge, &mesh, source.morphs[i], part));
    return import_influences(merge, index, &source, part);
}

static sunder_result import_meshes(merge_state *merge, const sunder_skeleton *skeleton,
                                   const sunder_skinned_mesh *meshes, sunder_part *parts)
{
    sunder_bone_link *links;
    TRY(sunder_skeleton_create(merge->context, skeleton->info.bones, skeleton->info.bone_count,
                               &merge->merged->skeleton));
    TRY(ALLOCATE(&merge->scratch, merge->inputs, merge->input_count));
    TRY(ALLOCATE(&merge->scratch, links, skeleton->info.bone_count));
    TRY(sunder_skeleton_link(merge->context, skeleton, skeleton, links));
    for (uint32_t i = 0; i < merge->input_count; i++) {
        parts[i].memory = arena_like(&merge->scratch);
        merge->inputs[i] = (merge_input){.part = &parts[i], .bones = links};
        TRY(import_mesh(merge, meshes, i, &parts[i]));
    }
    TRY(su_merge_meshes(merge));
    // Consecutive meshes with the same name and joints become one range.
    sunder_range *ranges = merge->merged->ranges.items;
    for (uint32_t i = merge->merged->ranges.count; i-- > 1;) {
        bool extends_previous = *ranges[i].name && strcmp(ranges[i].name, ranges[i - 1].name) == 0 &&
                                meshes[i].joints == meshes[i - 1].joints;
        ranges[i - 1].vertex_count += extends_previous ? ranges[i].vertex_count : 0;
        ranges[i].vertex_count = extends_previous ? 0 : ranges[i].vertex_count;
    }
    DROP_WHERE(merge->merged->ranges, i, !ranges[i].vertex_count);
    return SUNDER_OK;
}

sunder_skinned_mesh sunder_skinned_mesh_default(void)
{
    return (sunder_skinned_mesh){0};
}

sunder_result sunder_part_create(sunder_context *context, const sunder_skeleton *skeleton,
                                 const sunder_skinned_mesh *meshes, uint32_t mesh_count, sunder_part **part)
{
    REQUIRE_ARGUMENTS(context, context && skeleton && part && (meshes || !mesh_count));
    merge_state merge = {context, arena_like(&context->memory), .input_count = mesh_count};
    sunder_part *parts;
    TRY(end_call(context, CREATE(context, merge.merged)));
    merge.merged->influence_count = 4;
    sunder_result result = ALLOCATE_ZERO(&merge.scratch, parts, mesh_count);
    if (result == SUNDER_OK)
        result = import_meshes(&merge, skeleton, meshes, parts);
    for (uint32_t i = 0; parts && i < mesh_count; i++)
        su_release(&parts[i].memory);
    return su_finish_part(context, release_after(&merge.scratch, result), merge.merged, part);
}
