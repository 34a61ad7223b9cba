// Merges the inputs' vertices, triangles and morph targets.
#include "base/sort.h"
#include "merge/merge.h"

#define MAX_VERTICES 0x7fffffffu

static bool is_mirrored(const merge_input *input)
{
    return matrix_determinant(input->rebinding.linear) < 0;
}

// Generates tangents for a part that has none. They follow the first UV set, so that a normal map still
// works. Without UVs, any direction across the normal will do.
static void generate_tangents(const sunder_part *part, float *tangents)
{
    const float *uvs = part->attributes[ATTRIBUTE_UV], *normals = part->attributes[ATTRIBUTE_NORMAL];
    memset(tangents, 0, 4 * (size_t)part->vertex_count * sizeof *tangents);
    for (const uint32_t *triangle = part->indices.items; uvs && triangle < END_OF(part->indices);
         triangle += 3) {
        dvec3 corners[3];
        dvec2 corner_uvs[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = load3(part->positions + 3 * (size_t)triangle[k]);
            corner_uvs[k] = (dvec2){uvs[2 * (size_t)triangle[k]], uvs[2 * (size_t)triangle[k] + 1]};
        }
        float sign = orient2d(corner_uvs[0], corner_uvs[1], corner_uvs[2]) < 0 ? -1 : 1;
        dvec3 tangent =
            normalize(add_scaled(scale(sub(corners[1], corners[0]), corner_uvs[2].y - corner_uvs[0].y),
                                 sub(corners[2], corners[0]), corner_uvs[0].y - corner_uvs[1].y));
        for (int k = 0; k < 3; k++) {
            float *sum = tangents + 4 * (size_t)triangle[k];
            store3(sum, add_scaled(load3(sum), tangent, sign));
            sum[3] -= sign; // V runs down the image.
        }
    }
    for (size_t i = 0; i < part->vertex_count; i++) {
        dvec3 normal = load3(normals + 3 * i);
        store3(tangents + 4 * i, normalize_or(cross(cross(normal, load3(tangents + 4 * i)), normal),
                                              axes_from_normal(normal).u));
        tangents[4 * i + 3] = tangents[4 * i + 3] < 0 ? -1 : 1;
    }
}

// Copies one attribute of an input. If the input lacks it, tangents are generated, colours are 1, and UVs 0.
static void copy_attribute(const sunder_part *merged, const merge_input *input, unsigned slot)
{
    size_t width = attribute_floats(slot), count = input->part->vertex_count;
    float *target = merged->attributes[slot] + width * input->first_vertex;
    if (input->part->attributes[slot])
        memcpy(target, input->part->attributes[slot], count * width * sizeof *target);
    else if (slot == ATTRIBUTE_TANGENT)
        generate_tangents(input->part, target);
    else
        for (size_t i = 0; i < count * width; i++)
            target[i] = slot >= ATTRIBUTE_COLOR ? 1 : 0;
}

// Transforms an input's copied vertices into the merged mesh space.
static void rebind_vertices(const sunder_part *merged, const merge_input *input)
{
    const matrix *linear = &input->rebinding.linear, normals = normal_matrix(*linear);
    float *tangents = merged->attributes[ATTRIBUTE_TANGENT], handedness = is_mirrored(input) ? -1 : 1;
    for (size_t i = input->first_vertex; i < (size_t)input->first_vertex + input->part->vertex_count; i++) {
        float *position = merged->positions + 3 * i, *normal = merged->attributes[ATTRIBUTE_NORMAL] + 3 * i;
        store3(position, affine_point(&input->rebinding, load3(position)));
        store3(normal, normalize_or(matrix_apply(&normals, load3(normal)), unit_axis(1)));
        if (tangents) {
            store3(tangents + 4 * i, normalize(matrix_apply(linear, load3(tangents + 4 * i))));
            tangents[4 * i + 3] *= handedness;
        }
    }
}

static void copy_influences(const sunder_part *merged, const merge_input *input)
{
    const sunder_part *part = input->part;
    size_t source_width = part->influence_count, target_width = merged->influence_count,
           count = part->vertex_count;
    uint16_t *joints = merged->joint_indices + target_width * input->first_vertex;
    float *weights = merged->weights + target_width * input->first_vertex;
    if (source_width == target_width) {
        memcpy(weights, part->weights, count * target_width * sizeof *weights);
        for (size_t i = 0; i < count * target_width; i++)
            joints[i] = input->joints[part->joint_indices[i]];
        return;
    }
    for (size_t i = 0; i < count * target_width; i++) {
        size_t slot = i % target_width, source = i / target_width * source_width + slot;
        weights[i] = slot < source_width ? part->weights[source] : 0;
        joints[i] = slot < source_width ? input->joints[part->joint_indices[source]] : 0;
    }
}

