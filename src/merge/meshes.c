// Joins the members' vertices, triangles and morph targets.
#include "merge/merge.h"

#include "base/sort.h"

#define MAX_VERTICES 0x7fffffffu

static bool mirrors(const merge_member *own)
{
    return matrix_determinant(own->rebinding.linear) < 0;
}

// Tangents follow the first UVs, so that a normal map still works; without UVs any direction will do.
static void make_tangents(const sunder_part *part, float *tangents)
{
    const float *uvs = part->attributes[ATTRIBUTE_UV], *normals = part->attributes[ATTRIBUTE_NORMAL];
    memset(tangents, 0, 4 * (size_t)part->vertex_count * sizeof *tangents);
    for (const uint32_t *at = part->indices.items; uvs && at < END_OF(part->indices); at += 3) {
        dvec3 corners[3];
        dvec2 flat[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = load3(part->positions + 3 * (size_t)at[k]);
            flat[k] = (dvec2){uvs[2 * (size_t)at[k]], uvs[2 * (size_t)at[k] + 1]};
        }
        float sign = orient2d(flat[0], flat[1], flat[2]) < 0 ? -1 : 1;
        dvec3 along = normalize(add_scaled(scale(sub(corners[1], corners[0]), flat[2].y - flat[0].y),
                                           sub(corners[2], corners[0]), flat[0].y - flat[1].y));
        for (int k = 0; k < 3; k++) {
            float *sum = tangents + 4 * (size_t)at[k];
            store3(sum, add_scaled(load3(sum), along, sign));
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

static void copy_attribute(const sunder_part *made, const merge_member *own, unsigned which)
{
    size_t width = attribute_floats(which), count = own->part->vertex_count;
    float *target = made->attributes[which] + width * own->first_vertex;
    if (own->part->attributes[which])
        memcpy(target, own->part->attributes[which], count * width * sizeof *target);
    else if (which == ATTRIBUTE_TANGENT)
        make_tangents(own->part, target);
    else
        for (size_t i = 0; i < count * width; i++)
            target[i] = which >= ATTRIBUTE_COLOR ? 1 : 0;
}

static void rebind_vertices(const sunder_part *made, const merge_member *own)
{
    const matrix *vectors = &own->rebinding.linear, normals = normal_matrix(*vectors);
    float *tangents = made->attributes[ATTRIBUTE_TANGENT], hand = mirrors(own) ? -1 : 1;
    for (size_t i = own->first_vertex; i < (size_t)own->first_vertex + own->part->vertex_count; i++) {
        float *position = made->positions + 3 * i, *normal = made->attributes[ATTRIBUTE_NORMAL] + 3 * i;
        store3(position, affine_point(&own->rebinding, load3(position)));
        store3(normal, normalize_or(matrix_apply(&normals, load3(normal)), unit_axis(1)));
        if (tangents) {
            store3(tangents + 4 * i, normalize(matrix_apply(vectors, load3(tangents + 4 * i))));
            tangents[4 * i + 3] *= hand;
        }
    }
}

static void copy_influences(const sunder_part *made, const merge_member *own)
{
    const sunder_part *part = own->part;
    size_t from = part->influence_count, to = made->influence_count, count = part->vertex_count;
    uint16_t *joints = made->joint_indices + to * own->first_vertex;
    float *weights = made->weights + to * own->first_vertex;
    if (from == to) {
        memcpy(weights, part->weights, count * to * sizeof *weights);
        for (size_t i = 0; i < count * to; i++)
            joints[i] = own->joints[part->joint_indices[i]];
        return;
    }
    for (size_t i = 0; i < count * to; i++) {
        weights[i] = i % to < from ? part->weights[i / to * from + i % to] : 0;
        joints[i] = i % to < from ? own->joints[part->joint_indices[i / to * from + i % to]] : 0;
    }
}

static sunder_result copy_ranges(sunder_part *made, const merge_member *own)
{
    for (uint32_t i = 0; i < own->part->ranges.count; i++) {
        sunder_range range = own->part->ranges.items[i];
        range.first_vertex += own->first_vertex;
        range.placement = affine_to_matrix(affine_mul(own->rebinding, affine_from_matrix(&range.placement)));
        TRY(ALLOCATED(range.name = su_copy_string(&made->memory, range.name)));
        TRY(PUSH(&made->memory, &made->ranges, range));
    }
    return SUNDER_OK;
}

static sunder_result join_vertices(merger *work)
{
    sunder_part *made = work->made;
    uint32_t attributes = 0;
    for (merge_member *own = work->members; own < work->members + work->member_count; own++) {
        REQUIRE(work->context, own->part->vertex_count <= MAX_VERTICES - made->vertex_count,
                "the parts have more than %u vertices", MAX_VERTICES);
        own->first_vertex = made->vertex_count;
        made->vertex_count += own->part->vertex_count;
        made->influence_count = max_u32(made->influence_count, own->part->influence_count);
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
            attributes |= own->part->attributes[which] ? ATTRIBUTE_BIT(which) : 0;
    }
    TRY(su_allocate_vertices(made, attributes));
    for (const merge_member *own = work->members; own < work->members + work->member_count; own++) {
        memcpy(made->positions + 3 * (size_t)own->first_vertex, own->part->positions,
               own->part->vertex_count * sizeof(sunder_vec3));
        for (unsigned which = 0; which < ATTRIBUTE_COUNT; which++)
            if (made->attributes[which])
                copy_attribute(made, own, which);
        copy_influences(made, own);
        TRY(copy_ranges(made, own));
        if (own->moves)
            rebind_vertices(made, own);
    }
    return SUNDER_OK;
}

static void copy_triangles(index_array *indices, const merge_member *own, const sunder_section *range)
{
    const uint32_t *source = own->part->indices.items + range->first_index, offset = own->first_vertex,
                   flip = mirrors(own);
    uint32_t *target = indices->items + indices->count, count = range->index_count;
    if (!own->removed && !flip) {
        for (uint32_t i = 0; i < count; i++)
            target[i] = source[i] + offset;
        indices->count += count;
        return;
    }
    for (uint32_t i = 0; i < count; i += 3)
        for (uint32_t k = 0; k < 3 && !(own->removed && own->removed[(range->first_index + i) / 3]); k++)
            indices->items[indices->count++] = source[i + (flip ? 2 - k : k)] + offset;
}

typedef struct member_section {
    const merge_member *own;
    const sunder_section *range;
    uint32_t place; // Of its material, by first use.
} member_section;

static sunder_result merge_sections(merger *work)
{
    sunder_part *made = work->made;
    ARRAY(member_section) all = {0};
    map places = {0};
    size_t total = 0;
    TRY(map_reset(&work->scratch, &places, 16));
    for (const merge_member *own = work->members; own < work->members + work->member_count; own++) {
        total += own->part->indices.count;
        for (uint32_t i = 0; i < own->part->sections.count; i++) {
            const sunder_section *range = &own->part->sections.items[i];
            TRY(map_reserve(&work->scratch, &places, 1));
            TRY(PUSH(
                &work->scratch, &all,
                (member_section){own, range, *map_at_or(&places, range->render_material, places.count)}));
        }
    }
    groups alike;
    TRY(GROUP_BY(&work->scratch, &all, place, places.count, &alike));
    TRY(RESERVE(&made->memory, &made->indices, total));
    for (uint32_t place = 0; place < places.count; place++) {
        sunder_section joined = *all.items[*group_members(&alike, place)].range;
        joined.first_index = made->indices.count;
        TRY(ALLOCATED(joined.render_material_name =
                          su_copy_string(&made->memory, joined.render_material_name)));
        for (uint32_t i = 0; i < group_size(&alike, place); i++)
            copy_triangles(&made->indices, all.items[group_members(&alike, place)[i]].own,
                           all.items[group_members(&alike, place)[i]].range);
        joined.index_count = made->indices.count - joined.first_index;
        if (joined.index_count)
            TRY(PUSH(&made->memory, &made->sections, joined));
    }
    return SUNDER_OK;
}

static sunder_morph_offset moved_offset(const merge_member *own, sunder_morph_offset offset)
{
    const matrix *m = &own->rebinding.linear;
    offset.vertex += own->first_vertex;
    if (own->moves) {
        double unit = 1 / su_cube_root(fabs(matrix_determinant(*m)));
        offset.position = to_vec3(matrix_apply(m, to_dvec3(offset.position)));
        offset.normal = to_vec3(scale(matrix_apply(m, to_dvec3(offset.normal)), unit));
        offset.tangent = to_vec3(scale(matrix_apply(m, to_dvec3(offset.tangent)), unit));
    }
    return offset;
}

// Gives each name a target, and counts its offsets.
static sunder_result list_morphs(merger *work, map *by_name)
{
    sunder_part *made = work->made;
    for (merge_member *own = work->members; own < work->members + work->member_count; own++) {
        TRY(ALLOCATE(&work->scratch, own->morphs, own->part->morphs.count));
        TRY(map_reserve(&work->scratch, by_name, own->part->morphs.count));
        for (uint32_t i = 0; i < own->part->morphs.count; i++) {
            const sunder_morph *source = &own->part->morphs.items[i];
            uint32_t place = own->morphs[i] =
                *map_at_or(by_name, su_hash_name(source->name), made->morphs.count);
            if (place == made->morphs.count) {
                TRY(PUSH(
                    &made->memory, &made->morphs,
                    (sunder_morph){su_copy_string(&made->memory, source->name), source->weight, NULL, 0}));
                TRY(ALLOCATED(made->morphs.items[place].name));
            }
            if (made->morphs.items[place].weight != source->weight)
                WARN(
                    work->context,
                    "the parts' morph targets \"%s\" differ in their default weight; the first one's is kept",
                    source->name);
            made->morphs.items[place].offset_count += source->offset_count;
        }
    }
    return SUNDER_OK;
}

static sunder_result join_morphs(merger *work)
{
    sunder_part *made = work->made;
    map by_name = {0};
    sunder_morph_offset **ends;
    TRY(map_reset(&work->scratch, &by_name, 0));
    TRY(list_morphs(work, &by_name));
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers.
    TRY(ALLOCATE(&work->scratch, ends, made->morphs.count));
    for (uint32_t i = 0; i < made->morphs.count; i++) {
        TRY(ALLOCATE(&made->memory, ends[i], made->morphs.items[i].offset_count));
        made->morphs.items[i].offsets = ends[i];
    }
    for (const merge_member *own = work->members; own < work->members + work->member_count; own++) {
        for (uint32_t i = 0; i < own->part->morphs.count; i++) {
            const sunder_morph *source = &own->part->morphs.items[i];
            sunder_morph_offset **end = &ends[own->morphs[i]];
            for (uint32_t k = 0; k < source->offset_count; k++)
                *(*end)++ = moved_offset(own, source->offsets[k]);
        }
    }
    return SUNDER_OK;
}

sunder_result su_join_meshes(merger *work)
{
    TRY(su_unite_joints(work));
    TRY(join_vertices(work));
    TRY(merge_sections(work));
    return join_morphs(work);
}
