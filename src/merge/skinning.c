// Deforms a part's vertices by its morph targets, its skeleton and its simulated cloth.
#include "merge/part.h"
#include "rig/skin.h"

void sunder_part_palette(const sunder_part *part, const sunder_matrix *bone_matrices, sunder_matrix *palette)
{
    for (uint32_t i = 0; part && i < part->joints.count; i++) {
        const sunder_joint *joint = &part->joints.items[i];
        palette[i] = affine_to_matrix(affine_mul(affine_from_matrix(&bone_matrices[joint->bone]),
                                                 affine_from_matrix(&joint->inverse_bind)));
    }
}

uint32_t su_lower_bound(const void *items, size_t size, uint32_t count, uint32_t vertex)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (*(const uint32_t *)((const char *)items + middle * size) < vertex)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Adds a morph target to one stream. The sum is written to the job's target, which then becomes its source.
static void add_morph(skin_job *job, int stream, const sunder_morph *morph, uint32_t first, float weight)
{
    size_t width = stream_width(stream);
    for (uint32_t i = LOWER_BOUND(morph->offsets, morph->offset_count, first);
         i < morph->offset_count && morph->offsets[i].vertex - first < job->vertex_count; i++) {
        const sunder_morph_offset *offset = &morph->offsets[i];
        if (job->sources[stream] != job->targets[stream])
            job->sources[stream] =
                memcpy(job->targets[stream], job->sources[stream], job->vertex_count * width * sizeof(float));
        float *value = job->targets[stream] + width * (offset->vertex - first);
        const sunder_vec3 *deltas[SKIN_STREAMS] = {&offset->position, &offset->normal, &offset->tangent};
        store3(value, add_scaled(load3(value), to_dvec3(*deltas[stream]), weight));
    }
}

void su_skin_range(const sunder_part *part, const sunder_matrix *palette, const float *morph_weights,
                   uint32_t first, uint32_t count, sunder_vec3 *positions, sunder_vec3 *normals,
                   float *tangents)
{
    size_t start = first, width = part->influence_count;
    const float *rest_tangents = part->attributes[ATTRIBUTE_TANGENT];
    skin_job job = {palette,
                    part->joint_indices + width * start,
                    part->weights + width * start,
                    part->influence_count,
                    count,
                    {part->positions + 3 * start, part->attributes[ATTRIBUTE_NORMAL] + 3 * start,
                     rest_tangents ? rest_tangents + 4 * start : NULL},
                    {(float *)positions, (float *)normals, rest_tangents ? tangents : NULL}};
    for (uint32_t i = 0; i < part->morphs.count; i++) {
        float weight = morph_weights ? morph_weights[i] : part->morphs.items[i].weight;
        for (int stream = 0; weight != 0 && stream < SKIN_STREAMS; stream++)
            if (job.targets[stream])
                add_morph(&job, stream, &part->morphs.items[i], first, weight);
    }
    su_skin(&job);
}

void sunder_part_skin(const sunder_part *part, const sunder_matrix *palette, const float *morph_weights,
                      sunder_vec3 *positions, sunder_vec3 *normals, float *tangents)
{
    if (part && palette && positions && part->vertex_count)
        su_skin_range(part, palette, morph_weights, 0, part->vertex_count, positions, normals, tangents);
}

sunder_result su_skin_rest_pose(sunder_context *context, arena *memory, const sunder_part *part,
                                sunder_vec3 **positions, sunder_matrix **palette)
{
    sunder_matrix *matrices;
    TRY(ALLOCATE(memory, matrices, part->joints.count));
    TRY(ALLOCATE(memory, *positions, part->vertex_count));
    sunder_part_palette(part, part->skeleton->info.rest_matrices, matrices);
    sunder_part_skin(part, matrices, NULL, *positions, NULL, NULL);
    for (uint32_t i = 0; i < part->vertex_count; i++)
        REQUIRE(context, length_squared(to_dvec3((*positions)[i])) <= square(1e9),
                "at rest, vertex %u of the part is not finite, or over 1e9", i);
    if (palette)
        *palette = matrices;
    return SUNDER_OK;
}

affine su_blend_joints(const sunder_matrix *palette, const uint16_t *joints, const float *weights,
                       uint32_t count)
{
    affine sum = affine_scaling(0);
    for (uint32_t i = 0; i < count && weights[i] > 0; i++) {
        affine next = affine_from_matrix(&palette[joints[i]]);
        sum = (affine){matrix_add(sum.linear, matrix_scale(next.linear, weights[i])),
                       add_scaled(sum.offset, next.offset, weights[i])};
    }
    return sum;
}