static sunder_result copy_ranges(sunder_part *merged, const merge_input *input)
{
    for (uint32_t i = 0; i < input->part->ranges.count; i++) {
        sunder_range range = input->part->ranges.items[i];
        range.first_vertex += input->first_vertex;
        range.placement =
            affine_to_matrix(affine_mul(input->rebinding, affine_from_matrix(&range.placement)));
        TRY(ALLOCATED(range.name = su_copy_string(&merged->memory, range.name)));
        TRY(PUSH(&merged->memory, &merged->ranges, range));
    }
    return SUNDER_OK;
}

static sunder_result merge_vertices(merge_state *merge)
{
    sunder_part *merged = merge->merged;
    uint32_t attributes = 0;
    for (merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++) {
        REQUIRE(merge->context, input->part->vertex_count <= MAX_VERTICES - merged->vertex_count,
                "the parts have more than %u vertices", MAX_VERTICES);
        input->first_vertex = merged->vertex_count;
        merged->vertex_count += input->part->vertex_count;
        merged->influence_count = max_u32(merged->influence_count, input->part->influence_count);
        for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
            attributes |= input->part->attributes[slot] ? ATTRIBUTE_BIT(slot) : 0;
    }
    TRY(su_allocate_vertices(merged, attributes));
    for (const merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++) {
        memcpy(merged->positions + 3 * (size_t)input->first_vertex, input->part->positions,
               input->part->vertex_count * sizeof(sunder_vec3));
        for (unsigned slot = 0; slot < ATTRIBUTE_COUNT; slot++)
            if (merged->attributes[slot])
                copy_attribute(merged, input, slot);
        copy_influences(merged, input);
        TRY(copy_ranges(merged, input));
        if (input->is_rebound)
            rebind_vertices(merged, input);
    }
    return SUNDER_OK;
}

static void copy_triangles(index_array *indices, const merge_input *input, const sunder_section *section)
{
    const uint32_t *source = input->part->indices.items + section->first_index, offset = input->first_vertex,
                   flip = is_mirrored(input);
    uint32_t *target = indices->items + indices->count, count = section->index_count;
    if (!input->removed && !flip) {
        for (uint32_t i = 0; i < count; i++)
            target[i] = source[i] + offset;
        indices->count += count;
        return;
    }
    for (uint32_t i = 0; i < count; i += 3)
        for (uint32_t k = 0; k < 3 && !(input->removed && input->removed[(section->first_index + i) / 3]);
             k++)
            indices->items[indices->count++] = source[i + (flip ? 2 - k : k)] + offset;
}

typedef struct input_section {
    const merge_input *input;
    const sunder_section *section;
    uint32_t material_slot; // The index of its render material, in order of first use.
} input_section;

// Makes one section for each render material, from the inputs' sections in order.
static sunder_result merge_sections(merge_state *merge)
{
    sunder_part *merged = merge->merged;
    ARRAY(input_section) sections = {0};
    map material_slots = {0};
    size_t total = 0;
    for (const merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++) {
        total += input->part->indices.count;
        for (uint32_t i = 0; i < input->part->sections.count; i++) {
            const sunder_section *section = &input->part->sections.items[i];
            TRY(map_reserve(&merge->scratch, &material_slots, 1));
            uint32_t slot = *map_at_or(&material_slots, section->render_material, material_slots.count);
            TRY(PUSH(&merge->scratch, &sections, (input_section){input, section, slot}));
        }
    }
    groups by_material;
    TRY(GROUP_BY(&merge->scratch, &sections, material_slot, material_slots.count, &by_material));
    TRY(RESERVE(&merged->memory, &merged->indices, total));
    for (uint32_t slot = 0; slot < material_slots.count; slot++) {
        const uint32_t *members = group_members(&by_material, slot);
        sunder_section joined = *sections.items[*members].section;
        joined.first_index = merged->indices.count;
        joined.render_material_name = su_copy_string(&merged->memory, joined.render_material_name);
        TRY(ALLOCATED(joined.render_material_name));
        for (uint32_t i = 0; i < group_size(&by_material, slot); i++)
            copy_triangles(&merged->indices, sections.items[members[i]].input,
                           sections.items[members[i]].section);
        joined.index_count = merged->indices.count - joined.first_index;
        if (joined.index_count)
            TRY(PUSH(&merged->memory, &merged->sections, joined));
    }
    return SUNDER_OK;
}

