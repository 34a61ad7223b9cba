// Puts a part's vertices where a pose, its morph targets and its cloth have them.
#include "merge/part.h"

#include "rig/skin.h"

void sunder_part_palette(const sunder_part *part, const sunder_matrix *bone_matrices, sunder_matrix *palette)
{
    for (uint32_t i = 0; part && i < part->joints.count; i++) {
        const sunder_joint *joint = &part->joints.items[i];
        palette[i] = narrow_affine(
            chain(widen_affine(&bone_matrices[joint->bone]), widen_affine(&joint->inverse_bind)));
    }
}

// This morphs into the job's target, which then becomes its source.
static void add_morph(skin_job *job, int stream, const sunder_morph *morph, float weight)
{
    size_t width = stream_width(stream);
    if (job->sources[stream] != job->targets[stream])
        job->sources[stream] =
            memcpy(job->targets[stream], job->sources[stream], job->vertex_count * width * sizeof(float));
    for (const sunder_morph_offset *at = morph->offsets; at < morph->offsets + morph->offset_count; at++) {
        float *value = job->targets[stream] + width * at->vertex;
        store3(value, add_scaled(load3(value),
                                 widen(stream == SKIN_POSITIONS ? at->position
                                       : stream == SKIN_NORMALS ? at->normal
                                                                : at->tangent),
                                 weight));
    }
}

void sunder_part_skin(const sunder_part *part, const sunder_matrix *palette, const float *morph_weights,
                      sunder_vec3 *positions, sunder_vec3 *normals, float *tangents)
{
    if (!part || !palette || !positions)
        return;
    skin_job job = {
        palette,
        part->joint_indices,
        part->weights,
        part->influence_count,
        part->vertex_count,
        {part->positions, part->attributes[ATTRIBUTE_NORMAL], part->attributes[ATTRIBUTE_TANGENT]},
        {(float *)positions, (float *)normals, part->attributes[ATTRIBUTE_TANGENT] ? tangents : NULL}};
    for (uint32_t i = 0; i < part->morphs.count; i++) {
        float weight = morph_weights ? morph_weights[i] : part->morphs.items[i].weight;
        for (int stream = 0; weight != 0 && stream < SKIN_STREAMS; stream++)
            if (job.targets[stream])
                add_morph(&job, stream, &part->morphs.items[i], weight);
    }
    su_skin(&job);
}

sunder_result su_rest_positions(arena *memory, const sunder_part *self, sunder_vec3 **positions,
                                sunder_matrix **palette)
{
    sunder_matrix *matrices;
    TRY(ALLOCATE(memory, matrices, self->joints.count));
    TRY(ALLOCATE(memory, *positions, self->vertex_count));
    sunder_part_palette(self, self->skeleton->info.rest_matrices, matrices);
    sunder_part_skin(self, matrices, NULL, *positions, NULL, NULL);
    if (palette)
        *palette = matrices;
    return SUNDER_OK;
}

affine su_vertex_map(const sunder_part *self, const sunder_matrix *palette, uint32_t vertex)
{
    affine sum = scaling_by(0);
    for (size_t i = (size_t)vertex * self->influence_count, end = i + self->influence_count;
         i < end && self->weights[i] > 0; i++) {
        affine next = widen_affine(&palette[self->joint_indices[i]]);
        sum = (affine){matrix_add(sum.linear, matrix_scale(next.linear, self->weights[i])),
                       add_scaled(sum.offset, next.offset, self->weights[i])};
    }
    return sum;
}

void sunder_part_skin_cloth(const sunder_part *part, const sunder_matrix *palette, sunder_vec3 *targets)
{
    for (uint32_t i = 0; part && i < part->cloths.count; i++) {
        const sunder_cloth *cloth = &part->cloths.items[i];
        for (const sunder_cloth_vertex *at = cloth->vertices; at < cloth->vertices + cloth->vertex_count;
             at++) {
            affine skinning = su_vertex_map(part, palette, at->skin_vertex);
            *targets++ = narrow(map_point(&skinning, widen(at->position)));
        }
    }
}

static affine frame_of_triangle(const sunder_vec3 *points, const uint32_t corners[3])
{
    dvec3 first = widen(points[corners[0]]), u = sub(widen(points[corners[1]]), first),
          v = sub(widen(points[corners[2]]), first);
    return (affine){{u, v, normalize(cross(u, v))}, first};
}

static void drape_cloth(const sunder_cloth *cloth, const sunder_vec3 *targets, const sunder_vec3 *simulated,
                        sunder_vec3 *positions, sunder_vec3 *normals)
{
    for (const sunder_cloth_binding *at = cloth->bindings, *end = at + cloth->binding_count; at < end;) {
        uint32_t vertex = at->vertex;
        const dvec3 position = widen(positions[vertex]), normal = normals ? widen(normals[vertex]) : splat(0);
        dvec3 moved = position, turned_normal = normal;
        for (; at < end && at->vertex == vertex; at++) {
            const uint32_t *corners = cloth->indices + 3 * (size_t)at->triangle;
            affine motion =
                chain(frame_of_triangle(simulated, corners), undone(frame_of_triangle(targets, corners)));
            moved = add_scaled(moved, sub(map_point(&motion, position), position), at->weight);
            turned_normal = add_scaled(turned_normal, sub(apply(&motion.linear, normal), normal), at->weight);
        }
        positions[vertex] = narrow(moved);
        if (normals)
            normals[vertex] = narrow(normalize_or(turned_normal, normal));
    }
}

void sunder_part_drape(const sunder_part *part, const sunder_vec3 *targets, const sunder_vec3 *simulated,
                       sunder_vec3 *positions, sunder_vec3 *normals)
{
    for (uint32_t i = 0, first = 0; part && targets && simulated && i < part->cloths.count;
         first += part->cloths.items[i++].vertex_count)
        drape_cloth(&part->cloths.items[i], targets + first, simulated + first, positions, normals);
}