void sunder_part_skin_cloth(const sunder_part *part, const sunder_matrix *palette, sunder_vec3 *targets)
{
    for (uint32_t i = 0; part && i < part->cloths.count; i++) {
        const sunder_cloth *cloth = &part->cloths.items[i];
        for (uint32_t k = 0; k < cloth->vertex_count; k++) {
            size_t width = part->influence_count, first = cloth->vertices[k].skin_vertex * width;
            affine skinning = su_blend_joints(palette, part->joint_indices + first, part->weights + first,
                                              part->influence_count);
            *targets++ = to_vec3(affine_point(&skinning, to_dvec3(cloth->vertices[k].position)));
        }
    }
}

static affine frame_of_triangle(const sunder_vec3 *points, const uint32_t corners[3])
{
    dvec3 first = to_dvec3(points[corners[0]]), u = sub(to_dvec3(points[corners[1]]), first),
          v = sub(to_dvec3(points[corners[2]]), first);
    return (affine){{u, v, normalize(cross(u, v))}, first};
}

// Moves one render vertex by the motion of its simulation triangles from `targets` to `simulated`. Its
// bindings start at `next`. Returns the index after the last of them.
static uint32_t drape_vertex(const sunder_cloth *cloth, uint32_t next, const sunder_vec3 *targets,
                             const sunder_vec3 *simulated, dvec3 origin, sunder_vec3 *out_position,
                             sunder_vec3 *out_normal)
{
    const dvec3 position = add(to_dvec3(*out_position), origin),
                normal = out_normal ? to_dvec3(*out_normal) : splat(0);
    dvec3 moved = to_dvec3(*out_position), moved_normal = normal;
    for (uint32_t vertex = cloth->bindings[next].vertex;
         next < cloth->binding_count && cloth->bindings[next].vertex == vertex; next++) {
        const sunder_cloth_binding *binding = &cloth->bindings[next];
        const uint32_t *corners = cloth->indices + 3 * (size_t)binding->triangle;
        affine before = frame_of_triangle(targets, corners),
               motion = affine_mul(frame_of_triangle(simulated, corners), affine_inverse(before));
        if (matrix_determinant(before.linear) == 0)
            continue;
        moved = add_scaled(moved, sub(affine_point(&motion, position), position), binding->weight);
        moved_normal =
            add_scaled(moved_normal, sub(matrix_apply(&motion.linear, normal), normal), binding->weight);
    }
    *out_position = to_vec3(moved);
    if (out_normal)
        *out_normal = to_vec3(normalize_or(moved_normal, normal));
    return next;
}

void su_drape_range(const sunder_part *part, const sunder_vec3 *targets, const sunder_vec3 *simulated,
                    dvec3 origin, uint32_t first, uint32_t count, sunder_vec3 *positions,
                    sunder_vec3 *normals)
{
    for (uint32_t i = 0, start = 0; targets && simulated && i < part->cloths.count;
         start += part->cloths.items[i++].vertex_count) {
        const sunder_cloth *cloth = &part->cloths.items[i];
        for (uint32_t next = LOWER_BOUND(cloth->bindings, cloth->binding_count, first), index;
             next < cloth->binding_count && (index = cloth->bindings[next].vertex - first) < count;)
            next = drape_vertex(cloth, next, targets + start, simulated + start, origin, &positions[index],
                                normals ? &normals[index] : NULL);
    }
}

void sunder_part_drape(const sunder_part *part, const sunder_vec3 *targets, const sunder_vec3 *simulated,
                       sunder_vec3 *positions, sunder_vec3 *normals)
{
    if (part && positions)
        su_drape_range(part, targets, simulated, splat(0), 0, part->vertex_count, positions, normals);
}

sunder_result su_check_pose(sunder_context *context, const sunder_part *part, transform *placement,
                            const sunder_matrix *matrices)
{
    TRY(su_check_transform(context, placement));
    for (uint32_t i = 0; matrices && i < part->skeleton->info.bone_count; i++) {
        affine bone = affine_from_matrix(&matrices[i]);
        REQUIRE(context, affine_is_finite(bone) && length(bone.offset) <= 1e9,
                "the matrix of bone \"%s\" is not finite, or over 1e9", part->skeleton->info.bones[i].name);
    }
    return SUNDER_OK;
}