static sunder_morph_offset rebind_morph_offset(const merge_input *input, sunder_morph_offset offset)
{
    const matrix *linear = &input->rebinding.linear;
    offset.vertex += input->first_vertex;
    if (input->is_rebound) {
        double inverse_scale = 1 / su_cube_root(fabs(matrix_determinant(*linear)));
        offset.position = to_vec3(matrix_apply(linear, to_dvec3(offset.position)));
        offset.normal = to_vec3(scale(matrix_apply(linear, to_dvec3(offset.normal)), inverse_scale));
        offset.tangent = to_vec3(scale(matrix_apply(linear, to_dvec3(offset.tangent)), inverse_scale));
    }
    return offset;
}

// The merged morph targets by the hashes of their first names, by those and their weights, and by their
// names.
typedef struct morph_tables {
    map by_name, by_weight, names;
} morph_tables;

// Finds or adds the merged morph target with this name and default weight.
static sunder_result find_merged_morph(merge_state *merge, morph_tables *tables, const sunder_morph *source,
                                       uint32_t *index)
{
    sunder_part *merged = merge->merged;
    uint64_t hash = su_hash_name(source->name);
    uint32_t original = *map_at_or(&tables->by_name, hash, merged->morphs.count);
    *index =
        *map_at_or(&tables->by_weight, hash ^ double_sort_key(source->weight + 0.0), merged->morphs.count);
    if (*index < merged->morphs.count)
        return SUNDER_OK;
    const char *name = source->name;
    TRY(su_make_name_unique(&merge->scratch, &tables->names, &name));
    if (original != *index) {
        WARN(merge->context,
             "morph targets called \"%.200s\" differ in their default weight; one is now \"%.200s\"",
             source->name, name);
        TRY(PUSH(&merge->scratch, &merge->renamed_morphs, (renamed_morph){*index, original}));
    }
    TRY(ALLOCATED(name = su_copy_string(&merged->memory, name)));
    return PUSH(&merged->memory, &merged->morphs, (sunder_morph){name, source->weight, NULL, 0});
}

// Creates the merged morph targets, and counts their offsets. Those of one name but different default weights
// stay apart, since one weight could not keep both shapes at rest.
static sunder_result list_morphs(merge_state *merge)
{
    morph_tables tables = {0};
    for (merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++) {
        uint32_t count = input->part->morphs.count;
        if (!count)
            continue;
        TRY(ALLOCATE(&merge->scratch, input->morphs, count));
        TRY(map_reserve(&merge->scratch, &tables.by_name, count));
        TRY(map_reserve(&merge->scratch, &tables.by_weight, count));
        for (uint32_t i = 0; i < count; i++) {
            const sunder_morph *source = &input->part->morphs.items[i];
            TRY(find_merged_morph(merge, &tables, source, &input->morphs[i]));
            merge->merged->morphs.items[input->morphs[i]].offset_count += source->offset_count;
        }
    }
    return SUNDER_OK;
}

static sunder_result merge_morphs(merge_state *merge)
{
    sunder_part *merged = merge->merged;
    TRY(list_morphs(merge));
    for (sunder_morph *morph = merged->morphs.items; morph < END_OF(merged->morphs); morph++) {
        TRY(ALLOCATE(&merged->memory, morph->offsets, morph->offset_count));
        morph->offset_count = 0;
    }
    for (const merge_input *input = merge->inputs; input < merge->inputs + merge->input_count; input++) {
        for (uint32_t i = 0; i < input->part->morphs.count; i++) {
            const sunder_morph *source = &input->part->morphs.items[i];
            sunder_morph *target = &merged->morphs.items[input->morphs[i]];
            sunder_morph_offset *offsets = (sunder_morph_offset *)target->offsets + target->offset_count;
            target->offset_count += source->offset_count;
            for (uint32_t k = 0; k < source->offset_count; k++)
                offsets[k] = rebind_morph_offset(input, source->offsets[k]);
        }
    }
    return SUNDER_OK;
}

sunder_result su_merge_meshes(merge_state *merge)
{
    TRY(su_merge_joints(merge));
    TRY(merge_vertices(merge));
    TRY(merge_sections(merge));
    return merge_morphs(merge);
}
